//! Progress output, and the hint that explains how to resume an interrupted run.

use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use pathlab_analysis::{format_count, format_shell_command, sanitize_text};
use pathlab_core::Progress;
use pathlab_formats::Map;
use pathlab_harness::{Plan, ProgressListener};
use pathlab_records::RunWriter;

use crate::invocation;

/// Preprocessing that ends sooner than this prints no progress line in a log.
const FIRST_LOG_DELAY: Duration = Duration::from_secs(2);

/// The message to print if the process is interrupted or fails now.
static RESUME_HINT: Mutex<Option<String>> = Mutex::new(None);

fn set_resume_hint(hint: String) {
    *RESUME_HINT.lock().unwrap_or_else(PoisonError::into_inner) = Some(hint);
}

pub fn take_resume_hint() -> Option<String> {
    RESUME_HINT.lock().unwrap_or_else(PoisonError::into_inner).take()
}

pub fn format_resume_hint(command: &[String]) -> String {
    format!("The rows so far are kept. To finish the run: {}", format_shell_command(command))
}

/// A progress bar that counts `unit`. It is hidden unless standard error is a terminal.
pub fn create_progress_bar(length: u64, unit: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, ETA {{eta}}{{msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Prints how a map file was interpreted, on standard error so that it does not mix with JSON.
pub fn print_import_summary(source: &dyn Display, import_summary: &str) {
    print_stderr!("{}", sanitize_text(&format!("Reading {source}: {import_summary}.")));
}

/// Prints the warnings of an import, on standard error so that they do not mix with JSON.
pub fn print_warnings(warnings: &[String]) {
    for warning in warnings {
        print_stderr!("Warning: {}.", sanitize_text(warning));
    }
}

/// Prints the import summaries of `maps`. Consecutive maps with the same summary share a line.
pub fn print_import_summaries(maps: &[Map]) {
    for (import_summary, mut group) in &maps.iter().chunk_by(|map| map.import_summary.as_deref()) {
        let (Some(import_summary), Some(first_map)) = (import_summary, group.next()) else {
            continue;
        };
        let sources = match group.count() {
            0 => first_map.source.to_string(),
            other_count => format!("{} and {other_count} more", first_map.source),
        };
        print_import_summary(&sources, import_summary);
    }
}

/// Shows the progress of a run: a bar of queries, and the current preprocessing step.
pub struct RunProgress {
    bar: ProgressBar,
    /// Replaces the default hint, which is to use `--resume`.
    custom_resume_hint: Option<String>,
}

impl Default for RunProgress {
    fn default() -> Self {
        Self { bar: create_progress_bar(0, "queries"), custom_resume_hint: None }
    }
}

impl RunProgress {
    /// Shows only the preprocessing step, for a command that runs no queries.
    pub fn without_bar() -> Self {
        let progress = Self::default();
        progress
            .bar
            .set_style(ProgressStyle::with_template("{msg}").expect("the template is valid"));
        progress
    }

    pub fn with_resume_hint(hint: String) -> Self {
        Self { custom_resume_hint: Some(hint), ..Self::default() }
    }
}

impl ProgressListener for RunProgress {
    fn on_run_start(&self, plan: &Plan, writer: &RunWriter) {
        print_import_summaries(&plan.workload.maps);
        print_warnings(&plan.workload.list_warnings());
        let (completed_count, query_count) =
            (writer.get_completed_query_count(), plan.get_query_count());
        if completed_count > 0 {
            print_stderr!(
                "Resuming: {} of {} queries are done.",
                format_count(completed_count),
                format_count(query_count)
            );
        }
        set_resume_hint(self.custom_resume_hint.clone().unwrap_or_else(|| {
            format_resume_hint(&[
                invocation::get_program(),
                writer.get_manifest().get_command_name().to_owned(),
                "--resume".to_owned(),
                "--out".to_owned(),
                writer.get_directory().display().to_string(),
            ])
        }));
        // The ablation study reuses one listener for two runs.
        if self.bar.is_finished() {
            self.bar.reset();
        }
        self.bar.set_length(query_count as u64);
        self.bar.set_position(completed_count as u64);
        self.bar.reset_eta();
    }

    fn on_thread_count_reduced(&self, thread_count: usize) {
        print_stderr!(
            "The thread count is reduced to {thread_count}, so that the run fits in memory."
        );
    }

    fn on_queries_done(&self, query_count: usize) {
        self.bar.set_message("");
        self.bar.inc(query_count as u64);
    }

    fn on_build_start(&self, subject: &str, map_name: &str) -> Option<Progress> {
        let bar = self.bar.clone();
        let heading = sanitize_text(&format!("Preprocessing {map_name} for {subject}"));
        let (start_time, next_log_delay) = (Instant::now(), Mutex::new(FIRST_LOG_DELAY));
        Some(Arc::new(move |step_name, fraction| {
            let message = format!("{heading}: {step_name}, {:.0}%", 100.0 * fraction);
            let mut next_log_delay = next_log_delay.lock().unwrap_or_else(PoisonError::into_inner);
            if !bar.is_hidden() {
                bar.set_message(format!("\n{message}"));
            } else if start_time.elapsed() > *next_log_delay {
                // Without a terminal, print lines at exponentially increasing intervals.
                *next_log_delay = 2 * start_time.elapsed();
                print_stderr!("{message}");
            }
        }))
    }

    fn on_run_end(&self) {
        take_resume_hint();
        self.bar.finish_and_clear();
    }
}
