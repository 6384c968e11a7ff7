//! Bit-blasts a word-level network into a transition system for the model checker.
//!
//! Each register gets as many latches as the range from interval analysis needs. An integer with no bound gets a fixed
//! width and two overflow flags, which say that its true value may lie above or below its word. A result that those
//! leave in doubt becomes an abstract input. So the system over-approximates the network, and a run that uses no
//! abstract input is exact.
//!
//! The terms are translated twice, and a latch `started` chooses between the two: for the first step, where much is
//! constant, and for the later ones, where the registers have narrow ranges.

use hashbrown::HashMap;

use super::abstraction::{self, OverflowFlags};
use super::ranges;
use super::system::{Network, VarKind};
use crate::ir::{KeyRange, KeySet, Number, Op, Relation, Sort, TermId};
use crate::solver::model_checker::{AbstractInput, Latch, Prophecy, TransitionSystem};
use crate::solver::theory::{
    BitBlaster, BoundsTable, Constraint, Float, Format, Signal, Word, hull, is_bounded, nearest_zero,
};
use crate::solver::{Budget, Circuit, Gate, Shortfall};

/// The most gates in the circuit of one step.
const GATES: u64 = 1_000_000;

/// An unbounded integer gets this many bits more than the largest constant, but at most `WIDEST`.
const SPARE_BITS: u32 = 2;
const WIDEST: u32 = 100;

/// A bit-blasted network, with what is needed to read values back from its runs.
pub(crate) struct BitBlasted {
    pub system: TransitionSystem,
    /// Beside its sign, an unbounded integer is exact up to this many bits.
    pub width: u32,
    /// Some term has no value within that width, so a proof that assumes the width would be vacuous.
    pub is_too_narrow: bool,
    /// The bits of each of the network's inputs.
    inputs: HashMap<TermId, Signal>,
}

impl BitBlasted {
    /// The value that one step of a run gives an input.
    pub(crate) fn value(&self, network: &Network, input: TermId, step: &[bool]) -> Number {
        let sort = network.terms()[input].sort;
        let of = |gate: Gate| self.system.number(gate).is_some_and(|number| step[number]) != gate.is_negated();
        let value = self.inputs.get(&input).map(|signal| signal.number(sort, of));
        let Some(VarKind::Input(keys)) = network.var_kind(input) else { unreachable!("the caller names an input") };
        // Bits that spell no value of the input's domain stand for the one nearest to zero.
        value.filter(|value| keys.contains(value.key(sort))).unwrap_or(Number::of_key(nearest_zero(keys), sort))
    }
}

/// The system for these goals, in which unbounded integers have at least `width` bits.
pub(crate) fn bit_blast(
    network: &Network,
    goals: &[TermId],
    width: u32,
    budget: &Budget,
) -> Result<BitBlasted, Shortfall> {
    let foretold = network.prophecies.iter().map(|(_, term)| *term);
    // The outputs of the circuit are these, and then the next value of each latch.
    let roots: Vec<TermId> =
        goals.iter().copied().chain([network.constraint, network.restart]).chain(foretold).collect();
    let terms = network.terms();
    let cone = network.cone(roots.iter().copied());
    let bounds = ranges::infer(network, &cone);
    let later_ranges = cone.iter().filter(|id| terms[**id].sort == Sort::Exact).map(|id| bounds.later[*id].range);
    let ends = later_ranges.clone().flat_map(|range| [range.low, range.high]);
    let largest = ends.filter(|end| is_bounded(KeyRange::point(*end))).map(i128::unsigned_abs).max().unwrap_or(0);
    let width = (u128::BITS - largest.leading_zeros() + SPARE_BITS).min(WIDEST).max(width);
    let within = KeyRange::new(-1 << (width - 1), 1 << (width - 1));
    let is_too_narrow = later_ranges.filter(|range| !range.is_empty()).any(|range| range.intersect(within).is_empty());

    let mut signals = BitBlaster::new(terms, Circuit::hashed());
    let started = signals.circuit.input();
    let mut encoder = Encoder {
        network,
        signals,
        system: TransitionSystem { started: Some(started), ..TransitionSystem::new() },
        width,
        overflow: vec![OverflowFlags::NONE; terms.len()],
        started,
        phase: !started,
        leaves: HashMap::new(),
        orders: HashMap::new(),
    };
    let mut registers = Vec::new();
    for &id in &cone {
        registers.extend(encoder.declare(id, bounds.later[id].range));
    }
    let first = encoder.outputs(true, &cone, &bounds.first, &roots, &registers, budget)?;
    let later = encoder.outputs(false, &cone, &bounds.later, &roots, &registers, budget)?;

    let Encoder { signals: BitBlaster { mut circuit, .. }, mut system, leaves, .. } = encoder;

    let mut gates: Vec<Gate> = first.into_iter().zip(later).map(|(a, b)| circuit.mux(started, b, a)).collect();
    let mut next = gates.split_off(roots.len()).into_iter();
    let constraint = gates[goals.len()];
    let restart = gates[goals.len() + 1];
    system.latches.push(Latch { now: started, next: !restart, is_monitor: false });
    // A restart clears the program's latches, and leaves the monitors' flags as they are.
    for register in &registers {
        let kept = if register.is_flag { Gate::TRUE } else { !restart };
        let is_monitor = register.is_flag;
        let latches = register.latches.iter().zip(&mut next);
        system.latches.extend(latches.map(|(&now, next)| Latch { now, next: circuit.and(next, kept), is_monitor }));
    }
    for ((choice, _), &foretells) in network.prophecies.iter().zip(&gates[goals.len() + 2..]) {
        if let Some(Leaf { raw: Signal::Int(word), .. }) = leaves.get(choice) {
            system.prophecies.push(Prophecy { input: word.bit(0), foretells });
        }
    }
    gates.truncate(goals.len());
    let is_input = |id: &TermId| matches!(network.var_kind(*id), Some(VarKind::Input(_)));
    let inputs = leaves.into_iter().filter(|(id, _)| is_input(id)).map(|(id, it)| (id, it.raw)).collect();
    Ok(BitBlasted {
        system: TransitionSystem { circuit, constraint, goals: gates, ..system },
        width,
        is_too_narrow,
        inputs,
    })
}

/// The bits of an input, a register or a flag, which both translations read.
#[derive(Clone)]
struct Leaf {
    /// The circuit's inputs themselves, which may spell a value outside the domain.
    raw: Signal,
    /// The value that the terms read.
    signal: Signal,
    overflow: OverflowFlags,
}

/// The latches of a register or a flag.
struct RegisterLatches {
    next: TermId,
    /// The integers that they hold exactly.
    range: KeyRange,
    /// Whether the last two latches are overflow flags.
    can_overflow: bool,
    is_flag: bool,
    latches: Vec<Gate>,
}

/// The bits of one term in one of the two translations.
struct Translated {
    signal: Signal,
    overflow: OverflowFlags,
    defined: Gate,
}

struct Encoder<'m> {
    network: &'m Network,
    signals: BitBlaster<'m>,
    /// Its circuit is in `signals` until the end.
    system: TransitionSystem,
    width: u32,
    /// By term, for the present translation.
    overflow: Vec<OverflowFlags>,
    /// The latch that is false at the first step only.
    started: Gate,
    /// True at the steps that the present translation is for.
    phase: Gate,
    leaves: HashMap<TermId, Leaf>,
    /// For two terms that may overflow, whether the first is the less, and whether it is the greater.
    orders: HashMap<(TermId, TermId), [Gate; 2]>,
}

impl Encoder<'_> {
    /// Translates the cone for the first step or the later ones. Returns the roots, and then each latch's next value.
    fn outputs(
        &mut self,
        is_first: bool,
        cone: &[TermId],
        table: &BoundsTable,
        roots: &[TermId],
        registers: &[RegisterLatches],
        budget: &Budget,
    ) -> Result<Vec<Gate>, Shortfall> {
        self.phase = self.started.is(!is_first);
        self.orders.clear();
        for &id in cone {
            budget.check_quick()?;
            let size = self.signals.circuit.nodes().len() as u64 + self.signals.gates_for(id);
            if size > budget.scaled(GATES).max(GATES / 10) {
                return Err(Shortfall::Memory);
            }
            self.translate(id, is_first, table);
        }
        let mut gates: Vec<Gate> = roots.iter().map(|root| self.signals.truth(*root)).collect();
        for register in registers {
            gates.extend(self.next_values(register, table));
        }
        Ok(gates)
    }

    /// The range, with an end that is unbounded moved to the end of the width.
    fn finite(&self, range: KeyRange) -> KeyRange {
        let end = |end: i128, limit| if is_bounded(KeyRange::point(end)) { end } else { limit };
        let limit = 1 << self.width;
        KeyRange::new(end(range.low, (-limit).min(range.high - 1)), end(range.high, (limit - 1).max(range.low + 1)))
    }

    /// Makes the circuit inputs for a term that is an input, a register or a flag. For the last two, it returns the
    /// latches.
    fn declare(&mut self, id: TermId, range: KeyRange) -> Option<RegisterLatches> {
        let sort = self.network.terms()[id].sort;
        let var_kind = self.network.var_kind(id)?;
        let next = match var_kind {
            VarKind::Input(keys) => {
                let input = self.free_value(sort, keys);
                self.leaves.insert(id, input);
                return None;
            }
            VarKind::Register(next) | VarKind::Flag(next) => *next,
            _ => return None,
        };
        let can_overflow = !is_bounded(range);
        let range = self.finite(range);
        let circuit = &mut self.signals.circuit;
        let mut latches = Vec::new();
        let mut latch = || {
            latches.push(circuit.input());
            latches[latches.len() - 1]
        };
        let signal = if sort.is_float() {
            let format = Format::of(sort);
            let magnitude = Word::unsigned((0..format.magnitude_bits()).map(|_| latch()));
            Signal::Float(Float { format, magnitude, negative: latch(), nan: latch() })
        } else {
            Signal::Int(Word::signed((0..Word::bits_for(range)).map(|_| latch())).narrowed(range))
        };
        let overflow =
            if can_overflow { OverflowFlags { below: latch(), above: latch() } } else { OverflowFlags::NONE };
        self.leaves.insert(id, Leaf { raw: signal.clone(), signal, overflow });
        Some(RegisterLatches { next, range, can_overflow, is_flag: matches!(var_kind, VarKind::Flag(_)), latches })
    }

    /// Any value of a domain, which is given as a set of order-preserving integer keys. Bits that spell no such value
    /// stand for the one nearest to zero, so no constraint is needed.
    fn free_value(&mut self, sort: Sort, keys: &KeySet) -> Leaf {
        let all = hull(keys);
        let mut kept = keys.clone();
        let range = self.finite(all);
        if !sort.is_float() {
            kept.keep(range);
        }
        let (raw, inside) = self.signals.variable(sort, &kept, usize::MAX);
        let idle = match Number::of_key(nearest_zero(keys), sort) {
            Number::Int(value) => Signal::Int(Word::constant(value)),
            Number::Float(value) => Signal::Float(Float::constant(sort, value)),
        };
        let signal = self.chosen(inside, &raw, &idle);
        // For an unbounded input, the least and the greatest word also stand for all values beyond them.
        let mut at = |end: i128, true_end: i128| match &signal {
            Signal::Int(word) if end != true_end => self.signals.circuit.equal(word, &Word::constant(end)),
            _ => Gate::FALSE,
        };
        let overflow = OverflowFlags { below: at(range.low, all.low), above: at(range.high, all.high) };
        Leaf { raw, signal, overflow }
    }

    fn chosen(&mut self, selector: Gate, then: &Signal, otherwise: &Signal) -> Signal {
        match (then, otherwise) {
            (Signal::Int(a), Signal::Int(b)) => Signal::Int(self.signals.circuit.choose(selector, a, b)),
            (Signal::Float(a), Signal::Float(b)) => Signal::Float(self.signals.circuit.choose_float(selector, a, b)),
            _ => unreachable!("both are values of one term"),
        }
    }

    /// The next value of each of the latches.
    fn next_values(&mut self, register: &RegisterLatches, table: &BoundsTable) -> Vec<Gate> {
        let mut overflow = self.overflow[register.next.index()];
        let mut gates: Vec<Gate> = match self.signals.signal(register.next).clone() {
            Signal::Float(it) => {
                it.magnitude.bits(0..it.format.magnitude_bits()).chain([it.negative, it.nan]).collect()
            }
            Signal::Int(mut word) => {
                if register.can_overflow
                    && table[register.next].range.intersect(register.range) != table[register.next].range
                {
                    (word, overflow) =
                        abstraction::saturate(&mut self.signals.circuit, &word, overflow, register.range);
                }
                word.bits(0..Word::bits_for(register.range)).collect()
            }
        };
        gates.extend(register.can_overflow.then_some([overflow.below, overflow.above]).into_iter().flatten());
        gates
    }

    fn translate(&mut self, id: TermId, is_first: bool, table: &BoundsTable) {
        let network = self.network;
        let truth =
            |gate| Translated { signal: Signal::of_truth(gate), overflow: OverflowFlags::NONE, defined: Gate::TRUE };
        let Translated { signal, overflow, defined } = match network.var_kind(id) {
            Some(VarKind::First) => truth(Gate::constant(is_first)),
            Some(VarKind::Flag(_)) if is_first && network.truth(network.restart) == Some(false) => truth(Gate::FALSE),
            Some(VarKind::Defined(term)) => truth(self.signals.defined(*term)),
            Some(&VarKind::InRange(quantity, range)) => {
                truth(self.signals.holds(&Constraint { quantity, allowed: range.into() }))
            }
            Some(_) => Translated {
                signal: self.leaves[&id].signal.clone(),
                overflow: self.leaves[&id].overflow,
                defined: Gate::TRUE,
            },
            None => self.operation(id, table[id].range),
        };
        self.overflow[id.index()] = overflow;
        self.signals.set(id, signal, if table[id].undefined { defined } else { Gate::TRUE });
    }

    /// Translates an operation whose result is known to lie in `range`. If that is bounded, the result has no overflow
    /// flags.
    fn operation(&mut self, id: TermId, range: KeyRange) -> Translated {
        let terms = self.network.terms();
        let op = terms[id].op;
        let sort = terms[id].sort;
        let (mut signal, mut defined) = self.signals.translate(id);
        let operands = op.operands();
        let overflows: Vec<Gate> =
            operands.iter().map(|it| self.overflow[it.index()].any(&mut self.signals.circuit)).collect();
        let has_overflowed = self.signals.circuit.any(overflows.iter().copied());
        let monotone = OverflowFlags::of_monotone(terms, op, &self.overflow, &mut self.signals.circuit);
        let overflow = match (op, monotone) {
            _ if has_overflowed == Gate::FALSE => OverflowFlags::NONE,
            (Op::Compare(relation, a, b), _) => {
                let abstracted = Signal::of_truth(self.compare(relation, a, b));
                signal = self.chosen(has_overflowed, &abstracted, &signal);
                OverflowFlags::NONE
            }
            (Op::Select(selector, a, b), _) => {
                let selector = self.signals.truth(selector);
                let [a, b] = [a, b].map(|arm| self.overflow[arm.index()]);
                OverflowFlags::chosen(&mut self.signals.circuit, selector, a, b)
            }
            (_, Some(overflow)) if sort == Sort::Exact => overflow,
            _ => {
                // Only a divisor, a shift count, or what is converted, can make an operation undefined.
                defined = self.abstract_truth(overflows[overflows.len() - 1], defined);
                OverflowFlags::both(has_overflowed)
            }
        };
        // A Boolean connective is not narrowed to its range, which ignores the steps at which an operand is undefined.
        // Monitors read it at those steps too.
        if range.is_empty() || (sort == Sort::Bool && overflow == OverflowFlags::NONE && !matches!(op, Op::Compare(..)))
        {
            return Translated { signal, overflow: OverflowFlags::NONE, defined };
        }
        if !is_bounded(range) {
            return Translated { signal, overflow, defined };
        }
        if overflow != OverflowFlags::NONE {
            let any = KeySet::from_iter([range].into_iter().chain(sort.is_float().then_some(KeyRange::NAN)));
            let has_overflowed = overflow.any(&mut self.signals.circuit);
            signal = self.abstract_value(has_overflowed, sort, &any, &signal);
        }
        match signal {
            Signal::Int(_) if range.low == range.high => signal = Signal::Int(Word::constant(range.low)),
            Signal::Int(ref mut word) => *word = word.narrowed(range),
            Signal::Float(_) => {}
        }
        Translated { signal, overflow: OverflowFlags::NONE, defined }
    }

    /// Compares two terms that may overflow. All comparisons of the same two share their abstract inputs, so that they
    /// agree with each other.
    fn compare(&mut self, relation: Relation, left: TermId, right: TermId) -> Gate {
        let pair = (left.min(right), left.max(right));
        if !self.orders.contains_key(&pair) {
            let [less, greater] = [pair, (pair.1, pair.0)].map(|(a, b)| {
                let x = self.signals.key(a);
                let y = self.signals.key(b);
                let less = abstraction::less(
                    &mut self.signals.circuit,
                    &x,
                    self.overflow[a.index()],
                    &y,
                    self.overflow[b.index()],
                );
                if a == b { Gate::FALSE } else { self.abstract_truth(less.in_doubt, less.holds) }
            });
            self.orders.insert(pair, [less, self.signals.circuit.and(greater, !less)]);
        }
        let [less, greater] = self.orders[&pair];
        let (less, greater) = if left <= right { (less, greater) } else { (greater, less) };
        match relation {
            Relation::Less | Relation::GreaterOrEqual => less.is(relation == Relation::Less),
            Relation::Greater | Relation::LessOrEqual => greater.is(relation == Relation::Greater),
            Relation::Equal | Relation::NotEqual => {
                self.signals.circuit.or(less, greater).is(relation == Relation::NotEqual)
            }
        }
    }

    /// The `known` value, except where `in_doubt` is true: there it is any value with these keys, from fresh abstract
    /// inputs.
    fn abstract_value(&mut self, in_doubt: Gate, sort: Sort, keys: &KeySet, known: &Signal) -> Signal {
        if in_doubt == Gate::FALSE {
            return known.clone();
        }
        let before = self.signals.circuit.nodes().len();
        let free = self.free_value(sort, keys).signal;
        let used = self.signals.circuit.and(self.phase, in_doubt);
        let made = (before..self.signals.circuit.nodes().len()).map(Gate::of_node);
        let inputs = made.filter(|gate| self.signals.circuit.nodes()[gate.node()].operands().next().is_none());
        self.system.abstract_inputs.extend(inputs.map(|input| AbstractInput { input, used }));
        self.chosen(in_doubt, &free, known)
    }

    fn abstract_truth(&mut self, in_doubt: Gate, known: Gate) -> Gate {
        match self.abstract_value(in_doubt, Sort::Bool, &KeyRange::new(0, 1).into(), &Signal::of_truth(known)) {
            Signal::Int(word) => word.bit(0),
            Signal::Float(_) => unreachable!("a Boolean is a word"),
        }
    }
}
