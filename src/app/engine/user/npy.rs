//! Reading and writing NumPy's `.npy`.

use anyhow::{Context, Result, ensure};

use super::element::Scalar;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The array's type and shape, and its numbers row by row in the host's byte order.
pub fn parse(file: &[u8]) -> Result<(Scalar, Vec<usize>, Vec<u8>)> {
    let (header, body) = match file.get(MAGIC.len()..) {
        Some([1, _, a, b, rest @ ..]) => rest.split_at_checked(u16::from_le_bytes([*a, *b]).into()),
        Some([_, _, a, b, c, d, rest @ ..]) => {
            rest.split_at_checked(u32::from_le_bytes([*a, *b, *c, *d]) as usize)
        }
        _ => None,
    }
    .context("the .npy is cut short")?;
    let header = String::from_utf8_lossy(header).replace(' ', "").replace('"', "'");
    let field = |start: &str, end: char| Some(header.split_once(start)?.1.split_once(end)?.0);

    let name = field("'descr':'", '\'').unwrap_or("records");
    let scalar = Scalar::of_numpy(name.trim_start_matches(['<', '>', '|', '=']))
        .with_context(|| format!("the .npy holds {name}, and not whole numbers, float32 or float64"))?;
    let sides =
        field("'shape':(", ')').context("the .npy has no shape")?.split(',').filter(|side| !side.is_empty());
    let shape =
        sides.map(str::parse).collect::<Result<Vec<usize>, _>>().context("the .npy's shape is damaged")?;
    let length = shape.iter().try_fold(scalar.bytes(), |bytes, &side| bytes.checked_mul(side));
    let body = length.and_then(|length| body.get(..length)).context("the .npy is cut short")?;
    ensure!(!body.is_empty(), "the .npy is empty");

    let mut bytes = if header.contains("'fortran_order':True") {
        by_rows(body, &shape, scalar.bytes())
    } else {
        body.to_vec()
    };
    if name.starts_with(if cfg!(target_endian = "little") { '>' } else { '<' }) {
        bytes.chunks_mut(scalar.bytes()).for_each(<[u8]>::reverse);
    }
    Ok((scalar, shape, bytes))
}

/// Reorders an array whose first index runs fastest, so that its last does.
fn by_rows(body: &[u8], shape: &[usize], size: usize) -> Vec<u8> {
    let stored_at = |index: usize| {
        shape.iter().rev().fold((0, index), |(at, rest), &side| (at * side + rest % side, rest / side)).0
    };
    (0..body.len() / size).flat_map(|index| &body[stored_at(index) * size..][..size]).copied().collect()
}

/// The start of a file of little-endian `scalar`s: version 1.0, padded so that they start at byte 128.
pub fn header(scalar: Scalar, [rows, columns]: [usize; 2]) -> Vec<u8> {
    let kind = scalar.numpy_name();
    let description =
        format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    [MAGIC, b"\x01\x00\x76\x00", format!("{description:117}\n").as_bytes()].concat()
}

/// A file of `numbers`, which are `scalar`s. Whole numbers are saved as `uint32` if all fit, or else as
/// `int32` if all fit, and otherwise as they are.
pub fn file(scalar: Scalar, shape: [usize; 2], numbers: &[u8]) -> Vec<u8> {
    let values = || (0..numbers.len() / scalar.bytes()).map(|index| scalar.get(numbers, index));
    let fits = |other: &Scalar| scalar.is_whole() && values().all(|value| other.holds(value));
    let (saved, mut body) = match [Scalar::Uint, Scalar::Int].into_iter().find(fits) {
        Some(saved) => {
            let mut body = Vec::new();
            values().for_each(|value| saved.push(value, &mut body));
            (saved, body)
        }
        None => (scalar, numbers.to_vec()),
    };
    if cfg!(target_endian = "big") {
        body.chunks_mut(saved.bytes()).for_each(<[u8]>::reverse);
    }
    [header(saved, shape), body].concat()
}
