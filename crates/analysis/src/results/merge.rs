//! Combines several runs into one [`Results`].

use std::path::{Path, PathBuf};

use itertools::Itertools;
use pathlab_core::OptimumSource;
use pathlab_records::{Manifest, MapInfo};

use crate::error::AnalysisError;
use crate::results::episodes::assign_episode_positions;
use crate::results::interner::Interner;
use crate::results::model::{InputFile, QueryInfo, QueryResult, Results, SolverResults};
use crate::results::read::read_run;

impl Results {
    /// Reads the runs in `directories`, and matches their queries by data set, scenario and number.
    ///
    /// A solver that answered the same query in two runs appears once per run, with the run's label
    /// in its name. Data sets that were run under different movement models stay separate.
    pub fn read_runs(directories: &[PathBuf]) -> Result<Self, AnalysisError> {
        let runs: Vec<_> = directories
            .iter()
            .unique_by(|directory| {
                directory.canonicalize().unwrap_or_else(|_| (*directory).clone())
            })
            .map(|directory| read_run(directory))
            .try_collect()?;
        let has_mixed_rules = !runs.iter().filter_map(describe_rules).all_equal();
        let runs = match runs.into_iter().exactly_one() {
            Ok(single_run) => return Ok(single_run),
            Err(runs) => runs,
        };

        let mut merger = RunMerger::default();
        for mut run in runs {
            if let Some(rules) = describe_rules(&run).filter(|_| has_mixed_rules) {
                for dataset in &mut run.datasets {
                    *dataset = format!("{dataset} ({rules})");
                }
            }
            merger.add_run(run)?;
        }
        Ok(merger.into_results())
    }

    /// Reads two runs, and matches their queries but not their solvers. Also returns the number of
    /// solvers of the old run, which come first.
    pub(crate) fn read_run_pair(
        old_directory: &Path,
        new_directory: &Path,
    ) -> Result<(Self, usize), AnalysisError> {
        let (old_run, new_run) = (read_run(old_directory)?, read_run(new_directory)?);
        // This check is first, because other rules can also cause other generated queries.
        if let Some((old_rules, new_rules)) = describe_rules(&old_run).zip(describe_rules(&new_run))
            && old_rules != new_rules
        {
            return Err(AnalysisError::RulesMismatch {
                old_directory: old_directory.to_owned(),
                old_rules,
                new_directory: new_directory.to_owned(),
                new_rules,
            });
        }
        let mut merger = RunMerger { allows_optimum_mismatch: true, ..RunMerger::default() };
        merger.add_run(old_run)?;
        let old_solver_count = merger.results.solvers.len();
        merger.add_run(new_run)?;
        merger.pad_query_results();
        assign_episode_positions(&mut merger.results);
        Ok((merger.results, old_solver_count))
    }
}

/// Describes the cost model of `run`, unless it has no manifest.
fn describe_rules(run: &Results) -> Option<String> {
    run.iter_manifests().next().map(Manifest::describe_cost_model)
}

#[derive(Default)]
struct RunMerger {
    results: Results,
    datasets: Interner<String>,
    maps: Interner<InputFile>,
    scenarios: Interner<InputFile>,
    /// Keyed by scenario index and query number.
    queries: Interner<(u32, u32)>,
    /// The run index of each solver in `results`.
    solver_run_indices: Vec<usize>,
    /// Set for a regression check, which reports a changed optimal cost instead of failing.
    allows_optimum_mismatch: bool,
}

impl RunMerger {
    /// Adds the results of a single run. Each `*_indices` list maps its indexes to the merged ones.
    fn add_run(&mut self, run: Results) -> Result<(), AnalysisError> {
        let (run_index, directory) = (self.results.runs.len(), &run.runs[0].directory);
        let dataset_indices = run
            .datasets
            .into_iter()
            .map(|name| self.datasets.intern_key(name, &mut self.results.datasets))
            .collect_vec();
        let reindex_file = |file: InputFile| InputFile {
            dataset_index: dataset_indices[file.dataset_index],
            ..file
        };
        let map_indices = run
            .maps
            .into_iter()
            .map(|file| self.maps.intern_key(reindex_file(file), &mut self.results.maps))
            .collect_vec();
        let scenario_indices = run
            .scenarios
            .into_iter()
            .map(|file| self.scenarios.intern_key(reindex_file(file), &mut self.results.scenarios))
            .collect_vec();

        for (map_index, info) in run.map_infos.into_iter().sorted_by_key(|&(index, _)| index) {
            self.add_map_info(map_indices[map_index], info, directory)?;
        }
        let (mut query_indices, tolerance) = (Vec::new(), self.results.get_tolerance());
        for query in run.queries {
            let query = QueryInfo {
                run_index: run_index as u16,
                scenario_index: scenario_indices[query.scenario_index as usize] as u32,
                map_index: map_indices[query.map_index as usize] as u32,
                ..query
            };
            query_indices.push(self.add_query(query, tolerance, directory)?);
        }
        for solver in run.solvers {
            let query_count = self.results.queries.len();
            self.results.solvers.push(reindex_solver(
                solver,
                &query_indices,
                &map_indices,
                query_count,
            ));
            self.solver_run_indices.push(run_index);
        }
        self.results.runs.extend(run.runs);
        Ok(())
    }

    fn add_map_info(
        &mut self,
        map_index: usize,
        info: MapInfo,
        directory: &Path,
    ) -> Result<(), AnalysisError> {
        let existing = self.results.map_infos.entry(map_index).or_insert_with(|| info.clone());
        if existing.has_different_cells(&info) {
            return Err(AnalysisError::MapMismatch {
                directory: directory.to_owned(),
                map_name: info.name,
                other_directories: self
                    .results
                    .runs
                    .iter()
                    .map(|run| run.directory.clone())
                    .collect(),
            });
        }
        Ok(())
    }

    /// Returns the merged index of `query`. Of two runs with the same query, keeps the values of the
    /// one that refutes the reference cost or else has the stronger evidence for the optimal cost.
    fn add_query(
        &mut self,
        query: QueryInfo,
        tolerance: f64,
        directory: &Path,
    ) -> Result<usize, AnalysisError> {
        let Results { runs, scenarios, queries, .. } = &mut self.results;
        let query_index =
            self.queries.intern_with((query.scenario_index, query.number), queries, |_| query);
        let existing = &mut queries[query_index];

        let has_known_optimum =
            |query: &QueryInfo| query.optimum_source.is_some_and(OptimumSource::is_known);
        let has_different_optimum = has_known_optimum(existing)
            && has_known_optimum(&query)
            && !existing.optimal_cost.is_same_cost(query.optimal_cost, tolerance);
        let is_different_query =
            (existing.endpoints, existing.map_index) != (query.endpoints, query.map_index);
        if is_different_query || has_different_optimum && !self.allows_optimum_mismatch {
            let (directory, query_number) = (directory.to_owned(), query.number);
            let scenario_name = scenarios[query.scenario_index as usize].name.clone();
            let other_directory = runs[usize::from(existing.run_index)].directory.clone();
            return Err(if is_different_query {
                AnalysisError::QueryMismatch {
                    directory,
                    scenario_name,
                    query_number,
                    other_directory,
                }
            } else {
                AnalysisError::OptimumMismatch {
                    directory,
                    scenario_name,
                    query_number,
                    other_directory,
                }
            });
        }

        // `OptimumSource` is ordered from the strongest evidence to the weakest.
        let has_stronger_evidence = query.optimum_source.is_some_and(|source| {
            existing.optimum_source.is_none_or(|existing_source| source < existing_source)
        });
        let is_refuted = |query: &QueryInfo| query.is_reference_correct == Some(false);
        let necessary_count = existing.necessary_count.get().or(query.necessary_count.get());
        if is_refuted(&query) || has_stronger_evidence && !is_refuted(existing) {
            *existing = query;
        }
        existing.necessary_count = necessary_count.into();
        Ok(query_index)
    }

    /// Gives every solver an empty result for the queries that later runs added.
    fn pad_query_results(&mut self) {
        let Results { solvers, queries, .. } = &mut self.results;
        for solver in solvers {
            solver.query_results.resize(queries.len(), QueryResult::default());
        }
    }

    /// Merges the solvers of the same name, unless two of them have a row for the same query.
    fn into_results(mut self) -> Results {
        self.pad_query_results();
        let mut results = self.results;
        assign_episode_positions(&mut results);
        let mut pending_solvers = std::mem::take(&mut results.solvers)
            .into_iter()
            .zip(self.solver_run_indices)
            .collect_vec();
        while let Some(name) = pending_solvers.first().map(|(solver, _)| solver.name.clone()) {
            let group =
                pending_solvers.extract_if(.., |(solver, _)| solver.name == name).collect_vec();
            let has_overlap = (0..results.queries.len()).any(|query_index| {
                group.iter().filter(|(solver, _)| solver[query_index].verdict.is_some()).count() > 1
            });
            if has_overlap {
                for (solver, run_index) in group {
                    let name = format!("{name} ({})", results.format_run_label(run_index));
                    results.solvers.push(SolverResults { name, ..solver });
                }
            } else {
                results
                    .solvers
                    .extend(group.into_iter().map(|(solver, _)| solver).reduce(merge_solvers));
            }
        }
        results
    }
}

/// Translates the query and map indexes in `solver` through `query_indices` and `map_indices`.
fn reindex_solver(
    solver: SolverResults,
    query_indices: &[usize],
    map_indices: &[usize],
    query_count: usize,
) -> SolverResults {
    let mut query_results = vec![QueryResult::default(); query_count];
    for (&query_index, &result) in query_indices.iter().zip(&solver.query_results) {
        query_results[query_index] = result;
    }
    let failures = solver
        .failures
        .into_iter()
        .map(|(index, failure)| (query_indices[index], failure))
        .collect();
    let improvements =
        solver.improvements.into_iter().map(|(index, list)| (query_indices[index], list)).collect();
    let preprocessing =
        solver.preprocessing.iter().map(|(&index, &result)| (map_indices[index], result)).collect();
    let mut reindexed =
        SolverResults { query_results, failures, improvements, preprocessing, ..solver };
    for (name, values) in std::mem::take(&mut reindexed.counters) {
        for (&query_index, value) in query_indices.iter().zip(values) {
            reindexed.set_counter(&name, query_index, value);
        }
    }
    reindexed
}

/// Merges two results of one solver on disjoint sets of queries.
fn merge_solvers(mut target: SolverResults, source: SolverResults) -> SolverResults {
    for (existing, result) in target.query_results.iter_mut().zip(source.query_results) {
        if existing.verdict.is_none() {
            *existing = result;
        }
    }
    target.failures.extend(source.failures);
    target.improvements.extend(source.improvements);
    target.preprocessing.extend(source.preprocessing);
    for (name, values) in source.counters {
        for (query_index, value) in values.into_iter().enumerate() {
            if value.get().is_some() {
                target.set_counter(&name, query_index, value);
            }
        }
    }
    target.total_time_ns += source.total_time_ns;
    target.preempted_ns += source.preempted_ns;
    target.info.is_self_timed |= source.info.is_self_timed;
    target
}
