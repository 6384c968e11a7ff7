//! Runs given tests on a program, and says in words why a step is not valid.

use crate::ir::program::{InvalidStep, Machine, Program, Sequence, Simulator};
use crate::ir::{Number, Sort, Type, Value, VarId, Variable};
use crate::support::error::{Error, ErrorKind};

/// The value of every variable at every step of one test.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) program: Program,
    pub(crate) test: Sequence,
    /// By step, then by `VarId`.
    pub(crate) values: Vec<Vec<Number>>,
}

impl Run {
    /// The test that was run.
    pub fn test(&self) -> &Sequence {
        &self.test
    }

    /// A variable's value at a step, counted from 0, if the program has the variable and the test the step.
    pub fn value(&self, step: usize, variable: &str) -> Option<Value> {
        let model = &self.program.0.model;
        let id = model.find(variable)?;
        Some(model.variable(id).0.value_of(self.values.get(step)?[id.index()]))
    }

    /// The name of each property that is false at some step, with the first such step.
    pub fn violations(&self) -> impl Iterator<Item = (&str, usize)> {
        let machine = &*self.program.0;
        let mut first = vec![None; machine.properties.len()];
        let _valid = machine.run(&self.test, |step, simulator| {
            for (first, term) in first.iter_mut().zip(&machine.properties) {
                *first = first.or((simulator.truth(*term) == Some(false)).then_some(step));
            }
        });
        machine.model.properties.iter().zip(first).filter_map(|(check, step)| Some((check.name.as_str(), step?)))
    }
}

impl Sequence {
    /// A test with no steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a step, with a value for each of [`Program::inputs`].
    #[must_use]
    pub fn step(mut self, inputs: impl IntoIterator<Item: Into<Value>>) -> Self {
        self.steps.push(inputs.into_iter().map(|value| number(value.into())).collect());
        self
    }

    /// Gives an unguarded `pre` its value in the first step. [`Program::variable`] finds one by its text, as in
    /// `pre x`. Without this, it has the value of its type that is nearest to zero. A program that has no such `pre` passes
    /// over it.
    #[must_use]
    pub fn starting(mut self, delay: &Variable, value: impl Into<Value>) -> Self {
        self.start.retain(|(earlier, _)| earlier.name() != delay.name());
        self.start.push((delay.clone(), number(value.into())));
        self
    }

    /// What its file calls it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The number of steps.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether it has no step.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The start values that it gives to unguarded `pre`s.
    pub fn start(&self) -> impl ExactSizeIterator<Item = (&Variable, Value)> {
        self.start.iter().map(|(variable, value)| (variable, variable.0.value_of(*value)))
    }
}

fn number(value: Value) -> Number {
    match value {
        Value::Bool(value) => Number::Int(value.into()),
        Value::Int(value) => Number::Int(value),
        Value::Float(value) => Number::Float(value),
    }
}

impl Program {
    /// An input, an output, a local or a delay such as `pre x`. A called node's are named like `counter~0.out`.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.0.model.find(name).map(|id| self.0.model.variable(id))
    }

    /// Runs a test from the initial state.
    ///
    /// ```
    /// use mcdc::program::{Lustre, Sequence};
    /// use mcdc::Value;
    ///
    /// let text = "node sum(x: int) returns (total: int); let total = x + (0 -> pre total); tel";
    /// let run = Lustre::new("sum.lus", text).parse()?.simulate(&Sequence::new().step([3]).step([4]))?;
    /// assert_eq!(run.value(1, "total"), Some(Value::Int(7)));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A step has the wrong number of inputs or one outside its type, breaks an assertion, or divides by zero.
    pub fn simulate(&self, test: &Sequence) -> Result<Run, Error> {
        let machine = &*self.0;
        let mut values = Vec::with_capacity(test.len());
        let record =
            |_, simulator: &Simulator<'_>| values.push(machine.model.ids().map(|id| simulator.value(id)).collect());
        machine.run(test, record).map_err(|(step, message)| {
            let name = test.name().map(|name| format!("test {name}, ")).unwrap_or_default();
            Error::new(ErrorKind::Value, format!("{name}step {}: {message}", step + 1), None)
        })?;
        Ok(Run { program: self.clone(), test: test.clone(), values })
    }
}

impl Machine {
    /// Simulates the test, and calls `visit` after each step. It fails with the number of the first step that is not
    /// valid, counted from 0, and the cause.
    pub(crate) fn run(
        &self,
        test: &Sequence,
        mut visit: impl FnMut(usize, &Simulator<'_>),
    ) -> Result<(), (usize, String)> {
        let mut simulator = Simulator::new(self);
        simulator.restart(&test.start).map_err(|invalid| (0, self.explain(invalid)))?;
        for (step, inputs) in test.steps.iter().enumerate() {
            if inputs.len() != self.inputs.len() {
                return Err((step, format!("it has {} values for {} inputs", inputs.len(), self.inputs.len())));
            }
            simulator.step(inputs).map_err(|invalid| (step, self.explain(invalid)))?;
            visit(step, &simulator);
        }
        Ok(())
    }

    fn explain(&self, invalid: InvalidStep) -> String {
        let name = |id: VarId| self.model.variable(id).name();
        let lacks_value =
            |name: &str| format!("`{name}` has no value: it divides by zero, or a `floor` is out of range");
        match invalid {
            InvalidStep::Domain(id) => {
                let variable = self.model.variable(id);
                let domain = match (variable.range(), variable.ty()) {
                    (Some((low, high)), _) => format!("an integer from {low} to {high}"),
                    (_, Type::Integer) => "an integer of at most 120 bits".to_owned(),
                    _ if variable.0.sort == Sort::F64 => "a finite real".to_owned(),
                    (_, ty) => format!("a value of `{ty}`"),
                };
                format!("`{}` must be {domain}", name(id))
            }
            InvalidStep::Assertion(at) => {
                let check = &self.model.assertions[at];
                format!("it breaks the assertion `{}` at {}:{}", check.name, self.model.file, check.line)
            }
            InvalidStep::Undefined(id) => lacks_value(name(id)),
            InvalidStep::UndefinedProperty(at) => lacks_value(&self.model.properties[at].name),
            InvalidStep::TooWide(id) => format!("`{}` needs more than the 128 bits that the simulator has", name(id)),
        }
    }
}
