//! `--solvers`, and the verdict and example that each solver gets.

use crate::support::{BAD_INPUT, FAILURE, SUCCESS, TestDirectory, assert_contains_all};

/// The name and the expected `failure` column of each solver of [`create_class`], in row order.
const EXPECTED_FAILURES: [(&str, &str); 8] = [
    ("$HOME \"x\".sh", ""),
    ("Ann O'Neil.SH", ""),
    ("Smith_ J.sh", "false-no-path"),
    ("ann o'neil.sh-2", "wrong-endpoint"),
    ("astar-2", "crash"),
    ("empty", "crash"),
    ("team", ""),
    ("uncompiled.cpp", "crash"),
];

/// Writes a corridor to `set`, and the solvers of [`EXPECTED_FAILURES`] to `class`.
fn create_class() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_corridor("set", 4, ":");
    let script = directory.read_file("set/solver.sh");
    for name in ["$HOME \"x\".sh", "Ann O'Neil.SH", "team/Main.sh"] {
        directory.write_file(&format!("class/{name}"), &script);
    }
    directory.write_file("class/Smith, J.sh", script.replace("path 777 $a $b $c $d", "none 1"));
    directory.write_file("class/ann o'neil.sh", script.replace("$a $b $c $d", "$a $b"));
    let failing_names = ["astar", "empty/notes.txt", "uncompiled.cpp"];
    let ignored_names = ["README", ".DS_Store", "__MACOSX/a", "a.sh~", "astar.c", "team/util.sh"];
    for name in failing_names.iter().chain(&ignored_names) {
        directory.write_file(&format!("class/{name}"), "");
    }
    directory
}

#[test]
fn check_gives_each_solver_in_directory_one_verdict_and_one_example() {
    let directory = create_class();
    let output = directory.run_command(FAILURE, "check set --solvers class --algo jps --out run");
    let rows = directory.read_rows("run/verdicts.csv");
    assert_eq!(rows.len(), 1 + EXPECTED_FAILURES.len());
    for (row, (name, failure)) in rows[1..].iter().zip(EXPECTED_FAILURES) {
        let verdict = if failure.is_empty() { "ok" } else { "wrong" };
        assert_eq!([&row["algorithm"], &row["verdict"], &row["failure"]], [name, verdict, failure]);
        let heading = format!("\n{name}: failed on 3 of 3 queries. The first {failure}:");
        assert_eq!(output.matches(&heading).count(), usize::from(!failure.is_empty()), "{output}");
    }
    let (_, arguments) = rows[4]["command"].split_once(" explain ").unwrap();
    let explanation = directory.run_command(FAILURE, &format!("explain {arguments}"));
    assert!(
        explanation.contains("wrong-endpoint") && !explanation.contains("Smith"),
        "{explanation}"
    );
}

#[test]
fn resume_rejects_changed_solver_in_directory() {
    let directory = create_class();
    directory.write_file("e.toml", "inputs = ['set']\nsolvers = 'class'\nout = 'run'");
    directory.run_command(FAILURE, "check e.toml");
    directory.run_command(FAILURE, "check --resume --out run --solvers class");

    directory.write_file("class/late.sh", "");
    directory.run_command(FAILURE, "check --resume --out run");
    assert_contains_all(&directory.run_command(BAD_INPUT, "check e.toml --resume"), &["late.sh"]);

    directory.write_file("class/$HOME \"x\".sh", "");
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check --resume --out run"),
        &["the program of $HOME \"x\".sh has changed"],
    );
}

#[test]
fn fuzz_writes_one_verdict_per_solver_without_overwriting() {
    let directory = TestDirectory::new();
    directory.write_file("class/=broken.sh", "exit 7");
    directory.write_file("out/fuzz-verdicts.csv", "mine");
    directory.run_command(
        FAILURE,
        "fuzz --solvers class --algo jps --moves octile --queries 1 --out out",
    );
    assert_eq!(directory.read_file("out/fuzz-verdicts.csv"), "mine");
    let read_column = |column| directory.read_column("out/fuzz-verdicts-2.csv", column);
    assert_eq!(read_column("algorithm"), ["jps", "_broken.sh"]);
    assert_eq!(read_column("verdict"), ["ok", "wrong"]);
    assert_eq!(read_column("failure"), ["", "crash"]);
}

#[test]
fn check_rejects_directory_without_solvers_and_existing_verdicts() {
    let directory = TestDirectory::new();
    directory.write_file("class/verdicts.csv", "mine");
    for (options, expected_message) in [
        ("--solvers class", "--solvers class: the directory contains no solver"),
        ("--solvers absent", "--solvers absent: "),
        ("--out class", "verdicts.csv"),
    ] {
        let output = directory.run_command(BAD_INPUT, &format!("check {options}"));
        assert_contains_all(&output, &[expected_message]);
    }
    directory.run_command(SUCCESS, "run --algo jps --sample 1 --no-report --out timed");
    assert!(!directory.get_path("timed/verdicts.csv").exists());
}
