//! Tests of `--resume` on interrupted runs.

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{
    BAD_INPUT, FAILURE, INTERRUPTED, PATHLAB, SUCCESS, TestDirectory, assert_contains_all,
    send_signal, wait_until,
};

/// `PATHLAB_KILLS` overrides the minimum number of kills, which is 8 by default.
#[test]
fn resume_reproduces_rows_of_run_killed_at_random_times() {
    let directory = TestDirectory::new();
    let base_command = "run --algo astar,jps,hub-labels --repeat 4 --no-report";
    directory.run_command(SUCCESS, &format!("{base_command} --out whole"));
    let complete_size_bytes = fs::metadata(directory.get_path("whole/results.csv")).unwrap().len();

    let (mut rng, mut kill_count) = (ChaCha8Rng::seed_from_u64(9), 0);
    let min_kill_count =
        std::env::var("PATHLAB_KILLS").map_or(8, |kill_count| kill_count.parse().unwrap());
    for output_directory in (0..).map(|run_index| format!("run-{run_index}")) {
        let get_written_bytes = || {
            fs::metadata(directory.get_path(&format!("{output_directory}/results.csv")))
                .map_or(0, |metadata| metadata.len())
        };
        let is_complete = || {
            directory
                .read_file(&format!("{output_directory}/run.json"))
                .contains("\"complete\": true")
        };
        let mut command_line = format!("{base_command} --out {output_directory}");
        loop {
            let (mut child, kill_size_bytes) = (
                directory.spawn_command(&command_line),
                get_written_bytes() + rng.random_range(0..complete_size_bytes / 2),
            );
            let has_started =
                || directory.get_path(&format!("{output_directory}/run.json")).exists();
            wait_until("results.csv reaches the kill size or the run exits", || {
                has_started() && get_written_bytes() >= kill_size_bytes
                    || child.try_wait().unwrap().is_some()
            });
            std::thread::sleep(std::time::Duration::from_micros(rng.random_range(0..5000)));
            child.kill().unwrap();
            std::assert_matches!(child.wait().unwrap().code(), None | Some(SUCCESS));
            if is_complete() {
                break;
            }
            if kill_count % 4 == 0 {
                assert_contains_all(
                    &directory
                        .run_command(SUCCESS, &format!("report {output_directory} --out drawn")),
                    &["PARTIAL", "incomplete"],
                );
            }
            kill_count += 1;
            command_line = format!(
                "run --resume --out {output_directory} --threads {}",
                rng.random_range(1..4)
            );
        }
        directory.assert_same_rows("whole", &output_directory);
        if kill_count >= min_kill_count {
            return;
        }
    }
}

#[test]
fn resume_keeps_complete_queries_after_truncation() {
    let directory = TestDirectory::new();
    // The solver's answers are wrong, so its rows end with a quoted `detail` field.
    directory.write_corridor(".", 3, "a=9");
    let command_line =
        "check a.scen --algo jps --solver '=m\"x=sh solver.sh' --threads 1 --out run";
    directory.run_command(FAILURE, command_line);
    let (results, preparation) =
        (directory.read_file("run/results.csv"), directory.read_file("run/preparation.csv"));
    let header_bytes = results.find('\n').unwrap();
    // Each resumption takes a process, so only every 7th offset is tried, and those beside a quote or
    // a line end.
    let is_tried = |&offset: &usize| {
        offset % 7 == 0 || results[offset - 1..].bytes().take(2).any(|byte| b"\"\n".contains(&byte))
    };
    for truncated_bytes in [0, 7].into_iter().chain((header_bytes..=results.len()).filter(is_tried))
    {
        directory.mark_incomplete("run");
        directory.write_file("run/results.csv", &results.as_bytes()[..truncated_bytes]);
        if truncated_bytes <= header_bytes {
            directory.write_file("run/preparation.csv", &preparation[..truncated_bytes.min(60)]);
            assert_contains_all(
                &directory.run_command(SUCCESS, "report run --out drawn"),
                &["before its first row"],
            );
        }
        let output = directory.run_command(FAILURE, "check --resume --out run");
        let complete_query_count =
            results[..truncated_bytes].matches('\n').count().saturating_sub(1) / 2;
        assert_eq!(
            output.contains(&format!("Resuming: {complete_query_count} of 2")),
            complete_query_count > 0,
            "{truncated_bytes}: {output}"
        );
        assert_eq!(
            (directory.read_file("run/results.csv"), directory.read_file("run/preparation.csv")),
            (results.clone(), preparation.clone()),
            "{truncated_bytes}"
        );
    }
}

#[test]
fn resume_rejects_changed_configuration_without_modifying_files() {
    let directory = TestDirectory::new();
    directory.write_corridor("maps", 9, "true");
    directory.run_command(
        SUCCESS,
        "run maps --algo jps --solver 'mine=sh maps/solver.sh' --no-report --out run",
    );
    directory.mark_incomplete("run");
    let read_run_files = || {
        ["results.csv", "run.json", "experiment.toml"]
            .map(|name| directory.read_file(&format!("run/{name}")))
    };
    let original_files = read_run_files();
    for (options, expected_message) in [
        ("--repeat 2", "--repeat was 1 and is now 2"),
        ("--algo astar", "--algo was jps,mine and is now astar,mine"),
        (
            "--moves four --timeout 1s",
            "--moves was octile and is now four; --timeout was 2s and is now 1s",
        ),
        ("--sample 3", "--sample was not set and is now 3"),
        ("--shard 1/2", "--shard was not set and is now 1/2"),
        ("--bound mine=2", "--bound was not set and is now mine=2"),
        ("--solver 'mine=sh maps/solver.sh fast'", "--solver was mine=sh solver.sh and"),
        ("starter/maze.map.scen", "maps/a.scen is no longer part of the run"),
    ] {
        assert_contains_all(
            &directory.run_command(BAD_INPUT, &format!("run --resume --out run {options}")),
            &[expected_message],
        );
    }
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check --resume --out run"),
        &["the command was run and is now check"],
    );
    for (name, expected_message) in [
        ("a.scen", "maps/a.scen has changed"),
        ("a.map", "maps/a.map has changed"),
        ("solver.sh", "the program of mine has changed"),
    ] {
        let (name, text) = (format!("maps/{name}"), directory.read_file(&format!("maps/{name}")));
        directory.write_file(&name, format!("{text}\n"));
        assert_contains_all(
            &directory.run_command(BAD_INPUT, "run --resume --out run"),
            &[expected_message],
        );
        directory.write_file(&name, text);
    }
    assert_eq!(read_run_files(), original_files);

    let mut lines: Vec<_> = original_files[0].lines().collect();
    lines.swap(3, 5);
    directory.write_file("run/results.csv", lines.join("\n"));
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "run --resume --out run"),
        &["results.csv line 4", "sorted"],
    );
    assert_eq!(directory.read_file("run/results.csv"), lines.join("\n"));
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "run --resume --out nowhere --no-report"),
        &["no run to resume"],
    );
    assert_contains_all(&directory.run_command(BAD_INPUT, "run --resume"), &["--out"]);
}

#[test]
fn slow_run_writes_incrementally_holds_lock_and_resumes_after_sigint() {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 200, "test -e no-delay || sleep 0.3");
    let base_command =
        "run a.scen --solver 'mine=sh solver.sh' --algo mine --threads 1 --no-report";
    let child = directory.spawn_command(&format!("{base_command} --out run"));
    wait_until("results.csv has a row", || directory.count_lines("run/results.csv") > 1);
    assert!(directory.count_lines("run/results.csv") < 100, "rows must be written incrementally");
    for concurrent_command in
        [format!("{base_command} --out run"), "run --resume --out run".to_owned()]
    {
        assert_contains_all(
            &directory.run_command(BAD_INPUT, &concurrent_command),
            &["another run is writing"],
        );
    }
    send_signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(INTERRUPTED));
    assert_contains_all(&String::from_utf8_lossy(&output.stderr), &["run --resume --out run"]);

    assert_contains_all(&directory.run_command(SUCCESS, "report run"), &["PARTIAL"]);
    directory.write_file("no-delay", "");
    directory.run_command(SUCCESS, "run --resume --out run");
    assert!(!directory.read_file("run/report.html").contains("PARTIAL"));
    directory.run_command(SUCCESS, &format!("{base_command} --out whole"));
    directory.assert_same_rows("whole", "run");
}

#[test]
#[ignore = "mounts a small file system, which needs `unshare -rm`"]
fn resume_completes_run_that_fills_its_disk() {
    for kilobytes in [32, 36, 100, 256] {
        let directory = TestDirectory::new();
        let base_command = "run --algo astar,jps --repeat 2 --no-report";
        let script = format!(
            "set -e; mkdir disk; mount -t tmpfs -o size={kilobytes}k tmpfs disk
             \"$0\" {base_command} --out disk/run 2>&1 || echo status $?
             \"$0\" run --resume --out disk/run 2>&1 || echo again $?
             \"$0\" report disk/run --out drawn
             mount -o remount,size=20m disk; \"$0\" run --resume --out disk/run; cp -r disk/run ."
        );
        let output = directory
            .build_command("unshare")
            .args(["-rm", "sh", "-c", &script, PATHLAB])
            .output()
            .unwrap();
        let output = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_contains_all(
            &output,
            &["No space left", "--resume", "status 2", "again 2", "PARTIAL", "OK: all 2"],
        );
        directory.run_command(SUCCESS, &format!("{base_command} --out whole"));
        directory.assert_same_rows("whole", "run");
    }
}
