//! The per-map state that the tasks of a run share.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use pathlab_core::{Grid, Interrupted};
use pathlab_formats::{InputError, Map, Problem};
use pathlab_verify::{AgentModel, Oracle, OracleResult, get_domain};

use crate::solver::{PreprocessingResult, PreprocessingSummary};

/// The oracle's work limit for a sampled query, as a multiple of the estimated work.
const ORACLE_WORK_MARGIN: u64 = 16;

/// A map with its grid, preprocessing results and oracle results, each computed on first use.
/// A dynamic map uses only the samples and the oracle results.
pub struct LoadedMap<'a> {
    pub map: &'a Map,
    grid: OnceLock<Result<Grid, InputError>>,
    /// Indexed by solver.
    pub preprocessing_results: Vec<OnceLock<PreprocessingResult>>,
    /// The indices of the problems that quadratic-time solvers run, in ascending order.
    quadratic_sample: Vec<usize>,
    /// The oracle's result for each problem in the oracle sample, by problem index.
    oracle_results: BTreeMap<usize, OnceLock<OracleResult>>,
}

impl<'a> LoadedMap<'a> {
    /// Both samples are indices into `map.problems`, in ascending order.
    pub fn new(
        map: &'a Map,
        solver_count: usize,
        quadratic_sample: Vec<usize>,
        oracle_sample: &[usize],
    ) -> Self {
        Self {
            map,
            grid: OnceLock::new(),
            preprocessing_results: (0..solver_count).map(|_| OnceLock::new()).collect(),
            quadratic_sample,
            oracle_results: oracle_sample.iter().map(|&index| (index, OnceLock::new())).collect(),
        }
    }

    /// Returns the grid. The first call reads the map file.
    pub fn get_grid(&self) -> Result<&Grid, InputError> {
        self.grid.get_or_init(|| self.map.load_grid()).as_ref().map_err(Clone::clone)
    }

    /// Returns `None` unless the solver has preprocessed this static map successfully.
    pub fn summarize_preprocessing(&self, solver_index: usize) -> Option<PreprocessingSummary> {
        let prepared = self.preprocessing_results[solver_index].get()?.as_ref().ok()?;
        Some(prepared.summarize_preprocessing())
    }

    pub fn is_in_quadratic_sample(&self, problem_index: usize) -> bool {
        self.quadratic_sample.binary_search(&problem_index).is_ok()
    }

    pub fn is_in_oracle_sample(&self, problem_index: usize) -> bool {
        self.oracle_results.contains_key(&problem_index)
    }

    /// Returns the optimal cost of a problem in the oracle sample. The first call runs the oracle.
    ///
    /// Returns `Err` if the problem is not in the sample, or needs more than [`ORACLE_WORK_MARGIN`]
    /// times its estimated work.
    pub fn get_sampled_optimum(
        &self,
        problem_index: usize,
        grid: &Grid,
        agent: AgentModel,
    ) -> OracleResult {
        let cached_result = self.oracle_results.get(&problem_index).ok_or(Interrupted)?;
        *cached_result.get_or_init(|| {
            let Problem { query, approximate_length: length, .. } =
                self.map.problems[problem_index];
            let domain = get_domain(agent);
            let expansion_count = self.map.estimate_expansions(length.unwrap_or(0));
            let max_expansions = ORACLE_WORK_MARGIN * domain.estimate_oracle_work(expansion_count);
            domain.find_optimum(grid, query, max_expansions.min(Oracle::MAX_EXPANSIONS).into())
        })
    }
}
