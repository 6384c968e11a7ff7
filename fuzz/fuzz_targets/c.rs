//! C through the built-in preprocessor, and then an analysis of each function. No compiler runs.
#![no_main]

use std::sync::LazyLock;

use mcdc::c::SourceFile;
use mcdc::report::{Driver, Report};
use mcdc::{Criterion, DataModel};
use mcdc_fuzz::{Dice, FORMATS, accepted, check_obligations, check_report};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A finding must not depend on the files of one machine.
    if String::from_utf8_lossy(bytes).lines().any(|line| line.contains("include") && line.contains('/')) {
        return;
    }
    let (file, mut dice) = (FOLDER.path().join("fuzz.c"), Dice::new(bytes));
    std::fs::write(&file, bytes).unwrap();
    let source = SourceFile::new(file).compiler(None).closed_enums(dice.rarely());
    let source = source.data_model(dice.pick(&[DataModel::Lp64, DataModel::Ilp32, DataModel::Int16]));
    let Some(unit) = accepted(source.parse()) else { return };
    assert!(unit.skipped().iter().all(|skipped| skipped.to_string().contains("is skipped")));

    let options = dice.options(&[Criterion::Masking, Criterion::UniqueCause, Criterion::Boundary]).strict(false);
    let (units, format, mut output) = ([unit], dice.pick(&FORMATS), Vec::new());
    let (report, mut driver) = (Report::of_c(format, &units, &options), Driver::new(&units));
    let mut writer = report.writer(&mut output);
    for function in units[0].functions().iter().filter(|it| it.decisions().len() < 8).take(2) {
        let Some(analysis) = accepted(function.analyze(&options)) else { continue };
        check_obligations(analysis.obligations());
        driver.add(analysis.tests());
        writer.push(&report.c_analysis(&analysis).unwrap()).unwrap();
    }
    writer.finish().unwrap();
    check_report(format, &output);
    assert!(driver.to_c().contains("main"));
});
