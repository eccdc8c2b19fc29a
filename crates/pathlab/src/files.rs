//! Creating output files and directories without overwriting existing ones.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use pathlab_records::StagedFile;

use crate::error::OutputError;

/// The parent of every output directory that `--out` does not name.
pub const DEFAULT_PARENT_DIRECTORY: &str = "reports";
const MAX_FILE_STEM_LENGTH: usize = 50;

/// The current time in UTC, such as `2027-01-02T10:03:30Z`.
pub fn format_current_time() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

/// Returns `requested_directory`, or creates a directory such as `reports/run-20270102-100330`.
/// Concurrent processes get different directories.
pub fn resolve_output_directory(
    requested_directory: Option<&Path>,
    command_name: &str,
) -> Result<PathBuf, OutputError> {
    if let Some(directory) = requested_directory {
        return Ok(directory.to_owned());
    }
    let timestamp = format_current_time().replace(['-', ':', 'Z'], "").replace('T', "-");
    fs::create_dir_all(DEFAULT_PARENT_DIRECTORY).map_err(OutputError::DefaultDirectory)?;
    let mut directory =
        Path::new(DEFAULT_PARENT_DIRECTORY).join(format!("{command_name}-{timestamp}"));
    let mut suffix = 1;
    loop {
        match fs::create_dir(&directory) {
            Ok(()) => return Ok(directory),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                suffix += 1;
                directory.set_file_name(format!("{command_name}-{timestamp}-{suffix}"));
            }
            Err(error) => return Err(OutputError::DefaultDirectory(error)),
        }
    }
}

/// Fails if [`write_file`] would reject `path`, so that a command can fail before it does any work.
pub fn check_can_create(path: &Path, can_overwrite: bool) -> Result<(), OutputError> {
    if !can_overwrite && path.exists() {
        return Err(OutputError::FileExists(path.to_owned()));
    }
    Ok(())
}

/// Writes a file atomically. An existing file is an error unless `can_overwrite` is set.
pub fn write_file(path: &Path, content: &[u8], can_overwrite: bool) -> Result<(), OutputError> {
    StagedFile::new(path, content)
        .and_then(|file| if can_overwrite { file.persist() } else { file.persist_if_absent() })
        .map_err(|cause| OutputError::Io { path: path.to_owned(), cause })
}

/// Converts a solver's name to text that is valid in a file name.
pub fn sanitize_file_stem(name: &str) -> String {
    let replace_unsafe = |character: char| {
        if character.is_alphanumeric() || character == '-' { character } else { '_' }
    };
    name.chars().map(replace_unsafe).take(MAX_FILE_STEM_LENGTH).collect()
}
