//! The results and progress events of `fuzz`.

use std::path::PathBuf;

use pathlab_analysis::sanitize_text;
use pathlab_core::{Cost, CostRule, Verdict};
use pathlab_harness::fuzz::Counterexample;
use pathlab_records::ExcludedSolver;
use pathlab_verify::AgentModel;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

/// The result of [`fuzz`](crate::fuzz).
#[derive(Debug, Serialize)]
pub struct FuzzOutput {
    /// One result per solver and round.
    pub results: Vec<FuzzResult>,
    /// The user's algorithms that do not support the requested problem, each with the reason.
    pub excluded_solvers: Vec<ExcludedSolver>,
    /// The CSV file with one row per solver.
    pub verdicts_path: PathBuf,
}

impl FuzzOutput {
    /// The number of results with a counterexample.
    pub fn count_failures(&self) -> usize {
        let outcomes = self.results.iter().map(|result| &result.outcome);
        outcomes.filter(|outcome| matches!(outcome, FuzzOutcome::Failed(_))).count()
    }

    /// The number of results in which the solver rejected a map.
    pub fn count_skips(&self) -> usize {
        let outcomes = self.results.iter().map(|result| &result.outcome);
        outcomes.filter(|outcome| matches!(outcome, FuzzOutcome::Skipped { .. })).count()
    }
}

/// The kind of problem that one round tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuzzProblem {
    /// The movement model and the agent size.
    pub agent: AgentModel,
    /// The cost rule, or `None` for maps with no terrain.
    pub cost_rule: Option<CostRule>,
    /// Whether patches change the maps between queries.
    pub is_dynamic: bool,
}

impl Serialize for FuzzProblem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("FuzzProblem", 4)?;
        fields.serialize_field("movement", &self.agent.movement.to_string())?;
        fields.serialize_field("agent_size", &self.agent.size)?;
        fields.serialize_field("cost_rule", &self.cost_rule.map(|rule| rule.to_string()))?;
        fields.serialize_field("is_dynamic", &self.is_dynamic)?;
        fields.end()
    }
}

/// The result of one solver in one round.
#[derive(Debug, Serialize)]
pub struct FuzzResult {
    /// The solver's name.
    pub solver: String,
    /// The kind of problem.
    pub problem: FuzzProblem,
    /// Whether the solver passed.
    pub outcome: FuzzOutcome,
}

/// Whether a solver passed a round.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum FuzzOutcome {
    /// Every answer is correct.
    Passed {
        /// The number of queries.
        query_count: u64,
        /// The maximum ratio of a path's cost to the optimal cost.
        max_cost_ratio: f64,
    },
    /// The solver rejected a map, and was not tested further.
    Skipped {
        /// The solver's reason.
        reason: String,
    },
    /// An answer is wrong.
    Failed(Box<FuzzFailure>),
}

/// A shrunk counterexample.
#[derive(Debug, Serialize)]
pub struct FuzzFailure {
    /// The verdict on the last query of the counterexample.
    pub verdict: Verdict,
    /// The scenario file of the counterexample. Its map or patch file is in the same directory.
    pub scenario_path: PathBuf,
    /// A command that reproduces the failure. `None` if a new solver instance does not fail.
    pub reproduction_command: Option<Vec<String>>,
    /// A command that steps through the failing search in the browser. `None` if the failure needs
    /// earlier queries on a static map, or does not recur.
    pub exploration_command: Option<Vec<String>>,
    /// The optimal cost of the last query, or `None` if there is no path.
    #[serde(skip)]
    pub optimal_cost: Option<Cost>,
    /// The map, the queries, any patches and the solver's answer.
    #[serde(skip)]
    pub counterexample: Counterexample,
}

impl FuzzFailure {
    /// The validator's description of the error or, if it has none, the actual and optimal costs.
    pub fn describe_wrong_answer(&self) -> String {
        let validation = &self.counterexample.validation;
        if !validation.detail.is_empty() || self.verdict == Verdict::Timeout {
            return sanitize_text(&validation.detail);
        }
        let format_cost =
            |cost: Option<Cost>| cost.map_or_else(|| "no path".to_owned(), |cost| cost.to_string());
        let ratio_text = validation
            .cost
            .zip(self.optimal_cost)
            .map(|(actual, optimal)| actual.to_f64() / optimal.to_f64())
            .filter(|ratio| ratio.is_finite())
            .map_or_default(|ratio| format!("; their ratio: {ratio:.4}"));
        format!(
            "its answer: {}; the optimum: {}{ratio_text}",
            format_cost(validation.cost),
            format_cost(self.optimal_cost)
        )
    }
}

/// Receives the progress of [`fuzz`](crate::fuzz).
pub trait FuzzListener: Sync {
    /// A round of `map_count` maps starts.
    fn on_round_start(&self, _problem: FuzzProblem, _map_count: u64) {}
    /// Every solver has been tested on one more map. Worker threads call this.
    fn on_map_done(&self) {}
    /// The round has ended. Its results follow.
    fn on_round_end(&self) {}
    /// One solver's result is available.
    fn on_result(&self, _result: &FuzzResult) {}
}

impl FuzzListener for () {}
