//! The mean of one metric against the mean of another, with one point per solver.

use itertools::Itertools;
use pathlab_analysis::metric::{Measure, is_pareto_dominant};
use pathlab_experiment::Grouping;

use crate::chart::model::{AxisSpec, Chart, DataPoint, Mark};
use crate::chart::query_sets::{CommonQuerySet, describe_common_queries};
use crate::chart::sweeps::{Sweep, add_sweep_series};
use crate::view::View;

const PARETO_NOTE: &str =
    "The grey line is the Pareto front: no solver is lower on both axes than a point on it.";

/// Builds the chart. The solvers of a sweep are joined by a line.
pub fn build_trade_off_chart<'a>(
    view: &View,
    mut x_measure: Measure<'a>,
    mut y_measure: Measure<'a>,
) -> Chart {
    // If either axis shows path cost, both include the paths that exceed the suboptimality bound.
    let includes_suboptimal = x_measure.includes_suboptimal || y_measure.includes_suboptimal;
    x_measure.includes_suboptimal = includes_suboptimal;
    y_measure.includes_suboptimal = includes_suboptimal;
    let measures = [&x_measure, &y_measure];
    let has_data = |solver_id, query_id| {
        measures.iter().all(|measure| measure.get_value(solver_id, query_id).is_some())
    };

    let groups = view.group_queries(Grouping::None);
    let title = format!("{} against {}", y_measure.get_label(), x_measure.get_label());
    let coverage_note = describe_common_queries(view, &groups, has_data, "answered");
    let axes = measures.map(|measure| AxisSpec::from_measure(measure.format_mean_label(), measure));
    let mut chart = Chart::new(view, &measures, &title, &coverage_note, axes);
    let sweeps = add_sweep_series(&mut chart, view, &measures);
    let mut chart = chart.with_panels(&groups, |query_ids| {
        build_marks(view, measures, &sweeps, &CommonQuerySet::new(view, query_ids, has_data))
    });
    if chart.iter_marks().any(Mark::is_reference_line) {
        chart.has_pareto_front = true;
        chart.note = format!("{coverage_note} {PARETO_NOTE}{}", view.format_footnote(&measures));
    }
    chart
}

fn build_marks(
    view: &View,
    measures: [&Measure; 2],
    sweeps: &[Sweep],
    common_set: &CommonQuerySet,
) -> Vec<Mark> {
    let compute_point = |&(series_index, solver_id): &(usize, usize)| {
        let [x, y] = measures.map(|measure| measure.compute_mean(solver_id, &common_set.query_ids));
        Some((series_index, (x?, y?)))
    };
    let points = common_set.solvers.iter().filter_map(compute_point).collect_vec();

    let get_labelled_point = |series_index: usize, parameter_value: f64| {
        let &(_, point) = points.iter().find(|&&(index, _)| index == series_index)?;
        let custom_label = view.get_custom_label(view.solver_ids[series_index]);
        Some((point, custom_label.unwrap_or_else(|| parameter_value.to_string())))
    };
    let sweep_marks = sweeps.iter().filter_map(|sweep| sweep.build_mark(get_labelled_point));
    let point_marks = (points.iter())
        .filter(|&&(series_index, _)| !sweeps.iter().any(|sweep| sweep.has_member(series_index)))
        .map(|&(series_index, point)| Mark::Point { series_index, point })
        .collect_vec();

    let front = find_pareto_front(view, measures, &points);
    // The line of a single sweep already shows its front.
    let has_front = front.len() > 1 && sweeps.len() + point_marks.len() > 1;
    let front_mark = has_front.then_some(Mark::ReferenceLine(front));
    front_mark.into_iter().chain(sweep_marks).chain(point_marks).collect()
}

/// Returns the Pareto front of the `(series_index, point)` pairs. Values that include process
/// overhead are not comparable with the others, and are ignored.
fn find_pareto_front(
    view: &View,
    measures: [&Measure; 2],
    points: &[(usize, DataPoint)],
) -> Vec<DataPoint> {
    let is_comparable = |series_index: usize| {
        measures.iter().all(|measure| !measure.includes_overhead(view.solver_ids[series_index]))
    };
    let comparable_points = (points.iter())
        .filter(|&&(series_index, _)| is_comparable(series_index))
        .map(|&(_, point)| point)
        .collect_vec();
    let [x_measure, y_measure] = measures;
    let is_dominated = |&(x, y): &DataPoint| {
        comparable_points.iter().any(|&(other_x, other_y)| {
            is_pareto_dominant([(x_measure, other_x, x), (y_measure, other_y, y)])
        })
    };
    build_front_polyline(comparable_points.iter().copied().filter(|point| !is_dominated(point)))
}

/// Returns the vertices of a step line through the non-dominated `points`, in ascending order of x.
fn build_front_polyline(points: impl Iterator<Item = DataPoint>) -> Vec<DataPoint> {
    let mut vertices: Vec<DataPoint> = Vec::new();
    for (x, y) in points.sorted_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))) {
        match vertices.last() {
            Some(&(_, min_y)) if min_y <= y => {}
            Some(&(_, min_y)) => vertices.extend([(x, min_y), (x, y)]),
            None => vertices.push((x, y)),
        }
    }
    vertices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_polyline_excludes_dominated_points() {
        let points = [(3.0, 1.0), (1.0, 9.0), (2.0, 9.5), (1.0, 5.0), (4.0, 1.0)];
        assert_eq!(build_front_polyline(points.into_iter()), [(1.0, 5.0), (3.0, 5.0), (3.0, 1.0)]);
    }
}
