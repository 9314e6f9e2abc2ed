//! The picture from the host's cores: passes from coarse to fine on a worker, with the last one
//! drawn moved and scaled under the current view.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cardioid::fractal::native::{self, Average};
use cardioid::fractal::{Rung, Scene};
use cardioid::render::{Awaited, Job, Status, Waker};
use cardioid::{Error, Result, gl};

use super::{Frame, Order, draw_moved};

/// The time that the first pass of a view should take.
const FIRST_PASS: Duration = Duration::from_millis(40);

/// One picture of a scene: every `stride`th pixel, or a further sample of all.
#[derive(Clone)]
struct Pass {
    scene: Scene,
    stride: u32,
    sample: u32,
    started: Instant,
}

/// What the worker keeps between passes.
struct Worker {
    renderer: native::Renderer,
    average: Average,
}

pub struct OnHost {
    worker: Arc<Mutex<Worker>>,
    job: Option<Job<(Vec<[u8; 4]>, Rung)>>,
    running: Option<Pass>,
    shown: Option<(Pass, Rung, gl::Texture)>,
    first_stride: u32,
    waker: Waker,
    gl: gl::Context,
}

/// Whether two scenes have the same pixels' centres and colours.
fn alike(a: &Scene, b: &Scene) -> bool {
    Scene { samples: b.samples, ..a.clone() } == *b
}

impl OnHost {
    pub fn new(gl: &gl::Context, fp64: bool, waker: &Waker) -> Self {
        let worker = Arc::new(Mutex::new(Worker {
            renderer: native::Renderer::new(fp64),
            average: Average::default(),
        }));
        Self {
            worker,
            job: None,
            running: None,
            shown: None,
            first_stride: 4,
            waker: waker.clone(),
            gl: gl.clone(),
        }
    }

    pub fn update(&mut self, order: &Order) -> Result<Frame> {
        let scene = order.scene;
        let mut host_bytes = 0;
        if let Some((result, pass)) = Job::take(&mut self.job).zip(self.running.clone()) {
            let (pixels, rung) = result?;
            if pass.stride == self.first_stride && pass.sample == 0 {
                let time = pass.started.elapsed();
                self.first_stride = if time > 2 * FIRST_PASS {
                    2 * pass.stride
                } else if time < FIRST_PASS / 3 {
                    pass.stride / 2
                } else {
                    pass.stride
                }
                .clamp(1, 64);
            }
            let size = pass.scene.size.map(|side| side.div_ceil(pass.stride));
            let kept =
                self.shown.take().map(|(.., texture)| texture).filter(|texture| texture.size() == size);
            let texture = kept.map_or_else(|| gl::Texture::new(&self.gl, size, gl::Format::Rgba8), Ok)?;
            texture.upload(&pixels)?;
            (host_bytes, self.shown) = (size_of_val(&pixels[..]) as u64, Some((pass, rung, texture)));
        }
        // A first pass is left to finish, or a view that keeps moving would never get one.
        if let Some(pass) =
            self.running.as_ref().filter(|pass| self.job.is_some() && !alike(&pass.scene, scene))
        {
            let slow = pass.started.elapsed() > 10 * FIRST_PASS;
            if pass.stride < self.first_stride
                || pass.sample > 0
                || (slow && (pass.stride < 64 || !order.moving))
            {
                self.job = None;
                self.first_stride = if slow && pass.stride == self.first_stride {
                    (4 * pass.stride).min(64)
                } else {
                    self.first_stride
                };
            }
        }

        let current = self.shown.as_ref().map(|(pass, ..)| pass).filter(|pass| alike(&pass.scene, scene));
        let (finished, samples) =
            current.map_or((0.0, 1), |pass| (1.0 / f64::from(pass.stride * pass.stride), pass.sample + 1));
        let next = match current {
            None => Some((self.first_stride, 0)),
            Some(pass) if pass.stride > 1 => Some((pass.stride / 2, 0)),
            Some(_) if order.recompute => Some((1, 0)),
            Some(_) => (samples < scene.samples).then_some((1, samples)),
        };
        if let Some((stride, sample)) = next.filter(|_| self.job.is_none()) {
            self.start(Pass { scene: scene.clone(), stride, sample, started: Instant::now() });
        }
        let (rung, computed) = (self.shown.as_ref().map(|(_, rung, _)| *rung), host_bytes > 0);
        let status = Status {
            rung,
            waiting: next.map(|_| Awaited::Pass),
            finished,
            samples,
            complete: next.is_none(),
            changed: computed,
        };
        Ok(Frame { computed, whole: false, host_bytes, status })
    }

    fn start(&mut self, pass: Pass) {
        let (worker, Pass { scene, stride, sample, .. }) = (Arc::clone(&self.worker), pass.clone());
        self.running = Some(pass);
        self.job = Some(Job::start(Some(&self.waker), move |cancel| {
            let mut worker = worker.lock().unwrap_or_else(PoisonError::into_inner);
            let cells = worker.renderer.cells(&scene, 0..scene.size[1], sample, stride, cancel)?;
            let mut pixels = native::colour(
                &scene,
                &cells.ok_or_else(|| Error::Invalid("cancelled".into()))?,
                scene.size[0].div_ceil(stride),
            );
            if sample == 0 {
                worker.average.clear();
            }
            worker.average.blend(&mut pixels);
            Ok((pixels, worker.renderer.rung(&scene)?))
        }));
    }

    pub fn draw(&self, scene: &Scene) {
        if let Some((pass, _, texture)) = &self.shown {
            draw_moved(texture, &pass.scene, pass.stride, scene);
        }
    }
}
