//! Compiled code computes what the interpreter does, for random RISC-V arithmetic on edge values.

use crate::lockstep::{Lockstep, eager_tuning};
use cyclade_isa_rvv::registers::{FFLAGS, FS, MSTATUS, float, integer};
use cyclade_isa_rvv::{PROCESSOR_FILES, RiscV, Xlen};
use cyclade_sim_core::ir::{Builder, Op};
use cyclade_sim_core::{
    Deadline, Fetcher, Memory, Parameters, Permissions, Processor, ProcessorFile, Stop, Trap,
};
use cyclade_tests::random::operands::{self, pick};
use fastrand::Rng;

const CODE: std::ops::Range<u64> = 0..0x1_0000;
const ECALL: u32 = 0x73;
const BODIES: usize = 60;
const BODY_WORDS: usize = 20;
const TURNS: usize = 60;

fn processor(xlen: Xlen) -> RiscV {
    let file = ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap();
    let mut parameters = Parameters(file.parameters);
    parameters.set("zfa", "true").unwrap();
    RiscV::new(&parameters, xlen).unwrap()
}

/// A legal instruction that works on registers alone.
fn instruction(processor: &RiscV, memory: &mut Memory, rng: &mut Rng) -> u32 {
    let fused = 0x43 | rng.u32(..4) << 2;
    let word_form =
        if processor.isa().xlen == Xlen::Rv64 { pick(rng, &[0x1b, 0x3b]) } else { 0x13 };
    let opcode = pick(rng, &[0x13, word_form, 0x33, 0x33, 0x33, 0x53, 0x53, 0x53, fused]);
    loop {
        // A small Rs2 selects among the instructions of one operand.
        let word = opcode | rng.u32(..) & !0x7f & !(pick(rng, &[0, 0x1c]) << 20);
        let has_reserved_mode = opcode > 0x40 && matches!(word >> 12 & 7, 5 | 6);
        memory.patch(0, &word.to_le_bytes()).unwrap();
        let mut ir = Builder::default();
        processor.decode(&mut Fetcher::new(memory, 0), &mut ir).unwrap();
        if !has_reserved_mode && !ir.finish().ops.iter().any(|op| matches!(op, Op::TrapIf { .. })) {
            return word;
        }
    }
}

fn check(xlen: Xlen) {
    let (processor, rng) = (processor(xlen), &mut Rng::with_seed(xlen as u64));
    let mut scratch = Memory::new().unwrap();
    scratch.map(CODE, Permissions::all()).unwrap();
    let mut code = Vec::new();
    for _ in 0..BODIES {
        let body = (0..BODY_WORDS).map(|_| instruction(&processor, &mut scratch, rng));
        code.extend(body.chain([ECALL]).flat_map(u32::to_le_bytes));
    }
    let tuning = eager_tuning();
    let mut engines = Lockstep::new(&processor, tuning);
    engines.each(|machine| {
        machine.memory().map(CODE, Permissions::all()).unwrap();
        machine.memory().patch(0, &code).unwrap();
        machine.registers()[MSTATUS] = FS;
    });
    for turn in 0..BODIES * TURNS {
        let seed = rng.u64(..);
        engines.each(|machine| {
            let rng = &mut Rng::with_seed(seed);
            machine.set_pc((turn / TURNS * (BODY_WORDS + 1) * 4) as u64);
            let registers = machine.registers();
            // Inexact stays, so that the shortcuts do.
            registers[FFLAGS] &= 1;
            for number in 1..32 {
                let floats = [operands::double(rng), u64::MAX << 32 | operands::single(rng)];
                registers[float(number)] = floats[turn % 2];
                registers[integer(number)] = xlen.sign_extend(operands::integer(rng));
            }
        });
        let stop = engines.run(Deadline::NEVER);
        assert!(matches!(stop, Stop::Trap { trap: Trap::SystemCall, .. }), "{stop:x?}");
    }
    engines.finish(&[]);
    let compiled = engines.fast.activity().compiled_runs;
    assert!(compiled > (BODIES * TURNS / 2) as u64, "only {compiled} runs were compiled");
}

#[test]
fn rv64_arithmetic_agrees() {
    check(Xlen::Rv64);
}

#[test]
fn rv32_arithmetic_agrees() {
    check(Xlen::Rv32);
}
