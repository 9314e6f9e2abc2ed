//! The race: the same frame on each path, at any size and with any cost of the kernel.

use egui::{Align2, Rect};

use super::{State, short};
use crate::figures::{against, figure};
use crate::lecture::facts::{Facts, Heat};
use crate::lecture::measure::{COSTS, PIPELINED, RUNNERS, SIZES};
use crate::lecture::slide::{
    GOLD, GREEN, GREY, ORANGE, Slide, VIOLET, WHITE, code, column, line, prose, rect,
};

/// The rows of chips that choose the size and the cost.
pub fn controls() -> [Rect; 2] {
    [rect(440.0, 94.0, 1100.0, 52.0), rect(440.0, 156.0, 1100.0, 52.0)]
}

/// The heat for an index into [`SIZES`], which is the page's step, and one into [`COSTS`].
pub fn heat(size: usize, cost: usize) -> Heat {
    Heat { size: SIZES[size].1, extra_ms: COSTS[cost] }
}

pub fn show(state: &State) -> Slide {
    let mut slide = Slide::titled("The race");
    let keys = if state.on_paper { ["", ""] } else { [" (Space)", " (+ and -)"] };
    let labels = [
        SIZES.map(|(name, _)| name.to_owned()),
        COSTS.map(|cost| if cost == 0 { "As it is".into() } else { format!("{cost} ms slower") }),
    ];
    for (index, (name, chosen)) in [("Size", state.step), ("Kernel", state.cost)].into_iter().enumerate() {
        let area = controls()[index];
        slide.left(rect(60.0, area.top(), 370.0, 52.0), prose(34.0), GREY, &format!("{name}{}", keys[index]));
        slide.choices(area, &labels[index], Some(chosen));
    }

    // Live times and recorded ones are never mixed: each machine has its own scale and its own verdict.
    let mut sides: Vec<(&Facts, String)> = Vec::new();
    if !state.live.device.is_empty() {
        sides.push((state.live, format!("Live on {}", short(&state.live.device))));
    }
    let is_only_recorded =
        |name: &str| state.live.refusal(name).is_some() && state.recorded.refusal(name).is_none();
    if RUNNERS.iter().any(|(name, _)| is_only_recorded(name)) {
        sides.push((state.recorded, state.recorded_on()));
    }
    for (index, (facts, title)) in sides.iter().enumerate() {
        let area = column(line(226.0, 612.0), index, sides.len());
        if !state.is_live(facts) {
            slide.dashes(area);
        }
        let inside = area.shrink2(egui::vec2(
            if sides.len() > 1 || state.live.device.is_empty() { 20.0 } else { 0.0 },
            6.0,
        ));
        slide.left(inside.with_max_y(inside.top() + 48.0), prose(34.0), state.colour(facts, WHITE), title);
        bars(&mut slide, state, facts, inside);
    }
    slide
}

fn bars(slide: &mut Slide, state: &State, facts: &Facts, area: Rect) {
    let laps = RUNNERS.map(|(name, _)| facts.lap(heat(state.step, state.cost), name));
    let longest = laps.iter().flatten().map(|lap| lap.ms).fold(1e-9, f64::max);
    for (index, ((name, path), lap)) in RUNNERS.into_iter().zip(laps).enumerate() {
        let row = rect(area.left(), area.top() + 58.0 + 72.0 * index as f32, area.width(), 58.0);
        let colour = state.colour(facts, if path.copies_through_host() { ORANGE } else { GREEN });
        let label = if name == PIPELINED { "…pipelined" } else { name };
        slide.left(row.with_max_x(row.left() + 244.0), code(32.0), colour, label);
        let lane = row.with_min_x(row.left() + 250.0);
        let Some(lap) = lap else {
            let why = match facts.refusal(name) {
                Some(_) => "cannot run on it",
                None if state.is_live(facts) => "measuring…",
                None => "not recorded",
            };
            slide.left(lane, prose(32.0), GREY, why);
            continue;
        };
        let bar = lane
            .with_max_x(lane.left() + (((lane.width() - 190.0) as f64 * lap.ms / longest) as f32).max(8.0));
        if colour == VIOLET {
            slide.tint(bar, colour);
            slide.outline(bar, 3.5, colour);
        } else {
            slide.fill(bar, colour);
        }
        slide.left(
            lane.with_min_x(bar.right() + 14.0),
            code(35.0),
            state.colour(facts, WHITE),
            &format!("{} ms", figure(lap.ms)),
        );
    }
    let [interop, copy, pipelined] =
        ["interop", "readback-pbo", PIPELINED].map(|name| facts.lap(heat(state.step, state.cost), name));
    let verdict = match interop.zip(copy) {
        Some((interop, copy)) => {
            let other = pipelined.map_or(String::new(), |lap| {
                format!(", and {} a pipelined one", against(lap.ms, interop.ms))
            });
            format!("interop is {} a pinned copy{other}.", against(copy.ms, interop.ms))
        }
        None if facts.can_share() => return,
        None => "interop cannot run here, so there is no verdict on it.".into(),
    };
    let area = area.with_min_y(area.bottom() - 108.0);
    slide.text(area, Align2::LEFT_CENTER, prose(40.0), state.colour(facts, GOLD), &verdict);
}
