//! Converting between numpy's (row, column) arrays and pathlab's (x, y) grids and points.

use std::fmt::Display;

use numpy::{
    PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pathlab::{CostTable, Direction, DistanceField, Grid, GridError, Point, Region};
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyTuple};

use crate::error::to_value_error;

/// The cells of a map, in C order.
pub enum GridArray<'py> {
    /// Nonzero where a cell is free.
    Free(PyReadonlyArray2<'py, u8>),
    /// The cost of each cell, or infinity or NaN where it is blocked.
    Costs(PyReadonlyArray2<'py, f64>),
    /// Those costs, and a mask that is nonzero where a cell is free. A blocked cell keeps its cost.
    MaskedCosts(PyReadonlyArray2<'py, f64>, PyReadonlyArray2<'py, u8>),
    /// Whether a single cell is free.
    FreeCell(bool),
    /// The cost of a single cell.
    CellCost(f64),
}

impl<'py> FromPyObject<'_, 'py> for GridArray<'py> {
    type Error = PyErr;

    // The derived version formats an error for each variant that it tries, which takes microseconds.
    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(if let Ok(cost) = array.cast::<PyFloat>() {
            Self::CellCost(cost.value())
        } else if let Ok(is_free) = array.cast::<PyBool>() {
            Self::FreeCell(is_free.is_true())
        } else if let Ok(costs) = array.cast::<PyArray2<f64>>() {
            Self::Costs(costs.try_readonly()?)
        } else if array.is_instance_of::<PyTuple>() {
            let (costs, free) = array.extract()?;
            Self::MaskedCosts(costs, free)
        } else {
            Self::Free(array.extract()?)
        })
    }
}

/// The costs and the directions of a `DistanceField`.
pub type FieldArrays<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray3<i8>>);

/// An n×2 array of real-valued (row, column) points, and the cost of the path through them.
pub type Polyline<'py> = (Bound<'py, PyArray2<f64>>, f64);

/// The free mask and, on terrain, the cell costs and the name of the cost rule.
pub type LevelArrays<'py> =
    (Bound<'py, PyArray2<bool>>, Option<Bound<'py, PyArray2<f64>>>, Option<String>);

impl GridArray<'_> {
    pub fn to_grid(&self, cost_rule: Option<&str>) -> PyResult<Grid> {
        let cost_rule = cost_rule.map(str::parse).transpose().map_err(to_value_error)?;
        // A cost of 0 means blocked in some libraries and free in others. As NaN, it is rejected.
        let convert_cost = |&cost: &f64| match cost {
            0.0 => f64::NAN,
            _ if cost.is_nan() => f64::INFINITY,
            _ => cost,
        };
        let grid = match self {
            &Self::FreeCell(is_free) => Grid::new(1, 1, vec![is_free]),
            Self::CellCost(cost) => Grid::with_costs(1, 1, vec![convert_cost(cost)]),
            Self::Free(free) => {
                let cells = free.as_slice()?.iter().map(|&byte| byte != 0).collect();
                Grid::new(free.shape()[1], free.shape()[0], cells)
            }
            Self::MaskedCosts(costs, free) => {
                let (shape, costs) = (costs.shape(), costs.as_slice()?);
                let mask_cost = |(cost, &byte): (&f64, &u8)| {
                    if byte == 0 { f64::INFINITY } else { convert_cost(cost) }
                };
                let cells = costs.iter().zip(free.as_slice()?).map(mask_cost).collect();
                Grid::with_costs(shape[1], shape[0], cells)
                    .map(|grid| grid.with_blocked_costs(costs))
            }
            Self::Costs(costs) => {
                let cells = costs.as_slice()?.iter().map(convert_cost).collect();
                Grid::with_costs(costs.shape()[1], costs.shape()[0], cells)
            }
        };
        match (grid, cost_rule) {
            (Ok(grid), Some(rule)) => Ok(grid.under(rule)),
            (Ok(grid), None) => Ok(grid),
            (Err(GridError::Cost(Point { x, y })), _) => Err(to_value_error(format!(
                "costs[{y}, {x}] must be from {:e} to {:e}; mark a blocked cell with inf or NaN, or with False in `free`",
                CostTable::MIN_COST,
                CostTable::MAX_COST
            ))),
            (Err(error), _) => Err(to_value_error(error)),
        }
    }
}

/// Converts a Python (row, column) pair to a cell within `bounds`.
pub fn extract_cell(bounds: Region, point: &Bound<PyAny>) -> PyResult<Point> {
    let pair = point.extract().map_err(|_| {
        PyTypeError::new_err(format!("a point must be (row, column) integers, not {point:?}; find_fractional takes real numbers"))
    })?;
    convert_pair_to_cell(bounds, pair)
}

/// Converts an n×2 array of (row, column) pairs, in C order, to cells within `bounds`.
pub fn extract_cells(bounds: Region, points: &PyReadonlyArray2<i64>) -> PyResult<Vec<Point>> {
    let (pairs, _) = points.as_slice()?.as_chunks();
    pairs.iter().map(|&pair| convert_pair_to_cell(bounds, pair)).collect()
}

fn convert_pair_to_cell(bounds: Region, [row, column]: [i64; 2]) -> PyResult<Point> {
    let cell = i32::try_from(column).ok().zip(i32::try_from(row).ok()).map(Point::from);
    cell.filter(|&cell| bounds.contains(cell))
        .ok_or_else(|| build_off_map_error(bounds, row, column))
}

pub fn build_off_map_error<T: Display>(bounds: Region, row: T, column: T) -> PyErr {
    PyIndexError::new_err(format!(
        "({row}, {column}) is off a map of {} rows and {} columns; points are (row, column)",
        bounds.bottom, bounds.right
    ))
}

/// An n×2 array of (row, column) pairs.
pub fn build_point_array(
    py: Python<'_>,
    points: impl Iterator<Item = Point>,
) -> PyResult<Bound<'_, PyArray2<i64>>> {
    let mut pairs = Vec::new();
    points.for_each(|Point { x, y }| pairs.push([i64::from(y), i64::from(x)]));
    PyArray1::from_slice(py, pairs.as_flattened()).reshape([pairs.len(), 2])
}

/// Converts `[x, y]` points.
pub fn build_polyline(
    py: Python<'_>,
    points: impl Iterator<Item = [f64; 2]>,
    cost: f64,
) -> PyResult<Polyline<'_>> {
    let pairs: Vec<_> = points.map(|[x, y]| [y, x]).collect();
    Ok((PyArray1::from_slice(py, pairs.as_flattened()).reshape([pairs.len(), 2])?, cost))
}

/// The arrays take over the memory of `grid`, unless it has a clone.
pub fn convert_grid_to_arrays(py: Python<'_>, grid: Grid) -> PyResult<LevelArrays<'_>> {
    let shape = [grid.height(), grid.width()];
    let cost_rule = grid.get_cost_rule().map(|rule| rule.to_string());
    let (free, costs) = grid.into_cells();
    let costs = costs.map(|costs| PyArray1::from_vec(py, costs).reshape(shape));
    Ok((PyArray1::from_vec(py, free).reshape(shape)?, costs.transpose()?, cost_rule))
}

/// Each of `directions` as a (row, column) offset.
pub fn iter_offsets(directions: &[Option<Direction>]) -> impl Iterator<Item = [i8; 2]> {
    const NO_DIRECTION_INDEX: usize = 8;
    // A ninth entry of (0, 0), for no direction, avoids an unpredictable branch.
    let offsets = Direction::ALL.map(Direction::get_delta).map(|(x, y)| [y as i8, x as i8]);
    let offsets: [_; NO_DIRECTION_INDEX + 1] =
        std::array::from_fn(|index| offsets.get(index).copied().unwrap_or_default());
    directions.iter().map(move |direction| {
        offsets[direction.map_or(NO_DIRECTION_INDEX, |direction| direction as usize)]
    })
}

/// A cell with no source has the index -1.
pub fn convert_source_index(source_index: Option<u32>) -> i32 {
    source_index.map_or(-1, u32::cast_signed)
}

/// The arrays of `field`, on a map of `shape`.
pub fn convert_field_to_arrays(
    py: Python<'_>,
    field: DistanceField,
    shape @ [row_count, column_count]: [usize; 2],
) -> PyResult<FieldArrays<'_>> {
    let offsets = iter_offsets(&field.directions).collect::<Vec<_>>().into_flattened();
    Ok((
        PyArray1::from_vec(py, field.costs).reshape(shape)?,
        PyArray1::from_vec(py, offsets).reshape([row_count, column_count, 2])?,
    ))
}

pub fn convert_cell(Point { x, y }: Point) -> (i32, i32) {
    (y, x)
}
