//! Calls on descriptors that move no data.

use super::calls;
use super::paths::here;
use crate::linux::clock::Timebase;
use crate::linux::errno::require;
use crate::linux::files::{
    Contents, Identity, Kind, Node, OpenFile, PIPE_CAPACITY, Status, file_type,
};
use crate::linux::{CallResult, Errno, Kernel};
use rustix::fs::{Mode, OFlags};
use std::cell::RefCell;
use std::fs::File;
use std::rc::Rc;

const F_DUPFD: u64 = 0;
const F_GETFD: u64 = 1;
const F_SETFD: u64 = 2;
const F_GETFL: u64 = 3;
const F_SETFL: u64 = 4;
const F_OFD_GETLK: u64 = 36;
const F_DUPFD_CLOEXEC: u64 = 1030;
const F_GETPIPE_SZ: u64 = 1032;

calls! {
    close "i" |kernel, [file, ..]| {
        Ok(kernel.process.descriptors.0.remove(&file).map(|_| 0).ok_or(Errno::EBADF)?)
    };
    close_range "xxi" |kernel, [first, last, flags, ..]| {
        kernel.close_range(first as u32, last as u32, flags)
    };
    dup "i" |kernel, [file, ..]| kernel.duplicate(file, 0, false);
    dup2 "ii" |kernel, [old, new, ..]| match old == new {
        true => kernel.check_descriptor(old).map(|_| new),
        false => kernel.duplicate_as(old, new, 0),
    };
    dup3 "iix" |kernel, [old, new, flags, ..]| kernel.duplicate_as(old, new, flags);
    pipe2 "xx" |kernel, [address, flags, ..]| {
        kernel.machine.memory().bytes_mut(address, 8)?;
        let ends = kernel.make_pipe(flags)?;
        Ok(kernel.write_record(address, kernel.record().fields(4, ends))?)
    };
    fcntl "iix" |kernel, [file, command, argument, ..]| kernel.control(file, command, argument);
    ioctl "ixx" |kernel, [file, request, argument, ..]| {
        kernel.ioctl(file, request & 0xffff_ffff, argument)
    };
    lseek "ili" |kernel, [file, offset, whence, ..]| kernel.seek(file, offset as i64, whence);
    llseek "iuuxi" |kernel, [file, high, low, result, whence, _]| {
        let position = kernel.seek(file, kernel.join_words(high, low) as i64, whence)?;
        Ok(kernel.write_record(result, kernel.record().field(8, position))?)
    };
    ftruncate64 "iq" |kernel, arguments| kernel.invoke("ftruncate", arguments);
    truncate64 "sq" |kernel, arguments| kernel.invoke("truncate", arguments);
    ftruncate "il" |kernel, [file, size, ..]| kernel.resize_open(file, |_| size);
    fallocate "iiqq" |kernel, [file, mode, offset, length, ..]| {
        require(mode == 0, Errno::EOPNOTSUPP)?;
        require(offset as i64 >= 0 && length as i64 > 0, Errno::EINVAL)?;
        kernel.resize_open(file, |size| size.max(offset + length))
    };
    truncate "sl" |kernel, [path, size, ..]| {
        let found = kernel.resolve(here(path), true)?;
        require(!matches!(&found.1, Node::Host(entry) if entry.is_directory()), Errno::EISDIR)?;
        let entry = kernel.entry_to_change(found, Contents::Needed)?;
        let file = entry.open(OFlags::WRONLY | OFlags::NONBLOCK, Mode::empty())?;
        kernel.resize(&file, |_| size)
    };
    fsync "i" |kernel, [file, ..]| kernel.synchronise(file);
    fdatasync "i" |kernel, [file, ..]| kernel.synchronise(file);
    sync "" |kernel, _| {
        Ok(kernel.process.space.write_back_all(kernel.machine.memory()).map(|()| 0)?)
    };
    flock "ii" |kernel, [file, ..]| kernel.check_descriptor(file);
    fadvise64_64 "iqqi" |kernel, [file, ..]| kernel.check_descriptor(file);
    fadvise64 "iqui" |kernel, [file, ..]| kernel.check_descriptor(file);
}

impl Kernel<'_> {
    /// The lowest descriptor from `lowest` up that is free and within the limit.
    pub(super) fn free_descriptor(&self, lowest: u64) -> Result<u64, Errno> {
        self.process.descriptors.free_number(lowest, self.descriptor_limit())
    }

    /// Gives a new open file the lowest free descriptor.
    pub(super) fn install(&mut self, file: OpenFile, close_on_exec: bool) -> Result<u64, Errno> {
        let number = self.free_descriptor(0)?;
        Ok(self.process.descriptors.set(number, Rc::new(RefCell::new(file)), close_on_exec))
    }

    /// Makes a pipe, and returns the descriptors of its reading and its writing end.
    pub fn make_pipe(&mut self, flags: u64) -> Result<[u64; 2], Errno> {
        let (nonblocking, close_on_exec) =
            (self.constants().o_nonblock, self.constants().o_cloexec);
        require(flags & !(nonblocking | close_on_exec) == 0, Errno::EINVAL)?;
        self.free_descriptor(self.free_descriptor(0)? + 1)?;
        let number = self.process.file_system.inodes.new_number();
        let (pipe, status) = (Rc::default(), Status::new(number, file_type::PIPE | 0o600));
        let mut open = |reads: bool| {
            let mut end = OpenFile::new(Kind::Pipe(Rc::clone(&pipe), status), reads, !reads);
            end.nonblocking = flags & nonblocking != 0;
            self.install(end, flags & close_on_exec != 0)
        };
        Ok([open(true)?, open(false)?])
    }

    fn check_descriptor(&mut self, descriptor: u64) -> CallResult {
        self.process.descriptors.entry(descriptor)?;
        Ok(0)
    }

    fn close_range(&mut self, first: u32, last: u32, flags: u64) -> CallResult {
        const CLOSE_RANGE_CLOEXEC: u64 = 4;
        require(first <= last, Errno::EINVAL)?;
        self.process.descriptors.0.retain(|number, descriptor| {
            let chosen = (first.into()..=last.into()).contains(number);
            descriptor.close_on_exec |= chosen;
            !chosen || flags & CLOSE_RANGE_CLOEXEC != 0
        });
        Ok(0)
    }

    fn duplicate(&mut self, old: u64, lowest: u64, close_on_exec: bool) -> CallResult {
        let file = self.process.descriptors.get(old)?;
        require(lowest < self.descriptor_limit(), Errno::EINVAL)?;
        let new = self.free_descriptor(lowest)?;
        Ok(self.process.descriptors.set(new, file, close_on_exec))
    }

    fn duplicate_as(&mut self, old: u64, new: u64, flags: u64) -> CallResult {
        require(old != new && flags & !self.constants().o_cloexec == 0, Errno::EINVAL)?;
        require(new < self.descriptor_limit(), Errno::EBADF)?;
        let file = self.process.descriptors.get(old)?;
        Ok(self.process.descriptors.set(new, file, flags != 0))
    }

    fn control(&mut self, number: u64, command: u64, argument: u64) -> CallResult {
        let constants = self.constants();
        let descriptor = self.process.descriptors.entry(number)?;
        let is_lock = |step| command == constants.f_getlk + step || command == F_OFD_GETLK + step;
        match command {
            F_DUPFD | F_DUPFD_CLOEXEC => {
                return self.duplicate(number, argument & 0xffff_ffff, command != F_DUPFD);
            }
            F_GETFD => return Ok(descriptor.close_on_exec.into()),
            F_SETFD => descriptor.close_on_exec = argument & 1 != 0,
            F_GETFL => {
                let file = descriptor.file.borrow();
                let access = u64::from(file.writable) << u8::from(file.readable);
                let append = u64::from(file.append) * constants.o_append;
                return Ok(access | append | (u64::from(file.nonblocking) * constants.o_nonblock));
            }
            F_SETFL => {
                let mut file = descriptor.file.borrow_mut();
                file.append = argument & constants.o_append != 0;
                file.nonblocking = argument & constants.o_nonblock != 0;
            }
            F_GETPIPE_SZ => return Ok(PIPE_CAPACITY as u64),
            // There is no other process to hold a lock.
            _ if is_lock(0) => {
                self.write_record(argument, self.record().field(2, constants.f_unlck))?;
            }
            _ if is_lock(1) || is_lock(2) => {}
            _ => return Err(Errno::EINVAL.into()),
        }
        Ok(0)
    }

    fn ioctl(&mut self, descriptor: u64, request: u64, argument: u64) -> CallResult {
        let file = self.process.descriptors.get(descriptor)?;
        let file = &mut *file.borrow_mut();
        if request == self.constants().fionbio {
            file.nonblocking = self.read_fields(argument, 4)? != [0];
            return Ok(0);
        }
        let waiting = match &file.kind {
            Kind::Counter(counter, _) => return self.control_counter(counter, request, argument),
            _ if request != self.constants().fionread => return Err(Errno::ENOTTY.into()),
            Kind::Pipe(pipe, _) => pipe.borrow().len() as u64,
            Kind::Regular(regular) => regular.host.metadata()?.len().saturating_sub(file.position),
            _ => 0,
        };
        Ok(self.write_record(argument, self.record().field(4, waiting.min(i32::MAX as u64)))?)
    }

    fn seek(&mut self, descriptor: u64, offset: i64, whence: u64) -> CallResult {
        let file = self.process.descriptors.get(descriptor)?;
        let file = &mut *file.borrow_mut();
        require(file.is_seekable(), Errno::ESPIPE)?;
        if matches!(file.kind, Kind::Device(..)) {
            return Ok(0);
        }
        let mut size =
            || file.status(&mut self.process.file_system.inodes).map(|status| status.size);
        let position = match whence {
            0 => Some(offset),
            1 => offset.checked_add_unsigned(file.position),
            2 => offset.checked_add_unsigned(size()?),
            // SEEK_DATA and SEEK_HOLE, in a file with no holes.
            3 | 4 if offset as u64 >= size()? => return Err(Errno::ENXIO.into()),
            3 => Some(offset),
            4 => Some(size()? as i64),
            _ => None,
        };
        file.position =
            position.and_then(|position| position.try_into().ok()).ok_or(Errno::EINVAL)?;
        Ok(file.position)
    }

    fn resize_open(&mut self, descriptor: u64, new_size: impl Fn(u64) -> u64) -> CallResult {
        match &self.process.descriptors.get(descriptor)?.borrow().kind {
            Kind::Regular(file) if file.writable => self.resize(&file.host, new_size),
            _ => Err(Errno::EINVAL.into()),
        }
    }

    fn resize(&mut self, file: &File, new_size: impl Fn(u64) -> u64) -> CallResult {
        let stat = rustix::fs::fstat(file)?;
        let (old, new) = (stat.st_size as u64, new_size(stat.st_size as u64));
        require(new as i64 >= 0, Errno::EINVAL)?;
        rustix::fs::ftruncate(file, new)?;
        self.process.file_system.inodes.status(&stat).changed = self.read_clock(Timebase::Calendar);
        // What comes back into the file reads as zeros, in its mappings too.
        self.process.space.reload(self.machine.memory(), Identity::of(&stat), old..new)?;
        Ok(0)
    }

    /// The guest's data reaches the host's file. When it reaches the disk is the host's affair.
    fn synchronise(&mut self, descriptor: u64) -> CallResult {
        let file = self.process.descriptors.get(descriptor)?;
        let identity = file.borrow().host_file().ok_or(Errno::EINVAL)?.identity;
        self.process.space.flush(self.machine.memory(), identity, 0..u64::MAX)?;
        Ok(0)
    }
}
