//! Adapts a solver to an agent that is larger than one cell.
//!
//! The rest of the harness keeps the original map, on which the verifier checks footprints. Only the
//! adapted solver sees the *agent grid*, in which a cell stands for the footprint that starts there.
//! Deriving that grid and its patches is not part of any solver's time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use pathlab_core::{AgentMap, EpisodeStep, Grid, Movement, Moves, Patch, Progress, Query};
use pathlab_verify::Failure;

use crate::settings::ResourceLimits;
use crate::solver::{
    AnswerResult, EpisodeWorker, PreprocessingResult, PreprocessingSummary, Solver, SolverProfile,
    TracedAnswer,
};

/// Returns a solver that runs `solver` on the agent grid of each map. `agent_size` must be from 1 to
/// 255.
pub fn adapt_to_agent_size(solver: Arc<dyn Solver>, agent_size: usize) -> Arc<dyn Solver> {
    if agent_size == 1 { solver } else { Arc::new(AgentSolver { solver, agent_size }) }
}

struct AgentSolver {
    solver: Arc<dyn Solver>,
    agent_size: usize,
}

impl AgentSolver {
    fn create_map(&self, grid: &Grid) -> AgentMap {
        // An agent grid does not depend on the movement model.
        AgentMap::new(grid, Moves::default().with_agent_size(self.agent_size))
            .expect("the agent size is within its limits")
    }
}

/// Converts the patches of `steps`, one for one. `map` already has those of the first step.
fn derive_steps(mut map: AgentMap, steps: &[EpisodeStep]) -> Result<Vec<EpisodeStep>, Failure> {
    let mut agent_steps = vec![EpisodeStep::from(steps[0].query)];
    for step in &steps[1..] {
        let mut patches = Vec::new();
        for patch in &step.patches {
            map.apply_patch(patch)?;
            // A patch that changes no position is kept, so that its step still has an update.
            let region = map.get_changed_regions(0).first().copied().unwrap_or(patch.get_region());
            patches.push(map.get_agent_grid(0).extract_patch(region));
        }
        agent_steps.push(EpisodeStep { patches, query: step.query });
    }
    Ok(agent_steps)
}

impl Solver for AgentSolver {
    fn get_profile(&self) -> &SolverProfile {
        self.solver.get_profile()
    }

    fn preprocess_map(
        &self,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> PreprocessingResult {
        self.solver.preprocess_map(
            self.create_map(grid).get_agent_grid(0),
            movement,
            limits,
            progress,
        )
    }

    fn start_episode(
        &self,
        grid: &Grid,
        steps: &[EpisodeStep],
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> Result<Box<dyn EpisodeWorker + '_>, Failure> {
        let map = self.create_map(grid);
        let agent_grid = map.get_agent_grid(0).clone();
        let steps = derive_steps(map, steps)?;
        let worker = self.solver.start_episode(&agent_grid, &steps, movement, limits, progress)?;
        let updates = steps.into_iter().map(|step| step.patches);
        let pending_updates = updates.filter(|patches| !patches.is_empty()).collect();
        Ok(Box::new(AgentEpisode { worker, pending_updates }))
    }

    fn accepts_patches(&self) -> bool {
        self.solver.accepts_patches()
    }

    fn reset_state(&self) {
        self.solver.reset_state();
    }
}

struct AgentEpisode<'a> {
    worker: Box<dyn EpisodeWorker + 'a>,
    /// The derived patches of each remaining call of `apply_patches`.
    pending_updates: VecDeque<Vec<Patch>>,
}

impl EpisodeWorker for AgentEpisode<'_> {
    fn summarize_preprocessing(&self) -> PreprocessingSummary {
        self.worker.summarize_preprocessing()
    }

    fn apply_patches(&mut self, _: &[Patch]) -> Result<Duration, Failure> {
        let patches = self.pending_updates.pop_front().expect("the steps are applied in order");
        self.worker.apply_patches(&patches)
    }

    fn answer_query(&mut self, query: Query) -> AnswerResult {
        self.worker.answer_query(query)
    }

    fn trace_query(&mut self, query: Query) -> TracedAnswer {
        self.worker.trace_query(query)
    }

    fn needs_restart(&self) -> bool {
        self.worker.needs_restart()
    }
}
