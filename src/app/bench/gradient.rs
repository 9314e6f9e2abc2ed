//! An engine that paints a gradient: the least that a frame can cost. It can also keep the device
//! busy for a while, to stand in for any kernel.

use std::time::Duration;

use anyhow::{Result, bail};
use cardioid::interop::Target;

use crate::engine::device::{Busy, Pair, ROWS};
use crate::engine::{Channel, Compiler, Engine, Output, Painter, Request, Status, Strip};

pub struct Gradient {
    kernels: Pair,
    busy: Option<Busy>,
    size: [u32; 2],
}

impl Gradient {
    pub fn new(compiler: &Compiler, time: Duration) -> Result<Self> {
        let kernels = compiler
            .run(|builder| Pair::new(builder, &builder.program("gradient.cl", "")?, "gradient", ROWS))?;
        let busy = if time.is_zero() {
            None
        } else {
            Some(compiler.run(move |builder| Busy::lasting(builder, time))?)
        };
        Ok(Self { kernels, busy, size: [0, 0] })
    }
}

impl Engine for Gradient {
    fn advance(&mut self, request: &Request) -> Result<Status> {
        self.size = request.scene.view.size;
        Ok(Status {
            finished: 1.0,
            samples: 1,
            complete: true,
            changed: true,
            whole: true,
            ..Status::default()
        })
    }

    fn output(&mut self) -> Option<Output<'_>> {
        Some(Output::Device(self))
    }

    fn read(&mut self, _: Channel) -> Result<Strip> {
        bail!("the gradient is only for timing")
    }
}

impl Painter for Gradient {
    fn paint(&mut self, target: Target) -> Result<()> {
        if let Some(busy) = &self.busy {
            busy.start()?;
        }
        self.kernels.launch(&[&self.size], target, self.size).map(drop)
    }
}
