//! Nothing in the window covers anything else, at any size.

use crate::labels::Rect;
use crate::support::*;

/// Each size in pixels, with its scale factor.
const SCREENS: [([u32; 2], &str); 6] = [
    ([640, 400], "1"),
    ([640, 400], "2"),
    ([1280, 720], "1"),
    ([1280, 720], "2"),
    ([3840, 2160], "1"),
    ([3840, 2160], "2"),
];

/// Fails unless the cards lie apart and in the window, no text is cut off at its side, and all that is `wanted` shows.
fn check(window: &Window, size: [u32; 2], wanted: &[&str]) {
    let (items, whole) = (window.rests().layout(), [0.0, 0.0, size[0] as f32, size[1] as f32]);
    let overlap =
        |a: Rect, b: Rect| a[0] < b[2] - 1.0 && b[0] < a[2] - 1.0 && a[1] < b[3] - 1.0 && b[1] < a[3] - 1.0;
    let within = |a: Rect, b: Rect, axis: usize| a[axis] >= b[axis] - 1.0 && a[axis + 2] <= b[axis + 2] + 1.0;
    let (cards, mut labels): (Vec<_>, Vec<_>) = items.iter().partition(|item| item.is_card);
    labels.retain(|label| !label.text.trim().is_empty() && overlap(label.rect, label.clip));
    for (index, card) in cards.iter().enumerate() {
        assert!(
            within(card.rect, whole, 0) && within(card.rect, whole, 1),
            "{size:?}: {card:?} leaves the window"
        );
        for other in &cards[..index] {
            assert!(!overlap(card.rect, other.rect), "{size:?}: {card:?} covers {other:?}");
        }
    }
    for label in &labels {
        let has_card =
            cards.iter().any(|card| within(label.rect, card.rect, 0) && overlap(label.rect, card.rect));
        assert!(has_card && within(label.rect, label.clip, 0), "{size:?}: {label:?} is cut off");
    }
    for text in wanted {
        assert!(
            cards.iter().chain(&labels).any(|item| item.text.contains(text)),
            "{size:?}: no {text} in {items:?}"
        );
    }
}

fn sandbox([width, height]: [u32; 2], scale: &str) -> Sandbox {
    Sandbox::new()
        .with_screen(&format!("{width}x{height}x24"))
        .with_labels()
        .with("WINIT_X11_SCALE_FACTOR", scale)
}

#[test]
fn the_fractals_cards_lie_apart() {
    for (size, scale) in SCREENS {
        let sandbox = sandbox(size, scale).with_empty_cache();
        sandbox.write("a rather long name for a location, which needs more room than the panel has.kfr", "");
        let window = sandbox.open(&format!(
            "--size {}x{} --center -1.76,0 --zoom 20 --iterations 30 --samples 1 --device native",
            size[0], size[1]
        ));
        check(&window, size, &["Turn the wheel", "figures", "Menu"]);
        window.click(&["figures", "Menu"]);
        check(&window, size, &["details", "Go to"]);
        for (tab, text) in [("Colour", "ocean"), ("Files", "Save a picture")] {
            check(window.click(&[tab]), size, &[text]);
        }
        check(window.click(&["Make a video"]), size, &["720p"]);
        check(window.click(&["View", "Find a minibrot"]).send("key j"), size, &["tasks", "inset", "menu"]);
        // A message does not stay long, so this does not wait for the thumbnails.
        window.send("key Escape m");
        check(&window, size, &["tasks"]);
        check(window.send("key Escape h"), size, &["Zoom at the cursor"]);
        check(window.send("key Escape Escape i"), size, &["Menu"]);
        assert!(!window.has("figures") && !window.has("details"));
        window.quit();
    }
}

#[test]
fn a_kernels_cards_lie_apart() {
    let source = "#include \"debug.h\"
        kernel void a_kernel_with_a_long_name(global float *out, float3 camera, float a_slider_with_a_long_name DEBUG_PARAMETER) {
            if (get_global_id(0) < 20) LOG_FLOAT3(camera + a_slider_with_a_long_name);
            out[get_global_id(0)] = (1, get_global_id(0)); }";
    for (size, scale) in SCREENS {
        let sandbox = sandbox(size, scale);
        sandbox.write("k.cl", source);
        let window = sandbox.open(&format!("--size {}x{} --kernel k.cl", size[0], size[1]));
        check(
            window.wait_for("kernel a_").rests().click(&["figures"]),
            size,
            &["kernel", "camera", "Menu", "details"],
        );
        check(window.click(&["Menu"]), size, &["Go to"]);
        sandbox.write("k.cl", format!("{source} kernel void b() {{ {} }}", "oops; ".repeat(30)));
        check(window.wait_for("undeclared"), size, &["undeclared", "Go to"]);
        check(window.send("key Escape"), size, &["undeclared"]);
        window.quit();
    }
}

#[test]
fn a_first_start_greets_and_a_later_one_offers_the_last_view() {
    let sandbox = sandbox([800, 600], "1").with_empty_cache();
    let window = sandbox.open("--size 800x600 --samples 1");
    assert!(window.rests().has("Turn the wheel"));
    assert!(
        !window.point_at([200.0, 300.0]).send("click --repeat 3 --delay 30 4").rests().has("Turn the wheel")
    );
    assert_eq!(window.quit().lines().filter(|line| line.starts_with("No GPU is in use")).count(), 1);

    let window = sandbox.open("--size 800x600 --samples 1 --stats stats.json");
    assert!(!window.rests().has("Turn the wheel"));
    assert!(!window.click(&["Go on from there"]).has("offer"));
    assert!(!window.quit().contains("No GPU"));
    assert!(sandbox.json("stats.json")["view"]["zoom"].as_str().unwrap().starts_with("3.968"));
}

#[test]
fn esc_closes_what_was_opened_last() {
    let sandbox = sandbox([1280, 720], "1");
    let window = sandbox.open("--size 1280x720 --samples 1 --device native");
    window
        .rests()
        .send("key j e")
        .rests()
        .click(&["figures", "Colour"])
        .click_beside("Drag a stop", [0.0, -32.0]);
    let open = || ["inset", "Undo", "details", "Remove"].map(|text| window.has(text));
    for count in [4, 3, 2, 1, 0] {
        assert_eq!(open(), [0, 1, 2, 3].map(|index| index < count));
        window.send(if count > 0 { "key Escape" } else { "sleep 0" }).rests();
    }
    window.send("key Escape");
    window.ends_with(0);
}
