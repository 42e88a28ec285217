//! The channels, by number.

use crate::registers::CHANNEL_SLOTS;
use cyclade_sim_core::Slot;
use std::fmt;

macro_rules! channels {
    ($($number:literal $name:ident $direction:ident $description:literal;)*) => {
        /// A channel that exists. The others read as zero and ignore what is written to them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Channel {
            $(#[doc = concat!("Channel ", $number, ": ", $description, ".")] $name = $number,)*
        }

        impl Channel {
            /// The channel that has this number.
            pub fn numbered(number: u8) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub(crate) fn direction(self) -> Direction {
                match self {
                    $(Self::$name => Direction::$direction,)*
                }
            }
        }

        impl fmt::Display for Channel {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$name => concat!("channel ", $number, " (", $description, ")"),)*
                })
            }
        }
    };
}

/// Whether a program reads a channel or writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Read,
    Write,
}

channels! {
    0  EventStatus      Read  "event status";
    1  SetEventMask     Write "event mask";
    2  EventAcknowledge Write "event acknowledgement";
    3  Signal1          Read  "signal 1";
    4  Signal2          Read  "signal 2";
    7  SetDecrementer   Write "decrementer";
    8  Decrementer      Read  "decrementer";
    9  MultisourceSync  Write "multisource synchronisation";
    11 EventMask        Read  "event mask";
    12 TagMask          Read  "tag mask";
    13 MachineStatus    Read  "machine status";
    14 SetReturnAddress Write "SRR0";
    15 ReturnAddress    Read  "SRR0";
    16 LocalAddress     Write "local-store address";
    17 EffectiveHigh    Write "effective address, high word";
    18 EffectiveLow     Write "effective address, low word";
    19 Size             Write "transfer size";
    20 Tag              Write "tag";
    21 Command          Write "MFC command";
    22 SetTagMask       Write "tag mask";
    23 TagUpdate        Write "tag status request";
    24 TagStatus        Read  "tag status";
    25 StallStatus      Read  "list stall status";
    26 StallAcknowledge Write "list stall acknowledgement";
    27 AtomicStatus     Read  "atomic status";
    28 Outbox           Write "outbox";
    29 Inbox            Read  "inbox";
    30 InterruptOutbox  Write "interrupt outbox";
}

impl Channel {
    /// The slot that holds what was last written to a channel that is a plain register.
    pub(crate) const fn slot(self) -> Slot {
        Slot(CHANNEL_SLOTS.start + self as u16)
    }
}

/// The complement of the cycle from which the event status has a count, so that 0 is never.
pub(crate) const EVENT_DUE: Slot = Slot(CHANNEL_SLOTS.start + 32);
/// The trap that the current channel instruction ends with, or 0.
pub(crate) const FOLLOWING_TRAP: Slot = EVENT_DUE.plus(1);
