//! The property: random programs on random processors, with compilation, eviction and flushes forced
//! at seeded points. `PROPTEST_CASES` lengthens the search.

use crate::alpha_programs::*;
use crate::lockstep::{Lockstep, for_seeds, stress_tuning};
use cyclade_isa_alpha::registers::{FPCR, INITIAL_FPCR, float, integer};
use cyclade_isa_alpha::{Alpha, PROCESSOR_FILES};
use cyclade_jit::Activity;
use cyclade_sim_core::{Machine, Parameters, Permissions, ProcessorFile, Profile, Stop, Trap};
use fastrand::Rng;
use std::cell::RefCell;
use std::collections::BTreeSet;

const INSTRUCTIONS: u64 = 60_000;

const VARIATIONS: &[(&str, &[&str])] = &[
    ("dcache.size", &["512", "65536"]),
    ("dcache.ways", &["1"]),
    ("icache.size", &["512"]),
    ("icache.line", &["64"]),
    ("icache.prefetch_lines", &["0", "16"]),
    ("scache.size", &["6144"]),
    ("scache.latency", &["1", "40"]),
    ("scache.busy", &["0", "9"]),
    ("bcache.size", &["16384"]),
    ("memory.latency", &["1000"]),
    ("memory.busy", &["200"]),
    ("dcache.miss_entries", &["1", "2"]),
    ("write_buffer.entries", &["1", "2"]),
    ("dtb.entries", &["2", "5"]),
    ("itb.entries", &["2"]),
    ("branch.counters", &["2"]),
    ("branch.return_stack", &["1"]),
    ("branch.bubble", &["3"]),
    ("latency.load", &["1", "12"]),
    ("latency.umulh", &["60"]),
    ("system.unaligned", &["0"]),
];

fn processor(random: &mut Rng) -> Alpha {
    let mut parameters =
        Parameters(ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap().parameters);
    parameters.set("bwx", "true").unwrap();
    for _ in 0..random.choice([0, 2, 8]).unwrap() {
        let (key, values) = random.choice(VARIATIONS).unwrap();
        parameters.set(key, random.choice(*values).unwrap()).unwrap();
    }
    Alpha::new(&parameters).unwrap()
}

fn load(machine: &mut dyn Machine, words: &[u32], mut random: Rng) {
    let memory = machine.memory();
    memory.map(CODE, Permissions::all()).unwrap();
    memory.map(DATA, Permissions::READ | Permissions::WRITE).unwrap();
    let code: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    memory.patch(CODE.start, &code).unwrap();
    random.fill(memory.bytes_mut(DATA.start, 1 << 16).unwrap());
    let registers = machine.registers();
    for number in 0..SCRATCH as u8 {
        registers[integer(number)] = random.u64(..) >> random.u32(..64);
        registers[float(number)] = f64::from(random.f32() * 9.0).to_bits();
    }
    let offsets = (1 << random.choice([8, 14, 17, 21]).unwrap()) - 8;
    let bases = [(DATA_BASE, DATA.start), (OFFSET_MASK, offsets), (CODE_BASE, CODE.start)];
    for (number, value) in POINTERS.map(|pointer| (pointer, DATA.start)).chain(bases) {
        registers[integer(number as u8)] = value;
    }
    registers[FPCR] = INITIAL_FPCR;
    machine.set_pc(CODE.start);
}

/// Does what a kernel might: skips a faulting instruction, and changes memory in a system call.
fn handle(machine: &mut dyn Machine, trap: Trap, pc: u64, patches: &[usize], mut random: Rng) {
    machine.charge_system(random.u64(..3) * 20);
    if !trap.completes() {
        machine.set_pc(pc + 4);
    }
    if trap == Trap::SystemCall && random.u32(..8) == 0 {
        let page = DATA.start..DATA.start + 8192;
        let memory = machine.memory();
        match (random.u32(..4), random.choice(patches)) {
            (0, Some(&patch)) => {
                memory.bytes_mut(CODE.start + 4 * patch as u64 + 2, 1).unwrap()[0] ^= 1
            }
            (1, _) => {
                memory.protect(page, Permissions::from_bits_truncate(random.u8(..4))).unwrap()
            }
            _ => memory.map(page, Permissions::READ | Permissions::WRITE).unwrap(),
        }
    }
}

fn check(seed: u64) -> Option<(Activity, Profile)> {
    let mut random = Rng::with_seed(seed);
    let tuning = stress_tuning(&mut random, seed);
    let mut engines = Lockstep::new(&processor(&mut random), tuning);
    let program = Generator::program(random.fork());
    let contents = random.fork();
    engines.each(|machine| load(machine, &program.words, contents.clone()));
    while engines.reference.instructions() < INSTRUCTIONS {
        if seed % 4 == 2 && random.u8(..16) == 0 {
            engines.watch(&mut random, CODE.start..CODE.start + 4 * program.words.len() as u64);
        }
        if let Stop::Trap { trap, pc } = engines.advance(&mut random, seed % 2 == 1) {
            let choices = random.fork();
            engines.each(|machine| handle(machine, trap, pc, &program.patches, choices.clone()));
        }
    }
    let profile = engines.finish(&[CODE, DATA]);
    engines.check_compiled().then(|| (engines.fast.activity(), profile))
}

#[test]
fn both_engines_agree_on_random_programs() {
    let met = RefCell::new(BTreeSet::new());
    for_seeds(|seed| {
        let Some((activity, profile)) = check(seed) else { return };
        let causes = profile.samples.iter().flat_map(|sample| &sample.tally.cycles);
        let mut met = met.borrow_mut();
        met.extend(causes.map(|(cause, _)| profile.causes[usize::from(cause.0)].key));
        let rewritten = profile.samples.windows(2).any(|pair| pair[0].pc == pair[1].pc);
        let others = [
            ("flush", activity.flushes > 0),
            ("repair", profile.repaired_accesses > 0),
            ("rewrite", rewritten),
        ];
        met.extend(others.into_iter().filter_map(|(name, happened)| happened.then_some(name)));
    });
    let causes = <Alpha as cyclade_sim_core::Processor>::CAUSES.iter().map(|cause| cause.key);
    assert_eq!(met.into_inner(), causes.chain(["flush", "repair", "rewrite"]).collect());
}
