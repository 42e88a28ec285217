//! Lets a loop store scalar after scalar without waiting for memory.
//!
//! Each such store would load the quadword that the last has just stored. Here the scalars gather in a
//! register instead, and what is loaded gives only the bytes that the loop has not yet reached.

use super::registers::{GENERAL, QUADWORD};
use super::select::INSERTION_CONTROLS;
use crate::ir::BlockId;
use crate::machine::Operand::Integer;
use crate::machine::schedule::Costs;
use crate::machine::{
    Address, Base, Code, Displacement, Effects, Instruction, Kind, Operand, Place, Register, Role,
};

/// With more instructions than this for each store, a loop is kept as long by its other work.
const MOST_WORK: u32 = 26;

/// A store as it is selected, and the three instructions before it.
struct Merge<'a> {
    /// Its byte of its quadword is given by the sum of these.
    position: (Register, i64),
    control: Operand,
    load: &'a Instruction,
    scalar: Operand,
    store: &'a Instruction,
}

fn merge_at(all: &[Instruction], store: usize) -> Option<Merge<'_>> {
    let [control, load, shuffle, store] = all.get(store.checked_sub(3)?..=store)? else {
        return None;
    };
    let (
        &[
            _,
            Operand::Memory(Address {
                base: Base::Register(base),
                displacement: Displacement::Integer(offset),
                ..
            }),
        ],
        &[_, scalar, _, pattern],
    ) = (&control.operands[..], &shuffle.operands[..])
    else {
        return None;
    };
    let is_usual = INSERTION_CONTROLS.contains(&control.mnemonic())
        && base.virtual_index().is_some()
        && shuffle.mnemonic() == "shufb"
        && (load.effects, store.effects) == (Effects::LOADS, Effects::STORES)
        && load.operands[1..] == store.operands[1..];
    is_usual.then_some(Merge { position: (base, offset), control: pattern, load, scalar, store })
}

/// The positions of the stores that fill memory in order with the one at `first`, and the bytes from
/// each to the next. No other store of the loop can touch their quadwords.
fn stream(
    code: &Code,
    all: &[Instruction],
    stores: &[usize],
    first: usize,
) -> Option<(Vec<usize>, i64)> {
    let (size, stride) = code.scalar_stream(all[first].place)?;
    let step = size as i64 * stride.signum();
    let (own, others): (Vec<_>, Vec<_>) =
        stores.iter().partition(|&&at| code.distance(&all[first], &all[at], 0).is_some());
    let is_next = |(&at, count): (&usize, i64)| {
        merge_at(all, at).is_some()
            && code.scalar_stream(all[at].place) == Some((size, stride))
            && code.distance(&all[first], &all[at], 0) == Some(count * step)
    };
    let is_apart =
        |&other: &usize| own.iter().all(|&at| !code.must_precede(&all[at], &all[other], 1));
    (own.len() as i64 * step == stride
        && own.iter().zip(0..).all(is_next)
        && others.iter().all(is_apart))
    .then_some((own, step))
}

/// Appends a copy of the instruction at a position that runs before the loop, with copies of those that
/// it depends on. Returns its result.
fn ahead(
    code: &mut Code,
    all: &[Instruction],
    position: usize,
    out: &mut Vec<Instruction>,
) -> Register {
    let (mut copy, result) = (
        Instruction { place: Place::Unknown, ..all[position].clone() },
        code.add_register(GENERAL),
    );
    let mut starts = None;
    copy.visit_registers_mut(|register, role| {
        let writes = |it: &Instruction| {
            it.operands.contains(&Operand::write(*register))
                || it.operands.contains(&Operand::update(*register))
        };
        let setter = all[..position].iter().rposition(writes).filter(|_| role.reads());
        let source = setter.map_or(*register, |setter| ahead(code, all, setter, out));
        starts = starts.or((role == Role::Update).then_some(source));
        *register = if role.writes() { result } else { source };
    });
    out.extend(starts.map(|source| Instruction::copy(result, source)));
    out.push(copy);
    result
}

/// The instructions that take the place of a merge's last three.
fn gather(code: &mut Code, merge: &Merge, gathered: Register, step: i64) -> Vec<Instruction> {
    let mut out =
        vec![Instruction { place: code.place_of_load(merge.load.place), ..merge.load.clone() }];
    out.push(Instruction::new(
        "shufb",
        [Operand::write(gathered), merge.scalar, Operand::read(gathered), merge.control],
    ));
    let mut compute = |mnemonic, sources: &[Operand]| {
        let to = code.add_register(GENERAL);
        out.push(Instruction::new(mnemonic, [Operand::write(to)].iter().chain(sources).copied()));
        Operand::read(to)
    };
    let (base, ones) = (Operand::read(merge.position.0), compute("il", &[Integer(-1)]));
    let address = if merge.position.1 == 0 {
        base
    } else {
        compute("ai", &[base, Integer(merge.position.1)])
    };
    let reached = if step > 0 {
        let last = compute("il", &[Integer(QUADWORD as i64 - step)]);
        let left = compute("andc", &[last, address]);
        compute("shlqby", &[ones, left])
    } else {
        let left = compute("andi", &[address, Integer(QUADWORD as i64 - 1)]);
        let count = compute("sfi", &[left, Integer(0)]);
        compute("rotqmby", &[ones, count])
    };
    let Operand::Register(old, _) = merge.load.operands[0] else {
        unreachable!("a load has a result")
    };
    let mut store = merge.store.clone();
    store.operands[0] = compute("selb", &[Operand::read(old), Operand::read(gathered), reached]);
    out.push(store);
    out.into_iter().map(|it| Instruction { line: merge.store.line, ..it }).collect()
}

fn rewrite(code: &mut Code, costs: &mut Costs, id: BlockId, entry: BlockId) {
    let all = code.blocks[id].instructions.clone();
    let stores =
        Vec::from_iter((0..all.len()).filter(|&at| all[at].effects.contains(Effects::STORES)));
    let work: u32 = all
        .iter()
        .filter(|it| it.kind != Kind::Copy)
        .map(|it| 1 + 2 * costs.of(it, &code.classes).after)
        .sum();
    if stores.len() > 4 * QUADWORD as usize
        || all.iter().any(|it| it.effects.contains(Effects::VOLATILE))
    {
        return;
    }
    let (mut before, mut replaced) = (Vec::new(), Vec::new());
    for &first in &stores {
        let Some((own, step)) = stream(code, &all, &stores, first)
            .filter(|(own, _)| work <= MOST_WORK * own.len() as u32)
        else {
            continue;
        };
        let gathered = ahead(code, &all, first - 2, &mut before);
        replaced.extend(
            own.into_iter()
                .filter_map(|at| Some((at, gather(code, &merge_at(&all, at)?, gathered, step)))),
        );
    }
    replaced.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
    for (at, instructions) in replaced {
        code.blocks[id].instructions.splice(at - 2..=at, instructions);
    }
    if !before.is_empty() {
        code.split_edge(entry, id, before);
    }
}

/// Rewrites the streams of stores in each loop of one block, in a function that has just been selected.
pub fn run(code: &mut Code, costs: &mut Costs) {
    let flow = code.flow();
    for &id in &flow.order {
        let is_latch = |from: BlockId| {
            let (block, is_own) = (&code.blocks[from], flow.predecessors[from][..] == [id]);
            from == id || is_own && block.instructions.iter().all(|it| it.effects.is_empty())
        };
        if let [entry, latch] = flow.predecessors[id][..]
            && is_latch(latch)
            && !is_latch(entry)
            && !code.blocks[entry].jumps_indirectly()
        {
            rewrite(code, costs, id, entry);
        }
    }
    code.order = code.flow().order;
}
