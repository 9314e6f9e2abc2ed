//! How fast a device's arithmetic really is.

use std::time::Duration;

use super::cache;
use super::kernels::{Launcher, Tuning, build};
use crate::fractal::{Arithmetic, Rung};
use crate::{Result, cl};

/// Fused multiply-adds a second.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    /// In single precision.
    pub single: f64,
    /// In double precision; zero without it.
    pub double: f64,
}

impl Speed {
    /// Measures the context's device briefly, once for each driver.
    pub fn of(context: &cl::Context) -> Result<Self> {
        let key = cache::key(context.device(), "speed");
        if let Some([single, double]) =
            cache::load(&key).and_then(|bytes| bytemuck::try_pod_read_unaligned::<[f64; 2]>(&bytes).ok())
        {
            return Ok(Self { single, double });
        }
        let queue = cl::Queue::new(context)?;
        let rate = |rung: Rung| fma_rate(&queue, rung, Duration::from_millis(3));
        let (single, double) =
            (rate(Rung::F32)?, if context.device().info().has_fp64 { rate(Rung::F64)? } else { 0.0 });
        cache::store(&key, bytemuck::bytes_of(&[single, double]));
        Ok(Self { single, double })
    }

    /// What `device` offers in double precision, if `fp64` allows it.
    pub fn arithmetic(self, device: &cl::Device, fp64: bool) -> Arithmetic {
        // A perturbed step costs about six direct ones.
        match self.double {
            _ if !fp64 || self.double == 0.0 => Arithmetic::SingleOnly,
            _ if device.info().is_cpu => Arithmetic::FreeDouble,
            double if 6.0 * double > self.single => Arithmetic::FastDouble,
            _ => Arithmetic::SlowDouble,
        }
    }
}

/// The best rate of fused multiply-adds over a few launches of about `length` each.
pub fn fma_rate(queue: &cl::Queue, rung: Rung, length: Duration) -> Result<f64> {
    let tuning = Tuning::of(queue.context().device());
    let program = build(queue.context(), "measure.cl", &tuning.options(rung, false))?;
    let kernel = Launcher::new(&program, "fma_ceiling", [64, 1])?;
    let result = cl::Buffer::new(queue.context(), 4)?;
    let mut items = 64;
    let (mut rounds, mut best, mut long_enough) = (1_u32, 0.0_f64, 0);
    while long_enough < 4 {
        let time = kernel.launch(queue, &[&rounds, &0.5_f32, &result], [items, 1])?.duration()?;
        if time < length && rounds < 1 << 16 {
            // First more work items, until they fill the device, and then more rounds for each.
            (items, rounds) = if items < 8 * tuning.width() {
                ((2 * items).min(8 * tuning.width()), rounds)
            } else {
                (items, 2 * rounds)
            };
            continue;
        }
        long_enough += 1;
        best = best.max(
            512.0 * f64::from(rounds) * f64::from(items * tuning.lanes(rung)) / time.as_secs_f64().max(1e-6),
        );
    }
    Ok(best)
}
