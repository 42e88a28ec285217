//! The vector type, and the instructions that set it.

use crate::Isa;
use crate::encoding::{Field, Operand};
use crate::lower::Lowering;
use crate::registers::{VILL, VL, VSTART, VTYPE};
use cyclade_sim_core::ir::Value;

/// The contents of [`VTYPE`].
#[derive(Clone, Copy, Debug)]
pub struct VectorType(pub u64);

impl VectorType {
    /// The number of combinations of the fields for SEW and LMUL, which are the lowest bits.
    pub const SHAPES: u64 = 32;
    /// The lowest bit of the field for SEW.
    pub const SEW_SHIFT: u64 = 3;
    const TAIL_AGNOSTIC: u64 = 1 << 6;
    const MASK_AGNOSTIC: u64 = 1 << 7;
    /// The bits that no supported type has.
    const RESERVED: u64 = !((Self::SHAPES - 1) | Self::TAIL_AGNOSTIC | Self::MASK_AGNOSTIC);

    /// A bit for each supported shape that passes `test`. SEW is at most 64 times LMUL.
    pub fn shapes(test: impl Fn(Self) -> bool) -> u32 {
        let supported = |shape: &Self| shape.sew_log() <= 3 + shape.lmul_log();
        let shapes = (0..Self::SHAPES).map(Self).filter(supported).filter(|&shape| test(shape));
        shapes.map(|shape| 1 << shape.0).sum()
    }

    /// Whether its bit is set in `shapes`. Never so with `vill`.
    #[inline(always)]
    pub fn is_among(self, shapes: u32) -> bool {
        self.0 & Self::RESERVED == 0 && shapes >> (self.0 % Self::SHAPES) & 1 != 0
    }

    pub fn is_supported(self) -> bool {
        self.is_among(Self::shapes(|_| true))
    }

    /// The logarithm of the bytes in an element.
    #[inline(always)]
    pub fn sew_log(self) -> i8 {
        self.0 as i8 >> Self::SEW_SHIFT & 3
    }

    /// The logarithm of LMUL.
    #[inline(always)]
    pub fn lmul_log(self) -> i8 {
        (self.0 as i8) << 5 >> 5
    }

    /// VLMAX, with registers of this many bytes.
    #[inline(always)]
    pub fn most_elements(self, register_bytes: usize) -> usize {
        register_bytes << 3 >> (3 + self.sew_log() - self.lmul_log())
    }

    pub fn is_tail_agnostic(self) -> bool {
        self.0 & Self::TAIL_AGNOSTIC != 0
    }

    pub fn is_mask_agnostic(self) -> bool {
        self.0 & Self::MASK_AGNOSTIC != 0
    }
}

/// The type and the length that `vsetvl` grants.
pub fn grant(isa: &Isa, vtype: u64, wanted: u64) -> (u64, u64) {
    let most = VectorType(vtype).most_elements(isa.vlen as usize / 8);
    if VectorType(vtype).is_supported() { (vtype, wanted.min(most as u64)) } else { (VILL, 0) }
}

/// `vsetvli`, `vsetivli` and `vsetvl`. With an immediate type, nearly all of this folds away.
pub fn lower(lowering: &mut Lowering) {
    let instruction = lowering.instruction;
    let vtype = match instruction.row.operands[2] {
        Operand::VectorType(bits) => u64::from(instruction.word >> 20 & ((1 << bits) - 1)).into(),
        _ => lowering.integer(Field::Rs2),
    };
    let wanted = match [Field::Rd, Field::Rs1].map(|field| instruction.register(field)) {
        [_, length] if matches!(instruction.row.operands[1], Operand::Number(_)) => {
            Some(u64::from(length).into())
        }
        [0, 0] => Some(Value::Slot(VL)),
        [_, 0] => None,
        _ => Some(lowering.integer(Field::Rs1)),
    };
    let ir = &mut *lowering.ir;

    let (shape, reserved) =
        (ir.and(vtype, VectorType::SHAPES - 1), ir.and(vtype, VectorType::RESERVED));
    let listed = ir.shift_right(u64::from(VectorType::shapes(|_| true)), shape);
    let plain = ir.equal(reserved, 0);
    let supported = ir.and(listed, plain);

    // Flipping the sign of LMUL's field gives its logarithm plus 4.
    let (sew_log, lmul_field) = (ir.shift_right(shape, VectorType::SEW_SHIFT), ir.and(shape, 7));
    let (divisor, multiplier) = (ir.add(sew_log, 3 + 4), ir.xor(lmul_field, 4));
    let ratio = ir.subtract(divisor, multiplier);
    let most = ir.shift_right(u64::from(lowering.isa.vlen), ratio);
    let most = ir.select(supported, most, 0);
    let length = wanted.map_or(most, |wanted| {
        let fits = ir.less_unsigned(wanted, most);
        ir.select(fits, wanted, most)
    });

    let vtype = ir.select(supported, vtype, VILL);
    ir.write(VTYPE, vtype);
    ir.write(VL, length);
    ir.write(VSTART, 0);
    lowering.set_integer(length);
}
