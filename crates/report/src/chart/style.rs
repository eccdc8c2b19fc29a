//! The sizes of each preset, and the colour, dash pattern and marker of each series.

use std::f64::consts::TAU;

use itertools::Itertools;
use pathlab_experiment::Preset;
use pathlab_records::SolverInfo;
use plotters::style::RGBColor;

use crate::view::{CustomColour, View};

/// plotters uses integer coordinates, so a typographic point is divided into several drawing units.
pub const UNITS_PER_POINT: f64 = 8.0;

/// The dimensions of a preset, in points.
pub struct PresetDimensions {
    pub width: f64,
    /// `None` if the content determines the height.
    pub height: Option<f64>,
    pub font_size: f64,
}

/// Returns the dimensions of `preset`. A slide's font is smaller if `item_count`, the number of panels or
/// similar items that share the width, is high.
pub fn get_preset_dimensions(preset: Preset, item_count: usize) -> PresetDimensions {
    let (width, height, font_size) = match preset {
        Preset::Page => (504.0, None, 8.5),
        Preset::Column => (240.0, None, 8.0),
        Preset::Slides => (960.0, Some(540.0), if item_count > 3 { 12.0 } else { 16.0 }),
    };
    PresetDimensions { width, height, font_size }
}

/// Returns the number of panels per row.
pub fn choose_column_count(preset: Preset, panel_count: usize) -> usize {
    match (preset, panel_count) {
        (_, 0..=1) | (Preset::Column, 2) => 1,
        (Preset::Column, _) | (_, 2 | 4) => 2,
        (Preset::Page, _) | (_, 3..=6) => 3,
        (Preset::Slides, 7..=8) => 4,
        (Preset::Slides, _) => panel_count.div_ceil(2).min(6),
    }
}

/// The first 12 are from the colour-blind-safe palettes of Okabe and Ito, and of Tol.
const COLOURS: [u32; 20] = [
    0x00_72b2, 0x00_9e73, 0xd5_5e00, 0xcc_79a7, 0xe6_9f00, 0x56_b4e9, 0x00_0000, 0x33_2288,
    0x88_2255, 0x99_9933, 0x77_7777, 0x11_7733, 0x7b_3fc4, 0x8c_510a, 0xe7_298a, 0x00_4d5a,
    0x6f_b300, 0xc0_1a1a, 0x00_b3c2, 0xb5_9a6a,
];

/// `[dash, gap]` lengths in ems. The first has no gap, and is a solid line.
const DASH_PATTERNS: [[f64; 2]; 3] = [[1.0, 0.0], [0.7, 0.3], [0.18, 0.25]];

/// A regular polygon or a star.
struct MarkerShape {
    vertex_count: i32,
    /// The angle of the first vertex, in turns clockwise from the top.
    rotation: f64,
    /// Scales the radius, so that all shapes have a similar apparent size.
    scale: f64,
    /// The relative radius of every second vertex. It is below 1 for a star.
    inner_radius: f64,
}

/// Circle, square, triangle, diamond, inverted triangle and star.
const MARKER_SHAPES: [MarkerShape; 6] = [
    MarkerShape { vertex_count: 16, rotation: 0.0, scale: 1.0, inner_radius: 1.0 },
    MarkerShape { vertex_count: 4, rotation: 0.125, scale: 1.25, inner_radius: 1.0 },
    MarkerShape { vertex_count: 3, rotation: 0.0, scale: 1.35, inner_radius: 1.0 },
    MarkerShape { vertex_count: 4, rotation: 0.0, scale: 1.25, inner_radius: 1.0 },
    MarkerShape { vertex_count: 3, rotation: 0.5, scale: 1.35, inner_radius: 1.0 },
    MarkerShape { vertex_count: 10, rotation: 0.0, scale: 1.45, inner_radius: 0.45 },
];

/// Each of these solvers has the style slot at its index, so that it looks the same in every report.
const RESERVED_SLOTS: [&str; 12] = [
    "astar",
    "dijkstra",
    "jps",
    "naive",
    "jps-plus",
    "astar-bucket",
    "petgraph",
    "naive-4",
    "canonical",
    "subgoal",
    "ch",
    "hub-labels",
];

/// The appearance of one series. The marker and dash pattern identify it in greyscale.
#[derive(Clone, Copy)]
pub struct SeriesStyle {
    base_colour: RGBColor,
    /// From -1 for the lightest member of a sweep to 1 for the darkest.
    darkness: f64,
    /// One of [`DASH_PATTERNS`].
    pub dash_pattern: [f64; 2],
    pub is_hollow: bool,
    shape_index: usize,
}

impl SeriesStyle {
    /// Consecutive slots cycle through the filled markers, then the hollow markers, and then repeat
    /// with the next dash pattern.
    pub fn from_slot(slot: usize) -> Self {
        let [_, red, green, blue] = COLOURS[slot % COLOURS.len()].to_be_bytes();
        let shape_count = MARKER_SHAPES.len();
        let (cycle, marker_index) = (slot / (2 * shape_count), slot % (2 * shape_count));
        Self {
            base_colour: RGBColor(red, green, blue),
            darkness: 0.0,
            dash_pattern: DASH_PATTERNS[cycle % DASH_PATTERNS.len()],
            is_hollow: marker_index >= shape_count,
            shape_index: marker_index % shape_count,
        }
    }

    /// Converts the style of a sweep's member to the style of the line through the whole sweep.
    pub fn to_sweep_style(self) -> Self {
        Self { darkness: 0.0, dash_pattern: DASH_PATTERNS[0], ..self }
    }

    /// Returns the base colour, blended with up to 50% of white or black.
    pub fn get_colour(self) -> RGBColor {
        let target = if self.darkness < 0.0 { 255.0 } else { 0.0 };
        let fraction = 0.5 * self.darkness.abs();
        let blend_channel =
            |channel: u8| (f64::from(channel) + fraction * (target - f64::from(channel))) as u8;
        let RGBColor(red, green, blue) = self.base_colour;
        RGBColor(blend_channel(red), blend_channel(green), blend_channel(blue))
    }

    /// Lists the vertices of the marker, relative to its centre.
    pub fn list_marker_vertices(self, radius: f64) -> Vec<(i32, i32)> {
        let MarkerShape { vertex_count, rotation, scale, inner_radius } =
            MARKER_SHAPES[self.shape_index];
        let compute_vertex = |index: i32| {
            let angle = TAU * (rotation + f64::from(index) / f64::from(vertex_count));
            let (sin, cos) = angle.sin_cos();
            let distance = radius * scale * if index % 2 == 1 { inner_radius } else { 1.0 };
            ((distance * sin).round() as i32, (-distance * cos).round() as i32)
        };
        (0..vertex_count).map(compute_vertex).collect()
    }
}

/// The solvers that share a colour and a marker: the members of a sweep, or a single solver.
#[derive(Clone, PartialEq, Eq, Hash)]
struct StyleFamily<'a> {
    /// The number of the `pathlab add` invocation that added the solvers, or 0.
    addition_number: usize,
    name: &'a str,
    parameter_names: Vec<&'a String>,
}

impl StyleFamily<'_> {
    fn find_reserved_slot(&self) -> Option<usize> {
        let slot = RESERVED_SLOTS.iter().position(|&name| name == self.name);
        slot.filter(|_| self.parameter_names.is_empty())
    }
}

/// Returns a style for each solver id. Unselected solvers are included, so that a solver has the
/// same style in every chart.
pub fn assign_styles(view: &View) -> Vec<SeriesStyle> {
    let solver_families = (view.results.solvers.iter())
        .map(|solver| {
            let SolverInfo { spec, invocation_index: added, .. } = &solver.info;
            StyleFamily {
                addition_number: *added,
                name: if spec.parameters.is_empty() { &solver.name } else { &spec.name },
                parameter_names: spec.parameters.iter().map(|(name, _)| name).collect(),
            }
        })
        .collect_vec();
    let families = solver_families.iter().unique().cloned().collect_vec();
    let slots = assign_slots(&families);

    let create_style = |(solver_id, family): (usize, &StyleFamily)| {
        let family_index = families.iter().position(|other| other == family).unwrap_or(0);
        let mut style = SeriesStyle::from_slot(slots[family_index]);
        let member_ids = solver_families.iter().positions(|other| other == family).collect_vec();
        if member_ids.len() > 1 {
            let rank = member_ids.partition_point(|&member_id| member_id < solver_id);
            style.darkness = 2.0 * rank as f64 / (member_ids.len() - 1) as f64 - 1.0;
            style.dash_pattern = DASH_PATTERNS[rank % DASH_PATTERNS.len()];
        }
        if let Some(CustomColour { colour, is_for_family }) = view.get_custom_colour(solver_id) {
            style.base_colour = RGBColor(colour.red, colour.green, colour.blue);
            if !is_for_family {
                style.darkness = 0.0;
            }
        }
        style
    };
    solver_families.iter().enumerate().map(create_style).collect()
}

/// Returns a distinct style slot for each of `families`. Slots are assigned in order of addition,
/// so adding a solver to a run does not change the styles of the others.
fn assign_slots(families: &[StyleFamily]) -> Vec<usize> {
    let mut slots = vec![usize::MAX; families.len()];
    let assignment_order = families.iter().enumerate().sorted_by_key(|(_, family)| {
        (family.addition_number, family.find_reserved_slot().is_none())
    });
    for (family_index, family) in assignment_order {
        // Prefer unreserved colours, then reserved ones, and only then repeat a colour.
        let mut candidate_slots = (family.find_reserved_slot().into_iter())
            .chain(RESERVED_SLOTS.len()..COLOURS.len())
            .chain((0..RESERVED_SLOTS.len()).rev())
            .chain(COLOURS.len()..);
        slots[family_index] = candidate_slots.find(|slot| !slots.contains(slot)).unwrap_or(0);
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_family(addition_number: usize, name: &str) -> StyleFamily<'_> {
        StyleFamily { addition_number, name, parameter_names: Vec::new() }
    }

    #[test]
    fn slots_are_distinct_and_unchanged_after_adding_a_solver() {
        let mut families = vec![create_family(0, "custom"); 19];
        families.push(create_family(0, "jps"));
        let initial_slots = assign_slots(&families);
        assert!(initial_slots.iter().all_unique());
        assert!(initial_slots.iter().all(|&slot| slot < COLOURS.len()));
        assert_eq!(initial_slots[19], assign_slots(&[create_family(0, "jps")])[0]);

        families.push(create_family(1, "astar"));
        assert_eq!(assign_slots(&families), [initial_slots, vec![20]].concat());
    }
}
