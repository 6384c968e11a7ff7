//! Works out which values one operand needs for an operation to give a wanted result, while the other operand stays.
//!
//! Values are *keys*: integers themselves, or the ranks of floats.

use smallvec::SmallVec;

use crate::ir::{ArithOp, IntType, Key, KeyRange, Sort};
use crate::procedure::interpret::{Graph, NodeId, Operation, from_key, to_key};
use crate::support::rng::FastRng;

pub(super) struct Inverse {
    pub range: KeyRange,
    /// Otherwise it only gets nearer, and the other operand must change too.
    pub is_exact: bool,
}

/// The keys of a sort. An address has 64 bits on every target.
pub(super) fn domain(sort: Sort) -> KeyRange {
    if let Sort::Pointer(_) = sort { KeyRange::new(0, u64::MAX.into()) } else { sort.ordered_keys() }
}

/// One operation as a function of one operand.
struct Section<'a> {
    graph: &'a Graph,
    id: NodeId,
    side: usize,
    /// The sort and the keys of that operand, and its present value.
    sort: Sort,
    domain: KeyRange,
    present: Key,
    other: u64,
    wanted: KeyRange,
    work: &'a mut u64,
}

pub(super) fn invert(
    graph: &Graph,
    id: NodeId,
    side: usize,
    wanted: KeyRange,
    rng: &mut FastRng,
    work: &mut u64,
) -> Option<Inverse> {
    let node = &graph[id];
    let sort = graph[node.operands[side]].sort;
    let (present, other) = (to_key(graph.operand(id, side), sort), graph.operand(id, 1 - side));
    let mut section = Section { graph, id, side, sort, domain: domain(sort), present, other, wanted, work };
    let exact = |range| Inverse { range, is_exact: true };
    let is_integer = !node.sort.is_float() && !sort.is_float();
    let found = match node.operation {
        Operation::Compare(_, compared) => return section.compared(compared, rng).map(exact),
        Operation::Opaque if side == 0 => return Some(exact(KeyRange::point(section.nearby(rng)))),
        Operation::Opaque => return Some(exact(wanted)),
        Operation::Table(table) => {
            let keys = graph.table_keys(table, present as u64, wanted.low as u64);
            return section.first_of(keys.into_iter().map(|bits| to_key(bits, sort)).collect(), rng).map(exact);
        }
        Operation::IsOfClass(_) | Operation::ToCase(_) => {
            let printable = section.first_of((32..127).collect(), rng);
            return printable.or_else(|| section.first_of((0..256).collect(), rng)).map(exact);
        }
        Operation::Overflows(..) => {
            let small = [0, 1, present / 2, present >> 8, present >> 16, rng.below(16) as Key];
            section.first_of(small.into(), rng)
        }
        Operation::Arith(op @ (ArithOp::Add | ArithOp::Sub)) if is_integer => section.shifted(op),
        Operation::Convert(_) if is_integer && node.sort != Sort::Bool && domain(node.sort).contains(present) => {
            section.unwrapped(rng)
        }
        Operation::Arith(ArithOp::Mul | ArithOp::Div) if is_integer && rng.below(4) != 0 => section.gallop(rng),
        _ if !is_integer && wanted == KeyRange::NAN => {
            section.first_of(vec![KeyRange::NAN.low, 0, section.domain.high], rng)
        }
        Operation::Arith(_) | Operation::Math(_) | Operation::Convert(_) if !is_integer => section.gallop(rng),
        _ => None,
    };
    if let Some(range) = found {
        return Some(exact(range));
    }
    let guesses = section.guesses(rng);
    if let Some(key) = guesses.iter().copied().find(|key| section.gives(*key)) {
        return Some(exact(KeyRange::point(key)));
    }
    let nearer = guesses.first().copied().filter(|key| *key != present);
    Some(Inverse { range: KeyRange::point(nearer?), is_exact: false })
}

/// If the node masks an entry of a table, as `isdigit` does, the node of that entry's address and one that gives a wanted
/// result. To invert the mask alone would ask for bits that no entry has.
pub(super) fn look_up(
    graph: &Graph,
    id: NodeId,
    wanted: KeyRange,
    rng: &mut FastRng,
    work: &mut u64,
) -> Option<(NodeId, Key)> {
    if graph[id].operation != Operation::Arith(ArithOp::BitAnd) {
        return None;
    }
    let only_operand = |id: &NodeId| match graph[*id].operands {
        [left, NodeId::NONE] if left != NodeId::NONE => Some(left),
        _ => None,
    };
    let chain: SmallVec<[NodeId; 5]> = std::iter::successors(Some(id), only_operand).take(5).collect();
    let (depth, table) = chain.iter().enumerate().find_map(|(depth, id)| match graph[*id].operation {
        Operation::Table(table) => Some((depth, table)),
        _ => None,
    })?;
    let index = graph[chain[depth]].operands[0];
    let mut keys = graph.table_keys(table, graph[index].value, 0);
    let start = rng.below(keys.len().max(1));
    keys.rotate_left(start);
    let gives = |key: &u64| {
        *work += depth as u64;
        let result = chain[..=depth].iter().rfold(*key, |bits, id| graph.evaluate(*id, [bits, graph.operand(*id, 1)]));
        wanted.contains(to_key(result, graph[id].sort))
    };
    keys.into_iter().find(gives).map(|key| (index, to_key(key, graph[index].sort)))
}

impl Section<'_> {
    fn result(&mut self, key: Key) -> Key {
        *self.work += 1;
        let (node, bits) = (&self.graph[self.id], from_key(key, self.sort));
        let mut operands = [if node.operands[0] == node.operands[1] { bits } else { self.other }; 2];
        operands[self.side] = bits;
        to_key(self.graph.evaluate(self.id, operands), node.sort)
    }

    fn gives(&mut self, key: Key) -> bool {
        let is_value = self.domain.contains(key) || (key == KeyRange::NAN.low && self.sort.is_float());
        is_value && { self.wanted }.contains(self.result(key))
    }

    /// A key that gives a wanted result, sought from a random place in the list.
    fn first_of(&mut self, mut keys: Vec<Key>, rng: &mut FastRng) -> Option<KeyRange> {
        let start = rng.below(keys.len().max(1));
        keys.rotate_left(start);
        keys.into_iter().find(|key| self.gives(*key)).map(KeyRange::point)
    }

    fn nearby(&self, rng: &mut FastRng) -> Key {
        let stride = self.graph.stride(self.graph[self.id].operands[0]).unwrap_or(1);
        let distance = Key::from(stride) * (1 + rng.below(8) as Key);
        self.present + if rng.below(3) == 0 { -distance } else { distance }
    }

    /// The keys below, at or above the other operand of a comparison in this sort.
    fn compared(&mut self, sort: Sort, rng: &mut FastRng) -> Option<KeyRange> {
        let mut all = self.domain;
        let mut pivot = to_key(self.other, if sort.is_float() { self.sort } else { sort });
        // A negative number that is compared as unsigned counts as a huge one.
        if all.low < 0 && domain(sort).low == 0 {
            (all, pivot) = if pivot > all.high && pivot - (1 << 64) >= all.low {
                (KeyRange::new(all.low, -1), pivot - (1 << 64))
            } else {
                (KeyRange::new(0, all.high), pivot)
            };
        }
        let is_nan = pivot == KeyRange::NAN.low;
        let pieces = [KeyRange::at_most(pivot - 1), KeyRange::point(pivot), KeyRange::at_least(pivot + 1)]
            .map(|it| it.intersect(all));
        let [below, at, above] =
            pieces.map(|it| !it.is_empty() && self.gives(if is_nan { 0 } else { pivot.clamp(it.low, it.high) }));
        let may_be_nan = sort.is_float() && self.gives(KeyRange::NAN.low);
        let (first, last) = match (below, at, above) {
            (false, false, false) => return may_be_nan.then_some(KeyRange::NAN),
            _ if may_be_nan && rng.below(32) == 0 => return Some(KeyRange::NAN),
            (true, false, true) if rng.below(if pivot == 0 { 5 } else { 2 }) == 0 => (0, 0),
            (true, false, true) => (2, 2),
            _ => (if below { 0 } else { 2 - usize::from(at) }, if above { 2 } else { usize::from(at) }),
        };
        Some(KeyRange::new(pieces[first].low, pieces[last].high))
    }

    /// The wanted range of a conversion, or now and then one that wraps to it, as a checksum may have to.
    fn unwrapped(&self, rng: &mut FastRng) -> Option<KeyRange> {
        let results = domain(self.graph[self.id].sort);
        let wanted = Some(self.wanted.intersect(results)).filter(|it| !it.is_empty())?;
        let turn = [1, -1].get(rng.below(8)).map_or(0, |turn| turn * (results.high - results.low + 1));
        let ranges = [turn, 0].map(|by| KeyRange::new(wanted.low + by, wanted.high + by).intersect(self.domain));
        ranges.into_iter().find(|it| !it.is_empty())
    }

    /// The wanted range of a sum or a difference, moved by the other operand. It wraps if it must.
    fn shifted(&mut self, op: ArithOp) -> Option<KeyRange> {
        let sort = self.graph[self.id].sort;
        let (other, wanted) = (to_key(self.other, sort), self.wanted.intersect(domain(sort)));
        let moved = match (op, self.side) {
            (ArithOp::Add, _) => KeyRange::new(wanted.low - other, wanted.high - other),
            (_, 0) => KeyRange::new(wanted.low + other, wanted.high + other),
            _ => KeyRange::new(other - wanted.high, other - wanted.low),
        };
        let modulus = domain(sort).high - domain(sort).low + 1;
        // A signed sum must not wrap.
        let turns: &[Key] = if domain(sort).low < 0 && sort == self.sort { &[0] } else { &[0, 1, -1] };
        let wrapped = turns
            .iter()
            .map(|turn| KeyRange::new(moved.low + turn * modulus, moved.high + turn * modulus).intersect(self.domain));
        wrapped.filter(|it| !it.is_empty()).min_by_key(|it| (self.present.clamp(it.low, it.high) - self.present).abs())
    }

    /// Walks away from the present value in growing steps until the result gets to the wanted range, as it does if
    /// the operation is monotone.
    fn gallop(&mut self, rng: &mut FastRng) -> Option<KeyRange> {
        let start = if self.domain.contains(self.present) { self.present } else { 0 };
        let side_of = |it: &mut Self, key| {
            let result = it.result(key);
            if it.wanted.contains(result) {
                0
            } else if result == KeyRange::NAN.low {
                2
            } else if result < it.wanted.low {
                -1
            } else {
                1
            }
        };
        let initial = side_of(self, start);
        let first = if rng.below(3) == 0 { -1 } else { 1 };
        for direction in [first, -first] {
            let Some(near) = self.first_where(start, direction, |it, key| side_of(it, key) != initial) else {
                continue;
            };
            if side_of(self, near) == 0 {
                let end = if direction > 0 { self.domain.high } else { self.domain.low };
                let far = self
                    .first_where(near, direction, |it, key| side_of(it, key) != 0)
                    .map_or(end, |past| past - direction);
                return Some(KeyRange::new(near.min(far), near.max(far)));
            }
        }
        None
    }

    /// The key nearest to `start` in one direction at which a monotone predicate holds.
    fn first_where(&mut self, start: Key, direction: Key, holds: impl Fn(&mut Self, Key) -> bool) -> Option<Key> {
        let (mut before, mut step) = (start, 1);
        let mut after = loop {
            let next = (start + direction * step).clamp(self.domain.low, self.domain.high);
            if next == before {
                return None;
            }
            if holds(self, next) {
                break next;
            }
            (before, step) = (next, step * if self.sort.is_float() && step < 1 << 16 { 64 } else { 2 });
        };
        while (after - before).abs() > 1 {
            let middle = before + (after - before) / 2;
            if holds(self, middle) { after = middle } else { before = middle }
        }
        Some(after)
    }

    /// Values that may give a wanted result. The first is the one that at least gets nearer.
    fn guesses(&mut self, rng: &mut FastRng) -> SmallVec<[Key; 16]> {
        let node = &self.graph[self.id];
        let wanted = self.wanted.intersect(domain(node.sort));
        if wanted.is_empty() {
            return SmallVec::new();
        }
        let nearest = to_key(node.value, node.sort).clamp(wanted.low, wanted.high);
        if self.sort.is_float() {
            let reinterpreted = Operation::Reinterpret(node.sort).apply(self.sort, nearest as u64, 0);
            let first = if let Operation::Reinterpret(_) = node.operation {
                f64::from_bits(reinterpreted)
            } else {
                1.0 + rng.below(4) as f64
            };
            return [first, 0.0, -1.0, 0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]
                .map(|it| self.sort.float_key(it))
                .into_iter()
                .collect();
        }
        let spread = (wanted.high - wanted.low).min(1 << rng.below(12)) as usize;
        let offset = rng.below(spread + 1) as Key;
        let random = if nearest == wanted.high { nearest - offset } else { nearest + offset };
        let targets = if rng.below(4) == 0 { [random, nearest] } else { [nearest, random] };
        let mut guesses: SmallVec<[u64; 16]> =
            targets.iter().map(|target| self.guess(from_key(*target, node.sort))).collect();
        let present = self.present as u64;
        match node.operation {
            Operation::Arith(ArithOp::Shl | ArithOp::Shr) if self.side == 1 => {
                guesses.extend((0..64).map(|count| count ^ present & 1))
            }
            Operation::Arith(ArithOp::BitAnd) => {
                let mask = self.other;
                let bits = (0..64).map(|bit| 1 << bit).filter(|bit| mask & bit != 0).take(32);
                guesses.extend(bits.map(|bit| present ^ bit));
                let start = rng.below(guesses.len() - 1) * usize::from(guesses.len() > 2 && rng.below(3) == 0);
                guesses[2..].rotate_left(start);
                guesses.extend([present | mask, present & !mask]);
            }
            Operation::Popcount | Operation::LeadingZeros(_) | Operation::TrailingZeros => {
                guesses.extend((0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1]));
            }
            _ => guesses.extend([
                guesses[0].wrapping_add(1),
                guesses[0].wrapping_neg(),
                0,
                1,
                present.wrapping_add(1),
                rng.next_u64() >> rng.below(64),
            ]),
        }
        let int =
            if let Sort::Pointer(_) = self.sort { None } else { self.sort.int_type() }.unwrap_or(IntType::unsigned(64));
        guesses.into_iter().map(|bits| int.wrap(bits.into())).collect()
    }

    /// The value that gives the target, if any does. It keeps the bits that do not matter.
    fn guess(&self, target: u64) -> u64 {
        let node = &self.graph[self.id];
        let (present, other) = (self.present as u64, self.other);
        let width = node.sort.int_type().map_or(64, |int| u32::from(int.bits));
        let low = |bits: u32| 1_u64.checked_shl(bits).map_or(u64::MAX, |it| it - 1);
        let quotient = |a: u64, b: u64| (a as i64).checked_div(b as i64).unwrap_or(1) as u64;
        match (node.operation, self.side) {
            (Operation::Arith(ArithOp::Add), _) => target.wrapping_sub(other),
            (Operation::Arith(ArithOp::Sub), 0) => target.wrapping_add(other),
            (Operation::Arith(ArithOp::Sub), _) => other.wrapping_sub(target),
            (Operation::Arith(ArithOp::Mul), _) => quotient(target, other),
            (Operation::Arith(ArithOp::Div), 0) => target.wrapping_mul(other),
            (Operation::Arith(ArithOp::Div), _) => quotient(other, target).max(1),
            (Operation::Arith(ArithOp::Rem), 0) => present.wrapping_sub(node.value).wrapping_add(target),
            (Operation::Arith(ArithOp::Rem), _) if other > target.saturating_mul(2) => other - target,
            (Operation::Arith(ArithOp::Rem), _) => target.max(other).wrapping_add(1),
            (Operation::Arith(ArithOp::Shl), 0) => (target & low(width)).wrapping_shr(other as u32),
            (Operation::Arith(ArithOp::Shr), 0) => target.wrapping_shl(other as u32) | present & low(other as u32),
            (Operation::Arith(ArithOp::Shl), _) => (target | 1).ilog2().saturating_sub((other | 1).ilog2()).into(),
            (Operation::Arith(ArithOp::Shr), _) => (other | 1).ilog2().saturating_sub((target | 1).ilog2()).into(),
            (Operation::Arith(ArithOp::BitAnd), _) => present & !other | target,
            (Operation::Arith(ArithOp::BitOr), _) => target & (present | !other),
            (Operation::Arith(ArithOp::BitXor), _) => target ^ other,
            (Operation::Convert(_), _) if node.sort.is_float() => f64::from_bits(target) as i64 as u64,
            (Operation::Convert(_), _) if node.sort != Sort::Bool => present & !low(width) | target & low(width),
            (Operation::Reinterpret(_), _) => Operation::Reinterpret(node.sort).apply(self.sort, target, 0),
            (Operation::Swap, _) => Operation::Swap.apply(node.sort, target, 0),
            _ => target,
        }
    }
}
