//! The MWC64X generator: the twin of `kernels/random.h`.

const MULTIPLIER: u64 = 4_294_883_355;
/// A step multiplies the state by `MULTIPLIER`, modulo this.
const MODULUS: u64 = (MULTIPLIER << 32) - 1;
/// Where the one long sequence starts: the fraction of the golden ratio, which is nothing special.
const ORIGIN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A place in the sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Random(pub u64);

impl Random {
    /// The generator `distance` numbers into the sequence.
    pub fn at(mut distance: u64) -> Self {
        let multiply = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(MODULUS)) as u64;
        let (mut state, mut power) = (ORIGIN, MULTIPLIER);
        while distance > 0 {
            if distance & 1 == 1 {
                state = multiply(state, power);
            }
            power = multiply(power, power);
            distance >>= 1;
        }
        Self(state)
    }

    /// The next 32 bits.
    pub fn uint(&mut self) -> u32 {
        let (x, c) = (self.0 as u32, (self.0 >> 32) as u32);
        self.0 = u64::from(x) * MULTIPLIER + u64::from(c);
        x ^ c
    }

    /// The next number from 0 up to but not including 1.
    pub fn float(&mut self) -> f32 {
        (self.uint() >> 8) as f32 / (1 << 24) as f32
    }
}

/// The side of the tile of offsets that repeats across a jittered sample.
pub const JITTER_TILE: usize = 64;

/// The offsets of `sample`, as the `jitter` kernel makes them.
pub fn jitter(sample: u32) -> Vec<[f32; 2]> {
    let count = JITTER_TILE * JITTER_TILE;
    let mut random = Random::at(2 * count as u64 * u64::from(sample));
    (0..count).map(|_| [random.float() - 0.5, random.float() - 0.5]).collect()
}
