//! Flattens the main node and all that it calls into the equations of one model.
//!
//! Each call is an *instance* of its node, with variables of its own that are named like `counter~0.out`. A call only
//! declares those and queues the instance, so deep call chains need no recursion. The equations are put in order at the
//! end.
//!
//! A record or an array becomes one variable for each scalar *part*. A *cell* is a state variable, which holds the
//! value of a `pre` from one step to the next.

use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::ast::{Declaration, Expr, File, Item, Name, Node, Statement};
use super::diagnostic::{Diagnostic, Fallible, Span};
use super::globals::{Globals, enter};
use super::reals;
use super::text::Text;
use super::types::{BOOL, Part, Ty, Value};
use crate::ir::program::{Check, Equation, Kind, Machine, Model, Purpose, Tree};
use crate::ir::{Arithmetic, Connective, KeyRange, Number, Semantics, Type, VarId};
use crate::support::error::ErrorKind;
use crate::support::limits;

type Diagnostics = Vec<Diagnostic>;

/// The model of the node called `main`, or of the file's own main node. Every node of the file is checked.
pub(super) fn flatten(text: &Text<'_>, file: &File<'_>, main: Option<&str>) -> Result<Model, Diagnostics> {
    let mut globals = Globals::new(text, file, |globals, expr| Flattener::new(globals, "").fold(expr))
        .map_err(|diagnostic| vec![diagnostic])?;
    let mut diagnostics: Diagnostics = globals.check().collect();
    // Each node is checked by itself first, so that one that is never called is checked too.
    for node in &file.nodes {
        let mut flattener = Flattener::new(&mut globals, node.name.text);
        match flattener.instance(node, None) {
            Ok(instance) => diagnostics.extend(flattener.body(instance)),
            Err(diagnostic) => diagnostics.push(diagnostic),
        }
    }
    if !diagnostics.is_empty() {
        return Err(diagnostics);
    }
    let node = choose_main(text, file, main).map_err(|diagnostic| vec![diagnostic])?;
    let mut model = Flattener::new(&mut globals, node.name.text).whole(node).map_err(|diagnostic| vec![diagnostic])?;
    if main.is_none() && node.main.is_none() {
        model.other_main = other_main(file, node.name.text).map(str::to_owned);
    }
    Ok(model)
}

/// A node other than the chosen one that another tool would take for the main one. If none is marked, JKind takes the
/// last, and Kind 2 those that no other calls.
fn other_main<'t>(file: &File<'t>, chosen: &str) -> Option<&'t str> {
    let calls_it = |statement: &Statement<'_>| {
        let (Statement::Equation(_, expr) | Statement::Assertion(expr) | Statement::Property(_, expr)) = statement;
        expr.0
            .iter()
            .any(|(item, _)| matches!(item, Item::Call(node, _) | Item::Condact { node, .. } if node.text == chosen))
    };
    let last = file.nodes.last().filter(|last| last.name.text != chosen);
    last.or_else(|| file.nodes.iter().find(|node| node.statements.iter().any(calls_it))).map(|node| node.name.text)
}

fn choose_main<'f, 't>(text: &Text<'_>, file: &'f File<'t>, wanted: Option<&str>) -> Fallible<&'f Node<'t>> {
    let named = |name| file.nodes.iter().find(|node| node.name.text == name);
    let missing = |kind, message, help| Diagnostic { help, ..Diagnostic::new(kind, message) };
    let Some(last) = file.nodes.last() else {
        return Err(missing(ErrorKind::Empty, format!("there is no node in {}", text.file), None));
    };
    if let Some(name) = wanted {
        let names: Vec<String> = file.nodes.iter().take(20).map(|node| format!("`{}`", node.name.text)).collect();
        let message = format!("{} has no node called `{name}`", text.file);
        let help = names.join(", ");
        return named(name).ok_or_else(|| missing(ErrorKind::Name, message, Some(format!("its nodes include {help}"))));
    }
    let mut marked = file.nodes.iter().filter_map(|node| Some((node, node.main.as_ref()?)));
    match (marked.next(), marked.next()) {
        (Some((_, first)), Some((_, second))) => {
            Err(Diagnostic::at(ErrorKind::Name, second, "two nodes are marked as main").related("the first", first))
        }
        (Some((node, _)), None) => Ok(node),
        (None, _) => Ok(named("main").unwrap_or(last)),
    }
}

/// The calls that lead to an instance, innermost first.
struct Ancestry<'t> {
    node: &'t str,
    depth: usize,
    caller: Option<Rc<Ancestry<'t>>>,
}

/// A variable of a node, with a variable of the model for each of its scalar parts.
pub(super) struct Variable {
    pub ty: Ty,
    pub ids: Vec<VarId>,
}

/// What makes two `pre`s share a state cell.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CellKey {
    pub clock: Option<VarId>,
    /// The instance's prefix and the operand's text. It is empty for the cell that marks the clock's first step.
    pub operand: String,
}

/// The names of one instance.
#[derive(Default)]
pub(super) struct Scope<'t> {
    /// What its variables' names start with, such as `counter~0.`. It is empty for the main node.
    pub prefix: String,
    /// Under `condact`, the variable that is true when the instance runs.
    pub clock: Option<VarId>,
    pub variables: HashMap<&'t str, (Variable, Span)>,
    ancestry: Option<Rc<Ancestry<'t>>>,
}

pub(super) struct Instance<'f, 't> {
    pub node: &'f Node<'t>,
    /// Its variables.
    pub scope: Scope<'t>,
}

impl Instance<'_, '_> {
    /// The type of these variables as a tuple, and the ids of all their parts.
    pub(super) fn signature(&self, declarations: &[Declaration<'_>]) -> (Ty, Vec<VarId>) {
        let found = || declarations.iter().map(|each| &self.scope.variables[each.name.text].0);
        (Ty::tuple(found().map(|it| it.ty.clone())), found().flat_map(|it| &it.ids).copied().collect())
    }
}

pub(super) struct Flattener<'g, 'f, 't> {
    pub globals: &'g mut Globals<'f, 't>,
    pub model: Model,
    pub scope: Scope<'t>,
    /// The instances whose bodies are still to be flattened.
    pub waiting: VecDeque<Instance<'f, 't>>,
    pub cells: HashMap<CellKey, VarId>,
    /// What the helper variables of the current statement are named after.
    pub helper_name: String,
    /// The names that the model's variables have.
    names: HashSet<String>,
    /// For each base of a numbered name, how many have been given out.
    counts: HashMap<String, usize>,
    /// Where each variable is defined.
    spans: HashMap<VarId, Span>,
    /// How many operators and operands have been made, which a limit bounds.
    size: usize,
}

impl<'g, 'f, 't> Flattener<'g, 'f, 't> {
    pub(super) fn new(globals: &'g mut Globals<'f, 't>, name: &str) -> Self {
        let semantics = Semantics::new().with_arithmetic(Arithmetic::Exact);
        let model = Model::new(name, globals.text.file.clone(), semantics, true);
        Self {
            globals,
            model,
            scope: Scope::default(),
            waiting: VecDeque::new(),
            cells: HashMap::new(),
            helper_name: String::new(),
            names: HashSet::new(),
            counts: HashMap::new(),
            spans: HashMap::new(),
            size: 0,
        }
    }

    /// Flattens the main node and every instance that it leads to, and orders the equations.
    fn whole(mut self, main: &'f Node<'t>) -> Fallible<Model> {
        let first = self.instance(main, None)?;
        self.waiting.push_back(first);
        while let Some(instance) = self.waiting.pop_front() {
            if let Some(diagnostic) = self.body(instance).into_iter().next() {
                return Err(diagnostic);
            }
        }
        let Err(cycle) = self.model.order() else { return Ok(self.model) };
        let name = |id: &VarId| format!("`{}`", self.model.variable(*id).name());
        let shown: Vec<String> =
            cycle.iter().take(12).map(name).chain((cycle.len() > 12).then(|| "…".into())).collect();
        let message = format!("a cycle passes no `pre`: {} → {}", shown.join(" → "), shown[0]);
        let diagnostic = Diagnostic::at(ErrorKind::Name, &self.spans[&cycle[0]], message);
        Err(diagnostic
            .help("each needs the next in the same step; let one read the last step's value, as in `0 -> pre x`"))
    }

    /// Evaluates an expression that reads no variable.
    pub(super) fn fold(mut self, expr: &Expr<'t>) -> Fallible<Value> {
        let Value { ty, parts, span } = self.expression(expr)?;
        let ids = parts.into_iter().map(|part| self.helper(part, &span)).collect::<Fallible<Vec<_>>>()?;
        let machine = Machine::new(self.model);
        let parts = ids.iter().map(|id| {
            let is_usable = |number: &Number| match number {
                Number::Int(value) => value.unsigned_abs() < 1 << limits::LUSTRE_LITERAL_BITS,
                Number::Float(value) => value.is_finite(),
            };
            let term = machine.values[id.index()];
            match (machine.terms[term].constant.filter(is_usable), machine.reals.get(&term)) {
                (None, _) => Err(Diagnostic::at(ErrorKind::Value, &span, "this divides by zero, or is too large")),
                (Some(_), Some(real)) => reals::constant(real, 0, &span),
                (Some(number), None) => {
                    Ok(Tree::leaf(Kind::Literal(number), machine.model.variable(*id).ty().clone(), 0))
                }
            }
        });
        Ok(Value { ty, parts: parts.collect::<Fallible<_>>()?, span })
    }

    /// A name that has not been given out, such as `base~3`.
    pub(super) fn numbered(&mut self, base: &str) -> String {
        let count = self.counts.entry_ref(base).or_default();
        *count += 1;
        format!("{base}~{}", *count - 1)
    }

    pub(super) fn declare(&mut self, mut name: String, ty: Type, range: Option<KeyRange>, purpose: Purpose) -> VarId {
        while !self.names.insert(name.clone()) {
            name = self.numbered(&name);
        }
        self.model.declare(name, ty, range, purpose)
    }

    /// Counts `size` more nodes, and fails if the model has become too large.
    pub(super) fn spend(&mut self, size: usize, span: &Span) -> Fallible<()> {
        self.size = self.size.saturating_add(size);
        if self.size <= limits::PROGRAM_NODES {
            return Ok(());
        }
        let message = format!("flattened, the model has over {} operators and operands", limits::PROGRAM_NODES);
        Err(Diagnostic::at(ErrorKind::Limit, span, message)
            .help("choose a smaller node as the main one")
            .settings(&["main"]))
    }

    pub(super) fn define(&mut self, target: VarId, tree: Tree, span: &Span) {
        self.spans.insert(target, span.clone());
        self.model.equations.push(Equation { target, tree, clock: self.scope.clock });
    }

    /// A new variable with this value.
    pub(super) fn helper(&mut self, tree: Tree, span: &Span) -> Fallible<VarId> {
        self.spend(1, span)?;
        let name = self.numbered(&self.helper_name.clone());
        let id = self.declare(name, tree.top().ty.clone(), None, Purpose::Local);
        self.define(id, tree, span);
        Ok(id)
    }

    /// Declares the variables of the main node, or of a node that the current one calls at `call`.
    pub(super) fn instance(&mut self, node: &'f Node<'t>, call: Option<&Span>) -> Fallible<Instance<'f, 't>> {
        let name = node.name.text;
        let caller = self.scope.ancestry.clone();
        let depth = caller.as_ref().map_or(0, |caller| caller.depth + 1);
        let mut scope = Scope { clock: self.scope.clock, ..Scope::default() };
        if let Some(span) = call {
            if std::iter::successors(caller.as_deref(), |each| each.caller.as_deref()).any(|each| each.node == name) {
                let diagnostic = Diagnostic::at(ErrorKind::Name, span, format!("the node `{name}` is recursive"));
                return Err(diagnostic.help("a node cannot call itself, directly or through others"));
            }
            if depth > limits::LUSTRE_CALL_DEPTH {
                return Err(Diagnostic::at(
                    ErrorKind::Limit,
                    span,
                    format!("calls nest over {} deep", limits::LUSTRE_CALL_DEPTH),
                ));
            }
            scope.prefix = self.numbered(name) + ".";
        }
        scope.ancestry = Some(Rc::new(Ancestry { node: name, depth, caller }));
        let groups = [(&node.inputs, Purpose::Input), (&node.outputs, Purpose::Output), (&node.locals, Purpose::Local)];
        for (declarations, purpose) in groups {
            for Declaration { name, ty } in declarations {
                let ty = self.globals.ty(ty)?;
                let mut parts = Vec::new();
                self.spend(ty.width(), call.unwrap_or(&name.span))?;
                ty.parts(&format!("{}{}", scope.prefix, name.text), &mut parts);
                let purpose = if call.is_some() { Purpose::Local } else { purpose };
                let ids =
                    parts.into_iter().map(|Part { name, ty, range }| self.declare(name, ty, range, purpose)).collect();
                enter(&mut scope.variables, name, Variable { ty, ids })?;
            }
        }
        Ok(Instance { node, scope })
    }

    /// Flattens the statements of an instance, and returns what is wrong with them.
    fn body(&mut self, Instance { node, scope }: Instance<'f, 't>) -> Diagnostics {
        self.scope = scope;
        // Where each variable's equation is. An input has none, and may get none.
        let mut defined: HashMap<&str, Option<&Span>> = node.inputs.iter().map(|it| (it.name.text, None)).collect();
        let mut diagnostics = Diagnostics::new();
        for statement in &node.statements {
            let targets = if let Statement::Equation(targets, _) = statement { &targets[..] } else { &[] };
            for Name { text, span } in targets {
                let diagnostic = |message| Diagnostic::at(ErrorKind::Name, span, format!("`{text}` {message}"));
                diagnostics.extend(defined.insert(text, Some(span)).map(|earlier| match earlier {
                    Some(first) => diagnostic("has two equations").related("the first", first),
                    None => diagnostic("is an input, so it cannot have an equation"),
                }));
            }
            self.helper_name = format!("{}{}", self.scope.prefix, targets.first().map_or("check", |name| name.text));
            diagnostics.extend(self.statement(statement).err());
            if diagnostics.last().is_some_and(|diagnostic| diagnostic.kind == ErrorKind::Limit) {
                return diagnostics;
            }
        }
        let lacking = node.outputs.iter().chain(&node.locals).filter(|each| !defined.contains_key(each.name.text));
        let diagnostic =
            |Name { text, span }: &Name<'_>| Diagnostic::at(ErrorKind::Name, span, format!("`{text}` has no equation"));
        diagnostics.extend(lacking.map(|each| diagnostic(&each.name)));
        diagnostics
    }

    fn statement(&mut self, statement: &Statement<'t>) -> Fallible<()> {
        match statement {
            Statement::Equation(targets, expr) => {
                let mut types = Vec::new();
                let mut ids = Vec::new();
                for Name { text, span } in targets {
                    let unknown = || Diagnostic::at(ErrorKind::Name, span, format!("`{text}` is not declared"));
                    let (Variable { ty, ids: parts }, _) = self.scope.variables.get(text).ok_or_else(unknown)?;
                    types.push(ty.clone());
                    ids.extend(parts.iter().map(|id| (*id, span)));
                }
                let parts = self.expression(expr)?.of(&Ty::tuple(types))?;
                for ((id, span), tree) in ids.into_iter().zip(parts) {
                    self.define(id, tree, span);
                }
            }
            Statement::Assertion(expr) => {
                let check = self.check(self.globals.text.excerpt(expr.span()), expr)?;
                self.model.assertions.push(check);
            }
            Statement::Property(name, expr) => {
                let name = name.map_or_else(|| self.globals.text.excerpt(expr.span()), str::to_owned);
                let check = self.check(format!("{}{name}", self.scope.prefix), expr)?;
                self.model.properties.push(check);
            }
        }
        Ok(())
    }

    /// In a node under `condact`, a check applies only to the steps in which the node runs.
    fn check(&mut self, name: String, expr: &Expr<'t>) -> Fallible<Check> {
        let mut tree = self.expression(expr)?.one(&BOOL)?;
        let line = self.globals.text.line(expr.span());
        if let Some(active) = self.scope.clock {
            tree = Tree::new(Kind::Connect(Connective::Implies), Type::Bool, line, [self.read(active, line), tree]);
        }
        Ok(Check { name, line, tree, is_in_subnode: !self.scope.prefix.is_empty() })
    }

    pub(super) fn read(&self, id: VarId, line: u32) -> Tree {
        Tree::leaf(Kind::Read(id), self.model.variable(id).ty().clone(), line)
    }
}
