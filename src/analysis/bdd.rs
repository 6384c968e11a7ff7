//! Reduced ordered BDDs over a decision's conditions. Start at [`Decision::diagram`].
//!
//! ```
//! use mcdc::bdd::Branch;
//! use mcdc::{Decision, Options};
//!
//! let (decision, options): (Decision, _) = ("a && (b || c)".parse()?, Options::new());
//! let diagram = decision.diagram(&options)?;
//! let Branch::Node(root) = diagram.root() else { unreachable!() };
//! assert_eq!(diagram.nodes()[root].branch(false), Branch::Outcome(false));
//! assert_eq!(diagram.count().to_u64(), Some(3));
//!
//! // `b` flips the decision just where `a` is true and `c` is false.
//! let flips = diagram.difference(1, &options)?;
//! assert_eq!(Vec::from_iter(flips.paths(true)), [[Some(true), None, Some(false)]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::sync::Arc;

use hashbrown::HashMap;

use crate::analysis::decision::{Condition, Count, Options};
use crate::ir::{Decision, Shape, TermId, VarId, Variable};
pub use crate::solver::{BddNode as Node, Branch};
use crate::solver::{Graph, Shortfall, attainable_assignments, preferring};

/// A Boolean function of a decision's conditions, as a reduced ordered BDD.
///
/// Conditions with the same syntax tree are one variable, so they are numbered as under [`Options::distinct`]. A number
/// that is not a condition's counts as a variable on which the function does not depend.
///
/// Of the options that its methods take, only the budgets count. They fail with what ran out.
#[derive(Clone, Debug)]
pub struct Diagram {
    /// The decision, with the numbering of its conditions that the nodes use.
    pub(crate) shape: Arc<Shape>,
    graph: Graph,
}

impl Decision {
    /// The reduced ordered BDD of the decision's Boolean structure. What the conditions mean plays no part, so a path
    /// may be one that no input takes. Of the options, only the budgets count.
    ///
    /// ```
    /// let decision: mcdc::Decision = "(a && b) || (a && c)".parse()?;
    /// assert_eq!(decision.diagram(&mcdc::Options::new()).unwrap().size(), 3);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The diagram outgrows its budget, the time is up, or the caller cancelled.
    pub fn diagram(&self, options: &Options) -> Result<Diagram, Shortfall> {
        self.diagram_in_order(&[], options)
    }

    /// As [`diagram`](Self::diagram), with these conditions at the top and in this order. It serves where the usual
    /// order takes too many nodes to build.
    ///
    /// # Errors
    ///
    /// As for [`diagram`](Self::diagram).
    pub fn diagram_in_order(&self, first: &[usize], options: &Options) -> Result<Diagram, Shortfall> {
        let shape = Arc::new(Shape::distinct(self));
        Ok(Diagram { graph: Graph::of_structure(&shape, first, &options.budget())?, shape })
    }

    /// The BDD that is true for just the values that some test gives the conditions. A skipped condition has the value
    /// that the inputs give it, or either value if it is undefined. Macros have their stand-in values.
    ///
    /// ```
    /// let decision: mcdc::Decision = "x > 10 && x > 5".parse()?;
    /// let attainable = decision.attainable(&mcdc::Options::new())?;
    /// assert_eq!(Vec::from_iter(attainable.paths(false)), [[Some(true), Some(false)]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`diagram`](Self::diagram), or the arithmetic is not settled within its budget.
    pub fn attainable(&self, options: &Options) -> Result<Diagram, Shortfall> {
        let (shape, tested) = (Arc::new(Shape::distinct(self)), Shape::new(self, options.strict, options.distinct));
        let occurrences: Vec<_> = shape.conditions.iter().map(|condition| condition.first).collect();
        Ok(Diagram { graph: attainable_assignments(&tested, &occurrences, &options.budget())?, shape })
    }
}

impl Diagram {
    /// The decision's conditions, from the left.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Condition<'_>> {
        Condition::all(&self.shape)
    }

    /// The numbers of all the conditions, from the top down.
    pub fn order(&self) -> &[usize] {
        &self.graph.order
    }

    /// How many nodes it has, besides the two outcomes.
    pub fn size(&self) -> usize {
        self.graph.nodes.len()
    }

    /// Where every path starts. It is an outcome just if the function is constant.
    pub fn root(&self) -> Branch {
        self.graph.root
    }

    /// Its nodes, level by level from the top, so each comes before those that it leads to. The list depends only on
    /// the function and the order.
    pub fn nodes(&self) -> &[Node] {
        &self.graph.nodes
    }

    /// The value of the function. `value` is asked about the conditions on one path, from the top down.
    pub fn evaluate(&self, mut value: impl FnMut(usize) -> bool) -> bool {
        let mut branch = self.root();
        loop {
            match branch {
                Branch::Outcome(outcome) => return outcome,
                Branch::Node(index) => branch = self.nodes()[index].branch(value(self.nodes()[index].condition())),
            }
        }
    }

    /// How many assignments of all the conditions make it true.
    pub fn count(&self) -> Count {
        Count(self.graph.count())
    }

    /// The paths to this outcome, one at a time and true edges first. Each has a value for every condition on the
    /// path, and `None` for the others. No assignment takes two paths.
    pub fn paths(&self, outcome: bool) -> impl Iterator<Item = Vec<Option<bool>>> {
        self.graph.paths(outcome)
    }

    /// The function with one condition fixed, on which it then does not depend. It has no more nodes than this one.
    #[must_use]
    pub fn restrict(&self, condition: usize, value: bool) -> Self {
        self.with(self.graph.restricted(condition, value))
    }

    /// The Boolean difference: the function that is true where changing this condition alone changes this function.
    pub fn difference(&self, condition: usize, options: &Options) -> Result<Self, Shortfall> {
        Ok(self.with(self.graph.difference(condition, &options.budget())?))
    }

    /// The same function, with these conditions at the top and in this order. The others follow as they were.
    pub fn reorder(&self, first: &[usize], options: &Options) -> Result<Self, Shortfall> {
        let order = preferring(first, self.order());
        Ok(self.with(self.graph.translated(order, |condition| condition, &options.budget())?))
    }

    /// The same function in an order that sifting finds. It has no more nodes than this one, but may not have the
    /// fewest. If the budget runs out, it is the best so far.
    #[must_use]
    pub fn sift(&self, options: &Options) -> Self {
        self.with(self.graph.sifted(&options.budget()))
    }

    /// Whether the two are the same function, in whatever orders. They may be of different decisions, whose conditions
    /// are then matched by their operations and the names and types of their variables. [`Rewrite`](crate::rewrite::Rewrite)
    /// compares what conditions mean.
    ///
    /// ```
    /// let options = mcdc::Options::new();
    /// let [one, other] = ["!(a && x > 3)", "!(x > 3) || !a"].map(|text| text.parse::<mcdc::Decision>());
    /// assert!(one?.diagram(&options)?.is_equivalent(&other?.diagram(&options)?, &options)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_equivalent(&self, other: &Self, options: &Options) -> Result<bool, Shortfall> {
        let (own, theirs) = (self.shape.data(), other.shape.data());
        let positions: HashMap<&str, usize> = own.variables.iter().map(Variable::name).zip(0..).collect();
        let number = |id: VarId| {
            let variable = &theirs.variables[id.index()];
            let alike = positions.get(variable.name()).filter(|at| own.variables[**at].ty() == variable.ty());
            VarId::new(alike.map_or(own.variables.len() + id.index(), |at| *at))
        };
        let terms = |it: &Self| it.shape.conditions.iter().map(|condition| condition.term).collect::<Vec<_>>();
        let (_, copies) = own.terms.with_copies(&theirs.terms.clone().renumbered(number), terms(other));
        let numbers: HashMap<_, usize> = numbered(terms(self)).zip(0..).collect();
        let renamed: Vec<Option<usize>> = numbered(copies).map(|key| numbers.get(&key).copied()).collect();
        // A reduced diagram depends on each condition that it asks about.
        if other.nodes().iter().any(|node| renamed[node.condition()].is_none()) {
            return Ok(false);
        }
        let renamed = |condition: usize| renamed[condition].unwrap_or_default();
        let graph = other.graph.translated(self.order().to_vec(), renamed, &options.budget())?;
        Ok(graph.root == self.root() && graph.nodes == self.nodes())
    }

    fn with(&self, graph: Graph) -> Self {
        Self { shape: self.shape.clone(), graph }
    }
}

/// Two conditions can have one term, so each gets the number of those before it that do.
fn numbered(terms: Vec<TermId>) -> impl Iterator<Item = (TermId, usize)> {
    let mut counts = HashMap::new();
    terms.into_iter().map(move |term| (term, *counts.entry(term).and_modify(|it| *it += 1).or_insert(0)))
}
