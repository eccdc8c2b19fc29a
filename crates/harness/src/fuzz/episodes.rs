//! Generates random episodes: sequences of patches and queries that target stale indexes.

use itertools::Itertools;
use pathlab_core::{Direction, EpisodeStep, Grid, Patch, Point, Query, Region};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fuzz::terrain::TerrainGenerator;
use crate::fuzz::test_case::TestCase;

pub const STEPS_PER_EPISODE: usize = 32;
/// One episode in this many is this many times as long, so that state accumulates over many patches.
const LONG_EPISODE_FACTOR: usize = 16;
/// Long episodes are limited to small maps, because the oracle searches after each patch.
const MAX_LONG_EPISODE_CELLS: usize = 100;

/// Generates an episode on `grid`. Each `case_index` uses its own random stream of `seed`.
pub fn generate_episode(
    grid: Grid,
    terrain: Option<TerrainGenerator>,
    seed: u64,
    case_index: u64,
) -> TestCase {
    // The complement keeps this stream independent of the one that generated `grid`.
    let mut rng = ChaCha8Rng::seed_from_u64(!seed);
    rng.set_stream(case_index);
    let is_long = grid.cell_count() <= MAX_LONG_EPISODE_CELLS
        && rng.random_ratio(1, LONG_EPISODE_FACTOR as u32);
    let step_count = STEPS_PER_EPISODE * if is_long { LONG_EPISODE_FACTOR } else { 1 };
    let mut generator = EpisodeGenerator {
        patch_costs: terrain.map(|terrain| terrain.choose_patch_costs(&grid, &mut rng)),
        repeat_probabilities: choose_repeat_probabilities(&mut rng),
        grid: grid.clone(),
        rng,
        previous_query: None,
        undo_patches: Vec::new(),
    };
    let steps = (0..step_count).map(|_| generator.generate_step()).collect();
    TestCase { grid, steps, is_dynamic: true }
}

/// Returns the probabilities that a query keeps the previous start, and the previous goal. D\* Lite
/// reuses its search for the same goal, and LPA\* for the same start and goal.
fn choose_repeat_probabilities(rng: &mut ChaCha8Rng) -> (f64, f64) {
    *[(0.2, 0.2), (0.3, 0.95), (0.95, 0.95)].choose(rng).expect("the array is not empty")
}

struct EpisodeGenerator {
    rng: ChaCha8Rng,
    /// The map, with the patches so far applied.
    grid: Grid,
    /// The cell costs that patches write; `None` without terrain.
    patch_costs: Option<Vec<f64>>,
    repeat_probabilities: (f64, f64),
    previous_query: Option<Query>,
    /// For each patch so far, the patch that restores the cells that it overwrote.
    undo_patches: Vec<Patch>,
}

impl EpisodeGenerator {
    fn generate_step(&mut self) -> EpisodeStep {
        // Steps with no patch fill any caches that a later patch must invalidate.
        const PATCH_COUNTS: [usize; 8] = [0, 0, 0, 1, 1, 1, 2, 5];
        let patch_count = self.previous_query.map_or(0, |_| self.choose_item(&PATCH_COUNTS));
        let mut patches = Vec::new();
        for _ in 0..patch_count {
            let patch = self.generate_patch();
            if self.try_apply_patch(&patch) {
                patches.push(patch);
            }
        }
        let query = self.generate_query();
        self.previous_query = Some(query);
        EpisodeStep { patches, query }
    }

    /// Applies `patch`, unless it is invalid or leaves no free cell for a query.
    fn try_apply_patch(&mut self, patch: &Patch) -> bool {
        let mut patched_grid = self.grid.clone();
        if patched_grid.apply_patch(patch).is_err() || patched_grid.count_free_cells() == 0 {
            return false;
        }
        self.undo_patches.push(self.grid.extract_patch(patch.get_region()));
        self.grid = patched_grid;
        true
    }

    fn generate_patch(&mut self) -> Patch {
        let (width, height) = (self.grid.width(), self.grid.height());
        let cell = self.choose_patch_cell();
        match self.rng.random_range(0..20) {
            // One cell is toggled.
            0..=7 => {
                let free_probability = if self.grid.is_free(cell) { 0.0 } else { 1.0 };
                self.fill_region(Region::new(cell, 1, 1), free_probability)
            }
            // A wall splits components, or a corridor joins them.
            8..=10 => {
                let row = Region::new(Point::new(0, cell.y), width, 1);
                let column = Region::new(Point::new(cell.x, 0), 1, height);
                let region = self.choose_item(&[row, column]);
                let free_probability = self.choose_item(&[0.0, 0.0, 1.0]);
                self.fill_region(region, free_probability)
            }
            // An earlier patch is undone, which rejoins what it split.
            11..=13 if !self.undo_patches.is_empty() => {
                let recent_patches =
                    &self.undo_patches[self.undo_patches.len().saturating_sub(4)..];
                recent_patches.choose(&mut self.rng).expect("the slice is not empty").clone()
            }
            _ => {
                let max_side = self.choose_item(&[2, 3, 6, width.max(height)]);
                let [patch_width, patch_height] =
                    [(); 2].map(|()| self.rng.random_range(1..=max_side));
                let region = Region::new(cell, patch_width, patch_height)
                    .expand_within(self.rng.random_range(0..=1), self.grid.get_bounds());
                let free_probability = self.choose_item(&[0.0, 0.6, 0.85, 1.0, 1.0]);
                self.fill_region(region, free_probability)
            }
        }
    }

    /// Favours the cells of earlier patches, where a toggle opens a door, and the cells between the
    /// previous start and goal, where it changes the path.
    fn choose_patch_cell(&mut self) -> Point {
        let earlier_patch = self.undo_patches.choose(&mut self.rng);
        let region = match (self.rng.random_range(0..3), earlier_patch, self.previous_query) {
            (0, Some(patch), _) => patch.get_region(),
            (1, _, Some(Query { start, goal })) => {
                Region::new(start, 1, 1).compute_bounding_box(Region::new(goal, 1, 1))
            }
            _ => self.grid.get_bounds(),
        };
        let x = self.rng.random_range(region.get_columns());
        Point::new(x, self.rng.random_range(region.get_rows()))
    }

    /// Returns a patch of `region` in which each cell is free with `free_probability`. On terrain,
    /// the free cells get one cost, or random costs, or keep their costs.
    fn fill_region(&mut self, region: Region, free_probability: f64) -> Patch {
        let Self { rng, grid, patch_costs, .. } = self;
        let costs = match (patch_costs, rng.random_range(0..4)) {
            (Some(costs), 0 | 1) => Some(costs.sample(rng, 1).copied().collect_vec()),
            (Some(costs), 2) => Some(costs.clone()),
            _ => None,
        };
        let (width, height) = (region.get_columns().len(), region.get_rows().len());
        let free_flags =
            (0..width * height).map(|_| rng.random_bool(free_probability)).collect_vec();
        let cells = match costs {
            Some(costs) => {
                let mut choose_cost = || *costs.choose(rng).expect("the cost set is not empty");
                let get_cost = |is_free| if is_free { choose_cost() } else { 0.0 };
                Grid::with_costs(width, height, free_flags.into_iter().map(get_cost).collect())
                    .map(|cells| cells.under(grid.get_cost_rule().unwrap_or_default()))
            }
            None => Grid::new(width, height, free_flags),
        };
        Patch::new((region.left, region.top), cells.expect("the size and the costs are valid"))
    }

    fn generate_query(&mut self) -> Query {
        let (start_probability, goal_probability) = self.repeat_probabilities;
        let previous_start = self.previous_query.map(|query| query.start);
        let previous_goal = self.previous_query.map(|query| query.goal);
        // A start that changes is often the next cell of a moving agent.
        let direction = self.choose_item(&Direction::ALL);
        let start = (self.choose_if_free(previous_start, start_probability))
            .or_else(|| self.choose_if_free(previous_start.map(|start| start.step(direction)), 0.5))
            .unwrap_or_else(|| self.choose_free_cell());
        let goal = (self.choose_if_free(previous_goal, goal_probability))
            .unwrap_or_else(|| self.choose_free_cell());
        Query { start, goal }
    }

    /// Returns `cell` with `probability`, if it is free.
    fn choose_if_free(&mut self, cell: Option<Point>, probability: f64) -> Option<Point> {
        cell.filter(|&cell| self.grid.is_free(cell) && self.rng.random_bool(probability))
    }

    fn choose_free_cell(&mut self) -> Point {
        let free_cells = self.grid.iter_points().filter(|&cell| self.grid.is_free(cell));
        self.choose_item(&free_cells.collect_vec())
    }

    fn choose_item<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.rng).expect("items is not empty")
    }
}

#[cfg(test)]
mod tests {
    use pathlab_core::{CostRule, Movement, Moves};
    use pathlab_verify::AgentModel;

    use super::*;
    use crate::fuzz::campaign::Campaign;
    use crate::fuzz::test_case::compute_optima;

    const AGENT: AgentModel = AgentModel { movement: Movement::Steps(Moves::Octile), size: 1 };

    fn generate_episodes(terrain: Option<TerrainGenerator>) -> Vec<TestCase> {
        let campaign = Campaign::Episodes { seed: 1, min_query_count: 1280 };
        (0..campaign.get_case_count())
            .map(|index| campaign.generate_case(index, AGENT, terrain))
            .collect()
    }

    #[test]
    fn episodes_disconnect_and_reconnect_repeated_queries() {
        let mut reachability_changes = Vec::new();
        for episode in generate_episodes(None) {
            assert!(episode.is_valid(AGENT) && episode.steps[0].patches.is_empty());
            let optima = compute_optima(&episode, AGENT);
            let answers = episode.list_queries().into_iter().zip(optima);
            let repeats = answers.tuple_windows().filter(|(first, second)| first.0 == second.0);
            reachability_changes
                .extend(repeats.map(|(first, second)| (first.1.is_some(), second.1.is_some())));
        }
        assert_eq!(reachability_changes.into_iter().unique().count(), 4);
    }

    #[test]
    fn scaled_episodes_fit_larger_agent_and_keep_reachability() {
        let agent = AgentModel { size: 2, ..AGENT };
        let is_small = |episode: &TestCase| episode.grid.cell_count() * episode.steps.len() < 1000;
        for episode in generate_episodes(None).into_iter().filter(is_small).take(4) {
            let scaled_episode = episode.clone().scale_up(agent.size);
            assert!(scaled_episode.is_valid(agent));
            let optima = [compute_optima(&episode, AGENT), compute_optima(&scaled_episode, agent)];
            let [expected, actual] =
                optima.map(|costs| costs.iter().map(Option::is_some).collect_vec());
            assert_eq!(actual, expected);
        }
    }

    #[test]
    fn terrain_episodes_write_costs_inside_below_and_above_initial_range() {
        let terrain = TerrainGenerator { cost_rule: CostRule::Ends, cost_table: None };
        let compare_ranges = |episode: TestCase| {
            assert!(episode.is_valid(AGENT));
            let (old_min, old_max) = episode.grid.get_cost_range();
            let (new_min, new_max) = episode.compute_final_grid().get_cost_range();
            (new_min < old_min, new_max > old_max)
        };
        let range_changes = generate_episodes(Some(terrain)).into_iter().map(compare_ranges);
        assert_eq!(range_changes.unique().count(), 4);
    }
}
