//! Timer queries around OpenGL calls, for the timeline.

use std::time::{Duration, Instant};

use glow::HasContext;

use super::Context;
use crate::timeline::{self, Span, Track};

struct Query(Context, glow::Query);

impl Drop for Query {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        unsafe { self.0.api().delete_query(self.1) };
    }
}

impl Context {
    /// Runs `calls`. While the timeline records, the GPU's time for them appears there as `name`,
    /// starting where the host made the calls.
    pub(super) fn timed(&self, name: &'static str, calls: impl FnOnce(&glow::Context)) {
        let api = self.api();
        // SAFETY: the context is current.
        let Some(Ok(query)) = timeline::is_recording().then(|| unsafe { api.create_query() }) else {
            return calls(api);
        };
        let (query, start) = (Query(self.clone(), query), Instant::now());
        // SAFETY: the context is current, and timed calls do not nest.
        unsafe {
            api.begin_query(glow::TIME_ELAPSED, query.1);
            timeline::host(name, || calls(api));
            api.end_query(glow::TIME_ELAPSED);
        }
        timeline::defer(move || {
            let query = &query;
            // SAFETY: the context is current, and the query has ended.
            let nanoseconds = unsafe { query.0.api().get_query_parameter_u32(query.1, glow::QUERY_RESULT) };
            Some(Span {
                track: Track::Gl,
                name: name.into(),
                start,
                duration: Duration::from_nanos(nanoseconds.into()),
            })
        });
    }
}
