//! Locations, palettes, pictures and videos on disk.

mod animation;
pub mod bookmarks;
mod export;
mod ffmpeg;
mod film;
mod image;
pub mod kept_palettes;
mod location;
mod output;
pub mod palette;
mod video;

pub use animation::Animation;
pub use export::{overlap, render_into};
pub use film::{Film, Motion};
pub use image::{Format, extension, write_picture};
pub use location::Location;
pub use output::{Output, discard_unfinished, plain_name};
pub use video::Video;
