//! A link's textures and buffers.

use cardioid::gl::{self, Format};
use cardioid::interop::{self, Link, LinkedTexture, Path, Target};
use cardioid::{Error, Result, cl};

use crate::{kernel, refuses};

const SIZE: [u32; 2] = [5, 3];
const RAMP: &str = "kernel void k(write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    WRITE(out, at, (uint4)(50 * at.x, 100 * at.y, 25, 255));
}";

fn ramp(link: &Link, format: Format) -> Result<cl::Kernel> {
    let write = if format == Format::Rgba8Ui {
        "write_imageui(i, at, v)"
    } else {
        "write_imagef(i, at, convert_float4(v) / 255)"
    };
    kernel(link.context(), &format!("#define WRITE(i, at, v) {write}\n{RAMP}"))
}

fn expected(format: Format) -> Vec<[u8; 4]> {
    let pixel = |x: u8, y: u8| {
        if format == Format::R32F { [50 * x, 50 * x, 50 * x, 255] } else { [50 * x, 100 * y, 25, 255] }
    };
    (0..3).flat_map(|y| (0..5).map(move |x| pixel(x, y))).collect()
}

pub fn formats() -> Result<()> {
    interop::serve_trial();
    let gl = gl::Context::hidden()?;
    let (link, canvas) = (Link::new(&gl)?, gl::Canvas::new(&gl, SIZE)?);
    canvas.bind();
    let paths: Vec<Path> = Path::ALL.iter().copied().filter(|&path| link.check(path).is_ok()).collect();
    println!("{paths:?}");
    let queue = link.queue();
    for &format in Format::ALL {
        let ramp = ramp(&link, format)?;
        let (read, write) = if format == Format::Rgba8Ui {
            ("read_imageui", "write_imageui")
        } else {
            ("read_imagef", "write_imagef")
        };
        let at = "(int2)(get_global_id(0), get_global_id(1))";
        let copy = format!(
            "kernel void k(read_only image2d_t in, write_only image2d_t out) {{ {write}(out, {at}, {read}(in, {at})); }}"
        );
        let (copy, plain) =
            (kernel(link.context(), &copy)?, cl::Image::with_format(link.context(), SIZE, format)?);
        for &path in &paths {
            let mut texture = link.texture_on(path, SIZE, format)?;
            texture.paint(|image| queue.launch(&ramp, &[image], SIZE, None))?;
            texture.draw();
            assert_eq!(gl.read_pixels(SIZE)?, expected(format), "{format} on {path}");
            let copied = if path.copies_through_host() { 2 * format.bytes(SIZE) } else { 0 };
            assert_eq!(texture.host_bytes(), copied as u64, "{format} on {path}");

            // OpenGL turns the picture's pixels round, and a kernel reads that.
            let (mut bytes, mut seen) = (vec![0_u8; format.bytes(SIZE)], vec![0_u8; format.bytes(SIZE)]);
            texture.gl()?.read(&mut bytes)?;
            bytes.rotate_left(format.bytes([2, 1]));
            texture.gl()?.write(&bytes)?;
            texture.inspect(|image| queue.launch(&copy, &[image, &plain], SIZE, None))?;
            queue.read_pixels(&plain, &mut seen)?;
            assert_eq!(seen, bytes, "{format} on {path}");
        }
    }

    let (count, texture) = (
        "kernel void k(global uchar *out) { out[get_global_id(0)] = get_global_id(0); }",
        gl::Texture::new(&gl, SIZE, Format::Rgba8)?,
    );
    let count = kernel(link.context(), count)?;
    for &path in &paths {
        let mut buffer = link.buffer_on(path, 60)?;
        buffer.write(|buffer| queue.launch_grid(&count, &[buffer], [60], None))?;
        texture.copy_from(buffer.gl())?;
        assert_eq!(texture.download().into_flattened(), (0..60).collect::<Vec<u8>>(), "{path}");
    }
    Ok(())
}

/// Paints two textures together on every path, after a frame in which the second launch failed.
pub fn together() -> Result<()> {
    interop::serve_trial();
    let link = Link::new(&gl::Context::hidden()?)?;
    let pictures = [[10, 20, 30, 255], [200, 100, 0, 255]].map(|pixel: [u8; 4]| vec![pixel; 15]);
    let paint = |index: usize, target: Target| match target {
        Target::Image(image) => link.queue().write_pixels(image, &pictures[index]).map(drop),
        Target::Buffer(buffer) => link.queue().write(buffer, &pictures[index]).map(drop),
    };
    let fail_second = |index: usize, target: Target| match index {
        0 => paint(index, target),
        _ => Err(Error::Invalid("the second launch".into())),
    };
    for &path in Path::ALL {
        let mut first = link.texture_on(path, SIZE, Format::Rgba8)?;
        let mut second = link.texture_on(path, SIZE, Format::Rgba8)?;
        refuses(LinkedTexture::paint_together(&mut [&mut first, &mut second], fail_second), "second launch");
        LinkedTexture::paint_together(&mut [&mut first, &mut second], paint)?;
        assert_eq!([first.gl()?.download(), second.gl()?.download()], pictures, "{path}");
    }
    Ok(())
}

/// With no `serve_trial`, so each child comes as far as the link.
pub fn choice() -> Result<()> {
    let gl = gl::Context::hidden()?;
    let (link, canvas) = (Link::new(&gl)?, gl::Canvas::new(&gl, SIZE)?);
    canvas.bind();
    let (ramp, mut texture) = (ramp(&link, Format::Rgba8)?, link.texture([1, 1], Format::R32F)?);
    texture.reshape(SIZE, Format::Rgba8)?;
    for _ in 0..6 {
        texture.paint(|image| link.queue().launch(&ramp, &[image], SIZE, None))?;
        texture.draw();
        assert_eq!(gl.read_pixels(SIZE)?, expected(Format::Rgba8));
    }
    println!("{}, then {}: {:?}", link.path(), texture.path(), texture.reason());
    Ok(())
}

/// A kernel on a second queue must have ended before its output is copied, drawn or freed.
pub fn second_queue() -> Result<()> {
    const DELAY: &str = "for (volatile uint n = 0; n < 20000000; n++);";
    interop::serve_trial();
    let link = Link::new(&gl::Context::hidden()?)?;
    let (context, second) = (link.context(), cl::Queue::new(link.context())?);
    let for_buffer = kernel(context, &format!("kernel void k(global int *out) {{ {DELAY} *out = 1; }}"))?;
    let for_image = kernel(
        context,
        &format!(
            "kernel void k(write_only image2d_t out) {{ {DELAY} write_imagef(out, (int2)(0), (float4)(1)); }}"
        ),
    )?;
    for &path in Path::ALL {
        let launch = |kernel: &cl::Kernel, output: &dyn cl::Arg| -> Result<()> {
            assert!(second.launch(kernel, &[output], [1, 1], None)?.is_finished()?, "{path}");
            Ok(())
        };
        let mut texture = link.texture_on(path, SIZE, Format::Rgba8)?;
        texture.paint_either(|target| match target {
            Target::Image(image) => launch(&for_image, image),
            Target::Buffer(buffer) => launch(&for_buffer, buffer),
        })?;
        texture.paint(|image| launch(&for_image, image))?;
        link.buffer_on(path, 64)?.write(|buffer| launch(&for_buffer, buffer))?;
    }
    Ok(())
}

/// A program that makes a trial and never serves one. Each process leaves a file with its depth.
pub fn unserved_trial() -> Result<()> {
    let depth = std::env::var("DEPTH").map_or(0, |depth| depth.len());
    std::fs::write(format!("depth-{depth}"), "").expect("the folder is writable");
    if depth < 2 {
        // SAFETY: the process has one thread so far.
        unsafe { std::env::set_var("DEPTH", "x".repeat(depth + 1)) };
        println!("{:?}", interop::Trial::default().survey(&cl::Device::all()?[0]).verdict(Path::Interop));
    }
    Ok(())
}

/// Prints the first device, the linked one and its path, and which devices share.
pub fn device() -> Result<()> {
    interop::serve_trial();
    let (gl, devices) = (gl::Context::hidden()?, cl::Device::all()?);
    let (link, trial) = (Link::new(&gl)?, interop::Trial::new(&gl));
    println!("first: {}\n{} on {}", devices[0].name(), link.path(), link.context().device().name());
    for device in devices.iter().filter(|device| trial.run(device, Path::Interop).is_ok()) {
        println!("shares: {}", device.name());
    }
    Ok(())
}
