//! Measuring, from the bytes of a CSV file to those of the JSON report. The throughput should not fall with the rows.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::fmt::Write;
use std::io;

use criterion::{BenchmarkId, Criterion as Bench, SamplingMode, Throughput, criterion_group, criterion_main};
use mcdc::report::{Format, Report};
use mcdc::{Criterion, Decision, Options, Type};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

fn random_rows(decision: &Decision, rows: usize) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut csv = decision.variables().iter().map(|variable| variable.name()).collect::<Vec<_>>().join(",");
    for _ in 0..rows {
        for (at, variable) in decision.variables().iter().enumerate() {
            let value = random.next_u32() % if *variable.ty() == Type::Bool { 2 } else { 200 };
            let _ = write!(csv, "{}{value}", if at == 0 { '\n' } else { ',' });
        }
    }
    csv
}

fn measure(decision: &Decision, options: &Options, csv: &str) -> io::Result<()> {
    let mut recorders = [decision.measure(options)];
    mcdc::table::read_tests("bench.csv", csv.as_bytes(), &mut recorders).map_err(io::Error::other)?;
    let report = Report::new(Format::Json, std::slice::from_ref(decision), options);
    let mut writer = report.writer(io::sink());
    recorders.into_iter().try_for_each(|recorder| writer.push_measurement(&recorder.finish()))?;
    writer.finish().map(drop)
}

fn rows(bench: &mut Bench) {
    let unique_cause = Options::new().criteria([Criterion::UniqueCause]);
    let typical = "armed && (speed > 120 || door) && load <= limit".to_owned();
    let clauses = (0..8).map(|at| format!("(a{at} || b{at} || c{at})")).collect::<Vec<_>>().join(" && ");
    // Every condition decides in every row, and nearly all rows differ.
    let parity = (0..24).map(|at| format!("v{at}")).collect::<Vec<_>>().join(" xor ");
    for (name, text, options) in [
        ("typical", typical, Options::new()),
        ("clauses", clauses, unique_cause.clone().strict(true)),
        ("parity", parity, unique_cause),
    ] {
        let decision: Decision = text.parse().expect("the benchmark's input is valid");
        let mut group = bench.benchmark_group(format!("measure/{name}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        for rows in [10_000, 100_000, 1_000_000] {
            let csv = random_rows(&decision, rows);
            group.throughput(Throughput::Elements(rows as u64));
            group.bench_function(BenchmarkId::from_parameter(rows), |b| {
                b.iter(|| measure(&decision, &options, &csv).expect("the rows are valid"));
            });
        }
    }
}

criterion_group!(benches, rows);
criterion_main!(benches);
