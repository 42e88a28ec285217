//! Directories and the names in them.

use super::calls;
use super::open::host_mode;
use super::paths::{At, here};
use crate::linux::clock::Timebase;
use crate::linux::errno::require;
use crate::linux::files::{Contents, Entry, Kind, Node, Step};
use crate::linux::{CallResult, Errno, Kernel};
use rustix::fs::{AtFlags, RenameFlags};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const AT_REMOVEDIR: u64 = 0x200;
const AT_SYMLINK_FOLLOW: u64 = 0x400;

calls! {
    getcwd "xu" |kernel, [buffer, size, ..]| kernel.working_directory(buffer, size);
    chdir "s" |kernel, [path, ..]| kernel.change_directory(here(path));
    fchdir "i" |kernel, [descriptor, ..]| {
        kernel.process.file_system.working_directory = kernel.location(descriptor)?;
        Ok(0)
    };
    umask "x" |kernel, [mask, ..]| {
        Ok(std::mem::replace(&mut kernel.process.file_system.umask, mask as u32 & 0o777).into())
    };
    getdents64 "ixu" |kernel, [descriptor, buffer, size, ..]| kernel.list(descriptor, buffer, size);
    mkdir "sx" |kernel, [path, mode, ..]| kernel.make_directory(here(path), mode);
    mkdirat "isx" |kernel, [from, path, mode, ..]| kernel.make_directory(At(from, path), mode);
    rmdir "s" |kernel, [path, ..]| kernel.remove(here(path), AT_REMOVEDIR);
    unlink "s" |kernel, [path, ..]| kernel.remove(here(path), 0);
    unlinkat "isi" |kernel, [from, path, flags, ..]| kernel.remove(At(from, path), flags);
    rename "ss" |kernel, [old, new, ..]| kernel.rename(here(old), here(new), 0);
    renameat "isis" |kernel, [from, old, to, new, ..]| kernel.rename(At(from, old), At(to, new), 0);
    renameat2 "isisi" |kernel, [from, old, to, new, flags, _]| {
        kernel.rename(At(from, old), At(to, new), flags)
    };
    link "ss" |kernel, [old, new, ..]| kernel.link(here(old), here(new), 0);
    linkat "isisi" |kernel, [from, old, to, new, flags, _]| {
        kernel.link(At(from, old), At(to, new), flags)
    };
    symlink "ss" |kernel, [target, path, ..]| kernel.make_link(target, here(path));
    symlinkat "sis" |kernel, [target, from, path, ..]| kernel.make_link(target, At(from, path));
    readlink "sxi" |kernel, [path, buffer, size, ..]| kernel.read_link(here(path), buffer, size);
    readlinkat "isxi" |kernel, [from, path, buffer, size, ..]| {
        kernel.read_link(At(from, path), buffer, size)
    };
}

impl Kernel<'_> {
    fn working_directory(&mut self, buffer: u64, size: u64) -> CallResult {
        let path = self.process.file_system.working_directory.as_os_str().as_bytes();
        let record = self.record().raw(path).raw(&[0]);
        let length = record.size();
        require(length <= size, Errno::ERANGE)?;
        self.write_record(buffer, record)?;
        Ok(length)
    }

    fn change_directory(&mut self, at: At) -> CallResult {
        let (path, node) = self.resolve(at, true)?;
        match node.step()? {
            Step::Directory => self.process.file_system.working_directory = path,
            Step::Missing => return Err(Errno::ENOENT.into()),
            _ => return Err(Errno::ENOTDIR.into()),
        }
        Ok(0)
    }

    /// Gives the next entries of a directory: `.` and `..`, then the rest in order of their bytes.
    fn list(&mut self, descriptor: u64, buffer: u64, size: u64) -> CallResult {
        let file = self.process.descriptors.get(descriptor)?;
        let file = &mut *file.borrow_mut();
        let Kind::Directory(directory) = &mut file.kind else { return Err(Errno::ENOTDIR.into()) };
        let host = &directory.file.host;
        if file.position == 0 || directory.names.is_empty() {
            let names = self.process.file_system.names(&directory.location, host)?;
            directory.names = [".", ".."].map(OsString::from).into_iter().chain(names).collect();
        }
        let mut written = 0;
        while let Some(name) = directory.names.get(file.position as usize) {
            let files = &mut self.process.file_system;
            let stat = match files.is_private() && file.position >= 2 {
                true => files.existing(&directory.location.join(name)).and_then(|entry| entry.stat),
                false => rustix::fs::statat(host, name, AtFlags::SYMLINK_NOFOLLOW).ok(),
            };
            // A name that has gone since the listing is left out.
            if let Some(stat) = stat {
                let status = *files.inodes.status(&stat);
                let name = &[name.as_bytes(), b"\0"].concat();
                let length = (19 + name.len() as u64).next_multiple_of(8);
                if written + length > size {
                    require(written > 0, Errno::EINVAL)?;
                    break;
                }
                let record = self.record().fields(8, [status.inode, file.position + 1]);
                let record = record.field(2, length).field(1, (status.file_type() >> 12).into());
                self.write_record(buffer.wrapping_add(written), record.raw(name).align(8))?;
                written += length;
            }
            file.position += 1;
        }
        Ok(written)
    }

    /// A name that does not exist yet, in a place that may be changed.
    fn new_name(&mut self, at: At) -> Result<Entry, Errno> {
        let found = self.resolve_name(at)?;
        require(matches!(&found.1, Node::Host(entry) if entry.stat.is_none()), Errno::EEXIST)?;
        self.entry_to_change(found, Contents::Doomed)
    }

    /// The same, for what is not a directory.
    fn new_link_name(&mut self, at: At) -> Result<Entry, Errno> {
        let is_new = matches!(self.resolve_name(at)?.1, Node::Host(entry) if entry.stat.is_none());
        require(!(is_new && self.ends_in_slash(at)?), Errno::ENOENT)?;
        self.new_name(at)
    }

    fn ends_in_slash(&mut self, At(_, path): At) -> Result<bool, Errno> {
        Ok(self.read_string(path)?.ends_with(b"/"))
    }

    /// The entry through which to change what was found.
    pub(super) fn entry_to_change(
        &mut self,
        found: (PathBuf, Node),
        contents: Contents,
    ) -> Result<Entry, Errno> {
        let path = found.0.clone();
        let entry = self.changeable(found)?;
        self.for_change(&path, entry, contents)
    }

    /// A name that may be changed, and its canonical path.
    fn changeable_name(&mut self, at: At) -> Result<(PathBuf, Entry), Errno> {
        let found = self.resolve_name(at)?;
        Ok((found.0.clone(), self.changeable(found)?))
    }

    fn note_created(&mut self, entry: &Entry, permissions: u32) -> CallResult {
        let stat = rustix::fs::statat(&*entry.parent, &entry.name, AtFlags::SYMLINK_NOFOLLOW)?;
        let now = self.read_clock(Timebase::Calendar);
        self.process.file_system.inodes.create(&stat, permissions, now);
        Ok(0)
    }

    fn make_directory(&mut self, at: At, mode: u64) -> CallResult {
        let entry = self.new_name(at)?;
        let permissions = mode as u32 & 0o1777 & !self.process.file_system.umask;
        // A private directory must stay open to Cyclade, which compares and deletes it.
        let kept = if self.process.file_system.is_private() { 0o700 } else { 0 };
        rustix::fs::mkdirat(&*entry.parent, &entry.name, host_mode(permissions | kept))?;
        self.note_created(&entry, permissions)
    }

    fn make_link(&mut self, target: u64, at: At) -> CallResult {
        let (target, entry) = (self.read_string(target)?, self.new_link_name(at)?);
        rustix::fs::symlinkat(target, &*entry.parent, &entry.name)?;
        self.note_created(&entry, 0o777)
    }

    /// The old name must be changeable too, or the new one would be a way to write to its file.
    fn link(&mut self, old: At, new: At, flags: u64) -> CallResult {
        let old = self.resolve(old, flags & AT_SYMLINK_FOLLOW != 0)?;
        require(
            !matches!(&old.1, Node::Host(entry) if entry.writable && entry.is_directory()),
            Errno::EPERM,
        )?;
        let (old, new) = (self.entry_to_change(old, Contents::Needed)?, self.new_link_name(new)?);
        rustix::fs::linkat(&*old.parent, &old.name, &*new.parent, &new.name, AtFlags::empty())?;
        Ok(0)
    }

    fn remove(&mut self, at: At, flags: u64) -> CallResult {
        require(flags & !AT_REMOVEDIR == 0, Errno::EINVAL)?;
        let (path, entry) = self.changeable_name(at)?;
        self.process.file_system.check_replaceable(&path, &entry, flags != 0)?;
        let is_file = entry.stat.is_some() && !entry.is_directory();
        require(flags == 0 || !is_file, Errno::ENOTDIR)?;
        let entry = self.for_change(&path, entry, Contents::Doomed)?;
        let flags = if flags == 0 { AtFlags::empty() } else { AtFlags::REMOVEDIR };
        rustix::fs::unlinkat(&*entry.parent, &entry.name, flags)?;
        Ok(0)
    }

    fn rename(&mut self, old: At, new_at: At, flags: u64) -> CallResult {
        let flags = RenameFlags::from_bits_retain(flags as u32);
        require((RenameFlags::NOREPLACE | RenameFlags::EXCHANGE).contains(flags), Errno::EINVAL)?;
        let ((old_path, old), (new_path, new)) =
            (self.changeable_name(old)?, self.changeable_name(new_at)?);
        let files = &self.process.file_system;
        require(files.is_movable(&old_path) && files.is_movable(&new_path), Errno::EBUSY)?;
        let is_file = old.stat.is_some() && !old.is_directory();
        require(!(is_file && self.ends_in_slash(new_at)?), Errno::ENOTDIR)?;
        let are_nested = old_path.starts_with(&new_path) || new_path.starts_with(&old_path);
        if flags.is_empty() && old.stat.is_some() && !are_nested {
            self.process.file_system.check_replaceable(&new_path, &new, old.is_directory())?;
        }
        let old = self.for_change(&old_path, old, Contents::Needed)?;
        // Copying the old name may have taken the new one with it.
        let new = self.changeable_name(new_at)?.1;
        let new = self.for_change(&new_path, new, Contents::Needed)?;
        rustix::fs::renameat_with(&*old.parent, &old.name, &*new.parent, &new.name, flags)?;

        // The working directory and open directories are known by their paths, which move too.
        let moved = |path: &Path, from: &Path, to: &Path| {
            Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
        };
        let follow = |path: &mut PathBuf| {
            let back = moved(path, &new_path, &old_path).filter(|_| flags == RenameFlags::EXCHANGE);
            if let Some(now) = moved(path, &old_path, &new_path).or(back) {
                *path = now;
            }
        };
        follow(&mut self.process.file_system.working_directory);
        let mut files: Vec<_> =
            self.process.descriptors.0.values().map(|open| &open.file).collect();
        files.sort_by_key(|file| file.as_ptr());
        files.dedup_by_key(|file| file.as_ptr());
        for file in files {
            if let Kind::Directory(directory) = &mut file.borrow_mut().kind {
                follow(&mut directory.location);
            }
        }
        Ok(0)
    }

    fn read_link(&mut self, at: At, buffer: u64, size: u64) -> CallResult {
        require(size as i64 > 0, Errno::EINVAL)?;
        let target = match self.resolve(at, false)?.1.step()? {
            Step::Link(target) => target,
            Step::Missing => return Err(Errno::ENOENT.into()),
            _ => return Err(Errno::EINVAL.into()),
        };
        let target = target.as_os_str().as_bytes();
        let target = &target[..target.len().min(size as usize)];
        self.machine.memory().write(buffer, target)?;
        Ok(target.len() as u64)
    }
}
