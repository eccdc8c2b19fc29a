//! The native module of the Python package. It converts values, and delegates the rest to `pathlab`.

// PyO3 passes arguments by value.
#![allow(clippy::needless_pass_by_value)]

mod arrays;
mod error;
mod field_buffer;
mod finder;
mod index;
mod interrupt;
mod navigator;
mod option_help;
mod path;
mod search;
mod shared_map;
mod transform;

use std::path::PathBuf;

use pathlab::Registry;
use pathlab::formats::moving_ai::map_file::format_map_with_transform;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::GridArray;
use crate::error::to_value_error;
use crate::transform::Transform;

#[global_allocator]
static ALLOCATOR: pathlab::CountingAllocator = pathlab::CountingAllocator;

/// The entry point of the `pathlab` script: runs the command in `sys.argv`, and returns its exit status.
#[pyfunction]
fn main(py: Python) -> PyResult<u8> {
    let arguments = py.import("sys")?.getattr("argv")?.extract()?;
    Ok(py.detach(|| pathlab::main_with_arguments(&Registry::built_in(), arguments)))
}

/// Runs the command in `request_json`, and returns its exit status. It installs signal handlers and
/// redirects output, so it must be the only command of its process.
#[pyfunction]
fn execute_request(py: Python, request_json: &str) -> u8 {
    py.detach(|| pathlab::main_with_json_request(&Registry::built_in(), request_json))
}

/// Loads the map that `options_json` describes. Returns its arrays, import summary, transform,
/// the movement models to which its clearance is limited, and warnings.
#[pyfunction]
fn load_map(py: Python, options_json: &str) -> PyResult<Py<PyAny>> {
    let map = py
        .detach(|| pathlab::load_map(&pathlab::parse_json_options(options_json)?))
        .map_err(to_value_error)?;
    let warnings = map.list_warnings();
    let arrays = arrays::convert_grid_to_arrays(py, map.grid)?;
    let clearance_moves = map
        .clearance_movements
        .map(|movements| PyTuple::new(py, movements.iter().map(ToString::to_string)))
        .transpose()?;
    (arrays, map.import_summary, map.transform.map(Transform), clearance_moves, warnings)
        .into_py_any(py)
}

/// The directory that `command` writes to for `inputs` when it has no `out` option.
#[pyfunction]
fn create_output_directory(command: &str, inputs: Vec<PathBuf>) -> PyResult<PathBuf> {
    pathlab::create_output_directory(command, &inputs).map_err(to_value_error)
}

/// The content of the `.map` file for `cells`.
#[pyfunction]
fn format_map(
    cells: GridArray,
    cost_rule: Option<&str>,
    transform: Option<&Transform>,
) -> PyResult<String> {
    let transform = transform.map(|transform| transform.0);
    Ok(format_map_with_transform(&cells.to_grid(cost_rule)?, transform))
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{
        create_output_directory, execute_request, field_buffer::FieldBuffer, finder::Finder,
        format_map, index::MapIndex, load_map, main, navigator::FieldHandle, navigator::Navigator,
        option_help::describe_options, path::Path, search::Search, transform::Transform,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
