//! Fields whose values come later, and the relocations of the m68k ELF ABI.

use crate::encoding::operand::Size;
use cyclade_assembler::{Cursor, Field, Resolution, Site};

cyclade_assembler::relocations! {
    R_68K_NONE = 0,
    R_68K_32 = 1, R_68K_16 = 2, R_68K_8 = 3,
    R_68K_PC32 = 4, R_68K_PC16 = 5, R_68K_PC8 = 6,
    R_68K_GOT32 = 7, R_68K_GOT16 = 8, R_68K_GOT8 = 9,
    R_68K_GOT32O = 10, R_68K_GOT16O = 11, R_68K_GOT8O = 12,
    R_68K_PLT32 = 13, R_68K_PLT16 = 14, R_68K_PLT8 = 15,
    R_68K_PLT32O = 16, R_68K_PLT16O = 17, R_68K_PLT8O = 18,
    R_68K_GLOB_DAT = 20,
    R_68K_TLS_GD32 = 25, R_68K_TLS_GD16 = 26, R_68K_TLS_GD8 = 27,
    R_68K_TLS_LDM32 = 28, R_68K_TLS_LDM16 = 29, R_68K_TLS_LDM8 = 30,
    R_68K_TLS_LDO32 = 31, R_68K_TLS_LDO16 = 32, R_68K_TLS_LDO8 = 33,
    R_68K_TLS_IE32 = 34, R_68K_TLS_IE16 = 35, R_68K_TLS_IE8 = 36,
    R_68K_TLS_LE32 = 37, R_68K_TLS_LE16 = 38, R_68K_TLS_LE8 = 39,
    R_68K_TLS_DTPMOD32 = 40, R_68K_TLS_DTPREL32 = 41, R_68K_TLS_TPREL32 = 42,
}

/// What a number in an instruction is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It may be written with or without a sign.
    Data,
    Displacement,
    /// It is the distance to an address, from the operand's first extension word.
    Distance,
    /// The same, for a branch.
    Branch,
}

/// How far the thread pointer, and a module's pointer, are past the start of the thread-local data.
const THREAD_BIAS: u64 = 0x7000;
const MODULE_BIAS: u64 = 0x8000;

type Checked<T> = Result<T, String>;

/// `value`, if it is from `least` to `most`. One that fills 32 bits counts as negative.
pub fn within(value: i64, least: i32, most: i32) -> Checked<i32> {
    let long = (value.unsigned_abs() >> 32 == 0).then_some(value as i32);
    long.filter(|long| (least..=most).contains(long)).ok_or_else(|| match most {
        i32::MAX => format!("{value} does not fit in 32 bits"),
        _ => format!("this must be from {least} to {most}, not {value}"),
    })
}

/// `value`, if it fits in `bits` with its sign.
pub fn signed(value: i64, bits: u32) -> Checked<i32> {
    within(value, i32::MIN >> (32 - bits), i32::MAX >> (32 - bits))
}

/// `value`, if its magnitude fits in `bits`.
pub fn either(value: i64, bits: u32) -> Checked<i32> {
    if bits == 32 {
        return signed(value, bits);
    }
    within(value, 1 - (1 << bits), (1 << bits) - 1)
        .map_err(|_| format!("{value} does not fit in {bits} bits"))
}

fn store(bytes: &mut [u8], size: usize, value: i32) -> Checked<()> {
    let field = bytes.get_mut(..size).ok_or("it is outside its section")?;
    field.copy_from_slice(&value.to_be_bytes()[4 - size..]);
    Ok(())
}

fn data<const BYTES: usize>(bytes: &mut [u8], value: i64) -> Checked<()> {
    store(bytes, BYTES, either(value, 8 * BYTES as u32)?)
}

fn displacement<const BYTES: usize>(bytes: &mut [u8], value: i64) -> Checked<()> {
    store(bytes, BYTES, signed(value, 8 * BYTES as u32)?)
}

fn distance<const BYTES: usize>(bytes: &mut [u8], value: i64) -> Checked<()> {
    let reach = 1i64 << (8 * BYTES - 1);
    displacement::<BYTES>(bytes, value).map_err(|_| {
        format!("this is {value} bytes away, but the field reaches from -{reach} to {}", reach - 1)
    })
}

fn short_branch(bytes: &mut [u8], value: i64) -> Checked<()> {
    match value {
        0 | -1 => Err("a short branch cannot go to the next instruction; write `.w`".to_owned()),
        _ => distance::<1>(bytes, value),
    }
}

/// A suffix such as `@GOT`. It holds its index among the operators.
#[derive(Clone, Copy, Debug)]
pub struct Operator(usize);

macro_rules! fields {
    ($first:ident: $($resolution:expr),*) => {{
        let [long, word, byte] = [$($resolution),*];
        [
            Field { resolution: long, relocation: Some($first) },
            Field { resolution: word, relocation: Some($first + 1) },
            Field { resolution: byte, relocation: Some($first + 2) },
        ]
    }};
    ($first:ident) => {
        fields!($first: Resolution::LinkerBySymbol, Resolution::LinkerBySymbol, Resolution::LinkerBySymbol)
    };
}

/// The fields of each operator, for a long word, a word and a byte.
static OPERATORS: [(&str, [Field; 3]); 9] = {
    use Resolution::RelativeBySymbol as Call;
    [
        ("GOTPC", fields!(R_68K_GOT32)),
        ("GOT", fields!(R_68K_GOT32O)),
        (
            "PLTPC",
            fields!(R_68K_PLT32: Call(distance::<4>), Call(distance::<2>), Call(short_branch)),
        ),
        ("PLT", fields!(R_68K_PLT32O)),
        ("TLSGD", fields!(R_68K_TLS_GD32)),
        ("TLSLDM", fields!(R_68K_TLS_LDM32)),
        ("TLSLDO", fields!(R_68K_TLS_LDO32)),
        ("TLSIE", fields!(R_68K_TLS_IE32)),
        ("TLSLE", fields!(R_68K_TLS_LE32)),
    ]
};

impl Operator {
    /// Reads the name after an `@`.
    pub fn read(text: &mut Cursor) -> cyclade_assembler::Result<Self> {
        let (start, name) = (*text, text.word());
        let found = OPERATORS.iter().position(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(Self).ok_or_else(|| start.expected("a relocation, such as GOT or PLTPC"))
    }
}

/// The field of `size` for a value with this `operator` and `role`.
pub fn field(operator: Option<Operator>, size: Size, role: Use, is_devpac: bool) -> &'static Field {
    use Resolution::{Absolute, Relative, WithinSection as Within};
    static FIELDS: [[Field; 3]; 6] = [
        fields!(R_68K_32: Absolute(data::<4>), Absolute(data::<2>), Absolute(data::<1>)),
        fields!(R_68K_32: Absolute(displacement::<4>), Absolute(displacement::<2>), Absolute(displacement::<1>)),
        fields!(R_68K_PC32: Relative(distance::<4>), Relative(distance::<2>), Relative(distance::<1>)),
        fields!(R_68K_PC32: Relative(distance::<4>), Relative(distance::<2>), Relative(short_branch)),
        fields!(R_68K_PC32: Within(distance::<4>), Within(distance::<2>), Within(distance::<1>)),
        fields!(R_68K_PC32: Within(distance::<4>), Within(distance::<2>), Within(short_branch)),
    ];
    let fields = match (operator, role) {
        (Some(Operator(index)), _) => &OPERATORS[index].1,
        (None, Use::Distance | Use::Branch) if is_devpac => &FIELDS[role as usize + 2],
        (None, _) => &FIELDS[role as usize],
    };
    &fields[2 - size.bytes().ilog2() as usize]
}

/// A few bits of the first two words.
pub struct Packed {
    pub field: Field,
    least: i32,
    most: i32,
}

impl Packed {
    const fn new<const PLACE: u32, const LEAST: i32, const MOST: i32>() -> Self {
        let insert = |bytes: &mut [u8], value| {
            let bits = (within(value, LEAST, MOST)?
                & ((MOST as u32).next_power_of_two() as i32 - 1))
                << PLACE;
            bytes.iter_mut().zip(bits.to_be_bytes()).for_each(|(byte, bits)| *byte |= bits);
            Ok(())
        };
        Self {
            field: Field { resolution: Resolution::Absolute(insert), relocation: None },
            least: LEAST,
            most: MOST,
        }
    }

    pub fn check(&self, value: i64) -> Checked<i32> {
        within(value, self.least, self.most)
    }

    /// The value that is encoded as zeros.
    pub fn zero(&self) -> i32 {
        if self.least == 0 { 0 } else { self.most }
    }
}

pub static COUNT: Packed = Packed::new::<25, 1, 8>();
pub static VECTOR: Packed = Packed::new::<16, 0, 15>();
pub static OFFSET: Packed = Packed::new::<6, 0, 31>();
pub static WIDTH: Packed = Packed::new::<0, 0, 32>();

/// The 32-bit relocation of the same kind as `kind`, and the bytes that `kind` fills.
fn family(kind: u32) -> (u32, usize) {
    let step = match kind {
        R_68K_32..=R_68K_PLT8O | R_68K_TLS_GD32..=R_68K_TLS_LE8 => (kind - 1) % 3,
        _ => 0,
    };
    (kind - step, 4 >> step)
}

/// The bytes that a relocation fills, whether it is relative to the PC, and its operator, if an
/// operand can ask for it.
pub fn spelling(kind: u32) -> Option<(usize, bool, Option<&'static str>)> {
    let (first, bytes) = family(kind);
    let operator = OPERATORS.iter().find(|(_, fields)| fields[0].relocation == Some(first));
    let is_relative = matches!(first, R_68K_PC32 | R_68K_GOT32 | R_68K_PLT32);
    (operator.is_some() || matches!(first, R_68K_32 | R_68K_PC32))
        .then(|| (bytes, is_relative, operator.map(|(name, _)| *name)))
}

pub fn table_entry(kind: u32) -> &'static [u32] {
    match family(kind).0 {
        R_68K_GOT32 | R_68K_GOT32O => &[R_68K_GLOB_DAT],
        R_68K_TLS_GD32 => &[R_68K_TLS_DTPMOD32, R_68K_TLS_DTPREL32],
        R_68K_TLS_LDM32 => &[R_68K_TLS_DTPMOD32, R_68K_NONE],
        R_68K_TLS_IE32 => &[R_68K_TLS_TPREL32],
        _ => &[],
    }
}

pub fn relocate(bytes: &mut [u8], site: &Site) -> Checked<()> {
    let (first, size) = family(site.kind);
    let (target, origin) = match first {
        R_68K_NONE => return Ok(()),
        R_68K_32 | R_68K_GLOB_DAT => (site.symbol, 0),
        R_68K_PC32 | R_68K_PLT32 => (site.symbol, site.place),
        // Code finds the table by asking for the entry of its symbol.
        R_68K_GOT32 if site.symbol == site.table => (site.table, site.place),
        R_68K_GOT32 => (site.table_entry, site.place),
        R_68K_GOT32O | R_68K_TLS_GD32 | R_68K_TLS_LDM32 | R_68K_TLS_IE32 => {
            (site.table_entry, site.table)
        }
        R_68K_TLS_LDO32 | R_68K_TLS_DTPREL32 => (site.symbol, site.thread_data + MODULE_BIAS),
        R_68K_TLS_LE32 | R_68K_TLS_TPREL32 => (site.symbol, site.thread_data + THREAD_BIAS),
        R_68K_TLS_DTPMOD32 => (1, 0),
        _ => return Err("a static linker has no use for it".to_owned()),
    };
    // An addend applies to the place of an entry in the table, not to what it holds.
    let is_entry = matches!(first, R_68K_GLOB_DAT | R_68K_TLS_DTPMOD32..=R_68K_TLS_TPREL32);
    let value =
        target.wrapping_sub(origin).wrapping_add_signed(if is_entry { 0 } else { site.addend })
            as i32;
    let bits = 8 * size as u32;
    // A short branch follows its opcode, and is measured from the byte after it.
    let is_branch =
        size == 1 && bytes[site.offset.saturating_sub(1)] >> 4 == 6 && first != R_68K_32;
    let field = &mut bytes[site.offset..];
    match first {
        R_68K_PC32 | R_68K_PLT32 if is_branch && site.addend < 0 => {
            short_branch(field, value.into())
        }
        R_68K_32 => store(field, size, either(value.into(), bits)?),
        _ => store(field, size, signed(value.into(), bits)?),
    }
}
