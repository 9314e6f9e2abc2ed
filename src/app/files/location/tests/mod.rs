//! Locations, from files and as people paste them.

mod locations;
mod pasted;
