//! A decision's conditions, as one way of counting and evaluating them sees them.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{
    Connective, Decision, DecisionData, DisjointSets, Logic, NormalisedComparison, Occurrence, OccurrenceId, Op,
    Origin, Products, Sort, TermId, Terms, filled, index_type,
};

index_type! {
    /// A condition of one decision: an occurrence, or several that were merged.
    ConditionId
}

#[derive(Clone, Debug)]
pub(crate) struct ConditionShape {
    pub first: OccurrenceId,
    pub term: TermId,
    /// It has several occurrences.
    pub merged: bool,
    /// Its value does not say which outcome it decides: it is merged, or under `^` or `<=>`, or in a selector.
    pub two_sided: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub decision: Decision,
    pub short_circuit: bool,
    pub conditions: Vec<ConditionShape>,
    /// `None` unless it was asked for and is within the limits.
    pub dnf: Option<Products>,
    condition_of: SmallVec<[ConditionId; 8]>,
    /// For each condition that compares numbers, its scale. Empty unless asked for.
    comparisons: Vec<Option<NormalisedComparison>>,
    /// Boolean terms that tests are to tell from the decision, such as its mutants.
    pub mutants: Vec<TermId>,
}

impl Shape {
    /// Each occurrence is a condition, and operands are skipped as in C.
    pub(crate) fn short_circuiting(decision: &Decision) -> Self {
        Self::new(decision, false, false)
    }

    /// Each occurrence is a condition, and all are evaluated.
    pub(crate) fn strict(decision: &Decision) -> Self {
        Self::new(decision, true, false)
    }

    /// Occurrences of the same term are one condition, and all are evaluated.
    pub(crate) fn distinct(decision: &Decision) -> Self {
        Self::new(decision, true, true)
    }

    /// The shape that the user's options `strict` and `distinct` select. `distinct` implies `strict`.
    pub(crate) fn new(decision: &Decision, strict: bool, distinct: bool) -> Self {
        let data = &*decision.0;
        let mut conditions: Vec<ConditionShape> = Vec::with_capacity(data.occurrences.len());
        let mut condition_of = SmallVec::<[ConditionId; 8]>::new();
        let mut seen = HashMap::new();
        for (index, occurrence) in data.occurrences.iter().enumerate() {
            let next = ConditionId::new(conditions.len());
            let name = occurrence.named.then_some(&occurrence.text);
            let id = if distinct { *seen.entry((occurrence.term, name)).or_insert(next) } else { next };
            if let Some(earlier) = conditions.get_mut(id.index()) {
                (earlier.merged, earlier.two_sided) = (true, true);
            } else {
                let first = OccurrenceId::new(index);
                conditions.push(ConditionShape { first, term: occurrence.term, merged: false, two_sided: false });
            }
            condition_of.push(id);
        }
        let short_circuit = !strict && !distinct;
        let (decision, comparisons, mutants) = (decision.clone(), Vec::new(), Vec::new());
        let mut shape = Self { decision, short_circuit, conditions, dnf: None, condition_of, comparisons, mutants };
        shape.mark_two_sided(&data.logic);
        shape
    }

    /// Also measures the operands of each comparison of numbers.
    pub(crate) fn with_comparisons(mut self) -> Self {
        self.comparisons =
            self.conditions.iter().map(|condition| comparison_of(&self.data().terms, condition.term)).collect();
        self
    }

    /// The same conditions, with mutants that are copied from another arena over the same variables.
    pub(crate) fn with_mutants(&self, arena: &Terms, mutants: impl IntoIterator<Item = TermId> + Clone) -> Self {
        let (terms, mutants) = self.data().terms.with_copies(arena, mutants);
        let decision = Decision(Arc::new(DecisionData { terms, ..self.data().clone() }));
        Self { decision, mutants, ..self.clone() }
    }

    /// The same shape for a decision in which `copies` stand for this one's terms. There is none if a comparison would
    /// be measured on another scale, since needs are stated in readings.
    pub(crate) fn with_copied_terms(&self, decision: Decision, copies: &[TermId]) -> Option<Self> {
        let mut shape = Self { decision, ..self.clone() };
        shape.conditions.iter_mut().for_each(|condition| condition.term = copies[condition.term.index()]);
        shape.mutants.iter_mut().for_each(|mutant| *mutant = copies[mutant.index()]);
        if !self.comparisons.is_empty() {
            shape = shape.with_comparisons();
        }
        let scale =
            |comparison: &Option<NormalisedComparison>| comparison.map(|it| (it.equal, it.greater(), it.floats));
        shape.comparisons.iter().map(scale).eq(self.comparisons.iter().map(scale)).then_some(shape)
    }

    pub(crate) fn data(&self) -> &DecisionData {
        &self.decision.0
    }

    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = ConditionId> + ExactSizeIterator + use<> {
        (0..self.conditions.len()).map(ConditionId::new)
    }

    pub(crate) fn condition_of(&self, occurrence: OccurrenceId) -> ConditionId {
        self.condition_of[occurrence.index()]
    }

    pub(crate) fn condition(&self, id: ConditionId) -> &ConditionShape {
        &self.conditions[id.index()]
    }

    pub(crate) fn occurrence(&self, id: ConditionId) -> &Occurrence {
        &self.data().occurrences[self.condition(id).first.index()]
    }

    pub(crate) fn comparisons(&self) -> &[Option<NormalisedComparison>] {
        &self.comparisons
    }

    pub(crate) fn comparison(&self, id: ConditionId) -> Option<NormalisedComparison> {
        self.comparisons.get(id.index()).copied().flatten()
    }

    /// The value of the left operand at which this operator skips its right one.
    pub(crate) fn skips_at(&self, connective: Connective) -> Option<bool> {
        connective.skips_at().filter(|_| self.short_circuit)
    }

    /// The terms, grouped so that no condition or assumption reads variables of two groups.
    pub(crate) fn ties(&self) -> DisjointSets {
        let DecisionData { terms, assumptions, .. } = self.data();
        let roots = self.conditions.iter().map(|each| each.term).chain(assumptions.iter().map(|each| each.term));
        let mut ties = DisjointSets::new(terms.len());
        for term in terms.cone(roots) {
            for operand in terms[term].op.operands().into_iter().filter(|id| terms[*id].constant.is_none()) {
                ties.join(term.index(), operand.index());
            }
        }
        ties
    }

    /// For each condition, whether a macro's value can bear on it.
    pub(crate) fn tied_to_macros(&self) -> Vec<bool> {
        let (data, mut ties) = (self.data(), self.ties());
        let mut has_macro = vec![false; data.terms.len()];
        for term in data.terms.ids() {
            let variable = data.terms.variable(term).map(|variable| &data.variables[variable.index()]);
            has_macro[ties.root(term.index())] |= variable.is_some_and(|variable| variable.origin() == Origin::Macro);
        }
        self.conditions.iter().map(|condition| has_macro[ties.root(condition.term.index())]).collect()
    }

    fn mark_two_sided(&mut self, logic: &[Logic]) {
        let mut two_sided = filled::<_, 32>(false, logic.len());
        for (index, node) in logic.iter().enumerate().rev() {
            let inherited = two_sided[index];
            match *node {
                Logic::Constant(_) => {}
                Logic::Leaf(occurrence) => {
                    self.conditions[self.condition_of[occurrence.index()].index()].two_sided |= inherited;
                }
                Logic::Not(inner) => two_sided[inner.index()] = inherited,
                Logic::Connect(connective, left, right) => {
                    let below = inherited || connective.transparent_at().is_none();
                    (two_sided[left.index()], two_sided[right.index()]) = (below, below);
                }
                Logic::Select(selector, then, otherwise) => {
                    two_sided[selector.index()] = true;
                    (two_sided[then.index()], two_sided[otherwise.index()]) = (inherited, inherited);
                }
            }
        }
    }
}

fn comparison_of(terms: &Terms, term: TermId) -> Option<NormalisedComparison> {
    let term = terms.unguarded(term);
    let Op::Compare(_, left, right) = terms[term].op else { return None };
    match (terms[left].sort, terms[right].sort) {
        (Sort::Bool, Sort::Bool) | (Sort::Pointer(_), _) | (_, Sort::Pointer(_)) => None,
        _ => Some(NormalisedComparison::new(terms, left, right)),
    }
}
