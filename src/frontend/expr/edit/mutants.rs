//! Makes a decision's mutants, as texts and as terms. One that would not compile is no mutant.

use hashbrown::{HashMap, HashSet};

use super::{Draft, FaultClass, Part};
use crate::frontend::expr::ast::{Binary, Kind, NodeId};
use crate::frontend::expr::lower::Lowerer;
use crate::frontend::expr::problem::Outcome;
use crate::frontend::expr::program::{Binding, Program};
use crate::ir::{Connective, Decision, NoteKind, Number, OccurrenceId, Sort, TermId, Terms, Type, VarId};
use crate::support::error::{Error, ErrorKind};
use crate::support::limits;

pub(crate) struct Mutants {
    /// Over the decision's own variables.
    pub terms: Terms,
    /// By class, and then from the left.
    pub edits: Vec<Edit>,
    /// The decision, spaced as the mutants are.
    pub original: String,
}

pub(crate) struct Edit {
    pub class: FaultClass,
    pub text: String,
    /// The condition that is changed, if the change lies within one.
    pub occurrence: Option<OccurrenceId>,
    pub term: TermId,
}

/// What the classes need to know of the decision as it is written.
pub(super) struct Facts {
    /// Of each operand of a comparison, and of each name.
    pub sorts: HashMap<NodeId, Sort>,
    /// Each variable that can be read a second time, once.
    pub variables: Vec<(NodeId, Type)>,
    /// The same for conditions.
    pub conditions: Vec<NodeId>,
    /// For each occurrence, its place in `conditions`.
    pub places: Vec<Option<usize>>,
}

impl Mutants {
    /// With `strict`, a mutant's term evaluates all its conditions. It stops once `is_late`, and also gives the class
    /// of each change that it has not come to.
    pub(crate) fn new(
        decision: &Decision,
        classes: &[FaultClass],
        strict: bool,
        is_late: impl Fn() -> bool,
    ) -> Result<(Self, Vec<FaultClass>), Error> {
        let too_many = || {
            let message = format!("`{}` has too many mutants", decision.name());
            let help = "leave out the classes `joined` and `variable`, or name its parts with `let`";
            Error::of_settings(ErrorKind::Limit, message, help, &["class"])
        };
        let mut draft = Draft::new(decision)?;
        let (facts, original) = (Facts::new(&draft).map_err(|_| too_many())?, draft.text(draft.sites[0].node));
        let mut trees = Vec::new();
        for &class in classes {
            for site in draft.in_reading_order() {
                for (at, node) in draft.changes(class, site, &facts) {
                    trees.push((class, draft.sites[site].part.occurrence(), draft.replace(at, node)));
                    if draft.program.ast.len() > limits::EDIT_NODES
                        || trees.len() * original.len() > limits::MUTANT_BYTES
                    {
                        return Err(too_many());
                    }
                }
            }
        }

        let mut folder = Folder::new(&draft.program, strict);
        folder.term(draft.sites[0].node).map_err(|_| too_many())?;
        let conditions = draft.sites.iter().filter(|site| matches!(site.part, Part::Condition(_)));
        let conditions: Outcome<Vec<TermId>> = conditions.map(|site| folder.lowerer.condition(site.node)).collect();
        let conditions = conditions.map_err(|_| too_many())?;
        let (mut edits, mut seen) = (Vec::new(), HashSet::new());
        let mut trees = trees.into_iter();
        while !is_late()
            && let Some((class, occurrence, root)) = trees.next()
        {
            let text = draft.text(root);
            match folder.term(root) {
                Ok(Some(term)) if text != original && seen.insert((class, term, text.clone())) => {
                    edits.push(Edit { class, text, occurrence, term });
                }
                Err(_) if folder.lowerer.steps_left() == 0 => return Err(too_many()),
                Ok(_) | Err(_) => {}
            }
        }
        let terms = folder.lowerer.finish().terms;
        // A decision that is one side of a rewrite numbers its variables with the other side's.
        let theirs = by_first_use(&decision.0.terms, decision.0.occurrences.iter().map(|it| it.term).collect());
        let numbers: HashMap<VarId, VarId> = by_first_use(&terms, conditions).into_iter().zip(theirs).collect();
        let mutants = Self { terms: terms.renumbered(|variable| numbers[&variable]), edits, original };
        Ok((mutants, trees.map(|(class, ..)| class).collect()))
    }
}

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

impl Draft {
    /// The sites as their operators stand in the text.
    fn in_reading_order(&self) -> Vec<usize> {
        let (mut order, mut pending) = (Vec::new(), vec![(0, false)]);
        while let Some((site, is_due)) = pending.pop() {
            let operands = &self.sites[site].operands;
            if is_due {
                order.push(site);
                continue;
            }
            let (before, after) = operands.split_at(usize::from(operands.len() > 1));
            pending.extend(after.iter().rev().map(|it| (*it, false)).chain([(site, true)]));
            pending.extend(before.iter().map(|it| (*it, false)));
        }
        order
    }

    /// Each change of the class that starts from a site: the site that it replaces, and with what.
    fn changes(&mut self, class: FaultClass, site: usize, facts: &Facts) -> Vec<(usize, NodeId)> {
        let (at, nodes) = match class {
            FaultClass::Relational => (site, self.relations(site, facts, false)),
            FaultClass::RelationalCore => (site, self.relations(site, facts, true)),
            FaultClass::OffByOne => self.off_by_one(site, facts),
            FaultClass::Constant => (site, self.constants(site)),
            FaultClass::Arithmetic => (site, self.operators(site)),
            FaultClass::Variable => (site, self.variables(site, facts)),
            FaultClass::Logical => (site, self.connectives(site)),
            FaultClass::Negation => self.negation(site),
            FaultClass::Dropped => self.dropped(site),
            FaultClass::Stuck => self.stuck(site),
            FaultClass::Joined => self.joined(site, facts),
            FaultClass::Brackets => (site, self.regrouped(site)),
        };
        nodes.into_iter().map(|node| (at, node)).collect()
    }
}

impl Facts {
    fn new(draft: &Draft) -> Outcome<Self> {
        let (program, mut lowerer) = (&draft.program, Lowerer::new(&draft.program, draft.program.steps_left()));
        let mut facts =
            Self { sorts: HashMap::new(), variables: Vec::new(), conditions: Vec::new(), places: Vec::new() };
        let (mut symbols, mut terms) = (HashSet::new(), HashMap::new());
        for site in &draft.sites {
            let kind = program.ast[site.node].kind;
            if let Kind::Binary(Binary::Compare(_), left, right) = kind {
                facts.sorts.extend([(left, lowerer.sort(left)?), (right, lowerer.sort(right)?)]);
            }
            if let Some(symbol) = kind.symbol() {
                let sort = lowerer.sort(site.node)?;
                facts.sorts.insert(site.node, sort);
                let ty = variable_type(program, site.node, sort).filter(|_| !has_calls(program, site.node));
                facts.variables.extend(ty.filter(|_| symbols.insert(symbol)).map(|ty| (site.node, ty)));
            }
            if let Part::Condition(_) = site.part {
                let (term, next) = (lowerer.condition(site.node)?, facts.conditions.len());
                let place = (!has_calls(program, site.node)).then(|| *terms.entry(term).or_insert(next));
                facts.conditions.extend(place.filter(|place| *place == next).map(|_| site.node));
                facts.places.push(place);
            }
        }
        Ok(facts)
    }
}

/// The type of a variable or a `let`.
pub(super) fn variable_type(program: &Program, id: NodeId, sort: Sort) -> Option<Type> {
    match program.binding_at(id)? {
        Binding::Variable(variable) if variable.0.stand_in.is_none() => Some(variable.ty().clone()),
        Binding::Let(_) => Some(sort.to_type()),
        _ => None,
    }
}

/// Writing such a node a second time would make a second call. One inside a `let` is made only once.
fn has_calls(program: &Program, root: NodeId) -> bool {
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        let id = program.expanded(id);
        match program.ast[id].kind.symbol() {
            Some(symbol) if program.meanings[symbol.index()].is_volatile => return true,
            Some(_) => {}
            None => pending.extend(program.ast.operands(id)),
        }
    }
    false
}

/// Lowers Boolean trees that share most of their nodes.
struct Folder<'p> {
    program: &'p Program,
    lowerer: Lowerer<'p>,
    strict: bool,
    known: HashMap<NodeId, TermId>,
    /// Whether the decision itself has a constant that overflows, once it has been lowered.
    overflows: Option<bool>,
}

impl<'p> Folder<'p> {
    fn new(program: &'p Program, strict: bool) -> Self {
        Self {
            program,
            lowerer: Lowerer::new(program, program.steps_left()),
            strict,
            known: HashMap::new(),
            overflows: None,
        }
    }

    /// `None` for a mutant that makes a constant overflow, which compilers refuse or warn of.
    fn term(&mut self, root: NodeId) -> Outcome<Option<TermId>> {
        let program = self.program;
        let (mut pending, mut overflows) = (vec![root], false);
        while let Some(&written) = pending.last() {
            let id = program.expanded(written);
            let operands = if program.joins(id) { program.ast.operands(id) } else { Default::default() };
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

    fn node(&mut self, written: NodeId, operands: &[TermId]) -> Outcome<TermId> {
        let connective = self.program.connective_at(self.program.expanded(written)).map(|(connective, ..)| connective);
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
            _ => match self.program.truth_at(written) {
                Some(value) => typer.literal(Number::Int(value.into()), Sort::Bool),
                None => self.lowerer.condition(written)?,
            },
        })
    }
}
