//! Combining a request's options with those stored in an experiment file.

use std::path::{Path, PathBuf};

use pathlab_experiment::{Experiment, Presentation, StyleOptions, has_extension};
use pathlab_records::Manifest;
use pathlab_records::file_names::EXPERIMENT;

use crate::error::{Error, RequestError, Result};
use crate::files::resolve_output_directory;

/// Merges `overrides` over the experiment file among its inputs or, if there is none, over the
/// stored experiment of the run that it resumes.
pub fn resolve_experiment(mut overrides: Experiment) -> Result<Experiment> {
    let explicit_file = extract_experiment_file(&mut overrides.inputs)?;
    let resumed_directory = overrides.out.as_ref().filter(|_| overrides.resume);
    let base = match (explicit_file, resumed_directory) {
        (Some(file), _) => read_experiment(&file)?,
        (None, Some(directory)) if directory.join(EXPERIMENT).exists() => {
            read_experiment(&directory.join(EXPERIMENT))?
        }
        (None, Some(directory)) if !has_inputs_or_solvers(&overrides) => {
            return Err(RequestError::NothingToResume(directory.clone()).into());
        }
        (None, _) => Experiment::default(),
    };
    Ok(overrides.merge_over(base))
}

/// The directory that the command `command_name` writes to for `inputs` when it has no `--out`:
/// the `out` of an experiment file in `inputs`, or else a new directory under `reports/`.
pub fn create_output_directory(command_name: &str, inputs: &[PathBuf]) -> Result<PathBuf> {
    let experiment =
        resolve_experiment(Experiment { inputs: inputs.to_vec(), ..Experiment::default() })?;
    Ok(resolve_output_directory(experiment.out.as_deref(), command_name)?)
}

pub fn read_experiment(path: &Path) -> Result<Experiment> {
    Experiment::from_file(path).map_err(Error::Experiment)
}

pub fn read_presentation(path: &Path) -> Result<Presentation> {
    Presentation::from_file(path).map_err(Error::Experiment)
}

/// Removes the experiment file from `paths`, and returns it. More than one is an error.
pub fn extract_experiment_file(paths: &mut Vec<PathBuf>) -> Result<Option<PathBuf>, RequestError> {
    let mut files: Vec<_> = paths.extract_if(.., |path| has_extension(path, "toml")).collect();
    match files.len() {
        0 | 1 => Ok(files.pop()),
        count => Err(RequestError::MultipleExperimentFiles { count }),
    }
}

/// The report options of the first run in `directories`. Its experiment file takes precedence over
/// its manifest, since the user can edit it. With several runs, only the preset and fonts apply.
pub fn read_stored_presentation(directories: &[PathBuf]) -> Result<Presentation> {
    let first_directory = directories.first().ok_or(RequestError::MissingRunDirectory)?;
    let experiment_file = first_directory.join(EXPERIMENT);
    let presentation = if experiment_file.exists() {
        read_presentation(&experiment_file)?
    } else {
        Manifest::read_if_present(first_directory)?.unwrap_or_default().options.presentation
    };
    if directories.len() == 1 {
        return Ok(presentation);
    }
    let StyleOptions { preset, font, font_size, outline_text, .. } = presentation.style;
    let style = StyleOptions { preset, font, font_size, outline_text, ..StyleOptions::default() };
    Ok(Presentation { style, ..Presentation::default() })
}

fn has_inputs_or_solvers(experiment: &Experiment) -> bool {
    let options = &experiment.config.solvers;
    !experiment.inputs.is_empty() || !options.algo.is_empty() || options.has_external_solvers()
}
