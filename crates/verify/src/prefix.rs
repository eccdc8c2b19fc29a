//! Verifies the prefixes that a solver reported, and derives the time to its first moves.

use std::time::Duration;

use pathlab_core::{FIRST_MOVES_LENGTH, FixedPoint, Grid, PathKind};

use crate::agent::AgentModel;
use crate::answer::Answer;
use crate::dispatch::get_domain;

/// Accepts a length that equals [`FIRST_MOVES_LENGTH`], however its sum is rounded.
const LENGTH_TOLERANCE: f64 = 1e-6;

/// The final path does not begin with a reported prefix. Prefixes are numbered from 1.
#[derive(Debug, thiserror::Error)]
pub enum PrefixError {
    #[error("prefix {number} has {reported} where the final path has {actual}")]
    Diverges { number: usize, reported: FixedPoint, actual: FixedPoint },
    #[error("prefix {number} is longer than the final path")]
    TooLong { number: usize },
}

/// Checks that the path of `answer`, which is valid, begins with each reported prefix. Returns the
/// time of the first prefix that has [`FIRST_MOVES_LENGTH`], or else that of the whole search.
pub fn verify_prefixes(
    grid: &Grid,
    agent: AgentModel,
    answer: &Answer,
) -> Result<Duration, PrefixError> {
    let mut first_moves_time = answer.first_moves_time.unwrap_or(Duration::MAX).min(answer.time);
    let mut final_points = None;
    let prefixes = answer.reported_paths.iter().filter(|path| path.kind == PathKind::Prefix);
    for (prefix, number) in prefixes.zip(1..) {
        let domain = get_domain(agent);
        let final_points = final_points.get_or_insert_with(|| domain.get_polyline(grid, answer));
        let points = domain.get_polyline(grid, &prefix.to_answer());
        let mut pairs = points.iter().zip(final_points.iter());
        if let Some((&reported, &actual)) = pairs.find(|(reported, actual)| reported != actual) {
            return Err(PrefixError::Diverges { number, reported, actual });
        }
        if points.len() > final_points.len() {
            return Err(PrefixError::TooLong { number });
        }
        if compute_length(&points) + LENGTH_TOLERANCE >= FIRST_MOVES_LENGTH as f64 {
            first_moves_time = first_moves_time.min(prefix.time);
        }
    }
    Ok(first_moves_time)
}

/// The Euclidean length, which ignores terrain, as the GPPC's does.
fn compute_length(points: &[FixedPoint]) -> f64 {
    let compute_distance = |&[from, to]: &[FixedPoint; 2]| {
        let ([from_x, from_y], [to_x, to_y]) = (from.to_f64(), to.to_f64());
        (to_x - from_x).hypot(to_y - from_y)
    };
    points.array_windows().map(compute_distance).sum()
}
