//! Results that papers and public benchmarks give.

use mcdc::{Analysis, Criterion, Decision, Goal, Options, Source, Status, Value};

fn strict(criteria: &[Criterion]) -> Options {
    Options::new().criteria(criteria.iter().copied()).strict(true)
}

fn analyze(text: &str, options: &Options) -> Analysis {
    text.parse::<Decision>().unwrap().analyze(options)
}

fn unique_cause_pairs(text: &str) -> Vec<u64> {
    let pairs = text.parse::<Decision>().unwrap().pairs(&strict(&[Criterion::UniqueCause])).unwrap();
    (0..pairs.conditions().len()).map(|id| pairs.count(id).unwrap().to_u64().unwrap()).collect()
}

fn count(analysis: &Analysis, status: Status) -> usize {
    analysis.obligations().iter().filter(|obligation| obligation.status() == status).count()
}

fn proved_size(analysis: &Analysis) -> usize {
    assert!(analysis.is_smallest(), "{}", analysis.decision().name());
    analysis.tests().len()
}

fn read(text: &str) -> Vec<Decision> {
    Source::new().file("data", text).parse().unwrap()
}

#[test]
fn unique_cause_pairs_of_the_textbook_decisions() {
    assert_eq!(unique_cause_pairs("(A && B) || !C"), [1, 1, 3]);
    assert_eq!(unique_cause_pairs("(a && b) || (!c && d)"), [3, 3, 3, 3]);
    assert_eq!(unique_cause_pairs("A && (B || C)"), [3, 1, 1]);
}

#[test]
fn a_repeated_condition_has_masking_coverage_but_no_unique_cause_pair() {
    let text = "(A && B) || (A && C)";
    assert_eq!(unique_cause_pairs(text), [0, 1, 0, 1]);
    assert_eq!(count(&analyze(text, &strict(&[Criterion::Masking])), Status::Feasible), 8);
    assert_eq!(count(&analyze(text, &strict(&[Criterion::UniqueCauseMasking])), Status::Feasible), 4);
}

#[test]
fn no_link_of_a_cycle_decides_as_true() {
    let analysis = analyze("a < b && b < c && c < a", &strict(&[Criterion::Masking]));
    for obligation in analysis.obligations() {
        let expected = if obligation.goal() == Goal::True { Status::Infeasible } else { Status::Feasible };
        assert_eq!(obligation.status(), expected);
    }
    assert_eq!(count(&analysis, Status::Infeasible), 3);
}

#[test]
fn suites_are_smaller_than_those_of_haque_and_of_kaminski() {
    let haque = analyze("a == 10 || (b < 100 && c > 90 && d != 15)", &strict(&[Criterion::UniqueCause]));
    assert_eq!(proved_size(&haque), 5);
    let kaminski = analyze("(a1 < a2 && b1 <= b2) || c1 == c2", &strict(&[Criterion::UniqueCause, Criterion::Ror]));
    assert_eq!(proved_size(&kaminski), 6);
}

/// The slides' seven rows, of which the first four are their MC/DC suite.
#[test]
fn kaminskis_suite_is_adequate_once_it_has_its_three_further_tests() {
    let decision: Decision = "(a1 < a2 && b1 <= b2) || c1 == c2".parse().unwrap();
    let rows: [[i64; 6]; 7] = [
        [5, 6, 10, 11, 21, 22],
        [5, 6, 11, 10, 21, 21],
        [5, 6, 11, 10, 21, 22],
        [6, 5, 10, 11, 21, 22],
        [5, 5, 10, 11, 21, 22],
        [5, 6, 10, 10, 21, 22],
        [5, 6, 11, 10, 22, 21],
    ];
    let missing = |criteria: &[Criterion], rows: &[[i64; 6]]| {
        let mut recorder = decision.measure(&strict(criteria));
        for row in rows {
            recorder.add_inputs(["a1", "a2", "b1", "b2", "c1", "c2"].into_iter().zip(row.map(Value::from))).unwrap();
        }
        recorder.finish().coverage().missing()
    };
    for criterion in [Criterion::Gacc, Criterion::Cacc, Criterion::Racc] {
        assert_eq!(missing(&[criterion], &rows[..4]), 0);
        assert_eq!(missing(&[criterion, Criterion::Ror], &rows[..4]), 3);
        assert_eq!(missing(&[criterion, Criterion::Ror], &rows), 0);
    }
    // MC/DC is the weaker: no row has `c1 == c2` alone true with `a1 < a2` false, or with `b1 <= b2` true.
    assert_eq!(missing(&[Criterion::MinimalMumcut], &rows), 2);
}

#[test]
fn the_active_clause_criteria_differ() {
    let measure = |criterion, text: &str, vectors: &[&[bool]]| {
        let decision: Decision = text.parse().unwrap();
        let mut recorder = decision.measure(&strict(&[criterion]));
        for vector in vectors {
            recorder.add_vector(&vector.iter().copied().map(Some).collect::<Vec<_>>()).unwrap();
        }
        recorder.finish().obligations().iter().filter(|it| it.condition() == Some(0)).all(|it| it.is_covered())
    };
    let criteria = [Criterion::Gacc, Criterion::Cacc, Criterion::Racc];
    assert_eq!(criteria.map(|it| measure(it, "a <=> b", &[&[true, true], &[false, false]])), [true, false, false]);
    let apart: [&[bool]; 2] = [&[true, true, false], &[false, false, true]];
    assert_eq!(criteria.map(|it| measure(it, "a && (b || c)", &apart)), [true, true, false]);
}

#[test]
fn tcas_has_its_known_minima() {
    let rows: Vec<&str> = include_str!("../data/tcas2_minima.tsv").lines().skip(1).collect();
    let measured = read(include_str!("../data/tcas2.mcdc")).into_iter().map(|decision| {
        let masking = decision.analyze(&strict(&[Criterion::Masking]));
        let unique_cause = decision.analyze(&strict(&[Criterion::UniqueCause]).distinct(true));
        let figures = [
            masking.obligations().len(),
            count(&masking, Status::Infeasible),
            proved_size(&masking),
            unique_cause.conditions().len(),
            proved_size(&unique_cause),
        ];
        format!("{}\t{}", decision.name(), figures.map(|figure| figure.to_string()).join("\t"))
    });
    assert_eq!(measured.collect::<Vec<_>>(), rows);
}

#[test]
fn the_widest_avionics_decision_needs_one_test_more_than_it_has_conditions() {
    let widest = read(include_str!("../data/avionics.mcdc")).pop().unwrap();
    for strict in [false, true] {
        let analysis = widest.analyze(&Options::new().criteria([Criterion::UniqueCause]).strict(strict));
        assert_eq!((analysis.conditions().len(), proved_size(&analysis)), (76, 77));
    }
}

#[test]
fn everyday_c_is_decided_and_its_suites_proved() {
    for decision in read(include_str!("../data/c_shapes.mcdc")) {
        let analysis = decision.analyze(&Options::new());
        assert_eq!(count(&analysis, Status::Unknown), 0, "{}", decision.text());
        assert!(analysis.is_smallest(), "{}", decision.text());
    }
}
