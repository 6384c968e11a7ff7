//! Values as a C programmer would write them: `'0'`, `NULL`, `0x80`, `LIMIT + 1`, `READY | ERROR`. For a
//! decision in Rust's syntax they are Rust's, as in `!0x80` and `f32::NAN`.
//!
//! A *macro* is a constant whose value was not given, and its *stand-in* is the value that all tests assume for it.
//! Every spelling but `non-null` has the test's exact value when each macro has its stand-in.

use crate::ir::{ArithOp, Decision, DecisionData, Notation, Number, Op, Origin, Sort, TermId, Type, Value, VarId};

/// A value is shown relative to a macro that it is not directly compared with only if it is this close.
const NEARBY: u128 = 4;

/// A comparison of more operators and operands than this is not solved for its variable.
const SUM_TERMS: usize = 16;

/// Spells the values of one decision's variables.
pub(crate) struct Speller<'a> {
    data: &'a DecisionData,
    /// One for each variable.
    usages: Vec<Usage>,
}

/// What one variable is compared or combined with, in the conditions and assumptions.
#[derive(Clone, Default)]
struct Usage {
    /// Macros that it is compared with.
    bounds: Vec<VarId>,
    /// Macros that select its bits.
    masks: Vec<VarId>,
    /// Macros that stand in a comparison with it in any way.
    neighbours: Vec<VarId>,
    /// Its comparisons that have macros under a minus or in a sum.
    sums: Vec<Sum>,
    /// Integer constants that it is compared with.
    literals: Vec<i128>,
    /// It is compared with something other than zero, so for a pointer the address matters.
    has_address: bool,
}

/// A comparison solved for its variable. `n + OFFSET + 1 < LIMIT` changes its value at `LIMIT - OFFSET` plus -1.
#[derive(Clone)]
struct Sum {
    /// The macros' part, such as `LIMIT - OFFSET`.
    macros: String,
    /// The value of that part, with the macros' stand-ins.
    value: i128,
    constant: i128,
}

impl<'a> Speller<'a> {
    pub(crate) fn new(decision: &'a Decision) -> Self {
        let data = &*decision.0;
        let mut speller = Self { data, usages: vec![Usage::default(); data.variables.len()] };
        if data.variables.iter().any(|it| it.origin() == Origin::Macro || *it.ty() == Type::Pointer) {
            data.terms.ids().for_each(|id| speller.observe(id));
        }
        speller
    }

    /// Records what one term shows of how its variables are used.
    fn observe(&mut self, id: TermId) {
        let terms = &self.data.terms;
        match terms[id].op {
            Op::Truth(operand) => {
                if let Some(variable) = self.bare(operand) {
                    self.usages[variable.index()].literals.push(0);
                }
            }
            Op::Arith(ArithOp::BitAnd, _, left, right) => {
                for (own, other) in [(left, right), (right, left)] {
                    let (Some(variable), masks) = (self.bare(own), self.macros(other)) else { continue };
                    self.usages[variable.index()].masks.extend(masks);
                }
            }
            Op::Compare(_, left, right) => {
                let macros = self.macros(id);
                if let Some((variable, sum)) = self.solve(left, right) {
                    self.usages[variable.index()].sums.push(sum);
                }
                for (own, other) in [(left, right), (right, left)] {
                    for variable in terms.variables([own]) {
                        let usage = &mut self.usages[variable.index()];
                        usage.neighbours.extend(&macros);
                        usage.has_address |= terms[other].constant != Some(Number::Int(0));
                    }
                    let (Some(variable), partner) = (self.bare(own), self.bare(other)) else { continue };
                    let usage = &mut self.usages[variable.index()];
                    usage.bounds.extend(partner.filter(|it| macros.contains(it)));
                    if let Some(Number::Int(literal)) = terms[other].constant {
                        usage.literals.push(literal);
                    }
                }
            }
            _ => {}
        }
    }

    /// Solves `left == right` for its one input, if it only adds and subtracts integers and is more than `x == MACRO`.
    fn solve(&self, left: TermId, right: TermId) -> Option<(VarId, Sum)> {
        // `left - right` is flattened into a constant, inputs and macros, each of the last two with its sign.
        let mut pending = vec![(right, -1), (left, 1)];
        let mut constant = 0i128;
        let mut inputs = Vec::new();
        let mut macros = Vec::new();
        for _ in 0..SUM_TERMS {
            let Some((id, sign)) = pending.pop() else { break };
            match (self.data.terms[id].op, self.data.terms[id].constant) {
                (_, Some(Number::Int(value))) => constant += sign * value.clamp(i64::MIN.into(), u64::MAX.into()),
                (Op::Var(var), _) => match self.data.variables[var.index()].0.stand_in {
                    Some(Number::Int(value)) => macros.push((sign, self.data.variables[var.index()].name(), value)),
                    _ => inputs.push((var, sign)),
                },
                (Op::Convert(_, a) | Op::Guarded(_, a), _) => pending.push((a, sign)),
                (Op::Neg(_, a), _) => pending.push((a, -sign)),
                (Op::Arith(ArithOp::Add, _, a, b), _) => pending.extend([(b, sign), (a, sign)]),
                (Op::Arith(ArithOp::Sub, _, a, b), _) => pending.extend([(b, -sign), (a, sign)]),
                _ => return None,
            }
        }
        let (&[(input, own)], []) = (&inputs[..], &pending[..]) else { return None };
        // Macros whose sign is not the input's are added in the solution, and come first.
        macros.sort_by_key(|&(sign, ..)| sign == own);
        if macros.len() < 2 && macros.iter().all(|&(sign, ..)| sign != own) {
            return None;
        }
        let mut sum = Sum { macros: String::new(), value: 0, constant: -own * constant };
        for (sign, name, value) in macros {
            let operator = match (sum.macros.is_empty(), sign == own) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            sum.macros.extend([operator, name]);
            sum.value -= own * sign * value;
        }
        Some((input, sum))
    }

    /// The variable, if the term is one apart from conversions and pointer checks.
    fn bare(&self, mut id: TermId) -> Option<VarId> {
        while let Op::Convert(_, inner) | Op::Guarded(_, inner) = self.data.terms[id].op {
            id = inner;
        }
        self.data.terms.variable(id)
    }

    fn macros(&self, id: TermId) -> Vec<VarId> {
        self.data.terms.variables([id]).filter(|it| self.data.variables[it.index()].origin() == Origin::Macro).collect()
    }

    /// Each macro's name and stand-in.
    fn stand_ins<'s>(&'s self, macros: &'s [VarId]) -> impl Iterator<Item = (&'a str, Number)> + 's {
        let variables = macros.iter().map(|id| &self.data.variables[id.index()]);
        variables.filter_map(|variable| Some((variable.name(), variable.0.stand_in?)))
    }

    /// Spells a value of the variable with this index.
    pub(crate) fn spell(&self, index: usize, number: Number) -> String {
        let variable = &self.data.variables[index];
        let usage = &self.usages[index];
        let value = variable.0.value_of(number);
        let relative = match value {
            _ if variable.origin() == Origin::Macro || variable.variant(value).is_some() => None,
            Value::Int(0) if *variable.ty() == Type::Pointer => Some("NULL".to_owned()),
            Value::Int(_) if *variable.ty() == Type::Pointer && !usage.has_address => Some("non-null".to_owned()),
            Value::Int(value) => self.relative_integer(usage, value),
            Value::Float(value) => self.relative_float(usage, value, variable.0.sort),
            Value::Bool(_) => None,
        };
        relative.unwrap_or_else(|| match (value, variable.0.notation, variable.ty()) {
            (_, _, Type::Enum(_) | Type::Char) => variable.spell(value),
            (Value::Int(value), Notation::Mask, _) if self.data.has_rust_syntax() => {
                hexadecimal(value).replace('~', "!")
            }
            (Value::Float(value), _, ty) if self.data.has_rust_syntax() && !value.is_finite() => match value {
                f64::INFINITY => format!("{ty}::INFINITY"),
                f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
                _ => format!("{ty}::NAN"),
            },
            (Value::Int(value), Notation::Character, _) => character(value),
            (Value::Int(value), Notation::Mask, _) | (Value::Int(value), _, Type::Pointer) => hexadecimal(value),
            (Value::Float(value), ..) if value.is_nan() => "NAN".to_owned(),
            (Value::Float(value), ..) if value.is_infinite() => {
                if value < 0.0 { "-INFINITY" } else { "INFINITY" }.into()
            }
            _ => variable.spell(value),
        })
    }

    /// The value by way of the nearest macro or sum of macros, unless a literal of the decision is nearer still.
    fn relative_integer(&self, usage: &Usage, value: i128) -> Option<String> {
        let nearest = |macros| {
            let offsets = self.stand_ins(macros).filter_map(|(name, stand_in)| match stand_in {
                Number::Int(stand_in) => Some((name, value - stand_in)),
                Number::Float(_) => None,
            });
            offsets.min_by_key(|(_, offset)| offset.unsigned_abs())
        };
        let bound = nearest(&usage.bounds);
        if !usage.masks.is_empty() && bound.is_none_or(|(_, offset)| offset != 0) {
            return self.bits(usage, value);
        }
        let is_nearby = |(_, offset): &(&str, i128)| offset.unsigned_abs() <= NEARBY && (value != 0 || *offset == 0);
        let distance = |sum: &Sum| value.abs_diff(sum.value + sum.constant);
        let sum = usage.sums.iter().min_by_key(|sum| distance(sum)).filter(|sum| {
            is_nearby(&("", value - sum.value - sum.constant))
                && bound.is_none_or(|(_, offset)| distance(sum) < offset.unsigned_abs())
        });
        let (name, offset) = match sum {
            Some(sum) => (sum.macros.as_str(), value - sum.value),
            None => bound.or_else(|| nearest(&usage.neighbours).filter(is_nearby))?,
        };
        if usage.literals.iter().any(|literal| literal.abs_diff(value) < sum.map_or(offset.unsigned_abs(), distance)) {
            return None;
        }
        Some(match offset {
            0 => name.to_owned(),
            1.. => format!("{name} + {offset}"),
            _ => format!("{name} - {}", -offset),
        })
    }

    /// The value as a union of masks, such as `READY | ERROR | 0x8`.
    fn bits(&self, usage: &Usage, value: i128) -> Option<String> {
        let mut parts = Vec::new();
        let mut rest = value;
        for (name, mask) in self.stand_ins(&usage.masks) {
            if let Number::Int(mask @ 1..) = mask
                && rest >= 0
                && rest & mask == mask
            {
                parts.push(name.to_owned());
                rest &= !mask;
            }
        }
        parts.extend((rest != 0 && !parts.is_empty()).then(|| hexadecimal(rest)));
        (!parts.is_empty()).then(|| parts.join(" | "))
    }

    /// The value as a macro, as the next float to one, or as one plus a small whole number.
    fn relative_float(&self, usage: &Usage, value: f64, sort: Sort) -> Option<String> {
        let next = if sort == Sort::F32 { "nextafterf" } else { "nextafter" };
        self.stand_ins(&usage.bounds).find_map(|(name, stand_in)| {
            let bound = match stand_in {
                Number::Int(bound) => bound as f64,
                Number::Float(bound) => bound,
            };
            let offset = value - bound;
            match sort.float_key(value) - sort.float_key(bound) {
                0 => Some(name.to_owned()),
                1 if self.data.has_rust_syntax() => Some(format!("{name}.next_up()")),
                -1 if self.data.has_rust_syntax() => Some(format!("{name}.next_down()")),
                1 => Some(format!("{next}({name}, INFINITY)")),
                -1 => Some(format!("{next}({name}, -INFINITY)")),
                _ if offset.fract() != 0.0 || offset.abs() > NEARBY as f64 || bound + offset != value => None,
                _ => {
                    let point = if self.data.has_rust_syntax() { ".0" } else { "" };
                    Some(format!("{name} {} {}{point}", if offset < 0.0 { '-' } else { '+' }, offset.abs()))
                }
            }
        })
    }
}

fn character(value: i128) -> String {
    match u8::try_from(value) {
        Ok(0) => r"'\0'".to_owned(),
        Ok(b'"') => "'\"'".to_owned(),
        Ok(byte @ (b' '..=b'~' | b'\t' | b'\n' | b'\r')) => format!("'{}'", byte.escape_ascii()),
        _ => value.to_string(),
    }
}

fn hexadecimal(value: i128) -> String {
    match value {
        1.. => format!("{value:#x}"),
        0 | -1 => value.to_string(),
        _ => format!("~{:#x}", !value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macros_under_a_minus_or_in_a_sum_are_named() {
        for (text, value, expected) in [
            ("ret != -EAGAIN", -100, "-EAGAIN"),
            ("ret != -EAGAIN", -99, "-EAGAIN + 1"),
            ("ret != -EAGAIN", 0, "0"),
            ("n + OFF < LIMIT", 94, "LIMIT - OFF - 1"),
            ("n - OFF + 10 < LIMIT", 95, "OFF + LIMIT - 10"),
        ] {
            let decision: Decision = text.parse().unwrap();
            assert_eq!(Speller::new(&decision).spell(0, Number::Int(value)), expected, "{text}");
        }
    }
}
