//! Moves arguments and results between virtual registers and the places that an ABI gives them.

use super::Selector;
use crate::ir::{Op, Passed, Place, Signature, Value};
use crate::machine::{
    Address, Area, Base, Effects, Instruction, Kind, Operand, Register, RegisterSet,
};

impl Selector<'_> {
    pub(super) fn receive_parameters(&mut self, parameters: &[Value]) {
        let passed = parameters.iter().zip(&self.function.signature.parameters);
        let mut used: Vec<_> =
            passed.filter_map(|(&value, &passed)| Some((self.registers[value]?, passed))).collect();
        used.sort_by_key(|(_, passed)| !matches!(passed.place, Place::Register(_)));
        for (to, Passed { ty, place }) in used {
            match place {
                Place::Register(from) => self.emit(Instruction::copy(to, from)),
                Place::Stack(offset) => {
                    let address = Address::new(Base::Frame(Area::Incoming), offset as i64);
                    self.target.access_argument(self, ty, Operand::write(to), address);
                }
                Place::Copied { .. } => {
                    unreachable!("its uses have become addresses in the incoming area")
                }
            }
        }
    }

    /// Stores the values that go on the stack unless they `are_pushed`, and returns the copies that put
    /// the others in place.
    fn pass(
        &mut self,
        values: &[Value],
        passed: &[Passed],
        are_pushed: bool,
    ) -> (Vec<Instruction>, RegisterSet) {
        let (mut copies, mut registers) = (Vec::new(), RegisterSet::EMPTY);
        for (&value, &Passed { ty, place }) in values.iter().zip(passed) {
            match place {
                _ if self.definition(value).op == Op::Undefined => {}
                Place::Register(to) => {
                    copies.push(Instruction::copy(to, self.register(value)));
                    registers = registers | RegisterSet::only(to);
                }
                Place::Stack(_) if are_pushed => {}
                Place::Stack(offset) => {
                    let from = Operand::read(self.register(value));
                    self.target.access_argument(
                        self,
                        ty,
                        from,
                        Address::new(Base::Frame(Area::Outgoing), offset as i64),
                    );
                }
                Place::Copied { .. } => {}
            }
        }
        (copies, registers)
    }

    pub(super) fn call(
        &mut self,
        signature: &Signature,
        operands: &[Value],
        results: &[(usize, Register)],
    ) {
        let (passed, bytes) = (&signature.parameters, signature.stack_bytes);
        let may_push =
            bytes > 0 && !passed.iter().any(|it| matches!(it.place, Place::Copied { .. }));
        let pop = may_push
            .then(|| self.target.push_arguments(self, &operands[1..], passed, bytes))
            .flatten();
        self.code.outgoing_bytes =
            self.code.outgoing_bytes.max(if pop.is_some() { 0 } else { bytes });
        self.code.is_reentered |= signature.returns_twice;
        let (copies, arguments) = self.pass(&operands[1..], passed, pop.is_some());
        if signature.is_jump {
            self.code.jumps_away = true;
            let mut jump = self.target.jump_to(self, operands[0]);
            let last = jump.last_mut().expect("it ends with a return");
            (last.reads, last.effects) = (last.reads | arguments, Effects::ENDS_BLOCK);
            return self.pending.extend(copies.into_iter().chain(jump));
        }
        let known = match self.definition(operands[0]).op {
            Op::Address(callee, 0) if !signature.returns_twice => {
                self.module.symbols[callee].clobbers
            }
            _ => None,
        };
        let results_in = signature.results.iter().filter_map(|passed| match passed.place {
            Place::Register(register) => Some(register),
            _ => None,
        });
        let clobbered =
            known.map_or(self.target.registers().clobbered, |known| known | results_in.collect());
        let mut call = self.target.call(self, operands[0]);
        for instruction in
            call.iter_mut().filter(|instruction| instruction.effects.contains(Effects::CALLS))
        {
            instruction.effects |= Effects::LOADS | Effects::STORES | Effects::VOLATILE;
            instruction.reads = instruction.reads | arguments;
            instruction.clobbers = instruction.clobbers | clobbered;
        }
        self.pending.extend(copies.into_iter().chain(call).chain(pop));
        for &(number, to) in results {
            let Place::Register(from) = signature.results[number].place else {
                unreachable!("results are in registers")
            };
            self.emit(Instruction::copy(to, from));
        }
    }

    pub(super) fn give_results(&mut self, results: &[Value]) {
        let (copies, reads) = self.pass(results, &self.function.signature.results, false);
        for [to, from] in copies.iter().filter_map(Instruction::as_copy) {
            self.emit(self.target.give_result(self, to, from));
        }
        self.emit(Instruction {
            reads,
            ..Instruction::of_kind(Kind::Return, []).with(Effects::ENDS_BLOCK)
        });
    }
}
