//! The rules and the options that QEMU cannot judge. Arithmetic is compared with it elsewhere.

use super::*;
use crate::encoding::Instruction;
use crate::registers::*;
use crate::{PROCESSOR_FILES, RiscV, Xlen};
use cyclade_sim_core::{
    Deadline, Machine, Parameters, Permissions, ProcessorFile, ReferenceEngine, Refusal, Stop, Trap,
};

const DATA: std::ops::Range<u64> = 0x1_0000..0x2_0000;
const E16: u64 = 1 << 3;
const E32: u64 = 2 << 3;
const E64: u64 = 3 << 3;
const M2: u64 = 1;
const M4: u64 = 2;
const M8: u64 = 3;
const MF2: u64 = 7;
const TA: u64 = 1 << 6;
const MA: u64 = 1 << 7;

/// An X60 with registers of 128 bits.
struct Hart {
    engine: ReferenceEngine<RiscV>,
    slots: usize,
}

impl Hart {
    fn new(xlen: Xlen, settings: &[(&str, &str)]) -> Self {
        let file = ProcessorFile::parse(PROCESSOR_FILES[0], "").unwrap();
        let mut parameters = Parameters(file.parameters);
        for (key, value) in [("vlen", "128")].iter().chain(settings) {
            parameters.set(key, value).unwrap();
        }
        let processor = RiscV::new(&parameters, xlen).unwrap();
        let slots = processor.isa().vlen as usize / 64;
        let mut engine = ReferenceEngine::new(processor).unwrap();
        engine.memory().map(0..DATA.end, Permissions::all()).unwrap();
        let bytes: Vec<u8> = DATA.map(|address| address as u8).collect();
        engine.memory().patch(DATA.start, &bytes).unwrap();
        engine.registers()[MSTATUS] = FS | VS;
        engine.registers()[integer(1)] = DATA.start;
        Self { engine, slots }
    }

    fn configure(&mut self, vtype: u64, vl: u64) -> &mut Self {
        (self.engine.registers()[VTYPE], self.engine.registers()[VL]) = (vtype, vl);
        self
    }

    /// Runs a mnemonic, followed by the fields vd, vs2 and vs1, and perhaps by `v0.t`.
    fn run(&mut self, text: &str) -> Result<(), Trap> {
        let parts: Vec<&str> = text.split(' ').collect();
        let row = rows().iter().find(|row| row.mnemonic == parts[0]).expect(text);
        let [vd, vs2, vs1] = [1, 2, 3].map(|part| parts[part].parse::<u32>().unwrap());
        let fields = u32::from(parts.len() == 4) << 25 | vs2 << 20 | vs1 << 15 | vd << 7;
        self.engine.memory().patch(0, &(row.bits | fields & !row.mask).to_le_bytes()).unwrap();
        self.engine.set_pc(0);
        let instructions = self.engine.instructions() + 1;
        match self.engine.run(Deadline { instructions, ..Deadline::NEVER }) {
            Stop::Trap { trap, .. } => Err(trap),
            _ => Ok(()),
        }
    }

    fn vector<T: bytemuck::Pod>(&mut self, number: usize) -> &mut [T] {
        let first = VECTORS.index() + number * self.slots;
        bytemuck::cast_slice_mut(&mut self.engine.registers().0[first..first + self.slots])
    }

    #[track_caller]
    fn refuses(&mut self, text: &str, rule: &str) {
        let before = self.engine.registers().0[..VECTOR_STAGING.index()].to_vec();
        let outcome = self.run(text);
        assert!(
            matches!(outcome, Err(Trap::Illegal(why)) if why.contains(rule)),
            "{text}: {outcome:?}"
        );
        assert!(self.engine.registers().0.starts_with(&before), "{text} changed something");
    }
}

#[test]
fn every_row_decodes_as_itself_and_runs_at_the_longest_vlen() {
    let mut hart =
        Hart::new(Xlen::Rv64, &[("vlen", "4096"), ("zvbb", "true"), ("agnostic_ones", "true")]);
    for row in rows() {
        let found = Instruction::decode(row.bits | !row.mask, Xlen::Rv64).unwrap().row;
        assert!(std::ptr::eq(found, row) && row.bits & !row.mask == 0, "{}", row.mnemonic);
        let text = format!("{} 24 16 8 v0.t", row.mnemonic);
        let legal = [0, E16, E32, E64, M8, E64 | M8].into_iter().filter(|&vtype| {
            hart.engine.registers()[integer(8)] = DATA.start;
            hart.engine.registers()[VSTART] = 0;
            let most = configure::VectorType(vtype).most_elements(512) as u64;
            hart.configure(vtype | TA | MA, most).run(&text).is_ok()
        });
        assert!(legal.count() > 0, "{text} is never legal");
    }
}

#[test]
fn an_illegal_instruction_names_its_rule() {
    let mut hart = Hart::new(Xlen::Rv64, &[]);
    for (vtype, text, rule) in [
        (VILL, "vadd.vv 1 2 3", "vill is set"),
        (VILL, "vle8.v 1 0 1", "vill is set"),
        (VILL, "vmv1r.v 1 2 0", "vill is set"),
        (M2, "vadd.vv 2 4 7", "misaligned for this LMUL"),
        (0, "vwadd.vv 1 4 6", "misaligned for this LMUL"),
        (VILL, "vl2re8.v 1 0 1", "misaligned for this LMUL"),
        (0, "vadd.vv 0 2 3 v0.t", "overlaps the mask"),
        (0, "vmerge.vvm 0 2 3", "overlaps the mask"),
        (0, "vmsbf.m 0 2 0 v0.t", "overlaps the mask"),
        (0, "vwadd.vv 2 2 4", "overlaps a narrower source"),
        (MF2, "vwadd.vv 2 2 4", "overlaps a narrower source"),
        (0, "vnsrl.wi 3 2 4", "overlaps a wider source"),
        (M2, "vmseq.vv 3 2 4", "overlaps a wider source"),
        (0, "vrgather.vv 1 2 1", "this instruction forbids"),
        (0, "vluxseg2ei8.v 2 3 1", "this instruction forbids"),
        (M4, "vlseg3e8.v 4 0 1", "fields times EMUL"),
        (0, "vlseg3e8.v 30 0 1", "past v31"),
        (M8, "vwadd.vv 0 16 24", "EMUL is above 8"),
        (M2, "vle64.v 0 0 1", "EMUL is above 8"),
        (E64, "vwadd.vv 2 4 6", "EEW is unsupported"),
        (E16, "vzext.vf4 2 4 0", "EEW is unsupported"),
        (0, "vfadd.vv 1 2 3", "no floating point of 8 bits"),
        (0, "vclz.v 1 2 0", "Zvbb"),
    ] {
        hart.configure(vtype, 1).refuses(text, rule);
    }
    for (slot, value, rule) in [
        (VSTART, 1, "vstart is not zero"),
        (FRM, 5, "frm"),
        (MSTATUS, VS, "floating-point unit is off"),
        (MSTATUS, FS, "vector unit is off"),
    ] {
        hart.configure(E32, 2).engine.registers()[slot] = value;
        hart.refuses("vfadd.vv 1 2 3", rule);
    }
    let mut lesser = Hart::new(Xlen::Rv32, &[("zvfh", "false")]);
    lesser.configure(E16, 1).refuses("vfadd.vv 1 2 3", "Zvfh");
    lesser.refuses("vluxei64.v 8 16 1", "RV32");
    assert_eq!(lesser.run("vfwcvt.f.x.v 2 4 0"), Ok(()));
}

#[test]
fn agnostic_elements_are_undisturbed_or_ones() {
    const ONES: u32 = u32::MAX;
    let loaded = [0x0302_0100, 0x0b0a_0908];
    for (policy, vl, text, undisturbed, filled) in [
        (TA | MA, 3, "vadd.vv 8 2 2 v0.t", [2, 0, 6, 0], [2, ONES, 6, ONES]),
        (TA, 3, "vadd.vv 8 2 2 v0.t", [2, 0, 6, 0], [2, 0, 6, ONES]),
        (MA, 3, "vadd.vv 8 2 2 v0.t", [2, 0, 6, 0], [2, ONES, 6, 0]),
        (TA | MA, 0, "vadd.vv 8 2 2 v0.t", [0; 4], [0; 4]),
        (TA | MF2, 2, "vadd.vv 8 2 2", [2, 4, 0, 0], [2, 4, ONES, ONES]),
        (TA | MA, 3, "vredsum.vs 8 2 2 v0.t", [5, 0, 0, 0], [5, ONES, ONES, ONES]),
        (TA | MA, 4, "vslideup.vi 8 2 2 v0.t", [0, 0, 1, 0], [0, 0, 1, ONES]),
        (TA, 4, "vcompress.vm 8 2 0", [1, 3, 0, 0], [1, 3, ONES, ONES]),
        (0, 3, "vmsne.vv 8 2 2 v0.t", [0; 4], [ONES << 3, ONES, ONES, ONES]),
        (MA, 3, "vmsne.vv 0 2 2 v0.t", [0; 4], [ONES << 3 | 2, ONES, ONES, ONES]),
        (
            TA | MA,
            3,
            "vle32.v 8 0 1 v0.t",
            [loaded[0], 0, loaded[1], 0],
            [loaded[0], ONES, loaded[1], ONES],
        ),
        (0, 3, "vlm.v 8 0 1", [0; 4], [ONES << 8, ONES, ONES, ONES]),
        (TA | MA, 3, "vse32.v 8 0 1 v0.t", [0; 4], [0; 4]),
    ] {
        for (setting, expected) in [("false", undisturbed), ("true", filled)] {
            let mut hart = Hart::new(Xlen::Rv64, &[("agnostic_ones", setting)]);
            hart.vector::<u8>(0)[0] = 0b101;
            hart.vector::<u32>(2).copy_from_slice(&[1, 2, 3, 4]);
            hart.configure(E32 | policy, vl).run(text).unwrap();
            let vd = text.split(' ').nth(1).unwrap().parse().unwrap();
            assert_eq!(hart.vector::<u32>(vd), expected, "{text} with ones {setting}");
        }
    }
}

#[test]
fn a_group_is_computed_once_where_software_takes_over_part_way() {
    let mut hart = Hart::new(Xlen::Rv64, &[("vlen", "256")]);
    hart.configure(E32 | M2, 15).engine.registers()[FFLAGS] = 1;
    // The first run opens the shortcuts, and the second leaves them in its second chunk.
    for (ninth, doubled, flags) in [(1.0, 2.0, 1), (f32::MAX, f32::INFINITY, 5)] {
        hart.vector::<f32>(8).fill(3.0);
        hart.vector::<f32>(9).fill(3.0);
        hart.vector::<f32>(9)[1] = ninth;
        hart.run("vfadd.vv 8 8 8").unwrap();
        assert_eq!(hart.vector::<f32>(8), [6.0; 8]);
        assert_eq!(hart.vector::<f32>(9), [6.0, doubled, 6.0, 6.0, 6.0, 6.0, 6.0, 3.0]);
        assert_eq!(hart.engine.registers()[FFLAGS], flags);
    }
}

#[test]
fn an_access_stops_at_a_fault_and_resumes_there() {
    for text in ["vle32.v 8 0 1", "vlse32.v 8 2 1", "vl1re32.v 8 0 1"] {
        let mut hart = Hart::new(Xlen::Rv64, &[]);
        let registers = hart.configure(E32, 4).engine.registers();
        (registers[integer(1)], registers[integer(2)]) = (DATA.end - 8, 4);
        assert!(matches!(hart.run(text), Err(Trap::Memory(fault)) if fault.address == DATA.end));
        assert_eq!(hart.engine.registers()[VSTART], 2);
        assert_eq!(hart.vector::<u32>(8), [0xfbfa_f9f8, 0xfffe_fdfc, 0, 0]);

        hart.vector::<u32>(8).fill(7);
        hart.engine.memory().map(DATA.end..2 * DATA.end, Permissions::READ).unwrap();
        assert_eq!((hart.run(text), hart.engine.registers()[VSTART]), (Ok(()), 0));
        assert_eq!(hart.vector::<u32>(8), [7, 7, 0, 0]);
    }
}

#[test]
fn a_store_faults_only_on_an_active_element() {
    let mut hart = Hart::new(Xlen::Rv64, &[]);
    hart.configure(E32, 4).engine.registers()[integer(1)] = DATA.end - 8;
    hart.vector::<u8>(0)[0] = 0b0010;
    assert_eq!(hart.run("vse32.v 8 0 1 v0.t"), Ok(()));
    assert_eq!(hart.engine.memory().bytes(DATA.end - 5, 2).unwrap(), [0xfb, 0]);
    hart.vector::<u8>(0)[0] = 0b1001;
    assert!(hart.run("vse32.v 8 0 1 v0.t").is_err());
    assert_eq!(hart.engine.memory().bytes(DATA.end - 5, 1).unwrap(), [0]);
    assert_eq!(hart.engine.registers()[VSTART], 3);
}

#[test]
fn a_masked_store_reaches_the_end_of_the_last_and_longest_register() {
    let mut hart = Hart::new(Xlen::Rv64, &[("vlen", "4096")]);
    hart.vector::<u8>(0)[63] = 0b1100_0000;
    hart.vector::<u8>(31).fill(7);
    assert_eq!(hart.configure(0, 512).run("vse8.v 31 0 1 v0.t"), Ok(()));
    assert_eq!(hart.engine.memory().bytes(DATA.start + 509, 4).unwrap(), [0xfd, 7, 7, 0]);
}

#[test]
fn fault_only_first_shortens_vl_unless_the_first_faults() {
    let mut hart = Hart::new(Xlen::Rv64, &[]);
    hart.configure(0, 16).engine.registers()[integer(1)] = DATA.end - 7;
    assert_eq!((hart.run("vlseg2e8ff.v 8 0 1"), hart.engine.registers()[VL]), (Ok(()), 3));
    assert_eq!(hart.vector::<u8>(9)[..4], [0xfa, 0xfc, 0xfe, 0]);
    hart.engine.registers()[integer(1)] = DATA.end;
    assert!(matches!(hart.run("vle8ff.v 8 0 1"), Err(Trap::Memory(_))));
    assert_eq!(hart.engine.registers()[VL], 3);
}

#[test]
fn a_misaligned_element_faults_unless_the_core_allows_it() {
    for (setting, refusal) in [("false", Some(Refusal::Misaligned)), ("true", None)] {
        let mut hart = Hart::new(Xlen::Rv64, &[("misaligned_vectors", setting)]);
        hart.engine.registers()[integer(1)] += 2;
        assert_eq!(hart.configure(E32, 4).run("vle16.v 8 0 1"), Ok(()));
        assert_eq!(hart.configure(E32, 0).run("vle32.v 8 0 1"), Ok(()));
        let found = hart.configure(E32, 4).run("vle32.v 8 0 1").err().map(|trap| match trap {
            Trap::Memory(fault) => fault.refusal,
            _ => panic!("{trap:?}"),
        });
        assert_eq!(found, refusal);
    }
}

#[test]
fn rv32_extends_the_sign_of_a_scalar_that_slides_in() {
    let mut hart = Hart::new(Xlen::Rv32, &[]);
    hart.configure(E64, 2).engine.registers()[integer(1)] = -5i64 as u64;
    hart.run("vslide1up.vx 8 2 1").unwrap();
    hart.run("vslide1down.vx 9 2 1").unwrap();
    assert_eq!([hart.vector::<i64>(8)[0], hart.vector(9)[1]], [-5; 2]);
}

#[test]
fn vsetvl_grants_what_its_plain_function_does() {
    let mut hart = Hart::new(Xlen::Rv64, &[]);
    let isa = crate::Isa {
        xlen: Xlen::Rv64,
        extensions: crate::Extensions::V,
        vlen: 128,
        agnostic_ones: false,
        misaligned_vectors: false,
    };
    assert_eq!([grant(&isa, E16 | M2, 17), grant(&isa, E64 | MF2, 1)], [(E16 | M2, 16), (VILL, 0)]);
    for vtype in (0..512).chain([VILL]) {
        let registers = hart.engine.registers();
        (registers[integer(1)], registers[integer(2)]) = (17, vtype);
        hart.run("vsetvl 3 2 1").unwrap();
        let registers = hart.engine.registers();
        assert_eq!((registers[VTYPE], registers[VL]), grant(&isa, vtype, 17), "{vtype:#x}");
    }
}
