//! The property of `random.rs`, for scalar and vector programs on every RISC-V core.

use crate::lockstep::{Lockstep, for_seeds, stress_tuning};
use crate::riscv_programs::*;
use cyclade_isa_rvv::registers::{FS, MSTATUS, VECTORS, VS, VSTART, integer};
use cyclade_isa_rvv::{PROCESSOR_FILES, RiscV, Xlen};
use cyclade_sim_core::{Machine, Parameters, Permissions, ProcessorFile, Stop, Trap};
use fastrand::Rng;
use std::cell::RefCell;
use std::collections::BTreeSet;

const INSTRUCTIONS: u64 = 40_000;

const VARIATIONS: &[(&str, &[&str])] = &[
    ("vlen", &["128", "1024"]),
    ("agnostic_ones", &["true"]),
    ("misaligned_vectors", &["true", "false"]),
    ("dcache.size", &["1024"]),
    ("dcache.ways", &["1"]),
    ("dcache.miss_entries", &["1"]),
    ("icache.size", &["512"]),
    ("l2.size", &["16384"]),
    ("branch.history", &["0", "4"]),
    ("memory.latency", &["1000"]),
];

fn processor(random: &mut Rng) -> RiscV {
    let parse = |text: &str| ProcessorFile::parse(text, "").unwrap().parameters;
    let mut parameters = Parameters(parse(PROCESSOR_FILES[0]));
    for parameter in parse(random.choice(PROCESSOR_FILES).unwrap()) {
        parameters.replace(parameter).unwrap();
    }
    for _ in 0..random.choice([0, 2, 6]).unwrap() {
        let (key, values) = random.choice(VARIATIONS).unwrap();
        parameters.set(key, random.choice(*values).unwrap()).unwrap();
    }
    RiscV::new(&parameters, random.choice([Xlen::Rv32, Xlen::Rv64]).unwrap()).unwrap()
}

fn load(machine: &mut dyn Machine, words: &[u32], mut random: Rng) {
    let memory = machine.memory();
    memory.map(CODE, Permissions::all()).unwrap();
    memory.map(DATA, Permissions::READ | Permissions::WRITE).unwrap();
    let code: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    memory.patch(CODE.start, &code).unwrap();
    random.fill(memory.bytes_mut(DATA.start, 1 << 16).unwrap());
    memory.set_watchpoint(WATCHED).unwrap();
    let registers = machine.registers();
    registers.0[VECTORS.index()..][..512].fill_with(|| random.u64(..));
    for (number, value) in initial_registers(&mut random) {
        registers[integer(number as u8)] = value;
    }
    registers[MSTATUS] = FS | VS;
    machine.set_pc(CODE.start);
}

/// Returns the rare things that happened.
fn check(seed: u64) -> BTreeSet<&'static str> {
    let mut random = Rng::with_seed(seed);
    let processor = processor(&mut random);
    let mut engines = Lockstep::new(&processor, stress_tuning(&mut random, seed));
    let (program, contents) = (Generator::program(&processor, random.fork()), random.fork());
    engines.each(|machine| load(machine, &program, contents.clone()));
    let mut met = BTreeSet::new();
    while engines.reference.instructions() < INSTRUCTIONS {
        let Stop::Trap { trap, pc } = engines.advance(&mut random, seed % 2 == 1) else { continue };
        met.insert(match trap {
            Trap::Memory(_) if engines.reference.registers()[VSTART] > 0 => "partial access",
            Trap::Memory(_) => "fault",
            Trap::Illegal(_) => "illegal",
            Trap::Watchpoint => "watchpoint",
            _ => "call",
        });
        if !trap.completes() {
            engines.each(|machine| {
                machine.registers()[VSTART] = 0;
                machine.set_pc(pc + 4);
            });
        }
    }
    let profile = engines.finish(&[CODE, DATA]);
    let rewritten = profile.samples.windows(2).any(|pair| pair[0].pc == pair[1].pc);
    met.extend(rewritten.then_some("rewrite"));
    if engines.check_compiled() { met } else { BTreeSet::new() }
}

#[test]
fn both_engines_agree_on_random_programs() {
    let met = RefCell::new(BTreeSet::new());
    for_seeds(|seed| met.borrow_mut().extend(check(seed)));
    let expected = ["partial access", "fault", "illegal", "watchpoint", "call", "rewrite"];
    assert_eq!(met.into_inner(), expected.into());
}
