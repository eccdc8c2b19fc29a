//! The workers of an in-process solver, for a static map and for a dynamic one.

use std::sync::Arc;
use std::time::Duration;

use pathlab_core::{AnyAlgorithm, Patch, Prepared, Query};
use pathlab_verify::Failure;

use crate::event_log::{EventLog, TraceLimits};
use crate::in_process::measured_pathfinder::{MeasuredPathfinder, MeasurementSettings};
use crate::solver::{
    AnswerResult, EpisodeWorker, PreparedSolver, PreprocessingSummary, TracedAnswer, Worker,
};

pub struct PreparedAlgorithm {
    pub index: Arc<Prepared<AnyAlgorithm>>,
    pub preprocessing: PreprocessingSummary,
    pub settings: MeasurementSettings,
}

impl PreparedSolver for PreparedAlgorithm {
    fn get_preprocessing_time(&self) -> Duration {
        self.preprocessing.time
    }

    fn get_index_bytes(&self) -> Option<u64> {
        self.preprocessing.index_bytes
    }

    fn get_thread_count(&self) -> Option<usize> {
        self.preprocessing.thread_count
    }

    fn create_worker(self: Arc<Self>) -> Box<dyn Worker> {
        Box::new(StaticWorker { prepared: self, pathfinder: None })
    }
}

/// Answers independent queries with an index that all threads share.
struct StaticWorker {
    prepared: Arc<PreparedAlgorithm>,
    /// Created on first use, and again after a panic.
    pathfinder: Option<MeasuredPathfinder>,
}

impl StaticWorker {
    /// Returns a pathfinder that has no results of earlier queries.
    fn get_reset_pathfinder(&mut self) -> Result<&mut MeasuredPathfinder, Failure> {
        self.pathfinder.take_if(|pathfinder| pathfinder.has_panicked());
        let PreparedAlgorithm { index, settings, .. } = &*self.prepared;
        let pathfinder = match &mut self.pathfinder {
            Some(pathfinder) => pathfinder,
            empty_slot => empty_slot.insert(MeasuredPathfinder::new(index, settings.clone())?),
        };
        pathfinder.discard_search_state()?;
        Ok(pathfinder)
    }
}

impl Worker for StaticWorker {
    fn answer_queries(&mut self, queries: &[Query]) -> Vec<AnswerResult> {
        queries.iter().map(|&query| self.get_reset_pathfinder()?.answer_query(query)).collect()
    }

    fn trace_query(&mut self, query: Query, limits: TraceLimits) -> TracedAnswer {
        match self.get_reset_pathfinder() {
            Ok(pathfinder) => pathfinder.trace_query(query, limits),
            Err(failure) => (Err(failure), EventLog::default()),
        }
    }
}

/// Answers the steps of an episode with an index of its own, which each update repairs or rebuilds.
pub struct PatchingWorker {
    pub pathfinder: MeasuredPathfinder,
    pub preprocessing: PreprocessingSummary,
}

impl EpisodeWorker for PatchingWorker {
    fn summarize_preprocessing(&self) -> PreprocessingSummary {
        self.preprocessing
    }

    fn apply_patches(&mut self, patches: &[Patch]) -> Result<Duration, Failure> {
        self.pathfinder.apply_patches(patches)
    }

    fn answer_query(&mut self, query: Query) -> AnswerResult {
        match self.pathfinder.reject_blocked_endpoint(query) {
            Some(answer) => Ok(answer),
            None => self.pathfinder.answer_query(query),
        }
    }

    fn trace_query(&mut self, query: Query) -> TracedAnswer {
        match self.pathfinder.reject_blocked_endpoint(query) {
            Some(answer) => (Ok(answer), EventLog::default()),
            None => self.pathfinder.trace_query(query, TraceLimits::DEFAULT),
        }
    }

    fn needs_restart(&self) -> bool {
        self.pathfinder.has_panicked()
    }
}
