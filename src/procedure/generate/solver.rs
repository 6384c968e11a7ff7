//! Changes a few inputs of a run so that one value gets into a range, and the branches before it stay as they are.
//!
//! It is a propagation-based local search (Niemetz, Preiner and Biere, 2016): a wanted value is handed down from a
//! broken constraint to one input, that input is changed, and the change is carried back up. Unlike the theory solver it
//! starts from the run's own values, so that what is not in the graph, such as an index, mostly stays too. It proves
//! nothing, and gives up within microseconds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::invert::{domain, invert, look_up};
use crate::ir::{ArithOp, Key, KeyRange, Sort};
use crate::procedure::interpret::{
    Choice, Graph, Input, InputKind, Loader, NodeId, Operation, Run, from_key, object_of, offset_of, to_key,
};
use crate::support::rng::FastRng;

const TRIES: usize = 2;
const MOVES: usize = 14;

/// More broken constraints than this could not be mended in so few moves.
const MOST_BROKEN: usize = 2 * MOVES;

/// How many nodes one move may visit on its way down.
const FUEL: usize = 64;

/// An address that stands for an object which the run does not have.
const FRESH: u64 = 0x7fff_0000_8000_0000;

pub(super) struct Solution {
    /// Each after the number of its input.
    pub choices: Vec<(usize, Choice)>,
    /// Otherwise some earlier branch goes the other way, and the run may not get there.
    pub keeps_path: bool,
}

pub(super) struct Solver {
    rng: FastRng,
    pub work: u64,
    fuel: usize,
    /// Each node that was changed, with the value that it had.
    trail: Vec<(NodeId, u64)>,
    /// The constraints that are broken, each with the value that it must have.
    broken: Vec<(NodeId, u64)>,
    choices: Vec<(usize, Choice)>,
    pending: BinaryHeap<Reverse<NodeId>>,
}

/// A new value for an input.
#[derive(Clone, Copy)]
struct Move {
    input: usize,
    bits: u64,
    choice: Choice,
}

impl Solver {
    pub(super) fn new(seed: u64) -> Self {
        let rng = FastRng::fast(!seed);
        Self {
            rng,
            work: 0,
            fuel: 0,
            trail: Vec::new(),
            broken: Vec::new(),
            choices: Vec::new(),
            pending: BinaryHeap::new(),
        }
    }

    /// The constraints before `end` are to stay. The run is left as it was.
    pub(super) fn solve(
        &mut self,
        run: &mut Run,
        loader: &Loader<'_>,
        goal: NodeId,
        wanted: KeyRange,
        end: NodeId,
    ) -> Option<Solution> {
        if goal == NodeId::NONE {
            return None;
        }
        let mut best: Option<Solution> = None;
        for _ in 0..TRIES {
            for _ in 0..MOVES {
                let is_met = |run: &Run| wanted.contains(to_key(run.graph[goal].value, run.graph[goal].sort));
                let (node, range) = if is_met(run) && !self.broken.is_empty() {
                    let (node, value) = self.broken[self.rng.below(self.broken.len())];
                    (node, KeyRange::point(value.into()))
                } else {
                    (goal, wanted)
                };
                self.fuel = FUEL;
                let Some(step) = self.descend(run, loader, node, range, end) else { break };
                self.apply(&mut run.graph, run.inputs[step.input].node, step, goal, end);
                if is_met(run) && (best.is_none() || self.broken.is_empty()) {
                    best = Some(Solution { choices: self.choices.clone(), keeps_path: self.broken.is_empty() });
                    if self.broken.is_empty() {
                        break;
                    }
                }
            }
            self.trail.drain(..).rev().for_each(|(node, value)| run.graph.set(node, value));
            self.broken.clear();
            self.choices.clear();
            if best.as_ref().is_some_and(|it| it.keeps_path) {
                break;
            }
        }
        best
    }

    /// Changes the input, and all before `end` that is computed from it.
    fn apply(&mut self, graph: &mut Graph, input: NodeId, step: Move, goal: NodeId, end: NodeId) {
        self.choices.push((step.input, step.choice));
        let (mut node, mut value) = (input, step.bits);
        loop {
            let old = graph[node].value;
            if value != old {
                self.trail.push((node, old));
                graph.set(node, value);
                if graph[node].is_constraint && node != goal {
                    match self.broken.iter().position(|(own, _)| *own == node) {
                        Some(at) if self.broken[at].1 == value => drop(self.broken.swap_remove(at)),
                        None if self.broken.len() < MOST_BROKEN => self.broken.push((node, old)),
                        _ => {}
                    }
                }
                let mut user = graph.next_user(node, NodeId::NONE);
                while user != NodeId::NONE {
                    if user < end || user <= goal {
                        self.pending.push(Reverse(user));
                    }
                    self.work += 1;
                    user = graph.next_user(node, user);
                }
            }
            let Some(Reverse(next)) = self.pending.pop() else { return };
            self.work += 2;
            (node, value) = (next, graph.evaluate(next, [graph.operand(next, 0), graph.operand(next, 1)]));
        }
    }

    /// A change of one input that gets the node into the range, or towards it.
    fn descend(&mut self, run: &Run, loader: &Loader<'_>, id: NodeId, wanted: KeyRange, end: NodeId) -> Option<Move> {
        self.fuel = self.fuel.checked_sub(1)?;
        self.work += 8;
        let node = &run.graph[id];
        if let Operation::Input(number) = node.operation {
            let input = &run.inputs[number as usize];
            let (bits, choice) = match input.kind {
                InputKind::Number(_) => {
                    self.number(input, loader, node.value, wanted).map(|bits| (bits, Choice::Number(bits)))?
                }
                InputKind::Pointer { .. } | InputKind::Allocation => {
                    self.pointer(run, input, node.value, wanted, end)?
                }
                InputKind::Flag => return None,
            };
            return (bits != node.value).then_some(Move { input: number as usize, bits, choice });
        }
        if let Some((index, key)) = look_up(&run.graph, id, wanted, &mut self.rng, &mut self.work) {
            return self.descend(run, loader, index, KeyRange::point(key), end);
        }
        // An operand that has just been changed was changed for a reason.
        let is_changed = |side: usize| self.trail.iter().rev().take(24).any(|(own, _)| *own == node.operands[side]);
        let first = match [is_changed(0), is_changed(1)] {
            [left, right] if left != right && self.rng.below(4) != 0 => usize::from(left),
            _ => self.rng.below(2),
        };
        let mut approximations = [None; 2];
        for side in [first, 1 - first].into_iter().filter(|side| node.operands[*side] != NodeId::NONE) {
            let Some(inverse) = invert(&run.graph, id, side, wanted, &mut self.rng, &mut self.work) else { continue };
            if !inverse.is_exact {
                approximations[usize::from(side != first)] = Some((side, inverse.range));
            } else if let Some(step) = self.descend(run, loader, node.operands[side], inverse.range, end) {
                return Some(step);
            } else if matches!(node.operation, Operation::Arith(ArithOp::Add | ArithOp::Sub)) && !node.sort.is_float() {
                // No one summand may be able to make up the difference, as when truths are counted.
                let operand = &run.graph[node.operands[side]];
                let (present, KeyRange { low, high }) = (to_key(operand.value, operand.sort), inverse.range);
                let nearer = KeyRange::new(low.min(present + 1), high.max(present - 1));
                approximations[usize::from(side != first)] = (nearer != inverse.range).then_some((side, nearer));
            }
        }
        approximations
            .into_iter()
            .flatten()
            .find_map(|(side, range)| self.descend(run, loader, node.operands[side], range, end))
    }

    fn number(&mut self, input: &Input, loader: &Loader<'_>, present: u64, wanted: KeyRange) -> Option<u64> {
        let sort = input.sort;
        if wanted == KeyRange::NAN {
            return Some(f64::NAN.to_bits());
        }
        let range = Some(wanted.intersect(domain(sort))).filter(|it| !it.is_empty())?;
        let present = to_key(present, sort);
        if let InputKind::Number(Some(ty)) = input.kind
            && let Some(enumeration) = loader.module(ty.module).enumerations.get(&ty.ty)
        {
            let values: Vec<Key> =
                enumeration.variants().map(|(_, value)| value.into()).filter(|it| range.contains(*it)).collect();
            if !values.is_empty() && self.rng.below(8) != 0 {
                return Some(values[self.rng.below(values.len())] as u64);
            }
        }
        let nearest = if range.contains(present) || present == KeyRange::NAN.low { 0 } else { present }
            .clamp(range.low, range.high);
        let direction = if nearest == range.high { -1 } else { 1 };
        let key = match self.rng.below(8) {
            0 if sort.is_float() => nearest,
            _ if sort.is_float() => self.round_float(sort, nearest, direction, range),
            0 => 0,
            1 => nearest + direction * self.rng.below(8) as Key,
            2 => {
                let scale = 2 << self.rng.below(12);
                nearest + direction * self.rng.below(scale) as Key
            }
            _ => nearest,
        };
        Some(from_key(key.clamp(range.low, range.high), sort))
    }

    /// A float in the range that has few digits, not far from its `nearest` end.
    fn round_float(&mut self, sort: Sort, nearest: Key, direction: Key, range: KeyRange) -> Key {
        let mut start = sort.float_of(nearest);
        if self.rng.below(4) == 0 {
            start += direction as f64 * (start.abs() + 1.0) * self.rng.below(16) as f64 / 4.0;
        }
        let rounded =
            |scale: f64| if direction > 0 { (start * scale).ceil() / scale } else { (start * scale).floor() / scale };
        let keys = [1.0, 2.0, 8.0, 100.0, 1e4, 1e6].into_iter().map(|scale| sort.float_key(rounded(scale)));
        keys.into_iter().find(|key| range.contains(*key)).unwrap_or(nearest)
    }

    fn pointer(
        &mut self,
        run: &Run,
        input: &Input,
        present: u64,
        wanted: KeyRange,
        end: NodeId,
    ) -> Option<(u64, Choice)> {
        if wanted.high < 1 << 32 {
            let may_be_null = wanted.contains(0) && input.used_at.is_none_or(|at| at > end);
            return may_be_null.then_some((0, Choice::Null));
        }
        let choice = self
            .choices
            .iter()
            .rfind(|(number, _)| run.inputs[*number].node == input.node)
            .map_or(input.choice, |it| it.1);
        let is_anywhere = wanted.high - wanted.low > 1 << 33;
        if is_anywhere && (present == 0 || (choice != Choice::Fresh && self.rng.below(4) == 0)) {
            return Some((FRESH, Choice::Fresh));
        }
        let InputKind::Pointer { size, may_alias: true, .. } = input.kind else { return None };
        let mut address = Key::from(present).clamp(wanted.low, wanted.high);
        if wanted.low != wanted.high {
            let (size, direction) = (Key::from(size), if address == wanted.high { -1 } else { 1 });
            let beyond = Key::from(offset_of(address as u64)).rem_euclid(size);
            address += if beyond == 0 {
                0
            } else if direction > 0 {
                size - beyond
            } else {
                -beyond
            };
            if self.rng.below(3) == 0 {
                address = (address + direction * size * self.rng.below(20) as Key).clamp(wanted.low, wanted.high);
            }
        }
        let address = u64::try_from(address).ok()?;
        // A pointer to an object of its own has no offset to change. One that has an initial value has one.
        if choice == Choice::Fresh && !input.is_initial && object_of(address) == object_of(present) {
            return None;
        }
        run.choice_of_address(input, address).map(|choice| (address, choice))
    }
}
