//! Splits Lustre text into tokens. Comments are `--`, `(* *)` and `/* */`, but `--%MAIN` and `--%PROPERTY` are tokens.

use super::diagnostic::{Diagnostic, Fallible, Span};
use crate::support::error::ErrorKind;
use crate::support::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Name,
    Number,
    /// The name of a property, with its quotes.
    Quoted,
    /// A keyword, an operator or a mark.
    Fixed,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'t> {
    pub class: Class,
    pub text: &'t str,
    pub span: Span,
}

/// A longer symbol comes before its prefixes.
const SYMBOLS: [&str; 26] = [
    "->", "=>", "<=", ">=", "<>", ":=", "..", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "=", "<", ">", "+",
    "-", "*", "/", "^", "#",
];

/// The tokens of the text, of which the last is `Class::End`.
pub(super) fn lex(text: &str) -> Fallible<Vec<Token<'_>>> {
    let mut tokens = Vec::<Token<'_>>::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let end_of_run = |from: usize, goes_on: fn(char) -> bool| {
            rest[from..].find(|c| !goes_on(c)).map_or(rest.len(), |n| from + n)
        };
        let diagnostic = |length: usize, message: &str| Diagnostic::at(ErrorKind::Syntax, &(at..at + length), message);
        // White space and comments have no class, and give no token.
        let (class, length) = if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}' | '\u{1a}') {
            (None, first.len_utf8())
        } else if ["(*@contract", "/*@contract", "--@assume", "--@guarantee"].iter().any(|it| rest.starts_with(it)) {
            return Err(diagnostic(end_of_run(3, char::is_alphabetic), "contracts are not supported").help(CONTRACTS));
        } else if rest.starts_with("--%") && matches!(&rest[3..end_of_run(3, is_in_name)], "MAIN" | "PROPERTY") {
            (Some(Class::Fixed), end_of_run(3, is_in_name))
        } else if rest.starts_with("--") {
            (None, end_of_run(0, |c| c != '\n' && c != '\r'))
        } else if rest.starts_with("(*") || rest.starts_with("/*") {
            let end = rest[2..].find(if first == '(' { "*)" } else { "*/" });
            (None, end.ok_or_else(|| diagnostic(2, "this comment is never closed"))? + 4)
        } else if first.is_ascii_digit() {
            (Some(Class::Number), number_length(rest))
        } else if let length @ 1.. = name_length(rest) {
            (Some(if crate::ir::program::is_keyword(&rest[..length]) { Class::Fixed } else { Class::Name }), length)
        } else if first == '"' {
            let end = end_of_run(1, |c| !matches!(c, '"' | '\n' | '\r'));
            if !rest[end..].starts_with('"') {
                return Err(diagnostic(1, "this quote is never closed"));
            }
            (Some(Class::Quoted), end + 1)
        } else if let Some((wrong, right)) = FROM_C.iter().find(|(wrong, _)| rest.starts_with(wrong)) {
            return Err(diagnostic(wrong.len(), &format!("`{wrong}` is not Lustre")).help(format!("write `{right}`")));
        } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            (Some(Class::Fixed), symbol.len())
        } else {
            return Err(diagnostic(first.len_utf8(), &format!("unexpected character `{}`", first.escape_debug())));
        };
        tokens.extend(class.map(|class| Token { class, text: &rest[..length], span: at..at + length }));
        if tokens.len() > limits::TOKENS {
            let message = format!("the model has more than {} tokens", limits::TOKENS);
            return Err(Diagnostic::at(ErrorKind::Limit, &(at..at + length), message));
        }
        at += length;
    }
    let end = tokens.last().map_or(0, |token| token.span.end);
    tokens.push(Token { class: Class::End, text: "", span: end..end });
    Ok(tokens)
}

/// The help for a model that has Kind 2's contracts.
pub(super) const CONTRACTS: &str = "write an assumption as `assert`, and a guarantee as `--%PROPERTY`";

/// Operators of C, each with what Lustre has for it.
const FROM_C: [(&str, &str); 7] =
    [("&&", "and"), ("||", "or"), ("!=", "<>"), ("==", "="), ("!", "not"), ("%", "mod"), ("//", "--")];

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '~'
}

/// The length of the name at the start of the text, or 0. JKind allows `!` in a name, but alone or before `=` it is
/// more likely meant as in C.
fn name_length(text: &str) -> usize {
    let length = text.find(|c| !is_in_name(c) && c != '!').unwrap_or(text.len());
    match &text[..length] {
        name if name.bytes().all(|byte| byte == b'!') => 0,
        name if name.ends_with('!') && text[length..].starts_with('=') => length - 1,
        _ => length,
    }
}

/// The error for a name such as `!a` that is not declared, and so was probably meant as a negation.
pub(super) fn negation_in_c(at: usize) -> Diagnostic {
    Diagnostic::at(ErrorKind::Syntax, &(at..at + 1), "`!` is not Lustre").help("write `not`")
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    if text[end..].starts_with('.') && !text[end..].starts_with("..") {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let sign = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(sign) > sign {
            end = digits(sign);
        }
    }
    end
}

/// The tokens of a stretch that was lexed before, with one space wherever any text lay between two.
pub(super) fn on_one_line(text: &str) -> String {
    let mut line = String::new();
    let mut end = 0;
    for token in lex(text).unwrap_or_default() {
        line.extend((token.span.start > end).then_some(' '));
        line.push_str(token.text);
        end = token.span.end;
    }
    line
}
