//! Dispatch from a table specification to the builder of its kind.

use itertools::Itertools;
use pathlab_analysis::units::sanitize_text;
use pathlab_experiment::{TableKind, TableSpec};

use crate::error::TableError;
use crate::table::column_selection::select_columns;
use crate::table::kinds::{competition, head_to_head, ladder, metric, summaries, updates};
use crate::table::model::{BRACKETS_NOTE, LatexOptions, Table};
use crate::view::View;

impl Table {
    /// Builds the table that `spec` describes, from the data in `view`.
    pub(crate) fn new(view: &View, spec: &TableSpec) -> Result<Self, TableError> {
        let kind = spec.kind.unwrap_or(TableKind::Metric);
        if kind != TableKind::Metric && (spec.transpose || spec.overall || spec.statistic.is_some())
        {
            return Err(TableError::UnsupportedOption(kind));
        }
        check_float_options(spec)?;
        let table = match kind {
            TableKind::Metric => metric::build_metric_table(view, spec)?,
            TableKind::Competition => competition::build_competition_table(view, &spec.columns)?,
            TableKind::HeadToHead => head_to_head::build_head_to_head_table(view)?,
            TableKind::Speedups => summaries::build_speedup_table(view)?,
            TableKind::Spread => summaries::build_distribution_table(view)?,
            TableKind::Ladder => ladder::build_ablation_table(view),
            TableKind::Growth => ladder::build_growth_table(view),
            TableKind::Work => summaries::build_work_table(view)?,
            TableKind::Paths => summaries::build_path_table(view, !spec.columns.is_empty())?,
            TableKind::Verdicts => summaries::build_verdict_table(view),
            TableKind::Updates | TableKind::BreakEven if view.selection.metric.is_some() => {
                return Err(TableError::FixedMetric(kind));
            }
            TableKind::Updates => updates::build_update_table(view)?,
            TableKind::BreakEven => updates::build_break_even_table(view)?,
        };
        let mut table = select_columns(table, &spec.columns)?.append_column_notes();
        if table.has_bracketed_values() {
            table.caption = format!("{} {BRACKETS_NOTE}", table.caption);
            table.footnotes.push(BRACKETS_NOTE.to_owned());
        }
        let title = view.selection.title.as_deref().map(sanitize_text);
        if let Some(title) = &title {
            table.caption = std::iter::once(title).chain(&table.footnotes).join(" ");
        }
        let latex_options = LatexOptions {
            preset: view.preset,
            title,
            float_key: spec.float.clone(),
            tex_by_label: view.tex_by_label.clone(),
        };
        Ok(Self { caption: view.append_sampling_note(&table.caption), latex_options, ..table })
    }
}

fn check_float_options(spec: &TableSpec) -> Result<(), TableError> {
    let is_key_character =
        |character: char| character.is_ascii_alphanumeric() || ":._-".contains(character);
    match &spec.float {
        Some(key) if key.is_empty() || !key.chars().all(is_key_character) => {
            Err(TableError::InvalidFloatKey(key.clone()))
        }
        Some(_) if spec.selection.title.is_none() => Err(TableError::MissingFloatTitle),
        _ => Ok(()),
    }
}
