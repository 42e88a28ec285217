//! Finds the rows of an instruction of the FPU.

use super::causes;
use super::figures::LONG_WORD;
use super::planner::Planner;
use super::tables::addresses::{Mode, Purpose};
use super::tables::float::{self as table, Phases};
use super::timing::{FloatWork, Part, Plan, Variation};
use crate::decode::Model;
use crate::encoding::operand::{Operand, Size};
use crate::encoding::operation::{Function, Operation};
use crate::float::Coprocessor;

/// As [`FloatWork::conflicts`]: it needs the arithmetic unit to be idle.
const EVERYTHING: u16 = u16::MAX;

/// Which way an instruction's operand in memory goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    In,
    Out,
}

/// `clocks` of the main processor, in which it moves `bytes` to or from memory.
fn transfer(clocks: u16, way: Way, bytes: u8) -> Part {
    let (size, count) = (bytes.min(LONG_WORD as u8), bytes.div_ceil(LONG_WORD as u8));
    let (reads, writes) = if way == Way::In { (count, 0) } else { (0, count) };
    Part { clocks, worst: clocks, reads, writes, size, cause: causes::FLOAT, ..Part::default() }
}

fn hold(clocks: u16) -> Part {
    transfer(clocks, Way::In, 0)
}

/// The floating-point registers among `operands`, as bits.
fn registers(operands: &[Operand]) -> u16 {
    operands.iter().fold(0, |set, operand| match *operand {
        Operand::Float(number) => set | 1 << number,
        Operand::FloatPair(cosine, sine) => set | 1 << cosine | 1 << sine,
        _ => set,
    })
}

impl Planner<'_> {
    /// The plan of an instruction of the FPU, if it is one.
    pub(super) fn float_plan(&self, model: Coprocessor) -> Option<Plan> {
        use Operation::*;
        let (operands, format) = (self.instruction.operands(), self.instruction.size);
        let bytes = if self.mode.is_memory() { format.bytes() } else { 0 };
        let uses_data_register = operands.iter().any(|operand| matches!(operand, Operand::Data(_)));
        let address = self.float_address();
        let float = Some(FloatWork { conflicts: EVERYTHING, ..FloatWork::default() });
        let after_all = |operation| Plan { address, operation, float, ..Plan::default() };
        let jump = Some(hold(table::TEST_AND_ACT));
        let start = |Phases { held, exclusive, tail }, conflicts| {
            let results = registers(&operands[1..]) | FloatWork::STATUS;
            let head = if tail > 0 { address.clocks + held } else { 0 };
            let float = Some(FloatWork { conflicts, results, exclusive, tail, head });
            Plan { float, ..after_all(transfer(held, Way::In, bytes)) }
        };
        Some(match self.instruction.operation {
            Float(function) => {
                let source = (!matches!(operands[0], Operand::Float(_))).then_some(format);
                let mut phases = table::arithmetic(model, function, source);
                phases.held -= u16::from(uses_data_register) * table::DATA_SOURCE_SAVING;
                // The others take their turn at the arithmetic unit in any case.
                start(phases, if function == Function::Move { registers(operands) } else { 0 })
            }
            FloatConstant => start(table::constant(model), 0),
            FloatStore => {
                let saving = u16::from(uses_data_register) * table::DATA_DESTINATION_SAVING;
                let operation = transfer(table::store(model, format) - saving, Way::Out, bytes);
                let conflicts =
                    if table::is_real(format) { registers(operands) } else { EVERYTHING };
                let float = Some(FloatWork { conflicts, ..FloatWork::default() });
                Plan { float, ..after_all(operation) }
            }
            FloatMoveMultiple | FloatMoveControl => {
                let (operation, variation) = self.float_list();
                Plan { variation, ..after_all(operation) }
            }
            FloatBranch(_) => Plan { taken: jump, ..after_all(hold(table::TEST)) },
            FloatDecrementAndBranch(_) => Plan {
                taken: jump,
                variation: Variation::Unusual(hold(table::TEST_AND_ACT)),
                ..after_all(hold(table::COUNT_EXPIRED))
            },
            FloatSet(_) if bytes > 0 => after_all(transfer(table::TEST_AND_ACT, Way::Out, bytes)),
            FloatSet(_) | FloatNop => after_all(hold(table::TEST)),
            FloatTrapIf(_) => after_all(hold(table::TEST + u16::from(format.bytes()))),
            FloatSave => after_all(transfer(table::SAVE, Way::Out, 4 * table::FRAME)),
            FloatRestore => after_all(transfer(table::SAVE, Way::In, 4 * table::FRAME)),
            _ => return None,
        })
    }

    /// The FPU's tables are for a 68020, and leave immediates nothing to add.
    fn float_address(&self) -> Part {
        let part = self.mode.part(Purpose::Calculate, Model::M68020, 0);
        let is_stepped = matches!(self.mode, Mode::Postincrement | Mode::Predecrement);
        let clocks = if is_stepped { table::STEPPED_ADDRESS } else { part.clocks };
        Part { clocks, head: 0, worst: part.worst.max(clocks), ..part }
    }

    /// The fixed part of a move of several registers, and the part for each.
    fn float_list(&self) -> (Part, Variation) {
        let operands = self.instruction.operands();
        let is_list = |operand: &Operand| match operand {
            Operand::FloatList(_) | Operand::FloatControl(_) => true,
            _ => self.mode.is_memory() && matches!(operand, Operand::Data(_)),
        };
        let (way, list) =
            if is_list(&operands[0]) { (Way::Out, operands[0]) } else { (Way::In, operands[1]) };
        let data = if way == Way::In { table::LOAD_MULTIPLE } else { table::STORE_MULTIPLE };
        let extended = Size::Extended.bytes();
        let ([fixed, each], bytes, set) = match list {
            Operand::FloatControl(_) if self.mode == Mode::Register => {
                let clocks = match way {
                    Way::In => table::CONTROL_FROM_REGISTER,
                    Way::Out => table::CONTROL_TO_REGISTER,
                };
                return (hold(clocks), Variation::None);
            }
            Operand::FloatControl(set) if self.mode.is_memory() => {
                (table::CONTROL_MULTIPLE, LONG_WORD as u8, Some(set))
            }
            Operand::FloatControl(set) => (table::CONTROL_IMMEDIATE, 0, Some(set)),
            Operand::FloatList(set) => (data, extended, Some(set)),
            _ => ([data[0] + table::DYNAMIC_LIST, data[1]], extended, None),
        };
        let count = set.map(|set| set.count_ones() as u8);
        (hold(fixed), Variation::PerRegister(transfer(each, way, bytes), count))
    }
}
