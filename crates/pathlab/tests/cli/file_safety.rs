//! Tests of solver fingerprints, atomic report writes and redaction of environment values.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{
    BAD_INPUT, FAILURE, PATHLAB, SUCCESS, TestDirectory, assert_contains_all, list_file_names,
};

#[test]
fn resume_rejects_edit_to_any_file_in_solver_command() {
    for (command, edited_file) in [
        ("/bin/sh solver.sh", "solver.sh"),
        ("env A=1 /usr/bin/env sh solver.sh", "solver.sh"),
        ("cd nested&&sh solver.sh", "nested/solver.sh"),
        ("sh -c \"sh solver.sh\"", "solver.sh"),
        ("sh $PATHLAB_DATA/solver.sh", "data/solver.sh"),
        ("sh $(pwd)/solver.sh", "solver.sh"),
        ("D=nested; sh $D/solver.sh", "nested/solver.sh"),
        ("sh solver.s*", "solver.sh"),
        ("sh solver.sh || python3 -m nested.tool", "nested/tool.py"),
        ("sh solver.sh --config=settings.txt", "settings.txt"),
    ] {
        let directory = TestDirectory::new();
        for subdirectory in [".", "nested", "data"] {
            directory.write_corridor(subdirectory, 3, "true");
        }
        directory.write_file("settings.txt", "");
        directory.write_file("nested/tool.py", "");
        directory.run_command(
            SUCCESS,
            &format!("check a.scen --algo mine --solver 'mine={command}' --out run"),
        );
        directory.run_command(SUCCESS, "check --resume --out run");
        directory.write_file(edited_file, directory.read_file(edited_file) + "\n");
        assert_contains_all(
            &directory.run_command(BAD_INPUT, "check --resume --out run"),
            &["the program of mine has changed"],
        );
    }
}

#[test]
fn resume_ignores_solver_log_files() {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 3, "echo $c | tee -a $1 $2 >&2");
    directory.write_file("old.log", "");
    directory.write_file("stderr.txt", "");
    directory.run_command(
        SUCCESS,
        "check a.scen --algo mine --solver 'mine=sh solver.sh new.txt old.log 2>>stderr.txt' --out run",
    );
    assert_eq!(
        ["old.log", "new.txt", "stderr.txt"].map(|name| directory.count_lines(name)),
        [2; 3]
    );
    directory.run_command(SUCCESS, "check --resume --out run");
}

#[test]
fn merge_accepts_identical_solver_copy_and_rejects_edited_copy() {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 5, "true");
    for (copy, shard, query_hook) in [("a", 1, "true"), ("b", 2, "true"), ("edited", 2, ":")] {
        directory.write_corridor(copy, 5, query_hook);
        directory.run_command(SUCCESS, &format!("check a.scen --algo mine --solver 'mine=sh {copy}/solver.sh' --shard {shard}/2 --out run-{copy}"));
    }
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "merge run-a run-edited --out mixed"),
        &["has changed"],
    );
    directory.run_command(SUCCESS, "merge run-a run-b --out merged");
}

#[test]
fn report_preserves_permissions_of_replaced_files() {
    let directory = create_run_with_report();
    let page = directory.get_path("run/report.html");
    fs::set_permissions(&page, fs::Permissions::from_mode(0o600)).unwrap();
    directory.run_command(SUCCESS, "report run --baseline jps");
    assert_eq!(page.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

fn create_run_with_report() -> TestDirectory {
    let directory = TestDirectory::new();
    directory
        .run_command(SUCCESS, "run starter/maze.map.scen --algo astar,jps --sample 5 --out run");
    directory
}

#[test]
fn report_replaces_only_unedited_files_when_page_is_missing() {
    let directory = create_run_with_report();
    fs::remove_file(directory.get_path("run/report.html")).unwrap();
    directory.write_file("run/tables/times.tex", "edited");
    let output = directory.run_command(SUCCESS, "report run --baseline jps");
    assert_contains_all(&directory.read_file("run/charts/speedup.svg"), &["over jps"]);
    assert_eq!(directory.read_file("run/tables/times.tex"), "edited");
    assert_eq!(output.matches("is not overwritten").count(), 1, "{output}");
}

#[test]
fn report_recognises_generated_files_without_hash_file() {
    let directory = create_run_with_report();
    fs::remove_file(directory.get_path("run/.report-hashes")).unwrap();
    // A page of pathlab 0.3.0 embeds every chart.
    let mut page = directory.read_file("run/report.html");
    for name in list_file_names(&directory.get_path("run/charts")) {
        let media_type = match name.rsplit_once('.').unwrap().1 {
            "svg" => "image/svg+xml",
            "png" => "image/png",
            _ => "application/pdf",
        };
        let bytes = fs::read(directory.get_path(&format!("run/charts/{name}"))).unwrap();
        let uri = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes));
        page.insert_str(0, &format!("<a download=\"{name}\" href=\"{uri}\"></a>"));
    }
    directory.write_file("run/report.html", page);
    assert!(
        !directory.run_command(SUCCESS, "report run --baseline jps").contains("is not overwritten")
    );
}

#[test]
fn report_preserves_previous_files_when_write_fails() {
    let directory = create_run_with_report();
    let read_charts = || {
        let names = list_file_names(&directory.get_path("run/charts")).into_iter();
        names
            .map(|name| fs::read(directory.get_path(&format!("run/charts/{name}"))).unwrap())
            .collect::<Vec<_>>()
    };
    let (charts, page) = (read_charts(), directory.read_file("run/report.html"));
    // A file size limit of 20 kB simulates a full disk. Without the trap, SIGXFSZ terminates the process.
    let report_with_limit = |trap: &str| {
        let script = format!("{trap} ulimit -f 40; exec \"$0\" report run --baseline jps");
        directory.build_command("sh").args(["-c", &script, PATHLAB]).output().unwrap().status.code()
    };
    assert_eq!(report_with_limit("trap '' XFSZ;"), Some(BAD_INPUT));
    assert!(read_charts() == charts && directory.read_file("run/report.html") == page);

    assert_eq!(report_with_limit(""), None);
    assert!(
        !directory.run_command(SUCCESS, "report run --baseline jps").contains("is not overwritten")
    );
    assert_eq!(read_charts().len(), charts.len(), "no temporary file may remain");
}

#[test]
fn report_redacts_environment_values_and_prints_working_command() {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 4, "if test $c = 2; then echo bad token $TOKEN >&2; exit 1; fi");
    directory.run_command(
        FAILURE,
        "run a.scen --algo jps --solver 'mine=TOKEN=hunter2 sh solver.sh' --out run",
    );
    let page = directory.read_file("run/report.html");
    assert!(!page.contains("hunter2"));
    assert_contains_all(&page, &["Export TOKEN first", "bad token $TOKEN"]);

    let escaped_command = page.split_once("<code>").unwrap().1.split_once("</code>").unwrap().0;
    let entities = [("&quot;", "\""), ("&#x27;", "'"), ("&#x2f;", "/")];
    let command = entities.iter().fold(escaped_command.to_owned(), |text, (entity, character)| {
        text.replace(entity, character)
    });
    let output = directory
        .build_command("sh")
        .env("TOKEN", "exported")
        .args(["-c", &command])
        .output()
        .unwrap();
    assert_contains_all(
        &String::from_utf8_lossy(&output.stdout),
        &["mine: crash", "bad token exported"],
    );
}
