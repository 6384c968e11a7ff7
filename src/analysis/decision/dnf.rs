//! The DNF that the MUMCUT criteria test.

use std::fmt;

use crate::ir::{Decision, Products, Shape};
use crate::solver::{Shortfall, prime_cover};
use crate::support::error::{Error, ErrorKind};

/// A decision in disjunctive normal form, from which no term and no literal can be dropped. It displays as an
/// expression.
///
/// Conditions with the same syntax tree are one, and are numbered as under
/// [`Options::distinct`](crate::Options::distinct). Beyond that, what they mean plays no part, so a term may be one
/// that no input makes true.
#[derive(Clone, Debug)]
pub struct Dnf {
    shape: Shape,
    products: Products,
}

impl Decision {
    /// The DNF that [`Criterion::Mumcut`](crate::Criterion::Mumcut) and its minimal form are about.
    ///
    /// ```
    /// let decision: mcdc::Decision = "a && (b || !c)".parse()?;
    /// let dnf = decision.dnf()?;
    /// assert_eq!(dnf.to_string(), "(a && b) || (a && !c)");
    /// assert_eq!(dnf.terms().last(), Some(vec![(0, true), (2, false)]));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It is past the limits that [`Shortfall::Dnf`] states. An analysis then has one unknown obligation in place of
    /// all those of such a criterion.
    pub fn dnf(&self) -> Result<Dnf, Error> {
        let shape = Shape::distinct(self);
        let products = prime_cover(&shape).ok_or_else(|| {
            let place = self.location().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
            let help = "name parts of the decision with `let`, or use a criterion that needs no DNF, such as `cacc`";
            Error::new(ErrorKind::Limit, format!("{place}in `{}`, {}", self.name(), Shortfall::Dnf), Some(help))
        })?;
        Ok(Dnf { shape, products })
    }
}

impl Dnf {
    /// The literals of each term: the number of a condition, and the value that the term needs of it.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = Vec<(usize, bool)>> {
        self.products.0.iter().map(|literals| literals.iter().map(|&(id, value)| (id.index(), value)).collect())
    }
}

impl fmt::Display for Dnf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.products.text(|product| product.text(&self.shape)))
    }
}
