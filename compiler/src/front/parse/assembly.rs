//! `asm` statements.

use super::Parser;
use super::scope::{Meaning, Space};
use crate::front::lex::Kind;
use crate::front::sources::{Origin, Result};
use crate::front::tree::{Node, Statement};
use crate::ir::{Assembly, AssemblyOperand, Constraint, Direction};
use crate::machine::{Class, RegisterSet};

/// An operand as it is written.
struct Written<'a> {
    name: Option<&'a str>,
    letters: String,
    at: Origin,
    /// The register that it is a register variable of.
    register: Option<crate::machine::Register>,
    node: Node<'a>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn assembly_statement(&mut self, at: Origin) -> Result {
        let mut is_volatile = false;
        while matches!(self.peek().text, "volatile" | "inline" | "goto") {
            match self.take().text {
                "goto" => return at.unsupported("`asm goto`"),
                word => is_volatile |= word == "volatile",
            }
        }
        self.expect("(")?;
        let mut template = self.text()?;
        if self.sees(")") {
            template = template.replace('%', "%%");
        }
        let (outputs, inputs) = (self.written_operands()?, self.written_operands()?);
        let (mut clobbers, output_count) = (RegisterSet::EMPTY, outputs.len());
        self.eat(":");
        for (at, name) in self.list(")", |this| Ok((this.at(), this.text()?)))? {
            match (&*name, self.target.register_named(&name)) {
                ("memory" | "cc", _) => is_volatile |= name == "memory",
                (_, Some(register)) => clobbers = clobbers | RegisterSet::only(register),
                // The vector configuration is never assumed to last.
                ("vl" | "vtype" | "frm" | "fflags" | "vxrm" | "vxsat", _) => {}
                _ => return at.fail(format!("there is no register `{name}`")),
            }
        }
        self.expect(";")?;

        let written: Vec<_> = outputs.into_iter().chain(inputs).collect();
        let (mut operands, mut nodes) = (Vec::new(), Vec::new());
        for (number, operand) in written.iter().enumerate() {
            operand.name.into_iter().for_each(|name| {
                template = template.replace(&format!("[{name}]"), &number.to_string())
            });
            let (resolved, node) = self.resolve_operand(
                operand,
                number < output_count,
                &written[..output_count],
                &operands,
            )?;
            operands.push(resolved);
            nodes.push(node);
        }
        let assemblies = &mut self.current.body.assemblies;
        assemblies.push(Assembly {
            template,
            operands,
            clobbers,
            is_volatile: is_volatile || output_count == 0,
        });
        self.current.body.statements.push(Statement::Assembly(
            assemblies.len() - 1,
            self.types.arena.alloc_slice_copy(&nodes),
            at,
        ));
        Ok(())
    }

    fn written_operands(&mut self) -> Result<Vec<Written<'a>>> {
        let mut operands = Vec::new();
        let mut has_more = self.eat(":") && (self.sees("[") || self.peek().kind == Kind::String);
        while has_more {
            let name = self
                .eat("[")
                .then(|| self.name().and_then(|name| self.expect("]").map(|()| name.text)))
                .transpose()?;
            let (at, letters) = (self.at(), self.text()?);
            let variable = self
                .scopes
                .find(Space::Ordinary, self.ahead(1).text)
                .filter(|_| self.ahead(2).text == ")");
            let register =
                if let Some(Meaning::Local(_, register)) = variable { register } else { None };
            operands.push(Written {
                name,
                letters,
                at,
                register,
                node: self.parenthesised(Self::expression)?,
            });
            has_more = self.eat(",");
        }
        Ok(operands)
    }

    /// Chooses among an operand's letters: a constant if one fits, then a register, then memory.
    fn resolve_operand(
        &mut self,
        operand: &Written<'a>,
        is_output: bool,
        outputs: &[Written<'a>],
        earlier: &[AssemblyOperand],
    ) -> Result<(AssemblyOperand, Node<'a>)> {
        let &Written { at, node, .. } = operand;
        let direction = match operand.letters.chars().next() {
            Some('+') if is_output => Direction::InOut,
            Some('=') if is_output && operand.letters.contains('&') => Direction::EarlyOut,
            Some('=') if is_output => Direction::Out,
            _ if is_output => return at.fail("the constraint of an output starts with `=` or `+`"),
            _ => Direction::In,
        };
        if is_output && !node.is_place() {
            return node.at.fail("this cannot be assigned to");
        }
        let letters: String = operand
            .letters
            .split(',')
            .next()
            .unwrap_or_default()
            .chars()
            .filter(|letter| !"=+&%*?! ".contains(*letter))
            .collect();
        let value = self.check.value(node)?;
        let named = outputs
            .iter()
            .position(|output| output.name.is_some_and(|name| letters == format!("[{name}]")));
        if let Some(output) = letters.parse().ok().or(named) {
            let is_tied = !is_output
                && output < outputs.len()
                && earlier[output].has_result()
                && value.ty.value().is_some();
            if !is_tied {
                return at.fail("this is not an output in a register");
            }
            let shared = outputs[output].node.ty;
            let is_wider = value.ty.size() > self.types.word(false).size() && shared.is_scalar();
            if is_wider && value.ty.is_float() != shared.is_float() {
                return at.fail("the operand does not fit in the output's register");
            }
            let is_cut = is_wider && value.ty.is_integer();
            let value = if is_cut { self.check.assignable(value, shared)? } else { value };
            return Ok((
                AssemblyOperand { constraint: Constraint::Tied(output), direction },
                value,
            ));
        }
        let (constant, shape) = (value.integer().map(|integer| integer as i64), value.ty.shape());
        let (mut choices, mut refusal) = (Vec::new(), None);
        let mut rest = &*letters.replace(['g', 'X'], "irm");
        while let Some(first) = rest.chars().next() {
            let letter;
            (letter, rest) =
                rest.split_at(if first == 'v' && matches!(rest.get(1..2), Some("r" | "d" | "m")) {
                    2
                } else {
                    first.len_utf8()
                });
            let choice = match letter {
                "m" | "o" | "V" | "p" => Ok(Constraint::Memory),
                "i" | "n" | "s" if constant.is_some() || self.statics.address(value).is_some() => {
                    Ok(Constraint::Constant)
                }
                "i" | "n" | "s" => Err("the operand is not constant".to_owned()),
                _ => self.target.constraint(letter, &shape, constant),
            };
            match choice {
                Ok(Constraint::Memory) if !node.is_place() || node.bits().is_some() => {
                    refusal = refusal.or(Some("the operand is not in memory".into()))
                }
                Ok(choice) => choices.push(choice),
                Err(why) => refusal = refusal.or(Some(why)),
            }
        }
        let rank =
            |choice: &Constraint| (*choice != Constraint::Constant, *choice == Constraint::Memory);
        let constraint = match (choices.into_iter().min_by_key(rank), operand.register) {
            (None, _) => return at.fail(refusal.unwrap_or("the constraint is empty".into())),
            (Some(Constraint::Register(class)), Some(register)) => {
                Constraint::Register(Class { members: RegisterSet::only(register), ..class })
            }
            (Some(constraint), _) => constraint,
        };
        let is_place =
            is_output || matches!(constraint, Constraint::Memory | Constraint::Aggregate(..));
        Ok((AssemblyOperand { constraint, direction }, if is_place { node } else { value }))
    }
}
