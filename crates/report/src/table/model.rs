//! A table as plain data, independent of the output format.

use std::collections::HashMap;

use itertools::Itertools;
use pathlab_analysis::path_quality::{format_percentage, round_percentage};
use pathlab_analysis::units::{format_count, sanitize_text};
use pathlab_experiment::Preset;
use serde::Serialize;

/// The text of a cell that has no value.
pub const NO_VALUE: &str = "–";

/// Joins the names of two solvers in one row label.
pub const PAIR_SEPARATOR: &str = " vs. ";

pub const BRACKETS_NOTE: &str = "A number in brackets excludes queries that other solvers solved.";

/// A table that can be rendered for a terminal, or as Markdown, LaTeX, CSV or HTML.
#[derive(Clone, Default, Serialize)]
pub struct Table {
    pub(super) caption: String,
    pub(super) columns: Vec<Column>,
    /// The number of leading columns that hold row labels. The other columns hold values.
    #[serde(rename = "name_columns")]
    pub(super) label_column_count: usize,
    /// Whether two label columns name a pair of solvers. Otherwise the first holds group headings.
    #[serde(skip)]
    pub(super) compares_pairs: bool,
    /// Whether the last row covers the queries of all the other rows.
    #[serde(skip)]
    pub(super) has_overall_row: bool,
    /// The sentences that explain the symbols and brackets in use. `caption` includes them.
    #[serde(skip)]
    pub(super) footnotes: Vec<String>,
    #[serde(skip)]
    pub(super) latex_options: LatexOptions,
}

/// The options that affect only LaTeX output.
#[derive(Clone, Default)]
pub struct LatexOptions {
    pub preset: Preset,
    pub title: Option<String>,
    /// The argument of `\label`, if the table is written as a float.
    pub float_key: Option<String>,
    /// The TeX that replaces a label, by the label's text.
    pub tex_by_label: HashMap<String, String>,
}

#[derive(Clone, Serialize)]
pub struct Column {
    pub(super) header: String,
    /// The unit of every value in the column, or empty.
    pub(super) unit: &'static str,
    pub(super) cells: Vec<Cell>,
    /// A sentence that the caption includes if the column is shown.
    #[serde(skip)]
    pub(super) note: Option<String>,
}

#[derive(Clone, Default, Serialize)]
pub struct Cell {
    pub(super) text: String,
    /// Invisible characters after `text`, whose width aligns the decimal points or the ± signs.
    pub(super) padding: String,
    /// The unrounded value, in the column's unit.
    pub(super) value: Option<f64>,
    /// The unrounded standard deviation, in the column's unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) deviation: Option<f64>,
    pub(super) is_best: bool,
    /// See [`NumericEntry::missing_count`](super::NumericEntry::missing_count).
    pub(super) missing_count: usize,
    /// Replaces `value` and `text` in a CSV file.
    #[serde(skip)]
    pub(super) csv_text: Option<String>,
}

impl Column {
    /// Each cell is a display text, and the value for CSV output and sorting.
    pub fn from_formatted_values(
        header: &str,
        cells: impl IntoIterator<Item = (String, Option<f64>)>,
    ) -> Self {
        let build_cell = |(text, value): (String, _)| Cell {
            text: sanitize_text(&text),
            value,
            ..Cell::default()
        };
        Self {
            header: header.to_owned(),
            unit: "",
            cells: cells.into_iter().map(build_cell).collect(),
            note: None,
        }
    }

    pub fn from_texts(header: &str, texts: impl IntoIterator<Item = String>) -> Self {
        Self::from_formatted_values(header, texts.into_iter().map(|text| (text, None)))
    }

    pub fn from_counts(header: &str, counts: impl IntoIterator<Item = Option<usize>>) -> Self {
        let format_cell = |count: Option<usize>| {
            (count.map_or(NO_VALUE.to_owned(), format_count), count.map(|count| count as f64))
        };
        Self::from_formatted_values(header, counts.into_iter().map(format_cell))
    }

    /// Shows `fractions` as percentages.
    pub fn from_fractions(header: &str, fractions: impl IntoIterator<Item = Option<f64>>) -> Self {
        let format_cell = |fraction: Option<f64>| {
            (
                fraction.map_or(NO_VALUE.to_owned(), format_percentage),
                fraction.map(round_percentage),
            )
        };
        Self::from_formatted_values(header, fractions.into_iter().map(format_cell))
    }

    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// The header, followed by the unit.
    pub(super) fn format_title(&self) -> String {
        if self.unit.is_empty() {
            self.header.clone()
        } else {
            format!("{} ({})", self.header, self.unit)
        }
    }

    pub(super) fn has_values(&self) -> bool {
        self.cells.iter().any(|cell| cell.text != NO_VALUE)
    }
}

impl Table {
    /// A table whose first `label_column_count` columns hold row labels.
    pub(super) fn from_columns(
        caption: String,
        label_column_count: usize,
        columns: Vec<Column>,
    ) -> Self {
        Self { caption, columns, label_column_count, ..Self::default() }
    }

    /// A table of left-aligned text with no caption. Each row has one string per header.
    pub fn from_text_rows(headers: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let rows = rows.into_iter().collect_vec();
        let build_column = |(index, header): (usize, &&str)| {
            Column::from_texts(header, rows.iter().map(|row| row[index].clone()))
        };
        let columns = headers.iter().enumerate().map(build_column).collect();
        Self::from_columns(String::new(), headers.len(), columns)
    }

    /// Appends the notes of the columns to the caption.
    pub(super) fn append_column_notes(mut self) -> Self {
        let notes = self.columns.iter().filter_map(|column| column.note.as_ref());
        self.caption = std::iter::once(&self.caption).chain(notes).join(" ");
        self
    }

    pub(super) fn has_bracketed_values(&self) -> bool {
        self.iter_rows().flatten().any(|cell| cell.missing_count > 0 && cell.value.is_some())
    }

    /// A copy for a format with one column of row labels. A pair of solvers becomes "A vs. B", so
    /// that the values read as those of A.
    pub(crate) fn join_pair_names(&self) -> Self {
        let mut table = self.clone();
        if let (true, [first, second, ..]) = (self.compares_pairs, &self.columns[..]) {
            let pairs = first.cells.iter().zip(&second.cells);
            let labels = pairs
                .map(|(first, second)| format!("{}{PAIR_SEPARATOR}{}", first.text, second.text));
            table.columns.splice(..2, [Column::from_texts("A vs. B", labels)]);
            (table.label_column_count, table.compares_pairs) = (1, false);
        }
        table
    }

    pub(super) fn count_rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    pub(super) fn iter_rows(&self) -> impl Iterator<Item = impl Iterator<Item = &Cell>> {
        (0..self.count_rows())
            .map(|row_index| self.columns.iter().map(move |column| &column.cells[row_index]))
    }
}
