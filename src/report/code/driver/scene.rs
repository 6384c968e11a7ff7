//! The objects of one test under the names that its C gives them, and the expressions for its values.

use hashbrown::HashSet;

use super::source::{Source, Speller};
use super::syntax;
use crate::analysis::c::Function;
use crate::analysis::c::objects::{Lead, Object, Objects, Root, Selector, Setting, is_flexible, moved, size};
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{Number, Sort};
use crate::procedure::{Block, BlockId, BlockOrigin, Scalar, Test};

/// A greater number beside a pointer is not taken for the length of its buffer.
const LONGEST_BUFFER: i128 = 1 << 16;

pub(super) struct Scene<'a> {
    pub source: &'a Source<'a>,
    pub speller: Speller<'a>,
    pub test: &'a Test,
    /// The blocks that can be reached, each after the one that leads to it.
    pub order: Vec<BlockId>,
    /// By [`BlockId`].
    actors: Vec<Actor>,
    /// The names in use in the test's function.
    taken: HashSet<String>,
}

/// A block in the test's C.
pub(super) struct Actor {
    pub object: Object,
    /// Of the pointer to a pointee or a record, of a stub, or of a variable. It is empty for any other block.
    pub name: String,
    /// The type of that pointer.
    pointer: Ty,
    /// How many bytes a number beside the pointer says that a buffer has.
    length: i64,
    /// A stub hands out its address, so the pointer is declared at file scope.
    pub is_shared: bool,
}

impl<'a> Scene<'a> {
    /// `prefix` starts the names that the test declares at file scope.
    pub(super) fn new(
        source: &'a Source<'a>,
        speller: Speller<'a>,
        function: &Function,
        test: &'a Test,
        prefix: &str,
    ) -> Self {
        let objects = Objects::new(function, test);
        let of_stubs =
            test.blocks.iter().filter(|it| matches!(it.origin, BlockOrigin::Result(_) | BlockOrigin::Output { .. }));
        let target = |value| if let Scalar::Address(block, _) = value { Some(block) } else { None };
        let shared: HashSet<BlockId> = of_stubs.flat_map(|it| &it.values).filter_map(|it| target(it.value)).collect();
        let mut scene =
            Self { source, speller, test, order: objects.order.clone(), actors: Vec::new(), taken: HashSet::new() };
        for (at, block) in test.blocks.iter().enumerate() {
            let lead = objects.leads[at];
            let holder = lead.map(|lead| objects.all[lead.holder.index()].settings[lead.setting].ty());
            let (object, pointer) = scene.declarable(block, &objects.all[at], holder);
            let length = lead.and_then(|lead| buffer_length(test, &objects, lead)).unwrap_or(0);
            let is_shared = block.origin == BlockOrigin::Pointee && shared.contains(&BlockId::new(at));
            scene.actors.push(Actor { object, name: String::new(), pointer, length, is_shared });
        }
        let mut words = vec![String::new(); test.blocks.len()];
        for id in objects.order.iter().copied() {
            let (at, origin) = (id.index(), test.blocks[id.index()].origin);
            words[at] = match (origin, objects.leads[at]) {
                (BlockOrigin::Argument(position), _) => {
                    function.parameters().nth(position).map_or("extra", |it| it.0).to_owned()
                }
                (BlockOrigin::Global(global), _) => source.name(global).to_owned(),
                (BlockOrigin::Result(_), _) => "result".to_owned(),
                (_, Some(lead)) => {
                    let path =
                        objects.all[lead.holder.index()].settings[lead.setting].part.iter().flat_map(|it| &it.path);
                    let mut members =
                        path.filter_map(|it| if let Selector::Member(name) = it { Some(*name) } else { None });
                    members
                        .next_back()
                        .map_or(&*words[lead.holder.index()], |name| source.unit().text.names.text(name))
                        .to_owned()
                }
                _ => "output".to_owned(),
            };
            scene.actors[at].name = match origin {
                BlockOrigin::Global(_) => words[at].clone(),
                BlockOrigin::Function => scene.unique(&format!("{prefix}_{}", words[at])),
                BlockOrigin::Pointee if scene.actors[at].is_shared => scene.unique(&format!("{prefix}_{}", words[at])),
                BlockOrigin::Pointee => scene.unique(&words[at]),
                BlockOrigin::Argument(_) | BlockOrigin::Result(_) if !scene.is_whole(id) => scene.unique(&words[at]),
                _ => String::new(),
            };
        }
        scene
    }

    /// The object under a type that the driver can declare and write to, and the type of a pointer to that.
    fn declarable(&self, block: &Block, object: &Object, holder: Option<Ty>) -> (Object, Ty) {
        let unit = self.source.unit();
        let with = |ty: Ty| {
            let object = Object::new(unit, block, ty);
            let pointer = object.ty.clone().pointer_to();
            (object, pointer)
        };
        let ty = self.speller.unqualified(&object.ty);
        let has_name = |ty: &Ty| self.speller.declare(ty, "").is_some();
        match block.origin {
            BlockOrigin::Global(_) | BlockOrigin::Function => (object.clone(), object.ty.clone().pointer_to()),
            _ if object.is_untyped => with(Kind::Void.into()),
            _ if has_name(&ty) || !object.is_array => with(ty),
            // A struct with no tag may still have a typedef for pointers to it.
            _ => {
                match holder.filter(|it| it.pointee().is_some_and(|it| self.speller.converts(it, &ty)) && has_name(it))
                {
                    Some(holder) if !holder.is_const && matches!(ty.kind, Kind::Record(_)) => {
                        (Object::new(unit, block, ty), holder)
                    }
                    _ => with(Kind::Void.into()),
                }
            }
        }
    }

    /// The word, with a number after it if it is taken or would hide something of the source's.
    pub(super) fn unique(&mut self, word: &str) -> String {
        let candidates = std::iter::once(word.to_owned()).chain((2..).map(|number| format!("{word}_{number}")));
        let mut free = candidates.filter(|it| !self.speller.vocabulary.declared.contains(it));
        let name = free.find(|it| !self.taken.contains(it)).expect("the numbers do not end");
        self.taken.insert(name.clone());
        name
    }

    pub(super) fn actor(&self, id: BlockId) -> &Actor {
        &self.actors[id.index()]
    }

    pub(super) fn block(&self, id: BlockId) -> &'a Block {
        &self.test.blocks[id.index()]
    }

    /// Whether an argument or a result is one number or pointer, which needs no object.
    fn is_whole(&self, id: BlockId) -> bool {
        let object = &self.actor(id).object;
        let is_scalar = object.ty.sort(self.source.unit().target).is_some();
        is_scalar && object.settings.iter().all(|it| it.part.is_some())
    }

    /// The expression for an argument or a result. `arguments` are the names of a stub's own.
    pub(super) fn whole(&self, id: BlockId, arguments: &[String]) -> String {
        let Actor { object, name, .. } = self.actor(id);
        if !name.is_empty() {
            return format!("*{name}");
        }
        let setting = object.settings.first().cloned().or_else(|| object.zero(self.source.unit()));
        setting.map_or_else(|| "0".to_owned(), |setting| self.value(&setting, arguments))
    }

    /// How the block is reached, unless it is an output or holds registers.
    pub(super) fn root(&self, id: BlockId) -> Root {
        let Actor { object, name, .. } = self.actor(id);
        match self.block(id).origin {
            BlockOrigin::Global(_) => Root::Variable(name.clone()),
            _ if object.is_array => Root::Pointer(name.clone()),
            _ => Root::Record(name.clone()),
        }
    }

    /// The declaration of the pointer to a block's object.
    pub(super) fn declaration(&self, id: BlockId) -> String {
        let Actor { name, pointer, .. } = self.actor(id);
        let spelt = match pointer.pointee().filter(|_| pointer.name.is_none()) {
            Some(pointee) => self.speller.declare(pointee, &format!("*{name}")),
            None => self.speller.declare(&self.speller.unqualified(pointer), name),
        };
        spelt.unwrap_or_else(|| format!("void **{name}"))
    }

    /// The call that makes a block's object.
    pub(super) fn allocation(&self, id: BlockId) -> String {
        let (unit, block, Actor { object, name, length, .. }) = (self.source.unit(), self.block(id), self.actor(id));
        let Some(each) = size(unit, &object.ty).filter(|_| object.is_array) else {
            return format!("mcdc_new(sizeof *{name})");
        };
        // An object that is filled as bytes must still be a whole one of its own type.
        let own = self.source.function.c_type(block.ty);
        let whole = size(unit, &own).unwrap_or(1);
        let bytes = block.extent.end.max(whole).max(if each == 1 { *length } else { 0 });
        let size = match (bytes + each - 1) / each {
            1 => format!("sizeof *{name}"),
            _ if is_flexible(unit, &object.ty) => format!("sizeof *{name} + {}", bytes - each),
            count if each == 1 => count.to_string(),
            count => format!("{count} * sizeof *{name}"),
        };
        let alignment = block.alignment.max(unit.alignment_of(&own).unwrap_or(1));
        let before = (each - 1 - block.extent.start.min(0)) / each * each;
        // An allocator aligns to twice the size of a pointer.
        if block.is_freed || (before == 0 && alignment <= u32::from(unit.target.model().pointer().bits) / 4) {
            return format!("mcdc_new({size})");
        }
        format!("mcdc_new_within({before}, {size}, {alignment})")
    }

    /// Whether a pointee's values reach beyond its first element.
    pub(super) fn has_neighbours(&self, id: BlockId) -> bool {
        let (object, extent) = (&self.actor(id).object, &self.block(id).extent);
        let unit = self.source.unit();
        let is_beyond = |size| extent.end > size || object.settings.last().is_some_and(|it| it.datum.offset >= size);
        extent.start < 0 || (size(unit, &object.ty).is_some_and(is_beyond) && !is_flexible(unit, &object.ty))
    }

    /// A setting's value, as an expression of its type.
    pub(super) fn value(&self, setting: &Setting, arguments: &[String]) -> String {
        let ty = setting.ty();
        let void = Ty::from(Kind::Void);
        let wanted = ty.pointee().unwrap_or(&void);
        let (address, own) = match setting.datum.value {
            Scalar::Number(Number::Int(address)) if ty.pointee().is_some() && address != 0 => {
                let cast = self
                    .speller
                    .declare(&ty.clone().unqualified(), "")
                    .filter(|_| matches!(wanted.kind, Kind::Function(..)));
                let address = self.source.unit().target.model().pointer().wrap(address);
                return format!("({})(mcdc_size){address:#x}u", cast.as_deref().unwrap_or("void *"));
            }
            Scalar::Number(number) if ty.pointee().is_none() => return self.constant(number, &ty, setting.datum.sort),
            Scalar::Number(_) | Scalar::Null | Scalar::Unnamed => return "NULL".to_owned(),
            Scalar::Function(id) => (self.source.name(id).to_owned(), self.source.symbol(id).ty.clone()),
            Scalar::Argument(at, 0) => return format!("(void *){}", arguments[at]),
            Scalar::Argument(at, offset) => {
                return format!("(void *)({})", Root::Pointer(arguments[at].clone()).byte_address(offset));
            }
            Scalar::Address(id, offset) => self.address(id, offset),
        };
        let is_function = |ty: &Ty| matches!(ty.kind, Kind::Function(..));
        if is_function(&own) == is_function(wanted) && self.speller.converts(&own, wanted) {
            return address;
        }
        let cast = self.speller.declare(&ty.clone().unqualified(), "").filter(|_| is_function(wanted));
        let operand = if address.contains(' ') { format!("({address})") } else { address };
        match (cast, is_function(&own)) {
            (Some(cast), true) => format!("({cast})(void (*)(void)){operand}"),
            (None, false) if !is_function(wanted) => format!("(void *){operand}"),
            // ISO C converts between pointers to functions and to objects only by way of an integer.
            (cast, _) => format!("({})(mcdc_size){operand}", cast.as_deref().unwrap_or("void *")),
        }
    }

    /// An address in a block, and the type that it points to.
    fn address(&self, id: BlockId, offset: i64) -> (String, Ty) {
        let Actor { object, name, .. } = self.actor(id);
        let (start, ty) = match (self.block(id).origin, &object.ty.kind) {
            (BlockOrigin::Function, _) => return (name.clone(), object.ty.pointee().unwrap_or(&object.ty).clone()),
            (BlockOrigin::Registers(page), _) => {
                return (
                    format!("(char *){:#x}", page.wrapping_add_signed(offset)),
                    Ty::character(self.source.unit().target),
                );
            }
            (BlockOrigin::Global(_), Kind::Array(element, _)) => (name.clone(), element.within(&object.ty)),
            (BlockOrigin::Global(_), _) => (format!("&{name}"), object.ty.clone()),
            _ => (name.clone(), object.ty.clone()),
        };
        match size(self.source.unit(), &ty).filter(|size| offset % size == 0) {
            Some(size) => (moved(start, offset / size), ty),
            None if offset == 0 => (start, ty),
            None => (self.root(id).byte_address(offset), Ty::character(self.source.unit().target)),
        }
    }

    /// The statement that sets `errno` in a stub call, or else before a step, if it must be set there.
    pub(super) fn error_number(&self, step: Option<usize>, call: Option<usize>) -> Option<String> {
        let own =
            self.test.error_numbers.iter().find(|it| it.call == call && step.is_none_or(|step| step == it.step))?;
        Some(format!("MCDC_SET_ERRNO({});", own.value))
    }

    /// A number of this type: an enumerator or a character, where that is what it is.
    pub(super) fn constant(&self, number: Number, ty: &Ty, sort: Sort) -> String {
        let plain = syntax::number(number, sort);
        let Number::Int(value) = number else { return plain };
        if let Kind::Enum { enumerators, .. } = &ty.kind
            && let Some((name, _)) = enumerators.variants().find(|(_, own)| i128::from(*own) == value)
        {
            let is_visible = !self.speller.is_linked && self.speller.vocabulary.declared.contains(name);
            return if is_visible { name.to_owned() } else { format!("{plain} {}", syntax::comment(name)) };
        }
        let is_character = |byte: &u8| ty.name.as_deref() == Some("char") && syntax::is_printable(*byte);
        u8::try_from(value).ok().filter(is_character).map_or(plain, syntax::character)
    }
}

/// The value of the integer that follows a pointer, as the next parameter or member, if it could be a length.
fn buffer_length(test: &Test, objects: &Objects, lead: Lead) -> Option<i64> {
    let (block, settings) = (&test.blocks[lead.holder.index()], &objects.all[lead.holder.index()].settings);
    let next = match block.origin {
        BlockOrigin::Argument(at) if settings.len() == 1 => {
            let is_next = |it: &Block| it.origin == BlockOrigin::Argument(at + 1) && it.step == block.step;
            objects.all[test.blocks.iter().position(is_next)?].settings.first()?
        }
        _ => settings.get(lead.setting + 1).filter(|it| it.datum.offset - settings[lead.setting].datum.offset <= 8)?,
    };
    let length = next
        .integer()
        .filter(|it| matches!(next.ty().kind, Kind::Number(Sort::Int(_))) && (1..=LONGEST_BUFFER).contains(it))?;
    i64::try_from(length).ok().map(|length| length + lead.offset)
}
