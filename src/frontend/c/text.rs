//! A preprocessed file, and the way back from its tokens to what the user wrote.
//!
//! Code is referred to by the positions of its tokens in the preprocessed file. Each token knows the bytes that it came
//! from, which for a token of a macro's body are those of the macro's use.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashSet;

use super::tokens::{ByteRange, File, Lexer, Name, Names, Token, one_line};
pub(crate) use crate::procedure::Range;

/// A stretch of a C file as it was written. Lines and columns count from 1, and columns count bytes, as in compilers.
///
/// What a macro's body contributes lies where the macro is used. What is written in its arguments lies there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    file: Arc<str>,
    path: PathBuf,
    start: (usize, usize),
    end: (usize, usize),
    is_expanded: bool,
}

impl Span {
    /// The file's name in reports.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The path by which the file was read.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line and column of the first byte.
    pub fn start(&self) -> (usize, usize) {
        self.start
    }

    /// The line and column just past the last byte.
    pub fn end(&self) -> (usize, usize) {
        self.end
    }

    /// Whether what is meant is only a part of what a macro in this stretch expands to.
    pub fn is_expanded(&self) -> bool {
        self.is_expanded
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.start.0, self.start.1)
    }
}

/// The tokens of a translation unit after preprocessing, and the files that they come from.
#[derive(Debug, Default)]
pub(crate) struct Text {
    pub names: Names,
    pub files: Vec<File>,
    pub tokens: Vec<Token>,
    /// What follows each `#pragma`, after the position of the next token.
    pub pragmas: Vec<(u32, String)>,
    /// What follows `#define` in each such directive that was obeyed, with a space between tokens.
    pub definitions: HashSet<String>,
}

impl Text {
    /// Notes a pragma that stands after all the tokens so far. `words` follow `#pragma`.
    pub(crate) fn add_pragma(&mut self, words: &[Token]) {
        self.pragmas.push((self.tokens.len() as u32, self.spaced(words)));
    }

    /// Notes a macro's definition. `words` follow `#define`.
    pub(crate) fn add_definition(&mut self, words: &[Token]) {
        self.definitions.insert(self.spaced(words));
    }

    /// The spellings of the tokens, with a space between each two.
    fn spaced(&self, tokens: &[Token]) -> String {
        tokens.iter().map(|token| self.names.text(token.name)).collect::<Vec<_>>().join(" ")
    }

    /// How many tokens have each spelling, by the index of its name.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.count()];
        self.tokens.iter().for_each(|token| counts[token.name.index()] += 1);
        counts
    }

    pub(crate) fn token(&self, at: u32) -> &Token {
        &self.tokens[at as usize]
    }

    /// The spelling of a token, or nothing past either end.
    pub(crate) fn word(&self, at: u32) -> &str {
        self.tokens.get(at as usize).map_or("", |token| self.names.text(token.name))
    }

    pub(crate) fn file(&self, at: u32) -> &File {
        &self.files[self.token(at).spot.file as usize]
    }

    /// The line on which the token, or the use of the macro that made it, is written.
    pub(crate) fn line(&self, at: u32) -> usize {
        self.file(at).position(self.token(at).spot.start).0
    }

    /// The bytes that gave rise to the tokens, and whether they gave rise to nothing else but brackets around those.
    fn spot(&self, range: Range) -> (ByteRange, bool) {
        let mut spot = self.token(range.first).spot;
        let mut is_whole = true;
        for token in &self.tokens[range.first as usize..=range.last as usize] {
            if token.spot.file == spot.file {
                spot.start = spot.start.min(token.spot.start);
                spot.end = spot.end.max(token.spot.end);
            }
            is_whole &= token.spot.file == spot.file && token.spot.start < token.spot.end;
        }
        let is_inside = |at: u32| {
            let other = self.tokens.get(at as usize).map(|token| token.spot);
            other.is_some_and(|it| it.file == spot.file && spot.start <= it.start && it.end <= spot.end)
        };
        let (mut before, mut after) = (range.first.wrapping_sub(1), range.last + 1);
        while is_inside(before) && is_inside(after) && (self.word(before), self.word(after)) == ("(", ")") {
            (before, after) = (before.wrapping_sub(1), after + 1);
        }
        (spot, is_whole && !is_inside(before) && !is_inside(after))
    }

    pub(crate) fn span(&self, range: Range) -> Span {
        let (spot, is_whole) = self.spot(range);
        let file = self.file(range.first);
        let start = file.position(spot.start);
        let end = file.position(spot.end);
        Span { file: file.name.clone(), path: file.path.clone(), start, end, is_expanded: !is_whole }
    }

    /// The code as it was written, on one line. A part of a macro's expansion is spelt as expanded.
    pub(crate) fn spelling(&self, range: Range) -> String {
        let (spot, is_whole) = self.spot(range);
        let written = self.file(range.first).bytes.get(spot.start as usize..spot.end as usize);
        // Across a directive, the file also holds the lines that were left out.
        match written.filter(|bytes| is_whole && !bytes.contains(&b'#') && is_balanced(bytes)) {
            Some(bytes) => one_line(bytes),
            None => self.expanded(range),
        }
    }

    /// The expansion of the code, to tell which of its operators are not inside brackets. It is empty for a macro that
    /// brings its own brackets.
    pub(crate) fn exposed(&self, range: Range) -> String {
        let (spot, is_whole) = self.spot(range);
        let opens = self.token(range.first.saturating_sub(1)).spot;
        let is_enclosed = is_whole
            && (opens.file, opens.start, opens.end) == (spot.file, spot.start, spot.end)
            && (self.word(range.first.wrapping_sub(1)), self.word(range.last + 1)) == ("(", ")");
        if is_enclosed { String::new() } else { self.expanded(range) }
    }

    /// The tokens as the compiler sees them.
    pub(crate) fn expanded(&self, range: Range) -> String {
        let mut text = String::new();
        for at in range.first..=range.last {
            if at > range.first && self.token(at).after_space {
                text.push(' ');
            }
            text.push_str(self.word(at));
        }
        text
    }
}

/// Whether the brackets match. They do not in code that starts or ends inside the arguments of a macro.
fn is_balanced(bytes: &[u8]) -> bool {
    let mut lexer = Lexer::new(bytes, 0);
    let mut depth = 0;
    while let Some(token) = lexer.next(|_| Name::default()).filter(|_| depth >= 0) {
        let first = bytes[token.spot.start as usize];
        depth += i32::from(first == b'(') - i32::from(first == b')');
    }
    depth == 0
}
