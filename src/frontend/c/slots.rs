//! Works out which part of an object each item of an initialiser list goes to, by C's rules for designators and for
//! braces that are left out.

use hashbrown::HashMap;

use super::ast::{Body, Designator, Expr, ExprId, Item, Unit};
use super::types::{Kind, Shape, Ty, member_path};
use crate::ir::Sort;

/// GNU C's ranges may repeat no more items than this in one initialiser.
const MOST_REPEATS: u64 = 1 << 16;

/// A step from a record or an array to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// A record by its position in the unit, and the index of the field.
    Field(u32, usize),
    Element(u64),
}

/// An item that is no list, with the part that it initialises.
pub(super) struct Entry<'t> {
    pub path: Vec<Step>,
    pub ty: &'t Ty,
    pub value: ExprId,
}

pub(super) struct Plan<'t> {
    /// In the order in which they take effect. There are none if the place of some item is not certain.
    pub entries: Option<Vec<Entry<'t>>>,
    /// The length that the list gives an array that is declared without one.
    pub length: Option<u64>,
    /// An item may be overridden or left over, and then need not be evaluated.
    pub may_skip: bool,
}

/// How a part has been initialised so far.
#[derive(Clone, Copy)]
enum Mark {
    Whole,
    /// Some of it is, most recently by way of this step.
    Partly(Step),
}

/// A record or an array that is being filled, and the position of its next part.
#[derive(Clone, Copy)]
struct Level<'t> {
    ty: &'t Ty,
    next: u64,
}

struct Planner<'t, 'f> {
    unit: &'t Unit,
    body: &'t Body,
    kind_of: &'f dyn Fn(ExprId) -> Kind,
    entries: Vec<Entry<'t>>,
    /// They are kept only if there is a designator, since otherwise no item can override another.
    marks: Option<HashMap<Vec<Step>, Mark>>,
    repeats: u64,
    is_certain: bool,
    overrides: bool,
}

/// Plans the initialisation of an object of type `ty` by a list. `kind_of` gives the type of an item, and is asked only
/// where that may be a record.
pub(super) fn plan<'t>(
    unit: &'t Unit,
    body: &'t Body,
    ty: &'t Ty,
    list: ExprId,
    kind_of: &dyn Fn(ExprId) -> Kind,
) -> Plan<'t> {
    let marks = has_designator(body, list).then(HashMap::new);
    let mut planner =
        Planner { unit, body, kind_of, entries: Vec::new(), marks, repeats: 0, is_certain: true, overrides: false };
    let length = planner.list(ty, list, &[]);
    let Planner { entries, is_certain, overrides, .. } = planner;
    let is_certain = is_certain && length.is_some();
    Plan { entries: is_certain.then_some(entries), length, may_skip: overrides || !is_certain }
}

/// Whether a string literal initialises an object of this type with its characters.
pub(super) fn takes_string(ty: &Ty) -> bool {
    matches!(&ty.kind, Kind::Array(element, _) if matches!(element.kind, Kind::Number(Sort::Int(_))))
}

/// The items of a list and of the lists in it, in the order in which they are written.
pub(super) fn leaves(body: &Body, id: ExprId) -> Vec<ExprId> {
    let mut leaves = Vec::new();
    let mut pending = vec![id];
    while let Some(id) = pending.pop() {
        match &body.node(id).expr {
            Expr::List(items) => pending.extend(items.iter().rev().map(|item| item.value)),
            _ => leaves.push(id),
        }
    }
    leaves
}

fn has_designator(body: &Body, id: ExprId) -> bool {
    let Expr::List(items) = &body.node(id).expr else { return false };
    items.iter().any(|item| !item.designators.is_empty() || has_designator(body, item.value))
}

impl<'t> Planner<'t, '_> {
    /// Places the items of a list for the part at `base`. It gives how many parts of that they span, unless it fails.
    fn list(&mut self, ty: &'t Ty, list: ExprId, base: &[Step]) -> Option<u64> {
        let Expr::List(items) = &self.body.node(list).expr else { return None };
        self.mark(base, false);
        let only = if let [Item { designators, value }] = &items[..] {
            designators.is_empty().then_some(*value)
        } else {
            None
        };
        match (&ty.kind, only.map(|id| (id, &self.body.node(id).expr))) {
            (_, Some((id, Expr::String(bytes)))) if takes_string(ty) => {
                self.enter(base.to_vec(), ty, id);
                return bytes.as_ref().map(|it| it.len() as u64);
            }
            (Kind::Array(..) | Kind::Record(_), _) => {}
            _ if !is_scalar(ty) => return None,
            (_, Some((id, Expr::List(_)))) => return self.list(ty, id, base),
            (_, Some((id, _))) => {
                self.enter(base.to_vec(), ty, id);
                return Some(1);
            }
            _ => return items.is_empty().then_some(0),
        }
        let mut levels = vec![Level { ty, next: 0 }];
        let mut length = 0;
        for item in items {
            let ranges = item.designators.iter().filter_map(|designator| match designator {
                Designator::Elements(first, last) if first.value != last.value => {
                    Some(last.value.checked_sub(first.value))
                }
                _ => None,
            });
            let repeats = match ranges.collect::<Option<Vec<u64>>>()?[..] {
                [] => 0,
                [repeats] => repeats,
                _ => return None,
            };
            self.repeats = self.repeats.saturating_add(repeats);
            // The last round alone tells the length, and where the next item goes.
            let is_repeated = repeats == 0 || (self.repeats <= MOST_REPEATS && self.is_repeatable(item.value));
            self.is_certain &= is_repeated;
            for round in if is_repeated { 0 } else { repeats }..=repeats {
                self.designate(&mut levels, &item.designators, round)?;
                self.place(&mut levels, item.value, base)?;
                length = length.max(levels[0].next.checked_add((levels.len() > 1).into())?);
            }
        }
        Some(length)
    }

    /// Moves to the part that the designators name, or without any to the next. `round` counts within a range.
    fn designate(&self, levels: &mut Vec<Level<'t>>, designators: &[Designator], round: u64) -> Option<()> {
        if designators.is_empty() {
            while !self.skip_padding(levels.last_mut()?)? {
                levels.pop();
                self.advance(levels.last_mut()?)?;
            }
            return Some(());
        }
        let mut ty = levels[0].ty;
        levels.clear();
        for designator in designators {
            let positions = match (*designator, &ty.kind) {
                (Designator::Member(name), _) => {
                    member_path(&self.unit.records, ty, name)?.into_iter().map(|(_, index)| index as u64).collect()
                }
                (Designator::Elements(first, last), Kind::Array(_, length))
                    if length.is_none_or(|it| last.value < it) =>
                {
                    vec![last.value.min(first.value.saturating_add(round))]
                }
                _ => return None,
            };
            for next in positions {
                levels.push(Level { ty, next });
                ty = self.part(Level { ty, next })?.1;
            }
        }
        Some(())
    }

    /// Gives the value to the present part, or to the first part of that which takes it.
    fn place(&mut self, levels: &mut Vec<Level<'t>>, value: ExprId, base: &[Step]) -> Option<()> {
        let expr = &self.body.node(value).expr;
        let ty = loop {
            let ty = self.part(*levels.last()?)?.1;
            let is_whole = match (&ty.kind, expr) {
                (_, Expr::List(_)) => true,
                (_, Expr::String(_)) if takes_string(ty) => true,
                (Kind::Array(..), Expr::Compound(Ty { kind: Kind::Array(..), .. }, _)) => return None,
                (Kind::Array(..), _) | (Kind::Record(_), Expr::Literal(..) | Expr::String(_)) => false,
                (Kind::Record(record), _) => match (self.kind_of)(value) {
                    Kind::Unknown => return None,
                    kind => matches!(kind, Kind::Record(own) if own == *record),
                },
                _ => is_scalar(ty).then_some(true)?,
            };
            if is_whole {
                break ty;
            }
            let mut level = Level { ty, next: 0 };
            self.skip_padding(&mut level)?.then_some(())?;
            levels.push(level);
        };
        // Only the outermost array may take its length from the list.
        let is_open = |ty: &Ty| matches!(ty.kind, Kind::Array(_, None));
        if levels[1..].iter().any(|level| is_open(level.ty)) {
            return None;
        }
        self.is_certain &= !is_open(ty);
        let steps = levels.iter().map(|level| Some(self.part(*level)?.0));
        let path = base.iter().copied().map(Some).chain(steps).collect::<Option<Vec<Step>>>()?;
        if let Expr::List(_) = expr {
            let is_placed = self.list(ty, value, &path).is_some();
            self.is_certain &= is_placed;
        } else {
            self.enter(path, ty, value);
        }
        self.advance(levels.last_mut()?)
    }

    fn part(&self, level: Level<'t>) -> Option<(Step, &'t Ty)> {
        match level.ty.kind {
            Kind::Array(ref element, _) => Some((Step::Element(level.next), element)),
            Kind::Record(record) => {
                let index = usize::try_from(level.next).ok()?;
                Some((Step::Field(record, index), &self.unit.records[record as usize].fields.get(index)?.ty))
            }
            _ => None,
        }
    }

    /// Moves past the present part. A union takes only one item.
    fn advance(&self, level: &mut Level<'t>) -> Option<()> {
        level.next = match level.ty.kind {
            Kind::Record(record) if self.unit.records[record as usize].is_union => {
                self.unit.records[record as usize].fields.len() as u64
            }
            _ => level.next.checked_add(1)?,
        };
        Some(())
    }

    /// Moves past any bit-fields without a name, and says whether a part is left. It fails at what may be no member.
    fn skip_padding(&self, level: &mut Level<'t>) -> Option<bool> {
        let fields = match level.ty.kind {
            Kind::Array(_, length) => return Some(length.is_none_or(|it| level.next < it)),
            Kind::Record(record) => &self.unit.records[record as usize].fields,
            _ => return None,
        };
        while let Some(field) = fields.get(level.next as usize) {
            if field.name.is_some() || matches!(field.ty.kind, Kind::Record(_)) {
                return Some(true);
            }
            field.is_bit_field.then_some(())?;
            level.next += 1;
        }
        Some(false)
    }

    fn enter(&mut self, path: Vec<Step>, ty: &'t Ty, value: ExprId) {
        self.mark(&path, true);
        self.is_certain &= !(takes_string(ty) && matches!(self.body.node(value).expr, Expr::String(None)));
        self.entries.push(Entry { path, ty, value });
    }

    /// Notes that an item or a list initialises the part. To override a part is certain only if one item replaces
    /// another.
    fn mark(&mut self, path: &[Step], is_item: bool) {
        let Some(marks) = &mut self.marks else { return };
        for (depth, &step) in path.iter().enumerate() {
            let is_union = matches!(step, Step::Field(record, _) if self.unit.records[record as usize].is_union);
            self.is_certain &= match marks.insert(path[..depth].to_vec(), Mark::Partly(step)) {
                Some(Mark::Whole) => false,
                Some(Mark::Partly(earlier)) => !is_union || earlier == step,
                None => true,
            };
        }
        let earlier = if is_item { marks.insert(path.to_vec(), Mark::Whole) } else { marks.get(path).copied() };
        self.overrides |= earlier.is_some();
        self.is_certain &= earlier.is_none_or(|mark| is_item && matches!(mark, Mark::Whole));
    }

    /// Whether to evaluate the item many times is the same as to evaluate it once. It must be short too.
    fn is_repeatable(&self, id: ExprId) -> bool {
        let range = self.body.node(id).range;
        let mut parts = self.body.nodes[..=id.index()].iter().rev().take_while(|it| range.contains(it.range.first));
        range.last - range.first < 64
            && parts.all(|node| match node.expr {
                Expr::Name(symbol) => {
                    let ty = &self.unit.symbol(symbol).ty;
                    !ty.is_volatile && !matches!(ty.kind, Kind::Unknown)
                }
                Expr::Literal(..) | Expr::String(_) | Expr::List(_) | Expr::Cast(..) | Expr::Address(_) => true,
                Expr::Minus(_) | Expr::Complement(_) | Expr::Arith(..) | Expr::SizeOfType(_) => true,
                _ => false,
            })
    }
}

fn is_scalar(ty: &Ty) -> bool {
    matches!(ty.kind, Kind::Number(_) | Kind::Enum { .. } | Kind::Pointer(_)) || matches!(ty.shape, Shape::Scalar(_))
}
