//! From a test of one decision to a call of its function.

use fixedbitset::FixedBitSet;

use super::function::{DecisionSite, Function};
use super::input::{Input, Role};
use super::replay::{Ending, Exposure, Replay};
use crate::analysis::decision::Test;
use crate::frontend::c::run::{Link, Source, Told};
use crate::ir::{Number, Shape, Sort, TermId, Value, VarId, Witness};

/// One call of a C function.
#[derive(Clone, Debug)]
pub struct TestCall {
    pub(crate) function: Function,
    /// By the number of the model's variable.
    values: Vec<(VarId, Number)>,
    widenings: Vec<String>,
    ending: Ending,
    result: Option<Number>,
    /// Where the last decision that it is for ends. A later call bears only on the ending and the result.
    pub(crate) horizon: Option<(usize, usize)>,
    /// Calls that repeat the executed vectors with which it makes pairs. A driver has its own copy of a static
    /// function, and llvm-cov seeks pairs within one copy.
    pub(crate) other_halves: Vec<TestCall>,
}

impl TestCall {
    /// The values that it gives, and if it is marked, those that it needs at the decision. Any other input is free.
    pub fn inputs(&self) -> impl Iterator<Item = (&Input, Value)> {
        let inputs = &self.function.parts().inputs;
        let input =
            |(id, value): &(VarId, Number)| inputs[id.index()].as_ref().map(|it| (it, it.variable.0.value_of(*value)));
        self.values.iter().filter_map(input)
    }

    /// Whether it rests on something that is not modelled, so that a real call may not do what it says, or none may.
    pub fn is_marked(&self) -> bool {
        !self.widenings.is_empty()
    }

    /// A sentence for each such thing.
    pub fn widenings(&self) -> &[String] {
        &self.widenings
    }

    /// What becomes of the call afterwards.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// What the function returns, where that is known. A pointer only says whether it is null.
    pub fn result(&self) -> Option<Value> {
        let is_boolean = self.function.0.definition.result.sort(self.function.0.unit.target) == Some(Sort::Bool);
        self.result.map(|result| match result {
            Number::Int(value) if is_boolean => Value::Bool(value != 0),
            Number::Int(value) => Value::Int(value),
            Number::Float(value) => Value::Float(value),
        })
    }
}

/// The inputs that tests of decisions have fixed, in the order of the model's variables.
pub(super) type Fixed = Vec<(VarId, Number)>;

/// A value for every variable, and what the function does with them.
pub(super) struct Call<'m> {
    pub inputs: Vec<Number>,
    pub ending: Ending,
    exit: Option<usize>,
    exposure: Exposure,
    pub replay: Replay<'m>,
}

impl Call<'_> {
    /// Whether it may do something undefined, and its ending does not say so.
    pub(super) fn is_risky(&self) -> bool {
        self.exposure.failure.is_some() && self.ending != Ending::Undefined
    }

    /// The worst that it may come to.
    fn worst_ending(&self) -> Ending {
        if self.is_risky() { Ending::Undefined } else { self.ending }
    }

    pub(super) fn witness(&self, function: &Function, decision: &DecisionSite, shape: &Shape) -> Option<Witness> {
        decision.links.iter().all(|link| self.replay.holds(*link)).then_some(())?;
        let inputs = || decision.variables.iter().map(|id| self.inputs[id.index()]).collect();
        self.replay.witness(&function.parts().model.sites[decision.site], shape, inputs)
    }
}

impl Function {
    /// Makes a call of the function from a test of one of its decisions, and checks it against the whole path.
    ///
    /// There is none if the test is not of that decision, or the decision not of this function.
    pub(crate) fn complete(&self, decision: &DecisionSite, test: &Test) -> Option<TestCall> {
        let is_same = |other: &crate::ir::Decision| std::sync::Arc::ptr_eq(&decision.decision.0, &other.0);
        if !is_same(&test.decision) || !is_same(&self.decisions().get(decision.site)?.decision) {
            return None;
        }
        Some(match self.exact(decision, &Shape::short_circuiting(&decision.decision), test) {
            Some((fixed, call)) => self.publish(&fixed, &call, &[decision]),
            None => self.marked(decision, test),
        })
    }

    /// The call, if it does what the test says whatever the open variables hold.
    pub(super) fn exact(&self, decision: &DecisionSite, shape: &Shape, test: &Test) -> Option<(Fixed, Call<'_>)> {
        if decision.loose.is_some() {
            return None;
        }
        let fixed = self.fixed_by(decision, test);
        let call = self.call(&fixed);
        let witness = call.witness(self, decision, shape).filter(|_| !call.is_risky())?;
        let is_gauged = shape.comparisons().is_empty() || !witness.quantity_values.is_empty();
        (is_gauged && witness.trace.shown().eq(test.trace.shown())).then_some((fixed, call))
    }

    fn fixed_by(&self, decision: &DecisionSite, test: &Test) -> Fixed {
        let variables = &self.parts().model.variables;
        let all = decision.variables.iter().zip(&test.inputs).zip(&test.read);
        let mut fixed: Fixed = all
            .filter(|((id, _), read)| **read && !variables[id.index()].is_open())
            .map(|((id, value), _)| (*id, *value))
            .collect();
        fixed.sort_unstable_by_key(|(id, _)| *id);
        fixed
    }

    /// Gives the free inputs values with which the function ends well, if zeros or ones will do.
    pub(super) fn call(&self, fixed: &Fixed) -> Call<'_> {
        let parts = self.parts();
        let with = |free: i128| {
            let idle = |(var, input): (&crate::frontend::c::run::Var, &Option<Input>)| match (var.sort, input) {
                (Sort::Pointer(_), _) => Number::Int(1),
                (Sort::F32 | Sort::F64, _) => Number::Float(free as f64),
                (_, Some(Input { variable, .. }))
                    if variable.0.range.is_some() || matches!(variable.ty(), crate::ir::Type::Enum(_)) =>
                {
                    let keys = variable.0.domain(self.0.unit.target.semantics);
                    Number::Int(if keys.contains(free) { free } else { keys.ranges()[0].high })
                }
                _ => Number::Int(free),
            };
            let mut inputs: Vec<Number> = parts.model.variables.iter().zip(&parts.inputs).map(idle).collect();
            fixed.iter().for_each(|(id, value)| inputs[id.index()] = *value);
            let replay = Replay::new(&parts.model, &mut inputs);
            let (ending, exit) = replay.ending();
            Call { inputs, ending, exit, exposure: replay.exposure(exit.is_some()), replay }
        };
        let zeros = with(0);
        if zeros.worst_ending() <= Ending::Unknown {
            return zeros;
        }
        let ones = with(1);
        if (ones.worst_ending(), ones.is_risky()) < (zeros.worst_ending(), zeros.is_risky()) { ones } else { zeros }
    }

    /// Lists the inputs that are fixed, the parameters, and all that bears on these decisions or on the ending.
    pub(super) fn publish(&self, fixed: &Fixed, call: &Call<'_>, served: &[&DecisionSite]) -> TestCall {
        let (parts, ending) = (self.parts(), call.ending);
        let (model, exit) = (&parts.model, call.exit.map(|at| &parts.model.exits[at]));
        let mut roots: Vec<TermId> = exit.and_then(|exit| exit.value).into_iter().collect();
        let mut links: Vec<Link> = exit.into_iter().flat_map(|exit| [exit.path, exit.hazards]).collect();
        for decision in served {
            roots.extend(model.sites[decision.site].conditions().map(|(term, _)| term));
            links.extend(decision.links.into_iter().chain([model.sites[decision.site].end]));
        }
        let mut seen = FixedBitSet::with_capacity(model.facts.len());
        while let Some(link) = links.pop() {
            if let Some(fact) = link.filter(|at| !seen.put(*at as usize)).map(|at| &model.facts[at as usize]) {
                roots.push(fact.term);
                links.push(fact.parent);
            }
        }
        let mut listed = FixedBitSet::with_capacity(model.variables.len());
        // A call whose result only a risk reads is left to return what it will.
        for (mut roots, lists_calls) in [(roots, true), (call.exposure.terms.clone(), false)] {
            let is_wanted = |id: &VarId| lists_calls || !matches!(model.variables[id.index()].source, Source::Call(_));
            while !roots.is_empty() {
                let new = model.terms.variables(roots).filter(|id| is_wanted(id) && !listed.put(id.index()));
                roots = new.filter_map(|id| model.variables[id.index()].first).collect();
            }
        }
        listed.extend(fixed.iter().map(|(id, _)| id.index()));
        // A pointer comes before what is read through it.
        let (mut values, mut exists) = (Vec::new(), vec![true; parts.inputs.len()]);
        let inputs = || parts.inputs.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)));
        for (at, input) in inputs().rev() {
            input.pointer.filter(|_| listed[at]).into_iter().for_each(|pointer| listed.insert(pointer));
        }
        for (at, input) in inputs().filter(|(_, input)| !input.is_widened()) {
            exists[at] = input.pointer.is_none_or(|pointer| exists[pointer] && call.inputs[pointer] != Number::Int(0));
            let is_parameter = matches!(input.role(), Role::Parameter(_)) && !input.is_indirect();
            if exists[at] && (listed[at] || is_parameter) {
                values.push((VarId::new(at), call.inputs[at]));
            }
        }
        let result = exit.filter(|_| ending == Ending::Returns).and_then(|exit| call.replay.number(exit.value?));
        let horizon = served.iter().map(|decision| decision.span.end()).max();
        TestCall {
            function: self.clone(),
            values,
            widenings: Vec::new(),
            ending,
            result,
            horizon,
            other_halves: Vec::new(),
        }
    }

    /// A sentence on what may make the call crash.
    fn risk_of(&self, call: &Call<'_>) -> Option<String> {
        let text = &self.0.unit.text;
        let (before, code, after) = match call.exposure.failure?.told {
            Told::NonNull(code) => ("the pointer ", code, "may be null"),
            Told::Defined(code) => ("", code, "may be undefined"),
            _ => return None,
        };
        Some(format!("{before}`{}` at line {} {after} in such a call", text.spelling(code), text.line(code.first)))
    }

    pub(super) fn marked(&self, decision: &DecisionSite, test: &Test) -> TestCall {
        let all = decision.variables.iter().zip(&test.inputs).zip(&test.read);
        let mut values: Fixed = all.filter(|(_, read)| **read).map(|((id, value), _)| (*id, *value)).collect();
        values.sort_unstable_by_key(|(id, _)| *id);
        let blamed = decision.loose.flatten().filter(|id| values.iter().all(|(each, _)| each != id));
        let sentence = |id: VarId| {
            let input = self.parts().inputs[id.index()].as_ref()?;
            let Role::Widened(why) = input.role() else { return None };
            Some(format!("`{}` is open: {why}", input.name()))
        };
        let mut widenings: Vec<String> = values.iter().map(|(id, _)| *id).chain(blamed).filter_map(sentence).collect();
        if self.parts().model.sites[decision.site].end.is_some() {
            widenings.push("control may leave from within one of the decision's conditions".to_owned());
        }
        if widenings.is_empty() && decision.loose.is_none() {
            widenings.extend(self.risk_of(&self.call(&self.fixed_by(decision, test))));
        }
        if widenings.is_empty() {
            widenings.push("too much bears on the path to the decision for all of it to be followed".to_owned());
        }
        TestCall {
            function: self.clone(),
            values,
            widenings,
            ending: Ending::Unknown,
            result: None,
            horizon: None,
            other_halves: Vec::new(),
        }
    }
}
