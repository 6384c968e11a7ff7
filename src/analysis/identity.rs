//! The ids of obligations, such as `brake.5d1f03a2.masking.2.false`.
//!
//! People store them, so nothing here may change between releases or differ between platforms. That is why the
//! fingerprint reads the conditions as they are written, and not the terms that they become.

use std::sync::OnceLock;

use super::Obligation;
use crate::criteria::Criterion;
use crate::ir::{Decision, Logic, Product, Shape};

const FINGERPRINT_DIGITS: usize = 8;

/// What the ids of one decision's obligations have in common. Most callers never ask, so it is worked out late.
#[derive(Debug)]
pub(crate) struct Identity {
    decision: Decision,
    short_circuit: bool,
    merges: bool,
    prefix: OnceLock<String>,
}

impl Identity {
    pub(crate) fn new(shape: &Shape) -> Self {
        let merges = shape.conditions.iter().any(|condition| condition.merged);
        Self { decision: shape.decision.clone(), short_circuit: shape.short_circuit, merges, prefix: OnceLock::new() }
    }

    pub(super) fn id(&self, obligation: &Obligation) -> String {
        let prefix = self.prefix.get_or_init(|| self.prefix());
        let term = obligation.product.as_ref().map(|product| format!(".{}", pattern(product))).unwrap_or_default();
        let condition = obligation.condition().map(|id| format!(".{id}")).unwrap_or_default();
        let outside = obligation.outside().map(|(id, value)| format!(".{id}.{value}")).unwrap_or_default();
        format!("{prefix}.{}{term}{condition}.{}{outside}", obligation.criterion(), obligation.goal())
    }

    fn prefix(&self) -> String {
        let data = &*self.decision.0;
        let name = if is_made_up(&data.name) { "" } else { &data.name };
        let rules = [(!self.short_circuit, "strict"), (self.merges, "distinct")];
        let mut hash = Fnv::default();
        hash.word(name.chars());
        rules.iter().filter(|(applies, _)| *applies).for_each(|(_, rule)| hash.word(rule.chars()));
        for node in &data.logic {
            match *node {
                Logic::Constant(value) => hash.word(value.to_string().chars()),
                Logic::Leaf(occurrence) => hash.word(without_layout(&data.occurrences[occurrence.index()].text)),
                Logic::Not(_) => hash.word("!".chars()),
                Logic::Connect(connective, ..) => hash.word(connective.symbol().chars()),
                Logic::Select(..) => hash.word("?:".chars()),
            }
        }
        let mut prefix: String = name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        prefix.extend((!name.is_empty()).then_some('.'));
        prefix + &format!("{:0FINGERPRINT_DIGITS$x}", (hash.0 >> 32) as u32 ^ hash.0 as u32)
    }
}

/// A term by its literals, as in `0T2F`, so that its place in the DNF plays no part.
fn pattern(product: &Product) -> String {
    let literals =
        product.literals().iter().map(|&(id, value)| format!("{}{}", id.index(), if value { 'T' } else { 'F' }));
    if product.literals().is_empty() { "T".to_owned() } else { literals.collect() }
}

/// `d1`, `d2` and so on count the bare expressions of a file, so they change when another is inserted.
fn is_made_up(name: &str) -> bool {
    let Some(number) = name.strip_prefix('d') else { return false };
    number.starts_with(|c: char| c.is_ascii_digit()) && !number.contains(|c: char| c.is_alphabetic())
}

/// The text without its spaces, but for one that is a character literal.
fn without_layout(text: &str) -> impl Iterator<Item = char> {
    let is_literal = |at: usize| text[..at].ends_with('\'') && text[at..].starts_with(" '");
    text.char_indices().filter(move |(at, c)| !c.is_whitespace() || is_literal(*at)).map(|(_, c)| c)
}

/// Whether the text has the form of an id.
pub(crate) fn is_obligation_id(text: &str) -> bool {
    let parts: Vec<&str> = text.split('.').collect();
    let is_fingerprint = |part: &str| part.len() == FINGERPRINT_DIGITS && part.bytes().all(|it| it.is_ascii_hexdigit());
    let is_criterion = |part: &str| Criterion::ALL.iter().any(|it| it.name() == part);
    parts.windows(3).take(2).any(|parts| is_fingerprint(parts[0]) && is_criterion(parts[1]))
}

/// The 64-bit FNV-1a hash, which unlike the standard library's hashes is fixed for good.
struct Fnv(u64);

impl Default for Fnv {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Fnv {
    fn word(&mut self, characters: impl Iterator<Item = char>) {
        for character in characters.chain(['\n']) {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        }
    }
}
