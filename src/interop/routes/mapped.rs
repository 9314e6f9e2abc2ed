//! `mapped`: the kernel writes a mapped buffer in place, and OpenGL draws straight from that.

use super::{InPlace, Transport, Wants, Work, image_for, or_make};
use crate::interop::{Link, Target};
use crate::{Result, cl, gl};

pub(super) struct Mapped {
    /// For kernels that need an image, if the driver cannot use the memory as one.
    copied_image: Option<cl::Image>,
    /// Whether the last frame went into that image.
    must_download: bool,
    queue: cl::Queue,
    view: gl::BufferTexture,
    memory: InPlace,
    /// A copy of the memory, for callers who ask for a texture.
    texture: Option<gl::Texture>,
    /// Whether that texture has the last picture.
    copied: bool,
    size: [u32; 2],
    format: gl::Format,
}

impl Mapped {
    pub fn new(link: &Link, size: [u32; 2], format: gl::Format) -> Result<Self> {
        let memory = InPlace::new(link, format.bytes(size))?;
        let view = gl::BufferTexture::new(&memory.buffer, size, format)?;
        Ok(Self {
            copied_image: None,
            must_download: false,
            queue: link.queue().clone(),
            view,
            memory,
            texture: None,
            copied: false,
            size,
            format,
        })
    }

    /// Gets an image ready: the memory itself if the driver can use it as one, and otherwise `copied_image`.
    fn prepare_image(&mut self) -> Result<()> {
        if self.copied_image.is_some() {
            return self.memory.forget_face();
        }
        if !self.memory.become_image(self.size, self.format)? {
            self.copied_image = Some(image_for(&self.queue, self.size, self.format)?);
        }
        Ok(())
    }
}

impl Transport for Mapped {
    fn start(&mut self, wants: Wants, _: &cl::Queue, work: Work) -> Result<usize> {
        (self.copied, self.must_download) = (false, false);
        if wants == Wants::Either {
            return self.memory.lend_buffer(|buffer| work(Target::Buffer(buffer))).map(|()| 0);
        }
        self.prepare_image()?;
        let Some(image) = &self.copied_image else {
            return self.memory.lend_image(|image| work(Target::Image(image))).map(|()| 0);
        };
        work(Target::Image(image));
        self.must_download = true;
        Ok(self.memory.buffer.size())
    }

    fn finish(&mut self) -> Result<()> {
        if self.must_download
            && let Some(image) = &self.copied_image
        {
            self.memory.buffer.fill(|bytes: &mut [u8]| self.queue.read_pixels(image, bytes))??;
        }
        self.memory.take_back()
    }

    /// OpenGL cannot draw into a buffer, so this direction takes a copy.
    fn inspect(&mut self, work: Work) -> Result<usize> {
        self.texture()?;
        self.prepare_image()?;
        if let Some(texture) = &self.texture {
            texture.copy_to(&self.memory.buffer)?;
        }
        let bytes = self.memory.buffer.size();
        let Some(image) = &self.copied_image else {
            self.memory.lend_image(|image| work(Target::Image(image)))?;
            return self.memory.take_back().map(|()| bytes);
        };
        self.memory
            .buffer
            .map(glow::MAP_READ_BIT, |bytes: &mut [u8]| self.queue.write_pixels(image, bytes))??;
        work(Target::Image(image));
        Ok(2 * bytes)
    }

    fn texture(&mut self) -> Result<&gl::Texture> {
        let buffer = &self.memory.buffer;
        let texture =
            or_make(&mut self.texture, || gl::Texture::new(&buffer.context, self.size, self.format))?;
        if !self.copied {
            texture.copy_from(buffer)?;
            self.copied = true;
        }
        Ok(texture)
    }

    fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        match self.texture.as_ref().filter(|_| self.copied) {
            Some(texture) => texture.draw_part(corner, extent),
            None => self.view.draw_part(&self.memory.buffer, corner, extent),
        }
    }
}
