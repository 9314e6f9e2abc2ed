//! Locations, pictures and videos on disk.

pub mod bookmarks;
mod export;
mod ffmpeg;
mod image;
mod location;
mod output;
mod video;

pub use export::{export_picture, overlap};
use image::write_strips;
pub use image::{Format, write_picture};
pub use location::Location;
pub use output::{Output, discard_unfinished};
pub use video::Video;
