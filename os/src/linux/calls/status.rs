//! Reading and changing what is known about a file.

use super::calls;
use super::open::host_mode;
use super::paths::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW, At, here};
use super::time::Precision;
use crate::linux::clock::Timebase;
use crate::linux::errno::require;
use crate::linux::files::{Entry, Node, OpenFile, Simulated, Status, file_type};
use crate::linux::{CallResult, Errno, Kernel, StatField, USER_ID};
use cap_std::fs::PermissionsExt;
use rustix::fs::{AtFlags, Stat, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};
use std::cell::RefCell;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

const DEVICE: u64 = 1;
const BLOCK_SIZE: u64 = 4096;

calls! {
    stat "sx" |kernel, [path, to, ..]| kernel.stat(here(path), 0, to, kernel.platform().stat);
    stat64 "sx" |kernel, [path, to, ..]| kernel.stat(here(path), 0, to, kernel.platform().stat64);
    lstat "sx" |kernel, [path, to, ..]| {
        kernel.stat(here(path), AT_SYMLINK_NOFOLLOW, to, kernel.platform().stat)
    };
    lstat64 "sx" |kernel, [path, to, ..]| {
        kernel.stat(here(path), AT_SYMLINK_NOFOLLOW, to, kernel.platform().stat64)
    };
    fstat "ix" |kernel, [file, to, ..]| {
        kernel.stat(itself(file), AT_EMPTY_PATH, to, kernel.platform().stat)
    };
    fstat64 "ix" |kernel, [file, to, ..]| {
        kernel.stat(itself(file), AT_EMPTY_PATH, to, kernel.platform().stat64)
    };
    fstatat64 "isxx" |kernel, [from, path, to, flags, ..]| {
        kernel.stat(At(from, path), flags, to, kernel.platform().stat64)
    };
    newfstatat "isxx" |kernel, [from, path, to, flags, ..]| {
        kernel.stat(At(from, path), flags, to, kernel.platform().stat)
    };
    statx "isxxx" |kernel, [from, path, flags, _, to, _]| kernel.statx(At(from, path), flags, to);
    statfs "sx" |kernel, [path, to, ..]| kernel.statfs(here(path), 0, to, None);
    statfs64 "sux" |kernel, [path, _, to, ..]| kernel.statfs(here(path), 0, to, Some(8));
    fstatfs "ix" |kernel, [file, to, ..]| kernel.statfs(itself(file), AT_EMPTY_PATH, to, None);
    fstatfs64 "iux" |kernel, [file, _, to, ..]| {
        kernel.statfs(itself(file), AT_EMPTY_PATH, to, Some(8))
    };
    access "si" |kernel, [path, mode, ..]| kernel.access(here(path), 0, mode);
    faccessat "isi" |kernel, [from, path, mode, ..]| kernel.access(At(from, path), 0, mode);
    faccessat2 "isix" |kernel, [from, path, mode, flags, ..]| {
        kernel.access(At(from, path), flags, mode)
    };
    chmod "sx" |kernel, [path, mode, ..]| kernel.change_mode(here(path), 0, mode);
    fchmod "ix" |kernel, [file, mode, ..]| kernel.change_mode(itself(file), AT_EMPTY_PATH, mode);
    fchmodat "isx" |kernel, [from, path, mode, ..]| kernel.change_mode(At(from, path), 0, mode);
    chown "sii" |kernel, [path, user, group, ..]| kernel.change_owner(here(path), 0, [user, group]);
    lchown "sii" |kernel, [path, user, group, ..]| {
        kernel.change_owner(here(path), AT_SYMLINK_NOFOLLOW, [user, group])
    };
    fchown "iii" |kernel, [file, user, group, ..]| {
        kernel.change_owner(itself(file), AT_EMPTY_PATH, [user, group])
    };
    fchownat "isiix" |kernel, [from, path, user, group, flags, _]| {
        kernel.change_owner(At(from, path), flags, [user, group])
    };
    utimes "sx" |kernel, [path, times, ..]| {
        kernel.set_times(here(path), 0, times, Precision::Micro)
    };
    utimensat "isxx" |kernel, [from, path, times, flags, ..]| {
        let flags = if path == 0 { AT_EMPTY_PATH } else { flags };
        kernel.set_times(At(from, path), flags, times, Precision::Nano)
    };
}

/// With `AT_EMPTY_PATH`, the file that a descriptor refers to.
fn itself(descriptor: u64) -> At {
    At(descriptor, 0)
}

/// The file that a call is about.
#[allow(clippy::large_enum_variant, reason = "it is never stored")]
enum Subject {
    Named(PathBuf, Node),
    Open(Rc<RefCell<OpenFile>>),
}

/// A host file that may be changed.
enum Changeable {
    Named(Entry),
    Open(std::fs::File),
}

impl Kernel<'_> {
    fn subject(&mut self, At(directory, address): At, flags: u64) -> Result<Subject, Errno> {
        let may_be_empty = flags & AT_EMPTY_PATH != 0;
        let mut path =
            if may_be_empty && address == 0 { Vec::new() } else { self.read_string(address)? };
        if may_be_empty && path.is_empty() {
            if directory != AT_FDCWD {
                return Ok(Subject::Open(self.process.descriptors.get(directory)?));
            }
            path.push(b'.');
        }
        match self.resolve_from(directory, &path, flags & AT_SYMLINK_NOFOLLOW == 0)? {
            (_, Node::Simulated(Simulated::Descriptor(number))) => {
                Ok(Subject::Open(self.process.descriptors.get(number).or(Err(Errno::ENOENT))?))
            }
            (path, node) => Ok(Subject::Named(path, node)),
        }
    }

    fn status_of(&mut self, subject: &Subject) -> Result<Status, Errno> {
        let inodes = &mut self.process.file_system.inodes;
        match subject {
            Subject::Open(file) => file.borrow().status(inodes),
            Subject::Named(_, Node::Host(entry)) => Ok(*inodes.status(entry.existing()?)),
            Subject::Named(path, Node::Simulated(node)) => Ok(self.simulated_status(node, path)),
        }
    }

    fn status(&mut self, at: At, flags: u64) -> Result<Status, Errno> {
        let subject = self.subject(at, flags)?;
        self.status_of(&subject)
    }

    pub(super) fn simulated_status(&mut self, node: &Simulated, path: &Path) -> Status {
        let (mode, size, special_device) = match node {
            Simulated::Directory => (file_type::DIRECTORY | 0o111, 0, 0),
            Simulated::Link(target) => {
                (file_type::LINK | 0o777, target.as_os_str().len() as u64, 0)
            }
            Simulated::Text(_) | Simulated::Maps => (file_type::REGULAR | 0o444, 0, 0),
            Simulated::Device(device) => (file_type::CHARACTER_DEVICE | 0o666, 0, *device as u64),
            Simulated::Descriptor(_) | Simulated::HostPipe => (file_type::PIPE | 0o600, 0, 0),
        };
        let number = self.process.file_system.inodes.simulated_number(path);
        Status { size, special_device, ..Status::new(number, mode) }
    }

    fn stat(
        &mut self,
        at: At,
        flags: u64,
        address: u64,
        layout: &[(StatField, u64)],
    ) -> CallResult {
        let status = self.status(at, flags)?;
        let mut record = self.record();
        for &(field, size) in layout {
            let value = match field {
                StatField::Device => DEVICE,
                StatField::Inode => status.inode,
                StatField::Mode => status.mode.into(),
                StatField::Links => status.links,
                StatField::Owner => USER_ID,
                StatField::SpecialDevice => status.special_device,
                StatField::Size => status.size,
                StatField::BlockSize => BLOCK_SIZE,
                StatField::Blocks => sectors(status.size),
                StatField::AccessSeconds => status.accessed.as_secs(),
                StatField::AccessNanoseconds => status.accessed.subsec_nanos().into(),
                StatField::ChangeSeconds => status.changed.as_secs(),
                StatField::ChangeNanoseconds => status.changed.subsec_nanos().into(),
                StatField::Padding => 0,
            };
            record = record.field(size, value);
        }
        Ok(self.write_record(address, record)?)
    }

    fn statx(&mut self, at: At, flags: u64, address: u64) -> CallResult {
        const BASIC_FIELDS: u64 = 0x7ff;
        let Status { inode, mode, links, special_device, size, accessed, changed } =
            self.status(at, flags)?;
        let mut record = self.record().fields(4, [BASIC_FIELDS, BLOCK_SIZE]).field(8, 0);
        record = record.fields(4, [links, USER_ID, USER_ID]).fields(2, [mode.into(), 0]);
        record = record.fields(8, [inode, size, sectors(size), 0]);
        for time in [accessed, Duration::ZERO, changed, changed] {
            record = record.field(8, time.as_secs()).fields(4, [time.subsec_nanos().into(), 0]);
        }
        record = record.fields(4, [special_device >> 8, special_device & 0xff, 0, DEVICE]);
        Ok(self.write_record(address, record.align(256))?)
    }

    /// Every file system is a half-empty ext4 of 64 GiB.
    fn statfs(&mut self, at: At, flags: u64, address: u64, count_size: Option<u64>) -> CallResult {
        const EXT4: u64 = 0xef53;
        const FLAGS_ARE_VALID: u64 = 0x20;
        let (blocks, files, name_limit) = (1 << 24, 1 << 22, 255);
        self.status(at, flags)?;
        let size = self.constants().statfs_field_size.unwrap_or(self.word_size());
        let record = self.record().fields(size, [EXT4, BLOCK_SIZE]);
        let counts = [blocks, blocks / 2, blocks / 2, files, files / 2];
        let record = record.fields(count_size.unwrap_or(size), counts).field(8, 0);
        let record = record.fields(size, [name_limit, BLOCK_SIZE, FLAGS_ARE_VALID, 0, 0, 0, 0]);
        Ok(self.write_record(address, record)?)
    }

    /// The guest owns every file, so the owner's permissions decide.
    fn access(&mut self, at: At, flags: u64, wanted: u64) -> CallResult {
        const W_OK: u64 = 2;
        require(wanted <= 7, Errno::EINVAL)?;
        let subject = self.subject(at, flags)?;
        let status = self.status_of(&subject)?;
        if let Subject::Named(_, Node::Host(entry)) = &subject {
            require(entry.writable || wanted & W_OK == 0, Errno::EROFS)?;
        }
        require(u64::from(status.mode >> 6) & wanted == wanted, Errno::EACCES)?;
        Ok(0)
    }

    fn changeable_subject(&mut self, at: At, flags: u64) -> Result<(Changeable, Stat), Errno> {
        match self.subject(at, flags)? {
            Subject::Named(path, node) => {
                let entry = self.changeable((path, node))?;
                let stat = *entry.existing()?;
                Ok((Changeable::Named(entry), stat))
            }
            Subject::Open(file) => {
                let file = file.borrow();
                let file = file.host_file().ok_or(Errno::EPERM)?;
                require(file.in_writable_place, Errno::EROFS)?;
                Ok((Changeable::Open(file.host.try_clone()?), rustix::fs::fstat(&file.host)?))
            }
        }
    }

    fn change_mode(&mut self, at: At, flags: u64, mode: u64) -> CallResult {
        let (file, stat) = self.changeable_subject(at, flags)?;
        require(stat.st_mode & file_type::MASK != file_type::LINK, Errno::EOPNOTSUPP)?;
        let permissions = mode as u32 & 0o7777;
        let mode = host_mode(permissions);
        match file {
            _ if self.process.file_system.is_private() => {}
            Changeable::Open(file) => match rustix::fs::fchmod(&file, mode) {
                // It is of `O_PATH`, as in glibc's `lchmod`.
                Err(rustix::io::Errno::BADF) => {
                    rustix::fs::chmod(format!("/proc/self/fd/{}", file.as_raw_fd()), mode)?;
                }
                changed => changed?,
            },
            Changeable::Named(Entry { parent, name, .. }) => {
                parent.set_permissions(name, cap_std::fs::Permissions::from_mode(mode.bits()))?;
            }
        }
        let status = self.process.file_system.inodes.status(&stat);
        status.mode = status.file_type() | permissions;
        Ok(0)
    }

    fn change_owner(&mut self, at: At, flags: u64, owners: [u64; 2]) -> CallResult {
        self.changeable_subject(at, flags)?;
        self.keep_identity(&owners)
    }

    fn set_times(&mut self, at: At, flags: u64, address: u64, precision: Precision) -> CallResult {
        let (file, stat) = self.changeable_subject(at, flags)?;
        let now = self.read_clock(Timebase::Calendar);
        let special = |tv_nsec| Timespec { tv_sec: 0, tv_nsec };
        // Each time as the guest will see it, and as the host is told.
        let mut times = [(Some(now), special(UTIME_NOW)); 2];
        for (index, time) in (0..).zip(&mut times).filter(|_| address != 0) {
            let address = address.wrapping_add(index * 2 * self.time_field_size(precision));
            let [_, fraction] = self.read_time_fields(address, precision)?;
            if fraction == UTIME_OMIT as u64 {
                *time = (None, special(UTIME_OMIT));
            } else if fraction != UTIME_NOW as u64 {
                let given = self.read_time(address, precision)?;
                *time = (Some(given), given.try_into().or(Err(Errno::EINVAL))?);
            }
        }
        let [(accessed, last_access), (changed, last_modification)] = times;
        let times = Timestamps { last_access, last_modification };
        match file {
            _ if self.process.file_system.is_private() => {}
            Changeable::Open(file) => rustix::fs::futimens(file, &times)?,
            Changeable::Named(Entry { parent, name, .. }) => {
                rustix::fs::utimensat(&*parent, name, &times, AtFlags::SYMLINK_NOFOLLOW)?;
            }
        }
        let status = self.process.file_system.inodes.status(&stat);
        status.accessed = accessed.unwrap_or(status.accessed);
        status.changed = changed.unwrap_or(status.changed);
        Ok(0)
    }
}

/// The 512-byte sectors of a file with no holes.
fn sectors(size: u64) -> u64 {
    size.div_ceil(BLOCK_SIZE) * (BLOCK_SIZE / 512)
}
