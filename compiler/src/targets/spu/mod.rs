//! The Cell's Synergistic Processor Unit, as spu-gcc uses it.

mod abi;
mod finish;
pub(crate) mod hints;
mod inline;
mod instructions;
mod registers;
mod select;
pub(crate) mod stores;
pub(crate) mod streams;

use crate::ir::{
    self, Binary, Builder, Constraint, Conversion, Function, Lane, Op, Signature, Slot, Type,
    Unary, Value,
};
use crate::machine::{Register, RegisterFile};
use crate::target::{BitFields, Convention, DataModel, Families, Prototype, Shape, Target};
use registers::QUADWORD;

const MODEL: DataModel = DataModel {
    pointer: Type::I32,
    widest: Type::I64,
    is_big_endian: true,
    is_char_signed: false,
    largest_alignment: QUADWORD,
    long_double: Some(Type::F64),
    bit_fields: BitFields::SystemV,
    has_vectors: true,
    stack_alignment: QUADWORD,
    object_alignment: QUADWORD,
};

/// An SPU.
pub struct Spu {
    file: RegisterFile,
    has_enhanced_double: bool,
}

impl Spu {
    /// The SPU of a Cell, or that of a PowerXCell 8i, which has instructions that compare doubles.
    pub fn new(has_enhanced_double: bool) -> Self {
        Self { file: registers::file(), has_enhanced_double }
    }
}

impl Target for Spu {
    fn family(&self) -> Families {
        Families::SPU
    }

    fn data_model(&self) -> &DataModel {
        &MODEL
    }

    fn prelude(&self) -> String {
        let enhanced = if self.has_enhanced_double { "#define __SPU_EDP__ 1\n" } else { "" };
        format!(
            "#define __SPU__ 1\n{enhanced}#define __BIG_ENDIAN__ 1\n#define __VECTOR_KEYWORD_SUPPORTED__ 1\n#define __vector __attribute__((__spu_vector__))\n{}",
            abi::VARIADIC_LIST
        )
    }

    fn local_store(&self) -> Option<u64> {
        Some(256 << 10)
    }

    fn convention(&self, prototype: &Prototype) -> Convention {
        abi::convention(prototype)
    }

    fn variadic_area(&self, signature: &Signature) -> Option<Slot> {
        let size = abi::unnamed_registers(signature).len() as u64 * QUADWORD;
        Some(Slot { size, alignment: QUADWORD })
    }

    fn start_variadic(&self, builder: &mut Builder, list: Value) {
        abi::start_variadic(builder, list);
    }

    fn next_variadic(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value {
        abi::next_variadic(builder, list, shape)
    }

    fn constraint(
        &self,
        letters: &str,
        shape: &Shape,
        constant: Option<i64>,
    ) -> Result<Constraint, String> {
        inline::constraint(letters, shape, constant)
    }

    fn register_named(&self, name: &str) -> Option<Register> {
        registers::named(name)
    }

    fn can_jump_to(&self, function: &Function, _: &ir::Module, callee: Value) -> bool {
        matches!(function.values[callee].op, Op::Address(..))
    }

    fn selects(&self, function: &Function, instruction: &ir::Instruction) -> bool {
        use Conversion::*;
        let (ty, operand) = (instruction.ty, || function.type_of(instruction.operands[0]));
        match instruction.op {
            Op::Unary(Unary::Negate | Unary::Absolute) => true,
            Op::Unary(Unary::SwapBytes) => ty.is_integer(),
            Op::Unary(Unary::CountLeadingZeros | Unary::CountOnes) => {
                matches!(ty, Type::I32 | Type::I64)
            }
            Op::Unary(_) => false,
            Op::Binary(operator, _) => has_operator(operator, ty),
            Op::Compare(_) => operand().bits() >= 32,
            // By way of a double it would be rounded twice.
            Op::Convert(SignedToFloat | UnsignedToFloat) if ty == Type::F32 => {
                operand() == Type::I32
            }
            Op::Convert(SignedToFloat | UnsignedToFloat | FloatToSigned | FloatToUnsigned) => {
                ty.bits() >= 32 && operand().bits() >= 32
            }
            _ => true,
        }
    }
}

fn has_operator(operator: Binary, ty: Type) -> bool {
    use Binary::*;
    match operator {
        DivideSigned | DivideUnsigned | RemainderSigned | RemainderUnsigned => false,
        FloatDivide => ty.element() == Type::F32,
        Multiply => ty != Type::Vector(Lane::I8),
        MultiplyHighSigned | MultiplyHighUnsigned => ty.element() == Type::I32,
        ShiftRightSigned | ShiftRightUnsigned if ty.bits() < 32 => false,
        ShiftLeft | ShiftRightSigned | ShiftRightUnsigned => {
            !matches!(ty, Type::Vector(Lane::I8 | Lane::I64))
        }
        Add | Subtract | And | Or | Xor | FloatAdd | FloatSubtract | FloatMultiply => true,
    }
}
