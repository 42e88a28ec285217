//! Puts before a loop another that does several of its turns at a time.

use super::copy::Renaming;
use super::exit_test::count_from;
use super::nest::{Loop, Way, gather};
use super::overlap::Tests;
use crate::ir::{Binary, Builder, Edge, Function, Relation, Value};

/// The loop that does a group of turns in each of its own.
pub struct Group {
    /// It has the parameters of the original. Nothing leads to it, and its latch is a copy of the original's.
    pub shape: Loop,
    /// The values of the last turn of a group.
    pub last: Renaming,
}

/// Runs `group`, which does `factor` turns, while that many of `turns` are left and if `tests` hold.
/// The original loop, whose latch has an exit, does the rest.
pub fn run_first(
    function: &mut Function,
    shape: &Loop,
    group: Group,
    factor: u32,
    turns: Value,
    tests: &Tests,
) {
    let (exit, ty) = (Way { position: 1 - shape.back.position, ..shape.back }, function.pointer);
    let firsts = shape.entry.edge(function).arguments.clone();
    let main =
        Loop { entry: Way { from: gather(function, &[shape.entry]), position: 0 }, ..group.shape };
    let rest = Loop { entry: Way { from: function.add_block(), position: 0 }, ..shape.clone() };
    main.entry.edge_mut(function).to = main.header;

    let mut before = shape.before(function);
    let [groups, left] = [Binary::DivideUnsigned, Binary::RemainderUnsigned]
        .map(|operator| before.with_constant(operator, turns, factor.into()));
    let [zero, least] = [0, factor.into()].map(|constant| before.integer(ty, constant));
    let has_group = before.compare(Relation::AboveOrEqual, turns, least);
    let can_group = tests.build(&mut before, has_group);
    let to_rest = |values: &[Value], count| Edge {
        to: rest.entry.from,
        arguments: [values, &[count]].concat(),
    };
    before.branch(can_group, main.entry.from, to_rest(&firsts, turns));

    let mut after = Builder { block: before.function.add_block(), ..before };
    let nexts = group.last.arguments(after.function, shape.back);
    let results = group.last.arguments(after.function, exit);
    let (has_rest, end) =
        (after.compare(Relation::NotEqual, left, zero), exit.edge(after.function).to);
    after.branch(has_rest, to_rest(&nexts, left), Edge { to: end, arguments: results });
    let after = after.block;
    *Way { position: exit.position, ..main.back }.edge_mut(function) = after.into();
    count_from(function, &main, groups, 0);

    let add = |&first| function.add_parameter(rest.entry.from, function.type_of(first));
    let resumed: Vec<_> = firsts.iter().map(add).collect();
    let count = function.add_parameter(rest.entry.from, ty);
    rest.before(function).jump(shape.header, &resumed);
    count_from(function, &rest, count, 0);
    function.blocks[shape.header].is_brief = true;
}
