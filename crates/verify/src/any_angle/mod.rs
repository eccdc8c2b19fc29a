//! The [`Domain`] of any-angle paths, which consist of straight segments between arbitrary points.

mod visibility_graph;

use itertools::Itertools;
use pathlab_core::polyline::verify_polyline;
use pathlab_core::{Cost, FixedPoint, Grid, Interrupted, Point, Query};

use crate::answer::Answer;
use crate::domain::{Domain, OracleResult, PathError};
use crate::oracle_limit::OracleLimit;
use visibility_graph::find_convex_corners;

pub use visibility_graph::VisibilityGraph;

/// One grid expansion takes the oracle about as long as this many line-of-sight tests.
const VISIBILITY_TESTS_PER_EXPANSION: u64 = 8;

pub struct AnyAngleDomain;

impl Domain for AnyAngleDomain {
    fn verify_answer(
        &self,
        grid: &Grid,
        query: Query,
        answer: &Answer,
    ) -> Result<Option<Cost>, PathError> {
        let points = self.get_polyline(grid, answer);
        let (Some(&first), Some(&last)) = (points.first(), points.last()) else { return Ok(None) };
        if (first, last) != (query.start.into(), query.goal.into()) {
            return Err(PathError::WrongEndpoint(first, last));
        }
        verify_polyline(grid, &points)?;
        // The fold starts at +0.0, whereas `sum` would return -0.0 for a path of one point.
        let length = points
            .array_windows()
            .fold(0.0, |length, &[from, to]| length + from.compute_distance(to));
        Ok(Some(Cost::from_f64(length)))
    }

    fn get_polyline(&self, _: &Grid, answer: &Answer) -> Vec<FixedPoint> {
        let mut points = match &answer.fractional_points {
            Some(points) => points.clone(),
            None => answer.path.waypoints.iter().copied().map_into().collect(),
        };
        points.dedup();
        points
    }

    fn compute_segment_cost(&self, grid: &Grid, from: FixedPoint, to: FixedPoint) -> Option<Cost> {
        let is_valid_endpoint = to.is_integer() && verify_polyline(grid, &[from, to]).is_ok();
        is_valid_endpoint.then(|| Cost::from_f64(from.compute_distance(to)))
    }

    /// Every path of at most `max_length` lies in the ellipse of that major axis whose foci are the
    /// start and goal. So this searches the visibility graph of the corners in the ellipse, and
    /// increases `max_length` until the shortest path in that graph is no longer than `max_length`.
    fn find_optimum(&self, grid: &Grid, query: Query, limit: OracleLimit) -> OracleResult {
        let mut remaining_tests = limit.max_expansions * VISIBILITY_TESTS_PER_EXPANSION;
        let mut max_length = 1.1 * query.start.compute_distance(query.goal) + 4.0;
        // An ellipse with this major axis contains the whole grid.
        let perimeter = 2.0 * (grid.width() + grid.height()) as f64;
        loop {
            let corners = find_convex_corners(grid, iter_ellipse_points(grid, query, max_length));
            let test_count = (corners.len() as u64).pow(2) / 2;
            remaining_tests = remaining_tests.checked_sub(test_count).ok_or(Interrupted)?;
            (!(limit.should_stop)()).ok_or(Interrupted)?;

            let mut graph = VisibilityGraph::from_corners(grid, &corners);
            let cost = graph.find_path(query, &mut ())?.map(|solution| solution.cost);
            match cost.map(Cost::to_f64) {
                Some(length) if length > max_length => max_length = length + 1e-3,
                None if max_length < perimeter => max_length *= 1.5,
                _ => return Ok(cost),
            }
        }
    }

    fn find_optima(&self, grid: &Grid, queries: &[Query]) -> Vec<Option<Cost>> {
        let corners = find_convex_corners(grid, grid.iter_points());
        let mut graph = VisibilityGraph::from_corners(grid, &corners);
        let find_optimum = |&query: &Query| Some(graph.find_path(query, &mut ()).ok()??.cost);
        queries.iter().map(find_optimum).collect()
    }

    /// The quadratic term is the line-of-sight test of each pair of corners, for each ellipse.
    fn estimate_oracle_work(&self, expansion_count: u64) -> u64 {
        const CELLS_PER_CORNER: u64 = 16;
        let corner_count = expansion_count / CELLS_PER_CORNER;
        expansion_count + corner_count.pow(2) / 2
    }
}

/// Iterates over the points of `grid` whose distances to `start` and `goal` sum to at most
/// `max_length`.
fn iter_ellipse_points(
    grid: &Grid,
    Query { start, goal }: Query,
    max_length: f64,
) -> impl Iterator<Item = Point> {
    let radius = max_length as i32;
    let get_range =
        |centre: i32, size: usize| (centre - radius).max(0)..(centre + radius + 1).min(size as i32);
    get_range(start.y, grid.height())
        .cartesian_product(get_range(start.x, grid.width()))
        .map(|(y, x)| Point::new(x, y))
        .filter(move |&point| {
            start.compute_distance(point) + point.compute_distance(goal) <= max_length
        })
}

/// Counts the direction changes of the polyline through `points`.
pub fn count_turns(points: &[FixedPoint]) -> u64 {
    let get_vector =
        |&[from, to]: &[FixedPoint; 2]| (i128::from(to.x - from.x), i128::from(to.y - from.y));
    let is_turn = |&((ax, ay), (bx, by)): &((i128, i128), (i128, i128))| {
        let is_collinear = ax * by == ay * bx;
        !is_collinear || ax * bx + ay * by < 0
    };
    points.array_windows().map(get_vector).tuple_windows().filter(is_turn).count() as u64
}
