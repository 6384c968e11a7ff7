//! Reports on rewrites.

use serde::Serialize;

use super::{Report, Section, Subject, Target, Totals, json, sheet};
use crate::analysis::Options;
use crate::error::Error;
use crate::explain::{Premise, Reason};
use crate::ir::{Decision, Shape};
use crate::rewrite::{Adequacy, Counterexample, Judgement, Rewrite, Simplification};

/// All that is said of a rewrite. Each pair is forwards, and then backwards.
pub(super) struct Comparison<'c> {
    pub rewrite: &'c Rewrite,
    /// The question is whether the original implies the rewrite.
    pub implies: bool,
    pub equivalence: Judgement,
    pub implications: [Judgement; 2],
    pub warnings: Vec<String>,
    /// Only for an equivalent rewrite.
    pub adequacy: Option<[Adequacy; 2]>,
}

impl Comparison<'_> {
    pub(super) fn verdict(&self) -> &Judgement {
        if self.implies { &self.implications[0] } else { &self.equivalence }
    }
}

impl Report {
    /// A whole report on a rewrite, and its verdict: the [`equivalence`](Rewrite::equivalence), or with `implies` the
    /// [`implication`](Rewrite::implication). The report has both, with the converse, the warnings, and for an
    /// equivalent rewrite what becomes of adequate suites.
    ///
    /// # Errors
    ///
    /// The format is CSV or a programming language.
    pub fn rewrite(&self, rewrite: &Rewrite, implies: bool, options: &Options) -> Result<(Vec<u8>, Judgement), Error> {
        let (reversed, equivalence) = (rewrite.reversed(), rewrite.equivalence(options));
        let is_equivalent = matches!(equivalence, Judgement::Holds(_));
        let comparison = Comparison {
            rewrite,
            implies,
            equivalence,
            implications: [rewrite, &reversed].map(|each| each.implication(options)),
            warnings: rewrite.warnings(options),
            adequacy: (is_equivalent && !implies).then(|| [rewrite, &reversed].map(|each| each.adequacy(options))),
        };
        Ok((self.comparison(&comparison, options)?, comparison.verdict().clone()))
    }

    fn comparison(&self, comparison: &Comparison<'_>, options: &Options) -> Result<Vec<u8>, Error> {
        match &self.target {
            Target::Json => {
                Ok([json::start(&self.settings), b",".to_vec(), fields(comparison), b"\n".to_vec()].concat())
            }
            Target::Page(page) => {
                let shape = Shape::new(comparison.rewrite.original(), options.strict, false);
                let section = page.section(&sheet::rewrite(comparison, &shape), &shape, options);
                let footer = page.footer(&[], &Totals::default(), &self.settings);
                Ok([self.header(Subject::Rewrites), section, footer.into()].concat())
            }
            Target::Csv(_) | Target::Code(_) => Err(unsuitable()),
        }
    }

    /// The section on one simplified decision.
    ///
    /// # Errors
    ///
    /// The format is CSV or a programming language.
    pub fn simplification(&self, simplification: &Simplification, options: &Options) -> Result<Section, Error> {
        let shape = Shape::new(simplification.rewrite().original(), options.strict, false);
        let bytes = match &self.target {
            Target::Json => json::to_bytes(simplification),
            Target::Page(page) => page.section(&sheet::simplification(simplification, &shape), &shape, options),
            Target::Csv(_) | Target::Code(_) => return Err(unsuitable()),
        };
        let totals = Totals {
            decisions: 1,
            conditions: shape.conditions.len(),
            unknown: simplification.shortfall().is_some().into(),
            removed: Some(simplification.removed().len()),
            ..Totals::default()
        };
        Ok(Section { subject: Subject::Rewrites, bytes, totals })
    }
}

fn unsuitable() -> Error {
    Error::usage("a rewrite has no table of tests; choose text, JSON, Markdown or HTML")
}

#[derive(Serialize)]
struct Fields<'c> {
    equivalent: Option<bool>,
    #[serde(flatten)]
    grounds: Grounds<'c>,
    original: &'c Decision,
    rewrite: &'c Decision,
    implies: Claim<'c>,
    implied_by: Claim<'c>,
    warnings: &'c [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    adequacy: Option<Directions<'c>>,
}

#[derive(Serialize)]
struct Claim<'c> {
    holds: Option<bool>,
    #[serde(flatten)]
    grounds: Grounds<'c>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Grounds<'c> {
    RestsOn(&'c [Premise]),
    Counterexample(&'c Counterexample),
    Because(&'c Reason),
}

#[derive(Serialize)]
struct Directions<'c> {
    forward: &'c Adequacy,
    backward: &'c Adequacy,
}

/// The object without its opening brace.
fn fields<'c>(comparison: &'c Comparison<'_>) -> Vec<u8> {
    let claim = |judgement: &'c Judgement| match judgement {
        Judgement::Holds(premises) => Claim { holds: Some(true), grounds: Grounds::RestsOn(premises) },
        Judgement::Fails(found) => Claim { holds: Some(false), grounds: Grounds::Counterexample(found) },
        Judgement::Unknown(reason) => Claim { holds: None, grounds: Grounds::Because(reason) },
    };
    let (Claim { holds: equivalent, grounds }, [implies, implied_by]) =
        (claim(&comparison.equivalence), comparison.implications.each_ref().map(claim));
    let mut bytes = json::to_bytes(&Fields {
        equivalent,
        grounds,
        original: comparison.rewrite.original(),
        rewrite: comparison.rewrite.rewritten(),
        implies,
        implied_by,
        warnings: &comparison.warnings,
        adequacy: comparison.adequacy.as_ref().map(|[forward, backward]| Directions { forward, backward }),
    });
    bytes.split_off(1)
}
