//! Instruction selection.
//!
//! Most instructions work on every lane, so one sequence serves a scalar and a vector of the same. Each
//! step here returns the new register that has its result, as an operand to read.

mod compare;
mod constants;
mod float;
mod integer;
mod location;
mod memory;
mod multiply;

pub use constants::{INSERTION_CONTROLS, LONG_CONSTANT, SHORT_IMMEDIATES, load_word};
pub use location::DISPLACEMENTS;

use super::Spu;
use super::instructions::{copy, transfer};
use super::registers::{GENERAL, LINK, QUADWORD, STACK};
use crate::analysis::{Flow, Phases};
use crate::ir::{self, Binary, Conversion, Op, Type, Unary, Value};
use crate::machine::Operand::Integer;
use crate::machine::{Address, Area, Base, Effects, Instruction, Operand, Register, Selector};
use std::rc::Rc;

/// One instruction on its way to its register.
pub struct Selection<'s, 'a> {
    target: &'s Spu,
    selector: &'s mut Selector<'a>,
    /// Where in its quadword each address leads.
    phases: Rc<Phases>,
}

impl<'s, 'a> Selection<'s, 'a> {
    pub fn new(target: &'s Spu, selector: &'s mut Selector<'a>) -> Self {
        let phases = selector
            .survey(|function, module| Phases::of(function, &Flow::of(function), module, QUADWORD));
        Self { target, selector, phases }
    }
}

/// The bytes of the lanes that a type is computed in.
fn lane_bytes(ty: Type) -> u64 {
    if ty.bytes() < 4 { 4 } else { ty.element().bytes() }
}

/// The byte of a register at which a value of that many bytes starts.
fn preferred_slot(bytes: u64) -> i64 {
    4u64.saturating_sub(bytes) as i64
}

fn register_of(operand: Operand) -> Register {
    let Operand::Register(register, _) = operand else { unreachable!("it is a step's result") };
    register
}

impl Selection<'_, '_> {
    fn step<const N: usize>(&mut self, mnemonic: &'static str, sources: [Operand; N]) -> Operand {
        self.step_with(mnemonic, sources, Effects::empty())
    }

    fn step_with(
        &mut self,
        mnemonic: &'static str,
        sources: impl IntoIterator<Item = Operand>,
        effects: Effects,
    ) -> Operand {
        let to = self.selector.temporary(GENERAL);
        let operands = [Operand::write(to)].into_iter().chain(sources);
        self.selector.emit(Instruction::new(mnemonic, operands).with(effects));
        Operand::read(to)
    }

    /// A step that also reads its target, which starts as the last of `sources`.
    fn accumulate(&mut self, mnemonic: &'static str, [a, b, start]: [Operand; 3]) -> Operand {
        let to = self.selector.temporary(GENERAL);
        self.selector.emit(Instruction::copy(to, register_of(start)));
        self.selector.emit(Instruction::new(mnemonic, [Operand::update(to), a, b]));
        Operand::read(to)
    }

    fn read(&mut self, value: Value) -> Operand {
        match self.quadword(value) {
            Some(bits) => self.constant(bits),
            None => Operand::read(self.selector.register(value)),
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.selector.function.type_of(value)
    }

    /// The operands of a value, if it applies `operator` and can be folded.
    fn folded(&self, value: Value, operator: Binary) -> Option<[Value; 2]> {
        self.selector.foldable(value).and_then(|_| self.applied(value, operator))
    }

    /// The operands of a value, if it applies `operator`.
    fn applied(&self, value: Value, operator: Binary) -> Option<[Value; 2]> {
        let ir::Instruction { op, operands, .. } = self.selector.definition(value);
        matches!(*op, Op::Binary(found, _) if found == operator).then(|| [operands[0], operands[1]])
    }

    /// A register rotated to the left by whole bytes.
    fn rotate(&mut self, source: Operand, bytes: i64) -> Operand {
        if bytes & 15 == 0 { source } else { self.step("rotqbyi", [source, Integer(bytes & 15)]) }
    }

    /// The bytes of `a`, and from 16 up those of `b`, that `pattern` names. 0x80 gives zeros, and 0xc0 ones.
    fn shuffle(&mut self, a: Operand, b: Operand, pattern: u128) -> Operand {
        let pattern = self.constant(pattern);
        self.step("shufb", [a, b, pattern])
    }

    fn splat(&mut self, scalar: Operand, bytes: u64) -> Operand {
        let start = preferred_slot(bytes) as u8;
        self.shuffle(scalar, scalar, constants::by_bytes(|byte| start + byte % bytes as u8))
    }

    pub fn select(&mut self, value: Value, to: Register) {
        let instruction = self.selector.definition(value);
        match (&instruction.op, &instruction.operands[..]) {
            (&Op::Store(access), &[address, stored]) => self.store(address, stored, access),
            (Op::RestoreStack, &[mark]) => {
                let mark = self.read(mark);
                let size = self.step_with("sf", [mark, Operand::read(STACK)], Effects::VOLATILE);
                self.grow_stack(size);
            }
            _ => {
                let result = self.compute(value);
                self.selector.emit(Instruction::copy(to, register_of(result)));
            }
        }
    }

    fn compute(&mut self, value: Value) -> Operand {
        let ir::Instruction { op, ty, operands, .. } = self.selector.definition(value);
        let (ty, lane) = (*ty, ty.element().bytes());
        if let Some(address) = self.selector.frame_address(value) {
            return self.step("ai", [Operand::Memory(address)]);
        } else if let Some(bits) = self.quadword(value) {
            return self.constant(bits);
        } else if let Some(mask) = self.combined_mask(value) {
            return mask;
        }
        match (op, &operands[..]) {
            (&Op::Address(symbol, offset), _) => self.symbol_address(symbol, offset),
            (&Op::Load(access), &[address]) => self.load(ty, address, access),
            (&Op::Unary(operator), &[a]) => {
                let a = self.read(a);
                match operator {
                    Unary::Negate => self.negate(a, lane),
                    Unary::Absolute => self.absolute(a, lane),
                    _ => self.integer_unary(operator, ty, a),
                }
            }
            (&Op::Binary(operator, _), &[a, b]) if operator.is_float() => {
                self.float_binary(operator, lane, a, b)
            }
            (&Op::Binary(operator, _), &[a, b]) => self.integer_binary(operator, ty, a, b),
            (&Op::Compare(relation), &[a, b]) => self.comparison(relation, a, b),
            (Op::Select, &[condition, a, b]) => {
                let arms = [a, b].map(|arm| self.read(arm));
                self.choose(condition, arms, ty.bytes())
            }
            (&Op::Convert(conversion), &[a]) => {
                let (from, a) = (self.type_of(a), self.read(a));
                match conversion {
                    Conversion::Reinterpret => a,
                    _ if from.is_float() || ty.is_float() => self.convert(conversion, a, from, ty),
                    _ => self.resize(a, from, ty, conversion == Conversion::SignExtend),
                }
            }
            (Op::Splat, &[scalar]) => {
                let scalar = self.read(scalar);
                self.splat(scalar, lane)
            }
            (&Op::Extract(number), &[vector]) => {
                let vector = self.read(vector);
                self.rotate(vector, i64::from(number) * lane as i64 - preferred_slot(lane))
            }
            (&Op::Insert(number), &[vector, scalar]) => {
                let (position, scalar) = (i64::from(number) * lane as i64, self.read(scalar));
                if self.selector.definition(vector).op == Op::Undefined {
                    return self.rotate(scalar, preferred_slot(lane) - position);
                }
                let vector = self.read(vector);
                self.shuffle(scalar, vector, constants::insertion(position, lane))
            }
            (Op::Allocate, &[size]) => {
                let size = self.read(size);
                self.grow_stack(size);
                let start = Address::new(Base::Frame(Area::Allocated), 0);
                self.step_with("ai", [Operand::Memory(start)], Effects::VOLATILE)
            }
            (Op::SaveStack, _) => {
                let mark = self.selector.temporary(GENERAL);
                self.selector.emit(copy(mark, STACK).with(Effects::VOLATILE));
                Operand::read(mark)
            }
            (Op::ReturnAddress, _) => Operand::read(self.selector.on_entry(LINK)),
            (op, _) => unreachable!("{op:?} has been expanded"),
        }
    }

    /// Lowers the stack pointer, and takes the back chain along.
    fn grow_stack(&mut self, size: Operand) {
        let (top, size) = (Address::new(Base::Register(STACK), 0), self.splat(size, 4));
        let chain = self.selector.temporary(GENERAL);
        for instruction in [
            transfer(Operand::write(chain), top),
            Instruction::new("sf", [Operand::write(STACK), size, Operand::read(STACK)]),
            transfer(Operand::read(chain), top),
        ] {
            self.selector.emit(instruction.with(Effects::VOLATILE));
        }
    }
}
