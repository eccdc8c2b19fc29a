//! Ranking of solvers by time: that of the queries and, on dynamic maps, of the updates.

use itertools::Itertools;
use pathlab_core::Verdict;
use pathlab_experiment::BuiltInMetric;

use crate::metric::Measure;
use crate::paired_comparison::PairedComparison;
use crate::path_quality::{do_costs_differ, is_optimal};
use crate::results::{QueryResult, Results, SolverResults};
use crate::statistics::{Average, PairedSums};

/// A solver with fewer solved queries is not ranked, unless no solver has more.
const MIN_SOLVED_QUERIES: usize = 5;
/// The maximum fraction of the in-process solvers' wall time that is preempted on an idle machine.
const MAX_IDLE_PREEMPTION: f64 = 0.1;

/// The solver with the lowest time, and whether its lead is conclusive.
#[derive(Debug, PartialEq, Eq)]
pub struct Ranking {
    /// The solver with the lowest total time.
    pub leader_index: usize,
    /// The index of the closest competitor that the leader does not beat, and the reason.
    /// `None` if the leader is the winner.
    pub no_winner_reason: Option<(usize, NoWinnerReason)>,
}

/// Why the leader does not beat a competitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoWinnerReason {
    /// They solved no query in common.
    NoCommonQueries,
    /// The number of queries that the competitor solved and the leader did not answer.
    Unanswered(usize),
    /// The machine was busy, and the competitor's times include preemption.
    UncorrectedPreemption,
    /// The confidence interval lies within the tie margin.
    Tie,
    /// The confidence interval covers both a tie and a difference.
    Undecided,
}

/// Ranks solvers by their times on a set of queries.
pub struct Ranker<'a> {
    results: &'a Results,
    query_indices: &'a [usize],
    /// The eligible solvers: no wrong answer, enough solved queries, and mostly valid times.
    pub solver_indices: Vec<usize>,
}

impl<'a> Ranker<'a> {
    /// Selects the solvers that can be ranked on `query_indices`.
    pub fn new(results: &'a Results, query_indices: &'a [usize]) -> Self {
        let count_solved =
            |solver: &SolverResults| solver.count_queries(query_indices, QueryResult::is_solved);
        let max_solved_count = results.solvers.iter().map(count_solved).max().unwrap_or(0);
        let is_timed = |result: &QueryResult| result.get_solved_time_ns().is_some();
        let has_invalid_time = |result: &QueryResult| {
            result
                .get_solved_time_ns()
                .is_some_and(|time_ns| result.has_impossible_time || time_ns <= 1.0)
        };
        let is_eligible = |solver: &SolverResults| {
            let invalid_time_count = solver.count_queries(query_indices, has_invalid_time);
            count_solved(solver) >= max_solved_count.min(MIN_SOLVED_QUERIES)
                && 2 * invalid_time_count < solver.count_queries(query_indices, is_timed)
                && solver.count_verdicts(query_indices, Verdict::is_wrong) == 0
        };
        let solver_indices = results.solvers.iter().positions(is_eligible).collect();
        Self { results, query_indices, solver_indices }
    }

    /// If path costs differ, removes and returns the suboptimal solvers, since their times are for
    /// an easier problem.
    pub fn remove_suboptimal(&mut self) -> Vec<usize> {
        let Self { results, query_indices, solver_indices } = self;
        if !do_costs_differ(results, solver_indices, query_indices) {
            return Vec::new();
        }
        solver_indices
            .extract_if(.., |&mut index| !is_optimal(results, index, query_indices))
            .collect()
    }

    /// Compares the times of `solver_pair`, which is `[baseline, candidate]`.
    pub fn compare_solvers(&self, solver_pair: [usize; 2]) -> PairedComparison {
        Measure::from_known(self.results, BuiltInMetric::Time)
            .compare_solvers(solver_pair, self.query_indices)
    }

    /// The sums of [`Self::compare_solvers`], without the cost of its confidence intervals.
    pub fn sum_times(&self, solver_pair: [usize; 2]) -> PairedSums {
        Measure::from_known(self.results, BuiltInMetric::Time)
            .sum_pairs(solver_pair, self.query_indices)
    }

    /// The eligible solver with the lowest time, other than `excluded_index`.
    pub fn find_fastest(&self, excluded_index: Option<usize>) -> Option<usize> {
        let select_faster = |best_index, candidate_index| {
            let sums = self.sum_times([best_index, candidate_index]);
            let is_faster = Average::RatioOfTotals.compute_speedup(sums) > 1.0;
            if is_faster { candidate_index } else { best_index }
        };
        let candidates = self.solver_indices.iter().copied();
        candidates.filter(|&index| Some(index) != excluded_index).reduce(select_faster)
    }

    /// Returns `None` if no solver is eligible.
    pub fn rank_solvers(&self) -> Option<Ranking> {
        let leader_index = self.find_fastest(None)?;
        let competitors =
            self.solver_indices.iter().copied().filter(|&index| index != leader_index);
        let get_speedup = |comparison: &PairedComparison| {
            comparison.get_speedup(Average::RatioOfTotals).unwrap_or(0.0)
        };
        let no_winner_reason = competitors
            .map(|index| (index, self.compare_solvers([index, leader_index])))
            .sorted_by(|(_, a), (_, b)| get_speedup(a).total_cmp(&get_speedup(b)))
            .find_map(|(index, comparison)| {
                Some((index, self.find_no_winner_reason(leader_index, index, &comparison)?))
            });
        Some(Ranking { leader_index, no_winner_reason })
    }

    fn find_no_winner_reason(
        &self,
        leader_index: usize,
        competitor_index: usize,
        comparison: &PairedComparison,
    ) -> Option<NoWinnerReason> {
        match self.count_unanswered(leader_index, competitor_index) {
            _ if comparison.total.query_count == 0 => Some(NoWinnerReason::NoCommonQueries),
            query_count @ 1.. => Some(NoWinnerReason::Unanswered(query_count)),
            _ if has_uncorrected_preemption(self.results, competitor_index) => {
                Some(NoWinnerReason::UncorrectedPreemption)
            }
            _ if comparison.is_faster() => None,
            _ if comparison.is_tie() => Some(NoWinnerReason::Tie),
            _ => Some(NoWinnerReason::Undecided),
        }
    }

    /// The number of queries that the competitor solved, and on which the solver exceeded its
    /// timeout or budget.
    pub fn count_unanswered(&self, solver_index: usize, competitor_index: usize) -> usize {
        let [solver, competitor] =
            [solver_index, competitor_index].map(|index| &self.results.solvers[index]);
        let is_unanswered =
            |&&index: &&usize| solver[index].has_failed() && competitor[index].is_solved();
        self.query_indices.iter().filter(is_unanswered).count()
    }
}

/// Whether the machine was busy, and no preemption was subtracted from this external solver's times.
pub fn has_uncorrected_preemption(results: &Results, solver_index: usize) -> bool {
    let in_process_solvers = results.solvers.iter().filter(|solver| !solver.info.is_self_timed);
    let preempted_ns: f64 = in_process_solvers.clone().map(|solver| solver.preempted_ns).sum();
    let search_ns: f64 = in_process_solvers.map(|solver| solver.total_time_ns).sum();
    let was_machine_busy = preempted_ns > MAX_IDLE_PREEMPTION * (preempted_ns + search_ns);

    let solver = &results.solvers[solver_index];
    let is_corrected = solver.info.subtracts_preemption && solver.preempted_ns > 0.0;
    solver.info.is_self_timed && !is_corrected && was_machine_busy
}
