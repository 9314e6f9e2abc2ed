//! Timer queries around OpenGL calls, for the timeline.

use std::time::{Duration, Instant};

use glow::HasContext;

use super::Context;
use crate::timeline::{self, Track};

struct Query(Context, glow::Query);

impl Drop for Query {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        self.0.run(|api| unsafe { api.delete_query(self.1) });
    }
}

impl Context {
    /// Runs `calls` in this context, which must be current. While the timeline records, the GPU's
    /// time for them appears there as `name`, starting where the host made the calls.
    pub(super) fn timed(&self, api: &glow::Context, name: &'static str, calls: impl FnOnce()) {
        // SAFETY: the context is current.
        let Some(Ok(query)) = timeline::is_recording().then(|| unsafe { api.create_query() }) else {
            return calls();
        };
        let (query, start) = (Query(self.clone(), query), Instant::now());
        // SAFETY: the context is current, and timed calls do not nest.
        unsafe {
            api.begin_query(glow::TIME_ELAPSED, query.1);
            timeline::host(name, calls);
            api.end_query(glow::TIME_ELAPSED);
        }
        timeline::defer(Track::Gl, name, move || {
            let query = &query;
            // SAFETY: the context is current, and the query has ended.
            let nanoseconds =
                query.0.run(|api| unsafe { api.get_query_parameter_u32(query.1, glow::QUERY_RESULT) });
            Some((start, Duration::from_nanos(nanoseconds?.into())))
        });
    }
}
