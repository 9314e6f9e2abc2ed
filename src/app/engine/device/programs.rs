//! A device's programs, each built when it is first needed.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::kernels::{FieldKernels, IterationKernels};
use super::speed::Speed;
use super::tuning::Tuning;
use crate::engine::{Build, Compiler};
use crate::fractal::Arithmetic;

/// All that a picture in one arithmetic is made with.
#[derive(Clone)]
pub struct Kernels {
    pub field: Rc<FieldKernels>,
    pub iteration: Rc<IterationKernels>,
    pub tuning: Tuning,
}

pub struct Programs {
    compiler: Compiler,
    speed: Build<Speed>,
    /// By whether cells hold distances.
    field: HashMap<bool, Build<FieldKernels>>,
    iteration: HashMap<Arithmetic, Build<IterationKernels>>,
}

impl Programs {
    pub fn new(compiler: &Compiler) -> Self {
        let speed = compiler.start(Speed::of);
        Self { compiler: compiler.clone(), speed, field: HashMap::new(), iteration: HashMap::new() }
    }

    /// The device's speed, once it has been measured.
    pub fn speed(&mut self) -> Result<Option<Speed>> {
        Ok(self.speed.get()?.map(|speed| *speed))
    }

    /// Starts building the kernels for `arithmetic`, unless that has been done.
    pub fn start(&mut self, arithmetic: Arithmetic, tuning: Tuning) {
        let build =
            || self.compiler.start(move |builder| FieldKernels::build(builder, tuning, arithmetic.distance));
        self.field.entry(arithmetic.distance).or_insert_with(build);
        let build =
            || self.compiler.start(move |builder| IterationKernels::build(builder, tuning, arithmetic));
        self.iteration.entry(arithmetic).or_insert_with(build);
    }

    /// The kernels for `arithmetic`, once they are built and may be launched.
    pub fn get(&mut self, arithmetic: Arithmetic, tuning: Tuning) -> Result<Option<Kernels>> {
        self.start(arithmetic, tuning);
        let (mut field, mut iteration) = (None, None);
        // Every build is asked, so that any failure is heard of.
        for (key, build) in &mut self.field {
            field = build.get()?.filter(|_| *key == arithmetic.distance).or(field);
        }
        for (key, build) in &mut self.iteration {
            iteration = build.get()?.filter(|_| *key == arithmetic).or(iteration);
        }
        let kernels = field.zip(iteration).filter(|_| !self.compiler.is_busy());
        Ok(kernels.map(|(field, iteration)| Kernels { field, iteration, tuning }))
    }
}
