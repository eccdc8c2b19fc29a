//! The [`Domain`] of grid paths, which consist of steps between adjacent cells.
//!
//! [`Moves::step`] is the definition of a legal step and of its cost.

use std::collections::HashMap;

use itertools::Itertools;
use pathlab_core::{Cost, Direction, FixedPoint, Grid, Moves, Point, Query};

use crate::agent::Footprints;
use crate::answer::Answer;
use crate::domain::{Domain, OracleResult, PathError, StepViolation};
use crate::grid_graph::GridGraph;
use crate::oracle_limit::OracleLimit;

/// The paths of a square agent, which is located by its top left cell.
pub struct GridDomain {
    pub moves: Moves,
    pub agent_size: usize,
}

impl GridDomain {
    fn create_graph<'a>(&self, grid: &'a Grid) -> GridGraph<'a> {
        GridGraph::new(grid, self.moves, self.agent_size)
    }
}

impl Domain for GridDomain {
    fn verify_answer(
        &self,
        grid: &Grid,
        query: Query,
        answer: &Answer,
    ) -> Result<Option<Cost>, PathError> {
        let waypoints = &answer.path.waypoints;
        let (Some(&first), Some(&last)) = (waypoints.first(), waypoints.last()) else {
            return Ok(None);
        };
        if (first, last) != (query.start, query.goal) {
            return Err(PathError::WrongEndpoint(first.into(), last.into()));
        }

        let mut cost = Cost::ZERO;
        for &[from, to] in waypoints.array_windows().filter(|[from, to]| from != to) {
            let (direction, step_count) =
                Direction::find_ray(from, to).ok_or(PathError::NonOctileSegment(from, to))?;
            cost = verify_segment(self.create_graph(grid), from, direction, step_count, cost)?;
        }
        Ok(Some(cost))
    }

    /// Returns every cell of the path, up to and including the first that is outside the grid.
    fn get_polyline(&self, grid: &Grid, answer: &Answer) -> Vec<FixedPoint> {
        answer.path.cells().take_while_inclusive(|&cell| grid.contains(cell)).map_into().collect()
    }

    fn compute_segment_cost(&self, grid: &Grid, from: FixedPoint, to: FixedPoint) -> Option<Cost> {
        let (direction, _) = Direction::find_ray(from.round_to_point(), to.round_to_point())?;
        let footprints = self.create_graph(grid).footprints;
        footprints.compute_step_cost(self.moves, from.round_to_point(), direction)
    }

    fn find_optimum(&self, grid: &Grid, query: Query, mut limit: OracleLimit) -> OracleResult {
        let graph = self.create_graph(grid);
        let solution = graph.find_path(query, &mut limit)?;
        Ok(solution.map(|solution| solution.cost))
    }

    /// Runs Dijkstra's algorithm once per distinct start, so the results depend on no heuristic.
    fn find_optima(&self, grid: &Grid, queries: &[Query]) -> Vec<Option<Cost>> {
        let graph = self.create_graph(grid);
        let mut costs_by_start = HashMap::new();
        let find_optimum = |&Query { start, goal }: &Query| {
            let costs =
                costs_by_start.entry(start).or_insert_with(|| graph.compute_costs_from(start));
            costs.get(&goal).copied()
        };
        queries.iter().map(find_optimum).collect()
    }

    /// An expansion reads nine footprints, which dominates its time once they have many cells.
    fn estimate_oracle_work(&self, expansion_count: u64) -> u64 {
        expansion_count * self.agent_size as u64
    }
}

/// Checks `step_count` steps in `direction` from `cell`, and returns `cost` plus their costs.
fn verify_segment(
    GridGraph { footprints, moves }: GridGraph,
    mut cell: Point,
    direction: Direction,
    step_count: u32,
    mut cost: Cost,
) -> Result<Cost, PathError> {
    let compute_step_cost = |from| footprints.compute_step_cost(moves, from, direction);
    // Without terrain, the steps have equal costs, so one product replaces their sum.
    let is_legal = |index: u32| compute_step_cost(cell.jump(direction, index as i32)).is_some();
    if !footprints.grid.has_terrain()
        && let Some(step_cost) = compute_step_cost(cell)
        && (1..step_count).all(is_legal)
    {
        return Ok(cost + step_cost * i64::from(step_count));
    }
    for _ in 0..step_count {
        let next_cell = cell.step(direction);
        let Some(step_cost) = compute_step_cost(cell) else {
            let violation = classify_illegal_step(footprints, moves, cell, next_cell);
            return Err(PathError::IllegalStep(cell, next_cell, violation));
        };
        cost = cost + step_cost;
        cell = next_cell;
    }
    Ok(cost)
}

/// Returns the rule that forbids the step from `from` to `to`, which must be illegal.
fn classify_illegal_step(
    footprints: Footprints,
    moves: Moves,
    from: Point,
    to: Point,
) -> StepViolation {
    if let Some(cell) = footprints.find_obstruction(to) {
        return match (cell == to, footprints.grid.contains(cell)) {
            (true, true) => StepViolation::EntersBlockedCell,
            (true, false) => StepViolation::LeavesMap,
            (false, true) => StepViolation::OverlapsBlockedCell(cell),
            (false, false) => StepViolation::FootprintLeavesMap,
        };
    }
    let sides = [Point::new(to.x, from.y), Point::new(from.x, to.y)];
    match sides.map(|side| footprints.find_obstruction(side)) {
        _ if moves == Moves::Four => StepViolation::IsDiagonal,
        [Some(first), Some(second)] => StepViolation::SqueezesBetween(first, second),
        [Some(cell), None] | [None, Some(cell)] => StepViolation::CutsCorner(cell),
        [None, None] => unreachable!("only four-connected moves forbid an unobstructed step"),
    }
}

#[cfg(test)]
mod tests {
    use pathlab_core::{CostRule, Interrupted};

    use super::*;

    const OCTILE: GridDomain = GridDomain { moves: Moves::Octile, agent_size: 1 };

    fn verify_waypoints(moves: Moves, waypoints: &[(i32, i32)]) -> Result<Option<Cost>, PathError> {
        let grid = Grid::from_rows(&["..#.", "....", "...."]).unwrap();
        let path = waypoints.iter().map(|&point| Point::from(point)).collect();
        let answer = Answer { path, ..Answer::default() };
        GridDomain { moves, agent_size: 1 }.verify_answer(
            &grid,
            Query::new((0, 0), (3, 0)),
            &answer,
        )
    }

    #[test]
    fn verify_answer_returns_exact_cost_of_valid_path() {
        let waypoints = [(0, 0), (0, 0), (1, 1), (3, 1), (3, 0)];
        assert_eq!(verify_waypoints(Moves::Octile, &waypoints), Ok(Some(Cost::new(3, 1))));
        assert_eq!(verify_waypoints(Moves::King, &waypoints), Ok(Some(Cost::new(4, 0))));
        assert_eq!(verify_waypoints(Moves::Octile, &[]), Ok(None));
    }

    #[test]
    fn verify_answer_reports_first_invalid_step() {
        let out_of_bounds = [(0, 0), (0, i32::MIN), (3, 0)];
        for (moves, waypoints, expected_prefix) in [
            (
                Moves::Octile,
                &[(0, 0), (3, 0)][..],
                "the step from 1,0 to 2,0 enters a blocked cell",
            ),
            (
                Moves::Octile,
                &[(0, 0), (1, 1), (2, 1), (3, 0)],
                "the step from 2,1 to 3,0 cuts the corner of the blocked cell 2,0",
            ),
            (
                Moves::Octile,
                &[(0, 0), (1, 0), (2, 1), (3, 0)],
                "the step from 1,0 to 2,1 cuts the corner of the blocked cell 2,0",
            ),
            (Moves::Octile, &out_of_bounds, "the step from 0,0 to 0,-1 leaves the map"),
            (Moves::Octile, &[(0, 0), (3, 1), (3, 0)], "the segment from 0,0 to 3,1 is neither"),
            (Moves::Octile, &[(0, 0), (1, 0)], "the path runs from 0,0 to 1,0"),
            (Moves::Octile, &[(3, 1), (3, 0)], "the path runs from 3,1 to 3,0"),
            (
                Moves::Four,
                &[(0, 0), (1, 1), (3, 1), (3, 0)],
                "the step from 0,0 to 1,1 is diagonal",
            ),
        ] {
            let message = verify_waypoints(moves, waypoints).unwrap_err().to_string();
            assert!(message.starts_with(expected_prefix), "{message}");
        }
    }

    #[test]
    fn verify_answer_tests_every_cell_of_footprint() {
        let grid = Grid::from_rows(&["....", "....", "..#.", "...."]).unwrap();
        let domain = GridDomain { moves: Moves::Octile, agent_size: 2 };
        for (start, goal, expected) in [
            ((0, 1), (1, 1), "moves the agent's footprint onto the blocked cell 2,2"),
            ((0, 0), (3, 0), "from 2,0 to 3,0 moves part of the agent's footprint off the map"),
            ((0, 1), (1, 0), "cuts the corner of the blocked cell 2,2"),
        ] {
            let query = Query::new(start, goal);
            let path = [query.start, query.goal].into_iter().collect();
            let answer = Answer { path, ..Answer::default() };
            assert!(OCTILE.verify_answer(&grid, query, &answer).is_ok());
            let message = domain.verify_answer(&grid, query, &answer).unwrap_err().to_string();
            assert!(message.ends_with(expected), "{message}");
        }
    }

    #[test]
    fn footprint_costs_its_maximum_cell_cost() {
        let costs = vec![1.0, 1.0, 1.0, 2.0, 1.0, 1.0, 7.0, 1.0];
        let grid = Grid::with_costs(4, 2, costs).unwrap().under(CostRule::Entered);
        let domain = GridDomain { moves: Moves::Four, agent_size: 2 };
        let query = Query::new((0, 0), (2, 0));
        let answer =
            Answer { path: [query.start, query.goal].into_iter().collect(), ..Answer::default() };
        assert_eq!(domain.verify_answer(&grid, query, &answer), Ok(Some(Cost::new(14, 0))));
        assert_eq!(domain.find_optimum(&grid, query, 9.into()), Ok(Some(Cost::new(14, 0))));
    }

    #[test]
    fn find_optimum_counts_each_cell_as_expanded_at_most_once() {
        // The varied costs create many stale open-list entries, and the expensive goal is popped
        // last.
        let mut costs: Vec<_> = (0..400).map(|index| f64::from(1 + index * index % 7)).collect();
        costs[399] = 1000.0;
        let grid = Grid::with_costs(20, 20, costs).unwrap();
        assert!(OCTILE.find_optimum(&grid, Query::new((0, 0), (19, 19)), 399.into()).is_ok());
    }

    #[test]
    fn find_optimum_stops_at_expansion_limit() {
        let grid = Grid::from_rows(&["....."]).unwrap();
        let query = Query::new((0, 0), (4, 0));
        assert_eq!(OCTILE.find_optimum(&grid, query, 3.into()), Err(Interrupted));
        assert_eq!(OCTILE.find_optimum(&grid, query, 4.into()), Ok(Some(Cost::new(4, 0))));
        let stopped_limit = OracleLimit { max_expansions: 1025, should_stop: &|| true };
        assert_eq!(OCTILE.find_optimum(&grid, query, stopped_limit), Err(Interrupted));
    }
}
