//! What narrows a variable to less than all the values of its machine type.
//!
//! A reason names each restriction that its proof needs. To find those, the proof is tried again on the domains that
//! result when one is lifted.

use crate::ir::{Floats, KeySet, Origin, Shape, Type, VarId, Variable};

/// What narrows a variable's type, from the least to the most explicit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Restriction {
    /// A macro, which is a constant whose value was not given, has the value that tests assume for it.
    StandIn,
    /// A float is neither NaN nor infinite.
    Finite,
    /// An enum holds only its variants.
    ClosedEnum,
    /// The variable lies in its declared range.
    Range,
}

/// Restrictions, in ascending order of their variables.
pub(super) type Restrictions = Vec<(VarId, Restriction)>;

/// The restrictions that a proof may use. The stand-ins are not among them: it must hold for all values of the macros.
pub(super) fn restrictions(shape: &Shape) -> Restrictions {
    let mut all = with_stand_ins(shape);
    all.retain(|(_, restriction)| *restriction != Restriction::StandIn);
    all
}

/// All the restrictions that tests keep to.
pub(super) fn with_stand_ins(shape: &Shape) -> Restrictions {
    let semantics = shape.data().semantics;
    let of_variable = |(index, variable): (usize, &Variable)| {
        let applies = [
            (Restriction::StandIn, variable.origin() == Origin::Macro),
            (Restriction::Finite, variable.0.sort.is_float() && variable.0.floats(semantics) == Floats::Finite),
            (Restriction::ClosedEnum, matches!(variable.ty(), Type::Enum(_))),
            (Restriction::Range, variable.0.range.is_some()),
        ];
        applies.into_iter().filter(|(_, applies)| *applies).map(move |(kind, _)| (VarId::new(index), kind))
    };
    shape.data().variables.iter().enumerate().flat_map(of_variable).collect()
}

/// The values that each variable may take when only these restrictions apply.
pub(super) fn domains(shape: &Shape, restrictions: &[(VarId, Restriction)]) -> impl Iterator<Item = KeySet> {
    shape.data().variables.iter().enumerate().map(|(index, Variable(variable))| {
        let start = restrictions.partition_point(|(each, _)| each.index() < index);
        let own = restrictions[start..].iter().take_while(|(each, _)| each.index() == index);
        let has = |wanted: Restriction| own.clone().any(|(_, restriction)| *restriction == wanted);
        if has(Restriction::StandIn) {
            return variable.domain(shape.data().semantics);
        }
        let floats = if has(Restriction::Finite) { Floats::Finite } else { Floats::All };
        let mut keys = variable.type_keys(floats, has(Restriction::ClosedEnum));
        if let Some(range) = variable.range.filter(|_| has(Restriction::Range)) {
            keys.keep(range);
        }
        keys
    })
}
