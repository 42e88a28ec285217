//! A program that runs each floating-point instruction on many random records, in place.

use std::fmt::Write;

use cyclade_isa_m68k::encoding::operation::{FloatCondition, Function};
use cyclade_tests::random::operands::{self, pick};
use fastrand::Rng;

/// Enough for each loop to be compiled.
pub const RECORDS_PER_FORM: usize = 600;
pub const RECORD_BYTES: usize = 48;

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Arithmetic(Function),
    Store,
    Constant(u8),
    Condition(u8),
}

/// An instruction. Its register is FP0, and its other operand is FP1, D0 or the record's memory.
#[derive(Debug)]
pub struct Form {
    pub kind: Kind,
    /// The suffix of its format.
    pub format: char,
    pub text: String,
}

/// The registers and memory of one case, before or after.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    /// FPCR before, and how far A0 is from the record after.
    pub control: u32,
    pub status: u32,
    pub fp0: u128,
    pub fp1: u128,
    /// 12 bytes.
    pub memory: u128,
    pub d0: u32,
}

/// An extended number as memory holds it.
pub fn image(bits: u128) -> u128 {
    bits >> 64 << 80 | bits & u128::from(u64::MAX)
}

pub fn from_image(image: u128) -> u128 {
    image >> 80 << 64 | image & u128::from(u64::MAX)
}

impl Record {
    pub fn to_bytes(self) -> Vec<u8> {
        let [control, status, d0] = [self.control, self.status, self.d0].map(u32::to_be_bytes);
        let [fp0, fp1, memory] =
            [image(self.fp0), image(self.fp1), self.memory].map(u128::to_be_bytes);
        [&control, &status, &fp0[4..], &fp1[4..], &memory[4..], &d0].concat()
    }

    pub fn from_bytes(bytes: &[u8; RECORD_BYTES]) -> Self {
        let field = |at: usize, size: usize| {
            bytes[at..at + size].iter().fold(0, |value, &byte| value << 8 | u128::from(byte))
        };
        let [control, status, d0] = [0, 4, 44].map(|at| field(at, 4) as u32);
        let [fp0, fp1] = [8, 20].map(|at| from_image(field(at, 12)));
        Self { control, status, fp0, fp1, memory: field(32, 12), d0 }
    }

    /// The operand is the same in FP1, D0 and memory, as far as each can hold it.
    pub fn random(rng: &mut Rng, form: &Form) -> Self {
        let [fp0, other] = [(); 2].map(|()| extended(rng));
        let fp1 = pick(rng, &[other, other, other, other, other, fp0, fp0 ^ 1 << 79 ^ 1]);
        let value = match form.format {
            'x' => image(fp1),
            'd' => operands::double(rng).into(),
            's' => operands::single(rng).into(),
            _ => operands::integer(rng).into(),
        };
        let memory = value << (128 - 8 * bytes(form.format)) >> 32;
        let control = if rng.bool() { 0 } else { rng.u32(..3) << 6 | rng.u32(..4) << 4 };
        let status = rng.u32(..) & if rng.bool() { 0x0fff_0000 } else { 0x0fff_00f8 };
        Self { control, status, fp0, fp1, memory, d0: value as u32 }
    }
}

pub fn bytes(format: char) -> u32 {
    match format {
        'b' => 1,
        'w' => 2,
        'l' | 's' => 4,
        'd' => 8,
        _ => 12,
    }
}

/// A double with more bits, or at the edges of the wider range.
fn extended(rng: &mut Rng) -> u128 {
    let double = operands::double(rng);
    let extra = if rng.bool() { 0 } else { pick(rng, &[1, 0x400, 0x7ff, double >> 7 & 0x7ff]) };
    let (field, fraction) = (double >> 52 & 0x7ff, double << 11 | extra);
    let (field, significand) = match field {
        0 if rng.bool() => (0, 0),
        0 => (pick(rng, &[0, 0, 0x3fff]), fraction),
        0x7ff => (0x7fff, fraction | 1 << 63),
        _ if rng.u8(..16) == 0 => (pick(rng, &[1, 70, 0x2000, 0x5fff, 0x7ffe]), fraction | 1 << 63),
        _ => (field + 0x3c00, fraction | 1 << 63),
    };
    u128::from(double >> 63 << 15 | field) << 64 | u128::from(significand)
}

/// An instruction to put first, and an operand that names the record's own.
fn operand(rng: &mut Rng, format: char) -> (String, &'static str) {
    let modes = ["(%a0)", "(%a0)+", "-(%a0)", "(32,%a1)", "(%a1,%d2.w*8)", "([%sp],32)", "%d0"];
    let mode = pick(rng, &modes[..if bytes(format) > 4 { 6 } else { 7 }]);
    let first =
        if mode == "-(%a0)" { format!("add.w #{},%a0; ", bytes(format)) } else { "".into() };
    (first, mode)
}

/// Every function from a register and from a random format, every store, constant and predicate.
/// QEMU has no packed decimal and no FDBcc.
pub fn forms(rng: &mut Rng) -> Vec<Form> {
    const FORMATS: [char; 6] = ['b', 'w', 'l', 's', 'd', 'x'];
    let mut forms = Vec::new();
    let mut add = |kind, format, text| forms.push(Form { kind, format, text });
    for &function in Function::ALL {
        let (kind, name) = (Kind::Arithmetic(function), function.name());
        let destination = match function {
            Function::Test => "",
            Function::SinCos => ",%fp1:%fp0",
            _ => ",%fp0",
        };
        add(kind, 'x', format!("{name}.x %fp1{destination}"));
        let formats =
            if function == Function::Move { &FORMATS[..] } else { &[pick(rng, &FORMATS)] };
        for &format in formats {
            let (first, source) = operand(rng, format);
            add(kind, format, format!("{first}{name}.{format} {source}{destination}"));
        }
    }
    for format in FORMATS.repeat(2) {
        let (first, destination) = operand(rng, format);
        add(Kind::Store, format, format!("{first}fmove.{format} %fp0,{destination}"));
    }
    for offset in [0].into_iter().chain(0x0b..=0x0f).chain(0x30..=0x3f) {
        add(Kind::Constant(offset), 'x', format!("fmovecr #{offset},%fp0"));
    }
    for predicate in 0..32 {
        let (name, (first, destination)) = (FloatCondition(predicate).name(), operand(rng, 'b'));
        let text = match rng.bool() {
            true => format!("{first}fs{name} {destination}"),
            false => format!("fb{name} 2f; not.l %d0; 2:"),
        };
        add(Kind::Condition(predicate), 'b', text);
    }
    forms
}

/// The program, which writes out the records in the file `records` as it has changed them.
pub fn source(forms: &[Form], records: &str) -> String {
    let mut text =
        ".globl _start\n_start: lea records,%a1; moveq #4,%d2; subq.l #4,%sp\n".to_owned();
    for Form { text: instruction, .. } in forms {
        let _ = writeln!(
            text,
            "move.w #{RECORDS_PER_FORM}-1,%d1
            1: move.l %a1,(%sp); lea (32,%a1),%a0; move.l (44,%a1),%d0
            fmovem.x (8,%a1),%fp0-%fp1; fmove.l (%a1),%fpcr; fmove.l (4,%a1),%fpsr
            {instruction}
            fmove.l %fpsr,(4,%a1); fmovem.x %fp0-%fp1,(8,%a1)
            move.l %d0,(44,%a1); sub.l %a1,%a0; move.l %a0,(%a1)
            lea ({RECORD_BYTES},%a1),%a1; dbra %d1,1b"
        );
    }
    text + &format!(
        "moveq #1,%d1; move.l #records,%d2
        3: move.l %a1,%d3; sub.l %d2,%d3; moveq #4,%d0; trap #0; add.l %d0,%d2; tst.l %d0; bgt 3b
        moveq #1,%d0; moveq #0,%d1; trap #0
        .data
        records: .incbin \"{records}\"\n"
    )
}
