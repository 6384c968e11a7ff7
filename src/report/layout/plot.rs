//! Works out the coordinates of a box plot.

use super::document::{BoxPlot, Whiskers};

/// The room for labels, the length of the scale and the height of a row, in pixels.
const LABELS: usize = 205;
const SCALE: usize = 260;
const ROW: usize = 22;

/// The scale is marked at each of this many parts.
const PARTS: usize = 5;

/// Each sample is a label with its least value, its three quartiles and its greatest value.
pub(super) fn box_plot(title: String, samples: Vec<(String, [f64; 5])>, is_percent: bool) -> BoxPlot {
    let greatest = samples.iter().map(|(_, values)| values[4].ceil() as usize).max().unwrap_or(0);
    // The marks are 1, 2 or 5 times a power of ten apart.
    let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.saturating_pow(power)));
    let step = if is_percent { 100 / PARTS } else { steps.find(|step| step * PARTS >= greatest).unwrap_or(1) };
    let x_of = |value: f64| LABELS + (value * SCALE as f64 / (step * PARTS) as f64).round() as usize;
    let mut boxes = Vec::new();
    for (row, (label, values)) in samples.into_iter().enumerate() {
        let [least, low, median, high, most] = values;
        let summary = format!("median {median:.1}; quartiles {low:.1} and {high:.1}; from {least:.1} to {most:.1}");
        boxes.push(Whiskers { label, summary, x: values.map(x_of), y: row * ROW + ROW / 2 });
    }
    let marks = (0..=PARTS).map(|part| (x_of((part * step) as f64), part * step)).collect();
    BoxPlot { title, bottom: boxes.len() * ROW, boxes, marks, width: LABELS + SCALE + 20 }
}
