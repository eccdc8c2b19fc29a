//! Shrinks a counterexample by greedily applying simplifications that preserve its verdict.

use pathlab_core::Verdict;

use crate::fuzz::episodes::generate_episode;
use crate::fuzz::maps::generate_random_case;
use crate::fuzz::simplifications::iter_simplifications;
use crate::fuzz::target::FuzzTarget;
use crate::fuzz::terrain::add_terrain;
use crate::fuzz::test_case::{Counterexample, TestCase};

/// Bounds the work of one greedy pass.
const MAX_QUERIES: usize = 150_000;
/// Preprocessing this many cells counts as one query towards [`MAX_QUERIES`].
const CELLS_PER_QUERY: usize = 256;
/// Bounds the time to shrink a hang, since each reproduction takes the whole timeout.
const MAX_TIMEOUTS: usize = 12;

/// A counterexample of at most this width and height, in agent sizes, is small enough to read.
const MAX_SMALL_SIDE: usize = 8;
/// The number of small random test cases to try if a shrunk counterexample is not small.
const MAX_RETRY_CASES: usize = 1000;

/// Returns the smallest reproducible counterexample that can be found from `original`. If
/// `original` does not fail after the solver's state is reset, returns it marked as not
/// reproducible.
pub fn shrink_counterexample(target: &FuzzTarget, original: Counterexample) -> Counterexample {
    let is_reproducible = |counterexample: &Counterexample| {
        target.solver.reset_state();
        target.run_test_case(&counterexample.test_case).is_err()
    };
    if !is_reproducible(&original) {
        return Counterexample { is_reproducible: false, ..original };
    }
    let shrunk = shrink_with_restart(target, original.clone());
    let smallest = if is_reproducible(&shrunk) { shrunk } else { original };
    let test_case = &smallest.test_case;
    let is_rebuild_correct = test_case.is_dynamic.then(|| {
        target.solver.reset_state();
        let last_query = [test_case.get_last_query()];
        target
            .run_test_case(&TestCase::from_queries(test_case.compute_final_grid(), last_query))
            .is_ok()
    });
    Counterexample { is_rebuild_correct, ..smallest }
}

/// Greedy shrinking can stop at a large local minimum. In that case, this restarts from a small
/// random test case that also fails, if it finds one.
fn shrink_with_restart(target: &FuzzTarget, counterexample: Counterexample) -> Counterexample {
    let is_small = |TestCase { grid, .. }: &TestCase| {
        grid.width().max(grid.height()) <= MAX_SMALL_SIDE * target.agent.size
    };
    let shrunk = shrink_greedily(target, counterexample);
    if is_small(&shrunk.test_case) || shrunk.validation.verdict == Verdict::Timeout {
        return shrunk;
    }
    let generate_case = |case_index| {
        let test_case =
            add_terrain(generate_random_case(0, case_index), target.terrain, case_index);
        if shrunk.test_case.is_dynamic {
            generate_episode(test_case.grid, target.terrain, 0, case_index)
        } else {
            test_case
        }
    };
    let small_counterexample = (0..)
        .map(|case_index| generate_case(case_index).scale_up(target.agent.size))
        .filter(is_small)
        .take(MAX_RETRY_CASES)
        .find_map(|test_case| target.run_test_case(&test_case).err());
    small_counterexample.map_or(shrunk, |counterexample| shrink_greedily(target, *counterexample))
}

/// Applies the first simplification that preserves the verdict, until none does or a limit is
/// reached.
fn shrink_greedily(target: &FuzzTarget, mut smallest: Counterexample) -> Counterexample {
    let expected_verdict = smallest.validation.verdict;
    let mut query_count = 0;
    let mut timeout_count = 0;
    'shrink: loop {
        let current_case = smallest.test_case.clone();
        for candidate in iter_simplifications(&current_case, target.agent) {
            query_count += candidate.steps.len() + candidate.grid.cell_count() / CELLS_PER_QUERY;
            if query_count > MAX_QUERIES || timeout_count >= MAX_TIMEOUTS {
                break;
            }
            let Err(counterexample) = target.run_test_case(&candidate) else { continue };
            timeout_count += usize::from(counterexample.validation.verdict == Verdict::Timeout);
            if counterexample.validation.verdict == expected_verdict {
                smallest = *counterexample;
                continue 'shrink;
            }
        }
        return smallest;
    }
}
