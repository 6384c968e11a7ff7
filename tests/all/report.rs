//! Reports through the library.

use mcdc::report::{Format, Report};
use mcdc::{Decision, Options};

#[test]
fn a_section_fits_only_a_report_of_its_format_and_columns() {
    let decisions: [Decision; 2] = ["a && b", "c || a"].map(|text| text.parse().unwrap());
    let options = Options::new();
    let analysis = decisions[0].analyze(&options);
    let report = |format, count| Report::new(format, &decisions[..count], &options);
    let written = |maker: &Report, taker: &Report| {
        let mut bytes = Vec::new();
        let mut writer = taker.writer(&mut bytes);
        let is_taken = writer.push(&maker.analysis(&analysis).unwrap()).is_ok();
        assert_eq!(writer.finish().unwrap().feasible(), if is_taken { 4 } else { 0 });
        (is_taken, bytes)
    };

    let formats = [Format::Text, Format::Json, Format::Csv, Format::Markdown, Format::Html, Format::C, Format::Rust];
    for made in formats {
        for wanted in formats {
            assert_eq!(written(&report(made, 1), &report(wanted, 1)).0, made == wanted, "{made:?} in {wanted:?}");
        }
    }
    assert!(!written(&report(Format::Csv, 1), &report(Format::Csv, 2)).0);
    #[cfg(feature = "c")]
    assert!(!written(&report(Format::Json, 1), &Report::of_c(Format::Json, &[], &options)).0);

    let (_, json) = written(&report(Format::Text, 1), &report(Format::Json, 1));
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&json).unwrap()["decisions"], serde_json::json!([]));
}
