//! The statistics of each solver on each data set: the rows of `summary.csv`.

use itertools::Itertools;
use pathlab_core::Verdict;
use pathlab_experiment::{BuiltInMetric, Metric};
use pathlab_records::csv_escape;
use rayon::prelude::*;
use serde::Serialize;

use crate::metric::Measure;
use crate::paired_comparison::Population;
use crate::results::Results;
use crate::statistics::{self, Average, PairedSums};

/// The `dataset` of the rows that cover all data sets.
const ALL_DATASETS: &str = "(all)";

/// One row of `summary.csv`. The fields are named after its columns, which `docs/results.md` defines.
#[derive(Clone, Serialize)]
#[allow(missing_docs)]
pub struct Summary {
    pub dataset: String,
    pub algorithm: String,
    pub queries: usize,
    pub solved: usize,
    pub wrong: usize,
    pub timeout: usize,
    pub skipped: usize,
    pub invalid: usize,
    pub self_timed: bool,
    pub mean_ns: Option<f64>,
    pub q1_ns: Option<f64>,
    pub median_ns: Option<f64>,
    pub q3_ns: Option<f64>,
    pub p99_ns: Option<f64>,
    pub max_ns: Option<f64>,
    pub mean_expanded: Option<f64>,
    pub mean_generated: Option<f64>,
    pub mean_list_steps: Option<f64>,
    pub mean_cost_ratio: Option<f64>,
    pub max_cost_ratio: Option<f64>,
    pub mean_preparation_ns: Option<f64>,
    pub mean_index_bytes: Option<f64>,
    pub baseline: String,
    pub common_queries: usize,
    pub speedup_total: Option<f64>,
    pub speedup_total_low: Option<f64>,
    pub speedup_total_high: Option<f64>,
    pub speedup_geomean: Option<f64>,
    pub speedup_geomean_low: Option<f64>,
    pub speedup_geomean_high: Option<f64>,
    pub break_even_queries: Option<f64>,
    pub mean_memory_bytes: Option<f64>,
    pub mean_round_trip_ns: Option<f64>,
    pub stalled: usize,
    pub impossible_times: usize,
    pub mean_counters: String,
    pub interval_population: Option<Population>,
    pub preparation_includes_overhead: bool,
    /// The outer `None` omits the column, in a run with no dynamic scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_query_ns: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_update_ns: Option<Option<f64>>,
    /// Whether preemption was subtracted from the times. Not a column.
    #[serde(skip)]
    pub excludes_preemption: bool,
}

impl Summary {
    /// A copy whose text fields are escaped, so that a spreadsheet does not evaluate them.
    pub fn escape_formulas(&self) -> Self {
        let [dataset, algorithm, baseline, mean_counters] =
            [&self.dataset, &self.algorithm, &self.baseline, &self.mean_counters]
                .map(|field| csv_escape::escape_csv_formula(field).into_owned());
        Self { dataset, algorithm, baseline, mean_counters, ..self.clone() }
    }
}

/// One summary per solver for each data set and then, if there are several, for all data sets.
pub fn compute_summaries(results: &Results, baseline_index: usize) -> Vec<Vec<Summary>> {
    let dataset_names = results.datasets.iter().map(String::as_str);
    let mut groups = dataset_names.zip(results.group_queries_by_dataset()).collect_vec();
    if groups.len() > 1 {
        groups.push((ALL_DATASETS, (0..results.queries.len()).collect()));
    }
    let summarise_group = |(dataset_name, query_indices): &(&str, Vec<usize>)| {
        let summarise_solver = |solver_index| {
            compute_summary(results, [baseline_index, solver_index], dataset_name, query_indices)
        };
        (0..results.solvers.len()).into_par_iter().map(summarise_solver).collect()
    };
    groups.par_iter().map(summarise_group).collect()
}

fn compute_summary(
    results: &Results,
    solver_pair @ [baseline_index, solver_index]: [usize; 2],
    dataset_name: &str,
    query_indices: &[usize],
) -> Summary {
    let solver = &results.solvers[solver_index];
    let is_self_timed = solver.info.is_self_timed;
    let count_verdict =
        |expected| solver.count_verdicts(query_indices, |verdict| verdict == expected);
    let bind_metric = |metric| Measure::from_known(results, metric);
    let compute_mean = |metric| bind_metric(metric).compute_mean(solver_index, query_indices);
    let format_counter_mean = |name: &String| {
        let counter = Measure::new(results, Metric::Counter(name.clone())).ok()?;
        Some(format!("{name}={}", counter.compute_mean(solver_index, query_indices)?))
    };

    let query_time = bind_metric(BuiltInMetric::Time);
    let memory_metric = if is_self_timed { BuiltInMetric::Memory } else { BuiltInMetric::Scratch };
    // Each statistic is a pass over the queries. A run of one solver has no other work for a thread.
    let ((times, comparison, cost_ratios), means) = rayon::join(
        || {
            (
                query_time.collect_sorted_values(solver_index, query_indices),
                query_time.compare_solvers(solver_pair, query_indices),
                bind_metric(BuiltInMetric::CostRatio).collect_values(solver_index, query_indices),
            )
        },
        || {
            use BuiltInMetric::{Expanded, Generated, Index, ListSteps, Preparation};
            [Expanded, Generated, ListSteps, Preparation, Index, memory_metric].map(compute_mean)
        },
    );
    let [
        mean_expanded,
        mean_generated,
        mean_list_steps,
        mean_preparation_ns,
        mean_index_bytes,
        mean_memory_bytes,
    ] = means;
    let get_time_quantile = |fraction| times.as_ref().map(|times| times.get_quantile(fraction));
    let [total_interval, geomean_interval] =
        Average::ALL.map(|average| comparison.get_interval(average));

    Summary {
        dataset: dataset_name.to_owned(),
        algorithm: solver.name.clone(),
        queries: solver.count_verdicts(query_indices, |_| true),
        solved: count_verdict(Verdict::Ok),
        wrong: solver.count_verdicts(query_indices, Verdict::is_wrong),
        timeout: count_verdict(Verdict::Timeout),
        skipped: count_verdict(Verdict::Skipped),
        invalid: count_verdict(Verdict::InvalidQuery),
        self_timed: is_self_timed,
        mean_ns: compute_mean(BuiltInMetric::Time),
        q1_ns: get_time_quantile(0.25),
        median_ns: get_time_quantile(0.5),
        q3_ns: get_time_quantile(0.75),
        p99_ns: get_time_quantile(0.99),
        max_ns: get_time_quantile(1.0),
        mean_expanded,
        mean_generated,
        mean_list_steps,
        mean_cost_ratio: statistics::compute_mean(cost_ratios.iter().copied()),
        max_cost_ratio: cost_ratios.into_iter().reduce(f64::max),
        mean_preparation_ns,
        mean_index_bytes,
        baseline: results.solvers[baseline_index].name.clone(),
        common_queries: comparison.total.query_count,
        speedup_total: comparison.get_speedup(Average::RatioOfTotals),
        speedup_total_low: total_interval.map(|(low, _)| low),
        speedup_total_high: total_interval.map(|(_, high)| high),
        speedup_geomean: comparison.get_speedup(Average::GeometricMean),
        speedup_geomean_low: geomean_interval.map(|(low, _)| low),
        speedup_geomean_high: geomean_interval.map(|(_, high)| high),
        break_even_queries: compute_break_even(
            results,
            solver_pair,
            query_indices,
            comparison.total,
        ),
        mean_memory_bytes,
        mean_round_trip_ns: is_self_timed.then(|| compute_mean(BuiltInMetric::RoundTrip)).flatten(),
        stalled: solver.count_queries(query_indices, |result| result.was_preempted),
        impossible_times: solver.count_queries(query_indices, |result| result.has_impossible_time),
        mean_counters: solver.counters.keys().filter_map(format_counter_mean).join(" "),
        interval_population: total_interval.map(|_| comparison.get_population()),
        preparation_includes_overhead: bind_metric(BuiltInMetric::Preparation)
            .includes_overhead(solver_index),
        mean_query_ns: results.has_update_times.then(|| compute_mean(BuiltInMetric::QueryTime)),
        mean_update_ns: results.has_update_times.then(|| compute_mean(BuiltInMetric::UpdateTime)),
        excludes_preemption: !is_self_timed || solver.info.subtracts_preemption,
    }
}

/// The number of queries on one map that amortises the candidate's extra preprocessing time.
/// `solver_pair` is `[baseline, candidate]`, and `time_sums` holds their times, with updates.
/// Returns `None` if the candidate's queries are not faster, or a preprocessing time is unknown.
pub fn compute_break_even(
    results: &Results,
    solver_pair: [usize; 2],
    query_indices: &[usize],
    time_sums: PairedSums,
) -> Option<f64> {
    let saving_ns = (time_sums.baseline - time_sums.candidate) / time_sums.query_count as f64;
    let saving_ns = (saving_ns > 0.0).then_some(saving_ns)?;
    let preprocessing = Measure::from_known(results, BuiltInMetric::Preparation);
    let [baseline_ns, candidate_ns] =
        solver_pair.map(|solver_index| preprocessing.compute_mean(solver_index, query_indices));
    Some(((candidate_ns? - baseline_ns?).max(0.0) / saving_ns).ceil())
}
