//! Where a value is when it has no register: in a slot, or nowhere if it can be made anew.

use super::Allocator;
use super::liveness::{Liveness, Touch, Touches};
use super::ranges::{Ranges, Tenancy};
use crate::Settings;
use crate::ir::{Place, Slot, SlotId};
use crate::machine::{
    Address, Area, Base, Code, Effects, Instruction, Kind, Operand, Register, RegisterFile,
    RegisterSet, Role,
};
use rustc_hash::FxHashMap;

/// The most instructions that make a value anew.
const RECIPE_LIMIT: usize = 3;
/// What one of them costs, in loads.
const COST_OF_STEP: f32 = 0.55;
/// What is left of the cost of a load or a store when the instruction itself can do it.
const FOLDED: f32 = 0.7;
/// The most parameters that are read again from where they were passed.
const ARGUMENT_LIMIT: usize = 32;
/// The most slots that are tried for sharing.
const SHARING_LIMIT: usize = 48;

/// The places of values that have no register.
pub struct Memory {
    /// The instructions that make each virtual register anew, with no other that is virtual.
    recipes: FxHashMap<usize, Vec<Instruction>>,
    homes: FxHashMap<usize, SlotId>,
    /// The slots that can be shared.
    slots: Option<Vec<(SlotId, Tenancy)>>,
    /// Whether each virtual register is more than one piece, or none.
    is_split: Vec<bool>,
}

impl Memory {
    pub fn new(code: &Code, file: &RegisterFile, liveness: &Liveness, settings: &Settings) -> Self {
        let shares = settings.is_on("share-slots") && !code.is_reentered;
        let mut memory = Self {
            recipes: FxHashMap::default(),
            homes: FxHashMap::default(),
            slots: shares.then(Vec::new),
            is_split: vec![false; liveness.lives.len()],
        };
        if settings.is_on("remake") {
            memory.find_recipes(code, code.steady_registers(file), liveness);
        }
        memory
    }

    fn find_recipes(&mut self, code: &Code, steady: RegisterSet, liveness: &Liveness) {
        let are_arguments_kept = !code.instructions().any(|instruction| {
            instruction.effects.contains(Effects::STORES)
                && instruction.operands.last().is_some_and(|last| is_argument(last, code))
        });
        let only_writer = |(index, life): (usize, &'_ super::liveness::Life)| {
            let mut writers = life.touches.iter().filter(|touch| touch.writes || !touch.reads);
            let writer = writers.next().filter(|touch| !touch.reads && writers.next().is_none())?;
            let [instruction] = writer.instructions(code) else { return None };
            (is_step(instruction)
                && (instruction.effects.is_empty()
                    || are_arguments_kept
                        && instruction.operands.iter().any(|it| is_argument(it, code))))
            .then_some((writer.points.start, index, instruction))
        };
        let mut writers = Vec::from_iter(liveness.lives.iter().enumerate().filter_map(only_writer));
        writers.sort_unstable_by_key(|&(point, ..)| point);
        for (_, index, instruction) in writers {
            let (own, mut input, mut is_plain) = (Register::of_index(index), None, true);
            instruction.visit_registers(|register, role| match register.virtual_index() {
                _ if register == own => is_plain &= role == Role::Write,
                Some(other) => is_plain &= !role.writes() && *input.get_or_insert(other) == other,
                None => is_plain &= !role.writes() && steady.contains(register),
            });
            let earlier = input.map_or(Some(&[][..]), |input| {
                let suits = code.classes[index].is_within(code.classes[input]);
                self.recipes
                    .get(&input)
                    .filter(|it| suits && it.len() < RECIPE_LIMIT)
                    .map(|it| &it[..])
            });
            if let (true, Some(earlier)) = (is_plain, earlier) {
                self.recipes.insert(index, [earlier, std::slice::from_ref(instruction)].concat());
            }
        }
    }

    pub fn has_recipe(&self, index: usize) -> bool {
        self.recipes.contains_key(&index)
    }

    pub fn is_split(&self, index: usize) -> bool {
        self.is_split[index]
    }

    pub fn note_split(&mut self, index: usize) {
        self.is_split[index] = true;
    }

    /// What it costs to put a virtual register in a physical one, in loads.
    pub fn cost_of_fetch(&self, index: usize) -> f32 {
        self.recipes.get(&index).map_or(1.0, |recipe| match recipe[0].areas().next() {
            Some(Area::Incoming) => 1.0,
            _ => COST_OF_STEP * recipe.len() as f32,
        })
    }
}

/// Whether an operand is a parameter on the stack, which the source has no way to change.
fn is_argument(operand: &Operand, code: &Code) -> bool {
    let Operand::Memory(address @ Address { base: Base::Frame(Area::Incoming), .. }) = *operand
    else {
        return false;
    };
    code.signature.parameters.iter().take(ARGUMENT_LIMIT).any(|passed| {
        matches!(passed.place, Place::Stack(offset) if address == Address::new(address.base, offset as i64))
    })
}

/// Whether an instruction does nothing but load and compute.
fn is_step(instruction: &Instruction) -> bool {
    matches!(instruction.kind, Kind::Plain(_))
        && Effects::LOADS.contains(instruction.effects)
        && instruction.reads | instruction.clobbers == RegisterSet::EMPTY
}

fn at(slot: SlotId) -> Address {
    Address::new(Base::Frame(Area::Slot(slot)), 0)
}

impl Allocator<'_> {
    fn home(&mut self, index: usize) -> Address {
        let Memory { homes, slots, .. } = &mut self.memory;
        let (size, life) =
            (self.code.classes[index].bytes.into(), &self.liveness.lives[index].ranges);
        at(*homes.entry(index).or_insert_with(|| {
            let mut recent = slots.iter_mut().flatten().rev().take(SHARING_LIMIT);
            if let Some((slot, tenancy)) =
                recent.find(|(slot, it)| self.code.slots[*slot].size == size && it.is_vacant(life))
            {
                tenancy.admit(life, index);
                return *slot;
            }
            let alignment = 1 << u64::trailing_zeros(size).min(4);
            let (slot, mut tenancy) =
                (self.code.slots.push(Slot { size, alignment }), Tenancy::default());
            tenancy.admit(life, index);
            if let Some(slots) = slots {
                slots.push((slot, tenancy));
            }
            slot
        }))
    }

    fn transfer(&self, index: usize, register: Operand, home: Address) -> Instruction {
        let kind = Kind::Spill(self.code.classes[index]);
        Instruction::of_kind(kind, [register, Operand::Memory(home)])
    }

    /// The instruction that stores a virtual register, if it has to be stored.
    pub(super) fn store(&mut self, index: usize, from: Register) -> Option<Instruction> {
        let home = (!self.memory.has_recipe(index)).then(|| self.home(index))?;
        Some(self.transfer(index, Operand::read(from), home))
    }

    /// The instructions that put a virtual register in another.
    pub(super) fn fetch(&mut self, index: usize, to: Register) -> Vec<Instruction> {
        self.remake(index, to).unwrap_or_else(|| {
            let home = self.home(index);
            vec![self.transfer(index, Operand::write(to), home)]
        })
    }

    fn remake(&self, index: usize, to: Register) -> Option<Vec<Instruction>> {
        let mut recipe = self.memory.recipes.get(&index)?.clone();
        for step in &mut recipe {
            step.visit_registers_mut(|register, _| {
                *register = register.virtual_index().map_or(*register, |_| to);
            });
        }
        Some(recipe)
    }

    /// The position of the one instruction in a touch that names its register, and what can stand for
    /// that instruction while the value is at `home`.
    fn folded(&self, index: usize, touch: &Touch, home: Address) -> Option<(usize, Instruction)> {
        let (own, class) = (Register::of_index(index), self.code.classes[index]);
        let chain = touch.instructions(self.code);
        let mut naming = touch.positions().zip(chain).filter(|(_, it)| it.names(own));
        let Some((position, original)) = naming.next() else {
            // It was part of a recipe, which has been dropped.
            return Some((touch.positions().start, chain[0].clone()));
        };
        naming.next().is_none().then_some(())?;
        let (mut changed, recipe) = (original.clone(), self.memory.recipes.get(&index));
        let is_folded = match recipe.map(Vec::as_slice) {
            _ if original.kind == Kind::Undefined || recipe.is_some() && !touch.reads => {
                return Some((position, Instruction::of_kind(Kind::Undefined, [])));
            }
            Some([only]) => self.target.fold_recipe(self.code, &mut changed, own, only),
            Some(_) => return None,
            None => self.target.fold_spill(self.code, &mut changed, own, home),
        };
        if is_folded {
            return Some((position, changed));
        }
        let other = original.as_copy().filter(|_| chain.len() == 1)?[usize::from(!touch.reads)];
        let suits = other.virtual_index().map_or(class.members.contains(other), |other| {
            self.code.classes[other].is_within(class)
        });
        let operand = if touch.reads { Operand::write(other) } else { Operand::read(other) };
        let remade = self.remake(index, other).and_then(|mut recipe| recipe.pop());
        let direct = remade.unwrap_or_else(|| self.transfer(index, operand, home));
        (suits && other != own).then_some((position, Instruction { line: original.line, ..direct }))
    }

    /// What a touch costs if its value is not in a register, in loads.
    pub(super) fn cost_of_touch(&self, index: usize, touch: &Touch) -> f32 {
        let (fetch, frequency) =
            (self.memory.cost_of_fetch(index), self.code.blocks[touch.block].frequency);
        if self.memory.has_recipe(index) && !touch.reads {
            return 0.0;
        }
        let folds = self.folded(index, touch, at(SlotId::default())).is_some();
        let whole = fetch * f32::from(touch.reads) + f32::from(touch.writes);
        frequency * whole * if folds { FOLDED } else { 1.0 }
    }

    /// What it would cost to give a piece no register. That may save the making of its value.
    pub(super) fn cost_in_memory(&self, piece: usize) -> f32 {
        let index = self.pieces[piece].index;
        let cost = |touch: &Touch| match self.memory.has_recipe(index) && !touch.reads {
            true => -self.memory.cost_of_fetch(index) * self.code.blocks[touch.block].frequency,
            false => self.cost_of_touch(index, touch),
        };
        self.pieces[piece].touches.iter().map(cost).sum()
    }

    /// Lets an instruction use a value where it is, or else gives it a piece for itself.
    pub(super) fn isolate(&mut self, index: usize, touch: &Touch) {
        let home = match self.memory.has_recipe(index) {
            true => at(SlotId::default()),
            false => self.home(index),
        };
        if let Some((position, instruction)) = self.folded(index, touch, home) {
            self.code.blocks[touch.block].instructions[position] = instruction;
            return touch.copy.into_iter().for_each(|copy| self.copied[copy as usize] = [None; 2]);
        }
        let (ranges, touches) = ([touch.points.clone()], [touch.clone()]);
        let piece =
            self.add_piece(index, Ranges::from_iter(ranges), Touches::from_iter(touches), u8::MAX);
        self.pieces[piece].density = f32::INFINITY;
        self.enqueue(piece);
    }
}
