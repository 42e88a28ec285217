//! Instructions against results worked out from the Programmer's Reference Manual.

use crate::encoding::operation::Condition;
use crate::registers::flag::{C, MASTER, N, SUPERVISOR, V, X, Z};
use crate::registers::{ISP, USP, general, set_status, status};
use crate::{M68k, PROCESSOR_FILES, traps};
use cyclade_sim_core::{
    Arithmetic, Machine, Parameters, Permissions, ProcessorFile, ReferenceEngine, Steering, Trap,
};

const CODE: u64 = 0x1000;
/// The last 256 bytes that are mapped.
const DATA: u32 = 0x1f00;
const A0: u8 = 8;
const SP: u8 = 15;

struct Rig(ReferenceEngine<M68k>);

impl Rig {
    fn new(status: u16, registers: &[(u8, u32)], data: &[u8]) -> Self {
        let file = ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap();
        let processor = M68k::new(&Parameters(file.parameters)).unwrap();
        let mut machine = ReferenceEngine::new(processor).unwrap();
        machine.memory().map(CODE..0x2000, Permissions::all()).unwrap();
        machine.memory().patch(DATA.into(), data).unwrap();
        set_status(machine.registers(), status);
        for &(number, value) in registers {
            machine.registers()[general(number)] = value.into();
        }
        Self(machine)
    }

    fn run(&mut self, words: &[u16]) -> Option<Trap> {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        self.0.memory().patch(CODE, &bytes).unwrap();
        self.0.set_pc(CODE);
        self.0.trace(Steering::Free).err()
    }

    fn get(&mut self, number: u8) -> u32 {
        self.0.registers()[general(number)].try_into().unwrap()
    }

    fn status(&mut self) -> u16 {
        status(self.0.registers())
    }

    fn bytes(&mut self, address: u32, length: u64) -> &[u8] {
        self.0.memory().peek(address.into(), length).unwrap()
    }
}

#[test]
fn every_condition_follows_every_setting_of_the_codes() {
    for codes in 0..32 {
        let [n, z, v, c] = [N, Z, V, C].map(|flag| codes & flag != 0);
        let firsts = [true, !c && !z, !c, !z, !v, !n, n == v, n == v && !z];
        let mut rig = Rig::new(codes, &[], &[]);
        for &condition in Condition::ALL {
            let holds = firsts[condition as usize / 2] == (condition as usize).is_multiple_of(2);
            rig.run(&[0x50c0 | (condition as u16) << 8]);
            assert_eq!(
                (rig.get(0), rig.status()),
                (0xff * u32::from(holds), codes),
                "{condition:?}"
            );
        }
    }
}

#[test]
fn operations_on_registers_give_their_results_and_codes() {
    // The text, the words, and D0, D1, D2 and the codes before and after.
    type Case = (&'static str, &'static [u16], [u32; 3], u16, [u32; 3], u16);
    #[rustfmt::skip]
    let cases: &[Case] = &[
        ("add.b d1,d0", &[0xd001], [0x1180, 0x80, 0], 0, [0x1100, 0x80, 0], X | Z | V | C),
        ("add.l d1,d0", &[0xd081], [0x7fff_ffff, 1, 0], X, [1 << 31, 1, 0], N | V),
        ("sub.w d1,d0", &[0x9041], [0x1_0000, 1, 0], 0, [0x1_ffff, 1, 0], X | N | C),
        ("cmp.w d1,d0", &[0xb041], [0x8000, 1, 0], X, [0x8000, 1, 0], X | V),
        ("neg.l d0", &[0x4480], [1 << 31, 0, 0], 0, [1 << 31, 0, 0], X | N | V | C),
        ("addx.l d1,d0", &[0xd181], [!0, 0, 0], X, [0, 0, 0], X | C),
        ("subx.b d1,d0", &[0x9101], [0x80, 0x7f, 0], X | Z, [0, 0x7f, 0], Z | V),
        ("abcd d1,d0", &[0xc101], [0x49, 0x50, 0], X | Z, [0, 0x50, 0], X | Z | C),
        ("sbcd d1,d0", &[0x8101], [0x10, 0x11, 0], Z, [0x99, 0x11, 0], X | N | C),
        ("pack d1,d0,#$cfd0", &[0x8141, 0xcfd0], [0x100, 0x3437, 0], C, [0x147, 0x3437, 0], C),
        ("unpk d1,d0,#$3030", &[0x8181, 0x3030], [0, 0x47, 0], 0, [0x3437, 0x47, 0], 0),
        ("asl.b #2,d0", &[0xe500], [0x40, 0, 0], 0, [0, 0, 0], X | Z | V | C),
        ("asr.w d1,d0", &[0xe260], [0x8000, 40, 0], 0, [0xffff, 40, 0], X | N | C),
        ("lsr.l d1,d0", &[0xe2a8], [1 << 31, 32, 0], 0, [0, 32, 0], X | Z | C),
        ("lsl.l d1,d0", &[0xe3a8], [1, 64, 0], X | C, [1, 64, 0], X),
        ("rol.b #1,d0", &[0xe318], [0x181, 0, 0], 0, [0x103, 0, 0], C),
        ("roxr.w d1,d0", &[0xe270], [2, 18, 0], X, [0x8001, 18, 0], N),
        ("roxl.l d1,d0", &[0xe3b0], [0, 0, 0], X, [0, 0, 0], X | Z | C),
        ("bchg d1,d0", &[0x0340], [0, 33, 0], N | V, [2, 33, 0], N | Z | V),
        ("muls.l d1,d0", &[0x4c01, 0x0800], [0x1_0000, 0x8000, 0], 0, [1 << 31, 0x8000, 0], N | V),
        ("mulu.l d1,d2:d0", &[0x4c01, 0x0402], [!0, !0, 0], C, [1, !0, !1], N),
        ("divs.w d1,d0", &[0x81c1], [-7_i32 as u32, 2, 0], 0, [0xffff_fffd, 2, 0], N),
        ("divu.w d1,d0", &[0x80c1], [0x2_0000, 2, 0], C, [0x2_0000, 2, 0], V),
        ("divu.l d1,d2:d0", &[0x4c41, 0x0402], [5, 2, 1], 0, [0x8000_0002, 2, 1], N),
        ("divsl.l d1,d2:d0", &[0x4c41, 0x0802], [1 << 31, !0, 9], 0, [1 << 31, !0, 9], V),
        ("bfexts d1{28:8},d0", &[0xebc1, 0x0708], [0, 0x1000_0008, 0], 0, [!0x7e, 0x1000_0008, 0], N),
        ("bfins d1,d0{30:4}", &[0xefc0, 0x1784], [0, 0x16, 0], N, [0x8000_0001, 0x16, 0], 0),
        ("bfffo d1{d2:8},d0", &[0xedc1, 0x0888], [0, 1 << 25, 36], 0, [38, 1 << 25, 36], 0),
    ];
    for &(text, words, before, codes, after, new_codes) in cases {
        let mut rig = Rig::new(codes, &Vec::from_iter((0..).zip(before)), &[]);
        assert_eq!(rig.run(words), None, "{text}");
        assert_eq!(([0, 1, 2].map(|n| rig.get(n)), rig.status()), (after, new_codes), "{text}");
    }
}

#[test]
fn addresses_wrap_and_the_stack_stays_even() {
    let mut rig = Rig::new(0, &[(1, 0xffff), (A0, 0xffff_f004), (SP, DATA)], &[0, 0, 0x1f, 6, 7]);
    // move.b ([$2f00,a0,d1.w*4],-2),d0
    assert_eq!((rig.run(&[0x1030, 0x1522, 0x2f00, 0xfffe]), rig.get(0)), (None, 7));
    // move.b d0,-(sp)
    rig.run(&[0x1f00]);
    assert_eq!((rig.get(SP), rig.bytes(DATA - 2, 1)), (DATA - 2, &[7][..]));
}

#[test]
fn movem_stores_its_address_register_stepped_and_does_not_load_it() {
    let mut rig = Rig::new(0, &[(0, 0x8001), (A0, DATA + 4)], &[]);
    // movem.w d0/a0,-(a0); movem.w (a0)+,d1/a0
    rig.run(&[0x48a0, 0x8080]);
    assert_eq!(rig.bytes(DATA, 4), [0x80, 1, 0x1f, 2]);
    rig.run(&[0x4c98, 0x0102]);
    assert_eq!([rig.get(1), rig.get(A0)], [0xffff_8001, DATA + 4]);
}

#[test]
fn a_bit_field_touches_only_its_own_bytes_and_changes_all_or_none() {
    // bfchg (a0){d1:32}, back from the end of memory.
    let flip = [0xead0, 0x0840];
    let mut rig = Rig::new(0, &[(1, -36_i32 as u32), (A0, 0x2000)], &[]);
    assert_eq!((rig.run(&flip), rig.status()), (None, Z));
    let flipped = [0x0f, 0xff, 0xff, 0xff, 0xf0];
    assert_eq!(rig.bytes(0x1ffb, 5), flipped);
    rig.0.registers()[general(1)] = (-31_i32 as u32).into();
    assert!(matches!(rig.run(&flip), Some(Trap::Memory(fault)) if fault.address == 0x2000));
    assert_eq!(rig.bytes(0x1ffb, 5), flipped);
}

#[test]
fn cas2_swaps_both_operands_or_loads_both() {
    // cas2.w d0:d1,d2:d3,(a0):(a1)
    let swap = [0x0cfc, 0x8080, 0x90c1];
    let registers = [(0, 1), (1, 2), (2, 3), (3, 1), (A0, DATA), (A0 + 1, DATA + 2)];
    let mut rig = Rig::new(0, &registers, &[0, 1, 0, 2]);
    rig.run(&swap);
    assert_eq!((rig.status(), rig.bytes(DATA, 4)), (Z, &[0, 3, 0, 1][..]));
    rig.run(&swap);
    assert_eq!((rig.status(), rig.get(0), rig.get(1)), (0, 3, 1));
}

#[test]
fn bounds_may_be_signed_or_unsigned() {
    for (bounds, value, codes) in [
        ([0xf0, 0x10], 0x00, 0),
        ([0xf0, 0x10], 0x80, C),
        ([0x10, 0xf0], 0x80, 0),
        ([0x10, 0xf0], 0xf0, Z),
        ([0x10, 0xf0], 0x0f, C),
    ] {
        // chk2.b (a0),d0
        let mut rig = Rig::new(X, &[(0, 0x500 | value), (A0, DATA)], &bounds);
        assert_eq!(rig.run(&[0x00d0, 0x0800]), (codes == C).then_some(traps::OUT_OF_BOUNDS));
        assert_eq!(rig.status() & (X | Z | C), X | codes, "{value:#x} in {bounds:x?}");
    }
}

#[test]
fn division_by_zero_steps_its_address_and_keeps_its_dividend() {
    let mut rig = Rig::new(C, &[(0, 7), (A0, DATA)], &[]);
    // divs.w (a0)+,d0
    assert_eq!(rig.run(&[0x81d8]), Some(Trap::Arithmetic(Arithmetic::IntegerDivideByZero)));
    assert_eq!((rig.get(0), rig.get(A0), rig.status(), rig.0.pc()), (7, DATA + 2, Z, CODE + 2));
}

#[test]
fn the_status_register_selects_one_of_three_stacks() {
    let mut rig = Rig::new(
        SUPERVISOR,
        &[(0, DATA + 2), (SP, DATA)],
        &[0x30, 0, 0, 5, 0, 0, 0x12, 0x34, 0x20],
    );
    rig.0.registers()[USP] = 0x500;
    // movec d0,msp; move (sp)+,sr
    rig.run(&[0x4e7b, 0x0803]);
    rig.run(&[0x46df]);
    assert_eq!((rig.status(), rig.0.registers()[ISP]), (SUPERVISOR | MASTER, u64::from(DATA) + 2));
    // rte, from a frame of format 2.
    assert_eq!((rig.run(&[0x4e73]), rig.0.pc()), (None, 0x1234));
    assert_eq!((rig.status(), rig.get(SP)), (Z | C, 0x500));
    assert_eq!(rig.run(&[0x4e73]), Some(traps::PRIVILEGED));
    set_status(rig.0.registers(), SUPERVISOR | MASTER);
    assert_eq!(rig.get(SP), DATA + 2 + 12);
}

#[test]
fn a_module_gets_its_data_area_and_its_return_drops_the_arguments() {
    // A descriptor of type 0, and an entry word that names A0.
    let module = [0, 0, 0, 0, 0, 0, 0x1f, 0x0c, 0, 0, 0x77, 0x66, 0x80, 0];
    let mut rig = Rig::new(N, &[(A0, DATA), (SP, DATA + 0x80)], &module);
    // callm #8,(a0); moveq #0,d0; rtm a0
    rig.run(&[0x06d0, 8]);
    assert_eq!((rig.0.pc(), rig.get(A0), rig.get(SP)), (0x1f0e, 0x7766, DATA + 0x80 - 24));
    rig.run(&[0x7000]);
    rig.run(&[0x06c8]);
    assert_eq!(
        (rig.0.pc(), rig.get(A0), rig.get(SP), rig.status()),
        (CODE + 4, DATA, DATA + 0x88, N)
    );
}
