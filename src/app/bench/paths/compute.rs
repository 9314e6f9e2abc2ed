//! The `gl-compute` row: an OpenGL compute shader paints the gradient, so the frame has no OpenCL in it.
#![allow(unsafe_code)]

use anyhow::{Result, anyhow, ensure};
use cardioid::gl;
use glow::HasContext;

const EXTENSIONS: [&str; 2] = ["GL_ARB_compute_shader", "GL_ARB_shader_image_load_store"];

pub struct ComputeGradient {
    program: glow::Program,
    texture: gl::Texture,
    gl: gl::Context,
}

impl ComputeGradient {
    pub fn new(gl: &gl::Context, size: [u32; 2]) -> Result<Self> {
        let (texture, api) = (gl::Texture::new(gl, size, gl::Format::Rgba8)?, gl.api());
        ensure!(
            EXTENSIONS.iter().all(|name| api.supported_extensions().contains(*name)),
            "this OpenGL has no compute shaders"
        );
        // SAFETY: the context is current and has the extensions, and every name used is made here.
        unsafe {
            let made = Self {
                program: api.create_program().map_err(|error| anyhow!(error))?,
                texture,
                gl: gl.clone(),
            };
            let shader = api.create_shader(glow::COMPUTE_SHADER).map_err(|error| anyhow!(error))?;
            api.shader_source(shader, include_str!("../../../../shaders/gradient.comp"));
            api.compile_shader(shader);
            let log = api.get_shader_info_log(shader);
            api.attach_shader(made.program, shader);
            api.delete_shader(shader); // Takes effect with the program's deletion.
            api.link_program(made.program);
            ensure!(api.get_program_link_status(made.program), "the compute shader did not build: {log}");
            Ok(made)
        }
    }

    /// Writes the texture, and draws it.
    pub fn draw(&self) -> Result<()> {
        self.gl.make_current()?;
        let (api, [width, height]) = (self.gl.api(), self.texture.size());
        // SAFETY: the context is current, and OpenGL drops stores beyond the texture's edge.
        unsafe {
            api.use_program(Some(self.program));
            api.bind_image_texture(
                0,
                Some(glow::NativeTexture(self.texture.name())),
                0,
                false,
                0,
                glow::WRITE_ONLY,
                glow::RGBA8,
            );
            api.dispatch_compute(width.div_ceil(64), height.div_ceil(4), 1);
            api.memory_barrier(glow::TEXTURE_FETCH_BARRIER_BIT);
        }
        self.texture.draw();
        Ok(())
    }
}

impl Drop for ComputeGradient {
    fn drop(&mut self) {
        if self.gl.make_current().is_ok() {
            // SAFETY: the context is current, and this is the name's only owner.
            unsafe { self.gl.api().delete_program(self.program) };
        }
    }
}
