//! All the independence pairs of condition vectors that a criterion accepts.
//!
//! The vectors that some test attains are kept as one BDD, on which the pairs are counted and listed. A macro is a
//! constant of unknown value, which is given a fixed *stand-in* value here.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use num_bigint::BigUint;

use super::{Condition, Options};
use crate::criteria::{Criterion, Goal, Objective};
use crate::ir::{Decision, Free, Pair, Requirement, Shape, Trace};
use crate::solver::{Budget, PairWalk, Shortfall, VectorSet};
use crate::support::error::Error;

/// A number of any size.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(crate) BigUint);

impl Count {
    /// The number, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(&self.0).ok()
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A condition vector that some test attains. [`Decision::check_vector`] finds such a test.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    conditions: Vec<Option<bool>>,
    outcome: bool,
}

impl Vector {
    /// The value of each condition, or `None` where it is skipped.
    pub fn conditions(&self) -> &[Option<bool>] {
        &self.conditions
    }

    /// The value of the decision.
    pub fn outcome(&self) -> bool {
        self.outcome
    }

    #[cfg(feature = "c")]
    pub(crate) fn of_trace(trace: &Trace) -> Self {
        Self { conditions: trace.facts.iter().map(|fact| fact.shown()).collect(), outcome: trace.outcome }
    }

    fn new(shape: &Shape, conditions: Vec<Option<bool>>) -> Self {
        Self { outcome: Trace::new(shape, |id| conditions[id.index()]).is_ok_and(|trace| trace.outcome), conditions }
    }
}

/// The independence pairs of a decision's conditions, which it counts and lists without going through all vectors.
/// Macros have their stand-in values.
///
/// Its methods fail with what ran out. A number that is not a condition's has no pairs.
pub struct Pairs {
    pub(crate) shape: Shape,
    /// Their timeout is what the calls so far have left of the caller's.
    options: Mutex<Options>,
    /// For each condition, what the criterion asks of a pair.
    pub(crate) objectives: Vec<Objective>,
    /// The attainable condition vectors as a BDD, or what ran out while that was built. It caches, and so has a lock.
    vectors: Result<Mutex<VectorSet>, Shortfall>,
}

impl Pairs {
    /// `objectives` are those that the options put on the shape.
    pub(super) fn new(
        shape: Shape,
        objectives: Vec<Objective>,
        options: &Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let objectives = match options.criteria[..] {
            [Criterion::Masking] => {
                let requirements = shape.ids().map(|condition| Requirement::Pair(Pair::new(condition, Free::All)));
                requirements.map(|requirement| Objective::new(Criterion::Masking, Goal::Pair, requirement)).collect()
            }
            [Criterion::UniqueCause | Criterion::UniqueCauseMasking | Criterion::Cacc | Criterion::Racc] => objectives,
            _ => {
                return Err(Error::usage(
                    "pairs need exactly one of the criteria masking, unique-cause, unique-cause-masking, cacc and racc",
                ));
            }
        };
        let (vectors, mut options) = (VectorSet::new(&shape, budget).map(Mutex::new), options.clone());
        options.charge(budget);
        Ok(Self { vectors, shape, options: Mutex::new(options), objectives })
    }

    /// The decision whose pairs these are.
    pub fn decision(&self) -> &Decision {
        &self.shape.decision
    }

    /// Its conditions, from the left.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Condition<'_>> {
        Condition::all(&self.shape)
    }

    /// How many pairs the condition has.
    pub fn count(&self, condition: usize) -> Result<Count, Shortfall> {
        let counted = self.with_pair(condition, VectorSet::count)?;
        Ok(Count(counted.unwrap_or_default()))
    }

    /// The condition's pairs, one at a time, with the condition true in the first vector of each.
    pub fn iter(&self, condition: usize) -> Result<impl Iterator<Item = [Vector; 2]>, Shortfall> {
        let walk: Option<PairWalk> = self.with_pair(condition, VectorSet::pairs)?;
        Ok(walk.into_iter().flatten().map(|pair| pair.map(|conditions| Vector::new(&self.shape, conditions))))
    }

    /// How many condition vectors some test attains.
    pub fn vector_count(&self) -> Result<Count, Shortfall> {
        Ok(Count(self.vector_set()?.len()))
    }

    /// Those vectors, one at a time: true before false before skipped, from the left.
    pub fn vectors(&self) -> Result<impl Iterator<Item = Vector>, Shortfall> {
        Ok(self.vector_set()?.all().map(|[conditions, _]| Vector::new(&self.shape, conditions)))
    }

    /// Asks about the pairs of one condition, and charges the time to the timeout. It gives `None` if there is no such
    /// condition.
    fn with_pair<T>(
        &self,
        condition: usize,
        ask: impl FnOnce(&mut VectorSet, &Pair) -> Result<T, Shortfall>,
    ) -> Result<Option<T>, Shortfall> {
        match self.objectives.get(condition) {
            Some(&Objective { doubt: Some(shortfall), .. }) => Err(shortfall),
            Some(Objective { requirement: Requirement::Pair(pair), .. }) => {
                // Waiting for another thread's call is not work, so the clock starts once the lock is held.
                let (mut vectors, mut options) = (self.vector_set()?, self.options());
                let budget = options.budget();
                vectors.resume(&budget);
                let answer = ask(&mut vectors, pair);
                options.charge(&budget);
                answer.map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn options(&self) -> MutexGuard<'_, Options> {
        self.options.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn vector_set(&self) -> Result<MutexGuard<'_, VectorSet>, Shortfall> {
        let vectors = self.vectors.as_ref().map_err(|shortfall| *shortfall)?;
        Ok(vectors.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl fmt::Debug for Pairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pairs").field("decision", &self.decision().text()).finish_non_exhaustive()
    }
}
