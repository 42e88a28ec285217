//! Conditions, and the turns that pass a block, as masks.

use super::lower::Lowering;
use super::{Argument, Lanes, MASK, Pace, Step};
use crate::ir::{Binary, BlockId, Op, Relation, Value};

/// A mask, or `None` for all the turns.
pub type Turns = Option<Lanes>;

impl Lowering<'_> {
    pub fn block_mask(&mut self, block: BlockId) -> Option<Turns> {
        if self.plan.unconditional.contains(&block) {
            return Some(None);
        } else if let Some(&known) = self.block_masks.get(&block) {
            return Some(Some(known));
        }
        let mut mask = self.arrival(block, 0)??;
        for way in 1..self.plan.arrivals[&block].len() {
            let other = self.arrival(block, way)??;
            mask = self.logic("vmor", mask, other)?;
        }
        self.block_masks.insert(block, mask);
        Some(Some(mask))
    }

    /// The turns that come to a block by one of its ways.
    pub fn arrival(&mut self, block: BlockId, way: usize) -> Option<Turns> {
        let arrival = &self.plan.arrivals[&block][way];
        let before = self.block_mask(arrival.from)?;
        match arrival.condition {
            Some((condition, holds)) => self.narrow(before, condition, holds).map(Some),
            None => Some(before),
        }
    }

    /// Those of some turns in which a condition `holds`, or does not.
    pub fn narrow(&mut self, turns: Turns, condition: Value, holds: bool) -> Option<Lanes> {
        let mask = self.condition(condition)?;
        match (turns, holds) {
            (None, true) => Some(mask),
            (None, false) => self.logic("vmnand", mask, mask),
            (Some(turns), _) => self.logic(if holds { "vmand" } else { "vmandn" }, turns, mask),
        }
    }

    /// The turns in which a value is not zero.
    pub fn condition(&mut self, value: Value) -> Option<Lanes> {
        if let Some(&known) = self.known.get(&(value, MASK)) {
            return Some(known);
        }
        let instruction = &self.function.values[value];
        let is_truth = !self.is_outside(value)
            && instruction
                .operands
                .iter()
                .all(|&operand| matches!(self.function.values[operand].op, Op::Compare(_)));
        let mask = match (&instruction.op, &instruction.operands[..]) {
            (&Op::Compare(relation), &[a, b]) if !self.is_outside(value) => {
                self.compare(relation, a, b)?
            }
            (Op::Binary(operator @ (Binary::And | Binary::Or), _), &[a, b]) if is_truth => {
                let (a, b) = (self.condition(a)?, self.condition(b)?);
                self.logic(if *operator == Binary::And { "vmand" } else { "vmor" }, a, b)?
            }
            _ => {
                let bits = self.narrowest(value, true).min(self.narrowest(value, false));
                let arguments = [self.source(value, bits)?, Argument::Immediate(0)];
                self.make(MASK, Step::new("vmsne.vi", bits, Pace::OnePipe, &arguments))?
            }
        };
        self.known.insert((value, MASK), mask);
        Some(mask)
    }

    fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Option<Lanes> {
        use Relation::*;
        if self.is_outside(a) && !self.is_outside(b) {
            return self.compare(relation.swapped(), b, a);
        }
        let (bits, is_signed) = match relation.is_float() {
            true => (self.bits(a), false),
            false => self.ordering_width([a, b], relation.is_signed()),
        };
        // Each with whether it takes two vectors, and a scalar.
        let forms = |relation| match relation {
            Equal => ("vmseq", true, true),
            NotEqual => ("vmsne", true, true),
            Less | Below => (if is_signed { "vmslt" } else { "vmsltu" }, true, true),
            LessOrEqual | BelowOrEqual => (if is_signed { "vmsle" } else { "vmsleu" }, true, true),
            Greater | Above => (if is_signed { "vmsgt" } else { "vmsgtu" }, false, true),
            GreaterOrEqual | AboveOrEqual => ("", false, false),
            FloatEqual => ("vmfeq", true, true),
            FloatNotEqual => ("vmfne", true, true),
            FloatLess => ("vmflt", true, true),
            FloatLessOrEqual => ("vmfle", true, true),
            FloatGreater => ("vmfgt", false, true),
            FloatGreaterOrEqual => ("vmfge", false, true),
        };
        let (mnemonic, takes_vectors, takes_scalar) = forms(relation);
        let first = self.source(a, bits)?;
        let second = if takes_scalar { self.operand(b, bits)? } else { self.source(b, bits)? };
        let letter = second.letter(relation.is_float());
        let (mnemonic, arguments) = match letter == 'v' && !takes_vectors {
            true => (forms(relation.swapped()).0, [second, first]),
            false => (mnemonic, [first, second]),
        };
        self.make(MASK, Step::new(format!("{mnemonic}.v{letter}"), bits, Pace::OnePipe, &arguments))
    }
}
