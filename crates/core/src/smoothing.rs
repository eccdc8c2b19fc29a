//! Smooths a grid path by string pulling, without raising its cost on terrain.

use std::cmp::Ordering;

use crate::{Algorithm, Direction, Grid, Movement, Moves, Path, Pathfinder, Point};

/// A shortcut may cost this much more, relatively, so that rounding keeps no collinear waypoint.
const ROUNDING_TOLERANCE: f64 = 1e-12;

/// Straight segments between the centres of cells. The default is the empty path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SmoothedPath {
    waypoints: Vec<Point>,
    /// For each waypoint, the cost of the segment that ends there.
    segment_costs: Vec<f64>,
}

/// Why a path was not smoothed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SmoothingError {
    /// The path is not [valid](Grid::is_path_valid), as after a patch that blocks it.
    #[error("the path is empty, or has a step that is illegal on this map under {0} moves")]
    InvalidPath(Moves),
    /// The path runs between vertices, and not between cells.
    #[error("only a path of grid moves can be smoothed, not an any-angle path")]
    AnyAnglePath,
}

impl Grid {
    /// Replaces parts of `path` with straight segments that are legal and cost no more. For an agent
    /// larger than one cell, this grid must be its agent grid.
    ///
    /// A segment costs the integral of the cell costs along it. Under [`Moves::Octile`] and
    /// [`Moves::Four`], a square of one cell that follows it overlaps no blocked cell. Under the
    /// other models it enters no blocked cell, and passes a vertex only if a diagonal step can.
    ///
    /// ```
    /// use pathlab_core::{Grid, Moves, Path, Point};
    /// let path = Path::from_iter([(0, 0), (3, 3), (4, 3)].map(Point::from));
    /// let smoothed_path = Grid::from_fn(5, 4, |_| true)?.smooth_path(&path, Moves::Octile)?;
    /// assert!(smoothed_path.iter_centres().eq([[0.5, 0.5], [4.5, 3.5]]));
    /// assert_eq!(smoothed_path.get_cost(), 5.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn smooth_path(
        &self,
        path: &Path,
        movement: impl Into<Movement>,
    ) -> Result<SmoothedPath, SmoothingError> {
        let mut smoothed_path = SmoothedPath::default();
        self.smooth_path_into(path, movement, &mut smoothed_path).map(|()| smoothed_path)
    }

    /// Like [`Self::smooth_path`], and reuses the memory of `smoothed_path`. After an error that is
    /// empty.
    pub fn smooth_path_into(
        &self,
        path: &Path,
        movement: impl Into<Movement>,
        smoothed_path: &mut SmoothedPath,
    ) -> Result<(), SmoothingError> {
        let SmoothedPath { waypoints, segment_costs } = smoothed_path;
        waypoints.clear();
        segment_costs.clear();
        let (Movement::Steps(moves), None | Some(Movement::Steps(_))) =
            (movement.into(), path.get_movement())
        else {
            return Err(SmoothingError::AnyAnglePath);
        };
        if !self.is_path_valid(path, moves) {
            return Err(SmoothingError::InvalidPath(moves));
        }
        waypoints.extend(path.cells());
        let compute_step_cost = |&[from, to]: &[Point; 2]| {
            from.compute_distance(to) * self.get_cost(from).midpoint(self.get_cost(to))
        };
        segment_costs.push(0.0);
        segment_costs.extend(waypoints.array_windows().map(compute_step_cost));
        // A shortcut can make another possible, between the waypoints on either side of its ends.
        while smoothed_path.take_shortcuts(self, moves) {}
        Ok(())
    }
}

impl<A: Algorithm> Pathfinder<A> {
    /// [`Grid::smooth_path`] on the current map, for this movement model and the selected agent size.
    pub fn smooth_path(&self, path: &Path) -> Result<SmoothedPath, SmoothingError> {
        self.get_agent_grid().smooth_path(path, self.get_prepared().get_agent_spec().movement)
    }
}

impl SmoothedPath {
    /// The start, the cells at which the path turns, and the goal.
    pub fn get_waypoints(&self) -> &[Point] {
        &self.waypoints
    }

    /// The centres of the waypoints, as `[x, y]`. The centre of the cell (0, 0) is `[0.5, 0.5]`.
    pub fn iter_centres(&self) -> impl ExactSizeIterator<Item = [f64; 2]> {
        self.waypoints.iter().map(|cell| [cell.x, cell.y].map(|side| f64::from(side) + 0.5))
    }

    /// The integral of the cell costs along the path. With no terrain, that is its length.
    pub fn get_cost(&self) -> f64 {
        self.segment_costs.iter().fold(0.0, |total, cost| total + cost)
    }

    /// Removes waypoints in one pass from the start. Returns whether it removed any.
    fn take_shortcuts(&mut self, grid: &Grid, moves: Moves) -> bool {
        let old_count = self.waypoints.len();
        let (mut kept_count, mut end_index) = (1, 0);
        while end_index + 1 < old_count {
            let cost;
            (end_index, cost) = self.find_long_shortcut(grid, moves, end_index);
            self.waypoints[kept_count] = self.waypoints[end_index];
            self.segment_costs[kept_count] = cost;
            kept_count += 1;
        }
        self.waypoints.truncate(kept_count);
        self.segment_costs.truncate(kept_count);
        kept_count < old_count
    }

    /// Returns the index of a later waypoint to which one segment leads from `start_index`, and the
    /// cost of that segment. Trying every waypoint in turn would take quadratic time, so the stride
    /// doubles until a shortcut fails, and then halves.
    fn find_long_shortcut(&self, grid: &Grid, moves: Moves, start_index: usize) -> (usize, f64) {
        let try_shortcut = |end_index: usize| {
            let (from, &to) = (self.waypoints[start_index], self.waypoints.get(end_index)?);
            let cost = compute_segment_cost(grid, moves, from, to)?;
            let replaced_cost: f64 = self.segment_costs[start_index + 1..=end_index].iter().sum();
            (cost <= replaced_cost * (1.0 + ROUNDING_TOLERANCE)).then_some((end_index, cost))
        };
        let last_index = self.waypoints.len() - 1;
        if start_index == 0
            && let Some(direct_segment) = try_shortcut(last_index)
        {
            return direct_segment;
        }
        let mut best = (start_index + 1, self.segment_costs[start_index + 1]);
        let mut stride = 1;
        while let Some(shortcut) = try_shortcut(best.0 + stride) {
            (best, stride) = (shortcut, 2 * stride);
        }
        while stride > 1 {
            stride /= 2;
            best = try_shortcut(best.0 + stride).unwrap_or(best);
        }
        best
    }
}

/// The integral of the cell costs from the centre of the free cell `from` to that of `to`, or `None`
/// if that segment is illegal.
fn compute_segment_cost(grid: &Grid, moves: Moves, from: Point, to: Point) -> Option<f64> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let corner_rule = if moves == Moves::Four { Moves::Octile } else { moves };
    let needs_clearance = corner_rule == Moves::Octile;
    let [_, diagonal] = Direction::get_octant_directions(dx, dy);
    let (step_x, step_y) = diagonal.get_delta();
    // Whether a square of one cell that follows the segment overlaps `cell`.
    let is_swept = |cell: Point| {
        let (x, y) = (cell.x - from.x, cell.y - from.y);
        x * (x - dx) <= 0 && y * (y - dy) <= 0 && (x * dy - y * dx).abs() < dx.abs() + dy.abs()
    };

    // The position along the segment runs from 0 to `end`, in units that make every crossing of a
    // grid line an integer. The first crossing on each axis comes after half a cell.
    let (x_half_cell, y_half_cell) = (i64::from(dy.abs().max(1)), i64::from(dx.abs().max(1)));
    let end = 2 * x_half_cell * y_half_cell;
    let mut x_crossing = if dx == 0 { end } else { x_half_cell };
    let mut y_crossing = if dy == 0 { end } else { y_half_cell };
    let (mut cell, mut position, mut weighted_sum) = (from, 0, 0.0);
    loop {
        // Every swept cell shares an edge with a cell that the segment crosses, or is one.
        let is_obstacle = |side| !grid.is_free(cell.step(side)) && is_swept(cell.step(side));
        if !grid.is_free(cell)
            || needs_clearance && Direction::STRAIGHT.into_iter().any(is_obstacle)
        {
            return None;
        }
        let exit_position = x_crossing.min(y_crossing).min(end);
        weighted_sum += grid.get_cost(cell) * (exit_position - position) as f64;
        position = exit_position;
        if position == end {
            return Some(from.compute_distance(to) * (weighted_sum / end as f64));
        }
        let order = x_crossing.cmp(&y_crossing);
        if order == Ordering::Equal {
            corner_rule.step(grid, cell, diagonal)?;
        }
        if order.is_le() {
            (cell.x, x_crossing) = (cell.x + step_x, x_crossing + 2 * x_half_cell);
        }
        if order.is_ge() {
            (cell.y, y_crossing) = (cell.y + step_y, y_crossing + 2 * y_half_cell);
        }
    }
}
