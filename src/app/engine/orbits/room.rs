//! How long an orbit may grow.

use std::sync::LazyLock;

use cardioid::cl;

use crate::fractal::Real;
use crate::fractal::tables::{Block, LEAF};
use crate::process::number_in_environment;

/// The most steps of an orbit that there is memory for. `device` is the device that will hold the orbit, with
/// the bytes that its buffers can take together. Without one, the orbit stays on the host.
/// `CARDIOID_ORBIT_MB` overrides the amount of memory.
pub fn most_steps<R: Real>(limit: u32, device: Option<(&cl::DeviceInfo, u64)>) -> u32 {
    static GIVEN: LazyLock<Option<u64>> = LazyLock::new(|| number_in_environment("CARDIOID_ORBIT_MB"));
    let bytes = GIVEN.map(|megabytes| megabytes.saturating_mul(1_000_000)).unwrap_or_else(|| match device {
        // For a moment the orbit is on the device twice: in pieces, and joined.
        Some((info, _)) if !info.is_cpu => info.memory * 2 / 5,
        // Asking for the free memory would take longer than computing a short orbit.
        _ if limit < 1 << 20 => u64::MAX,
        _ => free_on_host() * 3 / 4,
    });
    let bytes = device.map_or(bytes, |(_, room)| bytes.min(room - (1 << 12)));
    (bytes / size_of::<Block<R>>() as u64 * LEAF as u64).clamp(16, u32::MAX.into()) as u32
}

/// What Linux says is free, within any container's limit. Elsewhere it is a guess.
fn free_on_host() -> u64 {
    let number = |path: &str, label: &str| {
        std::fs::read_to_string(path)
            .ok()?
            .split_once(label)?
            .1
            .split_whitespace()
            .next()?
            .parse::<u64>()
            .ok()
    };
    let free = number("/proc/meminfo", "MemAvailable:").map_or(4 << 30, |kibibytes| kibibytes << 10);
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    limits.into_iter().filter_map(|path| number(path, "")).fold(free, u64::min)
}
