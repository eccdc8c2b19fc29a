//! `pathlab.Search`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pathlab::{AnyAlgorithm, SearchStatus, SlicedSearch};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::index::MapIndex;
use crate::path::Path;

/// A time-sliced search, which `Pathfinder.start_search` creates and `resume_search` runs.
#[pyclass(frozen, module = "pathlab")]
pub struct Search {
    pub index: Py<MapIndex>,
    pub inner: Mutex<SlicedSearch<AnyAlgorithm>>,
}

impl Search {
    fn lock_search(&self, py: Python) -> MutexGuard<'_, SlicedSearch<AnyAlgorithm>> {
        self.inner.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Search {
    fn __repr__(&self, py: Python) -> String {
        format!("<Search: {}, {} expansions>", self.get_status(py), self.get_expansion_count(py))
    }

    /// "running", "found" or "no-path".
    #[getter(status)]
    fn get_status(&self, py: Python) -> &'static str {
        self.lock_search(py).get_status().into()
    }

    /// The path if it has been found, and otherwise None.
    #[getter(path)]
    fn get_path(&self, py: Python) -> Option<Path> {
        self.lock_search(py).get_path().cloned().map(Path::new)
    }

    /// If there is no path, "start-blocked", "goal-blocked" or "disconnected"; and otherwise None.
    #[getter(no_path_reason)]
    fn get_no_path_reason(&self, py: Python) -> Option<&'static str> {
        match self.lock_search(py).get_status() {
            SearchStatus::NoPath(reason) => Some(reason.into()),
            _ => None,
        }
    }

    /// The number of generated nodes, which is complete once the search has ended.
    #[getter(generated)]
    fn get_generated_count(&self, py: Python) -> u64 {
        self.lock_search(py).get_metrics().generated
    }

    /// The number of expansions so far.
    #[getter(expanded)]
    fn get_expansion_count(&self, py: Python) -> u64 {
        self.lock_search(py).get_metrics().expanded
    }
}
