//! Compiled code computes what each wide operator's definition says.

use crate::lockstep::{Lockstep, eager_tuning};
use cyclade_sim_core::ir::{Builder, Lanes, Lanewise, Shift, Value, Wide, WideHelper};
use cyclade_sim_core::{
    Cause, CauseName, Deadline, Events, Fetcher, Issue, MemoryFault, Outcome, Permissions,
    PipelineTraits, Processor, Slot, Stop, StoreHazards, Trap, Uncached, Usage,
};
use fastrand::Rng;
use std::rc::Rc;

const OPERANDS: [Wide; 3] = [Wide(Slot(0)), Wide(Slot(2)), Wide(Slot(4))];
const SCRATCH: Wide = Wide(Slot(6));
const FIRST_RESULT: u16 = 8;

/// Adds its argument to the scratch register, and returns what that held.
static EXCHANGE: WideHelper = WideHelper {
    function: |registers, argument| {
        let before = registers.wide(SCRATCH.0);
        registers.set_wide(SCRATCH.0, before.wrapping_add(argument.into()));
        before
    },
    writes: SCRATCH.0.0..FIRST_RESULT,
};

type Case = Box<dyn Fn(&mut Builder) -> Wide>;

/// Instruction `n` is one byte at address `n`, and gives case `n` a register of its own.
#[derive(Clone)]
struct Cases(Rc<Vec<Case>>);

cyclade_sim_core::causes! {}

impl Processor for Cases {
    type Timing = ();
    type State = ();
    type Caches = Uncached;

    const CAUSES: &'static [CauseName] = NAMES;
    const RESOURCES: &'static [&'static str] = &[];

    fn caches(&self) -> Uncached {
        Uncached
    }

    fn traits(&self) -> PipelineTraits {
        PipelineTraits {
            width: 1,
            longest_step: 1,
            store_hazards: StoreHazards::default(),
            fetch_cache: None,
            repair_cycles: 0,
        }
    }

    fn decode(&self, code: &mut Fetcher, ir: &mut Builder) -> Result<(), MemoryFault> {
        code.take::<1>()?;
        match self.0.get(code.pc() as usize) {
            Some(case) => {
                let result = case(ir);
                ir.write_wide(Wide(Slot(FIRST_RESULT + 2 * code.pc() as u16)), result);
            }
            None => ir.trap(&Trap::SystemCall),
        }
        Ok(())
    }

    fn disassemble(&self, code: &mut Fetcher) -> Result<String, MemoryFault> {
        Ok(format!("case {}", code.pc()))
    }

    fn step(
        &self,
        _: &mut (),
        _: &(),
        _: Events,
        _: Outcome,
        book: &mut impl FnMut(Cause, u32),
    ) -> Issue {
        book(Cause::ISSUE, 1);
        Issue { delay: 1, aftermath: 0, pipe: 0, shadowed: false }
    }

    fn usage(&self, _: &(), _: &(), _: Issue) -> Usage {
        Usage { pipe: None, unit: None, latency: 1 }
    }
}

fn cases(random: &mut Rng) -> Vec<Case> {
    use Lanewise::*;
    let [a, b, c] = OPERANDS;
    let mut cases: Vec<Case> = Vec::new();
    #[rustfmt::skip]
    let operators = [
        And, AndNot, Or, Xor, Select, Swizzle, Add, Subtract, SubtractSaturating, Multiply,
        MinimumUnsigned, MaximumUnsigned, Equal, GreaterSigned, GreaterUnsigned, FloatAdd,
        FloatSubtract, FloatMultiply, FloatFused, FloatEqual, FloatLess, FloatIsNan, SignedToFloat,
        FloatToSigned, FloatToUnsigned,
    ];
    for operator in operators {
        for &lanes in operator.widths() {
            cases.push(Box::new(move |ir| {
                let result = ir.lanewise(operator, lanes, OPERANDS);
                if !matches!(operator, FloatAdd | FloatSubtract | FloatMultiply | FloatFused) {
                    return result;
                }
                let is_nan = ir.lanewise(FloatIsNan, lanes, [result]);
                ir.lanewise(Select, Lanes::Of8, [is_nan, is_nan, result])
            }));
        }
    }
    for lanes in Lanes::ALL {
        for shift in [Shift::Left, Shift::RightUnsigned, Shift::RightSigned] {
            for count in [Value::Slot(b.0), 0.into(), random.u64(1..8).into(), 63.into()] {
                cases.push(Box::new(move |ir| ir.shift_lanes(shift, lanes, a, count)));
            }
        }
        cases.push(Box::new(move |ir| ir.splat(lanes, Value::Slot(c.0))));
        cases.push(Box::new(move |ir| {
            let signs = ir.signs(lanes, a);
            ir.splat(Lanes::Of64, signs)
        }));
    }
    for kept in [0x00, 0x0f, 0x1f, 0xff] {
        let indices = random.u128(..) & Lanes::Of8.splat(kept);
        cases.push(Box::new(move |ir| {
            let indices = ir.wide_constant(indices);
            ir.lanewise(Swizzle, Lanes::Of8, [a, indices])
        }));
    }
    // The half of a temporary is read anew in each instruction that uses its slots.
    for (operator, half) in [(Xor, 0), (Xor, 1), (Or, 1), (Or, 0)] {
        cases.push(Box::new(move |ir| {
            let Wide(first) = ir.lanewise(operator, Lanes::Of8, [a, b]);
            ir.splat(Lanes::Of64, Value::Slot(first.plus(half)))
        }));
    }
    // Whatever changes the scratch register, in whole or in part, shows in the reads that follow.
    let changes: [fn(&mut Builder); 5] = [
        |ir| ir.write_wide(SCRATCH, OPERANDS[0]),
        |ir| ir.write(SCRATCH.0, Value::Slot(OPERANDS[1].0)),
        |ir| ir.write(SCRATCH.0.plus(1), Value::Slot(OPERANDS[2].0)),
        |ir| {
            let before = ir.call_wide(&EXCHANGE, u32::MAX);
            ir.write_wide(OPERANDS[2], before);
        },
        |ir| {
            let doubts = ir.lanewise(Equal, Lanes::Of32, [OPERANDS[0], OPERANDS[1]]);
            let result = ir.call_wide_if(doubts, OPERANDS[0], &EXCHANGE, 7);
            ir.write_wide(OPERANDS[2], result);
        },
    ];
    for change in changes.into_iter().chain(changes.into_iter().rev()) {
        cases.push(Box::new(move |ir| {
            change(ir);
            c
        }));
        cases.push(Box::new(|_| SCRATCH));
        cases.push(Box::new(|ir| ir.splat(Lanes::Of64, Value::Slot(SCRATCH.0.plus(1)))));
    }
    cases
}

fn operand(random: &mut Rng) -> u128 {
    let words =
        [0, 1, !0, 1 << 31, 0x0f10_8003, 0x4f00_0000, 0x4f80_0000, 0x7f80_0000, 0x7ff0_0000];
    (0..4).fold(0, |operand, _| {
        let word = match random.u8(..3) {
            0 => random.choice(words).unwrap(),
            1 => ((random.f32() - 0.3) * 1e3).to_bits(),
            _ => random.u32(..),
        };
        operand << 32 | u128::from(word)
    })
}

#[test]
fn compiled_wide_operations_follow_their_definitions() {
    let random = &mut Rng::with_seed(1);
    let tuning = eager_tuning();
    let mut engines = Lockstep::new(&Cases(Rc::new(cases(random))), tuning);
    engines.each(|machine| machine.memory().map(0..0x1_0000, Permissions::all()).unwrap());
    for _ in 0..1500 {
        let values = OPERANDS.map(|register| (register, operand(random)));
        engines.each(|machine| {
            machine.set_pc(0);
            values
                .iter()
                .for_each(|&(Wide(slot), value)| machine.registers().set_wide(slot, value));
        });
        assert!(matches!(engines.run(Deadline::NEVER), Stop::Trap { trap: Trap::SystemCall, .. }));
    }
    assert!(engines.fast.activity().compiled_runs > 1000);
}
