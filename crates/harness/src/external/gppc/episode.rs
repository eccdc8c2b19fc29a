//! Replays the recorded results of a dynamic-track entry, which runs a whole episode in one
//! invocation.

use std::collections::VecDeque;
use std::time::Duration;

use pathlab_core::{EpisodeStep, Patch, Query};
use pathlab_verify::{Answer, Failure};

use crate::external::gppc::prepared::PreparedEntry;
use crate::solver::{AnswerResult, EpisodeWorker, PreparedSolver, PreprocessingSummary};

pub struct RecordedEpisode {
    preprocessing: PreprocessingSummary,
    /// The answers to the remaining steps, up to the first that failed.
    answers: VecDeque<Answer>,
    /// The failure of the step after `answers`.
    failure: Failure,
    /// Whether `failure` occurred in that step's search rather than in its update.
    has_failed_in_search: bool,
    needs_restart: bool,
}

impl RecordedEpisode {
    /// Runs `entry` on `steps`, up to its first failure. `entry` has preprocessed the map of the
    /// first step.
    pub fn from_steps(entry: &PreparedEntry, steps: &[EpisodeStep]) -> Result<Self, Failure> {
        let mut steps = steps.to_vec();
        steps[0].patches.clear();
        let mut output = entry.run_check(&steps)?;
        // The start kit writes the times only when it exits, so the steps before a failure are rerun.
        while output.answers.len() < output.finished_count {
            if output.finished_count == steps.len() {
                return Err(output.failure);
            }
            steps.truncate(output.finished_count);
            let rerun_output = entry.run_check(&steps)?;
            if rerun_output.answers.len() == steps.len() {
                output.answers = rerun_output.answers;
            } else {
                output = rerun_output;
            }
        }
        Ok(Self {
            preprocessing: entry.summarize_preprocessing(),
            answers: output.answers.into(),
            failure: output.failure,
            has_failed_in_search: output.was_searching,
            needs_restart: false,
        })
    }
}

impl EpisodeWorker for RecordedEpisode {
    fn summarize_preprocessing(&self) -> PreprocessingSummary {
        self.preprocessing
    }

    fn apply_patches(&mut self, _: &[Patch]) -> Result<Duration, Failure> {
        match self.answers.front() {
            Some(answer) => Ok(answer.update_time.unwrap_or_default()),
            None if self.has_failed_in_search => Ok(Duration::ZERO),
            None => Err(self.failure.clone()),
        }
    }

    fn answer_query(&mut self, _: Query) -> AnswerResult {
        self.needs_restart = self.answers.is_empty();
        self.answers.pop_front().ok_or_else(|| self.failure.clone())
    }

    fn needs_restart(&self) -> bool {
        self.needs_restart
    }
}
