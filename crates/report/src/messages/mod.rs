//! The sentences that state a run's results.

pub mod captions;
pub mod caveats;
pub mod conclusions;
pub mod failures;
pub mod regression;
pub mod status;
pub mod updates;
pub mod verdicts;
