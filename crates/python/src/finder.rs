//! The native base class of `pathlab.Pathfinder`: the queries of its algorithm.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use numpy::PyReadonlyArray2;
use pathlab::{
    Algorithm, AnyAlgorithm, FractionalError, Interrupted, NoPathReason, Pathfinder, Query,
    SliceLimit,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::{
    Polyline, build_off_map_error, build_polyline, convert_cell, extract_cell, extract_cells,
};
use crate::error::{to_no_path_error, to_value_error};
use crate::index::MapIndex;
use crate::interrupt::{self, find_path_interruptibly};
use crate::path::Path;
use crate::search::Search;
use crate::shared_map::{PathfinderPool, lock_mutex};

/// The queries for one agent size on a shared index.
#[pyclass(frozen, subclass, module = "pathlab._native")]
pub struct Finder {
    #[pyo3(get, name = "_index")]
    index: Py<MapIndex>,
    /// The side length in cells of the agent that this pathfinder plans for.
    #[pyo3(get)]
    agent_size: usize,
    /// Whether a path is replaced with the straight line where that costs no more.
    #[pyo3(get, name = "straighten")]
    should_straighten: bool,
}

impl Finder {
    /// Gives `finder`, which other `Finder`s use too, the options of this one.
    fn configure_pathfinder<'a>(
        &self,
        finder: &'a mut Pathfinder<AnyAlgorithm>,
    ) -> &'a mut Pathfinder<AnyAlgorithm> {
        finder.set_straightening(self.should_straighten);
        finder.select_agent_size(self.agent_size).expect("the constructor has checked the size")
    }

    /// Calls `run_query` with a pathfinder, without holding the GIL.
    fn with_pathfinder<T: Send>(
        &self,
        py: Python,
        run_query: impl FnOnce(&mut Pathfinder<AnyAlgorithm>) -> T + Send,
    ) -> PyResult<T> {
        let map = self.index.get().get_map()?;
        Ok(py.detach(|| map.with_pathfinder(|finder| run_query(self.configure_pathfinder(finder)))))
    }

    fn extract_query(&self, start: &Bound<PyAny>, goal: &Bound<PyAny>) -> PyResult<Query> {
        let bounds = self.index.get().bounds;
        Ok(Query { start: extract_cell(bounds, start)?, goal: extract_cell(bounds, goal)? })
    }

    fn answer_query(&self, py: Python, query: Query) -> PyResult<Result<Path, NoPathReason>> {
        let search =
            |finder: &mut _| find_path_interruptibly(finder, query, interrupt::check_signals);
        Ok(self.with_pathfinder(py, search)??.map(Path::new))
    }

    fn check_owner(&self, search: &Search) -> PyResult<()> {
        let is_owner = search.index.is(&self.index);
        is_owner.ok_or_else(|| to_value_error("the search belongs to another Pathfinder"))
    }
}

#[pymethods]
impl Finder {
    #[new]
    fn new(
        index: Py<MapIndex>,
        agent_size: Option<usize>,
        straighten: Option<bool>,
    ) -> PyResult<Self> {
        let MapIndex { algorithm, agent, .. } = index.get();
        let agent_size = agent_size.unwrap_or(agent.sizes[0]);
        agent.find_size_index(agent_size).map_err(to_value_error)?;
        let should_straighten = straighten.unwrap_or(algorithm.allows_straightening());
        Ok(Self { index, agent_size, should_straighten })
    }

    /// The name of the algorithm.
    #[getter(algorithm)]
    fn get_algorithm_name(&self) -> String {
        self.index.get().algorithm.name()
    }

    /// The name of the movement model.
    #[getter(moves)]
    fn get_movement_name(&self) -> &'static str {
        self.index.get().agent.movement.get_name()
    }

    /// The map's row count and column count.
    #[getter(shape)]
    fn get_shape(&self) -> (usize, usize) {
        let bounds = self.index.get().bounds;
        (bounds.get_rows().len(), bounds.get_columns().len())
    }

    /// The sizes that `with_agent_size` accepts.
    #[getter(agent_sizes)]
    fn get_agent_sizes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.index.get().agent.sizes)
    }

    /// Whether the algorithm can pause. If not, a search ends in its first slice.
    #[getter]
    fn is_resumable(&self) -> bool {
        self.index.get().algorithm.as_resumable().is_some()
    }

    /// A path between two (row, column) points, or None if there is none.
    #[pyo3(name = "find")]
    fn find_path(
        &self,
        py: Python,
        start: &Bound<PyAny>,
        goal: &Bound<PyAny>,
    ) -> PyResult<Option<Path>> {
        Ok(self.answer_query(py, self.extract_query(start, goal)?)?.ok())
    }

    /// Like `find`, but raises a `NoPathError` whose `reason` says why there is no path.
    fn find_or_raise(
        &self,
        py: Python,
        start: &Bound<PyAny>,
        goal: &Bound<PyAny>,
    ) -> PyResult<Path> {
        self.answer_query(py, self.extract_query(start, goal)?)?.map_err(to_no_path_error)
    }

    /// The (row, column) after `start` on a path to `goal`, or None if there is no path or they are
    /// equal. `cpd` answers without a search.
    fn find_first_move(
        &self,
        py: Python,
        start: &Bound<PyAny>,
        goal: &Bound<PyAny>,
    ) -> PyResult<Option<(i32, i32)>> {
        let Query { start, goal } = self.extract_query(start, goal)?;
        self.with_pathfinder(py, |finder| finder.find_first_move(start, goal).map(convert_cell))
    }

    /// Whether every step of `path` is legal on the current map, for this agent size.
    fn is_path_valid(&self, py: Python, path: &Path) -> PyResult<bool> {
        self.with_pathfinder(py, |finder| finder.is_path_valid(&path.inner))
    }

    /// Creates a time-sliced search between two (row, column) points. It does no work yet.
    fn start_search(
        &self,
        py: Python,
        start: &Bound<PyAny>,
        goal: &Bound<PyAny>,
    ) -> PyResult<Search> {
        let Query { start, goal } = self.extract_query(start, goal)?;
        let search = self.with_pathfinder(py, |finder| finder.start_search(start, goal))?;
        Ok(Search { index: self.index.clone_ref(py), inner: search.into() })
    }

    /// Runs `search` for at most `expansions` or about `seconds`, and returns its status: "running",
    /// "found" or "no-path". After a patch, a running search begins again.
    #[pyo3(signature = (search, *, expansions=None, seconds=None))]
    fn resume_search(
        &self,
        py: Python,
        search: &Search,
        expansions: Option<i64>,
        seconds: Option<f64>,
    ) -> PyResult<&'static str> {
        self.check_owner(search)?;
        let limit = match (expansions, seconds) {
            (Some(count), None) => u64::try_from(count).ok().map(SliceLimit::Expansions),
            (None, Some(seconds)) => {
                Duration::try_from_secs_f64(seconds).ok().map(SliceLimit::Time)
            }
            _ => return Err(PyTypeError::new_err("pass either expansions= or seconds=")),
        };
        let limit =
            limit.ok_or_else(|| to_value_error("the limit must be finite and at least 0"))?;
        let resume = |finder: &mut Pathfinder<_>| {
            finder.resume_search(&mut lock_mutex(&search.inner), limit)
        };
        Ok(self.with_pathfinder(py, resume)?.into())
    }

    /// The path of `search` to the cell nearest to its goal so far or, once it has ended, its result.
    fn find_partial_path(&self, py: Python, search: &Search) -> PyResult<Option<Path>> {
        self.check_owner(search)?;
        self.with_pathfinder(py, |finder| {
            finder.find_partial_path(&mut lock_mutex(&search.inner)).cloned().map(Path::new)
        })
    }

    #[pyo3(name = "_smooth_path")]
    fn smooth_path<'py>(&self, py: Python<'py>, path: &Path) -> PyResult<Polyline<'py>> {
        let smoothed_path = self.with_pathfinder(py, |finder| finder.smooth_path(&path.inner))?;
        let smoothed_path = smoothed_path.map_err(to_value_error)?;
        build_polyline(py, smoothed_path.iter_centres(), smoothed_path.get_cost())
    }

    #[pyo3(name = "_find_fractional")]
    fn find_fractional<'py>(
        &self,
        py: Python<'py>,
        start: [f64; 2],
        goal: [f64; 2],
    ) -> PyResult<Option<Polyline<'py>>> {
        let (row_count, column_count) = self.get_shape();
        for [row, column] in [start, goal] {
            if row < 0.0 || column < 0.0 || row > row_count as f64 || column > column_count as f64 {
                return Err(build_off_map_error(self.index.get().bounds, row, column));
            }
        }
        let [start, goal] = [start, goal].map(|[row, column]| [column, row]);
        match self.with_pathfinder(py, |finder| finder.find_fractional(start, goal))? {
            Ok(path) => build_polyline(py, path.iter_points(), path.get_cost()).map(Some),
            Err(FractionalError::NoPath(_)) => Ok(None),
            Err(FractionalError::NotFinite([x, y])) => {
                Err(to_value_error(FractionalError::NotFinite([y, x])))
            }
            Err(error) => Err(to_value_error(error)),
        }
    }

    #[pyo3(name = "_find_paths")]
    fn find_paths(
        &self,
        py: Python,
        starts: PyReadonlyArray2<i64>,
        goals: PyReadonlyArray2<i64>,
    ) -> PyResult<Vec<Option<Path>>> {
        let (map, bounds) = (self.index.get().get_map()?, self.index.get().bounds);
        let (starts, goals) = (extract_cells(bounds, &starts)?, extract_cells(bounds, &goals)?);
        let queries: Vec<_> =
            starts.into_iter().zip(goals).map(|(start, goal)| Query { start, goal }).collect();

        // Every thread takes the next unanswered query until none is left or the call is cancelled.
        let (cancel_flag, next_index) = (AtomicBool::new(false), AtomicUsize::new(0));
        let check_interrupt =
            || if cancel_flag.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) };
        let answer_next_query = |pool: &PathfinderPool| {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let query = *queries.get(index).filter(|_| check_interrupt().is_ok())?;
            let answer = pool.with_pathfinder(|finder| {
                find_path_interruptibly(self.configure_pathfinder(finder), query, check_interrupt)
            });
            Some((index, answer.ok()?.ok().map(Path::new)))
        };
        let answer_all_queries = |pool: &PathfinderPool| {
            rayon::broadcast(|_| std::iter::from_fn(|| answer_next_query(pool)).collect::<Vec<_>>())
        };
        let answers_by_thread =
            interrupt::run_cancellable(py, 0, &cancel_flag, || map.with_pool(answer_all_queries))?;

        let mut paths: Vec<_> = queries.iter().map(|_| None).collect();
        for (index, path) in answers_by_thread.into_iter().flatten() {
            paths[index] = path;
        }
        Ok(paths)
    }
}
