//! Sets of points in a function.

use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// Ranges of points, in order and with no overlap.
pub type Ranges = SmallVec<[Range<u32>; 2]>;

/// Those of `ranges` that meet `range`.
pub fn meeting<'a>(
    ranges: &'a [Range<u32>],
    range: &Range<u32>,
) -> impl Iterator<Item = &'a Range<u32>> + use<'a> {
    let (first, end) = (ranges.partition_point(|other| other.end <= range.start), range.end);
    ranges[first..].iter().take_while(move |other| other.start < end)
}

/// Whether any of `ranges` meets `range`.
pub fn meets(ranges: &[Range<u32>], range: &Range<u32>) -> bool {
    meeting(ranges, range).next().is_some()
}

/// Whether two sets have a point in common.
pub fn overlap(a: &[Range<u32>], b: &[Range<u32>]) -> bool {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    few.iter().any(|range| meets(many, range))
}

/// Whether any of `ranges` holds `point`.
pub fn holds(ranges: &[Range<u32>], point: u32) -> bool {
    meets(ranges, &(point..point + 1))
}

/// Puts any ranges in order, and joins those that touch.
pub fn tidy(ranges: &mut Ranges) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
        touches
    });
}

/// The points of `ranges` that are not in `holes`.
pub fn without(ranges: &[Range<u32>], holes: &[Range<u32>]) -> Ranges {
    let mut rest = Ranges::new();
    for range in ranges {
        let mut start = range.start;
        for hole in meeting(holes, range) {
            rest.extend((start < hole.start).then_some(start..hole.start));
            start = hole.end;
        }
        rest.extend((start < range.end).then_some(start..range.end));
    }
    rest
}

/// Who has a register or a slot when: the end and the owner of each range, by its start.
#[derive(Clone, Default)]
pub struct Tenancy(BTreeMap<u32, (u32, usize)>);

impl Tenancy {
    /// The ranges that meet `range`, the last first, with their owners.
    #[inline]
    pub fn during(&self, range: &Range<u32>) -> impl Iterator<Item = (Range<u32>, usize)> {
        let (start, earlier) = (range.start, self.0.range(..range.end).rev());
        earlier
            .take_while(move |(_, (end, _))| *end > start)
            .map(|(&start, &(end, owner))| (start..end, owner))
    }

    /// Whether nobody has it in any of `ranges`.
    pub fn is_vacant(&self, ranges: &[Range<u32>]) -> bool {
        ranges.iter().all(|range| self.during(range).next().is_none())
    }

    /// Gives vacant `ranges` to `owner`.
    pub fn admit(&mut self, ranges: &[Range<u32>], owner: usize) {
        self.0.extend(ranges.iter().map(|range| (range.start, (range.end, owner))));
    }

    /// Takes them back.
    pub fn release(&mut self, ranges: &[Range<u32>]) {
        ranges.iter().for_each(|range| _ = self.0.remove(&range.start));
    }
}
