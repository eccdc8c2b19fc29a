//! Hub labels (Abraham, Delling, Goldberg and Werneck, "Hierarchical Hub Labelings for Shortest
//! Paths", 2012), derived from the contraction hierarchy.
//!
//! The *label* of a cell is a list of subgoals, its *hubs*, with the distance to each. Labels have
//! the *cover property*: if the direct path between two connected cells is blocked, their labels
//! share a hub on a shortest path. So the distance is the minimum, over the common hubs, of
//! `distance(start, hub) + distance(hub, goal)`.

use pathlab_core::{
    Algorithm, Budget, BuildError, Cost, DistanceOracle, Grid, IndexFileError, IndexReader,
    IndexWriter, Interrupted, Movement, Moves, Path, PersistIndex, Probe, Promise, Query,
    check_support, prepare_or_panic,
};

use crate::contraction::ContractionHierarchy;
use crate::cost_estimate::check_estimated_cost;
use crate::geometry::any_angle::{VisibilityGraphGeometry, build_visibility_graph};
use crate::geometry::model::Geometry;
use crate::geometry::octile::OctileGeometry;
use crate::labels::{HubLabelIndex, LabelQueryScratch};
use crate::shared_steps::{answer_distance_query, answer_path_query, prepare_subgoal_graph};

/// `hub-labels`: finds the minimum-cost hub that the labels of the start and the goal share.
#[derive(Clone, Copy, Debug)]
pub struct HubLabels;

/// The index of [`HubLabels`] for one movement model.
#[allow(clippy::large_enum_variant, reason = "there is one value per map")]
pub enum LabelsByMovement {
    Octile(HubLabelIndex<OctileGeometry>),
    AnyAngle(HubLabelIndex<VisibilityGraphGeometry>),
}

impl Algorithm for HubLabels {
    type Index = LabelsByMovement;
    type Scratch = LabelQueryScratch;

    fn name(&self) -> String {
        "hub-labels".into()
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
        let hierarchy = ContractionHierarchy::new(graph, budget)?;
        HubLabelIndex::new(grid, hierarchy, budget).map(LabelsByMovement::Octile)
    }

    fn any_angle_promise(&self) -> Option<Promise> {
        Some(Promise::Optimal)
    }

    fn prepare_any_angle(&self, grid: &Grid, budget: &Budget) -> Result<Self::Index, BuildError> {
        check_support(self, grid, Movement::AnyAngle)?;
        check_estimated_cost(grid, budget, |sample_grid, sample_budget| {
            Ok(build_any_angle_labels(sample_grid, sample_budget)?.get_size_bytes())
        })?;
        build_any_angle_labels(grid, budget).map(LabelsByMovement::AnyAngle)
    }

    fn index_bytes(&self, index: &Self::Index) -> usize {
        match index {
            LabelsByMovement::Octile(labels) => labels.get_size_bytes(),
            LabelsByMovement::AnyAngle(labels) => labels.get_size_bytes(),
        }
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        Some(self)
    }

    fn scratch(&self, index: &Self::Index) -> Self::Scratch {
        LabelQueryScratch::new(match index {
            LabelsByMovement::Octile(labels) => labels.geometry.get_node_count(),
            LabelsByMovement::AnyAngle(labels) => labels.geometry.get_node_count(),
        })
    }

    fn search(
        &self,
        index: &Self::Index,
        scratch: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        match index {
            LabelsByMovement::Octile(labels) => find_path(labels, scratch, query, path, probe),
            LabelsByMovement::AnyAngle(labels) => find_path(labels, scratch, query, path, probe),
        }
    }
}

impl PersistIndex for HubLabels {
    fn write_index(&self, index: &<Self as Algorithm>::Index, writer: &mut IndexWriter) {
        match index {
            LabelsByMovement::Octile(labels) => labels.write_tables(writer),
            LabelsByMovement::AnyAngle(labels) => labels.write_tables(writer),
        }
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        movement: Movement,
    ) -> Result<<Self as Algorithm>::Index, IndexFileError> {
        match movement {
            Movement::Steps(_) => {
                HubLabelIndex::read_tables(reader, grid).map(LabelsByMovement::Octile)
            }
            Movement::AnyAngle => {
                HubLabelIndex::read_tables(reader, grid).map(LabelsByMovement::AnyAngle)
            }
        }
    }
}

impl DistanceOracle for HubLabels {
    fn distance(
        &self,
        index: &Self::Index,
        scratch: &mut Self::Scratch,
        query: Query,
    ) -> Option<Cost> {
        match index {
            LabelsByMovement::Octile(labels) => compute_distance(labels, scratch, query),
            LabelsByMovement::AnyAngle(labels) => compute_distance(labels, scratch, query),
        }
    }
}

fn build_any_angle_labels(
    grid: &Grid,
    budget: &Budget,
) -> Result<HubLabelIndex<VisibilityGraphGeometry>, BuildError> {
    let hierarchy = ContractionHierarchy::new(build_visibility_graph(grid, budget)?, budget)?;
    HubLabelIndex::new(grid, hierarchy, budget)
}

#[inline(always)]
fn find_path(
    labels: &HubLabelIndex<impl Geometry>,
    scratch: &mut LabelQueryScratch,
    query: Query,
    path: &mut Path,
    probe: &mut impl Probe,
) -> Result<(), Interrupted> {
    answer_path_query(&labels.geometry, query, path, |path| {
        let hub = labels.find_common_hub(scratch, query, probe);
        labels.unpack_path(scratch, hub, query, path);
        Ok(())
    })
}

#[inline(always)]
fn compute_distance(
    labels: &HubLabelIndex<impl Geometry>,
    scratch: &mut LabelQueryScratch,
    query: Query,
) -> Option<Cost> {
    answer_distance_query(&labels.geometry, query, || {
        labels.find_common_hub(scratch, query, &mut ()).path_cost
    })
}
