//! Rendering into a file, with the encoding on a thread of its own.

use std::sync::mpsc;

use anyhow::{Result, anyhow};

use super::image::write_strips;
use super::{Format, Output};
use crate::engine::{Channel, Exporter, Status};
use crate::fractal::Scene;

/// Renders `scene` into `output`, which the caller then finishes. `progress` hears the share that is done, and
/// can stop the work with an error.
pub fn render_into(
    exporter: &mut Exporter,
    scene: &Scene,
    (format, channel): (Format, Channel),
    output: &mut Output,
    progress: &mut dyn FnMut(f64, &Status) -> Result<()>,
) -> Result<()> {
    let strips = exporter.strips(scene.view.size).into_iter().map(|rows| {
        exporter.strip(scene, rows.clone(), channel, &mut |status| {
            let share =
                (f64::from(status.samples.max(1) - 1) + status.finished) / f64::from(scene.colouring.samples);
            progress(
                (f64::from(rows.start) + share * rows.len() as f64) / f64::from(scene.view.size[1]),
                status,
            )
        })
    });
    overlap(strips, |strips| write_strips(output, format, scene, strips))
}

/// Runs `produce` here and `consume` on another thread, so that rendering overlaps encoding.
pub fn overlap<T: Send>(
    produce: impl Iterator<Item = Result<T>>,
    consume: impl FnOnce(mpsc::IntoIter<T>) -> Result<()> + Send,
) -> Result<()> {
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(2);
        let consumer = scope.spawn(|| consume(receiver.into_iter()));
        for item in produce {
            if sender.send(item?).is_err() {
                break;
            }
        }
        drop(sender);
        consumer.join().map_err(|_| anyhow!("the encoder stopped"))?
    })
}
