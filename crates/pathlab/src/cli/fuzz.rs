//! `pathlab fuzz`.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use indicatif::ProgressBar;
use itertools::Itertools;
use pathlab_analysis::{format_count, format_shell_command, sanitize_text};
use pathlab_core::{EpisodeStep, Grid, Patch, Query};
use pathlab_harness::fuzz::{Counterexample, TestCase};
use pathlab_report::search_plot::{SearchPanel, SearchPlot};
use pathlab_verify::AgentModel;

use crate::api::fuzz::{
    FuzzFailure, FuzzListener, FuzzOutcome, FuzzOutput, FuzzProblem, FuzzRequest, FuzzResult, fuzz,
};
use crate::cli::exit_status::Outcome;
use crate::cli::output::print_exclusions;
use crate::cli::progress::create_progress_bar;
use crate::registry::Registry;

pub fn execute_fuzz(request: &FuzzRequest, registry: &Registry) -> Result<Outcome> {
    Ok(print_fuzz_verdict(&call_fuzz(request, registry)?))
}

/// Runs the fuzzer, and prints each result as soon as its round ends.
pub fn call_fuzz(request: &FuzzRequest, registry: &Registry) -> Result<FuzzOutput> {
    let progress = FuzzProgress {
        round_bar: Mutex::new(ProgressBar::hidden()),
        failed_solvers: Mutex::default(),
    };
    Ok(fuzz(request, registry, &progress)?)
}

pub fn print_fuzz_verdict(output: &FuzzOutput) -> Outcome {
    let (failure_count, skip_count) = (output.count_failures(), output.count_skips());
    let has_exclusions = !output.excluded_solvers.is_empty();
    print_exclusions(&output.excluded_solvers);
    print_stdout!("The verdicts are in {}", output.verdicts_path.display());
    if failure_count > 0 {
        print_stdout!("WRONG: {failure_count} failed.");
    } else if has_exclusions {
        print_stdout!("UNCHECKED: no answer is wrong, but not every algorithm was run.");
    } else if skip_count > 0 {
        print_stdout!(
            "UNCHECKED: no answer is wrong, but {skip_count} stopped at a map that they rejected."
        );
    } else {
        print_stdout!("OK: every answer agrees with the oracle.");
    }
    Outcome::new(failure_count > 0, skip_count > 0 || has_exclusions)
}

struct FuzzProgress {
    round_bar: Mutex<ProgressBar>,
    /// The names of the solvers for which a counterexample has been printed.
    failed_solvers: Mutex<HashSet<String>>,
}

impl FuzzProgress {
    fn lock_bar(&self) -> MutexGuard<'_, ProgressBar> {
        self.round_bar.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FuzzListener for FuzzProgress {
    fn on_round_start(&self, problem: FuzzProblem, map_count: u64) {
        let unit = format!("maps under {}", format_problem(problem));
        *self.lock_bar() = create_progress_bar(map_count, &unit);
    }

    fn on_map_done(&self) {
        self.lock_bar().inc(1);
    }

    fn on_round_end(&self) {
        self.lock_bar().finish_and_clear();
    }

    fn on_result(&self, FuzzResult { solver, problem, outcome }: &FuzzResult) {
        let subject = format!("{} under {}", sanitize_text(solver), format_problem(*problem));
        match outcome {
            FuzzOutcome::Passed { query_count, max_cost_ratio } => print_stdout!(
                "ok    {subject}: {} queries; the worst path costs {max_cost_ratio:.4} times the optimum",
                format_count(*query_count as usize)
            ),
            FuzzOutcome::Skipped { reason } => {
                print_stdout!("skip  {subject} rejected a map: {}", sanitize_text(reason));
            }
            FuzzOutcome::Failed(failure) => {
                print_failure_line(&subject, failure);
                let mut failed_solvers =
                    self.failed_solvers.lock().unwrap_or_else(PoisonError::into_inner);
                if failed_solvers.insert(solver.clone()) {
                    print_counterexample(failure, problem.agent);
                }
            }
        }
    }
}

fn format_problem(FuzzProblem { agent, cost_rule, is_dynamic }: FuzzProblem) -> String {
    let agent_text = match agent.size {
        1 => String::new(),
        size => format!(" of a {size}x{size} agent"),
    };
    let rule_text = cost_rule.map_or_default(|rule| format!(" and the cost rule {rule}"));
    let dynamic_text = if is_dynamic { ", with patches" } else { "" };
    format!("{} moves{agent_text}{rule_text}{dynamic_text}", agent.movement)
}

fn print_failure_line(subject: &str, failure: &FuzzFailure) {
    let test_case = &failure.counterexample.test_case;
    let (grid, query) = (&test_case.grid, test_case.get_last_query());
    print_stdout!(
        "FAIL  {subject}: {} on a {}x{} map, from {} to {}",
        failure.verdict,
        grid.width(),
        grid.height(),
        query.start,
        query.goal
    );
}

fn print_counterexample(failure: &FuzzFailure, agent: AgentModel) {
    let counterexample = &failure.counterexample;
    let test_case = &counterexample.test_case;
    let earlier_query_count = test_case.steps.len() - 1;
    let has_patches = test_case.steps.iter().any(|step| !step.patches.is_empty());
    print_stdout!("      {}", failure.describe_wrong_answer());
    if !counterexample.is_reproducible {
        print_stdout!(
            "      A new solver instance does not fail, so the failure depends on earlier queries on other maps, or is nondeterministic."
        );
    } else if has_patches {
        print_stdout!("      {}", describe_rebuild(counterexample));
    } else if earlier_query_count > 0 {
        print_stdout!(
            "      The failure depends on earlier queries ({earlier_query_count} of them), so the solver keeps state between queries."
        );
    }
    if has_patches {
        print_episode(test_case);
    }
    print_counterexample_map(counterexample, test_case.get_last_query(), agent);
    if let Some(command) = &failure.exploration_command {
        print_stdout!("      to step through it: {}", format_shell_command(command));
    }
    if let Some(command) = &failure.reproduction_command {
        print_stdout!("      to see it again: {}\n", format_shell_command(command));
    }
}

fn describe_rebuild(counterexample: &Counterexample) -> &'static str {
    if counterexample.is_rebuild_correct == Some(true) {
        "An index that is rebuilt for the patched map answers correctly, so the repaired index or the search state is stale."
    } else {
        "An index that is rebuilt for the patched map fails too, so the repair is not the cause."
    }
}

/// Draws the initial map, and lists the patches and queries in order.
fn print_episode(test_case: &TestCase) {
    print_stdout!("\n      the initial map:\n{}", indent_cells(&test_case.grid));
    for EpisodeStep { patches, query } in &test_case.steps {
        for Patch { top_left, cells } in patches {
            print_stdout!("      a patch at {top_left}:\n{}", indent_cells(cells));
        }
        print_stdout!("      a query from {} to {}", query.start, query.goal);
    }
}

fn indent_cells(grid: &Grid) -> String {
    grid.to_string().lines().map(|row| format!("        {row}")).join("\n")
}

/// Draws the final map with the solver's path, followed by any cell costs.
fn print_counterexample_map(counterexample: &Counterexample, query: Query, agent: AgentModel) {
    let grid = &counterexample.test_case.compute_final_grid();
    let panel = SearchPanel {
        title: String::new(),
        notes: Vec::new(),
        expanded_cells: Vec::new(),
        path: counterexample.polyline.clone(),
        invalid_step: None,
        collision_point: None,
    };
    let AgentModel { movement, size: agent_size } = agent;
    let plot = SearchPlot { grid, movement, agent_size, query, panels: Vec::new(), changes: None };
    let rows =
        [plot.render_map_text().unwrap_or_default(), plot.render_panel_text(&panel)].concat();
    print_stdout!("\n      {}\n", rows.join("\n      "));
    if grid.has_terrain() {
        let indented_costs = grid.format_costs().to_string().replace('\n', "\n      ");
        print_stdout!("      its costs:\n      {}", indented_costs.trim_end_matches(' '));
    }
}
