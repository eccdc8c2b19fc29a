//! Tests of the harness's episodes, with an algorithm that keeps state and has planted faults.

use std::time::Duration;

use pathlab::algorithms::Dijkstra;
use pathlab::experiment::Experiment;
use pathlab::{
    Algorithm, Budget, BuildError, Grid, Interrupted, Moves, Path, Pathfinder, Point, Probe, Query,
    RebuildRequired, Region, Registry, RepairIndex, parse_json_options,
};
use serde_json::{Value, json};

use crate::dynamic_runs::{STEPS_PER_CYCLE, write_door_scenario};
use crate::support::TestDirectory;

/// The door of the scenario, which its first update closes.
const DOOR: Point = Point::new(2, 0);

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    StaleIndex,
    PanicInFirstUpdate,
    /// It cannot repair its index, and a build fails while the door is closed.
    FailedRebuild,
    /// Each update takes longer than the time limit of the test.
    SlowUpdate,
}

/// Reports the number of its earlier searches and updates as counters.
struct Stateful(Fault);

#[derive(Default)]
struct History {
    search_count: u64,
    update_count: u64,
}

struct StatefulIndex {
    /// A copy that shares no cells with the pathfinder's map.
    grid: Grid,
    /// The address of the cells of the pathfinder's map, which changes if a patch copies them.
    cells_address: usize,
}

impl StatefulIndex {
    fn new(grid: &Grid) -> Self {
        Self {
            grid: Grid::from_fn(grid.width(), grid.height(), |cell| grid.is_free(cell)).unwrap(),
            cells_address: grid.get_row_segment(0, 0..1).as_ptr().addr(),
        }
    }
}

impl Algorithm for Stateful {
    type Index = StatefulIndex;
    type Scratch = History;

    fn name(&self) -> String {
        "stateful".into()
    }

    fn supports(&self, moves: Moves) -> bool {
        moves == Moves::Octile
    }

    fn prepare(&self, grid: &Grid, _: Moves) -> StatefulIndex {
        StatefulIndex::new(grid)
    }

    fn prepare_within(
        &self,
        grid: &Grid,
        _: Moves,
        _: &Budget,
    ) -> Result<StatefulIndex, BuildError> {
        if self.0 == Fault::FailedRebuild && !grid.is_free(DOOR) {
            return Err(BuildError::MemoryLimit(1));
        }
        Ok(StatefulIndex::new(grid))
    }

    fn scratch(&self, _: &StatefulIndex) -> History {
        History::default()
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        (self.0 != Fault::FailedRebuild).then_some(self)
    }

    fn search(
        &self,
        index: &StatefulIndex,
        history: &mut History,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        probe.count("searches", history.search_count);
        probe.count("updates", history.update_count);
        history.search_count += 1;
        let mut pathfinder = Pathfinder::new(Dijkstra, &index.grid, Moves::Octile).unwrap();
        *path = pathfinder.find(query.start, query.goal).cloned().unwrap_or_default();
        Ok(())
    }
}

impl RepairIndex for Stateful {
    fn repair_index(
        &self,
        index: &mut StatefulIndex,
        history: &mut History,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        history.update_count += 1;
        match self.0 {
            Fault::StaleIndex => return Ok(()),
            Fault::PanicInFirstUpdate => assert!(!changed_regions[0].contains(DOOR), "planted"),
            Fault::SlowUpdate => std::thread::sleep(Duration::from_millis(20)),
            Fault::None | Fault::FailedRebuild => {}
        }
        let new_index = StatefulIndex::new(grid);
        assert_eq!(new_index.cells_address, index.cells_address, "the update copied the map");
        *index = new_index;
        Ok(())
    }

    fn discard_search_state(&self, history: &mut History) {
        history.search_count = 0;
    }
}

/// Runs the algorithm on the directory `d` into `run`, unless `options` override that. It
/// resumes a run that is already there.
fn run_stateful(directory: &TestDirectory, fault: Fault, options: &Value) {
    let (input, out) = (directory.get_path("d"), directory.get_path("run"));
    let mut all_options =
        json!({"inputs": input, "out": out, "algo": "stateful", "no-report": true});
    all_options.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
    let experiment =
        Experiment { resume: true, ..parse_json_options(&all_options.to_string()).unwrap() };
    pathlab::run(&experiment, &Registry::built_in().with(Stateful(fault)), &()).unwrap();
}

/// Returns the verdicts of one cycle of the scenario, and the detail of the step `step_index`.
fn run_with_fault(fault: Fault, options: &Value, step_index: usize) -> (String, String) {
    let directory = TestDirectory::new();
    write_door_scenario(&directory, "door", 1);
    run_stateful(&directory, fault, options);
    let read_column = |column| directory.read_column("run/results.csv", column);
    (read_column("verdict").join(" "), read_column("detail").remove(step_index))
}

#[test]
fn stale_index_is_detected() {
    let (verdicts, detail) = run_with_fault(Fault::StaleIndex, &json!({}), 2);
    let expected = "ok ok illegal-step illegal-step illegal-step ok illegal-step illegal-step";
    assert_eq!(verdicts, expected);
    assert!(detail.contains("enters a blocked cell"), "{detail}");
}

#[test]
fn panic_in_update_fails_only_its_own_step() {
    let (verdicts, detail) = run_with_fault(Fault::PanicInFirstUpdate, &json!({}), 2);
    assert_eq!(verdicts, "ok ok crash ok ok ok ok ok");
    assert!(detail.contains("during an update") && detail.contains("planted"), "{detail}");
}

#[test]
fn failed_rebuild_skips_remaining_steps() {
    let (verdicts, detail) = run_with_fault(Fault::FailedRebuild, &json!({}), 7);
    assert_eq!(verdicts, format!("ok ok{}", " skipped".repeat(6)));
    assert!(detail.contains("memory limit"), "{detail}");
}

#[test]
fn preprocessing_timeout_limits_sum_of_updates() {
    let (verdicts, detail) =
        run_with_fault(Fault::SlowUpdate, &json!({"prepare-timeout": "10ms"}), 4);
    assert_eq!(verdicts, format!("ok ok ok ok{}", " skipped".repeat(4)));
    assert!(detail.contains("10ms in total"), "{detail}");
}

#[test]
fn each_step_runs_once_and_resume_restores_state() {
    // The episode spans two batches.
    const CYCLE_COUNT: usize = 40;
    for (options, last_counters) in [
        (json!({}), format!("searches={} updates=119", CYCLE_COUNT * STEPS_PER_CYCLE - 1)),
        // Each of the 8 snapshots has a warm-up step.
        (json!({"sample": 20}), "updates=15".to_owned()),
    ] {
        let directory = TestDirectory::new();
        write_door_scenario(&directory, "door", CYCLE_COUNT);
        run_stateful(&directory, Fault::None, &options);
        let expected = directory.read_column("run/results.csv", "counters");
        assert!(expected.last().unwrap().ends_with(&last_counters), "{expected:?}");

        assert!(
            directory
                .read_column("run/results.csv", "verdict")
                .iter()
                .all(|verdict| verdict == "ok")
        );

        let results = directory.read_file("run/results.csv");
        directory.write_file("run/results.csv", &results[..results.len() * 2 / 3]);
        directory.mark_incomplete("run");
        run_stateful(&directory, Fault::None, &options);
        assert_eq!(directory.read_column("run/results.csv", "counters"), expected);
    }
}

#[test]
fn search_state_is_discarded_between_static_queries() {
    let directory = TestDirectory::new();
    run_stateful(&directory, Fault::None, &json!({"inputs": "starter/maze.map.scen", "sample": 5}));
    assert_eq!(directory.read_column("run/results.csv", "counters"), ["searches=0 updates=0"; 5]);
}
