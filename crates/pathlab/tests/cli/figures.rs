//! Tests of `pathlab plot` and of the figures in an experiment file.

use itertools::Itertools;

use crate::support::{BAD_INPUT, FAILURE, PATHLAB, SUCCESS, TestDirectory, assert_contains_all};

fn create_run() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.run_command(
        SUCCESS,
        "run --algo astar,jps,astar:weight=1.5/2:reopen=true --sample 8 --no-report --out run",
    );
    directory
}

/// Returns the text labels in `svg`, in drawing order.
fn extract_labels(svg: &str) -> Vec<&str> {
    svg.lines().filter(|line| !line.starts_with('<')).collect()
}

#[test]
fn plot_supports_every_metric_for_every_chart_kind() {
    let directory = create_run();
    let kinds = "speedup by-length speedup-by-length spread profile cactus scatter trade-off parameter growth";
    let metrics = [
        ("expanded", "nodes expanded"),
        ("cost-ratio", "cost / optimum"),
        ("memory", "memory"),
        ("reexpanded", "reexpanded"),
    ];
    for (kind, (metric, axis_label)) in kinds.split(' ').cartesian_product(metrics) {
        let solver_options = "--algo astar:weight=1.5/2:reopen=true";
        directory.run_command(
            SUCCESS,
            &format!("plot {kind} run {solver_options} --metric {metric} --out a.svg --force"),
        );
        let svg = directory.read_file("a.svg");
        assert!(
            svg.contains(axis_label) && !svg.contains("NaN"),
            "{kind} of {metric}: {:?}",
            extract_labels(&svg)
        );
    }
}

#[test]
fn plot_applies_selection_and_style_options_and_rejects_invalid_ones() {
    let directory = create_run();
    let options = "--algo jps,astar --label 'astar=Plain A*' --label rooms=Halls --colour jps=#123456 --by map --map rooms,maze.map";
    directory.run_command(SUCCESS, &format!("plot by-length run {options} --x bucket --size 10x2in --title Mine --out a.svg --out a.pdf"));
    let svg = directory.read_file("a.svg");
    let labels = extract_labels(&svg).into_iter().filter(|label| {
        ["Mine", "scenario bucket", "jps", "Plain A*", "Halls", "maze", "city"].contains(label)
    });
    assert_eq!(
        labels.collect_vec(),
        ["Mine", "scenario bucket", "jps", "Plain A*", "Halls", "maze"]
    );
    assert_contains_all(&svg, &["width=\"720pt\" height=\"144pt\"", "#123456"]);
    assert!(std::fs::read(directory.get_path("a.pdf")).unwrap().starts_with(b"%PDF-1.5"));

    for (options, expected_message) in [
        ("cactus run --out a.svg", "a.svg exists"),
        ("cactus run --out b.jpg", "must end in"),
        ("cactos run --out b.svg", "Did you mean 'cactus'?"),
        ("cactus run --algo jsp --out b.svg", "Did you mean 'jps'?"),
        ("cactus run --metric expnded --out b.svg", "Did you mean 'expanded'?"),
        ("cactus run --label astr=A --out b.svg", "Did you mean 'astar'?"),
        ("cactus run --colour jps=sparkly --out b.svg", "not a valid colour"),
        ("cactus run --statistic mean --out b.svg", "not to the cactus chart"),
        ("cactus run --font-size nan --out b.svg", "from 5 to 48 points"),
        ("cactus run --x bucket --out b.svg", "cannot be chosen"),
        ("cactus run --algo jps --metric reexpanded --out b.svg", "nothing to draw"),
    ] {
        assert_contains_all(
            &directory.run_command(BAD_INPUT, &format!("plot {options}")),
            &[expected_message],
        );
    }
    assert!(!directory.get_path("b.svg").exists());
}

#[test]
fn plot_wraps_labels_and_keeps_font_size_at_any_size() {
    let directory = create_run();
    let label = "a-solver-with-a-very-long-name:and=parameters";
    for (kind, size) in ["speedup", "speedup-by-length", "agreement", "trade-off", "scatter"]
        .into_iter()
        .cartesian_product(["7x2.2in", "1x1in"])
    {
        let options = format!("--algo astar,jps --label jps={label} --preset column --size {size}");
        directory.run_command(SUCCESS, &format!("plot {kind} run {options} --out a.svg --force"));
        let svg = directory.read_file("a.svg");
        let text = extract_labels(&svg).concat();
        assert!(text.contains(label) && !text.contains('…'), "{kind} at {size}: {text}");
        // There are 8 drawing units to a point.
        let font_sizes = svg.split("font-size=\"").skip(1).map(|suffix| &suffix[..3]);
        assert_eq!(font_sizes.dedup().collect_vec(), ["64\""], "{kind} at {size}");
    }
}

#[test]
fn experiment_figures_apply_fonts_and_write_data() {
    let directory = create_run();
    let figure = "[[figure]]\nkind = 'by-length'\nmetric = 'expanded'\nalgo = 'jps'";
    directory.write_file(
        "e.toml",
        format!(
            "font = 'serif'\nfont-size = 10\nlabel = 'jps==A,B'\n\
             {figure}\nout = ['median.pdf', 'median.svg', 'median.csv']\n\
             {figure}\nstatistic = 'mean'\noutline-text = true\nout = ['mean.pdf', 'mean.csv']"
        ),
    );
    directory.run_command(SUCCESS, "report run e.toml");
    let read_pdf = |stem: &str| {
        let bytes = std::fs::read(directory.get_path(&format!("run/charts/{stem}.pdf"))).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    assert_contains_all(&read_pdf("median"), &["DejaVuSerifCondensed", "/FontFile2"]);
    assert!(!read_pdf("mean").contains("/Font"));
    assert_contains_all(&directory.read_file("run/charts/median.svg"), &["font-size=\"80\""]);
    assert_contains_all(
        &directory.read_file("run/charts/median.csv"),
        &["panel_index,panel,series_index,series,x,y,y_q1,y_q3\n0,starter,0,\"'=A,B\","],
    );
    let [medians, means] = ["median", "mean"]
        .map(|stem| directory.read_column(&format!("run/charts/{stem}.csv"), "y"));
    assert!(medians.len() == means.len() && medians != means, "{medians:?} {means:?}");
}

#[test]
fn experiment_figures_match_plot_output_and_persist_after_report() {
    let directory = TestDirectory::new();
    let figure = "[[figure]]\nkind = 'scatter'\nmetric = 'expanded'\nalgo = ['astar', 'jps']\nout = 'mine.svg'";
    let table = "[[table]]\nkind = 'head-to-head'\nout = 'duel'";
    directory.write_file("e.toml", format!("algo = 'astar,jps'\nsample = 4\npreset = 'column'\n[label]\nastar = 'A*'\n{figure}\n{table}"));
    directory.run_command(SUCCESS, "run e.toml --out run");
    directory
        .run_command(SUCCESS, "plot scatter run --metric expanded --algo astar,jps --out same.svg");
    directory.run_command(SUCCESS, "table run --kind head-to-head --out same.tex");
    directory.run_command(SUCCESS, "report run --baseline jps");
    assert_eq!(directory.read_file("run/charts/mine.svg"), directory.read_file("same.svg"));
    assert_eq!(directory.read_file("run/tables/duel.tex"), directory.read_file("same.tex"));
    assert_contains_all(
        &directory.read_file("run/charts/speedup.svg"),
        &["width=\"240pt\"", "over jps", "\nA*\n"],
    );

    for (original, replacement, expected_message) in [
        ("metric =", "metrik =", "e.toml line 8"),
        ("'jps']", "'ch']", "no solver 'ch'"),
        ("mine.svg", "../mine.svg", "in the report's directory"),
    ] {
        let text = directory.read_file("e.toml");
        directory.write_file("e.toml", text.replace(original, replacement));
        assert_contains_all(
            &directory.run_command(BAD_INPUT, "run e.toml --out never"),
            &[expected_message],
        );
        directory.write_file("e.toml", text);
    }
    assert!(!directory.get_path("never").exists());
}

#[test]
fn report_preserves_user_files() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, "run --algo astar,jps --sample 2 --out run");
    let user_files = ["charts/parameter.pdf", "charts/cactus.svg", "tables/times.tex"];
    for name in user_files {
        directory.write_file(&format!("run/{name}"), "mine");
    }
    directory.write_file("run/charts/copy.svg", directory.read_file("run/charts/speedup.svg"));
    assert_contains_all(
        &directory.run_command(SUCCESS, "report run --baseline jps"),
        &["cactus.svg is not as pathlab wrote it", "times.tex"],
    );
    assert_eq!(user_files.map(|name| directory.read_file(&format!("run/{name}"))), ["mine"; 3]);
    assert_contains_all(&directory.read_file("run/charts/copy.svg"), &["over astar"]);
    assert_contains_all(&directory.read_file("run/charts/speedup.svg"), &["over jps"]);
}

#[test]
#[cfg(unix)]
fn report_groups_wrong_answers_and_prints_relocatable_commands() {
    let directory = TestDirectory::new();
    directory.write_file("here/a.map", "type octile\nheight 2\nwidth 2\nmap\n.@\n..\n");
    directory
        .write_file("here/a.scen", "version 1\n0 a.map 2 2 0 0 1 1 2\n0 a.map 2 2 1 1 0 0 2\n");
    directory.write_file("here/s.sh", "while read word rest; do case $word in map) echo ready;; query) echo path 999 $rest;; esac; done");
    let mut run_command = directory.build_command(PATHLAB);
    run_command.current_dir(directory.get_path("here")).args([
        "run",
        "a.scen",
        "--solver",
        "WA*=sh s.sh",
        "--out",
        "run",
    ]);
    let output = String::from_utf8(run_command.output().unwrap().stdout).unwrap();
    let expected_cause = "cuts the corner of the blocked cell 1,0";
    assert_contains_all(
        &output,
        &["WA*: failed on 2 of 2 queries. The first illegal-step", expected_cause],
    );
    assert_contains_all(
        &directory.read_file("here/run/report.html"),
        &[
            "WA*: illegal-step on 2 queries of here",
            expected_cause,
            "class=\"invalid-step\" points=\"0,0 1,1\"",
        ],
    );
    let command = output.lines().find_map(|line| line.split_once(" explain ")).unwrap().1;
    assert_contains_all(
        &directory.run_command(FAILURE, &format!("explain {command}")),
        &["WA*: illegal-step"],
    );
}
