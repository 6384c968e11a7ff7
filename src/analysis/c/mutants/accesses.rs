//! What an operand of a decision reads, which decides whether a mutant may evaluate it again or elsewhere.

use hashbrown::HashMap;

use crate::frontend::c::ast::{Body, Expr, ExprId, Stmt, Unit};
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::Number;

#[derive(Default)]
pub(super) struct Accesses {
    /// To evaluate it again may give another value or have an effect, as with a call or a volatile object.
    pub is_unrepeatable: bool,
    /// It may read an atomic object, after which other threads' writes to any object can be seen.
    pub may_synchronise: bool,
    /// It reads an object that is declared volatile.
    pub is_volatile: bool,
    /// It reads what may not be there to read: an element out of bounds, what a pointer leads to, or a local that is
    /// declared with no value.
    pub may_be_invalid: bool,
    /// The declared type of each name, member, element, cast and call in it, where that is plain from the syntax.
    pub types: HashMap<ExprId, Ty>,
}

impl Accesses {
    /// For the expression that is made of the tokens in `range`.
    pub(super) fn new(unit: &Unit, body: &Body, range: Range) -> Self {
        let mut accesses = Self::default();
        // Operands come before their users, so their types are known in time.
        for (index, node) in body.nodes.iter().enumerate().filter(|(_, node)| range.contains(node.range.first)) {
            if !range.contains(node.range.last) {
                continue;
            }
            let ty = accesses.type_of(unit, &node.expr);
            match node.expr {
                Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Deref(_) => {
                    let is_steady = |ty: &Ty| !ty.is_volatile && !matches!(ty.kind, Kind::Unknown);
                    accesses.is_unrepeatable |= !ty.as_ref().is_some_and(is_steady);
                    accesses.is_volatile |= ty.as_ref().is_some_and(|ty| ty.is_volatile);
                    accesses.may_synchronise |= ty.as_ref().is_none_or(|ty| ty.is_atomic);
                }
                Expr::Call(..) | Expr::Unknown(_) | Expr::String(_) | Expr::List(..) | Expr::Block(_) => {
                    accesses.is_unrepeatable = true;
                }
                _ => accesses.is_unrepeatable |= node.assigns,
            }
            accesses.may_be_invalid |= match node.expr {
                Expr::Index(array, index) => !accesses.is_within_bounds(array, &body.node(index).expr),
                Expr::Deref(_) => true,
                Expr::Name(name) => {
                    body.statements.iter().any(|it| matches!(it, Stmt::Declare(declared, None, _) if *declared == name))
                }
                _ => false,
            };
            accesses.types.extend(ty.map(|ty| (ExprId::new(index), ty)));
        }
        accesses
    }

    fn is_within_bounds(&self, array: ExprId, index: &Expr) -> bool {
        match (self.types.get(&array).map(|ty| &ty.kind), index) {
            (Some(Kind::Array(_, Some(length))), Expr::Literal(Number::Int(index), _)) => {
                (0..i128::from(*length)).contains(index)
            }
            _ => false,
        }
    }

    fn type_of(&self, unit: &Unit, expr: &Expr) -> Option<Ty> {
        let element_of = |id: &ExprId| element(self.types.get(id)?);
        match expr {
            Expr::Name(symbol) => Some(unit.symbol(*symbol).ty.clone()),
            Expr::Unknown(ty) | Expr::Cast(ty, _) => Some(ty.clone()),
            Expr::Member(whole, name) => member(unit, self.types.get(whole)?, *name),
            Expr::Deref(pointer) => element_of(pointer),
            Expr::Index(left, right) => element_of(left).or_else(|| element_of(right)),
            Expr::Address(object) => Some(self.types.get(object)?.clone().pointer_to()),
            Expr::Arith(_, left, right) => match (element_of(left), element_of(right)) {
                (Some(element), None) | (None, Some(element)) => Some(element.pointer_to()),
                _ => None,
            },
            Expr::Call(callee, _) => {
                let callee = self.types.get(callee)?;
                match &callee.pointee().unwrap_or(callee).kind {
                    Kind::Function(result, _) => Some(Ty::clone(result)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// What a pointer leads to, or what an array holds.
fn element(ty: &Ty) -> Option<Ty> {
    match &ty.kind {
        Kind::Pointer(pointee) => Some(Ty::clone(pointee)),
        Kind::Array(element, _) => Some(element.within(ty)),
        Kind::Unknown => Some(Ty::UNKNOWN),
        _ => None,
    }
}

/// The type of a member, which may lie in an anonymous struct or union.
fn member(unit: &Unit, whole: &Ty, name: Name) -> Option<Ty> {
    let mut pending = vec![whole.clone()];
    while let Some(whole) = pending.pop() {
        match whole.kind {
            Kind::Unknown => return Some(Ty::UNKNOWN),
            // An anonymous member is numbered after the record that holds it, so the search ends.
            Kind::Record(record) => {
                for field in &unit.records[record as usize].fields {
                    match (field.name, &field.ty.kind) {
                        (Some(own), _) if own == name => return Some(field.ty.within(&whole)),
                        (None, Kind::Record(inner)) if *inner > record => pending.push(field.ty.within(&whole)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    None
}
