//! Small programs that lean on one seam between the engines and a family.

use crate::lockstep::{Lockstep, eager_tuning};
use cyclade_isa_alpha as alpha;
use cyclade_isa_rvv as rvv;
use cyclade_sim_core::{
    Deadline, Machine, Parameters, Permissions, Processor, ProcessorFile, Profile, Stop, Trap,
};

const MEMORY: std::ops::Range<u64> = 0..0x8_0000;

/// Runs `code` from address 0 to its system call, and checks that compiled code took part.
fn run<P: Processor + Clone>(
    processor: P,
    code: &[u8],
    prepare: impl Fn(&mut dyn Machine),
) -> (Lockstep<P>, Profile) {
    let mut engines = Lockstep::new(&processor, eager_tuning());
    engines.each(|machine| {
        machine.memory().map(MEMORY, Permissions::all()).unwrap();
        machine.memory().patch(0, code).unwrap();
        prepare(machine);
    });
    let stop = engines.run(Deadline { instructions: 1 << 20, ..Deadline::NEVER });
    assert!(matches!(stop, Stop::Trap { trap: Trap::SystemCall, .. }), "{stop:x?}");
    let profile = engines.finish(&[MEMORY]);
    assert!(engines.fast.activity().compiled_runs > 0);
    (engines, profile)
}

fn x60(settings: &[(&str, &str)]) -> rvv::RiscV {
    let file = ProcessorFile::parse(rvv::PROCESSOR_FILES[0], "").unwrap();
    let mut parameters = Parameters(file.parameters);
    settings.iter().for_each(|(key, value)| parameters.set(key, value).unwrap());
    rvv::RiscV::new(&parameters, rvv::Xlen::Rv64).unwrap()
}

/// Turns the vector unit on, and sets integer registers.
fn start_risc_v(machine: &mut dyn Machine, values: &[(u8, u64)]) {
    machine.registers()[rvv::registers::MSTATUS] = rvv::registers::VS;
    for &(register, value) in values {
        machine.registers()[rvv::registers::integer(register)] = value;
    }
}

#[test]
fn risc_v_streams_and_scatters_through_small_caches() {
    let code: [u32; 20] = [
        0x02f7_0733, // start: mul a4,a4,a5
        0x0017_0713, // addi a4,a4,1
        0x0317_5313, // srli t1,a4,49
        0x00a3_0333, // add t1,t1,a0
        0x0033_3383, // ld t2,3(t1)
        0x0277_5e33, // divu t3,a4,t2
        0x05c3_3023, // sd t3,64(t1)
        0x1015_e013, // prefetch.r 256(a1)
        0x0397_5e93, // srli t4,a4,57
        0x0c2e_f2d7, // vsetvli t0,t4,e8,m4,ta,ma
        0x0205_8407, // vle8.v v8,(a1)
        0x0bd3_0607, // vlse8.v v12,(t1),t4
        0x0286_0457, // vadd.vv v8,v8,v12
        0x0206_0427, // vse8.v v8,(a2)
        0x0006_4383, // lbu t2,0(a2)
        0x0055_85b3, // add a1,a1,t0
        0x4056_0633, // sub a2,a2,t0
        0xfff6_8693, // addi a3,a3,-1
        0xfa06_9ce3, // bnez a3,start
        0x0000_0073, // ecall
    ];
    for follows_vl in ["false", "true"] {
        let small = [("dcache.size", "1024"), ("l2.size", "8192"), ("dcache.miss_entries", "2")];
        let core = x60(&[&small[..], &[("vector.follows_vl", follows_vl)]].concat());
        let (_, profile) = run(core, code.map(u32::to_le_bytes).as_flattened(), |machine| {
            let multiplier = 6_364_136_223_846_793_005;
            let values =
                [(10, 0x1000), (11, 0x1_0000), (12, 0x3_f000), (13, 900), (15, multiplier)];
            start_risc_v(machine, &values);
        });
        let [_, dcache, l2] = &profile.caches[..] else { panic!("{:?}", profile.caches) };
        assert!(dcache.misses > 10_000 && l2.misses > 10_000, "{:?}", profile.caches);
    }
}

/// It may issue just before the first one's line comes, and is then replayed.
#[test]
fn an_alpha_load_may_overwrite_the_result_of_a_miss() {
    let code: [u32; 7] = [
        0xa422_0000, // start: ldq $1,0($2)
        0xa422_0000, // ldq $1,0($2)
        0x2042_0020, // lda $2,32($2)
        0x4444_0002, // and $2,$4,$2
        0x4060_3523, // subq $3,1,$3
        0xf47f_fffa, // bne $3,start
        0x0000_0083, // callsys
    ];
    for latency in ["1", "2", "3", "8"] {
        let file = ProcessorFile::parse(alpha::PROCESSOR_FILES[0], "").unwrap();
        let mut parameters = Parameters(file.parameters);
        parameters.set("scache.latency", latency).unwrap();
        let processor = alpha::Alpha::new(&parameters).unwrap();
        run(processor, code.map(u32::to_le_bytes).as_flattened(), |machine| {
            machine.registers()[alpha::registers::integer(3)] = 2000;
            machine.registers()[alpha::registers::integer(4)] = 0x3fff;
        });
    }
}

#[test]
fn risc_v_adds_vectors_under_vl() {
    let addi =
        |register: u32, value: i32| (value as u32) << 20 | register << 15 | register << 7 | 0x13;
    let code = [
        0x0106_f2d7, // vsetvli t0,a3,e32,m1,tu,mu
        0x0285_0087, // loop: vl1re8.v v1,(a0)
        0x0285_8107, // vl1re8.v v2,(a1)
        0x0211_00d7, // vadd.vv v1,v1,v2
        0x0285_00a7, // vs1r.v v1,(a0)
        addi(10, 32),
        addi(11, 32),
        0xfec5_14e3, // bne a0,a2,loop
        0x0000_0073, // ecall
    ];
    let words = |word: fn(u32) -> u32| -> Vec<u8> {
        (0..800).flat_map(|n| word(n).to_le_bytes()).collect()
    };
    let (mut engines, profile) =
        run(x60(&[]), code.map(u32::to_le_bytes).as_flattened(), |machine| {
            machine.memory().patch(0x1000, &words(|n| u32::MAX - n)).unwrap();
            machine.memory().patch(0x2004, &words(|n| 3 * n + 1)).unwrap();
            start_risc_v(machine, &[(10, 0x1000), (11, 0x2004), (12, 0x1000 + 3200), (13, 6)]);
        });
    let expected = words(|n| if n % 8 < 6 { 2 * n } else { u32::MAX - n });
    assert_eq!(engines.fast.memory().bytes(0x1000, 3200).unwrap(), expected);
    assert_eq!(profile.instructions, 2 + 100 * 7);
}

#[test]
fn cold_code_past_the_limit_is_merged_and_a_hot_loop_keeps_its_figures() {
    const COLD: usize = 200_000;
    let (increment, branch_never) = (0x0505u16, [0x1263, 0]); // c.addi a0,1; bnez zero,.+4
    // c.addi a1,-1; c.bnez a1,.-2
    let mut code = vec![0x15fd, 0xfdfd];
    for _ in 0..COLD / 100 {
        code.extend([increment; 99]);
        code.extend(branch_never);
    }
    code.extend([0x0073, 0]); // ecall
    let code: Vec<u8> = code.into_iter().flat_map(u16::to_le_bytes).collect();
    let (_, profile) = run(x60(&[]), &code, |machine| start_risc_v(machine, &[(11, 1000)]));
    assert_eq!(profile.instructions, 2000 + COLD as u64 + 1);
    let figures = |index: usize| {
        let sample = &profile.samples[index];
        (sample.pc, sample.encoding.len(), sample.tally.executions)
    };
    assert_eq!([0, 1, 2, 3].map(figures), [(0, 2, 1000), (2, 2, 1000), (4, 0, 99), (202, 4, 1)]);
    assert!(profile.samples.len() < COLD / 2);
}
