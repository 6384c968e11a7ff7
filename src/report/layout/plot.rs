//! Box plots, laid out for SVG.

/// The room for labels, the length of the scale and the height of a row, in pixels.
const LABELS: usize = 205;
const SCALE: usize = 260;
const ROW: usize = 22;

/// The scale is marked at each of this many parts.
const PARTS: usize = 5;

/// Horizontal boxes on one scale from zero.
pub(crate) struct BoxPlot {
    pub title: String,
    pub boxes: Vec<Whiskers>,
    /// Each mark on the scale, as its x coordinate and its value.
    pub marks: Vec<(usize, usize)>,
    pub width: usize,
    /// The y coordinate at which the rows end and the scale's values stand.
    pub bottom: usize,
}

/// One box with its whiskers.
pub(crate) struct Whiskers {
    pub label: String,
    /// The five values in words.
    pub summary: String,
    /// The x coordinates of the least value, the quartiles and the greatest.
    pub x: [usize; 5],
    pub y: usize,
}

impl BoxPlot {
    /// Each sample is a label with its least value, its three quartiles and its greatest value.
    pub(crate) fn new(title: String, samples: Vec<(String, [f64; 5])>, is_percent: bool) -> Self {
        let greatest = samples.iter().map(|(_, five)| five[4].ceil() as usize).max().unwrap_or(0);
        // The marks are 1, 2 or 5 times a power of ten apart.
        let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.saturating_pow(power)));
        let step = if is_percent { 100 / PARTS } else { steps.find(|step| step * PARTS >= greatest).unwrap_or(1) };
        let place = |value: f64| LABELS + (value * SCALE as f64 / (step * PARTS) as f64).round() as usize;
        let whiskers = |(row, (label, five)): (usize, (String, [f64; 5]))| {
            let [least, low, median, high, most] = five;
            let summary = format!("median {median:.1}; quartiles {low:.1} and {high:.1}; from {least:.1} to {most:.1}");
            Whiskers { label, summary, x: five.map(place), y: row * ROW + ROW / 2 }
        };
        let boxes: Vec<Whiskers> = samples.into_iter().enumerate().map(whiskers).collect();
        let marks = (0..=PARTS).map(|part| (place((part * step) as f64), part * step)).collect();
        Self { title, bottom: boxes.len() * ROW, boxes, marks, width: LABELS + SCALE + 20 }
    }
}
