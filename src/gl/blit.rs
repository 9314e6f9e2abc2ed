//! Drawing a picture over the whole viewport.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use glow::HasContext;

use super::{Context, Format, program};
use crate::{Error, Result};

/// A texture to draw: a `GL_TEXTURE_2D`, or a `GL_TEXTURE_BUFFER` over rows of pixels.
pub(super) struct Picture {
    pub target: u32,
    pub name: glow::Texture,
    pub size: [u32; 2],
    pub format: Format,
}

/// The objects that drawing needs, each made when it is first used. Every method's `api` must belong to the
/// current context.
#[derive(Default)]
pub(super) struct Blitter {
    /// One program for each target and format of texture.
    programs: RefCell<HashMap<(u32, Format), glow::Program>>,
    vertex_array: Cell<Option<glow::VertexArray>>,
}

impl Blitter {
    /// Binds an empty vertex array.
    pub fn bind_vertex_array(&self, api: &glow::Context) -> Result<()> {
        // SAFETY: the context is current.
        unsafe {
            if self.vertex_array.get().is_none() {
                self.vertex_array.set(Some(api.create_vertex_array().map_err(Error::Gl)?));
            }
            api.bind_vertex_array(self.vertex_array.get());
        }
        Ok(())
    }

    fn program(&self, api: &glow::Context, picture: &Picture) -> Result<glow::Program> {
        let key = (picture.target, picture.format);
        let mut programs = self.programs.borrow_mut();
        if let Some(&program) = programs.get(&key) {
            return Ok(program);
        }
        let buffer = u8::from(picture.target == glow::TEXTURE_BUFFER);
        let unsigned = u8::from(picture.format == Format::Rgba8Ui);
        let grey = u8::from(picture.format == Format::R32F);
        let fragment = format!(
            "#version 330 core\n#define BUFFER {buffer}\n#define UNSIGNED {unsigned}\n#define GREY {grey}\n{}",
            include_str!("../../shaders/blit.frag")
        );
        let program = program::link(api, include_str!("../../shaders/blit.vert"), &fragment)?;
        programs.insert(key, program);
        Ok(program)
    }

    pub fn delete(&self, api: &glow::Context) {
        // SAFETY: the context is current, and this is the names' only owner.
        unsafe {
            for program in self.programs.take().into_values() {
                api.delete_program(program);
            }
            if let Some(array) = self.vertex_array.take() {
                api.delete_vertex_array(array);
            }
        }
    }
}

impl Context {
    /// Draws a part of a texture of this context, as [`super::Texture::draw_part`] describes.
    pub(super) fn blit(&self, picture: &Picture, [corner, extent]: [[f32; 2]; 2]) {
        let draw = |api: &glow::Context| {
            let program = self.0.blitter.program(api, picture)?;
            self.0.blitter.bind_vertex_array(api)?;
            // SAFETY: the context is current, and the shader reads no vertex data.
            self.timed(api, "draw", || unsafe {
                api.active_texture(glow::TEXTURE0);
                api.bind_texture(picture.target, Some(picture.name));
                api.disable(glow::BLEND);
                api.use_program(Some(program));
                let part = api.get_uniform_location(program, "part");
                api.uniform_4_f32(part.as_ref(), corner[0], corner[1], extent[0], extent[1]);
                let [width, height] = picture.size.map(|n| n as i32);
                api.uniform_2_i32(api.get_uniform_location(program, "size").as_ref(), width, height);
                api.draw_arrays(glow::TRIANGLES, 0, 3);
            });
            Ok(())
        };
        self.or_report_later(self.current().and_then(draw));
    }
}
