//! The steps of one query.

use pathlab_core::{Direction, FIRST_MOVES_LENGTH, Interrupted, Path, PathKind, Probe, Query};
use pathlab_search::PrecisionGenericSearch;

use crate::abstract_search::AbstractSearch;
use crate::graph::{AbstractGraph, LocalScratch};
use crate::smoothing::Smoother;
use crate::step_model::StepModel;

/// One thread's working memory.
pub struct HpaScratch {
    pub(crate) local: LocalScratch,
    search: AbstractSearch,
    smoother: Smoother,
}

impl HpaScratch {
    pub(crate) fn new(graph: &AbstractGraph) -> Self {
        let (local, search) = (LocalScratch::new(graph), AbstractSearch::new(graph));
        Self { local, search, smoother: Smoother::default() }
    }

    /// Writes a path for `query` into `path`. No shortcut replaces more than `max_span` steps.
    pub(crate) fn find_path(
        &mut self,
        graph: &AbstractGraph,
        max_span: usize,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        if graph.get_components().answer_without_search(query, path) {
            return Ok(());
        }
        // A short query may have a local path, which the abstract search then has to improve on.
        self.local.find_path(graph, query, path, probe)?;
        let step_model = StepModel::new(&graph.expander);
        let local_cost = compute_path_cost(&step_model, path).unwrap_or(f64::INFINITY) as f32;
        let Some(last_id) = self.search.find_last_node(graph, query, local_cost, probe)? else {
            return Ok(());
        };

        let (smoother, mut has_reported_prefix) = (&mut self.smoother, false);
        smoother.start_path(query.start, max_span);
        self.search.refine_path(graph, query, last_id, |direction| {
            smoother.append_move(&step_model, direction);
            if !has_reported_prefix && smoother.get_fixed_cells().len() > FIRST_MOVES_LENGTH {
                probe.report_path(PathKind::Prefix, smoother.get_fixed_cells());
                has_reported_prefix = true;
            }
        });
        path.waypoints.clear();
        path.waypoints.extend(smoother.finish_path(&step_model));
        Ok(())
    }
}

/// The cost of a path of single steps, or `None` if it is empty.
fn compute_path_cost(step_model: &StepModel, path: &Path) -> Option<f64> {
    let get_step_cost = |&[from, to]: &[_; 2]| {
        Some(step_model.compute_step_cost(from, Direction::find_ray(from, to)?.0))
    };
    path.waypoints.array_windows().filter_map(get_step_cost).reduce(|total, cost| total + cost)
}
