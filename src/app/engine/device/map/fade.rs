//! How a tile comes into the picture and leaves it, so that nothing pops.

/// The times are readings of the map's fade clock, which advances by 1 during a whole fade.
#[derive(Clone, Copy)]
pub enum Fade {
    /// The tile is fading in, or has done so. Its opacity was 0 at this time.
    In(f64),
    /// The tile is fading out, or has done so. Its opacity reaches 0 at this time.
    Out(f64),
}

impl Fade {
    pub const UNSEEN: Self = Self::Out(f64::NEG_INFINITY);
    pub const OPAQUE: Self = Self::In(f64::NEG_INFINITY);

    pub fn is_shown(self) -> bool {
        matches!(self, Self::In(_))
    }

    /// From 0 to 1.
    pub fn opacity(self, clock: f64) -> f64 {
        match self {
            Self::In(start) => (clock - start).clamp(0.0, 1.0),
            Self::Out(end) => (end - clock).clamp(0.0, 1.0),
        }
    }

    /// Fades in from the opacity that the tile has now.
    pub fn show(&mut self, clock: f64) {
        *self = Self::In(clock - self.opacity(clock));
    }

    /// Fades out from the opacity that the tile has now.
    pub fn hide(&mut self, clock: f64) {
        *self = Self::Out(clock + self.opacity(clock));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fade_that_turns_round_goes_on_from_where_it_was() {
        let mut fade = Fade::UNSEEN;
        fade.show(2.0);
        assert_eq!([2.0, 2.5, 9.0].map(|clock| fade.opacity(clock)), [0.0, 0.5, 1.0]);
        fade.hide(2.75);
        assert_eq!([2.75, 3.0, 9.0].map(|clock| fade.opacity(clock)), [0.75, 0.5, 0.0]);
        fade.show(3.25);
        assert_eq!([3.25, 4.0].map(|clock| fade.opacity(clock)), [0.25, 1.0]);
    }
}
