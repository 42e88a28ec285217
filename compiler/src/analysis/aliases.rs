//! Which object each address leads into, and which objects' addresses get away.

use super::{Anchor, Flow, Location, Object};
use crate::ir::{Access, Binary, Function, Module, Op, Purity, SymbolId, Value};
use crate::{Id, Table};
use rustc_hash::{FxHashMap, FxHashSet};

/// The rounds after which the parameters of blocks are given up on.
const ROUNDS: usize = 8;
/// How far a value that is newer than the analysis is followed.
const DEPTH: usize = 6;

/// What an integer may be the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// Nothing: it is null or undefined, or has not been reached yet.
    Nothing,
    /// It is a constant, or has been scaled or extended, so it is the offset in a sum.
    Number,
    /// This object, which is a particular one.
    Object(Object),
    /// Any object whose address has got away. It may also be an offset.
    Unknown,
    /// The same, even when added to an object's address: it may be the way from that to another.
    Distance,
}

impl Origin {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            (Self::Distance, _) | (_, Self::Distance) => Self::Distance,
            _ => Self::Unknown,
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (Self::Number, only) | (only, Self::Number) => only,
            (Self::Unknown, only) | (only, Self::Unknown) => only,
            _ => Self::Distance,
        }
    }

    fn minus(self, other: Self) -> Self {
        match (self, other) {
            (_, Self::Nothing | Self::Number) => self.plus(other),
            (Self::Object(_) | Self::Distance, _) | (_, Self::Object(_) | Self::Distance) => {
                Self::Distance
            }
            _ => Self::Unknown,
        }
    }
}

/// What a function's addresses can lead to. It stays true while the function is rewritten, if no
/// address is given a new way out; a new block parameter may then lead anywhere.
pub struct Aliases {
    origins: Table<Value, Origin>,
    escaped: FxHashSet<Object>,
    /// Whether each symbol that the function names is confined, and whether it is read-only.
    symbols: FxHashMap<SymbolId, (bool, bool)>,
    /// The symbols that are other names for objects.
    renamed: FxHashSet<SymbolId>,
    /// What is known of the functions that it names.
    purities: FxHashMap<SymbolId, Purity>,
    is_reentered: bool,
}

/// An address as a value that is no such sum, plus a constant.
pub fn split_offset(function: &Function, mut address: Value) -> (Value, i64) {
    let mut offset = 0i64;
    while let (Op::Binary(Binary::Add, _), &[base, addend]) =
        (&function.values[address].op, &function.values[address].operands[..])
        && let Some(addend) = function.as_integer(addend)
    {
        (address, offset) = (base, offset.wrapping_add(addend));
    }
    (address, offset)
}

impl Aliases {
    /// Analyses a function.
    pub fn of(function: &Function, flow: &Flow, module: &Module) -> Self {
        let (escaped, symbols, renamed, purities, is_reentered) = Default::default();
        let origins = function.values.parallel(Origin::Nothing);
        let mut aliases = Self { origins, escaped, symbols, renamed, purities, is_reentered };
        for (value, instruction) in function.values.entries() {
            if let Op::Address(id, _) = instruction.op {
                let symbol = &module.symbols[id];
                aliases.symbols.insert(id, (symbol.facts.is_confined, symbol.facts.is_read_only));
                aliases.renamed.extend(symbol.alias_of.map(|_| id));
                aliases.purities.extend(symbol.is_function.then_some((id, symbol.facts.purity)));
            }
            if instruction.op.floats() {
                aliases.origins[value] = aliases.derive(function, value, 0);
            }
        }
        for &parameter in &function.blocks[function.entry()].parameters {
            aliases.origins[parameter] = match function.restricted.contains(&parameter) {
                true => Origin::Object(Object::Unique(parameter)),
                false => Origin::Unknown,
            };
        }
        if (0..ROUNDS).all(|_| aliases.spread(function, flow, module)) {
            let parameters = flow.order[1..].iter().flat_map(|&id| &function.blocks[id].parameters);
            parameters.for_each(|&parameter| aliases.origins[parameter] = Origin::Distance);
            aliases.spread(function, flow, module);
        }
        aliases.find_escapes(function, flow);
        aliases
    }

    /// Takes origins once through the function. Says whether another round may change any.
    fn spread(&mut self, function: &Function, flow: &Flow, module: &Module) -> bool {
        let mut has_changed = false;
        for &id in &flow.order {
            let block = &function.blocks[id];
            for &value in &block.body {
                let instruction = &function.values[value];
                if instruction.ty != function.pointer {
                    self.origins[value] = Origin::Number;
                } else if matches!(instruction.op, Op::Result(_))
                    && (function.callee(instruction.operands[0]))
                        .is_some_and(|callee| module.symbols[callee].facts.allocates)
                {
                    self.origins[value] = Origin::Object(Object::Unique(value));
                } else {
                    self.origins[value] = self.derive(function, value, 0);
                }
            }
            for edge in &block.exit.edges {
                let leads_back = flow.position[edge.to] <= flow.position[id];
                let parameters = &function.blocks[edge.to].parameters;
                for (&parameter, &argument) in parameters.iter().zip(&edge.arguments) {
                    let met = self.origins[parameter].or(self.origins[argument]);
                    has_changed |= leads_back && met != self.origins[parameter];
                    self.origins[parameter] = met;
                }
            }
        }
        has_changed
    }

    /// The origin of an instruction, from those of its operands.
    fn derive(&self, function: &Function, value: Value, depth: usize) -> Origin {
        let instruction = &function.values[value];
        let operand =
            |position: usize| self.origin(function, instruction.operands[position], depth);
        match instruction.op {
            Op::Integer(0) | Op::Undefined => Origin::Nothing,
            Op::Slot(slot) => Origin::Object(Object::Slot(slot)),
            Op::Address(symbol, _) if self.renamed.contains(&symbol) => Origin::Distance,
            Op::Address(symbol, _) => Origin::Object(Object::Symbol(symbol)),
            Op::Copy => operand(0),
            Op::Select => operand(1).or(operand(2)),
            Op::Binary(Binary::Add, _) => operand(0).plus(operand(1)),
            Op::Binary(Binary::Subtract, _) => operand(0).minus(operand(1)),
            Op::Binary(Binary::And, _) => match function.as_integer(instruction.operands[1]) {
                Some(-4096..0) => operand(0),
                Some(_) => Origin::Number,
                None => Origin::Unknown,
            },
            Op::Binary(Binary::Or | Binary::Xor, _) => Origin::Unknown,
            Op::Integer(_) | Op::Binary(..) | Op::Unary(_) | Op::Compare(_) | Op::Convert(_) => {
                Origin::Number
            }
            Op::Parameter => Origin::Distance,
            _ => Origin::Unknown,
        }
    }

    #[inline]
    fn origin(&self, function: &Function, value: Value, depth: usize) -> Origin {
        match self.origins.get(value.index()) {
            Some(&origin) => origin,
            None if depth < DEPTH => self.derive(function, value, depth + 1),
            None => Origin::Distance,
        }
    }

    fn find_escapes(&mut self, function: &Function, flow: &Flow) {
        let origins = &self.origins;
        let mut flows_into = |from: Value, to: Option<Value>| {
            if let Origin::Object(object) = origins[from]
                && to.is_none_or(|to| origins[to] != origins[from])
            {
                self.escaped.insert(object);
            }
        };
        for block in flow.order.iter().map(|&id| &function.blocks[id]) {
            for &value in &block.body {
                let instruction = &function.values[value];
                let harmless = match &instruction.op {
                    Op::Load(_) | Op::Store(_) | Op::ClearMemory(..) | Op::Select => 1,
                    Op::CopyMemory(..) | Op::Compare(_) => 2,
                    Op::Call(signature) => {
                        self.is_reentered |= signature.returns_twice;
                        1
                    }
                    _ => 0,
                };
                let others = instruction.operands[harmless..].iter();
                others.for_each(|&operand| flows_into(operand, Some(value)));
            }
            block.exit.operands.iter().for_each(|&operand| flows_into(operand, None));
            for edge in &block.exit.edges {
                let parameters = function.blocks[edge.to].parameters.iter();
                parameters.zip(&edge.arguments).for_each(|(&to, &from)| flows_into(from, Some(to)));
            }
        }
    }

    /// The objects whose addresses the function stores, passes on, returns or loses track of.
    pub fn escaped(&self) -> &FxHashSet<Object> {
        &self.escaped
    }

    /// The `size` bytes at an address.
    pub fn at(&self, function: &Function, address: Value, size: u64, access: Access) -> Location {
        let (base, offset) = split_offset(function, address);
        let (anchor, offset) = match function.values[base].op {
            Op::Slot(slot) => (Anchor::Slot(slot), offset),
            Op::Address(symbol, start) => (Anchor::Symbol(symbol), offset.wrapping_add(start)),
            _ => (Anchor::Value(base), offset),
        };
        let object = match self.origin(function, address, 0) {
            Origin::Object(object) => object,
            Origin::Unknown if address.index() < self.origins.len() => Object::Shared,
            Origin::Unknown if base.index() < self.origins.len() => match self.origins[base] {
                Origin::Unknown => Object::Shared,
                _ => Object::Anything,
            },
            _ => Object::Anything,
        };
        let (is_confined, is_read_only) = match object {
            Object::Anything | Object::Shared => (false, false),
            Object::Symbol(symbol) => self.symbols.get(&symbol).copied().unwrap_or_default(),
            Object::Slot(_) | Object::Unique(_) => (!self.is_reentered, false),
        };
        let is_private = is_confined && !self.escaped.contains(&object);
        let is_read_only = is_read_only && !access.is_volatile;
        let offset = function.pointer.signed(offset);
        Location { object, is_private, is_read_only, anchor, offset, size, access }
    }

    /// What a load or a copy reads.
    pub fn read_by(&self, function: &Function, value: Value) -> Option<Location> {
        let instruction = &function.values[value];
        let (position, size, access) = match instruction.op {
            Op::Load(access) => (0, instruction.ty.bytes(), access),
            Op::CopyMemory(size, access) => (1, size, access),
            _ => return None,
        };
        Some(self.at(function, instruction.operands[position], size, access))
    }

    /// What a store, a copy or a clearing writes.
    pub fn written_by(&self, function: &Function, value: Value) -> Option<Location> {
        let instruction = &function.values[value];
        let (size, access) = match instruction.op {
            Op::Store(access) => (function.type_of(instruction.operands[1]).bytes(), access),
            Op::CopyMemory(size, access) | Op::ClearMemory(size, access) => (size, access),
            _ => return None,
        };
        Some(self.at(function, instruction.operands[0], size, access))
    }

    /// What an instruction does to memory beyond what it is seen to read and write.
    pub fn purity(&self, function: &Function, value: Value) -> Purity {
        match &function.values[value].op {
            Op::Call(_) => (function.callee(value))
                .and_then(|callee| self.purities.get(&callee).copied())
                .unwrap_or_default(),
            Op::Assembly(assembly) if assembly.has_effects() => Purity::Writes,
            Op::Allocate | Op::RestoreStack => Purity::Writes,
            _ => Purity::Constant,
        }
    }

    /// Whether any instruction, a call included, can change `place`. It is taken to come in the
    /// same turn of any loop that computes the anchor of that.
    pub fn may_write(&self, function: &Function, value: Value, place: &Location) -> bool {
        match self.written_by(function, value) {
            Some(written) => written.may_overlap(place),
            None => {
                self.purity(function, value) == Purity::Writes
                    && place.is_seen_by_calls()
                    && !place.is_read_only
            }
        }
    }

    /// The same, for reading it.
    pub fn may_read(&self, function: &Function, value: Value, place: &Location) -> bool {
        match self.read_by(function, value) {
            Some(read) => read.may_overlap(place),
            None => self.purity(function, value) != Purity::Constant && place.is_seen_by_calls(),
        }
    }
}
