//! Turns Boolean terms into gates over atoms.
//!
//! An atom says that a quantity's reading lies in a range. The atoms of one quantity cut its readings into classes,
//! and a few circuit inputs number those classes. So `x > 10` and `x > 5` are functions of the same two inputs and
//! can never contradict each other, and a variable that only meets constants needs no solver at all.

use smallvec::SmallVec;

use super::circuit::{Circuit, Gate};
use super::theory::{Constraint, Theory};
use crate::ir::{
    Key, KeyRange, KeySet, NormalisedComparison, Number, Op, Quantity, Relation, Sort, TermId, Terms, filled,
};

/// A Boolean term's value, which means nothing unless it is defined.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoolSignal {
    pub value: Gate,
    pub defined: Gate,
}

impl BoolSignal {
    pub(crate) fn total(value: Gate) -> Self {
        Self { value, defined: Gate::TRUE }
    }
}

#[derive(Clone, Copy, Debug)]
struct Atom {
    quantity: Quantity,
    range: KeyRange,
    gate: Gate,
}

/// A Boolean term that is an atom or its negation.
#[derive(Clone, Copy)]
struct Leaf {
    quantity: Quantity,
    range: KeyRange,
    inside: bool,
}

#[derive(Clone, Copy)]
enum Use {
    None,
    /// Its gates are made from those of its operands.
    Inner,
    Leaf,
}

pub(crate) struct Atoms {
    /// Sorted by quantity and range.
    atoms: Vec<Atom>,
    /// For each circuit node that is an atom, that atom's position.
    at_node: SmallVec<[Option<u32>; 8]>,
    /// For each circuit input, the first of those that number the same quantity's classes.
    groups: SmallVec<[u32; 8]>,
    signals: Vec<BoolSignal>,
}

impl Atoms {
    /// Encodes the Boolean terms `roots`, and the further atoms `probes`.
    pub(crate) fn new(
        circuit: &mut Circuit,
        theory: &mut Theory<'_>,
        terms: &Terms,
        roots: impl Iterator<Item = TermId>,
        probes: impl Iterator<Item = (Quantity, KeyRange)>,
    ) -> Self {
        let unplaced = |(quantity, range)| Atom { quantity, range, gate: Gate::FALSE };
        let mut atoms = Vec::with_capacity(terms.len().min(4));
        atoms.extend(probes.map(unplaced));
        let mut uses = filled::<_, 32>(Use::None, terms.len());
        let mut leaves = SmallVec::<[Leaf; 4]>::new();
        roots.for_each(|root| uses[root.index()] = Use::Inner);
        for id in terms.ids().rev() {
            if matches!(uses[id.index()], Use::None) || terms[id].constant.is_some() {
                continue;
            }
            if let Some(leaf) = leaf_of(terms, id) {
                atoms.push(unplaced((leaf.quantity, leaf.range)));
                if !is_plain(terms, leaf.quantity) {
                    atoms.push(unplaced((leaf.quantity, KeyRange::UNDEFINED)));
                }
                uses[id.index()] = Use::Leaf;
                leaves.push(leaf);
            } else {
                terms[id].op.operands().into_iter().for_each(|operand| uses[operand.index()] = Use::Inner);
            }
        }
        atoms.sort_unstable_by_key(|atom| (atom.quantity, atom.range));
        atoms.dedup_by_key(|atom| (atom.quantity, atom.range));

        let mut groups = SmallVec::new();
        for scale in atoms.chunk_by_mut(|a, b| a.quantity == b.quantity) {
            let first = circuit.input_count();
            place(circuit, scale, &theory.quantity_values(scale[0].quantity));
            (first..circuit.input_count()).for_each(|_| groups.push(first as u32));
        }
        let mut at_node = filled(None, circuit.nodes().len());
        for (position, atom) in atoms.iter().enumerate().filter(|(_, atom)| atom.gate.as_constant().is_none()) {
            at_node[atom.gate.node()] = Some(position as u32);
        }

        let mut encoded = Self { atoms, at_node, groups, signals: Vec::with_capacity(terms.len()) };
        for id in terms.ids() {
            let signal = match (uses[id.index()], terms[id].constant) {
                (Use::None, _) => None,
                (_, Some(constant)) => Some(BoolSignal::total(Gate::constant(constant != Number::Int(0)))),
                (Use::Leaf, None) => leaves.pop().map(|leaf| BoolSignal {
                    value: encoded.gate(leaf.quantity, leaf.range).is(leaf.inside),
                    defined: match is_plain(terms, leaf.quantity) {
                        true => Gate::TRUE,
                        false => !encoded.gate(leaf.quantity, KeyRange::UNDEFINED),
                    },
                }),
                (Use::Inner, None) => Some(encoded.combine(circuit, terms[id].op)),
            };
            encoded.signals.push(signal.unwrap_or(BoolSignal::total(Gate::FALSE)));
        }
        encoded
    }

    /// The signal of one of the roots.
    pub(crate) fn signal(&self, term: TermId) -> BoolSignal {
        self.signals[term.index()]
    }

    /// The gate of a probe.
    pub(crate) fn gate(&self, quantity: Quantity, range: KeyRange) -> Gate {
        let position = self.atoms.binary_search_by_key(&(quantity, range), |atom| (atom.quantity, atom.range));
        debug_assert!(position.is_ok() || range == KeyRange::UNDEFINED, "the probe was not declared");
        position.map_or(Gate::FALSE, |position| self.atoms[position].gate)
    }

    pub(crate) fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// The quantities whose classes may not all be attainable together.
    pub(crate) fn compound_quantities(&self, terms: &Terms) -> impl Iterator<Item = Quantity> {
        let is_variable = |quantity: &Quantity| quantity.right.is_none() && terms.variable(quantity.left).is_some();
        self.atoms.iter().map(|atom| atom.quantity).filter(move |quantity| !is_variable(quantity))
    }

    /// What it means that this gate is true, if it is an atom or the negation of one.
    #[inline]
    pub(crate) fn constraint(&self, gate: Gate) -> Option<Constraint> {
        let atom = &self.atoms[(*self.at_node.get(gate.node())?)? as usize];
        let allowed = if gate == atom.gate { atom.range.into() } else { KeySet::outside(atom.range) };
        Some(Constraint { quantity: atom.quantity, allowed })
    }

    fn combine(&self, circuit: &mut Circuit, op: Op) -> BoolSignal {
        let signal = |id| self.signal(id);
        match op {
            Op::Truth(inner) => signal(inner),
            Op::Not(inner) => BoolSignal { value: !signal(inner).value, ..signal(inner) },
            Op::Connect(connective, left, right) => {
                let (left, right) = (signal(left), signal(right));
                let skipped = connective.skips_at().map_or(Gate::FALSE, |at| left.value.is(at));
                let right_is_safe = circuit.or(skipped, right.defined);
                let value = circuit.connect(connective, left.value, right.value);
                BoolSignal { value, defined: circuit.and(left.defined, right_is_safe) }
            }
            Op::Compare(relation, left, right) => {
                let (left, right) = (signal(left), signal(right));
                let value = match relation {
                    Relation::Less => circuit.and(!left.value, right.value),
                    Relation::LessOrEqual => circuit.or(!left.value, right.value),
                    Relation::Greater => circuit.and(left.value, !right.value),
                    Relation::GreaterOrEqual => circuit.or(left.value, !right.value),
                    Relation::Equal => !circuit.xor(left.value, right.value),
                    Relation::NotEqual => circuit.xor(left.value, right.value),
                };
                BoolSignal { value, defined: circuit.and(left.defined, right.defined) }
            }
            Op::Select(selector, then, otherwise) => {
                let (selector, then, otherwise) = (signal(selector), signal(then), signal(otherwise));
                let arm_is_defined = circuit.mux(selector.value, then.defined, otherwise.defined);
                let value = circuit.mux(selector.value, then.value, otherwise.value);
                BoolSignal { value, defined: circuit.and(selector.defined, arm_is_defined) }
            }
            Op::Guarded(guard, inner) => {
                let (guard, inner) = (signal(guard), signal(inner));
                BoolSignal { value: inner.value, defined: circuit.all([guard.defined, guard.value, inner.defined]) }
            }
            _ => unreachable!("`leaf_of` makes an atom of every other operation"),
        }
    }
}

/// The atom that a Boolean term is, unless it only joins other Boolean terms.
fn leaf_of(terms: &Terms, id: TermId) -> Option<Leaf> {
    let op = terms[id].op;
    let joins_booleans = || op.operands().iter().all(|operand| terms[*operand].sort == Sort::Bool);
    let (comparison, relation) = match op {
        Op::Truth(_) | Op::Not(_) | Op::Connect(..) | Op::Compare(..) | Op::Select(..) | Op::Guarded(..)
            if joins_booleans() =>
        {
            return None;
        }
        Op::Compare(relation, left, right) => (NormalisedComparison::new(terms, left, right), relation),
        Op::Truth(number) => (NormalisedComparison::truth(terms, number), Relation::NotEqual),
        _ => (NormalisedComparison::truth(terms, id), Relation::NotEqual),
    };
    let range = match relation {
        Relation::Less => comparison.less(),
        Relation::LessOrEqual => comparison.less_or_equal(),
        Relation::Greater => comparison.greater(),
        Relation::GreaterOrEqual => comparison.greater_or_equal(),
        Relation::Equal | Relation::NotEqual => comparison.equal,
    };
    Some(Leaf { quantity: comparison.quantity, range, inside: relation != Relation::NotEqual })
}

/// Whether the quantity computes nothing, and so is always defined.
fn is_plain(terms: &Terms, quantity: Quantity) -> bool {
    quantity.terms().all(|id| terms[id].constant.is_some() || terms.variable(id).is_some())
}

/// Gives the atoms of one quantity their gates.
fn place(circuit: &mut Circuit, atoms: &mut [Atom], readings: &KeySet) {
    if let [Atom { range, gate, .. }] = atoms {
        // Most quantities have one atom, and so at most two classes, of which the second is where the input is true.
        let first_is_inside = readings.ranges().first().is_some_and(|first| range.contains(first.low));
        let is_unlike_first = |part: &KeyRange| match part.intersect(*range) {
            inside if first_is_inside => inside != *part,
            inside => !inside.is_empty(),
        };
        let is_other = if readings.ranges().iter().any(is_unlike_first) { circuit.input() } else { Gate::FALSE };
        *gate = is_other.is(!first_is_inside);
        return;
    }
    let classes = classes(atoms, readings);
    let bits = classes.len().next_power_of_two().trailing_zeros();
    let inputs: SmallVec<[Gate; 8]> = (0..bits).map(|_| circuit.input()).collect();
    for atom in atoms {
        atom.gate = membership(circuit, atom.range, &classes, &inputs);
    }
}

/// One reading from each set of readings that the atoms cannot tell apart, in ascending order.
fn classes(atoms: &[Atom], readings: &KeySet) -> SmallVec<[Key; 8]> {
    let mut starts: SmallVec<[Key; 8]> = SmallVec::from_slice(&[KeyRange::ALL.low]);
    starts.extend(atoms.iter().flat_map(|atom| [atom.range.low, atom.range.high + 1]));
    starts.sort_unstable();
    let ranges = readings.ranges();
    let mut classes: SmallVec<[Key; 8]> = starts
        .into_iter()
        .filter_map(|start| Some(ranges.get(ranges.partition_point(|range| range.high < start))?.low.max(start)))
        .collect();
    classes.dedup();
    // The gaps between the constants of `c == 1 || c == 5 || c == 9` are one class. With very many atoms, finding
    // that out would cost more than the one input that it saves.
    if atoms.len() <= 64 {
        let mut seen = SmallVec::<[u64; 8]>::new();
        classes.retain(|key| {
            let signature = atoms.iter().fold(0, |bits, atom| bits << 1 | u64::from(atom.range.contains(*key)));
            let is_new = !seen.contains(&signature);
            if is_new {
                seen.push(signature);
            }
            is_new
        });
    }
    classes
}

/// Whether the class that the inputs number lies in the range. A number past the last class repeats an earlier one.
fn membership(circuit: &mut Circuit, range: KeyRange, classes: &[Key], inputs: &[Gate]) -> Gate {
    let (Some(&least), Some(&greatest)) = (classes.first(), classes.last()) else { return Gate::FALSE };
    let is_uniform = greatest < range.low || range.high < least || (range.contains(least) && range.contains(greatest));
    let Some((&highest, lower)) = inputs.split_first().filter(|_| !is_uniform) else {
        return Gate::constant(range.contains(least));
    };
    let (first, second) = classes.split_at(classes.len().min(1 << lower.len()));
    let low = membership(circuit, range, first, lower);
    if second.is_empty() {
        return low;
    }
    let high = membership(circuit, range, second, lower);
    circuit.mux(highest, high, low)
}
