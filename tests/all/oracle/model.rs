//! Small random decisions, and what they mean, worked out with none of the crate's code.

use std::collections::BTreeSet;
use std::fmt;

use mcdc::{Criterion, Goal};
use proptest::prelude::*;

pub const DECLARATIONS: &str = "
    enum Mode { Off, Run = 2, Fault }
    var a, b, c: bool
    var x, y: i8 in -2..=2
    var m: Mode
";

/// In the order of `NAMES`.
pub type Inputs = [i64; 6];
pub const NAMES: [&str; 6] = ["a", "b", "c", "x", "y", "m"];
pub const DOMAINS: [&[i64]; 6] = [&[0, 1], &[0, 1], &[0, 1], &[-2, -1, 0, 1, 2], &[-2, -1, 0, 1, 2], &[0, 2, 3]];

#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Variable(usize),
    Literal(i64),
    Binary(&'static str, Box<Number>, Box<Number>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    Flag(usize),
    Compare(&'static str, Number, Number),
}

#[derive(Clone, Debug)]
pub enum Tree<L> {
    Constant(bool),
    Leaf(L),
    Not(Box<Tree<L>>),
    Binary(&'static str, Box<Tree<L>>, Box<Tree<L>>),
    Select(Box<[Tree<L>; 3]>),
}

impl Number {
    fn value(&self, inputs: &Inputs) -> Option<i64> {
        match self {
            Self::Variable(at) => Some(inputs[*at]),
            Self::Literal(value) => Some(*value),
            Self::Binary(op, left, right) => {
                let (left, right) = (left.value(inputs)?, right.value(inputs)?);
                match *op {
                    "+" => Some(left + right),
                    "*" => Some(left * right),
                    "&" => Some(left & right),
                    _ => left.checked_div(right),
                }
            }
        }
    }
}

impl Leaf {
    pub fn difference(&self, inputs: &Inputs) -> Option<i64> {
        match self {
            Self::Flag(at) => Some(inputs[*at]),
            Self::Compare(_, left, right) => Some(left.value(inputs)? - right.value(inputs)?),
        }
    }

    pub fn value(&self, inputs: &Inputs) -> Option<bool> {
        let difference = self.difference(inputs)?;
        Some(match self {
            Self::Compare("<", ..) => difference < 0,
            Self::Compare(">=", ..) => difference >= 0,
            Self::Compare(">", ..) => difference > 0,
            Self::Compare("==", ..) => difference == 0,
            _ => difference != 0,
        })
    }
}

fn connect(op: &str, left: bool, right: bool) -> bool {
    match op {
        "&&" | "&" => left && right,
        "||" | "|" => left || right,
        "=>" => !left || right,
        "^" => left != right,
        _ => left == right,
    }
}

impl Tree<Leaf> {
    pub fn has_leaf(&self) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::Leaf(_) => true,
            Self::Not(inner) => inner.has_leaf(),
            Self::Binary(_, left, right) => left.has_leaf() || right.has_leaf(),
            Self::Select(parts) => parts.iter().any(Self::has_leaf),
        }
    }
}

impl Tree<usize> {
    fn value(&self, values: &[bool]) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Leaf(id) => values[*id],
            Self::Not(inner) => !inner.value(values),
            Self::Binary(op, left, right) => connect(op, left.value(values), right.value(values)),
            Self::Select(parts) => parts[if parts[0].value(values) { 1 } else { 2 }].value(values),
        }
    }

    /// Marks the conditions that are evaluated when operators skip, each with whether it decides.
    fn descend(&self, values: &[bool], decides: bool, marks: &mut [Option<bool>]) {
        match self {
            Self::Constant(_) => {}
            Self::Leaf(id) => marks[*id] = Some(decides),
            Self::Not(inner) => inner.descend(values, decides, marks),
            Self::Binary(op, left, right) => {
                let (l, r) = (left.value(values), right.value(values));
                let (left_passes, right_passes) = match *op {
                    "&&" => (!l || r, l.then_some(true)),
                    "||" => (l || !r, (!l).then_some(true)),
                    "=>" => (!l || !r, l.then_some(true)),
                    "&" => (r, Some(l)),
                    "|" => (!r, Some(!l)),
                    _ => (true, Some(true)),
                };
                left.descend(values, decides && left_passes, marks);
                right_passes.into_iter().for_each(|passes| right.descend(values, decides && passes, marks));
            }
            Self::Select(parts) => {
                parts[0].descend(values, decides, marks);
                parts[if parts[0].value(values) { 1 } else { 2 }].descend(values, decides, marks);
            }
        }
    }
}

/// What one test shows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub vector: Vec<Option<bool>>,
    pub outcome: bool,
    decides: Vec<bool>,
    flips: Vec<bool>,
    /// Left less right, cut off at two.
    differences: Vec<Option<i64>>,
}

pub type Literal = (usize, bool);

/// The last part is a term of the DNF, with the value of a condition outside it.
pub type Key = (Criterion, Option<usize>, Goal, Option<(usize, Option<Literal>)>);

pub struct Model {
    tree: Tree<usize>,
    pub conditions: Vec<Leaf>,
    needs_pair: BTreeSet<usize>,
    skips: bool,
    assumption: Option<Leaf>,
    /// Every different run of a valid test.
    pub runs: Vec<Run>,
    coupled: Vec<Vec<bool>>,
    /// A decision can have several DNFs, so this is the crate's choice, which a test of its own checks.
    pub terms: Vec<Vec<Literal>>,
}

impl Model {
    pub fn new(tree: &Tree<Leaf>, assumption: Option<Leaf>, strict: bool, distinct: bool) -> Self {
        let mut model = Self {
            tree: Tree::Constant(true),
            conditions: Vec::new(),
            needs_pair: BTreeSet::new(),
            skips: !strict && !distinct,
            assumption,
            runs: Vec::new(),
            coupled: Vec::new(),
            terms: Vec::new(),
        };
        model.tree = model.number(tree, distinct, false);
        let runs: BTreeSet<Run> = all_inputs().filter_map(|inputs| model.run(&inputs)).collect();
        model.runs = runs.into_iter().collect();
        let allowed = all_inputs().filter(|inputs| model.allows(inputs));
        let defined: BTreeSet<Vec<bool>> =
            allowed.filter_map(|inputs| model.conditions.iter().map(|leaf| leaf.value(&inputs)).collect()).collect();
        let ids = || 0..model.conditions.len();
        let coupled = |i: usize, j: usize| defined.iter().map(|it| it[i] == it[j]).collect::<BTreeSet<_>>().len() < 2;
        model.coupled = ids().map(|i| ids().map(|j| coupled(i, j)).collect()).collect();
        model
    }

    fn number(&mut self, tree: &Tree<Leaf>, distinct: bool, two_sided: bool) -> Tree<usize> {
        let mut number = |tree, here: bool| self.number(tree, distinct, two_sided || here);
        match tree {
            Tree::Constant(value) => Tree::Constant(*value),
            Tree::Not(inner) => Tree::Not(number(inner, false).into()),
            Tree::Binary(op, left, right) => {
                let here = matches!(*op, "^" | "<=>");
                Tree::Binary(op, number(left, here).into(), number(right, here).into())
            }
            Tree::Select(parts) => Tree::Select([0, 1, 2].map(|at| number(&parts[at], at == 0)).into()),
            Tree::Leaf(leaf) => {
                let earlier = self.conditions.iter().position(|each| distinct && each == leaf);
                let id = earlier.unwrap_or(self.conditions.len());
                self.conditions.extend(earlier.is_none().then(|| leaf.clone()));
                self.needs_pair.extend((two_sided || earlier.is_some()).then_some(id));
                Tree::Leaf(id)
            }
        }
    }

    pub fn outcome(&self, values: &[bool]) -> bool {
        self.tree.value(values)
    }

    pub fn allows(&self, inputs: &Inputs) -> bool {
        self.assumption.as_ref().is_none_or(|assumption| assumption.value(inputs) == Some(true))
    }

    pub fn run(&self, inputs: &Inputs) -> Option<Run> {
        let values: Vec<_> = self.conditions.iter().map(|leaf| leaf.value(inputs)).collect();
        let differences = self.conditions.iter().map(|leaf| Some(leaf.difference(inputs)?.clamp(-2, 2))).collect();
        self.run_on(&values, differences).filter(|_| self.allows(inputs))
    }

    /// The run in which the conditions have these values, unless it evaluates one that has none.
    pub fn run_on(&self, open: &[Option<bool>], differences: Vec<Option<i64>>) -> Option<Run> {
        let ids = || 0..open.len();
        let fills = (0..1 << open.len()).filter(|bits| ids().all(|id| open[id].is_none() || bits >> id & 1 == 0));
        let fills: Vec<Vec<bool>> =
            fills.map(|bits| ids().map(|id| open[id].unwrap_or(bits >> id & 1 == 1)).collect()).collect();
        let flips_in = |values: &Vec<bool>, id: usize| {
            let changed: Vec<bool> = ids().map(|each| values[each] != (each == id)).collect();
            self.tree.value(&changed) != self.tree.value(values)
        };
        let flips: Vec<bool> = ids().map(|id| fills.iter().any(|values| flips_in(values, id))).collect();
        let mut marks: Vec<_> = flips.iter().map(|flips| (!self.skips).then_some(*flips)).collect();
        if self.skips {
            self.tree.descend(&fills[0], true, &mut marks);
        }
        ids().all(|id| marks[id].is_none() || open[id].is_some()).then(|| Run {
            vector: ids().map(|id| marks[id].and(open[id])).collect(),
            outcome: self.tree.value(&fills[0]),
            decides: marks.iter().map(|mark| *mark == Some(true)).collect(),
            flips,
            differences,
        })
    }

    pub fn obligations(&self, criterion: Criterion) -> Vec<Key> {
        if criterion == Criterion::Decision {
            return vec![(criterion, None, Goal::True, None), (criterion, None, Goal::False, None)];
        }
        if matches!(criterion, Criterion::Mumcut | Criterion::MinimalMumcut) {
            return self.obligations_on_terms(criterion);
        }
        let goals = |id: usize| match criterion {
            Criterion::Masking if self.needs_pair.contains(&id) => vec![Goal::True, Goal::False, Goal::Pair],
            Criterion::Masking | Criterion::Condition | Criterion::Gacc => vec![Goal::True, Goal::False],
            Criterion::UniqueCause | Criterion::UniqueCauseMasking | Criterion::Cacc | Criterion::Racc => {
                vec![Goal::Pair]
            }
            _ if matches!(self.conditions[id], Leaf::Flag(_)) => vec![],
            Criterion::Ror => vec![Goal::Less, Goal::Equal, Goal::Greater],
            _ => vec![Goal::Below, Goal::At, Goal::Above],
        };
        let ids = 0..self.conditions.len();
        ids.flat_map(|id| goals(id).into_iter().map(move |goal| (criterion, Some(id), goal, None))).collect()
    }

    /// Whether these runs, one or two, meet the obligation.
    pub fn meets(&self, key: Key, runs: &[&Run]) -> bool {
        let (criterion, condition, goal, None) = key else { return self.meets_on_term(key, runs) };
        let Some(id) = condition else { return runs[0].outcome == (goal == Goal::True) };
        let (run, difference) = (runs[0], runs[0].differences[id].unwrap_or_default());
        let stands = match (goal, runs) {
            (Goal::Pair, [high, low]) => return self.is_pair(criterion, id, high, low),
            (Goal::True | Goal::False, _) => run.vector[id] == Some(goal == Goal::True),
            (Goal::Less, _) => difference < 0,
            (Goal::Greater, _) => difference > 0,
            (Goal::Below, _) => difference == -1,
            (Goal::Above, _) => difference == 1,
            _ => difference == 0,
        };
        let role = match criterion {
            Criterion::Masking => run.decides[id],
            Criterion::Ror | Criterion::MaskingBoundary | Criterion::Gacc => run.flips[id],
            _ => true,
        };
        stands && role && run.vector[id].is_some()
    }

    fn is_pair(&self, criterion: Criterion, id: usize, high: &Run, low: &Run) -> bool {
        let may_differ = |other: usize| match criterion {
            Criterion::UniqueCause | Criterion::Racc => other == id,
            Criterion::UniqueCauseMasking => self.coupled[id][other],
            _ => true,
        };
        let differs = |other: usize| matches!((high.vector[other], low.vector[other]), (Some(a), Some(b)) if a != b);
        (high.vector[id], low.vector[id]) == (Some(true), Some(false))
            && high.outcome != low.outcome
            && (criterion == Criterion::UniqueCause || (high.decides[id] && low.decides[id]))
            && (0..high.vector.len()).all(|other| may_differ(other) || !differs(other))
    }

    /// Each way in which the runs meet the obligation, as their positions.
    pub fn ways<'r>(&'r self, key: Key, runs: &'r [Run]) -> impl Iterator<Item = [usize; 2]> {
        let arity = if key.2 == Goal::Pair { 2 } else { 1 };
        let seconds = move |first: usize| if arity == 2 { 0..runs.len() } else { first..first + 1 };
        let all = (0..runs.len()).flat_map(move |first| seconds(first).map(move |second| [first, second]));
        all.filter(move |way| self.meets(key, &way.map(|at| &runs[at])[..arity]))
    }
}

pub fn all_inputs() -> impl Iterator<Item = Inputs> {
    (0..DOMAINS.iter().map(|domain| domain.len()).product()).map(|mut rest: usize| {
        DOMAINS.map(|domain| {
            let value = domain[rest % domain.len()];
            rest /= domain.len();
            value
        })
    })
}

pub fn leaves() -> impl Strategy<Value = Leaf> {
    let variable = || (3..6_usize).prop_map(Number::Variable);
    let plain = || prop_oneof![variable(), (0..4_i64).prop_map(Number::Literal)];
    let number = prop_oneof![
        3 => variable(),
        2 => (prop::sample::select(&["+", "*", "&", "/"][..]), plain(), variable())
            .prop_map(|(op, left, right)| Number::Binary(op, left.into(), right.into())),
    ];
    let relation = prop::sample::select(&["<", ">=", ">", "==", "!="][..]);
    let comparison = (relation, number, plain()).prop_map(|(op, left, right)| Leaf::Compare(op, left, right));
    prop_oneof![(0..3_usize).prop_map(Leaf::Flag), comparison]
}

/// Trees with this many leaves.
pub fn trees(size: usize) -> BoxedStrategy<Tree<Leaf>> {
    let operators = &["&&", "&&", "&&", "&&", "||", "||", "||", "||", "=>", "&", "|", "^", "<=>"][..];
    let binary = (1..size.max(2)).prop_flat_map(move |left| {
        (prop::sample::select(operators), trees(left), trees(size - left))
            .prop_map(|(op, left, right)| Tree::Binary(op, left.into(), right.into()))
    });
    let select = (0..3_usize).prop_flat_map(move |large| {
        [0, 1, 2].map(|at| trees(if at == large { size - 2 } else { 1 })).prop_map(|parts| Tree::Select(parts.into()))
    });
    let positive = match size {
        1 => prop_oneof![30 => leaves().prop_map(Tree::Leaf), 1 => any::<bool>().prop_map(Tree::Constant)].boxed(),
        2 => binary.boxed(),
        _ => prop_oneof![8 => binary, 1 => select].boxed(),
    };
    (positive, prop::bool::weighted(0.2))
        .prop_map(|(tree, not)| if not { Tree::Not(tree.into()) } else { tree })
        .boxed()
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(at) => write!(f, "{}", NAMES[*at]),
            Self::Literal(value) => write!(f, "{value}"),
            Self::Binary(op, left, right) => write!(f, "({left} {op} {right})"),
        }
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(at) => write!(f, "{}", NAMES[*at]),
            Self::Compare(op, left, right) => write!(f, "({left} {op} {right})"),
        }
    }
}

impl fmt::Display for Tree<Leaf> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Leaf(leaf) => write!(f, "{leaf}"),
            Self::Not(inner) => write!(f, "!{inner}"),
            Self::Binary(op, left, right) => write!(f, "({left} {op} {right})"),
            Self::Select(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
        }
    }
}
