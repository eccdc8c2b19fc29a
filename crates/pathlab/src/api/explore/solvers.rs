//! The solvers that a panel can show, and the forms of their parameters.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use pathlab_core::{Algorithm, Capabilities, Grid, Movement, Values};
use pathlab_experiment::{MovementOption, SolverOptions, SolverSpec};
use pathlab_verify::AgentModel;
use serde::{Deserialize, Serialize};

use crate::error::{ExplorerError, RequestError, Result, SelectionError};
use crate::registry::{Registry, RegistryEntry};
use crate::solver_selection::{Candidates, Requirements, SelectedSolver, get_agent_model};

const MAX_PANEL_COUNT: usize = 4;

/// The solver and the problem of one panel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PanelSettings {
    /// The name of a [`SolverForm`].
    pub solver: String,
    /// The values of the parameters that differ from their defaults.
    pub parameters: BTreeMap<String, String>,
    /// The movement model.
    pub movement: MovementOption,
    /// The side of the agent.
    pub agent_size: NonZero<u8>,
}

impl PanelSettings {
    fn new(solver: &str, parameters: &[(String, String)], agent: AgentModel) -> Self {
        Self {
            solver: solver.to_owned(),
            parameters: parameters.iter().cloned().collect(),
            movement: MovementOption(agent.movement),
            agent_size: NonZero::new(agent.size as u8).expect("the size is from 1 to 255"),
        }
    }

    pub(super) fn get_agent(&self) -> AgentModel {
        AgentModel { movement: self.movement.0, size: self.agent_size.get().into() }
    }

    pub(super) fn get_spec(&self) -> SolverSpec {
        let parameters = self.parameters.clone().into_iter().collect();
        SolverSpec { name: self.solver.clone(), parameters }
    }
}

/// A solver that a panel can show.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct SolverForm {
    pub name: String,
    pub description: &'static str,
    /// The names of the movement models that it supports.
    pub movements: Vec<&'static str>,
    pub parameters: Vec<ParameterForm>,
}

/// A parameter of an algorithm.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct ParameterForm {
    pub name: &'static str,
    pub description: &'static str,
    /// A description of the valid values.
    pub values: String,
    /// The valid values, unless they are numbers.
    pub choices: &'static [&'static str],
    pub default: String,
}

/// The registry's algorithms and the external solvers of the command line.
pub struct SolverCatalogue {
    registry: Registry,
    candidates: Vec<SelectedSolver>,
    options: SolverOptions,
}

impl SolverCatalogue {
    pub fn new(options: &SolverOptions, registry: &Registry) -> Result<Self> {
        let candidates = Candidates::from_options(options, registry)?.solvers;
        Ok(Self { registry: registry.clone(), candidates, options: options.clone() })
    }

    pub fn list_forms(&self) -> Vec<SolverForm> {
        let external_forms = self.iter_external_solvers().map(|solver| SolverForm {
            name: solver.get_name().to_owned(),
            description: "an external solver",
            movements: list_movement_names(&solver.get_profile().capabilities),
            parameters: Vec::new(),
        });
        external_forms.chain(self.registry.entries.iter().map(create_algorithm_form)).collect()
    }

    /// The solvers of `--algo`. Without it, the user's solvers beside A\*, or else two built-in ones.
    pub fn list_initial_panels(&self, grid: &Grid) -> Vec<PanelSettings> {
        let agent = get_agent_model(&self.options);
        let create_panel = |solver: &SelectedSolver| {
            if solver.is_external() {
                PanelSettings::new(solver.get_name(), &[], agent)
            } else {
                PanelSettings::new(&solver.spec.name, &solver.spec.parameters, agent)
            }
        };
        let has_explicit_list = !self.options.algo.is_empty();
        let shown_solvers = (self.candidates.iter())
            .filter(|solver| has_explicit_list || !solver.get_profile().is_built_in);
        let mut panels: Vec<_> = shown_solvers.map(create_panel).collect();
        if !has_explicit_list {
            let baseline = if agent.movement == Movement::AnyAngle { "theta" } else { "astar" };
            let fastest = Registry::recommend_algorithm(grid, agent.movement);
            let names = [Some(baseline), panels.is_empty().then_some(fastest)];
            panels.extend(
                names.into_iter().flatten().map(|name| PanelSettings::new(name, &[], agent)),
            );
        }
        panels.truncate(MAX_PANEL_COUNT);
        panels
    }

    /// The solver of `settings`, if it supports `grid`. An algorithm stops while `cancel_flag` is set.
    pub fn select_solver(
        &self,
        settings: &PanelSettings,
        grid: &Grid,
        cancel_flag: &Arc<AtomicBool>,
    ) -> Result<SelectedSolver> {
        let name = &settings.solver;
        let solver = match self.iter_external_solvers().find(|solver| solver.get_name() == name) {
            // A parameter would become part of the solver's command.
            Some(_) if !settings.parameters.is_empty() => {
                return Err(ExplorerError::ExternalParameters { name: name.clone() }.into());
            }
            Some(solver) => solver.clone(),
            None => SelectedSolver::from_cancellable_spec(
                &self.registry,
                settings.get_spec(),
                cancel_flag,
            )
            .map_err(SelectionError::from)?,
        };
        let AgentModel { movement, size } = settings.get_agent();
        if size > 1 && movement == Movement::AnyAngle {
            return Err(SelectionError::AnyAngleAgentSize.into());
        }
        if grid.has_terrain() && !movement.supports_terrain() {
            return Err(RequestError::AnyAngleTerrain.into());
        }
        Requirements::from_grid(grid, movement).check_solver(solver.get_profile())?;
        Ok(solver)
    }

    fn iter_external_solvers(&self) -> impl Iterator<Item = &SelectedSolver> {
        self.candidates.iter().filter(|solver| solver.is_external())
    }
}

pub fn check_panel_count(panels: &[PanelSettings]) -> Result<(), ExplorerError> {
    match panels.len() {
        1..=MAX_PANEL_COUNT => Ok(()),
        count => Err(ExplorerError::PanelCount { count, max_count: MAX_PANEL_COUNT }),
    }
}

fn create_algorithm_form(
    RegistryEntry { algorithm, description, .. }: &RegistryEntry,
) -> SolverForm {
    let parameters = algorithm.parameters().into_iter().map(|parameter| ParameterForm {
        name: parameter.name,
        description: parameter.description,
        values: parameter.values.to_string(),
        choices: match parameter.values {
            Values::Choices(choices) => choices,
            Values::Numbers(..) => &[],
        },
        default: parameter.value.to_string(),
    });
    SolverForm {
        name: algorithm.name(),
        description,
        movements: list_movement_names(algorithm.get_capabilities()),
        parameters: parameters.collect(),
    }
}

fn list_movement_names(capabilities: &Capabilities) -> Vec<&'static str> {
    capabilities.list_movements().map(Movement::get_name).collect()
}
