//! The data of the ablation study (`pathlab ladder`), which its tables and charts share.
//! Each solver of the view is one ablation step.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::statistics::compute_mean;
use pathlab_experiment::{BuiltInMetric, Grouping};

use crate::view::{QueryGroup, View};

/// The metrics of the study, with their labels.
pub const ABLATION_METRICS: [(&str, BuiltInMetric); 3] = [
    ("time", BuiltInMetric::Time),
    ("expansions", BuiltInMetric::Expanded),
    ("list steps", BuiltInMetric::ListSteps),
];

/// A run with more maps is grouped by data set.
const MAX_SEPARATE_MAPS: usize = 6;

/// The study's result on one map or data set.
pub struct AblationResult {
    /// The name of the map or data set.
    pub name: String,
    /// For each ablation step, the mean of each of the [`ABLATION_METRICS`].
    pub step_means: Vec<[Option<f64>; 3]>,
}

/// How one solver's mean depends on the size of the map.
pub struct GrowthCurve {
    /// The number of free cells and the mean, for each map in ascending size.
    pub points: Vec<(f64, f64)>,
    /// The exponent of the power law fitted to `points`.
    pub exponent: Option<f64>,
}

/// The result on each map or, if there are many maps, on each data set.
pub fn compute_ablation_results(view: &View) -> Vec<AblationResult> {
    let has_few_maps = view.results.maps.len() <= MAX_SEPARATE_MAPS;
    compute_grouped_results(view, if has_few_maps { Grouping::Map } else { Grouping::Dataset })
}

/// The means over the queries that every solver solved. Omits a group that has no such query.
pub fn compute_grouped_results(view: &View, default_grouping: Grouping) -> Vec<AblationResult> {
    let results = view.results;
    let compute_group_result = |group: QueryGroup| {
        let is_solved_by_all = |&query_index: &usize| {
            view.solver_ids.iter().all(|&index| results.solvers[index][query_index].is_solved())
        };
        let query_indices = group.query_ids.into_iter().filter(is_solved_by_all).collect_vec();
        let compute_step_means = |&solver_index: &usize| {
            ABLATION_METRICS.map(|(_, metric)| {
                Measure::from_known(results, metric).compute_mean(solver_index, &query_indices)
            })
        };
        let step_means = view.solver_ids.iter().map(compute_step_means).collect();
        (!query_indices.is_empty()).then_some(AblationResult { name: group.title, step_means })
    };
    view.group_queries(default_grouping).into_iter().filter_map(compute_group_result).collect()
}

/// One curve per solver, over the maps on which that solver solved every query.
pub fn compute_growth_curves(view: &View, measure: &Measure) -> Vec<GrowthCurve> {
    let results = view.results;
    let queries_by_map = view
        .query_ids
        .iter()
        .copied()
        .into_group_map_by(|&index| results.queries[index].map_index as usize);
    let maps_by_size = queries_by_map
        .into_iter()
        .filter_map(|(map_index, query_indices)| {
            Some((results.get_map_info(map_index)?.free_cell_count, query_indices))
        })
        .sorted()
        .collect_vec();
    let compute_curve = |&solver_index: &usize| {
        let solver = &results.solvers[solver_index];
        let points = maps_by_size
            .iter()
            .filter(|(_, query_indices)| {
                query_indices.iter().all(|&index| solver[index].is_solved())
            })
            .filter_map(|(free_cell_count, query_indices)| {
                Some((*free_cell_count as f64, measure.compute_mean(solver_index, query_indices)?))
            })
            .collect_vec();
        GrowthCurve { exponent: fit_exponent(&points), points }
    };
    view.solver_ids.iter().map(compute_curve).collect()
}

/// The least-squares slope of log y against log x. Requires two distinct values of x.
fn fit_exponent(points: &[(f64, f64)]) -> Option<f64> {
    let log_points = points.iter().map(|(x, y)| (x.ln(), y.ln()));
    let mean_x = compute_mean(log_points.clone().map(|(x, _)| x))?;
    let covariance: f64 = log_points.clone().map(|(x, y)| (x - mean_x) * y).sum();
    let variance: f64 = log_points.map(|(x, _)| (x - mean_x).powi(2)).sum();
    let has_distinct_x = !points.iter().map(|(x, _)| x).all_equal();
    Some(covariance / variance).filter(|slope| has_distinct_x && slope.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponent_fit_recovers_power_law_and_rejects_single_size() {
        let points = [10.0, 30.0, 200.0].map(|x: f64| (x, 7.0 * x.powf(1.5)));
        assert!((fit_exponent(&points).unwrap() - 1.5).abs() < 1e-12);
        assert_eq!(fit_exponent(&[(11.0, 2.0), (11.0, 3.0), (11.0, 5.0)]), None);
    }
}
