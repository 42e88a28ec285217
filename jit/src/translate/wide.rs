//! Operations on 128-bit values, as the host's vector instructions, and calls of kernels.

use super::{TRUSTED, Translator, slots};
use crate::boundary::mailbox;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, F64X2, I8, I8X16, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{
    AbiParam, InstBuilder, InstructionData, Opcode, Signature, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use cyclade_sim_core::Slot;
use cyclade_sim_core::ir::{
    FIRST_TEMPORARY, Fused, Kernel, Lanes, Lanewise, Op, Shift, WideHelper,
};

fn integers(lanes: Lanes) -> Type {
    let lane = Type::int(lanes as u16).expect("a lane is an integer type");
    lane.by(128 / lanes as u32).expect("128 bits divide into lanes")
}

impl Translator<'_> {
    pub(super) fn wide(&mut self, op: Op) {
        let (to, value) = match op {
            Op::WideConstant { to, value } => {
                let bytes = value.map(u64::to_le_bytes);
                let constant = self.builder.func.dfg.constants.insert(bytes.as_flattened().into());
                (to, self.builder.ins().vconst(I8X16, constant))
            }
            Op::WideCopy { to, from } => (to, self.read_wide(from)),
            Op::WideSplat { lanes, to, from } => {
                let value = self.read(from);
                let lane = self.low_lane(lanes, value);
                (to, self.builder.ins().splat(integers(lanes), lane))
            }
            Op::Lanewise { operator, lanes, to, operands } => {
                let operands = operands.map(|slot| self.read_wide(slot));
                (to, self.lanewise(operator, lanes, operands))
            }
            Op::WideShift { operator, lanes, to, a, count } => {
                let (a, count) = (self.read_lanes(lanes, a), self.read(count));
                let emit = self.builder.ins();
                let shifted = match operator {
                    Shift::Left => emit.ishl(a, count),
                    Shift::RightUnsigned => emit.ushr(a, count),
                    Shift::RightSigned => emit.sshr(a, count),
                };
                (to, shifted)
            }
            Op::WideSigns { lanes, to, from } => {
                let value = self.read_lanes(lanes, from);
                let signs = self.builder.ins().vhigh_bits(I32, value);
                let signs = self.builder.ins().uextend(I64, signs);
                return self.write(to, signs);
            }
            Op::WideCall { to, helper, argument, doubts } => {
                (to, self.call_wide_helper(to, helper, argument, doubts))
            }
            Op::Kernel { to, kernel, variant, arguments } => {
                return self.run_kernel(to, kernel, variant, arguments);
            }
            _ => unreachable!("{op:?} is translated elsewhere"),
        };
        let bytes = self.cast(I8X16, value);
        self.write_wide(to, bytes);
    }

    fn read_lanes(&mut self, lanes: Lanes, slot: Slot) -> Value {
        let value = self.read_wide(slot);
        self.cast(integers(lanes), value)
    }

    fn low_lane(&mut self, lanes: Lanes, value: Value) -> Value {
        match lanes {
            Lanes::Of64 => value,
            _ => self.builder.ins().ireduce(integers(lanes).lane_type(), value),
        }
    }

    fn lanewise(&mut self, operator: Lanewise, lanes: Lanes, operands: [Value; 3]) -> Value {
        use Lanewise::*;
        let of_type = match operator {
            FloatFused if !self.can_fuse => return self.fuse_lane_by_lane(lanes, operands),
            FloatAdd | FloatSubtract | FloatMultiply | FloatFused | FloatEqual | FloatLess
            | FloatIsNan | FloatToSigned | FloatToUnsigned => {
                if lanes == Lanes::Of64 {
                    F64X2
                } else {
                    F32X4
                }
            }
            // Cranelift blends in one instruction if it can see that the mask is a comparison's.
            Select => self
                .operand_of(operands[0], Opcode::Bitcast)
                .map_or(I8X16, |mask| self.builder.func.dfg.value_type(mask)),
            _ => integers(lanes),
        };
        let [a, b, c] = operands.map(|operand| self.cast(of_type, operand));
        let emit = self.builder.ins();
        match operator {
            And => emit.band(a, b),
            AndNot => {
                let inverse = emit.bnot(b);
                self.builder.ins().band(a, inverse)
            }
            Or => emit.bor(a, b),
            Xor => emit.bxor(a, b),
            Select => emit.bitselect(a, b, c),
            Swizzle => self.swizzle(a, b),
            Add => emit.iadd(a, b),
            Subtract => emit.isub(a, b),
            SubtractSaturating => emit.usub_sat(a, b),
            Multiply => emit.imul(a, b),
            MinimumUnsigned => emit.umin(a, b),
            MaximumUnsigned => emit.umax(a, b),
            Equal => emit.icmp(IntCC::Equal, a, b),
            GreaterSigned => emit.icmp(IntCC::SignedGreaterThan, a, b),
            GreaterUnsigned => emit.icmp(IntCC::UnsignedGreaterThan, a, b),
            FloatAdd => emit.fadd(a, b),
            FloatSubtract => emit.fsub(a, b),
            FloatMultiply => emit.fmul(a, b),
            FloatFused => emit.fma(a, b, c),
            FloatEqual => emit.fcmp(FloatCC::Equal, a, b),
            FloatLess => emit.fcmp(FloatCC::LessThan, a, b),
            FloatIsNan => emit.fcmp(FloatCC::Unordered, a, a),
            SignedToFloat => emit.fcvt_from_sint(F32X4, a),
            FloatToSigned => emit.fcvt_to_sint_sat(I32X4, a),
            FloatToUnsigned => emit.fcvt_to_uint_sat(I32X4, a),
        }
    }

    /// A shuffle is cheaper, but needs constant indices that all name bytes.
    fn swizzle(&mut self, bytes: Value, indices: Value) -> Value {
        let graph = &mut self.builder.func.dfg;
        if let Some(maker) = graph.value_def(indices).inst()
            && let InstructionData::UnaryConst { constant_handle, .. } = graph.insts[maker]
            && let pattern = graph.constants.get(constant_handle).clone()
            && pattern.iter().all(|&index| index < 16)
        {
            let pattern = graph.immediates.push(pattern);
            return self.builder.ins().shuffle(bytes, bytes, pattern);
        }
        self.builder.ins().swizzle(bytes, indices)
    }

    fn fuse_lane_by_lane(&mut self, lanes: Lanes, operands: [Value; 3]) -> Value {
        let operator = if lanes == Lanes::Of64 { Fused::Float } else { Fused::Single };
        let operands = operands.map(|operand| self.cast(integers(lanes), operand));
        (0..(128 / lanes as u32) as u8).fold(operands[0], |result, index| {
            let scalars = operands.map(|operand| {
                let lane = self.builder.ins().extractlane(operand, index);
                if lanes == Lanes::Of64 { lane } else { self.builder.ins().uextend(I64, lane) }
            });
            let value = self.fused(operator, scalars);
            let lane = self.low_lane(lanes, value);
            self.builder.ins().insertlane(result, lane, index)
        })
    }

    fn run_kernel(
        &mut self,
        to: Slot,
        kernel: &'static Kernel,
        variant: Slot,
        arguments: [Slot; 3],
    ) {
        let variant = self.read(variant);
        let function = if let Some(variant) = self.constant_of(variant) {
            self.constant(kernel.variants[variant as usize % Kernel::VARIANTS] as usize as u64)
        } else {
            let variant = self.builder.ins().band_imm_u(variant, Kernel::VARIANTS as i64 - 1);
            let distance =
                self.builder.ins().ishl_imm_u(variant, i64::from(size_of::<usize>().ilog2()));
            let variants = self.constant(kernel.variants.as_ptr().expose_provenance() as u64);
            let entry = self.builder.ins().iadd(variants, distance);
            self.builder.ins().load(I64, TRUSTED, entry, 0)
        };
        let registers = self.add_constant(self.context, slots::offset(Slot(0)).into());
        let [a, b, c] = arguments.map(|slot| self.read(slot));
        let is_done = self.call_directly(function, &[registers, a, b, c]);
        let is_done = self.builder.ins().uextend(I64, is_done);
        self.write(to, is_done);
    }

    /// Calls an `extern "C"` function from words to a truth. It may change any register of the guest.
    pub(super) fn call_directly(&mut self, function: Value, arguments: &[Value]) -> Value {
        let signature = self.builder.import_signature(Signature {
            params: vec![AbiParam::new(I64); arguments.len()],
            returns: vec![AbiParam::new(I8)],
            call_conv: CallConv::SystemV,
        });
        let call = self.builder.ins().call_indirect(signature, function, arguments);
        self.slots.forget(0..FIRST_TEMPORARY);
        self.slots.forget(Kernel::RESULT.0..Kernel::RESULT.0 + 1);
        self.builder.inst_results(call)[0]
    }

    fn call_wide_helper(
        &mut self,
        shortcut: Slot,
        helper: &'static WideHelper,
        argument: u32,
        doubts: Option<Slot>,
    ) -> Value {
        let rest = self.builder.create_block();
        let result = self.builder.append_block_param(rest, I8X16);
        if let Some(doubts) = doubts {
            let (doubts, shortcut) = (self.read_wide(doubts), self.read_wide(shortcut));
            let (is_in_doubt, slow) = (self.builder.ins().vany_true(doubts), self.cold_block());
            self.builder.ins().brif(is_in_doubt, slow, &[], rest, &[shortcut.into()]);
            self.builder.switch_to_block(slow);
        }
        let address = std::ptr::from_ref(helper).expose_provenance() as u64;
        for (index, value) in [(mailbox::ARGUMENTS, argument.into()), (mailbox::VALUE, address)] {
            let value = self.constant(value);
            self.post(index, value);
        }
        self.call(self.environment.trampolines.wide_helper);
        // One load of both halves would wait for the two stores to reach the cache.
        let [low, high] = [mailbox::RESULT, mailbox::HIGH_RESULT].map(|half| self.read_mail(half));
        let value = self.builder.ins().scalar_to_vector(I64X2, low);
        let value = self.builder.ins().insertlane(value, high, 1);
        let value = self.cast(I8X16, value);
        self.builder.ins().jump(rest, &[value.into()]);
        self.builder.switch_to_block(rest);
        self.slots.forget(helper.writes.clone());
        result
    }
}
