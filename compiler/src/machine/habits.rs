//! What the passes that move instructions must know of a target, beyond what its model says.

use super::{Code, Effects, Instruction, Kind, RegisterSet};

/// Where in a group an instruction that does nothing is of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Spot {
    Start,
    Within,
    End,
}

/// A target's rules for moving and placing instructions.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// Only instructions of one aligned group of this many bytes issue together. 1 if any can.
    pub group: u64,
    /// The instructions that do nothing. The first fills the end of a group.
    pub padding: &'static [(&'static str, Spot)],
    /// The alignment that suits the start of a loop or a function.
    pub alignment: u64,
    /// The instruction that fills the room before an aligned block, if the assembler would put none.
    pub filler: Option<u16>,
    /// Whether no instruction can fault, whatever its address or its operands.
    pub is_faultless: bool,
    /// An instruction that names one of these registers can trap.
    pub trapping: RegisterSet,
    /// Each of these registers may stand for a group of them.
    pub grouped: RegisterSet,
    /// The instructions that add a number to an address, each with the sign that it gives that.
    pub increments: &'static [(&'static str, i64)],
    /// A displacement is a multiple of this.
    pub displacement_unit: i64,
    /// The bytes that a store rewrites if it has to load them first.
    pub merged_bytes: u64,
    /// The most instructions that are worth repeating to save a jump.
    pub jump_worth: u32,
    /// Whether its instruction cache is so small that a loop must be in one piece.
    pub keeps_loops_whole: bool,
}

impl Habits {
    /// Those of a target that has no peculiarities.
    pub const PLAIN: Self = Self {
        group: 1,
        padding: &[],
        alignment: 1,
        filler: None,
        is_faultless: false,
        trapping: RegisterSet::EMPTY,
        grouped: RegisterSet::EMPTY,
        increments: &[],
        displacement_unit: 1,
        merged_bytes: 1,
        jump_worth: 4,
        keeps_loops_whole: false,
    };
}

impl Code {
    /// Whether an instruction does no harm, but to its results, where the program would not have run it.
    pub fn can_speculate(&self, instruction: &Instruction, habits: &Habits) -> bool {
        let mut can_trap = instruction.effects.contains(Effects::LOADS)
            || matches!(instruction.kind, Kind::Inline(_));
        instruction.visit_registers(|register, _| {
            let members = register
                .virtual_index()
                .map_or_else(|| RegisterSet::only(register), |index| self.classes[index].members);
            can_trap |= members & habits.trapping != RegisterSet::EMPTY;
        });
        Effects::LOADS.contains(instruction.effects)
            && instruction.clobbers == RegisterSet::EMPTY
            && (habits.is_faultless || !can_trap)
    }
}
