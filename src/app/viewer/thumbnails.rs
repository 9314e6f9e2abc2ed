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
    CACHE.iter().for_each(|cache| cache.store(key, pixels.as_flattened()));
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
        let arrived = Job::take(&mut self.job).map(|bytes| {
            let image =
                bytes.map(|bytes| egui::ColorImage::from_rgba_unmultiplied(SIZE.map(|n| n as usize), &bytes));
            let texture = image
                .ok()
                .map(|image| context.load_texture("thumbnail", image, egui::TextureOptions::LINEAR));
            self.made.insert(std::mem::take(&mut self.making), texture);
        });
        if let Some((key, scene)) = self.wanted.take().filter(|_| self.job.is_none()) {
            self.making = key.clone();
            self.job = Some(Job::start(mode, move |cancel| render(&key, &scene, cancel)));
        }
        arrived.is_some()
    }
}
