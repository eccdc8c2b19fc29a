//! Selects the queries that each panel of a chart covers.

use itertools::Itertools;
use pathlab_analysis::units::format_query_count;
use pathlab_experiment::{Grouping, Preset};

use crate::chart::style::choose_column_count;
use crate::view::{QueryGroup, View};

/// The maximum number of stacked solver rows before the groups of a chart are pooled.
const MAX_STACKED_ROWS: usize = 24;

/// Returns the groups for a chart with one row per solver: `groups`, or one pooled group if they
/// would make the chart too tall and the user chose no grouping.
pub fn pool_groups_if_too_tall(view: &View, groups: Vec<QueryGroup>) -> Vec<QueryGroup> {
    let column_count = match view.preset {
        // The row labels leave room for only one panel.
        Preset::Column => 1,
        preset => choose_column_count(preset, groups.len()),
    };
    let panel_row_count = groups.len().div_ceil(column_count);
    let is_too_tall =
        panel_row_count > 1 && panel_row_count * view.solver_ids.len() > MAX_STACKED_ROWS;
    if is_too_tall && view.selection.by.is_none() {
        view.group_queries(Grouping::None)
    } else {
        groups
    }
}

/// A set of solvers, and the queries for which all of them have data.
pub struct CommonQuerySet {
    /// `(series_index, solver_id)` of each included solver.
    pub solvers: Vec<(usize, usize)>,
    pub query_ids: Vec<usize>,
}

impl CommonQuerySet {
    /// Intersects the subsets of `query_ids` for which `has_data(solver_id, query_id)` holds.
    ///
    /// A solver with at most half as many such queries as another is excluded, because it would
    /// shrink the intersection for all solvers.
    pub fn new(view: &View, query_ids: &[usize], has_data: impl Fn(usize, usize) -> bool) -> Self {
        let count_queries = |&solver_id: &usize| {
            query_ids.iter().filter(|&&query_id| has_data(solver_id, query_id)).count()
        };
        let query_counts = view.solver_ids.iter().map(count_queries).collect_vec();
        let max_query_count = query_counts.iter().copied().max().unwrap_or(0);
        let solvers = (view.solver_ids.iter().copied().enumerate())
            .filter(|&(series_index, _)| 2 * query_counts[series_index] > max_query_count)
            .collect_vec();
        let is_common = |&query_id: &usize| {
            !solvers.is_empty()
                && solvers.iter().all(|&(_, solver_id)| has_data(solver_id, query_id))
        };
        let query_ids = query_ids.iter().copied().filter(is_common).collect();
        Self { solvers, query_ids }
    }
}

/// Returns a sentence with the total number of common queries in `groups`. `verb` describes
/// `has_data`, for example "solved".
pub fn describe_common_queries(
    view: &View,
    groups: &[QueryGroup],
    has_data: impl Fn(usize, usize) -> bool + Copy,
    verb: &str,
) -> String {
    let query_count = groups
        .iter()
        .map(|group| CommonQuerySet::new(view, &group.query_ids, has_data).query_ids.len())
        .sum();
    format!("On the {} that all {verb}.", format_query_count(query_count))
}
