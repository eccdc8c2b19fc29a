//! The arrays of a distance field that later fields overwrite.

use numpy::{PyArray2, PyArray3, PyArrayMethods, PyUntypedArrayMethods};
use pathlab::{DistanceField, Region};
use pyo3::prelude::*;

use crate::arrays::{convert_source_index, iter_offsets};
use crate::error::to_value_error;

/// A field and its copy in arrays. Python exposes only read-only views of them, so they differ from
/// those of an empty field only in the regions that `field` covers.
#[pyclass(module = "pathlab._native")]
pub struct FieldBuffer {
    cost_array: Py<PyArray2<f64>>,
    offset_array: Py<PyArray3<i8>>,
    source_array: Option<Py<PyArray2<i32>>>,
    field: DistanceField,
    source_indices: Vec<Option<u32>>,
}

impl FieldBuffer {
    /// Calls `compute_field`, for a map of `bounds`, and copies the cells that may have changed.
    /// Returns the indices of the blocked sources.
    pub fn overwrite_field(
        &mut self,
        py: Python,
        bounds: Region,
        compute_field: impl FnOnce(&mut DistanceField) -> PyResult<()>,
    ) -> PyResult<Vec<usize>> {
        let Self { cost_array, offset_array, source_array, field, source_indices } = self;
        let (shape, width) = (cost_array.bind(py).shape(), bounds.get_columns().len());
        if shape != [bounds.get_rows().len(), width] {
            return Err(to_value_error(format!(
                "out has the shape {shape:?}, which is not the map's"
            )));
        }
        let mut cost_array = cost_array.bind(py).try_readwrite()?;
        let mut offset_array = offset_array.bind(py).try_readwrite()?;
        let mut source_array =
            source_array.as_ref().map(|array| array.bind(py).try_readwrite()).transpose()?;
        let (costs, (offsets, _)) =
            (cost_array.as_slice_mut()?, offset_array.as_slice_mut()?.as_chunks_mut());
        let mut sources = source_array.as_mut().map(|array| array.as_slice_mut()).transpose()?;

        let mut regions = field.get_covered_regions().to_vec();
        compute_field(field)?;
        regions.extend(field.get_covered_regions());
        regions.dedup();
        py.detach(|| {
            if sources.is_some() {
                field.compute_source_indices(source_indices);
            }
            for (region, y) in
                regions.iter().flat_map(|region| region.get_rows().map(move |y| (region, y)))
            {
                let first_index = y as usize * width + region.left as usize;
                let cells = first_index..first_index + region.get_columns().len();
                costs[cells.clone()].copy_from_slice(&field.costs[cells.clone()]);
                copy_items(
                    &mut offsets[cells.clone()],
                    iter_offsets(&field.directions[cells.clone()]),
                );
                if let Some(sources) = &mut sources {
                    copy_items(
                        &mut sources[cells.clone()],
                        source_indices[cells].iter().copied().map(convert_source_index),
                    );
                }
            }
        });
        Ok(field.iter_blocked_sources().collect())
    }
}

fn copy_items<T>(slots: &mut [T], items: impl Iterator<Item = T>) {
    slots.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
}

#[pymethods]
impl FieldBuffer {
    /// The arrays must be those of an empty field, and have the same shape.
    #[new]
    fn new(
        cost_array: Py<PyArray2<f64>>,
        offset_array: Py<PyArray3<i8>>,
        source_array: Option<Py<PyArray2<i32>>>,
    ) -> Self {
        Self {
            cost_array,
            offset_array,
            source_array,
            field: DistanceField::default(),
            source_indices: Vec::new(),
        }
    }
}
