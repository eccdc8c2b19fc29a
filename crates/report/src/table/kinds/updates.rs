//! The tables of dynamic scenarios: update time beside query time, and when each solver pays off.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::path_quality::is_optimal;
use pathlab_analysis::updates::{BreakEven, BreakEvenRange, Threshold, find_break_even};
use pathlab_experiment::BuiltInMetric;

use crate::error::TableError;
use crate::messages::captions::{DEFERRED_REPAIR_NOTE, EXTRAPOLATION_NOTE, format_query_rate};
use crate::table::kinds::rows::RowSet;
use crate::table::model::{Column, NO_VALUE, Table};
use crate::view::View;

/// Each solver's mean time per update and per query, and their total.
pub fn build_update_table(view: &View) -> Result<Table, TableError> {
    let groups = view.group_dynamic_queries()?;
    let row_set = RowSet::new(view, &groups);
    let [update_time, query_time, total_time] =
        [BuiltInMetric::UpdateTime, BuiltInMetric::QueryTime, BuiltInMetric::Time]
            .map(|metric| Measure::from_known(view.results, metric));
    let update_counts = row_set.map_rows(|solver_index, query_indices| {
        Some(update_time.collect_values(solver_index, query_indices).len())
    });
    let update_fractions = row_set.map_rows(|solver_index, query_indices| {
        let compute_mean = |measure: &Measure| measure.compute_mean(solver_index, query_indices);
        Some(1.0 - compute_mean(&query_time)? / compute_mean(&total_time)?)
    });
    let mut columns = vec![
        Column::from_counts("updates", update_counts),
        row_set.build_mean_column("update", &update_time),
        row_set.build_mean_column("query", &query_time),
        row_set.build_mean_column("total per query", &total_time),
        Column::from_fractions("time in updates", update_fractions),
    ];
    columns.extend(row_set.build_excess_columns());
    let caption = format!(
        "The mean time of one update and of one query, and the total of both per solved query. {DEFERRED_REPAIR_NOTE}"
    );
    Ok(row_set.build_table(&caption, &[&query_time], columns))
}

/// The number of queries per update at which each solver is faster than its best alternative or, if
/// `view` names a baseline, than the baseline.
pub fn build_break_even_table(view: &View) -> Result<Table, TableError> {
    let (results, groups) = (view.results, view.group_dynamic_queries()?);
    let has_baseline = view.selection.style.baseline.is_some();
    let competitor_indices = if has_baseline {
        vec![view.baseline_id]
    } else {
        // A suboptimal solver solves an easier problem, and so is no alternative.
        let is_alternative = |&index: &usize| {
            !view.has_suboptimal_paths() || is_optimal(results, index, &view.query_ids)
        };
        view.solver_ids.iter().copied().filter(is_alternative).collect_vec()
    };
    let row_set = RowSet::new(view, &groups);
    let break_evens = row_set.map_rows(|solver_index, query_indices| {
        find_break_even(results, solver_index, &competitor_indices, query_indices)
    });
    if break_evens.iter().all(Option::is_none) {
        return Err(TableError::NoBreakEven);
    }

    let build_column =
        |header, format_cell: &dyn Fn(BreakEven) -> Option<(String, Option<f64>)>| {
            let cells = break_evens.iter().map(|&break_even| {
                break_even.and_then(format_cell).unwrap_or((NO_VALUE.to_owned(), None))
            });
            Column::from_formatted_values(header, cells)
        };
    let mut columns = vec![
        build_column("against", &|break_even| {
            Some((view.get_solver_label(break_even.competitor_index), None))
        }),
        build_column("faster", &|break_even| {
            Some((get_label(break_even.break_even_range).to_owned(), None))
        }),
        build_column("queries per update", &|break_even| {
            let estimate = get_threshold(break_even.break_even_range)?.estimate;
            Some((format_threshold(estimate), estimate.is_finite().then_some(estimate)))
        }),
        build_column("range", &|break_even| {
            let (low, high) = get_threshold(break_even.break_even_range)?.range;
            Some((format!("[{}, {}]", format_threshold(low), format_threshold(high)), None))
        }),
    ];
    columns.extend(row_set.build_excess_columns());
    let competitor = if has_baseline {
        "the baseline"
    } else {
        "its best alternative: the last that it overtakes or, if it leads at 1, the first that overtakes it"
    };
    let caption = format!(
        "The number of queries per update, from 1 upwards, at which a solver is faster than {competitor}. The range and each verdict allow for the 95% intervals of both times, and for at least 5%; it is undecided if they allow both that it is faster at some number and that it never is. {EXTRAPOLATION_NOTE}"
    );
    let query_time = Measure::from_known(results, BuiltInMetric::QueryTime);
    Ok(row_set.build_table(&caption, &[&query_time], columns))
}

fn get_label(break_even_range: BreakEvenRange) -> &'static str {
    match break_even_range {
        BreakEvenRange::Always => "always",
        BreakEvenRange::Never => "never",
        BreakEvenRange::Above(_) => "above",
        BreakEvenRange::Below(_) => "below",
        BreakEvenRange::Undecided => "undecided",
    }
}

fn get_threshold(break_even_range: BreakEvenRange) -> Option<Threshold> {
    match break_even_range {
        BreakEvenRange::Above(threshold) | BreakEvenRange::Below(threshold) => Some(threshold),
        BreakEvenRange::Always | BreakEvenRange::Never | BreakEvenRange::Undecided => None,
    }
}

fn format_threshold(queries_per_update: f64) -> String {
    if queries_per_update.is_finite() {
        format_query_rate(queries_per_update)
    } else {
        "no limit".to_owned()
    }
}
