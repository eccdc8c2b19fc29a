//! The unit of work that one thread answers, validates and encodes.

use std::sync::Arc;

use pathlab_core::Verdict;
use pathlab_verify::Failure;

use crate::loaded_map::LoadedMap;
use crate::plan::QueryRange;
use crate::solver::{AnswerResult, get_update_time};

/// Consecutive queries on one map, with the solvers' results so far.
pub struct Batch<'a> {
    pub loaded_map: Arc<LoadedMap<'a>>,
    pub range: QueryRange<'a>,
    /// `results[solver_index][query_index]`. Each solver has results for a prefix of `range`.
    pub results: Vec<Vec<AnswerResult>>,
}

impl<'a> Batch<'a> {
    pub fn new(loaded_map: Arc<LoadedMap<'a>>, range: QueryRange<'a>, solver_count: usize) -> Self {
        Self { loaded_map, range, results: vec![Vec::new(); solver_count] }
    }

    /// Keeps the first `query_count` queries. Returns the remaining ones, if any, with their
    /// results.
    pub fn split_off(&mut self, query_count: usize) -> Option<Self> {
        let range = self.range.skip_queries(query_count)?;
        self.range.problem_indices = &self.range.problem_indices[..query_count];
        let split_results =
            |results: &mut Vec<_>| results.split_off(query_count.min(results.len()));
        let results = self.results.iter_mut().map(split_results).collect();
        Some(Self { loaded_map: self.loaded_map.clone(), range, results })
    }

    /// Returns the index in the map's problems of the query `query_index`.
    pub fn get_problem_index(&self, query_index: usize) -> usize {
        self.range.problem_indices[query_index] as usize
    }

    /// Replaces each solver's result for one query with `failure`, and keeps its update time. A
    /// failed update has none, and remains the result.
    pub fn replace_answers(&mut self, query_index: usize, failure: &Failure) {
        for result in self.results.iter_mut().map(|results| &mut results[query_index]) {
            if let update_time @ Some(_) = get_update_time(result) {
                *result = Err(Failure { update_time, ..failure.clone() });
            }
        }
    }

    /// Iterates over the results for one query, in solver order.
    pub fn iter_query_results(&self, query_index: usize) -> impl Iterator<Item = &AnswerResult> {
        self.results.iter().map(move |results| &results[query_index])
    }

    pub fn has_crash(&self) -> bool {
        let mut failures = self.results.iter().flatten().filter_map(|result| result.as_ref().err());
        failures.any(|failure| failure.verdict == Verdict::Crash)
    }
}
