//! Builds the patches of the edit workloads.

use pathlab_core::{Grid, Patch, Point, Region};

/// Returns the patch that frees and blocks the cells of `region`, which keep their costs. `is_free`
/// takes the coordinates of the map.
pub fn create_patch(region: Region, is_free: impl Fn(Point) -> bool) -> Patch {
    let (width, height) = (region.get_columns().len(), region.get_rows().len());
    let cells = Grid::new(width, height, region.iter_points().map(is_free).collect());
    Patch::new((region.left, region.top), cells.expect("the region is a part of a valid grid"))
}
