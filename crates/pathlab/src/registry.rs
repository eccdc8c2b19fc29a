//! Looking up and configuring algorithms by name.

use itertools::Itertools;
use pathlab_built_ins::algorithms::Jps;
use pathlab_built_ins::list_built_in_entries;
pub use pathlab_built_ins::{DefaultUse, RegistryEntry};
use pathlab_core::{Algorithm, AlgorithmIdentity, AnyAlgorithm, Grid, Movement, Parameter};
use pathlab_experiment::SolverSpec;

use crate::error::RegistryError;

/// The algorithms that a program can run, by name.
///
/// ```
/// use pathlab::{Grid, Moves, Pathfinder, Registry};
/// let algorithm = Registry::built_in().build("jps:landmarks=8")?;
/// let mut finder = Pathfinder::new(algorithm, &Grid::from_rows(&[".#.", "..."])?, Moves::Octile)?;
/// assert_eq!(finder.find((0, 0), (2, 0)).unwrap().cost(Moves::Octile).to_f64(), 4.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Registry {
    pub(crate) entries: Vec<RegistryEntry>,
}

impl Registry {
    /// The algorithms that ship with pathlab.
    pub fn built_in() -> Self {
        Self { entries: list_built_in_entries() }
    }

    /// Adds your algorithm. It runs by default, and is validated as strictly as an external solver.
    ///
    /// ```no_run
    /// # use pathlab::algorithms::Jps as Mine;
    /// fn main() -> std::process::ExitCode {
    ///     pathlab::main(&pathlab::Registry::built_in().with(Mine))
    /// }
    /// ```
    pub fn with(mut self, algorithm: impl Algorithm) -> Self {
        self.entries.push(RegistryEntry {
            algorithm: AnyAlgorithm::new(algorithm),
            description: "added by this program",
            default_use: DefaultUse::Always,
            is_built_in: false,
        });
        self
    }

    /// The name of every algorithm.
    pub fn list_names(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|entry| entry.algorithm.name())
    }

    /// Builds the algorithm of a spec such as `astar:weight=1.5`. The spec is case-insensitive,
    /// and its normalised text becomes the algorithm's name.
    pub fn build(&self, spec: impl Into<SolverSpec>) -> Result<AnyAlgorithm, RegistryError> {
        let SolverSpec { name, parameters } = spec.into();
        let Some(RegistryEntry { algorithm, .. }) = self.find_entry(&name) else {
            return Err(RegistryError::from_unknown_name(&name, self.list_names().collect()));
        };
        let parameters =
            parameters.iter().map(|(key, value)| (key.to_lowercase(), value.to_lowercase()));
        let spec = SolverSpec { name: algorithm.name(), parameters: parameters.collect() };
        Ok(apply_parameters(algorithm, &spec)?.with_name(spec.to_string()))
    }

    /// Builds the algorithm that an [`IndexHeader`](pathlab_core::IndexHeader) names.
    pub fn build_from_identity(
        &self,
        identity: &AlgorithmIdentity,
    ) -> Result<AnyAlgorithm, RegistryError> {
        let mut spec = SolverSpec::from_name(&identity.name);
        // Setting a default can conflict with another parameter, as `arity` does with `open`.
        let defaults = AlgorithmIdentity::new(&self.build(spec.clone())?).parameters;
        spec.parameters.extend(
            identity.parameters.iter().filter(|setting| !defaults.contains(setting)).cloned(),
        );
        self.build(spec)
    }

    /// The name of the fastest optimal algorithm for `grid` and `movement` whose preprocessing
    /// time is negligible.
    pub fn recommend_algorithm(grid: &Grid, movement: Movement) -> &'static str {
        match movement {
            Movement::AnyAngle => "polyanya",
            _ if pathlab_core::check_support(&Jps, grid, movement).is_ok() => "jps",
            Movement::Steps(_) => "astar-bucket",
        }
    }

    pub(crate) fn find_entry(&self, name: &str) -> Option<&RegistryEntry> {
        self.entries.iter().find(|entry| entry.algorithm.name().eq_ignore_ascii_case(name))
    }
}

/// Sets the parameters of `spec` in the order in which `algorithm` declares them, so that their
/// order in the spec has no effect. It is an error if one of them overrides another.
fn apply_parameters(
    algorithm: &AnyAlgorithm,
    spec: &SolverSpec,
) -> Result<AnyAlgorithm, RegistryError> {
    let declared_names =
        algorithm.parameters().iter().map(|parameter| parameter.name).collect_vec();
    let get_declaration_index = |(name, _): &&(String, String)| {
        let index = declared_names.iter().position(|declared| declared.eq_ignore_ascii_case(name));
        index.unwrap_or(usize::MAX)
    };
    let get_value = |algorithm: &AnyAlgorithm, name: &str| {
        Parameter::find_by_name(&algorithm.parameters(), name).ok().map(|parameter| parameter.value)
    };

    let mut algorithm = algorithm.clone();
    let mut applied_parameters = Vec::new();
    for (name, text) in spec.parameters.iter().sorted_by_key(get_declaration_index) {
        algorithm = algorithm.with(name, text).map_err(|cause| {
            RegistryError::InvalidParameter { spec: spec.clone(), cause: Box::new(cause) }
        })?;
        for &(earlier_name, earlier_text, earlier_value) in &applied_parameters {
            if get_value(&algorithm, earlier_name) != earlier_value {
                return Err(RegistryError::ConflictingParameters {
                    spec: spec.clone(),
                    first: format!("{earlier_name}={earlier_text}"),
                    second: format!("{name}={text}"),
                });
            }
        }
        applied_parameters.push((name.as_str(), text, get_value(&algorithm, name)));
    }
    Ok(algorithm)
}
