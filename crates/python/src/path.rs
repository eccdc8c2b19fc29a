//! `pathlab.Path`.

use numpy::PyArray2;
use pathlab::{Movement, Point};
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyIterator, PyTuple};

use crate::arrays::build_point_array;
use crate::error::to_value_error;

/// A path from a start to a goal. As a sequence, it is its (row, column) cells or, if it is an
/// any-angle path, its waypoints.
#[pyclass(frozen, sequence, module = "pathlab")]
pub struct Path {
    pub inner: pathlab::Path,
    /// Set for an unpickled path, which has no map to compute its cost from.
    stored_cost: Option<f64>,
    /// The items of the sequence, created on first use.
    points: PyOnceLock<Py<PyTuple>>,
}

/// The waypoints, the name of the movement model, and the cost.
type PickledPath = (Vec<(i32, i32)>, &'static str, f64);

impl Path {
    pub fn new(inner: pathlab::Path) -> Self {
        Self { inner, stored_cost: None, points: PyOnceLock::new() }
    }

    fn get_movement(&self) -> Movement {
        self.inner.get_movement().unwrap_or_default()
    }

    fn get_points<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyTuple>> {
        let create_tuple = || {
            let points: Vec<_> = if self.has_corner_waypoints() {
                self.inner.iter_turning_points().collect()
            } else {
                self.inner.cells().collect()
            };
            PyTuple::new(py, points.into_iter().map(|Point { x, y }| (y, x))).map(Bound::unbind)
        };
        Ok(self.points.get_or_try_init(py, create_tuple)?.bind(py))
    }
}

#[pymethods]
impl Path {
    #[new]
    fn from_pickle(waypoints: Vec<(i32, i32)>, movement: &str, cost: f64) -> PyResult<Self> {
        let mut inner: pathlab::Path =
            waypoints.into_iter().map(|(row, column)| Point::new(column, row)).collect();
        inner.set_movement(movement.parse::<Movement>().map_err(to_value_error)?);
        Ok(Self { stored_cost: Some(cost), ..Self::new(inner) })
    }

    /// Avoids creating the items, since a test such as `if path:` would otherwise call `__len__`.
    fn __bool__(&self) -> bool {
        !self.inner.is_empty()
    }

    fn __len__(&self, py: Python) -> PyResult<usize> {
        Ok(self.get_points(py)?.len())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.get_points(py)?.try_iter()
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.get_points(key.py())?.as_any().get_item(key)
    }

    fn __getnewargs__(&self) -> PickledPath {
        let waypoints = self.inner.iter_turning_points().map(|Point { x, y }| (y, x)).collect();
        (waypoints, self.get_movement().get_name(), self.get_cost())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.__getnewargs__() == other.__getnewargs__()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Path of cost {} by {} waypoints>",
            self.get_cost(),
            self.inner.iter_turning_points().count()
        )
    }

    /// The length of the path or, on terrain, its cost.
    #[getter(cost)]
    fn get_cost(&self) -> f64 {
        self.stored_cost.unwrap_or_else(|| self.inner.get_cost().to_f64())
    }

    /// Whether the waypoints are the top left corners of cells, and not their centres.
    #[getter(_has_corner_waypoints)]
    fn has_corner_waypoints(&self) -> bool {
        self.get_movement() == Movement::AnyAngle
    }

    /// Every cell of the path, as an n×2 array.
    #[getter(cells)]
    fn get_cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        if self.has_corner_waypoints() {
            return Err(PyAttributeError::new_err("an any-angle path has waypoints, but no cells"));
        }
        build_point_array(py, self.inner.cells())
    }

    /// The start, each turning point, and the goal, as an n×2 array.
    #[getter(waypoints)]
    fn get_waypoints<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        build_point_array(py, self.inner.iter_turning_points())
    }
}
