//! C files and coverage reports.

use mcdc::c::{CoverageData, SourceFile, TranslationUnit};
use mcdc::{Error, ErrorKind, Options};

use crate::limits::{DEEP, MILLION, assert_refused, binary, nest, on_small_stack, sixty};

fn parse(text: impl AsRef<[u8]>) -> Result<TranslationUnit, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("f.c"), text).unwrap();
    SourceFile::new(folder.path().join("f.c")).compiler(None).parse()
}

fn function(body: &str) -> String {
    format!("int f(int x, struct s *p) {{ {body} }}\nint g(int a, int b) {{ return a && b; }}\n")
}

#[track_caller]
fn assert_skipped(body: &str, words: &str) {
    let unit = parse(function(body)).unwrap();
    assert!(unit.skipped()[0].reason().contains(words), "{}", unit.skipped()[0].reason());
    assert_eq!(unit.functions().iter().map(|it| it.name()).collect::<Vec<_>>(), ["g"]);
}

#[test]
fn a_deep_or_huge_function_is_skipped_and_the_next_is_read() {
    on_small_stack(|| {
        assert_skipped(&format!("return {};", nest("(", "x", ")", MILLION / 2)), "1000000 tokens");
        assert_skipped(&format!("return {};", nest("(", "x", ")", DEEP)), "4000 levels");
        for [before, after] in [["!", ""], ["x + ", ""], ["x && ", ""], ["x ? 1 : ", ""], ["(int)", ""], ["", "->n"]] {
            assert_skipped(&format!("return {};", nest(before, "p", after, 5_000)), "4000 levels");
        }
        assert_skipped(&nest("{", "", "}", 5_000), "4000 levels");
        assert_skipped(&nest("if (x) ", ";", "", 5_000), "4000 levels");
    });
}

#[test]
fn a_stray_brace_before_a_function_that_never_ends_is_skipped() {
    assert_eq!(parse("}\nint f(void) { if (1) {").unwrap().skipped().len(), 2);
}

#[test]
fn an_attribute_that_is_never_closed_costs_only_its_function() {
    for (open, times) in [("[[", 1), ("[", 5_000), ("__attribute__((", 1)] {
        assert_skipped(&format!("{} return 0;", open.repeat(times)), "");
    }
    assert_eq!(parse("[[").unwrap().skipped().len(), 1);
}

#[test]
fn a_function_just_within_the_limit_is_analysed_cloned_and_dropped() {
    on_small_stack(|| {
        let bodies = [
            format!("return {} > 0 && p;", nest("x + ", "x", "", 3_900)),
            format!("return {} && p;", nest("!", "x", "", 3_900)),
            nest("{", "return x && p;", "}", 3_900),
        ];
        for body in bodies {
            let unit = parse(function(&body)).unwrap();
            let analysis = unit.clone().functions()[0].analyze(&Options::new()).unwrap();
            assert_eq!((analysis.function().name(), analysis.tests().len()), ("f", 3));
            assert!(format!("{unit:?}{analysis:?}").contains("f.c"));
        }
    });
}

#[test]
fn macros_that_double_and_headers_that_loop_are_refused() {
    on_small_stack(|| {
        let doubling = sixty(|own, last| format!("#define E{own} (E{last} || E{last})\n"));
        assert_refused(parse(doubling + "int x = E60;"), ErrorKind::Limit, "to too much");
        let quoting = format!("#define D(x) #x\n#define X(x) D(x)\n{}", nest("X(", "a", ")", 60));
        assert_refused(parse(quoting), ErrorKind::Limit, "to too much");
        assert_refused(parse("#include \"f.c\"\n#include \"f.c\"\n"), ErrorKind::Limit, "include each other");
        let condition = format!("#if {}\n#endif\n", nest("(", "1", ")", DEEP));
        assert_refused(parse(condition), ErrorKind::Syntax, "no valid condition");
        assert_refused(parse(binary()), ErrorKind::Syntax, "not a text file");
    });
}

#[cfg(unix)]
#[test]
fn a_compiler_that_never_stops_writing_is_not_used() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (file, compiler) = (folder.path().join("f.c"), folder.path().join("cc"));
    std::fs::write(&file, function("return 0;")).unwrap();
    for (stream, words) in [(1, "writes more than 64 MiB"), (2, "failed: error")] {
        std::fs::write(&compiler, format!("#!/bin/sh\nexec yes error >&{stream}\n")).unwrap();
        std::fs::set_permissions(&compiler, std::fs::Permissions::from_mode(0o755)).unwrap();
        let unit = SourceFile::new(&file).compiler(Some(&compiler)).parse().unwrap();
        assert!(unit.fallback().unwrap().contains(words), "{:?}", unit.fallback());
    }
}

#[test]
fn deep_or_binary_reports_and_databases_are_refused() {
    on_small_stack(|| {
        let deep = nest("{\"type\":", "1", "}", DEEP);
        assert_refused(CoverageData::new().read("r.json", deep.as_bytes()), ErrorKind::Syntax, "not valid JSON");
        assert_refused(CoverageData::new().read("r.json", &binary()), ErrorKind::Syntax, "not a coverage report");
        let database = SourceFile::from_compile_commands("db.json", &"[".repeat(MILLION));
        assert_refused(database, ErrorKind::Syntax, "not a list of commands");
    });
}
