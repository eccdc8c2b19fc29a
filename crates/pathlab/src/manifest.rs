//! Building the manifest (`run.json`) of a new run.

use base64::prelude::{BASE64_STANDARD, Engine};
use pathlab_experiment::{Experiment, make_absolute};
use pathlab_formats::Source;
use pathlab_harness::Plan;
use pathlab_records::{InvocationInfo, Manifest, MapInfo, ScenarioInfo};

use crate::solver_selection::Selection;
use crate::{files, invocation, machine};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The manifest of a run that starts now, in the current rayon pool.
pub fn build_manifest(
    experiment: Experiment,
    plan: &Plan,
    selection: &Selection,
    is_timed: bool,
) -> Manifest {
    let movement = experiment.config.solvers.get_movement();
    let build_profile = if cfg!(debug_assertions) { "debug" } else { "release" };
    let versions =
        [("pathlab", VERSION), ("rustc", env!("RUSTC_VERSION")), ("profile", build_profile)];
    let first_invocation = InvocationInfo {
        time: files::format_current_time(),
        shard: experiment.shard,
        thread_count: rayon::current_num_threads(),
        machine: machine::describe_machine(),
        version: Some(VERSION.to_owned()),
    };
    let maps = describe_maps(plan);
    Manifest {
        format_version: Manifest::select_format_version(&experiment, &maps),
        row_count: (plan.get_query_count() * selection.solvers.len()) as u64,
        command: invocation::get_command_line(),
        program: Some(invocation::get_program()),
        start_time: first_invocation.time.clone(),
        seed: experiment.config.query_generation.get_seed(),
        thread_count: first_invocation.thread_count,
        versions: versions.map(|(name, version)| (name.to_owned(), version.to_owned())).into(),
        machine: first_invocation.machine.clone(),
        shard: experiment.shard,
        invocations: vec![first_invocation],
        is_timed,
        options: experiment,
        solvers: selection
            .solvers
            .iter()
            .map(|solver| solver.describe_for(movement, &maps))
            .collect(),
        excluded_solvers: selection.excluded.clone(),
        scenarios: describe_scenarios(plan),
        maps,
        warnings: plan.workload.list_warnings(),
        ..Manifest::default()
    }
}

fn describe_scenarios(plan: &Plan) -> Vec<ScenarioInfo> {
    let scenarios = plan.workload.scenarios.iter().map(|scenario| ScenarioInfo {
        dataset: scenario.dataset.clone(),
        name: scenario.source.get_file_name(),
        path: format_absolute_path(&scenario.source),
        sha256: scenario.sha256.clone(),
        is_published: scenario.is_published,
        note: scenario.note.clone(),
    });
    scenarios.collect()
}

fn describe_maps(plan: &Plan) -> Vec<MapInfo> {
    let maps_with_counts = plan.workload.maps.iter().zip(plan.iter_map_query_counts());
    let maps = maps_with_counts.map(|(map, query_count)| MapInfo {
        dataset: map.dataset.clone(),
        name: map.name.clone(),
        path: format_absolute_path(&map.source),
        patch_path: map.patch_source.as_ref().map(format_absolute_path),
        png_base64: (query_count > 0).then(|| BASE64_STANDARD.encode(&map.png_image)),
        cost_range: map.effective_cost_rule.map(|_| map.cost_range),
        sha256: map.sha256.clone(),
        cells_sha256: Some(map.cells_sha256.clone()),
        import_summary: map.import_summary.clone(),
        width: map.width,
        height: map.height,
        free_cell_count: map.free_cell_count,
        tolerance: map.relative_tolerance,
        query_count,
        preview: map.preview.clone(),
    });
    maps.collect()
}

fn format_absolute_path(source: &Source) -> String {
    match source {
        Source::File(path) => make_absolute(path).display().to_string(),
        Source::Embedded(..) | Source::Uploaded(..) => source.to_string(),
    }
}
