//! A reference orbit and its skip table, on the device.

use std::mem::offset_of;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::cl;

use crate::engine::orbits::{Made, OrbitRequest};
use crate::fractal::tables::{Block, Skip, Summary};
use crate::fractal::{OrbitPlan, Real};

/// The most buffers that an orbit can be split into, since the kernels have an argument for each.
pub const PAGES: usize = 4;

/// What making a reference cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// Iterating the orbit. Most of the table is built and uploaded meanwhile.
    pub reference: Duration,
    /// Building and uploading the rest of the table, after the orbit has ended.
    pub table: Duration,
}

pub struct Uploaded {
    pub plan: OrbitPlan,
    pub pages: Vec<cl::Buffer>,
    /// The bytes of the orbit's [`Summary`].
    pub summary: Vec<u8>,
    pub timing: Timing,
    /// The orbit's length, if memory ran out before its end.
    pub cut_short: Option<u32>,
}

impl Uploaded {
    /// Computes the orbit and uploads it, in buffers of at most `page_bytes`.
    pub fn make<R: Real>(
        context: &cl::Context,
        request: &OrbitRequest,
        page_bytes: u64,
        cancel: &AtomicBool,
    ) -> Result<Self> {
        let (start, block) = (Instant::now(), size_of::<Block<R>>());
        let page = (page_bytes as usize / block).min(1 << 29);
        // The orbit's length is not known until it ends. So it is uploaded in pieces, which are then joined.
        let mut pieces = Vec::new();
        let Made { plan, summary, cut_short, late, time } = request.make::<R>(cancel, |blocks| {
            for blocks in blocks.chunks(page) {
                pieces.push(cl::Buffer::from_slice(context, blocks)?);
            }
            Ok(())
        })?;
        let pages = if pieces.len() == 1 { pieces } else { join::<R>(context, pieces, page * block, &late)? };
        Ok(Self {
            plan,
            pages,
            summary: bytemuck::bytes_of(&Summary { page: page as u32, ..summary }).to_vec(),
            timing: Timing { reference: time, table: start.elapsed().saturating_sub(time) },
            cut_short,
        })
    }
}

/// Copies `pieces` into buffers of `page` bytes, and puts the `late` nodes into their blocks.
fn join<R: Real>(
    context: &cl::Context,
    mut pieces: Vec<cl::Buffer>,
    page: usize,
    late: &[(usize, Skip<R>)],
) -> Result<Vec<cl::Buffer>> {
    let (queue, mut end) = (cl::Queue::new(context)?, pieces.iter().map(cl::Buffer::size).sum::<usize>());
    let pages = (0..end).step_by(page).map(|start| cl::Buffer::new(context, page.min(end - start)));
    let pages = pages.collect::<cardioid::Result<Vec<cl::Buffer>>>()?;
    // The pieces are copied and freed last first, so that the host's allocator can return each one's memory.
    while let Some(piece) = pieces.pop() {
        let start = end - piece.size();
        while end > start {
            let from = start.max((end - 1) / page * page);
            queue.copy(&piece, from - start..end - start, &pages[from / page], from % page)?;
            end = from;
        }
        queue.finish()?;
    }
    if !late.is_empty() {
        let size = size_of::<Skip<R>>();
        let nodes =
            cl::Buffer::from_slice(context, &late.iter().map(|(_, node)| *node).collect::<Vec<Skip<R>>>())?;
        for (index, (block, _)) in late.iter().enumerate() {
            let at = block * size_of::<Block<R>>() + offset_of!(Block<R>, node);
            queue.copy(&nodes, index * size..(index + 1) * size, &pages[at / page], at % page)?;
        }
        queue.finish()?;
    }
    Ok(pages)
}
