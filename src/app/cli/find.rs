//! `cardioid find`: the minibrot of lowest period in a view.

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::arguments::FindArgs;
use super::picture::DeviceArgs;
use crate::files::{Location, Output, extension};
use crate::fractal::Scene;
use crate::fractal::minibrot::{Region, search};
use crate::process::{self, Usage};

pub fn run(args: &FindArgs) -> Result<()> {
    let scene = args.scene.apply(Scene::home([1280, 720]), &DeviceArgs::default())?;
    if let Some(path) = args.output.as_ref().filter(|path| extension(path) != "toml") {
        bail!(Usage(format!("the name {path:?} must end in .f3.toml")));
    }
    let output = args.output.as_deref().map(Output::create).transpose()?;
    let bar = process::progress_bar(1000);
    let found = search(&Region::whole(&scene)?, &mut |progress| {
        bar.set_position((1000.0 * progress.share) as u64);
        bar.set_message(progress.to_string());
        true
    });
    drop(bar);
    let minibrot =
        found.context("no minibrot was found in this view: move to the set's edge, or zoom out")?;
    let framed = minibrot.frame(&scene, 1.0);
    framed.check()?;
    if let Some(file) = output {
        file.finish_with(Location::text(&framed).as_bytes())?;
    }

    let [re, im] = &minibrot.nucleus;
    let (zoom, period, limit) = (&framed.view.zoom, minibrot.period, framed.limit());
    let text = if args.json {
        let fields =
            json!({"period": period, "re": re.to_string(), "im": im.to_string(), "zoom": zoom.to_string()});
        format!("{fields:#}\n")
    } else {
        let power = match scene.formula.power {
            2 => String::new(),
            power => format!("Power = {power}\n"),
        };
        format!("{power}Period = {period}\nRe = {re}\nIm = {im}\nZoom = {zoom}\nIterations = {limit}\n")
    };
    process::print(&text)
}
