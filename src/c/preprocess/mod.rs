//! From a file to tokens: by the compiler's preprocessor where that runs, and otherwise by a built-in one.

mod builtin;
pub(super) mod compiler;
mod condition;
mod macros;
mod pragmas;
mod target;
mod trace;

use std::path::Path;

use super::SourceFile;
use super::text::Text;
use super::tokens::{Names, Token, from_utf16};
use super::types::Target;
use crate::error::{Error, ErrorKind};
use crate::limits;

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
