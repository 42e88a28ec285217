//! The status register, and the instructions of the supervisor.
//!
//! A helper that changes state comes after every access of its instruction, so it runs only once.

use super::Lowering;
use super::arithmetic::operator;
use super::cache_control::{read_cacr, write_cacr};
use super::flags::CODES;
use crate::encoding::operand::{Operand, Size, Special};
use crate::encoding::operation::Alu;
use crate::registers::{self as state, STACK_POINTER, SYSTEM_BYTE, flag};
use crate::traps;
use cyclade_sim_core::ir::{Helper, Link, Value};
use cyclade_sim_core::{Slot, Trap};

static READ_STATUS: Helper =
    Helper { function: |registers, _| (state::status(registers).into(), None), writes: 0..0 };

static WRITE_CODES: Helper = Helper {
    function: |registers, [codes, ..]| {
        state::set_condition_codes(registers, codes as u16);
        (0, None)
    },
    writes: CODES,
};

/// Takes the status and A7, and gives the new A7.
static WRITE_STATUS: Helper = Helper {
    function: |registers, [status, stack_pointer, _]| {
        if status as u16 & flag::TRACE != 0 {
            return (0, Some(&Trap::Illegal("it turns tracing on, which is not modelled")));
        }
        registers[STACK_POINTER] = stack_pointer;
        state::set_status(registers, status as u16);
        (registers[STACK_POINTER], None)
    },
    writes: STACK_POINTER.0..state::MSP.0 + 1,
};

impl Lowering<'_> {
    pub(super) fn require_supervisor(&mut self) {
        let supervisor = self.ir.and(Value::Slot(SYSTEM_BYTE), u64::from(flag::SUPERVISOR));
        let is_user = self.ir.equal(supervisor, 0);
        self.ir.trap_if(is_user, &traps::PRIVILEGED);
    }

    fn read_status(&mut self) -> Value {
        self.ir.call(&READ_STATUS, [0.into(); 3])
    }

    /// Writes the CCR, or all of the status register if the instruction is privileged.
    fn write_status(&mut self, status: Value) {
        let arguments = [status, self.ir.read(STACK_POINTER), 0.into()];
        if self.instruction.form.privileged {
            let stack_pointer = self.ir.call(&WRITE_STATUS, arguments);
            self.ir.write(STACK_POINTER, stack_pointer);
        } else {
            self.ir.call(&WRITE_CODES, arguments);
        }
    }

    pub(super) fn move_to_status(&mut self) {
        let status = self.fetch(0, Size::Word);
        self.write_status(status);
    }

    pub(super) fn move_from_status(&mut self) {
        let size = if self.instruction.form.privileged { Size::Word } else { Size::Byte };
        let status = self.read_status();
        let visible = self.truncate(size, status);
        self.deposit(1, Size::Word, visible);
    }

    pub(super) fn change_status(&mut self, alu: Alu) {
        let old = self.read_status();
        let new = self.ir.binary(operator(alu), old, u64::from(self.number(0)));
        self.write_status(new);
    }

    pub(super) fn return_and_restore(&mut self) {
        let [status, target] = self.read_frame();
        self.leave_frame(6, status, target);
    }

    pub(super) fn return_from_exception(&mut self) {
        static OTHER_FORMAT: Trap = Trap::Illegal("RTE takes only stack frames of formats 0 and 2");
        let [status, target] = self.read_frame();
        let word = self.load(Size::Word, Value::Slot(STACK_POINTER), 6);
        let format = self.ir.shift_right(word, 12);
        let is_other = self.ir.and(format, !2);
        self.ir.trap_if(is_other, &OTHER_FORMAT);
        // Format 2 adds two words, for the address of the instruction that trapped.
        let added_bytes = self.ir.shift_left(format, 1);
        let top = self.ir.add(Value::Slot(STACK_POINTER), added_bytes);
        self.ir.write(STACK_POINTER, top);
        self.leave_frame(8, status, target);
    }

    fn read_frame(&mut self) -> [Value; 2] {
        [(Size::Word, 0), (Size::Long, 2)]
            .map(|(size, offset)| self.load(size, Value::Slot(STACK_POINTER), offset))
    }

    fn leave_frame(&mut self, bytes: i32, status: Value, target: Value) {
        self.advance(STACK_POINTER, bytes);
        self.write_status(status);
        self.go_to(target, Link::Return);
    }

    /// Every function code reaches the same memory.
    pub(super) fn move_space(&mut self) {
        let size = self.instruction.size;
        match *self.instruction.operands() {
            [Operand::Memory(_), Operand::Address(_)] => self.move_address(),
            [Operand::Memory(_), _] => {
                let value = self.fetch(0, size);
                self.deposit(1, size, value);
            }
            _ => {
                // The 68020 stores an address register as it is after its step.
                let place = self.locate(1, size);
                let value = self.fetch(0, size);
                self.write(place, size, value);
            }
        }
    }

    pub(super) fn move_control(&mut self) {
        match *self.instruction.operands() {
            [Operand::Special(Special::Cacr), _] => read_cacr(self.ir, self.register(1)),
            [Operand::Special(special), _] => {
                let value = self.read_control(special);
                self.ir.write(self.register(1), value);
            }
            [_, Operand::Special(special)] => {
                self.write_control(special, Value::Slot(self.register(0)));
            }
            _ => unreachable!("one operand is a control register"),
        }
    }

    fn read_control(&mut self, special: Special) -> Value {
        let is_active = self.is_active_stack(special);
        self.ir.select(is_active, Value::Slot(STACK_POINTER), Value::Slot(slot_of(special)))
    }

    fn write_control(&mut self, special: Special, value: Value) {
        let value = match special {
            Special::Cacr => return write_cacr(self.ir, value),
            Special::Sfc | Special::Dfc => self.ir.and(value, 7),
            _ => value,
        };
        self.ir.write(slot_of(special), value);
        let is_active = self.is_active_stack(special);
        let stack_pointer = self.ir.select(is_active, value, Value::Slot(STACK_POINTER));
        self.ir.write(STACK_POINTER, stack_pointer);
    }

    /// Whether a control register is the supervisor's A7.
    fn is_active_stack(&mut self, special: Special) -> Value {
        let selecting = match special {
            Special::Isp => 0,
            Special::Msp => flag::MASTER,
            _ => return 0.into(),
        };
        let master = self.ir.and(Value::Slot(SYSTEM_BYTE), u64::from(flag::MASTER));
        self.ir.equal(master, u64::from(selecting))
    }
}

fn slot_of(special: Special) -> Slot {
    match special {
        Special::Usp => state::USP,
        Special::Isp => state::ISP,
        Special::Msp => state::MSP,
        Special::Vbr => state::VBR,
        Special::Sfc => state::SFC,
        Special::Dfc => state::DFC,
        Special::Caar => state::CAAR,
        _ => unreachable!("{special:?} has no slot"),
    }
}
