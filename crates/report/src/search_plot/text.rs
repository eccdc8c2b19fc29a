//! Renders a search plot as text for a terminal, with one character per cell.

use itertools::Itertools;
use pathlab_core::{Movement, Point, Region};

use crate::search_plot::model::{SearchPanel, SearchPlot};

/// The symbols of free cells, from the minimum cost to the maximum.
const COST_SYMBOLS: &[u8; 10] = b".123456789";

impl SearchPlot<'_> {
    /// Under any-angle movement, returns the rows of the grid without any search.
    ///
    /// Any-angle nodes are cell corners, so their symbols would hide obstacles. The grid is
    /// therefore printed once, before [`Self::render_panel_text`] for each panel.
    pub fn render_map_text(&self) -> Option<Vec<String>> {
        (self.movement == Movement::AnyAngle).then(|| self.render_rows(None))
    }

    /// Returns the lines that show one search. [`Self::format_text_legend`] explains the symbols.
    pub fn render_panel_text(&self, panel: &SearchPanel) -> Vec<String> {
        match self.movement {
            Movement::Steps(_) => self.render_rows(Some(panel)),
            Movement::AnyAngle if panel.path.is_empty() => Vec::new(),
            Movement::AnyAngle => vec![format!("by {}", panel.path.iter().join("  "))],
        }
    }

    /// Returns the legend for [`Self::render_panel_text`].
    pub fn format_text_legend(&self) -> String {
        let has_changes = !self.get_changed_cells().is_empty();
        let change_legend =
            if has_changes { ", # newly blocked, + freed or with a new cost" } else { "" };
        if self.movement == Movement::AnyAngle {
            return format!(
                "S start, G goal, @ obstacle{change_legend}; the point X,Y is the top left corner of that cell"
            );
        }
        let footprint_legend = match self.agent_size {
            1 => String::new(),
            size => format!(", ~ the rest of the {size}x{size} agent"),
        };
        let cost_legend = self.format_cost_range().map_or_default(|[min, max]| {
            format!("; free cells range from . (cost {min}) through 1 to 9 (cost {max})")
        });
        format!(
            "S start, G goal, * path{footprint_legend}, o expanded, ! first invalid step, @ obstacle, X path in an obstacle{change_legend}{cost_legend}"
        )
    }

    fn render_rows(&self, panel: Option<&SearchPanel>) -> Vec<String> {
        let grid = self.grid;
        let expanded_cells = panel.map_or(&[][..], |panel| &panel.expanded_cells);
        let path = panel.iter().flat_map(|panel| &panel.path);
        let path_cells = path.map(|position| position.round_to_point()).collect_vec();
        let invalid_step_cells = panel
            .and_then(|panel| panel.invalid_step)
            .map_or_default(|(start, end)| vec![start.round_to_point(), end.round_to_point()]);
        let blocked_path_cells = (path_cells.iter().copied())
            .filter(|&cell| grid.contains(cell) && !grid.is_free(cell))
            .collect_vec();
        let footprints = self.iter_footprints(panel.map_or(&[], |panel| &panel.path));
        let swept_cells = (footprints.flat_map(Region::iter_points))
            .filter(|&cell| grid.is_free(cell))
            .collect_vec();
        let (freed_cells, blocked_cells): (Vec<_>, Vec<_>) =
            self.get_changed_cells().iter().partition(|&&cell| grid.is_free(cell));

        // Each layer overwrites the previous ones.
        let layers = [
            (expanded_cells, 'o'),
            (&swept_cells, '~'),
            (&freed_cells, '+'),
            (&blocked_cells, '#'),
            (&path_cells, '*'),
            (&invalid_step_cells, '!'),
            (&[self.query.goal], 'G'),
            (&[self.query.start], 'S'),
            (&blocked_path_cells, 'X'),
        ];
        let mut symbols = grid.iter_points().map(|cell| self.get_cell_symbol(cell)).collect_vec();
        for (cells, symbol) in layers {
            for &cell in cells.iter().filter(|&&cell| grid.contains(cell)) {
                symbols[grid.get_index(cell)] = symbol;
            }
        }
        symbols.chunks(grid.width()).map(String::from_iter).collect()
    }

    fn get_cell_symbol(&self, cell: Point) -> char {
        if !self.grid.is_free(cell) {
            return '@';
        }
        let max_index = COST_SYMBOLS.len() - 1;
        let symbol_index = (max_index as f64 * self.normalise_cost(cell)).ceil() as usize;
        char::from(COST_SYMBOLS[symbol_index.min(max_index)])
    }
}
