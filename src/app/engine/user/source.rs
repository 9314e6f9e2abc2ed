//! The numbers that Cardioid can give a kernel.

use std::fmt;

use crate::fractal::Scene;

/// Where a number comes from. An index is the axis: 0 for x, 1 for y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The picture's width or height.
    Size(usize),
    /// One over that.
    PerPixel(usize),
    /// The side of a picture that is square.
    Side,
    /// The pixels in the picture.
    Pixels,
    /// How many items there are, or how many elements in a table.
    Length(u32),
    Limit,
    Centre(usize),
    /// The view's lower edge.
    Least(usize),
    /// The view's upper edge.
    Greatest(usize),
    /// The distance between pixels.
    Step,
    Zoom,
    EscapeRadius,
    /// Seconds since the start.
    Time,
    /// Steps since the start.
    Frame,
    /// The mouse, in pixels.
    Mouse(usize),
    /// The mouse, in the plane.
    MousePoint(usize),
    /// The mouse buttons in this mask that are down: 1 is left, 2 right and 4 middle. A mask of one gives 0 or 1.
    Buttons(u8),
    /// A value that the user sets.
    Slider(f64),
}

/// All that a frame's arguments are made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    pub scene: Scene,
    /// The seconds and the steps since the start.
    pub time: f64,
    pub frame: u64,
    /// The size that the kernel is told.
    pub told: [u32; 2],
    pub(super) rows: Rows,
    pub buttons: u8,
    /// The mouse, in pixels from the top left.
    pub mouse: [f64; 2],
    /// The only pixel that may log.
    pub watched: Option<[u32; 2]>,
}

impl Inputs {
    /// The first frame of `scene`, with the mouse in the middle.
    pub fn still(scene: Scene) -> Self {
        Self {
            time: 0.0,
            frame: 0,
            told: scene.view.size,
            rows: Rows::Fixed,
            buttons: 0,
            mouse: scene.view.middle(),
            watched: None,
            scene,
        }
    }

    /// Whether the rows must be shown bottom first, for the imaginary axis to point as the view says.
    pub(super) fn is_mirrored(&self) -> bool {
        self.rows == if self.scene.view.flipped { Rows::Descend } else { Rows::Ascend }
    }
}

/// Which way the imaginary part goes from a kernel's first row to its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rows {
    /// The kernel does not follow the view.
    Fixed,
    Ascend,
    Descend,
}

impl Source {
    /// Whether it changes with the view or the iteration limit.
    pub(super) fn follows_view(self) -> bool {
        matches!(
            self,
            Self::Limit | Self::Centre(_) | Self::Least(_) | Self::Greatest(_) | Self::Step | Self::Zoom
        )
    }

    pub(super) fn value(self, inputs: &Inputs) -> f64 {
        let (view, size) = (&inputs.scene.view, inputs.scene.view.size);
        let step = || view.grid().wide_step.scaled(0);
        // The first pixel's centre is at one end of the range, and the other end is one past the last.
        let edge = |axis: usize, side: f64| {
            let first = if axis == 1 && inputs.rows == Rows::Descend { -1.0 } else { 1.0 };
            view.centre[axis].to_f64() + (side * f64::from(size[axis]) + first) / 2.0 * step()
        };
        match self {
            Self::Size(axis) => inputs.told[axis].into(),
            Self::PerPixel(axis) => 1.0 / f64::from(inputs.told[axis]),
            Self::Side => inputs.told[0].into(),
            Self::Pixels => f64::from(inputs.told[0]) * f64::from(inputs.told[1]),
            Self::Length(length) => length.into(),
            Self::Buttons(mask) if mask.is_power_of_two() => (inputs.buttons & mask != 0).into(),
            Self::Buttons(mask) => (inputs.buttons & mask).into(),
            Self::Limit => inputs.scene.limit().into(),
            Self::Centre(axis) => view.centre[axis].to_f64(),
            Self::Least(axis) => edge(axis, -1.0),
            Self::Greatest(axis) => edge(axis, 1.0),
            Self::Step => step(),
            Self::Zoom => view.zoom.to_f64(),
            Self::EscapeRadius => inputs.scene.iteration.escape_radius,
            Self::Time => inputs.time,
            Self::Frame => inputs.frame as f64,
            Self::Mouse(1) if inputs.is_mirrored() => f64::from(size[1]) - inputs.mouse[1],
            Self::Mouse(axis) => inputs.mouse[axis],
            Self::MousePoint(axis) => view.point_at(inputs.mouse)[axis].to_f64(),
            Self::Slider(value) => value,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let part = |axis: &usize| ["real", "imaginary"][*axis];
        match self {
            Self::Size(axis) => formatter.write_str(["width", "height"][*axis]),
            Self::PerPixel(axis) => write!(formatter, "1 / {}", Self::Size(*axis)),
            Self::Side => formatter.write_str("width and height"),
            Self::Pixels => formatter.write_str("number of pixels"),
            Self::Length(length) => write!(formatter, "length, {length}"),
            Self::Buttons(1) => formatter.write_str("left button"),
            Self::Buttons(2) => formatter.write_str("right button"),
            Self::Buttons(_) => formatter.write_str("mouse buttons"),
            Self::Limit => formatter.write_str("iteration limit"),
            Self::Centre(axis) => write!(formatter, "centre, {}", part(axis)),
            Self::Least(axis) => write!(formatter, "least {}", part(axis)),
            Self::Greatest(axis) => write!(formatter, "greatest {}", part(axis)),
            Self::Step => formatter.write_str("pixel step"),
            Self::Zoom => formatter.write_str("zoom"),
            Self::EscapeRadius => formatter.write_str("escape radius"),
            Self::Time => formatter.write_str("seconds"),
            Self::Frame => formatter.write_str("frame number"),
            Self::Mouse(axis) => write!(formatter, "mouse {}", ["x", "y"][*axis]),
            Self::MousePoint(axis) => write!(formatter, "mouse, {}", part(axis)),
            Self::Slider(value) => write!(formatter, "slider at {value}"),
        }
    }
}
