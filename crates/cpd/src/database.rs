//! The compressed rows of one map, and the extraction of a path from them.

use std::f64::consts::SQRT_2;

use pathlab_core::{
    Budget, BuildError, Cost, Direction, FIRST_MOVES_LENGTH, Grid, IndexFileError, IndexReader,
    IndexWriter, Interrupted, Moves, NodeValues, Path, PathKind, Probe, Query,
};
use pathlab_preprocessing::{BuildPhase, CsrArray};
use pathlab_search::{Components, Expander, GridExpander, PaddedLayout};

use crate::column_order::ColumnOrder;
use crate::row::{MAX_COLUMN_COUNT, RowBuilder, Run};

/// The memory for the graph, the column order and the list of rows, while the rows are built.
const BUILD_BYTES_PER_CELL: usize = 56;

/// The index of `cpd`.
pub struct PathDatabase {
    moves: Moves,
    layout: PaddedLayout,
    components: Components,
    /// By cell id, the column of a target.
    columns: Vec<u32>,
    /// By cell id, the row of a source.
    rows: CsrArray<Run>,
}

impl PathDatabase {
    /// Runs Dijkstra's algorithm from every free cell.
    pub(crate) fn new(grid: &Grid, moves: Moves, budget: &Budget) -> Result<Self, BuildError> {
        let (layout, column_count) = (PaddedLayout::new(grid), grid.count_free_cells());
        if column_count > MAX_COLUMN_COUNT {
            let limit = MAX_COLUMN_COUNT as u64;
            return Err(BuildError::TooLarge { quantity: "the number of free cells", limit });
        }
        let phase = BuildPhase {
            name: "computing first moves",
            item_count: column_count,
            allocated_bytes: BUILD_BYTES_PER_CELL * layout.get_cell_count(),
            budget,
        };
        budget.check_limits(phase.allocated_bytes)?;
        let expander = GridExpander::new(grid, moves);
        let order = ColumnOrder::new(grid, expander.get_move_masks());
        let rows_by_column =
            phase.with_scratch_bytes(RowBuilder::estimate_bytes(&expander)).build_all_items(
                || RowBuilder::new(&expander),
                |builder, column| builder.build_row(&order, column),
                // Each row is copied once.
                |row| 2 * size_of_val(&**row),
            )?;

        let mut rows = CsrArray::default();
        for &column in &order.columns {
            rows.push_row(rows_by_column.get(column as usize).into_iter().flatten().copied())?;
        }
        let components = Components::new(grid, moves);
        Ok(Self { moves, layout, components, columns: order.columns, rows })
    }

    pub(crate) fn write_tables(&self, writer: &mut IndexWriter) {
        writer.write_table(&self.columns);
        self.rows.write_tables(writer);
    }

    pub(crate) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
        moves: Moves,
    ) -> Result<Self, IndexFileError> {
        let layout = PaddedLayout::new(grid);
        let columns = reader.read_table_of_length(layout.get_cell_count())?;
        let rows = CsrArray::read_tables(reader, layout.get_cell_count())?;
        Ok(Self { moves, layout, components: Components::new(grid, moves), columns, rows })
    }

    pub(crate) fn get_size_bytes(&self) -> usize {
        self.components.get_size_bytes() + size_of_val(&*self.columns) + self.rows.get_size_bytes()
    }

    /// Returns `None` if there is no path, or the start is the goal.
    pub(crate) fn look_up_first_move(&self, query: Query) -> Option<Direction> {
        (query.start != query.goal && self.components.is_connected(query)).then(|| {
            let [start_id, goal_id] =
                [query.start, query.goal].map(|cell| self.layout.get_cell_id(cell));
            Run::find_by_column(&self.rows[start_id], self.columns[goal_id])
                .get_segment(self.moves, query.start, query.goal)
                .0
        })
    }

    /// Follows the first moves from the start to the goal. Each lookup counts as an expansion.
    pub(crate) fn extract_path(
        &self,
        query @ Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        if self.components.answer_without_search(query, path) {
            return Ok(());
        }
        let goal_column = self.columns[self.layout.get_cell_id(goal)];
        let (mut point, mut prefix_length, mut traced_g) = (start, 0.0, Cost::ZERO);
        path.waypoints.push(start);
        while point != goal {
            probe.expanded(point)?;
            let run = Run::find_by_column(&self.rows[self.layout.get_cell_id(point)], goal_column);
            let (direction, step_count) = run.get_segment(self.moves, point, goal);
            if probe.reads_values() {
                let (grid, moves) = (self.components.get_grid(), self.moves);
                let h = moves.compute_lower_bound(grid, point, goal);
                probe.report_values(|| NodeValues::from_costs(traced_g, h));
                let get_cost = |step| moves.step(grid, point.jump(direction, step), direction);
                traced_g = traced_g + (0..step_count as i32).filter_map(get_cost).sum();
            }
            point = point.jump(direction, step_count as i32);
            path.waypoints.push(point);
            if prefix_length < FIRST_MOVES_LENGTH as f64 {
                prefix_length +=
                    f64::from(step_count) * if direction.is_diagonal() { SQRT_2 } else { 1.0 };
                if prefix_length >= FIRST_MOVES_LENGTH as f64 {
                    probe.report_path(PathKind::Prefix, &path.waypoints);
                }
            }
        }
        Ok(())
    }
}
