//! Operands with which to try each form of an instruction.

use crate::encoding::operand::{
    Amount, Base, Displacement, Index, Indexed, Indirection, Memory, Mode, Operand, Size,
};
use crate::encoding::operation::{Alu, Function, Operation};
use crate::encoding::{Field, Form};

/// Every displacement and every bit-field width. It keeps operands aligned.
const DISTANCE: i8 = 16;
/// The index is D7, which holds what the harness gives every integer.
const INDEX: Index = Index { register: 7, long: false, shift: 0 };
pub const INDEX_VALUE: i32 = cyclade_bench::SMALL_INTEGER as i32;
/// Supervisor mode, with interrupts masked.
pub const STATUS: u32 = 0x2700;

/// Which conditions and addressing modes are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Usual,
    Everything,
}

/// The effective addresses of operand `position`, which is based on A0 or A1.
fn addresses(position: u8, size: Size, coverage: Coverage) -> Vec<Operand> {
    use Displacement::{Byte, Long, Null, Word};
    let number = position.min(1);
    let indexed = |base, index, displacement, indirection| {
        Memory::Indexed(Indexed { base, index: Some(index), displacement, indirection })
    };
    let mut memory = vec![
        Memory::Indirect(number),
        Memory::PostIncrement(number),
        Memory::PreDecrement(number),
        Memory::Displaced(number, DISTANCE.into()),
        indexed(Base::Address(number), INDEX, Byte(DISTANCE), None),
        Memory::AbsoluteLong(0x10_0000 + 64 * u32::from(number)),
    ];
    if coverage == Coverage::Everything {
        let pointer = Index { register: 8 + number, long: true, shift: 0 };
        memory.extend([
            Memory::AbsoluteShort(0x4000 + 64 * i16::from(number)),
            Memory::PcDisplaced(0, 0),
            indexed(Base::Pc(0), INDEX, Byte(0), None),
            indexed(Base::SuppressedAddress(0), pointer, Word(DISTANCE.into()), None),
        ]);
        let lengths = [Null, Word(DISTANCE.into()), Long(DISTANCE.into())];
        let indirections = [false, true].into_iter().flat_map(|post_indexed| {
            lengths.map(|outer| Some(Indirection { post_indexed, outer }))
        });
        for indirection in indirections.chain([None]) {
            memory.extend(lengths.map(|d| indexed(Base::Address(number), INDEX, d, indirection)));
        }
    }
    let registers = [Operand::Data(1 + position), Operand::Address(2 + position)];
    let memory = memory.into_iter().map(Operand::Memory);
    registers.into_iter().chain(memory).chain([immediate(size)]).collect()
}

/// 2, in any format.
fn immediate(size: Size) -> Operand {
    match size {
        Size::Single => Operand::Immediate(2f32.to_bits()),
        Size::Double => Operand::WideImmediate([0x4000_0000, 0, 0]),
        Size::Extended => Operand::WideImmediate([0x4000_0000, 0x8000_0000, 0]),
        Size::Packed => Operand::WideImmediate([2, 0, 0]),
        _ => Operand::Immediate(2),
    }
}

/// What a field that is not an effective address may hold.
fn plain(form: &Form, field: Field, position: u8) -> Vec<Operand> {
    let number = position.min(1);
    vec![match field {
        Field::Only(Mode::Address, _) => Operand::Address(2 + position),
        Field::Only(Mode::PostIncrement, _) => Operand::Memory(Memory::PostIncrement(number)),
        Field::Only(Mode::PreDecrement, _) => Operand::Memory(Memory::PreDecrement(number)),
        Field::Only(Mode::Displaced, _) => {
            Operand::Memory(Memory::Displaced(number, DISTANCE.into()))
        }
        Field::Immediate | Field::ImmediateOf(_) => Operand::Immediate(match form.operation {
            Operation::AluStatus(Alu::And) if form.privileged => STATUS,
            Operation::ReturnAndDeallocate | Operation::Link => 0,
            _ => 2,
        }),
        Field::Count | Field::Number(..) | Field::SignedByte => Operand::Quick(1),
        Field::Target(_) => Operand::Target(8),
        Field::List(_) => Operand::List(0b111_1000),
        Field::Pair(..) => Operand::Pair(1 + 2 * position, 2 + 2 * position),
        Field::IndirectPair(..) => Operand::IndirectPair(8, 9),
        Field::BitField => {
            Operand::BitField { offset: Amount::Constant(0), width: Amount::Constant(DISTANCE) }
        }
        Field::Special(special) => Operand::Special(special),
        Field::Float(_) => Operand::Float(position),
        Field::FloatPair => Operand::FloatPair(1, 2),
        Field::FloatList(_) => Operand::FloatList(0b1111),
        Field::FloatControl => return [4, 2, 1, 7].map(Operand::FloatControl).into(),
        Field::KFactor => Operand::KFactor(Amount::Constant(17)),
        Field::DynamicKFactor => Operand::KFactor(Amount::Data(7)),
        _ => Operand::Data(1 + position),
    }]
}

/// Whether a short table leaves these operands out.
fn is_rare(form: &Form, operands: &[Operand]) -> bool {
    let mode = |position: usize| operands[position].mode();
    match form.operation {
        Operation::Move => {
            mode(0) != mode(1) && [mode(0), mode(1)].iter().all(|&m| m != Some(Mode::Data))
        }
        Operation::Float(Function::Move) => false,
        Operation::Float(_) => mode(0).is_some_and(|mode| mode != Mode::Indirect),
        _ => false,
    }
}

/// Lists of operands for `form`. It may refuse some.
pub fn operand_lists(form: &Form, coverage: Coverage) -> Vec<Vec<Operand>> {
    let mut lists = vec![Vec::new()];
    for (position, &field) in (0..).zip(form.fields) {
        let choices = form.modes(field).map_or_else(
            || plain(form, field, position),
            |modes| {
                let mut choices = addresses(position, form.size, coverage);
                choices.retain(|choice| choice.mode().is_some_and(|mode| modes.contains(mode)));
                choices
            },
        );
        let longer = |list: &Vec<Operand>| {
            Vec::from_iter(choices.iter().map(|&choice| [&list[..], &[choice]].concat()))
        };
        lists = lists.iter().flat_map(longer).collect();
    }
    if form.operation == Operation::MoveToStatus && form.privileged {
        // Only these can be sure to stay in supervisor mode.
        let sources = [Operand::Data(1), Operand::Immediate(STATUS)];
        return sources.map(|source| vec![source, lists[0][1]]).into();
    }
    lists.retain(|list| coverage == Coverage::Everything || !is_rare(form, list));
    lists
}
