//! Runs of instructions that may be put in another order.

use super::effects::predecessors;
use super::listing::Listing;
use super::statements::Kind;
use std::cmp::Reverse;

/// A longer run is divided.
const LONGEST: usize = 160;

/// A block's instructions, by their first positions in it.
pub type Order = Vec<usize>;

pub struct Block {
    /// The statement of each instruction.
    pub statements: Vec<usize>,
    /// The instructions that must stay ahead of each.
    pub predecessors: Vec<Vec<usize>>,
}

/// The statements of each block.
pub fn runs(listing: &Listing) -> Vec<Vec<usize>> {
    let all = 0..listing.statements.len();
    let all = Vec::from_iter(all.filter(|&it| listing.statements[it].kind != Kind::Remark));
    let runs = all.split(|&it| listing.effects(it).is_none());
    runs.flat_map(|run| run.chunks(LONGEST)).map(<[_]>::to_vec).collect()
}

impl Block {
    pub fn new(listing: &Listing, statements: Vec<usize>, has_distinct_pointers: bool) -> Self {
        let effects = Vec::from_iter(statements.iter().filter_map(|&it| listing.effects(it)));
        Self { predecessors: predecessors(&effects, has_distinct_pointers), statements }
    }

    pub fn first_order(&self) -> Order {
        (0..self.statements.len()).collect()
    }

    /// Orders that interleave its chains: with each instruction as early as it can be, and with the
    /// longest chains first.
    pub fn interleavings(&self) -> [Order; 2] {
        let count = self.statements.len();
        let (mut depths, mut heights) = (vec![0; count], vec![0; count]);
        for (later, earlier) in self.predecessors.iter().enumerate() {
            depths[later] = earlier.iter().map(|&it| depths[it] + 1).max().unwrap_or(0);
        }
        for (later, earlier) in self.predecessors.iter().enumerate().rev() {
            earlier.iter().for_each(|&it| heights[it] = heights[it].max(heights[later] + 1));
        }
        let [mut early, mut urgent] = [self.first_order(), self.first_order()];
        early.sort_by_key(|&it| depths[it]);
        urgent.sort_by_key(|&it| Reverse(heights[it]));
        [early, urgent]
    }

    /// `order` with `instruction` moved to position `to`. What it cannot pass is pushed ahead of it.
    pub fn shifted(&self, order: &[usize], instruction: usize, to: usize) -> Order {
        let from = order.iter().position(|&it| it == instruction).unwrap_or(to);
        let (mut order, is_rising) = (order.to_vec(), to < from);
        let stretch = &mut order[from.min(to)..=from.max(to)];
        if is_rising {
            stretch.reverse();
        }
        let are_tied =
            |a: usize, b: usize| self.predecessors[a.max(b)].binary_search(&a.min(b)).is_ok();
        let (mut passed, mut moving) = (Vec::new(), vec![instruction]);
        for &other in &stretch[1..] {
            match moving.iter().any(|&it| are_tied(it, other)) {
                true => moving.push(other),
                false => passed.push(other),
            }
        }
        stretch.copy_from_slice(&[passed, moving].concat());
        if is_rising {
            stretch.reverse();
        }
        order
    }
}
