//! The constant ROM that FMOVECR reads.

use cyclade_float::Unrounded;

/// The constant at `offset`. The offsets that the manual reserves read as zero.
///
/// Each has 64 bits, and a digit that says only how they round. These follow a real chip (as WinUAE's
/// `fpp.cpp` records it), which is a little off in log₁₀ 2, e, log₁₀ e and 10²⁰⁴⁸.
pub(super) fn constant(offset: u8) -> Unrounded {
    let (exponent, digits) = match offset {
        0x00 => (1, 0xc_90fd_aa22_168c_234c),  // π
        0x0b => (-2, 0x9_a209_a84f_bcff_7984), // log₁₀ 2
        0x0c => (1, 0xa_df85_458a_2bb4_a9a4),  // e
        0x0d => (0, 0xb_8aa3_b295_c17f_0bbc),  // log₂ e
        0x0e => (-2, 0xd_e5bd_8a93_7287_1950), // log₁₀ e
        0x30 => (-1, 0xb_1721_7f7d_1cf7_9abc), // ln 2
        0x31 => (1, 0x9_35d8_ddda_aa8a_c16c),  // ln 10
        0x32 => (0, 0x8_0000_0000_0000_0000),  // 1
        0x33 => (3, 0xa_0000_0000_0000_0000),  // 10, and then each is the last one squared
        0x34 => (6, 0xc_8000_0000_0000_0000),
        0x35 => (13, 0x9_c400_0000_0000_0000),
        0x36 => (26, 0xb_ebc2_0000_0000_0000),
        0x37 => (53, 0x8_e1bc_9bf0_4000_0000),
        0x38 => (106, 0x9_dc5a_da82_b70b_59dc),
        0x39 => (212, 0xc_2781_f49f_fcfa_6d54),
        0x3a => (425, 0x9_3ba4_7c98_0e98_cdfc),
        0x3b => (850, 0xa_a7ee_bfb9_df9d_e8dc),
        0x3c => (1700, 0xe_319a_0aea_60e9_1c6c),
        0x3d => (3401, 0xc_9767_5868_1750_c174),
        0x3e => (6803, 0x9_e8b3_b5dc_53d5_de54),
        0x3f => (13606, 0xc_4605_2028_a209_79ac),
        _ => (0, 0),
    };
    Unrounded::new(false, digits, exponent - 67)
}
