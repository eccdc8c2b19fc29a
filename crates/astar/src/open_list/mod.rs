//! The open lists, closed lists and tie-breaking rules that the parameters of `astar` select.
//! Under one tie-breaking rule, all the lists expand the same nodes in the same order.

mod config;
mod configurable;
mod linear_scan;
mod straightest_path;

pub use config::{ClosedListKind, OpenListConfig, OpenListKind};
pub use configurable::ConfigurableOpenList;
pub use straightest_path::reconstruct_straightest_path;
