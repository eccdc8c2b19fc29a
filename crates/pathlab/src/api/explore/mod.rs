//! The state and the operations of the explorer, independent of HTTP.

mod document;
mod explorer;
mod export;
mod history;
mod request;
mod search;
mod solvers;
mod upload;
mod workers;

pub use document::{EditRequest, GenerateRequest, MAX_CELL_COUNT, list_generator_names};
pub use explorer::Explorer;
pub use export::ExportedFile;
pub use request::ExploreRequest;
pub use search::{SearchRequest, SearchResponse};
pub use solvers::{PanelSettings, ParameterForm, SolverForm};
pub use upload::OpenRequest;
