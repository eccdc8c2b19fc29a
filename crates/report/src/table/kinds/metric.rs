//! One statistic of one metric, for solvers against data sets, maps or length buckets.

use itertools::Itertools;
use pathlab_analysis::units::Unit;
use pathlab_experiment::{Grouping, Statistic, TableSpec};

use crate::error::TableError;
use crate::table::entries::{build_excess_columns, compute_entries, describe_marks};
use crate::table::kinds::rows::{get_group_header, select_measure};
use crate::table::model::{Column, Table};
use crate::table::numbers::select_scale;
use crate::view::View;

/// A row per solver and a column per query group, or the reverse for length buckets.
/// `spec.transpose` swaps them.
pub fn build_metric_table(view: &View, spec: &TableSpec) -> Result<Table, TableError> {
    let measure = select_measure(view)?;
    let (statistic, unit) = (spec.statistic.unwrap_or(Statistic::Mean), measure.get_unit());
    if statistic == Statistic::Total && matches!(unit, Unit::Ratio | Unit::CostRatio) {
        return Err(TableError::TotalOfRatio(measure.get_label().to_owned()));
    }
    let groups = if spec.overall {
        view.group_queries_with_total()
    } else {
        view.group_queries(Grouping::Dataset)
    };
    let entries_by_group = groups
        .iter()
        .map(|group| compute_entries(view, &measure, statistic, &group.query_ids))
        .collect_vec();
    let group_titles = groups
        .iter()
        .map(|group| if group.title.is_empty() { "all".to_owned() } else { group.title.clone() });
    let solver_names =
        view.solver_ids.iter().map(|&index| view.get_footnoted_label(index, &[&measure]));

    let has_group_rows = spec.transpose != view.is_by_length();
    let mut columns = Vec::new();
    if has_group_rows {
        columns.push(Column::from_texts(get_group_header(&groups), group_titles));
        if view.is_by_length() {
            let query_counts = groups.iter().map(|group| Some(group.query_ids.len()));
            columns.push(Column::from_counts("queries", query_counts));
        }
        // Solvers are compared along a row, so their columns share one unit.
        let scale = select_scale(unit, entries_by_group.iter().flatten());
        for (index, solver_name) in solver_names.enumerate() {
            let entries = entries_by_group.iter().map(|entries| entries[index]).collect_vec();
            columns.push(Column::from_scaled_numbers(&solver_name, unit, scale, &entries));
        }
    } else {
        columns.push(Column::from_texts("algorithm", solver_names));
        for (title, entries) in group_titles.zip(entries_by_group) {
            columns.push(Column::from_numbers(&title, unit, entries));
        }
        if measure.is_solver_time() {
            let rows = view.solver_ids.iter().map(|&index| (&view.query_ids[..], index));
            columns.extend(build_excess_columns(view, rows));
        }
    }
    let description = match statistic {
        Statistic::MeanSd => format!("mean {} ± its standard deviation", measure.get_label()),
        _ => format!("{statistic} {}", measure.get_label()),
    };
    let caption = format!(
        "The {description}. {}{}",
        describe_marks(view, &measure),
        view.format_footnote(&[&measure])
    );
    Ok(Table {
        has_overall_row: has_group_rows && spec.overall,
        footnotes: view.list_symbol_notes(&[&measure]),
        ..Table::from_columns(caption, 1, columns)
    })
}
