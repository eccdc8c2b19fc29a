//! The output of `pathlab compare`: the differences between two runs, as a table and notes.

use std::path::Path;

use itertools::Itertools;
use pathlab_analysis::AnalysisError;
use pathlab_analysis::regression::{AnswerChange, Change, RunDiff, Slowdown, diff_runs};
use pathlab_analysis::results::Run;
use pathlab_analysis::units::{format_count, format_plural, format_query_count, sanitize_text};

use crate::messages::status::describe_missing_rows;
use crate::table::Table;

/// The differences between an old run and a new run.
pub struct RunComparison {
    /// One row per change, by solver and map; `None` if nothing changed.
    pub changes: Option<Table>,
    /// Each solver's change in time, any warnings, and the number of answers compared.
    pub notes: Vec<String>,
    /// The number of changes that are regressions.
    pub regression_count: usize,
    /// Why the absence of regressions is inconclusive, if it is.
    pub unchecked_reason: Option<&'static str>,
}

/// Compares two runs. If `max_slowdown` is given, as a fraction such as 0.1, a larger increase in
/// time is a regression too.
pub fn compare_runs(
    old_directory: &Path,
    new_directory: &Path,
    max_slowdown: Option<f64>,
) -> Result<RunComparison, AnalysisError> {
    let diff = diff_runs(old_directory, new_directory, max_slowdown)?;
    let changes = diff.solver_diffs.iter().flat_map(|solver_diff| &solver_diff.changes);
    let unchecked_reason = if diff.compared_count == 0 {
        Some("no solver solved the same query in both runs")
    } else {
        diff.results.runs.iter().any(Run::has_missing_rows).then_some("a run is partial")
    };
    Ok(RunComparison {
        changes: build_change_table(&diff),
        notes: list_notes(&diff),
        regression_count: changes.filter(|(_, change)| change.is_regression()).count(),
        unchecked_reason,
    })
}

fn build_change_table(diff: &RunDiff) -> Option<Table> {
    let format_map_name = |map_index: usize| {
        let map = &diff.results.maps[map_index];
        format!("{}/{}", diff.results.datasets[map.dataset_index], map.name)
    };
    let rows = diff.solver_diffs.iter().flat_map(|solver_diff| {
        solver_diff.changes.iter().map(|&(map_index, change)| {
            vec![
                if change.is_regression() { "FAIL" } else { "ok" }.to_owned(),
                solver_diff.solver_name.clone(),
                map_index.map_or("(all)".to_owned(), format_map_name),
                describe_change(change),
            ]
        })
    });
    let rows = rows.collect_vec();
    (!rows.is_empty()).then(|| Table::from_text_rows(&["gate", "solver", "map", "change"], rows))
}

fn list_notes(diff: &RunDiff) -> Vec<String> {
    let mut notes = Vec::new();
    if diff.has_different_environment {
        notes.push(
            "The runs differ in machine or thread count, so their times are not comparable."
                .to_owned(),
        );
    }
    notes.extend(diff.solver_diffs.iter().filter_map(|solver_diff| {
        Some(format!("{}: {}", solver_diff.solver_name, describe_slowdown(solver_diff.slowdown?)))
    }));
    if diff.results.has_update_times && diff.results.is_timed() {
        notes.push(
            "On dynamic maps, each time is that of an update and the queries up to the next one."
                .to_owned(),
        );
    }
    notes.extend(diff.results.runs.iter().filter_map(|run| {
        Some(format!("{}: {}", run.directory.display(), describe_missing_rows(run)?))
    }));
    notes.push(format!(
        "Compared {} correct in both runs, of {} in the old run and {} in the new.",
        format_plural(diff.compared_count, "answer that is", "answers that are"),
        format_count(diff.old_result_count),
        format_count(diff.new_result_count)
    ));
    notes.iter().map(|note| sanitize_text(note)).collect()
}

fn describe_change(change: Change) -> String {
    match change {
        Change::Answers(answer_change, query_count) => {
            format!("{} {}", format_query_count(query_count), get_change_label(answer_change))
        }
        Change::Counter { name, old_sum, new_sum } => format!(
            "{name} {} → {} ({})",
            format_count(old_sum),
            format_count(new_sum),
            format_signed_percentage(new_sum as f64 / old_sum as f64 - 1.0)
        ),
        Change::Time { slowdown, max_slowdown } => format!(
            "{}, above the limit of {}",
            describe_slowdown(slowdown),
            format_signed_percentage(max_slowdown)
        ),
    }
}

fn get_change_label(change: AnswerChange) -> &'static str {
    match change {
        AnswerChange::Wrong => "with a wrong answer",
        AnswerChange::HigherCost => "with a changed cost",
        AnswerChange::LowerCost => "with a cheaper path",
        AnswerChange::Missing => "missing",
        AnswerChange::Unfinished => "no longer finished",
        AnswerChange::CountersRemoved => "with no counters left to compare",
        AnswerChange::NewlySolved => "now solved",
        AnswerChange::Added => "new",
    }
}

fn describe_slowdown(slowdown: Slowdown) -> String {
    format!(
        "time {} at the median, and {} at the lower quartile",
        format_signed_percentage(slowdown.median),
        format_signed_percentage(slowdown.lower_quartile)
    )
}

fn format_signed_percentage(fraction: f64) -> String {
    format!("{:+.1}%", 100.0 * fraction)
}
