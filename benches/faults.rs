//! Prints the table of suite sizes and kill rates in the manual: `cargo bench --bench faults`.

use std::collections::BTreeSet;

use mcdc::faults::{Faults, Mutation, Score};
use mcdc::{Criterion, Decision, Options, Source, Test, Type, Value, Variable, Verdict};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

const CORPORA: [(&str, &str); 2] =
    [("TCAS II", include_str!("../tests/data/tcas2.mcdc")), ("C shapes", include_str!("../tests/data/c_shapes.mcdc"))];

/// A row that draws its suites at random gives the mean over this many seeds.
const SEEDS: u64 = 5;

/// Random inputs that are not a test are drawn again, this often at most.
const TRIES: usize = 1_000;

type Inputs<'d> = Vec<(&'d str, Value)>;
type Row = (String, u64, Box<dyn Fn(&Decision, u64) -> Mutation + Sync>);

fn main() -> Result<(), mcdc::Error> {
    let corpora = CORPORA.iter().map(|(name, text)| Source::new().file(name, text).parse());
    let corpora: Vec<Vec<Decision>> = corpora.collect::<Result<_, _>>()?;
    println!("| Suite |{}", CORPORA.map(|(name, _)| format!(" {name}: tests | killed |")).concat());
    println!("|---|{}", "--:|--:|".repeat(CORPORA.len()));
    // An argument picks the rows whose names hold it.
    let wanted = std::env::args().skip(1).find(|argument| argument != "--bench").unwrap_or_default();
    for (name, seeds, run) in rows().into_iter().filter(|(name, ..)| name.contains(&wanted)) {
        print!("| {name} |");
        for decisions in &corpora {
            let runs = decisions.iter().flat_map(|it| (0..seeds).map(|seed| run(it, seed)));
            let (sizes, scores): (Vec<usize>, Vec<Score>) = runs.map(|it| (it.tests().len(), it.score())).unzip();
            let (size, score) =
                (sizes.iter().sum::<usize>() as f64 / sizes.len() as f64, scores.into_iter().sum::<Score>());
            assert_eq!(score.unknown(), 0, "the kill rate would be only a bound");
            print!(" {size:.1} | {:.1}% |", (score.percent() * 10.0).floor() / 10.0);
        }
        println!();
    }
    Ok(())
}

fn rows() -> Vec<Row> {
    let alone = Criterion::OF_DECISIONS.iter().map(|criterion| vec![*criterion]);
    let joined = [Criterion::Masking, Criterion::MinimalMumcut].map(|criterion| vec![criterion, Criterion::Ror]);
    let of_criteria = |criteria: Vec<Criterion>| -> Row {
        let names: Vec<&str> = criteria.iter().map(|criterion| criterion.name()).collect();
        let options = Options::new().criteria(criteria);
        let run = move |decision: &Decision, seed| {
            on_inputs(decision, inputs_of(decision.analyze(&options.clone().seed(seed)).tests()))
        };
        (format!("`{}`", names.join(",")), SEEDS, Box::new(run))
    };
    let complete = |decision: &Decision, _| decision.mutate(&Faults::new().complete(true), &Options::new()).unwrap();
    let mut rows: Vec<Row> = alone.chain(joined).map(of_criteria).collect();
    rows.push(("`masking` with `--complete`".into(), 1, Box::new(complete)));
    rows.push(("pairwise".into(), SEEDS, Box::new(|it, seed| on_inputs(it, inputs_of(&pairwise(it, seed))))));
    rows.push(("random, as many as `masking`".into(), SEEDS, Box::new(random)));
    rows
}

fn inputs_of(tests: &[Test]) -> impl Iterator<Item = Inputs<'_>> {
    tests.iter().map(|test| test.inputs().map(|(variable, value)| (variable.name(), value)).collect())
}

/// Every suite meets the same mutants, run as C runs them, whatever its own criterion's rules are.
fn on_inputs<'i>(decision: &Decision, rows: impl Iterator<Item = Inputs<'i>>) -> Mutation {
    let mut recorder = decision.measure(&Options::new());
    for row in rows {
        recorder.add_inputs(row).expect("the row is a test");
    }
    recorder.finish().mutate(&Faults::new()).unwrap()
}

/// A greedy suite in which every two distinct conditions take each combination of values that they can.
fn pairwise(decision: &Decision, seed: u64) -> Vec<Test> {
    let (options, mut random) = (Options::new().distinct(true), ChaCha8Rng::seed_from_u64(seed));
    let count = decision.analyze(&options.clone().criteria([])).conditions().len();
    let test_with = |vector: &[Option<bool>]| match decision.check_vector(vector, &options) {
        Ok(Verdict::Feasible(mut tests)) => tests.pop(),
        _ => None,
    };
    let literals = || (0..count).flat_map(|id| [(id, false), (id, true)]);
    let pairs = literals().flat_map(|a| literals().map(move |b| [a, b]));
    let mut open: BTreeSet<_> = pairs.filter(|[a, b]| a.0 < b.0 || a == b).collect();
    let mut suite = Vec::new();
    while let Some(&first) = open.iter().nth(random.next_u32() as usize % open.len().max(1)) {
        let mut vector = vec![None; count];
        first.into_iter().for_each(|(id, value)| vector[id] = Some(value));
        let Some(mut test) = test_with(&vector) else {
            open.remove(&first);
            continue;
        };
        for id in (0..count).filter(|id| first.iter().all(|(own, _)| own != id)) {
            let gain = |value| {
                let is_met = |(at, wanted): (usize, bool)| (at, wanted) == (id, value) || vector[at] == Some(wanted);
                open.iter().filter(|pair| pair.iter().copied().all(is_met)).count()
            };
            vector[id] = Some(gain(true) + random.next_u32() as usize % 2 > gain(false));
            test = test_with(&vector).unwrap_or(test);
            vector[id] = test.conditions().nth(id).flatten();
        }
        open.retain(|pair| !pair.iter().all(|&(id, value)| vector[id] == Some(value)));
        suite.push(test);
    }
    suite
}

/// Inputs are drawn evenly from their types.
fn random(decision: &Decision, seed: u64) -> Mutation {
    let (size, mut random) = (decision.analyze(&Options::new()).tests().len(), ChaCha8Rng::seed_from_u64(seed));
    let mut draw = |variable: &Variable| match variable.ty() {
        Type::Bool => Value::Bool(random.next_u32() & 1 == 1),
        Type::I32 => (random.next_u32() as i32).into(),
        Type::U32 => random.next_u32().into(),
        Type::I64 => (random.next_u64() as i64).into(),
        Type::U64 => random.next_u64().into(),
        Type::F64 => Value::Float(f64::from(random.next_u32() as i32)),
        other => panic!("the corpora have no `{other}`"),
    };
    let rows = (0..TRIES).map(|_| decision.variables().iter().map(|it| (it.name(), draw(it))).collect::<Inputs<'_>>());
    let mut judge = decision.measure(&Options::new());
    on_inputs(decision, rows.filter(|row| judge.add_inputs(row.clone()).is_ok()).take(size))
}
