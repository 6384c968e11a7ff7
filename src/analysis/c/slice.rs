//! Makes an ordinary decision of each site, with the facts on its path as assumptions.
//!
//! A test must satisfy the whole path. Where the path rests on something open, no test is exact anyway, so only the
//! facts that share variables with the conditions are kept. To leave a fact out never makes a proof wrong.

use std::path::Path;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::function::{DecisionSite, Operand};
use super::input::{Input, Namer};
use crate::frontend::c::ast::{Definition, Unit};
use crate::frontend::c::probe::{Grounds, Prober};
use crate::frontend::c::run::{Link, Model, Site, Told};
use crate::frontend::c::text::normal;
use crate::ir::{
    Assumption, Decision, DecisionData, DecisionKind, Note, NoteKind, Number, Occurrence, Op, Sort, TermId,
    TermInterner, VarId,
};

/// The most facts, and terms in them, with which a decision can still get exact tests.
const WHOLE: (usize, usize) = (96, 1_500);

/// The same, for those that are kept of a path that is not.
const PART: (usize, usize) = (16, 200);

/// How far back on such a path facts are sought.
const LOOK_BACK: usize = 64;

/// The facts to assume, and if they are not the whole path, an open variable that is to blame.
type Choice = (Vec<u32>, Option<Option<VarId>>);

struct Cone {
    variables: Vec<VarId>,
    size: usize,
}

pub(super) struct Slicer<'a> {
    namer: Namer<'a>,
    path: Arc<Path>,
    prober: Option<&'a Prober>,
    notes: Vec<Note>,
    cones: HashMap<TermId, Cone>,
    wordings: HashMap<u32, (String, String)>,
    pub inputs: Vec<Option<Input>>,
}

impl<'a> Slicer<'a> {
    pub(super) fn new(
        unit: &'a Unit,
        definition: &'a Definition,
        model: &'a Model,
        prober: Option<&'a Prober>,
    ) -> Self {
        let namer = Namer { unit, body: &definition.body, model, taken: HashMap::new() };
        let names = definition.body.undeclared.iter().map(|name| format!("`{}`", unit.text.names.text(*name)));
        let (undeclared, headers) = (names.collect::<Vec<_>>().join(", "), unit.missing.join(", "));
        let notes = [("these headers are missing", headers), ("these names are not declared", undeclared)];
        let notes = notes.into_iter().filter(|(_, list)| !list.is_empty());
        let mut notes: Vec<Note> =
            notes.map(|(what, list)| Note { kind: NoteKind::UnseenCode, text: format!("{what}: {list}") }).collect();
        if unit.fallback.is_some() {
            let text = format!("the built-in preprocessor is used, with {}", unit.target.semantics.describe_target());
            notes.push(Note { kind: NoteKind::BuiltInPreprocessor, text });
        }
        let inputs = vec![None; model.variables.len()];
        let path = normal(&unit.text.file(definition.range.first).path).into();
        let mut slicer = Self { namer, path, prober, notes, cones: HashMap::new(), wordings: HashMap::new(), inputs };
        for (index, _) in model.variables.iter().enumerate().filter(|(_, var)| !var.is_open()) {
            slicer.input(VarId::new(index));
        }
        slicer
    }

    fn input(&mut self, id: VarId) -> &Input {
        self.inputs[id.index()].get_or_insert_with(|| self.namer.input(&self.namer.model.variables[id.index()]))
    }

    fn cone(&mut self, term: TermId) -> &Cone {
        let terms = &self.namer.model.terms;
        self.cones.entry(term).or_insert_with(|| {
            let cone = terms.cone([term]);
            Cone { variables: cone.iter().filter_map(|id| terms.variable(*id)).collect(), size: cone.len() }
        })
    }

    fn chain(&self, link: Link) -> impl Iterator<Item = u32> + use<'a> {
        let facts = &self.namer.model.facts;
        std::iter::successors(link, |at| facts[*at as usize].parent)
    }

    fn choose(&mut self, site: &Site, roots: &[TermId], in_first_round: bool) -> Choice {
        let model = self.namer.model;
        let term_of = |at: u32| model.facts[at as usize].term;
        let mut all: Vec<u32> =
            [site.path, site.hazards].into_iter().flat_map(|it| self.chain(it).take(WHOLE.0 + 1)).collect();
        all.sort_unstable_by(|a, b| b.cmp(a));
        let is_open = |term: &TermId| model.infos[term.index()].is_adrift(in_first_round);
        let open = roots.iter().take(1).copied().chain(all.iter().map(|at| term_of(*at))).find(is_open);
        if open.is_none()
            && all.len() <= WHOLE.0
            && all.iter().map(|at| self.cone(term_of(*at)).size).sum::<usize>() <= WHOLE.1
        {
            return (all, None);
        }
        if in_first_round {
            return (Vec::new(), Some(None));
        }
        let mut tied = FixedBitSet::with_capacity(model.variables.len());
        roots.iter().for_each(|root| tied.extend(self.cone(*root).variables.iter().map(|id| id.index())));
        all.truncate(LOOK_BACK);
        let (mut kept, mut size) = (Vec::new(), 0);
        for _ in 0..3 {
            let mut next = tied.clone();
            all.retain(|at| {
                let cone = self.cone(term_of(*at));
                let bears = cone.variables.is_empty() || cone.variables.iter().any(|id| tied[id.index()]);
                if bears && kept.len() < PART.0 && size + cone.size <= PART.1 {
                    next.extend(cone.variables.iter().map(|id| id.index()));
                    size += cone.size;
                    kept.push(*at);
                }
                !bears
            });
            tied = next;
        }
        (kept, Some(open.and_then(|term| self.cone(term).variables.first().copied())))
    }

    pub(super) fn decision(&mut self, site: &Site, index: usize, name: String) -> DecisionSite {
        let conditions: Vec<TermId> = site.conditions().map(|(term, _)| term).collect();
        let choice = self.choose(site, &conditions, false);
        self.build(site, index, name, choice, Copy::new(self.namer.model, false))
    }

    /// The decision with each loop in its first round, if loops bear on it and a test can then be exact.
    pub(super) fn first_round(&mut self, site: &Site, index: usize) -> Option<DecisionSite> {
        let (model, mut roots) = (self.namer.model, site.conditions().map(|(term, _)| term).collect::<Vec<_>>());
        let (facts, None) = self.choose(site, &roots, true) else { return None };
        roots.extend(facts.iter().map(|at| model.facts[*at as usize].term));
        let has_first = |id: &VarId| model.variables[id.index()].first.is_some();
        roots.iter().any(|root| self.cone(*root).variables.iter().any(has_first)).then_some(())?;
        let built = self.build(site, index, String::new(), (facts, None), Copy::new(model, true));
        let DecisionData { terms, assumptions, .. } = &*built.decision.0;
        assumptions.iter().all(|it| terms[it.term].constant != Some(Number::Int(0))).then_some(())?;
        Some(built)
    }

    fn build(
        &mut self,
        site: &Site,
        index: usize,
        name: String,
        (mut facts, loose): Choice,
        mut copy: Copy<'_>,
    ) -> DecisionSite {
        let Namer { unit, model, .. } = self.namer;
        let text = &unit.text;
        facts.sort_unstable();
        let occurrence =
            |(term, range)| Occurrence { term: copy.of(term), text: text.spelling(range), named: false, tag: None };
        let occurrences = site.conditions().map(occurrence).collect();
        let mut assumptions = Vec::new();
        for at in facts {
            let fact = model.facts[at as usize];
            let mut term = copy.of(fact.term);
            if fact.told.is_hazard() {
                // A hazard that fails is undefined and not false, so that a proof from it says what it rests on.
                let always = copy.interner.intern(Op::Int(1), Sort::Bool);
                term = copy.interner.intern(Op::Guarded(term, always), Sort::Bool);
            }
            let (text, phrase) = self.wordings.entry(at).or_insert_with(|| word(unit, fact.told)).clone();
            assumptions.push(Assumption { term, text, phrase: Some(phrase) });
        }
        let span = text.span(site.range);
        let reread = (0..copy.variables.len()).filter(|at| model.reread_constants.contains(&copy.variables[*at]));
        let grounds = Grounds { prober: self.prober.cloned(), reread_constants: reread.map(VarId::new).collect() };
        let data = DecisionData {
            name,
            text: text.spelling(site.range),
            location: Some((span.file().into(), span.start().0)),
            path: Some(self.path.clone()),
            kind: DecisionKind::Stated,
            semantics: unit.target.semantics,
            variables: copy.variables.iter().map(|id| self.input(*id).variable.clone()).collect(),
            terms: copy.interner.finish(),
            logic: site.logic.clone(),
            occurrences,
            assumptions,
            notes: self.notes.clone(),
            written: None,
            provenance: Some(Arc::new(grounds)),
        };
        if let Some(id) = loose.flatten() {
            self.input(id);
        }
        let mut numbers = 0..;
        let operands = site.leaves.iter().map(|leaf| Operand {
            span: text.span(leaf.range),
            condition: leaf.term.and_then(|_| numbers.next()),
            is_negated: leaf.is_negated,
            is_inverted: leaf.is_inverted,
        });
        let (decision, operands) = (Decision(Arc::new(data)), operands.collect());
        DecisionSite {
            decision,
            span,
            operands,
            site: index,
            links: [site.path, site.hazards],
            variables: copy.variables,
            loose,
        }
    }
}

/// Copies terms into an arena of their own, with the variables numbered by first use.
struct Copy<'m> {
    model: &'m Model,
    in_first_round: bool,
    interner: TermInterner,
    copies: HashMap<TermId, TermId>,
    variables: Vec<VarId>,
}

impl<'m> Copy<'m> {
    fn new(model: &'m Model, in_first_round: bool) -> Self {
        Self { model, in_first_round, interner: TermInterner::default(), copies: HashMap::new(), variables: Vec::new() }
    }

    fn of(&mut self, root: TermId) -> TermId {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let (term, waiting) = (self.model.terms[id], pending.len());
            let variable = self.model.terms.variable(id).filter(|_| self.in_first_round);
            let first = variable.and_then(|var| self.model.variables[var.index()].first);
            pending
                .extend(term.op.operands().into_iter().rev().chain(first).filter(|it| !self.copies.contains_key(it)));
            if pending.len() == waiting && pending.pop().is_some() && !self.copies.contains_key(&id) {
                if let Some(first) = first {
                    self.copies.insert(id, self.copies[&first]);
                    continue;
                }
                let op = match term.op {
                    Op::Var(var) => {
                        self.variables.push(var);
                        Op::Var(VarId::new(self.variables.len() - 1))
                    }
                    op => op.map(|operand| self.copies[&operand]),
                };
                self.copies.insert(id, self.interner.intern(op, term.sort));
            }
        }
        self.copies[&root]
    }
}

/// A fact as a line of a list, and as a part of a sentence.
fn word(unit: &Unit, told: Told) -> (String, String) {
    let text = &unit.text;
    let (at, code, listed, before, after) = match told {
        Told::Branch(code, true) => (code.first, Some(code), " is true", "", " being true"),
        Told::Branch(code, false) => (code.first, Some(code), " is false", "", " being false"),
        Told::Case(code) => (code.first, Some(code), " applies", "", ""),
        Told::NoCase(code) => (code.first, Some(code), " matches no case", "", " matching no case"),
        Told::Defined(code) => (code.first, Some(code), " is defined", "", " being defined"),
        Told::NonNull(code) => (code.first, Some(code), " is not null", "the access through ", ""),
        Told::Joined(at) => (at, None, "control gets past the branches", "the branches", ""),
        Told::Somehow(at) => (at, None, "control gets to the code", "the way to the code", ""),
        Told::Left(at) => (at, None, "control gets past the end of all paths", "that no path goes on", ""),
        Told::Seen(at) => {
            (at, None, "the outcome can be seen from outside", "the need to see an effect of the decision", "")
        }
        Told::Safe(at) => (at, None, "nothing is undefined in the branches", "the operations in the branches", ""),
    };
    let (line, code) = (text.line(at), code.map(|code| text.spelling(code)).unwrap_or_default());
    let quoted = if code.is_empty() { String::new() } else { format!("`{code}`") };
    (format!("line {line}: {code}{listed}"), format!("{before}{quoted}{after} at line {line}"))
}
