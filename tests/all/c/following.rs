//! Proofs that follow callees, data, loops and callers. Each stands beside a near case that a real run can meet.

use mcdc::c::{SourceFile, TranslationUnit};
use mcdc::{Options, Status};

use crate::c::{impossible, read, source};

/// Whether a condition can be true after some code.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Truth {
    Never,
    Can,
}
use Truth::{Can, Never};

const PRELUDE: &str = "#include <setjmp.h>\n#include <stdlib.h>\n#include <string.h>\n\
    struct s { int x, y; unsigned f : 3; int v[2]; }; int g; static int hidden; static int exposed; int *leak = &exposed;\n\
    int h(void); void w(void *); void back(void) { hidden++; }\n";

fn proofs() -> Options {
    Options::new().proofs_only(true)
}

fn assert_truths(declarations: &str, cases: &[(&str, &str, Truth)]) {
    let function = |(number, (code, test, _)): (usize, &(&str, &str, Truth))| {
        format!("int f{number}(int a, unsigned u, int *p, struct s *q) {{ {code} return {test} ? 1 : 2; }}\n")
    };
    let functions: String = cases.iter().enumerate().map(function).collect();
    let unit = read(&format!("{PRELUDE}{declarations}\n{functions}"));
    let mut wrong = Vec::new();
    for (number, (code, test, expected)) in cases.iter().enumerate() {
        let function = unit.functions().iter().find(|it| it.name() == format!("f{number}")).expect(code);
        let found = impossible(&function.analyze(&proofs()).unwrap());
        if found.contains(&format!("{test} true")) != (*expected == Never) {
            wrong.push(format!("{code} {test}: expected {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_small_callee_is_inlined() {
    let callees = "static int clamp(int v) { return v < 0 ? 0 : v > 100 ? 100 : v; }\n\
        static int twice(int v) { return clamp(v) + clamp(v); }\n\
        static void get(int *out, int v) { if (v) *out = 3; else *out = 5; }\n\
        static struct s make(int v) { struct s r = { v & 1, 7 }; return r; }\n\
        static int first(struct s r) { r.y = 0; return r.x; }\n\
        static void check(int v) { if (!v) abort(); }\n\
        static int fetch(void) { return h(); }\n\
        static int count(void) { static int n; return n++; }\n\
        static int down(int n) { return n > 0 ? down(n - 1) + 1 : 0; }\n\
        static int again(int n) { int k = 0; top: k++; if (n-- > 0) goto top; return k; }\n\
        __attribute__((weak)) int hook(void) { return 0; }\n\
        int (__attribute__((weak)) inner)(void) { return 0; }\n\
        inline int either(void) { return 0; }\n\
        static int old(c) char c; { return c; }\n\
        static int device(void) { static volatile int r; r = 0; return r; }";
    assert_truths(
        callees,
        &[
            ("", "clamp(h()) > 100", Never),
            ("", "clamp(h()) > 99", Can),
            ("", "twice(a) == 7", Never),
            ("", "twice(a) == 8", Can),
            ("int k; get(&k, a);", "k == 4", Never),
            ("int k; get(&k, a);", "k == 5", Can),
            ("int k; get(&k, a); get(p, 0);", "k == 4", Never),
            ("g = 4; get(p, 0);", "g == 5", Can),
            ("struct s r = make(a);", "r.x + r.y > 8", Never),
            ("", "make(a).x > 1", Never),
            ("", "make(a).x > 0", Can),
            ("struct s r = { 1, 2 }; a = first(r);", "a + r.y != 3", Never),
            ("check(a);", "a == 0", Never),
            ("if (u) check(a);", "a == 0", Can),
            ("a = fetch(); int b = fetch();", "a != b", Can),
            ("a = count(); int b = count();", "a == b", Never),
            ("", "count() == 9", Can),
            ("", "down(a) == 9", Can),
            ("", "again(a) == 9", Can),
            ("", "hook() == 1", Can),
            ("", "inner() == 1", Can),
            ("", "either() == 1", Can),
            ("", "old(300) == 44", Can),
            ("", "device() == 1", Can),
        ],
    );
}

#[test]
fn a_call_changes_only_what_its_callee_may_write() {
    let long = "g += u; ".repeat(80);
    let callees = format!(
        "static int large(unsigned u) {{ {long} return u ? 1 : -1; }}\n\
        static void deep(int n) {{ if (n) deep(n - 1); else large(1); }}\n\
        static void through(int *p, unsigned u) {{ {long} *p = 1; }}\n\
        static void outside(unsigned u) {{ {long} h(); }}\n\
        static void indirect(void (*k)(void), unsigned u) {{ {long} k(); }}\n\
        _Atomic int flag; static void waits(unsigned u) {{ {long} while (!flag) {{}} }}\n\
        __attribute__((weak)) void hook(void) {{}}\n\
        static int unread; static int skipped(int n) {{ unread = 1; int v[n > 0 ? n : 1]; return 0; }}\n\
        static int twin; extern int other __attribute__((alias(\"twin\")));\n\
        static int double_; [[gnu::alias(\"double_\")]] extern int another;\n\
        static int in_assembly; void poke(void) {{ __asm__(\"\" : : \"r\"(&in_assembly)); }}"
    );
    assert_truths(
        &callees,
        &[
            ("", "large(u) > 1", Never),
            ("", "large(u) < 0", Can),
            ("*p = 0; hidden = 0; deep(a);", "hidden", Never),
            ("g = 0; deep(a);", "g", Can),
            ("*p = 0; deep(a);", "*p", Can),
            ("hidden = 0; through(p, u);", "hidden", Never),
            ("exposed = 0; through(p, u);", "exposed", Can),
            ("hidden = 0; outside(u);", "hidden", Can),
            ("hidden = 0; indirect(back, u);", "hidden", Can),
            ("hidden = 0; waits(u);", "hidden", Can),
            ("hidden = 0; hook();", "hidden", Can),
            ("unread = 0; skipped(a);", "unread", Can),
            ("hidden = 0; *p = 1;", "hidden", Never),
            ("hidden = 0; memcpy(p, q, u);", "hidden", Never),
            ("exposed = 0; memcpy(p, q, u);", "exposed", Can),
            ("twin = 0; *p = 1;", "twin", Can),
            ("double_ = 0; *p = 1;", "double_", Can),
            ("in_assembly = 0; *p = 1;", "in_assembly", Can),
            ("hidden = 0; while (a--) large(u);", "hidden", Never),
            ("g = 0; while (a--) large(u);", "g", Can),
            ("hidden = 0; while (a--) back();", "hidden == 50", Can),
        ],
    );
}

#[test]
fn an_inlined_call_runs_before_or_after_its_neighbours() {
    let callees = "static int set(void) { g = 1; return 0; } static int get(void) { return g; }\n\
        __attribute__((pure)) static int peek(void) { return g; }\n\
        static int check(int v) { if (!v) abort(); return 0; } static int sum(int x, int y) { return x + y; }";
    assert_truths(
        callees,
        &[
            ("g = 0; a = g + get();", "a", Never),
            ("g = 0; a = g + set();", "a == 1", Can),
            ("g = 0; a = set() + g;", "a == 0", Can),
            ("g = 0; a = get() + set();", "a == 1", Can),
            ("g = 0; a = sum(set(), get());", "a == 0", Can),
            ("g = 0; a = get() + !(g = 1);", "a == 1", Can),
            ("g = 0; a = peek() + !(g = 1);", "a == 1", Can),
            ("a = set() + (g = 2);", "g == 1", Can),
            ("char t[2] = \"a\"; a = strlen(t); int b = strlen(t) + (t[0] = 0);", "a != b", Can),
        ],
    );
    let unit = read(&format!("{PRELUDE}{callees} int f(int a) {{ return check(a) + (a == 0 ? h() : 1); }}"));
    assert_eq!(impossible(&unit.functions().last().unwrap().analyze(&proofs()).unwrap()), [""; 0]);
}

#[test]
fn constant_tables_are_read() {
    let long: Vec<String> = (0..200).map(|it| (it * 7 % 90 + 3).to_string()).collect();
    let tables = format!(
        "static const unsigned char small[4] = {{ 0, 2, 4, 8 }}; const short wide[200] = {{ {} }};\n\
        static const struct s rows[3] = {{ {{ 1, 2, 9 }}, [2] = {{ .y = 5, .v = {{ [1] = 6 }} }} }};\n\
        static const signed char text[6] = \"a\\xff\"; static const float gain[2] = {{ 0.5f, 2 }};\n\
        static const int grid[2][2] = {{ 1, 2, 3, 4 }}; static int writable[2] = {{ 1, 2 }};\n\
        __attribute__((weak)) const int weak[1] = {{ 1 }}; const int tuned[1] __attribute__((section(\".cal\"))) = {{ 1 }};\n\
        static const volatile int probed[1] = {{ 1 }}; extern const int elsewhere[1];\n\
        static const union {{ char c; int i; }} mixed = {{ .i = 256 }}; static int *const places[1] = {{ &g }};",
        long.join(", ")
    );
    assert_truths(
        &tables,
        &[
            ("", "small[0]", Never),
            ("", "small[u & 3] == 6", Never),
            ("", "small[u & 3] == 8", Can),
            ("", "small[a] > 8", Never),
            ("a = small[u];", "u > 3", Can),
            ("", "wide[u % 200] > 92", Never),
            ("", "wide[u % 200] == 92", Can),
            ("", "rows[u % 3].y == 1", Never),
            ("", "rows[u % 3].y == 0", Can),
            ("", "rows[0].f != 1", Never),
            ("struct s r = rows[2];", "r.v[1] != 6", Never),
            ("", "text[1] + text[5] != -1", Never),
            ("", "gain[u & 1] > 2", Never),
            ("", "grid[u & 1][a & 1] > 4", Never),
            ("", "grid[u & 1][a & 1] == 3", Can),
            ("const int *cell = &grid[0][0];", "cell[u & 3] == 4", Can),
            ("if (u > 1) return 0;", "grid[0][u] == 4", Never),
            ("", "writable[0] == 9", Can),
            ("", "weak[0] == 9", Can),
            ("", "tuned[0] == 9", Can),
            ("", "probed[0] == 9", Can),
            ("", "elsewhere[0] == 9", Can),
            ("", "mixed.i == 256", Can),
            ("", "places[0]", Can),
        ],
    );
}

#[test]
fn records_and_arrays_are_followed_as_wholes() {
    assert_truths(
        "static int m[2][2]; union word { unsigned w; unsigned char b[4]; };",
        &[
            ("struct s r = { 0 };", "r.v[1]", Never),
            ("struct s r = { .y = a };", "r.y != a", Never),
            ("struct s r = { .f = 9 };", "r.f == 1", Can),
            ("struct s r = { 0 }; w(&r);", "r.x", Can),
            ("struct s r = { (w(&r), 1) };", "r.y", Can),
            ("struct s r = { .x = r.y = 4 };", "r.y", Can),
            ("struct s r = { h() };", "r.y", Never),
            ("struct s r = { .x = (abort(), 0), .x = 1 };", "a", Can),
            ("union { char c; int i; } r = { 0 };", "r.i", Can),
            ("char t[4] = \"ab\";", "t[1] + t[3] != 'b'", Never),
            ("q->x = 0; struct s r = *q;", "r.x", Never),
            ("q->x = 0; struct s r = *q; q->x = 1;", "r.x == 0", Can),
            ("struct s r = { 1, 2 }; r = (struct s){ r.y, r.x };", "r.y != 1", Never),
            ("struct s r = { 0 }; *q = r; *p = 1;", "q->x", Can),
            ("volatile struct s o = { 0 }; struct s r = o;", "r.x", Can),
            ("struct s r; memset(&r, 0, sizeof r);", "r.f", Never),
            ("memset(q, 0xff, sizeof *q);", "q->y != -1", Never),
            ("struct s r = { 1, 1 }; memset(&r, 0, sizeof r.x);", "r.y", Can),
            ("int v[40]; memset(v, 0, sizeof v);", "v[39]", Never),
            ("int v[3] = { 1, 1, 1 }; memset(v, 0, 2 * sizeof *v);", "v[1] + v[2] != 1", Never),
            ("int v[3] = { 0 }; memset(v + 1, 1, 1);", "v[1]", Can),
            ("struct s r = { 0 }; memset(&r.x, 1, 2 * sizeof r.x);", "r.y", Can),
            ("struct s r; q->y = 4; memcpy(&r, q, sizeof r);", "r.y != 4", Never),
            ("int v[3] = { 1, 2, 3 }; memmove(v + 1, v, 2 * sizeof *v);", "v[2] == 2", Can),
            ("float x = 1; memcpy(&a, &x, sizeof a);", "a > 1", Can),
            ("m[0][1] = 0; m[1][1] = 1;", "m[0][1]", Never),
            ("m[1][0] = 0; m[0][a] = 1;", "m[1][0]", Can),
            ("m[1][0] = 0; m[0][2] = 1;", "m[1][0]", Can),
            ("p[1] = 0;", "*(p + 1)", Never),
            ("p[1] = 0; ((char *)p + 4)[0] = 1;", "p[1]", Can),
            ("int *r = p;", "r != p", Never),
            ("union word r; r.w = u & 0x00ffff00;", "r.b[0]", Never),
            ("union word r; r.w = u & 0x00ffff00;", "r.b[1]", Can),
            ("int v[2]; v[0] = 0; h(); *p = 1;", "v[0]", Never),
            ("int v[2]; w(v); v[0] = 0; h();", "v[0]", Can),
            ("struct s r; r.v[0] = 0; while (h()) r.v[a] = 1;", "r.v[0]", Can),
            ("struct s r; r.v[0] = 0; a = r.v[0] + ({ r.v[0] = 1; 0; });", "a", Can),
            ("a = strlen((char *)p) > 3;", "a + (strlen((char *)p) > 3) == 1", Never),
            ("a = strlen((char *)p) > 3; g = 0;", "a + (strlen((char *)p) > 3) == 1", Can),
        ],
    );
}

#[test]
fn short_loops_are_unrolled_and_others_have_intervals() {
    assert_truths(
        "static int find(const int *v) { for (int i = 0; i < 4; i++) if (v[i]) return i; return -1; }",
        &[
            ("int k = 0; for (int i = 0; i < 4; i++) k += 2;", "k != 8", Never),
            ("int k = 0; for (int i = 0; i < 4; i++) if (h()) k++;", "k > 4", Never),
            ("int k = 0; for (int i = 0; i < 4; i++) if (h()) k++;", "k == 2", Can),
            ("int k = 0; for (int i = 0; i < 4; i++) { if (p[i]) break; k++; }", "k == 1", Can),
            ("int k = 0; for (int i = 0; i < 3; i++) { if (p[i]) goto out; k++; } k = 9; out:;", "k == 3", Never),
            ("int k = 0; for (int i = 0; i < 3; i++) { if (p[i]) goto out; k++; } k = 9; out:;", "k == 2", Can),
            ("int k = 0; for (int i = 0; i < 3; i++) { if (h()) i--; k++; }", "k == 50", Can),
            ("", "find(p) > 3", Never),
            ("", "find(p) == 3", Can),
            ("int i; for (i = 0; i < 1000; i++) if (h()) break;", "i > 1000", Never),
            ("int i; for (i = 0; i < 1000; i++) if (h()) break;", "i == 1000", Can),
            ("int i = 0; while (i < a) i++;", "i < 0", Never),
            ("int i = 0; do h(); while (++i < 100);", "i != 100", Never),
            ("int i = 0; while (i != 100 && h()) i++;", "i > 100", Never),
            ("int i = 0; while (i != 101 && h()) i += 2;", "i > 102", Can),
            ("unsigned char i = 1; while (h()) i++;", "i == 0", Can),
            ("int best = 0; for (int i = 0; i < 99; i++) if (p[i]) best = i;", "best > 98", Never),
            ("int best = 0; for (int i = 0; i < 99; i++) if (p[i]) best = i;", "best == 98", Can),
            ("int k = 0; while (h()) k = (k + 1) % 6;", "k > 5", Never),
            ("int x = 0, y = 0, z = 0; while (h()) { x = y; y = z; z = 7; }", "x == 7", Can),
            ("g = 0; for (int i = 0; i < a; i++) if (g < 9) g++;", "g > 9", Never),
            ("g = 0; for (int i = 0; i < a; i++) if (g < 9) g++; else *p = 20;", "g > 9", Can),
            ("int k = 0; for (int i = 0; i < 50; i++) for (int j = i; j < 60; j++) k = j;", "k > 59", Never),
            ("int k = 0; while (h()) { in: if (k < 3) k++; } if (a--) { k = 9; goto in; }", "k == 9", Can),
            ("jmp_buf b; int i; for (i = 0; i < 2; i++) setjmp(b); if (a) { i = 7; longjmp(b, 1); }", "i == 8", Can),
            ("int k = 0; do k++; while ((char)0);", "k != 1", Never),
        ],
    );
}

fn impossible_in(unit: &TranslationUnit, name: &str) -> Vec<String> {
    let functions = TranslationUnit::functions_of(std::slice::from_ref(unit));
    impossible(&functions.iter().find(|it| it.name() == name).unwrap().analyze(&proofs()).unwrap())
}

#[test]
fn a_decision_in_a_loop_or_a_callee_is_one_site_of_its_own_function() {
    let unit = read(
        "static const int t[2] = { 0, 0 }; static int odd(int v) { if (v & 1) return 1; return 0; }\n\
        int f(void) { int n = 0; for (int i = 0; i < 3; i++) if (i == 0) n++; else if (i == 1) n--; else if (i == 2) n++;\n\
        return t[1] || odd(2) || n; }",
    );
    assert_eq!(unit.functions()[1].decisions().len(), 5);
    assert_eq!(
        impossible_in(&unit, "f"),
        ["i == 2 false", "t[1] true", "t[1] false", "odd(2) true", "odd(2) false", "n false"]
    );
    assert_eq!(impossible_in(&unit, "odd"), [""; 0]);
}

/// The reason for the first proof about the last function.
fn reason(source: SourceFile) -> String {
    let analysis = source.parse().unwrap().functions().last().unwrap().analyze(&proofs()).unwrap();
    analysis.obligations().find(|it| it.status() == Status::Infeasible).unwrap().reason().unwrap().text().to_owned()
}

#[test]
fn a_reason_cites_the_callee_or_the_table() {
    let prelude = "int g;\nstatic const int t[2] = { 1, 2 };\nstatic int low(int v) { return v & 7; }\nstatic void reset(void) { g = 0; }\n";
    for (body, expected) in [
        ("return low(a) > 7 ? 1 : 2;", "for any value of `a` (i32), given the body of `low` at line 3"),
        ("int k = t[0] + 1; return k > 2 ? 1 : 2;", "it is constant, given the values of `t` at line 2"),
        ("reset(); return g ? 1 : 2;", "given the body of `reset` at line 4"),
        ("return t[a] > 2 ? 1 : 2;", "given the values of `t` at line 2. This rests on the ban on undefined behaviour"),
        ("g = low(a); return a > 1 && a > 0;", "`a > 1` must be true"),
    ] {
        let (_folder, file) = source(format!("{prelude}int f(int a) {{ {body} }}"));
        let reason = reason(file);
        assert!(reason.ends_with(expected), "{reason}");
    }
}

#[test]
fn entry_points_narrow_the_other_functions() {
    let subject = "struct m { int id; }; int g; int h(void); static const int known[2] = { 3, 5 };\n\
        static int f(const struct m *m, int k) { if (m->id == 4) return 1; if (k > 9) return 2; return g ? 3 : 4; }\n";
    let filter = "for (int i = 0; i < 2; i++) if (m->id == known[i]) return f(m, i); return 0;";
    for (callers, expected) in [
        (format!("int e(struct m *m) {{ {filter} }}"), &["m->id == 4 true", "k > 9 true"][..]),
        ("int e(struct m *m) { g = 0; return m->id < 4 ? f(m, 1) : f(m, 10); }".to_owned(), &["g true"]),
        ("int e(struct m *m) { g = 0; m->id = 1; return f(m, 1) + h(); }".to_owned(), &["k > 9 true"]),
        (
            "static int d(struct m *m, int k) { return f(m, k); } int e(struct m *m) { return d(m, 2); }".to_owned(),
            &["k > 9 true"],
        ),
        (
            "int e(struct m *m) { return f(m, 1); } int unused(struct m *m) { return f(m, 10); }".to_owned(),
            &["k > 9 true"],
        ),
        ("int e(struct m *m) { int k = 0; while (h()) f(m, k++); return 0; }".to_owned(), &[]),
        ("int e(struct m *m) { int k = 0; top: f(m, k++); goto top; }".to_owned(), &[]),
        (
            "static int d(struct m *m, int k) { return f(m, k) + d(m, k + 1); } int e(struct m *m) { return d(m, 0); }"
                .to_owned(),
            &[],
        ),
        ("int e(struct m *m) { return f(m, 1); } void *taken = f;".to_owned(), &[]),
        ("int e(struct m *m) { return f(m, 1); } [[gnu::constructor]] void c(void) { struct m m = { h() }; f(&m, h()); }".to_owned(), &[]),
        (
            "int e(struct m *m) { return f(m, 1); } static int d(struct m *m) { return f(m, 10); } void *taken = d;"
                .to_owned(),
            &[],
        ),
        ("int e(struct m *m) { int v[g > 0 ? g : 1]; return f(m, 10); }".to_owned(), &[]),
    ] {
        let (_folder, file) = source(format!("{subject}{callers}"));
        assert_eq!(impossible_in(&file.clone().entry_point("e").parse().unwrap(), "f"), expected, "{callers}");
        assert_eq!(impossible_in(&file.clone().entry_point("misspelt").parse().unwrap(), "f"), [""; 0]);
        assert_eq!(impossible_in(&file.parse().unwrap(), "f"), [""; 0]);
    }
}

#[test]
fn a_proof_names_the_entry_points_only_if_it_needs_them() {
    let code = |test| format!("int f(int); int e(void) {{ return f(1); }} int f(int k) {{ return {test}; }}");
    let (_folder, needed) = source(code("k > 9 ? 1 : 2"));
    assert!(reason(needed.entry_point("e")).ends_with("This rests on only `e` being called from outside"));
    let (_folder, needless) = source(code("(k & 2) == 1 ? 1 : 2"));
    assert!(!reason(needless.entry_point("e")).contains("rests on"));
}

#[test]
fn another_file_may_call_a_function_that_is_no_entry_point() {
    let (_folder, library) = source("int f(int k) { return k > 9 ? 1 : 2; } int e(void) { return f(1); }");
    for (other, expected) in [
        ("int f(int); int k(void) { return f(10); }", &[][..]),
        ("int k(void) { return f(10); }", &[]),
        ("int renamed(int) __asm__(\"f\"); int k(void) { return renamed(10); }", &[]),
        ("void k(void) { __asm__(\"call f\"); }", &[]),
        ("int k(void) { return 0; }", &["k > 9 true"]),
    ] {
        let (_folder, other) = source(other);
        let units = [library.clone(), other].map(|it| it.entry_point("e").entry_point("k").parse().unwrap());
        assert_eq!(impossible(&TranslationUnit::functions_of(&units)[0].analyze(&proofs()).unwrap()), expected);
    }
}

#[test]
fn a_static_function_of_a_header_is_called_by_every_file_that_uses_it() {
    let (folder, first) = source("#include \"f.h\"\nint e(void) { return f(1); }");
    std::fs::write(folder.path().join("f.h"), "static int f(int k) { return k > 9 ? 1 : 2; }").unwrap();
    let (_folder, second) = source("#include \"f.h\"\nint k(void) { return f(10); }");
    let read = |it: SourceFile| it.include(folder.path()).entry_point("e").entry_point("k").parse().unwrap();
    for function in TranslationUnit::functions_of(&[first, second].map(read)) {
        assert_eq!(impossible(&function.analyze(&proofs()).unwrap()), [""; 0]);
    }
}
