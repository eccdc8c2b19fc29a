//! What the algorithms with slow preprocessing share.

mod build_phase;
mod csr_array;
mod shortest_path_dag;

pub use build_phase::BuildPhase;
pub use csr_array::CsrArray;
pub use shortest_path_dag::{DagBuilder, DagNode};
