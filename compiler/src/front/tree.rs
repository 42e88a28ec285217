//! A function's checked expressions, and its statements as a flat list with labels.

use super::layout::BitField;
use super::sources::Origin;
use super::types::{Function, Type};
use crate::arena::id;
use crate::ir::{Assembly, Binary, Constant, Overflow, Relation, SymbolId, Unary};
use std::collections::BTreeMap;

id! {
    /// A variable of a function, or a value that an expression holds for its parts.
    LocalId, "local"
}
id! {
    /// A place among a function's statements.
    LabelId, "label"
}

pub type Node<'a> = &'a Expression<'a>;

#[derive(Debug)]
pub struct Expression<'a> {
    pub form: Form<'a>,
    pub ty: Type<'a>,
    pub at: Origin,
    /// The depth of its tree.
    pub height: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    Constant(Constant),

    Global(SymbolId),
    /// A string literal. It becomes an object only if it is lowered.
    String(&'a [u8]),
    Local(LocalId),
    Dereference(Node<'a>),
    /// The part at an offset.
    Member(Node<'a>, u64, Option<BitField>),
    /// A variable that is initialised here.
    Literal(LocalId, &'a [Initial<'a>]),

    /// The value of an object.
    Read(Node<'a>),
    Address(Node<'a>),
    /// From the operand's type to this one: between scalars, of the bits of a vector, or to `void`.
    Convert(Node<'a>),
    Splat(Node<'a>),
    Unary(Unary, Node<'a>),
    Binary(Binary, Overflow, Node<'a>, Node<'a>),
    Compare(Relation, Node<'a>, Node<'a>),
    /// The condition is an integer.
    Conditional(Node<'a>, Node<'a>, Node<'a>),
    /// A condition, and whether it usually holds.
    Expect(Node<'a>, bool),
    Comma(Node<'a>, Node<'a>),
    Assign(Node<'a>, Node<'a>),
    /// Assigns a value that is worked out from the target's old one.
    Update {
        target: Node<'a>,
        old: LocalId,
        new: Node<'a>,
        is_postfix: bool,
    },
    /// Holds the value of the first while the second is evaluated.
    Let(LocalId, Node<'a>, Node<'a>),
    Held(LocalId),
    /// A vector in memory, each lane of which is computed from the same lane of each operand.
    Lanewise(&'a [(LocalId, Node<'a>)], Node<'a>),
    Call(Node<'a>, &'a Function<'a>, &'a [Node<'a>]),
    Statements(&'a [Statement<'a>], Option<Node<'a>>),

    /// Starts the `va_list` at an address.
    StartVariadic(Node<'a>),
    /// The address of the next argument of the `va_list` at an address.
    NextVariadic(Node<'a>),
    Allocate(Node<'a>),
    ReturnAddress,
    FrameAddress,
    /// `regVar`: the first slot, and what goes in each.
    RegisterVariables(usize, &'a [Option<LocalId>]),
    Unreachable,
}

impl<'a> Form<'a> {
    /// The height of its tallest part. Lists are as deep as the parser was, which has its own limit.
    pub fn height(&self) -> u32 {
        use Form::*;
        match *self {
            Dereference(a)
            | Member(a, ..)
            | Read(a)
            | Address(a)
            | Convert(a)
            | Splat(a)
            | Unary(_, a)
            | Expect(a, _)
            | Lanewise(&[(_, a), ..], _)
            | Call(a, ..) => a.height,
            Binary(.., a, b)
            | Compare(_, a, b)
            | Comma(a, b)
            | Assign(a, b)
            | Let(_, a, b)
            | Update { target: a, new: b, .. } => a.height.max(b.height),
            Conditional(a, b, c) => a.height.max(b.height).max(c.height),
            _ => 0,
        }
    }
}

impl Expression<'_> {
    pub fn constant(&self) -> Option<Constant> {
        if let Form::Constant(constant) = self.form { Some(constant) } else { None }
    }

    /// Its value, if it is an integer constant.
    pub fn integer(&self) -> Option<i128> {
        match (self.form, self.ty.value()) {
            (Form::Constant(Constant::Integer(value)), _) if self.ty.is_signed() => {
                Some(value.into())
            }
            (Form::Constant(Constant::Integer(value)), Some(ty)) => Some(ty.unsigned(value).into()),
            _ => None,
        }
    }

    /// Whether it names an object or a function.
    pub fn is_place(&self) -> bool {
        match self.form {
            Form::Member(whole, ..) => whole.is_place(),
            form => matches!(
                form,
                Form::Global(_)
                    | Form::String(_)
                    | Form::Local(_)
                    | Form::Dereference(_)
                    | Form::Literal(..)
            ),
        }
    }

    pub fn bits(&self) -> Option<BitField> {
        if let Form::Member(_, _, bits) = self.form { bits } else { None }
    }
}

/// One value of an initialiser. Later ones override earlier ones, and zeros fill the rest.
#[derive(Clone, Copy, Debug)]
pub struct Initial<'a> {
    pub offset: u64,
    pub bits: Option<BitField>,
    /// The type of what is initialised.
    pub ty: Type<'a>,
    /// Converted to that type, or a string for an array.
    pub value: Node<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub first: i128,
    pub last: i128,
    pub label: LabelId,
}

#[derive(Clone, Copy, Debug)]
pub enum Statement<'a> {
    Evaluate(Node<'a>),
    Label(LabelId),
    Goto(LabelId, Origin),
    GotoAddress(Node<'a>),
    /// Goes to the first label if the integer is not zero, and otherwise to the second.
    Branch(Node<'a>, LabelId, LabelId),
    /// The last label is the default.
    Switch(Node<'a>, &'a [Case], LabelId),
    Return(Option<Node<'a>>, Origin),
    /// Makes room for a variable-length array, and frees all that was made since `after`, an earlier
    /// one that is still in scope.
    Allocate {
        array: LocalId,
        size: Node<'a>,
        after: Option<LocalId>,
    },
    /// It has a place for each operand that is written or is in memory, and a value for each other.
    Assembly(usize, &'a [Node<'a>], Origin),
}

/// What the statements of a function refer to.
#[derive(Default)]
pub struct Body<'a> {
    pub statements: Vec<Statement<'a>>,
    /// Each parameter, and the type that it is passed as.
    pub parameters: Vec<(LocalId, Type<'a>)>,
    /// The labels whose addresses are taken.
    pub addressed: BTreeMap<LabelId, SymbolId>,
    pub assemblies: Vec<Assembly>,
    /// Whether it calls `alloca`, whose memory lasts until it returns.
    pub allocates: bool,
}
