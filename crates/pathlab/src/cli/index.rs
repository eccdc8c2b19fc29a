//! `pathlab index`.

use anyhow::Result;
use clap::{Args, Subcommand};
use pathlab_analysis::{format_count, sanitize_text};

use crate::api::index::{IndexRequest, build_index};
use crate::cli::exit_status::Outcome;
use crate::cli::progress::{RunProgress, print_import_summary, print_warnings};
use crate::cli::streams::print_json;
use crate::registry::Registry;

#[derive(Subcommand)]
pub enum IndexCommand {
    /// Preprocess a map, and save the index for the Rust or Python library to load
    #[command(
        after_help = "Example:\n  pathlab index build starter/maze.map --algo hub-labels --out maze.index"
    )]
    Build(BuildArguments),
}

#[derive(Args)]
pub struct BuildArguments {
    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    request: IndexRequest,
}

pub fn execute_index(command: &IndexCommand, registry: &Registry) -> Result<Outcome> {
    let IndexCommand::Build(BuildArguments { json, request }) = command;
    let output = build_index(request, registry, &RunProgress::without_bar())?;
    if let Some(import_summary) = &output.import_summary {
        print_import_summary(&request.file.display(), import_summary);
    }
    print_warnings(&output.warnings);
    if !output.has_tables {
        print_warnings(&[format!(
            "{} stores no tables, so loading the file rebuilds its index",
            output.algorithm
        )]);
    }
    if *json {
        print_json(&output)?;
    } else {
        print_stdout!(
            "Built the index of {} in {:.3} s, and wrote {} bytes to {}",
            sanitize_text(&output.algorithm),
            output.build_seconds,
            format_count(output.file_bytes),
            output.file.display()
        );
    }
    Ok(Outcome::Passed)
}
