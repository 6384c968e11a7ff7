//! The tests of a C function as users see them, and how one is made from a test of a single decision.
//!
//! A test is *exact* if the function does what it says whatever the values that are not modelled are. Any other is
//! *marked*: it lists the values that are needed at the decision, which no real call may be able to produce.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use super::call::{ConcreteCall, values_read};
use super::function::Function;
use super::input::{Input, Role};
use super::site::DecisionSite;
use super::steps::{self, NamedStep};
use crate::analysis::decision::Test;
use crate::explain::{Obstacle, Remedy};
use crate::ir::{Decision, Number, Shape, TermId, Value, VarId};
use crate::procedure;
use crate::procedure::prove::{Ending, Extent, FactOrigin, PathCondition, VariableSource};

/// One call of a C function.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only reports read all of it"))]
pub struct TestCall {
    pub(crate) function: Function,
    /// A marked test has none.
    pub(crate) run: Option<Arc<Run>>,
    /// A marked test's, for variables of the function's symbolic execution, in their order.
    values: Vec<(VarId, Number)>,
    /// Why it is marked, in sentences. It is empty for an exact test.
    widenings: Vec<String>,
    ending: Ending,
    result: Option<Number>,
    /// Where the last decision that it is for ends. A later call bears only on the ending and the result.
    pub(crate) horizon: Option<(usize, usize)>,
    /// Further calls, which repeat the already recorded vectors that this one makes independence pairs with. A driver
    /// has its own copy of a static function, and llvm-cov seeks pairs within one copy.
    pub(crate) other_halves: Vec<TestCall>,
}

/// A whole test that the interpreter has run.
#[derive(Debug)]
#[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only drivers read all of it"))]
pub(crate) struct Run {
    pub test: procedure::Test,
    /// Phrases such as "`x > 3` true at line 12". For a test that ends in a fault, they say what that is.
    pub shows: Vec<String>,
    steps: OnceLock<Vec<NamedStep>>,
}

impl TestCall {
    /// A test that was run to its end. It `shows` such things as "`x > 3` true at line 12".
    pub(crate) fn confirmed(function: &Function, test: procedure::Test, shows: Vec<String>) -> Self {
        Self::of_run(function, Run { test, shows, steps: OnceLock::new() }, Ending::Returns)
    }

    /// A test whose run ended in a fault, such as "`p` is null at line 7". Drivers leave it out.
    pub(crate) fn faulty(function: &Function, test: procedure::Test, ending: Ending, fault: String) -> Self {
        Self::of_run(function, Run { test, shows: vec![fault], steps: OnceLock::new() }, ending)
    }

    fn of_run(function: &Function, run: Run, ending: Ending) -> Self {
        Self {
            function: function.clone(),
            run: Some(Arc::new(run)),
            values: Vec::new(),
            widenings: Vec::new(),
            ending,
            result: None,
            horizon: None,
            other_halves: Vec::new(),
        }
    }

    /// The function that it calls, which may be an entry point that leads to its own.
    pub(crate) fn called(&self) -> &Function {
        let is_called = |it: &&Function| self.run.as_ref().is_some_and(|run| run.test.function == it.global_id());
        self.function.called_by_tests().find(is_called).unwrap_or(&self.function)
    }

    /// The entry point that it calls, if entry points were named and its own function can be reached only through one.
    /// Its inputs and its result are then that one's.
    pub fn through(&self) -> Option<&str> {
        Some(self.called()).filter(|it| it.global_id() != self.function.global_id()).map(Function::name)
    }

    /// The calls that it makes. A marked test has none.
    pub(crate) fn steps(&self) -> &[NamedStep] {
        self.run.as_ref().map_or(&[], |run| run.steps.get_or_init(|| steps::name(self.called(), &run.test)))
    }

    /// The values that it gives, and if it is marked, those that it needs at the decision. Any other input is free.
    /// Where it calls the function several times, to bring static locals to some state, these are for the last call.
    pub fn inputs(&self) -> impl Iterator<Item = (&Input, Value)> {
        let inputs = &self.function.all_decisions().inputs;
        let input =
            |(id, value): &(VarId, Number)| inputs[id.index()].as_ref().map(|it| (it, it.variable.0.value_of(*value)));
        let of_run = self.steps().last().into_iter().flat_map(|step| &step.inputs);
        self.values.iter().filter_map(input).chain(of_run.map(|(input, value)| (input, *value)))
    }

    /// Whether it rests on something that is not modelled, so that a real call may not do what it says, or none may.
    pub fn is_marked(&self) -> bool {
        !self.widenings.is_empty()
    }

    /// A sentence for each thing that it rests on and that is not modelled.
    pub fn widenings(&self) -> &[String] {
        &self.widenings
    }

    /// What becomes of the call afterwards.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// What the function returns, where that is known. A pointer only says whether it is null.
    pub fn result(&self) -> Option<Value> {
        let of_run = || self.steps().last()?.result;
        self.result.map(|result| self.function.result_value(result)).or_else(of_run)
    }
}

impl Function {
    /// Makes a call of the function from a test of one of its decisions, and checks it against the whole path.
    ///
    /// There is none if the test is not of that decision, or the decision not of this function.
    pub(crate) fn complete(&self, decision: &DecisionSite, test: &Test) -> Option<TestCall> {
        let is_same = |other: &Decision| Arc::ptr_eq(&decision.decision.0, &other.0);
        if !is_same(&test.decision) || !is_same(&self.decisions().get(decision.site)?.decision) {
            return None;
        }
        Some(match self.exact(decision, &Shape::short_circuiting(&decision.decision), test) {
            Some(call) => self.publish(&call, &[decision]),
            None => self.marked(decision, test),
        })
    }

    /// The exact test for a call that `serves` these decisions. It lists the parameters, and the other inputs that
    /// matter.
    pub(super) fn publish(&self, call: &ConcreteCall<'_>, serves: &[&DecisionSite]) -> TestCall {
        let mut matters = self.relevant_variables(call, serves);
        let all = &self.all_decisions().inputs;
        let inputs = || all.iter().enumerate().filter_map(|(at, input)| Some((at, input.as_ref()?)));
        // A pointer matters if something that is read through it does. It comes before that among the variables.
        for (at, input) in inputs().rev() {
            if let Some(pointer) = input.pointer.filter(|_| matters[at]) {
                matters.insert(pointer.index());
            }
        }
        let mut values = Vec::new();
        let mut exists = vec![true; all.len()];
        for (at, input) in inputs().filter(|(_, input)| !input.is_widened()) {
            let leads_to_object =
                |pointer: VarId| exists[pointer.index()] && call.values[pointer.index()] != Number::Int(0);
            exists[at] = input.pointer.is_none_or(leads_to_object);
            let is_parameter = matches!(input.role(), Role::Parameter(_)) && !input.is_indirect();
            if exists[at] && (matters[at] || is_parameter) {
                values.push((VarId::new(at), call.values[at]));
            }
        }
        let exit = call.exit.filter(|_| call.ending == Ending::Returns).map(|at| &self.execution().exits[at]);
        TestCall {
            function: self.clone(),
            run: None,
            values,
            widenings: Vec::new(),
            ending: call.ending,
            result: exit.and_then(|exit| call.replay.number(exit.value?)),
            horizon: serves.iter().map(|decision| decision.span.end()).max(),
            other_halves: Vec::new(),
        }
    }

    /// The variables that are fixed, or that bear on these decisions, on the call's ending or on its not crashing.
    fn relevant_variables(&self, call: &ConcreteCall<'_>, serves: &[&DecisionSite]) -> FixedBitSet {
        let execution = self.execution();
        let mut relevant = FixedBitSet::with_capacity(execution.variables.len());
        let mut add_variables = |mut roots: Vec<TermId>, is_wanted: &dyn Fn(&VariableSource) -> bool| {
            while !roots.is_empty() {
                let all = execution.terms.variables(roots).map(|id| (id, &execution.variables[id.index()]));
                let new = all.filter(|(id, variable)| is_wanted(&variable.source) && !relevant.put(id.index()));
                // What a loop has havocked gets its value from the terms of the first round.
                roots = new.filter_map(|(_, variable)| variable.first_round).collect();
            }
        };
        add_variables(self.terms_relied_on(call, serves), &|_| true);
        // A call whose result matters only to a crash is left to return what it will.
        add_variables(call.safety.grounds.clone(), &|source| !matches!(source, VariableSource::Call(_)));
        relevant.extend(call.fixed.iter().map(|(id, _)| id.index()));
        relevant
    }

    /// The conditions of these decisions, the call's result, and the facts on the paths to them.
    fn terms_relied_on(&self, call: &ConcreteCall<'_>, serves: &[&DecisionSite]) -> Vec<TermId> {
        let execution = self.execution();
        let mut terms: Vec<TermId> = Vec::new();
        let mut paths: Vec<PathCondition> = Vec::new();
        if let Some(exit) = call.exit.map(|at| &execution.exits[at]) {
            terms.extend(exit.value);
            paths.extend([exit.path, exit.definedness]);
        }
        for decision in serves {
            let site = execution.site(decision.site);
            terms.extend(site.conditions().map(|(term, _)| term));
            paths.extend(decision.path_conditions);
            paths.push(site.path_after);
        }
        let mut seen = FixedBitSet::with_capacity(execution.facts.len());
        while let Some(path) = paths.pop() {
            if let Some(id) = path.filter(|id| !seen.put(id.index())) {
                terms.push(execution.facts[id].term);
                paths.push(execution.facts[id].parent);
            }
        }
        terms
    }

    /// The marked test for a test of the decision that is not exact.
    pub(super) fn marked(&self, decision: &DecisionSite, test: &Test) -> TestCall {
        let values = values_read(decision, test);
        let mut blamed: Vec<VarId> = values.iter().map(|(id, _)| *id).collect();
        if let Extent::Partial { culprit: Some(id) } = decision.extent
            && !blamed.contains(&id)
        {
            blamed.push(id);
        }
        let mut widenings: Vec<String> = blamed.into_iter().filter_map(|id| self.why_widened(id)).collect();
        if self.execution().site(decision.site).path_after.is_some() {
            widenings.push("control may leave from within one of the decision's conditions".to_owned());
        }
        if widenings.is_empty() && decision.extent == Extent::Whole {
            widenings.extend(self.why_unsafe(&self.call_for(decision, test)));
        }
        if widenings.is_empty() {
            widenings.push("too much bears on the path to the decision for all of it to be followed".to_owned());
        }
        TestCall {
            function: self.clone(),
            run: None,
            values,
            widenings,
            ending: Ending::Unknown,
            result: None,
            horizon: None,
            other_halves: Vec::new(),
        }
    }

    /// A test of the decision alone, in place of the whole test that the obstacle has kept from being found.
    pub(super) fn marked_for(&self, decision: &DecisionSite, test: &Test, obstacle: &Obstacle) -> TestCall {
        let values = values_read(decision, test);
        let open = values.iter().filter_map(|(id, _)| self.why_widened(*id));
        let widenings = open.chain([obstacle.text.clone()]).collect();
        TestCall { values, widenings, ..self.marked(decision, test) }
    }

    /// Why no whole test meets a feasible obligation of the decision. `marked` is a marked test that it has instead.
    pub(super) fn obstacle(&self, decision: &DecisionSite, marked: Option<&TestCall>) -> Obstacle {
        let Some(why) = marked.and_then(|test| test.widenings().first()) else {
            let text = "no test was sought".to_owned();
            return Obstacle { text, line: self.span().start().0, remedy: Remedy::Tests };
        };
        let remedy = if self.undeclared().len() > 0 { Remedy::Definition } else { Remedy::Review };
        Obstacle { text: why.clone(), line: decision.span.start().0, remedy }
    }

    /// A sentence on why the variable may hold anything, if it is not an input that a test can set.
    fn why_widened(&self, id: VarId) -> Option<String> {
        let input = self.all_decisions().inputs[id.index()].as_ref()?;
        let Role::Widened(why) = input.role() else { return None };
        Some(format!("`{}` is open: {why}", input.name()))
    }

    /// A sentence on what may make the call crash.
    fn why_unsafe(&self, call: &ConcreteCall<'_>) -> Option<String> {
        let text = &self.0.unit.text;
        let (before, code, after) = match call.safety.violated?.origin {
            FactOrigin::NonNull(code) => ("the pointer ", code, "may be null"),
            FactOrigin::Defined(code) => ("", code, "may be undefined"),
            _ => return None,
        };
        Some(format!("{before}`{}` at line {} {after} in such a call", text.spelling(code), text.line(code.first)))
    }
}
