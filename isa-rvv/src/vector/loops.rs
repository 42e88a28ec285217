//! The loops that instructions share.

use super::chunks::{CHUNK, Chunk, Sweep, lanes_of};
use super::element::{Element, Integer};
use super::operands::Facts;
use super::step::{ACTIVITY, LONGEST_GROUP, SPLAT, STAGING, Step, UNDO};
use cyclade_sim_core::Registers;

/// What happens to one element when it may change a flag. Its arguments are from vs2, vs1 and vd.
pub type Exact<A, B, C, D> = fn(&mut Registers, A, B, C) -> D;

/// What an instruction makes of each element's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// An element of vd.
    Elements,
    /// A bit of the mask in vd. The result is a byte that holds 0 or 1.
    Mask,
}

/// The numbers of the bits that are set.
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The registers, while the staging area is being written.
#[derive(Clone, Copy)]
pub struct Sources<'a>(&'a [u64]);

impl<'a> Sources<'a> {
    /// The first `count` elements of the group at `place`.
    #[inline(always)]
    pub fn group<T: Element>(self, place: usize, count: usize) -> &'a [T] {
        &bytemuck::cast_slice(&self.0[place / 8..])[..count]
    }

    /// Bit `index` of the mask at `place`.
    #[inline(always)]
    pub fn bit(self, place: usize, index: usize) -> u64 {
        self.0[place / 8 + index / 64] >> (index % 64) & 1
    }
}

impl Output {
    /// Where results go, and how many at a time.
    #[inline(always)]
    fn sweep<A, D>(self, step: &Step) -> (Sweep, usize) {
        match self {
            Self::Elements => (step.destination(), lanes_of::<D>()),
            Self::Mask => (Sweep { to: STAGING, ..step.destination() }, lanes_of::<A>().max(8)),
        }
    }

    #[inline(always)]
    fn complete(self, step: &mut Step) -> bool {
        let [low, high] = step.operands.pack();
        match self {
            Self::Elements => true,
            Self::Mask => commit_mask(step.registers, low, high),
        }
    }
}

for_each_host! {
    /// Moves staged bytes that are 0 or 1 to the active bits of the mask in vd.
    extern "C" fn commit_mask(registers: &mut Registers, low: u64, high: u64) -> bool {
        Step::new(registers, [low, high, 0]).produce_mask(#[inline(always)] |step, first| {
            let staged = Chunk::of::<u64>(step.bytes(), STAGING + first, 8);
            let pack = |octet| {
                let truths = staged.get::<u64>(octet) & (u64::MAX / 0xff);
                truths.wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * octet)
            };
            if step.vl - first <= 8 { pack(0) } else { (0..8).fold(0, |bits, octet| bits | pack(octet)) }
        });
        true
    }
}

/// Takes back the chunk that starts with element `first`, and goes on from there an element at a time.
#[cold]
#[inline(never)]
#[allow(improper_ctypes_definitions, reason = "the convention only makes this a tail call")]
extern "C" fn finish_exactly<
    A: Element,
    B: Element,
    C: Element,
    D: Element,
    const IS_MASK: bool,
>(
    registers: &mut Registers,
    low: u64,
    high: u64,
    scalar: u64,
    first: usize,
    exact: Exact<A, B, C, D>,
) -> bool {
    let mut step = Step::new(registers, [low, high, scalar]);
    let output = if IS_MASK { Output::Mask } else { Output::Elements };
    let (Sweep { to, .. }, lanes) = output.sweep::<A, D>(&step);
    step.bytes_mut().copy_within(UNDO..UNDO + lanes * size_of::<D>(), to + first * size_of::<D>());
    let ([vd, vs2, vs1], is_scalar) = (step.places(), step.operands.has(Facts::SCALAR));
    for index in first..step.vl {
        if step.is_enabled(index) {
            let b = if is_scalar { B::truncate(scalar) } else { step.get(vs1, index) };
            let (a, c) = (step.get(vs2, index), step.get(vd, index));
            let result = exact(step.registers, a, b, c);
            step.set(to, index, result);
        }
    }
    output.complete(&mut step)
}

impl Step<'_> {
    /// Applies `element` to the elements of vs2, of vs1 and of the group at `third`. It also says
    /// whether its result stands, and `exact` takes over at the first chunk where one does not.
    #[inline(always)]
    fn apply<A: Element, B: Element, C: Element, D: Integer>(
        &mut self,
        output: Output,
        third: usize,
        element: impl Fn(A, B, C) -> (D, bool),
        exact: Option<Exact<A, B, C, D>>,
    ) -> bool {
        let ((sweep, lanes), [_, vs2, vs1]) = (output.sweep::<A, D>(self), self.places());
        let (mut second, mut reach) = (vs1, LONGEST_GROUP - 1);
        if size_of::<B>() > 0 && self.operands.has(Facts::SCALAR) {
            (second, reach) = (SPLAT, 0);
            for lane in 0..lanes {
                self.set(SPLAT, lane, B::truncate(self.scalar));
            }
        }
        let stop = self.sweep(
            sweep,
            (lanes, exact.is_some()),
            #[inline(always)]
            |bytes, first, active, results: &mut [D; CHUNK]| {
                let a = Chunk::of::<A>(bytes, vs2 + first * size_of::<A>(), lanes);
                let b = Chunk::of::<B>(bytes, second + ((first * size_of::<B>()) & reach), lanes);
                let c = Chunk::of::<C>(bytes, third + first * size_of::<C>(), lanes);
                let mut doubts = D::zeroed();
                for (lane, result) in results[..lanes].iter_mut().enumerate() {
                    let stands;
                    (*result, stands) = element(a.get(lane), b.get(lane), c.get(lane));
                    doubts = doubts
                        | active.selector::<D>(lane)
                            & D::truncate(u64::from(stands).wrapping_sub(1));
                }
                doubts == D::zeroed()
            },
        );
        let Some((first, exact)) = stop.zip(exact) else { return output.complete(self) };
        let finish = match output {
            Output::Elements => finish_exactly::<A, B, C, D, false>,
            Output::Mask => finish_exactly::<A, B, C, D, true>,
        };
        let [low, high] = self.operands.pack();
        finish(self.registers, low, high, self.scalar, first, exact)
    }

    /// Applies `element` to the elements of vs2, vs1 and vd.
    #[inline(always)]
    pub fn each<A: Element, B: Element, C: Element, D: Integer>(
        &mut self,
        output: Output,
        element: impl Fn(A, B, C) -> D,
    ) -> bool {
        self.apply(
            output,
            self.places()[0],
            #[inline(always)]
            |a, b, c| (element(a, b, c), true),
            None,
        )
    }

    /// Applies `element` to the elements of vs2 and vs1, and to the carries as all ones or zeros.
    #[inline(always)]
    pub fn each_with_carry<T: Integer, D: Integer>(
        &mut self,
        output: Output,
        element: impl Fn(T, T, T) -> D,
    ) -> bool {
        let kept = -i8::from(self.operands.has(Facts::CARRIES));
        self.apply(
            output,
            ACTIVITY,
            #[inline(always)]
            |a, b, carry: i8| (element(a, b, T::truncate((carry & kept) as u64)), true),
            None,
        )
    }

    /// As [`Self::each`], where `quick` also says whether its result is right and changes no flag.
    /// From the first chunk in which one is not, the elements are done by `exact`.
    #[inline(always)]
    pub fn each_checked<A: Element, B: Element, C: Element, D: Integer>(
        &mut self,
        output: Output,
        quick: impl Fn(A, B, C) -> (D, bool),
        exact: Exact<A, B, C, D>,
    ) -> bool {
        self.apply(output, self.places()[0], quick, Some(exact))
    }

    /// Sets vd's active elements to those that `fill` writes.
    #[inline(always)]
    pub fn produce<D: Element>(&mut self, fill: impl FnOnce(Sources, &mut [D])) {
        let (sources, staging) = self.registers.0.split_at_mut(STAGING / 8);
        fill(Sources(sources), &mut bytemuck::cast_slice_mut(staging)[..self.vl]);
        self.copy::<D>(self.destination(), STAGING);
    }

    /// Sets the active bits of the mask in vd to what `word` gives for the 64 from an index on.
    #[inline(always)]
    pub fn produce_mask(&mut self, mut word: impl FnMut(&mut Self, usize) -> u64) {
        let ([vd, ..], mut first) = (self.places(), 0);
        while first < self.vl {
            let (bits, active) = (word(self, first), self.active(first));
            self.set(vd, first / 64, bits & active | self.get::<u64>(vd, first / 64) & !active);
            first += 64;
        }
    }

    /// Element 0 of vs1, combined in order with each active element of vs2.
    #[inline(always)]
    pub fn fold<A: Element, D: Element>(&self, mut combine: impl FnMut(D, A) -> D) -> D {
        let [_, vs2, vs1] = self.places();
        let elements: &[A] = Sources(&self.registers.0).group(vs2, self.vl);
        let mut total = self.get(vs1, 0);
        if self.operands.has(Facts::MASKED) {
            for (word, elements) in elements.chunks(64).enumerate() {
                let active = set_bits(self.active(64 * word));
                total = active.fold(total, |total, index| combine(total, elements[index]));
            }
            return total;
        }
        elements.iter().fold(total, |total, &element| combine(total, element))
    }

    /// Sets element 0 of vd, unless vl is zero.
    #[inline(always)]
    pub fn set_first<D: Element>(&mut self, value: D) {
        self.generate(Sweep::of_first(self.places()[0], self.vl.min(1)), |_| value);
    }
}
