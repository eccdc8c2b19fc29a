//! Evaluation of a metric for any solver and query.

use std::collections::BTreeMap;

use itertools::Itertools;
use pathlab_core::Verdict;
use pathlab_experiment::{BuiltInMetric, Metric};

use crate::error::AnalysisError;
use crate::paired_comparison::{PairedComparison, TIE_MARGIN};
use crate::results::{OptionalF64, PreprocessingResult, Results};
use crate::statistics::{PairedSums, SortedValues, compute_mean};
use crate::units::Unit;

/// Preprocessing is timed once per repeat, with cold caches, so a smaller difference is noise.
const MIN_PREPROCESSING_DIFFERENCE_NS: f64 = 100_000.0;
/// The range of optimal costs in one bucket of a Moving AI scenario.
const BUCKET_WIDTH: f64 = 4.0;

/// A metric, bound to the results that it is evaluated on.
#[derive(Clone)]
pub struct Measure<'a> {
    results: &'a Results,
    /// The metric to evaluate.
    pub metric: Metric,
    /// Whether a valid path has a value even if it exceeds the solver's suboptimality bound.
    pub includes_suboptimal: bool,
}

impl<'a> Measure<'a> {
    /// Binds a built-in metric.
    pub fn from_known(results: &'a Results, metric: BuiltInMetric) -> Self {
        Self {
            results,
            metric: metric.into(),
            includes_suboptimal: metric == BuiltInMetric::CostRatio,
        }
    }

    /// Binds any metric. Fails for a custom counter that no solver reported, and for necessary
    /// expansions that were not counted.
    pub fn new(results: &'a Results, metric: Metric) -> Result<Self, AnalysisError> {
        match &metric {
            Metric::BuiltIn(BuiltInMetric::Necessary | BuiltInMetric::ExpansionRatio)
                if !results.has_necessary_counts() =>
            {
                Err(AnalysisError::MissingNecessaryCounts(metric))
            }
            Metric::BuiltIn(known_metric) => Ok(Self::from_known(results, *known_metric)),
            Metric::Counter(name) if results.iter_counter_names().contains(&name) => {
                Ok(Self { results, metric, includes_suboptimal: false })
            }
            Metric::Counter(name) => {
                let built_in_names = BuiltInMetric::list_names().map(str::to_owned);
                let available_names =
                    built_in_names.chain(results.iter_counter_names().cloned()).collect();
                Err(AnalysisError::UnknownMetric { name: name.clone(), available_names })
            }
        }
    }

    /// The solver's value on one query, if it was measured. Metrics of the search or of the path
    /// have a value only if the solver solved the query.
    pub fn get_value(&self, solver_index: usize, query_index: usize) -> Option<f64> {
        let solver = &self.results.solvers[solver_index];
        let (query, result) = (&self.results.queries[query_index], &solver[query_index]);
        let has_answer = result.is_solved()
            || self.includes_suboptimal && result.verdict == Some(Verdict::Suboptimal);
        let metric = match &self.metric {
            Metric::BuiltIn(metric) if has_answer || !requires_answer(*metric) => metric,
            Metric::Counter(name) if has_answer => {
                return solver.counters.get(name)?.get(query_index)?.get();
            }
            _ => return None,
        };

        let get_preprocessing = || solver.preprocessing.get(&(query.map_index as usize));
        let get_index_bytes = || get_preprocessing()?.index_bytes.get();
        let compute_ratio = |dividend: OptionalF64, divisor: OptionalF64| {
            Some(dividend.get()? / divisor.get().filter(|&divisor| divisor > 0.0)?)
        };
        let is_self_timed = solver.info.is_self_timed;
        match metric {
            BuiltInMetric::RoundTrip if is_self_timed => result.round_trip_ns.get(),
            BuiltInMetric::Time => result.get_total_time_ns(),
            BuiltInMetric::QueryTime | BuiltInMetric::RoundTrip => result.get_query_time_ns(),
            BuiltInMetric::UpdateTime => result.get_update_time_ns(),
            BuiltInMetric::FirstSolution => {
                let first_solution = solver.iter_solutions(query_index).next();
                first_solution.map(|solution| solution.time_ns).or(result.get_query_time_ns())
            }
            BuiltInMetric::FirstMoves => result.first_moves_ns.get().map(replace_zero_with_one),
            BuiltInMetric::Necessary => query.necessary_count.get(),
            BuiltInMetric::ExpansionRatio => {
                compute_ratio(result.expanded_count, query.necessary_count)
            }
            BuiltInMetric::Expanded => result.expanded_count.get(),
            BuiltInMetric::Generated => result.generated_count.get(),
            BuiltInMetric::ListSteps => result.list_step_count.get(),
            BuiltInMetric::CostRatio => compute_ratio(result.cost, query.optimal_cost),
            BuiltInMetric::OctileRatio => compute_ratio(result.cost, query.octile_cost),
            BuiltInMetric::Turns => result.turn_count.get(),
            // The resident size of an external solver already includes its index.
            BuiltInMetric::Memory if is_self_timed => result.memory_bytes.get(),
            BuiltInMetric::Memory => Some(result.memory_bytes.get()? + get_index_bytes()?),
            BuiltInMetric::Scratch => result.memory_bytes.get().filter(|_| !is_self_timed),
            BuiltInMetric::Index => get_index_bytes(),
            BuiltInMetric::Preparation => get_preprocessing()?.time_ns.get(),
            BuiltInMetric::Length => query.optimal_cost.get(),
            BuiltInMetric::Bucket => query
                .bucket
                .map(f64::from)
                .or_else(|| Some((query.optimal_cost.get()? / BUCKET_WIDTH).floor())),
        }
    }

    /// [`Self::get_value`], with 0 replaced by 1 so that it can be a divisor.
    pub fn get_nonzero_value(&self, solver_index: usize, query_index: usize) -> Option<f64> {
        self.get_value(solver_index, query_index).map(replace_zero_with_one)
    }

    /// One value per query or, for a per-map metric, the maximum on each map.
    pub fn collect_values(&self, solver_index: usize, query_indices: &[usize]) -> Vec<f64> {
        let values = query_indices.iter().filter_map(|&query_index| {
            Some((query_index, self.get_value(solver_index, query_index)?))
        });
        if !self.is_per_map() {
            return values.map(|(_, value)| value).collect();
        }
        let mut max_by_map = BTreeMap::new();
        for (query_index, value) in values {
            let map_index = self.results.queries[query_index].map_index;
            let max_value = max_by_map.entry(map_index).or_insert(value);
            *max_value = value.max(*max_value);
        }
        max_by_map.into_values().collect()
    }

    /// [`Self::collect_values`] in ascending order, or `None` if there is no value.
    pub fn collect_sorted_values(
        &self,
        solver_index: usize,
        query_indices: &[usize],
    ) -> Option<SortedValues> {
        SortedValues::new(self.collect_values(solver_index, query_indices))
    }

    /// The mean of [`Self::collect_values`].
    pub fn compute_mean(&self, solver_index: usize, query_indices: &[usize]) -> Option<f64> {
        compute_mean(self.collect_values(solver_index, query_indices))
    }

    /// Compares `solver_pair`, which is `[baseline, candidate]`, on the queries that both solved.
    pub fn compare_solvers(
        &self,
        solver_pair: [usize; 2],
        query_indices: &[usize],
    ) -> PairedComparison {
        let pairs = query_indices.iter().filter_map(|&query_index| {
            Some((query_index, self.get_pair(solver_pair, query_index)?))
        });
        PairedComparison::new(self.results, pairs)
    }

    /// The sums of [`Self::compare_solvers`], without the cost of its confidence intervals.
    pub fn sum_pairs(&self, solver_pair: [usize; 2], query_indices: &[usize]) -> PairedSums {
        query_indices
            .iter()
            .filter_map(|&query_index| self.get_pair(solver_pair, query_index))
            .sum()
    }

    fn get_pair(
        &self,
        [baseline_index, candidate_index]: [usize; 2],
        query_index: usize,
    ) -> Option<PairedSums> {
        Some(PairedSums::from_pair(
            self.get_nonzero_value(baseline_index, query_index)?,
            self.get_nonzero_value(candidate_index, query_index)?,
        ))
    }

    /// Whether this is the built-in `metric`.
    pub fn is_metric(&self, metric: BuiltInMetric) -> bool {
        self.metric == metric.into()
    }

    /// Whether the metric is a time on the clock of queries or of updates.
    pub fn is_solver_time(&self) -> bool {
        use BuiltInMetric::{FirstMoves, FirstSolution, QueryTime, Time, UpdateTime};
        matches!(
            self.metric,
            Metric::BuiltIn(Time | QueryTime | UpdateTime | FirstSolution | FirstMoves)
        )
    }

    /// Whether the metric has one value per map rather than one per query.
    pub fn is_per_map(&self) -> bool {
        use BuiltInMetric::{Index, Memory, Preparation, Scratch};
        matches!(self.metric, Metric::BuiltIn(Memory | Scratch | Index | Preparation))
    }

    /// The maximum ratio of two values that is a tie. Only times have measurement noise.
    pub fn get_tie_margin(&self) -> f64 {
        if self.get_unit() == Unit::Nanoseconds { TIE_MARGIN } else { 1.0 + 1e-9 }
    }

    /// The minimum absolute difference that is not noise.
    pub fn get_min_difference(&self) -> f64 {
        if self.is_metric(BuiltInMetric::Preparation) {
            MIN_PREPROCESSING_DIFFERENCE_NS
        } else {
            0.0
        }
    }

    /// Whether `value` is below `other_value` by more than the noise of this metric.
    pub fn is_clearly_less(&self, value: f64, other_value: f64) -> bool {
        value * self.get_tie_margin() < other_value
            && other_value - value > self.get_min_difference()
    }

    /// Whether the solver's values include the overhead of a process, and so are only upper bounds.
    pub fn includes_overhead(&self, solver_index: usize) -> bool {
        let solver = &self.results.solvers[solver_index];
        let has_timed_overhead = |preprocessing: &PreprocessingResult| {
            preprocessing.time_ns.get().is_some() && preprocessing.includes_overhead.unwrap_or(true)
        };
        solver.info.is_self_timed
            && (self.is_metric(BuiltInMetric::Memory)
                || self.is_metric(BuiltInMetric::Preparation)
                    && solver.preprocessing.values().any(has_timed_overhead))
    }

    /// The unit of the values.
    pub fn get_unit(&self) -> Unit {
        let Metric::BuiltIn(metric) = self.metric else { return Unit::Count };
        match metric {
            _ if self.is_solver_time() => Unit::Nanoseconds,
            BuiltInMetric::RoundTrip | BuiltInMetric::Preparation => Unit::Nanoseconds,
            BuiltInMetric::Memory | BuiltInMetric::Scratch | BuiltInMetric::Index => Unit::Bytes,
            BuiltInMetric::CostRatio | BuiltInMetric::OctileRatio => Unit::CostRatio,
            BuiltInMetric::ExpansionRatio => Unit::Dimensionless,
            _ => Unit::Count,
        }
    }

    /// The metric's name for an axis or a caption.
    pub fn get_label(&self) -> &str {
        match &self.metric {
            Metric::Counter(name) => name,
            Metric::BuiltIn(metric) => match metric {
                BuiltInMetric::Time if self.results.has_update_times => "query + update time",
                BuiltInMetric::Time | BuiltInMetric::QueryTime => "query time",
                BuiltInMetric::UpdateTime => "update time",
                BuiltInMetric::FirstSolution => "time to first solution",
                BuiltInMetric::FirstMoves => "time to first moves",
                BuiltInMetric::Necessary => "necessary expansions",
                BuiltInMetric::ExpansionRatio => "expanded / necessary",
                BuiltInMetric::RoundTrip => "round trip",
                BuiltInMetric::Expanded => "nodes expanded",
                BuiltInMetric::Generated => "nodes generated",
                BuiltInMetric::ListSteps => "list steps",
                BuiltInMetric::CostRatio => "cost / optimum",
                BuiltInMetric::OctileRatio => "cost / octile optimum",
                BuiltInMetric::Turns => "turns",
                BuiltInMetric::Memory => "memory with index",
                BuiltInMetric::Scratch => "scratch memory",
                BuiltInMetric::Index => "index size",
                BuiltInMetric::Preparation => "preprocessing time",
                BuiltInMetric::Length => "optimal path length",
                BuiltInMetric::Bucket => "scenario bucket",
            },
        }
    }

    /// The label for values of [`Self::compute_mean`].
    pub fn format_mean_label(&self) -> String {
        format!("mean {}{}", self.get_label(), if self.is_per_map() { " per map" } else { "" })
    }

    /// The label for the ratio of the baseline's value to a candidate's.
    pub fn format_speedup_label(&self) -> String {
        if self.is_metric(BuiltInMetric::Time) {
            "speed-up".to_owned()
        } else {
            format!("speed-up in {}", self.get_label())
        }
    }
}

fn requires_answer(metric: BuiltInMetric) -> bool {
    use BuiltInMetric::{Bucket, Index, Length, Necessary, Preparation};
    !matches!(metric, Length | Bucket | Necessary | Index | Preparation)
}

/// Pareto dominance that ignores noise. Each criterion is `(measure, value, other_value)`. Returns
/// whether `value` is clearly less in one criterion and clearly greater in none.
pub fn is_pareto_dominant<'a>(
    criteria: impl IntoIterator<Item = (&'a Measure<'a>, f64, f64)>,
) -> bool {
    let mut is_better = false;
    for (measure, value, other_value) in criteria {
        if measure.is_clearly_less(other_value, value) {
            return false;
        }
        is_better |= measure.is_clearly_less(value, other_value);
    }
    is_better
}

/// Makes `value` usable as a divisor.
pub fn replace_zero_with_one(value: f64) -> f64 {
    if value == 0.0 { 1.0 } else { value }
}
