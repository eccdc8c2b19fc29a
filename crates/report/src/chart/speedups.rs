//! Each solver's speed-up over the baseline, with its confidence interval.

use pathlab_analysis::metric::Measure;
use pathlab_analysis::path_quality::{ExcessCost, format_percentage, has_excess_cost};
use pathlab_analysis::results::QueryResult;
use pathlab_analysis::statistics::Average;
use pathlab_analysis::units::{Unit, format_count};
use pathlab_experiment::Scale;

use crate::chart::model::{AxisKind, AxisSpec, Chart, Mark};
use crate::chart::query_sets::pool_groups_if_too_tall;
use crate::view::View;

/// Builds a chart with one row per solver.
pub fn build_speedup_chart(view: &View, measure: &Measure) -> Chart {
    let groups = match view.selection.by {
        Some(grouping) => view.group_queries(grouping),
        None => pool_groups_if_too_tall(view, view.group_queries_with_total()),
    };
    let baseline_label = view.get_footnoted_label(view.baseline_id, &[measure]);
    let title = format!("{} over {baseline_label}", measure.format_speedup_label());
    let note = format!(
        "The ratio of totals on the queries that both solved. {}",
        view.describe_intervals(&groups)
    );
    let axes =
        [AxisSpec::new(&title, Unit::Ratio, Scale::Log), AxisSpec::from_kind(AxisKind::Rows)];
    let mut chart = Chart::new(view, &[measure], &title, &note, axes)
        .with_panels(&groups, |query_ids| build_marks(view, measure, query_ids));
    for (series, &solver_id) in chart.series.iter_mut().zip(&view.solver_ids) {
        series.label_suffix = format_caveats(view, solver_id);
    }
    chart
}

fn build_marks(view: &View, measure: &Measure, query_ids: &[usize]) -> Vec<Mark> {
    if view.solver_ids == [view.baseline_id] {
        return Vec::new();
    }
    let build_estimate = |(series_index, &solver_id): (usize, &usize)| {
        let comparison = measure.compare_solvers([view.baseline_id, solver_id], query_ids);
        Some(Mark::Estimate {
            series_index,
            value: comparison.get_speedup(Average::RatioOfTotals)?,
            interval: comparison.get_interval(Average::RatioOfTotals),
            is_time: measure.get_unit() == Unit::Nanoseconds,
        })
    };
    let row_count = view.solver_ids.len() as f64;
    let mut marks = vec![Mark::ReferenceLine(vec![(1.0, -0.5), (1.0, row_count - 0.5)])];
    marks.extend(view.solver_ids.iter().enumerate().filter_map(build_estimate));
    marks
}

/// Formats a solver's failed query count and mean excess cost, which its speed-up does not reflect.
fn format_caveats(view: &View, solver_id: usize) -> String {
    let View { results, query_ids, .. } = view;
    let failed_count = results.solvers[solver_id].count_queries(query_ids, QueryResult::has_failed);
    let failure_caveat =
        (failed_count > 0).then(|| format!(" ({} failed)", format_count(failed_count)));
    let cost_caveat = ExcessCost::from_queries(results, solver_id, query_ids)
        .filter(|_| has_excess_cost(results, solver_id, query_ids))
        .map(|excess| format!(" (cost +{})", format_percentage(excess.mean)));
    failure_caveat.into_iter().chain(cost_caveat).collect()
}
