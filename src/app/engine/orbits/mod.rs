//! Making a reference orbit's blocks. One thread iterates, or reads the disk, while another builds
//! the table and hands it on, so the whole orbit is never on the host twice.

mod room;
mod store;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use crate::fractal::reference::{Ending, Piece, Reference};
use crate::fractal::tables::{Block, Builder, LEAF, Skip, Summary};
use crate::fractal::{OrbitPlan, Real};
pub use room::most_steps;
use store::{Reader, Writer};

/// Blocks are handed on in batches of this many bytes. A short orbit has small batches, so that little is
/// left to do when it ends. A long one goes on to batches so large that the allocator returns their memory
/// when they are freed.
const SMALL_BATCH: usize = 2 << 20;
const LARGE_BATCH: usize = 33 << 20;

/// Which orbit from the disk may stand in for the one that is planned.
#[derive(Clone, Default)]
pub enum Reuse {
    /// No orbit is read from the disk, and none is stored.
    Never,
    /// Only an orbit with the very same plan, so that a picture does not depend on earlier runs.
    #[default]
    Same,
    /// Any orbit whose plan passes this test.
    Any(Arc<dyn Fn(&OrbitPlan) -> bool + Send + Sync>),
}

/// An orbit that is wanted. Clones share its progress.
#[derive(Clone)]
pub struct OrbitRequest {
    pub plan: OrbitPlan,
    /// The most steps that there is memory for.
    pub most: u32,
    pub reuse: Reuse,
    steps: Arc<AtomicU32>,
    began: Instant,
}

/// How far a long orbit has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub steps: u32,
    /// The time left if it runs to the iteration limit. Most orbits end sooner.
    pub most_left: Duration,
}

/// Everything about a finished orbit except its blocks, which have been handed on.
pub struct Made<R> {
    pub plan: OrbitPlan,
    pub summary: Summary<R>,
    /// The orbit's length, if memory ran out before its end.
    pub cut_short: Option<u32>,
    /// See [`Builder::late`].
    pub late: Vec<(usize, Skip<R>)>,
    /// The time until the last point was known.
    pub time: Duration,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let left = match self.most_left.as_secs() + 1 {
            seconds @ ..120 => format!("{seconds} s"),
            seconds @ ..7200 => format!("{} min", seconds / 60),
            seconds => format!("{} h", seconds / 3600),
        };
        write!(formatter, "{} steps, at most {left} left", crate::figures::count_text(self.steps.into()))
    }
}

impl OrbitRequest {
    pub fn new(plan: OrbitPlan, most: u32, reuse: Reuse) -> Self {
        Self { plan, most, reuse, steps: Arc::default(), began: Instant::now() }
    }

    /// How far the orbit has come. `None` for the first 0.4 s, within which most orbits are finished.
    pub fn progress(&self) -> Option<Progress> {
        let (steps, elapsed) = (self.steps.load(Ordering::Relaxed), self.began.elapsed());
        let left = f64::from(self.plan.limit.min(self.most).saturating_sub(steps)) / f64::from(steps);
        (steps > 0 && elapsed.as_millis() > 400).then(|| Progress { steps, most_left: elapsed.mul_f64(left) })
    }

    /// Makes the orbit, or both orbits of a Julia set. `sink` is given the blocks in order.
    pub fn make<R: Real>(
        &self,
        cancel: &AtomicBool,
        mut sink: impl FnMut(Vec<Block<R>>) -> Result<()> + Send,
    ) -> Result<Made<R>> {
        if self.plan.formula.julia.is_none() {
            return self.make_one(cancel, sink);
        }
        // Each orbit gets half the room.
        // That also frees the top bit of an index, where the kernels keep a flag.
        let half = Self { most: self.most / 2, ..self.clone() };
        let centre = half.make_one(cancel, &mut sink)?;
        let plan =
            OrbitPlan { limit: self.plan.limit, ..centre.plan.critical().context("there is no seed")? };
        let reuse = if matches!(self.reuse, Reuse::Never) { Reuse::Never } else { Reuse::Same };
        let critical = Self { plan, reuse, ..half }.make_one(cancel, &mut sink)?;

        let Summary { end: centre_end, again: centre_again, .. } = centre.summary;
        let (first, merged) = (centre_end.div_ceil(LEAF as u32), centre.plan.merged_exponent());
        let mut late = centre.late;
        late.extend(critical.late.into_iter().map(|(block, node)| (block + first as usize, node)));
        Ok(Made {
            plan: OrbitPlan { limit: centre.plan.limit.min(critical.plan.limit), ..centre.plan },
            summary: Summary { first, centre_end, centre_again, merged, ..critical.summary },
            cut_short: centre.cut_short.or(critical.cut_short),
            late,
            time: centre.time + critical.time,
        })
    }

    fn make_one<R: Real>(
        &self,
        cancel: &AtomicBool,
        mut sink: impl FnMut(Vec<Block<R>>) -> Result<()> + Send,
    ) -> Result<Made<R>> {
        let start = Instant::now();
        let mut stored = Reader::find(&self.plan, &self.reuse, self.most);
        let plan = stored.as_ref().map_or(&self.plan, |stored| &stored.plan).clone();
        let mut writer =
            (stored.is_none() && !matches!(self.reuse, Reuse::Never)).then(|| Writer::new(&plan));
        let mut reference = None;
        let mut goes_on = |steps: u32| {
            self.steps.store(steps, Ordering::Relaxed);
            !cancel.load(Ordering::Relaxed)
        };
        let mut produce = || match &mut stored {
            Some(stored) if !cancel.load(Ordering::Relaxed) => stored.next(),
            _ => reference
                .get_or_insert_with(|| Reference::new(&plan, self.most))
                .next(&mut goes_on)
                .context("cancelled"),
        };

        let (mut builder, mut outcome) = (Builder::<R>::new(plan.formula.power), None);
        let mut consume = |piece: Piece| {
            outcome = builder.add(&piece).zip(piece.ending);
            if let Some(writer) = &mut writer {
                writer.add(&piece);
            }
            let batch = if builder.points > 1 << 20 { LARGE_BATCH } else { SMALL_BATCH };
            if outcome.is_some() || builder.bytes() >= batch { sink(builder.take()) } else { Ok(()) }
        };
        let mut piece = produce()?;
        let mut time = start.elapsed();
        // An orbit of one piece is not worth a second thread.
        if piece.ending.is_some() {
            consume(piece)?;
        } else {
            std::thread::scope(|scope| {
                let (sender, receiver) = mpsc::sync_channel(8);
                let consumer = std::thread::Builder::new()
                    .spawn_scoped(scope, || receiver.into_iter().try_for_each(consume))?;
                loop {
                    let is_last = piece.ending.is_some();
                    if sender.send(piece).is_err() || is_last {
                        break;
                    }
                    piece = produce()?;
                }
                time = start.elapsed();
                drop(sender);
                consumer.join().map_err(|_| anyhow!("the skip table could not be built"))?
            })?;
        }
        let (summary, ending) = outcome.context("the orbit has no end")?;
        log::debug!(
            "an orbit of {} steps took {time:?}{}: {ending:?}",
            { summary.end },
            if stored.is_some() { " from the disk" } else { "" }
        );
        let cut_short = (ending == Ending::CutShort).then_some(summary.end);
        Ok(Made { plan: ending.serving(plan), summary, cut_short, late: builder.late, time })
    }
}

#[cfg(test)]
mod tests;
