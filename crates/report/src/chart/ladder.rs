//! The charts of the ablation study that `pathlab ladder` runs.

use pathlab_analysis::metric::Measure;
use pathlab_analysis::units::Unit;
use pathlab_experiment::{BuiltInMetric, Grouping, Preset, Scale};

use crate::chart::model::{AxisKind, AxisSpec, Chart, Mark, Panel};
use crate::ladder::{
    ABLATION_METRICS, compute_ablation_results, compute_grouped_results, compute_growth_curves,
};
use crate::view::View;

/// Builds a chart of each step's improvement over the first, with a panel per group and metric.
pub fn build_ablation_chart(view: &View) -> Chart {
    let mut panels = Vec::new();
    // A slide or a column has no room for a row of panels per map.
    let ablations = match view.preset {
        Preset::Page => compute_ablation_results(view),
        Preset::Column | Preset::Slides => compute_grouped_results(view, Grouping::None),
    };
    for ablation in ablations {
        let separator = if ablation.name.is_empty() { "" } else { ": " };
        for (metric_index, (metric_name, metric)) in ABLATION_METRICS.into_iter().enumerate() {
            let means = ablation.step_means.iter().map(|step_means| step_means[metric_index]);
            let marks =
                build_improvement_marks(&means.collect::<Vec<_>>(), metric == BuiltInMetric::Time);
            panels.push(Panel::new(format!("{}{separator}{metric_name}", ablation.name), marks));
        }
    }
    let note = "Each step makes one change, except that the textbook variants revert to untuned code. Further right is better; means over the queries that every step solved. A step has no point for a metric that is zero or not counted.";
    let axes = [
        AxisSpec::new("improvement factor over the first step", Unit::Ratio, Scale::Log),
        AxisSpec::from_kind(AxisKind::Rows),
    ];
    Chart { panels, ..Chart::new(view, &[], "improvement at each ablation step", note, axes) }
}

/// Builds a marker at `means[0] / means[i]` for each step `i`, and a line that joins the markers.
fn build_improvement_marks(means: &[Option<f64>], is_time: bool) -> Vec<Mark> {
    let (mut line_points, mut marks) = (Vec::new(), Vec::new());
    for (series_index, &mean) in means.iter().enumerate() {
        let (Some(first_mean), Some(mean)) = (means[0], mean) else { continue };
        let value = first_mean / mean;
        if value.is_normal() {
            line_points.push((value, series_index as f64));
            marks.push(Mark::Estimate { series_index, value, interval: None, is_time });
        }
    }
    marks.insert(0, Mark::ReferenceLine(line_points));
    marks
}

/// Builds a log-log chart of each solver's mean against the number of free cells.
pub fn build_growth_chart(view: &View, measure: &Measure) -> Chart {
    let title = format!("{} against map size", measure.get_label());
    let note = "In brackets, the fitted exponent: 1 is linear, and 2 is quadratic.";
    let axes = [
        AxisSpec::new("free cells", Unit::Count, Scale::Log),
        AxisSpec::from_measure(measure.format_mean_label(), measure),
    ];
    let mut chart = Chart::new(view, &[measure], &title, note, axes);
    let mut marks = Vec::new();
    for (series_index, growth) in compute_growth_curves(view, measure).into_iter().enumerate() {
        let Some(exponent) = growth.exponent else { continue };
        let series = &mut chart.series[series_index];
        series.label = format!("{} ({exponent:.2})", series.label);
        marks.push(Mark::Line { series_index, points: growth.points });
    }
    Chart { panels: vec![Panel::new(String::new(), marks)], ..chart }
}
