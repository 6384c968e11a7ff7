//! Places and spellings, missing headers, and input that is wrong.

use mcdc::c::{SourceFile, TranslationUnit};
use mcdc::{DataModel, Options};

use crate::c::{impossible, read, source};

/// Each condition's text and place, by the compiler's preprocessor and by the built-in one.
fn conditions(code: impl AsRef<[u8]>) -> Vec<String> {
    let list = |unit: TranslationUnit| -> Vec<String> {
        let mut listed = Vec::new();
        for function in unit.functions() {
            for it in function.analyze(&Options::new()).unwrap().decisions() {
                let spans = it.site().operands().iter().filter(|it| it.condition().is_some()).map(|it| it.span());
                listed.extend(it.conditions().zip(spans).map(|(condition, span)| {
                    let mark = if span.is_expanded() { " expanded" } else { "" };
                    format!("{} {:?}-{:?}{mark}", condition.text(), span.start(), span.end())
                }));
            }
        }
        listed
    };
    let (_folder, source) = source(code);
    let built_in = list(source.clone().compiler(None).parse().unwrap());
    assert_eq!(list(source.parse().unwrap()), built_in);
    built_in
}

const MACROS: &str = "\
#include <assert.h>
#define LIMIT (4 + 5)
#define BAD(x) (x < 0 || x > LIMIT)
#define BIG(x) ((x) > LIMIT)
int f(int a, int b) {
    assert(a != 7);
#if LIMIT > 100
    if (b) return 0;
#endif
\tif (!BIG(a) /* Größe */ && b <
        LIMIT) return 1;
    return BAD(b) && 1;
}
";

#[test]
fn conditions_keep_their_places_and_spelling() {
    let expected = [
        "a != 7 (6, 12)-(6, 18)",
        "BIG(a) (10, 7)-(10, 13)",
        "b < LIMIT (10, 31)-(11, 14)",
        "b < 0 (12, 12)-(12, 18) expanded",
        "b > (4 + 5) (12, 12)-(12, 18) expanded",
    ];
    assert_eq!(conditions(MACROS), expected);
    let utf16: Vec<u8> = ('\u{feff}'.to_string() + MACROS).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [MACROS.replace('\n', "\r\n").into(), format!("\u{feff}{}", MACROS.trim_end()).into(), utf16] {
        assert_eq!(conditions(saved), expected);
    }
}

#[test]
fn decisions_are_found_where_compilers_find_them() {
    let code = "int h(int); int f(int a, int b) { int c = a && b; h(a || b); while (1) { if (!(a && !b)) break; } \
        for (; a & b;) c = a > b; do {} while (0); return sizeof(a ? 1 : 2) + (c ? a : b || c) + ((a && c) == b); }";
    let unit = read(code);
    let decisions = unit.functions()[0].decisions();
    let texts: Vec<_> = decisions.iter().map(|it| it.decision().text()).collect();
    assert_eq!(texts, ["a && b", "a || b", "!(a && !b)", "a & b", "c", "b || c", "a && c"]);
}

#[test]
fn a_missing_header_leaves_its_names_open() {
    let code = "#include <stdint.h>\n#include \"hal/gone.h\"\n\
        int f(uint8_t a, speed_t s) { int k = 0; BUMP(); return (a > 255) || (s > MAX && s > MAX) || k; }";
    let (_folder, source) = source(code);
    for unit in [source.parse().unwrap(), source.compiler(Some("no-such-compiler".as_ref())).parse().unwrap()] {
        assert_eq!(unit.missing_headers(), ["hal/gone.h"]);
        assert_eq!(unit.functions()[0].undeclared().collect::<Vec<_>>(), ["speed_t", "BUMP", "MAX"]);
        assert_eq!(impossible(&unit.functions()[0].analyze(&Options::new()).unwrap()), ["a > 255 true"]);
    }
}

#[test]
fn the_target_decides_the_widths() {
    let (_folder, source) = source(
        "#include <stdint.h>\nint f(unsigned n, char c, uint32_t w) { return n > 70000 || c < 0 || w > 70000; }",
    );
    let verdicts =
        |source: SourceFile| impossible(&source.parse().unwrap().functions()[0].analyze(&Options::new()).unwrap());
    assert_eq!(verdicts(source.clone().signed_char(true)), [""; 0]);
    assert_eq!(verdicts(source.data_model(DataModel::Int16).signed_char(false)), ["n > 70000 true", "c < 0 true"]);
}

#[test]
fn a_function_that_cannot_be_parsed_costs_no_other() {
    let deep = format!("int deep(int a) {{ return {}a{}; }}\n", "(".repeat(20_000), ")".repeat(20_000));
    let old = "int old(a, b) int b; char *a; { return a && b; }\n";
    let unit =
        read(&format!("int bad(int a) {{\n  if (a > ) return 1;\n}}\n{deep}int open(int a) {{\n if (a) {{\n}}\n{old}"));
    let skipped: Vec<_> =
        unit.skipped().iter().map(|it| (it.function().unwrap(), it.span().start().0, it.decisions())).collect();
    assert_eq!(skipped[..2], [("bad", 2, 1), ("deep", 4, 0)]);
    assert_eq!((skipped[2].0, skipped.len()), ("open", 3));
    assert_eq!(unit.functions()[0].parameters().map(|it| it.1).collect::<Vec<_>>(), ["char *a", "int b"]);
}

#[test]
fn a_database_gives_each_file_its_flags() {
    let (folder, _) = source("int f(int a) { return a > LOW && a > 2; }");
    let entry = r#"[{"directory": ".", "file": "code.c", "command": "cc -c '-DLOW=(1 + 2)' -o code.o code.c"},
        {"directory": ".", "file": "other.cpp", "arguments": ["c++"]}]"#;
    let path = folder.path().join("compile_commands.json");
    let sources = SourceFile::from_compile_commands(&path, entry).unwrap();
    assert_eq!(sources.len(), 1);
    assert_eq!(
        impossible(&sources[0].parse().unwrap().functions()[0].analyze(&Options::new()).unwrap()),
        ["a > 2 false"]
    );
    assert!(!folder.path().join("code.o").exists());
    let error = SourceFile::from_compile_commands(&path, r#"[{"file": "a.c"}]"#).unwrap_err();
    assert!(error.to_string().ends_with("entry 1 has no `directory`"));
}

#[test]
fn a_bit_field_may_have_no_name() {
    let code = "typedef unsigned T; struct r { T : 1; unsigned p : 2, : 3, q : 4; int : 0; };\n\
        int f(struct r *r) { return r->p > 3 || r->q > 14; }";
    assert_eq!(impossible(&read(code).functions()[0].analyze(&Options::new()).unwrap()), ["r->p > 3 true"]);
}

#[test]
fn a_string_is_no_condition() {
    let unit = read("#include <assert.h>\nint f(int a) { assert(a && \"why\"); return a > 1 ? 1 : 2; }");
    let analysis = unit.functions()[0].analyze(&Options::new()).unwrap();
    assert_eq!(analysis.obligations().count(), 4);
    // Only the call in which the assertion fails cannot be run.
    assert_eq!(analysis.obligations().filter(|it| it.is_confirmed()).count(), 3);
}
