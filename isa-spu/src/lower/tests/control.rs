//! Loads, stores, branches, hints, halts and stops.

use super::encode;
use crate::encoding::Feature;
use crate::lower::lower;
use crate::registers::*;
use crate::{LOCAL_STORE, PROCESSOR_FILES, Spu, traps};
use cyclade_sim_core::ir::{Builder, Exit, Link};
use cyclade_sim_core::{
    Deadline, Machine, Parameters, Permissions, ProcessorFile, ReferenceEngine, Stop, Trap,
};

const PC: u64 = 0x100;

struct Core(ReferenceEngine<Spu>);

impl Core {
    /// At [`PC`], with these preferred words in registers 1, 2 and so on.
    fn new(preferred: &[u32]) -> Self {
        let file = ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap();
        let spu = Spu::new(&Parameters(file.parameters)).unwrap();
        let mut machine = ReferenceEngine::new(spu).unwrap();
        machine.memory().map(0..LOCAL_STORE, Permissions::all()).unwrap();
        machine.set_pc(PC);
        for (number, &word) in (1..).zip(preferred) {
            set_words(machine.registers(), number, [word, 5, 6, 7]);
        }
        Self(machine)
    }

    /// Runs `word` at the PC, and returns its trap.
    fn run(&mut self, word: u32) -> Option<Trap> {
        let (pc, instructions) = (self.0.pc(), self.0.instructions() + 1);
        self.0.memory().patch(pc, &word.to_be_bytes()).unwrap();
        match self.0.run(Deadline { instructions, ..Deadline::NEVER }) {
            Stop::Trap { trap, .. } => Some(trap),
            _ => None,
        }
    }

    fn step(&mut self, mnemonic: &str, operands: &[i32]) -> &mut Self {
        assert_eq!(self.run(encode(mnemonic, operands)), None, "{mnemonic}");
        self
    }

    fn words(&mut self, number: u8) -> [u32; 4] {
        words(self.0.registers(), number)
    }
}

#[test]
fn loads_and_stores_align_their_address_and_wrap_it() {
    let cases: [(&str, &[i32], u64); 6] = [
        ("d", &[3, -32, 1], 0x3_fff0),
        ("d", &[3, 0x1ff0, 2], 0x1fe0),
        ("x", &[3, 1, 2], 0x10),
        ("a", &[3, -4], 0x3_fff0),
        ("r", &[3, 0x2c], 0x120),
        ("r", &[3, -0x110], 0x3_fff0),
    ];
    for (form, operands, address) in cases {
        let mut core = Core::new(&[0x1f, 0x7fff_fff9, 0x0102_0304]);
        core.step(&format!("stq{form}"), operands);
        let stored = [1, 2, 3, 4, 0, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0, 7];
        assert_eq!(core.0.memory().bytes(address, 16).unwrap(), stored, "{form} {operands:?}");
        core.step("il", &[3, 0]).0.set_pc(PC);
        assert_eq!(core.step(&format!("lq{form}"), operands).words(3), [0x0102_0304, 5, 6, 7]);
    }
}

#[test]
fn conditional_branches_test_the_preferred_word_or_its_low_half() {
    let words = [0, 0x1_0000, 1];
    let cases = [("z", [true, false, false]), ("nz", [false, true, true])];
    let halves = [("hz", [true, true, false]), ("hnz", [false, false, true])];
    for (test, outcomes) in cases.into_iter().chain(halves) {
        for (word, is_taken) in words.into_iter().zip(outcomes) {
            for (stem, target) in [("br", -0x104), ("bi", 2)] {
                let mut core = Core::new(&[word, u32::MAX]);
                let pc = core.step(&format!("{stem}{test}"), &[1, target]).0.pc();
                assert_eq!(pc, if is_taken { 0x3_fffc } else { PC + 4 }, "{stem}{test} {word:#x}");
            }
        }
    }
}

#[test]
fn jumps_read_their_target_before_they_link() {
    let (linked, kept) = ([PC as u32 + 4, 0, 0, 0], [0x4_0203, 5, 6, 7]);
    let cases: [(&str, &[i32], u64, _); 8] = [
        ("br", &[0x100], 0x200, kept),
        ("bra", &[0x200], 0x200, kept),
        ("bi", &[1], 0x200, kept),
        ("brsl", &[1, 0x100], 0x200, linked),
        ("brasl", &[1, 0x200], 0x200, linked),
        ("bisl", &[1, 1], 0x200, linked),
        ("bisled", &[1, 1], PC + 4, linked),
        ("iret", &[], 0x300, kept),
    ];
    for (mnemonic, operands, pc, register) in cases {
        let mut core = Core::new(&kept[..1]);
        core.0.registers()[SRR0] = 0x300;
        core.step(mnemonic, operands);
        assert_eq!((core.0.pc(), core.words(1)), (pc, register), "{mnemonic}");
    }
}

#[test]
fn the_last_word_of_the_local_store_is_followed_by_the_first() {
    for (mnemonic, operands) in [("nop", [0, 0]), ("brz", [1, 64]), ("biz", [1, 1])] {
        let mut core = Core::new(&[8]);
        core.0.set_pc(LOCAL_STORE - 4);
        assert_eq!(core.step(mnemonic, &operands).0.pc(), 0, "{mnemonic}");
    }
}

#[test]
fn only_a_taken_branch_switches_interrupts() {
    let (mut core, [enable, disable]) = (Core::new(&[8]), [Feature::ENABLE, Feature::DISABLE]);
    let steps =
        [("biz", enable, 0), ("binz", enable, 1), ("biz", disable, 1), ("binz", disable, 0)];
    for (mnemonic, feature, enabled) in steps {
        assert_eq!(core.run(encode(mnemonic, &[1, 1]) | feature.bit), None);
        assert_eq!(core.0.registers()[INTERRUPTS_ENABLED], enabled, "{mnemonic}{}", feature.suffix);
    }
}

#[test]
fn calls_and_returns_go_by_the_link_register() {
    let cases = [
        ("brsl", [0, 64], Link::Call),
        ("bisl", [0, 3], Link::Call),
        ("brsl", [0, 4], Link::None),
        ("brsl", [75, 64], Link::None),
        ("bi", [0, 0], Link::Return),
        ("binz", [3, 0], Link::Return),
        ("bi", [3, 0], Link::None),
    ];
    for (mnemonic, operands, expected) in cases {
        let link = match super::semantics(encode(mnemonic, &operands)).exit {
            Exit::Indirect { link, .. } => link,
            _ => Link::None,
        };
        assert_eq!(link, expected, "{mnemonic} {operands:?}");
    }
}

#[test]
fn a_branch_misses_unless_it_goes_where_the_hint_or_its_absence_says() {
    const BRANCH: i32 = PC as i32 + 0x80;
    let (trigger, target) = (BRANCH - PC as i32, 0x400);
    let [right, prefetch] = [encode("hbra", &[trigger, target]), encode("hbr", &[]) | 1 << 20];
    // The instructions at the start, and whether the branch misses when not taken and when taken.
    let cases: [(&[u32], [bool; 2]); 10] = [
        (&[], [false, true]),
        (&[right], [true, false]),
        (&[encode("hbrr", &[trigger, target - PC as i32])], [true, false]),
        (&[encode("hbr", &[trigger, 2])], [true, false]),
        (&[encode("hbra", &[trigger, target + 4])], [true, true]),
        (&[encode("hbra", &[trigger, BRANCH + 4])], [false, true]),
        (&[encode("hbra", &[trigger + 4, target])], [false, true]),
        (&[right, encode("hbra", &[-8, target])], [false, true]),
        (&[right, prefetch], [true, false]),
        (&[right, encode("sync", &[])], [false, true]),
    ];
    for (start, misses) in cases {
        for (taken, (mnemonic, operand)) in [0, 1].into_iter().flat_map(|taken| {
            [("brnz", target - BRANCH), ("binz", 2)].map(|branch| (taken, branch))
        }) {
            let mut core = Core::new(&[taken, target as u32 + 3]);
            start.iter().for_each(|&word| assert_eq!(core.run(word), None));
            while core.0.pc() != BRANCH as u64 {
                core.step("nop", &[]);
            }
            let before = core.0.cycles();
            let cycles = core.step(mnemonic, &[1, operand]).step("nop", &[]).0.cycles() - before;
            assert_eq!(cycles > 15, misses[taken as usize], "{start:x?} {mnemonic} {taken}");
        }
    }
}

#[test]
fn halts_compare_preferred_words() {
    let pairs = [(-3, -3), (2, -3), (-3, 2), (3, 2)];
    let cases = [("heq", [1, 0, 0, 0]), ("hgt", [0, 1, 0, 1]), ("hlgt", [0, 0, 1, 1])];
    for (mnemonic, outcomes) in cases {
        for ((a, b), halts) in pairs.into_iter().zip(outcomes) {
            for word in [encode(mnemonic, &[0, 1, 2]), encode(&format!("{mnemonic}i"), &[0, 1, b])]
            {
                let mut core = Core::new(&[a as u32, b as u32]);
                let trap = (halts == 1).then_some(Trap::Software(traps::HALT));
                assert_eq!((core.run(word), core.0.pc()), (trap, PC + 4), "{mnemonic} {a} {b}");
            }
        }
    }
}

#[test]
fn stops_leave_their_code() {
    for (word, code) in [(encode("stop", &[0x2105]), 0x2105), (encode("stopd", &[1, 2, 3]), 0x3fff)]
    {
        let mut core = Core::new(&[]);
        assert_eq!(core.run(word), Some(Trap::Software(traps::STOP)));
        assert_eq!((core.0.registers()[STOP_CODE], core.0.pc()), (code, PC + 4));
    }
}

#[test]
fn some_instructions_change_nothing() {
    for mnemonic in ["nop", "lnop", "dsync", "mtspr"] {
        let semantics = super::semantics(encode(mnemonic, &[1, 2]));
        assert!(semantics.ops.is_empty() && semantics.exit == Exit::Next, "{mnemonic}");
    }
}

#[test]
fn the_cell_refuses_unknown_words_and_the_later_comparisons() {
    for word in [0x0080_0000, encode("dfceq", &[]), encode("dftsv", &[])] {
        assert!(lower(&mut Builder::default(), word, PC, false).is_none());
        assert!(matches!(Core::new(&[]).run(word), Some(Trap::Illegal(_))), "{word:#x}");
    }
}
