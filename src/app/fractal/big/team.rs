//! The three squares of a step on three threads, which stay awake and keep their own numbers.
//!
//! Only the squares pass between cores. The result is the same with helpers or without, so they are
//! dismissed if the machine turns out to be too busy for them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use dashu_int::IBig;

use super::Orbit;
use super::vector::{Line, Number, Numbers, digits_for};
use crate::fractal::Complex;

/// The speed is measured over windows of this many steps.
const WINDOW: u64 = 256;
const DISMISSED: u64 = u64::MAX;

/// Keeps a value apart from its neighbours' cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

struct Shared {
    /// The helpers' next job: the step's number times 2^16, plus the numbers' length in lines.
    order: Apart<AtomicU64>,
    /// The last step for which each number's square is there.
    done: [Apart<AtomicU64>; 3],
    /// The three squares. Even and odd steps have a set each, so that a slow thread can still read the last
    /// step's. No thread ever has to wait for these locks.
    squares: [[Apart<RwLock<Vec<Line>>>; 3]; 2],
}

pub struct Team {
    numbers: Numbers,
    shared: Arc<Shared>,
    /// The squares, while there are no helpers.
    own: [Vec<Line>; 3],
    steps: u64,
    helpers: Helpers,
    /// When this window began, and the products made in it.
    window: (Instant, f64),
}

#[derive(Clone, Copy)]
enum Helpers {
    None,
    /// The helpers start after the first window, which measures the speed without them.
    Wanted,
    /// The helpers are at work. This holds the seconds that a product took without them, and how many windows
    /// in a row have been slower than that.
    Working(f64, u32),
}

/// Spins until `ready`. Only a long wait gives the core away.
fn wait(ready: impl Fn() -> bool) {
    for turn in 0_u64.. {
        match turn {
            _ if ready() => return,
            ..4_000 => std::hint::spin_loop(),
            4_000..5_000 => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(50)),
        }
    }
}

impl Shared {
    /// Squares the number `index`, and returns all three squares once they are there.
    fn square(
        &self,
        index: usize,
        number: &Number,
        step: u64,
        lines: usize,
    ) -> [RwLockReadGuard<'_, Vec<Line>>; 3] {
        let squares = &self.squares[step as usize % 2];
        number.square(&mut squares[index].0.write().unwrap_or_else(PoisonError::into_inner)[..lines]);
        self.done[index].0.store(step, Ordering::Release);
        wait(|| self.done.iter().all(|done| done.0.load(Ordering::Acquire) >= step));
        squares.each_ref().map(|square| square.0.read().unwrap_or_else(PoisonError::into_inner))
    }

    fn help(&self, index: usize, mut number: Number, mut step: u64) {
        loop {
            step += 1;
            wait(|| self.order.0.load(Ordering::Acquire) >> 16 >= step);
            let lines = match self.order.0.load(Ordering::Acquire) {
                DISMISSED => return,
                order => order as u16 as usize,
            };
            number
                .combine(self.square(index, &number, step, lines).each_ref().map(|square| &square[..lines]));
        }
    }
}

impl Team {
    pub fn new(numbers: Numbers, wants_helpers: bool) -> Self {
        let room = || vec![Line::default(); numbers.lines()];
        let squares = [(); 2].map(|()| [(); 3].map(|()| Apart(RwLock::new(room()))));
        Self {
            shared: Arc::new(Shared { order: Apart::default(), done: Default::default(), squares }),
            own: [(); 3].map(|()| room()),
            numbers,
            steps: 0,
            helpers: if wants_helpers { Helpers::Wanted } else { Helpers::None },
            window: (Instant::now(), 0.0),
        }
    }

    /// At the end of a window, starts the helpers, or dismisses them if they make the steps slower.
    fn review(&mut self) {
        let (start, products) = std::mem::replace(&mut self.window, (Instant::now(), 0.0));
        let pace = start.elapsed().as_secs_f64() / products;
        self.helpers = match self.helpers {
            Helpers::Wanted => {
                let started = [1, 2].into_iter().all(|index| {
                    let (shared, number, step) =
                        (Arc::clone(&self.shared), self.numbers.0[index].clone(), self.steps);
                    std::thread::Builder::new().spawn(move || shared.help(index, number, step)).is_ok()
                });
                if started { Helpers::Working(pace, 0) } else { Helpers::None }
            }
            Helpers::Working(alone, _) if pace < alone => Helpers::Working(alone, 0),
            Helpers::Working(alone, slower) if slower < 4 && pace < 100.0 * alone => {
                Helpers::Working(alone, slower + 1)
            }
            _ => Helpers::None,
        };
        if matches!(self.helpers, Helpers::None) {
            log::debug!("the orbit goes on without helpers after {} steps", self.steps);
            self.shared.order.0.store(DISMISSED, Ordering::Release);
        }
    }
}

impl Orbit for Team {
    fn step(&mut self, bits: f64) -> Complex {
        let lines = (digits_for(bits) / 8).min(self.numbers.lines());
        self.steps += 1;
        let combine = |numbers: &mut Numbers, squares: [&[Line]; 3]| {
            numbers.0.iter_mut().for_each(|number| number.combine(squares))
        };
        if let Helpers::Working(..) = self.helpers {
            self.shared.order.0.store(self.steps << 16 | lines as u64, Ordering::Release);
            let squares = self.shared.square(0, &self.numbers.0[0], self.steps, lines);
            combine(&mut self.numbers, squares.each_ref().map(|square| &square[..lines]));
        } else {
            self.numbers
                .0
                .iter()
                .zip(&mut self.own)
                .for_each(|(number, square)| number.square(&mut square[..lines]));
            combine(&mut self.numbers, self.own.each_ref().map(|square| &square[..lines]));
        }
        if !matches!(self.helpers, Helpers::None) {
            self.window.1 += (lines * (lines + 8)) as f64;
            if self.steps.is_multiple_of(WINDOW) {
                self.review();
            }
        }
        self.numbers.rounded()
    }

    fn value(&self, bits: usize) -> [IBig; 2] {
        self.numbers.value(bits)
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.shared.order.0.store(DISMISSED, Ordering::Release);
    }
}
