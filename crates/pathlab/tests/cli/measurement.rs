//! Tests of suspension, warm-up, solver exits and memory limits.

use std::time::Duration;

use crate::support::{
    BAD_INPUT, FAILURE, PATHLAB, SUCCESS, TestDirectory, assert_contains_all, send_signal,
    wait_until,
};

const RUN_SOLVER: &str =
    "run a.scen --solver 'mine=sh solver.sh' --algo mine --threads 1 --no-report --out run";

#[test]
fn run_retries_query_interrupted_by_suspension() {
    let directory = TestDirectory::new();
    // The first query waits until pathlab has been resumed, which is past its timeout.
    directory.write_corridor(
        ".",
        3,
        "echo $c >>query-log; until test -e resumed; do sleep 0.01; done",
    );
    let mut child = directory.spawn_command(&format!("{RUN_SOLVER} --timeout 2s"));
    wait_until("the solver receives a query", || directory.count_lines("query-log") == 1);
    send_signal(&child, "STOP");
    std::thread::sleep(Duration::from_secs(3));
    send_signal(&child, "CONT");
    wait_until("the query is retried", || directory.count_lines("query-log") > 1);
    directory.write_file("resumed", "");
    assert_eq!(child.wait().unwrap().code(), Some(SUCCESS));
    assert_eq!(directory.read_file("query-log"), "1\n1\n2\n");
    assert_eq!(directory.read_column("run/results.csv", "verdict"), ["ok", "ok"]);
}

#[test]
fn suspension_on_dynamic_map_replays_earlier_steps() {
    let directory = TestDirectory::new();
    let query_hook = "echo $c >>query-log; while test $c = 2 -a ! -e resumed; do sleep 0.01; done";
    directory.write_corridor(".", 3, query_hook);
    let header = "version 2\nheight 1\nwidth 3\ncost 1 octile\npatch a.patch\ncommands";
    directory.write_file("a.scen", format!("{header}\nQ 0 0 0 1 0 1\nQ 0 0 0 2 0 2\n"));
    directory.write_file("a.patch", "type patch\npatches 0\n");
    let mut child = directory.spawn_command(&format!("{RUN_SOLVER} --timeout 1m"));
    wait_until("the solver receives the second query", || directory.count_lines("query-log") == 2);
    send_signal(&child, "STOP");
    std::thread::sleep(Duration::from_millis(300));
    directory.write_file("resumed", "");
    send_signal(&child, "CONT");
    assert_eq!(child.wait().unwrap().code(), Some(SUCCESS));
    assert!(directory.read_file("query-log").starts_with("1\n2\n1\n2\n"));
    assert_eq!(directory.read_column("run/results.csv", "verdict"), ["ok", "ok"]);
}

#[test]
fn suspension_causes_no_timeout_in_built_in_algorithm() {
    let directory = TestDirectory::new();
    let mut child = directory.spawn_command(
        "run --algo astar,dijkstra --repeat 5 --timeout 500ms --no-report --out run",
    );
    wait_until("results.csv has a row", || directory.count_lines("run/results.csv") > 1);
    send_signal(&child, "STOP");
    std::thread::sleep(Duration::from_secs(1));
    send_signal(&child, "CONT");
    assert_eq!(child.wait().unwrap().code(), Some(SUCCESS));
    assert_eq!(directory.read_column("run/summary.csv", "timeout"), ["0", "0"]);
}

#[test]
fn sampled_run_warms_up_on_other_queries_unlike_check() {
    for (command, expects_warm_up) in [("run", true), ("check", false)] {
        let directory = TestDirectory::new();
        directory.write_corridor(".", 21, "echo $c >>query-log");
        directory.run_command(
            SUCCESS,
            &format!(
                "{command} a.scen --solver 'mine=sh solver.sh' --algo mine --sample 1 --out run"
            ),
        );
        assert_eq!(directory.read_column("run/results.csv", "goal_x"), ["11"]);
        let query_log = directory.read_file("query-log");
        assert_eq!(
            query_log.lines().position(|goal| goal == "11"),
            Some(query_log.lines().count() - 1)
        );
        assert_eq!(query_log.starts_with("10\n"), expects_warm_up, "{query_log}");
    }
}

#[test]
fn run_reports_crash_when_solver_exits_and_its_child_holds_stdout() {
    for (command, exit_command) in [
        ("sh solver.sh", "kill -ABRT $$"),
        ("sh solver.sh", "exit 0"),
        ("sh solver.sh | cat", "kill -ABRT $$"),
    ] {
        let directory = TestDirectory::new();
        let busy_loop = "i=0; while test $i -lt 2000; do i=$((i+1)); done";
        directory.write_corridor(
            ".",
            4,
            &format!("{busy_loop}; if test $c = 2; then sleep 600 & {exit_command}; fi"),
        );
        directory.run_command(
            FAILURE,
            &format!("{} --timeout 1s", RUN_SOLVER.replace("sh solver.sh", command)),
        );
        assert_eq!(
            directory.read_column("run/results.csv", "verdict"),
            ["ok", "crash", "ok"],
            "{command}"
        );
    }
}

/// Runs pathlab with its address space limited to `megabytes`, and returns its exit status and output.
fn run_with_memory_limit(
    directory: &TestDirectory,
    megabytes: usize,
    arguments: &str,
) -> (Option<i32>, String) {
    let script = format!("ulimit -v {}; exec \"$0\" {arguments} 2>&1", 1000 * megabytes);
    let mut shell = directory.build_command("sh");
    // Otherwise each thread reserves address space, and the test would depend on the core count.
    let output = shell
        .env("MALLOC_ARENA_MAX", "1")
        .env("RAYON_NUM_THREADS", "2")
        .args(["-c", &script, PATHLAB])
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn check_reduces_threads_or_rejects_map_under_memory_limit() {
    const SIDE: usize = 4096;
    let directory = TestDirectory::new();
    let rows = (".".repeat(SIDE) + "\n").repeat(SIDE);
    directory.write_file("a.map", format!("type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n{rows}"));
    directory.write_file("a.scen", format!("version 1\n0 a.map {SIDE} {SIDE} 0 0 5 0 5\n"));

    for input in ["a.scen", "a.map"] {
        let (exit_status, output) =
            run_with_memory_limit(&directory, 300, &format!("check {input} --out rejected"));
        assert_eq!(exit_status, Some(BAD_INPUT), "{output}");
        assert_contains_all(&output, &["a.map: ", "needs about", "MB is available"]);
        assert!(!directory.get_path("rejected").exists());
    }
    let (exit_status, output) =
        run_with_memory_limit(&directory, 600, "check a.scen --algo astar-textbook --out textbook");
    assert_eq!(exit_status, Some(BAD_INPUT), "{output}");
    assert_contains_all(&output, &["needs about"]);

    let (exit_status, output) =
        run_with_memory_limit(&directory, 1000, "check a.scen --threads 8 --out run");
    assert_eq!(exit_status, Some(SUCCESS), "{output}");
    assert_contains_all(&output, &["The thread count is reduced"]);
    assert!(!directory.read_file("run/run.json").contains("\"threads\": 8"));
}
