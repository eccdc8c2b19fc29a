//! Values that several tables share: one entry per solver with the best marked, and excess costs.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::path_quality::{ExcessCost, is_optimal};
use pathlab_analysis::ranking::{Ranker, has_uncorrected_preemption};
use pathlab_analysis::statistics::compute_standard_deviation;
use pathlab_experiment::{BuiltInMetric, Statistic};

use crate::table::model::Column;
use crate::table::numbers::NumericEntry;
use crate::view::View;

/// The sentence of a caption that explains the marks of [`compute_entries`].
pub fn describe_marks(view: &View, measure: &Measure) -> String {
    let is_optimal_only = measure.is_solver_time() && view.has_suboptimal_paths();
    let qualifier = if is_optimal_only { " optimal solver" } else { "" };
    format!("The best{qualifier} is marked, with any that the data do not separate from it.")
}

/// The number of `query_indices` on which another solver of `view` has a value and this one has none.
pub fn count_missing_queries(
    view: &View,
    measure: &Measure,
    solver_index: usize,
    query_indices: &[usize],
) -> usize {
    // An index is built whether or not the queries are then solved.
    let requires_answer =
        !(measure.is_metric(BuiltInMetric::Preparation) || measure.is_metric(BuiltInMetric::Index));
    let has_value = |solver_index: usize, query_index| {
        view.results.solvers[solver_index][query_index].is_solved()
            || !requires_answer && measure.get_value(solver_index, query_index).is_some()
    };
    let is_missing = |&&query_index: &&usize| {
        !has_value(solver_index, query_index)
            && view.solver_ids.iter().any(|&other_index| has_value(other_index, query_index))
    };
    query_indices.iter().filter(is_missing).count()
}

/// The `statistic` of `measure` for each solver of `view`, with the best and its ties marked.
pub fn compute_entries(
    view: &View,
    measure: &Measure,
    statistic: Statistic,
    query_indices: &[usize],
) -> Vec<NumericEntry> {
    let build_entry = |&solver_index: &usize| {
        let collect_values = || measure.collect_values(solver_index, query_indices);
        let compute_quantile = |fraction| {
            Some(measure.collect_sorted_values(solver_index, query_indices)?.get_quantile(fraction))
        };
        let value = match statistic {
            Statistic::Mean | Statistic::MeanSd => {
                measure.compute_mean(solver_index, query_indices)
            }
            Statistic::Median => compute_quantile(0.5),
            Statistic::P99 => compute_quantile(0.99),
            Statistic::Max => compute_quantile(1.0),
            Statistic::Total => collect_values().into_iter().reduce(|sum, value| sum + value),
        };
        let deviation = (statistic == Statistic::MeanSd)
            .then(|| compute_standard_deviation(&collect_values()))
            .flatten();
        let missing_count = count_missing_queries(view, measure, solver_index, query_indices);
        NumericEntry { value, deviation, missing_count, is_best: false }
    };
    let mut entries = view.solver_ids.iter().map(build_entry).collect_vec();

    let candidates = list_best_candidates(view, measure, query_indices, &entries);
    let Some(&(best_index, min_value)) = candidates.first().filter(|_| entries.len() > 1) else {
        return entries;
    };
    // Timeouts bias a mean time downwards, but hardly change a per-map value. So an ineligible
    // entry with a lower per-map value leaves the column without a best entry.
    let is_below_best = |entry: &NumericEntry| {
        entry.value.is_some_and(|value| measure.is_clearly_less(value, min_value))
    };
    if measure.is_per_map() && entries.iter().any(is_below_best) {
        return entries;
    }
    for &(entry_index, value) in &candidates {
        let solver_pair = [entry_index, best_index].map(|index| view.solver_ids[index]);
        let is_undecided = || {
            measure.is_solver_time()
                && (has_uncorrected_preemption(view.results, solver_pair[0])
                    || matches!(statistic, Statistic::Mean | Statistic::MeanSd | Statistic::Total)
                        && !measure
                            .compare_solvers(solver_pair, query_indices)
                            .is_faster_on_these_queries())
        };
        entries[entry_index].is_best = !measure.is_clearly_less(min_value, value) || is_undecided();
    }
    entries
}

/// The indexes and values of the `entries` that are eligible to be the best, lowest value first.
fn list_best_candidates(
    view: &View,
    measure: &Measure,
    query_indices: &[usize],
    entries: &[NumericEntry],
) -> Vec<(usize, f64)> {
    let ranked_indices = measure.is_solver_time().then(|| {
        let mut solver_indices = Ranker::new(view.results, query_indices).solver_indices;
        // The same solvers are eligible in every column, even if all paths in this one are optimal.
        if view.has_suboptimal_paths() {
            solver_indices.retain(|&index| is_optimal(view.results, index, query_indices));
        }
        solver_indices
    });
    let get_eligible_value = |entry: &NumericEntry, solver_index: usize| {
        let is_ranked =
            ranked_indices.as_ref().is_none_or(|indices| indices.contains(&solver_index));
        let is_eligible =
            is_ranked && entry.missing_count == 0 && !measure.includes_overhead(solver_index);
        entry.value.filter(|_| is_eligible)
    };
    entries
        .iter()
        .enumerate()
        .filter_map(|(index, entry)| {
            Some((index, get_eligible_value(entry, view.solver_ids[index])?))
        })
        .sorted_by(|a, b| a.1.total_cmp(&b.1))
        .collect()
}

/// The mean and the worst excess cost of each `(query_indices, solver_index)` in `rows`. Returns no
/// columns if all paths in `view` are optimal.
pub fn build_excess_columns<'a>(
    view: &View,
    rows: impl Iterator<Item = (&'a [usize], usize)>,
) -> Vec<Column> {
    if !view.has_suboptimal_paths() {
        return Vec::new();
    }
    let costs = rows
        .map(|(query_indices, solver_index)| {
            ExcessCost::from_queries(view.results, solver_index, query_indices)
        })
        .collect_vec();
    vec![
        Column::from_fractions("mean excess cost", costs.iter().map(|&cost| Some(cost?.mean))),
        Column::from_fractions("worst excess cost", costs.iter().map(|&cost| Some(cost?.max))),
    ]
}
