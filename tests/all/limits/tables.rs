//! Files of tests and of justifications.

use std::io::Read;

use mcdc::measure::Justifications;
use mcdc::{Decision, Options};

use crate::limits::{DEEP, MILLION, binary, nest, on_small_stack};

#[track_caller]
fn assert_refused(file: impl Read, words: &str) {
    let decision: Decision = "a && b".parse().unwrap();
    let text = mcdc::table::read_tests("t", file, &mut [decision.measure(&Options::new())]).unwrap_err().to_string();
    assert!(text.contains(words) && text.len() < 10_000, "{text}");
}

#[test]
fn deep_endless_and_binary_files_are_refused() {
    on_small_stack(|| {
        assert_refused(&binary()[..], "this is not text");
        assert_refused(std::io::repeat(0), "this is not text");
        assert_refused(b"a,b\n1,\"".chain(std::io::repeat(b'1')), "row 2 is longer than 16 MiB");
        assert_refused("[{\"a\":".repeat(DEEP).as_bytes(), "not valid JSON");
        assert_refused(format!("{{\"tests\":{}}}", nest("[", "", "]", DEEP)).as_bytes(), "must be an object");
        assert_refused(format!("a,b\n{},1\n", "(".repeat(MILLION)).as_bytes(), "row 2, column A");
        assert_refused(&b"a,b\n1e999999999,1\n"[..], "row 2, column A");
    });
}

#[test]
fn a_stray_cell_in_the_far_corner_of_a_sheet_is_named() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["a", "b"]).unwrap().write(1_048_575, 16_383, "x").unwrap();
    assert_refused(&workbook.save_to_buffer().unwrap()[..], "at row 1048576, column 16384");
}

#[test]
fn a_long_file_of_wrong_justifications_lists_the_first() {
    let error = Justifications::parse("accepted.txt", &"x y\n".repeat(MILLION)).unwrap_err();
    assert_eq!(error.diagnostics().len(), 100);
}
