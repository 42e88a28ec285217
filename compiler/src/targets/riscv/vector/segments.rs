//! Loads of all the members of small structures at once.

use super::lower::Lowering;
use super::{Argument, Pace, Step};
use crate::ir::{BlockId, Op, Value};

impl Lowering<'_> {
    /// The loads from `first` to the next store that between them read all of `step` bytes, in the order of memory.
    pub fn fields(&self, first: Value, step: i64) -> Option<Vec<Value>> {
        let (function, ty) = (self.function, self.function.type_of(first));
        let size = Some(ty.bytes() as i64).filter(|size| (1..=4).contains(size))?;
        let count =
            Some(step / size).filter(|count| step % size == 0 && (2..=4).contains(count))?;
        let rest =
            function.blocks[self.plan.homes[&first]].body.iter().skip_while(|&&it| it != first);
        let loads = rest.take_while(|&&it| !function.values[it].op.has_effects()).filter(|&&it| {
            matches!(function.values[it].op, Op::Load(_))
                && self.bits(it) == ty.bits()
                && !self.known.contains_key(&(it, ty.bits()))
        });
        let address = |load: Value| function.values[load].operands[0];
        let placed = loads.filter_map(|&it| {
            Some((self.plan.distance(function, address(first), address(it))?, it))
        });
        let placed: Vec<_> = placed.collect();
        let at = |offset: i64| placed.iter().find(|it| it.0 == offset).map(|it| it.1);
        (0..count).find_map(|before| (0..count).map(|field| at((field - before) * size)).collect())
    }

    pub fn load_segments(&mut self, loads: &[Value], block: BlockId) -> Option<()> {
        let (bits, address) = (self.bits(loads[0]), self.function.values[loads[0]].operands[0]);
        let step = Step::new(
            format!("vlseg{}e{bits}.v", loads.len()),
            bits,
            Pace::Segments,
            &[Argument::First(address)],
        );
        let mut fields: Vec<_> = loads.iter().map(|_| self.fresh(bits)).collect();
        self.known.extend(loads.iter().zip(&fields).map(|(&load, &lanes)| ((load, bits), lanes)));
        let (result, mask) = (Some(fields.remove(0)), self.block_mask(block)?);
        self.push(Step { sew: None, result, fields, mask, ..step })
    }
}
