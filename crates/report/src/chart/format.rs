//! The dimensions and the font of a rendered chart.

use pathlab_experiment::{FigureSize, FontSize, Preset, Typeface};

use crate::chart::model::Chart;
use crate::chart::style::{UNITS_PER_POINT, get_preset_dimensions};
use crate::chart::text::FontMetrics;

/// The size of a rendered chart, and the text that it includes.
#[derive(Clone, Copy)]
pub struct ChartFormat {
    pub preset: Preset,
    /// Overrides the size of the preset.
    pub size: Option<FigureSize>,
    pub typeface: Typeface,
    /// Overrides the font size of the preset.
    pub font_size: Option<FontSize>,
    pub has_title: bool,
    pub has_note: bool,
}

impl ChartFormat {
    /// Creates a format without the title and the note, for a document that shows them as text.
    pub fn new_uncaptioned(preset: Preset) -> Self {
        let typeface = Typeface::default();
        Self { preset, size: None, typeface, font_size: None, has_title: false, has_note: false }
    }

    /// Returns the width in drawing units, any fixed height in points, and the font of `chart`.
    pub fn resolve_dimensions(self, chart: &Chart) -> (f64, Option<f64>, FontMetrics) {
        let item_count = chart.x_axis.get_column_labels().len().max(chart.panels.len());
        let preset = get_preset_dimensions(self.preset, item_count.max(chart.series.len() / 5));
        let (width, height) =
            self.size.map_or((preset.width, preset.height), |size| (size.width, size.height));
        let font_size = self.font_size.map_or(preset.font_size, |size| size.0);
        let font = FontMetrics { size: font_size * UNITS_PER_POINT, typeface: self.typeface };
        ((width * UNITS_PER_POINT).round(), height, font)
    }
}
