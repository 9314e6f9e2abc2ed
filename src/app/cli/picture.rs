//! The options that several commands share: which scene to draw, on which device, and with which kernel.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::values::{self, PaletteChoice};
use crate::engine::user::KernelFlags;
use crate::engine::{Devices, Exporter};
use crate::files::{Location, bookmarks, palette};
use crate::fractal::{
    Colouring, Decimal, Flight, Formula, Iteration, Method, Place, Precision, Preset, Scene, View,
};
use crate::process::Usage;

#[derive(Args)]
#[command(next_help_heading = "View")]
pub struct SceneArgs {
    /// Where to look: a built-in place, a bookmark, a location file, or a picture with a location saved in
    /// it. Options override its settings
    pub location: Option<PathBuf>,
    /// Where to look, as text, such as "-0.75 + 0.1i, zoom 10^3"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "location")]
    pub at: Option<String>,
    /// The centre of the view, with any number of digits
    #[arg(long, value_name = "RE,IM", value_parser = values::decimals::<2>, allow_hyphen_values = true)]
    pub center: Option<[Decimal; 2]>,
    /// The magnification: the view is 4 / Z units high
    #[arg(long, value_name = "Z", allow_hyphen_values = true)]
    pub zoom: Option<Decimal>,
    /// Turn the view counter-clockwise about its centre, so that the set appears to turn clockwise
    #[arg(long, value_name = "DEGREES", value_parser = values::number, allow_hyphen_values = true)]
    pub rotate: Option<f64>,
    /// Fit this rectangle into the view, in place of --center and --zoom
    #[arg(long, value_name = "REMIN,REMAX,IMMIN,IMMAX", value_parser = values::decimals::<4>, allow_hyphen_values = true, conflicts_with_all = ["center", "zoom"])]
    pub bounds: Option<[Decimal; 4]>,
    /// Draw the Julia set of this point, which may have any number of digits
    #[arg(long, value_name = "RE,IM", value_parser = values::decimals::<2>, allow_hyphen_values = true)]
    pub julia: Option<[Decimal; 2]>,
    /// Iterate z^N + c, with N from 2 to 8 [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=8), allow_hyphen_values = true)]
    pub power: Option<u32>,
    /// The iteration limit, up to 4e9 [default: 1000, and more as the zoom deepens]
    #[arg(long, value_name = "N", value_parser = Iteration::parse_limit, allow_hyphen_values = true)]
    pub iterations: Option<u32>,
    /// A point has escaped once |z| exceeds this radius, from 2 to 1e9 [default: 256]
    #[arg(long, value_name = "R", value_parser = values::number, allow_hyphen_values = true)]
    pub escape_radius: Option<f64>,
    /// The size in pixels [default: 1920x1080 for render, otherwise 1280x720]
    #[arg(long, value_name = "WxH", value_parser = View::parse_size, allow_hyphen_values = true)]
    pub size: Option<[u32; 2]>,
    /// What each pixel's colour is based on [default: auto]
    #[arg(long, value_name = "METHOD", value_parser = values::named::<Method>())]
    pub colouring: Option<Method>,
    /// A built-in palette, one that you have kept in the viewer, or a .map, .kfp or .kfr file [default: dusk]
    #[arg(long, value_name = "NAME|FILE", value_parser = values::PaletteParser)]
    pub palette: Option<PaletteChoice>,
    /// How tightly the bands of colour are packed [default: 1]
    #[arg(long, value_name = "X", value_parser = values::number, allow_hyphen_values = true)]
    pub density: Option<f64>,
    /// Shift the colours along the palette; 1 is a whole cycle [default: 0]
    #[arg(long, value_name = "X", value_parser = values::number, allow_hyphen_values = true)]
    pub offset: Option<f64>,
    /// Shade the picture as if it were a landscape, lit from one side
    #[arg(long)]
    pub relief: bool,
    /// The light's direction, counter-clockwise from the right. Turns on --relief [default: 135]
    #[arg(long, value_name = "DEGREES", value_parser = values::number, allow_hyphen_values = true)]
    pub light_angle: Option<f64>,
    /// The light's strength, from 0 to 2. Turns on --relief [default: 1]
    #[arg(long, value_name = "X", value_parser = values::number, allow_hyphen_values = true)]
    pub light_strength: Option<f64>,
    /// Samples for each pixel, for anti-aliasing [default: 1; in the viewer, 16 on a GPU and 4 on a CPU]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Colouring::MAX_SAMPLES)), allow_hyphen_values = true)]
    pub samples: Option<u32>,
    /// Take the view, size and palette from a classic tutorial's picture
    #[arg(long, value_name = "NAME", value_parser = values::named::<Preset>())]
    pub preset: Option<Preset>,
    /// The kind of arithmetic to iterate with [default: auto]
    #[arg(long, value_parser = values::named::<Precision>())]
    pub precision: Option<Precision>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// An OpenCL device as `cardioid doctor` lists it, or `native` to render on the CPU without OpenCL
    #[arg(long, value_name = "INDEX|NAME|native", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub device: Option<String>,
    /// Do not use double precision on the device
    #[arg(long)]
    pub no_fp64: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Your own kernel")]
pub struct KernelArgs {
    /// An OpenCL C file to run in place of the built-in kernel
    #[arg(long, value_name = "FILE")]
    pub kernel: Option<PathBuf>,
    #[command(flatten)]
    flags: KernelFlags,
}

impl DeviceArgs {
    pub fn select(&self) -> Result<Devices> {
        Devices::select(self.device.as_deref(), !self.no_fp64)
    }
}

impl KernelArgs {
    /// The flags for the user's kernel, if there is one. `size` is the value of `--size`.
    pub fn flags(&self, size: Option<[u32; 2]>) -> Option<KernelFlags> {
        Some(KernelFlags { path: self.kernel.clone()?, size, ..self.flags.clone() })
    }

    /// The scene that is shown if the user names no place.
    pub fn home(&self, size: [u32; 2]) -> Scene {
        self.flags(None).map_or_else(|| Scene::home(size), |flags| flags.home(size))
    }

    /// Removes from `scene` what a user's kernel cannot follow, with a warning. Such a kernel is given a
    /// rectangle along the axes, so it cannot be turned, and it has a formula of its own.
    pub fn straighten(&self, scene: &mut Scene) {
        if self.kernel.is_none() {
            return;
        }
        if scene.view.rotation != 0.0 {
            scene.view.rotation = 0.0;
            log::warn!("the rotation applies only to the built-in kernel");
        }
        if scene.formula != Formula::default() {
            scene.formula = Formula::default();
            log::warn!("--julia and --power apply only to the built-in kernel");
        }
    }

    /// An exporter for `scene`. Unless `size` is given, a user's kernel may change the scene's size to that
    /// of its inputs.
    pub fn exporter(&self, devices: &Devices, scene: &mut Scene, size: Option<[u32; 2]>) -> Result<Exporter> {
        let mut exporter = Exporter::new(devices, self.flags(size))?;
        if let Some(user) = exporter.kernel() {
            self.straighten(scene);
            let kernel = user.built(scene)?;
            scene.view.size = size.unwrap_or(kernel.size_for(scene.view.size));
            ensure!(
                kernel.size_for(scene.view.size) == scene.view.size,
                "`{}` takes one number for its width and its height, so --size must be square",
                kernel.name()
            );
            if scene.colouring.samples > 1 || scene.colouring.relief || scene.needs_distances() {
                log::warn!("--samples, --relief and --colouring apply only to the built-in kernel");
            }
            if let Some(input) = kernel.fixed_input().filter(|_| kernel.steps > 1 && !kernel.is_animated()) {
                log::warn!(
                    "`{input}` never changes, so all steps are alike: to start a simulation from its file, give that to `{}`",
                    kernel.output_name()
                );
            }
        }
        Ok(exporter)
    }
}

/// Opens a file or, if there is none of that name, a built-in place or a bookmark.
fn find_location(path: &Path) -> Result<Location> {
    if path.exists() && !path.is_dir() {
        return Location::open(path);
    }
    let mut places = bookmarks::all();
    if let Some(index) = places.iter().position(|place| Path::new(&place.name) == path) {
        return places.swap_remove(index).location;
    }
    if path.exists() || path.extension().is_some() {
        return Location::open(path);
    }
    let names: Vec<String> = places.into_iter().map(|place| place.name).collect();
    bail!(Usage(format!("{path:?} is not a command, a file or a place ({})", names.join(", "))))
}

fn warn(name: &str, location: &Location) {
    for warning in location.warnings() {
        log::warn!("{name}: {warning}");
    }
}

/// Opens a file, a built-in place or a bookmark, and warns of any settings in it that are ignored.
pub fn open_location(path: &Path) -> Result<Location> {
    let location = find_location(path)?;
    warn(&path.display().to_string(), &location);
    Ok(location)
}

/// The flight that ends at `last`. It starts at home, or at the location `from`, whose size and colours are
/// ignored.
pub fn flight_to(last: Scene, from: Option<&Path>, kernel: &KernelArgs) -> Result<Flight> {
    let Some(path) = from else { return Ok(Flight::to(last)) };
    let mut first = last.clone();
    first.move_to(&open_location(path)?.scene);
    kernel.straighten(&mut first);
    Ok(Flight::between(&first, last))
}

impl SceneArgs {
    /// Whether `--samples` was given.
    pub fn has_samples(&self) -> bool {
        self.samples.is_some()
    }

    /// Whether the user has chosen a formula.
    pub fn has_formula(&self) -> bool {
        self.julia.is_some() || self.power.is_some()
    }

    /// Where a zoom goes if the user names no place: a built-in one, with the options that apply to any place.
    pub fn tour(&self) -> Scene {
        let mut scene =
            Place::tour_of(&Formula { power: self.power.unwrap_or(2), julia: self.julia.clone() });
        scene.view.rotation = self.rotate.unwrap_or(scene.view.rotation);
        self.override_iteration(&mut scene.iteration);
        scene
    }

    /// Whether the user has said where to look.
    pub fn has_place(&self) -> bool {
        self.location.is_some()
            || self.at.is_some()
            || self.center.is_some()
            || self.zoom.is_some()
            || self.bounds.is_some()
    }

    /// Opens the location, if one is given, and warns of any settings in it that are ignored.
    pub fn open(&self) -> Result<Option<Location>> {
        let (name, mut location) = match (&self.location, &self.at) {
            (Some(path), _) => (path.display().to_string(), find_location(path)?),
            (_, Some(text)) => {
                ("--at".into(), Location::parse(text).map_err(|error| Usage(format!("--at: {error}")))?)
            }
            _ => return Ok(None),
        };
        location.has_zoom |= self.zoom.is_some() || self.bounds.is_some();
        if self.palette.is_some() {
            location.forget_colours();
        }
        warn(&name, &location);
        Ok(Some(location))
    }

    /// Returns `scene` changed first by the location, then by the preset, and then by the other options. If
    /// there is a location, a preset gives only the colouring, the size and the escape radius.
    pub fn apply(&self, scene: Scene, device: &DeviceArgs) -> Result<Scene> {
        self.apply_with(self.open()?.as_ref(), scene, device)
    }

    /// Like [`Self::apply`], for a `location` that is open already.
    pub fn apply_with(
        &self,
        location: Option<&Location>,
        mut scene: Scene,
        device: &DeviceArgs,
    ) -> Result<Scene> {
        if let Some(location) = location {
            location.apply(&mut scene);
        }
        if let Some(preset) = self.preset.map(Preset::scene) {
            if location.is_none() {
                scene.move_to(&preset);
            }
            scene.view.size = preset.view.size;
            scene.iteration.escape_radius = preset.iteration.escape_radius;
            scene.colouring.method = preset.colouring.method;
            scene.colouring.set_palette(preset.colouring.palette);
        }
        let Scene { view, formula, iteration, colouring } = &mut scene;
        let before = formula.clone();
        formula.power = self.power.unwrap_or(formula.power);
        if self.julia.is_some() {
            formula.julia = self.julia.clone();
        }
        if *formula != before && location.is_none() && self.preset.is_none() {
            *view = formula.home(view.size);
        }
        self.override_view(view)?;
        self.override_iteration(iteration);
        self.override_colouring(colouring)?;

        scene.check().map_err(Usage::from)?;
        if scene.iteration.precision == Precision::F64 && device.no_fp64 {
            bail!(Usage("--precision f64 cannot be used with --no-fp64".into()));
        }
        Ok(scene)
    }

    fn override_view(&self, view: &mut View) -> Result<()> {
        view.size = self.size.unwrap_or(view.size);
        view.centre = self.center.as_ref().unwrap_or(&view.centre).clone();
        view.zoom = self.zoom.as_ref().unwrap_or(&view.zoom).clone();
        view.rotation = self.rotate.unwrap_or(view.rotation);
        if let Some([re_min, re_max, im_min, im_max]) = self.bounds.clone() {
            view.fit(&[re_min, re_max], &[im_min, im_max]).map_err(Usage::from)?;
        }
        Ok(())
    }

    fn override_iteration(&self, iteration: &mut Iteration) {
        iteration.limit = self.iterations.or(iteration.limit);
        iteration.escape_radius = self.escape_radius.unwrap_or(iteration.escape_radius);
        iteration.precision = self.precision.unwrap_or(iteration.precision);
    }

    fn override_colouring(&self, colouring: &mut Colouring) -> Result<()> {
        match &self.palette {
            Some(PaletteChoice::Named(palette)) => colouring.set_palette(*palette),
            Some(PaletteChoice::Kept(kept)) => colouring.take_colours_of(kept),
            Some(PaletteChoice::File(path)) => {
                if let Some(warning) = palette::import(path, colouring)? {
                    log::warn!("{warning}");
                }
            }
            None => {}
        }
        colouring.method = self.colouring.unwrap_or(colouring.method);
        colouring.density = self.density.unwrap_or(colouring.density);
        colouring.offset = self.offset.unwrap_or(colouring.offset);
        colouring.relief |= self.relief || self.light_angle.or(self.light_strength).is_some();
        colouring.light_angle = self.light_angle.unwrap_or(colouring.light_angle);
        colouring.light_strength = self.light_strength.unwrap_or(colouring.light_strength);
        colouring.samples = self.samples.unwrap_or(colouring.samples);
        Ok(())
    }
}
