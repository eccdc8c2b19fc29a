//! Resolving solver options to candidates, and filtering the candidates by capability.

use itertools::Itertools;
use pathlab_core::Algorithm;
use pathlab_core::Movement;
use pathlab_experiment::{SolverOptions, SolverSpec};
use pathlab_records::ExcludedSolver;

use super::directory::expand_solver_directories;
use super::selected_solver::SelectedSolver;
use super::support::Requirements;
use crate::error::{RegistryError, SelectionError};
use crate::registry::{DefaultUse, Registry, RegistryEntry};

/// The solvers that a request asks for, before they are checked against its maps.
pub struct Candidates {
    pub solvers: Vec<SelectedSolver>,
}

/// The candidates that support a problem, and the user's algorithms that do not.
#[derive(Default)]
pub struct Selection {
    pub solvers: Vec<SelectedSolver>,
    pub excluded: Vec<ExcludedSolver>,
}

impl Candidates {
    /// The solvers that `--algo` names, or else the registry's defaults. All the external solvers
    /// are added, unless `--algo` names at least one of them.
    pub fn from_options(
        options: &SolverOptions,
        registry: &Registry,
    ) -> Result<Self, SelectionError> {
        let candidates = Self::with_defaults(options, registry, |entry| entry.default_use)?;
        // An unsupported movement model is reported before any map is read.
        candidates.select_solvers(&Requirements::from_movement(options.get_movement()))?;
        Ok(candidates)
    }

    /// Like [`Self::from_options`], but the defaults are the user's solvers or, if there are none,
    /// every built-in algorithm.
    pub fn from_fuzz_options(
        options: &SolverOptions,
        registry: &Registry,
    ) -> Result<Self, SelectionError> {
        let has_user_solver = options.has_external_solvers()
            || registry.entries.iter().any(|entry| !entry.is_built_in);
        Self::with_defaults(options, registry, |entry| {
            if entry.is_built_in == has_user_solver {
                DefaultUse::Never
            } else {
                DefaultUse::Always
            }
        })
    }

    /// One algorithm of the registry for each `(display name, spec)` pair.
    pub fn from_named_specs(
        named_specs: &[(&str, &str)],
        registry: &Registry,
    ) -> Result<Self, SelectionError> {
        let solvers = named_specs
            .iter()
            .map(|&(name, spec)| SelectedSolver::from_registry(registry, spec.into(), Some(name)));
        Ok(Self { solvers: solvers.try_collect()? })
    }

    fn with_defaults(
        options: &SolverOptions,
        registry: &Registry,
        get_default_use: impl Fn(&RegistryEntry) -> DefaultUse,
    ) -> Result<Self, SelectionError> {
        if options.get_agent_size() > 1 && options.get_movement() == Movement::AnyAngle {
            return Err(SelectionError::AnyAngleAgentSize);
        }
        let options = &expand_solver_directories(options, registry)?;
        let external_names = list_external_names(options);
        let all_names = registry.list_names().chain(external_names.clone()).collect_vec();
        if let Some(name) = all_names.iter().duplicates_by(|name| name.to_lowercase()).next() {
            return Err(SelectionError::DuplicateName { name: name.clone() });
        }
        if let Some(bound) =
            options.bound.iter().find(|bound| !external_names.contains(&bound.name))
        {
            return Err(SelectionError::BoundWithoutSolver { name: bound.name.clone() });
        }
        let find_external_name = |spec: &SolverSpec| {
            external_names.iter().find(|name| name.eq_ignore_ascii_case(&spec.name))
        };

        let swept_specs = options.algo.iter().map(SolverSpec::expand_sweep).flatten_ok();
        let mut specs: Vec<_> = swept_specs.try_collect()?;
        if specs.is_empty() {
            let default_entries =
                registry.entries.iter().filter(|entry| get_default_use(entry) != DefaultUse::Never);
            specs.extend(
                default_entries.map(|entry| SolverSpec::from_name(&entry.algorithm.name())),
            );
        }
        if specs.iter().all(|spec| find_external_name(spec).is_none()) {
            specs.extend(external_names.iter().map(|name| SolverSpec::from_name(name)));
        }

        let mut solvers = Vec::<SelectedSolver>::new();
        for spec in specs {
            let mut solver = if let Some(name) = find_external_name(&spec) {
                SelectedSolver::from_external(options, SolverSpec { name: name.clone(), ..spec })?
            } else if let Some(entry) = registry.find_entry(&spec.name) {
                let mut solver = SelectedSolver::from_registry(registry, spec, None)?;
                solver.needs_dynamic_map =
                    options.algo.is_empty() && get_default_use(entry) == DefaultUse::DynamicMaps;
                solver
            } else {
                return Err(RegistryError::from_unknown_name(&spec.name, all_names).into());
            };
            solver.is_requested = !options.algo.is_empty();
            if solvers.iter().all(|earlier| earlier.spec != solver.spec) {
                solvers.push(solver);
            }
        }
        Ok(Self { solvers })
    }

    /// Like [`Self::partition_by_support`], but it is an error if no solver remains.
    pub fn select_solvers(&self, requirements: &Requirements) -> Result<Selection, SelectionError> {
        let selection = self.partition_by_support(requirements)?;
        if selection.solvers.is_empty() {
            let first_reason = selection.excluded.into_iter().next().map(|solver| solver.reason);
            return Err(SelectionError::NoSupportedSolver { first_reason });
        }
        Ok(selection)
    }

    /// Keeps the candidates that meet `requirements`. Any other candidate is
    ///
    /// - an error, if it was requested with `--algo` or is external;
    /// - dropped, if it is a built-in default, which is then meant for another kind of problem;
    /// - excluded with a reason, if it is the user's algorithm. The result is then unchecked.
    pub fn partition_by_support(
        &self,
        requirements: &Requirements,
    ) -> Result<Selection, SelectionError> {
        let mut selection = Selection::default();
        for solver in &self.solvers {
            let profile = solver.get_profile();
            match requirements.check_solver(profile) {
                Ok(()) if solver.needs_dynamic_map && !requirements.is_dynamic => {}
                Ok(()) => selection.solvers.push(solver.clone()),
                Err(error) if solver.is_requested || solver.is_external() => return Err(error),
                Err(_) if profile.is_built_in => {}
                Err(error) => selection
                    .excluded
                    .push(ExcludedSolver { name: profile.name.clone(), reason: error.to_string() }),
            }
        }
        Ok(selection)
    }
}

/// The names of the `--solver` and `--gppc` entries. Identical declarations count once, because a
/// printed command repeats the declaration for each value of a sweep.
fn list_external_names(options: &SolverOptions) -> Vec<String> {
    let declarations = options.solver.iter().chain(&options.gppc).unique_by(ToString::to_string);
    declarations.map(|declaration| declaration.name.clone()).collect()
}
