//! Lustre models.

use mcdc::program::{Lustre, Program, Sequence};
use mcdc::{Error, ErrorKind, Options, Value};

use crate::limits::{DEEP, MILLION, assert_refused, binary, nest, on_small_stack, sixty};

fn parse(text: &str) -> Result<Program, Error> {
    Lustre::new("n.lus", text).parse()
}

fn node(locals: &str, equations: &str) -> Result<Program, Error> {
    parse(&format!("node n(a: bool; x: int) returns (o: bool); {locals} let {equations}; tel"))
}

fn output(program: &Program, x: i128) -> Option<Value> {
    program.simulate(&Sequence::new().step([Value::Bool(true), Value::Int(x)])).unwrap().value(0, "o")
}

#[test]
fn deep_and_wide_expressions_are_refused() {
    on_small_stack(|| {
        let refused = |text: String, words| assert_refused(node("", &format!("o = {text}")), ErrorKind::Limit, words);
        refused(nest("(", "a", ")", MILLION), "10000 levels");
        for before in ["not ", "pre ", "- ", "a => ", "a -> ", "if a then a else "] {
            refused(nest(before, "a", "", DEEP), "10000 levels");
        }
        refused(nest("x + ", "x > 0", "", MILLION), "2000000 operators");
        refused(nest("a and ", "a", "", 5_000), "5000 conditions");
        refused(nest("true and ", "a", "", 25_000), "50000 operators");
        refused(nest("a = ", "a", "", 4_000), "decisions inside each other");
        refused(nest("x * ", "x > 0", "", 300), "256 integers");
        assert_refused(node("", &format!("o = ({})", nest("a, ", "a", "", DEEP))), ErrorKind::Type, "70000 more");
        assert_refused(node(&(nest("", "var t: bool", "[1]", DEEP) + ";"), "o = a"), ErrorKind::Limit, "48 levels");
        assert_refused(parse(&String::from_utf8_lossy(&binary())), ErrorKind::Syntax, "");
    });
}

#[test]
fn a_long_sum_runs_and_is_exported() {
    on_small_stack(|| {
        let program = node("", &format!("o = {}", nest("x + ", "0 > 70000", "", DEEP))).unwrap();
        for structure in [parse(&program.to_lustre()).unwrap(), program.outline(), program.clone()] {
            assert_eq!([1, 2].map(|x| output(&structure, x)), [false, true].map(|it| Some(it.into())));
        }
        assert!(program.to_smv(&Options::new()).unwrap().len() > DEEP);
        assert!(format!("{program:?}").contains("n.lus"));
        let analysis = program.analyze(&Options::new().effort(0.01)).unwrap();
        assert!(analysis.obligations().all(|it| it.status() != mcdc::Status::Infeasible));
    });
}

#[test]
fn equations_that_double_run_but_are_not_inlined() {
    on_small_stack(|| {
        let locals = format!("var e0{}: int;", sixty(|own, _| format!(", e{own}")));
        let equations = sixty(|own, last| format!("e{own} = e{last} + e{last};"));
        let program = node(&locals, &format!("e0 = x; {equations} o = e60 = {}", 1_u64 << 60)).unwrap();
        assert_eq!(output(&program, 1), Some(true.into()));
        assert_refused(program.inline(), ErrorKind::Limit, "2000000 operators");
    });
}
