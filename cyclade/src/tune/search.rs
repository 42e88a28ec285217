//! Climbs from the baseline by single moves, and then wanders for a while in search of pairs.
//!
//! A candidate is a list of choices, each of which can be made without the others. Nothing but the
//! time limit depends on the host.

use super::judge::{Candidate, Failure, Judge, Score, first_line};
use super::{Budget, Progress, Reporter, Tuned};
use crate::{Error, in_parallel};
use cyclade_report::{Ending, Gain, Rejected, Rejection, Tuning};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The candidates that are tried at a time, however many processors the host has.
const BATCH: usize = 8;
/// A choice must save this share of the cycles to be worth making.
const WORTH: f64 = 0.001;
/// The most batches of random moves that are tried in a row in vain.
const PATIENCE: usize = 50;
/// So many rejected candidates are listed.
const LISTED_REJECTIONS: usize = 20;

/// What can be changed, and how it is built.
pub trait Space: Sync {
    /// One difference from the baseline.
    type Choice: Clone + Eq + Hash + Send + Sync;
    /// A step from one list of choices to another.
    type Move: Clone + Eq + Hash;
    /// Whether any gain makes the moves that failed before as promising as new ones.
    const IS_ENTANGLED: bool;

    /// The moves from a candidate, the most promising first.
    fn moves(&self, choices: &[Self::Choice], score: &Score) -> Vec<Self::Move>;
    fn apply(&self, choices: &[Self::Choice], step: &Self::Move) -> Vec<Self::Choice>;
    fn build(&self, choices: &[Self::Choice]) -> Result<Candidate, Error>;
    fn describe(&self, choice: &Self::Choice) -> String;
    /// Says how the winner is reproduced, and returns its file.
    fn present(&self, choices: &[Self::Choice], tuning: &mut Tuning) -> Result<Vec<u8>, Error>;
}

/// A candidate that has passed.
#[derive(Clone)]
struct Point<C> {
    choices: Vec<C>,
    score: Arc<Score>,
}

impl<C> Point<C> {
    fn cycles(&self) -> f64 {
        self.score.cost.cycles
    }

    /// What is minimised.
    fn price(&self) -> f64 {
        self.cycles() * (1.0 + WORTH * self.choices.len() as f64)
    }
}

fn cheapest<C>(points: impl IntoIterator<Item = Point<C>>) -> Option<Point<C>> {
    points.into_iter().min_by(|a, b| a.price().total_cmp(&b.price()))
}

pub struct Search<'a, S: Space> {
    space: &'a S,
    judge: Judge<'a>,
    report: Reporter<'a>,
    budget: Budget,
    started: Instant,
    /// The host's time for the baseline.
    pace: Duration,
    baseline: Point<S::Choice>,
    best: Point<S::Choice>,
    /// The fingerprint of each list of choices, if it could be built.
    built: FxHashMap<Vec<S::Choice>, Option<u128>>,
    /// The score of each fingerprint, if it passed.
    timed: FxHashMap<u128, Option<Arc<Score>>>,
    /// All but the winner.
    tuning: Tuning,
    warnings: String,
}

impl<'a, S: Space> Search<'a, S> {
    /// Times the baseline.
    pub fn start(
        space: &'a S,
        mut judge: Judge<'a>,
        budget: Budget,
        report: Reporter<'a>,
    ) -> Result<Self, Error> {
        let (started, candidate) = (Instant::now(), space.build(&[])?);
        let (fingerprint, warnings) = (candidate.fingerprint, candidate.warnings.clone());
        let (conditions, timed_as) = (candidate.conditions()?, candidate.timed_as());
        let score = Arc::new(judge.take_baseline(candidate, &|| report(Progress::default()))?);
        let baseline = Point { choices: Vec::new(), score: score.clone() };
        let search = Self {
            space,
            judge,
            report,
            budget,
            started,
            pace: started.elapsed(),
            best: baseline.clone(),
            baseline,
            built: FxHashMap::from_iter([(Vec::new(), Some(fingerprint))]),
            tuning: Tuning::new(conditions, timed_as, score.cost.clone()),
            timed: FxHashMap::from_iter([(fingerprint, Some(score))]),
            warnings,
        };
        search.announce();
        Ok(search)
    }

    /// Searches, and explains the winner.
    pub fn finish(mut self, program: String) -> Result<Tuned, Error> {
        while self.ending().is_none() {
            self.climb();
            if !self.wander() {
                break;
            }
        }
        let (ending, tally) = (self.ending().unwrap_or(Ending::Settled), self.tuning.candidates);
        // What follows is no part of the search, and only an interruption stops it.
        self.budget = Budget::default();
        let listed = self.tuning.rejected.len();
        let winner = self.prune(self.best.clone());
        let gains = self.explain(&winner);
        self.tuning.rejected.truncate(listed);
        let mut tuning = Tuning {
            program,
            speedup: self.baseline.cycles() / winner.cycles(),
            winner: winner.score.cost.clone(),
            gains,
            ending,
            candidates: tally,
            notes: self.judge.notes(tally.differed > 0),
            ..self.tuning
        };
        let file = self.space.present(&winner.choices, &mut tuning)?;
        Ok(Tuned { tuning, file, warnings: self.warnings })
    }

    fn progress(&self, is_news: bool) -> ControlFlow<()> {
        let candidates = self.tuning.candidates.tried;
        (self.report)(Progress { candidates, cycles: Some(self.best.cycles()), is_news })
    }

    fn announce(&self) {
        // A `Break` is heard at the next report.
        let _ = self.progress(true);
    }

    /// Why no more runs may go on. Time is kept back to explain each choice.
    fn cutoff(&self) -> Option<Ending> {
        let needed = self.started.elapsed() + self.pace * self.best.choices.len() as u32;
        match self.progress(false) {
            ControlFlow::Break(()) => Some(Ending::Interrupted),
            _ => self.budget.time.filter(|&time| needed >= time).map(|_| Ending::Time),
        }
    }

    fn room(&self) -> u64 {
        self.budget.candidates.map_or(u64::MAX, |most| most - self.tuning.candidates.tried)
    }

    fn ending(&self) -> Option<Ending> {
        (self.room() == 0).then_some(Ending::Count).or_else(|| self.cutoff())
    }

    fn adopt(&mut self, point: Point<S::Choice>) {
        let is_faster = point.cycles() < self.best.cycles();
        self.best = point;
        if is_faster {
            self.announce();
        }
    }

    /// Takes the best move of each batch, until none gains.
    fn climb(&mut self) {
        let (mut spent, mut has_gained) = (FxHashSet::default(), false);
        let mut moves = self.space.moves(&self.best.choices, &self.best.score).into_iter();
        while self.ending().is_none() {
            let batch: Vec<_> =
                moves.by_ref().filter(|it| !spent.contains(it)).take(BATCH).collect();
            let lists = batch.iter().map(|step| self.space.apply(&self.best.choices, step));
            let points = self.evaluate(lists.collect());
            let gains = |point: &Point<_>| point.price() < self.best.price();
            // The other moves that gain are tried again on top of the best.
            let failed =
                batch.iter().zip(&points).filter(|(_, it)| !it.as_ref().is_some_and(gains));
            spent.extend(failed.map(|(step, _)| step.clone()));
            if let Some(point) = cheapest(points.into_iter().flatten()).filter(gains) {
                self.adopt(point);
                has_gained = true;
                if S::IS_ENTANGLED {
                    spent.clear();
                }
            } else if !batch.is_empty() {
                continue;
            } else if std::mem::take(&mut has_gained) && !S::IS_ENTANGLED {
                let pruned = self.prune(self.best.clone());
                self.adopt(pruned);
                spent.clear();
            } else {
                return;
            }
            moves = self.space.moves(&self.best.choices, &self.best.score).into_iter();
        }
    }

    /// Makes a few random moves at a time, for as long as they lose nothing. Says whether that gained.
    fn wander(&mut self) -> bool {
        let mut random = fastrand::Rng::with_seed(self.tuning.candidates.tried);
        let mut here = self.best.clone();
        for turn in 0..PATIENCE {
            let moves = self.space.moves(&here.choices, &here.score);
            if turn * BATCH >= 2 * moves.len() || self.ending().is_some() {
                break;
            }
            let lists = (0..BATCH).map(|_| {
                let mut choices = here.choices.clone();
                if !choices.is_empty() && random.bool() {
                    choices.remove(random.usize(..choices.len()));
                }
                (0..random.u8(1..=3)).fold(choices, |choices, _| {
                    // The early moves are the likelier.
                    let reach = random.usize(..moves.len());
                    self.space.apply(&choices, &moves[random.usize(..=reach)])
                })
            });
            let points = self.evaluate(lists.collect()).into_iter().flatten();
            let Some(point) = cheapest(points.filter(|it| it.cycles() <= here.cycles())) else {
                continue;
            };
            here = point;
            if here.cycles() * (1.0 + WORTH) < self.best.cycles() {
                here = self.prune(here);
                if here.price() < self.best.price() {
                    self.adopt(here);
                    return true;
                }
            }
        }
        false
    }

    /// Drops the choices that are not worth making.
    fn prune(&mut self, mut point: Point<S::Choice>) -> Point<S::Choice> {
        loop {
            let count = point.choices.len();
            for position in (0..count).rev() {
                let mut fewer = point.choices.clone();
                fewer.remove(position);
                let found = self.evaluate(vec![fewer]).into_iter().flatten();
                point = cheapest(found.chain([point.clone()])).unwrap_or(point);
            }
            if point.choices.len() == count {
                return point;
            }
        }
    }

    /// What each choice saves on top of those before it. One that cannot stand alone joins the next.
    fn explain(&mut self, winner: &Point<S::Choice>) -> Vec<Gain> {
        let prefixes = (1..winner.choices.len()).map(|end| winner.choices[..end].to_vec());
        let steps = self.evaluate(prefixes.collect()).into_iter().flatten();
        let (mut gains, mut before) = (Vec::new(), self.baseline.clone());
        for after in steps.chain([winner.clone()]).filter(|it| !it.choices.is_empty()) {
            let choice = self.describe(&after.choices[before.choices.len()..]);
            gains.push(Gain::between(choice, &before.score.cost, &after.score.cost));
            before = after;
        }
        gains
    }

    fn describe(&self, choices: &[S::Choice]) -> String {
        Vec::from_iter(choices.iter().map(|choice| self.space.describe(choice))).join(", ")
    }

    fn reject(&mut self, choices: &[S::Choice], kind: Rejection, reason: String) {
        self.tuning.candidates.count(kind);
        if self.tuning.rejected.len() < LISTED_REJECTIONS {
            self.tuning.rejected.push(Rejected { choices: self.describe(choices), kind, reason });
        }
    }

    /// Each candidate, if it passes. Code that has been timed before is not timed again.
    fn evaluate(&mut self, lists: Vec<Vec<S::Choice>>) -> Vec<Option<Point<S::Choice>>> {
        let mut seen = FxHashSet::default();
        let new = lists.iter().filter(|&list| !self.built.contains_key(list) && seen.insert(list));
        let this = &*self;
        let built = in_parallel(new.collect(), |list| {
            Some((list, this.cutoff().is_none().then(|| this.space.build(list))?))
        });
        let mut queue: Vec<(&Vec<_>, Candidate)> = Vec::new();
        for (list, result) in built.into_iter().flatten() {
            let fingerprint = result.as_ref().ok().map(|candidate| candidate.fingerprint);
            let is_known = fingerprint.is_some_and(|own| {
                self.timed.contains_key(&own) || queue.iter().any(|it| it.1.fingerprint == own)
            });
            match result {
                _ if is_known => self.tuning.candidates.repeated += 1,
                _ if queue.len() as u64 >= self.room() => continue,
                Ok(candidate) => queue.push((list, candidate)),
                Err(error) => self.reject(list, Rejection::Failed, first_line(&error)),
            }
            self.built.insert(list.clone(), fingerprint);
        }
        let this = &*self;
        let heart = || this.cutoff().map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()));
        let results = in_parallel(queue, |(list, candidate)| match heart() {
            ControlFlow::Break(()) => (list, candidate.fingerprint, Err(Failure::Stopped)),
            _ => (list, candidate.fingerprint, this.judge.score(candidate, &heart)),
        });
        for (list, fingerprint, result) in results {
            match result {
                Ok(score) => {
                    self.tuning.candidates.tried += 1;
                    self.timed.insert(fingerprint, Some(score.into()));
                }
                Err(Failure::Rejected(kind, reason)) => {
                    self.reject(list, kind, reason);
                    self.timed.insert(fingerprint, None);
                }
                Err(Failure::Stopped) => self.built.retain(|_, own| *own != Some(fingerprint)),
            }
        }
        let point = |choices: Vec<_>| {
            let score = self.timed.get(&(*self.built.get(&choices)?)?)?.clone()?;
            Some(Point { choices, score })
        };
        lists.into_iter().map(point).collect()
    }
}
