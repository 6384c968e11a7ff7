//! Small models whose verdicts are known.

use std::sync::Mutex;

use super::*;
use crate::{Cancel, Shortfall};

/// Figures 6 and 7 of Rajan and others.
const DELAY: &str = "node delay(in1, in2: bool) returns (pre_var: bool); var var_a: bool;
    let pre_var = false -> pre var_a; var_a = in1 or in2; tel";
const COMPUTE: &str = "node compute(in1, in2, in3: bool) returns (out: bool); var no_alarm: bool;
    let no_alarm = if in1 or in2 then true else false; out = in3 and no_alarm; tel";

/// Tests of one step each, from rows such as `TF`.
fn rows(rows: &[&str]) -> Vec<Sequence> {
    let step = |row: &str| row.chars().map(|value| Number::Int((value == 'T').into())).collect();
    rows.iter().map(|row| Sequence { steps: vec![step(row)], ..Sequence::default() }).collect()
}

fn kills(tests: &[Sequence], original: &Program, mutant: &Program) -> bool {
    tests.iter().any(|test| {
        let [mut a, mut b] = [original, mutant].map(|program| Stepper::new(&program.0));
        let outputs = |it: &mut Stepper<'_>, inputs| it.simulator.step(inputs).map(|()| it.outputs()).unwrap();
        test.steps.iter().any(|inputs| outputs(&mut a, inputs) != outputs(&mut b, inputs))
    })
}

#[test]
fn the_observable_suite_kills_the_fault_that_the_papers_suite_misses() {
    for (text, papers) in [(DELAY, rows(&["TF", "FT", "FF"])), (COMPUTE, rows(&["TFF", "FTF", "FFT", "TTT"]))] {
        let (program, mutant) = (parse(text), parse(&text.replace(" or ", " and ")));
        let masking = program.measure(&papers, &asking(Criterion::Masking)).unwrap();
        assert!(masking.obligations().all(Obligation::is_covered) && masking.add().unwrap().is_empty());
        assert!(!kills(&papers, &program, &mutant));

        let observable = program.analyze(&asking(Criterion::Observable)).unwrap();
        assert!(observable.obligations().all(|it| it.is_covered() && !it.is_optimistic()));
        assert!(kills(observable.tests(), &program, &mutant));

        let gaps = program.measure(&papers, &asking(Criterion::Observable)).unwrap();
        assert!(gaps.obligations().any(|it| !it.is_covered() && it.status() == Status::Feasible));
        assert!(kills(gaps.add().unwrap(), &program, &mutant));
    }
}

#[test]
fn observing_the_delayed_variable_makes_one_step_enough() {
    let (program, options) = (parse(DELAY), asking(Criterion::Observable));
    let lengths = |options| program.analyze(options).unwrap().tests().iter().map(|it| it.steps.len()).max();
    let (inner, missing) = (options.clone().observe(["var_a"]), options.clone().observe(["var"]));
    assert_eq!((lengths(&options), lengths(&inner)), (Some(2), Some(1)));
    assert_eq!(program.analyze(&missing).unwrap_err().to_string(), "`delay` has no variable `var` to observe");
}

/// The verdict on the property `ok`: the length of its test, or else the names of the premises or the shortfall.
fn verdict(inputs: &str, locals: &str, body: &str) -> Result<usize, Vec<String>> {
    let text = format!("node m({inputs}) returns (ok: bool); var {locals}; let {body}\n--%PROPERTY ok;\ntel");
    let analysis = parse(&text).analyze(&asking(Criterion::Property).effort(0.1)).unwrap();
    let Some(reason) = analysis.obligations().next().unwrap().reason() else {
        return Ok(analysis.tests()[0].steps.len());
    };
    let premises = reason.premises().iter().map(|it| it.name().to_owned());
    Err(premises.chain(reason.shortfall().map(|it| format!("{it:?}"))).collect())
}

#[test]
fn integers_are_unbounded() {
    let (proved, counter) = (Err(Vec::new()), "n = 0 -> pre n + 1;");
    assert_eq!(verdict("a: bool", "n: int", &format!("{counter} ok = n >= 0;")), proved);
    assert_eq!(verdict("a: bool", "n: int", &format!("{counter} ok = n < 3000;")), Ok(3001));
    assert_eq!(verdict("a: bool", "n, k: int", &format!("{counter} k = 0 -> pre k + 2; ok = k = 2 * n;")), proved);
    assert_eq!(verdict("x, y: int", "least: int", "least = if x < y then x else y; ok = least <= y;"), proved);
    assert_eq!(verdict("x: int", "n: int", "n = x; ok = n <> 1000000000000;"), Ok(1));
    assert_eq!(verdict("a: bool", "n, k: int", &format!("{counter} k = 1 -> 2 * pre k; ok = n < 100;")), Ok(101));
    let too_wide = verdict("a: bool", "n, k: int", &format!("{counter} k = 1 -> 2 * pre k; ok = n < 200;"));
    assert_eq!(too_wide, Err(vec!["Memory".to_owned()]));
    // No constant hints at how large the inputs must be.
    assert_eq!(verdict("x, y: int", "n: int", "n = y * y * y; ok = not (y > 3 and x > n * n);"), Ok(1));
}

#[test]
fn a_goal_beyond_the_search_is_unknown() {
    let body = "n = 0 -> pre n + 1; ok = n < 1000000000;";
    let text = format!("node m(a: bool) returns (ok: bool); var n: int; let {body}\n--%PROPERTY ok;\ntel");
    let analysis = parse(&text).analyze(&asking(Criterion::Property).effort(0.002)).unwrap();
    let obligation = analysis.obligations().next().unwrap();
    assert_eq!(obligation.status(), Status::Unknown);
    assert!(obligation.reason().unwrap().text().starts_with("no test of up to "));
}

#[test]
fn a_proof_names_the_width_and_the_floats_that_it_rests_on() {
    let rests_on = |premise: &str| Err(vec![premise.to_owned()]);
    assert_eq!(verdict("x: real", "y: real", "y = x; ok = y <= 1.7976931348623157e308;"), rests_on("reals-as-floats"));
    assert_eq!(verdict("x: real", "y: real", "y = if x > 1.0 then 1.0 else x; ok = y < 2.0;"), Err(Vec::new()));
    assert_eq!(verdict("x: real", "y: real", "y = 0.0 -> pre x; ok = y <> 2.5;"), Ok(2));
    // The sum stays even, which takes an invariant that nothing here finds without a width.
    assert_eq!(verdict("x: int", "n: int", "n = 0 -> pre n + 2 * x; ok = n <> 7;"), rests_on("integer-width"));
}

#[test]
fn a_subrange_is_assumed_only_of_inputs_and_start_values() {
    let (proved, small) = (Err(Vec::new()), "subrange [0, 3] of int");
    assert_eq!(verdict(&format!("x: {small}"), "n: int", "n = pre x; ok = n <= 3;"), proved);
    assert_eq!(verdict(&format!("x: {small}"), "n: int", "n = pre x; ok = n <> 2;"), Ok(1));
    assert_eq!(verdict("a: bool", &format!("n: {small}"), "n = 0 -> pre n + 1; ok = n <= 3;"), Ok(5));
    assert_eq!(verdict("x: int", "n: int", "n = 0 -> pre n + x; assert x >= 0; ok = n >= 0;"), proved);
}

#[test]
fn a_reason_names_the_first_thing_that_cannot_be() {
    let text = "node m(a, b: bool; x: int) returns (out: bool); var idle: bool;
        let idle = a or b; out = if x > 5 and x < 3 then a and b else a or (a and b); tel";
    let analysis = parse(text).analyze(&asking(Criterion::Observable)).unwrap();
    let reasons: Vec<&str> = analysis.obligations().filter_map(|it| it.reason()?.text().split(" (").next()).collect();
    for expected in [
        "no effect of `a` being true reaches an observed variable",
        "control never reaches this decision",
        "`x > 5` never decides as true",
        "`b` never decides as true",
    ] {
        assert!(reasons.contains(&expected), "{reasons:?}");
    }
}

#[test]
fn a_choice_at_the_first_step_takes_several_tests() {
    let analysis =
        parse("node m(a, b: bool) returns (out: bool); let out = (a and b) -> pre out; tel").analyze(&Options::new());
    assert_eq!(analysis.map(|it| (it.tests().len(), it.is_smallest())).unwrap(), (3, true));
}

#[test]
fn progress_rises_to_the_total_and_a_cancelled_analysis_proves_nothing() {
    let (heard, cancel) = (Arc::new(Mutex::new(Vec::new())), Cancel::new());
    let listener = heard.clone();
    let options = Options::new().progress(move |settled, total| listener.lock().unwrap().push((settled, total)));
    parse(COMPUTE).analyze(&options).unwrap();
    let heard = heard.lock().unwrap().clone();
    assert!(heard.is_sorted() && heard[0] == (0, 8) && heard.ends_with(&[(8, 8)]), "{heard:?}");
    cancel.cancel();
    let analysis = parse(COMPUTE).analyze(&Options::new().cancel(&cancel)).unwrap();
    assert!(analysis.obligations().all(|it| it.reason().unwrap().shortfall() == Some(Shortfall::Cancelled)));
}

#[test]
fn what_cannot_be_asked_or_run_is_an_error() {
    let program = parse("node m(a, b: bool) returns (out: bool); let out = a and b; assert a or b; tel");
    let error = program.measure(&rows(&["TT", "FF"]), &Options::new()).unwrap_err();
    assert_eq!(error.to_string(), "test 2, step 1: the assertion `a or b` does not hold");
    assert!(program.measure(&rows(&["T"]), &Options::new()).is_err());
    assert!(
        program.analyze(&asking(Criterion::Mumcut)).unwrap_err().to_string().contains("does not apply to programs")
    );
}
