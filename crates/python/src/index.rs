//! A map with its indexes: building, loading, saving and patching them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use numpy::{PyArray1, PyArrayMethods};
use pathlab::experiment::ImportOptions;
use pathlab::formats::import::MapInflation;
use pathlab::{
    AgentSpec, Algorithm, AnyAlgorithm, Budget, Grid, IndexFileError, IndexHeader, Movement, Patch,
    PatchError, Point, Prepared, Region, Registry,
};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrays::{self, GridArray, LevelArrays, extract_cell};
use crate::error::to_value_error;
use crate::interrupt;
use crate::shared_map::SharedMap;
use crate::transform::Transform;

/// A map of at most this many cells is preprocessed on the calling thread, since starting another
/// thread would take about as long.
const MAX_INLINE_CELL_COUNT: usize = 1 << 16;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::built_in);

/// The state that the pathfinders for all agent sizes of one map share.
#[pyclass(frozen, module = "pathlab._native")]
pub struct MapIndex {
    pub algorithm: AnyAlgorithm,
    pub agent: AgentSpec,
    pub bounds: Region,
    map: SharedMap,
}

/// The content or the path of an index file.
#[derive(FromPyObject)]
enum SavedIndex {
    Bytes(PyBackedBytes),
    File(PathBuf),
}

impl SavedIndex {
    fn read_header(&self) -> PyResult<IndexHeader> {
        match self {
            Self::Bytes(bytes) => IndexHeader::from_bytes(bytes),
            Self::File(path) => IndexHeader::load(path),
        }
        .map_err(|error| convert_file_error(error, Some(self)))
    }
}

/// The options of an [`AgentSpec`], in which `None` means the default: the name of the movement
/// model, the sizes, and the inflation options as JSON with the transform that gives their units.
type AgentOptions<'py> =
    (Option<String>, Option<Vec<usize>>, Option<(String, Option<Bound<'py, Transform>>)>);

fn build_agent_spec(options: AgentOptions, default: AgentSpec) -> PyResult<AgentSpec> {
    let (movement, sizes, inflation_options) = options;
    let movement = movement.map(|name| name.parse()).transpose().map_err(to_value_error)?;
    let movement = movement.unwrap_or(default.movement);
    let mut inflation = default.inflation;
    if let Some((json, transform)) = inflation_options {
        let options: ImportOptions = pathlab::parse_json_options(&json).map_err(to_value_error)?;
        let transform = transform.map(|transform| transform.get().0);
        inflation = MapInflation::from_options(&options, transform, Some(movement))
            .map_err(to_value_error)?
            .map(|resolved| resolved.get_inflation());
    }
    Ok(AgentSpec { movement, sizes: sizes.unwrap_or(default.sizes), inflation })
}

/// Runs `build` without the GIL. Unless the map is small, Ctrl-C cancels its budget.
fn run_preprocessing<T: Send>(
    py: Python,
    is_parallel: bool,
    bounds: Region,
    build: impl FnOnce(&Budget) -> T + Send,
) -> PyResult<T> {
    let cancel_flag = Arc::new(AtomicBool::new(false));
    let budget = Budget::default().with_cancel_flag(cancel_flag.clone());
    if is_parallel || bounds.count_cells() > MAX_INLINE_CELL_COUNT {
        interrupt::run_cancellable(py, usize::from(!is_parallel), &cancel_flag, || build(&budget))
    } else {
        Ok(py.detach(|| build(&budget)))
    }
}

/// An `OSError` of the same kind as `error`, which names `path`.
fn convert_io_error(error: &io::Error, path: &Path) -> PyErr {
    io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
}

fn convert_file_error(error: IndexFileError, source: Option<&SavedIndex>) -> PyErr {
    match (error, source) {
        (IndexFileError::Io(error), Some(SavedIndex::File(path))) => convert_io_error(&error, path),
        (error, Some(SavedIndex::File(path))) => {
            to_value_error(format!("{}: {error}", path.display()))
        }
        (error, _) => to_value_error(error),
    }
}

fn convert_patch_error(error: PatchError) -> PyErr {
    match error {
        PatchError::OutsideMap { top_left: Point { x, y }, patch_size, map_size } => {
            PyIndexError::new_err(format!(
                "a patch of shape ({}, {}) at ({y}, {x}) does not fit a map of shape ({}, {})",
                patch_size.1, patch_size.0, map_size.1, map_size.0
            ))
        }
        PatchError::MissingCost(Point { x, y }) => to_value_error(format!(
            "the patch frees the cell ({y}, {x}), which has never had a cost; pass costs="
        )),
        PatchError::Build(error) => to_value_error(error),
    }
}

impl MapIndex {
    pub fn get_map(&self) -> PyResult<&SharedMap> {
        interrupt::reject_reentrant_call().map(|()| &self.map)
    }
}

#[pymethods]
impl MapIndex {
    /// Builds the index, or loads `saved_index`, whose header then gives the default options.
    #[new]
    fn new(
        py: Python,
        cells: GridArray,
        cost_rule: Option<&str>,
        algorithm: Option<&str>,
        agent_options: AgentOptions,
        saved_index: Option<SavedIndex>,
    ) -> PyResult<Self> {
        let grid = cells.to_grid(cost_rule)?;
        let header = saved_index.as_ref().map(SavedIndex::read_header).transpose()?;
        let default_agent = header.as_ref().map(|header| header.agent.clone());
        let default_agent = default_agent.unwrap_or_else(|| Movement::default().into());
        let agent = build_agent_spec(agent_options, default_agent)?;
        let algorithm = match (algorithm, header) {
            (Some(spec), _) => REGISTRY.build(spec),
            (None, Some(header)) => REGISTRY.build_from_identity(&header.algorithm),
            (None, None) => REGISTRY.build(Registry::recommend_algorithm(&grid, agent.movement)),
        };
        let (algorithm, bounds) = (algorithm.map_err(to_value_error)?, grid.get_bounds());
        let create_index = |budget: &Budget| {
            let (algorithm, agent) = (algorithm.clone(), agent.clone());
            match &saved_index {
                None => Ok(Prepared::new(algorithm, &grid, agent, budget)?),
                Some(SavedIndex::Bytes(bytes)) => {
                    Prepared::from_bytes(bytes, algorithm, &grid, agent, budget)
                }
                Some(SavedIndex::File(path)) => {
                    Prepared::load(path, algorithm, &grid, agent, budget)
                }
            }
        };
        let is_parallel = algorithm.prepares_in_parallel() && saved_index.is_none();
        let index = run_preprocessing(py, is_parallel, bounds, create_index)?;
        let map =
            SharedMap::new(index.map_err(|error| convert_file_error(error, saved_index.as_ref()))?);
        Ok(Self { algorithm, agent, bounds, map })
    }

    /// Raises `ValueError` if a map of this shape is empty or too large.
    #[staticmethod]
    fn check_size(row_count: usize, column_count: usize) -> PyResult<()> {
        Grid::check_size(column_count, row_count).map_err(to_value_error)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let map = self.get_map()?;
        py.detach(|| map.with_index(|index| index.save(&path)))
            .map_err(|error| convert_io_error(&error, &path))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let map = self.get_map()?;
        Ok(py.detach(|| map.with_index(Prepared::to_bytes)))
    }

    /// The arrays of the map and the bytes of its index, with no patch between them. A blocked cell
    /// has the cost that it takes when it is freed.
    fn export_state<'py>(&self, py: Python<'py>) -> PyResult<(LevelArrays<'py>, Vec<u8>)> {
        let map = self.get_map()?;
        let (grid, bytes) =
            py.detach(|| map.with_index(|index| (index.get_grid().clone(), index.to_bytes())));
        let get_stored_cost = |cell| grid.get_stored_cost(cell).unwrap_or(f64::INFINITY);
        let costs = grid.has_terrain().then(|| {
            PyArray1::from_iter(py, grid.iter_points().map(get_stored_cost))
                .reshape([grid.height(), grid.width()])
        });
        let (free, ..) = arrays::convert_grid_to_arrays(py, grid.without_terrain())?;
        Ok(((free, costs.transpose()?, grid.get_cost_rule().map(|rule| rule.to_string())), bytes))
    }

    fn apply_patch(&self, py: Python, top_left: &Bound<PyAny>, cells: GridArray) -> PyResult<()> {
        let map = self.get_map()?;
        let patch = Patch::new(extract_cell(self.bounds, top_left)?, cells.to_grid(None)?);
        if py.detach(|| map.try_repair(&patch)).map_err(convert_patch_error)? {
            return Ok(());
        }
        let rebuild = |budget: &Budget| map.rebuild_with_patch(&patch, budget);
        run_preprocessing(py, self.algorithm.prepares_in_parallel(), self.bounds, rebuild)?
            .map_err(convert_patch_error)
    }
}
