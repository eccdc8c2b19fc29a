//! Checking a solver's capabilities against a problem.

use itertools::Itertools;
use pathlab_core::{CostRule, Grid, Movement};
use pathlab_formats::{Map, Workload};
use pathlab_harness::SolverProfile;

use crate::error::SelectionError;

/// The features of a problem that a solver must support.
pub struct Requirements {
    /// `None` accepts any movement model that the solver declares.
    pub movement: Option<Movement>,
    /// The cost rules of the maps that have terrain.
    pub cost_rules: Vec<CostRule>,
    /// Whether a map is patched between queries.
    pub is_dynamic: bool,
}

impl Requirements {
    /// The requirements that are known before any map is read.
    pub fn from_movement(movement: Movement) -> Self {
        Self { movement: Some(movement), cost_rules: Vec::new(), is_dynamic: false }
    }

    pub fn from_grid(grid: &Grid, movement: Movement) -> Self {
        Self {
            movement: Some(movement),
            cost_rules: Vec::from_iter(grid.get_effective_cost_rule()),
            is_dynamic: false,
        }
    }

    pub fn from_workload(workload: &Workload, movement: Movement) -> Self {
        let cost_rules = workload.maps.iter().filter_map(|map| map.effective_cost_rule);
        let is_dynamic = workload.maps.iter().any(Map::is_dynamic);
        Self { movement: Some(movement), cost_rules: cost_rules.unique().collect(), is_dynamic }
    }

    /// Fails with the first requirement that the solver does not meet.
    pub fn check_solver(&self, profile: &SolverProfile) -> Result<(), SelectionError> {
        let declared_movement = profile.capabilities.list_movements().next();
        check_movement(profile, self.movement.or(declared_movement).unwrap_or_default())?;
        self.cost_rules.iter().try_for_each(|&rule| check_cost_rule(profile, rule))
    }
}

fn check_movement(profile: &SolverProfile, movement: Movement) -> Result<(), SelectionError> {
    if profile.capabilities.get_bound(movement).is_some() {
        return Ok(());
    }
    let supported = profile.capabilities.list_movements().collect();
    Err(SelectionError::UnsupportedMovement { name: profile.name.clone(), movement, supported })
}

fn check_cost_rule(profile: &SolverProfile, rule: CostRule) -> Result<(), SelectionError> {
    let supported = &profile.capabilities.cost_rules;
    if supported.contains(&rule) {
        return Ok(());
    }
    let name = profile.name.clone();
    Err(if supported.is_empty() {
        SelectionError::UnsupportedTerrain { name }
    } else {
        SelectionError::UnsupportedCostRule { name, rule, supported: supported.clone() }
    })
}
