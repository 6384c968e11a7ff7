//! Reports on rewrites.

use serde::Serialize;

use super::{Report, Section, Subject, Target, Totals, json, sheet};
use crate::analysis::rewrite::{Adequacy, Counterexample, Judgement, Rewrite, Simplification};
use crate::explain::{Premise, Reason};
use crate::ir::{Decision, Shape};
use crate::support::error::Error;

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
    /// A whole report on a rewrite and the verdict of [`Rewrite::equivalence`]. It also works out the implications in
    /// both directions, the warnings, and for an equivalent rewrite what becomes of adequate suites.
    ///
    /// ```
    /// use mcdc::report::{Format, Report};
    /// use mcdc::{Options, Source};
    ///
    /// let (rewrite, options) = (Source::new().rewrite("!(a && b)", "!a || !b")?, Options::new());
    /// let report = Report::new(Format::Json, &[rewrite.original().clone()], &options);
    /// assert!(report.equivalence(&rewrite, &rewrite.equivalence(&options))?.contains(r#""equivalent":true"#));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The format is CSV, SARIF or test code.
    pub fn equivalence(&self, rewrite: &Rewrite, verdict: &Judgement) -> Result<String, Error> {
        let (options, both) = (&self.options.clone().start_timeout(), [rewrite, &rewrite.reversed()]);
        self.comparison(&Comparison {
            rewrite,
            implies: false,
            equivalence: verdict.clone(),
            warnings: rewrite.warnings(options),
            implications: both.map(|each| each.implication(options)),
            adequacy: matches!(verdict, Judgement::Holds(_)).then(|| both.map(|each| each.adequacy(options))),
        })
    }

    /// A whole report on a rewrite and the verdict of [`Rewrite::implication`]. It also works out the converse, the
    /// equivalence and the warnings.
    ///
    /// # Errors
    ///
    /// The format is CSV, SARIF or test code.
    pub fn implication(&self, rewrite: &Rewrite, verdict: &Judgement) -> Result<String, Error> {
        let options = &self.options.clone().start_timeout();
        self.comparison(&Comparison {
            rewrite,
            implies: true,
            equivalence: rewrite.equivalence(options),
            implications: [verdict.clone(), rewrite.reversed().implication(options)],
            warnings: rewrite.warnings(options),
            adequacy: None,
        })
    }

    fn comparison(&self, comparison: &Comparison<'_>) -> Result<String, Error> {
        let parts = match &self.target {
            Target::Json => [json::start(&self.settings), b",".to_vec(), fields(comparison), b"\n".to_vec()].concat(),
            Target::Page(page) => {
                let shape = Shape::new(comparison.rewrite.original(), self.options.strict, false);
                let section = page.section(&sheet::rewrite(comparison, &shape), &shape, &self.options);
                let footer = page.footer(&[], &self.settings);
                [self.header(Subject::Rewrites), section, footer.into()].concat()
            }
            _ => return Err(self.unsuitable("a rewrite")),
        };
        Ok(String::from_utf8(parts).expect("every part is text"))
    }

    /// The section on one simplified decision.
    ///
    /// # Errors
    ///
    /// The format is CSV, SARIF or test code.
    pub fn simplification(&self, simplification: &Simplification) -> Result<Section, Error> {
        let options = &self.options;
        let shape = Shape::new(simplification.rewrite().original(), options.strict, false);
        let bytes = match &self.target {
            Target::Json => json::to_bytes(simplification),
            Target::Page(page) => page.section(&sheet::simplification(simplification, &shape), &shape, options),
            _ => return Err(self.unsuitable("a rewrite")),
        };
        let totals = Totals {
            decisions: 1,
            conditions: shape.conditions.len(),
            unknown: simplification.shortfall().is_some().into(),
            removed: Some(simplification.removed().len()),
            ..Totals::default()
        };
        Ok(self.section(Subject::Rewrites, bytes, totals))
    }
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
