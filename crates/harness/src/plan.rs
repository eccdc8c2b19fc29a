//! The queries of a run, and their order: by repeat, then by map, then by problem index.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use pathlab_experiment::Shard;
use pathlab_formats::{Map, Problem, Workload};
use pathlab_records::RowId;

/// The approximate number of chunks per shard. More chunks average out the errors in the work
/// estimates, but make each shard preprocess more maps.
const CHUNKS_PER_SHARD: u64 = 32;

/// The ordered queries of a run: those of a whole workload or of one shard, once per repeat.
pub struct Plan<'a> {
    /// The maps and queries to select from.
    pub workload: &'a Workload,
    /// For each map, the indices of the selected problems, in ascending order.
    problem_indices_by_map: Vec<Vec<u32>>,
    pub(crate) scenario_names: Vec<String>,
    repeat_count: u32,
}

impl<'a> Plan<'a> {
    /// Selects the queries of `shard`, or every query of `workload` if `shard` is `None`.
    pub fn new(workload: &'a Workload, repeat_count: u32, shard: Option<Shard>) -> Self {
        let problem_indices_by_map = match shard {
            Some(shard) => assign_shard_queries(&workload.maps, shard),
            None => {
                workload.maps.iter().map(|map| (0..map.problems.len() as u32).collect()).collect()
            }
        };
        let scenario_names =
            workload.scenarios.iter().map(|scenario| scenario.source.get_file_name()).collect();
        Self { workload, problem_indices_by_map, scenario_names, repeat_count }
    }

    /// Iterates over each map's number of queries in one repeat.
    pub fn iter_map_query_counts(&self) -> impl Iterator<Item = usize> {
        self.problem_indices_by_map.iter().map(Vec::len)
    }

    /// Returns the number of queries over all repeats.
    pub fn get_query_count(&self) -> usize {
        self.iter_map_query_counts().sum::<usize>() * self.repeat_count as usize
    }

    /// Iterates over the plan as one non-empty range per repeat and map.
    pub(crate) fn iter_ranges(&self) -> impl Iterator<Item = QueryRange<'_>> + Send {
        let maps = self.workload.maps.iter().zip(&self.problem_indices_by_map);
        let selected_maps = maps.filter(|(_, problem_indices)| !problem_indices.is_empty());
        let mut next_index = 0;
        (0..self.repeat_count).cartesian_product(selected_maps).map(
            move |(repeat, (map, problem_indices))| {
                let start_index = next_index;
                next_index += problem_indices.len();
                QueryRange { map, repeat, problem_indices, start_index, is_first_of_map: true }
            },
        )
    }

    /// Iterates over the key that identifies each query's rows, in plan order.
    pub fn iter_row_ids(&self) -> impl Iterator<Item = RowId<'_>> {
        self.iter_ranges().flat_map(move |range| {
            range.iter_problems().enumerate().map(move |(query_index, problem)| RowId {
                repeat: range.repeat,
                scenario: &self.scenario_names[problem.scenario_index as usize],
                query: problem.query_index,
                is_first_of_map: range.is_first_of_map && query_index == 0,
            })
        })
    }
}

/// Consecutive queries of a plan, on one map and in one repeat.
#[derive(Clone, Copy)]
pub(crate) struct QueryRange<'a> {
    pub map: &'a Map,
    pub repeat: u32,
    /// The queries, as ascending indices into `map.problems`.
    pub problem_indices: &'a [u32],
    /// The index of the range's first query in the whole plan.
    pub start_index: usize,
    /// Whether the range starts at the first query of `map` in this repeat.
    pub is_first_of_map: bool,
}

impl<'a> QueryRange<'a> {
    /// Returns the range without its first `query_count` queries, or `None` if that is empty.
    pub fn skip_queries(self, query_count: usize) -> Option<Self> {
        (query_count < self.problem_indices.len()).then(|| Self {
            problem_indices: &self.problem_indices[query_count..],
            start_index: self.start_index + query_count,
            is_first_of_map: self.is_first_of_map && query_count == 0,
            ..self
        })
    }

    pub fn contains_problem(self, problem_index: usize) -> bool {
        self.problem_indices.binary_search(&(problem_index as u32)).is_ok()
    }

    pub fn iter_problems(self) -> impl Iterator<Item = &'a Problem> {
        self.problem_indices.iter().map(|&index| &self.map.problems[index as usize])
    }
}

/// Queries of one map that are assigned to a shard together.
#[derive(Clone)]
struct Chunk {
    map_index: usize,
    problem_indices: Vec<u32>,
    work: u64,
}

/// Estimates the expansions of a query. Timing is not used, so every machine computes the same
/// shards.
fn estimate_work(map: &Map, problem: &Problem) -> u64 {
    map.estimate_expansions(problem.approximate_length.unwrap_or(0))
}

/// Returns the problem indices of `shard` for each map, in ascending order.
///
/// This is longest-processing-time-first scheduling: each chunk, in descending order of work, goes
/// to the shard with the least work so far.
fn assign_shard_queries(maps: &[Map], shard: Shard) -> Vec<Vec<u32>> {
    let chunks = split_into_chunks(maps, u64::from(shard.count));
    let mut shard_loads: BinaryHeap<_> =
        (1..=shard.count).map(|shard_number| Reverse((0, shard_number))).collect();
    let mut problem_indices_by_map = vec![Vec::new(); maps.len()];
    for chunk in chunks.into_iter().sorted_by_key(|chunk| Reverse(chunk.work)) {
        let mut least_loaded = shard_loads.peek_mut().expect("the shard count is at least 1");
        let Reverse((load, shard_number)) = &mut *least_loaded;
        *load += chunk.work;
        if *shard_number == shard.number {
            problem_indices_by_map[chunk.map_index].extend(chunk.problem_indices);
        }
    }
    for problem_indices in &mut problem_indices_by_map {
        problem_indices.sort_unstable();
    }
    problem_indices_by_map
}

/// Splits each map into at most `shard_count` chunks, each with both short and long queries. A
/// dynamic map is one chunk, because its steps depend on each other.
fn split_into_chunks(maps: &[Map], shard_count: u64) -> Vec<Chunk> {
    let estimate_map =
        |map: &Map| map.problems.iter().map(|problem| estimate_work(map, problem)).collect_vec();
    let estimates_by_map = maps.iter().map(estimate_map).collect_vec();
    let total_work: u64 = estimates_by_map.iter().flatten().sum();
    let target_chunk_work = (total_work / (shard_count * CHUNKS_PER_SHARD)).max(1);

    let mut chunks = Vec::new();
    for (map_index, estimates) in estimates_by_map.iter().enumerate() {
        let map_work: u64 = estimates.iter().sum();
        let max_chunk_count = if maps[map_index].is_dynamic() { 1 } else { shard_count };
        let chunk_count = map_work.div_ceil(target_chunk_work).min(max_chunk_count) as usize;
        let mut map_chunks =
            vec![Chunk { map_index, problem_indices: Vec::new(), work: 0 }; chunk_count];

        // Alternating the direction (0, 1, 2, 2, 1, 0, ...) balances the work of the chunks.
        let chunk_indices = (0..chunk_count).chain((0..chunk_count).rev()).cycle();
        let problem_indices =
            (0..estimates.len()).sorted_by_key(|&index| Reverse(estimates[index]));
        for (problem_index, chunk_index) in problem_indices.zip(chunk_indices) {
            map_chunks[chunk_index].work += estimates[problem_index];
            map_chunks[chunk_index].problem_indices.push(problem_index as u32);
        }
        chunks.extend(map_chunks);
    }
    chunks
}

#[cfg(test)]
mod tests {
    use pathlab_experiment::RunConfig;

    use super::*;

    #[test]
    fn shards_partition_queries_with_balanced_work() {
        let maps = pathlab_workload::load_workload(&[], &RunConfig::default()).unwrap().maps;
        let sum_work = |problem_indices_by_map: &Vec<Vec<u32>>| -> u64 {
            let selections = maps.iter().zip(problem_indices_by_map);
            let estimates = selections.flat_map(|(map, indices)| {
                indices.iter().map(|&index| estimate_work(map, &map.problems[index as usize]))
            });
            estimates.sum()
        };
        for count in [1, 2, 3, 7, 64, 1000] {
            let shards = (1..=count)
                .map(|number| assign_shard_queries(&maps, Shard { number, count }))
                .collect_vec();
            for (map_index, map) in maps.iter().enumerate() {
                let assigned = shards.iter().flat_map(|shard| &shard[map_index]).copied().sorted();
                assert!(assigned.eq(0..map.problems.len() as u32), "{count} shards");
            }
            let (min_work, max_work) = shards.iter().map(sum_work).minmax().into_option().unwrap();
            let is_balanced = max_work * 100 < min_work * 110;
            assert!(count > 64 || is_balanced, "{count} shards: {min_work} to {max_work}");
        }
    }
}
