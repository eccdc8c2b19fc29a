//! The result of `explain`.

use std::path::PathBuf;

use itertools::Itertools;
use pathlab_analysis::{format_count, sanitize_text};
use pathlab_core::{Cost, Movement, Moves, Verdict};
use pathlab_experiment::{Unit, format_rounded_number};
use pathlab_formats::MapTransform;
use pathlab_harness::{Explanation, SearchTrace, TracedStep};
use pathlab_records::ExcludedSolver;
use pathlab_report::search_plot::{MapChanges, SearchPanel, SearchPlot};
use pathlab_verify::AgentModel;
use serde::Serialize;

use super::episode::ExplainedStep;
use super::posthoc::describe_omitted_events;
use super::request::LoadedQuery;
use crate::view::{get_error_description, list_standard_counters};

/// The result of [`explain`](crate::explain).
#[derive(Serialize)]
pub struct ExplainOutput {
    /// The start cell, as `[x, y]`.
    pub start: [i32; 2],
    /// The goal cell, as `[x, y]`.
    pub goal: [i32; 2],
    /// The optimal cost. `None` if there is no path, or if the oracle did not finish.
    pub optimal_cost: Option<f64>,
    /// Whether the oracle finished within its expansion limit.
    pub is_oracle_complete: bool,
    /// Whether the scenario's reference cost is correct, if it has one for this movement model.
    pub is_reference_correct: Option<bool>,
    /// One summary per solver.
    pub searches: Vec<SearchSummary>,
    /// The user's algorithms that were not run, each with the reason.
    pub excluded_solvers: Vec<ExcludedSolver>,
    /// The unit of the searches' world coordinates and lengths, if the map has any.
    pub unit: Option<Unit>,
    /// The reasons why the grid may not be the one that the user intends.
    pub warnings: Vec<String>,
    /// The files that were written.
    pub written_files: Vec<PathBuf>,
    /// The query and its map.
    #[serde(skip)]
    pub problem: LoadedQuery,
    /// The movement model and the agent size.
    #[serde(skip)]
    pub agent: AgentModel,
    /// The changes of the map before the query, if it belongs to a dynamic scenario.
    #[serde(skip)]
    pub changes: Option<MapChanges>,
    /// The events of every search, in the order of `searches`.
    #[serde(skip)]
    pub explanation: Explanation,
}

/// One solver's answer to the query.
#[derive(Clone, Debug, Serialize)]
pub struct SearchSummary {
    /// The solver's name.
    pub solver: String,
    /// The verdict on the answer.
    pub verdict: Verdict,
    /// The cost of the path, if there is one.
    pub cost: Option<f64>,
    /// Every cell of the path, or the vertices of an any-angle path, as `[x, y]`.
    pub path: Vec<[f64; 2]>,
    /// The world coordinates of `path`: cell centres, or corners under any-angle movement.
    pub world_path: Option<Vec<[f64; 2]>>,
    /// The Euclidean length of the path in world coordinates.
    pub world_length: Option<f64>,
    /// The number of expanded nodes, if the solver reports it.
    pub expansion_count: Option<u64>,
    /// A description of the first error in the answer. Empty if there is none.
    pub error_description: String,
}

impl SearchSummary {
    fn new(trace: &SearchTrace, transform: Option<MapTransform>, movement: Movement) -> Self {
        let transform = transform.filter(|_| trace.validation.cost.is_some());
        let convert_path = |transform: MapTransform| {
            let waypoints = trace.polyline.iter();
            waypoints
                .map(|&waypoint| transform.waypoint_to_world(waypoint, movement).ok())
                .collect()
        };
        Self {
            solver: trace.name.clone(),
            verdict: trace.validation.verdict,
            cost: trace.validation.cost.map(Cost::to_f64),
            path: trace.polyline.iter().map(|point| point.to_f64()).collect(),
            world_path: transform.and_then(convert_path),
            world_length: transform.map(|transform| transform.compute_length(&trace.polyline)),
            expansion_count: trace.counters.expanded,
            error_description: get_error_description(trace).to_owned(),
        }
    }
}

impl ExplainOutput {
    pub(crate) fn new(problem: LoadedQuery, agent: AgentModel, explanation: Explanation) -> Self {
        let [start, goal] = [problem.query.start, problem.query.goal].map(|cell| [cell.x, cell.y]);
        let summarise_search = |trace| SearchSummary::new(trace, problem.transform, agent.movement);
        Self {
            start,
            goal,
            optimal_cost: explanation.optimum.ok().flatten().map(Cost::to_f64),
            is_oracle_complete: explanation.optimum.is_ok(),
            is_reference_correct: explanation.is_reference_correct,
            searches: explanation.traces.iter().map(summarise_search).collect(),
            unit: problem.transform.map(|transform| transform.unit),
            warnings: problem.warnings.clone(),
            excluded_solvers: Vec::new(),
            changes: None,
            written_files: Vec::new(),
            problem,
            agent,
            explanation,
        }
    }

    /// Creates the output for one step of the episode that leads to `last_problem`.
    pub(super) fn from_step(
        last_problem: &LoadedQuery,
        agent: AgentModel,
        ExplainedStep { step, changes, explanation }: ExplainedStep,
    ) -> Self {
        let TracedStep { grid, query, reference_cost, .. } = step;
        let (transform, warnings) = (last_problem.transform, last_problem.warnings.clone());
        let problem = LoadedQuery { grid, query, reference_cost, transform, warnings };
        Self { changes: Some(changes), ..Self::new(problem, agent, explanation) }
    }

    /// Whether an answer or the reference cost is wrong.
    pub fn has_failed(&self) -> bool {
        self.searches.iter().any(|search| search.verdict.is_wrong())
            || self.is_reference_correct == Some(false)
    }

    /// Whether the oracle did not finish, or a user's algorithm was excluded.
    pub fn is_unchecked(&self) -> bool {
        !self.is_oracle_complete || !self.excluded_solvers.is_empty()
    }

    /// A warning for each written Posthoc trace that omits events because of its size limit.
    pub fn list_trace_warnings(&self) -> Vec<String> {
        let is_trace =
            |path: &PathBuf| path.extension().is_some_and(|extension| extension == "yaml");
        let has_traces = self.written_files.iter().any(is_trace);
        let traces = self.explanation.traces.iter().filter(|_| has_traces);
        traces.filter_map(describe_omitted_events).collect()
    }

    /// The plot of the searches, with one panel per solver. It renders as text or as an image.
    pub fn build_plot(&self) -> SearchPlot<'_> {
        let searches = self.explanation.traces.iter().zip(&self.searches);
        SearchPlot {
            grid: &self.problem.grid,
            movement: self.agent.movement,
            agent_size: self.agent.size,
            query: self.problem.query,
            panels: searches.map(|(trace, search)| self.build_panel(trace, search)).collect(),
            changes: self.changes.as_ref(),
        }
    }

    /// Formats the optimal `cost` and, if that is a length, the same in the map's unit.
    pub fn format_optimal_cost(&self, cost: Cost) -> String {
        let is_length =
            !self.problem.grid.has_terrain() && self.agent.movement != Moves::King.into();
        let cell_side = self.problem.transform.and_then(|transform| transform.get_cell_side());
        match cell_side.filter(|_| is_length) {
            Some(cell_side) => {
                format!("{cost} ({})", self.format_length(cell_side * cost.to_f64()))
            }
            None => cost.to_string(),
        }
    }

    fn format_length(&self, world_length: f64) -> String {
        match self.unit.unwrap_or(Unit::MapUnit) {
            Unit::MapUnit => format!("{} map units", format_rounded_number(world_length, 3)),
            Unit::Degree => format!("{} deg", format_rounded_number(world_length, 6)),
            unit => format!("{} {unit}", format_rounded_number(world_length, 3)),
        }
    }

    fn build_panel(&self, trace: &SearchTrace, search: &SearchSummary) -> SearchPanel {
        let verdict = trace.validation.verdict;
        let has_answer = !matches!(verdict, Verdict::Crash | Verdict::Timeout | Verdict::Skipped);
        let cost_note = match trace.validation.cost {
            Some(cost) => {
                let length_note = search
                    .world_length
                    .map(|length| format!(", length {}", self.format_length(length)));
                format!("cost {cost}{}", length_note.unwrap_or_default())
            }
            None if !trace.polyline.is_empty() => String::new(),
            None if has_answer => "no path".to_owned(),
            None => "no answer".to_owned(),
        };
        let counter_note = list_standard_counters(&trace.counters)
            .map(|(name, value)| format!("{} {name}", format_count(value as usize)))
            .join(", ");
        let notes = [&cost_note, &counter_note, get_error_description(trace)];
        SearchPanel {
            title: sanitize_text(&format!("{}: {verdict}", trace.name)),
            notes: notes.into_iter().filter(|note| !note.is_empty()).map(sanitize_text).collect(),
            expanded_cells: trace.iter_expanded_cells().collect(),
            path: trace.polyline.clone(),
            invalid_step: trace.first_error.as_ref().map(|error| error.step),
            collision_point: trace.first_error.as_ref().and_then(|error| error.collision_point),
        }
    }
}
