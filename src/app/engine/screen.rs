//! Bringing an engine's picture to OpenGL, by any path.

use anyhow::{Context, Result};
use cardioid::gl;
use cardioid::interop::{Link, LinkedTexture, Path, Target};

use super::cpu_palette::CpuPalette;
use super::points::{Plotter, PointLayer};
use super::{Engine, Output, Painter, compute_afresh};
use crate::fractal::{Scene, View};
use crate::names::Named;

/// One of the library's paths, or the program's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    Path(Path),
    CpuPalette,
}

impl Named for Route {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Path(Path::Interop), "interop", "The kernel writes OpenGL's own texture"),
        (Self::Path(Path::External), "external", "The kernel writes an image that Vulkan allocated for both"),
        (Self::Path(Path::Mapped), "mapped", "The kernel writes a mapped buffer in place"),
        (
            Self::Path(Path::SharedPbo),
            "shared-pbo",
            "The kernel writes a shared buffer, which the GPU copies",
        ),
        (Self::Path(Path::Readback), "readback", "An image is read to the host and uploaded"),
        (Self::Path(Path::ReadbackPbo), "readback-pbo", "A buffer is read into a pinned pixel buffer"),
        (Self::CpuPalette, "cpu-palette", "Counts are read to the host and coloured there"),
    ];
}

impl Route {
    /// Fails with the reason if it cannot run on `link`.
    pub fn check(self, link: &Link) -> cardioid::Result<()> {
        if let Self::Path(path) = self { link.check(path) } else { Ok(()) }
    }
}

enum Texture {
    Linked(LinkedTexture),
    CpuPalette(CpuPalette),
    Points(PointLayer),
    /// A picture from the host, and its stride. With a stride of 4, it has every fourth pixel each way.
    Uploaded(gl::Texture, u32),
}

/// A texture with the last picture that was shown. Showing another of its size allocates nothing.
pub struct Screen {
    // OpenCL's objects drop first.
    texture: Option<Texture>,
    /// The view in the texture, and whether its rows are bottom first.
    shown: Option<(View, bool)>,
    /// The route that was asked for, or `None` for the best that works.
    wanted: Option<Route>,
    /// The texture's format, if it is not to be the painter's own.
    format: Option<gl::Format>,
    /// Whether the route has been switched since the texture was filled.
    outdated: bool,
    link: Option<Link>,
    gl: gl::Context,
}

impl Screen {
    /// A screen for the pictures of a device.
    pub fn new(link: &Link, wanted: Option<Route>) -> Self {
        Self { wanted, link: Some(link.clone()), ..Self::for_host(link.gl()) }
    }

    /// A screen for the host's pictures only.
    pub fn for_host(gl: &gl::Context) -> Self {
        Self {
            texture: None,
            shown: None,
            wanted: None,
            format: None,
            outdated: false,
            link: None,
            gl: gl.clone(),
        }
    }

    /// Makes every texture in `format`, whatever format its painter would choose.
    pub fn in_format(self, format: gl::Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Paints and draws a small, empty texture. A driver's first acquire and first draw can take tens of
    /// milliseconds, which would otherwise delay a real frame.
    pub fn warm_up(&self) -> Result<()> {
        let Some((link, Route::Path(path))) = self.link.as_ref().zip(self.route()) else { return Ok(()) };
        let (size, format) = ([64, 64], gl::Format::Rgba8);
        let mut texture = if self.wanted.is_some() {
            link.texture_on(path, size, format)
        } else {
            link.texture(size, format)
        }?;
        texture.paint_either(|_| cardioid::Result::Ok(()))?;
        texture.draw();
        Ok(())
    }

    pub fn link(&self) -> Option<&Link> {
        self.link.as_ref()
    }

    /// The route in use, or `None` without a device.
    pub fn route(&self) -> Option<Route> {
        match &self.texture {
            Some(Texture::Linked(texture)) if !self.outdated => Some(Route::Path(texture.path())),
            Some(Texture::Points(layer)) if !self.outdated && self.wanted.is_none() => {
                Some(Route::Path(layer.vertices.path()))
            }
            _ => self.link.as_ref().map(|link| self.wanted.unwrap_or(Route::Path(link.path()))),
        }
    }

    /// Every route that can run.
    pub fn routes(&self) -> Vec<Route> {
        Route::all()
            .filter(|route| self.link.as_ref().is_some_and(|link| route.check(link).is_ok()))
            .collect()
    }

    /// Why the better paths are not in use, unless a route was asked for.
    pub fn reason(&self) -> Option<String> {
        match &self.texture {
            _ if self.wanted.is_some() => None,
            Some(Texture::Linked(texture)) => texture.reason(),
            _ => self.link.as_ref()?.reason(),
        }
    }

    /// The route that was asked for, or `None` for the best that works.
    pub fn wanted(&self) -> Option<Route> {
        self.wanted
    }

    pub fn switch_to(&mut self, wanted: Option<Route>) {
        (self.wanted, self.outdated) = (wanted, true);
    }

    pub fn has_picture(&self) -> bool {
        self.shown.is_some()
    }

    /// Whether the picture must be shown again, although it has not changed.
    pub fn is_outdated(&self) -> bool {
        self.outdated || self.shown.is_none()
    }

    /// Brings `output`, a picture of `view`, into the texture. Returns the bytes that this copied to
    /// and from the host.
    pub fn show(&mut self, output: Output, view: &View) -> Result<u64> {
        match output {
            Output::Device(painter) => {
                let bytes = self.paint(painter, view)?;
                self.note_painted(painter, view);
                Ok(bytes)
            }
            Output::Points(plotter) => {
                let bytes = self.plot(plotter)?;
                self.shown = Some((view.clone(), false));
                Ok(bytes)
            }
            Output::Host { pixels, scene, stride } => {
                let size = scene.view.size.map(|side| side.div_ceil(stride));
                let texture = match self.texture.take() {
                    Some(Texture::Uploaded(texture, _)) if texture.size() == size => texture,
                    _ => gl::Texture::new(&self.gl, size, gl::Format::Rgba8)?,
                };
                texture.upload(pixels)?;
                self.texture = Some(Texture::Uploaded(texture, stride));
                self.shown = Some((scene.view.clone(), false));
                self.outdated = false;
                Ok(size_of_val(pixels) as u64)
            }
        }
    }

    /// One whole frame, as the viewer makes it while it recomputes: has `engine` compute all of
    /// `scene` again, shows that and draws it. Returns the bytes copied to and from the host.
    pub fn draw_afresh(&mut self, engine: &mut dyn Engine, scene: &Scene) -> Result<u64> {
        let bytes = self.show(compute_afresh(engine, scene)?, &scene.view)?;
        self.draw();
        Ok(bytes)
    }

    /// Shows two outputs, each on its own screen. If both go by the same path, they share one acquire.
    pub fn show_both(
        [(first, mut output_a, view_a), (second, mut output_b, view_b)]: [(&mut Self, Output, &View); 2],
    ) -> Result<u64> {
        if let (Output::Device(a), Output::Device(b)) = (&mut output_a, &mut output_b)
            && let Some(texture_a) = first.texture_for_any_target(&**a, view_a)?
            && let Some(texture_b) = second.texture_for_any_target(&**b, view_b)?
            && texture_a.path() == texture_b.path()
        {
            let paint =
                |index: usize, target: Target| if index == 0 { a.paint(target) } else { b.paint(target) };
            match LinkedTexture::paint_together(&mut [texture_a, texture_b], paint) {
                Ok(()) => {
                    let bytes = texture_a.host_bytes() + texture_b.host_bytes();
                    first.note_painted(&**a, view_a);
                    second.note_painted(&**b, view_b);
                    return Ok(bytes);
                }
                // Each picture is painted by itself below, which lets it move to another path.
                Err(error) => log::debug!("cannot paint two pictures together: {error:#}"),
            }
        }
        Ok(first.show(output_a, view_a)? + second.show(output_b, view_b)?)
    }

    fn note_painted(&mut self, painter: &dyn Painter, view: &View) {
        self.shown = Some((view.clone(), painter.is_mirrored()));
    }

    fn format_for(&self, painter: &dyn Painter) -> gl::Format {
        self.format.unwrap_or(painter.format())
    }

    /// The texture for `painter`, if it is on one of the library's paths and `painter` can write a buffer as
    /// well as an image. Painting together needs both.
    fn texture_for_any_target(
        &mut self,
        painter: &dyn Painter,
        view: &View,
    ) -> Result<Option<&mut LinkedTexture>> {
        if !painter.takes_buffer(self.format_for(painter)) {
            return Ok(None);
        }
        match self.texture_for(painter, view)? {
            Texture::Linked(texture) => Ok(Some(texture)),
            _ => Ok(None),
        }
    }

    /// The texture for `painter`'s picture of `view`. It is made now if the last one does not suit.
    fn texture_for(&mut self, painter: &dyn Painter, view: &View) -> Result<&mut Texture> {
        let (size, format) = (painter.size().unwrap_or(view.size), self.format_for(painter));
        let link = self.link.as_ref().context("there is no device to paint with")?;
        let outdated = std::mem::take(&mut self.outdated);
        let fits = |old: &CpuPalette| (old.texture.size(), old.texture.format()) == (size, format);
        let last = self.texture.take().filter(|_| !outdated);
        let texture = match (last, self.wanted) {
            (Some(Texture::CpuPalette(old)), _) if fits(&old) => Texture::CpuPalette(old),
            (Some(Texture::Linked(old)), _) => Texture::Linked(old),
            (_, Some(Route::CpuPalette)) => Texture::CpuPalette(CpuPalette::new(link, size, format)?),
            (_, Some(Route::Path(path))) => Texture::Linked(link.texture_on(path, size, format)?),
            (_, None) => Texture::Linked(link.texture(size, format)?),
        };
        let texture = self.texture.insert(texture);
        if let Texture::Linked(texture) = texture {
            texture.reshape(size, format)?;
        }
        Ok(texture)
    }

    fn paint(&mut self, painter: &mut dyn Painter, view: &View) -> Result<u64> {
        let format = self.format_for(painter);
        match self.texture_for(painter, view)? {
            Texture::Linked(texture) => {
                if painter.takes_buffer(format) {
                    texture.paint_either(|target| painter.paint(target))?;
                } else {
                    texture.paint(|image| painter.paint(Target::Image(image)))?;
                }
                Ok(texture.host_bytes())
            }
            Texture::CpuPalette(path) => path.paint(painter),
            Texture::Uploaded(..) | Texture::Points(_) => Ok(0),
        }
    }

    fn plot(&mut self, plotter: &mut dyn Plotter) -> Result<u64> {
        let link = self.link.as_ref().context("there is no device to plot with")?;
        let cloud = plotter.cloud();
        // Points have no counts to colour, so `cpu-palette` can only mean a plain copy.
        let path = self.wanted.map(|route| if let Route::Path(path) = route { path } else { Path::Readback });
        let outdated = std::mem::take(&mut self.outdated);
        let mut layer = match self.texture.take() {
            Some(Texture::Points(old)) if !outdated && old.vertices.gl().size() == cloud.bytes() => old,
            _ => PointLayer::new(link, path, cloud)?,
        };
        let bytes = layer.plot(plotter);
        self.texture = Some(Texture::Points(layer));
        bytes
    }

    /// Draws the last picture over the whole viewport.
    pub fn draw(&self) {
        self.draw_part([0.0; 2], [1.0; 2]);
    }

    /// Draws the last picture moved and scaled to where it lies in `view`, or unmoved if that is too far off.
    pub fn draw_within(&self, view: &View) {
        let stride = if let Some(Texture::Uploaded(_, stride)) = self.texture { stride } else { 1 };
        let Some((old, _)) = &self.shown else { return self.draw() };
        if stride == 1 && old == view {
            return self.draw();
        }
        let Some(mapping) = view.grid().mapping_to(&old.grid()) else { return self.draw() };
        // A texel covers `stride` pixels of the old picture each way, and is centred on the one that
        // was computed.
        let span = old.size.map(|side| f64::from(side.next_multiple_of(stride)));
        let corner =
            [0, 1].map(|axis| (mapping.shift[axis] + 0.5 * (f64::from(stride) - mapping.scale)) / span[axis]);
        let extent = [0, 1].map(|axis| mapping.scale * f64::from(view.size[axis]) / span[axis]);
        // Beyond its edges the picture is mirrored. That looks right only in a narrow margin.
        if (0..2).any(|axis| corner[axis] < -0.5 || corner[axis] + extent[axis] > 1.5) {
            return self.draw();
        }
        self.draw_part(corner.map(|n| n as f32), extent.map(|n| n as f32));
    }

    /// Draws a part of the last picture, as [`gl::Texture::draw_part`] does. Points are always drawn whole.
    pub fn draw_part(&self, mut corner: [f32; 2], mut extent: [f32; 2]) {
        if self.shown.as_ref().is_some_and(|(_, mirrored)| *mirrored) {
            (corner[1], extent[1]) = (1.0 - corner[1], -extent[1]);
        }
        match &self.texture {
            Some(Texture::Linked(texture)) => texture.draw_part(corner, extent),
            Some(Texture::CpuPalette(CpuPalette { texture, .. }) | Texture::Uploaded(texture, _)) => {
                texture.draw_part(corner, extent)
            }
            Some(Texture::Points(layer)) => layer.draw(),
            None => {}
        }
    }
}
