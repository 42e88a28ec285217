//! Shorter forms for instructions, and for pairs of them, once their registers are known.

use super::conditions;
use super::mnemonics::{absolute, change, further, parts, sized, top};
use super::registers::{D0, D1, STACK, is_address, is_data};
use crate::ir::Type;
use crate::machine::{
    Address, Base, Code, Displacement, Effects, Instruction, Live, Operand, Register, RegisterFile,
    RegisterSet, Role, Step,
};
use Operand::{Integer, Memory};

fn is_small(integer: i64) -> bool {
    i8::try_from(integer).is_ok()
}

fn is_short(integer: i64) -> bool {
    i16::try_from(integer).is_ok()
}

fn register_of(operand: Operand) -> Option<Register> {
    if let Operand::Register(register, _) = operand { Some(register) } else { None }
}

fn push_address(instruction: &mut Instruction, address: Operand) {
    change(instruction, "pea", [address]);
    (instruction.reads, instruction.clobbers) =
        (RegisterSet::only(STACK), RegisterSet::only(STACK));
}

/// Replaces each instruction with what `expand` appends, which is told the registers that are live
/// after it and whether the next instruction reads its condition codes.
fn rewrite(
    code: &mut Code,
    file: &RegisterFile,
    mut expand: impl FnMut(Instruction, RegisterSet, bool, &mut Vec<Instruction>),
) {
    let live = Live::of(code, file.preserved);
    let mut facts = Vec::new();
    for &block in &code.order {
        let instructions = &code.blocks[block].instructions;
        let is_tied =
            instructions.iter().skip(1).map(|next| next.effects.contains(Effects::FOLLOWS));
        facts.extend(live.after_each(code, block).into_iter().zip(is_tied.chain([false])));
    }
    let mut facts = facts.into_iter();
    code.rewrite(|instruction, out| {
        let (after, is_tied) = facts.next().expect("each instruction has its facts");
        expand(instruction, after, is_tied, out);
    });
}

/// Uses `moveq` and `addq`, and the other short forms for constants.
pub fn use_quick_forms(code: &mut Code, file: &RegisterFile) {
    // What is saved can be used freely, but only between the prologue and the epilogues, which liveness shows.
    let spare =
        code.instructions().fold(RegisterSet::from_iter([D0, D1]), |all, it| all | it.written());
    rewrite(code, file, |mut instruction, after, is_tied, out| {
        let (name, ty) = parts(&instruction);
        if let [Integer(constant), to] = instruction.operands[..] {
            let busy = after | instruction.read() | instruction.written();
            let scratch = (spare & !busy).iter().find(|&it| is_data(it));
            let is_plain = quicken(&mut instruction, constant, to, is_tied);
            if let (true, Type::I32, Some(scratch)) = (is_plain && is_small(constant), ty, scratch)
                && !instruction.effects.contains(Effects::FOLLOWS)
                && (name != "cmp" || constant != -1 && !matches!(to, Memory(_)))
            {
                out.push(Instruction::new("moveq", [Integer(constant), Operand::write(scratch)]));
                instruction.operands[0] = Operand::read(scratch);
            }
        }
        out.push(instruction);
    });
}

/// Gives an instruction on a constant a shorter form. Says whether a register would be better still.
fn quicken(instruction: &mut Instruction, constant: i64, to: Operand, is_tied: bool) -> bool {
    let ((name, ty), register) = (parts(instruction), register_of(to));
    let in_address = register.filter(|&it| is_address(it));
    let is_volatile = instruction.effects.contains(Effects::VOLATILE);
    match (name, constant) {
        ("move", 0) if let Some(own) = in_address => {
            change(instruction, "sub.l", [Operand::write(own); 2])
        }
        ("move", _) if in_address.is_some() && is_short(constant) => {
            change(instruction, "move.w", [Integer(constant), to])
        }
        ("move", _) if register.is_some() && ty == Type::I32 && is_small(constant) => {
            change(instruction, "moveq", [Integer(constant), to])
        }
        ("move", 0) if !is_volatile => change(instruction, sized("clr", ty), [to]),
        ("move", _)
            if to == top(Step::DecrementBefore) && ty == Type::I32 && is_short(constant) =>
        {
            push_address(instruction, Memory(Address::new(Base::Absolute, constant)));
        }
        ("add", 1..=8) => change(instruction, sized("addq", ty), [Integer(constant), to]),
        ("sub", 1..=8) => change(instruction, sized("subq", ty), [Integer(constant), to]),
        ("add", -8..=-1) if !is_tied || in_address.is_some() => {
            change(instruction, sized("subq", ty), [Integer(-constant), to])
        }
        ("add", _) if let Some(own) = in_address.filter(|_| is_short(constant)) => {
            change(
                instruction,
                "lea",
                [Memory(Address::new(Base::Register(own), constant)), Operand::write(own)],
            );
        }
        ("cmp", _) if in_address.is_some() && is_short(constant) => {
            change(instruction, "cmp.w", [Integer(constant), to])
        }
        // The upper word stays as it is.
        ("and", -0x10000..-0x80) | ("or" | "eor", 0x80..0x10000)
            if ty == Type::I32 && !is_tied && !is_volatile =>
        {
            let low = if let Memory(address) = to { Memory(further(address, 2)) } else { to };
            if !matches!(
                to,
                Memory(Address { step: Step::IncrementAfter | Step::DecrementBefore, .. })
            ) {
                change(
                    instruction,
                    sized(name, Type::I16),
                    [Integer(Type::I16.signed(constant)), low],
                );
            }
        }
        ("move" | "add" | "sub" | "and" | "or" | "eor" | "cmp", _) => return in_address.is_none(),
        _ => {}
    }
    false
}

/// Joins neighbours, and turns instructions round where that is quicker.
pub fn join_neighbours(code: &mut Code, file: &RegisterFile) {
    rewrite(code, file, |mut instruction, after, _, out| {
        if let Some(last) = out.last_mut() {
            if join(last, &instruction, after) {
                return;
            }
            turn_comparison(last, &mut instruction);
        }
        if let ("move.l", &[Operand::Symbol(symbol), to]) =
            (instruction.mnemonic(), &instruction.operands[..])
            && register_of(to).is_some_and(|it| is_address(it) && it != STACK)
        {
            change(&mut instruction, "lea", [Memory(absolute(symbol)), to]);
        }
        out.push(instruction);
    });
}

/// Makes `first` do the work of `second` too, if it can.
fn join(first: &mut Instruction, second: &Instruction, after: RegisterSet) -> bool {
    let (&[source, Operand::Register(made, role)], &[used, to]) =
        (&first.operands[..], &second.operands[..])
    else {
        return false;
    };
    let is_passed_on =
        used == Operand::read(made) && !after.contains(made) && second.mentions(made) == 1;
    match (first.mnemonic(), second.mnemonic(), source, used) {
        ("move.l", "add.l", Operand::Register(from, _), Integer(offset))
            if to == Operand::update(made)
                && is_address(from)
                && is_address(made)
                && from != STACK
                && made != STACK
                && is_short(offset)
                && offset.abs() > 8 =>
        {
            change(
                first,
                "lea",
                [Memory(Address::new(Base::Register(from), offset)), Operand::write(made)],
            );
        }
        ("lea", "add.l", Memory(address), Integer(offset))
            if to == Operand::update(made)
                && made != STACK
                && matches!(address.displacement, Displacement::Symbol(_)) =>
        {
            first.operands[0] = Memory(further(address, offset));
        }
        ("move.l", "move.l", ..)
            if is_passed_on
                && role == Role::Write
                && !matches!(
                    source,
                    Memory(Address { step: Step::IncrementAfter | Step::DecrementBefore, .. })
                ) =>
        {
            first.operands[1] = to;
            first.effects |= second.effects;
        }
        ("lea", "move.l", ..) if is_passed_on && to == top(Step::DecrementBefore) => {
            push_address(first, source);
            first.effects |= second.effects;
        }
        (
            name @ ("add.l" | "and.l" | "or.l" | "eor.l" | "fadd.x" | "fmul.x"),
            "move.l" | "fmove.x",
            Operand::Register(other, _),
            _,
        ) if is_passed_on && to == Operand::write(other) && other != STACK => {
            change(first, name, [Operand::read(made), Operand::update(other)]);
        }
        _ => return false,
    }
    true
}

/// An address register is compared more quickly as the source.
fn turn_comparison(comparison: &mut Instruction, user: &mut Instruction) {
    if let ("cmp.l", &[a, b], Some(relation)) =
        (comparison.mnemonic(), &comparison.operands[..], conditions::tested(user.mnemonic()))
        && register_of(a).is_some_and(is_data)
        && register_of(b).is_some_and(is_address)
    {
        comparison.operands.swap(0, 1);
        conditions::retest(user, relation.swapped());
    }
}
