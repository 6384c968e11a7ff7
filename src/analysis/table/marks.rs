//! Decides whether `1.200` among a file's floats is a fraction or has a thousands mark.
//!
//! It is always read as a fraction, and only the rest of the file can tell whether that is right. A `0.5` elsewhere
//! confirms it. A `0,5` contradicts it, and the file is refused. With neither, the delimiter and the shape of the other
//! numbers decide between silence, a note and a refusal.

use super::number::DecimalMark;
use super::problem::problem;
use super::problems::Problems;

const AMBIGUITY: &str = "could be a fraction or a number with a thousands mark";

/// What the file's floats say about its decimal mark. Each array has an entry for the point and one for the comma.
#[derive(Default)]
pub(super) struct Marks {
    /// The delimiter, if it is a text file. With semicolons, decimal commas are likely.
    pub delimiter: Option<u8>,
    /// Whether some number has this mark where it can only be a decimal mark.
    is_certain: [bool; 2],
    /// The first number whose mark could also group thousands.
    doubtful: [Option<Example>; 2],
    /// The first of those that ends in a zero. Only a fixed number of decimals writes a fraction so.
    padded: [Option<Example>; 2],
    /// Whether some number has no mark, so that the number of decimals is not fixed.
    has_whole: bool,
}

#[derive(Clone)]
struct Example {
    place: String,
    text: String,
}

impl Marks {
    /// Takes note of a float that was written as text.
    pub(super) fn see(&mut self, text: &str, mark: Option<DecimalMark>, place: impl Fn() -> String) {
        let example = || Example { place: place(), text: text.to_owned() };
        match mark {
            None => self.has_whole |= text.ends_with(|c: char| c.is_ascii_digit()),
            Some(DecimalMark { mark, could_group: false }) => self.is_certain[mark as usize] = true,
            Some(DecimalMark { mark, could_group: true }) => {
                self.doubtful[mark as usize].get_or_insert_with(example);
                if text.ends_with('0') {
                    self.padded[mark as usize].get_or_insert_with(example);
                }
            }
        }
    }

    /// Refuses a number that the rest of the file speaks against, and notes one that it only leaves in doubt.
    pub(super) fn judge(self, problems: &mut Problems, notes: &mut Vec<String>) {
        let Self { is_certain: [points, commas], doubtful: [point, comma], padded, has_whole, delimiter } = self;
        let [grouping_point, grouping_comma] = padded.map(|example| example.filter(|_| has_whole));
        let has_semicolons = delimiter == Some(b';');
        let mut refuse = |example: Option<Example>| {
            if let Some(Example { place, text }) = example {
                let help =
                    "write all numbers with no thousands mark, and one fraction such as `0.5` with your decimal mark";
                problems.add_at(&place, problem(format!("`{text}` {AMBIGUITY}")).help(help));
            }
        };
        let mut note = |example: Option<Example>| {
            let sentence =
                |Example { place, text }| format!("`{text}` {AMBIGUITY}, and is read as a fraction ({place})");
            notes.extend(example.map(sentence));
        };

        // Doubtful points, and then doubtful commas.
        if commas || comma.is_some() {
            refuse(point);
        } else if !points && delimiter != Some(b',') {
            match (has_semicolons, grouping_point) {
                (true, None) => note(point),
                (true, grouping) => refuse(grouping),
                (false, grouping) => note(grouping),
            }
        }
        if points || !(commas || has_semicolons) {
            refuse(comma);
        } else if !commas {
            note(grouping_comma);
        }
    }
}
