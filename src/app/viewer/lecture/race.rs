//! Interop against readback, measured live on an offscreen target of any size.

use std::collections::VecDeque;
use std::time::Instant;

use cardioid::fractal::{Palette, Scene, View};
use cardioid::gl;
use cardioid::interop::paths::{Delivery, Link, Path};
use cardioid::render::Whole;
use egui::Align2;

use super::slide::{DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, prose, rect};
use crate::figures::{against, bytes_text, percentile};

pub const SIZES: [(&str, [u32; 2]); 4] =
    [("720p", [1280, 720]), ("1080p", [1920, 1080]), ("4K", [3840, 2160]), ("8K", [7680, 4320])];
const PATHS: [Path; 3] = [Path::Interop, Path::ReadbackPbo, Path::Readback];
/// Frames in the median that is shown.
const WINDOW: usize = 31;

struct Runner {
    delivery: Delivery,
    times: VecDeque<f64>,
    bytes: Option<u64>,
}

pub struct Race {
    size: usize,
    scene: Scene,
    turn: usize,
    /// For each path, its runner or why it has none.
    runners: [Result<Runner, String>; 3],
    track: Option<(gl::Canvas, gl::Context)>,
}

impl Race {
    pub fn new(link: Option<&Link>, size: usize, palette: Palette) -> Self {
        let scene = Scene { palette, ..Scene::new(View::home(), SIZES[size].1) };
        let track = link.ok_or_else(|| "there is no OpenCL".to_owned()).and_then(|link| {
            Ok((gl::Canvas::new(&link.gl, scene.size).map_err(|error| error.to_string())?, link))
        });
        let runners = PATHS.map(|path| {
            let (_, link) = track.as_ref().map_err(String::clone)?;
            if path.is_shared() && link.sharing.is_err() {
                return Err("this machine cannot share".into());
            }
            let delivery = Delivery::new(link, path, scene.size, gl::Format::Rgba8)
                .map_err(|error| error.to_string())?;
            Ok(Runner { delivery, times: VecDeque::new(), bytes: None })
        });
        Self {
            size,
            scene,
            turn: 0,
            runners,
            track: track.ok().map(|(canvas, link)| (canvas, link.gl.clone())),
        }
    }

    pub fn is_running(&self) -> bool {
        self.runners.iter().any(Result::is_ok)
    }

    /// Times one frame of the path whose turn it is.
    pub fn lap(&mut self, painter: &mut Whole) {
        self.turn = (self.turn + 1) % PATHS.len();
        let (Ok(runner), Some((canvas, gl))) = (&mut self.runners[self.turn], &self.track) else { return };
        let outcome = painter.show(&self.scene).and_then(|()| {
            canvas.bind();
            gl.finish();
            let start = Instant::now();
            let bytes = runner.delivery.deliver(painter)?;
            runner.delivery.texture().draw();
            gl.finish();
            // The first frame pays for allocation.
            if runner.bytes.replace(bytes).is_some() {
                runner.times.truncate(WINDOW - 1);
                runner.times.push_front(1e3 * start.elapsed().as_secs_f64());
            }
            Ok(())
        });
        if let Err(error) = outcome {
            self.runners[self.turn] = Err(error.to_string());
        }
    }

    pub fn show(&self, slide: &Slide) {
        slide.page("The race: the same frame, three ways");
        for (index, (name, [width, height])) in SIZES.into_iter().enumerate() {
            let colour = if index == self.size { GOLD } else { DIM };
            slide.chip(
                rect(60.0 + 374.0 * index as f32, 124.0, 358.0, 72.0),
                colour,
                34.0,
                &format!("{name}   {width} × {height}"),
            );
        }
        let median = |runner: &Runner| {
            (!runner.times.is_empty()).then(|| percentile(&Vec::from(runner.times.clone()), 0.5))
        };
        let medians = self.runners.each_ref().map(|runner| runner.as_ref().ok().and_then(median));
        let longest = medians.iter().flatten().fold(1e-9, |a: f64, &b| a.max(b));
        for (index, (path, runner)) in PATHS.into_iter().zip(&self.runners).enumerate() {
            let (top, colour) = (230.0 + 160.0 * index as f32, if path.is_shared() { GREEN } else { ORANGE });
            let (label, lane) = (rect(60.0, top, 1480.0, 60.0), rect(60.0, top + 64.0, 1480.0, 64.0));
            slide.text(label, Align2::LEFT_CENTER, code(44.0), colour, path.name());
            match (runner, medians[index]) {
                (Err(reason), _) => slide.text(
                    lane,
                    Align2::LEFT_CENTER,
                    prose(38.0),
                    GREY,
                    &format!("Not executed: {reason}."),
                ),
                (Ok(runner), Some(time)) => {
                    let bar = rect(60.0, lane.top(), (1160.0 * time / longest).max(10.0) as f32, 64.0);
                    slide.fill(bar, colour);
                    slide.text(
                        rect(bar.right() + 20.0, lane.top(), 310.0, 64.0),
                        Align2::LEFT_CENTER,
                        code(48.0),
                        WHITE,
                        &format!("{time:.2} ms"),
                    );
                    let bytes = format!("{} through the host", bytes_text(runner.bytes.unwrap_or(0)));
                    slide.text(
                        rect(440.0, top, 1000.0, 60.0),
                        Align2::LEFT_CENTER,
                        prose(34.0),
                        GREY,
                        &bytes,
                    );
                }
                (Ok(_), None) => slide.text(lane, Align2::LEFT_CENTER, prose(38.0), GREY, "Measuring…"),
            }
        }
        let verdict = match medians {
            [Some(own), Some(pbo), Some(plain)] => format!(
                "Interop is {} readback-pbo, and {} readback.",
                against(pbo, own),
                against(plain, own)
            ),
            _ => "Medians of the latest frames. Space raises the size.".into(),
        };
        slide.text(rect(60.0, 730.0, 1480.0, 80.0), Align2::LEFT_CENTER, prose(42.0), GOLD, &verdict);
    }
}
