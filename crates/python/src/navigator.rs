//! The queries of `pathlab.Pathfinder` that do not use its algorithm.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pathlab::{AgentSpec, Building, DistanceField, FieldView, Movement, Region};
use pyo3::prelude::*;

use crate::arrays::{
    self, FieldArrays, convert_cell, convert_source_index, extract_cell, extract_cells,
};
use crate::error::to_value_error;
use crate::field_buffer::FieldBuffer;
use crate::index::MapIndex;
use crate::path::Path;

/// Nearest goals, blocked endpoints and distance fields, for one agent size.
#[pyclass(frozen, module = "pathlab._native")]
pub struct Navigator {
    index: Py<MapIndex>,
    size_index: usize,
    should_straighten: bool,
}

/// Identifies a distance field that a `Navigator` repairs after each patch.
#[pyclass(frozen, module = "pathlab._native")]
pub struct FieldHandle(pathlab::FieldHandle);

/// A field's arrays, the index of each cell's source if requested, and those of the blocked sources.
type FieldResult<'py> = (FieldArrays<'py>, Option<Bound<'py, PyArray2<i32>>>, Vec<usize>);

impl Navigator {
    fn get_bounds(&self) -> Region {
        self.index.get().bounds
    }

    /// Calls `run_query` without holding the GIL.
    fn with_navigator<T: Send>(
        &self,
        py: Python,
        run_query: impl FnOnce(&mut pathlab::Navigator) -> T + Send,
    ) -> PyResult<T> {
        let map = self.index.get().get_map()?;
        Ok(py.detach(|| {
            map.with_navigator(self.size_index, |navigator| {
                navigator.set_straightening(self.should_straighten);
                run_query(navigator)
            })
        }))
    }

    fn with_tracked_field<T: Send>(
        &self,
        py: Python,
        handle: &FieldHandle,
        read_field: impl FnOnce(FieldView) -> T + Send,
    ) -> PyResult<T> {
        self.with_navigator(py, |navigator| navigator.get_tracked_field(&handle.0).map(read_field))?
            .ok_or_else(|| to_value_error("the field belongs to another Pathfinder"))
    }

    fn convert_field<'py>(
        &self,
        py: Python<'py>,
        field: DistanceField,
        with_sources: bool,
    ) -> PyResult<FieldResult<'py>> {
        let shape = [self.get_bounds().get_rows().len(), self.get_bounds().get_columns().len()];
        let source_indices = with_sources.then(|| {
            let mut indices = Vec::new();
            py.detach(|| field.compute_source_indices(&mut indices));
            PyArray1::from_iter(py, indices.into_iter().map(convert_source_index)).reshape(shape)
        });
        let blocked_indices = field.iter_blocked_sources().collect();
        Ok((
            arrays::convert_field_to_arrays(py, field, shape)?,
            source_indices.transpose()?,
            blocked_indices,
        ))
    }
}

#[pymethods]
impl Navigator {
    #[new]
    fn new(index: Py<MapIndex>, agent_size: usize, should_straighten: bool) -> PyResult<Self> {
        let agent @ AgentSpec { movement: Movement::Steps(_), .. } = &index.get().agent else {
            return Err(to_value_error(
                "this method needs moves between cells, not moves=\"any-angle\"",
            ));
        };
        let size_index = agent.find_size_index(agent_size).map_err(to_value_error)?;
        Ok(Self { index, size_index, should_straighten })
    }

    fn find_nearest_goal(
        &self,
        py: Python,
        start: &Bound<PyAny>,
        goals: PyReadonlyArray2<i64>,
    ) -> PyResult<Option<Path>> {
        let (start, goals) =
            (extract_cell(self.get_bounds(), start)?, extract_cells(self.get_bounds(), &goals)?);
        self.with_navigator(py, |navigator| navigator.nearest_goal(start, goals).map(Path::new))
    }

    /// The building is the rectangle of `shape` at `cell` or, without one, the cells connected to it.
    fn find_path_beside(
        &self,
        py: Python,
        start: &Bound<PyAny>,
        cell: &Bound<PyAny>,
        shape: Option<[u16; 2]>,
        radius: u32,
    ) -> PyResult<Option<Path>> {
        let (start, cell) =
            (extract_cell(self.get_bounds(), start)?, extract_cell(self.get_bounds(), cell)?);
        let building =
            shape.map_or(Building::from_cell(cell, radius), |[row_count, column_count]| {
                Region::new(cell, column_count.into(), row_count.into()).into()
            });
        self.with_navigator(py, |navigator| {
            navigator.find_path_beside(start, building).ok().map(Path::new)
        })
    }

    fn find_nearest_free_cell(
        &self,
        py: Python,
        point: &Bound<PyAny>,
    ) -> PyResult<Option<(i32, i32)>> {
        let cell = extract_cell(self.get_bounds(), point)?;
        self.with_navigator(py, |navigator| {
            navigator.find_nearest_free_cell(cell).map(convert_cell)
        })
    }

    fn find_nearest_reachable(
        &self,
        py: Python,
        start: &Bound<PyAny>,
        goal: &Bound<PyAny>,
    ) -> PyResult<Option<(i32, i32)>> {
        let (start, goal) =
            (extract_cell(self.get_bounds(), start)?, extract_cell(self.get_bounds(), goal)?);
        self.with_navigator(py, |navigator| {
            navigator.nearest_reachable(start, goal).map(convert_cell)
        })
    }

    fn compute_field<'py>(
        &self,
        py: Python<'py>,
        sources: PyReadonlyArray2<i64>,
        cost_limit: Option<f64>,
        with_sources: bool,
    ) -> PyResult<FieldResult<'py>> {
        let sources = extract_cells(self.get_bounds(), &sources)?;
        let field =
            self.with_navigator(py, |navigator| navigator.distance_field(sources, cost_limit))?;
        self.convert_field(py, field, with_sources)
    }

    /// Writes a field to `buffer`, and returns the indices of its blocked sources.
    fn overwrite_field(
        &self,
        py: Python,
        sources: PyReadonlyArray2<i64>,
        cost_limit: Option<f64>,
        buffer: &mut FieldBuffer,
    ) -> PyResult<Vec<usize>> {
        let sources = extract_cells(self.get_bounds(), &sources)?;
        buffer.overwrite_field(py, self.get_bounds(), |field| {
            // The field lists the blocked sources that the error would name.
            self.with_navigator(py, |navigator| {
                _ = navigator.distance_field_into(sources, cost_limit, field);
            })
        })
    }

    fn track_field(
        &self,
        py: Python,
        sources: PyReadonlyArray2<i64>,
        cost_limit: Option<f64>,
    ) -> PyResult<FieldHandle> {
        let sources = extract_cells(self.get_bounds(), &sources)?;
        self.with_navigator(py, |navigator| {
            FieldHandle(navigator.track_distance_field(sources, cost_limit))
        })
    }

    /// The cost and the first step, as (rows, columns), from `point` in a tracked field.
    fn read_tracked_cell(
        &self,
        py: Python,
        handle: &FieldHandle,
        point: &Bound<PyAny>,
    ) -> PyResult<(f64, (i32, i32))> {
        let cell = extract_cell(self.get_bounds(), point)?;
        self.with_tracked_field(py, handle, |field| {
            let (dx, dy) = field.get_direction(cell).map_or((0, 0), pathlab::Direction::get_delta);
            (field.get_cost(cell).unwrap_or(f64::INFINITY), (dy, dx))
        })
    }

    fn find_tracked_source(
        &self,
        py: Python,
        handle: &FieldHandle,
        point: &Bound<PyAny>,
    ) -> PyResult<Option<usize>> {
        let cell = extract_cell(self.get_bounds(), point)?;
        self.with_tracked_field(py, handle, |field| field.find_nearest_source(cell))
    }

    fn list_blocked_sources(&self, py: Python, handle: &FieldHandle) -> PyResult<Vec<usize>> {
        self.with_tracked_field(py, handle, |field| field.iter_blocked_sources().collect())
    }

    fn copy_tracked_field<'py>(
        &self,
        py: Python<'py>,
        handle: &FieldHandle,
        with_sources: bool,
    ) -> PyResult<FieldResult<'py>> {
        let field = self.with_tracked_field(py, handle, |field| field.to_distance_field())?;
        self.convert_field(py, field, with_sources)
    }
}
