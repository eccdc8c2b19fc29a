//! `report.html`: a self-contained page with every figure and table of a report.

mod document;
mod embedding;
mod failures;
mod maps;
mod run_metadata;

pub use document::render_page;
