//! The data that a search plot shows.

use std::fmt;

use pathlab_analysis::format_count;
use pathlab_core::{CostTable, FixedPoint, Grid, Movement, Point, Query, Region};

/// The searches of several solvers on one query.
pub struct SearchPlot<'a> {
    /// The map, as it is before any derivation for the size of the agent.
    pub grid: &'a Grid,
    /// The movement model of the paths.
    pub movement: Movement,
    /// The side of the agent, whose top left cell the paths follow.
    pub agent_size: usize,
    /// The start and the goal.
    pub query: Query,
    /// One panel per solver.
    pub panels: Vec<SearchPanel>,
    /// The changes that precede the query, if it belongs to a dynamic scenario.
    pub changes: Option<&'a MapChanges>,
}

/// The cells that changed between two queries of a dynamic scenario.
pub struct MapChanges {
    /// The index of the query that the plot shows.
    pub query_index: usize,
    /// The index of the query whose map is compared, or `None` for the first query.
    pub earlier_query_index: Option<usize>,
    /// The cells that differ between the two maps.
    pub changed_cells: Vec<Point>,
}

impl fmt::Display for MapChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Query {}", self.query_index)?;
        let Some(earlier_index) = self.earlier_query_index else { return write!(f, ".") };
        let cell_count = self.changed_cells.len();
        let subject = if cell_count == 1 { "cell has" } else { "cells have" };
        write!(f, ": {} {subject} changed since query {earlier_index}.", format_count(cell_count))
    }
}

/// The search of one solver.
#[derive(Clone)]
pub struct SearchPanel {
    /// The solver's name and verdict.
    pub title: String,
    /// The solver's counters, and any validation error.
    pub notes: Vec<String>,
    /// The expanded cells, in order of expansion.
    pub expanded_cells: Vec<Point>,
    /// Every cell of a grid path, or the vertices of an any-angle path.
    pub path: Vec<FixedPoint>,
    /// The endpoints of the first invalid step of the path.
    pub invalid_step: Option<(FixedPoint, FixedPoint)>,
    /// The point of `invalid_step` to circle. The default is its midpoint.
    pub collision_point: Option<FixedPoint>,
}

impl SearchPlot<'_> {
    /// Iterates over the footprints at the endpoints and along `path`. An agent of size 1 has none.
    pub(super) fn iter_footprints(&self, path: &[FixedPoint]) -> impl Iterator<Item = Region> {
        let positions = path.iter().map(|position| position.round_to_point());
        (positions.chain([self.query.start, self.query.goal]))
            .filter(|&position| self.agent_size > 1 && self.grid.contains(position))
            .map(|position| Region::new(position, self.agent_size, self.agent_size))
            .map(|footprint| footprint.expand_within(0, self.grid.get_bounds()))
    }

    pub(super) fn get_changed_cells(&self) -> &[Point] {
        self.changes.map_or(&[], |changes| &changes.changed_cells)
    }

    /// Maps the cost of `cell` logarithmically to 0 for the grid's minimum and 1 for its maximum.
    pub(super) fn normalise_cost(&self, cell: Point) -> f64 {
        self.grid.normalise_cost(self.grid.get_cost(cell))
    }

    /// Formats the minimum and maximum cell cost. Returns `None` for a grid without cell costs.
    pub(super) fn format_cost_range(&self) -> Option<[String; 2]> {
        self.grid.get_effective_cost_rule()?;
        Some(format_cost_bounds(self.grid.get_cost_range()))
    }
}

/// Formats a minimum and a maximum cell cost to five significant digits.
pub fn format_cost_bounds((min_cost, max_cost): (f64, f64)) -> [String; 2] {
    let round_cost = |cost: f64| format!("{cost:.4e}").parse().unwrap_or(cost);
    [min_cost, max_cost].map(round_cost).map(CostTable::format_cost)
}
