//! A translation unit.

use super::Function;
use crate::Table;
use crate::arena::id;
use rustc_hash::FxHashMap;

id! {
    /// A [`Symbol`] of a module.
    SymbolId, "@"
}

/// Who can see a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// This module alone.
    Internal,
    /// Every module.
    External,
    /// Every module, and another may define it instead. If none does, its address is zero.
    Weak,
    /// Every module. Its definition here is only for inlining, and is not emitted.
    Inline,
}

/// What a function does besides computing its results from its arguments, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purity {
    /// Nothing.
    Constant,
    /// It reads memory.
    Reads,
    /// Anything.
    #[default]
    Writes,
}

/// What has been found out about a symbol. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// Its object never changes.
    pub is_read_only: bool,
    /// Its address goes to no other module, to no memory and to no call.
    pub is_confined: bool,
    /// What its function does.
    pub purity: Purity,
    /// Its function comes to an end, and never traps on purpose.
    pub always_returns: bool,
    /// Its function never returns.
    pub never_returns: bool,
    /// Where in the [data](Module::data) its object was last seen, if what that holds is final.
    pub contents: Option<usize>,
    /// Its function returns a new object, as `malloc` does.
    pub allocates: bool,
}

/// A name for the linker.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its name in assembly. One that starts with `.L` stays out of the object file.
    pub name: String,
    /// Who can see it.
    pub linkage: Linkage,
    /// Whether it names code.
    pub is_function: bool,
    /// Whether this module defines it.
    pub is_defined: bool,
    /// Whether it is kept even if nothing refers to it.
    pub is_kept: bool,
    /// Its address is a multiple of this.
    pub alignment: u64,
    /// The bytes of its object without padding, if they are known.
    pub size: Option<u64>,
    /// Its section, if the source names one.
    pub section: Option<String>,
    /// The registers that a call of it changes, once its code is known.
    pub clobbers: Option<crate::machine::RegisterSet>,
    /// The symbol that it is another name for.
    pub alias_of: Option<SymbolId>,
    /// What has been found out about it.
    pub facts: Facts,
}

/// Some of the contents of a [`Datum`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Bytes, in the target's order.
    Bytes(Vec<u8>),
    /// A pointer to a symbol, plus an offset.
    Address(SymbolId, i64),
    /// The distance from the second of two labels to the first, in this many bytes.
    Distance(SymbolId, SymbolId, u64),
}

/// An object with static storage.
#[derive(Clone, Debug)]
pub struct Datum {
    /// Its name.
    pub symbol: SymbolId,
    /// Its size in bytes.
    pub size: u64,
    /// Whether it never changes.
    pub is_constant: bool,
    /// Its contents by offset, in order and with no overlap. Zeros fill the rest.
    pub parts: Vec<(u64, Part)>,
}

/// A translation unit.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Every symbol that it defines or uses.
    pub symbols: Table<SymbolId, Symbol>,
    /// Its functions, in the order of the source.
    pub functions: Vec<Function>,
    /// Its objects, in the order of the source.
    pub data: Vec<Datum>,
    /// Its `asm` declarations.
    pub assembly: Vec<String>,
    /// The source files that [`Line`](super::Line)s name.
    pub files: Vec<String>,
    by_name: FxHashMap<String, SymbolId>,
}

impl Module {
    /// The symbol of that name. A new one is external and undefined.
    pub fn symbol(&mut self, name: &str, is_function: bool) -> SymbolId {
        if let Some(&id) = self.by_name.get(name) {
            return id;
        }
        let id = self.symbols.push(Symbol {
            name: name.to_owned(),
            linkage: Linkage::External,
            is_function,
            is_defined: false,
            is_kept: false,
            alignment: 1,
            size: None,
            section: None,
            clobbers: None,
            alias_of: None,
            facts: Facts::default(),
        });
        self.by_name.insert(name.to_owned(), id);
        id
    }

    /// The symbol of that name, if there is one.
    pub fn named(&self, name: &str) -> Option<&Symbol> {
        self.by_name.get(name).map(|&id| &self.symbols[id])
    }

    /// A new internal symbol, which is defined here. Its name starts with `stem`.
    pub fn fresh_symbol(&mut self, stem: &str, is_function: bool) -> SymbolId {
        let id = self.symbol(&format!("{stem}.{}", self.symbols.len()), is_function);
        (self.symbols[id].linkage, self.symbols[id].is_defined) = (Linkage::Internal, true);
        id
    }

    /// The name of a new constant object.
    pub fn constant(&mut self, size: u64, alignment: u64, parts: Vec<(u64, Part)>) -> SymbolId {
        let symbol = self.fresh_symbol(".LC", false);
        self.symbols[symbol].alignment = alignment;
        self.symbols[symbol].facts.is_read_only = true;
        self.data.push(Datum { symbol, size, is_constant: true, parts });
        symbol
    }
}
