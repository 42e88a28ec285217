//! Gives values that evolve variables of their own, which those a constant apart share.

use super::induction::Evolution;
use super::nest::{Loop, replace};
use crate::ir::{Binary, Function, Op, Overflow, Type, Value};

/// The induction variables of a loop that values are expressed by.
pub struct Counters<'a> {
    pub shape: &'a Loop,
    pub known: Vec<(Value, Evolution)>,
    /// The furthest that a value may be from its variable.
    pub reach: u64,
    /// What is known of the sums.
    pub overflow: Overflow,
}

impl Counters<'_> {
    /// The nearest variable to an evolution, and how far that is from it.
    pub fn find(
        &self,
        function: &Function,
        ty: Type,
        evolution: &Evolution,
    ) -> Option<(Value, i64)> {
        let alike = self.known.iter().filter(|&&(variable, _)| function.type_of(variable) == ty);
        let mut near =
            alike.filter_map(|(variable, own)| Some((*variable, own.distance_to(evolution, ty)?)));
        near.find(|(_, distance)| distance.unsigned_abs() <= self.reach)
    }

    /// Makes an instruction a variable plus a constant.
    pub fn express(&mut self, function: &mut Function, value: Value, evolution: &Evolution) {
        let (ty, sum) = (function.type_of(value), Op::Binary(Binary::Add, self.overflow));
        let (variable, distance) = self.find(function, ty, evolution).unwrap_or_else(|| {
            let mut before = self.shape.before(function);
            let [start, step] =
                [&evolution.start, &evolution.step].map(|it| it.build(&mut before, ty));
            let [variable, _] = (self.shape).add_variable(function, start, |latch, own| {
                latch.push(sum.clone(), ty, &[own, step])
            });
            self.known.push((variable, evolution.clone()));
            (variable, 0)
        });
        replace(function, value, variable);
        if distance != 0 {
            let distance = function.integer(ty, distance);
            function.values[value].op = sum;
            function.values[value].operands.push(distance);
        }
    }
}
