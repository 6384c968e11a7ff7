//! No test that is offered as a plain call crashes or does something undefined.

use mcdc::c::{Ending, FunctionAnalysis, TestCall};
use mcdc::{Options, Value};

use crate::c::analyze;

const PRELUDE: &str = "#include <string.h>\nstruct dev { int id, state, v[2]; struct dev *next; };\n\
    int *port, *last, count, table[4]; struct dev *rows; volatile int reg; void (*hook)(void); void work(void);\n";

fn analysis_of(function: &str) -> FunctionAnalysis {
    analyze(&format!("{PRELUDE}int f{function}"), &Options::new())
}

fn plain_tests(analysis: &FunctionAnalysis) -> impl Iterator<Item = &TestCall> {
    analysis.tests().iter().filter(|test| !test.is_marked() && test.ending() != Ending::Undefined)
}

fn given(test: &TestCall, name: &str) -> Option<Value> {
    test.inputs().find(|(input, _)| input.name() == name).map(|(_, value)| value)
}

#[test]
fn a_pointer_that_is_used_is_given_an_object() {
    for (pointer, function) in [
        ("port", "(int *err, int on) { *err = port ? 0 : 1; *port = on; return on ? 1 : 0; }"),
        ("port", "(int on) { if (!port) count++; work(); *port = on; return on ? 1 : 0; }"),
        ("port", "(int on) { if (on) count = 1; if (reg > 0 * on) count = 2; return *port; }"),
        ("port", "(int on) { if (!on) count = 1; for (int i = 0; i < 3; i++) if (i + on * 0) *port = 1; return 0; }"),
        ("d->next->next", "(struct dev *d, int on) { work(); d->next->next->id = 1; return on ? 1 : 0; }"),
        ("hook", "(int on) { if (!hook) count = 1; work(); hook(); return on ? 1 : 0; }"),
        ("d", "(struct dev *d, int on) { last = &d->state; return d == 0 || on; }"),
        ("d", "(struct dev *d, int on) { last = d->v; return d == 0 || on; }"),
        ("p", "(int *p, int on) { count = *(p + 1); return !p || on; }"),
        ("p", "(int *p, int on) { last = p + 1; return !p || on; }"),
        ("s", "(char *s, int on) { count = strlen(s); return !s || on; }"),
    ] {
        let analysis = analysis_of(function);
        assert!(plain_tests(&analysis).count() > 0, "{function}");
        for test in plain_tests(&analysis) {
            assert!(matches!(given(test, pointer), Some(Value::Int(1..))), "{function}");
        }
    }
    let analysis = analysis_of(
        "(void) { for (int i = 0; i < count; i++) { struct dev r = rows[i]; if (r.id) return 1; } return 0; }",
    );
    let mut tests = plain_tests(&analysis);
    let entering = tests.find(|test| matches!(given(test, "count"), Some(Value::Int(1..)))).unwrap();
    assert_eq!(given(entering, "rows"), Some(Value::Int(1)));
}

#[test]
fn an_operation_that_is_always_undefined_leaves_no_plain_test() {
    for operation in [
        "static int n; count = 100 / n;",
        "static unsigned n; count = 100 % n;",
        "static int *p; *p = 1;",
        "static void (*k)(void); k();",
        "count = 0; work(); reg = 100 / count;",
    ] {
        for function in [
            format!("(int on) {{ {operation} return on ? 1 : 0; }}"),
            format!("(int on) {{ int r = on ? 1 : 0; {operation} return r; }}"),
        ] {
            let analysis = analysis_of(&function);
            assert_eq!(plain_tests(&analysis).count(), 0, "{function}");
            assert_eq!(analysis.obligations().filter(|it| it.obstacle().is_some()).count(), 2, "{function}");
        }
    }
}

#[test]
fn a_volatile_input_keeps_an_operation_defined() {
    for (operation, end) in [("count = 1u << reg;", 32), ("table[reg] = 1;", 4)] {
        let analysis = analysis_of(&format!("(int on) {{ {operation} return on ? 1 : 0; }}"));
        assert_eq!(plain_tests(&analysis).count(), 2, "{operation}");
        for test in plain_tests(&analysis) {
            assert!(matches!(given(test, "reg"), Some(Value::Int(value)) if (0..end).contains(&value)), "{operation}");
        }
    }
}

#[test]
fn an_operation_that_is_safe_marks_none() {
    for operation in [
        "static int n; n++;",
        "static int n; if (n != 0) count = 100 / n;",
        "static unsigned n; if (n < 4) table[n] = 1;",
        "table[reg & 3] = 1u << (reg & 31);",
        "static unsigned n; table[n % 4] = 100 / (n % 4 + 1);",
        "static int *p; if (p) *p = 1;",
        "count = 100 / sizeof(struct dev);",
        "count = 4; work(); reg = 100 / count;",
        "int *p = table; for (int i = 0; i < 4; i++) *p++ = table[i];",
        "for (int i = 0; i < 4; i++) if (i > 0) table[i - 1] = 0;",
    ] {
        let analysis = analysis_of(&format!("(int on) {{ {operation} return on ? 1 : 0; }}"));
        for obligation in analysis.decisions().last().unwrap().obligations() {
            let test = &analysis.tests()[obligation.tests()[0]];
            assert!(!test.is_marked() || operation.contains("for"), "{operation}: {:?}", test.widenings());
            assert!(!test.widenings().iter().any(|it| it.contains("in such a call")), "{operation}");
        }
    }
    let empty = analysis_of("(int *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; return p ? 1 : 0; }");
    assert!(empty.decisions()[1].obligations().iter().all(|it| it.tests().len() == 1));
}
