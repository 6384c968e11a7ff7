//! The outer object of a JSON report, written a piece at a time so that entries need not be held in memory.
//!
//! ```text
//! {"schema":1,"version":"…","options":{…},"decisions":[      begin_report
//! {…},                                                       an entry, and next_entry
//! {…}                                                        an entry
//! ],"totals":{…}}                                            end_report
//! ```

use std::io::{self, Write};

use serde::Serialize;
use serde::ser::SerializeMap;
use serde_json::ser::Formatter;
use serde_json::{Error, Result};

use super::writer::to_stream;
use crate::report::content::unread::Unread;
use crate::report::settings::Settings;
use crate::report::totals::Totals;

/// Compact JSON, but with each item of a list on a line of its own.
struct ItemPerLine;

impl Formatter for ItemPerLine {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b"[\n")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        if is_first { Ok(()) } else { out.write_all(b",\n") }
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b"\n]")
    }
}

/// The outer object while it is open. Unlike a serde serializer, it can be left within a list and resumed after it.
pub(crate) struct ReportObject<'w> {
    out: &'w mut dyn Write,
    is_empty: bool,
}

impl<'w> ReportObject<'w> {
    /// Opens the object, with the fields that every report has.
    pub(crate) fn begin(out: &'w mut dyn Write, settings: &Settings) -> io::Result<Self> {
        ItemPerLine.begin_object(out)?;
        let mut object = Self { out, is_empty: true };
        object.serialize_entry("schema", &1)?;
        object.serialize_entry("version", env!("CARGO_PKG_VERSION"))?;
        object.serialize_entry("options", settings)?;
        Ok(object)
    }

    /// Opens the list of entries, as the field with this key.
    fn begin_entries(mut self, key: &str) -> io::Result<()> {
        self.serialize_key(key)?;
        ItemPerLine.begin_object_value(self.out)?;
        ItemPerLine.begin_array(self.out)
    }

    /// Closes the list of entries, so that more fields can follow.
    pub(crate) fn end_entries(out: &'w mut dyn Write) -> io::Result<Self> {
        ItemPerLine.end_array(out)?;
        Ok(Self { out, is_empty: false })
    }
}

impl SerializeMap for ReportObject<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        ItemPerLine.begin_object_key(self.out, std::mem::take(&mut self.is_empty)).map_err(Error::io)?;
        to_stream(&key, self.out).map_err(Error::io)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        ItemPerLine.begin_object_value(self.out).map_err(Error::io)?;
        to_stream(&value, self.out).map_err(Error::io)
    }

    fn end(self) -> Result<()> {
        ItemPerLine.end_object(self.out).and_then(|()| writeln!(self.out)).map_err(Error::io)
    }
}

/// Writes all that comes before the first entry. `list` is the key of the entries.
pub(crate) fn begin_report(
    out: &mut dyn Write,
    settings: &Settings,
    unread: Option<&Unread>,
    list: &str,
) -> io::Result<()> {
    let mut object = ReportObject::begin(out, settings)?;
    if let Some(unread) = unread {
        object.serialize_entry("skipped", &unread.skipped)?;
        object.serialize_entry("missing_headers", &unread.missing_headers)?;
        if !unread.files.is_empty() {
            object.serialize_entry("unread", &unread.files)?;
        }
    }
    object.begin_entries(list)
}

/// Writes what stands between two entries.
pub(crate) fn next_entry(out: &mut dyn Write) -> io::Result<()> {
    ItemPerLine.begin_array_value(out, false)
}

/// Writes all that comes after the last entry.
pub(crate) fn end_report(out: &mut dyn Write, totals: Option<&Totals>) -> io::Result<()> {
    let mut object = ReportObject::end_entries(out)?;
    if let Some(totals) = totals {
        object.serialize_entry("totals", totals)?;
    }
    Ok(object.end()?)
}

/// The text of a report that is written in one go.
pub(crate) fn in_memory(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("a report holds only lists and objects, and a vector takes any write");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}
