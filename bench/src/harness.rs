//! Runs a snippet one iteration at a time.
//!
//! The harness has no guest code. It steps the machine and, between instructions, changes the PC,
//! registers and memory from outside, which takes no cycle, no register and no room in a cache.

use crate::error::INSTRUCTION_LIMIT;
use crate::flow::{Flow, Origin, SMALL_INTEGER};
use crate::instruction::{Decoder, Instruction};
use crate::laps::{Laps, Schedule};
use crate::placement::Placement;
use crate::program::Program;
use crate::scratch::{Scratch, map_absolute};
use crate::seeds::{Needs, first_loads, stacked_arguments};
use crate::vectors::Upkeep;
use crate::{Error, Failure, Options, Register, Shape, Target};
use cyclade_sim_core::ir::Link;
use cyclade_sim_core::{Machine, Registers, Slot, Steering, Touch, Traced, Trap};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

/// One instruction of an iteration. `instruction` is at its address as assembled.
pub struct Step<'a> {
    pub instruction: &'a Instruction,
    pub traced: &'a Traced,
    /// As it left them.
    pub registers: &'a Registers,
}

pub struct Harness<'a> {
    pub target: &'a dyn Target,
    pub program: &'a Program,
    pub machine: Box<dyn Machine>,
    pub placement: Placement,
    pub scratch: Scratch,
    /// The registers that a snippet can name, by slot.
    pub registers: Vec<Option<Register>>,
    pub upkeep: Upkeep,
    /// Whether an instruction or a comment has chosen the vector configuration.
    pub is_configured: bool,
    /// The hints ahead of a loop, which run once.
    pub prelude: Range<u64>,
    decoder: Decoder<'a>,
    /// What each load of a pointer finds, by the load's address.
    loaded_pointers: FxHashMap<u64, u64>,
    laps: Laps,
    /// The registers after the setup, with which each iteration starts.
    arguments: Vec<(Slot, u64)>,
    return_address: u64,
    /// The addresses of a function's arguments, if they are on the stack.
    stacked_arguments: Range<u64>,
    iterations: usize,
    cold_iterations: usize,
    instructions: u64,
}

/// The start of `code`, if that is only hints and padding and the rest is a loop. Otherwise empty.
fn prelude(code: &[Rc<Instruction>]) -> Range<u64> {
    let (start, head) = (code[0].pc, code.last().and_then(|last| last.target()));
    let ahead =
        code.iter().position(|each| Some(each.pc) == head).map_or(&[][..], |at| &code[..at]);
    let is_hint = |each: &Rc<Instruction>| each.traits.hinted_branch.is_some();
    let is_prelude = ahead.iter().any(is_hint)
        && ahead.iter().all(|each| is_hint(each) || each.traits.is_padding);
    start..head.filter(|_| is_prelude).unwrap_or(start)
}

impl<'a> Harness<'a> {
    /// Loads the program and runs its setup, ready to time the code at `body`.
    pub fn new(
        target: &'a dyn Target,
        program: &'a Program,
        body: Range<u64>,
        options: &Options,
    ) -> Result<Self, Error> {
        let (geometry, mut decoder) = (target.geometry(), Decoder::new(target));
        let mut machine = target.fresh_machine()?;
        let memory = machine.memory();
        program.load(memory)?;
        if decoder.at(memory, body.start).is_none() {
            let message = "this instruction is not in a section of code".to_owned();
            return Err(Error::Source { place: program.place(body.start), message });
        }
        let prelude = prelude(&decoder.all(memory, &body));
        let body = prelude.end..body.end;
        let linkage = program.table.map(|table| target.linkage(body.start, table));
        let linkage = linkage.unwrap_or_default();
        let mut follow = |setup| Flow::follow(&mut decoder, memory, [setup, &body], &linkage);
        let alone = follow(&(0..0));
        let with_setup = (!program.setup.is_empty()).then(|| follow(&program.setup));
        let whole = with_setup.as_ref().unwrap_or(&alone);
        let pointers = whole.pointers(|address| program.holds(address));
        let scratch = Scratch::map(memory, &geometry, (whole, pointers), options.footprint)?;
        let ahead = [&program.setup, &prelude].into_iter().filter(|range| !range.is_empty());
        let ahead: Vec<_> = ahead.flat_map(|range| decoder.all(memory, range)).collect();
        let placement = Placement::new(
            (program, body, &ahead),
            alone.returns,
            (&mut decoder, memory),
            &geometry,
            options,
        )?;
        if target.has_absolute_addresses() {
            map_absolute(memory, whole)?;
        }

        let (code, home) = (decoder.all(memory, &placement.home), &placement.home);
        let upkeep = target.vector_unit().map_or_else(Upkeep::default, |unit| {
            let has_comments = program.has_settings(&(home.start + 1..home.end));
            Upkeep::new(unit, (&code, placement.shape), &alone, has_comments)
        });
        let is_configured = program.has_settings(&(0..home.end));

        let (values, mut registers) = (machine.registers(), Vec::new());
        for register in target.registers() {
            let index = register.slot.index();
            values[register.slot] = register.number.unwrap_or(target.in_register(SMALL_INTEGER));
            registers.resize(registers.len().max(index + 1), None);
            registers[index] = Some(register);
        }
        // The first reader of a register chooses its format.
        let numbers = code.iter().rev().flat_map(|each| &each.traits.numbers);
        numbers.chain(&upkeep.counts).for_each(|&(slot, value)| values[slot] = value);
        target.reset(values);
        let return_address = geometry.scratch.start;
        if alone.returns && target.stacked_pointer().is_none() {
            values[target.link_register()] = target.in_register(return_address);
        }
        linkage.iter().for_each(|&(slot, value)| values[slot] = value);
        let mut loaded_pointers = FxHashMap::default();
        for &(origin, address) in &scratch.pointers {
            let address = target.in_register(address);
            match origin {
                Origin::Register(slot) => values[slot] = address,
                Origin::Load(pc) => loaded_pointers.extend([(pc, address)]),
            }
        }
        let laps = Laps::new(&alone, scratch.allowance, options.footprint);
        let mut harness = Self {
            target,
            program,
            machine,
            placement,
            scratch,
            registers,
            upkeep,
            is_configured,
            prelude,
            decoder,
            loaded_pointers,
            laps,
            arguments: Vec::new(),
            return_address,
            stacked_arguments: 0..0,
            iterations: 0,
            cold_iterations: 0,
            instructions: 0,
        };
        harness.set_up()?;
        Ok(harness)
    }

    /// Runs the code at `addresses` once.
    fn run_through(&mut self, addresses: Range<u64>) -> Result<(), Error> {
        let mut previous = addresses.start;
        self.machine.set_pc(addresses.start);
        while self.machine.pc() != addresses.end {
            let pc = self.machine.pc();
            let Some(instruction) = self.fetch(pc) else {
                return Err(self.left(previous, pc));
            };
            if self.machine.instructions() >= INSTRUCTION_LIMIT {
                return Err(self.stopped(pc, Failure::Endless));
            }
            self.step(&instruction, Steering::Free)?;
            previous = pc;
        }
        Ok(())
    }

    fn set_up(&mut self) -> Result<(), Error> {
        self.run_through(self.program.setup.clone())?;
        self.run_through(self.prelude.clone())?;
        self.configure(0..self.placement.home.start)?;
        let is_function = self.placement.shape == Shape::Function;
        if is_function {
            self.push_return_address()?;
        }
        let values = self.machine.registers();
        self.laps.start(values);
        let named = self.registers.iter().flatten().filter(|_| is_function).map(|each| each.slot);
        let restored = named.chain(self.upkeep.restored.iter().copied());
        self.arguments = restored.map(|slot| (slot, values[slot])).collect();
        Ok(())
    }

    /// Does what a call does to the stack, if it does anything.
    fn push_return_address(&mut self) -> Result<(), Error> {
        let Some(access) = self.target.stacked_pointer() else { return Ok(()) };
        let stack_pointer = &mut self.machine.registers()[self.target.link_register()];
        let (arguments, top) = (*stack_pointer, stack_pointer.wrapping_sub(access.size.into()));
        *stack_pointer = top;
        let bytes = &access.encode(self.return_address.into())[..access.size.into()];
        self.machine.memory().write(top, bytes).map_err(|_| {
            Error::Request(format!("there is no stack at {top:#x} for the return address"))
        })?;
        self.stacked_arguments = stacked_arguments(arguments);
        Ok(())
    }

    /// Applies the comments that precede the instructions at `addresses`.
    fn configure(&mut self, addresses: Range<u64>) -> Result<(), Error> {
        self.program.configure(self.target, addresses, self.machine.registers())
    }

    fn fetch(&mut self, pc: u64) -> Option<Rc<Instruction>> {
        // In a local store, the zeros of an undefined symbol may share a page with code.
        let is_data = self.program.undefined.iter().any(|symbol| symbol.1 == pc);
        self.decoder.at(self.machine.memory(), pc).filter(|_| !is_data)
    }

    fn stopped(&self, pc: u64, failure: Failure) -> Error {
        let instruction = self.machine.disassemble(pc).unwrap_or_default();
        let in_setup = self.program.setup.contains(&pc);
        Error::Stopped { place: self.program.place(pc), instruction, in_setup, failure }
    }

    fn trapped(&mut self, instruction: &Instruction, trap: Trap) -> Error {
        let failure = match (trap, self.target.vector_unit()) {
            (Trap::Illegal(rule), Some(unit)) if instruction.traits.is_configured => {
                Failure::IllegalVector(rule, (unit.describe)(self.machine.registers()))
            }
            _ => Failure::Trap(trap),
        };
        self.stopped(instruction.pc, failure)
    }

    /// The instruction at `pc` has gone `to` where it must not.
    fn left(&self, pc: u64, to: u64) -> Error {
        let symbol = self.program.undefined.iter().find(|symbol| symbol.1 == to);
        self.stopped(
            pc,
            symbol.map_or(Failure::Leaves, |(name, _)| Failure::Undefined(name.clone())),
        )
    }

    fn is_float(&self, slot: Slot) -> bool {
        matches!(self.registers.get(slot.index()), Some(Some(Register { number: Some(_), .. })))
    }

    /// Runs the next instruction, which is `instruction` or a copy of it.
    fn step(&mut self, instruction: &Instruction, steering: Steering) -> Result<Traced, Error> {
        let floats: SmallVec<[Slot; 2]> =
            instruction.writes.iter().copied().filter(|&slot| self.is_float(slot)).collect();
        let needs = Needs {
            pointer: self.loaded_pointers.get(&instruction.pc).copied(),
            integer: instruction.traits.loaded_number,
            is_float: !floats.is_empty(),
            arguments: self.stacked_arguments.clone(),
        };
        let values = self.machine.registers();
        let before: SmallVec<[u64; 4]> = instruction.writes.iter().map(|&s| values[s]).collect();
        let count =
            instruction.traits.count.filter(|_| self.upkeep.filled.contains(&instruction.pc));
        let count = count.map(|slot| (slot, std::mem::replace(&mut values[slot], u64::MAX)));
        let pc = self.machine.pc();
        let take_back = |machine: &mut dyn Machine| {
            let values = machine.registers();
            instruction.writes.iter().zip(&before).for_each(|(&slot, &old)| values[slot] = old);
            machine.set_pc(pc);
        };
        let traced = loop {
            let trap = match self.machine.trace(steering) {
                Ok(traced) => break traced,
                Err(trap) => trap,
            };
            take_back(&mut *self.machine);
            if !self.sow_first_loads(instruction, &needs) {
                return Err(self.trapped(instruction, trap));
            }
        };
        if let Some((slot, value)) = count.filter(|(slot, _)| !instruction.writes.contains(slot)) {
            self.machine.registers()[slot] = value;
        }
        self.is_configured |= instruction.traits.configures;
        if self.sow(&traced.touches, &needs) {
            // It is run again to find what has been put there. That happens only while warming up.
            take_back(&mut *self.machine);
            self.cold_iterations = self.iterations + 1;
            return self.step(instruction, steering);
        } else if traced.touches.is_empty() {
            let values = self.machine.registers();
            floats.iter().for_each(|&slot| values[slot] = self.target.restrain(values[slot]));
        }
        Ok(traced)
    }

    /// Notes the stores among `touches`, and seeds the loads. Says whether one has been changed.
    fn sow(&mut self, touches: &[Touch], needs: &Needs) -> bool {
        let mut sown = false;
        for (position, touch) in touches.iter().enumerate() {
            if touch.is_store {
                self.scratch.claim(touch);
            } else if let Some(seed) = needs.seed(position, touch) {
                sown |= self.scratch.sow(self.machine.memory(), touch, seed);
            }
        }
        sown
    }

    /// Seeds the loads of an instruction that has trapped, perhaps on what they found.
    fn sow_first_loads(&mut self, instruction: &Instruction, needs: &Needs) -> bool {
        let registers = self.machine.registers().clone();
        let loads = first_loads(instruction, self.machine.memory(), &registers);
        self.cold_iterations = self.iterations + 1;
        self.sow(&loads, needs)
    }

    /// A loop never ends, and a function returns as if it had been called.
    fn steering(&self, instruction: &Instruction, depth: u32) -> Steering {
        let Placement { home, shape, .. } = &self.placement;
        let exits = instruction.target().is_some_and(|target| !home.contains(&target));
        match shape {
            _ if depth > 0 => Steering::Free,
            _ if instruction.link() == Link::Return
                && self.target.issue_rules().predicts_returns =>
            {
                Steering::Foreseen
            }
            _ if !instruction.is_conditional() => Steering::Free,
            Shape::Loop if instruction.end == home.end => Steering::Taken,
            Shape::Loop if exits => Steering::NotTaken,
            _ => Steering::Free,
        }
    }

    /// Runs an iteration, and returns a hash of its timing.
    pub fn iterate(&mut self, watch: &mut impl FnMut(Step)) -> Result<u64, Error> {
        let home = self.placement.home.clone();
        let copy = self.placement.enter(self.machine.memory(), self.iterations);
        self.laps.wind(&mut *self.machine, self.iterations);
        self.arguments.iter().for_each(|&(slot, value)| self.machine.registers()[slot] = value);
        self.machine.set_pc(copy.start);
        let (mut hasher, mut depth) = (FxHasher::default(), 0u32);
        let (mut pc, mut previous) = (home.start, home.start);
        for _ in 0..INSTRUCTION_LIMIT {
            let Some(instruction) = self.fetch(pc) else {
                return Err(self.left(previous, pc));
            };
            self.configure(pc..instruction.end)?;
            let traced = self.step(&instruction, self.steering(&instruction, depth))?;
            for (position, touch) in traced.touches.iter().enumerate() {
                if self.scratch.is_new(touch) {
                    self.cold_iterations = self.iterations + 1;
                }
                // A mover's accesses are all to one operand.
                let operand = position.min(instruction.accesses);
                self.laps.watch(self.machine.memory(), self.iterations, (pc, operand), touch);
            }
            (pc, traced.usage, &traced.queued_work, &traced.cycles[..]).hash(&mut hasher);
            watch(Step {
                instruction: &instruction,
                traced: &traced,
                registers: self.machine.registers(),
            });
            self.instructions += 1;

            let (next, link) = (self.machine.pc(), instruction.link());
            let calls = link == Link::Call && (next != copy.end || self.program.has_code(home.end));
            let has_returned = link == Link::Return && depth == 0 && next == self.return_address;
            depth = (depth + u32::from(calls)).saturating_sub((link == Link::Return).into());
            let has_looped = self.placement.shape == Shape::Loop && next == copy.start;
            (previous, pc) = (pc, next.wrapping_sub(copy.start).wrapping_add(home.start));
            if has_returned || has_looped && depth == 0 || next == copy.end && !calls {
                self.iterations += 1;
                return Ok(hasher.finish());
            } else if !copy.contains(&next) && (depth == 0 || copy != home) {
                return Err(self.left(previous, pc));
            }
        }
        Err(self.stopped(previous, Failure::Endless))
    }

    /// The iterations so far.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// Their instructions.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// The iterations up to the latest that used memory for the first time.
    pub fn cold_iterations(&self) -> usize {
        self.cold_iterations
    }

    /// When pointers are wound back, if they are.
    pub fn schedule(&self) -> Option<Schedule> {
        self.laps.schedule
    }

    pub fn ignores_footprint(&self) -> bool {
        self.laps.ignores_footprint()
    }

    /// The instructions that a lap of the chosen footprint looks set to take, until one has ended.
    pub fn projected_lap(&self) -> Option<u64> {
        self.laps.progress().map(|share| (self.instructions as f64 / share) as u64)
    }
}
