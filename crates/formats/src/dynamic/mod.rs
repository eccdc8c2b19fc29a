//! Dynamic scenarios, in the format of the GPPC's dynamic track: a `version 2` scenario file of
//! commands, and a patch file that holds the rectangles which the commands write to the map.

mod command_file;
mod fields;
mod grid_cursor;
mod patch_file;
mod reader;
mod scenario;
#[cfg(test)]
mod tests;
mod writer;

pub use command_file::{CommandFile, is_dynamic_scenario};
pub use grid_cursor::GridCursor;
pub use reader::{ImportedScenario, import_scenario};
pub use scenario::{CostColumn, DynamicScenario};
pub use writer::ScenarioTexts;
