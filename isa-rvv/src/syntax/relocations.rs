//! The fields that take a value later, and the relocations that ask a linker to fill them.

use crate::Xlen;
use crate::decode::is_compressed;
use crate::encoding::Immediate::{self, B, I, J, S, U};
use crate::encoding::{Class, Operand};
use crate::table::Compressed;
use cyclade_assembler::Resolution::{self, Absolute, Linker, LinkerBySymbol, Relative};
use cyclade_assembler::{Field, Site};

type Filled = Result<(), String>;

macro_rules! kinds {
    ($($constant:ident $name:literal $number:literal,)*) => {
        $(pub const $constant: u32 = $number;)*
        pub const NAMES: &[(u32, &str)] = &[$(($constant, concat!("R_RISCV_", $name))),*];
    };
}

#[rustfmt::skip]
kinds! {
    NONE "NONE" 0, WORD "32" 1, DOUBLE "64" 2,
    DTPMOD32 "TLS_DTPMOD32" 6, DTPMOD64 "TLS_DTPMOD64" 7, DTPREL32 "TLS_DTPREL32" 8,
    DTPREL64 "TLS_DTPREL64" 9, TPREL32 "TLS_TPREL32" 10, TPREL64 "TLS_TPREL64" 11,
    BRANCH "BRANCH" 16, JAL "JAL" 17, OLD_CALL "CALL" 18, CALL_PLT "CALL_PLT" 19,
    GOT_HI20 "GOT_HI20" 20, TLS_GOT_HI20 "TLS_GOT_HI20" 21, TLS_GD_HI20 "TLS_GD_HI20" 22,
    PCREL_HI20 "PCREL_HI20" 23, PCREL_LO12_I "PCREL_LO12_I" 24, PCREL_LO12_S "PCREL_LO12_S" 25,
    HI20 "HI20" 26, LO12_I "LO12_I" 27, LO12_S "LO12_S" 28,
    TPREL_HI20 "TPREL_HI20" 29, TPREL_LO12_I "TPREL_LO12_I" 30, TPREL_LO12_S "TPREL_LO12_S" 31,
    TPREL_ADD "TPREL_ADD" 32,
    ADD8 "ADD8" 33, ADD16 "ADD16" 34, ADD32 "ADD32" 35, ADD64 "ADD64" 36,
    SUB8 "SUB8" 37, SUB16 "SUB16" 38, SUB32 "SUB32" 39, SUB64 "SUB64" 40,
    ALIGN "ALIGN" 43, RVC_BRANCH "RVC_BRANCH" 44, RVC_JUMP "RVC_JUMP" 45, RELAX "RELAX" 51,
    SUB6 "SUB6" 52, SET6 "SET6" 53, SET8 "SET8" 54, SET16 "SET16" 55, SET32 "SET32" 56,
    PCREL32 "32_PCREL" 57, IRELATIVE "IRELATIVE" 58, PLT32 "PLT32" 59,
    SET_ULEB128 "SET_ULEB128" 60, SUB_ULEB128 "SUB_ULEB128" 61,
}

/// The bit of `st_other` for a function with a calling convention of its own.
pub const VARIANT_CALL: u8 = 0x80;

/// How far into a thread's data its entry in the table of modules points.
const MODULE_BIAS: i64 = 0x800;

/// The parts of `value` that a `lui` and an `addi` add up to it.
pub fn split(value: i64) -> (i64, i64) {
    let low = value << 52 >> 52;
    (value.wrapping_sub(low) >> 12, low)
}

fn room<const SIZE: usize>(bytes: &mut [u8]) -> Result<&mut [u8; SIZE], String> {
    bytes.first_chunk_mut().ok_or_else(|| "it runs past the end of its section".to_owned())
}

/// Puts `value` in the word at the start of `bytes`.
fn fill(bytes: &mut [u8], operand: Operand, value: i64) -> Filled {
    let bits = operand.bits_for(value).ok_or_else(|| operand.misfit(value))?;
    let bytes = room(bytes)?;
    let word = u32::from_le_bytes(*bytes);
    *bytes = (word ^ operand.part_of(word) | bits).to_le_bytes();
    Ok(())
}

fn fill_low(bytes: &mut [u8], immediate: Immediate, value: i64) -> Filled {
    fill(bytes, Operand::Number(immediate), split(value).1)
}

/// Puts in the high part of a value that may wrap round at 32 bits.
fn fill_high(bytes: &mut [u8], value: i64) -> Filled {
    fill(bytes, Operand::Number(U), split(value).0 & 0xf_ffff)
}

/// Puts in the high part of a value that RV64 must be able to reach.
fn fill_near(bytes: &mut [u8], value: i64) -> Filled {
    match split(value).0 {
        -0x8_0000..0x8_0000 => fill_high(bytes, value),
        _ => Err(format!("{value:#x} is beyond the reach of 2 GiB")),
    }
}

fn fill_call(bytes: &mut [u8], distance: i64) -> Filled {
    fill_near(bytes, distance)?;
    fill_low(&mut bytes[4..], I, distance)
}

fn fill_compressed(bytes: &mut [u8], immediate: Immediate, distance: i64) -> Filled {
    let bytes = room(bytes)?;
    let parcel = u16::from_le_bytes(*bytes);
    // RV32 has every compressed jump.
    let decoded = Compressed::decode(parcel, Xlen::Rv32).filter(|_| is_compressed(parcel.into()));
    let (row, word) = decoded.ok_or("this is not a compressed jump")?;
    let rest = word ^ Operand::Target(immediate).part_of(word);
    let parcel = immediate.insert(distance).and_then(|bits| row.encode(rest | bits, Xlen::Rv32));
    let refusal = || format!("`{}` cannot reach a distance of {distance}", row.mnemonic);
    *bytes = parcel.ok_or_else(refusal)?.to_le_bytes();
    Ok(())
}

const fn field(resolution: Resolution, kind: u32) -> Field {
    Field { resolution, relocation: Some(kind) }
}

static NEAR: Field = field(Relative(|bytes, value| fill(bytes, Operand::Target(B), value)), BRANCH);
static FAR: Field = field(Relative(|bytes, value| fill(bytes, Operand::Target(J), value)), JAL);
pub static CALL: Field = field(Relative(fill_call), CALL_PLT);
pub static RELATIVE_HIGH: Field = field(Linker, PCREL_HI20);
pub static RELATIVE_LOW: Field = field(LinkerBySymbol, PCREL_LO12_I);
pub static RELATIVE_LOW_STORE: Field = field(LinkerBySymbol, PCREL_LO12_S);
pub static TABLE_ENTRY: Field = field(LinkerBySymbol, GOT_HI20);
pub static THREAD_OFFSET_ENTRY: Field = field(LinkerBySymbol, TLS_GOT_HI20);
pub static THREAD_INDEX_ENTRY: Field = field(LinkerBySymbol, TLS_GD_HI20);
pub static THREAD_OFFSET_WORD: Field = field(LinkerBySymbol, DTPREL32);
pub static THREAD_OFFSET_DOUBLE: Field = field(LinkerBySymbol, DTPREL64);

/// The field for an expression with no operator.
pub fn field_of(immediate: Immediate) -> &'static Field {
    macro_rules! number {
        ($immediate:expr) => {{
            static FIELD: Field = Field {
                resolution: Absolute(|bytes, value| {
                    fill(bytes, Operand::Number($immediate), value)
                }),
                relocation: None,
            };
            &FIELD
        }};
    }
    match immediate {
        B => &NEAR,
        J => &FAR,
        I => number!(I),
        S => number!(S),
        U => number!(U),
        Immediate::Shift(5) => number!(Immediate::Shift(5)),
        Immediate::Shift(_) => number!(Immediate::Shift(6)),
        Immediate::Unsigned5 => number!(Immediate::Unsigned5),
        Immediate::Signed5 => number!(Immediate::Signed5),
        Immediate::Unsigned6 => number!(Immediate::Unsigned6),
        Immediate::Prefetch => number!(Immediate::Prefetch),
    }
}

/// Whether `field` is the target of a branch or a jump.
pub fn is_jump(field: &Field) -> bool {
    matches!(field.relocation, Some(BRANCH | JAL))
}

/// The field for the target of a compressed instruction of this class.
pub fn compressed_jump(class: Class) -> &'static Field {
    static NEAR: Field =
        field(Relative(|bytes, value| fill_compressed(bytes, B, value)), RVC_BRANCH);
    static FAR: Field = field(Relative(|bytes, value| fill_compressed(bytes, J, value)), RVC_JUMP);
    if class == Class::Branch { &NEAR } else { &FAR }
}

/// A `%name(...)`, for a number laid out in one way.
pub struct Operator {
    pub name: &'static str,
    /// None if it only marks an instruction.
    pub immediate: Option<Immediate>,
    pub field: &'static Field,
}

const fn operator(name: &'static str, immediate: Immediate, field: &'static Field) -> Operator {
    Operator { name, immediate: Some(immediate), field }
}

#[rustfmt::skip]
pub static OPERATORS: &[Operator] = &[
    operator("hi",              U, &field(Absolute(fill_high), HI20)),
    operator("lo",              I, &field(Absolute(|bytes, value| fill_low(bytes, I, value)), LO12_I)),
    operator("lo",              S, &field(Absolute(|bytes, value| fill_low(bytes, S, value)), LO12_S)),
    operator("pcrel_hi",        U, &RELATIVE_HIGH),
    operator("pcrel_lo",        I, &RELATIVE_LOW),
    operator("pcrel_lo",        S, &RELATIVE_LOW_STORE),
    operator("got_pcrel_hi",    U, &TABLE_ENTRY),
    operator("tls_ie_pcrel_hi", U, &THREAD_OFFSET_ENTRY),
    operator("tls_gd_pcrel_hi", U, &THREAD_INDEX_ENTRY),
    operator("tprel_hi",        U, &field(LinkerBySymbol, TPREL_HI20)),
    operator("tprel_lo",        I, &field(LinkerBySymbol, TPREL_LO12_I)),
    operator("tprel_lo",        S, &field(LinkerBySymbol, TPREL_LO12_S)),
    Operator { name: "tprel_add", immediate: None, field: &field(LinkerBySymbol, TPREL_ADD) },
];

/// The distance that the `auipc` at `site` is to span, if it is the first of a pair.
fn paired_distance(site: &Site) -> Option<i64> {
    let target = match site.kind {
        PCREL_HI20 => site.symbol.wrapping_add_signed(site.addend),
        GOT_HI20 | TLS_GOT_HI20 | TLS_GD_HI20 => site.table_entry,
        _ => return None,
    };
    Some(target.wrapping_sub(site.place) as i64)
}

/// Changes the low `bits` of the little-endian number at the start of `bytes`.
fn update(bytes: &mut [u8], bits: u32, change: impl Fn(i64) -> i64) -> Filled {
    let bytes = bytes.get_mut(..bits.div_ceil(8) as usize);
    let (bytes, mut all) = (bytes.ok_or("it runs past the end of its section")?, [0; 8]);
    all[..bytes.len()].copy_from_slice(bytes);
    let (old, mask) = (i64::from_le_bytes(all), (u64::MAX >> (64 - bits)) as i64);
    bytes.copy_from_slice(&(old & !mask | change(old) & mask).to_le_bytes()[..bytes.len()]);
    Ok(())
}

/// Changes the LEB128 number at the start of `bytes`, which keeps its length.
fn update_leb128(bytes: &mut [u8], change: impl Fn(i64) -> i64) -> Filled {
    let last = bytes.iter().take(10).position(|byte| byte & 0x80 == 0);
    let bytes = &mut bytes[..=last.ok_or("the number there has no end")?];
    let old = bytes.iter().rfold(0, |number, &byte| number << 7 | i64::from(byte & 0x7f));
    let new = change(old) as u64;
    for (byte, shift) in bytes.iter_mut().zip((0..).step_by(7)) {
        *byte = *byte & 0x80 | (new >> shift) as u8 & 0x7f;
    }
    Ok(())
}

/// Applies the relocation at `site`. `all` holds its section's, in order.
pub fn relocate(bytes: &mut [u8], site: &Site, all: &[Site], xlen: Xlen) -> Filled {
    let bytes = &mut bytes[site.offset..];
    let value = site.symbol.wrapping_add_signed(site.addend) as i64;
    let distance = value.wrapping_sub(site.place as i64);
    let in_thread = value.wrapping_sub(site.thread_data as i64);
    let high = if xlen == Xlen::Rv32 { fill_high } else { fill_near };
    let set = |bytes, bits, value| update(bytes, bits, |_| value);
    match site.kind {
        NONE | RELAX | ALIGN | TPREL_ADD => Ok(()),
        WORD if i32::try_from(value).is_err() && u32::try_from(value).is_err() => {
            Err(format!("{value:#x} does not fit in 32 bits"))
        }
        WORD | SET32 => set(bytes, 32, value),
        DOUBLE => set(bytes, 64, value),
        SET6 => set(bytes, 6, value),
        SET8 => set(bytes, 8, value),
        SET16 => set(bytes, 16, value),
        PCREL32 | PLT32 => {
            set(bytes, 32, cyclade_assembler::fit_signed(distance, 32, "a distance")?)
        }
        ADD8..=ADD64 => update(bytes, 8 << (site.kind - ADD8), |old| old.wrapping_add(value)),
        SUB8..=SUB64 => update(bytes, 8 << (site.kind - SUB8), |old| old.wrapping_sub(value)),
        SUB6 => update(bytes, 6, |old| old.wrapping_sub(value)),
        SET_ULEB128 => update_leb128(bytes, |_| value),
        SUB_ULEB128 => update_leb128(bytes, |old| old.wrapping_sub(value)),
        // A static executable is module 1.
        DTPMOD32 | DTPMOD64 => set(bytes, 32 << (site.kind - DTPMOD32), 1),
        DTPREL32 | DTPREL64 => {
            set(bytes, 32 << (site.kind - DTPREL32), in_thread.wrapping_sub(MODULE_BIAS))
        }
        TPREL32 | TPREL64 => set(bytes, 32 << (site.kind - TPREL32), in_thread),
        BRANCH => fill(bytes, Operand::Target(B), distance),
        JAL => fill(bytes, Operand::Target(J), distance),
        RVC_BRANCH => fill_compressed(bytes, B, distance),
        RVC_JUMP => fill_compressed(bytes, J, distance),
        OLD_CALL | CALL_PLT => fill_call(bytes, distance),
        HI20 => high(bytes, value),
        LO12_I => fill_low(bytes, I, value),
        LO12_S => fill_low(bytes, S, value),
        TPREL_HI20 => high(bytes, in_thread),
        TPREL_LO12_I => fill_low(bytes, I, in_thread),
        TPREL_LO12_S => fill_low(bytes, S, in_thread),
        PCREL_LO12_I | PCREL_LO12_S => {
            let later = &all[all.partition_point(|other| other.place < site.symbol)..];
            let mut labelled = later.iter().take_while(|other| other.place == site.symbol);
            let distance = labelled.find_map(paired_distance);
            let distance = distance.ok_or("%pcrel_lo must name the label of a %pcrel_hi")?;
            let immediate = if site.kind == PCREL_LO12_I { I } else { S };
            fill_low(bytes, immediate, distance.wrapping_add(site.addend))
        }
        _ => high(bytes, paired_distance(site).ok_or("a static link does not support it")?),
    }
}
