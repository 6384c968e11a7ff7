//! Spreadsheets: the first sheet whose header fits best.

use std::io::Cursor;

use calamine::{Data, Range, Reader};

use super::cell::{Cell, excerpt};
use super::intake::{HEADER_WITHIN, Intake};
use super::problems::Spot;

pub(super) fn read(bytes: &[u8], intake: &mut Intake<'_, '_>) {
    let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).and_then(|mut workbook| {
        let names = workbook.sheet_names().into_iter();
        names.map(|name| Ok((workbook.worksheet_range(&name)?, excerpt(&name)))).collect::<Result<Vec<_>, _>>()
    });
    match sheets {
        Ok(sheets) => choose(&sheets, intake),
        Err(error) => {
            let help = "save it again as .xlsx with no password, or as CSV";
            intake.problems.fail(format!("this is not a spreadsheet that can be read: {error}"), help);
        }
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
