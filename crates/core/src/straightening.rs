//! Selects the path nearest to the straight line, among those of equal cost.
//!
//! A search returns an arbitrary one of the optimal paths. Where all steps cost the same, that
//! one can be far from the line between its endpoints, even on an empty map.

use crate::{Cost, Direction, Grid, Moves, Path, Point};

impl Path {
    /// Replaces the path, which must be valid, with the digital line from its start to its goal, if
    /// that is legal and costs no more. Otherwise, under [`Moves::King`] and [`Moves::Four`], it
    /// does so for its parts.
    ///
    /// ```
    /// use pathlab_core::{Grid, Moves, Path, Point};
    /// let mut path = Path::from_iter([(0, 0), (2, 2), (4, 0)].map(Point::from));
    /// path.straighten(&Grid::from_fn(5, 3, |_| true)?, Moves::King);
    /// assert_eq!(path.waypoints, [(0, 0), (4, 0)].map(Point::from));
    /// # Ok::<(), pathlab_core::GridError>(())
    /// ```
    pub fn straighten(&mut self, grid: &Grid, moves: Moves) {
        let waypoints = &mut self.waypoints;
        let old_count = waypoints.len();
        if old_count <= 2 {
            return;
        }
        // Each new list of waypoints follows the old one, so that no second buffer is needed.
        if is_line_no_worse(grid, moves, waypoints) {
            waypoints.push(waypoints[0]);
            append_line(waypoints, moves, waypoints[old_count - 1]);
            waypoints.drain(..old_count);
        } else if matches!(moves, Moves::King | Moves::Four) {
            expand_to_cells(waypoints, moves);
            let (cell_count, mut end_index) = (waypoints.len(), 0);
            waypoints.push(waypoints[0]);
            while end_index + 1 < cell_count {
                end_index +=
                    count_replaceable_steps(grid, moves, &waypoints[end_index..cell_count]);
                append_line(waypoints, moves, waypoints[end_index]);
            }
            waypoints.drain(..cell_count);
        }
    }
}

/// Inserts the cells between `waypoints`, so that a line can end at any of them.
fn expand_to_cells(waypoints: &mut Vec<Point>, moves: Moves) {
    let old_count = waypoints.len();
    for index in 1..old_count {
        let steps = iter_line_steps(moves, waypoints[index - 1], waypoints[index]);
        waypoints.extend(steps.map(|(cell, _)| cell));
    }
    waypoints.push(waypoints[old_count - 1]);
    waypoints.drain(..old_count);
}

/// The number of leading steps between `cells` that one line can replace, by exponential search.
fn count_replaceable_steps(grid: &Grid, moves: Moves, cells: &[Point]) -> usize {
    let is_replaceable = |step_count: usize| {
        cells.get(..=step_count).is_some_and(|prefix| is_line_no_worse(grid, moves, prefix))
    };
    let mut step_count = 1;
    while is_replaceable(2 * step_count) {
        step_count *= 2;
    }
    for increment in (0..step_count.ilog2()).rev().map(|exponent| 1 << exponent) {
        if is_replaceable(step_count + increment) {
            step_count += increment;
        }
    }
    step_count
}

/// Whether the line between the ends of `waypoints` is legal, and costs no more than they do.
fn is_line_no_worse(grid: &Grid, moves: Moves, waypoints: &[Point]) -> bool {
    let iter_step_costs = |from, to| {
        iter_line_steps(moves, from, to).map(|(cell, direction)| moves.step(grid, cell, direction))
    };
    let mut line_costs = iter_step_costs(waypoints[0], waypoints[waypoints.len() - 1]);
    if grid.get_effective_cost_rule().is_none() {
        return line_costs.all(|cost| cost.is_some());
    }
    // Sums of the same inexact costs can differ by their rounding errors.
    let tolerance = if grid.has_exact_costs() { 0.0 } else { 1e-12 };
    let path_costs = waypoints.array_windows().flat_map(|&[from, to]| iter_step_costs(from, to));
    let line_cost: Option<Cost> = line_costs.sum();
    line_cost.is_some_and(|cost| cost.is_at_most(path_costs.flatten().sum(), tolerance))
}

/// Appends the turning points and the end of the line from the last of `waypoints` to `to`.
fn append_line(waypoints: &mut Vec<Point>, moves: Moves, to: Point) {
    let mut previous_direction = None;
    for (cell, direction) in iter_line_steps(moves, waypoints[waypoints.len() - 1], to) {
        if previous_direction.replace(direction).is_some_and(|previous| previous != direction) {
            waypoints.push(cell);
        }
    }
    waypoints.push(to);
}

/// Bresenham's algorithm: the first cell and the direction of each step from `from` to `to`. The
/// steps in the secondary direction are evenly distributed among those in the primary one.
fn iter_line_steps(
    moves: Moves,
    from: Point,
    to: Point,
) -> impl Iterator<Item = (Point, Direction)> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let ([primary, secondary], step_count, secondary_count) = if moves == Moves::Four {
        let horizontal = if dx > 0 { Direction::East } else { Direction::West };
        let vertical = if dy > 0 { Direction::South } else { Direction::North };
        ([horizontal, vertical], dx.unsigned_abs() + dy.unsigned_abs(), dy.unsigned_abs())
    } else {
        let (max_delta, min_delta) = from.get_sorted_deltas(to);
        (Direction::get_octant_directions(dx, dy), max_delta, min_delta)
    };
    let (mut cell, mut error) = (from, step_count / 2);
    (0..step_count).map(move |_| {
        error += secondary_count;
        let is_secondary = error >= step_count;
        error -= if is_secondary { step_count } else { 0 };
        let direction = if is_secondary { secondary } else { primary };
        let next_cell = cell.step(direction);
        (std::mem::replace(&mut cell, next_cell), direction)
    })
}
