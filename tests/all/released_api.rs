//! A client that uses every item of the first release, with its types and traits. It is checked by being compiled, and
//! nothing in it is ever changed or taken out.
#![expect(dead_code, reason = "nothing here is called")]

use std::fmt::Debug;
use std::fmt::Display;
use std::hash::Hash;
use std::io::Read;
use std::io::Write;
use std::iter::Sum;
use std::ops::Range;
use std::ops::RangeInclusive;
use std::panic::RefUnwindSafe;
use std::panic::UnwindSafe;
use std::path::Path;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use mcdc::*;
use serde::Serialize;

fn is<T>(_: T) {}

macro_rules! has {
    ($ty:ty: $($bounds:tt)+) => {
        fn has_traits<T: $($bounds)+>() {}
        const _: fn() = has_traits::<$ty>;
    };
}

#[rustfmt::skip]
const _: () = {
    has!(Analysis: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn decision(it: &Analysis) -> &Decision { Analysis::decision(it) }
    fn conditions(it: &Analysis) -> impl ExactSizeIterator<Item = Condition<'_>> { Analysis::conditions(it) }
    fn obligations(it: &Analysis) -> &[Obligation] { Analysis::obligations(it) }
    fn tests(it: &Analysis) -> &[Test] { Analysis::tests(it) }
    fn lower_bound(it: &Analysis) -> usize { Analysis::lower_bound(it) }
    fn is_smallest(it: &Analysis) -> bool { Analysis::is_smallest(it) }
    fn alternatives(it: &Analysis) -> &[Vec<Test>] { Analysis::alternatives(it) }
    fn findings(it: &Analysis) -> &[Finding] { Analysis::findings(it) }
    fn to_smtlib(it: &Analysis) -> String { Analysis::to_smtlib(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Arithmetic: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Hash);
    fn variants(it: Arithmetic) {
        use Arithmetic::*;
        match it {
            C | Exact | Checked | Wrapping => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(BinaryOperator: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
    fn variants(it: BinaryOperator) {
        use BinaryOperator::*;
        match it {
            Add | Subtract | Multiply | Divide | Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor | Min |
            Max => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Builder: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug);
    fn new(semantics: Semantics) -> Builder { Builder::new(semantics) }
    fn variable(it: &mut Builder, name: &str, ty: Type) -> Expr { Builder::variable(it, name, ty) }
    fn variable_in(it: &mut Builder, name: &str, ty: Type, range: RangeInclusive<impl Into<Value>>) -> Expr { Builder::variable_in(it, name, ty, range) }
    fn literal(it: &mut Builder, value: impl Into<Value>, ty: Type) -> Expr { Builder::literal(it, value, ty) }
    fn opaque(it: &mut Builder, tag: u64, text: &str) -> Expr { Builder::opaque(it, tag, text) }
    fn not(it: &mut Builder, operand: Expr) -> Expr { Builder::not(it, operand) }
    fn connect(it: &mut Builder, connective: Connective, left: Expr, right: Expr) -> Expr { Builder::connect(it, connective, left, right) }
    fn compare(it: &mut Builder, relation: Relation, left: Expr, right: Expr) -> Expr { Builder::compare(it, relation, left, right) }
    fn select(it: &mut Builder, selector: Expr, then: Expr, otherwise: Expr) -> Expr { Builder::select(it, selector, then, otherwise) }
    fn unary(it: &mut Builder, operator: UnaryOperator, operand: Expr) -> Expr { Builder::unary(it, operator, operand) }
    fn binary(it: &mut Builder, operator: BinaryOperator, left: Expr, right: Expr) -> Expr { Builder::binary(it, operator, left, right) }
    fn cast(it: &mut Builder, operand: Expr, ty: Type) -> Expr { Builder::cast(it, operand, ty) }
    fn assume(it: &mut Builder, fact: Expr) { Builder::assume(it, fact) }
    fn build(it: &Builder, name: &str, root: Expr) -> Result<Decision, Error> { Builder::build(it, name, root) }
};

#[rustfmt::skip]
const _: () = {
    has!(Cancel: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default);
    fn new() -> Cancel { Cancel::new() }
    fn cancel(it: &Cancel) { Cancel::cancel(it) }
    fn is_cancelled(it: &Cancel) -> bool { Cancel::is_cancelled(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Condition<'static>: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Serialize);
    fn id<'a>(it: Condition<'a>) -> usize { Condition::id(it) }
    fn text<'a>(it: Condition<'a>) -> &'a str { Condition::text(it) }
    fn tag<'a>(it: Condition<'a>) -> Option<u64> { Condition::tag(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Connective: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
    fn variants(it: Connective) {
        use Connective::*;
        match it {
            And | Or | Implies | EagerAnd | EagerOr | Xor | Iff => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Count: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display + Serialize);
    fn to_u64(it: &Count) -> Option<u64> { Count::to_u64(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Counting: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Hash);
    fn variants(it: Counting) {
        use Counting::*;
        match it {
            Standard | Compiler => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Criterion: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord + Hash + Display + Serialize);
    const ALL: &[Criterion] = Criterion::ALL;
    const OF_PROGRAMS: &[Criterion] = Criterion::OF_PROGRAMS;
    const OF_DECISIONS: &[Criterion] = Criterion::OF_DECISIONS;
    fn name(it: Criterion) -> &'static str { Criterion::name(it) }
    fn needs_dnf(it: Criterion) -> bool { Criterion::needs_dnf(it) }
    fn variants(it: Criterion) {
        use Criterion::*;
        match it {
            Masking | UniqueCause | UniqueCauseMasking | Decision | Condition | Ror | Boundary | MaskingBoundary |
            Observable | Property | Gacc | Cacc | Racc | Mumcut | MinimalMumcut => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(DataModel: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Hash);
    fn variants(it: DataModel) {
        use DataModel::*;
        match it {
            Lp64 | Ilp32 | Int16 => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Decision: Send + Sync + Unpin + Clone + Debug + Serialize + FromStr);
    fn mutate(it: &Decision, faults: &faults::Faults, options: &Options) -> Result<faults::Mutation, Error> { Decision::mutate(it, faults, options) }
    fn measure<'s>(it: &'s Decision, options: &Options) -> measure::Recorder<'s> { Decision::measure(it, options) }
    fn simplify(it: &Decision, options: &Options) -> Result<rewrite::Simplification, Error> { Decision::simplify(it, options) }
    fn check(it: &Decision, criterion: Criterion, condition: Option<usize>, goal: Goal, options: &Options) -> Result<Verdict, Error> { Decision::check(it, criterion, condition, goal, options) }
    fn check_vector(it: &Decision, vector: &[Option<bool>], options: &Options) -> Result<Verdict, Error> { Decision::check_vector(it, vector, options) }
    fn dnf(it: &Decision) -> Result<Dnf, Error> { Decision::dnf(it) }
    fn pairs(it: &Decision, options: &Options) -> Result<Pairs, Error> { Decision::pairs(it, options) }
    fn analyze(it: &Decision, options: &Options) -> Analysis { Decision::analyze(it, options) }
    fn diagram(it: &Decision, options: &Options) -> Result<Diagram, Shortfall> { Decision::diagram(it, options) }
    fn name(it: &Decision) -> &str { Decision::name(it) }
    fn text(it: &Decision) -> &str { Decision::text(it) }
    fn location(it: &Decision) -> Option<(&str, usize)> { Decision::location(it) }
    fn semantics(it: &Decision) -> Semantics { Decision::semantics(it) }
    fn variables(it: &Decision) -> &[Variable] { Decision::variables(it) }
    fn assumptions(it: &Decision) -> impl ExactSizeIterator<Item = &str> { Decision::assumptions(it) }
    fn notes(it: &Decision) -> impl Iterator<Item = &str> { Decision::notes(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Diagnostic: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display);
    fn kind(it: &Diagnostic) -> ErrorKind { Diagnostic::kind(it) }
    fn message(it: &Diagnostic) -> &str { Diagnostic::message(it) }
    fn help(it: &Diagnostic) -> Option<&str> { Diagnostic::help(it) }
    fn place(it: &Diagnostic) -> Option<&Place> { Diagnostic::place(it) }
    fn related(it: &Diagnostic) -> impl ExactSizeIterator<Item = (&str, &Place)> { Diagnostic::related(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Diagram: Send + Sync + Unpin + Clone + Debug);
    fn to_dot(it: &Diagram) -> String { Diagram::to_dot(it) }
    fn size(it: &Diagram) -> usize { Diagram::size(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Dnf: Send + Sync + Unpin + Clone + Debug + Display);
    fn terms(it: &Dnf) -> impl ExactSizeIterator<Item = Vec<(usize, bool)>> { Dnf::terms(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Enumeration: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Hash);
    fn new<N: Into<String>>(name: impl Into<String>, variants: impl IntoIterator<Item = (N, i64)>) -> Enumeration { Enumeration::new(name, variants) }
    fn name(it: &Enumeration) -> &str { Enumeration::name(it) }
    fn variants(it: &Enumeration) -> impl Iterator<Item = (&str, i64)> { Enumeration::variants(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Error: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + std::error::Error + Display);
    fn diagnostics(it: &Error) -> &[Diagnostic] { Error::diagnostics(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(ErrorKind: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
    fn variants(it: ErrorKind) {
        use ErrorKind::*;
        match it {
            Syntax | Name | Type | Value | Empty | Contradiction | Limit | Usage => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Expr: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
};

#[rustfmt::skip]
const _: () = {
    has!(Finding: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + Serialize);
    fn kind(it: &Finding) -> FindingKind { Finding::kind(it) }
    fn condition(it: &Finding) -> Option<usize> { Finding::condition(it) }
    fn text(it: &Finding) -> &str { Finding::text(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(FindingKind: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash + Serialize);
    fn name(it: FindingKind) -> &'static str { FindingKind::name(it) }
    fn variants(it: FindingKind) {
        use FindingKind::*;
        match it {
            Constant | NoEffect | SignedToUnsigned | Undefined => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Floats: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Hash);
    fn variants(it: Floats) {
        use Floats::*;
        match it {
            Finite | All => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Goal: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display + Serialize);
    fn name(it: Goal) -> &'static str { Goal::name(it) }
    fn variants(it: Goal) {
        use Goal::*;
        match it {
            True | False | Pair | Less | Equal | Greater | Unordered | Below | At | Above | UniqueTrue | NearFalse =>
            {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Obligation: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn id(it: &Obligation) -> String { Obligation::id(it) }
    fn criterion(it: &Obligation) -> Criterion { Obligation::criterion(it) }
    fn condition(it: &Obligation) -> Option<usize> { Obligation::condition(it) }
    fn goal(it: &Obligation) -> Goal { Obligation::goal(it) }
    fn term(it: &Obligation) -> Option<usize> { Obligation::term(it) }
    fn literal(it: &Obligation) -> Option<(usize, bool)> { Obligation::literal(it) }
    fn outside(it: &Obligation) -> Option<(usize, bool)> { Obligation::outside(it) }
    fn status(it: &Obligation) -> Status { Obligation::status(it) }
    fn tests(it: &Obligation) -> &[usize] { Obligation::tests(it) }
    fn steps(it: &Obligation) -> &[usize] { Obligation::steps(it) }
    fn is_optimistic(it: &Obligation) -> bool { Obligation::is_optimistic(it) }
    fn is_covered(it: &Obligation) -> bool { Obligation::is_covered(it) }
    fn reason(it: &Obligation) -> Option<&Reason> { Obligation::reason(it) }
    fn nearest(it: &Obligation) -> Option<u128> { Obligation::nearest(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Options: Send + Sync + Unpin + Clone + Debug + Default);
    fn new() -> Options { Options::new() }
    fn criteria(it: Options, criteria: impl IntoIterator<Item = Criterion>) -> Options { Options::criteria(it, criteria) }
    fn strict(it: Options, strict: bool) -> Options { Options::strict(it, strict) }
    fn distinct(it: Options, distinct: bool) -> Options { Options::distinct(it, distinct) }
    fn nearest(it: Options, nearest: bool) -> Options { Options::nearest(it, nearest) }
    fn seed(it: Options, seed: u64) -> Options { Options::seed(it, seed) }
    fn alternatives(it: Options, alternatives: usize) -> Options { Options::alternatives(it, alternatives) }
    fn effort(it: Options, effort: f64) -> Options { Options::effort(it, effort) }
    fn timeout(it: Options, timeout: Duration) -> Options { Options::timeout(it, timeout) }
    fn cancel(it: Options, cancel: &Cancel) -> Options { Options::cancel(it, cancel) }
    fn observe(it: Options, names: impl IntoIterator<Item = impl Into<String>>) -> Options { Options::observe(it, names) }
    fn progress(it: Options, listener: impl Fn(usize, usize) + Send + Sync + 'static) -> Options { Options::progress(it, listener) }
};

#[rustfmt::skip]
const _: () = {
    has!(Origin: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash + Serialize);
    fn variants(it: Origin) {
        use Origin::*;
        match it {
            Declared | Inferred | Macro => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Pairs: Send + Sync + Unpin + Debug);
    fn decision(it: &Pairs) -> &Decision { Pairs::decision(it) }
    fn conditions(it: &Pairs) -> impl ExactSizeIterator<Item = Condition<'_>> { Pairs::conditions(it) }
    fn count(it: &Pairs, condition: usize) -> Result<Count, Shortfall> { Pairs::count(it, condition) }
    fn iter(it: &Pairs, condition: usize) -> Result<impl Iterator<Item = [Vector; 2]>, Shortfall> { Pairs::iter(it, condition) }
    fn vector_count(it: &Pairs) -> Result<Count, Shortfall> { Pairs::vector_count(it) }
    fn vectors(it: &Pairs) -> Result<impl Iterator<Item = Vector>, Shortfall> { Pairs::vectors(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Place: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + PartialEq + Eq + Display + Debug);
    fn file(it: &Place) -> &str { Place::file(it) }
    fn text(it: &Place) -> &str { Place::text(it) }
    fn span(it: &Place) -> Range<usize> { Place::span(it) }
    fn line(it: &Place) -> usize { Place::line(it) }
    fn column(it: &Place) -> usize { Place::column(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Premise: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + Serialize);
    fn name(it: &Premise) -> &'static str { Premise::name(it) }
    fn variants(it: Premise) {
        use Premise::*;
        match it {
            FiniteFloats | Strict | ExactArithmetic | NoUndefinedBehaviour | RealsAsFloats | UnseenCode => {}
            InferredType(a) => { is::<Variable>(a); }
            ClosedEnum(a) => { is::<Variable>(a); }
            IntegerWidth(a) => { is::<u32>(a); }
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Reason: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + Display + Serialize);
    fn text(it: &Reason) -> &str { Reason::text(it) }
    fn conditions(it: &Reason) -> &[(usize, Option<bool>)] { Reason::conditions(it) }
    fn ranges(it: &Reason) -> &[Variable] { Reason::ranges(it) }
    fn assumptions(it: &Reason) -> &[String] { Reason::assumptions(it) }
    fn premises(it: &Reason) -> &[Premise] { Reason::premises(it) }
    fn is_minimal(it: &Reason) -> bool { Reason::is_minimal(it) }
    fn shortfall(it: &Reason) -> Option<Shortfall> { Reason::shortfall(it) }
    fn macros(it: &Reason) -> &[Variable] { Reason::macros(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Relation: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
    fn variants(it: Relation) {
        use Relation::*;
        match it {
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Semantics: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Hash);
    fn new() -> Semantics { Semantics::new() }
    fn with_arithmetic(it: Semantics, arithmetic: Arithmetic) -> Semantics { Semantics::with_arithmetic(it, arithmetic) }
    fn with_data_model(it: Semantics, data_model: DataModel) -> Semantics { Semantics::with_data_model(it, data_model) }
    fn with_signed_char(it: Semantics, signed: bool) -> Semantics { Semantics::with_signed_char(it, signed) }
    fn with_floats(it: Semantics, floats: Floats) -> Semantics { Semantics::with_floats(it, floats) }
    fn arithmetic(it: Semantics) -> Arithmetic { Semantics::arithmetic(it) }
    fn data_model(it: Semantics) -> DataModel { Semantics::data_model(it) }
    fn signed_char(it: Semantics) -> bool { Semantics::signed_char(it) }
    fn floats(it: Semantics) -> Floats { Semantics::floats(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Shortfall: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Serialize + Clone + Copy + Debug + PartialEq + Eq + Hash + Display + std::error::Error);
    fn variants(it: Shortfall) {
        use Shortfall::*;
        match it {
            Search | Nodes | Memory | Time | Cancelled | Replay | Dnf | Width => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Source: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default);
    fn rewrite(it: &Source, original: impl AsRef<str>, rewritten: impl AsRef<str>) -> Result<rewrite::Rewrite, Error> { Source::rewrite(it, original, rewritten) }
    fn new() -> Source { Source::new() }
    fn file(it: Source, name: impl AsRef<str>, text: impl AsRef<str>) -> Source { Source::file(it, name, text) }
    fn expression(it: Source, text: impl AsRef<str>) -> Source { Source::expression(it, text) }
    fn var(it: Source, declaration: impl AsRef<str>) -> Source { Source::var(it, declaration) }
    fn assume(it: Source, text: impl AsRef<str>) -> Source { Source::assume(it, text) }
    fn define(it: Source, definition: impl AsRef<str>) -> Source { Source::define(it, definition) }
    fn semantics(it: Source, semantics: Semantics) -> Source { Source::semantics(it, semantics) }
    fn syntax(it: Source, syntax: Syntax) -> Source { Source::syntax(it, syntax) }
    fn inline(it: Source, inline: bool) -> Source { Source::inline(it, inline) }
    fn counting(it: Source, counting: Counting) -> Source { Source::counting(it, counting) }
    fn threads(it: Source, threads: usize) -> Source { Source::threads(it, threads) }
    fn parse(it: &Source) -> Result<Vec<Decision>, Error> { Source::parse(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Status: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash + Display + Serialize);
    fn name(it: Status) -> &'static str { Status::name(it) }
    fn variants(it: Status) {
        use Status::*;
        match it {
            Feasible | Infeasible | Unknown => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Syntax: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Hash);
    fn variants(it: Syntax) {
        use Syntax::*;
        match it {
            C | Algebra => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Test: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn inputs(it: &Test) -> impl Iterator<Item = (&Variable, Value)> { Test::inputs(it) }
    fn input(it: &Test, name: &str) -> Option<Value> { Test::input(it, name) }
    fn unread(it: &Test) -> impl Iterator<Item = &Variable> { Test::unread(it) }
    fn conditions(it: &Test) -> impl ExactSizeIterator<Item = Option<bool>> { Test::conditions(it) }
    fn outcome(it: &Test) -> bool { Test::outcome(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Type: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Hash + Display + Serialize);
    fn name(it: &Type) -> &str { Type::name(it) }
    fn variants(it: Type) {
        use Type::*;
        match it {
            Bool | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 | Integer | F32 | F64 | Pointer => {}
            Enum(a) => { is::<Enumeration>(a); }
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(UnaryOperator: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
    fn variants(it: UnaryOperator) {
        use UnaryOperator::*;
        match it {
            Negate | Complement | Abs => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Value: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Display + From<bool> + From<i8> + From<i16> + From<i32> + From<i64> + From<i128> + From<u8> + From<u16> + From<u32> + From<u64> + From<f32> + From<f64> + Serialize);
    fn variants(it: Value) {
        use Value::*;
        match it {
            Bool(a) => { is::<bool>(a); }
            Int(a) => { is::<i128>(a); }
            Float(a) => { is::<f64>(a); }
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(Variable: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Serialize);
    fn name(it: &Variable) -> &str { Variable::name(it) }
    fn ty(it: &Variable) -> &Type { Variable::ty(it) }
    fn origin(it: &Variable) -> Origin { Variable::origin(it) }
    fn range(it: &Variable) -> Option<(Value, Value)> { Variable::range(it) }
    fn stand_in(it: &Variable) -> Option<Value> { Variable::stand_in(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Vector: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Hash + Serialize);
    fn conditions(it: &Vector) -> &[Option<bool>] { Vector::conditions(it) }
    fn outcome(it: &Vector) -> bool { Vector::outcome(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(Verdict: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn variants(it: Verdict) {
        use Verdict::*;
        match it {
            Feasible(a) => { is::<Vec<Test>>(a); }
            Infeasible(a) => { is::<Reason>(a); }
            Unknown(a) => { is::<Reason>(a); }
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(c::CoverageData: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + Default);
    fn new() -> c::CoverageData { c::CoverageData::new() }
    fn source_root(it: c::CoverageData, folder: impl Into<PathBuf>) -> c::CoverageData { c::CoverageData::source_root(it, folder) }
    fn function(it: c::CoverageData, name: impl Into<String>) -> c::CoverageData { c::CoverageData::function(it, name) }
    fn file(it: c::CoverageData, path: impl Into<PathBuf>) -> c::CoverageData { c::CoverageData::file(it, path) }
    fn read(it: &mut c::CoverageData, path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> { c::CoverageData::read(it, path, bytes) }
    fn sources(it: &c::CoverageData) -> Result<Vec<PathBuf>, Error> { c::CoverageData::sources(it) }
    fn assign(it: &c::CoverageData, units: &[c::TranslationUnit]) -> Result<c::Matching, Error> { c::CoverageData::assign(it, units) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::DecisionAnalysis: Send + Sync + Unpin + Clone + Debug);
    fn site(it: &c::DecisionAnalysis) -> &c::DecisionSite { c::DecisionAnalysis::site(it) }
    fn conditions(it: &c::DecisionAnalysis) -> impl ExactSizeIterator<Item = Condition<'_>> { c::DecisionAnalysis::conditions(it) }
    fn obligations(it: &c::DecisionAnalysis) -> &[Obligation] { c::DecisionAnalysis::obligations(it) }
    fn vectors(it: &c::DecisionAnalysis) -> impl Iterator<Item = (usize, &Vector)> { c::DecisionAnalysis::vectors(it) }
    fn findings(it: &c::DecisionAnalysis) -> &[Finding] { c::DecisionAnalysis::findings(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::DecisionSite: Send + Sync + Unpin + Clone + Debug);
    fn decision(it: &c::DecisionSite) -> &Decision { c::DecisionSite::decision(it) }
    fn span(it: &c::DecisionSite) -> &c::Span { c::DecisionSite::span(it) }
    fn operands(it: &c::DecisionSite) -> &[c::Operand] { c::DecisionSite::operands(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Ending: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash);
    fn name(it: c::Ending) -> &'static str { c::Ending::name(it) }
    fn variants(it: c::Ending) {
        use c::Ending::*;
        match it {
            Returns | Unknown | Stops | Undefined => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Function: Send + Sync + Unpin + Clone + Debug);
    fn analyze(it: &c::Function, options: &Options) -> Result<c::FunctionAnalysis, Error> { c::Function::analyze(it, options) }
    fn name(it: &c::Function) -> &str { c::Function::name(it) }
    fn span(it: &c::Function) -> c::Span { c::Function::span(it) }
    fn is_static(it: &c::Function) -> bool { c::Function::is_static(it) }
    fn parameters(it: &c::Function) -> impl ExactSizeIterator<Item = (&str, String)> { c::Function::parameters(it) }
    fn undeclared(it: &c::Function) -> impl ExactSizeIterator<Item = &str> { c::Function::undeclared(it) }
    fn is_same(it: &c::Function, other: &c::Function) -> bool { c::Function::is_same(it, other) }
    fn decisions(it: &c::Function) -> &[c::DecisionSite] { c::Function::decisions(it) }
    fn inputs(it: &c::Function) -> impl Iterator<Item = &c::Input> { c::Function::inputs(it) }
    fn mutate(it: &c::Function, faults: &faults::Faults, options: &Options) -> Result<c::FunctionMutation, Error> { c::Function::mutate(it, faults, options) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::FunctionAnalysis: Send + Sync + Unpin + Clone + Debug);
    fn function(it: &c::FunctionAnalysis) -> &c::Function { c::FunctionAnalysis::function(it) }
    fn decisions(it: &c::FunctionAnalysis) -> &[c::DecisionAnalysis] { c::FunctionAnalysis::decisions(it) }
    fn obligations(it: &c::FunctionAnalysis) -> impl Iterator<Item = &Obligation> { c::FunctionAnalysis::obligations(it) }
    fn tests(it: &c::FunctionAnalysis) -> &[c::TestCall] { c::FunctionAnalysis::tests(it) }
    fn lower_bound(it: &c::FunctionAnalysis) -> usize { c::FunctionAnalysis::lower_bound(it) }
    fn is_smallest(it: &c::FunctionAnalysis) -> bool { c::FunctionAnalysis::is_smallest(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::FunctionMutant<'static>: Send + Sync + Unpin + Clone + Copy + Debug);
    fn site<'m>(it: c::FunctionMutant<'m>) -> &'m c::DecisionSite { c::FunctionMutant::site(it) }
    fn class<'m>(it: c::FunctionMutant<'m>) -> faults::FaultClass { c::FunctionMutant::class(it) }
    fn text<'m>(it: c::FunctionMutant<'m>) -> &'m str { c::FunctionMutant::text(it) }
    fn status<'m>(it: c::FunctionMutant<'m>) -> faults::MutantStatus { c::FunctionMutant::status(it) }
    fn killed_by<'m>(it: c::FunctionMutant<'m>) -> Option<usize> { c::FunctionMutant::killed_by(it) }
    fn killer<'m>(it: c::FunctionMutant<'m>) -> Option<c::TestCall> { c::FunctionMutant::killer(it) }
    fn premises<'m>(it: c::FunctionMutant<'m>) -> &'m [Premise] { c::FunctionMutant::premises(it) }
    fn reason<'m>(it: c::FunctionMutant<'m>) -> Option<&'m Reason> { c::FunctionMutant::reason(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::FunctionMutation: Send + Sync + Unpin + Clone + Debug);
    fn analysis(it: &c::FunctionMutation) -> &c::FunctionAnalysis { c::FunctionMutation::analysis(it) }
    fn mutants(it: &c::FunctionMutation) -> impl Iterator<Item = c::FunctionMutant<'_>> { c::FunctionMutation::mutants(it) }
    fn score(it: &c::FunctionMutation) -> faults::Score { c::FunctionMutation::score(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Gaps: Send + Sync + Unpin + Clone + Debug);
    fn function(it: &c::Gaps) -> &c::Function { c::Gaps::function(it) }
    fn obligations(it: &c::Gaps) -> impl Iterator<Item = &Obligation> { c::Gaps::obligations(it) }
    fn coverage(it: &c::Gaps) -> measure::Coverage { c::Gaps::coverage(it) }
    fn to_add(it: &c::Gaps) -> &[c::TestCall] { c::Gaps::to_add(it) }
    fn contradictions(it: &c::Gaps) -> impl Iterator<Item = &str> { c::Gaps::contradictions(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Input: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug);
    fn name(it: &c::Input) -> &str { c::Input::name(it) }
    fn role(it: &c::Input) -> &c::Role { c::Input::role(it) }
    fn c_type(it: &c::Input) -> &str { c::Input::c_type(it) }
    fn variable(it: &c::Input) -> &Variable { c::Input::variable(it) }
    fn enumerator(it: &c::Input, value: Value) -> Option<&str> { c::Input::enumerator(it, value) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Matching: Send + Sync + Unpin + Debug);
    fn functions(it: &c::Matching) -> &[c::Recorded] { c::Matching::functions(it) }
    fn unmatched(it: &c::Matching) -> &[c::Unmatched] { c::Matching::unmatched(it) }
    fn has_matches(it: &c::Matching) -> bool { c::Matching::has_matches(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Operand: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug);
    fn span(it: &c::Operand) -> &c::Span { c::Operand::span(it) }
    fn condition(it: &c::Operand) -> Option<usize> { c::Operand::condition(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Recorded: Send + Sync + Unpin + Debug);
    fn gaps(it: &c::Recorded, options: &Options) -> c::Gaps { c::Recorded::gaps(it, options) }
    fn function(it: &c::Recorded) -> &c::Function { c::Recorded::function(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Role: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq);
    fn variants(it: c::Role) {
        use c::Role::*;
        match it {
            Parameter(a) => { is::<usize>(a); }
            Global { declaration, is_static, .. } => { is::<String>(declaration); is::<bool>(is_static); }
            Call { callee, span, .. } => { is::<String>(callee); is::<c::Span>(span); }
            Widened(a) => { is::<String>(a); }
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Skipped: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Display);
    fn function(it: &c::Skipped) -> Option<&str> { c::Skipped::function(it) }
    fn span(it: &c::Skipped) -> &c::Span { c::Skipped::span(it) }
    fn reason(it: &c::Skipped) -> &str { c::Skipped::reason(it) }
    fn decisions(it: &c::Skipped) -> usize { c::Skipped::decisions(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::SourceFile: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug);
    fn from_compile_commands(path: impl AsRef<Path>, text: &str) -> Result<Vec<c::SourceFile>, Error> { c::SourceFile::from_compile_commands(path, text) }
    fn new(file: impl Into<PathBuf>) -> c::SourceFile { c::SourceFile::new(file) }
    fn path(it: &c::SourceFile) -> PathBuf { c::SourceFile::path(it) }
    fn compiler(it: c::SourceFile, compiler: Option<&Path>) -> c::SourceFile { c::SourceFile::compiler(it, compiler) }
    fn include(it: c::SourceFile, folder: impl AsRef<Path>) -> c::SourceFile { c::SourceFile::include(it, folder) }
    fn define(it: c::SourceFile, definition: impl AsRef<str>) -> c::SourceFile { c::SourceFile::define(it, definition) }
    fn function(it: c::SourceFile, name: impl Into<String>) -> c::SourceFile { c::SourceFile::function(it, name) }
    fn data_model(it: c::SourceFile, data_model: DataModel) -> c::SourceFile { c::SourceFile::data_model(it, data_model) }
    fn signed_char(it: c::SourceFile, signed: bool) -> c::SourceFile { c::SourceFile::signed_char(it, signed) }
    fn floats(it: c::SourceFile, floats: Floats) -> c::SourceFile { c::SourceFile::floats(it, floats) }
    fn closed_enums(it: c::SourceFile, closed_enums: bool) -> c::SourceFile { c::SourceFile::closed_enums(it, closed_enums) }
    fn parse(it: &c::SourceFile) -> Result<c::TranslationUnit, Error> { c::SourceFile::parse(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Span: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Hash + Display);
    fn file(it: &c::Span) -> &str { c::Span::file(it) }
    fn path(it: &c::Span) -> &Path { c::Span::path(it) }
    fn start(it: &c::Span) -> (usize, usize) { c::Span::start(it) }
    fn end(it: &c::Span) -> (usize, usize) { c::Span::end(it) }
    fn is_expanded(it: &c::Span) -> bool { c::Span::is_expanded(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::TestCall: Send + Sync + Unpin + Clone + Debug);
    fn inputs(it: &c::TestCall) -> impl Iterator<Item = (&c::Input, Value)> { c::TestCall::inputs(it) }
    fn is_marked(it: &c::TestCall) -> bool { c::TestCall::is_marked(it) }
    fn widenings(it: &c::TestCall) -> &[String] { c::TestCall::widenings(it) }
    fn ending(it: &c::TestCall) -> c::Ending { c::TestCall::ending(it) }
    fn result(it: &c::TestCall) -> Option<Value> { c::TestCall::result(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::TranslationUnit: Send + Sync + Unpin + Clone + Debug);
    fn functions(it: &c::TranslationUnit) -> &[c::Function] { c::TranslationUnit::functions(it) }
    fn skipped(it: &c::TranslationUnit) -> &[c::Skipped] { c::TranslationUnit::skipped(it) }
    fn missing_headers(it: &c::TranslationUnit) -> &[String] { c::TranslationUnit::missing_headers(it) }
    fn fallback(it: &c::TranslationUnit) -> Option<&str> { c::TranslationUnit::fallback(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(c::Unmatched: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + PartialOrd + Ord + Display);
    fn is_stale(it: &c::Unmatched) -> bool { c::Unmatched::is_stale(it) }
    fn coverage(it: &c::Unmatched) -> measure::Coverage { c::Unmatched::coverage(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::Detection: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Serialize);
    fn probability(it: &faults::Detection) -> Option<RangeInclusive<f64>> { faults::Detection::probability(it) }
    fn rows(it: &faults::Detection) -> Option<usize> { faults::Detection::rows(it) }
    fn is_certain(it: &faults::Detection) -> Option<bool> { faults::Detection::is_certain(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::FaultClass: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);
    const ALL: &[faults::FaultClass] = faults::FaultClass::ALL;
    fn name(it: faults::FaultClass) -> &'static str { faults::FaultClass::name(it) }
    fn variants(it: faults::FaultClass) {
        use faults::FaultClass::*;
        match it {
            Relational | RelationalCore | OffByOne | Constant | Arithmetic | Logical | Negation | Variable | Dropped |
            Stuck | Joined | Brackets => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::Faults: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default);
    fn new() -> faults::Faults { faults::Faults::new() }
    fn classes(it: faults::Faults, classes: impl IntoIterator<Item = faults::FaultClass>) -> faults::Faults { faults::Faults::classes(it, classes) }
    fn complete(it: faults::Faults, complete: bool) -> faults::Faults { faults::Faults::complete(it, complete) }
    fn detection(it: faults::Faults, detection: bool) -> faults::Faults { faults::Faults::detection(it, detection) }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::Method: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
    fn name(it: faults::Method) -> &'static str { faults::Method::name(it) }
    fn variants(it: faults::Method) {
        use faults::Method::*;
        match it {
            Exact | Sampled | Drawn => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::Mutant: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn class(it: &faults::Mutant) -> faults::FaultClass { faults::Mutant::class(it) }
    fn text(it: &faults::Mutant) -> &str { faults::Mutant::text(it) }
    fn condition(it: &faults::Mutant) -> Option<usize> { faults::Mutant::condition(it) }
    fn status(it: &faults::Mutant) -> faults::MutantStatus { faults::Mutant::status(it) }
    fn killed_by(it: &faults::Mutant) -> Option<usize> { faults::Mutant::killed_by(it) }
    fn killer(it: &faults::Mutant) -> Option<&Test> { faults::Mutant::killer(it) }
    fn is_undefined(it: &faults::Mutant) -> bool { faults::Mutant::is_undefined(it) }
    fn premises(it: &faults::Mutant) -> &[Premise] { faults::Mutant::premises(it) }
    fn reason(it: &faults::Mutant) -> Option<&Reason> { faults::Mutant::reason(it) }
    fn detection(it: &faults::Mutant) -> Option<&faults::Detection> { faults::Mutant::detection(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::MutantStatus: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash + Display);
    fn name(it: faults::MutantStatus) -> &'static str { faults::MutantStatus::name(it) }
    fn variants(it: faults::MutantStatus) {
        use faults::MutantStatus::*;
        match it {
            Killed | Alive | Equivalent | Unknown => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::Mutation: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn decision(it: &faults::Mutation) -> &Decision { faults::Mutation::decision(it) }
    fn conditions(it: &faults::Mutation) -> impl ExactSizeIterator<Item = Condition<'_>> { faults::Mutation::conditions(it) }
    fn mutants(it: &faults::Mutation) -> &[faults::Mutant] { faults::Mutation::mutants(it) }
    fn score(it: &faults::Mutation) -> faults::Score { faults::Mutation::score(it) }
    fn tests(it: &faults::Mutation) -> &[Test] { faults::Mutation::tests(it) }
    fn given(it: &faults::Mutation) -> usize { faults::Mutation::given(it) }
    fn lower_bound(it: &faults::Mutation) -> usize { faults::Mutation::lower_bound(it) }
    fn is_smallest(it: &faults::Mutation) -> bool { faults::Mutation::is_smallest(it) }
    fn unknown_obligations(it: &faults::Mutation) -> usize { faults::Mutation::unknown_obligations(it) }
    fn suites(it: &faults::Mutation) -> Option<&faults::Suites> { faults::Mutation::suites(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::Score: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + FromIterator<faults::MutantStatus> + Sum + Serialize);
    fn killed(it: faults::Score) -> usize { faults::Score::killed(it) }
    fn alive(it: faults::Score) -> usize { faults::Score::alive(it) }
    fn equivalent(it: faults::Score) -> usize { faults::Score::equivalent(it) }
    fn unknown(it: faults::Score) -> usize { faults::Score::unknown(it) }
    fn total(it: faults::Score) -> usize { faults::Score::total(it) }
    fn percent(it: faults::Score) -> f64 { faults::Score::percent(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(faults::Suites: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Serialize);
    fn method(it: &faults::Suites) -> faults::Method { faults::Suites::method(it) }
    fn size(it: &faults::Suites) -> usize { faults::Suites::size(it) }
    fn count(it: &faults::Suites) -> f64 { faults::Suites::count(it) }
    fn rows(it: &faults::Suites) -> Option<usize> { faults::Suites::rows(it) }
    fn chilenski_miller(it: &faults::Suites) -> f64 { faults::Suites::chilenski_miller(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(measure::Coverage: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Sum + Serialize);
    fn new<'o>(obligations: impl IntoIterator<Item = &'o Obligation>, justifications: &measure::Justifications) -> measure::Coverage { measure::Coverage::new(obligations, justifications) }
    fn covered(it: measure::Coverage) -> usize { measure::Coverage::covered(it) }
    fn missing(it: measure::Coverage) -> usize { measure::Coverage::missing(it) }
    fn infeasible(it: measure::Coverage) -> usize { measure::Coverage::infeasible(it) }
    fn unknown(it: measure::Coverage) -> usize { measure::Coverage::unknown(it) }
    fn accepted(it: measure::Coverage) -> usize { measure::Coverage::accepted(it) }
    fn total(it: measure::Coverage) -> usize { measure::Coverage::total(it) }
    fn feasible(it: measure::Coverage) -> usize { measure::Coverage::feasible(it) }
    fn percent_of_total(it: measure::Coverage) -> f64 { measure::Coverage::percent_of_total(it) }
    fn percent_of_feasible(it: measure::Coverage) -> f64 { measure::Coverage::percent_of_feasible(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(measure::Justifications: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default);
    fn parse(file: &str, text: &str) -> Result<measure::Justifications, Error> { measure::Justifications::parse(file, text) }
    fn get<'s>(it: &'s measure::Justifications, obligation: &Obligation) -> Option<&'s str> { measure::Justifications::get(it, obligation) }
    fn stale<'s, 'o>(it: &'s measure::Justifications, obligations: impl IntoIterator<Item = &'o Obligation>) -> Vec<measure::Stale<'s>> { measure::Justifications::stale(it, obligations) }
};

#[rustfmt::skip]
const _: () = {
    has!(measure::Measurement: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn mutate(it: &measure::Measurement, faults: &faults::Faults) -> Result<faults::Mutation, Error> { measure::Measurement::mutate(it, faults) }
    fn decision(it: &measure::Measurement) -> &Decision { measure::Measurement::decision(it) }
    fn conditions(it: &measure::Measurement) -> impl ExactSizeIterator<Item = Condition<'_>> { measure::Measurement::conditions(it) }
    fn obligations(it: &measure::Measurement) -> &[Obligation] { measure::Measurement::obligations(it) }
    fn coverage(it: &measure::Measurement) -> measure::Coverage { measure::Measurement::coverage(it) }
    fn rows(it: &measure::Measurement) -> impl ExactSizeIterator<Item = measure::Row<'_>> + Clone { measure::Measurement::rows(it) }
    fn row(it: &measure::Measurement, index: usize) -> Option<measure::Row<'_>> { measure::Measurement::row(it, index) }
    fn mismatches(it: &measure::Measurement) -> impl Iterator<Item = measure::Row<'_>> { measure::Measurement::mismatches(it) }
    fn subset(it: &measure::Measurement) -> &[usize] { measure::Measurement::subset(it) }
    fn subset_lower_bound(it: &measure::Measurement) -> usize { measure::Measurement::subset_lower_bound(it) }
    fn to_add(it: &measure::Measurement) -> &[Test] { measure::Measurement::to_add(it) }
    fn lower_bound(it: &measure::Measurement) -> usize { measure::Measurement::lower_bound(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(measure::Recorder<'static>: Send + Sync + Unpin + Debug);
    fn decision<'d>(it: &measure::Recorder<'d>) -> &'d Decision { measure::Recorder::decision(it) }
    fn add_inputs<'d, 'n>(it: &mut measure::Recorder<'d>, inputs: impl IntoIterator<Item = (&'n str, Value)>) -> Result<bool, Error> { measure::Recorder::add_inputs(it, inputs) }
    fn add_vector<'d>(it: &mut measure::Recorder<'d>, vector: &[Option<bool>]) -> Result<bool, Error> { measure::Recorder::add_vector(it, vector) }
    fn finish<'d>(it: measure::Recorder<'d>) -> measure::Measurement { measure::Recorder::finish(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(measure::Row<'static>: Send + Sync + Unpin + Clone + Copy + Debug + Serialize);
    fn index<'m>(it: measure::Row<'m>) -> usize { measure::Row::index(it) }
    fn line<'m>(it: measure::Row<'m>) -> Option<usize> { measure::Row::line(it) }
    fn name<'m>(it: measure::Row<'m>) -> Option<&'m str> { measure::Row::name(it) }
    fn expected<'m>(it: measure::Row<'m>) -> Option<bool> { measure::Row::expected(it) }
    fn inputs<'m>(it: measure::Row<'m>) -> impl Iterator<Item = (&'m Variable, Value)> { measure::Row::inputs(it) }
    fn unread<'m>(it: measure::Row<'m>) -> impl Iterator<Item = &'m Variable> { measure::Row::unread(it) }
    fn conditions<'m>(it: measure::Row<'m>) -> impl ExactSizeIterator<Item = Option<bool>> { measure::Row::conditions(it) }
    fn outcome<'m>(it: measure::Row<'m>) -> bool { measure::Row::outcome(it) }
    fn is_redundant<'m>(it: measure::Row<'m>) -> bool { measure::Row::is_redundant(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(measure::Stale<'static>: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug);
    fn id<'j>(it: measure::Stale<'j>) -> &'j str { measure::Stale::id(it) }
    fn place<'j>(it: measure::Stale<'j>) -> &'j Place { measure::Stale::place(it) }
    fn is_covered<'j>(it: measure::Stale<'j>) -> bool { measure::Stale::is_covered(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::DecisionAnalysis: Send + Sync + Unpin + Clone + Debug);
    fn name(it: &program::DecisionAnalysis) -> &str { program::DecisionAnalysis::name(it) }
    fn text(it: &program::DecisionAnalysis) -> &str { program::DecisionAnalysis::text(it) }
    fn line(it: &program::DecisionAnalysis) -> usize { program::DecisionAnalysis::line(it) }
    fn conditions(it: &program::DecisionAnalysis) -> impl ExactSizeIterator<Item = Condition<'_>> { program::DecisionAnalysis::conditions(it) }
    fn obligations(it: &program::DecisionAnalysis) -> &[Obligation] { program::DecisionAnalysis::obligations(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::Experiment: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default);
    fn new() -> program::Experiment { program::Experiment::new() }
    fn mutants(it: program::Experiment, mutants: usize) -> program::Experiment { program::Experiment::mutants(it, mutants) }
    fn suites(it: program::Experiment, suites: usize) -> program::Experiment { program::Experiment::suites(it, suites) }
    fn seed(it: program::Experiment, seed: u64) -> program::Experiment { program::Experiment::seed(it, seed) }
    fn complete(it: program::Experiment, completes: bool) -> program::Experiment { program::Experiment::complete(it, completes) }
    fn threads(it: program::Experiment, threads: usize) -> program::Experiment { program::Experiment::threads(it, threads) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::Lustre: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug);
    fn new(file: impl AsRef<str>, text: impl AsRef<str>) -> program::Lustre { program::Lustre::new(file, text) }
    fn main(it: program::Lustre, name: impl Into<String>) -> program::Lustre { program::Lustre::main(it, name) }
    fn parse(it: &program::Lustre) -> Result<program::Program, Error> { program::Lustre::parse(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::Program: Send + Sync + Unpin + Clone + Debug);
    fn to_lustre(it: &program::Program) -> String { program::Program::to_lustre(it) }
    fn to_lustre_with_traps(it: &program::Program, options: &Options) -> Result<String, Error> { program::Program::to_lustre_with_traps(it, options) }
    fn to_smv(it: &program::Program, options: &Options) -> Result<String, Error> { program::Program::to_smv(it, options) }
    fn inline(it: &program::Program) -> Result<program::Program, Error> { program::Program::inline(it) }
    fn inline_except(it: &program::Program, names: impl IntoIterator<Item = impl Into<String>>) -> Result<program::Program, Error> { program::Program::inline_except(it, names) }
    fn mutate(it: &program::Program, tests: &[program::Sequence], experiment: &program::Experiment, options: &Options) -> Result<program::ProgramMutation, Error> { program::Program::mutate(it, tests, experiment, options) }
    fn outline(it: &program::Program) -> program::Program { program::Program::outline(it) }
    fn variable<'s>(it: &'s program::Program, name: &str) -> Option<&'s Variable> { program::Program::variable(it, name) }
    fn simulate(it: &program::Program, test: &program::Sequence) -> Result<program::Run, Error> { program::Program::simulate(it, test) }
    fn analyze(it: &program::Program, options: &Options) -> Result<program::ProgramAnalysis, Error> { program::Program::analyze(it, options) }
    fn measure(it: &program::Program, tests: &[program::Sequence], options: &Options) -> Result<program::ProgramAnalysis, Error> { program::Program::measure(it, tests, options) }
    fn study(it: &program::Program, experiment: &program::Experiment, options: &Options) -> Result<program::Study, Error> { program::Program::study(it, experiment, options) }
    fn read_tests(it: &program::Program, name: &str, input: impl Read) -> Result<table::TestFile, Error> { program::Program::read_tests(it, name, input) }
    fn name(it: &program::Program) -> &str { program::Program::name(it) }
    fn file(it: &program::Program) -> &str { program::Program::file(it) }
    fn inputs(it: &program::Program) -> impl ExactSizeIterator<Item = &Variable> { program::Program::inputs(it) }
    fn outputs(it: &program::Program) -> impl ExactSizeIterator<Item = &Variable> { program::Program::outputs(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::ProgramAnalysis: Send + Sync + Unpin + Clone + Debug);
    fn program(it: &program::ProgramAnalysis) -> &program::Program { program::ProgramAnalysis::program(it) }
    fn decisions(it: &program::ProgramAnalysis) -> &[program::DecisionAnalysis] { program::ProgramAnalysis::decisions(it) }
    fn obligations(it: &program::ProgramAnalysis) -> impl Iterator<Item = &Obligation> { program::ProgramAnalysis::obligations(it) }
    fn coverage(it: &program::ProgramAnalysis) -> measure::Coverage { program::ProgramAnalysis::coverage(it) }
    fn tests(it: &program::ProgramAnalysis) -> &[program::Sequence] { program::ProgramAnalysis::tests(it) }
    fn to_add(it: &program::ProgramAnalysis) -> &[program::Sequence] { program::ProgramAnalysis::to_add(it) }
    fn lower_bound(it: &program::ProgramAnalysis) -> usize { program::ProgramAnalysis::lower_bound(it) }
    fn is_smallest(it: &program::ProgramAnalysis) -> bool { program::ProgramAnalysis::is_smallest(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::ProgramFault: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);
    fn name(it: program::ProgramFault) -> &'static str { program::ProgramFault::name(it) }
    fn variants(it: program::ProgramFault) {
        use program::ProgramFault::*;
        match it {
            Arithmetic | Relational | Boolean | Negation | Delay | Constant | Variable | OutputValue |
            AssignedVariable => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(program::ProgramMutant: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug);
    fn class(it: &program::ProgramMutant) -> program::ProgramFault { program::ProgramMutant::class(it) }
    fn line(it: &program::ProgramMutant) -> usize { program::ProgramMutant::line(it) }
    fn variable(it: &program::ProgramMutant) -> &str { program::ProgramMutant::variable(it) }
    fn original(it: &program::ProgramMutant) -> &str { program::ProgramMutant::original(it) }
    fn text(it: &program::ProgramMutant) -> &str { program::ProgramMutant::text(it) }
    fn status(it: &program::ProgramMutant) -> faults::MutantStatus { program::ProgramMutant::status(it) }
    fn killed_by(it: &program::ProgramMutant) -> Option<usize> { program::ProgramMutant::killed_by(it) }
    fn killed_at(it: &program::ProgramMutant) -> Option<usize> { program::ProgramMutant::killed_at(it) }
    fn killer(it: &program::ProgramMutant) -> Option<&program::Sequence> { program::ProgramMutant::killer(it) }
    fn shortfall(it: &program::ProgramMutant) -> Option<Shortfall> { program::ProgramMutant::shortfall(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::ProgramMutation: Send + Sync + Unpin + Clone + Debug);
    fn program(it: &program::ProgramMutation) -> &program::Program { program::ProgramMutation::program(it) }
    fn tests(it: &program::ProgramMutation) -> &[program::Sequence] { program::ProgramMutation::tests(it) }
    fn mutants(it: &program::ProgramMutation) -> &[program::ProgramMutant] { program::ProgramMutation::mutants(it) }
    fn seed(it: &program::ProgramMutation) -> u64 { program::ProgramMutation::seed(it) }
    fn score(it: &program::ProgramMutation) -> faults::Score { program::ProgramMutation::score(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::Run: Send + Sync + Unpin + Clone + Debug);
    fn test(it: &program::Run) -> &program::Sequence { program::Run::test(it) }
    fn value(it: &program::Run, step: usize, variable: &str) -> Option<Value> { program::Run::value(it, step, variable) }
    fn violations(it: &program::Run) -> impl Iterator<Item = (&str, usize)> { program::Run::violations(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::Sequence: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default);
    fn new() -> program::Sequence { program::Sequence::new() }
    fn step(it: program::Sequence, inputs: impl IntoIterator<Item: Into<Value>>) -> program::Sequence { program::Sequence::step(it, inputs) }
    fn starting(it: program::Sequence, delay: &Variable, value: impl Into<Value>) -> program::Sequence { program::Sequence::starting(it, delay, value) }
    fn name(it: &program::Sequence) -> Option<&str> { program::Sequence::name(it) }
    fn len(it: &program::Sequence) -> usize { program::Sequence::len(it) }
    fn is_empty(it: &program::Sequence) -> bool { program::Sequence::is_empty(it) }
    fn start(it: &program::Sequence) -> impl ExactSizeIterator<Item = (&Variable, Value)> { program::Sequence::start(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(program::Study: Send + Sync + Unpin + Clone + Debug);
    fn unknown(it: &program::Study) -> usize { program::Study::unknown(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(report::Driver<'static>: Send + Sync + Unpin + Debug);
    fn new<'u>(units: &'u [c::TranslationUnit]) -> report::Driver<'u> { report::Driver::new(units) }
    fn add<'u>(it: &mut report::Driver<'u>, tests: &[c::TestCall]) { report::Driver::add(it, tests) }
    fn calls<'u>(it: &report::Driver<'u>) -> usize { report::Driver::calls(it) }
    fn omitted<'u>(it: &report::Driver<'u>) -> usize { report::Driver::omitted(it) }
    fn to_c<'u>(it: &report::Driver<'u>) -> String { report::Driver::to_c(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(report::Format: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash);
    fn variants(it: report::Format) {
        use report::Format::*;
        match it {
            Text | Json | Csv | Markdown | Html | C | Rust | Sarif => {}
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(report::Report: Send + Sync + Unpin + Debug);
    fn gaps(it: &report::Report, matching: &c::Matching, functions: &[c::Gaps]) -> Result<String, Error> { report::Report::gaps(it, matching, functions) }
    fn c_mutation(it: &report::Report, mutation: &c::FunctionMutation) -> Result<report::Section, Error> { report::Report::c_mutation(it, mutation) }
    fn of_c(format: report::Format, units: &[c::TranslationUnit], options: &Options) -> report::Report { report::Report::of_c(format, units, options) }
    fn c_analysis(it: &report::Report, analysis: &c::FunctionAnalysis) -> Result<report::Section, Error> { report::Report::c_analysis(it, analysis) }
    fn accept(it: report::Report, justifications: measure::Justifications) -> report::Report { report::Report::accept(it, justifications) }
    fn all_mutants(it: report::Report, all_mutants: bool) -> report::Report { report::Report::all_mutants(it, all_mutants) }
    fn mutation(it: &report::Report, mutation: &faults::Mutation) -> Result<report::Section, Error> { report::Report::mutation(it, mutation) }
    fn program_mutation(it: &report::Report, mutation: &program::ProgramMutation) -> Result<String, Error> { report::Report::program_mutation(it, mutation) }
    fn study(it: &report::Report, study: &program::Study) -> Result<String, Error> { report::Report::study(it, study) }
    fn of_program(format: report::Format, options: &Options) -> report::Report { report::Report::of_program(format, options) }
    fn program_analysis(it: &report::Report, analysis: &program::ProgramAnalysis) -> Result<String, Error> { report::Report::program_analysis(it, analysis) }
    fn simulation(it: &report::Report, program: &program::Program, tests: &[program::Sequence]) -> Result<String, Error> { report::Report::simulation(it, program, tests) }
    fn equivalence(it: &report::Report, rewrite: &rewrite::Rewrite, verdict: &rewrite::Judgement) -> Result<String, Error> { report::Report::equivalence(it, rewrite, verdict) }
    fn implication(it: &report::Report, rewrite: &rewrite::Rewrite, verdict: &rewrite::Judgement) -> Result<String, Error> { report::Report::implication(it, rewrite, verdict) }
    fn simplification(it: &report::Report, simplification: &rewrite::Simplification) -> Result<report::Section, Error> { report::Report::simplification(it, simplification) }
    fn new(format: report::Format, decisions: &[Decision], options: &Options) -> report::Report { report::Report::new(format, decisions, options) }
    fn source(it: report::Report, source: &Source) -> report::Report { report::Report::source(it, source) }
    fn color(it: report::Report, color: bool) -> report::Report { report::Report::color(it, color) }
    fn pair_limit(it: report::Report, limit: usize) -> report::Report { report::Report::pair_limit(it, limit) }
    fn truth_table(it: report::Report, truth_table: bool) -> report::Report { report::Report::truth_table(it, truth_table) }
    fn analysis(it: &report::Report, analysis: &Analysis) -> Result<report::Section, Error> { report::Report::analysis(it, analysis) }
    fn pairs(it: &report::Report, pairs: &Pairs) -> Result<report::Section, Error> { report::Report::pairs(it, pairs) }
    fn writer<W: Write>(it: &report::Report, out: W) -> report::ReportWriter<'_, W> { report::Report::writer(it, out) }
};

#[rustfmt::skip]
const _: () = {
    has!(report::ReportWriter<'static, Vec<u8>>: Send + Sync + Unpin + Debug);
    fn push_measurement<W: Write>(it: &mut report::ReportWriter<'_, W>, measurement: &measure::Measurement) -> std::io::Result<()> { report::ReportWriter::push_measurement(it, measurement) }
    fn push<W: Write>(it: &mut report::ReportWriter<'_, W>, section: &report::Section) -> std::io::Result<()> { report::ReportWriter::push(it, section) }
    fn finish<W: Write>(it: report::ReportWriter<'_, W>) -> std::io::Result<report::Totals> { report::ReportWriter::finish(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(report::Section: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug);
};

#[rustfmt::skip]
const _: () = {
    has!(report::Totals: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize);
    fn score(it: &report::Totals) -> faults::Score { report::Totals::score(it) }
    fn feasible(it: &report::Totals) -> usize { report::Totals::feasible(it) }
    fn infeasible(it: &report::Totals) -> usize { report::Totals::infeasible(it) }
    fn unknown(it: &report::Totals) -> usize { report::Totals::unknown(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(rewrite::Adequacy: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn is_kept(it: &rewrite::Adequacy) -> Option<bool> { rewrite::Adequacy::is_kept(it) }
    fn new_obligations(it: &rewrite::Adequacy) -> impl ExactSizeIterator<Item = &Obligation> { rewrite::Adequacy::new_obligations(it) }
    fn undecided_obligations(it: &rewrite::Adequacy) -> impl ExactSizeIterator<Item = &Obligation> { rewrite::Adequacy::undecided_obligations(it) }
    fn analysis(it: &rewrite::Adequacy) -> &Analysis { rewrite::Adequacy::analysis(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(rewrite::Counterexample: Send + Sync + Unpin + Clone + Debug + Display + Serialize);
    fn test(it: &rewrite::Counterexample) -> &Test { rewrite::Counterexample::test(it) }
    fn undefined(it: &rewrite::Counterexample) -> Option<&str> { rewrite::Counterexample::undefined(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(rewrite::Judgement: Send + Sync + Unpin + Clone + Debug);
    fn variants(it: rewrite::Judgement) {
        use rewrite::Judgement::*;
        match it {
            Holds(a) => { is::<Vec<Premise>>(a); }
            Fails(a) => { is::<rewrite::Counterexample>(a); }
            Unknown(a) => { is::<Reason>(a); }
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(rewrite::Rewrite: Send + Sync + Unpin + Clone + Debug);
    fn adequacy(it: &rewrite::Rewrite, options: &Options) -> rewrite::Adequacy { rewrite::Rewrite::adequacy(it, options) }
    fn original(it: &rewrite::Rewrite) -> &Decision { rewrite::Rewrite::original(it) }
    fn rewritten(it: &rewrite::Rewrite) -> &Decision { rewrite::Rewrite::rewritten(it) }
    fn reversed(it: &rewrite::Rewrite) -> rewrite::Rewrite { rewrite::Rewrite::reversed(it) }
    fn equivalence(it: &rewrite::Rewrite, options: &Options) -> rewrite::Judgement { rewrite::Rewrite::equivalence(it, options) }
    fn implication(it: &rewrite::Rewrite, options: &Options) -> rewrite::Judgement { rewrite::Rewrite::implication(it, options) }
    fn warnings(it: &rewrite::Rewrite, options: &Options) -> Vec<String> { rewrite::Rewrite::warnings(it, options) }
};

#[rustfmt::skip]
const _: () = {
    has!(rewrite::Simplification: Send + Sync + Unpin + Clone + Debug + Serialize);
    fn rewrite(it: &rewrite::Simplification) -> &rewrite::Rewrite { rewrite::Simplification::rewrite(it) }
    fn removed(it: &rewrite::Simplification) -> impl ExactSizeIterator<Item = (usize, &str)> { rewrite::Simplification::removed(it) }
    fn premises(it: &rewrite::Simplification) -> &[Premise] { rewrite::Simplification::premises(it) }
    fn shortfall(it: &rewrite::Simplification) -> Option<Shortfall> { rewrite::Simplification::shortfall(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(table::TestFile: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug);
    fn tests(it: &table::TestFile) -> &[program::Sequence] { table::TestFile::tests(it) }
    fn notes(it: &table::TestFile) -> &[String] { table::TestFile::notes(it) }
    fn mismatches(it: &table::TestFile) -> &[String] { table::TestFile::mismatches(it) }
};

#[rustfmt::skip]
const _: () = {
    fn read_tests(name: &str, input: impl Read, recorders: &mut [measure::Recorder<'_>]) -> Result<Vec<String>, Error> { table::read_tests(name, input, recorders) }
};

#[rustfmt::skip]
const _: () = {
    has!(testing::Expression: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + PartialEq + From<bool> + Display + Debug);
    fn operands(it: &testing::Expression) -> impl DoubleEndedIterator<Item = &testing::Expression> { testing::Expression::operands(it) }
    fn operands_mut(it: &mut testing::Expression) -> impl DoubleEndedIterator<Item = &mut testing::Expression> { testing::Expression::operands_mut(it) }
    fn nodes(it: &testing::Expression) -> impl Iterator<Item = &testing::Expression> { testing::Expression::nodes(it) }
    fn transform(it: &testing::Expression, rule: impl FnMut(testing::Expression) -> testing::Expression) -> testing::Expression { testing::Expression::transform(it, rule) }
    fn ty(it: &testing::Expression, semantics: Semantics) -> Result<Type, Error> { testing::Expression::ty(it, semantics) }
    fn evaluate(it: &testing::Expression, environment: &testing::Environment, semantics: Semantics) -> Result<Option<Value>, Error> { testing::Expression::evaluate(it, environment, semantics) }
    fn parse(text: &str, semantics: Semantics) -> Result<testing::Expression, Error> { testing::Expression::parse(text, semantics) }
    fn variants(it: testing::Expression) {
        use testing::Expression::*;
        match it {
            Variable(a, b) => { is::<String>(a); is::<Type>(b); }
            Literal(a, b) => { is::<Value>(a); is::<Type>(b); }
            Not(a) => { is::<Box<testing::Expression>>(a); }
            Connect(a, b, c) => { is::<Connective>(a); is::<Box<testing::Expression>>(b); is::<Box<testing::Expression>>(c); }
            Compare(a, b, c) => { is::<Relation>(a); is::<Box<testing::Expression>>(b); is::<Box<testing::Expression>>(c); }
            Select(a, b, c) => { is::<Box<testing::Expression>>(a); is::<Box<testing::Expression>>(b); is::<Box<testing::Expression>>(c); }
            Unary(a, b) => { is::<UnaryOperator>(a); is::<Box<testing::Expression>>(b); }
            Binary(a, b, c) => { is::<BinaryOperator>(a); is::<Box<testing::Expression>>(b); is::<Box<testing::Expression>>(c); }
            Cast(a, b) => { is::<Box<testing::Expression>>(a); is::<Type>(b); }
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(testing::Failure: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + std::error::Error);
    fn variants(it: testing::Failure) {
        use testing::Failure::*;
        match it {
            Differs { original, rewritten, inputs, outcome, is_undefined, .. } => { is::<Box<testing::Expression>>(original); is::<Box<testing::Expression>>(rewritten); is::<testing::Environment>(inputs); is::<bool>(outcome); is::<bool>(is_undefined); }
            Invalid { original, rewritten, error, .. } => { is::<Box<testing::Expression>>(original); is::<Box<testing::Expression>>(rewritten); is::<Error>(error); }
            Inconclusive(a) => { is::<String>(a); }
            _ => {}
        }
    }
};

#[rustfmt::skip]
const _: () = {
    has!(testing::Grammar: Send + Sync + Unpin + Clone + Debug);
    fn assert_rewrite(it: &testing::Grammar, rule: impl Fn(&testing::Expression) -> testing::Expression) -> testing::Tally { testing::Grammar::assert_rewrite(it, rule) }
    fn try_rewrite(it: &testing::Grammar, rule: impl Fn(&testing::Expression) -> testing::Expression) -> Result<testing::Tally, testing::Failure> { testing::Grammar::try_rewrite(it, rule) }
    fn check(it: &testing::Grammar, original: &testing::Expression, rewritten: &testing::Expression) -> proptest::test_runner::TestCaseResult { testing::Grammar::check(it, original, rewritten) }
    fn new<N: Into<String>>(variables: impl IntoIterator<Item = (N, Type)>) -> testing::Grammar { testing::Grammar::new(variables) }
    fn semantics(it: testing::Grammar, semantics: Semantics) -> testing::Grammar { testing::Grammar::semantics(it, semantics) }
    fn connectives(it: testing::Grammar, connectives: impl IntoIterator<Item = Connective>) -> testing::Grammar { testing::Grammar::connectives(it, connectives) }
    fn unary_operators(it: testing::Grammar, operators: impl IntoIterator<Item = UnaryOperator>) -> testing::Grammar { testing::Grammar::unary_operators(it, operators) }
    fn binary_operators(it: testing::Grammar, operators: impl IntoIterator<Item = BinaryOperator>) -> testing::Grammar { testing::Grammar::binary_operators(it, operators) }
    fn size(it: testing::Grammar, size: usize) -> testing::Grammar { testing::Grammar::size(it, size) }
    fn cases(it: testing::Grammar, cases: u32) -> testing::Grammar { testing::Grammar::cases(it, cases) }
    fn seed(it: testing::Grammar, seed: u64) -> testing::Grammar { testing::Grammar::seed(it, seed) }
    fn options(it: testing::Grammar, options: Options) -> testing::Grammar { testing::Grammar::options(it, options) }
    fn expressions(it: &testing::Grammar) -> impl proptest::strategy::Strategy<Value = testing::Expression> + Clone { testing::Grammar::expressions(it) }
    fn environments(it: &testing::Grammar) -> impl proptest::strategy::Strategy<Value = testing::Environment> + Clone { testing::Grammar::environments(it) }
};

#[rustfmt::skip]
const _: () = {
    has!(testing::Tally: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq);
    fn fields(it: testing::Tally) { is::<usize>(it.proved); is::<usize>(it.undecided); is::<usize>(it.unchanged); }
};
