//! Creates the [`Problem`]s of a dynamic scenario, and measures the map that they run on.

use pathlab_core::Movement;
use pathlab_formats::Problem;
use pathlab_formats::dynamic::{DynamicScenario, GridCursor, ImportedScenario};

use crate::problems::convert_row;

/// Returns one problem per step of `imported`, for a run under `movement`.
pub fn convert_steps(
    imported: &ImportedScenario,
    scenario_index: u32,
    movement: Movement,
) -> Vec<Problem> {
    let ImportedScenario { scenario, command_file, final_map, .. } = imported;
    let mut grid_cursor = GridCursor::new(&scenario.initial_grid, &scenario.steps);
    let convert_step = |(step_index, row)| {
        let grid = grid_cursor.advance_to(step_index);
        let has_original_costs = final_map.has_original_costs;
        Problem {
            follows_update: !scenario.steps[step_index].patches.is_empty(),
            ..convert_row(
                row,
                scenario_index,
                step_index as u32,
                grid,
                has_original_costs,
                movement,
            )
        }
    };
    command_file.list_rows(movement).iter().enumerate().map(convert_step).collect()
}

/// Returns the maximum number of free cells at any query of `scenario`.
pub fn count_max_free_cells(scenario: &DynamicScenario) -> usize {
    let mut grid = scenario.initial_grid.clone();
    let mut free_count = grid.count_free_cells();
    let mut max_free_count = free_count;
    for step in &scenario.steps {
        for patch in &step.patches {
            free_count -=
                patch.get_region().iter_points().filter(|&cell| grid.is_free(cell)).count();
            free_count += patch.cells.count_free_cells();
            grid.apply_patch(patch).expect("the reader has checked every patch");
        }
        max_free_count = max_free_count.max(free_count);
    }
    max_free_count
}
