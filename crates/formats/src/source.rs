//! Input files, on disk or in memory.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::hash::{hash_bytes, hash_stream};
use crate::{InputError, memory, paths};

/// Large enough for a map of the maximum size, encoded as UTF-16.
const MAX_FILE_BYTES: u64 = 600 << 20;

/// An input file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A file on disk.
    File(PathBuf),
    /// A file in memory, such as `starter/maze.map`, with its content.
    Embedded(PathBuf, &'static str),
    /// A name among some files in memory, whose contents are listed by name. Such a file can refer
    /// only to the others, and never to the disk.
    Uploaded(PathBuf, Arc<BTreeMap<String, Vec<u8>>>),
}

impl Source {
    /// Returns the path as it was given, without canonicalization.
    pub fn get_path(&self) -> &Path {
        match self {
            Self::File(path) | Self::Embedded(path, _) | Self::Uploaded(path, _) => path,
        }
    }

    /// Returns the last component of the path.
    pub fn get_file_name(&self) -> String {
        paths::escape_file_name(self.get_path().file_name().unwrap_or_default())
    }

    /// Returns the parent of the path, which is empty for a bare file name.
    pub fn get_directory(&self) -> &Path {
        self.get_path().parent().unwrap_or(Path::new(""))
    }

    /// Returns the file that this one refers to as `path`, which is relative to its directory.
    /// Uploaded files have no directories, so there only the last component counts.
    pub fn resolve_reference(&self, path: &Path) -> Self {
        match self {
            Self::Uploaded(_, files) => {
                Self::Uploaded(get_base_name(&path.to_string_lossy()).into(), files.clone())
            }
            _ => Self::File(self.get_directory().join(path)),
        }
    }

    /// Whether the file exists, and is not a directory, a pipe or a device.
    pub fn is_regular_file(&self) -> bool {
        match self {
            Self::File(path) => path.is_file(),
            Self::Embedded(..) => true,
            Self::Uploaded(name, files) => files.contains_key(name.to_string_lossy().as_ref()),
        }
    }

    /// Reads the entire content. Fails if it exceeds 600 MiB or the available memory.
    pub fn read_bytes(&self) -> Result<Vec<u8>, InputError> {
        match self {
            Self::File(path) => read_file(path).map_err(|error| InputError::new(self, error)),
            Self::Embedded(_, text) => Ok((*text).into()),
            Self::Uploaded(name, files) => (files.get(name.to_string_lossy().as_ref()).cloned())
                .ok_or_else(|| InputError::new(self, "it is not among the opened files")),
        }
    }

    /// Computes the SHA-256 hash of the content.
    pub fn compute_sha256(&self) -> Result<String, InputError> {
        match self {
            // Streamed, because a solver's data file may exceed `MAX_FILE_BYTES`.
            Self::File(path) => {
                File::open(path).and_then(hash_stream).map_err(|error| InputError::new(self, error))
            }
            _ => Ok(hash_bytes(&self.read_bytes()?)),
        }
    }

    /// Returns the size of the file, or 0 if it is embedded or unreadable.
    pub fn get_byte_count(&self) -> u64 {
        self.get_path().metadata().map_or(0, |metadata| metadata.len())
    }

    /// Canonicalizes the path, so that all sources that refer to one file compare equal.
    pub fn canonicalize_path(&self) -> Self {
        match self {
            Self::File(path) => Self::File(path.canonicalize().unwrap_or_else(|_| path.clone())),
            _ => self.clone(),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get_path().display().fmt(f)
    }
}

/// Returns the last component of `path`, which may have the separators of any platform.
pub fn get_base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let check_size = |size_bytes| {
        if size_bytes > MAX_FILE_BYTES {
            let message =
                format!("the file is too large: the limit is {} MiB", MAX_FILE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(())
    };
    let mut file = File::open(path)?;
    let size_bytes = file.metadata()?.len();
    check_size(size_bytes)?;
    memory::check_available_memory("reading the file", size_bytes as usize)
        .map_err(io::Error::other)?;

    // A pipe or a device reports a size of 0, so the limit also applies while reading.
    let mut bytes = read_in_parallel(&mut file, size_bytes as usize)?;
    file.take(MAX_FILE_BYTES + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// Reads the first `byte_count` bytes of a large `file` on all cores, and seeks past them. Reads
/// nothing from a small one.
#[cfg(unix)]
fn read_in_parallel(file: &mut File, byte_count: usize) -> io::Result<Vec<u8>> {
    use std::io::{Seek, SeekFrom};
    use std::os::unix::fs::FileExt;

    use pathlab_core::huge_pages::allocate_lazy_huge_page_vec;
    use rayon::prelude::*;

    const PART_BYTES: usize = 4 << 20;
    if byte_count <= PART_BYTES {
        return Ok(Vec::with_capacity(byte_count));
    }
    let mut bytes = allocate_lazy_huge_page_vec(byte_count);
    let parts = bytes.par_chunks_mut(PART_BYTES).enumerate();
    parts.try_for_each(|(index, part)| file.read_exact_at(part, (index * PART_BYTES) as u64))?;
    file.seek(SeekFrom::Start(byte_count as u64))?;
    Ok(bytes)
}

#[cfg(not(unix))]
fn read_in_parallel(_file: &mut File, byte_count: usize) -> io::Result<Vec<u8>> {
    Ok(Vec::with_capacity(byte_count))
}
