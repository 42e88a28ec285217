//! The targets. Each holds only its ABI, its instruction selection and its own peepholes.

pub(crate) mod alpha;
pub(crate) mod m68k;
pub(crate) mod riscv;
pub(crate) mod spu;

pub use alpha::Alpha;
pub use m68k::M68k;
pub use riscv::RiscV;
pub use spu::Spu;
