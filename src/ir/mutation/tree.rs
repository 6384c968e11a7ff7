//! What the generator of mutants sees of an expression: a Boolean tree, with comparisons and arithmetic below it.
//!
//! `!ready && n + 1 < 10` has these sites:
//!
//! ```text
//! &&              Logic         Connect
//!   !             Logic         Not
//!     ready       Condition(0)  Variable
//!   <             Condition(1)  Compare
//!     +           Inside(1)     Arith
//!       n         Inside(1)     Variable
//!       1         Inside(1)     Number
//!     10          Inside(1)     Number
//! ```

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use crate::ir::{ArithOp, Connective, OccurrenceId, Relation, Type, index_type};

index_type! {
    /// A site of a tree, counted in preorder.
    SiteId
}

/// Where a site lies in relation to the decision's conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    /// It is an operator that joins conditions.
    Logic,
    /// It is `true` or `false`, in the place of a condition.
    Constant,
    Condition(OccurrenceId),
    /// It is a part of this condition.
    Inside(OccurrenceId),
}

impl Position {
    /// The condition that the site is, or is a part of.
    pub(crate) fn occurrence(self) -> Option<OccurrenceId> {
        match self {
            Self::Condition(occurrence) | Self::Inside(occurrence) => Some(occurrence),
            Self::Logic | Self::Constant => None,
        }
    }
}

/// What stands at a site.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operator {
    Not,
    /// A binary operator on truth values.
    Connect {
        /// As [`Language::connectives`](super::Language::connectives) would list it.
        connective: Connective,
        /// Tells apart two ways to write one connective, such as `&&` and `&`.
        symbol: &'static str,
    },
    Compare {
        relation: Relation,
        /// Whether `<` applies to the operands. Pointers and Booleans are only equal or not.
        is_ordered: bool,
        /// Which operand an off-by-one fault moves, if one can be moved.
        bound: Option<usize>,
    },
    /// A binary operator on numbers.
    Arith(ArithOp),
    /// A constant number, with its sign, or the name of one.
    Number,
    /// A variant of an enum that has this many others.
    Variant {
        others: usize,
    },
    Variable {
        /// It is the same for all uses of one variable.
        name: usize,
        ty: Type,
        /// Whether it can be read a second time. A call cannot.
        is_repeatable: bool,
    },
    /// Anything that no fault changes, though its operands may have faults.
    Other,
}

/// A place at which a mutant can differ from the expression.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub position: Position,
    pub operator: Operator,
    /// For a condition that can be evaluated a second time, a number that it shares only with equal conditions.
    pub repeatable_as: Option<usize>,
    pub parent: Option<SiteId>,
    pub operands: SmallVec<[SiteId; 2]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SiteTree {
    sites: Vec<Site>,
}

impl SiteTree {
    /// Adds the next operand of `parent`, or else the root. Sites must be added in preorder.
    pub(crate) fn push(&mut self, parent: Option<SiteId>, position: Position, operator: Operator) -> SiteId {
        let id = SiteId::new(self.sites.len());
        self.sites.push(Site { position, operator, repeatable_as: None, parent, operands: SmallVec::new() });
        if let Some(parent) = parent {
            self[parent].operands.push(id);
        }
        id
    }

    pub(crate) fn root(&self) -> SiteId {
        SiteId::new(0)
    }

    pub(crate) fn preorder(&self) -> impl Iterator<Item = SiteId> + use<> {
        (0..self.sites.len()).map(SiteId::new)
    }

    /// The sites in the order in which their operators stand in the text.
    pub(crate) fn inorder(&self) -> Vec<SiteId> {
        self.walk(|operands| usize::from(operands > 1))
    }

    pub(crate) fn postorder(&self) -> Vec<SiteId> {
        self.walk(|operands| operands)
    }

    /// Lists each site after as many of its operands as `operands_before` says, given how many it has.
    fn walk(&self, operands_before: impl Fn(usize) -> usize) -> Vec<SiteId> {
        let mut order = Vec::new();
        let mut pending = vec![(self.root(), false)];
        while let Some((site, is_expanded)) = pending.pop() {
            if is_expanded {
                order.push(site);
                continue;
            }
            let operands = &self[site].operands;
            let (before, after) = operands.split_at(operands_before(operands.len()));
            pending.extend(after.iter().rev().map(|operand| (*operand, false)));
            pending.push((site, true));
            pending.extend(before.iter().rev().map(|operand| (*operand, false)));
        }
        order
    }

    /// The site's parent, and which of its operands the site is.
    pub(crate) fn slot(&self, site: SiteId) -> Option<(SiteId, usize)> {
        let parent = self[site].parent?;
        Some((parent, self[parent].operands.iter().position(|operand| *operand == site)?))
    }
}

impl Index<SiteId> for SiteTree {
    type Output = Site;

    fn index(&self, id: SiteId) -> &Site {
        &self.sites[id.index()]
    }
}

impl IndexMut<SiteId> for SiteTree {
    fn index_mut(&mut self, id: SiteId) -> &mut Site {
        &mut self.sites[id.index()]
    }
}
