//! Shader programs, and drawing a vertex buffer with one.

use glow::HasContext;

use super::{Buffer, Context};
use crate::error::require;
use crate::{Error, Result};

/// What vertices are drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Primitive {
    /// A point each, of the size that the shader gives in `gl_PointSize`.
    Points,
    /// One line through all of them.
    LineStrip,
}

/// A vertex shader linked with a fragment shader.
pub struct Program {
    context: Context,
    name: glow::Program,
}

impl Program {
    /// Compiles and links GLSL. A failure is an [`Error::Build`] with the log.
    pub fn new(context: &Context, vertex: &str, fragment: &str) -> Result<Self> {
        Ok(Self { context: context.clone(), name: link(context.current()?, vertex, fragment)? })
    }

    /// Sets the uniform called `name`: a `float`, `vec2`, `vec3` or `vec4` from that many `values`, or a
    /// `mat4` from sixteen, column by column. It keeps its value for every later draw.
    pub fn set(&self, name: &str, values: &[f32]) -> Result<()> {
        let count = values.len();
        require!(matches!(count, 1..=4 | 16), "a uniform takes 1 to 4 numbers, or 16, and not {count}");
        require!(!name.contains('\0'), "the name of a uniform cannot hold a null character");
        // SAFETY: the context is current, and has the program.
        let location = unsafe { self.context.current()?.get_uniform_location(self.name, name) };
        require!(location.is_some(), "the shaders have no uniform `{name}`, or do not use it");
        let location = location.as_ref();
        self.context.checked(
            || format!("{count} floats for the uniform `{name}`"),
            // SAFETY: the context is current, and OpenGL checks the uniform's type.
            |api| unsafe {
                api.use_program(Some(self.name));
                match count {
                    1 => api.uniform_1_f32_slice(location, values),
                    2 => api.uniform_2_f32_slice(location, values),
                    3 => api.uniform_3_f32_slice(location, values),
                    4 => api.uniform_4_f32_slice(location, values),
                    _ => api.uniform_matrix_4_f32_slice(location, false, values),
                }
            },
        )
    }

    /// Draws all of `vertices`, each a `vec4` at location 0. The fragments are blended as
    /// premultiplied colours, so an alpha of zero adds light.
    pub fn draw(&self, primitive: Primitive, vertices: &Buffer) {
        let mode = match primitive {
            Primitive::Points => glow::POINTS,
            Primitive::LineStrip => glow::LINE_STRIP,
        };
        let draw = |api: &glow::Context| {
            self.context.0.blitter.bind_vertex_array(api)?;
            vertices.bind();
            // SAFETY: the context is current, and the count comes from the bound buffer's size.
            self.context.timed(api, "draw", || unsafe {
                api.use_program(Some(self.name));
                api.enable(glow::PROGRAM_POINT_SIZE);
                api.enable(glow::BLEND);
                api.blend_func(glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
                api.enable_vertex_attrib_array(0);
                api.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 0, 0);
                api.draw_arrays(mode, 0, (vertices.size() / size_of::<[f32; 4]>()) as i32);
                api.disable_vertex_attrib_array(0);
            });
            Ok(())
        };
        let drawn = self.context.owns(&vertices.context).and_then(|()| self.context.current()).and_then(draw);
        self.context.or_report_later(drawn);
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        self.context.run(|api| unsafe { api.delete_program(self.name) });
    }
}

/// Builds a program in the current context, which `api` must belong to.
pub(super) fn link(api: &glow::Context, vertex: &str, fragment: &str) -> Result<glow::Program> {
    // SAFETY: the context is current, and every name used is made here.
    unsafe {
        let program = api.create_program().map_err(Error::Gl)?;
        let mut log = String::new();
        for (kind, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = api.create_shader(kind).map_err(Error::Gl)?;
            api.shader_source(shader, source);
            api.compile_shader(shader);
            log += &api.get_shader_info_log(shader);
            api.attach_shader(program, shader);
            api.delete_shader(shader); // Takes effect with the program's deletion.
        }
        api.link_program(program);
        if api.get_program_link_status(program) {
            return Ok(program);
        }
        log += &api.get_program_info_log(program);
        api.delete_program(program);
        Err(Error::Build(log))
    }
}
