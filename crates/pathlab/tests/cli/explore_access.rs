//! Tests of what the explorer's server refuses.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::explore_client::{ExplorerClient, build_panel, build_upload};
use crate::support::{PATHLAB, TestDirectory, assert_contains_all, wait_until};

/// A solver that records its start, and then never answers.
const SILENT_SOLVER: &str =
    "--solver 'silent=touch started-{w}; read line; echo ready; sleep 999' --algo silent:w=1";

#[test]
fn every_route_requires_random_token() {
    let directory = TestDirectory::new();
    let [client, other_client] = [(); 2].map(|()| ExplorerClient::start_server(&directory, ""));
    assert!(client.origin.starts_with("http://127.0.0.1:"));
    assert!(client.token.len() == 32 && client.token != other_client.token);
    let wrong_header = format!("Bearer {}", other_client.token);
    for (method, path) in [
        ("GET", "/"),
        ("GET", "/?token="),
        ("GET", "/?launch="),
        ("GET", "/api/map"),
        ("POST", "/api/undo"),
        ("GET", "/missing"),
    ] {
        for headers in
            [&[][..], &[("authorization", "Bearer ")], &[("authorization", &wrong_header)]]
        {
            assert_eq!(client.send_request(method, path, headers, "").0, 401, "{path} {headers:?}");
        }
    }
    let get_status = |path: &str| {
        client.send_request("GET", &format!("{path}?token={}", client.token), &[], "").0
    };
    assert_eq!([get_status("/"), get_status("/api/map")], [200, 401]);
}

#[test]
fn foreign_host_or_origin_is_refused_despite_token() {
    let client = ExplorerClient::start_server(&TestDirectory::new(), "");
    let path = format!("/?token={}", client.token);
    for (header, expected_status) in [
        (("host", "localhost:1234"), 200),
        (("origin", &client.origin), 200),
        (("host", "example.test"), 403),
        (("host", "localhost.example.test"), 403),
        (("origin", "http://example.test"), 403),
        (("origin", "http://127.0.0.1:1"), 403),
        (("origin", "null"), 403),
    ] {
        assert_eq!(
            client.send_request("GET", &path, &[header], "").0,
            expected_status,
            "{header:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn server_listens_on_loopback_address_only() {
    let client = ExplorerClient::start_server(&TestDirectory::new(), "");
    let port: u16 = client.origin.rsplit(':').next().unwrap().parse().unwrap();
    // The table has the address in the machine's byte order, and 0A is the listening state.
    let address = u32::from_ne_bytes([127, 0, 0, 1]);
    let expected_entry = format!("{address:08X}:{port:04X} 00000000:0000 0A");
    assert!(fs::read_to_string("/proc/net/tcp").unwrap().contains(&expected_entry));
}

#[cfg(target_os = "linux")]
#[test]
fn browser_gets_address_that_works_once_and_has_no_token() {
    let directory = TestDirectory::new();
    directory.write_file("bin/xdg-open", "#!/bin/sh\necho \"$1\" > url\n");
    fs::set_permissions(directory.get_path("bin/xdg-open"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let mut command = directory.build_command(PATHLAB);
    let client =
        ExplorerClient::from_command(command.arg("explore").env("PATH", directory.get_path("bin")));
    let read_url = || fs::read_to_string(directory.get_path("url")).unwrap_or_default();
    wait_until("the browser starts", || read_url().ends_with('\n'));
    let url = read_url();
    assert!(!url.contains(&client.token));
    let path = url.trim().strip_prefix(&client.origin).unwrap();
    assert_eq!([(); 2].map(|()| client.send_request("GET", path, &[], "").0), [303, 401]);
}

#[test]
fn request_cannot_name_command() {
    let directory = TestDirectory::new();
    let client = ExplorerClient::start_server(&directory, SILENT_SOLVER);
    let mut with_parameter = build_panel("silent:w=1");
    with_parameter["parameters"] = json!({ "w": "2" });
    for panel in [build_panel("mine=touch started-2"), build_panel("silent:w=2"), with_parameter] {
        assert_eq!(client.run_search(panel)["verdict"], "skipped");
    }
    let mut with_command = build_panel("astar");
    with_command["command"] = json!("touch started-2");
    assert!(
        client
            .post_invalid_json("search", &client.build_search(&[with_command]))
            .contains("unknown field")
    );
    assert!(!directory.get_path("started-2").exists());
}

#[test]
fn upload_cannot_refer_to_file_on_disk() {
    let directory = TestDirectory::new();
    let image = b"P2 2 1 255 254 254\n";
    let tileset = br#"<tileset name="t" tilewidth="1" tileheight="1" tilecount="1" columns="1"/>"#;
    directory.write_file("private.pgm", image);
    directory.write_file("private.tsx", tileset);
    directory.write_file("costs.toml", "S = 3");
    let client = ExplorerClient::start_server(&directory, "");
    let format_yaml = |path: &str| {
        format!(
            "image: {path}\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
        )
    };
    for path in ["private.pgm", directory.get_path("private.pgm").to_str().unwrap()] {
        let yaml = format_yaml(path);
        let message =
            client.post_invalid_json("open", &build_upload(&[("a.yaml", yaml.as_bytes())], ""));
        assert_contains_all(&message, &["not among the opened files"]);
        let upload = build_upload(&[("a.yaml", yaml.as_bytes()), ("private.pgm", image)], "");
        assert_eq!(client.post_json("open", &upload)["width"], 2);
    }

    let tiled_map =
        br#"<map orientation="orthogonal" width="3" height="1" tilewidth="1" tileheight="1">
        <tileset firstgid="1" source="private.tsx"/>
        <layer name="ground" width="3" height="1"><data encoding="csv">1,1,1</data></layer></map>"#;
    let options = "--blocked-property solid";
    let message = client.post_invalid_json("open", &build_upload(&[("a.tmx", tiled_map)], options));
    assert_contains_all(&message, &["private.tsx", "no such file"]);

    for options in ["--terrain costs.toml", "--solver mine=true", "private.pgm"] {
        let message =
            client.post_invalid_json("open", &build_upload(&[("a.txt", b".S.")], options));
        assert_contains_all(&message, &["invalid import options"]);
    }
}

#[test]
fn oversized_requests_are_refused_and_keep_map() {
    let client = ExplorerClient::start_server(&TestDirectory::new(), "");
    let document = client.get_json("session")["document"].take();
    let generate_request =
        json!({ "generator": "maze", "width": 30_000, "height": 30_000, "seed": 1 });
    assert_contains_all(&client.post_invalid_json("generate", &generate_request), &["limit"]);
    let rectangles = vec![[0, 0, i32::MAX, i32::MAX]; 50_000];
    let edit_request = json!({ "rectangles": rectangles, "cost": 0, "extends_previous": false });
    assert_contains_all(&client.post_invalid_json("edit", &edit_request), &["at most"]);
    let search = client.build_search(&vec![build_panel("jps"); 5]);
    assert_contains_all(&client.post_invalid_json("search", &search), &["from 1 to 4"]);

    // The server answers as soon as it has one byte too many, so the client sends no more.
    let body = " ".repeat((2 << 20) + 1);
    let mut stream = TcpStream::connect(client.origin.trim_start_matches("http://")).unwrap();
    let headers = format!(
        "Host: localhost\r\nAuthorization: Bearer {}\r\nContent-Type: application/json",
        client.token
    );
    write!(
        stream,
        "POST /api/edit HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut status_line = [0; 12];
    stream.read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 413");
    assert_eq!(client.get_json("session")["document"], document);
}

#[test]
fn slow_search_times_out() {
    let client = ExplorerClient::start_server(&TestDirectory::new(), "--timeout 1ms");
    client.post_json(
        "generate",
        &json!({ "generator": "maze", "width": 300, "height": 300, "seed": 1 }),
    );
    assert_eq!(client.run_search(build_panel("naive"))["verdict"], "timeout");
}

#[test]
fn newer_search_cancels_older_one() {
    let directory = TestDirectory::new();
    // The external solver exits at once, and shows that the older search has started.
    let client =
        ExplorerClient::start_server(&directory, "--timeout 24h --solver 'marker=touch started'");
    client.post_json(
        "generate",
        &json!({ "generator": "astar-trap", "width": 2000, "height": 2000, "seed": 1 }),
    );
    let slow_search =
        client.build_search(&[build_panel("marker"), build_panel("naive")]).to_string();
    std::thread::scope(|scope| {
        let slow_request = scope.spawn(|| client.call_api("POST", "search", &slow_search).0);
        wait_until("the older search starts", || directory.get_path("started").exists());
        let mut search = client.build_search(&[build_panel("jps")]);
        search["is_preview"] = json!(true);
        assert!(client.post_json("search", &search)["panels"][0]["cost"].is_number());
        assert_eq!(slow_request.join().unwrap(), 409);
    });
}
