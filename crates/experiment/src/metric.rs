//! The names of the quantities that a chart or table can show.

use std::convert::Infallible;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::string_serde::implement_string_serde;

/// Marks a custom counter whose name would otherwise be parsed as a built-in metric.
const COUNTER_PREFIX: &str = "counter:";

/// A metric that pathlab measures itself. `docs/figures.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs)]
pub enum BuiltInMetric {
    Time,
    QueryTime,
    UpdateTime,
    FirstSolution,
    FirstMoves,
    #[strum(to_string = "expanded", serialize = "expansions", serialize = "baseline-expanded")]
    Expanded,
    Necessary,
    ExpansionRatio,
    Generated,
    ListSteps,
    CostRatio,
    OctileRatio,
    Turns,
    Memory,
    Scratch,
    #[strum(to_string = "index", serialize = "index-size")]
    Index,
    Preparation,
    RoundTrip,
    Length,
    Bucket,
}

impl BuiltInMetric {
    /// Lists the name of every built-in metric, without aliases.
    pub fn list_names<'a>() -> impl Iterator<Item = &'a str> {
        Self::VARIANTS.iter().map(|metric| -> &str { metric.into() })
    }
}

/// A measured quantity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Metric {
    /// A metric that pathlab measures.
    BuiltIn(BuiltInMetric),
    /// The name of a custom counter that a solver reports.
    Counter(String),
}

impl Metric {
    fn from_name(name: &str) -> Self {
        match name.to_lowercase().replace('_', "-").parse() {
            Ok(metric) => Self::BuiltIn(metric),
            Err(_) => Self::Counter(name.trim_start_matches(COUNTER_PREFIX).to_owned()),
        }
    }
}

impl From<BuiltInMetric> for Metric {
    fn from(metric: BuiltInMetric) -> Self {
        Self::BuiltIn(metric)
    }
}

impl FromStr for Metric {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::from_name(text.trim()))
    }
}

impl Display for Metric {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(metric) => formatter.pad(metric.into()),
            Self::Counter(name) if Self::from_name(name) == *self => formatter.pad(name),
            Self::Counter(name) => formatter.pad(&format!("{COUNTER_PREFIX}{name}")),
        }
    }
}

implement_string_serde!(Metric);
