//! `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::SourceFile;
use super::types::LOOSE_FLOATS;
use crate::error::{Error, ErrorKind};

/// The flags that bear on what the code means and take a value, joined or apart.
const VALUED: [&str; 11] = [
    "-D",
    "-U",
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "-isysroot",
    "--sysroot",
    "-target",
];

/// How the others start. No other flag is passed on, since some would write files or load code.
const PLAIN: [&str; 28] = [
    "-std=",
    "--target=",
    "-ansi",
    "-nostdinc",
    "-undef",
    "-pthread",
    "-O",
    "-m",
    "-trigraphs",
    "-ffreestanding",
    "-fsigned-",
    "-funsigned-",
    "-fshort-",
    "-fno-short-",
    "--std=",
    "-fwrapv",
    "-fno-wrapv",
    "-fstrict-overflow",
    "-fno-strict-overflow",
    "-fdelete-null-pointer-checks",
    "-fno-delete-null-pointer-checks",
    "-finput-charset=",
    "-fPIC",
    "-fpic",
    "-fPIE",
    "-fpie",
    "-fms-extensions",
    "-fopenmp",
];

/// Other spellings of flags.
const SYNONYMS: [(&str, &str); 4] = [
    ("-fno-signed-char", "-funsigned-char"),
    ("-fno-unsigned-char", "-fsigned-char"),
    ("-fno-signed-bitfields", "-funsigned-bitfields"),
    ("-fno-unsigned-bitfields", "-fsigned-bitfields"),
];

impl SourceFile {
    /// The C files of a compilation database, each with its compiler and flags. `path` is where the text came from.
    ///
    /// ```
    /// let text = r#"[{"directory": "/src", "file": "brake.c", "command": "cc -DLIMIT=120 -c brake.c"}]"#;
    /// let sources = mcdc::c::SourceFile::from_compile_commands("compile_commands.json", text)?;
    /// assert!(sources[0].path().ends_with("src/brake.c"));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The text is not such a database, or it lists no C file.
    pub fn from_compile_commands(path: impl AsRef<Path>, text: &str) -> Result<Vec<Self>, Error> {
        let path = path.as_ref();
        let error = |kind, what: String| Error::new(kind, format!("{}: {what}", path.display()), None);
        let json = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let entries: Vec<Value> =
            json.map_err(|it| error(ErrorKind::Syntax, format!("not a list of commands: {it}")))?;
        let mut sources = Vec::new();
        for (entry, number) in entries.iter().zip(1..) {
            let lacks = |what| error(ErrorKind::Syntax, format!("entry {number} has no {what}"));
            let file = entry["file"].as_str().ok_or_else(|| lacks("`file`"))?;
            let directory = entry["directory"].as_str().ok_or_else(|| lacks("`directory`"))?;
            let listed = entry["arguments"]
                .as_array()
                .and_then(|all| all.iter().map(|it| Some(it.as_str()?.to_owned())).collect());
            let words: Vec<String> = listed
                .or_else(|| split(entry["command"].as_str()?))
                .ok_or_else(|| lacks("valid `arguments` or `command`"))?;
            if file.ends_with(".c") {
                let directory = Some(path.parent().unwrap_or(Path::new("")).join(directory));
                let compiler = words.iter().take(2).find(|word| is_compiler(word)).map_or("cc".into(), PathBuf::from);
                let (flags, unsupported) = (flags(&words), words.iter().find(|word| is_unsupported(word)).cloned());
                sources.push(Self { directory, compiler: Some(compiler), flags, unsupported, ..Self::new(file) });
            }
        }
        if sources.is_empty() { Err(error(ErrorKind::Empty, "it lists no `.c` file".to_owned())) } else { Ok(sources) }
    }
}

/// A database can name any program, but only one that is called as gcc and clang are is run.
fn is_compiler(word: &str) -> bool {
    let name = Path::new(word).file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(".exe").split('-').any(|part| matches!(part, "cc" | "gcc" | "clang" | "armclang"))
}

/// A file of further flags, or characters with other codes.
fn is_unsupported(word: &str) -> bool {
    word.starts_with('@') || word.strip_prefix("-fexec-charset=").is_some_and(|it| !it.eq_ignore_ascii_case("utf-8"))
}

fn flags(words: &[String]) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        if matches!(word.as_str(), "-Xclang" | "-mllvm" | "-include-pch" | "-o" | "-MF" | "-MT") {
            words.next();
        } else if VALUED.contains(&word.as_str()) {
            kept.extend(words.next().into_iter().flat_map(|value| [word.clone(), value.clone()]));
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            kept.extend(flags(&list.split(',').map(str::to_owned).collect::<Vec<_>>()));
        } else if let Some((_, usual)) = SYNONYMS.iter().find(|(other, _)| other == word) {
            kept.push((*usual).to_owned());
        } else if VALUED.iter().chain(&PLAIN).chain(&LOOSE_FLOATS).any(|start| word.starts_with(start)) {
            kept.push(word.clone());
        }
    }
    kept
}

/// The words of a command, with a shell's quotes and backslashes and nothing else.
fn split(command: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote, mut rest) = (Vec::new(), None::<String>, None, command.chars().peekable());
    while let Some(next) = rest.next() {
        match (next, quote) {
            (_, None) if next.is_whitespace() => words.extend(word.take()),
            ('"' | '\'', None) => (quote, word) = (Some(next), word.or(Some(String::new()))),
            _ if quote == Some(next) => quote = None,
            ('\\', None | Some('"')) => {
                let escaped = rest.next_if(|it| quote.is_none() || matches!(it, '"' | '\\' | '$' | '`'));
                word.get_or_insert_default().push(escaped.unwrap_or(next));
            }
            _ => word.get_or_insert_default().push(next),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).collect())
}
