//! The optimal cost that a scenario file states for a query.

use crate::{Cost, Movement, Query};

/// The optimal cost of a query, according to its scenario file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReferenceCost {
    /// The number in the file. It means that there is no path if it is negative, or if it is 0 and
    /// the endpoints differ.
    pub value: f64,
    /// The maximum absolute error of `value`, given the digits that the file keeps.
    pub tolerance: f64,
    /// The movement model that `value` is for; `None` if it is a placeholder.
    pub movement: Option<Movement>,
}

impl ReferenceCost {
    /// Whether `value` equals `optimum`, which is `None` if there is no path.
    pub fn matches_cost(self, query: Query, optimum: Option<Cost>) -> bool {
        let means_no_path = self.value < 0.0 || (self.value == 0.0 && query.start != query.goal);
        match optimum {
            None => means_no_path,
            Some(cost) => !means_no_path && (cost.to_f64() - self.value).abs() <= self.tolerance,
        }
    }

    /// Whether `value` is correct about the existence of a path, and is at least `optimum`.
    pub fn is_upper_bound(self, query: Query, optimum: Option<Cost>) -> bool {
        self.matches_cost(query, optimum) || optimum.is_some_and(|cost| cost.to_f64() < self.value)
    }
}
