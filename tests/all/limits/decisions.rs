//! The expression language and the builder.

use mcdc::faults::{FaultClass, Faults};
use mcdc::rewrite::Judgement;
use mcdc::{BinaryOperator, Builder, Connective, Decision, ErrorKind, Options, Relation, Semantics, Source, Status};
use mcdc::{Syntax, Type, Value};

use crate::limits::{DEEP, MILLION, assert_refused, binary, nest, on_small_stack, sixty};

fn parse(text: &str) -> Result<Decision, mcdc::Error> {
    text.parse()
}

/// The decision has one condition, which is true just where `x` has a value that `holds`.
fn assert_analysed(decision: &Decision, holds: impl Fn(i128) -> bool) {
    let analysis = decision.analyze(&Options::new());
    assert!(analysis.obligations().iter().all(|it| it.status() == Status::Feasible));
    assert_eq!(analysis.tests().len(), 2);
    for test in analysis.tests() {
        let Some(Value::Int(x)) = test.input("x") else { panic!("{:?}", test.input("x")) };
        assert_eq!(test.outcome(), holds(x));
    }
}

#[test]
fn a_million_brackets_and_a_sum_of_a_million_terms_are_analysed() {
    on_small_stack(|| {
        assert_analysed(&parse(&nest("(", "x > 7", ")", MILLION)).unwrap(), |x| x > 7);
        assert_analysed(&parse(&nest("x + ", "0 > 7", "", MILLION)).unwrap(), |x| x > 0);
        assert_refused(parse(&"(".repeat(MILLION)), ErrorKind::Syntax, "expected an operand");
    });
}

#[test]
fn long_chains_inside_a_condition_are_analysed() {
    on_small_stack(|| {
        for [before, after] in [["- - ", ""], ["(int)", ""], ["~~", ""], ["max(x, ", ")"], ["(x < 0 ? 0 : ", ")"]] {
            let text = nest(before, "x", after, DEEP) + " > 7";
            assert_analysed(&Source::new().expression(text).parse().unwrap()[0], |x| x > 7);
        }
    });
}

#[test]
fn long_chains_of_conditions_and_accesses_are_refused() {
    on_small_stack(|| {
        let refused = |text: String, words| assert_refused(parse(&text), ErrorKind::Limit, words);
        refused(nest("!", "a", "", MILLION), "50000 operators");
        refused(nest("a && ", "a", "", DEEP), "50000 operators");
        refused(nest("a => ", "a", "", DEEP), "5000 conditions");
        refused(nest("a ? b : ", "c", "", DEEP), "5000 conditions");
        refused(nest("", "p", "->next", DEEP), "64 deep");
        refused(nest("a[", "0", "]", DEEP), "64 deep");
        refused(nest("f(", "0", ")", DEEP), "64 deep");
        refused((0..=50_000).map(|at| format!("x{at} + ")).collect::<String>() + "1 > 0", "50000 variables");
        let algebra = Source::new().syntax(Syntax::Algebra).expression(nest("A.", "B", "", DEEP));
        assert_refused(algebra.parse(), ErrorKind::Limit, "50000 operators");
    });
}

#[test]
fn too_much_text_is_refused() {
    assert_refused(parse(&" ".repeat(65 << 20)), ErrorKind::Limit, "larger than 64 MiB");
    assert_refused(parse(&"(".repeat(8 * MILLION + 1)), ErrorKind::Limit, "8000000 tokens");
    assert_refused(parse(&String::from_utf8_lossy(&binary())), ErrorKind::Syntax, "");
}

#[test]
fn definitions_that_double_are_shared_or_refused() {
    on_small_stack(|| {
        let doubling = |op: &str| sixty(|own, last| format!("let e{own} = e{last} {op} e{last};"));
        let logic = Source::new().expression(format!("let e0 = x > 7; {} e60", doubling("||")));
        assert_analysed(logic.parse().unwrap().last().unwrap(), |x| x > 7);
        assert_refused(logic.inline(true).parse(), ErrorKind::Limit, "5000 conditions");

        let sums = Source::new().expression(format!("var x: i64; let e0 = x; {} e60 > 0", doubling("+")));
        assert_analysed(&sums.parse().unwrap()[0], |x| x > 0);
        assert_refused(sums.inline(true).parse(), ErrorKind::Limit, "grows too large");
    });
}

#[test]
fn the_builder_takes_deep_and_shared_terms() {
    on_small_stack(|| {
        let mut builder = Builder::new(Semantics::new());
        let (x, zero) = (builder.variable("x", Type::I64), builder.literal(0, Type::I64));
        let deep = (0..DEEP).fold(x, |sum, _| builder.binary(BinaryOperator::Add, sum, x));
        let positive = builder.compare(Relation::Greater, deep, zero);
        assert_analysed(&builder.build("deep", positive).unwrap(), |x| x > 0);

        let a = builder.variable("a", Type::Bool);
        let negated = (0..DEEP).fold(a, |inner, _| builder.not(inner));
        assert_refused(builder.build("negated", negated), ErrorKind::Limit, "50000 operators");
        let doubled = (0..60).fold(a, |half, _| builder.connect(Connective::Or, half, half));
        assert_refused(builder.build("doubled", doubled), ErrorKind::Limit, "5000 conditions");
        let doubled = (0..60).fold(x, |half, _| builder.binary(BinaryOperator::Add, half, half));
        let positive = builder.compare(Relation::Greater, doubled, zero);
        assert_analysed(&builder.build("doubled", positive).unwrap(), |x| x > 0);
        assert!(format!("{builder:?}").len() > DEEP);
    });
}

/// It has deep logic, and a deep term.
fn deep_text() -> String {
    format!("{} && {} > 7", nest("!!", "a", "", 20_000), nest("~", "x", "", 40_000))
}

#[test]
fn every_question_takes_a_deep_decision() {
    on_small_stack(|| {
        let (decision, options) = (parse(&deep_text()).unwrap(), Options::new());
        let analysis = decision.clone().analyze(&options);
        assert_eq!(analysis.clone().tests().len(), 3);
        assert!(format!("{decision:?}{analysis:?}").contains("> 7"));
        assert!(analysis.to_smtlib().contains("(check-sat)"));
        assert_eq!(decision.pairs(&options).unwrap().count(0).unwrap().to_u64(), Some(1));
        assert_eq!(decision.diagram(&options).unwrap().size(), 2);
        assert_eq!(decision.dnf().unwrap().terms().len(), 1);
        assert_eq!(decision.simplify(&options).unwrap().removed().len(), 0);
        let mutation = decision.mutate(&Faults::new().classes([FaultClass::Relational]), &options).unwrap();
        assert_eq!(mutation.score().equivalent(), 0);

        let mut recorder = decision.measure(&options);
        assert!(recorder.add_inputs([("a", Value::Bool(true)), ("x", Value::Int(8))]).unwrap());
        assert_eq!(recorder.finish().to_add().len(), 2);
        let rewrite = Source::new().rewrite(deep_text(), "a && x >= 8").unwrap();
        assert!(matches!(rewrite.equivalence(&options), Judgement::Holds(_)));
    });
}

#[cfg(feature = "report")]
#[test]
fn every_format_takes_a_deep_decision_or_refuses_it() {
    use mcdc::report::{Format, Report};
    on_small_stack(|| {
        let (decisions, options) = ([parse(&deep_text()).unwrap()], Options::new());
        let analysis = decisions[0].analyze(&options);
        assert!(serde_json::to_string(&analysis).unwrap().contains("> 7"));
        assert!(decisions[0].diagram(&options).unwrap().to_dot().contains("> 7"));
        for format in [Format::Text, Format::Json, Format::Csv, Format::Markdown, Format::Html] {
            Report::new(format, &decisions, &options).analysis(&analysis).unwrap();
        }
        for format in [Format::C, Format::Rust] {
            let refusal = Report::new(format, &decisions, &options).analysis(&analysis).unwrap_err();
            assert!(refusal.to_string().contains("20000 characters"), "{refusal}");
        }
    });
}

#[cfg(feature = "report")]
#[test]
fn a_list_of_billions_of_pairs_is_refused() {
    use mcdc::report::{Format, Report};
    let text: Vec<String> = (0..15).map(|at| format!("a{at} && b{at}")).collect();
    let (decisions, options) = ([parse(&text.join(" || ")).unwrap()], Options::new());
    let report = Report::new(Format::Json, &decisions, &options).pair_limit(usize::MAX);
    assert_refused(report.pairs(&decisions[0].pairs(&options).unwrap()), ErrorKind::Limit, "50000000 values");
}

#[test]
fn the_largest_options_overflow_nothing() {
    let options = Options::new().effort(f64::INFINITY).alternatives(usize::MAX).timeout(std::time::Duration::MAX);
    let decision = parse("var x, y: u8; x * y == 143 && (x > y || x * x == 2)").unwrap();
    let count = |options: &Options| decision.analyze(options).tests().len();
    assert_eq!(count(&options), count(&Options::new()));
    assert_eq!(decision.pairs(&options).unwrap().vector_count().unwrap().to_u64(), Some(3));
    let mutation = parse("a && (b || c)").unwrap().mutate(&Faults::new().complete(true), &options).unwrap();
    assert_eq!(mutation.score().alive(), 0);
}
