//! Lowers initialisers: lists, compound literals, and the string literals that fill arrays.

use hashbrown::HashMap;

use super::lowerer::Lowerer;
use crate::frontend::c::ast::{self, Expr};
use crate::frontend::c::slots::{self, Entry, Step};
use crate::frontend::c::types::{Kind, Ty};
use crate::procedure::{ExprId, ExprKind, Member, Operands, Slot};

impl Lowerer<'_> {
    /// The value that an initialiser gives an object of this type.
    pub(super) fn initial_value(&mut self, id: ast::ExprId, ty: &Ty) -> ExprId {
        let node = self.body.node(id);
        match &node.expr {
            Expr::List(_) => self.aggregate(id, ty),
            Expr::String(Some(bytes)) if slots::takes_string(ty) => {
                let ty = self.lower_type(ty);
                self.add(ExprKind::Bytes(bytes.clone()), ty, node.range)
            }
            _ => {
                let value = self.value(id);
                self.convert(value, ty)
            }
        }
    }

    fn aggregate(&mut self, id: ast::ExprId, ty: &Ty) -> ExprId {
        let (unit, body) = (self.unit, self.body);
        let list = body.node(id);
        let leaves = slots::leaves(body, id);
        // Where an item goes can depend on its type, and what a string is lowered to depends on where it goes.
        let early = leaves.iter().filter(|id| !matches!(body.node(**id).expr, Expr::String(_) | Expr::Literal(..)));
        let mut values: HashMap<ast::ExprId, ExprId> = early.map(|id| (*id, self.value(*id))).collect();
        let kind_of = |id| values.get(&id).map_or(Kind::Unknown, |value| self.type_of(*value).kind.clone());
        let plan = slots::plan(unit, body, ty, id, &kind_of);

        let Some(entries) = plan.entries else {
            let exprs = leaves.iter().map(|id| values.remove(id).unwrap_or_else(|| self.value(*id))).collect();
            let mut races = self.races_of_items(list, &leaves);
            // Even a lone item may be left over, and then writes nothing.
            races.afterwards.extend(list.assigns.then(|| self.race(list.range, list.range.first)));
            let ty = self.lower_type(ty);
            return self.add(
                ExprKind::Aggregate { items: Operands { exprs, races }, may_skip: true, slots: None },
                ty,
                list.range,
            );
        };
        let lower = |entry: &Entry<'_>| match values.remove(&entry.value) {
            Some(value) => self.convert(value, entry.ty),
            None => self.initial_value(entry.value, entry.ty),
        };
        let exprs: Vec<ExprId> = entries.iter().map(lower).collect();
        match (&entries[..], &ty.kind) {
            ([only], _) if only.path.is_empty() => return exprs[0],
            ([], Kind::Number(_) | Kind::Enum { .. } | Kind::Pointer(_)) => {
                let zero = self.integer(0, unit.target.int(), list.range);
                return self.convert(zero, ty);
            }
            _ => {}
        }
        let races = self.races_of_items(list, &entries.iter().map(|entry| entry.value).collect::<Vec<_>>());
        let slots = Some(entries.iter().map(|entry| self.slot(&entry.path)).collect());
        let ty = self.lower_type(ty);
        self.add(
            ExprKind::Aggregate { items: Operands { exprs, races }, may_skip: plan.may_skip, slots },
            ty,
            list.range,
        )
    }

    fn slot(&mut self, path: &[Step]) -> Slot {
        let member = |step: &Step| match *step {
            Step::Field(record, index) => Member::Field(self.record_with_fields(record), index),
            Step::Element(index) => Member::Element(index),
        };
        Slot { path: path.iter().map(member).collect() }
    }
}
