//! Imports a map file of any supported format.
//!
//! [`MapImporter`] detects the format, checks the import options against it, and calls
//! the format's parser. Parsers of symbols or numbers pass each cell to a `GridBuilder`, which
//! applies the legend and the costs. Images are classified pixel by pixel.

mod colour;
mod cost_scaling;
mod detect;
mod grid_builder;
mod image;
mod image_decoder;
mod imported_map;
mod importer;
mod inflate;
mod json;
mod json_stream;
mod layer;
mod ldtk;
mod legend;
mod locations;
mod moving_ai;
mod option_checks;
mod parsed_grid;
mod raster;
mod request;
mod ros;
mod ros_lookup;
mod ros_metadata;
mod symbol;
mod text;
mod tiled;
mod unused_entry;

pub use detect::Format;
pub use imported_map::ImportedMap;
pub use importer::MapImporter;
pub use inflate::{InflationOptionError, MapInflation};
pub use ros_lookup::resolve_ros_image;
pub use unused_entry::{UnusedEntry, describe_unused_entries};
