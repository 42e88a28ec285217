//! Where the members of a structure or a union lie.

use super::types::{Kind, Type, Types};
use crate::ir;
use crate::target::{BitFields, Shape};

/// The bits of a bit-field, counted in the target's order from the start of its member's offset.
#[derive(Clone, Copy, Debug)]
pub struct BitField {
    pub first: u32,
    pub width: u32,
    /// The bytes from that offset that are accessed together. With 1, it is accessed a byte at a time.
    pub unit: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// Empty for padding, and for a record whose own members can be named directly.
    pub name: &'a str,
    pub ty: Type<'a>,
    pub offset: u64,
    pub bits: Option<BitField>,
}

#[derive(Debug)]
pub struct Layout<'a> {
    pub size: u64,
    pub alignment: u64,
    /// Without the bit-fields that have no name.
    pub members: &'a [Member<'a>],
}

/// A member as it is declared.
pub struct Field<'a> {
    pub name: &'a str,
    pub ty: Type<'a>,
    pub width: Option<u32>,
    pub is_packed: bool,
    /// What an attribute raises its alignment to, or 1.
    pub alignment: u64,
}

/// What attributes and pragmas say of a whole record.
#[derive(Clone, Copy)]
pub struct Packing {
    pub is_packed: bool,
    /// The least alignment of the record.
    pub alignment: u64,
    /// The most alignment of a member.
    pub limit: u64,
}

impl<'a> Layout<'a> {
    pub fn new(fields: &[Field<'a>], is_union: bool, packing: Packing, types: Types<'a>) -> Self {
        let (mut next, mut end, mut alignment, mut placed) =
            (0u64, 0, packing.alignment, Vec::new());
        for field in fields {
            let (natural, size) = (field.ty.alignment(), field.ty.size().unwrap_or(0));
            let is_packed = packing.is_packed || field.is_packed;
            let own = if is_packed { 1 } else { natural }.max(field.alignment).min(packing.limit);
            let free = if is_union { 0 } else { next };
            let (start, own) = match (field.width.map(u64::from), types.model.bit_fields) {
                (None, _) => (free.next_multiple_of(8 * own), own),
                (Some(0), BitFields::SystemV) => (free.next_multiple_of(8 * natural), 1),
                (Some(0), BitFields::Packed) => (free.next_multiple_of(16), 2),
                (Some(width), BitFields::SystemV) => {
                    let start =
                        if field.alignment > 1 { free.next_multiple_of(8 * own) } else { free };
                    let straddles = start % (8 * natural) + width > 8 * size
                        && !is_packed
                        && packing.limit == u64::MAX;
                    (
                        if straddles { start.next_multiple_of(8 * natural) } else { start },
                        if field.name.is_empty() { 1 } else { own },
                    )
                }
                // One that is the size of an integer, and lies where that would, is aligned as that.
                (Some(width), BitFields::Packed)
                    if matches!(width, 16 | 32 | 64) && free % 16 == 0 =>
                {
                    (free, own)
                }
                (Some(_), BitFields::Packed) if field.alignment > 1 => {
                    (free.next_multiple_of(8 * own), own)
                }
                (Some(_), BitFields::Packed) => (free, 1),
            };
            next = start + field.width.map_or(8 * size, u64::from);
            (end, alignment) = (next.max(end), own.max(alignment));
            placed.extend(
                (field.width.is_none() || !field.name.is_empty()).then_some((field, start, own)),
            );
        }
        let size = end.div_ceil(8).next_multiple_of(alignment);
        let member = |(field, start, own): (&Field<'a>, u64, u64)| {
            let Some(width) = field.width else {
                return Member {
                    name: field.name,
                    ty: types.loosened(field.ty, own).aligned(own),
                    offset: start / 8,
                    bits: None,
                };
            };
            let holds = |&unit: &u64| {
                start % (8 * unit) + u64::from(width) <= 8 * unit
                    && (start / (8 * unit) + 1) * unit <= size
            };
            let declared = field.ty.size().unwrap_or(1).min(types.model.pointer.bytes());
            let unit = [declared, 1, 2, 4, 8]
                .into_iter()
                .filter(|&unit| unit.min(types.model.largest_alignment) <= alignment)
                .find(holds)
                .unwrap_or(1);
            let bits = BitField { first: (start % (8 * unit)) as u32, width, unit: unit as u32 };
            let ty = field.ty.aligned(unit.min(alignment));
            Member { name: field.name, ty, offset: start / (8 * unit) * unit, bits: Some(bits) }
        };
        Self {
            size,
            alignment,
            members: types.arena.alloc_slice_fill_iter(placed.into_iter().map(member)),
        }
    }

    /// The positions of the members that lead to the one of that name, the outermost last.
    pub fn find(&self, name: &str) -> Option<Vec<usize>> {
        self.members.iter().enumerate().find_map(|(position, member)| {
            let mut path = if member.name == name {
                Vec::new()
            } else {
                member.ty.layout().filter(|_| member.name.is_empty())?.find(name)?
            };
            path.push(position);
            Some(path)
        })
    }
}

/// The most scalars that a [`Shape`] lists.
const LISTED_MEMBERS: usize = 2;

impl Type<'_> {
    /// What an ABI needs to know of it. It is complete.
    pub fn shape(self) -> Shape {
        match (self.kind, self.value()) {
            (Kind::Pointer(_, value), _) => Shape::Pointer(value),
            (_, Some(value)) => Shape::Scalar(value),
            _ => {
                let mut members = Vec::new();
                if self.list_scalars(0, &mut members).is_none() {
                    members.clear();
                }
                Shape::Aggregate {
                    size: self.size().unwrap_or(0),
                    alignment: self.alignment(),
                    members,
                    is_vector: self.is_vector(),
                    has_integer_sizes: self.has_integer_sizes(),
                }
            }
        }
    }

    fn has_integer_sizes(self) -> bool {
        match (self.size(), self.kind) {
            (Some(0), _) => true,
            (size, _) if size.and_then(ir::Type::integer).is_none() => false,
            (_, Kind::Array(element, _)) => element.has_integer_sizes(),
            _ => self.layout().is_none_or(|layout| {
                layout.members.iter().all(|member| member.ty.has_integer_sizes())
            }),
        }
    }

    fn list_scalars(self, offset: u64, found: &mut Vec<(u64, ir::Type)>) -> Option<()> {
        match self.kind {
            _ if self.size()? == 0 => {}
            Kind::Record(record) if !record.is_union => {
                for member in self.layout()?.members {
                    match member.bits {
                        Some(BitField { first, width, unit }) => {
                            let bytes = (first + width).div_ceil(8).next_power_of_two().max(unit);
                            found.push((offset + member.offset, ir::Type::integer(bytes.into())?));
                        }
                        None => member.ty.list_scalars(offset + member.offset, found)?,
                    }
                }
            }
            Kind::Array(element, _) => (0..self.size()?)
                .step_by(element.size()? as usize)
                .try_for_each(|start| element.list_scalars(offset + start, found))?,
            Kind::Pointer(..) => return None,
            _ => found.push((offset, self.value()?)),
        }
        (found.len() <= LISTED_MEMBERS).then_some(())
    }
}
