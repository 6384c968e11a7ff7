//! Relaxes a model's start values, so that it also has the runs that JKind and Kind 2 allow.
//!
//! A `pre x` is *unguarded* if no `->` keeps it out of the first step. It then reads the start value of its state cell,
//! which is arbitrary. We give equal `pre`s one cell and keep that within its type, so `pre x = pre x` always holds.
//! Other tools may give each its own value, or one outside the type. [`separate`] allows both, by copying cells and
//! lifting their bounds.

use crate::ir::program::{Equation, Kind, Model, Purpose, Tree};
use crate::ir::{Type, VarId};

/// The copies of cells may have this many nodes more than the model. After inlining, cells can hold each other in a
/// cycle, and copying would never end.
const SPARE_NODES: usize = 10_000;

/// Whether another tool could give the model start values that we do not.
pub(super) fn are_restricted(model: &Model) -> bool {
    let holds_start = cells_that_hold_start_values(model);
    let mut is_taken = vec![false; model.streams.len()];
    let mut shares = |(position, tree): (usize, &Tree)| {
        let reads =
            reads_of_start_values(model, tree, model.equations.get(position).and_then(Equation::held), &holds_start);
        reads.into_iter().any(|(_, cell)| std::mem::replace(&mut is_taken[cell.index()], true))
    };
    model.trees().enumerate().any(&mut shares) || !cells_with_doubtful_bounds(model).is_empty()
}

/// Lifts the bounds that are in doubt, and gives each `pre` that shares a start value a copy of its cell. It fails if
/// the copies are too many.
pub(super) fn separate(model: &mut Model) -> Option<()> {
    for cell in cells_with_doubtful_bounds(model) {
        let variable = model.variable(cell).clone();
        model.declare(variable.name().to_owned(), without_bounds(variable.ty()), None, Purpose::State(None));
        model.streams.swap_remove(cell.index());
    }
    let mut copier = Copier {
        written: model.clone(),
        definitions: model.definitions(),
        holds_start: cells_that_hold_start_values(model),
        is_taken: vec![false; model.streams.len()],
        nodes_left: SPARE_NODES + model.trees().map(|tree| tree.nodes().len()).sum::<usize>(),
    };
    let mut assertions = model.assertions.clone();
    let mut properties = model.properties.clone();
    for check in assertions.iter_mut().chain(&mut properties) {
        copier.separate(model, &mut check.tree, None)?;
    }
    model.assertions = assertions;
    model.properties = properties;
    // The equations of the copies come last, and may need copies themselves.
    let mut position = 0;
    while let Some(mut equation) = model.equations.get(position).cloned() {
        let held = equation.held();
        copier.separate(model, &mut equation.tree, held)?;
        model.equations[position] = equation;
        position += 1;
    }
    Some(())
}

/// Gives each further reader of a start value its own copy of the cell.
struct Copier {
    /// The model before any copy.
    written: Model,
    /// For each variable of `written`, the position of its equation.
    definitions: Vec<Option<usize>>,
    /// For each variable, whether it is a cell that passes another cell's start value on.
    holds_start: Vec<bool>,
    /// For each cell, whether some `pre` reads it, so that the next needs a copy.
    is_taken: Vec<bool>,
    nodes_left: usize,
}

impl Copier {
    /// Points the tree's reads of taken cells at fresh copies. `held` is the cell that the tree itself defines under
    /// `condact`, whose read only keeps its value.
    fn separate(&mut self, model: &mut Model, tree: &mut Tree, held: Option<VarId>) -> Option<()> {
        for (at, cell) in reads_of_start_values(model, tree, held, &self.holds_start) {
            if !std::mem::replace(&mut self.is_taken[cell.index()], true) {
                continue;
            }
            let variable = self.written.variable(cell);
            let equation = &self.written.equations[self.definitions[cell.index()]?];
            self.nodes_left = self.nodes_left.checked_sub(equation.tree.nodes().len())?;
            let name = format!("{} #{}", variable.name(), model.streams.len());
            let copy = model.declare(name, variable.ty().clone(), variable.0.range, Purpose::State(None));
            let mut next = equation.tree.clone();
            let top = equation.tree.top();
            for (position, read) in equation.tree.first_reads() {
                if Some(read) == equation.held() {
                    next.set_read(position, copy);
                }
            }
            // The decisions in it are those of the original cell, so the copy hides them.
            next.push(Kind::Opaque("".into()), top.ty.clone(), top.line);
            model.equations.push(Equation { target: copy, tree: next, clock: equation.clock });
            tree.set_read(at, copy);
        }
        Some(())
    }
}

/// The positions at which a tree reads a cell that is unguarded there, or that holds another cell's start value.
fn reads_of_start_values(model: &Model, tree: &Tree, held: Option<VarId>, holds_start: &[bool]) -> Vec<(usize, VarId)> {
    let mut reads = tree.first_reads();
    reads.extend(
        tree.nodes()
            .iter()
            .enumerate()
            .filter_map(|(at, node)| Some((at, node.read().filter(|id| holds_start.get(id.index()) == Some(&true))?))),
    );
    reads.retain(|(_, id)| model.purpose(*id) == Purpose::State(None) && Some(*id) != held);
    reads.sort_unstable();
    reads.dedup();
    reads
}

/// For each variable, whether it is a cell with an unguarded `pre` in its operand, as the outer one of `pre pre x` is.
fn cells_that_hold_start_values(model: &Model) -> Vec<bool> {
    let mut holds_start = vec![false; model.streams.len()];
    loop {
        let is_new = |it: &&Equation| {
            model.is_cell(it.target)
                && !holds_start[it.target.index()]
                && !reads_of_start_values(model, &it.tree, it.held(), &holds_start).is_empty()
        };
        let new: Vec<VarId> = model.equations.iter().filter(is_new).map(|it| it.target).collect();
        if new.is_empty() {
            return holds_start;
        }
        for id in new {
            holds_start[id.index()] = true;
        }
    }
}

/// The unguarded cells whose subrange or enum another tool may not assume. JKind keeps the type of a declared variable,
/// but not that of `pre x` or of a cell under `condact`, and for Kind 2 only an input's subrange is an assumption.
fn cells_with_doubtful_bounds(model: &Model) -> Vec<VarId> {
    let reads = model.unguarded_reads();
    let is_doubtful = |equation: &&Equation| {
        let cell = model.variable(equation.target);
        let operand = equation.tree.top().read();
        match cell.ty() {
            Type::Enum(_) => operand.is_none_or(|id| model.is_cell(id)),
            _ => cell.range().is_some() && operand.is_none_or(|id| model.purpose(id) != Purpose::Input),
        }
    };
    model.equations.iter().filter(|it| reads[it.target.index()] > 0).filter(is_doubtful).map(|it| it.target).collect()
}

/// The type with the same sort and no bounds but the sort's.
pub(super) fn without_bounds(ty: &Type) -> Type {
    if matches!(ty, Type::Enum(_)) { Type::I32 } else { ty.clone() }
}
