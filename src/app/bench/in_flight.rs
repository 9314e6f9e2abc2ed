//! The ways in which the benchmark keeps frames in flight, and the names of their rows.

use cardioid::interop::Path;

/// A way to use a ring: fill it, draw `batch` frames, and fill it again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InFlight {
    /// How many frames the ring holds.
    pub frames: u32,
    pub batch: u32,
    suffix: &'static str,
}

impl InFlight {
    pub const ONE: Self = Self { frames: 1, batch: 1, suffix: "" };
    pub const PIPELINED: Self = Self { frames: 2, batch: 1, suffix: "-pipelined" };
    pub const PAIRED: Self = Self { frames: 2, batch: 2, suffix: "-paired" };
    pub const ALL: [Self; 5] = [
        Self::ONE,
        Self::PIPELINED,
        Self { frames: 3, batch: 1, suffix: "-pipelined-3" },
        Self::PAIRED,
        Self { frames: 3, batch: 3, suffix: "-batched-3" },
    ];

    /// The name of its row on `path`, such as `external-paired`.
    pub fn name_on(self, path: Path) -> String {
        format!("{path}{}", self.suffix)
    }

    /// The reverse of [`Self::name_on`]. Rows such as `cpu-palette` and `nothing-shared` give `None`.
    pub fn named(name: &str) -> Option<(Path, Self)> {
        let mut all = Path::ALL.iter().flat_map(|&path| Self::ALL.map(|way| (path, way)));
        all.find(|&(path, way)| way.name_on(path) == name)
    }
}
