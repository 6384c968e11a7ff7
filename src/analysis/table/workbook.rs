//! Reads tests from a spreadsheet. They come from one sheet: the first visible one whose header fits best.
//!
//! A workbook is small on disk and can be huge in memory, so its size is checked while it is unpacked. A formula whose
//! value the file does not store is refused, since it would otherwise read as an empty cell.
//!
//! The rows go to the *intake*, which all formats share: it matches titles to inputs, and collects problems and notes.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{CellErrorType, Data, DataRef, Range, Reader, SheetVisible, Sheets, XlsxCellFormulaMetadataRecord};

use super::cell::Cell;
use super::header::letters;
use super::intake::{HEADER_WITHIN, Intake};
use super::problem::{Problem, excerpt, problem};
use super::problems::RowPosition;
use crate::support::limits::{DATA_BYTES, SHEET_CELLS};

/// Stands for a formula whose value the file does not store. Libraries that write workbooks compute nothing.
const UNCOMPUTED: CellErrorType = CellErrorType::GettingData;
const UNCOMPUTED_CELL: Cell<'_> = Cell::Unusable("a formula with no stored value");

const RECALCULATE: &str = "open the workbook in a spreadsheet program and save it, or write the values themselves";

struct Sheet {
    name: String,
    cells: Range<Data>,
    is_hidden: bool,
    formulas: Formulas,
}

/// How many formulas a sheet has, and how many of them store 0, as some libraries do in place of a value.
#[derive(Default)]
struct Formulas {
    all: usize,
    zeros: usize,
}

impl Formulas {
    fn cell<'s>(&mut self, record: XlsxCellFormulaMetadataRecord<'s>) -> calamine::Cell<DataRef<'s>> {
        let is_formula = record.formula.is_some();
        self.all += usize::from(is_formula);
        self.zeros += usize::from(is_formula && record.value == DataRef::Float(0.0));
        let is_uncomputed = is_formula && record.value == DataRef::Empty;
        calamine::Cell::new(record.pos, if is_uncomputed { DataRef::Error(UNCOMPUTED) } else { record.value })
    }
}

pub(super) fn read(bytes: &[u8], intake: &mut Intake<'_, '_>) {
    match sheets(bytes) {
        Ok(sheets) => choose(&sheets, intake),
        Err(problem) => intake.problems.fail(problem),
    }
}

fn unreadable(error: impl Display) -> Problem {
    let help = "save it again as .xlsx with no password, or as CSV";
    problem(format!("this is not a spreadsheet that can be read: {error}")).help(help)
}

fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>, Problem> {
    refuse_large_archive(bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let mut allowance = Allowance { cells: SHEET_CELLS as u64, bytes: DATA_BYTES };
    let listed = workbook.sheets_metadata().to_vec();
    let sheets = listed.into_iter().map(|calamine::Sheet { name, visible, .. }| {
        let mut formulas = Formulas::default();
        let gathered = match &mut workbook {
            Sheets::Xlsx(book) => book.worksheet_cells_reader(&name).ok().map(|mut reader| {
                allowance
                    .gather(|| reader.next_cell_with_formula_metadata().map(|next| next.map(|it| formulas.cell(it))))
            }),
            Sheets::Xlsb(book) => {
                book.worksheet_cells_reader(&name).ok().map(|mut it| allowance.gather(|| it.next_cell()))
            }
            _ => None,
        };
        let cells = gathered.unwrap_or_else(|| workbook.worksheet_range(&name).map_err(unreadable))?;
        Ok(Sheet { name: excerpt(&name), cells, is_hidden: visible != SheetVisible::Visible, formulas })
    });
    sheets.collect()
}

/// Fails if the workbook unpacks to too many bytes. The sizes that an archive states may be wrong, so it is unpacked
/// and counted.
fn refuse_large_archive(bytes: &[u8]) -> Result<(), Problem> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut left = DATA_BYTES as u64 + 1;
    for at in 0..archive.len() {
        let mut part = archive.by_index(at).map_err(unreadable)?.take(left);
        left -= io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        if left == 0 {
            return Err(
                problem(format!("it unpacks to more than {} MiB", DATA_BYTES >> 20)).help("save the tests as CSV")
            );
        }
    }
    Ok(())
}

/// The cells, and the bytes of text, that the sheets which are still to be read may take.
struct Allowance {
    cells: u64,
    bytes: usize,
}

impl Allowance {
    /// Collects the cells of one sheet within the allowance. A `Range` fills the rectangle around its cells, so one
    /// stray cell could ask for 500 GiB.
    fn gather<'s, E: Display>(
        &mut self,
        mut next: impl FnMut() -> Result<Option<calamine::Cell<DataRef<'s>>>, E>,
    ) -> Result<Range<Data>, Problem> {
        let mut cells = Vec::new();
        let mut top = u32::MAX;
        let mut bottom = 0;
        let mut right = 0;
        let mut area = 0;
        while let Some(cell) = next().map_err(unreadable)? {
            let position = cell.get_position();
            let data = Data::from(cell.get_value().clone());
            if data == Data::Empty {
                continue;
            }
            let (row, column) = position;
            (top, bottom, right) = (top.min(row), bottom.max(row), right.max(column));
            // Rows are handed on from column A.
            area = (u64::from(bottom - top) + 1).saturating_mul(u64::from(right) + 1);
            let text = if let Data::String(text) = &data { text.len() } else { 0 };
            if area.max(cells.len() as u64) > self.cells || text > self.bytes {
                let row = u64::from(row) + 1;
                let column = u64::from(column) + 1;
                let limits = format!("{SHEET_CELLS} cells or {} MiB", DATA_BYTES >> 20);
                let message = format!("at row {row}, column {column}, the sheets come to more than {limits}");
                return Err(problem(message).help("delete stray cells, or save the tests as CSV"));
            }
            self.bytes -= text;
            cells.push(calamine::Cell::new(position, data));
        }
        self.cells -= area;
        Ok(Range::from_sparse(cells))
    }
}

/// Picks the sheet with the tests, notes the others, and reads it.
fn choose(sheets: &[Sheet], intake: &mut Intake<'_, '_>) {
    let candidates = sheets.iter().rev().filter_map(|sheet| {
        let texts = |row| cells(&sheet.cells, row).map(|cell| cell.shown().into_owned()).collect();
        let mut rows: Vec<Vec<String>> = sheet.cells.rows().take(HEADER_WITHIN).map(texts).collect();
        let (header, score) = intake.find_header(&rows)?;
        rows.truncate(header + 1);
        // A hidden sheet is likely to be an old copy, so it serves only if no other names an input.
        Some(((score.inputs > 0, !sheet.is_hidden, score), sheet, rows))
    });
    let Some((_, sheet, above)) = candidates.max_by_key(|(rank, ..)| *rank) else {
        return intake.problems.fail(problem("every sheet is empty").help("one needs a header that names the inputs"));
    };
    let name = &sheet.name;
    for other in sheets.iter().filter(|other| !other.cells.is_empty() && !std::ptr::eq(*other, sheet)) {
        let hidden = if other.is_hidden { "hidden " } else { "" };
        intake.notes.push(format!("the {hidden}sheet `{}` is ignored; the tests are read from `{name}`", other.name));
    }
    if sheet.is_hidden {
        intake.notes.push(format!("the sheet `{name}` is hidden, but no visible one names an input"));
    }
    if sheet.formulas.zeros > 0 && sheet.formulas.zeros == sheet.formulas.all {
        intake
            .notes
            .push(format!("every formula in `{name}` stores 0, as if it was never computed; if so, {RECALCULATE}"));
    }
    intake.problems.source += &format!(", sheet `{name}`");
    read_sheet(&sheet.cells, above, intake);
}

/// Reads the rows below the header. `above` has the rows up to the header, and that too.
fn read_sheet(sheet: &Range<Data>, mut above: Vec<Vec<String>>, intake: &mut Intake<'_, '_>) {
    let titles = above.pop().unwrap_or_default();
    intake.skip_titles(&above);
    let header_line = sheet.start().map_or(0, |(row, _)| row as usize) + above.len() + 1;
    let mut rows = sheet.rows().skip(above.len()).zip(header_line..);
    if rows.next().is_some_and(|(header, line)| refuse_uncomputed(sheet, header, line, |_| true, intake)) {
        return;
    }
    let Some(layout) = intake.header(RowPosition::line(header_line), titles) else { return };
    let is_read = |column: usize| !layout.titles[column].is_empty() && !layout.unused.contains(&column);
    for (row, line) in rows {
        let is_empty = cells(sheet, row).all(|cell| cell == Cell::EMPTY || cell == UNCOMPUTED_CELL);
        if !refuse_uncomputed(sheet, row, line, is_read, intake) && !is_empty {
            intake.row(RowPosition::line(line), &layout, &cells(sheet, row).collect::<Vec<_>>(), false);
        }
    }
}

/// Reports each formula without a value in the columns that are read, and says whether there is any.
fn refuse_uncomputed(
    sheet: &Range<Data>,
    row: &[Data],
    line: usize,
    is_read: impl Fn(usize) -> bool,
    intake: &mut Intake<'_, '_>,
) -> bool {
    let mut is_refused = false;
    for (column, _) in cells(sheet, row).enumerate().filter(|(at, cell)| *cell == UNCOMPUTED_CELL && is_read(*at)) {
        let message = format!("cell {}{line} holds {}", letters(column), UNCOMPUTED_CELL.shown());
        intake.problems.add(RowPosition::line(line), None, problem(message).help(RECALCULATE));
        is_refused = true;
    }
    is_refused
}

/// A row's cells from column A, although the sheet may start further right.
fn cells<'s>(sheet: &Range<Data>, row: &'s [Data]) -> impl Iterator<Item = Cell<'s>> + use<'s> {
    let cells = row.iter().map(|data| match data {
        Data::Empty => Cell::EMPTY,
        Data::String(text) => Cell::text(text),
        Data::Bool(truth) => Cell::Text(if *truth { "true" } else { "false" }),
        Data::Int(number) => Cell::Number(*number as f64),
        Data::Float(number) => Cell::Number(*number),
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => Cell::Unusable("a date or a time"),
        Data::Error(UNCOMPUTED) => UNCOMPUTED_CELL,
        Data::Error(_) => Cell::Unusable("a formula's error"),
    });
    std::iter::repeat_n(Cell::EMPTY, sheet.start().map_or(0, |(_, column)| column as usize)).chain(cells)
}
