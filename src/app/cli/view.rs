//! `cardioid view`, and the lecture's window.

use anyhow::{Result, bail};

use super::arguments::ViewArgs;
use super::picture::flight_to;
use crate::files::{Format, bookmarks};
use crate::fractal::{Flight, Scene};
use crate::process::Usage;
use crate::viewer::{self, DEFAULT_SIZE, Offer, PictureOptions, Presenter, Record, Setup};

/// The longest side that OpenGL drivers commonly allow a window.
const MAX_SIDE: u32 = 16_384;

pub fn run(args: &ViewArgs, presenter: Option<Box<dyn Presenter>>) -> Result<()> {
    let location = args.scene.open()?;
    let mut scene = args.scene.apply_with(location.as_ref(), args.kernel.home(DEFAULT_SIZE), &args.device)?;
    args.kernel.straighten(&mut scene);
    if args.scene.size.is_some_and(|size| size.iter().any(|&side| side > MAX_SIDE)) {
        bail!(Usage(format!(
            "a window's sides are limited to {MAX_SIDE} pixels; `cardioid render` goes further"
        )));
    }
    if let Some(path) = &args.screenshot
        && !matches!(Format::of(path), Ok(Format::Png | Format::Ppm | Format::Gif))
    {
        bail!(Usage(format!("the screenshot's name {path:?} must end in .png, .ppm or .gif")));
    }
    let tour = args.tour.then(|| tour(args, &scene)).transpose()?;
    let record = Record::open(args.stats.as_deref(), args.trace.as_deref(), args.screenshot.as_deref())?;
    let devices = args.device.select()?;
    if args.scene.samples.is_none() {
        let on_gpu = devices.list.first().is_some_and(|device| !device.info().is_cpu);
        scene.colouring.samples = scene.colouring.samples.max(if on_gpu { 16 } else { 4 });
    }
    let offer = if args.scene.has_place() || args.scene.has_formula() || args.tour {
        location.and_then(|location| location.colours).map(Offer::of_colours)
    } else {
        bookmarks::last_view().map(Offer::of_last_view)
    };
    viewer::run(Setup {
        offer,
        tour,
        scene,
        exact_size: args.scene.size.is_some(),
        exit_after: args.exit_after,
        options: PictureOptions { devices, route: args.path.0, kernel: args.kernel.flags(args.scene.size) },
        record,
        presenter,
    })
}

/// The flight to the location or, without one, to a built-in place, and the seconds that it takes.
fn tour(args: &ViewArgs, scene: &Scene) -> Result<(Flight, f64)> {
    let mut destination = if args.scene.has_place() { scene.clone() } else { args.scene.tour() };
    if args.kernel.kernel.is_some() {
        // A user's kernel cannot be turned, and `straighten` has already said so.
        destination.view.rotation = 0.0;
    }
    let flight = flight_to(destination, args.from.as_deref(), &args.kernel)?;
    let seconds = flight.tour_seconds(args.speed);
    Ok((flight, seconds))
}

#[test]
fn a_tour_to_the_built_in_place_follows_the_options() {
    use clap::Parser;

    let words = "cardioid --tour --iterations 500 --escape-radius 4 --rotate 30".split(' ');
    let args = super::arguments::Cli::parse_from(words).view;
    let (flight, _) = tour(&args, &Scene::home(DEFAULT_SIZE)).unwrap();
    let end = flight.destination;
    assert_eq!((end.limit(), end.iteration.escape_radius, end.view.rotation), (500, 4.0, 30.0));
    assert_eq!(end.view.zoom, crate::fractal::Place::tour().scene.view.zoom);
}
