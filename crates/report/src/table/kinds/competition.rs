//! The trade-off between the metric, preprocessing, memory and path cost, with the Pareto front.

use itertools::Itertools;
use pathlab_analysis::metric::{Measure, is_pareto_dominant};
use pathlab_core::Verdict;
use pathlab_experiment::{BuiltInMetric, Grouping, Statistic};

use crate::error::TableError;
use crate::table::column_selection::is_column_selected;
use crate::table::entries::{compute_entries, describe_marks};
use crate::table::kinds::rows::{Row, RowSet, select_measure};
use crate::table::model::{Column, Table};
use crate::table::numbers::NumericEntry;
use crate::view::{QueryGroup, View};

/// One objective to minimise, which is one column of the table.
struct Criterion<'a> {
    header: &'a str,
    measure: Measure<'a>,
    /// The mean for each row.
    entries: Vec<NumericEntry>,
}

impl Criterion<'_> {
    fn has_values(&self) -> bool {
        self.entries.iter().any(|entry| entry.value.is_some())
    }
}

/// The Pareto front is that of the criteria in `column_names`, or of all if it names none.
pub fn build_competition_table(view: &View, column_names: &[String]) -> Result<Table, TableError> {
    let (measure, groups) = (select_measure(view)?, view.group_queries(Grouping::None));
    let row_set = RowSet::new(view, &groups);
    let criteria = list_criteria(view, &measure, &groups, &row_set.rows);
    let row_indices = 0..row_set.rows.len();

    let mut columns = Vec::new();
    if is_column_selected("solved", column_names)
        || !row_indices.clone().all(|row_index| is_row_complete(&criteria, row_index))
    {
        columns.push(row_set.build_count_column("solved", |verdict| verdict == Verdict::Ok));
    }
    for Criterion { header, measure, entries } in &criteria {
        columns.push(Column::from_numbers(header, measure.get_unit(), entries.iter().copied()));
    }
    let mut front_criteria = (criteria.iter())
        .filter(|criterion| is_column_selected(criterion.header, column_names))
        .collect_vec();
    if front_criteria.is_empty() {
        front_criteria.extend(&criteria);
    }
    let front_cells = row_indices.map(|row_index| {
        let (text, value) =
            if is_on_pareto_front(&criteria, &front_criteria, &row_set.rows, row_index) {
                ("•", 1.0)
            } else {
                ("", 0.0)
            };
        (text.to_owned(), Some(value))
    });
    columns.push(Column::from_formatted_values("Pareto front", front_cells).with_note("A solver is on the Pareto front unless another is better in one column and worse in none, beyond the noise."));
    let caption = format!(
        "Means per query, and per map for preprocessing and memory. {}",
        describe_marks(view, &measure)
    );
    let measures = front_criteria.iter().map(|criterion| &criterion.measure).collect_vec();
    Ok(row_set.build_table(&caption, &measures, columns))
}

/// The criteria that have a value in some row, starting with `primary_measure`.
fn list_criteria<'a>(
    view: &View<'a>,
    primary_measure: &'a Measure<'a>,
    groups: &[QueryGroup],
    rows: &[Row],
) -> Vec<Criterion<'a>> {
    let build_criterion = |header, measure: Measure<'a>| {
        let entries_by_group = groups
            .iter()
            .map(|group| compute_entries(view, &measure, Statistic::Mean, &group.query_ids))
            .collect_vec();
        let find_entry = |row: &Row| {
            let entry_index =
                view.solver_ids.iter().position(|&index| index == row.solver_index)?;
            Some(entries_by_group[row.group_index][entry_index])
        };
        Criterion { header, measure, entries: rows.iter().filter_map(find_entry).collect() }
    };
    let build_known_criterion =
        |header, metric| build_criterion(header, Measure::from_known(view.results, metric));

    let primary_header = if primary_measure.is_metric(BuiltInMetric::Time) {
        "time"
    } else {
        primary_measure.get_label()
    };
    let memory = build_known_criterion("memory", BuiltInMetric::Memory);
    let mut criteria = vec![
        build_criterion(primary_header, primary_measure.clone()),
        build_known_criterion("preprocessing", BuiltInMetric::Preparation),
        if memory.has_values() {
            memory
        } else {
            build_known_criterion("index", BuiltInMetric::Index)
        },
    ];
    if view.has_suboptimal_paths() {
        criteria.push(build_known_criterion("cost / optimum", BuiltInMetric::CostRatio));
    }
    criteria.retain(Criterion::has_values);
    criteria
}

/// Whether the row's first criterion covers every query that another solver solved.
fn is_row_complete(criteria: &[Criterion], row_index: usize) -> bool {
    let entry = criteria[0].entries[row_index];
    entry.missing_count == 0 && entry.value.is_some()
}

/// Whether the row is complete, and no complete row of its query group dominates it in
/// `front_criteria`.
fn is_on_pareto_front(
    criteria: &[Criterion],
    front_criteria: &[&Criterion],
    rows: &[Row],
    row_index: usize,
) -> bool {
    let row = rows[row_index];
    let is_dominated_by = |other_index: usize| {
        let value_pairs =
            front_criteria.iter().filter_map(|Criterion { measure, entries, .. }| {
                // A criterion is ignored if the row's value is unknown, or only an upper bound.
                let is_exact = !measure.includes_overhead(row.solver_index);
                let value = entries[row_index].value.filter(|_| is_exact)?;
                Some((measure, entries[other_index].value.unwrap_or(f64::INFINITY), value))
            });
        rows[other_index].group_index == row.group_index
            && is_row_complete(criteria, other_index)
            && is_pareto_dominant(value_pairs)
    };
    is_row_complete(criteria, row_index) && !(0..rows.len()).any(is_dominated_by)
}
