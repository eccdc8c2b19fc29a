//! The types that hold loaded results.

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;
use std::path::PathBuf;

use itertools::Itertools;
use pathlab_core::{FixedPoint, Movement, OptimumSource, Point, Query, Verdict};
use pathlab_records::{ExcludedSolver, Manifest, MapInfo, SolverInfo};

use crate::results::interner::Interner;
use crate::results::optional_f64::OptionalF64;
use crate::results::solutions::Improvement;

/// The rows of one or more runs. The `*_index` values throughout the crate refer to these lists.
#[derive(Default)]
pub struct Results {
    /// The runs that were read.
    pub runs: Vec<Run>,
    /// The names of the data sets.
    pub datasets: Vec<String>,
    /// The map files.
    pub maps: Vec<InputFile>,
    /// The manifests' metadata, by map index.
    pub(super) map_infos: HashMap<usize, MapInfo>,
    /// The scenario files.
    pub scenarios: Vec<InputFile>,
    /// The distinct queries.
    pub queries: Vec<QueryInfo>,
    /// The results of each solver.
    pub solvers: Vec<SolverResults>,
    /// Whether any row has an `update_ns`, as those of a timed run on a dynamic scenario do.
    pub has_update_times: bool,
}

/// One run directory.
pub struct Run {
    /// The path that it was read from.
    pub directory: PathBuf,
    /// `None` if the directory contains only the CSV files.
    pub manifest: Option<Manifest>,
    /// The number of rows read, excluding duplicates.
    pub row_count: usize,
}

impl Run {
    /// Whether the run is incomplete, or `results.csv` has fewer rows than the manifest records.
    pub fn has_missing_rows(&self) -> bool {
        self.manifest.as_ref().is_some_and(|manifest| {
            !manifest.is_complete || self.row_count < manifest.row_count as usize
        })
    }
}

/// A map file or a scenario file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct InputFile {
    /// The data set that contains the file.
    pub dataset_index: usize,
    /// The file's name in that data set.
    pub name: String,
}

/// The properties of a query that do not depend on the solver.
#[derive(Clone, Copy)]
pub struct QueryInfo {
    /// The run that these values come from.
    pub run_index: u16,
    /// The scenario that contains the query.
    pub scenario_index: u32,
    /// The map that it is on.
    pub map_index: u32,
    /// Its number in the scenario.
    pub number: u32,
    /// Its line in the scenario file, or 0 for a generated query.
    pub line_number: u32,
    /// Its bucket in the scenario file.
    pub bucket: Option<u32>,
    /// The start and the goal.
    pub endpoints: Query,
    /// Absent if there is no path, or the optimal cost is unknown.
    pub optimal_cost: OptionalF64,
    /// In an any-angle run, the optimal cost under octile movement.
    pub octile_cost: OptionalF64,
    /// The number of nodes with f < C\*, if the run counted them.
    pub necessary_count: OptionalF64,
    /// The cost in the scenario file.
    pub reference_cost: OptionalF64,
    /// Whether `reference_cost` matches `optimal_cost`; `None` if it was not checked.
    pub is_reference_correct: Option<bool>,
    /// The evidence for `optimal_cost`.
    pub optimum_source: Option<OptimumSource>,
    /// `None` if the query is on a static map.
    pub episode_position: Option<EpisodePosition>,
}

impl QueryInfo {
    /// Whether the query is in a dynamic scenario.
    pub fn is_dynamic(&self) -> bool {
        self.episode_position.is_some()
    }

    /// Whether the map is patched between the previous query and this one.
    pub fn follows_update(&self) -> bool {
        self.episode_position.is_some_and(|position| position.follows_update)
    }
}

/// The position of a query in a dynamic scenario. An *update* is all the patches between two queries.
#[derive(Clone, Copy, Debug)]
pub struct EpisodePosition {
    /// Whether an update directly precedes the query.
    pub follows_update: bool,
    /// The number of updates before the query, which identifies the state of the map.
    pub update_count: u32,
    /// Consecutive queries share updates and search state, so their times are correlated. Blocks of
    /// them are the sampling units of a confidence interval (the method of batch means).
    pub block_index: u8,
}

/// The result of one solver on one query, over all repeats.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueryResult {
    /// The worst verdict of the repeats; `None` if there is no row.
    pub verdict: Option<Verdict>,
    /// The cost of the path.
    pub cost: OptionalF64,
    /// The median time of the repeats, without the update.
    pub time_ns: OptionalF64,
    /// The median time of the preceding update: 0 if there is none, and absent on a static map.
    pub update_ns: OptionalF64,
    /// The median time to the first moves.
    pub first_moves_ns: OptionalF64,
    /// The number of nodes expanded.
    pub expanded_count: OptionalF64,
    /// The number of nodes generated.
    pub generated_count: OptionalF64,
    /// The number of open- and closed-list operations.
    pub list_step_count: OptionalF64,
    /// The number of direction changes in an any-angle path.
    pub turn_count: OptionalF64,
    /// The peak memory.
    pub memory_bytes: OptionalF64,
    /// For an external solver, the time from request to response in the first repeat.
    pub round_trip_ns: OptionalF64,
    /// Whether the query was skipped because a quadratic algorithm gets only a sample.
    pub is_sampled_out: bool,
    /// Whether any repeat was preempted.
    pub was_preempted: bool,
    /// Whether the self-reported time of any repeat is implausible.
    pub has_impossible_time: bool,
}

impl QueryResult {
    /// Whether the answer is correct.
    pub fn is_solved(&self) -> bool {
        self.verdict == Some(Verdict::Ok)
    }

    /// Whether the solver was given a valid query, and returned a wrong answer or none.
    pub fn has_failed(&self) -> bool {
        self.verdict.is_some_and(|verdict| verdict >= Verdict::Skipped) && !self.is_sampled_out
    }

    /// The time of the query. A clock can read 0, but ratios and logarithms need at least 1 ns.
    pub fn get_query_time_ns(&self) -> Option<f64> {
        self.time_ns.get().map(|time_ns| time_ns.max(1.0))
    }

    /// The time of the preceding update, if there is one and the run is timed.
    pub fn get_update_time_ns(&self) -> Option<f64> {
        self.update_ns.get().filter(|&update_ns| update_ns > 0.0 && self.time_ns.get().is_some())
    }

    /// The time of the query and of the preceding update.
    pub fn get_total_time_ns(&self) -> Option<f64> {
        Some(self.get_query_time_ns()? + self.update_ns.get().unwrap_or(0.0))
    }

    /// [`Self::get_total_time_ns`], if the query was solved.
    pub fn get_solved_time_ns(&self) -> Option<f64> {
        self.get_total_time_ns().filter(|_| self.is_solved())
    }
}

/// The details in the row of a failed query.
pub struct FailureRecord {
    /// The `detail` column, with the values of environment variables redacted.
    pub message: String,
    /// The turning points of the wrong path.
    pub path: Vec<Point>,
    /// The two cells of the invalid step, or empty.
    pub invalid_step: Vec<Point>,
    /// The obstacle that blocks `invalid_step`, in an any-angle path.
    pub collision_point: Option<FixedPoint>,
    /// The turning points of an optimal path if `path` is suboptimal and one is known, or empty.
    pub optimal_path: Vec<Point>,
}

/// The preprocessing of one map by one solver.
#[derive(Clone, Copy)]
pub struct PreprocessingResult {
    /// The median time of the repeats.
    pub time_ns: OptionalF64,
    /// The size of the index.
    pub index_bytes: OptionalF64,
    /// Whether `time_ns` includes the overhead of a process; `None` if the run did not record that.
    pub includes_overhead: Option<bool>,
}

/// The results of one solver. Indexing by a query index gives a [`QueryResult`].
#[derive(Default)]
pub struct SolverResults {
    /// The solver's name, followed by its run's label if several runs have the same solver.
    pub name: String,
    /// The solver's entry in the manifest.
    pub info: SolverInfo,
    /// By query index.
    pub query_results: Vec<QueryResult>,
    /// By query index. Holds the first failures of each verdict, and the first on each map.
    pub failures: BTreeMap<usize, FailureRecord>,
    /// By query index: the solutions that preceded the answer or the timeout, if there are any.
    pub improvements: BTreeMap<usize, Vec<Improvement>>,
    /// By map index.
    pub preprocessing: BTreeMap<usize, PreprocessingResult>,
    /// The custom counters by name, and then by query index.
    pub counters: BTreeMap<String, Vec<OptionalF64>>,
    /// The sum of the `time_ns` and `update_ns` columns over all repeats.
    pub total_time_ns: f64,
    /// The sum of the `stalled_ns` column over all repeats.
    pub preempted_ns: f64,
}

impl SolverResults {
    /// The number of `query_indices` whose result satisfies `predicate`.
    pub fn count_queries(
        &self,
        query_indices: &[usize],
        predicate: impl Fn(&QueryResult) -> bool,
    ) -> usize {
        query_indices.iter().filter(|&&query_index| predicate(&self[query_index])).count()
    }

    /// The number of `query_indices` that have a verdict which satisfies `predicate`.
    pub fn count_verdicts(
        &self,
        query_indices: &[usize],
        predicate: impl Fn(Verdict) -> bool,
    ) -> usize {
        self.count_queries(query_indices, |result| result.verdict.is_some_and(&predicate))
    }

    /// Iterates over the reported solutions of a query and then its final path, in order of time.
    /// A query with a wrong answer has none.
    pub fn iter_solutions(&self, query_index: usize) -> impl Iterator<Item = Improvement> {
        let result = &self[query_index];
        let is_wrong = result.verdict.is_some_and(Verdict::is_wrong);
        let reported = self.improvements.get(&query_index).filter(|_| !is_wrong);
        let answer =
            result.get_query_time_ns().zip(result.cost.get()).filter(|_| result.is_solved());
        let answer = answer.map(|(time_ns, cost)| Improvement { time_ns, cost });
        reported.into_iter().flatten().copied().chain(answer)
    }

    /// The number of queries for which the solver has a row.
    pub(crate) fn count_results(&self) -> usize {
        self.query_results.iter().filter(|result| result.verdict.is_some()).count()
    }

    pub(super) fn set_counter(&mut self, name: &str, query_index: usize, value: OptionalF64) {
        // The entry API would allocate the key for every row.
        if !self.counters.contains_key(name) {
            self.counters.insert(name.to_owned(), Vec::new());
        }
        let values = self.counters.get_mut(name).expect("the counter was inserted above");
        values.resize(values.len().max(query_index + 1), OptionalF64::default());
        values[query_index] = value;
    }
}

impl Index<usize> for SolverResults {
    type Output = QueryResult;

    fn index(&self, query_index: usize) -> &QueryResult {
        &self.query_results[query_index]
    }
}

impl Results {
    /// The data sets, maps and solvers of a planned run, with no rows.
    pub fn from_manifest(manifest: &Manifest) -> Self {
        let (mut results, mut datasets) = (Self::default(), Interner::default());
        for map in &manifest.maps {
            let dataset_index = datasets.intern_key(map.dataset.clone(), &mut results.datasets);
            results.maps.push(InputFile { dataset_index, name: map.name.clone() });
        }
        let build_solver = |info: &SolverInfo| SolverResults {
            name: info.name.clone(),
            info: info.clone(),
            ..SolverResults::default()
        };
        Self { solvers: manifest.solvers.iter().map(build_solver).collect(), ..results }
    }

    /// Whether there are no rows, as when a run was interrupted before its first query.
    pub fn is_empty(&self) -> bool {
        self.queries.is_empty()
    }

    /// Whether any row has a time.
    pub fn is_timed(&self) -> bool {
        let mut query_results = self.solvers.iter().flat_map(|solver| &solver.query_results);
        query_results.any(|result| result.time_ns.get().is_some())
    }

    /// Whether any solver reported a solution before its answer.
    pub fn has_reported_solutions(&self) -> bool {
        self.solvers.iter().any(|solver| !solver.improvements.is_empty())
    }

    /// Whether the necessary expansions of any query were counted.
    pub fn has_necessary_counts(&self) -> bool {
        self.queries.iter().any(|query| query.necessary_count.get().is_some())
    }

    /// Whether any map is dynamic, even if the run is untimed.
    pub fn has_dynamic_map(&self) -> bool {
        self.map_infos.values().any(MapInfo::is_dynamic)
    }

    /// Whether any run used any-angle movement.
    pub fn is_any_angle(&self) -> bool {
        self.iter_manifests()
            .any(|manifest| manifest.options.config.solvers.get_movement() == Movement::AnyAngle)
    }

    /// The maximum relative difference between two costs that count as equal.
    pub fn get_tolerance(&self) -> f64 {
        self.iter_manifests().map(Manifest::get_max_tolerance).fold(0.0, f64::max)
    }

    /// Whether `cost_ratio` exceeds 1 by more than rounding error and the tolerance.
    pub fn is_above_optimum(&self, cost_ratio: Option<f64>) -> bool {
        const MAX_ROUNDED_RATIO: f64 = 1.0 + 1e-9;
        // `get_tolerance` scans every map, so the common case is decided without it.
        cost_ratio > Some(MAX_ROUNDED_RATIO)
            && cost_ratio > Some(MAX_ROUNDED_RATIO + self.get_tolerance())
    }

    /// Whether any solver answered the query wrongly.
    pub fn has_wrong_answer(&self, query_index: usize) -> bool {
        self.solvers.iter().any(|solver| solver[query_index].verdict.is_some_and(Verdict::is_wrong))
    }

    /// The manifests of the runs that have one.
    pub fn iter_manifests(&self) -> impl Iterator<Item = &Manifest> + Clone {
        self.runs.iter().filter_map(|run| run.manifest.as_ref())
    }

    /// The distinct solvers that any run excluded.
    pub fn iter_excluded_solvers(&self) -> impl Iterator<Item = &ExcludedSolver> {
        self.iter_manifests()
            .flat_map(|manifest| &manifest.excluded_solvers)
            .unique_by(|solver| &solver.name)
    }

    /// The distinct names of the solvers' custom counters.
    pub fn iter_counter_names(&self) -> impl Iterator<Item = &String> {
        self.solvers.iter().flat_map(|solver| solver.counters.keys()).unique()
    }

    /// The map's metadata, if a manifest has it.
    pub fn get_map_info(&self, map_index: usize) -> Option<&MapInfo> {
        self.map_infos.get(&map_index)
    }

    /// The index of the data set that contains the query.
    pub fn get_dataset_index(&self, query_index: usize) -> usize {
        self.maps[self.queries[query_index].map_index as usize].dataset_index
    }

    /// The query indexes of each data set.
    pub fn group_queries_by_dataset(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.datasets.len()];
        for query_index in 0..self.queries.len() {
            groups[self.get_dataset_index(query_index)].push(query_index);
        }
        groups
    }

    /// The query indexes of each map.
    pub fn group_queries_by_map(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.maps.len()];
        for (query_index, query) in self.queries.iter().enumerate() {
            groups[query.map_index as usize].push(query_index);
        }
        groups
    }

    /// The name of the run's directory, or "run N" if the directory names are not unique.
    pub fn format_run_label(&self, run_index: usize) -> String {
        let directories = self
            .runs
            .iter()
            .map(|run| pathlab_experiment::make_absolute(&run.directory))
            .collect_vec();
        let names = directories.iter().map(|directory| directory.file_name()).collect_vec();
        match names[run_index].filter(|_| names.iter().all_unique()) {
            Some(name) => name.to_string_lossy().into_owned(),
            None => format!("run {}", run_index + 1),
        }
    }
}
