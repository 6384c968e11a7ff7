//! A lower bound on a cover, by subgradient steps on the sets' prices (after Beasley).
//!
//! For any prices, a cover has at least their sum, less what each column's sets cost beyond 1. Prices are integers,
//! so the bound rests on no rounding.

use super::Matrix;
use crate::solver::Budget;

/// The price that stands for 1.
const UNIT: i64 = 1 << 24;

/// Incidences visited.
const WORK: u64 = 100_000_000;

/// After this many steps without a better value, the steps halve.
const PATIENCE: u32 = 30;

/// A cover of `size` columns is known.
pub(super) fn lagrangian(matrix: &Matrix, size: usize, budget: &Budget) -> usize {
    let cost: u64 = matrix.sets.iter().map(|set| 1 + set.len() as u64).sum();
    let widest = |set: &Vec<u32>| set.iter().map(|at| matrix.columns[*at as usize].len()).max().unwrap_or(1);
    let mut prices: Vec<i64> = matrix.sets.iter().map(|set| UNIT / widest(set) as i64).collect();
    let (mut best, mut pace, mut idle, mut spent) = (0, 1.0, 0, 0);
    loop {
        let (mut value, mut slopes) = (prices.iter().sum::<i64>(), vec![1_i64; prices.len()]);
        for column in &matrix.columns {
            let excess = column.iter().map(|set| prices[*set as usize]).sum::<i64>() - UNIT;
            if excess > 0 {
                value -= excess;
                column.iter().for_each(|set| slopes[*set as usize] -= 1);
            }
        }
        (best, idle) = if value > best { (value, 0) } else { (best, idle + 1) };
        if idle == PATIENCE {
            (pace, idle) = (pace / 2.0, 0);
        }
        slopes
            .iter_mut()
            .zip(&prices)
            .filter(|(_, price)| **price == 0)
            .for_each(|(slope, _)| *slope = (*slope).max(0));
        let norm: i64 = slopes.iter().map(|slope| slope * slope).sum();
        let bound = best.unsigned_abs().div_ceil(UNIT as u64) as usize;
        spent += cost;
        if bound >= size || norm == 0 || pace < 1e-3 || budget.allows(spent, WORK) != Ok(true) {
            return bound;
        }
        let step = pace * (size as i64 * UNIT - value) as f64 / norm as f64;
        for (price, slope) in prices.iter_mut().zip(slopes) {
            *price = (*price + (step * slope as f64) as i64).clamp(0, UNIT);
        }
    }
}
