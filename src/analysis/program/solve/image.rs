//! A program's terms inside a network, alone or beside those of a variant of it.

use hashbrown::HashMap;

use super::dialects::{Difference, Encoding};
use super::network::{Encoded, Network};
use super::scale::Scale;
use super::survey::cells_read_at_start;
use crate::ir::program::{Cell, Machine, Sequence, Simulator, real};
use crate::ir::{ArithOp, Connective, Number, Op, Sort, TermId, VarId, Variable};
use crate::solver::model_checker::Run;

pub(super) struct Image<'m> {
    pub machine: &'m Machine,
    /// For each of the machine's terms, the network's.
    terms: Vec<TermId>,
    /// For each input and cell, by its id, its value in this step.
    given: Vec<TermId>,
    /// The inputs that give cells their start values.
    pub starts: Vec<(Variable, TermId)>,
    /// It is there if reals are integers in the network, and not floats.
    pub scale: Option<Scale>,
    /// Whether an integer divided by zero is any integer, and not undefined.
    allows_zero_divisors: bool,
    /// For each variable, how many unguarded `pre`s read it.
    unguarded_reads: Vec<usize>,
}

impl<'m> Image<'m> {
    /// The runs of the network become the program's tests. It fails if the encoding's grid cannot hold the constants of
    /// the machine and of the variant that will be added.
    pub(super) fn new(
        network: &mut Network,
        machine: &'m Machine,
        variant: Option<&Machine>,
        encoding: &Encoding,
    ) -> Option<Self> {
        let scale = match encoding.grid {
            Some(grid) => Some(Scale::new(network, grid, &[machine, variant.unwrap_or(machine)])?),
            None => None,
        };
        let mut image = Self::empty(network, machine, scale, encoding.relaxed.contains(&Difference::ZeroDivisors));
        for &id in &machine.inputs {
            image.given[id.index()] = image.any_value(network, id);
        }
        let registers: Vec<_> = machine.cells.iter().map(|cell| (image.add_register(network, cell), cell)).collect();
        image.translate(network);
        registers.iter().for_each(|(register, cell)| network.feed(*register, image.term(cell.next)));
        let is_valid = image.is_valid(network);
        network.require(is_valid);
        Some(image)
    }

    /// A variant that reads the same inputs, and after them `further` ones. It shares each cell whose equation is the
    /// same. Given the cells to keep `apart`, it shares all others, and is then right only until one of those differs.
    pub(super) fn variant<'v>(
        &self,
        network: &mut Network,
        machine: &'v Machine,
        further: &[TermId],
        apart: Option<&[VarId]>,
    ) -> Image<'v> {
        let mut image = Image {
            starts: self.starts.clone(),
            ..Image::empty(network, machine, self.scale, self.allows_zero_divisors)
        };
        let inputs = self.machine.inputs.iter().map(|id| self.given[id.index()]).chain(further.iter().copied());
        machine.inputs.iter().zip(inputs).for_each(|(id, term)| image.given[id.index()] = term);
        let (mut shared, mut registers) = (Vec::new(), Vec::new());
        if self.scale.is_some_and(|scale| !scale.has_every_run()) {
            // The variant may read a start value that the original does not.
            let read = cells_read_at_start(machine);
            let starts = self.starts.iter().filter(|(cell, _)| cell.0.sort.is_float() && read.contains(cell.name()));
            network.approximations.extend(starts.map(|(_, start)| *start));
        }
        for (cell, twin) in machine.cells.iter().zip(twins(self.machine, machine)) {
            match twin.filter(|_| apart.is_none_or(|apart| !apart.contains(&cell.id))) {
                Some(twin) => {
                    image.given[cell.id.index()] = self.given[twin.id.index()];
                    shared.push((cell, self.term(twin.next)));
                }
                None => registers.push((image.add_register(network, cell), cell)),
            }
        }
        loop {
            image.translate(network);
            let parted: Vec<_> = shared.extract_if(.., |(cell, next)| image.term(cell.next) != *next).collect();
            if apart.is_some() || parted.is_empty() {
                break;
            }
            registers.extend(parted.into_iter().map(|(cell, _)| (image.add_register(network, cell), cell)));
        }
        registers.iter().for_each(|(register, cell)| network.feed(*register, image.term(cell.next)));
        image
    }

    fn empty(network: &mut Network, machine: &'m Machine, scale: Option<Scale>, allows_zero_divisors: bool) -> Self {
        network.has_hidden_rounding |= scale.is_none() && machine.has_unfolded_constant;
        let (given, unguarded_reads) = (vec![network.first; machine.values.len()], machine.model.unguarded_reads());
        Self { machine, terms: Vec::new(), given, starts: Vec::new(), scale, allows_zero_divisors, unguarded_reads }
    }

    /// Says that values will be tested for being the same. Two constants that round to one float would pass for that.
    pub(super) fn compare_values(&self, network: &mut Network) {
        let is_rounded = |value| real::as_float(value).is_none();
        network.has_hidden_rounding |= self.scale.is_none() && self.machine.reals.values().any(is_rounded);
    }

    /// The scale, if the variable is a real that is scaled.
    fn scale_of(&self, variable: &Variable) -> Option<Scale> {
        self.scale.filter(|_| variable.0.sort.is_float())
    }

    fn any_value(&self, network: &mut Network, id: VarId) -> TermId {
        let variable = self.machine.model.variable(id);
        match self.scale_of(variable) {
            Some(scale) => scale.input(network),
            None => network.input(variable.0.sort, self.machine.domain(id)),
        }
    }

    fn add_register(&mut self, network: &mut Network, cell: &Cell) -> TermId {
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

    fn translate(&mut self, network: &mut Network) {
        let terms = &self.machine.terms;
        self.terms.clear();
        for id in terms.ids() {
            let (term, has_reals) = (&terms[id], real::is_involved(terms, id));
            let scale = self.scale.filter(|_| has_reals);
            self.terms.push(match (term.op.map(|operand| self.term(operand)), term.constant, scale) {
                (Op::Var(var), ..) => self.given[var.index()],
                // The machine has folded these exactly, and the network would round.
                (_, Some(value @ Number::Int(_)), _) | (_, Some(value), None) if has_reals => {
                    network.term(value.into(), term.sort)
                }
                (op, _, Some(scale)) => scale.translate(network, self.machine, id, op),
                (Op::Truth(a), ..) if network.terms()[a].sort == Sort::Bool => a,
                (Op::Connect(Connective::Xor, a, b), ..) if network.truth(b) == Some(false) => a,
                (op @ Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor), ..)
                    if self.allows_zero_divisors && !has_reals && network.truth(divisor) != Some(true) =>
                {
                    let (is_zero, any) = (network.is_zero(divisor), network.any_result(op));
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
        let mut demands: Vec<TermId> = self.machine.demanded().map(|root| network.defined(self.term(root))).collect();
        demands.extend(self.machine.assertions.iter().map(|assertion| network.has(self.term(*assertion), true)));
        network.all(demands)
    }

    /// Whether one of these registers passes so many bits when the program runs by itself, on inputs that are zero.
    pub(super) fn outgrows(&self, network: &Network, registers: &[TermId], bits: u32) -> bool {
        /// Enough for a number that doubles now and then to pass any width.
        const STEPS: usize = 500;
        let machine = self.machine;
        let is_among = |cell: &&Cell| {
            network.terms()[self.given[cell.id.index()]].op.operands().iter().any(|it| registers.contains(it))
        };
        let cells: Vec<VarId> = machine.cells.iter().filter(is_among).map(|cell| cell.id).collect();
        let inputs: Vec<Number> = machine.inputs.iter().map(|id| machine.plain(*id)).collect();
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

    /// The tests that a run stands for: one, and another after each restart.
    pub(super) fn sequences(&self, network: &Network, encoded: &Encoded, run: &Run) -> Vec<Sequence> {
        let restarts = |step: &Vec<bool>| {
            network.truth(network.restart).is_none() && encoded.value(network, network.restart, step) != Number::Int(0)
        };
        let sequence = |steps: &[Vec<bool>]| {
            let value = |variable: &Variable, term: TermId, step: &[bool]| {
                let value = encoded.value(network, term, step);
                let Some(scale) = self.scale_of(variable) else { return value };
                let fixed = network.terms()[scale.chosen_multiple].constant;
                scale.decode(value, fixed.unwrap_or_else(|| encoded.value(network, scale.chosen_multiple, &steps[0])))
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

/// For each cell of a variant, the original's that has its name and starts as it does.
pub(super) fn twins<'m>(original: &'m Machine, variant: &Machine) -> Vec<Option<&'m Cell>> {
    let own = |cell: &Cell| original.model.variable(cell.id);
    let by_name: HashMap<&str, &Cell> = original.cells.iter().map(|cell| (own(cell).name(), cell)).collect();
    let twin = |cell: &Cell| {
        let variable = variant.model.variable(cell.id);
        let is_alike = |twin: &&Cell| twin.initial == cell.initial && own(twin).0.sort == variable.0.sort;
        by_name.get(variable.name()).copied().filter(is_alike)
    };
    variant.cells.iter().map(twin).collect()
}
