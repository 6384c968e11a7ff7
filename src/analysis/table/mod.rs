//! Reads files of tests as people save them. It needs the feature `table`.

mod cell;
mod delimited;
mod header;
mod intake;
mod json;
mod marks;
mod number;
mod problems;
mod step_row;
#[cfg(feature = "lustre")]
mod steps;
mod symbol;
mod workbook;

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::intake::Intake;
#[cfg(feature = "lustre")]
pub use self::steps::TestFile;
use crate::analysis::measure::Recorder;
use crate::support::error::Error;
use crate::support::limits::DATA_BYTES;
use crate::support::text::decode;

/// The bytes that the format, the delimiter and the header are told from.
const START: usize = 256 << 10;

/// Reads a file of tests into the recorders of the decisions that it serves, and returns a remark on each thing that
/// it passed over, such as a title or a column that is no input.
///
/// The content says whether it is CSV, TSV, JSON, JSON Lines or a spreadsheet; `name` is for messages. Every row goes
/// to every recorder, unless a `decision` column says which it is for. A decision inside a
/// condition of another then gets only the rows that reach it, provided that its recorder comes after the other's.
///
/// ```
/// use mcdc::{Decision, Options};
///
/// let decision: Decision = "armed && speed > 120.5".parse()?;
/// let mut recorders = [decision.measure(&Options::new())];
/// let csv = "Speed;Armed;Expected\n130,5;yes;T\n-;no;F\n";
/// mcdc::table::read_tests("tests.csv", csv.as_bytes(), &mut recorders)?;
///
/// let [measurement] = recorders.map(|recorder| recorder.finish());
/// assert_eq!(measurement.coverage().covered(), 3);
/// assert_eq!(measurement.mismatches().count(), 0);
/// # Ok::<(), mcdc::Error>(())
/// ```
///
/// # Errors
///
/// The file cannot be read, lacks a column, or has rows that are ambiguous or are not tests. The first twenty problems
/// are listed, each with its row and column. The recorders then hold only some of the rows.
pub fn read_tests(name: &str, mut input: impl Read, recorders: &mut [Recorder<'_>]) -> Result<Vec<String>, Error> {
    let mut intake = Intake::new(name, recorders);
    read(&mut input, &mut intake).map_err(|cause| Error::io(&format!("{name}: it cannot be read"), cause))?;
    intake.finish()
}

fn read(input: &mut dyn Read, intake: &mut Intake<'_, '_>) -> io::Result<()> {
    // This turns UTF-16 into UTF-8, and leaves all else as it is.
    let mut input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut start = Vec::new();
    input.by_ref().take(START as u64).read_to_end(&mut start)?;
    // JSON under a comment or a fence should get the JSON parser's message, and not that of a missing column.
    let lines =
        start.split(|byte| *byte == b'\n').skip_while(|line| line.starts_with(b"//") || line.starts_with(b"```"));
    let mut marks = lines.flatten().filter(|byte| !byte.is_ascii_whitespace());
    let is_json =
        matches!((marks.next(), marks.next()), (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']')));
    if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0") {
        read_rest(input, &mut start)?;
        workbook::read(&start, intake);
    } else if start.contains(&0) {
        intake.problems.fail("this is not text, or is UTF-16 with no byte-order mark", "save it as UTF-8");
    } else if is_json {
        read_rest(input, &mut start)?;
        json::read(&decode(&start), intake);
    } else {
        delimited::read(&start, BufReader::with_capacity(START, start.as_slice().chain(input)), intake)?;
    }
    Ok(())
}

fn read_rest(input: impl Read, bytes: &mut Vec<u8>) -> io::Result<()> {
    input.take((DATA_BYTES + 1 - bytes.len()) as u64).read_to_end(bytes)?;
    if bytes.len() > DATA_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB, which only CSV may be", DATA_BYTES >> 20)));
    }
    Ok(())
}
