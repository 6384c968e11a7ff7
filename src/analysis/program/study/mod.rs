//! The experiment of Rajan, Staats, Gay, Whalen and Heimdahl, on any program: how its structure changes the size of
//! MC/DC suites and the faults that they find.

mod statistics;
mod suites;
mod trial;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

pub(crate) use self::statistics::Sample;
use self::suites::{Reduction, percent, union};
use self::trial::{Setup, Trial};
use super::solve::Pool;
use super::{Experiment, ProgramFault};
use crate::analysis::decision::{Options, Status};
use crate::criteria::Criterion;
use crate::ir::program::{Program, Purpose, Sequence, Structure};
use crate::support::error::{Error, ErrorKind};
use crate::support::rng::Rng;

const STRUCTURES: [Structure; 2] = [Structure::Outlined, Structure::Inlined];

/// The suites that are compared, each with its structure's position. The first two are the paper's, in that order.
/// Outlined, each comparison is a whole decision, so the two boundary criteria would be the same.
const FAMILIES: [(Criterion, usize); 5] = [
    (Criterion::Masking, 0),
    (Criterion::Masking, 1),
    (Criterion::Observable, 0),
    (Criterion::Boundary, 1),
    (Criterion::MaskingBoundary, 1),
];

/// The percentages of the achievable coverage at which Kandl's detection rates are taken.
const LEVELS: [usize; 5] = [20, 40, 60, 80, 100];

const OPERATOR_FAULTS: [ProgramFault; 4] =
    [ProgramFault::Arithmetic, ProgramFault::Relational, ProgramFault::Boolean, ProgramFault::Negation];

/// The variables whose values a test checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Oracle {
    Outputs,
    /// Those that both structures have.
    Common,
    Maximum,
}

/// The results of [`Program::study`]. `Report::study` shows them.
#[derive(Clone, Debug)]
pub struct Study {
    pub(crate) program: Program,
    pub(crate) experiment: Experiment,
    pub(crate) structures: Vec<Profile>,
    pub(crate) rows: Vec<Row>,
    pub(crate) hypotheses: Vec<Hypothesis>,
}

/// One structure, and its mutants.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub structure: Structure,
    pub decisions: usize,
    pub oracle_sizes: [usize; 3],
    pub mutants: Vec<Tally>,
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub class: ProgramFault,
    pub distinct: usize,
    pub equivalent: usize,
    pub undecided: usize,
}

/// The masking suites, stopped at some coverage.
#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub percent: usize,
    pub coverage: Sample,
    pub tests: Sample,
    /// At the outputs: the output-value, assigned-variable and operator faults that are found.
    pub found: [Sample; 3],
}

/// The reduced suites of one criterion on one structure. Rates are percentages.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub criterion: Criterion,
    pub structure: Structure,
    /// Each suite has as many tests as one of the outlined masking suites.
    pub is_matched: bool,
    /// The feasible, infeasible and unknown obligations.
    pub verdicts: [usize; 3],
    pub unreduced: usize,
    pub tests: Sample,
    pub steps: Sample,
    /// By oracle, of its own structure's mutants.
    pub found: [Sample; 3],
    /// At the outputs, of the other structure's mutants.
    pub found_in_other: Sample,
    /// By structure, of the achievable masking obligations.
    pub coverage: [Sample; 2],
}

/// A claim that one sample tends to be lower than another.
#[derive(Clone, Debug)]
pub(crate) struct Hypothesis {
    pub name: &'static str,
    pub claim: &'static str,
    pub medians: [Option<f64>; 2],
    pub p: Option<f64>,
}

impl Study {
    /// The obligations that have no verdict, and the mutants that are neither shown to differ nor proved equivalent.
    pub fn unknown(&self) -> usize {
        let mutants = self.structures.iter().flat_map(|it| &it.mutants).map(|tally| tally.undecided);
        self.rows.iter().filter(|row| !row.is_matched).map(|row| row.verdicts[2]).chain(mutants).sum()
    }
}

impl Program {
    /// Compares the suites of the program's outlined and inlined structures by size, by the mutants that they find and
    /// by their coverage of each other. Equations that serve only properties are left out. Of the options, it heeds the
    /// budgets, the observed variables and the listener.
    ///
    /// ```
    /// use mcdc::program::{Experiment, Lustre};
    /// use mcdc::Options;
    ///
    /// let text = "node n(a, b, c: bool) returns (out: bool); let out = (a or b) and c; tel";
    /// let program = Lustre::new("n.lus", text).parse()?;
    /// assert_eq!(program.study(&Experiment::new().mutants(20), &Options::new())?.unknown(), 0);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Nothing is observed, no decision bears on what is, or the program is too large to [inline](Self::inline).
    pub fn study(&self, experiment: &Experiment, options: &Options) -> Result<Study, Error> {
        let (sliced, names) = (self.implementation(options)?, options.observed.clone().unwrap_or_default());
        let programs = [sliced.outline(), sliced.inline_except(&names)?];
        let setup = |at: usize| {
            Setup::new(
                &programs[at],
                &programs[1 - at],
                options,
                experiment.mutants,
                Rng::with_stream(experiment.seed, at),
            )
        };
        let setups = [setup(0)?, setup(1)?];
        let done = options.counter(FAMILIES.len() + setups[0].faults.len() + setups[1].faults.len());

        let quiet = options.clone().progress(|_, _| {}).distinct(false);
        let pools = experiment.map(&FAMILIES, |&(criterion, at)| {
            Pool::new(&programs[at], &quiet.clone().criteria([criterion])).inspect(|_| done())
        });
        let pools: Vec<Pool<'_>> = pools.into_iter().collect::<Result<_, _>>()?;
        let (tests, numbers) = merge(&pools);
        let covers = [0, 1].map(|at| experiment.map(&tests, |test| pools[at].covered_by(test)));
        let trials = setups.into_iter().map(|setup| setup.run(&tests, &quiet, experiment, &done));
        let trials = trials.collect::<Result<_, _>>()?;
        let reduce = |(family, pool): (usize, &Pool<'_>)| {
            let mut rng = Rng::with_stream(experiment.seed, STRUCTURES.len() + family);
            (0..experiment.suites).map(|_| Reduction::new(&pool.covers, &mut rng)).collect()
        };
        let reductions = pools.iter().enumerate().map(reduce).collect();
        let achievable = [0, 1].map(|at| union(&covers[at], 0..tests.len()));
        let data = Data { pools: &pools, numbers, covers, achievable, trials, reductions };

        let mut rows: Vec<Row> = (0..FAMILIES.len()).map(|family| data.row(family, false)).collect();
        rows.insert(2, data.row(1, true));
        let structures = (0..STRUCTURES.len()).map(|at| data.profile(at, &programs[at])).collect();
        Ok(Study {
            program: self.clone(),
            experiment: experiment.clone(),
            structures,
            hypotheses: hypotheses(&rows),
            rows,
        })
    }

    /// What the observed variables and the assertions depend on.
    fn implementation(&self, options: &Options) -> Result<Self, Error> {
        let (mut model, outputs) = (self.0.model.clone(), self.watched(options)?);
        let assumed = model.assertions.iter().flat_map(|check| check.tree.reads());
        // An equation that may divide by zero says which steps are valid, whoever reads it.
        let partial = model.equations.iter().filter(|it| (0..it.tree.nodes().len()).any(|at| it.tree.is_partial(at)));
        let is_needed = model.cone(outputs.iter().copied().chain(assumed).chain(partial.map(|it| it.target)), true);
        model.properties.clear();
        model.retain(|id| is_needed[id.index()] || self.0.model.purpose(id) == Purpose::Input);
        let program = Self::new(model);
        if program.0.decisions().is_empty() {
            let message = format!("no decision of `{}` bears on what is observed", self.name());
            return Err(Error::new(ErrorKind::Empty, message, None));
        }
        Ok(program)
    }
}

/// The distinct tests of all the pools, and for each pool the numbers of its tests among those.
fn merge<'p>(pools: &'p [Pool<'_>]) -> (Vec<&'p Sequence>, Vec<Vec<usize>>) {
    let (mut tests, mut known) = (Vec::new(), HashMap::new());
    let mut number = |test: &'p Sequence| {
        let start: Vec<_> = test.start.iter().map(|(cell, value)| (cell.name(), value)).collect();
        *known.entry(format!("{start:?}{:?}", test.steps)).or_insert_with(|| {
            tests.push(test);
            tests.len() - 1
        })
    };
    let numbers = pools.iter().map(|pool| pool.tests.iter().map(&mut number).collect()).collect();
    (tests, numbers)
}

/// Everything that was run, from which each figure is looked up.
struct Data<'d> {
    /// By family, as are the next two.
    pools: &'d [Pool<'d>],
    numbers: Vec<Vec<usize>>,
    reductions: Vec<Vec<Reduction>>,
    /// By structure, as are the next two: the masking obligations that each test meets.
    covers: [Vec<FixedBitSet>; 2],
    achievable: [FixedBitSet; 2],
    trials: Vec<Trial>,
}

impl Data<'_> {
    fn sample(&self, family: usize, suites: &[&[usize]], measure: impl Fn(Vec<usize>) -> Option<f64>) -> Sample {
        let numbered = |suite: &&[usize]| suite.iter().map(|test| self.numbers[family][*test]).collect();
        Sample(suites.iter().map(numbered).filter_map(measure).collect())
    }

    fn coverage(&self, family: usize, suites: &[&[usize]], at: usize) -> Sample {
        self.sample(family, suites, |tests| percent(&union(&self.covers[at], tests), &self.achievable[at]))
    }

    fn row(&self, family: usize, is_matched: bool) -> Row {
        let ((criterion, at), pool) = (FAMILIES[family], &self.pools[family]);
        let pairs = self.reductions[family].iter().zip(&self.reductions[0]);
        let suites: Vec<&[usize]> = pairs
            .map(|(own, outlined)| if is_matched { own.sized(outlined.suite().len()) } else { own.suite() })
            .collect();
        let found = |at: usize, oracle| {
            self.sample(family, &suites, |it| self.trials[at].found(it, oracle, &ProgramFault::RAJAN))
        };
        let steps = |suite: &&[usize]| suite.iter().map(|test| pool.tests[*test].len()).sum::<usize>() as f64;
        Row {
            criterion,
            structure: STRUCTURES[at],
            is_matched,
            verdicts: [Status::Feasible, Status::Infeasible, Status::Unknown]
                .map(|status| pool.statuses.iter().filter(|it| **it == status).count()),
            unreduced: pool.tests.len(),
            tests: Sample(suites.iter().map(|suite| suite.len() as f64).collect()),
            steps: Sample(suites.iter().map(steps).collect()),
            found: [Oracle::Outputs, Oracle::Common, Oracle::Maximum].map(|oracle| found(at, oracle)),
            found_in_other: found(1 - at, Oracle::Outputs),
            coverage: [0, 1].map(|at| self.coverage(family, &suites, at)),
        }
    }

    fn profile(&self, at: usize, program: &Program) -> Profile {
        let trial = &self.trials[at];
        let level = |percent| {
            let suites: Vec<&[usize]> = self.reductions[at].iter().map(|it| it.reaching(percent)).collect();
            let domains = [&[ProgramFault::OutputValue][..], &[ProgramFault::AssignedVariable], &OPERATOR_FAULTS];
            Level {
                percent,
                coverage: self.coverage(at, &suites, at),
                tests: Sample(suites.iter().map(|suite| suite.len() as f64).collect()),
                found: domains.map(|classes| self.sample(at, &suites, |it| trial.found(it, Oracle::Outputs, classes))),
            }
        };
        Profile {
            structure: STRUCTURES[at],
            decisions: program.0.decisions().len(),
            oracle_sizes: trial.oracle_sizes,
            mutants: trial.tallies(),
            levels: LEVELS.map(level).into(),
        }
    }
}

/// The first five are the paper's.
fn hypotheses(rows: &[Row]) -> Vec<Hypothesis> {
    let [outlined, inlined, matched, observable, boundary, masking_boundary] = rows else { return Vec::new() };
    let full = Sample(vec![100.0; outlined.tests.0.len()]);
    let claims = [
        ("H1", "outlined suites have fewer tests than inlined ones", &outlined.tests, &inlined.tests),
        ("H2", "they find fewer faults at the outputs", &outlined.found[0], &inlined.found[0]),
        ("H3", "they find fewer with the largest common oracle", &outlined.found[1], &inlined.found[1]),
        ("H4", "they cover less than all of the inlined structure", &outlined.coverage[1], &full),
        ("H5", "inlined suites cover less than all of the outlined one", &inlined.coverage[0], &full),
        (
            "H6",
            "of the inlined mutants, outlined suites find fewer than inlined",
            &outlined.found_in_other,
            &inlined.found[0],
        ),
        (
            "H7",
            "they also find fewer than inlined suites of their own size",
            &outlined.found_in_other,
            &matched.found[0],
        ),
        (
            "H8",
            "outlined, masking finds fewer at the outputs than observable",
            &outlined.found[0],
            &observable.found[0],
        ),
        (
            "H9",
            "boundary finds fewer at the outputs than masking-boundary",
            &boundary.found[0],
            &masking_boundary.found[0],
        ),
    ];
    let test = |(name, claim, low, high): (_, _, &Sample, &Sample)| Hypothesis {
        name,
        claim,
        medians: [low.median(), high.median()],
        p: low.p_lower(high),
    };
    claims.map(test).into()
}
