//! Errors in the options of a request.

use std::path::PathBuf;

use pathlab_records::file_names::EXPERIMENT;

/// The options of a request are incomplete, conflict, or do not apply to its inputs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum RequestError {
    #[error("--{option} requires --{required}")]
    MissingOption { option: &'static str, required: &'static str },
    #[error("--{option} cannot be used with --{other}")]
    ConflictingOptions { option: &'static str, other: &'static str },
    #[error("specify one experiment file, not {count}")]
    MultipleExperimentFiles { count: usize },
    #[error("specify at least one run directory")]
    MissingRunDirectory,
    #[error("any-angle moves do not support terrain costs")]
    AnyAngleTerrain,
    #[error("--cost-rule: {map} has no costs; specify them with --terrain or --costs")]
    CostRuleWithoutCosts { map: String },

    // `run` and `check`
    #[error("--resume needs the run directory: add --out DIR")]
    ResumeWithoutDirectory,
    #[error("{0}: there is no run to resume, since the directory has no {EXPERIMENT}")]
    NothingToResume(PathBuf),

    // `add`
    #[error("{0}: the run is incomplete; finish it with --resume first")]
    IncompleteRun(PathBuf),
    #[error("{0} is one shard of a run; merge the shards first")]
    UnmergedShard(PathBuf),
    #[error("nothing can be added to {directory}, since {changes}")]
    InputsChanged { directory: PathBuf, changes: String },
    #[error(
        "--moves, --agent-size, --terrain and --cost-rule are those of the run, and cannot be changed"
    )]
    ProblemOverridden,
    #[error("specify the solvers to add, with --algo, --solver, --solvers or --gppc")]
    NothingToAdd,
    #[error("the run has '{name}' already")]
    SolverAlreadyInRun { name: String },
    #[error("the run has another bound for '{name}'")]
    ConflictingBound { name: String },

    // `explain`
    #[error("--query needs one scenario file; for a map, specify --from and --to")]
    QueryWithoutScenario,
    #[error(
        "a dynamic scenario has no single map for --from and --to; select a query with --query"
    )]
    EndpointsInDynamicScenario,
    #[error("{scenario}: its queries are numbered 0 to {max_index}")]
    QueryOutOfRange { scenario: PathBuf, max_index: usize },

    // `fuzz`
    #[error(
        "--queries, --seed and --exhaustive select generated maps, so they cannot be used with a scenario"
    )]
    GenerationOptionWithScenario,
    #[error("--agent-size must be at most {max_size} for the maps that fuzz generates")]
    FuzzAgentTooLarge { max_size: usize },
    #[error("{0}: fuzz takes one dynamic (version 2) scenario; use check for any other input")]
    NotOneDynamicScenario(PathBuf),
    #[error(
        "{0}: every query has a start or goal that is blocked, or at which the agent does not fit"
    )]
    NoFreeEndpoints(PathBuf),

    // `ladder`
    #[error(
        "the last steps of the ablation study do not support terrain, so its maps must have none"
    )]
    AblationOnTerrain,

    // `slurm`
    #[error("{0} describes a single shard; remove its key 'shard'")]
    ShardedExperiment(PathBuf),
    #[error("{reason}. To run without it, name the algorithms with the key 'algo'")]
    ExcludedSolver { reason: String },
}
