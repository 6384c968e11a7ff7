//! A lint that points at the dead conditions in Rust source: `cargo run --example rust_lint -- FILE…`.
//!
//! It knows the types of a function's immutable parameters. A condition that reads anything else may have either value.

use std::error::Error;
use std::{env, fs};

use mcdc::{Criterion, Floats, Options, Origin, Semantics, Source, Status, Syntax};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, FnArg, Pat, Signature, UnOp};

const SAMPLE: &str = "\
fn accepts(c: char, level: u8, gain: f32, queue: &[u8]) -> bool {
    if matches!(c, 'a'..='z' | '0'..='9') && !queue.is_empty() && c != '_' {
        return true;
    }
    while level.saturating_add(56) < 200 && (queue.len() > 3 || level & 0xc0 == 0xc0) {}
    if gain < 1.0 || gain >= 1.0 { true } else { false } // NaN makes both false
}";

fn main() -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    for path in env::args().skip(1) {
        files.push((fs::read_to_string(&path)?, path));
    }
    if files.is_empty() {
        files.push((SAMPLE.to_owned(), "sample.rs".to_owned()));
    }
    for (text, path) in &files {
        Lint { path, source: Source::new().syntax(Syntax::Rust) }.visit_file(&syn::parse_file(text)?);
    }
    Ok(())
}

struct Lint<'a> {
    path: &'a str,
    /// Declares the parameters of the current function.
    source: Source,
}

impl Lint<'_> {
    fn function(&self, signature: &Signature, body: &Block) {
        let mut rebound = Bindings::default();
        rebound.visit_block(body);
        let mut source = Source::new().syntax(Syntax::Rust).semantics(Semantics::new().with_floats(Floats::All));
        for input in &signature.inputs {
            if let FnArg::Typed(input) = input
                && let Pat::Ident(name) = &*input.pat
                && name.mutability.is_none()
                && !rebound.0.contains(&name.ident)
                && let ty = text(&input.ty)
                && "bool char f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize".split(' ').any(|known| known == ty)
            {
                source = source.var(format!("{}: {ty}", name.ident));
            }
        }
        Lint { path: self.path, source }.visit_block(body);
    }

    /// Writes a decision for `mcdc`, and lists the expression of each of its conditions.
    fn translate<'e>(&self, expr: &'e Expr, conditions: &mut Vec<&'e Expr>) -> String {
        match expr {
            Expr::Paren(it) => format!("({})", self.translate(&it.expr, conditions)),
            Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => format!("!{}", self.translate(&it.expr, conditions)),
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                let [left, right] = [&it.left, &it.right].map(|side| self.translate(side, conditions));
                format!("{left} {} {right}", text(&it.op))
            }
            _ => {
                conditions.push(expr);
                let own = format!("({})", text(expr));
                // Each call is an input of its own.
                if self.is_understood(&own) { own } else { "unknown()".to_owned() }
            }
        }
    }

    /// Whether the text is one condition, which reads nothing but parameters.
    fn is_understood(&self, text: &str) -> bool {
        self.source.clone().expression(text).parse().is_ok_and(|decisions| {
            let (inputs, analysis) = (decisions[0].variables(), decisions[0].analyze(&Options::new()));
            !inputs.is_empty()
                && inputs.iter().all(|it| it.origin() == Origin::Declared)
                && analysis.conditions().len() == 1
        })
    }

    fn check(&self, expr: &Expr) {
        let mut conditions = Vec::new();
        let Ok(decisions) = self.source.clone().expression(self.translate(expr, &mut conditions)).parse() else {
            return;
        };
        let analysis = decisions[0].analyze(&Options::new().criteria([Criterion::Condition]));
        for obligation in analysis.obligations().iter().filter(|it| it.status() == Status::Infeasible) {
            // A proof with a premise, such as that nothing overflows, need not hold for a release build.
            if let (Some(id), Some(reason)) = (obligation.condition(), obligation.reason())
                && reason.premises().is_empty()
            {
                let start = conditions[id].span().start();
                println!("{}:{}:{}: {reason}", self.path, start.line, start.column + 1);
            }
        }
    }
}

impl Visit<'_> for Lint<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.function(&function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.function(&function.sig, &function.block);
    }

    // A default method of a trait inside a function does not see that function's parameters.
    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function.default.iter().for_each(|body| self.function(&function.sig, body));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::If(it) => self.check(&it.cond),
            Expr::While(it) => self.check(&it.cond),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

/// The names that patterns bind.
#[derive(Default)]
struct Bindings(Vec<syn::Ident>);

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.0.push(pattern.ident.clone());
        visit::visit_pat_ident(self, pattern);
    }
}

fn text(node: &impl Spanned) -> String {
    node.span().source_text().unwrap_or_default()
}
