//! What the browser receives: the page, and the data that it draws. The explorer's server and the
//! offline file of `explain` share them.

mod encoding;
mod model;
mod page;

pub use encoding::{MAX_EVENT_COUNT, TraceSummary, encode_map, encode_trace_page};
pub use model::{
    DocumentState, Endpoints, PanelResult, WrongStep, get_error_description, list_standard_counters,
};
pub use page::{render_offline_page, render_served_page};
