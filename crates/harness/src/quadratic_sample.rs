//! Selects the queries that quadratic-time solvers run, since a large map would take them too long.
//!
//! The selection does not depend on timing, so it is the same on every machine.

use pathlab_formats::{Map, Problem};

/// The sample size is `WORK_BUDGET / max_free_cell_count²`, which takes a few seconds per map.
const WORK_BUDGET: u64 = 10_000_000_000;
const MIN_SAMPLE_SIZE: usize = 4;

/// Returns indices into `map.problems`, in ascending order and stratified by path length. With
/// `no_skip`, returns every index.
pub fn select_quadratic_sample(map: &Map, no_skip: bool) -> Vec<usize> {
    let work_per_query = (map.max_free_cell_count as u64).pow(2).max(1);
    let max_sample_size = if no_skip { u64::MAX } else { WORK_BUDGET / work_per_query };
    let sample_size = max_sample_size.min(map.problems.len() as u64) as usize;
    Problem::sample_stratified(map.problems.iter(), sample_size.max(MIN_SAMPLE_SIZE))
}
