//! A contraction hierarchy (Geisberger, Sanders, Schultes and Delling, "Contraction Hierarchies",
//! 2008) on the subgoal graph (Uras and Koenig, "Understanding Subgoal Graphs by Augmenting
//! Contraction Hierarchies", 2018).
//!
//! Preprocessing, in `contraction`, gives each subgoal a *rank* and adds *shortcut* edges, so that
//! any two connected subgoals have a shortest path that first ascends and then descends in rank.
//! A query has three steps:
//!
//! 1. *Connect* the start and the goal to the subgoal graph.
//! 2. *Search* from both endpoints along upward edges only, in `search`. The two searches meet at
//!    the highest-ranked node of the path.
//! 3. *Unpack* each edge and shortcut of the result into waypoints.

use pathlab_core::{
    Algorithm, Budget, BuildError, Cost, DistanceOracle, Grid, IndexFileError, IndexReader,
    IndexWriter, Interrupted, Movement, Moves, Path, PersistIndex, Probe, Query, prepare_or_panic,
};

use crate::contraction::ContractionHierarchy;
use crate::geometry::model::Geometry;
use crate::geometry::octile::OctileGeometry;
use crate::path_writer::PathWriter;
use crate::search::{BACKWARD, BidirectionalSearch, FORWARD};
use crate::shared_steps::{answer_distance_query, answer_path_query, prepare_subgoal_graph};

/// `ch`: bidirectional A* on a contraction hierarchy of the subgoal graph.
#[derive(Clone, Copy, Debug)]
pub struct Ch;

impl Algorithm for Ch {
    type Index = ContractionHierarchy<OctileGeometry>;
    type Scratch = BidirectionalSearch;

    fn name(&self) -> String {
        "ch".into()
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
        let graph = prepare_subgoal_graph(self, grid, moves, budget)?;
        ContractionHierarchy::new(graph, budget)
    }

    fn index_bytes(&self, hierarchy: &Self::Index) -> usize {
        hierarchy.get_size_bytes()
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        Some(self)
    }

    fn scratch(&self, hierarchy: &Self::Index) -> Self::Scratch {
        BidirectionalSearch::new(hierarchy.upward_graph.get_node_count())
    }

    fn search(
        &self,
        hierarchy: &Self::Index,
        search: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let graph = &hierarchy.upward_graph;
        answer_path_query(&graph.geometry, query, path, |path| {
            search.run_query(graph, query, probe, |search, meeting_node| {
                unpack_path(hierarchy, search, meeting_node.get_node_id(), query, path);
            })
        })
    }
}

impl PersistIndex for Ch {
    fn write_index(&self, hierarchy: &<Self as Algorithm>::Index, writer: &mut IndexWriter) {
        hierarchy.write_tables(writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        _: Movement,
    ) -> Result<<Self as Algorithm>::Index, IndexFileError> {
        ContractionHierarchy::read_tables(reader, grid)
    }
}

impl DistanceOracle for Ch {
    fn distance(
        &self,
        hierarchy: &Self::Index,
        search: &mut Self::Scratch,
        query: Query,
    ) -> Option<Cost> {
        let graph = &hierarchy.upward_graph;
        answer_distance_query(&graph.geometry, query, || search.compute_cost(graph, query))
    }
}

/// Writes the path on which the two sides of `search` meet at the node `meeting_id`.
#[inline(always)]
fn unpack_path(
    hierarchy: &ContractionHierarchy<OctileGeometry>,
    search: &BidirectionalSearch,
    meeting_id: usize,
    query: Query,
    path: &mut Path,
) {
    let mut writer = PathWriter::new(path, hierarchy.upward_graph.geometry.get_point(meeting_id));
    // Parent pointers lead away from the meeting node. So write the half to the start, reverse it
    // to end at the meeting node, and append the half to the goal.
    for (side, endpoint) in [(FORWARD, query.start), (BACKWARD, query.goal)] {
        writer.reverse_path();
        for parent in search.trace_parents(side, meeting_id) {
            writer.append_reversed_edge(&hierarchy.edge_waypoints[parent.edge_id]);
        }
        writer.append_direct_path::<OctileGeometry>(endpoint);
    }
}
