//! Drops stores that nothing can read: every path overwrites them, or ends the life of their variable.

use super::Context;
use crate::Table;
use crate::analysis::{Aliases, Anchor, Flow, Location, Object};
use crate::ir::{BlockId, ExitKind, Function, Purity, Value};
use rustc_hash::FxHashSet;

/// The most accesses and blocks that the search for one store looks at.
const STEPS: usize = 100;

#[derive(Clone, Copy)]
enum Event {
    Read(Location),
    Write(Value, Location),
    /// It may read whatever a call can, and may never return.
    Call,
}

struct Search<'a> {
    function: &'a Function,
    flow: &'a Flow,
    events: Table<BlockId, Vec<Event>>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let (aliases, mut events) =
        (Aliases::of(function, &flow, context.module), function.blocks.parallel(Vec::new()));
    let mut read = FxHashSet::default();
    for &block in &flow.order {
        for &value in &function.blocks[block].body {
            let source = aliases.read_by(function, value);
            read.extend(source.map(|place| place.object));
            events[block].extend(source.map(Event::Read));
            events[block].extend(
                aliases.written_by(function, value).map(|place| Event::Write(value, place)),
            );
            events[block].extend(
                (aliases.purity(function, value) != Purity::Constant).then_some(Event::Call),
            );
        }
    }
    let (search, mut is_dead) =
        (Search { function, flow: &flow, events }, function.values.parallel(false));
    for &block in &flow.order {
        for (position, event) in search.events[block].iter().enumerate() {
            let Event::Write(store, place) = event else { continue };
            let is_never_read =
                is_local(place) && place.is_private && !read.contains(&place.object);
            is_dead[*store] = !place.access.is_volatile
                && (is_never_read || search.is_dead(block, position, place));
        }
    }
    for &block in &flow.order {
        function.blocks[block].body.retain(|&value| !is_dead[value]);
    }
}

fn is_local(place: &Location) -> bool {
    matches!(place.object, Object::Slot(_))
}

impl Search<'_> {
    /// Whether what the event at `position` writes is never read.
    fn is_dead(&self, block: BlockId, position: usize, place: &Location) -> bool {
        let (mut pending, mut seen, mut steps) =
            (vec![(block, position + 1)], FxHashSet::default(), 0);
        'paths: while let Some((block, start)) = pending.pop() {
            for event in &self.events[block][start..] {
                steps += 1;
                match event {
                    _ if steps > STEPS => return false,
                    Event::Read(other) if other.may_overlap(place) => return false,
                    Event::Call if !(is_local(place) && place.is_private) => return false,
                    Event::Write(_, other) if other.covers(place) => continue 'paths,
                    _ => {}
                }
            }
            let exit = &self.function.blocks[block].exit;
            steps += exit.edges.len();
            // An anchor is computed anew only after an edge that leads back.
            let leads_back = exit
                .edges
                .iter()
                .any(|edge| self.flow.position[edge.to] <= self.flow.position[block]);
            let is_fixed = matches!(place.anchor, Anchor::Slot(_));
            let ends = matches!(exit.kind, ExitKind::Return | ExitKind::Unreachable);
            if steps > STEPS || leads_back && !is_fixed || ends && !is_local(place) {
                return false;
            }
            pending.extend(
                exit.edges.iter().filter(|edge| seen.insert(edge.to)).map(|edge| (edge.to, 0)),
            );
        }
        true
    }
}
