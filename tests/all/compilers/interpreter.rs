//! Small cases for the interpreter: each fault is found, what is not modelled is named, and the rest agrees with the
//! compilers. The cases of a table share one driver, which must pass.

use serde_json::Value;

use super::drivers::SANITIZERS;
use super::probes::each;
use super::{Bench, Family, MCDC};

const PRELUDE: &str = r#"
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct row { int cells[3]; int after; };
struct __attribute__((packed)) frame { char tag; int words[2][2]; };
union bits { float real; unsigned whole; _Bool truth; };
static int *const literal = (int[]){1, 2};
static int early;
static struct flags { unsigned low : 4; const unsigned fixed : 4, more : 2; unsigned wide : 9; } flags = {1, 15, 3, 511};
void refresh(struct flags *);
__attribute__((constructor)) static void start(void) { early = 5; }
static struct row make(int n) { struct row it = {{n}, 0}; return it; }
static int *local(void) { int it = 1, *volatile p = &it; return p; }
static int wide(long long n) { return n; }
static int sized(int n, int a[n]) { return 1; }
static int deep(int n) { volatile char room[250000]; room[0] = 1; return n ? deep(n - 1) + room[0] : 0; }
static int sum(int n, ...) { va_list l; va_start(l, n); n += va_arg(l, int); va_end(l); return n; }
static int nothing(void) {}
__attribute__((returns_nonnull)) static int *never_null(int *p) { return p; }
_Noreturn static void comes_back(void) {}
_Noreturn void halt(void);
"#;

/// Each body is run when `n` is 7. It gives the report of each.
fn reports(bodies: &[&str]) -> Option<Vec<Value>> {
    let mut code = PRELUDE.to_owned();
    for (at, body) in bodies.iter().enumerate() {
        code += &format!("int f{at}(int n, int *restrict r, int *q) {{ if (n == 7) {{ {body} }} return 0; }}\n");
    }
    let names: Vec<String> = (0..bodies.len()).map(|at| format!("f{at}")).collect();
    let mut report = Vec::new();
    for (family, flags) in [(Family::Gcc, &["-O2"][..]), (Family::Clang, &SANITIZERS)] {
        let bench = Bench::new(family, "differential")?;
        bench.write("code.c", &code);
        let options = ["-f", "code.c", "--cc", &bench.compiler, "--effort", "0.1", "--function", &names.join(",")];
        bench.run(MCDC, &[&["export", "--to", "c", "-o", "driver.c"], &options[..]].concat());
        let sources =
            if bench.read("driver.c").contains("Link it with") { &["driver.c", "code.c"][..] } else { &["driver.c"] };
        bench.run(&bench.compiler, &[&["-w", "-o", "test"], sources, flags, &["-lm"]].concat());
        bench.run(bench.folder.path().join("test").to_str().unwrap(), &[]);
        if family == Family::Clang {
            report = bench.run(MCDC, &[&["analyze", "--format", "json"], &options[..]].concat());
        }
    }
    Some(each(&serde_json::from_slice(&report).unwrap(), "programs").to_vec())
}

/// What keeps the body from being confirmed, if anything does. To skip it is always confirmed.
fn obstacle(report: &Value) -> Option<&str> {
    let [runs, skips] = each(&report["decisions"][0], "obligations") else { panic!("{report}") };
    assert_eq!(skips["confirmed"], true, "{report}");
    runs["obstacle"]["text"].as_str()
}

#[test]
fn a_fault_is_a_defect_and_confirms_nothing() {
    let cases = [
        ("null-access", "int *p = 0; return *p;"),
        ("null-access", "char a[2], *p = 0; memcpy(a, p, n - 7);"),
        ("null-access", "int (*p)(void) = 0; return p();"),
        ("overflow", "return INT_MAX - 6 + n;"),
        ("overflow", "return INT_MIN / (n - 8);"),
        ("overflow", "return n << 29;"),
        ("overflow", "return abs(INT_MIN + (n - 7));"),
        ("division-by-zero", "return 1 % (n - 7);"),
        ("failed-assertion", "assert(n != 7);"),
        ("out-of-bounds", "int a[7] = {0}; return a[n];"),
        ("out-of-bounds", "struct row it = {0}; int *p = it.cells; return p[3];"),
        ("out-of-bounds", "int a[2][2] = {0}; return *(a[1] - 1);"),
        ("out-of-bounds", "char a[2], *p = a; return p + n != 0;"),
        ("out-of-bounds", "char a[2] = \"ab\"; return strlen(a);"),
        ("undefined", "return 1u << (n + 25);"),
        ("undefined", "return -n << 1;"),
        ("undefined", "return (int)(n * 1e10);"),
        ("undefined", "int x; return x;"),
        ("undefined", "struct row it; it.after = 1; return it.cells[0];"),
        ("undefined", "return nothing() + 1;"),
        ("undefined", "union bits it = {.whole = 2}; return it.truth;"),
        ("undefined", "int a[2] = {0}; return *(int *)((char *)a + 1);"),
        ("undefined", "char a[9] = \"abc\"; memcpy(a, a + 1, 2);"),
        ("undefined", "char a[9] = \"abc\"; strcpy(a + 3, a);"),
        ("undefined", "char a[9] = \"abc\"; strncpy(a, a + 3, 4);"),
        ("undefined", "int a[9] = {0}; *(struct row *)(a + 1) = *(struct row *)a;"),
        ("undefined", "return *local();"),
        ("undefined", "int *p; { int x = 1; p = &x; } return *p;"),
        ("undefined", "int *p = ({ int x = 1; &x; }); return *p;"),
        ("undefined", "int *p; do p = (int[]){1}; while (0); return *p;"),
        ("undefined", "int *p = q; if (n) p = (int[]){1}; return *p;"),
        ("undefined", "int *p = make(n).cells; return *p;"),
        ("undefined", "int x; free(&x);"),
        ("undefined", "const int c = 1; *(int *)&c = 2;"),
        ("undefined", "char *p = \"a\"; *p = 0;"),
        ("undefined", "return ((int (*)(long))wide)(1);"),
        ("undefined", "int a[n - 7]; return 1;"),
        ("undefined", "int (*p)[n - 7] = 0; return 1;"),
        ("undefined", "return sized(n - 7, q);"),
        ("undefined", "never_null(0);"),
        ("undefined", "comes_back();"),
        ("undefined", "return __builtin_clz(n - 7);"),
        ("undefined", "__builtin_unreachable();"),
    ];
    let Some(reports) = reports(&cases.map(|it| it.1)) else { return };
    assert_eq!(reports.len(), cases.len());
    for ((kind, body), report) in cases.iter().zip(&reports) {
        let is_found = each(report, "defects").iter().any(|it| it["kind"] == *kind);
        assert!(is_found && obstacle(report).is_some(), "{body}: {} {:?}", report["defects"], obstacle(report));
    }
}

#[test]
fn what_is_not_modelled_is_named_and_is_no_defect() {
    let cases = [
        ("assembly", "__asm__(\"pause\");"),
        ("assembly", "__asm__(\"\" : \"+r\"(n));"),
        ("returns twice", "jmp_buf b; setjmp(b);"),
        ("not modelled", "long double x = n; return x;"),
        ("computed `goto`", "void *p = q; goto *p; end: p = &&end;"),
        ("numeric value of an address", "int x; return (long)&x >> 12;"),
        ("numeric value of an address", "int a[2], b[2]; return a + 2 == b;"),
        ("different objects", "int a, b; return &a < &b;"),
        ("may be misaligned", "return *(const int *)\"abcd\";"),
        ("fixed address", "return *(volatile int *)0xE000E010;"),
        ("variable arguments", "int x; sscanf(\"1\", \"%d\", &x); return x;"),
        ("does not return", "exit(1);"),
        ("does not return", "void (*p)(void) = halt; p();"),
        ("does not end", "for (;;) continue;"),
        ("does not end", "for (unsigned long long x = 1; x; x *= 6364136223846793005u) continue;"),
        ("of the library's", "errno = 0; return (log(n - 8) > 0) + errno;"),
        ("the middle", "char *p = (char *)r; p[-8] = 0; free(p - 8);"),
        ("too large", "struct { char a[0x7fffff00], b; } *p; char c[999]; p = (void *)(c + 900); return *&p->b;"),
        ("too large", "return deep(60);"),
    ];
    let Some(reports) = reports(&cases.map(|it| it.1)) else { return };
    assert_eq!(reports.len(), cases.len());
    for ((cause, body), report) in cases.iter().zip(&reports) {
        let is_named = obstacle(report).is_some_and(|it| it.contains(cause));
        assert!(is_named && each(report, "defects").is_empty(), "{body}: {} {:?}", report["defects"], obstacle(report));
    }
}

#[test]
fn what_is_modelled_agrees_with_the_compilers() {
    let bodies = [
        "return early + 1;",
        "return ++literal[1];",
        "return literal[1];",
        "struct frame it = {1, {{2, 3}, {4, 5}}}; return it.words[1][n - 6];",
        "union bits it; it.real = 0.0f / 0.0f; return it.whole;",
        "return signbit(0.0 / (n - 7));",
        "*r = 1; *q = 2; if (*r == 2) return 1;",
        "struct row it = ({ struct row own = make(n); own; }); return it.cells[0] + make(2).cells[0];",
        "again: { const int a[1] = {n}; q = 0; } const int b[1] = {n}; if (n++ < 9) goto again; return b[0];",
        "__asm__ volatile(\"\" ::: \"memory\"); __asm__(\"nop\"); __sync_synchronize(); return 1;",
        "char *p = __builtin_alloca(n); p[6] = 3; return p[6];",
        "return sum(1, n);",
        "if (flags.fixed == 0 && flags.more == 0) return 1; return 2;",
        "struct flags own = {1, 15, 3, 511}; refresh(&own); if (own.fixed == 0 && own.more == 0) return 1; return 2;",
        "return ntohl(n) + htons(n);",
        "static const size_t offsets[] = {(size_t)&((struct row *)0)->after}; return offsets[0];",
        "_Alignas(4) char a[4] = {1}; static char b[8] __attribute__((aligned(8))); return *(int *)a + *(long *)b;",
        "double s, c; sincos(n, &s, &c); return exp10(n) > 1 ? lgamma(n) > 1 : lrint(2.5);",
        "return pow(2, n) + (cbrt(n + 20) > 2.9) + (log1p(n) > 2) + (erf(n) > 0.5);",
        "return q == (int *)-1 || (long)&n == LONG_MIN;",
        "return __builtin_ffs(n * 8) + 10 * __builtin_parity(n) + 100 * __builtin_ffsll(n - 7);",
        "signed char c = 127; int old = __atomic_fetch_add(&c, n, 0); return old * 1000 + __sync_sub_and_fetch(&c, 1);",
        "int x = 1, seen = 2; int is_done = __atomic_compare_exchange_n(&x, &seen, n, 0, 5, 5); return is_done * 10 + seen;",
        "int x = 1; int old = __sync_val_compare_and_swap(&x, 1, n); return old * 100 + x * 10 + __sync_bool_compare_and_swap(&x, 1, 2);",
        "atomic_int x; int seen = n; atomic_store(&x, n); atomic_compare_exchange_strong(&x, &seen, 3); return atomic_exchange(&x, 4) * 10 + seen;",
        "atomic_uint x = 1; atomic_fetch_or(&x, 4); return atomic_load(&x);",
        "char a[9] = \"ab\"; strncat(a, \"cde\", 2); strncpy(a + 5, a, 3); return strlen(a) * 1000 + a[7];",
        "return strspn(\"aab\", \"a\") + 10 * strcspn(\"abc\", \"c\") + 100 * *strrchr(\"abc\", 'b') + !strstr(\"ab\", \"ba\");",
        "if (errno == EINTR) return 1; return errno;",
        "char *end; errno = 0; strtol(\"1\", &end, 10); if (errno == ERANGE && getchar() && !errno) return 1;",
        "errno = 3; return sqrt(4.0) + errno;",
        "return toupper('a' + n) + !isxdigit('g');",
        "return lround(n / 2.0) + 10 * (int)rint(2.5) + 100 * (int)fmod(-n, 4);",
    ];
    let Some(reports) = reports(&bodies) else { return };
    assert_eq!(reports.len(), bodies.len());
    for (body, report) in bodies.iter().zip(&reports) {
        assert_eq!(obstacle(report), None, "{body}");
        let mut obligations = each(report, "decisions").iter().flat_map(|it| each(it, "obligations"));
        assert!(!body.contains("errno") || obligations.all(|it| it["confirmed"] == true), "{body}");
    }
}

/// Each initial value names the next variable, so to work them out from within each other would overflow the stack.
#[test]
fn a_long_chain_of_static_objects_is_followed() {
    let links: String =
        (1..5000).map(|at| format!("static const struct link l{at} = {{&l{}, {at}}};\n", at - 1)).collect();
    let code = format!(
        "struct link {{ const struct link *next; int key; }};\nstatic const struct link l0;\n{links}\
         int f(int n) {{ return l4999.next->key == n ? 1 : 0; }}\n"
    );
    let Some(bench) = Bench::new(Family::Clang, "differential") else { return };
    bench.write("code.c", &code);
    let driver = String::from_utf8(bench.run(MCDC, &["export", "--to", "c", "-f", "code.c"])).unwrap();
    assert!(driver.contains("MCDC_CHECK_INT(f(4998), 1);"), "{driver}");
}

/// The search goes for the very number at which an outcome changes, and there libraries differ.
#[test]
fn no_test_rests_on_the_last_place_of_a_function() {
    let Some(bench) = Bench::new(Family::Clang, "differential") else { return };
    let mut code = "#include <math.h>\n".to_owned();
    for name in ["log10", "cbrt", "sinh", "log1p", "acosh"] {
        for (ty, suffix) in [("double", ""), ("float", "f"), ("int", "")] {
            let returns: String = (2..6).map(|at| format!("if ({name}{suffix}(x) < {at}) return {at};\n")).collect();
            code += &format!("int {name}_of_{ty}({ty} x) {{\n{returns}return 0; }}\n");
        }
    }
    bench.write("code.c", &code);
    bench
        .run(MCDC, &["export", "--to", "c", "-f", "code.c", "-c", "ror,boundary", "--effort", "0.1", "-o", "driver.c"]);
    assert!(bench.read("driver.c").matches("MCDC_CHECK_INT(").count() > 60);
    bench.run(&bench.compiler, &["-o", "test", "driver.c", "code.c", "-lm"]);
    bench.run(bench.folder.path().join("test").to_str().unwrap(), &[]);
}
