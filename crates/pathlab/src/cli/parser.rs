//! The commands and their help text.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::api::fuzz::FuzzRequest;
use crate::api::ladder::LadderRequest;
use crate::api::merge::MergeRequest;
use crate::api::render::{PlotRequest, TableRequest};
use crate::api::report::ReportRequest;
use crate::cli::add::AddArguments;
use crate::cli::algorithms::AlgorithmsArguments;
use crate::cli::compare::CompareArguments;
use crate::cli::data::DataCommand;
use crate::cli::exit_status::Outcome;
use crate::cli::explain::ExplainArguments;
use crate::cli::explore::ExploreArguments;
use crate::cli::index::IndexCommand;
use crate::cli::run::RunArguments;
use crate::cli::slurm::SlurmArguments;

/// `check` shares the options of `run`, but rejects these.
const FLAGS_HIDDEN_FROM_CHECK: &[&str] =
    &["repeat", "no-report", "baseline", "scatter", "preset", "label", "tex-label", "colour"];
/// `add` takes these from the existing run.
const FLAGS_HIDDEN_FROM_ADD: &[&str] = &["moves", "terrain", "cost-rule"];

const MAIN_HELP_FOOTER: &str = "\
Examples:
  pathlab run                                  compare the algorithms on the starter set
  pathlab data fetch dao && pathlab run dao    ... on a Moving AI benchmark set
  pathlab run level.png                        ... on your own map
  pathlab fuzz --solver mine='python3 mine.py' search for bugs in your own solver
  pathlab explore                              draw a map, and watch the searches
  pathlab explain starter/maze.map.scen --query 150 --out search.gif

Exit status:
  0  success
  1  a wrong answer, a refuted reference cost or a regression
  2  invalid input or usage
  3  unchecked: a solver did not answer, or there was nothing to check";

const EXPLORE_HELP_FOOTER: &str = "\
The first four solvers are shown at the start. Here --prepare-timeout is 30s by default.

Examples:
  pathlab explore
  pathlab explore level.png --solver mine='python3 mine.py'";

const FUZZ_HELP_FOOTER: &str = "\
Without --algo, fuzz tests your own solvers or, if there are none, every built-in algorithm.
Without --moves, it tests an algorithm under every movement model that it supports, and an external solver under octile.
An algorithm that supports terrain gets an additional fifth of --queries under each cost rule. With --terrain or
--cost-rule, only terrain is tested, with all the queries, and on external solvers too.
A solver that repairs its index or declares patch gets a further fifth of those queries on dynamic maps.";

/// Benchmarks, validates and charts grid pathfinding algorithms.
#[derive(Parser)]
#[command(name = "pathlab", version, after_help = MAIN_HELP_FOOTER)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Time and validate solvers, and write CSV files, charts and a report
    #[command(
        after_help = "Examples:\n  pathlab run dao --algo astar,jps --sample 100\n  pathlab run level.png\n  pathlab run experiment.toml --out paper\n  pathlab run --resume --out paper"
    )]
    Run(RunArguments),
    /// Validate solvers and write the CSV files, with no timing or charts
    #[command(after_help = "Example:\n  pathlab check maps/arena.map.scen --algo jps")]
    Check(RunArguments),
    /// Generate the tables, charts and page of one or more stored runs
    #[command(
        after_help = "Example:\n  pathlab report old-run new-run --baseline jps --preset column"
    )]
    Report(ReportRequest),
    /// Render one chart from stored runs
    #[command(
        after_help = "Examples:\n  pathlab plot by-length paper --metric expanded --algo jps,astar --label 'astar=Plain A*' --by map --out fig.pdf\n  pathlab plot trade-off paper --x memory --preset column --out memory.pdf"
    )]
    Plot(PlotRequest),
    /// Render one table from stored runs, as LaTeX, Markdown or CSV
    #[command(
        after_help = "Examples:\n  pathlab table paper --algo jps,astar,ch --by dataset --preset column --out table.tex\n  pathlab table paper --kind head-to-head"
    )]
    Table(TableRequest),
    /// Add solvers to a completed run, without rerunning the others
    #[command(
        after_help = "Example:\n  pathlab add paper --algo ch --solver mine=./mine --out paper-2"
    )]
    Add(AddArguments),
    /// Merge the shards of a run into one directory, and generate its report
    #[command(after_help = "Example:\n  pathlab merge shard-1 shard-2 shard-3 --out merged")]
    Merge(MergeRequest),
    /// Write, and optionally submit, the Slurm jobs that run an experiment in shards
    #[command(
        after_help = "Example:\n  pathlab slurm experiment.toml --shards 64 --time 4:00:00 --submit -- --account=lab"
    )]
    Slurm(SlurmArguments),
    /// Fail if a new run has wrong answers, or does more work than a baseline run
    #[command(after_help = "Example:\n  pathlab compare old-run new-run --max-slowdown 10%")]
    Compare(CompareArguments),
    /// Show how each solver searches on one query
    #[command(
        after_help = "Example:\n  pathlab explain level.png --from 3,4 --to 90,60 --out search.png"
    )]
    Explain(ExplainArguments),
    /// Edit a map in the browser, and step through searches side by side
    #[command(after_help = EXPLORE_HELP_FOOTER)]
    Explore(ExploreArguments),
    /// Search for wrong answers on small maps, and shrink the counterexamples
    #[command(after_help = FUZZ_HELP_FOOTER)]
    Fuzz(FuzzRequest),
    /// Run an ablation study from a naive A* to hub labels, and chart the speed-up of each step
    #[command(after_help = "Example:\n  pathlab ladder maps/lak303d.map.scen --threads 1")]
    Ladder(LadderRequest),
    /// List the algorithms and their parameters
    Algorithms(AlgorithmsArguments),
    /// Fetch, generate, import or inspect maps
    #[command(subcommand)]
    Data(DataCommand),
    /// Save the result of preprocessing a map
    #[command(subcommand)]
    Index(IndexCommand),
    /// Print a shell completion script
    #[command(after_help = "Example:\n  source <(pathlab completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    /// Whether a failed write to standard output is an error. It is not for a command whose
    /// results are also in files: its exit status then remains the verdict.
    pub fn requires_stdout(&self) -> bool {
        match self {
            Self::Run(arguments) | Self::Check(arguments) => arguments.json,
            Self::Merge(_) | Self::Add(_) | Self::Ladder(_) => false,
            _ => true,
        }
    }
}

/// Parses `arguments`. A usage error, `--help` or `--version` exits the process.
pub fn parse_command(arguments: Vec<OsString>) -> Command {
    let matches = build_parser().get_matches_from(arguments);
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

pub fn print_completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut build_parser(), "pathlab", &mut script);
    print_stdout!("{}", String::from_utf8_lossy(&script));
    Outcome::Passed
}

fn build_parser() -> clap::Command {
    Cli::command()
        .mut_subcommand("check", |command| hide_flags(command, FLAGS_HIDDEN_FROM_CHECK))
        .mut_subcommand("add", |command| hide_flags(command, FLAGS_HIDDEN_FROM_ADD))
}

fn hide_flags(command: clap::Command, flag_names: &[&str]) -> clap::Command {
    command.mut_args(|argument| {
        let is_hidden = argument.get_long().is_some_and(|name| flag_names.contains(&name));
        if is_hidden { argument.hide(true) } else { argument }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parser_has_consistent_definition() {
        build_parser().debug_assert();
    }
}
