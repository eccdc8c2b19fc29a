//! Formats a dynamic scenario as a scenario file and a patch file.

use std::collections::HashMap;
use std::fmt::Write;

use itertools::Itertools;
use pathlab_core::{CostRule, Grid, PatchError, Point, Query};

use crate::dynamic::scenario::{DynamicScenario, NO_PATH_COST, get_column_name};
use crate::moving_ai::scenario_file::count_cost_decimals;

/// The content of the two files of a dynamic scenario.
pub struct ScenarioTexts {
    /// The text of the `.scen` file.
    pub scenario: String,
    /// The text of the `.patch` file.
    pub patches: String,
}

impl DynamicScenario {
    /// Formats the scenario, whose patch file is to be saved beside it as `patch_file_name`. The
    /// first patch is the initial map, and patches with equal cells share an id. Fails if a patch
    /// does not apply to the map.
    ///
    /// # Panics
    ///
    /// If a cost column is shorter than [`Self::steps`].
    pub fn format_files(&self, patch_file_name: &str) -> Result<ScenarioTexts, PatchError> {
        let mut grid = self.initial_grid.clone();
        let mut patch_table = PatchTable::new(self.find_cost_rule());
        let mut text = self.format_header(patch_file_name);
        let _ = writeln!(text, "P 0 {} 0 0", patch_table.insert_cells(&grid));

        let decimal_count = self.count_decimals();
        for (step_index, step) in self.steps.iter().enumerate() {
            let bucket = self.buckets.get(step_index).copied().unwrap_or(0);
            for patch in &step.patches {
                grid.apply_patch(patch)?;
                // These cells have costs even if the patch has none.
                let cells = grid.extract_patch(patch.get_region()).cells;
                let patch_id = patch_table.insert_cells(&cells);
                let Point { x, y } = patch.top_left;
                let _ = writeln!(text, "P {bucket} {patch_id} {x} {y}");
            }
            let Query { start, goal } = step.query;
            let _ = write!(text, "Q {bucket} {} {} {} {}", start.x, start.y, goal.x, goal.y);
            for column in &self.cost_columns {
                let _ = match column.costs[step_index] {
                    Some(cost) => write!(text, " {cost:.decimal_count$}"),
                    None => write!(text, " {NO_PATH_COST}"),
                };
            }
            text.push('\n');
        }
        Ok(ScenarioTexts { scenario: text, patches: patch_table.into_text() })
    }

    fn format_header(&self, patch_file_name: &str) -> String {
        let (width, height) = (self.initial_grid.width(), self.initial_grid.height());
        let names = self.cost_columns.iter().map(|column| get_column_name(column.movement));
        let columns = format!("{} {}", names.len(), names.format(" "));
        format!(
            "version 2\nheight {height}\nwidth {width}\ncost {}\npatch {patch_file_name}\ncommands\n",
            columns.trim_end()
        )
    }

    /// Returns the map's cost rule, if the map or any patch has terrain.
    fn find_cost_rule(&self) -> Option<CostRule> {
        let mut patches = self.steps.iter().flat_map(|step| &step.patches);
        let find_patch_rule = || patches.find_map(|patch| patch.cells.get_cost_rule());
        self.initial_grid.get_cost_rule().or_else(find_patch_rule)
    }

    fn count_decimals(&self) -> usize {
        let costs = self.cost_columns.iter().flat_map(|column| column.costs.iter().flatten());
        count_cost_decimals(costs.copied().filter(|&cost| cost > 0.0).fold(1.0, f64::min))
    }
}

/// The distinct patches of a patch file.
struct PatchTable {
    /// `Some` if every cell is written as its cost.
    cost_rule: Option<CostRule>,
    /// The key is the text of a patch, from its `height` line to its last row.
    ids_by_text: HashMap<String, usize>,
}

impl PatchTable {
    fn new(cost_rule: Option<CostRule>) -> Self {
        Self { cost_rule, ids_by_text: HashMap::new() }
    }

    /// Returns the id of the patch with these `cells`, and adds the patch if it is new.
    fn insert_cells(&mut self, cells: &Grid) -> usize {
        let header = format!("height {}\nwidth {}\nmap", cells.height(), cells.width());
        let text = match self.cost_rule {
            Some(_) => format!("{header}\n{}", cells.format_costs()),
            None => format!("{header}\n{cells}"),
        };
        let next_id = self.ids_by_text.len();
        *self.ids_by_text.entry(text).or_insert(next_id)
    }

    fn into_text(self) -> String {
        let mut text = match self.cost_rule {
            Some(rule) => format!("type terrain-patch\nrule {rule}\n"),
            None => "type patch\n".to_owned(),
        };
        let _ = writeln!(text, "patches {}", self.ids_by_text.len());
        for (patch_text, patch_id) in self.ids_by_text.into_iter().sorted_by_key(|&(_, id)| id) {
            let _ = write!(text, "patch {patch_id}\n{patch_text}");
        }
        text
    }
}
