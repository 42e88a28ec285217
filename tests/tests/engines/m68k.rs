//! The property of `random.rs`, for the 68020 and 68030 with every kind of memory.

use crate::lockstep::{Lockstep, for_seeds, stress_tuning};
use crate::m68k_programs::{CODE, DATA, Generator, Program};
use cyclade_isa_m68k::registers::{flag, set_status, status};
use cyclade_isa_m68k::{M68k, PROCESSOR_FILES, float};
use cyclade_sim_core::{Machine, Permissions, Stop, Trap};
use cyclade_tests::random::m68k::words::{self, WINDOW};
use cyclade_tests::random::m68k::{State, parameters};
use fastrand::Rng;
use std::cell::RefCell;
use std::collections::BTreeSet;

const INSTRUCTIONS: u64 = 30_000;

const VARIATIONS: &[(&str, &[&str])] = &[
    ("bus.width", &["8", "16", "32"]),
    ("bus.wait_states", &["1", "2", "7"]),
    ("bus.slot", &["1", "4"]),
    ("icache.size", &["128", "1024"]),
    ("fpu.model", &["68881", "68882"]),
];

fn processor(file: &str, random: &mut Rng) -> M68k {
    let mut parameters = parameters(file).unwrap();
    for _ in 0..random.choice([0, 1, 4]).unwrap() {
        let (key, values) = random.choice(VARIATIONS).unwrap();
        parameters.set(key, random.choice(*values).unwrap()).unwrap();
    }
    let mut processor = M68k::new(&parameters).unwrap();
    if random.u8(..4) == 0 {
        processor.add_region(random.choice([0x4000..0x5000, CODE]).unwrap(), 3).unwrap();
    }
    processor
}

fn load(machine: &mut dyn Machine, program: &Program, mut random: Rng) {
    let memory = machine.memory();
    memory.map(CODE, Permissions::all()).unwrap();
    memory.map(DATA, Permissions::READ | Permissions::WRITE).unwrap();
    memory.patch(CODE.start, &words::bytes(&program.words)).unwrap();
    memory.patch(u64::from(WINDOW.start) - 256, &words::contents(&mut random, 768)).unwrap();
    if random.u8(..4) == 0 {
        memory.set_watchpoint(WINDOW.start.into()..u64::from(WINDOW.start) + 8).unwrap();
    }
    State { status: flag::SUPERVISOR, ..State::random(&mut random) }.apply(machine.registers());
    float::reset(machine.registers());
    machine.set_pc(CODE.start);
}

/// Returns the rare things that happened, and the processor file if much of the run was compiled.
/// A program that keeps rewriting itself may never be.
fn check(seed: u64) -> (BTreeSet<&'static str>, Option<usize>) {
    let mut random = Rng::with_seed(seed);
    let file = random.usize(..PROCESSOR_FILES.len());
    let processor = processor(PROCESSOR_FILES[file], &mut random);
    let mut engines = Lockstep::new(&processor, stress_tuning(&mut random, seed));
    let (program, contents) = (Generator::program(random.fork()), random.fork());
    engines.each(|machine| load(machine, &program, contents.clone()));
    let mut met = BTreeSet::new();
    while engines.reference.instructions() < INSTRUCTIONS {
        let stop = engines.advance(&mut random, seed % 4 == 1);
        if seed % 4 == 2 && random.u8(..16) == 0 {
            engines.watch(&mut random, CODE.start..CODE.start + 2 * program.words.len() as u64);
        }
        let Stop::Trap { trap, pc } = stop else {
            met.extend(matches!(stop, Stop::Passed(_)).then_some("passage"));
            continue;
        };
        met.insert(match trap {
            Trap::Memory(_) => "fault",
            Trap::Illegal(_) => "illegal",
            Trap::Arithmetic(_) => "arithmetic",
            Trap::Watchpoint => "watchpoint",
            Trap::Software(_) | Trap::SystemCall => "call",
        });
        if !trap.completes() {
            let next = program.starts.iter().find(|&&start| start > pc).unwrap_or(&CODE.start);
            engines.each(|machine| {
                let registers = machine.registers();
                set_status(registers, status(registers) | flag::SUPERVISOR);
                machine.set_pc(*next);
            });
        }
    }
    let profile = engines.finish(&[CODE, DATA]);
    let rewritten = profile.samples.windows(2).any(|pair| pair[0].pc == pair[1].pc);
    met.extend(rewritten.then_some("rewrite"));
    (met, (engines.fast.activity().compiled_runs > 100).then_some(file))
}

#[test]
fn both_engines_agree_on_random_programs() {
    let (met, compiled) = (RefCell::new(BTreeSet::new()), RefCell::new(BTreeSet::new()));
    for_seeds(|seed| {
        let (events, file) = check(seed);
        met.borrow_mut().extend(events);
        compiled.borrow_mut().extend(file);
    });
    assert_eq!(compiled.into_inner(), (0..PROCESSOR_FILES.len()).collect());
    let expected = ["fault", "illegal", "arithmetic", "watchpoint", "call", "passage", "rewrite"];
    assert_eq!(met.into_inner(), expected.into());
}
