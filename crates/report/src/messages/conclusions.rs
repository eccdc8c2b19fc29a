//! The sentences that name the fastest solver and its trade-offs.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::paired_comparison::PairedComparison;
use pathlab_analysis::path_quality::{ExcessCost, format_percentage};
use pathlab_analysis::ranking::{NoWinnerReason, Ranker, Ranking};
use pathlab_analysis::results::Results;
use pathlab_analysis::statistics::Average;
use pathlab_analysis::summary::compute_break_even;
use pathlab_analysis::units::{Unit, format_count, format_query_count, sanitize_text};
use pathlab_experiment::BuiltInMetric;

use crate::messages::updates::{describe_mixed_scenarios, describe_updates};

/// Describes the winner, its preprocessing time, and any faster solver with suboptimal paths.
pub fn list_conclusions(results: &Results, baseline_index: usize) -> Vec<String> {
    let query_indices = (0..results.queries.len()).collect_vec();
    let mut ranker = Ranker::new(results, &query_indices);
    let has_unranked_solvers = ranker.solver_indices.len() < results.solvers.len();
    let suboptimal_indices = ranker.remove_suboptimal();
    let writer = ConclusionWriter {
        results,
        query_indices: &query_indices,
        ranker,
        suboptimal_indices,
        has_unranked_solvers,
    };

    let conclusions = match writer.ranker.rank_solvers() {
        Some(ranking) => vec![
            writer.describe_ranking(&ranking, baseline_index),
            describe_mixed_scenarios(results),
            describe_updates(results, ranking.leader_index),
            writer.describe_preprocessing(ranking.leader_index),
            writer.describe_faster_solvers(ranking.leader_index),
        ],
        None => vec![writer.describe_suboptimal_solvers()],
    };
    conclusions.iter().flatten().map(|conclusion| sanitize_text(conclusion)).collect()
}

struct ConclusionWriter<'a> {
    results: &'a Results,
    query_indices: &'a [usize],
    /// Holds only the optimal solvers, if path costs differ.
    ranker: Ranker<'a>,
    /// The solvers that were removed from `ranker`.
    suboptimal_indices: Vec<usize>,
    has_unranked_solvers: bool,
}

impl ConclusionWriter<'_> {
    fn get_name(&self, solver_index: usize) -> &str {
        &self.results.solvers[solver_index].name
    }

    fn compute_mean(&self, metric: BuiltInMetric, solver_index: usize) -> Option<f64> {
        Measure::from_known(self.results, metric).compute_mean(solver_index, self.query_indices)
    }

    fn describe_ranking(&self, ranking: &Ranking, baseline_index: usize) -> Option<String> {
        let Some((competitor_index, reason)) = ranking.no_winner_reason else {
            return self.describe_winner(ranking.leader_index, baseline_index);
        };
        let (leader, competitor) =
            (self.get_name(ranking.leader_index), self.get_name(competitor_index));
        let scope =
            if self.suboptimal_indices.is_empty() { "" } else { " among the optimal solvers" };
        let speedup = format!(
            "{leader} is {}",
            self.describe_speedup(ranking.leader_index, competitor_index)
        );
        Some(match reason {
            NoWinnerReason::NoCommonQueries => {
                format!(
                    "No ranking{scope}, since {leader} and {competitor} solved no query in common."
                )
            }
            NoWinnerReason::Unanswered(query_count) => {
                format!(
                    "No winner{scope}: {speedup}, but it left {} more unanswered.",
                    format_count(query_count)
                )
            }
            NoWinnerReason::UncorrectedPreemption => format!(
                "No winner{scope}, since the machine was busy and preemption could not be subtracted from the times of {competitor}. Repeat the run on an idle machine."
            ),
            NoWinnerReason::Tie => {
                format!("No winner{scope}, since the two fastest tie within 5%: {speedup}.")
            }
            NoWinnerReason::Undecided => {
                format!(
                    "No winner{scope}, since the data do not separate the two fastest: {speedup}."
                )
            }
        })
    }

    fn describe_winner(&self, winner_index: usize, baseline_index: usize) -> Option<String> {
        let (winner, are_costs_equal) =
            (self.get_name(winner_index), self.suboptimal_indices.is_empty());
        let scope = if self.has_unranked_solvers {
            ", of those with enough valid times and no wrong answer"
        } else {
            ""
        };
        let Some(runner_up_index) = self.ranker.find_fastest(Some(winner_index)) else {
            return (!are_costs_equal).then(|| {
                format!("{winner} is the fastest optimal solver: it is the only one that guarantees optimal paths{scope}.")
            });
        };
        let is_baseline_ranked =
            baseline_index != winner_index && self.ranker.solver_indices.contains(&baseline_index);
        let competitor_index = if is_baseline_ranked { baseline_index } else { runner_up_index };
        let comparison = self.ranker.compare_solvers([runner_up_index, winner_index]);
        let caveat = if comparison.map_count > 1 && !comparison.is_faster_on_similar_maps() {
            format!(
                " It is faster than {} on each of these {} maps, but they are too few to generalise to other maps.",
                self.get_name(runner_up_index),
                format_count(comparison.map_count)
            )
        } else {
            String::new()
        };
        let qualifier = if are_costs_equal { "" } else { " optimal solver" };
        Some(format!(
            "{winner} is the fastest{qualifier} in {}{scope}: {}.{caveat}",
            Measure::from_known(self.results, BuiltInMetric::Time).get_label(),
            self.describe_speedup(winner_index, competitor_index)
        ))
    }

    fn describe_speedup(&self, solver_index: usize, competitor_index: usize) -> String {
        let comparison = self.ranker.compare_solvers([competitor_index, solver_index]);
        let is_slower =
            |average: Average| Unit::Ratio.is_slowdown(average.compute_speedup(comparison.total));
        let (conjunction, mean_suffix) = match Average::ALL.map(is_slower) {
            [true, true] => ("than", ""),
            [true, false] => ("than", " as fast"),
            [false, _] => ("as fast as", ""),
        };
        format!(
            "{} {conjunction} {} by the ratio of totals and {}{mean_suffix} by the geometric mean, on the {} that both solved",
            format_speedup(&comparison, Average::RatioOfTotals),
            self.get_name(competitor_index),
            format_speedup(&comparison, Average::GeometricMean),
            format_query_count(comparison.total.query_count),
        )
    }

    /// Compares the leader with the competitor whose total of preprocessing and query time is lowest.
    fn describe_preprocessing(&self, leader_index: usize) -> Option<String> {
        let preprocessing = Measure::from_known(self.results, BuiltInMetric::Preparation);
        let queries_per_map = self.query_indices.len() as f64 / self.results.maps.len() as f64;
        let compute_time_per_map = |solver_index| {
            let preprocessing_ns = self.compute_mean(BuiltInMetric::Preparation, solver_index)?;
            Some(
                preprocessing_ns
                    + queries_per_map * self.compute_mean(BuiltInMetric::Time, solver_index)?,
            )
        };
        let format_preprocessing_time = |solver_index| {
            Some(
                Unit::Nanoseconds
                    .format_value(self.compute_mean(BuiltInMetric::Preparation, solver_index)?),
            )
        };

        let (leader, leader_time) =
            (self.get_name(leader_index), format_preprocessing_time(leader_index)?);
        let statement = format!("Preprocessing takes {leader} {leader_time} per map");
        if preprocessing.includes_overhead(leader_index) {
            return Some(format!("{statement}, with the overhead of its process."));
        }

        let competitor_times = self
            .ranker
            .solver_indices
            .iter()
            .filter(|&&index| index != leader_index && !preprocessing.includes_overhead(index))
            .filter_map(|&index| Some((index, compute_time_per_map(index)?)));
        let Some((competitor_index, _)) = competitor_times.min_by(|a, b| a.1.total_cmp(&b.1))
        else {
            let has_competitor =
                self.ranker.solver_indices.len() + self.suboptimal_indices.len() > 1;
            return has_competitor.then(|| format!("{statement}."));
        };
        let (competitor, competitor_time) =
            (self.get_name(competitor_index), format_preprocessing_time(competitor_index)?);
        let statement = format!("{statement}, and {competitor} {competitor_time}");

        let solver_pair = [competitor_index, leader_index];
        let time_sums = self.ranker.sum_times(solver_pair);
        let break_even =
            compute_break_even(self.results, solver_pair, self.query_indices, time_sums);
        let Some(break_even_count) = break_even.filter(|&count| count > 0.0) else {
            return Some(format!("{statement}."));
        };
        let reversal = if break_even_count > queries_per_map {
            format!(", so with preprocessing included {competitor} takes less time here")
        } else {
            String::new()
        };
        let condition =
            if self.results.has_update_times { ", at this rate of updates" } else { "" };
        Some(format!(
            "{statement}; {leader} breaks even after {} on a map{condition}. This run has {} per map{reversal}.",
            format_query_count(break_even_count as usize),
            format_count(queries_per_map.round() as usize)
        ))
    }

    /// Lists the suboptimal solvers that are faster than the leader, fastest first.
    fn describe_faster_solvers(&self, leader_index: usize) -> Option<String> {
        let get_speedup = |comparison: &PairedComparison| {
            comparison.get_speedup(Average::RatioOfTotals).unwrap_or(0.0)
        };
        let descriptions = self
            .suboptimal_indices
            .iter()
            .map(|&index| (index, self.ranker.compare_solvers([leader_index, index])))
            .filter(|(_, comparison)| comparison.is_faster_on_these_queries())
            .sorted_by(|(_, a), (_, b)| get_speedup(b).total_cmp(&get_speedup(a)))
            .map(|(index, comparison)| {
                let (name, excess_cost) = (self.get_name(index), self.describe_excess_cost(index));
                let speedup = format_speedup(&comparison, Average::RatioOfTotals);
                format!("{name} is {speedup} as fast, {excess_cost}")
            })
            .join("; ");
        let leader = self.get_name(leader_index);
        (!descriptions.is_empty())
            .then(|| format!("Faster than {leader}, but not optimal: {descriptions}."))
    }

    /// Lists the suboptimal solvers, for a run in which no optimal solver can be ranked.
    fn describe_suboptimal_solvers(&self) -> Option<String> {
        let descriptions = self
            .suboptimal_indices
            .iter()
            .filter_map(|&index| Some((index, self.compute_mean(BuiltInMetric::Time, index)?)))
            .sorted_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, mean_ns)| {
                let (name, excess_cost) = (self.get_name(index), self.describe_excess_cost(index));
                let mean_time = Unit::Nanoseconds.format_value(mean_ns);
                format!("{name} takes {mean_time} per solved query, {excess_cost}")
            })
            .join("; ");
        (!descriptions.is_empty())
            .then(|| format!("No optimal solver can be ranked. Of the others, {descriptions}."))
    }

    fn describe_excess_cost(&self, solver_index: usize) -> String {
        match ExcessCost::from_queries(self.results, solver_index, self.query_indices) {
            Some(excess_cost) => format!(
                "with paths {} above the optimum on average and {} at worst",
                format_percentage(excess_cost.mean),
                format_percentage(excess_cost.max)
            ),
            None => "with an unknown excess cost".to_owned(),
        }
    }
}

fn format_speedup(comparison: &PairedComparison, average: Average) -> String {
    let speedup = average.compute_speedup(comparison.total);
    Unit::Ratio.format_with_interval(speedup, comparison.get_interval(average))
}
