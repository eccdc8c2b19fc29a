//! Comparison of a candidate solver with a baseline, on the queries that both solved.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::intervals::{Interval, compute_interval};
use crate::results::Results;
use crate::statistics::{Average, PairedSums};

/// The maximum ratio of two times that is a tie. A program's time varies by a few percent with its
/// memory layout and with the state of the caches.
pub const TIE_MARGIN: f64 = 1.05;
/// The minimum sample on which a speed-up above [`TIE_MARGIN`] on every query is significant.
const MIN_UNANIMOUS_QUERIES: usize = 4;
/// The maximum speed-up that a cold cache explains. A smaller sample must exceed it on every query.
const MAX_NOISE_FACTOR: f64 = 10.0;

/// The population that a confidence interval generalises to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Population {
    /// Maps like those of the run.
    Maps,
    /// Queries like those of the run, on its one map.
    Queries,
}

/// The speed-up of a candidate solver over a baseline, and the evidence for it.
pub struct PairedComparison {
    /// The sums over all common queries.
    pub total: PairedSums,
    /// The number of maps that have a common query.
    pub map_count: usize,
    /// The number of static queries and of blocks of dynamic queries, which are the sampling units
    /// within a map.
    unit_count: usize,
    /// Indexed by [`Average`].
    query_intervals: [Option<Interval>; 2],
    map_intervals: [Option<Interval>; 2],
    min_query_speedup: f64,
    min_map_speedup: f64,
}

impl PairedComparison {
    /// `pairs` holds the index and the two values of each common query.
    pub fn new(results: &Results, pairs: impl Iterator<Item = (usize, PairedSums)>) -> Self {
        let (mut maps, mut queries) = (vec![PairedSums::default(); results.maps.len()], Vec::new());
        let mut blocks = BTreeMap::<_, PairedSums>::new();
        for (query_index, pair) in pairs {
            let query = &results.queries[query_index];
            maps[query.map_index as usize] += pair;
            match query.episode_position {
                Some(position) => {
                    *blocks.entry((query.scenario_index, position.block_index)).or_default() +=
                        pair;
                }
                None => queries.push(pair),
            }
        }
        queries.extend(blocks.into_values());
        maps.retain(|map| map.query_count > 0);
        // Sorted, so that rounding does not depend on the order of the rows.
        maps.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
        let find_min_speedup = |units: &[PairedSums]| {
            let speedups = units.iter().map(|&unit| Average::RatioOfTotals.compute_speedup(unit));
            speedups.min_by(f64::total_cmp).unwrap_or(0.0)
        };
        Self {
            total: maps.iter().copied().sum(),
            map_count: maps.len(),
            unit_count: queries.len(),
            query_intervals: Average::ALL.map(|average| compute_interval(&queries, average)),
            map_intervals: Average::ALL.map(|average| compute_interval(&maps, average)),
            min_query_speedup: find_min_speedup(&queries),
            min_map_speedup: find_min_speedup(&maps),
        }
    }

    /// The speed-up, if the solvers have a query in common.
    pub fn get_speedup(&self, average: Average) -> Option<f64> {
        (self.total.query_count > 0).then(|| average.compute_speedup(self.total))
    }

    /// The queries of one map are not independent, so with several maps the map is the unit.
    pub fn get_population(&self) -> Population {
        if self.map_count > 1 { Population::Maps } else { Population::Queries }
    }

    /// The 95% confidence interval for [`Self::get_population`].
    pub fn get_interval(&self, average: Average) -> Option<Interval> {
        self.map_intervals[average as usize].or(self.query_intervals[average as usize])
    }

    /// Whether the total time is lower by more than the tie margin, given the variance over queries.
    pub fn is_faster_on_these_queries(&self) -> bool {
        let unanimous_margin =
            if self.unit_count >= MIN_UNANIMOUS_QUERIES { TIE_MARGIN } else { MAX_NOISE_FACTOR };
        self.min_query_speedup > unanimous_margin || is_above_tie_margin(self.query_intervals)
    }

    /// [`Self::is_faster_on_these_queries`], and the result is robust to the choice of maps.
    pub fn is_faster(&self) -> bool {
        self.is_faster_on_these_queries()
            && (self.min_map_speedup > TIE_MARGIN || self.is_faster_on_similar_maps())
    }

    /// Whether the interval over maps lies above the tie margin.
    pub fn is_faster_on_similar_maps(&self) -> bool {
        is_above_tie_margin(self.map_intervals)
    }

    /// Whether the interval lies within the tie margin. A wider interval is inconclusive, not a tie.
    pub fn is_tie(&self) -> bool {
        self.get_interval(Average::RatioOfTotals)
            .is_some_and(|(low, high)| low >= 1.0 / TIE_MARGIN && high <= TIE_MARGIN)
    }
}

fn is_above_tie_margin(intervals: [Option<Interval>; 2]) -> bool {
    intervals[Average::RatioOfTotals as usize].is_some_and(|(low, _)| low > TIE_MARGIN)
}
