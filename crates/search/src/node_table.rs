//! The per-node search state: g-value, parent and closed flag.

use num_traits::{AsPrimitive, Bounded, Zero};
use pathlab_core::huge_pages::allocate_huge_page_vec;
use pathlab_core::{Direction, DirectionSet, Path, Point, Query};

use crate::arch::simd;
use crate::cost::precision::Precision;
use crate::cost::scale::EdgeCosts;
use crate::graph::layout::PaddedLayout;

const DIRECTION_BITS: usize = 3;
const DIRECTION_MASK: u8 = 0b111;

/// The search state of every cell, packed into one signed integer each:
///
/// ```text
/// | closed (sign bit) | g | direction of the move from the parent (3 bits) |
/// ```
///
/// An unreached cell holds the maximum integer, which acts as g = ∞. A closed cell is negative.
/// One signed comparison therefore tests both "not closed" and "the new g-value is lower".
pub struct NodeTable<P: Precision> {
    layout: PaddedLayout,
    entries: Box<[P::Entry]>,
    /// The cells to reset after the query. If they do not fit, refilling `entries` is faster.
    touched_ids: Box<[u32]>,
    touched_count: usize,
}

impl<P: Precision> NodeTable<P> {
    /// Creates a table in which every cell is unreached.
    pub fn new(layout: PaddedLayout) -> Self {
        let cell_count = layout.get_cell_count();
        // The extra entry keeps the four-wide load of the last row in bounds.
        let entries = allocate_huge_page_vec(Self::get_unreached_entry(), cell_count + 1).into();
        Self { layout, entries, touched_ids: vec![0; cell_count / 16].into(), touched_count: 0 }
    }

    /// Marks every cell as unreached, in time proportional to the size of the last search.
    pub fn reset(&mut self) {
        let unreached = Self::get_unreached_entry();
        match self.touched_ids.get(..self.touched_count) {
            Some(ids) => ids.iter().for_each(|&id| self.entries[id as usize] = unreached),
            None => self.entries.fill(unreached),
        }
        self.touched_count = 0;
    }

    /// Whether no search has begun since the last reset.
    #[inline(always)]
    pub fn is_reset(&self) -> bool {
        self.touched_count == 0
    }

    /// Returns the number of calls of [`Self::set_node`] since the last reset.
    pub fn get_update_count(&self) -> usize {
        self.touched_count
    }

    /// Marks `cell_id` as open, with cost `g` and a move in `direction` from its parent.
    #[inline(always)]
    pub fn set_node(&mut self, cell_id: usize, g: P::Cost, direction: Direction) {
        self.set_node_untracked(cell_id, g, direction);
        if let Some(slot) = self.touched_ids.get_mut(self.touched_count) {
            *slot = cell_id as u32;
        }
        self.touched_count += 1;
    }

    /// Like [`Self::set_node`], but the caller must pass `cell_id` to [`Self::mark_touched`] later.
    #[inline(always)]
    pub fn set_node_untracked(&mut self, cell_id: usize, g: P::Cost, direction: Direction) {
        self.entries[cell_id] = Self::pack_entry(g, direction as u8);
    }

    /// Adds `cell_ids` to the cells that [`Self::reset`] clears.
    #[inline(always)]
    pub fn mark_touched(&mut self, cell_ids: &[u32]) {
        let end = self.touched_count + cell_ids.len();
        if let Some(slots) = self.touched_ids.get_mut(self.touched_count..end) {
            slots.copy_from_slice(cell_ids);
        }
        self.touched_count = end;
    }

    /// Closes the reached cell `cell_id`.
    #[inline(always)]
    pub fn mark_closed(&mut self, cell_id: usize) {
        self.entries[cell_id] = self.entries[cell_id] | P::Entry::min_value();
    }

    /// Clears the closed flag of `cell_id`, and keeps its g-value and parent.
    #[inline(always)]
    pub fn clear_closed_flag(&mut self, cell_id: usize) {
        self.entries[cell_id] = self.entries[cell_id] & P::Entry::max_value();
    }

    /// Returns `cell_id` to the state that [`Self::reset`] gives it.
    #[inline(always)]
    pub fn mark_unreached(&mut self, cell_id: usize) {
        self.entries[cell_id] = Self::get_unreached_entry();
    }

    /// Whether `cell_id` is open or closed.
    #[inline(always)]
    pub fn is_reached(&self, cell_id: usize) -> bool {
        self.entries[cell_id] != Self::get_unreached_entry()
    }

    /// Whether `cell_id` has been expanded since its g-value was last set.
    #[inline(always)]
    pub fn is_closed(&self, cell_id: usize) -> bool {
        self.entries[cell_id] < P::Entry::zero()
    }

    /// Returns the g-value of `cell_id`. For an unreached cell it exceeds every cost limit.
    #[inline(always)]
    pub fn get_g(&self, cell_id: usize) -> P::Cost {
        Self::unpack_g(self.entries[cell_id]).as_()
    }

    /// Returns the direction of the move from the parent of the reached cell `cell_id` to that cell.
    #[inline(always)]
    pub fn get_parent_direction(&self, cell_id: usize) -> Direction {
        Direction::from_bits(self.entries[cell_id].as_())
    }

    /// Returns the parent of `point`, or `None` if `point` is `start`.
    #[inline(always)]
    pub fn get_parent(&self, point: Point, start: Point) -> Option<Point> {
        (point != start).then(|| {
            point.step(self.get_parent_direction(self.layout.get_cell_id(point)).get_opposite())
        })
    }

    /// Writes the path from `start` to `end` into `path`, by following the parents from `end`. Does
    /// nothing if the search has not reached `end`.
    pub fn reconstruct_path(&self, start: Point, end: Point, path: &mut Path) {
        if self.is_reached(self.layout.get_cell_id(end)) {
            path.trace_back(end, |point| self.get_parent(point, start));
        }
    }

    /// Returns the reached cell that is nearest to the goal of `query`, or else its start.
    /// `untracked_ids` are the reached cells that have not been [marked](Self::mark_touched).
    pub fn find_nearest_to_goal(
        &self,
        Query { start, goal }: Query,
        untracked_ids: &[&[u32]],
    ) -> Point {
        let (mut nearest_point, mut min_distance) = (start, start.compute_distance(goal));
        let mut visit_cell = |cell_id| {
            let point = self.layout.get_point(cell_id);
            let distance = point.compute_distance(goal);
            if distance < min_distance {
                (nearest_point, min_distance) = (point, distance);
            }
        };
        match self.touched_ids.get(..self.touched_count) {
            Some(ids) => ids
                .iter()
                .chain(untracked_ids.iter().copied().flatten())
                .for_each(|&id| visit_cell(id as usize)),
            // The first cell is in the border, where Dijkstra's algorithm discards its writes.
            None => (1..self.entries.len()).filter(|&id| self.is_reached(id)).for_each(visit_cell),
        }
        nearest_point
    }

    /// Writes the path from the start of `query` to [the cell nearest to its goal](Self::find_nearest_to_goal).
    pub fn write_partial_path(&self, query: Query, path: &mut Path) {
        self.reconstruct_path(query.start, self.find_nearest_to_goal(query, &[]), path);
    }

    /// Iterates over the g-values and parent directions of map row `y`. The g-values keep the width
    /// of an entry, so that a loop over them vectorises.
    #[inline(always)]
    pub fn iter_row(&self, y: i32) -> impl Iterator<Item = (P::Entry, Direction)> {
        let first_id = self.layout.get_cell_id(Point::new(0, y));
        let map_width = self.layout.get_stride() - 2;
        let entries = self.entries[first_id..first_id + map_width].iter();
        entries.map(|&entry| (Self::unpack_g(entry), Direction::from_bits(entry.as_())))
    }

    /// Whether `new_g` is below the g-value of `cell_id`. Always `false` for a closed cell, unless
    /// `can_reopen`.
    #[inline(always)]
    pub fn is_improvement(&self, cell_id: usize, new_g: P::Cost, can_reopen: bool) -> bool {
        // With all direction bits set, an equal g-value never compares as lower.
        Self::pack_entry(new_g, DIRECTION_MASK)
            < self.entries[cell_id] & Self::get_comparison_mask(can_reopen)
    }

    /// Evaluates [`Self::is_improvement`] for all eight edges from the open cell `cell_id` at once.
    /// The result may include illegal moves.
    #[inline(always)]
    pub fn find_improved_neighbours(
        &self,
        cell_id: usize,
        edge_costs: &EdgeCosts<P::Cost>,
        can_reopen: bool,
    ) -> DirectionSet {
        let parent_entry = self.entries[cell_id] | DIRECTION_MASK.into();
        let pack_new_g = |edge_cost| parent_entry + Self::pack_entry(edge_cost, 0);
        self.compare_neighbours(cell_id, edge_costs, can_reopen, pack_new_g)
    }

    /// Returns the directions of all the neighbours through which `cell_id` has its g-value. Every
    /// g-value must be optimal. The result may include illegal moves.
    #[inline(always)]
    pub fn find_optimal_parents(
        &self,
        cell_id: usize,
        incoming_costs: &EdgeCosts<P::Cost>,
    ) -> DirectionSet {
        let child_entry = Self::pack_entry(self.get_g(cell_id), DIRECTION_MASK);
        let pack_parent_g = |edge_cost| child_entry - Self::pack_entry(edge_cost, 0);
        DirectionSet(!self.compare_neighbours(cell_id, incoming_costs, true, pack_parent_g).0)
    }

    /// Returns the neighbours whose entries exceed the threshold for the cost of their edge.
    #[inline(always)]
    fn compare_neighbours(
        &self,
        cell_id: usize,
        edge_costs: &EdgeCosts<P::Cost>,
        includes_closed: bool,
        get_threshold: impl Fn(P::Cost) -> P::Entry,
    ) -> DirectionSet {
        let rows = simd::get_rows(&self.entries, cell_id, self.layout.get_stride() as u32);
        let mask = Self::get_comparison_mask(includes_closed);
        DirectionSet(match *edge_costs {
            EdgeCosts::Uniform(costs) => {
                let thresholds = [get_threshold(costs.straight), get_threshold(costs.diagonal)];
                P::compare_neighbours_uniform(rows, mask, thresholds)
            }
            EdgeCosts::PerDirection(costs) => {
                let thresholds = simd::build_array8(|index| get_threshold(costs[index]));
                P::compare_neighbours(rows, mask, thresholds)
            }
        })
    }

    /// Prefetches the entry of `cell_id`.
    #[inline(always)]
    pub fn prefetch_cell(&self, cell_id: usize) {
        simd::prefetch_element(&self.entries, cell_id);
    }

    /// Prefetches the entries of `cell_id` and of the cells above and below it.
    #[inline(always)]
    pub fn prefetch_neighbourhood(&self, cell_id: usize) {
        let stride = self.layout.get_stride();
        for id in [cell_id.wrapping_sub(stride), cell_id, cell_id + stride] {
            self.prefetch_cell(id);
        }
    }

    #[inline(always)]
    fn get_unreached_entry() -> P::Entry {
        P::Entry::max_value()
    }

    #[inline(always)]
    fn pack_entry(g: P::Cost, direction_bits: u8) -> P::Entry {
        let shifted_g: P::Entry = (g << DIRECTION_BITS).as_();
        shifted_g | direction_bits.into()
    }

    #[inline(always)]
    fn unpack_g(entry: P::Entry) -> P::Entry {
        (entry & P::Entry::max_value()) >> DIRECTION_BITS
    }

    /// If `can_reopen`, the mask clears the closed flag, so closed cells compare by g-value too.
    #[inline(always)]
    fn get_comparison_mask(can_reopen: bool) -> P::Entry {
        if can_reopen { P::Entry::max_value() } else { !P::Entry::zero() }
    }
}
