//! The handle for many questions, and the pairs of variables that are compared with each other. `oracle/compiled.rs`
//! has the handle's property test.

use std::collections::BTreeSet;

use mcdc::faults::Faults;
use mcdc::{
    Builder, Cancel, Compiled, Connective, Criterion, Decision, ErrorKind, Goal, Options, Relation, Semantics,
    Shortfall, Source, Syntax, Type, Verdict,
};

use crate::support::random_text::Generator;

fn compile(text: &str) -> Compiled {
    text.parse::<Decision>().unwrap().compile(&Options::new())
}

/// A letter for each obligation: feasible, infeasible or unknown.
fn verdicts(compiled: &mut Compiled) -> String {
    let count = compiled.obligations().len();
    let letter = |at| match compiled.check_obligation(at).unwrap() {
        Verdict::Feasible(_) => 'f',
        Verdict::Infeasible(_) => 'I',
        Verdict::Unknown(_) => '?',
    };
    (0..count).map(letter).collect()
}

#[test]
fn a_handle_outlives_its_decision_and_moves_to_another_thread() {
    let mut compiled = compile("a < b && b < c && c < a");
    assert_eq!(verdicts(&mut compiled), "IfIfIf");
    assert_eq!(std::thread::spawn(move || verdicts(&mut compiled)).join().unwrap(), "IfIfIf");
}

#[test]
fn what_is_learnt_under_an_assumption_goes_with_it() {
    let mut compiled = compile("a < b && b < c");
    let both = [Some(true); 2];
    for _ in 0..2 {
        assert!(matches!(compiled.check_vector(&both), Ok(Verdict::Feasible(_))));
        compiled.assume("c <= a").unwrap();
        assert_eq!(verdicts(&mut compiled), "IfIf");
        let Ok(Verdict::Infeasible(reason)) = compiled.check_vector(&both) else { panic!() };
        assert_eq!(reason.assumptions(), ["c <= a"]);
        assert!(compiled.withdraw());
        assert_eq!(verdicts(&mut compiled), "ffff");
    }
    assert!(!compiled.withdraw());
}

#[test]
fn text_may_use_all_the_names_of_the_source() {
    let text = "enum Mode { Off, On }; var mode: Mode; const LIMIT = 9; let fast = x > LIMIT
        assume mode == Off => y == 0
        decision other = y > 0 || z
        decision own = x > 5 && ready";
    let decisions = Source::new().file("a.mcdc", text).parse().unwrap();
    let mut compiled = decisions.last().unwrap().compile(&Options::new());
    assert_eq!(verdicts(&mut compiled.assuming("fast").unwrap()), "fIff");
    // The first has no bearing on the decision until the second ties them.
    compiled.assume("mode == Off").unwrap();
    compiled.assume("x <= y").unwrap();
    assert_eq!(verdicts(&mut compiled), "IfII");

    let algebra = Source::new().syntax(Syntax::Algebra).expression("a.b").parse().unwrap();
    assert_eq!(verdicts(&mut algebra[0].compile(&Options::new()).assuming("!a + !b").unwrap()), "IfIf");
}

#[test]
fn texts_and_decisions_are_tied_in_either_order() {
    let (compiled, tie) = (compile("x > 5"), "x < y".parse::<Decision>().unwrap());
    assert_eq!(verdicts(&mut compiled.assuming(&tie).unwrap()), "ff");
    assert_eq!(verdicts(&mut compiled.assuming(&tie).unwrap().assuming("y < 3").unwrap()), "If");
    assert_eq!(verdicts(&mut compiled.assuming("y < 3").unwrap().assuming(&tie).unwrap()), "If");
    let chained = compile("assume y < z; x > 5").assuming("z < 3").unwrap();
    assert_eq!(verdicts(&mut chained.assuming(&tie).unwrap()), "If");
}

#[test]
fn a_built_decision_takes_built_assumptions() {
    let mut builder = Builder::new(Semantics::default());
    let (x, y) = (builder.variable("x", Type::U8), builder.variable("y", Type::U8));
    let (five, call) = (builder.literal(5, Type::U8), builder.opaque(1, "ready()"));
    let large = builder.compare(Relation::Greater, x, five);
    let root = builder.connect(Connective::And, large, call);
    let (below, small) = (builder.compare(Relation::Less, x, y), builder.compare(Relation::Less, y, five));
    let path = builder.connect(Connective::And, below, small);

    let mut compiled = builder.build("d", root).unwrap().compile(&Options::new());
    assert_eq!(verdicts(&mut compiled.assuming(&builder.build("call", call).unwrap()).unwrap()), "fffI");
    assert_eq!(compiled.assume("x < 3").unwrap_err().diagnostics()[0].kind(), ErrorKind::Usage);
    compiled.assume(&builder.build("path", path).unwrap()).unwrap();
    assert_eq!(verdicts(&mut compiled), "IfII");
    // The decision under the assumption serves every other question.
    assert!(compiled.measure().add_vector(&[Some(true), Some(true)]).is_err());
    assert!(!compiled.decision().mutate(&Faults::new(), compiled.options()).unwrap().mutants().is_empty());
}

#[test]
fn a_bad_assumption_or_question_leaves_the_handle_as_it_was() {
    let mut compiled = compile("var x: u8 in 0..=9; x > 5 && n > 0");
    for (text, kind) in [("x >", ErrorKind::Syntax), ("x > 9", ErrorKind::Contradiction), ("n < 0.5", ErrorKind::Type)]
    {
        assert_eq!(compiled.assume(text).unwrap_err().diagnostics()[0].kind(), kind, "{text}");
    }
    for (text, message) in [
        ("x > 3", "`x` is `u8` in the decision, but `i32` in the assumption"),
        ("var x: u8 in 0..=3; x > 1", "`x` has another range in the assumption than in the decision"),
        ("var x: u8; x > 9", "the assumption `x > 9` can never hold"),
    ] {
        let error = compiled.assume(&text.parse::<Decision>().unwrap()).unwrap_err();
        assert!(error.diagnostics()[0].message().starts_with(message), "{error}");
    }
    assert!(compiled.check(Criterion::UniqueCause, Some(0), Goal::Pair).is_err());
    assert!(compiled.check(Criterion::Masking, Some(2), Goal::True).is_err());
    assert!(compiled.check_obligation(4).is_err() && compiled.check_vector(&[None]).is_err());
    assert_eq!((compiled.withdraw(), &*verdicts(&mut compiled)), (false, "ffff"));
}

#[test]
fn a_cancelled_handle_gives_only_what_it_knows() {
    let text = (0..40).map(|at| format!("x{at} < x{}", at + 1)).collect::<Vec<_>>().join(" && ");
    let cancel = Cancel::new();
    let options = Options::new().cancel(&cancel);
    let mut compiled = text.parse::<Decision>().unwrap().compile(&options);
    assert!(matches!(compiled.check_obligation(0), Ok(Verdict::Feasible(_))));
    cancel.cancel();
    let Ok(Verdict::Unknown(reason)) = compiled.check_obligation(1) else { panic!() };
    assert_eq!(reason.shortfall(), Some(Shortfall::Cancelled));
    assert!(matches!(compiled.check_obligation(0), Ok(Verdict::Feasible(_))));
}

#[test]
fn comparisons_of_variables_attain_the_vectors_of_brute_force() {
    const RELATIONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
    let mut random = Generator::new(7);
    for _ in 0..200 {
        // With fewer values than variables, not every order of them can be had.
        let (ty, values) = random.pick(&[("i32", 5), ("f32", 5), ("u8 in 0..=4", 5), ("u8 in 0..=2", 3)]);
        let links: Vec<[usize; 3]> = (0..2 + random.below(7)).map(|_| [5, 6, 5].map(|end| random.below(end))).collect();
        let texts: Vec<String> = links.iter().map(|[a, how, b]| format!("v{a} {} v{b}", RELATIONS[*how])).collect();
        let text = format!("var v0, v1, v2, v3, v4: {ty}; {}", texts.join(" && "));
        let vector = |inputs: usize| {
            let value = |variable: usize| inputs / usize::pow(values, variable as u32) % values;
            let holds = |a: usize, b: usize| [a < b, a <= b, a > b, a >= b, a == b, a != b];
            links.iter().map(|[a, how, b]| Some(holds(value(*a), value(*b))[*how])).collect::<Vec<_>>()
        };
        let expected: BTreeSet<_> = (0..usize::pow(values, 5)).map(vector).collect();
        let pairs = text.parse::<Decision>().unwrap().pairs(&Options::new().strict(true)).unwrap();
        let found: BTreeSet<_> = pairs.vectors().unwrap().map(|it| it.conditions().to_vec()).collect();
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn a_long_path_or_cycle_of_comparisons_needs_no_enumeration() {
    // A cycle rules out only the vector in which all are true.
    for (variables, vectors) in [(41, 1 << 40), (40, (1 << 40) - 1)] {
        let links: Vec<String> = (0..40).map(|at| format!("x{at} < x{}", (at + 1) % variables)).collect();
        let pairs = links.join(" || ").parse::<Decision>().unwrap().pairs(&Options::new().strict(true)).unwrap();
        assert_eq!(pairs.vector_count().unwrap().to_u64(), Some(vectors));
    }
}
