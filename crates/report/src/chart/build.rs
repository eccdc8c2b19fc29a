//! Builds the chart that a [`Figure`] specifies.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_experiment::{BuiltInMetric, ChartKind, Figure};

use crate::chart::model::{Chart, Mark};
use crate::chart::{
    agreement, anytime, by_length, distributions, ladder, scatter, speedups, sweeps, trade_offs,
    updates,
};
use crate::error::ReportError;
use crate::view::View;

/// A chart with more panels is unreadable and slow to render.
const MAX_PANELS: usize = 200;

/// Builds the chart for `figure` from the data in `view`.
pub fn build_chart(view: &View, figure: &Figure) -> Result<Chart, ReportError> {
    let kind = figure.kind.ok_or(ReportError::MissingChartKind)?;
    let [x_measure, y_measure] = resolve_measures(view, figure, kind)?;
    let has_binned_curves = matches!(
        kind,
        ChartKind::ByLength | ChartKind::ExpansionsByLength | ChartKind::SpeedupByLength
    );
    if figure.statistic.is_some() && !has_binned_curves {
        return Err(ReportError::FixedStatistic(kind));
    }
    let mut chart = match kind {
        ChartKind::Speedup => speedups::build_speedup_chart(view, &y_measure),
        ChartKind::ByLength | ChartKind::ExpansionsByLength => {
            by_length::build_metric_chart(view, &x_measure, &y_measure, figure)
        }
        ChartKind::SpeedupByLength => {
            by_length::build_speedup_chart(view, &x_measure, &y_measure, figure)
        }
        ChartKind::Spread => distributions::build_box_plots(view, &y_measure),
        ChartKind::Profile => distributions::build_performance_profile(view, &y_measure),
        ChartKind::Cactus => distributions::build_cactus_plot(view, &y_measure),
        ChartKind::Scatter => {
            scatter::build_scatter_plot(view, &y_measure, figure.x_scale.or(figure.y_scale))?
        }
        ChartKind::TradeOff
        | ChartKind::Preparation
        | ChartKind::IndexSize
        | ChartKind::Suboptimality => trade_offs::build_trade_off_chart(view, x_measure, y_measure),
        ChartKind::Anytime => anytime::build_anytime_chart(view),
        ChartKind::Parameter => sweeps::build_parameter_chart(view, &y_measure)?,
        ChartKind::Agreement => agreement::build_verdict_matrix(view, figure.size),
        ChartKind::Ladder => ladder::build_ablation_chart(view),
        ChartKind::Growth => ladder::build_growth_chart(view, &y_measure),
        ChartKind::Updates => updates::build_update_chart(view, &view.group_dynamic_queries()?),
        ChartKind::Cumulative if y_measure.is_per_map() => {
            return Err(ReportError::PerMapMetric(y_measure.get_label().to_owned()));
        }
        ChartKind::Cumulative => {
            updates::build_cumulative_chart(view, &view.group_dynamic_queries()?, &y_measure)
        }
        ChartKind::BreakEven => {
            updates::build_break_even_chart(view, &view.group_dynamic_queries()?)
        }
    };
    chart.panels.retain(|panel| !panel.marks.iter().all(Mark::is_reference_line));
    check_panel_count(&chart)?;

    chart.x_axis.apply_overrides(figure.x_label.as_ref(), figure.x_scale)?;
    chart.y_axis.apply_overrides(figure.y_label.as_ref(), figure.y_scale)?;
    if let Some(title) = &view.selection.title {
        chart.title.clone_from(title);
    }
    let omitted_labels = list_omitted_solvers(&chart, view, kind).join(", ");
    if !omitted_labels.is_empty() {
        chart.note = format!("{} Omitted for insufficient data: {omitted_labels}.", chart.note);
    }
    chart.note = view.append_sampling_note(&chart.note);
    Ok(chart)
}

/// Returns the measures for the x and y axes. A chart with a fixed x axis ignores the first.
fn resolve_measures<'a>(
    view: &View<'a>,
    figure: &Figure,
    kind: ChartKind,
) -> Result<[Measure<'a>; 2], ReportError> {
    let default_x = match kind {
        ChartKind::ByLength | ChartKind::ExpansionsByLength | ChartKind::SpeedupByLength => {
            BuiltInMetric::Length
        }
        ChartKind::TradeOff | ChartKind::Suboptimality => BuiltInMetric::CostRatio,
        ChartKind::Preparation => BuiltInMetric::Preparation,
        ChartKind::IndexSize => BuiltInMetric::Index,
        _ if figure.x.is_some() => return Err(ReportError::FixedXAxis(kind)),
        _ => BuiltInMetric::Length,
    };
    let default_y = match kind {
        ChartKind::Agreement
        | ChartKind::Anytime
        | ChartKind::Ladder
        | ChartKind::Updates
        | ChartKind::BreakEven
            if view.selection.metric.is_some() =>
        {
            return Err(ReportError::FixedMetric(kind));
        }
        ChartKind::ExpansionsByLength => BuiltInMetric::Expanded,
        // The time of an update does not depend on the length of the query that follows it.
        ChartKind::ByLength | ChartKind::SpeedupByLength if view.results.has_update_times => {
            BuiltInMetric::QueryTime
        }
        _ => BuiltInMetric::Time,
    };
    let x_metric = figure.x.clone().unwrap_or(default_x.into());
    Ok([
        Measure::new(view.results, x_metric).map_err(ReportError::Analysis)?,
        view.resolve_metric(default_y).map_err(ReportError::Analysis)?,
    ])
}

fn check_panel_count(chart: &Chart) -> Result<(), ReportError> {
    match chart.panels.len() {
        0 => {
            let labels = [&chart.x_axis.label, &chart.y_axis.label].into_iter();
            let axis_labels = labels.filter(|label| !label.is_empty()).cloned().collect();
            Err(ReportError::NoData { axis_labels })
        }
        1..=MAX_PANELS => Ok(()),
        panel_count => Err(ReportError::TooManyPanels { panel_count, max_panel_count: MAX_PANELS }),
    }
}

/// Lists the labels of the solvers that a chart of this `kind` should show, but that have no mark.
fn list_omitted_solvers(chart: &Chart, view: &View, kind: ChartKind) -> Vec<String> {
    let is_expected = |solver_id: usize| match kind {
        ChartKind::Scatter | ChartKind::Parameter => false,
        ChartKind::SpeedupByLength => solver_id != view.baseline_id,
        _ => true,
    };
    let drawn_series = chart.iter_marks().flat_map(Mark::list_solver_series).collect_vec();
    (view.solver_ids.iter().copied().enumerate())
        .filter(|(series_index, solver_id)| {
            is_expected(*solver_id) && !drawn_series.contains(series_index)
        })
        .map(|(_, solver_id)| view.get_solver_label(solver_id))
        .collect()
}
