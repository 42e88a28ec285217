//! `.insn`: an instruction given by its bits, or by a format and its fields.

use super::arguments::{self, Encoded};
use super::emit::verbatim;
use super::{Attempts, RiscVSyntax};
use crate::decode::is_compressed;
use crate::encoding::Immediate::{B, I, J, S, U};
use crate::encoding::Operand::{self, Memory, Number, Target};
use cyclade_assembler::{Assembler, Cursor, Problem, Result};

/// One field of a format.
#[derive(Clone, Copy)]
enum Piece {
    /// A number, by its lowest bit and its length.
    Bits(u32, u32),
    /// A register of any bank, by its lowest bit.
    Register(u32),
    /// One of the eight registers from number 8.
    Popular(u32),
    /// The six signed bits of `c.addi`.
    Small,
    Usual(Operand),
}
use Piece::{Bits, Popular, Register, Small, Usual};

const OPCODE: Piece = Bits(0, 7);
const QUADRANT: Piece = Bits(0, 2);
const FUNCTION: Piece = Bits(12, 3);
const RD: Piece = Register(7);
const RS1: Piece = Register(15);
const RS2: Piece = Register(20);

#[rustfmt::skip]
const FORMATS: &[(&[&str], &[Piece])] = &[
    (&["r"],       &[OPCODE, FUNCTION, Bits(25, 7), RD, RS1, RS2]),
    (&["r", "r4"], &[OPCODE, FUNCTION, Bits(25, 2), RD, RS1, RS2, Register(27)]),
    (&["i"],       &[OPCODE, FUNCTION, RD, RS1, Usual(Number(I))]),
    (&["i"],       &[OPCODE, FUNCTION, RD, Usual(Memory(I))]),
    (&["s"],       &[OPCODE, FUNCTION, RS2, Usual(Memory(S))]),
    (&["b", "sb"], &[OPCODE, FUNCTION, RS1, RS2, Usual(Target(B))]),
    (&["u"],       &[OPCODE, RD, Usual(Number(U))]),
    (&["j", "uj"], &[OPCODE, RD, Usual(Target(J))]),
    (&["cr"],      &[QUADRANT, Bits(12, 4), RD, Register(2)]),
    (&["ci"],      &[QUADRANT, Bits(13, 3), RD, Small]),
    (&["ciw"],     &[QUADRANT, Bits(13, 3), Popular(2), Bits(5, 8)]),
    (&["css"],     &[QUADRANT, Bits(13, 3), Register(2), Bits(7, 6)]),
    (&["ca"],      &[QUADRANT, Bits(10, 6), Bits(5, 2), Popular(7), Popular(2)]),
];

#[rustfmt::skip]
const OPCODES: [(&str, i64); 25] = [
    ("C0", 0), ("C1", 1), ("C2", 2), ("LOAD", 0x03), ("LOAD_FP", 0x07), ("CUSTOM_0", 0x0b),
    ("MISC_MEM", 0x0f), ("OP_IMM", 0x13), ("AUIPC", 0x17), ("OP_IMM_32", 0x1b), ("STORE", 0x23),
    ("STORE_FP", 0x27), ("CUSTOM_1", 0x2b), ("AMO", 0x2f), ("OP", 0x33), ("LUI", 0x37),
    ("OP_32", 0x3b), ("OP_FP", 0x53), ("OP_V", 0x57), ("CUSTOM_2", 0x5b), ("BRANCH", 0x63),
    ("JALR", 0x67), ("JAL", 0x6f), ("SYSTEM", 0x73), ("CUSTOM_3", 0x7b),
];

/// The opcodes of the fused multiplications.
const FUSED: [(&str, i64); 4] = [("MADD", 0x43), ("MSUB", 0x47), ("NMSUB", 0x4b), ("NMADD", 0x4f)];

fn fields(
    syntax: &RiscVSyntax,
    pieces: &[Piece],
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result<Encoded> {
    let mut all = Encoded::default();
    for (index, &piece) in pieces.iter().enumerate() {
        if index > 0 {
            line.expect(b',')?;
        }
        let start = *line;
        all.bits |= match piece {
            Bits(0, _)
                if let Some(code) = arguments::keyword(line, OPCODES.into_iter().chain(FUSED)) =>
            {
                code as u32
            }
            Bits(lowest, length) => {
                (out.count(line, (1 << length) - 1, "this field")? as u32) << lowest
            }
            Register(lowest) => match arguments::any_register(line, out) {
                Some(number) => (number % 32) << lowest,
                None => return Err(line.expected("a register")),
            },
            Popular(lowest) => match arguments::any_register(line, out).map(|number| number % 32) {
                Some(number @ 8..16) => (number - 8) << lowest,
                _ => return Err(start.expected("a register from number 8 to 15")),
            },
            Small => match out.number(line)? {
                number @ -32..32 => ((number & 31) << 2 | (number & 32) << 7) as u32,
                _ => return Err(start.expected("a number from -32 to 31")),
            },
            Usual(operand) => {
                let read = syntax.operand(operand, line, out)?;
                all.pending = read.pending;
                read.bits
            }
        };
    }
    arguments::end(line).map(|()| all)
}

pub fn instruction(syntax: &mut RiscVSyntax, line: &mut Cursor, out: &mut Assembler) -> Result {
    syntax.start_instruction(out);
    let (start, mut ahead, mut attempts) = (*line, *line, Attempts::default());
    let name = ahead.word();
    let mut formats = FORMATS.iter().filter(|(names, _)| names.contains(&name));
    let found = formats.find_map(|(_, pieces)| {
        attempts.attempt(&mut ahead, |line| fields(syntax, pieces, line, out))
    });
    let (length, encoded) = match (found, attempts.failure()) {
        (Some(encoded), _) => {
            *line = ahead;
            (Some(if name.starts_with('c') { 2 } else { 4 }), encoded)
        }
        (None, Some(problem)) => return Err(problem),
        (None, None) => {
            let mut number = |line: &mut Cursor| out.count(line, u32::MAX.into(), "an instruction");
            let first = number(line).map_err(|problem| {
                problem.help("the formats are r, r4, i, s, b, u, j, cr, ci, ciw, css and ca")
            })?;
            let (length, bits) =
                if line.eat(b',') { (Some(first), number(line)?) } else { (None, first) };
            (length, Encoded { bits: bits as u32, pending: None })
        }
    };
    let own = if is_compressed(encoded.bits) { 2 } else { 4 };
    if length.is_some_and(|length| length != own) || u64::from(encoded.bits) >> (8 * own) != 0 {
        let message = format!("the low two bits of this instruction make it {own} bytes long");
        return Err(Problem::new(line.since(start), message));
    }
    verbatim(encoded, out)
}
