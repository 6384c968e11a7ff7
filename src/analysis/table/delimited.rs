//! Reads a table of tests from CSV and its kin, as a stream, and hands its rows to the *intake*, which all formats
//! share.
//!
//! It uses the core of the `csv` crate, because the crate's own reader passes over empty lines without counting them
//! and takes a quote that is never closed for a cell.

use std::borrow::Cow;
use std::io::{self, BufRead};

use csv_core::ReadRecordResult;
use smallvec::SmallVec;

use super::cell::Cell;
use super::header::{HeaderScore, Layout};
use super::intake::{HEADER_WITHIN, Intake, width};
use super::problem::problem;
use super::problems::RowPosition;
use crate::support::limits::ROW_BYTES;
use crate::support::text::decode;

/// On a tie the last wins, so that a table with one column may have decimal commas.
const DELIMITERS: [u8; 4] = *b"|,;\t";

/// The start of the file as one delimiter splits it.
struct Candidate {
    delimiter: u8,
    score: HeaderScore,
    /// The cells in the header.
    width: usize,
    /// The rows up to the header, and that too.
    rows: Vec<Vec<String>>,
}

/// Reads the table into the intake. `start` is a copy of the first bytes of `input`, on which each delimiter is tried:
/// the one that gives the best header wins.
pub(super) fn read(start: &[u8], input: impl BufRead, intake: &mut Intake<'_, '_>) -> io::Result<()> {
    let mut candidates = Vec::new();
    for delimiter in DELIMITERS {
        let mut records = Records::new(start, delimiter);
        let mut rows = Vec::new();
        while rows.len() < HEADER_WITHIN && records.advance()? {
            rows.push(
                records.with_cells(|cells| cells.iter().map(|cell| cell.shown().into_owned()).collect::<Vec<_>>()),
            );
        }
        if let Some((header, score)) = intake.find_header(&rows) {
            rows.truncate(header + 1);
            candidates.push(Candidate { delimiter, score, width: rows[header].len(), rows });
        }
    }
    let Some(Candidate { delimiter, rows: mut above, .. }) =
        candidates.into_iter().max_by_key(|it| (it.score, it.width))
    else {
        let help = "it needs a header that names the inputs, and a row for each test";
        intake.problems.fail(problem("the file is empty").help(help));
        return Ok(());
    };
    intake.marks.delimiter = Some(delimiter);
    let mut records = Records::new(input, delimiter);
    for _ in &above {
        records.advance()?;
    }
    above.pop();
    // A line `sep=;`, by which Excel states the delimiter, does not count as a title.
    above.retain(|row| !row.first().is_some_and(|cell| cell.starts_with("sep=")));
    intake.skip_titles(&above);
    let titles = records.with_cells(|cells| cells.iter().map(|cell| cell.shown().into_owned()).collect());
    let Some(layout) = intake.header(RowPosition::line(records.line), titles) else { return Ok(()) };
    let named = width(&layout.titles);
    let mut passed_over = Vec::new();
    while records.advance()? {
        let position = RowPosition::line(records.line);
        records.with_cells(|cells| {
            if cells.iter().all(|cell| *cell == Cell::EMPTY) {
                return;
            }
            if is_remark(cells, &layout) {
                passed_over.push(position.line);
            } else if cells.len() < named || cells.iter().skip(layout.titles.len()).any(|cell| *cell != Cell::EMPTY) {
                let message = format!("the header has {named} cells, but this row has {}", cells.len());
                let help = "give each column a cell, and put quotes around a cell that holds the delimiter";
                intake.problems.add(position, None, problem(message).help(help));
            } else {
                intake.row(position, &layout, cells, false);
            }
        });
    }
    if let [first, ..] = passed_over[..] {
        intake.notes.push(format!("ignored comments and repeated headers: {}, from row {first}", passed_over.len()));
    }
    if records.has_open_quote {
        let help = "close it, or write `\"\"` for a quote in a cell";
        intake.problems.add(RowPosition::line(records.line), None, problem("a quote is never closed").help(help));
    }
    Ok(())
}

/// Whether the row is a comment, or the header again where files were joined.
fn is_remark(cells: &[Cell<'_>], layout: &Layout) -> bool {
    let is_comment = matches!(cells[0], Cell::Text(text) if text.starts_with("# ") || (text.starts_with('#') && cells.len() == 1))
        && cells.len() < layout.titles.len();
    let is_header = || cells.iter().copied().eq(layout.titles.iter().map(|title| Cell::Text(title)));
    // Titles such as `x`, `t` and `f` are also values, so a row of only those is a test.
    is_comment
        || (cells.len() > 1 && is_header() && !cells.iter().all(|cell| cell.is_left_out() || cell.truth().is_some()))
}

/// A streaming reader of records that knows the line on which each starts.
struct Records<R> {
    input: R,
    parser: csv_core::Reader,
    /// The cells of the current record, one after another, and where each ends. Both have room to spare.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    cells: usize,
    /// The line on which the current record starts.
    line: usize,
    lines: LineCount,
    has_open_quote: bool,
}

/// Counts LF, CRLF and CR.
#[derive(Default)]
struct LineCount {
    breaks: usize,
    after_return: bool,
}

impl LineCount {
    fn pass(&mut self, bytes: &[u8]) {
        let Some((last, before)) = bytes.split_last() else { return };
        let has_break_inside = before.iter().fold(false, |has, byte| has | matches!(byte, b'\n' | b'\r'));
        self.after_return &= has_break_inside || before.is_empty();
        for byte in if has_break_inside { bytes } else { std::slice::from_ref(last) } {
            self.breaks += usize::from(*byte == b'\r' || (*byte == b'\n' && !self.after_return));
            self.after_return = *byte == b'\r';
        }
    }
}

impl<R: BufRead> Records<R> {
    fn new(input: R, delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let bytes = vec![0; 256];
        let ends = vec![0; 32];
        Self { input, parser, bytes, ends, cells: 0, line: 0, lines: LineCount::default(), has_open_quote: false }
    }

    /// Moves to the next line that is not empty, if there is one.
    fn advance(&mut self) -> io::Result<bool> {
        loop {
            let buffer = self.input.fill_buf()?;
            match buffer.iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count() {
                0 if buffer.is_empty() => return Ok(false),
                0 => break,
                breaks => {
                    self.lines.pass(&buffer[..breaks]);
                    self.input.consume(breaks);
                }
            }
        }
        self.line = self.lines.breaks + 1;
        self.cells = 0;
        let mut length = 0;
        loop {
            let buffer = self.input.fill_buf()?;
            // A line break ends the last record, unless it falls inside quotes.
            let (is_at_end, buffer) = if buffer.is_empty() { (true, &b"\n"[..]) } else { (false, buffer) };
            let (result, read, written, ended) =
                self.parser.read_record(buffer, &mut self.bytes[length..], &mut self.ends[self.cells..]);
            self.lines.pass(&buffer[..read]);
            self.input.consume(if is_at_end { 0 } else { read });
            length += written;
            self.cells += ended;
            if length + self.cells > ROW_BYTES {
                let line = self.line;
                let most = ROW_BYTES >> 20;
                return Err(io::Error::other(format!(
                    "row {line} is longer than {most} MiB, or a quote is never closed"
                )));
            }
            match result {
                ReadRecordResult::Record => return Ok(true),
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty if !is_at_end => {}
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {
                    self.has_open_quote = length > 0;
                    return Ok(false);
                }
            }
        }
    }

    /// Calls `take` with the cells of the current record. The file is never held whole, so each cell is decoded by
    /// itself. A record of ASCII needs no decoding.
    fn with_cells<T>(&self, take: impl FnOnce(&[Cell<'_>]) -> T) -> T {
        let ends = &self.ends[..self.cells];
        let spans = || ends.iter().scan(0, |start, end| Some(std::mem::replace(start, *end)..*end));
        let bytes = &self.bytes[..ends.last().copied().unwrap_or(0)];
        if bytes.is_ascii()
            && let Ok(text) = str::from_utf8(bytes)
        {
            return take(&spans().map(|span| Cell::text(&text[span])).collect::<SmallVec<[_; 48]>>());
        }
        let texts: Vec<Cow<'_, str>> = spans().map(|span| decode(&bytes[span])).collect();
        take(&texts.iter().map(|text| Cell::text(text)).collect::<Vec<_>>())
    }
}
