//! Makes a decision's mutants, as texts and as terms. One that would not compile is no mutant.
//!
//! Each edit is applied to the `Draft`, a copy of the decision's syntax tree, and the new root is printed and lowered.
//! A *term* is a node of the typed IR, which the solver reads.

use hashbrown::{HashMap, HashSet};

use super::draft::Draft;
use crate::frontend::expr::ast::NodeId;
use crate::frontend::expr::lower::Lowerer;
use crate::frontend::expr::problem::Outcome;
use crate::frontend::expr::typed_ast::TypedAst;
use crate::ir::mutation::{FaultClass, Generator, Language, MutantSet, MutantTerm, too_many_mutants};
use crate::ir::{Connective, MutantRequest, NoteKind, Number, OccurrenceId, Sort, TermId, Terms, VarId};
use crate::support::error::Error;
use crate::support::limits;

/// A mutant that has not been printed or lowered yet.
struct MutantTree {
    class: FaultClass,
    occurrence: Option<OccurrenceId>,
    root: NodeId,
}

/// `name` is the decision's, for the error if it has too many mutants.
pub(super) fn make(mut draft: Draft<'_>, name: &str, request: &MutantRequest<'_>) -> Result<MutantSet, Error> {
    let too_many =
        || too_many_mutants(name, "leave out the classes `joined` and `variable`, or name its parts with `let`");
    let original = draft.text(draft.root());
    let mut trees = mutant_trees(&mut draft, request.classes, original.len()).ok_or_else(too_many)?.into_iter();

    let mut lowering = SharedLowering::new(&draft.typed, request.is_strict);
    lowering.term(draft.root()).map_err(|_| too_many())?;
    let conditions: Outcome<Vec<TermId>> = draft.conditions().map(|it| lowering.lowerer.condition(it)).collect();
    let conditions = conditions.map_err(|_| too_many())?;
    let mut mutants = Vec::new();
    let mut seen = HashSet::new();
    while !(request.is_late)()
        && let Some(MutantTree { class, occurrence, root }) = trees.next()
    {
        let text = draft.text(root);
        match lowering.term(root) {
            Ok(Some(term)) if text != original && seen.insert((class, term, text.clone())) => {
                mutants.push(MutantTerm { class, text, occurrence, term });
            }
            Err(_) if lowering.lowerer.steps_left() == 0 => return Err(too_many()),
            Ok(_) | Err(_) => {}
        }
    }

    // A decision that is one side of a rewrite shares a numbering of the variables with the other side.
    let terms = lowering.lowerer.finish().terms;
    let wanted = by_first_use(request.terms, request.conditions.clone());
    let numbers: HashMap<VarId, VarId> = by_first_use(&terms, conditions).into_iter().zip(wanted).collect();
    let unmade = trees.map(|tree| tree.class).collect();
    Ok(MutantSet { terms: terms.renumbered(|variable| numbers[&variable]), mutants, original, unmade })
}

/// Applies every edit of the classes, unless the nodes or the texts of about `text_bytes` each would pass their limits.
fn mutant_trees(draft: &mut Draft<'_>, classes: &[FaultClass], text_bytes: usize) -> Option<Vec<MutantTree>> {
    let sites = draft.describe().ok()?;
    let generator = Generator::new(&sites, Language::EXPRESSIONS);
    let order = sites.inorder();
    let mut trees = Vec::new();
    for &class in classes {
        for &site in &order {
            let occurrence = sites[site].position.occurrence();
            for edit in generator.edits(class, site) {
                trees.extend(draft.apply(edit).map(|root| MutantTree { class, occurrence, root }));
                if draft.typed.ast.len() > limits::EDIT_NODES || trees.len() * text_bytes > limits::MUTANT_BYTES {
                    return None;
                }
            }
        }
    }
    Some(trees)
}

/// The variables of these terms, in the order in which they are first read from the left.
fn by_first_use(terms: &Terms, mut pending: Vec<TermId>) -> Vec<VarId> {
    let (mut seen, mut variables) = (HashSet::new(), Vec::new());
    pending.reverse();
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            variables.extend(terms.variable(id));
            pending.extend(terms[id].op.operands().into_iter().rev());
        }
    }
    variables
}

/// Lowers Boolean trees that share most of their nodes, and visits each shared node once.
struct SharedLowering<'p> {
    typed: &'p TypedAst,
    lowerer: Lowerer<'p>,
    /// Whether the terms evaluate every condition.
    strict: bool,
    known: HashMap<NodeId, TermId>,
    /// Whether the first tree that was lowered, which is the decision itself, has a constant that overflows.
    overflows: Option<bool>,
}

impl<'p> SharedLowering<'p> {
    fn new(typed: &'p TypedAst, strict: bool) -> Self {
        Self { typed, lowerer: Lowerer::new(typed, typed.steps_left()), strict, known: HashMap::new(), overflows: None }
    }

    /// `None` for a mutant that makes a constant overflow, which compilers refuse or warn of. If the decision has such
    /// a constant itself, its mutants are kept.
    fn term(&mut self, root: NodeId) -> Outcome<Option<TermId>> {
        let typed = self.typed;
        let (mut pending, mut overflows) = (vec![root], false);
        while let Some(&written) = pending.last() {
            let id = typed.expanded(written);
            let operands = if typed.joins(id) { typed.ast.operands(id) } else { Default::default() };
            if self.known.contains_key(&written) {
                pending.pop();
            } else if let Some(missing) = operands.iter().find(|operand| !self.known.contains_key(*operand)) {
                pending.push(*missing);
            } else {
                let operands: Vec<TermId> = operands.iter().map(|operand| self.known[operand]).collect();
                let term = self.node(written, &operands);
                overflows |= self.lowerer.notes.take().iter().any(|note| note.kind == NoteKind::ConstantOverflow);
                self.known.insert(written, term?);
            }
        }
        Ok((*self.overflows.get_or_insert(overflows) || !overflows).then(|| self.known[&root]))
    }

    /// Lowers one node, given the terms of its operands if it joins conditions.
    fn node(&mut self, written: NodeId, operands: &[TermId]) -> Outcome<TermId> {
        let connective = self.typed.connective_at(self.typed.expanded(written)).map(|(connective, ..)| connective);
        let typer = &mut self.lowerer.typer;
        Ok(match (operands, connective) {
            (&[inner], _) => typer.not(inner),
            (&[left, right], Some(connective)) => match connective {
                Connective::And if self.strict => typer.connect(Connective::EagerAnd, left, right),
                Connective::Or if self.strict => typer.connect(Connective::EagerOr, left, right),
                Connective::Implies if self.strict => {
                    let unless = typer.not(left);
                    typer.connect(Connective::EagerOr, unless, right)
                }
                _ => typer.connect(connective, left, right),
            },
            (&[selector, then, otherwise], _) if self.strict => {
                let other = typer.not(selector);
                let [first, second] =
                    [(selector, then), (other, otherwise)].map(|(a, b)| typer.connect(Connective::EagerAnd, a, b));
                typer.connect(Connective::EagerOr, first, second)
            }
            (&[selector, then, otherwise], _) => typer.select(selector, then, otherwise).expect("its arms are Boolean"),
            _ => match self.typed.truth_at(written) {
                Some(value) => typer.literal(Number::Int(value.into()), Sort::Bool),
                None => self.lowerer.condition(written)?,
            },
        })
    }
}
