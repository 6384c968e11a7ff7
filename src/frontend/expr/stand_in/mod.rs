//! Chooses a value for each macro, such that ordinary code can be covered with it.
//!
//! No verdict rests on these choices: a poor one only leaves an obligation unknown.

mod company;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::ast::{Binary, Kind, NodeId, Symbol, Unary};
use super::typed_ast::{Binding, TypedAst};
use super::uses::Role;
use crate::ir::{ArithOp, Connective, IntType, Notation, Number, Origin, Relation, Sort, Type, Variable, VariableData};
use company::Company;

/// Values here are in thousandths, so that integers and floats share one scale.
type Milli = i128;
const ONE: Milli = 1_000;

/// The round numbers to try multiples of, in turn.
const STEPS: [Milli; 8] = [100 * ONE, 10 * ONE, 5 * ONE, ONE, 500, 100, 10, 1];

/// How many comparisons of a decision are related to each other, and how long a chain of macros is ordered.
const REACH: usize = 16;

/// How many values in a row are passed over because a macro's partners meet them.
const DETOURS: usize = 256;

pub(super) struct Macro {
    pub symbol: Symbol,
    pub role: Role,
    /// The type of what it meets.
    pub partner: Type,
}

/// Where a macro's value should lie.
#[derive(Clone, Default)]
struct Room {
    floor: Milli,
    ceiling: Milli,
    /// The macros that should be greater.
    greater: Vec<usize>,
    /// The longest chains of macros below it and above it.
    below: usize,
    above: usize,
}

#[derive(Clone, Copy)]
enum Mark {
    Macro(usize),
    Value(Milli),
}

/// A comparison, as it must come out for the expression around it to be true.
#[derive(Clone, Copy)]
struct Bound {
    subject: Symbol,
    /// An equality is neither a lower nor an upper bound.
    is_lower: Option<bool>,
    mark: Mark,
    /// Whether it lies under an "or", and under an "and".
    joined: [bool; 2],
}

impl Bound {
    fn negate(&mut self) {
        self.is_lower = self.is_lower.map(|is_lower| !is_lower);
        self.joined.reverse();
    }

    /// Whether this bound should be the lesser of two that an "and" or an "or" joins, if it matters.
    fn is_below(&self, other: &Self, needs_both: bool) -> Option<bool> {
        // Either bound of `x > LO && x < HI` can keep it false while `|| x == 5` decides, so neither has to.
        let is_direct = |bound: &Self| !bound.joined[usize::from(!needs_both)];
        let is_lower = match (self.is_lower, other.is_lower) {
            _ if self.subject != other.subject => return None,
            (Some(own), Some(others)) if own != others => own,
            (Some(own), None) if is_direct(self) => own,
            (None, Some(others)) if is_direct(other) => !others,
            _ => return None,
        };
        Some(is_lower == needs_both)
    }
}

struct Chooser<'p> {
    typed: &'p TypedAst,
    indexes: HashMap<Symbol, usize>,
    rooms: Vec<Room>,
    company: Company,
    used: HashSet<Milli>,
    /// For a used value and a step, a later multiple before which all are used.
    shortcuts: HashMap<(Milli, Milli), Milli>,
}

pub(super) fn bind(typed: &mut TypedAst, macros: &[Macro]) {
    if macros.is_empty() {
        return;
    }
    let (semantics, values) = (typed.semantics, choose(typed, macros));
    for (each, value) in macros.iter().zip(values) {
        let sort = each.partner.sort(semantics.data_model());
        let sort = match sort {
            _ if !semantics.is_rust() => sort.promoted(semantics.data_model()),
            Sort::Bool => Sort::Int(IntType::signed(32)),
            _ => sort,
        };
        let stand_in = Some(match sort {
            Sort::F32 => Number::Float(((value as f64 / ONE as f64) as f32).into()),
            Sort::F64 => Number::Float(value as f64 / ONE as f64),
            _ => Number::Int(value / ONE),
        });
        let notation = if each.role == Role::Mask && !sort.is_float() { Notation::Mask } else { Notation::Decimal };
        let (name, ty) = (typed.name(each.symbol).to_owned(), sort.to_type());
        let data =
            VariableData { name, ty, sort, origin: Origin::Macro, range: None, stand_in, notation, is_computed: false };
        typed.bind(each.symbol, Binding::Variable(Variable(Arc::new(data))));
    }
}

fn choose(typed: &TypedAst, macros: &[Macro]) -> Vec<Milli> {
    let sort = |index: usize| macros[index].partner.sort(typed.semantics.data_model());
    let room = |index| {
        let keys = sort(index).ordered_keys();
        let [floor, ceiling] = [keys.low, keys.high].map(|key| milli(Number::of_key(key, sort(index))));
        Room { floor, ceiling, ..Room::default() }
    };
    let mut chooser = Chooser {
        typed,
        indexes: macros.iter().enumerate().map(|(index, each)| (each.symbol, index)).collect(),
        rooms: (0..macros.len()).map(room).collect(),
        company: Company::new(macros.len()),
        used: HashSet::new(),
        shortcuts: HashMap::new(),
    };
    typed.roots.iter().for_each(|&root| chooser.study(root));
    typed.roots.iter().flat_map(|&root| typed.ast.tree(root)).for_each(|id| chooser.observe(id));
    chooser.measure_chains();
    // Those with the fewest values to choose from go first.
    let urgency = |at: usize| match (&macros[at].partner, macros[at].role) {
        (Type::Bool, _) => u8::from(truth_hint(typed.name(macros[at].symbol)).is_none()),
        (Type::Enum(_), _) => 2,
        // It waits for the values that it must include.
        (_, Role::Mask) if !chooser.company.ties[at].contents.is_empty() => 4,
        (_, Role::Mask) => 3,
        (_, Role::Residue) if chooser.company.ties[at].field.is_some() => 3,
        (_, Role::Count) => 5,
        _ => 6,
    };
    let mut order: Vec<_> = (0..macros.len()).collect();
    order.sort_by_cached_key(|&at| (urgency(at), chooser.rooms[at].below, hint(typed.name(macros[at].symbol))));
    let mut values = vec![0; macros.len()];
    for index in order {
        let mut value = chooser.pick(&macros[index], index, sort(index));
        chooser.used.insert(value);
        if macros[index].role == Role::Mask {
            value = chooser.company.widened(index, value, &values, sort(index));
            chooser.used.insert(value);
        }
        chooser.company.settle(index, macros[index].role, value);
        for greater in std::mem::take(&mut chooser.rooms[index].greater) {
            chooser.rooms[greater].floor = chooser.rooms[greater].floor.max(value);
        }
        values[index] = value;
    }
    values
}

fn milli(number: Number) -> Milli {
    match number {
        Number::Int(value) => value * ONE,
        Number::Float(value) => (value.clamp(-1e30, 1e30) * ONE as f64) as Milli,
    }
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split('_').any(|word| words.contains(&word))
}

/// Orders names as their words suggest.
fn hint(name: &str) -> i8 {
    let is_low = has_word(name, &["MIN", "MINIMUM", "LO", "LOW", "LOWER", "FIRST", "START", "BEGIN"]);
    i8::from(has_word(name, &["MAX", "MAXIMUM", "HI", "HIGH", "UPPER", "LAST", "END", "LIMIT"])) - i8::from(is_low)
}

/// The truth value that a name's words suggest.
fn truth_hint(name: &str) -> Option<bool> {
    const FALSE: [&str; 12] =
        ["OFF", "FALSE", "NO", "NOT", "NONE", "DISABLE", "DISABLED", "INACTIVE", "INVALID", "LOW", "CLEAR", "RESET"];
    const TRUE: [&str; 9] = ["ON", "TRUE", "YES", "ENABLE", "ENABLED", "ACTIVE", "VALID", "HIGH", "SET"];
    if has_word(name, &FALSE) { Some(false) } else { has_word(name, &TRUE).then_some(true) }
}

impl Chooser<'_> {
    /// Learns from the comparisons of one expression. `x > A && x < B` and `x < A || x > B` both want `A` below `B`.
    fn study(&mut self, root: NodeId) {
        let ast = &self.typed.ast;
        if !ast.tree(root).any(|id| ast[id].kind.symbol().is_some_and(|symbol| self.indexes.contains_key(&symbol))) {
            return;
        }
        let mut stack: Vec<SmallVec<[Bound; 2]>> = Vec::new();
        let negate = |bounds: &mut [Bound]| bounds.iter_mut().for_each(Bound::negate);
        for id in ast.tree(root) {
            let mut operands = stack.split_off(stack.len() - ast.operands(id).len()).into_iter();
            let (mut left, right) = (operands.next().unwrap_or_default(), operands.next().unwrap_or_default());
            match (ast[id].kind, self.typed.connective_at(id)) {
                (Kind::Binary(Binary::Compare(relation), a, b), _) => {
                    left = self
                        .bound(relation, a, b, false)
                        .or_else(|| self.bound(relation, b, a, true))
                        .into_iter()
                        .collect();
                }
                (Kind::Unary(Unary::Not, _), _) => negate(&mut left),
                (_, Some((connective, ..))) => {
                    if connective == Connective::Implies {
                        negate(&mut left);
                    }
                    let needs_both = matches!(connective, Connective::And | Connective::EagerAnd);
                    for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                        if let Some(is_below) = a.is_below(b, needs_both) {
                            let (low, high) = if is_below { (a, b) } else { (b, a) };
                            self.keep_below(low.mark, high.mark);
                        }
                    }
                    left.extend(right);
                    left.iter_mut().for_each(|bound| bound.joined[usize::from(needs_both)] = true);
                    left.drain(..left.len().saturating_sub(REACH));
                }
                _ => left.clear(),
            }
            stack.push(left);
        }
    }

    /// Reads a comparison as a bound on `side`, and keeps a macro within the range of a variable that it meets.
    fn bound(&mut self, relation: Relation, side: NodeId, other: NodeId, is_mirrored: bool) -> Option<Bound> {
        let (typed, mark) = (self.typed, self.mark(other)?);
        if let (Relation::Less | Relation::LessOrEqual, false) | (Relation::Greater | Relation::GreaterOrEqual, true) =
            (relation, is_mirrored)
            && let Some(lesser) = self.mark(side)
        {
            self.keep_below(lesser, mark);
        }
        if let (Mark::Macro(index), Some(Binding::Variable(variable))) = (mark, typed.binding_at(side))
            && let Some(range) = variable.0.range
        {
            let [low, high] =
                [range.low, range.high].map(|key| Mark::Value(milli(Number::of_key(key, variable.0.sort))));
            self.keep_below(low, Mark::Macro(index));
            self.keep_below(Mark::Macro(index), high);
        }
        let is_lower = match relation {
            Relation::Greater | Relation::GreaterOrEqual => Some(!is_mirrored),
            Relation::Less | Relation::LessOrEqual => Some(is_mirrored),
            // A part of `x` that equals a value says nothing of where `x` lies.
            Relation::Equal | Relation::NotEqual => typed.ast[side].kind.symbol().map(|_| None)?,
        };
        Some(Bound { subject: self.subject(side)?, is_lower, mark, joined: [false; 2] })
    }

    /// The last few names in an expression, from the right.
    fn symbols(&self, id: NodeId) -> impl Iterator<Item = Symbol> {
        self.typed.ast.tree(id).rev().take(REACH).filter_map(|id| self.typed.ast[id].kind.symbol())
    }

    /// The variable that an expression is about.
    fn subject(&self, id: NodeId) -> Option<Symbol> {
        self.symbols(id).find(|&symbol| matches!(self.typed.binding(symbol), Binding::Variable(_) | Binding::Let(_)))
    }

    /// A literal, or a macro that is at most a literal away.
    fn mark(&self, mut id: NodeId) -> Option<Mark> {
        if let Some((literal, negated)) = self.typed.signed_literal_at(id) {
            return Some(Mark::Value(if negated { -milli(literal.value()) } else { milli(literal.value()) }));
        }
        if let Kind::Binary(Binary::Arith(ArithOp::Add | ArithOp::Sub), a, b) = self.typed.ast[id].kind {
            id = self.typed.literal_at(b).map(|_| a)?;
        }
        self.indexes.get(&self.typed.ast[id].kind.symbol()?).copied().map(Mark::Macro)
    }

    /// A wish that would leave no room is dropped.
    fn keep_below(&mut self, low: Mark, high: Mark) {
        match (low, high) {
            (Mark::Macro(low), Mark::Macro(high)) if low != high => self.rooms[low].greater.push(high),
            (Mark::Value(low), Mark::Macro(high)) if low < self.rooms[high].ceiling => {
                self.rooms[high].floor = self.rooms[high].floor.max(low);
            }
            (Mark::Macro(low), Mark::Value(high)) if high > self.rooms[low].floor => {
                self.rooms[low].ceiling = self.rooms[low].ceiling.min(high);
            }
            _ => {}
        }
    }

    /// A fixed number of rounds also ends on a cycle.
    fn measure_chains(&mut self) {
        for low in (0..REACH).flat_map(|_| 0..self.indexes.len()) {
            for at in 0..self.rooms[low].greater.len() {
                let high = self.rooms[low].greater[at];
                self.rooms[high].below = self.rooms[high].below.max(self.rooms[low].below + 1).min(REACH);
                self.rooms[low].above = self.rooms[low].above.max(self.rooms[high].above + 1).min(REACH);
                if self.rooms[high].ceiling > self.rooms[low].floor {
                    self.rooms[low].ceiling = self.rooms[low].ceiling.min(self.rooms[high].ceiling);
                }
            }
        }
    }

    fn pick(&mut self, each: &Macro, index: usize, sort: Sort) -> Milli {
        if sort == Sort::Bool {
            let hint = truth_hint(self.typed.name(each.symbol));
            return if hint.unwrap_or_else(|| !self.company.meets(index, ONE)) { ONE } else { 0 };
        }
        let field = self.company.ties[index].field;
        let bits = sort.int_type().map_or(0, |int| int.bits - u8::from(int.signed));
        let single_bits = |lowest: u8| (lowest..bits).map(|bit| ONE << bit).collect();
        let fitting: Vec<Milli> = match (&each.partner, each.role) {
            (Type::Enum(listed), _) => listed.variants().map(|(_, value)| Milli::from(value) * ONE).collect(),
            (_, Role::Mask) => single_bits(0),
            (_, Role::Modulus) => single_bits(4),
            (_, Role::Count) => (1..Milli::from(bits).min(31)).map(|count| count * ONE).collect(),
            (_, Role::Residue) => match field {
                Some(Mark::Macro(_)) => [vec![0], single_bits(0)].concat(),
                Some(Mark::Value(mask)) => company::parts(mask).take(DETOURS).collect(),
                None => vec![0, ONE],
            },
            _ => Vec::new(),
        };
        let mut unused = fitting.iter().filter(|value| !self.used.contains(*value));
        let is_apart = |value: &&Milli| !self.company.clashes(index, each.role, **value);
        // A value that only other variables' macros have serves better than one that its own variable meets.
        let shared = || fitting.iter().find(is_apart).filter(|_| each.role == Role::Mask || field.is_some());
        if let Some(&value) =
            unused.clone().find(is_apart).or_else(shared).or_else(|| unused.find(|_| each.role != Role::Residue))
        {
            return value;
        }
        // A shared bit or count serves better than a value that is none.
        if matches!(each.role, Role::Mask | Role::Count) && !fitting.is_empty() {
            return fitting[index % fitting.len()];
        }
        let is_tolerance = has_word(self.typed.name(each.symbol), &["EPS", "EPSILON", "TOL", "TOLERANCE"]);
        let coarsest = match each.role {
            _ if is_tolerance && sort.is_float() => 10,
            Role::Plain => 100 * ONE,
            Role::Offset => 5 * ONE,
            _ => ONE,
        };
        let finest = if sort.is_float() { 1 } else { ONE };
        let Room { floor, ceiling, above, .. } = self.rooms[index];
        let steps = STEPS.into_iter().filter(|step| (finest..=coarsest).contains(step));
        // With two values to spare on each side, a boundary has neighbours that are not themselves at a limit.
        let tries = [2 * finest, finest].into_iter().flat_map(|margin| steps.clone().map(move |step| (margin, step)));
        for (margin, step) in tries {
            let highest = ceiling - margin - step * above as Milli;
            let lowest = if ceiling > 0 { floor.max(0) + margin } else { (floor + margin).max(highest - step) };
            let value = self.free_multiple(index, step, lowest);
            if value <= highest {
                return value;
            }
        }
        let greatest = milli(Number::of_key(sort.ordered_keys().high, sort));
        let last_resorts = [(floor.max(ceiling - 8 * finest), ceiling), (finest, greatest)];
        let fits =
            |(lowest, highest)| Some(self.free_multiple(index, finest, lowest)).filter(|&value| value <= highest);
        last_resorts.into_iter().find_map(fits).unwrap_or(ONE)
    }

    /// The first multiple that no macro has, and that the macro's partners are not compared with.
    fn free_multiple(&mut self, index: usize, step: Milli, lowest: Milli) -> Milli {
        let mut value = self.unused_multiple(step, lowest);
        for _ in 0..DETOURS {
            if !self.company.meets(index, value) {
                break;
            }
            value = self.unused_multiple(step, value + step);
        }
        value
    }

    fn unused_multiple(&mut self, step: Milli, lowest: Milli) -> Milli {
        let mut value = lowest + (-lowest).rem_euclid(step);
        let mut passed = Vec::new();
        while self.used.contains(&value) {
            passed.push(value);
            value = self.shortcuts.get(&(value, step)).copied().unwrap_or(value + step);
        }
        self.shortcuts.extend(passed.into_iter().map(|used| ((used, step), value)));
        value
    }
}
