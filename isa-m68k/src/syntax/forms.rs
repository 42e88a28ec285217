//! The forms that each mnemonic may stand for.

use crate::encoding::operand::Size;
use crate::encoding::operation::Operation;
use crate::encoding::{Field, Form};
use crate::table;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Clone, Default)]
pub struct Mnemonic {
    /// The forms that have its name.
    pub own: Vec<&'static Form>,
    /// Those that it also stands for, as `add` does for `adda` and `addi`.
    pub implied: Vec<&'static Form>,
    /// Shorter ones that the GNU assembler prefers.
    pub quick: Vec<&'static Form>,
    /// Whether it is a branch whose size the assembler chooses.
    pub is_flexible: bool,
}

/// A mnemonic and its size, as they were written.
#[derive(Clone, Copy)]
pub struct Written {
    pub mnemonic: &'static Mnemonic,
    pub size: Option<Size>,
    /// Whether only the GNU assembler spells it so.
    pub is_gnu: bool,
}

impl Written {
    pub fn forms(self) -> impl Iterator<Item = &'static Form> {
        self.mnemonic.own.iter().chain(&self.mnemonic.implied).copied()
    }
}

/// A mnemonic, those that it implies, and its quick form.
#[rustfmt::skip]
const RELATIVES: &[(&str, &[&str], Option<&str>)] = &[
    ("move",   &["movea"],                Some("moveq")),
    ("add",    &["adda", "addi"],         Some("addq")),
    ("sub",    &["suba", "subi"],         Some("subq")),
    ("cmp",    &["cmpa", "cmpi", "cmpm"], None),
    ("and",    &["andi"], None), ("or",   &["ori"],  None), ("eor",  &["eori"], None),
    ("addi",   &["adda"], None), ("subi", &["suba"], None), ("cmpi", &["cmpa"], None),
    ("jra",    &["jmp"],  None), ("jbsr", &["jsr"],  None),
];

#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("dbra", "dbf"), ("br", "bra"), ("jbra", "jra"), ("mov", "move"), ("mova", "movea"),
    ("movq", "moveq"), ("movm", "movem"), ("movp", "movep"), ("movs", "moves"), ("movc", "movec"),
    ("fmov", "fmove"), ("fmovm", "fmovem"), ("fmovcr", "fmovecr"), ("ftest", "ftst"),
    ("tdivs", "divsl"), ("tdivu", "divul"),
];

static MNEMONICS: LazyLock<FxHashMap<String, Mnemonic>> = LazyLock::new(|| {
    let mut all = FxHashMap::<String, Mnemonic>::default();
    for form in table::forms() {
        let synonym = match form.condition {
            "cc" => Some("hs"),
            "cs" => Some("lo"),
            _ => None,
        };
        let flexible: &[&str] = match form.stem {
            "b" => &["j", "jb"],
            "fb" => &["fj"],
            "bra" => &["jra"],
            "bsr" => &["jbsr"],
            _ => &[],
        };
        for condition in [form.condition].into_iter().chain(synonym) {
            for stem in [form.stem].iter().chain(flexible) {
                let mnemonic = all.entry([stem, condition].concat()).or_default();
                mnemonic.own.push(form);
                mnemonic.is_flexible = *stem != form.stem;
            }
        }
    }
    for &(name, implied, quick) in RELATIVES {
        let forms = |names: &[&str]| names.iter().flat_map(|&name| all[name].own.clone()).collect();
        let (implied, quick) = (forms(implied), forms(quick.as_slice()));
        let mnemonic = all.get_mut(name).expect("it is in the table");
        (mnemonic.implied, mnemonic.quick) = (implied, quick);
    }
    let mut single = all["fmove"].own.clone();
    single.retain(|form| form.operation == Operation::FloatMoveControl);
    all.get_mut("fmovem").expect("it is in the table").implied = single;
    for (alias, name) in ALIASES {
        all.insert((*alias).to_owned(), all[*name].clone());
    }
    all
});

/// Every mnemonic, alone and with each size.
pub fn names() -> impl Iterator<Item = &'static str> {
    static SIZED: LazyLock<Vec<String>> =
        LazyLock::new(|| table::forms().iter().map(super::print::mnemonic).collect());
    MNEMONICS.keys().chain(&*SIZED).map(String::as_str)
}

fn sized(stem: &str, letter: &str) -> Option<Written> {
    let mnemonic = MNEMONICS.get(stem)?;
    let is_branch = mnemonic.own[0].fields.iter().any(|field| matches!(field, Field::Target(_)));
    let size = match letter {
        "s" if is_branch || !stem.starts_with('f') && stem.starts_with('j') => Size::Byte,
        _ => size_named(letter)?,
    };
    Some(Written { mnemonic, size: Some(size), is_gnu: mnemonic.is_flexible })
}

pub fn size_named(letter: &str) -> Option<Size> {
    use Size::*;
    let sizes = [Byte, Word, Long, Single, Double, Extended, Packed];
    sizes.into_iter().find(|size| size.suffix()[1..].eq_ignore_ascii_case(letter))
}

/// What `name`, in lower case, stands for: `move.l`, MIT's `movel`, or `move`.
pub fn find(name: &str, is_devpac: bool) -> Option<Written> {
    if let Some((stem, letter)) = name.split_once('.') {
        return sized(stem, letter);
    }
    // To the GNU assembler these are `divs.l` and `divu.l`.
    let is_whole = is_devpac || !matches!(name, "divsl" | "divul");
    if let Some(mnemonic) = MNEMONICS.get(name).filter(|_| is_whole) {
        return Some(Written { mnemonic, size: None, is_gnu: mnemonic.is_flexible });
    }
    let (stem, letter) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let written = sized(stem, letter).filter(|_| !is_devpac)?;
    let has_size = |form: &Form| match form.operation {
        Operation::LoadAddress | Operation::Jump | Operation::JumpToSubroutine => letter == "l",
        _ => Some(form.size) == written.size,
    };
    written.forms().any(has_size).then_some(Written { is_gnu: is_whole, ..written })
}
