//! How much device memory the viewer keeps samples in.

use std::sync::LazyLock;

use cardioid::cl;

use super::launcher::area;
use super::layout::{cell_bytes, state_size};
use super::tuning::Tuning;
use crate::fractal::Arithmetic;
use crate::process::number_in_environment;

/// The most that is used, whatever the device has.
const MOST_BYTES: u64 = 2 << 30;
/// A small window gets as much as one with this many pixels.
const LEAST_PIXELS: usize = 1 << 17;
/// With fewer tiles than this, the coarsest levels would not fit.
const LEAST_TILES: usize = 128;

/// The shares of the memory for the map's tiles, for its sheets of colours, and for unfinished samples.
const TILES_SHARE: f64 = 0.55;
const SHEETS_SHARE: f64 = 0.25;
const SLOTS_SHARE: f64 = 0.2;

/// What there is room for.
#[derive(Clone, Copy)]
pub struct Room {
    /// Tiles in the map.
    pub tiles: usize,
    /// Coloured samples in the map's sheets.
    pub texels: usize,
    /// Patches that can be unfinished at once.
    pub slots: usize,
    /// The least distance between samples, in pixels, at which all the tiles in sight and ahead fit.
    pub finest: f64,
}

/// The limit that `CARDIOID_SAMPLES_MB` sets, in bytes.
pub fn given_limit() -> Option<u64> {
    static GIVEN: LazyLock<Option<u64>> = LazyLock::new(|| number_in_environment("CARDIOID_SAMPLES_MB"));
    GIVEN.map(|megabytes| megabytes.saturating_mul(1_000_000))
}

impl Room {
    /// The room for a view of `size`, within `limit` bytes if that is given.
    pub fn new(
        info: &cl::DeviceInfo,
        tuning: Tuning,
        arithmetic: Arithmetic,
        size: [u32; 2],
        limit: Option<u64>,
    ) -> Self {
        // Sizes are rounded up, so that dragging a window's edge seldom changes the buffers.
        let pixels = area(size).max(LEAST_PIXELS).next_power_of_two() as u64;
        let wanted = (pixels * if tuning.is_gpu() { 400 } else { 200 }).min(MOST_BYTES);
        let bytes = limit.unwrap_or(wanted).min(info.memory / 4).min(info.max_buffer) as f64;

        // The state is sized for perturbation, so that a zoom keeps its buffers all the way.
        let samples = tuning.patch_area() as usize;
        let slot = samples * (8 + state_size(Arithmetic { perturbed: true, ..arithmetic }));
        let tile = samples * cell_bytes(arithmetic.distance);
        let tiles = ((TILES_SHARE * bytes) as usize / tile).max(LEAST_TILES);

        // `for_tiles` and `for_sheets` are the least area, in pixels, that one sample must cover for each to
        // fit. The coarser levels add a third to the finest level's samples, and the levels ahead of a zoom
        // multiply the total by 2.5.
        let for_tiles = 4.0 / 3.0 * 2.5 * area(size) as f64 / (tiles * samples) as f64;
        // A sheet is largest when the view is turned by 45 degrees.
        let turned_area = f64::from(size[0] + size[1]).powi(2) / 2.0;
        let for_sheets = 4.0 / 3.0 * 4.0 * turned_area / (SHEETS_SHARE * bytes).max(1e6);
        Self {
            tiles,
            texels: (SHEETS_SHARE * bytes) as usize / size_of::<u32>(),
            slots: ((SLOTS_SHARE * bytes) as usize / slot).clamp(8, 4096),
            finest: tuning.finest_spacing().max(for_tiles.max(for_sheets).sqrt()),
        }
    }
}
