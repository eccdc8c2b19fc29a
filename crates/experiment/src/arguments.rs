//! Formatting options as command-line arguments, for the commands that pathlab prints.

use pathlab_core::Movement;
use serde::Serialize;
use toml::{Table, Value};

use crate::options::{LimitOptions, SolverOptions};
use crate::paths::make_unicode;

/// Serializes the options that are set. Each value is `true`, a string or a non-empty array of
/// strings; figures and tables are omitted.
pub fn serialize_set_options(options: &impl Serialize) -> Table {
    let mut table = Table::try_from(options).expect("options are strings, and paths are Unicode");
    table.retain(|_, value| match value {
        Value::Boolean(is_enabled) => *is_enabled,
        Value::Array(items) => items.first().is_some_and(Value::is_str),
        _ => value.is_str(),
    });
    table
}

/// Lists the key and the values of each option that is set. A boolean flag has no values.
pub fn list_set_options(options: &impl Serialize) -> Vec<(String, Vec<String>)> {
    let list_values = |value| match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => Vec::new(),
    };
    let entries = serialize_set_options(options).into_iter();
    entries.map(|(key, value)| (key, list_values(value))).collect()
}

/// Builds the command-line arguments that reproduce `options`.
pub fn build_arguments(options: &impl Serialize) -> Vec<String> {
    let mut arguments = Vec::new();
    for (key, values) in list_set_options(options) {
        if values.is_empty() {
            arguments.push(format!("--{key}"));
        }
        for value in values {
            // As a separate argument, a value that starts with `-` could be parsed as a flag.
            if value.starts_with('-') {
                arguments.push(format!("--{key}={value}"));
            } else {
                arguments.extend([format!("--{key}"), value]);
            }
        }
    }
    arguments
}

/// Builds the arguments that reproduce a run's conditions: its movement model, agent size, costs,
/// solver directory and resource limits. Default values are omitted.
pub fn build_condition_arguments(solvers: &SolverOptions, limits: &LimitOptions) -> Vec<String> {
    let solver_conditions = SolverOptions {
        moves: solvers.moves.filter(|movement| movement.0 != Movement::default()),
        agent_size: solvers.agent_size.filter(|size| size.0 > 1),
        terrain: solvers.terrain.clone(),
        cost_rule: solvers.cost_rule,
        solver_dir: solvers.solver_dir.as_deref().map(make_unicode),
        ..SolverOptions::default()
    };
    let default_timeout = LimitOptions::default().get_timeout();
    let timeout = limits.timeout.filter(|timeout| timeout.0 != default_timeout);
    let limits = LimitOptions { timeout, ..limits.clone() };
    [build_arguments(&solver_conditions), build_arguments(&limits)].concat()
}
