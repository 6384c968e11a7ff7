//! Writes a preprocessed file again, so that the compiler can check our claims about it. A claim is something that a
//! proof assumes of an expression, such as its type or its constant value, and each gets a probe.
//!
//! A probe declares a bit-field whose width is negative unless the claim holds. Unlike `_Static_assert`, that works in
//! every version of C, and for any constant that the compiler can fold. The probes of an expression `E` stand in its
//! place, as `__builtin_choose_expr(PROBES, (E), 0)`. That changes neither its type nor whether it is an lvalue or a
//! constant, and gives the probes the scope that `E` has.
//!
//! Line markers say what each part of the text is, so that each error names a probe, a function or the rest.

use std::cmp::Reverse;
use std::fmt::Write;

use hashbrown::{HashMap, HashSet};

use super::claims::{Claim, Placement, Property};
use crate::frontend::c::ast::{Body, Event, Expr, Unit};
use crate::frontend::c::text::{Range, Text};
use crate::frontend::c::types::Kind;
use crate::ir::{Number, Sort};

/// The name of each probe's bit-field.
pub(super) const FIELD: &str = "__mcdc_agrees";

/// The file name under which a probe stands. The line is its number among the claims of all the functions, from 1.
pub(super) const PROBE: &str = "mcdc-probe";

/// The file name of the own code of a function that is checked. The line is its number, from 1.
pub(super) const FUNCTION: &str = "mcdc-function";

/// The file name of a probe that always fails, at the end of each function and of the file, to show that the compiler got there.
pub(super) const SENTINEL: &str = "mcdc-sentinel";

/// The file name of all other code.
pub(super) const OTHER: &str = "mcdc-other";

/// A function or a variable that is to be checked.
pub(super) struct Subject<'d> {
    /// The function's body or the variable's initialiser, and the initialisers of a function's static locals.
    pub bodies: Vec<&'d Body>,
    /// The closing brace, if it is a function.
    pub end: Option<u32>,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Copy)]
struct Probe<'s> {
    number: usize,
    claim: &'s Claim,
    body: &'s Body,
}

/// An outermost expression with claims. The probes for it and for all its operands stand in its place.
struct Host<'s> {
    last: u32,
    probes: Vec<Probe<'s>>,
}

struct Writer<'u> {
    unit: &'u Unit,
    out: String,
    /// The number of the checked function whose code is being written.
    function: Option<usize>,
}

/// The whole file with its probes. The bodies of the functions that are not checked are left empty.
pub(super) fn write(unit: &Unit, functions: &[Subject<'_>]) -> String {
    let claims = functions.iter().flat_map(|it| it.claims.iter().map(|claim| (claim, it.bodies[0])));
    let probes = claims.zip(1..).map(|((claim, body), number)| Probe { number, claim, body });
    let (at_end, in_place): (Vec<_>, Vec<_>) = probes.partition(|probe| probe.claim.placement == Placement::End);
    let hosts = hosts(in_place, functions);
    // The number of each function that has claims, by its closing brace, and the closing brace for each opening one.
    let checked = functions.iter().enumerate().filter(|(_, it)| !it.claims.is_empty());
    let checked: HashMap<u32, usize> = checked.filter_map(|(number, it)| Some((it.end?, number))).collect();
    let bodies: HashMap<u32, u32> = unit.bodies.iter().map(|body| (body.first, body.last)).collect();
    let pragmas = pragmas(&unit.text);

    let mut writer = Writer { unit, out: String::new(), function: None };
    let mut at = 0;
    let mut host_ends = Vec::new();
    writer.resume();
    while (at as usize) < unit.text.tokens.len() {
        for pragma in pragmas.get(&at).into_iter().flatten() {
            let _ = write!(writer.out, "\n#pragma {pragma}");
            writer.resume();
        }
        if let Some(last) = bodies.get(&at) {
            let Some(&number) = checked.get(last) else {
                writer.out.push_str("{}");
                at = last + 1;
                continue;
            };
            writer.function = Some(number);
            writer.resume();
        }
        if writer.function.is_none()
            && let Some(last) = optimize_attribute(&unit.text, at)
        {
            at = last + 1;
            continue;
        }
        if let Some(host) = hosts.get(&at) {
            writer.out.push_str(" __builtin_choose_expr(");
            writer.probes(&host.probes);
            writer.out.push_str(", (");
            host_ends.push(host.last);
        }
        if let Some(number) = checked.get(&at) {
            writer.mark(SENTINEL, number + 1);
            let _ = write!(writer.out, "{{ {}; }}", size_of_field("0"));
            writer.function = None;
            writer.resume();
        }
        writer.token(at);
        if host_ends.pop_if(|last| *last == at).is_some() {
            writer.out.push_str("), 0) ");
        }
        at += 1;
    }
    // gcc folds `const` objects only inside a function.
    writer.out.push_str("static int __mcdc_end(void) { return ");
    writer.probes(&at_end);
    writer.mark(SENTINEL, functions.len() + 1);
    format!("{} | {}; }}\n", writer.out, size_of_field("0"))
}

/// The hosts by their first tokens. One lies in another only inside a statement expression, which has a scope of its
/// own.
fn hosts<'s>(probes: Vec<Probe<'s>>, functions: &[Subject<'_>]) -> HashMap<u32, Host<'s>> {
    let nodes = functions.iter().flat_map(|it| &it.bodies).flat_map(|body| &body.nodes);
    let blocks = nodes.filter(|node| matches!(node.expr, Expr::Block(_))).map(|node| (node.range, None));
    let mut items: Vec<_> = probes.into_iter().map(|probe| (probe.claim.range, Some(probe))).chain(blocks).collect();
    items.sort_by_key(|(range, probe)| (range.first, Reverse(range.last), probe.is_none()));

    /// A host, or a statement expression.
    struct Enclosure {
        range: Range,
        is_host: bool,
    }
    let mut hosts: HashMap<u32, Host<'s>> = HashMap::new();
    let mut around: Vec<Enclosure> = Vec::new();
    for (range, probe) in items {
        around.retain(|outer| outer.range.contains(range.first));
        let host = around.last().filter(|outer| outer.is_host && probe.is_some()).map(|outer| outer.range);
        if host.is_none() {
            around.push(Enclosure { range, is_host: probe.is_some() });
        }
        if let Some(probe) = probe {
            let Range { first, last } = host.unwrap_or(range);
            hosts.entry(first).or_insert(Host { last, probes: Vec::new() }).probes.push(probe);
        }
    }
    hosts
}

/// The pragmas by the tokens that they come before. Those that set the level of optimisation are left out, since gcc
/// folds `const` objects only when it optimises.
fn pragmas(text: &Text) -> HashMap<u32, Vec<&str>> {
    let mut pragmas = HashMap::<u32, Vec<&str>>::new();
    for (at, pragma) in text.pragmas.iter().filter(|(_, it)| !it.starts_with("GCC optimize")) {
        pragmas.entry(*at).or_default().push(pragma);
    }
    pragmas
}

/// The last token of an attribute that sets the level of optimisation, if one starts here.
fn optimize_attribute(text: &Text, at: u32) -> Option<u32> {
    let is_listed = matches!(text.word(at.wrapping_sub(1)), "(" | ",") && text.word(at + 1) == "(";
    let is_attribute = is_listed && matches!(text.word(at), "optimize" | "__optimize__");
    is_attribute.then(|| (at..).find(|at| matches!(text.word(*at), ")" | ""))).flatten()
}

/// An expression that compiles only if the constant condition is true.
fn size_of_field(condition: &str) -> String {
    format!("sizeof(struct {{ int {FIELD} : ({condition}) ? 1 : -1; }})")
}

/// A condition that the type `__mcdc_t` has the values of the sort. The outer casts keep promotion out of it.
fn has_sort(sort: Sort) -> String {
    match (sort, sort.int_type()) {
        (Sort::Bool, _) => "(__mcdc_t)2 == 1".to_owned(),
        (_, Some(int)) => {
            let bytes = int.bits / 8;
            let sign = if int.signed { "<" } else { ">" };
            let max = literal(Number::Int(int.max()));
            format!(
                "sizeof(__mcdc_t) == {bytes} && (__mcdc_t).5 == 0 && (double)(__mcdc_t)-1 {sign} 0 \
                && (unsigned long long)(__mcdc_t){max} == {max}"
            )
        }
        (_, None) => format!("sizeof(__mcdc_t) == {} && (__mcdc_t).5 == .5", if sort == Sort::F32 { 4 } else { 8 }),
    }
}

/// A condition on the size of an array. It is waived if the length is a `const` object, which makes no constant in C.
fn unless_variable(array: &str, condition: &str) -> String {
    format!("__builtin_choose_expr(__builtin_constant_p(sizeof {array}), {condition}, 1)")
}

/// A condition that the type `__mcdc_t` is laid out as the record is, and so is each record in it.
fn has_layout(unit: &Unit, record: u32) -> String {
    let size = unit.records[record as usize].extent.map_or(0, |it| it.size);
    let mut condition = format!("sizeof(__mcdc_t) == {size}");
    let mut seen: HashSet<u32> = [record].into();
    // Each record with the designator of its members so far, and its offset.
    let mut pending = vec![(record, String::new(), 0)];
    while let Some((record, prefix, base)) = pending.pop() {
        for field in unit.records[record as usize].fields.iter().filter(|field| !field.is_bit_field) {
            let Some(offset) = field.offset.map(|offset| base + offset) else { continue };
            let mut inner = prefix.clone();
            let mut ty = &field.ty;
            if let Some(name) = field.name {
                inner += unit.text.names.text(name);
                let _ = write!(condition, " && __builtin_offsetof(__mcdc_t, {inner}) == {offset}");
                while let Kind::Array(element, _) = &ty.kind {
                    if let Some(size) = unit.size_of(ty) {
                        let _ = write!(condition, " && sizeof(((__mcdc_t *)0)->{inner}) == {size}");
                    }
                    inner += "[0]";
                    ty = element;
                }
                if let Some(size) = unit.size_of(ty) {
                    let _ = write!(condition, " && sizeof(((__mcdc_t *)0)->{inner}) == {size}");
                }
                inner += ".";
            }
            if let Kind::Record(record) = ty.kind
                && seen.insert(record)
            {
                pending.push((record, inner, offset));
            }
        }
    }
    condition
}

fn literal(value: Number) -> String {
    match value {
        Number::Float(value) => format!("{value:e}"),
        Number::Int(value) if value < 0 => format!("({}LL - 1)", value + 1),
        Number::Int(value) if value > i64::MAX.into() => format!("{value}ULL"),
        Number::Int(value) => format!("{value}LL"),
    }
}

impl Writer<'_> {
    /// Writes a line marker. The code then counts as a system header's, where compilers are at their most lenient.
    fn mark(&mut self, file: &str, line: usize) {
        let _ = writeln!(self.out, "\n# {line} \"{file}\" 3");
    }

    /// Goes back to the file's own code.
    fn resume(&mut self) {
        match self.function {
            Some(number) => self.mark(FUNCTION, number + 1),
            None => self.mark(OTHER, 1),
        }
    }

    fn token(&mut self, at: u32) {
        push_token(&mut self.out, &self.unit.text, at);
    }

    /// Writes the probes as one constant expression that is not zero.
    fn probes(&mut self, probes: &[Probe<'_>]) {
        self.out.push('1');
        for probe in probes {
            self.mark(PROBE, probe.number);
            let _ = write!(self.out, "| {}", self.probe(probe));
        }
        self.resume();
    }

    /// An expression that compiles only if the claim holds.
    fn probe(&self, probe: &Probe<'_>) -> String {
        let Claim { range, property, placement } = *probe.claim;
        let mut expression = "(".to_owned();
        (range.first..=range.last).for_each(|at| push_token(&mut expression, &self.unit.text, at));
        expression.push(')');
        // The comma drops qualifiers, and lets `typeof` take a bit-field.
        let value = || Some(format!("((void)0, {expression})"));
        let same_as = |qualifier| format!("__builtin_types_compatible_p(__mcdc_t *, {qualifier} __mcdc_t *)");
        let (typed, condition) = match property {
            Property::Type(sort) => (value(), has_sort(sort)),
            Property::Promoted(sort) => (Some(format!("+{expression}")), has_sort(sort)),
            Property::NotVolatile => (Some(expression.clone()), format!("!{}", same_as("volatile"))),
            Property::Const => (Some(expression.clone()), same_as("const")),
            Property::Signed(signed) => (value(), format!("((double)(__mcdc_t)-1 > 0) != {}", u8::from(signed))),
            Property::Value(value) => (None, format!("{expression} == {}", literal(value))),
            Property::Length(length) => {
                let condition = format!("sizeof {expression} == {length} * sizeof {expression}[0]");
                (None, unless_variable(&expression, &condition))
            }
            Property::Size { indirections, size } => {
                let object = format!("({}{expression})", "*".repeat(indirections));
                (None, unless_variable(&object, &format!("sizeof {object} == {size}")))
            }
            Property::Layout { indirections, record } => {
                (Some("*".repeat(indirections) + &expression), has_layout(self.unit, record))
            }
        };
        if placement != Placement::Body && typed.is_none() {
            return size_of_field(&condition);
        }
        // In a block of its own, a copy can repeat the labels and the tags that the expression declares.
        let mut declarations = String::new();
        for event in probe.body.events_in(range) {
            if let Event::Label(name) = event {
                let _ = write!(declarations, "__label__ {}; ", self.unit.text.names.text(name));
            }
        }
        if let Some(typed) = typed {
            let _ = write!(declarations, "typedef __typeof__({typed}) __mcdc_t; ");
        }
        format!("sizeof(({{ {declarations}{}; }}))", size_of_field(&condition))
    }
}

fn push_token(out: &mut String, text: &Text, at: u32) {
    out.push_str(text.word(at));
    // The `::` of an attribute is two tokens here.
    if (text.word(at), text.word(at + 1)) != (":", ":") {
        out.push(' ');
    }
}
