//! Learns from comparisons and from `&` which values and bits each variable already meets, and which macros meet it.
//!
//! That guides the choice of *stand-ins*, the values that tests use for macros with no definition.
//! In `(flags & MODE_MASK) == MODE_ON`, the stand-in of `MODE_MASK` must include the bits of `MODE_ON`, and should
//! share none with the other masks of `flags`.

use smallvec::SmallVec;

use super::chooser::Chooser;
use super::values::{Constant, LOOKAHEAD, ONE};
use crate::frontend::expr::ast::{Binary, Kind, NodeId, Symbol};
use crate::ir::ArithOp::{BitAnd, BitOr, Rem, Shl};

impl Chooser<'_> {
    /// If the node is a comparison or an `&`, notes the macros and the constants that the variable on either side
    /// meets.
    pub(super) fn learn_exclusions(&mut self, id: NodeId) {
        let Kind::Binary(op @ (Binary::Compare(_) | Binary::Arith(BitAnd)), a, b) = self.typed.ast[id].kind else {
            return;
        };
        for (side, other) in [(a, b), (b, a)] {
            let Some(subject) = self.subject(side) else { continue };
            let macros: Vec<_> = self.symbols(other).filter_map(|it| self.indexes.get(&it).copied()).collect();
            for index in macros {
                let variables = &mut self.excluded.macros[index].variables;
                if variables.len() < LOOKAHEAD && !variables.contains(&subject) {
                    variables.push(subject);
                }
            }
            for constant in self.or_operands(other) {
                match (op, constant) {
                    (Binary::Compare(_), _) => self.learn_from_comparison(subject, side, constant),
                    (_, Constant::Value(mask)) => *self.excluded.bits.entry(subject).or_default() |= mask / ONE,
                    (_, Constant::Macro(_)) => {}
                }
            }
        }
    }

    fn learn_from_comparison(&mut self, subject: Symbol, side: NodeId, constant: Constant) {
        if let Constant::Value(value) = constant {
            self.excluded.values.insert((subject, value));
        }
        match self.typed.ast[self.typed.definition_at(side).unwrap_or(side)].kind {
            Kind::Binary(Binary::Arith(Rem), _, divisor) => {
                self.constant(divisor).into_iter().for_each(|divisor| self.keep_below(constant, divisor));
            }
            Kind::Binary(Binary::Arith(BitAnd), a, b) => {
                let Some(mask) = self.constant(b).or(self.constant(a)) else { return };
                match (mask, constant) {
                    (Constant::Macro(mask), Constant::Macro(value)) if mask == value => {}
                    (Constant::Value(..=0), _) | (_, Constant::Value(..=0)) => {}
                    (Constant::Macro(index), Constant::Value(value)) => {
                        self.excluded.macros[index].field_values.push(constant);
                        *self.excluded.bits.entry(subject).or_default() |= value / ONE;
                    }
                    (_, Constant::Macro(value)) => {
                        self.excluded.macros[value].field_mask = Some(mask);
                        if let Constant::Macro(index) = mask {
                            self.excluded.macros[index].field_values.push(constant);
                        }
                    }
                    (Constant::Value(_), Constant::Value(_)) => {}
                }
            }
            _ => {}
        }
    }

    /// The constants and macros that `|` joins in an expression such as `READY | 4 | 1 << 3`.
    fn or_operands(&self, id: NodeId) -> SmallVec<[Constant; 2]> {
        let (mut constants, mut pending) = (SmallVec::new(), vec![id]);
        for _ in 0..LOOKAHEAD {
            let Some(id) = pending.pop() else { break };
            match self.typed.ast[self.typed.definition_at(id).unwrap_or(id)].kind {
                Kind::Binary(Binary::Arith(BitOr), a, b) => pending.extend([a, b]),
                Kind::Binary(Binary::Arith(Shl), a, b) => {
                    if let (Some(Constant::Value(bits)), Some(Constant::Value(count))) =
                        (self.constant(a), self.constant(b))
                        && (0..64).contains(&(count / ONE))
                    {
                        constants.extend(bits.checked_mul(1 << (count / ONE)).map(Constant::Value));
                    }
                }
                _ => constants.extend(self.constant(id)),
            }
        }
        constants
    }
}
