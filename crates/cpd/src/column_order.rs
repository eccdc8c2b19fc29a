//! The order of the columns of the first-move matrix: the paper's depth-first preorder.

use std::ops::Range;

use pathlab_core::Direction::{
    East, North, NorthEast, NorthWest, South, SouthEast, SouthWest, West,
};
use pathlab_core::{Direction, Grid, Point};
use pathlab_search::MoveMasks;

const NO_COLUMN: u32 = u32::MAX;
/// A clockwise order gives slightly fewer runs than sweeping along rows does.
const VISIT_ORDER: [Direction; 8] =
    [West, North, East, South, NorthWest, NorthEast, SouthEast, SouthWest];

/// Gives each free cell a column. The columns of a connected component are consecutive.
pub struct ColumnOrder {
    /// By column, the cell.
    pub points: Vec<Point>,
    /// By cell id, the column.
    pub columns: Vec<u32>,
    /// The first column of each component, and then the number of columns.
    component_starts: Vec<usize>,
}

impl ColumnOrder {
    pub fn new(grid: &Grid, move_masks: &MoveMasks) -> Self {
        let layout = move_masks.layout;
        let (mut points, mut columns) = (Vec::new(), vec![NO_COLUMN; layout.get_cell_count()]);
        let (mut component_starts, mut stack) = (vec![0], Vec::new());
        for root in grid.iter_points().filter(|&point| grid.is_free(point)) {
            stack.push(layout.get_cell_id(root) as u32);
            while let Some(&cell_id) = stack.last() {
                if columns[cell_id as usize] == NO_COLUMN {
                    columns[cell_id as usize] = points.len() as u32;
                    points.push(layout.get_point(cell_id as usize));
                }
                let unvisited_id = (VISIT_ORDER.into_iter())
                    .filter(|&direction| {
                        move_masks.get_legal_moves(cell_id as usize).contains(direction)
                    })
                    .map(|direction| move_masks.get_neighbour_id(cell_id as usize, direction))
                    .find(|&neighbour_id| columns[neighbour_id] == NO_COLUMN);
                match unvisited_id {
                    Some(neighbour_id) => stack.push(neighbour_id as u32),
                    None => drop(stack.pop()),
                }
            }
            if component_starts.last() != Some(&points.len()) {
                component_starts.push(points.len());
            }
        }
        Self { points, columns, component_starts }
    }

    /// The columns of the component that contains `column`.
    pub fn get_component_columns(&self, column: usize) -> Range<usize> {
        let end_index = self.component_starts.partition_point(|&start| start <= column);
        self.component_starts[end_index - 1]..self.component_starts[end_index]
    }
}
