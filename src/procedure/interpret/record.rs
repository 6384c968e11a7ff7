//! Writes a run down as a test, and compares what two runs have done.

use hashbrown::{HashMap, HashSet};

use super::calls::MOST_OUTPUTS;
use super::loader::Loader;
use super::memory::Fill;
use super::plan::{Choice, Filler, Plan, StepPlan};
use super::run::{Initial, Input, InputKind, ObjectKind, Run};
use super::value::{number_of, object_of, offset_of};
use crate::ir::Number;
use crate::procedure::{Block, BlockId, BlockOrigin, Datum, Expected, Output, Scalar, Step, Stub, StubCall, Test};

/// A block's key and step, which name it alike in every run of one test.
type BlockName = (u64, usize);

/// All that a test can see of a run. It names blocks by their keys, so it does not depend on the order of reading.
#[derive(Debug, Default)]
struct Behaviour {
    results: Vec<Option<Expected>>,
    /// By the step, the block and the offset.
    outputs: HashMap<(usize, BlockName, i64), Expected>,
    /// The arguments of each call of each stub, by the stub's key.
    calls: HashMap<u64, Vec<Vec<Option<Expected>>>>,
}

/// Two NaNs are the same, and the two zeros are not told apart.
fn is_same(one: Expected, other: Expected) -> bool {
    one == other || [one, other].iter().all(|it| matches!(it, Expected::Number(Number::Float(value)) if value.is_nan()))
}

impl Behaviour {
    /// Whether a test that checks all of this would fail on the other.
    fn differs_from(&self, other: &Self) -> bool {
        let differ =
            |own: &Option<Expected>, theirs: &Option<Expected>| own.zip(*theirs).is_some_and(|(a, b)| !is_same(a, b));
        let calls_differ = |(stub, own): (&u64, &Vec<Vec<Option<Expected>>>)| {
            other.calls.get(stub).is_none_or(|theirs| {
                own.len() != theirs.len()
                    || own.iter().flatten().zip(theirs.iter().flatten()).any(|(a, b)| differ(a, b))
            })
        };
        self.results.iter().zip(&other.results).any(|(own, theirs)| differ(own, theirs))
            || self.outputs.iter().any(|(place, own)| differ(&Some(*own), &other.outputs.get(place).copied()))
            || self.calls.len() != other.calls.len()
            || self.calls.iter().any(calls_differ)
    }
}

impl Run {
    fn name(&self, block: usize) -> BlockName {
        (self.blocks[block].key, self.blocks[block].step)
    }

    fn stub_key(&self, stub: Stub) -> u64 {
        match stub {
            Stub::External(id) => super::plan::Keys::of_global(id),
            Stub::Pointed(block) => {
                super::plan::mix(self.blocks[block.index()].key, self.blocks[block.index()].step as u64)
            }
        }
    }

    /// What the run has done. A place that only `other` writes counts with the value that this run has read there.
    fn behaviour(&self, other: &Self) -> Behaviour {
        let mut behaviour =
            Behaviour { results: self.effects.iter().map(|it| it.result).collect(), ..Behaviour::default() };
        let own_inputs: HashMap<(BlockName, i64), &Input> = self
            .inputs
            .iter()
            .filter_map(|input| input.place.map(|(block, offset)| ((self.name(block), offset), input)))
            .collect();
        // A list of outputs that was cut short does not show that a place is unchanged.
        let is_whole = |step: usize| self.effects.get(step).is_none_or(|it| it.outputs.len() < MOST_OUTPUTS);
        for (step, effects) in other.effects.iter().enumerate().filter(|(step, _)| is_whole(*step)) {
            for Output { block, offset, sort, .. } in &effects.outputs {
                let name = other.name(block.index());
                let bits = match (own_inputs.get(&(name, *offset)), &other.blocks[block.index()].initial) {
                    (Some(input), _) if input.sort == *sort => input.bits,
                    (None, Initial::Filler) => 0,
                    (None, Initial::Image(image)) if image.bytes.is_empty() => 0,
                    _ => continue,
                };
                let unchanged = match sort {
                    crate::ir::Sort::Pointer(_) => {
                        if bits == 0 {
                            Expected::Null
                        } else {
                            Expected::NonNull
                        }
                    }
                    _ => Expected::Number(number_of(bits, *sort)),
                };
                behaviour.outputs.insert((step, name, *offset), unchanged);
            }
        }
        for (step, effects) in self.effects.iter().enumerate() {
            let outputs = effects.outputs.iter().map(|it| ((step, self.name(it.block.index()), it.offset), it.value));
            behaviour.outputs.extend(outputs);
        }
        for record in self.stub_calls.iter().filter(|it| !it.call.is_pure) {
            behaviour.calls.entry(self.stub_key(record.call.stub)).or_default().push(record.call.arguments.clone());
        }
        behaviour
    }

    /// Whether a test that checks all that this run has done would fail on the other. Both must have recorded their effects.
    pub(crate) fn is_told_from(&self, other: &Self) -> bool {
        self.behaviour(other).differs_from(&other.behaviour(self))
    }

    /// The plan that does what the written test does: each input is fixed by its place, and all else is blank.
    pub(crate) fn written_plan(&self) -> Plan {
        let blank =
            |step: &StepPlan| StepPlan { choices: HashMap::new(), repeats: step.repeats, filler: Filler::Blank };
        let mut plan = Plan { entry: self.plan.entry, steps: self.plan.steps.iter().map(blank).collect() };
        for input in self.inputs.iter().filter(|input| !input.is_initial) {
            plan.steps[input.step].choices.insert(input.keys.place, input.choice);
        }
        plan
    }

    /// Whether the other run has read just these inputs, needs no more of any object, and calls each stub as often.
    fn admits(&self, other: &Self) -> bool {
        let inputs = |run: &Self| -> HashSet<_> {
            let value = |it: &Input| if let Choice::Number(bits) = it.choice { bits } else { u64::from(it.bits != 0) };
            run.inputs.iter().map(|it| (it.step, it.keys.place, it.sort, value(it))).collect()
        };
        let objects = |run: &Self| -> HashSet<_> {
            let pointees = run
                .objects
                .iter()
                .filter_map(|it| if let ObjectKind::Pointee(block) = it.kind { Some((block, it)) } else { None });
            pointees.map(|(block, it)| (run.name(block), it.low, it.high, it.is_alive)).collect()
        };
        let counts = |run: &Self| -> HashMap<u64, usize> {
            run.behaviour(run).calls.into_iter().map(|(stub, calls)| (stub, calls.len())).collect()
        };
        other.stop.is_none()
            && inputs(self) == inputs(other)
            && objects(self) == objects(other)
            && counts(self) == counts(other)
    }

    fn scalar(&self, input: &Input, block: usize, numbers: &[Option<BlockId>]) -> Scalar {
        let (number, offset) = (object_of(input.bits), offset_of(input.bits));
        match input.kind {
            InputKind::Pointer { .. } if input.bits == 0 => return Scalar::Null,
            InputKind::Pointer { .. } if input.is_initial => return Scalar::Unnamed,
            InputKind::Pointer { .. } => {}
            _ => return Scalar::Number(number_of(input.bits, input.sort)),
        }
        if let Some(BlockOrigin::Result(call) | BlockOrigin::Output { call, .. }) = self.blocks[block].origin {
            let addresses = &self.stub_calls[call].addresses;
            if let Some(position) = addresses.iter().position(|it| object_of(*it) == number) {
                return Scalar::Argument(position, offset - offset_of(addresses[position]));
            }
        }
        let object = &self.objects[number];
        match (object.kind, object.fill) {
            (ObjectKind::Global(id), Fill::Undefined) => Scalar::Function(id),
            (ObjectKind::Global(_), _) => {
                let is_own =
                    |it: &super::run::InputBlock| it.object == number && (it.step == input.step || it.origin.is_none());
                self.blocks
                    .iter()
                    .position(is_own)
                    .and_then(|at| numbers[at])
                    .map_or(Scalar::Unnamed, |it| Scalar::Address(it, offset))
            }
            (_, Fill::Lazy(own)) => numbers[own].map_or(Scalar::Unnamed, |it| Scalar::Address(it, offset)),
            _ => Scalar::Unnamed,
        }
    }

    /// The test that this run is, with all that it has done as what is expected. It must have recorded its effects.
    pub(crate) fn to_test(&self, loader: &Loader<'_>) -> Test {
        // A constant is a block of the test only if an input leads to it.
        let pointed: HashSet<usize> = self
            .inputs
            .iter()
            .filter(|it| matches!(it.choice, Choice::Global { .. }))
            .map(|it| object_of(it.bits))
            .collect();
        let mut blocks = Vec::new();
        let mut numbers = Vec::new();
        for block in &self.blocks {
            let object = &self.objects[block.object];
            let constant = if let ObjectKind::Global(id) = object.kind { Some(BlockOrigin::Global(id)) } else { None };
            let origin = block.origin.or(constant.filter(|_| pointed.contains(&block.object)));
            numbers.push(origin.map(|_| BlockId::new(blocks.len())));
            blocks.extend(origin.map(|origin| Block {
                origin,
                step: block.step,
                ty: block.ty,
                extent: object.low..object.high,
                alignment: object.alignment,
                is_freed: origin == BlockOrigin::Pointee && !object.is_alive,
                values: Vec::new(),
            }));
        }
        for input in &self.inputs {
            let Some((block, offset)) = input.place else { continue };
            let datum = Datum {
                offset,
                sort: input.sort,
                value: self.scalar(input, block, &numbers),
                is_initial: input.is_initial,
            };
            if let Some(own) = numbers[block] {
                blocks[own.index()].values.push(datum);
            }
        }
        blocks.iter_mut().for_each(|block| block.values.sort_by_key(|datum| datum.offset));

        let renumber = |block: BlockId| numbers[block.index()].expect("a stub and an output lie in blocks of the test");
        let mut stub_calls = Vec::new();
        for (call, record) in self.stub_calls.iter().enumerate() {
            let stub = if let Stub::Pointed(block) = record.call.stub {
                Stub::Pointed(renumber(block))
            } else {
                record.call.stub
            };
            stub_calls.push(StubCall { stub, ..record.call.clone() });
            let shared = record.result.filter(|block| self.blocks[*block].origin != Some(BlockOrigin::Result(call)));
            if let Some(first) = shared.and_then(|block| numbers[block]) {
                blocks.push(Block { origin: BlockOrigin::Result(call), ..blocks[first.index()].clone() });
            }
        }
        let step = |(number, plan): (usize, &StepPlan)| {
            let effects = self.effects.get(number).cloned().unwrap_or_default();
            let outputs = effects.outputs.into_iter().map(|it| Output { block: renumber(it.block), ..it }).collect();
            Step { repeats: plan.repeats + 1, result: effects.result, outputs }
        };
        let allocations = self.inputs.iter().filter(|input| input.kind == InputKind::Allocation);
        Test {
            function: self.entry(loader),
            steps: self.plan.steps.iter().enumerate().take(self.effects.len() + 1).map(step).collect(),
            blocks,
            stub_calls,
            failing_allocations: allocations
                .enumerate()
                .filter(|(_, input)| input.bits == 0)
                .map(|(number, _)| number)
                .collect(),
            error_numbers: self.error_numbers.clone(),
            needs_fresh_process: self.has_state,
        }
    }
}

/// The test that `run` is, if `other` is the same test under other liberties. It expects only what both have done.
pub(crate) fn common_test(run: &mut Run, other: &Run, loader: &Loader<'_>) -> Option<Test> {
    if !run.admits(other) {
        return None;
    }
    let theirs = other.behaviour(other);
    let agreed =
        |own: Option<Expected>, theirs: Option<Expected>| own.filter(|own| theirs.is_some_and(|it| is_same(*own, it)));
    let mut effects = std::mem::take(&mut run.effects);
    for (step, own) in effects.iter_mut().enumerate() {
        own.result = agreed(own.result, theirs.results[step]);
        let place = |it: &Output| (step, run.name(it.block.index()), it.offset);
        own.outputs.retain(|it| agreed(Some(it.value), theirs.outputs.get(&place(it)).copied()).is_some());
    }
    run.effects = effects;
    let mut counts: HashMap<u64, usize> = HashMap::new();
    for call in 0..run.stub_calls.len() {
        let key = run.stub_key(run.stub_calls[call].call.stub);
        let count = counts.entry(key).or_default();
        let arguments = theirs.calls.get(&key).and_then(|calls| calls.get(*count));
        *count += 1;
        for (position, own) in run.stub_calls[call].call.arguments.iter_mut().enumerate() {
            *own = agreed(*own, arguments.and_then(|it| *it.get(position)?));
        }
    }
    Some(run.to_test(loader))
}
