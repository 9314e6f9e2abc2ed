//! Timer queries around OpenGL calls, for the timeline.

use std::time::{Duration, Instant};

use glow::HasContext;

use super::Context;
use crate::timeline::{self, Track};

struct Query {
    context: Context,
    name: glow::Query,
}

impl Drop for Query {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        self.context.run(|api| unsafe { api.delete_query(self.name) });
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
        let query = Query { context: self.clone(), name: query };
        let start = Instant::now();
        // SAFETY: the context is current, and timed calls do not nest.
        unsafe {
            api.begin_query(glow::TIME_ELAPSED, query.name);
            timeline::host(name, calls);
            api.end_query(glow::TIME_ELAPSED);
        }
        timeline::defer(Track::Gl, name, move || {
            // Naming all of the query makes the closure own it, so it is deleted only after this.
            let query = &query;
            // SAFETY: the context is current, and the query has ended.
            let nanoseconds = query
                .context
                .run(|api| unsafe { api.get_query_parameter_u32(query.name, glow::QUERY_RESULT) });
            Some((start, Duration::from_nanos(nanoseconds?.into())))
        });
    }
}
