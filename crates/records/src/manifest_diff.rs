//! Comparing two manifests, to decide whether they describe the same experiment.
//!
//! Each manifest is reduced to a fingerprint: a list of the named values that determine its rows.
//! Paths, thread counts and machines are not part of it.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use pathlab_experiment::list_set_options;

use crate::manifest::{Manifest, MapInfo};

const MAX_LISTED_DIFFERENCES: usize = 6;

/// Whether different values of `--shard` count as a difference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShardComparison {
    Compare,
    Ignore,
}

/// One value that determines a run's rows.
#[derive(PartialEq)]
enum FingerprintEntry {
    Setting(String),
    /// The hash of a file, or `None` if the file was not found.
    FileHash(Option<String>),
}

/// Entries with the names under which messages show them.
type Fingerprint = Vec<(String, FingerprintEntry)>;

impl Manifest {
    /// Describes how the input files or the query counts of `new` differ from those of `self`.
    /// Returns `None` if they are equal.
    pub fn diff_inputs(&self, new: &Self) -> Option<String> {
        let extract_inputs = |manifest: &Self| Self {
            scenarios: manifest.scenarios.clone(),
            maps: manifest.maps.clone(),
            ..Self::default()
        };
        let list_query_counts =
            |manifest: &Self| manifest.maps.iter().map(|map| map.query_count).collect_vec();
        diff_manifests(&extract_inputs(self), &extract_inputs(new), ShardComparison::Ignore)
            .or_else(|| {
                (list_query_counts(self) != list_query_counts(new))
                    .then(|| "the number of queries on a map has changed".to_owned())
            })
    }
}

/// Describes the changes from `old` to `new` that affect the rows. Returns `None` if there are none.
pub fn diff_manifests(
    old: &Manifest,
    new: &Manifest,
    shard_comparison: ShardComparison,
) -> Option<String> {
    let old_fingerprint = build_fingerprint(old, shard_comparison);
    let new_fingerprint = build_fingerprint(new, shard_comparison);
    let mut differences = diff_fingerprints(&old_fingerprint, &new_fingerprint);
    differences.extend(diff_solver_files(old, new));
    if differences.is_empty() {
        differences.extend(diff_imports(old, new));
    }
    if differences.len() > MAX_LISTED_DIFFERENCES {
        let omitted_count = differences.len() - MAX_LISTED_DIFFERENCES;
        differences.truncate(MAX_LISTED_DIFFERENCES);
        differences.push(format!("and {omitted_count} more"));
    }
    (!differences.is_empty()).then(|| differences.join("; "))
}

fn diff_fingerprints(old: &Fingerprint, new: &Fingerprint) -> Vec<String> {
    let [old_entries, new_entries] = [old, new].map(|fingerprint| {
        fingerprint.iter().map(|(name, entry)| (name, entry)).collect::<HashMap<_, _>>()
    });
    let names = old.iter().chain(new).map(|(name, _)| name).unique();
    let mut differences = names
        .filter_map(|name| {
            diff_entries(name, old_entries.get(name).copied(), new_entries.get(name).copied())
        })
        .collect_vec();
    if differences.is_empty() && old != new {
        differences.push("the inputs are in another order".to_owned());
    }
    differences
}

fn diff_entries(
    name: &str,
    old: Option<&FingerprintEntry>,
    new: Option<&FingerprintEntry>,
) -> Option<String> {
    use FingerprintEntry::{FileHash, Setting};

    Some(match (old, new) {
        _ if old == new => return None,
        (Some(FileHash(_)), None) => format!("{name} is no longer part of the run"),
        (None, Some(FileHash(_))) => format!("{name} is new"),
        (_, Some(FileHash(None))) => format!("{name} is not found (see --solver-dir)"),
        (_, Some(FileHash(_))) => format!("{name} has changed"),
        _ => {
            let [old_value, new_value] = [old, new].map(|entry| match entry {
                Some(Setting(value)) => value,
                _ => "not set",
            });
            format!("{name} was {old_value} and is now {new_value}")
        }
    })
}

/// Finds the maps whose file and options are unchanged, but which another release read differently.
fn diff_imports<'a>(old: &'a Manifest, new: &'a Manifest) -> impl Iterator<Item = String> {
    let is_read_differently = |(old_map, new_map): &(&MapInfo, &MapInfo)| {
        let cost_rules = old_map.get_cost_rule_name().zip(new_map.get_cost_rule_name());
        old_map.has_different_cells(new_map) || cost_rules.is_some_and(|(old, new)| old != new)
    };
    let changed_maps = old.maps.iter().zip(&new.maps).filter(is_read_differently);
    changed_maps.map(|(map, _)| {
        format!("{}/{} is now imported with other cells or costs", map.dataset, map.name)
    })
}

/// Compares the files that each `--solver` command names. A file that only `new` has is ignored,
/// because the solver may have created it as output.
fn diff_solver_files(old: &Manifest, new: &Manifest) -> Vec<String> {
    let mut differences = Vec::new();
    for (old_solver, new_solver) in old.solvers.iter().zip(&new.solvers) {
        let name = &old_solver.name;
        if *name != new_solver.name {
            continue;
        }
        let (Some(old_hashes), Some(new_hashes)) =
            (&old_solver.file_hashes, &new_solver.file_hashes)
        else {
            if old_solver.sha256 != new_solver.sha256 && old_solver.command.is_some() {
                differences.push(format!("the program of {name} has changed"));
            }
            continue;
        };
        for (path, old_hash) in old_hashes {
            differences.push(match find_new_hash(new_hashes, path, old_hash) {
                Some(new_hash) if new_hash == old_hash => continue,
                Some(_) => format!(
                    "the program of {name} has changed: {path} (if that is its output, delete the entry from file_hashes in run.json)"
                ),
                None => format!("the program of {name} is not found (see --solver-dir): {path}"),
            });
        }
    }
    differences
}

/// Looks up `path` in `new_hashes`. The file may have moved, so the fallback is a file with the same
/// name, preferably one whose hash is `old_hash`.
fn find_new_hash<'a>(
    new_hashes: &'a BTreeMap<String, String>,
    path: &str,
    old_hash: &str,
) -> Option<&'a String> {
    new_hashes.get(path).or_else(|| {
        new_hashes
            .iter()
            .filter(|(new_path, _)| get_file_name(new_path) == get_file_name(path))
            .map(|(_, hash)| hash)
            .min_by_key(|&hash| hash != old_hash)
    })
}

fn build_fingerprint(manifest: &Manifest, shard_comparison: ShardComparison) -> Fingerprint {
    let settings = list_settings(manifest, shard_comparison).into_iter();
    let mut fingerprint =
        settings.map(|(name, value)| (name, FingerprintEntry::Setting(value))).collect_vec();

    // Two maps may have the same name, so later occurrences are numbered.
    let mut occurrence_counts = HashMap::<String, usize>::new();
    for (name, hash) in list_file_hashes(manifest) {
        let count = occurrence_counts.entry(name.clone()).or_default();
        *count += 1;
        let unique_name = if *count > 1 { format!("{name} ({count})") } else { name };
        fingerprint.push((unique_name, FingerprintEntry::FileHash(hash)));
    }
    fingerprint
}

/// Lists the build information and the options that determine the rows, as `(name, value)`.
fn list_settings(manifest: &Manifest, shard_comparison: ShardComparison) -> Vec<(String, String)> {
    let shard = manifest.shard.filter(|_| shard_comparison == ShardComparison::Compare);
    let mut settings = [
        ("pathlab's version", manifest.versions.get("pathlab").cloned()),
        ("the build profile", manifest.versions.get("profile").cloned()),
        ("the command", Some(manifest.get_command_name().to_owned())),
        ("--shard", shard.map(|shard| shard.to_string())),
    ]
    .into_iter()
    .filter_map(|(name, value)| Some((name.to_owned(), value?)))
    .collect_vec();

    // External solvers are identified by their hashes, so their paths are removed.
    let mut config = manifest.options.config.clone();
    config.solvers.gppc.clear();
    config.solvers.solver_dir = None;
    for (path, _) in manifest.solvers.iter().flat_map(|solver| solver.file_hashes.iter().flatten())
    {
        for command in &mut config.solvers.solver {
            command.value = command.value.replace(path, get_file_name(path));
        }
    }
    config.solvers.algo = manifest.solvers.iter().map(|solver| solver.spec.clone()).collect();
    for (key, values) in list_set_options(&config) {
        let value = if values.is_empty() { "set".to_owned() } else { values.join(",") };
        settings.push((format!("--{key}"), value));
    }

    // `ladder` gives each ablation step a name that differs from its spec.
    for solver in &manifest.solvers {
        if solver.name != solver.spec.to_string() {
            settings.push((format!("the name of {}", solver.spec), solver.name.clone()));
        }
    }
    settings
}

/// Lists the executables, scenarios and maps, as `(name, hash)`. [`diff_solver_files`] compares the
/// files of a `--solver` instead.
fn list_file_hashes(manifest: &Manifest) -> impl Iterator<Item = (String, Option<String>)> {
    let executables = manifest
        .solvers
        .iter()
        .filter(|solver| {
            (solver.is_self_timed || solver.sha256.is_some()) && solver.command.is_none()
        })
        .map(|solver| (format!("the program of {}", solver.name), solver.sha256.clone()));
    let scenarios =
        manifest.scenarios.iter().filter(|scenario| scenario.sha256.is_some()).map(|scenario| {
            (format!("{}/{}", scenario.dataset, scenario.name), scenario.sha256.clone())
        });
    let maps = manifest.maps.iter().map(|map| {
        let prefix = if map.is_dynamic() { "the dynamic map of " } else { "" };
        (format!("{prefix}{}/{}", map.dataset, map.name), Some(map.sha256.clone()))
    });
    executables.chain(scenarios).chain(maps)
}

fn get_file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
