//! What the lowering of a function takes for granted about its expressions, as claims that a compiler can check.
//!
//! A *claim* is a statement such as "`x + 1u` computes as `u32`", and its *probe* is a declaration that compiles only
//! if it holds. Each claim costs the compiler time, so one that follows from others is left out.

use hashbrown::{HashMap, HashSet};

use crate::frontend::c::ast::{Body, Definition, Expr, ExprId, Storage, SymbolId, Unit};
use crate::frontend::c::lower::{self, Typing, Usage};
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Class;
use crate::frontend::c::types::{BitField, Kind, Ty};
use crate::ir::{IntType, Number, Sort};
use crate::procedure::prove;

/// An operator's type follows from those of its operands. It is checked all the same unless it has more tokens than
/// this, since a probe repeats its expression and a long sum would be repeated at each of its operators.
const LONGEST_OPERATION: u32 = 64;

/// What is claimed of an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    Type(Sort),
    /// Its type as an operand of arithmetic.
    Promoted(Sort),
    NotVolatile,
    Const,
    /// It is a bit-field, with a sign or without.
    Signed(bool),
    Value(Number),
    /// It is an array with this many elements.
    Length(u64),
}

/// Where a probe must stand for the names in its expression to have their meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    /// At the expression, in the function's body.
    Body,
    /// At the expression, in a declaration that may lie outside any function.
    Declaration,
    /// At the end of the file, where every constant has been given its value.
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Claim {
    /// The tokens of the expression.
    pub range: Range,
    pub property: Property,
    pub placement: Placement,
}

impl Claim {
    /// The same claim for each type that is modelled, if it is about a type.
    pub(super) fn alternatives(&self) -> Vec<Self> {
        let property = match self.property {
            Property::Type(_) => Property::Type,
            Property::Promoted(_) => Property::Promoted,
            _ => return Vec::new(),
        };
        let integers = [8, 16, 32, 64].into_iter().flat_map(|bits| [IntType::signed(bits), IntType::unsigned(bits)]);
        let sorts = integers.map(Sort::Int).chain([Sort::Bool, Sort::F32, Sort::F64]);
        sorts.map(|sort| Self { property: property(sort), ..*self }).collect()
    }

    /// The expression and its place, for a message.
    pub(super) fn describe(&self, unit: &Unit) -> String {
        let span = unit.text.span(self.range);
        format!("`{}` at {}:{}", unit.text.spelling(self.range), span.file(), span.start().0)
    }

    /// A clause that says how the compiler differs. `correction` is the alternative that it agrees to.
    pub(super) fn disagreement(&self, unit: &Unit, correction: Option<&Self>) -> String {
        let theirs = match correction.map(|it| it.property) {
            Some(Property::Type(sort) | Property::Promoted(sort)) => sort.to_type().to_string(),
            _ => "another type".to_owned(),
        };
        let (ours, theirs) = match self.property {
            Property::Type(sort) => (format!("to be {}", sort.to_type()), format!("makes it {theirs}")),
            Property::Promoted(sort) => (format!("to compute as {}", sort.to_type()), format!("uses {theirs}")),
            Property::NotVolatile => ("not to be volatile".to_owned(), "makes it so".to_owned()),
            Property::Const => ("to be const".to_owned(), "does not make it so".to_owned()),
            Property::Signed(true) => ("to be signed".to_owned(), "makes it unsigned".to_owned()),
            Property::Signed(false) => ("to be unsigned".to_owned(), "makes it signed".to_owned()),
            Property::Value(Number::Int(value)) => (format!("to be {value}"), "gives it another value".to_owned()),
            Property::Value(Number::Float(value)) => (format!("to be {value:?}"), "gives it another value".to_owned()),
            Property::Length(length) => (format!("to have {length} elements"), "gives it another length".to_owned()),
        };
        format!("the proof takes {} {ours}, and the compiler {theirs}", self.describe(unit))
    }
}

struct Collector<'u> {
    unit: &'u Unit,
    body: &'u Body,
    /// Something indexes outside an array, so a proof may rest on a length.
    needs_lengths: bool,
    claims: Vec<Claim>,
}

/// The claims about a function. One without a decision has no proof, and so no claims.
pub(super) fn of(unit: &Unit, definition: &Definition) -> Vec<Claim> {
    let body = &definition.body;
    let (lowered, typings) = lower::function_with_typings(unit, definition);
    let Some(constants) = prove::fold_all(&lowered.global.module, &lowered.global.code) else { return Vec::new() };
    let is_foldable = foldable(unit, body, &typings, &constants.values);
    let mut collector = Collector { unit, body, needs_lengths: constants.leaves_array, claims: Vec::new() };
    // An expression is listed after its operands. If its value is checked, theirs need not be.
    let mut folded: Option<Range> = None;
    for Typing { id, ty, usage } in typings.iter().rev() {
        let range = body.node(*id).range;
        if folded.is_some_and(|it| it.encloses(range)) {
            continue;
        }
        match *usage {
            Usage::Object { bit_field } => collector.object(*id, ty, bit_field),
            Usage::Value(expr) => match constants.values[expr.index()] {
                Some(value) if is_foldable[id.index()] && is_checkable(ty, value) => {
                    collector.claim(*id, Property::Value(value));
                    collector.promotion(*id, ty);
                    folded = Some(range);
                }
                _ => collector.value(*id, ty),
            },
        }
    }
    collector.distinct()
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
            if width.first != width.last || self.unit.text.token(width.first).class != Class::Number {
                let property = Property::Value(Number::Int(int.bits.into()));
                self.claims.push(Claim { range: width, property, placement: Placement::Declaration });
            }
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
            self.named_object(id, symbol);
        }
    }

    /// Claims a variable's constant value, and an array's length if a proof may rest on that.
    fn named_object(&mut self, id: ExprId, symbol: SymbolId) {
        let symbol = self.unit.symbol(symbol);
        let is_global = symbol.storage == Storage::Global;
        if let Some(value) = symbol.value.filter(|value| is_checkable(&symbol.ty, *value)) {
            let placement = if is_global { Placement::End } else { Placement::Body };
            self.claims.push(Claim { range: self.body.node(id).range, property: Property::Value(value), placement });
        }
        if let Kind::Array(_, Some(length)) = symbol.ty.kind
            && self.needs_lengths
            && (symbol.is_static || !is_global)
        {
            self.claim(id, Property::Length(length));
        }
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
        let mut widths = HashSet::new();
        self.claims.reverse();
        self.claims.retain(|claim| {
            if claim.placement == Placement::Declaration {
                return widths.insert(claim.range);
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
/// `values` has the constant of each expression of the IR.
fn foldable(unit: &Unit, body: &Body, typings: &[Typing], values: &[Option<Number>]) -> Vec<bool> {
    // The executor folds `1 / 0 || 1`, and a compiler need not.
    let lacks_value = |it: &&Typing| matches!(it.usage, Usage::Value(expr) if values[expr.index()].is_none());
    let unfolded: HashSet<ExprId> = typings.iter().filter(lacks_value).map(|it| it.id).collect();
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
