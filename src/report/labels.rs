//! Short names for conditions, and the decision written over them.

use hashbrown::{HashMap, HashSet};

use crate::analysis::decision::Condition;
use crate::ir::{ConditionId, Connective, Logic, LogicId, Shape};

/// A name that is no longer than this needs no letter to stand for it.
const SHORT_NAME: usize = 3;

pub(super) struct Labels {
    pub names: Vec<String>,
    /// Each condition is a short name, and is its own label.
    pub are_own_names: bool,
}

impl Labels {
    /// Letters count as a spreadsheet's columns do, but none is used that names something else in the decision.
    pub(super) fn new(shape: &Shape) -> Self {
        let texts = || Condition::all(shape).map(Condition::text);
        let is_short = |text: &str| text.chars().count() <= SHORT_NAME && text.chars().all(char::is_alphanumeric);
        let are_own_names = texts().all(is_short);
        let is_letter = |text: &str| text.len() == 1 && text.bytes().all(|byte| byte.is_ascii_uppercase());

        let variables = shape.decision.variables().iter().map(|variable| variable.name());
        let taken: HashSet<&str> = variables.chain(texts()).collect();
        let mut letters = (0..).map(letters).filter(|name| !taken.contains(name.as_str()));
        let (mut uses, mut seen) = (HashMap::<&str, usize>::new(), HashMap::<&str, usize>::new());
        texts().for_each(|text| *uses.entry(text).or_default() += 1);
        let names = texts().map(|text| match (are_own_names || is_letter(text), uses[text]) {
            (false, _) => letters.next().unwrap_or_default(),
            (true, 1) => text.to_owned(),
            (true, _) => format!("{text}#{}", seen.entry(text).and_modify(|place| *place += 1).or_insert(1)),
        });
        Self { names: names.collect(), are_own_names }
    }
}

fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.into() } else { format!("{}{last}", letters(index / 26 - 1)) }
}

pub(super) enum Token {
    Text(&'static str),
    Condition(ConditionId),
}

/// The decision's Boolean tree. Only a chain of one associative operator goes without brackets.
pub(super) fn formula(shape: &Shape) -> Vec<Token> {
    enum Step {
        Text(&'static str),
        /// A node, and whether it needs brackets if it has several operands.
        Node(LogicId, bool),
    }
    let logic = &shape.data().logic;
    let (mut tokens, mut steps) = (Vec::new(), vec![Step::Node(LogicId::new(logic.len() - 1), false)]);
    while let Some(step) = steps.pop() {
        let (node, bracketed) = match step {
            Step::Text(text) => {
                tokens.push(Token::Text(text));
                continue;
            }
            Step::Node(id, bracketed) => (logic[id.index()], bracketed),
        };
        if bracketed && matches!(node, Logic::Connect(..) | Logic::Select(..)) {
            tokens.push(Token::Text("("));
            steps.push(Step::Text(")"));
        }
        let operand = |id| Step::Node(id, true);
        match node {
            Logic::Constant(value) => tokens.push(Token::Text(if value { "true" } else { "false" })),
            Logic::Leaf(occurrence) => tokens.push(Token::Condition(shape.condition_of(occurrence))),
            Logic::Not(inner) => steps.extend([operand(inner), Step::Text("!")]),
            Logic::Connect(connective, left, right) => {
                let chains = !matches!(connective, Connective::Implies | Connective::Iff)
                    && matches!(logic[left.index()], Logic::Connect(below, ..) if below == connective);
                let (space, symbol) = (|| Step::Text(" "), Step::Text(connective.symbol()));
                steps.extend([operand(right), space(), symbol, space(), Step::Node(left, !chains)]);
            }
            Logic::Select(selector, then, otherwise) => {
                steps.extend([
                    operand(otherwise),
                    Step::Text(" : "),
                    operand(then),
                    Step::Text(" ? "),
                    operand(selector),
                ]);
            }
        }
    }
    tokens
}
