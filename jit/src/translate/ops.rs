//! The operations of one instruction.

use super::{TRUSTED, Translator};
use crate::boundary::mailbox;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Opcode, Type, Value};
use cyclade_sim_core::ir::{Access, Helper, Op};
use cyclade_sim_core::memo::{Site, Step};
use cyclade_sim_core::{Context, Slot, predict};
use std::mem::offset_of;

impl Translator<'_> {
    /// Translates the first of `steps`, which are the rest of its block.
    pub(super) fn instruction(&mut self, steps: &[Step], shadowed: bool) {
        let step = &steps[0];
        if step.semantics.ops.iter().any(Op::sees_registers) {
            self.write_back();
        } else if step.semantics.ops.iter().any(Op::may_stop) {
            self.write_back_before(steps);
        }
        for (&op, &site) in step.semantics.ops.iter().zip(&step.sites) {
            match op {
                Op::Load { to, base, offset, access } => {
                    let address = self.prepare(site, base, offset, access, shadowed);
                    self.load(to, address, access);
                }
                Op::Store { from, base, offset, access, condition } => {
                    let value =
                        if access.size == 16 { self.read_wide(from) } else { self.read(from) };
                    // Read here, so that the value is at hand whether or not the store happens.
                    self.read(base);
                    self.only_if(condition, |this| {
                        let address = this.prepare(site, base, offset, access, shadowed);
                        this.store(value, address, access);
                    });
                }
                Op::Prefetch { base, offset } => {
                    self.prepare(site, base, offset, Access::BYTE, shadowed);
                }
                Op::Call { to, helper, arguments, unless } => {
                    self.call_helper(site, to, helper, arguments, unless);
                }
                Op::Cycle { to } => self.read_counter(site, to, mailbox::RESULT),
                Op::Retired { to } => self.read_counter(site, to, mailbox::RETIRED),
                Op::Detail { from } => self.detail(site, from, step.usual_detail),
                Op::Transfer { mover, shortcut, arguments } => {
                    self.transfer(site, mover, shortcut, arguments)
                }
                Op::TrapIf { condition, .. } => {
                    let condition = self.read(condition);
                    self.abandon_if(condition, site);
                }
                _ => self.pure(op),
            }
        }
    }

    fn read_counter(&mut self, site: Site, to: Slot, reply: usize) {
        self.post_cursor(self.node, 0);
        self.post_site(site);
        self.call(self.environment.trampolines.other);
        let count = self.read_mail(reply);
        self.write(to, count);
    }

    fn pure(&mut self, op: Op) {
        let (to, value) = match op {
            Op::Constant { to, value } => (to, self.constant(value)),
            Op::Copy { to, from } => (to, self.read(from)),
            Op::Unary { operator, to, a } => {
                let a = self.read(a);
                (to, self.simplified_unary(operator, a))
            }
            Op::Binary { operator, to, a, b } => {
                let (a, b) = (self.read(a), self.read(b));
                (to, self.simplified_binary(operator, a, b))
            }
            Op::BinaryConstant { operator, to, a, b } => {
                let (a, b) = (self.read(a), self.constant(b));
                (to, self.simplified_binary(operator, a, b))
            }
            Op::Fused { operator, to, operands } => {
                let operands = operands.map(|slot| self.read(slot));
                (to, self.fused(operator, operands))
            }
            Op::Select { to, condition, a, b } => {
                let (condition, a, b) = (self.condition(condition), self.read(a), self.read(b));
                (to, self.builder.ins().select(condition, a, b))
            }
            Op::Recall { to, index } => {
                let (entry, offset) = self.predictor_entry(index);
                (to, self.builder.ins().load(I64, TRUSTED, entry, offset))
            }
            Op::Remember { from, index } => {
                let (value, (entry, offset)) = (self.read(from), self.predictor_entry(index));
                self.builder.ins().store(TRUSTED, value, entry, offset);
                return;
            }
            _ => return self.wide(op),
        };
        self.write(to, value);
    }

    /// The same bits as another type.
    pub(super) fn cast(&mut self, to: Type, value: Value) -> Value {
        self.has_vector_values = true;
        let value = self.operand_of(value, Opcode::Bitcast).unwrap_or(value);
        if self.builder.func.dfg.value_type(value) == to {
            return value;
        }
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        self.builder.ins().bitcast(to, flags, value)
    }

    fn predictor_entry(&mut self, index: Slot) -> (Value, i32) {
        let index = self.read(index);
        if let Some(index) = self.constant_of(index) {
            let offset = offset_of!(Context, addresses) + 8 * (index as usize % predict::ADDRESSES);
            return (self.context, offset as i32);
        }
        let index = self.builder.ins().band_imm_u(index, predict::ADDRESSES as i64 - 1);
        let offset = self.builder.ins().ishl_imm_u(index, 3);
        (self.builder.ins().iadd(self.context, offset), offset_of!(Context, addresses) as i32)
    }

    /// Calls a helper, whose reply is then in the mailbox.
    pub(super) fn invoke(&mut self, helper: &'static Helper, arguments: [Value; 3]) {
        let address = self.constant(std::ptr::from_ref(helper).expose_provenance() as u64);
        self.post(mailbox::VALUE, address);
        for (index, value) in (mailbox::ARGUMENTS..).zip(arguments) {
            self.post(index, value);
        }
        self.call(self.environment.trampolines.helper);
    }

    fn call_helper(
        &mut self,
        site: Site,
        to: Slot,
        helper: &'static Helper,
        arguments: [Slot; 3],
        unless: Option<Slot>,
    ) {
        let arguments = arguments.map(|slot| self.read(slot));
        let rest = self.builder.create_block();
        let result = self.builder.append_block_param(rest, I64);
        if let Some(valid) = unless {
            let (valid, shortcut, slow) = (self.condition(valid), self.read(to), self.cold_block());
            self.builder.ins().brif(valid, rest, &[shortcut.into()], slow, &[]);
            self.builder.switch_to_block(slow);
        }
        self.invoke(helper, arguments);
        let trapped = self.read_mail(mailbox::TRAPPED);
        self.abandon_if(trapped, site);
        let value = self.read_mail(mailbox::RESULT);
        self.builder.ins().jump(rest, &[value.into()]);
        self.builder.switch_to_block(rest);
        self.slots.forget(helper.writes.clone());
        self.write(to, result);
    }
}
