//! The targets and the models of the built-in processors. The compiler's text tests share this.

use cyclade_compiler::model::{Model, Simulated};
use cyclade_compiler::target::Target;
use cyclade_compiler::{ir::Type, targets};
use cyclade_isa_rvv::Xlen;
use cyclade_sim_core::{Parameters, ProcessorFile};
use std::sync::Arc;
use {
    cyclade_isa_alpha as alpha, cyclade_isa_m68k as m68k, cyclade_isa_rvv as rvv,
    cyclade_isa_spu as spu,
};

/// A processor, as the compiler is told of it.
pub struct Processor {
    pub target: Box<dyn Target>,
    pub model: Arc<dyn Model>,
    /// The directory of its part of the C library.
    pub family: &'static str,
}

/// Those of the last of `files`, which changes the others.
fn parameters(files: &[&str]) -> Parameters {
    let mut files =
        files.iter().map(|text| ProcessorFile::parse(text, "estimated").unwrap().parameters);
    let mut parameters = Parameters(files.next().unwrap());
    files.flatten().for_each(|change| parameters.replace(change).unwrap());
    parameters
}

/// The processor of that name, with code for vector registers of `vlen` bits if it is a RISC-V.
pub fn named(name: &str, is_finite: bool, vlen: u64) -> Option<Processor> {
    let (target, model, family): (Box<dyn Target>, Arc<dyn Model>, _) = match name {
        "21164" | "21164a" => {
            let has_bwx = name == "21164a";
            let parameters = parameters(&alpha::PROCESSOR_FILES[..=usize::from(has_bwx)]);
            let processor = alpha::Alpha::new(&parameters).unwrap();
            let syntax = move |_: &_| alpha::AlphaSyntax::new(&parameters).unwrap();
            (
                Box::new(targets::Alpha::new(has_bwx, is_finite)),
                Arc::new(Simulated { processor, syntax }),
                "alpha",
            )
        }
        "68020" => {
            let processor = m68k::M68k::new(&parameters(&m68k::PROCESSOR_FILES[..1])).unwrap();
            let syntax = |own: &m68k::M68k| m68k::M68kSyntax::new(own.model());
            (Box::new(targets::M68k::new()), Arc::new(Simulated { processor, syntax }), "m68k")
        }
        "spu" | "spu-edp" => {
            let is_enhanced = name == "spu-edp";
            let parameters = parameters(&spu::PROCESSOR_FILES[..=usize::from(is_enhanced)]);
            let processor = spu::Spu::new(&parameters).unwrap();
            let syntax = move |_: &_| spu::SpuSyntax::new(&parameters).unwrap();
            (
                Box::new(targets::Spu::new(is_enhanced)),
                Arc::new(Simulated { processor, syntax }),
                "spu",
            )
        }
        "x60" | "rv32" => {
            let (word, xlen) =
                if name == "x60" { (Type::I64, Xlen::Rv64) } else { (Type::I32, Xlen::Rv32) };
            let processor = rvv::RiscV::new(&parameters(&rvv::PROCESSOR_FILES[..1]), xlen).unwrap();
            let syntax = |own: &rvv::RiscV| rvv::RiscVSyntax::new(own.isa());
            (
                Box::new(targets::RiscV::new(word, vlen)),
                Arc::new(Simulated { processor, syntax }),
                "riscv",
            )
        }
        _ => return None,
    };
    Some(Processor { target, model, family })
}
