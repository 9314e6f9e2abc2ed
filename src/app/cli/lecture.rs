//! `cardioid lecture`.

use anyhow::{Result, bail};

use super::arguments::LectureArgs;
use crate::files::{Output, extension};
use crate::fractal::Scene;
use crate::lecture::{self, Facts, Lecture};
use crate::process::Usage;

pub fn run(args: &LectureArgs) -> Result<()> {
    let recorded = Facts::recorded(args.recorded.as_deref())?;
    let Some(path) = &args.export else {
        return super::view::run(&args.view, Some(Box::new(Lecture::new(recorded))));
    };
    if extension(path) != "pdf" {
        bail!(Usage(format!("the handout's name {path:?} must end in .pdf")));
    }
    let scene = args.view.scene.apply(Scene::home([1280, 720]).with_samples(4), &args.view.device)?;
    let (output, devices) = (Output::create(path)?, args.view.device.select()?);
    let mut link = None;
    if !devices.list.is_empty() {
        match devices.link_without_window() {
            Ok(opened) => link = Some(opened),
            Err(error) => log::warn!("every figure is a recorded one: {error:#}"),
        }
    }
    output.finish_with(&lecture::export(link.as_ref(), &recorded, &scene, &devices)?)
}
