//! Gives vector values their registers, in one walk through a strip.

use super::{Argument, Form, Lanes, Listing, MASK, Pace, Program, Step};

/// The last use of a value that lasts throughout.
const ALWAYS: usize = usize::MAX;

struct Assigner {
    program: Program,
    /// The position in the strip of each value's last use.
    last_uses: Vec<usize>,
    /// The position of the last use of what each register holds.
    busy_until: [Option<usize>; 32],
    /// Where the search for a register starts. One that has just been written is slow to write again.
    next: u32,
    /// The mask of which `v0` holds a copy.
    copied: Option<Lanes>,
}

/// The program with groups of `lmul` registers, if there are enough.
pub fn assign(listing: &Listing, lmul: u32) -> Option<Program> {
    let mut last_uses = vec![0; listing.count];
    for (position, step) in listing.strip.iter().enumerate() {
        step.named().for_each(|lanes| last_uses[lanes.number] = position);
    }
    let lasting = listing.setup.iter().filter_map(|step| step.result);
    lasting.clone().for_each(|lanes| last_uses[lanes.number] = ALWAYS);
    let empty = Listing { strip: Vec::new(), ..listing.clone() };
    let program = Program { listing: empty, lmul, registers: vec![0; listing.count] };
    let mut assigner =
        Assigner { program, last_uses, busy_until: [None; 32], next: 8, copied: None };
    // `v0` is for masks, and afterwards for the folding of totals.
    for lanes in lasting {
        assigner.place(&[lanes], 0)?;
    }
    (0..listing.strip.len()).try_for_each(|position| assigner.step(&listing.strip, position))?;
    Some(assigner.program)
}

impl Assigner {
    fn take(&mut self, lanes: Lanes, register: u32) {
        self.program.registers[lanes.number] = register;
        let group = register as usize..(register + self.program.width(lanes)) as usize;
        self.busy_until[group].fill(Some(self.last_uses[lanes.number]));
    }

    /// Finds values neighbouring groups that are not used from `position` on.
    fn place(&mut self, values: &[Lanes], position: usize) -> Option<()> {
        let width = self.program.width(values[0]);
        let span = Some(width * values.len() as u32).filter(|&span| span <= 8)?;
        // Small groups start low, where they break up no large one.
        let start = if width < self.program.lmul { 0 } else { self.next.next_multiple_of(width) };
        let is_free =
            |register: u32| self.busy_until[register as usize].is_none_or(|last| last < position);
        let mut starts = (0..32).step_by(width as usize).map(|offset| (start + offset) % 32);
        let register = starts.find(|&first| {
            first != 0 && first + span <= 32 && (first..first + span).all(is_free)
        })?;
        self.next = if width < self.program.lmul { self.next } else { register + width };
        (0..).zip(values).for_each(|(index, &lanes)| self.take(lanes, register + index * width));
        Some(())
    }

    fn copy(&mut self, to: Lanes, from: Lanes, like: &Step) {
        let mnemonic = format!("vmv{}r.v", self.program.width(from));
        let forms = vec![Form { mnemonic, arguments: vec![Argument::Lanes(from)], tied: None }];
        let (result, line) = (Some(to), like.line);
        self.program.listing.strip.push(Step {
            forms,
            sew: None,
            result,
            fields: Vec::new(),
            mask: None,
            pace: Pace::OnePipe,
            line,
        });
    }

    fn step(&mut self, strip: &[Step], position: usize) -> Option<()> {
        let step = &strip[position];
        if let Some(mask) = step.mask.filter(|&mask| self.program.registers[mask.number] != 0)
            && self.copied.replace(mask) != Some(mask)
        {
            self.program.registers.push(0);
            self.copy(Lanes { number: self.program.registers.len() - 1, bits: MASK }, mask, step);
        }
        let dies = |lanes: Lanes| self.last_uses[lanes.number] == position;
        let form =
            step.forms.iter().find(|form| form.tied.is_some_and(dies)).unwrap_or(&step.forms[0]);
        if let Some(result) = step.result.filter(|result| self.last_uses[result.number] != ALWAYS) {
            let last = self.last_uses[result.number];
            let is_alike = |source: &Lanes| source.bits == result.bits && dies(*source);
            let reused = match form.tied {
                Some(tied) => Some(tied).filter(is_alike),
                None => form.sources().find(is_alike).filter(|it| it.bits != MASK),
            };
            if result.bits == MASK
                && self.busy_until[0].is_none_or(|last| last <= position)
                && strip[position + 1..=last]
                    .iter()
                    .all(|later| later.mask.is_none_or(|it| it == result))
            {
                self.copied = None;
                self.take(result, 0);
            } else if let Some(source) = reused {
                self.take(result, self.program.registers[source.number]);
            } else {
                self.place(&[&[result], &step.fields[..]].concat(), position)?;
                form.tied.into_iter().for_each(|tied| self.copy(result, tied, step));
            }
        }
        self.program.listing.strip.push(Step { forms: vec![form.clone()], ..step.clone() });
        Some(())
    }
}
