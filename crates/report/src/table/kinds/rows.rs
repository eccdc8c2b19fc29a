//! What the table builders share: the selected metric, and rows by query group and solver.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_core::Verdict;
use pathlab_experiment::{BuiltInMetric, Grouping};
use rayon::prelude::*;

use crate::error::TableError;
use crate::table::entries::{build_excess_columns, count_missing_queries};
use crate::table::model::{Column, Table};
use crate::table::numbers::NumericEntry;
use crate::view::{QueryGroup, View};

/// The metric of `view`, by default the time. Fails if it has no value in `view`.
pub fn select_measure<'a>(view: &View<'a>) -> Result<Measure<'a>, TableError> {
    let measure = view.resolve_metric(BuiltInMetric::Time).map_err(TableError::Analysis)?;
    let mut pairs = view.solver_ids.iter().cartesian_product(&view.query_ids);
    if pairs
        .any(|(&solver_index, &query_index)| measure.get_value(solver_index, query_index).is_some())
    {
        Ok(measure)
    } else {
        Err(TableError::MissingMetric(measure.get_label().to_owned()))
    }
}

/// The header of the column that names `groups`.
pub fn get_group_header(groups: &[QueryGroup]) -> &'static str {
    match groups.first().map(|group| group.grouping) {
        Some(Grouping::Map) => "map",
        Some(Grouping::Length) => "path length",
        _ => "data set",
    }
}

/// One solver on one group of queries.
#[derive(Clone, Copy)]
pub struct Row {
    pub group_index: usize,
    pub solver_index: usize,
}

/// Builds a table with a row for each query group and each solver that has results in the group.
/// Solvers are listed under each data set or map, but length buckets are listed under each solver.
pub struct RowSet<'a> {
    view: &'a View<'a>,
    groups: &'a [QueryGroup],
    pub rows: Vec<Row>,
}

impl<'a> RowSet<'a> {
    pub fn new(view: &'a View, groups: &'a [QueryGroup]) -> Self {
        let has_results = |row: &Row| {
            let solver = &view.results.solvers[row.solver_index];
            groups[row.group_index].query_ids.iter().any(|&index| solver[index].verdict.is_some())
        };
        let mut rows: Vec<Row> = (0..groups.len())
            .cartesian_product(&view.solver_ids)
            .map(|(group_index, &solver_index)| Row { group_index, solver_index })
            .filter(has_results)
            .collect();
        if view.is_by_length() {
            rows.sort_by_key(|row| {
                view.solver_ids.iter().position(|&index| index == row.solver_index)
            });
        }
        Self { view, groups, rows }
    }

    /// Calls `compute_value(solver_index, query_indices)` for each row, in parallel.
    pub fn map_rows<T: Send>(&self, compute_value: impl Fn(usize, &[usize]) -> T + Sync) -> Vec<T> {
        self.rows
            .par_iter()
            .map(|row| compute_value(row.solver_index, &self.groups[row.group_index].query_ids))
            .collect()
    }

    /// A column with the number of queries whose verdict satisfies `predicate`.
    pub fn build_count_column(&self, header: &str, predicate: fn(Verdict) -> bool) -> Column {
        let counts = self.map_rows(|solver_index, query_indices| {
            Some(self.view.results.solvers[solver_index].count_verdicts(query_indices, predicate))
        });
        Column::from_counts(header, counts)
    }

    pub fn build_mean_column(&self, header: &str, measure: &Measure) -> Column {
        let means = self.map_rows(|solver_index, query_indices| {
            measure.compute_mean(solver_index, query_indices)
        });
        self.build_value_column(header, measure, means)
    }

    /// A column with one of `values` per row, in brackets if the row's solver lacks some queries.
    pub fn build_value_column(
        &self,
        header: &str,
        measure: &Measure,
        values: impl IntoIterator<Item = Option<f64>>,
    ) -> Column {
        let missing_counts = self.map_rows(|solver_index, query_indices| {
            count_missing_queries(self.view, measure, solver_index, query_indices)
        });
        let build_entry = |(value, missing_count)| NumericEntry {
            value,
            missing_count,
            ..NumericEntry::default()
        };
        let entries = values.into_iter().zip(missing_counts).map(build_entry);
        Column::from_numbers(header, measure.get_unit(), entries)
    }

    pub fn build_excess_columns(&self) -> Vec<Column> {
        let rows = self
            .rows
            .iter()
            .map(|row| (&self.groups[row.group_index].query_ids[..], row.solver_index));
        build_excess_columns(self.view, rows)
    }

    /// The label columns, followed by the `value_columns` that have a value. `measures` determines
    /// the markers on solver names, and the footnote.
    pub fn build_table(
        &self,
        caption: &str,
        measures: &[&Measure],
        value_columns: Vec<Column>,
    ) -> Table {
        let group_titles = self.rows.iter().map(|row| &self.groups[row.group_index].title);
        let solver_names =
            self.rows.iter().map(|row| self.view.get_footnoted_label(row.solver_index, measures));
        let mut columns = Vec::new();
        if group_titles.clone().any(|title| !title.is_empty()) {
            columns.push(Column::from_texts(get_group_header(self.groups), group_titles.cloned()));
        }
        columns.push(Column::from_texts("algorithm", solver_names));
        if self.view.is_by_length() {
            columns.reverse();
        }
        let label_column_count = columns.len();
        columns.extend(value_columns.into_iter().filter(Column::has_values));
        let caption = caption.to_owned() + &self.view.format_footnote(measures);
        let footnotes = self.view.list_symbol_notes(measures);
        Table { footnotes, ..Table::from_columns(caption, label_column_count, columns) }
    }
}
