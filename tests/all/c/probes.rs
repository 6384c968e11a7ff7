//! The compiler's check of the types that proofs rest on.

use mcdc::c::{Function, TranslationUnit};
use mcdc::faults::{Faults, MutantStatus};
use mcdc::{Criterion, Goal, Options, Reason, Status, Verdict};

use crate::c::{built_with, impossible, read, source, tools};

/// The macros say that `char` is unsigned and that `long` has 32 bits, and the compiler goes by neither.
const MISLEADING: &str = "-fsigned-char -D__CHAR_UNSIGNED__=1 -U__SIZEOF_LONG__ -D__SIZEOF_LONG__=4";

fn compilers() -> impl Iterator<Item = String> {
    let found = [tools::find("MCDC_CC", "cc"), tools::find("MCDC_CLANG", "clang-22")];
    found.into_iter().flatten().map(|it| it.into_string().unwrap())
}

fn unit_of(command: &str, code: &str) -> TranslationUnit {
    let (_folder, source) = built_with(command, code);
    let unit = source.parse().unwrap();
    assert_eq!((unit.fallback(), unit.skipped()), (None, &[][..]));
    unit
}

/// The verdict and the reason of the first obligation that is not feasible.
fn first_doubt(function: &Function) -> (Status, Reason) {
    let analysis = function.analyze(&Options::new()).unwrap();
    let obligation = analysis.obligations().find(|it| it.status() != Status::Feasible).unwrap();
    (obligation.status(), obligation.reason().unwrap().clone())
}

fn premises(reason: &Reason) -> Vec<&'static str> {
    reason.premises().iter().map(|it| it.name()).collect()
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_disagreement_withdraws_the_proofs_of_its_function() {
    let cases = [
        ("(char c) { return c < 0 ? 1 : 2; }", "`c` at code.c:1 to be u8, and the compiler makes it i8"),
        ("(int a) { { typedef char T; T t = a; if (t < 0) return 1; } return 0; }", "`t` at code.c:2 to be u8"),
        ("(int a) { return (char)a < 0 ? 1 : 2; }", "`(char)a` at code.c:3 to be u8"),
        (
            "(unsigned a) { return a - 1L < 0 ? 1 : 2; }",
            "`1L` at code.c:4 to compute as i32, and the compiler uses i64",
        ),
        ("(int a) { enum { N = sizeof(long) }; return (a & 4) < N + 1 ? 1 : 2; }", "`N + 1` at code.c:5 to be 5"),
        ("(int a) { struct { char b : 3; } s; s.b = a; return s.b < 0 ? 1 : 2; }", "`s.b` at code.c:6 to be unsigned"),
        (
            "(int a) { struct { unsigned b : sizeof(long); } s; s.b = a; return s.b > 15 ? 1 : 2; }",
            "`sizeof(long)` at code.c:7 to be 4",
        ),
        ("(int a) { int v[sizeof(long)]; if (a) v[5] = 1; return a ? 1 : 2; }", "`v` at code.c:8 to have 4 elements"),
        ("(int a) { return ({ char c = a; again: if (!a) goto again; c; }) < 0 ? 1 : 2; }", "`c` at code.c:9"),
        ("(int a) { switch (a & 8) { case sizeof(long): if (a) return 1; } return 0; }", "at code.c:10 to be 4"),
        ("(int a) { extern const int k; return (a & 4) > k ? 1 : 2; } const int k = sizeof(long);", "`k` at code.c:11"),
    ];
    let functions = cases.iter().enumerate().map(|(number, (code, _))| format!("int f{number}{code}\n"));
    let code = functions.collect::<String>() + "int sound(int a) { return a > 1 && a > 0; }";
    for compiler in compilers() {
        for standard in ["gnu89", "c11"] {
            let unit = unit_of(&format!("{compiler} -std={standard} {MISLEADING}"), &code);
            for (function, (_, expected)) in unit.functions().iter().zip(cases) {
                let (status, reason) = first_doubt(function);
                assert!(status == Status::Unknown && reason.text().contains(expected), "{compiler}: {reason}");
            }
            let (status, reason) = first_doubt(unit.functions().last().unwrap());
            assert_eq!((status, premises(&reason)), (Status::Infeasible, vec![]));
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_wrong_layout_withdraws_the_proofs_of_each_function_that_uses_it() {
    let code = "union u { struct { char c; long l; } in; char bytes[16]; };
        int f(union u *p) { return p && p->bytes[0] > 1 && p->bytes[0] > 0; }
        int g(int a) { union u v = {{1, 2}}; return v.bytes[0] > 1 && a > 1 && a > 0; }
        int h(int a) { static const char t[] = {sizeof(long)}; return t[0] && a > 1 && a > 0; }";
    for compiler in compilers() {
        let unit = unit_of(&format!("{compiler} {MISLEADING} -funsigned-char"), code);
        for (function, expected) in unit.functions().iter().zip(["usual layout", "usual layout", "`sizeof(long)`"]) {
            let (status, reason) = first_doubt(function);
            assert!(status == Status::Unknown && reason.text().contains(expected), "{compiler}: {reason}");
        }
    }
}

#[test]
fn every_question_about_a_mistyped_function_is_left_open() {
    let unit = unit_of(&format!("cc {MISLEADING}"), "int f(char c) { return c < 0 ? 1 : 2; }");
    let (function, options) = (&unit.functions()[0], Options::new());
    assert!(function.analyze(&options).unwrap().decisions()[0].findings().is_empty());
    let verdict = function.decisions()[0].decision().check(Criterion::Masking, Some(0), Goal::True, &options);
    assert!(matches!(verdict, Ok(Verdict::Unknown(_))));

    let mutation = function.mutate(&Faults::new(), &options).unwrap();
    assert_eq!(mutation.score().equivalent(), 0);
    let stuck = mutation.mutants().find(|it| it.text() == "0").unwrap();
    assert_eq!(stuck.status(), MutantStatus::Unknown);
    assert!(stuck.reason().unwrap().text().starts_with("it seems equivalent, but the proof takes `c`"));
}

#[test]
fn ordinary_code_passes_the_check() {
    let code = r#"
        #include <assert.h>
        #include <stdarg.h>
        #include <stddef.h>
        #include <stdio.h>
        #include <stdlib.h>
        #pragma GCC optimize("O0")
        #pragma pack(push, 1)
        struct wire { char kind; int value; unsigned whole : 32, : 0; _Bool flag : 1; };
        #pragma pack(pop)
        _Static_assert(offsetof(struct wire, value) == 1, "packed");
        static const float gain = 0.1f;
        static const int low = 3;
        _Atomic int shared;
        __attribute__((optimize("O0"))) int f(register int a, struct wire *w, int n, int v[n], ...) {
            static const short step = 2;
            int grid[n][2], copy[] = { a, n + 1 }, *null = 0;
            va_list list;
            va_start(list, v);
            assert(n > 0 && "positive");
            switch (a) { case 1 ... 3: case 1 << 31: a = va_arg(list, int); }
            va_end(list);
            if (!w) n = sizeof(int) % 0 || 1;
            for (char c = 0, d = c + 1; c < d; c++) grid[0][0] = w->whole + w->flag + shared++ + (int){ abs(-3) };
            printf("%f %zu", 1.0 / 0.0 * gain, sizeof grid + sizeof(enum { K = 2 }));
            return a > low * step && a > (copy[0] & 0 ?: 1) * 0 && a > K + !null;
        }"#;
    for compiler in compilers() {
        let analysis = unit_of(&compiler, code).functions()[0].analyze(&Options::new()).unwrap();
        let reasons: Vec<&Reason> = analysis.obligations().filter_map(|it| it.reason()).collect();
        assert!(!reasons.iter().any(|it| it.text().contains("compiler")), "{compiler}: {reasons:?}");
        assert!(impossible(&analysis).contains(&"a > K + !null false".to_owned()));
    }
}

#[test]
fn code_that_the_compiler_rejects_is_not_confirmed() {
    let proof = "int f(int a) { return a > 1 && a > 0; }";
    let unit = read(&format!("{proof} int k(int a) {{ struct s {{ int x; }} s; s.y = 1; return a > 1 && a > 0; }}"));
    let found: Vec<_> = unit.functions().iter().map(|it| premises(&first_doubt(it).1)).collect();
    assert_eq!(found, [&[][..], &["unchecked-types"]]);
    let unit = read(&format!("_Static_assert(sizeof(int) == 3, \"another target\"); {proof}"));
    assert_eq!(premises(&first_doubt(&unit.functions()[0]).1), ["unchecked-types"]);

    let unit = unit_of(&format!("cc {MISLEADING}"), "missing_t g; int f(char c) { return c < 0 ? 1 : 2; }");
    assert_eq!(first_doubt(&unit.functions()[0]).0, Status::Unknown);
}

/// A compiler that does this when it is asked to check a file, and is otherwise `cc`.
#[cfg(unix)]
fn read_with_stand_in(action: &str, code: &str) -> (tempfile::TempDir, TranslationUnit) {
    let (folder, source) = source(code);
    let (draft, script) = (folder.path().join("draft"), folder.path().join("cc"));
    let text = format!("#!/bin/sh\ncase \"$*\" in *-fsyntax-only*) {action};; esac\nexec cc \"$@\"\n");
    std::fs::write(&draft, text).unwrap();
    // A file that this process has had open for writing may still be so in a child that another test is starting.
    assert!(std::process::Command::new("install").arg(&draft).arg(&script).status().unwrap().success());
    let unit = source.compiler(Some(&script)).parse().unwrap();
    assert_eq!(unit.fallback(), None);
    (folder, unit)
}

#[test]
#[cfg(unix)]
fn a_compiler_that_does_not_answer_confirms_nothing() {
    let code = "int f(int a) { return a > 1 && a > 0; }";
    for (action, expected) in [
        ("exit 0", "did not answer"),
        ("exit 1", "did not answer"),
        ("echo 'error: no licence' >&2; exit 1", "no licence"),
        ("cc \"$@\"; exit 4", "could not check"),
    ] {
        let (_folder, unit) = read_with_stand_in(action, code);
        let (status, reason) = first_doubt(&unit.functions()[0]);
        assert!(status == Status::Unknown && reason.text().contains(expected), "{action}: {reason}");
    }
    let (folder, unit) = read_with_stand_in(":", code);
    drop(folder);
    assert!(first_doubt(&unit.functions()[0]).1.text().contains("cannot be run"));
}

#[test]
#[cfg(unix)]
fn the_compiler_is_asked_once_and_only_for_a_proof() {
    let code = "int f(int a) { return a > 1 && a < 9; } int k(int a) { return a > 1 && a > 0; } \
        int m(int a) { return a > 2 && a > 0; }";
    let (folder, unit) = read_with_stand_in("echo >> \"$0.runs\"", code);
    let runs_after = |function: &Function| {
        impossible(&function.analyze(&Options::new().proofs_only(true)).unwrap());
        std::fs::read(folder.path().join("cc.runs")).map_or(0, |it| it.len())
    };
    assert_eq!(unit.functions().iter().map(runs_after).collect::<Vec<_>>(), [0, 1, 1]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn in_a_large_file_a_proof_still_rests_on_the_check_of_its_callees() {
    let filler = |number| format!("void filler{number}(void) {{ {} }}\n", ";".repeat(31_000));
    let code = format!(
        "static int sign(char c) {{ return c < 0; }} static int low(int v) {{ return v & 7; }}\n{}\
        int doubtful(int a) {{ return sign(a) ? 1 : 2; }} int sure(int a) {{ return low(a) > 7 ? 1 : 2; }}",
        (0..4).map(filler).collect::<String>()
    );
    let Some(compiler) = compilers().next() else { return };
    let unit = unit_of(&format!("{compiler} {MISLEADING}"), &code);
    let verdicts: Vec<Status> = unit.functions()[6..].iter().map(|it| first_doubt(it).0).collect();
    assert_eq!(verdicts, [Status::Unknown, Status::Infeasible]);
}

/// A real build of each can make the condition true.
#[test]
fn types_and_floats_are_those_of_the_build() {
    let Some(clang) = tools::find("MCDC_CLANG", "clang-22") else { return };
    let fused = "float gain = 0.1f, x = 10.0f, sum = -1.0f;";
    for (flags, code, condition) in [
        ("", "struct { volatile unsigned n : 4; } r;", "--r.n - 5 < 0"),
        ("", "struct { volatile unsigned n : 4; } r;", "(r.n = a) - 5 < 0"),
        ("--target=riscv32 -std=c89", "long x = a;", "x > 3000000000"),
        ("--target=msp430 -ansi", "long x = a;", "x > 3000000000L"),
        ("--target=msp430 -fshort-enums", "enum { OK, FAULT = 300 } c = a;", "c - 1 < 0"),
        ("--target=avr", "enum __attribute__((packed)) { OK, FAULT = 300 } c = a;", "c < 0"),
        ("--target=avr -fshort-enums", "enum { OK, FAULT = 300 } c = a;", "c > 40000L"),
        ("", "enum __attribute__((packed)) e; enum e { A, B } v = a; if (!a) return 0;", "v == A"),
        ("--target=x86_64-linux-gnu -O2", fused, "gain * x + sum != 0"),
        ("--target=x86_64-linux-gnu -Os", fused, "(sum += gain * x) != 0"),
    ] {
        let code = format!("int f(int a) {{ {code} return {condition} ? 1 : 2; }} ");
        let unit = unit_of(&format!("{} {flags}", clang.display()), &code);
        assert_eq!(impossible(&unit.functions()[0].analyze(&Options::new()).unwrap()), [""; 0], "{flags} {code}");
    }
    let late =
        "extern const float g; int f(void) { float sum = -1; return g * 10 + sum ? 1 : 2; } const float g = 0.1f;";
    let unit = unit_of(&format!("{} --target=x86_64-linux-gnu -O2", clang.display()), late);
    assert_eq!(impossible(&unit.functions()[0].analyze(&Options::new()).unwrap()), [""; 0]);
    // A product that is no part of a sum is rounded.
    let code = format!("int f(void) {{ {fused} x *= gain; return x + sum != 0 ? 1 : 2; }}");
    let unit = unit_of(&format!("{} --target=x86_64-linux-gnu -O2", clang.display()), &code);
    assert_eq!(impossible(&unit.functions()[0].analyze(&Options::new()).unwrap()), ["x + sum != 0 true"]);
}
