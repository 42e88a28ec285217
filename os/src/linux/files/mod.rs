//! The guest's view of the file system.
//!
//! The kernel follows every `..` and symbolic link itself, to a canonical host path. That path is
//! simulated, or lies in a granted place, or is denied. A granted path is then reached through its
//! place's directory handle by `cap-std`, so that a link swapped in meanwhile leads nowhere.

mod descriptors;
mod inodes;
mod open_file;
mod places;
mod private;
mod simulated;
mod walk;

pub use descriptors::Descriptors;
pub use inodes::{Identity, Inodes, Status, file_type};
pub use open_file::{
    Device, Directory, HostFile, Kind, OpenFile, PIPE_CAPACITY, Stream, read_whole,
};
pub use places::Entry;
pub use private::{Contents, FileChange, PrivateFiles};
pub use simulated::Simulated;
pub use walk::Step;

use super::{Abi, Errno, Launch, StartError};
use places::{Access, Places};
use rustix::fs::{Mode, OFlags};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use walk::walk;

/// Where the C library looks for things that it can do without.
const ROUTINE_PROBES: &[&str] = &[
    "/etc/ld.so.cache",
    "/etc/ld.so.nohwcap",
    "/etc/ld.so.preload",
    "/etc/locale.alias",
    "/etc/localtime",
    "/etc/mtab",
    "/etc/nsswitch.conf",
    "/etc/suid-debug",
    "/lib",
    "/lib32",
    "/lib64",
    "/proc",
    "/run/nscd",
    "/sys",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/locale",
    "/usr/share/locale-langpack",
    "/usr/share/zoneinfo",
    "/var/run/nscd",
];

/// What a path names.
pub enum Node {
    Simulated(Simulated),
    /// A name in a granted place, whether or not it exists.
    Host(Entry),
}

/// Why a path names nothing.
pub enum PathError {
    Failed(Errno),
    /// It leads here, outside the granted places.
    Denied(PathBuf),
}

impl<Cause: Into<Errno>> From<Cause> for PathError {
    fn from(cause: Cause) -> Self {
        Self::Failed(cause.into())
    }
}

pub struct FileSystem {
    places: Places,
    private: Option<PrivateFiles>,
    /// Canonical, if it exists.
    sysroot: PathBuf,
    simulation: simulated::Simulation,
    /// Canonical.
    pub working_directory: PathBuf,
    pub inodes: Inodes,
    pub umask: u32,
}

impl FileSystem {
    pub fn new(abi: &dyn Abi, launch: &Launch) -> Result<Self, StartError> {
        let mut places = Places::default();
        let mut grant_directory = |role, path: &Path, base: &Path, access| {
            std::path::absolute(base.join(path))
                .and_then(|path| places.grant_directory(&path, access))
                .map_err(|reason| StartError::Directory { role, path: path.into(), reason })
        };
        let here = Path::new("");
        let working_directory = grant_directory(
            "the working directory",
            &launch.working_directory,
            here,
            Access::Write,
        )?;
        for path in &launch.directories {
            grant_directory("a --dir directory", path, here, Access::Write)?;
        }
        let sysroot = launch.sysroot.clone().unwrap_or(abi.platform().default_sysroot.into());
        let sysroot = match grant_directory("the sysroot", &sysroot, here, Access::Read) {
            Err(_) if launch.sysroot.is_none() => sysroot,
            granted => granted?,
        };

        let environment = launch.environment.iter().map(|entry| entry.as_bytes());
        let temporary = environment.filter_map(|entry| entry.strip_prefix(b"TMPDIR="));
        let arguments = launch.arguments.iter().flat_map(|argument| {
            let whole = argument.as_bytes();
            [whole].into_iter().chain(whole.splitn(2, |&byte| byte == b'=').skip(1))
        });
        let program = std::fs::canonicalize(&launch.program).ok();
        let simulation = simulated::Simulation::new(abi, launch, program.clone());
        for named in temporary.chain([&b"/tmp"[..]]).chain(arguments) {
            let path = working_directory.join(OsStr::from_bytes(named));
            // `/dev/stdout` and its like name the guest's own files, not the host's.
            if simulation.file(&path).is_none() {
                places.grant_named(&path, Access::Write);
            }
        }
        if let Some(program) = &program {
            places.grant_named(program, Access::Read);
        }
        Ok(Self {
            places,
            private: launch.private_files.clone(),
            sysroot,
            simulation,
            working_directory,
            inodes: Inodes::default(),
            umask: 0o022,
        })
    }

    pub fn sysroot(&self) -> &Path {
        &self.sysroot
    }

    /// Whether `path` may be renamed. Places are known by their paths, so a read-only one stays put.
    pub fn is_movable(&self, path: &Path) -> bool {
        !self.places.holds_read_only(path)
    }

    /// Where the guest sees its own program.
    pub fn program_path(&self) -> PathBuf {
        self.simulation.program_path()
    }

    /// The canonical path that `path` leads to from the canonical `base`, and what is there.
    pub fn resolve(
        &self,
        base: &Path,
        path: &[u8],
        follow: bool,
    ) -> Result<(PathBuf, Node), PathError> {
        let real = self.simulation.aliased_program(Path::new(OsStr::from_bytes(path)), follow);
        let path = real.map_or(path, |real| real.as_os_str().as_bytes());
        let find = |root: &Path, base: &Path| {
            let found = walk(root, base, path, follow, |path| Ok(self.look_up(path)?.step()?))?;
            let node = self.look_up(&found)?;
            Ok((found, node))
        };
        let outside = || match find(Path::new("/"), base) {
            Err(PathError::Denied(path))
                if ROUTINE_PROBES.iter().any(|probe| path.starts_with(probe)) =>
            {
                Err(Errno::ENOENT.into())
            }
            found => found,
        };
        if !path.starts_with(b"/") || simulated::hides_sysroot(Path::new(OsStr::from_bytes(path))) {
            return outside();
        }
        match find(&self.sysroot, &self.sysroot) {
            Ok((found, Node::Host(entry))) if entry.stat.is_some() && found != self.sysroot => {
                // A whole system's sysroot has a /tmp, which must not hide the real one.
                match entry.is_directory().then(outside) {
                    Some(Ok((granted, Node::Host(other))))
                        if other.writable && other.is_directory() =>
                    {
                        Ok((granted, Node::Host(other)))
                    }
                    _ => Ok((found, Node::Host(entry))),
                }
            }
            _ => outside(),
        }
    }

    /// The contents of a regular file, for starting the process.
    pub fn read_whole(&self, path: &Path) -> Result<Vec<u8>, PathError> {
        match self.resolve(&self.working_directory, path.as_os_str().as_bytes(), true)? {
            (_, Node::Host(entry)) => {
                Ok(read_whole(&entry.open(OFlags::RDONLY | OFlags::NONBLOCK, Mode::empty())?)?)
            }
            _ => Err(Errno::ENOENT.into()),
        }
    }

    fn look_up(&self, path: &Path) -> Result<Node, PathError> {
        if let Some(simulated) = self.simulation.file(path) {
            return Ok(Node::Simulated(simulated));
        }
        match &self.private {
            Some(_) if PrivateFiles::hides(path) => return Err(Errno::ENOENT.into()),
            Some(private) if private.has_taken(path) => {
                return Ok(Node::Host(private.entry(path, self.places.is_writable(path))?));
            }
            _ => {}
        }
        // Whatever is granted, the host's /proc would open the host's memory.
        if !path.starts_with("/proc")
            && let Some(node) = self.places.look_up(path)?
        {
            return Ok(node);
        }
        match simulated::is_directory(path) {
            true => Ok(Node::Simulated(Simulated::Directory)),
            false => Err(PathError::Denied(path.into())),
        }
    }
}

impl Node {
    pub fn step(&self) -> Result<Step, Errno> {
        Ok(match self {
            Self::Simulated(Simulated::Directory) => Step::Directory,
            Self::Simulated(Simulated::Link(target)) => Step::Link(target.clone()),
            Self::Simulated(_) => Step::File,
            Self::Host(entry) if entry.stat.is_none() => Step::Missing,
            Self::Host(entry) if entry.is_directory() => Step::Directory,
            Self::Host(entry) if entry.is_link() => Step::Link(entry.read_link()?),
            Self::Host(_) => Step::File,
        })
    }
}
