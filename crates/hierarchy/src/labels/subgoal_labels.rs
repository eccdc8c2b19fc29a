//! The labels of the subgoals (Abraham, Delling, Goldberg and Werneck, "Hierarchical Hub Labelings
//! for Shortest Paths", 2012).
//!
//! The highest-ranked node on the shortest paths between two nodes is a hub in both of their
//! labels. Labels are built from the highest rank down: a node merges the labels of its upward
//! neighbours, and then *prunes* each hub that it reaches at no greater cost through a higher hub.

use std::cell::RefCell;
use std::ops::Range;

use pathlab_core::{Budget, BuildError, implement_fixed_codec};
use pathlab_preprocessing::{BuildPhase, CsrArray};
use thread_local::ThreadLocal;

use crate::contraction::ContractionHierarchy;
use crate::geometry::model::{Edge, Geometry};
use crate::packed::{INFINITE_COST, PackedCostNode};

/// The first edge of the path from a subgoal to one of its hubs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NextHop {
    pub edge_id: u32,
    /// The entry for the same hub in the label of the edge's head.
    pub entry_id: u32,
}

implement_fixed_codec!(NextHop { edge_id, entry_id });

impl NextHop {
    /// The next hop from a hub to itself. Entry 0 has this value, so following it is a fixed point.
    pub const AT_HUB: Self = Self { edge_id: u32::MAX, entry_id: 0 };
}

/// One hub in the label of a subgoal.
#[derive(Clone, Copy)]
pub struct LabelEntry {
    /// The node id of the hub, and the cost of the path to it.
    pub hub: PackedCostNode,
    pub next_hop: NextHop,
    /// The first moves of the path to the hub.
    first_moves: u8,
    /// The number of consecutive entries, starting with this one, that have the same `first_moves`.
    run_length: u32,
}

/// The label of each subgoal. Its first entry is the subgoal itself, and the others are sorted by
/// first moves.
pub struct SubgoalLabels {
    /// One row per node, in descending rank. The id of an entry is its index in `entries.items`.
    pub entries: CsrArray<LabelEntry>,
    node_count: usize,
}

impl SubgoalLabels {
    pub fn new(
        hierarchy: &ContractionHierarchy<impl Geometry>,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let node_count = hierarchy.upward_graph.get_node_count();
        let phase = BuildPhase {
            name: "labelling subgoals",
            item_count: node_count,
            allocated_bytes: hierarchy.get_size_bytes() + LabelBuilder::estimate_bytes(node_count),
            budget,
        };
        let builders = ThreadLocal::<RefCell<LabelBuilder>>::new();
        let mut labels = Self { entries: CsrArray::default(), node_count };
        // A label depends only on higher levels, so the labels of one level are built in parallel.
        for &level_size in hierarchy.level_sizes.iter().rev() {
            let level_end = labels.entries.get_row_count() + level_size as usize;
            while labels.entries.get_row_count() < level_end {
                let build_row = |row_index: usize| {
                    let builder = builders.get_or(|| LabelBuilder::new(node_count).into());
                    let node_id = node_count - 1 - row_index;
                    labels.build_label(hierarchy, node_id, &mut builder.borrow_mut())
                };
                let remaining_rows = labels.entries.get_row_count()..level_end;
                let rows = phase.build_next_chunk(
                    remaining_rows,
                    labels.entries.get_size_bytes(),
                    build_row,
                )?;
                rows.into_iter().try_for_each(|row| labels.entries.push_row(row))?;
            }
        }
        Ok(labels)
    }

    /// The ids of the entries in the label of `node_id`.
    #[inline(always)]
    pub fn get_entry_ids(&self, node_id: usize) -> Range<usize> {
        self.entries.get_range(self.node_count - 1 - node_id)
    }

    #[inline(always)]
    fn get_label(&self, node_id: usize) -> &[LabelEntry] {
        &self.entries.items[self.get_entry_ids(node_id)]
    }

    /// Builds the label of `node_id`. The labels of all higher levels must be complete.
    fn build_label<G: Geometry>(
        &self,
        hierarchy: &ContractionHierarchy<G>,
        node_id: usize,
        builder: &mut LabelBuilder,
    ) -> Vec<LabelEntry> {
        let edges = &hierarchy.upward_graph.edges;
        for (edge_id, edge) in edges.get_range(node_id).zip(&edges[node_id]) {
            builder.merge_label::<G>(self, *edge, edge_id);
        }
        let mut label = vec![LabelEntry {
            hub: PackedCostNode::new(node_id, 0),
            next_hop: NextHop::AT_HUB,
            first_moves: G::NO_MOVES,
            run_length: 1,
        }];
        let push_entry = |hub, HubCandidate { source_id: edge_id, entry_id }| {
            label.push(LabelEntry {
                hub,
                next_hop: NextHop { edge_id, entry_id },
                first_moves: edges.items[edge_id as usize].first_moves,
                run_length: 1,
            });
        };
        builder.drain_unpruned_hubs(self, |_| false, push_entry);

        // Group the entries by first moves, so that turn pruning can skip a whole run.
        label[1..].sort_by_key(|entry| entry.first_moves);
        for run in label.chunk_by_mut(|first, second| first.first_moves == second.first_moves) {
            for (entry, run_length) in run.iter_mut().rev().zip(1..) {
                entry.run_length = run_length;
            }
        }
        label
    }
}

/// The origin of the cheapest known path to a hub.
#[derive(Clone, Copy, Default)]
pub struct HubCandidate {
    /// The `source_id` that was passed to [`LabelBuilder::merge_label`].
    pub source_id: u32,
    /// The entry for the hub in the merged label.
    pub entry_id: u32,
}

/// One thread's working memory for merging and pruning labels. The first three vectors are indexed
/// by the node id of a hub.
pub struct LabelBuilder {
    /// [`INFINITE_COST`] for a hub that no merged label has.
    costs: Vec<u64>,
    candidates: Vec<HubCandidate>,
    /// The index, among the hub's own higher hubs, of the one that last pruned it. Nearby nodes
    /// usually prune it with the same one, so that is tested first.
    pruning_hints: Vec<u32>,
    /// The hubs that have a finite cost.
    hub_ids: Vec<u32>,
}

impl LabelBuilder {
    const BYTES_PER_NODE: usize = size_of::<u64>() + size_of::<HubCandidate>() + size_of::<u32>();

    pub fn new(node_count: usize) -> Self {
        Self {
            costs: vec![INFINITE_COST; node_count],
            candidates: vec![HubCandidate::default(); node_count],
            pruning_hints: vec![0; node_count],
            hub_ids: Vec::new(),
        }
    }

    /// The memory of one builder per thread.
    pub fn estimate_bytes(node_count: usize) -> usize {
        Self::BYTES_PER_NODE * node_count * rayon::current_num_threads()
    }

    /// Adds the hubs of the head of `edge` as candidates, except those that turn pruning excludes.
    /// `source_id` identifies the edge to the caller.
    #[inline(always)]
    pub fn merge_label<G: Geometry>(
        &mut self,
        labels: &SubgoalLabels,
        edge: Edge,
        source_id: usize,
    ) {
        let first_entry_id = labels.get_entry_ids(edge.head.get_node_id()).start;
        let label = labels.get_label(edge.head.get_node_id());
        let mut relax_hub = |(entry_index, entry): (usize, &LabelEntry)| {
            let hub_id = entry.hub.get_node_id();
            let cost = entry.hub.get_cost() + edge.head.get_cost();
            if cost < self.costs[hub_id] {
                if self.costs[hub_id] == INFINITE_COST {
                    self.hub_ids.push(hub_id as u32);
                }
                self.costs[hub_id] = cost;
                self.candidates[hub_id] = HubCandidate {
                    source_id: source_id as u32,
                    entry_id: (first_entry_id + entry_index) as u32,
                };
            }
        };
        if G::PRUNES_CONTIGUOUS_RANGE {
            // The label is sorted by first moves, so the allowed entries are a prefix and a suffix.
            let is_allowed = |&(_, entry): &(usize, &LabelEntry)| {
                G::is_turn_allowed(edge.pruned_moves, entry.first_moves)
            };
            let mut entries = label.iter().enumerate();
            entries.by_ref().take_while(is_allowed).for_each(&mut relax_hub);
            entries.rev().take_while(is_allowed).for_each(relax_hub);
        } else {
            let mut run_start = 0;
            while let Some(entry) = label.get(run_start) {
                let run = run_start..run_start + entry.run_length as usize;
                run_start = run.end;
                if G::is_turn_allowed(edge.pruned_moves, entry.first_moves) {
                    run.clone().zip(&label[run]).for_each(&mut relax_hub);
                }
            }
        }
    }

    /// Calls `keep_hub` with each candidate that no higher hub prunes, and resets the builder.
    /// Candidates for which `is_already_kept` holds are skipped.
    #[inline(always)]
    pub fn drain_unpruned_hubs(
        &mut self,
        labels: &SubgoalLabels,
        is_already_kept: impl Fn(HubCandidate) -> bool,
        mut keep_hub: impl FnMut(PackedCostNode, HubCandidate),
    ) {
        for hub_id in self.hub_ids.iter().map(|&hub_id| hub_id as usize) {
            if is_already_kept(self.candidates[hub_id]) {
                continue;
            }
            let (cost, higher_hubs) = (self.costs[hub_id], &labels.get_label(hub_id)[1..]);
            let is_covered_by = |higher: &LabelEntry| {
                self.costs[higher.hub.get_node_id()] + higher.hub.get_cost() <= cost
            };
            if higher_hubs.get(self.pruning_hints[hub_id] as usize).is_some_and(is_covered_by) {
                continue;
            }
            match higher_hubs.iter().position(is_covered_by) {
                Some(higher_index) => self.pruning_hints[hub_id] = higher_index as u32,
                None => keep_hub(PackedCostNode::new(hub_id, cost), self.candidates[hub_id]),
            }
        }
        for hub_id in self.hub_ids.drain(..) {
            self.costs[hub_id as usize] = INFINITE_COST;
        }
    }
}
