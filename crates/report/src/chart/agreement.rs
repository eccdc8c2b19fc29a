//! The verdict matrix: one row per solver and one column per data set.

use itertools::Itertools;
use pathlab_core::Verdict;
use pathlab_experiment::{FigureSize, Grouping};
use plotters::style::RGBColor;

use crate::chart::model::{AxisKind, AxisSpec, Chart, Mark, Panel};
use crate::chart::style::get_preset_dimensions;
use crate::view::View;

/// A panel has one column for this many points of the chart's width, which includes the row labels.
const POINTS_PER_COLUMN: f64 = 90.0;

// The colours also differ in lightness, so they remain distinct in greyscale.
const OK_COLOUR: RGBColor = RGBColor(0xe3, 0xf1, 0xfa);
const UNFINISHED_COLOUR: RGBColor = RGBColor(0xf3, 0xdc, 0x8a);
const WRONG_COLOUR: RGBColor = RGBColor(0xec, 0x8a, 0x5a);

/// Builds the matrix, with its columns divided evenly among as few panels as possible.
pub fn build_verdict_matrix(view: &View, size: Option<FigureSize>) -> Chart {
    let groups = view.group_queries(Grouping::Dataset);
    let width = size.map_or(get_preset_dimensions(view.preset, 0).width, |size| size.width);
    let max_column_count = ((width / POINTS_PER_COLUMN) as usize).max(1);
    let panel_count = groups.len().div_ceil(max_column_count).max(1);
    let columns_per_panel = groups.len().div_ceil(panel_count).max(1);
    let build_panel = |columns: &[usize]| {
        let tiles = (columns.iter().cartesian_product(0..view.solver_ids.len())).filter_map(
            |(&column, series_index)| {
                build_tile(view, series_index, column, &groups[column].query_ids)
            },
        );
        Panel::new(String::new(), tiles.collect())
    };
    let columns = (0..groups.len()).collect_vec();
    let panels = columns.chunks(columns_per_panel).map(build_panel).collect();

    let column_labels = groups.iter().map(|group| group.title.clone()).collect();
    let axes = [AxisKind::Columns(column_labels), AxisKind::Rows].map(AxisSpec::from_kind);
    let note = "Blue: all ok. Yellow: some unfinished. Orange: some wrong.";
    Chart { panels, ..Chart::new(view, &[], "queries by verdict", note, axes) }
}

/// Builds the tile with one solver's verdict counts, coloured by the worst verdict.
fn build_tile(
    view: &View,
    series_index: usize,
    column: usize,
    query_ids: &[usize],
) -> Option<Mark> {
    let solver = &view.results.solvers[view.solver_ids[series_index]];
    let verdict_counts = query_ids.iter().filter_map(|&query_id| solver[query_id].verdict).counts();
    let colour = match verdict_counts.keys().max()? {
        Verdict::Ok => OK_COLOUR,
        worst_verdict if worst_verdict.is_wrong() => WRONG_COLOUR,
        _ => UNFINISHED_COLOUR,
    };
    let verdict_counts = verdict_counts.into_iter().sorted().collect();
    Some(Mark::Tile { series_index, column, verdict_counts, colour })
}
