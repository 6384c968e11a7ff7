//! Types and constants that take some working out: `typeof`, selections, modes, strings and the standard macros.

use mcdc::{Options, Status};

use crate::c::{built_with, impossible, tools};

fn compilers() -> impl Iterator<Item = String> {
    let found = [tools::find("MCDC_CC", "cc"), tools::find("MCDC_CLANG", "clang-22")];
    found.into_iter().flatten().map(|it| it.into_string().unwrap())
}

/// For each case, whether its condition is proved never to hold after its code. No proof may be withdrawn.
fn never_holds(compiler: &str, prelude: &str, cases: &[(&str, &str)]) -> Vec<bool> {
    let function = |(number, (code, test)): (usize, &(&str, &str))| {
        format!("int f{number}(int a, _Bool b, double d) {{ {code} return {test} ? 1 : 2; }}\n")
    };
    let functions: String = cases.iter().enumerate().map(function).collect();
    let unit = built_with(compiler, &format!("{prelude}\n{functions}"));
    let unit = unit.1.parse().unwrap();
    assert_eq!(unit.skipped(), [], "{compiler}");
    let judge = |(function, (_, test)): (&mcdc::c::Function, &(&str, &str))| {
        let analysis = function.analyze(&Options::new()).unwrap();
        let premises = analysis
            .obligations()
            .filter(|it| it.status() == Status::Infeasible)
            .flat_map(|it| it.reason().unwrap().premises());
        assert!(premises.map(|it| it.name()).all(|it| it != "unchecked-types"), "{compiler}: {test}");
        impossible(&analysis).contains(&format!("{test} true"))
    };
    unit.functions().iter().zip(cases).map(judge).collect()
}

fn assert_proved(prelude: &str, cases: &[(&str, &str)], expected: bool) {
    for compiler in compilers() {
        for (case, is_proved) in cases.iter().zip(never_holds(&compiler, prelude, cases)) {
            assert_eq!(is_proved, expected, "{compiler}: {case:?}");
        }
    }
}

#[test]
fn types_are_worked_out_from_expressions_and_attributes() {
    let prelude = "struct s { unsigned char c[3]; short h; }; typedef unsigned byte __attribute__((__mode__(__QI__)));";
    let cases = [
        ("struct s v; __typeof__(v.c[a]) x = a;", "x > 255"),
        ("__typeof__(unsigned short *) p = 0; __typeof__(*p) x = a;", "x < 0"),
        ("__typeof__(({ unsigned u = 1; u + a; })) x = a;", "x < 0"),
        ("byte x = a;", "x > 255"),
        ("enum { X = 1, LAST = 0xffffffffu }; if (a == X) return 0;", "a == X"),
        ("enum { X = 1, LAST = 0xffffffffu };", "(unsigned)a > LAST"),
        ("int n = _Generic(d, float: 0, double: 1, default: 0);", "b > n"),
        ("int n = _Generic((long)a, long long: 0, struct s *: 0, default: 1);", "b > n"),
        ("char c[2]; int n = _Generic(c, const char *: 0, signed char *: 0, char *: 1);", "b > n"),
        ("int n = __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(a), const int), 1, a++);", "b > n"),
    ];
    assert_proved(prelude, &cases, true);
}

#[test]
fn sizes_and_lengths_are_constants() {
    let prelude = "#include <stddef.h>\n#include <float.h>\nstruct s { char c; struct { short h[4]; }; char rest[]; };";
    let cases = [
        ("int n = b + 9;", "n > sizeof(struct s)"),
        ("int n = b + 5;", "n > offsetof(struct s, h[2])"),
        ("enum { N = sizeof(struct s) }; char v[N]; v[0] = a; int n = b + 9;", "n > sizeof v"),
        (r#"char t[] = "a\n" "\x41\0011"; int n = b + 5;"#, "n > sizeof t"),
        (r#"int n = b + 3;"#, r#"n > sizeof "abc""#),
        ("int n = b + 2;", "n > sizeof __func__"),
        ("int n = b + 3;", "n > sizeof (char[]){[3] = 1}"),
        ("int x = {3};", "x == 4"),
        ("const int n = 4; char v[n]; v[0] = a;", "b > 1"),
        ("if (d > DBL_EPSILON) return 0;", "d > 1"),
    ];
    assert_proved(prelude, &cases, true);
}

#[test]
fn the_standard_macros_have_types_that_the_compiler_confirms() {
    let prelude = ["assert", "ctype", "errno", "math", "stdarg"].map(|it| format!("#include <{it}.h>\n")).concat();
    let cases = [
        ("a = isnan(d) + isinf(d) + signbit(d) + fpclassify(d) + isnormal(d) + isunordered(d, 1.0);", "b > 1"),
        ("d = NAN + INFINITY + HUGE_VAL; errno = isdigit(a) + tolower(a); assert(d);", "b > 1"),
        ("va_list *list = 0, copy; va_copy(copy, *list); a = va_arg(copy, int); va_end(copy);", "b > 1"),
        ("if (isless(d, 1.0)) return 0;", "d < 0"),
        ("__atomic_store_n(&a, 1, __ATOMIC_RELAXED);", "__atomic_load_n(&b, __ATOMIC_ACQUIRE) > 1"),
    ];
    assert_proved(&prelude, &cases, true);
}

#[test]
fn what_a_compiler_may_skip_is_not_taken_to_run() {
    let cases = [
        ("int x = 0; a = __builtin_expect(a, x = 1);", "x == 0"),
        ("int x = 0; a = __builtin_expect(a, x = 1);", "x == 1"),
        ("int x = 0; a = __builtin_expect_with_probability(a, x = 1, 0.5);", "x == 0"),
        ("int x = 0; b = __builtin_expect(b, 1 / a);", "a == 0"),
        ("int x = 0; int v[] = {[0] = x = 1, [0] = 2};", "x == 0"),
        ("int x = 0; struct {} v = {x = 1};", "x == 0"),
        ("int x = 0; __typeof__(x++) y = _Generic(x++, int: 1, long: x++);", "x == 0"),
        ("int x = 0; __atomic_store_n(&x, 1, __ATOMIC_RELAXED);", "x == 1"),
    ];
    assert_proved("", &cases, false);
}
