//! A lower bound on the size of a set cover, by Lagrangian relaxation with subgradient steps (after Beasley, 1990).
//!
//! A cover is a choice of columns that has one from every set. Each set gets a *price*, its Lagrange multiplier. For
//! any prices that are not negative, the size of a cover is at least their sum, less the amount by which the prices of
//! each column's sets exceed 1. The steps only seek prices that make this large. Prices are fixed-point integers, so
//! the bound rests on no rounding.

use super::matrix::Matrix;
use crate::solver::Budget;

/// The price that stands for 1.
const UNIT: i64 = 1 << 24;

/// The entries of the matrix that may be visited in all.
const WORK: u64 = 100_000_000;

/// After this many steps without a better value, the steps halve.
const PATIENCE: u32 = 30;

/// No cover has fewer columns than this. `size` is that of a known cover, at which the steps aim.
pub(super) fn lagrangian(matrix: &Matrix, size: usize, budget: &Budget) -> usize {
    let cost: u64 = matrix.sets.iter().map(|set| 1 + set.len() as u64).sum();
    let widest = |set: &Vec<u32>| set.iter().map(|at| matrix.columns[*at as usize].len()).max().unwrap_or(1);
    let mut prices: Vec<i64> = matrix.sets.iter().map(|set| UNIT / widest(set) as i64).collect();
    let mut best = 0;
    let mut step_factor = 1.0;
    let mut idle = 0;
    let mut spent = 0;
    loop {
        let mut value = prices.iter().sum::<i64>();
        let mut subgradient = vec![1_i64; prices.len()];
        for column in &matrix.columns {
            let excess = column.iter().map(|set| prices[*set as usize]).sum::<i64>() - UNIT;
            if excess > 0 {
                value -= excess;
                column.iter().for_each(|set| subgradient[*set as usize] -= 1);
            }
        }
        (best, idle) = if value > best { (value, 0) } else { (best, idle + 1) };
        if idle == PATIENCE {
            (step_factor, idle) = (step_factor / 2.0, 0);
        }
        // A price of zero cannot fall.
        for (slope, price) in subgradient.iter_mut().zip(&prices) {
            if *price == 0 {
                *slope = (*slope).max(0);
            }
        }
        let norm: i64 = subgradient.iter().map(|slope| slope * slope).sum();
        let bound = best.unsigned_abs().div_ceil(UNIT as u64) as usize;
        spent += cost;
        if bound >= size || norm == 0 || step_factor < 1e-3 || budget.allows(spent, WORK) != Ok(true) {
            return bound;
        }
        let step = step_factor * (size as i64 * UNIT - value) as f64 / norm as f64;
        for (price, slope) in prices.iter_mut().zip(subgradient) {
            *price = (*price + (step * slope as f64) as i64).clamp(0, UNIT);
        }
    }
}
