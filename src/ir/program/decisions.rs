//! The decisions in a program's equations.
//!
//! A decision is the selector of an `if`, a largest tree of Boolean operators, or a comparison that stands in neither.
//! Its conditions are the leaves under those operators. An `if` or `->` under them is one condition, and may hold
//! decisions of its own.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Kind, Machine};
use crate::ir::{Decision, DecisionData, DecisionKind, Logic, LogicId, Number, Occurrence, OccurrenceId, TermId};

/// A node of an equation's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub equation: usize,
    pub node: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct ProgramDecision {
    /// It shares the machine's terms, so a `Shape` of it reads straight from a simulator. It lists no variables and
    /// no assumptions: those are the program's.
    pub decision: Decision,
    pub root: Site,
    /// For each occurrence, its node in the same equation.
    pub leaves: Vec<usize>,
    /// Control reaches it in a step in which each of these terms has its value.
    pub guard: Vec<(TermId, bool)>,
}

/// A chain of guards, innermost first, as positions in a list that the nodes of one equation share.
type Link = Option<usize>;

pub(super) fn find(machine: &Machine) -> Vec<ProgramDecision> {
    let model = &machine.model;
    let mut found = Vec::new();
    for (position, equation) in model.equations.iter().enumerate() {
        let (tree, terms) = (&equation.tree, &machine.sites[position]);
        let mut links: Vec<(TermId, bool, Link)> = Vec::new();
        let mut link = |term, value, outer| {
            links.push((term, value, outer));
            Some(links.len() - 1)
        };
        let clock = equation.clock.and_then(|clock| link(machine.values[clock.index()], true, None));
        let mut roots = Vec::new();
        // With each node go its guard, whether it is a selector, and whether a Boolean operator is right above it.
        let mut pending = vec![(tree.root(), clock, false, false)];
        while let Some((at, guard, selects, joined)) = pending.pop() {
            let (kind, operands) = (&tree.nodes()[at].kind, tree.operands(at));
            if !joined && (selects || kind.is_logical() || matches!(kind, Kind::Compare(_))) {
                roots.push((at, guard));
            }
            for (index, operand) in operands.iter().enumerate().rev() {
                let guard = match *kind {
                    Kind::Opaque(_) => continue,
                    Kind::If if index > 0 => link(terms[operands[0]], index == 1, guard),
                    Kind::Arrow(first) => link(machine.values[first.index()], index == 0, guard),
                    Kind::Connect(op) if index == 1 && !model.strict => {
                        op.skips_at().map_or(guard, |skips| link(terms[operands[0]], !skips, guard))
                    }
                    _ => guard,
                };
                pending.push((*operand, guard, *kind == Kind::If && index == 0, kind.is_logical()));
            }
        }
        for (node, innermost) in roots {
            let chain = std::iter::successors(innermost, |link| links[*link].2);
            let mut guard: Vec<_> = chain.map(|link| (links[link].0, links[link].1)).collect();
            guard.reverse();
            let root = Site { equation: position, node };
            let (data, leaves) = extract(machine, root);
            if !leaves.is_empty() {
                found.push((data, root, leaves, guard));
            }
        }
    }
    found
        .sort_by_key(|(data, root, ..)| (data.location.as_ref().map(|at| at.1), model.equations[root.equation].target));
    let mut counts = HashMap::<usize, (usize, usize)>::new();
    found.iter().for_each(|(_, root, ..)| counts.entry(root.equation).or_default().0 += 1);
    let name = |(mut data, root, leaves, guard): (DecisionData, Site, _, _)| {
        let (all, seen) = counts.entry(root.equation).or_default();
        *seen += 1;
        if *all > 1 {
            data.name = format!("{}#{seen}", data.name);
        }
        ProgramDecision { decision: Decision(Arc::new(data)), root, leaves, guard }
    };
    found.into_iter().map(name).collect()
}

fn extract(machine: &Machine, root: Site) -> (DecisionData, Vec<usize>) {
    let (model, equation) = (&machine.model, &machine.model.equations[root.equation]);
    let tree = &equation.tree;
    let (mut members, mut pending) = (Vec::new(), vec![root.node]);
    while let Some(at) = pending.pop() {
        members.push(at);
        if tree.nodes()[at].kind.is_logical() {
            pending.extend(tree.operands(at));
        }
    }
    members.reverse();
    let id = |at: usize| LogicId::new(members.partition_point(|member| *member < at));
    let (mut logic, mut occurrences, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
    for &at in &members {
        let operands = tree.operands(at);
        logic.push(match tree.nodes()[at].kind {
            Kind::Not => Logic::Not(id(operands[0])),
            Kind::Connect(op) => Logic::Connect(op, id(operands[0]), id(operands[1])),
            Kind::Literal(value) => Logic::Constant(value != Number::Int(0)),
            ref kind => {
                let (term, named) = (machine.sites[root.equation][at], matches!(kind, Kind::Read(_)));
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
