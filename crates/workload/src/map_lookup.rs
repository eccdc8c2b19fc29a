//! Finds the map file or the patch file that a scenario refers to.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use pathlab_formats::Source;
use pathlab_formats::paths::normalize_directory;

use crate::starter;

/// A map file is in none of the directories that were searched.
#[derive(Debug, thiserror::Error)]
#[error(
    "map file '{map_name}' was not found; searched {}",
    directories.iter().map(|directory| directory.display()).join(", ")
)]
pub struct MapNotFound {
    map_name: String,
    directories: Vec<PathBuf>,
}

/// Finds the map that is written as `map_name` in `scenario`. The name may have a directory prefix.
pub fn find_map(scenario: &Source, map_name: &str) -> Result<Source, MapNotFound> {
    let map_path = PathBuf::from(map_name.replace('\\', "/"));
    let file_name = map_path.file_name().unwrap_or_default();
    if let Source::Embedded(..) = scenario
        && let Some(source) = starter::get_source(&scenario.get_directory().join(file_name))
    {
        return Ok(source);
    }

    let prefix = map_path.parent().unwrap_or(Path::new(""));
    let mut directories = list_search_directories(scenario.get_directory(), prefix);
    if let Some(path) = directories.iter().find_map(|directory| find_file(directory, file_name)) {
        return Ok(Source::File(path.strip_prefix(".").unwrap_or(&path).to_owned()));
    }
    directories.retain(|directory| directory.is_dir());
    Err(MapNotFound { map_name: map_name.to_owned(), directories })
}

/// A dynamic scenario's patch file does not exist.
#[derive(Debug, thiserror::Error)]
#[error("the patch file '{}' was not found", .0.display())]
pub struct PatchFileNotFound(PathBuf);

/// Finds the patch file that is written as `name` in `scenario`, relative to its directory.
pub fn find_patch_file(scenario: &Source, name: &str) -> Result<Source, PatchFileNotFound> {
    let path = scenario.get_directory().join(name.replace('\\', "/"));
    let find_on_disk = || {
        let found_path = find_file(normalize_directory(path.parent()?), path.file_name()?)?;
        Some(Source::File(found_path.strip_prefix(".").unwrap_or(&found_path).to_owned()))
    };
    let source = match scenario {
        Source::Embedded(..) => starter::get_source(&path),
        Source::File(_) => find_on_disk(),
        Source::Uploaded(..) => None,
    };
    source.ok_or(PatchFileNotFound(path))
}

/// Lists the directories that may contain the map, in order of precedence. `prefix` is the directory
/// part of the map's name.
fn list_search_directories(scenario_directory: &Path, prefix: &Path) -> Vec<PathBuf> {
    let parent_directory = scenario_directory.join("..");
    // The maps for `dao-scen` are in `dao-map`, and those for `scenarios` are in `maps`.
    let sibling_name =
        get_directory_name(scenario_directory).replace("scenario", "scen").replace("scen", "map");
    let directories = [
        // This is first, because a legacy prefix can lead to a different map with the same name.
        scenario_directory.to_owned(),
        scenario_directory.join(prefix),
        parent_directory.join(prefix),
        parent_directory.join(sibling_name),
        scenario_directory.join("maps"),
        parent_directory.join("maps"),
        parent_directory.join("map"),
        parent_directory.join("mapf-map"),
        parent_directory,
    ];
    directories.iter().map(|directory| normalize_directory(directory).to_owned()).unique().collect()
}

/// Finds `file_name` in `directory`. Without an exact match, accepts a unique case-insensitive one.
fn find_file(directory: &Path, file_name: &OsStr) -> Option<PathBuf> {
    let exact_path = directory.join(file_name);
    if exact_path.is_file() {
        return Some(exact_path);
    }
    let entries = fs::read_dir(directory).ok()?.flatten();
    entries
        .filter(|entry| entry.file_name().eq_ignore_ascii_case(file_name))
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .exactly_one()
        .ok()
}

fn get_directory_name(directory: &Path) -> String {
    let canonical_path = normalize_directory(directory).canonicalize().unwrap_or_default();
    canonical_path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
