//! The tables that a run prints in the terminal.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::summary::Summary;
use pathlab_analysis::units::{
    OVERHEAD_MARKER, SELF_TIMED_MARKER, Unit, format_count, sanitize_text,
};
use pathlab_experiment::BuiltInMetric;

use crate::Report;
use crate::messages::captions::{OVERHEAD_NOTE, UPDATE_TIME_NOTE};
use crate::table::entries::{build_excess_columns, count_missing_queries};
use crate::table::kinds::summaries::{build_path_table, build_verdict_table};
use crate::table::model::{BRACKETS_NOTE, Column, NO_VALUE, Table};

/// One solver on one data set, or on all of them.
struct OverviewRow<'a> {
    summary: &'a Summary,
    solver_index: usize,
    query_indices: &'a [usize],
    /// Whether its means exclude queries that other solvers solved.
    is_partial: bool,
}

impl OverviewRow<'_> {
    /// Scales each value separately, unlike [`Column::from_numbers`].
    fn format_value(&self, unit: Unit, value: Option<f64>) -> Option<String> {
        let text = unit.format_value(value?);
        Some(if self.is_partial { format!("({text})") } else { text })
    }
}

impl Report {
    /// The table of path lengths and turns, if the run is any-angle.
    pub fn build_path_quality_table(&self) -> Option<Table> {
        self.results
            .is_any_angle()
            .then(|| build_path_table(&self.create_full_view(), false).ok())
            .flatten()
            .map(Table::append_column_notes)
    }

    /// The main table of a run: times and speed-ups or, if it is untimed, verdicts.
    pub fn build_overview_table(&self) -> Table {
        let view = self.create_full_view();
        if !self.results.is_timed() {
            return build_verdict_table(&view);
        }
        let (groups, query_time) = (
            view.group_queries_with_total(),
            Measure::from_known(&self.results, BuiltInMetric::Time),
        );
        let mut query_groups = self.results.group_queries_by_dataset();
        query_groups.push(view.query_ids.clone());
        let mut rows = Vec::new();
        for (summaries, query_indices) in self.summaries.iter().zip(&query_groups) {
            for (solver_index, summary) in
                summaries.iter().enumerate().filter(|(_, summary)| summary.queries > 0)
            {
                let is_partial =
                    count_missing_queries(&view, &query_time, solver_index, query_indices) > 0;
                rows.push(OverviewRow { summary, solver_index, query_indices, is_partial });
            }
        }

        let mut columns = build_time_columns(&rows);
        columns.extend(build_excess_columns(
            &view,
            rows.iter().map(|row| (row.query_indices, row.solver_index)),
        ));
        columns.extend(build_speedup_columns(&rows));
        let notes = [
            Some(format!(
                "Times and expansions are per solved query, and preprocessing per map. The last two columns are speed-ups over {} on the queries that both solved.",
                sanitize_text(&self.results.solvers[self.baseline_id].name)
            )),
            self.results.has_update_times.then(|| {
                format!("{UPDATE_TIME_NOTE} The columns query and update are the means of one query and of one update.")
            }),
            Some(view.describe_intervals(&groups).to_owned()),
            rows.iter().any(|row| row.is_partial).then(|| BRACKETS_NOTE.to_owned()),
            rows.iter()
                .any(|row| row.summary.preparation_includes_overhead)
                .then(|| format!("{OVERHEAD_MARKER} {OVERHEAD_NOTE}")),
        ];
        let caption = view.append_sampling_note(&notes.into_iter().flatten().join(" "));
        Table::from_columns(caption, 2, columns)
    }
}

fn build_column(
    header: &str,
    rows: &[OverviewRow],
    format_cell: impl Fn(&OverviewRow) -> Option<String>,
) -> Column {
    Column::from_texts(
        header,
        rows.iter().map(|row| format_cell(row).unwrap_or(NO_VALUE.to_owned())),
    )
}

fn build_time_columns(rows: &[OverviewRow]) -> Vec<Column> {
    let build_time_column = |header, get_time: fn(&Summary) -> Option<f64>| {
        build_column(header, rows, |row| row.format_value(Unit::Nanoseconds, get_time(row.summary)))
    };
    let mut columns = vec![
        build_column("data set", rows, |row| Some(row.summary.dataset.clone())),
        build_column("algorithm", rows, |OverviewRow { summary, .. }| {
            let is_marked = summary.self_timed && summary.mean_ns.is_some();
            Some(summary.algorithm.clone() + if is_marked { SELF_TIMED_MARKER } else { "" })
        }),
        build_column("solved", rows, |OverviewRow { summary, .. }| {
            Some(format!("{} / {}", format_count(summary.solved), format_count(summary.queries)))
        }),
        build_time_column("mean", |summary| summary.mean_ns),
        build_time_column("median", |summary| summary.median_ns),
        build_time_column("p99", |summary| summary.p99_ns),
        build_time_column("max", |summary| summary.max_ns),
    ];
    if rows.iter().any(|row| row.summary.mean_update_ns.is_some()) {
        columns.push(build_time_column("query", |summary| summary.mean_query_ns.flatten()));
        columns.push(build_time_column("update", |summary| summary.mean_update_ns.flatten()));
    }
    columns.push(build_column("expanded", rows, |row| {
        row.format_value(Unit::Count, row.summary.mean_expanded)
    }));
    if !rows.iter().map(|row| row.summary.mean_preparation_ns).all_equal() {
        columns.push(build_column("preprocessing", rows, |OverviewRow { summary, .. }| {
            let marker = if summary.preparation_includes_overhead { OVERHEAD_MARKER } else { "" };
            Some(Unit::Nanoseconds.format_value(summary.mean_preparation_ns?) + marker)
        }));
    }
    columns
}

fn build_speedup_columns(rows: &[OverviewRow]) -> Vec<Column> {
    let mut columns = Vec::new();
    if rows.iter().any(|row| row.summary.common_queries != row.summary.solved) {
        columns.push(build_column("both solved", rows, |row| {
            Some(format_count(row.summary.common_queries))
        }));
    }
    columns.push(build_column("ratio of totals", rows, |OverviewRow { summary, .. }| {
        let interval = summary.speedup_total_low.zip(summary.speedup_total_high);
        Some(Unit::Ratio.format_with_interval(summary.speedup_total?, interval))
    }));
    columns.push(build_column("geometric mean", rows, |OverviewRow { summary, .. }| {
        let interval = summary.speedup_geomean_low.zip(summary.speedup_geomean_high);
        Some(Unit::Ratio.format_with_interval(summary.speedup_geomean?, interval))
    }));
    columns
}
