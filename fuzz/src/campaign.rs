//! Runs one fuzzer.

use crate::Fuzzer;
use crate::case::{Case, FAMILIES};
use anyhow::{Result, bail};
use fastrand::Rng;
use regex_lite::Regex;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};
use std::{fs, panic, thread};

/// An input that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(60);
/// The stack of a main thread.
const STACK_BYTES: usize = 8 << 20;
/// Larger inputs are not mutated further.
const KEPT_BYTES: usize = 200 << 10;

/// How long to fuzz, and from what.
pub struct Campaign {
    /// Decides every mutation.
    pub seed: u64,
    /// The most mutations to try.
    pub mutations: u64,
    /// The most time to take.
    pub time: Duration,
    /// More inputs to start from, which are first tried as they are.
    pub inputs: Vec<PathBuf>,
    /// Receives the findings. If the process dies, the newest file there has killed it.
    pub directory: PathBuf,
}

/// The first input to panic in some way.
#[derive(Debug, PartialEq, Eq)]
pub struct Finding {
    /// Where it has been saved.
    pub path: PathBuf,
    /// What the panic said.
    pub message: String,
}

/// What a campaign did.
#[derive(Debug, Default)]
pub struct Report {
    /// The inputs that got no error.
    pub accepted: u64,
    /// Those that got one.
    pub refused: u64,
    /// The different kinds of error and panic.
    pub answers: usize,
    /// One input for each kind of panic.
    pub findings: Vec<Finding>,
}

enum Answer {
    Accepted,
    Refused(String),
    Panicked(String),
}

/// The first line of a message, without what it quotes of the input.
fn kind(message: &str) -> String {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"`.*`|".*"|\S*[\d/]\S*"#).unwrap());
    QUOTED.replace_all(message.lines().next().unwrap_or_default(), "").into()
}

/// A thread that tries inputs, and can be left behind if it hangs.
struct Worker {
    cases: Sender<(Case, PathBuf)>,
    answers: Receiver<Answer>,
}

impl Worker {
    fn start(fuzzer: &'static Fuzzer) -> Result<Self> {
        let ((cases, inbox), (outbox, answers)) = (channel::<(Case, PathBuf)>(), channel());
        let answer = |(case, path): (Case, PathBuf)| match panic::catch_unwind(|| {
            (fuzzer.check)(&case, &path)
        }) {
            Ok(Ok(())) => Answer::Accepted,
            Ok(Err(error)) => Answer::Refused(error.to_string()),
            Err(panic) => {
                let literal = panic.downcast_ref::<&str>().map(|text| text.to_string());
                Answer::Panicked(literal.or(panic.downcast_ref().cloned()).unwrap_or_default())
            }
        };
        let work = move || inbox.into_iter().try_for_each(|job| outbox.send(answer(job)));
        thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
        Ok(Self { cases, answers })
    }

    fn attempt(&self, case: &Case, path: &Path) -> Result<Answer> {
        fs::write(path, &case.bytes)?;
        self.cases.send((case.clone(), path.into()))?;
        let Ok(answer) = self.answers.recv_timeout(PATIENCE) else {
            bail!("{} has no answer after {PATIENCE:?}", path.display());
        };
        fs::remove_file(path)?;
        Ok(answer)
    }
}

/// A mutation of one of `corpus`, of which the first `sound` are favoured.
fn mutant(fuzzer: &Fuzzer, corpus: &[Case], sound: usize, random: &mut Rng) -> Case {
    let choices = if random.bool() { &corpus[..sound] } else { corpus };
    let mut case = random.choice(choices).unwrap().clone();
    for _ in 0..random.choice([1, 1, 1, 2, 2, 4, 8]).unwrap() {
        let relative =
            (0..16).map(|_| random.choice(corpus).unwrap()).find(|it| it.cpu == case.cpu);
        (fuzzer.mutate)(&mut case.bytes, &relative.unwrap_or(&corpus[0]).bytes, random);
    }
    case
}

impl Campaign {
    /// Runs `fuzzer`. A hang ends the campaign with an error.
    pub fn run(&self, fuzzer: &'static Fuzzer) -> Result<Report> {
        fs::create_dir_all(&self.directory)?;
        let (mut random, mut corpus) = (Rng::with_seed(self.seed), (fuzzer.seeds)()?);
        let mut read = |path: &PathBuf| Case::read(path, random.choice(FAMILIES).unwrap());
        let mut given = self.inputs.iter().map(&mut read).collect::<Result<Vec<_>>>()?;
        corpus.extend(given.clone());
        let (sound, worker, started) = (corpus.len(), Worker::start(fuzzer)?, Instant::now());
        let (mut report, mut kinds) = (Report::default(), HashSet::new());
        for number in 0..self.mutations.saturating_add(given.len() as u64) {
            if given.is_empty() && started.elapsed() > self.time {
                break;
            }
            let case = given.pop().unwrap_or_else(|| mutant(fuzzer, &corpus, sound, &mut random));
            let path = self.directory.join(case.file_name(format_args!("{}-{number}", self.seed)));
            let is_kept = match worker.attempt(&case, &path)? {
                Answer::Accepted => {
                    report.accepted += 1;
                    // Ever fewer, so that the corpus stays small.
                    random.usize(..corpus.len()) < 64
                }
                Answer::Refused(message) => {
                    report.refused += 1;
                    kinds.insert(kind(&message))
                }
                Answer::Panicked(message) => {
                    if kinds.insert(kind(&message)) {
                        fs::write(&path, &case.bytes)?;
                        report.findings.push(Finding { path, message });
                    }
                    false
                }
            };
            if is_kept && case.bytes.len() < KEPT_BYTES {
                corpus.push(case);
            }
        }
        Ok(Report { answers: kinds.len(), ..report })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FUZZERS, mutate};

    fn briefly(fuzzer: &'static Fuzzer) -> Report {
        let directory = cyclade_tests::workspace::path("target/fuzz/tests").join(fuzzer.name);
        let (mutations, time) = (fuzzer.tested_mutations, Duration::MAX);
        Campaign { seed: 1, mutations, time, inputs: Vec::new(), directory }.run(fuzzer).unwrap()
    }

    #[test]
    fn no_fuzzer_finds_anything() {
        for (name, report) in
            cyclade::in_parallel(FUZZERS.iter().collect(), |it| (it.name, briefly(it)))
        {
            assert_eq!(report.findings, [], "{name}");
            assert!(report.accepted > 10, "{name} hardly gets past the first check: {report:?}");
        }
    }

    #[test]
    fn a_planted_fault_is_found_once_and_saved() {
        static PLANTED: Fuzzer = Fuzzer {
            name: "planted",
            seeds: || Ok(vec![Case::new("spu", "txt", "divisor = 12\n")]),
            mutate: mutate::text,
            check: |case, _| {
                assert!(!case.bytes.ends_with(b"= 0\n"), "division by zero");
                Ok(())
            },
            tested_mutations: 2000,
        };
        let findings = briefly(&PLANTED).findings;
        assert_eq!(Vec::from_iter(findings.iter().map(|it| &it.message)), ["division by zero"]);
        assert!(fs::read(&findings[0].path).unwrap().ends_with(b"= 0\n"));
    }
}
