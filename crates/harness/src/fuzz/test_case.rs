//! The inputs and outcomes of fuzzing.

use pathlab_core::{Cost, EpisodeStep, FixedPoint, Grid, Patch, Point, Query};
use pathlab_formats::dynamic::{DynamicScenario, GridCursor};
use pathlab_verify::{AgentModel, AnswerValidation, get_domain};

/// On a larger map, the oracle runs A\* for each query instead of searching the whole map.
const MAX_GENERATED_MAP_CELLS: usize = 1 << 14;

/// A grid, and the queries and patches to run on it in order.
#[derive(Clone, Debug, PartialEq)]
pub struct TestCase {
    /// The initial grid.
    pub grid: Grid,
    /// The queries, at whose endpoints the agent fits. The first step has no patches, since a scenario
    /// file cannot distinguish them from the initial grid.
    pub steps: Vec<EpisodeStep>,
    /// Whether the steps form an episode, within which a solver may reuse its earlier searches.
    /// Otherwise no step has patches.
    pub is_dynamic: bool,
}

impl TestCase {
    /// Creates a static test case.
    pub fn from_queries(grid: Grid, queries: impl IntoIterator<Item = Query>) -> Self {
        Self {
            grid,
            steps: queries.into_iter().map(EpisodeStep::from).collect(),
            is_dynamic: false,
        }
    }

    /// Creates a dynamic test case, without the queries at whose endpoints `agent` does not fit.
    /// Returns `None` if no query remains.
    pub fn from_scenario(scenario: &DynamicScenario, agent: AgentModel) -> Option<Self> {
        let mut grid_cursor = GridCursor::new(&scenario.initial_grid, &scenario.steps);
        let (mut initial_grid, mut steps, mut patches) = (None, Vec::new(), Vec::new());
        for (step_index, step) in scenario.steps.iter().enumerate() {
            let (grid, query) = (grid_cursor.advance_to(step_index), step.query);
            if initial_grid.is_some() {
                patches.extend_from_slice(&step.patches);
            }
            if agent.fits_endpoints(grid, query) {
                initial_grid.get_or_insert_with(|| grid.clone());
                steps.push(EpisodeStep { patches: std::mem::take(&mut patches), query });
            }
        }
        Some(Self { grid: initial_grid?, steps, is_dynamic: true })
    }

    /// Replaces each cell with `factor` × `factor` cells, so that an agent of that size fits wherever
    /// one of size 1 did. A random map has few positions for a larger agent otherwise.
    pub(super) fn scale_up(self, factor: usize) -> Self {
        if factor == 1 {
            return self;
        }
        let scale_cell = |Point { x, y }| Point::new(x * factor as i32, y * factor as i32);
        let scale_grid = |grid: &Grid| {
            let get_cost =
                |Point { x, y }| grid.get_cost(Point::new(x / factor as i32, y / factor as i32));
            grid.build_with_costs(grid.width() * factor, grid.height() * factor, get_cost)
                .expect("the agent size is small enough for every generated map")
        };
        let scale_step = |EpisodeStep { patches, query }: &EpisodeStep| EpisodeStep {
            patches: (patches.iter())
                .map(|patch| Patch::new(scale_cell(patch.top_left), scale_grid(&patch.cells)))
                .collect(),
            query: Query::new(scale_cell(query.start), scale_cell(query.goal)),
        };
        let steps = self.steps.iter().map(scale_step).collect();
        Self { grid: scale_grid(&self.grid), steps, ..self }
    }

    /// Returns the queries, in order.
    pub fn list_queries(&self) -> Vec<Query> {
        self.steps.iter().map(|step| step.query).collect()
    }

    /// Returns the last query, which in a counterexample is the one that fails.
    pub fn get_last_query(&self) -> Query {
        self.steps.last().expect("the test case has a query").query
    }

    /// Returns the grid after all the patches.
    pub fn compute_final_grid(&self) -> Grid {
        self.iter_snapshots().last().map_or_else(|| self.grid.clone(), |(grid, _)| grid)
    }

    /// Iterates over the successive states of the grid, each with the steps that are answered on it.
    /// Stops at an invalid patch.
    pub(super) fn iter_snapshots(&self) -> impl Iterator<Item = (Grid, &[EpisodeStep])> {
        let step_groups = self.steps.chunk_by(|_, next_step| next_step.patches.is_empty());
        step_groups.scan(self.grid.clone(), |grid, steps| {
            steps[0].patches.iter().try_for_each(|patch| grid.apply_patch(patch).map(drop)).ok()?;
            Some((grid.clone(), steps))
        })
    }

    /// Whether every patch can be applied, and `agent` fits at every endpoint when its query runs.
    pub(super) fn is_valid(&self, agent: AgentModel) -> bool {
        let count_valid_steps = |(grid, steps): (Grid, &[EpisodeStep])| {
            let queries = steps.iter().map(|step| step.query);
            queries.filter(|&query| agent.fits_endpoints(&grid, query)).count()
        };
        self.iter_snapshots().map(count_valid_steps).sum::<usize>() == self.steps.len()
    }
}

/// Returns the oracle's optimal cost for each query of `test_case`.
pub fn compute_optima(test_case: &TestCase, agent: AgentModel) -> Vec<Option<Cost>> {
    let find_optima = |(grid, steps): (Grid, &[EpisodeStep])| {
        let queries: Vec<_> = steps.iter().map(|step| step.query).collect();
        let domain = get_domain(agent);
        if grid.cell_count() <= MAX_GENERATED_MAP_CELLS {
            return domain.find_optima(&grid, &queries);
        }
        let find_optimum =
            |query| domain.find_optimum(&grid, query, u64::MAX.into()).expect("there is no limit");
        queries.into_iter().map(find_optimum).collect()
    };
    test_case.iter_snapshots().flat_map(find_optima).collect()
}

/// A test case whose last query a solver fails. After shrinking, it has earlier queries only if the
/// failure depends on them, as when a search does not reset its scratch.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The grid, the queries and any patches.
    pub test_case: TestCase,
    /// The result of validating the answer to the last query.
    pub validation: AnswerValidation,
    /// The path of that answer, as in [`crate::SearchTrace::polyline`].
    pub polyline: Vec<FixedPoint>,
    /// Whether the failure recurs after the solver's state is reset. If not, it depends on earlier
    /// maps or is nondeterministic.
    pub is_reproducible: bool,
    /// Whether the solver answers the last query correctly with an index that is built for the final
    /// grid. `None` for a static test case.
    pub is_rebuild_correct: Option<bool>,
}

/// The ratio of path cost to optimal cost for each query of a test case, or the first failure.
pub type TestOutcome = Result<Vec<f64>, Box<Counterexample>>;

#[cfg(test)]
mod tests {
    use pathlab_core::Moves;

    use super::*;

    #[test]
    fn from_scenario_omits_queries_with_blocked_endpoint_and_keeps_their_patches() {
        let create_step = |x, is_free| EpisodeStep {
            patches: vec![Patch::from_cell((x, 0), is_free)],
            query: Query::new((0, 0), (2, 0)),
        };
        let scenario = DynamicScenario {
            initial_grid: Grid::from_rows(&["..."]).unwrap(),
            steps: vec![
                create_step(2, false),
                create_step(2, true),
                create_step(0, false),
                create_step(0, true),
            ],
            buckets: Vec::new(),
            cost_columns: Vec::new(),
        };
        let test_case = TestCase::from_scenario(&scenario, Moves::Octile.into()).unwrap();
        let patch_counts: Vec<_> = test_case.steps.iter().map(|step| step.patches.len()).collect();
        assert_eq!((patch_counts, test_case.is_valid(Moves::Octile.into())), (vec![0, 2], true));
    }
}
