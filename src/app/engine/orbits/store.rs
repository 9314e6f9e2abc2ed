//! Slow orbits on the disk, so that a place reopens at once.
//!
//! A file holds a line of text with the orbit's plan, then the points, then how the orbit ends, and last a
//! checksum of all that. Any trouble with a file only means that the orbit is computed again.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use flate2::{CrcReader, CrcWriter};

use super::Reuse;
use crate::engine::cache::CACHE;
use crate::fractal::reference::{Ending, PIECE, Piece};
use crate::fractal::{Complex, Formula, OrbitPlan};

/// An orbit is kept if it took longer than this.
pub const WORTH_KEEPING: Duration = Duration::from_secs(1);
/// The most bytes that all the files may take. The least recently used are deleted first.
const MOST_BYTES: u64 = 1 << 30;
const EXTENSION: &str = "orbit1";
/// The bytes of a point: two `f64` mantissas and an `i32` exponent.
const POINT: usize = 20;
/// The bytes after the points: the ending's kind, its index, and the checksum.
const TRAILER: usize = 12;

fn folder() -> Option<PathBuf> {
    CACHE.as_ref().map(|cache| cache.folder().join("orbits"))
}

fn files() -> impl Iterator<Item = std::fs::DirEntry> {
    folder().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten()
}

pub struct Reader {
    pub plan: OrbitPlan,
    ending: Ending,
    /// The points that have not been read yet.
    left: usize,
    file: BufReader<File>,
}

impl Reader {
    /// Finds an undamaged file that may stand in for `wanted`, and has no more than `most` steps.
    pub fn find(wanted: &OrbitPlan, reuse: &Reuse, most: u32) -> Option<Self> {
        if matches!(reuse, Reuse::Never) {
            return None;
        }
        let serves = |found: &Self| match reuse {
            Reuse::Any(serves) => serves(&found.ending.serving(found.plan.clone())),
            _ => found.plan == *wanted,
        };
        files()
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
            .filter_map(|path| Self::open(&path))
            .filter(|found| found.left <= most as usize && serves(found))
            .find_map(Self::verified)
    }

    fn open(path: &Path) -> Option<Self> {
        let mut file = BufReader::new(File::options().read(true).write(true).open(path).ok()?);
        let mut line = String::new();
        file.by_ref().take(1 << 20).read_line(&mut line).ok()?;
        let words: Vec<&str> = line.split_whitespace().collect();
        let [re, im, log2_step, radius, limit, ref rest @ ..] = words[..] else { return None };
        let formula = match *rest {
            [] => Formula::default(),
            [power] => Formula { power: power.parse().ok()?, julia: None },
            [power, re, im] => {
                Formula { power: power.parse().ok()?, julia: Some([re.parse().ok()?, im.parse().ok()?]) }
            }
            _ => return None,
        };
        let point = [re.parse().ok()?, im.parse().ok()?];
        let plan = OrbitPlan {
            formula,
            point,
            log2_step: log2_step.parse().ok()?,
            radius: radius.parse().ok()?,
            limit: limit.parse().ok()?,
        };
        let (end, mut words) = (file.seek(SeekFrom::End(-(TRAILER as i64))).ok()?, [0_u32; 2]);
        file.read_exact(bytemuck::cast_slice_mut(&mut words)).ok()?;
        file.seek(SeekFrom::Start(line.len() as u64)).ok()?;
        let ending = *[Ending::Limit, Ending::Complete, Ending::Cycle(words[1])].get(words[0] as usize)?;
        Some(Self { plan, ending, left: (end as usize).checked_sub(line.len())? / POINT, file })
    }

    /// Checks the checksum, and marks the file as just used.
    fn verified(mut self) -> Option<Self> {
        let (start, length) = (self.file.stream_position().ok()?, self.file.get_ref().metadata().ok()?.len());
        self.file.rewind().ok()?;
        let (mut summed, mut checksum) = (CrcReader::new(self.file.by_ref().take(length - 4)), [0; 4]);
        std::io::copy(&mut summed, &mut std::io::sink()).ok()?;
        let sum = summed.crc().sum();
        self.file.read_exact(&mut checksum).ok()?;
        self.file.seek(SeekFrom::Start(start)).ok()?;
        self.file.get_ref().set_modified(SystemTime::now()).ok();
        (checksum == sum.to_ne_bytes() && self.left > 0).then_some(self)
    }

    pub fn next(&mut self) -> Result<Piece> {
        let mut bytes = vec![0; POINT * self.left.min(PIECE)];
        self.file.read_exact(&mut bytes)?;
        self.left -= bytes.len() / POINT;
        let point = |bytes: &[u8]| {
            let [re, im] = bytemuck::pod_read_unaligned(&bytes[..16]);
            Complex { re, im, exponent: bytemuck::pod_read_unaligned(&bytes[16..]) }
        };
        let points = bytes.chunks(POINT).map(point).collect();
        Ok(Piece { points, ending: (self.left == 0).then_some(self.ending) })
    }
}

pub struct Writer {
    began: Instant,
    /// The bytes that have not been written yet. Writing starts only once the orbit has proved slow.
    pending: Vec<u8>,
    /// A temporary file without a name, so that nothing is left behind if the process is killed.
    file: Option<CrcWriter<BufWriter<File>>>,
    name: String,
    written: u64,
    failed: bool,
}

impl Writer {
    pub fn new(plan: &OrbitPlan) -> Self {
        let OrbitPlan { formula, point: [re, im], log2_step, radius, limit } = plan;
        let seed = formula.julia.as_ref().map_or(String::new(), |[re, im]| format!(" {re} {im}"));
        let line = format!("{re} {im} {log2_step} {radius} {limit} {}{seed}\n", formula.power);
        let name =
            CACHE.as_ref().and_then(|cache| Some(cache.file(&line).file_name()?.to_string_lossy().into()));
        Self {
            began: Instant::now(),
            failed: name.is_none(),
            name: name.unwrap_or_default(),
            pending: line.into(),
            file: None,
            written: 0,
        }
    }

    pub fn add(&mut self, piece: &Piece) {
        if !self.failed && self.try_to_add(piece).is_none() {
            (self.failed, self.file, self.pending) = (true, None, Vec::new());
        }
    }

    /// Returns `None` if the orbit will not be kept: it was quick, it is too long, or writing has failed.
    fn try_to_add(&mut self, Piece { points, ending }: &Piece) -> Option<()> {
        let is_slow = self.began.elapsed() > WORTH_KEEPING;
        if ending.is_some() && !is_slow {
            return None;
        }
        for point in points {
            self.pending.extend_from_slice(bytemuck::bytes_of(&[point.re, point.im]));
            self.pending.extend_from_slice(&point.exponent.to_ne_bytes());
        }
        if !is_slow {
            return Some(());
        }
        let folder = folder()?;
        if self.file.is_none() {
            std::fs::create_dir_all(&folder).ok()?;
            self.file = Some(CrcWriter::new(BufWriter::new(tempfile::tempfile_in(&folder).ok()?)));
        }
        self.written += self.pending.len() as u64;
        if self.written + TRAILER as u64 >= MOST_BYTES {
            return None;
        }
        let pending = std::mem::take(&mut self.pending);
        self.file.as_mut()?.write_all(&pending).ok()?;
        match ending {
            Some(ending) => self.finish(*ending, &folder),
            None => Some(()),
        }
    }

    /// Writes the trailer, and copies the file to its name in `folder`.
    fn finish(&mut self, ending: Ending, folder: &Path) -> Option<()> {
        let words: [u32; 2] = match ending {
            Ending::Limit => [0, 0],
            Ending::Complete => [1, 0],
            Ending::Cycle(index) => [2, index],
            Ending::CutShort => return None,
        };
        let mut file = self.file.take()?;
        file.write_all(bytemuck::cast_slice(&words)).ok()?;
        let checksum = file.crc().sum();
        file.write_all(&checksum.to_ne_bytes()).ok()?;
        let mut whole = file.into_inner().into_inner().ok()?;
        whole.rewind().ok()?;
        // If this copy is interrupted, the file fails its checksum.
        // It is then never used, and is deleted in its turn.
        let path = folder.join(&self.name).with_extension(EXTENSION);
        std::fs::remove_file(&path).ok();
        let copied = File::create_new(path).and_then(|mut named| std::io::copy(&mut whole, &mut named));
        make_room();
        copied.ok().map(drop)
    }
}

fn make_room() {
    let describe = |entry: std::fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let mut all: Vec<(SystemTime, u64, PathBuf)> = files().filter_map(describe).collect();
    all.sort();
    let mut total = 0;
    for (_, bytes, path) in all.iter().rev() {
        total += bytes;
        if total > MOST_BYTES {
            std::fs::remove_file(path).ok();
        }
    }
}
