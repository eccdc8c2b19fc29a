//! The ALT heuristic (A\*, landmarks and the triangle inequality; Goldberg and Harrelson, 2005),
//! also called the differential heuristic.
//!
//! Preprocessing stores the distance d(L, v) from each of a few *landmarks* L to every cell v. For
//! a target t, the triangle inequality gives
//!
//! ```text
//! d(v, t) ≥  d(L, t) − d(L, v)     always
//! d(v, t) ≥ |d(L, t) − d(L, v)|    if edge costs are symmetric
//! ```
//!
//! and h(v) is the maximum of these bounds over all landmarks.

use num_traits::AsPrimitive;
use pathlab_core::huge_pages::reserve_huge_page_vec;
use pathlab_core::{Budget, BuildError, IndexFileError, IndexReader, IndexWriter, StepCosts};

use crate::arch::simd::prefetch_element;
use crate::cost::fallback::PrecisionGenericSearch;
use crate::cost::precision::{Precision, Precision32, Precision64, Precision128, PrecisionKind};
use crate::dijkstra::StopCondition;
use crate::graph::expander::{Expander, GridExpander};
use crate::graph::layout::PaddedLayout;
use crate::graph::move_masks::MoveMasks;
use crate::node_table::NodeTable;

/// The number of landmarks that one SIMD pass evaluates.
const LANE_COUNT: usize = 8;
type Lanes = [i32; LANE_COUNT];

/// These extra entries allow for the alignment, and for a full-width load at the last cell.
const PADDING_COUNT: usize = 2 * LANE_COUNT;

/// The distance from each landmark to each cell, in 32 bits.
pub struct LandmarkTable {
    landmark_count: usize,
    /// The number of entries per map row.
    row_stride: usize,
    /// Indexed by `alignment_offset + cell_id * landmark_count + landmark_index`. The entries of
    /// unreachable cells are 0.
    distances: Vec<i32>,
    /// Aligns the table, so that a cell's eight distances never straddle two cache lines.
    alignment_offset: usize,
    /// The maximum change of a stored distance over a minimum-cost straight or diagonal step.
    max_step_deltas: StepCosts<u64>,
    /// All ones if edge costs are symmetric, and 0 otherwise.
    symmetry_mask: i32,
}

impl LandmarkTable {
    /// Selects `landmark_count` landmarks, and runs Dijkstra's algorithm from each in the narrowest
    /// precision that does not overflow.
    pub fn new(
        expander: &GridExpander,
        landmark_count: usize,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let min_precision = expander.get_min_precision();
        if min_precision == PrecisionKind::Bits32
            && let Some(table) =
                Self::select_landmarks::<Precision32>(expander, landmark_count, budget)?
        {
            return Ok(table);
        }
        if min_precision != PrecisionKind::Bits128
            && let Some(table) =
                Self::select_landmarks::<Precision64>(expander, landmark_count, budget)?
        {
            return Ok(table);
        }
        let table = Self::select_landmarks::<Precision128>(expander, landmark_count, budget)?;
        Ok(table.expect("128-bit costs cover every path within the map size limits"))
    }

    /// Farthest-point selection: the first landmark is the first cell of the largest component, and
    /// each later one is the cell farthest from its nearest landmark. Returns `None` if a distance
    /// overflows `P`.
    fn select_landmarks<P: Precision>(
        expander: &GridExpander,
        landmark_count: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, BuildError> {
        let MoveMasks { layout, moves, .. } = *expander.get_move_masks();
        let cell_count = layout.get_cell_count();
        let cell_bytes = (landmark_count + 2) * size_of::<i32>() + size_of::<P::Entry>();
        let required_bytes = expander.get_size_bytes() + cell_count * cell_bytes;
        budget.check_limits(required_bytes)?;
        let (mut distances, alignment_offset) = reserve_distances(cell_count * landmark_count);
        distances.resize(cell_count * landmark_count + PADDING_COUNT, 0);
        let mut table = Self {
            landmark_count,
            row_stride: layout.get_stride() * landmark_count,
            distances,
            alignment_offset,
            max_step_deltas: Precision32::get_step_costs(moves),
            symmetry_mask: -i32::from(expander.is_symmetric()),
        };
        let Some(mut next_landmark) = expander.get_components().find_cell_in_largest() else {
            return Ok(Some(table));
        };

        let mut scratch = expander.create_scratch::<P>();
        // For each cell of the component: its id, and the distance from its nearest landmark.
        let mut component_cells = Vec::<(u32, i32)>::new();
        let mut scale = 1.0;
        for landmark_index in 0..landmark_count {
            budget.report_progress("selecting landmarks", landmark_index, landmark_count);
            budget.check_limits(required_bytes)?;
            let sources = [next_landmark];
            let store_distances = |nodes: &NodeTable<P>| {
                if landmark_index == 0 {
                    let reached_ids = (0..cell_count).filter(|&id| nodes.is_closed(id));
                    component_cells.extend(reached_ids.clone().map(|id| (id as u32, i32::MAX)));
                    if !P::IS_32_BIT {
                        let radius = reached_ids.map(|id| nodes.get_g(id)).max();
                        (scale, table.max_step_deltas) =
                            compute_quantisation::<P>(expander, radius.unwrap_or_default());
                    }
                }
                let column = &mut table.distances[alignment_offset + landmark_index..];
                let mut farthest_distance = 0;
                for (cell_id, nearest_distance) in &mut component_cells {
                    let cell_id = *cell_id as usize;
                    let g = nodes.get_g(cell_id);
                    let distance = if P::IS_32_BIT {
                        AsPrimitive::<u64>::as_(g) as i32
                    } else {
                        (AsPrimitive::<f64>::as_(g) * scale) as i32
                    };
                    column[cell_id * landmark_count] = distance;
                    *nearest_distance = distance.min(*nearest_distance);
                    if *nearest_distance > farthest_distance {
                        farthest_distance = *nearest_distance;
                        next_landmark = layout.get_point(cell_id);
                    }
                }
            };
            let stop_condition = StopCondition::Exhausted;
            let result =
                scratch.run_dijkstra(expander, &sources, stop_condition, &mut (), store_distances);
            if result.is_err() {
                return Ok(None);
            }
        }
        Ok(Some(table))
    }

    /// Omits the padding, since the alignment depends on the address of the table.
    pub fn write_tables(&self, writer: &mut IndexWriter) {
        let entry_count = self.distances.len() - PADDING_COUNT;
        writer.write_table(&self.distances[self.alignment_offset..][..entry_count]);
        writer.write_value(&(self.max_step_deltas, self.symmetry_mask));
    }

    pub fn read_tables(
        reader: &mut IndexReader,
        layout: PaddedLayout,
        landmark_count: usize,
    ) -> Result<Self, IndexFileError> {
        let entry_count = layout.get_cell_count() * landmark_count;
        let (mut distances, alignment_offset) = reserve_distances(entry_count);
        distances.resize(alignment_offset, 0);
        reader.append_table(&mut distances, entry_count)?;
        distances.resize(entry_count + PADDING_COUNT, 0);
        let (max_step_deltas, symmetry_mask) = reader.read_value()?;
        let row_stride = layout.get_stride() * landmark_count;
        Ok(Self {
            landmark_count,
            row_stride,
            distances,
            alignment_offset,
            max_step_deltas,
            symmetry_mask,
        })
    }

    pub fn get_size_bytes(&self) -> usize {
        size_of_val(&self.distances[..])
    }

    /// Returns the largest factor for the stored distances that keeps the heuristic consistent in a
    /// search with `min_step_costs`.
    pub fn get_unit_multiplier<P: Precision>(&self, min_step_costs: StepCosts<P::Cost>) -> P::Cost {
        let StepCosts { straight, diagonal } = self.max_step_deltas;
        (min_step_costs.straight / straight.into()).min(min_step_costs.diagonal / diagonal.into())
    }

    /// Returns the heuristic for the target `target_id`.
    #[inline(always)]
    pub fn build_heuristic(&self, target_id: usize) -> LandmarkHeuristic<'_> {
        let distances = &self.distances[self.alignment_offset..];
        let landmark_count = self.landmark_count;
        let target_distances = &distances[target_id * landmark_count..];
        LandmarkHeuristic {
            distances,
            landmark_count,
            row_stride: self.row_stride,
            symmetry_mask: self.symmetry_mask,
            target_head: *target_distances.first_chunk().expect("the table is padded"),
            target_tail: &target_distances[LANE_COUNT..landmark_count.max(LANE_COUNT)],
            lane_masks: std::array::from_fn(|lane| if lane < landmark_count { !0 } else { 0 }),
        }
    }
}

/// Returns an empty vector with capacity for `entry_count` distances and the padding, and its
/// [`LandmarkTable::alignment_offset`].
fn reserve_distances(entry_count: usize) -> (Vec<i32>, usize) {
    let distances = reserve_huge_page_vec::<i32>(entry_count + PADDING_COUNT);
    let alignment_offset = distances.as_ptr().align_offset(size_of::<Lanes>()) % LANE_COUNT;
    (distances, alignment_offset)
}

/// A view of a [`LandmarkTable`] for one target.
pub struct LandmarkHeuristic<'a> {
    distances: &'a [i32],
    landmark_count: usize,
    row_stride: usize,
    symmetry_mask: i32,
    /// The target's distances from the first `LANE_COUNT` landmarks.
    target_head: Lanes,
    /// The target's distances from the remaining landmarks.
    target_tail: &'a [i32],
    /// 0 for the lanes past `landmark_count`, which load the distances of the next cell.
    lane_masks: Lanes,
}

impl LandmarkHeuristic<'_> {
    /// Returns the maximum bound over all landmarks on the distance from `cell_id` to the target,
    /// in the unit of the table.
    #[inline(always)]
    pub fn compute_lower_bound(&self, cell_id: usize) -> u32 {
        let first_index = cell_id * self.landmark_count;
        // The cells above and below are likely to be evaluated next.
        prefetch_element(self.distances, first_index.wrapping_sub(self.row_stride));
        prefetch_element(self.distances, first_index + self.row_stride);
        let (head, tail) = self.distances[first_index..]
            .split_first_chunk::<LANE_COUNT>()
            .expect("the table is padded");
        let head_bounds: Lanes = std::array::from_fn(|lane| {
            compute_triangle_bound(head[lane], self.target_head[lane], self.symmetry_mask)
                & self.lane_masks[lane]
        });
        let head_bound = head_bounds.into_iter().fold(0, i32::max);
        if self.target_tail.is_empty() {
            return head_bound as u32;
        }
        head_bound.max(compute_max_bound(tail, self.target_tail, self.symmetry_mask)) as u32
    }
}

/// Returns the bound of one landmark: `target_distance - cell_distance`, or its absolute value if
/// `symmetry_mask` is all ones. The code is branchless.
#[inline(always)]
fn compute_triangle_bound(cell_distance: i32, target_distance: i32, symmetry_mask: i32) -> i32 {
    let difference = target_distance - cell_distance;
    let negation_mask = (difference >> 31) & symmetry_mask;
    (difference ^ negation_mask) - negation_mask
}

#[inline(never)]
fn compute_max_bound(cell_distances: &[i32], target_distances: &[i32], symmetry_mask: i32) -> i32 {
    cell_distances
        .iter()
        .zip(target_distances)
        .map(|(&cell, &target)| compute_triangle_bound(cell, target, symmetry_mask))
        .fold(0, i32::max)
}

/// Chooses how to quantise distances to 32 bits, given the maximum distance `radius` from the first
/// landmark. Returns the scale factor and the resulting [`LandmarkTable::max_step_deltas`].
///
/// Rounding down can add 1 to the change over a step. The scale therefore maps a straight step to
/// 2 less than its maximum delta, which keeps the heuristic consistent.
fn compute_quantisation<P: Precision>(
    expander: &GridExpander,
    radius: P::Cost,
) -> (f64, StepCosts<u64>) {
    let cost_scale = expander.get_cost_scale();
    let min_costs = cost_scale.get_min_step_costs::<P>(expander.get_move_masks().moves);
    let [radius, min_straight, min_diagonal]: [f64; 3] =
        [radius, min_costs.straight, min_costs.diagonal].map(AsPrimitive::as_);
    let [_, _, max_straight] = cost_scale.get_straight_step_costs::<P>();

    // On a reversed path, each cell's cost applies to the adjacent edge, which is up to √2 < 1.5
    // times as long.
    let reverse_radius =
        if expander.is_symmetric() { radius } else { 1.5 * (radius + max_straight as f64) };
    let diameter_in_steps = (reverse_radius + radius) / min_straight;
    let max_units_per_step = f64::from(i32::MAX) / diameter_in_steps.max(1.0);

    // Divide the 32-bit step cost by an integer, so that a 32-bit search can scale it back exactly.
    let straight32 = Precision32::OCTILE_COSTS.straight as f64;
    let straight = (straight32 / (straight32 / max_units_per_step).ceil()).floor().max(2.0);
    let diagonal = straight * (min_diagonal / min_straight);
    let max_step_deltas = StepCosts { straight: straight as u64, diagonal: diagonal as u64 };
    ((straight - 2.0) / min_straight, max_step_deltas)
}
