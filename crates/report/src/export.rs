//! Converts SVG to PNG and PDF. The fonts are embedded in the binary, so no system font is needed.

use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use krilla::configure::{ConfigurationBuilder, PdfVersion};
use krilla::geom::Size;
use krilla::page::PageSettings;
use krilla::{Document, SerializeSettings};
use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg;

use crate::error::RenderError;

/// Text is measured in the first family. The others are fallbacks for SVG viewers.
pub const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// The counterpart of [`FONT_FAMILY`] for serif text.
pub const SERIF_FONT_FAMILY: &str = "DejaVu Serif Condensed, Times New Roman, serif";

/// The approximate width of a PNG chart, in pixels.
const PNG_WIDTH: f32 = 1500.0;

static SVG_PARSER_OPTIONS: LazyLock<usvg::Options> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    for font_data in [dejavu::sans::regular(), dejavu::serif_condensed::regular()] {
        fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(font_data)));
    }
    // fontdb lists the condensed face under the name of the whole family.
    fonts.set_serif_family("DejaVu Serif");
    usvg::Options { fontdb: Arc::new(fonts), ..usvg::Options::default() }
});

/// Parses `svg`, and lays out its text in the embedded fonts.
pub fn parse_svg(svg: &str) -> Result<usvg::Tree, RenderError> {
    Ok(usvg::Tree::from_str(svg, &SVG_PARSER_OPTIONS)?)
}

/// Encodes the chart `tree` as PNG.
pub fn encode_chart_png(tree: &usvg::Tree) -> Result<Vec<u8>, RenderError> {
    encode_pixmap(&rasterise_tree(tree, PNG_WIDTH / tree.size().width())?)
}

/// Encodes `tree` as a PDF that embeds its fonts or, with `has_outlined_text`, needs none.
pub fn encode_pdf(tree: &usvg::Tree, has_outlined_text: bool) -> Result<Vec<u8>, RenderError> {
    const POINTS_PER_PIXEL: f32 = 72.0 / 96.0;
    // pdfLaTeX warns about an included figure of any later PDF version.
    let configuration = ConfigurationBuilder::new()
        .with_version(PdfVersion::Pdf15)
        .finish()
        .map_err(|error| RenderError::Pdf(format!("{error:?}")))?;
    let mut document =
        Document::new_with(SerializeSettings { configuration, ..SerializeSettings::default() });

    let [width, height] = [tree.size().width(), tree.size().height()];
    let size = Size::from_wh(width * POINTS_PER_PIXEL, height * POINTS_PER_PIXEL)
        .ok_or(RenderError::EmptyImage)?;
    let mut page = document.start_page_with(PageSettings::new(size));
    let settings = SvgSettings { embed_text: !has_outlined_text, ..SvgSettings::default() };
    page.surface().draw_svg(tree, size, settings);
    page.finish();
    document.finish().map_err(|error| RenderError::Pdf(error.to_string()))
}

/// Rasterises `svg` on a white background, at `scale` pixels per CSS pixel.
pub fn rasterise_svg(svg: &str, scale: f32) -> Result<Pixmap, RenderError> {
    rasterise_tree(&parse_svg(svg)?, scale)
}

fn rasterise_tree(tree: &usvg::Tree, scale: f32) -> Result<Pixmap, RenderError> {
    let size = tree.size().to_int_size().scale_by(scale).ok_or(RenderError::EmptyImage)?;
    let (width, height) = size.dimensions();
    let mut pixmap =
        Pixmap::new(width, height).ok_or(RenderError::ImageTooLarge { width, height })?;
    pixmap.fill(Color::WHITE);
    resvg::render(tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    Ok(pixmap)
}

/// Encodes row-major RGB `pixels` as a PNG that is `width` pixels wide.
pub fn encode_png(
    width: usize,
    pixels: impl Iterator<Item = [u8; 3]>,
    compression: png::Compression,
) -> Result<Vec<u8>, RenderError> {
    let samples: Vec<u8> = pixels.flatten().collect();
    let height = samples.len() / 3 / width.max(1);
    let mut png_bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut png_bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(compression);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header()?.write_image_data(&samples)?;
    Ok(png_bytes)
}

/// Encodes an opaque `pixmap` as PNG.
pub fn encode_pixmap(pixmap: &Pixmap) -> Result<Vec<u8>, RenderError> {
    let pixels = pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
    encode_png(pixmap.width() as usize, pixels, png::Compression::Balanced)
}

/// Encodes `bytes` as a `data:` URI with the media type of the file `extension`.
pub fn encode_data_uri(extension: &str, bytes: &[u8]) -> String {
    let media_type = match extension {
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "pdf" => "application/pdf",
        _ => "text/plain",
    };
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
