//! Rendering one chart or table from stored runs.

use std::path::PathBuf;

use clap::Args;
use pathlab_experiment::{Figure, TableSpec, has_extension};
use pathlab_report::{Report, Table};
use serde::{Deserialize, Serialize};

use crate::api::experiment_file::read_stored_presentation;
use crate::api::run_output::{LoadedReport, StatusSummary};
use crate::error::{OutputError, Result};
use crate::files::{check_can_create, write_file};

/// The options of [`plot`].
#[derive(Args, Clone, Debug, Default, Deserialize)]
pub struct PlotRequest {
    /// The chart and its output files
    #[command(flatten)]
    #[serde(flatten)]
    pub figure: Figure,
    /// The runs to read
    #[command(flatten)]
    #[serde(flatten)]
    pub runs: StoredRuns,
}

/// The options of [`table`].
#[derive(Args, Clone, Debug, Default, Deserialize)]
pub struct TableRequest {
    /// The table and its output files
    #[command(flatten)]
    #[serde(flatten)]
    pub table: TableSpec,
    /// The runs to read
    #[command(flatten)]
    #[serde(flatten)]
    pub runs: StoredRuns,
}

/// The options that [`plot`] and [`table`] share.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct StoredRuns {
    /// Run directories, as written by `run` or `check`
    #[arg(value_name = "DIR", required = true)]
    pub directories: Vec<PathBuf>,
    /// Allow --out to overwrite files
    #[arg(long)]
    pub force: bool,
}

/// The result of [`plot`].
#[derive(Serialize)]
pub struct PlotOutput {
    /// The chart's title and note.
    pub caption: String,
    /// The verdict on the runs.
    pub status: StatusSummary,
    /// The files that were written.
    pub written_files: Vec<PathBuf>,
}

/// The result of [`table`].
#[derive(Serialize)]
pub struct TableOutput {
    /// The table.
    pub table: Table,
    /// The verdict on the runs.
    pub status: StatusSummary,
    /// The files that were written.
    pub written_files: Vec<PathBuf>,
}

/// Renders one chart as SVG, PNG or PDF, or its data as CSV, as `pathlab plot` does.
pub fn plot(PlotRequest { figure, runs }: &PlotRequest) -> Result<PlotOutput> {
    let formats = runs.detect_formats(&figure.out, &Figure::FORMATS)?;
    let report = runs.load_report()?;
    let chart = report.render_figure(figure)?;
    let contents = chart.export_files(&formats)?;
    for (path, content) in figure.out.iter().zip(contents) {
        write_file(path, &content, runs.force)?;
    }
    Ok(PlotOutput {
        caption: chart.format_caption(),
        status: StatusSummary::from(&report.status),
        written_files: figure.out.clone(),
    })
}

/// Builds one table, and writes it as LaTeX, Markdown or CSV, as `pathlab table` does.
pub fn table(TableRequest { table: spec, runs }: &TableRequest) -> Result<TableOutput> {
    let formats = runs.detect_formats(&spec.out, &TableSpec::FORMATS)?;
    let report = runs.load_report()?;
    let table = report.build_table(spec)?;
    for (path, format) in spec.out.iter().zip(formats) {
        write_file(path, &table.render_file(format), runs.force)?;
    }
    let status = StatusSummary::from(&report.status);
    Ok(TableOutput { table, status, written_files: spec.out.clone() })
}

impl StoredRuns {
    /// The format of each of `paths`. Fails if a path exists or has none of the `extensions`.
    fn detect_formats(
        &self,
        paths: &[PathBuf],
        extensions: &[&'static str],
    ) -> Result<Vec<&'static str>, OutputError> {
        let detect_format = |path: &PathBuf| {
            check_can_create(path, self.force)?;
            let format = extensions.iter().find(|extension| has_extension(path, extension));
            format.copied().ok_or_else(|| OutputError::UnknownFormat {
                path: path.clone(),
                extensions: extensions.to_vec(),
            })
        };
        paths.iter().map(detect_format).collect()
    }

    fn load_report(&self) -> Result<Report> {
        let presentation = read_stored_presentation(&self.directories)?;
        Ok(LoadedReport::from_directories(&self.directories, presentation)?.report)
    }
}
