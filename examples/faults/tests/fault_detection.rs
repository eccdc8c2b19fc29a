//! Tests that each faulty algorithm is detected and gets the expected verdict.

use std::fs;
use std::io::Write;
use std::path::Path;

use assert_cmd::Command;
use pathlab::formats::moving_ai::map_file;
use tempfile::TempDir;

const VALID_CASES_DIRECTORY: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../crates/pathlab/tests/cases/good");

/// Exit status: the command found no failure.
const SUCCESS: i32 = 0;
/// Exit status: a solver returned a wrong answer.
const FAILURE: i32 = 1;

/// Runs pathlab in `directory` with `STAND_IN` set to `stand_in_mode`, and returns its exit status
/// and stdout.
fn run_pathlab(directory: &Path, arguments: &[&str], stand_in_mode: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pathlab-faults"));
    let output = command
        .current_dir(directory)
        .args(arguments)
        .env("STAND_IN", stand_in_mode)
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn read_verdicts(directory: &Path, algorithm: &str) -> Vec<String> {
    read_column(directory, algorithm, "verdict")
}

/// Returns one column of the rows of `algorithm`. No earlier column may contain a comma.
fn read_column(directory: &Path, algorithm: &str, column: &str) -> Vec<String> {
    let text = fs::read_to_string(directory.join("results.csv")).unwrap();
    let mut rows = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let column_index = rows.next().unwrap().iter().position(|&name| name == column).unwrap();
    rows.filter(|row| row[4] == algorithm).map(|row| row[column_index].to_owned()).collect()
}

#[test]
fn check_reports_expected_verdict_for_each_fault_run_alone() {
    for (fault, expected_verdict) in [
        ("cuts-corners", "illegal-step"),
        ("overestimates", "suboptimal"),
        ("stops-short", "wrong-endpoint"),
        ("denies-path", "false-no-path"),
        ("panics", "crash"),
        ("reports-partial-solution", "wrong-endpoint"),
        ("reports-reversed-prefix", "illegal-step"),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let (status, output) = run_pathlab(
            directory.path(),
            &["check", "--algo", fault, "--sample", "6", "--out", "."],
            "",
        );
        let verdicts = read_verdicts(directory.path(), fault);
        assert_eq!((status, verdicts.len()), (FAILURE, 32), "{output}");
        assert!(verdicts.iter().any(|actual| actual == expected_verdict), "{fault}: {verdicts:?}");
        assert!(
            verdicts.iter().all(|actual| actual == expected_verdict || actual == "ok"),
            "{fault}: {verdicts:?}"
        );
        assert!(
            !output.contains("REFUTED") && !output.contains("refutes"),
            "the reference costs must not be refuted: {output}"
        );
    }
}

#[test]
fn check_prints_command_that_reproduces_wrong_answer() {
    let directory = tempfile::tempdir().unwrap();
    let (_, output) = run_pathlab(
        directory.path(),
        &["check", "--algo", "jps,overestimates", "--sample", "6"],
        "",
    );
    assert!(output.contains(".map.scen line ") && output.contains("  jps: ok, "), "{output}");
    let command = output.lines().find_map(|line| line.strip_prefix("  to see it: ")).unwrap();
    let (status, explain_output) = run_pathlab(
        directory.path(),
        &command.split(' ').skip_while(|argument| *argument != "explain").collect::<Vec<_>>(),
        "",
    );
    assert_eq!(status, FAILURE);
    assert!(
        explain_output.contains("overestimates: suboptimal")
            && explain_output.contains("leaves every optimal path"),
        "{explain_output}"
    );
}

#[test]
fn fuzz_shrinks_each_fault_to_small_failing_map() {
    for (fault, max_side) in [
        ("cuts-corners", 2),
        ("reports-partial-solution", 2),
        ("swaps-xy", 8),
        ("rounds-root-two", 30),
        ("stops-on-generation", 8),
        ("misses-forced-neighbour", 8),
        ("stops-at-first-contact", 8),
        ("keeps-state", 3),
        ("wraps-stamp", 4),
        ("keeps-stale-parent", 12),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let (status, output) =
            run_pathlab(directory.path(), &["fuzz", "--algo", fault, "--out", "."], "");
        assert_eq!(status, FAILURE, "{output}");
        let needs_history = ["keeps-state", "wraps-stamp"].contains(&fault);
        assert_eq!(output.contains("depends on earlier queries"), needs_history, "{output}");
        let map = format!("{fault}-octile-1.map");
        let grid =
            map_file::parse_map(&fs::read(directory.path().join(&map)).unwrap(), &map).unwrap();
        assert!(grid.width().max(grid.height()) <= max_side, "{output}");

        let run_check = |algorithm| {
            run_pathlab(
                directory.path(),
                &["check", &map, "--algo", algorithm, "--threads", "1"],
                "",
            )
            .0
        };
        assert_eq!((run_check(fault), run_check("astar")), (FAILURE, SUCCESS), "{output}");
    }
}

#[test]
fn fuzz_detects_sqrt2_rounded_to_three_decimals_or_fewer() {
    for rounded in ["1.41", "1.414", "1.415"] {
        let (directory, fault) = (tempfile::tempdir().unwrap(), format!("root-two-is-{rounded}"));
        // The maps that detect this fault do not depend on the seed or on the query count.
        let (status, output) = run_pathlab(
            directory.path(),
            &["fuzz", "--algo", &fault, "--queries", "1", "--out", "."],
            "",
        );
        assert!(status == FAILURE && output.contains("suboptimal"), "{output}");
    }
}

#[test]
fn fuzz_detects_jump_across_cost_boundary_only_with_terrain() {
    let directory = tempfile::tempdir().unwrap();
    let fuzz_arguments =
        ["fuzz", "--algo", "jumps-across-costs", "--queries", "3200", "--out", "."];
    let (status, output) = run_pathlab(directory.path(), &fuzz_arguments, "");
    assert!(
        status == FAILURE
            && output.starts_with("ok ")
            && output.matches(": suboptimal on a ").count() == 3,
        "{output}"
    );
    for failure_number in 1..=3 {
        let map = format!("jumps-across-costs-octile-{failure_number}.map");
        let grid =
            map_file::parse_map(&fs::read(directory.path().join(&map)).unwrap(), &map).unwrap();
        assert!(grid.cell_count() <= 12, "{output}");
        let run_check =
            |algorithm| run_pathlab(directory.path(), &["check", &map, "--algo", algorithm], "").0;
        assert_eq!(
            (run_check("jumps-across-costs"), run_check("jps")),
            (FAILURE, SUCCESS),
            "{output}"
        );
    }
}

#[test]
fn fuzz_detects_shrinks_and_describes_each_any_angle_fault() {
    for (fault, expected_message, max_cell_count) in [
        ("slips-between-diagonal-walls", "slips between the diagonal walls", 9),
        ("runs-between-blocked-cells", "runs between the blocked cells", 6),
        ("leaves-by-the-wrong-side", "on the wrong side of the double corner", 4),
        ("theta-claims-optimality", "suboptimal", 30),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let (status, output) =
            run_pathlab(directory.path(), &["fuzz", "--algo", fault, "--out", "."], "");
        let map = format!("{fault}-any-angle-1.map");
        let grid =
            map_file::parse_map(&fs::read(directory.path().join(&map)).unwrap(), &map).unwrap();
        assert!(
            status == FAILURE
                && output.contains(expected_message)
                && grid.cell_count() <= max_cell_count,
            "{output}"
        );
        let run_check = |algorithm| {
            run_pathlab(
                directory.path(),
                &["check", &map, "--moves", "any-angle", "--algo", algorithm],
                "",
            )
            .0
        };
        assert_eq!((run_check(fault), run_check("polyanya")), (FAILURE, SUCCESS), "{output}");
    }
}

/// Runs the stand-in GPPC entry on the fixture `case`, and returns the exit status, verdicts and stdout.
fn run_gppc_entry(
    case: &str,
    stand_in_mode: &str,
    extra_arguments: &[&str],
) -> (i32, Vec<String>, String) {
    let directory = tempfile::tempdir().unwrap();
    let (entry, input) = (
        concat!("entry=", env!("CARGO_BIN_EXE_gppc-stand-in")),
        format!("{VALID_CASES_DIRECTORY}/{case}"),
    );
    let mut arguments = vec!["run", &input, "--gppc", entry];
    arguments.extend("--algo entry --out . --no-report --timeout 100ms".split(' '));
    let (status, output) =
        run_pathlab(directory.path(), &[&arguments, extra_arguments].concat(), stand_in_mode);
    (status, read_verdicts(directory.path(), "entry"), output)
}

#[test]
fn gppc_entry_supports_any_angle_track() {
    let any_angle = ["--moves", "any-angle"];
    let (status, verdicts, output) = run_gppc_entry("clean", "any-angle", &any_angle);
    assert!(
        status == FAILURE
            && verdicts.iter().all(|verdict| ["ok", "suboptimal"].contains(&&**verdict)),
        "{output}"
    );
    assert_eq!(
        run_gppc_entry("clean", "any-angle", &[&any_angle[..], &["--bound", "entry=inf"]].concat())
            .0,
        SUCCESS
    );
}

#[test]
fn gppc_entry_passes_protocol_edge_cases() {
    for case in [
        "clean",
        "two-maps",
        "one-cell",
        "unreachable-zero",
        "start-equals-goal",
        "name-with-space",
    ] {
        let (status, verdicts, output) = run_gppc_entry(case, "", &[]);
        assert_eq!(status, SUCCESS, "{output}");
        assert!(
            !verdicts.is_empty() && verdicts.iter().all(|verdict| verdict == "ok"),
            "{case}: {output}"
        );
        assert!(output.contains("self-reported"), "{output}");
    }
}

#[test]
fn gppc_entry_failure_affects_only_failing_queries() {
    for (stand_in_mode, verdict, expected_status) in [
        ("crash", "crash", FAILURE),
        ("quit", "crash", FAILURE),
        ("flood", "crash", FAILURE),
        ("hang", "timeout", SUCCESS),
        ("detour", "suboptimal", FAILURE),
    ] {
        let (status, verdicts, output) = run_gppc_entry("clean", stand_in_mode, &[]);
        assert_eq!(
            verdicts,
            ["ok", "ok", "ok", verdict, "ok", "ok", "ok", verdict],
            "{stand_in_mode}: {output}"
        );
        assert_eq!(status, expected_status, "{stand_in_mode}");
        assert_eq!(output.contains("out of luck"), stand_in_mode == "crash", "{output}");
    }
    assert_eq!(run_gppc_entry("clean", "detour", &["--bound", "entry=3"]).0, SUCCESS);
    assert_eq!(run_gppc_entry("clean", "detour", &["--bound", "entry=1.01"]).0, FAILURE);
}

#[test]
#[cfg(unix)]
fn gppc_entry_may_be_script_and_index_size_includes_subdirectories() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let get_path = |name| directory.path().join(name);
    symlink(env!("CARGO_BIN_EXE_gppc-stand-in"), get_path("engine")).unwrap();
    let script = "#!/bin/sh\nmkdir -p index_data/more\n[ $1 = -pre ] && printf %1000s >index_data/more/x\n\
                  echo $1 >>calls\nexec ./engine \"$@\"";
    fs::write(get_path("run"), script).unwrap();
    fs::set_permissions(get_path("run"), fs::Permissions::from_mode(0o755)).unwrap();
    for name in ["calls", "result.csv"] {
        fs::write(get_path(name), "").unwrap();
    }
    let input = format!("{VALID_CASES_DIRECTORY}/clean");
    let (status, output) = run_pathlab(
        directory.path(),
        &["check", &input, "--gppc", "e=run", "--algo", "e", "--out", "out"],
        "",
    );
    assert_eq!(status, SUCCESS, "{output}");
    assert_eq!(fs::read_to_string(get_path("calls")).unwrap(), "--help\n-pre\n-check\n-check\n");
    assert_eq!(
        fs::read_to_string(get_path("result.csv")).unwrap(),
        "",
        "an existing output file must not be modified"
    );
    let index_bytes = 1000 + fs::read(format!("{input}/yard.map")).unwrap().len();
    assert!(
        fs::read_to_string(get_path("out/preparation.csv"))
            .unwrap()
            .contains(&format!(",{index_bytes},"))
    );
}

#[test]
fn resume_rejects_rebuilt_executable() {
    let directory = tempfile::tempdir().unwrap();
    run_pathlab(
        directory.path(),
        &["check", "--algo", "panics", "--sample", "1", "--out", "run"],
        "",
    );
    let rebuilt_executable = directory.path().join("rebuilt.exe");
    fs::copy(env!("CARGO_BIN_EXE_pathlab-faults"), &rebuilt_executable).unwrap();
    fs::File::options().append(true).open(&rebuilt_executable).unwrap().write_all(b"\0").unwrap();
    let mut command = Command::new(rebuilt_executable);
    let output = command
        .current_dir(&directory)
        .args(["check", "--resume", "--out", "run"])
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("the program of panics has changed"),
        "{output:?}"
    );
}

#[test]
fn fuzz_shrinks_stale_index_to_one_patch_and_check_reproduces_it() {
    let directory = tempfile::tempdir().unwrap();
    let arguments = ["fuzz", "--algo", "keeps-stale-index", "--queries", "1600", "--out", "."];
    let (status, output) = run_pathlab(directory.path(), &arguments, "");
    assert!(
        status == FAILURE && output.starts_with("ok ") && output.contains("is stale"),
        "{output}"
    );

    let file_name = "keeps-stale-index-octile-dynamic-1.scen";
    let scenario = fs::read_to_string(directory.path().join(file_name)).unwrap();
    let commands: String = scenario.lines().skip(6).map(|line| &line[..1]).collect();
    assert_eq!(commands, "PQPQ", "the initial map, a query, one patch and the failing query");
    let patches =
        fs::read_to_string(directory.path().join(file_name).with_extension("patch")).unwrap();
    assert!(patches.matches(['.', '@']).count() <= 7, "{patches}");

    let command = output.lines().find_map(|line| line.split_once(" check ")).unwrap().1;
    let arguments: Vec<_> = ["check"].into_iter().chain(command.split(' ')).collect();
    assert_eq!(run_pathlab(directory.path(), &arguments, "").0, FAILURE, "{command}");
    assert_eq!(
        run_pathlab(directory.path(), &["check", file_name, "--algo", "jps"], "").0,
        SUCCESS
    );
}

#[test]
fn dynamic_fuzz_does_not_report_static_fault_as_stale_index() {
    let directory = tempfile::tempdir().unwrap();
    let arguments = ["fuzz", "--algo", "cuts-corners", "--dynamic", "--out", "."];
    let (status, output) = run_pathlab(directory.path(), &arguments, "");
    assert!(status == FAILURE && output.contains("2x2") && !output.contains("stale"), "{output}");
}

/// Runs pathlab with `arguments` on a dynamic scenario, in which a wall with a gap is built and the
/// gap is closed and reopened. Returns the exit status, the directory of the run and stdout.
fn run_dynamic_scenario(arguments: &[&str], stand_in_mode: &str) -> (i32, TempDir, String) {
    let directory = tempfile::tempdir().unwrap();
    let patches = "type patch\npatches 2\npatch 0\nheight 1\nwidth 1\nmap\n@\n\
                   patch 1\nheight 1\nwidth 1\nmap\n.\n";
    let scenario = "version 2\nheight 2\nwidth 12\ncost 1 octile\npatch a.patch\ncommands\n\
                    Q 0 0 0 9 0 9\nP 0 0 5 0\nQ 0 5 1 6 0 2\nP 0 0 5 1\nQ 0 0 0 11 0 -1\n\
                    Q 0 4 1 6 1 -1\nP 0 1 5 0\nQ 0 0 0 9 0 9\n";
    fs::write(directory.path().join("a.patch"), patches).unwrap();
    fs::write(directory.path().join("a.scen"), scenario).unwrap();
    let arguments = [&["run", "a.scen", "--out", "run", "--no-report"], arguments].concat();
    let (status, output) = run_pathlab(directory.path(), &arguments, stand_in_mode);
    (status, directory, output)
}

#[test]
fn run_flags_stale_index_and_fuzz_shrinks_that_scenario() {
    let (status, directory, output) =
        run_dynamic_scenario(&["--algo", "keeps-stale-index,jps"], "");
    assert!(status == FAILURE && output.contains("illegal-step"), "{output}");
    assert_eq!(read_verdicts(&directory.path().join("run"), "jps"), ["ok"; 5]);

    let arguments = ["fuzz", "a.scen", "--algo", "jps,keeps-stale-index"];
    let (status, output) = run_pathlab(directory.path(), &arguments, "");
    assert!(
        status == FAILURE && output.starts_with("ok    jps") && output.contains("is stale"),
        "{output}"
    );
    assert_eq!(output.matches("a query from").count(), 2, "{output}");
}

const GPPC_ARGUMENTS: [&str; 6] = [
    "--gppc",
    concat!("entry=", env!("CARGO_BIN_EXE_gppc-stand-in")),
    "--algo",
    "entry",
    "--timeout",
    "100ms",
];

#[test]
fn dynamic_entry_update_time_is_separate_from_query_time() {
    let (status, directory, output) = run_dynamic_scenario(&GPPC_ARGUMENTS, "dynamic");
    assert_eq!(status, SUCCESS, "{output}");
    let read_results = |column| read_column(&directory.path().join("run"), "entry", column);
    assert_eq!(read_results("update_ns"), ["0", "700", "700", "0", "700"]);
    assert_eq!(read_results("time_ns"), ["1000"; 5]);
    assert_eq!(read_results("first_moves_ns"), ["250"; 5]);
}

#[test]
fn dynamic_entry_failure_affects_only_failing_queries() {
    for (stand_in_mode, expected_verdicts, expected_status) in [
        ("dynamic-crash", "ok ok crash ok ok", FAILURE),
        ("dynamic-update-crash", "ok ok crash ok ok", FAILURE),
        ("dynamic-hang", "ok ok timeout ok ok", SUCCESS),
        ("dynamic-stale", "ok illegal-step illegal-step illegal-step ok", FAILURE),
    ] {
        let (status, directory, output) = run_dynamic_scenario(&GPPC_ARGUMENTS, stand_in_mode);
        let verdicts = read_verdicts(&directory.path().join("run"), "entry").join(" ");
        assert_eq!((status, verdicts.as_str()), (expected_status, expected_verdicts), "{output}");
        let has_update_failure = output.contains("during an update");
        assert_eq!(has_update_failure, stand_in_mode == "dynamic-update-crash", "{output}");
    }
}

#[test]
fn dynamic_entry_runs_static_scenario_and_static_entry_skips_dynamic_scenario() {
    for case in ["one-cell", "unreachable-zero", "start-equals-goal"] {
        let (status, _, output) = run_gppc_entry(case, "dynamic", &[]);
        assert_eq!(status, SUCCESS, "{output}");
    }
    let (_, verdicts, output) = run_gppc_entry("clean", "dynamic-crash", &[]);
    assert_eq!(verdicts.join(" "), "ok ok ok crash ok ok ok crash", "{output}");

    let (status, directory, output) = run_dynamic_scenario(&GPPC_ARGUMENTS, "");
    assert_eq!(read_verdicts(&directory.path().join("run"), "entry"), ["skipped"; 5]);
    assert!(status != SUCCESS && output.contains("dynamic track's start kit"), "{output}");
}
