//! Spreadsheets: the first sheet whose header fits best.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Range, Reader, Sheets};

use super::cell::{Cell, excerpt};
use super::intake::{HEADER_WITHIN, Intake};
use super::problems::Spot;
use crate::limits::{DATA_BYTES, SHEET_CELLS};

/// Why a workbook is not read, and what to do.
type Refusal = (String, &'static str);

pub(super) fn read(bytes: &[u8], intake: &mut Intake<'_, '_>) {
    match sheets(bytes) {
        Ok(sheets) => choose(&sheets, intake),
        Err((message, help)) => intake.problems.fail(message, help),
    }
}

fn unreadable(error: impl Display) -> Refusal {
    let help = "save it again as .xlsx with no password, or as CSV";
    (format!("this is not a spreadsheet that can be read: {error}"), help)
}

fn sheets(bytes: &[u8]) -> Result<Vec<(Range<Data>, String)>, Refusal> {
    refuse_large_archive(bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = Room { cells: SHEET_CELLS as u64, bytes: DATA_BYTES };
    let names = workbook.sheet_names().into_iter();
    let sheets = names.map(|name| {
        let gathered = match &mut workbook {
            Sheets::Xlsx(book) => book.worksheet_cells_reader(&name).ok().map(|mut it| room.gather(|| it.next_cell())),
            Sheets::Xlsb(book) => book.worksheet_cells_reader(&name).ok().map(|mut it| room.gather(|| it.next_cell())),
            _ => None,
        };
        Ok((gathered.unwrap_or_else(|| workbook.worksheet_range(&name).map_err(unreadable))?, excerpt(&name)))
    });
    sheets.collect()
}

/// The sizes that an archive states may be wrong, so it is unpacked to nowhere first.
fn refuse_large_archive(bytes: &[u8]) -> Result<(), Refusal> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut left = DATA_BYTES as u64 + 1;
    for at in 0..archive.len() {
        let mut part = archive.by_index(at).map_err(unreadable)?.take(left);
        left -= io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        if left == 0 {
            return Err((format!("it unpacks to more than {} MiB", DATA_BYTES >> 20), "save the tests as CSV"));
        }
    }
    Ok(())
}

/// What the sheets that are still to be read may take.
struct Room {
    cells: u64,
    bytes: usize,
}

impl Room {
    /// A `Range` fills the rectangle around its cells, so one stray cell could ask for 500 GiB.
    fn gather<'s, E: Display>(
        &mut self,
        mut next: impl FnMut() -> Result<Option<calamine::Cell<DataRef<'s>>>, E>,
    ) -> Result<Range<Data>, Refusal> {
        let (mut cells, mut top, mut bottom, mut right, mut area) = (Vec::new(), u32::MAX, 0, 0, 0);
        while let Some(cell) = next().map_err(unreadable)? {
            let (position, data) = (cell.get_position(), Data::from(cell.get_value().clone()));
            if data == Data::Empty {
                continue;
            }
            let (row, column) = position;
            (top, bottom, right) = (top.min(row), bottom.max(row), right.max(column));
            // Rows are handed on from column A.
            area = (u64::from(bottom - top) + 1).saturating_mul(u64::from(right) + 1);
            let text = if let Data::String(text) = &data { text.len() } else { 0 };
            if area.max(cells.len() as u64) > self.cells || text > self.bytes {
                let (row, column) = (u64::from(row) + 1, u64::from(column) + 1);
                let limits = format!("{SHEET_CELLS} cells or {} MiB", DATA_BYTES >> 20);
                let message = format!("at row {row}, column {column}, the sheets come to more than {limits}");
                return Err((message, "delete stray cells, or save the tests as CSV"));
            }
            self.bytes -= text;
            cells.push(calamine::Cell::new(position, data));
        }
        self.cells -= area;
        Ok(Range::from_sparse(cells))
    }
}

fn choose(sheets: &[(Range<Data>, String)], intake: &mut Intake<'_, '_>) {
    let candidates = sheets.iter().enumerate().rev().filter_map(|(at, (sheet, _))| {
        let texts = |row| cells(sheet, row).map(|cell| cell.shown().into_owned()).collect();
        let mut rows: Vec<Vec<String>> = sheet.rows().take(HEADER_WITHIN).map(texts).collect();
        let (header, score) = intake.find_header(&rows)?;
        rows.truncate(header + 1);
        Some((score, at, rows))
    });
    let Some((_, chosen, mut above)) = candidates.max_by_key(|(score, ..)| *score) else {
        return intake.problems.fail("every sheet is empty", "one needs a header that names the inputs");
    };
    let (sheet, name) = &sheets[chosen];
    for (_, other) in sheets.iter().filter(|(other, _)| !other.is_empty() && !std::ptr::eq(other, sheet)) {
        intake.notes.push(format!("the sheet `{other}` is ignored; the tests are read from `{name}`"));
    }
    intake.problems.source += &format!(", sheet `{name}`");
    let titles = above.pop().unwrap_or_default();
    intake.skip_titles(&above);
    let header_line = sheet.start().map_or(0, |(row, _)| row as usize) + above.len() + 1;
    let Some(layout) = intake.header(Spot::line(header_line), titles) else { return };
    for (row, line) in sheet.rows().skip(above.len() + 1).zip(header_line + 1..) {
        let cells: Vec<Cell<'_>> = cells(sheet, row).collect();
        if cells.iter().any(|cell| *cell != Cell::EMPTY) {
            intake.row(Spot::line(line), &layout, &cells, false);
        }
    }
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
        Data::Error(_) => Cell::Unusable("a formula's error"),
    });
    std::iter::repeat_n(Cell::EMPTY, sheet.start().map_or(0, |(_, column)| column as usize)).chain(cells)
}
