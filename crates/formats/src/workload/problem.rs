//! A query with its metadata.

use itertools::Itertools;
use pathlab_core::{Query, ReferenceCost};

/// A query, its position in its scenario, and the known facts about its optimal path.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// The start and the goal.
    pub query: Query,
    /// An index into [`Workload::scenarios`](crate::Workload::scenarios).
    pub scenario_index: u32,
    /// The 0-based index of the query in its scenario.
    pub query_index: u32,
    /// The approximate length of the optimal octile path, or `None` if no path is expected.
    pub approximate_length: Option<u32>,
    /// The bucket in the scenario file. For a generated query it is a quarter of the path length, as
    /// in Moving AI's scenarios.
    pub bucket: Option<u32>,
    /// In an any-angle run, the cost of the optimal octile path, if there is one.
    pub octile_cost: Option<f64>,
    /// False if the start or the goal is blocked or, on a static map, if the agent does not fit there.
    pub has_free_endpoints: bool,
    /// Whether a dynamic map is patched between the previous query and this one.
    pub follows_update: bool,
    /// The line number and the reference cost in the scenario file; `None` for a generated query.
    pub reference: Option<(u32, ReferenceCost)>,
}

impl Problem {
    /// Returns a key that sorts the problems of one scenario by path length.
    pub fn get_length_sort_key(&self) -> u64 {
        match self.reference {
            // Non-negative floats have the same order as their bit patterns.
            Some((_, reference_cost)) => reference_cost.value.to_bits(),
            // Generated queries are indexed in order of length.
            None => self.query_index.into(),
        }
    }

    /// Divides `problems` by path length into `sample_size` equal strata, and selects the median of
    /// each. Returns the indices of the selected problems in ascending order.
    pub fn sample_stratified<'a>(
        problems: impl Iterator<Item = &'a Self>,
        sample_size: usize,
    ) -> Vec<usize> {
        let indices_by_length = problems
            .enumerate()
            .sorted_by_key(|(_, problem)| problem.get_length_sort_key())
            .map(|(index, _)| index)
            .collect_vec();
        let ranks = iter_stratum_medians(indices_by_length.len(), sample_size);
        ranks.map(|rank| indices_by_length[rank]).sorted().collect()
    }
}

/// Divides `0..item_count` into at most `sample_size` equal strata, and yields the median of each.
pub(super) fn iter_stratum_medians(
    item_count: usize,
    sample_size: usize,
) -> impl Iterator<Item = usize> {
    let stratum_count = sample_size.min(item_count);
    (0..stratum_count).map(move |stratum| (2 * stratum + 1) * item_count / (2 * stratum_count))
}
