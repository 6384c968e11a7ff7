//! Decides linear inequalities over the integers, by Pugh's Omega test.
//!
//! Equations are solved for a variable, after Euclid's algorithm has made its coefficient 1. Other variables go by
//! Fourier-Motzkin elimination, which is exact when one side has unit coefficients. When it is not, the real shadow
//! may refute, the dark shadow may satisfy, and what lies between them is a finite list of equations.

use smallvec::SmallVec;

use super::form::{Attempt, Column, Form, GaveUp, Meter, plus, times};

use crate::solver::theory::ranges::ceiling;

/// Inexact eliminations recurse, at most this deep.
const DEPTH: u32 = 24;

/// No more equations than this are tried for one inexact elimination.
const SPLINTERS: i128 = 64;

/// A form that has no constant, between two bounds.
#[derive(Clone, Debug)]
pub(super) struct Row {
    form: Form,
    low: Option<i128>,
    high: Option<i128>,
}

impl Row {
    /// The coefficients are left with no common factor and the first one positive, so parallel rows are equal.
    pub(super) fn new(mut form: Form, low: Option<i128>, high: Option<i128>) -> Attempt<Self> {
        let constant = std::mem::take(&mut form.constant);
        let shifted = |bound: Option<i128>| bound.map(|bound| plus(bound, -constant)).transpose();
        let (mut low, mut high) = (shifted(low)?, shifted(high)?);
        if form.summands.first().is_some_and(|summand| summand.1 < 0) {
            form.summands.iter_mut().for_each(|summand| summand.1 = -summand.1);
            (low, high) = (high.map(|high| -high), low.map(|low| -low));
        }
        let divisor = form.summands.iter().fold(0, |divisor, summand| gcd(divisor, summand.1.abs()));
        if divisor > 1 {
            form.summands.iter_mut().for_each(|summand| summand.1 /= divisor);
            (low, high) = (low.map(|low| ceiling(low, divisor)), high.map(|high| high.div_euclid(divisor)));
        }
        Ok(Self { form, low, high })
    }

    /// One less than the number of values that the form may take.
    fn width(&self) -> Option<i128> {
        Some(self.high? - self.low?)
    }

    /// Each bound, as a form that must not be negative.
    fn sides(&self) -> impl Iterator<Item = Attempt<Form>> {
        let low = self.low.map(|low| self.form.offset(-low));
        low.into_iter().chain(self.high.map(|high| self.form.scaled(-1)?.offset(high)))
    }
}

fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 && a != 1 {
        (a, b) = (b, if b == 1 { 0 } else { a % b });
    }
    a
}

/// The forms that must not be negative and in which a column stands, each with the size of its coefficient.
struct Limits {
    column: Column,
    lower: Vec<(i128, Form)>,
    upper: Vec<(i128, Form)>,
}

impl Limits {
    /// Moves the rows that hold the column out of `rows`.
    fn take(rows: &mut Vec<Row>, column: Column) -> Attempt<Self> {
        let mut limits = Self { column, lower: Vec::new(), upper: Vec::new() };
        for row in rows.extract_if(.., |row| row.form.coefficient(column) != 0) {
            for side in row.sides() {
                let side = side?;
                let coefficient = side.coefficient(column);
                if coefficient > 0 { &mut limits.lower } else { &mut limits.upper }.push((coefficient.abs(), side));
            }
        }
        Ok(limits)
    }

    /// Adds the rows which say that a real value fits between the limits, or if `dark`, that an integer surely does.
    fn project(&self, dark: bool, rows: &mut Vec<Row>) -> Attempt<()> {
        for (a, lower) in &self.lower {
            for (b, upper) in &self.upper {
                let slack = if dark { times(a - 1, b - 1)? } else { 0 };
                rows.push(Row::new(lower.combine(*b, *a, upper)?, Some(slack), None)?);
            }
        }
        Ok(())
    }

    /// The equations of which one holds in any solution outside the dark shadow: a form, and its greatest value.
    fn splinters(&self) -> Vec<(&Form, i128)> {
        let [from_lower, from_upper] = [(&self.lower, &self.upper), (&self.upper, &self.lower)].map(|(near, far)| {
            let largest = far.iter().map(|limit| limit.0).max().unwrap_or(1);
            near.iter().map(|(a, form)| (form, a - 1 - ceiling(*a, largest))).collect::<Vec<_>>()
        });
        std::cmp::min_by_key(from_lower, from_upper, |side| count(side))
    }
}

fn count(splinters: &[(&Form, i128)]) -> i128 {
    splinters.iter().fold(0, |count, splinter| count.saturating_add(splinter.1 + 1))
}

/// How to give a column its value once those that outlasted it have theirs.
enum Step {
    Equals(Column, Form),
    Between(Limits),
}

pub(super) struct Omega<'a, 'b> {
    pub meter: &'a mut Meter<'b>,
    /// The value that each column takes if it can.
    pub preferred: &'a [i128],
    pub model: Vec<i128>,
}

impl Omega<'_, '_> {
    /// Whether the rows have an integer solution. If so, it is in `model`.
    pub(super) fn solve(&mut self, mut rows: Vec<Row>, depth: u32) -> Attempt<bool> {
        let mut steps = Vec::new();
        loop {
            self.meter.spend(rows.len())?;
            if !self.tidy(&mut rows) {
                return Ok(false);
            }
            let smallest = |row: &Row| row.form.summands.iter().map(|summand| summand.1.abs()).min();
            if let Some(equation) = rows.iter().filter(|row| row.width() == Some(0)).min_by_key(|row| smallest(row)) {
                let (column, form) = substitution(equation)?;
                let change = form.add(-1, &Form::column(column))?;
                for row in rows.iter_mut().filter(|row| row.form.coefficient(column) != 0) {
                    *row = Row::new(row.form.add(row.form.coefficient(column), &change)?, row.low, row.high)?;
                }
                steps.push(Step::Equals(column, form));
                continue;
            }
            match self.cheapest_column(&rows) {
                None => break,
                Some((column, true)) => {
                    let limits = Limits::take(&mut rows, column)?;
                    self.project(&limits, false, &mut rows)?;
                    steps.push(Step::Between(limits));
                }
                Some((column, false)) if self.solve_inexactly(&rows, column, depth + 1)? => break,
                Some(_) => return Ok(false),
            }
        }
        for step in steps.iter().rev() {
            match step {
                Step::Equals(column, form) => self.model[*column] = form.value(&self.model)?,
                Step::Between(limits) => self.place(limits)?.then_some(()).ok_or(GaveUp)?,
            }
        }
        Ok(true)
    }

    fn project(&mut self, limits: &Limits, dark: bool, rows: &mut Vec<Row>) -> Attempt<()> {
        self.meter.spend(limits.lower.len() * limits.upper.len())?;
        limits.project(dark, rows)
    }

    /// Merges parallel rows, and drops bounds that those on single columns imply. False means a contradiction.
    fn tidy(&self, rows: &mut Vec<Row>) -> bool {
        rows.sort_by(|a, b| a.form.summands.cmp(&b.form.summands));
        rows.dedup_by(|next, kept| {
            let parallel = next.form == kept.form;
            if parallel {
                kept.low = kept.low.max(next.low);
                kept.high = kept.high.into_iter().chain(next.high).min();
            }
            parallel
        });
        let mut ends = SmallVec::<[[Option<i128>; 2]; 8]>::from_elem([None; 2], self.model.len());
        for row in rows.iter() {
            if let [(column, _)] = row.form.summands[..] {
                ends[column] = [row.low, row.high];
            }
        }
        let mut consistent = true;
        rows.retain_mut(|row| {
            consistent &= row.width().is_none_or(|width| width >= 0);
            if row.form.summands.len() != 1 {
                let [least, most] = [false, true].map(|upper| {
                    row.form.summands.iter().try_fold(0, |sum, &(column, factor)| {
                        plus(sum, times(factor, ends[column][usize::from(upper == (factor > 0))]?).ok()?).ok()
                    })
                });
                let below = |a: Option<i128>, b: Option<i128>| a.zip(b).map(|(a, b)| a < b);
                consistent &= below(most, row.low) != Some(true) && below(row.high, least) != Some(true);
                row.low = row.low.filter(|_| below(least, row.low) != Some(false));
                row.high = row.high.filter(|_| below(row.high, most) != Some(false));
            }
            row.low.is_some() || row.high.is_some()
        });
        consistent
    }

    /// The column whose elimination adds the fewest rows, exact ones first, and whether it is exact.
    fn cheapest_column(&self, rows: &[Row]) -> Option<(Column, bool)> {
        // For each side of each column, how many limits it has, and their largest coefficient.
        let mut sides = SmallVec::<[[(i64, i128); 2]; 8]>::from_elem([(0, 0); 2], self.model.len());
        for row in rows {
            for &(column, factor) in &row.form.summands {
                for (bound, is_upper) in [(row.low, factor < 0), (row.high, factor > 0)] {
                    let side = &mut sides[column][usize::from(is_upper)];
                    if bound.is_some() {
                        *side = (side.0 + 1, side.1.max(factor.abs()));
                    }
                }
            }
        }
        let costs = sides.iter().enumerate().rev().filter(|(_, [lower, upper])| lower.0 + upper.0 > 0);
        let costs = costs.map(|(column, [lower, upper])| {
            (column, lower.1.min(upper.1).max(1), lower.0 * upper.0 - lower.0 - upper.0)
        });
        costs.min_by_key(|&(_, coefficient, growth)| (coefficient, growth)).map(|best| (best.0, best.1 == 1))
    }

    /// Gives a column the integer between its limits that is nearest to the preferred one, if there is any.
    fn place(&mut self, limits: &Limits) -> Attempt<bool> {
        self.model[limits.column] = 0;
        let (mut low, mut high) = (i128::MIN, i128::MAX);
        for (coefficient, form) in &limits.lower {
            low = low.max(ceiling(-form.value(&self.model)?, *coefficient));
        }
        for (coefficient, form) in &limits.upper {
            high = high.min(form.value(&self.model)?.div_euclid(*coefficient));
        }
        self.model[limits.column] = self.preferred[limits.column].max(low).min(high);
        Ok(low <= high)
    }

    fn solve_inexactly(&mut self, rows: &[Row], column: Column, depth: u32) -> Attempt<bool> {
        if depth > DEPTH {
            return Err(GaveUp);
        }
        let mut rest = rows.to_vec();
        let limits = Limits::take(&mut rest, column)?;
        let splinters = limits.splinters();
        // Going through a narrow row value by value is often less work, above all for the count of wraps.
        let band = rows.iter().filter_map(|row| Some((row, row.width()?))).min_by_key(|band| band.1);
        let band = band.filter(|band| band.1 <= count(&splinters).max(2));
        let mut dark_is_empty = false;
        for dark in [false, true].into_iter().filter(|_| band.is_none_or(|band| band.1 > 2)) {
            let mut shadow = rest.clone();
            match self.project(&limits, dark, &mut shadow).and_then(|()| self.solve(shadow, depth)) {
                Ok(true) if self.place(&limits)? => return Ok(true),
                Ok(false) if dark => dark_is_empty = true,
                Ok(false) => return Ok(false),
                Ok(true) | Err(GaveUp) => {}
            }
        }
        let slices: Vec<(&Form, i128, i128)> = match band {
            Some((row, width)) => vec![(&row.form, row.low.unwrap_or(0), width)],
            None => splinters.into_iter().map(|(form, most)| (form, 0, most)).collect(),
        };
        let mut exhaustive = band.is_some() || dark_is_empty;
        for (form, low, width) in slices {
            exhaustive &= width < SPLINTERS;
            for value in low..=low + width.min(SPLINTERS) {
                self.meter.spend(rows.len())?;
                let slice = [rows, &[Row::new(form.clone(), Some(value), Some(value))?]].concat();
                match self.solve(slice, depth) {
                    Ok(true) => return Ok(true),
                    Ok(false) => {}
                    Err(GaveUp) => exhaustive = false,
                }
            }
        }
        if exhaustive { Ok(false) } else { Err(GaveUp) }
    }
}

/// A column of an equation, and a form to put in its place. If no coefficient is a unit, the form holds the column
/// anew, and leaves the equation's other coefficients smaller than the column's.
fn substitution(equation: &Row) -> Attempt<(Column, Form)> {
    let summands = &equation.form.summands;
    let &(column, pivot) = summands.iter().rev().min_by_key(|summand| summand.1.abs()).ok_or(GaveUp)?;
    let nearest = |value: i128| (value + pivot.abs() / 2).div_euclid(pivot.abs()) * pivot.signum();
    let mut form = Form::constant(nearest(equation.low.ok_or(GaveUp)?))?;
    for &(each, factor) in summands {
        let factor = if each == column { (pivot.abs() > 1).into() } else { -nearest(factor) };
        form.summands.extend((factor != 0).then_some((each, factor)));
    }
    Ok((column, form))
}
