//! Wins, ties and losses by map for pairs of solvers, with a significance test.

use std::cmp::Ordering;

use itertools::Itertools;
use pathlab_analysis::metric::{Measure, replace_zero_with_one};
use pathlab_analysis::results::{QueryResult, Results};
use pathlab_analysis::wilcoxon::{apply_holm_correction, compute_p_value};
use pathlab_experiment::Grouping;

use crate::error::TableError;
use crate::table::kinds::rows::select_measure;
use crate::table::model::{Column, Table};
use crate::view::View;

/// Compares every pair of solvers or, if `view` names a baseline, each solver with the baseline.
pub fn build_head_to_head_table(view: &View) -> Result<Table, TableError> {
    if view.selection.by.is_some_and(|grouping| grouping != Grouping::Map) {
        return Err(TableError::UnsupportedGrouping);
    }
    let (measure, maps) = (select_measure(view)?, view.group_queries(Grouping::Map));
    let solver_indices = view.solver_ids.iter().copied();
    let solver_pairs = match view.selection.style.baseline {
        Some(_) => solver_indices
            .filter(|&index| index != view.baseline_id)
            .map(|index| [index, view.baseline_id])
            .collect_vec(),
        None => solver_indices.array_combinations().collect_vec(),
    };
    if solver_pairs.is_empty() {
        return Err(TableError::TooFewSolvers);
    }
    let compute_log_speedups = |&solver_pair: &[usize; 2]| {
        maps.iter()
            .filter_map(|map| {
                compute_log_speedup(view.results, &measure, solver_pair, &map.query_ids)
            })
            .collect_vec()
    };
    let samples = solver_pairs.iter().map(compute_log_speedups).collect_vec();
    let p_values = samples.iter().map(|sample| compute_p_value(sample)).collect_vec();

    let log_margin = measure.get_tie_margin().ln();
    let build_name_column = |header, side: usize| {
        Column::from_texts(
            header,
            solver_pairs.iter().map(|pair| view.get_footnoted_label(pair[side], &[&measure])),
        )
    };
    let build_count_column = |header, predicate: &dyn Fn(f64) -> bool| {
        let count_maps =
            |sample: &Vec<f64>| Some(sample.iter().filter(|&&value| predicate(value)).count());
        Column::from_counts(header, samples.iter().map(count_maps))
    };
    let columns = vec![
        build_name_column("algorithm", 0),
        build_name_column("against", 1),
        build_count_column("wins", &|log_speedup| log_speedup > log_margin),
        build_count_column("ties", &|log_speedup| log_speedup.abs() <= log_margin),
        build_count_column("losses", &|log_speedup| log_speedup < -log_margin),
        build_p_value_column("p", &p_values),
        build_p_value_column("Holm p", &apply_holm_correction(&p_values))
            .with_note("Holm p is corrected for all the rows."),
    ];
    let caption = format!(
        "Maps that the first solver won, tied{} and lost in mean {}; failing on more queries is a loss. p is from a two-sided Wilcoxon signed-rank test of the logarithms of the ratios.{}",
        if log_margin > 1e-6 { " (within 5%)" } else { "" },
        measure.get_label(),
        view.format_footnote(&[&measure])
    );
    let footnotes = view.list_symbol_notes(&[&measure]);
    Ok(Table { compares_pairs: true, footnotes, ..Table::from_columns(caption, 2, columns) })
}

fn build_p_value_column(header: &str, p_values: &[f64]) -> Column {
    let format_p_value = |p: f64| if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") };
    Column::from_formatted_values(header, p_values.iter().map(|&p| (format_p_value(p), Some(p))))
}

/// The logarithm of the first solver's speed-up over the second on the queries of one map. It is
/// infinite if their failure counts differ, and `None` if they have no comparable values.
fn compute_log_speedup(
    results: &Results,
    measure: &Measure,
    solver_pair: [usize; 2],
    query_indices: &[usize],
) -> Option<f64> {
    let [first_failure_count, second_failure_count] = solver_pair
        .map(|index| results.solvers[index].count_queries(query_indices, QueryResult::has_failed));
    match first_failure_count.cmp(&second_failure_count) {
        Ordering::Less => Some(f64::INFINITY),
        Ordering::Greater => Some(f64::NEG_INFINITY),
        Ordering::Equal => {
            let has_both_values = |&query_index: &usize| {
                solver_pair.iter().all(|&index| measure.get_value(index, query_index).is_some())
            };
            let common_indices =
                query_indices.iter().copied().filter(has_both_values).collect_vec();
            let compute_mean = |solver_index| {
                let mean = measure.compute_mean(solver_index, &common_indices)?;
                (!measure.includes_overhead(solver_index)).then(|| replace_zero_with_one(mean))
            };
            let (first_mean, second_mean) =
                (compute_mean(solver_pair[0])?, compute_mean(solver_pair[1])?);
            let is_noise = (second_mean - first_mean).abs() < measure.get_min_difference();
            Some(if is_noise { 0.0 } else { (second_mean / first_mean).ln() })
        }
    }
}
