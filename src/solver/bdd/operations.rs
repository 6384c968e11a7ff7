//! Makes graphs from graphs, with a unique table and the if-then-else operator (Brace, Rudell and Bryant, 1990).
//!
//! The BDD library cannot change an order, nor bound the work of a ternary operation, and its restrictions are not
//! canonical. Here each function has one node, every step is counted, and nothing recurses.

use hashbrown::HashMap;

use super::graph::{Branch, Graph, Node};
use super::order::levels;
use crate::solver::budget::Budget;
use crate::solver::shortfall::Shortfall;

/// The calls of if-then-else that one operation may work out. Each keeps about 150 bytes.
const STEPS: u64 = 2_000_000;

const FALSE: Branch = Branch::Outcome(false);
const TRUE: Branch = Branch::Outcome(true);

impl Graph {
    /// The cofactor in which the condition has this value.
    pub(crate) fn restricted(&self, condition: usize, value: bool) -> Self {
        let mut table = Table::new(self.order.clone());
        let root = table.cofactor(self, condition, value);
        table.into_graph(root)
    }

    /// The XOR of the condition's two cofactors.
    pub(crate) fn difference(&self, condition: usize, budget: &Budget) -> Result<Self, Shortfall> {
        let mut table = Table::new(self.order.clone());
        let [low, high] = [false, true].map(|value| table.cofactor(self, condition, value));
        let negated = table.ite([low, FALSE, TRUE], budget)?;
        let root = table.ite([high, negated, low], budget)?;
        Ok(table.into_graph(root))
    }

    /// The same function in another order, over the conditions that `renamed` gives. It must give no two the same.
    pub(crate) fn translated(
        &self,
        order: Vec<usize>,
        renamed: impl Fn(usize) -> usize,
        budget: &Budget,
    ) -> Result<Self, Shortfall> {
        let mut table = Table::new(order);
        let mut copies = vec![FALSE; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let [low, high] = node.branches.map(|branch| branch.mapped(|below| copies[below]));
            let variable = table.node(renamed(node.condition), [FALSE, TRUE]);
            copies[index] = table.ite([variable, high, low], budget)?;
        }
        Ok(table.into_graph(self.root.mapped(|root| copies[root])))
    }
}

/// Nodes in one order, of which no two are equal.
struct Table {
    order: Vec<usize>,
    levels: Vec<usize>,
    nodes: Vec<Node>,
    unique: HashMap<Node, usize>,
    /// The result of each if-then-else that has been worked out.
    computed: HashMap<[Branch; 3], Branch>,
}

impl Table {
    fn new(order: Vec<usize>) -> Self {
        Self { levels: levels(&order), order, nodes: Vec::new(), unique: HashMap::new(), computed: HashMap::new() }
    }

    fn into_graph(self, root: Branch) -> Graph {
        Graph::new(self.order, root, self.nodes.len(), |index| self.nodes[index])
    }

    /// The node with these branches, whose conditions must come after its own.
    fn node(&mut self, condition: usize, branches: [Branch; 2]) -> Branch {
        if branches[0] == branches[1] {
            return branches[0];
        }
        let node = Node { condition, branches };
        Branch::Node(*self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        }))
    }

    /// Copies a graph that is in this table's order, with one condition fixed.
    fn cofactor(&mut self, graph: &Graph, condition: usize, value: bool) -> Branch {
        let mut copies = vec![FALSE; graph.nodes.len()];
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            let branches = node.branches.map(|branch| branch.mapped(|below| copies[below]));
            let is_fixed = node.condition == condition;
            copies[index] = if is_fixed { branches[usize::from(value)] } else { self.node(node.condition, branches) };
        }
        graph.root.mapped(|root| copies[root])
    }

    /// The function that is the second operand where the first is true, and the third elsewhere.
    fn ite(&mut self, operands: [Branch; 3], budget: &Budget) -> Result<Branch, Shortfall> {
        let mut pending = vec![operands];
        loop {
            if let Some(result) = self.known(operands) {
                return Ok(result);
            }
            let top = pending[pending.len() - 1];
            let nodes = top.map(|it| if let Branch::Node(index) = it { Some(self.nodes[index]) } else { None });
            let conditions = nodes.iter().flatten().map(|node| node.condition);
            let condition = conditions.min_by_key(|it| self.levels[*it]).expect("a constant selector is known");
            let cofactors = [false, true].map(|value| {
                [0, 1, 2]
                    .map(|at| nodes[at].filter(|it| it.condition == condition).map_or(top[at], |it| it.branch(value)))
            });
            match cofactors.map(|cofactor| self.known(cofactor)) {
                [None, _] => pending.push(cofactors[0]),
                [_, None] => pending.push(cofactors[1]),
                [Some(low), Some(high)] => {
                    if self.computed.len().is_multiple_of(256) {
                        budget.check()?;
                        if self.computed.len() as u64 >= budget.scaled(STEPS) {
                            return Err(Shortfall::Nodes);
                        }
                    }
                    let result = self.node(condition, [low, high]);
                    self.computed.insert(top, result);
                    pending.pop();
                }
            }
        }
    }

    /// The result of an if-then-else, if it is trivial or has been worked out.
    fn known(&self, operands: [Branch; 3]) -> Option<Branch> {
        match operands {
            [TRUE, result, _] | [FALSE, _, result] | [result, TRUE, FALSE] => Some(result),
            [_, then, otherwise] if then == otherwise => Some(then),
            _ => self.computed.get(&operands).copied(),
        }
    }
}
