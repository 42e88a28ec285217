//! Runs one guest on every engine at once, and compares them whenever they stop.

use cyclade_jit::{FastEngine, Tuning};
use cyclade_sim_core::ir::FIRST_TEMPORARY;
use cyclade_sim_core::{
    Attention, Deadline, Machine, Processor, Profile, ReferenceEngine, Steering, Stop,
};
use fastrand::Rng;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::ops::Range;

fn draws_new_seeds() -> bool {
    std::env::var_os("PROPTEST_CASES").is_some()
}

/// Checks a property on fixed seeds, or on as many new ones as `PROPTEST_CASES` asks for.
pub fn for_seeds(check: impl Fn(u64)) {
    let config = Config { failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let mut runner = if draws_new_seeds() {
        TestRunner::new(config)
    } else {
        let fixed = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        TestRunner::new_with_rng(Config { cases: 60, ..config }, fixed)
    };
    let outcome = runner.run(&proptest::num::u64::ANY, |seed| {
        check(seed);
        Ok(())
    });
    outcome.unwrap();
}

/// Compiles a small program almost at once.
pub fn eager_tuning() -> Tuning {
    Tuning { warm_runs: 1, hot_runs: 3, stress: Some(1), ..Tuning::default() }
}

/// Forces compilation, eviction and flushes at seeded points.
pub fn stress_tuning(random: &mut Rng, seed: u64) -> Tuning {
    Tuning {
        warm_runs: random.choice([0, 3]).unwrap(),
        hot_runs: random.choice([2, 10, 40]).unwrap(),
        region_size: random.choice([1, 60, 1000]).unwrap(),
        memo_bytes: random.choice([8 << 10, 200 << 10, 20 << 20]).unwrap(),
        stress: Some(seed),
    }
}

pub struct Lockstep<P: Processor> {
    pub reference: ReferenceEngine<P>,
    unfiltered: ReferenceEngine<P>,
    pub fast: FastEngine<P>,
}

impl<P: Processor + Clone> Lockstep<P> {
    pub fn new(processor: &P, tuning: Tuning) -> Self {
        let engine = || ReferenceEngine::new(processor.clone()).unwrap();
        Self {
            reference: engine(),
            unfiltered: engine().without_filters(),
            fast: FastEngine::new(engine(), tuning),
        }
    }

    fn machines(&mut self) -> [&mut dyn Machine; 3] {
        [&mut self.reference, &mut self.unfiltered, &mut self.fast]
    }

    pub fn each(&mut self, action: impl Fn(&mut dyn Machine)) {
        self.machines().into_iter().for_each(action);
    }

    /// What `observe` sees, which must be the same on every engine.
    fn agree<T: PartialEq + std::fmt::Debug>(
        &mut self,
        observe: impl Fn(&mut dyn Machine) -> T,
    ) -> T {
        let [reference, unfiltered, fast] = self.machines().map(observe);
        assert_eq!(reference, unfiltered, "the filters changed something");
        assert_eq!(reference, fast, "the fast engine differs");
        reference
    }

    pub fn run(&mut self, deadline: Deadline) -> Stop {
        let (stop, ..) = self.agree(|m| (m.run(deadline), m.pc(), m.instructions(), m.cycles()));
        let registers =
            self.machines().map(|machine| &machine.registers().0[..FIRST_TEMPORARY.into()]);
        let differs =
            |&slot: &usize| registers.iter().any(|other| other[slot] != registers[0][slot]);
        if registers.iter().any(|other| *other != registers[0]) {
            panic!("slot {:?} differs at {stop:x?}", (0..registers[0].len()).find(differs));
        }
        stop
    }

    /// Watches the code in `span` in a way that is drawn at random.
    pub fn watch(&mut self, random: &mut Rng, span: Range<u64>) {
        let zone = |_| {
            let start = random.u64(span.clone()) & !1;
            start..start + random.u64(1..200)
        };
        let zones: Vec<_> = (0..3).map(zone).collect();
        let attention = Attention { counts: random.bool(), follows_calls: random.bool() };
        let moves_zones = random.u8(..32) == 0;
        self.each(|machine| {
            machine.set_attention(attention);
            if moves_zones {
                machine.set_zones(zones.clone());
            }
        });
    }

    /// Runs to a random deadline, or perhaps traces one instruction.
    pub fn advance(&mut self, random: &mut Rng, may_trace: bool) -> Stop {
        let deadline = Deadline {
            instructions: self.reference.instructions() + random.u64(1..8000),
            cycles: if random.bool() {
                u64::MAX
            } else {
                self.reference.cycles() + random.u64(1..60_000)
            },
        };
        let traces = may_trace && random.bool();
        if traces { self.trace(Steering::Free) } else { self.run(deadline) }
    }

    /// Traces one instruction, whose cycles must be those that the machine counted.
    pub fn trace(&mut self, steering: Steering) -> Stop {
        let (pc, before) = (self.reference.pc(), self.reference.cycles());
        let (traced, after) = self.agree(|machine| (machine.trace(steering), machine.cycles()));
        let Ok(traced) = traced else { return Stop::Trap { trap: traced.unwrap_err(), pc } };
        let booked: u32 = traced.cycles.iter().map(|(_, cycles)| cycles).sum();
        assert_eq!((traced.pc, before + u64::from(booked)), (pc, after));
        assert!((before..=after).contains(&traced.issued));
        Stop::Deadline
    }

    /// Whether compiled code ran, as it must for each fixed seed. A rare new one never gets hot.
    pub fn check_compiled(&self) -> bool {
        let has_run = self.fast.activity().compiled_runs > 0;
        assert!(has_run || draws_new_seeds(), "no compiled code ran");
        has_run
    }

    /// Compares memory and profiles, and returns the profile.
    pub fn finish(&mut self, memory: &[Range<u64>]) -> Profile {
        for range in memory {
            let bytes = self
                .machines()
                .map(|m| m.memory().peek(range.start, range.end - range.start).unwrap());
            assert!(bytes.iter().all(|other| *other == bytes[0]), "memory differs in {range:x?}");
        }
        let [profile, others @ ..] = self.machines().map(|machine| machine.profile());
        for other in others {
            for (sample, other) in profile.samples.iter().zip(&other.samples) {
                assert_eq!(sample, other);
            }
            assert_eq!(profile, other);
        }
        let tallies = || profile.samples.iter().map(|sample| &sample.tally);
        assert_eq!(tallies().map(|tally| tally.total_cycles()).sum::<u64>(), profile.cycles);
        assert_eq!(tallies().map(|tally| tally.executions).sum::<u64>(), profile.instructions);
        profile
    }
}
