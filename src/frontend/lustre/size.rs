//! Refuses a flat model that is small as a text, but too large to work on.

use crate::ir::program::{Equation, Kind, Model, Program};
use crate::ir::{ArithOp, Op, Sort};
use crate::support::error::{Error, ErrorKind};
use crate::support::limits::{CONDITIONS, LOGIC_NODES, LUSTRE_FACTORS, PROGRAM_DECISION_NODES};

fn refusal(model: &Model, equation: &Equation, what: &str) -> Error {
    let line = equation.tree.top().line;
    let name = model.variable(equation.target).name();
    Error::new(ErrorKind::Limit, format!("{}:{line}: `{name}` {what}", model.file), None)
}

/// The size of the Boolean formula whose root is one node.
#[derive(Clone, Copy)]
struct Formula {
    conditions: usize,
    nodes: usize,
}

/// Fails if a decision is too large, or if decisions nest so that their texts would be. It reads only the trees, so it
/// can come before any decision is built.
pub(super) fn refuse_large_decisions(model: &Model) -> Result<(), Error> {
    let mut total = 0;
    for equation in &model.equations {
        let tree = &equation.tree;

        let mut formulas: Vec<Formula> = Vec::with_capacity(tree.nodes().len());
        for (at, node) in tree.nodes().iter().enumerate() {
            let operands = tree.operands(at);
            if node.kind.is_logical() {
                let conditions = operands.iter().map(|operand| formulas[*operand].conditions).sum();
                let below: usize = operands.iter().map(|operand| formulas[*operand].nodes).sum();
                formulas.push(Formula { conditions, nodes: 1 + below });
            } else {
                formulas.push(Formula { conditions: usize::from(!matches!(node.kind, Kind::Literal(_))), nodes: 1 });
                let is_decision = |kind: &Kind| kind.is_logical() || matches!(kind, Kind::Compare(_));
                let inner = operands.iter().enumerate().filter(|&(index, operand)| {
                    is_decision(&tree.nodes()[*operand].kind) || (node.kind == Kind::If && index == 0)
                });
                total += inner.map(|(_, operand)| tree.subtree(*operand).len()).sum::<usize>();
            }
            let excess = match formulas[at] {
                Formula { conditions, .. } if conditions > CONDITIONS => {
                    format!("a decision of more than {CONDITIONS} conditions")
                }
                Formula { nodes, .. } if nodes > LOGIC_NODES => {
                    format!("a decision of more than {LOGIC_NODES} operators and operands")
                }
                _ if total > PROGRAM_DECISION_NODES => {
                    format!("decisions inside each other of more than {PROGRAM_DECISION_NODES} operators and operands")
                }
                _ => continue,
            };
            return Err(refusal(model, equation, &format!("has {excess}")));
        }
    }
    Ok(())
}

/// Fails if some integer is a product of too many factors. Each squaring doubles a number's length, so a few dozen
/// equations could fill any memory in one step.
pub(super) fn refuse_towers(program: &Program) -> Result<(), Error> {
    let machine = &*program.0;
    let mut factors: Vec<u32> = Vec::with_capacity(machine.terms.len());
    for id in machine.terms.ids() {
        let term = &machine.terms[id];
        let operands = term.op.operands().into_iter().map(|operand| factors[operand.index()]);
        factors.push(match term.op {
            _ if term.sort != Sort::Exact || term.constant.is_some() => 1,
            Op::Arith(ArithOp::Mul, ..) => operands.fold(0, u32::saturating_add),
            _ => operands.max().unwrap_or(1),
        });
    }
    let mut equations = machine.model.equations.iter().zip(&machine.sites);
    let Some((equation, _)) = equations.find(|(_, terms)| terms.iter().any(|id| factors[id.index()] > LUSTRE_FACTORS))
    else {
        return Ok(());
    };
    Err(refusal(&machine.model, equation, &format!("is a product of over {LUSTRE_FACTORS} integers")))
}
