//! Learns from comparisons which macros should be less than which, and between which literals each should lie.
//!
//! A *macro* is a constant whose value was not given, and for which tests need one. Both `x > LOW && x < HIGH` and `x <
//! LOW || x > HIGH` can be covered only if `LOW` is below `HIGH`. Each expression is walked from its operands up, with
//! the bounds that each subtree puts on its variables.

use smallvec::SmallVec;

use super::chooser::Chooser;
use super::values::{Constant, LOOKAHEAD, milli};
use crate::frontend::expr::ast::{Binary, Kind, NodeId, Symbol, Unary};
use crate::frontend::expr::typed_ast::Binding;
use crate::ir::{Connective, Number, Relation};

/// A comparison of a variable with a constant, as it must come out for the expression around it to be true.
#[derive(Clone, Copy)]
struct Bound {
    /// The variable.
    subject: Symbol,
    /// Whether the constant is a lower bound. An equality is neither a lower nor an upper one.
    is_lower: Option<bool>,
    constant: Constant,
    /// Whether it lies under an "or", and under an "and".
    joined: [bool; 2],
}

impl Bound {
    fn negate(&mut self) {
        self.is_lower = self.is_lower.map(|is_lower| !is_lower);
        self.joined.reverse();
    }

    /// Whether this bound's constant should be less than the other's, if it matters. `needs_both` says that an "and"
    /// joins them, and not an "or".
    fn is_below(&self, other: &Self, needs_both: bool) -> Option<bool> {
        // Either bound of `x > LO && x < HI` can keep it false while `|| x == 5` decides, so neither has to.
        let is_direct = |bound: &Self| !bound.joined[usize::from(!needs_both)];
        let is_lower = match (self.is_lower, other.is_lower) {
            _ if self.subject != other.subject => return None,
            (Some(own), Some(others)) if own != others => own,
            (Some(own), None) if is_direct(self) => own,
            (None, Some(others)) if is_direct(other) => !others,
            _ => return None,
        };
        Some(is_lower == needs_both)
    }
}

impl Chooser<'_> {
    /// Learns from the comparisons of one expression.
    pub(super) fn learn_bounds(&mut self, root: NodeId) {
        let ast = &self.typed.ast;
        if !ast.tree(root).any(|id| ast[id].kind.symbol().is_some_and(|symbol| self.indexes.contains_key(&symbol))) {
            return;
        }
        let mut stack: Vec<SmallVec<[Bound; 2]>> = Vec::new();
        let negate = |bounds: &mut [Bound]| bounds.iter_mut().for_each(Bound::negate);
        for id in ast.tree(root) {
            let mut operands = stack.split_off(stack.len() - ast.operands(id).len()).into_iter();
            let (mut left, right) = (operands.next().unwrap_or_default(), operands.next().unwrap_or_default());
            match (ast[id].kind, self.typed.connective_at(id)) {
                (Kind::Binary(Binary::Compare(relation), a, b), _) => {
                    left = self
                        .bound(relation, a, b, false)
                        .or_else(|| self.bound(relation, b, a, true))
                        .into_iter()
                        .collect();
                }
                (Kind::Unary(Unary::Not, _), _) => negate(&mut left),
                (_, Some((connective, ..))) => {
                    if connective == Connective::Implies {
                        negate(&mut left);
                    }
                    let needs_both = matches!(connective, Connective::And | Connective::EagerAnd);
                    for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                        if let Some(is_below) = a.is_below(b, needs_both) {
                            let (low, high) = if is_below { (a, b) } else { (b, a) };
                            self.keep_below(low.constant, high.constant);
                        }
                    }
                    left.extend(right);
                    left.iter_mut().for_each(|bound| bound.joined[usize::from(needs_both)] = true);
                    left.drain(..left.len().saturating_sub(LOOKAHEAD));
                }
                _ => left.clear(),
            }
            stack.push(left);
        }
    }

    /// Reads a comparison as a bound on `side`, and keeps a macro within the range of a variable that it meets.
    fn bound(&mut self, relation: Relation, side: NodeId, other: NodeId, is_mirrored: bool) -> Option<Bound> {
        let (typed, constant) = (self.typed, self.constant(other)?);
        if let (Relation::Less | Relation::LessOrEqual, false) | (Relation::Greater | Relation::GreaterOrEqual, true) =
            (relation, is_mirrored)
            && let Some(lesser) = self.constant(side)
        {
            self.keep_below(lesser, constant);
        }
        if let (Constant::Macro(index), Some(Binding::Variable(variable))) = (constant, typed.binding_at(side))
            && let Some(range) = variable.0.range
        {
            let [low, high] =
                [range.low, range.high].map(|key| Constant::Value(milli(Number::of_key(key, variable.0.sort))));
            self.keep_below(low, Constant::Macro(index));
            self.keep_below(Constant::Macro(index), high);
        }
        let is_lower = match relation {
            Relation::Greater | Relation::GreaterOrEqual => Some(!is_mirrored),
            Relation::Less | Relation::LessOrEqual => Some(is_mirrored),
            // A part of `x` that equals a value says nothing of where `x` lies.
            Relation::Equal | Relation::NotEqual => typed.ast[side].kind.symbol().map(|_| None)?,
        };
        Some(Bound { subject: self.subject(side)?, is_lower, constant, joined: [false; 2] })
    }

    /// Finds how many macros should lie below and above each, and passes ceilings down such chains. The number of
    /// rounds is fixed, so a cycle does no harm.
    pub(super) fn measure_chains(&mut self) {
        for low in (0..LOOKAHEAD).flat_map(|_| 0..self.indexes.len()) {
            for at in 0..self.intervals[low].greater.len() {
                let high = self.intervals[low].greater[at];
                self.intervals[high].below =
                    self.intervals[high].below.max(self.intervals[low].below + 1).min(LOOKAHEAD);
                self.intervals[low].above =
                    self.intervals[low].above.max(self.intervals[high].above + 1).min(LOOKAHEAD);
                if self.intervals[high].ceiling > self.intervals[low].floor {
                    self.intervals[low].ceiling = self.intervals[low].ceiling.min(self.intervals[high].ceiling);
                }
            }
        }
    }
}
