//! What the pipeline needs to know about one instruction, worked out when it is decoded.

use super::causes::*;
use super::detail::Length;
use super::figures::Figures;
use crate::encoding::{Bank, Class, Field, Instruction, Operand, Role, Span, VectorClass, Width};
use cyclade_sim_core::{Cause, Timers};

/// The pipeline's timers: the integer registers from 0, and then these.
pub mod timer {
    /// That of `x0`, which never runs.
    pub const NONE: u8 = 0;
    pub const FLOAT_REGISTERS: u8 = 32;
    pub const VECTOR_REGISTERS: u8 = 64;
    pub const VECTOR_PIPES: [u8; 2] = [96, 97];
    pub const VECTOR_MEMORY: u8 = 98;
    pub const MULTIPLIER: u8 = 99;
    pub const DIVIDER: u8 = 100;
    pub const FLOAT_DIVIDER: u8 = 101;
    /// Until a misaligned vector load can follow the last vector store.
    pub const STORE_TURNAROUND: u8 = 102;
    /// Until the next vector instruction's first register can be sent to a unit.
    pub const SEQUENCER: u8 = 103;
    /// Until vl and `vtype` are known.
    pub const CONFIGURATION: u8 = 104;
    /// A multiple of 8, so that they count down in whole host vectors.
    pub const COUNT: usize = 112;
}

/// When each register and unit is ready, tagged with the cause to book a wait for it to.
pub type Scoreboard = Timers<{ timer::COUNT }>;

/// The kinds of issue slot, of which a cycle has a few each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Integer,
    Memory,
    Float,
    Branch,
    Vector,
}

/// A vector operand.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub register: u8,
    pub span: Span,
    pub role: Role,
}

/// The part of an instruction that goes to the vector unit.
#[derive(Clone, Copy, Debug)]
pub struct VectorTiming {
    pub class: VectorClass,
    /// In the order of the syntax, so a destination or a store's data is first.
    pub groups: [Option<Group>; 3],
    /// It reads v0, as a mask or as carries.
    pub masked: bool,
    /// Its result goes to a floating-point register.
    pub returns_float: bool,
    pub length: Length,
}

impl VectorTiming {
    pub fn groups(&self) -> impl Iterator<Item = Group> {
        self.groups.into_iter().flatten()
    }

    /// The vector operand that it writes.
    pub fn destination(&self) -> Option<Group> {
        self.groups[0].filter(|group| group.role != Role::Read)
    }
}

/// One instruction, as the pipeline sees it.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub class: Class,
    pub port: Port,
    /// The timers that it waits for.
    pub sources: [u8; 3],
    pub destination: u8,
    pub latency: u16,
    /// What a wait for its result is booked to.
    pub cause: Cause,
    /// The timer of a unit that is not pipelined, and the cycles for which it keeps it busy.
    pub unit: Option<(u8, u16)>,
    /// It waits until the floating-point and vector units are idle.
    pub drains: bool,
    /// The cycles after it in which nothing issues.
    pub stall: u16,
    pub vector: Option<VectorTiming>,
}

/// The control registers up to this hold rounding modes and flags.
const VCSR: u32 = 0x00f;
const VL_AND_VTYPE: [u32; 2] = [0xc20, 0xc21];

impl Timing {
    /// An instruction that uses only an issue slot.
    pub const PLAIN: Self = Self {
        class: Class::Alu,
        port: Port::Integer,
        sources: [timer::NONE; 3],
        destination: timer::NONE,
        latency: 1,
        cause: DEPENDENCE,
        unit: None,
        drains: false,
        stall: 0,
        vector: None,
    };

    pub fn new(instruction: &Instruction, figures: &Figures) -> Self {
        let mut timing = Self::of_class(instruction, figures);
        let (mut sources, mut groups) = (0, [None; 3]);
        for operand in instruction.row.operands.iter() {
            let (first, field, role) = match *operand {
                Operand::Memory(_) | Operand::Base => (0, Field::Rs1, Role::Read),
                Operand::Register(Bank::Integer, field, role) => (0, field, role),
                Operand::Register(Bank::Float, field, role) => {
                    (timer::FLOAT_REGISTERS, field, role)
                }
                Operand::Register(Bank::Vector(span), field, role) => {
                    // A slide up keeps the elements below its offset by not writing them.
                    let keeps = timing.class == Class::Vector(VectorClass::SlideUp);
                    let role = if keeps && role == Role::Update { Role::Write } else { role };
                    let group = Group { register: instruction.register(field), span, role };
                    groups[groups.iter().flatten().count()] = Some(group);
                    continue;
                }
                _ => continue,
            };
            let register = first + instruction.register(field);
            if role != Role::Write {
                timing.sources[sources] = register;
                sources += 1;
            }
            if role != Role::Read {
                timing.destination = register;
            }
        }
        if let Class::Vector(class) = timing.class {
            let masked =
                instruction.is_masked() || instruction.row.operands.contains(&Operand::Carry);
            let length = Length::of(instruction, class, figures);
            let returns_float = timing.destination >= timer::FLOAT_REGISTERS;
            timing.vector = Some(VectorTiming { class, groups, masked, returns_float, length });
        }
        timing
    }

    fn of_class(instruction: &Instruction, figures: &Figures) -> Self {
        let Figures { latency, busy, penalty, .. } = figures;
        let class = instruction.row.class;
        let on = |port, latency, cause| Self { class, port, latency, cause, ..Self::PLAIN };
        let integer = |latency| on(Port::Integer, latency, DEPENDENCE);
        let float = |latency| on(Port::Float, latency, FLOAT);
        let sized = |width, single, double| if width == Width::Double { double } else { single };
        let multiply = |latency, busy| Self {
            unit: Some((timer::MULTIPLIER, busy)),
            ..on(Port::Integer, latency, MULTIPLY)
        };
        let divide =
            |port, unit, latency| Self { unit: Some((unit, latency)), ..on(port, latency, DIVIDE) };
        let barrier = |stall| Self { drains: true, stall, ..integer(latency.csr) };
        let locked = |latency| Self { stall: latency - 1, ..on(Port::Memory, latency, BARRIER) };
        match class {
            Class::Alu | Class::Shift | Class::CountZeros => integer(latency.alu),
            Class::ShiftAdd => integer(latency.shift_add),
            Class::CountOnes => integer(latency.count_ones),
            Class::CarrylessMultiply => integer(latency.carryless_multiply),
            Class::Multiply(Width::Double) => multiply(latency.multiply, busy.multiply),
            Class::Multiply(_) => multiply(latency.multiply_word, busy.multiply_word),
            Class::MultiplyHigh => multiply(latency.multiply_high, busy.multiply),
            Class::Divide(_) => divide(Port::Integer, timer::DIVIDER, latency.divide),
            Class::Load(_) | Class::Store(_) | Class::CacheBlock | Class::Prefetch => {
                on(Port::Memory, latency.load, LOAD_USE)
            }
            // The top five bits tell a reserving load and a conditional store from the updates.
            Class::Atomic => match instruction.word >> 27 {
                0b00010 => on(Port::Memory, latency.load, LOAD_USE),
                0b00011 => locked(latency.store_conditional),
                _ => locked(latency.atomic),
            },
            Class::Branch | Class::Jump => on(Port::Branch, latency.alu, DEPENDENCE),
            Class::Csr => {
                let (number, replaces) = (instruction.word >> 20, instruction.word >> 13 & 1 == 0);
                let writes = replaces || instruction.register(Field::Rs1) != 0;
                let mut timing =
                    Self { stall: latency.csr, ..on(Port::Branch, latency.csr, BARRIER) };
                if number <= VCSR {
                    timing = barrier(if writes { penalty.csr_write } else { latency.csr });
                } else if VL_AND_VTYPE.contains(&number) {
                    timing.sources[2] = timer::CONFIGURATION;
                }
                timing
            }
            Class::Fence => barrier(penalty.fence),
            Class::FenceInstructions => barrier(penalty.fence_i),
            Class::System => barrier(0),
            Class::FloatAdd(width) => float(sized(width, latency.add_single, latency.add_double)),
            Class::FloatMultiply(width) => {
                float(sized(width, latency.multiply_single, latency.multiply_double))
            }
            Class::FloatFused(width) => {
                float(sized(width, latency.fused_single, latency.fused_double))
            }
            Class::FloatDivide(width) | Class::FloatRoot(width) => {
                let latency = sized(width, latency.divide_single, latency.divide_double);
                divide(Port::Float, timer::FLOAT_DIVIDER, latency)
            }
            Class::FloatMove | Class::FloatConvert | Class::IntegerToFloat => {
                float(latency.float_move)
            }
            Class::FloatCompare | Class::FloatToInteger => float(latency.float_to_integer),
            Class::VectorConfigure => on(Port::Branch, latency.vsetvli, VSETVLI),
            Class::Vector(_) => on(Port::Vector, latency.load, VECTOR_RESULT),
        }
    }
}
