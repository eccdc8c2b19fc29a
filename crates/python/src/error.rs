//! Converting Rust errors to Python exceptions.

use std::fmt::Display;

use pathlab::NoPathReason;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::{PyErr, import_exception};

import_exception!(pathlab._errors, NoPathError);

pub fn to_no_path_error(reason: NoPathReason) -> PyErr {
    NoPathError::new_err((reason.to_string(), <&str>::from(reason)))
}

pub fn to_value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn to_runtime_error(error: impl Display) -> PyErr {
    PyRuntimeError::new_err(error.to_string())
}
