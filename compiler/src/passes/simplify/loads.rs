//! What memory is known to hold.

use crate::analysis::{Aliases, Location};
use crate::ir::{Function, Op, Value};

/// The most places that are remembered.
const LIMIT: usize = 16;

/// The latest places that were loaded or stored, with their values.
#[derive(Clone, Default)]
pub struct Contents(Vec<(Location, Value)>);

impl Contents {
    /// Follows an instruction that is not pure. Returns its value, if it is a load of a known one.
    pub fn step(&mut self, function: &Function, value: Value, aliases: &Aliases) -> Option<Value> {
        let instruction = &function.values[value];
        self.0.retain(|(place, _)| !aliases.may_write(function, value, place));
        match instruction.op {
            Op::Load(access) if !access.is_volatile => {
                let place = aliases.read_by(function, value)?;
                let known = self.0.iter().find(|(other, held)| {
                    other.is_same(&place) && function.type_of(*held) == instruction.ty
                });
                if let Some(&(_, held)) = known {
                    return Some(held);
                }
                self.remember(place, value);
            }
            Op::Store(access) if !access.is_volatile => {
                self.remember(aliases.written_by(function, value)?, instruction.operands[1])
            }
            _ => {}
        }
        None
    }

    fn remember(&mut self, place: Location, value: Value) {
        if self.0.len() == LIMIT {
            self.0.remove(0);
        }
        self.0.push((place, value));
    }
}
