//! The *clearance* of a cell is the side length of the largest free square of which it is the top
//! left cell. An agent fits wherever the clearance is at least its size.

use crate::{Grid, Point, Region};

/// The clearance of every cell, up to a maximum.
#[derive(Clone)]
pub struct ClearanceMap {
    /// In row-major order, with one more column and row of zeros.
    clearances: Vec<u8>,
    stride: usize,
    max_clearance: u8,
}

impl ClearanceMap {
    pub fn new(grid: &Grid, max_clearance: u8) -> Self {
        let stride = grid.width() + 1;
        let mut map =
            Self { clearances: vec![0; stride * (grid.height() + 1)], stride, max_clearance };
        map.update_region(grid, grid.get_bounds());
        map
    }

    pub fn get_size_bytes(&self) -> usize {
        self.clearances.len()
    }

    /// Updates the clearances after `grid` has changed inside `changed_region`.
    pub fn update_region(&mut self, grid: &Grid, changed_region: Region) {
        let region = find_overlapping_positions(changed_region, self.max_clearance.into());
        let width = region.get_columns().len();
        for y in region.get_rows().rev() {
            let first_index = self.get_index(Point::new(region.left, y));
            let (row, row_below) = self.clearances[first_index..].split_at_mut(self.stride);
            let free_flags = grid.get_row_segment(y, region.get_columns());
            // A free square contains the three smaller ones to its east, south and south-east.
            let mut east = row[width];
            let cells = row.iter_mut().zip(free_flags).zip(row_below[..=width].array_windows());
            for ((clearance, &is_free), &[south, south_east]) in cells.rev() {
                let limit = south.min(south_east).min(self.max_clearance - 1);
                *clearance = if is_free { east.min(limit) + 1 } else { 0 };
                east = *clearance;
            }
        }
    }

    /// The positions in `region` as a grid, which is free where an agent of `size` fits. On terrain,
    /// a position has the highest cost of its footprint.
    pub fn build_agent_grid(&self, grid: &Grid, size: usize, region: Region) -> Grid {
        let (width, height) = (region.get_columns().len(), region.get_rows().len());
        let iter_fit_flags = |y| {
            let row = &self.clearances[self.get_index(Point::new(region.left, y))..][..width];
            row.iter().map(move |&clearance| usize::from(clearance) >= size)
        };
        let agent_grid = if let Some(rule) = grid.get_cost_rule() {
            let (max_costs, stride) = compute_footprint_costs(grid, size, region);
            let mut costs = Vec::with_capacity(region.count_cells());
            for (y, row) in region.get_rows().zip(max_costs.chunks(stride)) {
                let cells = iter_fit_flags(y).zip(row);
                costs.extend(cells.map(|(fits, &cost)| if fits { cost } else { 0.0 }));
            }
            Grid::with_costs(width, height, costs).map(|grid| grid.under(rule))
        } else {
            let mut fit_flags = Vec::with_capacity(region.count_cells());
            region.get_rows().for_each(|y| fit_flags.extend(iter_fit_flags(y)));
            Grid::new(width, height, fit_flags)
        };
        agent_grid.expect("the region and the costs come from a valid grid")
    }

    fn get_index(&self, cell: Point) -> usize {
        cell.y as usize * self.stride + cell.x as usize
    }
}

/// The positions at which the footprint of an agent of `size` overlaps `region`.
pub fn find_overlapping_positions(region: Region, size: usize) -> Region {
    let margin = size as i32 - 1;
    Region { left: (region.left - margin).max(0), top: (region.top - margin).max(0), ..region }
}

/// The highest cell cost of the footprint at each position in `region`, in rows of the returned
/// stride. Each pass up to doubles the side of the squares whose maximum is known.
fn compute_footprint_costs(grid: &Grid, size: usize, region: Region) -> (Vec<f64>, usize) {
    let margin = size as i32 - 1;
    let window = Region { right: region.right + margin, bottom: region.bottom + margin, ..region };
    let stride = window.get_columns().len();
    let mut costs = Vec::with_capacity(window.count_cells());
    window.iter_points().for_each(|cell| costs.push(grid.get_cost(cell)));

    let mut covered_length = 1;
    while covered_length < size {
        let growth = covered_length.min(size - covered_length);
        for offset in [growth, growth * stride] {
            for index in offset..costs.len() {
                costs[index - offset] = costs[index - offset].max(costs[index]);
            }
        }
        covered_length += growth;
    }
    (costs, stride)
}
