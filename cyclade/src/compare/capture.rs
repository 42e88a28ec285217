//! Runs one variant with streams and files of its own.

use super::agreement::Finished;
use crate::output::{STREAMS, Shared, mail};
use crate::{Error, FileChange, Notice, Observer, Outcome, PrivateFiles, Run, Streams};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tempfile::SpooledTempFile;

/// A stream moves from memory to a temporary file at this size.
const MEMORY_BYTES: usize = 1 << 20;
/// So much of each stream is kept. The digest covers the rest.
pub const KEPT_BYTES: u64 = 256 << 20;

/// One input, which any number of readers each read from its start.
#[derive(Clone)]
pub struct SharedInput {
    position: u64,
    spool: Shared<Spool>,
}

struct Spool {
    /// What has not been read yet, until it ends.
    source: Option<Box<dyn Read + Send>>,
    seen: SpooledTempFile,
}

impl SharedInput {
    pub fn new(source: Box<dyn Read + Send>) -> Self {
        let seen = SpooledTempFile::new(MEMORY_BYTES);
        Self { position: 0, spool: Shared::new(Spool { source: Some(source), seen }) }
    }
}

impl Read for SharedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Spool { source, seen } = &mut *self.spool.lock();
        seen.seek(SeekFrom::Start(self.position))?;
        let mut count = seen.read(buffer)?;
        if let Some(rest) = source.as_mut().filter(|_| count == 0 && !buffer.is_empty()) {
            count = rest.read(buffer)?;
            seen.write_all(&buffer[..count])?;
            source.take_if(|_| count == 0);
        }
        self.position += count as u64;
        Ok(count)
    }
}

/// The start of a stream that a guest has written.
pub struct Kept {
    file: BufWriter<SpooledTempFile>,
    bytes: u64,
}

impl Default for Kept {
    fn default() -> Self {
        Self { file: BufWriter::new(SpooledTempFile::new(MEMORY_BYTES)), bytes: 0 }
    }
}

impl Kept {
    /// Never fails, so that a full disk does not change what the guest does.
    fn add(&mut self, bytes: &[u8], is_lost: &mut bool) {
        let room = (KEPT_BYTES - self.bytes).min(bytes.len() as u64);
        self.bytes += room;
        *is_lost = *is_lost || self.file.write_all(&bytes[..room as usize]).is_err();
    }

    /// Reads it from its start.
    pub fn reader(&mut self) -> io::Result<impl Read> {
        self.file.rewind()?;
        Ok(self.file.get_mut())
    }
}

/// What a guest has written to each of [`STREAMS`].
#[derive(Default)]
pub struct Written {
    pub streams: [Kept; STREAMS.len()],
    is_lost: bool,
}

/// Writes to the stream at a position.
struct Keeper(Shared<Written>, usize);

impl Keeper {
    fn add(&self, bytes: &[u8]) {
        let Written { streams, is_lost } = &mut *self.0.lock();
        streams[self.1].add(bytes, is_lost);
    }
}

impl Write for Keeper {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// All that a variant has left behind.
pub struct Remains {
    pub written: Shared<Written>,
    /// By path, which is relative where it can be.
    pub files: BTreeMap<PathBuf, FileChange>,
    /// Holds the contents of `files`.
    _layer: PrivateFiles,
}

/// Keeps the guest's mail, and stops it once another variant has failed.
struct Minder<'a, O> {
    observer: O,
    mailboxes: Keeper,
    has_failed: &'a AtomicBool,
}

impl<O: Observer> Observer for Minder<'_, O> {
    fn notice(&mut self, notice: Notice) {
        match mail(&notice) {
            Some(line) => self.mailboxes.add(line.as_bytes()),
            None => self.observer.notice(notice),
        }
    }

    fn progress(&mut self, instructions: u64, cycles: u64) -> ControlFlow<()> {
        match self.has_failed.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => self.observer.progress(instructions, cycles),
        }
    }
}

pub fn execute_privately(
    run: Run,
    input: &SharedInput,
    observer: impl Observer,
    has_failed: &AtomicBool,
) -> Result<Finished, Error> {
    let (written, layer) = (Shared::<Written>::default(), PrivateFiles::default());
    let [stdout, stderr, mailboxes, memory] = std::array::from_fn(|it| Keeper(written.clone(), it));
    let streams = Streams {
        stdin: Box::new(input.clone()),
        stdout: Box::new(stdout),
        stderr: Box::new(stderr),
        interactive: false,
    };
    let home = run.working_directory.canonicalize().unwrap_or_default();
    let Outcome { record, saved_memory, .. } = Run {
        streams,
        private_files: Some(layer.clone()),
        ..run
    }
    .execute_with(&mut Minder { observer, mailboxes, has_failed })?;
    saved_memory.iter().for_each(|range| memory.add(range));
    if written.lock().is_lost {
        return Err(Error::Compare("the temporary directory cannot hold its output".into()));
    }
    let changes = layer.changes().map_err(unreadable)?.into_iter();
    let files =
        changes.map(|(path, change)| (path.strip_prefix(&home).unwrap_or(&path).into(), change));
    Ok(Finished {
        record,
        remains: Some(Remains { written, files: files.collect(), _layer: layer }),
    })
}

pub fn unreadable(error: io::Error) -> Error {
    Error::Compare(format!("what a variant wrote cannot be read back: {error}"))
}
