//! Parses C statements, from tree-sitter's nodes to our own. It notes the labels and jumps that a loop must allow for.

use tree_sitter::Node;

use super::parser::{Enclosure, Parsed, Parser, children};
use crate::frontend::c::ast::{Case, Event, Expr, ExprId, Loop, Stmt, StmtId};
use crate::frontend::c::text::Range;

impl Parser {
    pub(super) fn push(&mut self, statement: Stmt) -> StmtId {
        self.body.statements.push(statement);
        StmtId::new(self.body.statements.len() - 1)
    }

    pub(super) fn block(&mut self, node: Node<'_>) -> Parsed<Vec<StmtId>> {
        self.statements(children(node))
    }

    fn statements(&mut self, mut items: Vec<Node<'_>>) -> Parsed<Vec<StmtId>> {
        let mut statements = Vec::new();
        items.reverse();
        while let Some(item) = items.pop() {
            statements.push(self.statement(item)?);
            items.extend(overhang(item).into_iter().rev());
        }
        Ok(statements)
    }

    fn statement(&mut self, node: Node<'_>) -> Parsed<StmtId> {
        let statement = self.deeper(node, |it| it.statement_form(node))?;
        let id = self.push(statement);
        self.body.scopes.extend(matches!(node.kind(), "compound_statement" | "for_statement").then_some(id));
        Ok(id)
    }

    /// Parses a branch or a loop's body, which is a scope even without braces.
    fn substatement(&mut self, node: Node<'_>, is_branch: bool) -> Parsed<StmtId> {
        if is_branch && node.kind() == "case_statement" {
            let case = self.scoped(|it| it.deeper(node, |it| it.case(node, true)))?;
            return Ok(self.push(case));
        }
        let labelled = |it: &Node<'_>| it.kind() == "labeled_statement";
        let last = std::iter::successors(Some(node), |it| children(Some(*it).filter(labelled)?).pop()).last();
        let overhangs = |it: &Node<'_>| (!is_branch || *it != node) && !overhang(*it).is_empty();
        if let Some(case) = last.filter(|it| it.kind() == "case_statement" || overhangs(it)) {
            return Err(self.refuse(case, "a `case` that is the whole body of a loop or a label is not supported"));
        }
        self.scoped(|it| it.statement(node))
    }

    fn within<T>(&mut self, enclosure: Enclosure, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.enclosures.push(enclosure);
        let result = read(self)?;
        self.enclosures.pop();
        Ok(result)
    }

    /// Whether a statement of this kind would jump out of a statement expression in a loop's condition or step.
    fn leaves_loop_head(&self, kind: &str) -> bool {
        let is_head = |it: &Enclosure| matches!(it, Enclosure::Condition | Enclosure::Step);
        match kind {
            "break_statement" => self.enclosures.last().is_some_and(is_head),
            "continue_statement" => self.enclosures.iter().rfind(|it| **it != Enclosure::Switch).is_some_and(is_head),
            // The step is written before the body, so a jump back into that would seem to go forward.
            "goto_statement" => self.enclosures.contains(&Enclosure::Step),
            _ => false,
        }
    }

    fn optional(&mut self, node: Option<Node<'_>>) -> Parsed<Option<ExprId>> {
        node.map(|node| self.expression(node)).transpose()
    }

    fn statement_form(&mut self, node: Node<'_>) -> Parsed<Stmt> {
        let at = self.first(node);
        Ok(match node.kind() {
            kind if self.leaves_loop_head(kind) => {
                return Err(self.refuse(node, "a jump out of the head of a loop is not supported"));
            }
            "compound_statement" => Stmt::Block(self.scoped(|it| it.block(node))?),
            "declaration" => Stmt::Block(self.declaration(node)?),
            "struct_specifier" | "union_specifier" | "enum_specifier" => {
                self.specifiers(node)?;
                Stmt::Block(Vec::new())
            }
            "expression_statement" => {
                let Some(id) = self.optional(node.named_child(0))? else { return Ok(Stmt::Block(Vec::new())) };
                // A statement that is only an undeclared name may be a macro that does anything.
                if self.suspect_macro(id) {
                    self.body.nodes[id.index()].expr = Expr::Foreign;
                    self.note_event(at, Event::WritesShared);
                }
                Stmt::Expr(id)
            }
            "if_statement" => self.scoped(|it| {
                let condition = it.expression(it.field(node, "condition")?)?;
                let then = it.substatement(it.field(node, "consequence")?, true)?;
                let otherwise = node.child_by_field_name("alternative").and_then(|clause| clause.named_child(0));
                Ok(Stmt::If(condition, then, otherwise.map(|node| it.substatement(node, true)).transpose()?))
            })?,
            "while_statement" | "do_statement" | "for_statement" => self.scoped(|it| it.repetition(node))?,
            "switch_statement" => self.scoped(|it| {
                let value = it.expression(it.field(node, "condition")?)?;
                it.switches.push((at, Vec::new()));
                let body = it.within(Enclosure::Switch, |it| it.statement(it.field(node, "body")?))?;
                Ok(Stmt::Switch { value, cases: it.switches.pop().unwrap_or_default().1, body })
            })?,
            "case_statement" => self.case(node, false)?,
            "labeled_statement" => {
                let name = self.name(node);
                self.note_event(at, Event::Label(name));
                let mut statements = vec![self.push(Stmt::Label(name, at))];
                statements.extend(self.statements(children(node).split_off(1))?);
                Stmt::Block(statements)
            }
            "goto_statement" => {
                let name = self.name(self.field(node, "label")?);
                self.body.gotos.push((name, at));
                Stmt::Goto(name, at)
            }
            "return_statement" => match self.optional(node.named_child(0))? {
                // `goto *address` is rendered as a `return`.
                Some(address) if self.word(node) == "goto" => {
                    self.body.has_unknown_jumps = true;
                    Stmt::ComputedGoto(address, at)
                }
                value => Stmt::Return(value, at),
            },
            "break_statement" => Stmt::Break(at),
            "continue_statement" => Stmt::Continue(at),
            _ => return Err(self.refuse(node, "this kind of statement is not supported")),
        })
    }

    /// A `while`, `do` or `for`, in a block after the first clause of the `for`.
    fn repetition(&mut self, node: Node<'_>) -> Parsed<Stmt> {
        let mut range = self.range(node);
        let mut statements = Vec::new();
        if let Some(start) = node.child_by_field_name("initializer") {
            if start.kind() == "declaration" {
                statements = self.declaration(start)?;
            } else {
                let start = Stmt::Expr(self.expression(start)?);
                statements.push(self.push(start));
            }
            range.first = self.range(start).last + 1;
        }
        let tests_first = node.kind() != "do_statement";
        // The parts are parsed in the order in which they are written.
        let body = self.field(node, "body")?;
        let body = |it: &mut Self| it.within(Enclosure::Body, |it| it.substatement(body, false));
        let early = (!tests_first).then(|| body(self)).transpose()?;
        let condition = self.within(Enclosure::Condition, |it| it.optional(node.child_by_field_name("condition")))?;
        let step = self.within(Enclosure::Step, |it| it.optional(node.child_by_field_name("update")))?;
        let body = early.map_or_else(|| body(self), Ok)?;
        statements.push(self.push(Stmt::Loop(Loop { condition, step, body, tests_first, range })));
        Ok(Stmt::Block(statements))
    }

    /// A block of the label and the statements that the grammar puts under it, or only the first if it `is_branch`.
    fn case(&mut self, node: Node<'_>, is_branch: bool) -> Parsed<Stmt> {
        let value = node.child_by_field_name("value");
        let first = self.first(node);
        let is_range =
            value.map(|it| self.extent(it)).is_some_and(|(a, b)| (a..b).any(|at| self.kept_word(at) == "..."));
        let values = self.optional(value)?.map(|id| match self.body.node(id).expr {
            // `case 1 ... 5` is rendered with `?:`.
            Expr::Conditional(low, None, high) if is_range => (low, high),
            _ => (id, id),
        });
        let range = Range { first, last: value.map_or(first, |value| self.range(value).last) };
        let Some((switch, cases)) = self.switches.last_mut() else {
            return Err(self.refuse(node, "this label is outside any `switch`"));
        };
        let event = Event::Case(*switch);
        let label = Stmt::Case(cases.len());
        cases.push(Case { values, range });
        self.note_event(first, event);
        let mut statements = vec![self.push(label)];
        match under_case(node) {
            inner if !is_branch => statements.extend(self.statements(inner)?),
            inner => {
                let first =
                    inner.first().ok_or_else(|| self.refuse(node, "a branch with two labels is not supported"))?;
                statements.push(self.substatement(*first, true)?);
            }
        }
        Ok(Stmt::Block(statements))
    }
}

fn under_case(case: Node<'_>) -> Vec<Node<'_>> {
    let value = case.child_by_field_name("value");
    children(case).into_iter().filter(|inner| Some(*inner) != value).collect()
}

/// The statements that follow an `if` in C, but lie within it in the grammar. That gives a case all the statements up
/// to the next, though in `if (c) case 1: a; b;` it has only one.
fn overhang(mut node: Node<'_>) -> Vec<Node<'_>> {
    let mut statements = Vec::new();
    while node.kind() == "if_statement" {
        let otherwise = node.child_by_field_name("alternative").and_then(|clause| clause.named_child(0));
        let Some(branch) = otherwise.or(node.child_by_field_name("consequence")) else { break };
        node = branch;
        if let ("case_statement", [first, rest @ ..]) = (branch.kind(), &under_case(branch)[..]) {
            statements.splice(..0, rest.iter().copied());
            node = *first;
        }
    }
    statements
}
