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
    output.map(|file| file.finish_with(Location::text(&framed).as_bytes())).transpose()?;

    let ([re, im], zoom, period, limit) =
        (&minibrot.nucleus, &framed.view.zoom, minibrot.period, framed.limit());
    process::print(&if args.json {
        format!(
            "{:#}\n",
            json!({"period": period, "re": re.to_string(), "im": im.to_string(), "zoom": zoom.to_string()})
        )
    } else {
        let power = if scene.formula.power == 2 {
            String::new()
        } else {
            format!("Power = {}\n", scene.formula.power)
        };
        format!("{power}Period = {period}\nRe = {re}\nIm = {im}\nZoom = {zoom}\nIterations = {limit}\n")
    })
}
