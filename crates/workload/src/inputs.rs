//! Resolves input paths to scenario files and map files.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use pathlab_experiment::has_extension;
use pathlab_formats::dynamic::is_dynamic_scenario;
use pathlab_formats::import::{self, Format};
use pathlab_formats::moving_ai::scenario_file;
use pathlab_formats::{InputError, Source, paths};
use walkdir::{DirEntry, WalkDir};

use crate::{catalogue, starter};

/// A file that is a source of queries.
pub enum Input {
    /// A scenario file, which refers to its maps by name.
    Scenario(Source),
    /// A map with no scenario, for which queries are generated.
    Map(Source),
}

impl Input {
    pub fn get_source(&self) -> &Source {
        match self {
            Self::Scenario(source) | Self::Map(source) => source,
        }
    }
}

/// Returns the distinct files that `input_paths` denote, in order. An empty list denotes the starter
/// set.
pub fn resolve_inputs(input_paths: &[PathBuf]) -> Result<Vec<Input>, InputError> {
    if input_paths.is_empty() {
        return Ok(list_starter_scenarios(Path::new(starter::DATASET_NAME)));
    }
    let inputs: Vec<_> =
        input_paths.iter().map(|path| resolve_input_path(path)).flatten_ok().try_collect()?;
    Ok(inputs.into_iter().unique_by(|input| input.get_source().canonicalize_path()).collect())
}

/// Returns the file to import for the map at `path`. For a ROS map's image, that is its YAML file.
pub fn resolve_map_source(path: &Path) -> Result<Source, InputError> {
    import::resolve_ros_image(resolve_source(path)?)
}

/// Returns the name of each input's data set: the name of its directory, with enough parent
/// directories to be unique.
pub fn derive_dataset_names(inputs: &[Input]) -> Vec<String> {
    let get_directory = |input: &Input| match input.get_source() {
        source @ (Source::Embedded(..) | Source::Uploaded(..)) => source.get_directory().to_owned(),
        source @ Source::File(_) => {
            paths::normalize_directory(source.get_directory()).canonicalize().unwrap_or_default()
        }
    };
    paths::find_unique_suffixes(&inputs.iter().map(get_directory).collect_vec())
}

/// Resolves `path` as a directory, a starter set, an installed data set or a file, in that order.
fn resolve_input_path(path: &Path) -> Result<Vec<Input>, InputError> {
    if path.is_dir() {
        return scan_directory(path);
    }
    if starter::list_dataset_files(path).next().is_some() {
        return Ok(list_starter_scenarios(path));
    }
    if !path.exists()
        && let Some(directory) = catalogue::find_installed_dataset(path)?
    {
        return scan_directory(&directory);
    }
    Ok(vec![classify_file(path)?])
}

/// Determines whether `path` is a scenario or a map. `NAME.map` is replaced by `NAME.map.scen` if
/// that exists.
fn classify_file(path: &Path) -> Result<Input, InputError> {
    let source = resolve_map_source(path)?;
    Ok(match Format::from_extension(source.get_path()) {
        None if has_extension(path, "scen") => Input::Scenario(source),
        None if has_extension(path, "patch") => {
            let message = "a patch file is not an input; pass the scenario that refers to it";
            return Err(InputError::new(source, message));
        }
        Some(Format::MovingAi) => resolve_source(&path.with_added_extension("scen"))
            .map_or(Input::Map(source), Input::Scenario),
        // A spreadsheet or an editor may have saved a scenario with another extension.
        None | Some(Format::Text) if has_scenario_content(&source)? => Input::Scenario(source),
        _ => Input::Map(source),
    })
}

fn has_scenario_content(source: &Source) -> Result<bool, InputError> {
    let bytes = source.read_bytes()?;
    let has_map_reference = scenario_file::parse_scenario(&bytes, source)
        .is_ok_and(|file| has_extension(Path::new(&file.map_names[0]), "map"));
    let has_version_line =
        bytes.get(..8).is_some_and(|prefix| prefix.eq_ignore_ascii_case(b"version "));
    Ok(has_map_reference || has_version_line || is_dynamic_scenario(&bytes))
}

/// Returns the file at `path` if it exists, and otherwise the starter file with that path.
fn resolve_source(path: &Path) -> Result<Source, InputError> {
    if path.exists() {
        return Ok(Source::File(path.to_owned()));
    }
    starter::get_source(path).ok_or_else(|| {
        InputError::new(path.display(), "there is no such file, directory or data set")
    })
}

fn list_starter_scenarios(dataset: &Path) -> Vec<Input> {
    starter::list_dataset_files(dataset)
        .map(|(file_name, _)| dataset.join(file_name))
        .filter(|path| has_extension(path, "scen"))
        .filter_map(|path| starter::get_source(&path))
        .map(Input::Scenario)
        .collect()
}

/// Recursively lists the `.scen` files in `directory` or, if there are none, the `.map` files.
/// Hidden files and directories are skipped.
fn scan_directory(directory: &Path) -> Result<Vec<Input>, InputError> {
    let is_hidden = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries: Vec<_> = WalkDir::new(directory)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_hidden(entry))
        .try_collect()
        .map_err(|error: walkdir::Error| InputError::new(directory.display(), error))?;
    let list_files = |extension| {
        entries
            .iter()
            .filter(move |entry| {
                entry.file_type().is_file() && has_extension(entry.path(), extension)
            })
            .map(|entry| Source::File(entry.path().to_owned()))
    };
    let mut inputs = list_files("scen").map(Input::Scenario).collect_vec();
    if inputs.is_empty() {
        inputs.extend(list_files("map").map(Input::Map));
    }
    if inputs.is_empty() {
        return Err(InputError::new(
            directory.display(),
            "the directory contains no .scen or .map file; pass maps in other formats individually",
        ));
    }
    Ok(inputs)
}
