//! Creates [`Problem`]s from scenario rows and from generated queries.

use pathlab_core::{Cost, Grid, Movement, Query, ReferenceCost};
use pathlab_experiment::QueryGenerationOptions;
use pathlab_formats::memory::run_with_thread_limit;
use pathlab_formats::moving_ai::scenario_file::ScenarioRow;
use pathlab_formats::{InputError, Problem, Source};

use crate::QueryGenerator;

/// Checks the map size and the endpoints in `row` against `grid`. The sources are used in errors.
pub fn check_row(
    row: &ScenarioRow,
    grid: &Grid,
    map_source: &Source,
    scenario_source: &Source,
) -> Result<(), InputError> {
    let (width, height) = (grid.width() as i32, grid.height() as i32);
    if let Some((expected_width, expected_height)) = row.map_size
        && (expected_width, expected_height) != (width, height)
    {
        let message = format!(
            "the scenario is for a {expected_width}x{expected_height} map but {map_source} is \
             {width}x{height}"
        );
        return Err(InputError::from_line(scenario_source, row.line_number, message));
    }
    grid.check_endpoints(row.query)
        .map_err(|error| InputError::from_line(scenario_source, row.line_number, error))
}

/// Converts `row` to a problem on `grid`, for a run under `movement`. For `has_original_costs`, see
/// [`Map`](pathlab_formats::Map).
pub fn convert_row(
    row: &ScenarioRow,
    scenario_index: u32,
    query_index: u32,
    grid: &Grid,
    has_original_costs: bool,
    movement: Movement,
) -> Problem {
    let ScenarioRow { query, reference_cost, .. } = *row;
    let tolerance = reference_cost.tolerance + movement.get_tolerance(grid) * reference_cost.value;
    Problem {
        query,
        scenario_index,
        query_index,
        approximate_length: estimate_path_length(row, has_original_costs && grid.has_terrain()),
        bucket: row.bucket,
        octile_cost: None,
        has_free_endpoints: grid.has_free_endpoints(query),
        follows_update: false,
        reference: Some((row.line_number as u32, ReferenceCost { tolerance, ..reference_cost })),
    }
}

/// Computes [`Problem::approximate_length`]. `is_terrain_cost` is true if the reference cost of `row`
/// includes cell costs, which makes it a poor estimate of the length.
fn estimate_path_length(row: &ScenarioRow, is_terrain_cost: bool) -> Option<u32> {
    let ScenarioRow { query, reference_cost, .. } = *row;
    let (chebyshev_distance, _) = query.start.get_sorted_deltas(query.goal);
    let is_placeholder = reference_cost.movement.is_none();
    if !is_placeholder && reference_cost.matches_cost(query, None) {
        None
    } else if is_terrain_cost {
        Some(2 * chebyshev_distance)
    } else if is_placeholder {
        Some(chebyshev_distance)
    } else {
        Some(reference_cost.value as u32)
    }
}

/// Generates the problems of a map that has no scenario. `map_source` is used in errors.
pub fn generate_problems(
    generator: &QueryGenerator,
    options: &QueryGenerationOptions,
    scenario_index: u32,
    map_source: &Source,
) -> Result<Vec<Problem>, InputError> {
    generator.check_agent_fits().map_err(|error| InputError::new(map_source, error))?;
    let thread_count = generator
        .estimate_memory()
        .get_thread_count()
        .map_err(|error| InputError::new(map_source, error))?;
    let queries = run_with_thread_limit(thread_count, || generator.generate_queries(options));
    let are_all_trivial = queries.iter().all(|(query, _)| query.start == query.goal);
    if are_all_trivial && generator.build_agent_grid().count_free_cells() > 1 {
        return Err(InputError::new(
            map_source,
            "every generated query has its goal at its start, because the sampled free cells are \
             not connected; see --moves, --agent-size and --within",
        ));
    }
    let create_problem = |(query_index, (query, cost))| {
        create_generated_problem(scenario_index, query_index, query, cost)
    };
    Ok((0..).zip(queries).map(create_problem).collect())
}

/// `cost` is the optimal octile length of `query`, or `None` if it has no path.
pub fn create_generated_problem(
    scenario_index: u32,
    query_index: u32,
    query: Query,
    cost: Option<Cost>,
) -> Problem {
    let approximate_length = cost.map(|cost| cost.to_f64() as u32);
    Problem {
        query,
        scenario_index,
        query_index,
        approximate_length,
        bucket: approximate_length.map(|length| length / 4),
        octile_cost: None,
        has_free_endpoints: true,
        follows_update: false,
        reference: None,
    }
}
