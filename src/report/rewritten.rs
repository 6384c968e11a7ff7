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
    pub equivalence: &'c Judgement,
    pub implications: [&'c Judgement; 2],
    pub warnings: Vec<String>,
    /// Only for an equivalent rewrite.
    pub adequacy: Option<[Adequacy; 2]>,
}

impl Report {
    /// A whole report on a rewrite, given its [`equivalence`](Rewrite::equivalence) and its
    /// [`implication`](Rewrite::implication). The rest is worked out here: the converse, the warnings, and for an
    /// equivalent rewrite what becomes of adequate suites.
    ///
    /// # Errors
    ///
    /// The format is CSV or a programming language.
    pub fn rewrite(
        &self,
        rewrite: &Rewrite,
        [equivalence, implication]: [&Judgement; 2],
        options: &Options,
    ) -> Result<Vec<u8>, Error> {
        let reversed = rewrite.reversed();
        let (converse, is_equivalent) = (reversed.implication(options), matches!(equivalence, Judgement::Holds(_)));
        let comparison = Comparison {
            rewrite,
            equivalence,
            implications: [implication, &converse],
            warnings: rewrite.warnings(options),
            adequacy: is_equivalent.then(|| [rewrite, &reversed].map(|each| each.adequacy(options))),
        };
        match &self.target {
            Target::Json => {
                Ok([json::start(&self.settings), b",".to_vec(), fields(&comparison), b"\n".to_vec()].concat())
            }
            Target::Page(page) => {
                let shape = Shape::new(rewrite.original(), options.strict, false);
                let section = page.section(&sheet::rewrite(&comparison, &shape), &shape, options);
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
fn fields(comparison: &Comparison<'_>) -> Vec<u8> {
    let claim = |judgement| match judgement {
        &Judgement::Holds(ref premises) => Claim { holds: Some(true), grounds: Grounds::RestsOn(premises) },
        Judgement::Fails(found) => Claim { holds: Some(false), grounds: Grounds::Counterexample(found) },
        Judgement::Unknown(reason) => Claim { holds: None, grounds: Grounds::Because(reason) },
    };
    let (Claim { holds: equivalent, grounds }, [implies, implied_by]) =
        (claim(comparison.equivalence), comparison.implications.map(claim));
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
