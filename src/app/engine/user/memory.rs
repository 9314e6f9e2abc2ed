//! A kernel's images and buffers on the device.

use anyhow::{Context, Result, ensure};
use cardioid::cl::{self, Arg};
use cardioid::gl::Format;

use super::Binding;
use super::binding::{Contents, Memory, Purpose};
use super::data::{Data, Layout};
use super::element::Scalar;
use super::grid::LaunchGrid;
use crate::engine::device::area;

/// A table is padded with zeros to this many bytes, in case it is read past its end.
const LEAST_TABLE: usize = 4096;

pub enum Store {
    Image(cl::Image),
    Buffer(cl::Buffer),
}

impl Store {
    pub fn arg(&self) -> &dyn Arg {
        match self {
            Self::Image(image) => image,
            Self::Buffer(buffer) => buffer,
        }
    }

    pub fn clear(&self, queue: &cl::Queue) -> Result<cl::Event> {
        Ok(match self {
            Self::Image(image) => queue.clear_image(image),
            Self::Buffer(buffer) => queue.clear(buffer),
        }?)
    }
}

/// Makes each argument's memory for a picture of `size`, with what it starts as.
pub fn allocate(
    queue: &cl::Queue,
    bindings: &[Binding],
    grid: &LaunchGrid,
    size: [u32; 2],
) -> Result<Vec<Option<Store>>> {
    ensure!(area(size) < 1 << 31, "a picture of your own kernel is limited to 2^31 pixels");
    let outputs =
        || bindings.iter().filter_map(Binding::memory).filter(|memory| memory.purpose == Purpose::Output);
    let store = |(index, binding): (usize, &Binding)| {
        let Some(own) = binding.memory() else { return Ok(None) };
        // Both halves of a pair start alike, since a kernel may leave the border unwritten.
        let pair = if let Purpose::Previous(output) = own.purpose { output } else { index };
        let memory = bindings[pair].memory().unwrap_or(own);
        let is_state =
            bindings.iter().filter_map(Binding::memory).any(|other| other.purpose == Purpose::Previous(pair));
        let is_like_output = !memory.is_table && outputs().any(|output| output.layout == memory.layout);
        let store = if memory.is_image {
            image(queue, memory, is_state, grid, size)
        } else {
            buffer(queue, memory, is_like_output, grid, size)
        };
        store.map(Some).with_context(|| format!("the argument `{}`", bindings[pair].name))
    };
    bindings.iter().enumerate().map(store).collect()
}

fn contents(memory: &Memory, size: [u32; 2]) -> Option<Data> {
    match &memory.contents {
        Contents::Zeros => None,
        Contents::Noise(range) => Some(Data::noise(size, memory.layout, *range)),
        Contents::Data(data) => Some(data.clone()),
    }
}

fn check_size(data: &Data, found: Option<[u32; 2]>, pixels: usize, [width, height]: [u32; 2]) -> Result<()> {
    let has = found.map_or_else(|| format!("has {pixels} elements"), |[x, y]| format!("is {x}x{y}"));
    let fits = found.map_or(pixels == area([width, height]), |found| found == [width, height]);
    ensure!(fits, "{} {has}, and the picture is {width}x{height}", data.origin);
    Ok(())
}

/// Lengthens rows of `from` bytes to `to`, with zeros.
fn pad_rows(bytes: &[u8], from: usize, to: usize) -> Vec<u8> {
    bytes.chunks(from).flat_map(|row| row.iter().copied().chain(std::iter::repeat_n(0, to - from))).collect()
}

fn image(
    queue: &cl::Queue,
    memory: &Memory,
    is_state: bool,
    grid: &LaunchGrid,
    size: [u32; 2],
) -> Result<Store> {
    let (data, is_input) = (contents(memory, size).map(Data::for_image), memory.purpose == Purpose::Input);
    let (format, scalar) = match memory.layout.scalar {
        Scalar::Uchar => (Format::Rgba8Ui, Scalar::Uchar),
        // Eight bits would stop a slow change dead.
        _ if is_state || data.as_ref().is_some_and(|data| !data.has_only_bytes()) => {
            (Format::Rgba32F, Scalar::Float)
        }
        _ => (Format::Rgba8, Scalar::Uchar),
    };
    let Some(data) = data else {
        let store = Store::Image(cl::Image::with_format(queue.context(), grid.covered(size), format)?);
        return store.clear(queue).map(|_| store);
    };
    let found = data.size(1);
    let mut bytes = data.encode(Layout { scalar, ..memory.layout }, found.is_some())?;
    let pixels = bytes.len() / format.bytes([1, 1]);
    let mut own_size = found.unwrap_or([pixels as u32, 1]);
    if !is_input {
        check_size(&data, found, pixels, size)?;
        own_size = grid.covered(size);
        bytes = pad_rows(&bytes, format.bytes([size[0], 1]), format.bytes([own_size[0], 1]));
        bytes.resize(format.bytes(own_size), 0);
    }
    let image = cl::Image::with_format(queue.context(), own_size, format)?;
    queue.write_pixels(&image, &bytes)?;
    Ok(Store::Image(image))
}

fn buffer(
    queue: &cl::Queue,
    memory: &Memory,
    is_like_output: bool,
    grid: &LaunchGrid,
    size: [u32; 2],
) -> Result<Store> {
    let (layout, mut bytes) = (memory.layout, Vec::new());
    if let Some(data) = contents(memory, size) {
        bytes = data.encode(layout, false)?;
        let found =
            data.size(layout.channels).filter(|found| !memory.is_table && (found[1] > 1 || is_like_output));
        if found.is_some() || is_like_output {
            check_size(&data, found, bytes.len() / layout.bytes(), size)?;
            let row = |width: u32| width as usize * layout.bytes();
            bytes = pad_rows(&bytes, row(size[0]), row(grid.told(size)[0]));
        }
    }
    // Every work item has a pixel, with room for four channels in case their number was guessed wrong.
    let room = if memory.is_table {
        LEAST_TABLE
    } else {
        area(grid.covered(size)) * layout.slots.max(4) * layout.scalar.bytes()
    };
    let buffer = cl::Buffer::new(queue.context(), room.max(bytes.len()))?;
    queue.clear(&buffer)?;
    if !bytes.is_empty() {
        queue.write(&buffer, &bytes)?;
    }
    Ok(Store::Buffer(buffer))
}
