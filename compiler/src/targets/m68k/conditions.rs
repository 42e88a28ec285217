//! The instructions that test the condition codes.

use crate::ir::Relation::{self, *};
use crate::machine::{Effects, Instruction, Kind};

/// For one relation: the branch if it holds, the branch if it does not, and what sets a byte to ones
/// if it holds. The assembler gives a branch the length that it needs.
const CONDITIONS: [(Relation, [&str; 3]); 16] = [
    (Equal, ["jeq", "jne", "seq"]),
    (NotEqual, ["jne", "jeq", "sne"]),
    (Less, ["jlt", "jge", "slt"]),
    (LessOrEqual, ["jle", "jgt", "sle"]),
    (Greater, ["jgt", "jle", "sgt"]),
    (GreaterOrEqual, ["jge", "jlt", "sge"]),
    (Below, ["jcs", "jcc", "scs"]),
    (BelowOrEqual, ["jls", "jhi", "sls"]),
    (Above, ["jhi", "jls", "shi"]),
    (AboveOrEqual, ["jcc", "jcs", "scc"]),
    (FloatEqual, ["fjeq", "fjne", "fseq"]),
    (FloatNotEqual, ["fjne", "fjeq", "fsne"]),
    (FloatLess, ["fjolt", "fjuge", "fsolt"]),
    (FloatLessOrEqual, ["fjole", "fjugt", "fsole"]),
    (FloatGreater, ["fjogt", "fjule", "fsogt"]),
    (FloatGreaterOrEqual, ["fjoge", "fjult", "fsoge"]),
];

fn row(relation: Relation) -> [&'static str; 3] {
    CONDITIONS.iter().find(|(tested, _)| *tested == relation).expect("each relation has a row").1
}

pub fn branch(relation: Relation) -> &'static str {
    row(relation)[0]
}

pub fn set(relation: Relation) -> &'static str {
    row(relation)[2]
}

/// The relation that a branch or the setting of a byte tests for.
pub fn tested(mnemonic: &str) -> Option<Relation> {
    let row =
        CONDITIONS.iter().find(|(_, [branch, _, set])| *branch == mnemonic || *set == mnemonic);
    row.map(|&(relation, _)| relation)
}

/// Makes an instruction that is [`tested`] test for another relation.
pub fn retest(instruction: &mut Instruction, relation: Relation) {
    let is_branch = instruction.effects.contains(Effects::ENDS_BLOCK);
    instruction.kind = Kind::Plain(if is_branch { branch(relation) } else { set(relation) });
}

/// The opposite of a branch that [`branch`] gives.
pub fn opposite(branch: &str) -> Option<&'static str> {
    CONDITIONS.iter().find(|(_, [holds, ..])| *holds == branch).map(|(_, [_, fails, _])| *fails)
}
