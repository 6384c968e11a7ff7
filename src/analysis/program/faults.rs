//! Draws faults at random and seeds them into a model: the seven classes of Rajan and others, and two of Kandl.
//!
//! A fault changes one node of one equation, which is its *site*. The relational, Boolean and negation faults come from
//! the generator that decisions use too.
//!
//! The *observed* variables are those whose values a test checks. A *cell* is a variable that holds a value from one
//! step to the next, as `pre x` needs.

use std::fmt;

use crate::ir::mutation::{self, FaultClass, Generator, Language, Operator, Position, SiteTree};
use crate::ir::program::{Equation, Kind, Model, Node, Purpose, Site, Tree};
use crate::ir::{ArithOp, Connective, Number, Relation, Type, VarId};
use crate::support::rng::Rng;

/// A kind of fault in a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ProgramFault {
    /// Another arithmetic operator.
    Arithmetic,
    /// Another comparison.
    Relational,
    /// Another of `and`, `or` and `xor`.
    Boolean,
    /// A `not` before a Boolean expression.
    Negation,
    /// A variable's value of the step before, from the second step on.
    Delay,
    /// A number off by one, the other truth value, or another variant.
    Constant,
    /// Another variable of the same type.
    Variable,
    /// A wrong constant in place of a value that an output is given.
    OutputValue,
    /// A value goes to another variable of its type, and the one that was meant keeps its last value.
    AssignedVariable,
}

impl ProgramFault {
    pub(crate) const RAJAN: [Self; 7] = [
        Self::Arithmetic,
        Self::Relational,
        Self::Boolean,
        Self::Negation,
        Self::Delay,
        Self::Constant,
        Self::Variable,
    ];
    pub(crate) const KANDL: [Self; 2] = [Self::OutputValue, Self::AssignedVariable];

    /// The name in reports, such as `output-value`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Arithmetic => "arithmetic",
            Self::Relational => "relational",
            Self::Boolean => "boolean",
            Self::Negation => "negation",
            Self::Delay => "delay",
            Self::Constant => "constant",
            Self::Variable => "variable",
            Self::OutputValue => "output-value",
            Self::AssignedVariable => "assigned-variable",
        }
    }
}

impl fmt::Display for ProgramFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// For each of Kandl's classes, there is one fault for this many of the others.
const KANDL_SHARE: usize = 5;

/// A seeded draw shuffles the changes, so it depends on the order of these operators.
const LUSTRE: Language = Language {
    relations: {
        use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]
    },
    connectives: &[Connective::EagerAnd, Connective::EagerOr, Connective::Xor],
    comparisons_get_stuck: false,
    ..Language::EXPRESSIONS
};

/// What a fault does to the node at its site.
#[derive(Clone, Debug, PartialEq)]
enum Change {
    /// The node gets another operator or reads another variable, and keeps its operands.
    Node(Kind),
    /// The whole subtree becomes a literal.
    Literal(Number),
    Negate,
    Delay,
    /// The value goes to this variable, and the one that was meant keeps its last value.
    Redirect(VarId),
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub class: ProgramFault,
    pub site: Site,
    change: Change,
}

/// Draws distinct faults from the equations that the observed variables depend on: `count` of the seven classes, each
/// in proportion to its sites, and then Kandl's. There are fewer if a class runs out.
pub(crate) fn draw(model: &Model, observed: &[VarId], count: usize, rng: &mut Rng) -> Vec<Fault> {
    let sites = Sites::new(model, observed);
    let rajan = ProgramFault::RAJAN.map(|class| sites.of(class));
    let quotas = apportion(count, &rajan.each_ref().map(Vec::len));
    let kandl = ProgramFault::KANDL.map(|class| (class, (sites.of(class), count.div_ceil(KANDL_SHARE))));
    let mut faults = Vec::new();
    for (class, (mut places, quota)) in ProgramFault::RAJAN.into_iter().zip(rajan.into_iter().zip(quotas)).chain(kandl)
    {
        rng.shuffle(&mut places);
        // Every site has a first fault before any has a second.
        let mut drawn = Vec::new();
        let mut undrawn = Vec::new();
        for site in places {
            if drawn.len() < quota {
                let mut changes = sites.changes(class, site);
                rng.shuffle(&mut changes);
                changes.truncate(quota);
                drawn.extend(changes.pop().map(|change| Fault { class, site, change }));
                undrawn.push((site, changes));
            }
        }
        while drawn.len() < quota && !undrawn.is_empty() {
            undrawn.retain(|(_, changes)| !changes.is_empty());
            let next =
                undrawn.iter_mut().filter_map(|(site, it)| Some(Fault { class, site: *site, change: it.pop()? }));
            drawn.extend(next.take(quota - drawn.len()));
        }
        drawn.sort_by_key(|fault| (fault.line(model), fault.site));
        faults.extend(drawn);
    }
    faults
}

/// Divides `count` in proportion to the weights, by the method of largest remainders.
fn apportion(count: usize, weights: &[usize]) -> Vec<usize> {
    let (count, total) = (count.min(u32::MAX as usize) as u64, weights.iter().sum::<usize>().max(1) as u64);
    let mut shares: Vec<usize> = weights.iter().map(|weight| (count * *weight as u64 / total) as usize).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by_key(|at| std::cmp::Reverse(count * weights[*at] as u64 % total));
    let spare = count as usize - shares.iter().sum::<usize>();
    order.into_iter().take(spare).for_each(|at| shares[at] += 1);
    shares
}

/// A node that the user wrote, and that an observed variable depends on.
struct Candidate {
    site: Site,
    /// Its value can be the one that the equation's variable gets, as both arms of `x = if c then a else b` can.
    is_assigned: bool,
}

/// The sites at which a model can have a fault that matters.
struct Sites<'m> {
    model: &'m Model,
    all: Vec<Candidate>,
    /// For each variable, whether it is observed, or an observed one can get its value unchanged.
    is_copied_out: Vec<bool>,
}

impl<'m> Sites<'m> {
    fn new(model: &'m Model, observed: &[VarId]) -> Self {
        let (matters, first) = (model.cone(observed.iter().copied(), true), model.first_step());
        let mut all = Vec::new();
        let mut is_copied_out = vec![false; model.streams.len()];
        observed.iter().for_each(|id| is_copied_out[id.index()] = true);
        for (equation, Equation { target, tree, .. }) in model.equations.iter().enumerate().rev() {
            let is_written = matters[target.index()] && Some(*target) != first;
            let mut pending = Vec::from_iter(is_written.then_some((tree.root(), !model.is_cell(*target))));
            while let Some((node, is_given)) = pending.pop() {
                let kind = &tree.nodes()[node].kind;
                let is_opaque = matches!(kind, Kind::Opaque(_));
                let is_choice = matches!(kind, Kind::If | Kind::Arrow(_));
                if !is_opaque || tree.literal(node).is_some() {
                    all.push(Candidate { site: Site { equation, node }, is_assigned: is_given && !is_choice });
                }
                if let Some(id) = tree.nodes()[node].read().filter(|_| is_given && is_copied_out[target.index()]) {
                    is_copied_out[id.index()] = true;
                }
                let operands = tree.operands(node).into_iter().enumerate().filter(|_| !is_opaque);
                pending
                    .extend(operands.map(|(index, operand)| (operand, is_given && is_choice && kind.may_skip(index))));
            }
        }
        Self { model, all, is_copied_out }
    }

    /// The sites that can have a fault of this class.
    fn of(&self, class: ProgramFault) -> Vec<Site> {
        let applies = |Candidate { site, is_assigned }: &&Candidate| {
            let Equation { target, tree, .. } = &self.model.equations[site.equation];
            let node = &tree.nodes()[site.node];
            match (class, &node.kind) {
                (ProgramFault::Arithmetic, Kind::Arith(_) | Kind::Div | Kind::Mod)
                | (ProgramFault::Relational, Kind::Compare(_))
                | (ProgramFault::Boolean, Kind::Connect(_))
                | (ProgramFault::Variable, Kind::Read(_))
                | (ProgramFault::Constant, Kind::Literal(_) | Kind::Opaque(_)) => true,
                // A negated literal is a constant fault.
                (ProgramFault::Negation, kind) => node.ty == Type::Bool && !matches!(kind, Kind::Literal(_)),
                (ProgramFault::Delay, Kind::Read(id)) => !self.model.is_cell(*id),
                (ProgramFault::OutputValue, _) => *is_assigned && self.is_copied_out[target.index()],
                (ProgramFault::AssignedVariable, _) => *is_assigned,
                _ => false,
            }
        };
        self.all.iter().filter(applies).map(|candidate| candidate.site).collect()
    }

    /// Every fault of the class at the site that leaves the model valid.
    fn changes(&self, class: ProgramFault, site: Site) -> Vec<Change> {
        use ArithOp::{Add, Div, Mul, Sub};
        let (model, Equation { target, tree, .. }) = (self.model, &self.model.equations[site.equation]);
        let node = &tree.nodes()[site.node];
        let alike = model.ids().filter(|id| *model.variable(*id).ty() == node.ty);
        let kinds: Vec<Kind> = match class {
            ProgramFault::Arithmetic if node.ty == Type::F64 => [Add, Sub, Mul, Div].map(Kind::Arith).into(),
            ProgramFault::Arithmetic => {
                let divides = tree.literal(site.node - 1) != Some(Number::Int(0));
                [Add, Sub, Mul]
                    .map(Kind::Arith)
                    .into_iter()
                    .chain([Kind::Div, Kind::Mod].into_iter().filter(|_| divides))
                    .collect()
            }
            ProgramFault::Relational => return boolean_changes(FaultClass::Relational, tree, site.node),
            ProgramFault::Boolean => return boolean_changes(FaultClass::Logical, tree, site.node),
            ProgramFault::Negation => return boolean_changes(FaultClass::Negation, tree, site.node),
            ProgramFault::Variable => {
                let (closes_cycle, is_cell) = (model.readers(*target), node.read().is_some_and(|id| model.is_cell(id)));
                let fits = |id: &VarId| match model.purpose(*id) {
                    Purpose::State(initial) => is_cell && initial.is_none(),
                    _ => !is_cell && !closes_cycle[id.index()],
                };
                alike.filter(fits).map(Kind::Read).collect()
            }
            ProgramFault::Delay => return vec![Change::Delay],
            ProgramFault::Constant | ProgramFault::OutputValue => {
                let mut values = wrong_values(&node.ty, tree.literal(site.node));
                // A constant divisor of zero would not compile.
                let divides = |it: &Node| matches!(it.kind, Kind::Div | Kind::Mod);
                values
                    .retain(|value| *value != Number::Int(0) || !tree.nodes().get(site.node + 1).is_some_and(divides));
                return values.into_iter().map(Change::Literal).collect();
            }
            ProgramFault::AssignedVariable => {
                let is_needed = model.cone([*target], false);
                let is_assigned = |id: &VarId| matches!(model.purpose(*id), Purpose::Local | Purpose::Output);
                return alike.filter(|id| is_assigned(id) && !is_needed[id.index()]).map(Change::Redirect).collect();
            }
        };
        kinds.into_iter().filter(|kind| *kind != node.kind).map(Change::Node).collect()
    }
}

/// The changes that the shared generator has for a node. It sees the node alone, since a fault in a model does not
/// depend on what stands around it: `not x` can become `not not x`.
fn boolean_changes(class: FaultClass, tree: &Tree, node: usize) -> Vec<Change> {
    let operator = match tree.nodes()[node].kind {
        Kind::Connect(connective) => Operator::Connect { connective, symbol: connective.symbol() },
        Kind::Compare(relation) => {
            // In postfix order, the right operand comes just before its operator.
            let is_ordered = matches!(tree.nodes()[node - 1].ty, Type::Integer | Type::F64);
            Operator::Compare { relation, is_ordered, bound: None }
        }
        _ => Operator::Other,
    };
    let mut sites = SiteTree::default();
    let site = sites.push(None, Position::Logic, operator);
    let edits = Generator::new(&sites, LUSTRE).edits(class, site).into_iter();
    let translate = |edit: mutation::Edit| match edit.change {
        mutation::Change::Relation(relation) => Some(Change::Node(Kind::Compare(relation))),
        mutation::Change::Connective(connective) => Some(Change::Node(Kind::Connect(connective))),
        mutation::Change::AddNot => Some(Change::Negate),
        _ => None,
    };
    edits.filter_map(translate).collect()
}

/// The neighbours of a constant, or for any other expression a few plain values.
fn wrong_values(ty: &Type, right: Option<Number>) -> Vec<Number> {
    let values = match (ty, right) {
        (Type::Enum(listed), _) => listed.variants().map(|(_, value)| Number::Int(value.into())).collect(),
        (Type::Integer, Some(Number::Int(value))) => vec![Number::Int(value - 1), Number::Int(value + 1)],
        (_, Some(Number::Float(value))) => vec![Number::Float(value - 1.0), Number::Float(value + 1.0)],
        (Type::F64, _) => vec![Number::Float(0.0), Number::Float(1.0)],
        _ => vec![Number::Int(0), Number::Int(1)],
    };
    values.into_iter().filter(|value| Some(*value) != right).collect()
}

impl Fault {
    pub(crate) fn line(&self, model: &Model) -> usize {
        model.equations[self.site.equation].tree.nodes()[self.site.node].line as usize
    }

    /// The faulty model, which has no assertions or properties, and the text of what stands at the site. Variables keep
    /// their ids.
    pub(crate) fn seed(&self, original: &Model) -> (Model, String) {
        let mut model = Model { assertions: Vec::new(), properties: Vec::new(), ..original.clone() };
        let (equation, at) = (&original.equations[self.site.equation], self.site.node);
        let (tree, node) = (&equation.tree, &equation.tree.nodes()[at]);
        let build = |kind, operands: Vec<Tree>| Tree::new(kind, node.ty.clone(), node.line, operands);
        let mut remark = String::new();
        let faulty = match &self.change {
            Change::Node(kind) => build(kind.clone(), tree.operands(at).into_iter().map(|it| tree.copy(it)).collect()),
            Change::Literal(value) => build(Kind::Literal(*value), vec![]),
            Change::Negate => build(Kind::Not, vec![tree.copy(at)]),
            Change::Delay => delayed(&mut model, tree.copy(at), tree.copy(at)),
            Change::Redirect(other) => {
                if let Some(wrong) = model.equations.iter_mut().find(|it| it.target == *other) {
                    let both =
                        |one, other| Tree::new(Kind::Connect(Connective::And), Type::Bool, node.line, [one, other]);
                    let (right, guard) =
                        (std::mem::take(&mut wrong.tree), original.guards(equation, at).into_iter().reduce(both));
                    wrong.tree =
                        guard.map_or_else(|| tree.copy(at), |guard| build(Kind::If, vec![guard, tree.copy(at), right]));
                }
                remark = format!(" -- and {} gets the value", original.variable(*other).name());
                let zero = if node.ty == Type::F64 { Number::Float(0.0) } else { Number::Int(0) };
                delayed(&mut model, build(Kind::Literal(zero), vec![]), build(Kind::Read(equation.target), vec![]))
            }
        };
        let text = model.text(&faulty, faulty.root()) + &remark;
        model.equations[self.site.equation].tree = tree.replacing(at, &faulty);
        model.order().expect("no fault that closes a cycle is drawn");
        (model, text)
    }
}

/// The tree of `first -> pre variable`. The state cells that it needs are added to the model unless they are there.
fn delayed(model: &mut Model, first: Tree, variable: Tree) -> Tree {
    let (ty, line) = (variable.top().ty.clone(), variable.top().line);
    let name = format!("pre {}", model.text(&variable, 0));
    let mut cell = |name: String, initial, tree: Tree| {
        let is_it = |it: &&Equation| {
            model.purpose(it.target) == Purpose::State(initial)
                && it.tree.nodes().len() == 1
                && it.tree.top().kind == tree.top().kind
        };
        model.equations.iter().find(is_it).map(|it| it.target).unwrap_or_else(|| {
            // Under `condact`, a cell of this name may run on another clock.
            let name = if model.find(&name).is_some() { format!("{name}~") } else { name };
            let target = model.declare(name, tree.top().ty.clone(), None, Purpose::State(initial));
            model.equations.push(Equation { target, tree, clock: None });
            target
        })
    };
    let start = cell(
        "first step".to_owned(),
        Some(Number::Int(1)),
        Tree::leaf(Kind::Literal(Number::Int(0)), Type::Bool, line),
    );
    let last = Tree::leaf(Kind::Read(cell(name, None, variable)), ty.clone(), line);
    Tree::new(Kind::Arrow(start), ty, line, [first, last])
}
