//! Episodes: sequences of queries on a map that is patched between them.

mod planned_episode;
mod recorder;
mod replay;
mod session;

pub use planned_episode::PlannedEpisode;
pub use recorder::{EpisodeRecorder, RecorderInputs};
pub use replay::{TracedStep, explain_episode};
pub use session::EpisodeSession;
