//! Shrinks a refutation to facts of which none can be left out.
//!
//! Conditions and assumptions are switched off inside one solver. A variable's domain shapes the circuit itself, so
//! each set of domains has a prover of its own. Macros are free throughout: a verdict must hold for all their values.

use hashbrown::HashMap;

use super::Proof;
use crate::ir::{ConditionId, Floats, KeySet, Origin, Requirement, Role, Shape, Single, TermId, Type, VarId, Variable};
use crate::solver::{Budget, Engine, Gate, Reply, RequirementSolver, SearchResult, Selectors, Shortfall};

/// What all of one decision's reasons may spend on making themselves minimal. A question costs the size of its circuit.
const WORK: u64 = 5_000_000;

const PROVERS_KEPT: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    /// What the condition means, beyond being a Boolean.
    Condition(ConditionId),
    Assumption(usize),
    BanOnUndefined,
}

/// What narrows a variable's type, from the least to the most explicit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Restriction {
    StandIn,
    Finite,
    ClosedEnum,
    Range,
}

type Restrictions = Vec<(VarId, Restriction)>;

struct Prover<'d> {
    restrictions: Restrictions,
    engine: Engine<'d>,
    switches: Selectors,
    inquiry: RequirementSolver,
}

impl Prover<'_> {
    /// Those of the facts that a refutation used, if there is one.
    fn refute(&mut self, requirement: &Requirement, facts: &[Fact]) -> SearchResult<Vec<Fact>> {
        let switch = |fact: &Fact| match *fact {
            Fact::Condition(id) => self.switches.conditions[id.index()],
            Fact::Assumption(position) => self.switches.assumptions[position],
            Fact::BanOnUndefined => self.switches.ban_on_undefined,
        };
        let premises: Vec<Gate> = facts.iter().map(switch).collect();
        Ok(match self.inquiry.ask(&mut self.engine, requirement, &premises)? {
            Reply::Met(_) => None,
            Reply::Refuted(used) => Some(facts.iter().copied().filter(|fact| used.contains(&switch(fact))).collect()),
        })
    }

    fn forced(&mut self, requirement: &Requirement, facts: &[Fact]) -> Vec<(ConditionId, bool)> {
        let Requirement::Single(single) = requirement else { return Vec::new() };
        let goal = self.engine.gate(single);
        let mut holds = vec![false; 2 * self.engine.circuit.nodes().len()];
        self.engine.circuit.conjuncts(goal, |gate| !std::mem::replace(&mut holds[gate.index()], true));
        let forced = facts.iter().filter_map(|fact| {
            let &Fact::Condition(id) = fact else { return None };
            [true, false].into_iter().find(|at| holds[self.engine.flow.of(id).value.is(*at).index()]).map(|at| (id, at))
        });
        forced.collect()
    }
}

pub(super) struct Provers<'d> {
    shape: &'d Shape,
    requirements: &'d [&'d Requirement],
    budget: &'d Budget,
    /// The one used last is last.
    provers: Vec<Prover<'d>>,
    /// What is known of each shared gate: a proof, or that there is none.
    proved: HashMap<Gate, Option<Proof>>,
    work: u64,
}

impl<'d> Provers<'d> {
    pub(super) fn new(shape: &'d Shape, requirements: &'d [&'d Requirement], budget: &'d Budget) -> Self {
        Self { shape, requirements, budget, provers: Vec::new(), proved: HashMap::new(), work: budget.scaled(WORK) }
    }

    /// A proof that holds whatever values the macros have, if there is one.
    pub(super) fn prove(&mut self, requirement: Requirement) -> SearchResult<Proof> {
        let shared = self.shared_gate(&requirement);
        if let Some(proof) = shared.and_then(|gate| self.proved.get(&gate)) {
            return Ok(proof.as_ref().map(|proof| Proof { requirement, ..proof.clone() }));
        }
        let mut proof = self.everything(requirement);
        let proof = self.first_refutation(&mut proof)?.map(|facts| {
            proof.facts = facts;
            self.minimise(&mut proof);
            proof
        });
        self.proved.extend(shared.map(|gate| (gate, proof.clone())));
        Ok(proof)
    }

    /// A refutation that does without the ban on undefined behaviour, and with no restrictions but these.
    pub(super) fn refute_without_ban(
        &mut self,
        requirement: &Requirement,
        restrictions: &[(VarId, Restriction)],
    ) -> Option<Proof> {
        let mut proof = Proof { restrictions: restrictions.to_vec(), ..self.everything(requirement.clone()) };
        proof.facts.retain(|fact| *fact != Fact::BanOnUndefined);
        proof.facts = self.ask(restrictions, requirement, &proof.facts).ok()??;
        Some(proof)
    }

    /// The operands of one `&&` all decide as true in the same tests, so they have one gate and can share a proof.
    /// A condition that can be undefined may have a better proof of its own.
    fn shared_gate(&mut self, requirement: &Requirement) -> Option<Gate> {
        let &Requirement::Single(Single::Value { condition, role: Role::Decides, value }) = requirement else {
            return None;
        };
        let gates = self.unrestricted().flow.of(condition);
        (gates.defined == Gate::TRUE).then(|| gates.decides_as(value))
    }

    /// A proof that one half of a pair is impossible reads best, but the pair itself may fail on fewer facts.
    pub(super) fn for_whole(&mut self, half: Proof, pair: &Requirement) -> Proof {
        let mut whole = Proof { requirement: pair.clone(), ..half.clone() };
        self.minimise(&mut whole);
        let is_shorter = whole.facts.len() + whole.restrictions.len() < half.facts.len() + half.restrictions.len();
        if is_shorter { whole } else { Proof { minimal: whole.minimal, ..half } }
    }

    pub(super) fn minimise(&mut self, proof: &mut Proof) {
        proof.minimal = true;
        for fact in proof.facts.clone().into_iter().rev() {
            let without: Vec<Fact> = proof.facts.iter().copied().filter(|each| *each != fact).collect();
            if without.len() < proof.facts.len() {
                match self.ask(&proof.restrictions, &proof.requirement, &without) {
                    Ok(Some(used)) => proof.facts = used,
                    Ok(None) => {}
                    Err(_) => proof.minimal = false,
                }
            }
        }
        proof.forced = self.prover(&proof.restrictions).forced(&proof.requirement, &proof.facts);

        let variables = self.variables(&proof.facts);
        proof.restrictions.retain(|(variable, _)| variables.contains(variable));
        proof.minimal &= self.lift(&mut proof.restrictions, &proof.requirement, &proof.facts);
    }

    /// The proof that cites every fact.
    pub(super) fn everything(&self, requirement: Requirement) -> Proof {
        let data = self.shape.data();
        let facts = self.shape.ids().map(Fact::Condition).chain((0..data.assumptions.len()).map(Fact::Assumption));
        let facts = facts.chain([Fact::BanOnUndefined]).collect();
        Proof { requirement, facts, restrictions: restrictions(self.shape, false), forced: Vec::new(), minimal: false }
    }

    /// The macros whose stand-ins are what rules the requirement out.
    pub(super) fn blame_macros(&mut self, requirement: &Requirement) -> Vec<Variable> {
        let (all, facts) = (restrictions(self.shape, true), self.everything(requirement.clone()).facts);
        let used = self.ask(&all, requirement, &facts).ok().flatten().map(|used| self.variables(&used));
        let macros =
            all.into_iter().filter(|(_, restriction)| *restriction == Restriction::StandIn).map(|(macro_, _)| macro_);
        let (blamed, others): (Vec<_>, _) = macros.partition(|each| used.as_ref().is_some_and(|it| it.contains(each)));
        let variables = &self.shape.data().variables;
        if blamed.is_empty() { others } else { blamed }.into_iter().map(|id| variables[id.index()].clone()).collect()
    }

    /// An engine in which no variable is restricted.
    pub(super) fn unrestricted(&mut self) -> &mut Engine<'d> {
        &mut self.prover(&[]).engine
    }

    pub(super) fn terms(&self, facts: &[Fact]) -> Vec<TermId> {
        let term = |fact: &Fact| match *fact {
            Fact::Condition(id) => Some(self.shape.condition(id).term),
            Fact::Assumption(position) => Some(self.shape.data().assumptions[position].term),
            Fact::BanOnUndefined => None,
        };
        facts.iter().filter_map(term).collect()
    }

    fn variables(&self, facts: &[Fact]) -> Vec<VarId> {
        self.shape.data().terms.variables(self.terms(facts)).collect()
    }

    /// Tries the conditions alone before it calls on assumptions, domains and the ban on undefined behaviour, since a
    /// reason that needs none of those is the stronger one.
    fn first_refutation(&mut self, proof: &mut Proof) -> SearchResult<Vec<Fact>> {
        let (conditions, defined) =
            (&proof.facts[..self.shape.conditions.len()], &proof.facts[..proof.facts.len() - 1]);
        // A guard keeps its condition defined, but is not why that condition has no other value.
        let partial =
            proof.requirement.condition().filter(|own| self.unrestricted().flow.of(*own).defined != Gate::TRUE);
        let alone = partial.map(|own| [Fact::Condition(own), Fact::BanOnUndefined]);
        let mut attempts: Vec<(&[_], &[_])> = Vec::new();
        for (restrictions, facts) in [(&[][..], conditions), (&proof.restrictions[..], defined)] {
            for facts in alone.iter().map(|alone| &alone[..]).chain([facts]) {
                if !attempts.contains(&(restrictions, facts)) {
                    attempts.push((restrictions, facts));
                }
            }
        }
        for (restrictions, facts) in attempts {
            if let Ok(Some(used)) = self.prover(restrictions).refute(&proof.requirement, facts) {
                proof.restrictions = restrictions.to_vec();
                return Ok(Some(used));
            }
        }
        self.prover(&proof.restrictions).refute(&proof.requirement, &proof.facts)
    }

    /// Drops each restriction that the refutation can do without. Returns whether each was decided.
    fn lift(&mut self, kept: &mut Restrictions, requirement: &Requirement, facts: &[Fact]) -> bool {
        let mut decided = true;
        for restriction in kept.clone() {
            let without: Restrictions = kept.iter().copied().filter(|each| *each != restriction).collect();
            match self.ask(&without, requirement, facts) {
                Ok(Some(_)) => *kept = without,
                Ok(None) => {}
                Err(_) => decided = false,
            }
        }
        decided
    }

    fn ask(
        &mut self,
        restrictions: &[(VarId, Restriction)],
        requirement: &Requirement,
        facts: &[Fact],
    ) -> SearchResult<Vec<Fact>> {
        let cost = self.provers.last().map_or(1, |prover| prover.engine.circuit.nodes().len() as u64);
        self.work = self.work.checked_sub(cost).ok_or(Shortfall::Search)?;
        self.prover(restrictions).refute(requirement, facts)
    }

    fn prover(&mut self, restrictions: &[(VarId, Restriction)]) -> &mut Prover<'d> {
        let prover = match self.provers.iter().position(|prover| prover.restrictions == restrictions) {
            Some(position) => self.provers.remove(position),
            None => {
                let domains = domains(self.shape, restrictions);
                let mut engine = Engine::within(self.shape, self.requirements.iter().copied(), domains, self.budget);
                let switches = engine.add_selectors();
                Prover { restrictions: restrictions.to_vec(), engine, switches, inquiry: RequirementSolver::default() }
            }
        };
        if self.provers.len() == PROVERS_KEPT {
            self.provers.remove(0);
        }
        let position = self.provers.len();
        self.provers.push(prover);
        &mut self.provers[position]
    }
}

/// All that narrows the decision's variables, by variable. The macros' stand-ins count only if asked for.
pub(super) fn restrictions(shape: &Shape, stand_ins: bool) -> Restrictions {
    let semantics = shape.data().semantics;
    let of_variable = |(index, variable): (usize, &Variable)| {
        let applies = [
            (Restriction::StandIn, stand_ins && variable.origin() == Origin::Macro),
            (Restriction::Finite, variable.0.sort.is_float() && variable.0.floats(semantics) == Floats::Finite),
            (Restriction::ClosedEnum, matches!(variable.ty(), Type::Enum(_))),
            (Restriction::Range, variable.0.range.is_some()),
        ];
        applies.into_iter().filter(|(_, applies)| *applies).map(move |(kind, _)| (VarId::new(index), kind))
    };
    shape.data().variables.iter().enumerate().flat_map(of_variable).collect()
}

pub(super) fn domains(shape: &Shape, restrictions: &[(VarId, Restriction)]) -> impl Iterator<Item = KeySet> {
    shape.data().variables.iter().enumerate().map(|(index, Variable(variable))| {
        let start = restrictions.partition_point(|(each, _)| each.index() < index);
        let own = restrictions[start..].iter().take_while(|(each, _)| each.index() == index);
        let has = |wanted: Restriction| own.clone().any(|(_, restriction)| *restriction == wanted);
        if has(Restriction::StandIn) {
            return variable.domain(shape.data().semantics);
        }
        let floats = if has(Restriction::Finite) { Floats::Finite } else { Floats::All };
        let mut keys = variable.type_keys(floats, has(Restriction::ClosedEnum));
        if let Some(range) = variable.range.filter(|_| has(Restriction::Range)) {
            keys.keep(range);
        }
        keys
    })
}
