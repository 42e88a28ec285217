//! Calls `memset` or `memcpy` in place of a loop that does the same with narrower accesses.

use super::induction::Inductions;
use super::nest::{Loop, Nest};
use super::overlap::{Span, Stream, Tests, pairs, streams};
use super::tidy;
use super::trips::Trips;
use crate::analysis::Aliases;
use crate::ir::{Builder, Constant, Function, Type, Value};
use crate::passes::Context;
use crate::passes::legalise::library;

/// The fewest turns that are worth a call, where they are known.
const FEWEST_TURNS: u64 = 48;

/// What a store fills its array with.
enum Source<'a> {
    Byte(Value),
    Repeated(u8),
    Array(&'a Stream),
}

pub fn run(function: &mut Function, context: &mut Context) {
    // A unit that defines one of them may do so with just such a loop.
    let is_defined = |name| context.module.named(name).is_some_and(|it| it.is_defined);
    if !context.settings.is_on("library-calls") || is_defined("memset") || is_defined("memcpy") {
        return;
    }
    let Some(nest) = Nest::of(function, context) else { return };
    let (aliases, mut has_changed) = (nest.aliases(function, context), false);
    for shape in nest.loops.iter().filter(|shape| shape.blocks.len() == 1) {
        has_changed |= replace(function, context, &nest, aliases, shape).is_some();
    }
    tidy(function, context, has_changed);
}

fn replace(
    function: &mut Function,
    context: &mut Context,
    nest: &Nest,
    aliases: &Aliases,
    shape: &Loop,
) -> Option<()> {
    let (mut inductions, ty) = (Inductions::of(function, shape), function.pointer);
    let trips = inductions.last_trips(function, nest).filter(Trips::is_cheap)?;
    let streams = streams(function, aliases, &mut inductions)?;
    let is_narrow = |it: &Stream| {
        it.step(ty).is_some_and(|step| step.unsigned_abs() == it.place.size) && it.size() < 4
    };
    if !streams.iter().all(is_narrow)
        || trips.turns().is_some_and(|turns| turns < FEWEST_TURNS)
        || pairs(&streams).any(|(a, b)| a.may_clash(b))
    {
        return None;
    }
    let stores = streams.iter().filter(|stream| stream.is_store);
    let fills = stores.map(|store| Some((store, source(function, &inductions, &streams, store)?)));
    let fills = fills.collect::<Option<Vec<_>>>().filter(|fills| !fills.is_empty())?;
    let mut before = shape.before(function);
    let repeats = trips.build(&mut before, ty);
    let whole = |builder: &mut Builder, stream: &Stream| {
        let address = stream.address.as_ref()?;
        let first = Span { start: address.start.clone(), length: stream.size().into() };
        let Span { start, length } = Tests::default().sweep(&first, &address.step, &repeats, ty)?;
        Some([start, length].map(|part| part.build(builder, ty)))
    };
    for (store, source) in fills {
        let [to, length] = whole(&mut before, store)?;
        let (name, from) = match source {
            Source::Byte(byte) => ("memset", before.resize(byte, Type::I32, false)),
            Source::Repeated(byte) => ("memset", before.integer(Type::I32, byte.into())),
            Source::Array(load) => ("memcpy", whole(&mut before, load)?[0]),
        };
        library::call(&mut before, context, name, &[to, from, length], Type::Void);
        before.function.blocks[shape.header].body.retain(|&value| value != store.value);
    }
    Some(())
}

fn source<'a>(
    function: &Function,
    inductions: &Inductions,
    streams: &'a [Stream],
    store: &Stream,
) -> Option<Source<'a>> {
    let (stored, ty) = (function.values[store.value].operands[1], function.pointer);
    match function.as_constant(stored).map(|constant: Constant| constant.to_bytes(store.ty, false))
    {
        Some(bytes) => {
            bytes.iter().all(|&byte| byte == bytes[0]).then(|| Source::Repeated(bytes[0]))
        }
        None if !inductions.defines(stored) => {
            (store.ty == Type::I8).then_some(Source::Byte(stored))
        }
        None => streams
            .iter()
            .find(|it| it.value == stored && it.step(ty) == store.step(ty))
            .map(Source::Array),
    }
}
