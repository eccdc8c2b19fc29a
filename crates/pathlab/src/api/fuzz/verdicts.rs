//! Writing one row per solver, with its verdict over all rounds.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use pathlab_analysis::format_shell_command;
use pathlab_core::Verdict;
use pathlab_records::{ExcludedSolver, encode_rows};
use pathlab_report::{RunVerdict, SolverVerdict};

use super::output::{FuzzOutcome, FuzzResult};
use crate::error::OutputError;
use crate::files::write_file;

/// It differs from the name in a run directory, so that `check` can use the same directory.
const FILE_STEM: &str = "fuzz-verdicts";

/// Writes `fuzz-verdicts.csv` or, if that exists, the first unused `fuzz-verdicts-N.csv`. Returns
/// the path.
pub fn write_verdicts(
    results: &[FuzzResult],
    excluded_solvers: &[ExcludedSolver],
    directory: &Path,
) -> Result<PathBuf, OutputError> {
    let solver_names = results.iter().map(|result| &result.solver).unique();
    let rows = solver_names
        .map(|name| build_solver_verdict(name, results))
        .chain(excluded_solvers.iter().map(SolverVerdict::from_excluded_solver));
    let mut path = directory.join(format!("{FILE_STEM}.csv"));
    let mut number = 1;
    while path.exists() {
        number += 1;
        path.set_file_name(format!("{FILE_STEM}-{number}.csv"));
    }
    write_file(&path, &encode_rows(rows, true), false)?;
    Ok(path)
}

fn build_solver_verdict(solver_name: &str, results: &[FuzzResult]) -> SolverVerdict {
    let mut row = SolverVerdict::new(solver_name, RunVerdict::Ok);
    for result in results.iter().filter(|result| result.solver == solver_name) {
        match &result.outcome {
            FuzzOutcome::Passed { query_count, .. } => {
                row.solved_count += query_count;
                continue;
            }
            FuzzOutcome::Skipped { reason } if row.verdict == RunVerdict::Ok => {
                (row.verdict, row.failure) = (RunVerdict::Unchecked, Some(Verdict::Skipped));
                row.detail.clone_from(reason);
            }
            FuzzOutcome::Failed(failure) if row.verdict != RunVerdict::Wrong => {
                (row.verdict, row.failure) = (RunVerdict::Wrong, Some(failure.verdict));
                row.example = failure.scenario_path.display().to_string();
                row.detail = failure.describe_wrong_answer();
                row.command =
                    failure.reproduction_command.as_deref().map_or_default(format_shell_command);
            }
            _ => {}
        }
        row.failed_count += 1;
    }
    row
}
