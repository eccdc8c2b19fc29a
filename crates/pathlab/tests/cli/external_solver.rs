//! Tests of external solvers, implemented as shell scripts on a corridor map.

use std::process::Command;

use crate::support::{
    BAD_INPUT, FAILURE, INTERRUPTED, SUCCESS, TestDirectory, assert_contains_all, send_signal,
    wait_until,
};

/// Writes three queries and a solver that answers them correctly, except that it runs the shell
/// command `query_handler` for the goal at x = 2.
fn create_solver_fixture(query_handler: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("a.map", "type octile\nheight 1\nwidth 4\nmap\n....\n");
    directory.write_file(
        "a.scen",
        "version 1\n0 a.map 4 1 0 0 1 0 1\n0 a.map 4 1 0 0 2 0 2\n0 a.map 4 1 0 0 3 0 3\n",
    );
    let script = format!(
        "while read word a b c d; do case $word in
           map) read row; echo ready 5000 64;;
           query) if [ $c = 2 ]; then {query_handler}; else echo path 777 $a $b $c $d expanded=9; fi;;
         esac; done"
    );
    directory.write_file("solver.sh", script);
    directory
}

const RUN_SOLVER: &str =
    "run a.scen --solver 'mine=sh solver.sh' --algo mine --threads 1 --no-report --out run";

#[test]
fn run_stores_self_reported_solver_times() {
    let directory = create_solver_fixture("echo path 777 0 0 1 0 2 0");
    assert_contains_all(&directory.run_command(SUCCESS, RUN_SOLVER), &["mine†", "self-reported"]);
    assert_eq!(directory.read_column("run/results.csv", "time_ns"), ["777"; 3]);
    assert_eq!(directory.read_column("run/results.csv", "expanded"), ["9", "", "9"]);
    assert_contains_all(&directory.read_file("run/preparation.csv"), &[",a.map,mine,5000,64"]);
}

#[test]
fn run_restarts_solver_and_continues_after_failure() {
    for (query_handler, verdict, detail) in [
        ("echo out of luck >&2; exit 3", "crash", "exit status: 3); standard error: out of luck"),
        ("echo hello", "crash", "the solver sent \"hello\""),
        ("echo path 1 0 0 2", "crash", "expected 'path"),
        ("echo path 1 0 0 2 0 share=0.5", "crash", "invalid counter \"share=0.5\""),
        ("yes", "crash", "the solver sent \"y\""),
        ("yes | tr -d '\\n'", "crash", "no line end"),
        ("echo thinking >&2; sleep 600", "timeout", "standard error: thinking"),
        ("yes >&2", "timeout", "y | y"),
        ("echo path 9000000000 0 0 2 0", "timeout", "took 9.0s"),
        ("echo path 9000000000 0 0 1 0", "wrong-endpoint", ""),
        ("echo none 1", "false-no-path", ""),
        ("echo path 1 0 0 3 0 2 0", "suboptimal", ""),
        ("echo path 1 0 0 -2147483648 0 2 0", "illegal-step", "to -1,0"),
    ] {
        let directory = create_solver_fixture(query_handler);
        let expected_status = if verdict == "timeout" { SUCCESS } else { FAILURE };
        directory.run_command(expected_status, &format!("{RUN_SOLVER} --timeout 1s"));
        assert_eq!(
            directory.read_column("run/results.csv", "verdict"),
            ["ok", verdict, "ok"],
            "{query_handler}"
        );
        assert_contains_all(&directory.read_column("run/results.csv", "detail")[1], &[detail]);
    }
}

#[test]
fn check_enforces_declared_bound_exactly() {
    let directory = create_solver_fixture("echo path 1 0 0 3 0 2 0");
    for (bound, expected_status) in [
        ("mine=2", SUCCESS),
        ("mine=inf", SUCCESS),
        ("mine=1.99", FAILURE),
        ("mine=0.5", BAD_INPUT),
        ("other=2", BAD_INPUT),
    ] {
        directory.run_command(
            expected_status,
            &format!("check a.scen --solver 'mine=sh solver.sh' --bound {bound}"),
        );
    }
}

#[test]
fn check_reports_crash_for_every_query_when_solver_cannot_start() {
    let directory = create_solver_fixture("true");
    assert_contains_all(
        &directory.run_command(FAILURE, "check a.scen --solver mine=./absent"),
        &["mine: 3 crash", "absent"],
    );
}

#[test]
fn sweep_substitutes_placeholders_and_runs_only_selected_solver() {
    let directory = create_solver_fixture("echo path 1 0 0 3 0 2 0 weight=$1 ${2}=7");
    let solvers = "--solver 'wa=sh solver.sh {w} {kept}' --solver other=false --bound 'wa={w}'";
    let output = directory
        .run_command(FAILURE, &format!("check a.scen {solvers} --algo wa:w=1/2 --out run"));
    assert_eq!(directory.read_column("run/summary.csv", "algorithm"), ["wa:w=1", "wa:w=2"]);
    assert_eq!(directory.read_column("run/results.csv", "verdict")[2..4], ["suboptimal", "ok"]);
    assert_eq!(directory.read_column("run/results.csv", "counters")[3], "weight=2 {kept}=7");
    let command = output.lines().find_map(|line| line.split_once(" explain ")).unwrap().1;
    assert_contains_all(
        &directory.run_command(FAILURE, &format!("explain {command}")),
        &["wa:w=1: suboptimal"],
    );
    directory.run_command(FAILURE, "check run/experiment.toml --out again");
    directory.assert_same_rows("run", "again");
    for (solver_spec, expected_message) in [
        ("wa:x=1", "has the placeholder {x}"),
        ("'wa:w=1;ls'", "only letters"),
        ("wa", "needs --algo"),
    ] {
        assert_contains_all(
            &directory
                .run_command(BAD_INPUT, &format!("check a.scen {solvers} --algo {solver_spec}")),
            &[expected_message],
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn run_records_solver_peak_memory_and_round_trip_time() {
    let directory = create_solver_fixture("big=$(yes | head -c 20000000); echo path 777 0 0 2 0");
    directory.run_command(SUCCESS, &format!("{RUN_SOLVER} --timeout 1h"));
    let memory_bytes = directory.read_column("run/results.csv", "memory_bytes");
    let megabytes: Vec<_> =
        memory_bytes.iter().map(|bytes| bytes.parse::<u64>().unwrap() / 1_000_000).collect();
    assert!(megabytes[0] < 20 && megabytes[1] >= 20, "{megabytes:?}");
    assert!(!directory.read_column("run/results.csv", "round_trip_ns").contains(&String::new()));
}

#[test]
fn solver_processes_exit_after_timeout_sigint_or_sigkill() {
    for (timeout, signal_name, expected_status) in [
        ("1s", None, Some(SUCCESS)),
        ("1h", Some("INT"), Some(INTERRUPTED)),
        ("1h", Some("KILL"), None),
    ] {
        let directory =
            create_solver_fixture("sleep 600 & echo $! > draft; mv draft grandchild; wait");
        let mut child = directory.spawn_command(&format!("{RUN_SOLVER} --timeout {timeout}"));
        wait_until("the solver has a child", || directory.get_path("grandchild").exists());
        if let Some(signal_name) = signal_name {
            send_signal(&child, signal_name);
        }
        assert_eq!(child.wait().unwrap().code(), expected_status);
        wait_until("the solver's child has exited", || {
            let state = Command::new("ps")
                .args(["-o", "stat=", "-p", directory.read_file("grandchild").trim()])
                .output()
                .unwrap();
            state.stdout.trim_ascii().first().is_none_or(|&state| state == b'Z')
        });
    }
}
