//! The standard tables of a report, with a row for each data set and solver.

use pathlab_analysis::metric::Measure;
use pathlab_analysis::statistics::{Average, compute_mean};
use pathlab_analysis::summary::compute_break_even;
use pathlab_analysis::units::Unit;
use pathlab_core::Verdict;
use pathlab_experiment::{BuiltInMetric, Metric};

use crate::error::TableError;
use crate::table::kinds::rows::{RowSet, select_measure};
use crate::table::model::{Column, Table};
use crate::table::speedup_columns::build_speedup_columns;
use crate::view::View;

/// Each solver's speed-up over the baseline, with confidence intervals.
pub fn build_speedup_table(view: &View) -> Result<Table, TableError> {
    let (measure, groups) = (select_measure(view)?, view.group_queries_with_total());
    let row_set = RowSet::new(view, &groups);
    let comparisons = row_set.map_rows(|solver_index, query_indices| {
        measure.compare_solvers([view.baseline_id, solver_index], query_indices)
    });

    let common_counts = comparisons.iter().map(|comparison| Some(comparison.total.query_count));
    let mut columns = vec![Column::from_counts("both solved", common_counts)];
    for (header, average) in
        [("ratio of totals", Average::RatioOfTotals), ("geometric mean", Average::GeometricMean)]
    {
        columns.extend(build_speedup_columns(header, &measure, &comparisons, average));
    }
    columns.extend(row_set.build_excess_columns());
    let has_intervals =
        columns.iter().any(|column| column.header == "95% interval" && column.has_values());
    let interval_note = if has_intervals {
        format!(" {}", view.describe_intervals(&groups))
    } else {
        String::new()
    };
    let caption = format!(
        "The {} over {}, on the queries that both solved.{interval_note}",
        measure.format_speedup_label(),
        view.get_solver_label(view.baseline_id),
    );
    Ok(row_set.build_table(&caption, &[&measure], columns))
}

/// The mean and the quantiles of the metric.
pub fn build_distribution_table(view: &View) -> Result<Table, TableError> {
    const QUANTILES: [(&str, f64); 4] =
        [("q1", 0.25), ("median", 0.5), ("q3", 0.75), ("p99", 0.99)];
    let (measure, groups) = (select_measure(view)?, view.group_queries_with_total());
    let row_set = RowSet::new(view, &groups);
    let statistics = row_set.map_rows(|solver_index, query_indices| {
        let values = measure.collect_sorted_values(solver_index, query_indices)?;
        let mean = compute_mean(values.as_slice().iter().copied())?;
        Some((mean, QUANTILES.map(|(_, fraction)| values.get_quantile(fraction))))
    });

    let means = statistics.iter().map(|row| row.map(|(mean, _)| mean));
    let mut columns = vec![
        row_set.build_count_column("solved", |verdict| verdict == Verdict::Ok),
        row_set.build_value_column("mean", &measure, means),
    ];
    for (index, (header, _)) in QUANTILES.into_iter().enumerate() {
        let values = statistics.iter().map(|row| row.map(|(_, quantiles)| quantiles[index]));
        columns.push(row_set.build_value_column(header, &measure, values));
    }
    columns.extend(row_set.build_excess_columns());
    let caption = format!("The {}, over the queries that each solver solved.", measure.get_label());
    Ok(row_set.build_table(&caption, &[&measure], columns))
}

/// Search counters, preprocessing time, memory and the break-even query count.
pub fn build_work_table(view: &View) -> Result<Table, TableError> {
    let groups = view.group_queries_with_total();
    let row_set = RowSet::new(view, &groups);
    let bind_metric = |metric| Measure::from_known(view.results, metric);
    let [query_time, preprocessing, memory] =
        [BuiltInMetric::Time, BuiltInMetric::Preparation, BuiltInMetric::Memory].map(bind_metric);
    let break_even_counts = row_set.map_rows(|solver_index, query_indices| {
        let solver_pair = [view.baseline_id, solver_index];
        let is_comparable =
            solver_pair.iter().all(|&index| !preprocessing.includes_overhead(index));
        let time_sums = query_time.sum_pairs(solver_pair, query_indices);
        let query_count = compute_break_even(view.results, solver_pair, query_indices, time_sums)?;
        is_comparable.then_some(query_count as usize)
    });

    let mut columns = vec![
        row_set.build_mean_column("expanded", &bind_metric(BuiltInMetric::Expanded)),
        row_set.build_mean_column("list steps", &bind_metric(BuiltInMetric::ListSteps)),
    ];
    for name in view.results.iter_counter_names() {
        let counter = Measure::new(view.results, Metric::Counter(name.clone()))?;
        columns.push(row_set.build_mean_column(name, &counter));
    }
    let condition = if view.has_dynamic_queries() { ", at this rate of updates" } else { "" };
    let break_even_note = format!(
        "Break-even is the number of queries on a map after which a solver breaks even with {}{condition}.",
        view.get_solver_label(view.baseline_id)
    );
    columns.extend([
        row_set.build_mean_column("preprocessing", &preprocessing),
        row_set.build_mean_column("index", &bind_metric(BuiltInMetric::Index)),
        row_set
            .build_mean_column("scratch memory", &bind_metric(BuiltInMetric::Scratch))
            .with_note("Scratch memory excludes the index, as in summary.csv."),
        row_set.build_mean_column("memory with index", &memory),
        Column::from_counts("break-even queries", break_even_counts).with_note(break_even_note),
    ]);
    let caption = "Counts are means per solved query. The other costs are means over the maps, and memory is each map's peak.";
    Ok(row_set.build_table(caption, &[&preprocessing, &memory], columns))
}

/// The lengths and turns of any-angle paths. `includes_search_effort` adds the time and the
/// expansions, for `--columns` to select.
pub fn build_path_table(view: &View, includes_search_effort: bool) -> Result<Table, TableError> {
    let groups = view.group_queries_with_total();
    let row_set = RowSet::new(view, &groups);
    let bind_metric = |metric| Measure::from_known(view.results, metric);
    let build_percentage_column =
        |header, metric, aggregate_ratios: fn(Vec<f64>) -> Option<f64>| {
            let fractions = row_set.map_rows(|solver_index, query_indices| {
                aggregate_ratios(bind_metric(metric).collect_values(solver_index, query_indices))
            });
            Column::from_fractions(header, fractions)
        };
    let mut columns = vec![
        build_percentage_column("shorter than octile", BuiltInMetric::OctileRatio, |ratios| {
            Some(1.0 - compute_mean(ratios)?)
        }).with_note("Part of the saving over the optimal octile path comes from touching corners, which an octile path may not cut."),
        build_percentage_column("longer than optimal", BuiltInMetric::CostRatio, |ratios| {
            Some(compute_mean(ratios)? - 1.0)
        }),
        build_percentage_column("at worst", BuiltInMetric::CostRatio, |ratios| {
            Some(ratios.into_iter().reduce(f64::max)? - 1.0)
        }),
        row_set.build_mean_column("turns", &bind_metric(BuiltInMetric::Turns)),
    ];
    if !columns[0].has_values() {
        return Err(TableError::NoAnyAnglePaths);
    }
    let query_time = bind_metric(BuiltInMetric::Time);
    let mut measures = Vec::new();
    if includes_search_effort {
        columns.push(row_set.build_mean_column("time", &query_time));
        columns.push(row_set.build_mean_column("expanded", &bind_metric(BuiltInMetric::Expanded)));
        measures.push(&query_time);
    }
    let caption = "Any-angle paths. Percentages compare path lengths, and all values but a worst case are means over the queries.";
    Ok(row_set.build_table(caption, &measures, columns))
}

/// The number of queries with each verdict.
pub fn build_verdict_table(view: &View) -> Table {
    let groups = view.group_queries_with_total();
    let row_set = RowSet::new(view, &groups);
    let cost_ratio = Measure::from_known(view.results, BuiltInMetric::CostRatio);
    let max_cost_ratios = row_set.map_rows(|solver_index, query_indices| {
        cost_ratio.collect_values(solver_index, query_indices).into_iter().reduce(f64::max)
    });
    let columns = vec![
        row_set.build_count_column("queries", |_| true),
        row_set.build_count_column("solved", |verdict| verdict == Verdict::Ok),
        row_set.build_count_column("wrong", Verdict::is_wrong),
        row_set.build_count_column("timeout", |verdict| verdict == Verdict::Timeout),
        row_set.build_count_column("skipped", |verdict| verdict == Verdict::Skipped),
        row_set.build_count_column("invalid", |verdict| verdict == Verdict::InvalidQuery),
        Column::from_numbers("worst cost / optimum", Unit::CostRatio, max_cost_ratios),
    ];
    row_set.build_table("Queries by verdict.", &[], columns)
}
