//! Lists what the lowering of a function or an initialiser takes for granted, as claims that a compiler can check. Each
//! claim costs the compiler time, so one that follows from others is left out.

use hashbrown::{HashMap, HashSet};

use super::claims::{Claim, Placement, Property};
use crate::frontend::c::ast::{Body, Definition, Designator, Expr, ExprId, Initialiser, Storage, SymbolId, Unit};
use crate::frontend::c::lower::{self, Typing, Usage};
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Class;
use crate::frontend::c::types::{BitField, Kind, Ty};
use crate::ir::{Number, Sort};
use crate::procedure::prove;

/// An operator's type follows from those of its operands. It is checked all the same unless it has more tokens than
/// this, since a probe repeats its expression and a long sum would be repeated at each of its operators.
const LONGEST_OPERATION: u32 = 64;

struct Collector<'u> {
    unit: &'u Unit,
    body: &'u Body,
    claims: Vec<Claim>,
}

pub(super) fn of_function(unit: &Unit, definition: &Definition) -> Vec<Claim> {
    let body = &definition.body;
    let (lowered, typings) = lower::function_with_typings(unit, definition);
    let values = prove::fold_all(&lowered.global.module, &lowered.global.code);
    // The executor folds `1 / 0 || 1`, and a compiler need not.
    let lacks_value = |it: &&Typing| matches!(it.usage, Usage::Value(expr) if values[expr.index()].is_none());
    let is_foldable = foldable(unit, body, &typings.iter().filter(lacks_value).map(|it| it.id).collect());
    let mut collector = Collector { unit, body, claims: Vec::new() };
    // An expression is listed after its operands. If its value is checked, theirs need not be.
    let mut folded: Option<Range> = None;
    for Typing { id, ty, usage } in typings.iter().rev() {
        let range = body.node(*id).range;
        if folded.is_some_and(|it| it.encloses(range)) {
            continue;
        }
        collector.extent(*id, ty, *usage);
        match *usage {
            Usage::Object { bit_field } => collector.object(*id, ty, bit_field),
            Usage::Value(expr) => match values[expr.index()] {
                Some(value) if is_foldable[id.index()] && is_checkable(ty, value) => {
                    collector.claim(*id, Property::Value(value));
                    collector.promotion(*id, ty);
                    folded = Some(range);
                }
                _ => collector.value(*id, ty),
            },
        }
    }
    collector.designators();
    collector.distinct()
}

/// The claims about the initialiser of a static variable: its constants, and the layout that they are put into.
pub(super) fn of_initialiser(unit: &Unit, initialiser: &Initialiser) -> Vec<Claim> {
    let body = &initialiser.body;
    let is_foldable = foldable(unit, body, &HashSet::new());
    let mut collector = Collector { unit, body, claims: Vec::new() };
    let mut folded: Option<Range> = None;
    for (index, node) in body.nodes.iter().enumerate().rev() {
        let id = ExprId::new(index);
        if folded.is_some_and(|it| it.encloses(node.range)) || is_number(unit, node.range) {
            continue;
        }
        if let Expr::Name(symbol) = node.expr
            && unit.symbol(symbol).storage == Storage::Global
        {
            collector.constant_object(id, symbol);
        }
        let value = is_foldable[index].then(|| lower::constant(unit, body, id, None)).flatten();
        if let Some(value) = value.filter(|value| is_checkable(&Ty::UNKNOWN, *value)) {
            collector.constant(node.range, value);
            folded = Some(node.range);
        }
    }
    collector.designators();
    // The code that names a static local claims as much of it.
    let symbol = unit.symbol(initialiser.symbol);
    if symbol.storage == Storage::Global {
        let size = unit.size_of(&symbol.ty).map(|size| Property::Size { indirections: 0, size });
        let properties = size.into_iter().chain(layout(unit, &symbol.ty, u32::MAX));
        let range = Range::at(initialiser.at);
        collector.claims.extend(properties.map(|property| Claim { range, property, placement: Placement::End }));
    }
    collector.distinct()
}

/// The layout of the record that the type is, holds or leads to, if that is known and is complete at the token.
fn layout(unit: &Unit, mut ty: &Ty, at: u32) -> Option<Property> {
    let mut indirections = 0;
    while let Kind::Array(inner, _) | Kind::Pointer(inner) = &ty.kind {
        (ty, indirections) = (inner, indirections + 1);
    }
    let Kind::Record(record) = ty.kind else { return None };
    let is_complete = unit.size_of(ty).is_some() && unit.records[record as usize].defined_at < at;
    is_complete.then_some(Property::Layout { indirections, record })
}

/// Whether the code is one number, or the negative of a short one. No compiler can see another value there.
fn is_number(unit: &Unit, code: Range) -> bool {
    let text = &unit.text;
    match code.last - code.first {
        0 => text.token(code.first).class == Class::Number,
        1 => text.word(code.first) == "-" && text.word(code.last).parse::<i16>().is_ok(),
        _ => false,
    }
}

impl Collector<'_> {
    fn claim(&mut self, id: ExprId, property: Property) {
        self.claims.push(Claim { range: self.body.node(id).range, property, placement: Placement::Body });
    }

    /// The sort of a number. A pointer, or a type that is not modelled, has none.
    fn number_sort(&self, ty: &Ty) -> Option<Sort> {
        ty.sort(self.unit.target).filter(|_| ty.pointee().is_none())
    }

    /// Claims the type that the expression has as an operand of arithmetic.
    fn promotion(&mut self, id: ExprId, ty: &Ty) {
        if let Some(sort) = ty.promoted(self.unit.target).filter(|_| ty.pointee().is_none()) {
            self.claim(id, Property::Promoted(sort));
        }
    }

    /// Claims the type and the qualifiers of an expression that designates an object.
    fn object(&mut self, id: ExprId, ty: &Ty, bit_field: Option<BitField>) {
        let sort = self.number_sort(ty);
        if let Some(BitField { int, width }) = bit_field.filter(|_| sort.is_some()) {
            self.claim(id, Property::Signed(int.signed));
            self.constant(width, Number::Int(int.bits.into()));
            return;
        }
        if let Some(sort) = sort {
            self.claim(id, Property::Type(sort));
        }
        if ty.sort(self.unit.target).is_some() && !ty.is_volatile {
            self.claim(id, Property::NotVolatile);
            // A compiler folds only what is `const`, so a claim about the value covers this one.
            let has_value = matches!(self.body.node(id).expr, Expr::Name(it) if self.unit.symbol(it).value.is_some());
            if ty.is_const && !has_value {
                self.claim(id, Property::Const);
            }
        }
        if let Expr::Name(symbol) = self.body.node(id).expr {
            self.constant_object(id, symbol);
        }
    }

    /// Claims a variable's constant value, if it has one.
    fn constant_object(&mut self, id: ExprId, symbol: SymbolId) {
        let symbol = self.unit.symbol(symbol);
        let is_global = symbol.storage == Storage::Global;
        if let Some(value) = symbol.value.filter(|value| is_checkable(&symbol.ty, *value)) {
            let placement = if is_global { Placement::End } else { Placement::Body };
            self.claims.push(Claim { range: self.body.node(id).range, property: Property::Value(value), placement });
        }
    }

    /// Claims the value of a constant that may stand where no statement can.
    fn constant(&mut self, range: Range, value: Number) {
        if !is_number(self.unit, range) {
            self.claims.push(Claim { range, property: Property::Value(value), placement: Placement::Declaration });
        }
    }

    /// Claims the index in each designator.
    fn designators(&mut self) {
        let lists =
            self.body.nodes.iter().filter_map(|it| if let Expr::List(items) = &it.expr { Some(items) } else { None });
        for designator in lists.flatten().flat_map(|item| &item.designators) {
            if let Designator::Elements(first, last) = designator {
                [first, last].into_iter().for_each(|index| self.constant(index.range, Number::Int(index.value.into())));
            }
        }
    }

    /// Claims the length of an array, and the layout of a record that the expression is or leads to.
    fn extent(&mut self, id: ExprId, ty: &Ty, usage: Usage) {
        let (unit, node) = (self.unit, self.body.node(id));
        // The pointer's claims cover what it leads to. And the node for the `*p` in `p->x` has only the tokens of `p`.
        if matches!((usage, &node.expr), (Usage::Object { .. }, Expr::Deref(_) | Expr::Index(..))) {
            return;
        }
        if let Some(property) = layout(unit, ty, node.range.first) {
            self.claim(id, property);
        }
        let is_array = |ty: &&Ty| matches!(ty.kind, Kind::Array(..));
        if let Some(size) = ty.pointee().filter(is_array).and_then(|ty| unit.size_of(ty))
            && !matches!(node.expr, Expr::Address(_))
        {
            self.claim(id, Property::Size { indirections: 1, size });
        }
        let Kind::Array(_, Some(length)) = ty.kind else { return };
        let placement = match node.expr {
            // What is defined elsewhere may be longer than is declared, and no proof rests on its length.
            Expr::Name(symbol) if !unit.symbol(symbol).is_defined && unit.symbol(symbol).storage == Storage::Global => {
                return;
            }
            Expr::Name(symbol) if unit.symbol(symbol).storage == Storage::Global => Placement::End,
            _ => Placement::Body,
        };
        self.claims.push(Claim { range: node.range, property: Property::Length(length), placement });
    }

    /// Claims the type of a value that is not constant, unless that follows from other claims.
    fn value(&mut self, id: ExprId, ty: &Ty) {
        let node = self.body.node(id);
        let is_enum = matches!(ty.kind, Kind::Enum { .. });
        let needs_promotion = match node.expr {
            // Their type is `int` whatever their operands are.
            Expr::Not(_) | Expr::Compare(..) | Expr::Logical(..) => false,
            Expr::Name(_) | Expr::Index(..) | Expr::Deref(_) => is_enum,
            // A member may be a bit-field, whose promotion does not follow from its type.
            Expr::Member(..) => true,
            Expr::Cast(..) | Expr::Call(..) | Expr::Compound(..) => {
                if let Some(sort) = self.number_sort(ty) {
                    self.claim(id, Property::Type(sort));
                }
                is_enum
            }
            Expr::Arith(..) | Expr::Plus(_) | Expr::Minus(_) | Expr::Complement(_) | Expr::Conditional(..) => {
                node.range.last - node.range.first < LONGEST_OPERATION
            }
            Expr::Comma(_, last) => {
                matches!(self.body.node(last).expr, Expr::Member(..) | Expr::Assign(..) | Expr::Increment { .. })
            }
            Expr::SizeOfType(_) => is_written_out(self.unit, node.range),
            Expr::List(_) => false,
            _ => true,
        };
        if needs_promotion {
            self.promotion(id, ty);
        }
    }

    /// Keeps one of the claims that say the same of the same tokens and objects.
    fn distinct(mut self) -> Vec<Claim> {
        let mut symbols = HashMap::new();
        for node in &self.body.nodes {
            if let Expr::Name(symbol) = node.expr {
                symbols.insert(node.range.first, symbol);
            }
        }
        let text = &self.unit.text;
        let mut known: HashMap<_, Vec<Property>> = HashMap::new();
        let (mut declared, mut records) = (HashSet::new(), HashSet::new());
        self.claims.reverse();
        self.claims.retain(|claim| {
            if claim.placement == Placement::Declaration {
                return declared.insert(claim.range);
            }
            if let Property::Layout { record, .. } = claim.property {
                return records.insert(record);
            }
            let tokens = claim.range.first..=claim.range.last;
            let key: Vec<_> = tokens.map(|at| (text.token(at).name, symbols.get(&at).copied())).collect();
            let properties = known.entry(key).or_default();
            let is_new = !properties.contains(&claim.property);
            properties.extend(is_new.then_some(claim.property));
            is_new
        });
        self.claims
    }
}

/// Whether the value is a number that C has a literal for.
fn is_checkable(ty: &Ty, value: Number) -> bool {
    ty.pointee().is_none() && !matches!(value, Number::Float(value) if !value.is_finite())
}

/// Whether the code really is a `sizeof`. The type that `va_arg` takes is parsed as an operand of one too.
fn is_written_out(unit: &Unit, size: Range) -> bool {
    unit.text.word(size.first) == "sizeof"
}

/// For each expression of the body, whether it is made of literals and sizes alone, so that every compiler folds it.
/// Those that are `unfolded` are known to have no value.
fn foldable(unit: &Unit, body: &Body, unfolded: &HashSet<ExprId>) -> Vec<bool> {
    let mut all: Vec<bool> = Vec::with_capacity(body.nodes.len());
    for (index, node) in body.nodes.iter().enumerate() {
        let of = |id: ExprId| all[id.index()];
        all.push(match node.expr {
            _ if unfolded.contains(&ExprId::new(index)) => false,
            Expr::Literal(..) | Expr::SizeOf(_) => true,
            Expr::SizeOfType(_) => is_written_out(unit, node.range),
            Expr::Not(a) | Expr::Plus(a) | Expr::Minus(a) | Expr::Complement(a) => of(a),
            Expr::Cast(ref ty, a) => ty.pointee().is_none() && of(a),
            Expr::Arith(_, a, b) | Expr::Compare(_, a, b) | Expr::Logical(_, a, b) => of(a) && of(b),
            Expr::Conditional(a, b, c) => of(a) && b.is_none_or(of) && of(c),
            _ => false,
        });
    }
    all
}
