//! Drawing a picture over the whole viewport.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use glow::HasContext;

use super::{Context, Format, program};
use crate::{Error, Result};

/// The objects that drawing needs, each made when it is first used.
#[derive(Default)]
pub(super) struct Blitter {
    /// By the lines that go before the fragment shader.
    programs: RefCell<HashMap<&'static str, glow::Program>>,
    vertex_array: Cell<Option<glow::VertexArray>>,
}

impl Blitter {
    /// Binds an empty vertex array. `api` must be of the current context, here and below.
    pub fn bind_vertex_array(&self, api: &glow::Context) -> Result<()> {
        // SAFETY: the context is current.
        unsafe {
            let array = self.vertex_array.get().map_or_else(|| api.create_vertex_array(), Ok);
            self.vertex_array.set(Some(array.map_err(Error::Gl)?));
            api.bind_vertex_array(self.vertex_array.get());
        }
        Ok(())
    }

    fn program(&self, api: &glow::Context, defines: &'static str) -> Result<glow::Program> {
        let mut programs = self.programs.borrow_mut();
        if !programs.contains_key(defines) {
            let fragment =
                format!("#version 330 core\n{defines}\n{}", include_str!("../../shaders/blit.frag"));
            programs.insert(defines, program::link(api, include_str!("../../shaders/blit.vert"), &fragment)?);
        }
        Ok(programs[defines])
    }

    pub fn delete(&self, api: &glow::Context) {
        // SAFETY: the context is current, and this is the names' only owner.
        unsafe {
            self.programs.take().into_values().for_each(|program| api.delete_program(program));
            self.vertex_array.take().into_iter().for_each(|array| api.delete_vertex_array(array));
        }
    }
}

impl Context {
    /// Draws the part at `corner` of `extent` of a texture of this context.
    pub(super) fn blit(&self, texture: glow::Texture, format: Format, [corner, extent]: [[f32; 2]; 2]) {
        let defines = match format {
            Format::Rgba8Ui => "#define UNSIGNED",
            Format::R32F => "#define GREY",
            _ => "",
        };
        let draw = |api: &glow::Context| {
            let program = self.0.blitter.program(api, defines)?;
            self.0.blitter.bind_vertex_array(api)?;
            // SAFETY: the context is current, and the shader reads no vertex data.
            self.timed(api, "draw", || unsafe {
                api.active_texture(glow::TEXTURE0);
                api.bind_texture(glow::TEXTURE_2D, Some(texture));
                api.disable(glow::BLEND);
                api.use_program(Some(program));
                let part = api.get_uniform_location(program, "part");
                api.uniform_4_f32(part.as_ref(), corner[0], corner[1], extent[0], extent[1]);
                api.draw_arrays(glow::TRIANGLES, 0, 3);
            });
            Ok(())
        };
        self.or_report_later(self.current().and_then(draw));
    }
}
