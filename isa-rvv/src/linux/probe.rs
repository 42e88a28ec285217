//! How a program learns what the processor has: `riscv_hwprobe`, `prctl` and `/proc/cpuinfo`.

use super::Linux;
use crate::lower::memory::CACHE_BLOCK;
use crate::{Extensions, Isa, Xlen};
use cyclade_os::linux::{Abi, Arguments, CallResult, Errno, Kernel};

/// The keys of `riscv_hwprobe`.
mod key {
    pub const VENDOR: u64 = 0;
    pub const IMPLEMENTATION: u64 = 2;
    pub const BASE_BEHAVIOUR: u64 = 3;
    pub const EXTENSIONS: u64 = 4;
    pub const PERFORMANCE: u64 = 5;
    pub const ZICBOZ_BLOCK_SIZE: u64 = 6;
    pub const HIGHEST_ADDRESS: u64 = 7;
    pub const MISALIGNED_SCALAR: u64 = 9;
    pub const MISALIGNED_VECTOR: u64 = 10;
    pub const ZICBOM_BLOCK_SIZE: u64 = 12;
    pub const UNKNOWN: u64 = u64::MAX;
}
const MISALIGNED_FAST: u64 = 3;
const MISALIGNED_UNSUPPORTED: u64 = 4;

/// The bits of [`key::EXTENSIONS`] that each set of extensions gives, those of its subsets too.
const EXTENSION_BITS: &[(Extensions, &[u8])] = &[
    (Extensions::F.union(Extensions::D), &[0]),
    (Extensions::C, &[1, 43]),
    (Extensions::C.union(Extensions::D), &[45]),
    (Extensions::V, &[2, 37, 38, 39, 40, 41]),
    (Extensions::ZBA, &[3]),
    (Extensions::ZBB, &[4]),
    (Extensions::ZBS, &[5]),
    (Extensions::ZICBOZ, &[6]),
    (Extensions::ZBC, &[7]),
    (Extensions::V.union(Extensions::ZVBB), &[17, 19]),
    (Extensions::ZFH, &[27, 28]),
    (Extensions::V.union(Extensions::ZVFH), &[30, 31]),
    (Extensions::ZFA, &[32]),
    (Extensions::ZICOND, &[35]),
    (Extensions::ZCB, &[44]),
    (Extensions::ZICSR, &[50]),
    (Extensions::ZICBOM, &[55]),
    (Extensions::A, &[56, 57]),
    (Extensions::ZICBOP, &[60]),
];

fn probe(linux: &Linux, key: u64) -> Option<u64> {
    let has = |extensions| linux.isa.extensions.contains(extensions);
    let block_size = |extension| if has(extension) { CACHE_BLOCK } else { 0 };
    Some(match key {
        key::VENDOR..=key::IMPLEMENTATION => 0,
        key::BASE_BEHAVIOUR => has(Extensions::M | Extensions::A).into(),
        key::EXTENSIONS => {
            let present = EXTENSION_BITS.iter().filter(|(extensions, _)| has(*extensions));
            present.flat_map(|(_, bits)| *bits).fold(0, |value, bit| value | 1 << bit)
        }
        key::PERFORMANCE | key::MISALIGNED_SCALAR => MISALIGNED_FAST,
        key::MISALIGNED_VECTOR if has(Extensions::V) && linux.isa.misaligned_vectors => {
            MISALIGNED_FAST
        }
        key::MISALIGNED_VECTOR => MISALIGNED_UNSUPPORTED,
        key::ZICBOZ_BLOCK_SIZE => block_size(Extensions::ZICBOZ),
        key::ZICBOM_BLOCK_SIZE => block_size(Extensions::ZICBOM),
        key::HIGHEST_ADDRESS => {
            linux.platform().stack_top.max(linux.platform().mapping_area.end) - 1
        }
        _ => return None,
    })
}

/// Fills in a list of keys and values.
pub fn hwprobe(
    kernel: &mut Kernel,
    [list, count, set_size, set, flags, _]: Arguments,
) -> CallResult {
    let names_no_processor = match (set_size, set) {
        (0, 0) => false,
        (0, _) => true,
        _ => kernel.read_fields::<1>(set, 1)?[0] & 1 == 0,
    };
    if flags != 0 || names_no_processor {
        return Err(Errno::EINVAL.into());
    }
    let linux = kernel.abi::<Linux>();
    for pair in (0..count).map(|index| list.wrapping_add(index * 16)) {
        let [key] = kernel.read_fields(pair, 8)?;
        let answer = probe(&linux, key).map_or([key::UNKNOWN, 0], |value| [key, value]);
        kernel.write_record(pair, kernel.record().fields(8, answer))?;
    }
    Ok(0)
}

const PR_RISCV_V_SET_CONTROL: u64 = 69;
const PR_RISCV_V_GET_CONTROL: u64 = 70;
/// The control word has two bits for now, two for after `execve`, and one to make those last.
const CONTROL_BITS: u64 = 0x1f;
const VECTORS_OFF: u64 = 1;
pub const VECTORS_ON: u64 = 2;

/// `prctl`. As on Linux, a process that may use vectors cannot give them up.
pub fn process_control(
    kernel: &mut Kernel,
    arguments @ [option, control, ..]: Arguments,
) -> CallResult {
    let linux = kernel.abi::<Linux>();
    match option {
        _ if !linux.isa.extensions.contains(Extensions::V) => kernel.invoke("prctl", arguments),
        PR_RISCV_V_GET_CONTROL => Ok(linux.vector_control.get()),
        PR_RISCV_V_SET_CONTROL => match (control & 3, control >> 2 & 3) {
            _ if control > CONTROL_BITS => Err(Errno::EINVAL.into()),
            (VECTORS_OFF, _) => Err(Errno::EPERM.into()),
            (3, _) | (_, 3) => Err(Errno::EINVAL.into()),
            _ => {
                linux.vector_control.set(control | VECTORS_ON);
                Ok(0)
            }
        },
        _ => kernel.invoke("prctl", arguments),
    }
}

/// Such as `rv64imafdcv_zicsr_zba`.
fn isa_string(isa: &Isa) -> String {
    let mut text = format!("rv{}i", isa.xlen as u32);
    for (name, _) in isa.extensions.iter_names() {
        text += if name.len() > 1 { "_" } else { "" };
        text += &name.to_ascii_lowercase();
    }
    text
}

/// The text of `/proc/cpuinfo`.
pub fn cpu_info(isa: &Isa, processor_name: &str) -> String {
    let translation = if isa.xlen == Xlen::Rv32 { "sv32" } else { "sv39" };
    format!(
        "processor\t: 0\n\
         hart\t\t: 0\n\
         isa\t\t: {}\n\
         mmu\t\t: {translation}\n\
         uarch\t\t: {processor_name}\n\n",
        isa_string(isa)
    )
}
