//! Validates and summarises cell costs, in chunks that threads can process independently.
#![allow(clippy::float_cmp)]

use crate::CostTable;

/// Consecutive cells of a grid that [`Grid::with_edited_costs`](crate::Grid::with_edited_costs) is
/// building. They fit in the cache, so editing and validating them reads main memory only once.
pub struct CostChunk<'a> {
    start_index: usize,
    costs: &'a mut [f64],
    free: &'a mut [bool],
    /// The summary of `costs`, or the index of the first invalid one. `None` until it is computed.
    summary: Option<Result<CostSummary, usize>>,
}

impl<'a> CostChunk<'a> {
    const LENGTH: usize = 4096;

    pub(super) fn split_cells(costs: &'a mut [f64], free: &'a mut [bool]) -> Vec<Self> {
        let chunks = costs.chunks_mut(Self::LENGTH).zip(free.chunks_mut(Self::LENGTH)).enumerate();
        let create_chunk = |(index, (costs, free))| Self {
            start_index: index * Self::LENGTH,
            costs,
            free,
            summary: None,
        };
        chunks.map(create_chunk).collect()
    }

    /// Calls `edit` with the row-major index of the first cell and with the costs, and then validates
    /// them on this thread.
    pub fn edit_costs<T>(&mut self, edit: impl FnOnce(usize, &mut [f64]) -> T) -> T {
        let result = edit(self.start_index, self.costs);
        self.summary = Some(self.summarise_costs());
        result
    }

    /// The error is the row-major index of the first invalid cost.
    pub(super) fn into_summary(mut self) -> Result<CostSummary, usize> {
        self.summary.take().unwrap_or_else(|| self.summarise_costs())
    }

    fn summarise_costs(&mut self) -> Result<CostSummary, usize> {
        let summary =
            CostSummary::from_costs(self.costs).map_err(|index| self.start_index + index)?;
        for (is_free, &cost) in self.free.iter_mut().zip(&*self.costs) {
            *is_free = cost < f64::INFINITY;
        }
        Ok(summary)
    }
}

/// The range and the precision of the costs of free cells.
#[derive(Clone, Copy)]
pub struct CostSummary {
    pub min_cost: f64,
    pub max_cost: f64,
    pub is_exact: bool,
}

impl CostSummary {
    pub const EMPTY: Self = Self { min_cost: f64::INFINITY, max_cost: 0.0, is_exact: true };

    /// Replaces each 0 in `costs` by infinity, and summarises the others. The error is the index of
    /// the first invalid cost.
    pub fn from_costs(costs: &mut [f64]) -> Result<Self, usize> {
        if !holds_for_all(costs, |cost| cost > 0.0) {
            for cost in costs.iter_mut() {
                *cost = if *cost == 0.0 { f64::INFINITY } else { *cost };
            }
            if let Some(index) = costs.iter().position(|cost| cost.is_nan()) {
                return Err(index);
            }
        }
        let (min_cost, max_cost) = find_finite_range(costs);
        if min_cost < CostTable::MIN_COST || max_cost > CostTable::MAX_COST {
            let is_valid =
                |cost: &&f64| **cost == f64::INFINITY || CostTable::is_valid_cost(**cost);
            return Err(costs.iter().take_while(is_valid).count());
        }
        Ok(Self { min_cost, max_cost, is_exact: are_costs_exact(costs, max_cost) })
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            min_cost: self.min_cost.min(other.min_cost),
            max_cost: self.max_cost.max(other.max_cost),
            is_exact: self.is_exact && other.is_exact,
        }
    }
}

/// Returns the minimum of `costs`, and their maximum below infinity. None is NaN.
fn find_finite_range(costs: &[f64]) -> (f64, f64) {
    // The compiler does not reorder a floating-point reduction, so the lanes are explicit.
    const LANE_COUNT: usize = 8;
    let (mut min_costs, mut max_costs) = ([f64::INFINITY; LANE_COUNT], [0.0; LANE_COUNT]);
    let mut add_costs = |costs: &[f64]| {
        for ((&cost, min_cost), max_cost) in costs.iter().zip(&mut min_costs).zip(&mut max_costs) {
            let finite_cost = if cost < f64::INFINITY { cost } else { 0.0 };
            *min_cost = if cost < *min_cost { cost } else { *min_cost };
            *max_cost = if finite_cost > *max_cost { finite_cost } else { *max_cost };
        }
    };
    let (groups, remainder) = costs.as_chunks::<LANE_COUNT>();
    for group in groups {
        add_costs(group);
    }
    add_costs(remainder);
    (min_costs.into_iter().fold(f64::INFINITY, f64::min), max_costs.into_iter().fold(0.0, f64::max))
}

/// `max_cost` is the maximum of the finite `costs`.
pub fn are_costs_exact(costs: &[f64], max_cost: f64) -> bool {
    max_cost <= CostTable::MAX_EXACT_COST.into() && have_two_decimals(costs)
}

fn have_two_decimals(costs: &[f64]) -> bool {
    /// Adding and subtracting this rounds to an integer. Unlike `round`, it vectorises.
    const ROUNDING_OFFSET: f64 = (1_u64 << 52) as f64;
    /// Real-valued costs fail in the first group.
    const GROUP_LENGTH: usize = 128;
    let round = |number: f64| number + ROUNDING_OFFSET - ROUNDING_OFFSET;
    costs.chunks(GROUP_LENGTH).all(|group| {
        holds_for_all(group, |cost| round(cost) == cost)
            || holds_for_all(group, |cost| round(100.0 * cost) / 100.0 == cost)
    })
}

/// Unlike `all`, this has no early exit, so it compiles to vector instructions.
#[inline]
fn holds_for_all(costs: &[f64], predicate: impl Fn(f64) -> bool) -> bool {
    costs.iter().map(|&cost| u64::from(!predicate(cost))).sum::<u64>() == 0
}
