//! A dynamic scenario, independent of its files.

use pathlab_core::{EpisodeStep, Grid, Movement, Moves};

/// A map, and a sequence of queries between which it is patched.
#[derive(Clone, Debug)]
pub struct DynamicScenario {
    /// The map before the first step.
    pub initial_grid: Grid,
    /// The queries, each with the patches before it. A file cannot distinguish the patches of the
    /// first step from the initial map, so the first step of a scenario that was read has none.
    pub steps: Vec<EpisodeStep>,
    /// The bucket of each step. If the list is empty, every bucket is 0.
    pub buckets: Vec<u32>,
    /// The reference costs. The GPPC's start kit requires a column for octile moves.
    pub cost_columns: Vec<CostColumn>,
}

/// The optimal costs of a scenario's queries under one movement model.
#[derive(Clone, Debug, PartialEq)]
pub struct CostColumn {
    /// The movement model.
    pub movement: Movement,
    /// The cost of each step's query; `None` if it has no path.
    pub costs: Vec<Option<f64>>,
}

/// The number that a scenario file has as the cost of a query with no path.
pub(super) const NO_PATH_COST: f64 = -1.0;

/// Warthog's names of cost columns. Its `aa-cc` has no equivalent movement model.
const WARTHOG_COLUMN_NAMES: [(&str, Movement); 4] = [
    ("8c-ncc", Movement::Steps(Moves::Octile)),
    ("8c-cc", Movement::Steps(Moves::OctileCut)),
    ("4c", Movement::Steps(Moves::Four)),
    ("aa-ncc", Movement::AnyAngle),
];

/// Returns the movement model of a cost column, which has Warthog's name or that of `--moves`.
pub(super) fn parse_column_name(name: &str) -> Option<Movement> {
    let entry = WARTHOG_COLUMN_NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    entry.map(|&(_, movement)| movement).or_else(|| name.parse().ok())
}

/// Returns the GPPC's name for octile moves, and otherwise Warthog's name if there is one.
pub(super) fn get_column_name(movement: Movement) -> &'static str {
    match WARTHOG_COLUMN_NAMES.iter().find(|&&(_, known)| known == movement) {
        Some(&(name, _)) if movement != Movement::default() => name,
        _ => movement.get_name(),
    }
}
