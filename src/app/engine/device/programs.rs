//! A device's programs, each built when it is first asked for.

use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use anyhow::Result;

use super::map::MapKernels;
use super::sampler::IterationKernels;
use super::speed::Speed;
use super::still::StillKernels;
use super::tuning::Tuning;
use crate::engine::{Build, Compiler};
use crate::fractal::Arithmetic;

/// The kernels that a picture in one arithmetic needs.
#[derive(Clone)]
pub struct Kernels {
    pub iteration: Rc<IterationKernels>,
    pub still: Rc<StillKernels>,
    /// Only a picture that somebody watches needs these.
    pub map: Option<Rc<MapKernels>>,
}

pub struct Programs {
    compiler: Compiler,
    speed: Build<Speed>,
    /// Keyed by the arithmetic, and by whether the kernels read an orbit from several buffers.
    iteration: HashMap<(Arithmetic, bool), Build<IterationKernels>>,
    /// This and `map` are keyed by whether cells hold distances.
    still: HashMap<bool, Build<StillKernels>>,
    map: HashMap<bool, Build<MapKernels>>,
}

/// The kernels for `key`, if their build has ended.
/// All the other builds are checked too, so that no failure goes unreported.
fn built<K: Eq + Hash, T: Send + 'static>(
    builds: &mut HashMap<K, Build<T>>,
    key: K,
) -> Result<Option<Rc<T>>> {
    for build in builds.values_mut() {
        build.get()?;
    }
    builds.get_mut(&key).map_or(Ok(None), Build::get)
}

impl Programs {
    pub fn new(compiler: &Compiler) -> Self {
        Self {
            compiler: compiler.clone(),
            speed: compiler.start(Speed::of),
            iteration: HashMap::new(),
            still: HashMap::new(),
            map: HashMap::new(),
        }
    }

    /// The device's speed, once it has been measured.
    pub fn speed(&mut self) -> Result<Option<Speed>> {
        Ok(self.speed.get()?.map(|speed| *speed))
    }

    /// Starts building the kernels that iterate in `arithmetic`, unless that has been done.
    pub fn start(&mut self, arithmetic: Arithmetic, tuning: Tuning) {
        let build =
            || self.compiler.start(move |builder| IterationKernels::build(builder, tuning, arithmetic));
        self.iteration.entry((arithmetic, tuning.paged)).or_insert_with(build);
    }

    /// The kernels for `arithmetic`, once they are built and may be launched.
    pub fn get(
        &mut self,
        arithmetic: Arithmetic,
        tuning: Tuning,
        needs_map: bool,
    ) -> Result<Option<Kernels>> {
        let distance = arithmetic.distance;
        self.start(arithmetic, tuning);
        let build = || self.compiler.start(move |builder| StillKernels::build(builder, tuning, distance));
        self.still.entry(distance).or_insert_with(build);
        if needs_map {
            let build = || self.compiler.start(move |builder| MapKernels::build(builder, tuning, distance));
            self.map.entry(distance).or_insert_with(build);
        }
        let (iteration, still) =
            (built(&mut self.iteration, (arithmetic, tuning.paged))?, built(&mut self.still, distance)?);
        let map = built(&mut self.map, distance)?;
        let (Some(iteration), Some(still)) = (iteration, still) else { return Ok(None) };
        let is_ready = !self.compiler.is_busy() && (map.is_some() || !needs_map);
        Ok(is_ready.then_some(Kernels { iteration, still, map }))
    }
}
