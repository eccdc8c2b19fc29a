//! Rewriting the paths in an experiment, so that it can be used from another directory.

use std::path::{Path, PathBuf};

use crate::options::{Experiment, SolverOptions};

impl Experiment {
    /// Returns a copy that is independent of the current directory, and has no `out` or `resume`.
    pub fn with_absolute_paths(&self) -> Self {
        let mut experiment = Self { out: None, resume: false, ..self.clone() };
        let solvers = &mut experiment.config.solvers;
        if !solvers.solver.is_empty() {
            solvers.solver_dir = Some(solvers.get_solver_directory().to_owned());
        }
        experiment.rewrite_paths(make_absolute);
        experiment.rewrite_paths(make_unicode);
        experiment
    }

    /// Applies `rewrite_path` to every path. An input that may be a data set name is rewritten only
    /// if the resulting path exists.
    pub fn rewrite_paths(&mut self, rewrite_path: impl Fn(&Path) -> PathBuf) {
        for input in &mut self.inputs {
            let new_path = rewrite_path(input);
            if !is_possible_dataset_name(input) || new_path.exists() {
                *input = new_path;
            }
        }
        self.out = self.out.as_deref().map(&rewrite_path);
        self.config.solvers.rewrite_paths(rewrite_path);
    }
}

impl SolverOptions {
    /// Returns the working directory of external solvers.
    pub fn get_solver_directory(&self) -> &Path {
        self.solver_dir.as_deref().unwrap_or(Path::new("."))
    }

    /// Applies `rewrite_path` to `solver_dir`, `solvers` and the executable of each GPPC entry.
    pub fn rewrite_paths(&mut self, rewrite_path: impl Fn(&Path) -> PathBuf) {
        self.solver_dir = self.solver_dir.as_deref().map(&rewrite_path);
        for directory in &mut self.solvers {
            *directory = rewrite_path(directory);
        }
        for entry in &mut self.gppc {
            entry.value = rewrite_path(Path::new(&entry.value)).to_string_lossy().into_owned();
        }
    }
}

/// Whether `input` may name a data set, or a file of the built-in starter set.
pub fn is_possible_dataset_name(input: &Path) -> bool {
    input.starts_with("starter") || (input.iter().count() == 1 && input.extension().is_none())
}

/// Whether `path` has the extension `expected`, ignoring ASCII case.
pub fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(expected))
}

/// Makes `path` absolute and resolves each `..`, so that the result stays valid if the current
/// directory is deleted. Symbolic links after the last `..` are kept, because a map is named after
/// its link.
pub fn make_absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved_path = path
        .ancestors()
        .find(|ancestor| ancestor.ends_with(".."))
        .and_then(|prefix| Some(prefix.canonicalize().ok()?.join(path.strip_prefix(prefix).ok()?)));
    resolved_path.unwrap_or(path).components().collect()
}

/// Replaces invalid Unicode in `path`, which TOML and JSON cannot store.
pub fn make_unicode(path: &Path) -> PathBuf {
    path.to_string_lossy().into_owned().into()
}
