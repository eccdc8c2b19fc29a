//! Tests of `pathlab report`.

use std::fs;

use itertools::Itertools;

use crate::support::{
    BAD_INPUT, FAILURE, SUCCESS, TestDirectory, YARD_SCENARIO, assert_contains_all, list_file_names,
};

fn create_run(algorithms: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.run_with_arguments(
        SUCCESS,
        &["run", "--algo", algorithms, "--sample", "5", "--no-report", "--out", "run"],
    );
    directory
}

#[test]
fn report_writes_every_chart_in_three_formats_with_embedded_fonts() {
    let directory = create_run("astar,jps");
    directory.run_command(SUCCESS, "report run");
    let charts = "agreement cactus expansions-by-length index-size memory performance-profile preparation scatter speedup speedup-by-length time-by-length time-spread";
    let expected = charts
        .split(' ')
        .cartesian_product(["pdf", "png", "svg"])
        .map(|(chart, format)| format!("{chart}.{format}"));
    assert_eq!(list_file_names(&directory.get_path("run/charts")), expected.sorted().collect_vec());
    let pdf =
        String::from_utf8_lossy(&fs::read(directory.get_path("run/charts/cactus.pdf")).unwrap())
            .into_owned();
    assert!(pdf.contains("/FontFile2") && !pdf.contains("/Type3"));
}

#[test]
fn report_renders_single_query_in_each_preset() {
    let directory = TestDirectory::new();
    directory
        .run_command(SUCCESS, &format!("run '{YARD_SCENARIO}' --sample 1 --no-report --out run"));
    for (preset, expected_size) in
        [("column", "width=\"240pt\""), ("slides", "width=\"960pt\" height=\"540pt\"")]
    {
        directory
            .run_with_arguments(SUCCESS, &["report", "run", "--preset", preset, "--out", preset]);
        assert_contains_all(
            &directory.read_file(&format!("{preset}/charts/time-by-length.svg")),
            &[expected_size],
        );
    }
}

#[test]
fn report_escapes_names_in_every_output_format() {
    let directory = TestDirectory::new();
    for dataset in ["<script>", "=1+1", "a_b%c", "庭é"] {
        directory.write_file(
            &format!("sets/{dataset}/{dataset}.map"),
            "type octile\nheight 1\nwidth 9\nmap\n.........\n",
        );
    }
    directory.run_command(SUCCESS, "run sets --algo astar,jps --sample 2 --out run");
    let page = directory.read_file("run/report.html");
    assert_eq!(
        page.matches("<script>").count(),
        1,
        "the page must contain only its own script element"
    );
    assert_contains_all(&page, &[">&lt;script&gt;<", ">庭é<", ">=1+1<"]);
    // Which maps have the slowest queries depends on timing, unless the run has only one.
    directory.run_command(SUCCESS, "run 'sets/<script>' --algo astar --sample 2 --out single");
    assert_contains_all(&directory.read_file("single/report.html"), &["&lt;script&gt;.map"]);
    assert_contains_all(
        &directory.read_file("run/charts/time-by-length.svg"),
        &["&lt;script&gt;", "庭é"],
    );
    assert_contains_all(
        &directory.read_file("run/tables/times.tex"),
        &["a\\_b\\%c", "\\textless{}script"],
    );
    for name in ["results", "preparation", "summary"] {
        let text = directory.read_file(&format!("run/{name}.csv"));
        assert!(
            text.contains("\n'=1+1,") && !text.contains("\n=") && !text.contains(",="),
            "{name}"
        );
    }
}

#[test]
fn report_reads_results_exported_by_spreadsheet() {
    let directory = create_run("astar,jps");
    directory.edit_run("run", "saved", |_| true);
    let localize_field = |field: &str| {
        if field.parse::<f64>().is_ok() {
            field.replace('.', ",")
        } else {
            field.replace("true", "TRUE")
        }
    };
    let text = directory.read_file("saved/results.csv");
    let lines =
        text.lines().map(|line| line.split(',').map(localize_field).join("; ")).join("\r\n");
    let exported_text = format!("\u{feff}My results\r\n\r\n{lines}\r\n;;;\r\n");
    let utf_16 = exported_text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    for bytes in [exported_text.as_bytes(), &utf_16] {
        directory.write_file("saved/results.csv", bytes);
        directory.run_command(SUCCESS, "report saved");
        assert_eq!(
            directory.read_file("saved/summary.csv"),
            directory.read_file("run/summary.csv")
        );
    }
}

#[test]
fn report_rejects_corrupt_results_with_line_and_cause() {
    let directory = create_run("jps");
    for (column, value) in [
        ("time_ns", "1,234"),
        ("time_ns", "12.000"),
        ("verdict", "fine"),
        ("cost", "NaN"),
        ("cost", "0.5"),
        ("query", ""),
    ] {
        let mut line_number = 1;
        directory.edit_run("run", "bad", |row| {
            line_number += 1;
            line_number != 4 || row.insert(column.into(), value.into()).is_some()
        });
        assert_contains_all(
            &directory.run_command(BAD_INPUT, "report bad"),
            &[&format!("results.csv line 4: {column} ")],
        );
    }
    directory.write_file(
        "bad/results.csv",
        directory.read_file("run/results.csv").replace("verdict", "result"),
    );
    assert_contains_all(&directory.run_command(BAD_INPUT, "report bad"), &["no column 'verdict'"]);
    directory.write_file("bad/run.json", "{\"format_version\": 4}");
    assert_contains_all(&directory.run_command(BAD_INPUT, "report bad"), &["format version is 4"]);
}

#[test]
fn report_accepts_truncated_results_only_for_incomplete_run() {
    let directory = create_run("jps");
    let results = directory.read_file("run/results.csv");
    directory.write_file("run/results.csv", &results[..results.len() - 30]);
    assert_contains_all(&directory.run_command(BAD_INPUT, "report run"), &["line 26: the row has"]);
    directory.mark_incomplete("run");
    assert_contains_all(
        &directory.run_command(SUCCESS, "report run"),
        &["The run is incomplete", "24 of 24"],
    );
}

#[test]
fn report_marks_run_partial_when_rows_are_missing() {
    let directory = create_run("jps");
    directory.write_file(
        "run/results.csv",
        directory.read_file("run/results.csv").lines().take(11).join("\n"),
    );
    assert_contains_all(
        &directory.run_command(SUCCESS, "report run"),
        &["PARTIAL", "has 10 of the 25"],
    );
}

#[test]
fn report_overwrites_only_previous_report() {
    let directory = create_run("jps");
    directory.write_file("mine/summary.csv", "mine");
    directory.run_command(BAD_INPUT, "report run --out mine");
    assert_eq!(directory.read_file("mine/summary.csv"), "mine");
    directory.run_command(SUCCESS, "report run --out drawn");
    directory.run_command(SUCCESS, &format!("check '{YARD_SCENARIO}' --out untimed"));
    directory.run_command(SUCCESS, "report untimed --out drawn");
    assert!(!directory.get_path("drawn/charts/cactus.svg").exists());
}

#[test]
fn report_joins_multiple_runs_by_query() {
    let directory = create_run("astar,jps");
    directory.run_command(SUCCESS, "run --algo jps,dijkstra --sample 5 --no-report --out later");
    directory.write_file(
        "later/run.json",
        directory.read_file("later/run.json").replace("\"os\": \"", "\"os\": \"other "),
    );
    assert_contains_all(
        &directory.run_command(SUCCESS, "report run later --out both"),
        &["different machines"],
    );
    assert_eq!(
        directory.read_column("both/summary.csv", "algorithm"),
        ["astar", "jps (run)", "jps (later)", "dijkstra"]
    );
    assert_eq!(directory.read_column("both/summary.csv", "common_queries"), ["25"; 4]);
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "report run --out later"),
        &["contains a run"],
    );
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "report run --baseline naive"),
        &["no solver 'naive'"],
    );
}

#[test]
fn report_warns_when_ranking_depends_on_choice_of_mean() {
    let directory = create_run("astar,jps");
    let mut is_first_jps_row = true;
    directory.edit_run("run", "skewed", |row| {
        let time_ns = match row["algorithm"].as_str() {
            "astar" => "1000",
            _ if std::mem::take(&mut is_first_jps_row) => "1000000",
            _ => "100",
        };
        row.insert("time_ns".into(), time_ns.into()).is_some()
    });
    assert_contains_all(
        &directory.run_command(SUCCESS, "report skewed"),
        &["astar beats jps by the ratio of totals, but not by the geometric mean"],
    );
}

#[test]
fn page_lists_published_names_for_parameters_and_terrain() {
    let directory = TestDirectory::new();
    directory.write_file("plain.map", "type octile\nheight 2\nwidth 3\nmap\n...\n...\n");
    directory.write_file("swamp.map", "type octile\nheight 2\nwidth 3\nmap\n.S.\n...\n");
    for (output_directory, maps, expected) in [
        ("uniform", "plain.map", "JPS (B+P)"),
        ("terrain", "swamp.map", "Weighted JPS"),
        ("both", "plain.map swamp.map", "JPS (B+P), or on terrain Weighted JPS"),
    ] {
        let options = "--terrain S=3 --algo jps,astar:weight=2 --sample 3";
        directory.run_command(SUCCESS, &format!("run {maps} {options} --out {output_directory}"));
        assert_contains_all(
            &directory.read_file(&format!("{output_directory}/report.html")),
            &["Published names", &format!("jps: {expected}; astar:weight=2: Weighted A*")],
        );
    }
}

/// Runs a solver that answers the query from 0,0 to `goal_x`,0 of `a.map` with `response`, and
/// returns the page. The map has two rows, of which the second is free.
fn render_failure_page(first_row: &str, goal_x: usize, response: &str, options: &str) -> String {
    let (directory, width) = (TestDirectory::new(), first_row.len());
    let rows = format!("{first_row}\n{}\n", ".".repeat(width));
    directory.write_file("a.map", format!("type octile\nheight 2\nwidth {width}\nmap\n{rows}"));
    directory
        .write_file("a.scen", format!("version 1\n0 a.map {width} 2 0 0 {goal_x} 0 {goal_x}\n"));
    let script = format!(
        "while read word rest; do case $word in map) echo ready;; query) echo {response};; esac; done"
    );
    directory.write_file("solver.sh", script);
    directory.run_command(
        FAILURE,
        &format!("run a.scen --solver 'mine=sh solver.sh' {options} --out run"),
    );
    directory.read_file("run/report.html")
}

#[test]
fn page_draws_optimal_path_beside_suboptimal_path() {
    // The optimal path is that of the oracle, and then that of another solver.
    for options in ["", "--algo astar"] {
        assert_contains_all(
            &render_failure_page("....", 3, "path 777 0 0 1 1 2 0 3 0", options),
            &["class=\"optimal-path\" points=\"0,0 3,0\"", "points=\"0,0 1,1 2,0 3,0\""],
        );
    }
}

#[test]
fn page_marks_obstacle_that_any_angle_segment_enters() {
    assert_contains_all(
        &render_failure_page("..@......", 8, "path 777 0 0 8 0", "--moves any-angle"),
        &["<circle class=\"invalid-step\" cx=\"2.5\""],
    );
}

#[test]
fn page_has_cost_legend_and_describes_only_existing_columns() {
    let directory = TestDirectory::new();
    directory.write_file("swamp.map", "type octile\nheight 2\nwidth 3\nmap\n.S.\n...\n");
    directory.run_command(SUCCESS, "run swamp.map --terrain S=3 --algo astar --sample 3 --out run");
    let page = directory.read_file("run/report.html");
    assert_contains_all(&page, &["cost 1 <i class=\"cost-scale\"></i> 3", "memory with index"]);
    assert!(!page.contains("can be the fastest"));
    assert_eq!(page.contains("breaks even with"), page.contains("break-even queries<"));
}

#[test]
fn report_shows_slowdown_as_reciprocal_except_in_csv() {
    let directory = create_run("astar,jps");
    directory.edit_run("run", "slow", |row| {
        let time_ns = if row["algorithm"] == "astar" { "1000" } else { "160000" };
        row.insert("time_ns".into(), time_ns.into()).is_some()
    });
    let output = directory.run_command(SUCCESS, "report slow --baseline astar");
    assert_contains_all(&output, &["160× slower"]);
    assert_contains_all(&directory.read_file("slow/report.html"), &[">160× slower<"]);
    let speedups = directory.read_column("slow/tables/speedups.csv", "ratio of totals (×)");
    assert_eq!(speedups, ["1", "0.00625"]);
}

#[test]
fn report_writes_distinct_files_for_similar_counter_names() {
    let directory = create_run("jps");
    directory.edit_run("run", "counted", |row| {
        row.insert("counters".into(), "a.b=1 a_b=2".into()).is_some()
    });
    directory.run_command(SUCCESS, "report counted");
    for (stem, counter_name) in [("counter-a_b", "a.b"), ("counter-a_b-2", "a_b")] {
        let svg = directory.read_file(&format!("counted/charts/{stem}.svg"));
        assert_contains_all(&svg, &[counter_name]);
    }
}

#[test]
fn page_of_sweep_is_small_and_names_one_solver_per_command() {
    let directory = TestDirectory::new();
    let weights = (1..=13).join("/");
    let options = format!("--algo astar:weight={weights} --sample 3 --out run");
    directory.run_command(SUCCESS, &format!("run '{YARD_SCENARIO}' {options}"));
    let page = directory.read_file("run/report.html");
    assert!(page.len() < 1_500_000, "the page has {} bytes", page.len());
    let command = page.split_once("<code>").unwrap().1.split_once("</code>").unwrap().0;
    assert_eq!(command.matches("--algo").count(), 1, "{command}");
}
