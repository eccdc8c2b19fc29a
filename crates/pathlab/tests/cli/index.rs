//! Tests of `pathlab index build`.

use pathlab::{
    CostRule, Grid, HeaderField, IndexFileError, IndexHeader, Inflation, Moves, Pathfinder,
    Registry,
};

use crate::support::{BAD_INPUT, SUCCESS, TestDirectory, assert_contains_all, list_file_names};

const ROWS: [&str; 4] = ["..@...", "..@...", "......", "......"];

fn create_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    let map = format!("type octile\nheight 4\nwidth 6\nmap\n{}\n", ROWS.join("\n"));
    directory.write_file("a.map", &map);
    directory.write_file("swamp.map", map.replace('@', "S"));
    directory
}

#[test]
fn library_loads_index_that_command_built() {
    let directory = create_directory();
    let output = directory
        .run_command(SUCCESS, "index build a.map --algo hub-labels --agent-size 2,1 --out a.index");
    assert_contains_all(&output, &["Built the index of hub-labels", "bytes to a.index"]);

    let (path, grid) = (directory.get_path("a.index"), Grid::from_rows(&ROWS).unwrap());
    let header = IndexHeader::load(&path).unwrap();
    let algorithm = Registry::built_in().build_from_identity(&header.algorithm).unwrap();
    let mut finder = Pathfinder::load(&path, algorithm.clone(), &grid, header.agent).unwrap();
    assert!(finder.find((0, 0), (4, 0)).is_some());
    assert!(finder.find((0, 0), (5, 0)).is_none(), "the first size is 2");
    let error = Pathfinder::load(&path, algorithm, &grid, Moves::Octile).err().unwrap();
    assert!(matches!(error, IndexFileError::Mismatch { field: HeaderField::AgentSizes, .. }));
}

#[test]
fn index_with_radius_loads_with_original_map() {
    let directory = create_directory();
    directory.run_command(SUCCESS, "index build a.map --algo ch --radius 0.6 --out a.index");
    let agent = Moves::Octile.with_agent_size(1).with_inflation(Inflation::new(0.6).unwrap());
    let (path, grid) = (directory.get_path("a.index"), Grid::from_rows(&ROWS).unwrap());
    let finder = Pathfinder::load(path, pathlab::algorithms::Ch, &grid, agent).unwrap();
    assert!(finder.get_agent_grid().count_free_cells() < grid.count_free_cells());
}

#[test]
fn header_records_movement_and_terrain_options() {
    let directory = create_directory();
    let output = directory.run_command(
        SUCCESS,
        "index build swamp.map --algo astar:landmarks=2 --moves four --terrain S=3 \
         --cost-rule entered --out a.index --json",
    );
    let object: serde_json::Value = serde_json::from_str(output.lines().next().unwrap()).unwrap();
    let path = directory.get_path("a.index");
    assert_eq!(object["file_bytes"], path.metadata().unwrap().len());
    assert_eq!(object["has_tables"], true);
    let header = IndexHeader::load(path).unwrap();
    assert_eq!((header.agent, header.cost_rule), (Moves::Four.into(), Some(CostRule::Entered)));
}

#[test]
fn existing_file_is_overwritten_only_with_force() {
    let directory = create_directory();
    directory.write_file("a.index", "earlier");
    let command = "index build a.map --algo jps --out a.index";
    assert_contains_all(&directory.run_command(BAD_INPUT, command), &["a.index exists", "--force"]);
    assert_eq!(directory.read_file("a.index"), "earlier");
    let output = directory.run_command(SUCCESS, &format!("{command} --force"));
    assert_contains_all(&output, &["jps stores no tables"]);
    assert_eq!(IndexHeader::load(directory.get_path("a.index")).unwrap().algorithm.name, "jps");
}

#[test]
fn failed_build_names_cause_and_writes_no_file() {
    let directory = create_directory();
    for (arguments, message) in [
        ("a.map --algo hub-lables", "hub-labels"),
        ("missing.map --algo ch", "missing.map"),
        ("a.map --algo ch --moves four", "ch does not support four moves"),
        ("swamp.map --algo ch --terrain S=3", "ch does not support terrain"),
        ("swamp.map --algo polyanya --moves any-angle --terrain S=3", "terrain costs"),
        ("a.map --algo ch --agent-size 0", "from 1 to 255"),
        ("a.map --algo ch --prepare-memory 100B", "memory limit"),
    ] {
        let command = format!("index build {arguments} --out a.index");
        assert_contains_all(&directory.run_command(BAD_INPUT, &command), &[message]);
    }
    assert_eq!(list_file_names(&directory.get_path("")), ["a.map", "swamp.map"]);
}
