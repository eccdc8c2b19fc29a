//! The hub label query (Abraham et al., 2012): intersect two labels, then unpack the path.

use pathlab_core::{
    Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Path, Point, Probe, Query,
};
use pathlab_preprocessing::CsrArray;

use crate::contraction::ContractionHierarchy;
use crate::geometry::model::Geometry;
use crate::labels::subgoal_labels::{NextHop, SubgoalLabels};
use crate::labels::tiles::{CellLabel, TiledLabels};
use crate::packed::{INFINITE_COST, PackedCostNode, PackedPoint};
use crate::path_writer::PathWriter;
use crate::search_radius::list_search_radii;

/// The label of every cell, and the data that unpacks the path to a hub.
pub struct HubLabelIndex<G> {
    pub(crate) geometry: G,
    pub(crate) tiles: TiledLabels,
    /// Indexed by the entry ids of the subgoal labels.
    pub(crate) next_hops: Vec<NextHop>,
    /// See [`ContractionHierarchy::edge_waypoints`].
    pub(crate) edge_waypoints: CsrArray<PackedPoint>,
}

/// The hub on an optimal path.
#[derive(Clone, Copy)]
pub struct CommonHub {
    pub path_cost: u64,
    /// The index of the hub in the start's label and in the goal's.
    hub_indices: [usize; 2],
}

const ABSENT_HUB: PackedCostNode = PackedCostNode::new(0, INFINITE_COST);

/// One thread's working memory. Each pair holds the start's value and then the goal's.
pub struct LabelQueryScratch {
    /// For each node id, the cost from the start and the index in the start's label, or
    /// [`ABSENT_HUB`]. The index occupies the id field.
    start_hubs: Vec<PackedCostNode>,
    labels: [CellLabel; 2],
    /// The edges of the upward path to the common hub.
    edge_ids: [Vec<u32>; 2],
}

impl LabelQueryScratch {
    pub(crate) fn new(node_count: usize) -> Self {
        Self {
            start_hubs: vec![ABSENT_HUB; node_count],
            labels: Default::default(),
            edge_ids: Default::default(),
        }
    }
}

impl<G: Geometry> HubLabelIndex<G> {
    pub(crate) fn new(
        grid: &Grid,
        hierarchy: ContractionHierarchy<G>,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let labels = SubgoalLabels::new(&hierarchy, budget)?;
        let entries = &labels.entries.items;
        let allocated_bytes = hierarchy.get_size_bytes()
            + labels.entries.get_size_bytes()
            + entries.len() * size_of::<NextHop>();
        let geometry = hierarchy.upward_graph.geometry;
        let tiles = TiledLabels::new(grid, &geometry, &labels, budget, allocated_bytes)?;
        let next_hops = entries.iter().map(|entry| entry.next_hop).collect();
        Ok(Self { geometry, tiles, next_hops, edge_waypoints: hierarchy.edge_waypoints })
    }

    pub(crate) fn write_tables(&self, writer: &mut IndexWriter) {
        self.geometry.write_tables(writer);
        self.tiles.write_tables(writer);
        writer.write_table(&self.next_hops);
        writer.write_value(&(self.edge_waypoints.get_row_count() as u32));
        self.edge_waypoints.write_tables(writer);
    }

    pub(crate) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
    ) -> Result<Self, IndexFileError> {
        let geometry = G::read_tables(reader, grid)?;
        let tiles = TiledLabels::read_tables(reader, grid)?;
        let next_hops = reader.read_table()?;
        let edge_count: u32 = reader.read_value()?;
        let edge_waypoints = CsrArray::read_tables(reader, edge_count as usize)?;
        Ok(Self { geometry, tiles, next_hops, edge_waypoints })
    }

    pub(crate) fn get_size_bytes(&self) -> usize {
        self.geometry.get_size_bytes()
            + self.tiles.get_size_bytes()
            + size_of_val(self.next_hops.as_slice())
            + self.edge_waypoints.get_size_bytes()
    }

    /// Finds the common hub of minimum total cost, for a `query` whose endpoints are connected but
    /// have no direct path. It leaves both labels in `scratch`.
    #[inline(always)]
    pub(crate) fn find_common_hub(
        &self,
        scratch: &mut LabelQueryScratch,
        query: Query,
        probe: &mut impl Probe,
    ) -> CommonHub {
        let LabelQueryScratch { start_hubs, labels: [start_label, goal_label], .. } = scratch;
        let (start_hubs, tiles) = (start_hubs.as_mut_slice(), &self.tiles);
        tiles.read_label(&self.geometry, query.start, start_label);
        tiles.read_label(&self.geometry, query.goal, goal_label);
        tiles.prefetch_label(start_label);
        tiles.prefetch_label(goal_label);
        let unit_cost = self.geometry.compute_direct_cost(Point::new(0, 0), Point::new(1, 0));

        for radius in list_search_radii(query) {
            let cost_limit = INFINITE_COST.min(u64::from(radius) * unit_cost);
            // Labels are not sorted by hub, so join them through an array indexed by node id.
            tiles.scan_label(start_label, cost_limit, probe, |hub_id, from_start| {
                start_hubs[hub_id] = start_hubs[hub_id].min(from_start);
            });
            let mut best = ABSENT_HUB;
            tiles.scan_label(goal_label, cost_limit, probe, |hub_id, from_goal| {
                best = best.min(from_goal.add_cost(start_hubs[hub_id].get_cost()));
            });
            let common_hub = (best.get_cost() < cost_limit).then(|| {
                let goal_index = best.get_node_id();
                let start_index =
                    start_hubs[tiles.get_hub_id(goal_label, goal_index)].get_node_id();
                CommonHub { path_cost: best.get_cost(), hub_indices: [start_index, goal_index] }
            });
            tiles.scan_label(start_label, cost_limit, &mut (), |hub_id, _| {
                start_hubs[hub_id] = ABSENT_HUB;
            });
            if let Some(common_hub) = common_hub {
                return common_hub;
            }
        }
        unreachable!("the labels of connected cells with no direct path have a common hub")
    }

    /// Writes the path through the hub that [`Self::find_common_hub`] just returned for `query`.
    #[inline(always)]
    pub(crate) fn unpack_path(
        &self,
        scratch: &mut LabelQueryScratch,
        CommonHub { hub_indices, .. }: CommonHub,
        query: Query,
        path: &mut Path,
    ) {
        let LabelQueryScratch { labels, edge_ids, .. } = scratch;

        // Follow the next hops of both sides in lockstep, so that their cache misses overlap. The
        // side that reaches the hub first repeats `AT_HUB`, which is filtered out afterwards.
        let mut hops = [0, 1]
            .map(|side| self.next_hops[self.tiles.get_entry_id(&labels[side], hub_indices[side])]);
        edge_ids.iter_mut().for_each(Vec::clear);
        while hops != [NextHop::AT_HUB; 2] {
            for (hop, side_edge_ids) in hops.iter_mut().zip(&mut *edge_ids) {
                side_edge_ids.push(hop.edge_id);
                *hop = self.next_hops[hop.entry_id as usize];
            }
        }
        let [start_edges, goal_edges] = edge_ids.each_ref().map(|side_edge_ids| {
            side_edge_ids
                .iter()
                .filter(|&&edge_id| edge_id != NextHop::AT_HUB.edge_id)
                .map(|&edge_id| &self.edge_waypoints[edge_id as usize])
        });

        let mut writer = PathWriter::new(path, query.start);
        let first_subgoal = match start_edges.clone().next() {
            Some(waypoints) => waypoints[0].to_point(),
            None => self.geometry.get_point(self.tiles.get_hub_id(&labels[0], hub_indices[0])),
        };
        writer.append_direct_path::<G>(first_subgoal);
        start_edges.for_each(|waypoints| writer.append_edge(waypoints));
        goal_edges.rev().for_each(|waypoints| writer.append_reversed_edge(waypoints));
        writer.append_direct_path::<G>(query.goal);
    }
}
