//! RISC-V.

use crate::c::platform::{Platform, Request};
use crate::family::{Family, Language, Prepared};
use crate::tune::rules::{self, Rules};
use crate::{Error, Program, Run, debugger, system};
use cyclade_compiler::ir::Type;
use cyclade_compiler::model::Simulated;
use cyclade_compiler::targets;
use cyclade_isa_rvv::{self as rvv, RiscV, Xlen};
use cyclade_os::bare::Mailbox;
use cyclade_runtime::Variant;
use cyclade_sim_core::Parameters;

pub const FAMILY: Family = Family {
    name: "RISC-V",
    elf_machine: rvv::ELF_MACHINE,
    processor_files: rvv::PROCESSOR_FILES,
    model: |parameters| Ok(Box::new(RiscV::new(parameters, Xlen::Rv64)?)),
    language: Language {
        target: &rvv::RiscVTarget(Xlen::Rv64),
        syntax: |parameters| {
            let model = RiscV::new(parameters, Xlen::Rv64)?;
            Ok(Box::new(rvv::RiscVSyntax::new(model.isa())))
        },
    },
    prepare,
    c,
    bench: |parameters| Ok(Box::new(RiscV::new(parameters, Xlen::Rv64)?)),
    editing: Rules {
        decoder: |parameters, bytes| {
            let xlen = if bytes == 4 { Xlen::Rv32 } else { Xlen::Rv64 };
            Ok(Box::new(RiscV::new(parameters, xlen)?))
        },
        fillers: &["nop"],
        alignment: ".balign {}",
        barriers: r"^(csr|rd|f[rs](csr|rm|flags)|amo|lr\.|sc\.|fence|auipc|cbo|vl\w+ff\.)",
        flags: 0..0,
        has_hints: false,
        hidden: rules::vectors,
    },
    debugger: Some(|parameters, format| {
        Ok(debugger::riscv::describe(*RiscV::new(parameters, Xlen::of(format))?.isa()))
    }),
    advice: |_, _, _| None,
};

fn prepare(parameters: &Parameters, run: &Run) -> Result<Prepared, Error> {
    let Program { path, image, .. } = &run.program;
    let model = RiscV::new(parameters, Xlen::of(image.format()))?;
    let (isa, vlen) = (*model.isa(), model.isa().vlen.into());
    if let Some(needed) = rvv::least_vlen(image).filter(|&needed| needed > vlen) {
        return Err(Error::ShortVectors { path: path.clone(), needed, vlen });
    }
    let system = match (run.bare_call(), Mailbox::of(image)) {
        (Some(call), _) => system::routine(rvv::CallingConvention::new(isa, image), call),
        (None, Some(mailbox)) => system::board(rvv::MachineMode(isa), mailbox),
        (None, None) => system::linux(rvv::Linux::new(isa, image)),
    };
    Ok((Box::new(model), system))
}

fn c(parameters: &Parameters, request: &Request) -> Result<Platform, Error> {
    let is_narrow = request.has("arch=rv32gcv");
    let (options, word, library) = match is_narrow {
        true => (["arch=rv32gcv", "abi=ilp32d"], Type::I32, Variant::Rv32),
        false => (["arch=rv64gcv", "abi=lp64d"], Type::I64, Variant::Rv64),
    };
    request.check(&["arch=rv64gcv", "abi=lp64d", "arch=rv32gcv", "abi=ilp32d"])?;
    request.check(&options)?;
    let processor = RiscV::new(parameters, if is_narrow { Xlen::Rv32 } else { Xlen::Rv64 })?;
    let has_vectors = processor.isa().extensions.contains(rvv::Extensions::V);
    let vlen = if has_vectors { processor.isa().vlen.into() } else { 0 };
    let target = targets::RiscV::new(word, vlen);
    let syntax = |own: &RiscV| rvv::RiscVSyntax::new(own.isa());
    let platform = Platform::new(target, Simulated { processor, syntax }, library);
    Ok(Platform { assembler_options: options.map(str::to_owned).into(), ..platform })
}
