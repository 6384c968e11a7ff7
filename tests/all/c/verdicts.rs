//! What is proved of small functions, and what must not be.

use mcdc::c::{Ending, Role};
use mcdc::faults::{FaultClass, Faults, MutantStatus};
use mcdc::{Criterion, Options, Status, Value};

use crate::c::{analyze, impossible, read, source};

const PRELUDE: &str = "#include <assert.h>\n#include <setjmp.h>\n\
    struct s { int x, y; unsigned f : 3; int a[2]; }; enum e { A, B }; int g; volatile int v; int h(void); void w(int *);\n";

/// Each function's impossible obligations, as condition and goal.
#[test]
fn proofs_use_what_is_known_and_nothing_else() {
    let cases: &[(&str, &[&str])] = &[
        // Kandl's chain.
        (
            "(int a, int b) { if (a && b) return 1; else if (!a) return 2; else if (!b) return 3; else return 4; }",
            &["b true"],
        ),
        ("(int a) { if (a < 0) return 0; return a < -5 ? 1 : 2; }", &["a < -5 true"]),
        ("(int a) { assert(a > 3); return a > 2 ? 1 : 2; }", &["a > 2 false"]),
        (
            "(int a) { switch (a) { case 1: case 2: return a > 2 ? 1 : 2; default: return a == 1 ? 3 : 4; } }",
            &["a > 2 true", "a == 1 true"],
        ),
        ("(int a) { int k = a & 3; if (k > 3) return 1; return 0; }", &["k > 3 true"]),
        (
            "(struct s *p) { p->x = 1; p->y = 2; return p->x ? 1 : p->f > 7 ? 2 : 3; }",
            &["p->x false", "p->f > 7 true", "p->f > 7 false"],
        ),
        ("(int a) { if (a) { h(); while (h()) g++; if (a) return 1; } return 0; }", &["a false"]),
        ("(int n) { return (n = h()) > 0 && n > -1; }", &["n > -1 false"]),
        ("(int a) { if (a) goto end; if (a) return 1; end: return 0; }", &["a true"]),
        ("(int a) { typedef long T; return (T)-1 < 0 && (a) - 1 == a - 1; }", &["(a) - 1 == a - 1 false"]),
        ("(void) { int k = 0; while (h()) { if (k) return 1; k = 1; } return 0; }", &[]),
        ("(void) { int k = 0; again: if (k) return 1; k = 1; goto again; }", &[]),
        ("(void) { g = 0; h(); return g ? 1 : 2; }", &[]),
        ("(void) { int k = 0; w(&k); return k ? 1 : 2; }", &[]),
        ("(void) { struct s t; t.x = 0; w(t.a); return t.x ? 1 : 2; }", &[]),
        ("(int *p, float *q) { *p = 0; *q = 1; return *p ? 1 : 2; }", &[]),
        ("(void) { return v > 3 && v < 2; }", &[]),
        ("(void) { g = 0; return g + (h() & 0) ? 1 : 2; }", &[]),
        ("(void) { union { int i; char c; } u; u.i = 0; u.c = 1; return u.i ? 1 : 2; }", &[]),
        (
            "(void) { jmp_buf b; volatile int k = 0; int j = 0; setjmp(b); if (k || j) return 1; k = j = 1; longjmp(b, 1); }",
            &[],
        ),
        ("(void) { int k = 0; __asm__(\"\" : \"=r\"(k)); return k ? 1 : 2; }", &[]),
        ("(void) { int k; return k > 3 && k < 2; }", &[]),
        ("(void) { static int k = 0; return k++ ? 1 : 2; }", &[]),
        ("(enum e m) { return m == A || m == B; }", &[]),
        ("(long double d) { return d > 3 && d > 2; }", &[]),
        (
            "(int n) { int k = 0; switch (n) { do { case 0: if (k) return 1; case 1: k = 1; } while (h()); } return 0; }",
            &[],
        ),
        ("(int n) { return !n-- && n == -1; }", &["n == -1 false"]),
        ("(int a) { typedef int (*F)(void); F k = (F)h; return (a) && (a) && k(); }", &["a false"]),
    ];
    let functions = cases.iter().enumerate().map(|(number, (code, _))| format!("int f{number}{code}\n"));
    let unit = read(&(PRELUDE.to_owned() + &functions.collect::<String>()));
    assert_eq!((unit.functions().len(), unit.skipped()), (cases.len(), &[][..]));
    for (function, (code, expected)) in unit.functions().iter().zip(cases) {
        assert_eq!(impossible(&function.analyze(&Options::new()).unwrap()), *expected, "{code}");
    }
}

#[test]
fn a_proof_says_what_it_rests_on() {
    let premises = |code: &str, closed_enums| {
        let (_folder, source) = source(code);
        let analysis =
            source.closed_enums(closed_enums).parse().unwrap().functions()[0].analyze(&Options::new()).unwrap();
        let reason = analysis.obligations().find_map(|it| it.reason()).unwrap();
        reason.premises().iter().map(|it| it.name()).collect::<Vec<_>>()
    };
    assert_eq!(premises("int f(int *p) { *p = 1; return p ? 1 : 2; }", false), ["no-undefined-behaviour"]);
    assert_eq!(premises("int f(int a) { int b = a + 1; return b > a ? 1 : 2; }", false), ["no-undefined-behaviour"]);
    assert_eq!(premises("int f(int a) { int b = 9 / a; return a ? b : 2; }", false), ["no-undefined-behaviour"]);
    assert_eq!(premises("enum e { A, B }; int f(enum e m) { return m == A || m == B; }", true), ["closed-enum"]);
    assert_eq!(premises("#include \"gone.h\"\nint f(int a) { return a > 1 && a > 0; }", false), ["unseen-code"]);
    assert_eq!(premises("int f(int a) { if (a < 0) return 0; return a + 0u < 0 ? 1 : 2; }", false), [""; 0]);
}

#[test]
fn a_test_gives_parameters_globals_and_call_results() {
    let analysis = analyze(
        "struct s { short n; }; static unsigned g; int h(int); \
        int f(const struct s *p, int d) { if (g == 7 && p->n == 3 && h(d) == 5) return 10 / d; return 0; }",
        &Options::new(),
    );
    let test = analysis.tests().iter().find(|test| test.result() != Some(Value::Int(0))).unwrap();
    let Some((_, Value::Int(divisor))) = test.inputs().find(|(it, _)| it.name() == "d") else { panic!("no `d`") };
    let others = test.inputs().filter(|(it, _)| it.name() != "d");
    let others: Vec<_> = others.map(|(it, value)| format!("{}: {} = {value}", it.name(), it.c_type())).collect();
    assert_eq!(others, ["p: const struct s * = 1", "p->n: const short = 3", "g: unsigned = 7", "h(d): int = 5"]);
    let result = Some(Value::Int(10 / divisor));
    assert_eq!((test.is_marked(), test.ending(), test.result()), (false, Ending::Returns, result));
    let is_global =
        |role: &Role| matches!(role, Role::Global { declaration, is_static: true, .. } if declaration == "unsigned g");
    assert!(test.inputs().any(|(input, _)| is_global(input.role())));
}

#[test]
fn a_test_that_rests_on_a_widening_is_marked() {
    let analysis =
        analyze("int f(int n) {\nint sum = 0;\nwhile (n--) sum += 2;\nreturn sum == 7 ? 1 : 2; }", &Options::new());
    let test = &analysis.tests()[analysis.decisions()[1].obligations()[0].tests()[0]];
    assert!(test.inputs().any(|(input, value)| (input.name(), value) == ("sum@3", Value::Int(7))));
    assert!(test.widenings().contains(&"`sum@3` is open: the loop at line 3 may change it".to_owned()));
}

#[test]
fn a_test_can_get_to_a_later_round_of_a_loop() {
    let analysis = analyze(
        "int f(int n, int k) { for (int i = 0; i < n; i++) if (i == 1 || k == i + 7) return 1; return 0; }",
        &Options::new(),
    );
    let marks: Vec<bool> = analysis.obligations().map(|it| analysis.tests()[it.tests()[0]].is_marked()).collect();
    assert_eq!(marks, [false; 6]);
}

#[test]
fn an_effect_must_reach_the_result_a_write_or_a_call() {
    let options = Options::new().criteria([Criterion::Observable]);
    let gated = analyze("int f(int a, int b, int on) { int t = a && b; return on > 4 ? t : 0; }", &options);
    for obligation in gated.decisions()[0].obligations() {
        let test = &gated.tests()[obligation.tests()[0]];
        assert!(!obligation.is_optimistic() && !test.is_marked());
        assert!(test.inputs().any(|(input, value)| input.name() == "on" && matches!(value, Value::Int(5..))));
    }
    assert_eq!(
        impossible(&analyze("int f(int a) { int t = a ? 1 : 2; return t > 0; }", &options)),
        ["a true", "a false"]
    );
    assert_eq!(
        impossible(&analyze("int g; void f(int a) { if (a) g = 1; else g = 1; }", &options)),
        ["a true", "a false"]
    );
    for code in ["int g; void f(int a) { if (a) g = 1; }", "void h(int); void f(int a) { h(a ? 1 : 2); }"] {
        assert!(analyze(code, &options).obligations().all(|it| it.status() == Status::Feasible && !it.is_optimistic()));
    }
    let looped = analyze("int f(int n) { int k = 0; while (n-- > 0) k ^= 1; return k; }", &options);
    assert!(looped.obligations().all(|it| it.is_confirmed()));
}

#[test]
fn mutants_are_judged_on_the_path() {
    let unit = read("int f(int a, int *p) { if (a < 0) return 0; return a != 0 && p && *p > 3; }");
    let mutate = |faults: Faults| unit.functions()[0].mutate(&faults, &Options::new()).unwrap();
    let mutation = mutate(Faults::new());
    let status = |text: &str| mutation.mutants().find(|it| it.text() == text).unwrap().status();
    assert_eq!(status("a > 0 && p && *p > 3"), MutantStatus::Equivalent);
    assert_eq!(status("a != 0 && *p > 3"), MutantStatus::Killed);

    let complete = mutate(Faults::new().classes([FaultClass::Relational]).complete(true));
    let alive: Vec<_> =
        complete.mutants().filter(|it| it.status() == MutantStatus::Alive).map(|it| it.text()).collect();
    assert_eq!((alive, complete.score().unconfirmed()), (vec!["a <= 0"], 1));
    let mutant = complete.mutants().find(|it| it.text() == "a != 0 && p && *p != 3").unwrap();
    let mut inputs = complete.analysis().tests()[mutant.killed_by().unwrap()].inputs();
    assert!(inputs.any(|(input, value)| input.name() == "*p" && matches!(value, Value::Int(..3))));
}

/// The premises of the first proof.
fn first_premises(code: &str) -> Vec<&'static str> {
    let analysis = analyze(code, &Options::new());
    let proof = analysis.obligations().find(|it| it.status() == Status::Infeasible).expect(code);
    proof.reason().unwrap().premises().iter().map(|it| it.name()).collect()
}

#[test]
fn the_ban_on_undefined_behaviour_is_named_only_where_it_is_needed() {
    for (body, needs_ban) in [
        ("return p->n > 10 && p->n > 5;", false),
        ("return p->n > 300 ? 1 : 2;", false),
        ("return p && p->n > 300;", false),
        ("if (p->n < 10) return 0; return p->n < 5 ? 1 : 2;", false),
        ("int b = a + 1; return b > 10 && b > 5;", false),
        ("int b = 100 / a; if (b < 3) return 0; return b == 1 ? 1 : 2;", false),
        ("if (a > 100) return 0; return a + 1 < a ? 1 : 2;", false),
        ("return a + 1 < a ? 1 : 2;", true),
        ("return a > 0 && a * 2 < 0;", true),
        ("a = p->n; return p ? a : 2;", true),
    ] {
        let code = format!("struct s {{ unsigned char n; }}; int f(struct s *p, int a) {{ {body} }}");
        assert_eq!(first_premises(&code), ["no-undefined-behaviour"][..usize::from(needs_ban)], "{body}");
    }
    let unit = read("int f(int *p, unsigned a) { *p = 1; return p && a > 0; }");
    let mutation = unit.functions()[0].mutate(&Faults::new(), &Options::new()).unwrap();
    let premises = |text| mutation.mutants().find(|it| it.text() == text).unwrap().premises().len();
    assert_eq!(["p && a != 0", "a > 0"].map(premises), [0, 1]);
    let unit = read("int f(unsigned *p) { return *p > 0 ? 1 : 2; }");
    let mutation = unit.functions()[0].mutate(&Faults::new(), &Options::new()).unwrap();
    let mutant = mutation.mutants().find(|it| it.text() == "*p != 0").unwrap();
    assert_eq!((mutant.status(), mutant.premises().len()), (MutantStatus::Equivalent, 0));
}

#[test]
fn a_proof_names_a_constant_that_must_outlast_a_call() {
    let premises = |declaration: &str, between: &str| {
        first_premises(&format!(
            "struct nv {{ unsigned magic; }}; {declaration}; void program(const void *);\n\
            int f(unsigned *p) {{ if (nv.magic == 1) return 0; {between} return nv.magic == 1 ? 1 : 2; }}"
        ))
    };
    assert_eq!(premises("extern const struct nv nv", "program(&nv);"), ["unchanged-constant"]);
    assert_eq!(
        premises("static const struct nv nv __attribute__((section(\".nv\"))) = { 0 }", "if (p) *p = 1;"),
        ["unchanged-constant"]
    );
    assert_eq!(premises("extern const struct nv nv", ""), [""; 0]);
}

#[test]
fn a_constant_that_any_declaration_places_may_have_another_value() {
    let function = "int f(unsigned char v) { return v > limit ? 1 : 2; }";
    let placed = "extern const int limit __attribute__((section(\".calib\")));";
    let defined = "const int limit = 300;";
    assert_eq!(impossible(&analyze(&format!("{defined} {function}"), &Options::new())), ["v > limit true"]);
    for declarations in [
        format!("{placed} {defined}"),
        format!("{defined} {placed}"),
        format!("#pragma clang section rodata=\".calib\"\n{defined}"),
    ] {
        assert_eq!(impossible(&analyze(&format!("{declarations} {function}"), &Options::new())), [""; 0]);
    }
}

#[test]
fn a_volatile_read_of_a_constant_may_give_any_value() {
    let (_folder, file) =
        source("const int sum = 7; int f(void) { if (*(const volatile int *)&sum == 7) return 1; return 0; }");
    let analysis = file.parse().unwrap().functions()[0].analyze(&Options::new()).unwrap();
    assert_eq!(analysis.obligations().map(|it| it.status()).collect::<Vec<_>>(), [Status::Feasible; 2]);
}

#[test]
fn a_relational_goal_in_a_loop_keeps_its_test() {
    let code =
        "int f(unsigned char n, int on) { int sum = 0; for (int i = 0; i < n && on; i++) sum += 2; return sum; }";
    let (_folder, file) = source(code);
    let options = Options::new().criteria([Criterion::UniqueCause, Criterion::Ror]);
    let analysis = file.parse().unwrap().functions()[0].analyze(&options).unwrap();
    for obligation in analysis.obligations().filter(|it| it.status() == Status::Feasible) {
        assert!(!obligation.tests().is_empty(), "{}", obligation.id());
    }
}
