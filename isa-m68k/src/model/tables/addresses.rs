//! The times of effective addresses, and of MOVE by its destination.

use super::Row;
use crate::decode::Model;
use crate::model::causes;
use crate::model::timing::{Part, Shape};

/// The length of a displacement in a full extension word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Displacement {
    None,
    Word,
    Long,
}

/// The addressing modes that the tables tell apart. The PC counts as an address register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Register,
    Indirect,
    Postincrement,
    Predecrement,
    Displaced,
    AbsoluteWord,
    AbsoluteLong,
    ImmediateWord,
    ImmediateLong,
    /// With a brief extension word.
    Indexed,
    /// With a full one, a base register and a displacement of a word.
    WordIndexed,
    /// With any other full one: its base displacement and, if it is memory indirect, its outer one.
    Full(Displacement, Option<Displacement>),
}

/// What is done with an effective address. Each has a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Fetch,
    Calculate,
    Jump,
    /// The fetch follows an immediate word or an extension word.
    FetchAfterWord,
    FetchAfterLong,
    CalculateAfterWord,
}

const NO: [u16; 3] = [0; 3];
const NONE: [u16; 4] = [0; 4];

/// Best, cache and worst case, by [`Mode`] and [`Purpose`]. The manual has no row for -(An) in the
/// last column, nor for ([d16,B],I,d32) in the two before it: those follow their neighbours.
#[rustfmt::skip]
const M68020: [[[u16; 3]; 6]; 23] = [
    /* Rn              */ [NO,           NO,           NO,           [ 0,  2,  3], [ 1,  4,  5], [ 0,  2,  3]],
    /* (An)            */ [[ 3,  4,  4], [ 2,  2,  2], [ 0,  2,  2], [ 3,  4,  4], [ 3,  4,  7], [ 0,  2,  3]],
    /* (An)+           */ [[ 4,  4,  4], [ 2,  2,  2], NO,           [ 4,  6,  7], [ 5,  8,  9], [ 2,  4,  5]],
    /* -(An)           */ [[ 3,  5,  5], [ 2,  2,  2], NO,           [ 3,  5,  6], [ 4,  7,  8], [ 0,  2,  3]],
    /* (d16,An)        */ [[ 3,  5,  6], [ 2,  2,  3], [ 1,  4,  4], [ 3,  5,  7], [ 4,  7, 10], [ 1,  4,  5]],
    /* abs.W           */ [[ 3,  4,  6], [ 2,  2,  3], [ 0,  2,  2], [ 3,  5,  7], [ 4,  7, 10], [ 1,  4,  5]],
    /* abs.L           */ [[ 3,  4,  7], [ 1,  4,  5], [ 0,  2,  2], [ 3,  6, 10], [ 4,  8, 12], [ 2,  4,  6]],
    /* #word           */ [[ 0,  2,  3], NO,           NO,           [ 0,  4,  6], [ 1,  6,  8], NO          ],
    /* #long           */ [[ 0,  4,  5], NO,           NO,           [ 0,  6,  8], [ 1,  8, 10], NO          ],
    /* (d8,An,Xn)      */ [[ 4,  7,  8], [ 1,  4,  5], [ 3,  6,  6], [ 4,  9, 11], [ 5, 11, 13], [ 0,  6,  8]],
    /* (d16,An,Xn)     */ [[ 4,  7,  9], [ 3,  6,  7], [ 3,  6,  6], [ 4,  9, 12], [ 5, 11, 15], [ 3,  8, 10]],
    /* (B)             */ [[ 4,  7,  9], [ 3,  6,  7], [ 3,  6,  6], [ 4,  9, 12], [ 5, 11, 14], [ 3,  8, 10]],
    /* (d16,B)         */ [[ 6,  9, 12], [ 5,  8, 10], [ 5,  8,  8], [ 6, 11, 15], [ 7, 13, 17], [ 5, 10, 13]],
    /* (d32,B)         */ [[10, 13, 16], [ 9, 12, 15], [ 9, 12, 12], [10, 15, 19], [11, 17, 21], [ 9, 14, 18]],
    /* ([B],I)         */ [[ 9, 12, 13], [ 8, 11, 12], [ 8, 11, 11], [ 9, 14, 16], [10, 15, 18], [ 8, 13, 15]],
    /* ([B],I,d16)     */ [[11, 14, 16], [10, 13, 15], [10, 13, 14], [11, 16, 19], [12, 18, 21], [10, 15, 18]],
    /* ([B],I,d32)     */ [[11, 14, 17], [10, 13, 16], [10, 13, 14], [11, 16, 20], [12, 18, 22], [10, 15, 19]],
    /* ([d16,B],I)     */ [[11, 14, 16], [10, 13, 15], [10, 13, 14], [11, 16, 19], [12, 18, 21], [10, 15, 18]],
    /* ([d16,B],I,d16) */ [[13, 16, 19], [12, 15, 18], [12, 15, 17], [13, 18, 22], [14, 20, 24], [12, 17, 21]],
    /* ([d16,B],I,d32) */ [[13, 16, 20], [12, 15, 19], [12, 15, 17], [13, 18, 23], [14, 20, 25], [12, 17, 22]],
    /* ([d32,B],I)     */ [[15, 18, 20], [14, 17, 19], [14, 17, 19], [15, 20, 23], [16, 22, 26], [14, 19, 22]],
    /* ([d32,B],I,d16) */ [[17, 20, 22], [16, 19, 21], [16, 19, 21], [17, 22, 25], [18, 24, 27], [16, 21, 24]],
    /* ([d32,B],I,d32) */ [[17, 20, 24], [16, 19, 24], [16, 19, 23], [17, 22, 27], [18, 24, 29], [16, 21, 27]],
];

/// Head, tail, cache case and no-cache case, in the same order.
#[rustfmt::skip]
const M68030: [[[u16; 4]; 6]; 23] = [
    /* Rn              */ [NONE,           NONE,           NONE,           [ 2, 0,  2,  2], [ 4, 0,  4,  4], [2, 0,  2,  2]],
    /* (An)            */ [[1, 1,  3,  3], [2, 0,  2,  2], [2, 0,  2,  2], [ 1, 1,  3,  4], [ 1, 0,  4,  5], [2, 0,  2,  2]],
    /* (An)+           */ [[0, 1,  3,  3], [0, 0,  2,  2], NONE,           [ 2, 1,  5,  5], [ 4, 1,  7,  7], [2, 0,  4,  4]],
    /* -(An)           */ [[2, 2,  4,  4], [2, 0,  2,  2], NONE,           [ 2, 2,  4,  4], [ 2, 0,  4,  5], [2, 0,  2,  2]],
    /* (d16,An)        */ [[2, 2,  4,  4], [2, 0,  2,  2], [4, 0,  4,  4], [ 2, 0,  4,  5], [ 4, 0,  6,  8], [4, 0,  4,  4]],
    /* abs.W           */ [[2, 2,  4,  4], [2, 0,  2,  2], [2, 0,  2,  2], [ 4, 2,  6,  6], [ 6, 2,  8,  8], [4, 0,  4,  4]],
    /* abs.L           */ [[1, 0,  4,  5], [4, 0,  4,  4], [2, 0,  2,  2], [ 3, 0,  6,  7], [ 5, 0,  8,  9], [6, 0,  6,  6]],
    /* #word           */ [[2, 0,  2,  2], NONE,           NONE,           [ 4, 0,  4,  4], [ 6, 0,  6,  6], NONE          ],
    /* #long           */ [[4, 0,  4,  4], NONE,           NONE,           [ 6, 0,  6,  6], [ 8, 0,  8,  8], NONE          ],
    /* (d8,An,Xn)      */ [[4, 2,  6,  6], [4, 0,  4,  4], [6, 0,  6,  6], [ 6, 2,  8,  8], [ 8, 2, 10, 10], [6, 0,  6,  6]],
    /* (d16,An,Xn)     */ [[4, 0,  6,  7], [6, 0,  6,  6], [6, 0,  6,  6], [ 6, 0,  8,  9], [ 8, 0, 10, 11], [8, 0,  8,  8]],
    /* (B)             */ [[4, 0,  6,  7], [6, 0,  6,  6], [6, 0,  6,  6], [ 6, 0,  8,  9], [ 8, 0, 10, 11], [8, 0,  8,  8]],
    /* (d16,B)         */ [[4, 0,  8, 10], [4, 0,  8,  9], [4, 0,  8,  9], [ 6, 0, 10, 12], [ 8, 0, 12, 14], [6, 0, 10, 11]],
    /* (d32,B)         */ [[4, 0, 12, 13], [4, 0, 12, 12], [4, 0, 12, 13], [10, 0, 14, 16], [12, 0, 16, 18], [6, 0, 14, 15]],
    /* ([B],I)         */ [[4, 0, 10, 10], [4, 0, 10, 10], [4, 0, 10, 10], [ 6, 0, 12, 12], [ 8, 0, 14, 14], [6, 0, 12, 12]],
    /* ([B],I,d16)     */ [[4, 0, 12, 13], [4, 0, 12, 13], [4, 0, 12, 12], [ 6, 0, 14, 15], [ 8, 0, 16, 17], [6, 0, 14, 15]],
    /* ([B],I,d32)     */ [[4, 0, 12, 14], [4, 0, 12, 13], [4, 0, 12, 12], [ 6, 0, 14, 16], [ 8, 0, 16, 18], [6, 0, 14, 15]],
    /* ([d16,B],I)     */ [[4, 0, 12, 13], [4, 0, 12, 13], [4, 0, 12, 13], [ 6, 0, 14, 15], [ 8, 0, 16, 17], [6, 0, 14, 15]],
    /* ([d16,B],I,d16) */ [[4, 0, 14, 16], [4, 0, 14, 16], [4, 0, 14, 15], [ 6, 0, 16, 18], [ 8, 0, 18, 20], [6, 0, 16, 18]],
    /* ([d16,B],I,d32) */ [[4, 0, 14, 17], [4, 0, 14, 16], [4, 0, 14, 15], [ 6, 0, 16, 19], [ 8, 0, 18, 21], [6, 0, 16, 18]],
    /* ([d32,B],I)     */ [[4, 0, 16, 17], [4, 0, 16, 17], [4, 0, 16, 17], [ 6, 0, 18, 19], [ 8, 0, 20, 21], [6, 0, 18, 19]],
    /* ([d32,B],I,d16) */ [[4, 0, 18, 20], [4, 0, 18, 20], [4, 0, 18, 19], [ 6, 0, 20, 22], [ 8, 0, 22, 24], [6, 0, 20, 22]],
    /* ([d32,B],I,d32) */ [[4, 0, 18, 21], [4, 0, 18, 20], [4, 0, 18, 19], [ 6, 0, 20, 23], [ 8, 0, 22, 25], [6, 0, 20, 22]],
];

/// MOVE by its destination: the 68020 and the 68030 from a register, then both from memory, less
/// the fetch. The 68020's best and worst cases with a full extension word are estimated from those
/// of the address.
#[rustfmt::skip]
const MOVE: [[([u16; 3], [u16; 4]); 2]; 23] = [
    /* Rn              */ [([ 0,  2,  3], [2, 0,  2,  2]), ([ 0,  2,  3], [0, 0,  2,  2])],
    /* (An)            */ [([ 3,  4,  5], [0, 1,  3,  4]), ([ 3,  3,  5], [2, 0,  4,  5])],
    /* (An)+           */ [([ 4,  4,  5], [0, 1,  3,  4]), ([ 3,  3,  5], [2, 0,  4,  5])],
    /* -(An)           */ [([ 3,  5,  6], [0, 2,  4,  4]), ([ 3,  3,  5], [2, 0,  4,  5])],
    /* (d16,An)        */ [([ 3,  5,  7], [2, 0,  4,  5]), ([ 3,  3,  7], [2, 0,  4,  5])],
    /* abs.W           */ [([ 3,  4,  7], [2, 0,  4,  5]), ([ 3,  3,  7], [2, 0,  4,  5])],
    /* abs.L           */ [([ 5,  6,  9], [0, 0,  6,  7]), ([ 5,  5,  9], [0, 0,  6,  7])],
    /* #word           */ [(NO, NONE); 2],
    /* #long           */ [(NO, NONE); 2],
    /* (d8,An,Xn)      */ [([ 4,  7,  9], [4, 0,  6,  7]), ([ 5,  5,  7], [4, 0,  6,  7])],
    /* (d16,An,Xn)     */ [([ 6,  9, 12], [2, 0,  8,  9]), ([ 7,  7, 10], [2, 0,  8,  9])],
    /* (B)             */ [([ 5,  8, 11], [4, 0,  8,  9]), ([ 6,  6,  9], [4, 0,  8,  9])],
    /* (d16,B)         */ [([ 7, 10, 14], [4, 0, 10, 12]), ([ 8,  8, 12], [4, 0, 10, 12])],
    /* (d32,B)         */ [([11, 14, 19], [4, 0, 14, 16]), ([12, 12, 17], [4, 0, 14, 16])],
    /* ([B],I)         */ [([ 9, 12, 15], [4, 0, 10, 11]), ([10, 10, 13], [4, 0, 10, 11])],
    /* ([B],I,d16)     */ [([11, 14, 18], [4, 0, 12, 14]), ([12, 12, 16], [4, 0, 12, 14])],
    /* ([B],I,d32)     */ [([12, 15, 20], [4, 0, 14, 16]), ([13, 13, 18], [4, 0, 14, 16])],
    /* ([d16,B],I)     */ [([11, 14, 18], [4, 0, 12, 14]), ([12, 12, 16], [4, 0, 12, 14])],
    /* ([d16,B],I,d16) */ [([13, 16, 21], [4, 0, 14, 17]), ([14, 14, 19], [4, 0, 14, 17])],
    /* ([d16,B],I,d32) */ [([14, 17, 23], [4, 0, 16, 19]), ([15, 15, 21], [4, 0, 16, 19])],
    /* ([d32,B],I)     */ [([15, 18, 22], [4, 0, 16, 18]), ([16, 16, 20], [4, 0, 16, 18])],
    /* ([d32,B],I,d16) */ [([17, 20, 24], [4, 0, 18, 21]), ([18, 18, 22], [4, 0, 18, 21])],
    /* ([d32,B],I,d32) */ [([18, 21, 28], [4, 0, 20, 23]), ([19, 19, 26], [4, 0, 20, 23])],
];

impl Mode {
    /// Its row in the tables.
    fn index(self) -> usize {
        match self {
            Self::Register => 0,
            Self::Indirect => 1,
            Self::Postincrement => 2,
            Self::Predecrement => 3,
            Self::Displaced => 4,
            Self::AbsoluteWord => 5,
            Self::AbsoluteLong => 6,
            Self::ImmediateWord => 7,
            Self::ImmediateLong => 8,
            Self::Indexed => 9,
            Self::WordIndexed => 10,
            Self::Full(base, None) => 11 + base as usize,
            Self::Full(base, Some(outer)) => 14 + 3 * base as usize + outer as usize,
        }
    }

    pub fn is_immediate(self) -> bool {
        matches!(self, Self::ImmediateWord | Self::ImmediateLong)
    }

    pub fn is_memory(self) -> bool {
        self != Self::Register && !self.is_immediate()
    }

    fn is_memory_indirect(self) -> bool {
        matches!(self, Self::Full(_, Some(_)))
    }

    /// Whether it has an index or could have.
    fn has_extension_word(self) -> bool {
        self.index() >= Self::Indexed.index()
    }

    fn shape(self) -> Shape {
        if self.is_memory_indirect() { Shape::Indirect } else { Shape::Address }
    }

    /// Its part, for an operand of `size` bytes.
    pub fn part(self, purpose: Purpose, model: Model, size: u8) -> Part {
        use Purpose::*;
        let fetches =
            self.is_memory() && matches!(purpose, Fetch | FetchAfterWord | FetchAfterLong);
        let row = Row {
            m68020: M68020[self.index()][purpose as usize],
            m68030: M68030[self.index()][purpose as usize],
            reads: u8::from(fetches) + u8::from(self.is_memory_indirect()),
            writes: 0,
        };
        Part { shape: self.shape(), cause: causes::ADDRESS, ..row.part(model, size) }
    }
}

/// The fetch and the operation of a MOVE.
pub fn move_parts(source: Mode, destination: Mode, model: Model, size: u8) -> [Part; 2] {
    let is_68020 = model == Model::M68020;
    let is_direct = is_68020 && source.is_immediate() && !destination.has_extension_word();
    let [from_register, from_memory] = MOVE[destination.index()];
    let (m68020, m68030) =
        if source == Mode::Register || is_direct { from_register } else { from_memory };
    let (reads, writes) = (destination.is_memory_indirect().into(), destination.is_memory().into());
    let mut operation = Row { m68020, m68030, reads, writes }.part(model, size);
    if destination.is_memory() {
        (operation.shape, operation.cause) = (destination.shape(), causes::ADDRESS);
    }
    let mut fetch = source.part(Purpose::Fetch, model, size);
    // Where the 68020's table for MOVE is not the sum of these parts.
    match (source, destination) {
        _ if !is_68020 => {}
        (Mode::AbsoluteWord, _) => fetch.worst -= 1,
        (Mode::ImmediateWord, Mode::Postincrement) => {}
        (Mode::ImmediateWord | Mode::ImmediateLong, _) => {
            fetch.worst -= 3;
            operation.worst = from_register.0[2];
            fetch.head += operation.clocks - operation.head - from_register.0[0];
        }
        _ => {}
    }
    [fetch, operation]
}
