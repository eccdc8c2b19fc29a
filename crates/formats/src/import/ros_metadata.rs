//! The YAML file of a ROS occupancy map.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Deserializer, de};
use serde_norway::Value;

use crate::lines::decode_text;
use crate::source::get_base_name;
use crate::{InputError, Source};

/// A larger YAML file is assumed not to describe a map.
pub const MAX_YAML_BYTES: u64 = 1 << 16;

/// The content of a map's YAML file.
#[derive(PartialEq, Deserialize)]
pub struct RosMetadata {
    #[serde(rename = "image")]
    pub image_path: PathBuf,
    pub resolution: f64,
    /// The pose of the lower left corner: x and y in metres, and yaw in radians.
    #[serde(default, deserialize_with = "deserialize_origin")]
    pub origin: Option<[f64; 3]>,
    #[serde(rename = "occupied_thresh")]
    pub occupied_threshold: f64,
    #[serde(rename = "free_thresh")]
    pub free_threshold: f64,
    #[serde(rename = "negate", deserialize_with = "deserialize_negate")]
    pub is_negated: bool,
    #[serde(default, deserialize_with = "deserialize_mode")]
    pub mode: OccupancyMode,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum OccupancyMode {
    /// A cell between the two thresholds is unknown.
    #[default]
    Trinary,
    /// A cell between the two thresholds is free, and has a cost.
    Scale,
    /// A grey value is the occupancy in percent. A value above 100 is unknown.
    Raw,
}

/// Deserializes a scalar of any type as a lowercase string.
fn deserialize_lowercase<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text =
        serde_norway::to_string(&Value::deserialize(deserializer)?).map_err(de::Error::custom)?;
    Ok(text.trim().trim_matches('\'').to_lowercase())
}

fn deserialize_origin<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<[f64; 3]>, D::Error> {
    // YAML reads C's `nan` and `-nan` as strings.
    let parse_number = |value: &Value| {
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        number.ok_or_else(|| de::Error::custom("origin must be a list of numbers"))
    };
    let values = Vec::<Value>::deserialize(deserializer)?;
    let numbers: Vec<f64> = values.iter().map(parse_number).try_collect()?;
    // `map_saver` writes NaN as the yaw of a map whose orientation was never set.
    let replace_nan_yaw = |[x, y, yaw]: [f64; 3]| [x, y, if yaw.is_nan() { 0.0 } else { yaw }];
    let pose = numbers.into_iter().collect_array().map(replace_nan_yaw);
    Ok(pose.filter(|pose| pose.iter().all(|number| number.is_finite())))
}

fn deserialize_negate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match deserialize_lowercase(deserializer)?.as_str() {
        "0" | "false" | "no" | "n" | "off" => Ok(false),
        "1" | "true" | "yes" | "y" | "on" => Ok(true),
        _ => Err(de::Error::custom("negate must be 0, 1, true or false")),
    }
}

fn deserialize_mode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<OccupancyMode, D::Error> {
    match deserialize_lowercase(deserializer)?.as_str() {
        "trinary" => Ok(OccupancyMode::Trinary),
        "scale" => Ok(OccupancyMode::Scale),
        "raw" => Ok(OccupancyMode::Raw),
        _ => Err(de::Error::custom("mode must be trinary, scale or raw")),
    }
}

impl RosMetadata {
    /// Parses and validates `bytes`, which is the content of `yaml_source`.
    pub fn from_yaml(bytes: &[u8], yaml_source: &Source) -> Result<Self, InputError> {
        if bytes.len() as u64 > MAX_YAML_BYTES {
            let message = format!(
                "the file is too large for a ROS map's YAML file: the limit is {MAX_YAML_BYTES} bytes"
            );
            return Err(InputError::new(yaml_source, message));
        }
        let text = decode_text(bytes).map_err(|error| error.with_file(yaml_source))?;
        let metadata: Self = serde_norway::from_str(&text).map_err(|error| {
            let line_number = error.location().map_or(1, |location| location.line());
            let message = format!("the file is not a ROS map's YAML file: {error}");
            InputError::from_line(yaml_source, line_number, message)
        })?;
        if !(metadata.resolution > 0.0 && metadata.resolution.is_finite()) {
            return Err(InputError::new(yaml_source, "resolution must be above 0"));
        }
        if ![0.0, metadata.free_threshold, metadata.occupied_threshold, 1.0].is_sorted() {
            let message = "the thresholds must satisfy 0 <= free_thresh <= occupied_thresh <= 1";
            return Err(InputError::new(yaml_source, message));
        }
        Ok(metadata)
    }

    /// Returns the image file and its content. `yaml_source` is the file that was parsed as `self`.
    pub fn read_image(&self, yaml_source: &Source) -> Result<(Source, Vec<u8>), InputError> {
        let image_source = self.resolve_image_path(yaml_source);
        let image_bytes = image_source.read_bytes().map_err(|error| {
            let (path, cause) = (self.image_path.display(), error.message);
            InputError::new(
                yaml_source,
                format!("`image:` is {path}, which cannot be read: {cause}"),
            )
        })?;
        Ok((image_source, image_bytes))
    }

    /// Resolves `image_path`, which is relative to the directory of `yaml_source`. If it is an
    /// absolute path that does not exist, as one from another machine, an image of the same name in
    /// that directory replaces it.
    pub fn resolve_image_path(&self, yaml_source: &Source) -> Source {
        let path_text = self.image_path.to_string_lossy();
        let is_absolute =
            path_text.starts_with(['/', '\\', '~']) || path_text.get(1..2) == Some(":");
        let stated_source = yaml_source.resolve_reference(&self.image_path);
        let sibling_source = yaml_source.resolve_reference(Path::new(get_base_name(&path_text)));
        let is_moved =
            is_absolute && !stated_source.is_regular_file() && sibling_source.is_regular_file();
        if is_moved { sibling_source } else { stated_source }
    }
}
