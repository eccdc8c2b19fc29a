//! Tracing how each solver searches on one query.

mod episode;
mod output;
mod output_files;
mod posthoc;
mod request;
mod trace;

pub use output::{ExplainOutput, SearchSummary};
pub use request::{ExplainListener, ExplainRequest, LoadedQuery};
pub use trace::explain;
