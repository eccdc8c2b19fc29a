//! The command line. Each command parses its arguments, calls the API, and prints the result.

#[macro_use]
mod streams;

mod add;
mod algorithms;
mod compare;
mod data;
mod exit_status;
mod explain;
mod explore;
mod fuzz;
mod index;
mod json_request;
mod ladder;
mod merge;
mod output;
mod parser;
mod progress;
mod render;
mod report;
mod run;
mod signals;
mod slurm;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::invocation;
use crate::registry::Registry;
use exit_status::{Outcome, resolve_exit_status};
use parser::Command;

/// Runs the command in the process arguments, with the algorithms in `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    ExitCode::from(run_command_line(registry))
}

/// Like [`main`], for an interpreter whose script name and arguments are `arguments`. Returns the
/// exit status. Call it once: it installs signal handlers, and can exit the process.
pub fn main_with_arguments(registry: &Registry, arguments: Vec<OsString>) -> u8 {
    invocation::set_arguments(arguments);
    run_command_line(registry)
}

/// Like [`main_with_arguments`], for a request such as `{"command": "run", "options": {"sample": 5}}`.
///
/// The command is `run`, `check`, `explain`, `fuzz`, `plot` or `table`, and the options are those
/// of [`parse_json_options`](crate::parse_json_options). The serialized result goes to standard
/// output, and all the text of the command to standard error.
pub fn main_with_json_request(registry: &Registry, json: &str) -> u8 {
    streams::redirect_text_to_stderr();
    signals::install_handler();
    resolve_exit_status(json_request::execute_request(json, registry), true)
}

fn run_command_line(registry: &Registry) -> u8 {
    let command = parser::parse_command(invocation::get_arguments());
    signals::install_handler();
    let requires_stdout = command.requires_stdout();
    resolve_exit_status(dispatch_command(command, registry), requires_stdout)
}

fn dispatch_command(command: Command, registry: &Registry) -> Result<Outcome> {
    match command {
        Command::Run(arguments) => run::execute_run(arguments, registry),
        Command::Check(arguments) => run::execute_check(arguments, registry),
        Command::Report(request) => report::execute_report(&request),
        Command::Plot(request) => render::execute_plot(&request),
        Command::Table(request) => render::execute_table(&request),
        Command::Add(arguments) => add::execute_add(&arguments, registry),
        Command::Merge(request) => merge::execute_merge(&request),
        Command::Slurm(arguments) => slurm::execute_slurm(&arguments, registry),
        Command::Compare(arguments) => compare::execute_compare(&arguments),
        Command::Explain(arguments) => explain::execute_explain(&arguments, registry),
        Command::Explore(arguments) => explore::execute_explore(&arguments, registry),
        Command::Fuzz(request) => fuzz::execute_fuzz(&request, registry),
        Command::Ladder(request) => ladder::execute_ladder(&request, registry),
        Command::Algorithms(arguments) => Ok(algorithms::print_algorithms(&arguments, registry)),
        Command::Data(command) => data::dispatch_data_command(&command),
        Command::Index(command) => index::execute_index(&command, registry),
        Command::Completions { shell } => Ok(parser::print_completions(shell)),
    }
}
