//! Assembles the files of `web/` into one page that loads nothing else.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use pathlab_core::Grid;
use pathlab_harness::EventLog;
use serde_json::{Map, json};

use super::encoding::{encode_map, encode_trace_page};
use super::model::{DocumentState, PanelResult};

static WEB_DIRECTORY: Dir = include_dir!("$CARGO_MANIFEST_DIR/web");
const ASSETS_MARKER: &str = "<!-- assets -->";

/// The page that talks to the server. Only its own scripts and styles have `nonce`, so the content
/// security policy lets nothing else run.
pub fn render_served_page(nonce: &str) -> String {
    render_page(nonce, "'self'", "")
}

/// A page that contains `grid`, and one of `logs` for each of `panels`.
pub fn render_offline_page<'a>(
    document: &DocumentState,
    grid: &Grid,
    panels: &[PanelResult],
    logs: impl Iterator<Item = &'a EventLog>,
) -> String {
    let encode_trace = |log| {
        let pages = (0..).map_while(|page_index| encode_trace_page(log, page_index));
        pages.map(|page| compress_bytes(&page)).collect_vec()
    };
    let recording = json!({
        "document": document,
        "map": compress_bytes(&encode_map(grid)),
        "panels": panels,
        "traces": logs.map(encode_trace).collect_vec(),
    });
    // A name such as `</script>` must not end the element.
    let escaped_json = recording.to_string().replace('<', "\\u003c");
    let element =
        format!(r#"<script type="application/json" id="recording">{escaped_json}</script>"#);
    // The content cannot predict its own hash, so the nonce is safe and the file is reproducible.
    let nonce = pathlab_formats::hash::hash_bytes(element.as_bytes());
    render_page(&nonce, "'none'", &element)
}

fn render_page(nonce: &str, connect_source: &str, recording_element: &str) -> String {
    let styles = list_files("css").map(|(_, text)| text).join("\n");
    let convert_module = |(name, text): (&str, &str)| {
        let url = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
        (format!("#explorer/{name}"), url.into())
    };
    let import_map =
        json!({ "imports": list_files("js").map(convert_module).collect::<Map<_, _>>() });
    let assets = format!(
        r##"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data: blob:; connect-src {connect_source}; base-uri 'none'; form-action 'none'">
<style nonce="{nonce}">{styles}</style>
<script type="importmap" nonce="{nonce}">{import_map}</script>
{recording_element}
<script type="module" nonce="{nonce}">import "#explorer/main.js";</script>"##
    );
    let (_, template) = list_files("html").next().expect("web/index.html is embedded");
    template.replacen(ASSETS_MARKER, &assets, 1)
}

/// The name and text of each embedded file that has `extension`, in name order.
fn list_files(extension: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    WEB_DIRECTORY
        .files()
        .filter(|file| file.path().extension().is_some_and(|actual| actual == extension))
        .filter_map(|file| file.path().to_str().zip(file.contents_utf8()))
        .sorted()
}

/// Compresses `bytes` with gzip, and encodes the result as Base64.
fn compress_bytes(bytes: &[u8]) -> String {
    let mut compressed_bytes = Vec::new();
    GzEncoder::new(bytes, Compression::new(3))
        .read_to_end(&mut compressed_bytes)
        .expect("reading from memory does not fail");
    BASE64_STANDARD.encode(compressed_bytes)
}
