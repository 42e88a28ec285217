//! RISC-V cores as [`Target`]s for microbenchmarks.

mod peak;
mod table;
mod traits;

use crate::encoding::Width;
use crate::registers::{self, FS, MSTATUS, VECTORS, VL, VS, VTYPE};
use crate::syntax::names::{Names, REGISTER_NAMES, VECTOR_TYPE};
use crate::{Extensions, RiscV, RiscVSyntax, decode, vector};
use cyclade_assembler::Syntax;
use cyclade_bench::{
    Geometry, PeakTest, Register, TableEntry, Target, Traits, VectorSetting, VectorUnit,
};
use cyclade_sim_core::{Fetcher, Registers, Slot};

/// `e32, m1, ta, ma`.
const DEFAULT_TYPE: u64 = 0xd0;
/// The bits of `vtype` that hold SEW, and the names of their values.
const SEW: (i64, Names) = VECTOR_TYPE[0];
/// The same for LMUL.
const LMUL: (i64, Names) = VECTOR_TYPE[1];

/// What floating-point register `number` starts with: between 1 and 1.5, and unlike any other.
fn ordinary(width: Width, number: u8) -> u64 {
    let (one, fraction_bits) = match width {
        Width::Half => (0x3c00, 10),
        Width::Word => (1f32.to_bits().into(), 23),
        Width::Double => (1f64.to_bits(), 52),
    };
    width.nan_box() | one | u64::from(number + 1) << (fraction_bits - 6)
}

fn describe(registers: &Registers) -> String {
    let name = |(bits, names): (i64, Names)| {
        let code = i64::try_from(registers[VTYPE]).ok()? & bits;
        names.iter().find(|known| known.1 == code).map(|known| known.0)
    };
    match (name(SEW), name(LMUL)) {
        (Some(sew), Some(lmul)) => format!("{sew}, {lmul}, vl {}", registers[VL]),
        _ => "no vector type".to_owned(),
    }
}

impl RiscV {
    /// Chooses `vtype` and the greatest length. A type that is not supported is kept, for the next
    /// comment to complete.
    fn choose(&self, vtype: u64, registers: &mut Registers) {
        (registers[VTYPE], registers[VL]) = (vtype, vector::grant(self.isa(), vtype, u64::MAX).1);
    }

    fn vector_slots(&self) -> std::ops::Range<u16> {
        VECTORS.0..VECTORS.0 + (32 * self.isa().vlen / u64::BITS) as u16
    }
}

impl Target for RiscV {
    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(RiscVSyntax::new(self.isa()))
    }

    fn geometry(&self) -> Geometry {
        let hierarchy = &self.figures.hierarchy;
        let is_compressed = self.isa().extensions.contains(Extensions::C);
        Geometry {
            instruction_alignment: if is_compressed { 2 } else { 4 },
            // Fetch is not modelled in groups.
            group: 4,
            instruction_cache: hierarchy.icache.size,
            data_cache: hierarchy.dcache.size.max(64),
            copies: 0x0800_0000..0x1000_0000,
            // Below 2 GiB, so that the W forms keep a pointer whole.
            scratch: 0x1000_0000..0x8000_0000,
        }
    }

    fn registers(&self) -> Vec<Register> {
        let register = |(index, name): (u8, &str)| {
            let float = index.checked_sub(32);
            Register {
                slot: float.map_or(registers::integer(index), registers::float),
                name: name.to_owned(),
                number: float.map(|number| ordinary(Width::Double, number)),
            }
        };
        (0..).zip(REGISTER_NAMES).skip(1).map(register).collect()
    }

    fn link_register(&self) -> Slot {
        registers::integer(1)
    }

    fn reset(&self, registers: &mut Registers) {
        registers[MSTATUS] = FS | VS;
        self.choose(DEFAULT_TYPE, registers);
    }

    fn instruction_traits(&self, code: &mut Fetcher) -> Traits {
        let fetched = decode::fetch(code, self.isa().xlen).ok();
        let instruction = fetched.and_then(|fetched| fetched.instruction);
        instruction.map(|instruction| traits::of(&instruction, self.isa())).unwrap_or_default()
    }

    fn vector_unit(&self) -> Option<VectorUnit> {
        Some(VectorUnit {
            registers: self.vector_slots(),
            configuration: vec![VTYPE, VL],
            longest: self.isa().vlen.into(),
            describe,
        })
    }

    fn configure(&self, setting: &VectorSetting, registers: &mut Registers) -> Result<(), String> {
        let (what, (bits, names), word) = match setting {
            VectorSetting::Lmul(word) => ("LMUL", LMUL, word),
            VectorSetting::Sew(word) => ("SEW", SEW, word),
        };
        let Some(&(_, code)) = names.iter().find(|known| known.0.eq_ignore_ascii_case(word)) else {
            let known: Vec<_> = names.iter().map(|known| known.0.to_uppercase()).collect();
            return Err(format!("{what} must be one of {}, not `{word}`", known.join(", ")));
        };
        let before = registers[VTYPE];
        let vtype = if before == registers::VILL { DEFAULT_TYPE } else { before };
        let vtype = vtype & !bits as u64 | code as u64;
        // A comment that repeats what `vsetvli` chose leaves its length.
        if vtype != before {
            self.choose(vtype, registers);
        }
        Ok(())
    }

    fn table(&self) -> Vec<TableEntry> {
        table::entries(self.isa())
    }

    fn peak(&self) -> Vec<PeakTest> {
        peak::tests(&self.figures)
    }
}
