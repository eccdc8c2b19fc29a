//! `pathlab explore`.

use anyhow::Result;
use clap::Args;

use crate::api::explore::{ExploreRequest, Explorer};
use crate::cli::exit_status::Outcome;
use crate::cli::explain::ImportPrinter;
use crate::cli::progress::print_warnings;
use crate::registry::Registry;
use crate::server::ExplorerServer;

#[derive(Args)]
pub struct ExploreArguments {
    /// The port on 127.0.0.1 [default: any free port]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address, but do not open a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    request: ExploreRequest,
}

pub fn execute_explore(arguments: &ExploreArguments, registry: &Registry) -> Result<Outcome> {
    let explorer = Explorer::new(&arguments.request, registry, &ImportPrinter)?;
    print_warnings(&explorer.get_state().warnings);
    let server = ExplorerServer::bind_port(arguments.port.unwrap_or_default())?;
    print_stdout!("The explorer is at {}", server.format_page_url());
    print_stderr!("Ctrl-C stops it, and discards the edits that you have not exported.");
    if !arguments.no_open
        && let Err(error) = open::that_detached(server.format_launch_url())
    {
        print_stderr!("No browser could be started ({error}), so open that address yourself.");
    }
    server.serve_requests(explorer)?;
    Ok(Outcome::Passed)
}
