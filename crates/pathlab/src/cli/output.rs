//! Printing the results that several commands share.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pathlab_analysis::units::format_query_count;
use pathlab_analysis::{format_count, sanitize_text};
use pathlab_core::Verdict;
use pathlab_records::ExcludedSolver;
use pathlab_records::file_names::{PAGE, VERDICTS};
use pathlab_report::{RunStatus, SkippedOutputs, SolverVerdict};

use crate::api::run_output::RunOutput;
use crate::cli::exit_status::Outcome;

/// The maximum number of maps for which a wrong reference cost is printed.
const MAX_PRINTED_REFERENCE_GROUPS: usize = 5;

/// Prints the summary table, the conclusions, the verdict and the location of the output.
pub fn print_run_output(output: &RunOutput) -> Result<Outcome> {
    let RunOutput { output_directory, report, skipped_outputs, .. } = output;
    let status = &report.status;
    if !report.is_empty() {
        print_stdout!("{}\n", report.build_overview_table());
    }
    if let Some(table) = report.build_path_quality_table() {
        print_stdout!("{table}\n");
    }
    for sentence in [report.list_conclusions(), report.list_caveats()].concat() {
        print_stdout!("{sentence}");
    }
    print_run_status(status);

    if let Some(skipped_outputs) = skipped_outputs {
        print_stdout!("\nThe report is {}", output_directory.join(PAGE).display());
        print_skipped_outputs(skipped_outputs);
        // A failed or partial run can lack the data that a figure needs.
        ensure!(
            skipped_outputs.failed_outputs.is_empty() || status.has_failed || status.is_partial,
            "some of your own figures or tables could not be generated"
        );
    } else {
        print_stdout!("\nThe results are in {}", output_directory.display());
        if status.is_untimed {
            print_stdout!("The verdicts are in {}", output_directory.join(VERDICTS).display());
        }
    }
    Ok(Outcome::new(status.has_failed, status.is_unchecked))
}

fn print_skipped_outputs(skipped_outputs: &SkippedOutputs) {
    for path in &skipped_outputs.preserved_files {
        print_stderr!(
            "{} is not as pathlab wrote it, so it is not overwritten; remove it to regenerate it.",
            path.display()
        );
    }
    for reason in &skipped_outputs.failed_outputs {
        print_stderr!("{}", sanitize_text(reason));
    }
}

/// Prints one example for each solver that failed, the first wrong reference costs, the notes and
/// the headline.
pub fn print_run_status(status: &RunStatus) {
    for solver in &status.solver_verdicts {
        // A timeout fails only `check`, which requires every answer.
        let is_failure = |&verdict: &Verdict| {
            verdict.is_wrong() || status.is_untimed && verdict == Verdict::Timeout
        };
        let Some(failure) = solver.failure.filter(is_failure) else { continue };
        let SolverVerdict { solver_name, solved_count, failed_count, example, .. } = solver;
        let heading = format!(
            "{}: failed on {} of {}. The first {failure}",
            sanitize_text(solver_name),
            format_count(*failed_count as usize),
            format_query_count((solved_count + failed_count) as usize)
        );
        print_example(&heading, example, &solver.answer_lines, &solver.command);
    }
    let reference_groups =
        status.failure_groups.iter().filter(|group| group.solver_index.is_none());
    for group in reference_groups.clone().take(MAX_PRINTED_REFERENCE_GROUPS) {
        let (heading, query) = (format!("{}. The first", group.heading), &group.first_failure);
        print_example(&heading, &query.location, &query.lines, &query.command);
    }
    let omitted_count = reference_groups.count().saturating_sub(MAX_PRINTED_REFERENCE_GROUPS);
    if omitted_count > 0 {
        print_stdout!(
            "\n... and {} more such groups, in results.csv and the report.",
            format_count(omitted_count)
        );
    }
    print_stdout!();
    for note in &status.notes {
        print_stdout!("{note}");
    }
    print_stdout!("{}", status.headline);
}

fn print_example(heading: &str, location: &str, answer_lines: &[String], command: &str) {
    print_stdout!(
        "\n{heading}:\n  {location}\n  {}\n  to see it: {command}",
        answer_lines.join("\n  ")
    );
}

pub fn print_exclusions(excluded_solvers: &[ExcludedSolver]) {
    for solver in excluded_solvers {
        print_stderr!("Not run: {}.", sanitize_text(&solver.reason));
    }
}

pub fn print_written_files(paths: &[PathBuf]) {
    for path in paths {
        print_stderr!("Wrote {}", path.display());
    }
}
