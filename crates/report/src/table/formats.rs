//! Renders a table for a terminal, or as Markdown or CSV. Names are escaped in each format.

use std::fmt;
use std::iter::once;

use comfy_table::CellAlignment;
use itertools::Itertools;
use pathlab_records::csv_escape::escape_csv_formula;
use pathlab_records::encode_rows;

use crate::table::latex::render_latex;
use crate::table::model::{Cell, Column, NO_VALUE, Table};

const FIGURE_SPACE: char = '\u{2007}';
const PUNCTUATION_SPACE: char = '\u{2008}';

/// The format for a terminal, in which an asterisk marks the best value.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_best = self.iter_rows().flatten().any(|cell| cell.is_best);
        let format_cell = |cell: &Cell| {
            let marker = if cell.is_best { "*" } else { "" };
            let padding_width = cell.padding.chars().count() + usize::from(has_best) - marker.len();
            format!("{}{marker}{}", cell.text, " ".repeat(padding_width))
        };
        let mut table = comfy_table::Table::new();
        table
            .load_style(comfy_table::presets::NOTHING)
            .set_header(self.columns.iter().map(Column::format_title));
        table.add_rows(self.iter_rows().map(|row| row.map(format_cell).collect_vec()));
        for column in table.column_iter_mut().skip(self.label_column_count) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        write!(f, "{}", table.trim_fmt())?;
        if self.caption.is_empty() { Ok(()) } else { write!(f, "\n {}", self.caption) }
    }
}

impl Table {
    /// The contents of a file with `extension`, which is one of `TableSpec::FORMATS`.
    pub fn render_file(&self, extension: &str) -> Vec<u8> {
        match extension {
            "tex" => render_latex(&self.join_pair_names()).into_bytes(),
            "md" => self.render_markdown().into_bytes(),
            _ => self.render_csv(),
        }
    }

    fn render_markdown(&self) -> String {
        let format_line = |cells: String| format!("| {cells} |\n");
        let format_cell = |cell: &Cell| {
            let select_space = |character| {
                if "0±".contains(character) { FIGURE_SPACE } else { PUNCTUATION_SPACE }
            };
            let padding: String = cell.padding.chars().map(select_space).collect();
            let bold = if cell.is_best { "**" } else { "" };
            format!("{bold}{}{bold}{padding}", escape_markdown(&cell.text))
        };
        let mut titles = self.columns.iter().map(|column| escape_markdown(&column.format_title()));
        let mut alignments = (0..self.columns.len())
            .map(|index| if index < self.label_column_count { ":--" } else { "--:" });
        let header_lines = [
            escape_markdown(&self.caption) + "\n\n",
            format_line(titles.join(" | ")),
            format_line(alignments.join(" | ")),
        ];
        let body_lines = self.iter_rows().map(|row| format_line(row.map(format_cell).join(" | ")));
        header_lines.into_iter().chain(body_lines).collect()
    }

    /// Values are not rounded. Standard deviations, and the missing query counts that replace
    /// brackets, have their own columns.
    fn render_csv(&self) -> Vec<u8> {
        let format_field = |cell: &Cell| match cell.value {
            _ if let Some(text) = &cell.csv_text => text.clone(),
            Some(value) => value.to_string(),
            None if cell.text == NO_VALUE => String::new(),
            None => escape_csv_formula(&cell.text).into_owned(),
        };
        let mut csv_columns: Vec<Vec<String>> = Vec::new();
        for column in &self.columns {
            let header = escape_csv_formula(&column.format_title()).into_owned();
            csv_columns.push(once(header).chain(column.cells.iter().map(format_field)).collect());
            if column.cells.iter().any(|cell| cell.deviation.is_some()) {
                let header = format!("standard deviation of {}", column.format_title());
                let deviations = column
                    .cells
                    .iter()
                    .map(|cell| cell.deviation.map_or_default(|value| value.to_string()));
                csv_columns.push(once(header).chain(deviations).collect());
            }
            if column.cells.iter().any(|cell| cell.missing_count > 0) {
                let header = format!("missing from {}", column.header);
                let missing_counts = column.cells.iter().map(|cell| cell.missing_count.to_string());
                csv_columns.push(once(header).chain(missing_counts).collect());
            }
        }
        let records = (0..=self.count_rows())
            .map(|index| csv_columns.iter().map(|column| &column[index]).collect_vec());
        encode_rows(records, false)
    }
}

fn escape_markdown(text: &str) -> String {
    const SPECIAL_CHARACTERS: &str = "\\`*_[<>|&~$!";
    let mut escaped = String::new();
    for character in text.chars() {
        if SPECIAL_CHARACTERS.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_escape_neutralises_html_and_table_syntax() {
        assert_eq!(escape_markdown("<script>|a_b"), "\\<script\\>\\|a\\_b");
    }
}
