//! Tests of `pathlab table`.

use itertools::Itertools;

use crate::support::{BAD_INPUT, SUCCESS, TestDirectory, assert_contains_all};

/// Creates a run in which `astar` takes 2 µs and `jps` 1 µs per query. `dijkstra` takes 0.1 µs on
/// query 10 of each map, and times out on the others.
fn create_run_with_times() -> TestDirectory {
    let directory = TestDirectory::new();
    directory
        .run_command(SUCCESS, "run --algo astar,jps,dijkstra --sample 10 --no-report --out timed");
    directory.edit_run("timed", "run", |row| {
        let (column, value) = match row["algorithm"].as_str() {
            "astar" => ("time_ns", "2000"),
            "jps" => ("time_ns", "1000"),
            _ if row["query"] == "10" => ("time_ns", "100"),
            _ => ("verdict", "timeout"),
        };
        row.insert(column.into(), value.into()).is_some()
    });
    directory
}

#[test]
fn table_bolds_best_solver_and_excludes_one_with_timeouts() {
    let directory = create_run_with_times();
    directory.run_command(
        SUCCESS,
        "table run --algo dijkstra,jps,astar --label jps=J --out t.md --out t.csv --out t.tex",
    );
    let markdown = directory.read_file("t.md").replace(['\u{2007}', '\u{2008}'], "");
    assert_contains_all(
        &markdown,
        &[
            "| algorithm | starter (ns) |",
            "| dijkstra | (100) |\n| J | **1,000** |\n| astar | 2,000 |",
        ],
    );
    assert_eq!(
        directory.read_file("t.csv"),
        "algorithm,starter (ns),missing from starter\ndijkstra,100,45\nJ,1000,0\nastar,2000,0\n"
    );
    assert_contains_all(
        &directory.read_file("t.tex"),
        &["J & {\\fontseries{b}\\selectfont 1,000}\\phantom{)}"],
    );
    directory.run_command(SUCCESS, "report run");
    assert_eq!(
        directory.read_file("run/report.html").matches("<td class=\"text best\">jps</td>").count(),
        5
    );
}

#[test]
fn head_to_head_table_counts_maps_and_applies_holm_correction() {
    let directory = create_run_with_times();
    directory.run_command(SUCCESS, "table run --kind head-to-head --out t.csv");
    let expected = "algorithm,against,wins,ties,losses,p,Holm p\n\
        astar,jps,0,0,5,0.0625,0.1875\nastar,dijkstra,5,0,0,0.0625,0.1875\njps,dijkstra,5,0,0,0.0625,0.1875\n";
    assert_eq!(directory.read_file("t.csv"), expected);
}

#[test]
fn pareto_front_excludes_dominated_solver() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, "check --algo astar,astar:landmarks=8,astar:heuristic=zero:landmarks=8,greedy --sample 10 --out run");
    directory.run_command(SUCCESS, "table run --kind competition --metric expanded --out t.csv");
    assert_eq!(directory.read_column("t.csv", "Pareto front"), ["1", "1", "0", "1"]);
    // The front is that of the selected columns, and greedy search expands the fewest nodes.
    directory.run_command(SUCCESS, "table run --kind competition --metric expanded --algo astar,greedy --columns nodes-expanded,pareto-front --out selected.csv");
    assert_eq!(directory.read_column("selected.csv", "Pareto front"), ["0", "1"]);
}

#[test]
fn length_buckets_have_totals_and_standard_deviations() {
    let directory = TestDirectory::new();
    directory.write_file("line.map", "type octile\nheight 1\nwidth 12\nmap\n..........@.\n");
    let queries = [2, 3, 4, 8].map(|x| format!("0\tline.map\t12\t1\t0\t0\t{x}\t0\t{x}\n"));
    directory.write_file("line.map.scen", format!("version 1\n{}", queries.concat()));
    directory.run_command(SUCCESS, "run line.map.scen --algo astar --no-report --out timed");
    directory.edit_run("timed", "run", |row| {
        let time_ns = 10.0 * row["cost"].parse::<f64>().unwrap();
        row.insert("time_ns".into(), time_ns.to_string()).is_some()
    });
    let command = "table run --by length --buckets 4 --overall";
    directory.run_command(SUCCESS, &format!("{command} --statistic total --out total.csv"));
    assert_eq!(
        directory.read_file("total.csv"),
        "path length,queries,astar (ns)\n0–4,2,50\n≥ 4,2,120\nall,4,170\n"
    );
    let output =
        directory.run_command(SUCCESS, &format!("{command} --statistic mean-sd --out sd.csv"));
    assert_contains_all(&output, &["25.0 ± 7.1", "60.0 ± 28.3", "42.5 ± 26.3"]);
    let deviations = directory.read_column("sd.csv", "standard deviation of astar (ns)");
    assert_eq!(deviations[0], 50_f64.sqrt().to_string());

    directory.run_command(
        SUCCESS,
        "table run --kind spread --by length --buckets 4 --columns mean --out spread.csv",
    );
    assert_eq!(
        directory.read_file("spread.csv"),
        "algorithm,path length,mean (ns)\nastar,0–4,25\nastar,≥ 4,60\nastar,all,42.5\n"
    );
}

#[test]
fn columns_are_selected_in_order_and_invalid_options_are_rejected() {
    let directory = create_run_with_times();
    let output = directory
        .run_command(SUCCESS, "table run --kind head-to-head --columns losses,Wins --out t.csv");
    assert!(
        directory.read_file("t.csv").starts_with("algorithm,against,losses,wins\nastar,jps,5,0\n")
    );
    assert!(!output.contains("Holm"), "{output}");
    for (options, expected) in [
        (
            "--kind head-to-head --columns win",
            "Did you mean 'wins'? It has wins, ties, losses, p, holm-p",
        ),
        ("--buckets 10", "needs --by length"),
        ("--by length --buckets 10,10", "must increase"),
        ("--metric cost-ratio --statistic total", "has no total"),
        ("--float tab:a", "needs --title"),
        ("--float 'a}' --title T", "not a valid key"),
        ("--tex-label 'astar=A$^*'", "unmatched $"),
        ("--tex-label 'astar={A}' --tex-label 'jps=$A$'", "give one of them a --label"),
    ] {
        let output = directory.run_command(BAD_INPUT, &format!("table run {options}"));
        assert_contains_all(&output, &[expected]);
    }
}

#[test]
fn latex_shows_title_footnotes_and_tex_labels() {
    let directory = create_run_with_times();
    let options = "--title 'Times 100%' --tex-label 'astar=A$^*$' --label 'jps=J$^+$'";
    directory.run_command(SUCCESS, &format!("table run {options} --out t.tex --out t.csv"));
    let latex = directory.read_file("t.tex");
    let (_comment, body) = latex.split_once('\n').unwrap();
    assert_contains_all(
        body,
        &[r"Times 100\%", "in brackets", "{A$^*$} &", r"J\$\textasciicircum{}+\$ &"],
    );
    assert_eq!(directory.read_column("t.csv", "algorithm"), ["A*", "J$^+$", "dijkstra"]);

    directory.run_command(
        SUCCESS,
        "table run --algo astar,jps --title Times --float tab:t --out float.tex",
    );
    let latex = directory.read_file("float.tex");
    assert_contains_all(&latex, &[r"\caption{Times}\label{tab:t}"]);
    assert!(!latex.contains("brackets"), "{latex}");
}

#[test]
#[ignore = "needs pdflatex"]
fn latex_tables_fit_column_and_figures_compile_without_warnings() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, "run --algo astar,jps,hub-labels,naive,astar:weight=1.5:ties=oldest:reopen=true --sample 6 --no-report --out run");
    let labels = "--label 'jps=WWWWWWWWWWWWWWWWWWWWWWWWWWWWWW' --label 'astar=庭 $_%{ A*' --label rooms=MMMMMMMMMMMMMMMMMMMM";
    let kinds = "metric head-to-head competition speedups spread work verdicts"
        .split(' ')
        .map(|kind| format!("--kind {kind}"));
    let options = kinds
        .chain([
            "--by length --statistic mean-sd --title 'Façade' --tex-label 'naive=N$^*$'".to_owned()
        ])
        .chain(["--by map", "--by map --transpose", "--kind work --by map"].map(str::to_owned));
    let options = options
        .cartesian_product(["", labels])
        .map(|(options, labels)| format!("{options} {labels} --preset column"));
    // The last table is too wide on purpose, which proves that the width is measured.
    let tables = options
        .chain([format!("--by map --transpose {labels} --preset page")])
        .enumerate()
        .map(|(table_index, options)| {
            directory.run_command(SUCCESS, &format!("table run {options} --out {table_index}.tex"));
            format!("\\setbox0\\hbox{{\\input{{{table_index}}}}}\\typeout{{WIDTH \\the\\wd0}}\n")
        });
    let tables: String = tables.collect();
    directory.run_command(SUCCESS, "plot by-length run --preset column --out a.pdf --out b.pdf");
    let preamble = "\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}";
    directory.write_file(
        "all.tex",
        format!(
            "{preamble}{tables}\\includegraphics{{a}}\n\n\\includegraphics{{b}}\\end{{document}}"
        ),
    );

    let output = directory
        .build_command("pdflatex")
        .args(["-interaction=nonstopmode", "all"])
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && !log.to_lowercase().contains("warning"), "{log}");
    let widths =
        log.lines().filter_map(|line| line.strip_circumfix("WIDTH ", "pt")?.parse::<f64>().ok());
    let widths = widths.collect_vec();
    assert_eq!(
        widths.iter().map(|&width| width <= 239.0).collect_vec(),
        [&[true; 22][..], &[false]].concat(),
        "{widths:?}"
    );
}
