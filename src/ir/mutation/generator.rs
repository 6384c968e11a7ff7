//! Lists the edits that make an expression's mutants, for each class of fault. A *site* is a node of the expression,
//! and an *edit* is one change at a site, such as `<` to `<=`.
//!
//! The order is fixed, because reports and seeded draws follow it. Two edits may give the same text, and an edit may
//! not compile; the front end that applies them leaves those out.

use hashbrown::HashSet;

use super::class::FaultClass;
use super::edit::{Change, Edit, ValueChange};
use super::tree::{Operator, Position, SiteId, SiteTree};
use crate::ir::ArithOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
use crate::ir::Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use crate::ir::{ArithOp, Connective, Relation};

/// An arithmetic fault swaps two operators of one family.
const FAMILIES: [&[ArithOp]; 3] = [&[Add, Sub, Mul, Div, Rem], &[BitAnd, BitOr, BitXor], &[Shl, Shr]];

const NEIGHBOURS: [Change; 2] = [Change::Value(ValueChange::Increment), Change::Value(ValueChange::Decrement)];

/// The ways in which the mutants of one input language differ from those of another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Language {
    /// The six comparisons, in the order in which they are tried.
    pub relations: [Relation; 6],
    /// The operators that a logical fault swaps.
    pub connectives: &'static [Connective],
    /// Whether a relational fault can also make a comparison `true` or `false`.
    pub comparisons_get_stuck: bool,
    /// Whether a constant in the place of a condition gets a negation fault.
    pub negates_constants: bool,
    /// Whether `!a`, with `a` stuck at true, is written `!true`. Otherwise the constant replaces the `!` too.
    pub stuck_keeps_not: bool,
}

impl Language {
    /// That of `.mcdc` files, which the others are variations of.
    pub(crate) const EXPRESSIONS: Self = Self {
        relations: [Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual],
        connectives: &[Connective::And, Connective::Or, Connective::Xor],
        comparisons_get_stuck: true,
        negates_constants: false,
        stuck_keeps_not: false,
    };
}

pub(crate) struct Generator<'t> {
    tree: &'t SiteTree,
    language: Language,
    /// The first site of each condition that can be evaluated a second time.
    conditions: Vec<SiteId>,
    /// The first site of each variable that can be read a second time.
    variables: Vec<SiteId>,
}

impl<'t> Generator<'t> {
    pub(crate) fn new(tree: &'t SiteTree, language: Language) -> Self {
        let mut generator = Self { tree, language, conditions: Vec::new(), variables: Vec::new() };
        let mut seen_conditions = HashSet::new();
        let mut seen_variables = HashSet::new();
        for site in tree.preorder() {
            if tree[site].repeatable_as.is_some_and(|condition| seen_conditions.insert(condition)) {
                generator.conditions.push(site);
            }
            if let Operator::Variable { name, is_repeatable: true, .. } = tree[site].operator
                && seen_variables.insert(name)
            {
                generator.variables.push(site);
            }
        }
        generator
    }

    /// The faults of one class that lie at a site. An edit may replace more than the site: to drop `a` from `a && b`
    /// replaces the `&&`.
    pub(crate) fn edits(&self, class: FaultClass, site: SiteId) -> Vec<Edit> {
        match class {
            FaultClass::Relational => at(site, self.relations(site, false)),
            FaultClass::RelationalCore => at(site, self.relations(site, true)),
            FaultClass::OffByOne => self.off_by_one(site),
            FaultClass::Constant => at(site, self.constants(site)),
            FaultClass::Arithmetic => at(site, self.arithmetic(site)),
            FaultClass::Logical => at(site, self.connectives(site)),
            FaultClass::Negation => self.negation(site),
            FaultClass::Variable => at(site, self.variables(site)),
            FaultClass::Dropped => self.dropped(site),
            FaultClass::Stuck => self.stuck(site),
            FaultClass::Joined => self.joined(site),
            FaultClass::Brackets => at(site, self.regroupings(site)),
        }
    }

    /// With `core_only`, just the replacements that differ from the comparison in one of the three cases less, equal
    /// and greater (Kaminski, Ammann and Offutt). For operands without an order, those are `true` and `false`.
    fn relations(&self, site: SiteId, core_only: bool) -> Vec<Change> {
        let Operator::Compare { relation: own, is_ordered, .. } = self.tree[site].operator else { return Vec::new() };
        let is_wanted = |cases: u8| match (cases ^ true_cases(own)).count_ones() {
            0 => false,
            1 => true,
            _ => !(core_only && is_ordered),
        };
        let mut changes = Vec::new();
        for relation in self.language.relations {
            let applies = is_ordered || (!core_only && matches!(relation, Equal | NotEqual));
            if applies && is_wanted(true_cases(relation)) {
                changes.push(Change::Relation(relation));
            }
        }
        for (value, cases) in [(true, 0b111), (false, 0b000)] {
            if self.language.comparisons_get_stuck && is_wanted(cases) {
                changes.push(Change::Truth(value));
            }
        }
        changes
    }

    fn off_by_one(&self, site: SiteId) -> Vec<Edit> {
        match self.tree[site].operator {
            Operator::Compare { bound: Some(slot), .. } => at(self.tree[site].operands[slot], NEIGHBOURS),
            _ => Vec::new(),
        }
    }

    fn constants(&self, site: SiteId) -> Vec<Change> {
        match self.tree[site].operator {
            Operator::Variant { others } => (0..others).map(Change::Variant).collect(),
            Operator::Number => {
                let mut changes = vec![Change::Value(ValueChange::Zero), Change::Value(ValueChange::Negate)];
                // Beside a comparison, one more and one less are off-by-one faults.
                let parent = self.tree[site].parent.map(|parent| &self.tree[parent].operator);
                if !matches!(parent, Some(Operator::Compare { .. })) {
                    changes.extend(NEIGHBOURS);
                }
                changes
            }
            _ => Vec::new(),
        }
    }

    fn arithmetic(&self, site: SiteId) -> Vec<Change> {
        let Operator::Arith(own) = self.tree[site].operator else { return Vec::new() };
        let family = FAMILIES.into_iter().filter(|family| family.contains(&own)).flatten();
        family.filter(|op| **op != own).map(|op| Change::Arith(*op)).collect()
    }

    fn connectives(&self, site: SiteId) -> Vec<Change> {
        let Operator::Connect { connective: own, .. } = self.tree[site].operator else { return Vec::new() };
        self.language.connectives.iter().filter(|it| **it != own).map(|it| Change::Connective(*it)).collect()
    }

    /// A condition or a group loses its `!` if it has one, and otherwise gains one.
    fn negation(&self, site: SiteId) -> Vec<Edit> {
        let applies = match self.tree[site].position {
            Position::Logic | Position::Condition(_) => self.tree[site].operator != Operator::Not,
            Position::Constant => self.language.negates_constants,
            Position::Inside(_) => false,
        };
        if !applies {
            return Vec::new();
        }
        match self.not_above(site) {
            Some(not) => at(not, [Change::RemoveNot]),
            None => at(site, [Change::AddNot]),
        }
    }

    fn variables(&self, site: SiteId) -> Vec<Change> {
        let Operator::Variable { name: own, ty: own_type, .. } = &self.tree[site].operator else { return Vec::new() };
        let is_alike = |other: &SiteId| match &self.tree[*other].operator {
            Operator::Variable { name, ty, .. } => name != own && ty == own_type,
            _ => false,
        };
        self.variables.iter().copied().filter(is_alike).map(Change::Variable).collect()
    }

    fn dropped(&self, site: SiteId) -> Vec<Edit> {
        match self.literal(site).and_then(|literal| self.tree.slot(literal)) {
            Some((parent, slot)) if matches!(self.tree[parent].operator, Operator::Connect { .. }) => {
                at(parent, [Change::KeepOperand(1 - slot)])
            }
            _ => Vec::new(),
        }
    }

    fn stuck(&self, site: SiteId) -> Vec<Edit> {
        let Some(literal) = self.literal(site) else { return Vec::new() };
        at(if self.language.stuck_keeps_not { site } else { literal }, [Change::Truth(true), Change::Truth(false)])
    }

    fn joined(&self, site: SiteId) -> Vec<Edit> {
        let Some(literal) = self.literal(site) else { return Vec::new() };
        let mut changes = Vec::new();
        for &other in &self.conditions {
            if self.tree[other].repeatable_as == self.tree[site].repeatable_as {
                continue;
            }
            for connective in [Connective::And, Connective::Or] {
                changes.extend([false, true].map(|is_negated| Change::Join { connective, other, is_negated }));
            }
        }
        at(literal, changes)
    }

    /// The misplaced brackets between a site and its operands. An associative operator does not regroup with itself.
    fn regroupings(&self, site: SiteId) -> Vec<Change> {
        let outer = &self.tree[site];
        let mut changes = Vec::new();
        for (slot, operand) in outer.operands.iter().enumerate() {
            let inner = &self.tree[*operand];
            let joins_conditions = inner.position == Position::Logic;
            let regroups = match (&outer.operator, &inner.operator) {
                (Operator::Not, Operator::Connect { .. }) if joins_conditions => {
                    changes.push(Change::NarrowNot);
                    false
                }
                (Operator::Connect { connective, .. }, Operator::Connect { .. }) if joins_conditions => {
                    outer.operator != inner.operator || *connective == Connective::Implies
                }
                (Operator::Arith(op), Operator::Arith(inner_op)) => op != inner_op || matches!(op, Sub | Div | Rem),
                // The brackets that C needs in `(flags & 4) == 0` are forgotten.
                (Operator::Compare { .. }, Operator::Arith(BitAnd | BitOr | BitXor)) => true,
                _ => false,
            };
            if regroups {
                changes.push(Change::Regroup(slot));
            }
        }
        changes
    }

    /// The `!` that stands right before a site.
    fn not_above(&self, site: SiteId) -> Option<SiteId> {
        self.tree[site].parent.filter(|parent| self.tree[*parent].operator == Operator::Not)
    }

    /// If the site is a condition, that condition together with every `!` right before it.
    fn literal(&self, mut site: SiteId) -> Option<SiteId> {
        if !matches!(self.tree[site].position, Position::Condition(_)) {
            return None;
        }
        while let Some(not) = self.not_above(site) {
            site = not;
        }
        Some(site)
    }
}

fn at(site: SiteId, changes: impl IntoIterator<Item = Change>) -> Vec<Edit> {
    changes.into_iter().map(|change| Edit { site, change }).collect()
}

/// Whether the comparison is true of a left operand that is less, equal and greater, as three bits.
fn true_cases(relation: Relation) -> u8 {
    match relation {
        Less => 0b100,
        LessOrEqual => 0b110,
        Greater => 0b001,
        GreaterOrEqual => 0b011,
        Equal => 0b010,
        NotEqual => 0b101,
    }
}
