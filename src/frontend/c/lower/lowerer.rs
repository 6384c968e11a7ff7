//! The state of lowering one C function or expression, and the ways to add a node to the IR.

use hashbrown::HashMap;

use super::source_map::SourceMap;
use crate::frontend::c::ast::{self, Body, SymbolId, Unit};
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{BitField, Kind, Ty};
use crate::ir::{Number, Sort};
use crate::procedure::{
    Expr, ExprId, ExprKind, LabelId, Module, ObjectId, Operands, PlaceId, Procedure, Range, RecordId, TypeId,
};

pub(super) struct Lowerer<'u> {
    pub unit: &'u Unit,
    pub body: &'u Body,
    /// The code that is lowered.
    pub range: Range,
    /// The type that a `return` converts to.
    pub result: Ty,
    pub module: Module,
    pub procedure: Procedure,
    pub source_map: SourceMap,
    pub lowered: LoweredOnce,
    pub tally: Tally,
    /// How many sums and differences the present expression is an operand of, at any depth.
    pub enclosing_sums: usize,
    /// The type given to each expression so far. They are kept only when a compiler is to check them.
    pub typings: Option<Vec<Typing>>,
}

/// The things that have one counterpart in the IR, however often they are met.
#[derive(Default)]
pub(super) struct LoweredOnce {
    /// The number types that have no name and no qualifier.
    pub numbers: HashMap<Sort, TypeId>,
    /// By position among the records of the translation unit.
    pub records: HashMap<u32, RecordId>,
    pub objects: HashMap<SymbolId, ObjectId>,
    pub labels: HashMap<Name, LabelId>,
}

/// The operand of a `sizeof` or a `typeof`.
pub(super) struct Measured {
    pub ty: Ty,
    /// There is none if the operand is a type, or its type is not known.
    pub place: Option<PlaceId>,
}

/// How many values have been lowered of the kinds that compilers treat in ways of their own. An expression has such a
/// value in it if the count is greater after it than before.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub booleans: usize,
    /// A value of an unknown type counts too, since it may be a float.
    pub floats: usize,
    pub bit_fields: usize,
    /// Bit-fields that compute as `int`, although their declared type does not.
    pub narrowed_bit_fields: usize,
}

/// The type that was given to an expression of the source.
#[derive(Debug)]
pub(crate) struct Typing {
    pub id: ast::ExprId,
    pub ty: Ty,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Usage {
    /// The expression designates an object.
    Object { bit_field: Option<BitField> },
    /// The expression is evaluated, and was lowered to this expression of the IR.
    Value(ExprId),
}

impl<'u> Lowerer<'u> {
    pub(super) fn new(unit: &'u Unit, body: &'u Body, range: Range) -> Self {
        let module = Module {
            semantics: unit.target.semantics,
            may_use_null: unit.target.may_use_null,
            is_big_endian: unit.target.abi.is_big_endian,
            closed_enums: unit.target.closed_enums,
            enumerations: HashMap::new(),
            size_type: TypeId::new(0),
            types: Vec::new(),
            records: Vec::new(),
            objects: Vec::new(),
        };
        let mut lowerer = Self {
            unit,
            body,
            range,
            result: Ty::UNKNOWN,
            module,
            procedure: Procedure::default(),
            source_map: SourceMap::default(),
            lowered: LoweredOnce::default(),
            tally: Tally::default(),
            enclosing_sums: 0,
            typings: None,
        };
        lowerer.module.size_type = lowerer.number_type(unit.target.size());
        lowerer
    }

    /// The C type of an expression that has been lowered.
    pub(super) fn type_of(&self, expr: ExprId) -> &Ty {
        self.source_map.c_type(self.procedure[expr].ty)
    }

    pub(super) fn number_type(&mut self, sort: Sort) -> TypeId {
        if let Some(&ty) = self.lowered.numbers.get(&sort) {
            return ty;
        }
        let ty = self.lower_type(&Kind::Number(sort).into());
        self.lowered.numbers.insert(sort, ty);
        ty
    }

    pub(super) fn int_type(&mut self) -> TypeId {
        self.number_type(self.unit.target.int())
    }

    pub(super) fn opaque_type(&mut self) -> TypeId {
        self.lower_type(&Ty::UNKNOWN)
    }

    pub(super) fn void_type(&mut self) -> TypeId {
        self.lower_type(&Kind::Void.into())
    }

    pub(super) fn add(&mut self, kind: ExprKind, ty: TypeId, range: Range) -> ExprId {
        self.procedure.exprs.push(Expr { kind, ty, range });
        ExprId::new(self.procedure.exprs.len() - 1)
    }

    pub(super) fn integer(&mut self, value: i128, sort: Sort, range: Range) -> ExprId {
        let ty = self.number_type(sort);
        self.add(ExprKind::Literal(Number::Int(value)), ty, range)
    }

    pub(super) fn convert(&mut self, expr: ExprId, ty: &Ty) -> ExprId {
        self.convert_at(expr, ty, self.procedure[expr].range)
    }

    /// A conversion that is written as the code in `range`.
    pub(super) fn convert_at(&mut self, expr: ExprId, ty: &Ty, range: Range) -> ExprId {
        let ty = self.lower_type(ty);
        self.add(ExprKind::Convert(expr), ty, range)
    }

    /// Evaluates the operands, and gives a value that is not modelled.
    pub(super) fn discard(&mut self, operands: Operands, range: Range) -> ExprId {
        let ty = self.opaque_type();
        self.add(ExprKind::Discard(operands), ty, range)
    }

    pub(super) fn discard_one(&mut self, expr: ExprId, range: Range) -> ExprId {
        self.discard(Operands { exprs: vec![expr], ..Operands::default() }, range)
    }
}
