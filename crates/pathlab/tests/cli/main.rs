//! End-to-end tests of the `pathlab` command line.

mod add;
mod agents;
mod any_angle;
#[cfg(unix)]
mod anytime;
mod astar_variants;
mod backward_compatibility;
mod compare;
mod conclusions;
mod data;
mod dynamic_reports;
mod dynamic_runs;
mod episodes;
mod evidence;
mod experiment;
mod explain;
mod explain_dynamic;
#[cfg(unix)]
mod explore;
#[cfg(unix)]
mod explore_access;
#[cfg(unix)]
mod explore_client;
#[cfg(unix)]
mod external_patches;
#[cfg(unix)]
mod external_solver;
#[cfg(unix)]
mod external_traces;
mod fetch;
mod figures;
#[cfg(unix)]
mod file_safety;
mod generate_edits;
mod index;
mod inputs;
mod json_output;
mod manual;
#[cfg(unix)]
mod many_solvers;
mod map_import;
#[cfg(target_os = "linux")]
mod measurement;
mod moving_ai;
mod necessary_expansions;
#[cfg(unix)]
mod output_failures;
mod reference_costs;
mod report;
#[cfg(unix)]
mod resume;
mod run;
mod shards;
#[cfg(unix)]
mod slurm;
mod support;
mod tables;
#[cfg(unix)]
mod terrain;
mod timing;
#[cfg(unix)]
mod unreachable;
mod world_maps;
