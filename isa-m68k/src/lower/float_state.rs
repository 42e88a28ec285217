//! FMOVEM, FSAVE and FRESTORE, which move the unit's state without looking at it.

use super::Lowering;
use crate::encoding::operand::{Memory, Operand, Size};
use crate::float::Coprocessor;
use crate::float::registers::*;
use crate::registers::{FPU, address, data};
use cyclade_sim_core::ir::{Mover, Unary, Value};
use cyclade_sim_core::{Bus, MemoryFault, Trap};

/// What FSAVE writes of a unit that has done nothing since its reset: a version of zero.
const NULL_HEADER: u64 = 0x0018_0000;
/// The last long word of an idle frame: nothing is pending in the bus interface.
const IDLE_FLAGS: u32 = 0x5c0e_ffff;

static FORMAT_ERROR: Trap =
    Trap::Illegal("format error: FRESTORE takes a null frame or this unit's idle frame");

impl Coprocessor {
    /// The first long word of an idle frame: the version, and the bytes that follow.
    fn idle_header(self) -> u64 {
        match self {
            Self::M68881 => 0x1f18_0000,
            Self::M68882 => 0x1f38_0000,
        }
    }
}

/// The numbers of the registers in `list`, whose bit n stands for `FPn`, in the order of memory.
fn listed(list: u8) -> impl Iterator<Item = u8> {
    (0..8).filter(move |number| list >> number & 1 != 0)
}

/// Likewise for a list in a data register, in which FP0 is bit 7 unless the list is `pushed`.
fn listed_at_run_time([start, list, pushed]: [u64; 3]) -> impl Iterator<Item = (u64, u8)> {
    let list = if pushed != 0 { list as u8 } else { (list as u8).reverse_bits() };
    (start..).step_by(12).zip(listed(list))
}

/// The fields of the control registers in `list`, in the order of memory.
fn listed_control(list: u8) -> impl Iterator<Item = &'static [Field]> {
    [4, 2, 1]
        .into_iter()
        .zip(CONTROL_REGISTERS)
        .filter(move |row| list & row.0 != 0)
        .map(|row| row.1)
}

fn read_longs(bus: &mut Bus, start: u64, bytes: &mut [u8]) -> Result<(), MemoryFault> {
    (start..).step_by(4).zip(bytes.chunks_mut(4)).try_for_each(|(address, long)| {
        bus.read(address, 4).map(|bytes| long.copy_from_slice(bytes))
    })
}

fn write_longs(bus: &mut Bus, start: u64, bytes: &[u8]) -> Result<(), MemoryFault> {
    (start..)
        .step_by(4)
        .zip(bytes.chunks(4))
        .try_for_each(|(address, long)| bus.write(address, long))
}

static LOAD_LIST: Mover = Mover {
    function: |registers, bus, arguments| {
        listed_at_run_time(arguments).try_for_each(|(address, number)| {
            let mut image = [0; 12];
            read_longs(bus, address, &mut image).map_err(Trap::Memory)?;
            write_image(registers, number, image);
            Ok(())
        })
    },
    writes: FPU,
};

static STORE_LIST: Mover = Mover {
    function: |registers, bus, arguments| {
        listed_at_run_time(arguments).try_for_each(|(address, number)| {
            write_longs(bus, address, &read_image(registers, number)).map_err(Trap::Memory)
        })
    },
    writes: 0..0,
};

/// Takes the frame's address, its header and its length.
static SAVE: Mover = Mover {
    function: |_, bus, [start, header, length]| {
        let mut frame = vec![0; length as usize];
        frame[length as usize - 4..].copy_from_slice(&IDLE_FLAGS.to_be_bytes());
        frame[..4].copy_from_slice(&(header as u32).to_be_bytes());
        write_longs(bus, start, &frame).map_err(Trap::Memory)
    },
    writes: 0..0,
};

/// Takes the frame's address and its length. The header has been read.
static RESTORE: Mover = Mover {
    function: |registers, bus, [start, length, _]| {
        read_longs(bus, start + 4, &mut vec![0; length as usize - 4]).map_err(Trap::Memory)?;
        match length {
            4 => reset(registers),
            _ => registers[IN_USE] = 1,
        }
        Ok(())
    },
    writes: FPU,
};

impl Lowering<'_> {
    pub(super) fn move_float_registers(&mut self) {
        match *self.instruction.operands() {
            [_, Operand::FloatList(list)] => {
                let longs = self.fetch_longs(3 * list.count_ones() as u8);
                for (number, &image) in listed(list).zip(longs.as_chunks().0) {
                    let parts = self.extended_from(image);
                    self.write_float(number, parts);
                }
            }
            [Operand::FloatList(list), _] => {
                let images = listed(list).flat_map(|number| {
                    let [low, high] = [significand(number), head(number)].map(Value::Slot);
                    [self.ir.shift_left(high, 16), self.ir.shift_right(low, 32), low]
                });
                let longs: Vec<_> = images.collect();
                self.deposit_longs(&longs);
            }
            [Operand::Memory(memory), Operand::Data(list)] => {
                self.move_listed(&LOAD_LIST, list, memory)
            }
            [Operand::Data(list), Operand::Memory(memory)] => {
                self.move_listed(&STORE_LIST, list, memory)
            }
            _ => unreachable!("FMOVEM has a list and an address"),
        }
    }

    /// FMOVEM with its list in data register `number`.
    fn move_listed(&mut self, mover: &'static Mover, number: u8, memory: Memory) {
        let list = self.truncate(Size::Byte, Value::Slot(data(number)));
        let count = self.ir.unary(Unary::CountOnes, list);
        let (bytes, origin) = (self.ir.multiply(count, 12), self.address(memory, 0));
        let start = self.step_over(memory, origin, bytes);
        let pushed = u64::from(matches!(memory, Memory::PreDecrement(_)));
        self.ir.detail(count);
        self.ir.transfer(mover, [start, list, pushed.into()]);
    }

    pub(super) fn move_float_control(&mut self) {
        match *self.instruction.operands() {
            [_, Operand::FloatControl(list)] => {
                let longs = self.fetch_longs(list.count_ones() as u8);
                for (fields, long) in listed_control(list).zip(longs) {
                    for field in fields {
                        let shifted = self.ir.shift_right(long, field.shift);
                        let value = self.ir.and(shifted, field.mask);
                        self.ir.write(field.slot, value);
                    }
                }
            }
            [Operand::FloatControl(list), _] => {
                let values = listed_control(list).map(|fields| {
                    fields.iter().fold(0.into(), |long: Value, field| {
                        let placed = self.ir.shift_left(Value::Slot(field.slot), field.shift);
                        self.ir.or(long, placed)
                    })
                });
                let longs: Vec<_> = values.collect();
                self.deposit_longs(&longs);
            }
            _ => unreachable!("one operand is a list of control registers"),
        }
    }

    pub(super) fn save_float_state(&mut self, coprocessor: Coprocessor) {
        let (memory, in_use) = (self.memory(0), Value::Slot(IN_USE));
        let header = self.ir.select(in_use, coprocessor.idle_header(), NULL_HEADER);
        let (length, origin) = (self.frame_length(in_use, coprocessor), self.address(memory, 0));
        let start = self.step_over(memory, origin, length);
        self.ir.transfer(&SAVE, [start, header, length]);
    }

    pub(super) fn restore_float_state(&mut self, coprocessor: Coprocessor) {
        let (memory, start) = (self.memory(0), self.address(self.memory(0), 0));
        let header = self.load(Size::Long, start, 0);
        let [version, format] = [24, 16].map(|shift| self.ir.shift_right(header, shift));
        let foreign = self.ir.not_equal(format, coprocessor.idle_header() >> 16);
        let refused = self.ir.select(version, foreign, 0);
        self.ir.trap_if(refused, &FORMAT_ERROR);
        let length = self.frame_length(version, coprocessor);
        self.step_over(memory, start, length);
        self.ir.transfer(&RESTORE, [start, length, 0.into()]);
    }

    /// The bytes of an idle frame if `idle` is not zero, and otherwise of a null one.
    fn frame_length(&mut self, idle: Value, coprocessor: Coprocessor) -> Value {
        self.ir.select(idle, 4 + (coprocessor.idle_header() >> 16 & 0xff), 4)
    }

    /// Steps the register of `(An)+` or `-(An)` from `origin` over `bytes`. Returns where they start.
    fn step_over(&mut self, memory: Memory, origin: Value, bytes: Value) -> Value {
        let (number, moved) = match memory {
            Memory::PostIncrement(number) => (number, self.ir.add(origin, bytes)),
            Memory::PreDecrement(number) => (number, self.ir.subtract(origin, bytes)),
            _ => return origin,
        };
        let moved = self.truncate(Size::Long, moved);
        self.ir.write(address(number), moved);
        if matches!(memory, Memory::PreDecrement(_)) { moved } else { origin }
    }
}
