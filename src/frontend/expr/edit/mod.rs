//! Edits of a decision's syntax tree. An edit's text and its term come from one tree, so they mean the same.

mod class;
mod mutants;
mod numbers;
mod structure;

use std::sync::Arc;

pub use class::FaultClass;
pub(crate) use mutants::{Edit, Mutants};
use smallvec::SmallVec;

use super::accesses::Accesses;
use super::ast::{Binary, Kind, NodeId, Symbol, Unary};
use super::lower::Lowerer;
use super::print::Printer;
use super::program::{Binding, Program};
use crate::ir::{Decision, Logic, LogicId, OccurrenceId, Written};
use crate::support::error::{Error, ErrorKind};
use crate::support::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    /// An operator between conditions.
    Joint,
    /// `true` or `false`, in a condition's place.
    Constant,
    Condition(OccurrenceId),
    Inside(OccurrenceId),
}

/// A place in the tree. A node that is shared has several.
#[derive(Clone, Debug)]
struct Site {
    node: NodeId,
    part: Part,
    /// The site above, and which of its operands this is.
    parent: Option<(usize, usize)>,
    operands: SmallVec<[usize; 2]>,
}

/// A private copy of a decision's tree. An edit adds nodes, and shares all that it leaves alone.
pub(crate) struct Draft {
    /// The run that it was copied from.
    run: Arc<Program>,
    program: Program,
    /// The root is first, and each site comes before those below it, from the left.
    sites: Vec<Site>,
}

impl Draft {
    pub(crate) fn new(decision: &Decision) -> Result<Self, Error> {
        let written = decision.0.written.as_ref();
        let Some((run, root)) = written.and_then(|it| Some((it.arena.clone().downcast::<Program>().ok()?, it.root)))
        else {
            return Err(Error::usage(format!(
                "`{}` is part of a program, and cannot be edited alone",
                decision.name()
            )));
        };
        let (program, roots) = run.excerpt(&[NodeId::new(root)]);
        let mut draft = Self { run, program, sites: Vec::new() };
        draft.survey(roots[0]).ok_or_else(|| too_large(decision))?;
        Ok(draft)
    }

    fn survey(&mut self, root: NodeId) -> Option<()> {
        let (program, mut conditions) = (&self.program, 0);
        let mut pending = vec![(root, None, None)];
        while let Some((written, parent, inside)) = pending.pop() {
            let expanded = program.expanded(written);
            let part = match inside {
                Some(occurrence) => Part::Inside(occurrence),
                None if program.joins(expanded) => Part::Joint,
                None if program.truth_at(expanded).is_some() => Part::Constant,
                None => Part::Condition(OccurrenceId::new(conditions)),
            };
            conditions += usize::from(matches!(part, Part::Condition(_)));
            // A constant keeps its name. Boolean operators inside a condition are a decision of their own.
            let is_constant = matches!(program.binding_at(written), Some(Binding::Const(_)));
            let node = if is_constant && part != Part::Joint { written } else { expanded };
            let is_closed = program.ast[node].kind.symbol().is_some() || (inside.is_some() && program.joins(node));
            let at = self.sites.len();
            if at >= limits::EDIT_NODES {
                return None;
            }
            self.sites.push(Site { node, part, parent, operands: SmallVec::new() });
            if let Some((above, _)) = parent {
                self.sites[above].operands.push(at);
            }
            let operands = program.ast.operands(node).into_iter().enumerate().rev().filter(|_| !is_closed);
            pending.extend(operands.map(|(slot, operand)| (operand, Some((at, slot)), part.occurrence())));
        }
        Some(())
    }

    pub(crate) fn accesses(&self) -> Accesses {
        let mut lowerer = Lowerer::new(&self.program, self.program.steps_left());
        for site in self.sites.iter().filter(|site| matches!(site.part, Part::Condition(_))) {
            // It was lowered without a problem when the decision was made.
            let _ = lowerer.condition(site.node);
        }
        Accesses::new(&self.program, &lowerer, self.sites[0].node)
    }

    /// Writes another Boolean tree. Each of its conditions and binary or ternary operators is the node of the
    /// decision's own tree that `origins` names.
    pub(crate) fn rewrite(mut self, logic: &[Logic], origins: &[LogicId]) -> (String, Written) {
        let (sources, mut nodes) = (self.in_logic_order(), Vec::<NodeId>::new());
        for (node, origin) in logic.iter().zip(origins) {
            let (source, of) = (sources[origin.index()], |id: LogicId| nodes[id.index()]);
            let node = match *node {
                Logic::Constant(value) => self.truth(value),
                Logic::Leaf(_) => source,
                Logic::Not(inner) => self.not(of(inner)),
                Logic::Connect(_, left, right) => self.rebuilt(source, &[of(left), of(right)]),
                Logic::Select(selector, then, otherwise) => self.rebuilt(source, &[selector, then, otherwise].map(of)),
            };
            nodes.push(node);
        }
        let root = nodes[nodes.len() - 1];
        (self.text(root), Written { arena: Arc::new(self.program), root: root.index() })
    }

    /// The node for each of the decision's `Logic` nodes.
    fn in_logic_order(&self) -> Vec<NodeId> {
        let (mut pending, mut nodes) = (vec![0], Vec::new());
        while let Some(at) = pending.pop() {
            let site: &Site = &self.sites[at];
            nodes.push(site.node);
            pending.extend(site.operands.iter().filter(|_| site.part == Part::Joint));
        }
        nodes.reverse();
        nodes
    }

    fn text(&self, root: NodeId) -> String {
        let program = &self.program;
        let definition = |symbol: Symbol| match program.binding(symbol) {
            Binding::Let(root) if program.inline => Some(*root),
            _ => None,
        };
        let printer =
            Printer { ast: &program.ast, texts: &program.texts, substitute: &definition, keeps_brackets: true };
        printer.print(root, 0, usize::MAX)
    }

    fn kind(&self, site: usize) -> Kind {
        self.program.ast[self.sites[site].node].kind
    }

    /// The root of a tree that has `node` at the site.
    fn replace(&mut self, mut site: usize, mut node: NodeId) -> NodeId {
        while let Some((above, slot)) = self.sites[site].parent {
            let mut operands = self.program.ast.operands(self.sites[above].node);
            operands[slot] = node;
            (site, node) = (above, self.rebuilt(self.sites[above].node, &operands));
        }
        node
    }

    fn graft(&mut self, kind: Kind, bracketed: bool) -> NodeId {
        let id = self.program.add(kind);
        self.finish(id, bracketed)
    }

    fn leaf(&mut self, text: &str, binding: Binding) -> NodeId {
        let id = self.program.add_leaf(text, binding, None);
        self.finish(id, false)
    }

    fn finish(&mut self, id: NodeId, bracketed: bool) -> NodeId {
        self.program.ast.node_mut(id).bracketed = bracketed;
        self.program.flexible.push(None);
        self.program.note_flexibility(id);
        self.program.note_oversize(id);
        id
    }

    /// The node's operator over other operands. What joined truth values still does.
    fn rebuilt(&mut self, old: NodeId, operands: &[NodeId]) -> NodeId {
        let (kind, bracketed) = (self.program.ast[old].kind, self.program.ast[old].bracketed);
        let mut operands = SmallVec::<[NodeId; 4]>::from_slice(operands);
        let truths = match kind {
            Kind::Binary(Binary::Arith(_), ..) if self.program.is_boolean(old) => &mut operands[..],
            Kind::Select(..) if self.program.is_boolean(old) => &mut operands[1..],
            _ => &mut [],
        };
        truths.iter_mut().for_each(|operand| *operand = self.as_truth(*operand));
        if matches!(kind, Kind::Binary(Binary::Compare(_), ..)) {
            self.set_off_comparisons(&mut operands);
        }
        self.graft(kind.over(&operands), bracketed)
    }

    /// A chain of comparisons is refused unless it has brackets.
    fn set_off_comparisons(&mut self, operands: &mut [NodeId]) {
        for operand in operands {
            if matches!(self.program.ast[*operand].kind, Kind::Binary(Binary::Compare(_), ..)) {
                *operand = self.bracketed(*operand);
            }
        }
    }

    /// The node in brackets, if it is a binary operator.
    fn bracketed(&mut self, id: NodeId) -> NodeId {
        let node = self.program.ast[id];
        if node.bracketed || !matches!(node.kind, Kind::Binary(..)) { id } else { self.graft(node.kind, true) }
    }

    /// A number becomes `!!number`, since `&`, `|` and `^` would work on its bits.
    fn as_truth(&mut self, id: NodeId) -> NodeId {
        if self.program.is_boolean(id) {
            return id;
        }
        let negated = self.not(id);
        self.not(negated)
    }

    fn not(&mut self, id: NodeId) -> NodeId {
        self.graft(Kind::Unary(Unary::Not, id), false)
    }

    fn truth(&mut self, value: bool) -> NodeId {
        let text = if value { "true" } else { "false" };
        let literal = super::builtins::constant(text, self.program.semantics).expect("both are built in");
        self.leaf(text, Binding::Literal(literal))
    }
}

impl Part {
    fn occurrence(self) -> Option<OccurrenceId> {
        if let Self::Condition(occurrence) | Self::Inside(occurrence) = self { Some(occurrence) } else { None }
    }
}

fn too_large(decision: &Decision) -> Error {
    let message = format!("`{}` is too large to edit", decision.name());
    Error::new(ErrorKind::Limit, message, Some("name its parts with `let`, and do not inline them"))
}
