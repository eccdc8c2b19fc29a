//! Crops the grid to the searched region, and downsamples it into square blocks of cells.

use itertools::{Itertools, iproduct};
use pathlab_core::{FixedPoint, Movement, Point};

use crate::search_plot::model::SearchPlot;

/// The length of the longer side of a panel's image, in pixels.
const MAX_IMAGE_SIDE: f64 = 480.0;
const MAX_PIXELS_PER_BLOCK: f64 = 60.0;
const MAX_BLOCKS_PER_SIDE: usize = 720;
/// The minimum width and height of the cropped region, in cells.
const MIN_CROP_SIDE: i32 = 100;
/// A point outside the viewport is drawn at most this many pixels beyond its edge.
const MAX_OVERSHOOT: f64 = 4.0;

/// The region of the grid that every panel shows.
pub struct Viewport {
    /// The top left cell.
    pub origin: Point,
    /// The width in blocks.
    pub column_count: usize,
    /// The height in blocks.
    pub row_count: usize,
    /// The side of a block, in cells.
    pub block_side: usize,
    /// The offset of a point within its cell: 0.5 for the centre, or 0 for an any-angle vertex.
    cell_offset: f64,
}

/// The averages over the cells of one block.
pub struct Block {
    pub free_fraction: f64,
    /// The mean of [`SearchPlot::normalise_cost`] over the free cells.
    pub normalised_cost: f64,
}

impl Viewport {
    /// Covers the expanded cells, paths and endpoints of `plots`, with a margin. There must be at
    /// least one plot, and all must have the same map size.
    pub fn new(plots: &[SearchPlot]) -> Self {
        let SearchPlot { grid, movement, agent_size, .. } = plots[0];
        let panels = plots.iter().flat_map(|plot| &plot.panels);
        let expanded_cells = panels.clone().flat_map(|panel| &panel.expanded_cells).copied();
        let path_cells =
            panels.flat_map(|panel| &panel.path).map(|position| position.round_to_point());
        let cells = (expanded_cells.chain(path_cells))
            .chain(plots.iter().flat_map(|plot| [plot.query.start, plot.query.goal]))
            .filter(|&cell| grid.contains(cell));
        let x_range = cells.clone().map(|cell| cell.x).minmax().into_option().unwrap_or((0, 0));
        let y_range = cells.map(|cell| cell.y).minmax().into_option().unwrap_or((0, 0));

        let max_span = (x_range.1 - x_range.0).max(y_range.1 - y_range.0);
        let pad_range = |(min, max): (i32, i32), grid_side: usize| {
            let max = max + agent_size as i32 - 1;
            let padded_length = max - min + max_span / 8 + 8;
            let length = padded_length.max(max_span / 2).max(MIN_CROP_SIDE).min(grid_side as i32);
            let start = ((min + max - length) / 2).clamp(0, grid_side as i32 - length);
            (start, length as usize)
        };
        let (left, width) = pad_range(x_range, grid.width());
        let (top, height) = pad_range(y_range, grid.height());

        let block_side = width.max(height).div_ceil(MAX_BLOCKS_PER_SIDE);
        Self {
            origin: Point::new(left, top),
            column_count: width.div_ceil(block_side),
            row_count: height.div_ceil(block_side),
            block_side,
            cell_offset: if movement == Movement::AnyAngle { 0.0 } else { 0.5 },
        }
    }

    /// Downsamples the grid of `plot`. The blocks are in row-major order.
    pub fn summarise_blocks(&self, plot: &SearchPlot) -> Vec<Block> {
        let (Point { x: left, y: top }, side) = (self.origin, self.block_side as i32);
        let blocks = iproduct!(0..self.row_count as i32, 0..self.column_count as i32);
        let corners =
            blocks.map(|(row, column)| Point::new(left + column * side, top + row * side));
        corners.map(|corner| summarise_block(plot, corner, side)).collect()
    }

    /// Returns the index of the block that contains `cell`, or `None` outside the viewport.
    pub fn find_block_index(&self, cell: Point) -> Option<usize> {
        let column = (cell.x - self.origin.x) as usize / self.block_side;
        let row = (cell.y - self.origin.y) as usize / self.block_side;
        (column < self.column_count && row < self.row_count)
            .then(|| row * self.column_count + column)
    }

    pub fn get_pixels_per_block(&self) -> f64 {
        (MAX_IMAGE_SIDE / self.column_count.max(self.row_count) as f64).min(MAX_PIXELS_PER_BLOCK)
    }

    /// Returns the width and height of a panel's image, in pixels.
    pub fn get_image_size(&self) -> [f64; 2] {
        [self.column_count, self.row_count].map(|count| count as f64 * self.get_pixels_per_block())
    }

    /// Converts `position` to pixel coordinates within a panel's image, rounded to one decimal.
    pub fn project_position(&self, position: impl Into<FixedPoint>) -> (f64, f64) {
        self.project_corner(
            position.into().to_f64().map(|coordinate| coordinate + self.cell_offset),
        )
    }

    /// Like [`Self::project_position`], for the top left corner of the cell `[x, y]`.
    pub fn project_corner(&self, [x, y]: [f64; 2]) -> (f64, f64) {
        let project_coordinate = |coordinate: f64, origin: i32, image_side: f64| {
            let blocks = (coordinate - f64::from(origin)) / self.block_side as f64;
            let pixels = blocks * self.get_pixels_per_block();
            (pixels.clamp(-MAX_OVERSHOOT, image_side + MAX_OVERSHOOT) * 10.0).round() / 10.0
        };
        let [width, height] = self.get_image_size();
        (project_coordinate(x, self.origin.x, width), project_coordinate(y, self.origin.y, height))
    }
}

/// Averages the `side` × `side` cells whose top left cell is `corner`.
fn summarise_block(plot: &SearchPlot, corner: Point, side: i32) -> Block {
    let (mut free_count, mut cost_sum) = (0, 0.0);
    for (dy, dx) in iproduct!(0..side, 0..side) {
        let cell = Point::new(corner.x + dx, corner.y + dy);
        if plot.grid.is_free(cell) {
            free_count += 1;
            cost_sum += plot.normalise_cost(cell);
        }
    }
    Block {
        free_fraction: f64::from(free_count) / f64::from(side * side),
        normalised_cost: cost_sum / f64::from(free_count.max(1)),
    }
}
