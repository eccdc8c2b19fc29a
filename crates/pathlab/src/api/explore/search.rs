//! Runs the searches of all panels. A newer request cancels an older one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use itertools::{Itertools, izip};
use parking_lot::Mutex;
use pathlab_core::{Query, Verdict};
use pathlab_harness::{
    EventLog, ResourceLimits, Solver, TraceLimits, TracedAnswer, Worker, explain_answers,
};
use pathlab_report::search_plot::SearchPanel;
use pathlab_verify::{AgentModel, Failure, QueryContext, get_domain};
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::solvers::{PanelSettings, SolverCatalogue, check_panel_count};
use super::workers::WorkerCache;
use crate::api::explain::{ExplainOutput, LoadedQuery};
use crate::error::{ExplorerError, Result};
use crate::view::{Endpoints, MAX_EVENT_COUNT, PanelResult};

const FULL_LIMITS: TraceLimits =
    TraceLimits { max_event_count: MAX_EVENT_COUNT, ..TraceLimits::DEFAULT };
/// A preview needs the open list only where single cells are visible, which is in small searches.
const PREVIEW_LIMITS: TraceLimits =
    TraceLimits { max_detailed_event_count: 20_000, has_values: false, ..FULL_LIMITS };

/// The oracle is many times slower than the solvers.
const MIN_ORACLE_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REPEAT_COUNT: usize = 8;
const MAX_REPEAT_TIME: Duration = Duration::from_millis(10);

/// Runs one query in every panel.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct SearchRequest {
    pub query: Endpoints,
    pub panels: Vec<PanelSettings>,
    /// Whether to omit validation, timing and node values, so that results can follow the pointer.
    pub is_preview: bool,
}

/// The results of a [`SearchRequest`].
#[derive(Clone, Debug, Serialize)]
pub struct SearchResponse {
    /// Identifies the traces, until the next search ends.
    pub search_id: u64,
    /// The revision of the map that was searched.
    pub revision: u64,
    /// One result per panel.
    pub panels: Vec<PanelResult>,
}

/// The results and traces of one request.
pub struct SearchRecord {
    pub search_id: u64,
    /// The map and the query that were searched.
    pub document: Document,
    pub panels: Vec<PanelRecord>,
}

pub struct PanelRecord {
    pub agent: AgentModel,
    pub result: PanelResult,
    pub log: EventLog,
    /// `None` unless the answer was validated.
    pub plot_panel: Option<SearchPanel>,
}

/// An answer that has not been validated yet.
struct PanelAnswer {
    panel_index: usize,
    agent: AgentModel,
    solver: Arc<dyn Solver>,
    preprocessing_time: Option<Duration>,
    traced_answer: TracedAnswer,
}

pub struct SearchRunner {
    pub catalogue: SolverCatalogue,
    limits: ResourceLimits,
    /// `cancel_flag` changes only under this lock, so that an older request cannot cancel a newer one.
    latest_search_id: Mutex<u64>,
    cancel_flag: Arc<AtomicBool>,
    workers: Mutex<WorkerCache>,
    /// The oracle's connectivity test cannot be cancelled, so it runs outside the lock of `workers`.
    validation_lock: Mutex<()>,
}

impl SearchRunner {
    pub fn new(catalogue: SolverCatalogue, limits: ResourceLimits) -> Self {
        let cancel_flag = Arc::<AtomicBool>::default();
        let workers = Mutex::new(WorkerCache::new(cancel_flag.clone()));
        let (latest_search_id, validation_lock) = Default::default();
        Self { catalogue, limits, latest_search_id, cancel_flag, workers, validation_lock }
    }

    /// Runs `request` on the map of `document`.
    pub fn run_searches(
        &self,
        document: Document,
        request: &SearchRequest,
    ) -> Result<SearchRecord> {
        check_panel_count(&request.panels)?;
        let document = Document { query: request.query.into(), ..document };
        document.grid.check_endpoints(document.query)?;
        let search_id = self.cancel_earlier_searches();

        let mut workers = self.workers.lock();
        self.clear_cancel_flag(search_id)?;
        workers.retain_workers(&document, &request.panels);
        let (mut answers, mut records) = (Vec::new(), Vec::new());
        for (panel_index, settings) in request.panels.iter().enumerate() {
            match self.run_search(&mut workers, &document, request, panel_index) {
                Ok(answer) => answers.push(answer),
                Err(failure) => records.push((panel_index, record_failure(settings, &failure))),
            }
            self.check_is_latest(search_id)?;
        }
        drop(workers);

        if request.is_preview {
            records.extend(answers.into_iter().map(|answer| record_preview(&document, answer)));
        } else {
            // Panels with the same agent share one run of the oracle.
            let get_problem =
                |answer: &PanelAnswer| (answer.agent.movement.get_name(), answer.agent.size);
            for group in answers.into_iter().into_group_map_by(get_problem).into_values() {
                let _guard = self.validation_lock.lock();
                self.check_is_latest(search_id)?;
                records.extend(self.validate_answers(search_id, &document, group));
            }
        }
        self.check_is_latest(search_id)?;
        records.sort_by_key(|&(panel_index, _)| panel_index);
        let panels = records.into_iter().map(|(_, record)| record).collect();
        Ok(SearchRecord { search_id, document, panels })
    }

    /// Returns the id of a new search.
    fn cancel_earlier_searches(&self) -> u64 {
        let mut latest_search_id = self.latest_search_id.lock();
        self.cancel_flag.store(true, Ordering::Relaxed);
        *latest_search_id += 1;
        *latest_search_id
    }

    fn clear_cancel_flag(&self, search_id: u64) -> Result<(), ExplorerError> {
        let latest_search_id = self.latest_search_id.lock();
        check_same_search(*latest_search_id, search_id)?;
        self.cancel_flag.store(false, Ordering::Relaxed);
        Ok(())
    }

    fn check_is_latest(&self, search_id: u64) -> Result<(), ExplorerError> {
        check_same_search(*self.latest_search_id.lock(), search_id)
    }

    /// Runs the solver of one panel. It fails only if the solver does not apply to the query.
    fn run_search(
        &self,
        workers: &mut WorkerCache,
        document: &Document,
        request: &SearchRequest,
        panel_index: usize,
    ) -> Result<PanelAnswer, Failure> {
        let settings = &request.panels[panel_index];
        let agent = settings.get_agent();
        let panel_worker = workers
            .get_worker(document, settings, &self.catalogue, self.limits)
            .map_err(|error| Failure::new(Verdict::Skipped, error.to_string()))?;
        self.create_context(document, agent).check_endpoints()?;
        let traced_answer = if request.is_preview {
            panel_worker.worker.trace_query(document.query, PREVIEW_LIMITS)
        } else {
            trace_and_time_query(panel_worker.worker.as_mut(), document.query)
        };
        let (solver, preprocessing_time) =
            (panel_worker.solver.clone(), panel_worker.preprocessing_time);
        Ok(PanelAnswer { panel_index, agent, solver, preprocessing_time, traced_answer })
    }

    /// Validates `answers`, which have the same agent. Returns each record with its panel's index.
    fn validate_answers(
        &self,
        search_id: u64,
        document: &Document,
        answers: Vec<PanelAnswer>,
    ) -> Vec<(usize, PanelRecord)> {
        let (Document { grid, query, transform, .. }, agent) = (document.clone(), answers[0].agent);
        let solvers = answers.iter().map(|answer| answer.solver.clone()).collect_vec();
        let (panels, traced_answers): (Vec<_>, Vec<_>) = answers
            .into_iter()
            .map(|answer| ((answer.panel_index, answer.preprocessing_time), answer.traced_answer))
            .unzip();
        let (start_time, timeout) =
            (Instant::now(), self.limits.query_timeout.max(MIN_ORACLE_TIMEOUT));
        let should_stop =
            || start_time.elapsed() > timeout || self.check_is_latest(search_id).is_err();
        let mut context = self.create_context(document, agent);
        context.oracle_limit.should_stop = &should_stop;
        let explanation = explain_answers(&context, None, None, &solvers, traced_answers);
        let results =
            PanelResult::from_explanation(&explanation, (&grid, agent, query), self.limits);

        let problem =
            LoadedQuery { grid, query, reference_cost: None, transform, warnings: Vec::new() };
        let output = ExplainOutput::new(problem, agent, explanation);
        let plot_panels = output.build_plot().panels;
        izip!(panels, results, output.explanation.traces, plot_panels)
            .map(|((panel_index, preprocessing_time), result, trace, plot_panel)| {
                let result = result.with_preprocessing_time(preprocessing_time);
                let plot_panel = Some(plot_panel);
                (panel_index, PanelRecord { agent, result, log: trace.log, plot_panel })
            })
            .collect()
    }

    fn create_context<'a>(&self, document: &'a Document, agent: AgentModel) -> QueryContext<'a> {
        QueryContext::new(&document.grid, agent, document.query, self.limits.query_timeout)
    }
}

pub fn check_same_search(latest_id: u64, search_id: u64) -> Result<(), ExplorerError> {
    if latest_id == search_id { Ok(()) } else { Err(ExplorerError::SearchSuperseded) }
}

/// Tracing slows a search, so the answer is from a second one. A short search is repeated for its
/// minimum time, since one interrupt could reverse the order of two panels.
fn trace_and_time_query(worker: &mut dyn Worker, query: Query) -> TracedAnswer {
    let (traced_result, mut log) = worker.trace_query(query, FULL_LIMITS);
    let start_time = Instant::now();
    let mut result = worker.answer_queries(&[query]).remove(0);
    for _ in 0..MAX_REPEAT_COUNT {
        if start_time.elapsed() < MAX_REPEAT_TIME
            && let Ok(answer) = &mut result
            && let Ok(repeated_answer) = worker.answer_queries(&[query]).remove(0)
        {
            answer.time = answer.time.min(repeated_answer.time);
        }
    }
    log.is_truncated |= traced_result.is_err() && result.is_ok();
    (result, log)
}

fn record_failure(settings: &PanelSettings, failure: &Failure) -> PanelRecord {
    let (agent, log) = (settings.get_agent(), EventLog::default());
    let result = PanelResult::new(&settings.get_spec().to_string(), agent, &log)
        .with_verdict(failure.verdict, &failure.detail);
    PanelRecord { agent, result, log, plot_panel: None }
}

/// Returns the record with its panel's index.
fn record_preview(
    Document { grid, query, .. }: &Document,
    answer: PanelAnswer,
) -> (usize, PanelRecord) {
    let PanelAnswer { panel_index, agent, solver, traced_answer: (answer, log), .. } = answer;
    let result = PanelResult::new(&solver.get_profile().name, agent, &log);
    let result = match answer {
        Ok(answer) => {
            let domain = get_domain(agent);
            let cost = domain.verify_answer(grid, *query, &answer).ok().flatten();
            result.with_answer(&domain.get_polyline(grid, &answer), cost, &answer.counters)
        }
        Err(failure) => result.with_verdict(failure.verdict, &failure.detail),
    };
    (panel_index, PanelRecord { agent, result, log, plot_panel: None })
}
