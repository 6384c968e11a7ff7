//! Rust's syntax: what is read and how it is written back. `rust_differential` compares its meaning with rustc's.

use mcdc::faults::{FaultClass, Faults};
use mcdc::rewrite::Judgement;
use mcdc::{Arithmetic, Builder, Decision, ErrorKind, Options, Relation, Semantics, Source, Status, Syntax, Type};

fn source() -> Source {
    let declarations = "var x, y: u8; var n: i32; var f: f32; var c: char; enum Shape { Dot, Circle }; var s: Shape";
    Source::new().syntax(Syntax::Rust).file("declarations", declarations)
}

fn parse(text: &str) -> Decision {
    source().expression(text).parse().unwrap_or_else(|error| panic!("{text}: {error}")).remove(0)
}

fn inputs(text: &str) -> String {
    parse(text).variables().iter().map(|it| format!("{}: {}", it.name(), it.ty())).collect::<Vec<_>>().join("; ")
}

fn conditions(text: &str) -> Vec<String> {
    parse(text).analyze(&Options::new()).conditions().map(|it| it.text().to_owned()).collect()
}

fn mutants(text: &str, class: FaultClass) -> Vec<String> {
    let mutation = parse(text).mutate(&Faults::new().classes([class]), &Options::new()).unwrap();
    mutation.mutants().iter().map(|it| it.text().to_owned()).collect()
}

#[test]
fn expressions_are_equivalent_as_in_rust() {
    for (original, rewritten) in [
        ("x & 1 == 0", "x % 2 == 0"),
        ("!x == 0", "x == 255"),
        ("x & !0x0f != 0", "x >= 16"),
        ("x == 010", "x == b'\\n'"),
        ("--n > 0", "n > 0"),
        ("-1i8 as u8 == x", "x == u8::MAX"),
        ("!0x8000_0000 as u64 > 1 << 63", "true"),
        ("&x < &y", "x < y"),
        ("matches!(x, | 1 | 3..5 | 250..,)", "x == 1 || x == 3 || x == 4 || x > 249"),
        ("matches!(s, Shape::Circle { radius: _, .. } if x > 1)", "s != Shape::Dot && x > 1"),
        ("(let -3..=-1 = n)", "(-3..0).contains(&n)"),
        ("if x > 9 { 1 } else if x > 4 { 2 } else { 3 } + y as i32 > 0", "true"),
        ("let Shape::Dot = s", "!matches!(s, Circle(..))"),
        ("o.is_none() || matches!(r, Err(_))", "!(o != None && r.is_ok())"),
        ("let Some(_) = &o", "o.is_some()"),
        ("c > '\\u{d7ff}'", "c >= '\\u{e000}'"),
        ("(x as u128 * y as u128) >> 8 == 0", "(x as u16 * y as u16) < 256"),
        ("(x as u128) << 121 >= 1 << 127", "x & 0x40 != 0"),
        ("n as u128 > u64::MAX as u128", "n < 0"),
        ("w.wrapping_add(1u128) == 0", "w == 340282366920938463463374607431768211455"),
        ("w.saturating_sub(1i128) == w", "w == -0x8000_0000_0000_0000_0000_0000_0000_0000"),
        ("c as u32 <= 0x10ffff", "true"),
        ("x.count_ones() == 1", "x != 0 && x & (x - 1) == 0"),
        ("x.saturating_sub(y) == 0", "x <= y"),
        ("x.wrapping_add(y) < x", "x as u16 + y as u16 > 255"),
        ("1.max(x) == 1 /* a /* nested */ comment */", "x.clamp(1, 7) < 2"),
    ] {
        let rewrite = source().rewrite(original, rewritten).unwrap_or_else(|error| panic!("{original}: {error}"));
        assert!(matches!(rewrite.equivalence(&Options::new()), Judgement::Holds(_)), "{original}");
    }
}

#[test]
fn what_may_panic_is_undefined() {
    for rewritten in ["x.clamp(y, 7) <= 255", "n.abs() >= 0", "x + 1 > 0", "x.saturating_div(y) <= x"] {
        let judgement = source().rewrite("x == x", rewritten).unwrap().equivalence(&Options::new());
        assert!(matches!(judgement, Judgement::Fails(it) if it.undefined().is_some()), "{rewritten}");
    }
    let wrapping = source().semantics(Semantics::new().with_arithmetic(Arithmetic::Wrapping));
    let rewrite = wrapping.rewrite("x == 255", "x + 1 == 0").unwrap();
    assert!(matches!(rewrite.equivalence(&Options::new()), Judgement::Holds(_)));
}

#[test]
fn other_calls_are_inputs() {
    for (text, expected) in [
        (
            "v.iter().any(|k| *k > 0, ) && v.iter().any(|k| *k > 0)",
            "v.iter().any(|k| *k > 0): bool; v.iter().any(|k| *k > 0)#2: bool",
        ),
        ("self.pair.0.1 < *limit && v[1..].len() > 2", "self.pair.0.1: i32; *limit: i32; v[1..].len(): u64"),
        ("cfg!(unix) || t.parse::<Vec<u8>>()?.ok", "cfg!(unix): bool; t.parse::<Vec<u8>>()?.ok: bool"),
        ("[1, 2].contains(&x) && it.min().is_some()", "[1, 2].contains(&x): bool; it.min().is_some(): bool"),
        ("min(x, 3) == y && and.or(not)", "min(x, 3): u8; y: u8; and.or(not): bool"),
        ("x as Width == 3 && r#type.eq(r#\"\"//\"#)", "x as Width: i32; r#type.eq(r#\"\"//\"#): bool"),
        ("match x { 0 => a, _ => b }", "match x { 0 => a, _ => b }: bool"),
        ("k == 'é' && j == b'a' && g.is_nan() && !a == b", "k: char; j: u8; g: f64; a: bool; b: bool"),
        ("var w: i128; w < 0", "(w >> 64) as i64: i64; w as u64: u64"),
        ("flags & !MASK != 0 && NULL", "flags: i32; MASK: i32; NULL: bool"),
        ("enum E { None, One }; var e: E; matches!(e, None)", "e: E"),
    ] {
        assert_eq!(inputs(text), expected);
    }
}

#[test]
fn a_pattern_is_one_condition_and_its_guard_is_others() {
    assert_eq!(
        conditions("matches!(x, 1 | 2 if a || b) && o.is_none()"),
        ["matches!(x, 1 | 2)", "a", "b", "o.is_none()"]
    );
    assert_eq!(conditions("matches!(o, None if a)"), ["o.is_none()", "a"]);
    assert_eq!(conditions("if let 1..=5 = x && a { b } else { !x > 3 }"), ["let 1..=5 = x", "a", "b", "!x > 3"]);
}

#[test]
fn mutants_and_simplified_decisions_are_written_in_rust() {
    for (text, class, expected) in [
        ("x as i32 == n", FaultClass::RelationalCore, &["x as i32 <= n", "x as i32 >= n", "false"][..]),
        ("n + x as i32 != 0", FaultClass::RelationalCore, &["(n + x as i32) < 0", "n + x as i32 > 0", "true"]),
        ("c < '='", FaultClass::OffByOne, &["c < '>'", "c < '<'"]),
        ("!x > 0", FaultClass::OffByOne, &["!x > 1"]),
        ("f < f32::MAX", FaultClass::OffByOne, &["f < f32::MAX + 1.0", "f < f32::MAX - 1.0"]),
        (
            "matches!(s, Shape::Circle(_)) && o.is_none()",
            FaultClass::Dropped,
            &["o.is_none()", "matches!(s, Shape::Circle(_))"],
        ),
        ("let ..=1 = x", FaultClass::Negation, &["!matches!(x, | ..=1)"]),
        ("(let 1..=1 = x)", FaultClass::Constant, &["matches!(x, 0..=1)", "matches!(x, 1..=2)"]),
    ] {
        let (mut found, mut expected) = (mutants(text, class), expected.to_vec());
        found.sort();
        found.dedup();
        expected.sort();
        assert_eq!(found, expected);
    }
    let decision = parse("if x & 3 == 1 { (1..).contains(&x) && a } else { x.min(3) as i8 > -1 && b }");
    let simplified = decision.simplify(&Options::new()).unwrap();
    assert_eq!(simplified.rewrite().rewritten().text(), "if x & 3 == 1 { a } else { b }");
}

#[test]
fn what_rust_would_read_otherwise_is_refused() {
    for (text, message) in [
        ("x && a", "`x` is a number, but Rust needs a `bool`"),
        ("!x", "`!x` is a number"),
        ("x == y == a", "cannot be chained"),
        ("x < 256", "does not fit `u8`"),
        ("~x == 0", "Rust has no `~`"),
        ("matches!(x, y)", "patterns that bind names"),
        ("matches!(x, k if k > 3)", "patterns that bind names"),
        ("matches!(x, k @ 1..=3)", "this pattern is not supported"),
        ("matches!(o, Some(k))", "this pattern is not supported"),
        ("matches!(x, 5..5)", "holds no value"),
        ("matches!(x)", "expected `,` and a pattern"),
        ("(1..3) == x", "is a range"),
        ("if a { b }", "expected `else`"),
        ("if a && b", "expected `{`"),
        ("if a { f(); b } else { b }", "expected `}`"),
        ("c == 'ab'", "is not one character"),
        ("c == '\\u{d800}'", "is not one character"),
        ("x == b'é'", "is not one byte"),
        ("5.wrapping_add(x) > 0", "`5` needs a type"),
        ("(x, y) == (1, 2)", "tuples are not supported"),
        ("(1 << x).count_ones() > 0", "`1 << x` needs a type"),
        ("x == n", "mixes `u8` and `i32`"),
        ("x as u128 > -1", "does not fit `u128`"),
        ("f as i128 > 0", "casts a float to 128 bits"),
        ("var w: u128 in 0..=9; w > 0", "cannot have a range"),
        ("x.min(n) > 0", "mixes `u8` and `i32`"),
        ("f.wrapping_add(1.0) > 0.0", "to a float"),
        ("g(|k| (k", "never closed"),
    ] {
        let error = source().expression(text).parse().expect_err(text).to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
    let exact = source().semantics(Semantics::new().with_arithmetic(Arithmetic::Exact));
    assert_eq!(exact.expression("a").parse().unwrap_err().diagnostics()[0].kind(), ErrorKind::Usage);
}

#[test]
fn no_sequence_of_tokens_panics() {
    let tokens: Vec<&str> =
        "x a o 1 -128i8 'c' \"s\" ( ) { } [ ] , . .. ..= = == < & && | || ! - * ? :: _ if else let as u8 \
        matches!( matches!(x, .min( .contains( .is_none() g( None Some(_) move match r# ' ;"
            .split_whitespace()
            .collect();
    let (mut generator, mut accepted) = (crate::support::random_rust::Generator::new(0), 0);
    for _ in 0..1_500 {
        let text = generator.decision();
        let mut words: Vec<&str> = text.split(' ').take(1 + generator.below(24)).collect();
        for _ in 0..generator.below(4) {
            words.insert(generator.below(words.len() + 1), generator.pick(&tokens));
        }
        accepted += usize::from(source().expression(words.join(" ")).parse().is_ok());
    }
    assert!(accepted > 40, "{accepted}");
}

#[test]
fn a_negated_integer_gets_a_note_under_rusts_arithmetic_alone() {
    let notes = |arithmetic, text| {
        let source = Source::new().semantics(Semantics::new().with_arithmetic(arithmetic)).var("x: u8");
        source.expression(text).parse().unwrap()[0].notes().filter(|it| it.contains("Rust's syntax")).count()
    };
    assert_eq!(notes(Arithmetic::Checked, "!x == 0"), 1);
    assert_eq!(notes(Arithmetic::Wrapping, "a && !(x & 1)"), 1);
    assert_eq!(notes(Arithmetic::Checked, "!a && !(x > 1)"), 0);
    assert_eq!(notes(Arithmetic::C, "!x == 0"), 0);
}

#[test]
fn the_builder_has_char() {
    let mut builder = Builder::new(Semantics::new());
    let c = builder.variable("c", Type::Char);
    let [surrogate, no_char] = [Type::U32, Type::Char].map(|ty| builder.literal(0xD800, ty));
    let [valid, invalid] = [surrogate, no_char].map(|it| builder.compare(Relation::Equal, c, it));
    let analysis = builder.build("d", valid).unwrap().analyze(&Options::new());
    assert_eq!(analysis.obligations()[0].status(), Status::Infeasible);
    assert_eq!(builder.build("d", invalid).unwrap_err().diagnostics()[0].kind(), ErrorKind::Value);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_reads_back_the_values_that_it_writes() {
    let decision = "c == 'é' && n & !0xf == -16 && f.is_nan()";
    let run = |arguments: &[&str], input: &str| {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_mcdc"));
        command.args(arguments).args(["--syntax", "rust", "--floats", "all", "--var", "f: f32", decision]);
        let output = command.write_stdin(input).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let (status, report) = run(&["analyze"], "");
    assert_eq!(status, Some(0));
    assert!(
        ["'é'", "!0x", "f32::NAN", "arithmetic checked", "rust syntax"].iter().all(|it| report.contains(it)),
        "{report}"
    );
    let (_, report) = run(&["measure", "--tests", "-", "--format", "json"], "c,n,f\n'é',!0xf,f32::NAN\n");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["decisions"][0]["tests"][0]["outcome"], true);
    assert_eq!(run(&["analyze", "--arithmetic", "c"], "").0, Some(2));
}
