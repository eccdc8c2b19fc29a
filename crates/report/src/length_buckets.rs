//! Groups queries into buckets by the length of their optimal path, for `--by length`.

use std::iter::once;

use itertools::Itertools;
use pathlab_analysis::results::Results;
use pathlab_analysis::units::format_count;
use pathlab_experiment::{DataSelection, Grouping};

use crate::error::ViewError;

/// The maximum number of buckets without `--buckets`.
const MAX_DEFAULT_BUCKETS: usize = 10;

/// Checks that any `--buckets` is increasing and accompanies `--by length`.
pub fn check_bucket_bounds(selection: &DataSelection) -> Result<(), ViewError> {
    if !selection.buckets.is_empty() && selection.by != Some(Grouping::Length) {
        return Err(ViewError::BucketsWithoutLength);
    }
    let is_increasing = selection.buckets.is_sorted_by(|lower, upper| lower.0 < upper.0);
    if is_increasing { Ok(()) } else { Err(ViewError::UnsortedBuckets) }
}

/// The title and the queries of each non-empty bucket, shortest first. A bucket includes its lower
/// bound. Queries with no path, or with an unknown optimum, are in a last bucket.
pub fn group_by_length(
    results: &Results,
    selection: &DataSelection,
    query_ids: &[usize],
) -> Vec<(String, Vec<usize>)> {
    let get_length = |query_id: usize| results.queries[query_id].optimal_cost.get();
    let bounds = if selection.buckets.is_empty() {
        let lengths = query_ids.iter().filter_map(|&query_id| get_length(query_id));
        compute_default_bounds(lengths.fold(0.0, f64::max))
    } else {
        once(0).chain(selection.buckets.iter().map(|bound| bound.0 as usize)).collect()
    };
    let titles = (bounds.iter().tuple_windows())
        .map(|(&lower, &upper)| format!("{}–{}", format_count(lower), format_count(upper)))
        .chain([format!("≥ {}", format_count(bounds[bounds.len() - 1])), "no length".to_owned()]);
    let mut buckets = titles.map(|title| (title, Vec::new())).collect_vec();
    for &query_id in query_ids {
        let bucket_index = get_length(query_id).map_or(bounds.len(), |length| {
            bounds[1..].partition_point(|&bound| bound as f64 <= length)
        });
        buckets[bucket_index].1.push(query_id);
    }
    buckets.retain(|(_, query_ids)| !query_ids.is_empty());
    buckets
}

/// The multiples of the smallest width of the form 1, 2 or 5 × 10ⁿ whose buckets cover `max_length`.
fn compute_default_bounds(max_length: f64) -> Vec<usize> {
    let widths = (0..usize::MAX.ilog10() - 1)
        .flat_map(|exponent| [1, 2, 5].map(|digit| digit * 10_usize.pow(exponent)));
    let width =
        widths.find_or_last(|width| (width * MAX_DEFAULT_BUCKETS) as f64 > max_length).unwrap_or(1);
    (0..=MAX_DEFAULT_BUCKETS).map(|index| index * width).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_bucket_width_is_smallest_round_number_that_covers_lengths() {
        let widths = [0.0, 99.9, 100.0, 1234.5].map(|length| compute_default_bounds(length)[1]);
        assert_eq!(widths, [1, 10, 20, 200]);
    }
}
