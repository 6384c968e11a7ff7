//! How likely the smallest suites for some criteria are to kill a mutant, and how that was worked out.

use std::ops::RangeInclusive;

/// How the smallest suites were gone through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Every one was counted.
    Exact,
    /// A seeded sample was weighted so that it stands for all.
    Sampled,
    /// The suite builder drew some at random. It favours some suites, and picks their inputs, so this is a rough guide.
    Drawn,
}

impl Method {
    /// The name in reports, such as `sampled`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Sampled => "sampled",
            Self::Drawn => "drawn",
        }
    }
}

/// The smallest suites for some criteria. Two tests count as different if they give some condition, skipped or not,
/// different values, or meet different goals.
#[derive(Clone, Debug)]
pub struct Suites {
    pub(super) method: Method,
    pub(super) size: usize,
    pub(super) count: f64,
    pub(super) rows: Option<usize>,
    pub(super) conditions: usize,
}

impl Suites {
    /// How they were gone through.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The number of tests in each.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many there are if the method is exact, and otherwise how many were looked at.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// How many different tests there are, if they could be listed.
    pub fn rows(&self) -> Option<usize> {
        self.rows
    }

    /// Chilenski and Miller's P(N, M): the chance that M different tests expose a fault, if the faulty decision is any
    /// function of the N distinct conditions with equal chance.
    pub fn chilenski_miller(&self) -> f64 {
        let rows = (self.conditions as f64).exp2();
        1.0 - (-rows.min(self.size as f64)).exp2() + (-rows).exp2()
    }

    /// That N.
    #[cfg(feature = "serde")]
    pub(crate) fn conditions(&self) -> usize {
        self.conditions
    }
}

/// How likely the [`Suites`] are to kill one mutant.
#[derive(Clone, Debug)]
pub struct Detection {
    pub(super) probability: Option<[f64; 2]>,
    pub(super) rows: Option<usize>,
    pub(super) is_certain: Option<bool>,
}

impl Detection {
    /// From the share of the suites that kill it whichever inputs give their rows, to the share that do with the best
    /// inputs. The two differ only where a kill needs particular numbers. It is `None` if a budget ran out.
    pub fn probability(&self) -> Option<RangeInclusive<f64>> {
        self.probability.map(|[least, most]| least..=most)
    }

    /// How many of the [`Suites::rows`] can kill it.
    pub fn rows(&self) -> Option<usize> {
        self.rows
    }

    /// Whether every adequate suite of any size kills it. Both answers are proved, and `None` means neither was.
    pub fn is_certain(&self) -> Option<bool> {
        self.is_certain
    }
}

/// What going through the smallest suites has found.
pub(super) struct Estimate {
    pub method: Method,
    /// As for [`Suites::count`].
    pub count: f64,
    /// For each mutant, the least and the greatest probability of a kill.
    pub probabilities: Vec<Option<[f64; 2]>>,
}
