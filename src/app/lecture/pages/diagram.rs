//! Device memory, host memory and the screen, with the pixels' route between them.

use cardioid::interop::Path;
use egui::{Align2, Color32, pos2, vec2};

use super::State;
use crate::engine::Route;
use crate::figures::bytes_text;
use crate::lecture::slide::{BLUE, GOLD, GREEN, GREY, ORANGE, Picture, Slide, WHITE, line, prose, rect};
use crate::names::Named;

/// A route's caption, the label of what the kernel writes, and the label of what the host holds. The
/// first label is empty if the kernel writes the texture itself, and the second if the host holds nothing.
fn story(route: Route) -> [&'static str; 3] {
    match route {
        Route::Path(Path::Interop) => {
            ["The kernel writes the very memory that OpenGL draws. Nothing is copied.", "", ""]
        }
        Route::Path(Path::External) => {
            ["Vulkan allocated one image, and both APIs use it. Nothing is copied.", "", ""]
        }
        Route::Path(Path::Mapped) => {
            ["This is not sharing: the device is the CPU, so both APIs can use ordinary memory.", "", ""]
        }
        Route::Path(Path::SharedPbo) => {
            ["The kernel writes a shared buffer. One copy, inside the device.", "Shared buffer", ""]
        }
        Route::Path(Path::ReadbackPbo) => [
            "Still two copies, but through memory that the driver can move quickly.",
            "OpenCL buffer",
            "A mapped pixel buffer",
        ],
        Route::CpuPalette => [
            "Two copies, and the CPU touches every pixel between them.",
            "OpenCL counts",
            "The CPU colours every pixel",
        ],
        Route::Path(_) => [
            "The picture leaves the device and comes straight back. Two copies.",
            "OpenCL image",
            "A copy of every pixel",
        ],
    }
}

/// The first step shows the shared route, and the second a copied one.
pub fn route(state: &State) -> Slide {
    let (usual, calls) = if state.step == 0 {
        (Path::Interop, &state.recorded.shared)
    } else {
        (Path::Readback, &state.recorded.copied)
    };
    let live = state.route.filter(|_| state.step == 1 || state.live.can_share());
    let route = live.unwrap_or(Route::Path(usual));
    let mut slide = Slide::titled(&format!("Where the pixels go: {}", route.name()));
    let facts = state.facts(&mut slide, live.is_some());
    let bytes = live.map_or_else(|| calls.iter().map(|call| call.host_bytes).sum(), |_| state.host_bytes);

    let [words, written, on_host] = story(route);
    slide.left(line(110.0, 70.0), prose(42.0), WHITE, words);
    // Until a new path has drawn a frame, the bytes are still those of the last one.
    let bytes = Some(bytes).filter(|&bytes| (bytes == 0) == on_host.is_empty());
    if route == Route::Path(Path::Mapped) {
        one_memory(&mut slide);
    } else {
        diagram(&mut slide, [written, on_host], bytes, state.colour(facts, ORANGE));
    }
    let colour = state.colour(facts, if on_host.is_empty() { GREEN } else { ORANGE });
    let amount = bytes.map_or("measuring…".into(), |bytes| format!("{} a frame", bytes_text(bytes)));
    slide.left(line(650.0, 80.0), prose(54.0), colour, &format!("Copied through the host: {amount}"));
    let hint = match state.step {
        _ if state.on_paper => "",
        0 => "Space shows the same frame without sharing.",
        _ if live.is_some() => "Tab switches to the next path that runs on this machine.",
        _ => "",
    };
    slide.left(line(750.0, 60.0), prose(34.0), GREY, hint);
    slide
}

/// The diagram of `mapped`, which has no device memory and no texture.
fn one_memory(slide: &mut Slide) {
    let memory = rect(60.0, 226.0, 1100.0, 380.0);
    slide.outline(memory, 3.0, GREY);
    let name = "Host memory, which is the device's too";
    slide.text(memory.shrink2(vec2(22.0, 8.0)), Align2::LEFT_TOP, prose(32.0), GREY, name);
    slide.chip(rect(84.0, 365.0, 190.0, 102.0), GREEN, 36.0, "Kernel");
    slide.arrow(pos2(280.0, 416.0), pos2(354.0, 416.0), GREEN);
    let buffer = "A buffer that OpenGL keeps mapped,\nand that OpenCL uses in place";
    slide.chip(rect(360.0, 345.0, 776.0, 142.0), GOLD, 36.0, buffer);
    slide.arrow(pos2(1142.0, 416.0), pos2(1224.0, 416.0), BLUE);
    slide.screen(rect(1230.0, 325.0, 310.0, 182.0), Some(Picture::Viewer));
    slide.text(rect(1230.0, 515.0, 310.0, 44.0), Align2::CENTER_TOP, prose(32.0), GREY, "Screen");
}

fn diagram(slide: &mut Slide, [kernel_output, on_host]: [&str; 2], bytes: Option<u64>, figures: Color32) {
    let at = |left: f32, down: f32, width: f32, height: f32| rect(left, 226.0 + down, width, height);
    let (device, host, screen) =
        (at(60.0, 0.0, 1100.0, 184.0), at(60.0, 268.0, 1100.0, 112.0), at(1230.0, 22.0, 310.0, 182.0));
    for (area, name) in [(device, "Device memory"), (host, "Host memory")] {
        slide.outline(area, 3.0, GREY);
        slide.text(area.shrink2(vec2(22.0, 8.0)), Align2::LEFT_TOP, prose(32.0), GREY, name);
    }
    slide.screen(screen, Some(Picture::Viewer));
    slide.text(at(1230.0, 212.0, 310.0, 44.0), Align2::CENTER_TOP, prose(32.0), GREY, "Screen");

    let (kernel, written, texture) =
        (at(84.0, 62.0, 190.0, 102.0), at(360.0, 62.0, 340.0, 102.0), at(796.0, 62.0, 340.0, 102.0));
    let across = |slide: &mut Slide, from: f32, to: f32, colour: Color32| {
        slide.arrow(pos2(from + 6.0, kernel.center().y), pos2(to - 6.0, kernel.center().y), colour);
    };
    slide.chip(kernel, GREEN, 36.0, "Kernel");
    across(slide, kernel.right(), written.left(), GREEN);
    across(slide, texture.right(), screen.left(), BLUE);
    if kernel_output.is_empty() {
        return slide.chip(written.union(texture), GOLD, 36.0, "OpenCL image = OpenGL texture");
    }
    slide.chip(written, GREEN, 36.0, kernel_output);
    slide.chip(texture, BLUE, 36.0, "OpenGL texture");
    if on_host.is_empty() {
        return across(slide, written.right(), texture.left(), BLUE);
    }
    let copy = at(360.0, 284.0, 776.0, 80.0);
    slide.chip(copy, ORANGE, 36.0, on_host);
    let (upper, lower) = (written.bottom() + 4.0, copy.top() - 4.0);
    let each_way = bytes.map_or(String::new(), |bytes| bytes_text(bytes / 2));
    for (x, from, to) in [(430.0, upper, lower), (866.0, lower, upper)] {
        slide.arrow(pos2(x, from), pos2(x, to), ORANGE);
        slide.left(at(x + 26.0, 192.0, 260.0, 68.0), prose(42.0), figures, &each_way);
    }
}
