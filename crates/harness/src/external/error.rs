//! The failures of an external solver.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use itertools::Itertools;
use pathlab_core::{CostRule, Movement, Verdict};
use pathlab_verify::Failure;

use crate::external::protocol::ProtocolError;

/// The reason why an external solver did not preprocess a map or answer a query.
///
/// The message goes in the `detail` column. It is printed after the solver's name, and so omits the
/// name.
#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("the solver could not be started: {0}")]
    Spawn(io::Error),
    #[error("the solver's temporary directory could not be set up: {0}")]
    TempDirectory(io::Error),

    #[error("the solver exited ({0})")]
    Exited(ExitStatus),
    #[error("the solver exited without answering")]
    ExitedWithoutAnswer,
    #[error("the solver's process exited inside a pipeline")]
    ExitedInPipeline,
    #[error("the solver closed its standard output")]
    StdoutClosed,

    #[error("the solver sent {excerpt}: {cause}")]
    MalformedReply { excerpt: String, cause: ProtocolError },
    #[error("the solver sent {max_bytes} bytes with no line end; end each reply with a newline")]
    ReplyTooLong { max_bytes: u64 },
    #[error("the solver wrote more than {max_bytes} bytes to an output file; reduce its logging")]
    OutputFileTooLarge { max_bytes: u64 },

    #[error(
        "the solver sent no 'ready' line within {timeout:.1?} of receiving the map or a patch; \
         flush stdout after each line, or raise --prepare-timeout"
    )]
    ReadyTimeout { timeout: Duration },
    #[error(
        "the solver sent no answer within {timeout:?} of receiving the query; \
         flush stdout after each line, or raise --timeout"
    )]
    AnswerTimeout { timeout: Duration },
    #[error(
        "the solver did not finish preprocessing, loading or updating the map within {timeout:.1?}; \
         raise --prepare-timeout"
    )]
    GppcPreprocessingTimeout { timeout: Duration },
    #[error("the solver did not finish the query within {timeout:?}; raise --timeout")]
    GppcQueryTimeout { timeout: Duration },

    #[error(
        "the solver does not support the cost rule '{rule}': \
         expected 'ready ... terrain={rule}', received {}",
        describe_cost_rules(supported_rules)
    )]
    UnsupportedCostRule { rule: CostRule, supported_rules: Vec<CostRule> },
    #[error(
        "the entry is not built with the dynamic track's start kit, so it cannot run a dynamic \
         scenario"
    )]
    GppcStaticEntry,
    #[error("a dynamic-track entry supports only octile moves, and --moves is {movement}")]
    GppcUnsupportedMovement { movement: Movement },
    #[error("a dynamic-track entry does not support terrain, and the scenario's cell costs differ")]
    GppcUnsupportedTerrain,
    #[error(
        "a dynamic-track entry reads at most {max_side} cells a side, and the map is {width}x{height}"
    )]
    GppcMapTooLarge { width: usize, height: usize, max_side: usize },
}

impl SolverError {
    fn get_verdict(&self) -> Verdict {
        match self {
            Self::Spawn(_)
            | Self::TempDirectory(_)
            | Self::Exited(_)
            | Self::ExitedWithoutAnswer
            | Self::ExitedInPipeline
            | Self::StdoutClosed
            | Self::MalformedReply { .. }
            | Self::ReplyTooLong { .. }
            | Self::OutputFileTooLarge { .. } => Verdict::Crash,
            Self::ReadyTimeout { .. }
            | Self::AnswerTimeout { .. }
            | Self::GppcPreprocessingTimeout { .. }
            | Self::GppcQueryTimeout { .. } => Verdict::Timeout,
            Self::UnsupportedCostRule { .. }
            | Self::GppcStaticEntry
            | Self::GppcUnsupportedMovement { .. }
            | Self::GppcUnsupportedTerrain
            | Self::GppcMapTooLarge { .. } => Verdict::Skipped,
        }
    }
}

impl From<SolverError> for Failure {
    fn from(error: SolverError) -> Self {
        Self::new(error.get_verdict(), error.to_string())
    }
}

fn describe_cost_rules(rules: &[CostRule]) -> String {
    if rules.is_empty() {
        "no terrain field".to_owned()
    } else {
        format!("'ready ... terrain={}'", rules.iter().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeout_failure_names_limit_and_option() {
        let timeout = Duration::from_millis(10_400);
        let failure = Failure::from(SolverError::ReadyTimeout { timeout });
        assert_eq!(failure.verdict, Verdict::Timeout);
        assert!(failure.detail.contains("within 10.4s"), "{}", failure.detail);
        assert!(failure.detail.ends_with("raise --prepare-timeout"), "{}", failure.detail);
    }

    #[test]
    fn unsupported_cost_rule_failure_names_expected_and_received_rules() {
        for (supported_rules, received) in
            [(vec![], "no terrain field"), (vec![CostRule::Ends], "'ready ... terrain=ends'")]
        {
            let rule = CostRule::Touched;
            let failure = Failure::from(SolverError::UnsupportedCostRule { rule, supported_rules });
            let expected_suffix = format!("'ready ... terrain=touched', received {received}");
            assert_eq!(failure.verdict, Verdict::Skipped);
            assert!(failure.detail.ends_with(&expected_suffix), "{}", failure.detail);
        }
    }
}
