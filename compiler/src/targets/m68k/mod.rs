//! The 68020 with a 68881 or 68882, and GCC's ABI for Linux.

mod abi;
pub(crate) mod arguments;
pub(crate) mod branches;
mod conditions;
pub(crate) mod count_down;
mod finish;
pub(crate) mod flags;
mod fold;
mod inline;
mod instructions;
pub(crate) mod loads;
mod mnemonics;
pub(crate) mod narrow;
mod registers;
pub(crate) mod rounding;
mod select;
pub(crate) mod shorten;
mod sizes;
pub(crate) mod steps;

use crate::ir::{
    self, Binary, Builder, Constraint, Conversion, Function, Op, Signature, Slot, Type, Unary,
    Value,
};
use crate::machine::{Register, RegisterFile};
use crate::target::{BitFields, Convention, DataModel, Families, Prototype, Shape, Target};

/// A 68020 or 68030 that has a floating-point coprocessor.
pub struct M68k {
    model: DataModel,
    file: RegisterFile,
}

impl M68k {
    /// The target.
    pub fn new() -> Self {
        let model = DataModel {
            pointer: Type::I32,
            widest: Type::I32,
            is_big_endian: true,
            is_char_signed: true,
            largest_alignment: 2,
            long_double: Some(Type::F80),
            bit_fields: BitFields::Packed,
            has_vectors: false,
            stack_alignment: abi::WORD,
            // The ABI asks for less, but a long word that straddles two takes two bus cycles.
            object_alignment: abi::WORD,
        };
        Self { model, file: registers::file() }
    }
}

impl Default for M68k {
    fn default() -> Self {
        Self::new()
    }
}

impl Target for M68k {
    fn family(&self) -> Families {
        Families::M68K
    }

    fn data_model(&self) -> &DataModel {
        &self.model
    }

    fn prelude(&self) -> String {
        let flags = ["m68k", "mc68000", "mc68020", "HAVE_68881", "linux", "unix"];
        let flags: String = flags.iter().map(|flag| format!("#define __{flag}__ 1\n")).collect();
        format!("{flags}typedef void *__builtin_va_list;\n")
    }

    fn convention(&self, prototype: &Prototype) -> Convention {
        abi::convention(prototype)
    }

    fn variadic_area(&self, _: &Signature) -> Option<Slot> {
        None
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
        inline::constraint(letters, shape, constant).ok_or_else(|| Constraint::unsuited(letters))
    }

    fn register_named(&self, name: &str) -> Option<Register> {
        registers::named(name)
    }

    fn can_jump_to(&self, function: &Function, _: &ir::Module, callee: Value) -> bool {
        matches!(function.values[callee].op, Op::Address(..))
    }

    fn selects(&self, function: &Function, instruction: &ir::Instruction) -> bool {
        use Binary::*;
        let ty = instruction.ty;
        match instruction.op {
            Op::Load(_) | Op::Store(_) | Op::Compare(_) => true,
            Op::Unary(Unary::CountLeadingZeros | Unary::CountTrailingZeros) => ty == Type::I32,
            Op::Unary(Unary::SwapBytes) => matches!(ty, Type::I16 | Type::I32),
            Op::Unary(_) => ty.is_float(),
            Op::Binary(Multiply | DivideUnsigned | RemainderUnsigned, _) => {
                matches!(ty, Type::I16 | Type::I32)
            }
            Op::Binary(MultiplyHighSigned | MultiplyHighUnsigned, _) => ty == Type::I32,
            Op::Binary(operator, _) => !operator.divides() || ty == Type::I32,
            Op::Convert(Conversion::SignedToFloat) => {
                function.type_of(instruction.operands[0]) == Type::I32
            }
            Op::Convert(Conversion::FloatToSigned) => ty == Type::I32,
            Op::Convert(Conversion::UnsignedToFloat | Conversion::FloatToUnsigned) => false,
            Op::Convert(_) => true,
            _ => false,
        }
    }
}
