//! The report's own JSON writer beside that of `serde_json`, on the entries of typical decisions.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

mod sample;
#[path = "../../src/report/json/writer.rs"]
mod writer;

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};

/// Both writers start with a buffer of 4 KiB.
fn with_serde_json(entry: &sample::Entry) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(4 << 10);
    serde_json::to_writer(&mut bytes, entry).expect("a vector takes any write");
    bytes
}

fn writers(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("json");
    for conditions in [2, 3, 6] {
        let entry = sample::entry(conditions);
        let mut streamed = Vec::new();
        writer::to_stream(&entry, &mut streamed).expect("a vector takes any write");
        assert_eq!(streamed, with_serde_json(&entry));
        group.bench_function(BenchmarkId::new("own", conditions), |it| it.iter(|| writer::to_bytes(black_box(&entry))));
        group.bench_function(BenchmarkId::new("serde_json", conditions), |it| {
            it.iter(|| with_serde_json(black_box(&entry)))
        });
    }
    group.finish();
}

criterion_group!(benches, writers);
criterion_main!(benches);
