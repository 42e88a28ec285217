//! Chooses the vector instructions of a loop. Accesses keep their order, and each value is worked
//! out when it is first needed.

use super::{Argument, Form, Lanes, Listing, MASK, Pace, Step};
use crate::Settings;
use crate::analysis::{Bounds, split_offset};
use crate::ir::{Binary, BlockId, Conversion, Function, Line, Module, Op, Type, Value};
use crate::passes::Context;
use crate::passes::loops::{Carried, Plan};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

/// The most instructions in a strip.
const LONGEST: usize = 256;

pub struct Lowering<'a> {
    pub function: &'a Function,
    pub plan: &'a Plan,
    pub module: &'a Module,
    pub settings: &'a Settings,
    /// Whether lane 0 holds the strip's last turn, which suits a loop that goes down through memory.
    pub is_reversed: bool,
    pub listing: Listing,
    /// The low bits of values, by how many they are. A condition has one.
    pub known: FxHashMap<(Value, u32), Lanes>,
    pub block_masks: FxHashMap<BlockId, Lanes>,
    pub ranges: FxHashMap<Value, Bounds>,
    /// What is only handed from each turn to the next, and has not been asked for yet.
    pub delayed: Vec<Carried>,
    /// The same once it has, each with the lanes that the next strip starts from.
    pub handed: Vec<(Lanes, Value)>,
    pub line: Line,
}

/// The instructions of a loop, if there are any for all that it does.
pub fn lower(
    function: &Function,
    plan: &Plan,
    context: &Context,
    is_reversed: bool,
) -> Option<Listing> {
    let (listing, known, block_masks, ranges, delayed, handed, line) = Default::default();
    let (module, settings) = (&*context.module, context.settings);
    let mut lowering = Lowering {
        function,
        plan,
        module,
        settings,
        is_reversed,
        listing,
        known,
        block_masks,
        ranges,
        delayed,
        handed,
        line,
    };
    let is_too_wide =
        |&value: &Value| function.type_of(value) == Type::I64 && function.pointer != Type::I64;
    for value in plan.homes.keys().chain(plan.preloaded.keys()) {
        if is_too_wide(value) || function.values[*value].operands.iter().any(is_too_wide) {
            return None;
        }
    }
    let totals: Vec<Carried>;
    (totals, lowering.delayed) =
        plan.carried.iter().partition(|&carried| !lowering.is_delay(carried));
    for &block in &plan.blocks {
        for &value in &function.blocks[block].body {
            if !function.values[value].op.is_pure()
                && !lowering.is_outside(value)
                && !lowering.known.contains_key(&(value, lowering.bits(value)))
            {
                lowering.access(value, block)?;
            }
        }
    }
    totals.iter().try_for_each(|it| lowering.total(it.parameter, it.first, it.next))?;
    lowering.hand_on()?;
    Some(lowering.listing).filter(|listing| !listing.strip.is_empty())
}

impl Step {
    pub fn new(mnemonic: impl Into<String>, sew: u32, pace: Pace, arguments: &[Argument]) -> Self {
        let forms =
            vec![Form { mnemonic: mnemonic.into(), arguments: arguments.into(), tied: None }];
        Self {
            forms,
            sew: Some(sew),
            result: None,
            fields: Vec::new(),
            mask: None,
            pace,
            line: Line::default(),
        }
    }
}

impl Argument {
    /// The letter that stands for it in a mnemonic.
    pub fn letter(self, is_float: bool) -> char {
        match self {
            Self::Lanes(_) => 'v',
            Self::Immediate(_) => 'i',
            _ if is_float => 'f',
            _ => 'x',
        }
    }
}

impl Lowering<'_> {
    pub fn is_outside(&self, value: Value) -> bool {
        !self.plan.homes.contains_key(&value)
    }

    /// What a value that is the same in every turn is called before the loop.
    pub fn scalar(&self, value: Value) -> Value {
        self.plan.preloaded.get(&value).copied().unwrap_or(value)
    }

    pub fn bits(&self, value: Value) -> u32 {
        self.function.type_of(value).bits()
    }

    /// The operands of a select, or of a parameter that is as good as one.
    pub fn as_choice(&self, value: Value) -> Option<[Value; 3]> {
        match (&self.function.values[value].op, &self.function.values[value].operands[..]) {
            (Op::Select, &[condition, a, b]) => Some([condition, a, b]),
            _ => self.plan.choices.get(&value).copied(),
        }
    }

    /// The operands of an operator that the loop applies.
    pub fn applied(&self, value: Value, operator: Binary) -> Option<[Value; 2]> {
        let instruction = &self.function.values[value];
        (matches!(instruction.op, Op::Binary(own, _) if own == operator) && !self.is_outside(value))
            .then(|| [instruction.operands[0], instruction.operands[1]])
    }

    pub fn fresh(&mut self, bits: u32) -> Lanes {
        self.listing.widest = self.listing.widest.max(bits);
        self.listing.count += 1;
        Lanes { number: self.listing.count - 1, bits }
    }

    /// Appends an instruction to the strip.
    pub fn push(&mut self, step: Step) -> Option<()> {
        self.listing.strip.push(Step { line: self.line, ..step });
        (self.listing.strip.len() <= LONGEST).then_some(())
    }

    /// The same, with a new result whose lanes have `bits`.
    pub fn make(&mut self, bits: u32, step: Step) -> Option<Lanes> {
        let result = self.fresh(bits);
        self.push(Step { result: Some(result), ..step }).map(|()| result)
    }

    /// The same, before the loop.
    pub fn prepare(&mut self, bits: u32, step: Step) -> Lanes {
        let result = self.fresh(bits);
        self.listing.setup.push(Step { result: Some(result), ..step });
        result
    }

    /// An instruction that puts a scalar in every lane.
    pub fn splat(&self, scalar: Argument, bits: u32) -> Step {
        let is_float =
            matches!(scalar, Argument::Scalar(value) if self.function.type_of(value).is_float());
        let mnemonic =
            format!("v{}mv.v.{}", if is_float { "f" } else { "" }, scalar.letter(is_float));
        Step::new(mnemonic, bits, Pace::OnePipe, &[scalar])
    }

    /// A value as lanes, or as a scalar if it is the same in all. It is an immediate if it is among those.
    pub fn argument(
        &mut self,
        value: Value,
        bits: u32,
        immediates: RangeInclusive<i64>,
    ) -> Option<Argument> {
        match self.function.as_integer(value) {
            Some(integer) if immediates.contains(&integer) => Some(Argument::Immediate(integer)),
            _ => self.operand(value, bits),
        }
    }

    /// The same, with no immediates.
    pub fn operand(&mut self, value: Value, bits: u32) -> Option<Argument> {
        if self.is_outside(value) {
            Some(Argument::Scalar(self.scalar(value)))
        } else {
            self.source(value, bits)
        }
    }

    /// The same, always as lanes.
    pub fn source(&mut self, value: Value, bits: u32) -> Option<Argument> {
        self.lanes(value, bits).map(Argument::Lanes)
    }

    /// The low `bits` of a value in each turn.
    pub fn lanes(&mut self, value: Value, bits: u32) -> Option<Lanes> {
        if let Some(&known) = self.known.get(&(value, bits)) {
            return Some(known);
        }
        let own = Some(self.function.values[value].line).filter(|line| line.number != 0);
        let outer = self.line;
        self.line = own.unwrap_or(outer);
        let lanes = self.compute(value, bits)?;
        self.line = outer;
        self.known.insert((value, bits), lanes);
        Some(lanes)
    }

    fn compute(&mut self, value: Value, bits: u32) -> Option<Lanes> {
        let instruction = &self.function.values[value];
        if self.is_outside(value) {
            let scalar = self.argument(value, bits, -16..=15)?;
            return Some(self.prepare(bits, self.splat(scalar, bits)));
        } else if let Some(step) = self.plan.step(self.function, value) {
            return self.index(value, step, bits);
        }
        if let Some(position) = self.delayed.iter().position(|it| it.parameter == value) {
            let carried = self.delayed.remove(position);
            let whole = self.delay(carried)?;
            return self.resize(whole, bits, false);
        }
        let wider = [16, 32, 64].into_iter().filter(|&wide| wide > bits);
        if let Some(wide) = wider.filter_map(|wide| self.known.get(&(value, wide))).next() {
            return self.resize(*wide, bits, false);
        }
        match instruction.op {
            Op::Copy => self.lanes(instruction.operands[0], bits),
            Op::Convert(Conversion::Reinterpret) => {
                let whole = self.lanes(instruction.operands[0], self.bits(value))?;
                self.resize(whole, bits, false)
            }
            _ if instruction.ty.is_float() => self.float(value),
            _ => self.integer(value, bits),
        }
    }

    /// A value that evolves.
    fn index(&mut self, value: Value, step: Option<i64>, bits: u32) -> Option<Lanes> {
        if self.is_reversed {
            return None;
        }
        let is_numbering =
            |step: &&Step| step.forms[0].mnemonic == "vid.v" && step.sew == Some(bits);
        let numbers = self.listing.setup.iter().find(is_numbering).and_then(|step| step.result);
        let mut travel = numbers
            .unwrap_or_else(|| self.prepare(bits, Step::new("vid.v", bits, Pace::OnePipe, &[])));
        if step != Some(1) {
            let arguments = [Argument::Lanes(travel), Argument::Stride(value)];
            travel = self.make(bits, Step::new("vmul.vx", bits, Pace::BothPipes, &arguments))?;
        }
        let arguments = [Argument::Lanes(travel), Argument::Current(value)];
        self.make(bits, Step::new("vadd.vx", bits, Pace::BothPipes, &arguments))
    }

    /// A select, or a parameter of a block at which ways meet.
    pub fn choice(&mut self, value: Value, bits: u32) -> Option<Lanes> {
        if let Some([condition, then, otherwise]) = self.as_choice(value) {
            let otherwise = self.lanes(otherwise, bits)?;
            return self.merge(otherwise, then, |this| this.condition(condition));
        }
        let mut sources = self.sources(value)?.into_iter();
        let first = self.lanes(sources.next()?.0, bits)?;
        let block = self.plan.homes[&value];
        sources.try_fold(first, |earlier, (source, way)| {
            self.merge(earlier, source, |this| this.arrival(block, way)?)
        })
    }

    /// What each way into its block gives a parameter, which is not the header's.
    pub fn sources(&self, value: Value) -> Option<Vec<(Value, usize)>> {
        let block = *self.plan.homes.get(&value)?;
        let index = self.function.blocks[block].parameters.iter().position(|&it| it == value)?;
        Some(
            self.plan.arrivals.get(&block)?.iter().map(|it| it.arguments[index]).zip(0..).collect(),
        )
    }

    fn merge(
        &mut self,
        otherwise: Lanes,
        then: Value,
        mask: impl FnOnce(&mut Self) -> Option<Lanes>,
    ) -> Option<Lanes> {
        let (bits, is_float) = (otherwise.bits, self.function.type_of(then).is_float());
        let then = self.argument(then, bits, -16..=15)?;
        let letter = then.letter(is_float);
        let mnemonic = format!("v{}merge.v{letter}m", if letter == 'f' { "f" } else { "" });
        let step = Step::new(mnemonic, bits, Pace::OnePipe, &[Argument::Lanes(otherwise), then]);
        let mask = Some(mask(self)?);
        self.make(bits, Step { mask, ..step })
    }

    fn access(&mut self, value: Value, block: BlockId) -> Option<()> {
        let instruction = &self.function.values[value];
        let (Op::Load(access) | Op::Store(access)) = instruction.op else { return None };
        let (address, stored) = (instruction.operands[0], instruction.operands.get(1).copied());
        let bits = Some(self.bits(stored.unwrap_or(value)))
            .filter(|&bits| 8 * access.alignment >= bits)?;
        self.line = instruction.line;
        let mut arguments = Vec::from_iter(match stored {
            Some(stored) => Some(self.source(stored, bits)?),
            None => None,
        });
        let (way, size) = (if stored.is_some() { 's' } else { 'l' }, i64::from(bits / 8));
        let (mnemonic, pace) = match (self.plan.step(self.function, address), self.is_reversed) {
            (Some(Some(step)), is_reversed) if step == if is_reversed { -size } else { size } => {
                arguments.push(if is_reversed {
                    Argument::Last(address)
                } else {
                    Argument::First(address)
                });
                (format!("v{way}e{bits}.v"), Pace::Consecutive)
            }
            (Some(Some(step)), false) if let Some(fields) = self.fields(value, step) => {
                return self.load_segments(&fields, block);
            }
            (Some(_), false) => {
                arguments.extend([Argument::First(address), Argument::Stride(address)]);
                (format!("v{way}se{bits}.v"), Pace::Scattered)
            }
            (None, _) if stored.is_none() => return self.gather(value, block),
            _ => return None,
        };
        let step = Step {
            sew: None,
            mask: self.block_mask(block)?,
            ..Step::new(mnemonic, bits, pace, &arguments)
        };
        match stored {
            Some(_) => self.push(step),
            None => self.make(bits, step).map(|lanes| _ = self.known.insert((value, bits), lanes)),
        }
    }

    /// A load from a fixed address plus an index that is worked out.
    fn gather(&mut self, value: Value, block: BlockId) -> Option<()> {
        let (sum, offset) = split_offset(self.function, self.function.values[value].operands[0]);
        let [a, b] = self.applied(sum, Binary::Add)?;
        let (base, index) =
            [(a, b), (b, a)].into_iter().find(|&(base, _)| self.is_outside(base))?;
        let (width, bits) = (self.narrowest(index, false), self.bits(value));
        let arguments = [Argument::Base(self.scalar(base), offset), self.source(index, width)?];
        let step = Step::new(format!("vluxei{width}.v"), bits, Pace::Scattered, &arguments);
        let mask = self.block_mask(block)?;
        let lanes = self.make(bits, Step { mask, ..step })?;
        self.known.insert((value, bits), lanes);
        Some(())
    }

    /// Logic on masks.
    pub fn logic(&mut self, mnemonic: &str, a: Lanes, b: Lanes) -> Option<Lanes> {
        let step = Step::new(
            format!("{mnemonic}.mm"),
            MASK,
            Pace::BothPipes,
            &[a, b].map(Argument::Lanes),
        );
        self.make(MASK, Step { sew: None, ..step })
    }
}
