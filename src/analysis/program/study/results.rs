//! The figures of a study, which compares the suites of two structures of one model: *outlined*, with an equation for
//! each operator, and *inlined*, with the locals substituted.
//!
//! Arrays of three samples are by [`Oracle`] unless they say otherwise, and arrays of two by structure, outlined first.

#![cfg_attr(not(feature = "report"), expect(dead_code, reason = "without reports, only `Debug` shows the figures"))]

use super::statistics::Sample;
use crate::analysis::program::experiment::Experiment;
use crate::analysis::program::faults::ProgramFault;
use crate::criteria::Criterion;
use crate::ir::program::{Program, Structure};

/// The variables whose values a test checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Oracle {
    Outputs,
    /// The outputs, and the locals that both structures have.
    Common,
    /// The outputs and all locals.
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
    /// The number of variables in each oracle.
    pub oracle_sizes: [usize; 3],
    pub mutants: Vec<Tally>,
    pub levels: Vec<Level>,
}

/// How many mutants of one class are shown to differ from the program, are proved equivalent, or are neither.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub class: ProgramFault,
    pub distinct: usize,
    pub equivalent: usize,
    pub undecided: usize,
}

/// The masking suites of one structure, each stopped once it has this percentage of the achievable coverage.
#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub percent: usize,
    pub coverage: Sample,
    pub tests: Sample,
    /// The percentages of the output-value, the assigned-variable and the operator faults that are found at the
    /// outputs.
    pub found: [Sample; 3],
}

/// The reduced suites of one criterion on one structure. Rates are percentages.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub criterion: Criterion,
    pub structure: Structure,
    /// Whether each suite was cut or filled to as many tests as one of the outlined masking suites.
    pub is_matched: bool,
    /// The feasible, infeasible and unknown obligations.
    pub verdicts: [usize; 3],
    /// The number of tests that the suites were drawn from.
    pub unreduced: usize,
    pub tests: Sample,
    pub steps: Sample,
    /// Its own structure's mutants that are found with each oracle.
    pub found: [Sample; 3],
    /// The other structure's mutants that are found at the outputs.
    pub found_in_other: Sample,
    /// The achievable masking obligations of each structure that are met.
    pub coverage: [Sample; 2],
}

/// A claim that one sample tends to be lower than another.
#[derive(Clone, Debug)]
pub(crate) struct Hypothesis {
    pub name: &'static str,
    pub claim: &'static str,
    pub medians: [Option<f64>; 2],
    /// The one-sided p-value, unless a sample is empty.
    pub p: Option<f64>,
}

impl Study {
    /// The obligations that have no verdict, and the mutants that are neither shown to differ nor proved equivalent.
    pub fn unknown(&self) -> usize {
        let mutants = self.structures.iter().flat_map(|it| &it.mutants).map(|tally| tally.undecided);
        self.rows.iter().filter(|row| !row.is_matched).map(|row| row.verdicts[2]).chain(mutants).sum()
    }
}
