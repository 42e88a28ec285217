//! The instructions of 16 bits. Expansion and compression both read the one table.

use super::scalar::{F_LOAD, F_STORE, LOAD, STORE, X1, X2, XD};
use crate::encoding::Field::{self, Rd, Rs1, Rs2};
use crate::encoding::Operand::{Memory, Number, Target};
use crate::encoding::{Immediate, Instruction, Operand};
use crate::{Extensions, Xlen};

/// A compressed instruction, described by way of the word that it stands for.
#[derive(Clone, Copy, Debug)]
pub struct Compressed {
    pub mnemonic: &'static str,
    bits: u16,
    /// The word that it stands for, with zero in every operand.
    pub template: u32,
    /// Its assembly syntax, as operands of that word.
    pub operands: &'static [Operand],
    registers: &'static [(Field, Place)],
    number: &'static Scatter,
    rules: &'static [Rule],
    /// C or Zcb. The word that it stands for may need more.
    pub extension: Extensions,
    pub only: Option<Xlen>,
}

/// Where a register's number lies: its lowest bit, and its length. Three bits count from `x8`.
type Place = (u32, u32);

/// For each of bits 12 to 2, the bit of the number that it holds, or `__`. Bit 12 of a signed
/// number is its sign.
#[derive(Debug)]
struct Scatter {
    signed: bool,
    bits: [u8; 11],
}

/// What it means when all these bits of a parcel are zero.
#[derive(Clone, Copy, Debug)]
enum Rule {
    Reserved(u16),
    /// It runs, but an assembler does not choose it.
    Hint(u16),
}

const __: u8 = u8::MAX;

#[rustfmt::skip]
mod numbers {
    use super::{__, Scatter};

    pub const NONE: &Scatter       = &Scatter { signed: false, bits: [__, __, __, __, __, __, __, __, __, __, __] };
    pub const SIGNED: &Scatter     = &Scatter { signed: true,  bits: [ 5, __, __, __, __, __,  4,  3,  2,  1,  0] };
    pub const COUNT: &Scatter      = &Scatter { signed: false, bits: [ 5, __, __, __, __, __,  4,  3,  2,  1,  0] };
    pub const FRAME: &Scatter      = &Scatter { signed: true,  bits: [ 9, __, __, __, __, __,  4,  6,  8,  7,  5] };
    pub const LOCAL: &Scatter      = &Scatter { signed: false, bits: [ 5,  4,  9,  8,  7,  6,  2,  3, __, __, __] };
    pub const BYTE: &Scatter       = &Scatter { signed: false, bits: [__, __, __, __, __, __,  0,  1, __, __, __] };
    pub const HALF: &Scatter       = &Scatter { signed: false, bits: [__, __, __, __, __, __, __,  1, __, __, __] };
    pub const WORD: &Scatter       = &Scatter { signed: false, bits: [ 5,  4,  3, __, __, __,  2,  6, __, __, __] };
    pub const DOUBLE: &Scatter     = &Scatter { signed: false, bits: [ 5,  4,  3, __, __, __,  7,  6, __, __, __] };
    pub const POP_WORD: &Scatter   = &Scatter { signed: false, bits: [ 5, __, __, __, __, __,  4,  3,  2,  7,  6] };
    pub const POP_DOUBLE: &Scatter = &Scatter { signed: false, bits: [ 5, __, __, __, __, __,  4,  3,  8,  7,  6] };
    pub const PUT_WORD: &Scatter   = &Scatter { signed: false, bits: [ 5,  4,  3,  2,  7,  6, __, __, __, __, __] };
    pub const PUT_DOUBLE: &Scatter = &Scatter { signed: false, bits: [ 5,  4,  3,  8,  7,  6, __, __, __, __, __] };
    pub const BRANCH: &Scatter     = &Scatter { signed: true,  bits: [ 8,  4,  3, __, __, __,  7,  6,  2,  1,  5] };
    pub const JUMP: &Scatter       = &Scatter { signed: true,  bits: [11,  4,  9,  8, 10,  6,  7,  3,  2,  1,  5] };
}

const fn row(
    mnemonic: &'static str,
    bits: u16,
    template: u32,
    operands: &'static [Operand],
    registers: &'static [(Field, Place)],
    number: &'static Scatter,
    rules: &'static [Rule],
) -> Compressed {
    let (extension, only) = (Extensions::C, None);
    Compressed { mnemonic, bits, template, operands, registers, number, rules, extension, only }
}

const fn rv32(row: Compressed) -> Compressed {
    Compressed { only: Some(Xlen::Rv32), ..row }
}

const fn rv64(row: Compressed) -> Compressed {
    Compressed { only: Some(Xlen::Rv64), ..row }
}

const fn zcb(row: Compressed) -> Compressed {
    Compressed { extension: Extensions::ZCB, ..row }
}

/// Every compressed instruction. Where patterns overlap, the first wins.
#[rustfmt::skip]
pub static COMPRESSED: &[Compressed] = {
    use {Rule::*, numbers::*};
    const HIGH: Place = (7, 5);
    const LOW: Place = (2, 5);
    const HIGH3: Place = (7, 3);
    const LOW3: Place = (2, 3);
    const LOADS: &[(Field, Place)] = &[(Rd, LOW3), (Rs1, HIGH3)];
    const STORES: &[(Field, Place)] = &[(Rs2, LOW3), (Rs1, HIGH3)];
    const SETS: &[(Field, Place)] = &[(Rd, HIGH)];
    const PUTS: &[(Field, Place)] = &[(Rs2, LOW)];
    const UPDATES: &[(Field, Place)] = &[(Rd, HIGH), (Rs1, HIGH)];
    const UPDATES3: &[(Field, Place)] = &[(Rd, HIGH3), (Rs1, HIGH3)];
    const COMBINES: &[(Field, Place)] = &[(Rd, HIGH), (Rs1, HIGH), (Rs2, LOW)];
    const COMBINES3: &[(Field, Place)] = &[(Rd, HIGH3), (Rs1, HIGH3), (Rs2, LOW3)];
    const I: &[Operand] = &[XD, Number(Immediate::I)];
    const SHIFT: &[Operand] = &[XD, Number(Immediate::Shift(6))];
    const B: &[Operand] = &[X1, Target(Immediate::B)];
    const J: &[Operand] = &[Target(Immediate::J)];
    const R: &[Operand] = &[XD, X2];
    const REGISTER: u16 = 0x0f80;
    const NUMBER: u16 = 0x107c;
    &[
             row("c.addi4spn", 0x0000, 0x0001_0013, &[XD, X1, Number(Immediate::I)], &[(Rd, LOW3)], LOCAL, &[Reserved(0x1fe0)]),
             row("c.fld",      0x2000, 0x0000_3007, F_LOAD,  LOADS,     DOUBLE,     &[]),
             row("c.lw",       0x4000, 0x0000_2003, LOAD,    LOADS,     WORD,       &[]),
        rv32(row("c.flw",      0x6000, 0x0000_2007, F_LOAD,  LOADS,     WORD,       &[])),
        rv64(row("c.ld",       0x6000, 0x0000_3003, LOAD,    LOADS,     DOUBLE,     &[])),
         zcb(row("c.lbu",      0x8000, 0x0000_4003, LOAD,    LOADS,     BYTE,       &[])),
         zcb(row("c.lhu",      0x8400, 0x0000_5003, LOAD,    LOADS,     HALF,       &[])),
         zcb(row("c.lh",       0x8440, 0x0000_1003, LOAD,    LOADS,     HALF,       &[])),
         zcb(row("c.sb",       0x8800, 0x0000_0023, STORE,   STORES,    BYTE,       &[])),
         zcb(row("c.sh",       0x8c00, 0x0000_1023, STORE,   STORES,    HALF,       &[])),
             row("c.fsd",      0xa000, 0x0000_3027, F_STORE, STORES,    DOUBLE,     &[]),
             row("c.sw",       0xc000, 0x0000_2023, STORE,   STORES,    WORD,       &[]),
        rv32(row("c.fsw",      0xe000, 0x0000_2027, F_STORE, STORES,    WORD,       &[])),
        rv64(row("c.sd",       0xe000, 0x0000_3023, STORE,   STORES,    DOUBLE,     &[])),

             row("c.nop",      0x0001, 0x0000_0013, &[],     &[],       NONE,       &[]),
             row("c.addi",     0x0001, 0x0000_0013, I,       UPDATES,   SIGNED,     &[Hint(REGISTER), Hint(NUMBER)]),
        rv32(row("c.jal",      0x2001, 0x0000_00ef, J,       &[],       JUMP,       &[])),
        rv64(row("c.addiw",    0x2001, 0x0000_001b, I,       UPDATES,   SIGNED,     &[Reserved(REGISTER)])),
             row("c.li",       0x4001, 0x0000_0013, I,       SETS,      SIGNED,     &[Hint(REGISTER)]),
             row("c.addi16sp", 0x6101, 0x0001_0113, I,       &[],       FRAME,      &[Reserved(NUMBER)]),
             row("c.lui",      0x6001, 0x0000_0037, &[XD, Number(Immediate::U)], SETS, SIGNED, &[Reserved(NUMBER), Hint(REGISTER)]),
             row("c.srli",     0x8001, 0x0000_5013, SHIFT,   UPDATES3,  COUNT,      &[Hint(NUMBER)]),
             row("c.srai",     0x8401, 0x4000_5013, SHIFT,   UPDATES3,  COUNT,      &[Hint(NUMBER)]),
             row("c.andi",     0x8801, 0x0000_7013, I,       UPDATES3,  SIGNED,     &[]),
             row("c.sub",      0x8c01, 0x4000_0033, R,       COMBINES3, NONE,       &[]),
             row("c.xor",      0x8c21, 0x0000_4033, R,       COMBINES3, NONE,       &[]),
             row("c.or",       0x8c41, 0x0000_6033, R,       COMBINES3, NONE,       &[]),
             row("c.and",      0x8c61, 0x0000_7033, R,       COMBINES3, NONE,       &[]),
        rv64(row("c.subw",     0x9c01, 0x4000_003b, R,       COMBINES3, NONE,       &[])),
        rv64(row("c.addw",     0x9c21, 0x0000_003b, R,       COMBINES3, NONE,       &[])),
         zcb(row("c.mul",      0x9c41, 0x0200_0033, R,       COMBINES3, NONE,       &[])),
         zcb(row("c.zext.b",   0x9c61, 0x0ff0_7013, &[XD],   UPDATES3,  NONE,       &[])),
         zcb(row("c.sext.b",   0x9c65, 0x6040_1013, &[XD],   UPDATES3,  NONE,       &[])),
    rv32(zcb(row("c.zext.h",   0x9c69, 0x0800_4033, &[XD],   UPDATES3,  NONE,       &[]))),
    rv64(zcb(row("c.zext.h",   0x9c69, 0x0800_403b, &[XD],   UPDATES3,  NONE,       &[]))),
         zcb(row("c.sext.h",   0x9c6d, 0x6050_1013, &[XD],   UPDATES3,  NONE,       &[])),
    rv64(zcb(row("c.zext.w",   0x9c71, 0x0800_003b, &[XD],   UPDATES3,  NONE,       &[]))),
         zcb(row("c.not",      0x9c75, 0xfff0_4013, &[XD],   UPDATES3,  NONE,       &[])),
             row("c.j",        0xa001, 0x0000_006f, J,       &[],       JUMP,       &[]),
             row("c.beqz",     0xc001, 0x0000_0063, B,       &[(Rs1, HIGH3)], BRANCH, &[]),
             row("c.bnez",     0xe001, 0x0000_1063, B,       &[(Rs1, HIGH3)], BRANCH, &[]),

             row("c.slli",     0x0002, 0x0000_1013, SHIFT,   UPDATES,   COUNT,      &[Hint(REGISTER), Hint(NUMBER)]),
             row("c.fldsp",    0x2002, 0x0001_3007, F_LOAD,  SETS,      POP_DOUBLE, &[]),
             row("c.lwsp",     0x4002, 0x0001_2003, LOAD,    SETS,      POP_WORD,   &[Reserved(REGISTER)]),
        rv32(row("c.flwsp",    0x6002, 0x0001_2007, F_LOAD,  SETS,      POP_WORD,   &[])),
        rv64(row("c.ldsp",     0x6002, 0x0001_3003, LOAD,    SETS,      POP_DOUBLE, &[Reserved(REGISTER)])),
             row("c.jr",       0x8002, 0x0000_0067, &[X1],   &[(Rs1, HIGH)], NONE,  &[Reserved(REGISTER)]),
             row("c.mv",       0x8002, 0x0000_0033, R,       &[(Rd, HIGH), (Rs2, LOW)], NONE, &[Hint(REGISTER)]),
             row("c.ebreak",   0x9002, 0x0010_0073, &[],     &[],       NONE,       &[]),
             row("c.jalr",     0x9002, 0x0000_00e7, &[X1],   &[(Rs1, HIGH)], NONE,  &[]),
             row("c.add",      0x9002, 0x0000_0033, R,       COMBINES,  NONE,       &[Hint(REGISTER)]),
             row("c.fsdsp",    0xa002, 0x0001_3027, F_STORE, PUTS,      PUT_DOUBLE, &[]),
             row("c.swsp",     0xc002, 0x0001_2023, STORE,   PUTS,      PUT_WORD,   &[]),
        rv32(row("c.fswsp",    0xe002, 0x0001_2027, F_STORE, PUTS,      PUT_WORD,   &[])),
        rv64(row("c.sdsp",     0xe002, 0x0001_3023, STORE,   PUTS,      PUT_DOUBLE, &[])),
    ]
};

impl Scatter {
    /// Pairs of a bit of the parcel and the bit of the number that it holds.
    fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        (2..=12)
            .rev()
            .zip(self.bits)
            .filter(|&(_, bit)| bit != __)
            .map(|(at, bit)| (at, bit.into()))
    }

    fn gather(&self, parcel: u16) -> i64 {
        let weight = |at, bit| if self.signed && at == 12 { -1_i64 << bit } else { 1_i64 << bit };
        self.pairs().map(|(at, bit)| i64::from(parcel >> at & 1) * weight(at, bit)).sum()
    }

    fn scatter(&self, number: i64) -> u16 {
        self.pairs().map(|(at, bit)| ((number >> bit & 1) as u16) << at).sum()
    }
}

impl Compressed {
    /// The row that `parcel` matches, and the word that it stands for.
    pub fn decode(parcel: u16, xlen: Xlen) -> Option<(&'static Self, u32)> {
        // The quadrant and function, which every row fixes.
        const GROUP: u16 = 0xe003;
        let row = COMPRESSED.iter().find(|row| {
            (parcel ^ row.bits) & GROUP == 0
                && parcel & !row.operand_bits() == row.bits
                && row.only.is_none_or(|only| only == xlen)
        })?;
        let reserves = |rule: &Rule| matches!(rule, Rule::Reserved(bits) if parcel & bits == 0);
        (!row.rules.iter().any(reserves)).then(|| (row, row.expand(parcel)))
    }

    /// The parcel for `word`, which is the template with the operands filled in, if they fit. Where
    /// Rs1 must be the same as Rd, it may be left out.
    pub fn encode(&self, mut word: u32, xlen: Xlen) -> Option<u16> {
        let register = |word: u32, field: Field| word >> field as u32 & 31;
        if let [(Rd, first), (Rs1, second), ..] = self.registers
            && first == second
            && register(word, Rs1) == 0
        {
            word |= register(word, Rd) << Rs1 as u32;
        }
        let number = self.immediate().map_or(0, |immediate| immediate.extract(word));
        let mut parcel = self.bits | self.number.scatter(number);
        for &(field, (lowest, length)) in self.registers {
            parcel |= ((register(word, field) % (1 << length)) << lowest) as u16;
        }
        let (_, expanded) = Self::decode(parcel, xlen)?;
        (expanded == word && Instruction::decode(word, xlen).is_some()).then_some(parcel)
    }

    fn expand(&self, parcel: u16) -> u32 {
        const UPPER_BITS: i64 = (1 << 20) - 1;
        let register = |&(field, (lowest, length)): &(Field, Place)| {
            let number = u32::from(parcel) >> lowest & ((1 << length) - 1);
            (if length == 3 { number + 8 } else { number }) << field as u32
        };
        let number = self.immediate().and_then(|immediate| {
            let mask = if immediate == Immediate::U { UPPER_BITS } else { -1 };
            immediate.insert(self.number.gather(parcel) & mask)
        });
        self.template | self.registers.iter().map(register).sum::<u32>() | number.unwrap_or(0)
    }

    fn immediate(&self) -> Option<Immediate> {
        match *self.operands.last()? {
            Number(immediate) | Target(immediate) | Memory(immediate) => Some(immediate),
            _ => None,
        }
    }

    fn operand_bits(&self) -> u16 {
        let places =
            self.registers.iter().map(|&(_, (lowest, length))| ((1 << length) - 1) << lowest);
        places.fold(self.number.scatter(-1), |all, bits: u16| all | bits)
    }
}

/// The parcel that an assembler puts in place of `word`, if there is one.
pub fn compress(word: u32, xlen: Xlen, extensions: Extensions) -> Option<u16> {
    let rows =
        || COMPRESSED.iter().filter(|row| extensions.contains(row.extension | Extensions::C));
    [Some(word), equivalent(word, xlen)].into_iter().flatten().find_map(|word| {
        rows().filter(|row| (row.template ^ word).is_multiple_of(128)).find_map(|row| {
            let parcel = row.encode(word, xlen)?;
            let (found, expanded) = Compressed::decode(parcel, xlen)?;
            let hints = |rule: &Rule| matches!(rule, Rule::Hint(bits) if parcel & bits == 0);
            let is_chosen = std::ptr::eq(found, row) && !row.rules.iter().any(hints);
            (is_chosen && expanded == word).then_some(parcel)
        })
    })
}

/// Another word with the same effect, which may compress where `word` does not.
fn equivalent(word: u32, xlen: Xlen) -> Option<u32> {
    const ADD: u32 = 0x33;
    const W_OPCODE: u32 = 1 << 3;
    let instruction = Instruction::decode(word, xlen)?;
    let [rd, rs1, rs2] = [Rd, Rs1, Rs2].map(|field| u32::from(instruction.register(field)));
    match &*instruction.row.mnemonic {
        "add" | "addw" | "and" | "or" | "xor" | "mul" | "beq" | "bne" => {
            Some(word ^ (rs1 ^ rs2) << Rs1 as u32 ^ (rs1 ^ rs2) << Rs2 as u32)
        }
        "addi" if Immediate::I.extract(word) == 0 => {
            Some(ADD | rd << Rd as u32 | rs1 << Rs2 as u32)
        }
        "addiw" if rs1 == 0 && rd != 0 => Some(word & !W_OPCODE),
        _ => None,
    }
}
