//! `pathlab data info`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use pathlab_analysis::{format_count, sanitize_text};
use pathlab_core::{CostTable, EpisodeStep, Grid, Movement};
use pathlab_experiment::ImportOptions;
use pathlab_formats::dynamic::{ImportedScenario, import_scenario};
use pathlab_formats::import::{ImportedMap, describe_unused_entries};
use pathlab_search::Components;
use pathlab_workload::{MapSource, list_map_sources, render_preview};

use crate::api::load_map::{CostOptions, import_single_map};
use crate::cli::progress::{print_import_summary, print_warnings};

/// The length of the preview's longer side, in blocks.
const PREVIEW_SIDE: usize = 48;
/// A map with more distinct costs than this is summarised by their range and mean.
const MAX_LISTED_COSTS: usize = 16;

#[derive(Args)]
pub struct InfoArguments {
    /// Maps of any format, scenario files, directories or data set names
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The movement model that defines the connected components, and the effect of --radius
    #[arg(long = "moves", value_name = "M", default_value_t)]
    movement: Movement,
    #[command(flatten)]
    cost_options: CostOptions,
    #[command(flatten)]
    import_options: ImportOptions,
}

pub fn print_map_info(arguments: &InfoArguments) -> Result<()> {
    let InfoArguments { inputs, movement, cost_options, import_options } = arguments;
    let importer = cost_options.create_importer(import_options, Some(*movement));
    let mut unused_entries_by_map = Vec::new();
    for MapSource { source, patch_source, query_count } in list_map_sources(inputs)? {
        let (map, steps) = match &patch_source {
            Some(patch_source) => {
                let ImportedScenario { scenario, final_map, .. } =
                    import_scenario(&source, patch_source, &importer)?;
                (ImportedMap { grid: scenario.initial_grid, ..final_map }, scenario.steps)
            }
            None => (import_single_map(&importer, &source)?, Vec::new()),
        };
        if let Some(import_summary) = &map.import_summary {
            print_import_summary(&source, import_summary);
        }
        print_stdout!("{}", sanitize_text(&source.to_string()));
        if query_count > 0 {
            print_stdout!("  queries     {}", format_count(query_count));
        }
        if patch_source.is_some() {
            print_updates(&steps);
        }
        if let Some(transform) = map.transform {
            print_stdout!("  world       {transform}");
        }
        let preview = render_preview(&map.grid, PREVIEW_SIDE);
        print_statistics(map.grid, *movement);
        print_preview(&preview);
        print_warnings(&map.warnings);
        unused_entries_by_map.push(map.unused_entries);
    }
    print_warnings(&describe_unused_entries(&unused_entries_by_map));
    Ok(())
}

fn print_updates(steps: &[EpisodeStep]) {
    let patch_counts = steps.iter().map(|step| step.patches.len()).filter(|&count| count > 0);
    print_stdout!("  updates     {}", format_count(patch_counts.clone().count()));
    print_stdout!(
        "  patches     {}; the initial map follows",
        format_count(patch_counts.sum::<usize>())
    );
}

fn print_statistics(grid: Grid, movement: Movement) {
    let (free_count, cell_count) = (grid.count_free_cells(), grid.cell_count());
    print_stdout!("  size        {}x{}", grid.width(), grid.height());
    print_stdout!(
        "  free cells  {} of {} ({:.1}% blocked)",
        format_count(free_count),
        format_count(cell_count),
        100.0 * (cell_count - free_count) as f64 / cell_count as f64
    );
    let component_sizes = Components::new(&grid, movement.get_connecting_moves()).list_sizes();
    if grid.has_terrain() {
        print_stdout!("  costs       {}", describe_costs(grid));
    }
    print_stdout!(
        "  components  {} under {movement} moves; the largest has {} cells\n",
        format_count(component_sizes.len()),
        format_count(component_sizes.into_iter().max().unwrap_or(0))
    );
}

/// Each block is two characters wide, so that it is roughly square in a terminal.
fn print_preview(preview: &[String]) {
    let get_shade = |free_digit| match free_digit {
        '0'..='1' => "██",
        '2'..='4' => "▓▓",
        '5'..='6' => "▒▒",
        '7'..='8' => "░░",
        _ => "  ",
    };
    for row in preview {
        print_stdout!("  |{}|", row.chars().map(get_shade).join(""));
    }
}

/// Each cost with its percentage of the free cells or, if there are many, their range and mean.
fn describe_costs(grid: Grid) -> String {
    let [min_cost, max_cost] = <[f64; 2]>::from(grid.get_cost_range()).map(CostTable::format_cost);
    let free_count = grid.count_free_cells() as f64;
    let costs = grid.into_cells().1.unwrap_or_default();
    let Some(histogram) = count_cells_by_cost(&costs) else {
        let mean_cost = costs.iter().filter(|cost| cost.is_finite()).sum::<f64>() / free_count;
        let mean_text =
            if mean_cost < 0.1 { format!("{mean_cost:.3e}") } else { format!("{mean_cost:.3}") };
        return format!("from {min_cost} to {max_cost}; the mean is {mean_text}");
    };
    let format_bin = |(cost_bits, cell_count)| {
        let fraction = cell_count as f64 / free_count;
        format!("{} ({:.1}%)", CostTable::format_cost(f64::from_bits(cost_bits)), 100.0 * fraction)
    };
    histogram.into_iter().map(format_bin).join(", ")
}

/// Counts the finite `costs` by their bit patterns, which have the same order. Returns `None` if
/// there are over [`MAX_LISTED_COSTS`] distinct ones.
fn count_cells_by_cost(costs: &[f64]) -> Option<BTreeMap<u64, usize>> {
    let mut histogram = BTreeMap::new();
    let runs = costs.chunk_by(|a, b| a.to_bits() == b.to_bits());
    for run in runs.filter(|run| run[0].is_finite()) {
        *histogram.entry(run[0].to_bits()).or_default() += run.len();
        if histogram.len() > MAX_LISTED_COSTS {
            return None;
        }
    }
    Some(histogram)
}
