//! What `tune` must know of each family's assembly, beyond what its instructions compute.

use cyclade_bench::Target;
use cyclade_sim_core::{ParameterError, Parameters};
use regex_lite::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// A family's processor, for addresses of so many bytes.
type Decoder = fn(&Parameters, u64) -> Result<Box<dyn Target>, ParameterError>;

/// How one family's assembly may be edited.
pub struct Rules {
    pub decoder: Decoder,
    /// The instructions that do nothing.
    pub fillers: &'static [&'static str],
    /// The GNU directive that pads code with one of them, with `{}` for a number of bytes.
    pub alignment: &'static str,
    /// Matches the source or the disassembly of the instructions that nothing may pass.
    pub barriers: &'static str,
    /// The slots of the condition codes.
    pub flags: Range<u16>,
    /// Whether branches are hinted as on the SPU.
    pub has_hints: bool,
    /// What an instruction does that its outline does not show, or `None` if that is not known.
    pub hidden: fn(&Sight) -> Option<Hidden>,
}

/// An instruction, as [`Rules::hidden`] sees it.
pub struct Sight<'a> {
    /// Its disassembly.
    pub text: &'a str,
    /// Whether it calls a helper or a mover.
    pub is_opaque: bool,
    /// The disassembly of the instruction that has set the vector type, if that is certain.
    pub configuration: Option<&'a str>,
}

/// Uses of state that the family numbers for itself, such as vector registers.
#[derive(Default)]
pub struct Hidden {
    pub reads: Vec<u16>,
    /// These may be written only in part.
    pub changes: Vec<u16>,
    /// Whether its mover only reads memory.
    pub only_loads: bool,
    /// The bytes that each access may reach, if its outline can show fewer.
    pub reach: u8,
}

/// For a family whose helpers take all their operands as arguments.
pub fn nothing_hidden(_: &Sight) -> Option<Hidden> {
    Some(Hidden::default())
}

/// Every access of the SPU is to a whole quadword.
pub fn quadwords(_: &Sight) -> Option<Hidden> {
    Some(Hidden { reach: 16, ..Hidden::default() })
}

/// The 68881's instructions keep their order, and integer instructions may pass them.
pub fn coprocessor(sight: &Sight) -> Option<Hidden> {
    match sight.text.starts_with('f') {
        true => Some(Hidden { changes: vec![0], reach: 12, ..Hidden::default() }),
        false => (!sight.is_opaque).then(Hidden::default),
    }
}

/// The vector registers of RISC-V, and after them the vector type.
pub fn vectors(sight: &Sight) -> Option<Hidden> {
    const TYPE: u16 = 32;
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"\bv(\d+)(\.t)?\b",
            r"\be(\d+), *m(f?)(\d)\b",
            r"^v[ls]s?e(\d+)\.",
            r"^vs(\d|s?e\d|m\.|[uo]x|s?seg)",
            // Some operand's group need not be as LMUL says.
            r"^v(f?[wn]|l|rgatherei|mv\d)",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [register, vector_type, plain_access, store, irregular] = &*PATTERNS;
    let (mnemonic, operands) = sight.text.split_once(char::is_whitespace).unwrap_or_default();
    if !mnemonic.starts_with('v') {
        return Some(Hidden::default());
    } else if mnemonic.starts_with("vset") {
        return Some(Hidden { changes: vec![TYPE], ..Hidden::default() });
    }
    let is_store = store.is_match(mnemonic);
    let group = || {
        let found = vector_type.captures(sight.configuration?)?;
        let (sew, number) = (found[1].parse::<u16>().ok()?, found[3].parse().ok()?);
        let lmul: u16 = if found[2].is_empty() { number } else { 1 };
        match plain_access.captures(mnemonic) {
            Some(access) => Some((lmul * access[1].parse::<u16>().ok()?).div_ceil(sew)),
            None => (!is_store && !irregular.is_match(mnemonic)).then_some(lmul),
        }
    };
    let mut hidden = Hidden { reads: vec![TYPE], only_loads: !is_store, ..Hidden::default() };
    for found in register.captures_iter(operands.trim_start()) {
        let first: u16 = found[1].parse().ok()?;
        // A group starts at a multiple of its size, but segments start anywhere.
        let count = match found.get(2) {
            Some(_) => 1,
            None if mnemonic.contains("seg") => 8,
            None => group().unwrap_or(8).min(1 << first.trailing_zeros().min(3)),
        };
        let is_written = found.get(0)?.start() == 0 && !is_store;
        let list = if is_written { &mut hidden.changes } else { &mut hidden.reads };
        list.extend(first..(first + count).min(TYPE));
    }
    Some(hidden)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn registers(text: &str, configuration: Option<&str>) -> (Vec<u16>, Vec<u16>) {
        let hidden = vectors(&Sight { text, is_opaque: true, configuration }).unwrap();
        (hidden.changes, hidden.reads[1..].to_vec())
    }

    #[test]
    fn a_vector_operand_covers_all_that_its_group_may() {
        let m2 = Some("vsetvli t0, a0, e16, m2, ta, ma");
        assert_eq!(registers("vadd.vx v8, v12, a0, v0.t", m2), (vec![8, 9], vec![12, 13, 0]));
        assert_eq!(registers("vadd.vx v2, v12, a0", None), (vec![2, 3], vec![12, 13, 14, 15]));
        assert_eq!(registers("vle32.v v8, (a0)", m2), (vec![8, 9, 10, 11], vec![]));
        assert_eq!(registers("vse8.v v8, (a0)", m2), (vec![], vec![8]));
        assert_eq!(registers("vwadd.vx v4, v2, a0", m2), (vec![4, 5, 6, 7], vec![2, 3]));
        assert_eq!(registers("vmv.x.s a0, v1", m2), (vec![], vec![1]));
        assert_eq!(registers("vlseg2e8.v v29, (a0)", m2), (vec![29, 30, 31], vec![]));
    }
}
