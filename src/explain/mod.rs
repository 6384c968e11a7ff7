//! Why an obligation is infeasible or unknown: a minimal set of facts, and a sentence made from them.

mod ban;
mod contradiction;
mod findings;
mod grounds;
mod premises;
mod prover;
mod reason;
mod wording;

pub(crate) use ban::equivalence_needs_ban;
pub(crate) use contradiction::{Contradiction, contradiction};
pub(crate) use findings::findings;
pub use findings::{Finding, FindingKind};
pub(crate) use grounds::{common_premises, for_any_macros, own_premises};
pub use reason::{Premise, Reason};

use self::prover::{Fact, Provers, Restriction};
use crate::criteria::Objective;
use crate::ir::{ConditionId, Free, Pair, Requirement, Shape, TypeCheck, VarId, Variable};
use crate::solver::{Budget, Shortfall};

/// A reason that there is no time to shrink cites every condition. With more conditions than this, writing one for each
/// obligation would itself overrun the time limit, so those obligations are unknown.
const MOST_CITED_LATE: usize = 100;

/// The facts that rule a requirement out.
#[derive(Clone)]
struct Proof {
    /// The requirement, or a weaker one that is impossible already.
    requirement: Requirement,
    facts: Vec<Fact>,
    restrictions: Vec<(VarId, Restriction)>,
    /// The values that the requirement forces on conditions, whatever they mean.
    forced: Vec<(ConditionId, bool)>,
    minimal: bool,
}

impl Proof {
    fn conditions(&self) -> impl Iterator<Item = ConditionId> {
        self.facts.iter().filter_map(|fact| if let Fact::Condition(id) = fact { Some(*id) } else { None })
    }

    fn assumptions(&self) -> impl Iterator<Item = usize> {
        self.facts.iter().filter_map(|fact| if let Fact::Assumption(position) = fact { Some(*position) } else { None })
    }

    /// The variables whose ranges it uses.
    fn ranges<'s>(&self, shape: &'s Shape) -> impl Iterator<Item = &'s Variable> {
        let ranges = self.restrictions.iter().filter(|(_, restriction)| *restriction == Restriction::Range);
        ranges.map(|(variable, _)| &shape.data().variables[variable.index()])
    }

    fn forced(&self, id: ConditionId) -> Option<bool> {
        self.forced.iter().find(|(each, _)| *each == id).map(|(_, value)| *value)
    }
}

/// A reason for each objective whose requirement was refuted. Some of them turn out to be reasons for "unknown".
pub(crate) fn reasons(shape: &Shape, refuted: &[&Objective], budget: &Budget) -> Vec<Reason> {
    if refuted.is_empty() {
        return Vec::new();
    }
    let requirements: Vec<&Requirement> = refuted.iter().map(|each| &each.requirement).collect();
    let mut provers = Provers::new(shape, &requirements, budget);
    let rests_on_strict = premises::rest_on_strict(shape, &requirements, budget);
    let explain = |(refuted, strict): (&&Objective, bool)| match prove(&mut provers, shape, refuted, budget) {
        Ok(proof) => {
            let proof = ban::avoid(proof, shape, budget);
            if let TypeCheck::Failed(why) = shape.data().check_types() {
                return Reason::withdrawn("infeasible", &why);
            }
            let premises = premises::of(&proof, shape, strict, &mut provers);
            Reason::infeasible(&proof, refuted.goal, premises, shape)
        }
        Err(unknown) => *unknown,
    };
    refuted.iter().zip(rests_on_strict).map(explain).collect()
}

fn prove(provers: &mut Provers<'_>, shape: &Shape, refuted: &Objective, budget: &Budget) -> Result<Proof, Box<Reason>> {
    if shape.conditions.len() > MOST_CITED_LATE {
        budget.check_quick().map_err(|shortfall| Box::new(Reason::ran_out(shortfall)))?;
    }
    // What must be impossible for the verdict to be safe. More conditions may be coupled than was proved, or than
    // the macros' stand-ins couple, and that would allow more pairs.
    let target = match &refuted.requirement {
        Requirement::Pair(pair) if refuted.doubt.is_some() || refuted.may_couple_more => {
            Some(Requirement::Pair(Pair::new(pair.condition, Free::All)))
        }
        requirement => refuted.doubt.is_none().then(|| requirement.clone()),
    };
    if let Some(whole @ Requirement::Pair(pair)) = &target {
        let mut halves = [true, false].into_iter().map(|side| provers.prove(Requirement::Single(pair.half(side))));
        if let Some(half) = halves.find_map(|proved| proved.ok().flatten()) {
            return Ok(provers.for_whole(half, whole));
        }
    }
    let reason = match (target.map(|target| provers.prove(target)), refuted.doubt) {
        (Some(Ok(Some(proof))), _) => return Ok(proof),
        (_, Some(shortfall)) => Reason::ran_out(shortfall),
        _ if shape.data().has_macros() => Reason::needs_macros(provers.blame_macros(&refuted.requirement)),
        // The requirement has been refuted; only the search for a small reason ran out.
        (Some(Err(_)), None) => return Ok(provers.everything(refuted.requirement.clone())),
        _ => Reason::ran_out(Shortfall::Replay),
    };
    Err(Box::new(reason))
}
