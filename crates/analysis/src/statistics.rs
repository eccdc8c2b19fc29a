//! Quantiles, means and speed-ups.

use std::iter::Sum;
use std::ops::{AddAssign, Sub};

/// A non-empty sample in ascending order.
pub struct SortedValues(Vec<f64>);

impl SortedValues {
    /// Returns `None` if `values` is empty.
    pub fn new(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_unstable_by(f64::total_cmp);
        (!values.is_empty()).then_some(Self(values))
    }

    /// The values in ascending order.
    pub fn as_slice(&self) -> &[f64] {
        &self.0
    }

    /// The quantile at `fraction`, from 0 to 1. Interpolates linearly, as numpy does by default.
    pub fn get_quantile(&self, fraction: f64) -> f64 {
        let rank = fraction * (self.0.len() - 1) as f64;
        let (lower, upper) = (self.0[rank.floor() as usize], self.0[rank.ceil() as usize]);
        lower + (upper - lower) * rank.fract()
    }

    /// The quantile at 0.5.
    pub fn get_median(&self) -> f64 {
        self.get_quantile(0.5)
    }
}

/// The arithmetic mean, or `None` if `values` is empty.
pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The sample standard deviation, or `None` for fewer than two values.
pub fn compute_standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = compute_mean(values.iter().copied())?;
    let sum_of_squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (values.len() > 1).then(|| (sum_of_squares / (values.len() - 1) as f64).sqrt())
}

/// Sums of a metric over the queries that both a baseline and a candidate solver solved.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairedSums {
    /// The number of queries in the sums.
    pub query_count: usize,
    /// The sum of the baseline's values.
    pub baseline: f64,
    /// The sum of the candidate's values.
    pub candidate: f64,
    /// The sum of `ln(baseline / candidate)`.
    log_ratio_sum: f64,
}

impl PairedSums {
    /// The sums for a single query.
    pub fn from_pair(baseline: f64, candidate: f64) -> Self {
        Self { query_count: 1, baseline, candidate, log_ratio_sum: (baseline / candidate).ln() }
    }
}

impl Sub for PairedSums {
    type Output = Self;

    fn sub(self, rhs: Self) -> Self {
        Self {
            query_count: self.query_count - rhs.query_count,
            baseline: self.baseline - rhs.baseline,
            candidate: self.candidate - rhs.candidate,
            log_ratio_sum: self.log_ratio_sum - rhs.log_ratio_sum,
        }
    }
}

impl AddAssign for PairedSums {
    fn add_assign(&mut self, rhs: Self) {
        self.query_count += rhs.query_count;
        self.baseline += rhs.baseline;
        self.candidate += rhs.candidate;
        self.log_ratio_sum += rhs.log_ratio_sum;
    }
}

impl Sum for PairedSums {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut total = Self::default();
        terms.for_each(|term| total += term);
        total
    }
}

/// A method of averaging per-query speed-ups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Average {
    /// The baseline's total divided by the candidate's. The slowest queries dominate.
    RatioOfTotals,
    /// The geometric mean of the per-query ratios. Every query has the same weight.
    GeometricMean,
}

impl Average {
    /// Every variant, in the order of the discriminants.
    pub const ALL: [Self; 2] = [Self::RatioOfTotals, Self::GeometricMean];

    /// The speed-up of the candidate over the baseline.
    pub fn compute_speedup(self, sums: PairedSums) -> f64 {
        match self {
            Self::RatioOfTotals => sums.baseline / sums.candidate,
            Self::GeometricMean => self.compute_log_speedup(sums).exp(),
        }
    }

    /// The natural logarithm of [`Self::compute_speedup`].
    pub fn compute_log_speedup(self, sums: PairedSums) -> f64 {
        match self {
            Self::RatioOfTotals => (sums.baseline / sums.candidate).ln(),
            Self::GeometricMean => sums.log_ratio_sum / sums.query_count as f64,
        }
    }
}
