//! The SPU's branch hints, as text.

use super::listing::Listing;
use super::statements::Kind;

/// The instructions from a hint to its branch, if it is to come in time.
pub const LEAD: usize = 8;

/// Where a branch goes.
enum Destination<'a> {
    Register(&'a str),
    /// A label such as `1`, which a reference finds by its direction, with its statement.
    Numbered(&'a str, usize),
    Named(&'a str),
}

impl Listing {
    fn label_after(&self, name: &str, place: usize) -> Option<usize> {
        (place..self.statements.len()).find(|&it| self.is_label(it, name))
    }

    fn label_before(&self, name: &str, place: usize) -> Option<usize> {
        (0..place).rfind(|&it| self.is_label(it, name))
    }

    fn is_label(&self, statement: usize, name: &str) -> bool {
        self.statements[statement].kind == Kind::Label && self.statements[statement].code == name
    }

    fn destination(&self, branch: usize) -> Option<Destination<'_>> {
        let (mnemonic, operands) = self.statements[branch].code.split_once(char::is_whitespace)?;
        let last = operands.rsplit(',').next()?.trim();
        let number = |suffix| last.strip_suffix(suffix).filter(|it| it.parse::<u32>().is_ok());
        Some(match (number('b'), number('f')) {
            _ if mnemonic.starts_with("bi") => Destination::Register(last),
            (Some(name), _) => Destination::Numbered(name, self.label_before(name, branch)?),
            (_, Some(name)) => Destination::Numbered(name, self.label_after(name, branch)?),
            _ => Destination::Named(last),
        })
    }

    pub fn is_hint(&self, statement: usize) -> bool {
        self.effects(statement).is_some() && self.statements[statement].code.starts_with("hbr")
    }

    /// The label at the head of the loop that `branch` closes.
    pub fn loop_head(&self, branch: usize) -> Option<usize> {
        match self.destination(branch)? {
            Destination::Numbered(_, label) => (label < branch).then_some(label),
            Destination::Named(name) => self.label_before(name, branch),
            Destination::Register(_) => None,
        }
    }

    /// A hint to put before the statement `place`, for `branch`, which has the given label.
    pub fn hint(&self, branch: usize, label: &str, place: usize) -> Option<String> {
        Some(match self.destination(branch)? {
            Destination::Register(register) => format!("hbr {label}, {register}"),
            Destination::Named(name) => format!("hbrr {label}, {name}"),
            Destination::Numbered(name, at) if at < place => {
                (self.label_before(name, place)? == at).then(|| format!("hbrr {label}, {name}b"))?
            }
            Destination::Numbered(name, at) => {
                (self.label_after(name, place)? == at).then(|| format!("hbrr {label}, {name}f"))?
            }
        })
    }
}
