//! Tests of reading and writing the two files together.

use std::fs;

use pathlab_core::{CostRule, EpisodeStep, Grid, Movement, Moves, Patch, Query};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::dynamic::{
    CostColumn, DynamicScenario, GridCursor, ImportedScenario, import_scenario, is_dynamic_scenario,
};
use crate::import::MapImporter;
use crate::{InputError, Source};

const SCENARIO: &str =
    "version 2\nheight 2\nwidth 3\ncost 3 aa-cc 4c octile\npatch a.patch\ncommands
P 0 0 1 0\nQ 4 0 0 2 1 9 3 3.0\nP 5 0 1 1\nQ 5 0 0 2 1 -1 -1 -1\nP 5 1 0 0\n";
const PATCHES: &str = "type patch\npatches 2\npatch 0\nheight 1\nwidth 1\nmap\n@
patch 1\nheight 2\nwidth 2\nmap\n.S\nT.\n";

fn import_texts(scenario: &str, patches: &str) -> Result<ImportedScenario, InputError> {
    let directory = tempfile::tempdir().unwrap();
    let [source, patch_source] =
        [("a.scen", scenario), ("a.patch", patches)].map(|(name, text)| {
            fs::write(directory.path().join(name), text).unwrap();
            Source::File(directory.path().join(name))
        });
    import_scenario(&source, &patch_source, &MapImporter::default())
}

fn list_grids(scenario: &DynamicScenario) -> Vec<Grid> {
    let mut cursor = GridCursor::new(&scenario.initial_grid, &scenario.steps);
    (0..scenario.steps.len()).map(|index| cursor.advance_to(index).clone()).collect()
}

#[test]
fn reader_folds_leading_patches_into_initial_map_and_selects_cost_column() {
    let ImportedScenario { scenario, command_file, .. } = import_texts(SCENARIO, PATCHES).unwrap();
    let expected_grids =
        [[".#.", "..."], [".#.", ".#."]].map(|rows| Grid::from_rows(&rows).unwrap());
    assert_eq!(scenario.initial_grid, expected_grids[0]);
    assert_eq!(scenario.steps[0].patches, []);
    assert_eq!(list_grids(&scenario), expected_grids);
    assert_eq!(scenario.buckets, [4, 5]);

    let get_column_model =
        |moves: Moves| command_file.list_rows(moves.into())[0].reference_cost.movement;
    assert_eq!(get_column_model(Moves::Four), Some(Moves::Four.into()));
    assert_eq!(get_column_model(Moves::King), Some(Movement::default()));
    assert_eq!(scenario.cost_columns[1].costs, [Some(3.0), None]);
}

#[test]
fn reader_accepts_files_as_editors_and_spreadsheets_save_them() {
    let expected = import_texts(SCENARIO, PATCHES).unwrap().scenario;
    let conversions: [fn(&str) -> String; 6] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace(' ', ",").replace('\n', ",,\n"),
        |text| text.replace(' ', ";").replace("3.0", "3,0"),
        |text| text.replace(' ', "\t").replace('\n', "\n\n"),
        |text| format!("A title\n# a comment\n{text}"),
        str::to_uppercase,
    ];
    for convert_text in conversions {
        let scenario_text = convert_text(SCENARIO);
        assert!(is_dynamic_scenario(scenario_text.as_bytes()), "{scenario_text}");
        let actual = import_texts(&scenario_text, &convert_text(PATCHES)).unwrap().scenario;
        assert_eq!(list_grids(&actual), list_grids(&expected), "{scenario_text}");
        assert_eq!(
            (&actual.steps, &actual.cost_columns),
            (&expected.steps, &expected.cost_columns)
        );
    }
    assert!(!is_dynamic_scenario(b"version 2\n0 a.map 3 2 0 0 1 0 1\n"));
}

#[test]
fn malformed_file_is_reported_with_name_and_line() {
    // The old text, its replacement, and the start of the error.
    let scenario_cases = [
        ("P 5 0", "P 5 2", "line 9: there is no patch 2"),
        ("P 5 0", "P 5 -1", "line 9: patch id '-1'"),
        ("P 5 1 0 0", "P 5 1 2 0", "line 11: the 2x2 patch at 2,0 does not fit"),
        ("P 5 1 0 0", "P 5 1 2147483647 0", "line 11: the 2x2 patch"),
        ("P 0 0 1 0", "P 0 0 1", "line 7: the command 'P' has 3 fields"),
        ("Q 4 0 0 2 1", "Q 4 0 0 3 1", "line 8: goal (3,1) is outside"),
        (" 3.0", "", "line 8: the command 'Q' has 7 fields, expected 8"),
        ("3.0", "NaN", "line 8: reference cost 'NaN'"),
        ("3.0", "-2", "line 8: reference cost '-2'"),
        ("Q 5", "R 5", "line 10: expected the command"),
        ("width 3", "width 99999999999", "line 3: a 99999999999x2 map is too large"),
        ("width 3\n", "", "line 5: the header has no width"),
        ("cost 3", "cost 99999999999", "line 4: the column count"),
        ("commands\n", "", "line 6: expected 'height'"),
    ];
    let patch_cases = [
        ("type patch", "type octile", "line 1: the type is 'octile'"),
        ("patches 2", "patches 99999999999", "line 2: the patch count is 99999999999"),
        ("patches 2", "patches 1", "line 8: there are more patches"),
        ("patch 1", "patch 7", "line 8: the patch id is 7, expected 1"),
        (".S", ".", "line 12: the row has 1 cells"),
        (".S", ".?", "line 12: unknown terrain symbol '?'"),
        ("height 2", "height 32000", "line 14: the file ends after 2 rows"),
        ("height 2", "height 1", "line 13: expected 'patch'"),
        ("height 2", "height 0", "line 10: a map needs"),
    ];
    let check_error = |scenario: &str, patches: &str, expected: String| {
        let message = import_texts(scenario, patches).err().expect(&expected).to_string();
        assert!(message.contains(&expected), "{message}");
    };
    for (old, new, expected) in scenario_cases {
        check_error(&SCENARIO.replace(old, new), PATCHES, format!("a.scen {expected}"));
    }
    for (old, new, expected) in patch_cases {
        check_error(SCENARIO, &PATCHES.replace(old, new), format!("a.patch {expected}"));
    }
}

/// Generates a grid of `side`² cells.
fn generate_grid(side: usize, has_terrain: bool) -> impl Strategy<Value = Grid> {
    vec(proptest::sample::select(vec![0.0, 1.0, 2.5, 1e-3]), side * side).prop_map(move |costs| {
        let grid = Grid::with_costs(side, side, costs).unwrap().under(CostRule::Entered);
        if has_terrain { grid } else { grid.without_terrain() }
    })
}

fn generate_scenario(has_terrain: bool) -> impl Strategy<Value = DynamicScenario> {
    let patch = (0..3, 0..3, generate_grid(2, has_terrain))
        .prop_map(|(x, y, cells)| Patch::new((x, y), cells));
    let step = (vec(patch, 0..3), 0..4, 0..4)
        .prop_map(|(patches, x, y)| EpisodeStep { patches, query: Query::new((x, y), (y, x)) });
    (generate_grid(4, has_terrain), vec(step, 1..6)).prop_map(|(initial_grid, steps)| {
        let buckets: Vec<u32> = (0..steps.len() as u32).collect();
        let costs: Vec<_> =
            buckets.iter().map(|&n| (n != 1).then_some(f64::from(n) / 4.0)).collect();
        let create_column = |movement| CostColumn { movement, costs: costs.clone() };
        let cost_columns = Movement::iter_all().map(create_column).collect();
        DynamicScenario { initial_grid, steps, buckets, cost_columns }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(29),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn reader_inverts_writer(expected in any::<bool>().prop_flat_map(generate_scenario)) {
        let texts = expected.format_files("a.patch").unwrap();
        let actual = import_texts(&texts.scenario, &texts.patches).unwrap().scenario;
        prop_assert_eq!(list_grids(&actual), list_grids(&expected));
        prop_assert!(actual.steps.iter().map(|step| step.query).eq(expected.steps.iter().map(|step| step.query)));
        prop_assert_eq!((actual.buckets, actual.cost_columns), (expected.buckets, expected.cost_columns));
    }
}
