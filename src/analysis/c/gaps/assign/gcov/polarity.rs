//! Whether gcc has negated a decision, which swaps gcov's true and false. It folds the code even at `-O0`: it negates a
//! selector, the `c` of `c ? t : e`, to put the simpler arm last, and moves the operators around a `?:` into its arms.

use crate::analysis::c::Function;
use crate::frontend::c::ast::{Body, Expr, ExprId, Unit};
use crate::frontend::c::library;
use crate::frontend::c::lower;
use crate::ir::{Number, Sort};
use crate::procedure::prove::Site;

struct Syntax<'f> {
    unit: &'f Unit,
    body: &'f Body,
    function: &'f Function,
}

/// Whether gcc negates the decision. It is `None` where that depends on folding that is not modelled here.
pub(super) fn is_negated(function: &Function, site: &Site) -> Option<bool> {
    let syntax = Syntax { unit: &function.0.unit, body: &function.0.definition.body, function };
    let Some(parent) = syntax.parent(function.root(site)) else { return Some(false) };
    match syntax.body.node(parent).expr {
        Expr::Conditional(test, Some(then), otherwise) if test == function.root(site) => {
            syntax.swaps_arms(site, parent, then, otherwise)
        }
        // The value that `?:` keeps is tested once more, and that record looks like the decision's own.
        Expr::Conditional(test, None, _)
            if test == function.root(site) && site.leaves.len() > site.conditions().count() =>
        {
            None
        }
        _ => {
            let mut above = std::iter::successors(Some(parent), |id| syntax.parent(*id));
            let choice = above.find(|id| !syntax.is_transparent(*id));
            let choice = choice.filter(|id| matches!(syntax.body.node(*id).expr, Expr::Conditional(..)));
            choice.is_none_or(|id| syntax.is_left_alone(id) || syntax.is_whole_test(id)).then_some(false)
        }
    }
}

/// Whether the arms of the `?:` that has this selector stay in their order. gcc may swap them to be rid of a `!`.
pub(super) fn keeps_arms(function: &Function, selector: &Site) -> bool {
    let is_negation = matches!(function.0.definition.body.node(function.root(selector)).expr, Expr::Not(_));
    let may_be_negation = selector.leaves.len() == 1 && function.syntax(&selector.leaves[0]).reads_boolean;
    !is_negation && !may_be_negation && is_negated(function, selector) == Some(false)
}

impl Syntax<'_> {
    /// The expression that has this one as an operand. It is the next that contains it, as operands come first.
    fn parent(&self, id: ExprId) -> Option<ExprId> {
        let own = self.body.node(id).range;
        let later = self.body.nodes[id.index() + 1..].iter().position(|it| it.range.contains(own.first))?;
        let parent = ExprId::new(id.index() + 1 + later);
        // Only the last statement gives a statement expression its value.
        let is_last =
            (own.last + 1..self.body.node(parent).range.last).all(|at| ");".contains(self.unit.text.word(at)));
        (is_last || !matches!(self.body.node(parent).expr, Expr::Block(_))).then_some(parent)
    }

    fn is_transparent(&self, id: ExprId) -> bool {
        matches!(self.body.node(id).expr, Expr::Cast(..) | Expr::Comma(..) | Expr::Block(_))
    }

    /// Whether gcc moves nothing into the arms of this `?:` but conversions.
    fn is_left_alone(&self, mut id: ExprId) -> bool {
        loop {
            let range = self.body.node(id).range;
            if self.function.sites().iter().flat_map(|site| &site.leaves).any(|leaf| leaf.range == range) {
                return false;
            }
            let Some(parent) = self.parent(id) else { return true };
            match self.body.node(parent).expr {
                _ if self.is_transparent(parent) => id = parent,
                Expr::Conditional(..) => id = parent,
                Expr::Arith(_, left, right) | Expr::Compare(_, left, right) => {
                    return !self.is_constant(if left == id { right } else { left });
                }
                Expr::Call(callee, _) => return library::callee(self.unit, self.body, callee).builtin.is_none(),
                Expr::Not(_) | Expr::Plus(_) | Expr::Minus(_) | Expr::Complement(_) => return false,
                _ => return true,
            }
        }
    }

    /// Whether this `?:` is all that an `if` or a loop tests. gcc then only compares each arm with zero.
    fn is_whole_test(&self, id: ExprId) -> bool {
        self.parent(id).is_none() && self.function.sites().iter().any(|site| self.function.root(site) == id)
    }

    fn is_constant(&self, id: ExprId) -> bool {
        let range = self.body.node(id).range;
        let mut parts = self.body.nodes[..=id.index()].iter().rev().take_while(|it| range.contains(it.range.first));
        let varies = |it: &Expr| matches!(it, Expr::Name(_) | Expr::Unknown(_) | Expr::Deref(_) | Expr::Foreign);
        matches!(self.body.node(id).expr, Expr::SizeOf(_)) || !parts.any(|it| varies(&it.expr))
    }

    /// Whether gcc swaps the arms, if that is known. It puts the simpler arm last: a constant, or else a variable that
    /// needs no conversion.
    fn swaps_arms(&self, site: &Site, whole: ExprId, then: ExprId, otherwise: ExprId) -> Option<bool> {
        let Self { unit, body, .. } = *self;
        let is_alone = site.conditions().count() == 1;
        let [one, other] = [then, otherwise].map(|arm| unit.text.expanded(body.node(arm).range));
        if one == other {
            return None;
        }
        // Once it is compared with zero, an arm is no variable, unless it was a `_Bool`.
        let stays_complex = |id| match body.node(id).expr {
            Expr::Name(it) => {
                unit.symbol(it).ty.sort(unit.target).is_some_and(|sort| sort != Sort::Bool)
                    && unit.symbol(it).value.is_none()
            }
            Expr::Compare(..) | Expr::Logical(..) | Expr::Call(..) => !self.is_constant(id),
            _ => false,
        };
        if self.is_whole_test(whole) && stays_complex(then) && stays_complex(otherwise) {
            return Some(false);
        }
        if !self.is_left_alone(whole) {
            let is_opaque =
                |id| matches!(body.node(id).expr, Expr::Call(..) | Expr::Member(..) | Expr::Index(..) | Expr::Deref(_));
            // Constants stay constants, and a lone `c` that is negated for `c ? 0 : 1` has no record.
            let stays = is_alone
                && self.is_constant(then)
                && self.is_constant(otherwise)
                && !self.function.syntax(&site.leaves[0]).reads_float;
            return (stays || (is_opaque(then) && (is_alone || is_opaque(otherwise)))).then_some(false);
        }
        // A comparison of floats cannot be negated, and a test of a `_Bool` is negated in another way.
        let can_be_negated = !site
            .leaves
            .iter()
            .map(|it| self.function.syntax(it))
            .any(|it| it.reads_float || (is_alone && it.reads_boolean));
        let value = |id| lower::constant(unit, body, id, None);
        match [then, otherwise].map(|arm| self.is_constant(arm)) {
            // `c ? 0 : 1` becomes `!c`. So does `c ? 0 : 2` if it goes to a `_Bool`, but then a lone `c` has no record.
            [true, true] => match [then, otherwise].map(value) {
                [Some(Number::Int(0)), Some(Number::Int(1))] => (can_be_negated && !is_alone).then_some(true),
                [Some(Number::Int(0)), _] => is_alone.then_some(false),
                _ => Some(false),
            },
            [false, true] => Some(false),
            [true, false] => can_be_negated.then_some(true),
            [false, false] => {
                let type_of =
                    |id| if let Expr::Name(it) = body.node(id).expr { Some(&unit.symbol(it).ty) } else { None };
                let is_alike = type_of(then).zip(type_of(otherwise)).is_some_and(|(a, b)| a.is_like(b, unit.target));
                let mut uncast = then;
                while let Expr::Cast(_, inner) = body.node(uncast).expr {
                    uncast = inner;
                }
                let is_variable = matches!(body.node(uncast).expr, Expr::Name(_));
                (!is_variable || is_alike).then_some(false)
            }
        }
    }
}
