//! The decisions in a program's equations.
//!
//! A decision is the selector of an `if`, a largest tree of Boolean operators, or a comparison that stands in neither.
//! Its conditions are the leaves under those operators. An `if` or `->` under them is one condition, and may hold
//! decisions of its own.
//!
//! The `Machine` is a Lustre model lowered to terms, and its `sites` have the term of each node of each equation. A
//! decision's *guard* is its path condition: the terms, with their values, under which it is evaluated.

use std::sync::Arc;

use super::{Kind, Machine, ProgramDecision, Site};
use crate::ir::{Decision, DecisionData, DecisionKind, Logic, LogicId, Number, Occurrence, OccurrenceId, TermId};

impl Machine {
    /// Every decision, in the order of the source.
    pub(crate) fn decisions(&self) -> &[ProgramDecision] {
        self.decisions.get_or_init(|| find(self))
    }
}

/// A decision whose name does not have its number yet.
struct Found {
    data: DecisionData,
    root: Site,
    leaves: Vec<usize>,
    guard: Vec<(TermId, bool)>,
}

fn find(machine: &Machine) -> Vec<ProgramDecision> {
    let equations = &machine.model.equations;
    let mut found: Vec<Found> = (0..equations.len()).flat_map(|position| in_equation(machine, position)).collect();
    found.sort_by_key(|it| (it.data.location.as_ref().map(|(_, line)| *line), equations[it.root.equation].target));

    // A decision is named after its equation's variable, and numbered if the equation has several.
    let mut totals = vec![0; equations.len()];
    for it in &found {
        totals[it.root.equation] += 1;
    }
    let mut numbers = vec![0; equations.len()];
    let mut decisions = Vec::new();
    for Found { mut data, root, leaves, guard } in found {
        numbers[root.equation] += 1;
        if totals[root.equation] > 1 {
            data.name = format!("{}#{}", data.name, numbers[root.equation]);
        }
        decisions.push(ProgramDecision { decision: Decision(Arc::new(data)), root, leaves, guard });
    }
    decisions
}

/// One conjunct of a path condition. The nodes of an equation share their outer conjuncts, which lie in one list.
struct Conjunct {
    term: TermId,
    value: bool,
    /// The position of the next conjunct outwards.
    outer: Option<usize>,
}

/// A node that the walk down an equation has yet to visit.
struct Pending {
    node: usize,
    /// The innermost conjunct of its path condition.
    guard: Option<usize>,
    is_selector: bool,
    is_under_connective: bool,
}

fn in_equation(machine: &Machine, position: usize) -> Vec<Found> {
    let equation = &machine.model.equations[position];
    let tree = &equation.tree;
    let terms = &machine.sites[position];
    let mut conjuncts = Vec::new();
    let mut and = |term, value, outer| {
        conjuncts.push(Conjunct { term, value, outer });
        Some(conjuncts.len() - 1)
    };
    let clock = equation.clock.and_then(|clock| and(machine.values[clock.index()], true, None));
    let mut roots = Vec::new();
    let mut pending = vec![Pending { node: tree.root(), guard: clock, is_selector: false, is_under_connective: false }];
    while let Some(Pending { node, guard, is_selector, is_under_connective }) = pending.pop() {
        let kind = &tree.nodes()[node].kind;
        if !is_under_connective && (is_selector || kind.is_logical() || matches!(kind, Kind::Compare(_))) {
            roots.push((node, guard));
        }
        let operands = tree.operands(node);
        for (index, &operand) in operands.iter().enumerate().rev() {
            let guard = match *kind {
                Kind::Opaque(_) => continue,
                Kind::If if index > 0 => and(terms[operands[0]], index == 1, guard),
                Kind::Arrow(first) => and(machine.values[first.index()], index == 0, guard),
                Kind::Connect(op) if index == 1 && !machine.model.strict => {
                    op.skips_at().map_or(guard, |skips| and(terms[operands[0]], !skips, guard))
                }
                _ => guard,
            };
            let is_selector = *kind == Kind::If && index == 0;
            pending.push(Pending { node: operand, guard, is_selector, is_under_connective: kind.is_logical() });
        }
    }

    let mut found = Vec::new();
    for (node, innermost) in roots {
        let chain = std::iter::successors(innermost, |at| conjuncts[*at].outer);
        let mut guard: Vec<_> = chain.map(|at| (conjuncts[at].term, conjuncts[at].value)).collect();
        guard.reverse();
        let root = Site { equation: position, node };
        let (data, leaves) = extract(machine, root);
        if !leaves.is_empty() {
            found.push(Found { data, root, leaves, guard });
        }
    }
    found
}

/// The decision whose Boolean operators start at `root`, and the node of each of its conditions.
fn extract(machine: &Machine, root: Site) -> (DecisionData, Vec<usize>) {
    let model = &machine.model;
    let equation = &machine.model.equations[root.equation];
    let tree = &equation.tree;
    let mut members = Vec::new();
    let mut pending = vec![root.node];
    while let Some(at) = pending.pop() {
        members.push(at);
        if tree.nodes()[at].kind.is_logical() {
            pending.extend(tree.operands(at));
        }
    }
    members.reverse();
    let id = |at: usize| LogicId::new(members.partition_point(|member| *member < at));
    let mut logic = Vec::new();
    let mut occurrences = Vec::new();
    let mut leaves = Vec::new();
    for &at in &members {
        let operands = tree.operands(at);
        logic.push(match tree.nodes()[at].kind {
            Kind::Not => Logic::Not(id(operands[0])),
            Kind::Connect(op) => Logic::Connect(op, id(operands[0]), id(operands[1])),
            Kind::Literal(value) => Logic::Constant(value != Number::Int(0)),
            ref kind => {
                let term = machine.sites[root.equation][at];
                let named = matches!(kind, Kind::Read(_));
                occurrences.push(Occurrence { term, text: model.text(tree, at), named, tag: None });
                leaves.push(at);
                Logic::Leaf(OccurrenceId::new(leaves.len() - 1))
            }
        });
    }
    let data = DecisionData {
        written: None,
        provenance: None,
        name: model.variable(equation.target).name().to_owned(),
        text: model.text(tree, root.node),
        location: Some((model.file.clone(), tree.nodes()[root.node].line as usize)),
        path: None,
        kind: DecisionKind::Stated,
        semantics: model.semantics,
        variables: Vec::new(),
        terms: machine.terms.clone(),
        logic,
        occurrences,
        assumptions: Vec::new(),
        notes: Vec::new(),
    };
    (data, leaves)
}
