//! The whole tests that the generator finds: what they reach, how few and how plain they are, and what is said of the rest.

use mcdc::c::{DefectKind, FunctionAnalysis, SourceFile, TranslationUnit};
use mcdc::{Criterion, Options, Remedy, Status, Value};

use crate::c::{impossible, read, source, tools};

fn last_of(unit: &TranslationUnit, options: &Options) -> FunctionAnalysis {
    unit.functions().last().unwrap().analyze(options).unwrap()
}

fn analysis_of(code: &str) -> FunctionAnalysis {
    last_of(&read(code), &Options::new())
}

fn obstacles(analysis: &FunctionAnalysis) -> Vec<String> {
    analysis.obligations().filter_map(|it| it.obstacle()).map(ToString::to_string).collect()
}

fn values_of(analysis: &FunctionAnalysis, name: &str) -> Vec<i128> {
    let inputs = analysis.tests().iter().flat_map(|test| test.inputs()).filter(|(input, _)| input.name() == name);
    let mut values: Vec<i128> =
        inputs.filter_map(|(_, it)| if let Value::Int(it) = it { Some(it) } else { None }).collect();
    values.sort_unstable();
    values.dedup();
    values
}

#[test]
fn each_kind_of_input_is_found() {
    let prelude = "#include <ctype.h>\n#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n\
        struct node { int key; struct node *next; }; union word { unsigned all; unsigned char part[4]; };\n\
        int table[16]; int sense(int channel); void fetch(int *out);\n";
    let mut unmet = Vec::new();
    for function in [
        "int f(struct node *n) { int k = 0; for (; n; n = n->next) k += n->key == 7; return k == 3 ? 1 : 0; }",
        "int f(const char *s) { return strcmp(s, \"reset\") == 0 || (strlen(s) == 3 && isdigit((unsigned char)s[2])); }",
        "int f(const unsigned char *s) { return isupper(s[0]) && ispunct(s[1]) && isxdigit(s[2]) && isspace(s[3]); }",
        "int f(unsigned i, unsigned j) { return i < 16 && j < 16 && i != j && table[i] == 9 && table[j] == 4; }",
        "int f(union word *w) { return w->part[1] == 3 && w->all > 70000; }",
        "int f(int up) { static int level; level = up ? level + 1 : 0; return level == 40 ? 1 : 0; }",
        "int f(int *a, int *b) { *a = 1; *b = 2; return *a == 2 ? 1 : 0; }",
        "int f(int (*hook)(int)) { return hook && hook(1) == 5 && hook(2) == 6; }",
        "int f(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += 3; return sum == 900 ? 1 : 0; }",
        "int f(void) { int v; fetch(&v); int w = sense(1); return v == 77 && w - sense(2) == 1000; }",
        "int f(void) { char *p = malloc(4); if (!p) return 0; free(p); return 1; }",
        "int f(double x) { return x > 0 && sqrt(x) > 30 && sqrt(x) < 31; }",
        "int f(void) { return *(volatile unsigned *)0x40001000 & 4 ? 1 : 0; }",
        "int f(const unsigned char *p) { unsigned char sum = 0; for (int i = 0; i < 6; i++) sum += p[i];\n\
            return sum == 5 && memcmp(p, \"go\", 2) == 0; }",
        "int f(int k, int skip) { int n = 0; switch (k) { case 0: if (!skip) case 1: n++; n += 2; } return n == 2 ? 1 : 0; }",
    ] {
        let analysis = analysis_of(&format!("{prelude}{function}"));
        if !analysis.obligations().all(|it| it.is_confirmed()) || analysis.tests().iter().any(|it| it.is_marked()) {
            unmet.push((function, obstacles(&analysis)));
        }
    }
    assert!(unmet.is_empty(), "{unmet:#?}");
}

#[test]
fn tests_of_independent_decisions_are_merged() {
    let analysis =
        analysis_of("int g; void f(int *p) { if (p[0] > 1) g |= 1; if (p[1] > 2) g |= 2; if (p[2] > 3) g |= 4; }");
    assert_eq!((analysis.tests().len(), analysis.lower_bound()), (2, 2));
}

#[test]
fn a_number_is_no_larger_than_it_must_be() {
    let analysis = analysis_of("int f(int n) { int sum = 0; while (n-- > 0) sum += 3; return sum > 100 ? 1 : 0; }");
    assert_eq!(values_of(&analysis, "n").last(), Some(&34));
}

#[test]
fn boundaries_are_met_behind_loops() {
    let unit = read("int f(int n) { int sum = 0; while (n-- > 0) sum += 1; return sum > 20 ? 1 : 0; }");
    let analysis = last_of(&unit, &Options::new().criteria([Criterion::Boundary]));
    assert_eq!(obstacles(&analysis), [""; 0]);
    assert!([20, 21].iter().all(|it| values_of(&analysis, "n").contains(it)));
}

#[test]
fn an_outcome_is_observed_only_in_a_round_whose_effect_lasts() {
    let unit = read(
        "int f(const int *p) { int r = 0; for (int i = 0; i < 2; i++) { r = 0; if (p[i] > 0) r = 1; } return r; }",
    );
    let last_round = values_of(&last_of(&unit, &Options::new().criteria([Criterion::Observable])), "p[1]");
    assert!(last_round.iter().any(|it| *it > 0) && last_round.iter().any(|it| *it <= 0), "{last_round:?}");
}

#[test]
fn a_low_fixed_address_is_no_null_pointer() {
    let analysis = analysis_of("int f(void) { return *(volatile unsigned char *)0x25 & 1 ? 1 : 0; }");
    assert!(obstacles(&analysis)[0].contains("a fixed address"), "{:?}", obstacles(&analysis));
    assert!(analysis.defects().is_empty());
}

#[test]
fn a_fault_that_no_input_avoids_is_named_as_the_obstacle() {
    for body in [
        "int q = 100 / n; return q > a ? 1 : 0;",
        "if (a < 0) return 0; int q = 100 / n; return q > a ? 1 : 0;",
        "return a < 0 || 100 / n > a;",
    ] {
        let analysis = analysis_of(&format!("int f(int a) {{ static int n; {body} }}"));
        let obstacle = analysis.obligations().filter_map(|it| it.obstacle()).last().unwrap();
        assert!(obstacle.to_string().contains("a division by zero in `100 / n`"), "{obstacle}");
        assert_eq!(obstacle.remedy(), Remedy::Review);
        assert_eq!(analysis.defects().iter().map(|it| it.kind()).collect::<Vec<_>>(), [DefectKind::DivisionByZero]);
    }
}

#[test]
fn a_fault_in_a_later_call_has_all_its_calls() {
    let analysis = analysis_of(
        "int f(int a) { static int seen; int *p = 0; if (seen == 1 && a == 9) return *p; seen = a == 4; return 0; }",
    );
    let [defect] = analysis.defects() else { panic!("{:?}", obstacles(&analysis)) };
    let last = defect.test().inputs().map(|(input, value)| (input.name(), value)).collect::<Vec<_>>();
    assert_eq!((defect.kind(), last), (DefectKind::NullAccess, vec![("a", Value::Int(9))]));
}

#[test]
fn with_entry_points_a_test_calls_one_of_them() {
    let (_folder, file) =
        source("static int inner(int v) { return v > 50 ? 1 : 0; } int outer(int raw) { return inner(raw / 10); }");
    let unit = file.entry_point("outer").parse().unwrap();
    let analysis = unit.functions()[0].analyze(&Options::new()).unwrap();
    assert!(analysis.tests().iter().all(|it| it.through() == Some("outer")));
    assert_eq!(values_of(&analysis, "raw").last(), Some(&510));
}

/// The function `f` of the first of these files.
fn among(files: &[&str]) -> FunctionAnalysis {
    let folder = tools::scratch();
    let parse = |(number, code): (usize, &&str)| {
        let path = folder.path().join(format!("file{number}.c"));
        std::fs::write(&path, code).unwrap();
        SourceFile::new(path).parse().unwrap()
    };
    let units: Vec<TranslationUnit> = files.iter().enumerate().map(parse).collect();
    TranslationUnit::functions_of(&units).iter().find(|it| it.name() == "f").unwrap().analyze(&Options::new()).unwrap()
}

#[test]
fn a_callee_in_another_file_bounds_proofs_and_stubs() {
    let caller =
        "int level(int raw); int f(int raw) { int v = level(raw); if (raw == 7) return 0; return v > 100 || v < 20; }";
    let callee = "\nint level(int raw) { return raw < 10 ? 10 : raw > 100 ? 100 : raw; }";
    let analysis = among(&[caller, callee]);
    assert_eq!(impossible(&analysis), ["v > 100 true"]);
    let reason = analysis.obligations().find_map(|it| it.reason()).unwrap().text();
    assert!(reason.contains("the body of `level` at line 2 of ") && reason.contains("file1.c"), "{reason}");
    let results = values_of(&analysis, "level(raw)");
    assert!(results.len() > 1 && results.iter().all(|it| (10..=100).contains(it)), "{results:?}");

    for others in [
        &[callee, "int level(int raw) { return raw; }"][..],
        &["__attribute__((weak)) int level(int raw) { return 50; }"],
        &["static int level(int raw) { return 50; } int use(void) { return level(1); }"],
        &["char level(int raw) { return 50; }"],
        &["#include \"absent.h\"\nint level(int raw) { return 50; }"],
    ] {
        let analysis = among(&[&[caller], others].concat());
        assert!(analysis.obligations().all(|it| it.status() == Status::Feasible), "{others:?}");
    }
}

#[test]
fn a_callee_in_another_file_changes_only_what_it_can() {
    let caller = "int g; void tick(int *); int f(void) { int v = 1; g = 1; tick(&v); return g == 2 || v == 2; }";
    for (callee, is_harmless) in [
        ("static int count; void tick(int *p) { count += *p; }", true),
        ("extern int g; void tick(int *p) { g++; }", false),
        ("void tick(int *p) { ++*p; }", false),
        ("void other(void); void tick(int *p) { other(); }", false),
    ] {
        let expected: &[&str] = if is_harmless { &["g == 2 true", "v == 2 true"] } else { &[] };
        assert_eq!(impossible(&among(&[caller, callee])), expected, "{callee}");
    }
}
