//! One row of the first-move matrix: computing it, compressing it and searching it.

use pathlab_core::{Moves, Point, implement_fixed_codec};
use pathlab_preprocessing::DagBuilder;
use pathlab_search::{Expander, GridExpander, MoveMasks, Segment};

use crate::column_order::ColumnOrder;
use crate::symbols::{MAX_STEP_COUNT, STEP_COUNT_BITS, StepCounts, decode_segment};

const SYMBOL_BITS: u32 = 4;
const COLUMN_SHIFT: u32 = SYMBOL_BITS + STEP_COUNT_BITS;
/// The columns that a [`Run`] can address.
pub const MAX_COLUMN_COUNT: usize = 1 << (u32::BITS - COLUMN_SHIFT);
/// A row is compressed in this many parts, so that a few targets that allow only short segments do
/// not share a run with all the others.
const PART_COUNT: usize = 32;

/// Consecutive columns that share a symbol:
///
/// ```text
/// | the last column | the number of steps | the symbol |
/// ```
#[derive(Clone, Copy)]
pub struct Run(u32);

implement_fixed_codec!(Run { 0 });

impl Run {
    fn new(last_column: usize, counts: StepCounts) -> Self {
        let (step_count, symbol) = counts.find_longest();
        Self((last_column as u32) << COLUMN_SHIFT | step_count << SYMBOL_BITS | symbol)
    }

    /// Finds the run of `row` that has `column`, by binary search.
    #[inline(always)]
    pub fn find_by_column(row: &[Self], column: u32) -> Self {
        row[row.partition_point(|run| run.0 < column << COLUMN_SHIFT)]
    }

    /// Returns the first steps of an optimal path from the row's `source` to the run's `target`.
    #[inline(always)]
    pub fn get_segment(self, moves: Moves, source: Point, target: Point) -> Segment {
        let (symbol, step_count) =
            (self.0 % (1 << SYMBOL_BITS), self.0 >> SYMBOL_BITS & MAX_STEP_COUNT);
        decode_segment(symbol, step_count, moves, source, target)
    }
}

/// One thread's memory for computing rows.
pub struct RowBuilder<'a> {
    move_masks: &'a MoveMasks,
    dag_builder: DagBuilder<'a>,
    /// By the cell id of the target.
    step_counts: Vec<StepCounts>,
}

impl<'a> RowBuilder<'a> {
    pub fn estimate_bytes(expander: &GridExpander) -> usize {
        let cell_count = expander.get_move_masks().layout.get_cell_count();
        DagBuilder::estimate_bytes(expander) + cell_count * size_of::<StepCounts>()
    }

    pub fn new(expander: &'a GridExpander) -> Self {
        let move_masks = expander.get_move_masks();
        let step_counts = vec![StepCounts::NONE; move_masks.layout.get_cell_count()];
        Self { move_masks, dag_builder: DagBuilder::new(expander), step_counts }
    }

    /// Returns the row of the cell in `source_column`. It covers that cell's component only.
    pub fn build_row(&mut self, order: &ColumnOrder, source_column: usize) -> Box<[Run]> {
        let MoveMasks { moves, layout, .. } = *self.move_masks;
        let source = order.points[source_column];
        self.compute_step_counts(source);
        let columns = order.get_component_columns(source_column);
        let part_len = columns.len().div_ceil(PART_COUNT);
        let mut encoder = RunEncoder::default();
        for first_column in columns.clone().step_by(part_len) {
            let targets = &order.points[first_column..columns.end.min(first_column + part_len)];
            // Extending a run while its columns have a symbol in common gives the fewest runs.
            let mut common = StepCounts::ANY;
            for (column, &target) in (first_column..).zip(targets) {
                // No query looks up the source in its own row.
                if column == source_column {
                    continue;
                }
                let counts = self.step_counts[layout.get_cell_id(target)]
                    .add_direct_symbols(moves, source, target);
                let intersection = common.compute_intersection(counts);
                common = if intersection == StepCounts::NONE {
                    encoder.push_run(column - 1, common);
                    counts
                } else {
                    intersection
                };
            }
            encoder.push_run(first_column + targets.len() - 1, common);
        }
        encoder
            .runs
            .into_iter()
            .map(|(last_column, counts)| Run::new(last_column, counts))
            .collect()
    }

    /// A cell inherits the first steps of all its parents in the shortest-path DAG.
    fn compute_step_counts(&mut self, source: Point) {
        let Self { move_masks, dag_builder, step_counts } = self;
        let source_id = move_masks.layout.get_cell_id(source);
        step_counts[source_id] = StepCounts::NONE;
        // The last cell so far of each optimal straight line, by its direction towards the source.
        let mut line_end_ids = [source_id; 8];
        for node in dag_builder.compute_dag(source) {
            let (cell_id, mut counts) = (node.cell_id as usize, StepCounts::NONE);
            for direction in node.iter_parent_moves() {
                let parent_id = move_masks.get_neighbour_id(cell_id, direction);
                let mut inherited = step_counts[parent_id];
                if parent_id == line_end_ids[direction as usize] {
                    line_end_ids[direction as usize] = cell_id;
                    inherited = inherited.extend_line(direction.get_opposite());
                }
                counts = counts.compute_union(inherited);
            }
            step_counts[cell_id] = counts;
        }
    }
}

/// Joins the runs of adjacent parts, unless that more than halves a number of steps.
#[derive(Default)]
struct RunEncoder {
    /// The last column of each run, and the steps that all its columns allow.
    runs: Vec<(usize, StepCounts)>,
}

impl RunEncoder {
    fn push_run(&mut self, last_column: usize, counts: StepCounts) {
        if let Some(previous) = self.runs.last_mut() {
            let joined = previous.1.compute_intersection(counts);
            if 2 * joined.find_longest().0 >= previous.1.compute_union(counts).find_longest().0 {
                *previous = (last_column, joined);
                return;
            }
        }
        self.runs.push((last_column, counts));
    }
}
