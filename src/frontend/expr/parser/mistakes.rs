//! Writes the messages of syntax errors, and finds where parsing can go on after one.

use super::stack::{Bracket, Pending};
use super::state::{Parser, starts_operand};
use crate::frontend::expr::ast::{Binary, Kind};
use crate::frontend::expr::lexer::{Flaw, Tok, Token, one_line};
use crate::frontend::expr::print::binary_symbol;
use crate::frontend::expr::problem::{Outcome, Problem, excerpt};
use crate::frontend::expr::text::Span;
use crate::frontend::expr::words::word_length;
use crate::frontend::expr::{Syntax, builtins};
use crate::ir::Relation;

impl Parser<'_> {
    pub(super) fn quote(&self, span: Span) -> String {
        excerpt(&one_line(self.texts.get(span), self.syntax)).into_owned()
    }

    /// The problem with a token that is wrong wherever it stands.
    fn flaw(&self, token: Token) -> Option<Problem> {
        let Tok::Flawed(flaw) = token.tok else { return None };
        let text = self.text(token);
        let start = |length: u32| Span { start: token.span.start, end: token.span.start + length };
        let problem = |message: String| Problem::syntax(token.span, message);
        let change = || problem(format!("`{text}` changes a variable, which is not allowed here"));
        Some(match flaw {
            Flaw::Stray if matches!(text, "‘" | "’" | "“" | "”") => {
                problem(format!("`{text}` is a typographic quote")).help("write a straight one, as in 'a'")
            }
            Flaw::Stray if text.starts_with(char::is_control) => {
                problem(format!("unexpected character `{}`", text.escape_debug()))
            }
            Flaw::Stray => problem(format!("unexpected character `{text}`")),
            Flaw::OpenComment => Problem::syntax(start(2), "this comment is never closed").help("end it with `*/`"),
            Flaw::OpenQuote => Problem::syntax(start(1), "this quote is never closed"),
            Flaw::Directive => {
                let rest = text[1..].trim_start();
                let word = &rest[..word_length(rest)];
                let comment = if rest.len() + 1 == text.len() { "put a space after `#`" } else { "write `//`" };
                let help = match word {
                    "define" => "write `const NAME = VALUE`".to_owned(),
                    "include" | "pragma" | "undef" => format!("remove it; for a comment, {comment}"),
                    _ => format!("keep only the branch that is compiled; for a comment, {comment}"),
                };
                let length = text.len() - rest.len() + word.len();
                Problem::syntax(start(length as u32), format!("`#{word}` is a preprocessor directive")).help(help)
            }
            Flaw::Increment => change().help(format!(
                "write the value that is used: `i` for `i{text}`, and `i {} 1` for `{text}i`",
                &text[..1]
            )),
            Flaw::HashLiteral => {
                let help = match text.split('#').collect::<Vec<_>>()[..] {
                    ["16", digits] | ["16", digits, ""] if !digits.contains(['.', '-']) => {
                        format!("write `0x{digits}`")
                    }
                    ["8", digits] | ["8", digits, ""] if !digits.contains(['.', '-']) => format!("write `0o{digits}`"),
                    ["2", digits] | ["2", digits, ""] if !digits.contains(['.', '-']) => format!("write `0b{digits}`"),
                    _ => "write its value as C does".to_owned(),
                };
                problem(format!("`{}` is a literal of another language", excerpt(text)))
                    .help(format!("{}; for a comment, put a space before `#`", excerpt(&help)))
            }
            Flaw::CompoundAssignment if text == "/=" => change().help("for \"not equal\", write `!=`"),
            Flaw::CompoundAssignment => {
                change().help(format!("write the value that is used, with `{}`", &text[..text.len() - 1]))
            }
            Flaw::Misspelt(op) => {
                problem(format!("`{text}` is not an operator")).help(format!("write `{}`", binary_symbol(op)))
            }
        })
    }

    /// Whether the statement in hand stops short at the next token.
    fn is_cut_off(&self) -> bool {
        matches!(self.peek().tok, Tok::End | Tok::Semicolon) || self.starts_statement(self.at)
    }

    pub(super) fn expected(&self, wanted: &str) -> Problem {
        let token = self.peek();
        if let Some(problem) = self.flaw(token) {
            problem
        } else if self.at > 0 && (token.starts_line || self.is_cut_off()) {
            let last = self.token(self.at - 1).span;
            Problem::syntax(last, format!("expected {wanted} after `{}`", self.quote(last)))
        } else if token.tok == Tok::End {
            Problem::syntax(token.span, format!("expected {wanted}"))
        } else {
            Problem::syntax(token.span, format!("expected {wanted}, found `{}`", self.quote(token.span)))
        }
    }

    pub(super) fn missing_operand(&self) -> Problem {
        let token = self.peek();
        if self.pending.is_empty() && !self.is_cut_off() && !matches!(token.tok, Tok::Flawed(_)) {
            return Problem::syntax(token.span, format!("expected an expression, found `{}`", self.quote(token.span)));
        }
        self.expected(if self.pending.is_empty() { "an expression" } else { "an operand" })
    }

    /// The problem with a token that follows a whole operand.
    pub(super) fn missing_operator(&self) -> Problem {
        let token = self.peek();
        let (text, before) = (self.text(token), self.text(self.token(self.at.saturating_sub(1))));
        if text.starts_with('\'') && self.token(self.at.saturating_sub(1)).span.end == token.span.start {
            let quote = Span { start: token.span.start, end: token.span.start + 1 };
            return Problem::syntax(quote, "expected an operator, found `'`").help("for a negation, write `!A`");
        }
        if let Some(problem) = self.flaw(token) {
            return problem;
        }
        let problem = Problem::syntax(token.span, format!("expected an operator, found `{}`", self.quote(token.span)));
        match token.tok {
            Tok::Assign => Problem::syntax(token.span, "`=` assigns, which is not allowed here")
                .help("write `==` to compare, or start a statement with `let` to name a value"),
            Tok::Close | Tok::CloseSquare | Tok::CloseBrace => {
                Problem::syntax(token.span, format!("this `{text}` closes nothing"))
            }
            Tok::Comma => problem.help("separate decisions with `;` or a line end"),
            Tok::Colon if self.depth == 0 => problem.help("write `var NAME: TYPE` or `decision NAME = …`"),
            Tok::Name if self.ast.is_rust() => problem,
            Tok::Until | Tok::Through if self.ast.is_rust() => problem.help("write `(LOW..=HIGH).contains(&x)`"),
            _ => match [text, before].into_iter().find_map(operator_help) {
                Some(help) => problem.help(help),
                None if self.syntax == Syntax::Algebra => problem.help("write `.` for a conjunction"),
                None => problem,
            },
        }
    }

    /// The problem with a token that neither continues nor closes the innermost bracket or `?`.
    pub(super) fn unfinished(&self, waiting: Pending) -> Problem {
        let token = self.peek();
        let closes = matches!(token.tok, Tok::Close | Tok::CloseSquare | Tok::CloseBrace);
        let is_over = self.is_cut_off()
            || token.tok == Tok::OpenBrace
            || (token.starts_line && self.end_of_brackets(self.at, self.depth).is_none());
        match waiting {
            Pending::Question(span) if closes || is_over || (token.starts_line && self.depth == 0) => {
                Problem::syntax(span, "this `?` has no `:`").help("write `CONDITION ? THEN : OTHERWISE`")
            }
            Pending::Open(bracket, span) if closes || is_over => {
                let (open, close) = match bracket {
                    Bracket::Index => ('[', ']'),
                    Bracket::Block | Bracket::Then { .. } | Bracket::Else { .. } => ('{', '}'),
                    _ => ('(', ')'),
                };
                if closes {
                    self.expected(&format!("`{close}`")).related("to close this", span)
                } else {
                    Problem::syntax(span, format!("this `{open}` is never closed")).help(format!("add a `{close}`"))
                }
            }
            _ => self.missing_operator(),
        }
    }

    /// Refuses `a < b < c`, at its second operator.
    pub(super) fn refuse_chain(&self) -> Outcome<()> {
        let left = self.ast[self.top().node];
        let Kind::Binary(op, _, middle) = left.kind else { return Ok(()) };
        if left.bracketed || !op.never_chains(self.syntax) {
            return Ok(());
        }
        let (op, next) = (self.peek(), self.token(self.at + 1));
        let is_whole = match self.token(self.at + 2).tok {
            Tok::Binary(after) => after.power(self.syntax) < Binary::Compare(Relation::Equal).power(self.syntax),
            after => matches!(after, Tok::End | Tok::Close | Tok::Semicolon | Tok::Name),
        };
        let is_atom = matches!(next.tok, Tok::Name | Tok::Number | Tok::Character);
        let last = if is_whole && is_atom { self.quote(next.span) } else { "…".to_owned() };
        let (first, middle) = (self.quote(left.span), self.quote(self.ast[middle].span));
        Err(Problem::syntax(op.span, "comparisons cannot be chained")
            .help(format!("write `{first} && {middle} {} {last}`", self.text(op))))
    }

    /// Refuses `x ** 2`, in which the second `*` would read through a number.
    pub(super) fn refuse_power(&self, star: Span) -> Outcome<()> {
        let mut operand = self.top().node;
        if let Kind::Unary(_, inner) = self.ast[operand].kind {
            operand = inner;
        }
        let before = self.texts.all()[..star.start as usize].trim_end_matches([' ', '\t']);
        if !matches!(self.ast[operand].kind, Kind::Literal(_)) || !before.ends_with('*') {
            return Ok(());
        }
        Err(Problem::syntax(Span::new(before.len() - 1, star.end as usize), "`**` is not an operator")
            .help("write a power as a product, such as `x * x`, or as a shift, such as `1 << n`"))
    }

    /// Refuses `NOT (a)` and algebra's `A(B + C)`, which would otherwise be calls.
    pub(super) fn refuse_false_call(&self, name: Token) -> Outcome<()> {
        let word = self.text(name);
        if is_operator_word(word) {
            let help = format!("write `{}` in lower case", word.to_ascii_lowercase());
            return Err(Problem::syntax(name.span, format!("`{word}` is not an operator")).help(help));
        }
        if self.syntax == Syntax::Algebra && builtins::function(word).is_none() {
            return Err(self.missing_operator());
        }
        if matches!(word, "if" | "while") { Err(c_statement(name.span, word, CONDITION_ALONE)) } else { Ok(()) }
    }

    /// Refuses a statement of C that was pasted along with its condition.
    pub(super) fn refuse_c_statement(&self) -> Outcome<()> {
        let first = self.at + usize::from(self.peek().tok == Tok::CloseBrace);
        let (word, next) = (self.token(first), self.token(first + 1));
        if word.tok != Tok::Name || next.starts_line || !(starts_operand(next.tok) || next.tok == Tok::OpenBrace) {
            return Ok(());
        }
        let text = self.text(word);
        let is_type = || builtins::sort(text, self.semantics).is_some() || self.types.contains(text);
        let help = match text {
            "if" | "else" | "while" | "for" | "switch" | "return" => CONDITION_ALONE,
            "typedef" => "write `type NAME = TYPE` or `enum NAME { A, B }`",
            _ if next.tok == Tok::Name && self.text(next) != "as" && is_type() => "write `var NAME: TYPE`",
            _ => return Ok(()),
        };
        Err(c_statement(word.span, text, help))
    }

    /// Whether a statement would end before this token, were no bracket open.
    fn is_boundary(&self, at: usize) -> bool {
        let joins = |tok| matches!(tok, Tok::Binary(_) | Tok::Question | Tok::Colon | Tok::Assign | Tok::Comma);
        let (before, token) = (self.token(at.saturating_sub(1)), self.token(at));
        let is_joined = joins(before.tok) || joins(token.tok) || token.tok == Tok::OpenBrace;
        token.tok == Tok::Semicolon || (token.starts_line && !is_joined)
    }

    /// The first boundary after `start` outside all brackets, unless a new statement comes while one is open.
    fn end_of_brackets(&self, start: usize, mut depth: usize) -> Option<usize> {
        for at in start.. {
            let is_new = self.token(at).tok == Tok::End || (at > start && self.starts_statement(at));
            if depth == 0 && (is_new || (at > start && at >= self.at && self.is_boundary(at))) {
                return Some(at);
            }
            match self.token(at).tok {
                _ if is_new => break,
                Tok::Open | Tok::OpenSquare | Tok::OpenBrace => depth += 1,
                Tok::Close | Tok::CloseSquare | Tok::CloseBrace => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        None
    }

    /// Moves past the bad statement that starts at `start`.
    pub(super) fn recover(&mut self, start: usize) {
        let last = self.tokens.len() - 1;
        let next_line = || {
            let ends = |&at: &usize| self.is_boundary(at) || self.starts_statement(at);
            (self.at.max(start + 1)..last).find(ends).unwrap_or(last)
        };
        self.at = self.end_of_brackets(start, 0).unwrap_or_else(next_line);
    }
}

const CONDITION_ALONE: &str = "give the condition alone, as in `a && (b || c)`";

fn c_statement(span: Span, word: &str, help: &str) -> Problem {
    Problem::syntax(span, format!("`{word}` starts a statement of C, not an expression")).help(help)
}

/// What to write for an operator that another language spells as this word.
fn operator_help(word: &str) -> Option<String> {
    let lower = word.to_ascii_lowercase();
    let meant = match lower.as_str() {
        "and" | "or" | "not" | "xor" if lower != word => return Some(format!("write `{lower}` in lower case")),
        "and_then" | "andalso" => "`&&`",
        "or_else" | "orelse" => "`||`",
        "implies" => "`=>`",
        "mod" | "rem" => "`%`, whose result has the sign of its left operand",
        "div" => "`/`",
        "is" => "`==` or `!=`",
        "in" | "between" => "`LOW <= x && x <= HIGH`",
        "if" => "`CONDITION ? THEN : OTHERWISE`",
        _ => return None,
    };
    Some(format!("write {meant}"))
}

fn is_operator_word(word: &str) -> bool {
    matches!(word, "AND" | "OR" | "NOT" | "XOR")
}
