//! `golden/expected.csv` was recorded from the first post's own code.

use std::fs;

use pathlab_core::{Grid, Interrupted, Moves, Pathfinder, Point, Probe, Query};
use pathlab_naive::NaiveFour;

struct ExpansionRecorder(Vec<Point>);

impl Probe for ExpansionRecorder {
    fn expanded(&mut self, cell: Point) -> Result<(), Interrupted> {
        self.0.push(cell);
        Ok(())
    }
}

fn parse_cells(field: &str) -> Vec<Point> {
    field.split_whitespace().map(|cell| cell.replace(':', ",").parse().unwrap()).collect()
}

#[test]
fn naive_4_matches_golden_paths_and_expansions() {
    let rows = csv::Reader::from_path("tests/golden/expected.csv").unwrap().into_deserialize();
    let mut row_count = 0;
    for row in rows {
        let (map, start_x, start_y, goal_x, goal_y, path, expanded): (
            String,
            i32,
            i32,
            i32,
            i32,
            String,
            String,
        ) = row.unwrap();
        let text = fs::read_to_string(format!("tests/golden/{map}")).unwrap();
        let grid = Grid::from_rows(&text.lines().skip(4).collect::<Vec<_>>()).unwrap();
        let query = Query::new((start_x, start_y), (goal_x, goal_y));

        let mut finder = Pathfinder::new(NaiveFour, &grid, Moves::Four).unwrap();
        let mut expansions = ExpansionRecorder(Vec::new());
        let actual_path = finder.find_with(query, &mut expansions).unwrap().unwrap();
        assert_eq!(
            actual_path.cells().skip(1).collect::<Vec<_>>(),
            parse_cells(&path),
            "{map} {query:?}"
        );
        assert_eq!(expansions.0, parse_cells(&expanded), "{map} {query:?}");
        row_count += 1;
    }
    assert_eq!(row_count, 43);
}

#[test]
fn naive_4_returns_no_path_for_unreachable_goal() {
    let grid = Grid::from_rows(&[".##."]).unwrap();
    assert!(Pathfinder::new(NaiveFour, &grid, Moves::Four).unwrap().find((0, 0), (3, 0)).is_none());
}
