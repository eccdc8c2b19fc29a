//! Converts a parsed map to a grid.

use itertools::Itertools;
use kurbo::Vec2;
use pathlab_core::Point;

use crate::error::ParseError;
use crate::import::cost_scaling::BLOCKED_VALUE;
use crate::import::grid_builder::{ClassifiedCells, GridBuilder};
use crate::import::layer::format_list;
use crate::import::legend::Legend;
use crate::import::parsed_grid::ParsedGrid;
use crate::import::request::ParseRequest;
use crate::import::tiled::collision_shapes::add_tile_shapes;
use crate::import::tiled::extent::Extent;
use crate::import::tiled::model::{Layer, Map, Object};
use crate::import::tiled::objects::{PlacedObject, find_named_object, iter_objects};
use crate::import::tiled::projection::{Projection, check_orientation};
use crate::import::tiled::properties::{check_tile_data_exists, reads_tilesets};
use crate::import::tiled::rasteriser::WallMask;
use crate::import::tiled::resources::Resources;
use crate::import::tiled::selection::{Selection, select_layers};
use crate::import::tiled::tile_layers::{CombinedLayers, Padding};
use crate::import::tiled::tile_rules::{TileClassifier, format_tile};
use crate::memory::check_available_memory;

/// A class index, a cost, a wall mask entry and the grid's own data.
const BYTES_PER_CELL: usize = 16;

pub fn convert_map(mut map: Map, request: ParseRequest) -> Result<ParsedGrid, ParseError> {
    check_orientation(&map)?;
    // Some programs write chunks without the `infinite` attribute.
    map.is_infinite |= map.layers.iter().any(|layer| layer.chunks.len() > 1);
    map.tilesets.sort_by_key(|tileset| tileset.first_id);
    let mut resources = Resources::new(request.source, &map.tilesets);
    for object in map.layers.iter_mut().flat_map(|layer| &mut layer.objects) {
        resources.apply_template(object);
    }

    let conversion = Conversion::new(&map, request, &mut resources)?;
    let mut parsed = conversion.build_grid(&mut resources)?;
    parsed.marker_cells = conversion.locate_markers(parsed.marker_cells, &mut resources)?;
    parsed.transform = conversion.projection.map(|projection| projection.transform);
    parsed.referenced_files = resources.into_referenced_files();
    Ok(parsed)
}

/// A map, and the parts of it that the request selects.
struct Conversion<'a> {
    map: &'a Map<'a>,
    request: ParseRequest<'a>,
    /// For each marker, the object that it names, or `None` if it is a tile id.
    marker_objects: Vec<Option<PlacedObject<'a>>>,
    selection: Selection,
    selected_layers: Vec<&'a Layer<'a>>,
    extent: Extent,
    projection: Option<Projection>,
}

impl<'a> Conversion<'a> {
    fn new(
        map: &'a Map,
        request: ParseRequest<'a>,
        resources: &mut Resources,
    ) -> Result<Self, ParseError> {
        let find_object = |marker: &&str| find_named_object(&map.layers, marker, resources);
        let marker_objects: Vec<_> = request.markers.iter().map(find_object).try_collect()?;
        let mut may_be_wall = |object: &Object| {
            (object.is_shape() || resources.is_template_missing(object))
                && !is_location(object, &marker_objects)
        };
        let has_shapes = |layer: &Layer| layer.objects.iter().any(&mut may_be_wall);
        let shape_layers = map.layers.iter().positions(has_shapes).collect_vec();
        let selection = select_layers(&map.layers, &shape_layers, request.options)?;
        let selected_layers =
            selection.indices.iter().map(|&index| &map.layers[index]).collect_vec();
        check_options_apply(request, &selected_layers)?;

        let extent = Extent::new(map, &selected_layers)?;
        check_available_memory("reading the map", BYTES_PER_CELL * extent.count_cells())?;
        let mut layers = selected_layers.iter().copied().chain(&map.layers);
        let grid_offset =
            layers.find(|layer| layer.has_tile_data).map_or(Vec2::ZERO, |layer| layer.offset);
        let projection = Projection::new(map, extent, grid_offset);
        Ok(Self { map, request, marker_objects, selection, selected_layers, extent, projection })
    }

    /// Builds the grid. Its marker cells are those of the markers that are tile ids.
    fn build_grid(&self, resources: &mut Resources) -> Result<ParsedGrid, ParseError> {
        let (map, request) = (self.map, self.request);
        let markers = request.markers.iter().zip(&self.marker_objects);
        let tile_markers =
            markers.filter(|(_, object)| object.is_none()).map(|(&marker, _)| marker).collect_vec();
        let format_symbol = |symbol: &str| format_tile(&map.tilesets, symbol.parse().unwrap_or(0));
        let mut legend = Legend::new(ParseRequest { markers: &tile_markers, ..request });
        legend.format_symbol = &format_symbol;

        let mut classifier = TileClassifier::new(legend);
        let combined = CombinedLayers::new(
            map,
            &self.selection.indices,
            self.extent,
            &mut classifier,
            resources,
        )?;
        let mut cells = combined.list_cells(request.has_costs());
        let shape_cell_count = self
            .rasterise_walls(resources)?
            .map(|walls| block_cells(&mut cells, &walls, self.extent.width));
        // This follows the tiles, since a tileset that cannot be read is the more useful error.
        if reads_tilesets(request.options) {
            check_tile_data_exists(request.options, &self.selected_layers, resources)?;
        }

        let origin = self.describe_origin();
        let clauses = self.describe_walls(&classifier, shape_cell_count, combined.padding);
        let mut marked_cells = combined.marked_cells;
        marked_cells.sort_unstable();
        let builder = GridBuilder::from_cells(classifier.legend, cells, marked_cells);
        let mut parsed = builder.build_grid(self.extent.width, &origin)?;
        if !classifier.is_legend_used {
            parsed.import_summary = origin;
        }
        for clause in clauses {
            parsed.import_summary.extend(["; ", &clause]);
        }
        parsed.warnings = self.list_warnings(combined.padding);
        Ok(parsed)
    }

    /// Returns the cells that shapes block, or `None` if no shapes are selected.
    fn rasterise_walls(&self, resources: &mut Resources) -> Result<Option<WallMask>, ParseError> {
        let (options, layers) = (self.request.options, &self.selected_layers);
        if !options.collision_shapes && layers.iter().all(|layer| layer.has_tile_data) {
            return Ok(None);
        }
        let projection = self.require_projection()?;
        let mut walls = WallMask::new(self.extent.width, self.extent.height);
        if options.collision_shapes {
            add_tile_shapes(layers, self.extent, projection, resources, &mut walls)?;
        }
        for placed in layers.iter().flat_map(|layer| iter_objects(layer)) {
            resources.require_template(placed.object)?;
            if placed.object.is_shape() && !is_location(placed.object, &self.marker_objects) {
                for outline in placed.list_walls(options, projection, resources)? {
                    walls.add_outline(&outline);
                }
            }
        }
        Ok(Some(walls))
    }

    /// Returns the cells of all markers, given the `tile_marker_cells` of those that are tile ids.
    fn locate_markers(
        &self,
        tile_marker_cells: Vec<Vec<Point>>,
        resources: &mut Resources,
    ) -> Result<Vec<Vec<Point>>, ParseError> {
        let mut tile_marker_cells = tile_marker_cells.into_iter();
        let locate_marker = |object: &Option<PlacedObject>| match object {
            Some(object) => {
                Ok(vec![object.find_centre_cell(self.require_projection()?, resources)?])
            }
            None => Ok(tile_marker_cells.next().unwrap_or_default()),
        };
        self.marker_objects.iter().map(locate_marker).collect()
    }

    fn require_projection(&self) -> Result<&Projection, ParseError> {
        self.projection.as_ref().ok_or_else(|| {
            ParseError::from_line(
                self.map.line,
                "shapes and objects need a positive `tilewidth` and `tileheight`, \
                 and a valid skew and layer offset",
            )
        })
    }

    fn describe_origin(&self) -> String {
        let layers = &self.selection.description;
        match self.extent.origin {
            [0, 0] => layers.clone(),
            [left, top] => format!("{layers}, whose tile {left},{top} is the cell 0,0"),
        }
    }

    /// Returns the clauses of the import summary about the walls that the legend does not describe.
    fn describe_walls(
        &self,
        classifier: &TileClassifier,
        shape_cell_count: Option<usize>,
        padding: Option<Padding>,
    ) -> Vec<String> {
        let mut clauses = Vec::new();
        let blocked_ids = &classifier.property_blocked_ids;
        if self.request.options.blocked_property.is_some() || !blocked_ids.is_empty() {
            let tiles = blocked_ids.iter().map(|&id| format_tile(&self.map.tilesets, id));
            clauses.push(format!("tiles blocked by a property: {}", format_list(tiles)));
        }
        clauses.extend(shape_cell_count.map(|count| format!("cells blocked by shapes: {count}")));
        if padding == Some(Padding::Blocked) {
            clauses.push("a cell with no tile in any layer is blocked".to_owned());
        }
        clauses
    }

    fn list_warnings(&self, padding: Option<Padding>) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.selection.warning.clone());
        let tile_layers = self.selected_layers.iter().filter(|layer| layer.has_tile_data);
        if !tile_layers.map(|layer| layer.offset).all_equal() {
            let warning = "the tile layers have different offsets, but are combined cell by cell";
            warnings.push(warning.to_owned());
        }
        if padding == Some(Padding::Floor) {
            let warning = "no tile of the infinite map is free, so a cell with no tile in any layer \
                           is read as the id 0, and not as outside the map";
            warnings.push(warning.to_owned());
        }
        warnings
    }
}

fn is_location(object: &Object, marker_objects: &[Option<PlacedObject>]) -> bool {
    marker_objects.iter().flatten().any(|placed| std::ptr::eq(placed.object, object))
}

/// Fails if an option applies to tiles, and the `selected_layers` have none.
fn check_options_apply(
    request: ParseRequest,
    selected_layers: &[&Layer],
) -> Result<(), ParseError> {
    if selected_layers.iter().any(|layer| layer.has_tile_data) {
        return Ok(());
    }
    let options = request.options;
    let mut objects = selected_layers.iter().flat_map(|layer| &layer.objects);
    let has_tile_objects =
        objects.any(|object| object.global_id.is_some() || object.template_path.is_some());
    let rules = [
        ("--passable", !options.passable.is_empty()),
        ("--blocked", !options.blocked.is_empty()),
        ("--costs", options.costs.is_some()),
        ("--cost-property", options.cost_property.is_some()),
        ("--blocked-property", options.blocked_property.is_some() && !has_tile_objects),
        ("--collision-shapes", options.collision_shapes && !has_tile_objects),
    ];
    match rules.into_iter().find(|&(_, is_inapplicable)| is_inapplicable) {
        Some((option, _)) => Err(ParseError::new(format!(
            "{option} applies to tiles, and --layer selects no tile layer"
        ))),
        None => Ok(()),
    }
}

/// Blocks the `cells` that are in `walls`, and returns their number.
fn block_cells(cells: &mut ClassifiedCells, walls: &WallMask, width: usize) -> usize {
    let mut cell_count = 0;
    for (y, columns) in walls.iter_runs() {
        cell_count += columns.len();
        match cells {
            ClassifiedCells::Free(free_cells) => free_cells[y * width..][columns].fill(false),
            ClassifiedCells::Values(values) => values[y * width..][columns].fill(BLOCKED_VALUE),
        }
    }
    cell_count
}
