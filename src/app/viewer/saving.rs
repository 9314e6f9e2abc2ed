//! Pictures that are being written on other threads. None replaces a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, ensure};

use crate::engine::{Channel, Devices, Exporter};
use crate::files::{Format, Output, plain_name, render_into, write_picture};
use crate::fractal::Scene;
use crate::job::{Job, Mode};

/// A picture to render anew.
#[derive(Clone, Debug, PartialEq)]
pub struct RenderRequest {
    pub folder: PathBuf,
    /// Without its extension.
    pub name: String,
    pub size: [u32; 2],
    pub samples: u32,
}

/// Each job ends in a message.
#[derive(Default)]
pub struct Saving {
    screenshots: Vec<Option<Job<String>>>,
    render: Option<Job<String>>,
    /// Thousandths of that which are done.
    done: Arc<AtomicU32>,
}

fn saved(path: &Path) -> String {
    format!("Saved {}", std::path::absolute(path).unwrap_or(path.into()).display())
}

impl Saving {
    /// Writes pixels that have been drawn already.
    pub fn screenshot(&mut self, scene: Scene, pixels: Vec<[u8; 4]>, mode: &Mode) {
        let name = |number: u32| PathBuf::from(format!("cardioid-{number:03}.png"));
        self.screenshots.push(Some(Job::start(mode, move |_| {
            let mut output = Output::create_new(&name(1))?;
            write_picture(&mut output, Format::Png, &scene, pixels)?;
            Ok(saved(&output.finish_as_new((1..).map(name))?))
        })));
    }

    /// Renders `scene` as `cardioid render` would.
    pub fn render(
        &mut self,
        scene: &Scene,
        order: RenderRequest,
        devices: Devices,
        mode: &Mode,
    ) -> Result<()> {
        ensure!(self.render.is_none(), "A picture is being saved already");
        let scene = scene.at_size(order.size).with_samples(order.samples);
        scene.check()?;
        let stem = plain_name(order.name.trim().trim_end_matches(".png"))?.to_owned();
        let name = move |number: u32| {
            order.folder.join(if number == 1 {
                format!("{stem}.png")
            } else {
                format!("{stem}-{number:03}.png")
            })
        };
        let mut output = Output::create_new(&name(1))?;
        self.done = Arc::default();
        let done = Arc::clone(&self.done);
        self.render = Some(Job::start(mode, move |cancel| {
            let mut exporter = Exporter::new(&devices, None)?;
            render_into(
                &mut exporter,
                &scene,
                (Format::Png, Channel::Colour),
                &mut output,
                &mut |share, _| {
                    ensure!(!cancel.load(Ordering::Relaxed), "cancelled");
                    done.store((1000.0 * share) as u32, Ordering::Relaxed);
                    Ok(())
                },
            )?;
            let warning =
                exporter.warning(&scene).map_or(String::new(), |warning| format!(", but {warning}"));
            Ok(saved(&output.finish_as_new((1..).map(name))?) + &warning)
        }));
        Ok(())
    }

    /// The share of the render that is done, if there is one.
    pub fn progress(&self) -> Option<f32> {
        self.render.as_ref().map(|_| self.done.load(Ordering::Relaxed) as f32 / 1000.0)
    }

    pub fn cancel(&mut self) {
        self.render = None;
    }

    pub fn is_busy(&self) -> bool {
        self.render.is_some() || !self.screenshots.is_empty()
    }

    /// The messages of those that have ended.
    pub fn collect(&mut self) -> Vec<Result<String>> {
        let ended = self.screenshots.iter_mut().chain([&mut self.render]).filter_map(Job::take).collect();
        self.screenshots.retain(Option::is_some);
        ended
    }
}
