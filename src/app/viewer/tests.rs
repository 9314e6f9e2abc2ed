//! The controls, tested by replaying input.

use winit::event::MouseButton;
use winit::keyboard::{ModifiersState, NamedKey};

use super::action::Action;
use super::controls::Controls;
use super::input::{Input, Key};
use crate::fractal::{Place, Scene, View};

const SIZE: [u32; 2] = [1280, 720];

/// Plays each input with a frame after it, then lets all motion end.
fn play(controls: &mut Controls, inputs: &[Input]) {
    for &input in inputs {
        controls.interpret(input).and_then(|action| controls.act(action));
        controls.tick(0.016);
    }
    (0..100).for_each(|_| controls.tick(0.016));
    assert!(!controls.is_moving());
}

fn after(inputs: &[Input]) -> Controls {
    let mut controls = Controls::new(Scene::home(SIZE));
    play(&mut controls, inputs);
    controls
}

fn keys(text: &str) -> Vec<Input> {
    text.chars().map(|character| Input::Press(Key::Char(character))).collect()
}

fn zoom(controls: &Controls) -> f64 {
    controls.scene.view.zoom.to_f64() / View::home(SIZE).zoom.to_f64()
}

#[test]
fn a_notch_changes_the_height_by_0_8_or_1_25_and_is_eased() {
    assert!((1.0 / zoom(&after(&[Input::Wheel(1.0)])) - 0.8).abs() < 1e-12);
    assert!((1.0 / zoom(&after(&[Input::Wheel(-0.25); 4])) - 1.25).abs() < 1e-12);
    let mut controls = after(&[]);
    controls.act(Action::Zoom(1.0));
    controls.tick(0.016);
    assert!(zoom(&controls) > 1.01 && zoom(&controls) < 1.2);
}

#[test]
fn the_point_under_the_cursor_stays_past_1e100_and_back() {
    let cursor = [903.0, 211.0];
    let point = View::home(SIZE).point_at(cursor);
    let mut controls = after(&[Input::Cursor(cursor)]);
    for (notches, depth) in [(1.0, 106.0..107.0), (-1.0, 0.3..0.31)] {
        play(&mut controls, &[Input::Wheel(notches); 1100]);
        assert!(depth.contains(&controls.scene.view.zoom.log10()));
        assert_eq!(controls.scene.view.point_at(cursor), point);
    }
}

#[test]
fn the_zoom_stops_at_its_limit_and_comes_back() {
    let mut controls = after(&[Input::Wheel(-1e9), Input::Wheel(f64::NAN)]);
    assert_eq!(controls.scene.view.zoom.to_string(), "0.001");
    play(&mut controls, &[Input::Wheel(1.0)]);
    assert_eq!(controls.scene.view.zoom.to_string(), "0.00125");
}

#[test]
fn a_drag_carries_the_picture_and_a_click_does_not() {
    let (from, to) = ([100.0, 100.0], [160.0, 75.0]);
    let mut controls =
        after(&[Input::Cursor(from), Input::Press(Key::Mouse(MouseButton::Left)), Input::Cursor(to)]);
    assert_eq!(controls.scene.view.point_at(to), View::home(SIZE).point_at(from));
    assert_eq!(controls.interpret(Input::Release(Key::Mouse(MouseButton::Left))), None);
    controls.interpret(Input::Press(Key::Mouse(MouseButton::Left)));
    assert_eq!(controls.interpret(Input::Release(Key::Mouse(MouseButton::Left))), Some(Action::Click(to)));
    assert!(after(&[Input::Press(Key::Named(NamedKey::ArrowUp))]).scene.view.centre[1].is_positive());
}

fn drag(held: ModifiersState, from: [f64; 2], to: [f64; 2]) -> [Input; 5] {
    let left = Key::Mouse(MouseButton::Left);
    [Input::Modifiers(held), Input::Cursor(from), Input::Press(left), Input::Cursor(to), Input::Release(left)]
}

#[test]
fn a_box_fills_the_window_and_a_double_click_centres() {
    let controls = after(&drag(ModifiersState::SHIFT, [500.0, 300.0], [300.0, 120.0]));
    assert_eq!(controls.scene.view.centre, View::home(SIZE).point_at([400.0, 210.0]));
    assert!((zoom(&controls) - 4.0).abs() < 1e-9);

    let click = drag(ModifiersState::empty(), [100.0, 50.0], [100.0, 50.0]);
    assert_eq!(after(&[click, click].concat()).scene.view.centre, View::home(SIZE).point_at([100.0, 50.0]));
    let mut slow = after(&click);
    play(&mut slow, &click);
    assert_eq!(slow.scene.view, View::home(SIZE));
}

#[test]
fn a_turned_picture_follows_the_mouse_and_still_pans_by_whole_pixels() {
    for flipped in [false, true] {
        let (mut controls, from, to) = (after(&[]), [940.0, 360.0], [820.0, 120.0]);
        controls.scene.view.flipped = flipped;
        let point = controls.scene.view.point_at(from);
        play(&mut controls, &drag(ModifiersState::CONTROL, from, to));
        let (turned, [x, y]) = (controls.scene.view.clone(), controls.scene.view.position_of(&point));
        assert!((x - to[0]).hypot(y - to[1]) < 0.1, "{x}, {y}");

        play(&mut controls, &drag(ModifiersState::empty(), from, to));
        let mapping = controls.scene.view.grid().mapping_to(&turned.grid()).unwrap();
        assert!(mapping.scale == 1.0 && (mapping.shift[0] - 120.0).hypot(mapping.shift[1] - 240.0) < 1e-9);
    }
}

#[test]
fn holding_zooms_until_release_or_loss_of_focus() {
    for end in [Input::Release(Key::Mouse(MouseButton::Right)), Input::FocusLost] {
        let inputs =
            [&[Input::Press(Key::Mouse(MouseButton::Right))][..], &[Input::Cursor([1.0, 1.0]); 60], &[end]]
                .concat();
        assert!((4.0..6.0).contains(&zoom(&after(&inputs))));
    }
}

#[test]
fn the_limit_follows_the_depth_until_it_is_set() {
    assert_eq!(
        ["+", "--", "+a", &"-".repeat(20), &"+".repeat(40)].map(|text| after(&keys(text)).scene.limit()),
        [2000, 250, 1000, 1, 4_000_000_000]
    );
    assert!(after(&[Input::Wheel(50.0)]).scene.limit() > 10_000);
    assert_eq!(after(&[keys("+")[0], Input::Wheel(50.0)]).scene.limit(), 2000);
}

#[test]
fn back_and_forward_visit_the_views_that_were_rested_on() {
    let mut controls = after(&[Input::Wheel(1.0); 5]);
    let zoomed = controls.scene.view.clone();
    for (key, view) in
        [("r", View::home(SIZE)), ("[", zoomed.clone()), ("[[", View::home(SIZE)), ("]", zoomed)]
    {
        play(&mut controls, &keys(key));
        assert_eq!(controls.scene.view, view, "after {key}");
    }
}

#[test]
fn the_tour_arrives_unless_the_user_takes_over() {
    let mut controls = after(&[]);
    controls.act(Action::Tour);
    (0..500).for_each(|_| controls.tick(0.1));
    assert_eq!(controls.scene.view, Place::tour().scene.view);
    controls.act(Action::Tour);
    play(&mut controls, &[Input::Wheel(1.0)]);
    assert!(zoom(&controls) < 2.0);
}

#[test]
fn colours_are_undone_and_redone_and_blank_palettes_are_skipped() {
    use crate::fractal::{Colouring, Gradient, Palette};
    let mut controls = Controls::new(Scene::home(SIZE));
    let own = Colouring { gradient: Some(Gradient::through([[1, 2, 3], [200; 3]])), ..Colouring::default() };
    controls.act(Action::Recolour(Box::new(Colouring { density: 2.0, ..own.clone() })));
    controls.act(Action::KeepRecolouring(Box::new(own.clone())));
    controls.act(Action::NextPalette);
    for (action, expected) in
        [(Action::Undo, &own), (Action::Undo, &Colouring::default()), (Action::Redo, &own)]
    {
        controls.act(action);
        assert_eq!(&controls.scene.colouring, expected);
    }
    controls.act(Action::ToggleRelief);
    assert_eq!(controls.colourings.can_go(), [true, false]);
    assert_eq!(
        [0.3, 30.0].map(|depth| Palette::Silver.next_for(depth, 1000)),
        [Palette::Polynomial, Palette::Sine]
    );
}
