//! Files of tests, as people save them.

use mcdc::measure::{Measurement, Recorder};
use mcdc::{Error, Options, Source};
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

const BRAKE: &str = "enum Mode { Off, Active = 5 }; var speed: u16 in 0..=400; var mode: Mode
    decision brake = armed && mode == Active && (speed > 120 || load > 1.5)";

const CLEAN: &str = "armed,mode,speed,load\ntrue,Active,130,0.5\ntrue,Active,16,2.5\nfalse,Off,-,-\n";

fn read(source: &str, file: impl AsRef<[u8]>) -> Result<(Vec<Measurement>, Vec<String>), Error> {
    let decisions = Source::new().file("test.mcdc", source).parse().unwrap();
    let mut recorders: Vec<_> = decisions.iter().map(|decision| decision.measure(&Options::new())).collect();
    let notes = mcdc::table::read_tests("t", file.as_ref(), &mut recorders)?;
    Ok((recorders.into_iter().map(Recorder::finish).collect(), notes))
}

/// For each decision its rows, separated by `; `.
fn values(source: &str, file: impl AsRef<[u8]>) -> Vec<String> {
    let shown = String::from_utf8_lossy(file.as_ref()).into_owned();
    let (measurements, _) = read(source, file).unwrap_or_else(|error| panic!("{shown}\n{error}"));
    let row = |row: mcdc::measure::Row<'_>| {
        let is_unread = |name: &str| row.unread().any(|it| it.name() == name);
        let inputs =
            row.inputs().map(|(it, value)| if is_unread(it.name()) { "-".to_owned() } else { value.to_string() });
        inputs.collect::<Vec<_>>().join(" ")
    };
    measurements.iter().map(|each| each.rows().map(row).collect::<Vec<_>>().join("; ")).collect()
}

fn errors(source: &str, file: impl AsRef<[u8]>) -> Vec<String> {
    read(source, file).unwrap_err().diagnostics().iter().map(|it| it.message().to_owned()).collect()
}

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Release notes").unwrap();
    fill(workbook.add_worksheet().set_name("Tests").unwrap());
    workbook.save_to_buffer().unwrap()
}

#[test]
fn every_form_gives_the_clean_values() {
    let utf16 =
        |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , ").trim_end().to_owned(),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",")),
        format!("Brake tests, rig 2\n\n,,,\n{}", CLEAN.replace('\n', "\n\n,,,\n")),
        CLEAN.replacen("false", "armed,mode,speed,load\n# The rest\nfalse", 1),
        "Load,Note,SPEED,Mode, Armed ,\n\"0,5\",\"a\nb\",0x82,active,yes,\n2.5,,16.0,Mode::Active,T,\n,,x,0,0,\n".to_owned(),
        "'armed,mode,speed,load\nTRUE,5,=\"130\",.5\nWAHR,5,'16,25e-1\nno,Off,'-,X\n".to_owned(),
        r#"[{"armed":true,"mode":"Active","speed":130,"load":0.5}, {"load":"2.5","speed":16.0,"mode":5,"armed":1},
            {"armed":false,"mode":"Off","speed":null}]"#
            .to_owned(),
        "{\"armed\":true,\"mode\":5,\"speed\":130,\"load\":0.5}\r\n\n{\"inputs\":{\"armed\":true,\"mode\":5,\"speed\":16,\
         \"load\":2.5}}\n{\"Armed\":\"F\",\"mode\":0}"
            .to_owned(),
    ];
    let sheet = workbook(|sheet| {
        sheet.write(1, 1, "Brake").unwrap().write_row(3, 1, ["Armed", "Mode", "Speed", "Load"]).unwrap();
        sheet.write_column(4, 1, [true, true, false]).unwrap().write_column(4, 2, ["Active", "Active", "Off"]).unwrap();
        sheet.write_column(4, 3, [130, 16]).unwrap().write_column(4, 4, [0.5, 2.5]).unwrap();
    });
    let binary =
        [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), [b"Pr\xfcfung\n", CLEAN.as_bytes()].concat(), sheet];
    for file in texts.map(String::into_bytes).into_iter().chain(binary) {
        assert_eq!(values(BRAKE, file), ["true 5 130 0.5; true 5 16 2.5; false 0 - -"]);
    }
}

#[test]
fn what_is_passed_over_is_noted() {
    let (_, notes) = read("a && b", b"Title\na,b,Pr\xfcfer\n1,1,me\n# old\n").unwrap();
    let expected =
        ["1 row above the header is taken for a title", "ignored comments and repeated headers: 1, from row 4"];
    assert_eq!(notes, [expected[0], expected[1], "ignored columns: `Prüfer`"]);
}

#[test]
fn text_tables_read_back() {
    let source = "p != NULL && c >= '0' && n > LIMIT && (flags & 0x4)";
    let limit = source.parse::<mcdc::Decision>().unwrap().variables().iter().find_map(|it| it.stand_in()).unwrap();
    let mcdc::Value::Int(limit) = limit else { panic!() };
    let file = "p,c,n,flags\nNULL,'-',LIMIT,~0x4\nnon-null,'\\n',LIMIT - 1,0x4 | 0x1\n";
    assert_eq!(values(source, file), [format!("0 45 {limit} -5; 256 10 {} 5", limit - 1)]);
    assert_eq!(errors("var q: u8; p != NULL && p != r", "p,r\nnon-null,NULL").len(), 1);
}

#[test]
fn names_that_look_like_something_else() {
    assert_eq!(values("a && A", "A,a\n0,1"), ["true false"]);
    assert_eq!(values("enum Axis { x, y }; var axis: Axis; axis == y", "axis\nx\ny"), ["0; 1"]);
    assert_eq!(values("x && t", "x,t\nf,x\nt,t"), ["false -; true true"]);
    assert_eq!(values("test && expected", "decision,test,test,expected,expected\nd1,7,1,0,0"), ["true false"]);
    assert_eq!(values("result > 1.5", "result\n1,25\n2"), ["1.25; 2.0"]);
    assert_eq!(values("p->len > 3 && f(x) && f(x)", "f(x)#2,p -> len,f(x)\n0,4,1"), ["4 true false"]);
}

#[test]
fn rows_go_to_their_decisions() {
    let source = "decision one = a && b; decision two = c || a";
    assert_eq!(values(source, "a,b,c\n1,0,0"), ["true false", "false true"]);
    assert_eq!(values(source, "decision,a,b,c\none,1,0,\nTwo,,,1"), ["true false", "true -"]);
    assert_eq!(values(source, "decision,a,b\none,1,0"), ["true false", ""]);
}

#[test]
fn an_inner_decision_gets_the_rows_that_reach_it() {
    let rows = "go,s,a,b\n0,1,1,1\n1,0,0,-\n1,1,1,0\n";
    assert_eq!(values("go && (a && b) == s", rows)[1], "false -; true false");
    assert_eq!(values("go && (s ? (a && b) + 1 : 0) > 1", rows)[1], "true false");
}

#[test]
fn a_let_with_no_value_leaves_the_row_to_the_others() {
    let source = "let e = a || b; go && e";
    let (measurements, notes) = read(source, "go,a,b\n0,-,-\n1,1,-").unwrap();
    assert_eq!(measurements.iter().map(|it| it.rows().len()).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(notes, ["rows that do not count for `e`, which has no value in them: 1"]);
    assert_eq!(
        errors(source, "go,a,b\n1,0,-"),
        ["t, row 2, column C (`b`): `b` has no value, but this row evaluates `e`"]
    );
}

#[test]
fn expected_outcomes_are_checked() {
    let mismatches = |source: &str, file: &str| -> Vec<Vec<usize>> {
        read(source, file)
            .unwrap()
            .0
            .iter()
            .map(|it| it.mismatches().filter_map(mcdc::measure::Row::line).collect())
            .collect()
    };
    assert_eq!(mismatches("a && b", "a,b,Expected\n1,1,T\n\n1,0,T\n0,0,"), [[4]]);
    assert_eq!(mismatches("a && b", "a,b,outcome\n1,1,0"), [[2]]);
    assert_eq!(mismatches("let e = a || b; e && c", "a,b,c,e,result\n1,1,0,0,0\n1,1,0,1,1"), [[2], [3]]);
}

#[test]
fn problems_name_their_place() {
    let whole = "var x: i32; x > 1";
    for (source, file, message) in [
        (
            whole,
            "x\r\n\r\n\r\n1.234",
            "t, row 4, column A (`x`): `1.234` could be a fraction or a number with a thousands mark",
        ),
        (whole, "n,x\n\"a\nb\",1\nc,010", "t, row 4, column B (`x`): `010` could be decimal or, as in C, octal"),
        (
            whole,
            "x\n1.2E+11",
            "t, row 2, column A (`x`): `1.2E+11` may have been rounded, as spreadsheets round long integers",
        ),
        (whole, "x\n2147483648", "t, row 2, column A (`x`): 2147483648 is outside i32, the type of `x`"),
        (whole, "x,y\n1", "t, row 2: the header has 2 cells, but this row has 1"),
        (whole, "x,y\n1,2,3", "t, row 2: the header has 2 cells, but this row has 3"),
        (whole, "x,y\n1,\"open\n2,b", "t, row 2: a quote is never closed"),
        (whole, "x,x\n1,2", "t, row 1: columns A and B are both called `x`"),
        (whole, "\n\n", "t: the file is empty"),
        (whole, "[{\"x\":1},\n{\"x\":2.5}]", "t, line 2, test 2, `x`: `2.5` is not a value of i32, the type of `x`"),
        (whole, "[{\"x\":1}", "t: this is not valid JSON: EOF while parsing a list at line 1 column 8"),
        (whole, "// saved\n[{\"x\":1}]", "t: this is not valid JSON: expected value at line 1 column 1"),
        (whole, "x,result\n1,PASS", "t, row 2, column B (`result`): `PASS` is not an outcome"),
        (whole, "decision,x\nother,1", "t, row 2, column A (`decision`): no decision is called `other`"),
        ("a && b", "a,c\n1,1", "t, row 1: there is no column for `b`"),
        ("a && b", "a,b\n1,-", "t, row 2, column B (`b`): `b` has no value, but this row evaluates `b`"),
        ("a && b", "a,b\n1,5", "t, row 2, column B (`b`): `5` is not a value of bool, the inferred type of `b`"),
        ("a; b", "a,b,expected\n1,1,1", "t, row 1: it is not clear which decision the column `expected` is for"),
        ("x / y > 1", "x,y\n1,0", "t, row 2: `x / y > 1` is undefined with x = 1, y = 0"),
        ("assume x < y; x > 1", "x,y\n1,0", "t, row 2: the assumption `x < y` does not hold with x = 1, y = 0"),
        (
            "v > 0.5",
            "v\n\"1,234\"",
            "t, row 2, column A (`v`): `1,234` could be a fraction or a number with a thousands mark",
        ),
        (
            "v > 0.5",
            "v;n\n1.234;a\n0,5;b",
            "t, row 2, column A (`v`): `1.234` could be a fraction or a number with a thousands mark",
        ),
        ("v > 0.5", "v\nNaN", "t, row 2, column A (`v`): NaN is not finite, as `v` must be"),
        (
            BRAKE,
            "armed,mode,speed,load\n1,5,401,0",
            "t, row 2, column C (`speed`): 401 is outside the range of `speed`, 0..=400",
        ),
        (
            BRAKE,
            "armed,mode,speed,load\n1,4,1,0",
            "t, row 2, column B (`mode`): 4 is not a variant of Mode, the type of `mode`",
        ),
        (
            "x > LIMIT",
            "x,LIMIT\n1,2",
            "t, row 1: `LIMIT` is taken for a macro, which has one value in all rows, so it cannot have a column",
        ),
    ] {
        assert_eq!(errors(source, file), [message]);
    }
}

#[test]
fn spreadsheet_cells_that_lost_their_value_are_refused() {
    let file = workbook(|sheet| {
        sheet.write(2, 1, "x").unwrap().write(3, 1, 9_007_199_254_740_992.0).unwrap();
        let date = ExcelDateTime::from_ymd(2024, 2, 1).unwrap();
        sheet.write_datetime_with_format(5, 1, date, &Format::new().set_num_format("d-mmm")).unwrap();
    });
    let errors = errors("var x: u64; x > 1", file);
    assert!(errors[0].starts_with("t, sheet `Tests`, row 4, column B (`x`): `9007199254740992` may have been rounded"));
    assert_eq!(errors[1], "t, sheet `Tests`, row 6, column B (`x`): the cell holds a date or a time");
}

#[test]
fn many_bad_rows_are_counted() {
    let errors = errors("a && b", format!("a,b\n{}", "1,-\n".repeat(25)));
    assert_eq!((errors.len(), errors[20].as_str()), (21, "t: further rows with problems: 5"));
}

/// The workbook as a library writes it that stores no value for a formula.
fn without_stored_zeros(workbook: &[u8]) -> Vec<u8> {
    use std::io::{Cursor, Write};
    let mut from = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    let mut to = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for at in 0..from.len() {
        let name = from.name_for_index(at).unwrap().unwrap().into_owned();
        let text = std::io::read_to_string(from.by_index(at).unwrap()).unwrap();
        to.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        to.write_all(text.replace("</f><v>0</v>", "</f><v/>").as_bytes()).unwrap();
    }
    to.finish().unwrap().into_inner()
}

#[test]
fn a_formula_with_no_stored_value_is_refused_where_it_is_read() {
    let with_formula = |row, column| {
        workbook(|sheet| {
            sheet.write_row(0, 0, ["test", "a", "b", "expected", "remark"]).unwrap();
            sheet.write_row(1, 0, [1, 0, 1, 0]).unwrap().write_formula(row, column, "=B9").unwrap();
        })
    };
    for (row, column, cell) in [(1, 0, "A2"), (1, 2, "C2"), (1, 3, "D2"), (0, 3, "D1"), (2, 1, "B3")] {
        let place = format!("t, sheet `Tests`, row {}", row + 1);
        let message = format!("{place}: cell {cell} holds a formula with no stored value");
        assert_eq!(errors("a && b", without_stored_zeros(&with_formula(row, column))), [message]);
    }
    for row in [1, 2] {
        assert_eq!(values("a && b", without_stored_zeros(&with_formula(row, 4))), ["false true"]);
    }

    let has_note = |file| read("a && b", file).unwrap().1.iter().any(|note| note.contains("never computed"));
    assert!(has_note(with_formula(1, 3)));
    let computed = workbook(|sheet| {
        sheet.write_row(0, 0, ["a", "b"]).unwrap().write(1, 0, 1).unwrap();
        sheet.write_formula(1, 1, Formula::new("=A2").set_result("1")).unwrap();
    });
    assert_eq!(values("a && b", &computed), ["true true"]);
    assert!(!has_note(computed));
}

#[test]
fn a_hidden_sheet_serves_only_if_no_other_does() {
    let file = |visible_titles: [&str; 2]| {
        let mut workbook = Workbook::new();
        let old = workbook.add_worksheet().set_name("Old").unwrap().set_hidden(true);
        old.write_row(0, 0, ["a", "b", "expected"]).unwrap().write_row(1, 0, [0, 0, 0]).unwrap();
        let new = workbook.add_worksheet().set_name("New").unwrap().set_active(true);
        new.write_row(0, 0, visible_titles).unwrap().write_row(1, 0, [1, 1]).unwrap();
        workbook.save_to_buffer().unwrap()
    };
    assert_eq!(values("a && b", file(["a", "b"])), ["true true"]);
    let (_, notes) = read("a && b", file(["a", "b"])).unwrap();
    assert_eq!(notes, ["the hidden sheet `Old` is ignored; the tests are read from `New`"]);
    assert_eq!(errors("a && b", file(["a", "c"])), ["t, sheet `New`, row 1: there is no column for `b`"]);
    assert_eq!(values("a && b", file(["author", "date"])), ["false false"]);
    assert!(read("a && b", file(["author", "date"])).unwrap().1[1].contains("`Old` is hidden"));
}

#[test]
fn an_unknown_key_is_noted_at_any_level() {
    for file in [
        r#"[{"inputs":{"a":true},"expect":false}]"#,
        r#"[{"inputs":{"a":true,"expect":false}}]"#,
        r#"{"a":true,"expect":false}"#,
        r#"{"tests":[{"a":true}],"expect":[false]}"#,
        r#"{"cases":[{"a":true}],"expect":false}"#,
        r#"{"decisions":[{"name":"d1","tests":[{"inputs":{"a":true}}]}],"expect":false}"#,
        r#"{"decisions":[{"name":"d1","tests":[{"inputs":{"a":true}}],"expect":false}]}"#,
        r#"{"schema":1,"totals":{},"decisions":[{"name":"d1","tests":[{"inputs":{"a":true},"unread":[],"expect":0}]}]}"#,
    ] {
        let (measurements, notes) = read("a", file).unwrap();
        assert_eq!(
            (measurements[0].rows().len(), &notes[..]),
            (1, &["ignored columns: `expect`".to_owned()][..]),
            "{file}"
        );
    }
}

#[cfg(feature = "lustre")]
#[test]
fn an_unknown_key_beside_steps_is_noted() {
    let model =
        mcdc::program::Lustre::new("n.lus", "node n(a: bool) returns (o: bool); let o = a; tel").parse().unwrap();
    let file = r#"{"programs":[{"tests":[{"steps":[{"inputs":{"a":true},"output":{"o":false}}],"begin":{}}]}]}"#;
    assert_eq!(model.read_tests("t", file.as_bytes()).unwrap().notes(), ["ignored columns: `begin`, `output`"]);
}

#[test]
fn a_mark_that_may_group_thousands_is_named() {
    let (source, ambiguity) = ("var x: f64; x > 1000.0 && b", "could be a fraction or a number with a thousands mark");
    let message = format!("t, row 2, column A (`x`): `1.200` {ambiguity}");
    assert_eq!(errors(source, "x;b\n1.200;1\n2.500;0\n900;1"), [message]);
    for (file, is_noted) in [
        ("x;b\n1.200;1\n2.500;0", true),
        ("x;b\n1.125;1\n900;0", true),
        ("x;b\n1,200;1\n900;0", true),
        ("x\tb\n1.200\t1\n900\t0", true),
        (r#"[{"x":"1.200","b":1},{"x":"900","b":0}]"#, true),
        ("x;b\n1.200;1\n0.5;0\n900;1", false),
        ("x;b\n1,125;1\n900;0", false),
        ("x,b\n1.200,1\n900,0", false),
        (r#"[{"x":1.200,"b":1},{"x":900,"b":0}]"#, false),
    ] {
        let (_, notes) = read(source, file).unwrap();
        assert_eq!(notes.iter().filter(|note| note.contains(ambiguity)).count(), usize::from(is_noted), "{file}");
        assert!(values(source, file)[0].starts_with("1."), "{file}");
    }
}

#[test]
fn a_help_names_the_settings_that_it_speaks_of() {
    for (text, file, settings) in [
        ("x > 3", "x\n1.5\n", &["var"][..]),
        ("x > 3", "x\n99999999999\n", &["var"]),
        ("var x: u8; x > 3", "x\n1.5\n", &[]),
        ("var x: f64; x > 3.0", "x\nNaN\n", &["floats"]),
        ("x > LIMIT", "x,LIMIT\n1,2\n", &["define", "var"]),
    ] {
        let decision: mcdc::Decision = text.parse().unwrap();
        let mut recorders = [decision.measure(&mcdc::Options::new())];
        let error = mcdc::table::read_tests("t", file.as_bytes(), &mut recorders).unwrap_err();
        assert_eq!(error.diagnostics()[0].settings(), settings, "{error}");
    }
}

#[test]
fn a_program_reports_a_failed_read_with_its_cause() {
    struct Broken;
    impl std::io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other("the disk is gone"))
        }
    }
    let lustre = mcdc::program::Lustre::new("n.lus", "node n(a: bool) returns (o: bool); let o = a; tel");
    let error = lustre.parse().unwrap().read_tests("t", Broken).unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), mcdc::ErrorKind::Io);
    assert_eq!(std::error::Error::source(&error).unwrap().to_string(), "the disk is gone");
}

const GUARD: &str = "decision guard = a && (x > 3 || f)";

/// For each decision its rows' vectors.
fn vectors(source: &str, file: impl AsRef<[u8]>) -> Vec<String> {
    let shown = String::from_utf8_lossy(file.as_ref()).into_owned();
    let (measurements, _) = read(source, file).unwrap_or_else(|error| panic!("{shown}\n{error}"));
    let letter = |value: Option<bool>| value.map_or('-', |value| if value { 'T' } else { 'F' });
    let row = |row: mcdc::measure::Row<'_>| row.conditions().map(letter).collect::<String>();
    measurements.iter().map(|each| each.rows().map(row).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn every_form_gives_the_recorded_vectors() {
    for file in [
        "conditions\nTT-\nTFF\nF--\n",
        "Vector\nT,T,-\nT,F,F\nF,-,-\n",
        "Run 7\n\ntest;Conditions;expected\none;t t x;T\ntwo;100;F\nthree;{ F, -, - };F\n",
        "conditions,result,count\n\"true, true, null\",T,12\nTFT,T,0\nTFF,F,1\nF__,F,1.2E+11\n",
        "a,x,f,conditions\n,,,TT-\ntrue,3,false,\n-,-,-,F--\n",
        "[[true, true, null], [1, 0, 0], [\"F\", \"-\", \"-\"]]",
        r#"{"vectors": [[true, true, null], [true, false, false], [false, null, null]]}"#,
        r#"{"conditions": [true, true, null]} {"vector": "TFF"} {"a": false}"#,
        r#"[{"conditions": [true, true, null], "executed": true, "result": true},
            {"conditions": [true, false, true], "executed": false, "result": true},
            {"inputs": {}, "conditions": [true, false, false]},
            {"inputs": {"a": false}, "conditions": [true, true, null]}]"#,
    ] {
        assert_eq!(vectors(GUARD, file), ["TT- TFF F--"], "{file}");
        let measurement = read(GUARD, file).unwrap().0.remove(0);
        assert_eq!((measurement.coverage().covered(), measurement.mismatches().count()), (5, 0), "{file}");
    }
}

#[test]
fn a_vector_is_for_one_decision() {
    let two = format!("{GUARD}\ndecision other = p || q");
    assert_eq!(vectors(&two, "decision,conditions\nother,FT\nguard,F--\nother,T-\n"), ["F--", "FT T-"]);
    assert_eq!(
        errors(&two, "conditions\nFT\nT-\n"),
        ["t: it is not clear which decision the condition vectors are for"]
    );
    assert_eq!(vectors("let p = a || b; p && c", "conditions\nTF\n"), ["", "TF"]);
}

#[test]
fn inputs_outrank_a_vector_and_a_vector_keeps_its_row() {
    let (measurements, notes) = read(GUARD, "a,x,f,conditions\nF,0,F,dry road\n").unwrap();
    assert_eq!((measurements[0].rows().len(), notes), (1, vec!["ignored columns: `conditions`".to_owned()]));

    let (measurements, notes) = read(GUARD, "test,conditions,expected,hits\nidle,TT-,T,0\nwrong,F--,T,2\n").unwrap();
    let row = measurements[0].mismatches().next().unwrap();
    assert_eq!((row.line(), row.name()), (Some(3), Some("wrong")));
    assert_eq!(notes, ["ignored vectors that were not executed: 1"]);
}

#[test]
fn a_bad_vector_is_refused() {
    let messages = errors("x > 3 && x > 1", "conditions\nT\nFT\nT-\nTF\nT?\n");
    let expected = [
        "`x > 3 && x > 1` has 2 conditions, but the vector has 1",
        "condition 1, `x > 1`, is skipped, but the vector has a value for it",
        "condition 1, `x > 1`, is evaluated, but the vector has no value for it",
        "no input gives this vector: ",
        "`T?` is not a condition vector",
    ];
    assert_eq!(messages.len(), expected.len());
    for ((message, expected), row) in messages.iter().zip(expected).zip(2..) {
        assert!(message.starts_with(&format!("t, row {row}, column A (`conditions`): {expected}")), "{message}");
    }
    assert_eq!(errors(GUARD, "a,conditions\nF,F--\n"), ["t, row 2: there is no column for `x`, `f`"]);
}
