//! Loads a map's tilesets and object templates on demand, and records those that the grid needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Source;
use crate::error::{InputError, ParseError};
use crate::import::layer::quote_path;
use crate::import::symbol::TILE_ID_MASK;
use crate::import::tiled::model::{
    Object, Template, Tile, Tileset, TilesetReference, TilesetSource, find_tileset,
};
use crate::import::tiled::{json, xml};
use crate::lines::decode_text;

type Parser<T> = fn(&str) -> Result<T, ParseError>;

/// The external files of one type, by their paths relative to the map's directory.
struct FileCache<'a, T> {
    map_source: &'a Source,
    file_type: &'static str,
    xml_parser: Parser<T>,
    json_parser: Parser<T>,
    results: HashMap<PathBuf, Result<Arc<T>, InputError>>,
    contents: BTreeMap<PathBuf, Vec<u8>>,
    required_paths: BTreeSet<PathBuf>,
}

impl<'a, T> FileCache<'a, T> {
    fn new(
        map_source: &'a Source,
        file_type: &'static str,
        xml_parser: Parser<T>,
        json_parser: Parser<T>,
    ) -> Self {
        let (results, contents, required_paths) = Default::default();
        Self { map_source, file_type, xml_parser, json_parser, results, contents, required_paths }
    }

    fn load_file(&mut self, path: &Path) -> Result<Arc<T>, InputError> {
        if let Some(result) = self.results.get(path) {
            return result.clone();
        }
        let result = self.parse_file(path).map(Arc::new);
        self.results.insert(path.to_owned(), result.clone());
        result
    }

    /// Loads a file that the grid depends on. `line` is the line of the map that refers to it.
    fn require_file(&mut self, path: &Path, line: usize) -> Result<Arc<T>, ParseError> {
        self.required_paths.insert(path.to_owned());
        self.load_file(path).map_err(|error| {
            ParseError::from_line(line, format!("cannot read the {} {error}", self.file_type))
        })
    }

    fn parse_file(&mut self, path: &Path) -> Result<T, InputError> {
        let name = quote_path(&path.to_string_lossy());
        let source = self.map_source.resolve_reference(path);
        // Reading a pipe or a device could block indefinitely.
        if !source.is_regular_file() {
            return Err(InputError::new(name, "there is no such file"));
        }
        let bytes = source.read_bytes().map_err(|error| InputError::new(&name, error.message))?;
        let result = decode_text(&bytes).and_then(|text| {
            let is_json = text.trim_start().starts_with('{');
            if is_json { (self.json_parser)(&text) } else { (self.xml_parser)(&text) }
        });
        self.contents.insert(path.to_owned(), bytes);
        result.map_err(|error| error.with_file(name))
    }

    fn into_required_contents(self) -> impl Iterator<Item = Vec<u8>> {
        let files = self.contents.into_iter();
        files.filter(move |(path, _)| self.required_paths.contains(path)).map(|(_, bytes)| bytes)
    }
}

/// A tile in its tileset.
pub struct TileHandle {
    pub tileset: Arc<Tileset>,
    /// See [`TilesetReference::format_name`].
    tileset_name: String,
    pub local_id: u32,
    /// The line of the map that declares or refers to the tileset.
    pub line: usize,
}

impl TileHandle {
    /// Returns `None` if the tileset has no data for the tile.
    pub fn get_tile(&self) -> Option<&Tile> {
        self.tileset.tiles.get(&self.local_id)
    }

    /// Creates an error that states the `problem` of the tile.
    pub fn create_error(&self, problem: &str) -> ParseError {
        let (local_id, name) = (self.local_id, &self.tileset_name);
        let message = format!("the tile with the local id {local_id} in {name}: {problem}");
        ParseError::from_line(self.line, message)
    }
}

pub struct Resources<'a> {
    /// The map's tilesets, sorted by their first ids.
    references: &'a [TilesetReference],
    tilesets: FileCache<'a, Tileset>,
    templates: FileCache<'a, Template>,
}

impl<'a> Resources<'a> {
    pub fn new(map_source: &'a Source, references: &'a [TilesetReference]) -> Self {
        Self {
            references,
            tilesets: FileCache::new(
                map_source,
                "tileset",
                xml::parse_tileset,
                json::parse_tileset,
            ),
            templates: FileCache::new(
                map_source,
                "template",
                xml::parse_template,
                json::parse_template,
            ),
        }
    }

    /// Returns the tile with `global_id`, which occurs on `line`.
    pub fn require_tile(&mut self, global_id: u32, line: usize) -> Result<TileHandle, ParseError> {
        self.require_tile_in(self.references, global_id, line)
    }

    /// Returns the tile of `object`, if it is a tile object.
    pub fn require_object_tile(
        &mut self,
        object: &Object,
    ) -> Result<Option<TileHandle>, ParseError> {
        let references =
            object.template_tileset.as_ref().map_or(self.references, std::slice::from_ref);
        object.global_id.map(|id| self.require_tile_in(references, id, object.line)).transpose()
    }

    fn require_tile_in(
        &mut self,
        references: &[TilesetReference],
        global_id: u32,
        line: usize,
    ) -> Result<TileHandle, ParseError> {
        let global_id = global_id & TILE_ID_MASK;
        let reference = find_tileset(references, global_id).ok_or_else(|| {
            ParseError::from_line(line, format!("the tile {global_id} is in no tileset"))
        })?;
        let tileset = match &reference.source {
            TilesetSource::Embedded(tileset) => tileset.clone(),
            TilesetSource::External(path) => self.tilesets.require_file(path, reference.line)?,
        };
        Ok(TileHandle {
            tileset,
            tileset_name: reference.format_name(),
            local_id: global_id - reference.first_id,
            line: reference.line,
        })
    }

    /// Returns the map's tilesets that can be read, without recording them as needed.
    pub fn list_readable_tilesets(&mut self) -> Vec<Arc<Tileset>> {
        let load_tileset = |reference: &TilesetReference| match &reference.source {
            TilesetSource::Embedded(tileset) => Some(tileset.clone()),
            TilesetSource::External(path) => self.tilesets.load_file(path).ok(),
        };
        self.references.iter().filter_map(load_tileset).collect()
    }

    /// Fills the unset fields of `object` from its template, if that can be read.
    pub fn apply_template(&mut self, object: &mut Object) {
        let Some(path) = &object.template_path else { return };
        let Ok(template) = self.templates.load_file(path) else { return };
        let defaults = &template.object;
        object.name = object.name.take().or_else(|| defaults.name.clone());
        object.shape = object.shape.take().or_else(|| defaults.shape.clone());
        object.width = object.width.or(defaults.width);
        object.height = object.height.or(defaults.height);
        object.rotation = object.rotation.or(defaults.rotation);
        for (name, value) in &defaults.properties {
            object.properties.entry(name.clone()).or_insert_with(|| value.clone());
        }
        if object.global_id.is_none() {
            object.global_id = defaults.global_id;
            object.template_tileset = template.tileset.clone().map(|mut reference| {
                if let TilesetSource::External(tileset_path) = &mut reference.source {
                    *tileset_path = path.with_file_name(&*tileset_path);
                }
                TilesetReference { line: object.line, ..reference }
            });
        }
    }

    /// Whether `object` has a template that cannot be read, so that its shape is unknown.
    pub fn is_template_missing(&mut self, object: &Object) -> bool {
        object.template_path.as_ref().is_some_and(|path| self.templates.load_file(path).is_err())
    }

    /// Records that the grid depends on the template of `object`, and fails if it cannot be read.
    pub fn require_template(&mut self, object: &Object) -> Result<(), ParseError> {
        if let Some(path) = &object.template_path {
            self.templates.require_file(path, object.line)?;
        }
        Ok(())
    }

    /// Returns the content of each external file that the grid depends on.
    pub fn into_referenced_files(self) -> Vec<Vec<u8>> {
        let tilesets = self.tilesets.into_required_contents();
        tilesets.chain(self.templates.into_required_contents()).collect()
    }
}
