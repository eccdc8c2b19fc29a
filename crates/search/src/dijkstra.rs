//! Dijkstra's algorithm (Dijkstra, 1959) over Dial's bucket queue (Dial, 1969): best-first search
//! with h = 0, so f = g.
//!
//! It is part of this crate because landmark preprocessing and breadth-first search use it too.

use std::hint::select_unpredictable;

use num_traits::Zero;
use pathlab_core::{Direction, DirectionSet, Path, Point, Probe, Query};

use crate::best_first::Frontier;
use crate::cost::fallback::PrecisionGenericSearch;
use crate::cost::precision::{Precision, PrecisionKind, SearchError};
use crate::cost::scale::{CostScale, EdgeCosts};
use crate::graph::components::Components;
use crate::graph::expander::{Expander, GridExpander};
use crate::graph::move_masks::MoveMasks;
use crate::node::Successor;
use crate::node_table::NodeTable;
use crate::open_list::DialOpenList;
use crate::pausing::PausableSearch;
use crate::priority::{DijkstraPriority, PriorityFunction};
use crate::queue::key::IntegerCost;

/// The condition that ends a Dijkstra search. An empty open list always ends it.
#[derive(Clone, Copy)]
pub enum StopCondition<C> {
    /// The g-value of this cell is final.
    Goal(Point),
    /// Every g-value up to this limit is final.
    CostLimit(C),
    /// The open list is empty.
    Exhausted,
}

impl<C: IntegerCost> StopCondition<C> {
    /// Returns a goal and a cost limit, with a sentinel for each that is absent, so that the
    /// search loops need not branch on the variant.
    #[inline(always)]
    fn get_goal_and_cost_limit(self) -> (Point, C) {
        /// A cell of the blocked border.
        const UNREACHABLE_GOAL: Point = Point::new(0, -1);
        match self {
            Self::Goal(goal) => (goal, C::max_value()),
            Self::CostLimit(cost_limit) => (UNREACHABLE_GOAL, cost_limit),
            Self::Exhausted => (UNREACHABLE_GOAL, C::max_value()),
        }
    }
}

/// The scratch memory of Dijkstra's algorithm.
pub struct DijkstraScratch<P: Precision> {
    nodes: NodeTable<P>,
    /// The open list on uniform-cost maps: the current bucket and the two after it.
    buckets: [Bucket; 3],
    /// The exclusive upper bound of the g-values in the current bucket, or 0 between searches.
    bucket_end: P::Cost,
    /// The number of entries of the current bucket that have been popped.
    popped_count: usize,
    /// The open list with terrain or a heuristic, where an edge can span any number of buckets.
    open_list: DialOpenList<P>,
}

impl<P: Precision> DijkstraScratch<P> {
    /// Runs Dijkstra's algorithm from `sources` until `stop_condition` holds, then calls
    /// `read_nodes` with the node table. Every source must be a free cell; only sources have
    /// g = 0. The node table is reset before this function returns, on errors too.
    ///
    /// # Errors
    /// `Interrupted` if `probe` cancels the search; `CostOverflow` if a g-value reaches
    /// [`Precision::COST_LIMIT`].
    pub fn run_dijkstra(
        &mut self,
        expander: &GridExpander,
        sources: &[Point],
        stop_condition: StopCondition<P::Cost>,
        probe: &mut impl Probe,
        read_nodes: impl FnOnce(&NodeTable<P>),
    ) -> Result<(), SearchError> {
        let result = self.advance_dijkstra(expander, sources, stop_condition, probe);
        self.read_and_reset(result, read_nodes)
    }

    /// The first half of [`Self::run_dijkstra`]: starts the search, or continues the paused one.
    pub fn advance_dijkstra(
        &mut self,
        expander: &GridExpander,
        sources: &[Point],
        stop_condition: StopCondition<P::Cost>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let limits = stop_condition.get_goal_and_cost_limit();
        if P::IS_32_BIT || !P::IS_128_BIT && !expander.has_terrain() {
            self.run_on_uniform_grid(expander.get_move_masks(), sources, limits, probe)
        } else {
            self.run_best_first(DijkstraPriority, expander, sources, limits, probe)
        }
    }

    /// Like [`Self::run_dijkstra`], but expands nodes in order of `priority`, until the g-value of
    /// `goal` is final.
    pub fn run_multi_source_astar(
        &mut self,
        (goal, priority): (Point, impl PriorityFunction<P>),
        expander: &GridExpander,
        sources: &[Point],
        probe: &mut impl Probe,
        read_nodes: impl FnOnce(&NodeTable<P>),
    ) -> Result<(), SearchError> {
        let limits = StopCondition::Goal(goal).get_goal_and_cost_limit();
        let result = self.run_best_first(priority, expander, sources, limits, probe);
        self.read_and_reset(result, read_nodes)
    }

    /// The second half of [`Self::run_dijkstra`], given the `result` of the first.
    pub fn read_and_reset(
        &mut self,
        result: Result<(), SearchError>,
        read_nodes: impl FnOnce(&NodeTable<P>),
    ) -> Result<(), SearchError> {
        let result = result.map(|()| read_nodes(&self.nodes));
        self.reset();
        result
    }

    fn reset(&mut self) {
        (self.bucket_end, self.popped_count) = (P::Cost::zero(), 0);
        for bucket in &mut self.buckets {
            self.nodes.mark_touched(bucket.get_cell_ids());
            bucket.len = 0;
        }
        self.nodes.reset();
    }

    /// The general case: the shared best-first loop, with every source open at g = 0. Only a search
    /// from one source can pause.
    #[inline(always)]
    fn run_best_first(
        &mut self,
        priority: impl PriorityFunction<P>,
        expander: &GridExpander,
        sources: &[Point],
        (goal, cost_limit): (Point, P::Cost),
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let Some((&first_source, other_sources)) = sources.split_first() else { return Ok(()) };
        let layout = expander.get_move_masks().layout;
        let mut frontier =
            Frontier::new(first_source, expander, priority, &mut self.nodes, &mut self.open_list);
        for &point in other_sources {
            let source = Successor { cell_id: layout.get_cell_id(point), point, g: Zero::zero() };
            frontier.relax_node(source, Direction::West, frontier.compute_f(source), probe);
        }
        let goal_id = layout.get_cell_id(goal);
        probe.run_steps(
            #[inline(always)]
            |probe| {
                match frontier.pop_until_goal(goal_id, probe)? {
                    Some(node) if node.f <= cost_limit => {
                        frontier.expand_node(node, probe, |_| {})?;
                    }
                    _ => return Ok(false),
                }
                Ok::<_, SearchError>(true)
            },
        )?;
        frontier.report_totals(probe);
        Ok(())
    }

    /// Dial's algorithm for uniform-cost maps, with buckets one straight step wide.
    ///
    /// No edge costs less than the bucket width, so no node can improve another in its bucket, and
    /// a bucket needs no sorting. No edge costs more than twice the width, so three buckets
    /// suffice. If all edges cost the same, this is breadth-first search, with a bucket per depth.
    #[inline(never)]
    fn run_on_uniform_grid(
        &mut self,
        move_masks: &MoveMasks,
        sources: &[Point],
        (goal, cost_limit): (Point, P::Cost),
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let Self { nodes, buckets, bucket_end, popped_count, .. } = self;
        let (layout, zero) = (move_masks.layout, P::Cost::zero());
        let bucket_width = P::get_step_costs(move_masks.moves).straight;
        if bucket_end.is_zero() {
            for (slot, &source) in buckets[0].reserve_slots(sources.len()).iter_mut().zip(sources) {
                nodes.set_node_untracked(layout.get_cell_id(source), zero, Direction::West);
                *slot = layout.get_cell_id(source) as u32;
            }
            (buckets[0].len, *bucket_end) = (sources.len(), bucket_width);
        }
        let goal_id = layout.get_cell_id(goal);
        let [current_bucket, near_bucket, far_bucket] = buckets;
        // A step expands the rest of the current bucket, or as much of it as the probe allows.
        probe.run_steps(
            #[inline(always)]
            |probe| {
                if nodes.get_g(goal_id).min(cost_limit) < *bucket_end
                    || current_bucket.len + near_bucket.len == 0
                {
                    return Ok(false);
                }
                let near_bucket_end = P::check_cost(*bucket_end + bucket_width)?;
                let cell_ids = &current_bucket.get_cell_ids()[*popped_count..];
                let cell_ids = &cell_ids[..cell_ids.len().min(probe.get_step_capacity())];
                *popped_count += cell_ids.len();
                let later_buckets = [&mut *near_bucket, &mut *far_bucket];
                expand_cells(cell_ids, move_masks, nodes, later_buckets, near_bucket_end, probe)?;

                if *popped_count == current_bucket.len {
                    nodes.mark_touched(current_bucket.get_cell_ids());
                    (current_bucket.len, *popped_count, *bucket_end) = (0, 0, near_bucket_end);
                    std::mem::swap(current_bucket, near_bucket);
                    std::mem::swap(near_bucket, far_bucket);
                }
                Ok(true)
            },
        )
    }
}

/// Expands the open cells among `cell_ids`, which are in one bucket of a uniform-cost map. Pushes
/// each improved neighbour to the far bucket if its g-value reaches `near_bucket_end`.
#[inline(always)]
fn expand_cells<P: Precision>(
    cell_ids: &[u32],
    move_masks: &MoveMasks,
    nodes: &mut NodeTable<P>,
    [near_bucket, far_bucket]: [&mut Bucket; 2],
    near_bucket_end: P::Cost,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let (layout, zero) = (move_masks.layout, P::Cost::zero());
    let step_costs = P::get_step_costs(move_masks.moves);
    let offsets = Direction::ALL.map(|direction| layout.get_offset(direction));
    let edge_costs = Direction::ALL.map(|direction| step_costs.get_step_cost(direction));
    let convert_g = |g| CostScale::UNIFORM.convert_values::<P>(g, zero, g);
    probe.list_steps(cell_ids.len());
    let slot_count = Direction::ALL.len() * cell_ids.len() + 1;
    let near_slots = near_bucket.reserve_slots(slot_count);
    let far_slots = far_bucket.reserve_slots(slot_count);
    let (mut near_count, mut far_count) = (0, 0);

    let result = cell_ids.iter().try_for_each(|&cell_id| {
        let cell_id = cell_id as usize;
        if nodes.is_closed(cell_id) {
            return Ok(());
        }
        probe.expanded(layout.get_point(cell_id))?;
        let g = nodes.get_g(cell_id);
        probe.report_values(|| convert_g(g));
        let improving_moves =
            nodes.find_improved_neighbours(cell_id, &EdgeCosts::Uniform(step_costs), false);
        nodes.mark_closed(cell_id);

        // Most nodes improve one neighbour or none, which the CPU cannot predict. So the
        // first iteration always runs; with no move, it writes to cell 0 of the border.
        let mut remaining_moves =
            DirectionSet(improving_moves.0 & move_masks.get_legal_moves(cell_id).0);
        loop {
            let has_move = remaining_moves.0 != 0;
            let direction = remaining_moves.pop_lowest_branchless();
            let offset = offsets[direction as usize];
            let neighbour_id = cell_id.wrapping_add_signed(offset);
            let new_g = select_unpredictable(has_move, g + edge_costs[direction as usize], zero);
            let written_id = select_unpredictable(has_move, neighbour_id, 0);
            nodes.set_node_untracked(written_id, new_g, direction);
            // The expansion of the neighbour will read the cell after it.
            nodes.prefetch_cell(neighbour_id.wrapping_add_signed(offset));

            // Branchless push: write to both buckets, and count the entry in at most one.
            near_slots[near_count] = neighbour_id as u32;
            far_slots[far_count] = neighbour_id as u32;
            let is_far = new_g >= near_bucket_end;
            near_count += usize::from(has_move) - usize::from(is_far);
            far_count += usize::from(is_far);
            if remaining_moves.0 == 0 {
                return Ok::<_, SearchError>(());
            }
        }
    });
    for generated_ids in [&near_slots[..near_count], &far_slots[..far_count]] {
        for &cell_id in generated_ids {
            let point = layout.get_point(cell_id as usize);
            probe.generated(point, || {
                point.step(nodes.get_parent_direction(cell_id as usize).get_opposite())
            });
            probe.report_values(|| convert_g(nodes.get_g(cell_id as usize)));
        }
    }
    // Update the lengths before returning an error, so that the reset finds these cells.
    near_bucket.len += near_count;
    far_bucket.len += far_count;
    result
}

/// A vector of cell ids whose slots past `len` are writable, which allows a branchless push.
#[derive(Default)]
struct Bucket {
    slots: Vec<u32>,
    len: usize,
}

impl Bucket {
    #[inline]
    fn get_cell_ids(&self) -> &[u32] {
        &self.slots[..self.len]
    }

    /// Returns the `slot_count` slots after the last entry, and allocates them if necessary.
    #[inline]
    fn reserve_slots(&mut self, slot_count: usize) -> &mut [u32] {
        self.slots.resize(self.slots.len().max(self.len + slot_count), 0);
        &mut self.slots[self.len..self.len + slot_count]
    }
}

/// Dijkstra's algorithm needs no index other than the graph.
impl PrecisionGenericSearch for GridExpander {
    const SUPPORTS_TERRAIN: bool = true;
    type Scratch<P: Precision> = DijkstraScratch<P>;

    fn get_components(&self) -> &Components {
        &self.get_move_masks().components
    }

    fn get_min_precision(&self) -> PrecisionKind {
        if self.has_terrain() {
            self.get_cost_scale().get_terrain_precision()
        } else {
            PrecisionKind::Bits32
        }
    }

    fn create_scratch<P: Precision>(&self) -> DijkstraScratch<P> {
        let (buckets_per_step, max_step_count) = (1, 3);
        DijkstraScratch {
            nodes: NodeTable::new(self.get_move_masks().layout),
            buckets: Default::default(),
            bucket_end: P::Cost::zero(),
            popped_count: 0,
            open_list: DialOpenList::new(self.get_cost_scale(), buckets_per_step, max_step_count),
        }
    }

    fn run_query<P: Precision>(
        &self,
        scratch: &mut DijkstraScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        self.run_without_pausing(scratch, query, path, probe)
    }
}

impl PausableSearch for GridExpander {
    fn advance_query<P: Precision>(
        &self,
        scratch: &mut DijkstraScratch<P>,
        Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        scratch.advance_dijkstra(self, &[start], StopCondition::Goal(goal), probe)?;
        scratch.nodes.reconstruct_path(start, goal, path);
        Ok(())
    }

    fn reset_scratch<P: Precision>(scratch: &mut DijkstraScratch<P>, _: &mut impl Probe) {
        scratch.reset();
    }

    fn write_partial_path<P: Precision>(
        &self,
        scratch: &mut DijkstraScratch<P>,
        query: Query,
        path: &mut Path,
    ) {
        let open_ids = scratch.buckets.each_ref().map(Bucket::get_cell_ids);
        let end = scratch.nodes.find_nearest_to_goal(query, &open_ids);
        scratch.nodes.reconstruct_path(query.start, end, path);
    }
}
