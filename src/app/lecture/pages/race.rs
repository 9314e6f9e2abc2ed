//! Interop against readback, measured live on an offscreen target of any size.

use std::collections::VecDeque;
use std::time::Instant;

use crate::engine::device::DeviceEngine;
use crate::engine::{Route, Screen};
use crate::fractal::Scene;
use crate::viewer::Picture;
use cardioid::gl;
use cardioid::interop::Path;
use egui::Align2;

use super::slide::{DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, prose, rect};
use crate::figures::{against, bytes_text, percentile};

pub const SIZES: [(&str, [u32; 2]); 4] =
    [("720p", [1280, 720]), ("1080p", [1920, 1080]), ("4K", [3840, 2160]), ("8K", [7680, 4320])];
const PATHS: [Path; 3] = [Path::Interop, Path::ReadbackPbo, Path::Readback];
/// Frames in the median that is shown.
const WINDOW: usize = 31;

struct Runner {
    screen: Screen,
    times: VecDeque<f64>,
    bytes: Option<u64>,
}

pub struct Race {
    size: usize,
    scene: Scene,
    turn: usize,
    /// For each path, its runner or why it has none.
    runners: [Result<Runner, String>; 3],
    track: Option<(DeviceEngine, gl::Canvas, gl::Context)>,
}

impl Race {
    pub fn new(picture: &Picture, size: usize, shown: &Scene) -> Self {
        let scene = Scene { colouring: shown.with_samples(1).colouring, ..Scene::home(SIZES[size].1) };
        let device = picture
            .screen
            .link()
            .zip(picture.compiler.as_ref())
            .ok_or_else(|| anyhow::anyhow!("there is no OpenCL"));
        let track = device.and_then(|(link, compiler)| {
            Ok((DeviceEngine::new(compiler, true)?, gl::Canvas::new(link.gl(), scene.view.size)?, link))
        });
        let runners = PATHS.map(|path| {
            let (.., link) = track.as_ref().map_err(|error| format!("{error:#}"))?;
            link.check(path).map_err(|_| "this machine cannot share")?;
            Ok(Runner {
                screen: Screen::new(link, Some(Route::Path(path))),
                times: VecDeque::new(),
                bytes: None,
            })
        });
        Self {
            size,
            scene,
            turn: 0,
            runners,
            track: track.ok().map(|(engine, canvas, link)| (engine, canvas, link.gl().clone())),
        }
    }

    pub fn is_running(&self) -> bool {
        self.runners.iter().any(Result::is_ok)
    }

    /// Times one frame of the path whose turn it is.
    pub fn lap(&mut self) {
        self.turn = (self.turn + 1) % PATHS.len();
        let (Ok(runner), Some((engine, canvas, gl))) = (&mut self.runners[self.turn], &mut self.track) else {
            return;
        };
        canvas.bind();
        gl.finish();
        let start = Instant::now();
        let outcome = runner.screen.draw_afresh(engine, &self.scene).map(|bytes| {
            gl.finish();
            // The first frame pays for allocation.
            if runner.bytes.replace(bytes).is_some() {
                runner.times.truncate(WINDOW - 1);
                runner.times.push_front(1e3 * start.elapsed().as_secs_f64());
            }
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
            let (top, colour) =
                (230.0 + 160.0 * index as f32, if !path.copies_through_host() { GREEN } else { ORANGE });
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
