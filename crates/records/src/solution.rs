//! An entry of the `solutions` column of `results.csv`.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use pathlab_core::Cost;

use crate::schema::Decimal;

/// A solution that a solver reported before its answer, written as `COST@NANOSECONDS`.
#[derive(Clone, Copy, Debug)]
pub struct Solution {
    /// The search time up to the report.
    pub time_ns: u64,
    /// The cost of the path.
    pub cost: Decimal,
}

/// An entry of the `solutions` column is malformed.
#[derive(Debug, thiserror::Error)]
#[error("solutions contains {0:?}, which is not COST@NANOSECONDS")]
pub struct InvalidSolutionError(String);

impl Display for Solution {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{}", Cost::from_f64(self.cost.0), self.time_ns)
    }
}

impl FromStr for Solution {
    type Err = InvalidSolutionError;

    fn from_str(text: &str) -> Result<Self, InvalidSolutionError> {
        let solution = text.split_once('@').and_then(|(cost, time_ns)| {
            let cost = Decimal::try_from(cost.parse::<f64>().ok()?).ok()?;
            Some(Self { time_ns: time_ns.parse().ok()?, cost })
        });
        solution.ok_or_else(|| InvalidSolutionError(text.to_owned()))
    }
}
