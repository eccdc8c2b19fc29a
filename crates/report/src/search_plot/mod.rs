//! Shows the searches of several solvers on one query, as SVG, PNG, an animated GIF or text.

mod animation;
mod colours;
mod image;
mod layout;
mod model;
mod palette;
mod text;
mod viewport;

pub use animation::render_replanning_gif;
pub(crate) use model::format_cost_bounds;
pub use model::{MapChanges, SearchPanel, SearchPlot};
