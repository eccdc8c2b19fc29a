//! The selection and the combination of tile layers, and infinite maps.

use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use pathlab_core::Point;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use super::support::*;

fn create_stack(layers: &[(&str, &str)]) -> Value {
    let layers: Vec<_> = layers.iter().map(|(name, rows)| create_tile_layer(name, rows)).collect();
    create_map(json!({"layers": layers}))
}

fn create_infinite_map(floor_chunks: &[Value], wall_chunks: &[Value]) -> Value {
    create_map(json!({"infinite": true, "layers": [
        {"type": "tilelayer", "name": "Ground", "chunks": floor_chunks},
        {"type": "tilelayer", "name": "Walls", "chunks": wall_chunks},
    ]}))
}

#[test]
fn every_encoding_gives_the_same_cells_without_flip_flags() {
    let global_ids = [2, 0x8000_0002, 0xF000_0001, 0x4000_0000, 0x0FFF_FFFF_u32];
    let bytes: Vec<_> = global_ids.iter().flat_map(|id| id.to_le_bytes()).collect();
    let (mut zlib, mut gzip) = (Vec::new(), Vec::new());
    ZlibEncoder::new(&*bytes, Compression::fast()).read_to_end(&mut zlib).unwrap();
    GzEncoder::new(&*bytes, Compression::fast()).read_to_end(&mut gzip).unwrap();
    let zstd = compress_to_vec(&*bytes, CompressionLevel::Fastest);
    let encodings = [("", bytes), ("zlib", zlib), ("gzip", gzip), ("zstd", zstd)]
        .map(|(name, bytes)| json!({"compression": name, "data": BASE64_STANDARD.encode(bytes)}));
    for data in encodings.into_iter().chain([json!({"data": global_ids})]) {
        let map =
            create_map(json!({"layers": [merge_objects(create_tile_layer("A", "00000"), data)]}));
        assert_eq!(import_rows(&map, "--blocked 2,268435455"), "##..#");
    }
    let xml = "<map><layer width='2' height='1'><data><tile/><tile gid='2'/></data></layer></map>";
    let map = import_text(Path::new("a.tmx"), xml, "--blocked 2").unwrap();
    assert_eq!(format_grid(&map.grid), ".#");
}

#[test]
fn cell_has_id_zero_only_if_empty_in_every_selected_layer() {
    let map = create_stack(&[("Ground", "1110"), ("Walls", "0200")]);
    assert_eq!(import_rows(&map, "--layer Ground,Walls --passable 1"), ".#.#");
    assert_eq!(import_rows(&map, "--layer Ground,Walls --blocked 2"), ".#..");
    assert_eq!(import_rows(&map, "--layer Ground,Walls --blocked 1"), "###.");
    assert_eq!(import_rows(&map, "--layer Walls --passable 2"), "#.##");
    let full_map = create_stack(&[("Ground", "11"), ("Walls", "02")]);
    let imported = import_map(&full_map, "--layer Ground,Walls --passable 0,1");
    assert_eq!(imported.list_warnings(), [""; 0]);
}

#[test]
fn top_tile_with_stated_cost_determines_cost() {
    let map = create_stack(&[("Ground", "5559"), ("Road", "0272")]);
    for layers in ["Ground,Road", "Road,Ground"] {
        let arguments = format!("--layer {layers} --blocked 9");
        assert_eq!(import_rows(&map, &format!("{arguments} --terrain 5=4,2=3")), "434#");
        assert_eq!(import_rows(&map, &format!("{arguments} --costs values")), "527#");
    }
}

#[test]
fn layer_is_selected_by_name_path_or_number() {
    let map = create_map(json!({"layers": [
        create_tile_layer("Walls", "2000"),
        create_tile_layer("Walls", "0200"),
        {"type": "imagelayer", "name": "Sky"},
        {"type": "group", "name": "Town", "layers": [create_tile_layer("Trees, tall", "0020")]},
        create_tile_layer("Walls#1", "0002"),
        create_object_layer("Walls#1", &json!([])),
    ]}));
    for (layers, expected_rows) in [
        ("Walls#2", "#..."),
        ("walls#3", ".#.."),
        ("Walls#1", "...#"),
        ("Town/Trees, tall", "..#."),
        ("town", "..#."),
        ("Walls#2,Trees, tall, Walls#3", "###."),
    ] {
        assert_eq!(import_rows(&map, &format!("--layer {layers} --passable 0")), expected_rows);
    }
    assert_refused(&map, "--layer Walls", "is ambiguous; select from 'Walls#2', 'Walls#3'");
    assert_refused(&map, "--layer Town,Sky", "--layer 'Sky' matches nothing");
}

#[test]
fn ldtk_layers_with_one_name_are_numbered() {
    let create_layer = |values| json!({"__identifier": "Walls", "__type": "IntGrid", "__cWid": 2, "__cHei": 1, "intGridCsv": values});
    let level =
        json!({"identifier": "A", "layerInstances": [create_layer([1, 0]), create_layer([0, 1])]});
    let import_level = |arguments| import_text(Path::new("a.ldtkl"), &level.to_string(), arguments);
    assert_eq!(format_grid(&import_level("--layer walls#2 --blocked 1").unwrap().grid), ".#");
    assert!(import_level("--blocked 1").unwrap_err().message.ends_with("'A/Walls#1', 'A/Walls#2'"));
}

#[test]
fn one_warning_names_omitted_layers_with_tiles_or_shapes() {
    let map = create_map(json!({"layers": [
        create_tile_layer("Ground", "11"),
        create_tile_layer("Walls", "02"),
        create_object_layer("Doors\u{9b}", &json!([{"width": 5, "height": 5}])),
        create_object_layer("Points", &json!([{"point": true}, {"x": 3}, {"width": 9, "text": {}}])),
    ]}));
    assert_eq!(
        import_map(&map, "--layer Walls --passable 0").warnings,
        [
            "a.tmx: layers left out, which block no cell: 'Ground', 'Doors\\u{9b}'; --layer A,B combines layers"
        ]
    );
}

#[test]
fn messages_show_local_id_beside_global_id() {
    let tilesets = json!([create_tileset(&json!([])), {"firstgid": 5, "source": "sets/cave.tsx"}]);
    let map = merge_objects(create_stack(&[("A", "027")]), json!({"tilesets": tilesets}));
    let walls = "2 (local id 1 in 'set') 7 (local id 2 in 'cave.tsx')";
    assert_eq!(
        import_map(&map, "--passable 0").import_summary.unwrap(),
        format!("from the layer 'A', with free cells 0 (no tile) and blocked cells {walls}")
    );
    assert_refused(&map, "", walls);
    assert_refused(&map, "--blocked 1", walls);
}

#[test]
fn tile_id_is_a_marker_in_any_selected_layer() {
    let map = create_stack(&[("Marks", "0708"), ("Ground", "1111")]);
    let imported = import_map(&map, "--layer Marks,Ground --passable 1 --from 8 --to 7");
    assert_eq!(imported.location_cells, [Point::new(3, 0), Point::new(1, 0)]);
    assert_eq!(format_grid(&imported.grid), "....");
}

#[test]
fn infinite_map_blocks_holes_and_concave_padding() {
    let floor_chunks =
        [create_chunk(-4, -4, "0000/0111/0101/0111"), create_chunk(0, -4, "00/00/00/11")];
    let map = create_infinite_map(&floor_chunks, &[create_chunk(0, -4, "00/00/00/20")]);
    let imported = import_map(&map, "--layer Walls --passable 0 --from 15px,-5px");
    assert_eq!(format_grid(&imported.grid), "...##/.#.##/...#.");
    assert_eq!(imported.transform.unwrap().origin, Some([-30.0, -30.0]));
    assert_eq!(imported.location_cells, [Point::new(4, 2)]);
    assert_eq!(import_rows(&map, "--layer Ground,Walls --costs values"), "...##/.#.##/...2.");
    assert_eq!(import_rows(&map, "--layer Ground --blocked 0"), "...##/.#.##/.....");
}

#[test]
fn infinite_map_of_only_walls_has_empty_cells_as_floor() {
    let map = create_infinite_map(&[], &[create_chunk(0, 0, "00000/02220/02020/00000")]);
    let imported = import_map(&map, "--layer Ground,Walls --passable 0");
    assert_eq!(format_grid(&imported.grid), "###/#.#");
    assert!(imported.warnings[0].starts_with("a.tmx: no tile of the infinite map is free"));
}

#[test]
fn grid_is_aligned_with_lowest_selected_tile_layer() {
    let shifted_layer = merge_objects(create_tile_layer("B", "02"), json!({"offsetx": 4}));
    let map = create_map(json!({"layers": [create_tile_layer("A", "00"), shifted_layer]}));
    let get_origin = |arguments| import_map(&map, arguments).transform.unwrap().origin;
    assert_eq!(get_origin("--layer B --passable 0"), Some([4.0, 0.0]));
    assert_eq!(get_origin("--layer A,B --passable 0"), Some([0.0, 0.0]));
    assert!(import_map(&map, "--layer A,B --passable 0").warnings[0].contains("different offsets"));
}
