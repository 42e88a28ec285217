//! RISC-V's object files.

use super::disassemble;
use super::emit::encode;
use super::relocations::{self, *};
use crate::Xlen;
use cyclade_assembler::{
    Code, Dialect, Format, FrameRules, Line, Linking, Padding, Site, Stub, Target,
};

/// RISC-V's ELF format, relocations and disassembler, at one width.
#[derive(Clone, Copy, Debug)]
pub struct RiscVTarget(pub Xlen);

/// The DWARF instruction that measures the frame's address from `sp`, with no offset.
const FRAME_AT_STACK_POINTER: [u8; 3] = [0x0c, 2, 0];

macro_rules! dialect {
    ($base:literal) => {
        Dialect {
            comments: b"#",
            line_comments: b"",
            separators: b";",
            private_prefixes: &[".L", "$x", "$d"],
            word_size: 4,
            aligns_by_power: true,
            aligns_automatically: false,
            padding: Padding::Code,
            preamble: &[
                concat!(
                    ".attribute arch, \"",
                    $base,
                    "gcbv_zicbom_zicbop_zicboz_zicond_zfa_zfh_zcb_zbc_zvbb_zvfh\""
                ),
                ".option exact",
            ],
            frames: FrameRules {
                code_unit: 1,
                data_unit: -4,
                return_column: 1,
                on_entry: &FRAME_AT_STACK_POINTER,
                entry_offset: 0,
            },
        }
    };
}

impl RiscVTarget {
    pub(super) fn of(xlen: Xlen) -> &'static dyn Target {
        match xlen {
            Xlen::Rv32 => &Self(Xlen::Rv32),
            Xlen::Rv64 => &Self(Xlen::Rv64),
        }
    }

    fn by_width<T>(self, narrow: T, wide: T) -> T {
        if self.0 == Xlen::Rv32 { narrow } else { wide }
    }
}

impl Target for RiscVTarget {
    fn format(&self) -> Format {
        Format {
            machine: crate::ELF_MACHINE,
            flags: 0,
            address_size: self.by_width(4, 8),
            is_big_endian: false,
            base_address: 0x1_0000,
            page_size: 0x1000,
        }
    }

    fn with_address_size(&self, size: usize) -> Option<&'static dyn Target> {
        Some(Self::of(if size == 4 { Xlen::Rv32 } else { Xlen::Rv64 }))
    }

    fn dialect(&self) -> &'static Dialect {
        self.by_width(&dialect!("rv32"), &dialect!("rv64"))
    }

    fn pad_code(&self, padding: &mut [u8]) {
        let nop = encode("nop", &[], self.0).1;
        let (start, words) = padding.as_rchunks_mut();
        words.fill(nop.to_le_bytes());
        if let Some(parcel) = start.last_chunk_mut() {
            let short = crate::table::compress(nop, self.0, crate::Extensions::C);
            *parcel = short.expect("there is a compressed nop").to_le_bytes();
        }
    }

    fn relocation_names(&self) -> &'static [(u32, &'static str)] {
        NAMES
    }

    fn data_relocation(&self, size: usize, is_relative: bool) -> Option<u32> {
        match (size, is_relative) {
            (4, false) => Some(WORD),
            (8, false) => Some(DOUBLE),
            (4, true) => Some(PCREL32),
            _ => None,
        }
    }

    fn table_entry(&self, kind: u32) -> &'static [u32] {
        match kind {
            GOT_HI20 => self.by_width(&[WORD], &[DOUBLE]),
            TLS_GOT_HI20 => self.by_width(&[TPREL32], &[TPREL64]),
            TLS_GD_HI20 => self.by_width(&[DTPMOD32, DTPREL32], &[DTPMOD64, DTPREL64]),
            _ => &[],
        }
    }

    fn linking(&self) -> Linking {
        const T3: i64 = 28;
        let steps = [("lui", &[T3, 0]), (self.by_width("lw", "ld"), &[T3, T3]), ("jalr", &[0, T3])];
        let words = steps.map(|(name, values)| encode(name, values, self.0).1.to_le_bytes());
        Linking {
            is_start_optional: false,
            local_store: None,
            global_pointer: Some(("__global_pointer$", 0x800)),
            padding: Some(ALIGN),
            stub: Some(Stub {
                code: words.concat(),
                relocations: &[(0, HI20), (4, LO12_I)],
                resolving: IRELATIVE,
            }),
        }
    }

    fn relocate(&self, bytes: &mut [u8], site: &Site, all: &[Site]) -> Result<(), String> {
        relocations::relocate(bytes, site, all, self.0)
    }

    fn disassemble(&self, code: &mut Code) -> Vec<Line> {
        disassemble::lines(code, self.0)
    }

    fn symbol_directive(&self, name: &str, flags: u8) -> Option<String> {
        (flags & VARIANT_CALL != 0).then(|| format!(".variant_cc {name}"))
    }
}
