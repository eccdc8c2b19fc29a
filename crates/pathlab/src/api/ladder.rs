//! The ablation study from a naive A* to hub labels.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use pathlab_experiment::{
    AgentSize, BoundedInteger, ChartKind, DataSelection, Experiment, Figure, Presentation, Preset,
    QueryGenerationOptions, RunConfig, SolverOptions, StyleOptions, TableKind, TableSpec,
    ThreadOptions, TimeLimit,
};
use pathlab_generators::MapGenerator;
use pathlab_harness::ProgressListener;
use pathlab_records::{Manifest, file_names};
use pathlab_report::Table;
use pathlab_workload::QueryGenerator;
use serde::Serialize;

use crate::api::run_output::{LoadedReport, RunOutput};
use crate::error::{OutputError, RequestError, Result};
use crate::files::write_file;
use crate::machine::run_in_thread_pool;
use crate::registry::Registry;
use crate::run_plan::RunPlan;
use crate::solver_selection::Candidates;

/// The name and spec of each step. Apart from the textbook versions, each differs from the
/// previous step by one technique. The first is the baseline.
const ABLATION_STEPS: [(&str, &str); 18] = [
    ("naive", "naive"),
    ("tuned-loop", "astar:open=scan:closed=scan:ties=oldest"),
    ("closed-table", "astar:open=scan:ties=oldest"),
    ("open-index", "astar:open=indexed-scan:ties=oldest"),
    ("heap", "astar:open=heap:ties=oldest"),
    ("tie-breaking", "astar:open=heap:ties=larger-g"),
    ("astar-textbook", "astar-textbook"),
    ("astar", "astar"),
    ("astar-bucket", "astar-bucket"),
    ("canonical", "canonical"),
    ("jps-textbook", "jps-textbook"),
    ("block-scanning", "jps:prune=false"),
    ("jps", "jps"),
    ("jump-distances", "jps-plus:table=distances"),
    ("jps-plus", "jps-plus"),
    ("subgoal", "subgoal"),
    ("ch", "ch"),
    ("hub-labels", "hub-labels"),
];

/// The subdirectory of the run that measures how query time grows with map size.
const GROWTH_DIRECTORY: &str = "growth";
/// Each maze has twice the cells of the previous one, which quadruples the time of the first two
/// steps. Their queries on the largest maze dominate the duration of the study.
const GROWTH_MAZE_SIDES: [usize; 6] = [23, 31, 45, 63, 89, 127];
const GROWTH_QUERY_COUNT: u64 = 12;
/// Further repeats would add seconds each, and hardly change a fit over six mazes.
const MAX_GROWTH_REPEAT_COUNT: u64 = 2;
const GROWTH_SEED: u64 = 1;
/// Long enough for the slowest step to answer every query on the largest maze.
const GROWTH_TIMEOUT: Duration = Duration::from_mins(1);

/// The options of [`ladder`].
#[derive(Args, Clone, Debug)]
pub struct LadderRequest {
    /// Scenarios, directories, data sets or maps [default: the starter set]
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Output directory [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Sample N queries per scenario, stratified by path length
    #[arg(long, value_name = "N", default_value_t = Self::default().sample)]
    pub sample: BoundedInteger<1, { u64::MAX }>,
    /// Run all the queries N times; those on the generated mazes at most twice
    #[arg(long, value_name = "N", default_value_t = Self::default().repeat)]
    pub repeat: BoundedInteger<1, 100_000>,
    /// Side of a square agent in cells, on the inputs; the generated mazes are searched with size 1 [default: 1]
    #[arg(long, value_name = "N")]
    pub agent_size: Option<AgentSize>,
    /// Size of the charts: page, column (of a paper) or slides
    #[arg(long, value_name = "SIZE", default_value_t)]
    pub preset: Preset,
    /// The thread count
    #[command(flatten)]
    pub threads: ThreadOptions,
}

impl Default for LadderRequest {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            out: None,
            sample: BoundedInteger(100),
            repeat: BoundedInteger(3),
            agent_size: None,
            preset: Preset::default(),
            threads: ThreadOptions::default(),
        }
    }
}

/// The result of [`ladder`].
#[derive(Serialize)]
pub struct LadderOutput {
    /// The speedup of each step on the requested inputs.
    pub ablation: StudyResult,
    /// The growth of each step's query time on mazes of increasing size.
    pub growth: StudyResult,
    /// The directory that contains the charts of both parts.
    pub chart_directory: PathBuf,
}

/// One part of the ablation study.
#[derive(Serialize)]
pub struct StudyResult {
    /// The run of every step.
    pub run: RunOutput,
    /// The table that summarises the run.
    pub table: Table,
    /// The reason why the chart was not written, if it was not.
    pub chart_error: Option<String>,
}

/// Runs the ablation study and writes its charts and tables, as `pathlab ladder` does.
/// `listener` receives the events of two runs: on the inputs, and then on generated mazes.
pub fn ladder(
    request: &LadderRequest,
    registry: &Registry,
    listener: &dyn ProgressListener,
) -> Result<LadderOutput> {
    if let Some(directory) = &request.out
        && (directory.join(GROWTH_DIRECTORY).exists()
            || directory.join(file_names::RESULTS).exists())
    {
        return Err(OutputError::ContainsRun(directory.clone()).into());
    }
    let candidates = Candidates::from_named_specs(&ABLATION_STEPS, registry)?;
    let base_config = RunConfig { repeat: Some(request.repeat), ..RunConfig::default() };

    run_in_thread_pool(&request.threads, || {
        let ablation_experiment = Experiment {
            inputs: request.inputs.clone(),
            out: request.out.clone(),
            config: RunConfig {
                sample: Some(request.sample),
                solvers: SolverOptions {
                    agent_size: request.agent_size,
                    ..SolverOptions::default()
                },
                ..base_config.clone()
            },
            ..Experiment::default()
        };
        let ablation_run = run_ablation_steps(&ablation_experiment, &candidates, listener)?;
        let output_directory = ablation_run.output_directory.clone();

        let growth_directory = output_directory.join(GROWTH_DIRECTORY);
        let maze_directory = growth_directory.join("mazes");
        write_growth_mazes(&maze_directory)?;
        let repeat = Some(BoundedInteger(request.repeat.0.min(MAX_GROWTH_REPEAT_COUNT)));
        let mut growth_experiment = Experiment {
            inputs: vec![maze_directory],
            out: Some(growth_directory),
            config: RunConfig { no_skip: true, repeat, ..base_config },
            ..Experiment::default()
        };
        growth_experiment.config.limits.timeout = Some(TimeLimit(GROWTH_TIMEOUT));
        let growth_run = run_ablation_steps(&growth_experiment, &candidates, listener)?;

        let write_outputs = |run, chart_kind, table_kind| {
            write_chart_and_table(run, chart_kind, table_kind, request.preset, &output_directory)
        };
        Ok(LadderOutput {
            ablation: write_outputs(ablation_run, ChartKind::Ladder, TableKind::Ladder)?,
            growth: write_outputs(growth_run, ChartKind::Growth, TableKind::Growth)?,
            chart_directory: output_directory.join(file_names::CHARTS),
        })
    })
}

/// Runs every step as a solver of an ordinary timed run.
fn run_ablation_steps(
    experiment: &Experiment,
    candidates: &Candidates,
    listener: &dyn ProgressListener,
) -> Result<RunOutput> {
    let check_has_every_step = |manifest: &Manifest| {
        let has_every_step = manifest.solvers.len() == ABLATION_STEPS.len();
        if has_every_step { Ok(()) } else { Err(RequestError::AblationOnTerrain) }
    };
    let directory = RunPlan::new(experiment, candidates, listener)?.execute_queries(
        true,
        listener,
        check_has_every_step,
    )?;
    let (baseline_name, _) = ABLATION_STEPS[0];
    let style =
        StyleOptions { baseline: Some(baseline_name.to_owned()), ..StyleOptions::default() };
    let presentation = Presentation { style, ..Presentation::default() };
    LoadedReport::from_directories(std::slice::from_ref(&directory), presentation)?
        .write_files(directory, false)
}

fn write_growth_mazes(directory: &Path) -> Result<()> {
    let query_options = QueryGenerationOptions::new(GROWTH_QUERY_COUNT, GROWTH_SEED);
    for side in GROWTH_MAZE_SIDES {
        let maze = MapGenerator::Maze.generate_grid(side, side, GROWTH_SEED)?;
        let map_name = format!("maze-{side}.map");
        for (file_name, text) in
            QueryGenerator::new(&maze).generate_files(&map_name, &query_options)
        {
            write_file(&directory.join(file_name), text.as_bytes(), false)?;
        }
    }
    Ok(())
}

/// Writes one table and one chart of `run` in every format. A chart with no data is not an error.
fn write_chart_and_table(
    run: RunOutput,
    chart_kind: ChartKind,
    table_kind: TableKind,
    preset: Preset,
    output_directory: &Path,
) -> Result<StudyResult> {
    let style = StyleOptions { preset: Some(preset), ..StyleOptions::default() };
    let selection = DataSelection { style, ..DataSelection::default() };
    let write_output = |subdirectory: &str, extension: &str, content: &[u8]| {
        let path = output_directory.join(subdirectory).join(format!("{chart_kind}.{extension}"));
        write_file(&path, content, false)
    };

    let table_spec =
        TableSpec { kind: Some(table_kind), selection: selection.clone(), ..TableSpec::default() };
    let table = run.report.build_table(&table_spec)?;
    for extension in TableSpec::FORMATS {
        write_output(file_names::TABLES, extension, &table.render_file(extension))?;
    }

    let figure = Figure { kind: Some(chart_kind), selection, ..Figure::default() };
    let chart_files = run
        .report
        .render_figure(&figure)
        .and_then(|chart| chart.export_files(&Figure::IMAGE_FORMATS));
    let chart_error = chart_files.as_ref().err().map(|error| format!("{chart_kind}: {error}"));
    for (extension, content) in
        Figure::IMAGE_FORMATS.into_iter().zip(chart_files.unwrap_or_default())
    {
        write_output(file_names::CHARTS, extension, &content)?;
    }
    Ok(StudyResult { run, table, chart_error })
}
