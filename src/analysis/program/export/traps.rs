//! Trap properties (Gargantini and Heitmeyer, 1999): each claims that an obligation is never met, so a model checker's
//! counterexample is a test, and its proof shows the obligation infeasible.
//!
//! For `a` deciding as true in `a and b`, the trap is `not (a and b)`.

use crate::analysis::decision::Options;
use crate::criteria::{Criterion, Goal, Objective};
use crate::ir::program::{Check, Kind, Machine, Model, ProgramDecision, Tree};
use crate::ir::{ArithOp, Connective, Number, Relation, Requirement, Role, Shape, Single, Type};
use crate::support::error::{Error, ErrorKind};
use crate::support::limits;

/// The model with a trap property for each obligation, and the names of the obligations that no trap can state. The
/// model's own properties stay only under the `property` criterion.
pub(super) fn with_traps(machine: &Machine, options: &Options) -> Result<(Model, Vec<String>), Error> {
    use Criterion::{Boundary, Condition, Decision, Masking, MaskingBoundary, Ror};
    let has_traps = |it: &&Criterion| matches!(it, Decision | Condition | Masking | Ror | Boundary | MaskingBoundary);
    let is_property = |it: &&Criterion| **it == Criterion::Property;
    if let Some(criterion) = options.criteria.iter().find(|it| !has_traps(it) && !is_property(it)) {
        let help = "traps serve masking, decision, condition, ror, boundary, masking-boundary and property";
        return Err(Error::of_settings(
            ErrorKind::Usage,
            format!("`{criterion}` has no trap properties"),
            help,
            &["criterion"],
        ));
    }
    if options.distinct || options.nearest {
        return Err(Error::usage("trap properties cannot merge conditions or move to the nearest value"));
    }
    let mut model = machine.model.clone();
    let mut left_out = Vec::new();
    let mut size = 0;
    if !options.criteria.iter().any(|it| is_property(&it)) {
        model.properties.clear();
    }
    let options = options.clone().strict(model.strict).criteria(options.criteria.iter().filter(has_traps).copied());
    for decision in machine.decisions() {
        let shape = options.shape(&decision.decision);
        let line = decision.decision.location().map_or(0, |(_, line)| line);
        for objective in options.objectives(&shape, &options.budget()) {
            let Objective { criterion, goal, requirement, .. } = &objective;
            let condition = requirement.condition().map(|id| format!(" condition {}", id.index())).unwrap_or_default();
            let name = format!("{} line {line}: {criterion}{condition} {goal}", decision.decision.name());
            let Some(tree) = trap(&machine.model, decision, &shape, &objective) else {
                left_out.push(name);
                continue;
            };
            size += tree.nodes().len();
            if size > limits::TRAP_NODES {
                let message = format!("the traps would have over {} operators and operands", limits::TRAP_NODES);
                let help = "outline the model, or ask for fewer criteria";
                return Err(Error::of_settings(ErrorKind::Limit, message, help, &["outline", "criterion"]));
            }
            model.properties.push(Check { name, line: line as u32, tree, is_in_subnode: false });
        }
    }
    Ok((model, left_out))
}

/// The claim that an obligation, given by its objective, is not met at this step, if one step of Lustre can state that.
fn trap(model: &Model, decision: &ProgramDecision, shape: &Shape, objective: &Objective) -> Option<Tree> {
    let Requirement::Single(single) = &objective.requirement else { return None };
    let equation = &model.equations[decision.root.equation];
    let tree = &equation.tree;
    let root = decision.root.node;
    let leaf = |id| decision.leaves[shape.condition(id).first.index()];
    let (at, role, wanted) = match *single {
        Single::Outcome(value) => (root, Role::Evaluated, having(tree.copy(root), value)),
        Single::Value { condition, role, value } => (leaf(condition), role, having(tree.copy(leaf(condition)), value)),
        Single::InRange { condition, role, .. } => {
            (leaf(condition), role, operand_relation(tree, leaf(condition), objective.goal)?)
        }
        _ => return None,
    };
    let mut met = wanted;
    // For the condition to decide, each other operand on the way up to the root must have the value that lets it
    // through.
    for (parent, index) in tree.path(at).into_iter().filter(|(parent, _)| *parent <= root && role != Role::Evaluated) {
        if let Kind::Connect(connective) = tree.nodes()[parent].kind
            && let Some((left, right)) = connective.transparent_at()
        {
            let other = having(tree.copy(tree.operands(parent)[1 - index]), if index == 0 { right } else { left });
            met = logical(Kind::Connect(Connective::EagerAnd), [met, other]);
        }
    }
    let is_partial = (0..tree.nodes().len()).any(|at| tree.is_partial(at));
    let guarded = |claim: Tree, guard| match is_partial {
        // Only an `if` keeps a division from being evaluated.
        true => {
            logical(Kind::If, [guard, claim, Tree::leaf(Kind::Literal(Number::Int(1)), Type::Bool, tree.top().line)])
        }
        false => logical(Kind::Connect(Connective::Implies), [guard, claim]),
    };
    Some(model.guards(equation, root).into_iter().rev().fold(having(met, false), guarded))
}

fn logical<const N: usize>(kind: Kind, operands: [Tree; N]) -> Tree {
    Tree::new(kind, Type::Bool, operands[0].top().line, operands)
}

/// The tree that is true when this one has the value.
fn having(tree: Tree, value: bool) -> Tree {
    if value { tree } else { logical(Kind::Not, [tree]) }
}

/// The tree for "the operands of the comparison at `at` stand as the goal asks". There is none for adjacent reals,
/// which Lustre cannot name.
fn operand_relation(tree: &Tree, at: usize, goal: Goal) -> Option<Tree> {
    let [left, mut right] = [0, 1].map(|side| tree.copy(tree.operands(at)[side]));
    let ty = left.top().ty.clone();
    let line = left.top().line;
    let mut sides = [left, right.clone()];
    if let Type::Enum(listed) = &ty {
        // Lustre does not order an enum, so each side becomes its variant's number.
        sides = sides.map(|side| {
            let variant =
                |ty: &Type, value: i64| Tree::leaf(Kind::Literal(Number::Int(value.into())), ty.clone(), line);
            listed.variants().skip(1).fold(variant(&Type::Integer, 0), |others, (_, value)| {
                let is_it = logical(Kind::Compare(Relation::Equal), [side.clone(), variant(&ty, value)]);
                Tree::new(Kind::If, Type::Integer, line, [is_it, variant(&Type::Integer, value), others])
            })
        });
        right = sides[1].clone();
    }
    let relation = match goal {
        Goal::Less => Relation::Less,
        Goal::Greater => Relation::Greater,
        Goal::Equal | Goal::At => Relation::Equal,
        Goal::Below | Goal::Above if ty != Type::F64 => {
            let one = Tree::leaf(Kind::Literal(Number::Int(1)), Type::Integer, line);
            let op = if goal == Goal::Below { ArithOp::Sub } else { ArithOp::Add };
            sides[1] = Tree::new(Kind::Arith(op), Type::Integer, line, [right, one]);
            Relation::Equal
        }
        _ => return None,
    };
    Some(logical(Kind::Compare(relation), sides))
}
