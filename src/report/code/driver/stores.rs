//! The statements that fill an object, and those that check what a call has left in one.

use super::scene::Scene;
use super::syntax;
use crate::analysis::c::objects::{Part, Root, Selector, Setting, width};
use crate::frontend::c::ast::Storage;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{IntType, Number, Sort};
use crate::procedure::{BlockId, BlockOrigin, Expected, Output, Scalar};

/// The variable of the loops in a test.
pub(super) const COUNTER: &str = "mcdc_i";

/// So many equal elements in a row are set by a loop, and so many bytes from a string.
const SHORTEST_RUN: usize = 6;
/// So many characters are.
const SHORTEST_TEXT: usize = 2;
const BYTES_IN_A_LINE: usize = 24;
/// Beyond this, a test's checks of outputs would hide what it is about.
const MOST_CHECKS: usize = 12;

/// A block, and how the code that is being written reaches it.
pub(super) struct Target<'s> {
    pub scene: &'s Scene<'s>,
    pub id: BlockId,
    pub root: Root,
    /// The names of a stub's own arguments.
    pub arguments: &'s [String],
}

impl<'s> Target<'s> {
    pub(super) fn new(scene: &'s Scene<'s>, id: BlockId) -> Self {
        Self { scene, id, root: scene.root(id), arguments: &[] }
    }

    pub(super) fn stores(&self) -> Vec<String> {
        let settings: Vec<&Setting> = self.scene.actor(self.id).object.settings.iter().collect();
        let (mut lines, mut rest) = (Vec::new(), &settings[..]);
        while let [first, ..] = rest {
            let (line, count) = match self.is_needed(first) {
                true => {
                    self.run(rest).map_or_else(|| (Some(self.store(first)), 1), |(line, count)| (Some(line), count))
                }
                false => (None, 1),
            };
            lines.extend(line);
            rest = &rest[count..];
        }
        lines
    }

    /// Whether the object may not hold the value already.
    fn is_needed(&self, setting: &Setting) -> bool {
        let datum = setting.datum;
        match self.scene.block(self.id).origin {
            _ if datum.value == Scalar::Unnamed => false,
            BlockOrigin::Global(id) => match self.scene.source.symbol(id) {
                symbol if symbol.is_defined => !datum.is_initial,
                symbol if symbol.ty.is_read_only() => !datum.value.is_zero(),
                // Its real definition may be linked, with another initial value.
                _ => true,
            },
            BlockOrigin::Output { .. } => !datum.is_initial,
            BlockOrigin::Registers(_) => true,
            _ => !datum.value.is_zero(),
        }
    }

    fn lvalue(&self, part: &Part) -> String {
        if let BlockOrigin::Registers(page) = self.scene.block(self.id).origin {
            let ty = self.scene.speller.keyword(part.sort);
            return format!("*({ty} volatile *){:#x}", page.wrapping_add_signed(part.offset));
        }
        self.root.lvalue(self.scene.source.unit(), &part.path, self.scene.has_neighbours(self.id))
    }

    fn store(&self, setting: &Setting) -> String {
        let address = match (&setting.part, self.scene.block(self.id).origin) {
            (Some(part), _) if !part.ty.is_const => {
                return format!("{} = {};", self.lvalue(part), self.scene.value(setting, self.arguments));
            }
            (Some(part), _) => format!("&{}", self.lvalue(part)),
            (None, BlockOrigin::Registers(page)) => format!("{:#x}", page.wrapping_add_signed(setting.datum.offset)),
            (None, _) => self.root.byte_address(setting.datum.offset),
        };
        let is_function = match setting.datum.value {
            Scalar::Address(id, _) => self.scene.block(id).origin == BlockOrigin::Function,
            value => matches!(value, Scalar::Function(_)),
        };
        let (ty, value) = match setting.datum.value {
            Scalar::Function(id) => ("void (*)(void)", self.scene.source.name(id).to_owned()),
            Scalar::Address(id, _) if is_function => ("void (*)(void)", self.scene.actor(id).name.clone()),
            Scalar::Number(number) if !matches!(setting.datum.sort, Sort::Pointer(_)) => (
                self.scene.speller.keyword(setting.datum.sort),
                self.scene.constant(number, &setting.ty(), setting.datum.sort),
            ),
            _ => {
                let mut untyped = Setting { part: None, datum: setting.datum };
                untyped.datum.sort = self.scene.source.unit().target.pointer();
                ("void *", self.scene.value(&untyped, self.arguments))
            }
        };
        let cast = if is_function { "(void (*)(void))" } else { "" };
        format!("MCDC_PUT({address}, {ty}, {cast}{value});")
    }

    /// One statement for the first several settings, if they are a row of elements, and how many it stands for.
    fn run(&self, settings: &[&Setting]) -> Option<(String, usize)> {
        let is_registers = matches!(self.scene.block(self.id).origin, BlockOrigin::Registers(_));
        let first = settings[0].part.as_ref().filter(|_| !is_registers)?;
        let (&Selector::Element(start), array) = first.path.split_last()? else { return None };
        let is_next = |(setting, index): &(&&Setting, i64)| {
            setting.part.as_ref().is_some_and(|it| it.path.split_last() == Some((&Selector::Element(*index), array)))
        };
        let row = || settings.iter().zip(start..).take_while(is_next).map(|(setting, _)| *setting);
        let array = self.root.lvalue(self.scene.source.unit(), array, self.scene.has_neighbours(self.id));
        let equal = row().take_while(|it| it.datum.value == settings[0].datum.value).count();
        let is_byte =
            matches!(first.sort, Sort::Int(IntType { bits: 8, .. })) && !matches!(first.ty.kind, Kind::Enum { .. });
        if equal >= if is_byte { BYTES_IN_A_LINE } else { SHORTEST_RUN } && !first.ty.is_const {
            let (end, value) = (start + equal as i64, self.scene.value(settings[0], self.arguments));
            let array = if array.starts_with('*') { format!("({array})") } else { array };
            let head = format!("for ({COUNTER} = {start}; {COUNTER} < {end}; {COUNTER}++)");
            return Some((format!("{head} {array}[{COUNTER}] = {value};"), equal));
        }
        let row: Vec<&Setting> = row().take(BYTES_IN_A_LINE).collect();
        let count = row.iter().rposition(|it| self.is_needed(it))? + 1;
        let bytes: Vec<u8> = row[..count].iter().map(|it| it.integer().map(|it| it as u8)).collect::<Option<_>>()?;
        let is_text = bytes.iter().all(|byte| syntax::is_printable(*byte));
        let address = if start == 0 { array } else { format!("&{}", self.lvalue(first)) };
        let is_worth_it = is_byte && count >= if is_text { SHORTEST_TEXT } else { SHORTEST_RUN };
        is_worth_it.then(|| (format!("MCDC_BYTES({address}, {});", syntax::string(&bytes)), count))
    }
}

/// The C that checks values.
#[derive(Clone, Copy)]
pub(super) struct Checker<'s> {
    pub scene: &'s Scene<'s>,
    pub uses_unity: bool,
}

/// A check of an output, and how much it says.
struct Candidate {
    line: String,
    is_unchanged: bool,
    /// How far it lies into any arrays.
    index: i64,
}

impl Checker<'_> {
    /// There is none where the value does not suit the type.
    pub(super) fn check(self, actual: &str, ty: &Ty, expected: Expected) -> Option<String> {
        let sort = ty.sort(self.scene.source.unit().target)?;
        let (kind, number) = match (sort, expected) {
            (Sort::Pointer(_), Expected::Null | Expected::Number(Number::Int(0))) => ("NULL", None),
            (Sort::Pointer(_), _) => ("NOT_NULL", None),
            (Sort::F32 | Sort::F64, Expected::Number(number @ Number::Float(_))) => ("FLOAT", Some(number)),
            (Sort::Bool, Expected::Number(number @ Number::Int(0 | 1))) => ("INT", Some(number)),
            (Sort::Int(int), Expected::Number(Number::Int(value))) => {
                (if int.signed || int.bits < 32 { "INT" } else { "UINT" }, Some(Number::Int(int.wrap(value))))
            }
            _ => return None,
        };
        Some(match (number.map(|number| self.scene.constant(number, ty, sort)), self.uses_unity) {
            (None, false) => format!("MCDC_CHECK_{kind}({actual});"),
            (None, true) => format!("TEST_ASSERT_{kind}({actual});"),
            (Some(value), false) => format!("MCDC_CHECK_{kind}({actual}, {value});"),
            // Unity's own check of floats has a tolerance.
            (Some(value), true) if sort.is_float() => format!("TEST_ASSERT_TRUE(mcdc_same_float({actual}, {value}));"),
            (Some(value), true) => format!("TEST_ASSERT_EQUAL_{kind}({value}, {actual});"),
        })
    }

    /// Checks of the outputs that say most: those that have changed, and members before the later elements of arrays.
    pub(super) fn outputs(self, outputs: &[Output]) -> Vec<String> {
        let mut all: Vec<Candidate> = outputs.iter().flat_map(|output| self.candidates(output)).collect();
        all.sort_by_key(|it| (it.is_unchanged, it.index));
        all.into_iter().take(MOST_CHECKS).map(|it| it.line).collect()
    }

    fn candidates(self, output: &Output) -> Vec<Candidate> {
        let (scene, unit) = (self.scene, self.scene.source.unit());
        let (block, actor) = (scene.block(output.block), scene.actor(output.block));
        let can_read = match block.origin {
            BlockOrigin::Global(id) => scene.source.symbol(id).storage == Storage::Global,
            BlockOrigin::Registers(_) => output.offset % width(output.sort) == 0,
            _ => !block.is_freed && !actor.name.is_empty(),
        };
        let whole = match block.origin {
            BlockOrigin::Registers(_) => Some(Part::scalar(output.offset, output.sort)),
            _ => actor.object.part_for(unit, output.offset, output.sort),
        };
        let parts = match (whole, output.value) {
            _ if !can_read => Vec::new(),
            (Some(part), value) => vec![(part, value)],
            (None, Expected::Number(Number::Int(byte))) if width(output.sort) == 1 => {
                let fields = actor.object.bit_fields(unit, output.offset, byte as u8).into_iter();
                fields.map(|(part, value)| (part, Expected::Number(Number::Int(value)))).collect()
            }
            _ => Vec::new(),
        };
        let target = Target::new(scene, output.block);
        let candidate = |(part, expected): (Part, Expected)| {
            let from = actor.object.settings.partition_point(|it| it.datum.offset < part.offset);
            let mut near = actor.object.settings[from..].iter().take_while(|it| it.datum.offset == part.offset);
            let before =
                near.find(|it| it.part.as_ref().is_some_and(|it| it.path == part.path)).map(|it| it.datum.value);
            let is_unchanged = match (before, expected) {
                (Some(Scalar::Number(before)), Expected::Number(after)) => before == after,
                (before, Expected::NonNull) => before.is_some_and(|it| !it.is_zero()),
                (before, Expected::Number(after)) => before.is_none() && Scalar::Number(after).is_zero(),
                (before, Expected::Null) => before.is_none_or(Scalar::is_zero),
            };
            let indexes = part.path.iter().map(|it| if let Selector::Element(index) = it { index.abs() } else { 0 });
            Some(Candidate {
                line: self.check(&target.lvalue(&part), &part.ty, expected)?,
                is_unchanged,
                index: indexes.sum(),
            })
        };
        parts.into_iter().filter_map(candidate).collect()
    }
}
