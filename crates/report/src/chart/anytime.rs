//! The cost of the best path so far, against the search time.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::results::{Results, SolverResults};
use pathlab_analysis::units::Unit;
use pathlab_experiment::{BuiltInMetric, Grouping, Scale};

use crate::chart::model::{AxisSpec, Chart, DataPoint, Mark, Panel};
use crate::chart::query_sets::{CommonQuerySet, describe_common_queries};
use crate::view::View;

/// Each has a panel. Unlike a mean, a percentile is defined while some queries have no solution.
const PERCENTILES: [usize; 2] = [50, 90];
/// A curve is sampled at this many intervals of the logarithmic time axis.
const CURVE_INTERVAL_COUNT: usize = 100;

/// One solver's solutions to one query, as `(time_ns, cost / optimum)` in order of time.
type CostHistory = Vec<DataPoint>;

/// Builds a chart with a panel per query group and percentile, and a curve per solver.
pub fn build_anytime_chart(view: &View) -> Chart {
    let results = view.results;
    let is_attempted = |solver_id: usize, query_id: usize| {
        let (query, result) = (&results.queries[query_id], &results.solvers[solver_id][query_id]);
        // A query that no solver answered has no optimum, but must still count as unsolved.
        let may_have_path = query.optimal_cost.get() > Some(0.0) || query.optimum_source.is_none();
        may_have_path && (result.has_failed() || result.get_solved_time_ns().is_some())
    };
    let groups = view.group_queries(Grouping::None);
    let mut panels = Vec::new();
    for group in &groups {
        let CommonQuerySet { solvers, query_ids } =
            CommonQuerySet::new(view, &group.query_ids, is_attempted);
        let list_histories = |&(series_index, solver_id): &(usize, usize)| {
            let solver = &results.solvers[solver_id];
            let histories = query_ids.iter().map(|&id| build_history(results, solver, id));
            (series_index, histories.collect_vec())
        };
        let series = solvers.iter().map(list_histories).collect_vec();
        let points = series.iter().flat_map(|(_, histories)| histories).flatten();
        let end_ns = points.map(|&(time_ns, _)| time_ns).fold(0.0, f64::max);

        for percentile in PERCENTILES {
            let mut marks = Vec::new();
            for &(series_index, ref histories) in &series {
                if let Some(points) = build_curve(histories, percentile, end_ns) {
                    marks.push(Mark::Point { series_index, point: points[0] });
                    marks.push(Mark::Line { series_index, points });
                }
            }
            let separator = if group.title.is_empty() { "" } else { ": " };
            let title = format!("{}{separator}{percentile}% of queries", group.title);
            panels.push(Panel::new(title, marks));
        }
    }

    let note = format!(
        "At each time, the panel's share of the queries has a path of at most this cost. A curve starts when that share has a path. {} Queries with no path are excluded, and a wrong answer counts as no solution.",
        describe_common_queries(view, &groups, is_attempted, "attempted")
    );
    let axes = [
        AxisSpec::new("search time", Unit::Nanoseconds, Scale::Log),
        AxisSpec::new("best cost / optimum", Unit::CostRatio, Scale::Linear),
    ];
    let query_time = Measure::from_known(results, BuiltInMetric::QueryTime);
    Chart { panels, ..Chart::new(view, &[&query_time], "path cost against time", &note, axes) }
}

fn build_history(results: &Results, solver: &SolverResults, query_id: usize) -> CostHistory {
    let optimum = results.queries[query_id].optimal_cost.get();
    let solutions = solver.iter_solutions(query_id);
    solutions.filter_map(|solution| Some((solution.time_ns, solution.cost / optimum?))).collect()
}

/// Returns the vertices of the step function from a time to the `percentile` of the best cost
/// ratios by then, up to `end_ns`. Returns `None` if too few of `histories` ever have a solution.
fn build_curve(
    histories: &[CostHistory],
    percentile: usize,
    end_ns: f64,
) -> Option<Vec<DataPoint>> {
    let rank = (histories.len() * percentile).div_ceil(100).checked_sub(1)?;
    let select_percentile = |get_value: &dyn Fn(&CostHistory) -> Option<f64>| {
        let values = histories.iter().map(|history| get_value(history).unwrap_or(f64::INFINITY));
        *values.collect_vec().select_nth_unstable_by(rank, f64::total_cmp).1
    };
    let compute_ratio_at = |limit_ns: f64| {
        select_percentile(&|history| {
            let solutions = history.iter().take_while(|&&(time_ns, _)| time_ns <= limit_ns);
            solutions.map(|&(_, ratio)| ratio).reduce(f64::min)
        })
    };
    let start_ns = select_percentile(&|history| Some(history.first()?.0));
    if start_ns.is_infinite() {
        return None;
    }

    let mut ratio = compute_ratio_at(start_ns);
    let mut vertices = vec![(start_ns, ratio)];
    for remaining_count in (0..CURVE_INTERVAL_COUNT).rev() {
        let exponent = remaining_count as f64 / CURVE_INTERVAL_COUNT as f64;
        let time_ns = end_ns * (start_ns / end_ns).powf(exponent);
        let new_ratio = compute_ratio_at(time_ns);
        // Equal samples are kept, because the markers of a line are spaced by vertex index.
        vertices.extend([(time_ns, ratio), (time_ns, new_ratio)]);
        ratio = new_ratio;
    }
    Some(vertices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curve_counts_queries_without_solution_as_worst() {
        let histories = [vec![(1.0, 3.0), (100.0, 1.0)], vec![(10.0, 2.0)], Vec::new()];
        let vertices = build_curve(&histories, 50, 100.0).unwrap();
        let steps = vertices.into_iter().dedup_by(|a, b| a.1.total_cmp(&b.1).is_eq());
        assert_eq!(steps.collect_vec(), [(10.0, 3.0), (100.0, 2.0)]);
        assert_eq!(build_curve(&histories, 90, 100.0), None);
    }
}
