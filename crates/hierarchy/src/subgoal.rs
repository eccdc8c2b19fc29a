//! Simple subgoal graphs (Uras, Koenig and Hernández, "Subgoal Graphs for Optimal Pathfinding in
//! Eight-Neighbor Grids", 2013).
//!
//! Preprocessing puts a *subgoal* at each convex obstacle corner, and connects the pairs of
//! subgoals that are direct-h-reachable (see `geometry::octile`). A query has three steps:
//!
//! 1. *Connect* the start and the goal to their direct-h-reachable subgoals.
//! 2. *Search* the graph with A*.
//! 3. *Refine* each edge of the result into grid moves.

use pathlab_core::{
    Algorithm, Budget, BuildError, Cost, DistanceOracle, Grid, IndexFileError, IndexReader,
    IndexWriter, Interrupted, Movement, Moves, Path, PersistIndex, Probe, Query, prepare_or_panic,
};

use crate::geometry::model::Geometry;
use crate::geometry::octile::OctileGeometry;
use crate::path_writer::PathWriter;
use crate::search::{FORWARD, UnidirectionalSearch};
use crate::shared_steps::{answer_distance_query, answer_path_query, prepare_subgoal_graph};
use crate::subgoal_graph::SubgoalGraph;

/// `subgoal`: A* on the simple subgoal graph.
#[derive(Clone, Copy, Debug)]
pub struct Subgoal;

impl Algorithm for Subgoal {
    type Index = SubgoalGraph<OctileGeometry>;
    type Scratch = UnidirectionalSearch;

    fn name(&self) -> String {
        "subgoal".into()
    }

    fn supports(&self, moves: Moves) -> bool {
        moves == Moves::Octile
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn prepares_in_parallel(&self) -> bool {
        true
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        prepare_or_panic(self, grid, moves)
    }

    fn prepare_within(
        &self,
        grid: &Grid,
        moves: Moves,
        budget: &Budget,
    ) -> Result<Self::Index, BuildError> {
        prepare_subgoal_graph(self, grid, moves, budget)
    }

    fn index_bytes(&self, graph: &Self::Index) -> usize {
        graph.get_size_bytes()
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        Some(self)
    }

    fn scratch(&self, graph: &Self::Index) -> Self::Scratch {
        UnidirectionalSearch::new(graph.get_node_count())
    }

    fn search(
        &self,
        graph: &Self::Index,
        search: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        answer_path_query(&graph.geometry, query, path, |path| {
            search.run_query(graph, query, probe, |search, meeting_node| {
                refine_path(graph, search, meeting_node.get_node_id(), query, path);
            })
        })
    }
}

impl PersistIndex for Subgoal {
    fn write_index(&self, graph: &<Self as Algorithm>::Index, writer: &mut IndexWriter) {
        graph.write_tables(writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        _: Movement,
    ) -> Result<<Self as Algorithm>::Index, IndexFileError> {
        SubgoalGraph::read_tables(reader, grid)
    }
}

impl DistanceOracle for Subgoal {
    fn distance(
        &self,
        graph: &Self::Index,
        search: &mut Self::Scratch,
        query: Query,
    ) -> Option<Cost> {
        answer_distance_query(&graph.geometry, query, || search.compute_cost(graph, query))
    }
}

/// Writes the path that `search` found. `last_id` is its last subgoal before the goal.
#[inline(always)]
fn refine_path(
    graph: &SubgoalGraph<OctileGeometry>,
    search: &UnidirectionalSearch,
    last_id: usize,
    query: Query,
    path: &mut Path,
) {
    let ancestor_ids = search.trace_parents(FORWARD, last_id).map(|parent| parent.node_id);
    let mut writer = PathWriter::new(path, query.goal);
    for node_id in std::iter::once(last_id).chain(ancestor_ids) {
        writer.append_direct_path::<OctileGeometry>(graph.geometry.get_point(node_id));
    }
    writer.append_direct_path::<OctileGeometry>(query.start);
    writer.reverse_path();
}
