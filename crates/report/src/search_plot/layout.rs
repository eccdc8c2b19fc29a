//! Arranges the panels, their notes and the legend. The frames of an animation share one layout.

use pathlab_core::{Point, Query};

use crate::chart::FontMetrics;
use crate::search_plot::model::{MapChanges, SearchPanel, SearchPlot};
use crate::search_plot::viewport::Viewport;

pub const BODY_FONT: FontMetrics = FontMetrics::new(13.0);
pub const TITLE_FONT: FontMetrics = FontMetrics::new(16.0);
/// The margin, and the gap between panels, in pixels.
const GAP: f64 = 16.0;
const MIN_PANEL_WIDTH: f64 = 340.0;
const MAX_NOTE_LINES: usize = 8;

pub struct Layout {
    pub viewport: Viewport,
    column_count: usize,
    row_count: usize,
    note_line_count: usize,
    legend_line_count: usize,
}

impl Layout {
    /// Creates a layout that fits each of `plots`. There must be at least one, and all must have
    /// the same number of panels.
    pub fn new(plots: &[SearchPlot]) -> Self {
        let panel_count = plots[0].panels.len();
        let column_count = if panel_count == 4 { 2 } else { panel_count.clamp(1, 3) };
        let mut layout = Self {
            viewport: Viewport::new(plots),
            column_count,
            row_count: panel_count.div_ceil(column_count),
            note_line_count: 1,
            legend_line_count: 1,
        };
        for plot in plots {
            layout.legend_line_count = layout.legend_line_count.max(layout.wrap_legend(plot).len());
            for panel in &plot.panels {
                layout.note_line_count = layout.note_line_count.max(layout.wrap_notes(panel).len());
            }
        }
        layout
    }

    pub fn get_width(&self) -> f64 {
        GAP + self.column_count as f64 * (self.get_panel_width() + GAP)
    }

    pub fn get_height(&self) -> f64 {
        self.get_legend_y() + self.legend_line_count as f64 * BODY_FONT.get_line_height()
    }

    pub fn get_panel_width(&self) -> f64 {
        self.viewport.get_image_size()[0].max(MIN_PANEL_WIDTH)
    }

    pub fn get_legend_y(&self) -> f64 {
        GAP + self.row_count as f64 * self.get_row_height()
    }

    /// Returns the top left corner of the image of the panel at `panel_index`.
    pub fn get_image_corner(&self, panel_index: usize) -> [f64; 2] {
        let (row, column) = (panel_index / self.column_count, panel_index % self.column_count);
        let x = GAP + column as f64 * (self.get_panel_width() + GAP);
        let y = GAP + row as f64 * self.get_row_height() + 1.3 * BODY_FONT.get_line_height();
        [x, y]
    }

    pub fn wrap_notes(&self, panel: &SearchPanel) -> Vec<String> {
        let wrap_note = |note: &String| BODY_FONT.wrap_text(note, self.get_panel_width());
        panel.notes.iter().flat_map(wrap_note).take(MAX_NOTE_LINES).collect()
    }

    pub fn wrap_legend(&self, plot: &SearchPlot) -> Vec<String> {
        let paragraphs = [plot.changes.map(format_changes), Some(self.format_legend(plot))];
        let wrap_paragraph =
            |text: String| BODY_FONT.wrap_text(&text, self.get_width() - 2.0 * GAP);
        paragraphs.into_iter().flatten().flat_map(wrap_paragraph).collect()
    }

    fn get_row_height(&self) -> f64 {
        let text_height = (self.note_line_count as f64 + 2.0) * BODY_FONT.get_line_height();
        self.viewport.get_image_size()[1] + text_height + GAP
    }

    fn format_legend(&self, plot: &SearchPlot) -> String {
        let Viewport { origin, column_count, row_count, block_side, .. } = self.viewport;
        let SearchPlot { grid, query: Query { start, goal }, .. } = *plot;
        let last_cell = Point::new(
            (origin.x + (column_count * block_side) as i32).min(grid.width() as i32) - 1,
            (origin.y + (row_count * block_side) as i32).min(grid.height() as i32) - 1,
        );
        let cost_legend = plot.format_cost_range().map_or_default(|[min, max]| {
            format!(" Darker cells cost more, from {min} to {max}; obstacles are black.")
        });
        let agent_legend = match plot.agent_size {
            1 => String::new(),
            size => format!(
                " The line follows the top left cell of a {size}x{size} agent, which covers the shaded band."
            ),
        };
        format!(
            "From {start} (circle) to {goal} (square).{agent_legend} Expansion order is from yellow to blue.{cost_legend} Cells {origin} to {last_cell} are shown."
        )
    }
}

fn format_changes(changes: &MapChanges) -> String {
    let has_changes = !changes.changed_cells.is_empty();
    let colour_legend =
        if has_changes { " Orange is now blocked, and pink is now free." } else { "" };
    format!("{changes}{colour_legend}")
}
