//! The working memory of Polyanya, and its two kinds of query.

use pathlab_core::{FixedPoint, FractionalQuery, Interrupted, Path, Point, Probe, Query};

use crate::polyanya::mesh::Mesh;
use crate::polyanya::search::SearchScratch;

/// One thread's working memory.
pub struct PolyanyaScratch {
    vertex_scratch: SearchScratch<Point>,
    /// Allocated on first use.
    fractional_scratch: Option<SearchScratch<FixedPoint>>,
}

impl PolyanyaScratch {
    pub(super) fn new(mesh: &Mesh) -> Self {
        Self { vertex_scratch: SearchScratch::new(mesh), fractional_scratch: None }
    }

    /// Writes an optimal path for `query`, whose endpoints must be connected.
    pub(super) fn find_path(
        &mut self,
        mesh: &Mesh,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        self.vertex_scratch.find_path(
            mesh,
            query,
            [query.start, query.goal],
            &mut path.waypoints,
            probe,
        )
    }

    /// Like [`Self::find_path`], between fractional positions.
    pub(super) fn find_fractional_path(
        &mut self,
        mesh: &Mesh,
        query: FractionalQuery,
        points: &mut Vec<FixedPoint>,
    ) {
        let scratch = self.fractional_scratch.get_or_insert_with(|| SearchScratch::new(mesh));
        let result =
            scratch.find_path(mesh, query.cells, [query.start, query.goal], points, &mut ());
        result.expect("only a probe can interrupt");
    }
}
