//! A metric, or the speed-up in it, against a measure of query difficulty such as path length.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::statistics::{SortedValues, compute_mean};
use pathlab_analysis::units::Unit;
use pathlab_experiment::{BuiltInMetric, CurveStatistic, Figure, Grouping, Scale};

use crate::chart::model::{AxisSpec, Chart, Mark};
use crate::view::View;

const BIN_COUNT: usize = 14;
/// With at most this many distinct x values, each value is its own bin.
const MAX_EXACT_BINS: usize = 20;
/// With more solvers than this, the interquartile bands would hide each other and are omitted.
const MAX_BANDS: usize = 5;

/// `(query_id, x)` for each query in a range of x.
type Bin = Vec<(usize, f64)>;
/// A query's y value as `(numerator, denominator)`. The denominator is 1 except in a speed-up.
type Fraction = (f64, f64);

/// Builds a chart of the median or mean of `y_measure` against `x_measure`.
pub fn build_metric_chart(
    view: &View,
    x_measure: &Measure,
    y_measure: &Measure,
    figure: &Figure,
) -> Chart {
    let y_label = match figure.statistic.unwrap_or_default() {
        CurveStatistic::Median => y_measure.get_label().to_owned(),
        CurveStatistic::Mean => y_measure.format_mean_label(),
    };
    let y_axis = AxisSpec::from_measure(y_label, y_measure);
    let get_value = |solver_id, query_id| Some((y_measure.get_value(solver_id, query_id)?, 1.0));
    BinnedChart { view, x_measure, y_measure, figure, is_speedup: false }
        .build_chart(y_axis, get_value)
}

/// Builds a chart of the speed-up over the baseline against `x_measure`: the median of the
/// per-query ratios, or the ratio of the means.
pub fn build_speedup_chart(
    view: &View,
    x_measure: &Measure,
    y_measure: &Measure,
    figure: &Figure,
) -> Chart {
    let compute_speedup = |solver_id, query_id| {
        if solver_id == view.baseline_id {
            return None;
        }
        let baseline_value = y_measure.get_nonzero_value(view.baseline_id, query_id)?;
        Some((baseline_value, y_measure.get_nonzero_value(solver_id, query_id)?))
    };
    let baseline_label = view.get_footnoted_label(view.baseline_id, &[y_measure]);
    let y_label = format!("{} over {baseline_label}", y_measure.format_speedup_label());
    let y_axis = AxisSpec::new(y_label, Unit::Ratio, Scale::Log);
    let mut chart = BinnedChart { view, x_measure, y_measure, figure, is_speedup: true }
        .build_chart(y_axis, compute_speedup);
    for panel in &mut chart.panels {
        let x_values = panel.marks.iter().flat_map(Mark::list_data_points).map(|(x, _)| x);
        if let Some((min_x, max_x)) = x_values.minmax().into_option() {
            panel.marks.insert(0, Mark::ReferenceLine(vec![(min_x, 1.0), (max_x, 1.0)]));
        }
    }
    chart
}

/// The inputs of a chart whose queries are binned by their x value.
struct BinnedChart<'a> {
    view: &'a View<'a>,
    /// Evaluated for the baseline, so that every solver has the same bins.
    x_measure: &'a Measure<'a>,
    y_measure: &'a Measure<'a>,
    figure: &'a Figure,
    is_speedup: bool,
}

impl BinnedChart<'_> {
    /// Builds a line per solver through the bins' statistics of `get_y(solver_id, query_id)`.
    fn build_chart(
        &self,
        y_axis: AxisSpec,
        get_y: impl Fn(usize, usize) -> Option<Fraction>,
    ) -> Chart {
        let view = self.view;
        let x_axis = AxisSpec::from_measure(self.format_x_label(), self.x_measure);
        let is_logarithmic =
            self.figure.x_scale.map_or(x_axis.is_logarithmic(), |scale| scale == Scale::Log);
        let statistic = self.figure.statistic.unwrap_or_default();
        let has_bands = statistic == CurveStatistic::Median && view.solver_ids.len() <= MAX_BANDS;

        let build_marks = |query_ids: &[usize]| {
            let bins = self.bin_queries(query_ids, is_logarithmic);
            let (mut bands, mut lines) = (Vec::new(), Vec::new());
            for (series_index, &solver_id) in view.solver_ids.iter().enumerate() {
                let (spans, points): (Vec<_>, Vec<_>) = (bins.iter())
                    .filter_map(|bin| {
                        summarise_bin(bin, statistic, |query_id| get_y(solver_id, query_id))
                    })
                    .map(|(x, [lower, y, upper])| ([x, lower, upper], (x, y)))
                    .unzip();
                if !points.is_empty() {
                    bands.extend(has_bands.then_some(Mark::Band { series_index, spans }));
                    lines.push(Mark::Line { series_index, points });
                }
            }
            bands.into_iter().chain(lines).collect()
        };
        let title = format!("{} against {}", y_axis.label, x_axis.label);
        let statistics = match statistic {
            CurveStatistic::Median if has_bands => "median and interquartile range",
            CurveStatistic::Median => "median",
            CurveStatistic::Mean if self.is_speedup => "ratio of the means",
            CurveStatistic::Mean => "mean",
        };
        let excludes_updates =
            self.y_measure.is_metric(BuiltInMetric::QueryTime) && view.has_dynamic_queries();
        let update_note = if excludes_updates { " The time of updates is excluded." } else { "" };
        let note = format!("The {statistics}, over the queries solved.{update_note}");
        Chart::new(view, &[self.y_measure], &title, &note, [x_axis, y_axis])
            .with_panels(&view.group_queries(Grouping::Dataset), build_marks)
    }

    /// Returns the name of the x metric, with the baseline's label if the metric depends on the solver.
    fn format_x_label(&self) -> String {
        let measure = self.x_measure;
        if measure.is_metric(BuiltInMetric::Length) || measure.is_metric(BuiltInMetric::Bucket) {
            return measure.get_label().to_owned();
        }
        let is_node_count = measure.is_metric(BuiltInMetric::Expanded)
            || measure.is_metric(BuiltInMetric::Generated);
        let preposition = if is_node_count { "by" } else { "of" };
        let baseline_label = self.view.get_solver_label(self.view.baseline_id);
        format!("{} {preposition} {baseline_label}", measure.get_label())
    }

    /// Divides `query_ids` into non-empty bins, in ascending order of x.
    fn bin_queries(&self, query_ids: &[usize], is_logarithmic: bool) -> Vec<Bin> {
        let get_x = |query_id| self.x_measure.get_value(self.view.baseline_id, query_id);
        let sorted_queries = (query_ids.iter())
            .filter_map(|&query_id| Some((query_id, get_x(query_id)?)))
            .sorted_by(|a, b| a.1.total_cmp(&b.1))
            .collect_vec();
        let exact_bins = sorted_queries.chunk_by(|a, b| a.1.total_cmp(&b.1).is_eq());
        if exact_bins.clone().count() <= MAX_EXACT_BINS {
            return exact_bins.map(<[_]>::to_vec).collect();
        }

        // Even on a linear axis, bins are narrower at small x, where the curvature is highest.
        let transform_x = |x: f64| if is_logarithmic { x.ln_1p() } else { x.sqrt() };
        let range_start = transform_x(sorted_queries[0].1);
        let range_end = transform_x(sorted_queries[sorted_queries.len() - 1].1);
        let get_bin_index = |x: f64| {
            let fraction = (transform_x(x) - range_start) / (range_end - range_start);
            ((fraction * BIN_COUNT as f64) as usize).min(BIN_COUNT - 1)
        };
        sorted_queries
            .chunk_by(|a, b| get_bin_index(a.1) == get_bin_index(b.1))
            .map(<[_]>::to_vec)
            .collect()
    }
}

/// Returns the mean x, and `[lower quartile, statistic, upper quartile]` of y, over the queries of
/// `bin` that have a y value.
fn summarise_bin(
    bin: &Bin,
    statistic: CurveStatistic,
    get_y: impl Fn(usize) -> Option<Fraction>,
) -> Option<(f64, [f64; 3])> {
    let (x_values, fractions): (Vec<_>, Vec<_>) =
        bin.iter().filter_map(|&(query_id, x)| Some((x, get_y(query_id)?))).unzip();
    let mean_x = compute_mean(x_values)?;
    let y_values = SortedValues::new(
        fractions.iter().map(|(numerator, denominator)| numerator / denominator),
    )?;
    let y = match statistic {
        CurveStatistic::Median => y_values.get_median(),
        CurveStatistic::Mean => {
            let numerator_sum: f64 = fractions.iter().map(|(numerator, _)| numerator).sum();
            numerator_sum / fractions.iter().map(|(_, denominator)| denominator).sum::<f64>()
        }
    };
    Some((mean_x, [y_values.get_quantile(0.25), y, y_values.get_quantile(0.75)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mean_of_speedups_is_ratio_of_means() {
        let fractions = [(1.0, 1.0), (2.0, 1.0), (27.0, 3.0)];
        let bin = vec![(0, 1.0), (1, 2.0), (2, 3.0)];
        let y_values = [CurveStatistic::Median, CurveStatistic::Mean].map(|statistic| {
            summarise_bin(&bin, statistic, |id| Some(fractions[id])).map(|(_, [_, y, _])| y)
        });
        assert_eq!(y_values, [Some(2.0), Some(6.0)]);
    }
}
