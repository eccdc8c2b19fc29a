//! The verdict on each solver, with one example of its failures.

use itertools::Itertools;
use pathlab_analysis::results::{QueryResult, Results};
use pathlab_analysis::status::RunVerdict;
use pathlab_core::{OptimumSource, Verdict};
use pathlab_records::{ExcludedSolver, csv_escape};
use serde::Serialize;

use crate::messages::failures::{QueryDetails, describe_solver_failure};

/// A row of `verdicts.csv`. `docs/results.md` describes its columns.
#[derive(Serialize)]
pub struct SolverVerdict {
    /// The solver's name.
    #[serde(rename = "algorithm", with = "csv_escape")]
    pub solver_name: String,
    /// `Ok`, `Wrong` or `Unchecked`.
    pub verdict: RunVerdict,
    /// The most severe verdict on one of its queries, unless all are solved.
    pub failure: Option<Verdict>,
    /// The number of queries that it solved.
    #[serde(rename = "solved")]
    pub solved_count: u64,
    /// The number of queries with a wrong answer or none.
    #[serde(rename = "failed")]
    pub failed_count: u64,
    /// The location of the first query with the verdict `failure`.
    #[serde(with = "csv_escape")]
    pub example: String,
    /// The cause of that failure.
    #[serde(with = "csv_escape")]
    pub detail: String,
    /// The shell command that reproduces it.
    #[serde(with = "csv_escape")]
    pub command: String,
    /// The optimal cost and the answers of that query, one line each.
    #[serde(skip)]
    pub answer_lines: Vec<String>,
}

impl SolverVerdict {
    /// Creates a row with no queries and no failure.
    pub fn new(solver_name: &str, verdict: RunVerdict) -> Self {
        Self {
            solver_name: solver_name.to_owned(),
            verdict,
            failure: None,
            solved_count: 0,
            failed_count: 0,
            example: String::new(),
            detail: String::new(),
            command: String::new(),
            answer_lines: Vec::new(),
        }
    }

    /// Creates the row of a solver that was not run.
    pub fn from_excluded_solver(solver: &ExcludedSolver) -> Self {
        Self { detail: solver.reason.clone(), ..Self::new(&solver.name, RunVerdict::Unchecked) }
    }
}

/// One verdict for each solver of `results`, followed by those of the excluded solvers.
pub(crate) fn list_solver_verdicts(results: &Results) -> Vec<SolverVerdict> {
    let verdicts = (0..results.solvers.len()).map(|index| build_solver_verdict(results, index));
    verdicts
        .chain(results.iter_excluded_solvers().map(SolverVerdict::from_excluded_solver))
        .collect()
}

fn build_solver_verdict(results: &Results, solver_index: usize) -> SolverVerdict {
    let solver = &results.solvers[solver_index];
    let query_results = solver.query_results.iter();
    let failed_indices = query_results.clone().positions(QueryResult::has_failed);
    let failure = failed_indices.clone().filter_map(|index| solver[index].verdict).max();
    let solved_count = query_results.filter(|result| result.is_solved()).count() as u64;
    let mut optimum_sources = results.queries.iter().filter_map(|query| query.optimum_source);

    let verdict = if failure.is_some_and(Verdict::is_wrong) {
        RunVerdict::Wrong
    } else if failure.is_some()
        || solved_count == 0
        || optimum_sources.contains(&OptimumSource::Unfinished)
    {
        RunVerdict::Unchecked
    } else {
        RunVerdict::Ok
    };
    let mut row = SolverVerdict {
        failure,
        solved_count,
        failed_count: failed_indices.clone().count() as u64,
        ..SolverVerdict::new(&solver.name, verdict)
    };
    if let Some(index) = failed_indices.clone().find(|&index| solver[index].verdict == failure) {
        let QueryDetails { location, lines, command, .. } =
            describe_solver_failure(results, solver_index, index);
        let message = solver.failures.get(&index).map(|failure| &failure.message);
        row.detail = message.filter(|text| !text.is_empty()).cloned().unwrap_or(lines.join("; "));
        (row.example, row.command, row.answer_lines) = (location, command, lines);
    }
    row
}
