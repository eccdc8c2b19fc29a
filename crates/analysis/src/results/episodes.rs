//! Locates the queries of dynamic scenarios relative to the updates of their maps.

use itertools::Itertools;
use pathlab_core::Verdict;

use crate::results::model::{EpisodePosition, QueryResult, Results};

/// The maximum number of blocks in one scenario. Fewer and longer blocks are less correlated.
const MAX_BLOCK_COUNT: usize = 20;
/// A scenario with fewer updates is divided into blocks by its queries, and not at its updates.
const MIN_ALIGNED_UPDATE_COUNT: usize = 4;

/// Sets the `episode_position` of every query on a map whose rows have an `update_ns`.
pub fn assign_episode_positions(results: &mut Results) {
    let Results { solvers, queries, maps, has_update_times, .. } = results;
    let mut is_map_dynamic = vec![false; maps.len()];
    for (query_index, query) in queries.iter().enumerate() {
        is_map_dynamic[query.map_index as usize] |=
            solvers.iter().any(|solver| solver[query_index].update_ns.get().is_some());
    }
    let episodes = (queries.iter())
        .positions(|query| is_map_dynamic[query.map_index as usize])
        .into_group_map_by(|&query_index| queries[query_index].scenario_index);
    *has_update_times = !episodes.is_empty();

    for mut query_indices in episodes.into_values() {
        query_indices.sort_by_key(|&query_index| queries[query_index].number);
        for solver in solvers.iter_mut() {
            defer_updates_of_invalid_queries(&mut solver.query_results, &query_indices);
        }
        let follows_update = |&query_index: &usize| {
            solvers.iter().any(|solver| solver[query_index].update_ns.get() > Some(0.0))
        };
        let update_flags = query_indices.iter().map(follows_update).collect_vec();
        for (query_index, position) in query_indices.into_iter().zip(list_positions(&update_flags))
        {
            queries[query_index].episode_position = Some(position);
        }
    }
}

/// Moves the update time of each invalid query to the next query, since no statistic covers an
/// invalid one. `query_indices` is in the order of the scenario.
fn defer_updates_of_invalid_queries(query_results: &mut [QueryResult], query_indices: &[usize]) {
    for &[query_index, next_index] in query_indices.array_windows() {
        let QueryResult { verdict, update_ns, .. } = query_results[query_index];
        if verdict == Some(Verdict::InvalidQuery)
            && let Some(update_ns) = update_ns.get()
            && let Some(next_update_ns) = query_results[next_index].update_ns.get()
        {
            query_results[query_index].update_ns = Some(0.0).into();
            query_results[next_index].update_ns = Some(update_ns + next_update_ns).into();
        }
    }
}

/// `update_flags` has one entry per query of a scenario, which is true if an update precedes it.
fn list_positions(update_flags: &[bool]) -> Vec<EpisodePosition> {
    let total_update_count = update_flags.iter().filter(|&&flag| flag).count();
    let mut update_count = 0;
    let create_position = |(query_rank, &follows_update): (usize, &bool)| {
        update_count += usize::from(follows_update);
        let block_index = if total_update_count >= MIN_ALIGNED_UPDATE_COUNT {
            // The queries before the first update join those after it.
            update_count.saturating_sub(1) * MAX_BLOCK_COUNT / total_update_count
        } else {
            query_rank * MAX_BLOCK_COUNT / update_flags.len()
        };
        EpisodePosition {
            follows_update,
            update_count: update_count as u32,
            block_index: block_index as u8,
        }
    };
    update_flags.iter().enumerate().map(create_position).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_start_at_updates_and_are_limited_in_number() {
        let update_flags = (0..1000).map(|rank| rank % 7 == 3).collect_vec();
        let positions = list_positions(&update_flags);
        let block_starts = (positions.array_windows())
            .filter(|[previous, next]| previous.block_index != next.block_index)
            .collect_vec();
        assert_eq!(block_starts.len(), MAX_BLOCK_COUNT - 1);
        assert!(block_starts.iter().all(|[_, next]| next.follows_update));
        assert_eq!(positions[999].update_count, 143);
    }

    #[test]
    fn update_before_invalid_queries_is_charged_to_next_valid_query() {
        use Verdict::{InvalidQuery, Ok};
        let mut query_results = [(Ok, 1), (InvalidQuery, 2), (InvalidQuery, 0), (Ok, 4)].map(
            |(verdict, update_ns): (_, u64)| QueryResult {
                verdict: Some(verdict),
                update_ns: Some(update_ns).into(),
                ..QueryResult::default()
            },
        );
        defer_updates_of_invalid_queries(&mut query_results, &[0, 1, 2, 3]);
        assert_eq!(
            query_results.map(|result| result.update_ns.get()),
            [1.0, 0.0, 0.0, 6.0].map(Some)
        );
    }

    #[test]
    fn scenario_with_one_update_has_several_blocks() {
        let positions = list_positions(&[false, false, true, false, false]);
        assert!(positions.iter().map(|position| position.block_index).all_unique());
    }
}
