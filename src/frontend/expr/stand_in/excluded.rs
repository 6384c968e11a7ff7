//! The values and bits that a macro's stand-in should avoid, because its variables already meet them.
//!
//! A *macro* is a constant whose value was not given, and its *stand-in* is the value that tests use for it. In `x == 3
//! || x == LIMIT`, the stand-in 3 would make the two conditions the same.
//!
//! A macro's *role* is what it is used as: a mask, a shift count, or a *residue*, which is compared with a remainder or
//! with masked bits. Values are `Milli`s, which count thousandths, so `ONE` stands for 1.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::values::{Constant, Milli, ONE};
use crate::frontend::expr::ast::Symbol;
use crate::frontend::expr::uses::Role;
use crate::ir::Sort;

/// What one macro is used with.
#[derive(Clone, Default)]
pub(super) struct Partners {
    /// The variables that the macro is compared with, or masks.
    pub variables: SmallVec<[Symbol; 2]>,
    /// If it is the `MASK` of `(x & MASK) == VALUE`, each such `VALUE`.
    pub field_values: Vec<Constant>,
    /// If it is the `VALUE` of `(x & MASK) == VALUE`, that `MASK`.
    pub field_mask: Option<Constant>,
}

pub(super) struct ExcludedValues {
    /// By the number of the macro.
    pub macros: Vec<Partners>,
    /// Each variable with each value that it is compared with.
    pub values: HashSet<(Symbol, Milli)>,
    /// The bits of each variable that are tested.
    pub bits: HashMap<Symbol, i128>,
}

/// The values that `x & mask` can have, from zero up.
pub(super) fn submasks(mask: Milli) -> impl Iterator<Item = Milli> {
    let mask = mask / ONE;
    std::iter::successors(Some(0), move |&part| (part != mask).then_some((part - mask) & mask)).map(|part| part * ONE)
}

/// The bits that a macro with this value tests.
fn bits_of(role: Role, value: Milli) -> i128 {
    match role {
        Role::Mask | Role::Residue => value / ONE,
        Role::Count => 1 << (value / ONE).clamp(0, 63),
        _ => 0,
    }
}

impl ExcludedValues {
    pub(super) fn new(macros: usize) -> Self {
        Self { macros: vec![Partners::default(); macros], values: HashSet::new(), bits: HashMap::new() }
    }

    /// Whether one of the macro's variables is already compared with the value.
    pub(super) fn meets(&self, index: usize, value: Milli) -> bool {
        self.macros[index].variables.iter().any(|&partner| self.values.contains(&(partner, value)))
    }

    /// Whether one of the macro's variables is already compared with the value, or has one of its bits tested.
    pub(super) fn clashes(&self, index: usize, role: Role, value: Milli) -> bool {
        let Partners { variables, field_mask, .. } = &self.macros[index];
        let is_confined = role == Role::Residue && !matches!(field_mask, Some(Constant::Macro(_)));
        let own = if is_confined { 0 } else { bits_of(role, value) };
        self.meets(index, value) || variables.iter().filter_map(|it| self.bits.get(it)).any(|bits| bits & own != 0)
    }

    /// A mask's own bit, together with those of the values that the masked bits are compared with. `values` has the
    /// stand-ins that are chosen so far.
    pub(super) fn widened(&self, index: usize, own: Milli, values: &[Milli], sort: Sort) -> Milli {
        let field_values = self.macros[index].field_values.iter().map(|&constant| match constant {
            Constant::Macro(other) => values[other] / ONE,
            Constant::Value(value) => value / ONE,
        });
        let fits = |bits: &i128| *bits > 0 && sort.int_type().is_some_and(|int| int.holds(*bits));
        field_values.filter(fits).fold(own, |mask, bits| ((mask / ONE) | bits) * ONE)
    }

    /// Records a macro's stand-in as something that its variables meet.
    pub(super) fn record_choice(&mut self, index: usize, role: Role, value: Milli) {
        for &partner in &self.macros[index].variables {
            self.values.insert((partner, value));
            *self.bits.entry(partner).or_default() |= bits_of(role, value);
        }
    }
}
