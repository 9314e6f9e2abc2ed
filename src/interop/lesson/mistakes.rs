//! The classic mistakes. Each is undefined or an error, so make them only in a child process.

use crate::interop::Sharing;
use crate::interop::trial::{PATTERN_SIZE, pattern_program, wrong_pixels};
use crate::{Result, gl};

/// A way to get sharing wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// Running a kernel on a texture that OpenCL has not acquired.
    NoAcquire,
    /// Sharing a texture whose filter needs mipmaps that it lacks.
    IncompleteTexture,
    /// `write_imageui` into a normalised texture.
    WrongWrite,
}

impl Mistake {
    /// Every mistake.
    pub const ALL: [Self; 3] = [Self::NoAcquire, Self::IncompleteTexture, Self::WrongWrite];

    /// Makes the mistake and says what the driver did.
    pub fn commit(self, sharing: &Sharing) -> String {
        let all = PATTERN_SIZE[0] * PATTERN_SIZE[1];
        match self.wrong_pixels(sharing) {
            Ok(0) => "No error, and the picture was right. That is luck, not a promise.".into(),
            Ok(wrong) => format!("No error, but {wrong} of {all} pixels were wrong."),
            Err(error) => format!("{error}."),
        }
    }

    fn wrong_pixels(self, sharing: &Sharing) -> Result<usize> {
        let name = if self == Self::WrongWrite { "pattern_unsigned" } else { "pattern" };
        let kernel = pattern_program(sharing)?.kernel(name)?;
        let texture = gl::Texture::new(&sharing.gl, PATTERN_SIZE, gl::Format::Rgba8)?;
        if self == Self::IncompleteTexture {
            texture.make_incomplete();
        }
        let shared = sharing.share_texture(texture)?;
        if self != Self::NoAcquire {
            shared.take()?;
        }
        let frame: u32 = 1;
        sharing.queue().launch(&kernel, &[&shared.cl, &frame], PATTERN_SIZE, None)?.wait()?;
        Ok(wrong_pixels(&shared.gl().download(), PATTERN_SIZE[0], frame))
    }
}
