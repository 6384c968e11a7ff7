//! What is learnt about each macro before its stand-in is chosen, and how a comparison's sides are read.
//!
//! A *macro* is a constant, such as `LIMIT`, whose value was not given, and its *stand-in* is the value that tests use
//! for it. Values are `Milli`s, which count thousandths, so that one type serves integers and floats.

use hashbrown::{HashMap, HashSet};

use super::excluded::ExcludedValues;
use super::values::{Constant, LOOKAHEAD, Milli, milli};
use crate::frontend::expr::ast::{Binary, Kind, NodeId, Symbol};
use crate::frontend::expr::typed_ast::{Binding, TypedAst};
use crate::frontend::expr::uses::Role;
use crate::ir::{ArithOp, Type};

pub(in crate::frontend::expr) struct Macro {
    pub symbol: Symbol,
    /// What it is used as, such as a mask or the count of a shift.
    pub role: Role,
    /// The type of what it is compared or combined with.
    pub partner: Type,
}

/// Where a macro's stand-in should lie.
#[derive(Clone, Default)]
pub(super) struct Interval {
    pub floor: Milli,
    pub ceiling: Milli,
    /// The macros that should be greater.
    pub greater: Vec<usize>,
    /// The length of the longest chain of macros that should be less.
    pub below: usize,
    /// The length of the longest chain of macros that should be greater.
    pub above: usize,
}

pub(super) struct Chooser<'p> {
    pub typed: &'p TypedAst,
    /// The number of each macro.
    pub indexes: HashMap<Symbol, usize>,
    pub intervals: Vec<Interval>,
    pub excluded: ExcludedValues,
    /// The stand-ins that are chosen so far.
    pub used: HashSet<Milli>,
    /// For a used value and a step, a later multiple of the step before which all are used.
    pub shortcuts: HashMap<(Milli, Milli), Milli>,
}

impl Chooser<'_> {
    /// The last few names in an expression, from the right.
    pub(super) fn symbols(&self, id: NodeId) -> impl Iterator<Item = Symbol> {
        self.typed.ast.tree(id).rev().take(LOOKAHEAD).filter_map(|id| self.typed.ast[id].kind.symbol())
    }

    /// The variable that an expression is about.
    pub(super) fn subject(&self, id: NodeId) -> Option<Symbol> {
        self.symbols(id).find(|&symbol| matches!(self.typed.binding(symbol), Binding::Variable(_) | Binding::Let(_)))
    }

    /// The node as a constant, if it is a literal, a macro, or a macro plus or minus a literal.
    pub(super) fn constant(&self, mut id: NodeId) -> Option<Constant> {
        if let Some((literal, negated)) = self.typed.signed_literal_at(id) {
            return Some(Constant::Value(if negated { -milli(literal.value()) } else { milli(literal.value()) }));
        }
        if let Kind::Binary(Binary::Arith(ArithOp::Add | ArithOp::Sub), a, b) = self.typed.ast[id].kind {
            id = self.typed.literal_at(b).map(|_| a)?;
        }
        self.indexes.get(&self.typed.ast[id].kind.symbol()?).copied().map(Constant::Macro)
    }

    /// Asks for `low` to be less than `high`, unless that would leave an interval empty.
    pub(super) fn keep_below(&mut self, low: Constant, high: Constant) {
        match (low, high) {
            (Constant::Macro(low), Constant::Macro(high)) if low != high => self.intervals[low].greater.push(high),
            (Constant::Value(low), Constant::Macro(high)) if low < self.intervals[high].ceiling => {
                self.intervals[high].floor = self.intervals[high].floor.max(low);
            }
            (Constant::Macro(low), Constant::Value(high)) if high > self.intervals[low].floor => {
                self.intervals[low].ceiling = self.intervals[low].ceiling.min(high);
            }
            _ => {}
        }
    }
}
