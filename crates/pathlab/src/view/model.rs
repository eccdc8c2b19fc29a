//! The JSON forms of a map's state and of a search's result.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use pathlab_core::{Cost, FixedPoint, Grid, Query, Verdict};
use pathlab_harness::{
    EventLog, Explanation, InProcessSolver, ResourceLimits, SearchTrace, adapt_to_agent_size,
    create_worker,
};
use pathlab_verify::{AgentModel, Counters, get_domain};
use serde::{Deserialize, Serialize};

use super::encoding::TraceSummary;
use crate::registry::Registry;

/// The algorithm whose events correspond to the pseudocode of the page.
const PSEUDOCODE_ALGORITHM: &str = "astar-textbook";

/// The endpoints of a query, each as `[x, y]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Endpoints {
    pub start: [i32; 2],
    pub goal: [i32; 2],
}

impl From<Query> for Endpoints {
    fn from(Query { start, goal }: Query) -> Self {
        Self { start: [start.x, start.y], goal: [goal.x, goal.y] }
    }
}

impl From<Endpoints> for Query {
    fn from(Endpoints { start, goal }: Endpoints) -> Self {
        Self::new((start[0], start[1]), (goal[0], goal[1]))
    }
}

/// Everything about the open map except its cells.
#[derive(Clone, Debug, Serialize)]
pub struct DocumentState {
    /// Identifies the cells: two states with the same revision have the same ones.
    pub revision: u64,
    /// The name of the map.
    pub name: String,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// The current query.
    pub query: Endpoints,
    /// Whether there is a change to undo.
    pub can_undo: bool,
    /// Whether there is a change to redo.
    pub can_redo: bool,
    /// The number of queries in the map's scenario.
    pub scenario_query_count: usize,
    /// The reasons why the map may not be the one that the user intends.
    pub warnings: Vec<String>,
}

impl DocumentState {
    /// The state of a map with no history and no scenario.
    pub(crate) fn new(name: &str, grid: &Grid, query: Query, warnings: &[String]) -> Self {
        Self {
            revision: 0,
            name: name.to_owned(),
            width: grid.width(),
            height: grid.height(),
            query: query.into(),
            can_undo: false,
            can_redo: false,
            scenario_query_count: 0,
            warnings: warnings.to_vec(),
        }
    }
}

/// The first step of a path that is invalid, or that leaves every optimal path.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct WrongStep {
    pub from: [f64; 2],
    pub to: [f64; 2],
    /// Where an any-angle segment enters an obstacle.
    pub collision: Option<[f64; 2]>,
}

/// One solver's answer. A point is a cell or, under any-angle movement, a corner.
#[derive(Clone, Debug, Serialize)]
pub struct PanelResult {
    /// The solver's name, with its parameters.
    pub name: String,
    /// The name of the movement model.
    pub movement: &'static str,
    /// The side of the agent.
    pub agent_size: usize,
    /// `None` if the answer has not been validated.
    pub verdict: Option<Verdict>,
    /// See [`Verdict::is_wrong`].
    pub is_wrong: bool,
    /// The first error in the answer, or the reason why there is no answer. It may be empty.
    pub message: String,
    /// The cost of the path, if it is valid.
    pub cost: Option<f64>,
    /// The oracle's cost, if there is a path and the oracle finished.
    pub optimal_cost: Option<f64>,
    /// The time of the search without tracing.
    pub search_nanoseconds: Option<u64>,
    /// The time of preprocessing the map.
    pub preprocessing_nanoseconds: Option<u64>,
    /// The name and value of each counter.
    pub counters: Vec<(String, u64)>,
    /// The solver's path.
    pub path: Vec<[f64; 2]>,
    /// An optimal path, if the answer is wrong.
    pub optimal_path: Vec<[f64; 2]>,
    /// The first error in the path.
    pub first_error: Option<WrongStep>,
    /// Whether the page has pseudocode for this solver.
    pub has_pseudocode: bool,
    /// The size of the trace.
    pub trace: TraceSummary,
}

impl PanelResult {
    /// A result that has only the solver's events.
    pub(crate) fn new(name: &str, agent: AgentModel, log: &EventLog) -> Self {
        Self {
            name: name.to_owned(),
            movement: agent.movement.get_name(),
            agent_size: agent.size,
            verdict: None,
            is_wrong: false,
            message: String::new(),
            cost: None,
            optimal_cost: None,
            search_nanoseconds: None,
            preprocessing_nanoseconds: None,
            counters: Vec::new(),
            path: Vec::new(),
            optimal_path: Vec::new(),
            first_error: None,
            has_pseudocode: name.split(':').next() == Some(PSEUDOCODE_ALGORITHM),
            trace: TraceSummary::new(log),
        }
    }

    pub(crate) fn with_verdict(self, verdict: Verdict, message: &str) -> Self {
        let (is_wrong, message) = (verdict.is_wrong(), message.to_owned());
        Self { verdict: Some(verdict), is_wrong, message, ..self }
    }

    pub(crate) fn with_answer(
        self,
        polyline: &[FixedPoint],
        cost: Option<Cost>,
        counters: &Counters,
    ) -> Self {
        let counters = list_standard_counters(counters)
            .map(|(name, value)| (name.to_owned(), value))
            .chain(counters.custom.iter().cloned())
            .collect();
        Self { path: convert_polyline(polyline), cost: cost.map(Cost::to_f64), counters, ..self }
    }

    pub(crate) fn with_preprocessing_time(self, time: Option<Duration>) -> Self {
        Self { preprocessing_nanoseconds: time.map(convert_duration), ..self }
    }

    /// One result for each trace of `explanation`.
    pub(crate) fn from_explanation(
        explanation: &Explanation,
        (grid, agent, query): (&Grid, AgentModel, Query),
        limits: ResourceLimits,
    ) -> Vec<Self> {
        let optimal_path = LazyCell::new(|| find_optimal_path(grid, agent, query, limits));
        let convert_trace = |trace: &SearchTrace| {
            let SearchTrace { validation, first_error, .. } = trace;
            let message = match get_error_description(trace) {
                "" if explanation.optimum.is_err() => {
                    "the path is valid, but the oracle reached its limit before it found the optimum"
                }
                description => description,
            };
            let result = Self::new(&trace.name, agent, &trace.log)
                .with_verdict(validation.verdict, message)
                .with_answer(&trace.polyline, validation.cost, &trace.counters);
            Self {
                optimal_cost: explanation.optimum.ok().flatten().map(Cost::to_f64),
                search_nanoseconds: trace.search_time.map(convert_duration),
                optimal_path: if result.is_wrong { optimal_path.clone() } else { Vec::new() },
                first_error: first_error.as_ref().map(|error| WrongStep {
                    from: error.step.0.to_f64(),
                    to: error.step.1.to_f64(),
                    collision: error.collision_point.map(FixedPoint::to_f64),
                }),
                ..result
            }
        };
        explanation.traces.iter().map(convert_trace).collect()
    }
}

/// The label and value of each standard counter that the solver reported.
pub fn list_standard_counters(counters: &Counters) -> impl Iterator<Item = (&'static str, u64)> {
    let Counters { expanded, generated, list_steps, .. } = *counters;
    [("expanded", expanded), ("generated", generated), ("list steps", list_steps)]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
}

/// The first error in the answer of `trace`, or an empty string.
pub fn get_error_description(trace: &SearchTrace) -> &str {
    trace.first_error.as_ref().map_or(&trace.validation.detail, |error| &error.description)
}

/// The oracle returns only a cost, so a built-in optimal algorithm finds the path. The result is
/// empty if there is none.
fn find_optimal_path(
    grid: &Grid,
    agent: AgentModel,
    query: Query,
    limits: ResourceLimits,
) -> Vec<[f64; 2]> {
    let name = Registry::recommend_algorithm(grid, agent.movement);
    let algorithm = Registry::built_in().build(name).expect("the algorithm is built in");
    let solver = adapt_to_agent_size(Arc::new(InProcessSolver::new(algorithm, true)), agent.size);
    let mut worker = create_worker(solver.preprocess_map(grid, agent.movement, limits, None));
    let answer = worker.answer_queries(&[query]).remove(0).unwrap_or_default();
    convert_polyline(&get_domain(agent).get_polyline(grid, &answer))
}

fn convert_polyline(polyline: &[FixedPoint]) -> Vec<[f64; 2]> {
    polyline.iter().map(|point| point.to_f64()).collect()
}

fn convert_duration(duration: Duration) -> u64 {
    duration.as_nanos() as u64
}
