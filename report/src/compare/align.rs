//! Lines up the instructions of two versions of a function.

use super::pairing::lasting_name;
use crate::{Flow, Instruction, Profiled};
use rustc_hash::FxHashMap;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

/// Of a longer function only the costliest instructions are lined up, since the work is quadratic.
const BODY_LIMIT: usize = 3000;
/// A number of this size is taken for an address or an offset from one.
const LEAST_ADDRESS: u64 = 1024;

/// How an instruction differs, leaving aside addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// It does not.
    Same,
    /// Another stands in its place.
    Changed,
    /// Only the baseline runs it here.
    Removed,
    /// Only the variant runs it here.
    Added,
}

/// One line of two listings.
pub struct Row<'a> {
    pub edit: Edit,
    /// What each listing has on it.
    pub sides: [Option<&'a Instruction>; 2],
    /// The same, but an instruction that has moved has its other self too.
    pub partners: [Option<&'a Instruction>; 2],
}

/// Two listings, line by line.
pub struct Alignment<'a>(pub Vec<Row<'a>>);

/// `text` with `@` in place of each number that may be an address.
fn without_addresses(text: &str) -> String {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || "$%#_-.".contains(it);
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(|it| !is_in_word(it));
        let (number, is_immediate) = word.strip_prefix('#').map_or((word, false), |it| (it, true));
        let number = number.split('.').next().unwrap_or_default().trim_start_matches('-');
        // `$` starts the names of registers too, which are short.
        let dollars = number.strip_prefix('$').filter(|digits| digits.len() > 3);
        let is_address = match number.strip_prefix("0x").or(dollars) {
            Some(digits) => u64::from_str_radix(digits, 16)
                .is_ok_and(|value| !is_immediate || value >= LEAST_ADDRESS),
            None => number.parse::<u64>().is_ok_and(|value| value >= LEAST_ADDRESS),
        };
        if is_address { format!("@{}", &piece[word.len()..]) } else { piece.to_owned() }
    };
    text.split_inclusive(|it| !is_in_word(it)).map(mask).collect()
}

/// What is the same in two instructions that differ only in where things lie.
fn key(profile: Profiled, one: &Instruction) -> String {
    let callee = one.target.filter(|_| one.flow == Flow::Call).and_then(|target| {
        let first = &profile.details.instructions[profile.details.at(target)?];
        Some(lasting_name(profile.record, profile.function_of(first)))
    });
    without_addresses(one.retargeted("@").as_ref().unwrap_or(&one.text))
        + &callee.unwrap_or_default()
}

fn bounded<'a>(body: &[&'a Instruction]) -> Vec<&'a Instruction> {
    let mut body = body.to_vec();
    if body.len() > BODY_LIMIT {
        body.sort_by_key(|one| Reverse(one.cycles + one.executions));
        body.truncate(BODY_LIMIT);
        body.sort_by_key(|one| one.address);
    }
    body
}

/// The stretches of two lists, each with whether it is the same in both.
fn stretches<T: Ord + std::hash::Hash>(lists: [&[T]; 2]) -> Vec<(bool, [Range<usize>; 2])> {
    let operations = capture_diff_slices(Algorithm::Myers, lists[0], lists[1]);
    let tuples = operations.iter().map(|operation| operation.as_tag_tuple());
    tuples.map(|(tag, old, new)| (tag == DiffTag::Equal, [old, new])).collect()
}

/// For each instruction that the other listing has at another place, its position there.
fn moves(
    keys: &[Vec<String>; 2],
    stretches: &[(bool, [Range<usize>; 2])],
) -> [FxHashMap<usize, usize>; 2] {
    let unmatched = |side: usize| {
        stretches.iter().filter(|(is_same, _)| !is_same).flat_map(move |(_, it)| it[side].clone())
    };
    let mut gone = FxHashMap::<&str, VecDeque<usize>>::default();
    unmatched(0).for_each(|old| gone.entry(&keys[0][old]).or_default().push_back(old));
    let mut moves: [FxHashMap<_, _>; 2] = Default::default();
    for new in unmatched(1) {
        if let Some(old) = gone.get_mut(&*keys[1][new]).and_then(VecDeque::pop_front) {
            moves[0].insert(old, new);
            moves[1].insert(new, old);
        }
    }
    moves
}

/// Lines up equal instructions first, and between those the ones with equal mnemonics.
pub fn align<'a>(profiles: [Profiled; 2], bodies: &[Vec<&'a Instruction>; 2]) -> Alignment<'a> {
    let bodies = [0, 1].map(|side| bounded(&bodies[side]));
    let keys =
        [0, 1].map(|side| Vec::from_iter(bodies[side].iter().map(|one| key(profiles[side], one))));
    let coarse = stretches([&keys[0], &keys[1]]);
    let moves = moves(&keys, &coarse);
    let has_moved = |side: usize, index: usize| moves[side].contains_key(&index);

    let mut rows = Vec::new();
    let mut push = |positions: [Option<usize>; 2]| {
        let (edit, partners) = match positions {
            [Some(old), Some(new)] if keys[0][old] == keys[1][new] => (Edit::Same, positions),
            [Some(_), Some(_)] => (Edit::Changed, positions),
            [Some(old), None] => (Edit::Removed, [Some(old), moves[0].get(&old).copied()]),
            [None, new] => (Edit::Added, [new.and_then(|new| moves[1].get(&new).copied()), new]),
        };
        let at = |positions: [Option<usize>; 2]| {
            [0, 1].map(|side| positions[side].map(|index| bodies[side][index]))
        };
        rows.push(Row { edit, sides: at(positions), partners: at(partners) });
    };
    for (_, outer) in &coarse {
        // What has moved must match nothing here.
        let mnemonics = [0, 1].map(|side| {
            let mnemonic = |index: usize| match has_moved(side, index) {
                true => Err(side),
                false => Ok(bodies[side][index].mnemonic()),
            };
            Vec::from_iter(outer[side].clone().map(mnemonic))
        });
        for (_, inner) in stretches([&mnemonics[0], &mnemonics[1]]) {
            let [mut old, mut new] = [0, 1].map(|side| {
                let start = outer[side].start;
                inner[side].clone().map(move |index| start + index).peekable()
            });
            while old.peek().is_some() || new.peek().is_some() {
                if let Some(index) = old.next_if(|&index| has_moved(0, index)) {
                    push([Some(index), None]);
                } else if let Some(index) = new.next_if(|&index| has_moved(1, index)) {
                    push([None, Some(index)]);
                } else {
                    push([old.next(), new.next()]);
                }
            }
        }
    }
    Alignment(rows)
}

#[cfg(test)]
mod tests {
    use super::without_addresses;

    #[test]
    fn addresses_are_masked_and_registers_and_small_constants_are_not() {
        for (text, masked) in [
            ("bne $9, 0x120000088", "bne $9, @"),
            ("ldq $27, -32760($29)", "ldq $27, @($29)"),
            ("lda $1, 64($1)", "lda $1, 64($1)"),
            ("hbrr 0x98, 0x80", "hbrr @, @"),
            ("move.l #$10,$80002000.l", "move.l #$10,@"),
            ("move.l #$80002000,d1", "move.l @,d1"),
            ("a $127,$80,$3", "a $127,$80,$3"),
        ] {
            assert_eq!(without_addresses(text), masked);
        }
    }
}
