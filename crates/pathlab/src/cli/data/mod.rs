//! `pathlab data`.

mod create;
mod edits;
mod fetch;
mod info;

use anyhow::Result;
use clap::Subcommand;

use crate::cli::exit_status::Outcome;

#[derive(Subcommand)]
pub enum DataCommand {
    /// Download and install Moving AI benchmark sets
    #[command(
        after_help = "Examples:\n  pathlab data fetch dao street\n  pathlab data fetch ~/Downloads/dao-map.zip"
    )]
    Fetch(fetch::FetchArguments),
    /// Generate a map and its scenario from a seed
    #[command(
        after_help = "Example:\n  pathlab data generate maze --size 512x512 --grain 1 --out mazes"
    )]
    Generate(create::GenerateArguments),
    /// Generate a dynamic scenario from a map of any supported format
    #[command(
        after_help = "Example:\n  pathlab data generate-edits starter/rooms.map --workload doors --out edits"
    )]
    GenerateEdits(edits::EditArguments),
    /// Convert a map of any supported format to a .map file and a scenario
    #[command(
        after_help = "Example:\n  pathlab data import office.yaml --radius 0.25 --out office.map"
    )]
    Import(create::ImportArguments),
    /// Show a map's size, obstacle density, connected components and a preview
    #[command(after_help = "Example:\n  pathlab data info level.csv --blocked 3,4")]
    Info(info::InfoArguments),
}

pub fn dispatch_data_command(command: &DataCommand) -> Result<Outcome> {
    match command {
        DataCommand::Fetch(arguments) => fetch::fetch_data_sets(arguments),
        DataCommand::Generate(arguments) => create::generate_map(arguments),
        DataCommand::GenerateEdits(arguments) => edits::generate_edits(arguments),
        DataCommand::Import(arguments) => create::import_map(arguments),
        DataCommand::Info(arguments) => info::print_map_info(arguments),
    }?;
    Ok(Outcome::Passed)
}
