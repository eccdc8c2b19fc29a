//! Tests of experiment files.

use crate::support::{BAD_INPUT, SUCCESS, TestDirectory, assert_contains_all, list_file_names};

#[test]
fn experiment_file_matches_equivalent_flags_and_flags_override_it() {
    let directory = TestDirectory::new();
    let text = "inputs = ['starter']\nalgo = ['jps', 'astar:weight=1/2']\nmoves = 'four'\nsample = 3\nrepeat = 2\n\
                timeout = '10s'\nprepare-memory = '1GB'\nno-report = true\nno-skip = false\nbaseline = 'jps'\n";
    directory.write_file("paper/e.toml", text);
    directory.run_command(SUCCESS, "run paper/e.toml --out file");
    directory.run_command(SUCCESS, "run --algo jps,astar:weight=1/2 --moves four --sample 3 --repeat 2 --no-report --out flags");
    directory.assert_same_rows("file", "flags");
    assert!(!directory.get_path("file/report.html").exists());

    directory.run_command(
        SUCCESS,
        "run paper/e.toml starter/maze.map.scen --algo jps --repeat 1 --out less",
    );
    assert_eq!(directory.read_column("less/results.csv", "algorithm"), ["jps"; 3]);
    directory.run_command(SUCCESS, "check paper/e.toml --out checked");
    assert_eq!(directory.read_rows("checked/results.csv").len(), (5 * 3 + 2) * 3);

    // UTF-16 with a byte order mark, CRLF and mixed-case keys, as a Windows editor may save the file.
    let windows_text =
        format!("\u{feff}{}", text.replace("no-report", "No_Report").replace('\n', "\r\n\r\n"));
    directory.write_file(
        "saved.TOML",
        windows_text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    directory.run_command(SUCCESS, "run saved.TOML --out saved");
    directory.assert_same_rows("file", "saved");
}

#[test]
#[cfg(unix)]
fn experiment_paths_are_relative_to_file_and_stored_file_is_relocatable() {
    let directory = TestDirectory::new();
    directory.write_corridor("it's mine", 6, "true");
    directory.write_file("it's mine/e.toml", "inputs = 'a.scen'\nalgo = 'jps'\nno-report = true\nout = 'first'\n[solver]\nz = 'sh solver.sh'\na = 'sh solver.sh'\n[bound]\na = 1.5\n");
    directory.run_with_arguments(SUCCESS, &["run", "it's mine/e.toml"]);
    assert_eq!(
        directory.read_column("it's mine/first/summary.csv", "algorithm"),
        ["jps", "z", "a"]
    );

    std::fs::rename(directory.get_path("it's mine/first"), directory.get_path("moved")).unwrap();
    directory.run_command(SUCCESS, "run moved/experiment.toml --out second");
    directory.assert_same_rows("moved", "second");
    assert_eq!(
        directory.read_file("moved/experiment.toml"),
        directory.read_file("second/experiment.toml")
    );
}

#[test]
fn stored_experiment_reproduces_run_configured_by_flags() {
    let directory = TestDirectory::new();
    directory.write_file("level.txt", "0 0 0 0\n0 7 7 0\n0 0 0 0\n");
    directory.write_file("costs.toml", "S = 3\n");
    directory.write_file("swamp.map", "type octile\nheight 2\nwidth 3\nmap\n.S.\n...\n");
    for (output_directory, options) in [
        ("level", "level.txt --blocked 7 --queries 9 --seed 5"),
        ("swamp", "swamp.map --terrain costs.toml --queries 9"),
    ] {
        directory.run_command(SUCCESS, &format!("check {options} --out {output_directory}"));
        directory.run_command(
            SUCCESS,
            &format!("check {output_directory}/experiment.toml --out {output_directory}-again"),
        );
        directory.assert_same_rows(output_directory, &format!("{output_directory}-again"));
    }
}

#[test]
fn experiment_error_names_file_and_line() {
    let directory = TestDirectory::new();
    for (text, expected_fragments) in [
        ("sample = 3\n\nrepeats = 2", ["line 3", "Did you mean 'repeat'?"]),
        ("algorithms = ['jps']", ["line 1", "Did you mean 'algo'?"]),
        ("sample = 3\nrepeat = 0", ["line 2", "from 1 to 100000"]),
        ("timeout = 2", ["line 1", "unit"]),
        ("sample = 3\nmoves = octile", ["line 2", "quoted"]),
        ("no-report = 'yes'", ["line 1", "true or false"]),
        ("algo = []", ["line 1", "algo is empty"]),
        ("no-skip = true\nno_skip = true", ["line 2", "twice"]),
        ("[solver]\nmine = 'sh x'\nrepeat = 3", ["line 1", "move it above"]),
    ] {
        directory.write_file("e.toml", text);
        let output = directory.run_command(BAD_INPUT, "run e.toml");
        assert_contains_all(&output, &["e.toml"]);
        assert_contains_all(&output, &expected_fragments);
    }
    assert!(!directory.get_path("reports").exists());
}

#[test]
fn run_does_not_overwrite_experiment_file_in_output_directory() {
    let directory = TestDirectory::new();
    directory.write_file("paper/experiment.toml", "sample = 1 # mine");
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "run paper/experiment.toml --out paper"),
        &["overwrite its experiment.toml"],
    );
    assert_eq!(list_file_names(&directory.get_path("paper")), ["experiment.toml"]);
    assert_eq!(directory.read_file("paper/experiment.toml"), "sample = 1 # mine");
}

#[test]
#[cfg(unix)]
fn stored_experiment_normalizes_paths_and_accepts_any_solver_name() {
    let directory = TestDirectory::new();
    directory.write_corridor("maps", 4, "true");
    directory.write_file("passed/note", "");
    directory.run_command(
        SUCCESS,
        "check passed/../maps --algo jps --solver 'baseline=sh maps/solver.sh' --out first",
    );
    std::fs::remove_dir_all(directory.get_path("passed")).unwrap();
    directory.run_command(SUCCESS, "check first/experiment.toml --out second");
    directory.assert_same_rows("first", "second");
    directory.run_command(
        SUCCESS,
        "check first/experiment.toml --solver 'other=sh maps/solver.sh' --out third",
    );
    assert_eq!(directory.read_column("third/summary.csv", "algorithm"), ["jps", "other"]);

    directory.write_file("paper/e.toml", "inputs = ['maps']");
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check paper/e.toml"),
        &["'maps' is not in this file's directory"],
    );
}

#[test]
fn run_rejects_empty_experiment_file() {
    let directory = TestDirectory::new();
    directory.write_file("e.toml", "# To do\n");
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "run e.toml"),
        &["e.toml: the file sets no options"],
    );
}
