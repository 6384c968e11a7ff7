//! Lustre: the parser, each structure printed and parsed again, the exports and an analysis.
#![no_main]

use mcdc::program::Lustre;
use mcdc::report::Report;
use mcdc::{Criterion, Options};
use mcdc_fuzz::{Dice, FORMATS, accepted, check_obligations, check_report};

const CRITERIA: &[Criterion] =
    &[Criterion::Masking, Criterion::UniqueCause, Criterion::Observable, Criterion::Property, Criterion::Boundary];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, mut dice) = (String::from_utf8_lossy(bytes), Dice::new(bytes));
    let Some(program) = accepted(Lustre::new("fuzz.lus", &text).parse()) else { return };
    let program = match dice.pick(&[0, 1, 2]) {
        0 => program.outline(),
        1 => accepted(program.inline()).unwrap_or(program),
        _ => program,
    };
    let printed = program.to_lustre();
    let again = Lustre::new("again.lus", &printed).parse().unwrap_or_else(|error| panic!("{printed}\n{error}"));
    assert_eq!(again.outputs().len(), program.outputs().len(), "{printed}");
    if printed.len() > 2_000 || !dice.rarely() {
        return;
    }
    let options: Options = dice.options(CRITERIA);
    accepted(program.to_smv(&options));
    if let Some(traps) = accepted(program.to_lustre_with_traps(&options)) {
        Lustre::new("traps.lus", &traps).parse().unwrap_or_else(|error| panic!("{traps}\n{error}"));
    }
    let Some(analysis) = accepted(program.analyze(&options)) else { return };
    check_obligations(analysis.obligations());
    for test in analysis.tests() {
        program.simulate(test).unwrap();
    }
    let format = dice.pick(&FORMATS);
    if let Some(report) = accepted(Report::of_program(format, &options).program_analysis(&analysis)) {
        check_report(format, report.as_bytes());
    }
});
