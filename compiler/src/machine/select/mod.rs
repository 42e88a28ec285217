//! Drives a target's instruction selection.
//!
//! Each instruction is met after all its uses. It is selected only if it has effects or one of them
//! has asked for its register, so a target folds an operand simply by not asking.

mod assembly;
mod calls;
mod exits;
mod uses;

use super::places::Placer;
use super::{Address, Area, Base, Block, Class, Code, Instruction, Kind, Operand, Register};
use crate::analysis::{Dominators, Flow, Frequencies, Loops};
use crate::ir::{self, BlockId, Function, Module, Op, Part, SymbolId, Type, Value};
use crate::target::Target;
use crate::{Settings, Table};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::rc::Rc;

/// A block, and the number of instructions with effects that have come before in it.
type Epoch = (BlockId, u32);

/// Selection, as a target sees it.
pub struct Selector<'a> {
    /// The function, all of whose instructions the target [selects](Target::selects).
    pub function: &'a Function,
    /// Its module.
    pub module: &'a mut Module,
    /// Which switches are on.
    pub settings: &'a Settings,
    /// The result so far.
    pub code: Code,
    target: &'a dyn Target,
    placer: Option<Placer<'a>>,
    facts: uses::Uses,
    registers: Table<Value, Option<Register>>,
    uses: Table<Value, u32>,
    epochs: Table<Value, Option<Epoch>>,
    /// That of the instruction that is being selected.
    epoch: Epoch,
    /// The code of that instruction.
    pending: Vec<Instruction>,
    literals: FxHashMap<Vec<u8>, SymbolId>,
    /// What the target has [found out](Self::survey).
    surveyed: Option<Rc<dyn Any>>,
    /// The copies that the function starts with.
    first_copies: Vec<Instruction>,
}

/// Selects instructions for a function that has no switch, and no argument that is
/// [copied](ir::Place::Copied) but those that it has itself stored in the outgoing area.
pub fn select(
    function: &Function,
    module: &mut Module,
    target: &dyn Target,
    settings: &Settings,
) -> Code {
    let flow = Flow::of(function);
    let dominators = Dominators::of(&flow);
    let frequencies = Frequencies::of(function, &flow, &Loops::of(&flow, &dominators));
    let placer =
        settings.is_on("schedule-accesses").then(|| Placer::new(function, &flow, module, target));
    let order = flow.order;
    let mut epochs = function.values.parallel(None);
    for &block in &order {
        let mut epoch = 0;
        for &value in &function.blocks[block].body {
            epochs[value] = Some((block, epoch));
            epoch += u32::from(function.values[value].op.has_effects());
        }
    }
    let empty = |(id, block): (BlockId, &ir::Block)| Block {
        frequency: frequencies.blocks[id],
        probability: frequencies.edges[id].first().copied().unwrap_or(0.0),
        labels: block.label.into_iter().collect(),
        is_cold: block.is_cold,
        ..Block::default()
    };
    let signature = function.signature.clone();
    let code = Code {
        symbol: function.symbol,
        variadic_area: signature.is_variadic.then(|| target.variadic_area(&signature)).flatten(),
        signature,
        blocks: function.blocks.entries().map(empty).collect(),
        order: Vec::new(),
        classes: Vec::new(),
        slots: function.slots.clone(),
        named_slots: function.slots.len(),
        footprints: Vec::new(),
        outgoing_bytes: 0,
        jumps_away: false,
        is_dynamic: false,
        is_reentered: false,
        line: function.line,
    };
    let mut selector = Selector {
        function,
        module,
        settings,
        code,
        target,
        placer,
        facts: uses::Uses::of(function, &order, dominators),
        registers: function.values.parallel(None),
        uses: function.use_counts(&order),
        epochs,
        epoch: (function.entry(), 0),
        pending: Vec::new(),
        literals: FxHashMap::default(),
        surveyed: None,
        first_copies: Vec::new(),
    };
    order.iter().rev().for_each(|&block| selector.block(block));
    selector.code.order = selector.code.flow().order;
    selector.code
}

impl<'a> Selector<'a> {
    /// Appends an instruction.
    pub fn emit(&mut self, instruction: Instruction) {
        self.pending.push(instruction);
    }

    /// A new virtual register.
    pub fn temporary(&mut self, class: Class) -> Register {
        self.code.add_register(class)
    }

    /// The result of the target's one analysis of the function, which is made only the first time.
    pub fn survey<T: Any>(&mut self, analyse: fn(&Function, &Module) -> T) -> Rc<T> {
        let found =
            self.surveyed.get_or_insert_with(|| Rc::new(analyse(self.function, self.module)));
        found.clone().downcast().expect("a target has one analysis")
    }

    /// The instruction that makes a value.
    pub fn definition(&self, value: Value) -> &'a ir::Instruction {
        &self.function.values[value]
    }

    /// The same, if its work can be done here in its place: nothing else uses it, it is in this
    /// block, and it is pure or a load with no effects between.
    pub fn foldable(&self, value: Value) -> Option<&'a ir::Instruction> {
        let (definition, epoch) = (self.definition(value), self.epochs[value]?);
        let can_move = match definition.op {
            Op::Load(access) => !access.is_volatile && epoch == self.epoch,
            ref op => op.is_pure() && epoch.0 == self.epoch.0,
        };
        (can_move && self.uses[value] == 1).then_some(definition)
    }

    /// The class of a value's register.
    pub fn class_of(&self, value: Value) -> Class {
        self.target.class(self.function.type_of(value))
    }

    /// A register that holds a value, and must not be changed. A constant is made here.
    pub fn register(&mut self, value: Value) -> Register {
        self.register_in(value, self.class_of(value))
    }

    /// The same, of a given class.
    pub fn register_in(&mut self, value: Value, class: Class) -> Register {
        if !self.definition(value).op.floats() && self.class_of(value).is_within(class) {
            return self.home(value);
        }
        let register = self.temporary(class);
        if !self.definition(value).op.floats() {
            let wishes = self.facts.wishes.entry(value).or_default();
            *wishes = *wishes | class.members;
        }
        self.put(register, value);
        register
    }

    /// Emits code that puts a value in the virtual register `to`.
    pub fn put(&mut self, to: Register, value: Value) {
        match &self.definition(value).op {
            Op::Undefined => self.emit(Instruction::of_kind(Kind::Undefined, [Operand::write(to)])),
            // Inline assembly may want a floating-point constant in another kind of register.
            Op::Bits(_)
                if let own = self.target.class(self.function.type_of(value))
                    && let Some(index) = to.virtual_index()
                    && !self.code.classes[index].is_within(own) =>
            {
                let from = self.register_in(value, own);
                self.emit(Instruction::copy(to, from));
            }
            op if op.floats() => self.target.select(self, value, to),
            _ => {
                let from = self.home(value);
                self.emit(Instruction::copy(to, from));
            }
        }
    }

    /// An address as a value plus a constant.
    pub fn split_offset(&self, address: Value) -> (Value, i64) {
        match self.definition(address) {
            ir::Instruction { op: Op::Binary(ir::Binary::Add, _), operands, .. } => self
                .function
                .as_integer(operands[1])
                .map_or((address, 0), |offset| (operands[0], offset)),
            _ => (address, 0),
        }
    }

    /// The place in the frame that an address leads to, if it is known.
    pub fn frame_address(&self, address: Value) -> Option<Address> {
        let (base, offset) = self.split_offset(address);
        let area = match self.definition(base).op {
            Op::Slot(slot) => Area::Slot(slot),
            Op::IncomingArea => Area::Incoming,
            Op::OutgoingArea => Area::Outgoing,
            Op::VariadicArea => Area::Variadic,
            _ => return None,
        };
        Some(Address::new(Base::Frame(area), offset))
    }

    /// The name of constant data, which is aligned to its size or the next power of two.
    pub fn literal(&mut self, bytes: Vec<u8>) -> SymbolId {
        *self.literals.entry(bytes).or_insert_with_key(|bytes| {
            let size = bytes.len() as u64;
            self.module.constant(
                size,
                size.next_power_of_two(),
                vec![(0, Part::Bytes(bytes.clone()))],
            )
        })
    }

    /// A register with the value that a physical one has when the function starts.
    pub fn on_entry(&mut self, register: Register) -> Register {
        let copy = self.temporary(self.target.address_class());
        self.first_copies.push(Instruction::copy(copy, register));
        copy
    }

    fn home(&mut self, value: Value) -> Register {
        let register =
            self.registers[value].unwrap_or_else(|| self.temporary(self.class_of(value)));
        *self.registers[value].insert(register)
    }

    fn block(&mut self, id: BlockId) {
        let (block, mut reversed) = (&self.function.blocks[id], Vec::new());
        let effects = block.body.iter().filter(|&&value| self.definition(value).op.has_effects());
        self.epoch = (id, effects.count() as u32);
        self.facts.position = block.body.len();
        self.exit(id, &block.exit);
        self.flush(block.exit.line, &mut reversed);
        let mut results = Vec::new();
        for (position, &value) in block.body.iter().enumerate().rev() {
            let instruction = self.definition(value);
            if let Op::Result(number) = instruction.op {
                results.extend(self.registers[value].map(|register| (number as usize, register)));
                continue;
            }
            if instruction.op.has_effects()
                || self.registers[value].is_some()
                || !results.is_empty()
            {
                self.epoch = self.epochs[value].expect("the instruction is in a block");
                self.facts.position = position;
                self.instruction(value, &results);
                if let Some(placer) = &self.placer {
                    placer.mark(value, &self.registers, &mut self.pending, &mut self.code);
                }
                self.flush(instruction.line, &mut reversed);
            }
            results.clear();
        }
        if id == self.function.entry() {
            self.pending.append(&mut self.first_copies);
            self.receive_parameters(&block.parameters);
            self.flush(self.function.line, &mut reversed);
        }
        reversed.reverse();
        self.code.blocks[id].instructions = reversed;
    }

    fn flush(&mut self, line: ir::Line, reversed: &mut Vec<Instruction>) {
        reversed.extend(
            self.pending.drain(..).rev().map(|instruction| Instruction { line, ..instruction }),
        );
    }

    /// `results` are the number and the register of each result that is used.
    fn instruction(&mut self, value: Value, results: &[(usize, Register)]) {
        let instruction = self.definition(value);
        self.code.is_dynamic |= matches!(instruction.op, Op::Allocate | Op::RestoreStack);
        match &instruction.op {
            Op::Call(signature) => self.call(signature, &instruction.operands, results),
            Op::Assembly(assembly) => self.assembly(assembly, &instruction.operands, results),
            _ if instruction.ty == Type::Void => {
                self.target.select(self, value, self.target.registers().stack_pointer)
            }
            Op::Copy => {
                let to = self.home(value);
                self.put(to, instruction.operands[0]);
            }
            _ => {
                let to = self.home(value);
                self.target.select(self, value, to);
            }
        }
    }
}
