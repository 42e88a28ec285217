//! Puts a program, its dynamic linker and its first stack into memory.

use super::address_space::{AddressSpace, Backing, STACK_SIZE, permissions};
use super::files::FileSystem;
use super::{Abi, Launch, Platform, Record, StartError, USER_ID};
use cyclade_loader::{Image, Symbols};
use cyclade_sim_core::{Machine, MapError, Memory, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

/// The room for the program's name, whose length therefore moves nothing.
const NAME_ROOM: usize = 256;
/// The most that the arguments and the environment may take, with their pointers.
const ARGUMENT_LIMIT: u64 = STACK_SIZE / 4;

/// The keys of the auxiliary vector.
mod at {
    pub const NULL: u64 = 0;
    pub const PHDR: u64 = 3;
    pub const PHENT: u64 = 4;
    pub const PHNUM: u64 = 5;
    pub const PAGESZ: u64 = 6;
    pub const BASE: u64 = 7;
    pub const FLAGS: u64 = 8;
    pub const ENTRY: u64 = 9;
    pub const UID: u64 = 11;
    pub const EUID: u64 = 12;
    pub const GID: u64 = 13;
    pub const EGID: u64 = 14;
    pub const HWCAP: u64 = 16;
    pub const CLKTCK: u64 = 17;
    pub const SECURE: u64 = 23;
    pub const RANDOM: u64 = 25;
    pub const EXECFN: u64 = 31;
}

/// The last component of `path`.
pub fn base_name(path: &Path) -> &[u8] {
    let name = path.file_name().unwrap_or_default().as_bytes();
    &name[..name.len().min(NAME_ROOM - 1)]
}

/// Loads everything and points the machine at the first instruction. Returns the symbols and the
/// auxiliary vector.
pub fn load(
    abi: &dyn Abi,
    program: &Image,
    launch: &Launch,
    file_system: &FileSystem,
    space: &mut AddressSpace,
    random: &mut fastrand::Rng,
    machine: &mut dyn Machine,
) -> Result<(Symbols, Vec<u8>), StartError> {
    let platform = abi.platform();
    let memory = machine.memory();
    let mut symbols = Symbols::default();
    let mut place = |image: &Image, path: &Path, base: u64| {
        let bias = map_image(image, path, base, platform, space, memory)?;
        symbols.add(String::from_utf8_lossy(base_name(path)), image.clone(), bias);
        Ok(bias)
    };

    let bias = place(program, &file_system.program_path(), platform.program_base)?;
    let program_entry = program.entry().wrapping_add(bias);
    let (mut entry, mut linker_bias) = (program_entry, 0);
    if let Some(path) = program.interpreter() {
        let linker = read_linker(path, program, file_system)?;
        linker_bias = place(&linker, Path::new(path), platform.mapping_area.start)?;
        entry = linker.entry().wrapping_add(linker_bias);
    }
    space.start_heap(program.span().end.wrapping_add(bias));

    let rights = permissions(true, true, program.has_executable_stack());
    let top = space.map_stack(memory, rights).map_err(StartError::Stack)?;
    let headers = program.program_headers();
    let mut auxiliary = vec![
        (at::PHDR, headers.address.map_or(0, |address| address.wrapping_add(bias))),
        (at::PHENT, headers.entry_size.into()),
        (at::PHNUM, headers.count.into()),
        (at::PAGESZ, platform.page_size),
        (at::BASE, linker_bias),
        (at::FLAGS, 0),
        (at::ENTRY, program_entry),
        (at::UID, USER_ID),
        (at::EUID, USER_ID),
        (at::GID, USER_ID),
        (at::EGID, USER_ID),
        (at::HWCAP, launch.hardware_capabilities),
        (at::CLKTCK, platform.constants.user_hz),
        (at::SECURE, 0),
    ];
    auxiliary.extend(abi.auxiliary_entries());
    let (stack, auxiliary) = first_stack(platform, launch, auxiliary, random, top)?;
    let stack_pointer = top - stack.size();
    memory
        .write(stack_pointer, stack.bytes())
        .map_err(|_| StartError::Stack(MapError::Unmapped))?;

    abi.initialise(machine.registers());
    machine.registers()[abi.stack_pointer()] = stack_pointer;
    machine.set_pc(entry);
    Ok((symbols, auxiliary.bytes().to_vec()))
}

fn read_linker(path: &str, program: &Image, files: &FileSystem) -> Result<Image, StartError> {
    let bytes = files.read_whole(Path::new(path)).map_err(|_| StartError::NoInterpreter {
        path: path.into(),
        sysroot: files.sysroot().into(),
    })?;
    let linker = Image::parse(bytes)
        .map_err(|reason| StartError::BadInterpreter { path: path.into(), reason })?;
    if (linker.machine(), linker.format()) != (program.machine(), program.format()) {
        return Err(StartError::ForeignInterpreter { path: path.into() });
    }
    Ok(linker)
}

/// Maps an image, at `base` if it is position-independent, and returns how far it moved.
fn map_image(
    image: &Image,
    path: &Path,
    base: u64,
    platform: &Platform,
    space: &mut AddressSpace,
    memory: &mut Memory,
) -> Result<u64, StartError> {
    let linked_base = platform.page_start(image.span().start);
    let bias = if image.is_position_independent() { base.wrapping_sub(linked_base) } else { 0 };
    let path: Rc<Path> = path.into();
    let mut previous = (0, Permissions::empty());
    for segment in image.segments() {
        let address = segment.addresses.start.wrapping_add(bias);
        let end = address.saturating_add(segment.addresses.end - segment.addresses.start);
        let pages = platform.page_start(address)..platform.page_end(end);
        let rights = permissions(segment.readable, segment.writable, segment.executable);
        // A page that two segments share gets the rights of both.
        let shared = pages.start..previous.0.clamp(pages.start, pages.end);
        let joint_rights = rights | previous.1;
        previous = (pages.end, if shared == pages { joint_rights } else { rights });
        space
            .map(memory, shared.end..pages.end, rights, Backing::Image(path.clone()))
            .and_then(|()| space.protect(memory, shared, joint_rights))
            .and_then(|()| {
                let contents = &image.bytes()[segment.file_range.clone()];
                memory.patch(address, contents).map_err(|_| MapError::Unmapped)
            })
            .map_err(|reason| StartError::Segment { address, reason })?;
    }
    Ok(bias)
}

/// The stack up to `top`: argc, argv, envp and the auxiliary vector, then what they point at.
/// The auxiliary vector is also returned alone.
fn first_stack(
    platform: &Platform,
    launch: &Launch,
    mut auxiliary: Vec<(u64, u64)>,
    random: &mut fastrand::Rng,
    top: u64,
) -> Result<(Record, Record), StartError> {
    let mut random_bytes = [0; 16];
    random.fill(&mut random_bytes);
    let mut name = launch.name().as_bytes().to_vec();
    name.resize(NAME_ROOM, 0);
    let mut strings = Record::new(platform.format).raw(&random_bytes).raw(&name);
    let mut offsets = Vec::new();
    for string in launch.arguments.iter().chain(&launch.environment) {
        if string.as_bytes().contains(&0) {
            return Err(StartError::NulInArgument);
        }
        offsets.push(strings.size());
        strings = strings.raw(string.as_bytes()).raw(&[0]);
    }
    // String functions read a little past the last string.
    let strings = strings.raw(&[0; 8]).align(16);
    if strings.size() + offsets.len() as u64 * platform.format.word_size > ARGUMENT_LIMIT {
        return Err(StartError::ArgumentsTooLong { limit: ARGUMENT_LIMIT });
    }

    let base = top - strings.size();
    let name_address = base + random_bytes.len() as u64;
    auxiliary.extend([(at::RANDOM, base), (at::EXECFN, name_address), (at::NULL, 0)]);
    let (arguments, environment) = offsets.split_at(launch.arguments.len());
    let auxiliary = auxiliary.into_iter().flat_map(|(key, value)| [key, value]);
    let auxiliary = Record::new(platform.format).words(auxiliary);
    let stack = Record::new(platform.format)
        .words([arguments.len() as u64 + 1, name_address])
        .words(arguments.iter().map(|offset| base + offset).chain([0]))
        .words(environment.iter().map(|offset| base + offset).chain([0]))
        .raw(auxiliary.bytes())
        .align(16)
        .raw(strings.bytes());
    Ok((stack, auxiliary))
}
