//! The definition of where a square agent fits, and of what it costs to be there.
//!
//! Solvers search a grid that is derived for the agent's size. This module does not use that grid:
//! it reads every cell of a footprint from the original one.

use std::borrow::Cow;

use pathlab_core::{Cost, Direction, Grid, Movement, Moves, Point, Query, Region};

/// An agent's movement model and size. A [`Movement`] or [`Moves`] converts into one of size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgentModel {
    /// The movement model.
    pub movement: Movement,
    /// The side of the agent's square *footprint*, whose top left cell is the agent's position.
    /// It is from 1 to 255, and 1 under any-angle movement.
    pub size: usize,
}

impl From<Movement> for AgentModel {
    fn from(movement: Movement) -> Self {
        Self { movement, size: 1 }
    }
}

impl From<Moves> for AgentModel {
    fn from(moves: Moves) -> Self {
        Movement::from(moves).into()
    }
}

impl AgentModel {
    /// Whether the footprint at `position` is inside `grid` and free.
    pub fn fits_at(self, grid: &Grid, position: Point) -> bool {
        Footprints { grid, size: self.size }.fits_at(position)
    }

    /// Whether the agent fits at both the start and the goal of `query`.
    pub fn fits_endpoints(self, grid: &Grid, query: Query) -> bool {
        self.fits_at(grid, query.start) && self.fits_at(grid, query.goal)
    }
}

/// The footprints of one size on one grid.
#[derive(Clone, Copy)]
pub struct Footprints<'a> {
    pub grid: &'a Grid,
    pub size: usize,
}

impl<'a> Footprints<'a> {
    /// Returns the first cell of the footprint at `position` that is blocked or outside the grid.
    pub fn find_obstruction(self, position: Point) -> Option<Point> {
        if !self.grid.is_free(position) {
            return Some(position);
        }
        self.iter_cells(position).skip(1).find(|&cell| !self.grid.is_free(cell))
    }

    pub fn fits_at(self, position: Point) -> bool {
        self.find_obstruction(position).is_none()
    }

    /// The cost of one step from `position`, or `None` if the step is illegal.
    pub fn compute_step_cost(
        self,
        moves: Moves,
        position: Point,
        direction: Direction,
    ) -> Option<Cost> {
        let (neighbourhood, centre) = self.extract_neighbourhood(position);
        moves.step(&neighbourhood, centre, direction)
    }

    /// Returns a grid and a cell of it, from which [`Moves::step`] gives the steps of the agent at
    /// `position`. Each of the 3×3 cells around that cell stands for one footprint.
    #[inline]
    pub fn extract_neighbourhood(self, position: Point) -> (Cow<'a, Grid>, Point) {
        if self.size == 1 {
            return (Cow::Borrowed(self.grid), position);
        }
        let costs: [[f64; 3]; 3] = [-1, 0, 1].map(|dy| {
            [-1, 0, 1].map(|dx| self.compute_cost(Point::new(position.x + dx, position.y + dy)))
        });
        let neighbourhood = (self.grid)
            .build_with_costs(3, 3, |Point { x, y }| costs[y as usize][x as usize])
            .expect("the costs are those of the grid");
        (Cow::Owned(neighbourhood), Point::new(1, 1))
    }

    /// The maximum cost of a cell of the footprint at `position`, or 0 if the agent does not fit.
    fn compute_cost(self, position: Point) -> f64 {
        let mut costs = self.iter_cells(position).map(|cell| self.grid.get_cost(cell));
        costs
            .try_fold(0.0, |max_cost, cost| (cost > 0.0).then(|| cost.max(max_cost)))
            .unwrap_or(0.0)
    }

    fn iter_cells(self, position: Point) -> impl Iterator<Item = Point> {
        Region::new(position, self.size, self.size).iter_points()
    }
}
