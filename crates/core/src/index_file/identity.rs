//! The name and the parameter values by which an index file identifies its algorithm.

use crate::{Algorithm, HeaderField, IndexFileError, IndexReader, IndexWriter};

/// An algorithm's configuration, whichever way it was specified: `AStar.with("landmarks", "8")` and
/// `astar:weight=1:landmarks=8` have the same identity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlgorithmIdentity {
    /// The name, without parameters.
    pub name: String,
    /// The name and the value of every parameter, including the defaults, in declaration order.
    pub parameters: Vec<(String, String)>,
}

impl AlgorithmIdentity {
    /// The identity of `algorithm`.
    pub fn new(algorithm: &impl Algorithm) -> Self {
        let parameters: Vec<_> = (algorithm.parameters().iter())
            .map(|parameter| (parameter.name.to_owned(), parameter.value.to_string()))
            .collect();
        // A registry appends `:parameter=value` to the name for each parameter that it sets.
        let is_setting = |part: &str| {
            let parameter_name = part.split_once('=').map(|(name, _)| name);
            parameters.iter().any(|(name, _)| Some(name.as_str()) == parameter_name)
        };
        let full_name = algorithm.name();
        let name_parts: Vec<_> = full_name.split(':').filter(|part| !is_setting(part)).collect();
        Self { name: name_parts.join(":"), parameters }
    }

    /// Writes the identity to an index file.
    pub fn write_to(&self, writer: &mut IndexWriter) {
        writer.write_string(&self.name);
        writer.write_value(&(self.parameters.len() as u32));
        for (name, value) in &self.parameters {
            writer.write_string(name);
            writer.write_string(value);
        }
    }

    /// Reads what [`Self::write_to`] wrote.
    pub fn read_from(reader: &mut IndexReader) -> Result<Self, IndexFileError> {
        let (name, mut parameters) = (reader.read_string()?, Vec::new());
        for _ in 0..reader.read_value::<u32>()? {
            parameters.push((reader.read_string()?, reader.read_string()?));
        }
        Ok(Self { name, parameters })
    }

    /// Fails with the first difference between this identity and the one that is `found` in a file.
    pub fn check_match(&self, found: &Self) -> Result<(), IndexFileError> {
        HeaderField::Algorithm.check_match(&self.name, &found.name)?;
        (0..self.parameters.len().max(found.parameters.len())).try_for_each(|index| {
            let format_setting = |identity: &Self| match identity.parameters.get(index) {
                Some((name, value)) => format!("{name}={value}"),
                None => "none".to_owned(),
            };
            HeaderField::Parameters.check_match(format_setting(self), format_setting(found))
        })
    }
}
