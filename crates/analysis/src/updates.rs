//! The trade-off between update time and query time on dynamic maps.
//!
//! With `n` queries per update, a solver takes `update_ns / n + query_ns` per query. Both means are
//! measured at the scenario's own `n`, and are assumed not to depend on it.

use itertools::Itertools;
use pathlab_experiment::BuiltInMetric;

use crate::intervals::Interval;
use crate::metric::Measure;
use crate::paired_comparison::TIE_MARGIN;
use crate::ranking::Ranker;
use crate::results::Results;
use crate::statistics::Average;

/// The number of `query_indices` that follow an update.
pub fn count_updates(results: &Results, query_indices: &[usize]) -> usize {
    query_indices.iter().filter(|&&index| results.queries[index].follows_update()).count()
}

/// The mean number of `query_indices` per update, if there is an update.
pub fn compute_queries_per_update(results: &Results, query_indices: &[usize]) -> Option<f64> {
    let update_count = count_updates(results, query_indices);
    (update_count > 0).then(|| query_indices.len() as f64 / update_count as f64)
}

/// A solver's mean time per update and per query.
#[derive(Clone, Copy, Debug)]
pub struct MeanTimes {
    /// The mean time of one update.
    pub update_ns: f64,
    /// The mean time of one query, without its update.
    pub query_ns: f64,
}

impl MeanTimes {
    /// Returns `None` if the solver solved none of `query_indices` that follows an update.
    pub fn from_queries(
        results: &Results,
        solver_index: usize,
        query_indices: &[usize],
    ) -> Option<Self> {
        let compute_mean =
            |metric| Measure::from_known(results, metric).compute_mean(solver_index, query_indices);
        Some(Self {
            update_ns: compute_mean(BuiltInMetric::UpdateTime)?,
            query_ns: compute_mean(BuiltInMetric::QueryTime)?,
        })
    }

    /// The time per query, with its share of the update.
    pub fn compute_amortised_ns(self, queries_per_update: f64) -> f64 {
        self.update_ns / queries_per_update + self.query_ns
    }
}

/// The numbers of queries per update, from 1 upwards, at which a solver is faster than a competitor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BreakEvenRange {
    /// At every number.
    Always,
    /// At no number.
    Never,
    /// Above the threshold, where its faster queries have amortised its slower updates.
    Above(Threshold),
    /// Below the threshold, where its faster updates outweigh its slower queries.
    Below(Threshold),
    /// Within the noise, it may be faster at no number or at some.
    Undecided,
}

/// The number of queries per update at which two solvers take the same time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// The value for the measured means. It is infinite if they do not cross.
    pub estimate: f64,
    /// The values for the ends of the confidence intervals. The upper one may be infinite.
    pub range: Interval,
}

/// The break-even of one solver against a competitor.
#[derive(Clone, Copy, Debug)]
pub struct BreakEven {
    /// The solver that it is compared with.
    pub competitor_index: usize,
    /// When it is faster than that solver.
    pub break_even_range: BreakEvenRange,
}

/// Compares a solver with its best alternative among `competitor_indices`, which may include it.
///
/// That is the last one that it overtakes, of those that are faster at one query per update. If
/// there is none, it is the first one that overtakes it or, failing that, the fastest.
///
/// Returns `None` if the solver cannot be ranked, or left a query unanswered that the alternative
/// solved, or if there is no alternative.
pub fn find_break_even(
    results: &Results,
    solver_index: usize,
    competitor_indices: &[usize],
    query_indices: &[usize],
) -> Option<BreakEven> {
    let ranker = Ranker::new(results, query_indices);
    let is_ranked = |index: &usize| ranker.solver_indices.contains(index);
    let competitors = (competitor_indices.iter().copied())
        .filter(|index| *index != solver_index && is_ranked(index))
        .filter(|&index| ranker.count_unanswered(index, solver_index) == 0)
        .filter_map(|index| {
            Some((index, TimePair::from_queries(results, [index, solver_index], query_indices)?))
        });
    let competitors = competitors.sorted_by(|(_, a), (_, b)| {
        let (a, b) = (a.get_relevance(), b.get_relevance());
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    let break_evens = competitors.map(|(competitor_index, times)| {
        let [update_interval, query_interval] =
            [BuiltInMetric::UpdateTime, BuiltInMetric::QueryTime].map(|metric| {
                Measure::from_known(results, metric)
                    .compare_solvers([competitor_index, solver_index], query_indices)
                    .get_interval(Average::RatioOfTotals)
            });
        let break_even_range = match (update_interval, query_interval) {
            (Some(update), Some(query)) => times.classify_break_even(update, query),
            _ => BreakEvenRange::Undecided,
        };
        BreakEven { competitor_index, break_even_range }
    });
    select_break_even(break_evens).filter(|break_even| {
        is_ranked(&solver_index)
            && ranker.count_unanswered(solver_index, break_even.competitor_index) == 0
    })
}

/// Returns the first of `break_evens`, which are in order of relevance by their means. Their noise
/// differs, so a later one can refute "always", or decide "undecided" as "never".
fn select_break_even(mut break_evens: impl Iterator<Item = BreakEven>) -> Option<BreakEven> {
    let first = break_evens.next()?;
    let replacement = match first.break_even_range {
        BreakEvenRange::Always => {
            break_evens.find(|other| other.break_even_range != BreakEvenRange::Always)
        }
        BreakEvenRange::Undecided => {
            break_evens.find(|other| other.break_even_range == BreakEvenRange::Never)
        }
        BreakEvenRange::Never | BreakEvenRange::Above(_) | BreakEvenRange::Below(_) => None,
    };
    Some(replacement.unwrap_or(first))
}

/// The mean times of two solvers, on the queries that both solved.
#[derive(Clone, Copy)]
struct TimePair {
    competitor: MeanTimes,
    solver: MeanTimes,
}

/// A [`BreakEvenRange`] for exact times.
#[derive(Clone, Copy)]
enum Crossing {
    Always,
    Never,
    Above(f64),
    Below(f64),
}

impl TimePair {
    /// `solver_pair` is `[competitor, solver]`.
    fn from_queries(
        results: &Results,
        solver_pair: [usize; 2],
        query_indices: &[usize],
    ) -> Option<Self> {
        let is_common = |&index: &usize| {
            solver_pair.iter().all(|&solver_index| results.solvers[solver_index][index].is_solved())
        };
        let common_indices: Vec<_> = query_indices.iter().copied().filter(is_common).collect();
        let [competitor, solver] =
            solver_pair.map(|index| MeanTimes::from_queries(results, index, &common_indices));
        Some(Self { competitor: competitor?, solver: solver? })
    }

    fn find_crossing(self) -> Crossing {
        let extra_update_ns = self.solver.update_ns - self.competitor.update_ns;
        let query_saving_ns = self.competitor.query_ns - self.solver.query_ns;
        let is_faster_at_one_query = query_saving_ns > extra_update_ns;
        match (is_faster_at_one_query, query_saving_ns) {
            (true, 0.0..) => Crossing::Always,
            (true, _) => Crossing::Below(extra_update_ns / query_saving_ns),
            (false, ..=0.0) => Crossing::Never,
            (false, _) => Crossing::Above(extra_update_ns / query_saving_ns),
        }
    }

    /// Multiplies the solver's two speed-ups by these factors. Each factor is split evenly between
    /// the solvers, so that a pair has the same range from either side.
    fn scale_speedups(self, update_factor: f64, query_factor: f64) -> Self {
        let scale_times = |times: MeanTimes, exponent: f64| MeanTimes {
            update_ns: times.update_ns * update_factor.powf(exponent),
            query_ns: times.query_ns * query_factor.powf(exponent),
        };
        Self {
            competitor: scale_times(self.competitor, 0.5),
            solver: scale_times(self.solver, -0.5),
        }
    }

    /// A key that is highest for the competitor that limits the solver most.
    fn get_relevance(self) -> (u8, f64) {
        let time_ratio =
            self.solver.compute_amortised_ns(1.0) / self.competitor.compute_amortised_ns(1.0);
        match self.find_crossing() {
            Crossing::Never => (3, time_ratio),
            Crossing::Above(threshold) => (2, threshold),
            Crossing::Below(threshold) => (1, -threshold),
            Crossing::Always => (0, time_ratio),
        }
    }

    /// The arguments are the confidence intervals of the solver's speed-ups over the competitor. A
    /// claim is made only if it holds at both ends.
    fn classify_break_even(
        self,
        update_interval: Interval,
        query_interval: Interval,
    ) -> BreakEvenRange {
        let Self { competitor, solver } = self;
        let update_errors =
            compute_errors(competitor.update_ns / solver.update_ns, update_interval);
        let query_errors = compute_errors(competitor.query_ns / solver.query_ns, query_interval);
        let [best_case, worst_case] = [0, 1].map(|index| {
            self.scale_speedups(update_errors[index], query_errors[index]).find_crossing()
        });

        // `always_value` is the threshold that is equivalent to `Crossing::Always`.
        let get_thresholds = |always_value: f64| {
            [best_case, self.find_crossing()].map(|crossing| match crossing {
                Crossing::Above(threshold) | Crossing::Below(threshold) => threshold,
                Crossing::Always | Crossing::Never => always_value,
            })
        };
        match (best_case, worst_case) {
            (Crossing::Never, _) => BreakEvenRange::Never,
            (_, Crossing::Never) => BreakEvenRange::Undecided,
            (_, Crossing::Always) => BreakEvenRange::Always,
            (_, Crossing::Above(high)) => {
                let [low, estimate] = get_thresholds(1.0);
                BreakEvenRange::Above(Threshold { estimate, range: (low, high) })
            }
            (_, Crossing::Below(low)) => {
                let [high, estimate] = get_thresholds(f64::INFINITY);
                BreakEvenRange::Below(Threshold { estimate, range: (low, high) })
            }
        }
    }
}

/// Returns the factors from `speedup` to the upper and to the lower end of its `interval`, which is
/// widened to at least the tie margin.
fn compute_errors(speedup: f64, (low, high): Interval) -> [f64; 2] {
    [(high / speedup).max(TIE_MARGIN), (low / speedup).min(1.0 / TIE_MARGIN)]
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const COMPETITOR: MeanTimes = MeanTimes { update_ns: 1000.0, query_ns: 100.0 };

    /// Both intervals extend by the factor `noise` on each side.
    fn classify_times(update_ns: f64, query_ns: f64, noise: f64) -> BreakEvenRange {
        let [update_interval, query_interval] =
            [COMPETITOR.update_ns / update_ns, COMPETITOR.query_ns / query_ns]
                .map(|speedup| (speedup / noise, speedup * noise));
        TimePair { competitor: COMPETITOR, solver: MeanTimes { update_ns, query_ns } }
            .classify_break_even(update_interval, query_interval)
    }

    #[test]
    fn break_even_range_has_threshold_only_if_times_cross() {
        assert_eq!(classify_times(500.0, 50.0, 1.0), BreakEvenRange::Always);
        assert_eq!(classify_times(2000.0, 200.0, 1.0), BreakEvenRange::Never);
        let BreakEvenRange::Above(above) = classify_times(5000.0, 50.0, 1.0) else { panic!() };
        let BreakEvenRange::Below(below) = classify_times(100.0, 400.0, 1.0) else { panic!() };
        assert_eq!([above.estimate, below.estimate].map(f64::round), [80.0, 3.0]);
        // The update saves less than a single query loses.
        assert_eq!(classify_times(900.0, 900.0, 1.0), BreakEvenRange::Never);
    }

    #[test]
    fn break_even_range_is_undecided_within_noise() {
        assert_eq!(classify_times(990.0, 99.0, 1.0), BreakEvenRange::Undecided);
        assert_eq!(classify_times(5000.0, 80.0, 1.5), BreakEvenRange::Undecided);
        assert!(matches!(classify_times(5000.0, 80.0, 1.1), BreakEvenRange::Above(_)));
    }

    #[test]
    fn always_is_claimed_only_if_it_holds_against_every_competitor() {
        use BreakEvenRange::{Always, Never, Undecided};
        let select_index = |break_even_ranges: [BreakEvenRange; 3]| {
            let break_evens =
                (0..).zip(break_even_ranges).map(|(competitor_index, break_even_range)| {
                    BreakEven { competitor_index, break_even_range }
                });
            select_break_even(break_evens).unwrap().competitor_index
        };
        let cases = [[Always; 3], [Always, Always, Undecided], [Undecided, Never, Always]];
        assert_eq!(cases.map(select_index), [0, 2, 1]);
    }

    #[test]
    fn claims_agree_with_amortised_times() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..2000 {
            let [update_ns, query_ns] = [(); 2].map(|()| 10_f64.powf(rng.random_range(1.0..5.0)));
            let break_even_range = classify_times(update_ns, query_ns, rng.random_range(1.0..2.0));
            for queries_per_update in [1.0, 2.0, 10.0, 300.0, 1e6] {
                let is_faster = MeanTimes { update_ns, query_ns }
                    .compute_amortised_ns(queries_per_update)
                    < COMPETITOR.compute_amortised_ns(queries_per_update);
                let expected = match break_even_range {
                    BreakEvenRange::Always => true,
                    BreakEvenRange::Never => false,
                    BreakEvenRange::Above(Threshold { range: (_, high), .. })
                    | BreakEvenRange::Below(Threshold { range: (_, high), .. })
                        if queries_per_update > high =>
                    {
                        matches!(break_even_range, BreakEvenRange::Above(_))
                    }
                    BreakEvenRange::Above(Threshold { range: (low, _), .. })
                    | BreakEvenRange::Below(Threshold { range: (low, _), .. })
                        if queries_per_update < low =>
                    {
                        matches!(break_even_range, BreakEvenRange::Below(_))
                    }
                    _ => continue,
                };
                assert_eq!(is_faster, expected, "{update_ns} {query_ns} {break_even_range:?}");
            }
        }
    }
}
