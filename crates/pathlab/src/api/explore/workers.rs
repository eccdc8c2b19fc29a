//! Keeps each panel's preprocessed map between searches, so that moving an endpoint only searches.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use pathlab_harness::{ResourceLimits, Solver, Worker, create_worker};

use super::document::Document;
use super::solvers::{PanelSettings, SolverCatalogue};
use crate::error::{ExplorerError, Result};
use crate::memory_estimate::{MapSize, estimate_run_memory};
use crate::solver_selection::list_solver_handles;

/// A solver that has preprocessed one revision of the map.
pub struct PanelWorker {
    revision: u64,
    settings: PanelSettings,
    pub solver: Arc<dyn Solver>,
    pub worker: Box<dyn Worker>,
    /// `None` if preprocessing failed. The worker then returns that failure.
    pub preprocessing_time: Option<Duration>,
}

pub struct WorkerCache {
    workers: Vec<PanelWorker>,
    cancel_flag: Arc<AtomicBool>,
}

impl WorkerCache {
    pub fn new(cancel_flag: Arc<AtomicBool>) -> Self {
        Self { workers: Vec::new(), cancel_flag }
    }

    /// Drops the workers that are not for one of `panels` on `document`.
    pub fn retain_workers(&mut self, document: &Document, panels: &[PanelSettings]) {
        self.workers.retain(|worker| {
            worker.revision == document.revision && panels.contains(&worker.settings)
        });
    }

    /// Returns the worker for `settings`, and first creates it if there is none.
    pub fn get_worker(
        &mut self,
        Document { revision, grid, .. }: &Document,
        settings: &PanelSettings,
        catalogue: &SolverCatalogue,
        limits: ResourceLimits,
    ) -> Result<&mut PanelWorker> {
        if let Some(index) = self.workers.iter().position(|worker| worker.settings == *settings) {
            return Ok(&mut self.workers[index]);
        }
        let agent = settings.get_agent();
        let solvers = [catalogue.select_solver(settings, grid, &self.cancel_flag)?];
        estimate_run_memory(&solvers, &[MapSize::from_grid(grid)], limits.max_preprocessing_bytes)
            .get_thread_count()?;
        let solver = list_solver_handles(&solvers, agent.size).remove(0);
        let prepared = solver.preprocess_map(grid, agent.movement, limits, None);
        // A failure that cancellation caused must not be cached.
        if prepared.is_err() && self.cancel_flag.load(Ordering::Relaxed) {
            return Err(ExplorerError::SearchSuperseded.into());
        }
        Ok(self.workers.push_mut(PanelWorker {
            revision: *revision,
            settings: settings.clone(),
            solver,
            preprocessing_time: prepared
                .as_ref()
                .ok()
                .map(|prepared| prepared.get_preprocessing_time()),
            worker: create_worker(prepared),
        }))
    }
}
