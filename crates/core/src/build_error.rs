//! The errors of building an index.

use std::fmt;
use std::time::Duration;

use crate::{AgentError, CostRule, Movement};

/// Why an algorithm built no index for a map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// The algorithm would be incorrect on this problem.
    #[error("{algorithm} does not support {feature}")]
    Unsupported {
        /// The algorithm's name.
        algorithm: String,
        /// The part of the problem that it does not support.
        feature: ProblemFeature,
    },
    /// The agent sizes are invalid.
    #[error(transparent)]
    Agent(#[from] AgentError),
    /// Preprocessing exceeded this time limit.
    #[error("preprocessing exceeded its time limit of {0:?}")]
    Timeout(Duration),
    /// Preprocessing would exceed this many bytes of memory.
    #[error("preprocessing would exceed its memory limit of {}", format_bytes(*.0))]
    MemoryLimit(usize),
    /// Preprocessing stopped early, because its estimated time exceeds the time limit.
    #[error(
        "preprocessing would take an estimated {estimate:.0?} or more, which exceeds its time limit of {limit:?}"
    )]
    EstimatedTimeout {
        /// A low estimate of the time.
        estimate: Duration,
        /// The time limit.
        limit: Duration,
    },
    /// Preprocessing stopped early, because its estimated memory exceeds the memory limit.
    #[error(
        "preprocessing would need an estimated {} or more, which exceeds its memory limit of {}",
        format_bytes(*estimate),
        format_bytes(*limit)
    )]
    EstimatedMemory {
        /// A low estimate of the memory, in bytes.
        estimate: usize,
        /// The memory limit, in bytes.
        limit: usize,
    },
    /// Another thread set the budget's cancel flag.
    #[error("preprocessing was cancelled")]
    Cancelled,
    /// The map exceeds a size limit of the algorithm's data structures.
    #[error("the map is too large: {quantity} may exceed the limit of {limit}")]
    TooLarge {
        /// What is limited, such as "the number of subgoals".
        quantity: &'static str,
        /// Its maximum.
        limit: u64,
    },
}

/// A part of a problem that an algorithm may not support.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemFeature {
    /// A movement model.
    Movement(Movement),
    /// Free cells with different costs.
    Terrain,
    /// Terrain under this rule.
    CostRule(CostRule),
}

impl fmt::Display for ProblemFeature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Movement(movement) => write!(f, "{movement} moves"),
            Self::Terrain => f.write_str("terrain costs"),
            Self::CostRule(rule) => write!(f, "the cost rule '{rule}'"),
        }
    }
}

fn format_bytes(byte_count: usize) -> String {
    let (bytes_per_unit, unit) = match byte_count {
        0..10_000 => (1.0, "B"),
        10_000..10_000_000 => (1e3, "kB"),
        _ => (1e6, "MB"),
    };
    format!("{:.0} {unit}", byte_count as f64 / bytes_per_unit)
}
