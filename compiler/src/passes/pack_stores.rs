//! Makes one store of two that are side by side: of constants, or of any values where a narrow store
//! has to read its word first.

use super::Context;
use super::replacements::{Fate, Replacements, rewrite_block};
use crate::analysis::{Aliases, Flow, Location, Ranges};
use crate::ir::{
    Access, AliasClass, Binary, BlockId, Builder, Function, Instruction, Op, Type, Value,
};
use rustc_hash::FxHashSet;

/// The most stores that wait for a neighbour.
const WAITING: usize = 16;

/// A store that could still be made here instead.
#[derive(Clone, Copy)]
struct Store {
    instruction: Value,
    place: Location,
    /// Its address modulo 4, if that is known.
    lane: Option<u8>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let is_narrow = |&value: &Value| {
        let instruction = &function.values[value];
        matches!(instruction.op, Op::Store(_))
            && matches!(function.type_of(instruction.operands[1]), Type::I8 | Type::I16)
    };
    let has_pair = |&block: &_| {
        function.blocks[block].body.iter().filter(|value| is_narrow(value)).count() > 1
    };
    let blocks: Vec<BlockId> = flow.order.iter().copied().filter(has_pair).collect();
    if blocks.is_empty() {
        return;
    }
    let (aliases, ranges) =
        (Aliases::of(function, &flow, context.module), Ranges::of(function, &flow, context.module));
    for block in blocks {
        let (mut waiting, mut packed) = (Vec::<Store>::new(), FxHashSet::default());
        rewrite_block(function, block, &mut Replacements::default(), |builder, value| {
            let function = &*builder.function;
            let is_call = matches!(function.values[value].op, Op::Call(_));
            waiting.retain(|Store { place, .. }| {
                !is_call
                    && !aliases.may_read(function, value, place)
                    && !aliases.may_write(function, value, place)
            });
            let Op::Store(access @ Access { is_volatile: false, .. }) = function.values[value].op
            else {
                return Fate::Kept;
            };
            let address = ranges.values[function.values[value].operands[0]];
            let lane = (address.known_low_bits() >= 2)
                .then_some(address.ones as u8 & 3)
                .or(access.member.and_then(|member| member.lane));
            let lane = lane.or((access.alignment >= 4).then_some(0));
            let mut store = Store {
                instruction: value,
                place: aliases.written_by(function, value).expect("it is a store"),
                lane,
            };
            builder.function.blocks[block].body.push(value);
            while let Some((position, both)) = (0..waiting.len()).find_map(|position| {
                Some((position, pack(builder, context, waiting[position], store)?))
            }) {
                packed.extend([waiting.remove(position).instruction, store.instruction]);
                store = both;
            }
            waiting.drain(..waiting.len().saturating_sub(WAITING));
            waiting.push(store);
            Fate::Dropped
        });
        function.blocks[block].body.retain(|value| !packed.contains(value));
    }
}

/// Appends one store for two, if that is better.
fn pack(builder: &mut Builder, context: &Context, one: Store, other: Store) -> Option<Store> {
    let (function, size) = (&*builder.function, one.place.size);
    let [first, second] =
        if one.place.distance_to(&other.place)? > 0 { [one, other] } else { [other, one] };
    let ([address, early], late) = (
        [0, 1].map(|position| function.values[first.instruction].operands[position]),
        function.values[second.instruction].operands[1],
    );
    let is_pair = first.place.distance_to(&second.place) == Some(size as i64)
        && second.place.size == first.place.size
        && size < 4;
    let alignment = first
        .lane
        .map_or(1, |lane| 1 << (lane | 4).trailing_zeros())
        .max(first.place.access.alignment);
    let (is_aligned, is_dear) =
        (u64::from(alignment) > size, context.target.costs().rewrites_words);
    let are_constant = function.as_integer(early).and(function.as_integer(late)).is_some();
    if !is_pair || !(is_aligned || first.lane.is_none()) || !(is_dear || are_constant) {
        return None;
    }
    let (ty, access) = (
        Type::integer(2 * size)?,
        first.place.access.common(second.place.access).realigned(alignment),
    );
    let access = Access { class: AliasClass::ANY, member: None, ..access };
    let unknown = builder.function.floating(Op::Undefined, ty);
    let model = Instruction {
        op: Op::Store(access),
        ty: Type::Void,
        operands: [address, unknown][..].into(),
        line: builder.line,
    };
    context.target.selects(builder.function, &model).then_some(())?;
    let halves =
        if context.target.data_model().is_big_endian { [late, early] } else { [early, late] };
    let [low, high] = halves.map(|half| builder.resize(half, Type::I32, false));
    let whole = match builder.function.as_integer(low).zip(builder.function.as_integer(high)) {
        Some((low, high)) => builder.integer(Type::I32, low | high << (8 * size)),
        None => {
            let raised = builder.with_constant(Binary::ShiftLeft, high, 8 * size as i64);
            builder.binary(Binary::Or, low, raised)
        }
    };
    let whole = builder.resize(whole, ty, false);
    let instruction = builder.push(Op::Store(access), Type::Void, &[address, whole]);
    Some(Store { instruction, place: Location { size: 2 * size, access, ..first.place }, ..first })
}
