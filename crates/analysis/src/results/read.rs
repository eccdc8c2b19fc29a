//! Reads one run directory into [`Results`].

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::Path;

use itertools::{Itertools, izip};
use pathlab_core::{FixedPoint, OptimumSource, Point, Query, Verdict};
use pathlab_records::{
    CsvReader, Decimal, Manifest, PreparationRow, ResultRow, Solution, SolverInfo, file_names,
};

use crate::error::AnalysisError;
use crate::redaction::Redactions;
use crate::results::episodes::assign_episode_positions;
use crate::results::interner::Interner;
use crate::results::model::{
    FailureRecord, InputFile, PreprocessingResult, QueryInfo, QueryResult, Results, Run,
    SolverResults,
};
use crate::results::optional_f64::OptionalF64;
use crate::results::repeat_times::RepeatTimeSpill;
use crate::results::solutions::compute_median_improvements;
use crate::statistics::SortedValues;

/// The number of failure records kept per solver and verdict, besides the first on each map.
const MAX_FAILURE_RECORDS: usize = 1000;
/// The number of distinct custom counters kept per solver.
const MAX_CUSTOM_COUNTERS: usize = 64;

pub fn read_run(directory: &Path) -> Result<Results, AnalysisError> {
    if !directory.join(file_names::RESULTS).is_file() {
        return Err(AnalysisError::NotARunDirectory(directory.to_owned()));
    }
    let manifest = Manifest::read_if_present(directory)?;
    let mut loader = manifest.as_ref().map_or_default(RunLoader::from_manifest);
    loader.read_results(directory)?;
    if loader.row_count > 0 && directory.join(file_names::PREPARATION).exists() {
        loader.read_preprocessing(directory)?;
    }
    let mut row_count = loader.row_count;
    let mut results = loader.into_results().map_err(AnalysisError::TemporaryFile)?;

    if let Some(manifest) = &manifest {
        add_map_infos(&mut results, manifest);
        migrate_optimum_sources(&mut results, manifest);
        // Duplicated rows must not compensate for missing ones.
        let result_count: usize = results.solvers.iter().map(SolverResults::count_results).sum();
        row_count =
            row_count.min(result_count * manifest.options.config.get_repeat_count() as usize);
    }
    for solver in &mut results.solvers {
        let mut infos = manifest.iter().flat_map(|manifest| &manifest.solvers);
        let info = infos.find(|info| info.name == solver.name);
        solver.info = info.cloned().unwrap_or_else(|| SolverInfo::from_name(&solver.name));
    }
    results.runs.push(Run { directory: directory.to_owned(), manifest, row_count });
    Ok(results)
}

fn add_map_infos(results: &mut Results, manifest: &Manifest) {
    let infos_by_name: HashMap<_, _> =
        manifest.maps.iter().map(|info| ((&info.dataset, &info.name), info)).collect();
    for (map_index, map) in results.maps.iter().enumerate() {
        if let Some(&info) = infos_by_name.get(&(&results.datasets[map.dataset_index], &map.name)) {
            results.map_infos.insert(map_index, info.clone());
        }
    }
}

/// Converts the `settled_by` values of format version 1 to their current meanings.
fn migrate_optimum_sources(results: &mut Results, manifest: &Manifest) {
    let tolerance = manifest.get_max_tolerance();
    let published_names: HashSet<_> = manifest
        .scenarios
        .iter()
        .filter(|file| file.is_published)
        .map(|file| (&file.dataset, &file.name))
        .collect();
    let is_scenario_published = results
        .scenarios
        .iter()
        .map(|file| published_names.contains(&(&results.datasets[file.dataset_index], &file.name)))
        .collect_vec();
    for (query_index, query) in results.queries.iter_mut().enumerate() {
        let is_published = is_scenario_published[query.scenario_index as usize];
        query.optimum_source = query
            .optimum_source
            .map(|source| pathlab_records::migrate_optimum_source(source, is_published));
        // Format version 1 recorded the answer of a single solver as an agreement.
        let has_optimal_cost = |solver: &&SolverResults| {
            solver[query_index].cost.is_same_cost(query.optimal_cost, tolerance)
        };
        if query.optimum_source == Some(OptimumSource::Agreement)
            && results.solvers.iter().filter(has_optimal_cost).count() < 2
        {
            query.optimum_source = Some(OptimumSource::Alone);
        }
    }
}

/// Accumulates the rows of one run.
#[derive(Default)]
struct RunLoader {
    results: Results,
    row_count: usize,
    /// Whether the last row can be truncated, because the run was interrupted.
    allows_truncation: bool,
    allows_empty: bool,
    redactions: Redactions,
    /// Each solver's index in the manifest, by name. Using this order keeps the baseline and the
    /// colours the same if a spreadsheet sorts the rows.
    solver_order: HashMap<String, usize>,
    datasets: Interner<String>,
    maps: Interner<InputFile>,
    scenarios: Interner<InputFile>,
    /// Keyed by scenario index and query number.
    query_indices: HashMap<(u32, u32), u32>,
    /// In the order of [`list_times_mut`].
    repeat_times: [RepeatTimeSpill; 3],
    /// The solutions of each repeat, keyed by solver index and query index.
    repeat_solutions: HashMap<(usize, usize), Vec<Vec<Solution>>>,
    /// Keyed by solver index and verdict.
    failure_counts: HashMap<(usize, Verdict), usize>,
    /// The solver index, verdict and map index of every failure so far.
    seen_failure_groups: HashSet<(usize, Verdict, u32)>,
}

impl RunLoader {
    fn from_manifest(manifest: &Manifest) -> Self {
        Self {
            allows_truncation: !manifest.is_complete,
            // A run can be interrupted before its first row, and a shard can have no query.
            allows_empty: !manifest.is_complete || manifest.row_count == 0,
            redactions: Redactions::from_manifest(manifest),
            solver_order: manifest.solvers.iter().map(|info| info.name.clone()).zip(0..).collect(),
            ..Self::default()
        }
    }

    /// Returns the scenario index and the map index of `row`.
    fn intern_files(&mut self, row: &ResultRow) -> (u32, u32) {
        let Results { datasets, scenarios, maps, .. } = &mut self.results;
        let dataset_index = self.datasets.intern_key(row.dataset.to_owned(), datasets);
        let build_file = |name: &str| InputFile { dataset_index, name: name.to_owned() };
        (
            self.scenarios.intern_key(build_file(row.scenario), scenarios) as u32,
            self.maps.intern_key(build_file(row.map), maps) as u32,
        )
    }

    fn intern_solver(&mut self, name: &str) -> usize {
        let solvers = &mut self.results.solvers;
        solvers.iter().position(|solver| solver.name == name).unwrap_or_else(|| {
            solvers.push(SolverResults { name: name.to_owned(), ..SolverResults::default() });
            solvers.len() - 1
        })
    }

    fn read_results(&mut self, directory: &Path) -> Result<(), AnalysisError> {
        let mut reader = CsvReader::<ResultRow>::from_directory(directory, self.allows_truncation)?;
        // Consecutive rows nearly always have the same files, and often the same query, so caching
        // the previous row's indexes saves most hash lookups.
        let (mut previous_names, mut previous_query) = (None::<[String; 3]>, None);
        let (mut scenario_index, mut map_index) = (0, 0);
        reader.visit_rows(|row, location| -> Result<(), AnalysisError> {
            let names = [row.dataset, row.scenario, row.map];
            if previous_names.as_ref().is_none_or(|previous| *previous != names) {
                previous_names = Some(names.map(str::to_owned));
                (scenario_index, map_index) = self.intern_files(row);
            }
            let (query_key, queries) = ((scenario_index, row.query), &mut self.results.queries);
            let query_index = match previous_query {
                Some((previous_key, query_index)) if previous_key == query_key => query_index,
                _ => *self.query_indices.entry(query_key).or_insert(queries.len() as u32) as usize,
            };
            previous_query = Some((query_key, query_index));
            match queries.get_mut(query_index) {
                None => queries.push(build_query_info(row, scenario_index, map_index)),
                Some(query)
                    if query.optimum_source.is_none() && query.optimal_cost.get().is_none() =>
                {
                    *query = build_query_info(row, scenario_index, map_index);
                }
                Some(query) if row.necessary.is_some() => {
                    query.necessary_count = row.necessary.into();
                }
                Some(_) => {}
            }

            let (result, optimal_cost) =
                (build_query_result(row), queries[query_index].optimal_cost);
            if result.is_solved()
                && result.cost.get() < optimal_cost.get()
                && !result.cost.is_same_cost(optimal_cost, 0.0)
            {
                let message = "cost is below optimal_cost, which contradicts the verdict 'ok'";
                return Err(location.build_error(message).into());
            }
            self.row_count += 1;
            let solver_index = self.intern_solver(row.algorithm);
            self.add_repeat(solver_index, query_index, result, row)
                .map_err(AnalysisError::TemporaryFile)?;
            // A repeat that timed out with no solution counts towards the median time of each.
            if !row.solutions.is_empty() || row.verdict == Verdict::Timeout {
                let solutions = row.solutions.split_whitespace().map(str::parse).try_collect();
                let solutions = solutions.map_err(|error| location.build_error(error))?;
                self.repeat_solutions
                    .entry((solver_index, query_index))
                    .or_default()
                    .push(solutions);
            }
            let solver = &mut self.results.solvers[solver_index];
            add_counters(solver, query_index, row.counters)
                .map_err(|error| location.build_error(error))?;
            Ok(())
        })?;
        if self.row_count == 0 && !self.allows_empty {
            return Err(reader.build_row_error("the file has no rows").into());
        }
        Ok(())
    }

    /// Aggregates one repeat. The stored result is the first with the worst verdict. It holds the
    /// first times, and the spills hold the others until `into_results` computes the medians.
    fn add_repeat(
        &mut self,
        solver_index: usize,
        query_index: usize,
        mut result: QueryResult,
        row: &ResultRow,
    ) -> io::Result<()> {
        let SolverResults { query_results, total_time_ns, preempted_ns, .. } =
            &mut self.results.solvers[solver_index];
        *total_time_ns += row.time_ns.unwrap_or(0) as f64 + row.update_ns.unwrap_or(0) as f64;
        *preempted_ns += row.stalled_ns.unwrap_or(0) as f64;
        query_results.resize(query_results.len().max(query_index + 1), QueryResult::default());

        let stored = &mut query_results[query_index];
        for (spill, &mut stored_ns, new_ns) in
            izip!(&mut self.repeat_times, list_times_mut(stored), list_times_mut(&mut result))
        {
            if stored_ns.get().is_some() {
                if let Some(time_ns) = new_ns.get() {
                    spill.push_time(solver_index, query_index, time_ns)?;
                }
                *new_ns = stored_ns;
            }
        }
        stored.was_preempted |= result.was_preempted;
        stored.has_impossible_time |= result.has_impossible_time;
        if result.verdict > stored.verdict {
            let QueryResult { was_preempted, has_impossible_time, .. } = *stored;
            *stored = QueryResult { was_preempted, has_impossible_time, ..result };
            if row.verdict >= Verdict::Skipped {
                self.add_failure(solver_index, query_index, row);
            }
        }
        Ok(())
    }

    fn add_failure(&mut self, solver_index: usize, query_index: usize, row: &ResultRow) {
        let map_index = self.results.queries[query_index].map_index;
        let is_first_on_map =
            self.seen_failure_groups.insert((solver_index, row.verdict, map_index));
        let failure_count = self.failure_counts.entry((solver_index, row.verdict)).or_default();
        *failure_count += 1;
        if is_first_on_map || *failure_count <= MAX_FAILURE_RECORDS {
            let failure = FailureRecord {
                message: self.redactions.redact_text(row.detail),
                path: parse_points(row.wrong_path),
                invalid_step: parse_points(row.wrong_step),
                collision_point: parse_fixed_point(row.collision_point),
                optimal_path: parse_points(row.optimal_path),
            };
            self.results.solvers[solver_index].failures.insert(query_index, failure);
        }
    }

    fn read_preprocessing(&mut self, directory: &Path) -> Result<(), AnalysisError> {
        let mut reader =
            CsvReader::<PreparationRow>::from_directory(directory, self.allows_truncation)?;
        let Results { datasets, maps, solvers, .. } = &mut self.results;
        let maps_by_name = maps.iter().enumerate().into_group_map_by(|(_, map)| map.name.as_str());
        let mut repeats = BTreeMap::new();
        while reader.read_record()? {
            let row = reader.parse_row()?;
            let mut candidate_maps = maps_by_name.get(row.map).into_iter().flatten();
            let map = candidate_maps.find(|(_, map)| {
                row.dataset.is_empty() || datasets[map.dataset_index] == row.dataset
            });
            let solver_index = solvers.iter().position(|solver| solver.name == row.algorithm);
            // A row whose map or solver is not in `results.csv` is ignored.
            if let (Some(&(map_index, _)), Some(solver_index)) = (map, solver_index) {
                let initial_entry = (Vec::new(), row.index_bytes, row.includes_overhead);
                let (times_ns, ..) =
                    repeats.entry((solver_index, map_index)).or_insert(initial_entry);
                times_ns.extend(row.time_ns.map(|time_ns| time_ns as f64));
            }
        }
        for ((solver_index, map_index), (times_ns, index_bytes, includes_overhead)) in repeats {
            let result = PreprocessingResult {
                time_ns: compute_median(times_ns),
                index_bytes: index_bytes.into(),
                includes_overhead,
            };
            solvers[solver_index].preprocessing.insert(map_index, result);
        }
        Ok(())
    }

    fn into_results(self) -> io::Result<Results> {
        let Self {
            mut results, repeat_times, repeat_solutions, solver_order, query_indices, ..
        } = self;
        // Freeing this map first lowers the peak memory.
        drop(query_indices);
        for solver in &mut results.solvers {
            solver.query_results.resize(results.queries.len(), QueryResult::default());
            flag_implausibly_short_times(&mut solver.query_results);
        }
        for (time_index, spill) in repeat_times.into_iter().enumerate() {
            spill.visit_groups(|solver_index, query_index, later_times_ns| {
                let result = &mut results.solvers[solver_index].query_results[query_index];
                let time_ns = &mut *list_times_mut(result)[time_index];
                *time_ns = compute_median(later_times_ns.chain(time_ns.get()));
            })?;
        }
        for ((solver_index, query_index), repeats) in repeat_solutions {
            let improvements = compute_median_improvements(&repeats);
            if !improvements.is_empty() {
                results.solvers[solver_index].improvements.insert(query_index, improvements);
            }
        }
        assign_episode_positions(&mut results);
        results
            .solvers
            .sort_by_key(|solver| solver_order.get(&solver.name).copied().unwrap_or(usize::MAX));
        Ok(results)
    }
}

/// Lists the times of `result` that are medians over the repeats.
fn list_times_mut(result: &mut QueryResult) -> [&mut OptionalF64; 3] {
    [&mut result.time_ns, &mut result.update_ns, &mut result.first_moves_ns]
}

fn compute_median(values: impl IntoIterator<Item = f64>) -> OptionalF64 {
    SortedValues::new(values).map(|values| values.get_median()).into()
}

fn convert_cost(cost: Option<Decimal>) -> OptionalF64 {
    cost.map(|cost| cost.0).into()
}

#[derive(Debug, thiserror::Error)]
#[error("counters contains {0:?}, which is not NAME=N")]
struct CounterSyntaxError(String);

/// Parses `field`, a list of `NAME=N`, into the custom counters of `solver`.
fn add_counters(
    solver: &mut SolverResults,
    query_index: usize,
    field: &str,
) -> Result<(), CounterSyntaxError> {
    for token in field.split_whitespace() {
        let (name, value) = token
            .split_once('=')
            .and_then(|(name, value)| Some((name, value.parse::<u64>().ok()?)))
            .ok_or_else(|| CounterSyntaxError(token.to_owned()))?;
        if solver.counters.len() < MAX_CUSTOM_COUNTERS || solver.counters.contains_key(name) {
            solver.set_counter(name, query_index, Some(value).into());
        }
    }
    Ok(())
}

fn parse_points(text: &str) -> Vec<Point> {
    text.split(' ').map_while(|point| point.parse().ok()).collect()
}

fn parse_fixed_point(text: &str) -> Option<FixedPoint> {
    let (x, y) = text.split_once(',')?;
    FixedPoint::from_f64(x.parse().ok()?, y.parse().ok()?)
}

fn build_query_info(row: &ResultRow, scenario_index: u32, map_index: u32) -> QueryInfo {
    QueryInfo {
        run_index: 0,
        scenario_index,
        map_index,
        number: row.query,
        line_number: row.line.unwrap_or(0),
        bucket: row.bucket,
        endpoints: Query::new((row.start_x, row.start_y), (row.goal_x, row.goal_y)),
        optimal_cost: convert_cost(row.optimal_cost),
        octile_cost: convert_cost(row.octile_cost),
        necessary_count: row.necessary.into(),
        reference_cost: row.published_cost.into(),
        is_reference_correct: row.published_ok,
        optimum_source: row.settled_by,
        episode_position: None,
    }
}

fn build_query_result(row: &ResultRow) -> QueryResult {
    QueryResult {
        verdict: Some(row.verdict),
        cost: convert_cost(row.cost),
        time_ns: row.time_ns.into(),
        update_ns: row.update_ns.into(),
        first_moves_ns: row.first_moves_ns.into(),
        expanded_count: row.expanded.into(),
        generated_count: row.generated.into(),
        list_step_count: row.list_steps.into(),
        turn_count: row.turns.into(),
        memory_bytes: row.memory_bytes.into(),
        round_trip_ns: row.round_trip_ns.into(),
        is_sampled_out: row.verdict == Verdict::Skipped && row.detail.is_empty(),
        was_preempted: row.stalled_ns.is_some(),
        has_impossible_time: has_impossible_time(row),
    }
}

/// Whether a self-reported time exceeds the round trip, or is under 1 ns per expanded node.
fn has_impossible_time(row: &ResultRow) -> bool {
    row.time_ns.zip(row.round_trip_ns).is_some_and(|(time_ns, round_trip_ns)| {
        // The solver's clock may drift by 1% against pathlab's.
        let exceeds_round_trip = time_ns.saturating_sub(round_trip_ns) > round_trip_ns / 100;
        exceeds_round_trip || time_ns < row.expanded.unwrap_or(0)
    })
}

/// Flags self-reported times that are a tiny fraction of a long round trip, as when a solver reports
/// microseconds instead of nanoseconds. A busy machine has the same effect on a few queries, so
/// times are flagged only if the majority are that short.
fn flag_implausibly_short_times(query_results: &mut [QueryResult]) {
    const MAX_PIPE_LATENCY_NS: f64 = 300_000.0;
    const MAX_ROUND_TRIP_FACTOR: f64 = 500.0;
    let is_too_short = |result: &QueryResult| {
        let max_round_trip_ns =
            MAX_PIPE_LATENCY_NS + MAX_ROUND_TRIP_FACTOR * result.time_ns.get()?;
        Some(result.round_trip_ns.get()? > max_round_trip_ns)
    };
    let flags = query_results.iter().filter_map(is_too_short);
    if 2 * flags.clone().filter(|&is_short| is_short).count() > flags.count() {
        for result in query_results {
            result.has_impossible_time |= is_too_short(result) == Some(true);
        }
    }
}
