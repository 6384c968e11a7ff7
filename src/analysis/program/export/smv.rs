//! A program as a NuSMV module. It is printed from the terms, whose division truncates as NuSMV's does.
//!
//! Inputs and *cells*, which hold values from one step to the next, become `VAR`s, and the other variables `DEFINE`s.
//! Each obligation becomes a *trap*: an invariant that says it is never met, so that a counterexample is a test.

use super::identifiers::{Identifiers, comment};
use super::traps::with_traps;
use crate::analysis::decision::Options;
use crate::ir::program::{Machine, Program, Purpose, StateCell};
use crate::ir::{ArithOp, Connective, Number, Op, Relation, Sort, TermId};
use crate::support::error::{Error, ErrorKind};

/// NuSMV has no unbounded integers. Words have this many bits, or twice as many if a constant needs them.
const WIDTH: u32 = 32;

/// An expression of more characters than this gets a `DEFINE`, since terms are shared and would otherwise be repeated.
const LONGEST: usize = 400;

fn is_reserved(word: &str) -> bool {
    const WORDS: &str = "MODULE DEFINE MDEFINE CONSTANTS VAR IVAR FROZENVAR INIT TRANS INVAR SPEC CTLSPEC LTLSPEC PSLSPEC \
        COMPUTE NAME INVARSPEC FAIRNESS JUSTICE COMPASSION ISA ASSIGN CONSTRAINT SIMPWFF CTLWFF LTLWFF PSLWFF COMPWFF IN \
        MIN MAX MIRROR PRED PREDICATES process array of boolean integer real word word1 bool signed unsigned extend \
        resize sizeof uwconst swconst EX AX EF AF EG AG E F O G H X Y Z A U S V T BU EBF ABF EBG ABG case esac mod next \
        init union in xor xnor self TRUE FALSE count abs max min toint floor main Integer Real Word READ WRITE typeof \
        CONSTARRAY FUN";
    WORDS.split(' ').any(|reserved| reserved == word)
}

impl Program {
    /// The program as a NuSMV module, with an `INVARSPEC` for each obligation that holds just if no test meets it.
    /// Integers and enums are signed words of 32 bits, or of 64 if a constant needs them, and wrap around.
    ///
    /// ```
    /// let text = "node n(a, b: bool) returns (out: bool); let out = a and b; tel";
    /// let module = mcdc::program::Lustre::new("n.lus", text).parse()?.to_smv(&mcdc::Options::new())?;
    /// assert_eq!(module.matches("INVARSPEC").count(), 4);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The program has reals, divides by a variable or needs wider words, or a criterion has no trap properties.
    pub fn to_smv(&self, options: &Options) -> Result<String, Error> {
        let (model, left_out) = with_traps(&self.0, options)?;
        let machine = Machine::new(model);
        let model = &machine.model;
        let width = width(&machine)?;
        let mut identifiers = Identifiers::new(is_reserved);
        let names = identifiers.all(&model.streams.iter().map(|it| it.variable.name()).collect::<Vec<_>>());
        let constant = |value: i128, sort| match sort {
            Sort::Bool => if value == 0 { "FALSE" } else { "TRUE" }.to_owned(),
            _ if value < 0 => format!("(-0sd{width}_{})", -value),
            _ => format!("0sd{width}_{value}"),
        };

        // For each term, the first local or output whose value it is. The term is printed once, under that name.
        let mut owners = vec![None; machine.terms.len()];
        let defined = || model.ids().filter(|id| matches!(model.purpose(*id), Purpose::Local | Purpose::Output));
        for id in defined().rev() {
            owners[machine.values[id.index()].index()] = Some(id);
        }
        let mut texts = Vec::<String>::new();
        let mut definitions = String::new();
        let mut is_defined = vec![false; names.len()];
        for id in machine.terms.ids() {
            let term = &machine.terms[id];
            texts.push(match (term.constant, term.op) {
                (Some(Number::Int(value)), _) => constant(value, term.sort),
                (_, Op::Var(variable)) => names[variable.index()].clone(),
                (_, op) => {
                    let text = operation(op, |operand| &texts[operand.index()]);
                    let owner = owners[id.index()].inspect(|owner| is_defined[owner.index()] = true);
                    let made_up = || (text.len() > LONGEST).then(|| identifiers.fresh(&format!("term_{}", id.index())));
                    let name = owner.map(|owner| names[owner.index()].clone()).or_else(made_up);
                    name.inspect(|name| definitions += &format!("  {name} := {text};\n")).unwrap_or(text)
                }
            });
        }
        for id in defined().filter(|id| !is_defined[id.index()]) {
            definitions += &format!("  {} := {};\n", names[id.index()], texts[machine.values[id.index()].index()]);
        }

        let mut variables = String::new();
        let mut constraints = String::new();
        for id in model.ids().filter(|id| model.purpose(*id) == Purpose::Input || model.is_cell(*id)) {
            let name = &names[id.index()];
            let sort = model.variable(id).0.sort;
            let ty = if sort == Sort::Bool { "boolean".to_owned() } else { format!("signed word[{width}]") };
            variables += &format!("  {name} : {ty};\n");
            let is_bounded = sort != Sort::Bool && (sort != Sort::Exact || model.variable(id).range().is_some());
            if let Purpose::State(Some(Number::Int(initial))) = model.purpose(id) {
                constraints += &format!("INIT {name} = {};\n", constant(initial, sort));
            } else if let Some(range) = machine.domain(id).ranges().first().filter(|_| is_bounded) {
                let when = if model.is_cell(id) { "INIT" } else { "INVAR" };
                let low = range.low;
                let high = range.high;
                constraints +=
                    &format!("{when} {name} >= {} & {name} <= {};\n", constant(low, sort), constant(high, sort));
            }
        }
        constraints.extend(machine.assertions.iter().map(|term| format!("INVAR {};\n", texts[term.index()])));
        let next = |cell: &StateCell| format!("  next({}) := {};\n", names[cell.id.index()], texts[cell.next.index()]);
        let mut module =
            comment("", &format!("The node {}. Its integers are words of {width} bits here, and wrap.", model.name));
        module += "MODULE main\n";
        for (keyword, lines) in
            [("VAR", variables), ("DEFINE", definitions), ("ASSIGN", machine.cells.iter().map(next).collect())]
        {
            module.extend((!lines.is_empty()).then(|| format!("{keyword}\n{lines}")));
        }
        module += &constraints;
        for (property, term) in model.properties.iter().zip(&machine.properties) {
            module += &format!("{}INVARSPEC {};\n", comment("", &property.name), texts[term.index()]);
        }
        module.extend(left_out.iter().map(|name| comment("", &format!("no trap can say: {name}"))));
        Ok(module)
    }
}

/// The width of the words, if NuSMV can express the program.
fn width(machine: &Machine) -> Result<u32, Error> {
    let refuse = |what: &str| {
        let message = format!("`{}` {what}, which NuSMV cannot express", machine.model.name);
        Err(Error::new(ErrorKind::Usage, message, Some("export it to Lustre, for JKind or Kind 2")))
    };
    let ranges = machine.model.streams.iter().filter_map(|it| it.variable.0.range);
    let mut largest = ranges.map(|range| range.low.abs().max(range.high.abs())).max().unwrap_or(0);
    for term in machine.terms.ids().map(|id| &machine.terms[id]) {
        match (term.constant, term.op) {
            _ if term.sort.is_float() => return refuse("has reals"),
            (Some(Number::Int(value)), _) => largest = largest.max(value.saturating_abs()),
            (_, Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor))
                if matches!(machine.terms[divisor].constant, None | Some(Number::Int(0))) =>
            {
                return refuse("divides by what may be zero");
            }
            _ => {}
        }
    }
    [WIDTH, 2 * WIDTH]
        .into_iter()
        .find(|width| largest < 1 << (width - 2))
        .map_or_else(|| refuse("has a constant of over 62 bits"), Ok)
}

fn operation<'t>(op: Op, text: impl Fn(TermId) -> &'t str) -> String {
    let (left, symbol, right) = match op {
        Op::Not(a) => return format!("(!{})", text(a)),
        Op::Neg(_, a) => return format!("(-{})", text(a)),
        Op::Select(selector, a, b) => return format!("({} ? {} : {})", text(selector), text(a), text(b)),
        Op::Connect(Connective::And | Connective::EagerAnd, a, b) => (a, "&", b),
        Op::Connect(Connective::Or | Connective::EagerOr, a, b) => (a, "|", b),
        Op::Connect(Connective::Implies, a, b) => (a, "->", b),
        Op::Connect(Connective::Xor, a, b) => (a, "xor", b),
        Op::Connect(Connective::Iff, a, b) | Op::Compare(Relation::Equal, a, b) => (a, "=", b),
        Op::Compare(Relation::NotEqual, a, b) => (a, "!=", b),
        Op::Compare(Relation::Less, a, b) => (a, "<", b),
        Op::Compare(Relation::LessOrEqual, a, b) => (a, "<=", b),
        Op::Compare(Relation::Greater, a, b) => (a, ">", b),
        Op::Compare(Relation::GreaterOrEqual, a, b) => (a, ">=", b),
        Op::Arith(ArithOp::Add, _, a, b) => (a, "+", b),
        Op::Arith(ArithOp::Sub, _, a, b) => (a, "-", b),
        Op::Arith(ArithOp::Mul, _, a, b) => (a, "*", b),
        Op::Arith(ArithOp::Div, _, a, b) => (a, "/", b),
        Op::Arith(ArithOp::Rem, _, a, b) => (a, "mod", b),
        Op::Truth(a) => return text(a).to_owned(),
        _ => unreachable!("a Lustre model without reals has no other operation"),
    };
    format!("({} {symbol} {})", text(left), text(right))
}
