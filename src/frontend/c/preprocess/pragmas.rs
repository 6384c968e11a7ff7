//! The pragmas, and the attribute `optimize`, which can change what the code means.

use crate::frontend::c::text::{Range, Text};
use crate::frontend::c::tokens::Class;
use crate::frontend::c::types::{Fusing, LOOSE_FLOATS, Target};
use crate::support::error::Error;

/// Widens the floats of the whole file if any part of it asks for loose ones.
///
/// # Errors
///
/// A part of the file defines what is otherwise undefined.
pub(super) fn apply(text: &mut Text, target: &mut Target) -> Result<(), Error> {
    if chooses_instructions(text) {
        target.fusing = Fusing::Anywhere;
    }
    let mut settings = Vec::new();
    let operators = ["_Pragma", "optimize", "__optimize__"].map(|word| text.names.find(word));
    for at in (0..text.tokens.len() as u32).filter(|at| operators.contains(&Some(text.token(*at).name))) {
        let is_text = |at: &u32| text.tokens.get(*at as usize).is_some_and(|it| it.class == Class::Text);
        let operands = (at + 2..).take_while(|at| is_text(at) || text.word(*at) == ",");
        let operands: Vec<&str> = operands.map(|at| text.word(at).trim_matches('"')).collect();
        let start = if text.word(at) == "_Pragma" { "" } else { "GCC optimize " };
        settings.extend((text.word(at + 1) == "(").then(|| (at, start.to_owned() + &operands.join(" "))));
    }
    text.pragmas.extend(settings);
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
            let is_new = match flag.as_str() {
                "-fwrapv" | "-fno-strict-overflow" => !target.wraps,
                "-fno-delete-null-pointer-checks" => !target.may_use_null,
                _ => false,
            };
            if is_new && (*at as usize) < text.tokens.len() {
                let span = text.span(Range::at(*at));
                let why = "is supported only for a whole file, as a flag in a compilation database";
                return Err(Error::usage(format!("{span}: `{flag}` changes what the code means, and {why}")));
            }
        }
    }
    Ok(())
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
