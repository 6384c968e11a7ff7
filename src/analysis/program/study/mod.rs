//! The experiment of Rajan, Staats, Gay, Whalen and Heimdahl, on any program: how its structure changes the size of
//! MC/DC suites and the faults that they find.
//!
//! The program is taken in two *structures*, numbered 0 and 1: *outlined*, with one operator an equation, and
//! *inlined*, with local variables substituted. A *family* is one criterion on one structure. For each family, a pool
//! with a test for each obligation is reduced to many random suites. Every distinct test is run once on every mutant,
//! and each suite's figures are then looked up. An *oracle* is the set of variables whose values a test checks.

mod matrix;
mod results;
mod statistics;
mod suites;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use self::matrix::{KillMatrix, Setup};
use self::results::Oracle;
pub use self::results::Study;
#[cfg(feature = "report")]
pub(crate) use self::results::Tally;
pub(crate) use self::results::{Hypothesis, Level, Profile, Row};
pub(crate) use self::statistics::Sample;
use self::suites::{Reduction, percent, union};
use super::solve::Pool;
use super::{Experiment, ProgramFault};
use crate::analysis::decision::{Options, Status};
use crate::criteria::Criterion;
use crate::ir::program::{Program, Purpose, Sequence, Structure};
use crate::support::error::{Error, ErrorKind};
use crate::support::rng::Rng;

const STRUCTURES: [Structure; 2] = [Structure::Outlined, Structure::Inlined];

/// Each family's criterion and structure. The first two are the paper's, so the masking family of a structure has that
/// structure's number. When outlined, each comparison is a whole decision, so the two boundary criteria would be the
/// same there.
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
        let sliced = self.implementation(options)?;
        let names = options.observed.clone().unwrap_or_default();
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
        let matrices = setups.into_iter().map(|setup| setup.run(&tests, &quiet, experiment, &done));
        let matrices = matrices.collect::<Result<_, _>>()?;
        let reduce = |(family, pool): (usize, &Pool<'_>)| {
            let mut rng = Rng::with_stream(experiment.seed, STRUCTURES.len() + family);
            (0..experiment.suites).map(|_| Reduction::new(&pool.covers, &mut rng)).collect()
        };
        let reductions = pools.iter().enumerate().map(reduce).collect();
        let achievable = [0, 1].map(|at| union(&covers[at], 0..tests.len()));
        let data = Data { pools: &pools, numbers, covers, achievable, matrices, reductions };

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

    /// The program without its properties, and without the equations that nothing observed or assumed depends on.
    fn implementation(&self, options: &Options) -> Result<Self, Error> {
        let mut model = self.0.model.clone();
        let outputs = self.required_observed(options)?;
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
    let mut tests = Vec::new();
    let mut known = HashMap::new();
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
    /// For each family, its unreduced tests.
    pools: &'d [Pool<'d>],
    /// For each family, the number of each of its tests among the distinct tests of all families.
    numbers: Vec<Vec<usize>>,
    /// For each family, its random suites.
    reductions: Vec<Vec<Reduction>>,
    /// For each structure and each distinct test, the masking obligations that the test meets.
    covers: [Vec<FixedBitSet>; 2],
    /// For each structure, the masking obligations that any test meets.
    achievable: [FixedBitSet; 2],
    /// For each structure, which tests kill which of its mutants.
    matrices: Vec<KillMatrix>,
}

impl Data<'_> {
    /// The measure of each of the family's suites. `measure` gets the suite's tests by their numbers among the distinct
    /// ones.
    fn sample(&self, family: usize, suites: &[&[usize]], measure: impl Fn(Vec<usize>) -> Option<f64>) -> Sample {
        let numbered = |suite: &&[usize]| suite.iter().map(|test| self.numbers[family][*test]).collect();
        Sample(suites.iter().map(numbered).filter_map(measure).collect())
    }

    /// The percentage of the achievable masking obligations of the structure `at` that each suite meets.
    fn coverage(&self, family: usize, suites: &[&[usize]], at: usize) -> Sample {
        self.sample(family, suites, |tests| percent(&union(&self.covers[at], tests), &self.achievable[at]))
    }

    /// The figures of a family's suites. With `is_matched`, each is cut or filled to the size of an outlined masking
    /// suite.
    fn row(&self, family: usize, is_matched: bool) -> Row {
        let (criterion, at) = FAMILIES[family];
        let pool = &self.pools[family];
        let pairs = self.reductions[family].iter().zip(&self.reductions[0]);
        let suites: Vec<&[usize]> = pairs
            .map(|(own, outlined)| if is_matched { own.sized(outlined.suite().len()) } else { own.suite() })
            .collect();
        let found = |at: usize, oracle| {
            self.sample(family, &suites, |it| self.matrices[at].found(it, oracle, &ProgramFault::RAJAN))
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

    /// The figures of one structure: its mutants, and the faults that are found at each level of coverage.
    fn profile(&self, at: usize, program: &Program) -> Profile {
        let matrix = &self.matrices[at];
        let level = |percent| {
            let suites: Vec<&[usize]> = self.reductions[at].iter().map(|it| it.reaching(percent)).collect();
            let domains = [&[ProgramFault::OutputValue][..], &[ProgramFault::AssignedVariable], &OPERATOR_FAULTS];
            Level {
                percent,
                coverage: self.coverage(at, &suites, at),
                tests: Sample(suites.iter().map(|suite| suite.len() as f64).collect()),
                found: domains.map(|classes| self.sample(at, &suites, |it| matrix.found(it, Oracle::Outputs, classes))),
            }
        };
        Profile {
            structure: STRUCTURES[at],
            decisions: program.0.decisions().len(),
            oracle_sizes: matrix.oracle_sizes,
            mutants: matrix.tallies(),
            levels: LEVELS.map(level).into(),
        }
    }
}

/// Tests each claim with a one-sided Mann-Whitney test. H1 to H5 are the paper's.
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
