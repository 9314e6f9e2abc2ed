//! Every page, live, recorded and with no OpenCL.

use super::*;
use crate::lecture::handout::with_painter;
use crate::lecture::slide::{Mark, SHEET};

/// A step of a page in the window, with no picture behind it.
fn state<'a>(live: &'a Facts, recorded: &'a Facts, page: usize, step: usize) -> State<'a> {
    State {
        live,
        recorded,
        page,
        step,
        cost: 0,
        route: None,
        host_bytes: 0,
        language: Language::C,
        on_paper: false,
    }
}

fn every_slide(live: &Facts, recorded: &Facts) -> Vec<(Page, usize, Slide)> {
    let route = (!live.device.is_empty()).then_some(Route::Path(cardioid::interop::Path::Readback));
    let mut slides = Vec::new();
    for (page, (kind, steps)) in PAGES.into_iter().enumerate() {
        for step in 0..steps {
            let slide = State { route, host_bytes: 1, ..state(live, recorded, page, step) }.slide();
            slides.push((kind, step, slide));
        }
    }
    slides
}

/// A machine that shares, one that only copies, and one without OpenCL. Their times are all 777.
fn machines(recorded: &Facts) -> [Facts; 3] {
    let mut sharing =
        Facts { device: "A device with a long name, as CPUs have them".into(), ..recorded.clone() };
    sharing.race.iter_mut().for_each(|lap| lap.ms = 777.0);
    sharing.shared.iter_mut().chain(&mut sharing.copied).for_each(|call| call.ms = 777.0);
    let mut copying =
        Facts { shared: Vec::new(), timelines: Vec::new(), mistakes: Vec::new(), ..sharing.clone() };
    copying.refusals =
        ["interop", "external", "mapped"].map(|path| [path.into(), "no such luck ".repeat(20)]).to_vec();
    copying.race.retain(|lap| lap.path.starts_with("readback"));
    [sharing, copying, Facts { date: "today".into(), ..Facts::default() }]
}

fn texts(slide: &Slide) -> impl Iterator<Item = &crate::lecture::slide::Text> {
    slide.marks.iter().filter_map(|mark| if let Mark::Text(text) = mark { Some(text) } else { None })
}

#[test]
fn every_listing_is_found_in_its_example() {
    use listing::{FIVE_STEPS, KERNEL, Listing, READBACK};
    let mut all: Vec<Listing> = setup::KERNEL.map(|(place, _)| Listing { source: KERNEL, place }).into();
    for language in Language::ALL {
        let shared = walk::SHARED.iter().map(|step| step.places).chain(setup::CONTEXT);
        all.extend(shared.map(|places| Listing::of(language, FIVE_STEPS, places)));
        all.extend(walk::COPIED.iter().map(|step| Listing::of(language, READBACK, step.places)));
    }
    for listing in all {
        let lines =
            listing.lines().unwrap_or_else(|| panic!("{} has no {:?}", listing.source.path, listing.place));
        assert_eq!(lines.len(), 10, "{:?}", listing.place);
        // Longer lines would be too small for the back of a room.
        assert!(lines.iter().all(|(_, text, _)| text.len() <= 92), "{:?}", listing.place);
    }
}

#[test]
fn the_lit_code_is_the_call_that_the_page_reports() {
    let recorded = &Facts::recorded(None).unwrap();
    let refused =
        |reason: &str| Facts { refusals: vec![["interop".into(), reason.into()]], ..recorded.clone() };
    for (live, page, lit) in [
        (&refused("clCreateFromGLTexture returned -59"), 3, Some("clCreateFromGLTexture(")),
        (&refused("clCreateContext returned -1000"), 3, Some("clCreateContext(")),
        (&refused("the driver crashed"), 3, None),
        (recorded, 4, Some("CL_MEM_READ_WRITE, GL_TEXTURE_2D")),
    ] {
        let slide = state(live, recorded, page, 1).slide();
        let is_lit_code = |text: &&crate::lecture::slide::Text| {
            text.colour == crate::lecture::slide::WHITE && text.area.left() == 140.0
        };
        let code: String = texts(&slide).filter(is_lit_code).map(|text| text.text.as_str()).collect();
        assert!(lit.map_or(code.is_empty(), |lit| code.contains(lit)), "{lit:?}: {code}");
    }
}

#[test]
fn no_text_is_clipped_or_too_small_for_the_back_of_a_room() {
    let recorded = Facts::recorded(None).unwrap();
    with_painter(|painter| {
        for (page, step, slide) in machines(&recorded).iter().flat_map(|live| every_slide(live, &recorded)) {
            for text in texts(&slide).filter(|text| !text.text.is_empty()) {
                let (at, galley) = text.lay_out(painter, 1.0);
                let (size, place) =
                    (galley.job.sections[0].format.font_id.size, galley.rect.translate(at.to_vec2()));
                let sheet = egui::Rect::from_min_size(egui::Pos2::ZERO, SHEET);
                assert!(
                    size >= 25.0 && sheet.contains_rect(place),
                    "{page:?} {step}: {:?} at {size}",
                    text.text
                );
            }
        }
    });
}

#[test]
fn recorded_figures_are_marked_and_only_stand_in() {
    let recorded = Facts::recorded(None).unwrap();
    let [sharing, copying, none] = machines(&recorded);
    let marked = |live: &Facts| {
        let mut pages = Vec::new();
        for (page, _, slide) in every_slide(live, &recorded) {
            let has_badge =
                texts(&slide).any(|text| text.text.to_lowercase().contains("recorded on nvidia h"));
            assert_eq!(texts(&slide).any(|text| text.colour == VIOLET), has_badge, "{page:?}");
            for text in texts(&slide).filter(|text| text.colour == VIOLET) {
                // A recorded time such as 0.777 is not the live one.
                let mut numbers = text.text.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
                assert!(!numbers.any(|number| number.starts_with("777")), "{page:?}: {}", text.text);
            }
            pages.extend(has_badge.then_some(page));
        }
        pages.dedup();
        pages
    };
    use Page::*;
    assert_eq!(marked(&sharing), []);
    assert_eq!(marked(&copying), [Title, Route, Shared, Timeline, Race, Mistakes]);
    assert_eq!(marked(&none), [Title, Route, Context, Shared, Copied, Timeline, Race, Mistakes]);
}

#[test]
fn the_timeline_names_the_call_in_which_the_driver_waited() {
    for (slow_call, caption) in [("release", "waits inside the release"), ("clFinish", "again in clFinish")] {
        let mut facts = Facts::recorded(None).unwrap();
        for span in facts.timelines.iter_mut().flat_map(|frame| &mut frame.spans) {
            span.ms = if span.name == slow_call { 0.3 } else { 0.01 };
        }
        let slide = state(&facts, &facts, 6, 1).slide();
        assert!(texts(&slide).any(|text| text.text.contains(caption)), "{slow_call}");
    }
}

#[test]
fn a_mistake_is_asked_before_it_is_answered() {
    let recorded = Facts::recorded(None).unwrap();
    for (_, step, slide) in
        every_slide(&recorded, &recorded).iter().filter(|(page, ..)| *page == Page::Mistakes)
    {
        let name = Mistake::ALL[step / 2].name();
        for answer in [name, recorded.mistake(name).unwrap(), "The fix"] {
            assert_eq!(texts(slide).any(|text| text.text == answer), step % 2 == 1, "{step}: {answer}");
        }
    }
}

#[test]
fn the_route_never_shows_the_bytes_of_another_path() {
    use cardioid::interop::Path::{Interop, Readback};
    let (live, recorded) = (&Facts::recorded(None).unwrap(), &Facts::default());
    for (path, host_bytes, expected) in [
        (Interop, 0, "0 B a frame"),
        (Readback, 6_300_000, "6.3 MB a frame"),
        (Interop, 6_300_000, "measuring…"),
        (Readback, 0, "measuring…"),
    ] {
        let route = Some(Route::Path(path));
        let slide = State { route, host_bytes, ..state(live, recorded, 1, 1) }.slide();
        assert!(
            texts(&slide).any(|text| text.text == format!("Copied through the host: {expected}")),
            "{expected}"
        );
    }
}
