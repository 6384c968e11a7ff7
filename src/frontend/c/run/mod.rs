//! Runs a function on symbols, once, along all its paths.
//!
//! The promise: for every real run that reaches a decision with no undefined behaviour on the way, some values of the
//! variables make the facts on its path true and give its conditions their real values. What is not modelled is an
//! *open* variable, which may hold anything. If the path and the conditions have their values whatever the open
//! variables hold, a real run with those inputs does the same. The same goes if each loop is taken to be in its first
//! round, in which what it has opened still has its earlier value.

mod arithmetic;
mod calls;
mod decisions;
mod effects;
mod expressions;
mod flow;
mod memory;
mod observations;
mod places;
mod risks;
mod statements;
mod values;

use hashbrown::HashMap;

pub(crate) use self::decisions::{Leaf, Site};
use self::effects::Record;
use self::effects::Watch;
use self::flow::State;
pub(crate) use self::flow::{Fact, Link, Told};
use self::memory::{Memory, Slot};
pub(crate) use self::observations::{Observation, Seen, observe};
pub(crate) use self::places::{Place, Root, Step};
use self::risks::Presumption;
pub(crate) use self::risks::Risk;
use self::statements::{Breakable, Switch};
use self::values::Key;
pub(crate) use self::values::{Cause, Info, Source, Var};
use super::ast::{Body, Definition, ExprId, Unit};
use super::tokens::Name;
use super::types::{Layout, Ty};
use crate::ir::{Number, Sort, TermId, Terms, Typer, VarId};

/// A way out of the function.
#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub path: Link,
    pub hazards: Link,
    pub value: Option<TermId>,
    /// It is not a call that never returns.
    pub returns: bool,
}

/// What running a function has found.
#[derive(Debug)]
pub(crate) struct Model {
    pub terms: Terms,
    pub infos: Vec<Info>,
    pub variables: Vec<Var>,
    /// Each comes after its parent.
    pub facts: Vec<Fact>,
    pub sites: Vec<Site>,
    pub exits: Vec<Exit>,
    pub risks: Vec<Risk>,
    /// The paths on which a loop goes on to another round.
    pub back_edges: Vec<Link>,
    /// The `const` objects that are read both before and after a call or a write through a pointer.
    pub reread_constants: Vec<VarId>,
    /// For each site, if they were asked for.
    pub watches: Vec<Option<Watch>>,
}

/// How many values there have been of the kinds that compilers treat in ways of their own.
#[derive(Clone, Copy, Default)]
struct Met {
    booleans: usize,
    /// And values of unknown types.
    floats: usize,
    /// Bit-fields that are promoted to `int`, although their declared type is not.
    narrowed: usize,
}

struct Run<'u> {
    unit: &'u Unit,
    body: &'u Body,
    result: Ty,
    typer: Typer,
    infos: Vec<Info>,
    variables: Vec<Var>,
    keyed: HashMap<Key, TermId>,
    /// Where the pointers lead that were made by `&`, and how many elements are known to lie there.
    addresses: HashMap<TermId, (Place, Ty, u64)>,
    /// For the pointers that arrays have decayed to, the length and the layout of an element.
    lengths: HashMap<TermId, (u64, Option<Layout>)>,
    facts: Vec<Fact>,
    slots: Vec<Slot>,
    memories: Vec<Memory>,
    state: State,
    sites: Vec<Site>,
    exits: Vec<Exit>,
    risks: Vec<Risk>,
    back_edges: Vec<Link>,
    presumptions: HashMap<TermId, Presumption>,
    /// What has been presumed of a place in a state of the memory.
    undisturbed: HashMap<(Place, u32), Option<TermId>>,
    /// How many calls and writes through pointers there have been.
    disturbances: usize,
    /// For each `const` object, how many of those there had been when it was first read.
    constant_reads: HashMap<VarId, usize>,
    reread_constants: Vec<VarId>,
    /// They are kept only when a compiler is to check them.
    observations: Option<Vec<Observation>>,
    breakables: Vec<Breakable>,
    switches: Vec<Switch>,
    /// The states that wait at labels further on.
    arrivals: HashMap<Name, State>,
    /// Grows whenever control may leave a statement other than at its end, or enter it other than at its start.
    departures: usize,
    /// Grows with each use of something that is not a constant.
    reads: usize,
    met: Met,
    /// Above zero inside an operand beside which a call may run before or after.
    unordered: usize,
    /// Above zero inside an operand of a sum or a difference.
    sums: usize,
    /// Above zero inside a loop.
    repeats: usize,
    /// Each hazard that was left out because a fact on the path implies it, with that fact.
    implied: Vec<(Link, TermId)>,
    /// The decision whose outcome is negated in this run.
    negated: Option<ExprId>,
    record: Record,
    /// Whether what a loop opens gets its value for the first round. Two runs cannot be compared that way.
    knows_first: bool,
    /// The function accesses an atomic object, so any part of it may let shared memory change.
    has_atomics: bool,
}

impl<'u> Run<'u> {
    fn new(unit: &'u Unit, body: &'u Body, result: Ty) -> Self {
        Self {
            unit,
            body,
            result,
            typer: Typer::new(unit.target.semantics),
            infos: Vec::new(),
            variables: Vec::new(),
            keyed: HashMap::new(),
            addresses: HashMap::new(),
            lengths: HashMap::new(),
            met: Met::default(),
            facts: Vec::new(),
            slots: vec![Slot::Unset],
            memories: vec![Memory::Entry],
            state: State::new(body.locals.len()),
            sites: Vec::new(),
            exits: Vec::new(),
            risks: Vec::new(),
            back_edges: Vec::new(),
            presumptions: HashMap::new(),
            undisturbed: HashMap::new(),
            disturbances: 0,
            constant_reads: HashMap::new(),
            reread_constants: Vec::new(),
            observations: None,
            sums: 0,
            breakables: Vec::new(),
            switches: Vec::new(),
            arrivals: HashMap::new(),
            departures: 0,
            reads: 0,
            unordered: 0,
            repeats: 0,
            implied: Vec::new(),
            negated: None,
            knows_first: false,
            has_atomics: false,
            record: Record::default(),
        }
    }
}

pub(crate) fn run(unit: &Unit, definition: &Definition, is_watched: bool) -> Model {
    let once = |has_atomics| {
        let new = Run::new(unit, &definition.body, definition.result.clone());
        let mut run = Run { knows_first: !is_watched, has_atomics, ..new };
        run.through();
        run
    };
    let mut run = once(false);
    // Only a run finds the types, and a loop must know of an atomic access before it gets there.
    if run.has_atomics {
        run = once(true);
    }
    run.sites.sort_by_key(|site| (site.range.first, std::cmp::Reverse(site.range.last)));
    let (risks, back_edges) = (std::mem::take(&mut run.risks), std::mem::take(&mut run.back_edges));
    let watches = if is_watched { run.watches() } else { Vec::new() };
    run.update_infos();
    let Run { mut typer, infos, variables, facts, sites, exits, reread_constants, .. } = run;
    Model { terms: typer.finish(), infos, variables, facts, sites, exits, risks, back_edges, reread_constants, watches }
}

impl Run<'_> {
    fn through(&mut self) {
        self.state = State::new(self.body.locals.len());
        self.arrivals.clear();
        self.constant_reads.clear();
        self.enter();
        self.body.top.iter().for_each(|statement| self.statement(*statement));
        self.leave(None, true, self.body.end);
    }
}

/// Whether the expression holds a decision and reads something that is not constant.
pub(crate) fn decides(unit: &Unit, body: &Body, id: ExprId) -> bool {
    let mut run = Run::new(unit, body, Ty::UNKNOWN);
    run.value(id);
    run.reads > 0 && !run.sites.is_empty()
}

/// The value of a constant expression, converted to `sort` if that is given.
pub(crate) fn constant(unit: &Unit, body: &Body, id: ExprId, sort: Option<Sort>) -> Option<Number> {
    let mut run = Run::new(unit, body, Ty::UNKNOWN);
    let mut value = run.value(id);
    if let Some(sort) = sort {
        let ty = if let Sort::Pointer(_) = sort {
            Ty::UNKNOWN.pointer_to()
        } else {
            super::types::Kind::Number(sort).into()
        };
        value = run.convert(value, &ty, body.node(id).range);
    }
    run.constant(value.term?).filter(|_| run.reads == 0)
}
