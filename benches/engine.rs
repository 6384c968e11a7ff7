//! The engine's speed, without the command and its reports.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion as Bench, Throughput, criterion_group, criterion_main};
use mcdc::{Criterion, Decision, Options, Source, Verdict};

const C_SHAPES: &str = include_str!("../tests/data/c_shapes.mcdc");
const TCAS: &str = include_str!("../tests/data/tcas2.mcdc");

fn parse(text: &str) -> Vec<Decision> {
    Source::new().file("bench.mcdc", text).parse().expect("the benchmark's input is valid")
}

fn analyze_all(decisions: &[Decision], options: &Options) -> usize {
    decisions.iter().map(|decision| decision.analyze(options).tests().len()).sum()
}

fn unique_cause() -> Options {
    Options::new().criteria([Criterion::UniqueCause])
}

fn typical_c(bench: &mut Bench) {
    let decisions = parse(C_SHAPES);
    let mut group = bench.benchmark_group("c_shapes");
    group.throughput(Throughput::Elements(decisions.len() as u64));
    group.bench_function("parse", |b| b.iter(|| parse(C_SHAPES)));
    let relational = Options::new().criteria([Criterion::Masking, Criterion::Ror, Criterion::MaskingBoundary]);
    for (name, options) in [("masking", Options::new()), ("unique-cause", unique_cause()), ("relational", relational)] {
        group.bench_function(name, |b| b.iter(|| analyze_all(&decisions, &options)));
    }
}

fn tcas(bench: &mut Bench) {
    let decisions = parse(TCAS);
    let mut group = bench.benchmark_group("tcas");
    for (name, options) in
        [("strict-masking", Options::new().strict(true)), ("distinct-unique-cause", unique_cause().distinct(true))]
    {
        group.bench_function(name, |b| b.iter(|| analyze_all(&decisions, &options)));
    }
}

/// A balanced tree in which `&&` and `||` alternate, and every third condition is a comparison.
fn alternating(conditions: std::ops::Range<usize>, conjunction: bool) -> String {
    let middle = conditions.start + conditions.len() / 2;
    match conditions.len() {
        1 if middle.is_multiple_of(3) => format!("x{middle} > {middle}"),
        1 => format!("b{middle}"),
        _ => {
            let [left, right] =
                [conditions.start..middle, middle..conditions.end].map(|it| alternating(it, !conjunction));
            format!("({left} {} {right})", if conjunction { "&&" } else { "||" })
        }
    }
}

fn wide(bench: &mut Bench) {
    let mut group = bench.benchmark_group("conditions");
    for size in [10, 100, 1_000] {
        let chain = (0..size).map(|at| format!("b{at}")).collect::<Vec<_>>().join(" && ");
        for (shape, text) in [("chain", chain), ("tree", alternating(0..size, true))] {
            let decisions = parse(&text);
            for (name, options) in [("masking", Options::new()), ("unique-cause", unique_cause())] {
                group
                    .bench_function(format!("{size}/{shape}/{name}"), |b| b.iter(|| analyze_all(&decisions, &options)));
            }
        }
    }
}

fn hard_arithmetic(bench: &mut Bench) {
    let names: Vec<String> = (0..16).map(|at| format!("x{at}")).collect();
    let links: Vec<String> = (0..16).map(|at| format!("x{at} < x{}", (at + 1) % 16)).collect();
    let cycle = format!("var {}: i64; {}", names.join(", "), links.join(" && "));
    let semiprime = "var p, q: u32; p > 1 && q > 1 && (u64)p * q == 11903533614251442281u";
    let mut group = bench.benchmark_group("arithmetic");
    for (name, text) in [("cycle-of-16", cycle.as_str()), ("semiprime", semiprime)] {
        let decisions = parse(text);
        group.bench_function(name, |b| b.iter(|| analyze_all(&decisions, &Options::new())));
    }
}

/// Compiles the decision, and asks for the verdict on each obligation in turn.
fn check_each(decision: &Decision, options: &Options) -> usize {
    let mut compiled = decision.compile(options);
    let obligations = compiled.obligations().into_iter();
    let verdicts = obligations.map(|it| compiled.check(it.criterion(), it.condition(), it.goal()));
    verdicts.filter(|verdict| matches!(verdict, Ok(Verdict::Feasible(_)))).count()
}

fn handle(bench: &mut Bench) {
    let mut group = bench.benchmark_group("handle");
    for size in [5, 16, 512] {
        let chain = (0..size).map(|at| format!("b{at}")).collect::<Vec<_>>().join(" && ");
        // Each comparison implies the next, so nearly half of the obligations are infeasible.
        let bounds = (0..size).rev().map(|at| format!("x{} > {at}", at / 4)).collect::<Vec<_>>().join(" && ");
        for (shape, text) in [("chain", chain), ("tree", alternating(0..size, true)), ("bounds", bounds)] {
            let decisions = parse(&text);
            for (name, options) in [("masking", Options::new()), ("unique-cause", unique_cause())] {
                let name = format!("{size}/{shape}/{name}");
                group.bench_function(format!("{name}/analyze"), |b| b.iter(|| analyze_all(&decisions, &options)));
                group.bench_function(format!("{name}/check"), |b| b.iter(|| check_each(&decisions[0], &options)));
            }
        }
    }
    let mut compiled = parse("armed && (speed > 120 || (door_open && speed < 200))")[0].compile(&Options::new());
    for (name, last) in [("feasible", true), ("infeasible", false)] {
        let vector = [true, false, true, last].map(Some);
        group.bench_function(format!("vector/{name}"), |b| b.iter(|| compiled.check_vector(black_box(&vector))));
    }
}

/// The first count of pairs, for 16 comparisons of which each shares a variable with the next.
fn linked_pairs(bench: &mut Bench) {
    let mut group = bench.benchmark_group("linked");
    for (name, variables, offset) in [("path", 17, ""), ("cycle", 16, ""), ("sums", 17, " + 1")] {
        let link = |at: usize| format!("x{at} < x{}{offset}", (at + 1) % variables);
        let clauses: Vec<String> = (0..8).map(|at| format!("({} || {})", link(2 * at), link(2 * at + 1))).collect();
        let decisions = parse(&clauses.join(" && "));
        group.bench_function(name, |b| b.iter(|| decisions[0].pairs(&Options::new()).map(|pairs| pairs.count(0))));
    }
}

criterion_group! {
    name = benches;
    config = Bench::default().sample_size(10).warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = typical_c, tcas, wide, hard_arithmetic, handle, linked_pairs
}
criterion_main!(benches);
