//! Converts between the coordinate frames of a map.
//!
//! *Object* coordinates are the pixels in which objects are stored, along the axes of the grid.
//! *Screen* coordinates are the pixels that the editor draws, in which rotations, layer offsets and
//! tile images are defined. The two differ on an isometric or oblique map.

use kurbo::{Affine, Point, Size, Vec2};
use pathlab_experiment::Unit;

use crate::error::{ParseError, quote_excerpt};
use crate::import::tiled::extent::Extent;
use crate::import::tiled::model::{Map, Object, Tileset};
use crate::{MapTransform, YAxis};

#[derive(Clone, Copy)]
pub struct Projection {
    pub object_to_screen: Affine,
    /// To grid coordinates, in which the cell x,y is the square from x,y to x+1,y+1.
    pub screen_to_grid: Affine,
    /// The size of a cell's bounding box on the screen.
    pub tile_size: Size,
    is_isometric: bool,
    pub transform: MapTransform,
}

/// Fails unless the tiles of `map` form a square grid.
pub fn check_orientation(map: &Map) -> Result<(), ParseError> {
    let message = match map.orientation.as_str() {
        "" | "orthogonal" | "isometric" | "oblique" => return Ok(()),
        name @ ("staggered" | "hexagonal") => {
            format!("the tiles of a {name} map do not form a square grid")
        }
        name => format!("the orientation {} is not supported", quote_excerpt(name)),
    };
    Err(ParseError::from_line(map.line, message))
}

/// Returns the transform from the object coordinates of an isometric grid to the screen, where a
/// cell is a rhombus of `cell_size` and the top corner of the cell 0,0 is the origin.
pub fn create_isometric_transform(cell_size: Size) -> Affine {
    let x_scale = cell_size.width / cell_size.height / 2.0;
    Affine::new([x_scale, 0.5, -x_scale, 0.5, 0.0, 0.0])
}

impl Projection {
    /// `grid_offset` is the screen offset of the tile layer that the grid is aligned with. Returns
    /// `None` if the map has no valid tile size.
    pub fn new(map: &Map, extent: Extent, grid_offset: Vec2) -> Option<Self> {
        let (tile_size, is_isometric) = (map.tile_size, map.orientation == "isometric");
        let object_to_screen = match map.orientation.as_str() {
            "isometric" => create_isometric_transform(tile_size),
            "oblique" => Affine::skew(map.skew.x / tile_size.height, map.skew.y / tile_size.width),
            _ => Affine::IDENTITY,
        };
        let screen_to_object = object_to_screen.inverse();
        // Isometric object coordinates use the tile's height for both axes.
        let cell_width = if is_isometric { tile_size.height } else { tile_size.width };
        let cell_size = [cell_width, tile_size.height];
        let [left, top] = [0, 1].map(|axis| extent.origin[axis] as f64 * cell_size[axis]);
        let origin = screen_to_object * grid_offset.to_point() + Vec2::new(left, top);
        let screen_to_grid = screen_to_object
            .then_translate(-origin.to_vec2())
            .then_scale_non_uniform(1.0 / cell_size[0], 1.0 / cell_size[1]);

        let (origin, grid_size) = ([origin.x, origin.y], [extent.width, extent.height]);
        let transform = MapTransform::new(Unit::Pixel, cell_size, origin, YAxis::Down, grid_size);
        let is_valid = transform.is_valid() && screen_to_grid.is_finite();
        is_valid.then_some(Self {
            object_to_screen,
            screen_to_grid,
            tile_size,
            is_isometric,
            transform,
        })
    }

    /// Returns the transform to the grid from screen coordinates that are relative to the position
    /// of `object` and rotate with it.
    pub fn get_object_transform(&self, object: &Object, layer_offset: Vec2) -> Affine {
        self.screen_to_grid
            * compute_object_transform(object, self.object_to_screen).then_translate(layer_offset)
    }

    /// Returns the transform to the grid from screen coordinates that are relative to the bottom left
    /// corner of a tile's image in the cell 0,0.
    pub fn get_tile_transform(&self) -> Affine {
        let corner = if self.is_isometric { (0.5, 1.5) } else { (0.0, 1.0) };
        self.screen_to_grid.with_translation(corner.into())
    }

    /// Returns the position of a tile object within its image, as fractions of the image's size.
    pub fn get_anchor(&self, tileset: &Tileset) -> Point {
        match tileset.object_alignment.as_str() {
            "topleft" => (0.0, 0.0),
            "top" => (0.5, 0.0),
            "topright" => (1.0, 0.0),
            "left" => (0.0, 0.5),
            "center" => (0.5, 0.5),
            "right" => (1.0, 0.5),
            "bottomleft" => (0.0, 1.0),
            "bottom" => (0.5, 1.0),
            "bottomright" => (1.0, 1.0),
            _ if self.is_isometric => (0.5, 1.0),
            _ => (0.0, 1.0),
        }
        .into()
    }
}

/// Returns the rotation and the translation of `object` on the screen.
pub fn compute_object_transform(object: &Object, object_to_screen: Affine) -> Affine {
    let position = object_to_screen * object.position;
    Affine::rotate(object.rotation.unwrap_or(0.0).to_radians()).then_translate(position.to_vec2())
}
