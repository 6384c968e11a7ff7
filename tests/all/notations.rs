//! Text from other languages and from Boolean algebra gets its meaning or a note. `errors.txt` has what is refused.

use mcdc::{Counting, Decision, Options, Origin, Source, Status, Syntax};

fn parse(text: &str) -> Decision {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn notes(decision: &Decision) -> String {
    decision.notes().collect::<Vec<_>>().join("\n")
}

fn names(text: &str) -> Vec<String> {
    parse(text).variables().iter().map(|it| format!("{}: {}", it.name(), it.ty())).collect()
}

fn first_status(text: &str) -> Status {
    parse(text).analyze(&Options::new()).obligations()[0].status()
}

#[test]
fn what_other_languages_read_otherwise_gets_a_note() {
    for (text, note) in [
        // Ada, Structured Text, Pascal, Basic and Fortran
        ("m == Mode#Off and b", "`#Off and b` is read as a comment"),
        ("f(x) && f(x)#2", "`#2` is read as a comment"),
        ("x # 0 and b", "`# 0 and b` is read as a comment"),
        ("a and then (b or c)", "`and` and `or` skip"),
        ("m == Idle and m == Busy", "`enum E { Idle, Busy }`"),
        ("x > $FF", "starts with `0x`"),
        ("x > &HFF", "starts with `0x`"),
        ("Not (a)", "the operators are `not`"),
        ("IF (a && b)", "needs no keyword"),
        ("ABS(x) < 0", "the built-in function is `abs`"),
        ("a .and. b", "`.and.`"),
        ("a and b xor c", "means `a && (b xor c)`"),
        ("A(I) > 3 and A(I) < 2", "an element is written `A[i]`"),
        ("month == 010", "`010` is octal"),
        // Python
        ("n // 2 > 3 and b", "`// 2 > 3 and b` is read as a comment"),
        ("x > n // 2", "integers are divided with `/`"),
        ("x ** n > 4", "is not a power"),
        ("2**(n - 1) > 4", "is not a power"),
        ("not n % 2", "means `(not n) % 2`"),
        ("not x == 3", "means `(not x) == 3`"),
        ("not x == y", "means `(not x) == y`"),
        ("x == y == z", "means `(x == y) == z`"),
        ("lo == x < hi", "means `lo == (x < hi)`"),
        ("x != None and x == 0", "`None` is read as a name"),
        ("int(x) > 3", "a cast is written `(int)x`"),
        ("x < math.inf", "`INFINITY`"),
        ("s == \"on\"", "compares addresses"),
        // Rust, C++ and Java
        ("flags & MASK != 0", "means `flags & (MASK != 0)`"),
        ("flags & !MASK", "inverted with `~`"),
        ("(flags & !mask) != 0", "inverted with `~`"),
        ("x.abs() < 0", "the built-in function is `abs`"),
        ("x.is_nan()", "the built-in function is `isnan`"),
        ("std::max(x, y) < x", "the built-in function is `max`"),
        ("x == f64::NAN", "`isnan(x)`"),
        ("m == Mode::Off", "`enum Mode { Off, … }`"),
        ("m == mode::off || m == mode::on", "`mode::on` is read as an input"),
        ("m == Mode::A && m == Mode::B", "`Mode` is not declared"),
        ("m == Mode.Off", "`enum Mode { Off, … }`"),
        ("x > Integer.MAX_VALUE", "`const Integer.MAX_VALUE = 1`"),
        ("(x <=> y) < 0", "three-way"),
        // MATLAB, spreadsheets and mathematics
        ("~(x > 3)", "is never zero"),
        ("~a && b", "`~a` is true unless every bit is set"),
        ("a & ~b", "works on bits"),
        ("(x ^ 2) > 4", "`^` is exclusive or"),
        ("x < 10^3", "`^` is exclusive or"),
        ("x² > 4", "write a power as a product"),
        ("x > 1/2", "`1/2` divides integers, and is 0"),
        ("pow(x, 2) < 0", "is not computed"),
        ("(a) -> b", "an implication is written `=>`"),
        ("x < Inf", "`INFINITY`"),
        ("x > 2 * pi", "`M_PI`"),
        ("x => 5", "`>=`"),
        ("a && x => -5 && b", "`>=`"),
        ("speed => LIMIT", "`>=`"),
        ("var x, y: u8; x => y", "`>=`"),
        // Boolean algebra
        ("A*B + C", "is arithmetic, and so one condition"),
        ("var A, B: bool; A*!B + !A*B", "is arithmetic, and so one condition"),
        ("A·B", "choose the algebra syntax"),
        ("A.B || C", "choose the algebra syntax"),
        ("-a || b", "`-a` is true whenever"),
        // A note reaches each decision that uses the statement.
        ("let half = n // 2\nhalf > 3", "is read as a comment"),
        ("const HALF = 1/2; x > HALF", "divides integers"),
        ("assume x => 5; x < 9", "`>=`"),
        ("brake.c", "not as a file"),
    ] {
        assert!(notes(&parse(text)).contains(note), "{text}: {}", notes(&parse(text)));
        for source in [Source::new().inline(true), Source::new().counting(Counting::Compiler)] {
            let all: String = source.expression(text).parse().unwrap().iter().map(notes).collect();
            assert!(all.contains(note), "{text}: {all}");
        }
    }
}

#[test]
fn the_algebra_syntax_has_notes_of_its_own() {
    let notes = |text| notes(&Source::new().syntax(Syntax::Algebra).expression(text).parse().unwrap()[0]);
    assert!(notes("A*B + C").contains("`A*B` is arithmetic"));
    assert!(notes("AB + C").contains("a conjunction is written `A.B`"));
    assert!(notes("x + 1 > 3").contains("has `+` for \"or\""));
    assert_eq!(notes("A.B + !C.(x > 3) + (y < 2)"), "");
}

#[test]
fn ordinary_text_gets_no_note() {
    for text in [
        "a && b # the door is open",
        "a && b # 2",
        "a && b // open or closed",
        "speed > LIMIT // 120",
        "speed > 120 // speed >= 121",
        "speed > limit // km/h",
        "a && // b > 3 &&\n c",
        "(mode & 0777) == 0644",
        "flags & ~MASK",
        "var a, b: u8; a & ~b",
        "(x ^ y) == 0x2",
        "x * *p > **q",
        "p => p->n > 3",
        "a => b",
        "ARMED => READY",
        "x == 1 & y == 2",
        "a & x > 3",
        "(a == b) == c",
        "s.x == t.y && cfg.Mode == 3",
        "x > cfg::limit",
        "n + 1 && x % 2",
        "!strcmp(s, \"a\")",
        "x > 10 / 2",
        "a and b or not c",
        "a and then b or else c",
        "var inf, pi, null: u8; inf > pi && null > 3",
        "enum Mode { A, B }; m == Mode::A || m == Mode.B",
    ] {
        assert_eq!(notes(&parse(text)), "", "{text}");
    }
}

#[test]
fn and_then_and_or_else_are_operators() {
    for text in ["a and then b", "a and then (b)", "a or else not b", "a or else\n b", "a\n and then (b)"] {
        assert_eq!(names(text), ["a: bool", "b: bool"], "{text}");
    }
    assert_eq!(names("a and then -x > 3"), ["a: bool", "x: i32"]);
    let skipped =
        |text| parse(text).analyze(&Options::new()).tests().iter().any(|it| it.conditions().any(|it| it.is_none()));
    assert!(skipped("a and then b") && skipped("a or else b"));
}

#[test]
fn the_new_words_can_remain_names() {
    assert_eq!(names("a and then"), ["a: bool", "then: bool"]);
    assert_eq!(names("a and then - 1 > 0"), ["a: bool", "then: i32"]);
    assert_eq!(names("var then: u8; a and then -1 > 0"), ["a: bool", "then: u8"]);
    assert_eq!(Source::new().expression("var then: bool\na and then\nb").parse().unwrap().len(), 2);
    assert_eq!(names("null || nil"), ["null: bool", "nil: bool"]);
    assert_eq!(names("x > 16#comment"), ["x: i32"]);
}

#[test]
fn null_is_the_null_pointer_where_it_meets_no_number() {
    for null in ["null", "nil", "None"] {
        assert_eq!(names(&format!("p != {null} && p.n > 3")), ["p: pointer", "p.n: i32"]);
        assert_eq!(first_status(&format!("p == {null} && p")), Status::Infeasible);
        assert_eq!(first_status(&format!("x != {null} && x < 0")), Status::Feasible);
        assert_eq!(first_status(&format!("let y = x; x != {null} && y < 0")), Status::Feasible);
    }
}

#[test]
fn nothing_equals_two_variants_or_two_strings() {
    for text in ["m == Mode::A && m == Mode::B", "m == ns::Mode::kOff && m == ns::Mode::kOn"] {
        assert_eq!(first_status(text), Status::Unknown, "{text}");
        assert_eq!(parse(text).variables().iter().filter(|it| it.origin() == Origin::Macro).count(), 2);
        assert_eq!(first_status(&text.replace("&&", "||")), Status::Feasible, "{text}");
    }
    assert_eq!(first_status(r#"m == "a" && m == "b""#), Status::Infeasible);
    assert_eq!(first_status(r#"m == "a" && n == "b""#), Status::Feasible);
    assert_eq!(first_status(r#"m == "A" && m == "\x41""#), Status::Feasible);
}
