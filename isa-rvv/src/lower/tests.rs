//! Single instructions, from their bits to their results.

use super::csr::CSRS;
use super::*;
use crate::Extensions;
use crate::decode::is_compressed;
use crate::registers::{self, *};
use crate::table::scalar::rows;
use crate::table::*;
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::{Exit, Link, Op, Semantics, Value, evaluate};
use cyclade_sim_core::predict::Counter;

const XLENS: [Xlen; 2] = [Xlen::Rv32, Xlen::Rv64];
const PC: u64 = 0x8000_0000;

struct NoPredictors;

impl Hooks for NoPredictors {
    fn counter(&self, _: u64) -> Counter {
        unimplemented!("no test branches")
    }

    fn predict_jump(&self, _: &mut Builder, _: u64, _: u64, _: Option<Value>, _: Link) -> Value {
        0.into()
    }

    fn describe_vector(&self, _: &mut Builder, _: &Instruction) {}

    fn time(&self, _: &mut Builder, cycle: Value) -> Value {
        cycle
    }
}

struct Hart {
    isa: Isa,
    registers: Box<Registers>,
}

impl Hart {
    /// A hart in user mode, with every extension and both units on.
    fn new(xlen: Xlen) -> Self {
        let extensions = Extensions::all();
        let isa =
            Isa { xlen, extensions, vlen: 256, agnostic_ones: false, misaligned_vectors: false };
        let mut registers: Box<Registers> = bytemuck::zeroed_box();
        registers[MSTATUS] = FS | VS;
        Self { isa, registers }
    }

    fn semantics(&self, bits: u32) -> Semantics {
        let mut ir = Builder::default();
        lower(&mut ir, &Fetched::decode(bits, self.isa.xlen), PC, &self.isa, &NoPredictors);
        ir.finish()
    }

    /// The word for an instruction from registers 1, 2 and 3 of either bank to register 4.
    fn word(&self, mnemonic: &str) -> u32 {
        let exists =
            |row: &&crate::encoding::Row| row.only.is_none_or(|only| only == self.isa.xlen);
        let row =
            rows().iter().filter(exists).find(|row| row.mnemonic == mnemonic).expect(mnemonic);
        row.bits | (3 << 27 | 2 << 20 | 1 << 15 | 7 << 12 | 4 << 7) & !row.mask
    }

    /// Runs an instruction on `operands`, and returns what it writes to register 4.
    fn run(&mut self, bits: u32, operands: &[u64]) -> Result<u64, &'static str> {
        for (number, &operand) in (1..).zip(operands) {
            self.registers[registers::integer(number)] = operand;
            self.registers[registers::float(number)] = operand;
        }
        let results = [registers::integer(4), registers::float(4)];
        results.into_iter().for_each(|slot| self.registers[slot] = 0);
        match evaluate(&self.semantics(bits), &mut self.registers) {
            Some(Trap::Illegal(reason)) => Err(reason),
            Some(trap) => panic!("{trap:?}"),
            None => Ok(self.registers[results[0]] | self.registers[results[1]]),
        }
    }

    /// Runs a CSR instruction, with `operand` in its source register.
    fn csr(&mut self, mnemonic: &str, name: &str, operand: u64) -> Result<u64, &'static str> {
        let number = CSRS.iter().find(|csr| csr.name == name).expect(name).number;
        let source = if mnemonic == "csrrs" && operand == 0 { 0 } else { 1 << 15 };
        self.run(self.word(mnemonic) & 0x7fff | u32::from(number) << 20 | source, &[operand])
    }
}

#[test]
fn every_row_decodes_as_itself() {
    for (row, xlen) in rows().iter().flat_map(|row| XLENS.map(|xlen| (row, xlen))) {
        let found = Instruction::decode(row.bits | !row.mask, xlen).map(|found| found.row);
        let exists = row.only.is_none_or(|only| only == xlen);
        assert_eq!(row.bits & !row.mask, 0, "{}", row.mnemonic);
        assert_eq!(found.is_some_and(|found| std::ptr::eq(found, row)), exists, "{}", row.mnemonic);
    }
}

#[test]
fn compression_undoes_expansion() {
    for xlen in XLENS {
        let mut compressed = 0;
        for parcel in (0..=u16::MAX).filter(|&parcel| is_compressed(parcel.into())) {
            let Some(Instruction { word, .. }) = Fetched::decode(parcel.into(), xlen).instruction
            else {
                continue;
            };
            let (row, _) = Compressed::decode(parcel, xlen).unwrap();
            assert_eq!(row.encode(word, xlen), Some(parcel), "{}", row.mnemonic);
            compressed += usize::from(compress(word, xlen, Extensions::all()) == Some(parcel));
        }
        assert!(compressed > 44_000, "{compressed}");
    }
}

#[test]
fn words_compress_as_other_assemblers_compress_them() {
    for (text, word, parcel) in [
        ("addi sp, sp, 16", 0x0101_0113, Some(0x0141)),
        ("addi sp, sp, -64", 0xfc01_0113, Some(0x7139)),
        ("addi a0, a1, 0", 0x0005_8513, Some(0x852e)),
        ("add a0, a1, a0", 0x00a5_8533, Some(0x952e)),
        ("lui a0, 0xfffff", 0xffff_f537, Some(0x757d)),
        ("sd ra, 8(sp)", 0x0011_3423, Some(0xe406)),
        ("ret", 0x0000_8067, Some(0x8082)),
        ("nop", 0x0000_0013, Some(0x0001)),
        ("lui sp, 1", 0x0000_1137, None),
        ("addiw zero, zero, 0", 0x0000_001b, None),
        ("slli a0, a0, 0", 0x0005_1513, None),
        ("addi a0, zero, 32", 0x0200_0513, None),
        ("lbu a0, 0(a1), without Zcb", 0x0005_c503, None),
    ] {
        assert_eq!(compress(word, Xlen::Rv64, Extensions::C), parcel, "{text}");
    }
}

#[test]
fn integer_edges_follow_the_manual() {
    const ONES: u64 = u64::MAX;
    const LEAST: u64 = i64::MIN as u64;
    const LEAST_WORD: u64 = i32::MIN as u64;
    use Xlen::{Rv32, Rv64};
    for (xlen, mnemonic, a, b, expected) in [
        (Rv64, "div", LEAST, ONES, LEAST),
        (Rv64, "rem", LEAST, ONES, 0),
        (Rv64, "divu", 5, 0, ONES),
        (Rv64, "remuw", 1 << 31, 1 << 32, LEAST_WORD),
        (Rv32, "div", LEAST_WORD, ONES, LEAST_WORD),
        (Rv64, "mulhsu", ONES, ONES, ONES),
        (Rv32, "mulhu", ONES, ONES, ONES - 1),
        (Rv64, "srlw", ONES, 32, ONES),
        (Rv32, "srl", ONES, 33, 0x7fff_ffff),
        (Rv32, "rol", 0x4000_0001, 1, LEAST_WORD | 2),
        (Rv32, "clz", 0, 0, 32),
        (Rv64, "ctzw", 1 << 40, 0, 32),
        (Rv32, "rev8", 0x1234_5680, 0, 0xffff_ffff_8056_3412),
        (Rv64, "orc.b", 0x8000_0100_0000_007f, 0, 0xff00_ff00_0000_00ff),
        (Rv64, "sh2add.uw", ONES, 4, 1 << 34),
        (Rv64, "clmulh", LEAST | 1, LEAST | 2, 1 << 62 | 1),
        (Rv32, "clmulr", LEAST_WORD, 3, 3),
        (Rv64, "czero.nez", 7, 1, 0),
    ] {
        let mut hart = Hart::new(xlen);
        assert_eq!(hart.run(hart.word(mnemonic), &[a, b]), Ok(expected), "{mnemonic}, {xlen:?}");
    }
}

#[test]
fn floating_point_edges_follow_the_manual() {
    const BOX: u64 = u64::MAX << 32;
    const QUIET_NAN: u64 = 0x7ff8 << 48;
    let [invalid, underflow, inexact] = [16, 2, 1];
    let double = f64::to_bits;
    for (mnemonic, operands, result, flags) in [
        ("fadd.s", [0x3f80_0000, BOX, 0], BOX | 0x7fc0_0000, 0),
        ("fsgnjn.h", [BOX, 0, 0], u64::MAX << 16 | 0xfe00, 0),
        ("fmadd.d", [0, double(f64::INFINITY), QUIET_NAN], QUIET_NAN, invalid),
        ("fnmadd.d", [double(2.), double(3.), double(-6.)], 0, 0),
        (
            "fmul.d",
            [double(f64::MIN_POSITIVE), double(1f64.next_down()), 0],
            1 << 52,
            underflow | inexact,
        ),
        ("fsqrt.d", [double(-1.), 0, 0], QUIET_NAN, invalid),
        ("fmin.d", [0, double(-0.), 0], double(-0.), 0),
        ("fmax.d", [0x7ff4 << 48, double(1.), 0], double(1.), invalid),
        ("fmaxm.d", [u64::MAX, double(1.), 0], QUIET_NAN, 0),
        ("fle.d", [QUIET_NAN, 0, 0], 0, invalid),
        ("fleq.d", [QUIET_NAN, 0, 0], 0, 0),
        ("fcvt.wu.d", [double(-0.25), 0, 0], 0, inexact),
        ("fcvt.wu.d", [double(-1.), 0, 0], 0, invalid),
        ("fcvt.w.d", [u64::MAX, 0, 0], 0x7fff_ffff, invalid),
        ("fcvtmod.w.d", [double(4_294_967_298.5), 0, 0], 2, invalid),
        ("froundnx.d", [double(-0.5), 0, 0], double(-0.), inexact),
        ("fclass.d", [1 << 63 | 1, 0, 0], 1 << 2, 0),
        ("fli.h", [0; 3], u64::MAX << 16 | 0x0400, 0),
    ] {
        // Setting inexact arms the shortcuts.
        for sticky in [0, inexact] {
            let mut hart = Hart::new(Xlen::Rv64);
            hart.csr("csrrw", "fflags", sticky).unwrap();
            assert_eq!(hart.run(hart.word(mnemonic), &operands), Ok(result), "{mnemonic}");
            assert_eq!(hart.registers[FFLAGS], flags | sticky, "{mnemonic}");
        }
    }
}

#[test]
fn a_change_of_mode_ends_the_shortcuts() {
    let mut hart = Hart::new(Xlen::Rv64);
    let (divide, operands) = (hart.word("fdiv.d"), [1., 3.].map(f64::to_bits));
    let nearest = (1f64 / 3.).to_bits();
    assert_eq!(hart.run(divide, &operands), Ok(nearest));
    assert!(QUICK_FLOAT.iter().all(|&slot| hart.registers[slot] != 0));
    hart.csr("csrrw", "frm", 3).unwrap();
    assert_eq!(hart.run(divide, &operands), Ok(nearest + 1));
    assert_eq!(hart.csr("csrrw", "fcsr", 0), Ok(3 << 5 | 1));
    assert_eq!((hart.run(divide, &operands), hart.registers[FFLAGS]), (Ok(nearest), 1));
    hart.csr("csrrw", "frm", 5).unwrap();
    assert!(hart.run(divide, &operands).unwrap_err().contains("rounding mode"));
}

#[test]
fn a_unit_that_is_off_refuses_everything_but_moves() {
    let mut hart = Hart::new(Xlen::Rv64);
    hart.registers[PRIVILEGE] = MACHINE;
    hart.csr("csrrw", "fflags", 1).unwrap();
    hart.csr("csrrc", "mstatus", FS | VS).unwrap();
    let computes = |name: &str| {
        let moves = ["fence", "flh", "flw", "fld", "fsh", "fsw", "fsd", "fsgnj", "fmv", "fli"];
        name.starts_with('f') && !moves.iter().any(|start| name.starts_with(start))
    };
    for row in rows().iter().filter(|row| computes(&row.mnemonic)) {
        let ones =
            [if row.mnemonic.ends_with('s') { 0xffff_ffff_3f80_0000 } else { 0x3ff << 52 }; 3];
        for word in [hart.word(&row.mnemonic), row.bits] {
            assert!(hart.run(word, &ones).unwrap_err().contains("FS"), "{}", row.mnemonic);
        }
    }
    assert!(hart.csr("csrrs", "frm", 0).unwrap_err().contains("FS"));
    assert!(hart.csr("csrrs", "vlenb", 0).unwrap_err().contains("VS"));
    // vadd.vv v0, v0, v0
    assert!(hart.run(0x0200_0057, &[]).unwrap_err().contains("VS"));
}

#[test]
fn common_instructions_do_not_end_a_block() {
    let hart = Hart::new(Xlen::Rv64);
    let (read_vl, set_flags) = (0xc200_2573, 0x0015_1073);
    let words = ["fmadd.s", "fcvt.w.d", "feq.h", "div", "sc.w"].map(|name| hart.word(name));
    for word in words.into_iter().chain([read_vl, set_flags]) {
        let ops = hart.semantics(word).ops;
        assert!(!ops.iter().any(|op| matches!(op, Op::TrapIf { .. })), "{word:#x}");
    }
}

#[test]
fn an_absent_extension_names_its_key() {
    for (name, extension) in (Extensions::all() - Extensions::ZICBOP).iter_names() {
        let key = format!("--set {}=true", name.to_lowercase());
        let trap = checks::absence(extension);
        assert!(matches!(trap, Some(Trap::Illegal(reason)) if reason.contains(&key)), "{name}");
    }
    let mut hart = Hart::new(Xlen::Rv64);
    hart.isa.extensions -= Extensions::ZCB | Extensions::ZFA | Extensions::ZICBOP;
    assert!(hart.run(hart.word("fli.d"), &[]).unwrap_err().contains("Zfa"));
    // c.not s0
    assert!(hart.run(0x9c75, &[]).unwrap_err().contains("Zcb"));
    assert!(hart.semantics(hart.word("prefetch.r")).ops.is_empty());
    assert_eq!(hart.run(0, &[]), Err("no instruction has this encoding"));
}

#[test]
fn control_registers_check_privilege_and_existence() {
    let mut hart = Hart::new(Xlen::Rv64);
    assert_eq!(hart.csr("csrrs", "mhartid", 0), Err("it needs machine mode"));
    assert_eq!(hart.run(hart.word("mret"), &[]), Err("it needs machine mode"));
    assert_eq!(hart.csr("csrrs", "vlenb", 0), Ok(32));
    assert_eq!(hart.csr("csrrw", "vl", 0), Err("the control register is read-only"));
    assert_eq!(hart.csr("csrrs", "cycleh", 0), Err("there is no such control register"));

    let mut hart = Hart::new(Xlen::Rv32);
    (hart.registers[PRIVILEGE], hart.registers[VTYPE]) = (MACHINE, VILL);
    assert_eq!(hart.csr("csrrs", "vtype", 0), Ok(i32::MIN as u64));
    assert_eq!(hart.csr("csrrs", "misa", 0), Ok(0x4030_112f));
    assert_eq!(hart.csr("csrrs", "mstatus", 0), Ok(i32::MIN as u64 | FS | VS));
    hart.csr("csrrw", "mepc", u64::MAX).unwrap();
    assert_eq!(hart.registers[MEPC], 0xffff_fffe);
}

#[test]
fn mret_restores_the_mode_and_the_interrupt_enable() {
    let mut hart = Hart::new(Xlen::Rv64);
    hart.registers[PRIVILEGE] = MACHINE;
    hart.csr("csrrw", "mstatus", MACHINE << 11 | 0x80).unwrap();
    for (mode, status) in [(MACHINE, 0x88), (USER, 0x88)] {
        hart.run(hart.word("mret"), &[]).unwrap();
        assert_eq!((hart.registers[PRIVILEGE], hart.registers[MSTATUS]), (mode, status));
    }
}

#[test]
fn link_registers_tell_calls_from_returns() {
    let hart = Hart::new(Xlen::Rv64);
    for (text, word, expected) in [
        ("jal ra", 0x0080_00ef, Link::Call),
        ("jal t0", 0x0080_02ef, Link::Call),
        ("j", 0x0080_006f, Link::None),
        ("c.jr ra", 0x8082, Link::Return),
        ("c.jr t1", 0x8302, Link::None),
        ("jalr ra, 0(ra)", 0x0000_80e7, Link::Call),
    ] {
        let (Exit::Jump { link, .. } | Exit::Indirect { link, .. }) = hart.semantics(word).exit
        else {
            panic!("{text} does not jump")
        };
        assert_eq!(link, expected, "{text}");
    }
}
