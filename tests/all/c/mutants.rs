//! The mutants of C decisions: their texts, and their verdicts against what the compiled texts do.

use std::fmt::Write;
use std::process::Command;

use mcdc::c::{FunctionMutation, TestCall};
use mcdc::faults::{FaultClass, Faults, MutantStatus};
use mcdc::{ErrorKind, Options, Value};

use crate::c::{built_with, read};
use crate::support::tools;

const DECLARATIONS: &str = "
#define LIMIT (2 * 2)
#define TWO 1 << 1
#define ODD (a & 1)
enum mode { OFF, IDLE, RUN };
struct s { int x; struct { int y; }; };
int t[3], g(void);
volatile int v;
_Atomic int shared;
";

const PARAMETERS: &str = "int a, int b, unsigned u, unsigned char c, enum mode m, struct s *p, double d";

fn function(name: &str, decision: &str) -> String {
    format!("int {name}({PARAMETERS}) {{ if ({decision}) return 1; return 0; }}\n")
}

fn mutate(decision: &str, faults: &Faults) -> FunctionMutation {
    let unit = read(&format!("{DECLARATIONS}{}", function("f", decision)));
    unit.functions()[0].mutate(faults, &Options::new()).unwrap()
}

fn texts(decision: &str, class: FaultClass) -> String {
    let mutation = mutate(decision, &Faults::new().classes([class]));
    mutation.mutants().map(|it| it.text()).collect::<Vec<_>>().join("; ")
}

#[test]
fn each_class_is_written_as_c() {
    use FaultClass::{Arithmetic, Brackets, Constant, Joined, Variable};
    for (decision, class, expected) in [
        ("a > -5", Constant, "a > 0; a > 5"),
        ("u & 0xffu", Constant, "u & 0x0u; u & 0x100u; u & 0xfeu"),
        ("a / LIMIT > b", Constant, "a / (LIMIT + 1) > b; a / (LIMIT - 1) > b"),
        ("m == IDLE", Constant, "m == OFF; m == RUN"),
        ("d < 1.5f", Constant, "d < 0.0f; d < -1.5f"),
        ("a * b + 1 > 0", Brackets, "a * (b + 1) > 0"),
        ("(u & 4) == 0", Brackets, "u & (4 == 0)"),
        ("!(a && (b || c))", Brackets, "!((a && b) || c); !a && (b || c)"),
        ("!(u << 1)", Arithmetic, "!(u >> 1)"),
        ("(char)(a | TWO)", Arithmetic, "(char)(a & TWO); (char)(a ^ TWO)"),
        ("a < b && u > 0", Variable, "b < b && u > 0; a < a && u > 0"),
        ("!a || (b ? c : u)", Joined, "!a || ((b ? c : u) && a)"),
    ] {
        let found = texts(decision, class);
        assert!(found == expected || (class == Joined && found.contains(expected)), "{decision}: {found}");
    }
}

#[test]
fn no_mutant_repeats_or_moves_what_may_not_give_the_same_value() {
    use FaultClass::{Joined, Variable};
    for (decision, class, expected) in [
        ("a && g()", Joined, ""),
        ("g() && a", Joined, "(g() && a) && a; (g() && !a) && a; (g() || a) && a; (g() || !a) && a"),
        ("v && a", Joined, "(v && a) && a; (v && !a) && a; (v || a) && a; (v || !a) && a"),
        ("a && shared && b", Joined, ""),
        ("a < v", Variable, ""),
        ("a && p && p->y", Variable, "a && p && a"),
        ("p->x && a", Variable, "a && a; p->x && p->x"),
    ] {
        assert_eq!(texts(decision, class), expected, "{decision}");
    }
}

#[test]
fn a_mutant_that_may_index_out_of_bounds_is_not_equivalent() {
    let mutation = mutate("p && u < 3 && p[u].x > 0 && u < 2", &Faults::new());
    let status = |text: &str| mutation.mutants().find(|it| it.text() == text).unwrap().status();
    assert_eq!(status("p && u <= 3 && p[u].x > 0 && u < 2"), MutantStatus::Unknown);
    assert_eq!(status("p && p[u].x > 0 && u < 2"), MutantStatus::Unknown);
    assert_eq!(status("p && u < 3 - 1 && p[u].x > 0 && u < 2"), MutantStatus::Equivalent);
}

#[test]
fn a_mutant_that_makes_a_new_doubtful_read_is_not_equivalent() {
    for (code, text) in [
        ("(int ok, int a) { int v; if (ok) v = a; return ok && v > 3; }", "(ok || !(v > 3)) && v > 3"),
        ("(int ok, int *p) { if (!p) return 2; return ok && *p > 3; }", "(ok || !(*p > 3)) && *p > 3"),
        ("(int n, volatile int *r) { if (!r) return 2; return n > 0 && *r && n > 1; }", "1 && *r && n > 1"),
    ] {
        let unit = read(&format!("int f{code}"));
        let mutation = unit.functions()[0].mutate(&Faults::new(), &Options::new()).unwrap();
        assert_eq!(mutation.mutants().find(|it| it.text() == text).unwrap().status(), MutantStatus::Unknown, "{text}");
    }
}

#[test]
fn mutants_wrap_where_the_build_does() {
    let status = |command: &str| {
        let (_folder, source) = built_with(command, "int f(int a) { return a + 1 != a ? 1 : 2; }");
        let mutation = source.parse().unwrap().functions()[0].mutate(&Faults::new(), &Options::new()).unwrap();
        mutation.mutants().find(|it| it.text() == "a - 1 != a").unwrap().status()
    };
    assert_eq!(status("cc -fwrapv"), MutantStatus::Equivalent);
    assert_eq!(status("cc"), MutantStatus::Alive);
}

#[test]
fn a_decision_can_have_too_many_mutants() {
    let conditions: Vec<String> = (0..24).map(|bound| format!("{} != {bound}", "n".repeat(4_000))).collect();
    let unit = read(&format!("int f(int {}) {{ return {}; }}", "n".repeat(4_000), conditions.join(" && ")));
    let error = unit.functions()[0].mutate(&Faults::new().classes([FaultClass::Joined]), &Options::new()).unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), ErrorKind::Limit);
}

/// `run` gives a function's result, or 2 if it does something undefined. `same` runs a decision and a mutant on a grid of
/// inputs, and `differs` on the inputs that have been set.
const HARNESS: &str = r#"
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
typedef int decision(int, int, unsigned, unsigned char, enum mode, struct s *, double);
static int a, b; static unsigned u; static unsigned char c; static enum mode m; static struct s o, *p; static double d;
static sigjmp_buf undefined;
static void trap(int number) { siglongjmp(undefined, 1); }
static int run(decision *f) { if (sigsetjmp(undefined, 0)) return 2; return f(a, b, u, c, m, p, d); }
static void reset(void) { a = b = u = c = m = d = o.x = o.y = t[0] = t[1] = t[2] = 0; p = 0; }
static int differs(decision *f, decision *mutant) { return run(f) != 2 && run(f) != run(mutant); }
static int same(decision *f, decision *mutant) {
    static const int values[] = {0, 1, 2, 3, 4, 5, -1, -2, 7, 255, 256, INT_MAX, INT_MIN};
    unsigned long long state = 1;
#define NEXT values[((state = state * 6364136223846793005u + 1) >> 33) % 13]
    for (int round = 0; round < 3000; round++) {
        a = NEXT; b = NEXT; u = NEXT; c = NEXT; m = NEXT; d = NEXT / 2.0; o.x = NEXT; o.y = NEXT;
        t[0] = NEXT; t[1] = NEXT; t[2] = NEXT; p = NEXT & 1 ? &o : 0;
        if (differs(f, mutant)) return 0;
    }
    return 1;
}
int main(void) {
    struct sigaction action = {.sa_handler = trap, .sa_flags = SA_NODEFER};
    int signals[] = {SIGILL, SIGTRAP, SIGFPE, SIGSEGV};
    for (int i = 0; i < 4; i++) sigaction(signals[i], &action, 0);
"#;

/// Statements that give the harness a test's inputs.
fn assignments(test: &TestCall) -> String {
    let mut code = String::from("reset();");
    for (input, value) in test.inputs() {
        match (input.name(), value) {
            ("p", value) => write!(code, " p = {};", if value == Value::Int(0) { "0" } else { "&o" }),
            (name, Value::Int(value)) => write!(code, " {} = {value}LL;", name.replace("p->", "o.")),
            (name, value) => write!(code, " {name} = {value};"),
        }
        .unwrap();
    }
    code
}

#[test]
fn compiled_mutants_do_what_their_verdicts_say() {
    let Some(compiler) = tools::find("MCDC_CC", "cc") else { return };
    let (mut functions, mut checks) = (String::from(DECLARATIONS), String::new());
    let mut checked = Vec::new();
    for (index, decision) in [
        "a > 3 && (b < a || !(u & 4))",
        "!(a == 1 || b) && c - 1 > LIMIT",
        "(u & 6) == 2 || (unsigned char)(c + 200) < 3",
        "u / c > 1 || c % 3 == TWO",
        "c != 0 && a / c > b",
        "p && p->x > a && p->y < p->x",
        "a || (p->x && p->y)",
        "(a && p->x > 1) || p->y",
        "m == RUN || (ODD && m != OFF)",
        "a == b < 2 && u == 1 == c",
        "u < 3 && t[u] > 0 && u < 2",
        "d > 1.5 && d < c",
        "u - c - 1 < 2 && 1",
        "~u >> 30 != -c",
    ]
    .into_iter()
    .enumerate()
    {
        let mutation = mutate(decision, &Faults::new());
        functions += &function(&format!("f{index}"), decision);
        for (number, mutant) in mutation.mutants().enumerate() {
            let pair = format!("f{index}, m{index}_{number}");
            functions += &function(&format!("m{index}_{number}"), mutant.text());
            let killer = mutant.killed_by().map(|test| mutation.analysis().tests()[test].clone()).or(mutant.killer());
            let check = match (mutant.status(), killer) {
                (MutantStatus::Equivalent, _) => format!("if (!same({pair}))"),
                (_, Some(test)) if !test.is_marked() => format!("{} if (!differs({pair}))", assignments(&test)),
                _ => continue,
            };
            writeln!(checks, "{check} puts(\"{decision}: {} is not {}\");", mutant.text(), mutant.status()).unwrap();
            checked.push((mutant.class(), mutant.status()));
        }
    }
    let folder = tools::scratch();
    std::fs::write(folder.path().join("main.c"), format!("{functions}{HARNESS}{checks}}}\n")).unwrap();
    let flags = ["-w", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "main.c", "-o", "main"];
    assert!(Command::new(compiler).args(flags).current_dir(&folder).status().unwrap().success());
    let output = Command::new(folder.path().join("main")).output().unwrap();
    assert!(output.status.success());
    assert!(output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stdout));

    for class in FaultClass::ALL.iter().filter(|class| **class != FaultClass::RelationalCore) {
        assert!(checked.contains(&(*class, MutantStatus::Killed)), "{class}");
    }
    assert!(checked.iter().filter(|(_, status)| *status == MutantStatus::Equivalent).count() > 50);
}
