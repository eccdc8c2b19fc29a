//! The sequence of test cases that the fuzzer runs.

use pathlab_verify::AgentModel;

use crate::fuzz::terrain::{TerrainGenerator, add_terrain};
use crate::fuzz::test_case::TestCase;
use crate::fuzz::{episodes, maps, near_ties};

/// A deterministic sequence of test cases.
#[derive(Clone, Debug)]
pub enum Campaign {
    /// Random maps that target common bugs.
    Random {
        /// The seed, which determines the maps and queries.
        seed: u64,
        /// The minimum number of queries.
        min_query_count: u64,
    },
    /// Random maps that patches change between the queries.
    Episodes {
        /// The seed, which determines the maps, patches and queries.
        seed: u64,
        /// The minimum number of queries.
        min_query_count: u64,
    },
    /// Every map up to this width and height, with every pair of cells at which the agent fits.
    Exhaustive(usize),
    /// Only this test case.
    Replay(TestCase),
}

impl Campaign {
    /// Returns the number of test cases, each of which has one map.
    pub fn get_case_count(&self) -> u64 {
        match *self {
            Self::Random { min_query_count, .. } => {
                count_random_cases(min_query_count) + near_ties::CASE_COUNT
            }
            Self::Episodes { min_query_count, .. } => {
                min_query_count.div_ceil(episodes::STEPS_PER_EPISODE as u64)
            }
            Self::Exhaustive(max_side) => maps::count_exhaustive_cases(max_side),
            Self::Replay(_) => 1,
        }
    }

    pub(super) fn generate_case(
        &self,
        case_index: u64,
        agent: AgentModel,
        terrain: Option<TerrainGenerator>,
    ) -> TestCase {
        let with_terrain = |test_case| add_terrain(test_case, terrain, case_index);
        match *self {
            // The near-tie maps are last, because the smaller random maps show other bugs more
            // clearly.
            Self::Random { seed, min_query_count } => {
                let test_case = match case_index.checked_sub(count_random_cases(min_query_count)) {
                    Some(index) => near_ties::generate_near_tie_case(index as usize),
                    None => maps::add_stamp_wraparound_queries(
                        maps::generate_random_case(seed, case_index),
                        case_index,
                    ),
                };
                with_terrain(test_case).scale_up(agent.size)
            }
            Self::Episodes { seed, .. } => {
                let grid = with_terrain(maps::generate_random_case(seed, case_index)).grid;
                episodes::generate_episode(grid, terrain, seed, case_index).scale_up(agent.size)
            }
            Self::Exhaustive(max_side) => {
                let mut test_case =
                    with_terrain(maps::generate_exhaustive_case(max_side, case_index));
                test_case.steps.retain(|step| agent.fits_endpoints(&test_case.grid, step.query));
                test_case
            }
            Self::Replay(ref test_case) => test_case.clone(),
        }
    }
}

fn count_random_cases(min_query_count: u64) -> u64 {
    min_query_count.div_ceil(maps::QUERIES_PER_MAP as u64)
}
