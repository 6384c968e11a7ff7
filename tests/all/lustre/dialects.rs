//! A proof holds as JKind and Kind 2 read a model too, or names our reading.

use mcdc::faults::MutantStatus;
use mcdc::program::{Experiment, Lustre};
use mcdc::{Criterion, Options};

use super::{claim, falsifiable, parse, verdicts};

const SMALL: &str = "subrange [0, 3] of int";

#[test]
fn start_values_are_a_premise_where_sharing_or_a_bound_is_needed() {
    let (needs, input) = ("infeasible start-values", format!("x: {SMALL}; c: bool; e: side"));
    for (locals, body, expected) in [
        ("", "ok = pre pre x <= 3;", needs),
        ("", "ok = pre x = pre x;", needs),
        ("", "ok = true -> pre pre c = pre pre c;", needs),
        ("", "ok = true -> pre (true -> pre (true -> pre pre c = pre pre c));", needs),
        ("", "ok = pre pre e = Left or pre pre e = Right;", needs),
        (&format!("y: {SMALL}"), "y = x; ok = pre y <= 3;", needs),
        ("", "ok = condact(c, last(x), 0) <= 3;", needs),
        ("", "assert pre c; ok = pre c;", needs),
        ("", "ok = pre x <= 3 and pre x >= 0;", "infeasible"),
        ("", "ok = true -> pre x = pre x;", "infeasible"),
        ("", "ok = true -> pre (true -> pre pre x <= 3);", "infeasible"),
        ("p: side", "p = pre e; ok = p = Left or p = Right;", "infeasible"),
        ("", "ok = start() = start();", "feasible"),
    ] {
        let text = format!(
            "type side = enum {{ Left, Right }}; node start() returns (n: int); let n = pre 5; tel
             node last(x: {SMALL}) returns (y: int); let y = pre x; tel {}",
            claim(&input, locals, body)
        );
        assert_eq!(falsifiable(&text), expected, "{body}");
    }
}

#[test]
fn cells_that_hold_each_other_are_not_copied_for_ever() {
    let text = claim("", "a, b: bool", "a = pre (not b); b = pre (not a); ok = a or not a;");
    let program = parse(&text.replace("check ok;", "check true;")).inline().unwrap();
    assert!(verdicts(&program, Criterion::Property)[0].starts_with("infeasible"));
}

#[test]
fn an_index_out_of_bounds_is_a_premise_where_it_is_read() {
    let (needs, arrays) = ("infeasible index-default", "a: subrange [1, 3] of int[2]; b: e[2]");
    for (index, body, expected) in [
        ("int", "i = 5 => a[i] = 0", needs),
        ("int", "i = 5 => b[i] = A", needs),
        ("int", "b[i] = A or b[i] = B", needs),
        ("int", "a[i := 7][i] <> 9", needs),
        ("int", "i >= 0 and i < 2 => a[i] > 0", "infeasible"),
        ("int", "a[i := 7][0] > 0", "infeasible"),
        ("subrange [0, 1] of int", "a[i] > 0", "infeasible"),
    ] {
        let node = claim(&format!("i: {index}"), arrays, &format!("a = [1, 2]; b = [B, B]; ok = {body};"));
        assert_eq!(falsifiable(&format!("type e = enum {{ A, B }}; {node}")), expected, "{body}");
    }
}

#[test]
fn a_zero_divisor_is_a_premise_where_the_proof_needs_it() {
    let needs = "infeasible no-undefined-behaviour";
    for (body, expected) in [
        ("safe = y <> 0 => x div y <= x; ok = y <> 0;", needs),
        ("safe = true; ok = x mod y >= 0;", needs),
        ("safe = true; assert 9 div y < 99; ok = y <> 0;", needs),
        ("safe = x div (1 - 1) = 0; ok = false;", needs),
        ("safe = x div y = 0; ok = x <= 3;", "infeasible"),
        ("safe = true; ok = y <> 0 => x mod y >= 0;", "infeasible"),
        ("safe = if y <> 0 then x div y <= x else true; ok = y <> 0;", "feasible"),
    ] {
        assert_eq!(falsifiable(&claim(&format!("x, y: {SMALL}"), "safe: bool", body)), expected, "{body}");
    }
}

const POSITIVE: &str = "node id(x: int) returns (y: int); let assert x > 0; y = x; tel";

#[test]
fn only_the_proofs_that_need_a_subnodes_assertion_name_it() {
    let main = "node main(x: int) returns (y: int); let y = id(x); assert x < 9; check y > 0; check y < 9; tel";
    let analysis =
        parse(&format!("{POSITIVE} {main}")).analyze(&Options::new().criteria([Criterion::Property])).unwrap();
    let reasons: Vec<_> =
        analysis.obligations().map(|it| (super::verdict(it), it.reason().unwrap().assumptions().join(", "))).collect();
    assert_eq!(
        reasons,
        [("infeasible subnode-assertions".into(), "x < 9, x > 0".into()), ("infeasible".into(), "x < 9".to_owned())]
    );
}

#[test]
fn each_proof_names_its_own_premises_under_every_criterion() {
    let main = format!(
        "node main(x: int; d: {SMALL}) returns (a, b, c: bool);
         let a = id(x) > 0; b = pre d = pre d; c = 6 div d > 0 and d > 0; check a; check b; check a and b and c; tel"
    );
    let program = parse(&format!("{POSITIVE} {main}"));
    let all = "infeasible no-undefined-behaviour start-values subnode-assertions";
    assert_eq!(
        verdicts(&program, Criterion::Property),
        ["infeasible subnode-assertions", "infeasible start-values", all]
    );
    for criterion in
        [Criterion::Masking, Criterion::UniqueCause, Criterion::Observable, Criterion::Ror, Criterion::Boundary]
    {
        let found = verdicts(&program, criterion);
        assert!(found.iter().any(|it| it == "infeasible start-values"), "{criterion}: {found:?}");
        assert!(found.iter().any(|it| it == "infeasible subnode-assertions"), "{criterion}: {found:?}");
        assert!(found.iter().all(|it| it.split(' ').count() <= 2), "{criterion}: {found:?}");
    }
}

#[test]
fn an_equivalent_mutant_names_its_premises() {
    let program =
        parse(&format!("{POSITIVE} node main(x: int) returns (a, b: bool); let a = id(x) > 0; b = x = x; tel"));
    let mutation = program.mutate(&[], &Experiment::new(), &Options::new()).unwrap();
    let premises = |text: &str| {
        let mutant = mutation.mutants().iter().find(|it| it.text() == text).unwrap();
        assert_eq!(mutant.status(), MutantStatus::Equivalent);
        mutant.premises().iter().map(|it| it.name()).collect::<Vec<_>>()
    };
    assert_eq!((premises("id~0.y >= 0"), premises("x <= x")), (vec!["subnode-assertions"], vec![]));

    #[cfg(feature = "report")]
    for format in [
        mcdc::report::Format::Text,
        mcdc::report::Format::Markdown,
        mcdc::report::Format::Html,
        mcdc::report::Format::Json,
    ] {
        let (options, expected) = (
            Options::new(),
            if format == mcdc::report::Format::Json { "subnode-assertions" } else { "of called nodes" },
        );
        let report = mcdc::report::Report::of_program(format, &options);
        for text in [report.program_mutation(&mutation), report.program_analysis(&program.analyze(&options).unwrap())] {
            let words = text.unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(words.contains(expected), "{words}");
        }
    }
}

#[test]
fn a_mutant_that_moves_an_index_or_changes_a_shared_cell_keeps_the_premise() {
    for (body, text, premise) in [
        ("assert i > 5; y = [1, 2][i + 2];", "i - 2", "index-default"),
        ("check pre (i + 2) > 0; y = pre (i + 2) - pre (i + 2);", "i - 2", "start-values"),
    ] {
        let program = parse(&format!("node main(i: int) returns (y: int); let {body} tel"));
        let mutation = program.mutate(&[], &Experiment::new(), &Options::new().effort(0.1)).unwrap();
        let mutant = mutation.mutants().iter().find(|it| it.text() == text).unwrap();
        assert_eq!(mutant.premises().iter().map(|it| it.name()).collect::<Vec<_>>(), [premise], "{body}");
    }
}

#[test]
fn a_main_node_that_another_tool_would_not_choose_is_a_premise() {
    let main = claim(&format!("x: {SMALL}"), "", "ok = x >= 0;");
    let top = "node top(y: int) returns (ok: bool); let ok = main(y); tel";
    for (text, expected) in [
        (format!("{main} {top}"), "infeasible main-node"),
        (format!("{top} {main}"), "infeasible main-node"),
        (format!("{} {top}", main.replace("let", "let --%MAIN;\n")), "infeasible"),
        (format!("{POSITIVE} {main}"), "infeasible"),
    ] {
        assert_eq!(falsifiable(&text), expected, "{text}");
    }
    let file = Lustre::new("m.lus", format!("{main} {top}"));
    assert_eq!(verdicts(&file.clone().main("main").parse().unwrap(), Criterion::Property), ["infeasible"]);
    #[cfg(feature = "report")]
    {
        let report = mcdc::report::Report::of_program(mcdc::report::Format::Json, &Options::new());
        assert!(report.simulation(&file.parse().unwrap(), &[]).unwrap().contains("would take `top`"));
    }
}

#[test]
fn check_states_a_property_and_is_still_a_name() {
    let program = parse(
        r#"node main(x: int) returns (check, invariant: bool);
           let check, invariant = (x > 0, true);
               check check; check "named" x >= x; check invariant "kept" (x = x); check invariant; check (x > 1);
               check x > 0 provided x > 5;
           tel"#,
    );
    let analysis = program.analyze(&Options::new().criteria([Criterion::Property])).unwrap();
    let found: Vec<_> =
        analysis.decisions().iter().map(|it| format!("{}: {}", it.name(), it.obligations()[0].status())).collect();
    let expected = [
        "check: feasible",
        "named: infeasible",
        "kept: infeasible",
        "invariant: infeasible",
        "x > 1: feasible",
        "x > 0 provided x > 5: infeasible",
    ];
    assert_eq!(found, expected);
    let error = Lustre::new("m.lus", claim("a: bool", "", "ok = a; check reachable a;")).parse().unwrap_err();
    assert!(error.to_string().contains("`reachable` is not supported"), "{error}");
}

#[test]
fn a_name_may_have_an_exclamation_mark() {
    assert_eq!(falsifiable(&claim("a!b, !c, d!: bool", "", "ok = a!b or not a!b or !c or d! = !c;")), "infeasible");
    for (body, hint) in [("!a", "not"), ("!(a)", "not"), ("!main(a)", "not"), ("a!=a", "<>"), ("a != a", "<>")] {
        let error = Lustre::new("m.lus", claim("a: bool", "", &format!("ok = {body};"))).parse().unwrap_err();
        assert!(error.to_string().contains(&format!("write `{hint}`")), "{error}");
    }
}
