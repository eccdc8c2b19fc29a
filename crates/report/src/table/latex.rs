//! Renders a table as a `tabular` for the booktabs package, within the width of its preset.
//!
//! Long labels are wrapped. If the value columns still do not fit, they are split into blocks that
//! are stacked vertically.

use itertools::Itertools;
use pathlab_experiment::Preset;

use crate::table::latex_text::{
    MAX_LINE_WIDTH_EM, Span, THIN_SPACE, escape_latex, estimate_text_width, split_words, wrap_words,
};
use crate::table::model::{Cell, Column, LatexOptions, Table};

/// A header is never wrapped to less than this width, even if its cells are narrower.
const MIN_HEADER_WIDTH_EM: f64 = 4.5;
/// The title and footnotes of a narrower table are wrapped to this width.
const MIN_PARAGRAPH_WIDTH_EM: f64 = 18.0;

/// The dimensions of a preset, in points.
#[derive(Clone, Copy)]
struct Dimensions {
    max_width: f64,
    font_size: f64,
    column_gap: f64,
}

impl Dimensions {
    /// In a paper's column, the gaps are as wide as they can be without a second block.
    fn from_table(table: &Table) -> Self {
        match table.latex_options.preset {
            Preset::Column => {
                let [wide, medium, narrow] = [12.0, 9.0, 6.0].map(|column_gap| Self {
                    max_width: 239.0,
                    font_size: 8.0,
                    column_gap,
                });
                let has_one_block = |dimensions: &Self| {
                    let value_column_count = table.columns.len() - table.label_column_count;
                    select_block_size(table, *dimensions) == value_column_count
                };
                [wide, medium].into_iter().find(has_one_block).unwrap_or(narrow)
            }
            Preset::Page | Preset::Slides => {
                Self { max_width: 504.0, font_size: 10.0, column_gap: 12.0 }
            }
        }
    }
}

pub fn render_latex(table: &Table) -> String {
    let LatexOptions { preset, title, float_key, .. } = &table.latex_options;
    let dimensions = Dimensions::from_table(table);
    // `\caption` is an error outside a float, and would duplicate that of the user's own float.
    let inline_title = title.as_deref().filter(|_| float_key.is_none());
    let mut body = render_tabular(table, dimensions);
    if inline_title.is_some() || !table.footnotes.is_empty() {
        body = add_paragraphs(&body, inline_title, &table.footnotes);
    }
    if *preset == Preset::Column {
        body = format!(
            "{{\\fontsize{{{}}}{{9.5}}\\selectfont\\setlength{{\\tabcolsep}}{{{}pt}}%\n{body}}}%",
            dimensions.font_size,
            dimensions.column_gap / 2.0
        );
    }
    if let (Some(key), Some(title)) = (float_key, title) {
        let environment = if *preset == Preset::Column { "table" } else { "table*" };
        body = format!(
            "\\begin{{{environment}}}\n\\centering\n\\caption{{{}}}\\label{{{key}}}\n\\medskip\n{body}\n\\end{{{environment}}}",
            escape_latex(title)
        );
    }
    // TeX expands `^^` even in a comment, so it could encode a line break.
    format!("% {}\n{body}\n", table.caption.replace('^', " "))
}

/// Sets `title` above `tabular` and `footnotes` below it, wrapped to its measured width. The result
/// is one box, so it is valid wherever a `tabular` is.
fn add_paragraphs(tabular: &str, title: Option<&str>, footnotes: &[String]) -> String {
    // The title is in a group because accent commands overwrite box 0.
    let title = title.map_or_default(|title| {
        format!("{{\\centering {}\\par}}\\smallskip\n", escape_latex(title))
    });
    let footnotes = footnotes.iter().map(|note| escape_latex(note)).join("\\par\n");
    format!(
        "{{\\sbox0{{{tabular}}}%\n\
        \\ifdim\\wd0<{MIN_PARAGRAPH_WIDTH_EM}em\\sbox0{{\\makebox[{MIN_PARAGRAPH_WIDTH_EM}em]{{\\usebox0}}}}\\fi\n\
        \\begin{{minipage}}{{\\wd0}}\\raggedright\n\
        {title}\\usebox0\\par\\smallskip\n\
        {footnotes}\n\
        \\end{{minipage}}}}"
    )
}

fn render_tabular(table: &Table, dimensions: Dimensions) -> String {
    // If there are two label columns, the first becomes group headings.
    let (heading_columns, body_columns) =
        table.columns.split_at(table.label_column_count.saturating_sub(1));
    let Some((labels, value_columns)) = body_columns.split_first() else { return String::new() };
    let block_size = select_block_size(table, dimensions);
    let blocks = value_columns
        .chunks(block_size)
        .map(|block| render_block(table, heading_columns.first(), labels, block, block_size));
    format!(
        "\\begin{{tabular}}{{@{{}}l{}@{{}}}}\n\\toprule\n{}\\bottomrule\n\\end{{tabular}}",
        "r".repeat(block_size),
        blocks.format("\\midrule\n"),
    )
}

/// The number of value columns per block. Minimises the number of blocks, and then balances them.
fn select_block_size(table: &Table, dimensions: Dimensions) -> usize {
    let Dimensions { max_width, font_size, column_gap } = dimensions;
    let (label_columns, value_columns) = table.columns.split_at(table.label_column_count);
    let label_texts = label_columns
        .last()
        .into_iter()
        .flat_map(|labels| labels.cells.iter().map(|cell| &cell.text).chain([&labels.header]));
    let label_lines = label_texts.flat_map(|text| wrap_label(table, text)).collect_vec();
    let available_width = max_width - font_size * estimate_max_width(&label_lines);
    let column_widths_em =
        value_columns.iter().map(|column| estimate_column_width(table, column)).collect_vec();
    let is_narrow_enough = |&block_size: &usize| {
        // The blocks are rows of one `tabular`, so columns at the same offset have the same width.
        let estimate_width = |offset: usize| {
            let widths_em = column_widths_em.iter().copied().skip(offset).step_by(block_size);
            column_gap + font_size * widths_em.fold(0.0, f64::max)
        };
        (0..block_size).map(estimate_width).sum::<f64>() <= available_width
    };
    let column_count = value_columns.len();
    let max_block_size = (1..=column_count).rev().find(is_narrow_enough).unwrap_or(1);
    let block_count = column_count.div_ceil(max_block_size).max(1);
    let balanced_size = column_count.div_ceil(block_count).max(1);
    if is_narrow_enough(&balanced_size) { balanced_size } else { max_block_size }
}

fn render_block(
    table: &Table,
    headings: Option<&Column>,
    labels: &Column,
    value_columns: &[Column],
    block_size: usize,
) -> String {
    let render_row = |label: &str, render_field: &dyn Fn(&Column) -> String| {
        format!("{label} & {} \\\\\n", value_columns.iter().map(render_field).join(" & "))
    };
    let render_label = |label: &str| stack_lines('l', &wrap_label(table, label));
    let get_heading = |row_index: usize| headings.map(|column| &column.cells[row_index].text);

    let mut latex = render_row(&escape_latex(&labels.header), &|column| {
        stack_lines('r', &wrap_header(table, column))
    });
    if value_columns.iter().any(|column| !column.unit.is_empty()) {
        latex += &render_row("", &|column| match column.unit {
            "" => String::new(),
            unit => format!("({})", escape_latex(unit)),
        });
    }
    for (row_index, label) in labels.cells.iter().enumerate() {
        let is_overall_row = table.has_overall_row && row_index + 1 == labels.cells.len();
        if row_index == 0 || is_overall_row || get_heading(row_index) != get_heading(row_index - 1)
        {
            latex += "\\midrule\n";
            if let Some(heading) = get_heading(row_index).filter(|heading| !heading.is_empty()) {
                latex += &render_heading(&render_label(heading), block_size + 1);
            }
        }
        latex += &render_row(&render_label(&label.text), &|column| {
            render_cell(table, &column.cells[row_index])
        });
    }
    latex
}

fn render_heading(heading: &str, column_count: usize) -> String {
    format!("\\multicolumn{{{column_count}}}{{@{{}}l@{{}}}}{{\\itshape {heading}}} \\\\\n")
}

fn render_cell(table: &Table, cell: &Cell) -> String {
    // The text may be a solver's label.
    let words = split_words(&narrow_spaces(&cell.text), &table.latex_options.tex_by_label);
    let mut text: String = words.into_iter().map(|word| word.latex).collect();
    if cell.is_best {
        // The default bold series has wider digits, which would not align.
        text = format!("{{\\fontseries{{b}}\\selectfont {text}}}");
    }
    if cell.padding.is_empty() {
        text
    } else {
        format!("{text}\\phantom{{{}}}", escape_latex(&narrow_spaces(&cell.padding)))
    }
}

/// Puts thin spaces around ±, so that more columns fit.
fn narrow_spaces(text: &str) -> String {
    text.replace(" ± ", &format!("{THIN_SPACE}±{THIN_SPACE}"))
}

/// Stacks `lines` in one cell. `alignment` is `l` or `r`.
fn stack_lines(alignment: char, lines: &[Span]) -> String {
    let content = lines.iter().map(|line| &line.latex).join("\\\\");
    if lines.len() <= 1 {
        return content;
    }
    format!("\\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{content}\\end{{tabular}}")
}

fn estimate_max_width(spans: &[Span]) -> f64 {
    spans.iter().map(Span::estimate_width).fold(0.0, f64::max)
}

/// The width of the widest cell, in em.
fn estimate_cell_width(column: &Column) -> f64 {
    let widths_em = column
        .cells
        .iter()
        .map(|cell| estimate_text_width(&narrow_spaces(&format!("{}{}", cell.text, cell.padding))));
    widths_em.fold(0.0, f64::max)
}

/// The width of a value column with its header and unit, in em.
fn estimate_column_width(table: &Table, column: &Column) -> f64 {
    let unit_width_em = estimate_text_width(&format!("({})", column.unit));
    let header_width_em = estimate_max_width(&wrap_header(table, column));
    estimate_cell_width(column).max(header_width_em).max(unit_width_em)
}

fn wrap_label(table: &Table, label: &str) -> Vec<Span> {
    wrap_words(&split_words(label, &table.latex_options.tex_by_label), MAX_LINE_WIDTH_EM)
}

/// Wraps the header to the widest of the cells, its own longest word and the minimum width.
fn wrap_header(table: &Table, column: &Column) -> Vec<Span> {
    let words = split_words(&column.header, &table.latex_options.tex_by_label);
    let width_em = estimate_cell_width(column).max(estimate_max_width(&words));
    wrap_words(&words, width_em.max(MIN_HEADER_WIDTH_EM))
}
