//! Reorders a strip so that its SEW changes less often.

use super::{Lanes, Listing, Step};

impl Step {
    fn written(&self) -> impl Iterator<Item = Lanes> {
        self.result.into_iter().chain(self.fields.iter().copied())
    }

    /// All that it reads or writes.
    pub(super) fn named(&self) -> impl Iterator<Item = Lanes> {
        self.forms[0].sources().chain(self.mask).chain(self.written())
    }

    fn must_follow(&self, earlier: &Self) -> bool {
        let is_named_by = |a: &Self, b: &Self| a.written().any(|own| b.named().any(|it| it == own));
        self.pace.is_access() && earlier.pace.is_access()
            || is_named_by(self, earlier)
            || is_named_by(earlier, self)
    }
}

/// The same instructions, each of them the first that is ready and needs no other SEW, if there is one.
pub fn by_sew(listing: &Listing) -> Listing {
    let steps = &listing.strip;
    let awaited = |(index, step): (usize, &Step)| {
        Vec::from_iter((0..index).filter(|&it| step.must_follow(&steps[it])))
    };
    let awaited: Vec<_> = steps.iter().enumerate().map(awaited).collect();
    let (mut is_done, mut strip, mut sew) = (vec![false; steps.len()], Vec::new(), None);
    while let Some(first) = is_done.iter().position(|&is_done| !is_done) {
        let suits = |&index: &usize| {
            !is_done[index]
                && steps[index].sew.is_none_or(|own| Some(own) == sew)
                && awaited[index].iter().all(|&earlier| is_done[earlier])
        };
        let next = (first..steps.len()).find(suits).unwrap_or(first);
        (is_done[next], sew) = (true, steps[next].sew.or(sew));
        strip.push(steps[next].clone());
    }
    Listing { strip, ..listing.clone() }
}
