//! Small pictures of places, rendered on the host one at a time and kept in the cache.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};

use crate::engine::cache::CACHE;
use crate::engine::{Channel, Devices, Exporter};
use crate::files::Location;
use crate::fractal::Scene;
use crate::job::{Job, Mode};

const SIZE: [u32; 2] = [160, 90];

/// Dropping this stops the work.
#[derive(Default)]
pub struct Thumbnails {
    /// The finished thumbnails, by their keys in the cache. One that failed has no texture.
    made: HashMap<String, Option<egui::TextureHandle>>,
    job: Option<Job<Vec<u8>>>,
    /// The key of the thumbnail that the job is making.
    making: String,
    /// The next to make. Of the thumbnails that were asked for and are missing, it has the lowest iteration
    /// limit.
    wanted: Option<(String, Scene)>,
}

fn render(key: &str, scene: &Scene, cancel: &AtomicBool) -> Result<Vec<u8>> {
    let stored = CACHE.as_ref().and_then(|cache| cache.load(key));
    if let Some(bytes) = stored.filter(|bytes| bytes.len() as u32 == 4 * SIZE[0] * SIZE[1]) {
        return Ok(bytes);
    }
    let mut exporter = Exporter::new(&Devices::select(Some("native"), true)?, None)?;
    let pixels = exporter.strip(scene, 0..SIZE[1], Channel::Colour, &mut |_| {
        ensure!(!cancel.load(Ordering::Relaxed), "cancelled");
        Ok(())
    })?;
    if let Some(cache) = CACHE.as_ref() {
        cache.store(key, pixels.as_flattened());
    }
    Ok(pixels.into_flattened())
}

impl Thumbnails {
    /// The thumbnail of `scene`, if it is ready. Otherwise it becomes a candidate for the next job.
    pub fn get(&mut self, scene: &Scene) -> Option<egui::TextureId> {
        let scene = scene.at_size(SIZE).with_samples(2);
        let key = format!("thumbnail\n{}", Location::text(&scene));
        if let Some(texture) = self.made.get(&key) {
            return texture.as_ref().map(egui::TextureHandle::id);
        }
        if key != self.making && self.wanted.as_ref().is_none_or(|(_, other)| scene.limit() < other.limit()) {
            self.wanted = Some((key, scene));
        }
        None
    }

    /// Takes a finished picture, and starts the next. Returns whether one has arrived.
    pub fn advance(&mut self, context: &egui::Context, mode: &Mode) -> bool {
        let result = Job::take(&mut self.job);
        let has_arrived = result.is_some();
        if let Some(result) = result {
            let texture = result.ok().map(|bytes| {
                let image = egui::ColorImage::from_rgba_unmultiplied(SIZE.map(|n| n as usize), &bytes);
                context.load_texture("thumbnail", image, egui::TextureOptions::LINEAR)
            });
            self.made.insert(std::mem::take(&mut self.making), texture);
        }
        // The candidate is forgotten even while a job runs, because the next frame chooses again from the
        // rows that are then in sight.
        let wanted = self.wanted.take();
        if self.job.is_none()
            && let Some((key, scene)) = wanted
        {
            self.making = key.clone();
            self.job = Some(Job::start(mode, move |cancel| render(&key, &scene, cancel)));
        }
        has_arrived
    }
}
