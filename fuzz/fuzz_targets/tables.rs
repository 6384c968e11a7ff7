//! Files of tests for decisions, files of steps for a model, and files of justifications.
#![no_main]

use std::sync::LazyLock;

use mcdc::measure::Justifications;
use mcdc::program::{Lustre, Program};
use mcdc::report::Report;
use mcdc::{Criterion, Decision, Source};
use mcdc_fuzz::{Dice, FORMATS, accepted, check_obligations, check_report};

static DECISIONS: LazyLock<Vec<Decision>> = LazyLock::new(|| {
    let source = Source::new().file("brake.mcdc", include_str!("../../tests/data/brake.mcdc"));
    source.expression("decision level = p != NULL && (p->gain > 0.5 || speed > TOP)").parse().unwrap()
});
static MODEL: LazyLock<Program> =
    LazyLock::new(|| Lustre::new("alarm.lus", include_str!("../../tests/data/alarm.lus")).parse().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut dice = Dice::new(bytes);
    let justifications = accepted(Justifications::parse("accepted.txt", &String::from_utf8_lossy(bytes)));
    if let Some(file) = accepted(MODEL.read_tests("steps.csv", bytes)) {
        for test in file.tests() {
            MODEL.simulate(test).unwrap();
        }
    }
    let options = dice.options(&[Criterion::Masking, Criterion::UniqueCause, Criterion::Boundary]);
    let decisions = &DECISIONS[..dice.pick(&[1, 1, 3])];
    let mut recorders: Vec<_> = decisions.iter().map(|decision| decision.measure(&options)).collect();
    if accepted(mcdc::table::read_tests("tests.csv", bytes, &mut recorders)).is_none() && justifications.is_none() {
        return;
    }
    let (format, mut output) = (dice.pick(&FORMATS), Vec::new());
    let report = Report::new(format, decisions, &options).accept(justifications.unwrap_or_default());
    let mut writer = report.writer(&mut output);
    for measurement in recorders.into_iter().map(|recorder| recorder.finish()) {
        check_obligations(measurement.obligations());
        writer.push_measurement(&measurement).unwrap();
    }
    writer.finish().unwrap();
    check_report(format, &output);
});
