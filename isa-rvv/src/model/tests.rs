//! The model's rules, one to a test.

use super::causes::*;
use super::*;
use crate::Extensions;
use crate::encoding::Instruction;
use crate::table::rows;
use cyclade_sim_core::{
    AccessKind, DataWaits, Filters, MemorySystem, ProcessorFile, Request, Wait,
};

const X60: usize = 0;
const C908: usize = 1;
const X280: usize = 2;

fn core(file: usize, settings: &[(&str, &str)]) -> Result<RiscV, ParameterError> {
    let read = |file: usize| ProcessorFile::parse(crate::PROCESSOR_FILES[file], "").unwrap();
    let mut parameters = Parameters(read(X60).parameters);
    read(file).parameters.into_iter().try_for_each(|figure| parameters.replace(figure))?;
    settings.iter().try_for_each(|(key, value)| parameters.set(key, value))?;
    RiscV::new(&parameters, Xlen::Rv64)
}

/// A mnemonic, which may end in ` masked`, with the registers in its Rd, Rs2 and Rs1 fields.
type Line = (&'static str, [u32; 3]);

fn timing(core: &RiscV, (name, [rd, rs2, rs1]): Line) -> Timing {
    let mnemonic = name.trim_end_matches(" masked");
    let row = rows().find(|row| row.mnemonic == mnemonic).expect(mnemonic);
    let fields = rd << 7 | rs1 << 15 | rs2 << 20 | u32::from(name == mnemonic) << 25;
    Timing::new(&Instruction { word: row.bits | fields & !row.mask, length: 4, row }, &core.figures)
}

fn step(core: &RiscV, state: &mut State, timing: &Timing, events: Events) -> (u32, u32) {
    let mut booked = 0;
    let Issue { delay, aftermath, .. } =
        core.step(state, timing, events, Outcome::default(), &mut |_, cycles| booked += cycles);
    assert_eq!(booked, delay + aftermath);
    (delay, aftermath)
}

/// The issue cycles of some code, counted from the first, whose first instruction has `events`.
fn issue(core: &RiscV, code: &[Line], mut events: Events) -> Vec<u32> {
    let (mut state, mut now) = (State::default(), 0);
    let cycle = |&line: &Line| {
        let (delay, aftermath) =
            step(core, &mut state, &timing(core, line), std::mem::take(&mut events));
        now += delay + aftermath;
        now - aftermath - 1
    };
    code.iter().map(cycle).collect()
}

fn x60_issue(code: &[Line]) -> Vec<u32> {
    issue(&core(X60, &[]).unwrap(), code, Events::default())
}

/// The detail for a vector type, and a length in the instruction's own unit.
fn vector(sew: u32, lmul: u32, length: u16) -> u16 {
    ((sew / 8).ilog2() << 3 | lmul.ilog2()) as u16 | length << 6
}

/// The cycles of one iteration of a loop in its steady state.
fn period(file: usize, code: &[Line], detail: u16) -> u32 {
    let (core, mut state) = (core(file, &[]).unwrap(), State::default());
    let events = Events { detail, ..Events::default() };
    let mut iterate = |_| {
        let steps = code.iter().map(|&line| step(&core, &mut state, &timing(&core, line), events));
        steps.map(|(delay, aftermath)| delay + aftermath).sum::<u32>()
    };
    (0..20).map(&mut iterate).fold(0, |_, last| last)
}

/// The cycles between copies of an instruction that do not depend on each other.
fn interval(file: usize, name: &'static str, detail: u16) -> u32 {
    period(file, &[8, 12, 16, 20].map(|rd| (name, [rd, 24, 28])), detail) / 4
}

#[test]
fn two_instructions_issue_together_if_they_are_independent_and_have_ports() {
    assert_eq!(x60_issue(&[1, 2, 3].map(|rd| ("add", [rd, 9, 9]))), [0, 0, 1]);
    assert_eq!(x60_issue(&[("add", [1, 9, 9]), ("add", [2, 1, 9])]), [0, 1]);
    assert_eq!(x60_issue(&[("fadd.s", [1, 9, 9]), ("fadd.s", [2, 9, 9])]), [0, 1]);
    assert_eq!(x60_issue(&[("add", [0, 9, 9]), ("add", [0, 0, 0])]), [0, 0]);
}

#[test]
fn results_reach_a_register_in_order_and_a_float_result_must_have_arrived() {
    assert_eq!(x60_issue(&[("mul", [1, 9, 9]), ("add", [1, 9, 9])]), [0, 5]);
    assert_eq!(x60_issue(&[("ld", [1, 0, 9]), ("ld", [1, 0, 9])]), [0, 1]);
    assert_eq!(x60_issue(&[("fadd.s", [1, 9, 9]), ("fadd.s", [1, 9, 9])]), [0, 4]);
}

#[test]
fn a_loaded_address_arrives_sooner_than_loaded_data() {
    let chase = [("ld", [1, 0, 9]), ("ld", [2, 0, 1]), ("add", [3, 2, 2])];
    assert_eq!(x60_issue(&chase), [0, 2, 5]);
}

#[test]
fn a_divide_follows_the_length_of_its_quotient_and_is_not_pipelined() {
    let (x60, code) = (core(X60, &[]).unwrap(), [("div", [1, 9, 9]), ("div", [2, 9, 9])]);
    assert_eq!(issue(&x60, &code, Events::default()), [0, 4]);
    assert_eq!(issue(&x60, &code, Events { detail: 7, ..Events::default() }), [0, 18]);
}

#[test]
fn a_miss_delays_only_its_consumer() {
    let data = DataWaits { result: Wait::new(39, DCACHE_MISS), ..DataWaits::default() };
    let code = [("ld", [1, 0, 9]), ("add", [2, 9, 9]), ("add", [3, 1, 1])];
    assert_eq!(
        issue(&core(X60, &[]).unwrap(), &code, Events { data, ..Events::default() }),
        [0, 0, 39]
    );
}

#[test]
fn arithmetic_uses_both_pipes_unless_it_is_masked() {
    let intervals =
        ["vadd.vv", "vadd.vv masked", "vand.vv"].map(|name| interval(X60, name, vector(32, 4, 0)));
    assert_eq!(intervals, [4, 8, 8]);
    let mixed =
        [8, 10, 12, 14].map(|rd| [("vadd.vv", [rd, 24, 25]), ("vsll.vv", [rd + 1, 24, 25])]);
    assert_eq!(period(C908, mixed.as_flattened(), vector(8, 1, 0)), 8);
}

#[test]
fn dependent_groups_chain_register_by_register() {
    let chain = |name, lmul| period(X60, &[(name, [8, 8, 16])], vector(32, lmul, 0));
    assert_eq!([chain("vadd.vv", 1), chain("vadd.vv", 2), chain("vadd.vv", 8)], [4, 4, 8]);
    assert_eq!([1, 2, 4, 8].map(|lmul| chain("vmseq.vv", lmul)), [4, 6, 10, 18]);
}

#[test]
fn only_some_cores_wait_to_overwrite_a_vector() {
    let rewrite = |file| period(file, &[("vadd.vv", [8, 16, 24])], vector(8, 1, 2));
    assert_eq!([rewrite(X60), rewrite(X280)], [4, 2]);
}

#[test]
fn permutes_pair_beats_or_move_elements() {
    assert_eq!([1, 2, 4].map(|lmul| interval(X60, "vrgather.vv", vector(8, lmul, 0))), [4, 16, 64]);
    assert_eq!(
        [1, 2, 4].map(|lmul| interval(X60, "vcompress.vm", vector(8, lmul, 0))),
        [3, 10, 36]
    );
    assert_eq!(interval(X280, "vrgather.vv", vector(8, 1, 20)), 24);
}

#[test]
fn only_some_cores_follow_vl() {
    assert_eq!([1, 5].map(|beats| interval(X280, "vadd.vv", vector(32, 4, beats))), [1, 5]);
    assert_eq!(interval(X60, "vadd.vv", vector(32, 4, 1)), 4);
}

#[test]
fn accesses_move_beats_segments_or_elements() {
    let names = ["vle32.v", "vlse32.v", "vlseg2e32.v", "vsseg4e32.v"];
    assert_eq!(names.map(|name| interval(X60, name, vector(32, 1, 0))), [2, 8, 12, 12]);
    assert_eq!(interval(X60, "vle32.v", vector(32, 1, 0) | 1 << 5), 3);
}

#[test]
fn no_step_passes_the_bound_whatever_its_detail() {
    let slowest = [("vlen", "4096"), ("vector.width", "64"), ("vector_memory.element", "100")];
    for (file, settings) in [(X60, &[][..]), (X60, &slowest), (X280, &slowest)] {
        let (core, mut state) = (core(file, settings).unwrap(), State::default());
        let bound = core.traits().longest_step;
        assert!(bound <= u16::MAX.into());
        for (row, seed) in rows().cycle().zip(0u32..40_000) {
            let noise = seed.wrapping_mul(0x9e37_79b9);
            let instruction = Instruction { word: row.bits | noise & !row.mask, length: 4, row };
            let events = Events { detail: (noise >> 9) as u16, ..Events::default() };
            let (delay, aftermath) =
                step(&core, &mut state, &Timing::new(&instruction, &core.figures), events);
            assert!(delay + aftermath <= bound, "{}", row.mnemonic);
        }
    }
}

#[test]
fn an_extension_goes_with_its_prerequisite_and_vlen_is_checked() {
    let extensions = core(X60, &[("d", "false"), ("zcb", "true")]).unwrap().isa().extensions;
    assert!(extensions.contains(Extensions::F | Extensions::ZCB));
    assert!(!extensions.intersects(Extensions::V | Extensions::ZVFH));
    let error = core(X60, &[("vlen", "384")]).unwrap_err();
    assert_eq!(error.0, "`vlen` must be a power of two, not 384");
}

/// The waits of accesses to the lines of these numbers, `gap` cycles apart.
fn waits(kind: AccessKind, lines: impl IntoIterator<Item = u64>, gap: u64) -> Vec<DataWaits> {
    let mut caches = core(X60, &[]).unwrap().caches();
    let mut filters = Filters::new(caches.filter_lines());
    let access = |(index, line): (u64, u64)| {
        let (address, now) = (0x10_0000 + 64 * line, index * gap);
        caches.access(Request { kind, address, size: 8, now, conflict: false }, &mut filters).waits
    };
    (0..).zip(lines).map(access).collect()
}

#[test]
fn each_level_answers_with_its_latency() {
    // Lines that share a set of the D-cache, but not of the L2.
    let rounds = waits(AccessKind::Load, (0..8).map(|n| n * 128).cycle().take(10), 1000);
    let latency =
        |waits: &DataWaits| (waits.hold.cycles() + waits.result.cycles(), waits.result.cause());
    assert_eq!(latency(&rounds[0]), (345, L2_MISS));
    assert!(rounds[8..].iter().any(|waits| latency(waits) == (39, DCACHE_MISS)));
    assert_eq!(waits(AccessKind::Load, [0, 0], 1000)[1], DataWaits::default());
}

#[test]
fn the_prefetcher_gets_ahead_of_a_stream_in_either_direction() {
    let is_late = |lines: Vec<u64>| waits(AccessKind::Load, lines, 20)[199].result != Wait::NONE;
    assert!(!is_late((0..200).collect()) && !is_late((0..200).rev().collect()));
    assert!(is_late((0..200).map(|n| n * 17).collect()));
}

#[test]
fn scattered_stores_fill_the_miss_queue_and_a_stream_of_them_does_not() {
    let held = |step: u64| {
        let waits = waits(AccessKind::Store, (0..20).map(|n| n * step), 1);
        waits.iter().position(|waits| waits.hold.cause() == MISS_QUEUE)
    };
    assert_eq!([held(17), held(1)], [Some(8), None]);
}
