//! The speed of the parts: `cargo bench -p cyclade-tests --features benchmarks`.

use criterion::{BatchSize, Criterion, Throughput};
use cyclade::assembler::Source;
use cyclade::{Build, CompileOptions, Compiler, Cpu, Program, Run, Stage};
use cyclade_isa_alpha::{Alpha, PROCESSOR_FILES};
use cyclade_jit::{FastEngine, Tuning};
use cyclade_sim_core::ir::Builder;
use cyclade_sim_core::{
    Deadline, Events, Fetcher, Machine, Outcome, Parameters, Permissions, Processor, ProcessorFile,
    ReferenceEngine,
};
use cyclade_tests::workspace;
use std::hint::black_box;

/// A load, arithmetic, a store and a branch that is never taken.
const BLOCK: [(&str, u32); 5] = [
    ("ldq $1,0x7000($31)", 0xa43f_7000),
    ("addq $1,$2,$2", 0x4022_0402),
    ("sll $2,3,$3", 0x4840_7723),
    ("stq $3,0x7008($31)", 0xb47f_7008),
    ("blt $31,.+4", 0xebe0_0000),
];
const BLOCKS: usize = 100;
const INSTRUCTIONS: u64 = (BLOCKS * BLOCK.len()) as u64;

fn alpha() -> Alpha {
    let file = ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap();
    Alpha::new(&Parameters(file.parameters)).unwrap()
}

/// A machine whose program is a loop of the blocks, from address 0.
fn machine() -> ReferenceEngine<Alpha> {
    let back = 0xc3e0_0000 | (!INSTRUCTIONS & 0x1f_ffff) as u32;
    let words = BLOCK.map(|(_, word)| word).repeat(BLOCKS).into_iter().chain([back]);
    let mut machine = ReferenceEngine::new(alpha()).unwrap();
    machine.memory().map(0..0x8000, Permissions::all()).unwrap();
    machine.memory().patch(0, &words.flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    machine
}

fn engines(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("alpha");
    group.throughput(Throughput::Elements(INSTRUCTIONS));
    let (processor, mut loaded) = (alpha(), machine());
    let memory = &*loaded.memory();
    let decode = |index: u64| {
        let mut ir = Builder::default();
        let timing = processor.decode(&mut Fetcher::new(memory, 4 * index), &mut ir).unwrap();
        black_box(ir.finish());
        timing
    };
    let decode_all = || (0..INSTRUCTIONS).map(decode).collect::<Vec<_>>();
    group.bench_function("decode", |bencher| bencher.iter(decode_all));

    let (timings, mut state) = (decode_all(), Default::default());
    group.bench_function("timing step", |bencher| {
        bencher.iter(|| {
            for timing in &timings {
                let (events, outcome) = black_box((Events::default(), Outcome::default()));
                black_box(processor.step(&mut state, timing, events, outcome, &mut |_, _| {}));
            }
        })
    });

    // Under stress the engine waits for each compilation, which then takes nearly all the time.
    let tuning = Tuning { warm_runs: 1, hot_runs: 2, stress: Some(1), ..Tuning::default() };
    let translate = |mut engine: FastEngine<Alpha>| {
        engine.run(Deadline { instructions: 5 * INSTRUCTIONS, ..Deadline::NEVER });
        assert!(engine.activity().compiled_runs > 0);
    };
    group.bench_function("translation", |bencher| {
        bencher.iter_batched(
            || FastEngine::new(machine(), tuning),
            translate,
            BatchSize::PerIteration,
        )
    });

    let text = BLOCK.map(|(line, _)| format!("\t{line}\n")).concat().repeat(BLOCKS);
    let build = Build::new(Cpu::named("21164").unwrap());
    group.bench_function("assembler", |bencher| {
        bencher.iter(|| build.assemble(vec![Source::new("blocks.s", text.clone())]).unwrap())
    });
}

fn compiler(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compiler");
    let source = [workspace::path("tests/programs/speed/integer/interpreter.c")];
    for name in ["21164", "68020", "spu", "x60"] {
        let cpu = Cpu::named(name).unwrap();
        let mut compiler = Compiler::new(cpu, &CompileOptions::default()).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| compiler.translate(&source, Stage::Assembly).unwrap())
        });
    }
}

/// A whole short run through the library, with no process to start.
fn library(criterion: &mut Criterion) {
    let program = Program::load(workspace::path("examples/alpha/hello")).unwrap();
    criterion.bench_function("run hello", |bencher| {
        bencher.iter(|| {
            let mut run = Run::new(program.clone());
            run.streams.stdout = Box::new(std::io::sink());
            run.execute().unwrap()
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    engines(&mut criterion);
    compiler(&mut criterion);
    library(&mut criterion);
    criterion.final_summary();
}
