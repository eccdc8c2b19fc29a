//! `pathlab data generate-edits`, which writes a dynamic scenario for a static map.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use pathlab_analysis::units::{format_count, format_plural, format_query_count};
use pathlab_experiment::BoundedInteger;
use pathlab_formats::dynamic::DynamicScenario;
use pathlab_formats::memory::run_with_thread_limit;
use pathlab_harness::ProgressListener;
use pathlab_workload::{EditGenerator, EditWorkload, GeneratedScenario, QueryGenerator};

use crate::api::load_map::MapRequest;
use crate::cli::data::create::{AgentArguments, get_output_stem, load_map_with_summary};
use crate::cli::progress::RunProgress;
use crate::files::{check_can_create, write_file};

const DEFAULT_QUERIES_PER_UPDATE: usize = 10;
const DEFAULT_SENSOR_RADIUS: u16 = 10;

#[derive(Args)]
pub struct EditArguments {
    /// How the map changes
    #[arg(long, value_name = "KIND")]
    workload: WorkloadKind,
    /// The directory for MAP-KIND-SEED.scen and its patch file [default: the current directory]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite existing files
    #[arg(long)]
    force: bool,
    /// Number of queries; a navigation ends earlier if the agent reaches its goal
    #[arg(long, value_name = "N", default_value = "1000")]
    queries: BoundedInteger<2, 1_000_000>,
    /// For doors and buildings, the number of queries between two updates [default: 10]
    #[arg(long, value_name = "N")]
    queries_per_update: Option<BoundedInteger<1, 1_000_000>>,
    /// For navigation, how many cells away the agent senses obstacles [default: 10]
    #[arg(long, value_name = "N")]
    sensor_radius: Option<BoundedInteger<1, 32_000>>,
    /// Random seed
    #[arg(long, value_name = "N", default_value = "1")]
    seed: BoundedInteger<0, { u64::MAX }>,
    #[command(flatten)]
    agent: AgentArguments,
    #[command(flatten, next_help_heading = None)]
    map_request: MapRequest,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum WorkloadKind {
    Doors,
    Buildings,
    Navigation,
}

impl EditArguments {
    /// Fails if an option does not apply to the workload.
    fn get_workload(&self) -> Result<EditWorkload> {
        let is_navigation = self.workload == WorkloadKind::Navigation;
        ensure!(
            self.sensor_radius.is_none() || is_navigation,
            "--sensor-radius applies to --workload navigation"
        );
        ensure!(
            self.queries_per_update.is_none() || !is_navigation,
            "--queries-per-update applies to doors and buildings; navigation has one query per update"
        );
        let queries_per_update =
            self.queries_per_update.map_or(DEFAULT_QUERIES_PER_UPDATE, |count| count.0 as usize);
        let sensor_radius =
            self.sensor_radius.map_or(DEFAULT_SENSOR_RADIUS, |radius| radius.0 as u16);
        Ok(match self.workload {
            WorkloadKind::Doors => EditWorkload::Doors { queries_per_update },
            WorkloadKind::Buildings => EditWorkload::Buildings { queries_per_update },
            WorkloadKind::Navigation => EditWorkload::Navigation { sensor_radius },
        })
    }
}

pub fn generate_edits(arguments: &EditArguments) -> Result<()> {
    let &EditArguments { ref out, force, queries, seed, ref map_request, .. } = arguments;
    let workload = arguments.get_workload()?;
    let directory = out.clone().unwrap_or_default();
    ensure!(
        !directory.is_file(),
        "--out must be a directory, and {} is a file",
        directory.display()
    );
    let stem = format!("{}-{}-{seed}", get_output_stem(map_request), workload.get_name());
    let patch_name = format!("{stem}.patch");
    let paths = [directory.join(&patch_name), directory.join(format!("{stem}.scen"))];
    for path in &paths {
        check_can_create(path, force)?;
    }

    let map = load_map_with_summary(map_request)?;
    let GeneratedScenario { scenario, note } = {
        // The progress bar is cleared at the end of this block.
        let listener = RunProgress::default();
        let query_generator = QueryGenerator {
            within_cell: map.within_cell,
            agent_size: arguments.agent.agent_size.0 as usize,
            progress: listener.on_build_start("edits", &map.source.get_file_name()),
            ..QueryGenerator::new(&map.grid)
        };
        query_generator.check_agent_fits().with_context(|| map.source.to_string())?;
        let generator =
            EditGenerator { query_generator, query_count: queries.0 as usize, seed: seed.0 };
        let thread_count = generator.estimate_memory().get_thread_count()?;
        run_with_thread_limit(thread_count, || generator.generate_scenario(workload))
            .with_context(|| map.source.to_string())?
    };
    let texts = scenario.format_files(&patch_name)?;
    for (path, text) in paths.iter().zip([texts.patches, texts.scenario]) {
        write_file(path, text.as_bytes(), force)?;
        print_stdout!("Wrote {}", path.display());
    }
    print_stdout!("{}", describe_scenario(&scenario));
    if let Some(note) = note {
        print_stdout!("{note}");
    }
    Ok(())
}

fn describe_scenario(scenario: &DynamicScenario) -> String {
    let update_count = scenario.steps.iter().filter(|step| !step.patches.is_empty()).count();
    let unreachable_count =
        scenario.cost_columns[0].costs.iter().filter(|cost| cost.is_none()).count();
    format!(
        "The scenario has {} and {}, {} of them with no path.",
        format_plural(update_count, "update", "updates"),
        format_query_count(scenario.steps.len()),
        format_count(unreachable_count)
    )
}
