//! How fast a device really is, by the host's clock. No driver's word is taken for it.

use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::cl;

use super::launcher::Launcher;
use super::tuning::Tuning;
use crate::engine::ProgramBuilder;
use crate::engine::cache::CACHE;
use crate::fractal::{Arithmetic, DoubleSpeed};

/// The longest that one rate is measured for, whatever the device does.
const LONGEST: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct Speed {
    /// Multiply-adds a second in single precision.
    pub single: f64,
    /// Multiply-adds a second in double precision, or zero if the device has none.
    pub double: f64,
    /// Whether `fma` is about as fast as `mad`, and so not emulated.
    pub fused: bool,
    /// Whether the times of profiling events agree with the host's clock.
    pub honest_events: bool,
}

impl Speed {
    /// Measures the device briefly, once for each driver.
    pub fn of(builder: &ProgramBuilder) -> Result<Self> {
        let device = builder.context().device();
        let key = format!("speeds\n{}", device.fingerprint());
        let known =
            CACHE.as_ref().and_then(|cache| bytemuck::try_pod_read_unaligned(&cache.load(&key)?).ok());
        let numbers: [f64; 4] = match known {
            Some(numbers) => numbers,
            None => {
                let numbers = Self::measure(builder)?;
                if let Some(cache) = &*CACHE {
                    cache.store(&key, bytemuck::bytes_of(&numbers));
                }
                numbers
            }
        };
        let [single, double, fma_share, event_share] = numbers;
        let speed =
            Self { single, double, fused: fma_share > 0.2, honest_events: (0.2..1.5).contains(&event_share) };
        log::info!("{}: {speed:?}", device.name());
        Ok(speed)
    }

    /// Returns four numbers: the rates in single and in double precision, the rate of `fma` divided by that
    /// of `mad`, and a launch's time by its event divided by its time by the host's clock.
    fn measure(builder: &ProgramBuilder) -> Result<[f64; 4]> {
        let (device, length) = (builder.context().device(), Duration::from_millis(3));
        let short = |fused: bool| rate(builder, Tuning::new(device, fused), Arithmetic::F32, false, length);
        let (with_fma, with_mad) = (short(true)?, short(false)?);
        let fma_share = with_fma.per_second / with_mad.per_second;
        let tuning = Tuning::new(device, fma_share > 0.2);
        let long = |arithmetic: Arithmetic| rate(builder, tuning, arithmetic, true, length);
        let single = long(Arithmetic::F32)?;
        let double = if device.info().has_fp64 { long(Arithmetic::F64)?.per_second } else { 0.0 };
        let event_share =
            [with_fma, with_mad, single].map(|rate| rate.event_share).into_iter().fold(0.0, f64::max);
        Ok([single.per_second, double, fma_share, event_share])
    }

    pub fn tuning(self, device: &cl::Device) -> Tuning {
        Tuning::new(device, self.fused)
    }

    /// What the device offers in double precision, if `fp64` allows it.
    pub fn of_doubles(self, is_cpu: bool, fp64: bool) -> DoubleSpeed {
        // A perturbed step costs about six direct ones.
        match self.double {
            _ if !fp64 || self.double == 0.0 => DoubleSpeed::Missing,
            _ if is_cpu => DoubleSpeed::Free,
            double if 6.0 * double > self.single => DoubleSpeed::Fast,
            _ => DoubleSpeed::Slow,
        }
    }

    /// The most multiply-adds a second that the device does in `arithmetic`, measured now.
    pub fn ceiling(self, builder: &ProgramBuilder, arithmetic: Arithmetic) -> Result<f64> {
        let tuning = self.tuning(builder.context().device());
        Ok(rate(builder, tuning, arithmetic, true, Duration::from_millis(10))?.per_second)
    }
}

/// The kernel of `measure.cl`, and the buffer for its result, which it never really writes.
struct MultiplyAdd(Launcher, cl::Buffer);

impl MultiplyAdd {
    fn new(builder: &ProgramBuilder, tuning: Tuning, arithmetic: Arithmetic, long: bool) -> Result<Self> {
        let options = format!("{} -DLONG_ROUNDS={}", tuning.options(arithmetic, false), u8::from(long));
        let kernel =
            Launcher::new(builder, &builder.program("measure.cl", &options)?, "multiply_add", [64, 1])?;
        Ok(Self(kernel, cl::Buffer::new(builder.context(), 4)?))
    }

    fn launch(&self, items: u32, rounds: u32) -> Result<cl::Event> {
        self.0.launch(&[&rounds, &0.5_f32, &self.1], [items, 1])
    }
}

/// Work that keeps the whole device busy for a chosen time.
pub struct Busy {
    kernel: MultiplyAdd,
    tuning: Tuning,
    rounds: u32,
}

impl Busy {
    pub fn lasting(builder: &ProgramBuilder, time: Duration) -> Result<Self> {
        let speed = Speed::of(builder)?;
        let tuning = speed.tuning(builder.context().device());
        let round = 512.0 * f64::from(2 * tuning.width() * tuning.lanes(Arithmetic::F32)) / speed.single;
        let rounds = (time.as_secs_f64() / round).max(1.0) as u32;
        let mut busy =
            Self { kernel: MultiplyAdd::new(builder, tuning, Arithmetic::F32, true)?, tuning, rounds };
        // The number of rounds is an estimate so far. The fastest of a few runs corrects it.
        let mut best = Duration::MAX;
        for _ in 0..4 {
            let start = Instant::now();
            busy.start()?;
            builder.queue.finish()?;
            best = best.min(start.elapsed());
        }
        busy.rounds = (f64::from(rounds) * time.div_duration_f64(best)).round().max(1.0) as u32;
        Ok(busy)
    }

    pub fn start(&self) -> Result<()> {
        let most = self.tuning.max_steps();
        for done in (0..self.rounds).step_by(most as usize) {
            self.kernel.launch(2 * self.tuning.width(), most.min(self.rounds - done))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
struct Rate {
    per_second: f64,
    /// The best launch's time by its profiling event, divided by its time by the host's clock.
    event_share: f64,
}

/// The best rate over a few launches of about `length` each.
fn rate(
    builder: &ProgramBuilder,
    tuning: Tuning,
    arithmetic: Arithmetic,
    long: bool,
    length: Duration,
) -> Result<Rate> {
    let kernel = MultiplyAdd::new(builder, tuning, arithmetic, long)?;
    let launch = |items: u32, rounds: u32| -> Result<(Duration, Duration)> {
        let start = Instant::now();
        let reported = kernel.launch(items, rounds)?.duration()?;
        Ok((start.elapsed(), reported))
    };
    launch(64, 1)?; // Some drivers finish compiling now.

    let (mut items, mut rounds, mut best, mut long_enough) = (64, 1_u32, Rate::default(), 0);
    let (deadline, most_items) = (Instant::now() + LONGEST, 8 * tuning.width());
    while long_enough < 4 && Instant::now() < deadline {
        let (time, reported) = launch(items, rounds)?;
        let operations =
            f64::from(rounds * if long { 512 } else { 8 }) * f64::from(items * tuning.lanes(arithmetic));
        let per_second = operations / time.as_secs_f64().max(1e-6);
        if per_second > best.per_second {
            best = Rate { per_second, event_share: reported.div_duration_f64(time) };
        }
        // First more work items, until they fill the device, and then more rounds for each.
        if time >= length && (items == most_items || time >= 10 * length) {
            long_enough += 1;
        } else if items < most_items {
            items = (2 * items).min(most_items);
        } else if rounds < tuning.max_steps().min(1 << 16) {
            rounds *= 2;
        } else {
            long_enough += 1;
        }
    }
    Ok(best)
}
