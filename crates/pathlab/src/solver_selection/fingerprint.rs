//! Hashing the files in an external solver's command, so that a run never mixes the rows of two
//! versions of the solver.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use pathlab_experiment::shell::{ShellWord, WordRole, split_assignment, split_words};
use pathlab_formats::Source;

/// Programs in these directories are not hashed: they can differ between the nodes of a cluster.
const SYSTEM_DIRECTORIES: [&str; 4] = ["/bin", "/usr/bin", "/usr/lib", "/usr/sbin"];

/// The name and SHA-256 of each existing file in `command`, in order, followed by those of the
/// non-system programs that `command` finds through `PATH`. Paths are relative to `directory`.
pub fn hash_command_files(command: &str, directory: &Path) -> Vec<(String, String)> {
    let shell = ShellState { directory: directory.to_owned(), variables: HashMap::new() };
    let mut files = list_named_files(command, shell);
    // A log file changes between runs of the same solver version.
    files.retain(|(_, path)| path.extension().is_none_or(|extension| extension != "log"));
    let words = split_words(command).into_iter();
    let programs = words.filter(|word| word.role == WordRole::Program && !word.text.contains('/'));
    files.extend(
        programs.filter_map(|word| Some((word.text.clone(), find_user_program(&word.text)?))),
    );
    let hash_file = |(name, path)| Some((name, Source::File(path).compute_sha256().ok()?));
    files.into_iter().filter_map(hash_file).collect()
}

/// The state of the shell that affects which file a word names.
#[derive(Clone)]
struct ShellState {
    directory: PathBuf,
    variables: HashMap<String, String>,
}

impl ShellState {
    fn expand_variables(&self, text: &str) -> String {
        let get_variable = |name: &str| match name {
            "PWD" => Some(".".to_owned()),
            _ => self.variables.get(name).cloned().or_else(|| std::env::var(name).ok()),
        };
        let text = text.replace("$(pwd)", ".").replace("`pwd`", ".");
        shellexpand::full_with_context_no_errors(&text, || get_variable("HOME"), get_variable)
            .into_owned()
    }

    /// The existing files that match `word`, each as its name in the command and its path.
    fn find_files(&self, word: &str) -> Vec<(String, PathBuf)> {
        let expanded = self.expand_variables(word);
        // A quoted word is not expanded, so its literal text can name the file too.
        let paths = [&expanded, word].map(|text| self.directory.join(text));
        if let Some(path) = paths.into_iter().find(|path| path.is_file()) {
            return vec![(word.to_owned(), path)];
        }
        let escaped_directory = glob::Pattern::escape(&self.directory.to_string_lossy());
        let pattern = Path::new(&escaped_directory).join(expanded);
        let matches = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
        let get_name = |path: &Path| {
            path.strip_prefix(&self.directory).unwrap_or(path).to_string_lossy().into_owned()
        };
        matches.filter(|path| path.is_file()).map(|path| (get_name(&path), path)).collect()
    }
}

fn list_named_files(command: &str, mut shell: ShellState) -> Vec<(String, PathBuf)> {
    let (mut files, mut previous_text) = (Vec::new(), String::new());
    for ShellWord { text, role, .. } in split_words(command) {
        match &role {
            WordRole::OutputFile => {}
            WordRole::Argument(program) if program == "tee" => {}
            WordRole::Argument(program) if program == "cd" => {
                shell.directory.push(shell.expand_variables(&text));
            }
            WordRole::Argument(program) if program.contains("python") && previous_text == "-m" => {
                let module = text.replace('.', "/");
                files.extend(shell.find_files(&format!("{module}.py")));
                files.extend(shell.find_files(&format!("{module}/**/*.py")));
            }
            _ => {
                // The value of an assignment, or of an option such as `--config=FILE`.
                let value = text.split_once('=').map(|(_, value)| value);
                let candidates = std::iter::once(&*text).chain(value);
                let named_files = candidates.flat_map(|word| shell.find_files(word)).collect_vec();
                // A nested command, as in `sh -c '...'`.
                if named_files.is_empty() && text.contains(' ') && text.len() < command.len() {
                    files.extend(list_named_files(&text, shell.clone()));
                }
                files.extend(named_files);
            }
        }
        if let (WordRole::Prefix, Some((name, value))) = (role, split_assignment(&text)) {
            shell.variables.insert(name.to_owned(), shell.expand_variables(value));
        }
        previous_text = text;
    }
    files
}

fn find_user_program(name: &str) -> Option<PathBuf> {
    let path = which::which(name).ok()?.canonicalize().ok()?;
    (!SYSTEM_DIRECTORIES.iter().any(|directory| path.starts_with(directory))).then_some(path)
}
