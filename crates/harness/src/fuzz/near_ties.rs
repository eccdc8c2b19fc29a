//! Maps on which two paths differ by less than any rounding of √2 to three decimals.
//!
//! A diagonal corridor and an L-shaped corridor join two opposite corners. For a goal on the L, one
//! path has `diagonal_count` more diagonal steps, and the other `straight_count` more straight
//! steps. A solver whose √2 is on the wrong side of `straight_count / diagonal_count` takes the
//! longer path.

use pathlab_core::{Grid, Point, Query};

use crate::fuzz::test_case::TestCase;

/// (`straight_count`, `diagonal_count`), whose ratios approach √2 from both sides:
/// 1.4286, 1.4118, 1.41463 and 1.41414.
const STEP_COUNTS: [(i32, i32); 4] = [(10, 7), (24, 17), (58, 41), (140, 99)];
/// Cutting corners adds up to this many diagonal steps to a path, so each fraction has several
/// maps.
const MAX_OFFSET: i32 = 2;
const MAPS_PER_FRACTION: usize = 2 * MAX_OFFSET as usize + 1;

pub const CASE_COUNT: u64 = (STEP_COUNTS.len() * MAPS_PER_FRACTION) as u64;

/// Generates a map with queries to the goals around the near tie. Maps grow with `case_index`.
pub fn generate_near_tie_case(case_index: usize) -> TestCase {
    let (straight_count, diagonal_count) = STEP_COUNTS[case_index / MAPS_PER_FRACTION];
    let offset = (case_index % MAPS_PER_FRACTION) as i32 - MAX_OFFSET;
    let max_coordinate = diagonal_count + 1 + offset;
    let is_free = |Point { x, y }| y == 0 || x == max_coordinate || x.abs_diff(y) <= 1;
    let side = max_coordinate as usize + 1;
    let grid = Grid::from_fn(side, side, is_free).expect("the size is within the limits");

    let tie_row = straight_count / 2;
    let goal_rows = tie_row - MAX_OFFSET..=max_coordinate.min(tie_row + MAX_OFFSET);
    TestCase::from_queries(grid, goal_rows.map(|y| Query::new((0, 0), (max_coordinate, y))))
}
