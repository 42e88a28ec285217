//! The few simplifications that matter. Cranelift's optimiser would take longer than it saves.

use super::Translator;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Type, Value};
use cyclade_sim_core::Slot;
use cyclade_sim_core::ir::{Binary, Unary};

impl Translator<'_> {
    pub(super) fn simplified_unary(&mut self, operator: Unary, a: Value) -> Value {
        match self.constant_of(a) {
            Some(a) => self.constant(operator.apply(a)),
            None => self.unary(operator, a),
        }
    }

    pub(super) fn simplified_binary(&mut self, operator: Binary, a: Value, b: Value) -> Value {
        match (operator, self.constant_of(a), self.constant_of(b)) {
            (_, Some(a), Some(b)) => self.constant(operator.apply(a, b)),
            (Binary::Add, _, Some(b)) => self.add_constant(a, b as i64),
            (Binary::And, _, Some(mask @ (0xff | 0xffff | 0xffff_ffff))) => {
                self.zero_extend(Type::int(mask.count_ones() as u16).expect("8, 16 or 32 bits"), a)
            }
            (Binary::Equal | Binary::NotEqual, _, Some(0)) => {
                // Zero stays zero when it is extended.
                let a = self.before_extension(a).unwrap_or(a);
                let narrow = self.builder.func.dfg.value_type(a);
                let zero = self.builder.ins().iconst(narrow, 0);
                self.binary(operator, a, zero)
            }
            _ => self.binary(operator, a, b),
        }
    }

    fn zero_extend(&mut self, narrow: Type, value: Value) -> Value {
        let bits = |low: Value| self.builder.func.dfg.value_type(low).bits();
        if self.operand_of(value, Opcode::Uextend).is_some_and(|low| bits(low) <= narrow.bits()) {
            return value;
        }
        let low = self.low_bits(narrow, value);
        self.builder.ins().uextend(I64, low)
    }

    /// The low bits of a value. Those of a word are computed as one, which clears the rest at no cost.
    pub(super) fn low_bits(&mut self, narrow: Type, value: Value) -> Value {
        let graph = &self.builder.func.dfg;
        if let Some(maker) = graph.value_def(value).inst().filter(|_| narrow == I32)
            && let InstructionData::Binary { opcode: opcode @ (Opcode::Iadd | Opcode::Isub), args } =
                graph.insts[maker]
        {
            let [a, b] = args.map(|operand| self.truncate(I32, operand));
            let emit = self.builder.ins();
            return if opcode == Opcode::Iadd { emit.iadd(a, b) } else { emit.isub(a, b) };
        }
        self.truncate(narrow, value)
    }

    pub(super) fn truncate(&mut self, narrow: Type, value: Value) -> Value {
        if let Some(constant) = self.constant_of(value) {
            return self
                .builder
                .ins()
                .iconst(narrow, (constant & narrow.bounds(false).1 as u64) as i64);
        }
        let is_narrow = |&low: &Value| self.builder.func.dfg.value_type(low) == narrow;
        let low = self.before_extension(value).filter(is_narrow);
        low.unwrap_or_else(|| self.builder.ins().ireduce(narrow, value))
    }

    fn before_extension(&self, value: Value) -> Option<Value> {
        self.operand_of(value, Opcode::Uextend).or_else(|| self.operand_of(value, Opcode::Sextend))
    }

    pub(super) fn constant_of(&self, value: Value) -> Option<u64> {
        let graph = &self.builder.func.dfg;
        match graph.insts[graph.value_def(value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits() as u64),
            _ => None,
        }
    }

    /// The operand of the instruction that made `value`, if that has the given opcode.
    pub(super) fn operand_of(&self, value: Value, opcode: Opcode) -> Option<Value> {
        let graph = &self.builder.func.dfg;
        let maker =
            graph.value_def(value).inst().filter(|&inst| graph.insts[inst].opcode() == opcode)?;
        Some(graph.inst_args(maker)[0])
    }

    /// `value + addend`, folded into any constant that `value` already includes.
    pub(super) fn add_constant(&mut self, value: Value, addend: i64) -> Value {
        if addend == 0 {
            return value;
        } else if let Some(constant) = self.constant_of(value) {
            return self.constant(constant.wrapping_add_signed(addend));
        }
        let (base, total) = match self.sums.get(&value) {
            Some(&(base, earlier)) => (base, addend.wrapping_add(earlier)),
            None => (value, addend),
        };
        let sum = if total == 0 { base } else { self.builder.ins().iadd_imm_s(base, total) };
        self.sums.insert(sum, (base, total));
        sum
    }

    /// A value that is zero exactly when the slot is, in the form that is cheapest to test.
    pub(super) fn condition(&mut self, slot: Slot) -> Value {
        let value = self.read(slot);
        self.operand_of(value, Opcode::Uextend).unwrap_or(value)
    }
}
