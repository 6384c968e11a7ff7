//! Whether one expression can stand for another, and what becomes of its tests.
//!
//! Start at [`Source::rewrite`](crate::Source::rewrite), [`Builder::rewrite`](crate::Builder::rewrite) or
//! [`Decision::simplify`].

mod adequacy;
mod built;
mod calls;
mod judgement;
mod numbers;
mod simplify;
mod text;
mod type_clash;

pub use adequacy::Adequacy;
pub use judgement::{Counterexample, Judgement};
pub use simplify::Simplification;

use self::judgement::Claim;
use crate::analysis::decision::Options;
use crate::frontend::expr::DecisionPair;
use crate::ir::{Decision, Shape};

/// An expression and a rewrite of it, over the same variables and assumptions.
/// [`Source::rewrite`](crate::Source::rewrite), [`Builder::rewrite`](crate::Builder::rewrite) and
/// [`Decision::simplify`] make one.
///
/// ```
/// use mcdc::rewrite::Judgement;
/// use mcdc::{Options, Source};
///
/// let rewrite = Source::new().rewrite("n != 0 && total / n > 3", "total / n > 3 && n != 0")?;
/// let Judgement::Fails(counterexample) = rewrite.equivalence(&Options::new()) else { unreachable!() };
/// assert_eq!(counterexample.undefined(), Some("total / n > 3"));
/// # Ok::<(), mcdc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rewrite(pub(crate) DecisionPair);

impl Rewrite {
    /// The expression before the rewrite. Its variables include those that only the rewrite reads.
    pub fn original(&self) -> &Decision {
        &self.0.decisions[0]
    }

    /// The expression after it.
    pub fn rewritten(&self) -> &Decision {
        &self.0.decisions[1]
    }

    /// The rewrite that leads back.
    #[must_use]
    pub fn reversed(&self) -> Self {
        let mut pair = self.0.clone();
        pair.decisions.reverse();
        pair.accesses.reverse();
        Self(pair)
    }

    /// Whether the rewrite is defined, and has the same outcome, in every test of the original. Of the options, only
    /// [`strict`](Options::strict), [`distinct`](Options::distinct) and the budgets count.
    pub fn equivalence(&self, options: &Options) -> Judgement {
        judgement::judge(&self.shapes(&options.without_criteria()), Claim::Equivalence, &options.budget())
    }

    /// Whether the rewrite is defined and true in every test in which the original is true.
    ///
    /// ```
    /// use mcdc::rewrite::Judgement;
    /// use mcdc::{Options, Source};
    ///
    /// let (weakened, options) = (Source::new().rewrite("x > 10", "x > 5")?, Options::new());
    /// assert!(matches!(weakened.implication(&options), Judgement::Holds(_)));
    /// assert!(matches!(weakened.reversed().implication(&options), Judgement::Fails(_)));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    pub fn implication(&self, options: &Options) -> Judgement {
        judgement::judge(&self.shapes(&options.without_criteria()), Claim::Implication, &options.budget())
    }

    /// One sentence for each call or opaque condition that the rewrite drops, adds or evaluates in other tests, for
    /// calls that it reorders, and for each new read through a pointer. The verdicts take no account of side effects,
    /// nor of the bounds of arrays. They compare two numbers only as truth values, so a last sentence gives an input at
    /// which those differ.
    pub fn warnings(&self, options: &Options) -> Vec<String> {
        let budget = options.budget();
        let mut warnings = calls::warnings(self.shapes(&options.without_criteria()), &self.0.accesses, &budget);
        if self.0.are_numbers {
            warnings.extend(numbers::difference(&self.0.decisions, &budget));
        }
        warnings
    }

    /// The two decisions as a miter needs them: the original also lists the rewrite's conditions, so that one solver
    /// has the comparisons of both.
    fn shapes(&self, options: &Options) -> [Shape; 2] {
        let [mut original, rewritten] = self.0.decisions.each_ref().map(|decision| options.shape(decision));
        original.mutants = rewritten.conditions.iter().map(|condition| condition.term).collect();
        [original, rewritten]
    }
}
