//! Places the collision shapes of tiles on the grid (`--collision-shapes`).

use std::ops::Range;

use itertools::Itertools;
use kurbo::{Affine, Rect, Size, Vec2};

use crate::error::ParseError;
use crate::import::symbol::TILE_ID_MASK;
use crate::import::tiled::extent::Extent;
use crate::import::tiled::model::Layer;
use crate::import::tiled::outline::Outline;
use crate::import::tiled::projection::{
    Projection, compute_object_transform, create_isometric_transform,
};
use crate::import::tiled::rasteriser::WallMask;
use crate::import::tiled::resources::{Resources, TileHandle};
use crate::import::tiled::tile_cache::TileCache;

const HORIZONTAL_FLIP: u32 = 1 << 31;
const VERTICAL_FLIP: u32 = 1 << 30;
const DIAGONAL_FLIP: u32 = 1 << 29;
/// The maximum width and height in cells of a tile's shapes, which bounds the time per cell.
const MAX_STENCIL_SIDE: f64 = 256.0;

/// The runs of cells that a tile blocks, as rows and columns relative to the tile's cell.
type Stencil = Vec<(i64, Range<i64>)>;

/// Adds the collision shapes of the tiles in `layers` to `walls`.
pub fn add_tile_shapes(
    layers: &[&Layer],
    extent: Extent,
    projection: &Projection,
    resources: &mut Resources,
    walls: &mut WallMask,
) -> Result<(), ParseError> {
    let mut stencils = TileCache::new(Vec::new());
    for chunk in layers.iter().flat_map(|layer| &layer.chunks) {
        extent.visit_tiles(chunk, |cell, flagged_id| {
            // Moving the flip flags to the low bits keeps the key small.
            let key = flagged_id.rotate_left(TILE_ID_MASK.leading_zeros());
            let index = stencils.get_or_insert_index(key, || {
                create_stencil(
                    &resources.require_tile(flagged_id, chunk.line)?,
                    flagged_id,
                    projection,
                )
            })?;
            let [x, y] = cell.map(|coordinate| coordinate as i64);
            for (row, columns) in &stencils.values[index as usize] {
                walls.add_run(y + row, x + columns.start..x + columns.end);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn create_stencil(
    tile: &TileHandle,
    flagged_id: u32,
    projection: &Projection,
) -> Result<Stencil, ParseError> {
    let is_scaled = tile.tileset.is_scaled_to_grid;
    let size = if is_scaled { projection.tile_size } else { get_image_size(tile) };
    let mut outlines = list_outlines(tile, flagged_id, size, projection.get_tile_transform())?;
    let bounds = outlines.iter().map(Outline::compute_bounds).reduce(|a, b| a.union(b));
    let Some(bounds) = bounds else { return Ok(Stencil::new()) };
    if bounds.size().max_side() > MAX_STENCIL_SIDE {
        let problem = format!("its collision shapes span more than {MAX_STENCIL_SIDE} cells");
        return Err(tile.create_error(&problem));
    }

    // The margin has room for a polyline on the last grid line.
    let bounds: Rect = bounds.inflate(1.0, 1.0).expand();
    let mut mask = WallMask::new(bounds.width() as usize, bounds.height() as usize);
    for outline in &mut outlines {
        for vertex in &mut outline.vertices {
            *vertex -= bounds.origin().to_vec2();
        }
        mask.add_outline(outline);
    }
    let (left, top) = (bounds.x0 as i64, bounds.y0 as i64);
    let translate_run = |(y, columns): (usize, Range<usize>)| {
        (top + y as i64, left + columns.start as i64..left + columns.end as i64)
    };
    Ok(mask.iter_runs().map(translate_run).collect())
}

/// Returns the size of the image of `tile`, in pixels.
pub fn get_image_size(tile: &TileHandle) -> Size {
    tile.get_tile().and_then(|tile| tile.size).unwrap_or(tile.tileset.tile_size)
}

/// Returns the collision shapes of `tile` when it is drawn at `size` with the flips of `flagged_id`.
/// `to_grid` transforms screen coordinates that are relative to the image's bottom left corner.
pub fn list_outlines(
    tile: &TileHandle,
    flagged_id: u32,
    size: Size,
    to_grid: Affine,
) -> Result<Vec<Outline>, ParseError> {
    let shapes = tile.get_tile().map_or_default(|tile| tile.collision_shapes.as_slice());
    if shapes.iter().any(|shape| shape.template_path.is_some()) {
        return Err(tile.create_error("a collision shape with a template is not supported"));
    }
    let (mut object_to_screen, mut screen_to_image) = (Affine::IDENTITY, Affine::IDENTITY);
    if let Some(cell_size) = tile.tileset.isometric_cell_size {
        // The cell's rhombus is at the bottom left of the image.
        let top_corner = (cell_size.width / 2.0, get_image_size(tile).height - cell_size.height);
        object_to_screen = create_isometric_transform(cell_size);
        screen_to_image = Affine::translate(top_corner);
    }
    let screen_to_grid = to_grid * get_image_transform(tile, flagged_id, size) * screen_to_image;
    let outlines = shapes.iter().filter(|shape| shape.is_shape()).map(|shape| {
        let to_grid =
            screen_to_grid * compute_object_transform(shape, object_to_screen) * object_to_screen;
        Outline::new(shape.shape.as_ref(), shape.get_size(), to_grid)
    });
    outlines.try_collect().map_err(|error: ParseError| tile.create_error(&error.to_string()))
}

/// Returns the transform from the pixels of the image of `tile` to screen coordinates that are
/// relative to its bottom left corner, when it is drawn at `size` with the flips of `flagged_id`.
fn get_image_transform(tile: &TileHandle, flagged_id: u32, size: Size) -> Affine {
    let image_size = get_image_size(tile);
    let mut scale = Vec2::new(size.width / image_size.width, size.height / image_size.height);
    if tile.tileset.preserves_aspect_ratio {
        scale = Vec2::splat(scale.x.min(scale.y));
    }
    let mut about_centre =
        Affine::translate(-image_size.to_vec2() / 2.0).then_scale_non_uniform(scale.x, scale.y);
    let mut drawn_size = size;
    if flagged_id & DIAGONAL_FLIP != 0 {
        let swap_axes = Affine::new([0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        about_centre = swap_axes * about_centre;
        drawn_size = Size::new(size.height, size.width);
    }
    let [x_sign, y_sign] = [HORIZONTAL_FLIP, VERTICAL_FLIP]
        .map(|flag| if flagged_id & flag == 0 { 1.0 } else { -1.0 });
    let centre = Vec2::new(drawn_size.width, -drawn_size.height) / 2.0;
    let offset = tile.tileset.tile_offset;
    let scaled_offset = Vec2::new(offset.x * scale.x, offset.y * scale.y);
    about_centre.then_scale_non_uniform(x_sign, y_sign).then_translate(centre + scaled_offset)
}
