//! The parts of the host's file system that the guest was granted.

use super::walk::{Step, walk};
use super::{Node, Simulated};
use crate::linux::Errno;
use cap_std::fs::Dir;
use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// What the guest may do in a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A path and everything below it.
struct Place {
    /// The path itself if it is a directory, and otherwise its parent.
    anchor: PathBuf,
    handle: Rc<Dir>,
    access: Access,
}

/// All paths here are canonical.
#[derive(Default)]
pub struct Places {
    places: HashMap<PathBuf, Place>,
    /// The handle of each anchor, which many granted files may share.
    anchors: HashMap<PathBuf, Rc<Dir>>,
    /// The directories and links on the way to the places. The guest may only pass through them.
    waypoints: HashMap<PathBuf, Simulated>,
}

impl Places {
    /// Grants a directory, and returns its canonical path.
    pub fn grant_directory(&mut self, path: &Path, access: Access) -> io::Result<PathBuf> {
        let canonical = std::fs::canonicalize(path)?;
        self.add(&canonical, &canonical, access)?;
        self.trace(path);
        Ok(canonical)
    }

    /// Grants what an absolute path names, if it exists or could be made. The root is left out,
    /// since `/` is more often an operator than a path.
    pub fn grant_named(&mut self, path: &Path, access: Access) {
        let Some(canonical) = self.trace(path) else { return };
        let Some(parent) = canonical.parent() else { return };
        if self.around(&canonical).next().is_none() {
            // A place that the host will not open is denied when the guest comes to it.
            let _ =
                self.add(&canonical, if canonical.is_dir() { &canonical } else { parent }, access);
        }
    }

    fn add(&mut self, path: &Path, anchor: &Path, access: Access) -> io::Result<()> {
        let handle = match self.anchors.get(anchor) {
            Some(handle) => handle.clone(),
            None => Rc::new(Dir::open_ambient_dir(anchor, cap_std::ambient_authority())?),
        };
        self.anchors.insert(anchor.into(), handle.clone());
        self.places.entry(path.into()).or_insert(Place { anchor: anchor.into(), handle, access });
        Ok(())
    }

    /// Follows a path on the host, and notes the way if it leads anywhere.
    fn trace(&mut self, path: &Path) -> Option<PathBuf> {
        let (root, mut way) = (Path::new("/"), Vec::new());
        let look = |path: &Path| {
            Ok(match path.symlink_metadata() {
                Ok(found) if found.is_symlink() => {
                    let target = path.read_link()?;
                    way.push((path.into(), Simulated::Link(target.clone())));
                    Step::Link(target)
                }
                Ok(found) if found.is_dir() => {
                    way.push((path.into(), Simulated::Directory));
                    Step::Directory
                }
                Ok(_) => Step::File,
                Err(error) if error.kind() == io::ErrorKind::NotFound => Step::Missing,
                Err(error) => return Err(error.into()),
            })
        };
        let canonical = walk(root, root, path.as_os_str().as_bytes(), true, look).ok()?;
        self.waypoints.extend(way);
        Some(canonical)
    }

    /// The places that hold `path`, from the inside out.
    fn around(&self, path: &Path) -> impl Iterator<Item = &Place> {
        path.ancestors().filter_map(|ancestor| self.places.get(ancestor))
    }

    /// The innermost place decides the access.
    pub fn is_writable(&self, path: &Path) -> bool {
        self.around(path).next().is_some_and(|place| place.access == Access::Write)
    }

    /// Whether a read-only place lies at or below `path`.
    pub fn holds_read_only(&self, path: &Path) -> bool {
        self.places.iter().any(|(own, place)| place.access == Access::Read && own.starts_with(path))
    }

    /// The way to a path is from the outermost place, in which the others can be renamed and
    /// removed like any directory.
    pub fn look_up(&self, path: &Path) -> Result<Option<Node>, Errno> {
        let Some(place) = self.around(path).last() else {
            return Ok(self.waypoints.get(path).cloned().map(Node::Simulated));
        };
        let relative = path.strip_prefix(&place.anchor).map_err(|_| Errno::EACCES)?;
        let parent = match relative.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            Some(parent) => Rc::new(place.handle.open_dir(parent)?),
            None => place.handle.clone(),
        };
        let name = relative.file_name().unwrap_or(OsStr::new("."));
        Ok(Some(Node::Host(Entry::new(parent, name, self.is_writable(path))?)))
    }
}

/// One name in a host directory. Nothing that is done with it follows a link.
pub struct Entry {
    pub parent: Rc<Dir>,
    pub name: OsString,
    /// What has that name, if anything.
    pub stat: Option<Stat>,
    /// Whether its place may be changed.
    pub writable: bool,
}

impl Entry {
    pub fn new(parent: Rc<Dir>, name: &OsStr, writable: bool) -> Result<Self, Errno> {
        let stat = match rustix::fs::statat(&*parent, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(rustix::io::Errno::NOENT) => None,
            stat => Some(stat?),
        };
        Ok(Self { parent, name: name.to_owned(), stat, writable })
    }

    fn is(&self, wanted: FileType) -> bool {
        self.stat.is_some_and(|stat| FileType::from_raw_mode(stat.st_mode) == wanted)
    }

    pub fn is_directory(&self) -> bool {
        self.is(FileType::Directory)
    }

    pub fn is_regular(&self) -> bool {
        self.is(FileType::RegularFile)
    }

    pub fn is_link(&self) -> bool {
        self.is(FileType::Symlink)
    }

    pub fn existing(&self) -> Result<&Stat, Errno> {
        self.stat.as_ref().ok_or(Errno::ENOENT)
    }

    pub fn read_link(&self) -> Result<PathBuf, Errno> {
        let target = rustix::fs::readlinkat(&*self.parent, &self.name, Vec::new())?;
        Ok(OsString::from_vec(target.into_bytes()).into())
    }

    pub fn open(&self, flags: OFlags, mode: Mode) -> Result<File, Errno> {
        let flags = flags | OFlags::NOFOLLOW | OFlags::NOCTTY | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&*self.parent, &self.name, flags, mode)?.into())
    }
}
