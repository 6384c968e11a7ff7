//! The expression language in each syntax, and then an analysis and its report.
#![no_main]

use mcdc::report::{Format, Report};
use mcdc::{Counting, Criterion, Source, Syntax};
use mcdc_fuzz::{Dice, FORMATS, accepted, check_obligations, check_report};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, mut dice) = (String::from_utf8_lossy(bytes), Dice::new(bytes));
    let source = Source::new()
        .file("fuzz.mcdc", &text)
        .semantics(dice.semantics())
        .inline(dice.rarely())
        .counting(dice.pick(&[Counting::Standard, Counting::Compiler]));
    let readings =
        [Syntax::C, Syntax::Algebra, Syntax::Rust].map(|syntax| accepted(source.clone().syntax(syntax).parse()));
    for decisions in readings.into_iter().flatten() {
        let options = dice.options(Criterion::OF_DECISIONS).distinct(dice.rarely()).nearest(dice.rarely());
        let format = dice.pick(&[&FORMATS[..], &[Format::C, Format::Rust]].concat());
        let (report, mut output) = (Report::new(format, &decisions, &options), Vec::new());
        let mut writer = report.writer(&mut output);
        for decision in decisions.iter().filter(|decision| decision.text().len() < 200).take(2) {
            let analysis = decision.analyze(&options);
            check_obligations(analysis.obligations());
            assert!(analysis.lower_bound() <= analysis.tests().len());
            if dice.rarely() {
                assert!(analysis.to_smtlib().contains("(set-logic"));
            }
            if let Some(section) = accepted(report.analysis(&analysis)) {
                writer.push(&section).unwrap();
            }
        }
        writer.finish().unwrap();
        check_report(format, &output);
    }
});
