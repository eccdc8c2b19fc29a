//! The typed description of a run.
//!
//! Command-line flags and experiment files both produce an [`Experiment`]. The run directory stores
//! it, `--resume` and `merge` compare it, and the commands that pathlab prints are formatted from it.
//!
//! Each option is one struct field. The field's name is the flag and the TOML key, its doc comment
//! is the help text, and its type validates the value.
//!
//! The Cargo feature `cli` adds the `clap::Args` implementations and the functions that depend on
//! them: `Experiment::from_file`, `Presentation::from_file`, `parse_options` and `describe_options`.

mod arguments;
mod choices;
mod error;
#[cfg(feature = "cli")]
mod file_reader;
mod file_writer;
#[cfg(feature = "cli")]
mod keys;
mod location;
mod merge;
mod metric;
mod number_format;
#[cfg(feature = "cli")]
mod option_help;
mod options;
mod paths;
mod presentation;
pub mod shell;
mod spec;
mod spelling;
mod string_serde;
mod values;

pub use arguments::{build_arguments, build_condition_arguments, list_set_options};
pub use choices::{
    ChartKind, CurveStatistic, Grouping, Headers, Preset, Scale, Separator, Statistic, TableKind,
    Typeface,
};
pub use error::{ExperimentError, SweepError, ValueError};
#[cfg(feature = "cli")]
pub use keys::parse_options;
pub use location::{Location, Radius, Unit};
pub use metric::{BuiltInMetric, Metric};
pub use number_format::{format_number, format_rounded_number};
#[cfg(feature = "cli")]
pub use option_help::{OptionHelp, describe_options};
pub use options::{
    Experiment, ImportOptions, LimitOptions, QueryGenerationOptions, RunConfig, SolverOptions,
    ThreadOptions,
};
pub use paths::{has_extension, make_absolute};
pub use presentation::{DataSelection, Figure, Presentation, StyleOptions, TableSpec};
pub use spec::{ParameterSetting, SolverSpec};
pub use spelling::suggest_spelling;
pub use values::{
    AgentSize, BoundedInteger, CostMapping, CostRuleOption, CostTableOption, FigureSize, FontSize,
    LineRange, MovementOption, NamedValue, NonNegativeNumber, Percent, Shard, SizeLimit, TimeLimit,
};
