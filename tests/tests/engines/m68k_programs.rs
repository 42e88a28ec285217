//! Random programs for the 68020: loops of any instructions, most of whose accesses succeed.

use cyclade_isa_m68k::encoding::operand::{Amount, Base, Memory, Operand};
use cyclade_isa_m68k::encoding::operation::Operation::*;
use cyclade_isa_m68k::encoding::{Form, Instruction};
use cyclade_tests::random::m68k::words::{self, Forms, WINDOW};
use fastrand::Rng;
use std::ops::Range;

/// It holds the window, and is big enough for most small displacements from it.
pub const DATA: Range<u64> = 0..0x1_0000;
pub const CODE: Range<u64> = 0x2_0000..0x2_4000;
/// The counter of the running loop, which few random stores reach.
const COUNTER: u16 = 0x7ff0;

/// A program, and the address of each of its instructions.
pub struct Program {
    pub words: Vec<u16>,
    pub starts: Vec<u64>,
}

pub struct Generator {
    random: Rng,
    integer: Forms,
    float: Forms,
    program: Program,
}

/// Whether a form seldom traps, and goes on to the next instruction.
fn is_calm(form: &Form) -> bool {
    !matches!(
        form.operation,
        Branch(_)
            | BranchToSubroutine
            | DecrementAndBranch(_)
            | FloatBranch(_)
            | FloatDecrementAndBranch(_)
            | Jump
            | JumpToSubroutine
            | Return
            | ReturnAndDeallocate
            | ReturnAndRestore
            | ReturnFromException
            | MoveToStatus
            | AluStatus(_)
            | Trap
            | Illegal
            | Breakpoint
            | Reset
            | Stop
    )
}

impl Generator {
    pub fn program(random: Rng) -> Program {
        let mut generator = Self {
            random,
            integer: Forms::new(|form| is_calm(form) && !words::is_float(form)),
            float: Forms::new(|form| is_calm(form) && words::is_float(form)),
            program: Program { words: Vec::new(), starts: Vec::new() },
        };
        for _ in 0..generator.random.u32(1..4) {
            generator.counted_loop();
        }
        generator.emit_long(0x4ef9, CODE.start as u32);
        generator.program
    }

    fn pc(&self) -> u32 {
        CODE.start as u32 + 2 * self.program.words.len() as u32
    }

    fn emit(&mut self, words: &[u16]) {
        self.program.starts.push(self.pc().into());
        self.program.words.extend(words);
    }

    fn emit_long(&mut self, opcode: u16, long: u32) {
        self.emit(&[opcode, (long >> 16) as u16, long as u16]);
    }

    /// Emits a branch with a word's displacement over what `skipped` emits.
    fn branch_over(&mut self, opcode: u16, skipped: impl FnOnce(&mut Self)) {
        self.emit(&[opcode, 0]);
        let field = self.program.words.len() - 1;
        skipped(self);
        self.program.words[field] = 2 * (self.program.words.len() - field) as u16;
    }

    /// Its body fits the instruction cache, nearly does, or is far larger.
    fn counted_loop(&mut self) {
        let (turns, bytes) = (self.random.u16(2..60), self.random.choice([30, 250, 900]).unwrap());
        self.emit(&[0x31fc, turns, COUNTER]); // move.w #turns,COUNTER
        let top = self.pc();
        while self.pc() < top + bytes {
            self.piece();
        }
        self.emit(&[0x5378, COUNTER]); // subq.w #1,COUNTER
        self.emit(&[0x6e00, top.wrapping_sub(self.pc() + 2) as u16]); // bgt top
    }

    fn piece(&mut self) {
        let (condition, register) = (self.random.u16(..16) << 8, self.random.u16(..8));
        match self.random.u8(..100) {
            0..8 => self.branch_over(0x6000 | condition.max(0x200), Self::any_instruction),
            8..11 => self.branch_over(0x50c8 | condition | register, Self::any_instruction),
            11..14 => self.subroutine(),
            14 => self.change_cache(),
            15 if self.random.bool() => self.rewrite_code(),
            16 => {
                let status = self.random.u16(..) & 0x171f | 0x2000;
                self.emit(&[0x46fc, status]); // move #status,sr
            }
            17 if self.random.bool() => self.emit(&[0x4e40 | register]), // trap
            18..21 => {
                let form = self.float.pick(&mut self.random);
                self.instruction(form);
            }
            _ => self.any_instruction(),
        }
    }

    fn subroutine(&mut self) {
        let mut entry = 0;
        self.branch_over(0x6000, |this| {
            entry = this.pc();
            this.emit(&[0xd081]); // add.l d1,d0
            this.emit(&[0x4e75]); // rts
        });
        self.point(15);
        if self.random.bool() {
            self.emit_long(0x4eb9, entry); // jsr entry
        } else {
            self.emit_long(0x207c, entry); // movea.l #entry,a0
            self.emit(&[0x4e90]); // jsr (a0)
        }
    }

    fn change_cache(&mut self) {
        let control = self.random.u32(..0x4000) | u32::from(self.random.bool());
        let address = self.pc() + self.random.u32(..64);
        for (value, code) in [(address, 0x802), (control, 0x002)] {
            self.emit_long(0x203c, value); // move.l #value,d0
            self.emit(&[0x4e7b, code]); // movec d0,caar or cacr
        }
    }

    /// Changes the immediate of the next instruction, with one of the ways to store.
    fn rewrite_code(&mut self) {
        let stores: [&[u16]; 4] = [
            &[0x5290],                 // addq.l #1,(a0)
            &[0xead0, 0x0114],         // bfchg (a0){4:20}
            &[0x4890, 0x0006],         // movem.w d1-d2,(a0)
            &[0x0cfc, 0x8040, 0x8040], // cas2.w d0:d0,d1:d1,(a0):(a0)
        ];
        let store = self.random.choice(stores).unwrap();
        self.emit_long(0x207c, self.pc() + 10 + 2 * store.len() as u32); // movea.l #immediate,a0
        self.emit(&[0x3010]); // move.w (a0),d0
        self.emit(store);
        self.emit_long(0x0681, 1); // addi.l #1,d1
    }

    /// Points register `number` at the window.
    fn point(&mut self, number: u8) {
        let pointer = words::pointer(&mut self.random);
        self.set(number, pointer as i16);
    }

    fn set(&mut self, number: u8, value: i16) {
        let number = u16::from(number);
        self.emit_long(0x203c | (number % 8) << 9 | (number / 8) << 6, value as u32);
    }

    fn any_instruction(&mut self) {
        let form = self.integer.pick(&mut self.random);
        self.instruction(form);
    }

    fn instruction(&mut self, form: &'static Form) {
        let instruction = words::instruction(&mut self.random, form, WINDOW.end);
        if self.random.u8(..10) != 0 {
            self.prepare(&instruction);
        }
        self.emit(instruction.words());
    }

    /// Gives the registers that make an instruction's addresses values that suit.
    fn prepare(&mut self, instruction: &Instruction) {
        use Memory::{Displaced, Indexed, Indirect, PostIncrement, PreDecrement};
        let small = self.random.i16(-8..40);
        for operand in instruction.operands() {
            match *operand {
                Operand::Memory(
                    Indirect(n) | PostIncrement(n) | PreDecrement(n) | Displaced(n, _),
                ) => {
                    self.point(8 + n);
                }
                Operand::Memory(Indexed(indexed)) => {
                    indexed.index.iter().for_each(|index| self.set(index.register, small));
                    if let Base::Address(number) = indexed.base {
                        self.point(8 + number);
                    }
                }
                Operand::IndirectPair(one, other) => {
                    [one, other].into_iter().for_each(|n| self.point(n))
                }
                Operand::BitField { offset: Amount::Data(number), .. } => self.set(number, small),
                _ => {}
            }
        }
        if matches!(instruction.operation, Link | PushAddress | CallModule | ReturnFromModule) {
            self.point(15);
        }
    }
}
