//! Errors in the operations of the explorer.

use std::io;

/// The explorer cannot perform an operation. Its map is unchanged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum ExplorerError {
    #[error("a newer search has replaced this one")]
    SearchSuperseded,
    #[error("the search has no page {page_index} in panel {panel_index}")]
    MissingPage { panel_index: usize, page_index: usize },
    #[error("the number of panels must be from 1 to {max_count}, not {count}")]
    PanelCount { count: usize, max_count: usize },
    #[error("'{name}' is an external solver, so only the command line can set its parameters")]
    ExternalParameters { name: String },
    #[error("the map is {width}x{height}, but the explorer's limit is {max_cell_count} cells")]
    MapTooLarge { width: usize, height: usize, max_cell_count: usize },
    #[error("the rectangles of one edit may cover at most {max_cell_count} cells in total")]
    EditTooLarge { max_cell_count: usize },
    #[error("the cost must be 0 for a wall, or from {min_cost:e} to {max_cost:e}, not {cost}")]
    InvalidCost { cost: f64, min_cost: f64, max_cost: f64 },
    #[error("there is no generator '{name}'")]
    UnknownGenerator { name: String },
    #[error(
        "open one map, with the files that it refers to, and at most one scenario; got: {names}"
    )]
    AmbiguousFiles { names: String },
    #[error("invalid import options: {message}")]
    ImportOptions { message: String },
    #[error("there is no validated search to animate yet")]
    NothingToAnimate,
    #[error("the panels of a GIF must have the same movement model and agent size")]
    MixedAgents,
    #[error("cannot serve the explorer on port {port}: {cause}")]
    Server { port: u16, cause: io::Error },
}
