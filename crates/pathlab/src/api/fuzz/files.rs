//! Saving a counterexample as a scenario file, with a map file or a patch file beside it.

use std::path::{Path, PathBuf};

use pathlab_core::{Cost, Movement};
use pathlab_formats::dynamic::{CostColumn, DynamicScenario};
use pathlab_formats::moving_ai::{map_file, scenario_file};
use pathlab_harness::fuzz::{TestCase, compute_optima};

use crate::error::OutputError;
use crate::files::write_file;

/// Returns `STEM-N.map.scen` or, for a dynamic test case, `STEM-dynamic-N.scen`, with the first `N`
/// for which neither of the two files exists in `directory`.
pub fn find_unused_scenario_path(test_case: &TestCase, directory: &Path, stem: &str) -> PathBuf {
    let format_name = |number| {
        if test_case.is_dynamic {
            format!("{stem}-dynamic-{number}.scen")
        } else {
            format!("{stem}-{number}.map.scen")
        }
    };
    let mut paths = (1..).map(|number: u64| directory.join(format_name(number)));
    paths
        .find(|path| !path.exists() && !get_cells_path(test_case, path).exists())
        .unwrap_or_default()
}

/// Returns the path of the map file or the patch file that belongs to `scenario_path`.
fn get_cells_path(test_case: &TestCase, scenario_path: &Path) -> PathBuf {
    scenario_path.with_extension(if test_case.is_dynamic { "patch" } else { "" })
}

/// The reference costs are for an agent of size 1, as in every scenario file.
pub fn write_test_case(
    test_case: &TestCase,
    movement: Movement,
    scenario_path: &Path,
) -> Result<(), OutputError> {
    let cells_path = get_cells_path(test_case, scenario_path);
    let cells_name = cells_path.file_name().unwrap_or_default().to_string_lossy();
    let (scenario_text, cells_text) = if test_case.is_dynamic {
        format_dynamic_files(test_case, movement, &cells_name)
    } else {
        format_static_files(test_case, movement, &cells_name)
    };
    write_file(&cells_path, cells_text.as_bytes(), false)?;
    write_file(scenario_path, scenario_text.as_bytes(), false)
}

/// Returns the text of the scenario file, and of the map file `map_name`.
fn format_static_files(
    test_case: &TestCase,
    movement: Movement,
    map_name: &str,
) -> (String, String) {
    // The reference costs of a scenario are either Euclidean or octile.
    let reference_movement =
        if movement == Movement::AnyAngle { movement } else { Movement::default() };
    let queries_with_costs = test_case
        .list_queries()
        .into_iter()
        .zip(compute_optima(test_case, reference_movement.into()));
    let scenario_text =
        scenario_file::format_scenario(map_name, &test_case.grid, queries_with_costs);
    (scenario_text, map_file::format_map(&test_case.grid))
}

/// Returns the text of the `version 2` scenario file, and of the patch file `patch_file_name`.
fn format_dynamic_files(
    test_case: &TestCase,
    movement: Movement,
    patch_file_name: &str,
) -> (String, String) {
    let optima = compute_optima(test_case, movement.into());
    let costs = optima.into_iter().map(|optimum| optimum.map(Cost::to_f64)).collect();
    let scenario = DynamicScenario {
        initial_grid: test_case.grid.clone(),
        steps: test_case.steps.clone(),
        buckets: Vec::new(),
        cost_columns: vec![CostColumn { movement, costs }],
    };
    let texts = scenario.format_files(patch_file_name).expect("a test case has valid patches");
    (texts.scenario, texts.patches)
}
