//! Coverage reports, matched with the C file that the seeds are about, and compilation databases. No compiler runs.
#![no_main]

use std::sync::LazyLock;

use mcdc::{CSource, CUnit, CoverageData, Criterion, Format, GapReport, Justifications};
use mcdc_fuzz::{Dice, accepted, check_obligations, check_report};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/brake");

static UNITS: LazyLock<[CUnit; 1]> =
    LazyLock::new(|| [CSource::new(format!("{FOLDER}/brake.c")).compiler(None).parse().unwrap()]);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(sources) = accepted(CSource::from_compile_commands("db.json", &String::from_utf8_lossy(bytes))) {
        assert!(!sources.is_empty());
    }
    let mut data = CoverageData::new().source_root(FOLDER);
    let read = data.read(format!("{FOLDER}/report.json"), bytes);
    let Some(matching) = accepted(read.and_then(|()| data.assign(&*UNITS))) else { return };
    let (options, none) = (Dice::new(bytes).options(&[Criterion::Masking]), Justifications::default());
    let gaps: Vec<_> = matching.functions().iter().map(|function| function.gaps(&options)).collect();
    check_obligations(gaps.iter().flat_map(|function| function.obligations()));
    let report = GapReport::new(&matching, &gaps, &options, &none);
    match bytes.len() % 4 {
        0 => check_report(Format::Json, report.to_json().as_bytes()),
        1 => check_report(Format::Json, report.to_sarif().as_bytes()),
        2 => assert!(report.to_html().contains("</html>")),
        _ => assert!(!report.to_text(false).is_empty()),
    }
});
