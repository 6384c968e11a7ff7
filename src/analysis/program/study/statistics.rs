//! Samples, and the Mann-Whitney test.

/// One value for each reduced suite.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sample(pub Vec<f64>);

impl Sample {
    /// The value at this share of the way from the least to the greatest, between two neighbours if need be.
    pub(crate) fn quantile(&self, share: f64) -> Option<f64> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let place = share * sorted.len().checked_sub(1)? as f64;
        let below = sorted[place.floor() as usize];
        let above = sorted[place.ceil() as usize];
        Some(below + (above - below) * place.fract())
    }

    pub(crate) fn median(&self) -> Option<f64> {
        self.quantile(0.5)
    }

    /// The one-sided p-value for "this sample tends to be lower", by the normal approximation with the corrections for
    /// ties and continuity. There is none if a sample is empty.
    pub(crate) fn p_lower(&self, other: &Self) -> Option<f64> {
        let m = self.0.len() as f64;
        let n = other.0.len() as f64;
        if m * n == 0.0 {
            return None;
        }
        let mut all: Vec<(f64, bool)> =
            self.0.iter().map(|it| (*it, true)).chain(other.0.iter().map(|it| (*it, false))).collect();
        all.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut before = 0.0;
        let mut ranks = 0.0;
        let mut ties = 0.0;
        for run in all.chunk_by(|one, other| one.0 == other.0) {
            let length = run.len() as f64;
            ranks += (before + (length + 1.0) / 2.0) * run.iter().filter(|it| it.1).count() as f64;
            ties += length * length * length - length;
            before += length;
        }
        let variance = m * n / 12.0 * (m + n + 1.0 - ties / ((m + n) * (m + n - 1.0)));
        let excess = ranks - m * (m + 1.0) / 2.0 - m * n / 2.0 + 0.5;
        Some(if variance <= 0.0 { 1.0 } else { libm::erfc(-excess / (2.0 * variance).sqrt()) / 2.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate() {
        let sample = Sample(vec![4.0, 1.0, 3.0, 2.0]);
        assert_eq!([0.0, 0.25, 0.5, 1.0].map(|share| sample.quantile(share).unwrap()), [1.0, 1.75, 2.5, 4.0]);
        assert_eq!(Sample::default().median(), None);
    }

    /// The expected values are SciPy's `mannwhitneyu(a, b, alternative="less", method="asymptotic")`.
    #[test]
    fn p_values_agree_with_scipy() {
        let low = Sample(vec![1.0, 2.0, 2.0, 3.0, 5.0, 5.0]);
        let high = Sample(vec![2.0, 4.0, 5.0, 6.0, 7.0, 7.0, 9.0]);
        for (one, other, expected) in [(&low, &high, 0.02541779114048), (&high, &low, 0.98202629405643)] {
            assert!((one.p_lower(other).unwrap() - expected).abs() < 1e-12);
        }
        assert_eq!(Sample(vec![100.0; 5]).p_lower(&Sample(vec![100.0; 5])), Some(1.0));
    }
}
