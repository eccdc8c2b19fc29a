//! Writes the data of a chart as CSV, with one row per plotted point.

use itertools::Itertools;
use pathlab_analysis::units::sanitize_text;
use pathlab_records::csv_escape::escape_csv_formula;
use pathlab_records::encode_rows;

use crate::chart::model::{Chart, DataPoint, Mark, Panel};

/// The name and the content of each field of a row.
type Fields = Vec<(&'static str, String)>;

impl Chart {
    /// Returns the data of every mark, unrounded. The columns depend on the kinds of mark.
    pub fn render_csv(&self) -> Vec<u8> {
        let mut rows = Vec::new();
        for (panel_index, panel) in self.panels.iter().enumerate() {
            let mut panel_fields =
                vec![("panel_index", panel_index.to_string()), format_text("panel", &panel.title)];
            panel_fields.extend(panel.x_label.iter().map(|name| format_text("parameter", name)));
            let mark_rows = panel.marks.iter().flat_map(|mark| self.list_rows(panel, mark));
            rows.extend(mark_rows.map(|fields| [panel_fields.clone(), fields].concat()));
        }
        let header = rows.iter().flatten().map(|&(name, _)| name).unique().collect_vec();
        let records = rows.iter().map(|row| {
            let find_field = |column| row.iter().find(|&&(name, _)| name == column);
            let fields = header.iter().map(|&column| find_field(column));
            fields.map(|field| field.map_or("", |(_, content)| content)).collect_vec()
        });
        encode_rows(std::iter::once(header.clone()).chain(records), false)
    }

    fn list_rows(&self, panel: &Panel, mark: &Mark) -> Vec<Fields> {
        // The rows of a sweep share its index, and each has the label of its own solver.
        let build_member_row = |series_index: usize, member_index: usize, values: Fields| {
            let label = format_text("series", &self.series[member_index].label);
            [vec![("series_index", series_index.to_string()), label], values].concat()
        };
        let build_row = |series_index, values| build_member_row(series_index, series_index, values);
        match *mark {
            Mark::Line { series_index, ref points } => {
                let spans = panel.marks.iter().find_map(|mark| match mark {
                    Mark::Band { series_index: index, spans } if *index == series_index => {
                        Some(spans)
                    }
                    _ => None,
                });
                let build_vertex_row = |(index, &point): (usize, &DataPoint)| {
                    let quartiles = spans.map_or_default(|spans| {
                        format_numbers(["y_q1", "y_q3"], [spans[index][1], spans[index][2]])
                    });
                    build_row(series_index, [format_point(point), quartiles].concat())
                };
                points.iter().enumerate().map(build_vertex_row).dedup().collect()
            }
            Mark::Point { series_index, point } if self.has_standalone_points() => {
                vec![build_row(series_index, format_point(point))]
            }
            Mark::Sweep { series_index, ref points } => (points.iter())
                .map(|member| {
                    build_member_row(series_index, member.series_index, format_point(member.point))
                })
                .collect(),
            Mark::BoxPlot { series_index, quantiles, .. } => {
                let names = ["min", "q1", "median", "q3", "p99", "max"];
                vec![build_row(series_index, format_numbers(names, quantiles))]
            }
            Mark::Estimate { series_index, value, interval, .. } => {
                let bounds = interval.map_or_default(|(lower, upper)| {
                    format_numbers(["x_lower", "x_upper"], [lower, upper])
                });
                vec![build_row(series_index, [format_numbers(["x"], [value]), bounds].concat())]
            }
            Mark::TimePair { series_index, times } => {
                let values = [times.query_ns, times.update_ns];
                vec![build_row(series_index, format_numbers(["query_ns", "update_ns"], values))]
            }
            Mark::ScatterBins(ref bins) => (bins.iter())
                .map(|&((x, y), query_count)| {
                    format_numbers(["x", "y", "query_count"], [x, y, query_count as f64])
                })
                .collect(),
            Mark::Tile { series_index, column, ref verdict_counts, .. } => (verdict_counts.iter())
                .map(|(verdict, query_count)| {
                    let fields = vec![
                        format_text("group", &self.x_axis.get_column_labels()[column]),
                        ("verdict", verdict.to_string()),
                        ("query_count", query_count.to_string()),
                    ];
                    build_row(series_index, fields)
                })
                .collect(),
            Mark::ReferenceLine(ref vertices) if self.has_pareto_front => {
                let series =
                    vec![("series_index", "-1".to_owned()), format_text("series", "Pareto front")];
                vertices
                    .iter()
                    .map(|&point| [series.clone(), format_point(point)].concat())
                    .collect()
            }
            // A band, or the marker at the start of a line, is in the rows of its line.
            Mark::Band { .. } | Mark::Point { .. } | Mark::ReferenceLine(_) => Vec::new(),
        }
    }
}

fn format_text(name: &'static str, text: &str) -> (&'static str, String) {
    (name, escape_csv_formula(&sanitize_text(text)).into_owned())
}

fn format_numbers<const N: usize>(names: [&'static str; N], values: [f64; N]) -> Fields {
    names.into_iter().zip(values.map(|value| value.to_string())).collect()
}

fn format_point((x, y): DataPoint) -> Fields {
    format_numbers(["x", "y"], [x, y])
}
