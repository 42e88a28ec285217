//! Which bytes each machine instruction accesses, and which accesses must keep their order.

use super::{Address, Area, Base, Code, Effects, Frame, Instruction, Operand, Register};
use crate::analysis::{Aliases, Anchor, Flow, Location, Object};
use crate::ir::{Access, Binary, BlockId, Function, Module, Op, Value};
use crate::target::Target;
use crate::{Id, Table};
use rustc_hash::FxHashMap;

/// How far an address's computation is followed for its stride.
const STRIDE_DEPTH: u32 = 5;
/// How far an instruction's operands are searched for a load that has been folded into it.
const FOLD_DEPTH: u32 = 3;

/// The furthest apart that two accesses can be for one to stand for both.
const NEAR: u64 = 16;

/// What an instruction accesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// Anything.
    #[default]
    Unknown,
    /// A part of the frame that the program cannot name, by a number of its own.
    Private(u32),
    /// What [`Code::footprints`] has at this position.
    Known(u32),
}

/// The bytes that a load or a store of the SSA form is for.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    location: Location,
    /// What one turn adds to its anchor, in a loop of one block.
    stride: Option<i64>,
    /// Whether it is anchored where others in its block are, and not in another turn of a loop.
    is_current: bool,
    /// How many of its bytes are known to be stored. Zero if it is only loaded.
    stored: u64,
    /// It is stored by rewriting this many aligned bytes around it, or is 1.
    merged_bytes: u64,
    /// Whether its object has those bytes to itself.
    is_padded: bool,
}

impl Footprint {
    /// How far `later`, that many turns of a loop on, starts after it.
    fn distance_to(&self, later: &Self, turns: i64) -> Option<i64> {
        let moved = match self.location.anchor {
            Anchor::Value(_) if !self.is_current || !later.is_current => return None,
            Anchor::Value(_) if turns != 0 => self.stride?.checked_mul(turns)?,
            _ => 0,
        };
        self.location.distance_to(&later.location)?.checked_add(moved)
    }

    fn is_aligned(&self) -> bool {
        u64::from(self.location.access.alignment) >= self.location.size
    }

    /// Whether it is a store that rewrites its neighbours, and moves on in each turn of its loop.
    pub fn is_streaming(&self) -> bool {
        self.merged_bytes > 1 && self.is_aligned() && self.stride.is_some_and(|stride| stride != 0)
    }

    fn meets(&self, later: &Self, turns: i64) -> bool {
        // A store that rewrites its neighbours would undo another's, but gives a load the same bytes.
        let span = self.merged_bytes.max(later.merged_bytes);
        let is_part =
            |own: &Self| own.stored > 0 && (own.location.size < span || own.merged_bytes > 1);
        let margin = if is_part(self) && is_part(later) { span - 1 } else { 0 };
        match self.distance_to(later, turns) {
            Some(distance) if margin > 0 && self.is_aligned() && later.is_aligned() => {
                distance.unsigned_abs() < span
            }
            Some(distance @ 0..) => distance.unsigned_abs() < self.location.size + margin,
            Some(distance) => distance.unsigned_abs() < later.location.size + margin,
            None if margin == 0 => self.location.may_ever_overlap(&later.location),
            None => !self.is_padded || self.whole_object().may_ever_overlap(&later.whole_object()),
        }
    }

    /// All of the variable that it is in. `restrict` may part one variable between two pointers.
    fn whole_object(&self) -> Location {
        let whole = Location { access: Access::aligned(1), ..self.location };
        match whole.object {
            Object::Unique(_) => Location { object: Object::Shared, is_private: false, ..whole },
            _ => whole,
        }
    }
}

impl Code {
    /// Whether an access must stay before another, which comes that many turns of their loop later.
    pub fn must_precede(&self, first: &Instruction, later: &Instruction, turns: i64) -> bool {
        let either = first.effects | later.effects;
        either.contains(Effects::VOLATILE)
            || either.contains(Effects::STORES)
                && match (first.place, later.place) {
                    (Place::Private(own), Place::Private(other)) => own == other,
                    (Place::Private(_), _) | (_, Place::Private(_)) => false,
                    (Place::Known(own), Place::Known(other)) => {
                        self.footprints[own as usize].meets(&self.footprints[other as usize], turns)
                    }
                    _ => true,
                }
    }

    /// How far an access, that many turns of their loop later, is known to start after another.
    pub fn distance(&self, first: &Instruction, later: &Instruction, turns: i64) -> Option<i64> {
        match (first.place, later.place) {
            (Place::Known(own), Place::Known(other)) => {
                self.footprints[own as usize].distance_to(&self.footprints[other as usize], turns)
            }
            (own, other) => (own == other && own != Place::Unknown).then_some(0),
        }
    }

    /// The size and the stride of an aligned store that moves on in each turn, and rewrites its neighbours.
    pub fn scalar_stream(&self, place: Place) -> Option<(u64, i64)> {
        let Place::Known(index) = place else { return None };
        let own = &self.footprints[index as usize];
        Some((own.location.size, own.stride?)).filter(|_| own.is_streaming())
    }

    /// The place of a load that needs nothing but the bytes that a store is for.
    pub fn place_of_load(&mut self, store: Place) -> Place {
        let Place::Known(index) = store else { return store };
        self.add_footprint(Footprint {
            stored: 0,
            merged_bytes: 1,
            ..self.footprints[index as usize]
        })
    }

    /// Where an access in a loop of one block is, that many turns on.
    pub fn place_after(&mut self, place: Place, turns: i64) -> Place {
        let Place::Known(index) = place else { return place };
        let mut footprint = self.footprints[index as usize];
        let moved = footprint.stride.and_then(|stride| stride.checked_mul(turns));
        match moved.and_then(|moved| footprint.location.offset.checked_add(moved)) {
            Some(offset) => footprint.location.offset = offset,
            None => footprint.is_current &= turns == 0,
        }
        self.add_footprint(footprint)
    }

    /// The place of one access that does the work of two in a block.
    pub fn join_places(&mut self, first: Place, second: Place) -> Place {
        let (Place::Known(own), Place::Known(other)) = (first, second) else {
            return Place::Unknown;
        };
        let [own, other] = [own, other].map(|index| self.footprints[index as usize]);
        let Some(distance) =
            own.distance_to(&other, 0).filter(|distance| distance.unsigned_abs() <= NEAR)
        else {
            return Place::Unknown;
        };
        let (start, end) = (
            distance.min(0),
            (own.location.size as i64).max(distance + other.location.size as i64),
        );
        let (offset, access) = (
            own.location.offset.wrapping_add(start),
            own.location.access.common(other.location.access),
        );
        let are_apart = !own.location.may_overlap(&other.location);
        self.add_footprint(Footprint {
            location: Location { offset, size: (end - start) as u64, access, ..own.location },
            stored: if are_apart {
                own.stored + other.stored
            } else {
                own.stored.max(other.stored)
            },
            merged_bytes: own.merged_bytes.max(other.merged_bytes),
            ..own
        })
    }

    /// Gives the load of each of these registers the places of the others that it now stands for.
    pub fn widen_loads(&mut self, shared: &FxHashMap<Register, Vec<Place>>) {
        for id in self.blocks.ids().filter(|_| !shared.is_empty()) {
            let mut instructions = std::mem::take(&mut self.blocks[id].instructions);
            for load in &mut instructions {
                let mut place = load.place;
                load.visit_registers(|register, role| {
                    let others =
                        shared.get(&register).filter(|_| role.writes()).into_iter().flatten();
                    place = others.fold(place, |own, &other| self.join_places(own, other));
                });
                load.place = place;
            }
            self.blocks[id].instructions = instructions;
        }
    }

    /// Whether a place is that of one store that rewrites its neighbours, or of the load that it does that with.
    pub fn is_merging(&self, place: Place) -> bool {
        let Place::Known(index) = place else { return false };
        let own = &self.footprints[index as usize];
        own.merged_bytes > 1 && own.stored == own.location.size
    }

    /// Notes that a store rewrites no neighbours, if it has come to replace all that `load` loads for it.
    pub fn make_whole(&mut self, store: Place, load: Place) -> bool {
        let (Place::Known(own), Place::Known(other), true) = (store, load, self.is_merging(load))
        else {
            return false;
        };
        let (load, store) = (self.footprints[other as usize], &mut self.footprints[own as usize]);
        let is_whole = store.stored == store.merged_bytes && store.location.covers(&load.location);
        store.merged_bytes = if is_whole { 1 } else { store.merged_bytes };
        is_whole
    }

    /// Marks the accesses to slots that the program cannot name, such as spills.
    pub fn mark_private_places(&mut self) {
        let instructions = self.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        for instruction in instructions {
            for operand in &instruction.operands {
                if let Operand::Memory(Address { base: Base::Frame(Area::Slot(slot)), .. }) =
                    *operand
                    && slot.index() >= self.named_slots
                {
                    instruction.place = Place::Private(slot.index() as u32);
                }
            }
        }
    }

    /// Marks the accesses of a finished function that save and restore registers.
    pub fn mark_saves(&mut self, frame: &Frame, stack_pointer: Register) {
        let blocks = self.blocks.iter_mut().filter(|_| !self.is_dynamic);
        for instruction in blocks.flat_map(|block| &mut block.instructions) {
            if let [Operand::Register(register, _), Operand::Memory(at)] = instruction.operands[..]
                && let Some(&(_, offset)) = frame.saved.iter().find(|(own, _)| *own == register)
                && at == Address::new(Base::Register(stack_pointer), offset as i64)
                && instruction.place == Place::Unknown
            {
                instruction.place = Place::Private(u32::MAX - register.0);
            }
        }
    }

    fn add_footprint(&mut self, footprint: Footprint) -> Place {
        self.footprints.push(footprint);
        Place::Known(self.footprints.len() as u32 - 1)
    }
}

/// Gives instructions their places as they are selected. No instruction of its target makes two accesses.
pub struct Placer<'a> {
    function: &'a Function,
    aliases: Aliases,
    homes: Table<Value, Option<BlockId>>,
    merged_bytes: u64,
    is_padded: bool,
}

impl<'a> Placer<'a> {
    /// One for a function.
    pub fn new(function: &'a Function, flow: &Flow, module: &Module, target: &dyn Target) -> Self {
        let mut homes = function.values.parallel(None);
        for &id in &flow.order {
            let block = &function.blocks[id];
            block.parameters.iter().chain(&block.body).for_each(|&value| homes[value] = Some(id));
        }
        let merged_bytes = target.habits().merged_bytes;
        let is_padded = target.data_model().object_alignment >= merged_bytes;
        Self {
            function,
            aliases: Aliases::of(function, flow, module),
            homes,
            merged_bytes,
            is_padded,
        }
    }

    /// Marks the `selected` instructions of a value. An operand that has no register has been folded.
    pub fn mark(
        &self,
        value: Value,
        registers: &Table<Value, Option<Register>>,
        selected: &mut [Instruction],
        code: &mut Code,
    ) {
        let effects = selected.iter().fold(Effects::empty(), |all, one| all | one.effects);
        if !effects.intersects(Effects::LOADS | Effects::STORES)
            || effects.contains(Effects::VOLATILE)
        {
            return;
        }
        let mut accesses = Vec::new();
        self.find_accesses(value, registers, FOLD_DEPTH, &mut accesses);
        let ([access], Some(block)) = (&accesses[..], self.homes[value]) else { return };
        let written = self.aliases.written_by(self.function, *access).map(|own| {
            let wanted = self.function.unless_sunk(self.function.values[*access].operands[0]);
            wanted.map_or(own, |(.., address)| {
                self.aliases.at(self.function, address, own.size, own.access)
            })
        });
        let is_sure =
            self.function.unless_sunk(self.function.values[*access].operands[0]).is_none();
        let Some(location) = written.or_else(|| self.aliases.read_by(self.function, *access))
        else {
            return;
        };
        let is_stored = written.is_some();
        let place = code.add_footprint(Footprint {
            location,
            stride: match location.anchor {
                Anchor::Value(anchor) => self.stride(anchor, block, STRIDE_DEPTH),
                _ => Some(0),
            },
            is_current: true,
            stored: if is_sure && is_stored { location.size } else { is_stored.into() },
            merged_bytes: if is_stored && effects.contains(Effects::LOADS) {
                self.merged_bytes
            } else {
                1
            },
            is_padded: self.is_padded,
        });
        selected.iter_mut().for_each(|instruction| instruction.place = place);
    }

    fn find_accesses(
        &self,
        value: Value,
        registers: &Table<Value, Option<Register>>,
        depth: u32,
        found: &mut Vec<Value>,
    ) {
        let instruction = &self.function.values[value];
        found.extend(matches!(instruction.op, Op::Load(_) | Op::Store(_)).then_some(value));
        for &operand in instruction.operands.iter().filter(|_| depth > 0) {
            if registers[operand].is_none() {
                self.find_accesses(operand, registers, depth - 1, found);
            }
        }
    }

    /// What a value gains each time that `block` jumps to itself.
    fn stride(&self, value: Value, block: BlockId, depth: u32) -> Option<i64> {
        let (function, instruction) = (self.function, &self.function.values[value]);
        let operand =
            |index: usize| self.stride(instruction.operands[index], block, depth.checked_sub(1)?);
        let constant = || function.as_integer(instruction.operands[1]);
        let stride = match instruction.op {
            _ if self.homes[value] != Some(block) => 0,
            Op::Parameter => step_of(function, block, value)?.into(),
            Op::Binary(Binary::Add, _) => operand(0)? + operand(1)?,
            Op::Binary(Binary::Subtract, _) => operand(0)? - operand(1)?,
            Op::Binary(Binary::Multiply, _) => operand(0)?.checked_mul(constant()?)?,
            Op::Binary(Binary::ShiftLeft, _) => {
                operand(0)? << constant().filter(|count| (0..16).contains(count))?
            }
            _ => return None,
        };
        // One so small cannot wrap round within the turns that are compared.
        i16::try_from(stride).ok().map(i64::from)
    }
}

/// The constant that a parameter gains when its block jumps to itself.
fn step_of(function: &Function, id: BlockId, parameter: Value) -> Option<i32> {
    let block = &function.blocks[id];
    let position = block.parameters.iter().position(|&own| own == parameter)?;
    let back = block.exit.edges.iter().find(|edge| edge.to == id)?;
    let (base, step) = crate::analysis::split_offset(function, back.arguments[position]);
    (base == parameter).then(|| step.try_into().ok())?
}
