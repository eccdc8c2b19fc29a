//! The options of each command, for its docstring.

use pathlab::experiment::{Experiment, OptionHelp, describe_options as describe};
use pathlab::{ExplainRequest, FuzzRequest, MapRequest, PlotRequest, TableRequest};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The key, the value's placeholder and the description of each option of `command`.
#[pyfunction]
pub fn describe_options(command: &str) -> PyResult<Vec<(String, Option<String>, String)>> {
    let options = match command {
        "run" | "check" => describe::<Experiment>(),
        "explain" => describe::<ExplainRequest>(),
        "fuzz" => describe::<FuzzRequest>(),
        "plot" => describe::<PlotRequest>(),
        "table" => describe::<TableRequest>(),
        "load" => describe::<MapRequest>(),
        _ => return Err(PyValueError::new_err(format!("there is no command '{command}'"))),
    };
    let to_tuple = |OptionHelp { key, value_name, description }| (key, value_name, description);
    Ok(options.into_iter().map(to_tuple).collect())
}
