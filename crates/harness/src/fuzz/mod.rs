//! Differential fuzzing: runs solvers on small generated maps, and validates every answer against
//! the oracle. The first failure of each solver is shrunk to a minimal counterexample.

mod campaign;
mod episodes;
mod fuzzer;
mod hill_climb;
mod maps;
mod near_ties;
mod shrink;
mod simplifications;
mod target;
mod terrain;
mod test_case;

pub use campaign::Campaign;
pub use fuzzer::{FuzzSummary, fuzz_solvers};
pub use terrain::TerrainGenerator;
pub use test_case::{Counterexample, TestCase, compute_optima};
