//! A program's terms inside a network, alone or beside those of a variant of it.

use hashbrown::HashMap;

use super::network::{Encoded, Network};
use crate::ir::program::{Cell, Machine, Sequence};
use crate::ir::{Connective, Number, Op, Sort, TermId, VarId, Variable};
use crate::reach::Run;

pub(super) struct Image<'m> {
    pub machine: &'m Machine,
    /// For each of the machine's terms, the network's.
    terms: Vec<TermId>,
    /// For each input and cell, by its id, its value in this step.
    given: Vec<TermId>,
    /// The inputs that give cells their start values.
    pub starts: Vec<(Variable, TermId)>,
}

impl<'m> Image<'m> {
    /// The runs of the network become the program's tests.
    pub(super) fn new(network: &mut Network, machine: &'m Machine) -> Self {
        let mut image = Self::empty(network, machine);
        for &id in &machine.inputs {
            image.given[id.index()] = network.input(image.sort(id), machine.domain(id));
        }
        let registers: Vec<_> = machine.cells.iter().map(|cell| (image.add_register(network, cell), cell)).collect();
        image.translate(network);
        registers.iter().for_each(|(register, cell)| network.feed(*register, image.term(cell.next)));
        let is_valid = image.is_valid(network);
        network.require(is_valid);
        image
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
        let mut image = Image { starts: self.starts.clone(), ..Image::empty(network, machine) };
        let inputs = self.machine.inputs.iter().map(|id| self.given[id.index()]).chain(further.iter().copied());
        machine.inputs.iter().zip(inputs).for_each(|(id, term)| image.given[id.index()] = term);
        let (mut shared, mut registers) = (Vec::new(), Vec::new());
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

    fn empty(network: &Network, machine: &'m Machine) -> Self {
        Self { machine, terms: Vec::new(), given: vec![network.first; machine.values.len()], starts: Vec::new() }
    }

    fn sort(&self, id: VarId) -> Sort {
        self.machine.model.variable(id).0.sort
    }

    fn add_register(&mut self, network: &mut Network, cell: &Cell) -> TermId {
        let (variable, sort) = (self.machine.model.variable(cell.id), self.sort(cell.id));
        let known = self.starts.iter().find(|(other, _)| other.name() == variable.name() && other.0.sort == sort);
        let start = match (cell.initial, known) {
            (Some(Number::Int(value)), _) => network.term(Op::Int(value), sort),
            (Some(Number::Float(value)), _) => network.term(Op::Float(value.to_bits()), sort),
            (None, Some(&(_, start))) => start,
            (None, None) => {
                let start = network.input(sort, self.machine.domain(cell.id));
                self.starts.push((variable.clone(), start));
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
            self.terms.push(match terms[id].op.map(|operand| self.term(operand)) {
                Op::Var(var) => self.given[var.index()],
                Op::Truth(a) if network.terms()[a].sort == Sort::Bool => a,
                Op::Connect(Connective::Xor, a, b) if network.truth(b) == Some(false) => a,
                op => network.term(op, terms[id].sort),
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

    pub(super) fn can_be_undefined(&self, network: &Network) -> bool {
        self.machine.demanded().any(|root| network.is_partial(self.term(root)))
    }

    /// The tests that a run stands for: one, and another after each restart.
    pub(super) fn sequences(&self, network: &Network, encoded: &Encoded, run: &Run) -> Vec<Sequence> {
        let restarts = |step: &Vec<bool>| {
            network.truth(network.restart).is_none() && encoded.value(network, network.restart, step) != Number::Int(0)
        };
        let inputs = |step: &Vec<bool>| {
            self.machine.inputs.iter().map(|id| encoded.value(network, self.given[id.index()], step)).collect()
        };
        let sequence = |steps: &[Vec<bool>]| {
            let start = self.starts.iter().map(|(cell, term)| (cell.clone(), encoded.value(network, *term, &steps[0])));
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
