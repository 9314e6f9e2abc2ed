//! Locations, pictures and videos on disk.

mod f3;
mod image;
mod kfr;
mod location;
mod output;
mod video;

pub use image::{Format, write_picture, write_strips};
pub use location::Location;
pub use output::{Output, discard_unfinished};
pub use video::Video;
