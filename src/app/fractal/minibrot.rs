//! Finding a minibrot: its period, then its nucleus, then its size. docs/deep-zoom.md has the mathematics.

use std::fmt;

use anyhow::{Result, ensure};
use dashu_int::IBig;

use super::{Complex, Decimal, Formula, Iteration, Scene, View, big, formula};

/// Candidate periods that are tried for each size of disc.
const TRIES: usize = 48;
/// How often the search closes in on the set, if no disc has led to a minibrot.
const ROUNDS: u32 = 8;
const MOST_PASSES: u32 = 60;
/// The nucleus is found to this many bits finer than the minibrot's size.
const FINE_BITS: f64 = 48.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Minibrot {
    pub period: u32,
    pub nucleus: [Decimal; 2],
    /// The base-10 logarithm of the zoom that frames it.
    pub depth: f64,
}

/// Where to look: within `reach` pixels each way of a position in a view.
#[derive(Clone)]
pub struct Region {
    view: View,
    formula: Formula,
    position: [f64; 2],
    reach: [f64; 2],
    longest: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The period being refined, or else the steps taken in looking for one.
    pub steps: u32,
    /// Which pass of the refinement this is, or zero.
    pub pass: u32,
    pub share: f64,
}

/// Is told of the progress, and returns whether to go on.
type Watcher<'a> = &'a mut dyn FnMut(Progress) -> bool;

impl fmt::Display for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.pass {
            0 => write!(formatter, "looking for a period, at {}", self.steps),
            pass => write!(formatter, "period {}, pass {pass}, {:.0}%", self.steps, 100.0 * self.share),
        }
    }
}

impl Region {
    pub fn whole(scene: &Scene) -> Result<Self> {
        ensure!(
            scene.formula.julia.is_none(),
            "a Julia set has no minibrots, because all of its points have the same c: look in the Mandelbrot set"
        );
        let (view, formula, middle) = (scene.view.clone(), scene.formula.clone(), scene.view.middle());
        Ok(Self { view, formula, position: middle, reach: middle, longest: scene.limit().max(1_000_000) })
    }

    /// Around `position`: a tenth of the view's height each way.
    pub fn near(scene: &Scene, position: [f64; 2]) -> Result<Self> {
        Ok(Self { position, reach: [f64::from(scene.view.size[1]) / 10.0; 2], ..Self::whole(scene)? })
    }

    /// How far `point` is from the region's middle, where 1 is the region's edge.
    fn excess(&self, point: &[Decimal; 2]) -> f64 {
        let at = self.view.position_of(point);
        [0, 1]
            .map(|axis| (at[axis] - self.position[axis]).abs() / self.reach[axis])
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// `count` by `count` discs that together cover the region.
    fn discs(&self, count: u32) -> Vec<Disc> {
        let (grid, part) = (self.view.grid(), self.reach.map(|reach| reach / f64::from(count)));
        let radius =
            Complex::new(part[0].hypot(part[1]) * grid.wide_step.mantissa, 0.0, grid.wide_step.exponent);
        let disc = |index: u32| {
            let tile = [index % count, index / count].map(|at| f64::from(2 * at + 1) - f64::from(count));
            Disc::new(
                &self.formula,
                self.view.point_at([0, 1].map(|axis| self.position[axis] + tile[axis] * part[axis])),
                radius,
            )
        };
        (0..count * count).filter_map(disc).collect()
    }
}

/// Iterates every c within a radius of one point at once, by keeping a disc that holds all their values of Z.
struct Disc {
    centre: [Decimal; 2],
    radius: Complex,
    power: u32,
    orbit: Box<dyn big::Orbit>,
    z: Complex,
    derivative: Complex,
    /// How far those values may be from what the derivative predicts.
    error: Complex,
    /// The radius of the disc around `z` that holds them all.
    spread: Complex,
    steps: u32,
    /// An earlier z and spread, renewed whenever the steps have doubled.
    seen: (Complex, Complex),
    /// Whether the disc has grown too large to tell anything, or its centre has escaped.
    is_spent: bool,
}

fn is_near_the_set(point: &[Decimal; 2]) -> bool {
    point.iter().all(|part| part.to_f64().abs() < 2.5)
}

impl Disc {
    fn new(formula: &Formula, centre: [Decimal; 2], radius: Complex) -> Option<Self> {
        let orbit =
            is_near_the_set(&centre).then(|| big::orbit(formula, &centre, 60.0 - radius.rough_log2()))?;
        let zero = Complex::ZERO;
        Some(Self {
            centre,
            radius,
            power: formula.power,
            orbit,
            z: zero,
            derivative: zero,
            error: zero,
            spread: zero,
            steps: 0,
            seen: (zero, zero),
            is_spent: false,
        })
    }

    /// The terms of (|Z| + spread)^power after the first two.
    fn beyond_linear(&self) -> Complex {
        let (mut total, mut binomial) = (Complex::ZERO, f64::from(self.power));
        for degree in 2..=self.power {
            binomial *= f64::from(self.power + 1 - degree) / f64::from(degree);
            let term = self.z.size().raised(self.power - degree) * self.spread.raised(degree);
            total = total + Complex::new(binomial, 0.0, 0) * term;
        }
        total
    }

    /// Iterates a spent disc's centre for up to four times as many steps, and returns whether it escapes.
    fn escapes_soon(&mut self) -> bool {
        let last = self.steps.saturating_mul(4);
        while self.z.rough_log2() <= 1.1 && self.steps < last {
            (self.z, self.steps) = (self.orbit.step(60.0), self.steps + 1);
        }
        self.z.rough_log2() > 1.1
    }

    /// Iterates until the disc holds 0, which makes that step a candidate for a period. Returns whether there
    /// is such a step, or `None` if the watcher has stopped the search.
    fn next(&mut self, longest: u32, watcher: Watcher) -> Option<bool> {
        while self.steps < longest && !self.is_spent {
            if self.steps.is_multiple_of(1024)
                && !watcher(Progress { steps: self.steps, pass: 0, share: 0.0 })
            {
                return None;
            }
            let slope = formula::slope(self.z, self.power);
            self.error = slope.size() * self.error + self.beyond_linear();
            self.derivative = slope * self.derivative + Complex::ONE;
            self.z = self.orbit.step(60.0 - self.radius.rough_log2() - self.derivative.rough_log2().max(0.0));
            (self.spread, self.steps) = (self.derivative.size() * self.radius + self.error, self.steps + 1);
            self.is_spent = self.z.rough_log2() > 1.1 || self.spread.exponent > 3;
            if self.z.rough_log2() < self.spread.rough_log2() {
                return Some(true);
            }
            // A disc that comes back to where it was, and is no larger, lies inside the set.
            if self.z == self.seen.0 && self.spread.rough_log2() <= self.seen.1.rough_log2() {
                break;
            }
            if self.steps.is_power_of_two() {
                self.seen = (self.z, self.spread);
            }
        }
        Some(false)
    }
}

/// The minibrot of lowest period that can be found in `region`. Round bulbs do not count.
pub fn search(region: &Region, watcher: Watcher) -> Option<Minibrot> {
    let mut is_stopped = false;
    let mut watcher = |progress: Progress| {
        is_stopped = is_stopped || !watcher(progress);
        !is_stopped
    };
    // With a high power, the disc that lasts longest is often one that lies inside the set.
    close_in(region, false, &mut watcher).or_else(|| close_in(region, true, &mut watcher))
}

/// Searches ever smaller parts of `region`. In a spiral, every disc may be spent before it reaches the period
/// of a minibrot. The disc that lasted longest is the nearest to the set, so the search goes on around that
/// one. With `from_outside`, only discs whose centres escape are considered.
fn close_in(region: &Region, from_outside: bool, watcher: Watcher) -> Option<Minibrot> {
    let mut part = region.clone();
    for _ in 0..ROUNDS {
        let mut spent = match search_in(&part, region, watcher)? {
            Outcome::Found(minibrot) => return Some(minibrot),
            Outcome::Spent(discs) => discs,
        };
        if from_outside {
            spent.retain_mut(Disc::escapes_soon);
        }
        let nearest = spent.into_iter().max_by_key(|disc| disc.steps)?;
        (part.position, part.reach) =
            (region.view.position_of(&nearest.centre), part.reach.map(|reach| reach / 6.0));
    }
    None
}

enum Outcome {
    Found(Minibrot),
    /// The discs that were spent before they led to one.
    Spent(Vec<Disc>),
}

/// Tries discs in `part` for a minibrot anywhere in `region`. `None` if searching on is of no use.
fn search_in(part: &Region, region: &Region, watcher: Watcher) -> Option<Outcome> {
    let mut spent = Vec::new();
    // A large disc blows up before it shows a high period, so smaller ones follow.
    for count in [1, 3, 9] {
        let mut waiting = Vec::new();
        for mut disc in part.discs(count) {
            if disc.next(region.longest, watcher)? {
                waiting.push(disc);
            } else if disc.is_spent {
                spent.push(disc);
            } else if count == 1 {
                // The one disc that covers everything lies inside the set.
                return None;
            }
        }
        for _ in 0..TRIES * count as usize {
            let Some(lowest) = (0..waiting.len()).min_by_key(|&index| waiting[index].steps) else { break };
            let mut disc = waiting.swap_remove(lowest);
            if let Some(found) = refine(region, &disc, watcher)? {
                return Some(Outcome::Found(found));
            }
            if disc.next(region.longest, watcher)? {
                waiting.push(disc);
            } else if disc.is_spent {
                spent.push(disc);
            }
        }
        // Around a bulb's nucleus, the candidates never end.
        // If the one large disc is never spent, the bulb is all there is.
        if let (1, [disc]) = (count, &mut waiting[..]) {
            while disc.next(region.longest, watcher)? {}
            if !disc.is_spent {
                return None;
            }
        }
    }
    Some(Outcome::Spent(spent))
}

/// The result of iterating a point for one period.
struct Pass {
    z: [IBig; 2],
    derivative: Complex,
    /// The minibrot's size and direction:
    /// its points are about the nucleus plus `scale` times those of the whole set.
    scale: Complex,
    is_bulb: bool,
    /// The earlier step whose own nucleus seems nearest to the point,
    /// and the base-2 logarithm of that distance in c.
    nearest: (u32, f64),
}

/// Iterates `point` for a period of `progress.steps`. Returns `None` if the watcher has stopped the search,
/// and `Some(None)` if the point escapes.
fn pass(
    formula: &Formula,
    point: &[Decimal; 2],
    bits: usize,
    mut progress: Progress,
    watcher: Watcher,
) -> Option<Option<Pass>> {
    let (mut orbit, power) = (big::orbit(formula, point, bits as f64), formula.power);
    // `by_c` and `by_z` are the derivatives of Z by C and by Z₁. `by_c_c` and `by_c_z` are those of `by_c`.
    let (mut z, mut by_c, mut by_z) = (orbit.step(bits as f64), Complex::ONE, Complex::ONE);
    let (mut by_c_c, mut by_c_z, mut nearest) = (Complex::ZERO, Complex::ZERO, (0, f64::INFINITY));
    for step in 1..progress.steps {
        if step.is_multiple_of(1024) {
            progress.share = f64::from(step) / f64::from(progress.steps);
            if !watcher(progress) {
                return None;
            }
        }
        let (size, distance) = (z.rough_log2(), z.rough_log2() - by_c.rough_log2());
        if size > 1.1 {
            return Some(None);
        }
        if distance < nearest.1 - 1.0 {
            nearest = (step, distance);
        }
        let slope = formula::slope(z, power);
        let bend = Complex::new((power * (power - 1)).into(), 0.0, 0) * z.raised(power - 2) * by_c;
        (by_c_c, by_c_z) = (slope * by_c_c + bend * by_c, slope * by_c_z + bend * by_z);
        (by_c, by_z) = (slope * by_c + Complex::ONE, slope * by_z);
        z = orbit.step(bits as f64 - by_c.rough_log2().max(0.0));
    }
    if by_c == Complex::ZERO {
        return Some(None);
    }
    // `by_z` is zero at the nucleus of a lower period.
    // The size then means nothing, which `nearest` tells the caller.
    let by_z = if by_z == Complex::ZERO { Complex::ONE } else { by_z };
    let degree = f64::from(power - 1);
    let scale = Complex::ONE / (by_c * by_z.root(power - 1));
    // `shape` is 0 for a perfect copy of the set. For a perfectly round bulb it is -1 with a power of 2, and
    // at least a half in size with higher powers.
    let shape = (by_c_c / by_c.doubled() + by_c_z / (Complex::new(degree, 0.0, 0) * by_z)) * scale;
    let is_bulb = if power == 2 { shape.plain()[0] < -0.5 } else { shape.size().plain()[0] > 0.25 };
    Some(Some(Pass { z: orbit.value(bits), derivative: by_c, scale, is_bulb, nearest }))
}

/// Looks for the nucleus of the disc's period. Newton's method comes near it, but gains at most 53 bits a
/// pass, since its derivative has no more. The secant method then takes over: its slope comes from the last
/// two passes, at full precision. Returns `None` if the watcher has stopped the search.
fn refine(region: &Region, disc: &Disc, watcher: Watcher) -> Option<Option<Minibrot>> {
    let view_bits = -disc.radius.rough_log2().min(0.0);
    let (mut point, mut period, mut bits) = (disc.centre.clone(), disc.steps, view_bits as usize + 128);
    let mut last: Option<([Decimal; 2], [IBig; 2], usize)> = None;
    for number in 1..=MOST_PASSES {
        let progress = Progress { steps: period, pass: number, share: 0.0 };
        let Some(pass) = pass(&region.formula, &point, bits, progress, watcher)? else { break };
        let fixed = |point: &[Decimal; 2]| point.each_ref().map(|part| part.to_fixed(bits as i32));
        let (here, newton) = (fixed(&point), Complex::from_fixed(&pass.z, bits) / pass.derivative);
        let secant = last.take().and_then(|(before, z, its_bits)| {
            let run = difference(&here, &fixed(&before));
            quotient(&pass.z, &run, &difference(&pass.z, &z.map(|part| part << (bits - its_bits))))
        });
        let agrees = |step: &[IBig; 2]| {
            Complex::from_fixed(&difference(step, &newton.to_fixed(bits)), bits).exponent
                < newton.exponent - 24
        };
        let next = difference(&here, &secant.filter(agrees).unwrap_or_else(|| newton.to_fixed(bits)));
        let places = |bits: f64| (bits * std::f64::consts::LOG10_2) as i32 + 1;
        let next_point =
            |wanted: f64| next.each_ref().map(|part| Decimal::from_fixed(part, bits, places(wanted)));

        let (error, size_bits) = (newton.rough_log2(), -pass.scale.rough_log2());
        if pass.nearest.1 < -view_bits - 20.0
            && pass.nearest.1 < error + 6.0
            && period.is_multiple_of(pass.nearest.0)
            && pass.nearest.1 < -size_bits
        {
            // The search is heading for a nucleus whose period divides this one, so go on with that period.
            period = pass.nearest.0;
            continue;
        }
        let is_precise = bits as f64 >= size_bits + FINE_BITS + 16.0;
        if is_precise && error < -size_bits - FINE_BITS {
            let (nucleus, depth) = (next_point(size_bits + FINE_BITS), size_bits * std::f64::consts::LOG10_2);
            // Beside a nucleus of a lower period, the size comes out far too large.
            // Reject a minibrot that would cover one.
            let is_own = -size_bits < pass.nearest.1;
            let is_wanted = is_own && !pass.is_bulb && region.excess(&nucleus) <= 1.0;
            return Some(is_wanted.then_some(Minibrot { period, nucleus, depth }));
        }
        last = Some((point, pass.z, bits));
        point = next_point(bits as f64);
        if region.excess(&point) > 3.0 || !is_near_the_set(&point) {
            break;
        }
        // A pass needs only as many bits as the next few passes can get right.
        let useful = view_bits + 4.0 * (-error - view_bits).max(0.0) + 128.0;
        bits =
            bits.max(useful.min(size_bits + FINE_BITS + 32.0).min(3.4 * f64::from(View::DEPTHS[1])) as usize);
    }
    Some(None)
}

fn difference(a: &[IBig; 2], b: &[IBig; 2]) -> [IBig; 2] {
    [&a[0] - &b[0], &a[1] - &b[1]]
}

/// a × b / c, unless c is zero.
fn quotient(a: &[IBig; 2], b: &[IBig; 2], c: &[IBig; 2]) -> Option<[IBig; 2]> {
    let times = |a: &[IBig; 2], b: &[IBig; 2]| [&a[0] * &b[0] - &a[1] * &b[1], &a[0] * &b[1] + &a[1] * &b[0]];
    let norm = c[0].sqr() + c[1].sqr();
    (!norm.is_zero()).then(|| times(&times(a, b), &[c[0].clone(), -&c[1]]).map(|part| part / &norm))
}

impl Minibrot {
    /// The scene that is `share` of the way from `from` to the minibrot, in depth. At a half, and again
    /// at three quarters, the picture's symmetry doubles.
    pub fn frame(&self, from: &Scene, share: f64) -> Scene {
        let start = from.view.zoom.log10().min(self.depth);
        let zoom = Decimal::from_log10(start + share * (self.depth - start)).to_digits(3);
        // A thousand periods show it as the home view's thousand steps show the set.
        let periods = if share < 1.0 { 20 } else { 1000 };
        let limit = self.period.saturating_mul(periods).max(from.limit()).min(Iteration::MAX_LIMIT);
        Scene {
            view: View { centre: self.nucleus.clone(), zoom, ..from.view.clone() },
            iteration: Iteration { limit: Some(limit), ..from.iteration },
            ..from.clone()
        }
    }
}
