//! Errors in looking up, configuring and selecting solvers.

use std::io;
use std::path::PathBuf;

use itertools::Itertools;
use pathlab_core::{CostRule, Movement, ParameterError};
use pathlab_experiment::{SolverSpec, suggest_spelling};

/// A spec does not describe an algorithm of the registry.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum RegistryError {
    #[error(
        "there is no algorithm '{name}'.{} The algorithms are {}",
        suggest_spelling(name, known_names),
        known_names.join(", ")
    )]
    UnknownAlgorithm { name: String, known_names: Vec<String> },
    #[error("{spec}: expected a parameter of the form NAME=VALUE, not '{parameter}'")]
    MalformedParameter { spec: String, parameter: String },
    #[error("{spec}: {cause}.{}", suggest_parameter_spelling(cause))]
    InvalidParameter { spec: SolverSpec, cause: Box<ParameterError> },
    #[error("{spec}: {first} contradicts {second}; remove one of them")]
    ConflictingParameters { spec: SolverSpec, first: String, second: String },
}

impl RegistryError {
    /// The error for a `name` that is not in `known_names`. A parameter with no `=` is parsed as
    /// part of the name, so that case gets its own message.
    pub(crate) fn from_unknown_name(name: &str, known_names: Vec<String>) -> Self {
        let is_known =
            |name: &str| known_names.iter().any(|known| known.eq_ignore_ascii_case(name));
        match name.split_once(':') {
            Some((prefix, parameter)) if is_known(prefix) => {
                Self::MalformedParameter { spec: name.to_owned(), parameter: parameter.to_owned() }
            }
            _ => Self::UnknownAlgorithm { name: name.to_owned(), known_names },
        }
    }
}

fn suggest_parameter_spelling(error: &ParameterError) -> String {
    let (text, candidates) = error.get_spelling_candidates();
    suggest_spelling(text, candidates)
}

/// The solver options are invalid, or a requested solver does not support the problem.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum SelectionError {
    #[error(
        "any-angle moves do not support an --agent-size above 1; use --radius to keep paths away \
         from obstacles"
    )]
    AnyAngleAgentSize,
    #[error(transparent)]
    Registry(#[from] RegistryError),
    /// A parameter sweep is invalid.
    #[error(transparent)]
    Spec(#[from] pathlab_experiment::SweepError),
    #[error("two solvers are named '{name}'; give yours a unique name")]
    DuplicateName { name: String },
    #[error("--bound names '{name}', which is not a --solver or --gppc entry")]
    BoundWithoutSolver { name: String },
    #[error(
        "the bound '{bound}' must be a number of at least 1, or 'inf'; a {{NAME}} in it needs --algo SOLVER:NAME=VALUE"
    )]
    InvalidBound { bound: String },
    #[error("{spec}: neither its command nor its bound has the placeholder {{{parameter}}}")]
    UnusedParameter { spec: SolverSpec, parameter: String },
    #[error(
        "{spec}: a parameter of an external solver may contain only letters, digits, '.', '_', '+' and '-'"
    )]
    UnsafeParameterValue { spec: SolverSpec },
    #[error("--gppc {name}: {path}: {cause}")]
    GppcExecutable { name: String, path: PathBuf, cause: io::Error },
    #[error("--solvers {directory}: {cause}")]
    UnreadableSolvers { directory: PathBuf, cause: io::Error },
    #[error(
        "--solvers {0}: the directory contains no solver; hidden files and documents are ignored"
    )]
    NoSolverFiles(PathBuf),
    #[error("--solver-dir {0}: there is no such directory")]
    MissingSolverDirectory(PathBuf),
    #[error(
        "{name} does not support {movement} moves; choose another algorithm, or --moves from: {}",
        supported.iter().join(", ")
    )]
    UnsupportedMovement { name: String, movement: Movement, supported: Vec<Movement> },
    #[error(
        "{name} assumes that every free cell costs the same, so it cannot run on terrain whose costs differ"
    )]
    UnsupportedTerrain { name: String },
    #[error(
        "{name} does not support the cost rule '{rule}'; choose another algorithm, or --cost-rule from: {}",
        supported.iter().join(", ")
    )]
    UnsupportedCostRule { name: String, rule: CostRule, supported: Vec<CostRule> },
    #[error(
        "none of the algorithms supports this movement model and terrain{}",
        first_reason.as_ref().map_or_default(|reason| format!(": {reason}"))
    )]
    NoSupportedSolver { first_reason: Option<String> },
}
