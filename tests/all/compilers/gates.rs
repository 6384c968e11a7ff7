//! A gate passes only on evidence.

use std::fs;

use serde_json::Value;

use crate::compilers::{Bench, Family, MCDC};

pub(super) fn benches() -> impl Iterator<Item = Bench> {
    [Family::Clang, Family::Gcc].into_iter().filter_map(|family| Bench::new(family, "gates"))
}

impl Bench {
    pub(super) fn measure_code(&self, code: &str, flags: &[&str]) -> String {
        self.write("code.c", code);
        self.measure("run", &[&["code.c", "-w"], flags].concat())
    }

    #[track_caller]
    pub(super) fn assert_gate(&self, arguments: &[&str], status: i32, messages: &[&str]) {
        let (found, text) = self.gate(arguments);
        assert!(found == status && messages.iter().all(|it| text.contains(it)), "{:?}: {found}\n{text}", self.family);
    }

    /// Measures a sample, and then again with the driver that closes its gaps.
    fn measure_with_driver(&self, sample: &str) -> String {
        let first = self.measure("first", &[sample, "-w"]);
        self.assert_gate(&[&first], 1, &["missing"]);
        self.run(MCDC, &["gaps", &first, "-o", "more.c"]);
        self.write("hook.c", "int mcdc_tests(void);\n__attribute__((constructor)) void hook(void) { mcdc_tests(); }\n");
        self.measure("second", &[sample, "more.c", "hook.c", "-DMCDC_NO_MAIN", "-w"])
    }

    pub(super) fn edit(&self, report: &str, change: impl FnOnce(&mut Value)) {
        let mut json = serde_json::from_slice(&fs::read(self.folder.path().join(report)).unwrap()).unwrap();
        change(&mut json);
        self.write(report, &json.to_string());
    }
}

#[test]
fn a_branch_that_the_source_lacks_counts_against_the_gate() {
    for bench in benches() {
        let report = bench.measure("first", &["missing_define.c", "-DWITH_ABS"]);
        bench.assert_gate(&[&report], 1, &["missing_define.c:3:", "unmatched"]);
        bench.assert_gate(&[&report, "-DWITH_ABS"], 1, &["add `brake(101"]);
        let report = bench.measure("second", &["header_user.c"]);
        bench.assert_gate(&[&report, "-f", "limit.h"], 1, &["add `limit(6, 0)`"]);
    }
}

#[test]
fn code_that_was_compiled_and_is_not_read_withdraws_the_proofs() {
    let code = "int f(int a) {\n  int on = 0;\n#ifdef ON\n  on = a;\n#endif\n  return on ? 2 : 3;\n}\nint main(void) { f(0); }\n";
    for bench in benches() {
        bench.assert_gate(&[&bench.measure_code(code, &[])], 0, &["infeasible"]);
        let report = bench.measure_code(code, &["-DON"]);
        bench.assert_gate(&[&report], 1, &["at line 4 that other code was compiled"]);
        bench.assert_gate(&[&report, "-DON"], 1, &["add `f(1)`"]);
    }
}

#[test]
fn a_decision_that_was_not_measured_is_open() {
    let code = "static inline int idle(int a, int b) { return a && b; }\n\
        int f(int a, int b) { return a || b; }\nint main(void) { f(0, 0); f(0, 1); f(1, 0); }\n";
    for bench in benches() {
        let report = bench.measure_code(code, &[]);
        bench.assert_gate(&[&report], 1, &["code.c:1:47: warning: unmeasured", "add `idle("]);
        bench.assert_gate(&[&report, "--function", "f"], 0, &[]);
        bench.assert_gate(&[&report, "--function", "f,g"], 2, &["no function `g`"]);
    }
}

#[test]
fn a_function_that_cannot_be_read_is_not_covered_by_silence() {
    let code = "void h(int *p) {}\nstatic inline int idle(int a) { int v __attribute__((cleanup(h))); return a ? 2 : 3; }\n\
        int f(int a, int b) { return a || b; }\nint main(void) { f(0, 0); f(0, 1); f(1, 0); }\n";
    for bench in benches() {
        bench.assert_gate(&[&bench.measure_code(code, &[])], 1, &["code.c:2: warning: unmatched"]);
    }
}

#[test]
fn an_untaken_label_is_a_gap_that_can_be_accepted() {
    for bench in benches() {
        let report = bench.measure("first", &["untested_case.c"]);
        bench.assert_gate(
            &[&report],
            1,
            &["untested_case.c:3:34: warning: missing: `case 2` of the switch on `k`", "add `label(2, "],
        );
        let text = bench.gate(&[&report]).1;
        assert_eq!(text.matches("of the switch").count(), 1, "{text}");
        let id = text.split(['[', ']']).nth(1).unwrap();
        bench.write("accepted.txt", &format!("{id} Reserved.\n"));
        bench.assert_gate(&[&report, "--accept", "accepted.txt"], 0, &["accepted"]);
    }
}

#[test]
fn a_label_that_cannot_be_taken_is_no_gap() {
    let code = "int f(unsigned k) {\n  switch (k % 3) {\n  case 0:\n    return 4;\n  case 1:\n  case 7:\n    return 5;\n  \
        case 2:\n    return 6;\n  }\n  return 0;\n}\nint main(void) { f(0); f(1); f(2); }\n";
    for bench in benches() {
        let report = bench.measure_code(code, &[]);
        bench.assert_gate(&[&report], 0, &["2:11: note: infeasible: `default` of the switch on `k % 3` can never"]);
    }
}

#[test]
fn a_jump_that_was_proved_impossible_withdraws_the_proofs() {
    let code = "enum e { A, B };\nint f(enum e m) {\n  switch (m) {\n  case A:\n    return 4;\n  case B:\n    return 5;\n  \
        default:\n    return 6;\n  }\n}\nint main(void) { f(A); f(B); f(7); }\n";
    for bench in benches() {
        let report = bench.measure_code(code, &[]);
        bench.assert_gate(&[&report, "--closed-enums"], 3, &["contradiction: `default` was taken, although"]);
    }
}

#[test]
fn an_unconfirmed_gap_names_its_obstacle_and_fails_the_gate() {
    for bench in benches() {
        let report = bench.measure("first", &["untested_case.c"]);
        let words = ["3:34: warning: unconfirmed: `case 2`", "1: note: obstacle: no test was sought", "1  unconfirmed"];
        bench.assert_gate(&[&report, "--proofs-only"], 1, &words);
        let json = bench.run(super::MCDC, &["gaps", &report, "--proofs-only", "--format", "json"]);
        let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
        let labels = json["programs"][0]["switches"][0]["obligations"].as_array().unwrap();
        let flags: Vec<_> = labels.iter().map(|it| (it["covered"] == true, it["confirmed"] == true)).collect();
        assert_eq!(flags, [(true, true), (false, false), (true, true)]);
        assert_eq!((&json["totals"]["unconfirmed"], &json["totals"]["add"]), (&1.into(), &0.into()));
    }
}

#[test]
fn each_label_must_be_jumped_to() {
    let code = "int f(int k) {\n  int r = 0;\n  switch (k) {\n  case 1:\n    r++;\n    break;\n  case 2:\n    r += 2;\n    \
        break;\n  }\n  switch (k) {\n  default:\n    r++;\n  case 2:\n    r++;\n  }\n  return r;\n}\n";
    let cases = [
        ("f(1); f(2); f(3);", &[][..]),
        ("f(1); f(2);", &["3:11"]),
        ("f(2); f(3);", &["4:3"]),
        ("f(1); f(3);", &["7:3", "14:3"]),
    ];
    for bench in benches() {
        for (calls, places) in cases {
            let report = bench.measure_code(&format!("{code}int main(void) {{ {calls} }}\n"), &[]);
            let check = || {
                let (status, text) = bench.gate(&[&report]);
                let gaps = text.lines().filter(|it| it.contains("of the switch"));
                let found: Vec<&str> = gaps.map(|it| it["code.c:".len()..].split(": ").next().unwrap()).collect();
                assert_eq!((status, &found[..]), (i32::from(!places.is_empty()), places), "{calls}\n{text}");
            };
            check();
            if bench.family == Family::Gcc {
                bench.drop_arcs(&report);
                check();
            }
        }
    }
}

#[test]
fn the_count_of_a_line_is_no_jump_if_other_runs_add_to_it() {
    let Some(bench) = Bench::new(Family::Gcc, "gates") else { return };
    for body in [
        "case 0:\nr++;\ncase 1:\ndo {\nr++;\n} while (r < 3);\nbreak;\ndefault:\nr = 7;",
        "case 0:\nr++;\nagain:\ncase 1:\nr++;\nif (r < 3) goto again;\nbreak;\ndefault:\nr = 7;",
        "case 0:\nwhile (r < 3) {\ncase 1:\nr++;\n}\nbreak;\ndefault:\nr = 7;",
        "case 0:\ngoto in;\ncase 1:\nin:\nr++;\nbreak;\ndefault:\nr = 7;",
        "case 0:\nr = 1;\nbreak;\ndefault:\nr = 2;\nbreak;\ncase 1:\n((void)0);",
        "case 0:\nr = 1;\nbreak;\ndefault:\nr = 2;\nbreak;\ncase 1:\ndo { if (0) r++; } while (0);",
    ] {
        let code = format!(
            "int f(int k) {{\nint r = 0;\nswitch (k) {{\n{body}\n}}\nreturn r;\n}}\nint main(void) {{ f(0); f(9); }}\n"
        );
        let report = bench.measure_code(&code, &[]);
        bench.drop_arcs(&report);
        bench.assert_gate(&[&report], 1, &["`case 1` of the switch"]);
    }
}

#[test]
fn labels_with_no_code_between_them_share_a_jump_under_gcov() {
    let Some(bench) = Bench::new(Family::Gcc, "gates") else { return };
    let code = "int f(unsigned k) {\nint r = 0;\nswitch (k & 3) {\ncase 5:\n((void)0);\ncase 1:\nr = 1;\nbreak;\ndefault:\nr = 2;\n}\n\
        switch (k) {\ncase 1:\nr++;\ncase 7: ;\n}\nreturn r;\n}\nint main(void) { f(1); f(2); }\n";
    let (status, text) = bench.gate(&[&bench.measure_code(code, &[])]);
    assert!(status == 0 && !text.contains("contradiction"), "{text}");
}

#[test]
fn a_mock_contradicts_no_proof_about_the_function_that_it_stands_in_for() {
    let Some(bench) = Bench::new(Family::Clang, "gates") else { return };
    bench.write("user.c", "int level(void);\nint f(void) { return level() > 9 ? 1 : 0; }\n");
    bench.write("level.c", "int raw;\nint level(void) { return raw > 9 ? 9 : raw; }\n");
    bench.write("real.c", "extern int raw; int f(void);\nint main(void) { f(); raw = 20; f(); }\n");
    bench.write("mock.c", "int f(void);\nint level(void) { return 10; }\nint main(void) { f(); }\n");
    let real = bench.measure("real", &["user.c", "level.c", "real.c"]);
    let files = ["-f", "user.c", "-f", "level.c"];
    bench.assert_gate(&[&[&*real], &files[..]].concat(), 0, &["infeasible", "the body of `level`"]);
    let mocked = bench.measure("mocked", &["user.c", "mock.c"]);
    let (status, text) = bench.gate(&[&[&*real, &*mocked], &files[..]].concat());
    assert!(status == 0 && !text.contains("contradiction") && !text.contains("the body of"), "{text}");
}

#[test]
fn the_driver_closes_hints_selections_and_single_conditions() {
    for bench in benches() {
        for sample in ["hint.c", "ternary.c", "single.c", "negated.c", "nan_guard.c"] {
            let report = bench.measure_with_driver(sample);
            assert_eq!(bench.gaps(&[&report, "--fail-under", "100"]), [""; 0], "{sample}");
            let text = fs::read_to_string(bench.folder.path().join(&report)).unwrap();
            if bench.family == Family::Gcc {
                let open = |key: &str| text.split(key).skip(1).filter(|rest| !rest.starts_with("\": []")).count();
                assert_eq!(open("not_covered_true") + open("not_covered_false"), 0, "{sample}");
            } else {
                let totals = &serde_json::from_str::<Value>(&text).unwrap()["data"][0]["totals"]["mcdc"];
                assert_eq!(totals["notcovered"], bench.gate(&[&report]).1.matches("underrated").count(), "{sample}");
            }
        }
    }
}

#[test]
fn a_driver_makes_both_halves_in_its_own_copy() {
    let Some(bench) = Bench::new(Family::Clang, "gates") else { return };
    bench.write("test.c", "int api(int, int);\nint main(void) { api(1, 1); }\n");
    let first = bench.measure("first", &["static_pair.c", "test.c"]);
    bench.run(MCDC, &["gaps", &first, "-o", "more.c"]);
    let second = fs::read(bench.folder.path().join(bench.measure("second", &["more.c"]))).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&second).unwrap()["data"][0]["totals"]["mcdc"]["covered"], 2);
}

#[test]
fn constant_operands_are_named() {
    for bench in benches() {
        bench.assert_gate(
            &[&bench.measure("first", &["folded.c"])],
            0,
            &["note: constant:", "`true`, `true` are constants"],
        );
    }
}

#[test]
fn a_source_may_be_included_from_another_folder() {
    for bench in benches() {
        bench.write(
            "lib.c",
            "static int f(level a, int b) { return a && b; }\nint g(level a) { int n = a; return n > 255 || a; }\n",
        );
        let test = "typedef unsigned char level;\n#include \"../lib.c\"\n\
            int main(void) { f(0, 0); f(1, 0); f(1, 1); g(0); g(1); }\n";
        bench.write("tests/test.c", test);
        bench.assert_gate(&[&bench.measure("first", &["tests/test.c", "-w"])], 0, &["lib.c:2:36: note: infeasible"]);
    }
}

#[test]
fn a_file_that_the_export_leaves_out_stays_out() {
    let Some(bench) = Bench::new(Family::Clang, "gates") else { return };
    bench.write(
        "test.c",
        "int api(int, int);\nint main(int n, char **v) { api(0, 0); api(1, 0); return api(1, 1) && n > 5; }\n",
    );
    let report = bench.measure("first", &["static_pair.c", "test.c"]);
    bench.assert_gate(&[&report], 1, &["test.c:2"]);
    let export = |pattern| {
        let flags = ["export", "first", "-instr-profile=first.profdata", "-ignore-filename-regex", pattern];
        bench.write(&report, str::from_utf8(&bench.run(&bench.companion("llvm-cov"), &flags)).unwrap());
    };
    export("/test\\.c");
    bench.assert_gate(&[&report], 0, &["2 of 2"]);
    bench.edit(&report, |json| json["data"][0]["files"] = Value::Array(Vec::new()));
    bench.assert_gate(&[&report], 2, &["no decision to judge"]);
}

#[test]
fn a_report_is_judged_under_the_entry_that_it_fits() {
    let entry = |flag| format!(r#"{{"directory": ".", "file": "code.c", "command": "cc {flag} -c code.c"}}"#);
    for bench in benches() {
        bench.write("db.json", &format!("[{}, {}]", entry("-fsigned-char"), entry("-funsigned-char")));
        let report = bench.measure_code(
            "int f(char c) { int n = c; if (n > 127) return 1; return 0; }\nint main(void) { f(0); }\n",
            &[],
        );
        let flags = [&report, "--compile-commands", "db.json"];
        bench.assert_gate(&flags, 1, &["add `f(128)`"]);
        bench.assert_gate(&[&flags[..], &["--configuration", "1"]].concat(), 0, &["infeasible"]);
    }
}

#[test]
fn functions_of_one_name_do_not_share_a_justification() {
    let Some(bench) = Bench::new(Family::Clang, "gates") else { return };
    for name in ["a", "b"] {
        let code =
            format!("static int check(int n) {{ return n > 3 ? 1 : 2; }}\nint {name}(void) {{ return check(0); }}\n");
        bench.write(&format!("{name}.c"), &code);
    }
    bench.write("test.c", "int a(void), b(void);\nint main(void) { a(); b(); }\n");
    let report = bench.measure("first", &["a.c", "b.c", "test.c"]);
    let text = bench.gate(&[&report]).1;
    let id = text.split(['[', ']']).nth(1).unwrap();
    for (entries, status, message) in [
        (&[""][..], 1, format!("write `a.c:{id}` or `b.c:{id}`")),
        (&["a.c:"], 1, "b.c:1:34: warning: missing".to_owned()),
        (&["a.c:", "b.c:"], 0, "b.c:1:34: note: accepted".to_owned()),
    ] {
        bench.write("accepted.txt", &entries.iter().map(|file| format!("{file}{id} Reviewed.\n")).collect::<String>());
        bench.assert_gate(&[&report, "--accept", "accepted.txt"], status, &[&message]);
    }
}

#[test]
fn what_a_type_or_a_constant_settles_leaves_no_gap() {
    let code = "#define TRACE 0\nint f(unsigned n, int a) {\n  switch (sizeof n) { case 2: return 2; case 4: break; }\n  \
        if (n >= 0 && n < 9) return 1;\n  if ((TRACE && a) || n == 10) return 3;\n  return 0;\n}\n";
    for bench in benches() {
        let report = bench.measure_code(&format!("{code}int main(void) {{ f(0, 0); f(9, 0); }}\n"), &[]);
        bench.assert_gate(&[&report], 1, &["add `f(10"]);
        let report = bench.measure_code(&format!("{code}int main(void) {{ f(0, 0); f(9, 0); f(10, 0); }}\n"), &[]);
        bench.assert_gate(&[&report], 0, &[]);
    }
}
