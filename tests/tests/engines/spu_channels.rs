//! The engines agree on random SPU programs that use channels and DMA.

use crate::lockstep::{for_seeds, stress_tuning};
use crate::spu::start;
use cyclade_assembler::{Input, Options, Source, assemble, link};
use cyclade_isa_spu::channels::main_memory::ORIGIN;
use cyclade_isa_spu::traps::ATTENTION;
use cyclade_isa_spu::{LOCAL_STORE, PROCESSOR_FILES, SpuSyntax, SpuTarget};
use cyclade_loader::Image;
use cyclade_sim_core::{Machine, Parameters, ProcessorFile, Stop, Trap};
use fastrand::Rng;
use std::cell::Cell;

const MACROS: &str = include_str!("../../programs/spu/channels.s");
const INSTRUCTIONS: u64 = 20_000;
const SETTINGS: &[(&str, &str)] = &[
    ("mfc.latency", "7"),
    ("mfc.latency", "5000"),
    ("mfc.issue", "0"),
    ("mfc.queue", "2"),
    ("mfc.bytes_per_cycle", "1"),
    ("mfc.bytes_per_cycle", "64"),
];

/// A few instructions that can always complete. What they learn goes into $3.
fn fragment(random: &mut Rng) -> String {
    let (tag, way) = (random.u32(..3), random.choice(["GET", "PUT"]).unwrap());
    let (local, effective) = (0x1_0000 + 16 * random.u32(..512), 0x1000 + 16 * random.u32(..512));
    let (order, count) = (random.u32(..3), random.u32(1..40));
    let mix = "roti $3, $3, 5; a $3, $3, $79";
    match random.u8(..16) {
        0..3 => {
            let size = random.choice([0, 16, 128, 1024, 16384]).unwrap();
            format!("dma {way}+{order}, {local}, {effective}, {size}, {tag}")
        }
        3 => format!("await {}, {}; {mix}", random.u32(1..8), random.u32(..3)),
        4..8 => format!(
            "il $4, {count}; ila $5, {local}
             1: lqd $79, 0($5); stqd $3, 32($5); {mix}; ai $5, $5, 48; ai $4, $4, -1; brnz $4, 1b"
        ),
        8 => format!("br 1f; .space {}; 1:", 4 * count),
        9 => format!("rdch $79, $ch8; {mix}; rchcnt $79, $ch21; {mix}; rchcnt $79, $ch0; {mix}"),
        10 => format!(
            "dma {way}+LIST, {local}, list, 24, 5; dma GET+FENCE, {local}, 0x1000, 16, {tag}
             rdch $79, $ch25; {mix}; send 26, 5"
        ),
        11 => {
            let command = random.choice(["GETLLAR", "PUTLLC", "PUTLLUC"]).unwrap();
            format!("dma {command}, {local}, 0x1000, 128; rdch $79, $ch27; {mix}")
        }
        12 => format!("send 7, 1; send 2, -1; send 7, {}; rdch $79, $ch0; {mix}", count * 5),
        13 => format!("ila $4, 1f; bisled $5, $4; ai $3, $3, 1; 1: send 2, {}", random.u32(..64)),
        // The code that follows changes on every lap, by way of main memory.
        14 if count < 10 => "lqa $4, variants; lqa $5, variants + 16
             stqa $5, variants; stqa $4, variants + 16
             dma PUT+FENCE, variants, 0, 16, 7; dma GET+FENCE, 1f, 0, 16, 7
             .align 4; 1: nop; lnop; nop; lnop"
            .into(),
        _ => format!(
            "send 22, 7; send 23, 2; 1: rchcnt $4, $ch24; ai $3, $3, 1; brz $4, 1b; rdch $79, $ch24; {mix}"
        ),
    }
}

/// The local store's first contents, and the entry point.
fn program(random: &mut Rng) -> (Vec<u8>, u64) {
    let body: Vec<_> = (0..24).map(|_| fragment(random)).collect();
    let source = format!(
        "{MACROS}
         _start: send 1, 0x42b; send 7, 100; dma PUT, 0, 0x1000, 4096
         lap: {}
         br lap
         .data; .align 4
         variants: ai $3, $3, 1; lnop; nop; lnop; xori $3, $3, 85; lqa $6, 0x10000; nop; lnop
         list: .long 256, 0x2000, 0x80000080, 0x3000, 1024, 0x1010",
        body.join("\n")
    );
    let parameters = Parameters(ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap().parameters);
    let syntax = &mut SpuSyntax::new(&parameters).unwrap();
    let assembly = assemble(syntax, vec![Source::new("x.s", source)], &Options::default());
    let object = assembly.unwrap_or_else(|errors| panic!("{errors}")).object;
    let image = Image::parse(link(&SpuTarget, &[Input::Object(object)]).unwrap().bytes).unwrap();
    let mut store = Vec::new();
    for segment in image.segments() {
        store.resize(segment.addresses.start as usize, 0);
        store.extend(&image.bytes()[segment.file_range.clone()]);
    }
    (store, image.entry())
}

#[test]
fn random_programs_with_channels_and_dma() {
    let compiled_runs = Cell::new(0);
    for_seeds(|seed| {
        let mut random = Rng::with_seed(seed);
        let settings: Vec<_> = SETTINGS.iter().copied().filter(|_| random.u8(..6) == 0).collect();
        let (store, entry) = program(&mut random);
        let mut engines = start(&settings, stress_tuning(&mut random, seed), &store, entry);
        while engines.reference.instructions() < INSTRUCTIONS {
            if let Stop::Trap { trap, pc } = engines.advance(&mut random, seed % 2 == 1) {
                assert_eq!(trap, Trap::Software(ATTENTION), "at {pc:#x}");
            }
        }
        engines.finish(&[0..LOCAL_STORE, ORIGIN..ORIGIN + 0x1_0000]);
        compiled_runs.set(compiled_runs.get() + engines.fast.activity().compiled_runs);
    });
    assert!(compiled_runs.get() > 1000, "little compiled code ran");
}
