//! A solver together with the options that selected it.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use pathlab_core::{Algorithm, Movement, Promise};
use pathlab_experiment::{NamedValue, SolverOptions, SolverSpec, build_arguments, make_absolute};
use pathlab_formats::Source;
use pathlab_harness::external::{GppcEntry, SubprocessSolver};
use pathlab_harness::{InProcessSolver, Solver, SolverProfile};
use pathlab_records::{MapInfo, SolverInfo};
use pathlab_verify::AgentModel;

use super::fingerprint::hash_command_files;
use super::published_name::{ParameterSettings, format_published_name, list_parameter_settings};
use crate::error::{RegistryError, SelectionError};
use crate::registry::Registry;

/// The hash of this executable, which identifies the version of a user's in-process algorithm.
static EXECUTABLE_SHA256: LazyLock<Option<String>> =
    LazyLock::new(|| Source::File(std::env::current_exe().ok()?).compute_sha256().ok());

/// A built-in algorithm, a user's algorithm or an external solver, ready to run.
#[derive(Clone)]
pub struct SelectedSolver {
    handle: Arc<dyn Solver>,
    pub spec: SolverSpec,
    /// The value of every parameter, including the defaults.
    pub parameters: ParameterSettings,
    /// The options that select only this solver.
    pub options: SolverOptions,
    /// For an external solver, the name and the SHA-256 of each of its files.
    file_hashes: Vec<(String, String)>,
    /// Whether the request has an explicit `--algo` list.
    pub(super) is_requested: bool,
    /// Whether the solver is a default for dynamic scenarios only.
    pub(super) needs_dynamic_map: bool,
}

impl SelectedSolver {
    /// The algorithm of `spec`, named `display_name` if one is given.
    pub fn from_registry(
        registry: &Registry,
        spec: SolverSpec,
        display_name: Option<&str>,
    ) -> Result<Self, RegistryError> {
        let is_built_in = registry.find_entry(&spec.name).is_some_and(|entry| entry.is_built_in);
        let algorithm = registry.build(spec)?;
        let parameters = list_parameter_settings(&algorithm);
        let normalized_name = algorithm.name();
        let spec = SolverSpec::from(normalized_name.as_str());
        let algorithm = algorithm.with_name(display_name.unwrap_or(&normalized_name));
        Ok(Self {
            handle: Arc::new(InProcessSolver::new(algorithm, is_built_in)),
            options: SolverOptions { algo: vec![spec.clone()], ..SolverOptions::default() },
            spec,
            parameters,
            file_hashes: Vec::new(),
            is_requested: false,
            needs_dynamic_map: false,
        })
    }

    /// The algorithm of `spec`, which stops its work while `cancel_flag` is set.
    pub fn from_cancellable_spec(
        registry: &Registry,
        spec: SolverSpec,
        cancel_flag: &Arc<AtomicBool>,
    ) -> Result<Self, RegistryError> {
        let solver = Self::from_registry(registry, spec.clone(), None)?;
        let handle = InProcessSolver::new(registry.build(spec)?, solver.get_profile().is_built_in);
        Ok(Self { handle: Arc::new(handle.with_cancel_flag(cancel_flag.clone())), ..solver })
    }

    /// The `--solver` or `--gppc` entry of `all_options` that `spec` names, which must exist.
    /// The parameters of `spec` replace the `{NAME}` placeholders in its command and its bound.
    pub(super) fn from_external(
        all_options: &SolverOptions,
        spec: SolverSpec,
    ) -> Result<Self, SelectionError> {
        let find_declaration = |declarations: &[NamedValue]| {
            Vec::from_iter(declarations.iter().rfind(|entry| entry.name == spec.name).cloned())
        };
        let mut options = SolverOptions {
            algo: vec![spec.clone()],
            solver: find_declaration(&all_options.solver),
            gppc: find_declaration(&all_options.gppc),
            bound: find_declaration(&all_options.bound),
            ..SolverOptions::default()
        };
        check_template_parameters(&spec, &options)?;

        let fill_template = |declarations: &[NamedValue]| {
            declarations.first().map(|entry| spec.fill_template(&entry.value))
        };
        let bound = fill_template(&options.bound).map_or(Ok(Promise::Optimal), parse_bound)?;
        let name = spec.to_string();
        let (handle, file_hashes): (Arc<dyn Solver>, _) =
            if let Some(path) = fill_template(&options.gppc) {
                let entry = GppcEntry::new(&name, Path::new(&path), bound).map_err(|cause| {
                    SelectionError::GppcExecutable { name, path: path.clone().into(), cause }
                })?;
                // A dynamic-track entry's code is in a library beside the start kit's executable.
                let library_path = Path::new(&path).with_file_name("lib").join("libGPPCentry.so");
                let hash_file = |path: String| {
                    Source::File(path.clone().into()).compute_sha256().ok().map(|hash| (path, hash))
                };
                let paths = [path, library_path.display().to_string()];
                (Arc::new(entry), paths.into_iter().filter_map(hash_file).collect())
            } else {
                let command = spec.fill_template(&options.solver[0].value);
                let directory = all_options.get_solver_directory();
                if !directory.is_dir() {
                    return Err(SelectionError::MissingSolverDirectory(directory.to_owned()));
                }
                let solver = SubprocessSolver::new(&name, &command, directory, bound);
                (Arc::new(solver), hash_command_files(&command, directory))
            };
        options.rewrite_paths(make_absolute);
        let parameters = spec.infer_settings();
        Ok(Self {
            handle,
            spec,
            parameters,
            options,
            file_hashes,
            is_requested: false,
            needs_dynamic_map: false,
        })
    }

    pub fn get_profile(&self) -> &SolverProfile {
        self.handle.get_profile()
    }

    /// The name in results and messages.
    pub fn get_name(&self) -> &str {
        &self.get_profile().name
    }

    /// See [`Solver::accepts_patches`].
    pub fn accepts_patches(&self) -> bool {
        self.handle.accepts_patches()
    }

    /// Whether the solver runs in another process.
    pub fn is_external(&self) -> bool {
        self.get_profile().is_self_timed
    }

    /// The name in the literature of a built-in solver. If only some of `maps` have terrain, it can
    /// have two.
    fn format_published_names(&self, movement: Movement, maps: &[MapInfo]) -> Option<String> {
        let format_name = |has_terrain| {
            format_published_name(&self.spec.name, &self.parameters, movement, has_terrain)
                .filter(|_| self.get_profile().is_built_in)
        };
        let (uniform_name, terrain_name) = (format_name(false)?, format_name(true)?);
        let terrain_count = maps.iter().filter(|map| map.get_cost_rule_name().is_some()).count();
        Some(if terrain_count == 0 || uniform_name == terrain_name {
            uniform_name
        } else if terrain_count == maps.len() {
            terrain_name
        } else {
            format!("{uniform_name}, or on terrain {terrain_name}")
        })
    }

    /// The solver's entry in the manifest of a run on `maps` under `movement`.
    pub fn describe_for(&self, movement: Movement, maps: &[MapInfo]) -> SolverInfo {
        let profile = self.get_profile();
        let command =
            self.options.solver.first().map(|entry| self.spec.fill_template(&entry.value));
        let is_subprocess = command.is_some();
        let sha256 = if profile.is_built_in || self.is_external() {
            self.file_hashes.first().map(|(_, hash)| hash.clone())
        } else {
            EXECUTABLE_SHA256.clone()
        };
        SolverInfo {
            name: profile.name.clone(),
            published_name: self.format_published_names(movement, maps),
            spec: self.spec.clone(),
            parameters: self.parameters.clone(),
            bound: profile
                .capabilities
                .get_bound(movement)
                .map_or_default(|bound| bound.to_string()),
            invocation_index: 0,
            is_self_timed: self.is_external(),
            is_requested: self.is_requested || !profile.is_built_in,
            arguments: build_arguments(&self.options),
            command,
            sha256,
            file_hashes: (is_subprocess || self.file_hashes.len() > 1)
                .then(|| self.file_hashes.iter().cloned().collect()),
            subtracts_preemption: is_subprocess,
        }
    }
}

/// The solvers in the form that the harness takes, for an agent of `agent_size`.
pub fn list_solver_handles(solvers: &[SelectedSolver], agent_size: usize) -> Vec<Arc<dyn Solver>> {
    let handles = solvers.iter().map(|solver| solver.handle.clone());
    handles.map(|handle| pathlab_harness::adapt_to_agent_size(handle, agent_size)).collect()
}

/// The agent that `options` describe, in the form that the verifier takes.
pub fn get_agent_model(options: &SolverOptions) -> AgentModel {
    AgentModel { movement: options.get_movement(), size: options.get_agent_size() }
}

/// Checks that each parameter of `spec` has a placeholder in `options`, and needs no shell quoting.
fn check_template_parameters(
    spec: &SolverSpec,
    options: &SolverOptions,
) -> Result<(), SelectionError> {
    for (parameter, value) in &spec.parameters {
        let placeholder = format!("{{{parameter}}}");
        let mut templates = options.solver.iter().chain(&options.gppc).chain(&options.bound);
        if !templates.any(|template| template.value.contains(&placeholder)) {
            let (spec, parameter) = (spec.clone(), parameter.clone());
            return Err(SelectionError::UnusedParameter { spec, parameter });
        }
        // A placeholder can be inside or outside quotes, and no escaping is correct in both.
        let is_safe = |character: char| character.is_alphanumeric() || "._+-".contains(character);
        if value.is_empty() || !value.chars().all(is_safe) {
            return Err(SelectionError::UnsafeParameterValue { spec: spec.clone() });
        }
    }
    Ok(())
}

/// Parses the suboptimality bound of `--bound`.
fn parse_bound(text: String) -> Result<Promise, SelectionError> {
    match text.parse::<f64>() {
        Ok(1.0) => Ok(Promise::Optimal),
        Ok(f64::INFINITY) => Ok(Promise::Nothing),
        Ok(factor) if factor > 1.0 => Ok(Promise::Within(factor)),
        _ => Err(SelectionError::InvalidBound { bound: text }),
    }
}
