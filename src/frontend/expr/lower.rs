//! Lowers expressions to the typed terms of one decision, with explicit stacks of tasks and values in place of
//! recursion.
//!
//! A *guard* is a term that must be true for an expression to be defined: `p->len > 0` has the guard `p != NULL`.
//! Guards rise to the top of a condition, but not out of an operand that may be skipped, where they are attached to
//! that operand's term.
//!
//! Under Rust's rules a *flexible* expression, such as `1 + 2`, takes its *sort*, or machine type, from what it meets.
//! An *access* is a piece of C that is not looked into, such as `p->len` or `f(x)`, and becomes a variable.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::ast::{Access, Binary, Kind, Literal, NodeId, Symbol, Unary};
use super::notes::Notes;
use super::problem::{Outcome, Problem};
use super::rust::construct::{Construct, Method};
use super::rust::{halves, patterns, terms};
use super::typed_ast::{Binding, TypedAst};
use crate::ir::{
    ArithOp, Arithmetic, IntType, Number, Op, Sort, TermId, Terms, TypeError, Typer, VarId, Variable, VariableData,
};
use crate::support::error::ErrorKind;
use crate::support::limits;

/// The sort that a flexible expression is to take.
#[derive(Clone, Copy)]
enum WantedSort {
    /// The one that it has if it meets nothing.
    Own,
    Sort(Sort),
    /// That of the operand that was lowered just before.
    Partner,
}

#[derive(Clone, Copy)]
enum Task {
    /// Leaves the node's term on the stack, and its guards on theirs.
    Visit(NodeId, WantedSort),
    /// The same for a node that is not always evaluated, whose guards therefore stay with its term.
    VisitSkippable(NodeId, WantedSort),
    /// Wraps the latest term in the guards from this height up.
    AttachGuards(usize),
    /// Exchanges the latest two terms, after operands were visited from the right.
    Swap,
    /// Applies the operator of the node to the latest terms.
    Apply(NodeId),
    /// Caches the latest term as that of a `let`, a `const` or a builder's node, with the guards from `first_guard` up.
    EndDefinition { root: NodeId, sort: Option<Sort>, first_guard: usize },
    /// Finds the guards in an operand of an access such as `a[i / n]`, whose value is not needed.
    FindGuards(NodeId),
    /// Leaves the variable of a name or an access on the stack.
    Read(NodeId),
    /// Makes the latest term a guard.
    Guard,
    /// Makes the latest term a guard if it is an integer, and so is the dividend before it.
    GuardDivisor,
}

/// The terms of a decision, and the variables that they read.
pub(super) struct Lowered {
    pub terms: Terms,
    pub variables: Vec<Variable>,
}

pub(super) struct Lowerer<'p> {
    typed: &'p TypedAst,
    pub typer: Typer,
    steps_left: usize,
    pub notes: Notes,
    /// The definitions that were lowered for any decision so far.
    pub visited: HashSet<NodeId>,
    variables: Vec<Variable>,
    /// The symbol of each variable.
    pub symbols: Vec<Symbol>,
    /// The first variable of each symbol, and how many it has. Each call that is not pure is a variable of its own.
    first_variables: HashMap<Symbol, (VarId, usize)>,
    /// The variable of each call that is not pure.
    calls: HashMap<NodeId, VarId>,
    /// The term of each `let`, `const` and builder's node, by its root and by the sort that it took if it is flexible.
    definitions: HashMap<(NodeId, Option<Sort>), TermId>,
    /// Whether a call outside all definitions means the first call of that spelling, as it does in an assumption.
    refers_back: bool,
    /// How many definitions the current node lies inside.
    open_definitions: usize,
    tasks: Vec<Task>,
    values: Vec<TermId>,
    guards: Vec<TermId>,
}

/// Clearing a table takes time in proportion to its capacity, so one that grew past this is dropped instead.
const REUSED_TERMS: usize = 4_096;

impl<'p> Lowerer<'p> {
    pub(super) fn new(typed: &'p TypedAst, steps_left: usize) -> Self {
        Self {
            typed,
            typer: Typer::new(typed.semantics),
            steps_left,
            notes: Notes::default(),
            visited: HashSet::new(),
            variables: Vec::new(),
            symbols: Vec::new(),
            first_variables: HashMap::new(),
            calls: HashMap::new(),
            definitions: HashMap::new(),
            refers_back: false,
            open_definitions: 0,
            tasks: Vec::new(),
            values: Vec::new(),
            guards: Vec::new(),
        }
    }

    pub(super) fn steps_left(&self) -> usize {
        self.steps_left
    }

    /// Takes steps from the budget for lowering. Only the first time that it runs out is reported.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize, at: NodeId) -> Outcome<()> {
        if self.steps_left <= steps {
            return Err(self.refusal(at));
        }
        self.steps_left -= steps;
        Ok(())
    }

    #[cold]
    fn refusal(&mut self, at: NodeId) -> Problem {
        if std::mem::take(&mut self.steps_left) == 0 {
            return Problem::FOLLOW_ON;
        }
        let message = "the input grows too large when definitions and assumptions are copied to their uses";
        Problem::new(ErrorKind::Limit, self.typed.ast[at].span, message).help("split it into several runs").at_node(at)
    }

    /// Hands over what was lowered, and starts another decision.
    pub(super) fn finish(&mut self) -> Lowered {
        let lowered = Lowered { terms: self.typer.finish(), variables: std::mem::take(&mut self.variables) };
        if lowered.terms.len() + self.definitions.len() > REUSED_TERMS {
            self.typer = Typer::new(self.typed.semantics);
            (self.first_variables, self.calls, self.definitions) = Default::default();
        }
        self.symbols.clear();
        self.first_variables.clear();
        self.calls.clear();
        self.definitions.clear();
        self.notes = Notes::default();
        lowered
    }

    /// The variable that a name or an access has been lowered to.
    pub(super) fn variable_at(&self, id: NodeId) -> Option<VarId> {
        let first = || Some(self.first_variables.get(&self.typed.ast[id].kind.symbol()?)?.0);
        self.calls.get(&id).copied().or_else(first)
    }

    /// Makes a call that is yet to be lowered the same as one that has been.
    pub(super) fn repeat_call(&mut self, call: NodeId, earlier: NodeId) {
        self.calls.extend(self.variable_at(earlier).map(|variable| (call, variable)));
    }

    /// The expression as a truth value, with the guards that always apply at its top.
    pub(super) fn condition(&mut self, root: NodeId) -> Outcome<TermId> {
        let value = self.lower(root, WantedSort::Own)?;
        self.refuse_number(root, value)?;
        let truth = self.typer.truth(value);
        Ok(self.attach_guards(truth, 0))
    }

    /// Under Rust's syntax, refuses a number where a truth value belongs.
    fn refuse_number(&self, id: NodeId, term: TermId) -> Outcome<()> {
        if !self.typed.ast.is_rust() || self.typer.sort(term) == Sort::Bool {
            return Ok(());
        }
        let message = format!("`{}` is a number, but Rust needs a `bool` here", self.typed.quote(id));
        Err(Problem::new(ErrorKind::Type, self.typed.ast[id].span, message).help("compare it, as in `x != 0`"))
    }

    pub(super) fn assumption(&mut self, root: NodeId) -> Outcome<TermId> {
        self.notes.on_root(self.typed, root);
        self.refers_back = true;
        let term = self.condition(root);
        self.refers_back = false;
        term
    }

    /// The sort of an expression by itself.
    pub(super) fn sort(&mut self, root: NodeId) -> Outcome<Sort> {
        self.lower(root, WantedSort::Own).map(|term| self.typer.sort(term))
    }

    /// The value of an expression that reads no variable.
    pub(super) fn constant(&mut self, root: NodeId) -> Outcome<Number> {
        let wide = self.typed.flexible(root).map(|own| own.wider(Sort::Int(IntType::signed(64))));
        let term = self.lower(root, wide.map_or(WantedSort::Own, WantedSort::Sort))?;
        self.typer.terms()[term].constant.ok_or_else(|| {
            let message = format!("`{}` is too large", self.typed.quote(root));
            Problem::new(ErrorKind::Value, self.typed.ast[root].span, message)
        })
    }

    fn lower(&mut self, root: NodeId, want: WantedSort) -> Outcome<TermId> {
        self.tasks.clear();
        self.values.clear();
        self.guards.clear();
        self.open_definitions = 0;
        if let Kind::Binary(Binary::Compare(_), a, b) = self.typed.ast[root].kind
            && self.is_atomic(a)
            && self.is_atomic(b)
        {
            // Most conditions are like this, and need no list of tasks.
            self.spend(3, root)?;
            self.visit(a, WantedSort::Own)?;
            self.visit(b, WantedSort::Own)?;
            self.apply(root)?;
        } else {
            self.tasks.push(Task::Visit(root, want));
        }
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Visit(id, want) => {
                    let guards = self.guards.len();
                    self.visit(id, want)?;
                    self.spend(1 + self.guards.len() - guards, root)?;
                }
                Task::VisitSkippable(id, want) => {
                    self.tasks.extend([Task::AttachGuards(self.guards.len()), Task::Visit(id, want)])
                }
                Task::AttachGuards(height) => {
                    let value = self.pop();
                    let guarded = self.attach_guards(value, height);
                    self.values.push(guarded);
                }
                Task::Swap => {
                    let top = self.values.len() - 1;
                    self.values.swap(top - 1, top);
                }
                Task::Apply(id) => self.apply(id)?,
                Task::EndDefinition { root: definition, sort, first_guard: height } => {
                    self.spend(self.guards.len() - height, root)?;
                    let value = self.pop();
                    let guarded = self.attach_guards(value, height);
                    self.definitions.insert((definition, sort), guarded);
                    self.open_definitions -= 1;
                    self.detach_guards(guarded);
                }
                Task::FindGuards(id) => {
                    self.spend(1, root)?;
                    self.find_guards(id);
                }
                Task::Read(id) => self.read(id)?,
                Task::Guard => {
                    let pointer = self.pop();
                    self.guards.push(self.typer.truth(pointer));
                }
                Task::GuardDivisor => {
                    let operands @ [divisor, _] = [self.pop(), self.pop()];
                    if operands.iter().all(|operand| !self.typer.sort(*operand).is_float()) {
                        self.guards.push(self.typer.truth(divisor));
                    }
                }
            }
        }
        Ok(self.pop())
    }

    /// Whether visiting the node gives its term at once, whatever it meets.
    fn is_atomic(&self, id: NodeId) -> bool {
        match self.typed.ast[id].kind {
            Kind::Literal(_) => self.typed.flexible(id).is_none(),
            Kind::Name(symbol) => matches!(self.typed.binding(symbol), Binding::Variable(_)),
            _ => false,
        }
    }

    fn pop(&mut self) -> TermId {
        self.values.pop().expect("each task comes after the visits to its operands")
    }

    /// Takes the guards from this height up off their stack, and wraps the value in them.
    fn attach_guards(&mut self, value: TermId, height: usize) -> TermId {
        if self.guards.len() == height {
            return value;
        }
        let mut seen = HashSet::new();
        let guards: Vec<_> = self.guards.drain(height..).filter(|&guard| seen.insert(guard)).collect();
        guards.into_iter().rev().fold(value, |inner, guard| self.typer.guarded(guard, inner))
    }

    /// Puts a term on the stack and its guards back on theirs, so that they can rise further.
    fn detach_guards(&mut self, mut term: TermId) {
        while let Op::Guarded(guard, inner) = self.typer.terms()[term].op {
            self.guards.push(guard);
            term = inner;
        }
        self.values.push(term);
    }

    /// The sort that the node takes, if it is flexible.
    fn flexible_sort(&self, id: NodeId, want: WantedSort) -> Option<Sort> {
        let own = self.typed.flexible(id)?;
        let wanted = match want {
            WantedSort::Own => own,
            WantedSort::Sort(sort) => sort,
            WantedSort::Partner => self.typer.sort(*self.values.last()?),
        };
        let is_alike = matches!((own, wanted), (Sort::Int(_), Sort::Int(_))) || (own.is_float() && wanted.is_float());
        Some(if is_alike { wanted } else { own })
    }

    fn visit(&mut self, id: NodeId, want: WantedSort) -> Outcome<()> {
        let typed = self.typed;
        let sort = self.flexible_sort(id, want);
        let want = sort.map_or(WantedSort::Own, WantedSort::Sort);
        match typed.ast[id].kind {
            Kind::Literal(literal) => return self.literal(id, literal, sort, false),
            Kind::Name(symbol) | Kind::Access(symbol, ..) => return self.visit_name(id, symbol, sort),
            _ => {}
        }
        // `-128` fits an `i8` though `128` does not.
        if let Some((literal, true)) = sort.and_then(|_| typed.signed_literal_at(id)) {
            return self.literal(id, literal, sort, true);
        }
        if typed.is_built && sort.is_none() {
            if let Some(&known) = self.definitions.get(&(id, None)) {
                self.detach_guards(known);
                return Ok(());
            }
            self.open_definitions += 1;
            self.tasks.push(Task::EndDefinition { root: id, sort, first_guard: self.guards.len() });
        }
        self.tasks.push(Task::Apply(id));
        match typed.ast[id].kind {
            Kind::Rust(construct, _) => self.visit_construct(id, construct, want)?,
            // In Rust, the literal of `5_000_000_000 as u64` has the type that it is cast to.
            Kind::Cast(ty, a) if typed.ast.is_rust() && self.is_literal_under_signs(a) => {
                let sort = typed.types.get(&ty).ok_or(Problem::FOLLOW_ON)?.sort;
                self.tasks.push(Task::Visit(a, WantedSort::Sort(sort)));
            }
            Kind::Unary(_, a) | Kind::Cast(_, a) | Kind::Call(_, a, None) => self.tasks.push(Task::Visit(a, want)),
            Kind::Binary(Binary::Logic(connective), a, b) => {
                let right = if connective.skips_at().is_some() { Task::VisitSkippable } else { Task::Visit };
                self.tasks.extend([right(b, WantedSort::Own), Task::Visit(a, WantedSort::Own)]);
            }
            Kind::Binary(Binary::Arith(ArithOp::Shl | ArithOp::Shr), a, b) => {
                self.tasks.extend([Task::Visit(b, WantedSort::Own), Task::Visit(a, want)]);
            }
            // Integers are compared by value, so a literal need not fit the other side's type.
            Kind::Binary(Binary::Compare(_), a, b) if self.is_plain_integer(a) || self.is_plain_integer(b) => {
                self.tasks.extend([Task::Visit(b, WantedSort::Own), Task::Visit(a, WantedSort::Own)]);
            }
            Kind::Binary(_, a, b) | Kind::Call(_, a, Some(b)) => self.visit_pair(a, b, want, Task::Visit),
            Kind::Select(selector, a, b) => {
                self.visit_pair(a, b, want, Task::VisitSkippable);
                self.tasks.push(Task::Visit(selector, WantedSort::Own));
            }
            Kind::Literal(_) | Kind::Name(_) | Kind::Access(..) => {}
        }
        Ok(())
    }

    fn is_plain_integer(&self, id: NodeId) -> bool {
        !self.typed.ast.is_rust()
            && matches!(self.typed.flexible(id), Some(Sort::Int(_)))
            && self.typed.signed_literal_at(id).is_some()
    }

    /// Whether Rust's syntax leaves neither operand free to take the other's type.
    fn have_firm_types(&self, a: NodeId, b: NodeId) -> bool {
        self.typed.ast.is_rust() && self.typed.flexible(a).or(self.typed.flexible(b)).is_none()
    }

    fn is_literal_under_signs(&self, mut id: NodeId) -> bool {
        while let Kind::Unary(_, inner) = self.typed.ast[id].kind {
            id = inner;
        }
        matches!(self.typed.ast[id].kind, Kind::Literal(_))
            || matches!(self.typed.binding_at(id), Some(Binding::Literal(_)))
    }

    /// Whether it has no type of its own, so that rustc finds only the methods of `Ord`. A `const` has one in Rust.
    fn is_ambiguous_receiver(&self, method: Method, receiver: NodeId) -> bool {
        let is_of_ord = matches!(method, Method::Min | Method::Max | Method::Clamp);
        self.typed.flexible(receiver).is_some_and(|sort| sort.is_float() || !is_of_ord)
            && self.typed.definition_at(receiver).is_none()
    }

    /// The position of the first of these nodes that has a type of its own. It is lowered first, and the others take
    /// its type.
    fn anchor(&self, construct: Construct, values: &[NodeId]) -> usize {
        let is_shift = matches!(construct, Construct::Method(method) if method.is_shift());
        values.iter().position(|value| is_shift || self.typed.flexible(*value).is_none()).unwrap_or(0)
    }

    fn visit_construct(&mut self, id: NodeId, construct: Construct, want: WantedSort) -> Outcome<()> {
        let mut values = patterns::values(&self.typed.ast, id, construct);
        let others = match construct {
            Construct::Range { .. } => {
                let message = format!("`{}` is a range, which has no value here", self.typed.quote(id));
                return Err(Problem::new(ErrorKind::Type, self.typed.ast[id].span, message)
                    .help("write `(LOW..=HIGH).contains(&x)`"));
            }
            Construct::Matches | Construct::Let => {
                values[1..].iter().try_for_each(|bound| patterns::check_constant(self.typed, *bound))?;
                WantedSort::Partner
            }
            Construct::Method(method) if self.is_ambiguous_receiver(method, values[0]) => {
                let message = format!("`{}` needs a type for `{}`", self.typed.quote(values[0]), method.name());
                return Err(Problem::new(ErrorKind::Type, self.typed.ast[id].span, message)
                    .help("give a number in it a suffix, as in `5i32`"));
            }
            Construct::Method(method) if method.is_shift() => WantedSort::Sort(Sort::Int(IntType::unsigned(32))),
            _ => WantedSort::Partner,
        };
        let anchor = values.remove(self.anchor(construct, &values));
        self.tasks.extend(values.into_iter().rev().map(|value| Task::Visit(value, others)));
        self.tasks.push(Task::Visit(anchor, want));
        Ok(())
    }

    fn apply_construct(&mut self, id: NodeId, construct: Construct) -> Outcome<()> {
        let ast = &self.typed.ast;
        let nodes = patterns::values(ast, id, construct);
        let mut values = self.values.split_off(self.values.len() - nodes.len());
        values[..=self.anchor(construct, &nodes)].rotate_left(1);
        let term = match (construct, construct.subject_and_pattern()) {
            (Construct::Method(method), _) => terms::method(&mut self.typer, method, &values),
            (Construct::Absent, _) => Ok(self.typer.not(values[0])),
            (_, Some([_, pattern])) => {
                let alternatives = patterns::alternatives(ast, ast.operands(id)[pattern]);
                if construct != Construct::Contains
                    && terms::has_empty_range(&mut self.typer, &alternatives, &values[1..])
                {
                    let message = format!("`{}` has a range that holds no value", self.typed.quote(id));
                    return Err(Problem::new(ErrorKind::Value, ast[id].span, message).help("write the lower end first"));
                }
                terms::test(&mut self.typer, values[0], &alternatives, &values[1..])
            }
            (_, None) => Ok(values[0]),
        };
        self.values.push(term.map_err(|type_error| self.type_error(id, type_error))?);
        Ok(())
    }

    /// Visits two operands that share a type. A flexible one waits for the other.
    fn visit_pair(&mut self, a: NodeId, b: NodeId, want: WantedSort, visit: fn(NodeId, WantedSort) -> Task) {
        match (self.typed.flexible(a), self.typed.flexible(b)) {
            (Some(_), None) => {
                self.tasks.extend([Task::Swap, visit(a, WantedSort::Partner), visit(b, WantedSort::Own)])
            }
            (None, Some(_)) => self.tasks.extend([visit(b, WantedSort::Partner), visit(a, WantedSort::Own)]),
            _ => self.tasks.extend([visit(b, want), visit(a, want)]),
        }
    }

    fn visit_name(&mut self, id: NodeId, symbol: Symbol, sort: Option<Sort>) -> Outcome<()> {
        match *self.typed.binding(symbol) {
            Binding::Literal(literal) | Binding::Variant(literal, _) => self.literal(id, literal, sort, false)?,
            Binding::Let(root) | Binding::Const(root) => match self.definitions.get(&(root, sort)) {
                Some(&known) => self.detach_guards(known),
                None => {
                    self.visited.insert(root);
                    self.notes.on_root(self.typed, root);
                    self.open_definitions += 1;
                    let want = sort.map_or(WantedSort::Own, WantedSort::Sort);
                    self.tasks.extend([
                        Task::EndDefinition { root, sort, first_guard: self.guards.len() },
                        Task::Visit(root, want),
                    ]);
                }
            },
            _ if matches!(self.typed.ast[id].kind, Kind::Name(_)) => self.read(id)?,
            _ => {
                self.notes.on_access(self.typed, id);
                self.tasks.extend([Task::Read(id), Task::FindGuards(id)]);
            }
        }
        Ok(())
    }

    fn literal(&mut self, id: NodeId, literal: Literal, sort: Option<Sort>, negated: bool) -> Outcome<()> {
        let sort = sort.unwrap_or(literal.sort);
        let (value, fits) = match literal.value() {
            Number::Int(value) => {
                let value = if negated { -value } else { value };
                // A `u128` above `i128::MAX` is held as a negative number, but a minus makes no such one.
                let is_negated_unsigned = negated && value < 0 && sort.int_type().is_some_and(|int| !int.signed);
                (Number::Int(value), sort.int_type().is_some_and(|int| int.holds(value)) && !is_negated_unsigned)
            }
            Number::Float(written) => {
                let value = if sort == Sort::F32 { literal.single().into() } else { written };
                (Number::Float(if negated { -value } else { value }), value.is_finite() || !written.is_finite())
            }
        };
        if !fits {
            return Err(self.type_error(id, TypeError::Overflow(sort)));
        }
        self.values.push(self.typer.literal(value, sort));
        Ok(())
    }

    /// Plans a guard for each pointer and divisor in the operands that are always evaluated.
    fn find_guards(&mut self, id: NodeId) {
        let typed = self.typed;
        if let Some(pointer) = typed.ast.pointer_of(id)
            && let Some(symbol) = typed.ast[pointer].kind.symbol()
        {
            let info = &typed.symbol_infos[symbol.index()];
            match &info.binding {
                Binding::Let(_) => self.tasks.extend([Task::Guard, Task::Visit(pointer, WantedSort::Own)]),
                Binding::Variable(_) if info.is_input && !info.has_impure_call => {
                    self.tasks.extend([Task::Guard, Task::Read(pointer)]);
                }
                _ => {}
            }
        }
        match (typed.ast[id].kind, typed.definition_at(id)) {
            (_, Some(root)) => self.tasks.push(Task::FindGuards(root)),
            (Kind::Access(_, Access::Sizeof(_), _), _) => {}
            (Kind::Select(selector, ..), _) => self.tasks.push(Task::FindGuards(selector)),
            (Kind::Binary(Binary::Arith(ArithOp::Div | ArithOp::Rem), a, b), _) if self.may_divide_by_zero(id, b) => {
                self.tasks.extend([
                    Task::GuardDivisor,
                    Task::Visit(b, WantedSort::Own),
                    Task::Visit(a, WantedSort::Own),
                ]);
            }
            (Kind::Binary(Binary::Logic(op), a, _), _) if op.skips_at().is_some() => {
                self.tasks.push(Task::FindGuards(a))
            }
            _ => self.tasks.extend(typed.ast.operands(id).into_iter().rev().map(Task::FindGuards)),
        }
    }

    fn may_divide_by_zero(&self, division: NodeId, divisor: NodeId) -> bool {
        let typed = self.typed;
        let is_call = |id| typed.ast[id].kind.symbol().is_some_and(|it| typed.symbol_infos[it.index()].has_impure_call);
        typed.reads_operands && typed.literal_at(divisor).is_none() && !typed.ast.tree(division).any(is_call)
    }

    /// Pushes the variable that a name or an access stands for, and numbers it on its first use.
    fn read(&mut self, id: NodeId) -> Outcome<()> {
        let symbol = self.typed.ast[id].kind.symbol().ok_or(Problem::FOLLOW_ON)?;
        let info = &self.typed.symbol_infos[symbol.index()];
        let Binding::Variable(variable) = &info.binding else { return Err(Problem::FOLLOW_ON) };
        // A builder gives each call a symbol of its own.
        let is_own = info.has_impure_call && !self.typed.is_built && !(self.refers_back && self.open_definitions == 0);
        let next = VarId::new(self.variables.len());
        let (first, count) = self.first_variables.entry(symbol).or_insert((next, 0));
        let var = if is_own { *self.calls.entry(id).or_insert(next) } else { *first };
        if var == next {
            *count += 1;
            self.symbols.push(symbol);
            let own = if *count == 1 { variable.clone() } else { numbered(variable, *count) };
            if variable.0.sort.is_wide() {
                self.symbols.push(symbol);
                self.variables.extend(halves::split(&own));
            } else {
                self.variables.push(own);
            }
        }
        self.values.push(match variable.0.sort {
            sort if sort.is_wide() => halves::join(&mut self.typer, &self.variables, var, sort),
            _ => self.typer.variable(var, &variable.0),
        });
        Ok(())
    }

    fn apply(&mut self, id: NodeId) -> Outcome<()> {
        if let Kind::Rust(construct, _) = self.typed.ast[id].kind {
            return self.apply_construct(id, construct);
        }
        let (kind, last) = (self.typed.ast[id].kind, self.pop());
        let first = match kind {
            Kind::Binary(..) | Kind::Select(..) | Kind::Call(_, _, Some(_)) => self.pop(),
            _ => last,
        };
        self.refuse_oversized(id, first, last)?;
        let term = match kind {
            // The bounds of ranges and enums are evaluated before any `!` is known to invert bits.
            Kind::Unary(Unary::Not, _) if self.typed.ast.is_rust() && self.typer.sort(last) != Sort::Bool => {
                self.typer.complement(last)
            }
            Kind::Unary(Unary::Not, _) => Ok(self.typer.not(last)),
            Kind::Unary(Unary::Plus, _) => self.typer.plus(last),
            Kind::Unary(Unary::Negate, _) => self.typer.negate(last),
            Kind::Unary(Unary::Complement, _) => self.typer.complement(last),
            Kind::Binary(Binary::Logic(connective), a, b) => {
                self.refuse_number(a, first).and(self.refuse_number(b, last))?;
                Ok(self.typer.connect(connective, first, last))
            }
            Kind::Binary(Binary::Compare(relation), a, b) => match [first, last].map(|it| self.typer.sort(it)) {
                [left @ Sort::Int(_), right @ Sort::Int(_)] if left != right && self.have_firm_types(a, b) => {
                    Err(TypeError::Mixed(left, right))
                }
                _ => Ok(self.typer.compare(relation, first, last)),
            },
            // Rust's division panics on an overflow even where its other operators wrap.
            Kind::Binary(Binary::Arith(op @ (ArithOp::Div | ArithOp::Rem)), ..) if self.typed.ast.is_rust() => {
                self.typer.under(Arithmetic::Checked, |typer| typer.arith(op, first, last))
            }
            Kind::Binary(Binary::Arith(op), ..) => self.typer.arith(op, first, last),
            Kind::Select(written, ..) => {
                let selector = self.pop();
                self.refuse_number(written, selector)?;
                self.typer.select(selector, first, last)
            }
            Kind::Cast(ty, _) => self.typer.cast(last, self.typed.types.get(&ty).ok_or(Problem::FOLLOW_ON)?.sort),
            Kind::Call(function, ..) => self.typer.call(function, first, last),
            Kind::Literal(_) | Kind::Name(_) | Kind::Access(..) | Kind::Rust(..) => Ok(last),
        };
        let remark = self.typer.remark.take();
        self.values.push(term.map_err(|type_error| self.type_error(id, type_error))?);
        if let Some((kind, about)) = remark {
            self.notes.on_typing(self.typed, id, kind, self.typer.terms()[about], about == first);
        }
        self.notes.on_precedence(self.typed, id);
        Ok(())
    }

    /// Refuses a decimal above `INT64_MAX` beside a value that may be negative. GCC gives it a wider signed type and
    /// Clang an unsigned one, so they would disagree.
    fn refuse_oversized(&self, id: NodeId, first: TermId, last: TermId) -> Outcome<()> {
        let typed = self.typed;
        let meets = |own, other| typed.oversized(own).filter(|_| self.typer.may_be_negative(other));
        let literal = match typed.ast[id].kind {
            Kind::Unary(Unary::Negate, a) => typed.oversized(a),
            Kind::Binary(Binary::Logic(_) | Binary::Arith(ArithOp::Shl | ArithOp::Shr), ..) => None,
            Kind::Binary(_, a, b) | Kind::Select(_, a, b) | Kind::Call(_, a, Some(b)) => {
                meets(a, last).or(meets(b, first))
            }
            _ => None,
        };
        let on_integers = |_: &NodeId| !self.typer.sort(first).is_float() && !self.typer.sort(last).is_float();
        let Some(literal) = literal.filter(on_integers) else { return Ok(()) };
        let message = format!(
            "`{}` is too large for a signed type, so compilers disagree on `{}`",
            typed.quote(literal),
            typed.quote(id)
        );
        Err(Problem::new(ErrorKind::Value, typed.ast[id].span, message)
            .help("add `u` to the number for unsigned arithmetic, or write `INT64_MIN` or `INT64_MAX`"))
    }

    fn type_error(&self, id: NodeId, type_error: TypeError) -> Problem {
        let text = self.typed.quote(id);
        let problem = |kind, complaint: &str| {
            Problem::new(kind, self.typed.ast[id].span, format!("`{text}` {complaint}")).at_node(id)
        };
        match type_error {
            TypeError::Float => {
                problem(ErrorKind::Type, "applies an integer operator to a float").help(match self.typed.ast[id].kind {
                    Kind::Binary(Binary::Arith(ArithOp::BitXor), ..) => "`^` is exclusive or; write a power as `x * x`",
                    _ => "cast the float to an integer type, or declare its variables as integers",
                })
            }
            TypeError::Boolean => problem(ErrorKind::Type, "computes with a `bool`").help("cast it, as in `b as u8`"),
            TypeError::Mixed(left, right) => {
                problem(ErrorKind::Type, &format!("mixes `{}` and `{}`", left.name(), right.name()))
                    .help(format!("cast one side, as in `x as {}`", left.wider(right).name()))
            }
            TypeError::ZeroDivisor => problem(ErrorKind::Value, "divides by zero"),
            TypeError::ShiftCount(bits) => {
                let problem = problem(ErrorKind::Value, &format!("has a shift count outside 0..={}", bits - 1));
                if bits < 64 {
                    let one = if self.typed.ast.is_rust() { "1u64" } else { "1ULL" };
                    problem.help(format!("give the shifted value a wider type, as in `{one} << 40`"))
                } else {
                    problem
                }
            }
            TypeError::Overflow(sort) => problem(ErrorKind::Value, &format!("does not fit `{}`", sort.name())),
            TypeError::FloatToWide => problem(ErrorKind::Type, "casts a float to 128 bits, which is not supported")
                .help("cast it to `i64` or `u64` first, if it fits"),
            TypeError::TooWide => problem(ErrorKind::Limit, &format!("may need more than {} bits", limits::TERM_BITS)),
        }
    }
}

/// The variable for a later call with the same spelling.
fn numbered(first: &Variable, number: usize) -> Variable {
    let name = format!("{}#{number}", first.name());
    Variable(Arc::new(VariableData { name, ty: first.0.ty.clone(), ..*first.0 }))
}
