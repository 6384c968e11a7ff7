//! Instantiates a program in a network, alone or beside a variant of it that reads the same inputs.
//!
//! A *network* is a word-level transition system, and a `Machine` is a program as terms over its inputs and its *state
//! cells*, which hold values from one step to the next. The program's inputs become inputs of the network, and each
//! cell becomes `first ? start value : register`. The network's constraint says that every step is valid, so its runs
//! are the program's tests. Reals are floats, or on a *grid* they are integer multiples of one unit.

use hashbrown::HashMap;

use super::coverage_model::cells_read_at_start;
use super::dialects::{Difference, ModelEncoding};
use super::network::{BitBlasted, Network};
use super::scale::Scale;
use crate::ir::program::{Machine, Sequence, Simulator, StateCell, real};
use crate::ir::{ArithOp, Connective, Number, Op, Sort, TermId, VarId, Variable};
use crate::solver::model_checker::Run;

/// One copy of a program in a network.
pub(super) struct Instance<'m> {
    pub machine: &'m Machine,
    /// For each of the machine's terms, the network's.
    terms: Vec<TermId>,
    /// For each input and cell, by its id, its value in this step.
    given: Vec<TermId>,
    /// The cells that have no initial value, each with the input that gives its start value.
    pub starts: Vec<(Variable, TermId)>,
    /// How reals are scaled to integers. With `None` they are floats.
    pub scale: Option<Scale>,
    /// Whether an integer divided by zero is any integer, and not undefined.
    allows_zero_divisors: bool,
    /// For each variable, how many `pre`s read it in the first step.
    unguarded_reads: Vec<usize>,
}

impl<'m> Instance<'m> {
    /// Adds the program to the network, and constrains every step to be valid. It fails if the encoding's grid cannot
    /// hold the constants of the machine and of the `variant` that will be added later.
    pub(super) fn new(
        network: &mut Network,
        machine: &'m Machine,
        variant: Option<&Machine>,
        encoding: &ModelEncoding,
    ) -> Option<Self> {
        let scale = match encoding.grid {
            Some(grid) => Some(Scale::new(network, grid, &[machine, variant.unwrap_or(machine)])?),
            None => None,
        };
        let mut instance = Self::empty(network, machine, scale, encoding.relaxed.contains(&Difference::ZeroDivisors));
        for &id in &machine.inputs {
            instance.given[id.index()] = instance.any_value(network, id);
        }
        let registers: Vec<_> = machine.cells.iter().map(|cell| (instance.add_register(network, cell), cell)).collect();
        instance.translate(network);
        for (register, cell) in &registers {
            network.set_next(*register, instance.term(cell.next));
        }
        let is_valid = instance.is_valid(network);
        network.require(is_valid);
        Some(instance)
    }

    /// Adds a variant that reads the same inputs, and after them the `further` ones. Its steps are not constrained to
    /// be valid.
    ///
    /// With no `split`, it shares a cell with the original only where the next-state terms are identical. Given the
    /// cells to keep `split`, it shares all others on speculation, and is then right only until a shared cell differs.
    pub(super) fn variant<'v>(
        &self,
        network: &mut Network,
        machine: &'v Machine,
        further: &[TermId],
        split: Option<&[VarId]>,
    ) -> Instance<'v> {
        let mut instance = Instance {
            starts: self.starts.clone(),
            ..Instance::empty(network, machine, self.scale, self.allows_zero_divisors)
        };
        let inputs = self.machine.inputs.iter().map(|id| self.given[id.index()]).chain(further.iter().copied());
        for (id, term) in machine.inputs.iter().zip(inputs) {
            instance.given[id.index()] = term;
        }
        let mut shared = Vec::new();
        let mut registers = Vec::new();
        if self.scale.is_some_and(|scale| !scale.has_every_run()) {
            // The variant may read a start value that the original does not.
            let read = cells_read_at_start(machine);
            let starts = self.starts.iter().filter(|(cell, _)| cell.0.sort.is_float() && read.contains(cell.name()));
            network.approximations.extend(starts.map(|(_, start)| *start));
        }
        for (cell, counterpart) in machine.cells.iter().zip(counterparts(self.machine, machine)) {
            match counterpart.filter(|_| split.is_none_or(|split| !split.contains(&cell.id))) {
                Some(counterpart) => {
                    instance.given[cell.id.index()] = self.given[counterpart.id.index()];
                    shared.push((cell, self.term(counterpart.next)));
                }
                None => registers.push((instance.add_register(network, cell), cell)),
            }
        }
        // A cell that stops being shared can change the next-state terms of others, so this runs to a fixed point.
        loop {
            instance.translate(network);
            let diverged: Vec<_> = shared.extract_if(.., |(cell, next)| instance.term(cell.next) != *next).collect();
            if split.is_some() || diverged.is_empty() {
                break;
            }
            registers.extend(diverged.into_iter().map(|(cell, _)| (instance.add_register(network, cell), cell)));
        }
        for (register, cell) in &registers {
            network.set_next(*register, instance.term(cell.next));
        }
        instance
    }

    fn empty(network: &mut Network, machine: &'m Machine, scale: Option<Scale>, allows_zero_divisors: bool) -> Self {
        network.has_hidden_rounding |= scale.is_none() && machine.has_unfolded_constant;
        let given = vec![network.first; machine.values.len()];
        let unguarded_reads = machine.model.unguarded_reads();
        Self { machine, terms: Vec::new(), given, starts: Vec::new(), scale, allows_zero_divisors, unguarded_reads }
    }

    /// Declares that values of this instance will be tested for equality. Two different constants that round to one
    /// float would pass that test, so the network is then marked as approximate.
    pub(super) fn compare_values(&self, network: &mut Network) {
        let is_rounded = |value| real::as_float(value).is_none();
        network.has_hidden_rounding |= self.scale.is_none() && self.machine.reals.values().any(is_rounded);
    }

    /// The scale, if the variable is a real that is scaled.
    fn scale_of(&self, variable: &Variable) -> Option<Scale> {
        self.scale.filter(|_| variable.0.sort.is_float())
    }

    /// A fresh input that ranges over the variable's domain.
    fn any_value(&self, network: &mut Network, id: VarId) -> TermId {
        let variable = self.machine.model.variable(id);
        match self.scale_of(variable) {
            Some(scale) => scale.input(network),
            None => network.input(variable.0.sort, self.machine.domain(id)),
        }
    }

    /// Gives the cell a register, whose next value the caller must set. Instances share the start values of cells of
    /// one name.
    fn add_register(&mut self, network: &mut Network, cell: &StateCell) -> TermId {
        let variable = self.machine.model.variable(cell.id);
        let is_scaled = self.scale_of(variable).is_some();
        let sort = if is_scaled { Sort::Exact } else { variable.0.sort };
        let known =
            self.starts.iter().find(|(other, _)| other.name() == variable.name() && other.0.sort == variable.0.sort);
        let start = match (cell.initial, known) {
            (Some(value), _) => network.term(value.into(), sort),
            (None, Some(&(_, start))) => start,
            (None, None) => {
                let start = self.any_value(network, cell.id);
                self.starts.push((variable.clone(), start));
                // A grid loses nothing by bounding a start value that is never read.
                if self.unguarded_reads[cell.id.index()] == 0 {
                    network.approximations.remove(&start);
                }
                start
            }
        };
        let register = network.register(sort);
        self.given[cell.id.index()] = network.term(Op::Select(network.first, start, register), sort);
        register
    }

    /// Copies the machine's terms into the network, with inputs and cells as `given` has them.
    fn translate(&mut self, network: &mut Network) {
        let terms = &self.machine.terms;
        self.terms.clear();
        for id in terms.ids() {
            let term = &terms[id];
            let has_reals = real::is_involved(terms, id);
            let scale = self.scale.filter(|_| has_reals);
            self.terms.push(match (term.op.map(|operand| self.term(operand)), term.constant, scale) {
                (Op::Var(var), ..) => self.given[var.index()],
                // The machine has folded these constants exactly, and the network would round them.
                (_, Some(value @ Number::Int(_)), _) | (_, Some(value), None) if has_reals => {
                    network.term(value.into(), term.sort)
                }
                (op, _, Some(scale)) => scale.translate(network, self.machine, id, op),
                (Op::Truth(a), ..) if network.terms()[a].sort == Sort::Bool => a,
                (Op::Connect(Connective::Xor, a, b), ..) if network.truth(b) == Some(false) => a,
                (op @ Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor), ..)
                    if self.allows_zero_divisors && !has_reals && network.truth(divisor) != Some(true) =>
                {
                    let is_zero = network.is_zero(divisor);
                    let any = network.uninterpreted_result(op);
                    let result = network.term(op, term.sort);
                    network.term(Op::Select(is_zero, any, result), term.sort)
                }
                (op, ..) => network.term(op, term.sort),
            });
        }
    }

    pub(super) fn term(&self, id: TermId) -> TermId {
        self.terms[id.index()]
    }

    pub(super) fn value(&self, id: VarId) -> TermId {
        self.term(self.machine.values[id.index()])
    }

    /// Whether every equation and property is defined, and every assertion true.
    pub(super) fn is_valid(&self, network: &mut Network) -> TermId {
        let mut demands: Vec<TermId> =
            self.machine.must_be_defined().map(|root| network.defined(self.term(root))).collect();
        demands.extend(self.machine.assertions.iter().map(|assertion| network.has(self.term(*assertion), true)));
        network.all(demands)
    }

    /// Whether one of these registers comes to need more than `bits` bits when the program is simulated on inputs that
    /// are all nearest to zero. A proof for that width would then say little.
    pub(super) fn outgrows(&self, network: &Network, registers: &[TermId], bits: u32) -> bool {
        /// Enough for a number that doubles now and then to pass any width.
        const STEPS: usize = 500;
        let machine = self.machine;
        let is_among = |cell: &&StateCell| {
            network.terms()[self.given[cell.id.index()]].op.operands().iter().any(|it| registers.contains(it))
        };
        let cells: Vec<VarId> = machine.cells.iter().filter(is_among).map(|cell| cell.id).collect();
        let inputs: Vec<Number> = machine.inputs.iter().map(|id| machine.nearest_to_zero(*id)).collect();
        let mut simulator = Simulator::rounding(machine);
        for _ in 0..STEPS {
            if cells.is_empty() || simulator.step(&inputs).is_err() {
                break;
            }
            if cells
                .iter()
                .any(|id| matches!(simulator.value(*id), Number::Int(value) if value.unsigned_abs() >> bits > 0))
            {
                return true;
            }
        }
        false
    }

    /// The tests that a run of the bit-blasted network stands for: one, and another after each restart.
    pub(super) fn sequences(&self, network: &Network, blasted: &BitBlasted, run: &Run) -> Vec<Sequence> {
        let restarts = |step: &Vec<bool>| {
            network.truth(network.restart).is_none() && blasted.value(network, network.restart, step) != Number::Int(0)
        };
        let sequence = |steps: &[Vec<bool>]| {
            let value = |variable: &Variable, term: TermId, step: &[bool]| {
                let value = blasted.value(network, term, step);
                let Some(scale) = self.scale_of(variable) else { return value };
                let fixed = network.terms()[scale.chosen_multiple].constant;
                scale.decode(value, fixed.unwrap_or_else(|| blasted.value(network, scale.chosen_multiple, &steps[0])))
            };
            let inputs = |step: &Vec<bool>| {
                let value = |id: &VarId| value(self.machine.model.variable(*id), self.given[id.index()], step);
                self.machine.inputs.iter().map(value).collect()
            };
            let start = self.starts.iter().map(|(cell, term)| (cell.clone(), value(cell, *term, &steps[0])));
            Sequence { name: None, start: start.collect(), steps: steps.iter().map(inputs).collect() }
        };
        run.split_inclusive(restarts).map(sequence).collect()
    }
}

/// For each cell of a variant, the cell of the original that has the same name, sort and initial value.
pub(super) fn counterparts<'m>(original: &'m Machine, variant: &Machine) -> Vec<Option<&'m StateCell>> {
    let own = |cell: &StateCell| original.model.variable(cell.id);
    let by_name: HashMap<&str, &StateCell> = original.cells.iter().map(|cell| (own(cell).name(), cell)).collect();
    let counterpart = |cell: &StateCell| {
        let variable = variant.model.variable(cell.id);
        let is_alike = |counterpart: &&StateCell| {
            counterpart.initial == cell.initial && own(counterpart).0.sort == variable.0.sort
        };
        by_name.get(variable.name()).copied().filter(is_alike)
    };
    variant.cells.iter().map(counterpart).collect()
}
