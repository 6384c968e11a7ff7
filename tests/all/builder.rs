//! Decisions from a caller's own syntax tree.

use mcdc::rewrite::Judgement;
use mcdc::{
    Arithmetic, BinaryOperator, Builder, Connective, Decision, Expr, Options, Relation, Semantics, Source, Type,
    UnaryOperator, Value,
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
