//! The rows as they were given, packed into as few bytes as their types allow, since a recording may have millions.

use crate::ir::{Number, Sort, Variable};

/// Where a row stands in its file, and what the file says about it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Provenance<'p> {
    /// Counted from 1. It is 0 for a row that comes from no file.
    pub line: u32,
    pub name: &'p str,
    pub expected: Option<bool>,
}

/// What is kept of one row beside its inputs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The class of rows that have its condition vector and meet the same requirements.
    pub class: u32,
    line: u32,
    /// Where its name ends in `Store::names`. It starts where that of the row before ends.
    name_end: usize,
    expected: Option<bool>,
    /// It is false for a row that was given as a condition vector.
    pub has_inputs: bool,
}

/// Where one variable's value lies among a row's bytes.
#[derive(Clone, Copy, Debug)]
struct Field {
    offset: usize,
    bytes: usize,
    sort: Sort,
}

#[derive(Clone, Debug)]
pub(super) struct Store {
    pub entries: Vec<Entry>,
    fields: Vec<Field>,
    /// A row has a bit for each variable that was left out, and then its fields.
    stride: usize,
    bytes: Vec<u8>,
    names: String,
}

impl Store {
    pub(super) fn new(variables: &[Variable]) -> Self {
        let mut stride = variables.len().div_ceil(8);
        let fields = variables.iter().map(|variable| {
            let sort = variable.0.sort;
            let bits = sort.int_type().map_or(if sort == Sort::Exact { 128 } else { 64 }, |int| usize::from(int.bits));
            let field = Field { offset: stride, bytes: bits.div_ceil(8), sort };
            stride += field.bytes;
            field
        });
        Self { fields: fields.collect(), stride, entries: Vec::new(), bytes: Vec::new(), names: String::new() }
    }

    /// Adds a row. `inputs` has the values that were given, and then the same with some value for each that was left
    /// out.
    pub(super) fn push(&mut self, class: u32, from: Provenance<'_>, inputs: Option<(&[Option<Number>], &[Number])>) {
        if let Some((given, filled)) = inputs {
            let start = self.entries.len() * self.stride;
            self.bytes.resize(start + self.stride, 0);
            let row = &mut self.bytes[start..];
            for (at, (field, number)) in self.fields.iter().zip(filled).enumerate() {
                row[at / 8] |= u8::from(given[at].is_none()) << (at % 8);
                let bits = match *number {
                    Number::Int(value) => value,
                    Number::Float(value) => value.to_bits().into(),
                };
                match &mut row[field.offset..][..field.bytes] {
                    [byte] => *byte = bits as u8,
                    bytes => bytes.copy_from_slice(&bits.to_le_bytes()[..field.bytes]),
                }
            }
        }
        self.names.push_str(from.name);
        let Provenance { line, expected, .. } = from;
        self.entries.push(Entry { class, line, name_end: self.names.len(), expected, has_inputs: inputs.is_some() });
    }

    pub(super) fn provenance(&self, row: usize) -> Provenance<'_> {
        let Entry { line, name_end, expected, .. } = self.entries[row];
        let name_start = row.checked_sub(1).map_or(0, |before| self.entries[before].name_end);
        Provenance { line, name: &self.names[name_start..name_end], expected }
    }

    /// A variable's value in a row, which must have inputs.
    pub(super) fn input(&self, row: usize, variable: usize) -> Number {
        let Field { offset, bytes, sort } = self.fields[variable];
        let bytes = &self.bytes[row * self.stride + offset..][..bytes];
        if sort == Sort::Bool {
            return Number::Int(bytes[0].into());
        }
        let bits = bytes.iter().rev().fold(0, |bits: i128, byte| bits << 8 | i128::from(*byte));
        match sort.int_type() {
            Some(int) => Number::Int(int.wrap(bits)),
            None if sort.is_float() => Number::Float(f64::from_bits(bits as u64)),
            None => Number::Int(bits),
        }
    }

    /// Whether the row gave the variable no value. The row must have inputs.
    pub(super) fn is_left_out(&self, row: usize, variable: usize) -> bool {
        self.bytes[row * self.stride + variable / 8] >> (variable % 8) & 1 == 1
    }
}
