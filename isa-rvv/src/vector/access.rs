//! Vector loads and stores.
//!
//! The unit of work is a run of segments that are neighbours in memory, where an element of a plain
//! access is a segment of one field. A run that faults is retried a segment at a time.

use super::chunks::{CHUNK, Chunk, copy_padded};
use super::element::Element;
use super::operands::{Facts, Operands};
use super::segments::{self, MOST_SWEPT_FIELDS, Segment};
use super::step::{LONGEST_GROUP, STAGING, STAGING_END, Step, V0};
use super::{agnostic, legality};
use crate::Xlen;
use crate::encoding::Addressing;
use crate::registers::{MSTATUS, VL, VS, VSTART, integer};
use cyclade_sim_core::ir::{Mover, Shortcut};
use cyclade_sim_core::{Bus, Context, Hits, Intent, Memory, MemoryFault, Refusal, Registers, Trap};
use std::ops::Range;

/// Whether an access that starts at element 0 merely copies bytes to or from a register group.
#[inline(always)]
pub fn is_copy(operands: &Operands, addressing: Addressing) -> bool {
    is_contiguous(addressing)
        && !operands.has(Facts::MASKED | Facts::AGNOSTIC_ONES)
        && (operands.count == 1 || addressing == Addressing::Whole)
}

#[inline(always)]
fn is_contiguous(addressing: Addressing) -> bool {
    !matches!(addressing, Addressing::Strided | Addressing::Indexed { .. })
}

/// The mover for an access, and the shortcut for one that [is a copy](is_copy).
pub fn functions(is_store: bool, addressing: Addressing) -> (&'static Mover, Shortcut) {
    macro_rules! mover {
        ($addressing:expr) => {
            if is_store { mover!(true, $addressing) } else { mover!(false, $addressing) }
        };
        ($is_store:literal, $addressing:expr) => {{
            for_each_host! {
                fn function(registers: &mut Registers, bus: &mut Bus, arguments: [u64; 3]) -> Result<(), Trap> {
                    transfer::<$is_store>(registers, bus, arguments, $addressing)
                }
            }
            for_each_host! {
                extern "C" fn shortcut(
                    context: &mut Context, memory: &mut Memory, low: u64, high: u64, base: u64
                ) -> bool {
                    let (registers, hits) = Hits::within(context, memory);
                    let mut access = Access::<$is_store>::new(registers, [low, high, base], $addressing);
                    access.copy_hits(hits).is_some()
                }
            }
            (&Mover { function, writes: VSTART.0..STAGING_END }, shortcut as Shortcut)
        }};
    }
    match addressing {
        Addressing::Unit => mover!(Addressing::Unit),
        Addressing::FaultOnlyFirst => mover!(false, Addressing::FaultOnlyFirst),
        Addressing::Mask => mover!(Addressing::Mask),
        Addressing::Whole => mover!(Addressing::Whole),
        Addressing::Strided => mover!(Addressing::Strided),
        // Every access is made in order.
        Addressing::Indexed { .. } => mover!(Addressing::Indexed { ordered: true }),
    }
}

/// An access that has been found legal.
struct Access<'a, const IS_STORE: bool> {
    step: Step<'a>,
    addressing: Addressing,
    /// The logarithm of the bytes in an element of data.
    size_log: i8,
    fields: usize,
    /// The elements from vstart to the effective length.
    body: Range<usize>,
}

#[inline(always)]
fn transfer<const IS_STORE: bool>(
    registers: &mut Registers,
    bus: &mut Bus,
    [low, high, base]: [u64; 3],
    addressing: Addressing,
) -> Result<(), Trap> {
    let mut access = Access::<IS_STORE>::new(registers, [low, high, base], addressing);
    if !access.is_legal() {
        return Err(*legality::reason(registers, low, high));
    }
    if is_copy(&access.step.operands, addressing)
        && access.step.registers[VSTART] == 0
        && access.copy(bus).is_ok()
    {
        return Ok(());
    }
    in_general::<IS_STORE>(registers, bus, [low, high, base], addressing)
}

#[inline(never)]
fn in_general<const IS_STORE: bool>(
    registers: &mut Registers,
    bus: &mut Bus,
    arguments: [u64; 3],
    addressing: Addressing,
) -> Result<(), Trap> {
    let mut access = Access::<IS_STORE>::new(registers, arguments, addressing);
    let outcome = match access.size_log {
        0 => access.move_body::<u8, 1>(bus),
        1 => access.move_body::<u16, 2>(bus),
        2 => access.move_body::<u32, 4>(bus),
        _ => access.move_body::<u64, 8>(bus),
    };
    let Access { step, mut body, .. } = access;
    match outcome {
        Ok(()) => {}
        Err((index @ 1.., _)) if addressing == Addressing::FaultOnlyFirst => {
            (step.registers[VL], body.end) = (index as u64, index);
        }
        Err((index, fault)) => {
            step.registers[VSTART] = index as u64;
            return Err(Trap::Memory(fault));
        }
    }
    step.registers[VSTART] = 0;
    if !IS_STORE && step.operands.has(Facts::AGNOSTIC_ONES) {
        agnostic::after_load(step, addressing, body);
    }
    Ok(())
}

impl<'a, const IS_STORE: bool> Access<'a, IS_STORE> {
    #[inline(always)]
    fn new(registers: &'a mut Registers, arguments: [u64; 3], addressing: Addressing) -> Self {
        let step = Step::new(registers, arguments);
        let (count, width_log) = (usize::from(step.operands.count), step.operands.width_log as i8);
        let (size_log, fields, length) = match addressing {
            Addressing::Whole => {
                (width_log, 1, (count * step.operands.register_bytes()) >> width_log)
            }
            Addressing::Mask => (0, 1, step.vl.div_ceil(8)),
            Addressing::Indexed { .. } => (step.vtype.sew_log(), count, step.vl),
            _ => (width_log, count, step.vl),
        };
        let body = (step.registers[VSTART] as usize).min(length)..length;
        Self { step, addressing, size_log, fields, body }
    }

    #[inline(always)]
    fn is_legal(&self) -> bool {
        let (Step { registers, operands, vtype, .. }, is_whole) =
            (&self.step, self.addressing == Addressing::Whole);
        registers[MSTATUS] & VS != 0
            && if is_whole { operands.legal != 0 } else { vtype.is_among(operands.legal) }
    }

    #[inline(always)]
    fn address_bits(&self) -> u64 {
        if self.step.operands.has(Facts::RV32) { Xlen::Rv32 } else { Xlen::Rv64 }.mask()
    }

    /// The address at `offset` from the base, if it is aligned well enough.
    #[inline(always)]
    fn address(&self, offset: u64) -> Result<u64, MemoryFault> {
        let address = self.step.scalar.wrapping_add(offset) & self.address_bits();
        if address.trailing_zeros() >= self.size_log as u32
            || self.step.operands.has(Facts::MISALIGNED_ACCESSES)
        {
            return Ok(address);
        }
        let intent = if IS_STORE { Intent::Write } else { Intent::Read };
        Err(MemoryFault { address, intent, refusal: Refusal::Misaligned })
    }

    /// Does all of an access that is a copy, if it is legal and passes the filter.
    #[inline(always)]
    fn copy_hits(&mut self, mut hits: Hits) -> Option<()> {
        let address =
            self.address(0).ok().filter(|_| self.step.registers[VSTART] == 0 && self.is_legal())?;
        let ([vd, ..], length) =
            (self.step.places(), (self.body.end << self.size_log) % (2 * LONGEST_GROUP));
        let (register, reach) =
            (&mut self.step.bytes_mut()[vd..], length.next_multiple_of(CHUNK) as u64);
        if IS_STORE {
            copy_padded(hits.write(address, length as u64, reach)?, register, length);
        } else {
            copy_padded(register, hits.read(address, length as u64, reach)?, length);
        }
        Some(())
    }

    /// Does all of an access that is a mere copy.
    #[inline(always)]
    fn copy(&mut self, bus: &mut Bus) -> Result<(), MemoryFault> {
        let (address, length) = (self.address(0)?, self.body.end << self.size_log);
        let [vd, ..] = self.step.places();
        let register = &mut self.step.bytes_mut()[vd..];
        if IS_STORE {
            return bus.write(address, &register[..length]);
        }
        let bytes =
            bus.read_ahead(address, length as u64, length.next_multiple_of(CHUNK) as u64)?;
        if bytes.len().is_multiple_of(CHUNK) {
            copy_padded(register, bytes, length);
        } else {
            register[..length].copy_from_slice(bytes);
        }
        Ok(())
    }

    /// On a fault, gives the index of its segment, and those before that have been moved.
    #[inline(always)]
    fn move_body<T: Element, const SIZE: usize>(
        &mut self,
        bus: &mut Bus,
    ) -> Result<(), (usize, MemoryFault)> {
        let (Range { mut start, end }, segment) = (self.body.clone(), self.fields * size_of::<T>());
        while is_contiguous(self.addressing) && start < end {
            // A load may read the elements that it then drops, but a store must skip them.
            let skips = IS_STORE && self.step.operands.has(Facts::MASKED);
            let bits = self.step.v0_bits(start);
            let stop = if skips { end.min(start + bits.trailing_ones() as usize) } else { end };
            if stop == start {
                start += (bits.trailing_zeros() as usize).min(64 - start % 64);
            } else if self.move_run::<T>(bus, (start * segment) as u64, start..stop).is_ok() {
                start = stop;
            } else {
                break;
            }
        }
        let (operands, [_, indices, _]) = (self.step.operands, self.step.places());
        let width_log = operands.width_log % 4;
        let stride = match self.addressing {
            Addressing::Indexed { .. } => {
                let index_bits = u64::MAX >> (64 - (8 << width_log));
                return self.move_each::<T, SIZE>(bus, start..end, move |bytes, index| {
                    Chunk::of::<u64>(bytes, indices + (index << width_log), 1).get::<u64>(0)
                        & index_bits
                });
            }
            Addressing::Strided => self.step.registers[integer(operands.numbers()[1])],
            _ => segment as u64,
        };
        self.move_each::<T, SIZE>(bus, start..end, move |_, index| {
            stride.wrapping_mul(index as u64)
        })
    }

    /// Moves segments one by one. `offset` is given the bytes of the registers and an index.
    #[inline(always)]
    fn move_each<T: Element, const SIZE: usize>(
        &mut self,
        bus: &mut Bus,
        mut rest: Range<usize>,
        offset: impl Fn(&[u8], usize) -> u64 + Copy,
    ) -> Result<(), (usize, MemoryFault)> {
        let ([vd, ..], base, bits) = (self.step.places(), self.step.scalar, self.address_bits());
        let address = move |bytes: &[u8], index| base.wrapping_add(offset(bytes, index)) & bits;
        let is_masked = self.step.operands.has(Facts::MASKED);
        while !rest.is_empty() {
            let (elements, range) = (self.step.bytes_mut(), rest.clone());
            rest.start = match (self.fields, is_masked) {
                (1, false) => {
                    bus.move_elements::<SIZE, IS_STORE>(elements, vd, range, move |bytes, index| {
                        Some(address(bytes, index))
                    })
                }
                (1, true) => {
                    bus.move_elements::<SIZE, IS_STORE>(elements, vd, range, move |bytes, index| {
                        (bytes[V0 + index / 8] >> (index % 8) & 1 != 0)
                            .then(|| address(bytes, index))
                    })
                }
                _ => rest.start,
            };
            if let Some(index) = rest.next().filter(|&index| self.step.is_enabled(index)) {
                let offset = offset(self.step.bytes(), index);
                let moved = match self.fields {
                    1 => self.move_element::<T>(bus, offset, index),
                    _ => self.move_run::<T>(bus, offset, index..index + 1),
                };
                moved.map_err(|fault| (index, fault))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn move_element<T: Element>(
        &mut self,
        bus: &mut Bus,
        offset: u64,
        index: usize,
    ) -> Result<(), MemoryFault> {
        let (address, [vd, ..]) = (self.address(offset)?, self.step.places());
        if IS_STORE {
            return bus.write(address, bytemuck::bytes_of(&self.step.get::<T>(vd, index)));
        }
        let element: T = bytemuck::pod_read_unaligned(bus.read(address, size_of::<T>() as u64)?);
        self.step.set(vd, index, element);
        Ok(())
    }

    /// Moves the segments in `run`, the first of which is at `offset`, or else none of them.
    #[inline(never)]
    fn move_run<T: Element>(
        &mut self,
        bus: &mut Bus,
        offset: u64,
        run: Range<usize>,
    ) -> Result<(), MemoryFault> {
        let (address, size) = (self.address(offset)?, size_of::<T>());
        let (step, segment) = (&mut self.step, self.fields * size);
        let length = run.len() * segment;
        let spacing = (step.vlmax() * size).max(step.operands.register_bytes());
        let shape = Segment { size, fields: self.fields, spacing };
        let is_swept = run.len() > 1 && self.fields <= MOST_SWEPT_FIELDS;
        let fields = (0..self.fields).map(|field| (field * size, field * spacing));
        let [vd, ..] = step.places();
        if IS_STORE && is_swept {
            segments::join(step, shape, run);
            return bus.write(address, &step.bytes()[STAGING..STAGING + length]);
        } else if IS_STORE {
            let (registers, staging) = step.bytes_mut().split_at_mut(STAGING);
            for (in_segment, in_registers) in fields {
                let elements = registers[vd + in_registers + run.start * size..].chunks_exact(size);
                for (to, element) in staging[..length].chunks_exact_mut(segment).zip(elements) {
                    to[in_segment..][..size].copy_from_slice(element);
                }
            }
            return bus.write(address, &staging[..length]);
        }
        let reach = if is_swept && run.start == 0 { shape.padded(run.end) } else { length };
        let bytes = bus.read_ahead(address, length as u64, reach as u64)?;
        if is_swept && run.start == 0 && bytes.len() == reach {
            segments::split(step, shape, bytes, run.end);
            return Ok(());
        }
        for (in_segment, in_registers) in fields {
            for (index, from) in run.clone().zip(bytes.chunks_exact(segment)) {
                let loaded: T = bytemuck::pod_read_unaligned(&from[in_segment..][..size]);
                let old = step.get(vd + in_registers, index);
                let element = std::hint::select_unpredictable(step.is_enabled(index), loaded, old);
                step.set(vd + in_registers, index, element);
            }
        }
        Ok(())
    }
}
