//! The engines agree on SPU programs: random ones, one that rewrites itself, and the speed programs.

use crate::lockstep::{Lockstep, eager_tuning, for_seeds, stress_tuning};
use crate::spu_programs::{START, encode, image};
use cyclade_isa_spu::encoding::Row;
use cyclade_isa_spu::registers::{SIGN, STACK_LIMIT, set_words, words};
use cyclade_isa_spu::table::TABLE;
use cyclade_isa_spu::{LOCAL_STORE, PROCESSOR_FILES, Spu, traps};
use cyclade_jit::Tuning;
use cyclade_sim_core::{Deadline, Machine, Parameters, Permissions, ProcessorFile, Stop, Trap};
use cyclade_tests::{Engine, Guest, Product, workspace};
use fastrand::Rng;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

const MEMORY: Range<u64> = 0..LOCAL_STORE;
const INSTRUCTIONS: u64 = 25_000;

const VARIATIONS: &[(&str, &[&str])] = &[
    ("float.enhanced_double", &["false"]),
    ("float.double_stall", &["0"]),
    ("float.conflict", &["false"]),
    ("latency.double", &["9"]),
    ("latency.load", &["1", "12"]),
    ("branch.miss", &["3"]),
    ("hint.latency", &["18"]),
    ("hint.pairs", &["1"]),
    ("mfc.latency", &["20"]),
];

pub fn start(settings: &[(&str, &str)], tuning: Tuning, image: &[u8], pc: u64) -> Lockstep<Spu> {
    let file = ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap();
    let mut parameters = Parameters(file.parameters);
    settings.iter().for_each(|(key, value)| parameters.set(key, value).unwrap());
    let mut engines = Lockstep::new(&Spu::new(&parameters).unwrap(), tuning);
    engines.each(|machine| {
        machine.memory().map(MEMORY, Permissions::all()).unwrap();
        machine.memory().patch(0, image).unwrap();
        machine.set_pc(pc);
    });
    engines
}

/// Returns the mnemonics that ran often enough to be compiled.
fn check(seed: u64) -> Vec<&'static str> {
    let mut random = Rng::with_seed(seed);
    let mut settings = vec![("float.enhanced_double", "true")];
    for _ in 0..random.choice([0, 1, 4]).unwrap() {
        let (key, values) = random.choice(VARIATIONS).unwrap();
        settings.push((key, random.choice(*values).unwrap()));
    }
    let (tuning, image) = (stress_tuning(&mut random, seed), image(random.fork()));
    let mut engines = start(&settings, tuning, &image, START);
    while engines.reference.instructions() < INSTRUCTIONS {
        if seed % 4 == 2 && random.u8(..16) == 0 {
            engines.watch(&mut random, START..START + 0x800);
        }
        if let Stop::Trap { trap, pc } = engines.advance(&mut random, seed % 2 == 1) {
            let cycles = random.u64(..3) * 20;
            engines.each(|machine| {
                machine.charge_system(cycles);
                if !trap.completes() {
                    machine.set_pc(pc + 4);
                }
            });
        }
    }
    let profile = engines.finish(&[MEMORY]);
    if !engines.check_compiled() {
        return Vec::new();
    }
    let hot = profile.samples.iter().filter(|sample| sample.tally.executions > 50);
    let word = |pc: u64| u32::from_be_bytes(*image[pc as usize..].first_chunk().unwrap());
    hot.map(|sample| Row::of(word(sample.pc)).unwrap().mnemonic).collect()
}

#[test]
fn both_engines_agree_on_random_spu_programs() {
    let unmet = RefCell::new(TABLE.iter().map(|row| row.mnemonic).collect::<BTreeSet<_>>());
    for_seeds(|seed| {
        for mnemonic in check(seed) {
            unmet.borrow_mut().remove(mnemonic);
        }
    });
    assert_eq!(unmet.into_inner(), BTreeSet::new());
}

#[test]
fn an_spu_loop_rewrites_its_own_immediate() {
    let code = [
        encode("il", &[1, 20]),
        encode("il", &[5, 1 << 14]),
        encode("rotqmbyi", &[5, 5, -12]),
        encode("shlqbyi", &[5, 5, 12]),
        encode("ai", &[3, 3, 1]), // Its immediate grows by one each time round the outer loop.
        encode("ai", &[2, 2, 1]),
        encode("andi", &[2, 2, 63]),
        encode("brnz", &[2, -12]),
        encode("lqa", &[4, 16]),
        encode("a", &[4, 4, 5]),
        encode("stqa", &[4, 16]),
        encode("ai", &[1, 1, -1]),
        encode("brnz", &[1, -32]),
        encode("stop", &[]),
    ];
    let tuning = eager_tuning();
    let mut engines = start(&[], tuning, code.map(u32::to_be_bytes).as_flattened(), 0);
    let stop = engines.run(Deadline { instructions: 1 << 20, ..Deadline::NEVER });
    assert_eq!(stop, Stop::Trap { trap: Trap::Software(traps::STOP), pc: 52 });
    let profile = engines.finish(&[MEMORY]);
    assert!(engines.fast.activity().compiled_runs > 0);
    assert_eq!(words(engines.fast.registers(), 3), [64 * (1..=20).sum::<u32>(); 4]);
    let versions: Vec<_> = profile.samples.iter().filter(|sample| sample.pc == 16).collect();
    assert_eq!(versions.len(), 20);
    assert!(versions.iter().all(|version| version.tally.executions == 64));
}

#[test]
fn compiled_code_traps_when_the_stack_pointer_passes_its_limit() {
    const LIMIT: u32 = 0x1000;
    for descent in [encode("ai", &[1, 1, -16]), encode("a", &[1, 1, 2]), encode("sf", &[1, 3, 1])] {
        let code = [encode("il", &[2, -16]), encode("il", &[3, 16]), descent, encode("br", &[-4])];
        let tuning = eager_tuning();
        let mut engines = start(&[], tuning, code.map(u32::to_be_bytes).as_flattened(), 0);
        engines.each(|machine| {
            set_words(machine.registers(), 1, [0x3_0000; 4]);
            machine.registers()[STACK_LIMIT] = u64::from(LIMIT) + SIGN;
        });
        let stop = engines.run(Deadline { instructions: 1 << 20, ..Deadline::NEVER });
        assert_eq!(stop, Stop::Trap { trap: Trap::Software(traps::STACK_OVERFLOW), pc: 8 });
        assert_eq!(words(engines.fast.registers(), 1), [LIMIT - 16; 4]);
        assert!(engines.fast.activity().compiled_runs > 0);
    }
}

#[test]
fn both_engines_time_the_start_of_each_speed_program_alike() {
    let sources = workspace::files(&workspace::path("tests/programs/speed/spu"), &["s"]).unwrap();
    assert!(!sources.is_empty());
    for guest in sources.into_iter().map(|source| Guest::new(source).on("spu")) {
        let [fast, reference] = Engine::BOTH.map(|engine| {
            let options = [engine.option(), "--max-instructions=300000"];
            Product::under_test().run(&options, &guest).unwrap().record
        });
        assert_eq!((fast.instructions, fast), (300_000, reference), "{guest:?}");
    }
}
