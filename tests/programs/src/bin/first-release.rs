//! Uses every documented item of the first release's library. It must keep working, unchanged.

use std::time::Duration;

use cardioid::interop::{self, Acquired, Shared, SharedBuffer, SharedTexture, Sharing};
use cardioid::{Error, Result, cl, gl};
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowAttributes};

const SOURCE: &str = "
    kernel void paint(write_only image2d_t image, float2 levels, global const uint *maybe) {
        write_imagef(image, (int2)(get_global_id(0), get_global_id(1)), (float4)(levels, maybe ? 1 : 0, 1));
    }
    kernel void bytes(write_only image2d_t image, ulong level) {
        write_imageui(image, (int2)(get_global_id(0), get_global_id(1)), (uint4)((uint)level));
    }
    kernel void add(global float *numbers, float term) { numbers[get_global_id(0)] += term; }";
const SIZE: [u32; 2] = [4, 2];

fn crosses_threads<T: Send + Sync>() {}
fn moves_to_a_thread<T: Send>() {}

fn release<G, C>(shared: &mut Shared<G, C>) -> Result<()> {
    let guard: Acquired<'_, G, C> = shared.acquire()?;
    guard.release()
}

fn main() -> Result<()> {
    crosses_threads::<(
        cl::Context,
        cl::Device,
        cl::Queue,
        cl::Event,
        cl::Buffer,
        cl::Image,
        cl::Program,
        Error,
    )>();
    moves_to_a_thread::<cl::Kernel>();
    let _: fn(&ActiveEventLoop, WindowAttributes) -> Result<gl::Context> = gl::Context::with_window;
    interop::probe()?;
    if std::env::args().any(|argument| argument == "window") { in_a_window() } else { hidden() }
}

fn hidden() -> Result<()> {
    let gl = gl::Context::hidden()?;
    let device: cl::Device = cl::Device::all()?.remove(0);
    assert_eq!(cl::Context::new(&device)?.device().name(), device.name());
    drop(Sharing::with_device(&gl, &device)?);
    let sharing = Sharing::new(&gl)?.clone();
    let queue: &cl::Queue = sharing.queue();
    let program = cl::Program::build(sharing.context(), SOURCE, "")?;
    assert!(matches!(cl::Program::build(queue.context(), "oops", ""), Err(Error::Build(_))));
    assert!(matches!(program.kernel("missing"), Err(Error::Invalid(_))));
    assert!(matches!(
        cl::Buffer::new(queue.context(), 0),
        Err(Error::Cl { call: "clCreateBuffer", code: -61 })
    ));

    let mut shared: SharedTexture = sharing.texture([1, 1], gl::Format::Rgba8)?;
    shared.resize(SIZE)?;
    let image = shared.acquire()?;
    let args: [&dyn cl::Arg; 3] = [&*image, &[1.0_f32, 0.0], &None::<&cl::Buffer>];
    let event: cl::Event = queue.launch(&program.kernel("paint")?, &args, image.size(), Some([2, 2]))?;
    let _: Duration = event.duration()?;
    image.release()?;
    assert_eq!(shared.gl().download(), [[255, 0, 0, 255]; 8]);

    let mut unsigned = sharing.texture(SIZE, gl::Format::Rgba8Ui)?;
    queue.launch(&program.kernel("bytes")?, &[&*unsigned.acquire()?, &7_u64], SIZE, None)?.wait()?;
    assert_eq!(unsigned.gl().download(), [[7; 4]; 8]);

    let (numbers, mut sums) = (cl::Buffer::from_slice(queue.context(), &[0.0_f32; 2])?, [0.0_f32; 2]);
    let second = cl::Queue::new(queue.context())?;
    second.write(&numbers, &[1.0_f32, 2.0])?;
    second.launch(&program.kernel("add")?, &[&numbers, &0.5_f32], [2, 1], None)?;
    second.read(&numbers, &mut sums)?;
    second.finish()?;
    assert_eq!((sums, numbers.size()), ([1.5, 2.5], 8));

    let (plain, mut pixels) = (cl::Image::new(queue.context(), SIZE)?, [[0; 4]; 8]);
    queue.launch(
        &program.kernel("paint")?,
        &[&plain, &[0.0_f32, 1.0], &Some(&numbers)],
        plain.size(),
        None,
    )?;
    queue.read_image(&plain, &mut pixels)?;
    let texture = gl::Texture::new(&gl, SIZE, gl::Format::Rgba8)?;
    texture.upload(&pixels)?;
    texture.bind();
    assert_eq!((texture.download(), texture.size()), (vec![[0, 255, 255, 255]; 8], SIZE));
    assert!(glow::HasContext::version(&**gl.api()).major >= 3);
    gl.finish();
    Ok(())
}

fn in_a_window() -> Result<()> {
    let ended = gl::animate("First release", |context| {
        let _: &Window = context.window().expect("there is a window");
        context.set_vsync(false).ok();
        let vertex = "#version 330 core\nlayout(location = 0) in vec4 at; void main() { gl_Position = at; }";
        let fragment = "#version 330 core\nout vec4 colour; void main() { colour = vec4(1.0); }";
        let shaders = gl::Program::new(context, vertex, fragment)?;
        let mut vertices: SharedBuffer = Sharing::new(context)?.buffer(32)?;
        let (context, texture) = (context.clone(), gl::Texture::new(context, SIZE, gl::Format::Rgba8)?);
        Ok(move |size: [u32; 2], _time: f32| {
            release(&mut vertices)?;
            let buffer: &gl::Buffer = vertices.gl();
            assert_eq!((context.begin_frame(), buffer.size()), (size, 32));
            texture.draw();
            buffer.bind();
            shaders.draw(gl::Primitive::Points, buffer);
            shaders.draw(gl::Primitive::LineStrip, buffer);
            context.swap()?;
            Err(Error::Sharing("one frame is enough".into()))
        })
    });
    assert!(
        matches!(&ended, Err(Error::Sharing(why) | Error::Gl(why)) if why == "one frame is enough"),
        "{ended:?}"
    );
    Ok(())
}
