//! The command and the working directory with which a GPPC entry is started.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use walkdir::WalkDir;

use crate::external::cleanup::TrackedTempDir;
use crate::external::error::SolverError;
use crate::external::gppc::output::{MAX_OUTPUT_BYTES, OutputFiles};
use crate::external::gppc::supervisor::{EntryTimeouts, supervise_process};
use crate::external::gppc::track::Track;
use crate::external::process::SolverProcess;

const USAGE_TIMEOUT: Duration = Duration::from_secs(30);

/// Returns the command that runs `executable` in `working_directory`, with no arguments yet.
pub fn build_entry_command(executable: &Path, working_directory: &Path) -> Command {
    #[cfg(unix)]
    link_sibling_files(executable, working_directory);
    let mut command = Command::new(executable);
    command
        .current_dir(working_directory)
        .env("GPPC_REDIRECT_OUTPUT", "1")
        // With this variable, the start kit would run `pmap` inside the timed invocation.
        .env_remove("GPPC_MEMORY_TRACK")
        .stdin(Stdio::null())
        .stdout(Stdio::null());
    command
}

/// Runs `executable --help`, and identifies its track from the output. Fails if the executable
/// cannot be started.
pub fn detect_track(executable: &Path) -> Result<Track, SolverError> {
    let directory = TrackedTempDir::new().map_err(SolverError::TempDirectory)?;
    let directory = directory.get_path();
    let files = OutputFiles { directory, track: Track::Static, max_bytes: MAX_OUTPUT_BYTES };
    let stdout = files.create_stdout().map_err(SolverError::TempDirectory)?;
    let mut command = build_entry_command(executable, directory);
    let process = SolverProcess::spawn_command(command.arg("--help").stdout(stdout))?;
    // The exit status is irrelevant, since `--help` is an unknown flag to the start kits.
    supervise_process(process, files, EntryTimeouts { preprocessing: USAGE_TIMEOUT, query: None });
    Ok(Track::from_usage(&files.read_stdout()))
}

/// Recreates the tree at `source` at `destination` with hard links, which need no privilege on any
/// system.
pub fn link_directory_tree(source: &Path, destination: &Path) -> io::Result<()> {
    WalkDir::new(source).into_iter().try_for_each(|entry| {
        let entry = entry?;
        let link = destination.join(entry.path().strip_prefix(source).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(link)
        } else {
            fs::hard_link(entry.path(), link)
        }
    })
}

/// Links the files beside `executable` into `working_directory`, for an entry that uses relative
/// paths such as `./engine`. Output files from an earlier manual run are not linked.
#[cfg(unix)]
fn link_sibling_files(executable: &Path, working_directory: &Path) {
    use crate::external::gppc::output::OUTPUT_FILES;
    for sibling in fs::read_dir(executable.with_file_name("")).into_iter().flatten().flatten() {
        let file_name = sibling.file_name();
        if !OUTPUT_FILES.iter().any(|&output_file| file_name == output_file) {
            // This fails for a name that already exists, such as the index directory.
            let _ = std::os::unix::fs::symlink(sibling.path(), working_directory.join(file_name));
        }
    }
}
