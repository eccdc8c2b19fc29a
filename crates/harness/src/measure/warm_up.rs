//! Untimed warm-up queries for a sampled run.
//!
//! In a full run, a query finds the caches and the branch predictor warmed by the queries before
//! it. A sampled run recreates that state by first running some of the queries that the sample
//! omits.

use std::time::{Duration, Instant};

use itertools::{Itertools, izip};
use pathlab_core::{Query, Verdict};
use pathlab_verify::Failure;

use crate::solver::{AnswerResult, SolverProfile, Worker};

/// The time to spend on warm-up before one timed query.
const WARM_UP_TIME: Duration = Duration::from_millis(1);

/// A query to time, and the queries to warm up on.
#[derive(Clone, Copy)]
pub struct TimedQuery<'a> {
    pub query: Query,
    pub warm_up_queries: &'a [Query],
}

/// A worker that precedes each timed query with its warm-up.
pub struct WarmUpWorker {
    worker: Box<dyn Worker>,
    starts_process_per_batch: bool,
    is_quadratic: bool,
    /// Whether the latest timed query took longer than [`WARM_UP_TIME`], or failed.
    is_slow: bool,
}

impl WarmUpWorker {
    pub fn new(worker: Box<dyn Worker>, profile: &SolverProfile) -> Self {
        Self {
            worker,
            starts_process_per_batch: profile.starts_process_per_batch,
            is_quadratic: profile.capabilities.is_quadratic,
            is_slow: false,
        }
    }

    /// Returns one result for each of `queries`, in order.
    pub fn answer_queries(&mut self, queries: &[TimedQuery]) -> Vec<AnswerResult> {
        if self.starts_process_per_batch {
            return answer_interleaved(self.worker.as_mut(), queries);
        }
        queries.iter().map(|timed_query| self.answer_query(timed_query)).collect()
    }

    /// Answers one query, for a solver that does not start a process per batch.
    pub fn answer_query(&mut self, timed_query: &TimedQuery) -> AnswerResult {
        // A cold start is negligible in a slow search, and warming up would double the run's
        // duration.
        let needs_warm_up = !self.is_slow && !self.is_quadratic;
        let warm_up_queries = if needs_warm_up { timed_query.warm_up_queries } else { &[] };
        let crash = run_warm_up(self.worker.as_mut(), warm_up_queries);
        let result = merge_crash(self.worker.answer_queries(&[timed_query.query]).remove(0), crash);
        self.is_slow = !result.as_ref().is_ok_and(|answer| answer.time <= WARM_UP_TIME);
        result
    }
}

/// Runs `queries`, last first, for up to [`WARM_UP_TIME`]. Returns the crash that ended
/// the warm-up, if any.
fn run_warm_up(worker: &mut dyn Worker, queries: &[Query]) -> Option<Failure> {
    let mut start_time = None;
    for &query in queries.iter().rev() {
        let result = worker.answer_queries(&[query]).remove(0);
        // The first query may allocate the scratch, so the timer starts after it.
        if result.is_err() || start_time.get_or_insert_with(Instant::now).elapsed() > WARM_UP_TIME {
            return describe_crash(query, result);
        }
    }
    None
}

/// Returns the crash in `result`, if any, with the warm-up query added to its message.
pub fn describe_crash(Query { start, goal }: Query, result: AnswerResult) -> Option<Failure> {
    let Failure { verdict, detail, .. } = result.err()?;
    let detail = format!("on the warm-up query from {start} to {goal}: {detail}");
    (verdict == Verdict::Crash).then(|| Failure::new(verdict, detail))
}

/// A warm-up query has no row, so its crash is reported in the row of the timed query after it.
pub fn merge_crash(result: AnswerResult, warm_up_crash: Option<Failure>) -> AnswerResult {
    let has_crashed = result.as_ref().is_err_and(|failure| failure.verdict == Verdict::Crash);
    warm_up_crash.filter(|_| !has_crashed).map_or(result, Err)
}

/// Sends the warm-up queries and the timed queries in one call, for a solver that starts a process
/// per call. One trial query determines how many warm-up queries fit in [`WARM_UP_TIME`].
fn answer_interleaved(worker: &mut dyn Worker, queries: &[TimedQuery]) -> Vec<AnswerResult> {
    let (mut warm_up_count, mut crash) = (0, None);
    if let Some(&query) =
        queries.iter().rev().find_map(|timed_query| timed_query.warm_up_queries.last())
    {
        match worker.answer_queries(&[query]).remove(0) {
            Ok(answer) => warm_up_count = WARM_UP_TIME.div_duration_f64(answer.time) as usize,
            result @ Err(_) => crash = describe_crash(query, result),
        }
    }

    let prepend_warm_up = |timed_query: &TimedQuery| {
        let warm_up = timed_query.warm_up_queries.iter().rev().take(warm_up_count);
        warm_up.map(|&query| (query, false)).chain([(timed_query.query, true)]).collect_vec()
    };
    let (all_queries, are_timed): (Vec<_>, Vec<_>) =
        queries.iter().flat_map(prepend_warm_up).unzip();
    let mut timed_results = Vec::new();
    for (result, &query, is_timed) in
        izip!(worker.answer_queries(&all_queries), &all_queries, are_timed)
    {
        if is_timed {
            timed_results.push(merge_crash(result, crash.take()));
        } else {
            crash = crash.or(describe_crash(query, result));
        }
    }
    timed_results
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use pathlab_verify::{Answer, Oracle};

    use super::*;
    use crate::{InProcessSolver, Solver};

    /// Records each goal's x, and reports it as the query's time in nanoseconds. Crashes if it is
    /// 0.
    struct RecordingWorker(Arc<Mutex<Vec<i32>>>);

    impl Worker for RecordingWorker {
        fn answer_queries(&mut self, queries: &[Query]) -> Vec<AnswerResult> {
            self.0.lock().unwrap().extend(queries.iter().map(|query| query.goal.x));
            let get_time = |query: &Query| Duration::from_nanos(query.goal.x as u64);
            let answer_query = |query: &Query| match query.goal.x {
                0 => Err(Failure::new(Verdict::Crash, "aborted")),
                _ => Ok(Answer { time: get_time(query), ..Answer::default() }),
            };
            queries.iter().map(answer_query).collect()
        }
    }

    #[test]
    fn warm_up_queries_are_run_but_not_returned() {
        let [first, second, third] = [1, 2, 3].map(|x| Query::new((0, 0), (x, 0)));
        let queries = [TimedQuery { query: third, warm_up_queries: &[first, second] }];
        for (starts_process_per_batch, is_quadratic, expected_goals) in
            [(false, false, &[2, 1, 3][..]), (true, false, &[2, 2, 1, 3]), (false, true, &[3])]
        {
            let built_in = InProcessSolver::new(Oracle, true).get_profile().clone();
            let mut profile = SolverProfile { starts_process_per_batch, ..built_in };
            profile.capabilities.is_quadratic = is_quadratic;
            let goals = Arc::default();
            let worker = Box::new(RecordingWorker(Arc::clone(&goals)));
            let results = WarmUpWorker::new(worker, &profile).answer_queries(&queries);
            assert_eq!(*goals.lock().unwrap(), expected_goals);
            assert!(results.into_iter().map(|result| result.unwrap().time.as_nanos()).eq([3]));
        }
    }

    #[test]
    fn warm_up_crash_is_reported_for_next_timed_query() {
        let [crashing, valid] = [0, 1].map(|x| Query::new((5, 5), (x, 0)));
        for (starts_process_per_batch, warm_up_queries) in
            [false, true].into_iter().cartesian_product([[crashing, valid], [valid, crashing]])
        {
            let built_in = InProcessSolver::new(Oracle, true).get_profile().clone();
            let profile = SolverProfile { starts_process_per_batch, ..built_in };
            let mut worker = WarmUpWorker::new(Box::new(RecordingWorker(Arc::default())), &profile);
            let timed_query = TimedQuery { query: valid, warm_up_queries: &warm_up_queries };
            let failure = worker.answer_queries(&[timed_query]).remove(0).unwrap_err();
            assert_eq!(failure.detail, "on the warm-up query from 5,5 to 0,0: aborted");
        }
    }
}
