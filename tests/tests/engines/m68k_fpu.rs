//! The 68881's traps, frames and packed decimal, which QEMU lacks, on every engine.

use crate::lockstep::{Lockstep, eager_tuning};
use cyclade_isa_m68k::float::{self, State};
use cyclade_isa_m68k::registers::{address, data, set_status};
use cyclade_isa_m68k::{M68k, PROCESSOR_FILES, traps};
use cyclade_sim_core::{
    Arithmetic, Deadline, Machine, Parameters, Permissions, ProcessorFile, Slot, Stop, Trap,
};

const MEMORY: std::ops::Range<u64> = 0..0x2_0000;
const BUFFER: u64 = 0x8000;
const A0: Slot = address(0);
const SUPERVISOR: u16 = 0x2000;

struct Run {
    engines: Lockstep<M68k>,
    /// The traps that came before the final `trap #0`, or up to one that stopped the run.
    traps: Vec<Trap>,
}

/// Runs `code` in supervisor mode with A0 at the buffer, and `values` in the first data registers.
fn run(model: &str, code: &[&[u16]], values: &[u64]) -> Run {
    let file = ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap();
    let mut parameters = Parameters(file.parameters);
    parameters.set("fpu.model", model).unwrap();
    let tuning = eager_tuning();
    let mut engines = Lockstep::new(&M68k::new(&parameters).unwrap(), tuning);
    let code: Vec<u8> =
        code.concat().into_iter().chain([0x4e40]).flat_map(u16::to_be_bytes).collect();
    engines.each(|machine| {
        machine.memory().map(MEMORY, Permissions::all()).unwrap();
        machine.memory().patch(0, &code).unwrap();
        let registers = machine.registers();
        float::reset(registers);
        set_status(registers, SUPERVISOR);
        registers[A0] = BUFFER;
        (0..).zip(values).for_each(|(number, &value)| registers[data(number)] = value);
    });
    let mut traps = Vec::new();
    while traps.last().is_none_or(Trap::completes) {
        match engines.run(Deadline { instructions: 1 << 20, ..Deadline::NEVER }) {
            Stop::Trap { trap: Trap::SystemCall, .. } => break,
            Stop::Trap { trap, .. } => traps.push(trap),
            other => panic!("{other:x?}"),
        }
    }
    engines.finish(&[MEMORY]);
    Run { engines, traps }
}

impl Run {
    fn get(&mut self, slot: Slot) -> u64 {
        self.engines.fast.registers()[slot]
    }

    fn fpu(&mut self) -> State {
        State::of(self.engines.fast.registers())
    }

    fn longs(&mut self, start: u64, count: u64) -> Vec<u32> {
        let bytes = self.engines.fast.memory().bytes(start, 4 * count).unwrap();
        bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect()
    }
}

#[test]
fn an_instruction_that_traps_takes_effect_once() {
    let code: [&[u16]; _] = [
        &[0xf201, 0x9000],                 // fmove.l d1,fpcr
        &[0xf23c, 0x5800, 0x0001],         // fmove.b #1,fp0
        &[0xf23c, 0x4423, 0x3f80, 0x0001], // loop: fmul.s #1.0000001,fp0
        &[0x51c8, 0xfff6],                 // dbra d0,loop
    ];
    let [mut quiet, mut trapping] = [0, 0x200].map(|control| run("68881", &code, &[99, control]));
    assert_eq!(quiet.traps, []);
    assert_eq!(trapping.traps, [Trap::Arithmetic(Arithmetic::FloatInexact); 98]);
    assert_eq!(trapping.fpu(), State { control: 0x200, instruction_address: 10, ..quiet.fpu() });
}

#[test]
fn predicates_that_assume_order_raise_bsun() {
    let code: [&[u16]; _] = [
        &[0xf201, 0x9000],         // fmove.l d1,fpcr
        &[0xf200, 0x003a],         // ftst.x fp0
        &[0xf242, 0x000e],         // fsne d2
        &[0xf203, 0xa800],         // fmove.l fpsr,d3
        &[0xf29d, 0x0004, 0x4afc], // fbngt past an illegal
        &[0xf27c, 0x0008],         // ftrapun
        &[0xf27a, 0x0007, 0x0001], // ftrapor.w #1
        &[0xf210, 0xbc00],         // fmovem.l fpcr/fpsr/fpiar,(a0)
    ];
    let mut quiet = run("68881", &code, &[0, 0]);
    assert_eq!((quiet.get(data(2)), quiet.get(data(3))), (0xff, 0x0100_0000));
    assert_eq!(quiet.longs(BUFFER, 3), [0, 0x0100_8080, 0]);
    assert_eq!(quiet.traps, [traps::CONDITIONAL]);
    let mut trapping = run("68881", &code, &[0, 0x8000]);
    assert_eq!(trapping.longs(BUFFER, 3), [0x8000, 0x0100_8080, 16]);
    assert_eq!(trapping.traps, [Trap::Arithmetic(Arithmetic::FloatInvalid), traps::CONDITIONAL]);
}

#[test]
fn frames_are_null_until_the_unit_is_used() {
    let code: [&[u16]; _] = [
        &[0xf320],         // loop: fsave -(a0)
        &[0xf200, 0x5d00], // fmovecr #0,fp2
        &[0xf320],         // fsave -(a0)
        &[0x2208],         // move.l a0,d1
        &[0xf358],         // frestore (a0)+
        &[0xf202, 0x6100], // fmove.l fp2,d2
        &[0xf358],         // frestore (a0)+
        &[0x51c8, 0xffec], // dbra d0,loop
    ];
    for (model, size) in [("68881", 0x18), ("68882", 0x38)] {
        let mut done = run(model, &code, &[50]);
        let idle = BUFFER - 8 - u64::from(size);
        assert_eq!([data(1), data(2), A0].map(|slot| done.get(slot)), [idle, 3, BUFFER]);
        assert_eq!(done.longs(idle, 1), [0x1f00_0000 | size << 16]);
        assert_eq!(done.longs(BUFFER - 4, 1)[0] >> 24, 0);
        assert_eq!(done.fpu(), run(model, &[], &[]).fpu());
    }
}

#[test]
fn frestore_refuses_other_frames_and_user_mode() {
    let busy: [&[u16]; _] = [&[0x20bc, 0x1fb4, 0x0000], &[0xf358]]; // move.l #..,(a0); frestore (a0)+
    let mut refused = run("68881", &busy, &[]);
    assert!(matches!(refused.traps[..], [Trap::Illegal(why)] if why.contains("format error")));
    assert_eq!(refused.get(A0), BUFFER);
    let user: [&[u16]; _] = [&[0x46fc, 0x0000], &[0xf358]]; // move #0,sr; frestore (a0)+
    assert_eq!(run("68881", &user, &[]).traps, [traps::PRIVILEGED]);
}

#[test]
fn packed_decimal_moves_with_either_kind_of_k_factor() {
    let code: [&[u16]; _] = [
        &[0xf23c, 0x4c80, 0x8002, 0x0001, 0x2345, 0x6000, 0, 0], // fmove.p #-123.456,fp1
        &[0xf210, 0x7c90],                                       // fmove.p fp1,(a0){d1}
        &[0xf228, 0x6cff, 0x000c],                               // fmove.p fp1,12(a0){#-1}
        &[0xf218, 0x4d00],                                       // fmove.p (a0)+,fp2
        &[0xf202, 0x7100],                                       // fmove.w fp2,d2
    ];
    let mut done = run("68881", &code, &[0, 0xff82, 0x1234_0000]);
    assert_eq!(done.longs(BUFFER, 6), [0x8002_0001, 0x2000_0000, 0, 0x8002_0001, 0x2350_0000, 0]);
    assert_eq!((done.get(data(2)), done.get(A0)), (0x1234_ff88, BUFFER + 12));
}

#[test]
fn a_store_may_overwrite_its_own_pointer() {
    let code: [&[u16]; _] = [
        &[0x2088],                 // loop: move.l a0,(a0)
        &[0xf200, 0x5000],         // fmove.w d0,fp0
        &[0xf230, 0x6800, 0x0151], // fmove.x fp0,([a0])
        &[0xd0fc, 0x0104],         // add.w #260,a0
        &[0x51c8, 0xffee],         // dbra d0,loop
    ];
    let mut done = run("68881", &code, &[200]);
    assert_eq!(done.traps, []);
    assert_eq!(done.longs(BUFFER + 197 * 260, 3), [0x4000_0000, 0xc000_0000, 0]);
}

#[test]
fn lists_of_control_registers_load_in_order_and_an_empty_list_moves_nothing() {
    let code: [&[u16]; _] = [
        &[0xf23c, 0x9c00, 0, 0x3f, 0x1400, 0x8f, 1, 2], // fmovem.l #..,fpcr/fpsr/fpiar
        &[0xf220, 0xac00],                              // fmovem.l fpsr/fpiar,-(a0)
        &[0xf220, 0xe800],                              // fmovem.x d0,-(a0)
        &[0xf218, 0x9800],                              // fmovem.l (a0)+,fpcr/fpsr
    ];
    let mut done = run("68881", &code, &[0x100]);
    assert_eq!((done.longs(BUFFER - 8, 2), done.get(A0)), (vec![0x0400_0088, 0x1_0002], BUFFER));
    let State { control, status, instruction_address, .. } = done.fpu();
    assert_eq!([control, status, instruction_address], [0x80, 0x1_0000, 0x1_0002]);
}

#[test]
fn fdbcc_loops_until_its_predicate_holds_or_its_count_ends() {
    let code: [&[u16]; _] = [
        &[0xf201, 0x5000],         // fmove.w d1,fp0
        &[0xf23c, 0x5828, 0x0001], // loop: fsub.b #1,fp0
        &[0xf248, 0x0001, 0xfff6], // fdbeq d0,loop
    ];
    assert_eq!(run("68881", &code, &[0x7_0064, 30]).get(data(0)), 0x7_0064 - 29);
    assert_eq!(run("68881", &code, &[0x7_0064, 300]).get(data(0)), 0x7_ffff);
}
