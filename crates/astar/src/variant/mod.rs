//! Best-first search with its design choices as parameters, so that each can be measured.
//!
//! ```
//! use pathlab_astar::Variant;
//! use pathlab_core::{Algorithm, Moves, Promise};
//! let weighted = Variant::from_name("weighted").with("weight", "1.5")?.with("ties", "oldest")?;
//! assert_eq!(weighted.promise(Moves::Octile), Promise::Within(1.5));
//! # Ok::<(), pathlab_core::ParameterError>(())
//! ```
//!
//! | File | Role |
//! |---|---|
//! | `config.rs` | [`Variant`]: the algorithm, open list and heuristic |
//! | `parameters.rs` | The `name=value` parameters that change a `Variant` |
//! | `dispatch.rs` | Declares the capabilities, and passes a query to the unidirectional, breadth-first or bidirectional search |
//! | `specialization.rs` | Selects the type parameters of the unidirectional search loop |

mod config;
mod dispatch;
mod parameters;
mod specialization;

pub use config::{Variant, VariantIndex};
pub use pathlab_core::ParameterError;
