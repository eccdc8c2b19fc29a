//! Replacing a file so that no reader ever sees a partial one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Calls `write_content` for a temporary file beside `path`, and renames that to `path`.
pub fn replace_file(
    path: &Path,
    write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // A symbolic link is followed, not replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // The name is random, because several processes may fill the same cache at once.
    let mut temporary_path = OsString::from(&path);
    temporary_path.push(format!(".{:016x}.tmp", RandomState::new().hash_one(())));
    let file = File::create_new(&temporary_path)?;
    let result = write_content(&mut BufWriter::new(&file)).and_then(|()| file.sync_data());
    drop(file);
    result.and_then(|()| fs::rename(&temporary_path, &path)).inspect_err(|_| {
        let _ = fs::remove_file(&temporary_path);
    })
}
