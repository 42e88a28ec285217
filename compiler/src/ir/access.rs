//! What the source says about a load or a store.

/// Accesses of different classes never overlap, unless one is [`ANY`](Self::ANY).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AliasClass(pub u32);

impl AliasClass {
    /// The class of characters and of a union's members.
    pub const ANY: Self = Self(0);
}

/// The member of the innermost structure that an access lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// A digest of the structure's type.
    pub record: u16,
    /// The low bits of the member's offset.
    pub offset: u16,
    /// The access's address modulo 4, if the alignment of a structure around it shows that.
    pub lane: Option<u8>,
}

/// What `restrict` said of an access in a function that has been inlined outside any loop.
/// Accesses of one scope through different pointers do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Promise {
    /// Which inlined call it is in.
    pub scope: u8,
    /// The position of its `restrict` parameter, counted from 1, or 0 if it is through none.
    pub pointer: u8,
}

/// What is known of a load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The address is a multiple of this.
    pub alignment: u32,
    /// It must be made exactly as written.
    pub is_volatile: bool,
    /// The type that it can overlap.
    pub class: AliasClass,
    /// The member that it stays within.
    pub member: Option<Member>,
    /// The pointer that it is through.
    pub promise: Option<Promise>,
}

impl Access {
    /// An ordinary access that may overlap any other.
    pub const fn aligned(alignment: u64) -> Self {
        let alignment = alignment as u32;
        Self { alignment, is_volatile: false, class: AliasClass::ANY, member: None, promise: None }
    }

    /// The same access, `offset` bytes further on.
    pub fn at(self, offset: i64) -> Self {
        let member = self.member.map(|member| Member {
            lane: member.lane.map(|lane| lane.wrapping_add(offset as u8) % 4),
            ..member
        });
        Self {
            member,
            alignment: 1 << (offset | i64::from(self.alignment)).trailing_zeros(),
            ..self
        }
    }

    /// The same access, with more known of its address.
    pub fn realigned(self, alignment: u32) -> Self {
        Self { alignment, ..self }
    }

    /// What holds of both, for one access that is to stand for the two.
    pub fn common(self, other: Self) -> Self {
        Self {
            alignment: self.alignment.min(other.alignment),
            is_volatile: self.is_volatile || other.is_volatile,
            class: if self.class == other.class { self.class } else { AliasClass::ANY },
            member: self.member.filter(|_| self.member == other.member),
            promise: self.promise.filter(|_| self.promise == other.promise),
        }
    }

    /// Whether the rules of C let the two overlap, whatever their addresses are.
    pub fn may_overlap(self, other: Self) -> bool {
        let are_typed = self.class != AliasClass::ANY && other.class != AliasClass::ANY;
        // Structures that start alike may be used for each other, so only offsets tell members apart.
        let members_differ = (self.member.zip(other.member))
            .is_some_and(|(a, b)| a.offset != b.offset && (are_typed || a.record == b.record));
        let pointers_differ = (self.promise.zip(other.promise))
            .is_some_and(|(a, b)| a.scope == b.scope && a.pointer != b.pointer);
        !(are_typed && self.class != other.class || members_differ || pointers_differ)
    }
}
