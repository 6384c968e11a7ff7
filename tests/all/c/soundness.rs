//! Corners of C in which a proof or an unmarked test would be easy to get wrong.

use mcdc::c::{Ending, SourceFile, TranslationUnit};
use mcdc::faults::{FaultClass, Faults};
use mcdc::{Criterion, Floats, Options};

use crate::c::{analyze, impossible, read, source};

const PRELUDE: &str = "#include <float.h>\n#include <math.h>\n\
    int g; _Atomic int flag; _Atomic(int) other; extern int same __attribute__((alias(\"g\")));\n\
    extern int named __asm__(\"g\"); static void weak(void) __attribute__((weakref(\"nowhere\")));\n";

fn unit_of(bodies: &[&str]) -> TranslationUnit {
    let functions = bodies.iter().enumerate().map(|(number, body)| format!("int f{number}(int a) {{ {body} }}\n"));
    read(&(PRELUDE.to_owned() + &functions.collect::<String>()))
}

fn verdicts(unit: &TranslationUnit) -> Vec<Vec<String>> {
    assert_eq!(unit.skipped(), []);
    unit.functions().iter().map(|it| impossible(&it.analyze(&Options::new()).unwrap())).collect()
}

/// A real run can make the condition true.
fn assert_may_hold(cases: &[(&str, &str)]) {
    let bodies: Vec<String> = cases.iter().map(|(code, test)| format!("{code} return {test} ? 1 : 2;")).collect();
    let found = verdicts(&unit_of(&bodies.iter().map(String::as_str).collect::<Vec<_>>()));
    for ((code, test), found) in cases.iter().zip(found) {
        assert!(!found.contains(&format!("{test} true")), "{code}");
    }
}

fn compiled_with(flag: &str, code: &str) -> Result<TranslationUnit, mcdc::Error> {
    let (folder, _) = source(code);
    let entry = format!(r#"[{{"directory": ".", "file": "code.c", "command": "cc {flag} -c code.c"}}]"#);
    SourceFile::from_compile_commands(folder.path().join("compile_commands.json"), &entry)?[0].parse()
}

#[test]
fn a_jump_into_a_loop_that_never_repeats_gets_out_again() {
    assert_may_hold(&[
        ("int x = 0; if (a) goto in; while (0) { in: x = 1; }", "x == 1"),
        ("int x = 0; if (a) goto in; while (0) { in: x = 1; continue; }", "x == 1"),
        ("int x = 0; switch (a) { case 0: while (0) { case 1: x = 1; } }", "x == 1"),
        ("int x = 0; goto in; for (; 0; x = 7) { in: x = 1; }", "x == 7"),
    ]);
}

#[test]
fn storage_stays_volatile_when_a_cast_hides_that() {
    let code = "struct s { int v[4]; }; static volatile struct s o; struct s *p = (struct s *)&o;";
    assert_may_hold(&[
        (code, "p->v[1] != p->v[1]"),
        (code, "(p->v + 1)[0] != (p->v + 1)[0]"),
        (code, "(a ? p->v : &g)[0] != (a ? p->v : &g)[0]"),
    ]);
}

#[test]
fn a_statement_expression_runs_before_or_after_its_neighbours() {
    assert_may_hold(&[
        ("g = 0; int r = (g ? 1 : 0) + ({ g = 1; 0; });", "r == 1"),
        ("int x = 0; int r = ({ x = 1; 0; }) + x;", "r == 0"),
        ("int x = 0; ({ x = 1; 0; }) + ({ x = 2; 0; });", "x == 1"),
    ]);
}

#[test]
fn only_inputs_can_be_taken_to_be_finite() {
    assert_may_hold(&[
        ("double d = INFINITY; if (a > 0) d = 1;", "d > DBL_MAX"),
        ("double d = NAN;", "d != d"),
        ("double d = sqrt(a);", "d != d"),
        ("union { int i; float f; } u; u.i = a;", "u.f != u.f"),
        ("volatile double z = 0; double d = z / z;", "d != d"),
        ("float d = 2; for (int i = 0; i < 200; i++) d *= 2;", "d > FLT_MAX"),
    ]);
    let (_folder, mixed) = source("double h(void); int f(double x) { double d = h(); return d != d || x != x; }");
    assert_eq!(verdicts(&mixed.floats(Floats::Finite).parse().unwrap()), [["x != x true"]]);
}

#[test]
fn initialisers_run_in_any_order_or_not_at_all() {
    assert_may_hold(&[
        ("int x = 0; int v[1] = { [0] = x++, [0] = 5 };", "x == 0"),
        ("int v[1] = { [0] = 1 / a, [0] = 5 };", "a == 0"),
    ]);
    let unit = unit_of(&[
        "int x = 0; struct { int p, q; } s = { .q = (x = 1), .p = x == 0 ? 1 : 0 }; return s.p;",
        "int x = 0; int v[2] = { x ? 2 : 3, x = 1 }; return v[0];",
    ]);
    assert_eq!(verdicts(&unit), [[""; 0]; 2]);
}

#[test]
fn a_system_header_may_use_the_names_of_builtins() {
    let code = "#include \"vendor.h\"\n\
        int f(int a) { if (a) trap(); return a ? 1 : expect(a, 0) ? 2 : 3; }\n\
        int k(int a) { if (a) __builtin_trap(); return a ? 1 : 2; }";
    let (folder, source) = source(code);
    let header = "#pragma GCC system_header\nvoid trap(void); long expect(long, long);\n";
    std::fs::write(folder.path().join("vendor.h"), header).unwrap();
    assert_eq!(verdicts(&source.parse().unwrap()), [&[][..], &["a true"]]);
}

#[test]
fn the_linker_and_other_threads_can_change_a_global() {
    assert_may_hold(&[
        ("g = 0; same = 1;", "g == 1"),
        ("g = 0; named = 1;", "g == 1"),
        ("", "weak == 0"),
        ("g = 0; while (!flag) {}", "g == 1"),
        ("g = 0; a = other;", "g == 1"),
        ("g = 0; flag = 1;", "g == 1"),
    ]);
    assert_eq!(verdicts(&unit_of(&["g = 0; for (;;) { if (g) return 1; a = flag; }"])), [[""; 0]]);
}

#[test]
fn types_and_scopes_are_those_of_c() {
    assert_may_hold(&[
        ("char s[] = { (\"abc\") };", "sizeof s == 4u * !a"),
        ("enum { K = 1 }; if (sizeof(enum { K = 2 })) {}", "K == (a & 1)"),
        ("enum { K = 1 }; switch (sizeof(enum { K = 2 })) {}", "K == (a & 1)"),
        ("", "sizeof u'a' == 2 + !a"),
        ("", "__builtin_expect(a < 9, 1) - 2u < 0"),
        ("typedef __attribute__((packed)) enum { A } T; T t = a;", "t > 255"),
        ("enum { A = 1, B = 0xffffffff };", "A - 2 > 0 * a"),
        ("struct { unsigned b : 3; } s; s.b = a;", "s.b++ - 8 > 0"),
        ("struct { unsigned b : 3; } s; s.b = a;", "({ s.b; }) - 8 > 0"),
        (
            "struct s { char x; }; { struct s; struct s *p; struct s { int x; } v = { a }; p = &v; a = p->x; }",
            "a > 300",
        ),
        ("typedef char __attribute__((hardbool)) H; H h = a; a -= h;", "a == 1"),
        ("typedef int I; struct { __attribute__((mode(DI))) const I x; } v = { 1L << 40 };", "v.x > 5000000000L"),
        ("int x = 0; switch (a) { case 0 ?: 2: break; default: x = a; }", "x == 1"),
        ("enum { A __attribute__((packed)) } e = a;", "e > 255"),
        ("enum { A } [[gnu::packed]] e = a;", "e > 255"),
        ("struct p { int x, y; } v[sizeof(struct p)] = { { 1, 2 } }; v[3].x = 1;", "a == 1"),
        ("struct { int start[0]; int x; } s; s.x = 0; s.start[0] = 1;", "s.x == 1"),
        ("struct h { int n, d[]; } *p = (void *)&g; p[1].n = 0; p->d[0] = 1;", "p[1].n == 1"),
        ("int x = 0; { __label__ x; x = 1; goto x; x:; }", "x == 1"),
        ("", "sizeof *(a ? (void *)(long)a : (int *)8) == (a & 1)"),
    ]);
}

#[test]
fn what_is_not_followed_is_skipped_with_its_cause() {
    let cases = [
        ("if (a) goto end; { __label__ end; goto end; end:; } return 0; end: return 1;", "two labels"),
        ("int v[2][a], i = 0; (void)sizeof(v[i++]); return i;", "`sizeof` may evaluate"),
        ("int v[2][a], i = 0; __typeof__(v[i++]) z; return i;", "`typeof` may evaluate"),
        ("__typeof__(int[a++]) z; return a;", "`typeof` may evaluate"),
        ("struct s { int v[4]; }; return __builtin_offsetof(struct s, v[a++]);", "`offsetof`"),
        ("int v[a > 0 && a < 9 ? a : 1]; return 0;", "a decision in the size"),
        ("for (; a; ({ if (g) goto in; })) { in: a--; } return 0;", "out of the head of a loop"),
        ("do { while (({ if (g) break; a; })) {} } while (0); return 0;", "out of the head of a loop"),
        ("switch (a) { case 0: if (g) in: case 1: a++; a--; } return a;", "the whole body"),
        ("return _Generic(\"\", default: a && g);", "inside `_Generic`"),
        ("for (;;) { _Generic(\"\", default: ({ break; })); } return a;", "inside `_Generic`"),
        ("return __builtin_choose_expr(__builtin_constant_p(a), a ? 1 : 2, 3);", "inside `__builtin_choose_expr`"),
        ("return __builtin_expect(a, a && g);", "the second argument of `__builtin_expect`"),
        ("__asm__(\"\" : : \"r\"(a || g)); return 0;", "inside `__asm__`"),
        ("__real__(a) = 1; return a;", "not understood"),
        ("\n#pragma omp parallel private(a)\n a = 1; return a;", "OpenMP"),
        ("return sizeof(int[a > 0 ? a : 1]);", "a decision in the size"),
    ];
    let unit = unit_of(&cases.map(|(code, _)| code));
    assert_eq!(unit.skipped().len(), cases.len());
    for (skipped, (_, cause)) in unit.skipped().iter().zip(cases) {
        assert!(skipped.reason().contains(cause), "{skipped}");
    }
    let unit =
        read("void f(int a, int v[a ? a : 1]) {} void k(int n, int v[n]) { int w[n]; char c[sizeof w[0] ? 1 : 2]; }");
    assert_eq!((unit.skipped().len(), unit.functions()[0].name()), (1, "k"));
    assert_eq!(unit.functions()[0].undeclared().len(), 0);
}

#[test]
fn flags_that_change_the_meaning_are_honoured_or_refused() {
    let overflows = "int f(int a) { return a > 0 && a + 1 < 0; } int k(int a) { return a < 0 && -a < 0; }";
    for (flag, code) in [
        ("-fwrapv", overflows),
        ("-fno-strict-overflow", overflows),
        ("-Xclang -fwrapv -Xclang -fno-pch-timestamp", overflows),
        ("-fno-delete-null-pointer-checks", "int f(int *p) { int x = *p; return p ? 0 : x; }"),
        ("-fsingle-precision-constant", "int f(int a) { return a == 1 && 0.1 * a == 0.1f; }"),
        ("-fno-signed-char", "int f(char c) { return c > 200 ? 1 : 2; }"),
        ("-Xpreprocessor -D -Xpreprocessor char=int", "int f(char c) { return c > 300 ? 1 : 2; }"),
        ("-Wp,-DWIDE", "#ifdef WIDE\n#define char int\n#endif\nint f(char c) { return c > 300 ? 1 : 2; }"),
    ] {
        let found = |flag: &str| verdicts(&compiled_with(&format!("-fsigned-char {flag}"), code).unwrap());
        assert!(found("").iter().all(|it| !it.is_empty()), "{code}");
        assert_eq!(found(flag).concat(), [""; 0], "{flag}");
    }
    for flag in [
        "@flags.rsp",
        "-fexec-charset=IBM1047",
        "-Xclang -fnative-half-type",
        "-x c++",
        "--driver-mode=g++",
        "-include-pch",
    ] {
        assert!(compiled_with(flag, overflows).unwrap_err().to_string().contains(flag));
    }
}

#[test]
fn a_call_that_goes_on_to_something_undefined_is_a_defect_and_no_proof() {
    for code in [
        "void f(void (*k)(void)) { if (!k) {} k(); }",
        "void f(void (*k)(void)) { if (!k) {} (*k)(); }",
        "void f(int a) { int v[2]; if (a) v[5] = 2; }",
    ] {
        let analysis = analyze(code, &Options::new());
        let confirmed = analysis.obligations().filter(|it| it.is_confirmed()).count();
        assert_eq!((confirmed, analysis.defects().len(), impossible(&analysis).len()), (1, 1, 0), "{code}");
    }
}

#[test]
fn some_builtins_evaluate_nothing() {
    assert_may_hold(&[
        ("int x = 0; __builtin_classify_type(x++);", "x == 0"),
        ("int x = 0; __builtin_assume(x++ == 0);", "x == 0"),
        ("int x = 0; __builtin_dynamic_object_size(&g + x++, 0);", "x == 0"),
        ("int x = 0; alignof(x++);", "x == 0"),
    ]);
    assert_eq!(verdicts(&unit_of(&["return _Generic(a ? 1 : 2, int: a) ? 1 : 2;"])), [[""; 0]]);
}

#[test]
fn declarations_say_no_more_than_they_do() {
    for code in [
        "int f(void) { auto x = 1.5; return x > 1 ? 1 : 2; }",
        "int f(int x) { for (auto x = 1;;) break; return x ? 1 : 2; }",
        "const int k; __typeof_unqual__(k) g; void h(void); int f(int a) { g = 0; h(); return g ? 1 : 2; }",
        "__attribute__((aligned(sizeof(const int)))) void h(int *); int f(void) { int x = 0; h(&x); return x ? 1 : 2; }",
        "int g;\n#pragma weak other = g\nextern int other; int f(void) { g = 0; other = 1; return g ? 1 : 2; }",
        "int g;\n#pragma redefine_extname o g\nextern int o; int f(void) { g = 0; o = 1; return g ? 1 : 2; }",
        "const int k __attribute__((section(\".tuned\"))) = 5; int f(int a) { return a > 9 && a < k; }",
        "extern int v[5]; int v[] = { 1, 2 }; int f(unsigned a) { return a > 8 && a < sizeof v; }",
        "int f(void) { int mark(void) __attribute__((returns_twice)), x = 0; mark(); if (x) return 1; x = 1; back(); }",
        "__IO int g; int f(void) { return g && !g; }",
        "#pragma STDC FENV_ACCESS ON\nint f(void) { double x = 1; return x + 1e-30 > x ? 1 : 2; }",
        "#pragma GCC optimize(\"O2,fast-math\")\nint f(void) { double x = 1; return x + 1e30 - 1e30 ? 1 : 2; }",
        "__attribute__((target(\"fma\"))) int f(void) { double x = 0.1; return x * 10 - 1 ? 1 : 2; }",
        "#pragma GCC target(\"fma\")\nint f(void) { double x = 0.1; return x * 10 - 1 ? 1 : 2; }",
        "#define __FP_FAST_FMA 1\nint f(void) { double x = 0.1; return x * 10 - 1 ? 1 : 2; }",
    ] {
        assert_eq!(verdicts(&read(code)), [[""; 0]], "{code}");
    }
    for code in ["#pragma GCC optimize(\"wrapv\")\nint g;", "__attribute__((optimize(\"-fwrapv\"))) int f(void);"] {
        assert!(source(code).1.parse().unwrap_err().to_string().contains("`-fwrapv` changes"), "{code}");
    }
}

#[test]
fn the_keywords_of_c23_are_known() {
    let code = "static_assert(1); constexpr int top = 4;\n\
        int f(bool b, int, int *p) { return b == true + 1 || (p == nullptr && p) || (b > top); }";
    let unit = compiled_with("-U__STDC_VERSION__ -D__STDC_VERSION__=202311L", code).unwrap();
    assert_eq!(verdicts(&unit), [["b == true + 1 true", "p == nullptr true", "p true", "b > top true"]]);
    assert_eq!(unit.functions()[0].parameters().len(), 3);
}

#[test]
fn a_test_that_leaves_an_array_is_marked() {
    for code in [
        "int f(int a) { int v[4]; v[a] = 1; return a > 3 ? 1 : 2; }",
        "int v[4][2]; int f(int a) { v[a][1] = 1; return a > 3 ? 1 : 2; }",
        "int f(int a) { char v[a]; return a < 1 ? 1 : 2; }",
    ] {
        let analysis = analyze(code, &Options::new());
        let is_marked = |at: usize| analysis.tests()[analysis.obligations().nth(at).unwrap().tests()[0]].is_marked();
        assert_eq!([0, 1].map(is_marked), [true, false], "{code}");
    }
}

#[test]
fn the_same_text_under_other_types_is_another_function() {
    let (_folder, source) = source("typedef T t; int f(t c) { return c > 300 ? 1 : 2; }");
    let [narrow, same, wide] =
        ["T=char", "T=char", "T=int"].map(|it| source.clone().define(it).parse().unwrap().functions()[0].clone());
    assert!(narrow.is_same(&same) && !narrow.is_same(&wide));
}

#[test]
fn another_compilers_types_are_not_guessed() {
    let (folder, source) = source("int f(char c) { return c > 200 ? 1 : 2; }");
    let entry = r#"[{"directory": ".", "file": "code.c", "command": "iccarm code.c"}]"#;
    let listed = SourceFile::from_compile_commands(folder.path().join("compile_commands.json"), entry).unwrap();
    assert!(listed[0].parse().unwrap_err().to_string().contains("`iccarm`"));
    assert!(listed[0].clone().compiler(None).parse().unwrap().fallback().unwrap().ends_with("lp64"));
    assert!(source.define("__CHAR_BIT__=16").parse().unwrap_err().to_string().contains("widths"));
}

#[test]
fn no_function_is_lost_in_another() {
    let unit = read("int (*f(int a))[2] { return a ? 0 : 0; } int k(int a) { return a && 1; }");
    assert_eq!(unit.functions().iter().map(|it| it.name()).collect::<Vec<_>>(), ["f", "k"]);
}

#[test]
fn the_sign_of_a_zero_can_be_seen() {
    let options = Options::new().criteria([Criterion::Observable]);
    assert_eq!(impossible(&analyze("double f(int a) { return a ? 0.0 : -0.0; }", &options)), [""; 0]);
}

#[test]
fn a_mutant_keeps_the_brackets_of_its_operands() {
    let macros = "#define ID(v) v\n#define ONE a == 1\n#define ODD (a & 1)\n#define TWO 1 << 1\n";
    for (decision, class, mutant) in [
        ("(a+=1) && (a, b)", FaultClass::Logical, "(a+=1) || (a, b)"),
        ("ID(a) > 1 && b", FaultClass::Logical, "a > 1 || b"),
        ("ONE && b", FaultClass::Negation, "!(ONE) && b"),
        ("ODD && b", FaultClass::Negation, "!ODD && b"),
        ("a < TWO && b", FaultClass::OffByOne, "a < (TWO) + 1 && b"),
    ] {
        let unit = read(&format!("{macros}int f(int a, int b) {{ return {decision}; }}"));
        let mutation = unit.functions()[0].mutate(&Faults::new().classes([class]), &Options::new()).unwrap();
        assert_eq!(mutation.mutants().next().unwrap().text(), mutant);
    }
}

#[test]
fn a_test_that_leaves_from_within_a_condition_is_marked() {
    for decision in ["a && ({ if (!g) return 7; b; })", "({ if (!g) goto out; b; }) || a", "a || (g ? b : (stop(), b))"]
    {
        let code =
            format!("int g; _Noreturn void stop(void); int f(int a, int b) {{ return {decision}; out: return 7; }}");
        let analysis = analyze(&code, &Options::new());
        let outer = analysis.decisions().iter().find(|it| it.conditions().len() == 2).unwrap();
        let tests: Vec<_> = outer.obligations().iter().map(|it| &analysis.tests()[it.tests()[0]]).collect();
        for test in tests.iter().filter(|test| !test.is_marked()) {
            assert!(test.ending() == Ending::Returns && test.result() != Some(7.into()), "{decision}");
        }
        assert!(tests.iter().any(|test| !test.is_marked()) || decision.starts_with('('), "{decision}");
    }
}
