//! NaN and the infinities as inputs of C functions.

use mcdc::{Criterion, Floats, Goal, Options, Value};

use crate::c::{analyze, impossible, source};

const GUARD: &str = "int sensor_ok(float v) { if (v != v || v > 100.0f) return 0; return 1; }";

fn not_finite(code: &str, options: &Options) -> usize {
    let analysis = analyze(code, options);
    assert_eq!(impossible(&analysis), [""; 0], "{code}");
    let inputs = analysis.tests().iter().flat_map(|test| test.inputs());
    inputs.filter(|(_, value)| matches!(value, Value::Float(value) if !value.is_finite())).count()
}

#[test]
fn a_float_may_be_nan_unless_it_is_said_to_be_finite() {
    assert_eq!(not_finite(GUARD, &Options::new()), 1);
    assert_eq!(
        not_finite("double g; int f(double *p) { return g > 1.8e307 * 9.98 && *p - *p != 0; }", &Options::new()),
        1
    );

    let (_folder, source) = source(GUARD);
    let analysis = source.floats(Floats::Finite).parse().unwrap().functions()[0].analyze(&Options::new()).unwrap();
    assert_eq!(impossible(&analysis), ["v != v true"]);
    let reason = analysis.obligations().find_map(|it| it.reason()).unwrap();
    assert_eq!(reason.premises().iter().map(|it| it.name()).collect::<Vec<_>>(), ["finite-floats"]);
}

#[test]
fn tests_are_finite_where_that_will_do() {
    for code in [
        "int f(float x, float y) { return x < 0 || x > 10 || x != y; }",
        "int f(float x, float y) { return !(x < y) && !(y < x); }",
        "int f(double x, double y) { return x * y > 1e300 || x / y < -1e300; }",
        "int f(float x, int a, int b) { return (x < 0 && a) || (x >= 0 && b); }",
        "int f(float y) { return y != 150 && y < 1.5f + y; }",
        "int f(float x, float y, float z) { if (z >= -100) return 0; return y + x < 0 && x <= z + x; }",
        "int f(float x, float y, float z) { return x > y || y > z || z > x; }",
        "int f(float x, float y) { if (x + y < 1e38f) return 0; return x - y > 3 ? 1 : 2; }",
    ] {
        for criterion in [Criterion::Masking, Criterion::Condition] {
            assert_eq!(not_finite(code, &Options::new().criteria([criterion])), 0, "{code}");
        }
    }
}

#[test]
fn ror_asks_for_nan_only_if_all_floats_are_asked_for() {
    let (_folder, source) = source("int f(float x) { return x > 1 ? 1 : 2; }");
    let goals = [source.clone(), source.floats(Floats::All)].map(|source| {
        let analysis = source.parse().unwrap().functions()[0].analyze(&Options::new().criteria([Criterion::Ror]));
        analysis.unwrap().obligations().filter(|it| it.goal() == Goal::Unordered).count()
    });
    assert_eq!(goals, [0, 1]);
}
