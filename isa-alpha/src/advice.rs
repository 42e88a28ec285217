//! Recognises faults that come from a known pitfall of the toolchain.

use crate::encoding::{Field, Row, Word};
use crate::registers::ZERO;
use crate::traps;
use cyclade_sim_core::{Memory, MemoryFault};

const RELAXED_STATIC_LINK: &str = "GNU ld's relaxation misplaces glibc's thread-local data in a \
    static Alpha program, which then dies on real hardware too: link it with -Wl,--no-relax";

/// What to tell a user whose program met `fault` at `pc`.
///
/// A wrongly relaxed `__ctype_init` reads the thread pointer, adds a constant offset that should
/// have come from the GOT, and follows the null pointer that it finds there.
pub fn advice(memory: &Memory, pc: u64, fault: MemoryFault) -> Option<&'static str> {
    let before = memory.code(pc.checked_sub(48)?, 48).ok().filter(|_| fault.address == 0)?;
    let words: Vec<_> =
        before.as_chunks().0.iter().map(|&bytes| Word(u32::from_le_bytes(bytes))).collect();
    let is_constant = |word: Word| {
        Row::of(word).is_some_and(|row| row.mnemonic == "lda") && word.register(Field::B) == ZERO
    };
    let is_relaxed = |run: &[Word]| {
        run[0] == Word(traps::RDUNIQUE) && run[1..].iter().all(|&word| is_constant(word))
    };
    words.windows(4).any(is_relaxed).then_some(RELAXED_STATIC_LINK)
}
