//! The sentences about the updates in a run with dynamic scenarios.

use pathlab_analysis::ranking::Ranker;
use pathlab_analysis::results::Results;
use pathlab_analysis::units::{Unit, format_plural};
use pathlab_analysis::updates::{MeanTimes, compute_queries_per_update, count_updates};

use crate::messages::captions::format_query_rate;

/// Returns the indexes of the queries on dynamic maps, and those of the others.
fn partition_queries(results: &Results) -> (Vec<usize>, Vec<usize>) {
    (0..results.queries.len()).partition(|&index| results.queries[index].is_dynamic())
}

/// States the rate of updates, on which the ranking depends, and the leader's times.
pub fn describe_updates(results: &Results, leader_index: usize) -> Option<String> {
    let (query_indices, _) = partition_queries(results);
    let queries_per_update = compute_queries_per_update(results, &query_indices)?;
    let times = MeanTimes::from_queries(results, leader_index, &query_indices)?;
    Some(format!(
        "The times include {}, and the ranking depends on the number of queries per update, here {} on average. On the dynamic maps, {} takes {} per update and {} per query.",
        format_plural(count_updates(results, &query_indices), "update", "updates"),
        format_query_rate(queries_per_update),
        results.solvers[leader_index].name,
        Unit::Nanoseconds.format_value(times.update_ns),
        Unit::Nanoseconds.format_value(times.query_ns),
    ))
}

/// Ranks the static and the dynamic scenarios separately, if the run has both.
pub fn describe_mixed_scenarios(results: &Results) -> Option<String> {
    let describe_ranking = |query_indices: &[usize]| {
        let mut ranker = Ranker::new(results, query_indices);
        let qualifier = if ranker.remove_suboptimal().is_empty() { "" } else { " optimal solver" };
        let ranking = ranker.rank_solvers()?;
        Some(match ranking.no_winner_reason {
            None => {
                format!("{} is the fastest{qualifier}", results.solvers[ranking.leader_index].name)
            }
            Some(_) => "there is no winner".to_owned(),
        })
    };
    let (dynamic_indices, static_indices) = partition_queries(results);
    if dynamic_indices.is_empty() || static_indices.is_empty() || results.solvers.len() < 2 {
        return None;
    }
    Some(format!(
        "The run has both static and dynamic maps. On the static maps alone {}, and on the dynamic maps alone {}.",
        describe_ranking(&static_indices)?,
        describe_ranking(&dynamic_indices)?
    ))
}
