//! The workload `navigation`: goal-directed navigation in unknown terrain, under the free-space
//! assumption.

use itertools::Itertools;
use pathlab_core::{EpisodeStep, Grid, Patch, Point, Progress, Query, Region};

use crate::edit_generator::patches::create_patch;
use crate::edit_generator::step_solver::{StepSolver, compute_path_cost};

/// Senses every obstacle in a square around the agent, even behind other obstacles.
pub struct Sensor<'a> {
    pub true_grid: &'a Grid,
    pub agent_size: usize,
    pub radius: i32,
}

impl Sensor<'_> {
    /// Returns the map that an agent at `start` assumes. It knows the costs of the free cells, and
    /// gives the obstacles that it has not sensed the minimum cost.
    fn create_initial_grid(&self, start: Point) -> Grid {
        let (grid, sensed_region) = (self.true_grid, self.get_sensed_region(start));
        let (min_cost, _) = grid.get_cost_range();
        let get_cost = |cell| {
            let is_known = grid.is_free(cell) || sensed_region.contains(cell);
            if is_known { grid.get_cost(cell) } else { min_cost }
        };
        grid.build_with_costs(grid.width(), grid.height(), get_cost).expect("the size is unchanged")
    }

    fn get_sensed_region(&self, position: Point) -> Region {
        Region::new(position, self.agent_size, self.agent_size)
            .expand_within(self.radius, self.true_grid.get_bounds())
    }

    /// Returns the patches that add to `known_grid` the obstacles that come into range in the step
    /// from `from` to `to`: at most one for a new column, and one for a new row.
    fn sense_obstacles(&self, known_grid: &Grid, from: Point, to: Point) -> Vec<Patch> {
        let (old, new) = (self.get_sensed_region(from), self.get_sensed_region(to));
        let (left, right) = (old.left.max(new.left), old.right.min(new.right));
        let new_strips = [
            Region { right: left, ..new },
            Region { left: right, ..new },
            Region { left, right, bottom: old.top, ..new },
            Region { left, right, top: old.bottom, ..new },
        ];
        let find_obstacles = |strip: Region| {
            (strip.iter_points())
                .filter(|&cell| known_grid.is_free(cell) && !self.true_grid.is_free(cell))
                .map(|cell| Region::new(cell, 1, 1))
                .reduce(Region::compute_bounding_box)
        };
        let obstacle_regions = new_strips.into_iter().filter_map(find_obstacles);
        obstacle_regions
            .map(|region| create_patch(region, |cell| self.true_grid.is_free(cell)))
            .collect()
    }
}

/// The queries of an agent.
pub struct Navigation {
    pub initial_grid: Grid,
    pub steps: Vec<EpisodeStep>,
    /// The optimal cost of each step's query.
    pub costs: Vec<f64>,
    pub has_reached_goal: bool,
}

/// Moves the agent along its optimal path, and records a step whenever it senses a new obstacle.
/// `route` must have a path on the true map.
pub fn record_navigation(
    sensor: &Sensor,
    route: Query,
    max_step_count: usize,
    progress: Option<&Progress>,
) -> Navigation {
    let initial_grid = sensor.create_initial_grid(route.start);
    let mut solver = StepSolver::new(&initial_grid, sensor.agent_size);
    let (mut steps, mut costs) = (Vec::new(), Vec::new());
    let mut next_step = Some(EpisodeStep { patches: Vec::new(), query: route });
    while let Some(step) = next_step.take_if(|_| steps.len() < max_step_count) {
        if let Some(progress) = progress {
            progress("searching", steps.len() as f64 / max_step_count as f64);
        }
        let path = solver.solve_step(&step).expect("the known map is a relaxation of the true one");
        costs.push(compute_path_cost(path));
        steps.push(step);
        let cells = path.cells().collect_vec();
        next_step = cells.array_windows().find_map(|&[from, to]| {
            let patches = sensor.sense_obstacles(solver.get_grid(), from, to);
            let query = Query { start: to, ..route };
            (to != route.goal && !patches.is_empty()).then_some(EpisodeStep { patches, query })
        });
    }
    Navigation { initial_grid, steps, costs, has_reached_goal: next_step.is_none() }
}
