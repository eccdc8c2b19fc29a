//! The solutions of an anytime search, aggregated over repeats.

use itertools::Itertools;
use pathlab_records::Solution;

/// A point at which the best known path of a query improved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Improvement {
    /// The search time, which is at least 1 ns.
    pub time_ns: f64,
    /// The cost of the path.
    pub cost: f64,
}

/// Returns, for each cost in `repeats`, the median time that a repeat took to reach it or a lower
/// one, in order of time. A cost that the median repeat never reached is omitted.
pub fn compute_median_improvements(repeats: &[Vec<Solution>]) -> Vec<Improvement> {
    let build_improvement = |cost: f64| {
        let find_time_ns = |solutions: &Vec<Solution>| {
            let solution = solutions.iter().find(|solution| solution.cost.0 <= cost);
            solution.map_or(f64::INFINITY, |solution| solution.time_ns.max(1) as f64)
        };
        let samples_ns = repeats.iter().map(find_time_ns).sorted_by(f64::total_cmp).collect_vec();
        let time_ns =
            samples_ns[(samples_ns.len() - 1) / 2].midpoint(samples_ns[samples_ns.len() / 2]);
        time_ns.is_finite().then_some(Improvement { time_ns, cost })
    };
    let costs = repeats.iter().flatten().map(|solution| solution.cost.0);
    costs.sorted_by(f64::total_cmp).rev().dedup().filter_map(build_improvement).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn median_improvements_combine_repeats_with_different_solutions() {
        let repeats = ["9@10 5@40 4@90", "9@30 5@50", "7@20 5@70"]
            .map(|field| field.split(' ').map(|entry| entry.parse().unwrap()).collect());
        let expected = [(20.0, 9.0), (40.0, 7.0), (50.0, 5.0)]
            .map(|(time_ns, cost)| Improvement { time_ns, cost });
        assert_eq!(compute_median_improvements(&repeats), expected);
    }
}
