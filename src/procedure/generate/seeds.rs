//! Makes plans of the prover's tests, which give values to some of a function's inputs.

use crate::ir::{Number, Sort, VarId};
use crate::procedure::interpret::{Choice, Keys, bits_of};
use crate::procedure::prove::{Execution, Location, Root, Selector, VariableSource};
use crate::procedure::{BitField, Global, Layout, Storage, TypeId, TypeKind};

/// Choices by their keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Seed(pub(super) Vec<(u64, Choice)>);

/// A place in the block that has some key.
struct Place {
    block: u64,
    offset: i64,
    bits: Option<BitField>,
}

impl Seed {
    /// `execution` is that of the function. The values of what is not an input are left out.
    pub(crate) fn new(
        function: &Global,
        execution: &Execution,
        values: impl IntoIterator<Item = (VarId, Number)>,
    ) -> Self {
        let mut seed = Self::default();
        for (id, value) in values {
            let variable = &execution.variables[id.index()];
            let choice = match variable.sort {
                Sort::Pointer(_) if value == Number::Int(0) => Choice::Null,
                Sort::Pointer(_) => Choice::Fresh,
                _ => Choice::Number(bits_of(value)),
            };
            match &variable.source {
                VariableSource::Call(call) => seed.0.push((Keys::of_first_result(call.index()), choice)),
                VariableSource::Entry(location) => match place(function, execution, location) {
                    Some(Place { block, offset, bits: Some(field) }) => {
                        seed.set_bits(block, offset, field, bits_of(value))
                    }
                    Some(Place { block, offset, bits: None }) => seed.0.push((Keys::within(block, offset), choice)),
                    None => {}
                },
                _ => {}
            }
        }
        seed
    }

    /// A bit-field is read as the bytes that it lies in.
    fn set_bits(&mut self, block: u64, offset: i64, field: BitField, value: u64) {
        let bits = (u128::from(value) & ((1 << field.stored.bits) - 1)) << field.shift;
        for byte in 0..(field.shift + field.stored.bits).div_ceil(8) {
            let (key, own) = (Keys::within(block, offset + i64::from(byte)), (bits >> (8 * byte)) as u64 & 0xff);
            match self.0.iter_mut().find(|(known, _)| *known == key) {
                Some((_, Choice::Number(shared))) => *shared |= own,
                _ => self.0.push((key, Choice::Number(own))),
            }
        }
    }
}

fn place(function: &Global, execution: &Execution, location: &Location) -> Option<Place> {
    let module = &function.module;
    let mut selectors = location.selectors.iter();
    let (block, mut offset, mut ty): (u64, i64, Option<TypeId>) = match location.root {
        Root::Object(object) => match (module[object].storage, module[object].global) {
            (Storage::Local { index, .. }, _) => (Keys::of_argument(index), 0, Some(module[object].ty)),
            (_, id) => (Keys::of_global(id?), 0, Some(module[object].ty)),
        },
        Root::Pointee(pointer, layout) => {
            let variable = &execution.variables[execution.terms.variable(execution.terms.unguarded(pointer))?.index()];
            let VariableSource::Entry(outer) = &variable.source else { return None };
            let outer = place(function, execution, outer)?;
            let pointee = module[variable.ty?]
                .pointee()
                .filter(|ty| module[*ty].layout() == Some(layout) || matches!(layout, Layout::Record(_)));
            let Selector::Element(index) = *selectors.next()? else { return None };
            let size = if index == 0 { 0 } else { module[pointee?].size? };
            (Keys::within(outer.block, outer.offset), index.checked_mul(size as i64)?, pointee)
        }
    };
    let mut bits = None;
    for selector in selectors {
        match *selector {
            Selector::Field(record, index) => {
                let field = module[record].fields[index];
                (offset, ty, bits) = (offset + field.offset? as i64, Some(field.ty), field.bit_field);
            }
            Selector::Element(index) => {
                let TypeKind::Array { element, .. } = module[ty?].kind else { return None };
                (offset, ty) = (offset.checked_add(index.checked_mul(module[element].size? as i64)?)?, Some(element));
            }
            _ => return None,
        }
    }
    Some(Place { block, offset, bits })
}
