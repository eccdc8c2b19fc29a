//! The differences between an old run and a new run, and which of them are regressions.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use pathlab_core::Verdict;

use crate::error::AnalysisError;
use crate::results::{OptionalF64, QueryResult, Results, SolverResults};
use crate::statistics::{PairedSums, SortedValues};

type CounterGetter = fn(&QueryResult) -> OptionalF64;

/// The deterministic search counters, by name. Any increase is a regression.
const SEARCH_COUNTERS: [(&str, CounterGetter); 3] = [
    ("expanded", |result| result.expanded_count),
    ("generated", |result| result.generated_count),
    ("list steps", |result| result.list_step_count),
];

/// The differences between two runs.
pub struct RunDiff {
    /// The rows of both runs. The old run's solvers come first.
    pub results: Results,
    /// The differences for each solver name in either run.
    pub solver_diffs: Vec<SolverDiff>,
    /// Whether the runs differ in machine or thread count.
    pub has_different_environment: bool,
    /// The number of answers that are correct in both runs.
    pub compared_count: usize,
    /// The number of pairs of a solver and a query in the old run.
    pub old_result_count: usize,
    /// The number of such pairs in the new run.
    pub new_result_count: usize,
}

/// The differences for one solver.
pub struct SolverDiff {
    /// The solver's name in both runs.
    pub solver_name: String,
    /// Each change with its map's index, or with `None` if it covers all maps.
    pub changes: Vec<(Option<usize>, Change)>,
    /// `None` if no query has a time in both runs.
    pub slowdown: Option<Slowdown>,
}

/// One difference between the runs.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// A change of the answer, and the number of queries that it affects.
    Answers(AnswerChange, usize),
    /// A change in the sum of a search counter, over the queries that both runs solved.
    Counter {
        /// The counter's name.
        name: &'static str,
        /// The sum in the old run.
        old_sum: usize,
        /// The sum in the new run.
        new_sum: usize,
    },
    /// The time increased by more than the limit.
    Time {
        /// The measured increase.
        slowdown: Slowdown,
        /// The limit, as a fraction.
        max_slowdown: f64,
    },
}

impl Change {
    /// Whether the change fails the regression check.
    pub fn is_regression(self) -> bool {
        use AnswerChange::{HigherCost, Missing, Unfinished, Wrong};
        match self {
            Self::Answers(change, _) => matches!(change, Wrong | HigherCost | Missing | Unfinished),
            Self::Counter { old_sum, new_sum, .. } => new_sum > old_sum,
            Self::Time { .. } => true,
        }
    }
}

/// How the answer to one query changed. Several variants can apply to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerChange {
    /// The new answer is wrong.
    Wrong,
    /// The new path costs more, or only one of the runs found a path.
    HigherCost,
    /// The new path costs less.
    LowerCost,
    /// Only the old run has the query.
    Missing,
    /// The old run solved the query, and the new run has no answer.
    Unfinished,
    /// The new run lacks a search counter that the old run has.
    CountersRemoved,
    /// Both runs have the query, and only the new run solved it.
    NewlySolved,
    /// Only the new run has the query.
    Added,
}

impl AnswerChange {
    const ALL: [Self; 8] = [
        Self::Wrong,
        Self::HigherCost,
        Self::LowerCost,
        Self::Missing,
        Self::Unfinished,
        Self::CountersRemoved,
        Self::NewlySolved,
        Self::Added,
    ];

    fn is_present(self, old: &QueryResult, new: &QueryResult, tolerance: f64) -> bool {
        let has_different_cost =
            || old.is_solved() && new.is_solved() && !old.cost.is_same_cost(new.cost, tolerance);
        let has_lower_cost =
            || old.cost.get().zip(new.cost.get()).is_some_and(|(old, new)| new < old);
        let is_unfinished = |verdict: Verdict| verdict != Verdict::Ok && !verdict.is_wrong();
        let is_counter_removed = |(_, get_counter): &(&str, CounterGetter)| {
            get_counter(old).get().is_some() && get_counter(new).get().is_none()
        };
        match self {
            Self::Wrong => new.verdict.is_some_and(Verdict::is_wrong),
            Self::HigherCost => has_different_cost() && !has_lower_cost(),
            Self::LowerCost => has_different_cost() && has_lower_cost(),
            Self::Missing => old.verdict.is_some() && new.verdict.is_none(),
            Self::Unfinished => old.is_solved() && new.verdict.is_some_and(is_unfinished),
            Self::CountersRemoved => {
                new.is_solved() && SEARCH_COUNTERS.iter().any(is_counter_removed)
            }
            Self::NewlySolved => old.verdict.is_some() && !old.is_solved() && new.is_solved(),
            Self::Added => old.verdict.is_none() && new.verdict.is_some(),
        }
    }
}

/// Quantiles of `new_time / old_time - 1` over one solver's queries.
#[derive(Clone, Copy, Debug)]
pub struct Slowdown {
    /// The median.
    pub median: f64,
    /// The statistic that is compared with the limit: a busy machine slows some queries, but slower
    /// code slows nearly all.
    pub lower_quartile: f64,
}

impl Slowdown {
    /// Returns the larger of the slowdowns on static and on dynamic maps.
    ///
    /// On a dynamic map, one ratio covers an update and all queries up to the next one. With a ratio
    /// per query, slower updates would change too few ratios to move the lower quartile.
    fn from_solvers(
        results: &Results,
        old_solver: &SolverResults,
        new_solver: &SolverResults,
    ) -> Option<Self> {
        let (mut static_ratios, mut sums_by_update) = (Vec::new(), HashMap::<_, PairedSums>::new());
        for (query_index, query) in results.queries.iter().enumerate() {
            let times =
                [old_solver, new_solver].map(|solver| solver[query_index].get_solved_time_ns());
            let [Some(old_ns), Some(new_ns)] = times else { continue };
            match query.episode_position {
                Some(position) => {
                    let key = (query.scenario_index, position.update_count);
                    *sums_by_update.entry(key).or_default() +=
                        PairedSums::from_pair(old_ns, new_ns);
                }
                None => static_ratios.push(new_ns / old_ns),
            }
        }
        let dynamic_ratios =
            sums_by_update.into_values().map(|sums| sums.candidate / sums.baseline).collect();
        ([static_ratios, dynamic_ratios].into_iter().filter_map(Self::from_ratios))
            .max_by(|a, b| a.lower_quartile.total_cmp(&b.lower_quartile))
    }

    fn from_ratios(ratios: Vec<f64>) -> Option<Self> {
        let ratios = SortedValues::new(ratios)?;
        Some(Self {
            median: ratios.get_median() - 1.0,
            lower_quartile: ratios.get_quantile(0.25) - 1.0,
        })
    }
}

/// Reads and compares two runs. If `max_slowdown` is given, as a fraction such as 0.1, a larger
/// increase in time is a regression too.
pub fn diff_runs(
    old_directory: &Path,
    new_directory: &Path,
    max_slowdown: Option<f64>,
) -> Result<RunDiff, AnalysisError> {
    let (results, old_solver_count) = Results::read_run_pair(old_directory, new_directory)?;
    let has_different_environment =
        (results.iter_manifests().collect_tuple()).is_some_and(|(old, new)| {
            old.machine != new.machine || old.thread_count != new.thread_count
        });

    let (old_solvers, new_solvers) = results.solvers.split_at(old_solver_count);
    let (queries_by_map, tolerance) = (results.group_queries_by_map(), results.get_tolerance());
    let absent_solver = SolverResults {
        query_results: vec![QueryResult::default(); results.queries.len()],
        ..SolverResults::default()
    };
    let (mut solver_diffs, mut compared_count) = (Vec::new(), 0);
    for solver_name in results.solvers.iter().map(|solver| &solver.name).unique() {
        let [old_solver, new_solver] = [old_solvers, new_solvers].map(|solvers| {
            solvers.iter().find(|solver| solver.name == *solver_name).unwrap_or(&absent_solver)
        });
        let pairs = old_solver.query_results.iter().zip(&new_solver.query_results);
        let common_count = pairs.filter(|(old, new)| old.is_solved() && new.is_solved()).count();
        compared_count += common_count;

        let mut changes = Vec::new();
        for (map_index, query_indices) in queries_by_map.iter().enumerate() {
            let map_changes = list_changes(old_solver, new_solver, query_indices, tolerance);
            changes.extend(map_changes.into_iter().map(|change| (Some(map_index), change)));
        }
        let slowdown = Slowdown::from_solvers(&results, old_solver, new_solver);
        match (slowdown, max_slowdown) {
            (Some(slowdown), Some(max_slowdown)) if slowdown.lower_quartile > max_slowdown => {
                changes.push((None, Change::Time { slowdown, max_slowdown }));
            }
            (None, Some(_)) if common_count > 0 => {
                return Err(AnalysisError::MissingTimes(new_directory.to_owned()));
            }
            _ => {}
        }
        solver_diffs.push(SolverDiff { solver_name: solver_name.clone(), changes, slowdown });
    }

    let [old_result_count, new_result_count] = [old_solvers, new_solvers]
        .map(|solvers| solvers.iter().map(SolverResults::count_results).sum());
    Ok(RunDiff {
        results,
        solver_diffs,
        has_different_environment,
        compared_count,
        old_result_count,
        new_result_count,
    })
}

/// The changes in one solver's answers and search counters on `query_indices`.
fn list_changes(
    old_solver: &SolverResults,
    new_solver: &SolverResults,
    query_indices: &[usize],
    tolerance: f64,
) -> Vec<Change> {
    let iter_pairs = || query_indices.iter().map(|&index| (&old_solver[index], &new_solver[index]));
    let answer_changes = AnswerChange::ALL.into_iter().filter_map(|change| {
        let query_count =
            iter_pairs().filter(|(old, new)| change.is_present(old, new, tolerance)).count();
        (query_count > 0).then_some(Change::Answers(change, query_count))
    });
    let counter_changes = SEARCH_COUNTERS.into_iter().filter_map(|(name, get_counter)| {
        let (old_sum, new_sum) = iter_pairs()
            .filter(|(old, new)| old.is_solved() && new.is_solved())
            .filter_map(|(old, new)| get_counter(old).get().zip(get_counter(new).get()))
            .fold((0, 0), |sums, (old, new)| (sums.0 + old as usize, sums.1 + new as usize));
        (old_sum != new_sum).then_some(Change::Counter { name, old_sum, new_sum })
    });
    answer_changes.chain(counter_changes).collect()
}
