//! Tables. `model` is the data, `kinds` builds each kind of table from a view, `build` selects the
//! kind, `column_selection` applies `--columns`, and `formats` and `latex` render any table.

mod build;
mod column_selection;
mod entries;
mod formats;
mod kinds;
mod latex;
mod latex_text;
mod model;
mod numbers;
mod overview;
mod speedup_columns;

pub use entries::compute_entries;
pub use model::Table;
pub use numbers::NumericEntry;
