//! A GPPC entry that has preprocessed one map, and its `-check` invocations.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use itertools::{Itertools, chain};
use pathlab_core::{Cost, Direction, EpisodeStep, Grid, Movement, Patch, Point, Query};
use pathlab_formats::dynamic::{CostColumn, DynamicScenario};
use pathlab_formats::moving_ai::{map_file, scenario_file};
use pathlab_verify::{Answer, Failure, ResourceUsage};
use walkdir::WalkDir;

use crate::external::cleanup::TrackedTempDir;
use crate::external::error::SolverError;
use crate::external::gppc::invocation::{build_entry_command, link_directory_tree};
use crate::external::gppc::output::{MAX_OUTPUT_BYTES, OutputFiles};
use crate::external::gppc::supervisor::{EntryTimeouts, Invocation, supervise_process};
use crate::external::gppc::track::Track;
use crate::external::path_text::get_max_answer_bytes;
use crate::external::process::SolverProcess;
use crate::settings::ResourceLimits;
use crate::solver::{AnswerResult, PreparedSolver, Worker};

const MAP_FILE: &str = "map.map";
const SCENARIO_FILE: &str = "map.scen";
const PATCH_FILE: &str = "map.patch";
const INDEX_DIRECTORY: &str = "index_data";
/// An entry's times include preemption, so a query that exceeds the timeout by less than this is
/// retried.
const MAX_PREEMPTION: Duration = Duration::from_millis(100);
const MAX_RETRIES: usize = 3;

/// Returns a grid and a one-step query on it. Every scenario starts with this query, because the
/// 2023 start kit crashes if its first path is empty. If `grid` has no adjacent free cells, the
/// returned grid has one blocked row and two free rows appended.
fn select_dummy_query(grid: &Grid) -> (Grid, Query) {
    let find_one_step_query = |start: Point| {
        let mut goals = Direction::STRAIGHT.into_iter().map(|direction| start.step(direction));
        let goal = goals.find(|&goal| grid.is_free(start) && grid.is_free(goal))?;
        Some(Query { start, goal })
    };
    if let Some(query) = grid.iter_points().find_map(find_one_step_query) {
        return (grid.clone(), query);
    }
    let blocked_row = grid.height() as i32;
    let is_free = |cell: Point| cell.y > blocked_row || grid.is_free(cell);
    let extended_grid =
        Grid::from_fn(grid.width(), grid.height() + 3, is_free).unwrap_or_else(|_| grid.clone());
    (extended_grid, Query::new((0, blocked_row + 1), (0, blocked_row + 2)))
}

pub struct PreparedEntry {
    executable: PathBuf,
    track: Track,
    /// Contains the map file and the index.
    map_directory: TrackedTempDir,
    grid: Grid,
    movement: Movement,
    dummy_query: Query,
    limits: ResourceLimits,
    preprocessing_time: Duration,
}

impl PreparedSolver for PreparedEntry {
    fn get_preprocessing_time(&self) -> Duration {
        self.preprocessing_time
    }

    fn includes_process_overhead(&self) -> bool {
        true
    }

    fn get_index_bytes(&self) -> Option<u64> {
        let get_file_bytes = |entry: Result<walkdir::DirEntry, _>| {
            let metadata = entry.ok()?.metadata().ok()?;
            Some(if metadata.is_file() { metadata.len() } else { 0 })
        };
        WalkDir::new(self.get_index_directory()).into_iter().map(get_file_bytes).sum()
    }

    fn create_worker(self: Arc<Self>) -> Box<dyn Worker> {
        Box::new(self)
    }
}

impl Worker for Arc<PreparedEntry> {
    fn answer_queries(&mut self, queries: &[Query]) -> Vec<AnswerResult> {
        let timeout = self.limits.query_timeout;
        let needs_retry = |result: &AnswerResult| {
            let overrun =
                result.as_ref().map_or_default(|answer| answer.time.saturating_sub(timeout));
            !overrun.is_zero() && overrun < MAX_PREEMPTION
        };
        let mut results = self.run_queries(queries);
        for _ in 0..MAX_RETRIES {
            let retry_indices = results.iter().positions(needs_retry).collect_vec();
            let retry_queries = retry_indices.iter().map(|&index| queries[index]).collect_vec();
            for (index, result) in retry_indices.into_iter().zip(self.run_queries(&retry_queries)) {
                results[index] = result;
            }
        }
        results
    }
}

/// The output of one `-check` invocation, without the dummy query.
pub struct CheckOutput {
    /// The answers, each with its path and times, to a prefix of the steps.
    pub answers: Vec<Answer>,
    /// The number of steps that the entry finished. The last of them may lack a path or a time.
    pub finished_count: usize,
    /// The failure to report for a step that has no answer.
    pub failure: Failure,
    /// Whether the invocation ended during a search.
    pub was_searching: bool,
    wall_time: Duration,
}

impl PreparedEntry {
    /// Has `executable` preprocess `grid`, and answer one query on it.
    pub fn new(
        executable: &Path,
        track: Track,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
    ) -> Result<Self, Failure> {
        let (grid, dummy_query) = select_dummy_query(&grid.without_terrain());
        track.check_support(&grid, movement)?;
        let mut entry = Self {
            executable: executable.to_owned(),
            track,
            map_directory: TrackedTempDir::new().map_err(SolverError::TempDirectory)?,
            grid,
            movement,
            dummy_query,
            limits,
            preprocessing_time: Duration::ZERO,
        };
        entry.write_map_directory().map_err(SolverError::TempDirectory)?;

        let directory = entry.map_directory.get_path();
        let process = entry.spawn_entry(directory, "-pre")?;
        let files = OutputFiles { directory, track, max_bytes: MAX_OUTPUT_BYTES };
        let timeouts = EntryTimeouts { query: None, ..entry.get_timeouts() };
        let add_context = |Failure { verdict, detail, .. }| {
            Failure::new(verdict, format!("during preprocessing, {detail}"))
        };
        let preprocessing = supervise_process(process, files, timeouts);
        preprocessing.exit_result.map_err(add_context)?;
        // An entry may do all its preprocessing in `PrepareForSearch`, which only `-check` calls.
        let loading = entry.run_check(&[]).map_err(add_context)?;
        entry.preprocessing_time = preprocessing.wall_time + loading.wall_time;
        Ok(entry)
    }

    /// Writes the map and an empty index directory. Each map needs its own, because an entry reuses
    /// any index that it finds.
    fn write_map_directory(&self) -> io::Result<()> {
        fs::create_dir(self.get_index_directory())?;
        let directory = self.map_directory.get_path();
        match self.track {
            Track::Static => fs::write(directory.join(MAP_FILE), map_file::format_map(&self.grid)),
            Track::Dynamic => self.write_scenario(directory, self.prepend_dummy_query(&[])),
        }
    }

    /// Invokes the entry until each of `queries` has a result. After a failed query, the next
    /// invocation starts at the following query.
    fn run_queries(&self, queries: &[Query]) -> Vec<AnswerResult> {
        let mut results = Vec::new();
        while results.len() < queries.len() {
            let remaining_queries = &queries[results.len()..];
            let steps = remaining_queries.iter().map(|&query| query.into()).collect_vec();
            let output = match self.run_check(&steps) {
                Ok(output) => output,
                Err(failure) => {
                    results.resize(queries.len(), Err(failure));
                    break;
                }
            };
            let finished_count = output.finished_count;
            let answer_count = output.answers.len().min(finished_count);
            let answers = output.answers.into_iter().take(answer_count);
            results.extend(answers.map(|answer| Ok(Answer { update_time: None, ..answer })));

            if finished_count < remaining_queries.len() {
                // The paths or times that the entry had not written were lost, so rerun their
                // queries.
                results.extend(self.run_queries(&remaining_queries[answer_count..finished_count]));
                results.push(Err(output.failure));
            } else {
                results.resize(queries.len(), Err(output.failure));
            }
        }
        results
    }

    /// Invokes the entry once with `-check`. Fails if the entry does not finish the dummy query.
    pub fn run_check(&self, steps: &[EpisodeStep]) -> Result<CheckOutput, Failure> {
        let steps = self.prepend_dummy_query(steps);
        let queries = steps.iter().map(|step| step.query).collect_vec();
        let check_directory =
            self.create_check_directory(steps).map_err(SolverError::TempDirectory)?;
        let directory = check_directory.get_path();
        let max_bytes =
            (get_max_answer_bytes(&self.grid) * queries.len() as u64).min(MAX_OUTPUT_BYTES);
        let files = OutputFiles { directory, track: self.track, max_bytes };

        let process = self.spawn_entry(directory, "-check")?;
        let Invocation { progress, exit_result, wall_time, memory_bytes } =
            supervise_process(process, files, self.get_timeouts());
        let failure = match exit_result {
            // The start kit exits with status 0 after most of its errors.
            Ok(process) => {
                process.kill_with_error(SolverError::ExitedWithoutAnswer, &files.read_stderr())
            }
            Err(failure) => failure,
        };
        let Some(finished_count) = progress.finished_count.min(queries.len()).checked_sub(1) else {
            return Err(failure);
        };
        let usage = ResourceUsage { memory_bytes, ..ResourceUsage::default() };
        let answers = files.read_answers(&queries, self.movement).into_iter().skip(1);
        Ok(CheckOutput {
            answers: answers.map(|answer| Answer { usage, ..answer }).collect(),
            finished_count,
            failure,
            was_searching: progress.is_searching,
            wall_time,
        })
    }

    fn prepend_dummy_query(&self, steps: &[EpisodeStep]) -> Vec<EpisodeStep> {
        chain([self.dummy_query.into()], steps.iter().cloned()).collect()
    }

    /// Creates a directory with the index and a scenario of `steps`. Each invocation needs its own,
    /// because the output files have fixed names.
    fn create_check_directory(&self, steps: Vec<EpisodeStep>) -> io::Result<TrackedTempDir> {
        let directory = TrackedTempDir::new()?;
        link_directory_tree(
            &self.get_index_directory(),
            &directory.get_path().join(INDEX_DIRECTORY),
        )?;
        self.write_scenario(directory.get_path(), steps)?;
        Ok(directory)
    }

    /// Writes `steps` in the format of the entry's track. The reference costs are placeholders.
    fn write_scenario(&self, directory: &Path, steps: Vec<EpisodeStep>) -> io::Result<()> {
        if self.track == Track::Static {
            let rows = steps.iter().map(|step| (step.query, Some(Cost::ONE)));
            let scenario = scenario_file::format_scenario(MAP_FILE, &self.grid, rows);
            return fs::write(directory.join(SCENARIO_FILE), scenario);
        }
        let cost_column =
            CostColumn { movement: self.movement, costs: vec![Some(1.0); steps.len()] };
        let remove_costs =
            |patch: &Patch| Patch::new(patch.top_left, patch.cells.without_terrain());
        let convert_step = |step: EpisodeStep| EpisodeStep {
            patches: step.patches.iter().map(remove_costs).collect(),
            ..step
        };
        let scenario = DynamicScenario {
            initial_grid: self.grid.clone(),
            steps: steps.into_iter().map(convert_step).collect(),
            buckets: Vec::new(),
            cost_columns: vec![cost_column],
        };
        let texts = scenario.format_files(PATCH_FILE).map_err(io::Error::other)?;
        fs::write(directory.join(PATCH_FILE), texts.patches)?;
        fs::write(directory.join(SCENARIO_FILE), texts.scenario)
    }

    fn spawn_entry(&self, directory: &Path, mode_flag: &str) -> Result<SolverProcess, SolverError> {
        let map_path = self.map_directory.get_path().join(MAP_FILE);
        let mut command = build_entry_command(&self.executable, directory);
        command.arg(mode_flag);
        match (self.track, mode_flag) {
            (Track::Static, "-pre") => command.arg(map_path).arg("none"),
            (Track::Static, _) => command.arg(map_path).arg(directory.join(SCENARIO_FILE)),
            (Track::Dynamic, _) => command.arg(directory.join(SCENARIO_FILE)),
        };
        SolverProcess::spawn_command(&mut command)
    }

    fn get_index_directory(&self) -> PathBuf {
        self.map_directory.get_path().join(INDEX_DIRECTORY)
    }

    fn get_timeouts(&self) -> EntryTimeouts {
        EntryTimeouts {
            preprocessing: self.limits.get_external_preprocessing_timeout(&self.grid),
            query: Some(self.limits.query_timeout),
        }
    }
}
