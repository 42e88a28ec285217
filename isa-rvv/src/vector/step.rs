//! One execution of a vector instruction, and its view of the registers.

use super::configure::VectorType;
use super::legality;
use super::operands::{Facts, Operands};
use crate::encoding::Width;
use crate::registers::{MSTATUS, VECTOR_STAGING, VECTORS, VL, VS, VSTART, VTYPE};
use bytemuck::Pod;
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::{Kernel, SLOTS};

/// Where v0 starts. Such a *place* counts bytes from the first of all the registers.
pub const V0: usize = 8 * VECTORS.0 as usize;
/// The bytes in eight of the longest registers, and so the most elements too.
pub const LONGEST_GROUP: usize = 4096;
/// The place of the staging area, which holds a group of elements on their way to or from registers.
pub const STAGING: usize = 8 * VECTOR_STAGING.0 as usize;
/// The place of a chunk of copies of the scalar.
pub const SPLAT: usize = STAGING + LONGEST_GROUP;
/// The place of what a chunk held before results that may not stand.
pub const UNDO: usize = SPLAT + 128;
/// The place of a byte for each element, which says whether it is active.
pub const ACTIVITY: usize = SPLAT + 256;
/// The slot after them.
pub const STAGING_END: u16 = ((ACTIVITY + LONGEST_GROUP) / 8) as u16;

/// An instruction that has been found legal.
pub struct Step<'a> {
    pub registers: &'a mut Registers,
    pub operands: Operands,
    pub vtype: VectorType,
    pub vl: usize,
    /// What stands in place of vs1.
    pub scalar: u64,
}

/// What the work of a kernel ends in: nothing, a value for a scalar destination, or a tail call.
pub trait Outcome {
    /// What the kernel returns.
    fn conclude(self, registers: &mut Registers) -> bool;
}

impl Outcome for () {
    #[inline(always)]
    fn conclude(self, _: &mut Registers) -> bool {
        true
    }
}

impl Outcome for u64 {
    #[inline(always)]
    fn conclude(self, registers: &mut Registers) -> bool {
        registers[Kernel::RESULT] = self;
        true
    }
}

impl Outcome for bool {
    #[inline(always)]
    fn conclude(self, _: &mut Registers) -> bool {
        self
    }
}

/// The variant of a kernel for a SEW at which it is illegal.
pub extern "C" fn decline(_: &mut Registers, _: u64, _: u64, _: u64) -> bool {
    false
}

/// A word whose lowest `count` bits are set.
#[inline(always)]
pub fn ones(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn new(registers: &'a mut Registers, arguments: [u64; 3]) -> Self {
        let (operands, vtype) = (Operands::unpack(arguments), VectorType(registers[VTYPE]));
        let vl = usize::from(registers[VL] as u16);
        Self { registers, operands, vtype, vl, scalar: arguments[2] }
    }

    /// An instruction other than an access, if it is legal.
    #[inline(always)]
    pub fn start(
        registers: &'a mut Registers,
        arguments: [u64; 3],
        sew_log: i8,
        may_be_float: bool,
    ) -> Option<Self> {
        let mut step = Self::new(registers, arguments);
        if !step.vtype.is_among(step.operands.legal)
            || step.registers[VSTART] != 0
            || step.registers[MSTATUS] & VS == 0
        {
            return None;
        }
        if may_be_float && step.operands.has(Facts::FLOAT) {
            legality::check_float_unit(step.registers).ok()?;
            step.scalar = match sew_log {
                1 => Width::Half.unbox(step.scalar),
                2 => Width::Word.unbox(step.scalar),
                _ => step.scalar,
            };
        }
        Some(step)
    }

    #[inline(always)]
    pub fn vlmax(&self) -> usize {
        self.vtype.most_elements(self.operands.register_bytes())
    }

    /// The places of vd, vs2 and vs1.
    #[inline(always)]
    pub fn places(&self) -> [usize; 3] {
        self.operands.places()
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8; 8 * SLOTS] {
        bytemuck::must_cast_ref(&self.registers.0)
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8; 8 * SLOTS] {
        bytemuck::must_cast_mut(&mut self.registers.0)
    }

    /// Element `index` of the group at `place`.
    #[inline(always)]
    pub fn get<T: Pod>(&self, place: usize, index: usize) -> T {
        let start = place + index * size_of::<T>();
        bytemuck::pod_read_unaligned(&self.bytes()[start..start + size_of::<T>()])
    }

    #[inline(always)]
    pub fn set<T: Pod>(&mut self, place: usize, index: usize, value: T) {
        let start = place + index * size_of::<T>();
        self.bytes_mut()[start..start + size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    }

    /// The bits of v0 from `first` to the end of its word.
    #[inline(always)]
    pub fn v0_bits(&self, first: usize) -> u64 {
        self.get::<u64>(V0, first / 64) >> (first % 64)
    }

    /// A bit for each active element of the 64 from `first` on, which is a multiple of 64.
    #[inline(always)]
    pub fn active(&self, first: usize) -> u64 {
        let body = ones(self.vl - first);
        if self.operands.has(Facts::MASKED) { body & self.v0_bits(first) } else { body }
    }

    /// Whether the mask enables an element.
    #[inline(always)]
    pub fn is_enabled(&self, index: usize) -> bool {
        !self.operands.has(Facts::MASKED) || self.v0_bits(index) & 1 != 0
    }
}
