//! The writer gives what `serde_json` gives.

use std::io;

use serde::Serialize;
use serde_json::json;

use super::writer::{BUFFER, to_bytes, to_stream};

#[derive(Serialize)]
struct Sample {
    pair: (u8, f32),
    wide: [i128; 2],
    nothing: Option<bool>,
    a_name_that_is_longer_than_any_in_a_report: (),
    rest: serde_json::Value,
}

#[test]
fn the_bytes_are_those_of_serde_json() {
    let around = |c: char| (0..100).map(move |at| format!("{}{c}{}", "a".repeat(at % 10), ",".repeat(at / 10)));
    let texts: Vec<String> = ('\0'..='\u{100}').flat_map(around).collect();
    let long: Vec<_> = (-20..40_000).map(|number| json!([number, {}, [], {"a\"": [",", true]}])).collect();
    let rest = json!({"texts": texts, "long": long, "": [0.1, 1e300, u64::MAX, null, false]});
    let sample = Sample {
        pair: (7, 0.1),
        wide: [i128::MIN, 3],
        nothing: None,
        a_name_that_is_longer_than_any_in_a_report: (),
        rest,
    };
    let (expected, mut streamed) = (serde_json::to_vec(&sample).unwrap(), Vec::new());
    to_stream(&sample, &mut streamed).unwrap();
    assert!(expected.len() > 2 * BUFFER);
    assert!(to_bytes(&sample) == expected && streamed == expected);
}

#[test]
fn a_failure_of_the_stream_keeps_its_kind() {
    let error = to_stream(&vec![true; BUFFER], &mut &mut [0; 10][..]).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::WriteZero);
}
