//! What the C library's functions are known to do, and the calls of them that need not be made.

use super::Context;
use super::replacements::{Fate, rewrite};
use super::simplify::constant_bytes;
use crate::analysis::Bounds;
use crate::ir::{Access, Builder, Function, Linkage, Module, Op, Purity, Symbol, Type, Value};
use crate::target::Target;
use rustc_hash::FxHashMap;

/// The functions that only read memory.
const READERS: [&str; 11] = [
    "memchr", "memcmp", "strchr", "strcmp", "strcspn", "strlen", "strncmp", "strpbrk", "strrchr",
    "strspn", "strstr",
];
/// The longest string whose length is worked out.
const LONGEST: u64 = 1024;
/// The most words of a copy or a clearing that is done in place.
const WORDS: u64 = 8;

/// The name of a function that must be the library's.
fn library_name(symbol: &Symbol) -> Option<&str> {
    (symbol.is_function && !symbol.is_defined && symbol.linkage == Linkage::External)
        .then_some(&symbol.name)
}

pub fn describe(module: &mut Module, _: &dyn Target) {
    for symbol in module.symbols.iter_mut() {
        match library_name(symbol) {
            Some("malloc" | "calloc") => symbol.facts.allocates = true,
            Some(name) if READERS.contains(&name) => {
                (symbol.facts.purity, symbol.facts.always_returns) = (Purity::Reads, true)
            }
            _ => {}
        }
    }
}

pub fn fold(function: &mut Function, context: &mut Context) {
    let mut results = FxHashMap::default();
    rewrite(function, |builder, value| {
        let instruction = &builder.function.values[value];
        let signature = match &instruction.op {
            Op::Result(_) => return results.get(&instruction.operands[0]).copied().into(),
            Op::Call(signature) => signature,
            _ => return Fate::Kept,
        };
        let name = builder
            .function
            .callee(value)
            .and_then(|callee| library_name(&context.module.symbols[callee]));
        // Some ABIs return a pointer in two registers.
        let ty = signature.results.first().map_or(Type::Void, |result| result.ty);
        let Some(name) = name.filter(|_| signature.results.iter().all(|result| result.ty == ty))
        else {
            return Fate::Kept;
        };
        let arguments = instruction.operands[1..].to_vec();
        let Some(result) = fold_call(builder, context, name, &arguments, ty) else {
            return Fate::Kept;
        };
        results.insert(value, result);
        Fate::Dropped
    });
}

/// The bytes of a constant string, without its end.
fn string(function: &Function, module: &Module, address: Value) -> Option<Vec<u8>> {
    let Op::Address(symbol, offset) = function.values[address].op else { return None };
    let mut bytes = constant_bytes(module, symbol, offset, LONGEST)?;
    bytes.truncate(bytes.iter().position(|&byte| byte == 0)?);
    Some(bytes)
}

fn fold_call(
    builder: &mut Builder,
    context: &Context,
    name: &str,
    arguments: &[Value],
    ty: Type,
) -> Option<Value> {
    let (function, module) = (&*builder.function, &*context.module);
    let all_are = |values: &[Value], wanted: Type| {
        values.iter().all(|&value| function.type_of(value) == wanted)
    };
    let (is_alike, pointer) = (all_are(arguments, ty), function.pointer);
    let size = |value| function.as_integer(value).and_then(|size| u64::try_from(size).ok());
    Some(match (name, arguments) {
        ("strlen", &[text]) if ty.is_integer() => {
            let length = string(function, module, text)?.len();
            builder.integer(ty, length as i64)
        }
        ("strcmp", &[a, b]) if ty.is_integer() => {
            let order = string(function, module, a)?.cmp(&string(function, module, b)?);
            builder.integer(ty, order as i64)
        }
        ("strcpy", &[to, from]) if is_alike && ty == pointer => {
            let size = string(function, module, from)?.len() as u64 + 1;
            copy(builder, context, to, Some(from), size)?
        }
        ("memcpy", &[to, from, count]) if ty == pointer && all_are(&[to, from], ty) => {
            let size = size(count)?;
            copy(builder, context, to, Some(from), size)?
        }
        ("memmove", &[to, from, count]) if ty == pointer && all_are(&[to, from], ty) => {
            let size =
                size(count).filter(|&size| size <= pointer.bytes() && size.is_power_of_two())?;
            copy(builder, context, to, Some(from), size)?
        }
        ("memset", &[to, byte, count])
            if ty == pointer && all_are(&[to], ty) && size(byte) == Some(0) =>
        {
            let size = size(count)?;
            copy(builder, context, to, None, size)?
        }
        _ => return None,
    })
}

/// Copies or clears a few bytes, and returns `to`.
fn copy(
    builder: &mut Builder,
    context: &Context,
    to: Value,
    from: Option<Value>,
    size: u64,
) -> Option<Value> {
    let word = builder.function.pointer.bytes();
    let alignment = |address| {
        1 << Bounds::near(builder.function, context.module, address).zeros.trailing_ones().min(4)
    };
    let (to_access, from_access) =
        (Access::aligned(alignment(to)), Access::aligned(from.map_or(word, alignment)));
    let access = to_access.common(from_access);
    match (Type::integer(size), from) {
        (Some(ty), Some(from)) => {
            let bits = builder.load(ty, from, from_access);
            builder.store(to, bits, to_access);
        }
        _ if size > WORDS * word.min(access.alignment.into())
            || size > 4 && access.alignment == 1 =>
        {
            return None;
        }
        _ if size == 0 => {}
        (_, Some(from)) => _ = builder.push(Op::CopyMemory(size, access), Type::Void, &[to, from]),
        (_, None) => _ = builder.push(Op::ClearMemory(size, access), Type::Void, &[to]),
    }
    Some(to)
}
