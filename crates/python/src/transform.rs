//! `pathlab.Transform`.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pathlab::MapTransform;
use pyo3::prelude::*;

use crate::arrays::build_point_array;
use crate::error::to_value_error;

/// The world x, y and yaw of a ROS map's lower left corner.
type RosOrigin = (f64, f64, f64);

/// The transform between the cells of a `Level` and its world coordinates.
#[pyclass(frozen, eq, module = "pathlab")]
#[derive(PartialEq)]
pub struct Transform(pub MapTransform);

#[pymethods]
impl Transform {
    #[new]
    fn from_pickle(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(to_value_error)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(to_value_error)?,))
    }

    fn __repr__(&self) -> String {
        format!("<Transform: {}>", self.0)
    }

    #[staticmethod]
    #[pyo3(name = "_from_ros_metadata")]
    fn from_ros_metadata(
        resolution: f64,
        origin: Option<RosOrigin>,
        shape: (usize, usize),
    ) -> PyResult<Self> {
        let grid_size = [shape.1, shape.0];
        let transform =
            MapTransform::from_ros_metadata(resolution, origin.map(Into::into), grid_size);
        if !transform.is_valid() {
            return Err(to_value_error("resolution must be above 0, and origin must be finite"));
        }
        Ok(Self(transform))
    }

    /// The resolution and the origin, if the transform is that of a ROS map.
    #[getter(_ros_metadata)]
    fn get_ros_metadata(&self) -> (Option<f64>, Option<RosOrigin>) {
        let MapTransform { cell_size, origin, rotation, is_default_unit, .. } = self.0;
        let origin = origin.map(|[x, y]| (x, y, rotation));
        if is_default_unit { (Some(cell_size[0]), origin) } else { (None, None) }
    }

    /// The unit of world coordinates: "m", "ft", "deg", "px", or "u" if the file does not state it.
    #[getter(unit)]
    fn get_unit(&self) -> &'static str {
        self.0.unit.get_suffix()
    }

    /// The width and the height of a cell.
    #[getter(cell_size)]
    fn get_cell_size(&self) -> (f64, f64) {
        self.0.cell_size.into()
    }

    /// The map's row count and column count.
    #[getter(shape)]
    fn get_shape(&self) -> (usize, usize) {
        (self.0.grid_size[1], self.0.grid_size[0])
    }

    #[pyo3(name = "_to_cells")]
    fn convert_to_cells<'py>(
        &self,
        positions: PyReadonlyArray2<'py, f64>,
    ) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let (pairs, _) = positions.as_slice()?.as_chunks();
        let cells: Result<Vec<_>, _> = pairs.iter().map(|&pair| self.0.to_cell(pair)).collect();
        build_point_array(positions.py(), cells.map_err(to_value_error)?.into_iter())
    }

    #[pyo3(name = "_to_positions")]
    fn convert_to_positions<'py>(
        &self,
        points: PyReadonlyArray2<'py, f64>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let convert_pair =
            |&[row, column]: &[f64; 2]| self.0.grid_to_world([column, row]).map_err(to_value_error);
        let (pairs, _) = points.as_slice()?.as_chunks();
        let positions: Vec<_> = pairs.iter().map(convert_pair).collect::<PyResult<_>>()?;
        PyArray1::from_vec(points.py(), positions.into_flattened()).reshape([pairs.len(), 2])
    }
}
