//! Distance fields that are repaired after each patch.
//!
//! A field is the tree of LPA\* with h = 0 and every source as a root. It expands only the cells
//! whose cost changes. Its costs are integers, so no error accumulates.

use std::sync::{Arc, Weak};

use num_traits::{AsPrimitive, One};
use pathlab_core::{Direction, Grid, Point, Region};
use pathlab_incremental::ShortestPathTree;
use pathlab_search::{
    Expander, GridExpander, Precision, Precision32, Precision64, Precision128,
    PrecisionGenericSearch, PrecisionKind, SearchError,
};

use crate::distance_field::DistanceField;
use crate::field_job::{FieldScale, iter_sources_within};
use crate::sources::{BlockedSourceError, check_sources, find_source_index, iter_blocked_indices};

/// Identifies a field that [`crate::Navigator::track_distance_field`] created. After the handle
/// is dropped, the navigator no longer repairs the field.
#[derive(Debug)]
#[must_use = "the field is discarded when its handle is dropped"]
pub struct FieldHandle(Arc<()>);

/// A tracked field on the current map. It borrows the navigator, so no patch can outdate it.
#[derive(Clone, Copy)]
pub struct FieldView<'a> {
    grid: &'a Grid,
    tree: &'a dyn FieldTree,
    sources: &'a [Point],
}

impl FieldView<'_> {
    /// The cost from `cell` to the nearest source, if the field covers `cell`.
    pub fn get_cost(&self, cell: impl Into<Point>) -> Option<f64> {
        let cell = cell.into();
        // A blocked source is still a root of the tree.
        self.grid.is_free(cell).then(|| self.tree.get_cost(cell))?
    }

    /// The first step of that path.
    pub fn get_direction(&self, cell: impl Into<Point>) -> Option<Direction> {
        let cell = cell.into();
        self.get_cost(cell).and_then(|_| self.tree.get_step_to_parent(cell))
    }

    /// The index in [`Self::get_sources`] of the source at which that path ends. It follows the path.
    pub fn find_nearest_source(&self, cell: impl Into<Point>) -> Option<usize> {
        let cell = cell.into();
        self.get_cost(cell)?;
        find_source_index(self.sources, cell, |cell| self.tree.get_step_to_parent(cell))
    }

    /// All the sources, in the order in which they were given.
    pub fn get_sources(&self) -> &[Point] {
        self.sources
    }

    /// The indices of the sources that are now blocked, or are outside the map.
    pub fn iter_blocked_sources(&self) -> impl Iterator<Item = usize> {
        iter_blocked_indices(self.grid, self.sources)
    }

    /// Fails if any source is now blocked, or is outside the map.
    pub fn check_sources(&self) -> Result<(), BlockedSourceError> {
        check_sources(self.sources, self.iter_blocked_sources())
    }

    /// Copies every cell, in time proportional to the map. Later patches do not change the copy.
    pub fn to_distance_field(&self) -> DistanceField {
        let get_cost = |cell| self.get_cost(cell).unwrap_or(f64::INFINITY);
        let mut field = DistanceField::default();
        field.costs = self.grid.iter_points().map(get_cost).collect();
        field.directions = self.grid.iter_points().map(|cell| self.get_direction(cell)).collect();
        field.bounds = self.grid.get_bounds();
        field.covered_regions.push(field.bounds);
        field.set_sources(self.grid, self.sources);
        field
    }
}

/// The sources and the cost limit of a tracked field.
pub struct FieldSpec {
    /// They may be blocked, or outside the map.
    pub sources: Vec<Point>,
    pub limit: f64,
}

/// A navigator's side of a [`FieldHandle`].
pub struct TrackedField {
    handle: Weak<()>,
    spec: FieldSpec,
    tree: Box<dyn FieldTree>,
}

impl TrackedField {
    pub fn new(grid: &Grid, expander: &GridExpander, spec: FieldSpec) -> (Self, FieldHandle) {
        let (handle, tree) = (Arc::new(()), build_tree(grid, expander, &spec));
        (Self { handle: Arc::downgrade(&handle), spec, tree }, FieldHandle(handle))
    }

    pub fn has_handle(&self, handle: &FieldHandle) -> bool {
        self.handle.as_ptr() == Arc::as_ptr(&handle.0)
    }

    pub fn is_in_use(&self) -> bool {
        self.handle.strong_count() > 0
    }

    pub fn get_view<'a>(&'a self, grid: &'a Grid) -> FieldView<'a> {
        FieldView { grid, tree: &*self.tree, sources: &self.spec.sources }
    }

    /// Updates the field after `expander` has been repaired inside `changed_regions`.
    pub fn repair_field(
        &mut self,
        grid: &Grid,
        expander: &GridExpander,
        changed_regions: &[Region],
    ) {
        if self.tree.repair_tree(expander, changed_regions).is_err() {
            self.rebuild_field(grid, expander);
        }
    }

    pub fn rebuild_field(&mut self, grid: &Grid, expander: &GridExpander) {
        self.tree = build_tree(grid, expander, &self.spec);
    }
}

/// A [`ScaledTree`] of any precision.
trait FieldTree: Send + Sync {
    /// Makes every cost within the limit final. Fails only if a cost overflows the precision.
    fn repair_tree(
        &mut self,
        expander: &GridExpander,
        regions: &[Region],
    ) -> Result<(), SearchError>;
    fn get_cost(&self, cell: Point) -> Option<f64>;
    fn get_step_to_parent(&self, cell: Point) -> Option<Direction>;
}

/// Computes the field in the narrowest precision that holds its costs.
fn build_tree(grid: &Grid, expander: &GridExpander, spec: &FieldSpec) -> Box<dyn FieldTree> {
    let precisions = [PrecisionKind::Bits32, PrecisionKind::Bits64, PrecisionKind::Bits128];
    let build_in_precision = |precision| {
        let mut tree: Box<dyn FieldTree> = match precision {
            PrecisionKind::Bits32 => Box::new(ScaledTree::<Precision32>::new(grid, expander, spec)),
            PrecisionKind::Bits64 => Box::new(ScaledTree::<Precision64>::new(grid, expander, spec)),
            PrecisionKind::Bits128 => {
                Box::new(ScaledTree::<Precision128>::new(grid, expander, spec))
            }
        };
        tree.repair_tree(expander, &[]).is_ok().then_some(tree)
    };
    (precisions.into_iter())
        .skip_while(|&precision| precision != expander.get_min_precision())
        .find_map(build_in_precision)
        .expect("the widest precision covers every path within the map size limits")
}

struct ScaledTree<P: Precision> {
    tree: ShortestPathTree<P>,
    scale: FieldScale<P>,
}

impl<P: Precision> ScaledTree<P> {
    fn new(grid: &Grid, expander: &GridExpander, spec: &FieldSpec) -> Self {
        let mut tree = ShortestPathTree::new(expander.get_move_masks().layout);
        let sources = iter_sources_within(&spec.sources, spec.limit);
        sources.filter(|&source| grid.contains(source)).for_each(|source| tree.add_root(source));
        Self { tree, scale: FieldScale::new(grid, expander, spec.limit) }
    }
}

impl<P: Precision> FieldTree for ScaledTree<P>
where
    Self: Send + Sync,
{
    fn repair_tree(
        &mut self,
        expander: &GridExpander,
        regions: &[Region],
    ) -> Result<(), SearchError> {
        self.tree.update_regions(expander, regions);
        self.tree.compute_shortest_path(expander, self.scale.limit + P::Cost::one(), &mut ())
    }

    fn get_cost(&self, cell: Point) -> Option<f64> {
        let cost = self.tree.get_cost(cell);
        let units: f64 = cost.as_();
        (cost <= self.scale.limit).then_some(units / self.scale.units_per_cost)
    }

    fn get_step_to_parent(&self, cell: Point) -> Option<Direction> {
        self.tree.get_step_to_parent(cell)
    }
}
