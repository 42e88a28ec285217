use super::{RiscVSyntax, RiscVTarget};
use crate::table::rows;
use crate::{Extensions, Isa, Xlen};
use cyclade_assembler::{
    Assembly, Diagnostics, Input, Object, Options, Source, assemble, disassemble, link,
};

const TARGET: RiscVTarget = RiscVTarget(Xlen::Rv64);

/// Assembles for a processor with everything but Zvbb.
fn assembly(text: &str, options: &Options) -> Result<Assembly, Diagnostics> {
    let isa = Isa {
        xlen: Xlen::Rv64,
        extensions: Extensions::all() - Extensions::ZVBB,
        vlen: 128,
        agnostic_ones: false,
        misaligned_vectors: false,
    };
    assemble(&mut RiscVSyntax::new(&isa), vec![Source::new("test.s", text)], options)
}

fn object(text: &str) -> Object {
    assembly(text, &Options::default()).unwrap_or_else(|errors| panic!("{errors}")).object
}

fn code(text: &str) -> Vec<u8> {
    object(text).section_bytes(".text").unwrap().to_vec()
}

/// The disassembly of `data`, which must assemble to the same bytes.
fn round_trip(xlen: Xlen, data: &str) -> String {
    let original = object(&format!(".attribute arch, \"rv{}gc\"\n{data}", xlen as u32));
    let listing = disassemble(&TARGET, &original, None).unwrap();
    let (bytes, again) = (original.section_bytes(".text").unwrap(), code(&listing));
    let first_difference = bytes.iter().zip(&again).position(|(one, other)| one != other);
    assert_eq!((first_difference, again.len()), (None, bytes.len()));
    listing
}

#[test]
fn every_row_is_printed_and_assembled_again() {
    let mut random = fastrand::Rng::with_seed(1);
    for xlen in [Xlen::Rv32, Xlen::Rv64] {
        let present = || rows().filter(|row| row.only.is_none_or(|only| only == xlen));
        let mut data = String::new();
        for row in present() {
            for _ in 0..40 {
                // Fields that are often those of an alias.
                let (shared, mut bits) = (random.u32(..32), random.u32(..));
                for shift in [7, 15, 20] {
                    let field = [0, shared, random.u32(..32)][random.usize(..3)];
                    bits = bits & !(31 << shift) | field << shift;
                }
                data += &format!(".4byte {}\n", bits & !row.mask | row.bits);
            }
            data += &format!(".4byte {}\n", row.bits);
        }
        let listing = round_trip(xlen, &data);
        let shown: std::collections::HashSet<_> = listing.split_whitespace().collect();
        present().for_each(|row| assert!(shown.contains(&*row.mnemonic), "{}", row.mnemonic));
    }
}

#[test]
fn every_parcel_is_printed_and_assembled_again() {
    let parcels = (0..=u16::MAX).filter(|parcel| parcel & 3 != 3);
    let data: String = parcels.map(|parcel| format!(".2byte {parcel}\n")).collect();
    assert!(round_trip(Xlen::Rv32, &data).contains("c.flwsp fa0, 8(sp)"));
    assert!(round_trip(Xlen::Rv64, &data).contains("c.ldsp a0, 8(sp)"));
}

#[test]
fn relocations_are_printed_as_operators() {
    let listing = round_trip(Xlen::Rv64, "call f; tail g; sw a0, x + 4, t0; lui a0, %hi(x)");
    for text in ["call f", "tail g", "auipc t0, %pcrel_hi(x+4)", "%pcrel_lo(", "lui a0, %hi(x)"] {
        assert!(listing.contains(text), "{text} is not in {listing}");
    }
}

#[test]
fn instructions_are_compressed_unless_that_is_turned_off() {
    let (short, long) = ([0x05, 0x05], [0x13, 0x05, 0x15, 0x00]);
    assert_eq!(code("addi a0, a0, 1"), short);
    assert_eq!(code("ADDI X10, A0, 1"), short);
    for setting in ["norvc", "exact", "arch, -c", "arch, rv64i"] {
        let text = format!(".option push; .option {setting}; add a0, a0, 1; .option pop");
        assert_eq!(code(&format!("{text}; add a0, a0, 1")), [&long[..], &short].concat());
    }
    let exact = Options { exact: true, ..Options::default() };
    let object = assembly("1: addi a0, a0, 1; c.addi a0, 1; bnez a0, 1b", &exact).unwrap().object;
    let branch = 0xfe05_1de3_u32.to_le_bytes();
    assert_eq!(object.section_bytes(".text").unwrap(), [&long[..], &short, &branch].concat());
}

#[test]
fn a_number_may_be_defined_after_its_use() {
    let text = "li a0, A1; sw a0, A1(sp); vsll.vi v1, v2, A1";
    assert_eq!(code(&format!("{text}; A1 = 8")), code(&format!(".option norvc; A1 = 8; {text}")));
}

#[test]
fn a_branch_grows_with_its_distance() {
    for (gap, size) in [(252, 2), (254, 4), (4090, 4), (4092, 6)] {
        assert_eq!(code(&format!("beqz a0, 1f; .skip {gap}; 1:")).len(), gap + size);
    }
    assert_eq!(code(".globl f; f: bnez a0, f").len(), 2);
    assert_eq!(code(".weak f; f: bnez a0, f").len(), 6);
}

#[test]
fn the_linker_trims_padding_and_works_out_differences() {
    let text = "
        _start: c.nop
                .reloc ., R_RISCV_ALIGN, 14
                .fill 7, 2, 1
        goal:   c.ebreak
                .balign 16
                .data
                .reloc ., R_RISCV_ADD16, goal
                .reloc ., R_RISCV_SUB16, _start
                .half 0x100
                .reloc ., R_RISCV_SET_ULEB128, goal
                .reloc ., R_RISCV_SUB_ULEB128, _start
                .byte 0x80, 0";
    for before in ["c.nop", ".fill 5, 2, 1", ".fill 8, 2, 1"] {
        let bytes = object(&text.replacen("c.nop", before, 1)).to_bytes();
        let linked = link(&TARGET, &[Input::parse("test.o", &bytes, &TARGET).unwrap()]).unwrap();
        assert_eq!(linked.symbol("goal"), linked.symbol("_start").map(|start| start + 16));
        let linked = Object::parse("test", &linked.bytes, &TARGET).unwrap();
        assert_eq!(linked.section_bytes(".data").unwrap(), [16, 1, 0x90, 0]);
    }
}

#[test]
fn objects_of_two_widths_are_not_linked() {
    let inputs = ["_start: nop", ".attribute arch, \"rv32i\"; nop"].map(object).map(Input::Object);
    assert!(link(&TARGET, &inputs).unwrap_err().to_string().contains("is 32-bit code"));
}

#[test]
fn errors_say_what_is_wrong() {
    for (text, expected) in [
        ("vclz.v v1, v2", "--set zvbb=true"),
        (".option arch, -m; mul a0, a0, a0", ".option arch, +m"),
        (".option arch, -zfh; flh fa0, x, t0", "needs the Zfh extension"),
        (".attribute arch, \"rv32gc\"; ld a0, x", "exists only on RV64"),
        (".attribute arch, \"rv32gc\"; li a0, 1 << 32", "does not fit in 32 bits"),
        ("nop; .attribute arch, \"rv32gc\"", "cannot change"),
        (".attribute arch, \"rv64gy\"", "no extension `y`"),
        (".option pop", "no `.option push`"),
        ("c.jal 8", "exists only on RV32"),
        ("vlw.v v1, (a0)", "`vle32.v`"),
        ("vle.v v1, (a0)", "`vle32.v`, with the elements' width"),
        ("vlsbu.v v1, (a0), a1", "`vlse8.v`"),
        ("vlseg2hff.v v1, (a0)", "`vlseg2e16ff.v`"),
        ("vsxw.v v1, (a0), v2", "`vsoxei32.v`"),
        ("vpopc.m a0, v1", "`vcpop.m`"),
        ("vmandnot.mm v1, v2, v3", "`vmandn.mm`"),
        ("vnsrl.vi v1, v2, 3", "`vnsrl.wi`"),
        ("vmmerge.vvm v1, v2, v3", "did you mean `vmerge.vvm`"),
        ("addi a0, a0, 2048", "from -2048 to 2047, not 2048"),
        ("addi a0, a0, a1", "not a register"),
        ("li a0, a1", "not a register"),
        ("slli a0, a0, 64", "from 0 to 63"),
        ("add a0, a1", "write `add rd, rs1, rs2`"),
        ("fadd.s fa0, a1, fa2", "a floating-point register"),
        ("vadd.vv v1, v2, v3, v1.t", "`v0.t`"),
        ("vsetvli a0, a1, e32, m3", "m1 to m8"),
        ("lw a0, 8", "expected `(`"),
        ("vle8.v v1, 8(a0)", "no offset"),
        ("c.lw a0, 2(a1)", "no encoding for these operands"),
        ("c.j 1f; .skip 4000; 1:", "cannot reach"),
        ("j 1f; .skip 1 << 20; 1:", "the distance must be"),
        ("lui a0, %lo(x)", "%hi, %pcrel_hi"),
        ("fli.s fa0, 0.3", "constants of `fli`"),
        ("vmsge.vx v0, v1, a0, v0.t", "to spoil"),
        (".insn 2, 0x13", "4 bytes long"),
    ] {
        let errors = assembly(text, &Options::default()).expect_err(text).to_string();
        assert!(errors.contains(expected), "{text}: {errors}");
    }
}

#[test]
fn damaged_sources_and_objects_never_panic() {
    let sample = include_str!("../../../tests/programs/assembly/riscv.s").replace("XLEN", "64");
    let statements: Vec<_> = sample.split([';', '\n']).map(str::trim).collect();
    let pieces: Vec<_> =
        sample.split_inclusive([' ', ',', '(', ')']).chain(["é", "-1<<63"]).collect();
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..4000 {
        let mut text = random.choice(&statements).unwrap().to_string();
        let start = random.usize(..=text.len());
        text.replace_range(
            start..random.usize(start..=text.len()),
            random.choice(&pieces).unwrap(),
        );
        accepted += usize::from(assembly(&text, &Options::default()).is_ok());
    }
    assert!(accepted > 100, "{accepted}");

    let text =
        "_start: la a0, x; call x; .reloc ., R_RISCV_ALIGN, 2; beqz a0, x; .data; x: .word x";
    let sound = object(text).to_bytes();
    for _ in 0..4000 {
        let mut bytes = sound.clone();
        for _ in 0..3 {
            bytes[random.usize(..sound.len())] = random.u8(..) >> random.u8(..3);
        }
        if let Ok(Input::Object(object)) = Input::parse("test.o", &bytes, &TARGET) {
            _ = disassemble(&TARGET, &object, None);
            _ = link(&TARGET, &[Input::Object(object)]);
        }
    }
}
