//! RV64GCV and RV32GCV, with the psABI's hardware floating-point convention.

mod abi;
pub(crate) mod extensions;
mod finish;
mod inline;
mod instructions;
mod registers;
mod select;
pub(crate) mod vector;

use crate::ir::{
    self, Binary, Builder, Constraint, Conversion, Function, Op, Signature, Slot, Type, Value,
};
use crate::machine::{Register, RegisterFile};
use crate::target::{BitFields, Convention, DataModel, Families, Prototype, Shape, Target};

/// A RISC-V processor.
pub struct RiscV {
    model: DataModel,
    file: RegisterFile,
    /// The bytes in a vector register.
    vector_bytes: u64,
}

impl RiscV {
    /// The target whose integer registers are of type `word`, and whose vector registers have `vlen` bits.
    /// It has no vector unit if that is 0.
    pub fn new(word: Type, vlen: u64) -> Self {
        let model = DataModel {
            pointer: word,
            widest: word,
            is_big_endian: false,
            is_char_signed: false,
            largest_alignment: 16,
            long_double: None,
            bit_fields: BitFields::SystemV,
            has_vectors: false,
            stack_alignment: 16,
            object_alignment: 1,
        };
        Self { model, file: registers::file(), vector_bytes: vlen / 8 }
    }

    /// The bytes in an integer register.
    fn word(&self) -> u64 {
        self.model.pointer.bytes()
    }
}

impl Target for RiscV {
    fn family(&self) -> Families {
        Families::RISCV
    }

    fn data_model(&self) -> &DataModel {
        &self.model
    }

    fn prelude(&self) -> String {
        let flags = [
            "",
            "_mul",
            "_div",
            "_muldiv",
            "_atomic",
            "_fdiv",
            "_fsqrt",
            "_compressed",
            "_vector",
            "_float_abi_double",
            "_cmodel_medlow",
        ];
        let flags: String = flags.iter().map(|flag| format!("#define __riscv{flag} 1\n")).collect();
        let (xlen, vlen) = (8 * self.word(), 8 * self.vector_bytes);
        format!(
            "{flags}#define __riscv_xlen {xlen}\n#define __riscv_flen 64\n#define __riscv_v_min_vlen {vlen}\n#define __linux__ 1\n#define __unix__ 1\ntypedef void *__builtin_va_list;\n"
        )
    }

    fn convention(&self, prototype: &Prototype) -> Convention {
        abi::convention(self.model.pointer, prototype)
    }

    fn variadic_area(&self, signature: &Signature) -> Option<Slot> {
        Some(Slot {
            size: abi::unnamed_registers(signature).count() as u64 * self.word(),
            alignment: self.word(),
        })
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
        inline::constraint(self, letters, shape, constant)
    }

    fn register_named(&self, name: &str) -> Option<Register> {
        registers::named(name)
    }

    fn chooses(&self, function: &Function, select: &ir::Instruction) -> bool {
        select.ty.bits() <= function.pointer.bits() && self.selects(function, select)
    }

    fn vector_bits(&self) -> u32 {
        8 * self.vector_bytes as u32
    }

    fn can_jump_to(&self, _: &Function, _: &ir::Module, _: Value) -> bool {
        true
    }

    fn selects(&self, function: &Function, instruction: &ir::Instruction) -> bool {
        let (ty, operand) =
            (instruction.ty, |position: usize| function.type_of(instruction.operands[position]));
        match instruction.op {
            Op::Load(access) => u64::from(access.alignment) >= ty.bytes(),
            Op::Store(access) => u64::from(access.alignment) >= operand(1).bytes(),
            Op::Unary(_) => ty.is_float(),
            Op::Binary(Binary::MultiplyHighSigned | Binary::MultiplyHighUnsigned, _) => {
                ty == self.model.pointer
            }
            Op::Binary(..) | Op::Compare(_) => operand(0).bits() >= 32,
            Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate) => {
                true
            }
            Op::Convert(_) => ty.bits() >= 32 && operand(0).bits() >= 32,
            Op::Select => ty.is_integer(),
            _ => false,
        }
    }
}
