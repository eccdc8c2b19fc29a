//! The images, pages and traces that `explain --out` writes.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use pathlab_report::search_plot::render_replanning_gif;

use super::output::ExplainOutput;
use super::posthoc;
use super::request::{ExplainRequest, LoadedQuery};
use crate::error::{Error, OutputError, Result};
use crate::files::{sanitize_file_stem, write_file};
use crate::machine;
use crate::view::{DocumentState, PanelResult, render_offline_page};

const TRACE_SUFFIX: &str = ".trace.yaml";

pub struct OutputFile {
    pub path: PathBuf,
    format: OutputFormat,
}

impl OutputFile {
    pub fn is_animation(&self) -> bool {
        matches!(self.format, OutputFormat::Gif)
    }
}

#[derive(Clone, Copy)]
enum OutputFormat {
    Svg,
    Png,
    Gif,
    Page,
    Trace { solver_index: usize },
}

/// The files for one `--out` path. A trace contains one search, so with several solvers each gets
/// a file with its name appended.
pub fn list_output_files(
    path: &Path,
    solver_names: &[&str],
) -> Result<Vec<OutputFile>, OutputError> {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let format = match (extension.to_str(), file_name.strip_suffix(TRACE_SUFFIX)) {
        (Some("svg"), _) => OutputFormat::Svg,
        (Some("png"), _) => OutputFormat::Png,
        (Some("gif"), _) => OutputFormat::Gif,
        (Some("html"), _) => OutputFormat::Page,
        (_, Some(_)) if solver_names.len() == 1 => OutputFormat::Trace { solver_index: 0 },
        (_, Some(stem)) => {
            let labels = list_unique_labels(solver_names).into_iter().enumerate();
            let files = labels.map(|(solver_index, label)| OutputFile {
                path: path.with_file_name(format!("{stem}-{label}{TRACE_SUFFIX}")),
                format: OutputFormat::Trace { solver_index },
            });
            return Ok(files.collect());
        }
        (_, None) => {
            let extensions =
                vec!["png", "svg", "gif", "html", TRACE_SUFFIX.trim_start_matches('.')];
            return Err(OutputError::UnknownFormat { path: path.to_owned(), extensions });
        }
    };
    Ok(vec![OutputFile { path: path.to_owned(), format }])
}

/// A file name component for each solver. They are numbered if truncation, or a case-insensitive
/// file system, would make two of them equal.
fn list_unique_labels(solver_names: &[&str]) -> Vec<String> {
    let labels = solver_names.iter().map(|name| sanitize_file_stem(name)).collect_vec();
    if labels.iter().map(|label| label.to_lowercase()).all_unique() {
        return labels;
    }
    labels.iter().zip(1..).map(|(label, number)| format!("{label}-{number}")).collect()
}

/// Writes `output` to `files`. An animation shows any `earlier_outputs` first.
pub fn write_output_files(
    files: &[OutputFile],
    earlier_outputs: &[ExplainOutput],
    output: &ExplainOutput,
    request: &ExplainRequest,
) -> Result<()> {
    for OutputFile { path, format } in files {
        let content = match *format {
            OutputFormat::Svg => output.build_plot().render_svg().map(String::into_bytes),
            OutputFormat::Png => output.build_plot().render_png(),
            OutputFormat::Gif if earlier_outputs.is_empty() => output.build_plot().render_gif(),
            OutputFormat::Gif => {
                let outputs = earlier_outputs.iter().chain([output]);
                render_replanning_gif(&outputs.map(ExplainOutput::build_plot).collect_vec())
            }
            OutputFormat::Page => Ok(render_page(output, request).into_bytes()),
            OutputFormat::Trace { solver_index } => {
                let (problem, trace) = (&output.problem, &output.explanation.traces[solver_index]);
                Ok(posthoc::format_trace(&problem.grid, problem.query, trace).into_bytes())
            }
        };
        let content = content.map_err(|cause| Error::Render { path: path.clone(), cause })?;
        write_file(path, &content, request.force)?;
    }
    Ok(())
}

fn render_page(output: &ExplainOutput, request: &ExplainRequest) -> String {
    let ExplainOutput { problem: LoadedQuery { grid, query, warnings, .. }, explanation, .. } =
        output;
    let name = request.file.file_name().unwrap_or_default().to_string_lossy();
    let limits = machine::resolve_limits(&request.limit_options);
    let panels = PanelResult::from_explanation(explanation, (grid, output.agent, *query), limits);
    let logs = explanation.traces.iter().map(|trace| &trace.log);
    render_offline_page(&DocumentState::new(&name, grid, *query, warnings), grid, &panels, logs)
}
