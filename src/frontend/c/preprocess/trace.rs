//! Reads a compiler's preprocessed output, and finds where each of its tokens was written.
//!
//! The output names lines but no columns. So the written line is expanded again, with the macros that the output
//! lists, and the two are compared. The compiler's tokens are always the ones kept: a mismatch costs only the columns.

use std::collections::VecDeque;
use std::path::Path;

use super::macros::Macros;
use super::target::target_of;
use super::{is_directive, read, take_line};
use crate::frontend::c::SourceFile;
use crate::frontend::c::text::Text;
use crate::frontend::c::tokens::{Class, File, Lexer, Spot, Token};
use crate::frontend::c::types::Target;

struct Tracer<'s> {
    source: &'s SourceFile,
    text: Text,
    macros: Macros,
    /// For each file, its tokens outside directives.
    written: Vec<Vec<Token>>,
    /// The file that is being included at each level, with the first of its tokens that is not yet accounted for.
    stack: Vec<(usize, usize)>,
    expected: VecDeque<Token>,
}

pub(super) fn follow(output: &[u8], source: &SourceFile) -> (Text, Option<Target>) {
    let (text, macros, written, stack, expected) = Default::default();
    let mut tracer = Tracer { source, text, macros, written, stack, expected };
    let tokens = Lexer::new(output, 0).all(&mut tracer.text.names);
    let (mut rest, mut line, mut counted, mut target) = (&tokens[..], 1_usize, 0, None);
    while let Some(first) = rest.first() {
        let start = first.spot.start as usize;
        line += output[std::mem::replace(&mut counted, start)..start].iter().filter(|it| **it == b'\n').count();
        let (is_directive, tokens) = (is_directive(first, &tracer.text.names), take_line(&mut rest));
        if is_directive {
            line = tracer.directive(&tokens[1..]).map_or(line, |next| next.saturating_sub(1));
        } else {
            target.get_or_insert_with(|| target_of(&tracer.macros, &tracer.text.names, source));
            tracer.line(tokens, line);
        }
    }
    let target = target.unwrap_or_else(|| target_of(&tracer.macros, &tracer.text.names, source));
    if target.is_some_and(|it| it.is_c23) {
        respell(&mut tracer.text);
    }
    (tracer.text, target)
}

/// Gives the keywords of C23 their older spellings.
fn respell(text: &mut Text) {
    let spellings = [
        ("alignas", "_Alignas"),
        ("bool", "_Bool"),
        ("static_assert", "_Static_assert"),
        ("thread_local", "_Thread_local"),
    ];
    let spellings = spellings.map(|(new, old)| (text.names.intern(new), text.names.intern(old)));
    for token in &mut text.tokens {
        token.name = spellings.iter().find(|(new, _)| *new == token.name).map_or(token.name, |(_, old)| *old);
    }
}

impl Tracer<'_> {
    /// The number of the next line, if the directive gives it.
    fn directive(&mut self, tokens: &[Token]) -> Option<usize> {
        let (first, rest) = tokens.split_first()?;
        let names = &mut self.text.names;
        match names.text(first.name) {
            "define" => {
                self.macros.define(rest, names);
                self.text.add_definition(rest);
            }
            "undef" => self.macros.undefine(rest.first()?.name),
            "pragma" => self.text.add_pragma(rest),
            number => {
                let (line, file) = (number.parse().ok()?, rest.first().filter(|it| it.class == Class::Text)?);
                let name = unquoted(names.text(file.name));
                let [enters, returns, is_system] =
                    ["1", "2", "3"].map(|flag| rest.iter().any(|token| names.text(token.name) == flag));
                let file = self.open(&name, is_system && enters);
                if returns {
                    self.stack.pop();
                }
                if enters || self.stack.last().is_none_or(|(current, _)| *current != file) {
                    self.stack.truncate(self.stack.len().saturating_sub(usize::from(!enters)));
                    self.stack.push((file, 0));
                    self.expected.clear();
                }
                return Some(line);
            }
        }
        None
    }

    fn open(&mut self, name: &str, is_system: bool) -> usize {
        let name = name.strip_prefix("./").unwrap_or(name);
        self.text.files.iter().position(|file| *file.name == *name).unwrap_or_else(|| {
            let (path, id) = (self.source.resolve(Path::new(name)), self.text.files.len());
            let bytes = if is_system { Vec::new() } else { read(&path).unwrap_or_default() };
            let file = File::new(name, &path, bytes, is_system);
            let mut tokens = Lexer::new(&file.bytes, id as u32).all(&mut self.text.names);
            let mut in_directive = false;
            tokens.retain(|token| {
                in_directive = is_directive(token, &self.text.names) || (in_directive && !token.starts_line);
                !in_directive
            });
            self.written.push(tokens);
            self.text.files.push(file);
            id
        })
    }

    fn line(&mut self, tokens: &[Token], line: usize) {
        let Some((id, next)) = self.stack.last_mut() else { return };
        let (file, written) = (&mut self.text.files[*id], &self.written[*id]);
        let start = file.line_start_or_add(line);
        // The compiler may break a line inside an expansion, but never starts a later line before that has ended.
        if self.expected.front().is_none_or(|token| token.spot.end <= start) {
            self.expected.clear();
            *next = (*next).max(written.partition_point(|token| token.spot.start < start));
        }
        let (mut is_lost, mut made) = (false, Vec::new());
        for token in tokens {
            while self.expected.is_empty() && !is_lost && *next < written.len() {
                let mut rest = &written[*next..];
                self.macros.expand_next(&mut rest, &mut self.text.names, &mut made);
                *next = written.len() - rest.len();
                self.expected.extend(made.drain(..));
            }
            // Strings and numbers may differ by `__FILE__`, `__LINE__` and the like.
            let found = self.expected.pop_front().filter(|expected| {
                let is_literal = matches!(token.class, Class::Text | Class::Number);
                let may_differ = expected.class == Class::Text || self.text.names.text(expected.name).starts_with("__");
                expected.name == token.name || (is_literal && may_differ)
            });
            if found.is_none() && !std::mem::replace(&mut is_lost, true) {
                self.expected.clear();
                *next = written.partition_point(|token| token.spot.start < start);
            }
            let nowhere = Token { spot: Spot { file: *id as u32, start, end: start }, ..*token };
            self.text.tokens.push(Token { name: token.name, class: token.class, ..found.unwrap_or(nowhere) });
        }
    }
}

/// The file name in a line marker.
fn unquoted(literal: &str) -> String {
    let (mut rest, mut bytes) = (&literal.as_bytes()[1..literal.len() - 1], Vec::new());
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', byte, ..] => (byte, 2),
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
