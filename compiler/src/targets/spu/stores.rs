//! Merges stores to one quadword, each of which would load it, shuffle into it and store it.

use crate::machine::{Code, Effects, Instruction, Kind, Operand, Register};
use rustc_hash::FxHashMap;

/// How many instructions back the store to a quadword is sought.
const WINDOW: usize = 96;

fn is_access(instruction: &Instruction, effects: Effects) -> bool {
    instruction.effects == effects && matches!(instruction.kind, Kind::Plain(_))
}

fn is_store(instruction: &Instruction) -> bool {
    is_access(instruction, Effects::STORES)
}

fn first_register(instruction: &Instruction) -> Option<Register> {
    if let Some(&Operand::Register(register, _)) = instruction.operands.first() {
        Some(register)
    } else {
        None
    }
}

/// The position of the latest access that `suits` to the quadword that `access` names, unless
/// something that `interferes` with it comes after that.
fn earlier(
    done: &[Option<Instruction>],
    suits: impl Fn(&Instruction) -> bool,
    access: &Instruction,
    interferes: impl Fn(&Instruction, &Instruction) -> bool,
) -> Option<usize> {
    let recent = || {
        done.iter().enumerate().rev().take(WINDOW).filter_map(|(at, it)| Some((at, it.as_ref()?)))
    };
    let (position, found) =
        recent().find(|(_, it)| suits(it) && it.operands[1..] == access.operands[1..])?;
    let is_in_the_way = |(_, between): (usize, &Instruction)| {
        let mut changes = false;
        between.visit_registers(|register, role| changes |= role.writes() && found.names(register));
        changes || interferes(found, between)
    };
    (!recent().take_while(|&(at, _)| at > position).any(is_in_the_way)).then_some(position)
}

/// A register that already has the bytes that a load is for. `reads` counts the reads of each register.
fn holder(
    code: &mut Code,
    done: &mut [Option<Instruction>],
    load: &Instruction,
    reads: &mut FxHashMap<Register, u32>,
) -> Option<Register> {
    let changes = |_: &_, between: &Instruction| {
        between.effects.intersects(Effects::STORES | Effects::VOLATILE)
            && code.must_precede(between, load, 0)
    };
    let wants_value = !code.is_merging(load.place) || reads[&first_register(load)?] > 1;
    // A value is sooner to be had from an earlier load than from the shuffles that follow that.
    let is_load = |it: &Instruction| wants_value && is_access(it, Effects::LOADS);
    let plain = earlier(done, |it| is_load(it) && !code.is_merging(it.place), load, changes);
    let loaded = plain.or_else(|| earlier(done, is_load, load, changes));
    let found = done[loaded.or_else(|| earlier(done, is_store, load, changes))?].as_mut()?;
    let register = first_register(found)?;
    if loaded.is_some() {
        found.place = code.join_places(found.place, load.place);
    }
    // The bytes that the stores have not yet replaced may now be needed.
    if wants_value && plain.is_none() {
        let recent = done.iter().rev().take(2 * WINDOW).flatten();
        let sources = recent.filter(|it| is_load(it) && it.operands[1..] == load.operands[1..]);
        sources
            .filter_map(first_register)
            .for_each(|source| *reads.entry(source).or_default() += 1);
    }
    Some(register)
}

/// Takes a quadword that has just been stored from its register, and drops the store that the next replaces.
pub fn merge(code: &mut Code) {
    let mut reads = FxHashMap::<Register, u32>::default();
    code.instructions().for_each(|it| {
        it.visit_registers(|register, role| {
            *reads.entry(register).or_default() += u32::from(role.reads())
        })
    });
    for id in code.order.clone() {
        let mut done = Vec::<Option<Instruction>>::new();
        for mut instruction in std::mem::take(&mut code.blocks[id].instructions) {
            let any_access = Effects::LOADS | Effects::STORES | Effects::VOLATILE;
            if is_access(&instruction, Effects::LOADS) {
                let from = holder(code, &mut done, &instruction, &mut reads);
                if let Some((to, from)) = first_register(&instruction).zip(from) {
                    instruction =
                        Instruction { line: instruction.line, ..Instruction::copy(to, from) };
                }
            } else if is_store(&instruction) {
                let sees = |store: &Instruction, between: &Instruction| {
                    between.effects.intersects(any_access) && code.must_precede(store, between, 0)
                };
                if let Some(earlier) =
                    earlier(&done, is_store, &instruction, sees).and_then(|at| done[at].take())
                {
                    instruction.place = code.join_places(earlier.place, instruction.place);
                    drop_load(code, &mut done, &instruction, &reads);
                }
            }
            done.push(Some(instruction));
        }
        code.blocks[id].instructions = done.into_iter().flatten().collect();
    }
}

/// Drops the load that a merged store starts from, if that replaces every byte.
fn drop_load(
    code: &mut Code,
    done: &mut [Option<Instruction>],
    store: &Instruction,
    reads: &FxHashMap<Register, u32>,
) {
    // A load before a store that has stayed is that one's.
    let is_later = |it: &&mut Instruction| !is_store(it) || it.operands[1..] != store.operands[1..];
    let mut recent = done.iter_mut().rev().take(2 * WINDOW).flatten().take_while(is_later);
    let load = recent.find(|it| {
        is_access(it, Effects::LOADS)
            && code.is_merging(it.place)
            && it.operands[1..] == store.operands[1..]
    });
    if let Some((register, load)) = load.and_then(|load| Some((first_register(load)?, load)))
        && reads.get(&register) == Some(&1)
        && code.make_whole(store.place, load.place)
    {
        *load = Instruction {
            line: load.line,
            ..Instruction::of_kind(Kind::Undefined, [Operand::write(register)])
        };
    }
}
