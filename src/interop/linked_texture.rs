//! A texture that kernels fill, whatever the path.

use std::collections::VecDeque;

use super::routes::{self, Transport, Wants, Work};
use super::shared::Ownership;
use super::{Link, Path};
use crate::cl::sealed::{Encode, Encoded, Token};
use crate::{Error, Result, cl, gl};

/// Where a kernel writes a picture. It can be passed to a launch as it is.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// An `image2d_t`.
    Image(&'a cl::Image),
    /// A `global` pointer to rows of pixels in the texture's format, top row first.
    Buffer(&'a cl::Buffer),
}

impl<'a> Target<'a> {
    pub(super) fn source(self) -> cl::Source<'a> {
        match self {
            Self::Image(image) => cl::Source::Image(image),
            Self::Buffer(buffer) => cl::Source::Buffer(buffer),
        }
    }
}

impl Encode for Target<'_> {
    fn encode(&self, token: Token) -> Encoded<'_> {
        match self {
            Self::Image(image) => image.encode(token),
            Self::Buffer(buffer) => buffer.encode(token),
        }
    }
}

/// A picture that kernels write and OpenGL draws, from [`Link::texture`].
///
/// Write every pixel in every frame: on some paths the last frame's pixels are not there. Launch on
/// the link's own queue.
pub struct LinkedTexture {
    // Fields drop in this order.
    transport: Box<dyn Transport>,
    path: Path,
    /// The paths to move to if this one fails.
    spare: VecDeque<Path>,
    /// Why each better path is not in use.
    refusals: Vec<String>,
    size: [u32; 2],
    format: gl::Format,
    host_bytes: usize,
    link: Link,
}

/// Takes paths from the front of `paths` until one opens. Each reason for skipping one is added to
/// `refusals`.
fn open_first(
    link: &Link,
    paths: &mut VecDeque<Path>,
    refusals: &mut Vec<String>,
    (size, format): ([u32; 2], gl::Format),
) -> Result<(Box<dyn Transport>, Path)> {
    loop {
        let path = paths.pop_front().ok_or_else(|| Error::Sharing(refusals.join("; ")))?;
        match routes::open(link, path, size, format) {
            Err(error) if !paths.is_empty() => refusals.push(format!("{path}: {error}")),
            opened => return Ok((opened?, path)),
        }
    }
}

impl LinkedTexture {
    pub(super) fn new(link: &Link, paths: &[Path], size: [u32; 2], format: gl::Format) -> Result<Self> {
        let mut spare: VecDeque<Path> = paths.iter().copied().collect();
        let mut refusals = Vec::new();
        let (transport, path) = open_first(link, &mut spare, &mut refusals, (size, format))?;
        Ok(Self { transport, path, spare, refusals, size, format, host_bytes: 0, link: link.clone() })
    }

    /// The path in use.
    pub fn path(&self) -> Path {
        self.path
    }

    /// Why each better path is not in use. `None` if there is no better one, or the path was named.
    pub fn reason(&self) -> Option<String> {
        (!self.refusals.is_empty()).then(|| self.refusals.join("; "))
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What a pixel holds.
    pub fn format(&self) -> gl::Format {
        self.format
    }

    /// The bytes that the last frame copied to and from the host's memory.
    pub fn host_bytes(&self) -> u64 {
        self.host_bytes as u64
    }

    /// Changes the picture's size and format, which leaves its contents undefined. Nothing changes if the
    /// picture has this size and format already, or if the call fails.
    pub fn reshape(&mut self, size: [u32; 2], format: gl::Format) -> Result<()> {
        if (size, format) != (self.size, self.format) {
            let paths: Vec<Path> = std::iter::once(self.path).chain(self.spare.iter().copied()).collect();
            let mut new = Self::new(&self.link, &paths, size, format)?;
            self.refusals.append(&mut new.refusals);
            new.refusals = std::mem::take(&mut self.refusals);
            *self = new;
        }
        Ok(())
    }

    /// Has `launch` start the kernels that write the image, and brings the result to OpenGL. If the path
    /// fails and there is another, `launch` is called again.
    pub fn paint<T, E: From<Error>>(
        &mut self,
        launch: impl FnMut(&cl::Image) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.frame(
            |transport, queue, work| routes::paint(transport, Wants::Image, queue, work),
            on_image(launch),
        )
    }

    /// Like [`Self::paint`], for a caller with one kernel for an image and another for a buffer.
    /// Each path then gets the one that suits it, which on a CPU can halve the time.
    pub fn paint_either<T, E: From<Error>>(
        &mut self,
        launch: impl FnMut(Target) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.frame(|transport, queue, work| routes::paint(transport, Wants::Either, queue, work), launch)
    }

    /// Like [`Self::paint_either`] for each of `textures`, but with one acquire and one release for all,
    /// since those have a fixed cost. `launch` is given each texture's index and target in turn.
    ///
    /// The textures must be on one path of one link. If that path fails, they do not move to another.
    pub fn paint_together<E: From<Error>>(
        textures: &mut [&mut Self],
        mut launch: impl FnMut(usize, Target) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let Some(first) = textures.first() else { return Ok(()) };
        let (link, path) = (first.link.clone(), first.path);
        let is_alike =
            |other: &Self| other.path == path && other.link.queue().as_raw() == link.queue().as_raw();
        if !textures.iter().all(|texture| is_alike(texture)) {
            let message = "textures that are painted together must be on one path of one link";
            return Err(Error::Invalid(message.into()).into());
        }
        let sharing = link.sharing(path).ok();
        if let Some(sharing) = sharing {
            Ownership::acquire(sharing, &shared_objects(textures))?;
        }

        // A failure does not skip the release or the waits. The first failure is the one that is returned.
        let mut outcome = Ok(());
        for (index, texture) in textures.iter_mut().enumerate() {
            outcome = texture.start(|target| launch(index, target));
            if outcome.is_err() {
                break;
            }
        }
        if let Some(sharing) = sharing
            && let Err(error) = Ownership::release(sharing, &shared_objects(textures))
        {
            return outcome.and(Err(error.into()));
        }
        for texture in textures {
            let finished = texture.transport.finish();
            outcome = outcome.and(finished.map_err(E::from));
        }
        outcome
    }

    /// Has `launch` start its kernels, and starts any download. The caller acquires and releases.
    fn start<E: From<Error>>(
        &mut self,
        mut launch: impl FnMut(Target) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut launched = Ok(());
        let work: Work = &mut |target| launched = launch(target);
        let started = self.transport.start(Wants::Either, self.link.queue(), work);
        launched?;
        self.host_bytes = started?;
        Ok(())
    }

    /// The other direction: brings what OpenGL has drawn into [`Self::gl`] to OpenCL, and has
    /// `launch` start the kernels that read it.
    pub fn inspect<T, E: From<Error>>(
        &mut self,
        launch: impl FnMut(&cl::Image) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        // The picture would not survive a move to another path.
        let spare = std::mem::take(&mut self.spare);
        let result = self.frame(|transport, _, work| transport.inspect(work), on_image(launch));
        self.spare = spare;
        result
    }

    /// Makes one frame. `carry` moves the picture between the two APIs, and calls `launch` at the right
    /// moment. If `launch` fails, its error is returned. If `carry` fails, the frame is made again on
    /// the next path.
    fn frame<T, E: From<Error>>(
        &mut self,
        carry: impl Fn(&mut dyn Transport, &cl::Queue, Work) -> Result<usize>,
        mut launch: impl FnMut(Target) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        loop {
            let mut outcome = None;
            let carried =
                carry(&mut *self.transport, self.link.queue(), &mut |target| outcome = Some(launch(target)));
            match (carried, outcome) {
                (_, Some(Err(error))) => return Err(error),
                (Ok(bytes), Some(value)) => {
                    self.host_bytes = bytes;
                    return value;
                }
                (carried, _) => {
                    let error = carried.err().unwrap_or_else(|| Error::Sharing("no kernel ran".into()));
                    if self.spare.is_empty() {
                        return Err(error.into());
                    }
                    log::info!("{} has failed: {error}", self.path);
                    self.refusals.push(format!("{}: {error}", self.path));
                    let shape = (self.size, self.format);
                    (self.transport, self.path) =
                        open_first(&self.link, &mut self.spare, &mut self.refusals, shape)?;
                }
            }
        }
    }

    /// The texture with the last picture, for drawing code of your own. Ask again after each frame,
    /// because it changes with the size and the path.
    ///
    /// On [`Path::Mapped`] the picture is in a buffer, and this copies it into a texture.
    /// [`Self::draw`] needs no such copy.
    pub fn gl(&mut self) -> Result<&gl::Texture> {
        self.transport.texture()
    }

    /// Draws the last picture over the whole viewport.
    pub fn draw(&self) {
        self.draw_part([0.0, 0.0], [1.0, 1.0]);
    }

    /// Draws a part of it, as [`gl::Texture::draw_part`] does.
    pub fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        self.transport.draw_part(corner, extent);
    }
}

/// The objects that OpenCL must acquire before it paints `textures`.
fn shared_objects<'a>(textures: &'a [&mut LinkedTexture]) -> Vec<&'a Ownership> {
    textures.iter().filter_map(|texture| texture.transport.shared()).collect()
}

/// Turns a `launch` that takes only an image into one that takes a [`Target`].
pub(super) fn on_image<T, E: From<Error>>(
    mut launch: impl FnMut(&cl::Image) -> std::result::Result<T, E>,
) -> impl FnMut(Target) -> std::result::Result<T, E> {
    move |target| match target {
        Target::Image(image) => launch(image),
        Target::Buffer(_) => Err(Error::Sharing("the path gave a buffer for an image".into()).into()),
    }
}
