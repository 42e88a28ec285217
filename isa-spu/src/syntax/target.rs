//! The SPU's object files.

use super::{disassemble, relocations};
use crate::LOCAL_STORE;
use crate::encoding::Row;
use crate::registers::LINK;
use cyclade_assembler::{
    Code, Dialect, Format, FrameRules, Line, Linking, LocalStore, Padding, Site, Target,
};

/// The SPU's ELF format, relocations and disassembler.
#[derive(Clone, Copy, Debug)]
pub struct SpuTarget;

/// The DWARF instruction that puts the frame's address at no distance from `$sp`.
const FRAME_AT_STACK_POINTER: &[u8] = &[0x0c, 1, 0];

static DIALECT: Dialect = Dialect {
    comments: b"#",
    line_comments: b"",
    separators: b";",
    private_prefixes: &[".L"],
    word_size: 4,
    aligns_by_power: true,
    aligns_automatically: false,
    padding: Padding::All,
    preamble: &[],
    frames: FrameRules {
        code_unit: 4,
        data_unit: -16,
        return_column: LINK,
        on_entry: FRAME_AT_STACK_POINTER,
        entry_offset: 0,
    },
};

impl Target for SpuTarget {
    fn format(&self) -> Format {
        Format {
            machine: crate::ELF_MACHINE,
            flags: 0,
            address_size: 4,
            is_big_endian: true,
            base_address: 0,
            page_size: 128,
        }
    }

    fn linking(&self) -> Linking {
        let store = LocalStore {
            size: LOCAL_STORE,
            unit: 16,
            first_sections: &[".interrupt", ".init", ".text", ".fini"],
            symbols: &[("__stack", LOCAL_STORE - 16)],
        };
        Linking { local_store: Some(store), ..Linking::default() }
    }

    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn pad_code(&self, padding: &mut [u8]) {
        // From the end, so that each lies in the slot of its own pipe.
        let pair = ["lnop", "nop"].map(|name| Row::named(name).expect("it is a row").bits());
        for (word, idle) in padding.rchunks_exact_mut(4).zip(pair.iter().cycle()) {
            word.copy_from_slice(&idle.to_be_bytes());
        }
    }

    fn relocation_names(&self) -> &'static [(u32, &'static str)] {
        relocations::NAMES
    }

    fn data_relocation(&self, size: usize, is_relative: bool) -> Option<u32> {
        (size == 4).then_some(if is_relative {
            relocations::SPU_REL32
        } else {
            relocations::SPU_ADDR32
        })
    }

    fn table_entry(&self, _: u32) -> &'static [u32] {
        &[]
    }

    fn relocate(&self, bytes: &mut [u8], site: &Site, _: &[Site]) -> Result<(), String> {
        relocations::relocate(bytes, site)
    }

    fn disassemble(&self, code: &mut Code) -> Vec<Line> {
        disassemble::lines(code)
    }
}
