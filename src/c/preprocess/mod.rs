//! From a file to tokens: by the compiler's preprocessor where that runs, and otherwise by a built-in one.

mod builtin;
mod compiler;
mod condition;
mod macros;
mod pragmas;
mod trace;

use std::path::Path;

use self::macros::Macros;
use super::SourceFile;
use super::text::Text;
use super::tokens::{Names, Token, from_utf16};
use super::types::Target;
use crate::error::{Error, ErrorKind};
use crate::ir::DataModel;
use crate::limits;

/// The macros of targets that can multiply and add floats in one step. Only gcc defines the first two.
const FUSING: [&str; 11] = [
    "__FP_FAST_FMA",
    "__FP_FAST_FMAF",
    "__ARM_FEATURE_FMA",
    "__FMA__",
    "__FMA4__",
    "__hexagon__",
    "__loongarch__",
    "__mips__",
    "__powerpc__",
    "__riscv_flen",
    "__s390__",
];

pub(super) struct Preprocessed {
    pub text: Text,
    pub target: Target,
    /// The headers that could not be read.
    pub missing: Vec<String>,
    /// Why the built-in preprocessor was used, if it was.
    pub fallback: Option<String>,
}

pub(super) fn run(source: &SourceFile) -> Result<Preprocessed, Error> {
    let mut it = tokens(source)?;
    pragmas::apply(&mut it.text, &mut it.target)?;
    Ok(it)
}

fn tokens(source: &SourceFile) -> Result<Preprocessed, Error> {
    let name = source.file.to_string_lossy();
    if let Some(flag) = &source.unsupported {
        return Err(Error::usage(format!(
            "{name} is compiled with `{flag}`, which may change its meaning and is not supported"
        )));
    }
    if let Some(program) = &source.strange_compiler {
        let help = "name a compiler for the same target with --cc, or give `--cc none` with --data-model and --char";
        let what = format!("{name} is compiled by `{program}`, which is not named like gcc or clang and is not run");
        return Err(Error::new(ErrorKind::Usage, what, Some(help)));
    }
    let bytes = read(&source.resolve(&source.file)).map_err(|it| Error::usage(format!("cannot read {name}: {it}")))?;
    let is_utf16 = from_utf16(&bytes).is_some();
    if bytes.contains(&0) && !is_utf16 {
        let help = "save it as UTF-8, Windows-1252, or UTF-16 with a byte-order mark";
        return Err(Error::new(ErrorKind::Syntax, format!("{name} is not a text file: it has NUL bytes"), Some(help)));
    }
    let output = if is_utf16 { Err("the file is in UTF-16".to_owned()) } else { compiler::run(source) };
    let fallback = match output.map(|output| (trace::follow(&output.bytes, source), output.missing)) {
        Ok(((text, Some(target)), missing)) if source.data_model.is_none_or(|it| it == target.model()) => {
            return Ok(Preprocessed { text, target, missing, fallback: None });
        }
        Ok(((_, Some(_)), _)) => "the compiler's headers are for another data model".to_owned(),
        Ok(((_, None), _)) if source.data_model.is_none() => {
            let what = format!("{name}: the compiler's types have widths that are not supported");
            return Err(Error::new(ErrorKind::Usage, what, Some("--data-model reads the file with other widths")));
        }
        Ok(((_, None), _)) => "the compiler's types have widths that are not supported".to_owned(),
        Err(why) if source.data_model.is_none() => format!("{why}; the data model is taken to be lp64"),
        Err(why) => why,
    };
    let target = Target::new(source.data_model.unwrap_or_default(), source);
    let (text, missing) = builtin::run(source, bytes, target)?;
    Ok(Preprocessed { text, target, missing, fallback: Some(fallback) })
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > limits::SOURCE_BYTES as u64 {
        return Err(std::io::Error::other(format!(
            "it is not a regular file of at most {} MiB",
            limits::SOURCE_BYTES >> 20
        )));
    }
    std::fs::read(path)
}

/// Splits off the tokens up to the next line.
fn take_line<'t>(tokens: &mut &'t [Token]) -> &'t [Token] {
    let length = tokens.iter().skip(1).take_while(|token| !token.starts_line).count() + 1;
    tokens.split_off(..length).unwrap_or_default()
}

fn is_directive(token: &Token, names: &Names) -> bool {
    token.starts_line && names.text(token.name) == "#"
}

/// The target that a compiler's own macros describe.
fn target_of(macros: &Macros, names: &Names, source: &SourceFile) -> Option<Target> {
    let number = |name| macros.value(name, names)?.parse::<u8>().ok();
    let model = match ["__CHAR_BIT__", "__SIZEOF_INT__", "__SIZEOF_POINTER__"].map(number) {
        [Some(8), Some(4), Some(8)] => DataModel::Lp64,
        [Some(8), Some(4), Some(4)] => DataModel::Ilp32,
        [Some(8), Some(2), Some(2)] => DataModel::Int16,
        _ => return None,
    };
    let mut target = Target::new(model, source);
    target.semantics = target.semantics.with_signed_char(number("__CHAR_UNSIGNED__").is_none());
    target.long_bits = number("__SIZEOF_LONG__").filter(|bytes| matches!(bytes, 4 | 8))? * 8;
    let has = |name| macros.value(name, names).is_some();
    target.short_enums |= number("__ARM_SIZEOF_MINIMAL_ENUM") == Some(1) || has("__hexagon__");
    target.int_enums = has("_MSC_VER");
    target.may_use_null |= has("__AVR__") || has("__MSP430__");
    target.is_c23 = macros.value("__STDC_VERSION__", names).is_some_and(|version| version > "202000L");
    let contraction = source.flags.iter().filter_map(|it| it.strip_prefix("-ffp-contract=")).next_back();
    target.fuses = FUSING.into_iter().any(has) && contraction != Some("off");
    // clang lists no `__FLT_EVAL_METHOD__`, and computes on the x87 unless it has SSE2.
    target.plain_floats &= !(has("__i386__") || has("__x86_64__")) || has("__SSE2_MATH__");
    target.plain_floats &= number("__SIZEOF_DOUBLE__") == Some(8)
        && macros.value("__FLT_EVAL_METHOD__", names).is_none_or(|method| method == "0")
        && number("__FAST_MATH__").is_none();
    Some(target)
}
