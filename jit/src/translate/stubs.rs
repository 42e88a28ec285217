//! The small functions that join Rust and regions, and their signatures.

use super::TRUSTED;
use crate::boundary::mailbox;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Signature, UserFuncName, Value};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cyclade_sim_core::Context;
use cyclade_sim_core::memo::Node;
use std::mem::offset_of;

fn signature(call_conv: CallConv, parameters: usize) -> Signature {
    Signature { params: vec![AbiParam::new(I64); parameters], returns: Vec::new(), call_conv }
}

/// (node, clock).
pub fn region_signature() -> Signature {
    signature(CallConv::Tail, 2)
}

pub fn trampoline_signature() -> Signature {
    signature(CallConv::PreserveAll, 0)
}

/// A function whose `body` starts in its entry block.
pub fn function(
    signature: Signature,
    context: &mut FunctionBuilderContext,
    isa: &OwnedTargetIsa,
    body: impl FnOnce(FunctionBuilder<'_>, Vec<Value>) -> FunctionBuilder<'_>,
) -> Function {
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let mut builder = FunctionBuilder::new(&mut function, context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let parameters = builder.block_params(entry).to_vec();
    let mut builder = body(builder, parameters);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    function
}

/// Calls a node's region from Rust, given (context, node, clock).
pub fn gate(context: &mut FunctionBuilderContext, isa: &OwnedTargetIsa) -> Function {
    function(signature(isa.default_call_conv(), 3), context, isa, |mut builder, parameters| {
        let region = builder.import_signature(region_signature());
        let offset = offset_of!(Node, entry.function) as i32;
        let callee = builder.ins().load(I64, TRUSTED, parameters[1], offset);
        // Rust expects the pinned register to be preserved.
        let saved = builder.ins().get_pinned_reg(I64);
        builder.ins().set_pinned_reg(parameters[0]);
        builder.ins().call_indirect(region, callee, &parameters[1..]);
        builder.ins().set_pinned_reg(saved);
        builder.ins().return_(&[]);
        builder
    })
}

/// Calls `callback` with the memo, and changes no register.
pub fn trampoline(
    callback: usize,
    context: &mut FunctionBuilderContext,
    isa: &OwnedTargetIsa,
) -> Function {
    function(trampoline_signature(), context, isa, |mut builder, _| {
        let native = builder.import_signature(signature(isa.default_call_conv(), 1));
        let context = builder.ins().get_pinned_reg(I64);
        let offset = offset_of!(Context, mailbox) + 8 * mailbox::MEMO;
        let memo = builder.ins().load(I64, TRUSTED, context, offset as i32);
        let callee = builder.ins().iconst(I64, callback as i64);
        builder.ins().call_indirect(native, callee, &[memo]);
        builder.ins().return_(&[]);
        builder
    })
}
