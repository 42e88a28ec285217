//! The registers of the 68020 and its floating-point unit, in the layout that gdb has built in.

use super::description::{Description, Register};
use cyclade_isa_m68k::float::State;
use cyclade_isa_m68k::registers::{general, set_status, status};
use cyclade_loader::Format;
use cyclade_sim_core::Registers;

fn change_fpu(registers: &mut Registers, change: impl FnOnce(&mut State)) {
    let mut state = State::of(registers);
    change(&mut state);
    state.restore(registers);
}

pub fn describe(format: Format) -> Description {
    let status =
        Register::word(format, |all| status(all).into(), |all, bits| set_status(all, bits as u16));
    let float = |number: usize| {
        Register::bytes(
            move |all| State::of(all).data[number].to_vec(),
            move |all, bytes| change_fpu(all, |state| state.data[number].copy_from_slice(bytes)),
        )
    };
    let control = |field: fn(&mut State) -> &mut u32| {
        Register::word(
            format,
            move |all| (*field(&mut State::of(all))).into(),
            move |all, value| change_fpu(all, |state| *field(state) = value as u32),
        )
    };
    let registers = ((0..16).map(|number| Register::slot(format, general(number))))
        .chain([status, Register::pc(format)])
        .chain((0..8).map(float))
        .chain([
            control(|state| &mut state.control),
            control(|state| &mut state.status),
            control(|state| &mut state.instruction_address),
        ]);
    let registers = registers.collect();
    // gdb 13 takes any m68k ELF file for System V's, and then finds no library and moves no program.
    // With no ELF file it takes the byte order for the host's.
    let settings = &["set osabi GNU/Linux", "set endian big"];
    Description { architecture: "m68k:68020", settings, features: String::new(), registers }
}
