//! How each name is used across a run, which tells macros from variables.

use super::ast::{Access, Binary, Form, Kind, NodeId, Statement, Symbol, Unary};
use super::foreign;
use super::typed_ast::{Binding, TypedAst};
use crate::ir::ArithOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
use crate::ir::Sort;

/// What a value is for. Where a name has several roles, the later one here restricts its stand-in more, and wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    #[default]
    Plain,
    /// It is added to a variable, or subtracted.
    Offset,
    /// It is compared with a remainder or with masked bits.
    Residue,
    Factor,
    /// A mask is computed from it, as in `x & (SIZE - 1)`.
    Modulus,
    Mask,
    Count,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Use {
    pub role: Role,
    /// It stands somewhere as a name or an access.
    pub is_present: bool,
    /// It is the address of something.
    pub is_address: bool,
    pub meets_character: bool,
    /// It is a whole side of a comparison.
    pub is_compared: bool,
    looks_like_macro: bool,
    is_size: bool,
    has_company: bool,
    /// It is used as no constant would be: alone as a truth value, against a literal, or to read through.
    acts_as_variable: bool,
}

impl Use {
    /// Whether it is a macro, should it turn out to be a number.
    pub(super) fn is_macro(self) -> bool {
        self.is_size || (self.looks_like_macro && self.has_company && !self.acts_as_variable)
    }
}

/// What the operators above a node make of it.
#[derive(Clone, Copy, Default)]
struct Context {
    role: Role,
    is_truth: bool,
    is_compared: bool,
    /// It is compared or combined with a variable.
    has_company: bool,
    /// It is only part of the spelling of an access.
    is_hidden: bool,
}

struct UseCollector<'p> {
    typed: &'p mut TypedAst,
    uses: Vec<Use>,
    /// For each node, whether it reads something that cannot be a macro.
    varies: Vec<bool>,
    contexts: Vec<Context>,
}

/// The use of each symbol. It also fills in `Meaning::is_volatile` and `Meaning::is_input`.
pub(super) fn survey(typed: &mut TypedAst, statements: &[Statement]) -> Vec<Use> {
    let undeclared = |symbol| matches!(typed.binding(symbol), Binding::Undeclared);
    let first =
        |symbol| Use { looks_like_macro: undeclared(symbol) && is_all_caps(typed.name(symbol)), ..Use::default() };
    let mut uses: Vec<_> = typed.ast.symbols.ids().map(first).collect();
    foreign::likely_variants(typed).into_iter().for_each(|symbol| uses[symbol.index()].looks_like_macro = true);
    let (mut is_pure, mut contexts) = (vec![false; uses.len()], vec![Context::default(); typed.ast.len()]);
    for statement in statements {
        match statement {
            Statement::Pure(names) => names.iter().for_each(|name| is_pure[name.symbol.index()] = true),
            Statement::Var { names, .. } => {
                names.iter().for_each(|name| typed.meanings[name.symbol.index()].is_input = true)
            }
            Statement::Assume(root) | Statement::Decision(_, root) => contexts[root.index()].is_truth = true,
            _ => {}
        }
    }
    let (roots, mut volatile) = (typed.roots.clone(), vec![false; typed.ast.len()]);
    let mut survey = UseCollector { uses, varies: vec![false; typed.ast.len()], contexts, typed };
    for &root in &roots {
        survey.typed.ast.tree(root).for_each(|id| survey.rise(id, &is_pure, &mut volatile));
    }
    for &root in roots.iter().rev() {
        survey.typed.ast.tree(root).rev().for_each(|id| survey.descend(id));
    }
    survey.uses
}

pub(super) fn is_capitals(word: &str) -> bool {
    word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && word.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// Whether the last part of a name is in capitals, with at least two letters.
pub(super) fn is_all_caps(name: &str) -> bool {
    let last = name.rsplit(':').next().unwrap_or(name);
    is_capitals(last)
        && last.bytes().filter(u8::is_ascii_uppercase).count() >= 2
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':'))
}

impl UseCollector<'_> {
    fn use_at(&mut self, id: NodeId) -> Option<&mut Use> {
        self.typed.ast[id].kind.symbol().map(|symbol| &mut self.uses[symbol.index()])
    }

    /// Learns what depends on a node's operands.
    fn rise(&mut self, id: NodeId, is_pure: &[bool], volatile: &mut [bool]) {
        let kind = self.typed.ast[id].kind;
        match kind {
            Kind::Literal(_) => return,
            Kind::Binary(_, a, b) => {
                volatile[id.index()] = volatile[a.index()] | volatile[b.index()];
                self.varies[id.index()] = self.varies[a.index()] | self.varies[b.index()];
                return;
            }
            _ => {}
        }
        let operands = self.typed.ast.operands(id);
        let any = |flags: &[bool]| operands.iter().any(|operand| flags[operand.index()]);
        volatile[id.index()] = match kind {
            Kind::Access(_, Access::Sizeof(_), _) => false,
            Kind::Access(_, Access::Call(callee), _) if !is_pure[callee.index()] => true,
            _ => any(volatile),
        };
        let Some(symbol) = kind.symbol() else {
            self.varies[id.index()] = any(&self.varies);
            return;
        };
        let usage = &mut self.uses[symbol.index()];
        usage.is_present = true;
        usage.is_size = matches!(kind, Kind::Access(_, Access::Sizeof(_), _));
        usage.is_address = matches!(kind, Kind::Access(_, Access::Address | Access::String, _));
        self.varies[id.index()] = match self.typed.binding(symbol) {
            Binding::Undeclared => !usage.looks_like_macro && !usage.is_size,
            Binding::Variable(_) => true,
            Binding::Let(root) => self.varies[root.index()],
            _ => false,
        };
        self.typed.meanings[symbol.index()].is_volatile = volatile[id.index()];
    }

    /// Passes a node's context on to its operands.
    fn descend(&mut self, id: NodeId) {
        let own = self.contexts[id.index()];
        let varies = |id: NodeId| self.varies[id.index()];
        let value = |role| Context {
            role,
            is_truth: false,
            is_compared: false,
            has_company: own.has_company || varies(id),
            ..own
        };
        // An operand of a Boolean operator is a condition of some decision, however deep it lies.
        let truth = Context { is_truth: true, ..Context::default() };
        let (a, b) = match self.typed.ast[id].kind {
            Kind::Literal(_) => return,
            Kind::Name(symbol) | Kind::Access(symbol, ..) => return self.reach(id, symbol),
            Kind::Unary(Unary::Not, a) => ((a, truth), None),
            Kind::Cast(ty, a) if self.typed.types[&ty].sort == Sort::Bool => {
                ((a, Context { is_truth: true, ..own }), None)
            }
            Kind::Unary(Unary::Complement, a) => ((a, value(Role::Mask)), None),
            Kind::Unary(_, a) | Kind::Cast(_, a) => ((a, value(own.role)), None),
            Kind::Call(_, a, b) => ((a, value(own.role)), b.map(|b| (b, value(own.role)))),
            Kind::Select(selector, a, b) => {
                self.contexts[selector.index()] = Context { is_hidden: own.is_hidden, ..truth };
                ((a, own), Some((b, own)))
            }
            Kind::Binary(Binary::Logic(_), a, b) => ((a, truth), Some((b, truth))),
            Kind::Binary(Binary::Compare(_), a, b) => {
                let side = |other: NodeId| {
                    let is_part = matches!(self.typed.ast[other].kind, Kind::Binary(Binary::Arith(BitAnd | Rem), ..));
                    let role = if is_part { Role::Residue } else { Role::Plain };
                    Context { has_company: varies(id), is_compared: true, ..value(role) }
                };
                let sides = ((a, side(b)), Some((b, side(a))));
                self.meet_literal(a, b);
                self.meet_literal(b, a);
                sides
            }
            Kind::Binary(Binary::Arith(op), a, b) => {
                let inherited = if own.role == Role::Mask { Role::Modulus } else { own.role };
                let beside = |other, role| if varies(other) { role } else { inherited };
                let (left, right) = match op {
                    BitAnd | BitOr | BitXor => (Role::Mask, Role::Mask),
                    Shl | Shr => (beside(b, Role::Mask).max(own.role), Role::Count),
                    Add | Sub => (beside(b, Role::Offset), beside(a, Role::Offset)),
                    Mul => (beside(b, Role::Factor), beside(a, Role::Factor)),
                    Div | Rem => (inherited, Role::Factor),
                };
                // A variable that is shifted is not for that a set of bits.
                let left = if matches!(op, Shl | Shr) && varies(a) { own.role } else { left };
                ((a, value(left)), Some((b, value(right))))
            }
        };
        self.contexts[a.0.index()] = a.1;
        if let Some((operand, context)) = b {
            self.contexts[operand.index()] = context;
        }
    }

    fn meet_literal(&mut self, id: NodeId, other: NodeId) {
        let Some((literal, _)) = self.typed.signed_literal_at(other) else { return };
        if let Some(usage) = self.use_at(id) {
            usage.acts_as_variable = true;
            usage.meets_character |= literal.form == Form::Character;
        }
    }

    fn reach(&mut self, id: NodeId, symbol: Symbol) {
        let own = self.contexts[id.index()];
        let usage = &mut self.uses[symbol.index()];
        usage.role = usage.role.max(own.role);
        usage.has_company |= own.has_company;
        usage.is_compared |= own.is_compared;
        usage.acts_as_variable |= own.is_truth;
        self.typed.meanings[symbol.index()].is_input |= !own.is_hidden || self.typed.reads_operands;
        if let Some(root) = self.typed.definition_at(id) {
            let shared = &mut self.contexts[root.index()];
            shared.role = shared.role.max(own.role);
            shared.has_company |= own.has_company;
            shared.is_compared |= own.is_compared;
            shared.is_truth |= own.is_truth;
        }
        for &operand in &self.typed.ast.operands(id) {
            self.contexts[operand.index()] = Context { is_hidden: true, ..Context::default() };
        }
        if let Some(usage) = self.typed.ast.pointer_of(id).and_then(|pointer| self.use_at(pointer)) {
            usage.acts_as_variable = true;
        }
    }
}
