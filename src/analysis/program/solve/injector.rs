//! A fault injector: the program with one further Boolean input for each condition, which negates that condition.
//!
//! `out = a and b` becomes `out = (a xor flip_a) and (b xor flip_b)`. Running it with one of those inputs true for one
//! step shows whether the condition really has an effect on what is observed.

use crate::ir::program::{Kind, Machine, ProgramDecision, Purpose, Tree};
use crate::ir::{ConditionId, Connective, OccurrenceId, Shape, Type};

/// A program in which any condition can be negated at any step.
pub(super) struct FaultInjector {
    /// The program with the further inputs after its own, and with no assertions.
    pub machine: Machine,
    /// For each decision, the position of its first condition among the further inputs. The last entry is their number.
    offsets: Vec<usize>,
}

impl FaultInjector {
    pub(super) fn new<'d>(
        machine: &Machine,
        decisions: impl Iterator<Item = (&'d ProgramDecision, &'d Shape)>,
    ) -> Self {
        let mut model = machine.model.clone();
        let mut offsets = vec![0];
        let mut flips: Vec<Vec<_>> = machine.sites.iter().map(|terms| vec![None; terms.len()]).collect();
        for (decision, shape) in decisions {
            let inputs: Vec<_> =
                shape.ids().map(|_| model.declare(String::new(), Type::Bool, None, Purpose::Input)).collect();
            for (occurrence, &leaf) in decision.leaves.iter().enumerate() {
                flips[decision.root.equation][leaf] =
                    Some(inputs[shape.condition_of(OccurrenceId::new(occurrence)).index()]);
            }
            offsets.push(offsets[offsets.len() - 1] + inputs.len());
        }
        for (equation, flips) in model.equations.iter_mut().zip(flips) {
            let mut tree = Tree::default();
            for (node, flip) in equation.tree.nodes().iter().zip(flips) {
                tree.push(node.kind.clone(), node.ty.clone(), node.line);
                if let Some(flip) = flip {
                    tree.push(Kind::Read(flip), Type::Bool, node.line);
                    tree.push(Kind::Connect(Connective::Xor), Type::Bool, node.line);
                }
            }
            equation.tree = tree;
        }
        model.assertions.clear();
        Self { machine: Machine::new(model), offsets }
    }

    /// The number of further inputs.
    pub(super) fn count(&self) -> usize {
        self.offsets[self.offsets.len() - 1]
    }

    /// Which of the further inputs negates this condition of the decision at this position.
    pub(super) fn position(&self, decision: usize, condition: ConditionId) -> usize {
        self.offsets[decision] + condition.index()
    }
}
