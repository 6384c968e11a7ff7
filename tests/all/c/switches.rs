//! The labels of switches as obligations.

use std::collections::HashSet;
use std::fmt::Write;
use std::process::Command;

use mcdc::c::{FunctionAnalysis, SourceFile, TranslationUnit};
use mcdc::{Criterion, Goal, Options, Premise, Status, Value};

use crate::c::{analyze, read, source, tools};

/// Each label with its verdict.
fn verdicts(analysis: &FunctionAnalysis) -> Vec<String> {
    let labels = analysis.labels().iter();
    labels.map(|it| format!("{} {}", it.site().decision().text(), it.obligations()[0].status())).collect()
}

fn proved(body: &str) -> Vec<String> {
    let analysis = analyze(&format!("int f(unsigned char c, int x) {{ {body} return 0; }}"), &Options::new());
    verdicts(&analysis).iter().filter_map(|it| it.strip_suffix(" infeasible")).map(str::to_owned).collect()
}

#[test]
fn every_criterion_asks_for_each_label_once() {
    let code = "int label(int k) { switch (k) { case 1: return 5; case 2: return 6; default: return 0; } }";
    let criteria = [Criterion::Masking, Criterion::Decision, Criterion::Ror, Criterion::Observable];
    for criteria in [&criteria[..], &criteria[1..2], &criteria[2..3]] {
        let analysis = analyze(code, &Options::new().criteria(criteria.iter().copied()));
        assert!(analysis.decisions().is_empty() && analysis.function().decisions().is_empty());
        let ids: Vec<String> = analysis.obligations().map(|it| it.id()).collect();
        assert_eq!(ids, ["label.569c2594.switch.case", "label.baa3392e.switch.case", "label.fbb637c4.switch.default"]);
        assert!(analysis.obligations().all(|it| it.is_confirmed()));
        let results: Vec<_> = analysis.obligations().map(|it| analysis.tests()[it.tests()[0]].result()).collect();
        assert_eq!(results, [5, 6, 0].map(|it| Some(Value::Int(it))));
    }
}

#[test]
fn a_label_is_infeasible_only_if_no_jump_leads_there() {
    let cases: [(&str, &[&str]); 9] = [
        ("switch (c) { case 300: return 1; case 255: return 2; }", &["case 300"]),
        ("switch (c & 1) { case 0: return 1; case 1: return 2; }", &["default"]),
        ("switch (c) { case 0 ... 99: case 101 ... 255: return 1; }", &[]),
        ("switch (c) { case 101 ... 255: case 100: case 0 ... 99: return 1; default: return 2; }", &["default"]),
        ("switch (c) { case 9 ... 3: case 10 ... 255: case 0 ... 2: return 1; }", &["case 9 ... 3"]),
        ("switch ((unsigned)x) { case -1: return 1; case 0 ... 0xfffffffe: return 2; }", &["default"]),
        // To fall into a label is not to take it.
        ("if (x > 3) switch (x) { case 4: x = 1; case 1: return 1; }", &["case 1"]),
        ("switch (x) { case 1: break; default: switch (x) { case 1: return 1; case 2: return 2; } }", &["case 1"]),
        ("x = 0; while (c--) switch (x) { case 0: x = 7; break; case 7: x = 8; }", &[]),
    ];
    for (body, expected) in cases {
        assert_eq!(proved(body), expected, "{body}");
    }
}

#[test]
fn a_reason_cites_the_path_and_its_premises() {
    let code = "enum e { A, B };\nint f(enum e m, int x) {\n  if (x > 3) switch (x) { case 1: return 1; }\n  \
        switch (m) { case A: return 2; case B: return 3; }\n  return 0;\n}";
    let (_folder, source) = source(code);
    let analysis = source.closed_enums(true).parse().unwrap().functions()[0].analyze(&Options::new()).unwrap();
    let reasons: Vec<_> = analysis.labels().iter().filter_map(|it| it.obligations()[0].reason()).collect();
    assert_eq!(
        reasons[0].text(),
        "`case 1` cannot be taken for any value of `x` (i32), given `x > 3` being true at line 3"
    );
    assert!(matches!(reasons[1].premises(), [Premise::ClosedEnum(_)]), "{}", reasons[1]);
    assert_eq!(analysis.labels().last().unwrap().site().span().start(), (4, 11));
}

#[test]
fn a_switch_on_a_constant_has_no_obligations() {
    let analysis = analyze("int f(void) { switch (sizeof(int)) { case 2: return 1; } return 0; }", &Options::new());
    assert_eq!(analysis.obligations().count(), 0);
}

#[test]
fn a_label_is_infeasible_only_if_it_is_so_in_every_build() {
    let code = "int f(unsigned char c) {\n  switch (VALUE) {\n  case 0: return 1;\n  case 1: return 2;\n  \
        case 300: return 3;\n#ifdef WRITTEN\n  default: return 4;\n#endif\n  }\n  return 0;\n}\n";
    let cases = [
        ("-DVALUE=c&1 -DOTHER", ["case 300 infeasible", "default infeasible"]),
        ("-DVALUE=c -DWRITTEN", ["case 300 infeasible", "default unknown"]),
        ("-DVALUE=300", ["case 300 unknown", "default infeasible"]),
    ];
    for (flags, expected) in cases {
        let (folder, _) = source(code);
        let entry = |flags| format!(r#"{{"directory": ".", "file": "code.c", "command": "cc {flags} -c code.c"}}"#);
        let database = format!("[{}, {}]", entry("-DVALUE=c&1"), entry(flags));
        let sources = SourceFile::from_compile_commands(folder.path().join("compile_commands.json"), &database);
        let units: Vec<_> = sources.unwrap().into_iter().map(|it| it.compiler(None).parse().unwrap()).collect();
        let analysis = TranslationUnit::functions_of(&units)[0].analyze(&Options::new()).unwrap();
        assert_eq!(verdicts(&analysis)[2..], expected, "{flags}");
    }
}

#[test]
fn thousands_of_cases_get_their_verdicts() {
    for body in ["return 1;", "r += 2; g = r;", "r = k; g++; break;"] {
        let cases: String = (0..2_000).map(|at| format!("case {}: {body}\n", at * 3)).collect();
        let code =
            format!("int g; int f(int k) {{ int r = 0; if (k > 2) switch (k) {{ {cases} }} return r > 5 && g; }}");
        let analysis = read(&code).functions()[0].analyze(&Options::new().proofs_only(true)).unwrap();
        let verdicts = verdicts(&analysis);
        assert_eq!((verdicts.len(), &verdicts[0][..]), (2_001, "case 0 infeasible"));
        assert!(verdicts[1..].iter().all(|it| it.ends_with(" feasible")), "{body}");
    }
}

/// Writes functions of nested switches. `S(n, v)` marks what the switch with the number `n` tests.
struct Generator {
    state: u64,
    /// For each switch, the first and the last value of each case.
    switches: Vec<Vec<(i64, i64)>>,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 3 } else { 7 }) {
            0 => self.pick(&["x = a & 3;", "x++;", "x = 2;", "x = b >> 6;", "a = b & 1;", "x = -x;"]).to_owned(),
            1 => format!("if ({}) return;", self.pick(&["a > 1", "x == 2", "b < 3", "a < 0"])),
            2 => ";".to_owned(),
            3 => format!("for (int i = 0; i < 2; i++) {{ {} }}", self.statement(depth - 1)),
            _ => self.switch(depth - 1),
        }
    }

    fn switch(&mut self, depth: usize) -> String {
        let number = self.switches.len();
        self.switches.push(Vec::new());
        let value = self.pick(&["a", "b", "x", "a & 3", "b % 3", "a % 3", "x + 1", "a > 0"]);
        let mut text = format!("switch (S({number}, {value})) {{\n");
        let default = self.below(8);
        let mut low = self.below(4) as i64 - 3;
        for at in 0..=self.below(5) {
            if at == default {
                writeln!(text, "default: {} {}", self.statement(depth), self.pick(&["", "break;"])).unwrap();
            }
            let high = low + [0, 0, 0, 2][self.below(4)];
            self.switches[number].push((low, high));
            let (body, end) = (self.statement(depth), self.pick(&["", "break;", "break;", "return;"]));
            let values = if low == high { low.to_string() } else { format!("{low} ... {high}") };
            writeln!(text, "case {values}: {body} {end}").unwrap();
            low = high + 1 + i64::from(self.below(4) == 0);
        }
        text + "}\n"
    }
}

/// Runs each function on all inputs, and prints each value that a switch has had.
const HARNESS: &str = r#"
#include <stdio.h>
static char seen[4096][1024];
static int S(int n, int v) { if (!seen[n][v + 512]) printf("%d %d\n", n, v); seen[n][v + 512] = 1; return v; }
#include "code.c"
#define RUN(f) for (int a = -128; a < 128; a++) for (int b = 0; b < 256; b++) f(a, b);
"#;

#[test]
fn verdicts_on_labels_agree_with_compiled_code() {
    let Some(compiler) = tools::find("MCDC_CC", "cc") else { return };
    let mut generator = Generator { state: 0, switches: Vec::new() };
    let (mut code, mut runs) = (String::new(), String::new());
    for seed in tools::seeds(30) {
        generator.state = seed;
        let body = [generator.statement(1), generator.switch(1), generator.switch(0)].concat();
        writeln!(code, "void f{seed}(signed char a, unsigned char b) {{ int x = 0;\n{body}}}").unwrap();
        write!(runs, "RUN(f{seed}) ").unwrap();
    }
    let (folder, source) = source(&code);
    let harness = HARNESS.replace("4096", &generator.switches.len().to_string());
    std::fs::write(folder.path().join("main.c"), format!("{harness}int main(void) {{ {runs} }}\n")).unwrap();
    assert!(
        Command::new(compiler).args(["-w", "main.c", "-o", "main"]).current_dir(&folder).status().unwrap().success()
    );
    let output = String::from_utf8(Command::new(folder.path().join("main")).output().unwrap().stdout).unwrap();
    let taken = output.lines().map(|line| {
        let (number, value) = line.split_once(' ').unwrap();
        let (number, value): (usize, i64) = (number.parse().unwrap(), value.parse().unwrap());
        (number, generator.switches[number].iter().position(|(low, high)| (*low..=*high).contains(&value)))
    });
    let taken: HashSet<(usize, Option<usize>)> = taken.collect();

    let unit = source.define("S(n, v)=(v)").parse().unwrap();
    let analyses: Vec<_> = unit.functions().iter().map(|it| it.analyze(&Options::new()).unwrap()).collect();
    let mut obligations = analyses.iter().flat_map(FunctionAnalysis::labels).map(|it| &it.obligations()[0]);
    let (mut infeasible, mut confirmed) = (0, 0);
    for (number, cases) in generator.switches.iter().enumerate() {
        let mut positions = 0..;
        for obligation in obligations.by_ref().take(cases.len() + 1) {
            let label = (number, if obligation.goal() == Goal::Case { positions.next() } else { None });
            if obligation.status() == Status::Infeasible {
                assert!(!taken.contains(&label), "{label:?} is taken, but {:?}\n{code}", obligation.reason());
                infeasible += 1;
            } else if obligation.is_confirmed() {
                assert!(taken.contains(&label), "{label:?} is never taken\n{code}");
                confirmed += 1;
            }
        }
        assert_eq!(positions.next(), Some(cases.len()));
    }
    assert!(analyses.len() < 30 || infeasible.min(confirmed) > 50, "{infeasible} {confirmed}");
}
