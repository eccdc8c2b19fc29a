//! Reading and writing the metadata files of a run directory: `run.json` and `experiment.toml`.

use std::path::Path;
use std::{fs, io};

use serde_json::Value;

use crate::atomic_file::write_atomically;
use crate::error::RunDirectoryError;
use crate::file_names;
use crate::manifest::{MAX_FORMAT_VERSION, Manifest};
use crate::migration::migrate_manifest_v1;

impl Manifest {
    /// Reads `run.json` in `directory`, and migrates it to the current format version.
    pub fn from_directory(directory: &Path) -> Result<Self, RunDirectoryError> {
        Self::read_if_present(directory)?
            .ok_or_else(|| RunDirectoryError::MissingManifest { directory: directory.to_owned() })
    }

    /// Like [`Self::from_directory`], but returns `None` if `run.json` does not exist.
    pub fn read_if_present(directory: &Path) -> Result<Option<Self>, RunDirectoryError> {
        let path = directory.join(file_names::MANIFEST);
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(RunDirectoryError::new(&path, error)),
        };
        let wrap_json_error = |error| RunDirectoryError::new(&path, error);
        let mut json: Value = serde_json::from_slice(&bytes).map_err(wrap_json_error)?;
        match json["format_version"].as_u64().unwrap_or(0) as u32 {
            1 => migrate_manifest_v1(&mut json, directory)
                .map_err(|error| RunDirectoryError::new(&path, error))?,
            2..=MAX_FORMAT_VERSION => {}
            version => {
                let max_version = MAX_FORMAT_VERSION;
                return Err(RunDirectoryError::UnsupportedVersion { path, version, max_version });
            }
        }
        let manifest: Self = serde_json::from_value(json).map_err(wrap_json_error)?;
        Ok(Some(Self {
            format_version: Self::select_format_version(&manifest.options, &manifest.maps),
            ..manifest
        }))
    }

    /// Writes `run.json` in `directory`.
    pub(crate) fn write_json(&self, directory: &Path) -> Result<(), RunDirectoryError> {
        let json = serde_json::to_string_pretty(self).expect("a manifest is serializable as JSON");
        write_text_file(&directory.join(file_names::MANIFEST), &(json + "\n"))
    }

    /// Formats the `experiment.toml` that repeats the run, to be stored in `directory`.
    pub(crate) fn format_experiment(&self, directory: &Path) -> String {
        self.options.format_toml(directory, self.get_command_name())
    }
}

/// Calls [`write_atomically`], and adds `path` to its error.
pub fn write_text_file(path: &Path, text: &str) -> Result<(), RunDirectoryError> {
    write_atomically(path, text).map_err(|error| RunDirectoryError::new(path, error))
}
