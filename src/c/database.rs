//! `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::SourceFile;
use super::types::LOOSE_FLOATS;
use crate::error::{Error, ErrorKind};

/// The flags that bear on what the code means and take a value, joined or apart.
const VALUED: [&str; 12] = [
    "-arch",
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
const PLAIN: [&str; 29] = [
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
    "-ffp-contract=",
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

/// How the flags start that `-Xclang` and `-Xpreprocessor` may pass on to no effect here.
const IDLE: [&str; 8] =
    ["-W", "-M", "-emit-pch", "-fcolor-", "-fdiagnostics-", "-fno-pch-", "-fno-validate-pch", "-disable-O0-"];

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
                let compiler = words.iter().take(2).find(|word| is_compiler(word)).map(PathBuf::from);
                let strange_compiler = words.first().filter(|_| compiler.is_none()).cloned();
                let (flags, unsupported) = flags(&words).map_or_else(|it| (Vec::new(), Some(it)), |all| (all, None));
                sources.push(Self { directory, compiler, strange_compiler, flags, unsupported, ..Self::new(file) });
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

/// A file of further flags, another language, or characters with other codes.
fn is_unsupported(word: &str) -> bool {
    ["@", "--config", "-xc++", "-xobjective-c"].iter().any(|start| word.starts_with(start))
        || word.strip_prefix("-fexec-charset=").is_some_and(|it| !it.eq_ignore_ascii_case("utf-8"))
}

/// The flags to pass on, or one that may change the meaning and cannot be honoured.
fn flags(all: &[String]) -> Result<Vec<String>, String> {
    let is_wrapper = |word: &&String| matches!(word.as_str(), "-Xclang" | "-Xpreprocessor");
    let (mut kept, mut words) = (Vec::new(), all.iter().peekable());
    loop {
        let wrapper = words.next_if(is_wrapper);
        let Some(word) = words.next() else { return Ok(kept) };
        let mut value = || words.find(|it| !is_wrapper(it)).cloned().unwrap_or_default();
        let starts_with = |list: &[&str]| list.iter().any(|start| word.starts_with(start));
        // Behind the driver, `-m` starts other flags than before it.
        let is_known = [&VALUED[..], &PLAIN, &LOOSE_FLOATS].into_iter().any(starts_with)
            && (wrapper.is_none() || starts_with(&["-f", "-D", "-U", "-I", "-O", "-std="]));
        match word.as_str() {
            _ if is_unsupported(word) => return Err(word.clone()),
            // Its declarations are lost, unless the header itself is included as well.
            "-include-pch" if !all.iter().any(|it| it == "-include") => return Err(word.clone()),
            "-include-pch" | "-mllvm" | "-Xlinker" | "-Xassembler" | "-o" | "-MF" | "-MT" | "-MQ" => drop(value()),
            "-x" => match value() {
                language if matches!(language.as_str(), "c" | "c-header" | "none") => {}
                language => return Err(format!("-x {language}")),
            },
            _ if VALUED.contains(&word.as_str()) => kept.extend([word.clone(), value()]),
            _ if word.starts_with("-Wp,") => {
                kept.extend(flags(&word.split(',').map(str::to_owned).collect::<Vec<_>>())?)
            }
            _ => match (SYNONYMS.iter().find(|(other, _)| other == word), wrapper) {
                (Some((_, usual)), _) => kept.push((*usual).to_owned()),
                _ if is_known => kept.push(word.clone()),
                (_, Some(wrapper)) if !starts_with(&IDLE) => return Err(format!("{wrapper} {word}")),
                _ => {}
            },
        }
    }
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
