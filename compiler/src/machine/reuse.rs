//! Saves repeating what selection makes anew for each use, such as constants, masks and parts of addresses.
//!
//! Only a register that is written once is moved or renamed. Constants are shared freely, since the
//! allocator makes them anew wherever it has no room for them.

use super::{Area, Class, Code, Effects, Instruction, InstructionSet, Kind, Operand};
use super::{Place, Register, RegisterSet, Role};
use crate::analysis::{Dominators, Flow, Loops};
use crate::ir::{BlockId, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The most instructions that leave one loop.
const HOIST_LIMIT: usize = 96;
/// The most blocks between the making of a constant and its reuse.
const REACH: u32 = 64;

/// An instruction with no register for its result, the class of that, and a count that changes
/// whenever anything that it reads does.
type Key = (Kind, SmallVec<[Operand; 3]>, Class, u64);

struct Reuse {
    /// How many instructions write each virtual register.
    writes: Vec<u32>,
    /// Whether each is known to be a constant.
    is_constant: Vec<bool>,
    steady: RegisterSet,
    stack_pointer: Register,
    /// The floating-point registers, if they are apart. What reads one may trap.
    floats: RegisterSet,
}

/// Moves what does not change out of loops, and drops what has already been computed.
pub fn reuse(code: &mut Code, target: &dyn InstructionSet) {
    if code.is_reentered {
        return;
    }
    let mut reuse = Reuse {
        writes: vec![0; code.classes.len()],
        is_constant: vec![false; code.classes.len()],
        steady: code.steady_registers(target.registers()),
        stack_pointer: target.registers().stack_pointer,
        floats: target.class(Type::F64).members & !target.address_class().members,
    };
    code.instructions().flat_map(written).filter_map(Register::virtual_index).for_each(|index| {
        reuse.writes[index] += 1;
    });
    let flow = code.flow();
    let dominators = Dominators::of(&flow);
    reuse.number(code, &flow, &dominators);
    if reuse.hoist(code, &flow, &Loops::of(&flow, &dominators)) {
        reuse.number(code, &flow, &dominators);
    }
}

fn written(instruction: &Instruction) -> SmallVec<[Register; 2]> {
    let mut registers = SmallVec::new();
    instruction
        .visit_registers(|register, role| registers.extend(role.writes().then_some(register)));
    registers
}

/// Keeps the instructions that `keep` wants, which is told whether each is tied to the next.
fn retain(
    instructions: &mut Vec<Instruction>,
    mut keep: impl FnMut(&mut Instruction, bool) -> bool,
) {
    let tied = Vec::from_iter(instructions.iter().map(|it| it.effects.contains(Effects::FOLLOWS)));
    let mut tied = tied.into_iter().skip(1);
    instructions.retain_mut(|instruction| keep(instruction, tied.next() == Some(true)));
}

impl Reuse {
    fn is_single(&self, register: Register) -> bool {
        register.virtual_index().is_some_and(|index| self.writes[index] == 1)
    }

    /// The result of an instruction that does nothing else, but perhaps to load.
    fn result(&self, instruction: &Instruction) -> Option<usize> {
        let [result] = written(instruction)[..] else { return None };
        let mut is_plain = self.is_single(result)
            && matches!(instruction.kind, Kind::Plain(_) | Kind::Copy)
            && Effects::LOADS.contains(instruction.effects)
            && instruction.reads | instruction.clobbers == RegisterSet::EMPTY;
        instruction.visit_registers(|register, role| {
            let is_ours = register.virtual_index().is_some()
                || register == self.stack_pointer
                || self.steady.contains(register);
            is_plain &= is_ours && role != Role::Update && role.writes() == (register == result);
        });
        result.virtual_index().filter(|_| is_plain)
    }

    /// Whether an instruction can run anywhere once what it reads `is_ready`.
    fn is_free(
        &self,
        it: &Instruction,
        classes: &[Class],
        is_ready: impl Fn(Register) -> bool,
    ) -> bool {
        let mut is_free = it.effects.is_empty() && it.areas().all(|area| area != Area::Outgoing);
        it.visit_registers(|register, role| {
            let class = register.virtual_index().map(|index| classes[index].members);
            let may_trap = class.is_some_and(|class| class & self.floats != RegisterSet::EMPTY);
            is_free &=
                !role.reads() || self.steady.contains(register) || is_ready(register) && !may_trap;
        });
        is_free
    }

    fn number(&mut self, code: &mut Code, flow: &Flow, dominators: &Dominators) {
        let (mut names, mut versions) =
            (FxHashMap::default(), FxHashMap::<Register, u64>::default());
        let mut constants = FxHashMap::<Key, (Register, BlockId)>::default();
        let mut shared = FxHashMap::<Register, Vec<Place>>::default();
        let Code { blocks, classes, footprints, .. } = code;
        for &block in &dominators.preorder {
            let (mut known, mut stores) = (FxHashMap::<Key, Register>::default(), 0);
            retain(&mut blocks[block].instructions, |instruction, is_tied| {
                let mut version = if instruction.effects.is_empty() { 0 } else { stores };
                instruction.visit_registers_mut(|register, _| {
                    *register = names.get(register).copied().unwrap_or(*register);
                    version += versions.get(register).copied().unwrap_or(0);
                });
                let Some(index) = self.result(instruction).filter(|_| !is_tied) else {
                    stores += u64::from(instruction.effects.intersects(!Effects::LOADS));
                    let changed = written(instruction);
                    // What lives through a call would need a saved register.
                    if instruction.effects.contains(Effects::CALLS)
                        || changed.contains(&self.stack_pointer)
                    {
                        known.clear();
                    }
                    changed.into_iter().for_each(|it| *versions.entry(it).or_default() += 1);
                    return true;
                };
                let result = Register::of_index(index);
                let is_constant =
                    |it: Register| it.virtual_index().is_some_and(|it| self.is_constant[it]);
                self.is_constant[index] = self.is_free(instruction, classes, is_constant);
                let sources = instruction
                    .operands
                    .iter()
                    .filter(|it| !matches!(it, Operand::Register(own, _) if *own == result));
                let mut key =
                    (instruction.kind.clone(), sources.copied().collect(), classes[index], version);
                // The load of a store that follows the last must not hold up the loads of values.
                if matches!(instruction.place, Place::Known(own) if footprints[own as usize].is_streaming())
                    && !instruction.effects.is_empty()
                {
                    key.3 = !key.3;
                }
                let earlier = match instruction.as_copy() {
                    Some([_, from])
                        if self.is_single(from)
                            && from
                                .virtual_index()
                                .is_some_and(|from| classes[from] == classes[index]) =>
                    {
                        from
                    }
                    _ if self.is_constant[index] => {
                        key.3 = 0;
                        let entry = constants.entry(key).or_insert((result, block));
                        if !dominators.dominates(entry.1, block)
                            || flow.position[block] - flow.position[entry.1] > REACH
                        {
                            *entry = (result, block);
                        }
                        entry.0
                    }
                    _ => *known.entry(key).or_insert(result),
                };
                names.extend((earlier != result).then_some((result, earlier)));
                if earlier != result && !instruction.effects.is_empty() {
                    shared.entry(earlier).or_default().push(instruction.place);
                }
                earlier == result
            });
        }
        // A register that is written once may be read where that write does not dominate.
        for instruction in blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            instruction.visit_registers_mut(|it, _| *it = names.get(it).copied().unwrap_or(*it));
        }
        code.widen_loads(&shared);
    }

    /// Says whether anything moved.
    fn hoist(&self, code: &mut Code, flow: &Flow, loops: &Loops) -> bool {
        let mut members = loops.all.parallel(Vec::new());
        for &block in &flow.order {
            loops.around(block).for_each(|id| members[id].push(block));
        }
        members.iter().fold(false, |any, blocks| self.hoist_from(code, flow, blocks) | any)
    }

    /// `blocks` are a loop's, in the order of the flow.
    fn hoist_from(&self, code: &mut Code, flow: &Flow, blocks: &[BlockId]) -> bool {
        let position = |&block: &BlockId| flow.position[block];
        let is_outside =
            |block: &&_| blocks.binary_search_by_key(&position(block), position).is_err();
        let entries: Vec<_> = flow.predecessors[blocks[0]].iter().filter(is_outside).collect();
        let [&entry] = entries[..] else { return false };
        let instructions = || blocks.iter().flat_map(|&block| &code.blocks[block].instructions);
        let calls = instructions().any(|instruction| instruction.effects.contains(Effects::CALLS));
        let mut changing: FxHashSet<_> = instructions().flat_map(written).collect();
        let (end, outside) = (code.blocks[entry].end_of_body(), code.blocks[entry].frequency);
        changing.extend(code.blocks[entry].instructions[end..].iter().flat_map(written));
        let mut hoisted = Vec::new();
        for &block in blocks {
            let block = &mut code.blocks[block];
            if block.frequency <= outside {
                continue;
            }
            retain(&mut block.instructions, |instruction, is_tied| {
                let is_movable = |&index: &usize| {
                    (self.is_constant[index] || !calls)
                        && !is_tied
                        && hoisted.len() < HOIST_LIMIT
                        && self.is_free(instruction, &code.classes, |it| !changing.contains(&it))
                };
                let Some(index) = self.result(instruction).filter(is_movable) else { return true };
                changing.remove(&Register::of_index(index));
                hoisted.push(instruction.clone());
                false
            });
        }
        let has_moved = !hoisted.is_empty();
        code.blocks[entry].instructions.splice(end..end, hoisted);
        has_moved
    }
}
