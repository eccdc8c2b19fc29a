//! The charts of dynamic scenarios: update time beside query time, cumulative time, and the time per
//! query against the number of queries per update.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::units::Unit;
use pathlab_analysis::updates::{MeanTimes, compute_queries_per_update};
use pathlab_experiment::{BuiltInMetric, Scale};

use crate::chart::model::{AxisKind, AxisSpec, Chart, Mark};
use crate::chart::query_sets::{CommonQuerySet, describe_common_queries};
use crate::messages::captions::{DEFERRED_REPAIR_NOTE, EXTRAPOLATION_NOTE};
use crate::view::{QueryGroup, View};

/// The maximum number of vertices of a curve.
const CURVE_VERTEX_COUNT: usize = 200;
/// The limits of the largest number of queries per update that the break-even chart shows.
const BREAK_EVEN_AXIS_LIMITS: (f64, f64) = (100.0, 1e6);

/// Builds a chart with one row per solver, which shows its mean time per update and per query.
pub fn build_update_chart(view: &View, groups: &[QueryGroup]) -> Chart {
    let build_marks = |query_ids: &[usize]| {
        let create_mark = |(series_index, times)| Mark::TimePair { series_index, times };
        list_mean_times(view, query_ids).into_iter().map(create_mark).collect()
    };
    let axes = [
        AxisSpec::new("mean time", Unit::Nanoseconds, Scale::Log),
        AxisSpec::from_kind(AxisKind::Rows),
    ];
    create_chart(view, groups, "update time and query time", DEFERRED_REPAIR_NOTE, axes)
        .with_panels(groups, build_marks)
}

/// Builds a chart of the running total of `measure`, in the order of the queries.
pub fn build_cumulative_chart(view: &View, groups: &[QueryGroup], measure: &Measure) -> Chart {
    let build_marks = |query_ids: &[usize]| {
        let CommonQuerySet { solvers, mut query_ids } = select_solved_queries(view, query_ids);
        query_ids.sort_by_key(|&query_id| {
            let query = &view.results.queries[query_id];
            (query.scenario_index, query.number)
        });
        let chunk_length = query_ids.len().div_ceil(CURVE_VERTEX_COUNT).max(1);
        let build_line = |(series_index, solver_id): (usize, usize)| {
            let (mut query_count, mut total) = (0, 0.0);
            let add_chunk = |chunk: &[usize]| {
                query_count += chunk.len();
                total += measure.collect_values(solver_id, chunk).iter().sum::<f64>();
                (total > 0.0).then_some((query_count as f64, total))
            };
            let points = query_ids.chunks(chunk_length).filter_map(add_chunk).collect_vec();
            (!points.is_empty()).then_some(Mark::Line { series_index, points })
        };
        solvers.into_iter().filter_map(build_line).collect()
    };
    let label = format!("cumulative {}", measure.get_label());
    let axes = [
        AxisSpec::new("queries answered", Unit::Count, Scale::Linear),
        AxisSpec::from_measure(&label, measure),
    ];
    create_chart(view, groups, &label, "The initial preprocessing is excluded.", axes)
        .with_panels(groups, build_marks)
}

/// Builds a chart of each solver's time per query against the number of queries per update. Two
/// solvers break even where their curves cross.
pub fn build_break_even_chart(view: &View, groups: &[QueryGroup]) -> Chart {
    let max_x = choose_max_queries_per_update(view, groups);
    let build_curve = |(series_index, times): (usize, MeanTimes)| {
        let x_values = (0..CURVE_VERTEX_COUNT)
            .map(|index| max_x.powf(index as f64 / (CURVE_VERTEX_COUNT - 1) as f64));
        let points = x_values.map(|x| (x, times.compute_amortised_ns(x))).collect();
        Mark::Line { series_index, points }
    };
    let note = format!(
        "Two solvers break even where their curves cross. The vertical line marks the measured number of queries per update. {EXTRAPOLATION_NOTE}"
    );
    let axes = [
        AxisSpec::new("queries per update", Unit::Count, Scale::Log),
        AxisSpec::new("mean query + update time", Unit::Nanoseconds, Scale::Log),
    ];
    let mut chart =
        create_chart(view, groups, "break-even: time against queries per update", &note, axes)
            .with_panels(groups, |query_ids| {
                list_mean_times(view, query_ids).into_iter().map(build_curve).collect()
            });

    let y_values = chart.iter_marks().flat_map(Mark::list_data_points).map(|(_, y)| y);
    let (min_y, max_y) = y_values.minmax().into_option().unwrap_or_default();
    for (panel, group) in chart.panels.iter_mut().zip(groups) {
        if let Some(x) = compute_queries_per_update(view.results, &group.query_ids) {
            panel.marks.insert(0, Mark::ReferenceLine(vec![(x, min_y), (x, max_y)]));
        }
    }
    chart
}

/// Returns a power of ten beyond the measured numbers of queries per update, and beyond the number
/// at which the solver with the fastest queries has amortised its updates.
fn choose_max_queries_per_update(view: &View, groups: &[QueryGroup]) -> f64 {
    let find_max_value = |QueryGroup { query_ids, .. }: &QueryGroup| {
        let mean_times = list_mean_times(view, query_ids).into_iter().map(|(_, times)| times);
        let fastest = mean_times.min_by(|a, b| a.query_ns.total_cmp(&b.query_ns))?;
        let measured_value = compute_queries_per_update(view.results, query_ids)?;
        Some(measured_value.max(fastest.update_ns / fastest.query_ns))
    };
    let max_value = groups.iter().filter_map(find_max_value).fold(1.0, f64::max);
    let (lower_limit, upper_limit) = BREAK_EVEN_AXIS_LIMITS;
    10_f64.powf((3.0 * max_value).log10().ceil()).clamp(lower_limit, upper_limit)
}

/// Creates a chart of times whose note starts with the number of queries that it covers.
fn create_chart(
    view: &View,
    groups: &[QueryGroup],
    title: &str,
    note: &str,
    axes: [AxisSpec; 2],
) -> Chart {
    let query_time = Measure::from_known(view.results, BuiltInMetric::QueryTime);
    let has_data = |solver_id, query_id| is_timed(view, solver_id, query_id);
    let note = format!("{} {note}", describe_common_queries(view, groups, has_data, "solved"));
    Chart::new(view, &[&query_time], title, &note, axes)
}

fn select_solved_queries(view: &View, query_ids: &[usize]) -> CommonQuerySet {
    CommonQuerySet::new(view, query_ids, |solver_id, id| is_timed(view, solver_id, id))
}

fn is_timed(view: &View, solver_id: usize, query_id: usize) -> bool {
    view.results.solvers[solver_id][query_id].get_solved_time_ns().is_some()
}

/// Lists each solver's series index and mean times, on those of `query_ids` that all solved.
fn list_mean_times(view: &View, query_ids: &[usize]) -> Vec<(usize, MeanTimes)> {
    let CommonQuerySet { solvers, query_ids } = select_solved_queries(view, query_ids);
    let compute_times = |(series_index, solver_id)| {
        Some((series_index, MeanTimes::from_queries(view.results, solver_id, &query_ids)?))
    };
    solvers.into_iter().filter_map(compute_times).collect()
}
