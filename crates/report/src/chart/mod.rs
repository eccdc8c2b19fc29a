//! Charts, produced in three stages:
//!
//! 1. `build` turns a view into the plain data of `model`, using one module per chart family.
//! 2. `layout` computes the position and size of each part, with `legend` and `panel_axes`.
//! 3. `draw` and `canvas` render the result as SVG with plotters. `csv` writes the data instead.

mod agreement;
mod anytime;
mod axis;
mod build;
mod by_length;
mod canvas;
mod csv;
mod distributions;
mod draw;
mod format;
mod ladder;
mod layout;
mod legend;
mod model;
mod panel_axes;
mod point_labels;
mod query_sets;
mod scatter;
mod speedups;
mod style;
mod sweeps;
mod text;
mod trade_offs;
mod updates;

pub use build::build_chart;
pub use format::ChartFormat;
pub use model::Chart;
pub use text::FontMetrics;
