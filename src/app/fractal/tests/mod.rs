//! Numbers, views, flights and the search for minibrots.

mod flights;
mod minibrots;
mod numbers;
