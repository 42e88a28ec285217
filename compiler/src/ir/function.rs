//! A function: blocks of instructions.

use super::{Constant, Conversion, Linkage, Module, Op, Relation, Signature, SymbolId, Type};
use crate::arena::id;
use crate::{Id, Table};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

id! {
    /// An [`Instruction`], and its value.
    Value, "v"
}
id! {
    /// A block of a function.
    BlockId, "b"
}
id! {
    /// A [`Slot`] of a function.
    SlotId, "s"
}

/// A line of source. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Line {
    /// A position in [`Module::files`](super::Module::files).
    pub file: u32,
    /// Counted from 1.
    pub number: u32,
}

/// One operation.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub operands: SmallVec<[Value; 3]>,
    pub line: Line,
}

/// A way into a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The block.
    pub to: BlockId,
    /// The values of its parameters.
    pub arguments: Vec<Value>,
}

impl From<BlockId> for Edge {
    fn from(to: BlockId) -> Self {
        Self { to, arguments: Vec::new() }
    }
}

/// How an [`Exit`] chooses an edge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ExitKind {
    /// Control never gets here.
    #[default]
    Unreachable,
    /// Takes its one edge.
    Jump,
    /// Takes the first edge if its operand, an integer, is not zero. Otherwise the second.
    Branch,
    /// Takes the edge of the case that equals its operand, or else the one after those. The cases
    /// differ, and have their signs extended.
    Switch(Vec<i64>),
    /// Goes to the address in its operand. Each edge leads to a block with a [`label`](Block::label)
    /// and no parameters.
    Indirect,
    /// Returns its operands.
    Return,
}

/// The end of a block.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Exit {
    pub kind: ExitKind,
    pub operands: SmallVec<[Value; 2]>,
    pub edges: Vec<Edge>,
    pub line: Line,
}

impl Exit {
    /// Its operands and the arguments of its edges.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().chain(self.edges.iter().flat_map(|edge| &edge.arguments)).copied()
    }

    /// Makes it a jump by one of its edges.
    pub fn keep_only(&mut self, position: usize) {
        (self.kind, self.edges) = (ExitKind::Jump, vec![self.edges.swap_remove(position)]);
        self.operands.clear();
    }

    /// Its [uses](Self::uses), to change.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.operands.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.arguments))
    }
}

/// Instructions that run in sequence.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The values that its edges give it.
    pub parameters: Vec<Value>,
    /// Its instructions.
    pub body: Vec<Value>,
    /// Where control goes next.
    pub exit: Exit,
    /// The symbol for its address, if that is taken. It is defined even if the block is never reached.
    pub label: Option<SymbolId>,
    /// Whether the source says that it is seldom run.
    pub is_cold: bool,
    /// Whether it heads a loop that only does what a quicker copy has left.
    pub is_brief: bool,
}

impl Block {
    /// What a value is when the block is entered by `edge`: an argument of that, if it is a parameter.
    pub fn given(&self, edge: &Edge, value: Value) -> Value {
        let position = self.parameters.iter().position(|&parameter| parameter == value);
        position.map_or(value, |position| edge.arguments[position])
    }
}

/// An object on the stack.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Slot {
    pub size: u64,
    pub alignment: u64,
}

/// One use of `regVar`.
#[derive(Clone, Debug)]
pub struct RegisterRequest {
    /// The first instruction that it holds for, which starts a block.
    pub from: Value,
    /// The number of the first of its slots.
    pub first: usize,
    /// The variable for each, or none to free it.
    pub variables: Vec<Option<SlotId>>,
}

impl RegisterRequest {
    /// How many slots there are.
    pub const SLOTS: usize = 64;
}

/// What the source says about inlining a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Inlining {
    Never,
    #[default]
    Unstated,
    Asked,
    Always,
}

/// A function. Blocks that cannot be reached, and instructions that are in no block, mean nothing.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub symbol: SymbolId,
    /// How it is called.
    pub signature: Arc<Signature>,
    /// The type of a pointer.
    pub pointer: Type,
    /// Its blocks. No edge leads to the first, whose parameters are the signature's.
    pub blocks: Table<BlockId, Block>,
    /// Its instructions.
    pub values: Table<Value, Instruction>,
    /// Its objects on the stack.
    pub slots: Table<SlotId, Slot>,
    /// Its parameters that are `restrict` pointers.
    pub restricted: Vec<Value>,
    /// How many scopes the [promises](super::Promise) of its accesses have used.
    pub scopes: u8,
    /// Its uses of `regVar`, in the order of the source, until they have been met.
    pub register_requests: Vec<RegisterRequest>,
    /// Whether to inline it.
    pub inlining: Inlining,
    /// Where it is defined.
    pub line: Line,
    floating: FxHashMap<(Op, Type), Value>,
    sink: Option<SlotId>,
}

impl Function {
    /// A function that has only its entry block.
    pub fn new(symbol: SymbolId, signature: Arc<Signature>, pointer: Type) -> Self {
        let (blocks, values, slots, restricted, inlining, line, floating) = Default::default();
        let mut function = Self {
            symbol,
            signature: signature.clone(),
            pointer,
            blocks,
            values,
            slots,
            restricted,
            scopes: 0,
            sink: None,
            register_requests: Vec::new(),
            inlining,
            line,
            floating,
        };
        let entry = function.add_block();
        signature.parameters.iter().for_each(|passed| _ = function.add_parameter(entry, passed.ty));
        function
    }

    /// The block that it starts in.
    pub fn entry(&self) -> BlockId {
        BlockId::at(0)
    }

    /// Adds an empty block.
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default())
    }

    /// Adds a parameter to a block.
    pub fn add_parameter(&mut self, block: BlockId, ty: Type) -> Value {
        let value = self.add_value(Op::Parameter, ty, &[], Line::default());
        self.blocks[block].parameters.push(value);
        value
    }

    /// Makes an instruction, which is in no block yet.
    pub fn add_value(&mut self, op: Op, ty: Type, operands: &[Value], line: Line) -> Value {
        self.values.push(Instruction { op, ty, operands: operands.into(), line })
    }

    /// The value of an operation that [floats](Op::floats).
    pub fn floating(&mut self, op: Op, ty: Type) -> Value {
        *self.floating.entry((op, ty)).or_insert_with_key(|(op, _)| {
            self.values.push(Instruction {
                op: op.clone(),
                ty,
                operands: SmallVec::new(),
                line: Line::default(),
            })
        })
    }

    /// The low bits of `value`, as an integer constant.
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.floating(Op::Integer(ty.signed(value)), ty)
    }

    /// A constant as a value.
    pub fn constant(&mut self, constant: Constant, ty: Type) -> Value {
        match constant {
            Constant::Integer(value) => self.integer(ty, value),
            Constant::Bits(bits) => self.floating(Op::Bits(bits), ty),
        }
    }

    /// A value as a constant, if it is one.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        match self.values[value].op {
            Op::Integer(integer) => Some(Constant::Integer(integer)),
            Op::Bits(bits) => Some(Constant::Bits(bits)),
            _ => None,
        }
    }

    /// Whether `value` is volatile assembly that takes nothing, such as a marker or a reading of the
    /// clock. Work is kept on its own side of that.
    pub fn is_fence(&self, value: Value) -> bool {
        let Instruction { op, operands, .. } = &self.values[value];
        matches!(op, Op::Assembly(assembly) if assembly.is_volatile) && operands.is_empty()
    }

    /// Drops the parameters of `blocks` that are not to be kept, and their arguments from the edges of those.
    pub fn retain_parameters(&mut self, blocks: &[BlockId], is_kept: impl Fn(Value) -> bool) {
        for &block in blocks {
            let mut edges = std::mem::take(&mut self.blocks[block].exit.edges);
            for edge in &mut edges {
                let mut parameters = self.blocks[edge.to].parameters.iter();
                edge.arguments
                    .retain(|_| parameters.next().is_some_and(|&parameter| is_kept(parameter)));
            }
            self.blocks[block].exit.edges = edges;
        }
        blocks.iter().for_each(|&block| {
            self.blocks[block].parameters.retain(|&parameter| is_kept(parameter))
        });
    }

    /// The address of room for any value, which nothing reads. The function must not be inlined afterwards.
    pub fn sink(&mut self) -> Value {
        let bytes = Type::Vector(super::Lane::I8).bytes();
        let slot = *self
            .sink
            .get_or_insert_with(|| self.slots.push(Slot { size: bytes, alignment: bytes }));
        self.floating(Op::Slot(slot), self.pointer)
    }

    /// For a choice between an address and a [sink](Self::sink): its condition, the sink, whether that is
    /// chosen if the condition holds, and the address.
    pub fn unless_sunk(&self, address: Value) -> Option<(Value, Value, bool, Value)> {
        let is_sink = |value: Value| matches!(self.values[value].op, Op::Slot(slot) if self.sink == Some(slot));
        match (&self.values[address].op, &self.values[address].operands[..]) {
            (Op::Select, &[condition, a, b]) if is_sink(a) => Some((condition, a, true, b)),
            (Op::Select, &[condition, a, b]) if is_sink(b) => Some((condition, b, false, a)),
            _ => None,
        }
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// A value as a number with its sign extended, if it is an integer constant.
    #[inline]
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        if let Op::Integer(integer) = self.values[value].op { Some(integer) } else { None }
    }

    /// A comparison of integers as the relation that `holds` of its operands, or else its opposite.
    pub fn as_relation(&self, value: Value, holds: bool) -> Option<(Relation, Value, Value)> {
        let (&Op::Compare(relation), &[a, b]) =
            (&self.values[value].op, &self.values[value].operands[..])
        else {
            return None;
        };
        self.type_of(a).is_integer().then_some((
            if holds { relation } else { relation.negated()? },
            a,
            b,
        ))
    }

    /// Whether a value is the address of something that must exist.
    pub fn is_never_null(&self, value: Value, module: &Module) -> bool {
        match self.values[value].op {
            Op::Address(symbol, offset) => {
                let symbol = &module.symbols[symbol];
                offset >= 0 && symbol.linkage != Linkage::Weak && symbol.alias_of.is_none()
            }
            ref op => matches!(op, Op::Slot(_)),
        }
    }

    /// The function that an instruction calls, if it is a call of a known one.
    pub fn callee(&self, value: Value) -> Option<SymbolId> {
        let instruction = &self.values[value];
        let Op::Call(_) = instruction.op else { return None };
        let Op::Address(symbol, 0) = self.values[instruction.operands[0]].op else { return None };
        Some(symbol)
    }

    /// Replaces each use of a value with what `replacement` gives for it.
    pub fn replace_uses(&mut self, mut replacement: impl FnMut(Value) -> Value) {
        for block in self.blocks.iter_mut() {
            for &value in &block.body {
                self.values[value]
                    .operands
                    .iter_mut()
                    .for_each(|operand| *operand = replacement(*operand));
            }
            block.exit.uses_mut().for_each(|operand| *operand = replacement(*operand));
        }
    }

    /// The arguments that the edges of `blocks` give each parameter.
    pub fn sources(&self, blocks: &[BlockId]) -> Table<Value, Vec<Value>> {
        let mut sources = self.values.parallel(Vec::new());
        for edge in blocks.iter().flat_map(|&block| &self.blocks[block].exit.edges) {
            let pairs = self.blocks[edge.to].parameters.iter().zip(&edge.arguments);
            pairs.for_each(|(&parameter, &argument)| sources[parameter].push(argument));
        }
        sources
    }

    /// Each use of a value in `blocks`.
    pub fn operands_in(&self, blocks: &[BlockId]) -> impl Iterator<Item = Value> {
        blocks.iter().map(|&block| &self.blocks[block]).flat_map(|block| {
            let operands = block.body.iter().flat_map(|&value| &self.values[value].operands);
            operands.copied().chain(block.exit.uses())
        })
    }

    /// Whether each value has its sign extended somewhere in `blocks`, or is a parameter that is
    /// handed to one which has.
    pub fn sign_extended(&self, blocks: &[BlockId]) -> Table<Value, bool> {
        let mut is_extended = self.values.parallel(false);
        let instructions = blocks
            .iter()
            .flat_map(|&block| &self.blocks[block].body)
            .map(|&value| &self.values[value]);
        let extensions = instructions
            .filter(|instruction| instruction.op == Op::Convert(Conversion::SignExtend));
        extensions.for_each(|extension| is_extended[extension.operands[0]] = true);
        for edge in blocks.iter().rev().flat_map(|&block| &self.blocks[block].exit.edges) {
            for (&parameter, &argument) in
                self.blocks[edge.to].parameters.iter().zip(&edge.arguments)
            {
                is_extended[argument] |=
                    is_extended[parameter] && self.values[argument].op == Op::Parameter;
            }
        }
        is_extended
    }

    /// How often each value is used in `blocks`.
    pub fn use_counts(&self, blocks: &[BlockId]) -> Table<Value, u32> {
        let mut counts = self.values.parallel(0);
        self.operands_in(blocks).for_each(|operand| counts[operand] += 1);
        counts
    }
}
