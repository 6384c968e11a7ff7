//! Each question on a single decision, swept: asked again with starved budgets and early stops, and compared with the
//! full run.

use super::Sweep;
use super::answers::Answers;
use crate::Criterion::{Boundary, Condition, Masking, Mumcut, Ror, UniqueCause, UniqueCauseMasking};
use crate::analysis::faults::{Faults, MutantStatus};
use crate::analysis::rewrite::Judgement;
use crate::{Backend, Decision, Options, Source, Status, Value, Verdict};

/// Decisions that between them need every method of the theory, to find and to refute.
const ARITHMETIC: [&str; 9] = [
    "var x: u8 in 0..=9; x > 10 || (x & 1) == 2 || x == 3",
    "a < b && b < c && (c < a || c == 7)",
    "var x, y: i16; 3 * x + 6 * y == 7 || x - y == 300 && x + y > 301",
    "var x, y: u8; x * y == 143 && x > 1 && y > x",
    "var x, y: u8 in 0..=15; (x ^ y) + 2 * (x & y) != x + y || (x | y) == 9",
    "var x: f32 in 0..=100; x * x < 2 && x > 1.5",
    "var x, y: u8; assume x + y == 9; x > 5 && (y > 5 || 10 / y == 5)",
    "x > LIMIT && (x < LIMIT || x == OTHER)",
    "enum E { A, B }; var e: E; (e == A || e == B) && x * 1.0 != x * 1.0",
];

const COUPLED: &str = "var x, y: u8; (a && x + y > 7) || (!a && x + y <= 7) || (x > y && x + y > 7 && y > x)";
const TANGLED: &str = "(a && b) || (a ^ c) && (d || !b) || (c && d && !a)";

/// A decision with too many inputs for truth tables.
fn wide() -> String {
    (0..9).map(|at| format!("(a{at} && b{at})")).collect::<Vec<_>>().join(" || ") + " || (a0 && b0 && a1 < 1)"
}

fn parse(text: &str) -> Decision {
    text.parse().unwrap()
}

fn analyze(sweep: &mut Sweep, text: &str, options: &Options) {
    let decision = parse(text);
    sweep.run(text, options, |options| {
        let (analysis, mut answers) = (decision.analyze(options), Answers::default());
        answers.obligations(analysis.obligations());
        answers.suite(analysis.lower_bound(), analysis.tests().len());
        assert!(analysis.alternatives().iter().all(|other| other.len() == analysis.lower_bound()));
        answers
    });
}

#[test]
fn verdicts_on_arithmetic() {
    let mut sweep = Sweep::default();
    for text in ARITHMETIC {
        analyze(&mut sweep, text, &Options::new());
    }
    assert!(sweep.0.iter().all(|runs| *runs > 0), "{sweep:?}");
    sweep.finish();
}

#[test]
fn suites_of_every_kind() {
    let mut sweep = Sweep::default();
    analyze(&mut sweep, COUPLED, &Options::new().criteria([UniqueCause, UniqueCauseMasking]));
    analyze(&mut sweep, ARITHMETIC[2], &Options::new().criteria([Ror, Boundary]));
    analyze(&mut sweep, "var x: u8; x * 4 > 41 && x > 2", &Options::new().criteria([Boundary]).nearest(true));
    analyze(&mut sweep, "var n: u8; n == 0 || 9 / n > 3", &Options::new().strict(true));
    analyze(&mut sweep, TANGLED, &Options::new().criteria([Masking, UniqueCause]).alternatives(2).seed(1));
    analyze(&mut sweep, TANGLED, &Options::new().criteria([Mumcut]));
    analyze(&mut sweep, &wide(), &Options::new());
    sweep.finish();
}

#[test]
fn pairs_diagrams_and_vectors() {
    let mut sweep = Sweep::default();
    for (text, criterion) in [(COUPLED, UniqueCauseMasking), (ARITHMETIC[3], UniqueCause), (TANGLED, Masking)] {
        let decision = parse(text);
        sweep.run(text, &Options::new().criteria([criterion]), |options| {
            let (pairs, mut answers) = (decision.pairs(options).unwrap(), Answers::default());
            answers.verdict("vectors", pairs.vector_count().ok());
            answers.verdict("nodes", decision.diagram(options).ok().map(|it| it.size()));
            for id in 0..pairs.conditions().len() {
                answers.verdict(("count", id), pairs.count(id).ok());
                answers.verdict(("listed", id), pairs.iter(id).ok().map(Iterator::count));
            }
            let verdict = decision.check_vector(&vec![Some(true); pairs.conditions().len()], options).unwrap();
            let is_known = !matches!(verdict, Verdict::Unknown(_));
            answers.verdict("all true", is_known.then_some(matches!(verdict, Verdict::Feasible(_))));
            answers
        });
    }
    sweep.finish();
}

#[test]
fn questions_to_one_handle() {
    let mut sweep = Sweep::default();
    for (text, criterion) in [(COUPLED, UniqueCause), (ARITHMETIC[1], Masking), (&wide(), UniqueCause)] {
        let decision = parse(text);
        sweep.run(text, &Options::new().criteria([criterion]), |options| {
            let (mut compiled, mut answers) = (decision.compile(options), Answers::default());
            let all_true = vec![Some(true); compiled.conditions().len()];
            let mut verdicts = vec![compiled.check_vector(&all_true)];
            verdicts.extend((0..compiled.obligations().len()).map(|at| compiled.check_obligation(at)));
            for (at, verdict) in verdicts.into_iter().map(Result::unwrap).enumerate() {
                let is_known = !matches!(verdict, Verdict::Unknown(_));
                answers.verdict(at, is_known.then_some(matches!(verdict, Verdict::Feasible(_))));
            }
            answers
        });
    }
    sweep.finish();
}

#[test]
fn the_other_back_ends() {
    let mut sweep = Sweep::default();
    for backend in [Backend::Bdd, Backend::Sat] {
        let options = Options::new().backend(backend);
        analyze(&mut sweep, COUPLED, &options.clone().criteria([UniqueCause]));
        analyze(&mut sweep, TANGLED, &options.criteria([Masking, UniqueCause]).alternatives(2).seed(1));
    }
    sweep.finish();
}

#[test]
fn operations_on_diagrams() {
    let (mut sweep, decision) = (Sweep::default(), parse(COUPLED));
    let whole = decision.diagram(&Options::new()).unwrap();
    sweep.run(COUPLED, &Options::new(), |options| {
        let mut answers = Answers::default();
        answers.verdict("attainable", decision.attainable(options).ok().map(|it| it.count()));
        answers.verdict("difference", whole.difference(1, options).ok().map(|it| it.count()));
        answers.verdict("reordered", whole.reorder(&[4, 2], options).ok().map(|it| it.size()));
        answers.verdict("sifted", whole.is_equivalent(&whole.sift(options), options).ok());
        answers
    });
    sweep.finish();
}

#[test]
fn implications() {
    let mut sweep = Sweep::default();
    let cases = [("x * y > 5 && (b || x < 2)", Condition), ("(a && b) || (c && d)", Masking), ("a || b", Masking)];
    for ((text, given), backend) in cases.into_iter().zip([Backend::Auto, Backend::Bdd, Backend::Sat]) {
        let decision = parse(text);
        sweep.run(text, &Options::new().criteria([UniqueCause]).backend(backend), |options| {
            let mut answers = Answers::default();
            answers.verdict("implied", decision.implied_by(given, options).is_implied());
            answers
        });
    }
    sweep.finish();
}

#[test]
fn measurements() {
    let (mut sweep, decision) = (Sweep::default(), parse(COUPLED));
    for criterion in [UniqueCause, UniqueCauseMasking] {
        sweep.run(COUPLED, &Options::new().criteria([criterion, Boundary]), |options| {
            let mut recorder = decision.measure(options);
            for (a, x, y) in [(true, 1, 7), (true, 1, 2), (false, 9, 2), (false, 2, 9), (true, 0, 8), (true, 3, 3)] {
                recorder.add_inputs([("a", Value::Bool(a)), ("x", Value::Int(x)), ("y", Value::Int(y))]).unwrap();
            }
            let (measurement, mut answers) = (recorder.finish(), Answers::default());
            answers.obligations(measurement.obligations());
            for it in measurement.obligations() {
                answers.verdict(("covered", it.id()), (it.status() != Status::Unknown).then_some(it.is_covered()));
            }
            answers.suite(measurement.lower_bound(), measurement.to_add().len());
            answers.suite(measurement.subset_lower_bound(), measurement.subset().len());
            answers
        });
    }
    sweep.finish();
}

#[test]
fn mutants() {
    let mut sweep = Sweep::default();
    let cases = [("var x, y: u16 in 0..=999; x * y == 143 && x > y", false), ("a && (b || !a) && c", true)];
    for (text, detects) in cases {
        let (decision, faults) = (parse(text), Faults::new().complete(!detects).detection(detects));
        sweep.run(text, &Options::new(), |options| {
            let (mutation, mut answers) = (decision.mutate(&faults, options).unwrap(), Answers::default());
            answers.verdict("obligations", (mutation.unknown_obligations() == 0).then_some(()));
            for (at, mutant) in mutation.mutants().iter().enumerate() {
                answers.mutant((at, mutant.text()), mutant.status());
                if mutant.status() == MutantStatus::Equivalent {
                    answers.premises((at, mutant.text()), mutant.premises());
                } else if detects && mutant.status() != MutantStatus::Unknown {
                    answers.optional(("certain", at), mutant.detection().and_then(|it| it.is_certain()));
                }
            }
            answers.suite(mutation.lower_bound(), mutation.tests().len());
            answers
        });
    }
    sweep.finish();
}

#[test]
fn rewrites() {
    let mut sweep = Sweep::default();
    let source = Source::new().var("x, y: u8 in 0..=15");
    let rewrites = [
        ["(x ^ y) + 2 * (x & y) > 9 && a", "a && x + y > 9"],
        ["x * y != 143 || x < 12", "true"],
        ["y != 0 && x / y > 3", "x / y > 3 && y != 0"],
        ["n + 1 > n && a", "a && n <= 2147483647"],
    ];
    for [original, other] in rewrites {
        let rewrite = source.rewrite(original, other).unwrap();
        sweep.run(original, &Options::new().criteria([UniqueCause]), |options| {
            let mut answers = Answers::default();
            for (claim, judgement) in [rewrite.equivalence(options), rewrite.implication(options)].iter().enumerate() {
                let is_known = !matches!(judgement, Judgement::Unknown(_));
                answers.verdict(claim, is_known.then_some(matches!(judgement, Judgement::Holds(_))));
                if let Judgement::Holds(premises) = judgement {
                    answers.premises(claim, premises);
                }
            }
            answers.verdict("adequacy", rewrite.adequacy(options).is_kept());
            answers
        });
    }
    sweep.finish();
}

#[test]
fn simplifications() {
    let mut sweep = Sweep::default();
    for text in ["var x, y: u8; x > y && x * y == 143 && x > 1", ARITHMETIC[1]] {
        let decision = parse(text);
        sweep.run(text, &Options::new(), |options| {
            let (simplification, mut answers) = (decision.simplify(options).unwrap(), Answers::default());
            assert!(matches!(simplification.rewrite().equivalence(&Options::new()), Judgement::Holds(_)));
            let removed = simplification.removed().len();
            answers.verdict("removed", simplification.shortfall().is_none().then_some(removed));
            answers
        });
    }
    sweep.finish();
}
