//! The instructions of supervisor mode, and those that later processors added.

use super::row::*;
use crate::encoding::Availability::{self, Both, M68030, M68040, M68060};
use crate::encoding::Field::{
    self, Immediate, ImmediateOf, Number, Only, Register, Special as Named,
};
use crate::encoding::operand::Special::*;
use crate::encoding::operand::{Mode, Size};
use crate::encoding::operation::Alu;
use crate::encoding::operation::Operation::{MemoryManagement as MMU, *};

const SR: Field = Named(Sr);
const USP: Field = Named(Usp);
const RN: Field = Register(second(12));
const AT: Field = Only(Mode::Indirect, 0);
const ABSOLUTE: Field = Only(Mode::AbsoluteLong, 0);
const POP_SECOND: Field = Only(Mode::PostIncrement, second(12));
const QUAD: Sizes = implied(sizes(&[(Size::Double, 0)]));

// The four ways to give the MMU a function code.
const SFC: Field = Named(Sfc);
const DFC: Field = Named(Dfc);
const CODE_IN: Field = data(second(0));
const CODE: Field = Number(second(0), 3);
const MASK: Field = Number(second(5), 3);
const LEVEL: Field = Number(second(10), 3);
const RESULT: Field = address(second(5));

#[rustfmt::skip]
static SUPERVISOR: &[Row] = &[
    row("move",  "0100 000011 ......", W,    &[SR, DATA_ALT],            MoveFromStatus),
    row("move",  "0100 011011 ......", W,    &[DATA, SR],                MoveToStatus),
    row("move",  "0100 111001 100...", L,    &[address(0), USP],         MoveUserStack),
    row("move",  "0100 111001 101...", L,    &[USP, address(0)],         MoveUserStack),
    row("ori",   "0000 000001 111100", W,    &[Immediate, SR],           AluStatus(Alu::Or)),
    row("andi",  "0000 001001 111100", W,    &[Immediate, SR],           AluStatus(Alu::And)),
    row("eori",  "0000 101001 111100", W,    &[Immediate, SR],           AluStatus(Alu::Eor)),
    row("reset", "0100 111001 110000", NONE, &[],                        Reset),
    row("stop",  "0100 111001 110010", NONE, &[ImmediateOf(Size::Word)], Stop),
    row("rte",   "0100 111001 110011", NONE, &[],                        ReturnFromException),

    row("moves", "0000 1110ss ...... ....0 00000000000", BWL, &[MEMORY_ALT, RN], MoveSpace),
    row("moves", "0000 1110ss ...... ....1 00000000000", BWL, &[RN, MEMORY_ALT], MoveSpace),
];

const READ_CONTROL: Row = row("", "0100 111001 111010 .... 000000000000", LONG, &[], MoveControl);
const WRITE_CONTROL: Row = row("", "0100 111001 111011 .... 000000000000", LONG, &[], MoveControl);

macro_rules! control_registers {
    ($($register:ident $code:literal $availability:ident,)*) => {
        &[$(($code, $availability, [Named($register), RN], [RN, Named($register)])),*]
    };
}

/// The registers of `movec`, with the operands that read and write each.
static CONTROL_REGISTERS: &[(u16, Availability, [Field; 2], [Field; 2])] = control_registers! {
    Sfc 0x000 Both, Dfc 0x001 Both, Cacr 0x002 Both, Usp 0x800 Both,
    Vbr 0x801 Both, Caar 0x802 Both, Msp 0x803 Both, Isp 0x804 Both,
    Tc 0x003 M68040, Itt0 0x004 M68040, Itt1 0x005 M68040, Dtt0 0x006 M68040,
    Dtt1 0x007 M68040, Mmusr 0x805 M68040, Urp 0x806 M68040, Srp 0x807 M68040,
    Buscr 0x008 M68060, Pcr 0x808 M68060,
};

#[rustfmt::skip]
static OF_68030: &[Row] = &[
    row("pmove",   "1111 000000 ...... 000010 00 00000000", LONG, &[CONTROL_ALT, Named(Tt0)],   MMU),
    row("pmove",   "1111 000000 ...... 000010 10 00000000", LONG, &[Named(Tt0), CONTROL_ALT],   MMU),
    row("pmovefd", "1111 000000 ...... 000010 01 00000000", LONG, &[CONTROL_ALT, Named(Tt0)],   MMU),
    row("pmove",   "1111 000000 ...... 000011 00 00000000", LONG, &[CONTROL_ALT, Named(Tt1)],   MMU),
    row("pmove",   "1111 000000 ...... 000011 10 00000000", LONG, &[Named(Tt1), CONTROL_ALT],   MMU),
    row("pmovefd", "1111 000000 ...... 000011 01 00000000", LONG, &[CONTROL_ALT, Named(Tt1)],   MMU),
    row("pmove",   "1111 000000 ...... 010000 00 00000000", LONG, &[CONTROL_ALT, Named(Tc)],    MMU),
    row("pmove",   "1111 000000 ...... 010000 10 00000000", LONG, &[Named(Tc), CONTROL_ALT],    MMU),
    row("pmovefd", "1111 000000 ...... 010000 01 00000000", LONG, &[CONTROL_ALT, Named(Tc)],    MMU),
    row("pmove",   "1111 000000 ...... 010010 00 00000000", QUAD, &[CONTROL_ALT, Named(Srp)],   MMU),
    row("pmove",   "1111 000000 ...... 010010 10 00000000", QUAD, &[Named(Srp), CONTROL_ALT],   MMU),
    row("pmovefd", "1111 000000 ...... 010010 01 00000000", QUAD, &[CONTROL_ALT, Named(Srp)],   MMU),
    row("pmove",   "1111 000000 ...... 010011 00 00000000", QUAD, &[CONTROL_ALT, Named(Crp)],   MMU),
    row("pmove",   "1111 000000 ...... 010011 10 00000000", QUAD, &[Named(Crp), CONTROL_ALT],   MMU),
    row("pmovefd", "1111 000000 ...... 010011 01 00000000", QUAD, &[CONTROL_ALT, Named(Crp)],   MMU),
    row("pmove",   "1111 000000 ...... 011000 00 00000000", WORD, &[CONTROL_ALT, Named(Mmusr)], MMU),
    row("pmove",   "1111 000000 ...... 011000 10 00000000", WORD, &[Named(Mmusr), CONTROL_ALT], MMU),

    row("pflusha", "1111 000000 000000 001001 00 000 00000", NONE, &[],                                    MMU),
    row("pflush",  "1111 000000 000000 001100 00 ... 00000", NONE, &[SFC, MASK],                           MMU),
    row("pflush",  "1111 000000 000000 001100 00 ... 00001", NONE, &[DFC, MASK],                           MMU),
    row("pflush",  "1111 000000 000000 001100 00 ... 01...", NONE, &[CODE_IN, MASK],                       MMU),
    row("pflush",  "1111 000000 000000 001100 00 ... 10...", NONE, &[CODE, MASK],                          MMU),
    row("pflush",  "1111 000000 ...... 001110 00 ... 00000", NONE, &[SFC, MASK, CONTROL_ALT],              MMU),
    row("pflush",  "1111 000000 ...... 001110 00 ... 00001", NONE, &[DFC, MASK, CONTROL_ALT],              MMU),
    row("pflush",  "1111 000000 ...... 001110 00 ... 01...", NONE, &[CODE_IN, MASK, CONTROL_ALT],          MMU),
    row("pflush",  "1111 000000 ...... 001110 00 ... 10...", NONE, &[CODE, MASK, CONTROL_ALT],             MMU),
    row("ploadw",  "1111 000000 ...... 001000 00 000 00000", NONE, &[SFC, CONTROL_ALT],                    MMU),
    row("ploadw",  "1111 000000 ...... 001000 00 000 00001", NONE, &[DFC, CONTROL_ALT],                    MMU),
    row("ploadw",  "1111 000000 ...... 001000 00 000 01...", NONE, &[CODE_IN, CONTROL_ALT],                MMU),
    row("ploadw",  "1111 000000 ...... 001000 00 000 10...", NONE, &[CODE, CONTROL_ALT],                   MMU),
    row("ploadr",  "1111 000000 ...... 001000 10 000 00000", NONE, &[SFC, CONTROL_ALT],                    MMU),
    row("ploadr",  "1111 000000 ...... 001000 10 000 00001", NONE, &[DFC, CONTROL_ALT],                    MMU),
    row("ploadr",  "1111 000000 ...... 001000 10 000 01...", NONE, &[CODE_IN, CONTROL_ALT],                MMU),
    row("ploadr",  "1111 000000 ...... 001000 10 000 10...", NONE, &[CODE, CONTROL_ALT],                   MMU),
    row("ptestw",  "1111 000000 ...... 100... 00 000 00000", NONE, &[SFC, CONTROL_ALT, LEVEL],             MMU),
    row("ptestw",  "1111 000000 ...... 100... 00 000 00001", NONE, &[DFC, CONTROL_ALT, LEVEL],             MMU),
    row("ptestw",  "1111 000000 ...... 100... 00 000 01...", NONE, &[CODE_IN, CONTROL_ALT, LEVEL],         MMU),
    row("ptestw",  "1111 000000 ...... 100... 00 000 10...", NONE, &[CODE, CONTROL_ALT, LEVEL],            MMU),
    row("ptestw",  "1111 000000 ...... 100... 01 ... 00000", NONE, &[SFC, CONTROL_ALT, LEVEL, RESULT],     MMU),
    row("ptestw",  "1111 000000 ...... 100... 01 ... 00001", NONE, &[DFC, CONTROL_ALT, LEVEL, RESULT],     MMU),
    row("ptestw",  "1111 000000 ...... 100... 01 ... 01...", NONE, &[CODE_IN, CONTROL_ALT, LEVEL, RESULT], MMU),
    row("ptestw",  "1111 000000 ...... 100... 01 ... 10...", NONE, &[CODE, CONTROL_ALT, LEVEL, RESULT],    MMU),
    row("ptestr",  "1111 000000 ...... 100... 10 000 00000", NONE, &[SFC, CONTROL_ALT, LEVEL],             MMU),
    row("ptestr",  "1111 000000 ...... 100... 10 000 00001", NONE, &[DFC, CONTROL_ALT, LEVEL],             MMU),
    row("ptestr",  "1111 000000 ...... 100... 10 000 01...", NONE, &[CODE_IN, CONTROL_ALT, LEVEL],         MMU),
    row("ptestr",  "1111 000000 ...... 100... 10 000 10...", NONE, &[CODE, CONTROL_ALT, LEVEL],            MMU),
    row("ptestr",  "1111 000000 ...... 100... 11 ... 00000", NONE, &[SFC, CONTROL_ALT, LEVEL, RESULT],     MMU),
    row("ptestr",  "1111 000000 ...... 100... 11 ... 00001", NONE, &[DFC, CONTROL_ALT, LEVEL, RESULT],     MMU),
    row("ptestr",  "1111 000000 ...... 100... 11 ... 01...", NONE, &[CODE_IN, CONTROL_ALT, LEVEL, RESULT], MMU),
    row("ptestr",  "1111 000000 ...... 100... 11 ... 10...", NONE, &[CODE, CONTROL_ALT, LEVEL, RESULT],    MMU),
];

#[rustfmt::skip]
static OF_68040: &[Row] = &[
    row("cinvl",    "1111 0100 00001...", NONE, &[Named(NoCache), AT],          Later),
    row("cinvl",    "1111 0100 01001...", NONE, &[Named(DataCache), AT],        Later),
    row("cinvl",    "1111 0100 10001...", NONE, &[Named(InstructionCache), AT], Later),
    row("cinvl",    "1111 0100 11001...", NONE, &[Named(BothCaches), AT],       Later),
    row("cinvp",    "1111 0100 00010...", NONE, &[Named(NoCache), AT],          Later),
    row("cinvp",    "1111 0100 01010...", NONE, &[Named(DataCache), AT],        Later),
    row("cinvp",    "1111 0100 10010...", NONE, &[Named(InstructionCache), AT], Later),
    row("cinvp",    "1111 0100 11010...", NONE, &[Named(BothCaches), AT],       Later),
    row("cinva",    "1111 0100 00011---", NONE, &[Named(NoCache)],              Later),
    row("cinva",    "1111 0100 01011---", NONE, &[Named(DataCache)],            Later),
    row("cinva",    "1111 0100 10011---", NONE, &[Named(InstructionCache)],     Later),
    row("cinva",    "1111 0100 11011---", NONE, &[Named(BothCaches)],           Later),
    row("cpushl",   "1111 0100 00101...", NONE, &[Named(NoCache), AT],          Later),
    row("cpushl",   "1111 0100 01101...", NONE, &[Named(DataCache), AT],        Later),
    row("cpushl",   "1111 0100 10101...", NONE, &[Named(InstructionCache), AT], Later),
    row("cpushl",   "1111 0100 11101...", NONE, &[Named(BothCaches), AT],       Later),
    row("cpushp",   "1111 0100 00110...", NONE, &[Named(NoCache), AT],          Later),
    row("cpushp",   "1111 0100 01110...", NONE, &[Named(DataCache), AT],        Later),
    row("cpushp",   "1111 0100 10110...", NONE, &[Named(InstructionCache), AT], Later),
    row("cpushp",   "1111 0100 11110...", NONE, &[Named(BothCaches), AT],       Later),
    row("cpusha",   "1111 0100 00111---", NONE, &[Named(NoCache)],              Later),
    row("cpusha",   "1111 0100 01111---", NONE, &[Named(DataCache)],            Later),
    row("cpusha",   "1111 0100 10111---", NONE, &[Named(InstructionCache)],     Later),
    row("cpusha",   "1111 0100 11111---", NONE, &[Named(BothCaches)],           Later),
    row("pflushn",  "1111 0101 00000...", NONE, &[AT],                          Later),
    row("pflush",   "1111 0101 00001...", NONE, &[AT],                          Later),
    row("pflushan", "1111 0101 00010---", NONE, &[],                            Later),
    row("pflusha",  "1111 0101 00011---", NONE, &[],                            Later),
    row("ptestw",   "1111 0101 01001...", NONE, &[AT],                          Later),
    row("ptestr",   "1111 0101 01101...", NONE, &[AT],                          Later),
];

#[rustfmt::skip]
static MOVE16: &[Row] = &[
    row("move16", "1111 0110 00000...",                   NONE, &[POP, ABSOLUTE],   Later),
    row("move16", "1111 0110 00001...",                   NONE, &[ABSOLUTE, POP],   Later),
    row("move16", "1111 0110 00010...",                   NONE, &[AT, ABSOLUTE],    Later),
    row("move16", "1111 0110 00011...",                   NONE, &[ABSOLUTE, AT],    Later),
    row("move16", "1111 0110 00100... 1...0000 00000000", NONE, &[POP, POP_SECOND], Later),
];

#[rustfmt::skip]
static OF_68060: &[Row] = &[
    row("plpaw",  "1111 0101 10001...",                   NONE, &[AT],        Later),
    row("plpar",  "1111 0101 11001...",                   NONE, &[AT],        Later),
    row("lpstop", "1111 1000 00000000 00000001 11000000", WORD, &[Immediate], Later),
];

pub fn rows() -> impl Iterator<Item = Row> {
    let of = |rows: &'static [Row], processor| rows.iter().map(move |row| row.only(processor));
    let control = CONTROL_REGISTERS.iter().flat_map(|(code, availability, read, write)| {
        [READ_CONTROL.with_fields(read), WRITE_CONTROL.with_fields(write)]
            .map(|row| row.variant("movec", *code, MoveControl).only(*availability))
    });
    of(SUPERVISOR, Both)
        .chain(control)
        .chain(of(OF_68030, M68030))
        .chain(of(OF_68040, M68040))
        .chain(of(OF_68060, M68060))
        .map(Row::privileged)
        .chain(of(MOVE16, M68040))
}
