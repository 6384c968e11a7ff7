//! The classes and cases of characters in the "C" locale, as functions and as the tables that glibc's macros index.

use std::rc::Rc;

use crate::ir::{ArithOp, Sort};
use crate::procedure::interpret::functions::is_of_class;
use crate::procedure::interpret::image::{Image, Relocation, Target};
use crate::procedure::interpret::loader::Liberties;
use crate::procedure::interpret::machine::Machine;
use crate::procedure::interpret::operation::Operation;
use crate::procedure::interpret::stop::{Fault, Outcome, UNKNOWN_TYPE};
use crate::procedure::interpret::value::{I64, Value};
use crate::procedure::{CharacterClass, CharacterTable};

/// In the order of their bits in glibc's table, whose entries are big-endian.
const CLASSES: [CharacterClass; 12] = {
    use CharacterClass::{Alnum, Alpha, Blank, Cntrl, Digit, Graph, Lower, Print, Punct, Space, Upper, Xdigit};
    [Upper, Lower, Alpha, Digit, Xdigit, Space, Print, Graph, Blank, Cntrl, Punct, Alnum]
};

/// A pointer to entry 0 of a table that has the characters from -128 to 255.
fn image(table: CharacterTable, pointer_size: usize, is_big_endian: bool) -> Image {
    let entry = |character: i32| -> Vec<u8> {
        let Some(first) =
            [(CharacterTable::Lower, b'a'), (CharacterTable::Upper, b'A')].iter().find(|it| it.0 == table)
        else {
            let has = |class| u8::try_from(character).is_ok_and(|it| is_of_class(class, it));
            let bits: u16 = CLASSES.iter().enumerate().map(|(bit, class)| u16::from(has(*class)) << bit).sum();
            return bits.to_be_bytes().into();
        };
        let own = if character < -1 { character + 256 } else { character };
        let changed = Operation::ToCase(first.1).apply(I64, own as u64, 0) as i32;
        if is_big_endian { changed.to_be_bytes() } else { changed.to_le_bytes() }.into()
    };
    let entries = Image { alignment: 4, ..Image::of((-128..256).flat_map(entry).collect()) };
    let relocation = Relocation { offset: entries.size as i64 / 3, target: Target::Anonymous(Rc::new(entries)) };
    Image { size: pointer_size as u64, alignment: 8, addresses: [(0, relocation)].into(), ..Image::default() }
}

impl Machine<'_, '_> {
    pub(super) fn character(&mut self, operation: Operation, character: Value, sort: Option<Sort>) -> Outcome<Value> {
        let from_end_of_file = self.run.graph.with_constant(ArithOp::Add, I64, self.plain(character)?, 1);
        self.require_at_most(
            from_end_of_file,
            256,
            Fault::Other("a character that is neither a byte nor `EOF`").into(),
        )?;
        let mut result = self.run.graph.apply_to(operation, sort.ok_or(UNKNOWN_TYPE)?, character);
        // Any number but zero may stand for true.
        if matches!(operation, Operation::IsOfClass(_)) && self.liberties == Liberties::Opposite {
            result.bits <<= 10;
        }
        Ok(result)
    }

    pub(super) fn character_table(&mut self, table: CharacterTable) -> Outcome<Value> {
        let make = || Rc::new(image(table, self.pointer_size, self.is_big_endian));
        let image = self.loader.tables.borrow_mut().entry(table).or_insert_with(make).clone();
        self.anonymous(&image)
    }
}
