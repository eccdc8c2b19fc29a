//! Converting the files in a `--solvers` directory to `--solver` entries.

use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use pathlab_experiment::{NamedValue, SolverOptions, has_extension, make_absolute};
use pathlab_records::file_names;

use crate::error::SelectionError;
use crate::files::DEFAULT_PARENT_DIRECTORY;
use crate::registry::Registry;

/// The command for each extension. A submitted script often lacks the execute permission.
const INTERPRETERS: [(&str, &str); 7] = [
    ("py", "python3"),
    ("js", "node"),
    ("mjs", "node"),
    ("sh", "bash"),
    ("rb", "ruby"),
    ("java", "java"),
    ("jar", "java -jar"),
];
/// Documents and data. Any other file is a solver, so that one which cannot start gets a verdict.
const IGNORED_EXTENSIONS: [&str; 16] = [
    "csv", "db", "docx", "html", "ini", "jpg", "json", "log", "map", "md", "patch", "pdf", "png",
    "scen", "toml", "txt",
];
const IGNORED_STEMS: [&str; 4] = ["readme", "license", "makefile", DEFAULT_PARENT_DIRECTORY];
/// The stems that identify the program among the files of a subdirectory, in order of precedence.
const ENTRY_POINT_STEMS: [&str; 3] = ["run", "main", "solver"];

/// Returns `options` with one `--solver` entry for each solver in `options.solvers`. A
/// stored run therefore lists its solvers, and is unaffected by files that are added later.
pub fn expand_solver_directories(
    options: &SolverOptions,
    registry: &Registry,
) -> Result<SolverOptions, SelectionError> {
    let mut options = options.clone();
    for directory in std::mem::take(&mut options.solvers) {
        let paths = match list_solver_paths(&make_absolute(&directory)) {
            Ok(paths) if paths.is_empty() => return Err(SelectionError::NoSolverFiles(directory)),
            Ok(paths) => paths,
            Err(cause) => return Err(SelectionError::UnreadableSolvers { directory, cause }),
        };
        for path in paths {
            let command = build_command(&path);
            // The stored options of a resumed run already have the entry.
            if options.solver.iter().all(|entry| entry.value != command) {
                let name = find_unused_name(&path, &options, registry);
                options.solver.push(NamedValue { name, value: command });
            }
        }
    }
    Ok(options)
}

/// Returns the files and subdirectories of `directory` that are solvers, sorted by name.
fn list_solver_paths(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(directory)?.map_ok(|entry| entry.path()).try_collect()?;
    paths.retain(|path| !is_ignored(path));
    paths.sort();
    Ok(paths)
}

fn is_ignored(path: &Path) -> bool {
    let name = get_file_name(path);
    let is_hidden_or_backup =
        name.starts_with('.') || name.starts_with("__") || name.ends_with('~');
    let is_document = IGNORED_EXTENSIONS.iter().any(|extension| has_extension(path, extension))
        || IGNORED_STEMS.iter().any(|stem| has_stem(path, stem));
    // For example, `alice.cpp` beside the executable `alice`.
    let is_compiled_source = path.extension().is_some()
        && find_interpreter(path).is_none()
        && path.with_extension("").is_file();
    let is_run_directory = path.join(file_names::MANIFEST).exists();
    is_hidden_or_backup || is_document || is_compiled_source || is_run_directory
}

/// Returns the shell command that starts the file at `path`, or the program in that directory.
fn build_command(path: &Path) -> String {
    let program = if path.is_dir() { find_entry_point(path) } else { path.to_owned() };
    let program_text = program.to_string_lossy();
    let quoted_path = shlex::try_quote(&program_text).expect("a path has no NUL byte");
    find_interpreter(&program).into_iter().chain([&*quoted_path]).join(" ")
}

/// Returns the program in `directory`. If there is none, the result is a path that does not exist,
/// so that only this solver fails.
fn find_entry_point(directory: &Path) -> PathBuf {
    let mut paths = list_solver_paths(directory).unwrap_or_default();
    paths.retain(|path| path.is_file());
    let named_path =
        ENTRY_POINT_STEMS.iter().find_map(|stem| paths.iter().find(|path| has_stem(path, stem)));
    let path = named_path.or_else(|| paths.iter().exactly_one().ok());
    path.cloned().unwrap_or_else(|| directory.join(ENTRY_POINT_STEMS[0]))
}

fn find_interpreter(path: &Path) -> Option<&'static str> {
    let entry = INTERPRETERS.iter().find(|(extension, _)| has_extension(path, extension));
    entry.map(|&(_, interpreter)| interpreter)
}

/// Returns the file name of `path` as a valid solver name, with a number if another solver has it.
fn find_unused_name(path: &Path, options: &SolverOptions, registry: &Registry) -> String {
    let is_reserved = |character: char| matches!(character, ',' | '=') || character.is_control();
    let file_name = get_file_name(path).replace(is_reserved, "_");
    let base_name = Some(file_name.trim()).filter(|name| !name.is_empty()).unwrap_or("_");
    let external_names = options.solver.iter().chain(&options.gppc).map(|entry| entry.name.clone());
    let used_names =
        registry.list_names().chain(external_names).map(|name| name.to_lowercase()).collect_vec();
    let mut name = base_name.to_owned();
    let mut number = 1;
    while used_names.contains(&name.to_lowercase()) {
        number += 1;
        name = format!("{base_name}-{number}");
    }
    name
}

fn get_file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn has_stem(path: &Path, expected: &str) -> bool {
    path.file_stem().is_some_and(|actual| actual.eq_ignore_ascii_case(expected))
}
