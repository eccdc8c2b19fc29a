//! `pathlab data generate` and `pathlab data import`, which each write a map and its scenario.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pathlab_core::{CostRule, Grid, Point};
use pathlab_experiment::{AgentSize, QueryGenerationOptions, has_extension};
use pathlab_formats::import::ImportedMap;
use pathlab_formats::memory::{check_available_memory, run_with_thread_limit};
use pathlab_generators::MapGenerator;
use pathlab_harness::ProgressListener;
use pathlab_workload::QueryGenerator;

use crate::api::load_map::{MapRequest, load_map};
use crate::cli::progress::{RunProgress, print_import_summary, print_warnings};
use crate::files::{check_can_create, write_file};

#[derive(Args)]
pub struct GenerateArguments {
    /// The kind of map
    #[arg(value_name = "KIND", value_parser = build_generator_parser())]
    generator: MapGenerator,
    /// Width and height, or one number for a square
    #[arg(long, value_name = "WxH", default_value = "512", value_parser = parse_size)]
    size: (usize, usize),
    /// The feature size: the side of a room; the width of a corridor, street or aisle; the spacing of a trap or of hills; the inflation radius of a costmap; or, for random and caves, the percentage of blocked cells
    #[arg(long = "grain", value_name = "N")]
    feature_size: Option<NonZero<u16>>,
    /// For terrain and costmap, the cells that determine the cost of a step: touched, ends or entered [default: touched]
    #[arg(long, value_name = "RULE")]
    cost_rule: Option<CostRule>,
    #[command(flatten)]
    output: OutputArguments,
}

#[derive(Args)]
pub struct ImportArguments {
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten, next_help_heading = None)]
    map_request: MapRequest,
}

#[derive(Args)]
struct OutputArguments {
    /// The .map file to write, or its directory; the scenario is written next to it [default: the current directory]
    #[arg(long, value_name = "MAP|DIR")]
    out: Option<PathBuf>,
    /// Overwrite existing files
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    agent: AgentArguments,
    #[command(flatten)]
    query_options: QueryGenerationOptions,
}

/// The option of every command that writes a scenario.
#[derive(Args)]
pub struct AgentArguments {
    /// Generate queries that fit a square agent of this side; the reference costs remain those of size 1
    #[arg(long, value_name = "N", default_value = "1")]
    pub agent_size: AgentSize,
}

fn build_generator_parser() -> impl TypedValueParser<Value = MapGenerator> {
    PossibleValuesParser::new(MapGenerator::iter_all().map(MapGenerator::get_name))
        .try_map(|name| MapGenerator::from_name(&name).ok_or("unknown kind of map"))
}

fn parse_size(text: &str) -> Result<(usize, usize)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let (width, height) = (width.trim().parse()?, height.trim().parse()?);
    Grid::check_size(width, height)?;
    Ok((width, height))
}

pub fn generate_map(arguments: &GenerateArguments) -> Result<()> {
    let &GenerateArguments {
        generator,
        size: (width, height),
        feature_size,
        cost_rule,
        ref output,
    } = arguments;
    let has_costs = MapGenerator::WITH_COSTS.contains(&generator);
    ensure!(cost_rule.is_none() || has_costs, "--cost-rule applies to terrain and costmap");

    let seed = output.query_options.get_seed();
    let size_suffix = feature_size.map_or_default(|size| size.to_string());
    let default_stem = format!("{}{size_suffix}-{width}x{height}-{seed}", generator.get_name());
    let map_path = output.resolve_map_path(&default_stem)?;
    let bytes_per_cell = if has_costs { 16 } else { 3 };
    check_available_memory("generating the map", bytes_per_cell * width * height)?;
    let grid = generator
        .generate_grid_with_grain(width, height, seed, feature_size)?
        .under(cost_rule.unwrap_or_default());
    output.write_map_and_scenario(&map_path, &grid, None)
}

pub fn import_map(ImportArguments { output, map_request }: &ImportArguments) -> Result<()> {
    let map_path = output.resolve_map_path(&get_output_stem(map_request))?;
    let map = load_map_with_summary(map_request)?;
    output.write_map_and_scenario(&map_path, &map.grid, map.within_cell)
}

/// Returns the stem of the input file, for the names of the files that are derived from it.
pub fn get_output_stem(map_request: &MapRequest) -> String {
    let input_stem = map_request.file.file_stem().unwrap_or_default().to_string_lossy();
    // The GPPC start kit and Warthog cannot parse a file name that contains whitespace.
    input_stem.replace(char::is_whitespace, "_")
}

/// Loads a map, and prints how it was interpreted.
pub fn load_map_with_summary(map_request: &MapRequest) -> Result<ImportedMap> {
    let map = load_map(map_request)?;
    if let Some(import_summary) = &map.import_summary {
        print_import_summary(&map.source, import_summary);
    }
    print_warnings(&map.list_warnings());
    Ok(map)
}

impl OutputArguments {
    /// The path of the map file. Fails if the map or its scenario cannot be created.
    fn resolve_map_path(&self, default_stem: &str) -> Result<PathBuf> {
        let map_path = match self.out.as_deref().unwrap_or(Path::new("")) {
            path if has_extension(path, "map") => path.to_owned(),
            path if path.is_file() => bail!("--out must be a .map file or a directory"),
            directory => directory.join(format!("{default_stem}.map")),
        };
        check_can_create(&map_path, self.force)?;
        check_can_create(&map_path.with_added_extension("scen"), self.force)?;
        Ok(map_path)
    }

    /// If `component_cell` is set, the queries are generated in its connected component.
    fn write_map_and_scenario(
        &self,
        map_path: &Path,
        grid: &Grid,
        component_cell: Option<Point>,
    ) -> Result<()> {
        let map_name = map_path.file_name().unwrap_or_default().to_string_lossy();
        let files = {
            // The progress bar is cleared at the end of this block.
            let listener = RunProgress::default();
            let progress = listener.on_build_start("queries", &map_name);
            let generator = QueryGenerator {
                within_cell: component_cell,
                agent_size: self.agent.agent_size.0 as usize,
                progress,
                ..QueryGenerator::new(grid)
            };
            generator.check_agent_fits()?;
            let thread_count = generator.estimate_memory().get_thread_count()?;
            run_with_thread_limit(thread_count, || {
                generator.generate_files(&map_name, &self.query_options)
            })
        };
        for (file_name, text) in files {
            let path = map_path.with_file_name(file_name);
            write_file(&path, text.as_bytes(), self.force)?;
            print_stdout!("Wrote {}", path.display());
        }
        Ok(())
    }
}
