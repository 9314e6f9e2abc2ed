//! Building kernels off the window's thread.

use std::collections::HashMap;
use std::rc::Rc;

use super::job::{Job, Waker};
use super::kernels::{Common, Iterating, Launcher};
use super::layout::{self, Look};
use super::speed::Speed;
use crate::cl::{Arg, Bytes};
use crate::fractal::{Grid, Rung, View};
use crate::{Result, cl};

/// Something that is being built, or has been.
pub(super) struct Slot<T> {
    job: Option<Job<T>>,
    built: Option<Rc<T>>,
}

impl<T: Send + 'static> Slot<T> {
    pub fn start(waker: Option<&Waker>, build: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self { job: Some(Job::build(waker, build)), built: None }
    }

    pub fn poll(&mut self) -> Result<Option<Rc<T>>> {
        if let Some(result) = Job::take(&mut self.job) {
            self.built = Some(Rc::new(result?));
        }
        Ok(self.built.clone())
    }
}

/// A device's kernels, each built when first asked for. With a waker, asking never waits.
pub(super) struct Programs {
    context: cl::Context,
    waker: Option<Waker>,
    common: Slot<(Common, Speed)>,
    rungs: HashMap<Rung, Slot<Iterating>>,
}

impl Programs {
    pub fn new(context: &cl::Context, waker: Option<Waker>) -> Self {
        let (worker, rehearse) = (context.clone(), waker.is_some());
        let common = Slot::start(waker.as_ref(), move || {
            let common = Common::build(&worker)?;
            if rehearse {
                Rehearsal::new(&worker)?.common(&common)?;
            }
            Ok((common, Speed::of(&worker)?))
        });
        Self { context: context.clone(), waker, common, rungs: HashMap::new() }
    }

    pub fn common(&mut self) -> Result<Option<Rc<(Common, Speed)>>> {
        self.common.poll()
    }

    pub fn is_building(&mut self) -> Result<bool> {
        self.rungs.values_mut().try_fold(false, |any, slot| Ok(slot.poll()?.is_none() || any))
    }

    pub fn rung(&mut self, rung: Rung) -> Result<Option<Rc<Iterating>>> {
        let start = || {
            let (worker, rehearse) = (self.context.clone(), self.waker.is_some());
            Slot::start(self.waker.as_ref(), move || {
                let kernels = Iterating::build(&worker, rung)?;
                if rehearse {
                    Rehearsal::new(&worker)?.rung(&kernels, rung)?;
                }
                Ok(kernels)
            })
        };
        self.rungs.entry(rung).or_insert_with(start).poll()
    }
}

/// Some drivers finish compiling at a kernel's first launch. This makes that launch, on no pixels.
struct Rehearsal {
    queue: cl::Queue,
    buffer: cl::Buffer,
    image: cl::Image,
}

const NOTHING: [u32; 2] = [0, 0];
const ZERO: u32 = 0;

impl Rehearsal {
    fn new(context: &cl::Context) -> Result<Self> {
        Ok(Self {
            queue: cl::Queue::new(context)?,
            buffer: cl::Buffer::new(context, 4096)?,
            image: cl::Image::new(context, [1, 1])?,
        })
    }

    /// Launches with `first`, and the scratch buffer for each remaining argument.
    fn launch(
        &self,
        launcher: &Launcher,
        first: &[&dyn Arg],
        buffers: usize,
        last: Option<&dyn Arg>,
    ) -> Result<()> {
        let args: Vec<&dyn Arg> =
            first.iter().copied().chain(vec![&self.buffer as &dyn Arg; buffers]).chain(last).collect();
        launcher.launch(&self.queue, &args, [1, 1])?.wait()
    }

    fn common(&self, kernels: &Common) -> Result<()> {
        let (buffer, look) = (&self.buffer, [0; size_of::<Look>()]);
        self.launch(&kernels.blank, &[&NOTHING], 2, None)?;
        self.launch(&kernels.enlist, &[&NOTHING, &ZERO, &NOTHING, &NOTHING, &ZERO, &ZERO], 3, Some(&ZERO))?;
        self.launch(&kernels.reproject, &[&NOTHING, &NOTHING, &NOTHING, &NOTHING, &ZERO], 3, None)?;
        self.launch(&kernels.shift, &[&NOTHING, &NOTHING, &NOTHING, &ZERO], 6, None)?;
        self.launch(&kernels.forget_orbits, &[&NOTHING], 1, None)?;
        self.launch(&kernels.lower_limit, &[&NOTHING, &ZERO], 2, None)?;
        self.launch(&kernels.fill, &[&NOTHING, &ZERO, &NOTHING, &ZERO], 2, None)?;
        self.launch(&kernels.jitter, &[&ZERO], 1, None)?;
        let shading: [&dyn Arg; 8] = [&NOTHING, &Bytes(&look), buffer, &ZERO, buffer, buffer, buffer, &ZERO];
        self.launch(&kernels.accumulate, &shading, 0, None)?;
        self.launch(&kernels.shade_image, &shading, 0, Some(&self.image))?;
        self.launch(&kernels.shade_buffer, &shading, 1, None)
    }

    fn rung(&self, kernels: &Iterating, rung: Rung) -> Result<()> {
        let view = View::home();
        let frame = layout::frame(&view, &Grid::new(&view, NOTHING), 0, rung.double, None);
        let (frame, look) = (Bytes(&frame), Bytes(&[0; size_of::<Look>()]));
        self.launch(
            &kernels.iterate,
            &[&frame, &self.buffer, &ZERO, &ZERO, &ZERO],
            if rung.perturbed { 7 } else { 5 },
            None,
        )?;
        if let Some([image, buffer]) = &kernels.whole {
            self.launch(image, &[&frame, &look], 4, Some(&self.image))?;
            self.launch(buffer, &[&frame, &look], 5, None)?;
        }
        Ok(())
    }
}
