//! The inlined structure of Rajan and others: locals give way to their expressions.

use super::solve::observed;
use crate::ir::VarId;
use crate::ir::program::{Equation, Kind, Model, Program, Purpose, Structure, Tree};
use crate::support::error::{Error, ErrorKind};
use crate::support::limits;

impl Program {
    /// The same behaviour, with each local replaced by its expression wherever it is read.
    ///
    /// A local stays if it would put an `if` inside a condition, if `pre` applies to it alone, if it may divide by
    /// zero, or if an assertion, a property or a node on another clock reads it.
    ///
    /// ```
    /// let text = "node n(a, b, c: bool) returns (out: bool); var either: bool;
    ///             let either = a or b; out = either and c; tel";
    /// let inlined = mcdc::program::Lustre::new("n.lus", text).parse()?.inline()?;
    /// assert!(inlined.to_lustre().contains("out = (a or b) and c;"));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The result would have over 2,000,000 operators and operands, or a decision over 5,000 conditions.
    pub fn inline(&self) -> Result<Self, Error> {
        self.inline_except([""; 0])
    }

    /// As [`inline`](Self::inline), but these variables stay too, so that they can be observed.
    ///
    /// # Errors
    ///
    /// Also fails if the program has no such variable.
    pub fn inline_except(&self, names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let mut model = self.0.model.clone();
        let is_inlined = choose(&model, &observed(&self.0, Some(&names))?)?;
        let definitions = model.definitions();
        // The equations are in order, so a definition has had its own reads replaced before it is copied.
        for position in 0..model.equations.len() {
            let mut tree = Tree::default();
            for node in model.equations[position].tree.nodes() {
                match node.read().filter(|id| is_inlined[id.index()]).and_then(|id| definitions[id.index()]) {
                    Some(definition) => tree.extend(model.equations[definition].tree.nodes()),
                    None => tree.push(node.kind.clone(), node.ty.clone(), node.line),
                }
            }
            model.equations[position].tree = tree;
        }
        model.retain(|id| !is_inlined[id.index()]);
        Ok(Self::new(Model { structure: Structure::Inlined, ..model }))
    }
}

/// How a variable is read.
#[derive(Clone, Copy, Default)]
struct Uses {
    is_read: bool,
    /// It must stay a variable.
    is_pinned: bool,
    /// Some read lies inside a condition, where an `if` may not be put.
    in_condition: bool,
}

/// What an expression will be like once the variables that go are inlined into it.
#[derive(Clone, Copy, Default)]
struct InlinedSize {
    nodes: usize,
    /// The leaves of the tree of Boolean operators at its top.
    conditions: usize,
    has_if: bool,
    has_arrow: bool,
    has_decision: bool,
}

fn uses(model: &Model) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); model.streams.len()];
    let definitions = model.definitions();
    let checked = model.assertions.iter().chain(&model.properties).flat_map(|check| check.tree.reads());
    for id in checked.chain(model.equations.iter().filter_map(|it| it.clock)) {
        uses[id.index()].is_pinned = true;
    }
    for Equation { target, tree, clock } in &model.equations {
        // With each node go the values that a read there gives to `in_condition` and to `is_pinned`.
        let mut pending = vec![(tree.root(), false, model.is_cell(*target) && tree.nodes().len() == 1)];
        while let Some((at, in_condition, is_pinned)) = pending.pop() {
            let kind = &tree.nodes()[at].kind;
            if let Kind::Read(id) = *kind {
                let is_foreign = definitions[id.index()].is_some_and(|it| model.equations[it].clock != *clock);
                let uses = &mut uses[id.index()];
                uses.is_read = true;
                uses.is_pinned |= is_pinned || is_foreign;
                uses.in_condition |= in_condition;
            }
            for (index, operand) in tree.operands(at).into_iter().enumerate() {
                let decides =
                    kind.is_logical() || matches!(kind, Kind::Compare(_)) || (*kind == Kind::If && index == 0);
                pending.push((operand, in_condition || decides, is_pinned || matches!(kind, Kind::Opaque(_))));
            }
        }
    }
    uses
}

/// For each variable, whether it is inlined. The `kept` ones are not. It fails if the result would be too large, which
/// it works out without building anything.
fn choose(model: &Model, kept: &[VarId]) -> Result<Vec<bool>, Error> {
    let mut uses = uses(model);
    for id in kept {
        uses[id.index()].is_pinned = true;
    }
    let mut inlined = vec![None::<InlinedSize>; model.streams.len()];
    let mut total = 0_usize;
    for Equation { target, tree, .. } in &model.equations {
        let mut sizes = Vec::<InlinedSize>::with_capacity(tree.nodes().len());
        let mut most_conditions = 0;
        for (at, node) in tree.nodes().iter().enumerate() {
            let kind = &node.kind;
            let is_logical = node.kind.is_logical();
            let own = InlinedSize {
                nodes: 1,
                conditions: usize::from(!is_logical),
                has_if: *kind == Kind::If,
                has_arrow: matches!(kind, Kind::Arrow(_)),
                has_decision: is_logical || matches!(kind, Kind::Compare(_)),
            };
            let sum =
                tree.operands(at).into_iter().map(|operand| sizes[operand]).fold(own, |sum, operand| InlinedSize {
                    nodes: sum.nodes.saturating_add(operand.nodes),
                    conditions: sum.conditions.saturating_add(if is_logical { operand.conditions } else { 0 }),
                    has_if: sum.has_if || operand.has_if,
                    has_arrow: sum.has_arrow || operand.has_arrow,
                    has_decision: sum.has_decision || operand.has_decision,
                });
            let substitute = node.read().and_then(|id| inlined[id.index()]);
            sizes.push(substitute.unwrap_or(if matches!(kind, Kind::Opaque(_)) {
                InlinedSize { nodes: sum.nodes, ..own }
            } else {
                sum
            }));
            most_conditions = most_conditions.max(sizes[at].conditions);
        }
        let size = sizes[tree.root()];
        let Uses { is_read, is_pinned, in_condition } = uses[target.index()];
        total = total.saturating_add(size.nodes);
        let excess = if total > limits::PROGRAM_NODES {
            Some(format!("the model past {} operators and operands", limits::PROGRAM_NODES))
        } else {
            (most_conditions > limits::CONDITIONS).then(|| format!("a decision past {} conditions", limits::CONDITIONS))
        };
        if let Some(excess) = excess {
            let name = model.variable(*target).name();
            let line = tree.top().line;
            let message = format!("{}:{line}: inlining into `{name}` would take {excess}", model.file);
            let help = "the `observable` criterion follows effects across variables without inlining them";
            return Err(Error::of_settings(ErrorKind::Limit, message, help, &["criterion"]));
        }
        // An `->` over decisions acts as an `if` on the first step, and so may not go inside a condition either.
        let branches = size.has_if || (size.has_arrow && size.has_decision);
        let is_partial = (0..tree.nodes().len()).any(|at| tree.is_partial(at));
        if model.purpose(*target) == Purpose::Local
            && is_read
            && !(is_pinned || is_partial || (branches && in_condition))
        {
            inlined[target.index()] = Some(size);
        }
    }
    Ok(inlined.iter().map(Option::is_some).collect())
}
