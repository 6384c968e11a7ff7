//! Runs 64 tests on all mutants at once. Only their conditions are evaluated one test at a time.
//!
//! It proposes kills, and the plain evaluator confirms each one that is reported.

use crate::ir::{Evaluator, Number, Op, Sort, TermId, Terms};

/// The tests of one pass.
pub(super) const LANES: usize = u64::BITS as usize;

/// A Boolean term in each of the tests.
#[derive(Clone, Copy, Default)]
struct Lanes {
    value: u64,
    defined: u64,
}

pub(super) struct BitSimulator<'t> {
    terms: &'t Terms,
    rivals: Vec<TermId>,
    /// The operators between conditions, operands first.
    joints: Vec<TermId>,
    conditions: Vec<TermId>,
    /// The conditions and all that they are made of.
    pub plain: Vec<TermId>,
}

impl<'t> BitSimulator<'t> {
    pub(super) fn new(terms: &'t Terms, rivals: Vec<TermId>) -> Self {
        let mut is_used = vec![false; terms.len()];
        rivals.iter().for_each(|rival| is_used[rival.index()] = true);
        let (mut joints, mut conditions) = (Vec::new(), Vec::new());
        for id in terms.ids().rev() {
            let operands = terms[id].op.operands();
            let joins = matches!(terms[id].op, Op::Not(_) | Op::Connect(..) | Op::Select(..));
            if is_used[id.index()] && joins && operands.iter().all(|it| terms[*it].sort == Sort::Bool) {
                operands.iter().for_each(|operand| is_used[operand.index()] = true);
                joints.push(id);
            } else if is_used[id.index()] {
                conditions.push(id);
            }
        }
        joints.reverse();
        Self { terms, rivals, joints, plain: terms.cone(conditions.iter().copied()).into_vec(), conditions }
    }

    /// The conditions that these rivals are made of.
    pub(super) fn conditions_of(&self, rivals: &[usize]) -> Vec<TermId> {
        let cone = self.terms.cone(rivals.iter().map(|rival| self.rivals[*rival]));
        self.conditions.iter().copied().filter(|condition| cone.binary_search(condition).is_ok()).collect()
    }

    /// For each rival, a bit for each test that kills it. A test is its inputs and the decision's outcome.
    pub(super) fn kills<'i>(&self, tests: impl Iterator<Item = (&'i [Number], bool)>) -> Vec<u64> {
        let (mut evaluator, mut lanes) = (Evaluator::new(self.terms), vec![Lanes::default(); self.terms.len()]);
        let mut expected = Lanes::default();
        for (lane, (inputs, outcome)) in tests.enumerate() {
            evaluator.run(self.plain.iter().copied(), inputs);
            expected.set(lane, Some(outcome));
            self.conditions.iter().for_each(|id| lanes[id.index()].set(lane, evaluator.value(*id).truth()));
        }
        for &id in &self.joints {
            let of = |operand: TermId| lanes[operand.index()];
            lanes[id.index()] = match self.terms[id].op {
                Op::Not(inner) => Lanes { value: !of(inner).value, ..of(inner) },
                Op::Connect(op, left, right) => {
                    let (left, right) = (of(left), of(right));
                    let skipped = op.skips_at().map_or(0, |at| if at { left.value } else { !left.value });
                    let defined = left.defined & (skipped | right.defined);
                    Lanes { value: op.apply_to_words(left.value, right.value), defined }
                }
                Op::Select(selector, a, b) => {
                    let (selector, a, b) = (of(selector), of(a), of(b));
                    let choose = |a: u64, b: u64| selector.value & a | !selector.value & b;
                    Lanes { value: choose(a.value, b.value), defined: selector.defined & choose(a.defined, b.defined) }
                }
                _ => unreachable!("nothing else is a joint"),
            };
        }
        let kills = |rival: Lanes| (!rival.defined | (rival.value ^ expected.value)) & expected.defined;
        self.rivals.iter().map(|rival| kills(lanes[rival.index()])).collect()
    }
}

impl Lanes {
    fn set(&mut self, lane: usize, truth: Option<bool>) {
        self.value |= u64::from(truth == Some(true)) << lane;
        self.defined |= u64::from(truth.is_some()) << lane;
    }
}

/// The positions of the bits that are set.
pub(super) fn ones(word: u64) -> impl Iterator<Item = usize> {
    let rest = |word: u64| Some(word).filter(|word| *word != 0);
    std::iter::successors(rest(word), move |word| rest(word & (word - 1))).map(|word| word.trailing_zeros() as usize)
}
