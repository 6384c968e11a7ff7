//! The questions on Lustre models and C functions, swept: asked again with starved budgets and early stops, and
//! compared with the full run.

use super::Sweep;
use super::answers::Answers;
use crate::{Criterion, Options};

#[cfg(feature = "lustre")]
mod lustre {
    use super::*;
    use crate::analysis::program::{Experiment, Lustre};

    /// A deep counter, an invariant that is not inductive alone, and an integer with no bound.
    const MODEL: &str = "node n(up, on: bool) returns (o, far: bool); var k, twice: int; odd: bool;
        let
          k = 0 -> if up and pre k < 5 then pre k + 1 else pre k;
          twice = 0 -> pre twice + 2;
          odd = false -> not pre odd;
          o = on and (k = 5 or k > 6);
          far = twice < 0 or (odd and (false -> pre odd));
        tel";

    #[test]
    fn obligations() {
        let (mut sweep, program) = (Sweep::default(), Lustre::new("n.lus", MODEL).parse().unwrap());
        for criterion in [Criterion::UniqueCause, Criterion::Observable] {
            sweep.run(criterion.name(), &Options::new().criteria([criterion]), |options| {
                let (analysis, mut answers) = (program.analyze(options).unwrap(), Answers::default());
                answers.obligations(analysis.obligations());
                answers.suite(analysis.lower_bound(), analysis.tests().len());
                answers
            });
        }
        sweep.finish();
    }

    #[test]
    fn mutants() {
        let (mut sweep, program) = (Sweep::default(), Lustre::new("n.lus", MODEL).parse().unwrap());
        sweep.run("mutants", &Options::new(), |options| {
            let mutation = program.mutate(&[], &Experiment::new().mutants(5), options).unwrap();
            let mut answers = Answers::default();
            for (at, mutant) in mutation.mutants().iter().enumerate() {
                answers.mutant((at, mutant.text()), mutant.status());
            }
            answers
        });
        sweep.finish();
    }
}

#[cfg(feature = "c")]
mod c {
    use super::*;
    use crate::analysis::c::{CoverageData, SourceFile};

    const FUNCTION: &str = "int f(unsigned char x, unsigned char y, int *p) {
        if (x + y > 20 || !p) return 0;
        if (x * y == 91 && x > y) return *p > 3 && x > 12;
        return x > 11 && y > 11;
    }";

    #[test]
    fn obligations() {
        let (mut sweep, folder) = (Sweep::default(), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("f.c"), FUNCTION).unwrap();
        let unit = SourceFile::new(folder.path().join("f.c")).compiler(None).parse().unwrap();
        for criterion in [Criterion::Masking, Criterion::UniqueCause] {
            sweep.run(criterion.name(), &Options::new().criteria([criterion]), |options| {
                let (analysis, mut answers) = (unit.functions()[0].analyze(options).unwrap(), Answers::default());
                answers.obligations(analysis.obligations());
                answers.suite(analysis.lower_bound(), analysis.tests().len());
                answers
            });
        }

        let (mut data, report) = (CoverageData::new(), "tests/data/brake/llvm-cov.json");
        data.read(report, &std::fs::read(report).unwrap()).unwrap();
        let unit = SourceFile::new("tests/data/brake/brake.c").compiler(None).parse().unwrap();
        for recorded in data.assign(&[unit]).unwrap().functions() {
            sweep.run(recorded.function().name(), &Options::new(), |options| {
                let mut answers = Answers::default();
                answers.obligations(recorded.gaps(options).obligations());
                answers
            });
        }
        sweep.finish();
    }
}
