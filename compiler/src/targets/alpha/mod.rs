//! The Alpha, with or without its byte and word extension, and the calling standard of Linux.

mod abi;
mod arithmetic;
mod bytes;
mod calls;
mod conditions;
mod finish;
mod float;
mod instructions;
mod knowledge;
mod memory;
mod registers;
mod select;

use crate::ir::{
    self, Binary, Builder, Constraint, Conversion, Function, Module, Op, Signature, Slot, Type,
    Unary, Value,
};
use crate::machine::{Register, RegisterFile};
use crate::target::{BitFields, Convention, Costs, DataModel, Families, Prototype, Shape, Target};
use registers::{FLOATS, INTEGERS};

static MODEL: DataModel = DataModel {
    pointer: Type::I64,
    widest: Type::I64,
    is_big_endian: false,
    is_char_signed: true,
    largest_alignment: 16,
    long_double: None,
    bit_fields: BitFields::SystemV,
    has_vectors: false,
    stack_alignment: 16,
    object_alignment: 1,
};

/// An Alpha processor.
pub struct Alpha {
    file: RegisterFile,
    has_bwx: bool,
    is_finite: bool,
}

impl Alpha {
    /// The target. Code that `is_finite` is quicker, and traps on infinities, NaNs and denormals.
    pub fn new(has_bwx: bool, is_finite: bool) -> Self {
        Self { file: registers::file(), has_bwx, is_finite }
    }

    /// Whether an access is better made whole than in halves.
    fn accesses(&self, ty: Type, access: ir::Access) -> bool {
        let is_half_direct =
            u64::from(access.alignment) * 2 >= ty.bytes() && (ty == Type::I64 || self.has_bwx);
        u64::from(access.alignment) >= ty.bytes() || ty.is_integer() && !is_half_direct
    }
}

impl Target for Alpha {
    fn family(&self) -> Families {
        Families::ALPHA
    }

    fn data_model(&self) -> &DataModel {
        &MODEL
    }

    fn prelude(&self) -> String {
        let optional = [("__alpha_bwx__", self.has_bwx), ("_IEEE_FP", !self.is_finite)]
            .into_iter()
            .filter_map(|(name, holds)| holds.then_some(name));
        let macros: String = ["__alpha", "__alpha__", "__alpha_ev5__", "__linux__", "__unix__"]
            .into_iter()
            .chain(optional)
            .map(|name| format!("#define {name} 1\n"))
            .collect();
        macros + "typedef struct { char *__base; int __offset; } __builtin_va_list;\n"
    }

    fn convention(&self, prototype: &Prototype) -> Convention {
        abi::convention(prototype)
    }

    fn variadic_area(&self, _: &Signature) -> Option<Slot> {
        Some(Slot { size: 2 * abi::REGISTER_BYTES, alignment: 8 })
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
        let within = |range| Constraint::within(range, constant);
        let found = match (letters, shape) {
            ("r", Shape::Scalar(ty) | Shape::Pointer(ty)) if ty.is_integer() => {
                Some(Constraint::Register(INTEGERS))
            }
            ("f", Shape::Scalar(ty)) if ty.is_float() => Some(Constraint::Register(FLOATS)),
            ("I", _) => within(0..256),
            ("J", _) => within(0..1),
            ("K", _) => within(-0x8000..0x8000),
            ("S", _) => within(0..64),
            _ => None,
        };
        found.ok_or_else(|| Constraint::unsuited(letters))
    }

    fn register_named(&self, name: &str) -> Option<Register> {
        registers::named(name)
    }

    fn costs(&self) -> Costs {
        Costs { rewrites_words: !self.has_bwx, ..Costs::of(Families::ALPHA) }
    }

    fn can_jump_to(&self, function: &Function, module: &Module, callee: Value) -> bool {
        calls::near_function(function, module, callee).is_some()
    }

    fn selects(&self, function: &Function, instruction: &ir::Instruction) -> bool {
        let (ty, operand) =
            (instruction.ty, |position: usize| function.type_of(instruction.operands[position]));
        match instruction.op {
            Op::Load(access) => self.accesses(ty, access),
            Op::Store(access) => self.accesses(operand(1), access),
            Op::Unary(operator) => matches!(operator, Unary::Negate | Unary::Absolute),
            Op::Binary(Binary::MultiplyHighSigned, _) => false,
            Op::Binary(Binary::MultiplyHighUnsigned, _) => ty == Type::I64,
            Op::Binary(..) | Op::Compare(_) => operand(0).bits() >= 32,
            Op::Convert(Conversion::SignedToFloat | Conversion::FloatToSigned) => {
                ty.bits() >= 32 && operand(0).bits() >= 32
            }
            Op::Convert(conversion) => matches!(
                conversion,
                Conversion::SignExtend
                    | Conversion::ZeroExtend
                    | Conversion::Truncate
                    | Conversion::Precision
            ),
            Op::Select => {
                let condition = &function.values[instruction.operands[0]].op;
                ty.is_float() == matches!(condition, Op::Compare(relation) if relation.is_float())
            }
            _ => false,
        }
    }
}
