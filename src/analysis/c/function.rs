//! A C function and its decisions.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::input::Input;
use super::slice::Slicer;
use super::variants::Variant;
use crate::frontend::c::ast::{Definition, Unit};
use crate::frontend::c::probe::Prober;
use crate::frontend::c::run::{self, Link, Model, Site};
use crate::frontend::c::text::Span;
use crate::frontend::c::types::Kind;
use crate::ir::{Decision, VarId};

/// A function that is nested no deeper than this is run on the caller's stack.
const SHALLOW: usize = 48;

/// A function of a C file. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Function(pub(super) Arc<FunctionData>);

#[derive(Debug)]
pub(super) struct FunctionData {
    pub unit: Arc<Unit>,
    pub definition: Arc<Definition>,
    /// The same function under the other entries of a compilation database.
    pub variants: Vec<Variant>,
    /// The function as it is written, if this is a compiler's rewriting of it.
    pub original: Option<Function>,
    prober: Option<Prober>,
    is_watched: bool,
    parts: OnceLock<Parts>,
    /// A hash of its terms.
    meaning: OnceLock<u64>,
}

#[derive(Debug)]
pub(super) struct Parts {
    pub model: Model,
    /// For each variable of the model. An open one that no decision reads has none.
    pub inputs: Vec<Option<Input>>,
    pub decisions: Vec<DecisionSite>,
    /// Each a decision's number, that decision where its outcome can be seen, and whether it can nowhere else.
    pub watches: Vec<(usize, DecisionSite, bool)>,
    /// The decisions that loops bear on, with each loop in its first round.
    pub first_rounds: Vec<DecisionSite>,
}

/// A decision of a C function.
#[derive(Clone, Debug)]
pub struct DecisionSite {
    pub(super) decision: Decision,
    pub(super) span: Span,
    pub(super) operands: Vec<Operand>,
    pub(super) site: usize,
    /// The last fact of its path, and the last hazard.
    pub(super) links: [Link; 2],
    /// For each of the decision's variables, the model's.
    pub(super) variables: Vec<VarId>,
    /// It is there if the assumptions are not the whole path, with an open variable that is to blame.
    pub(super) loose: Option<Option<VarId>>,
}

/// What stands under a decision's `&&`, `||` and `!`: a condition, or a constant.
#[derive(Clone, Debug)]
pub struct Operand {
    pub(super) span: Span,
    pub(super) condition: Option<usize>,
    pub(super) is_negated: bool,
    pub(super) is_inverted: bool,
}

impl Function {
    pub(super) fn new(unit: Arc<Unit>, definition: Arc<Definition>, prober: Option<Prober>) -> Self {
        Self(Arc::new(FunctionData {
            unit,
            definition,
            prober,
            variants: Vec::new(),
            original: None,
            is_watched: false,
            parts: OnceLock::new(),
            meaning: OnceLock::new(),
        }))
    }

    /// A copy of which nothing has been worked out yet.
    fn copy(&self) -> FunctionData {
        let FunctionData { unit, definition, variants, original, prober, is_watched, .. } = &*self.0;
        FunctionData {
            unit: unit.clone(),
            definition: definition.clone(),
            variants: variants.clone(),
            original: original.clone(),
            prober: prober.clone(),
            is_watched: *is_watched,
            parts: OnceLock::new(),
            meaning: OnceLock::new(),
        }
    }

    /// The same function, with the paths on which each decision can be seen from outside.
    pub(super) fn watched(&self) -> Self {
        Self(Arc::new(FunctionData { is_watched: true, ..self.copy() }))
    }

    pub(super) fn with_variants(&self, variants: Vec<Variant>) -> Self {
        if variants.is_empty() { self.clone() } else { Self(Arc::new(FunctionData { variants, ..self.copy() })) }
    }

    /// The function with another definition that means the same. Its decisions keep their names.
    pub(super) fn rewritten(&self, definition: Definition, variants: Vec<Variant>) -> Self {
        let (definition, original) = (Arc::new(definition), Some(self.clone()));
        Self(Arc::new(FunctionData { definition, variants, original, ..self.copy() }))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.0.unit.name(self.0.definition.symbol)
    }

    /// Its whole definition.
    pub fn span(&self) -> Span {
        self.0.unit.text.span(self.0.definition.range)
    }

    /// Whether only its own file can call it.
    pub fn is_static(&self) -> bool {
        self.0.unit.symbol(self.0.definition.symbol).is_static
    }

    /// The type that it returns, unless that is `void`.
    pub(crate) fn result_type(&self) -> Option<String> {
        Some(&self.0.definition.result).filter(|ty| !matches!(ty.kind, Kind::Void)).map(|ty| ty.declare(""))
    }

    /// The name and the declaration of each parameter, such as `n` and `const int *n`.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = (&str, String)> {
        let FunctionData { unit, definition, .. } = &*self.0;
        let parameters = definition.body.locals[..definition.body.parameters].iter();
        parameters.map(|id| (unit.name(*id), unit.symbol(*id).ty.declare(unit.name(*id))))
    }

    /// The names that it uses and nothing declares. Their values and types are left open.
    pub fn undeclared(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.definition.body.undeclared.iter().map(|name| self.0.unit.text.names.text(*name))
    }

    /// Whether the other is the same definition, and has the same tokens and types.
    pub fn is_same(&self, other: &Self) -> bool {
        self.span() == other.span() && self.has_same_code(other)
    }

    /// The same tokens can mean something else under other types, constants or flags.
    pub(super) fn has_same_code(&self, other: &Self) -> bool {
        let tokens = |it: &Self| it.0.unit.text.expanded(it.0.definition.range);
        Arc::ptr_eq(&self.0, &other.0) || (tokens(self) == tokens(other) && self.meaning() == other.meaning())
    }

    fn meaning(&self) -> u64 {
        *self.0.meaning.get_or_init(|| {
            let model = self.on_enough_stack(|| run::run(&self.0.unit, &self.0.definition, false));
            let mut hasher = DefaultHasher::new();
            model.terms.ids().for_each(|id| (model.terms[id].op, model.terms[id].sort).hash(&mut hasher));
            model.variables.iter().for_each(|var| (var.bits, var.is_open()).hash(&mut hasher));
            hasher.finish()
        })
    }

    /// Its decisions, by where they start; one comes before those inside it. The first call works them out.
    pub fn decisions(&self) -> &[DecisionSite] {
        &self.parts().decisions
    }

    /// The text of each constant operand of one of its decisions.
    pub(crate) fn constants(&self, decision: &DecisionSite) -> Vec<String> {
        let leaves = self.parts().model.sites[decision.site].leaves.iter();
        leaves.filter(|leaf| leaf.term.is_none()).map(|leaf| self.0.unit.text.spelling(leaf.range)).collect()
    }

    /// Its scalar parameters, and whatever else it reads from outside or its decisions leave open.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.parts().inputs.iter().flatten()
    }

    pub(super) fn parts(&self) -> &Parts {
        let FunctionData { unit, definition, prober, is_watched, parts, .. } = &*self.0;
        parts.get_or_init(|| {
            let model = self.on_enough_stack(|| run::run(unit, definition, *is_watched));
            let mut slicer = Slicer::new(unit, definition, &model, prober.as_ref());
            let mut decision = |index, site| slicer.decision(site, index, self.decision_name(index, &model.sites));
            let decisions = model.sites.iter().enumerate().map(|(index, site)| decision(index, site)).collect();
            let watches = model.watches.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)));
            let watches = watches.map(|(index, it)| (index, decision(index, &it.site), it.is_complete));
            let watches = watches.collect();
            let first_rounds =
                model.sites.iter().enumerate().filter_map(|(index, site)| slicer.first_round(site, index)).collect();
            Parts { inputs: slicer.inputs, model, decisions, watches, first_rounds }
        })
    }

    fn decision_name(&self, index: usize, sites: &[Site]) -> String {
        let Some(original) = &self.0.original else {
            return if sites.len() == 1 { self.name().to_owned() } else { format!("{}#{}", self.name(), index + 1) };
        };
        // It is named after the decision that had the same operands, or else the first of those that it has merged.
        let (own, written) = (&sites[index], &original.parts().model.sites);
        let operands = |site: &Site| site.leaves.iter().map(|leaf| leaf.range).collect::<Vec<_>>();
        let same = written.iter().position(|it| operands(it) == operands(own));
        let merged =
            || written.iter().position(|it| own.range.contains(it.range.first) && own.range.contains(it.range.last));
        original.decision_name(same.or_else(merged).unwrap_or(0), written)
    }

    fn on_enough_stack<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        if self.0.definition.body.depth <= SHALLOW { work() } else { crate::frontend::c::on_large_stack(work) }
    }
}

impl DecisionSite {
    /// The decision, with what must hold for control to reach it as its assumptions. All that can be asked of a
    /// decision can be asked of it.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// Where it is written, without any brackets around the whole.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// Its conditions and constants, from the left.
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    /// Where a condition is written, or with none the whole decision.
    pub(crate) fn span_of(&self, condition: Option<usize>) -> &Span {
        let operand = condition.and_then(|_| self.operands.iter().find(|it| it.condition == condition));
        operand.map_or(&self.span, |it| &it.span)
    }
}

impl Operand {
    /// Where it is written, without any `!` or brackets around it.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// Its number among the decision's conditions. A constant expression is no condition.
    pub fn condition(&self) -> Option<usize> {
        self.condition
    }

    /// Whether an odd number of `!` stand right before it. LLVM counts those as part of the condition.
    pub(crate) fn is_negated(&self) -> bool {
        self.is_negated
    }

    /// Whether an odd number of `!` stand anywhere above it. gcov then swaps its true and false.
    pub(crate) fn is_inverted(&self) -> bool {
        self.is_inverted
    }
}
