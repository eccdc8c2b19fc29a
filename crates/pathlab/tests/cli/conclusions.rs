//! Tests of a report's conclusions. Times are written into the rows, so no test depends on a clock.

use crate::support::{Row, SUCCESS, TestDirectory, assert_contains_all};

/// Runs `arguments` into `run`, and copies it to `edited` with each row's time from `get_time_ns`,
/// which takes the algorithm and the query number. `None` is a timeout.
fn run_with_times(
    arguments: &str,
    get_time_ns: impl Fn(&str, u64) -> Option<u64>,
) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, &format!("run {arguments} --no-report --out run"));
    directory.edit_run("run", "edited", |row: &mut Row| {
        let time_ns = get_time_ns(&row["algorithm"], row["query"].parse().unwrap());
        let verdict = if time_ns.is_some() { "ok" } else { "timeout" };
        row.insert("time_ns".into(), time_ns.map_or_default(|time_ns| time_ns.to_string()));
        row.insert("verdict".into(), verdict.into());
        row.insert("stalled_ns".into(), String::new());
        true
    });
    directory
}

/// Replaces the edited run's preprocessing on `maze.map` by each algorithm's time and index size.
fn write_preprocessing(directory: &TestDirectory, rows: &[(&str, u64, u64)]) {
    let lines = rows
        .iter()
        .map(|(name, time_ns, index_bytes)| format!("maze.map,{name},{time_ns},{index_bytes}\n"));
    let text = format!("map,algorithm,time_ns,index_bytes\n{}", lines.collect::<String>());
    directory.write_file("edited/preparation.csv", text);
}

#[track_caller]
fn find_line<'a>(text: &'a str, fragment: &str) -> &'a str {
    text.lines()
        .find(|line| line.contains(fragment))
        .unwrap_or_else(|| panic!("no {fragment:?} in:\n{text}"))
}

const MAZE_SAMPLE: &str = "starter/maze.map.scen --sample 20";

#[test]
fn report_ranks_optimal_solvers_and_shows_excess_cost_of_faster_one() {
    let directory = run_with_times("--sample 10 --algo astar,jps,greedy", |name, _| {
        Some(
            [("astar", 8000), ("jps", 2000)]
                .into_iter()
                .find(|row| row.0 == name)
                .map_or(500, |row| row.1),
        )
    });
    let output = directory.run_command(SUCCESS, "report edited");
    let conclusions = [
        "jps is the fastest optimal solver in query time: 4.00×",
        "Faster than jps, but not optimal: greedy is 4.00× as fast, with paths",
        "at worst",
        "no suboptimality bound for greedy",
    ];
    assert_contains_all(&output, &conclusions);
    assert_contains_all(
        find_line(&output, " median "),
        &["max", "mean excess cost", "worst excess cost"],
    );
    assert!(!output.contains("within its suboptimality bound"), "{output}");

    let page = directory.read_file("edited/report.html");
    let first_screen = page.split_once("<nav").unwrap().0;
    assert_contains_all(first_screen, &conclusions);
    assert_contains_all(first_screen, &["<h2 class=\"lead\">Query time against cost"]);
    assert_eq!(page.matches("<td class=\"text best\">jps</td>").count(), 5);
    assert_contains_all(
        &directory.read_file("edited/tables/times.csv"),
        &["median", "worst excess cost"],
    );
}

#[test]
fn report_names_no_winner_without_optimal_solver() {
    let directory =
        run_with_times(&format!("{MAZE_SAMPLE} --algo astar:weight=3,greedy"), |name, _| {
            Some(if name == "greedy" { 1000 } else { 5000 })
        });
    let output = directory.run_command(SUCCESS, "report edited");
    assert_contains_all(
        &output,
        &["No optimal solver", "greedy takes 1.00 µs per solved query, with paths"],
    );
    assert!(!output.contains("fastest"), "{output}");
}

#[test]
fn report_shows_preprocessing_time_and_break_even_count_of_winner() {
    let directory = run_with_times(&format!("{MAZE_SAMPLE} --algo jps,ch"), |name, _| {
        Some(if name == "ch" { 1000 } else { 3000 })
    });
    write_preprocessing(&directory, &[("jps", 1_000_000, 1), ("ch", 9_000_000, 1)]);
    assert_contains_all(
        &directory.run_command(SUCCESS, "report edited"),
        &[
            "ch is the fastest in query time",
            "Preprocessing takes ch 9.00 ms per map, and jps 1.00 ms; ch breaks even after 4,000 queries",
            "with preprocessing included jps takes less time here",
        ],
    );
}

#[test]
fn report_flags_and_does_not_rank_solver_with_timeouts() {
    // jps has the lower total on the queries that it solved, and the higher geometric mean.
    let directory =
        run_with_times(&format!("{MAZE_SAMPLE} --algo astar,jps"), |name, query| match name {
            "jps" => (query < 130).then_some(2000),
            _ => Some(if query < 10 { 900_000 } else { 1000 }),
        });
    let output = directory.run_command(SUCCESS, "report edited");
    assert!(!output.contains("beats"), "{output}");
    assert_contains_all(find_line(&output, "OK: "), &["jps timed out on 7 of its 20 queries"]);
    assert_contains_all(find_line(&output, " 13 / 20 "), &["(2.00 µs)"]);
    assert!(!find_line(&output, " 20 / 20 ").contains('('), "{output}");
    assert_contains_all(&directory.read_file("edited/tables/times.csv"), &["missing from mean"]);
}

#[test]
fn ranking_distinguishes_win_tie_and_undecided_on_small_sample() {
    let render_report = |sample_size: usize, get_astar_time_ns: fn(u64) -> u64| {
        let directory =
            run_with_times(&format!("--sample {sample_size} --algo astar,jps"), |name, query| {
                Some(if name == "jps" { 1000 } else { get_astar_time_ns(query) })
            });
        directory.run_command(SUCCESS, "report edited");
        directory.read_file("edited/report.html")
    };
    for sample_size in [1, 4] {
        let page = render_report(sample_size, |query| 2400 * query);
        assert_eq!(page.matches("<td class=\"text best\">jps</td>").count(), 5);
    }
    assert_contains_all(
        &render_report(4, |query| if query < 100 { 500 } else { 3000 }),
        &[">undecided: astar, jps<"],
    );
    assert_contains_all(&render_report(4, |_| 1010), &[">tie: astar, jps<"]);
}

#[test]
fn captions_state_interval_population_and_sample_size() {
    for (inputs, population) in [("starter", "maps"), ("starter/maze.map.scen", "queries")] {
        // The speed-up differs between maps and between queries, or it would have no interval.
        let astar_time_ns = std::cell::Cell::new(1000);
        let directory =
            run_with_times(&format!("{inputs} --sample 7 --algo astar,jps"), |algorithm, _| {
                astar_time_ns.update(|time_ns| time_ns + 50);
                Some(if algorithm == "jps" { 1000 } else { astar_time_ns.get() })
            });
        let expected =
            [&format!("{population} like these"), "Sampled: at most 7 queries per scenario."];
        assert_contains_all(&directory.run_command(SUCCESS, "report edited"), &expected);
        assert_contains_all(
            &directory.run_command(SUCCESS, "plot speedup edited --out speedup.svg"),
            &expected,
        );
        assert_contains_all(&directory.read_file("edited/tables/speedups.tex"), &expected);
        assert_contains_all(
            &directory.run_command(SUCCESS, "table edited --title Mine"),
            &expected[1..],
        );
        assert_eq!(
            directory.read_column("edited/summary.csv", "interval_population"),
            [population; 2]
        );
    }
}

#[test]
fn head_to_head_row_names_solver_whose_wins_are_counted() {
    let directory = run_with_times("--sample 5 --algo astar,jps", |name, _| {
        Some(if name == "jps" { 9000 } else { 1000 })
    });
    directory.run_command(SUCCESS, "table edited --kind head-to-head --out pairs.tex");
    assert_contains_all(&directory.read_file("pairs.tex"), &["astar vs. jps & 5 & 0 & 0 &"]);
}

#[test]
fn competition_table_ignores_preprocessing_noise() {
    let directory = run_with_times(&format!("{MAZE_SAMPLE} --algo astar,jps"), |name, _| {
        Some(if name == "jps" { 1000 } else { 9000 })
    });
    write_preprocessing(&directory, &[("astar", 100, 9_000_000), ("jps", 200, 1)]);
    directory.run_command(SUCCESS, "table edited --kind competition --out table.csv");
    assert_eq!(directory.read_column("table.csv", "Pareto front"), ["0", "1"]);
}

#[test]
fn competition_table_marks_best_preprocessing_time_despite_timeouts() {
    let directory = run_with_times(&format!("{MAZE_SAMPLE} --algo jps,ch"), |name, query| {
        (name == "ch" || query < 100).then_some(1000)
    });
    write_preprocessing(&directory, &[("jps", 1_000_000, 1), ("ch", 9_000_000, 9_000_000)]);
    let table = directory.run_command(SUCCESS, "table edited --kind competition");
    assert_contains_all(find_line(&table, " jps "), &["1.00*"]);
    assert_eq!(
        find_line(&table, " ch ").matches('*').count(),
        1,
        "only the query time of ch must be marked as best:\n{table}"
    );
}

#[test]
fn plot_keeps_baseline_when_algorithms_are_filtered() {
    let directory = run_with_times(&format!("{MAZE_SAMPLE} --algo astar,jps,ch"), |_, query| {
        Some(1000 + query)
    });
    assert_contains_all(
        &directory.run_command(SUCCESS, "plot speedup edited --algo jps,ch --out a.svg"),
        &["Speed-up over astar"],
    );
}

#[test]
fn report_adds_note_when_dijkstra_is_faster_than_astar() {
    for dijkstra_time_ns in [500, 2000] {
        let directory =
            run_with_times(&format!("{MAZE_SAMPLE} --algo astar,dijkstra"), |name, _| {
                Some(if name == "dijkstra" { dijkstra_time_ns } else { 1000 })
            });
        for command in ["report edited", "table edited"] {
            let is_explained = directory
                .run_command(SUCCESS, command)
                .contains("like-for-like pair is dijkstra and astar-bucket");
            assert_eq!(is_explained, dijkstra_time_ns < 1000, "{command}");
        }
    }
}

#[test]
#[cfg(unix)]
fn report_names_no_winner_when_preemption_is_uncorrected() {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 9, "true");
    directory.run_command(
        SUCCESS,
        "run a.scen --algo jps --solver 'mine=sh solver.sh' --no-report --out run",
    );
    for (jps_stalled_ns, mine_stalled_ns, has_winner) in
        [("", "", true), ("5000", "", false), ("5000", "5000", true)]
    {
        directory.edit_run("run", "edited", |row: &mut Row| {
            let (time_ns, stalled_ns) = if row["algorithm"] == "jps" {
                ("1000", jps_stalled_ns)
            } else {
                ("9000", mine_stalled_ns)
            };
            let fields = [("time_ns", time_ns), ("stalled_ns", stalled_ns), ("round_trip_ns", "")];
            row.extend(fields.map(|(column, value)| (column.to_owned(), value.to_owned())));
            true
        });
        let output = directory.run_command(SUCCESS, "report edited");
        assert_eq!(output.contains("jps is the fastest"), has_winner, "{output}");
        assert_eq!(output.contains("the machine was busy"), !has_winner, "{output}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn table_marks_and_does_not_rank_process_overhead() {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 9, "true");
    directory.write_file(
        "timed.sh",
        directory.read_file("solver.sh").replace("echo ready", "echo ready 5"),
    );
    let solvers = "--solver 'untimed=sh solver.sh' --solver 'timed=sh timed.sh'";
    directory
        .run_command(SUCCESS, &format!("run a.scen --algo jps {solvers} --no-report --out run"));
    assert_eq!(
        directory.read_column("run/preparation.csv", "includes_overhead"),
        ["false", "true", "false"]
    );

    let preprocessing = directory.run_command(SUCCESS, "table run --metric preparation");
    assert!(!find_line(&preprocessing, "untimed‡").contains('*'), "{preprocessing}");
    assert!(find_line(&preprocessing, " timed ").contains('*'), "{preprocessing}");
    let memory = directory.run_command(SUCCESS, "table run --metric memory --algo timed,untimed");
    assert_contains_all(&memory, &[" timed‡", "overhead of a process"]);
    assert!(!memory.contains('*'), "{memory}");
}
