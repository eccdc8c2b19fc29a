//! The grid: free and blocked cells, with optional costs.

mod cell_costs;
mod cells;
mod cost_chunk;
mod nearest_cell;
mod patch;
mod terrain;

pub use cell_costs::round_to_hundredths;
pub use cells::{Grid, GridError};
pub use cost_chunk::CostChunk;
pub use patch::{EpisodeStep, Patch, PatchError};
