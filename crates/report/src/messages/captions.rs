//! Notes that are appended to the captions of figures and tables.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::results::Results;
use pathlab_analysis::statistics::Average;
use pathlab_analysis::units::format_query_count;
use pathlab_core::Promise;
use pathlab_experiment::BuiltInMetric;

/// Explains why `dijkstra` can be faster than `astar`.
pub const OPEN_LIST_NOTE: &str = "dijkstra has a bucket queue and astar a heap, so that pair does not isolate the heuristic; the like-for-like pair is dijkstra and astar-bucket.";

/// Explains [`pathlab_analysis::units::OVERHEAD_MARKER`].
pub const OVERHEAD_NOTE: &str =
    "Preprocessing time or memory includes the overhead of a process, and is not ranked.";

/// Explains the metric `time` in a run with dynamic scenarios.
pub const UPDATE_TIME_NOTE: &str = "A time includes any update before its query, so only means and totals give updates their full weight.";

/// Explains the metric `first-solution`, beside which a solver's path quality may be shown.
pub const FIRST_SOLUTION_NOTE: &str = "Optimality and excess cost refer to the final path, which may be cheaper than the first solution.";

/// Explains why a replanning algorithm can have a short update time.
pub const DEFERRED_REPAIR_NOTE: &str =
    "Any repair that a solver defers to its next search counts as query time.";

/// States the assumption of a break-even in queries per update.
pub const EXTRAPOLATION_NOTE: &str = "This extrapolates from the measured times per update and per query, which a solver that reuses its search may not keep at another rate.";

/// Formats a number of queries per update, with one decimal if it is small.
pub fn format_query_rate(queries_per_update: f64) -> String {
    let scale = if queries_per_update < 10.0 { 10.0 } else { 1.0 };
    ((scale * queries_per_update).round() / scale).to_string()
}

/// States that the results are a sample, if any run was given `--sample`.
pub fn describe_sampling(results: &Results) -> Option<String> {
    let sample_sizes =
        results.iter_manifests().filter_map(|manifest| manifest.options.config.sample);
    let max_sample_size = sample_sizes.map(|size| size.0 as usize).max()?;
    // A dynamic scenario is sampled by snapshot, and a snapshot can be larger than the sample size.
    let qualifier = if results.has_dynamic_map() { "about" } else { "at most" };
    Some(format!("Sampled: {qualifier} {} per scenario.", format_query_count(max_sample_size)))
}

/// The number of `query_groups` on which `dijkstra` is faster than `astar` by either average.
/// Returns 0 unless both are in `solver_indices`.
pub fn count_dijkstra_wins<'a>(
    results: &Results,
    solver_indices: &[usize],
    query_groups: impl Iterator<Item = &'a Vec<usize>>,
) -> usize {
    let find_solver = |name| {
        solver_indices
            .iter()
            .copied()
            .find(|&index| results.solvers[index].info.spec.to_string() == name)
    };
    let Some(solver_pair) =
        ["astar", "dijkstra"].into_iter().filter_map(find_solver).collect_array()
    else {
        return 0;
    };
    let query_time = Measure::from_known(results, BuiltInMetric::Time);
    let is_dijkstra_faster = |query_indices: &&Vec<usize>| {
        let sums = query_time.sum_pairs(solver_pair, query_indices);
        Average::ALL.into_iter().any(|average| average.compute_speedup(sums) > 1.0)
    };
    query_groups.filter(is_dijkstra_faster).count()
}

/// A suboptimality bound for display, from the text that a run directory stores.
pub fn format_bound(stored_bound: &str) -> &str {
    if stored_bound == Promise::Nothing.to_string() { "unbounded" } else { stored_bound }
}
