//! The options of `fuzz`.

use std::path::PathBuf;

use clap::Args;
use pathlab_experiment::{BoundedInteger, LimitOptions, SolverOptions, ThreadOptions};
use serde::Deserialize;

use crate::error::RequestError;

/// The maximum width and height of a map under `--exhaustive`.
pub const MAX_EXHAUSTIVE_SIDE: usize = 4;
/// Random maps are scaled by the agent size, and must remain small.
const MAX_AGENT_SIZE: usize = 8;

/// The options of [`fuzz`](crate::fuzz).
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct FuzzRequest {
    /// A dynamic (version 2) scenario to test and shrink, instead of random maps
    #[arg(value_name = "SCENARIO")]
    pub scenario: Option<PathBuf>,
    /// Number of random queries per solver and movement model [default: 50000, divided by the cube of --agent-size]
    #[arg(long, value_name = "N")]
    pub queries: Option<BoundedInteger<1, { u64::MAX }>>,
    /// Seed of the random maps [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<BoundedInteger<0, { u64::MAX }>>,
    /// Test every map up to 4x4 with every pair of endpoints, instead of random maps
    #[arg(long, conflicts_with_all = ["queries", "seed"])]
    pub exhaustive: bool,
    /// Test only dynamic maps, with all the queries, and also the solvers that rebuild their index
    #[arg(long, conflicts_with = "exhaustive")]
    pub dynamic: bool,
    /// Output directory for the verdicts and the counterexamples [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The thread count
    #[command(flatten)]
    #[serde(flatten)]
    pub threads: ThreadOptions,
    /// The solvers, the movement model and the terrain
    #[command(flatten)]
    #[serde(flatten)]
    pub solver_options: SolverOptions,
    /// The time and memory limits
    #[command(flatten)]
    #[serde(flatten)]
    pub limit_options: LimitOptions,
}

impl FuzzRequest {
    pub(super) fn get_query_count(&self) -> u64 {
        // The maps are scaled by the agent size, and the oracle's work per cell grows with it too.
        let agent_size = self.solver_options.get_agent_size() as u64;
        self.queries.map_or(50_000_u64.div_ceil(agent_size.pow(3)), |count| count.0)
    }

    pub(super) fn get_seed(&self) -> u64 {
        self.seed.map_or(1, |seed| seed.0)
    }

    /// Whether only maps with terrain are tested.
    pub(super) fn is_terrain_only(&self) -> bool {
        self.solver_options.get_cost_table().is_some()
            || self.solver_options.get_cost_rule().is_some()
    }

    pub(super) fn check_options(&self) -> Result<(), RequestError> {
        if self.exhaustive && (self.queries.is_some() || self.seed.is_some()) {
            let other = if self.queries.is_some() { "queries" } else { "seed" };
            return Err(RequestError::ConflictingOptions { option: "exhaustive", other });
        }
        if self.scenario.is_some()
            && (self.exhaustive || self.queries.is_some() || self.seed.is_some())
        {
            return Err(RequestError::GenerationOptionWithScenario);
        }
        if self.exhaustive && self.dynamic {
            return Err(RequestError::ConflictingOptions {
                option: "exhaustive",
                other: "dynamic",
            });
        }
        let max_size = if self.exhaustive { MAX_EXHAUSTIVE_SIDE - 1 } else { MAX_AGENT_SIZE };
        if self.scenario.is_none() && self.solver_options.get_agent_size() > max_size {
            return Err(RequestError::FuzzAgentTooLarge { max_size });
        }
        if self.is_terrain_only() && !self.solver_options.get_movement().supports_terrain() {
            return Err(RequestError::AnyAngleTerrain);
        }
        Ok(())
    }
}
