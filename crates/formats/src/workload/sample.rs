//! Reduces a workload to a sample of its queries (`--sample`).

use std::collections::HashSet;

use itertools::Itertools;
use pathlab_core::Query;

use crate::workload::problem::{Problem, iter_stratum_medians};
use crate::workload::types::{Map, Workload};

/// The number of omitted queries that are retained before each sampled one. More would make the
/// caches warmer than in a full run, where the solvers alternate.
const MAX_WARM_UP_QUERIES: usize = 40;

impl Workload {
    /// Retains `sample_size` queries of each scenario, stratified by path length. A dynamic
    /// scenario retains about that many, in whole snapshots.
    pub fn retain_sample(&mut self, sample_size: usize) {
        let get_id = |problem: &Problem| (problem.scenario_index, problem.query_index);
        let problems_by_scenario = self
            .maps
            .iter()
            .flat_map(|map| &map.problems)
            .into_group_map_by(|problem| problem.scenario_index);
        let mut sampled_ids = HashSet::new();
        for problems in problems_by_scenario.into_values() {
            let indices = Problem::sample_stratified(problems.iter().copied(), sample_size);
            sampled_ids.extend(indices.into_iter().map(|index| get_id(problems[index])));
        }
        for map in &mut self.maps {
            let original_count = map.problems.len();
            if map.is_dynamic() {
                map.retain_snapshots(sample_size);
            } else {
                map.retain_problems(|problem| sampled_ids.contains(&get_id(problem)));
            }
            map.sampled_fraction = map.problems.len() as f64 / original_count as f64;
        }
        self.maps.retain(|map| !map.problems.is_empty());
    }
}

impl Map {
    /// Retains the sampled problems, and the queries before each as its warm-up queries.
    fn retain_problems(&mut self, is_sampled: impl Fn(&Problem) -> bool) {
        let mut omitted_queries = Vec::<Query>::new();
        for problem in std::mem::take(&mut self.problems) {
            if is_sampled(&problem) {
                // Repeating the timed query would make it faster than in a full run.
                omitted_queries.retain(|&query| query != problem.query);
                let start_index = omitted_queries.len().saturating_sub(MAX_WARM_UP_QUERIES);
                self.warm_up_queries.push(omitted_queries[start_index..].to_vec());
                self.problems.push(problem);
                omitted_queries.clear();
            } else if problem.has_free_endpoints {
                omitted_queries.push(problem.query);
            }
        }
    }

    /// Retains evenly spaced *snapshots*, each an update with all its queries, so that the sample
    /// has the scenario's number of queries per update.
    fn retain_snapshots(&mut self, sample_size: usize) {
        let mut snapshots = self.problems.chunk_by(|_, next| !next.follows_update).collect_vec();
        let problem_count = self.problems.len();
        let snapshot_count =
            (sample_size.min(problem_count) * snapshots.len()).div_ceil(problem_count);
        if snapshot_count < snapshots.len() {
            // The first snapshot has no update.
            snapshots.remove(0);
        }
        let indices = iter_stratum_medians(snapshots.len(), snapshot_count);
        self.problems = indices.flat_map(|index| snapshots[index]).copied().collect();
    }
}
