//! The subset of the results that one figure or table shows, with its labels and colours.

use std::collections::HashMap;
use std::sync::OnceLock;

use itertools::Itertools;
use pathlab_analysis::AnalysisError;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::path_quality;
use pathlab_analysis::results::Results;
use pathlab_analysis::units::{OVERHEAD_MARKER, SELF_TIMED_MARKER, sanitize_text};
use pathlab_analysis::updates::count_updates;
use pathlab_experiment::{
    BuiltInMetric, DataSelection, Grouping, Preset, SolverSpec, StyleOptions,
};

use crate::error::ViewError;
use crate::labels::{Labels, resolve_labels};
use crate::length_buckets::{check_bucket_bounds, group_by_length};
use crate::messages::captions::{
    FIRST_SOLUTION_NOTE, OPEN_LIST_NOTE, OVERHEAD_NOTE, UPDATE_TIME_NOTE, count_dijkstra_wins,
    describe_sampling,
};
use crate::name_resolution::{
    find_baseline, list_map_names, select_maps, select_solvers, split_assignment,
};

/// With more dynamic maps than this, their figures and tables are grouped by data set by default.
const MAX_DYNAMIC_MAP_GROUPS: usize = 12;

/// A [`DataSelection`] with its names resolved to indexes into the results.
pub struct View<'a> {
    pub results: &'a Results,
    pub selection: &'a DataSelection,
    /// The selected solvers, in display order.
    pub solver_ids: Vec<usize>,
    /// The baseline solver, which need not be in `solver_ids`.
    pub baseline_id: usize,
    pub preset: Preset,
    /// The queries on the selected maps.
    pub query_ids: Vec<usize>,
    map_ids: Vec<usize>,
    /// The user's labels, by solver, data set or map name.
    labels: HashMap<&'a str, String>,
    /// The TeX that replaces a label in LaTeX output, by the label's text.
    pub tex_by_label: HashMap<String, String>,
    /// The user's colours, by solver name.
    colours: HashMap<&'a str, svgtypes::Color>,
    has_suboptimal_paths: OnceLock<bool>,
}

/// The queries of one chart panel or table column.
pub struct QueryGroup {
    pub grouping: Grouping,
    pub title: String,
    pub query_ids: Vec<usize>,
}

/// A colour that the user assigned.
pub struct CustomColour {
    pub colour: svgtypes::Color,
    /// Whether the colour is shared by all variants of an algorithm, such as the values of a sweep.
    pub is_for_family: bool,
}

impl<'a> View<'a> {
    /// Resolves `selection` against `results`. The selection's style overrides `default_style`.
    pub fn new(
        results: &'a Results,
        selection: &'a DataSelection,
        default_style: &'a StyleOptions,
    ) -> Result<Self, ViewError> {
        check_bucket_bounds(selection)?;
        let solver_ids = select_solvers(results, selection)?;
        let map_ids = select_maps(results, selection)?;
        let baseline_id = find_baseline(results, selection, default_style)?;

        let mut is_map_selected = vec![false; results.maps.len()];
        for &map_id in &map_ids {
            is_map_selected[map_id] = true;
        }
        let query_ids = results
            .queries
            .iter()
            .positions(|query| is_map_selected[query.map_index as usize])
            .collect();

        let style = &selection.style;
        let Labels { label_by_name, tex_by_label } =
            resolve_labels(results, [default_style, style])?;
        let mut colours = HashMap::new();
        for assignment in default_style.colour.iter().chain(&style.colour) {
            let (name, value) = split_assignment(results, assignment)?;
            let colour = value.parse().map_err(|_| ViewError::InvalidColour(value.to_owned()))?;
            colours.insert(name, colour);
        }
        Ok(Self {
            results,
            selection,
            solver_ids,
            baseline_id,
            preset: style.preset.or(default_style.preset).unwrap_or_default(),
            query_ids,
            map_ids,
            labels: label_by_name,
            tex_by_label,
            colours,
            has_suboptimal_paths: OnceLock::new(),
        })
    }

    /// Returns the measure of the selection's metric, or of `default_metric` if it has none.
    pub fn resolve_metric(
        &self,
        default_metric: BuiltInMetric,
    ) -> Result<Measure<'a>, AnalysisError> {
        Measure::new(self.results, self.selection.metric.clone().unwrap_or(default_metric.into()))
    }

    /// Groups the queries by the selection's grouping, or by `default_grouping` if it has none.
    pub fn group_queries(&self, default_grouping: Grouping) -> Vec<QueryGroup> {
        let results = self.results;
        let grouping = self.selection.by.unwrap_or(default_grouping);
        if grouping == Grouping::Length {
            let buckets = group_by_length(results, self.selection, &self.query_ids).into_iter();
            return buckets
                .map(|(title, query_ids)| QueryGroup { grouping, title, query_ids })
                .collect();
        }
        let get_group_key = |map_id: usize| match grouping {
            Grouping::Dataset => results.maps[map_id].dataset_index,
            Grouping::Map => map_id,
            _ => 0,
        };
        let mut queries_by_key = (self.query_ids.iter().copied()).into_group_map_by(|&query_id| {
            get_group_key(results.queries[query_id].map_index as usize)
        });
        // Each group is taken at its first map, so groups follow the order of the selected maps.
        let take_group = |&map_id: &usize| {
            let key = get_group_key(map_id);
            let query_ids = queries_by_key.remove(&key)?;
            let title = match grouping {
                Grouping::Dataset => self.get_label(&results.datasets[key]),
                Grouping::Map => self.get_map_label(map_id),
                _ => String::new(),
            };
            Some(QueryGroup { grouping, title, query_ids })
        };
        self.map_ids.iter().filter_map(take_group).collect()
    }

    /// Groups the queries, by default by data set. Several groups are followed by their union.
    pub fn group_queries_with_total(&self) -> Vec<QueryGroup> {
        let mut groups = self.group_queries(Grouping::Dataset);
        if groups.len() > 1 {
            let (title, query_ids) = ("all".to_owned(), self.query_ids.clone());
            groups.push(QueryGroup { grouping: Grouping::None, title, query_ids });
        }
        groups
    }

    /// Groups the queries of the dynamic scenarios that have an update, by default by map.
    pub fn group_dynamic_queries(&self) -> Result<Vec<QueryGroup>, ViewError> {
        if self.is_by_length() {
            return Err(ViewError::UpdatesByLength);
        }
        let list_groups = |default_grouping| {
            let mut groups = self.group_queries(default_grouping);
            for group in &mut groups {
                group.query_ids.retain(|&query_id| self.results.queries[query_id].is_dynamic());
            }
            groups.retain(|group| count_updates(self.results, &group.query_ids) > 0);
            groups
        };
        match list_groups(Grouping::Map) {
            groups if groups.is_empty() || !self.results.is_timed() => Err(ViewError::NoUpdates),
            groups if groups.len() <= MAX_DYNAMIC_MAP_GROUPS => Ok(groups),
            _ => Ok(list_groups(Grouping::Dataset)),
        }
    }

    /// Whether the queries are grouped into length buckets.
    pub fn is_by_length(&self) -> bool {
        self.selection.by == Some(Grouping::Length)
    }

    /// Whether any selected query is in a dynamic scenario.
    pub fn has_dynamic_queries(&self) -> bool {
        self.results.has_update_times
            && self.query_ids.iter().any(|&query_id| self.results.queries[query_id].is_dynamic())
    }

    /// Returns the user's label for `name`, or `name` itself.
    pub fn get_label(&self, name: &str) -> String {
        sanitize_text(self.labels.get(name).map_or(name, String::as_str))
    }

    /// Returns a map's label, which includes its data set if the name alone is ambiguous.
    pub fn get_map_label(&self, map_id: usize) -> String {
        let names = list_map_names(self.results, map_id);
        if let Some(label) = names.iter().find_map(|name| self.labels.get(name.as_str())) {
            return sanitize_text(label);
        }
        let [qualified_name, file_name, stem] = &names;
        let is_ambiguous = (self.map_ids.iter())
            .any(|&other_id| other_id != map_id && self.results.maps[other_id].name == *file_name);
        sanitize_text(if is_ambiguous { qualified_name } else { stem })
    }

    /// Returns the label that the user assigned to exactly this solver, if any.
    pub fn get_custom_label(&self, solver_id: usize) -> Option<String> {
        self.labels
            .get(self.results.solvers[solver_id].name.as_str())
            .map(|label| sanitize_text(label))
    }

    /// Returns a solver's custom label, else its family's label with its parameters, else its name.
    pub fn get_solver_label(&self, solver_id: usize) -> String {
        if let Some(label) = self.get_custom_label(solver_id) {
            return label;
        }
        let solver = &self.results.solvers[solver_id];
        let SolverSpec { name, parameters } = &solver.info.spec;
        match self.labels.get(name.as_str()) {
            Some(family_label) if self.is_family_name(name) && !parameters.is_empty() => {
                let assignments =
                    parameters.iter().map(|(key, value)| format!("{key}={value}")).join(", ");
                sanitize_text(&format!("{family_label} ({assignments})"))
            }
            _ => sanitize_text(&solver.name),
        }
    }

    /// Returns [`Self::get_solver_label`] followed by [`Self::get_footnote_symbols`].
    pub fn get_footnoted_label(&self, solver_id: usize, measures: &[&Measure]) -> String {
        self.get_solver_label(solver_id) + &self.get_footnote_symbols(solver_id, measures)
    }

    /// Returns the symbols that flag a solver's values of `measures` as self-reported, or as
    /// including process overhead.
    pub fn get_footnote_symbols(&self, solver_id: usize, measures: &[&Measure]) -> String {
        let is_self_timed = measures.iter().any(|measure| measure.is_solver_time())
            && self.results.solvers[solver_id].info.is_self_timed;
        let includes_overhead = measures.iter().any(|measure| measure.includes_overhead(solver_id));
        [is_self_timed.then_some(SELF_TIMED_MARKER), includes_overhead.then_some(OVERHEAD_MARKER)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Returns a sentence for each footnote symbol that a selected solver has.
    pub fn list_symbol_notes(&self, measures: &[&Measure]) -> Vec<String> {
        let symbols: String = (self.solver_ids.iter())
            .map(|&solver_id| self.get_footnote_symbols(solver_id, measures))
            .collect();
        [(SELF_TIMED_MARKER, "Self-reported times."), (OVERHEAD_MARKER, OVERHEAD_NOTE)]
            .into_iter()
            .filter(|(symbol, _)| symbols.contains(symbol))
            .map(|(symbol, note)| format!("{symbol} {note}"))
            .collect()
    }

    /// Explains update times, the footnote symbols in use, and why `dijkstra` is faster than `astar` if it is.
    /// Each sentence starts with a space, so that the result can be appended to a caption.
    pub fn format_footnote(&self, measures: &[&Measure]) -> String {
        let groups = self.group_queries(Grouping::Dataset);
        let query_groups = groups.iter().map(|group| &group.query_ids);
        let has_total_time = measures.iter().any(|measure| measure.is_metric(BuiltInMetric::Time));
        let is_dijkstra_faster =
            has_total_time && count_dijkstra_wins(self.results, &self.solver_ids, query_groups) > 0;
        let has_first_solution =
            measures.iter().any(|measure| measure.is_metric(BuiltInMetric::FirstSolution));
        let metric_notes = [
            has_first_solution.then_some(FIRST_SOLUTION_NOTE),
            (has_total_time && self.has_dynamic_queries()).then_some(UPDATE_TIME_NOTE),
        ];
        (metric_notes.into_iter().flatten().map(str::to_owned))
            .chain(self.list_symbol_notes(measures))
            .chain(is_dijkstra_faster.then(|| format!("Note that {OPEN_LIST_NOTE}")))
            .flat_map(|sentence| [" ".to_owned(), sentence])
            .collect()
    }

    /// Whether any of the selected paths costs more than the optimum.
    pub fn has_suboptimal_paths(&self) -> bool {
        *self.has_suboptimal_paths.get_or_init(|| {
            path_quality::do_costs_differ(self.results, &self.solver_ids, &self.query_ids)
        })
    }

    /// Returns a sentence that states the population of the confidence intervals of `groups`.
    pub fn describe_intervals(&self, groups: &[QueryGroup]) -> &'static str {
        let has_one_map = |group: &QueryGroup| {
            group
                .query_ids
                .iter()
                .map(|&query_id| self.results.queries[query_id].map_index)
                .all_equal()
        };
        match groups.iter().map(has_one_map).all_equal_value() {
            Ok(true) => "Each 95% interval is for queries like these, on that map alone.",
            Ok(false) => "Each 95% interval is for the population of maps like these.",
            Err(_) => {
                "Each 95% interval is for the population of maps like these or, with one map, for queries like these on it."
            }
        }
    }

    /// Returns `caption`, followed by the sample size if the run was sampled.
    pub fn append_sampling_note(&self, caption: &str) -> String {
        std::iter::once(caption.to_owned()).chain(describe_sampling(self.results)).join(" ")
    }

    /// Returns the colour that the user assigned to a solver or to its family, if any.
    pub fn get_custom_colour(&self, solver_id: usize) -> Option<CustomColour> {
        let solver = &self.results.solvers[solver_id];
        if let Some(&colour) = self.colours.get(solver.name.as_str()) {
            return Some(CustomColour { colour, is_for_family: false });
        }
        let family_name = solver.info.spec.name.as_str();
        let &colour = self.colours.get(family_name)?;
        self.is_family_name(family_name).then_some(CustomColour { colour, is_for_family: true })
    }

    /// Whether `name` refers to all variants of an algorithm: no selected solver has exactly `name`.
    fn is_family_name(&self, name: &str) -> bool {
        self.solver_ids.iter().all(|&solver_id| self.results.solvers[solver_id].name != name)
    }
}
