//! Adds a profile up by function.

use cyclade_loader::Symbols;
use cyclade_sim_core::Profile;
use cyclade_sim_core::ir::{Exit, Link};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A jump from another function to at most this far past a function's start is a tail call. Some
/// ABIs let callers skip the first two instructions.
pub const ENTRY_BYTES: u64 = 8;

/// One function's share of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// The file that holds it.
    pub object: String,
    /// Its first address in the guest, if it has a symbol.
    pub address: Option<u64>,
    /// Its size, likewise.
    pub bytes: Option<u64>,
    /// Cycles in the function itself, without its callees.
    pub cycles: u64,
    /// Instructions in the function itself.
    pub instructions: u64,
    /// Calls to it, tail calls included.
    pub calls: u64,
}

/// A function's object, address, name and size. Code without a symbol counts as one function per object.
type Key<'a> = (&'a str, Option<(u64, &'a str, u64)>);

fn key(symbols: &Symbols, address: u64) -> Key<'_> {
    match symbols.lookup(address) {
        Some(symbol) => (symbol.object, Some((symbol.start, symbol.name, symbol.size))),
        None => (symbols.object_at(address).unwrap_or(""), None),
    }
}

/// The object and the address of the function that holds `address`.
pub fn identify(symbols: &Symbols, address: u64) -> (&str, Option<u64>) {
    let (object, symbol) = key(symbols, address);
    (object, symbol.map(|(start, ..)| start))
}

/// Every function that ran, the costliest first.
pub fn functions(profile: &Profile, symbols: &Symbols) -> Vec<Function> {
    let mut totals = BTreeMap::<Key, Function>::new();
    let is_entry =
        |key: Key, address| key.1.is_some_and(|(start, ..)| address - start <= ENTRY_BYTES);
    // Functions are contiguous, so whatever lies between two samples of one is part of it too.
    let mut known = (Key::default(), 0);
    for (index, sample) in profile.samples.iter().enumerate() {
        if index >= known.1 {
            let own = key(symbols, sample.pc);
            let rest = &profile.samples[index..];
            let count = if own.1.is_some() {
                rest.partition_point(|other| key(symbols, other.pc) == own)
            } else {
                1
            };
            known = (own, index + count);
        }
        let (own, tally) = (known.0, &sample.tally);
        let function = totals.entry(own).or_default();
        function.cycles += tally.total_cycles();
        function.instructions += tally.executions;
        function.calls += tally.called;
        if own.1.is_some_and(|(start, ..)| start == sample.pc) {
            function.calls += tally.jumped_to;
        }
        if let Exit::Jump { target, .. } | Exit::Branch { target, .. } = sample.exit {
            let callee = key(symbols, target);
            if matches!(sample.exit, Exit::Jump { link: Link::Call, .. })
                || callee != own && is_entry(callee, target)
            {
                totals.entry(callee).or_default().calls += tally.taken;
            }
        }
    }
    let named = totals.into_iter().map(|((object, symbol), totals)| {
        let name = match symbol {
            Some((_, name, _)) => name.to_owned(),
            None if object.is_empty() => "[no symbol]".to_owned(),
            None => format!("[no symbol in {object}]"),
        };
        let (address, bytes) = symbol.map(|(start, _, size)| (start, size)).unzip();
        Function { name, object: object.to_owned(), address, bytes, ..totals }
    });
    let mut functions: Vec<_> = named.filter(|f| f.cycles + f.instructions > 0).collect();
    functions.sort_by_key(|function| std::cmp::Reverse(function.cycles));
    functions
}
