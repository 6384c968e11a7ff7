//! Parses C expressions, from tree-sitter's nodes to our own, and notes what each may write and whose address it takes.
//!
//! tree-sitter was given a simplified spelling, in which every name is `x`, and every literal or form that it lacks is
//! `0`. So what a leaf is must be read from the tokens.

use tree_sitter::Node;

use super::enums::ignores_type;
use super::parser::{Meaning, Parsed, Parser, children};
use super::render::is_foreign;
use crate::frontend::c::ast::{self, Event, Expr, ExprId, Storage, Symbol, SymbolId};
use crate::frontend::c::library::{self, Builtin};
use crate::frontend::c::target::Target;
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Class;
use crate::frontend::c::types::{Kind, Ty};
use crate::frontend::c::{lower, routines};
use crate::frontend::expr::c_literal;
use crate::ir::{ArithOp, Connective, DataModel, IntType, Number, Relation, Sort};

fn arithmetic(symbol: &str) -> Option<ArithOp> {
    use ArithOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
    let at = ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"].iter().position(|it| *it == symbol)?;
    Some([Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitOr, BitXor][at])
}

fn relation(symbol: &str) -> Option<Relation> {
    use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let at = ["<", "<=", ">", ">=", "==", "!="].iter().position(|it| *it == symbol)?;
    Some([Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual][at])
}

const UNSIGNED_32: Sort = Sort::Int(IntType { bits: 32, signed: false });

/// In C90 a decimal literal that is too large for a `long` is an `unsigned long`, where later it is a `long long`.
fn is_unsigned_long(word: &str, value: Number, sort: Sort, target: Target) -> bool {
    let fits = matches!(value, Number::Int(value) if u32::try_from(value).is_ok());
    let is_promoted = sort == Sort::Int(IntType::signed(64)) && !word.to_ascii_lowercase().ends_with("ll");
    target.is_c90 && target.long_bits == 32 && fits && is_promoted
}

/// The value and the type of a number or a character constant, if those are modelled.
pub(crate) fn read_literal(word: &str, target: Target) -> Option<(Number, Sort)> {
    // A literal's type depends on the width of `long`, which need not be that of a pointer.
    let has_short_long = target.model() == DataModel::Lp64 && target.long_bits == 32;
    let model = if has_short_long { DataModel::Ilp32 } else { target.model() };
    let (value, sort) = c_literal(word, target.semantics.with_data_model(model))?;
    if (sort.is_float() && !target.plain_floats) || word.starts_with('L') {
        return None;
    }
    Some((value, if is_unsigned_long(word, value, sort, target) { UNSIGNED_32 } else { sort }))
}

/// How many nodes and events the body had at some time.
#[derive(Clone, Copy)]
struct Checkpoint {
    nodes: usize,
    events: usize,
}

impl Parser {
    pub(super) fn expression(&mut self, node: Node<'_>) -> Parsed<ExprId> {
        match node.kind() {
            "parenthesized_expression" => {
                let inner = node.named_child(0).ok_or_else(|| self.refuse(node, "the brackets are empty"))?;
                self.deeper(node, |it| it.expression(inner))
            }
            "comma_expression" if self.is_filler(node) => self.operand(node, "right"),
            "update_expression" => self.update(node),
            kind => {
                if kind == "number_literal"
                    && matches!(self.word(node), "_Generic" | "__builtin_choose_expr")
                    && let Some(chosen) = self.deeper(node, |it| it.selection(it.extent(node).0))?
                {
                    return Ok(chosen);
                }
                let start = self.checkpoint();
                let expr = self.deeper(node, |it| it.expression_form(node))?;
                Ok(self.add(expr, self.range(node), start))
            }
        }
    }

    /// Whether the node starts with a `0` that was put in only to guide the grammar, as in `(0, a) - b`.
    fn is_filler(&self, node: Node<'_>) -> bool {
        self.rendering.fillers.contains(&node.start_byte()) && self.rendering.text[node.start_byte()..].starts_with('0')
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint { nodes: self.body.nodes.len(), events: self.body.events.len() }
    }

    /// Adds an expression, whose operands are all that has been parsed since the checkpoint.
    fn add(&mut self, expr: Expr, range: Range, Checkpoint { nodes, events }: Checkpoint) -> ExprId {
        let calls = match &expr {
            Expr::Call(callee, _) => !self.is_pure(*callee),
            expr => matches!(expr, Expr::Foreign),
        };
        self.body.has_calls |= matches!(expr, Expr::Call(..) | Expr::Foreign);
        if calls {
            self.note_event(range.first, Event::WritesShared);
        }
        let assigns = self.body.events.len() > events;
        let calls = calls || (assigns && self.body.nodes[nodes..].iter().rev().any(|node| node.calls));
        let is_block = matches!(expr, Expr::Block(_));
        let has_statements = assigns && (is_block || self.body.nodes[nodes..].iter().rev().any(|it| it.has_statements));
        self.body.nodes.push(ast::Node { expr, range, calls, assigns, has_statements });
        ExprId::new(self.body.nodes.len() - 1)
    }

    fn is_pure(&self, callee: ExprId) -> bool {
        library::callee(&self.unit, &self.body, callee).is_pure
    }

    pub(super) fn operand(&mut self, node: Node<'_>, field: &str) -> Parsed<ExprId> {
        let operand = self.field(node, field)?;
        self.deeper(node, |it| it.expression(operand))
    }

    fn operator(&self, node: Node<'_>) -> Parsed<&'static str> {
        Ok(self.field(node, "operator")?.kind())
    }

    fn expression_form(&mut self, node: Node<'_>) -> Parsed<Expr> {
        Ok(match node.kind() {
            "identifier" => self.identifier(node)?,
            "number_literal"
                if self.word(node) == "__builtin_offsetof"
                    && self.may_act(self.extent(node).0 + 2..self.extent(node).1) =>
            {
                return Err(self.refuse(node, "an effect or a decision inside `offsetof` is not supported"));
            }
            "number_literal" if is_foreign(self.word(node)) && self.hides_control(node) => {
                return Err(
                    self.refuse(node, format!("a decision or a jump inside `{}` is not supported", self.word(node)))
                );
            }
            "number_literal" => self.literal(node),
            "binary_expression" => self.binary(node)?,
            "unary_expression" | "pointer_expression" => {
                let operand = self.expression(self.field(node, "argument")?)?;
                self.unary(self.operator(node)?, operand)
            }
            "assignment_expression" => {
                let (target, value) = (self.operand(node, "left")?, self.operand(node, "right")?);
                self.note_write(target, node)?;
                Expr::Assign(arithmetic(self.operator(node)?.trim_end_matches('=')), target, value)
            }
            "conditional_expression" => {
                let selector = self.operand(node, "condition")?;
                let then = node.child_by_field_name("consequence").map(|it| self.expression(it)).transpose()?;
                Expr::Conditional(selector, then, self.operand(node, "alternative")?)
            }
            "comma_expression" => Expr::Comma(self.operand(node, "left")?, self.operand(node, "right")?),
            "cast_expression" => self.cast(node)?,
            "sizeof_expression" => match node.child_by_field_name("type") {
                Some(ty) => Expr::SizeOfType(self.type_name(ty)?),
                None if self.field(node, "value")?.kind() == "cast_expression" => {
                    return Err(self.refuse(node, "it is not clear what `sizeof` applies to"));
                }
                None => self.size_of(node)?,
            },
            "call_expression" => self.call(node)?,
            "subscript_expression" => Expr::Index(self.operand(node, "argument")?, self.operand(node, "index")?),
            "field_expression" => {
                let mut record = self.operand(node, "argument")?;
                if self.operator(node)? == "->" {
                    let pointer = self.body.node(record).clone();
                    self.body.nodes.push(ast::Node { expr: Expr::Deref(record), ..pointer });
                    record = ExprId::new(self.body.nodes.len() - 1);
                }
                Expr::Member(record, self.name(self.field(node, "field")?))
            }
            "compound_literal_expression" => self.compound_literal(node)?,
            "initializer_list" => self.list(node)?,
            "compound_statement" => Expr::Block(self.scoped(|it| it.block(node))?),
            _ => return Err(self.refuse(node, "this kind of expression is not supported")),
        })
    }

    fn cast(&mut self, node: Node<'_>) -> Parsed<Expr> {
        let ty = self.type_name(self.field(node, "type")?)?;
        let operand = self.operand(node, "value")?;
        // gcc spells `DBL_MAX` and its kin as `(double)1.0L`. The compiler confirms that rounding twice changes nothing.
        let Range { first, last } = self.body.node(operand).range;
        if matches!(ty.kind, Kind::Number(Sort::F64))
            && first == last
            && self.unit.fallback.is_none()
            && self.unit.text.token(first).class == Class::Number
            && let Some(digits) = self.unit.text.word(first).strip_suffix('L')
            && let Some((value, Sort::F64)) = read_literal(digits, self.unit.target)
        {
            self.body.nodes.truncate(operand.index());
            return Ok(Expr::Literal(value, Sort::F64));
        }
        Ok(Expr::Cast(ty, operand))
    }

    /// Whether assembly, `_Generic` or the like has a decision or a jump inside. The first operand of a selection is
    /// never evaluated, and does not count.
    fn hides_control(&self, node: Node<'_>) -> bool {
        let (first, last) = self.extent(node);
        let mut depth = 0;
        let is_selection = matches!(self.word(node), "_Generic" | "__builtin_choose_expr");
        let is_before = |word: &&str| {
            depth += i32::from(matches!(*word, "(" | "{" | "[")) - i32::from(matches!(*word, ")" | "}" | "]"));
            (*word, depth) != (if is_selection { "," } else { "(" }, 1)
        };
        (first..last).map(|at| self.kept_word(at)).skip_while(is_before).any(|word| {
            matches!(word, "?" | "&&" | "||" | "if" | "while" | "for" | "goto" | "break" | "continue" | "return")
        })
    }

    /// `sizeof` of an expression. That is evaluated if it is a variable-length array, so it must then have no effect.
    fn size_of(&mut self, node: Node<'_>) -> Parsed<Expr> {
        let before = self.body.nodes.len();
        let id = self.operand(node, "value")?;
        let operand = self.body.node(id);
        let decides = |it: &ast::Node| matches!(it.expr, Expr::Conditional(..) | Expr::Logical(..));
        if self.may_have_vla
            && matches!(operand.expr, Expr::Index(..) | Expr::Deref(_) | Expr::Member(..))
            && (operand.assigns || self.body.nodes[before..].iter().any(decides))
        {
            return Err(self.refuse(node, "`sizeof` may evaluate a variable-length array here, which is not supported"));
        }
        Ok(Expr::SizeOf(id))
    }

    fn identifier(&mut self, node: Node<'_>) -> Parsed<Expr> {
        let word = self.word(node);
        Ok(match self.meaning(self.name(node)) {
            Some(Meaning::Object(id)) => Expr::Name(*id),
            Some(&Meaning::Constant(Some((value, sort)))) => Expr::Literal(value, sort),
            Some(&Meaning::Disputed(value, sort)) if ignores_type(node, value) => {
                Expr::Literal(Number::Int(value), sort)
            }
            Some(Meaning::Constant(None) | Meaning::Disputed(..)) => Expr::Unknown(Ty::UNKNOWN),
            Some(Meaning::Type(_)) => return Err(self.refuse(node, format!("the type `{word}` stands for a value"))),
            None if matches!(word, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                // In the last, clang also spells the function's type.
                let name = self.function.filter(|_| !(self.unit.target.is_clang && word == "__PRETTY_FUNCTION__"));
                Expr::String(name.map(|name| self.unit.text.names.text(name).bytes().chain([0]).collect()))
            }
            None if self.unit.target.is_c23 && matches!(word, "true" | "false") => {
                Expr::Literal(Number::Int((word == "true").into()), Sort::Bool)
            }
            None if self.unit.target.is_c23 && word == "nullptr" => {
                let zero = Expr::Literal(Number::Int(0), self.unit.target.int());
                let zero = self.add(zero, self.range(node), self.checkpoint());
                Expr::Cast(Ty::from(Kind::Void).pointer_to(), zero)
            }
            None => {
                let is_system = word.starts_with("__") || library::is_standard(word);
                if !is_system {
                    self.note_undeclared(self.name(node));
                }
                self.implicit_function(node, is_system).map_or(Expr::Unknown(Ty::UNKNOWN), Expr::Name)
            }
        })
    }

    /// The builtin or the standard function that an undeclared name stands for in a call.
    fn implicit_function(&mut self, node: Node<'_>, is_system: bool) -> Option<SymbolId> {
        let name = self.name(node);
        (self.kept_word(self.extent(node).1 + 1) == "(").then_some(())?;
        let ty = routines::implicit_type(self.word(node), self.unit.target)?;
        Some(*self.linked.entry(name).or_insert_with(|| {
            self.unit.symbols.push(Symbol { is_system, ..Symbol::new(name, ty, Storage::Global) });
            SymbolId::new(self.unit.symbols.len() - 1)
        }))
    }

    /// What was spelt `0`: a literal, or a form such as `asm (…)` or `offsetof(…)` that is not parsed.
    fn literal(&mut self, node: Node<'_>) -> Expr {
        let range = self.range(node);
        let word = self.word(node);
        let target = self.unit.target;
        match self.unit.text.token(range.first).class {
            Class::String => Expr::String(self.string(range)),
            Class::Number | Class::Character => read_literal(word, target)
                .map_or(Expr::Unknown(Ty::UNKNOWN), |(value, sort)| Expr::Literal(value, sort)),
            // Assembly and the like may write to any object that they name, and jump if they say `goto`.
            _ if is_foreign(word) => {
                for at in range.first..=range.last {
                    self.body.has_unknown_jumps |= self.unit.text.word(at) == "goto";
                    if let Some(&Meaning::Object(id)) = self.meaning(self.unit.text.token(at).name) {
                        self.unit.symbols[id.index()].escapes = true;
                    }
                }
                Expr::Foreign
            }
            _ if word == "alignof" && !target.is_c23 => Expr::Unknown(Ty::UNKNOWN),
            _ if word == "__builtin_types_compatible_p" => self
                .types_compatible(self.extent(node).0)
                .map_or(Expr::Unknown(Ty::UNKNOWN), |it| Expr::Literal(Number::Int(it.into()), target.int())),
            // `offsetof`, `_Alignof` and the like give a size.
            _ if word.contains("of") => {
                let (first, last) = self.extent(node);
                let value = match word {
                    "__builtin_offsetof" => self.offsetof(first),
                    _ if word.to_ascii_lowercase().contains("alignof") => self.alignof(first, last),
                    _ => None,
                };
                let sort = target.size();
                let value = value.map(i128::from).filter(|value| sort.ordered_keys().contains(*value));
                value.map_or(Expr::Unknown(Kind::Number(sort).into()), |value| Expr::Literal(Number::Int(value), sort))
            }
            _ => Expr::Unknown(Ty::UNKNOWN),
        }
    }

    fn binary(&mut self, node: Node<'_>) -> Parsed<Expr> {
        let left = self.expression(self.field(node, "left")?)?;
        let right = self.expression(self.field(node, "right")?)?;
        let symbol = self.operator(node)?;
        // `(T)&x` takes an address if `T` is a type from a missing header.
        if symbol == "&"
            && !self.body.undeclared.is_empty()
            && self.unit.text.word(self.first(self.field(node, "operator")?) - 1) == ")"
        {
            self.note_escape(right);
        }
        Ok(match (arithmetic(symbol), relation(symbol)) {
            (Some(op), _) => Expr::Arith(op, left, right),
            (_, Some(relation)) => Expr::Compare(relation, left, right),
            _ => Expr::Logical(if symbol == "&&" { Connective::And } else { Connective::Or }, left, right),
        })
    }

    fn unary(&mut self, symbol: &str, operand: ExprId) -> Expr {
        match symbol {
            "!" => Expr::Not(operand),
            "+" => Expr::Plus(operand),
            "-" => Expr::Minus(operand),
            "~" => Expr::Complement(operand),
            "*" => Expr::Deref(operand),
            _ => {
                self.note_escape(operand);
                Expr::Address(operand)
            }
        }
    }

    /// `++` or `--`. The grammar can take `!n--` for `(!n)--`, so a postfix operator is moved below the prefix ones.
    fn update(&mut self, node: Node<'_>) -> Parsed<ExprId> {
        let start = self.checkpoint();
        let range = self.range(node);
        let op = if self.operator(node)? == "++" { ArithOp::Add } else { ArithOp::Sub };
        let mut argument = self.field(node, "argument")?;
        let mut above = Vec::new();
        let is_postfix = argument.start_byte() == node.start_byte();
        while is_postfix && matches!(argument.kind(), "unary_expression" | "pointer_expression") {
            above.push(argument);
            argument = self.field(argument, "argument")?;
        }
        self.depth += above.len();
        let target = self.deeper(node, |it| it.expression(argument))?;
        self.depth -= above.len();
        self.note_write(target, node)?;
        let first = if is_postfix { self.first(argument) } else { range.first };
        let mut id = self.add(Expr::Increment { op, target, is_postfix }, Range { first, ..range }, start);
        for prefix in above.into_iter().rev() {
            let expr = self.unary(self.operator(prefix)?, id);
            id = self.add(expr, Range { first: self.first(prefix), ..range }, start);
        }
        Ok(id)
    }

    fn call(&mut self, node: Node<'_>) -> Parsed<Expr> {
        let callee = self.operand(node, "function")?;
        let mut arguments = Vec::new();
        for argument in children(self.field(node, "arguments")?) {
            if !self.is_filler(argument) {
                arguments.push(self.expression(argument)?);
            }
        }
        let known = library::callee(&self.unit, &self.body, callee);
        self.body.has_unknown_jumps |= known.returns_twice;
        if let (Some(Builtin::Expect), &[value, expected, ..]) = (known.builtin, &arguments[..])
            && self.body.nodes[value.index() + 1..]
                .iter()
                .any(|it| matches!(it.expr, Expr::Conditional(..) | Expr::Logical(..) | Expr::Block(_)))
            && (self.body.node(expected).assigns || lower::constant(&self.unit, &self.body, expected, None).is_none())
        {
            return Err(self.refuse(node, "a decision in the second argument of `__builtin_expect` is not supported"));
        }
        if self.suspect_macro(callee) {
            arguments.iter().for_each(|argument| self.note_escape(*argument));
        }
        Ok(Expr::Call(callee, arguments))
    }

    /// Whether it is an undeclared name, which a missing header may define as a macro. One in capitals is taken to be a
    /// macro that may assign to any local, and jump to any label.
    pub(super) fn suspect_macro(&mut self, id: ExprId) -> bool {
        let node = self.body.node(id);
        let text = &self.unit.text;
        let is_undeclared = self.body.undeclared.contains(&text.token(node.range.first).name);
        let is_suspect = matches!(node.expr, Expr::Unknown(_)) && is_undeclared;
        if is_suspect && !text.word(node.range.first).contains(char::is_lowercase) {
            self.all_escape = true;
            self.body.has_unknown_jumps = true;
        }
        is_suspect
    }

    /// The named object that an lvalue is a part of.
    fn object(&self, mut id: ExprId) -> Option<SymbolId> {
        let mut is_indexed = false;
        loop {
            match self.body.node(id).expr {
                Expr::Name(symbol) if !is_indexed || matches!(self.unit.symbol(symbol).ty.kind, Kind::Array(..)) => {
                    return Some(symbol);
                }
                Expr::Member(inner, _) if !is_indexed => id = inner,
                Expr::Index(inner, _) if !is_indexed => (id, is_indexed) = (inner, true),
                _ => return None,
            }
        }
    }

    /// Notes that a pointer may lead to the object that the lvalue is a part of.
    fn note_escape(&mut self, id: ExprId) {
        if let Some(symbol) = self.object(id) {
            self.unit.symbols[symbol.index()].escapes = true;
        }
    }

    /// Notes that the assignment `node` writes to the target, or refuses it if that is no lvalue.
    fn note_write(&mut self, target: ExprId, node: Node<'_>) -> Parsed<()> {
        let expr = &self.body.node(target).expr;
        let is_part = matches!(expr, Expr::Member(..) | Expr::Index(..) | Expr::Deref(_));
        if !is_part && !matches!(expr, Expr::Name(_) | Expr::Unknown(_) | Expr::Call(..) | Expr::Compound(..)) {
            return Err(self.refuse(node, "this cannot be assigned to"));
        }
        self.note_event(self.first(node), self.object(target).map_or(Event::WritesShared, Event::Writes));
        Ok(())
    }
}
