//! A kernel's images and buffers on the device.

use anyhow::{Context, Result, ensure};
use cardioid::cl::{self, Arg};
use cardioid::gl::Format;

use super::data::{Data, Layout};
use super::element::Scalar;
use super::grid::Shape;
use super::memory::{Contents, Memory, Purpose, is_paired, newest};
use crate::engine::device::area;

/// A table is padded with zeros to this many bytes, in case it is read past its end.
const LEAST_TABLE: usize = 4096;

pub enum Store {
    Image(cl::Image),
    Buffer(cl::Buffer),
}

impl Store {
    /// Memory for a picture of `shape`. It starts with `bytes`, and the rest of a buffer with zeros.
    pub fn new(queue: &cl::Queue, memory: &Memory, shape: Shape, bytes: &[u8]) -> Result<Self> {
        if memory.is_image {
            let format = if memory.layout.scalar == Scalar::Uchar { Format::Rgba8Ui } else { Format::Rgba8 };
            return Self::image(queue, shape.covered, format, bytes);
        }
        // Two rows of NaNs lie before the start, so that a kernel that reads above its first row is noticed.
        let scalar = memory.layout.scalar;
        let guard = (2 * shape.covered[0] as usize * memory.layout.bytes()).next_multiple_of(4096);
        let whole = cl::Buffer::new(queue.context(), guard + room(memory, shape).max(bytes.len()))?;
        queue.clear(&whole)?;
        if !scalar.is_whole() {
            queue.write(&whole, &vec![u8::MAX; guard])?;
        }
        let buffer = whole.skip(guard)?;
        if !bytes.is_empty() {
            queue.write(&buffer, bytes)?;
        }
        Ok(Self::Buffer(buffer))
    }

    fn image(queue: &cl::Queue, size: [u32; 2], format: Format, bytes: &[u8]) -> Result<Self> {
        let image = cl::Image::with_format(queue.context(), size, format)?;
        if bytes.is_empty() { queue.clear_image(&image) } else { queue.write_pixels(&image, bytes) }?;
        Ok(Self::Image(image))
    }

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

    /// Copies all of it to the host.
    pub fn read(&self, queue: &cl::Queue) -> Result<Vec<u8>> {
        let mut bytes = match self {
            Self::Image(image) => vec![0; image.format().bytes(image.size())],
            Self::Buffer(buffer) => vec![0; buffer.size()],
        };
        match self {
            Self::Image(image) => queue.read_pixels(image, &mut bytes),
            Self::Buffer(buffer) => queue.read(buffer, &mut bytes),
        }?;
        Ok(bytes)
    }
}

/// A buffer's bytes. Each work item has room for four channels, and some more follow for writes that overshoot.
pub fn room(memory: &Memory, shape: Shape) -> usize {
    if memory.is_input_table() {
        return LEAST_TABLE;
    }
    let elements = area(shape.covered).max(memory.items.unwrap_or(0) as usize);
    (elements + elements / 8 + 1024) * memory.layout.slots.max(4) * memory.layout.scalar.bytes()
}

/// Makes a store for each memory, for a picture of `shape`, and fills it with its first contents.
pub fn allocate(queue: &cl::Queue, memories: &[Memory], shape: Shape) -> Result<Vec<Store>> {
    let mut stores = Vec::new();
    for index in 0..memories.len() {
        // Both halves of a pair start alike, since a kernel may leave the border unwritten.
        let pair = newest(memories, index);
        let memory = &memories[pair];
        let store = if memory.is_image {
            let is_state = is_paired(memories, pair) || memory.is_readable_output();
            image(queue, memory, is_state, shape)
        } else {
            let is_like_output =
                memories.iter().any(|other| other.purpose == Purpose::Output && other.is_like(memory));
            buffer(queue, memory, is_like_output, shape)
        };
        stores.push(store.with_context(|| format!("the argument `{}`", memory.name))?);
    }
    Ok(stores)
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

fn image(queue: &cl::Queue, memory: &Memory, is_state: bool, shape: Shape) -> Result<Store> {
    let (size, data) = (shape.size, contents(memory, shape.size).map(Data::for_image));
    let (format, scalar) = match memory.layout.scalar {
        Scalar::Uchar => (Format::Rgba8Ui, Scalar::Uchar),
        // A simulation needs floats, because eight bits would round a slow change away.
        _ if is_state || data.as_ref().is_some_and(|data| !data.has_only_bytes()) => {
            (Format::Rgba32F, Scalar::Float)
        }
        _ => (Format::Rgba8, Scalar::Uchar),
    };
    let Some(data) = data else { return Store::image(queue, shape.covered, format, &[]) };
    let found = data.size(1);
    let bytes = data.encode(Layout { scalar, ..memory.layout }, found.is_some())?;
    let pixels = bytes.len() / format.bytes([1, 1]);
    if memory.purpose == Purpose::Input {
        return Store::image(queue, found.unwrap_or([pixels as u32, 1]), format, &bytes);
    }
    check_size(&data, found, pixels, size)?;
    let mut bytes = pad_rows(&bytes, format.bytes([size[0], 1]), format.bytes([shape.covered[0], 1]));
    bytes.resize(format.bytes(shape.covered), 0);
    Store::image(queue, shape.covered, format, &bytes)
}

fn buffer(queue: &cl::Queue, memory: &Memory, is_like_output: bool, shape: Shape) -> Result<Store> {
    let (layout, size) = (memory.layout, memory.items.map_or(shape.size, |items| [items, 1]));
    let Some(data) = contents(memory, size) else { return Store::new(queue, memory, shape, &[]) };
    if let Some(items) = memory.items {
        let bytes = data.as_row().encode(layout, false)?;
        let length = bytes.len() / layout.bytes();
        ensure!(length == items as usize, "{} has {length} elements, and --items is {items}", data.origin);
        return Store::new(queue, memory, shape, &bytes);
    }
    let mut bytes = data.encode(layout, false)?;
    let found =
        data.size(layout.channels).filter(|found| !memory.is_table && (found[1] > 1 || is_like_output));
    if found.is_some() || is_like_output {
        check_size(&data, found, bytes.len() / layout.bytes(), size)?;
        let row = |width: u32| width as usize * layout.bytes();
        bytes = pad_rows(&bytes, row(size[0]), row(shape.told[0]));
    }
    Store::new(queue, memory, shape, &bytes)
}
