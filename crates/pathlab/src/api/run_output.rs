//! The result of a command that writes a run directory or a report.

use std::path::{Path, PathBuf};

use pathlab_analysis::{Results, Summary};
use pathlab_experiment::Presentation;
use pathlab_records::{ExcludedSolver, encode_rows, file_names};
use pathlab_report::{Report, RunStatus, RunVerdict, SkippedOutputs};
use serde::Serialize;

use crate::error::Result;
use crate::files::write_file;

/// The result of `run`, `check`, `add`, `merge` or `report`.
#[derive(Serialize)]
pub struct RunOutput {
    /// The directory that contains the output files.
    pub output_directory: PathBuf,
    /// The verdict.
    pub status: StatusSummary,
    /// The rows of `summary.csv`.
    pub summary: Vec<Summary>,
    /// The user's algorithms that were not run, each with the reason.
    pub excluded_solvers: Vec<ExcludedSolver>,
    /// The reasons why a map may not have been imported as the user intends.
    pub warnings: Vec<String>,
    /// The full statistics, from which any table or chart can be built.
    #[serde(skip)]
    pub report: Report,
    /// The charts and tables that were not written. `None` if no report page was generated.
    #[serde(skip)]
    pub skipped_outputs: Option<SkippedOutputs>,
}

/// The verdict on one or more runs.
#[derive(Clone, Debug, Serialize)]
pub struct StatusSummary {
    /// The verdict as one word.
    pub verdict: RunVerdict,
    /// The verdict as a sentence.
    pub headline: String,
    /// Whether the verdict is `Ok`, and no solver exceeded a time or memory limit.
    pub is_ok: bool,
    /// Whether an answer is wrong, or a reference cost is refuted and not ignored.
    pub has_failed: bool,
    /// Whether too few answers were validated.
    pub is_unchecked: bool,
}

impl From<&RunStatus> for StatusSummary {
    fn from(status: &RunStatus) -> Self {
        Self {
            verdict: status.verdict,
            headline: status.headline.clone(),
            is_ok: status.is_ok,
            has_failed: status.has_failed,
            is_unchecked: status.is_unchecked,
        }
    }
}

/// The analysis of stored runs, before any file is written.
pub struct LoadedReport {
    pub report: Report,
    excluded_solvers: Vec<ExcludedSolver>,
}

impl LoadedReport {
    pub fn from_directories(directories: &[PathBuf], presentation: Presentation) -> Result<Self> {
        let results = Results::read_runs(directories)?;
        let manifests = results.runs.iter().filter_map(|run| run.manifest.as_ref());
        let excluded_solvers =
            manifests.flat_map(|manifest| manifest.excluded_solvers.clone()).collect();
        let report = Report::new(results, presentation)?;
        Ok(Self { report, excluded_solvers })
    }

    /// Writes `summary.csv` and, if `includes_page`, the charts, tables and page.
    pub fn write_files(self, output_directory: PathBuf, includes_page: bool) -> Result<RunOutput> {
        let Self { report, excluded_solvers } = self;
        report.write_summary(&output_directory)?;
        let skipped_outputs =
            includes_page.then(|| report.write_outputs(&output_directory)).transpose()?;
        Ok(RunOutput {
            output_directory,
            status: StatusSummary::from(&report.status),
            summary: report.list_summaries().cloned().collect(),
            excluded_solvers,
            warnings: report.list_warnings(),
            report,
            skipped_outputs,
        })
    }
}

/// Writes the report of one run into its own `directory`. An existing page is regenerated even
/// without `includes_page`, because it describes only the rows that existed before.
pub fn write_run_report(
    directory: &Path,
    presentation: &Presentation,
    includes_page: bool,
) -> Result<RunOutput> {
    let includes_page = includes_page || pathlab_report::contains_report(directory);
    let loaded_report =
        LoadedReport::from_directories(&[directory.to_owned()], presentation.clone())?;
    let status = &loaded_report.report.status;
    if status.is_untimed {
        let verdicts_csv = encode_rows(&status.solver_verdicts, true);
        write_file(&directory.join(file_names::VERDICTS), &verdicts_csv, true)?;
    }
    loaded_report.write_files(directory.to_owned(), includes_page)
}
