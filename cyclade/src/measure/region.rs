//! Decides which instructions of a run are measured, and times each pass through them.

use super::atlas::labels;
use super::target::Target;
use super::{Move, Scope, Totals};
use crate::Error;
use cyclade_loader::{BEGIN_MARKER, END_MARKER, Symbols};
use cyclade_report::{Part, PartKind, Record, WarmCalls, suggestions};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A marker on a loop stops the run to no purpose. After so many such stops, which take about as
/// long as compiling the code again, it is left out of the zones until it matters.
const IDLE_STOP_LIMIT: u32 = 100_000;

struct Markers {
    /// What follows the prefix of those that count, if not all do.
    name: Option<String>,
    begins: Vec<u64>,
    ends: Vec<u64>,
    idle_stops: u32,
}

impl Markers {
    fn addresses(&self, symbols: &Symbols, prefix: &str) -> Vec<u64> {
        let named = labels(symbols, prefix).filter(|(label, _)| {
            self.name.as_ref().is_none_or(|name| marker_name(label, prefix) == name)
        });
        let mut addresses: Vec<_> = named.map(|(_, address)| address).collect();
        addresses.sort_unstable();
        addresses
    }
}

/// What follows `prefix` and an underscore, up to any dot.
fn marker_name<'a>(label: &'a str, prefix: &str) -> &'a str {
    label[prefix.len()..].trim_start_matches('_').split('.').next().unwrap_or_default()
}

enum Bounds {
    Markers(Markers),
    Function {
        target: Target,
        /// The pass began in an inlined copy, so it ends when that is left.
        is_inlined: bool,
        /// The calls of each body, by its address. The profile misses those from outside.
        calls: FxHashMap<u64, u64>,
    },
}

pub struct Region {
    bounds: Bounds,
    /// The cycle at which control came in, while it is inside.
    since: Option<u64>,
    /// The cycles of the latest call. An inlined copy may be left and resumed.
    latest: Option<u64>,
    first: Option<u64>,
    warm: Option<WarmCalls>,
    /// [`ranges`](Self::ranges) would now give others.
    pub has_new_ranges: bool,
}

impl Region {
    /// The region of `scope` in a program with these symbols, unless that is the whole run.
    pub fn new(scope: Scope, symbols: &Symbols) -> Option<Self> {
        let markers = |name| {
            Bounds::Markers(Markers { name, begins: Vec::new(), ends: Vec::new(), idle_stops: 0 })
        };
        let bounds = match scope {
            Scope::Whole => return None,
            Scope::Marked => labels(symbols, BEGIN_MARKER).next().map(|_| markers(None))?,
            Scope::Marker(name) => markers(Some(name)),
            Scope::Function(name) => {
                let (target, calls) = (Target::new(name), FxHashMap::default());
                Bounds::Function { target, is_inlined: false, calls }
            }
        };
        Some(Self {
            bounds,
            since: None,
            latest: None,
            first: None,
            warm: None,
            has_new_ranges: false,
        })
    }

    pub fn locate(&mut self, symbols: &Symbols) {
        match &mut self.bounds {
            Bounds::Function { target, .. } => target.locate(symbols),
            Bounds::Markers(markers) => {
                markers.begins = markers.addresses(symbols, BEGIN_MARKER);
                markers.ends = markers.addresses(symbols, END_MARKER);
            }
        }
    }

    /// The error for its not being among `symbols`, if it is not.
    pub fn missing(&self, symbols: &Symbols) -> Option<Error> {
        match &self.bounds {
            Bounds::Function { target, .. } => {
                (!target.is_found()).then(|| target.missing(symbols))
            }
            Bounds::Markers(Markers { name, begins, .. }) => {
                let name = name.clone().filter(|_| begins.is_empty())?;
                let all = labels(symbols, BEGIN_MARKER);
                let advice =
                    suggestions(&name, all.map(|(label, _)| marker_name(label, BEGIN_MARKER)));
                Some(Error::NoMarker { name, advice })
            }
        }
    }

    /// The code at whose edges the run must stop.
    pub fn ranges(&mut self) -> Vec<Range<u64>> {
        self.has_new_ranges = false;
        match &self.bounds {
            Bounds::Function { target, .. } => target.ranges().collect(),
            Bounds::Markers(Markers { begins, ends, idle_stops, .. }) => {
                let (awaited, idle) =
                    if self.is_inside() { (ends, begins) } else { (begins, ends) };
                let idle = idle.iter().filter(|_| *idle_stops < IDLE_STOP_LIMIT);
                awaited
                    .iter()
                    .chain(idle)
                    .map(|&address| address..address.saturating_add(2))
                    .collect()
            }
        }
    }

    pub fn is_inside(&self) -> bool {
        self.since.is_some()
    }

    /// Whether it needs frames to tell when it ends.
    pub fn follows_calls(&self) -> bool {
        matches!(self.bounds, Bounds::Function { .. })
    }

    /// Follows a move, after which `depth` of the frames made inside are left. Returns whether a
    /// pass has ended, though another may have begun.
    pub fn follow(&mut self, step: &Move, depth: usize) -> bool {
        let was_inside = self.is_inside();
        let (ends, begins, is_call) = match &mut self.bounds {
            Bounds::Markers(markers) => {
                let [at_begin, at_end] =
                    [&markers.begins, &markers.ends].map(|all| all.binary_search(&step.to).is_ok());
                let ends = was_inside && at_end;
                // Markers at one address enclose nothing, unless they part two passes.
                let begins = at_begin && (ends || !was_inside && !at_end);
                if ends || begins {
                    self.has_new_ranges |=
                        std::mem::take(&mut markers.idle_stops) >= IDLE_STOP_LIMIT;
                } else if (at_begin || at_end) && markers.idle_stops < IDLE_STOP_LIMIT {
                    markers.idle_stops += 1;
                    self.has_new_ranges |= markers.idle_stops == IDLE_STOP_LIMIT;
                }
                (ends, begins, true)
            }
            Bounds::Function { target, is_inlined, calls } => {
                let (entered, span) = (target.entered_by(step), target.span_at(step.to));
                if let Some(body) = entered.as_ref().filter(|span| !span.is_inlined()) {
                    *calls.entry(body.entry).or_default() += 1;
                }
                let leaves_copy =
                    *is_inlined && depth == 1 && (span.is_none() || entered.is_some());
                let ends = was_inside && (depth == 0 || leaves_copy);
                let begun = span.filter(|_| ends || !was_inside);
                if let Some(span) = begun {
                    *is_inlined = span.is_inlined();
                }
                (ends, begun.is_some(), entered.is_some())
            }
        };
        if ends {
            self.leave(step.now);
        }
        if begins {
            if is_call {
                self.close_call();
            }
            self.since = Some(step.now.cycles);
        }
        ends
    }

    fn leave(&mut self, now: Totals) {
        if let Some(since) = self.since.take() {
            *self.latest.get_or_insert(0) += now.cycles - since;
        }
    }

    fn close_call(&mut self) {
        let Some(cycles) = self.latest.take() else { return };
        if self.first.is_none() {
            self.first = Some(cycles);
            return;
        }
        let warm =
            self.warm.get_or_insert(WarmCalls { calls: 0, cycles: 0, least: cycles, most: 0 });
        (warm.calls, warm.cycles) = (warm.calls + 1, warm.cycles + cycles);
        (warm.least, warm.most) = (warm.least.min(cycles), warm.most.max(cycles));
    }

    /// Says in `record` what was measured, of a run that ended at `now`.
    pub fn finish(mut self, now: Totals, record: &mut Record) {
        let is_unfinished = self.is_inside();
        self.leave(now);
        self.close_call();
        let (kind, name) = match self.bounds {
            Bounds::Markers(markers) => (PartKind::Markers, markers.name),
            Bounds::Function { target, calls, .. } => {
                for function in &mut record.functions {
                    let counted = function.address.and_then(|address| calls.get(&address));
                    function.calls = counted.copied().unwrap_or(function.calls);
                }
                (PartKind::Function, Some(target.name))
            }
        };
        record.part = Some(Part {
            kind,
            name,
            calls: u64::from(self.first.is_some()) + self.warm.map_or(0, |warm| warm.calls),
            first: self.first,
            warm: self.warm,
            is_unfinished,
            run_cycles: now.cycles,
            run_instructions: now.instructions,
        });
    }
}
