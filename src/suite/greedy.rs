//! Settles the verdict of each open requirement, or *target*, and builds a first suite on the way.
//!
//! Pairs come first, each reusing a test where it can. Each new test must meet one target, and takes all the other open
//! ones as soft constraints, which is called dynamic compaction in circuit testing. A target is met only once a
//! replayed test shows it, and is refuted only by a search for that very target.

use smallvec::SmallVec;

use super::construction;
use super::problem::{Feasibility, Problem};
use crate::ir::{Number, Pair, Requirement, Witness};
use crate::solver::{Gate, RequirementSolver, SearchResult, Shortfall};
use crate::support::rng::Rng;

/// At most this many of the user's own tests are tried as one half, or *anchor*, of a missing pair.
const ANCHORS_TRIED: usize = 64;

/// Settles every target, and returns tests that meet the feasible ones. With `rng`, the order and the free choices are
/// random.
pub(super) fn cover(problem: &mut Problem<'_, '_>, mut rng: Option<&mut Rng>) -> Vec<Witness> {
    let mut order: SmallVec<[usize; 16]> = (0..problem.targets.len()).collect();
    if let Some(rng) = &mut rng {
        order.sort_by_cached_key(|_| rng.next_u32());
    }
    let tests = Vec::with_capacity(order.len().min(8));
    let soft = Vec::with_capacity(order.len());
    let mut greedy = Greedy { problem, order: &order, rng, tests, soft, solver: RequirementSolver::default() };
    if greedy.problem.targets.iter().any(|target| matches!(target.requirement, Requirement::Pair(_))) {
        greedy.construct();
        greedy.cover_pairs();
    }
    for &position in &order {
        let target = &greedy.problem.targets[position];
        if target.verdict.is_none() {
            let found = greedy.add_test(&[target.gate]);
            greedy.settle(position, found);
        }
    }
    greedy.tests
}

struct Greedy<'g, 'p, 'd> {
    problem: &'g mut Problem<'p, 'd>,
    /// The targets' positions, in the order in which they are served.
    order: &'g [usize],
    rng: Option<&'g mut Rng>,
    tests: Vec<Witness>,
    /// A buffer for the soft constraints of one search.
    soft: Vec<Gate>,
    solver: RequirementSolver,
}

impl<'p> Greedy<'_, 'p, '_> {
    /// The target's pair, if it is one and has no verdict yet.
    fn open_pair(&self, position: usize) -> Option<&'p Pair> {
        let target = &self.problem.targets[position];
        if let (Requirement::Pair(pair), None) = (target.requirement, target.verdict) { Some(pair) } else { None }
    }

    /// Starts unique-cause MC/DC from the classic n + 1 condition vectors, as far as inputs attain them.
    fn construct(&mut self) {
        let shape = self.problem.engine.shape;
        let asks_unique_cause =
            (0..self.problem.targets.len()).filter_map(|at| self.open_pair(at)).any(Pair::keeps_all_equal);
        let has_merged = shape.conditions.iter().any(|condition| condition.merged);
        if asks_unique_cause && !has_merged && self.problem.given.is_empty() && self.rng.is_none() {
            let budget = self.problem.engine.budget;
            for vector in construction::vectors(shape).take_while(|_| budget.check_quick().is_ok()) {
                // The vectors are only hints, so one that no input attains is skipped.
                let _ = self.add_test(&self.problem.engine.same_vector(&vector));
            }
        }
    }

    /// Completes pairs from the tests at hand for as long as that adds tests, and only then seeks a whole new pair.
    fn cover_pairs(&mut self) {
        // Each open pair, with how many of the tests at hand have been tried as one half of it.
        let mut open: Vec<(usize, usize)> =
            self.order.iter().filter(|at| self.open_pair(**at).is_some()).map(|at| (*at, 0)).collect();
        loop {
            if let Err(shortfall) = self.problem.engine.budget.check_quick() {
                return open.into_iter().for_each(|(position, _)| self.settle(position, Err(shortfall)));
            }
            let before = self.tests.len();
            for (position, tried) in &mut open {
                self.complete_pair(*position, tried);
            }
            open.retain(|(position, _)| self.open_pair(*position).is_some());
            let Some(&(position, _)) = open.first() else { return };
            if let Some(pair) = self.open_pair(position).filter(|_| self.tests.len() == before) {
                let found = self.add_pair(position, pair);
                self.settle(position, found);
            }
        }
    }

    /// Adds one test that makes a pair with a test at hand, of which `tried` have been tried before.
    fn complete_pair(&mut self, position: usize, tried: &mut usize) {
        while let Some(pair) = self.open_pair(position) {
            let anchors = &self.problem.targets[position].anchors;
            let anchors = &anchors[..anchors.len().min(ANCHORS_TRIED)];
            let given = anchors.get(*tried).map(|at| &self.problem.given[*at]);
            let Some(Witness { trace, .. }) = given.or_else(|| self.tests.get(*tried - anchors.len())) else { return };
            *tried += 1;
            if let Some(side) = pair.side(trace) {
                if self.problem.engine.budget.check_quick().is_err() {
                    return;
                }
                let partners = self.problem.engine.partners(pair, side, trace);
                // A failure here says nothing about pairs of other tests.
                let _ = self.add_test(&partners);
            }
        }
    }

    /// Adds both tests of a pair, or proves that there is none. It tries one half and then a partner for it, before it
    /// asks the SAT solver for both at once.
    fn add_pair(&mut self, position: usize, pair: &Pair) -> SearchResult<()> {
        let [high, low] = [true, false].map(|side| self.problem.engine.gate(&pair.half(side)));
        if self.problem.engine.find(&[low], &[]) == Ok(None) {
            return Ok(None);
        }
        match self.find(&[high]) {
            Ok(None) => return Ok(None),
            Ok(Some(inputs)) => {
                let first = self.problem.replay(inputs)?;
                let partners = self.problem.engine.partners(pair, true, &first.trace);
                if self.problem.engine.find(&partners, &[]).is_ok_and(|partner| partner.is_some()) {
                    self.keep(first);
                    return self.add_test(&partners);
                }
            }
            Err(_) => {}
        }
        let requirement = self.problem.targets[position].requirement;
        let Some(both) = self.solver.meet(self.problem.engine, requirement)? else { return Ok(None) };
        for inputs in both {
            let test = self.problem.replay(inputs)?;
            self.keep(test);
        }
        Ok(Some(()))
    }

    /// Adds a test in which the gates are true, if there is one.
    fn add_test(&mut self, required: &[Gate]) -> SearchResult<()> {
        let Some(inputs) = self.find(required)? else { return Ok(None) };
        let test = self.problem.replay(inputs)?;
        self.keep(test);
        Ok(Some(()))
    }

    /// Inputs that make the gates true, and meet as many open targets as fit.
    fn find(&mut self, required: &[Gate]) -> SearchResult<Vec<Number>> {
        // Listing the soft constraints takes a pass over all targets.
        self.problem.engine.budget.check_quick()?;
        let targets = self.order.iter().map(|position| &self.problem.targets[*position]);
        let open = targets.filter(|target| target.verdict.is_none() && target.gate != Gate::FALSE);
        let soft = &mut self.soft;
        soft.clear();
        open.for_each(|target| soft.push(target.gate));
        if let Some(rng) = &mut self.rng {
            let conditions = self.problem.engine.flow.conditions().iter();
            soft.extend(conditions.map(|condition| condition.value.is(rng.next_u32() & 1 == 1)));
        }
        self.problem.engine.find(required, soft)
    }

    /// Adds a test, and credits it with every target that it meets.
    fn keep(&mut self, test: Witness) {
        let given = self.problem.given;
        for target in self.problem.targets.iter_mut().filter(|target| target.verdict != Some(Feasibility::Met)) {
            let meets = || match target.requirement {
                Requirement::Single(single) => single.is_met_by(&test),
                Requirement::Pair(pair) => {
                    let mut others = self.tests.iter().chain(target.anchors.iter().map(|at| &given[*at]));
                    pair.side(&test.trace).is_some() && others.any(|other| pair.is_met_by(&other.trace, &test.trace))
                }
            };
            if meets() {
                debug_assert_ne!(target.verdict, Some(Feasibility::Refuted));
                (target.verdict, target.met_at) = (Some(Feasibility::Met), Some(self.tests.len()));
            }
        }
        self.tests.push(test);
    }

    /// Records what a search for this very target gave, unless a test has been credited with it.
    fn settle(&mut self, position: usize, found: SearchResult<()>) {
        let verdict = &mut self.problem.targets[position].verdict;
        debug_assert!(verdict.is_some() || found != Ok(Some(())), "the replay does not show what was sought");
        verdict.get_or_insert(match found {
            Ok(None) => Feasibility::Refuted,
            Ok(Some(())) => Feasibility::Unknown(Shortfall::Replay),
            Err(shortfall) => Feasibility::Unknown(shortfall),
        });
    }
}
