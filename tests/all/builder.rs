//! Decisions from a caller's own syntax tree.

use mcdc::faults::{FaultClass, Faults};
use mcdc::rewrite::Judgement;
use mcdc::{
    Arithmetic, BinaryOperator, Builder, Connective, Decision, Error, ErrorKind, Expr, Options, Relation, Semantics,
    Source, Type, UnaryOperator, Value, Verdict,
};

fn comparison(semantics: Semantics, variable: Type, value: impl Into<Value>, literal: Type) -> Decision {
    let mut builder = Builder::new(semantics);
    let (x, literal) = (builder.variable("x", variable), builder.literal(value, literal));
    let root = builder.compare(Relation::Less, x, literal);
    builder.build("d", root).unwrap()
}

#[test]
fn a_literal_shows_its_type_where_that_matters() {
    let text =
        |variable, value: Value, literal| comparison(Semantics::new(), variable, value, literal).text().to_owned();
    assert_eq!(text(Type::I32, 0.into(), Type::U32), "x < 0u32");
    assert_eq!(text(Type::U32, (-1).into(), Type::I64), "x < -1i64");
    assert_eq!(text(Type::F32, 0.1.into(), Type::F32), "x < 0.1f32");
    for (variable, literal) in [(Type::U16, Type::U16), (Type::U32, Type::U32), (Type::I32, Type::I64)] {
        assert_eq!(text(variable, 5.into(), literal), "x < 5");
    }
    assert_eq!(text(Type::F32, 0.5.into(), Type::F32), "x < 0.5");

    let [signed, unsigned] =
        [Type::I32, Type::U32].map(|ty| comparison(Semantics::new(), Type::I32, 0, ty).analyze(&Options::new()));
    assert_ne!(signed.obligations()[0].id(), unsigned.obligations()[0].id());
    assert!(unsigned.obligations()[0].reason().unwrap().text().contains("`x < 0u32`"));
}

/// The text of a built decision must mean what the same text means with every literal's type written out.
#[test]
fn the_text_reads_back_with_the_same_meaning() {
    type Form = (&'static str, fn(&mut Builder, [Expr; 3]) -> (Expr, Expr));
    let forms: [Form; 6] = [
        ("x < A", |_, [x, a, _]| (x, a)),
        ("x - A < B", |it, [x, a, b]| (it.binary(BinaryOperator::Subtract, x, a), b)),
        ("A - B < x", |it, [x, a, b]| (it.binary(BinaryOperator::Subtract, a, b), x)),
        ("~A < x", |it, [x, a, _]| (it.unary(UnaryOperator::Complement, a), x)),
        ("A << x < B", |it, [x, a, b]| (it.binary(BinaryOperator::ShiftLeft, a, x), b)),
        ("(x ? A : B) < x", |it, [x, a, b]| (it.select(x, a, b), x)),
    ];
    let (types, mut compared) = ([Type::U8, Type::I32, Type::U32, Type::I64, Type::U64], 0);
    for arithmetic in [Arithmetic::C, Arithmetic::Exact, Arithmetic::Wrapping] {
        let semantics = Semantics::new().with_arithmetic(arithmetic);
        for (variable, literal) in
            types.iter().flat_map(|variable| types.iter().map(move |literal| (variable, literal)))
        {
            for (pattern, form) in forms {
                let mut builder = Builder::new(semantics);
                let x = builder.variable("x", variable.clone());
                let [a, b] = [3, 200].map(|value| builder.literal(value, literal.clone()));
                let (left, right) = form(&mut builder, [x, a, b]);
                let root = builder.compare(Relation::Less, left, right);
                let Ok(built) = builder.build("d", root) else { continue };
                let typed = pattern.replace('A', &format!("3{literal}")).replace('B', &format!("200{literal}"));
                let source = Source::new().semantics(semantics).var(format!("x: {variable}"));
                let rewrite = source.rewrite(&typed, built.text()).unwrap();
                for each in [rewrite.reversed(), rewrite] {
                    let is_same = matches!(each.equivalence(&Options::new()), Judgement::Holds(_));
                    assert!(is_same, "{arithmetic:?}, x: {variable}: `{typed}` is written `{}`", built.text());
                }
                compared += 1;
            }
        }
    }
    assert!(compared > 400, "{compared}");
}

#[test]
fn a_mistake_fails_only_the_builds_that_use_it() {
    let mut builder = Builder::new(Semantics::new());
    let (x, too_large) = (builder.variable("x", Type::U8), builder.literal(300, Type::U8));
    let (retyped, empty) = (builder.variable("x", Type::I8), builder.variable_in("y", Type::F32, 2.0..=1.0));
    let foreign = builder.not(Builder::new(Semantics::new()).opaque(1, "a"));
    let y = builder.variable("y", Type::U8);
    let sound = builder.compare(Relation::Less, x, y);
    for (bad, message) in
        [(too_large, "300 is not"), (retyped, "twice"), (empty, "no value"), (foreign, "did not make")]
    {
        let inner = builder.cast(bad, Type::Bool);
        let root = builder.connect(Connective::And, sound, inner);
        assert!(builder.build("d", root).unwrap_err().to_string().contains(message), "{message}");
        assert_eq!(builder.build("d", sound).unwrap().text(), "x < y");
    }
    builder.assume(too_large);
    assert!(builder.build("d", sound).is_err());
    assert!(builder.withdraw());
    assert!(builder.build("d", sound).is_ok());
    builder.assume(Builder::new(Semantics::new()).opaque(1, "a"));
    assert!(builder.rewrite(sound, sound).unwrap_err().to_string().contains("did not make"));
    assert!(builder.withdraw() && !builder.withdraw());
}

#[test]
fn simplifying_warns_of_what_it_does_to_opaque_conditions() {
    let (mut builder, options) = (Builder::new(Semantics::new()), Options::new());
    let (call, y, x) =
        (builder.opaque(1, "next()"), builder.variable("y", Type::Bool), builder.variable("x", Type::U8));
    let [five, ten] = [5, 10].map(|value| builder.literal(value, Type::U8));
    let [above_five, above_ten] = [five, ten].map(|limit| builder.compare(Relation::Greater, x, limit));
    let both = builder.connect(Connective::And, call, y);
    let guarded = builder.connect(Connective::And, above_five, call);
    let after_call = builder.connect(Connective::And, call, above_ten);
    for (connective, left, right, simplified, warning) in [
        (Connective::Or, both, y, "y", Some("the rewrite drops the opaque condition `next()`")),
        (Connective::Or, both, call, "next()", Some("the rewrite drops a use of the opaque condition `next()`")),
        (Connective::And, guarded, above_ten, "next() && x > 10", Some("the rewrite can evaluate the opaque")),
        (Connective::And, after_call, above_five, "next() && x > 10", None),
    ] {
        let root = builder.connect(connective, left, right);
        let simplification = builder.build("d", root).unwrap().simplify(&options).unwrap();
        let warnings = simplification.rewrite().warnings(&options);
        assert_eq!(simplification.rewrite().rewritten().text(), simplified);
        assert_eq!(warnings.len(), usize::from(warning.is_some()), "{warnings:?}");
        assert!(warning.is_none_or(|start| warnings[0].starts_with(start)), "{warnings:?}");
        #[cfg(feature = "serde")]
        assert_eq!(
            serde_json::to_value(&simplification).unwrap()["warnings"][0].as_str(),
            warnings.first().map(|it| &**it)
        );
    }
}

/// `x > limit` with a tag, for an `x` of 8 bits.
fn above(builder: &mut Builder, limit: u8, tag: u64) -> Expr {
    let (x, limit) = (builder.variable("x", Type::U8), builder.literal(limit, Type::U8));
    let above = builder.compare(Relation::Greater, x, limit);
    builder.tagged(above, tag)
}

fn check(decision: &Decision, vector: &[Option<bool>]) -> Verdict {
    decision.compile(&Options::new()).check_vector(vector).unwrap()
}

fn is_equivalent(builder: &Builder, original: Expr, rewritten: Expr) -> bool {
    match builder.rewrite(original, rewritten).unwrap().equivalence(&Options::new()) {
        Judgement::Holds(_) => true,
        Judgement::Fails(_) => false,
        unknown => panic!("{unknown:?}"),
    }
}

#[test]
fn conditions_and_reasons_give_back_tags_and_texts() {
    let mut builder = Builder::new(Semantics::new());
    let (high, low) = (above(&mut builder, 10, 1), above(&mut builder, 5, 2));
    let (named, ready) = (builder.named(high, "x  is\n high"), builder.opaque(3, "ready"));
    let retagged = builder.tagged(ready, 4);
    let both = builder.connect(Connective::And, named, low);
    let root = builder.connect(Connective::Or, both, retagged);
    let decision = builder.build("d", root).unwrap();
    assert_eq!(decision.text(), "(x is high) && x > 5 || ready");
    let analysis = decision.analyze(&Options::new());
    let conditions: Vec<_> = analysis.conditions().map(|it| (it.text(), it.tag())).collect();
    assert_eq!(conditions, [("x is high", Some(1)), ("x > 5", Some(2)), ("ready", Some(4))]);
    let reason = analysis.obligations().iter().find_map(|it| it.reason()).unwrap();
    assert_eq!(reason.tags(), [1, 2]);
    assert!(reason.text().contains("`x is high`"), "{reason}");

    assert_eq!(builder.build("d", high).unwrap().text(), "x > 10");
    assert!(is_equivalent(&builder, ready, retagged));
    let whole = builder.named(root, "alarm");
    let whole = builder.build("d", whole).unwrap();
    assert_eq!((whole.text(), whole.analyze(&Options::new()).conditions().len()), ("alarm", 3));
    assert_eq!(whole.simplify(&Options::new()).unwrap().rewrite().rewritten().text(), "(x is high) || ready");
}

#[test]
fn an_error_has_the_nearest_tag() {
    let mut builder = Builder::new(Semantics::new());
    let (f, too_large) = (builder.variable("f", Type::F32), builder.literal(300, Type::U8));
    let (mistyped, sound) = (builder.unary(UnaryOperator::Complement, f), above(&mut builder, 1, 9));
    for bad in [too_large, mistyped] {
        let own = builder.tagged(bad, 1);
        for (operand, tags) in [(bad, [2]), (own, [1])] {
            let inner = builder.compare(Relation::Less, operand, f);
            let inner = builder.tagged(inner, 2);
            let root = builder.connect(Connective::And, sound, inner);
            let root = builder.tagged(root, 3);
            assert_eq!(builder.build("d", root).unwrap_err().diagnostics()[0].tags(), tags);
        }
        assert!(builder.build("d", bad).unwrap_err().diagnostics()[0].tags().is_empty());
        assert!(builder.build("d", sound).is_ok());
    }
    let named = builder.named(mistyped, "flip(f)");
    assert!(builder.build("d", named).unwrap_err().to_string().starts_with("`flip(f)` applies"));
}

#[test]
fn each_decision_has_the_assumptions_of_its_path() {
    let mut builder = Builder::new(Semantics::new());
    let (guard, inner) = (above(&mut builder, 10, 1), above(&mut builder, 5, 2));
    let low = builder.not(inner);
    let low = builder.tagged(low, 3);
    let clash = |error: Error| (error.diagnostics()[0].kind(), error.diagnostics()[0].tags().to_vec());

    builder.assume(guard);
    let inside = builder.build("inside", inner).unwrap();
    builder.assume(low);
    assert_eq!(clash(builder.build("dead", inner).unwrap_err()), (ErrorKind::Contradiction, vec![1, 3]));
    assert!(builder.withdraw() && builder.withdraw());
    let outside = builder.build("outside", inner).unwrap();

    let Verdict::Infeasible(reason) = check(&inside, &[Some(false)]) else { panic!("the guard implies it") };
    assert_eq!(reason.tags(), [2, 1]);
    assert!(matches!(check(&outside, &[Some(false)]), Verdict::Feasible(_)));
    let refusal = inside.compile(&Options::new()).assume(&builder.build("low", low).unwrap()).unwrap_err();
    assert_eq!(clash(refusal), (ErrorKind::Contradiction, vec![1, 3]));
}

#[test]
fn shared_nodes_stay_shared() {
    for (rounds, is_named) in [(22, false), (70, false), (22, true)] {
        let mut builder = Builder::new(Semantics::new());
        let (mut x, one) = (builder.variable("x", Type::U32), builder.literal(1, Type::U32));
        for round in 1..=rounds {
            let shifted = builder.binary(BinaryOperator::ShiftRight, x, one);
            x = builder.binary(BinaryOperator::BitXor, x, shifted);
            if is_named {
                x = builder.named(x, &format!("x{round}"));
            }
        }
        let wanted = builder.literal(77, Type::U32);
        let root = builder.compare(Relation::Equal, x, wanted);
        let decision = builder.build("d", root).unwrap();
        let text = decision.text();
        assert!(if is_named { text == "x22 == 77" } else { text.contains('$') && text.len() < 400 }, "{text}");
        let Verdict::Feasible(tests) = check(&decision, &[Some(true)]) else { panic!("each round is a bijection") };
        let Some(Value::Int(input)) = tests[0].input("x") else { panic!("`x` is an integer") };
        assert_eq!((0..rounds).fold(input, |x, _| x ^ (x >> 1)), 77);
        assert_eq!(decision.analyze(&Options::new()).tests().len(), 2);
        assert!(is_equivalent(&builder, root, root));
    }
}

/// Obligations' ids are made from the text.
#[test]
fn a_shared_node_is_written_out_within_the_limit() {
    let mut builder = Builder::new(Semantics::new());
    let x = builder.variable("x", Type::U32);
    let sum = (0..10).fold(x, |sum, _| builder.binary(BinaryOperator::Add, sum, sum));
    assert_eq!(builder.build("d", sum).unwrap().text().matches('x').count(), 1_024);
}

#[test]
fn a_rewrite_is_judged_under_the_assumptions() {
    let mut builder = Builder::new(Semantics::new());
    let (high, low, ready) = (above(&mut builder, 10, 1), above(&mut builder, 5, 2), builder.variable("r", Type::Bool));
    let both = builder.connect(Connective::And, low, ready);
    assert!(!is_equivalent(&builder, both, ready));
    builder.assume(high);
    assert!(is_equivalent(&builder, both, ready));
}

#[test]
fn each_impure_condition_is_one_call() {
    let mut builder = Builder::new(Semantics::new());
    let [first, second] = [1, 1].map(|tag| builder.impure(tag, "pop()"));
    let again = builder.tagged(first, 2);
    let [in_order, swapped] = [(first, second), (second, again)].map(|(a, b)| builder.connect(Connective::Xor, a, b));
    assert!(matches!(check(&builder.build("d", in_order).unwrap(), &[Some(true), Some(false)]), Verdict::Feasible(_)));
    assert!(is_equivalent(&builder, in_order, swapped) && !is_equivalent(&builder, first, second));

    let warnings = |rewritten| builder.rewrite(in_order, rewritten).unwrap().warnings(&Options::new());
    assert!(warnings(in_order).is_empty());
    assert_eq!(warnings(swapped), ["the calls are reordered: the rewrite has `pop()#2` before `pop()`"]);
    assert_eq!(warnings(again), ["the rewrite does not call `pop()#2`"]);

    builder.assume(first);
    assert!(matches!(check(&builder.build("d", again).unwrap(), &[Some(false)]), Verdict::Infeasible(_)));
}

#[test]
fn a_range_or_a_set_is_one_condition() {
    let mut builder = Builder::new(Semantics::new());
    let x = builder.variable("x", Type::U8);
    let numbers: Vec<Expr> = (0..8).map(|value| builder.literal(value, Type::U8)).collect();
    let cases: [(Expr, &[usize]); 5] = [
        (builder.in_range(x, numbers[2], numbers[4]), &[2, 3, 4]),
        (builder.in_range(x, numbers[4], numbers[2]), &[]),
        (builder.in_set(x, &[numbers[6], numbers[1], numbers[3]]), &[1, 3, 6]),
        (builder.in_set(x, &numbers[..1]), &[0]),
        (builder.in_set(x, &[]), &[]),
    ];
    for (root, members) in cases {
        for (value, number) in numbers.iter().enumerate() {
            let fact = builder.compare(Relation::Equal, x, *number);
            builder.assume(fact);
            let decision = builder.build("d", root).unwrap();
            builder.withdraw();
            let is_member = members.contains(&value);
            assert!(matches!(check(&decision, &[Some(is_member)]), Verdict::Feasible(_)), "{value}: {members:?}");
            assert!(matches!(check(&decision, &[Some(!is_member)]), Verdict::Infeasible(_)), "{value}: {members:?}");
        }
    }
    let too_large = builder.literal(300, Type::U8);
    let root = builder.in_set(too_large, &[]);
    assert!(builder.build("d", root).is_err());
}

#[test]
fn labels_change_no_mutant_and_no_mutant_repeats_a_call() {
    let mutants = |is_labelled: bool| {
        let mut builder = Builder::new(Semantics::new());
        let (x, limit) = (builder.variable("x", Type::U8), builder.literal(10, Type::U8));
        let label = |builder: &mut Builder, expr, text| if is_labelled { builder.named(expr, text) } else { expr };
        let (x, limit) = (label(&mut builder, x, "self.x"), label(&mut builder, limit, "LIMIT"));
        let high = builder.compare(Relation::Greater, x, limit);
        let (high, ready) = (label(&mut builder, high, "is_high()"), builder.variable("ready", Type::Bool));
        let (both, call) = (builder.connect(Connective::And, high, ready), builder.impure(1, "pop()"));
        let root = builder.connect(Connective::Or, both, call);
        let faults = Faults::new().classes(FaultClass::ALL.iter().copied());
        let mutation = builder.build("d", root).unwrap().mutate(&faults, &Options::new()).unwrap();
        mutation.mutants().iter().map(|it| ((it.class(), it.status()), it.text().to_owned())).unzip()
    };
    let [(plain, _), (labelled, texts)]: [(Vec<_>, Vec<String>); 2] = [false, true].map(mutants);
    assert_eq!(plain, labelled);
    assert!(texts.iter().any(|text| text == "self.x >= LIMIT && ready || pop()"), "{texts:?}");
    assert!(texts.iter().all(|text| text.matches("pop()").count() <= 1), "{texts:?}");
}
