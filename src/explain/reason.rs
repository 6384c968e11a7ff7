//! The reason for a verdict other than "feasible", as data.

use std::fmt;

use super::{Proof, wording};
use crate::criteria::Goal;
use crate::ir::{Semantics, Shape, Variable};
use crate::solver::Shortfall;

/// Something that an "infeasible" takes for granted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Premise {
    /// The variable has the type that was inferred for it.
    InferredType(Variable),
    /// The variable holds nothing but its enum's variants.
    ClosedEnum(Variable),
    /// No float input is NaN or infinite.
    FiniteFloats,
    /// No operator skips an operand.
    Strict,
    /// Integers do not wrap or convert as they do in C.
    ExactArithmetic,
    /// No test evaluates something undefined.
    NoUndefinedBehaviour,
    /// The unbounded integers that the obligation depends on stay within this many bits, the sign included.
    IntegerWidth(u32),
    /// Reals are computed as `f64`.
    RealsAsFloats,
    /// The missing headers and the undeclared names of a C file do not change what the code that was seen means.
    UnseenCode,
    /// The types of a C file are those that were worked out for it. The compiler rejects the file, so it could not
    /// confirm them all.
    UncheckedTypes,
    /// Nothing changes this `const` object between two reads of it, as programming a flash memory would.
    UnchangedConstant(Variable),
    /// The built-in preprocessor has read a C file as its compiler would, and the target has the data model and the
    /// sign of `char` that are given here.
    AssumedTarget(Semantics),
    /// In a model, equal unguarded `pre`s share one start value, which lies in the subrange or enum of their operand.
    StartValues,
    /// The assertions of the nodes that a model's main node calls are assumed.
    SubnodeAssertions,
    /// Reading a model's array outside its bounds gives zero, `false` or the first variant.
    IndexDefault,
    /// The node that was analysed is the model's main node, although the file does not say so.
    MainNode,
}

impl Premise {
    /// As part of a sentence.
    pub(crate) fn list(premises: &[Self]) -> String {
        wording::list(wording::premises(premises))
    }

    /// The name in reports, such as `inferred-type`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::InferredType(_) => "inferred-type",
            Self::ClosedEnum(_) => "closed-enum",
            Self::FiniteFloats => "finite-floats",
            Self::Strict => "strict",
            Self::ExactArithmetic => "exact-arithmetic",
            Self::NoUndefinedBehaviour => "no-undefined-behaviour",
            Self::IntegerWidth(_) => "integer-width",
            Self::RealsAsFloats => "reals-as-floats",
            Self::UnseenCode => "unseen-code",
            Self::UncheckedTypes => "unchecked-types",
            Self::UnchangedConstant(_) => "unchanged-constant",
            Self::AssumedTarget(_) => "assumed-data-model",
            Self::StartValues => "start-values",
            Self::SubnodeAssertions => "subnode-assertions",
            Self::IndexDefault => "index-default",
            Self::MainNode => "main-node",
        }
    }
}

impl fmt::Display for Premise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InferredType(variable) => write!(f, "the inferred type of {}", wording::typed(variable)),
            Self::ClosedEnum(variable) => {
                write!(f, "the closed enum {} (`{}` holds only its variants)", variable.ty(), variable.name())
            }
            Self::FiniteFloats => f.write_str("finite floats"),
            Self::Strict => f.write_str("strict evaluation"),
            Self::ExactArithmetic => f.write_str("exact arithmetic"),
            Self::NoUndefinedBehaviour => f.write_str("the ban on undefined behaviour"),
            Self::IntegerWidth(bits) => write!(f, "integers that fit in {bits} bits"),
            Self::RealsAsFloats => f.write_str("reals computed as f64"),
            Self::UnseenCode => f.write_str("the missing headers and names not changing what the code means"),
            Self::UncheckedTypes => f.write_str("types that the compiler could not confirm, as it rejects the file"),
            Self::UnchangedConstant(variable) => {
                write!(f, "no call or write changing the constant `{}`", variable.name())
            }
            Self::AssumedTarget(it) => write!(f, "the built-in preprocessor, which assumes {}", it.describe_target()),
            Self::StartValues => f.write_str("equal unguarded `pre`s sharing one start value within their type"),
            Self::SubnodeAssertions => f.write_str("the assertions of called nodes"),
            Self::IndexDefault => f.write_str("arrays reading as zero outside their bounds"),
            Self::MainNode => f.write_str("the choice of the main node"),
        }
    }
}

/// Why an obligation is infeasible, or why that is not known. It displays as a sentence for a report.
///
/// For "infeasible", the conditions, ranges and assumptions rule the obligation out even if every other condition
/// could take any value.
#[derive(Clone, Debug, Default)]
pub struct Reason {
    text: String,
    conditions: Vec<(usize, Option<bool>)>,
    ranges: Vec<Variable>,
    assumptions: Vec<String>,
    premises: Vec<Premise>,
    minimal: bool,
    shortfall: Option<Shortfall>,
    macros: Vec<Variable>,
    /// What a coverage tool recorded or a compiler said shows that the proof cannot be trusted.
    is_contradicted: bool,
    is_beyond_criteria: bool,
}

impl Reason {
    /// The sentence.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The conditions that clash, each with the value that the obligation forces on it, if it forces one.
    pub fn conditions(&self) -> &[(usize, Option<bool>)] {
        &self.conditions
    }

    /// The variables whose declared ranges the proof needs.
    pub fn ranges(&self) -> &[Variable] {
        &self.ranges
    }

    /// The text of each assumption that the proof needs.
    pub fn assumptions(&self) -> &[String] {
        &self.assumptions
    }

    /// What else the proof takes for granted.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    /// Whether it is proved that no condition, range or assumption can be left out.
    pub fn is_minimal(&self) -> bool {
        self.minimal
    }

    /// For "unknown", what ran out.
    pub fn shortfall(&self) -> Option<Shortfall> {
        self.shortfall
    }

    /// For "unknown", the macros whose real values would settle it.
    pub fn macros(&self) -> &[Variable] {
        &self.macros
    }

    pub(crate) fn is_proof(&self) -> bool {
        self.shortfall.is_none() && self.macros.is_empty() && !self.is_beyond_criteria && !self.is_contradicted
    }

    /// Takes the place of a proof of `verdict`, such as "infeasible", that cannot be trusted.
    pub(crate) fn withdrawn(verdict: &str, why: &str) -> Self {
        Self { text: format!("it seems {verdict}, but {why}"), is_contradicted: true, ..Self::default() }
    }

    /// For "unknown" where no proof and no test was sought.
    #[cfg(feature = "c")]
    pub(crate) fn not_analysed(text: String) -> Self {
        Self { text, is_beyond_criteria: true, ..Self::default() }
    }

    pub(crate) fn ran_out(shortfall: Shortfall) -> Self {
        Self { text: shortfall.to_string(), shortfall: Some(shortfall), ..Self::default() }
    }

    /// That of an obligation of a program, which is infeasible unless there is a shortfall.
    pub(crate) fn of_program(
        text: String,
        shortfall: Option<Shortfall>,
        assumptions: Vec<String>,
        premises: Vec<Premise>,
    ) -> Self {
        let text =
            if premises.is_empty() { text } else { format!("{text}. This rests on {}", Premise::list(&premises)) };
        Self { text, shortfall, assumptions, premises, ..Self::default() }
    }

    pub(super) fn needs_macros(macros: Vec<Variable>) -> Self {
        Self { text: wording::missing_macros("meets this", &macros), macros, ..Self::default() }
    }

    /// For a mutant that only a test with a skipped, undefined condition would kill.
    pub(crate) fn beyond_strict_tests() -> Self {
        let text = "only a test that skips an undefined condition kills it, and these criteria allow no such test";
        Self { text: text.to_owned(), is_beyond_criteria: true, ..Self::default() }
    }

    pub(super) fn alike_with_stand_ins(macros: Vec<Variable>) -> Self {
        Self { text: wording::missing_macros("tells them apart", &macros), macros, ..Self::default() }
    }

    pub(super) fn infeasible(proof: &Proof, goal: Goal, premises: Vec<Premise>, shape: &Shape) -> Self {
        let mut reason = Self {
            conditions: proof.conditions().map(|id| (id.index(), proof.forced(id))).collect(),
            ranges: proof.ranges(shape).cloned().collect(),
            assumptions: proof.assumptions().map(|at| shape.data().assumptions[at].text.clone()).collect(),
            premises,
            minimal: proof.minimal,
            ..Self::default()
        };
        reason.text = wording::sentence(proof, goal, &reason, shape);
        reason
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
