//! Turns a network into a circuit with latches.
//!
//! The terms are translated twice: for the first step, where much is constant, and for the later ones, where the
//! registers have narrow ranges.

use hashbrown::HashMap;

use super::rough::{self, Slack};
use super::{Network, Source, ranges};
use crate::ir::{KeyRange, KeySet, Number, Op, Relation, Sort, TermId};
use crate::solver::model_checker::{Guess, Latch, Prophecy, System};
use crate::solver::theory::{
    BitBlaster, BoundsTable, Constraint, Float, Format, Signal, Word, hull, is_bounded, nearest_zero,
};
use crate::solver::{Budget, Circuit, Gate, Shortfall};

/// The gates of one step.
const GATES: u64 = 1_000_000;

/// An unbounded integer gets this many bits more than the largest constant, but at most `WIDEST`.
const SPARE_BITS: u32 = 2;
const WIDEST: u32 = 100;

pub(in crate::analysis::program::solve) struct Encoded {
    pub system: System,
    /// Beside its sign, an unbounded integer is exact up to this many bits.
    pub width: u32,
    /// Some term has no value within that width, so a proof that takes it on trust would be empty.
    pub is_too_narrow: bool,
    inputs: HashMap<TermId, Signal>,
}

impl Encoded {
    /// The value that one step of a run gives an input.
    pub(in crate::analysis::program::solve) fn value(&self, network: &Network, input: TermId, step: &[bool]) -> Number {
        let sort = network.terms()[input].sort;
        let of = |gate: Gate| self.system.number(gate).is_some_and(|number| step[number]) != gate.is_negated();
        let value = self.inputs.get(&input).map(|signal| signal.number(sort, of));
        let Some(Source::Input(keys)) = network.source(input) else { unreachable!("the caller names an input") };
        // Nothing holds an input to its range unless the goal reads it.
        value.filter(|value| keys.contains(value.key(sort))).unwrap_or(Number::of_key(nearest_zero(keys), sort))
    }
}

/// The system for these goals, in which unbounded integers have at least `width` bits.
pub(in crate::analysis::program::solve) fn encode(
    network: &Network,
    goals: &[TermId],
    width: u32,
    budget: &Budget,
) -> Result<Encoded, Shortfall> {
    let foretold = network.prophecies.iter().map(|(_, term)| *term);
    // These, and then the next value of each latch, are what the circuit gives.
    let roots: Vec<TermId> =
        goals.iter().copied().chain([network.constraint, network.restart]).chain(foretold).collect();
    let (terms, cone) = (network.terms(), network.cone(roots.iter().copied()));
    let tables = ranges::infer(network, &cone);
    let exact = cone.iter().filter(|id| terms[**id].sort == Sort::Exact);
    let ends = exact.clone().flat_map(|id| [tables[1][*id].range.low, tables[1][*id].range.high]);
    let largest = ends.filter(|end| is_bounded(KeyRange::point(*end))).map(i128::unsigned_abs).max().unwrap_or(0);
    let width = (u128::BITS - largest.leading_zeros() + SPARE_BITS).min(WIDEST).max(width);
    let within = KeyRange::new(-1 << (width - 1), 1 << (width - 1));
    let ranges = exact.map(|id| tables[1][*id].range);
    let is_too_narrow = ranges.filter(|range| !range.is_empty()).any(|range| range.intersect(within).is_empty());

    let mut signals = BitBlaster::new(terms, Circuit::hashed());
    let started = signals.circuit.input();
    let mut encoder = Encoder {
        network,
        signals,
        system: System { started: Some(started), ..System::new() },
        width,
        slack: vec![Slack::NONE; terms.len()],
        phase: !started,
        shared: HashMap::new(),
        orders: HashMap::new(),
    };
    let mut held = Vec::new();
    for &id in &cone {
        held.extend(encoder.declare(id, tables[1][id].range));
    }
    let mut phases = [Vec::new(), Vec::new()];
    for ((is_first, table), gates) in [true, false].into_iter().zip(&tables).zip(&mut phases) {
        encoder.phase = started.is(!is_first);
        encoder.orders.clear();
        for &id in &cone {
            budget.check_quick()?;
            let size = encoder.signals.circuit.nodes().len() as u64 + encoder.signals.gates_for(id);
            if size > budget.scaled(GATES).max(GATES / 10) {
                return Err(Shortfall::Memory);
            }
            encoder.translate(id, is_first, table);
        }
        gates.extend(roots.iter().map(|root| encoder.signals.truth(*root)));
        held.iter().for_each(|held| gates.extend(encoder.stored(held, table)));
    }

    let Encoder { signals: BitBlaster { mut circuit, .. }, mut system, shared, .. } = encoder;
    let [first, later] = phases;
    let mut gates: Vec<Gate> = first.into_iter().zip(later).map(|(a, b)| circuit.mux(started, b, a)).collect();
    let mut next = gates.split_off(roots.len()).into_iter();
    let (constraint, restart) = (gates[goals.len()], gates[goals.len() + 1]);
    system.latches.push(Latch { now: started, next: !restart, is_monitor: false });
    for held in &held {
        let (kept, is_monitor) = (if held.is_flag { Gate::TRUE } else { !restart }, held.is_flag);
        let latches = held.latches.iter().zip(&mut next);
        system.latches.extend(latches.map(|(&now, next)| Latch { now, next: circuit.and(next, kept), is_monitor }));
    }
    for ((choice, _), &foretells) in network.prophecies.iter().zip(&gates[goals.len() + 2..]) {
        if let Some(Shared { raw: Signal::Int(word), .. }) = shared.get(choice) {
            system.prophecies.push(Prophecy { input: word.bit(0), foretells });
        }
    }
    gates.truncate(goals.len());
    let is_input = |id: &TermId| matches!(network.source(*id), Some(Source::Input(_)));
    let inputs = shared.into_iter().filter(|(id, _)| is_input(id)).map(|(id, it)| (id, it.raw)).collect();
    Ok(Encoded { system: System { circuit, constraint, goals: gates, ..system }, width, is_too_narrow, inputs })
}

/// An input, a register or a flag, which both translations read.
#[derive(Clone)]
struct Shared {
    /// As the circuit's inputs spell it.
    raw: Signal,
    signal: Signal,
    slack: Slack,
}

/// The latches of a register or a flag.
struct Held {
    next: TermId,
    /// The integers that they hold exactly.
    range: KeyRange,
    has_slack: bool,
    is_flag: bool,
    latches: Vec<Gate>,
}

struct Encoder<'m> {
    network: &'m Network,
    signals: BitBlaster<'m>,
    /// Its circuit is in `signals` until the end.
    system: System,
    width: u32,
    slack: Vec<Slack>,
    /// It is true at the steps that the present translation is for.
    phase: Gate,
    shared: HashMap<TermId, Shared>,
    /// For two terms with slack, whether the first is the less, and whether it is the greater.
    orders: HashMap<(TermId, TermId), [Gate; 2]>,
}

impl Encoder<'_> {
    /// The range, with an end that is unbounded moved to the end of the width.
    fn finite(&self, range: KeyRange) -> KeyRange {
        let end = |end: i128, limit| if is_bounded(KeyRange::point(end)) { end } else { limit };
        let limit = 1 << self.width;
        KeyRange::new(end(range.low, (-limit).min(range.high - 1)), end(range.high, (limit - 1).max(range.low + 1)))
    }

    /// Makes the circuit inputs for a term that needs them.
    fn declare(&mut self, id: TermId, range: KeyRange) -> Option<Held> {
        let (sort, source) = (self.network.terms()[id].sort, self.network.source(id)?);
        let next = match source {
            Source::Input(keys) => {
                let input = self.free_value(sort, keys);
                self.shared.insert(id, input);
                return None;
            }
            Source::Register(next) | Source::Flag(next) => *next,
            _ => return None,
        };
        let (has_slack, range) = (!is_bounded(range), self.finite(range));
        let (circuit, mut latches) = (&mut self.signals.circuit, Vec::new());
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
        let slack = if has_slack { Slack { below: latch(), above: latch() } } else { Slack::NONE };
        self.shared.insert(id, Shared { raw: signal.clone(), signal, slack });
        Some(Held { next, range, has_slack, is_flag: matches!(source, Source::Flag(_)), latches })
    }

    /// Any value with these keys. Bits that spell none stand for the one nearest to zero, so no constraint is needed.
    fn free_value(&mut self, sort: Sort, keys: &KeySet) -> Shared {
        let (all, mut kept) = (hull(keys), keys.clone());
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
        // The last value of the width stands for all beyond it too.
        let mut at = |end: i128, true_end: i128| match &signal {
            Signal::Int(word) if end != true_end => self.signals.circuit.equal(word, &Word::constant(end)),
            _ => Gate::FALSE,
        };
        let slack = Slack { below: at(range.low, all.low), above: at(range.high, all.high) };
        Shared { raw, signal, slack }
    }

    fn chosen(&mut self, selector: Gate, then: &Signal, otherwise: &Signal) -> Signal {
        match (then, otherwise) {
            (Signal::Int(a), Signal::Int(b)) => Signal::Int(self.signals.circuit.choose(selector, a, b)),
            (Signal::Float(a), Signal::Float(b)) => Signal::Float(self.signals.circuit.choose_float(selector, a, b)),
            _ => unreachable!("both are values of one term"),
        }
    }

    /// The next value of each of the latches.
    fn stored(&mut self, held: &Held, table: &BoundsTable) -> Vec<Gate> {
        let mut slack = self.slack[held.next.index()];
        let mut gates: Vec<Gate> = match self.signals.signal(held.next).clone() {
            Signal::Float(it) => {
                it.magnitude.bits(0..it.format.magnitude_bits()).chain([it.negative, it.nan]).collect()
            }
            Signal::Int(mut word) => {
                if held.has_slack && table[held.next].range.intersect(held.range) != table[held.next].range {
                    (word, slack) = rough::saturate(&mut self.signals.circuit, &word, slack, held.range);
                }
                word.bits(0..Word::bits_for(held.range)).collect()
            }
        };
        gates.extend(held.has_slack.then_some([slack.below, slack.above]).into_iter().flatten());
        gates
    }

    fn translate(&mut self, id: TermId, is_first: bool, table: &BoundsTable) {
        let network = self.network;
        let truth = |gate| (Signal::of_truth(gate), Slack::NONE, Gate::TRUE);
        let (signal, slack, defined) = match network.source(id) {
            Some(Source::First) => truth(Gate::constant(is_first)),
            Some(Source::Flag(_)) if is_first && network.truth(network.restart) == Some(false) => truth(Gate::FALSE),
            Some(Source::Defined(term)) => truth(self.signals.defined(*term)),
            Some(&Source::Reads(subject, range)) => {
                truth(self.signals.holds(&Constraint { quantity: subject, allowed: range.into() }))
            }
            Some(_) => (self.shared[&id].signal.clone(), self.shared[&id].slack, Gate::TRUE),
            None => self.operation(id, table[id].range),
        };
        self.slack[id.index()] = slack;
        self.signals.set(id, signal, if table[id].undefined { defined } else { Gate::TRUE });
    }

    /// The result of an operation, its slack, and whether it is defined. One whose range is bounded has no slack.
    fn operation(&mut self, id: TermId, range: KeyRange) -> (Signal, Slack, Gate) {
        let terms = self.network.terms();
        let (op, sort) = (terms[id].op, terms[id].sort);
        let (mut signal, mut defined) = self.signals.translate(id);
        let operands = op.operands();
        let loose: Vec<Gate> =
            operands.iter().map(|it| self.slack[it.index()].any(&mut self.signals.circuit)).collect();
        let is_loose = self.signals.circuit.any(loose.iter().copied());
        let monotone = Slack::of_monotone(terms, op, &self.slack, &mut self.signals.circuit);
        let slack = match (op, monotone) {
            _ if is_loose == Gate::FALSE => Slack::NONE,
            (Op::Compare(relation, a, b), _) => {
                let rough = Signal::of_truth(self.compare(relation, a, b));
                signal = self.chosen(is_loose, &rough, &signal);
                Slack::NONE
            }
            (Op::Select(selector, a, b), _) => {
                let selector = self.signals.truth(selector);
                Slack::chosen(&mut self.signals.circuit, selector, self.slack[a.index()], self.slack[b.index()])
            }
            (_, Some(slack)) if sort == Sort::Exact => slack,
            _ => {
                // Only a divisor, a shift count, or what is converted, can make an operation undefined.
                defined = self.guess_truth(loose[loose.len() - 1], defined);
                Slack::both(is_loose)
            }
        };
        // The bounds of a monitor's Boolean would ignore the steps at which a part of it is undefined.
        if range.is_empty() || (sort == Sort::Bool && slack == Slack::NONE && !matches!(op, Op::Compare(..))) {
            return (signal, Slack::NONE, defined);
        }
        if !is_bounded(range) {
            return (signal, slack, defined);
        }
        if slack != Slack::NONE {
            let any = KeySet::from_iter([range].into_iter().chain(sort.is_float().then_some(KeyRange::NAN)));
            let is_loose = slack.any(&mut self.signals.circuit);
            signal = self.guess(is_loose, sort, &any, &signal);
        }
        match signal {
            Signal::Int(_) if range.low == range.high => signal = Signal::Int(Word::constant(range.low)),
            Signal::Int(ref mut word) => *word = word.narrowed(range),
            Signal::Float(_) => {}
        }
        (signal, Slack::NONE, defined)
    }

    /// All comparisons of two terms share their guesses, so that they agree with each other.
    fn compare(&mut self, relation: Relation, left: TermId, right: TermId) -> Gate {
        let pair = (left.min(right), left.max(right));
        if !self.orders.contains_key(&pair) {
            let [less, greater] = [pair, (pair.1, pair.0)].map(|(a, b)| {
                let (x, y) = (self.signals.key(a), self.signals.key(b));
                let operands = ((&x, self.slack[a.index()]), (&y, self.slack[b.index()]));
                let (less, in_doubt) = rough::less(&mut self.signals.circuit, operands.0, operands.1);
                if a == b { Gate::FALSE } else { self.guess_truth(in_doubt, less) }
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

    /// Any value with these keys where `in_doubt` is true, and elsewhere the known one.
    fn guess(&mut self, in_doubt: Gate, sort: Sort, keys: &KeySet, known: &Signal) -> Signal {
        if in_doubt == Gate::FALSE {
            return known.clone();
        }
        let before = self.signals.circuit.nodes().len();
        let guessed = self.free_value(sort, keys).signal;
        let used = self.signals.circuit.and(self.phase, in_doubt);
        let made = (before..self.signals.circuit.nodes().len()).map(Gate::of_node);
        let inputs = made.filter(|gate| self.signals.circuit.nodes()[gate.node()].operands().next().is_none());
        self.system.guesses.extend(inputs.map(|input| Guess { input, used }));
        self.chosen(in_doubt, &guessed, known)
    }

    fn guess_truth(&mut self, in_doubt: Gate, known: Gate) -> Gate {
        match self.guess(in_doubt, Sort::Bool, &KeyRange::new(0, 1).into(), &Signal::of_truth(known)) {
            Signal::Int(word) => word.bit(0),
            Signal::Float(_) => unreachable!("a Boolean is a word"),
        }
    }
}
