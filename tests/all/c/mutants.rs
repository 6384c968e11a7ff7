//! The mutants of C decisions: their texts, and their verdicts against what the compiled texts do.

use std::fmt::Write;
use std::process::Command;

use mcdc::c::{FunctionMutant, FunctionMutation, TestCall};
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
        assert_ne!(find(&mutation, text).status(), MutantStatus::Equivalent, "{text}");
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

fn mutate_function(code: &str, faults: &Faults) -> FunctionMutation {
    read(code).functions()[0].mutate(faults, &Options::new()).unwrap()
}

fn find<'m>(mutation: &'m FunctionMutation, text: &str) -> FunctionMutant<'m> {
    mutation.mutants().find(|it| it.text() == text).expect(text)
}

#[test]
fn another_outcome_kills_only_if_it_reaches_an_output() {
    let code = "int clamp(int x) { if (x > 9) x = 9; return x; }";
    let mutation = mutate_function(code, &Faults::new().classes([FaultClass::Relational]).complete(true));
    assert_eq!(find(&mutation, "x < 9").status(), MutantStatus::Killed);
    let same = find(&mutation, "x >= 9");
    assert_eq!((same.status(), mutation.score().unconfirmed()), (MutantStatus::Alive, 1));
    let killer = same.killer().unwrap();
    assert!(killer.is_marked());
    assert_eq!(killer.inputs().map(|(_, value)| value).collect::<Vec<_>>(), [Value::Int(9)]);
}

#[test]
fn each_kind_of_output_and_each_bad_end_kills() {
    for (code, text) in [
        ("int g; void f(int a) { if (a) g = 7; }", "!a"),
        ("void f(int a, int *p) { if (a) *p = 7; }", "!a"),
        ("void on(void); void f(int a) { if (a) on(); }", "!a"),
        ("void set(int); void f(int a) { set(a ? 1 : 2); }", "!a"),
        ("void f(int *p) { int x = 0; if (p) x = *p; }", "!p"),
        ("_Noreturn void die(void); void f(int a) { if (a) die(); }", "!a"),
        ("void f(void) { unsigned char n = 0; while (n) n /= 2; }", "!n"),
    ] {
        let mutation = mutate_function(code, &Faults::new().classes([FaultClass::Negation]));
        assert_eq!(find(&mutation, text).status(), MutantStatus::Killed, "{code}");
    }
}

#[test]
fn a_mutant_is_not_killed_for_reading_a_union_first() {
    let code = "union hook { int (*read)(int); int (*write)(char *); };
        int f(int reads, union hook *h) { if (reads && h->read) return h->read(1); return h->write ? h->write(0) : 7; }";
    let mutation = mutate_function(code, &Faults::new().classes([FaultClass::Joined]));
    let mutant = find(&mutation, "(reads || !h->read) && h->read");
    assert!(mutant.killed_by().is_none() && mutant.killer().is_none_or(|it| it.is_marked()));
}

#[test]
fn a_mutant_of_a_connective_still_gives_0_or_1() {
    let code = "int f(int a) { if (a != 4) return 0; int both = a && a > 2; return both; }";
    let mutation = mutate_function(code, &Faults::new().classes([FaultClass::Dropped]));
    assert_eq!(find(&mutation, "a").status(), MutantStatus::Equivalent);
}

#[test]
fn a_mutant_whose_value_is_used_is_not_equivalent_by_its_truth() {
    let code = "unsigned f(unsigned a) { return (a | 2) ?: 7; }";
    assert_ne!(find(&mutate_function(code, &Faults::new()), "a | 3").status(), MutantStatus::Equivalent);
}

#[test]
fn mutants_that_there_is_no_time_to_make_are_unknown() {
    let conditions: Vec<String> = (0..40).map(|bound| format!("n != {bound}")).collect();
    let unit = read(&format!("int f(int n) {{ return {}; }}", conditions.join(" && ")));
    let options = Options::new().timeout(std::time::Duration::ZERO);
    let faults = Faults::new().classes([FaultClass::Joined]);
    let mutation = unit.functions()[0].mutate(&faults, &options).unwrap();
    let (score, listed) = (mutation.score(), mutation.mutants().count());
    assert!(score.total() >= 40 * 39 && score.unknown() >= score.total() - listed, "{score:?}");
}

/// Some killers need a second round, a late branch, a value that only the mutant reads, or a check of one that only it
/// writes.
#[cfg(feature = "report")]
#[test]
fn the_driver_of_a_complete_suite_fails_on_each_mutant_that_is_killed() {
    let Some(compiler) = tools::find("MCDC_CC", "cc") else { return };
    let code = "struct cell { int is_on; int level; };
        int limit, floor_level, is_armed, alarm;
        int sense(void);
        int count(const struct cell *cells) {
            int found = 0;
            for (int i = 0; i < 2; i++) if (cells[i].is_on && cells[i].level > limit) found += 1 + i;
            int is_low = is_armed && floor_level < 5;
            if (limit > 100) alarm = 1;
            return sense() == 77 ? found + 8 * is_low : found;
        }";
    let (folder, source) = crate::c::source(code);
    let units = [source.parse().unwrap()];
    let faults = Faults::new().classes([FaultClass::RelationalCore, FaultClass::Variable, FaultClass::Logical]);
    let mutation = units[0].functions()[0].mutate(&faults.complete(true), &Options::new()).unwrap();
    let mut driver = mcdc::report::Driver::new(&units);
    driver.add(mutation.analysis().tests());
    assert_eq!(driver.omitted(), 0);
    std::fs::write(folder.path().join("driver.c"), driver.to_c()).unwrap();
    let passes = |code: &str| {
        std::fs::write(folder.path().join("code.c"), code).unwrap();
        let flags = ["-w", "driver.c", "-o", "driver"];
        assert!(Command::new(&compiler).args(flags).current_dir(&folder).status().unwrap().success());
        Command::new(folder.path().join("driver")).output().unwrap().status.success()
    };
    assert!(passes(code));
    for mutant in mutation.mutants().filter(|it| it.site().decision().text() != "i < 2") {
        let changed = code.replace(mutant.site().decision().text(), &format!("!!({})", mutant.text()));
        assert_eq!((mutant.status(), passes(&changed)), (MutantStatus::Killed, false), "{}", mutant.text());
    }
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
