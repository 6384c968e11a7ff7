//! What else a macro's partners meet: the values and bits that its stand-in must avoid, or include.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{Chooser, Mark, Milli, ONE, REACH};
use crate::frontend::expr::ast::{Binary, Kind, NodeId, Symbol};
use crate::frontend::expr::uses::Role;
use crate::ir::ArithOp::{BitAnd, BitOr, Rem, Shl};
use crate::ir::Sort;

#[derive(Clone, Default)]
pub(super) struct Ties {
    /// The variables that the macro is compared with, or masks.
    partners: SmallVec<[Symbol; 2]>,
    /// For the `MASK` of `(x & MASK) == VALUE`, the values.
    pub contents: Vec<Mark>,
    /// For its `VALUE`, the mask.
    pub field: Option<Mark>,
}

pub(super) struct Company {
    pub ties: Vec<Ties>,
    /// Each variable with each value that it is compared with.
    values: HashSet<(Symbol, Milli)>,
    /// The bits of each variable that are tested.
    bits: HashMap<Symbol, i128>,
}

/// The values that a mask can leave, from zero up.
pub(super) fn parts(mask: Milli) -> impl Iterator<Item = Milli> {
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

impl Company {
    pub(super) fn new(macros: usize) -> Self {
        Self { ties: vec![Ties::default(); macros], values: HashSet::new(), bits: HashMap::new() }
    }

    pub(super) fn meets(&self, index: usize, value: Milli) -> bool {
        self.ties[index].partners.iter().any(|&partner| self.values.contains(&(partner, value)))
    }

    /// Whether a partner already meets the value, or has one of its bits tested.
    pub(super) fn clashes(&self, index: usize, role: Role, value: Milli) -> bool {
        let Ties { partners, field, .. } = &self.ties[index];
        let is_confined = role == Role::Residue && !matches!(field, Some(Mark::Macro(_)));
        let own = if is_confined { 0 } else { bits_of(role, value) };
        self.meets(index, value) || partners.iter().filter_map(|it| self.bits.get(it)).any(|bits| bits & own != 0)
    }

    /// A mask's own bit, with those of the values that the masked bits are compared with.
    pub(super) fn widened(&self, index: usize, own: Milli, values: &[Milli], sort: Sort) -> Milli {
        let contents = self.ties[index].contents.iter().map(|&mark| match mark {
            Mark::Macro(other) => values[other] / ONE,
            Mark::Value(value) => value / ONE,
        });
        let fits = |bits: &i128| *bits > 0 && sort.int_type().is_some_and(|int| int.holds(*bits));
        contents.filter(fits).fold(own, |mask, bits| ((mask / ONE) | bits) * ONE)
    }

    /// Records a macro's stand-in as something that its partners meet.
    pub(super) fn settle(&mut self, index: usize, role: Role, value: Milli) {
        for &partner in &self.ties[index].partners {
            self.values.insert((partner, value));
            *self.bits.entry(partner).or_default() |= bits_of(role, value);
        }
    }
}

impl Chooser<'_> {
    pub(super) fn observe(&mut self, id: NodeId) {
        let Kind::Binary(op @ (Binary::Compare(_) | Binary::Arith(BitAnd)), a, b) = self.typed.ast[id].kind else {
            return;
        };
        for (side, other) in [(a, b), (b, a)] {
            let Some(subject) = self.subject(side) else { continue };
            let macros: Vec<_> = self.symbols(other).filter_map(|it| self.indexes.get(&it).copied()).collect();
            for index in macros {
                let partners = &mut self.company.ties[index].partners;
                if partners.len() < REACH && !partners.contains(&subject) {
                    partners.push(subject);
                }
            }
            for mark in self.united(other) {
                match (op, mark) {
                    (Binary::Compare(_), _) => self.observe_comparison(subject, side, mark),
                    (_, Mark::Value(mask)) => *self.company.bits.entry(subject).or_default() |= mask / ONE,
                    (_, Mark::Macro(_)) => {}
                }
            }
        }
    }

    fn observe_comparison(&mut self, subject: Symbol, side: NodeId, mark: Mark) {
        if let Mark::Value(value) = mark {
            self.company.values.insert((subject, value));
        }
        match self.typed.ast[self.typed.definition_at(side).unwrap_or(side)].kind {
            Kind::Binary(Binary::Arith(Rem), _, divisor) => {
                self.mark(divisor).into_iter().for_each(|divisor| self.keep_below(mark, divisor));
            }
            Kind::Binary(Binary::Arith(BitAnd), a, b) => {
                let Some(mask) = self.mark(b).or(self.mark(a)) else { return };
                match (mask, mark) {
                    (Mark::Macro(mask), Mark::Macro(value)) if mask == value => {}
                    (Mark::Value(..=0), _) | (_, Mark::Value(..=0)) => {}
                    (Mark::Macro(index), Mark::Value(value)) => {
                        self.company.ties[index].contents.push(mark);
                        *self.company.bits.entry(subject).or_default() |= value / ONE;
                    }
                    (_, Mark::Macro(value)) => {
                        self.company.ties[value].field = Some(mask);
                        if let Mark::Macro(index) = mask {
                            self.company.ties[index].contents.push(mark);
                        }
                    }
                    (Mark::Value(_), Mark::Value(_)) => {}
                }
            }
            _ => {}
        }
    }

    /// The constants and macros that `|` joins in an expression such as `READY | 4 | 1 << 3`.
    fn united(&self, id: NodeId) -> SmallVec<[Mark; 2]> {
        let (mut marks, mut pending) = (SmallVec::new(), vec![id]);
        for _ in 0..REACH {
            let Some(id) = pending.pop() else { break };
            match self.typed.ast[self.typed.definition_at(id).unwrap_or(id)].kind {
                Kind::Binary(Binary::Arith(BitOr), a, b) => pending.extend([a, b]),
                Kind::Binary(Binary::Arith(Shl), a, b) => {
                    if let (Some(Mark::Value(bits)), Some(Mark::Value(count))) = (self.mark(a), self.mark(b))
                        && (0..64).contains(&(count / ONE))
                    {
                        marks.extend(bits.checked_mul(1 << (count / ONE)).map(Mark::Value));
                    }
                }
                _ => marks.extend(self.mark(id)),
            }
        }
        marks
    }
}
