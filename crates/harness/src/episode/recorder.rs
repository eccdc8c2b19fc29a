//! Obtains one solver's result for each problem of a dynamic map.
//!
//! A solver may keep state between steps, so a step is never repeated or run out of order. To reach
//! a later step, as on resuming, the solver *replays* the earlier ones, whose results are discarded.

use std::time::Duration;

use pathlab_core::Progress;

use crate::episode::planned_episode::PlannedEpisode;
use crate::episode::session::EpisodeSession;
use crate::loaded_map::LoadedMap;
use crate::measure::preemption;
use crate::measure::suspension::detect_suspension;
use crate::measure::warm_up::{describe_crash, merge_crash};
use crate::settings::RunSettings;
use crate::solver::{AnswerResult, PreprocessingSummary, Solver, get_update_time};

/// Bounds the repeated work on a system that suspends jobs periodically.
const MAX_REPLAYS_AFTER_SUSPENSION: usize = 3;
/// A longer update is followed by a progress report.
const MAX_UNREPORTED_UPDATE_TIME: Duration = Duration::from_millis(100);

/// The inputs of one solver's episode.
pub struct RecorderInputs<'a> {
    pub solver: &'a dyn Solver,
    pub episode: &'a PlannedEpisode,
    pub loaded_map: &'a LoadedMap<'a>,
    pub settings: &'a RunSettings,
    pub progress: Option<Progress>,
}

impl<'a> RecorderInputs<'a> {
    fn start_session(&self) -> EpisodeSession<'a> {
        let PlannedEpisode { initial_grid, steps, .. } = self.episode;
        let RunSettings { agent, limits, .. } = *self.settings;
        EpisodeSession::new(
            self.solver,
            initial_grid,
            steps,
            agent.movement,
            limits,
            self.progress.clone(),
        )
    }

    /// Whether a suspension is subtracted from the solver's times, as any preemption is.
    fn subtracts_suspension(&self) -> bool {
        let profile = self.solver.get_profile();
        profile.is_built_in
            && !profile.capabilities.prepares_in_parallel
            && preemption::is_measurable()
    }
}

pub struct EpisodeRecorder<'a> {
    inputs: RecorderInputs<'a>,
    session: EpisodeSession<'a>,
    replay_count: usize,
}

impl<'a> EpisodeRecorder<'a> {
    /// Has the solver preprocess the initial map.
    pub fn new(inputs: RecorderInputs<'a>) -> Self {
        Self { session: inputs.start_session(), inputs, replay_count: 0 }
    }

    pub fn get_preprocessing(&self) -> Option<PreprocessingSummary> {
        self.session.get_preprocessing()
    }

    /// Returns the result of a problem, which must be later than that of the previous call.
    pub fn answer_problem(&mut self, problem_index: usize) -> AnswerResult {
        let episode = self.inputs.episode;
        let step_index = episode.get_step_index(problem_index);
        let mut warm_up_crash = None;
        while let earlier_index = self.session.get_next_step_index()
            && earlier_index < step_index
        {
            let result = self.run_next_step();
            warm_up_crash = None;
            if episode.find_problem_index(earlier_index).is_some() {
                self.report_progress("replaying the completed steps", earlier_index, step_index);
            } else {
                warm_up_crash = describe_crash(episode.steps[earlier_index].query, result);
            }
        }

        let (result, was_suspended) = detect_suspension(|| self.run_next_step());
        if was_suspended
            && !self.inputs.subtracts_suspension()
            && self.replay_count < MAX_REPLAYS_AFTER_SUSPENSION
        {
            self.replay_count += 1;
            self.session = self.inputs.start_session();
            return self.answer_problem(problem_index);
        }
        if get_update_time(&result) > Some(MAX_UNREPORTED_UPDATE_TIME) {
            self.report_progress("applying the patches", step_index + 1, episode.steps.len());
        }
        merge_crash(result, warm_up_crash)
    }

    fn run_next_step(&mut self) -> AnswerResult {
        let RecorderInputs { solver, episode, loaded_map, .. } = self.inputs;
        let is_in_quadratic_sample = || {
            let problem_index = episode.find_problem_index(self.session.get_next_step_index());
            problem_index.is_some_and(|index| loaded_map.is_in_quadratic_sample(index))
        };
        if solver.get_profile().capabilities.is_quadratic && !is_in_quadratic_sample() {
            self.session.skip_step()
        } else {
            self.session.answer_step()
        }
    }

    fn report_progress(&self, phase: &str, done_count: usize, total_count: usize) {
        if let Some(progress) = &self.inputs.progress {
            progress(phase, done_count as f64 / total_count as f64);
        }
    }
}
