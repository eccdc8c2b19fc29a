//! The names of the files and subdirectories in a run directory.

/// The manifest: the run's options, inputs and machine.
pub const MANIFEST: &str = "run.json";
/// The experiment file that repeats the run.
pub const EXPERIMENT: &str = "experiment.toml";
/// One row per query, solver and repeat.
pub const RESULTS: &str = "results.csv";
/// The preprocessing measurements: one row per map, solver and repeat.
pub const PREPARATION: &str = "preparation.csv";
/// The summary statistics.
pub const SUMMARY: &str = "summary.csv";
/// The verdict on each solver of an untimed run.
pub const VERDICTS: &str = "verdicts.csv";
/// The HTML report.
pub const PAGE: &str = "report.html";
/// The directory of charts.
pub const CHARTS: &str = "charts";
/// The directory of tables.
pub const TABLES: &str = "tables";
/// The hashes of the charts and tables that pathlab wrote.
pub const REPORT_HASHES: &str = ".report-hashes";
/// The outputs of a run.
pub const RUN_OUTPUTS: [&str; 5] = [MANIFEST, RESULTS, PREPARATION, EXPERIMENT, VERDICTS];
/// The outputs of a report.
pub const REPORT_OUTPUTS: [&str; 4] = [SUMMARY, PAGE, CHARTS, TABLES];
