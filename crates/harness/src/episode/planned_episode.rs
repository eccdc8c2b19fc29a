//! The steps that a run executes on a dynamic map.

use pathlab_core::{EpisodeStep, Grid};
use pathlab_formats::Problem;
use pathlab_formats::dynamic::DynamicScenario;

/// A dynamic scenario, reduced to the problems of a run.
///
/// If a sample omits the steps before a problem, the last of them remains as a *warm-up step*, with
/// the patches of all. It has no row. So the problem's own update is the same as in a full run, and
/// a solver that keeps state has answered the same previous query.
pub struct PlannedEpisode {
    pub initial_grid: Grid,
    pub steps: Vec<EpisodeStep>,
    /// For each problem, its index in `steps`. The indices ascend.
    step_indices: Vec<usize>,
}

impl PlannedEpisode {
    /// `problems` are those of the map of `scenario`.
    pub fn new(scenario: DynamicScenario, problems: &[Problem]) -> Self {
        let mut problem_steps = problems.iter().map(|problem| problem.query_index).peekable();
        let (mut steps, mut step_indices, mut patches) = (Vec::new(), Vec::new(), Vec::new());
        for (scenario_step_index, step) in (0..).zip(scenario.steps) {
            patches.extend(step.patches);
            let is_problem = problem_steps.next_if_eq(&scenario_step_index).is_some();
            if is_problem {
                step_indices.push(steps.len());
            }
            if is_problem || problem_steps.peek() == Some(&(scenario_step_index + 1)) {
                steps
                    .push(EpisodeStep { patches: std::mem::take(&mut patches), query: step.query });
            }
        }
        Self { initial_grid: scenario.initial_grid, steps, step_indices }
    }

    pub fn get_step_index(&self, problem_index: usize) -> usize {
        self.step_indices[problem_index]
    }

    /// Returns the index of the problem of a step, or `None` for a warm-up step.
    pub fn find_problem_index(&self, step_index: usize) -> Option<usize> {
        self.step_indices.binary_search(&step_index).ok()
    }
}
