//! The objects of object layers, as walls and as locations.

use std::collections::BTreeSet;

use itertools::Itertools;
use kurbo::{Affine, Size, Vec2};
use pathlab_core::Point;
use pathlab_experiment::ImportOptions;

use crate::error::{ParseError, quote_excerpt};
use crate::import::layer::format_list;
use crate::import::symbol::is_number;
use crate::import::tiled::collision_shapes::{get_image_size, list_outlines};
use crate::import::tiled::model::{Layer, Object};
use crate::import::tiled::outline::Outline;
use crate::import::tiled::projection::Projection;
use crate::import::tiled::properties::{read_flag, read_tile_flag};
use crate::import::tiled::resources::{Resources, TileHandle};

/// An object, with the offset of its layer.
#[derive(Clone, Copy)]
pub struct PlacedObject<'a> {
    pub object: &'a Object,
    layer_offset: Vec2,
}

pub fn iter_objects<'a>(layer: &'a Layer) -> impl Iterator<Item = PlacedObject<'a>> {
    layer.objects.iter().map(|object| PlacedObject { object, layer_offset: layer.offset })
}

/// Returns the object that `marker` names in any of `layers`, or `None` if `marker` is a tile id.
/// An exact match precedes one in another letter case.
pub fn find_named_object<'a>(
    layers: &'a [Layer],
    marker: &str,
    resources: &mut Resources,
) -> Result<Option<PlacedObject<'a>>, ParseError> {
    let objects = || layers.iter().flat_map(iter_objects);
    let find_matches = |is_match: fn(&str, &str) -> bool| {
        let has_name = |name: &String| is_match(name, marker);
        objects().filter(|placed| placed.object.name.iter().any(has_name)).collect_vec()
    };
    let mut matches = find_matches(str::eq);
    if matches.is_empty() {
        matches = find_matches(str::eq_ignore_ascii_case);
    }
    let quoted_marker = quote_excerpt(marker);
    match matches[..] {
        [placed] => Ok(Some(placed)),
        [_, duplicate, ..] => {
            let message =
                format!("{} objects have the name {quoted_marker}; specify X,Y", matches.len());
            Err(ParseError::from_line(duplicate.object.line, message))
        }
        [] if is_number(marker) => Ok(None),
        [] => {
            // The name may be in a template that cannot be read.
            objects().try_for_each(|placed| resources.require_template(placed.object))?;
            let names: BTreeSet<_> = objects().flat_map(|placed| &placed.object.name).collect();
            let names = names.into_iter().filter(|name| !name.is_empty());
            Err(ParseError::new(format!(
                "no object has the name {quoted_marker}; the objects' names are {}",
                format_list(names.map(|name| quote_excerpt(name)))
            )))
        }
    }
}

impl PlacedObject<'_> {
    /// Returns the cell that contains the centre of the object's bounding box.
    pub fn find_centre_cell(
        self,
        projection: &Projection,
        resources: &mut Resources,
    ) -> Result<Point, ParseError> {
        /// In cells. A point on a grid line must not be rounded into the previous cell.
        const EPSILON: f64 = 1e-6;
        resources.require_template(self.object)?;
        let tile = resources.require_object_tile(self.object)?;
        let centre = self.create_outline(tile.as_ref(), projection)?.compute_bounds().center();
        let [x, y] = [centre.x, centre.y].map(|coordinate| (coordinate + EPSILON).floor() as i32);
        let [width, height] = projection.transform.grid_size.map(|side| side as i32);
        if !(0..width).contains(&x) || !(0..height).contains(&y) {
            let name = quote_excerpt(self.object.name.as_deref().unwrap_or_default());
            let message =
                format!("the object {name} is at {x},{y}, outside the {width}x{height} map");
            return Err(ParseError::from_line(self.object.line, message));
        }
        Ok(Point::new(x, y))
    }

    /// Returns the walls that the object forms. A tile object is a wall as a whole, unless `options`
    /// select walls by a property or by collision shapes.
    pub fn list_walls(
        self,
        options: &ImportOptions,
        projection: &Projection,
        resources: &mut Resources,
    ) -> Result<Vec<Outline>, ParseError> {
        let Some(tile) = resources.require_object_tile(self.object)? else {
            return Ok(vec![self.create_outline(None, projection)?]);
        };
        let is_solid = match &options.blocked_property {
            Some(name) => match read_flag(&self.object.properties, name) {
                Some(flag) => {
                    flag.map_err(|error| ParseError::from_line(self.object.line, error))?
                }
                None => read_tile_flag(&tile, name)?,
            },
            None => !options.collision_shapes,
        };
        let mut outlines = Vec::new();
        if options.collision_shapes {
            let (size, to_grid) = self.compute_image_transform(&tile, projection);
            outlines = list_outlines(&tile, self.object.global_id.unwrap_or(0), size, to_grid)?;
        }
        if is_solid {
            outlines.push(self.create_outline(Some(&tile), projection)?);
        }
        Ok(outlines)
    }

    /// Returns the object's shape or, if it has a `tile`, the rectangle of its image.
    fn create_outline(
        self,
        tile: Option<&TileHandle>,
        projection: &Projection,
    ) -> Result<Outline, ParseError> {
        let outline = if let Some(tile) = tile {
            let (size, to_grid) = self.compute_image_transform(tile, projection);
            let (offset, image_size) = (tile.tileset.tile_offset, get_image_size(tile));
            // The offset scales with the image, whose size an old tileset may omit.
            let left = offset.x * size.width / image_size.width.max(1.0);
            let bottom = offset.y * size.height / image_size.height.max(1.0);
            Outline::new(None, size, to_grid * Affine::translate((left, bottom - size.height)))
        } else {
            let to_grid = projection.get_object_transform(self.object, self.layer_offset);
            let (shape, size) = (self.object.shape.as_ref(), self.object.get_size());
            Outline::new(shape, size, to_grid * projection.object_to_screen)
        };
        outline.map_err(|error| ParseError::from_line(self.object.line, error))
    }

    /// Returns the size of a tile object, and the transform to the grid from screen coordinates that
    /// are relative to the bottom left corner of its image.
    fn compute_image_transform(self, tile: &TileHandle, projection: &Projection) -> (Size, Affine) {
        let own_size = self.object.get_size();
        let size = if own_size.is_zero_area() { get_image_size(tile) } else { own_size };
        let anchor = projection.get_anchor(&tile.tileset);
        let corner = (-anchor.x * size.width, (1.0 - anchor.y) * size.height);
        let to_grid = projection.get_object_transform(self.object, self.layer_offset);
        (size, to_grid * Affine::translate(corner))
    }
}
