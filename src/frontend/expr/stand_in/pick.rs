//! Picks the stand-in of one macro, which is the value that tests use when its definition is not given: a bit for a
//! mask, a variant beside an enum, and otherwise a round number in the interval that its comparisons leave.
//!
//! It prefers a value that no other macro has, and that the macro's variables are not already compared with.

use super::chooser::{Chooser, Interval, Macro};
use super::excluded;
use super::values::{Constant, Milli, ONE, milli};
use crate::frontend::expr::uses::Role;
use crate::ir::{Number, Sort, Type};

/// The round numbers to try multiples of, in turn.
const STEPS: [Milli; 8] = [100 * ONE, 10 * ONE, 5 * ONE, ONE, 500, 100, 10, 1];

/// How many values in a row may be passed over because a macro's variables meet them.
const DETOURS: usize = 256;

impl Chooser<'_> {
    /// The stand-in of the macro with the number `index`.
    pub(super) fn pick(&mut self, each: &Macro, index: usize, sort: Sort) -> Milli {
        if sort == Sort::Bool {
            let hint = truth_hint(self.typed.name(each.symbol));
            return if hint.unwrap_or_else(|| !self.excluded.meets(index, ONE)) { ONE } else { 0 };
        }
        let field_mask = self.excluded.macros[index].field_mask;
        let bits = sort.int_type().map_or(0, |int| int.bits - u8::from(int.signed));
        let single_bits = |lowest: u8| (lowest..bits).map(|bit| ONE << bit).collect();
        let fitting: Vec<Milli> = match (&each.partner, each.role) {
            (Type::Enum(listed), _) => listed.variants().map(|(_, value)| Milli::from(value) * ONE).collect(),
            (_, Role::Mask) => single_bits(0),
            (_, Role::Modulus) => single_bits(4),
            (_, Role::Count) => (1..Milli::from(bits).min(31)).map(|count| count * ONE).collect(),
            (_, Role::Residue) => match field_mask {
                Some(Constant::Macro(_)) => [vec![0], single_bits(0)].concat(),
                Some(Constant::Value(mask)) => excluded::submasks(mask).take(DETOURS).collect(),
                None => vec![0, ONE],
            },
            _ => Vec::new(),
        };
        let mut unused = fitting.iter().filter(|value| !self.used.contains(*value));
        let is_apart = |value: &&Milli| !self.excluded.clashes(index, each.role, **value);
        // A value that only other variables' macros have serves better than one that its own variable meets.
        let shared = || fitting.iter().find(is_apart).filter(|_| each.role == Role::Mask || field_mask.is_some());
        if let Some(&value) =
            unused.clone().find(is_apart).or_else(shared).or_else(|| unused.find(|_| each.role != Role::Residue))
        {
            return value;
        }
        // A shared bit or count serves better than a value that is none.
        if matches!(each.role, Role::Mask | Role::Count) && !fitting.is_empty() {
            return fitting[index % fitting.len()];
        }
        let is_tolerance = has_word(self.typed.name(each.symbol), &["EPS", "EPSILON", "TOL", "TOLERANCE"]);
        let coarsest = match each.role {
            _ if is_tolerance && sort.is_float() => 10,
            Role::Plain => 100 * ONE,
            Role::Offset => 5 * ONE,
            _ => ONE,
        };
        let finest = if sort.is_float() { 1 } else { ONE };
        let Interval { floor, ceiling, above, .. } = self.intervals[index];
        let steps = STEPS.into_iter().filter(|step| (finest..=coarsest).contains(step));
        // With two values to spare on each side, a boundary has neighbours that are not themselves at a limit.
        let tries = [2 * finest, finest].into_iter().flat_map(|margin| steps.clone().map(move |step| (margin, step)));
        for (margin, step) in tries {
            let highest = ceiling - margin - step * above as Milli;
            let lowest = if ceiling > 0 { floor.max(0) + margin } else { (floor + margin).max(highest - step) };
            let value = self.free_multiple(index, step, lowest);
            if value <= highest {
                return value;
            }
        }
        let greatest = milli(Number::of_key(sort.ordered_keys().high, sort));
        let last_resorts = [(floor.max(ceiling - 8 * finest), ceiling), (finest, greatest)];
        let fits =
            |(lowest, highest)| Some(self.free_multiple(index, finest, lowest)).filter(|&value| value <= highest);
        last_resorts.into_iter().find_map(fits).unwrap_or(ONE)
    }

    /// The first multiple of `step` from `lowest` up that no macro has, and that the macro's variables are not compared
    /// with.
    fn free_multiple(&mut self, index: usize, step: Milli, lowest: Milli) -> Milli {
        let mut value = self.unused_multiple(step, lowest);
        for _ in 0..DETOURS {
            if !self.excluded.meets(index, value) {
                break;
            }
            value = self.unused_multiple(step, value + step);
        }
        value
    }

    /// The first multiple of `step` from `lowest` up that no macro has. Runs of used values are remembered, so that the
    /// next search can jump over them.
    fn unused_multiple(&mut self, step: Milli, lowest: Milli) -> Milli {
        let mut value = lowest + (-lowest).rem_euclid(step);
        let mut passed = Vec::new();
        while self.used.contains(&value) {
            passed.push(value);
            value = self.shortcuts.get(&(value, step)).copied().unwrap_or(value + step);
        }
        self.shortcuts.extend(passed.into_iter().map(|used| ((used, step), value)));
        value
    }
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split('_').any(|word| words.contains(&word))
}

/// -1 for a name that suggests a low value, 1 for a high one, and otherwise 0.
pub(super) fn hint(name: &str) -> i8 {
    let is_low = has_word(name, &["MIN", "MINIMUM", "LO", "LOW", "LOWER", "FIRST", "START", "BEGIN"]);
    i8::from(has_word(name, &["MAX", "MAXIMUM", "HI", "HIGH", "UPPER", "LAST", "END", "LIMIT"])) - i8::from(is_low)
}

/// The truth value that a name's words suggest.
pub(super) fn truth_hint(name: &str) -> Option<bool> {
    const FALSE: [&str; 12] =
        ["OFF", "FALSE", "NO", "NOT", "NONE", "DISABLE", "DISABLED", "INACTIVE", "INVALID", "LOW", "CLEAR", "RESET"];
    const TRUE: [&str; 9] = ["ON", "TRUE", "YES", "ENABLE", "ENABLED", "ACTIVE", "VALID", "HIGH", "SET"];
    if has_word(name, &FALSE) { Some(false) } else { has_word(name, &TRUE).then_some(true) }
}
