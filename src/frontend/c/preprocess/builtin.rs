//! The built-in preprocessor. It knows the standard headers that only define types and limits, and no others.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::macros::Macros;
use super::{condition, is_directive, read, take_line};
use crate::frontend::c::SourceFile;
use crate::frontend::c::text::Text;
use crate::frontend::c::tokens::{Class, File, Lexer, Token};
use crate::frontend::c::types::Target;
use crate::support::error::{Error, ErrorKind};
use crate::support::limits::{C_EXPANSION, C_INCLUDE_DEPTH, TOKENS};

const STANDARD: &str = include_str!("standard.h");
const KNOWN: [&str; 7] = ["assert", "iso646", "limits", "stdbool", "stddef", "stdint", "stdnoreturn"];

/// Headers that are not known, but are sure to bring another's definitions.
const BRINGING: [(&str, &str); 5] =
    [("inttypes", "stdint"), ("stdio", "stddef"), ("stdlib", "stddef"), ("string", "stddef"), ("time", "stddef")];

#[derive(Default)]
struct Preprocessor {
    text: Text,
    macros: Macros,
    folders: Vec<PathBuf>,
    loaded: HashMap<PathBuf, Rc<[Token]>>,
    once: HashSet<u32>,
    missing: Vec<String>,
    depth: usize,
    tokens_read: usize,
}

/// An `#if` that is open.
struct Group {
    is_active: bool,
    /// No later branch can be taken.
    is_settled: bool,
}

/// The tokens, and the headers that are missing.
pub(super) fn run(source: &SourceFile, bytes: Vec<u8>, target: Target) -> Result<(Text, Vec<String>), Error> {
    let mut it = Preprocessor::default();
    let (model, is_signed) = (target.model(), u8::from(target.semantics.signed_char()));
    let mut prelude = format!(
        "#define __STDC__ 1\n#define __STDC_VERSION__ 201710L\n#define __FILE__ \"\"\n#define __mcdc_int {}\n\
         #define __mcdc_long {}\n#define __mcdc_signed_char {is_signed}\n",
        model.int().bits,
        target.long_bits,
    );
    let mut flags = source.flags.iter().map(String::as_str).filter(|it| !matches!(*it, "-Xclang" | "-Xpreprocessor"));
    while let Some(flag) = flags.next() {
        let known = ["-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "-FI"];
        let Some((kind, value)) = known.iter().find_map(|kind| Some((*kind, flag.strip_prefix(kind)?))) else {
            continue;
        };
        let value = if value.is_empty() { flags.next().unwrap_or_default() } else { value };
        match (kind, value.split_once('=').unwrap_or((value, "1"))) {
            ("-D", (name, body)) => prelude += &format!("#define {name} {body}\n"),
            ("-U", _) => prelude += &format!("#undef {value}\n"),
            ("-include" | "-imacros" | "-FI", _) => prelude += &format!("#include \"{value}\"\n"),
            _ => it.folders.push(source.resolve(Path::new(value))),
        }
    }
    let prelude = it.load("<command line>", &source.resolve(Path::new("flags")), prelude.into(), true);
    it.process(&prelude)?;
    let name = source.file.to_string_lossy();
    let tokens = it.load(name.strip_prefix("./").unwrap_or(&name), &source.resolve(&source.file), bytes, false);
    it.process(&tokens)?;
    Ok((it.text, it.missing))
}

impl Preprocessor {
    fn load(&mut self, name: &str, path: &Path, bytes: Vec<u8>, is_system: bool) -> Rc<[Token]> {
        let file = File::new(name, path, bytes, is_system);
        let tokens = Lexer::new(&file.bytes, self.text.files.len() as u32).all(&mut self.text.names);
        self.text.files.push(file);
        tokens.into()
    }

    fn error(&self, kind: ErrorKind, at: &Token, message: &str) -> Error {
        let file = &self.text.files[at.spot.file as usize];
        let (line, column) = file.position(at.spot.start);
        Error::new(kind, format!("{}:{line}:{column}: {message}", file.name), None)
    }

    fn process(&mut self, mut rest: &[Token]) -> Result<(), Error> {
        // A macro's arguments may lie on both sides of an `#if`, so code waits until the macros are about to change.
        let (mut groups, mut code, mut opened) = (Vec::<Group>::new(), Vec::new(), Vec::new());
        if let Some(excess) = rest.get(TOKENS) {
            return Err(self.error(ErrorKind::Limit, excess, &format!("the file has more than {TOKENS} tokens")));
        }
        self.tokens_read += rest.len();
        while let Some(first) = rest.first() {
            let is_active = groups.last().is_none_or(|group| group.is_active);
            let line = take_line(&mut rest);
            if !is_directive(first, &self.text.names) {
                code.extend(line.iter().filter(|_| is_active));
                continue;
            }
            let Some((word, operands)) = line[1..].split_first() else { continue };
            let word = self.text.names.text(word.name).to_owned();
            match word.as_str() {
                "if" | "ifdef" | "ifndef" => {
                    let holds = is_active && self.holds(&word, operands, first)?;
                    groups.push(Group { is_active: holds, is_settled: holds || !is_active });
                    opened.push(first);
                }
                "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                    let unmatched = || self.error(ErrorKind::Syntax, first, &format!("`#{word}` has no `#if`"));
                    let is_settled = groups.pop().ok_or_else(unmatched)?.is_settled;
                    if word == "endif" {
                        opened.pop();
                        continue;
                    }
                    let holds = !is_settled && (word == "else" || self.holds(&word, operands, first)?);
                    groups.push(Group { is_active: holds, is_settled: holds || is_settled });
                }
                _ if is_active => {
                    self.flush(&mut code)?;
                    self.obey(&word, operands, first)?;
                }
                _ => {}
            }
        }
        opened.pop().map_or(Ok(()), |it| Err(self.error(ErrorKind::Syntax, it, "this `#if` has no `#endif`")))?;
        self.flush(&mut code)
    }

    fn flush(&mut self, code: &mut Vec<Token>) -> Result<(), Error> {
        let mut rest = &code[..];
        while let Some(first) = rest.first() {
            self.macros.expand_next(&mut rest, &mut self.text.names, &mut self.text.tokens);
            if self.macros.is_exhausted() {
                return Err(self.error(ErrorKind::Limit, first, "the macros here expand too deeply or to too much"));
            }
        }
        code.clear();
        Ok(())
    }

    fn obey(&mut self, word: &str, operands: &[Token], at: &Token) -> Result<(), Error> {
        match (word, operands) {
            ("define", _) => {
                self.macros.define(operands, &mut self.text.names);
                self.text.add_definition(operands);
            }
            ("undef", [name, ..]) => self.macros.undefine(name.name),
            ("pragma", [name]) if self.text.names.text(name.name) == "once" => drop(self.once.insert(at.spot.file)),
            ("pragma", [name, ..]) if self.text.names.text(name.name) != "pop_macro" => self.text.add_pragma(operands),
            ("pragma", [_, ..]) | ("include_next" | "import" | "embed", _) => {
                return Err(self.error(
                    ErrorKind::Usage,
                    at,
                    "only a compiler's preprocessor can follow this directive",
                ));
            }
            ("include", _) => {
                self.depth += 1;
                if self.depth > C_INCLUDE_DEPTH || self.tokens_read > C_EXPANSION {
                    return Err(self.error(ErrorKind::Limit, at, "headers include each other too deeply or too often"));
                }
                self.include(operands, at)?;
                self.depth -= 1;
            }
            // A missing header or compiler may be all that leads here.
            ("error", _) if self.missing.is_empty() => {
                let words: Vec<&str> = operands.iter().map(|token| self.text.names.text(token.name)).collect();
                return Err(self.error(ErrorKind::Value, at, &format!("#error {}", words.join(" "))));
            }
            _ => {}
        }
        Ok(())
    }

    fn include(&mut self, operands: &[Token], at: &Token) -> Result<(), Error> {
        let mut operands = operands.to_vec();
        if operands.first().is_some_and(Token::is_word) {
            self.macros.expand_all(&std::mem::take(&mut operands), &mut self.text.names, &mut operands);
        }
        let spelt: String = operands.iter().map(|token| self.text.names.text(token.name)).collect();
        let name = spelt.trim_matches(['"', '<', '>']);
        let is_quoted = operands.first().is_some_and(|token| token.class == Class::Text);
        let beside = self.text.files[at.spot.file as usize].path.parent().filter(|_| is_quoted);
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
        if let Some(path) = found {
            let key = path.canonicalize().unwrap_or_else(|_| path.clone());
            let tokens = match self.loaded.get(&key) {
                Some(tokens) => tokens.clone(),
                None => {
                    let unreadable = |why| self.error(ErrorKind::Usage, at, &format!("cannot read {name}: {why}"));
                    let (bytes, name) = (read(&path).map_err(unreadable)?, path.to_string_lossy());
                    self.load(name.strip_prefix("./").unwrap_or(&name), &path, bytes, false)
                }
            };
            self.loaded.insert(key, tokens.clone());
            let is_spent = tokens.first().is_some_and(|token| self.once.contains(&token.spot.file));
            return self.process(if is_spent { &[] } else { &tokens });
        }
        let stem = name.strip_suffix(".h").unwrap_or_default();
        if !KNOWN.contains(&stem) && !self.missing.iter().any(|known| known == name) {
            self.missing.push(name.to_owned());
        }
        let stem = BRINGING.iter().find(|(header, _)| *header == stem).map_or(stem, |(_, brought)| brought);
        if !KNOWN.contains(&stem) {
            return Ok(());
        }
        let text = format!("#define __mcdc_{stem}\n{STANDARD}#undef __mcdc_{stem}\n");
        let tokens = self.load(name, Path::new(name), text.into(), true);
        self.process(&tokens)
    }

    fn holds(&mut self, word: &str, operands: &[Token], at: &Token) -> Result<bool, Error> {
        let verdict = match word.strip_suffix("def") {
            Some(stem) => operands.first().map(|name| self.macros.is_defined(name.name) != stem.ends_with('n')),
            None => condition::holds(operands, &mut self.macros, &mut self.text.names),
        };
        let verdict = verdict.or((!self.missing.is_empty()).then_some(false));
        verdict.ok_or_else(|| self.error(ErrorKind::Syntax, at, &format!("this `#{word}` has no valid condition")))
    }
}
