//! Verdicts, witnesses, reasons and findings on chosen decisions, at full widths.

use std::time::Duration;

use mcdc::{
    Analysis, Arithmetic, Cancel, Criterion, DataModel, Decision, ErrorKind, FindingKind, Floats, Goal, Obligation,
    Options, Semantics, Shortfall, Source, Status, Value,
};

const SEMIPRIME: &str = "var p, q: u32; p > 1 && q > 1 && (u64)p * q == 11903533614251442281u";

fn under(semantics: Semantics, text: &str, options: &Options) -> Analysis {
    Source::new().semantics(semantics).expression(text).parse().unwrap()[0].analyze(options)
}

fn analyze(text: &str, criterion: Criterion) -> Analysis {
    under(Semantics::new(), text, &only(criterion))
}

fn only(criterion: Criterion) -> Options {
    Options::new().criteria([criterion])
}

fn arithmetic(arithmetic: Arithmetic) -> Semantics {
    Semantics::new().with_arithmetic(arithmetic)
}

fn statuses(analysis: &Analysis) -> Vec<Status> {
    analysis.obligations().iter().map(Obligation::status).collect()
}

/// For each obligation, this input of the test that meets it.
fn witnesses(analysis: &Analysis, name: &str) -> Vec<Option<Value>> {
    let input = |obligation: &Obligation| analysis.tests()[*obligation.tests().first()?].input(name);
    analysis.obligations().iter().map(input).collect()
}

fn reasons(analysis: &Analysis) -> Vec<&str> {
    analysis.obligations().iter().filter_map(|obligation| Some(obligation.reason()?.text())).collect()
}

fn premises(analysis: &Analysis) -> Vec<&'static str> {
    let reason = analysis.obligations().iter().find_map(Obligation::reason).unwrap();
    reason.premises().iter().map(|premise| premise.name()).collect()
}

fn some<const N: usize>(values: [impl Into<Value>; N]) -> [Option<Value>; N] {
    values.map(|value| Some(value.into()))
}

#[test]
fn a_masking_boundary_keeps_the_other_condition_open() {
    let analysis = analyze("x > 10 && b", Criterion::MaskingBoundary);
    assert_eq!(witnesses(&analysis, "x"), some([9, 10, 11]));
    assert_eq!(witnesses(&analysis, "b"), some([true; 3]));
    assert!(analysis.tests().iter().all(|test| test.unread().next().is_none()));
}

#[test]
fn unsigned_values_wrap_in_c_but_not_in_exact_arithmetic() {
    let at_zero = |semantics| under(semantics, "var u: u32 in 0..=0; u - 1 < 10", &only(Criterion::Decision));
    assert_eq!(statuses(&at_zero(Semantics::new())), [Status::Infeasible, Status::Feasible]);
    assert_eq!(statuses(&at_zero(arithmetic(Arithmetic::Exact))), [Status::Feasible, Status::Infeasible]);
    assert_eq!(statuses(&at_zero(arithmetic(Arithmetic::Checked))), [Status::Infeasible; 2]);
    assert_eq!(witnesses(&analyze("var u: u32; u - 1 < 10", Criterion::Decision), "u"), some([10, 11]));
}

#[test]
fn the_data_model_decides_whether_a_sum_wraps() {
    let can_shrink = |model| {
        let semantics = Semantics::new().with_data_model(model);
        statuses(&under(semantics, "var a, b: u16; a + b < a", &only(Criterion::Decision)))[0]
    };
    assert_eq!([DataModel::Lp64, DataModel::Int16].map(can_shrink), [Status::Infeasible, Status::Feasible]);
}

#[test]
fn a_guarded_division_has_full_coverage() {
    assert_eq!(statuses(&analyze("d != 0 && n / d > 3", Criterion::Masking)), [Status::Feasible; 4]);
}

#[test]
fn nearest_moves_a_boundary_that_cannot_be_reached() {
    let exact = analyze("4 * x > 10", Criterion::Boundary);
    assert_eq!(statuses(&exact), [Status::Infeasible; 3]);
    let nearest = under(Semantics::new(), "4 * x > 9", &only(Criterion::Boundary).nearest(true));
    assert_eq!(witnesses(&nearest, "x"), [Some(2.into()), None, Some(3.into())]);
    assert_eq!(nearest.obligations().iter().map(Obligation::nearest).collect::<Vec<_>>(), [None, None, Some(3)]);
    let far = under(Semantics::new(), "var x: u32; (x & 0xF000) > 5", &only(Criterion::Boundary).nearest(true));
    assert_eq!(far.obligations().iter().map(Obligation::nearest).collect::<Vec<_>>(), [Some(5), None, Some(4091)]);
}

#[test]
fn float_boundaries_are_neighbouring_values() {
    assert_eq!(
        witnesses(&analyze("x > 0.1", Criterion::Boundary), "x"),
        some([0.1_f64.next_down(), 0.1, 0.1_f64.next_up()])
    );
    let single = witnesses(&analyze("var f: f32; f > 0.1", Criterion::Boundary), "f");
    assert_eq!(single, [Some(0.1_f32.next_down().into()), None, Some(0.1_f32.into())]);
    for semantics in [Semantics::new(), arithmetic(Arithmetic::Exact)] {
        let whole = under(semantics, "var n: u8; n + 1 > 2.5", &only(Criterion::Boundary));
        assert_eq!(witnesses(&whole, "n"), [Some(1.into()), None, Some(2.into())]);
    }
}

#[test]
fn everyday_float_arithmetic_has_boundaries() {
    for text in ["fabs(a - b) < 0.01", "v * 3.6 > limit"] {
        assert_eq!(statuses(&analyze(text, Criterion::MaskingBoundary)), [Status::Feasible; 3], "{text}");
    }
    // This holds for every real number.
    assert_eq!(statuses(&analyze("x + 1.0 > x", Criterion::Decision)), [Status::Feasible; 2]);
}

#[test]
fn nan_is_a_fourth_order_when_all_floats_count() {
    let analysis = under(Semantics::new().with_floats(Floats::All), "var x: f64; x < 1.0", &only(Criterion::Ror));
    assert_eq!(analysis.obligations()[3].goal(), Goal::Unordered);
    assert!(matches!(witnesses(&analysis, "x")[3], Some(Value::Float(x)) if x.is_nan()));
}

#[test]
fn a_range_may_start_at_the_least_value_of_its_type() {
    for (ty, least, value) in [("i64", "-9223372036854775808", i64::MIN), ("i32", "-0x80000000", i32::MIN.into())] {
        let decision: Decision = format!("var y: {ty} in {least}..=0; y < 0").parse().unwrap();
        assert_eq!(decision.variables()[0].range(), Some((value.into(), 0.into())));
    }
}

#[test]
fn abs_of_a_wide_value_gets_a_note() {
    let notes = |text: &str| text.parse::<Decision>().unwrap().notes().map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(
        notes("abs(x) < 0.5"),
        ["`abs(x)` is read as `fabs`; C's `abs` would first convert its argument to `int`"]
    );
    assert!(notes("abs(x) < 5").is_empty());
}

#[test]
fn reasons_read_as_sentences() {
    let first = |text, criterion| reasons(&analyze(text, criterion))[0].to_owned();
    assert_eq!(first("var u: u32; u >= 0", Criterion::Masking), "`u >= 0` cannot be false for any value of `u` (u32)");
    assert_eq!(
        first("var s: u8 in 0..=100; var t: u8; assume t <= s; t > 200 || a", Criterion::Masking),
        "`t > 200` cannot be true for any value of `t` (u8), given the range 0..=100 of `s` and the assumption `t <= s`"
    );
    assert_eq!(
        first("(a && b) || (a && c)", Criterion::UniqueCause),
        "the 2nd `a` has no pair, because it cannot change the outcome while the 1st `a` keeps its value"
    );
    assert_eq!(
        first("a && false", Criterion::Masking),
        "`a` cannot be true and decide the outcome: the decision's structure rules that out"
    );
}

#[test]
fn a_reason_says_what_it_rests_on_and_no_more() {
    let masking = |text| premises(&analyze(text, Criterion::Masking));
    assert_eq!(masking("n > 5 && n < 6"), ["inferred-type"]);
    assert_eq!(masking("(a ^ b) && a && b"), ["inferred-type"; 2]);
    assert_eq!(masking("enum E { A, B }; var e: E; e == A || e == B"), ["closed-enum"]);
    assert_eq!(masking("var f: f64; f > 1.0 || f <= 1.0"), ["finite-floats"]);
    assert_eq!(masking("var x: i32; x + 1 > x"), ["no-undefined-behaviour"]);
    for plain in ["a && !a", "a ∧ ¬a", "enum E { A, B }; var e: E; e == A && e == B", "var f: f64; f > 2.0 && f < 1.0"]
    {
        assert!(masking(plain).is_empty(), "{plain}");
    }
    let strict = under(Semantics::new(), "var x: i32; x > 5 && x > 10", &Options::new().strict(true));
    assert_eq!(premises(&strict), ["strict"]);
    let exact = |text| premises(&under(arithmetic(Arithmetic::Exact), text, &Options::new()));
    assert_eq!(exact("var u: u32; u + 1 > u"), ["exact-arithmetic"]);
    assert!(exact("var u: u8; u + 1 > u").is_empty());
}

#[test]
fn stand_ins_never_make_an_obligation_infeasible() {
    let apart = analyze("n == FIRST && n == SECOND", Criterion::Decision);
    assert_eq!(statuses(&apart), [Status::Unknown, Status::Feasible]);
    let macros = apart.obligations()[0].reason().unwrap().macros();
    assert_eq!(macros.iter().map(|each| each.name()).collect::<Vec<_>>(), ["FIRST", "SECOND"]);
    assert_eq!(statuses(&analyze("n < LIMIT && n > LIMIT", Criterion::Decision))[0], Status::Infeasible);
    // If the two were equal, the conditions would be coupled and could change together.
    assert!(
        !statuses(&analyze("n == FIRST & n == SECOND", Criterion::UniqueCauseMasking)).contains(&Status::Infeasible)
    );
}

#[test]
fn a_macro_casts_no_doubt_on_couplings_that_it_has_no_part_in() {
    let options = only(Criterion::UniqueCauseMasking).strict(true);
    let analysis = under(Semantics::new(), "(x == 1 || y == 1) && x != y && n < LIMIT", &options);
    assert_eq!(statuses(&analysis)[2], Status::Infeasible);
}

#[test]
fn nearest_is_infeasible_only_if_no_distance_would_do() {
    let nearest = only(Criterion::Boundary).nearest(true);
    let behind_macro = under(Semantics::new(), "x == LIMIT && x == 5 && 2 * y > 4", &nearest);
    assert_eq!(statuses(&behind_macro)[6], Status::Unknown);
    for effort in [0.0, 0.0001, 1.0] {
        let starved = under(Semantics::new(), "var x: u8; x == 3 && (x ^ 3) != 3", &nearest.clone().effort(effort));
        assert_ne!(statuses(&starved)[3], Status::Infeasible);
    }
    let at_the_end = under(Semantics::new(), "var u: u8; u >= 0", &nearest);
    assert_eq!(
        reasons(&at_the_end),
        ["`u >= 0` cannot have its left side less than its right for any value of `u` (u8)"]
    );
}

#[test]
fn a_guard_is_not_blamed_for_what_the_type_rules_out() {
    let analysis = analyze("var x, d: u8; d != 0 && x / d > 255", Criterion::Condition);
    assert_eq!(analysis.obligations()[2].reason().unwrap().conditions(), [(1, Some(true))]);
}

#[test]
fn a_short_cycle_is_found_behind_any_number_of_other_conditions() {
    for count in 12..40 {
        let others: String = (0..count).map(|at| format!("x != a{at} && ")).collect();
        let analysis = analyze(&format!("{others}x < y && y < z && z < x"), Criterion::Decision);
        assert_eq!(statuses(&analysis), [Status::Infeasible, Status::Feasible]);
    }
}

#[test]
fn findings_point_at_likely_bugs() {
    let kinds = |text| analyze(text, Criterion::Masking).findings().iter().map(|it| it.kind()).collect::<Vec<_>>();
    assert_eq!(kinds("var u: u32; u >= 0 && a"), [FindingKind::Constant]);
    assert_eq!(kinds("(a && b) || a"), [FindingKind::NoEffect]);
    assert_eq!(kinds("var u: u32; var i: i32; i < u"), [FindingKind::SignedToUnsigned]);
    assert_eq!(kinds("var n, d: u8; n / d > 3"), [FindingKind::Undefined]);
    assert_eq!(kinds("var n, d: u8; d != 0 && n / d > 3"), []);
    assert_eq!(kinds("n == FIRST && n == SECOND"), []);
}

#[test]
fn contradictory_assumptions_are_named() {
    let text = "var x, y: u8\nassume x > 5\nassume y > 1\nassume x < 3\nx < y";
    let error = Source::new().file("f", text).parse().unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), ErrorKind::Contradiction);
    let message = error.to_string();
    assert!(
        message.starts_with("f:4:8: the assumptions `x > 5` and `x < 3` contradict each other\n  f:2:8: "),
        "{message}"
    );
}

#[test]
fn what_runs_out_is_unknown_and_the_rest_stands() {
    for (options, shortfall) in [
        (Options::new().effort(0.01), Shortfall::Search),
        (Options::new().effort(1e6).timeout(Duration::from_millis(50)), Shortfall::Time),
    ] {
        let analysis = under(Semantics::new(), SEMIPRIME, &options);
        for obligation in analysis.obligations() {
            let needs_factors = obligation.goal() == Goal::True;
            assert_eq!(obligation.status(), if needs_factors { Status::Unknown } else { Status::Feasible });
            assert_eq!(obligation.reason().and_then(|reason| reason.shortfall()), needs_factors.then_some(shortfall));
        }
    }
}

#[test]
fn another_thread_can_cancel() {
    let cancel = Cancel::new();
    let options = Options::new().effort(1e6).cancel(&cancel);
    let running = std::thread::spawn(move || under(Semantics::new(), SEMIPRIME, &options));
    cancel.cancel();
    let analysis = running.join().unwrap();
    assert_eq!(analysis.obligations()[0].reason().unwrap().shortfall(), Some(Shortfall::Cancelled));
    assert!(!statuses(&analysis).contains(&Status::Infeasible));
}

#[test]
fn a_decision_whose_bdd_explodes_still_gets_verdicts() {
    // Every cell meets its row and its column, so no order of the variables keeps the diagram small.
    let line = |cell: &dyn Fn(usize) -> String| format!("({})", (0..9).map(cell).collect::<Vec<_>>().join(" && "));
    let lines = (0..9).flat_map(|at| [line(&|x| format!("c{at}_{x}")), line(&|y| format!("c{y}_{at}"))]);
    let decision: Decision = lines.collect::<Vec<_>>().join(" || ").parse().unwrap();
    let options = Options::new().effort(0.002);
    assert_eq!(decision.diagram(&options).unwrap_err(), Shortfall::Nodes);
    assert_eq!(statuses(&decision.analyze(&options)), [Status::Feasible; 2 * 162]);
}

#[test]
fn the_variable_order_keeps_related_conditions_together() {
    let all: Vec<String> = (0..40).map(|at| format!("a{at}")).collect();
    let each: Vec<String> = (0..40).map(|at| format!("(a{at} && b{at})")).collect();
    let decision: Decision = format!("({}) || {}", all.join(" && "), each.join(" || ")).parse().unwrap();
    assert!(decision.diagram(&Options::new()).unwrap().size() < 200);
}

#[test]
fn results_can_cross_threads() {
    fn crosses<T: Send + Sync>(value: T) -> T {
        value
    }
    let decision = crosses("a && b".parse::<Decision>().unwrap());
    let options = crosses(Options::new());
    let (analysis, pairs) = (crosses(decision.analyze(&options)), crosses(decision.pairs(&options)).unwrap());
    let sizes =
        std::thread::scope(|scope| scope.spawn(|| (analysis.tests().len(), pairs.count(0).unwrap().to_u64())).join());
    assert_eq!(sizes.unwrap(), (3, Some(1)));
}

#[test]
fn a_dnf_past_its_limit_is_unknown() {
    let chain = |count: usize, operator: &str| (0..count).map(|id| format!("v{id}")).collect::<Vec<_>>().join(operator);
    assert_eq!(chain(7, " ^ ").parse::<Decision>().unwrap().dnf().unwrap().terms().len(), 64);
    assert_eq!(chain(64, " && ").parse::<Decision>().unwrap().dnf().unwrap().terms().len(), 1);
    for text in [chain(8, " ^ "), chain(64, " ^ "), chain(65, " && ")] {
        let decision: Decision = text.parse().unwrap();
        assert_eq!(decision.dnf().unwrap_err().diagnostics()[0].kind(), mcdc::ErrorKind::Limit);
        let options = Options::new().criteria([Criterion::Mumcut, Criterion::MinimalMumcut, Criterion::Decision]);
        let (analysis, measurement) = (decision.analyze(&options), decision.measure(&options).finish());
        for obligations in [analysis.obligations(), measurement.obligations()] {
            let shortfalls: Vec<_> = obligations.iter().map(|it| it.reason()?.shortfall()).collect();
            assert_eq!(shortfalls, [Some(mcdc::Shortfall::Dnf), Some(mcdc::Shortfall::Dnf), None, None]);
        }
        assert!(analysis.to_smtlib().contains("mumcut, utp is unknown"));
    }
}

#[test]
fn a_criterion_that_is_replaced_no_longer_merges_conditions() {
    let decision: Decision = "(a && b) || (a && c)".parse().unwrap();
    let options = Options::new().criteria([Criterion::Cacc]).distinct(false);
    assert_eq!(decision.analyze(&options).conditions().len(), 3);
    assert_eq!(decision.analyze(&options.criteria([Criterion::Masking])).conditions().len(), 4);
}

#[test]
fn a_pair_is_found_beside_conditions_that_are_too_hard() {
    let options = Options::new().strict(true).effort(0.002);
    for relation in ["==", "!="] {
        let hard = |product: &str| format!("({product} {relation} 3233000018711000027)");
        let text =
            format!("var x, y: u64 in 2..=4294967295; {} ^ a ^ !a ^ a ^ {}", hard("x * y"), hard("x * x + y * y"));
        let decision: Decision = text.parse().unwrap();
        let verdict = decision.check(Criterion::UniqueCauseMasking, Some(1), Goal::Pair, &options).unwrap();
        assert!(matches!(verdict, mcdc::Verdict::Feasible(_)), "{relation}: {verdict:?}");
    }
}

#[test]
fn a_pair_in_a_long_vector_differs_in_its_own_condition_alone() {
    let names: Vec<String> = (0..70).map(|at| format!("a{at}")).collect();
    let analysis = analyze(&names.join(" ^ "), Criterion::UniqueCause);
    for (id, obligation) in analysis.obligations().iter().enumerate() {
        let &[high, low] = obligation.tests() else { panic!("{obligation:?}") };
        let vectors = analysis.tests()[high].conditions().zip(analysis.tests()[low].conditions());
        let differing: Vec<usize> = vectors.enumerate().filter(|(_, (a, b))| a != b).map(|(at, _)| at).collect();
        assert_eq!(differing, [id]);
    }
}

#[test]
fn alternatives_that_differ_only_in_their_vectors_are_all_found() {
    // Any three of the four vectors will do.
    let analysis = under(Semantics::new(), "a ^ b", &only(Criterion::UniqueCause).alternatives(9));
    assert_eq!(analysis.alternatives().len(), 3);
}

#[test]
fn check_numbers_conditions_as_analyze_does() {
    let decision: mcdc::Decision = "var x: u8; a && a && x > 300".parse().unwrap();
    for other in [Criterion::Cacc, Criterion::Mumcut, Criterion::Masking] {
        let options = Options::new().criteria([Criterion::Condition, other]);
        for it in decision.analyze(&options).obligations().iter().filter(|it| it.criterion() == Criterion::Condition) {
            let verdict = decision.check(it.criterion(), it.condition(), it.goal(), &options).unwrap();
            assert_eq!(matches!(verdict, mcdc::Verdict::Feasible(_)), it.status() == Status::Feasible, "{}", it.id());
        }
    }
}

/// The wait is longer than the timeout, which is far longer than the work.
#[test]
fn a_timeout_runs_only_while_work_is_done() {
    let timeout = Duration::from_secs(2);
    let options = Options::new().timeout(timeout);
    let decision: mcdc::Decision = "var x, y: u8; x * y == 143 && a".parse().unwrap();
    let (pairs, mut recorder) = (decision.pairs(&options).unwrap(), decision.measure(&options));
    let (measurement, started) = (decision.measure(&options).finish(), options.clone().start_timeout());
    std::thread::sleep(timeout);

    assert_eq!(pairs.count(1).unwrap().to_u64(), Some(1));
    recorder.add_vector(&[Some(true), Some(true)]).unwrap();
    assert_eq!(recorder.finish().coverage().covered(), 2);
    let faults = mcdc::faults::Faults::new().classes([mcdc::faults::FaultClass::Logical]).detection(true);
    assert!(measurement.mutate(&faults).unwrap().suites().unwrap().count() > 0.0);
    assert_eq!(decision.pairs(&started).unwrap().count(1), Err(Shortfall::Time));
}
