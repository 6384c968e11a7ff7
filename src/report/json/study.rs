//! The JSON of a study of how a model's structure changes its suites and the faults that they find. It has the figures
//! of every suite, where the tables have only medians.

use serde_json::{Value, json};

use crate::analysis::program::Study;
use crate::analysis::program::study::{Hypothesis, Level, Profile, Row, Sample, Tally};
use crate::ir::program::Structure;
use crate::report::content::study::{DOMAINS, ORACLES, STRUCTURES, VERDICTS, is_supported};

/// The fields that follow the model's description.
pub(crate) fn results(study: &Study) -> Value {
    json!({"study": {
        "mutants": study.experiment.mutants,
        "suites": study.experiment.suites,
        "seed": study.experiment.seed,
        "structures": Value::from_iter(study.structures.iter().map(structure)),
        "rows": Value::from_iter(study.rows.iter().map(row)),
        "hypotheses": Value::from_iter(study.hypotheses.iter().map(hypothesis)),
    }})
}

/// An object with one of `items` under each of `names`.
fn named<T>(names: &[&str], items: &[T], value: fn(&T) -> Value) -> Value {
    names.iter().map(|name| (*name).to_owned()).zip(items.iter().map(value)).collect()
}

fn sample(sample: &Sample) -> Value {
    json!({"median": sample.median(), "values": sample.0})
}

fn structure(profile: &Profile) -> Value {
    json!({
        "structure": profile.structure.name(),
        "decisions": profile.decisions,
        "oracles": named(&ORACLES, &profile.oracle_sizes, |size| json!(size)),
        "mutants": Value::from_iter(profile.mutants.iter().map(mutants)),
        "levels": Value::from_iter(profile.levels.iter().map(level)),
    })
}

fn mutants(tally: &Tally) -> Value {
    json!({
        "class": tally.class.name(),
        "distinct": tally.distinct,
        "equivalent": tally.equivalent,
        "unknown": tally.undecided,
    })
}

fn level(level: &Level) -> Value {
    json!({
        "sought": level.percent,
        "coverage": sample(&level.coverage),
        "tests": sample(&level.tests),
        "found": named(&DOMAINS, &level.found, sample),
    })
}

fn row(row: &Row) -> Value {
    json!({
        "criterion": row.criterion,
        "structure": row.structure.name(),
        "matched": row.is_matched,
        "obligations": named(&VERDICTS, &row.verdicts, |count| json!(count)),
        "unreduced": row.unreduced,
        "tests": sample(&row.tests),
        "steps": sample(&row.steps),
        "found": named(&ORACLES, &row.found, sample),
        "found_in_other": sample(&row.found_in_other),
        "coverage": named(&STRUCTURES.map(Structure::name), &row.coverage, sample),
    })
}

fn hypothesis(hypothesis: &Hypothesis) -> Value {
    json!({
        "name": hypothesis.name,
        "claim": hypothesis.claim,
        "medians": hypothesis.medians,
        "p": hypothesis.p,
        "supported": is_supported(hypothesis),
    })
}
