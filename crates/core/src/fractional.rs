//! Any-angle queries between positions with fractional coordinates.

use crate::polyline::is_double_corner;
use crate::{
    Algorithm, FixedPoint, FractionalQuery, Grid, Movement, NoPathReason, Pathfinder, Point, Query,
};

/// An any-angle path between fractional positions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FractionalPath {
    /// The start, the corners at which the path turns, and the goal. It has one point if the start
    /// is the goal.
    pub points: Vec<FixedPoint>,
}

impl FractionalPath {
    /// The points as `[x, y]`, in cells.
    pub fn iter_points(&self) -> impl ExactSizeIterator<Item = [f64; 2]> {
        self.points.iter().map(|point| point.to_f64())
    }

    /// The Euclidean length.
    pub fn get_cost(&self) -> f64 {
        let segments = self.points.array_windows();
        segments.fold(0.0, |length, &[from, to]| length + from.compute_distance(to))
    }
}

/// Why [`Pathfinder::find_fractional`] returned no path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FractionalError {
    /// The query is valid, and has no path.
    #[error(transparent)]
    NoPath(#[from] NoPathReason),
    /// A coordinate of this endpoint is NaN or infinite.
    #[error("the coordinates of an endpoint must be finite, not {0:?}")]
    NotFinite([f64; 2]),
    /// The pathfinder has this grid movement model.
    #[error("fractional endpoints require any-angle moves, not {0} moves")]
    UnsupportedMovement(Movement),
    /// The algorithm of this name searches only between grid vertices.
    #[error("{0} does not support fractional endpoints; use polyanya")]
    UnsupportedAlgorithm(String),
}

impl<A: Algorithm> Pathfinder<A> {
    /// An any-angle path between two positions `[x, y]`, which are rounded to millionths of a cell.
    /// A position may be on the boundary of a free cell. One outside the map is blocked.
    pub fn find_fractional(
        &mut self,
        start: impl Into<[f64; 2]>,
        goal: impl Into<[f64; 2]>,
    ) -> Result<FractionalPath, FractionalError> {
        let mut path = FractionalPath::default();
        self.find_fractional_into(start, goal, &mut path).map(|()| path)
    }

    /// Like [`Self::find_fractional`], and reuses the memory of `path`. After an error it is empty.
    pub fn find_fractional_into(
        &mut self,
        start: impl Into<[f64; 2]>,
        goal: impl Into<[f64; 2]>,
        path: &mut FractionalPath,
    ) -> Result<(), FractionalError> {
        path.points.clear();
        let Self { prepared, scratches_by_size, size_index, .. } = self;
        let (algorithm, movement) = (&prepared.algorithm, prepared.get_agent_spec().movement);
        if movement != Movement::AnyAngle {
            return Err(FractionalError::UnsupportedMovement(movement));
        }
        let Some(search) = algorithm.as_fractional() else {
            return Err(FractionalError::UnsupportedAlgorithm(algorithm.name()));
        };
        let query =
            build_query(prepared.map.get_agent_grid(*size_index), start.into(), goal.into())?;
        let scratch = prepared.get_idle_scratch(*size_index, &mut scratches_by_size[*size_index]);
        search.search_fractional(
            &prepared.indexes[*size_index].index,
            scratch,
            query,
            &mut path.points,
        );
        (!path.points.is_empty()).ok_or(NoPathReason::Disconnected.into())
    }
}

fn build_query(
    grid: &Grid,
    start: [f64; 2],
    goal: [f64; 2],
) -> Result<FractionalQuery, FractionalError> {
    if let Some(position) =
        [start, goal].into_iter().find(|[x, y]| !x.is_finite() || !y.is_finite())
    {
        return Err(FractionalError::NotFinite(position));
    }
    let (start, start_cell) = locate_position(grid, start).ok_or(NoPathReason::StartBlocked)?;
    let (goal, goal_cell) = locate_position(grid, goal).ok_or(NoPathReason::GoalBlocked)?;
    Ok(FractionalQuery { start, goal, cells: Query::new(start_cell, goal_cell) })
}

/// Rounds `position`, and finds the free cell to which it belongs. Returns `None` if it is blocked.
fn locate_position(grid: &Grid, position: [f64; 2]) -> Option<(FixedPoint, Point)> {
    const UNITS: i64 = FixedPoint::UNITS_PER_CELL;
    // Rounding onto a grid line could move a position out of a wall, or across a double corner.
    let round_between_lines = |coordinate: f64| {
        let fraction = coordinate - coordinate.floor();
        let units = ((fraction * UNITS as f64).round() as i64).clamp(1, UNITS - 1);
        coordinate.floor() as i64 * UNITS + if fraction > 0.0 { units } else { 0 }
    };
    if !position.iter().all(|coordinate| (0.0..=Grid::MAX_SIDE as f64).contains(coordinate)) {
        return None;
    }
    let [x, y] = position.map(round_between_lines);
    // A position on a grid line is on the boundary of the preceding cell too.
    let [columns, rows] =
        [x, y].map(|units| [units, units - 1].map(|units| units.div_euclid(UNITS)));
    let mut cells =
        rows.into_iter().flat_map(|row| columns.map(|column| Point::from((column, row))));
    let (point, cell) = (FixedPoint { x, y }, cells.find(|&cell| grid.is_free(cell))?);
    // If a double corner's own cell is blocked, neither of its two free cells has priority.
    let vertex = point.round_to_point();
    let is_ambiguous = point.is_integer() && cell != vertex && is_double_corner(grid, vertex);
    (!is_ambiguous).then_some((point, cell))
}
