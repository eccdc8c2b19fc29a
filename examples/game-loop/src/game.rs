//! The agents, the buildings, and the queue of searches.

use std::collections::VecDeque;
use std::error::Error;
use std::fmt;

use pathlab_astar::AStarBucket;
use pathlab_core::{
    Direction, Grid, Moves, Patch, Pathfinder, Point, SearchStatus, SliceLimit, SlicedSearch,
};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::terrain::{MAP_SIDE, generate_terrain, sample_rectangle};

const AGENT_SIZES: [usize; 3] = [1, 2, 3];
const MOVES: Moves = Moves::Octile;
const FRAMES_PER_STEP: usize = 6;
const FRAMES_PER_BUILDING: usize = 30;
const MAX_BUILDING_SIDE: usize = 10;

struct Agent {
    size: usize,
    /// The top left cell of its footprint.
    position: Point,
    /// Its query. Restarting it reuses the memory of its path.
    search: SlicedSearch<AStarBucket>,
    /// The cells that remain to be visited.
    route: VecDeque<Point>,
}

#[derive(Default)]
pub struct Statistics {
    buildings: usize,
    paths: usize,
    unreachable_goals: usize,
    blocked_routes: usize,
    arrivals: usize,
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { buildings, paths, unreachable_goals, blocked_routes, arrivals } = self;
        write!(
            f,
            "{buildings} buildings, {paths} paths, {unreachable_goals} unreachable goals, \
             {blocked_routes} blocked routes, {arrivals} arrivals"
        )
    }
}

pub struct Game {
    /// It has an index for each agent size, and a patch updates them all.
    finder: Pathfinder<AStarBucket>,
    agents: Vec<Agent>,
    /// The indices of the agents that wait for a path, oldest first.
    search_queue: VecDeque<usize>,
    rng: ChaCha8Rng,
    pub statistics: Statistics,
}

fn sample_cell(rng: &mut impl Rng) -> Point {
    [(); 2].map(|()| rng.random_range(0..MAP_SIDE)).into()
}

fn snap_cell(agent_grid: &Grid, cell: Point) -> Result<Point, &'static str> {
    agent_grid.find_nearest_free_cell(cell).ok_or("the agent fits nowhere on the map")
}

impl Game {
    pub fn new(agent_count: usize) -> Result<Self, Box<dyn Error>> {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let grid = generate_terrain(&mut rng)?;
        let mut finder = Pathfinder::new(AStarBucket, &grid, MOVES.with_agent_sizes(AGENT_SIZES))?;
        let mut agents = Vec::new();
        for size in AGENT_SIZES.into_iter().cycle().take(agent_count) {
            let grid = finder.select_agent_size(size)?.get_agent_grid();
            let (position, goal) = (sample_cell(&mut rng), sample_cell(&mut rng));
            let (position, goal) = (snap_cell(grid, position)?, snap_cell(grid, goal)?);
            let search = finder.start_search(position, goal);
            agents.push(Agent { size, position, search, route: VecDeque::new() });
        }
        let (search_queue, statistics) = ((0..agent_count).collect(), Statistics::default());
        Ok(Self { finder, agents, search_queue, rng, statistics })
    }

    /// Places a building if one is due, and moves the agents whose turn it is.
    pub fn update_world(&mut self, frame_index: usize) -> Result<(), Box<dyn Error>> {
        if frame_index.is_multiple_of(FRAMES_PER_BUILDING) {
            let site = sample_rectangle(&mut self.rng, MAX_BUILDING_SIDE);
            let walls = Grid::from_fn(site.get_columns().len(), site.get_rows().len(), |_| false)?;
            self.finder.apply_patch(&Patch::new((site.left, site.top), walls))?;
            self.statistics.buildings += 1;
        }
        let first_index = frame_index % FRAMES_PER_STEP;
        for agent_index in (first_index..self.agents.len()).step_by(FRAMES_PER_STEP) {
            if self.agents[agent_index].search.get_status() != SearchStatus::Running {
                self.move_agent(agent_index)?;
            }
        }
        Ok(())
    }

    /// Takes one step. If the route has ended or a building has blocked it, requests a new one.
    fn move_agent(&mut self, agent_index: usize) -> Result<(), Box<dyn Error>> {
        let agent = &mut self.agents[agent_index];
        let grid = self.finder.select_agent_size(agent.size)?.get_agent_grid();
        let goal = match agent.route.pop_front() {
            Some(cell) if is_step_legal(grid, agent.position, cell) => {
                agent.position = cell;
                self.statistics.arrivals += usize::from(agent.route.is_empty());
                return Ok(());
            }
            Some(_) => {
                self.statistics.blocked_routes += 1;
                agent.search.get_query().goal
            }
            None => sample_cell(&mut self.rng),
        };
        // A building may cover either endpoint.
        let (start, goal) = (snap_cell(grid, agent.position)?, snap_cell(grid, goal)?);
        agent.position = start;
        agent.route.clear();
        self.finder.restart_search(&mut agent.search, start, goal);
        self.search_queue.push_back(agent_index);
        Ok(())
    }

    /// Runs one slice of the oldest search. Returns `false` if no agent is waiting.
    pub fn resume_oldest_search(&mut self, limit: SliceLimit) -> bool {
        let Some(&agent_index) = self.search_queue.front() else { return false };
        let Agent { search, route, .. } = &mut self.agents[agent_index];
        if self.finder.resume_search(search, limit) != SearchStatus::Running {
            self.search_queue.pop_front();
            match search.get_path() {
                Some(path) => {
                    route.extend(path.cells().skip(1));
                    self.statistics.paths += 1;
                }
                None => self.statistics.unreachable_goals += 1,
            }
        }
        true
    }
}

fn is_step_legal(grid: &Grid, from: Point, to: Point) -> bool {
    Direction::find_ray(from, to)
        .is_some_and(|(direction, _)| MOVES.step(grid, from, direction).is_some())
}

#[cfg(test)]
mod tests {
    use pathlab_core::Region;

    use super::*;

    #[test]
    fn agents_arrive_and_never_step_into_buildings() {
        let mut game = Game::new(30).unwrap();
        for frame_index in 0..900 {
            let old_positions: Vec<_> = game.agents.iter().map(|agent| agent.position).collect();
            game.update_world(frame_index).unwrap();
            game.resume_oldest_search(SliceLimit::Expansions(3000));
            for (agent, old_position) in game.agents.iter().zip(old_positions) {
                let mut footprint =
                    Region::new(agent.position, agent.size, agent.size).iter_points();
                assert!(
                    agent.position == old_position
                        || footprint.all(|cell| game.finder.get_grid().is_free(cell))
                );
            }
        }
        assert!(game.statistics.arrivals > 0);
    }
}
