//! The pipeline's rules, one to a test: the cycles in which a few instructions issue, and why.

use super::{State, Timing, causes};
use crate::encoding::Row;
use crate::syntax::tests::{executable, parameters};
use crate::{LOCAL_STORE, Spu};
use cyclade_assembler::Object;
use cyclade_sim_core::{
    BranchKind, Events, Machine, Outcome, Permissions, Processor, Profile, ReferenceEngine,
    Steering, Wait,
};

const EDP: &[(&str, &str)] = &[("latency.double", "9"), ("float.double_stall", "0")];

struct Run {
    /// The cycle in which each instruction issued, from the first.
    issued: Vec<u64>,
    profile: Profile,
}

impl Run {
    /// Runs `code`, which starts a line of the local store, to its end.
    fn with(settings: &[(&str, &str)], code: &str) -> Self {
        let linked = executable(&format!("_start: {code}\nend: stop")).unwrap();
        let object = Object::parse("", &linked.bytes, &crate::SpuTarget).unwrap();
        let mut machine = ReferenceEngine::new(Spu::new(&parameters(settings)).unwrap()).unwrap();
        machine.memory().map(0..LOCAL_STORE, Permissions::all()).unwrap();
        machine.memory().write(0, object.section_bytes(".text").unwrap()).unwrap();
        let mut issued = Vec::new();
        while Some(machine.pc()) != linked.symbol("end") {
            issued.push(machine.trace(Steering::Free).unwrap().issued - 1);
        }
        let profile = machine.profile();
        assert_eq!(profile.cycles, machine.cycles(), "every cycle is booked once");
        Self { issued, profile }
    }

    fn of(code: &str) -> Self {
        Self::with(&[], code)
    }

    fn cycles(&self, key: &str) -> u64 {
        let cause = self.profile.causes.iter().position(|cause| cause.key == key).unwrap();
        let booked = self.profile.samples.iter().flat_map(|sample| &sample.tally.cycles);
        booked.filter(|(own, _)| usize::from(own.0) == cause).map(|(_, cycles)| cycles).sum()
    }

    /// The cycles of a branch miss, a late hint, a wrong hint and a wait for a hint.
    fn branch_cycles(&self) -> [u64; 4] {
        ["branch_miss", "late_hint", "wrong_hint", "hint_wait"].map(|key| self.cycles(key))
    }

    fn mispredictions(&self) -> u64 {
        self.profile.samples.iter().map(|sample| sample.tally.mispredicted).sum()
    }
}

fn issue(code: &str) -> Vec<u64> {
    Run::of(code).issued
}

/// It has the pipes and dependences of the loop for which IBM's tutorial gives `spu_timing`'s cycles.
#[test]
fn the_tutorials_loop_issues_on_the_cycles_of_spu_timing() {
    let code = "a $20, $3, $4;  lqx $21, $5, $6;  ila $22, 0x10203;  lqx $23, $5, $7
                ai $8, $8, -1;  fma $24, $21, $9, $23;  stqx $24, $10, $7;  lqx $25, $3, $4
                ai $3, $3, 4;  lqa $26, 0x1000;  lqx $27, $5, $6;  rotqby $28, $25, $20
                shufb $29, $28, $28, $22;  fm $30, $9, $29;  fma $31, $30, $26, $27
                stqx $31, $10, $6;  ai $5, $5, 16";
    // The stores go to `$10`, away from the code.
    let cycles = issue(&format!("ila $10, 0x2000; lnop; {code}"));
    let cycles: Vec<_> = cycles[2..].iter().map(|cycle| cycle - cycles[2]).collect();
    assert_eq!(cycles, [0, 0, 1, 1, 2, 7, 13, 14, 15, 15, 16, 20, 24, 28, 34, 40, 41]);
}

#[test]
fn a_pair_issues_together_only_if_it_is_aligned_and_in_order() {
    let (even, odd) = ("il $3, 1", "fsmbi $4, 1");
    assert_eq!(issue(&[even, odd, even, odd].join(";")), [0, 0, 1, 1]);
    assert_eq!(issue(&[odd, even, odd, even].join(";")), [0, 1, 2, 3]);
    assert_eq!(issue(&[even, even, odd, odd].join(";")), [0, 1, 2, 3]);
}

#[test]
fn the_first_of_a_pair_goes_alone_if_the_second_is_not_ready() {
    assert_eq!(issue("il $3, 1; fsm $4, $3"), [0, 2]);
    assert_eq!(issue("nop; lqa $3, 0; il $5, 1; fsm $4, $3"), [0, 0, 1, 6]);
    assert_eq!(issue("nop; lqa $3, 0; ai $5, $3, 1; fsm $4, $3"), [0, 0, 6, 6]);
}

#[test]
fn a_result_does_not_wait_for_an_earlier_one_to_the_same_register() {
    assert_eq!(issue("mpy $3, $4, $4; il $3, 1; a $5, $3, $3"), [0, 1, 3]);
}

#[test]
fn a_cycle_is_booked_by_how_many_instructions_work_in_it() {
    let run =
        Run::of("il $3, 1; fsmbi $4, 1;  nop; lnop;  nop; fsmbi $4, 1;  il $5, 1; lnop;  lnop");
    assert_eq!(["dual_issue", "issue", "nop"].map(|key| run.cycles(key)), [1, 2, 2]);
}

#[test]
fn single_precision_waits_a_cycle_behind_a_multiply() {
    let run = Run::of("mpy $3, $4, $4; fa $5, $4, $4; mpy $6, $4, $4; mpy $7, $4, $4");
    assert_eq!((run.cycles("float_conflict"), run.issued), (1, vec![0, 2, 3, 4]));
    assert_eq!(issue("mpy $3, $4, $4; nop; fa $5, $4, $4"), [0, 1, 2]);
}

#[test]
fn a_double_stalls_only_the_cell() {
    let code = "dfa $3, $4, $4; lnop; dfa $5, $4, $4; lnop; a $6, $5, $5";
    let run = Run::of(code);
    assert_eq!((run.cycles("double_stall"), run.issued), (12, vec![0, 7, 8, 15, 21]));
    assert_eq!(Run::with(EDP, code).issued, [0, 0, 1, 1, 10]);
}

#[test]
fn a_branch_is_counted_by_what_it_does_and_not_by_how_it_is_predicted() {
    use BranchKind::*;
    let code = "br 1f;  stop
                1: brz $3, 2f;  stop
                2: brsl $0, 3f;  ila $4, end;  bi $4
                3: bi $0";
    let samples = Run::of(code).profile.samples;
    let kinds: Vec<_> = samples.iter().filter_map(|sample| sample.kind).collect();
    assert_eq!(kinds, [Direct, Conditional, Direct, Indirect, Return]);
}

#[test]
fn an_unhinted_branch_misses_only_if_it_is_taken() {
    let run = Run::of("brnz $3, 1f; br 1f; stop; 1: lnop");
    assert_eq!((run.branch_cycles(), run.mispredictions()), ([18, 0, 0, 0], 1));
    assert_eq!(run.issued, [0, 1, 20]);
}

/// A hint, then `pairs` of nops of which the last ends in `branch`.
fn hinted(pairs: usize, branch: &str) -> Run {
    let padding = "nop; lnop;".repeat(pairs - 1);
    Run::of(&format!("nop; hbrr 1f, 2f; {padding} nop; 1: {branch}; lnop; lnop; 2: lnop; 3:"))
}

#[test]
fn a_hint_needs_four_pairs_and_fifteen_cycles() {
    for (pairs, expected) in
        [(3, [0, 18, 0, 0]), (4, [0, 0, 0, 11]), (14, [0, 0, 0, 1]), (15, [0; 4])]
    {
        let run = hinted(pairs, "br 2f");
        assert_eq!(run.branch_cycles(), expected, "{pairs} pairs");
        assert_eq!(run.mispredictions(), u64::from(pairs < 4));
    }
}

#[test]
fn a_wrong_hint_is_a_miss_unless_it_was_lost() {
    assert_eq!(hinted(15, "brnz $3, 2f").branch_cycles(), [0, 0, 18, 0]);
    assert_eq!(hinted(15, "br 3f").branch_cycles(), [18, 0, 0, 0]);
    let lost = hinted(3, "brnz $3, 2f");
    assert_eq!((lost.branch_cycles(), lost.mispredictions()), ([0; 4], 0));
}

#[test]
fn a_hint_lasts_until_another_or_sync() {
    let looping = |inside: &str| {
        let ahead = "il $3, 10; hbrr 2f, 1f; .rept 16; nop; lnop; .endr";
        let rest = ".rept 4; nop; lnop; .endr; ai $3, $3, -1; 2: brnz $3, 1b";
        Run::of(&format!("{ahead}; 1: nop; {inside}; {rest}")).branch_cycles()
    };
    assert_eq!(looping("hbrp"), [0, 0, 18, 0]);
    assert_eq!(looping("hbrr 1b, 1b"), [9 * 18, 0, 0, 0]);
    assert_eq!(looping("sync"), [9 * 18, 0, 0, 0]);
}

#[test]
fn a_branch_to_the_middle_of_a_pair_starts_with_a_lone_instruction() {
    assert_eq!(issue("br 1f; stop; nop; 1: lnop; nop; lnop"), [0, 19, 20, 20]);
}

#[test]
fn a_branch_to_the_next_instruction_loses_no_hint() {
    assert_eq!(issue("hbrr 1f, 1f; brsl $3, .+4; 1: lnop"), [0, 1, 2]);
}

#[test]
fn unbroken_loads_starve_fetch_and_one_free_cycle_a_line_feeds_it() {
    let lines =
        |last| Run::of(&format!(".rept 8; .rept 31; lqa $3, 0; .endr; {last}; .endr; lnop"));
    let starved = lines("stqa $4, 0x8000");
    assert_eq!(starved.cycles("fetch"), 4 * 15);
    let misses = starved.profile.samples.iter().map(|sample| sample.tally.fetch_misses);
    assert_eq!(misses.sum::<u64>(), 4);
    assert_eq!(lines("hbrp").cycles("fetch"), 0);
    assert_eq!(lines("hbrr ., .").cycles("fetch"), 4 * 15);
}

#[test]
fn a_hint_brings_only_one_line() {
    let fetch = |loads| {
        let code = format!(
            "il $3, 3; hbrr 2f, 1f; .balign 64
             1: .rept {loads}; lqa $4, 0; .endr; ai $3, $3, -1; 2: brnz $3, 1b"
        );
        Run::of(&code).cycles("fetch")
    };
    assert_eq!([fetch(31), fetch(32)], [0, 3 * 15]);
}

#[test]
fn dma_takes_the_port_from_loads_and_holds_up_a_wait_for_it() {
    let run = Run::of(
        "ila $3, 0x8000; il $4, 0x4000; il $5, 0x40; il $7, 1
         wrch $MFC_LSA, $3; wrch $MFC_Size, $4; wrch $MFC_Cmd, $5; wrch $MFC_WrTagMask, $7
         .rept 40; .rept 30; lqa $8, 0; .endr; hbrp; .endr
         wrch $MFC_WrTagUpdate, $7; rdch $9, $MFC_RdTagStat; a $9, $9, $9",
    );
    let [.., before_wait, read, used] = run.issued[..] else { unreachable!() };
    let stolen = before_wait - run.issued[8] - 40 * 31 - run.cycles("fetch");
    // Some 60 lines arrive meanwhile, of which at most every other one meets an `hbrp`.
    assert!((30..=64).contains(&stolen), "{stolen}");
    assert_eq!(run.cycles("dma"), stolen + (used - read - 6));
    assert!(used > 0x4000 / 8);
}

#[test]
fn dma_starves_fetch_if_it_takes_the_one_free_cycle() {
    let spu = Spu::new(&parameters(&[])).unwrap();
    let fetch_cycles = |at_line_start: Wait| {
        let (mut state, mut starved) = (State::default(), 0);
        for pc in (0..=256).step_by(4) {
            let (name, fetch) =
                if pc % 128 == 0 { ("lnop", at_line_start) } else { ("lqa", Wait::NONE) };
            let timing = Timing::new(pc, Row::named(name).unwrap().bits(), || None, &spu.figures);
            let mut book = |cause, cycles| starved += u32::from(cause == causes::FETCH) * cycles;
            let events = Events { fetch, ..Events::default() };
            spu.step(&mut state, &timing, events, Outcome::default(), &mut book);
        }
        starved
    };
    assert_eq!([Wait::NONE, Wait::new(1, causes::DMA)].map(fetch_cycles), [0, 15]);
}
