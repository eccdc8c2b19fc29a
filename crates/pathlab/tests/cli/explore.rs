//! Tests of the explorer's operations, through its server.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::explore_client::{ExplorerClient, build_panel, build_upload};
use crate::support::{BAD_INPUT, FAILURE, SUCCESS, TestDirectory, assert_contains_all};

const MAP_TEXT: &str = "S....\n.....\n....G\n";
/// Answers every query with the straight line between its endpoints.
const STRAIGHT_SOLVER: &str = "import sys
for line in sys.stdin:
    words = line.split()
    if words[:1] == ['map']:
        print('ready', flush=True)
    elif words[:1] == ['query']:
        print('path', 1, *words[1:], flush=True)
";

fn start_on_small_map(arguments: &str) -> (TestDirectory, ExplorerClient) {
    let directory = TestDirectory::new();
    directory.write_file("level.txt", MAP_TEXT);
    directory.write_file("straight.py", STRAIGHT_SOLVER);
    let client = ExplorerClient::start_server(&directory, &format!("level.txt {arguments}"));
    (directory, client)
}

fn build_edit(rectangle: [i32; 4], cost: f64, extends_previous: bool) -> Value {
    json!({ "rectangles": [rectangle], "cost": cost, "extends_previous": extends_previous })
}

fn read_costs(client: &ExplorerClient, cell_count: usize) -> Vec<f32> {
    let bytes = client.get_bytes("map");
    if bytes.len() == cell_count {
        return bytes.into_iter().map(f32::from).collect();
    }
    bytes.as_chunks().0.iter().map(|&cost| f32::from_le_bytes(cost)).collect()
}

#[test]
fn default_session_shows_astar_and_jps_with_traces() {
    let client = ExplorerClient::start_server(&TestDirectory::new(), "");
    let session = client.get_json("session");
    let panels = [build_panel("astar"), build_panel("jps")];
    assert_eq!(session["panels"], json!(panels));
    let response = client.post_json("search", &client.build_search(&panels));
    for (panel_index, panel) in response["panels"].as_array().unwrap().iter().enumerate() {
        assert_eq!((&panel["verdict"], &panel["cost"]), (&json!("ok"), &panel["optimal_cost"]));
        let page = client.get_bytes(&format!("trace/{}/{panel_index}/0", response["search_id"]));
        let expansion_count = page.chunks(24).filter(|record| record[8] & 1 == 0).count();
        assert_eq!(panel["counters"][0], json!(["expanded", expansion_count]));
    }
    assert_eq!(client.call_api("GET", "trace/1/0/1", "").0, 400);
    client.run_search(build_panel("jps"));
    assert_eq!(client.call_api("GET", "trace/1/0/0", "").0, 409);
}

#[test]
fn random_edits_undo_and_redo_match_model() {
    let (directory, client) = start_on_small_map("");
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut versions, mut version_index) = (vec![vec![1.0_f32; 15]], 0_usize);
    for _ in 0..150 {
        match rng.random_range(0..4) {
            0 => {
                client.post_json("undo", &Value::Null);
                version_index = version_index.saturating_sub(1);
            }
            1 => {
                client.post_json("redo", &Value::Null);
                version_index = (version_index + 1).min(versions.len() - 1);
            }
            _ => {
                let rectangle @ [x, y, width, height] = [(); 4].map(|()| rng.random_range(-2..6));
                let cost = [0.0, 1.0, 1.0, 2.5][rng.random_range(0..4)];
                let extends_previous = version_index > 0 && rng.random_bool(0.3);
                client.post_json("edit", &build_edit(rectangle, cost, extends_previous));
                let mut costs = versions[version_index].clone();
                for (cell_cost, index) in costs.iter_mut().zip(0..) {
                    if (x..x + width).contains(&(index % 5))
                        && (y..y + height).contains(&(index / 5))
                    {
                        *cell_cost = cost as f32;
                    }
                }
                version_index += usize::from(!extends_previous);
                versions.splice(version_index.., [costs]);
            }
        }
        assert_eq!(read_costs(&client, 15), versions[version_index]);
    }
    assert_eq!(directory.read_file("level.txt"), MAP_TEXT);
}

#[test]
fn exported_files_reproduce_search_and_open_again() {
    let (directory, client) = start_on_small_map("");
    client.post_json("edit", &build_edit([2, 0, 1, 2], 0.0, false));
    client.post_json("edit", &build_edit([3, 0, 1, 3], 4.0, false));
    let cost = client.run_search(build_panel("astar"))["cost"].take();
    assert!(client.get_bytes("export/gif").starts_with(b"GIF89a"));
    let [map, scenario] = ["export/map", "export/scenario"].map(|route| client.get_bytes(route));
    directory.write_file("level-edited.map", &map);
    directory.write_file("level-edited.map.scen", &scenario);
    let output = directory
        .run_command(SUCCESS, "explain level-edited.map.scen --query 0 --algo astar --json");
    assert_eq!(
        serde_json::from_str::<Value>(output.lines().next().unwrap()).unwrap()["cost"],
        cost
    );

    client.post_json(
        "generate",
        &json!({ "generator": "empty", "width": 9, "height": 9, "seed": 1 }),
    );
    let message = client.post_invalid_json("open", &build_upload(&[("a.scen", &scenario)], ""));
    assert_contains_all(&message, &["a.scen line 2", "5x3"]);
    client.post_json("open", &build_upload(&[("a.scen", &scenario), ("a.map", &map)], ""));
    assert_eq!(client.get_json("scenario"), json!([{ "start": [0, 0], "goal": [4, 2] }]));
    assert_eq!(client.run_search(build_panel("astar"))["cost"], cost);
}

#[test]
fn unsupported_panel_gets_reason_until_terrain_is_erased() {
    let (_directory, client) = start_on_small_map("");
    client.post_json("edit", &build_edit([2, 0, 1, 1], 3.0, false));
    let result = client.run_search(build_panel("ch"));
    assert_eq!(result["verdict"], "skipped");
    assert_contains_all(result["message"].as_str().unwrap(), &["terrain"]);
    client.post_json("edit", &build_edit([2, 0, 1, 1], 1.0, false));
    assert_eq!(client.run_search(build_panel("ch"))["verdict"], "ok");
    client.post_json("edit", &build_edit([0, 0, 1, 1], 0.0, false));
    assert_eq!(client.run_search(build_panel("ch"))["message"], "the start 0,0 is blocked");
}

#[test]
fn wrong_answer_has_first_error_and_optimal_path() {
    let (_directory, client) =
        start_on_small_map("--to 4,0 --from 0,0 --solver 'mine=python3 straight.py'");
    assert_eq!(
        client.get_json("session")["panels"],
        json!([build_panel("mine"), build_panel("astar")])
    );
    assert_eq!(client.run_search(build_panel("mine"))["verdict"], "ok");
    client.post_json("edit", &build_edit([2, 0, 1, 1], 0.0, false));
    let result = client.run_search(build_panel("mine"));
    assert_eq!(result["verdict"], "illegal-step");
    assert_eq!(result["first_error"]["to"], json!([2.0, 0.0]));
    assert_eq!(result["optimal_path"][2], json!([2.0, 1.0]));
}

#[test]
fn fuzz_prints_command_that_shows_failure() {
    let directory = TestDirectory::new();
    directory.write_file("straight.py", STRAIGHT_SOLVER);
    let output =
        directory.run_command(FAILURE, "fuzz --solver 'mine=python3 straight.py' --queries 100");
    let command = output.lines().find(|line| line.contains("to step through it: ")).unwrap();
    let client =
        ExplorerClient::start_server(&directory, command.split_once(" explore ").unwrap().1);
    let panel = client.get_json("session")["panels"][0].take();
    assert_eq!(client.run_search(panel)["is_wrong"], true);
}

#[test]
fn offline_page_keeps_names_as_text_and_is_not_overwritten() {
    let directory = TestDirectory::new();
    directory.write_file("level.txt", MAP_TEXT);
    directory.write_file("straight.py", STRAIGHT_SOLVER);
    let command = "explain level.txt --from 0,0 --to 4,0 --solver '</script><b>=python3 straight.py' --algo jps --out a.html";
    directory.run_command(SUCCESS, command);
    let page = directory.read_file("a.html");
    let (_, recording) = page.split_once(r#"id="recording">"#).unwrap();
    let recording: Value =
        serde_json::from_str(recording.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(recording["panels"][1]["name"], "</script><b>");
    directory.run_command(BAD_INPUT, command);
}
