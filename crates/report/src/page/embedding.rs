//! Embeds charts and downloads in the page, within a size that is proportional to the data.
//!
//! `page.js` decompresses each `gzip_base64`, and draws each PNG that `is_rasterised`.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;
use minijinja::{Value, context};
use pathlab_experiment::Preset;

use crate::chart::ChartFormat;
use crate::contents::{OutputFile, RenderedOutput, Section};
use crate::error::RenderError;
use crate::export::encode_data_uri;
use crate::render::RenderedFigure;

/// A larger file is linked instead of embedded. A larger chart has one layout, which is compressed.
const MAX_EMBEDDED_BYTES: usize = 250_000;

/// Builds the context of a figure's layouts for wide and narrow screens.
pub fn embed_layouts(figure: &RenderedOutput<RenderedFigure>) -> Result<Value, RenderError> {
    let RenderedFigure { chart, svg, .. } = &figure.content;
    let wide_svg = match figure.section {
        Section::Custom => svg.clone(),
        _ => chart.render_svg(ChartFormat::new_uncaptioned(Preset::Page))?,
    };
    if wide_svg.len() > MAX_EMBEDDED_BYTES {
        return Ok(context! { wide_gzip_base64 => compress_bytes(wide_svg.as_bytes()) });
    }
    let narrow_svg = chart.render_svg(ChartFormat::new_uncaptioned(Preset::Column))?;
    Ok(context! {
        // Not compressed, so that a viewer without JavaScript shows it.
        wide_uri => embed_bytes("svg", wide_svg.as_bytes()),
        narrow_gzip_base64 => compress_bytes(narrow_svg.as_bytes()),
    })
}

/// Builds the context of a download link for each file of `output`, which is in `subdirectory`.
pub fn embed_downloads<T>(output: &RenderedOutput<T>, subdirectory: &str) -> Vec<Value> {
    let is_embeddable = |bytes: &[u8]| bytes.len() <= MAX_EMBEDDED_BYTES;
    // A PNG is the largest of a chart's files. That of a user's figure is embedded unchanged.
    let can_rasterise = output.section != Section::Custom
        && output.files.iter().any(|(file, bytes)| file.format == "svg" && is_embeddable(bytes));
    let build_context = |(file, bytes): &(OutputFile, Vec<u8>)| {
        let name = file.name.to_string_lossy();
        let is_rasterised = file.format == "png" && can_rasterise;
        let is_embedded = is_embeddable(bytes) && !is_rasterised;
        let is_compressed = is_embedded && file.format == "svg";
        let uri = if is_embedded && !is_compressed {
            embed_bytes(file.format, bytes)
        } else {
            let escaped_name = name.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
            Value::from(format!("{subdirectory}/{escaped_name}"))
        };
        context! {
            stem => file.get_stem().to_string_lossy(),
            format => file.format,
            gzip_base64 => is_compressed.then(|| compress_bytes(bytes)),
            is_linked => !is_embedded && !is_rasterised,
            name, uri, is_rasterised,
        }
    };
    output.files.iter().map(build_context).collect()
}

/// Returns a data URI, which contains no character that needs HTML escaping.
fn embed_bytes(extension: &str, bytes: &[u8]) -> Value {
    Value::from_safe_string(encode_data_uri(extension, bytes))
}

/// Returns `bytes` as Base64-encoded gzip, which likewise needs no escaping.
fn compress_bytes(bytes: &[u8]) -> Value {
    let mut gzip_bytes = Vec::new();
    GzEncoder::new(bytes, Compression::default())
        .read_to_end(&mut gzip_bytes)
        .expect("reading from memory cannot fail");
    Value::from_safe_string(BASE64_STANDARD.encode(gzip_bytes))
}
