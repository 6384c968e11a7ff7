//! Makes the choices that depend on types: `_Generic`, `__builtin_choose_expr` and `__builtin_types_compatible_p`.
//!
//! A choice is made only where it is certain. A `usize` is the index of a token in the chunk.

use super::fragments::Fragment;
use super::outline::Chunk;
use super::parser::{Parsed, Parser};
use crate::frontend::c::ast::{Expr, ExprId};
use crate::frontend::c::lower::type_of;
use crate::frontend::c::target::Target;
use crate::frontend::c::types::{Kind, Shape, Ty};
use crate::ir::Sort;

impl Parser {
    /// The expression that the selection which starts at `first` stands for, if it is known which that is.
    pub(super) fn selection(&mut self, first: usize) -> Parsed<Option<ExprId>> {
        let delimiters = self.delimiters(first + 1);
        let chosen = match (self.kept_word(first), &delimiters[..]) {
            ("_Generic", _) => self.association(&delimiters),
            (_, &[open, one, other, close]) => self
                .value_of_fragment(self.between(open, one))
                .map(|value| if value == 0 { self.between(other, close) } else { self.between(one, other) }),
            _ => None,
        };
        Ok(match chosen.map(|chunk| self.fragment(chunk)).transpose()? {
            Some(Fragment::Expression(id)) => Some(id),
            _ => None,
        })
    }

    /// The expression that `_Generic` chooses.
    fn association(&mut self, delimiters: &[usize]) -> Option<Chunk> {
        let (&open, &comma) = (delimiters.first()?, delimiters.get(1)?);
        let operand = self.between(open, comma);
        let (Fragment::Expression(id), body) = self.apart(|it| it.fragment(operand)).ok()? else { return None };
        // A flag for warnings can make string literals `const`.
        if body.nodes.iter().any(|node| matches!(node.expr, Expr::String(_))) {
            return None;
        }
        let own = type_of(&self.unit, &body, id).adjusted().unqualified();
        let mut default = None;
        let mut is_in_doubt = false;
        for pair in delimiters[1..].windows(2) {
            let colon = (pair[0]..pair[1]).find(|at| self.kept_word(*at) == ":")?;
            if self.kept_word(pair[0] + 1) == "default" {
                default = Some(self.between(colon, pair[1]));
                continue;
            }
            let ty = self.type_of_fragment(self.between(pair[0], colon));
            match are_compatible(&own, &ty, self.unit.target) {
                Some(true) => return Some(self.between(colon, pair[1])),
                answer => is_in_doubt |= answer.is_none(),
            }
        }
        default.filter(|_| !is_in_doubt)
    }

    /// The value of the `__builtin_types_compatible_p` that starts at `first`.
    pub(super) fn types_compatible(&mut self, first: usize) -> Option<bool> {
        let [open, comma, close] = self.delimiters(first + 1)[..] else { return None };
        let [one, other] =
            [(open, comma), (comma, close)].map(|(from, to)| self.type_of_fragment(self.between(from, to)));
        are_compatible(&one.unqualified(), &other.unqualified(), self.unit.target)
    }
}

/// Whether C takes the two for the same type, if that is known.
fn are_compatible(one: &Ty, other: &Ty, target: Target) -> Option<bool> {
    let is_unknown = |ty: &Ty| matches!(ty.kind, Kind::Unknown) && !matches!(ty.shape, Shape::Scalar(_));
    if [one, other].into_iter().any(|ty| is_unknown(ty) || ty.is_atomic || ty.is_restrict) {
        return None;
    }
    let is_alike = match (&one.kind, &other.kind) {
        (Kind::Void, Kind::Void) => true,
        (Kind::Record(own), Kind::Record(theirs)) => own == theirs,
        (Kind::Pointer(own), Kind::Pointer(theirs)) => are_compatible(own, theirs, target)?,
        (Kind::Number(own), Kind::Number(theirs)) => {
            own == theirs && (is_only_type(*own, target) || one.rank? == other.rank?)
        }
        (Kind::Enum { .. }, Kind::Enum { .. } | Kind::Number(_)) | (Kind::Number(_), Kind::Enum { .. }) => {
            (one.sort(target) != other.sort(target)).then_some(false)?
        }
        (own, theirs) => (std::mem::discriminant(own) != std::mem::discriminant(theirs)).then_some(false)?,
    };
    Some(is_alike && (one.is_const, one.is_volatile) == (other.is_const, other.is_volatile))
}

/// Whether no two basic types have this sort.
fn is_only_type(sort: Sort, target: Target) -> bool {
    let widths = [8, 8, 16, target.model().int().bits, target.long_bits, 64];
    !matches!(sort, Sort::Int(int) if widths.iter().filter(|bits| **bits == int.bits).count() > 1)
}
