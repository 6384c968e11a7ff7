//! The pragmas, and the attribute `optimize`, which can change what the code means.

use crate::frontend::c::target::{Fusing, LOOSE_FLOATS, Target};
use crate::frontend::c::text::{Range, Text};
use crate::frontend::c::tokens::Class;
use crate::support::error::Error;

/// Stops floats being modelled in the whole file, if any part of it asks for other rules than IEEE 754's.
///
/// # Errors
///
/// A part of the file defines what is undefined in the rest, as `#pragma GCC optimize "wrapv"` does.
pub(super) fn apply(text: &mut Text, target: &mut Target) -> Result<(), Error> {
    if chooses_instructions(text) {
        target.fusing = Fusing::Anywhere;
    }
    let inline = inline_pragmas(text);
    text.pragmas.extend(inline);
    for (at, pragma) in &text.pragmas {
        let words: Vec<&str> = pragma.split([' ', ',', '(', ')', '"', '\\']).filter(|it| !it.is_empty()).collect();
        let options = match &words[..] {
            ["GCC", "optimize", options @ ..] => options,
            ["STDC", "FP_CONTRACT" | "FENV_ACCESS", "OFF"] | ["clang", "fp", "contract", "off"] => continue,
            ["STDC", "FP_CONTRACT" | "FENV_ACCESS" | "FENV_ROUND", ..]
            | ["float_control", ..]
            | ["clang", "fp", ..] => {
                target.plain_floats = false;
                continue;
            }
            _ => continue,
        };
        for option in options {
            let flag = match option.chars().next() {
                Some('-') => (*option).to_owned(),
                Some('O') => format!("-{option}"),
                _ => format!("-f{option}"),
            };
            target.plain_floats &= !LOOSE_FLOATS.iter().any(|it| flag.starts_with(it));
            let changes_meaning = match flag.as_str() {
                "-fwrapv" | "-fno-strict-overflow" => !target.wraps,
                "-fno-delete-null-pointer-checks" => !target.may_use_null,
                _ => false,
            };
            if changes_meaning && (*at as usize) < text.tokens.len() {
                let span = text.span(Range::at(*at));
                let why = "is supported only for a whole file, as a flag in a compilation database";
                return Err(Error::usage(format!("{span}: `{flag}` changes what the code means, and {why}")));
            }
        }
    }
    Ok(())
}

/// The pragmas that `_Pragma("…")` and the attribute `optimize("…")` stand for, each after the position of its token.
fn inline_pragmas(text: &Text) -> Vec<(u32, String)> {
    let operators = ["_Pragma", "optimize", "__optimize__"].map(|word| text.names.find(word));
    let is_string = |at: u32| text.tokens.get(at as usize).is_some_and(|it| it.class == Class::String);
    let mut pragmas = Vec::new();
    for at in 0..text.tokens.len() as u32 {
        if operators.contains(&Some(text.token(at).name)) && text.word(at + 1) == "(" {
            let operands = (at + 2..).take_while(|at| is_string(*at) || text.word(*at) == ",");
            let operands: Vec<&str> = operands.map(|at| text.word(at).trim_matches('"')).collect();
            let start = if text.word(at) == "_Pragma" { "" } else { "GCC optimize " };
            pragmas.push((at, start.to_owned() + &operands.join(" ")));
        }
    }
    pragmas
}

/// Whether the user's code asks for other instructions than the flags do, which may include a fused multiply-add.
fn chooses_instructions(text: &Text) -> bool {
    let is_own = |at: u32| (at as usize) < text.tokens.len() && !text.file(at).is_system;
    let attributes = ["target", "__target__", "target_clones", "__target_clones__"].map(|word| text.names.find(word));
    let is_attribute = |at: u32| {
        attributes.contains(&Some(text.token(at).name))
            && text.word(at + 1) == "("
            && text.word(at + 2).starts_with('"')
    };
    text.pragmas.iter().any(|(at, pragma)| pragma.starts_with("GCC target") && is_own(*at))
        || (0..text.tokens.len() as u32).any(|at| is_attribute(at) && is_own(at))
}
