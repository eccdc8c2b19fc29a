//! The files that GDAL writes beside a raster, whose names are the raster's with another extension
//! appended.

use std::path::Path;
use std::sync::Arc;

use crate::Source;
use crate::error::ParseError;
use crate::import::raster::tiff_bands::{TiffBands, mask_zero_samples};

/// Returns the sidecar of `source` that has `extension`, if it exists.
pub fn find_sidecar(source: &Source, extension: &str) -> Option<Source> {
    let name = Path::new(source.get_path().file_name()?);
    let names = [extension, &extension.to_uppercase()].map(|text| name.with_added_extension(text));
    names.iter().map(|name| source.resolve_reference(name)).find(Source::is_regular_file)
}

/// A `.msk` sidecar: a TIFF file that is 0 where a cell is missing.
pub struct MaskFile {
    name: String,
    content: Arc<Vec<u8>>,
}

impl MaskFile {
    /// Reads the mask of the raster `source`, if it has one.
    pub fn from_raster(source: &Source) -> Result<Option<Self>, ParseError> {
        let Some(sidecar) = find_sidecar(source, "msk") else { return Ok(None) };
        let content = sidecar.read_bytes().map_err(ParseError::new)?.into();
        Ok(Some(Self { name: sidecar.get_file_name(), content }))
    }

    /// Adds the missing cells of the band `band_index` to `masked_cells`, which may be empty.
    pub fn mask_cells(
        &self,
        masked_cells: &mut Vec<bool>,
        band_index: usize,
        [width, height]: [usize; 2],
    ) -> Result<(), ParseError> {
        let create_error = |cause| ParseError::new(format!("the mask {}: {cause}", self.name));
        let bands = TiffBands::from_bytes(&self.content).map_err(create_error)?;
        let layout = bands.layout;
        if [layout.width, layout.height] != [width, height] {
            return Err(create_error(ParseError::new(format!(
                "its size is {}x{}, but the raster's is {width}x{height}",
                layout.width, layout.height
            ))));
        }
        // A mask with one band applies to every band of the raster.
        let mask_index = if layout.samples_per_pixel == 1 { 0 } else { band_index };
        let samples = bands.read_band(mask_index).map_err(create_error)?;
        mask_zero_samples(masked_cells, &samples, layout.bytes_per_sample);
        Ok(())
    }

    pub fn into_content(self) -> Vec<u8> {
        Arc::unwrap_or_clone(self.content)
    }
}
