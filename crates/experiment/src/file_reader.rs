//! Reading an experiment from a TOML file. Paths in the file are relative to its directory.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use clap::Args;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use crate::error::ExperimentError;
use crate::keys::KeySchema;
use crate::merge::Merge;
use crate::options::Experiment;
use crate::paths::{has_extension, is_possible_dataset_name};
use crate::presentation::{Figure, Presentation, SECTION_KEYS, TableSpec};

/// TOML entries, with the byte range of each key for error messages.
type Entries = BTreeMap<Spanned<String>, Value>;

impl Experiment {
    /// Reads an experiment file. An error in an entry includes its line number.
    pub fn from_file(path: &Path) -> Result<Self, ExperimentError> {
        let file = ExperimentFile::from_path(path)?;
        let directory = path.parent().unwrap_or(Path::new(""));
        let entries = file.parse_top_level_entries()?;
        let mut experiment = file.merge_entries(&entries, |schema, key, value| {
            parse_experiment_entry(schema, key, value, directory)
        })?;
        experiment.presentation = file.add_sections(experiment.presentation)?;
        let solvers = &mut experiment.config.solvers;
        let has_commands = !solvers.solver.is_empty() || !solvers.solvers.is_empty();
        if has_commands && !directory.is_empty() {
            solvers.solver_dir.get_or_insert_with(|| directory.to_owned());
        }
        Ok(experiment)
    }
}

impl Presentation {
    /// Reads the report options from an experiment file. The values of the other options are
    /// ignored, but an unknown key is still an error.
    pub fn from_file(path: &Path) -> Result<Self, ExperimentError> {
        let file = ExperimentFile::from_path(path)?;
        let presentation_schema = KeySchema::new::<Self>();
        let experiment_schema = KeySchema::new::<Experiment>();
        let mut entries = file.parse_top_level_entries()?;
        entries.retain(|key, _| {
            presentation_schema.resolve_key(key.get_ref()).is_ok()
                || experiment_schema.resolve_key(key.get_ref()).is_err()
        });
        file.add_sections(file.merge_entries(&entries, parse_unedited_entry)?)
    }
}

/// The `[[figure]]` and `[[table]]` sections of a file.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    figure: Vec<Spanned<Entries>>,
    table: Vec<Spanned<Entries>>,
}

/// The path and the decoded text of an experiment file.
struct ExperimentFile<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> ExperimentFile<'a> {
    fn from_path(path: &'a Path) -> Result<Self, ExperimentError> {
        let bytes = std::fs::read(path)
            .map_err(|cause| ExperimentError::Io { path: path.to_owned(), cause })?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Self { path, text: text.into_owned() })
    }

    /// Adds the path, and the number of the line that contains `byte_offset`, to `cause`.
    fn locate_error(&self, byte_offset: usize, cause: ExperimentError) -> ExperimentError {
        let line_number = self.text[..byte_offset].matches('\n').count() + 1;
        ExperimentError::AtLine { path: self.path.to_owned(), line_number, cause: Box::new(cause) }
    }

    fn parse_toml<T: DeserializeOwned>(&self) -> Result<T, ExperimentError> {
        toml::from_str(&self.text).map_err(|error| {
            let byte_offset = error.span().map_or(0, |span| span.start);
            self.locate_error(byte_offset, ExperimentError::Toml(error.message().to_owned()))
        })
    }

    /// Parses every entry except the `[[figure]]` and `[[table]]` sections.
    fn parse_top_level_entries(&self) -> Result<Entries, ExperimentError> {
        let mut entries: Entries = self.parse_toml()?;
        if entries.is_empty() {
            return Err(ExperimentError::EmptyFile { path: self.path.to_owned() });
        }
        for section_key in SECTION_KEYS {
            if let Some((key, value)) = entries.remove_entry(section_key)
                && !value.is_array()
            {
                let cause = ExperimentError::InvalidSection { key: section_key.to_owned() };
                return Err(self.locate_error(key.span().start, cause));
            }
        }
        Ok(entries)
    }

    /// Parses `entries` in file order, and merges the results. `parse_entry` receives one entry at
    /// a time, with its canonical key, so that an error has a line number.
    fn merge_entries<T: Args + Merge + Default>(
        &self,
        entries: &Entries,
        parse_entry: impl Fn(&KeySchema, &str, &Value) -> Result<T, ExperimentError>,
    ) -> Result<T, ExperimentError> {
        let schema = KeySchema::new::<T>();
        let (mut options, mut seen_keys) = (T::default(), Vec::new());
        for (raw_key, value) in entries.iter().sorted_by_key(|(key, _)| key.span().start) {
            let add_location = |cause| self.locate_error(raw_key.span().start, cause);
            let key = schema.resolve_key(raw_key.get_ref()).map_err(add_location)?;
            if seen_keys.contains(&key) {
                let key = raw_key.get_ref().clone();
                return Err(add_location(ExperimentError::DuplicateKey { key }));
            }
            seen_keys.push(key);
            options.merge(parse_entry(&schema, key, value).map_err(add_location)?);
        }
        Ok(options)
    }

    /// Parses each of `sections`, and checks the result with `validate_section`.
    fn parse_sections<T: Args + Merge + Default + DeserializeOwned>(
        &self,
        sections: &[Spanned<Entries>],
        validate_section: impl Fn(&T) -> Result<(), ExperimentError>,
    ) -> Result<Vec<T>, ExperimentError> {
        let parse_section = |section: &Spanned<Entries>| {
            let options = self.merge_entries(section.get_ref(), parse_unedited_entry)?;
            validate_section(&options)
                .map_err(|cause| self.locate_error(section.span().start, cause))?;
            Ok(options)
        };
        sections.iter().map(parse_section).collect()
    }

    /// Adds the file's figures and tables to `presentation`.
    fn add_sections(&self, presentation: Presentation) -> Result<Presentation, ExperimentError> {
        let sections: Sections = self.parse_toml()?;
        let figures = self.parse_sections(&sections.figure, |figure: &Figure| {
            figure.kind.ok_or(ExperimentError::MissingFigureKind)?;
            validate_output_names(&figure.out, &Figure::FORMATS)
        })?;
        let tables = self.parse_sections(&sections.table, |table: &TableSpec| {
            validate_output_names(&table.out, &TableSpec::FORMATS)
        })?;
        let duplicate_name = find_duplicate_output(figures.iter().map(|figure| &figure.out))
            .or_else(|| find_duplicate_output(tables.iter().map(|table| &table.out)));
        if let Some(name) = duplicate_name {
            return Err(ExperimentError::DuplicateOutput { path: self.path.to_owned(), name });
        }
        Ok(Presentation { figure: figures, table: tables, ..presentation })
    }
}

fn parse_unedited_entry<T: DeserializeOwned + Default>(
    schema: &KeySchema,
    key: &str,
    value: &Value,
) -> Result<T, ExperimentError> {
    schema.parse_entry(key, value, |_| {})
}

/// Parses one top-level entry, and resolves its paths against `directory`.
fn parse_experiment_entry(
    schema: &KeySchema,
    key: &str,
    value: &Value,
    directory: &Path,
) -> Result<Experiment, ExperimentError> {
    let mut experiment: Experiment = schema.parse_entry(key, value, |text| {
        // A terrain file is read during parsing, so its path must be resolved first.
        if key == "terrain" && (!text.contains('=') || directory.join(&text).exists()) {
            *text = directory.join(&text).to_string_lossy().into_owned();
        }
    })?;

    // A data set name is not rewritten, so an entry in the current directory would shadow it.
    let is_shadowed = |input: &&PathBuf| {
        is_possible_dataset_name(input) && input.exists() && !directory.join(input).exists()
    };
    if let Some(input) = experiment.inputs.iter().find(is_shadowed) {
        return Err(ExperimentError::AmbiguousInput { input: input.clone() });
    }
    experiment.rewrite_paths(|path| directory.join(path));
    Ok(experiment)
}

/// Finds an output name, ignoring its extension, that occurs in more than one section.
fn find_duplicate_output<'a>(
    names_by_section: impl Iterator<Item = &'a Vec<PathBuf>>,
) -> Option<PathBuf> {
    names_by_section
        .flat_map(|names| names.iter().map(|name| name.with_extension("")).unique())
        .duplicates()
        .next()
}

/// Requires each name to be a file name with no extension or one of `formats`. Outputs then stay in
/// the report's directory, so a second run of the same file overwrites nothing.
fn validate_output_names(
    names: &[PathBuf],
    formats: &'static [&'static str],
) -> Result<(), ExperimentError> {
    for name in names {
        if !matches!(name.components().exactly_one(), Ok(Component::Normal(_))) {
            return Err(ExperimentError::OutputIsPath { name: name.clone() });
        }
        if name.extension().is_some() && !formats.iter().any(|format| has_extension(name, format)) {
            return Err(ExperimentError::UnknownOutputFormat { name: name.clone(), formats });
        }
    }
    Ok(())
}
