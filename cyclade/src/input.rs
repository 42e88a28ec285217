//! Reads users' files.

use crate::Error;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The most that is read from a pipe or a device, whose size shows only by reading.
const STREAM_LIMIT: u64 = 256 << 20;

/// The canonical paths of the files that have been read.
fn inputs() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether this process has read the file as an input, such as a header that a source includes.
pub fn has_read(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| inputs().contains(&path))
}

/// The whole of a file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    read_file(path, limit).map_err(|source| Error::Read { path: path.to_owned(), source })
}

/// The same, with an error that does not name the file.
pub fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    inputs().extend(path.canonicalize());
    let metadata = file.metadata()?;
    let (size, limit) =
        (metadata.len(), if metadata.is_file() { limit } else { limit.min(STREAM_LIMIT) });
    let too_large = || io::Error::other(format!("it is larger than {} MiB", limit >> 20));
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    cyclade_sim_core::prefault(bytes.spare_capacity_mut());
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// The whole of a file that is to be put in an SPU's main memory.
pub fn read_memory(path: &Path) -> Result<Arc<Vec<u8>>, Error> {
    read_bytes(path, cyclade_loader::SIZE_LIMIT).map(Arc::new)
}

/// The text of a file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path, limit)?).0.into_owned())
}
