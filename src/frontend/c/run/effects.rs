//! Whether a decision's outcome can be seen from outside: the function is run again with that outcome negated.

use super::places::{Location, Lvalue};
use super::{Link, Root, Run, Site, Told};
use crate::frontend::c::ast::{ExprId, Storage};
use crate::ir::{Connective, Op, Relation, TermId};

/// The runs of one function stop once they have made this many terms.
const MOST_TERMS: usize = 60_000;

/// What one run does that a caller could see.
#[derive(Default)]
pub(super) struct Record {
    /// Each call that may have an effect, with its path and its arguments.
    pub calls: Vec<(ExprId, Link, Vec<TermId>)>,
    /// Each return, with its path, its value and the memory.
    pub returns: Vec<(Link, Option<TermId>, u32)>,
    pub written: Vec<Lvalue>,
    /// It does something that the above leave out, so a lack of differences in them proves nothing.
    pub is_partial: bool,
}

/// A decision, on the paths on which negating its outcome changes what is seen.
#[derive(Clone, Debug)]
pub(crate) struct Watch {
    pub site: Site,
    /// On no other path does anything change.
    pub is_complete: bool,
}

impl Run<'_> {
    /// For each site, unless one call may evaluate it several times or the function is too large.
    pub(super) fn watches(&mut self) -> Vec<Option<Watch>> {
        let (sites, exits, first) = (self.sites.clone(), self.exits.clone(), std::mem::take(&mut self.record));
        let mut watch = |site: &Site| {
            (!site.repeats && self.typer.terms().len() < MOST_TERMS).then_some(())?;
            self.negated = Some(site.root);
            self.exits.clear();
            self.through();
            let mut second = std::mem::take(&mut self.record);
            // What the other run would do that is undefined cannot be compared.
            second.is_partial |= self.exits.iter().any(|exit| exit.hazards.is_some());
            let differs = self.differs([&first, &second]);
            let is_partial = first.is_partial || second.is_partial || std::mem::take(&mut self.record).is_partial;
            let is_complete = !is_partial && !self.info(differs).reads_open;
            let path = self.link(site.path, differs, Told::Seen(site.range.first), false);
            Some(Watch { site: Site { path, ..site.clone() }, is_complete })
        };
        let watches = sites.iter().map(&mut watch).collect();
        (self.sites, self.exits) = (sites, exits);
        watches
    }

    pub(super) fn note_write(&mut self, lvalue: &Lvalue, is_scalar: bool) {
        let Location::Memory(place) = &lvalue.location else {
            self.record.is_partial |= matches!(lvalue.location, Location::Lost) || lvalue.ty.is_volatile;
            return;
        };
        let is_local =
            matches!(place.root, Root::Object(id) if matches!(self.unit.symbol(id).storage, Storage::Local(_)));
        let is_known = |other: &Lvalue| matches!(&other.location, Location::Memory(other) if other == place);
        // A call may read what is written, and a device sees each write.
        self.record.is_partial |= self.is_shared(place) && (!is_scalar || lvalue.ty.is_volatile || self.body.has_calls);
        if is_scalar && !is_local && !lvalue.ty.is_volatile && !self.record.written.iter().any(is_known) {
            self.record.written.push(lvalue.clone());
        }
    }

    fn taken(&mut self, path: Link) -> TermId {
        let (_, [facts, _]) = self.diverge([path, None]);
        self.all(&facts)
    }

    fn differs(&mut self, records: [&Record; 2]) -> TermId {
        let never = self.boolean(false);
        let returns =
            records.map(|record| record.returns.iter().map(|(path, ..)| self.taken(*path)).collect::<Vec<_>>());
        let any =
            returns.each_ref().map(|all| all.iter().fold(never, |any, it| self.connect(Connective::Or, any, *it)));
        let is_total = self.exits.iter().all(|exit| exit.returns) && records.iter().all(|it| it.calls.is_empty());
        let mut values = vec![self.at_return(records, &returns, |_, (_, value, _)| *value)];
        for lvalue in records.iter().flat_map(|record| &record.written) {
            let Location::Memory(place) = &lvalue.location else { continue };
            let read = |it: &mut Self, (_, _, memory): &(Link, Option<TermId>, u32)| {
                Some(it.recall(place, *memory, lvalue, 0))
            };
            values.push(self.at_return(records, &returns, read));
        }
        let mut differs = self.any_unequal(values.into_iter().flatten());
        if !is_total {
            differs =
                any.iter().rev().fold(differs, |differs, returns| self.connect(Connective::And, *returns, differs));
        }
        let mut ids: Vec<ExprId> = records.iter().flat_map(|record| &record.calls).map(|(id, ..)| *id).collect();
        ids.sort_unstable();
        ids.dedup();
        for id in ids {
            let calls = records.map(|record| record.calls.iter().find(|(each, ..)| *each == id));
            let made = calls.map(|call| call.map_or(never, |(_, path, _)| self.taken(*path)));
            let arguments = calls[0].zip(calls[1]).into_iter().flat_map(|(one, other)| one.2.iter().zip(&other.2));
            let (only_one, unlike) = (self.any_unequal([made]), self.any_unequal(arguments.map(|(a, b)| [*a, *b])));
            let unlike = self.connect(Connective::And, made[0], unlike);
            differs = [only_one, unlike].into_iter().fold(differs, |any, it| self.connect(Connective::Or, any, it));
        }
        differs
    }

    /// A value at whichever return each run takes.
    fn at_return(
        &mut self,
        records: [&Record; 2],
        taken: &[Vec<TermId>; 2],
        mut value: impl FnMut(&mut Self, &(Link, Option<TermId>, u32)) -> Option<TermId>,
    ) -> Option<[TermId; 2]> {
        let [one, other] = [0, 1].map(|run| {
            records[run].returns.iter().zip(&taken[run]).rev().fold(None, |later, (exit, taken)| {
                let Some(value) = value(self, exit) else { return later };
                Some(later.map_or(value, |later| self.select(*taken, value, later)))
            })
        });
        Some([one?, other?])
    }

    fn any_unequal(&mut self, pairs: impl IntoIterator<Item = [TermId; 2]>) -> TermId {
        pairs.into_iter().filter(|[one, other]| one != other).fold(self.boolean(false), |any, [one, other]| {
            let unequal = self.unequal(one, other, 8);
            self.connect(Connective::Or, any, unequal)
        })
    }

    /// Compares the arms of a choice one by one, which leaves the solver Boolean structure and plain comparisons.
    fn unequal(&mut self, one: TermId, other: TermId, depth: usize) -> TermId {
        let terms = self.typer.terms();
        let choice = [(one, other), (other, one)].into_iter().find_map(|(it, rest)| match terms[it].op {
            Op::Select(selector, then, otherwise) if depth > 0 => Some((selector, [then, otherwise], rest)),
            _ => None,
        });
        if one == other {
            return self.boolean(false);
        }
        let Some((selector, arms, rest)) = choice else {
            // Two NaNs need not differ, and two zeros may.
            if self.typer.sort(one).is_float() {
                self.record.is_partial = true;
                let [less, greater] = [Relation::Less, Relation::Greater].map(|it| self.typer.compare(it, one, other));
                return self.connect(Connective::Or, less, greater);
            }
            let unequal = self.typer.compare(Relation::NotEqual, one, other);
            return self.folded(unequal);
        };
        let [then, otherwise] = arms.map(|arm| self.unequal(arm, rest, depth - 1));
        self.select(selector, then, otherwise)
    }
}
