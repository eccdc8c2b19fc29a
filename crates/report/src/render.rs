//! Renders a single figure or table of a report.

use pathlab_analysis::sanitize_text;
use pathlab_experiment::{Figure, Preset, TableSpec};

use crate::chart::{Chart, ChartFormat, build_chart};
use crate::error::ReportError;
use crate::export::{encode_chart_png, encode_pdf, parse_svg};
use crate::report::Report;
use crate::table::Table;
use crate::view::View;

/// A chart and its rendering as SVG.
pub struct RenderedFigure {
    pub(crate) chart: Chart,
    pub(crate) svg: String,
    has_outlined_text: bool,
}

impl RenderedFigure {
    /// Returns the content of one file for each of `extensions`, a subset of [`Figure::FORMATS`].
    pub fn export_files(&self, extensions: &[&str]) -> Result<Vec<Vec<u8>>, ReportError> {
        let tree = parse_svg(&self.svg)?;
        let encode_file = |&extension: &&str| match extension {
            "svg" => Ok(self.svg.as_bytes().to_vec()),
            "png" => Ok(encode_chart_png(&tree)?),
            "pdf" => Ok(encode_pdf(&tree, self.has_outlined_text)?),
            _ => Ok(self.chart.render_csv()),
        };
        extensions.iter().map(encode_file).collect()
    }

    /// Returns the chart's title followed by its note.
    pub fn format_caption(&self) -> String {
        sanitize_text(&format!("{}. {}", self.chart.title, self.chart.note))
    }
}

impl Report {
    /// Builds and draws the chart that `figure` specifies.
    pub fn render_figure(&self, figure: &Figure) -> Result<RenderedFigure, ReportError> {
        let view = View::new(&self.results, &figure.selection, &self.presentation.style)?;
        let chart = build_chart(&view, figure)?;
        // A figure for a paper's column gets its caption from the paper.
        let has_caption = view.preset != Preset::Column;
        let (style, default_style) = (&figure.selection.style, &self.presentation.style);
        let svg = chart.render_svg(ChartFormat {
            preset: view.preset,
            size: figure.size,
            typeface: style.font.or(default_style.font).unwrap_or_default(),
            font_size: style.font_size.or(default_style.font_size),
            has_title: has_caption || figure.selection.title.is_some(),
            has_note: has_caption,
        })?;
        let has_outlined_text = style.outline_text || default_style.outline_text;
        Ok(RenderedFigure { chart, svg, has_outlined_text })
    }

    /// Builds the table that `spec` specifies.
    pub fn build_table(&self, spec: &TableSpec) -> Result<Table, ReportError> {
        let view = View::new(&self.results, &spec.selection, &self.presentation.style)?;
        Table::new(&view, spec).map_err(ReportError::Table)
    }
}
